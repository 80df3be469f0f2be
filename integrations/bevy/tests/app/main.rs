//! The plugin in a headless `App`. It is made of Bevy's parts, which build faster than the whole.

mod characters;
mod events;
mod filters;
mod passengers;
mod queries;
mod teleports;
mod transforms;

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::system::RunSystemOnce;
use bevy_math::prelude::*;
use bevy_narrowphase::prelude::*;
use bevy_time::TimeUpdateStrategy;
use bevy_time::prelude::*;
use bevy_transform::prelude::*;

const FRAME: f32 = 0.02;

fn app() -> App {
    app_with(CollisionPlugin::default())
}

fn app_with(plugin: CollisionPlugin) -> App {
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin, TransformPlugin, plugin))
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
    ask(app, move |spatial| spatial.containing(point, &SpatialFilter::default()).unwrap())
}

fn messages<M: Message>(app: &mut App) -> Vec<M> {
    app.world_mut().resource_mut::<Messages<M>>().drain().collect()
}

/// Runs a frame, and gives what this entity started and ceased to touch.
fn changes(app: &mut App, entity: Entity) -> [Vec<Entity>; 2] {
    app.update();
    let started =
        messages::<CollisionStarted>(app).iter().filter_map(|it| it.other_than(entity)).collect();
    let ended =
        messages::<CollisionEnded>(app).iter().filter_map(|it| it.other_than(entity)).collect();
    [started, ended]
}

const NOTHING: [Vec<Entity>; 2] = [vec![], vec![]];

/// The top of the floor is at height 0, and a hero of side 1 stands 0.01 above it.
fn level(plugin: CollisionPlugin) -> (App, Entity) {
    let mut app = app_with(plugin);
    let floor = spawn(&mut app, (block(40.0, 2.0).fixed(), at(0.0, -1.0)));
    (app, floor)
}

fn hero() -> impl Bundle {
    (block(1.0, 1.0), CharacterController::default())
}

fn controller(app: &mut App, entity: Entity) -> Mut<'_, CharacterController> {
    app.world_mut().get_mut(entity).unwrap()
}

fn walk(app: &mut App, hero: Entity, speed: f32, frames: usize) -> Vec3 {
    for _ in 0..frames {
        let velocity = &mut controller(app, hero).velocity;
        *velocity = vec2(speed, velocity.y - 10.0 * FRAME);
        app.update();
    }
    app.world().get::<GlobalTransform>(hero).unwrap().translation()
}

fn collider(app: &mut App, entity: Entity) -> Mut<'_, Collider> {
    app.world_mut().get_mut(entity).unwrap()
}
