//! A concave shape in its place, as queries see it.

use core::fmt;

use super::tree::{Leaf, PartTree};
use crate::convex::{BoundingCircle, Convex};
use crate::math::{Aabb, Pose, Real, Transform, Vec2, tolerance};
use crate::shape::{Placed, ShapeRef};

/// What each concave shape gives the queries.
pub(super) trait Parts<T: Real> {
    fn tree(&self) -> &PartTree<T>;
    /// The part with this id, in the whole shape's frame.
    fn part(&self, id: u32) -> Part<'_, T>;
}

/// One convex part of a shape.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Part<'a, T: Real> {
    pub(crate) id: u32,
    pub(crate) convex: Convex<'a, T>,
    /// If the part collides from one side only, the normal of that side, in the part's frame.
    pub(crate) front: Option<Vec2<T>>,
}

impl<T: Real> Part<'_, T> {
    /// The box is grown so that, whatever the rounding, the tree never hides the part.
    pub(super) fn leaf(&self) -> Leaf<T> {
        let bounds = self.convex.aabb();
        let scale = bounds.scale() + self.convex.scale();
        Leaf { bounds: bounds.grown(tolerance::roundings(tolerance::CERTAIN, scale)), id: self.id }
    }

    /// Whether the part is one-sided and `other` has its centre behind it.
    pub(crate) fn lets_through(&self, other: &Convex<T>) -> bool {
        let behind = |front: Vec2<T>| {
            front.dot(self.convex.pose.inv_apply(other.center()) - self.convex.kind.center())
                < T::ZERO
        };
        self.front.is_some_and(behind)
    }

    /// Whether the part is one-sided and a direction of the world points behind it.
    pub(crate) fn turns_away_from(&self, direction: Vec2<T>) -> bool {
        self.front
            .is_some_and(|front| self.convex.pose.rotation.apply(front).dot(direction) < T::ZERO)
    }
}

/// A concave shape and its pose.
#[derive(Clone, Copy)]
pub(crate) struct Concave<'a, T: Real> {
    parts: &'a dyn Parts<T>,
    pub(crate) pose: Transform<T>,
}

pub(super) fn place<T: Real>(parts: &dyn Parts<T>, pose: Pose<T>) -> Placed<'_, T> {
    Placed(ShapeRef::Concave(Concave { parts, pose: pose.0 }))
}

impl<'a, T: Real> Concave<'a, T> {
    pub(crate) fn moved_to(&self, pose: Transform<T>) -> Self {
        Self { pose, ..*self }
    }

    pub(crate) fn part_count(&self) -> usize {
        self.parts.tree().len()
    }

    /// The widest gap between parts that counts as flush, apart from rounding.
    pub(crate) fn seam_width(&self) -> T {
        self.parts.tree().seam_width
    }

    pub(crate) fn local_bounds(&self) -> &Aabb<T> {
        self.parts.tree().bounds()
    }

    pub(crate) fn aabb(&self) -> Aabb<T> {
        self.local_bounds().transformed(self.pose)
    }

    pub(crate) fn bounding_circle(&self) -> BoundingCircle<T> {
        let bounds = self.local_bounds();
        BoundingCircle {
            center: self.pose.apply(bounds.middle()).point(),
            radius: bounds.half_size().length(),
        }
    }

    /// [`PartTree::search`]. `key` sees boxes in the shape's frame, and `visit` parts in the world.
    pub(crate) fn search(
        &self,
        limit: T,
        key: &dyn Fn(&Aabb<T>) -> T,
        visit: &mut dyn FnMut(Part<'a, T>, T) -> T,
    ) -> T {
        self.parts.tree().search(limit, key, &mut |id, limit| visit(self.part(id), limit))
    }

    /// The part with this id, in the world.
    #[inline]
    pub(crate) fn part(&self, id: u32) -> Part<'a, T> {
        let mut part = self.parts.part(id);
        part.convex.pose = self.pose.mul(part.convex.pose);
        part
    }
}

impl<T: Real> fmt::Debug for Concave<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Concave")
            .field("parts", &self.part_count())
            .field("pose", &self.pose)
            .finish()
    }
}
