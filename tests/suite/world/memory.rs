//! Memory that is given back, and memory that is used again.

use allocation_counter::measure;
use fastrand::Rng;
use narrowphase::prelude::*;

use super::{Outcome, at, ball};

fn grid(count: u16) -> (CollisionWorld<f32>, Vec<ColliderHandle>) {
    let mut world = CollisionWorld::new();
    let handles = (0..count).map(|i| world.insert(ball(f32::from(i % 200), f32::from(i / 200))));
    let handles = handles.collect();
    world.update().unwrap();
    (world, handles)
}

/// Only the allocations of the thread that measures are counted.
fn on_one_thread<R: Send>(job: impl FnOnce() -> R + Send) -> R {
    #[cfg(feature = "parallel")]
    let job = || rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(job);
    job()
}

#[test]
fn a_world_that_has_shrunk_gives_its_memory_back() {
    on_one_thread(shrink_worlds);
}

fn shrink_worlds() {
    // The manual gives the bytes that are left for each slot.
    for (is_scattered, bytes) in [(false, 15), (true, 15 + 120)] {
        let mut kept = None;
        let full = measure(|| kept = Some(grid(40_000))).bytes_current;
        let (mut world, mut handles) = kept.unwrap();
        if is_scattered {
            Rng::with_seed(1).shuffle(&mut handles);
        }
        let change = measure(|| {
            handles[20..].iter().for_each(|&handle| _ = world.remove(handle).unwrap());
            handles.truncate(20);
            handles.shrink_to_fit();
            world.update().unwrap();
            world.update().unwrap();
            world.shrink_to_fit();
        });
        let left = full + change.bytes_current;
        assert!(left < 40_000 * bytes, "{left} of {full} bytes");
        let place = world[handles[7]].pose().translation();
        assert!(world.query().containing(place).unwrap().eq([handles[7]]));
    }
}

#[test]
fn colliders_and_pairs_of_circles_take_few_bytes() {
    let bytes = |spacing: f32| {
        let mut world = CollisionWorld::new();
        let place = |i: u16| (spacing * f32::from(i % 100), spacing * f32::from(i / 100));
        let fill = || {
            let balls = (0..10_000).map(place).map(|(x, y)| world.insert(ball(x, y)));
            let handles: Vec<_> = balls.collect();
            for shift in [0.0, 0.01, 0.02] {
                let moved = handles.iter().zip((0..).map(place));
                moved.for_each(|(&handle, (x, y))| {
                    world.set_pose(handle, at(x + shift, y)).unwrap()
                });
                world.update().unwrap();
            }
        };
        (
            on_one_thread(|| measure(fill)).bytes_current as usize,
            world.pair_count(),
            world.contacts().count(),
        )
    };
    // Balls touch their four neighbours, and their boxes four more.
    let ((apart, ..), (piled, pairs, contacts)) = (bytes(2.0), bytes(0.9));
    assert_eq!((pairs, contacts), (2 * 99 * 199, 2 * 99 * 100));
    assert!(apart < 330 * 10_000, "{apart} bytes");
    assert!(piled - apart < 180 * pairs, "{piled} bytes");
}

#[test]
fn a_rollback_allocates_nothing() -> Outcome {
    let (mut world, handles) = grid(2000);
    let mut snapshot = world.clone();
    let mut lap = || {
        snapshot.clone_from(&world);
        for &handle in handles.iter().step_by(7) {
            let place = world[handle].pose().translation();
            world.set_pose(handle, at(place.x + 0.4, place.y + 0.3)).unwrap();
        }
        world.update().unwrap();
        assert!(!world.events().is_empty());
        world.clone_from(&snapshot);
    };
    (0..2).for_each(|_| lap());
    assert_eq!(measure(&mut lap).count_total, 0);
    assert!(world.contacts().eq(grid(2000).0.contacts()));
    Ok(())
}

#[test]
fn a_frame_with_one_moving_bullet_and_a_solver_allocates_nothing() {
    let (mut world, _) = grid(2000);
    let bullet = world.insert(ball(0.0, 0.0).swept());
    let mut lap = || {
        for step in 0..40u8 {
            world.set_pose(bullet, at(5.0 * f32::from(step), 3.3)).unwrap();
            world.update().unwrap();
            assert!(world.contacts_of(bullet).count() > 0 && world.contacts_mut().count() > 3000);
        }
    };
    (0..3).for_each(|_| lap());
    assert_eq!(measure(&mut lap).count_total, 0);
}
