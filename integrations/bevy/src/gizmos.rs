//! Draws the collision world.

use bevy_app::{App, Plugin, PostUpdate};
use bevy_color::Color;
use bevy_color::palettes::css;
use bevy_ecs::prelude::*;
use bevy_gizmos::prelude::*;
use bevy_math::Rect;
use bevy_reflect::Reflect;
use narrowphase::Aabb;
use narrowphase::debug::{Line, Outliner};

use crate::CollisionSystems;
use crate::tracking::Tracker;

/// A curve is drawn to within this share of its collider's shorter side.
const TOLERANCE: f32 = 0.002;

/// Draws colliders and their contacts with gizmos. Add it beside [`CollisionPlugin`](crate::CollisionPlugin)
/// and Bevy's `GizmoPlugin`, which is among the default ones.
#[derive(Clone, Copy, Debug, Default)]
pub struct CollisionGizmosPlugin;

/// What is drawn. Change it, or switch it off, in Bevy's `GizmoConfigStore`.
#[derive(Clone, Debug, Reflect, GizmoConfigGroup)]
#[non_exhaustive]
pub struct CollisionGizmos {
    /// The colour of solid colliders.
    pub solid: Color,
    /// The colour of sensors.
    pub sensor: Color,
    /// The colour of contact normals, if they are drawn.
    pub contacts: Option<Color>,
    /// The colour of bounding boxes, if they are drawn. By default they are not.
    pub boxes: Option<Color>,
    /// How long a normal is drawn. The default, 10, suits a world measured in pixels.
    pub normal_length: f32,
    /// If set, most of what is outside it is left out, such as the rest of a large map.
    pub view: Option<Rect>,
}

impl Default for CollisionGizmos {
    fn default() -> Self {
        Self {
            solid: css::LIME.into(),
            sensor: css::DEEP_SKY_BLUE.into(),
            contacts: Some(css::ORANGE_RED.into()),
            boxes: None,
            normal_length: 10.0,
            view: None,
        }
    }
}

impl Plugin for CollisionGizmosPlugin {
    fn build(&self, app: &mut App) {
        app.init_gizmo_group::<CollisionGizmos>()
            .add_systems(PostUpdate, draw.after(CollisionSystems::Detect));
    }
}

fn draw(mut gizmos: Gizmos<CollisionGizmos>, tracker: Res<Tracker>) {
    if gizmos.config.enabled {
        let settings = gizmos.config_ext;
        let mut line =
            |line: Line<f32>, color| gizmos.line_2d(line.start.into(), line.end.into(), color);
        if let Err(error) = outline(&tracker, settings, &mut line) {
            log::warn!("not all colliders are drawn: {error}");
        }
    }
}

fn outline(
    Tracker { world, .. }: &Tracker,
    settings: &CollisionGizmos,
    draw: &mut impl FnMut(Line<f32>, Color),
) -> Result<(), narrowphase::Error> {
    let view = settings.view.map(|view| Aabb::new(view.min, view.max)).transpose()?;
    let outliner = |tolerance: f32| {
        let outliner = Outliner::new(tolerance.clamp(f32::MIN_POSITIVE, narrowphase::Real::RANGE));
        outliner.map(|outliner| view.map_or(outliner, |view| outliner.with_view(view)))
    };
    for (_, collider) in world.iter().filter(|(_, collider)| collider.is_enabled()) {
        let side = 2.0 * collider.placed().aabb().half_extents().min();
        let color = if collider.is_sensor() { settings.sensor } else { settings.solid };
        outliner(TOLERANCE * side)?
            .shape(collider.placed())?
            .lines()
            .for_each(|line| draw(line, color));
    }
    // The rest is straight, so any tolerance will do.
    let outliner = outliner(1.0)?;
    if let Some(color) = settings.boxes {
        outliner.boxes(world).for_each(|line| draw(line, color));
    }
    if let Some(color) = settings.contacts {
        outliner.contacts(world, settings.normal_length).for_each(|line| draw(line, color));
    }
    Ok(())
}
