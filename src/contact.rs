//! What the kernels answer with: closest points, and manifolds of plain geometry.

use crate::convex::Convex;
use crate::math::{Lanes, Real, Select, Transform, Vec2};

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
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn ending_at(on_b: Vec2<L>, normal: Vec2<L>, distance: L) -> Self {
        Self { normal, distance, on_a: on_b - normal * distance, on_b }
    }

    /// From the point of `a`, which fixes the point of `b`.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn starting_at(on_a: Vec2<L>, normal: Vec2<L>, distance: L) -> Self {
        Self { normal, distance, on_a, on_b: on_a + normal * distance }
    }

    /// Between two vertices; along `fallback` if they coincide.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn between(on_a: Vec2<L>, on_b: Vec2<L>, fallback: Vec2<L>) -> Self {
        let gap = (on_b - on_a).polar(fallback);
        Self { normal: gap.direction, distance: gap.length, on_a, on_b }
    }

    /// With the roles of the shapes exchanged, in the same frame.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn swapped(self) -> Self {
        Self { normal: -self.normal, distance: self.distance, on_a: self.on_b, on_b: self.on_a }
    }
}

impl<L: Lanes> Select<L> for Closest<L> {
    #[cfg_attr(optimized, inline(always))]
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
#[repr(C)]
pub(crate) struct ContactPoint<L> {
    /// From `a`'s origin.
    pub(crate) offset_a: Vec2<L>,
    /// From `b`'s origin.
    pub(crate) offset_b: Vec2<L>,
    /// The signed distance along the normal, radii included.
    pub(crate) separation: L,
    /// A whole number below 2²³, as a float so that it rides in a lane. See [`first_point_id`].
    pub(crate) id: L,
}

impl<L: Lanes> ContactPoint<L> {
    #[cfg_attr(optimized, inline(always))]
    fn swapped_if(self, mask: L::Mask) -> Self {
        Self {
            offset_a: Vec2::select(mask, self.offset_b, self.offset_a),
            offset_b: Vec2::select(mask, self.offset_a, self.offset_b),
            ..self
        }
    }
}

impl<L: Lanes> Select<L> for ContactPoint<L> {
    #[cfg_attr(optimized, inline(always))]
    fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
        Self {
            offset_a: Vec2::select(mask, yes.offset_a, no.offset_a),
            offset_b: Vec2::select(mask, yes.offset_b, no.offset_b),
            separation: L::blend(mask, yes.separation, no.separation),
            id: L::blend(mask, yes.id, no.id),
        }
    }
}

/// The number of feature ids. Two of them and one more bit fit the mantissa of an `f32`.
pub(crate) const FEATURE_IDS: usize = 2048;

/// The feature id of a polygon's edge. Edges that share one are too far apart to be confused.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn feature_id<T: Real>(index: usize) -> T {
    T::of(f64::from((index % FEATURE_IDS) as u16))
}

/// The id of the rightmost point between two edges, looking along the normal. The other point's id
/// is one more.
///
/// An id does not say which edge was the reference, so it holds while a stack rests, and SAT needs
/// no bias toward one shape.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn first_point_id<L: Lanes>(feature_a: L, feature_b: L) -> L {
    feature_a * feature_a.constant((2 * FEATURE_IDS) as f64) + (feature_b + feature_b)
}

/// The closest points of two shapes, or the deepest if they overlap, in world orientation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Witness<L> {
    /// Of unit length, from `a` toward `b`.
    pub(crate) normal: Vec2<L>,
    pub(crate) point: ContactPoint<L>,
    /// False if GJK or EPA ran out of iterations, or a user's shape answered nonsense.
    pub(crate) converged: bool,
}

impl<L: Lanes> Witness<L> {
    /// With the roles of the shapes exchanged where `mask` holds.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn swapped_if(self, mask: L::Mask) -> Self {
        let normal = Vec2::select(mask, -self.normal, self.normal);
        Self { normal, point: self.point.swapped_if(mask), ..self }
    }
}

/// A manifold as the kernels write it: geometry without the user's data.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RawManifold<L> {
    /// Of unit length, from `a` toward `b`, in the world.
    pub(crate) normal: Vec2<L>,
    /// A point beyond the margin does not count, and comes last. A missing one is infinitely far.
    pub(crate) points: [ContactPoint<L>; 2],
    /// If no point is within the margin, the shapes are at least this far apart.
    pub(crate) gap: L,
    /// As in [`Witness`].
    pub(crate) converged: bool,
}

impl<L: Lanes> RawManifold<L> {
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn of_one(Witness { normal, point, converged }: Witness<L>) -> Self {
        let missing = ContactPoint { separation: point.id.constant(f64::INFINITY), ..point };
        Self { normal, points: [point, missing], gap: point.separation, converged }
    }

