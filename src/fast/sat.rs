//! The separating axis test for polygons of up to eight vertices, on all edges at once.

use fearless_simd::Simd;

use super::reference_edge::EdgePair;
use super::splat;
use crate::cache::{CachedEdge, EdgeId};
use crate::contact::{PairPose, RawManifold};
use crate::convex::{Perimeter, SmallPolygon};
use crate::math::simd::{WIDTH, Wide};
use crate::math::{Lanes, Real, Rotation, Transform, Vec2, tolerance};

/// The reference edge is cached only below this depth, as a fraction of the smaller polygon's
/// reach. Deeper, the test that it is still the best usually fails.
const SHALLOW: f64 = 0.06;

/// The separation of two cores along the normal of each edge of each.
pub(super) struct Separations<W> {
    pub(super) of_a: W,
    pub(super) of_b: W,
}

impl<T: Real, W: Wide<Scalar = T>> Separations<W> {
    #[cfg_attr(optimized, inline(always))]
    pub(super) fn new(
        simd: W::Simd,
        a: &SmallPolygon<T>,
        b: &SmallPolygon<T>,
        b_in_a: Transform<T>,
    ) -> Self {
        Self {
            of_a: beyond_edges(simd, a, b, b_in_a),
            of_b: beyond_edges(simd, b, a, b_in_a.inverse()),
        }
    }

    #[cfg_attr(optimized, inline(always))]
    pub(super) fn max(&self) -> T {
        self.of_a.vmax(self.of_b).reduce_max()
    }

    /// The first edge whose lane reaches `value`.
    #[cfg_attr(optimized, inline(always))]
    pub(super) fn edge_with(&self, value: T) -> EdgeId {
        let (on_a, on_b) =
            (self.of_a.first_lane_at_least(value), self.of_b.first_lane_at_least(value));
        let is_on_b = on_a >= WIDTH;
        EdgeId { index: core::hint::select_unpredictable(is_on_b, on_b, on_a) as u32, is_on_b }
    }
}

/// How far `other`, which is at `pose` in the polygon's frame, stays beyond each of its edges.
///
/// The normals go to the other's frame, so that its vertices are used as they lie in memory.
#[cfg_attr(optimized, inline(always))]
fn beyond_edges<T: Real, W: Wide<Scalar = T>>(
    simd: W::Simd,
    polygon: &SmallPolygon<T>,
    other: &SmallPolygon<T>,
    pose: Transform<T>,
) -> W {
    let (vertices, normals) =
        (Vec2::<W>::load(simd, &polygon.vertices), Vec2::<W>::load(simd, &polygon.normals));
    let turned =
        Rotation::from_x_axis(Vec2::splat(simd, pose.rotation.x_axis())).inv_apply(normals);
    let mut lowest = lowest_of_four(simd, turned, other, 0);
    if other.len() > 4 {
        lowest = lowest.vmin(lowest_of_four(simd, turned, other, 4));
    }
    lowest + normals.dot(Vec2::splat(simd, pose.translation) - vertices)
}

#[cfg_attr(optimized, inline(always))]
fn lowest_of_four<T: Real, W: Wide<Scalar = T>>(
    simd: W::Simd,
    normals: Vec2<W>,
    polygon: &SmallPolygon<T>,
    first: usize,
) -> W {
    let a = normals.dot(Vec2::splat(simd, polygon.vertex(first)));
    let b = normals.dot(Vec2::splat(simd, polygon.vertex(first + 1)));
    let c = normals.dot(Vec2::splat(simd, polygon.vertex(first + 2)));
    let d = normals.dot(Vec2::splat(simd, polygon.vertex(first + 3)));
    a.vmin(b).vmin(c.vmin(d))
}

