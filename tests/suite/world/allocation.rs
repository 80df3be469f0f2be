//! What must not allocate, under a counting allocator.

use std::hint::black_box;

use fastrand::Rng;
use narrowphase::prelude::*;

use super::random::Field;
use super::{Outcome, at, ball};

fn allocations(job: impl FnOnce() -> Outcome) -> u64 {
    allocation_counter::measure(|| job().unwrap()).count_total
}

/// Convex bodies and a few sensors, over a floor of tiles.
fn crowd(field: &mut Field) -> Result<CollisionWorld<f32>, Error> {
    let mut world = CollisionWorld::new().with_margin(0.05)?;
    for index in 0..600 {
        let collider = Collider::new(field.shape(), field.pose());
        world.insert(if index % 50 == 0 { collider.sensor() } else { collider });
    }
    let floor = TileMap::new([true; 40], 40, [1.0, 1.0])?;
    world.insert(Collider::new(floor, at(-20.0, -19.0)).fixed());
    Ok(world)
}

#[test]
fn a_steady_frame_allocates_nothing() -> Outcome {
    let mut field = Field { random: Rng::with_seed(1), center: 0.0, width: 30.0 };
    let mut world = crowd(&mut field)?;
    // Some bodies rest, some sway and some swing, so pairs and events come and go.
    let paths: Vec<_> = (world.iter().filter(|(_, collider)| !collider.is_fixed()))
        .map(|(handle, collider)| (handle, collider.pose(), [0.0, 0.02, 1.0][handle.index() % 3]))
        .collect();
    let mut events = 0;
    let mut lap = || {
        for frame in 0..30u8 {
            let (sin, cos) = (f32::from(frame) * std::f32::consts::TAU / 30.0).sin_cos();
            for &(handle, home, swing) in &paths {
                world
                    .set_pose(handle, home.compose(Pose::new([swing * cos, swing * sin], 0.0)?)?)?;
            }
            world.update()?;
            events += world.events().len();
        }
        Ok(())
    };
    assert!(allocations(|| (0..4).try_for_each(|_| lap())) > 0);
    assert_eq!(allocations(|| (0..4).try_for_each(|_| lap())), 0);
    assert!(events > 1000, "{events}");
    Ok(())
}

#[test]
fn a_crowd_that_wanders_leaves_no_trail_of_memory() -> Outcome {
    let home = |index: usize| at(3.0 * index as f32, 0.0);
    let mut world = CollisionWorld::new();
    let handles: Vec<_> =
        (0..10_240u16).map(|x| world.insert(ball(3.0 * f32::from(x), 0.0))).collect();
    let mut gather = |district: &[ColliderHandle]| {
        let crowd = &district[..120];
        crowd.iter().try_for_each(|&handle| world.set_pose(handle, at(0.0, 9.0)))?;
        world.update()?;
        assert_eq!(world.contacts().count(), 120 * 119 / 2);
        crowd.iter().try_for_each(|&handle| world.set_pose(handle, home(handle.index())))
    };
    let mut growth = |handles: &[ColliderHandle]| {
        let job = || handles.chunks(1024).try_for_each(&mut gather).unwrap();
        allocation_counter::measure(job).bytes_current
    };
    let [first, all_others] = [growth(&handles[..1024]), growth(&handles[1024..])];
    assert!(all_others < first, "{first} bytes, then {all_others} more");
    Ok(())
}

#[test]
fn convex_queries_allocate_nothing() {
    let mut field = Field { random: Rng::with_seed(2), center: 0.0, width: 1.0 };
    for _ in 0..3000 {
        let (a, b) = (field.shape::<f32>(), field.shape());
        let (a, b) = (a.at(field.pose()), b.at(field.pose()));
        let count = allocations(|| {
            black_box((query::intersects(a, b), query::distance(a, b), query::contact(a, b, 1.0)));
            black_box((query::manifolds(a, b, 0.1), query::project_point(a, [0.1, 0.2])?));
            query::update_manifolds([(a, b, black_box(&mut Manifolds::new()))], 0.1);
            black_box(query::cast_ray(Ray::new([-3.0, 0.0], [1.0, 0.1])?, a, 9.0));
            black_box(query::cast_shape(a, Cast::new([1.0, 0.2])?, b, 9.0));
            black_box(query::time_of_impact(
                a,
                Motion::new([1.0, 0.0], 2.0)?,
                b,
                Motion::STILL,
                1.0,
            ));
            Ok(())
        });
        assert_eq!(count, 0, "{a:?} and {b:?}");
    }
}

#[test]
fn world_queries_with_few_results_allocate_nothing() -> Outcome {
    let mut field = Field { random: Rng::with_seed(3), center: 0.0, width: 40.0 };
    let world = crowd(&mut field)?;
    for _ in 0..500 {
        let (view, shape, pose) = (world.query(), field.shape(), field.pose());
        let count = allocations(|| {
            let (shape, ray) = (shape.at(pose), Ray::new(pose.translation(), [1.0, -2.0])?);
            let cast = Cast::new(ray.direction())?;
            black_box((view.containing(ray.origin())?.len(), view.in_region(shape.aabb()).len()));
            black_box((view.overlapping(shape).len(), view.nearest(shape, 9.0)));
            black_box((view.cast_ray(ray, 9.0), view.cast_ray_all(ray, 2.0).len()));
            black_box((view.cast_shape(shape, cast, 9.0), view.move_and_slide(shape, cast, 0.5)?));
            Ok(())
        });
        assert_eq!(count, 0);
    }
    Ok(())
}