    /// From the two ends of a clipped edge. Where they coincide, only the deeper is kept.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn of_two(
        normal: Vec2<L>,
        [first, mut second]: [ContactPoint<L>; 2],
        coincide: L::Mask,
        margin: L,
    ) -> Self {
        let gap = first.separation.vmin(second.separation);
        let only_second =
            first.separation.above(margin) | (coincide & second.separation.below(first.separation));
        let first = ContactPoint::select(only_second, second, first);
        second.separation =
            L::blend(only_second | coincide, margin.constant(f64::INFINITY), second.separation);
        Self { normal, points: [first, second], gap, converged: true }
    }

    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn least_separation(&self) -> L {
        self.points[0].separation.vmin(self.points[1].separation)
    }

    /// The point with the least separation.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn deepest(&self) -> Witness<L> {
        let Self { normal, points: [first, second], converged, .. } = *self;
        let point = ContactPoint::select(second.separation.below(first.separation), second, first);
        Witness { normal, point, converged }
    }

    /// With the roles of the shapes exchanged where `mask` holds.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn swapped_if(self, mask: L::Mask) -> Self {
        let [first, second] = self.points;
        Self {
            normal: Vec2::select(mask, -self.normal, self.normal),
            points: [first.swapped_if(mask), second.swapped_if(mask)],
            ..self
        }
    }
}

impl<T: Real> RawManifold<T> {
    /// The manifold of shapes that are beyond the margin, and at least `gap` apart.
    #[inline(always)]
    pub(crate) const fn apart(gap: T) -> Self {
        let (offset_a, offset_b) = (Vec2::ZERO, Vec2::ZERO);
        let missing = ContactPoint { offset_a, offset_b, separation: T::INFINITY, id: T::ZERO };
        Self { normal: Vec2::Y, points: [missing; 2], gap, converged: true }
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
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn of(a: &Convex<T>, b: &Convex<T>) -> Self {
        Self { pose_a: a.pose, pose_b: b.pose, radius_a: a.radius, radius_b: b.radius }
    }
}

impl<L: Lanes> PairPose<L> {
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn b_in_a(&self) -> Transform<L> {
        self.pose_a.inv_mul(self.pose_b)
    }

    /// The origin of `b`, in `a`'s frame.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn origin_b(&self) -> Vec2<L> {
        self.pose_a.inv_apply(self.pose_b.translation)
    }

    /// From the origin of `a` to that of `b`, in the world.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn offset(&self) -> Vec2<L> {
        self.pose_b.translation - self.pose_a.translation
    }

    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn radii(&self) -> L {
        self.radius_a + self.radius_b
    }

    /// Turns the cores' answer to the world and adds the radii, last, so that they cost no digits.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn witness(&self, closest: Closest<L>) -> Witness<L> {
        let rotation = self.pose_a.rotation;
        let normal = rotation.apply(closest.normal);
        let point = ContactPoint {
            offset_a: rotation.apply(closest.on_a) + normal * self.radius_a,
            offset_b: (rotation.apply(closest.on_b) - self.offset()) - normal * self.radius_b,
            separation: closest.distance - self.radii(),
            id: closest.distance.constant(0.0),
        };
        Witness { normal, point, converged: true }
    }

    /// [`PairPose::witness`] when `b`'s core is its origin, which makes `b`'s offset exact.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn witness_of_point(&self, closest: Closest<L>) -> Witness<L> {
        let mut witness = self.witness(closest);
        witness.point.offset_b = -witness.normal * self.radius_b;
        witness
    }
}

/// What two solids share, in some frame. The fields are those of an [`Overlap`](crate::query::Overlap).
#[derive(Clone, Copy, Debug)]
pub(crate) struct SharedArea<T> {
    pub(crate) area: T,
    pub(crate) centroid: Vec2<T>,
    pub(crate) gradient: Vec2<T>,
    pub(crate) angular_gradient: T,
}

impl<T: Real> SharedArea<T> {
    pub(crate) const NONE: Self = Self {
        area: T::ZERO,
        centroid: Vec2::ZERO,
        gradient: Vec2::ZERO,
        angular_gradient: T::ZERO,
    };

    /// The nearest values of another precision.
    #[inline]
    pub(crate) fn cast<U: Real>(self) -> SharedArea<U> {
        let [area, angular_gradient] =
            [self.area, self.angular_gradient].map(|it| U::of(it.widen()));
        SharedArea {
            area,
            centroid: self.centroid.cast(),
            gradient: self.gradient.cast(),
            angular_gradient,
        }
    }
}
