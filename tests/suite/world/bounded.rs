//! Work and memory that must follow the job, and updates that fail.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use allocation_counter::measure;
use fastrand::Rng;
use narrowphase::prelude::*;

use super::{Outcome, at, ball};

/// A square of side 1 that counts how often it is asked.
struct Counted(Arc<AtomicUsize>);

impl SupportMap for Counted {
    type Scalar = f32;

    fn support(&self, direction: Vector2<f32>) -> Point2<f32> {
        self.0.fetch_add(1, Ordering::Relaxed);
        direction.map(|along| 0.5 * along.signum()).into()
    }
}

fn counted() -> (Shape<f32>, impl Fn() -> usize) {
    let calls = Arc::new(AtomicUsize::new(0));
    (Shape::custom(Counted(calls.clone())).unwrap(), move || calls.swap(0, Ordering::Relaxed))
}

fn least(manifolds: &[Manifold<f32>]) -> Option<f32> {
    manifolds.iter().map(Manifold::separation).reduce(f32::min)
}

#[test]
fn an_edit_of_a_tile_computes_only_the_bodies_near_it() -> Outcome {
    let (mut world, (square, calls)) = (CollisionWorld::new().with_margin(0.05)?, counted());
    let tiles = TileMap::new((0..400).map(|cell| cell < 200 || cell == 399), 100, [1.0, 1.0])?;
    let map = world.insert(Collider::new(tiles, Pose::IDENTITY).fixed());
    world.insert(Collider::new(square, at(80.5, 2.5)));
    world.update()?;
    for (column, is_near) in [(10, false), (80, true)] {
        calls();
        world.set_tile(map, [column, 1], false)?;
        world.update()?;
        assert_eq!((calls() > 0, world.contacts().count() > 0), (is_near, true));
    }
    Ok(())
}

/// Bodies rest, hover or are buried. A few creep, so that their gaps and their reuse are tried too.
#[test]
fn contacts_follow_any_edit_of_a_tile() -> Outcome {
    for tolerance in [0.0, 1e-4] {
        let mut random = Rng::with_seed(3);
        let mut world = CollisionWorld::new().with_margin(0.05)?.with_contact_reuse(tolerance)?;
        let tiles = TileMap::new((0..1600).map(|cell| cell < 800 || cell == 1599), 40, [1.0, 1.0])?;
        let frame = Pose::new([3.0, -2.0], 0.4)?;
        let map = world.insert(Collider::new(tiles, frame).fixed());
        let place = |index: u8| {
            let y = [20.499, 30.3, 8.3][usize::from(index % 3)];
            frame.compose(at(2.3 + 1.2 * f32::from(index), y)).unwrap()
        };
        let body = |index| world.insert(Collider::new(Circle::new(0.5).unwrap(), place(index)));
        let bodies: Vec<_> = (0..30).map(body).collect();
        for _ in 0..250 {
            let cell = [random.usize(..40), random.usize(..39)];
            world.set_tile(map, cell, cell[1] >= 20)?;
            let mover = bodies[random.usize(..30)];
            world.set_pose(mover, world[mover].pose().compose(at(0.3, 0.0))?)?;
            world.update()?;
            for &body in &bodies {
                let wanted =
                    least(&query::manifolds(world[map].placed(), world[body].placed(), 0.05));
                let found = world.contact_between(map, body).and_then(|it| least(it.manifolds));
                let [found, wanted] = [found, wanted].map(|it| it.unwrap_or(0.05));
                assert!((found - wanted).abs() < 1e-3, "{found}, not {wanted}");
            }
        }
    }
    Ok(())
}

#[test]
fn the_pair_limit_bounds_the_memory_of_concave_pairs() -> Outcome {
    let checkers = TileMap::new((0..4096).map(|cell| (cell + cell / 64) % 2 == 0), 64, [1.0, 1.0])?;
    let teeth = (0..4000u16).map(|x| [0.016 * f32::from(x), f32::from(x % 2)]);
    let shapes: [Shape<f32>; 2] = [checkers.into(), Chain::open(teeth, Sides::Both)?.into()];
    for shape in shapes {
        for (count, margin) in [(40, 0.0), (2, 1e6)] {
            let mut world = CollisionWorld::new().with_margin(margin)?.with_pair_limit(10_000);
            for index in 0..count {
                world.insert(Collider::new(shape.clone(), at(0.01 * index as f32, 0.0)));
            }
            let memory =
                measure(|| assert!(matches!(world.update(), Err(Error::TooManyPairs { .. }))));
            assert!(memory.bytes_max < 1 << 20, "{} bytes", memory.bytes_max);
            assert_eq!((world.contacts().count(), world.events().len()), (0, 0));
        }
        // Bodies that are each near a few edges count as one pair each.
        let mut world = CollisionWorld::new().with_pair_limit(20);
        world.insert(Collider::new(shape, Pose::IDENTITY));
        (0..20u8).for_each(|x| _ = world.insert(ball(1.0 + 3.0 * f32::from(x), 1.4)));
        world.update()?;
        assert_eq!(world.contacts().count(), 20);
    }
    Ok(())
}

