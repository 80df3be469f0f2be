//! The components that give an entity a shape, and that join the shapes of several.

use bevy_ecs::prelude::*;
use bevy_math::primitives::Rectangle;
use bevy_math::{Affine2, Dir2, Isometry2d, Mat2};
use bevy_transform::components::Transform;
use narrowphase::world::Groups;
use narrowphase::{Error, Shape};
#[cfg(feature = "serde")]
use {
    crate::saved::SavedCollider,
    bevy_reflect::prelude::*,
    serde::{Deserialize, Serialize},
};

use crate::IntoShape;

/// A shape in the xy plane that follows the entity's [`Transform`], and those of its ancestors.
///
/// Any field may be changed at any time.
#[derive(Clone, Debug, PartialEq, Component)]
#[cfg_attr(
    feature = "serde",
    derive(Reflect, Serialize, Deserialize),
    reflect(opaque, Component, Clone, Debug, Default, Serialize, Deserialize),
    serde(into = "SavedCollider", try_from = "SavedCollider")
)]
#[require(Transform)]
#[non_exhaustive]
pub struct Collider {
    /// The shape, before the transform scales it.
    pub shape: Shape<f32>,
    /// Where the shape is in the entity's frame.
    pub offset: Isometry2d,
    /// Two colliders meet only if each is a member of a group that the other meets.
    pub groups: Groups,
    /// The entities that it never meets. A [`CollisionBody`] stands for all its colliders.
    #[entities]
    pub ignored: Vec<Entity>,
    /// How much farther than the plugin's margin it has [contact points](crate::Collisions::points),
    /// in the world's units. Its collisions start and end no sooner.
    pub margin: f32,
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

/// Makes one body of the colliders of an entity and its descendants. They never meet each other, and
/// a filter that names the entity leaves them all out.
///
/// A descendant that is a body or a character is no part of it, and nor is what lies below that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Component)]
#[cfg_attr(feature = "serde", derive(Reflect), reflect(Component, Clone, Debug, Default))]
#[require(Transform)]
pub struct CollisionBody;

impl Default for Collider {
    /// A square of side 1.
    fn default() -> Self {
        Self::new(Rectangle::default()).expect("a square is a shape")
    }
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
            offset: Isometry2d::IDENTITY,
            groups: Groups::ALL,
            ignored: Vec::new(),
            margin: 0.0,
            is_sensor: false,
            is_fixed: false,
            is_swept: false,
            is_enabled: true,
            one_way: None,
        }
    }

    /// Sets [`offset`](Self::offset), from a `Vec2` or an `Isometry2d`.
    pub fn with_offset(self, offset: impl Into<Isometry2d>) -> Self {
        Self { offset: offset.into(), ..self }
    }

    /// Adds an entity to [`ignored`](Self::ignored).
    pub fn ignoring(mut self, entity: Entity) -> Self {
        self.ignored.push(entity);
        self
    }

    /// Sets [`margin`](Self::margin).
    pub fn with_margin(self, margin: f32) -> Self {
        Self { margin, ..self }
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

    /// The transform of the shape, from that of the entity.
    #[inline]
    pub(crate) fn offset_from(&self, entity: Affine2) -> Affine2 {
        let Isometry2d { rotation, translation } = self.offset;
        entity * Affine2::from_mat2_translation(Mat2::from(rotation), translation)
    }
}
