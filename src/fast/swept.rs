//! SAT over time, for two small polygons that move in a straight line.

use super::sat::{Gaps, Pair};
use crate::gjk::{PairCache, PairPose};
use crate::math::simd::{Wide, with_simd};
use crate::math::{Lanes, Mask, Real, Vec2};
use crate::shape::SmallPolygon;

/// A time before which the cores stay more than `clearance` apart; `None` if they do until
/// `max_time`. `velocity` is that of `b` as seen from `a`, in the world.
///
/// For sharp polygons it is the time of impact. The cache is left at the side that is hit.
pub(crate) fn earliest<T: Real>(
    a: &SmallPolygon<T>,
    b: &SmallPolygon<T>,
    frame: &PairPose<T>,
    velocity: Vec2<T>,
    clearance: T,
    max_time: T,
    cache: &mut PairCache<T>,
) -> Option<T> {
    with_simd!(simd => {
        let pair = Pair::new(simd, a, b, frame.b_in_a());
        let (gaps, clearance) = (pair.gaps(), T::Wide::splat(simd, clearance));
        let closing_a = pair.a.normals().dot(pair.a.repeat(-frame.pose_a.rotation.inv_apply(velocity)));
        let closing_b = pair.b.normals().dot(pair.b.repeat(frame.pose_b.rotation.inv_apply(velocity)));
        let of_a = Window::new(gaps.of_a - clearance, closing_a);
        let of_b = Window::new(gaps.of_b - clearance, closing_b);

        let opens = of_a.opens.vmax(of_b.opens).reduce_max().vmax(T::ZERO);
        if opens > max_time || of_a.closes.vmin(of_b.closes).below(clearance.splat_like(opens)).any() {
            return None;
        }
        if opens > T::ZERO {
            cache.set_side(Gaps { of_a: of_a.opens, of_b: of_b.opens }.side_with(opens));
        }
        Some(opens)
    })
}

/// For each side, the times between which it does not separate the polygons.
struct Window<W> {
    opens: W,
    closes: W,
}

impl<W: Wide> Window<W> {
    #[inline(always)]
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
