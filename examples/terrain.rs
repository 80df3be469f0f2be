//! Blasts craters into a landscape while bodies roll on it, and draws what is left.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::{Parser, value_parser};
use fastrand::Rng;
use narrowphase::prelude::*;

use common::drawing::Drawing;
use common::solver::Solver;

const WIDTH: f32 = 60.0;
const MARGIN: f32 = 0.1;
/// How far a crater's sides may be from its circle.
const TOLERANCE: f32 = 0.02;
/// A blast is left out if it would come this near to the bottom or the sides.
const BEDROCK: f32 = 0.5;
const FRAMES_BETWEEN_BLASTS: u32 = 10;
const FRAMES_TO_SETTLE: u32 = 300;

/// Carves a landscape with craters while balls and boxes roll on it, and draws the result.
#[derive(Parser)]
struct Arguments {
    /// How many blasts to set off, up to 100,000
    #[arg(long, default_value_t = 60, value_parser = value_parser!(u32).range(..=100_000))]
    craters: u32,
    /// How many vertices the hills have, from 2 to 1,000,000
    #[arg(long, default_value_t = 600, value_parser = value_parser!(u32).range(2..=1_000_000))]
    vertices: u32,
    /// Chooses the bodies and the blasts
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Where to draw the last frame
    #[arg(long, value_name = "FILE", default_value = "terrain.svg")]
    svg: PathBuf,
}

fn main() -> anyhow::Result<()> {
    let Arguments { craters, vertices, seed, svg } = Arguments::parse();
    let (mut solver, mut random) = (Solver::new(MARGIN)?, Rng::with_seed(seed));
    let land = Collider::new(landscape(vertices)?, Pose::IDENTITY).fixed();
    let ground = solver.add(land, Vector2::zeros());
    let bodies = drop_bodies(&mut solver, &mut random)?;
    let area =
        |solver: &Solver| solver.world[ground].shape().mass_properties().map_or(0.0, |it| it.area);
    let area_before = area(&solver);

    let (mut count, mut carving) = (0, Duration::ZERO);
    for _ in 0..craters {
        run(&mut solver, FRAMES_BETWEEN_BLASTS)?;
        // A shell falls straight down, and digs in a little before it bursts.
        let radius = 0.6 + 1.4 * random.f32();
        let inset = radius + BEDROCK;
        let shell = Ray::new([inset + (WIDTH - 2.0 * inset) * random.f32(), 30.0], [0.0, -1.0])?;
        let Some(hit) = query::cast_ray(shell, solver.world[ground].placed(), 30.0) else {
            continue;
        };
        let center = shell.point_at(hit.time + 2.5 * random.f32().powi(3));
        if center.y > inset {
            let (blast, start) = (Circle::new(radius)?, Instant::now());
            solver.world.subtract(ground, blast.at(Pose::from_translation(center)?), TOLERANCE)?;
            (count, carving) = (count + 1, carving + start.elapsed());
        }
    }
    run(&mut solver, FRAMES_TO_SETTLE)?;

    let world = &solver.world;
    let is_buried = |&&body: &&ColliderHandle| {
        query::contains_point(world[ground].placed(), world[body].pose().translation()) == Ok(true)
    };
    println!("{count} craters, {:.1?} each", carving / count.max(1));
    println!("area of the ground: {area_before:.1} before, {:.1} after", area(&solver));
    println!("{} bodies, {} in the ground", bodies.len(), bodies.iter().filter(is_buried).count());
    Drawing::of(world).save(&svg)?;
    println!("wrote {}", svg.display());
    Ok(())
}

fn run(solver: &mut Solver, frames: u32) -> Result<(), Error> {
    for _ in 0..frames {
        solver.world.update()?;
        solver.solve();
        solver.advance()?;
    }
    solver.world.update()
}

/// Hills with a cave under them, and a wall at each end.
fn landscape(vertices: u32) -> Result<MultiPolygon<f32>, Error> {
    let hills = (0..vertices).rev().map(|index| {
        let x = WIDTH * index as f32 / (vertices - 1) as f32;
        [x, 11.0 + 3.0 * (0.21 * x).cos() + (0.77 * x).sin()]
    });
    let outline = hills.chain([[0.0, 0.0], [WIDTH, 0.0]]);
    let mut land = MultiPolygon::from_rings([outline], FillRule::NonZero)?;
    land.subtract(Ellipse::new([7.0, 1.8])?.at(Pose::new([31.0, 7.5], 0.1)?), TOLERANCE)?;
    let wall = Rectangle::from_size([2.0 * BEDROCK, 22.0])?;
    for x in [0.0, WIDTH] {
        land.add(wall.at(Pose::from_translation([x, 11.0])?), TOLERANCE)?;
    }
    Ok(land)
}

fn drop_bodies(solver: &mut Solver, random: &mut Rng) -> Result<Vec<ColliderHandle>, Error> {
    let drop_at = |column: u8| {
        let size = 0.25 + 0.2 * random.f32();
        let shape: Shape<f32> = match column % 4 {
            0 => Rectangle::new([size, 0.7 * size])?.into(),
            _ => Circle::new(size)?.into(),
        };
        let pose = Pose::new([2.0 + 1.2 * f32::from(column), 16.0], random.f32())?;
        Ok(solver.add(Collider::new(shape, pose), Vector2::zeros()))
    };
    (0..47).map(drop_at).collect()
}
