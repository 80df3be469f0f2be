//! The time of a whole step, solver included.
//!
//! Each dispatcher runs a world of its own, and every round takes the same steps from a copy of it.

use narrowphase_rapier::Dispatcher;
use rapier2d::prelude::*;

use super::scenes::{SCENES, Scene};
use super::{row_name, settled};
use crate::harness::{Contender, Race};
use crate::report::Report;

const WARMING_STEPS: usize = 10;
const STEPS: usize = 60;
/// The worlds drift apart body by body, so only their mean heights are compared, to within a radius.
const TOLERANCE: f32 = 0.5;

pub fn run(report: &mut Report) {
    for contact_recycling in [true, false] {
        for scene in SCENES {
            report.row(&row_name(scene, contact_recycling), || race(scene, contact_recycling));
        }
    }
}

fn race(scene: &Scene, contact_recycling: bool) -> Race<'static, f32> {
    let start = |install: fn(&mut PhysicsWorld)| {
        // A scene that rests keeps the contacts that it began with, so those must be each
        // dispatcher's own. One that moves is chaotic, so both take it over in the same state.
        let mut world = PhysicsWorld::new();
        if scene.rests {
            install(&mut world);
        }
        let mut world = settled(world, scene, contact_recycling);
        install(&mut world);
        // A calm pair would otherwise keep the contacts of the dispatcher that settled the scene.
        world.integration_parameters.contact_recycling = false;
        world.step();
        world.integration_parameters.contact_recycling = contact_recycling;
        (0..WARMING_STEPS).for_each(|_| world.step());
        world
    };
    let ours = start(|world| world.narrow_phase.set_query_dispatcher(Dispatcher::new()));
    let agree = |ours: &f32, theirs: &f32| match (ours - theirs).abs() <= TOLERANCE {
        true => Ok(()),
        false => Err(format!("its bodies are at a mean height of {theirs}, and ours at {ours}")),
    };
    Race::new(STEPS, contender("narrowphase", ours), agree)
        .against(contender("parry", start(|_| ())))
}

fn contender(name: &str, start: PhysicsWorld) -> Contender<'static, f32> {
    let run = move |world: &mut PhysicsWorld| {
        *world = PhysicsWorld {
            integration_parameters: start.integration_parameters,
            islands: start.islands.clone(),
            broad_phase: start.broad_phase.clone(),
            narrow_phase: start.narrow_phase.clone(),
            bodies: start.bodies.clone(),
            colliders: start.colliders.clone(),
            ..PhysicsWorld::new()
        };
        (0..STEPS).for_each(|_| world.step());
    };
    let mean_height = |world: &PhysicsWorld| {
        let heights = world.bodies.iter().map(|(_, body)| body.translation().y);
        heights.sum::<f32>() / world.bodies.len() as f32
    };
    Contender::new(name, PhysicsWorld::new(), run, mean_height)
}
