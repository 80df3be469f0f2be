//! The stored forms of the components. One with new fields gets a new variant.

use bevy_ecs::prelude::*;
use bevy_math::{Dir2, Isometry2d, Rot2, Vec2};
use narrowphase::Shape;
use narrowphase::world::{Character, Groups};
use serde::{Deserialize, Serialize};

use crate::{CharacterController, Collider};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum SavedCollider {
    #[serde(rename = "collider_1")]
    First {
        shape: Shape<f32>,
        offset: [f32; 2],
        /// The cosine and the sine of the offset's angle.
        turn: [f32; 2],
        member_of: u32,
        meets: u32,
        ignored: Vec<u64>,
        margin: f32,
        is_sensor: bool,
        is_fixed: bool,
        is_swept: bool,
        is_enabled: bool,
        one_way: Option<[f32; 2]>,
    },
}

impl From<Collider> for SavedCollider {
    fn from(collider: Collider) -> Self {
        let Collider { shape, offset, groups, ignored, margin, one_way, .. } = collider;
        let Collider { is_sensor, is_fixed, is_swept, is_enabled, .. } = collider;
        Self::First {
            shape,
            offset: offset.translation.into(),
            turn: [offset.rotation.cos, offset.rotation.sin],
            member_of: groups.member_of(),
            meets: groups.meets(),
            ignored: ignored.into_iter().map(Entity::to_bits).collect(),
            margin,
            is_sensor,
            is_fixed,
            is_swept,
            is_enabled,
            one_way: one_way.map(|direction| direction.to_array()),
        }
    }
}

impl TryFrom<SavedCollider> for Collider {
    type Error = String;

    fn try_from(saved: SavedCollider) -> Result<Self, String> {
        let SavedCollider::First { shape, offset, turn, ignored, margin, one_way, .. } = saved;
        let SavedCollider::First { member_of, meets, is_sensor, is_fixed, .. } = saved;
        let SavedCollider::First { is_swept, is_enabled, .. } = saved;
        let entity = |bits| Entity::try_from_bits(bits).ok_or(format!("{bits} is no entity"));
        let turn = direction("turn", turn)?;
        Ok(Self {
            shape,
            offset: Isometry2d::new(offset.into(), Rot2::from_sin_cos(turn.y, turn.x)),
            groups: Groups::new(member_of, meets),
            ignored: ignored.into_iter().map(entity).collect::<Result<_, _>>()?,
            margin,
            is_sensor,
            is_fixed,
            is_swept,
            is_enabled,
            one_way: one_way.map(|one_way| direction("one_way", one_way)).transpose()?,
        })
    }
}

/// A vector that has unit length to rounding keeps its bits.
fn direction(name: &str, vector: [f32; 2]) -> Result<Dir2, String> {
    match Vec2::from(vector) {
        vector if (vector.length() - 1.0).abs() < 1e-5 => Ok(Dir2::new_unchecked(vector)),
        vector => Dir2::new(vector).map_err(|error| format!("`{name}` is {vector}: {error}")),
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum SavedController {
    #[serde(rename = "controller_1")]
    First { character: Character<f32>, velocity: [f32; 2], wanted_shape: Option<Shape<f32>> },
}

impl From<CharacterController> for SavedController {
    fn from(controller: CharacterController) -> Self {
        let CharacterController { mut character, velocity, wanted_shape, .. } = controller;
        // Its memory names colliders by their handles, which mean nothing in another world.
        character.reset();
        Self::First { character, velocity: velocity.into(), wanted_shape }
    }
}

impl From<SavedController> for CharacterController {
    fn from(SavedController::First { character, velocity, wanted_shape }: SavedController) -> Self {
        let mut controller = Self::new(character);
        (controller.velocity, controller.wanted_shape) = (velocity.into(), wanted_shape);
        controller
    }
}
