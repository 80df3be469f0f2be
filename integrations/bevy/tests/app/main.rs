//! The plugin in a headless `App`. Every file takes Bevy's prelude and ours together.

mod characters;
mod events;
#[cfg(feature = "gizmos")]
mod gizmos;
mod queries;
mod transforms;

use std::time::Duration;

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_narrowphase::prelude::*;

const FRAME: f32 = 0.02;

fn app() -> App {
    app_with(CollisionPlugin::default())
}

fn app_with(plugin: CollisionPlugin) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, plugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(FRAME)));
    app
}

fn at(x: f32, y: f32) -> Transform {
    Transform::from_xyz(x, y, 0.0)
}

fn ball(radius: f32) -> Collider {
    Collider::new(Circle::new(radius)).unwrap()
}

fn block(width: f32, height: f32) -> Collider {
    Collider::new(Rectangle::new(width, height)).unwrap()
}

fn spawn(app: &mut App, bundle: impl Bundle) -> Entity {
    app.world_mut().spawn(bundle).id()
}

fn transform(app: &mut App, entity: Entity) -> Mut<'_, Transform> {
    app.world_mut().get_mut(entity).unwrap()
}

/// Asks from inside a system.
fn ask<A: 'static>(
    app: &mut App,
    question: impl Fn(&SpatialQuery) -> A + Send + Sync + 'static,
) -> A {
    app.world_mut().run_system_once(move |spatial: SpatialQuery| question(&spatial)).unwrap()
}

fn containing(app: &mut App, point: Vec2) -> Vec<Entity> {
    ask(app, move |spatial| spatial.containing(point, &default()).unwrap())
}

fn messages<M: Message>(app: &mut App) -> Vec<M> {
    app.world_mut().resource_mut::<Messages<M>>().drain().collect()
}
