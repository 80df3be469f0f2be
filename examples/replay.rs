//! Runs a recorded scene through a [`CollisionWorld`].

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Context;
use clap::Parser;
use narrowphase::prelude::*;
use serde::Serialize;

use common::drawing::Drawing;
use examples::format::{Precision, widened};
use examples::scene::Scene;

/// Finds the contacts in each frame of a recorded scene. docs/examples.md describes the formats.
#[derive(Parser)]
struct Arguments {
    /// A JSON file of bodies and their poses, such as benches/scenes/drum.json
    scene: PathBuf,
    /// Write one JSON line for each pair within the margin, in each frame
    #[arg(long, value_name = "FILE")]
    contacts: Option<PathBuf>,
    /// Draw the last frame
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// The scalar to compute in
    #[arg(long, value_enum, default_value = "f32")]
    precision: Precision,
}

#[derive(Serialize)]
struct ContactRecord {
    frame: usize,
    a: usize,
    b: usize,
    normal: [f64; 2],
    separation: f64,
}

fn main() -> anyhow::Result<()> {
    let arguments = Arguments::parse();
    match arguments.precision {
        Precision::F32 => replay::<f32>(&arguments),
        Precision::F64 => replay::<f64>(&arguments),
    }
}

fn replay<T: Real + Into<f64>>(arguments: &Arguments) -> anyhow::Result<()> {
    let scene = Scene::<T>::read(&arguments.scene)?;
    let unwritable = |path: &PathBuf| format!("cannot write {}", path.display());
    let create = |path| File::create(path).with_context(|| unwritable(path)).map(BufWriter::new);
    let mut output = arguments.contacts.as_ref().map(create).transpose()?;

    let mut world = CollisionWorld::new().with_margin(scene.margin)?;
    let handles: Vec<_> = scene.bodies.into_iter().map(|body| world.insert(body)).collect();
    let (mut contacts, mut events, mut time) = (0, 0, Duration::ZERO);
    for (frame, poses) in scene.frames.iter().enumerate() {
        let start = Instant::now();
        for (&handle, &pose) in handles.iter().zip(poses) {
            world.set_pose(handle, pose)?;
        }
        world.update().with_context(|| format!("frame {frame}"))?;
        time += start.elapsed();

        contacts += world.contacts().count();
        events += world.events().len();
        if let (Some(output), Some(path)) = (&mut output, &arguments.contacts) {
            write_contacts(output, frame, &world).with_context(|| unwritable(path))?;
        }
    }
    if let Some(path) = &arguments.svg {
        Drawing::of(&world).save(path)?;
    }

    let frames = scene.frames.len();
    println!("{} bodies, {frames} frames, {contacts} contacts, {events} events", world.len());
    eprintln!("{:.1?} a frame", time.div_f64(frames as f64));
    Ok(())
}

fn write_contacts<T: Real + Into<f64>>(
    output: &mut impl Write,
    frame: usize,
    world: &CollisionWorld<T>,
) -> io::Result<()> {
    for pair in world.contacts() {
        for manifold in pair.manifolds {
            let record = ContactRecord {
                frame,
                a: pair.a.index(),
                b: pair.b.index(),
                normal: widened(manifold.normal()),
                separation: manifold.separation().into(),
            };
            serde_json::to_writer(&mut *output, &record)?;
            writeln!(output)?;
        }
    }
    output.flush()
}
