//! Drops ragdolls, shoots at them through a tripwire, lets them fall asleep, and draws the end.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::{Parser, value_parser};
use fastrand::Rng;
use narrowphase::prelude::*;

use common::drawing::Drawing;
use common::solver::Solver;

/// Each doll has a stall this wide, between thin walls.
const STALL: f32 = 4.0;
/// The stalls are in rows of this many, and the rows this far apart.
const COLUMNS: u32 = 4;
const STOREY: f32 = 4.0;
/// The first shot is fired in this frame, and then one every so many frames.
const FIRST_SHOT: u32 = 240;
const RELOAD: u32 = 10;

/// Drops jointed ragdolls into stalls, fires bullets at them, and draws where all comes to rest.
#[derive(Parser)]
struct Arguments {
    /// How many dolls to drop, up to 10,000
    #[arg(long, default_value_t = 8, value_parser = value_parser!(u32).range(1..=10_000))]
    dolls: u32,
    /// How many bullets to fire, up to 10,000
    #[arg(long, default_value_t = 8, value_parser = value_parser!(u32).range(0..=10_000))]
    bullets: u32,
    /// Their speed in whole metres a second, up to 1,000
    #[arg(long, default_value_t = 150, value_parser = value_parser!(u16).range(1..=1000))]
    speed: u16,
    /// How many frames to run, at 60 a second
    #[arg(long, default_value_t = 720, value_parser = value_parser!(u32).range(1..))]
    frames: u32,
    /// Chooses how the dolls fall
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Where to draw the last frame
    #[arg(long, value_name = "FILE", default_value = "ragdolls.svg")]
    svg: PathBuf,
}

fn main() -> anyhow::Result<()> {
    let Arguments { dolls, bullets, speed, frames, seed, svg } = Arguments::parse();
    let (mut solver, mut random) = (Solver::new(0.02)?, Rng::with_seed(seed));
    solver.allows_sleep = true;
    let mut torsos = Vec::new();
    for doll in 0..dolls {
        add_stall(&mut solver, stall_origin(doll)?)?;
        let start = Pose::new([0.0, 1.3], 2.0 * random.f32() - 1.0)?;
        torsos.push(add_doll(&mut solver, stall_origin(doll)?.compose(start)?)?);
    }

    let (mut fired, mut trips, mut updating) = (Vec::new(), 0, Duration::ZERO);
    println!("second  bodies awake  contacts  update, µs");
    for frame in 1..=frames {
        let shot = fired.len() as u32;
        if shot < bullets && frame == FIRST_SHOT + shot * RELOAD {
            let (stall, target) = (stall_origin(shot % dolls)?, torsos[(shot % dolls) as usize]);
            fired.push((fire(&mut solver, stall, target, speed.into())?, stall));
        }
        let start = Instant::now();
        solver.world.update()?;
        updating += start.elapsed();
        trips += solver.world.swept_hits().iter().filter(|hit| hit.touch.is_sensor).count();
        solver.solve();
        solver.advance()?;
        if frame % 60 == 0 {
            let (awake, contacts) = (solver.awake_count(), solver.world.contacts().count());
            let micros = std::mem::take(&mut updating).as_secs_f64() * 1e6 / 60.0;
            println!("{:>6}{awake:>14}{contacts:>10}{micros:>12.1}", frame / 60);
        }
    }

    let is_in_stall = |&&(bullet, stall): &&(ColliderHandle, Pose<f32>)| {
        let place = stall.inverse_transform_point(solver.world[bullet].pose().translation());
        place.x.abs() < STALL / 2.0 && (0.0..STOREY).contains(&place.y)
    };
    let kept = fired.iter().filter(is_in_stall).count();
    println!("{} bullets fired, {kept} still in their stalls", fired.len());
    println!("tripwires crossed {trips} times");
    println!("widest gap in a joint {:.1} mm", solver.widest_hinge_gap() * 1e3);
    Drawing::of(&solver.world).save(&svg)?;
    println!("wrote {}", svg.display());
    Ok(())
}

