//! The contact of two convex shapes, on its way from the kernels to one of Rapier's manifolds.

use narrowphase::{Placed, query};

use super::parry::math::{Real, Rotation, Vector};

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
    /// The first shape must be at the identity.
    #[inline(always)]
    pub(super) fn between(
        a: Placed<Real>,
        b: Placed<Real>,
        rotation12: Rotation,
        margin: Real,
    ) -> Option<Self> {
        Self::of(query::manifolds(a, b, margin).first()?, rotation12)
    }

    /// From a manifold that is in the frame of the first shape.
    #[inline(always)]
    pub(super) fn of(found: &query::Manifold<Real>, rotation12: Rotation) -> Option<Self> {
        let (points, back) = (found.points(), rotation12.inverse());
        let point = |point: &query::ManifoldPoint<Real>| TouchPoint {
            on: [point.offset_a.into(), back * Vector::from(point.offset_b)],
            distance: point.separation,
            id: point.id.into(),
        };
        let (count, points) = (points.len(), [point(points.first()?), point(points.last()?)]);
        Some(Self { normals: normals(found.normal().into(), rotation12), points, count })
    }

    /// That of the deepest point.
    #[inline(always)]
    pub(super) fn distance(&self) -> Real {
        let [first, last] = [0, self.count - 1].map(|index| self.points[index].distance);
        if first < last { first } else { last }
    }
}

/// The first shape's normal, and the second's in its own frame.
#[inline(always)]
pub(super) fn normals(normal: Vector, rotation12: Rotation) -> [Vector; 2] {
    [normal, rotation12.inverse() * -normal]
}
