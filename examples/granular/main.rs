//! Squeezes mixed grains in a periodic cell, and draws their force chains and their energy.

mod cell;
mod forces;
mod grain;

use std::path::PathBuf;
use std::time::Instant;

use clap::{Parser, value_parser};
use fastrand::Rng;
use narrowphase::prelude::*;

use cell::Cell;
use common::drawing::Drawing;
use forces::Losses;

/// A collision lasts for about 300 steps.
const TIME_STEP: f64 = 1e-4;
/// The factor by which the cell shrinks in a step, until it is dense enough.
const SQUEEZE: f64 = 1.0 - 2e-5;
/// How many times the energy is noted for the plot.
const SAMPLES: u32 = 400;

/// Squeezes discs, ellipses, polygons and superellipses in a periodic cell, and then lets them move.
#[derive(Parser)]
struct Arguments {
    /// The cell starts with this many rows of this many grains, from 5 to 1,000
    #[arg(long, default_value_t = 16, value_parser = value_parser!(u32).range(5..=1000))]
    rows: u32,
    /// The percentage of the cell that the grains are to fill, up to 90 [default: 86, or 70 if elastic]
    #[arg(long, value_parser = value_parser!(u8).range(1..=90))]
    packing: Option<u8>,
    /// How many steps to run once they do
    #[arg(long, default_value_t = 10_000, value_parser = value_parser!(u32).range(1..))]
    steps: u32,
    /// Leave out friction and damping, so that the energy is kept
    #[arg(long)]
    elastic: bool,
    /// Chooses the grains
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Where to draw
    #[arg(long, value_name = "FILE", default_value = "granular.svg")]
    svg: PathBuf,
}

/// The energy at one time.
struct Energy {
    kinetic: f64,
    total: f64,
}

impl Energy {
    fn of(cell: &Cell) -> Self {
        let kinetic = cell.kinetic_energy();
        Self { kinetic, total: kinetic + cell.potential_energy }
    }
}

fn main() -> anyhow::Result<()> {
    let Arguments { rows, packing, steps, elastic, seed, svg } = Arguments::parse();
    let losses = if elastic { Losses::default() } else { Losses { friction: 0.4, damping: 1.0 } };
    let packing = f64::from(packing.unwrap_or(if elastic { 70 } else { 86 })) / 100.0;
    let mut cell = Cell::new(rows, losses, &mut Rng::with_seed(seed))?;
    while cell.packing() < packing {
        cell.shrink(SQUEEZE);
        cell.step(TIME_STEP)?;
    }

    let (start, mut energies, mut drift) = (Instant::now(), vec![Energy::of(&cell)], 0.0_f64);
    for step in 1..=steps {
        cell.step(TIME_STEP)?;
        let energy = Energy::of(&cell);
        drift = drift.max((energy.total / energies[0].total - 1.0).abs());
        if step % steps.div_ceil(SAMPLES) == 0 {
            energies.push(energy);
        }
    }
    let micros = start.elapsed().as_secs_f64() * 1e6 / f64::from(steps);
    let contacts = cell.pairs.values().filter(|pair| pair.load > 0.0).count();
    println!("{} grains fill {:.1}% of the cell", cell.grains.len(), 100.0 * cell.packing());
    println!("{contacts} contacts among {} pairs, {micros:.0} µs a step", cell.pairs.len());
    println!("the energy changed by at most {drift:.1e} of its first value");

    // The plot is under the cell, and a quarter as high.
    let (side, margin) = (cell.side, grain::REACH);
    let plot = Aabb::new([0.0, -0.25 * side - 2.0 * margin], [side, -2.0 * margin])?;
    let mut drawing = Drawing::of_region([-margin, plot.min().y].into(), [side + margin; 2].into());
    draw_cell(&mut drawing, &cell)?;
    draw_energies(&mut drawing, &energies, plot)?;
    drawing.save(&svg)?;
    println!("drew {}", svg.display());
    Ok(())
}

/// The grains, and a line between each two that push, as wide as their force is large.
fn draw_cell(drawing: &mut Drawing, cell: &Cell) -> Result<(), Error> {
    for (grain, pose) in cell.grains.iter().zip(cell.poses()?) {
        let fill = match grain.shape {
            Shape::Circle(_) => "#8fbcdb",
            Shape::Ellipse(_) => "#a8d5a2",
            Shape::ConvexPolygon(_) => "#f2cf8d",
            _ => "#c9b1dd",
        };
        drawing.shape(&grain.shape, pose, fill);
    }
    let greatest = cell.pairs.values().map(|pair| pair.load).fold(0.0, f64::max);
    for (&[a, b], pair) in cell.pairs.iter().filter(|(_, pair)| pair.load > 0.0) {
        // Each grain gets its half, since the other may be across the cell.
        let half = cell.between([a, b]) / 2.0;
        let [from, to] = [a, b].map(|it| Point2::from(cell.grains[it].position));
        drawing.lines([[from, from + half], [to, to - half]], 12.0 * pair.load / greatest);
    }
    Ok(())
}

/// The total energy as a thick line and the kinetic as a thin one, from zero up, against time.
fn draw_energies(drawing: &mut Drawing, energies: &[Energy], plot: Aabb<f64>) -> Result<(), Error> {
    let frame = Rectangle::new(plot.half_extents())?.into();
    drawing.shape(&frame, Pose::from_translation(plot.center())?, "white");
    let top = 1.1 * energies.iter().map(|it| it.total).fold(0.0, f64::max);
    let point = |index: usize, energy: f64| {
        let share = Vector2::new(index as f64 / (energies.len() - 1) as f64, energy / top);
        plot.min() + share.component_mul(&plot.half_extents()) * 2.0
    };
    let samples = || energies.iter().enumerate();
    drawing.lines([samples().map(|(index, it)| point(index, it.total))], 3.0);
    drawing.lines([samples().map(|(index, it)| point(index, it.kinetic))], 1.0);
    Ok(())
}