/// The middle of the floor of a doll's stall.
fn stall_origin(doll: u32) -> Result<Pose<f32>, Error> {
    Pose::from_translation([(doll % COLUMNS) as f32 * STALL, (doll / COLUMNS) as f32 * STOREY])
}

/// A closed box with walls 4 cm thick, and a tripwire across it.
fn add_stall(solver: &mut Solver, origin: Pose<f32>) -> Result<(), Error> {
    let (x, y) = (STALL / 2.0 - 0.1, STOREY - 0.2);
    let corners = [[-x, 0.0], [x, 0.0], [x, y], [-x, y], [-x, 0.0]];
    let mut colliders = Vec::new();
    for side in corners.windows(2) {
        colliders
            .push(Collider::new(Capsule::new(side[0], side[1], 0.02)?, Pose::IDENTITY).fixed());
    }
    let tripwire = Capsule::new([-x, 2.8], [x, 2.8], 0.01)?;
    colliders.push(Collider::new(tripwire, Pose::IDENTITY).fixed().sensor());
    solver.add_body(origin, colliders, Vector2::zeros()).map(drop)
}

/// A limb, in the frame of a doll that stands with its hips at the origin.
struct Limb {
    /// The limb that it hangs from, counted from the torso as 0.
    parent: usize,
    hinge: [f32; 2],
    tip: [f32; 2],
    radius: f32,
    limits: RangeInclusive<f32>,
}

/// Adds a torso of two colliders, a head, and arms and legs of two bodies each. Returns the torso.
fn add_doll(solver: &mut Solver, pose: Pose<f32>) -> Result<BodyHandle, Error> {
    let mut limbs = vec![Limb {
        parent: 0,
        hinge: [0.0, 0.66],
        tip: [0.0, 0.72],
        radius: 0.11,
        limits: -0.5..=0.5,
    }];
    for side in [-1.0, 1.0] {
        let [shoulder, elbow, hand] =
            [[0.22, 0.5], [0.5, 0.4], [0.78, 0.3]].map(|[x, y]| [side * x, y]);
        let [hip, knee, foot] =
            [[0.09, -0.05], [0.14, -0.48], [0.19, -0.9]].map(|[x, y]| [side * x, y]);
        let next = limbs.len() + 1;
        limbs.extend([
            Limb { parent: 0, hinge: shoulder, tip: elbow, radius: 0.055, limits: -1.2..=1.2 },
            Limb { parent: next, hinge: elbow, tip: hand, radius: 0.045, limits: -1.5..=1.5 },
            Limb { parent: 0, hinge: hip, tip: knee, radius: 0.075, limits: -0.9..=0.9 },
            Limb { parent: next + 2, hinge: knee, tip: foot, radius: 0.06, limits: -1.2..=1.2 },
        ]);
    }

    let chest = Rectangle::new([0.12, 0.1])?.rounded(0.06)?;
    let torso = [
        Collider::new(chest, Pose::from_translation([0.0, 0.38])?),
        Collider::new(Capsule::new([0.0, 0.05], [0.0, 0.25], 0.14)?, Pose::IDENTITY),
    ];
    let mut bodies = vec![solver.add_body(pose, torso, Vector2::zeros())?];
    for Limb { parent, hinge, tip, radius, limits } in limbs {
        let collider = Collider::new(Capsule::new(hinge, tip, radius)?, Pose::IDENTITY);
        let body = solver.add_body(pose, [collider], Vector2::zeros())?;
        solver.add_hinge([bodies[parent], body], pose.transform_point(hinge), limits)?;
        bodies.push(body);
    }
    Ok(bodies[0])
}

/// Fires from under the ceiling of a stall at a body in it.
fn fire(
    solver: &mut Solver,
    stall: Pose<f32>,
    target: BodyHandle,
    speed: f32,
) -> Result<ColliderHandle, Error> {
    let muzzle = stall.compose(Pose::from_translation([-1.5, STOREY - 0.5])?)?;
    let target = solver.world.body_pose(target).ok_or(Error::StaleHandle)?;
    let velocity = (target.translation() - muzzle.translation()).normalize() * speed;
    Ok(solver.add(Collider::new(Rectangle::new([0.04, 0.02])?, muzzle).swept(), velocity))
}
