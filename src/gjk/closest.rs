//! The answer for two cores, and its way back to the world.

use crate::math::{Lanes, Real, Select, Transform, Vec2};
use crate::shape::Convex;

/// The closest points of two cores, or the deepest if they overlap, in `a`'s frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Closest<L> {
    /// Of unit length, from `a` toward `b`.
    pub(crate) normal: Vec2<L>,
    /// Negative if the cores overlap.
    pub(crate) distance: L,
    pub(crate) on_a: Vec2<L>,
    pub(crate) on_b: Vec2<L>,
}

impl<L: Lanes> Closest<L> {
    /// From the point of `b`, which fixes the point of `a`.
    #[inline(always)]
    pub(crate) fn ending_at(on_b: Vec2<L>, normal: Vec2<L>, distance: L) -> Self {
        Self { normal, distance, on_a: on_b - normal * distance, on_b }
    }

    /// From the point of `a`, which fixes the point of `b`.
    #[inline(always)]
    pub(crate) fn starting_at(on_a: Vec2<L>, normal: Vec2<L>, distance: L) -> Self {
        Self { normal, distance, on_a, on_b: on_a + normal * distance }
    }

    /// Between two vertices; along `fallback` if they coincide.
    #[inline(always)]
    pub(crate) fn between(on_a: Vec2<L>, on_b: Vec2<L>, fallback: Vec2<L>) -> Self {
        let gap = (on_b - on_a).polar(fallback);
        Self { normal: gap.direction, distance: gap.length, on_a, on_b }
    }

    /// With the roles of the shapes exchanged, in the same frame.
    #[inline(always)]
    pub(crate) fn swapped(self) -> Self {
        Self { normal: -self.normal, distance: self.distance, on_a: self.on_b, on_b: self.on_a }
    }
}

impl<L: Lanes> Select<L> for Closest<L> {
    #[inline(always)]
    fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
        Self {
            normal: Vec2::select(mask, yes.normal, no.normal),
            distance: L::blend(mask, yes.distance, no.distance),
            on_a: Vec2::select(mask, yes.on_a, no.on_a),
            on_b: Vec2::select(mask, yes.on_b, no.on_b),
        }
    }
}

/// A point on the surface of each shape, in world orientation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Witness<L> {
    pub(crate) normal: Vec2<L>,
    /// The signed distance of the shapes, radii included.
    pub(crate) separation: L,
    /// From `a`'s origin.
    pub(crate) offset_a: Vec2<L>,
    /// From `b`'s origin.
    pub(crate) offset_b: Vec2<L>,
}

impl<L: Lanes> Witness<L> {
    /// With the roles of the shapes exchanged where `mask` holds.
    #[inline(always)]
    pub(crate) fn swapped_if(self, mask: L::Mask) -> Self {
        Self {
            normal: Vec2::select(mask, -self.normal, self.normal),
            separation: self.separation,
            offset_a: Vec2::select(mask, self.offset_b, self.offset_a),
            offset_b: Vec2::select(mask, self.offset_a, self.offset_b),
        }
    }
}

/// The poses and radii of a pair: all but the cores.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PairPose<L> {
    pub(crate) pose_a: Transform<L>,
    pub(crate) pose_b: Transform<L>,
    pub(crate) radius_a: L,
    pub(crate) radius_b: L,
}

impl<T: Real> PairPose<T> {
    #[inline(always)]
    pub(crate) fn of(a: &Convex<T>, b: &Convex<T>) -> Self {
        Self { pose_a: a.pose, pose_b: b.pose, radius_a: a.radius, radius_b: b.radius }
    }
}

impl<L: Lanes> PairPose<L> {
    #[inline(always)]
    pub(crate) fn b_in_a(&self) -> Transform<L> {
        self.pose_a.inv_mul(self.pose_b)
    }

    /// The origin of `b`, in `a`'s frame.
    #[inline(always)]
    pub(crate) fn origin_b(&self) -> Vec2<L> {
        self.pose_a.inv_apply(self.pose_b.translation)
    }

    /// From the origin of `a` to that of `b`, in the world.
    #[inline(always)]
    pub(crate) fn offset(&self) -> Vec2<L> {
        self.pose_b.translation - self.pose_a.translation
    }

    #[inline(always)]
    pub(crate) fn radii(&self) -> L {
        self.radius_a + self.radius_b
    }

    /// Turns the cores' answer to the world and adds the radii, last, so that they cost no digits.
    #[inline(always)]
    pub(crate) fn witness(&self, closest: Closest<L>) -> Witness<L> {
        let rotation = self.pose_a.rotation;
        let normal = rotation.apply(closest.normal);
        Witness {
            normal,
            separation: closest.distance - self.radii(),
            offset_a: rotation.apply(closest.on_a) + normal * self.radius_a,
            offset_b: (rotation.apply(closest.on_b) - self.offset()) - normal * self.radius_b,
        }
    }

    /// [`PairPose::witness`] when `b`'s core is its origin, which makes `b`'s offset exact.
    #[inline(always)]
    pub(crate) fn witness_of_point(&self, closest: Closest<L>) -> Witness<L> {
        let witness = self.witness(closest);
        Witness { offset_b: -witness.normal * self.radius_b, ..witness }
    }
}
