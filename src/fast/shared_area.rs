//! What two sharp convex polygons share, with eight edges clipped at once.
//!
//! The shared region is bounded by the part of each edge that is inside the other polygon, so its
//! integrals are sums over those parts, in any order.

use smallvec::SmallVec;

use crate::contact::SharedArea;
use crate::convex::{Perimeter, SmallPolygon, first_lanes};
use crate::math::simd::{WIDTH, Wide};
use crate::math::{Lanes, Mask, Real, Rotation, Select, Transform, Vec2, tolerance};

/// Eight edges, of which the parts from `enter` to `leave` times `direction` past the `start` are left.
#[derive(Clone, Copy)]
struct Edges<W: Lanes> {
    start: Vec2<W>,
    end: Vec2<W>,
    direction: Vec2<W>,
    enter: W,
    leave: W,
    /// The lanes that hold an edge.
    lanes: W::Mask,
}

impl<T: Real, W: Wide<Scalar = T>> Edges<W> {
    /// Edges of `a`, which are measured in lengths.
    #[cfg_attr(optimized, inline(always))]
    fn of_a([start, end]: [Vec2<W>; 2], normal: Vec2<W>, lanes: W::Mask) -> Self {
        let (enter, leave) = (start.x.constant(0.0), normal.cross(end - start));
        Self { start, end, direction: normal.left(), enter, leave, lanes }
    }

    /// Edges of `b`, which are measured in fractions.
    #[cfg_attr(optimized, inline(always))]
    fn of_b([start, end]: [Vec2<W>; 2], lanes: W::Mask) -> Self {
        let [enter, leave] = [start.x.constant(0.0), start.x.constant(1.0)];
        Self { start, end, direction: end - start, enter, leave, lanes }
    }

    #[cfg_attr(optimized, inline(always))]
    fn are_left(&self) -> W::Mask {
        self.lanes & self.enter.below(self.leave)
    }

    #[cfg_attr(optimized, inline(always))]
    fn first_points(&self) -> Vec2<W> {
        self.start + self.direction * self.enter
    }

    /// From the first point of each part to its last, or zero if nothing is left.
    #[cfg_attr(optimized, inline(always))]
    fn parts(&self) -> Vec2<W> {
        self.direction
            * W::blend(self.are_left(), self.leave - self.enter, self.enter.constant(0.0))
    }
}

/// What two polygons of up to eight vertices share, in `a`'s frame. It is `None` if this cannot tell, since a
/// vertex of one is on the line of an edge of the other.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn of_small<T: Real, W: Wide<Scalar = T>>(
    simd: W::Simd,
    a: &SmallPolygon<T>,
    b: &SmallPolygon<T>,
    b_in_a: Transform<T>,
) -> Option<SharedArea<T>> {
    let in_a = Vec2::<W>::load(simd, &a.vertices);
    let in_b = placed(simd, Vec2::<W>::load(simd, &b.vertices), b_in_a);
    let normals = Vec2::<W>::load(simd, &a.normals);
    let of_a = Edges::of_a([in_a, in_a.map(W::next_lanes)], normals, a.edge_lanes::<W>(simd));
    let of_b = Edges::of_b([in_b, in_b.map(W::next_lanes)], b.edge_lanes::<W>(simd));
    shared_area(simd, a, &mut [of_a], &mut [of_b], b_in_a.translation, b.reach)
}

/// [`of_small`] for polygons of any size. Its time grows with the product of their sizes.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn of_large<T: Real, W: Wide<Scalar = T>>(
    simd: W::Simd,
    a: &dyn Perimeter<T>,
    b: &dyn Perimeter<T>,
    b_in_a: Transform<T>,
) -> Option<SharedArea<T>> {
    let (mut of_a, mut of_b) = (SmallVec::<[Edges<W>; 8]>::new(), SmallVec::<[Edges<W>; 8]>::new());
    for first in (0..a.len()).step_by(WIDTH) {
        let it = a.eight_edges(first);
        let ends = [Vec2::load(simd, &it.start), Vec2::load(simd, &it.end)];
        of_a.push(Edges::of_a(
            ends,
            Vec2::load(simd, &it.normal),
            first_lanes::<T, W>(simd, a.len() - first),
        ));
    }
    for first in (0..b.len()).step_by(WIDTH) {
        let it = b.eight_edges(first);
        let start = placed(simd, Vec2::load(simd, &it.start), b_in_a);
        let end = placed(simd, Vec2::load(simd, &it.end), b_in_a);
        of_b.push(Edges::of_b([start, end], first_lanes::<T, W>(simd, b.len() - first)));
    }
    shared_area(simd, a, &mut of_a, &mut of_b, b_in_a.translation, b.reach())
}

#[cfg_attr(optimized, inline(always))]
fn placed<T: Real, W: Wide<Scalar = T>>(
    simd: W::Simd,
    points: Vec2<W>,
    pose: Transform<T>,
) -> Vec2<W> {
    Rotation::from_x_axis(Vec2::splat(simd, pose.rotation.x_axis())).apply(points)
        + Vec2::splat(simd, pose.translation)
}

