//! How a world's time and memory grow with its size.
//!
//! It is a program of its own because it counts allocations, which would slow the peers.

use std::cmp;
use std::time::Instant;

use clap::{Parser, value_parser};
use narrowphase::ColliderHandle;

use peers::scenes::{Placement, Scene, World, pose};

/// The frames before the timed ones, in which buffers reach their sizes.
const WARM_UP: usize = 6;
/// The ways of running a world take turns so often, and the best turn of each counts.
const ROUNDS: usize = 5;

/// Times whole frames of moving, mixed bodies, and counts the bytes that the world holds.
#[derive(Parser)]
struct Arguments {
    /// The sizes of world, from 500 to 2,000,000
    #[arg(default_values_t = [10_000, 100_000, 1_000_000])]
    #[arg(value_parser = value_parser!(u32).range(500..=2_000_000))]
    bodies: Vec<u32>,
    /// The frames to time for each figure
    #[arg(long, default_value_t = 18, value_parser = value_parser!(u16).range(1..))]
    frames: u16,
}

/// Milliseconds a frame.
#[derive(Clone, Copy)]
struct Times {
    mean: f64,
    slowest: f64,
}

fn main() {
    let Arguments { bodies, frames } = Arguments::parse();
    println!(
        "| Bodies | Pairs | Mean, ms | Slowest, ms | Replacing 1%, ms | Parallel, ms | MB \
         | Bytes a collider | Bytes a pair |\n|{}",
        "---|".repeat(9)
    );
    for count in bodies {
        let scene = Scene::drums(count as usize);
        let steady = || on_one_thread(|| time(&scene, frames, 0));
        let churning = || on_one_thread(|| time(&scene, frames, scene.bodies.len() / 100));
        let ([steady, churning], parallel) = if cfg!(feature = "parallel") {
            let parallel = || time(&scene, frames, 0);
            let [steady, churning, parallel] = best_turns([&steady, &churning, &parallel]);
            ([steady, churning], format!("{:.2}", parallel.mean))
        } else {
            (best_turns([&steady, &churning]), "off".into())
        };
        let (bytes, pairs) = on_one_thread(|| memory(&scene));
        let (bytes_apart, _) = on_one_thread(|| memory(&spread_out(scene)));
        println!(
            "| {count} | {pairs} | {:.2} | {:.2} | {:.2} | {parallel} | {:.1} | {:.0} | {:.0} |",
            steady.mean,
            steady.slowest,
            churning.mean,
            bytes / 1e6,
            bytes_apart / f64::from(count),
            (bytes - bytes_apart) / pairs as f64,
        );
    }
}

fn best_turns<const N: usize>(ways: [&dyn Fn() -> Times; N]) -> [Times; N] {
    let mut best = [Times { mean: f64::INFINITY, slowest: f64::INFINITY }; N];
    for _ in 0..ROUNDS {
        for (best, way) in best.iter_mut().zip(ways) {
            *best = cmp::min_by(*best, way(), |a, b| a.mean.total_cmp(&b.mean));
        }
    }
    best
}

fn on_one_thread<R: Send>(job: impl FnOnce() -> R + Send) -> R {
    #[cfg(feature = "parallel")]
    let job =
        || rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a pool").install(job);
    job()
}

fn step(world: &mut World, poses: &[(ColliderHandle, narrowphase::Pose<f32>)]) {
    world.set_poses(poses).expect("the handles are live");
    world.update().expect("the scene is within the pair limit");
}

fn poses(
    handles: &[ColliderHandle],
    frame: &[Placement],
) -> Vec<(ColliderHandle, narrowphase::Pose<f32>)> {
    handles.iter().zip(frame).map(|(&handle, &placement)| (handle, pose(placement))).collect()
}

/// Each frame also removes `replaced` colliders and inserts them again.
fn time(scene: &Scene, frames: u16, replaced: usize) -> Times {
    let ((mut world, mut handles), mut random) = (scene.world(), fastrand::Rng::with_seed(1));
    let frame = |frame| {
        let mut poses = poses(&handles, frame);
        let start = Instant::now();
        for _ in 0..replaced {
            let body = random.usize(..handles.len());
            let collider = world.remove(handles[body]).expect("the handle is live");
            handles[body] = world.insert(collider);
            poses[body].0 = handles[body];
        }
        step(&mut world, &poses);
        start.elapsed().as_secs_f64() * 1e3
    };
    let times: Vec<_> = scene.playback().take(WARM_UP + usize::from(frames)).map(frame).collect();
    let times = times[WARM_UP..].iter().copied();
    Times {
        mean: times.clone().sum::<f64>() / f64::from(frames),
        slowest: times.fold(0.0, f64::max),
    }
}

/// The bytes that a warm world holds, shapes and spare capacity included, and its pairs.
fn memory(scene: &Scene) -> (f64, usize) {
    let mut kept = World::default();
    let counts = allocation_counter::measure(|| {
        let (mut world, handles) = scene.world();
        scene.playback().take(WARM_UP).for_each(|frame| step(&mut world, &poses(&handles, frame)));
        kept = world;
    });
    (counts.bytes_current as f64, kept.pair_count())
}

/// The same bodies, too far apart to make pairs.
fn spread_out(mut scene: Scene) -> Scene {
    for [x, y, ..] in scene.frames.iter_mut().flatten() {
        (*x, *y) = (8.0 * *x, 8.0 * *y);
    }
    scene
}
