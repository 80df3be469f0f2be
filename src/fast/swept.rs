//! SAT over time, for two small polygons that move in a straight line.

use super::sat::Separations;
use crate::cache::CachedEdge;
use crate::contact::PairPose;
use crate::convex::SmallPolygon;
use crate::math::simd::{Wide, with_simd};
use crate::math::{Lanes, Mask, Real, Vec2};

/// A time before which the cores stay more than `clearance` apart; `None` if they do until
/// `max_time`. `velocity` is that of `b` as seen from `a`, in the world.
///
/// For sharp polygons it is the time of impact. `cached` is left at the edge that is hit.
pub(crate) fn earliest<T: Real>(
    a: &SmallPolygon<T>,
    b: &SmallPolygon<T>,
    pose: &PairPose<T>,
    velocity: Vec2<T>,
    clearance: T,
    max_time: T,
    cached: &mut CachedEdge,
) -> Option<T> {
    with_simd!(simd => {
        let separations = Separations::<T::Wide<_>>::new(simd, a, b, pose.b_in_a());
        let clearance = T::Wide::splat(simd, clearance);
        let into_a = Vec2::splat(simd, -pose.pose_a.rotation.inv_apply(velocity));
        let into_b = Vec2::splat(simd, pose.pose_b.rotation.inv_apply(velocity));
        let of_a = Window::new(separations.of_a - clearance, into_a.dot(Vec2::load(simd, &a.normals)));
        let of_b = Window::new(separations.of_b - clearance, into_b.dot(Vec2::load(simd, &b.normals)));

        let openings = Separations { of_a: of_a.opens, of_b: of_b.opens };
        let opens = openings.max().vmax(T::ZERO);
        let closes_first = of_a.closes.vmin(of_b.closes).below(clearance.splat_like(opens)).any();
        if opens > max_time || closes_first {
            return None;
        }
        if opens > T::ZERO {
            *cached = CachedEdge { id: openings.edge_with(opens), is_worth_trying: true };
        }
        Some(opens)
    })
}

/// For each edge, the times between which it does not separate the polygons.
struct Window<W> {
    opens: W,
    closes: W,
}

impl<W: Wide> Window<W> {
    #[cfg_attr(optimized, inline(always))]
    fn new(gap: W, closing_speed: W) -> Self {
        let (zero, never) = (gap.constant(0.0), gap.constant(f64::INFINITY));
        let time = gap / closing_speed;
        let unless_closing = W::blend(gap.above(zero), never, zero);
        Self {
            opens: W::blend(closing_speed.above(zero), time, unless_closing),
            closes: W::blend(closing_speed.below(zero), time, never),
        }
    }
}
