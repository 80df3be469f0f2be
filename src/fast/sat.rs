//! Polygons of up to eight vertices: the separating axis test on all sides at once, then a walk.

use core::hint::select_unpredictable;

use fearless_simd::Simd;

use super::boundary::Boundary;
use super::outline::{InLanes, Origin, Outline};
use super::{Lead, Overlap, Patch, solo};
use crate::gjk::{Closest, Corner, Owner, PairCache, PairPose, Side};
use crate::math::simd::{WIDTH, Wide, with_simd};
use crate::math::{Lanes, Mask, Real, Rotation, Transform, Vec2, tolerance};
use crate::shape::SmallPolygon;

/// A walk from the cached side that needs more steps than this is slower than SAT.
const WARM_STEPS: usize = 2;

/// The depth, over the smaller polygon's reach, past which a side is not worth caching: it could
/// seldom prove itself.
const SHALLOW: f64 = 0.06;

/// The distance between the cores if it is positive and at most `far`. Otherwise a number on the
/// same side of that range.
pub(crate) fn distance<T: Real>(
    a: &SmallPolygon<T>,
    b: &SmallPolygon<T>,
    b_in_a: Transform<T>,
    far: T,
    cache: &mut PairCache<T>,
) -> T {
    with_simd!(simd => {
        let pair = Pair::new(simd, a, b, b_in_a);
        if let Some(guess) = cache.side() {
            let nearest = pair.walk(pair.complete(guess), WARM_STEPS);
            if pair.proves(&nearest, Overlap::Verdict) {
                cache.set_side(nearest.side);
                return nearest.closest.distance;
            }
        }
        let gaps = pair.gaps();
        let widest = gaps.of_a.vmax(gaps.of_b).reduce_max();
        if (widest > far) | (widest < -tolerance::roundings(tolerance::CERTAIN, pair.scale())) {
            cache.owner = None;
            return widest;
        }
        let nearest = pair.walk(pair.complete(gaps.side_with(widest)), pair.len());
        cache.set_side(nearest.side);
        nearest.closest.distance
    })
}

/// The contact points of the shapes; perhaps `None` if they are more than `margin` apart.
pub(crate) fn patch<T: Real>(
    a: &SmallPolygon<T>,
    b: &SmallPolygon<T>,
    frame: &PairPose<T>,
    margin: T,
    cache: &mut PairCache<T>,
) -> Option<Patch<T>> {
    with_simd!(simd => {
        let far = frame.radii() + margin;
        // Once, or twice if the cached side turns out not to lead any more.
        loop {
            let (side, source) = match cache.side() {
                Some(side) => (side, Source::Cache),
                None => {
                    let b_in_a = frame.b_in_a();
                    let widest = widest(simd, [a, b], [b_in_a, b_in_a.inverse()], far, cache);
                    (widest.is_near.then_some(widest.side)?, Source::Sat)
                }
            };
            let found = lead(simd, a, b, side, frame, cache).measure(frame);
            match source {
                Source::Cache if found.gap > far => return None,
                Source::Cache if !(found.stretch.is_exact && found.is_widest) => cache.owner = None,
                Source::Sat if !found.stretch.is_exact => return Some(patch_by_walk(a, b, side, frame, margin)),
                _ => return Some(solo::patch_of_stretch(simd, &found.stretch, frame, margin)),
            }
        }
    })
}

/// Where a leading side came from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    /// It led last time, and must prove that it still does.
    Cache,
    /// It has the widest gap.
    Sat,
}

/// What SAT finds.
pub(crate) struct Widest {
    /// The side with the widest gap.
    pub(crate) side: Side,
    /// Whether that gap leaves room for a contact.
    pub(crate) is_near: bool,
}

/// SAT, given the pose of `b` in `a`'s frame and the inverse. It has no branch on the outcome.
///
/// A side is cached once it has led a shallow contact twice in a row: a failed guess costs more
/// than a good one saves.
#[inline(always)]
pub(crate) fn widest<T: Real, S: Simd>(
    simd: S,
    polygons: [&SmallPolygon<T>; 2],
    [b_in_a, a_in_b]: [Transform<T>; 2],
    far: T,
    cache: &mut PairCache<T>,
) -> Widest {
    let (a, b) = (InLanes { polygon: polygons[0], simd }, InLanes { polygon: polygons[1], simd });
    let gaps = Gaps { of_a: gaps_beyond(a, b, b_in_a), of_b: gaps_beyond(b, a, a_in_b) };
    let gap = gaps.of_a.vmax(gaps.of_b).reduce_max();
    let (side, is_near) = (gaps.side_with(gap), gap <= far);

    let is_shallow = gap > -T::of(SHALLOW) * a.polygon.reach.vmin(b.polygon.reach);
    let [last_a, last_b] = cache.vertices.map(|index| index as usize);
    let is_steady = select_unpredictable(
        side.owner == Owner::A,
        last_a == side.start.a,
        last_b == side.start.b,
    );
    cache.set_side(side);
    cache.owner = select_unpredictable(is_near & is_shallow & is_steady, cache.owner, None);
    Widest { side, is_near }
}