#[test]
fn swept_colliders_that_all_cross_are_refused_before_their_hits_take_memory() -> Outcome {
    let mut world = CollisionWorld::new().with_pair_limit(400_000);
    for index in 0..1000u16 {
        let (sin, cos) = (f32::from(index) * 0.00628).sin_cos();
        let handle = world.insert(ball(900.0 * cos, 900.0 * sin).swept());
        world.set_pose(handle, at(-900.0 * cos, -900.0 * sin))?;
    }
    let memory = measure(|| assert!(world.update().is_err()));
    assert!(memory.bytes_max < 12 << 20, "{} bytes", memory.bytes_max);
    Ok(())
}

#[test]
fn swept_colliders_that_move_as_one_are_not_tried_against_each_other() -> Outcome {
    // A square that goes aslant, and a file that goes along itself through a post.
    for (columns, [x, y]) in [(20, [500.0, 500.0]), (400, [1000.0, 0.0])] {
        let (mut world, (square, calls)) = (CollisionWorld::new(), counted());
        let post = world.insert(ball(900.0, 0.0));
        for index in 0..400u16 {
            let [column, row] = [index % columns, index / columns].map(|it| 2.0 * f32::from(it));
            let handle = world.insert(Collider::new(square.clone(), at(column, row)).swept());
            world.set_pose(handle, at(column + x, row + y))?;
        }
        calls();
        world.update()?;
        assert!(calls() < 400 * 200);
        assert!(world.swept_hits().iter().all(|hit| hit.touch.a == post));
        assert_eq!(world.swept_hits().len(), if y == 0.0 { 400 } else { 0 });
    }
    Ok(())
}

#[test]
fn a_pooled_collider_does_not_sweep_from_its_old_place() -> Outcome {
    for is_enabled_first in [false, true] {
        let mut world = CollisionWorld::new();
        world.insert(ball(5.0, 0.0));
        let bullet = world.insert(ball(0.0, 0.0).swept().disabled());
        world.update()?;
        world.set_enabled(bullet, is_enabled_first)?;
        world.set_pose(bullet, at(10.0, 0.0))?;
        world.set_enabled(bullet, true)?;
        world.update()?;
        assert!(world.swept_hits().is_empty() && world.events().is_empty());
        world.set_pose(bullet, at(0.0, 0.0))?;
        world.update()?;
        assert_eq!(world.swept_hits().len(), 1);
    }
    Ok(())
}

#[test]
fn a_margin_that_is_set_in_every_step_keeps_reuse_and_misses_nothing() -> Outcome {
    let (mut world, (square, calls)) = (CollisionWorld::new().with_contact_reuse(0.05)?, counted());
    world.insert(Collider::new(square, Pose::IDENTITY));
    let tilted = Collider::new(Rectangle::new([0.4, 0.4])?, Pose::new([0.0, 0.95], 0.3)?);
    let body = world.insert(tilted);
    world.update()?;
    for (margin, is_computed) in [(0.0, false), (0.01, false), (0.005, false), (0.5, true)] {
        calls();
        world.set_collider_margin(body, margin)?;
        world.update()?;
        assert_eq!((calls() > 0, world.contacts().count()), (is_computed, 1), "{margin}");
    }
    Ok(())
}

#[test]
fn a_predicate_that_panics_leaves_the_world_as_it_was() -> Outcome {
    let mut world = CollisionWorld::new();
    let handles: Vec<_> = (0..40u8).map(|x| world.insert(ball(0.9 * f32::from(x), 0.0))).collect();
    world.update()?;
    world.remove(handles[3])?;
    world.set_pose(handles[0], at(20.0, 0.5))?;
    world.refilter(handles[30])?;
    let (mut twin, mut asked) = (world.clone(), 0);
    let update = || {
        world.update_with(|_, _| {
            asked += 1;
            asked < 3 || panic!("the predicate fails")
        })
    };
    assert!(catch_unwind(AssertUnwindSafe(update)).is_err());
    for _ in 0..2 {
        assert!(world.contacts().eq(twin.contacts()) && world.touches().eq(twin.touches()));
        assert_eq!((world.events(), world.pair_count()), (twin.events(), twin.pair_count()));
        world.update()?;
        twin.update()?;
    }
    Ok(())
}