#[cfg_attr(optimized, inline(always))]
fn shared_area<T: Real, W: Wide<Scalar = T>>(
    simd: W::Simd,
    a: &(impl Perimeter<T> + ?Sized),
    of_a: &mut [Edges<W>],
    of_b: &mut [Edges<W>],
    origin_b: Vec2<T>,
    reach_b: T,
) -> Option<SharedArea<T>> {
    let rounding =
        tolerance::roundings(tolerance::FLUSH, a.reach() + reach_b + origin_b.taxicab_length());
    let mut clearance = W::splat(simd, T::INFINITY);
    for (chunk, edges) in of_a.iter_mut().enumerate() {
        let (starts, normals) =
            (edges.start.map(W::unload), edges.direction.right().map(W::unload));
        let (mut enter, mut leave) = ([T::ZERO; WIDTH], [T::ZERO; WIDTH]);
        for lane in 0..(a.len() - chunk * WIDTH).min(WIDTH) {
            let start = Vec2::splat(simd, Vec2::new(starts.x[lane], starts.y[lane]));
            let normal = Vec2::splat(simd, Vec2::new(normals.x[lane], normals.y[lane]));
            [enter[lane], leave[lane]] = cut(of_b, start, normal, rounding, &mut clearance);
        }
        edges.enter = W::load(simd, &enter).vmax(edges.enter);
        edges.leave = W::load(simd, &leave).vmin(edges.leave);
    }
    if clearance.below(clearance.constant(0.0)).any() {
        return None;
    }
    integrate(simd, of_a, of_b, origin_b, rounding)
}

/// Cuts off what is beyond a line of the edges of `b`, and returns how far past its start the line enters and
/// leaves `b`, or zero if that is more. `clearance` becomes negative if a vertex is on a line.
///
/// Each crossing is worked out once for both edges, so that their parts meet however flat the angle is.
#[cfg_attr(optimized, inline(always))]
fn cut<T: Real, W: Wide<Scalar = T>>(
    of_b: &mut [Edges<W>],
    start: Vec2<W>,
    normal: Vec2<W>,
    rounding: T,
    clearance: &mut W,
) -> [T; 2] {
    let (zero, one, rounding) =
        (start.x.constant(0.0), start.x.constant(1.0), start.x.splat_like(rounding));
    let (mut enter, mut leave, is_large) = (zero, zero, of_b.len() > 1);
    for edges in of_b {
        let arm = edges.start - start;
        let (height, next_height) = (normal.dot(arm), normal.dot(edges.end - start));
        if is_large && !height.vmax(next_height).at_least(-rounding).any() {
            continue;
        }
        let (starts_in, ends_in) = (height.below(zero), next_height.below(zero));
        let fraction = W::blend(starts_in | ends_in, height / (height - next_height), zero);
        edges.enter = edges.enter.vmax(W::blend(starts_in, zero, fraction));
        edges.leave = edges.leave.vmin(W::blend(ends_in, one, fraction));
        let crossing = normal.cross(arm) + normal.cross(edges.direction) * fraction;
        enter = enter.vmax(W::blend(edges.lanes & starts_in & !ends_in, crossing, zero));
        leave = leave.vmax(W::blend(edges.lanes & ends_in & !starts_in, crossing, zero));
        let beside =
            edges.direction.cross(arm).vabs() - rounding * edges.direction.taxicab_length();
        *clearance =
            clearance.vmin(W::blend(edges.lanes, beside.vmin(height.vabs() - rounding), one));
    }
    [enter.reduce_max(), leave.reduce_max()]
}

/// It is `None` if the parts do not close, which takes a flat crossing beside a corner that hardly turns.
#[cfg_attr(optimized, inline(always))]
fn integrate<T: Real, W: Wide<Scalar = T>>(
    simd: W::Simd,
    of_a: &[Edges<W>],
    of_b: &[Edges<W>],
    origin_b: Vec2<T>,
    rounding: T,
) -> Option<SharedArea<T>> {
    // Measured from beside the region, a small one keeps its digits.
    let nowhere = W::splat(simd, -T::INFINITY);
    let mut corner = Vec2::new(nowhere, nowhere);
    for side in [of_a, of_b] {
        for edges in side {
            corner = corner.vmax(Vec2::select(edges.are_left(), edges.first_points(), corner));
        }
    }
    if !corner.x.above(nowhere).any() {
        return Some(SharedArea::NONE);
    }
    let origin = Vec2::new(corner.x.reduce_max(), corner.y.reduce_max());

    let zero = nowhere.constant(0.0);
    let ([mut area, mut perimeter, mut turning], [mut moment, mut gap, mut along_b]) =
        ([zero; 3], [Vec2::new(zero, zero); 3]);
    for side in [of_a, of_b] {
        for edges in side {
            let (arm, along) = (edges.first_points() - Vec2::splat(simd, origin), edges.parts());
            // These are twice the area of the triangle from the origin, and six times its moment.
            area = area + arm.cross(along);
            moment = moment + (arm + arm + along) * arm.cross(along);
            (perimeter, gap) = (perimeter + along.taxicab_length(), gap + along);
        }
    }
    for edges in of_b {
        let (arm, along) = (edges.first_points() - Vec2::splat(simd, origin_b), edges.parts());
        (along_b, turning) =
            (along_b + along, turning - along.dot(arm + along * zero.constant(0.5)));
    }
    let [area, x, y, perimeter] = sums([area, moment.x, moment.y, perimeter]);
    let [gap_x, gap_y, run, rise] = sums([gap.x, gap.y, along_b.x, along_b.y]);
    let [angular_gradient, ..] = sums([turning; 4]);
    if gap_x.vabs() + gap_y.vabs() > T::of(2.0) * rounding {
        return None;
    } else if area <= rounding * perimeter {
        return Some(SharedArea::NONE);
    }
    let centroid = origin + Vec2::new(x, y) / (T::of(3.0) * area);
    Some(SharedArea {
        area: T::HALF * area,
        centroid,
        gradient: Vec2::new(run, rise).right(),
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
