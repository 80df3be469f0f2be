//! Drops mixed bodies into a bin, times each stage of a frame, and draws the pile.

use std::f32::consts::TAU;
use std::io::{IsTerminal, stderr};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::{Parser, value_parser};
use fastrand::Rng;
use narrowphase::prelude::*;

use common::drawing::Drawing;
use common::solver::Solver;

/// Bodies are about 0.6 m across, and start on a grid this far apart.
const SPACING: f32 = 0.95;
const MARGIN: f32 = 0.05;

/// Drops circles, capsules, boxes and polygons into a bin, and draws where they come to rest.
#[derive(Parser)]
struct Arguments {
    /// How many bodies to drop, up to 1,000,000
    #[arg(long, default_value_t = 2000, value_parser = value_parser!(u32).range(1..=1_000_000))]
    bodies: u32,
    /// How many frames to run, at 60 a second
    #[arg(long, default_value_t = 480, value_parser = value_parser!(u32).range(1..))]
    frames: u32,
    /// Chooses the shapes
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Where to draw the last frame
    #[arg(long, value_name = "FILE", default_value = "pile.svg")]
    svg: PathBuf,
}

fn main() -> anyhow::Result<()> {
    let Arguments { bodies, frames, seed, svg } = Arguments::parse();
    let mut solver = fill_bin(bodies, &mut Rng::with_seed(seed))?;
    solver.world.update()?;

    let [mut solving, mut moving, mut updating] = [Duration::ZERO; 3];
    for frame in 1..=frames {
        timed(&mut solving, || solver.solve());
        timed(&mut moving, || solver.advance())?;
        timed(&mut updating, || solver.world.update())?;
        show_progress(frame, frames);
    }

    let world = &solver.world;
    let manifolds = || world.contacts().flat_map(|pair| pair.manifolds);
    let points: usize = manifolds().map(|manifold| manifold.points().len()).sum();
    let depth = manifolds().map(|manifold| -manifold.separation()).fold(0.0, f32::max);
    println!("{bodies} bodies after {frames} frames:");
    println!(
        "  {} pairs, {} in contact at {points} points",
        world.pair_count(),
        world.contacts().count()
    );
    println!("  deepest overlap {:.1} mm", depth * 1e3);
    println!("mean time of a frame:");
    for (stage, time) in [
        ("poses and bounds", moving),
        ("broadphase and manifolds", updating),
        ("this example's solver", solving),
    ] {
        println!("  {stage:<26}{:>8.3} ms", (time / frames).as_secs_f64() * 1e3);
    }
    Drawing::of(world).save(&svg)?;
    println!("wrote {}", svg.display());
    Ok(())
}

fn timed<R>(total: &mut Duration, stage: impl FnOnce() -> R) -> R {
    let start = Instant::now();
    let result = stage();
    *total += start.elapsed();
    result
}

/// One line that is rewritten on a terminal, and a line for each quarter in a log.
fn show_progress(frame: u32, frames: u32) {
    if stderr().is_terminal() {
        eprint!("\rframe {frame} of {frames}{}", if frame == frames { "\n" } else { "" });
    } else if frame.is_multiple_of(frames.div_ceil(4)) {
        eprintln!("frame {frame} of {frames}");
    }
}

/// A bin with a hump in its floor, and the bodies in rows above it.
fn fill_bin(bodies: u32, random: &mut Rng) -> Result<Solver, Error> {
    // Past 40 rows a pile grows sideways: the solver is too simple for a deep one.
    let columns = (2 * bodies).isqrt().max(bodies / 40).max(4);
    let half_width = columns as f32 * SPACING / 2.0 + 1.0;
    let height = (bodies.div_ceil(columns) as f32 * SPACING * 0.6).max(3.0);
    let hump = height / 4.0;

    let mut solver = Solver::new(MARGIN)?;
    let wall = Rectangle::new([0.5, height / 2.0])?;
    let scenery: [(Shape<f32>, _); 4] = [
        (Rectangle::new([half_width + 1.0, 0.5])?.into(), [0.0, -0.5]),
        (wall.into(), [-half_width - 0.5, height / 2.0]),
        (wall.into(), [half_width + 0.5, height / 2.0]),
        (
            ConvexPolygon::new([[-2.0 * hump, 0.0], [2.0 * hump, 0.0], [0.0, hump]])?.into(),
            [0.0; 2],
        ),
    ];
    for (shape, position) in scenery {
        solver
            .add(Collider::new(shape, Pose::from_translation(position)?).fixed(), Vector2::zeros());
    }
    for index in 0..bodies {
        let x = ((index % columns) as f32 - (columns - 1) as f32 / 2.0) * SPACING;
        let y = hump + (index / columns + 1) as f32 * SPACING;
        let body = Collider::new(random_shape(random)?, Pose::new([x, y], random.f32() * TAU)?);
        solver.add(body, Vector2::zeros());
    }
    Ok(solver)
}

fn random_shape(random: &mut Rng) -> Result<Shape<f32>, Error> {
    let size = 0.3 + 0.15 * random.f32();
    Ok(match random.u8(0..5) {
        0 => Circle::new(0.8 * size)?.into(),
        1 => Capsule::new([-0.55 * size, 0.0], [0.55 * size, 0.0], 0.45 * size)?.into(),
        2 => Rectangle::new([0.8 * size, 0.6 * size])?.into(),
        3 => Rectangle::new([0.5 * size, 0.5 * size])?.rounded(0.25 * size)?.into(),
        _ => {
            let sides = random.u8(3..=8);
            let corners =
                (0..sides).map(|side| (f32::from(side) * TAU / f32::from(sides)).sin_cos());
            ConvexPolygon::new(corners.map(|(sin, cos)| [size * cos, size * sin]))?.into()
        }
    })
}
