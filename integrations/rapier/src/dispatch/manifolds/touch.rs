//! The contact of two convex shapes, on its way from the kernels to one of Rapier's manifolds.

use narrowphase::{Place, Placed, query};

use super::converted::Converted;
use super::convex::Convex;
use super::parry::math::{Real, Rotation, Vector};
use super::parry::query::Unsupported;

/// Its arrays of two vectors are by side, and each vector is in the frame of that side's shape.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub(super) normals: [Vector; 2],
    /// If there is only one, the second is not to be read.
    pub(super) points: [TouchPoint; 2],
    pub(super) count: usize,
}

#[derive(Clone, Copy)]
pub(super) struct TouchPoint {
    pub(super) on: [Vector; 2],
    pub(super) distance: Real,
    pub(super) id: u32,
}

impl Touch {
    /// The kernels, for shapes of any kinds that are posed in the first side's frame. Points are
    /// offsets from those poses.
    ///
    /// There is no margin. A pair that is apart gives the axis that parts it, and a pair that rests
    /// on one point gives the second too, which keeps its manifold right while it is reused.
    #[inline(always)]
    pub(super) fn find(
        [shape1, shape2]: [&Convex; 2],
        [pose1, pose2]: [narrowphase::Pose<Real>; 2],
        rotation12: Rotation,
    ) -> Result<Option<Self>, Unsupported> {
        let (shape1, shape2) = (Converted::new(shape1)?, Converted::new(shape2)?);
        Ok(Self::between(shape1.at(pose1), shape2.at(pose2), rotation12, Real::MAX))
    }

    #[inline(always)]
    pub(super) fn between(
        a: Placed<Real>,
        b: Placed<Real>,
        rotation12: Rotation,
        margin: Real,
    ) -> Option<Self> {
        let (manifolds, back) = (query::manifolds(a, b, margin), rotation12.inverse());
        let found = manifolds.first()?;
        let (normal, points) = (Vector::from(found.normal()), found.points());
        let point = |point: &query::ManifoldPoint<Real>| TouchPoint {
            on: [point.offset_a.into(), back * Vector::from(point.offset_b)],
            distance: point.separation,
            id: point.id.into(),
        };
        let (count, points) = (points.len(), [point(points.first()?), point(points.last()?)]);
        Some(Self { normals: [normal, back * -normal], points, count })
    }

    /// That of the deepest point.
    #[inline(always)]
    pub(super) fn distance(&self) -> Real {
        let [first, last] = [0, self.count - 1].map(|index| self.points[index].distance);
        if first < last { first } else { last }
    }

    pub(super) fn swapped(mut self) -> Self {
        self.normals.reverse();
        self.points.iter_mut().for_each(|point| point.on.reverse());
        self
    }
}
