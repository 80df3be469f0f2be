//! Every query, on pairs of shapes and on a world.

use narrowphase::prelude::*;

use crate::digest::Digest;
use crate::shapes::Dice;
use crate::simulation::World;
use crate::{Scalar, real};

pub fn ask_pair<T: Scalar>(
    a: &Shape<T>,
    b: &Shape<T>,
    dice: &mut Dice,
    digest: &mut Digest,
) -> Result<(), Error> {
    digest.option(a.mass_properties(), |digest, mass| {
        digest.vector([mass.area, mass.inertia]);
        digest.vector(mass.centroid);
    });
    let (a, b) = (a.at(dice.pose(1.2)?), b.at(dice.pose(1.2)?));
    digest.vector(a.aabb().min());
    digest.vector(a.aabb().max());

    let mut cache = PairCache::default();
    digest.word(query::intersects(a, b));
    digest.number(cache.distance(a, b));
    digest.option(cache.contact(a, b, real(1.0)), Digest::contact);
    digest.manifolds(&query::manifolds(a, b, real(0.5)));
    digest.option(query::overlap(a, b), |digest, shared| {
        digest.number(shared.area);
        digest.vector(shared.gradient);
    });

    let toward_b = b.pose().translation() - a.pose().translation();
    let ray = Ray::new(
        a.pose().translation(),
        toward_b + dice.vector(0.5) + Vector2::x() * real::<T>(0.01),
    )?;
    digest.option(query::cast_ray(ray, b, real(9.0)), Digest::ray_hit);
    let projection = query::project_point(b, dice.vector(2.0))?;
    digest.vector(projection.point);
    digest.number(projection.distance);

    let cast = Cast::new(toward_b)?.with_skin(real(0.01))?;
    digest.option(query::cast_shape(a, cast, b, real(2.0)), Digest::hit);
    let motion_a = Motion::new(toward_b, dice.number(3.0))?.about(dice.vector(0.2))?;
    let motion_b = Motion::new(dice.vector(0.5), dice.number(1.5))?;
    digest.option(query::time_of_impact(a, motion_a, b, motion_b, real(1.0)), Digest::hit);
    Ok(())
}

pub fn ask_world<T: Scalar>(
    world: &World<T>,
    shape: &Shape<T>,
    dice: &mut Dice,
    digest: &mut Digest,
) -> Result<(), Error> {
    let start = Vector2::new(dice.number(8.0), real::<T>(5.0) + dice.number(4.0));
    let shape = shape.at(Pose::new(start, dice.number(3.0))?);
    let downward = Vector2::new(dice.number(2.0), real(-1.0));
    let (ray, cast, limit) = (Ray::new(start, downward)?, Cast::new(downward)?, real(30.0));

    let world = world.query();
    world.overlapping(shape).for_each(|collider| digest.handle(collider));
    digest.found(world.nearest(shape, limit), Digest::contact);
    digest.found(world.cast_ray(ray, limit), Digest::ray_hit);
    digest.found(world.cast_ray_all(ray, limit), Digest::ray_hit);
    let (fan, mut hits) = ([(); 12].map(|()| downward + dice.vector(0.5)), Vec::new());
    world.cast_rays(start, &fan, limit, &mut hits)?;
    digest.found(hits.into_iter().flatten(), Digest::ray_hit);
    digest.found(world.cast_shape(shape, cast, limit), Digest::hit);
    let slide = world.move_and_slide(shape, cast.with_skin(real(0.01))?, real(1.0))?;
    digest.vector(slide.pose.translation());
    digest.vector(slide.velocity);
    let mut character = Character::new([real(0.0), real(1.0)])?
        .with_step_height(real(0.3))?
        .with_snap_distance(real(0.3))?;
    let (hero, mut pose) = (Circle::new(real(0.4))?, shape.pose());
    for _ in 0..4 {
        pose = character.step(&world, hero.at(pose), downward, real(1.0))?.pose;
        digest.vector(pose.translation());
    }
    Ok(())
}
