//! Polygons of up to eight vertices: the separating axis test on all sides at once, then a walk.

use fearless_simd::Simd;

use super::boundary::{Boundary, Nearest};
use super::outline::{InLanes, Origin, Outline};
use super::{Overlap, Patch};
use crate::gjk::{Closest, Corner, Frame, Owner, PairCache, Side};
use crate::math::simd::{WIDTH, Wide, with_simd};
use crate::math::{Lanes, Mask, Real, Rotation, Transform, Vec2, tolerance};
use crate::shape::{Convex, SmallPolygon};

/// A walk from the cached side that needs more steps than this is slower than SAT.
const WARM_STEPS: usize = 2;

/// The distance between the cores if it is positive and at most `far`. Otherwise a number on the
/// same side of that range.
pub(crate) fn distance<T: Real>(
    a: &Convex<T>,
    b: &Convex<T>,
    far: T,
    cache: &mut PairCache<T>,
) -> T {
    with_simd!(simd => {
        let mut rooms = [None, None];
        match Pair::new(simd, a, b, &mut rooms).nearest(far, Overlap::Verdict, cache) {
            Ok(nearest) => nearest.closest.distance,
            Err(bound) => bound,
        }
    })
}

/// The closest points of the cores; perhaps `None` if they are more than `far` apart.
pub(crate) fn closest<T: Real>(
    a: &Convex<T>,
    b: &Convex<T>,
    far: T,
    cache: &mut PairCache<T>,
) -> Option<Closest<T>> {
    with_simd!(simd => {
        let mut rooms = [None, None];
        Pair::new(simd, a, b, &mut rooms).nearest(far, Overlap::Depth, cache).ok().map(|nearest| nearest.closest)
    })
}

/// The contact points of the shapes; perhaps `None` if they are more than `margin` apart.
pub(crate) fn patch<T: Real>(
    a: &Convex<T>,
    b: &Convex<T>,
    margin: T,
    cache: &mut PairCache<T>,
) -> Option<Patch<T>> {
    with_simd!(simd => {
        let (frame, mut rooms) = (Frame::of(a, b), [None, None]);
        let pair = Pair::new(simd, a, b, &mut rooms);
        let nearest = pair.nearest(frame.radii() + margin, Overlap::Depth, cache).ok()?;
        Some(pair.facing(&nearest).clip(&frame, margin))
    })
}

/// A polygon, and a point in its frame.
pub(crate) fn point<T: Real>(polygon: &SmallPolygon<T>, point: Vec2<T>) -> Closest<T> {
    with_simd!(simd => {
        let a = InLanes { polygon, simd };
        let gaps = a.normals().dot(a.repeat(point) - a.vertices());
        let side = Side { start: Corner { a: first_lane(gaps, gaps.peak()) % WIDTH, b: 0 }, owner: Owner::A };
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
    /// `rooms` holds the lanes of shapes that do not keep their own.
    #[inline(always)]
    pub(super) fn new(
        simd: S,
        a: &'a Convex<T>,
        b: &'a Convex<T>,
        rooms: &'a mut [Option<SmallPolygon<T>>; 2],
    ) -> Self {
        let [room_a, room_b] = rooms;
        Self {
            a: InLanes { polygon: a.kind.as_small(room_a), simd },
            b: InLanes { polygon: b.kind.as_small(room_b), simd },
            b_in_a: a.pose.locate(b.pose),
        }
    }

    /// The nearest point of the boundary, or a bound on the distance if that is all that is wanted.
    #[inline(always)]
    fn nearest(&self, far: T, wanted: Overlap, cache: &mut PairCache<T>) -> Result<Nearest<T>, T> {
        if let Some(guess) = cache.side() {
            let nearest = self.walk(self.complete(guess), WARM_STEPS);
            if self.proves(&nearest, wanted) {
                cache.set_side(nearest.side);
                return Ok(nearest);
            }
        }
        let gaps = self.gaps();
        let widest = gaps.of_a.greater(gaps.of_b).peak();
        let overlaps = widest < -tolerance::roundings(tolerance::CERTAIN, self.scale());
        if (widest > far) | (overlaps & (wanted == Overlap::Verdict)) {
            cache.owner = None;
            return Err(widest);
        }
        let nearest = self.walk(self.side_with(&gaps, widest), self.len());
        cache.set_side(nearest.side);
        Ok(nearest)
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

    /// The first side whose lane holds `value`.
    #[inline(always)]
    pub(super) fn side_with(&self, lanes: &Gaps<T::Wide<S>>, value: T) -> Side {
        let (a, b) = (first_lane(lanes.of_a, value), first_lane(lanes.of_b, value));
        self.complete(Side {
            start: Corner { a, b },
            owner: if a < WIDTH { Owner::A } else { Owner::B },
        })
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
    let normals = Rotation::onto(polygon.repeat(pose.rotation.x_axis())).undo(polygon.normals());
    let mut lowest = lowest_of_four(normals, other, 0);
    if other.len() > 4 {
        lowest = lowest.lesser(lowest_of_four(normals, other, 4));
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
    a.lesser(b).lesser(c.lesser(d))
}

/// The first lane that reaches `peak`; [`WIDTH`] or more if none does.
#[inline(always)]
pub(super) fn first_lane<W: Wide>(lanes: W, peak: W::Scalar) -> usize {
    lanes.at_least(lanes.like(peak)).bits().trailing_zeros() as usize
}
