//! Finds the pairs of convex parts that a query on concave shapes must look at.

use crate::contact::{ContactPoint, Witness};
use crate::math::{Aabb, Real, Transform, Vec2, tolerance};
use crate::shape::{Part, ShapeRef};

/// Two shapes, moved so that the first has its origin at (0, 0).
///
/// Parts get their own poses, which far from the world's origin would lose their digits.
#[derive(Clone, Copy)]
pub(super) struct Bodies<'a, T: Real> {
    pub(super) a: ShapeRef<'a, T>,
    pub(super) b: ShapeRef<'a, T>,
    /// Where the shapes' origins are in the real world.
    pub(super) origins: [Vec2<T>; 2],
}

/// A part of each shape.
#[derive(Clone, Copy)]
pub(super) struct PartPair<'a, T: Real> {
    pub(super) a: Part<'a, T>,
    pub(super) b: Part<'a, T>,
}

impl<T: Real> PartPair<'_, T> {
    pub(super) fn ids(&self) -> [u32; 2] {
        [self.a.id, self.b.id]
    }

    pub(super) fn swapped(&self) -> Self {
        Self { a: self.b, b: self.a }
    }
}

/// A lower bound on some measure, for all that is in a box of one shape's frame against another
/// shape. The arguments are whether the first is `a`, the first, and the other.
pub(super) trait Measure<T: Real> {
    fn key(
        &self,
        role: Role,
        shape: &ShapeRef<T>,
        other: &ShapeRef<T>,
    ) -> impl Fn(&Aabb<T>) -> T + use<Self, T>;
}

/// Which argument of the query a shape is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    A,
    B,
}

/// Measures signed distance.
pub(super) struct Nearness;

impl<T: Real> Measure<T> for Nearness {
    fn key(
        &self,
        _: Role,
        shape: &ShapeRef<T>,
        other: &ShapeRef<T>,
    ) -> impl Fn(&Aabb<T>) -> T + use<T> {
        let other = bounds_in(shape.pose(), other);
        move |bounds| bounds.separation(&other)
    }
}

/// A box that holds `shape`, in `frame`, whatever the rounding.
pub(super) fn bounds_in<T: Real>(frame: Transform<T>, shape: &ShapeRef<T>) -> Aabb<T> {
    let pose = frame.inv_mul(shape.pose());
    let bounds = shape.moved_to(pose).aabb();
    let scale =
        bounds.scale() + pose.translation.taxicab_length() + frame.translation.taxicab_length();
    bounds.grown(tolerance::roundings(tolerance::CERTAIN, scale))
}

impl<'a, T: Real> Bodies<'a, T> {
    pub(super) fn new(a: &ShapeRef<'a, T>, b: &ShapeRef<'a, T>) -> Self {
        let origins = [a.pose().translation, b.pose().translation];
        let centered = |body: &ShapeRef<'a, T>| body.moved_to(body.pose().shifted(-origins[0]));
        Self { a: centered(a), b: centered(b), origins }
    }

    /// Visits the pairs of parts whose measure may be within the limit, likely ones first.
    /// Each visit returns the new limit, and so does the search.
    pub(super) fn search(
        &self,
        limit: T,
        measure: &impl Measure<T>,
        visit: &mut dyn FnMut(&PartPair<'a, T>, T) -> T,
    ) -> T {
        // Each part of the shape with fewer looks itself up in the other's index.
        let a_is_outer = self.a.part_count() <= self.b.part_count();
        let ([outer, inner], [outer_role, inner_role]) = match a_is_outer {
            true => ([&self.a, &self.b], [Role::A, Role::B]),
            false => ([&self.b, &self.a], [Role::B, Role::A]),
        };
        outer.search(limit, &measure.key(outer_role, outer, inner), &mut |first, limit| {
            let key = measure.key(inner_role, inner, &ShapeRef::Convex(first.convex));
            inner.search(limit, &key, &mut |second, limit| {
                let pair = PartPair { a: first, b: second };
                visit(&if a_is_outer { pair } else { pair.swapped() }, limit)
            })
        })
    }

    /// Takes offsets from the parts' origins to offsets from the shapes'.
    pub(super) fn rebase(&self, pair: &PartPair<T>, witness: Witness<T>) -> Witness<T> {
        Witness { point: self.rebase_point(pair, witness.point), ..witness }
    }

    pub(super) fn rebase_point(
        &self,
        pair: &PartPair<T>,
        point: ContactPoint<T>,
    ) -> ContactPoint<T> {
        ContactPoint {
            offset_a: point.offset_a + pair.a.convex.pose.translation,
            offset_b: point.offset_b + (pair.b.convex.pose.translation - self.b.pose().translation),
            ..point
        }
    }
}
