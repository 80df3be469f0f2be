//! The component that gives an entity a shape.

use bevy_ecs::prelude::*;
use bevy_math::Dir2;
use bevy_transform::components::Transform;
use narrowphase::world::Groups;
use narrowphase::{Error, Shape};

use crate::IntoShape;

/// A shape in the xy plane that follows the entity's [`Transform`], and those of its ancestors.
///
/// Any field may be changed at any time.
#[derive(Clone, Debug, PartialEq, Component)]
#[require(Transform)]
#[non_exhaustive]
pub struct Collider {
    /// The shape, before the transform scales it.
    pub shape: Shape<f32>,
    /// Two colliders meet only if each is a member of a group that the other meets.
    pub groups: Groups,
    /// Whether it only reports overlaps. It has no contact points, and stops no character.
    pub is_sensor: bool,
    /// Whether it is part of the level, and so never meets another fixed collider. It may still move.
    pub is_fixed: bool,
    /// Whether it also meets what it passes through between two frames.
    pub is_swept: bool,
    /// Whether anything meets it or finds it.
    pub is_enabled: bool,
    /// If set, only the surfaces that face within 60° of this way, in the entity's frame, are solid.
    pub one_way: Option<Dir2>,
}

impl Collider {
    /// A collider of one of Bevy's 2D primitives.
    ///
    /// # Errors
    /// If a length is negative or not finite, or a polygon crosses itself.
    pub fn new(primitive: impl IntoShape) -> Result<Self, Error> {
        primitive.into_shape().map(Self::from_shape)
    }

    /// A collider of one of narrowphase's shapes, such as a tile map or a compound.
    pub fn from_shape(shape: impl Into<Shape<f32>>) -> Self {
        Self {
            shape: shape.into(),
            groups: Groups::ALL,
            is_sensor: false,
            is_fixed: false,
            is_swept: false,
            is_enabled: true,
            one_way: None,
        }
    }

    /// Sets [`groups`](Self::groups).
    pub fn with_groups(self, groups: Groups) -> Self {
        Self { groups, ..self }
    }

    /// Sets [`is_sensor`](Self::is_sensor).
    pub fn sensor(self) -> Self {
        Self { is_sensor: true, ..self }
    }

    /// Sets [`is_fixed`](Self::is_fixed).
    pub fn fixed(self) -> Self {
        Self { is_fixed: true, ..self }
    }

    /// Sets [`is_swept`](Self::is_swept).
    pub fn swept(self) -> Self {
        Self { is_swept: true, ..self }
    }

    /// Sets [`one_way`](field@Self::one_way).
    pub fn one_way(self, direction: Dir2) -> Self {
        Self { one_way: Some(direction), ..self }
    }
}