/// [`Lead::of`] for small polygons.
#[inline(always)]
pub(crate) fn lead<T: Real, S: Simd>(
    simd: S,
    a: &SmallPolygon<T>,
    b: &SmallPolygon<T>,
    side: Side,
    frame: &PairPose<T>,
    cache: &mut PairCache<T>,
) -> Lead<T> {
    Lead::of(InLanes { polygon: a, simd }, InLanes { polygon: b, simd }, side, frame, cache)
}

/// For corners, where the side with the widest gap does not hold the closest point.
#[inline(never)]
pub(crate) fn patch_by_walk<T: Real>(
    a: &SmallPolygon<T>,
    b: &SmallPolygon<T>,
    widest: Side,
    frame: &PairPose<T>,
    margin: T,
) -> Patch<T> {
    with_simd!(simd => {
        let pair = Pair::new(simd, a, b, frame.b_in_a());
        pair.facing(&pair.walk(pair.complete(widest), pair.len())).clip(frame, margin)
    })
}

/// A polygon, and a point in its frame.
pub(crate) fn point<T: Real>(polygon: &SmallPolygon<T>, point: Vec2<T>) -> Closest<T> {
    with_simd!(simd => {
        let a = InLanes { polygon, simd };
        let gaps = a.normals().dot(a.repeat(point) - a.vertices());
        let side = Side { start: Corner { a: first_lane(gaps, gaps.reduce_max()) % WIDTH, b: 0 }, owner: Owner::A };
        let boundary = Boundary { a, b: Origin, b_in_a: Transform::at(point) };
        boundary.walk(side, WIDTH).closest
    })
}

pub(super) type Pair<'a, T, S> = Boundary<InLanes<'a, T, S>, InLanes<'a, T, S>, T>;

/// The gap along the normal of each side of each polygon.
pub(super) struct Gaps<W> {
    pub(super) of_a: W,
    pub(super) of_b: W,
}

impl<'a, T: Real, S: Simd> Pair<'a, T, S> {
    #[inline(always)]
    pub(super) fn new(
        simd: S,
        a: &'a SmallPolygon<T>,
        b: &'a SmallPolygon<T>,
        b_in_a: Transform<T>,
    ) -> Self {
        Self { a: InLanes { polygon: a, simd }, b: InLanes { polygon: b, simd }, b_in_a }
    }

    #[inline(always)]
    pub(super) fn scale(&self) -> T {
        self.a.polygon.reach + self.b.polygon.reach + self.b_in_a.translation.taxicab_length()
    }

    #[inline(always)]
    pub(super) fn gaps(&self) -> Gaps<T::Wide<S>> {
        Gaps {
            of_a: gaps_beyond(self.a, self.b, self.b_in_a),
            of_b: gaps_beyond(self.b, self.a, self.b_in_a.inverse()),
        }
    }
}

impl<W: Wide> Gaps<W> {
    /// The first side whose lane holds `value`. Only the owner's index is meant.
    #[inline(always)]
    pub(super) fn side_with(&self, value: W::Scalar) -> Side {
        let (a, b) = (first_lane(self.of_a, value), first_lane(self.of_b, value));
        Side { start: Corner { a, b }, owner: if a < WIDTH { Owner::A } else { Owner::B } }
    }
}

/// How far `other` stays beyond each side of `polygon`.
///
/// The normals go to the other's frame, so that its vertices are used as they lie in memory.
#[inline(always)]
fn gaps_beyond<T: Real, S: Simd>(
    polygon: InLanes<T, S>,
    other: InLanes<T, S>,
    pose: Transform<T>,
) -> T::Wide<S> {
    let normals =
        Rotation::from_x_axis(polygon.repeat(pose.rotation.x_axis())).inv_apply(polygon.normals());
    let mut lowest = lowest_of_four(normals, other, 0);
    if other.len() > 4 {
        lowest = lowest.vmin(lowest_of_four(normals, other, 4));
    }
    lowest + polygon.normals().dot(polygon.repeat(pose.translation) - polygon.vertices())
}

#[inline(always)]
fn lowest_of_four<T: Real, S: Simd>(
    normals: Vec2<T::Wide<S>>,
    polygon: InLanes<T, S>,
    first: usize,
) -> T::Wide<S> {
    let a = normals.dot(polygon.repeat(polygon.vertex(first)));
    let b = normals.dot(polygon.repeat(polygon.vertex(first + 1)));
    let c = normals.dot(polygon.repeat(polygon.vertex(first + 2)));
    let d = normals.dot(polygon.repeat(polygon.vertex(first + 3)));
    a.vmin(b).vmin(c.vmin(d))
}

/// The first lane that reaches `peak`; [`WIDTH`] or more if none does.
#[inline(always)]
pub(super) fn first_lane<W: Wide>(lanes: W, peak: W::Scalar) -> usize {
    lanes.at_least(lanes.splat_like(peak)).bits().trailing_zeros() as usize
}
