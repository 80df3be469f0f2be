//! A small user of the crate, whose object file `.ci/compiled-once` looks into.

use narrowphase::planning::{Robot, Scene};
use narrowphase::prelude::*;

fn main() -> Result<(), Error> {
    let mut map = TileMap::<f32>::new([true; 4], 2, [1.0, 1.0])?;
    map.set([0, 0], false)?;
    let wedge = ConvexPolygon::new([[0.0, 0.0], [2.0, 0.0], [0.0, 1.0]])?;
    let (a, b) = (wedge.at(Pose::new([0.5, 1.5], 0.3)?), map.at(Pose::IDENTITY));
    println!("{}", query::intersects(a, b) && query::contact(a, b, 0.1).is_some());
    println!("{} {}", query::distance(a, b), query::manifolds(a, b, 0.1).len());
    println!("{}", query::cast_ray(Ray::new([5.0, 0.5], [-1.0, 0.0])?, a, 9.0).is_some());
    println!("{}", query::cast_shape(a, Cast::new([1.0, 0.0])?, b, 9.0).is_some());
    println!("{}", query::overlap(a, a).is_some());
    let spin = Motion::new([1.0, 0.0], 1.0)?;
    println!("{}", query::time_of_impact(a, spin, b, Motion::STILL, 9.0).is_some());

    let mut world = CollisionWorld::new();
    world.insert(Collider::new(map.clone(), Pose::IDENTITY).fixed());
    world.insert(Collider::new(wedge.clone(), Pose::IDENTITY));
    world.update()?;
    println!("{}", world.query().cast_ray(Ray::new([5.0, 0.5], [-1.0, 0.0])?, 9.0).is_some());
    world.query().cast_rays([5.0, 0.5], &[[-1.0, 0.0]; 9], 9.0, &mut Vec::new())?;

    let (scene, robot) = (Scene::new([(map, Pose::IDENTITY)])?, Robot::new(wedge)?);
    println!("{:?}", scene.collides_each(&robot, &[Pose::IDENTITY]));
    Ok(())
}
