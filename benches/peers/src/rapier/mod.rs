//! Rapier on `narrowphase-rapier` and on its own dispatcher, with contact recycling on and off.

pub mod calls;
mod scenes;
pub mod steps;

use rapier2d::prelude::*;

use scenes::Scene;

const SETTLING_STEPS: usize = 240;

/// The scene once its bodies have landed, on the world's dispatcher.
fn settled(mut world: PhysicsWorld, scene: &Scene, contact_recycling: bool) -> PhysicsWorld {
    world.integration_parameters.contact_recycling = contact_recycling;
    (scene.build)(&mut world);
    (0..SETTLING_STEPS).for_each(|_| world.step());
    world
}

fn row_name(scene: &Scene, contact_recycling: bool) -> String {
    format!("{}, {}", scene.name, if contact_recycling { "recycling" } else { "no recycling" })
}