/// The distance between the cores if it is positive and at most `far`. Otherwise a number on the
/// same side of that range; or `None` if their separation is zero to rounding, which past the tips
/// of slivers does not mean that they touch.
///
/// Polygons that are apart are nearest at a vertex of one. Trying every vertex against every edge
/// has no branch to guess wrong, which makes it faster than GJK at this size.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn distance<T: Real, S: Simd>(
    simd: S,
    a: &SmallPolygon<T>,
    b: &SmallPolygon<T>,
    b_in_a: Transform<T>,
    far: T,
) -> Option<T> {
    let separation = Separations::<T::Wide<S>>::new(simd, a, b, b_in_a).max();
    let scale = a.reach + b.reach + b_in_a.translation.taxicab_length();
    if separation.vabs() <= tolerance::roundings(tolerance::CERTAIN, scale) {
        return None;
    } else if (separation > far) | (separation < T::ZERO) {
        return Some(separation);
    }
    let to_b = squared_distances::<T, T::Wide<S>>(simd, a, b, b_in_a);
    let to_a = squared_distances(simd, b, a, b_in_a.inverse());
    Some((-to_b.vmin(to_a)).reduce_max().vabs().vsqrt())
}

/// For each edge of a polygon, the squared distance to the nearest vertex of `other`.
#[cfg_attr(optimized, inline(always))]
fn squared_distances<T: Real, W: Wide<Scalar = T>>(
    simd: W::Simd,
    polygon: &SmallPolygon<T>,
    other: &SmallPolygon<T>,
    pose: Transform<T>,
) -> W {
    let (starts, normals) =
        (Vec2::<W>::load(simd, &polygon.vertices), Vec2::<W>::load(simd, &polygon.normals));
    let zero = W::splat(simd, T::ZERO);
    let to_ends = Vec2::new(starts.x.next_lanes(), starts.y.next_lanes()) - starts;
    let lengths = W::blend(polygon.edge_lanes::<W>(simd), normals.cross(to_ends), zero);
    // The edges go to the other's frame, so that its vertices are used as they lie in memory.
    let to_origin = Vec2::splat(simd, pose.translation) - starts;
    let origin = Vec2::new(normals.cross(to_origin), normals.dot(to_origin));
    let normals =
        Rotation::from_x_axis(Vec2::splat(simd, pose.rotation.x_axis())).inv_apply(normals);
    let mut least = zero.constant(f64::INFINITY);
    for index in 0..WIDTH {
        let vertex = Vec2::splat(simd, other.vertex(index));
        let (along, above) = (origin.x + normals.cross(vertex), origin.y + normals.dot(vertex));
        least = Vec2::new(along - along.vclamp(zero, lengths), above).length_squared().vmin(least);
    }
    least
}

/// Has SAT put the reference edge into `cached`, and returns its separation.
///
/// The edge is worth trying next time if it has been the reference of a shallow contact, no more
/// than `far` apart, twice in a row. A failed guess costs more than a good one saves.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn find_reference_edge<T: Real, S: Simd>(
    simd: S,
    a: &SmallPolygon<T>,
    b: &SmallPolygon<T>,
    b_in_a: Transform<T>,
    far: T,
    cached: &mut CachedEdge,
) -> T {
    let separations = Separations::<T::Wide<S>>::new(simd, a, b, b_in_a);
    let separation = separations.max();
    let id = separations.edge_with(separation);
    let is_shallow = separation > -T::of(SHALLOW) * a.reach.vmin(b.reach);
    let is_steady = (id.index == cached.id.index) & (id.is_on_b == cached.id.is_on_b);
    *cached = CachedEdge { id, is_worth_trying: (separation <= far) & is_shallow & is_steady };
    separation
}

/// The manifold of two small polygons; `None` if corners are nearest, which SAT cannot measure.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn manifold<T: Real, S: Simd>(
    simd: S,
    a: &SmallPolygon<T>,
    b: &SmallPolygon<T>,
    pose: &PairPose<T>,
    margin: T,
    cached: &mut CachedEdge,
) -> Option<RawManifold<T>> {
    let far = pose.radii() + margin;
    // This runs once, or twice if the cached edge cannot be proved to be the best.
    loop {
        let is_guess = cached.is_worth_trying;
        if !is_guess {
            let separation = find_reference_edge(simd, a, b, pose.b_in_a(), far, cached);
            if separation > far {
                return Some(RawManifold::apart(separation - pose.radii()));
            }
        }
        let found = EdgePair::new(a, b, cached.id, pose).clip(pose);
        if is_guess && found.separation > far {
            return Some(RawManifold::apart(found.separation - pose.radii()));
        } else if found.clipped.is_exact && (!is_guess || found.is_proven) {
            return Some(splat::clipped_manifold(simd, &found.clipped, pose, margin));
        } else if !is_guess {
            return None;
        }
        cached.is_worth_trying = false;
    }
}
