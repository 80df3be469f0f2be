//! Times the plugin's systems beside a bare `CollisionWorld` that is given the same poses.
//!
//! The two take turns, frame by frame, and must find the same contacts. The plugin's share is the
//! part of its time that the bare world does not need.

use std::time::Instant;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleLabel;
use bevy_ecs::system::RunSystemOnce;
use bevy_math::prelude::*;
use bevy_narrowphase::narrowphase::{self, CollisionWorld, Pose};
use bevy_narrowphase::prelude::*;
use bevy_transform::prelude::*;

const SIDE: usize = 100;
const FRAMES: usize = 600;

/// It holds only the plugin's systems.
#[derive(Clone, Debug, PartialEq, Eq, Hash, ScheduleLabel)]
struct Collide;

struct Scene {
    name: &'static str,
    /// How far apart the shapes start. They are about 1 across.
    spacing: f32,
    /// One in this many moves.
    stride: usize,
    has_parents: bool,
}

/// Each shape turns, and goes round its place on a grid.
fn place(scene: &Scene, index: usize, frame: usize) -> (Vec2, f32) {
    let phase =
        (index * index % 997) as f32 + frame as f32 * 0.02 * (1.0 + (index % 7) as f32 / 7.0);
    let home = vec2((index % SIDE) as f32, (index / SIDE) as f32) * scene.spacing;
    (home + Vec2::from_angle(phase) * 0.4 * scene.spacing, phase)
}

fn collider(index: usize) -> Result<Collider> {
    Ok(match index % 4 {
        0 => Collider::new(Circle::new(0.5)),
        1 => Collider::new(Rectangle::new(1.0, 0.7)),
        2 => Collider::new(Capsule2d::new(0.3, 0.6)),
        _ => Collider::new(RegularPolygon::new(0.55, 6)),
    }?)
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn run(scene: &Scene) -> Result {
    let (mut app, mut world) = (App::new(), CollisionWorld::<f32>::new());
    app.add_plugins((
        TaskPoolPlugin::default(),
        bevy_time::TimePlugin,
        CollisionPlugin::default().in_schedule(Collide),
    ));
    let mut movers = Vec::new();
    for index in 0..SIDE * SIDE {
        let (collider, (position, _)) = (collider(index)?, place(scene, index, 0));
        let pose = Pose::from_translation(position)?;
        let handle = world.insert(narrowphase::Collider::new(collider.shape.clone(), pose));
        let mut entity = app.world_mut().spawn(Transform::from_translation(position.extend(0.0)));
        match scene.has_parents {
            true => entity.with_child(collider),
            false => entity.insert(collider),
        };
        movers.extend((index % scene.stride == 0).then_some((index, entity.id(), handle)));
    }

    let (mut bare, mut whole, mut poses) = (Vec::new(), Vec::new(), Vec::new());
    for frame in 0..FRAMES {
        poses.clear();
        for &(index, entity, handle) in &movers {
            let (position, angle) = place(scene, index, frame);
            let transform = Transform::from_translation(position.extend(0.0));
            *app.world_mut().get_mut(entity).ok_or("no transform")? =
                transform.with_rotation(Quat::from_rotation_z(angle));
            poses.push((handle, Pose::new(position, angle)?));
        }
        app.update();

        let start = Instant::now();
        poses.iter().try_for_each(|&(handle, pose)| world.set_pose(handle, pose))?;
        world.update()?;
        let middle = Instant::now();
        app.world_mut().run_schedule(Collide);
        whole.push(middle.elapsed().as_secs_f64() * 1e3);
        bare.push((middle - start).as_secs_f64() * 1e3);
    }

    let touches = world.touches().count();
    let count = |spatial: SpatialQuery| spatial.world().touches().count();
    assert_eq!(app.world_mut().run_system_once(count).ok(), Some(touches));
    let (bare, whole) = (median(bare), median(whole));
    let share = 100.0 * (1.0 - bare / whole);
    println!("| {} | {touches} | {bare:.2} ms | {whole:.2} ms | {share:.0}% |", scene.name);
    Ok(())
}

fn main() -> Result {
    println!("| 10,000 colliders | Touching | Bare world | With the plugin | Its share |");
    let crowd = Scene { name: "A crowd", spacing: 1.2, stride: 1, has_parents: false };
    run(&crowd)?;
    run(&Scene { name: "A crowd, of which a tenth moves", stride: 10, ..crowd })?;
    run(&Scene { name: "A crowd, each the child of what moves", has_parents: true, ..crowd })?;
    let sparse = Scene { name: "Far apart", spacing: 3.0, ..crowd };
    run(&sparse)?;
    run(&Scene { name: "Far apart, each the child of what moves", has_parents: true, ..sparse })
}
