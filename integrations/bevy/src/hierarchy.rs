//! Where Bevy's hierarchy puts an entity, and which body it is part of.
//!
//! Transforms are composed here and not read from `GlobalTransform`, which lags in a fixed schedule
//! and is not yet known when characters move.

use std::iter::successors;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_ecs::system::SystemParam;
use bevy_math::{Affine2, Affine3A, Vec3Swizzles};
use bevy_transform::components::{GlobalTransform, Transform};
use smallvec::SmallVec;

use crate::{CharacterController, Collider, CollisionBody};

/// No search goes farther up or down than this, so that a cycle of parents cannot hang a game.
const MAX_DEPTH: usize = 1024;

/// What is read of each entity.
#[derive(QueryData)]
pub(crate) struct Node {
    pub(crate) entity: Entity,
    pub(crate) collider: Option<Ref<'static, Collider>>,
    pub(crate) is_disabled: Has<Disabled>,
    transform: Option<Ref<'static, Transform>>,
    drawn: Option<&'static GlobalTransform>,
    parent: Option<Ref<'static, ChildOf>>,
    children: Option<&'static Children>,
    is_body: Has<CollisionBody>,
    is_character: Has<CharacterController>,
}

impl NodeItem<'_, '_> {
    /// Whether its transform or its parent has changed since the system last ran.
    fn has_moved(&self) -> bool {
        self.transform.as_ref().is_some_and(Ref::is_changed)
            || self.parent.as_ref().is_some_and(Ref::is_changed)
    }
}

/// What an entity hands down to its children.
#[derive(Clone, Copy)]
pub(crate) struct Frame {
    pub(crate) entity: Entity,
    pub(crate) body: Option<Entity>,
    affine: Affine3A,
}

impl Frame {
    #[inline(always)]
    fn of(node: &NodeItem, parent: Option<&Self>) -> Self {
        let local = node.transform.as_deref().map(affine_of);
        let affine = match (local, parent) {
            (Some(local), Some(parent)) => parent.affine * local,
            (Some(local), None) if node.parent.is_none() => local,
            // Without a transform or a parent that queries can see, Bevy leaves it where it was.
            _ => node.drawn.map_or(Affine3A::IDENTITY, GlobalTransform::affine),
        };
        let inherited = parent.and_then(|parent| parent.body).filter(|_| !node.is_character);
        let body = node.is_body.then_some(node.entity).or(inherited);
        Self { entity: node.entity, body, affine }
    }

    /// From the entity's xy plane to the world's, as seen along z.
    #[inline]
    pub(crate) fn in_plane(&self) -> Affine2 {
        let Affine3A { matrix3, translation } = self.affine;
        Affine2::from_cols(matrix3.x_axis.xy(), matrix3.y_axis.xy(), translation.xy())
    }
}

/// Bevy lets the length of a rotation drift, which would pass for a change of scale.
#[inline(always)]
fn affine_of(transform: &Transform) -> Affine3A {
    match (transform.rotation.length_squared() - 1.0).abs() <= 2.0 * f32::EPSILON {
        true => transform.compute_affine(),
        false => transform.with_rotation(transform.rotation.normalize()).compute_affine(),
    }
}

/// Every entity, but for those that a game's own disabling component hides.
#[derive(SystemParam)]
pub(crate) struct Hierarchy<'w, 's> {
    nodes: Query<'w, 's, Node>,
}

impl Hierarchy<'_, '_> {
    #[inline(always)]
    pub(crate) fn get(&self, entity: Entity) -> Option<NodeItem<'_, '_>> {
        self.nodes.get(entity).ok()
    }

    /// From the parent up.
    pub(crate) fn ancestors(&self, node: &NodeItem) -> impl Iterator<Item = NodeItem<'_, '_>> {
        let parent_of = |node: &NodeItem| self.get(node.parent.as_ref()?.parent());
        successors(parent_of(node), parent_of).take(MAX_DEPTH)
    }

    #[inline(always)]
    pub(crate) fn has_ancestor_that_moved(&self, node: &NodeItem) -> bool {
        node.parent.is_some() && self.ancestors(node).any(|ancestor| ancestor.has_moved())
    }

    /// Those of the ancestors, from the root down.
    pub(crate) fn frames_above(&self, node: &NodeItem) -> impl Iterator<Item = Frame> {
        let ancestors: SmallVec<[_; 2]> = self.ancestors(node).collect();
        ancestors.into_iter().rev().scan(None, |frame, node| {
            *frame = Some(Frame::of(&node, frame.as_ref()));
            *frame
        })
    }

    /// Visits an entity and then its descendants, depth first.
    #[inline]
    pub(crate) fn visit(&self, root: &NodeItem, mut visit: impl FnMut(&NodeItem, &Frame)) {
        let parent = root.parent.as_ref().and_then(|_| self.frames_above(root).last());
        let frame = Frame::of(root, parent.as_ref());
        visit(root, &frame);
        let Some(children) = root.children else { return };

        let mut path = SmallVec::<[_; 4]>::new();
        path.push((frame, children.iter()));
        while let Some((parent, children)) = path.last_mut() {
            let Some(node) = children.find_map(|child| self.get(child)) else {
                path.pop();
                continue;
            };
            let frame = Frame::of(&node, Some(parent));
            visit(&node, &frame);
            if let Some(children) = node.children.filter(|_| path.len() < MAX_DEPTH) {
                path.push((frame, children.iter()));
            }
        }
    }
}
