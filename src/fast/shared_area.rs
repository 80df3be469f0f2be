//! What two polygons of up to eight vertices share, with all edges of one clipped at once.
//!
//! The shared region is bounded by the part of each edge that is inside the other polygon, so its
//! integrals are sums over those parts, in any order.

use crate::contact::SharedArea;
use crate::convex::{Perimeter, SmallPolygon};
use crate::math::simd::{WIDTH, Wide};
use crate::math::{Lanes, Mask, Real, Rotation, Transform, Vec2, tolerance};

/// The sine of the least turn at a corner of `a`. An edge that passes the corner within rounding is cut by
/// both sides there, and the two cuts differ by that rounding over this.
const LEAST_TURN: f64 = 1.0 / 16.0;

/// The part of each edge of a polygon that is inside the other.
struct Parts<W: Lanes> {
    start: Vec2<W>,
    /// From there to the end, or zero if there is no such part.
    along: Vec2<W>,
    exists: W::Mask,
}

impl<T: Real, W: Wide<Scalar = T>> Parts<W> {
    /// From `enter` to `leave` times `direction` past each vertex.
    #[cfg_attr(optimized, inline(always))]
    fn new(vertices: Vec2<W>, direction: Vec2<W>, [enter, leave]: [W; 2], lanes: W::Mask) -> Self {
        let exists = lanes & enter.below(leave);
        let along = direction * W::blend(exists, leave - enter, enter.constant(0.0));
        Self { start: vertices + direction * enter, along, exists }
    }

    /// The starts of the parts, and a point far below all in the other lanes.
    #[cfg_attr(optimized, inline(always))]
    fn starts(&self) -> Vec2<W> {
        self.start.map(|it| W::blend(self.exists, it, it.constant(f64::NEG_INFINITY)))
    }

    /// For the triangle from `origin` to each part: twice its area, six times its moment, and its base.
    #[cfg_attr(optimized, inline(always))]
    fn triangles(&self, origin: Vec2<W>) -> [W; 4] {
        let arm = self.start - origin;
        let area = arm.cross(self.along);
        let moment = (arm + arm + self.along) * area;
        [area, moment.x, moment.y, self.along.taxicab_length()]
    }
}

/// What two sharp polygons share, in `a`'s frame. It is `None` if this cannot tell: a vertex of `b` is on the
/// line of an edge of `a`, or `a` has a corner that hardly turns.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn shared_area<T: Real, W: Wide<Scalar = T>>(
    simd: W::Simd,
    a: &SmallPolygon<T>,
    b: &SmallPolygon<T>,
    b_in_a: Transform<T>,
) -> Option<SharedArea<T>> {
    let origin_b = Vec2::<W>::splat(simd, b_in_a.translation);
    let rotation = Rotation::from_x_axis(Vec2::splat(simd, b_in_a.rotation.x_axis()));
    let corners_b = rotation.apply(Vec2::<W>::load(simd, &b.vertices)) + origin_b;
    let (lanes_a, lanes_b) = (a.edge_lanes::<W>(simd), b.edge_lanes::<W>(simd));
    let (zero, one) = (W::splat(simd, T::ZERO), W::splat(simd, T::ONE));

    // Each crossing is worked out once, for both edges, so that their parts meet however flat the angle.
    let (mut enter_b, mut leave_b, mut nearest) = (zero, one, W::splat(simd, T::INFINITY));
    let (mut enter_a, mut leave_a) = ([T::ZERO; WIDTH], [T::ZERO; WIDTH]);
    for index in 0..a.len().min(WIDTH) {
        let normal = Vec2::<W>::splat(simd, a.normal(index));
        let arm = corners_b - Vec2::splat(simd, a.vertex(index));
        let (height, run) = (normal.dot(arm), normal.cross(arm));
        let next_height = height.next_lanes();
        let (starts_in, ends_in) = (height.below(zero), next_height.below(zero));
        let fraction = height / (height - next_height);
        let fraction = W::blend(starts_in | ends_in, fraction, zero);
        enter_b = enter_b.vmax(W::blend(starts_in, zero, fraction));
        leave_b = leave_b.vmin(W::blend(ends_in, one, fraction));
        let crossing = W::blend(lanes_b, run + (run.next_lanes() - run) * fraction, zero);
        enter_a[index] = W::blend(starts_in & !ends_in, crossing, zero).reduce_max();
        leave_a[index] = W::blend(ends_in & !starts_in, crossing, zero).reduce_max();
        nearest = nearest.vmin(height.vabs());
    }

    let scale = a.reach + b.reach + b_in_a.translation.taxicab_length();
    let rounding = tolerance::roundings(tolerance::FLUSH, scale);
    let (corners_a, normals) =
        (Vec2::<W>::load(simd, &a.vertices), Vec2::<W>::load(simd, &a.normals));
    let is_blunt = normals.cross(normals.map(W::next_lanes)).below(zero.constant(LEAST_TURN));
    if (nearest.at_most(W::splat(simd, rounding)) | (is_blunt & lanes_a)).any() {
        return None;
    }

    let lengths = normals.cross(corners_a.map(W::next_lanes) - corners_a);
    let range_a = [W::load(simd, &enter_a).vmax(zero), W::load(simd, &leave_a).vmin(lengths)];
    let of_a = Parts::new(corners_a, normals.left(), range_a, lanes_a);
    let edges_b = corners_b.map(W::next_lanes) - corners_b;
    let of_b = Parts::new(corners_b, edges_b, [enter_b, leave_b], lanes_b);
    if !(of_a.exists | of_b.exists).any() {
        return Some(SharedArea::NONE);
    }

    // Measured from beside the region, a small one keeps its digits.
    let origin = of_a.starts().vmax(of_b.starts()).map(W::reduce_max);
    let in_lanes = Vec2::splat(simd, origin);
    let (from_a, from_b) = (of_a.triangles(in_lanes), of_b.triangles(in_lanes));
    let [area, x, y, perimeter] = sums([
        from_a[0] + from_b[0],
        from_a[1] + from_b[1],
        from_a[2] + from_b[2],
        from_a[3] + from_b[3],
    ]);
    if area <= rounding * perimeter {
        return Some(SharedArea::NONE);
    }
    let lever = of_b.start - origin_b + of_b.along * zero.constant(0.5);
    let [right, up, angular_gradient, _] =
        sums([of_b.along.y, -of_b.along.x, -lever.dot(of_b.along), zero]);
    Some(SharedArea {
        area: T::HALF * area,
        centroid: origin + Vec2::new(x, y) / (T::of(3.0) * area),
        gradient: Vec2::new(right, up),
        angular_gradient,
    })
}

/// The sum over the lanes of each column, in the same order on every target.
#[cfg_attr(optimized, inline(always))]
fn sums<T: Real, W: Wide<Scalar = T>>(columns: [W; 4]) -> [T; 4] {
    let add = |a: [T; 4], b: [T; 4]| [a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]];
    let [a, b, c, d, e, f, g, h] = W::rows(columns);
    add(add(add(a, e), add(b, f)), add(add(c, g), add(d, h)))
}
