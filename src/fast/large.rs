//! Pairs with a polygon of more than eight vertices: a walk, with GJK and EPA to start it if far.

use nalgebra::Point2;

use super::boundary::{Boundary, Heading, Nearest};
use super::{Lead, Overlap, Patch};
use crate::epa::Epa;
use crate::gjk::{Closest, PairCache, PairPose, Side, Status};
use crate::math::simd::WIDTH;
use crate::math::{Real, Vec2, tolerance};
use crate::shape::{Convex, Discs, Kind, Ring};

/// The sides that a walk or a scan may pass before GJK's logarithmic steps are the shorter way.
const STEP_BUDGET: usize = 64;

/// The distance between the cores if it is positive and at most `far`. Otherwise a number on the
/// same side of that range.
pub(crate) fn distance<T: Real>(
    a: &Convex<T>,
    b: &Convex<T>,
    far: T,
    cache: &mut PairCache<T>,
) -> T {
    with_pair(a, b, |pair| {
        let (of_a, of_b) = (pair.a.discs, pair.b.discs);
        let centers = pair.center_gap().length();
        let doubt = tolerance::roundings(tolerance::CERTAIN, centers + of_a.reach() + of_b.reach());
        let (lower, upper) =
            (centers - (of_a.outer + of_b.outer), centers - (of_a.inner + of_b.inner));
        match () {
            () if lower - doubt > far => lower,
            () if upper + doubt < T::ZERO => upper,
            () => pair.nearest(a, b, Overlap::Verdict, cache).closest.distance,
        }
    })
}

/// The closest points of the cores.
pub(crate) fn closest<T: Real>(
    a: &Convex<T>,
    b: &Convex<T>,
    cache: &mut PairCache<T>,
) -> Closest<T> {
    with_pair(a, b, |pair| pair.nearest(a, b, Overlap::Depth, cache).closest)
}

/// The contact points of the shapes; perhaps `None` if they are more than `margin` apart.
pub(crate) fn patch<T: Real>(
    a: &Convex<T>,
    b: &Convex<T>,
    margin: T,
    cache: &mut PairCache<T>,
) -> Option<Patch<T>> {
    let frame = PairPose::of(a, b);
    let far = frame.radii() + margin;
    with_pair(a, b, |pair| {
        if let Some(side) = cache.side() {
            let found = Lead::of(pair.a, pair.b, side, &frame, cache).measure(&frame);
            if found.gap > far {
                return None;
            } else if found.stretch.is_exact && found.is_widest {
                return Some(found.stretch.patch(&frame, margin));
            }
        }
        let nearest = pair.nearest(a, b, Overlap::Depth, cache);
        (nearest.closest.distance <= far).then(|| pair.facing(&nearest).clip(&frame, margin))
    })
}

type Pair<'a, T> = Boundary<&'a Ring<'a, T>, &'a Ring<'a, T>, T>;

#[inline(always)]
fn with_pair<T: Real, R>(a: &Convex<T>, b: &Convex<T>, query: impl FnOnce(&Pair<T>) -> R) -> R {
    let (mut room_a, mut room_b) = (None, None);
    let (ring_a, ring_b) = (as_ring(&a.kind, &mut room_a), as_ring(&b.kind, &mut room_b));
    query(&Boundary { a: &ring_a, b: &ring_b, b_in_a: a.pose.inv_mul(b.pose) })
}

/// The vertices and normals of a shape that does not keep them as lists.
struct Lists<T: Real> {
    vertices: [Point2<T>; WIDTH],
    normals: [Vec2<T>; WIDTH],
}

#[inline(always)]
fn as_ring<'a, T: Real>(kind: &Kind<'a, T>, room: &'a mut Option<Lists<T>>) -> Ring<'a, T> {
    match *kind {
        Kind::Polygon(polygon) => polygon.ring(),
        _ => small_as_ring(kind, room),
    }
}

fn small_as_ring<'a, T: Real>(kind: &Kind<T>, room: &'a mut Option<Lists<T>>) -> Ring<'a, T> {
    let mut lanes = None;
    let small = kind.as_small(&mut lanes);
    let lists = room.insert(Lists {
        vertices: core::array::from_fn(|lane| small.vertex(lane).point()),
        normals: core::array::from_fn(|lane| small.normal(lane)),
    });
    let (count, center) = (usize::from(small.count), small.center);
    let discs = Discs { center, inner: T::ZERO, outer: small.reach + center.taxicab_length() };
    Ring {
        vertices: &lists.vertices[..count],
        normals: &lists.normals[..count],
        upper: small.upper.into(),
        discs,
    }
}

impl<T: Real> Pair<'_, T> {
    #[inline(never)]
    fn nearest(
        &self,
        a: &Convex<T>,
        b: &Convex<T>,
        wanted: Overlap,
        cache: &mut PairCache<T>,
    ) -> Nearest<T> {
        let start = match cache.side() {
            Some(guess) => self.complete(guess),
            None => self.side_between_centers(),
        };
        let mut nearest = self.walk(start, STEP_BUDGET);
        if !self.proves(&nearest, wanted) {
            nearest = self.search(nearest.side, a, b);
        }
        cache.set_side(nearest.side);
        nearest
    }

    #[inline(always)]
    fn side_between_centers(&self) -> Side {
        let gap = self.center_gap();
        self.side_toward(if gap.taxicab_length() > tolerance::resolution() { gap } else { Vec2::Y })
    }

    /// For a deep overlap, or a walk that started far from its end.
    #[inline(never)]
    fn search(&self, start: Side, a: &Convex<T>, b: &Convex<T>) -> Nearest<T> {
        let widest = self.scan(start, STEP_BUDGET).unwrap_or_else(|_| {
            let estimate = Epa::new().with_max_iterations(STEP_BUDGET as u32).estimate(
                a,
                b,
                T::INFINITY,
                &mut PairCache::default(),
            );
            let side = self.widest_side_near(estimate.closest.normal);
            match estimate.status {
                Status::Converged => side,
                // Concentric and nearly round: every side must be tried.
                _ => self.scan(side, self.len()).unwrap_or_else(|widest| widest),
            }
        });
        self.walk(widest, self.len())
    }

    /// Of the two sides whose normals bracket `direction`, the one with the wider gap.
    fn widest_side_near(&self, direction: Vec2<T>) -> Side {
        let after = self.side_toward(direction);
        let before = self.side_from(after.start, self.normal(after), Heading::Clockwise);
        let gap = |side: Side| self.normal(side).dot(self.gap(side.start));
        if gap(before) > gap(after) { before } else { after }
    }

    /// SAT by rotating calipers: the side with the widest gap; an error if the steps ran out.
    ///
    /// The discs inside the polygons bound the gap in each direction, so only an arc of directions
    /// around `start` can do better than it.
    #[inline(always)]
    fn scan(&self, start: Side, max_steps: usize) -> Result<Side, Side> {
        let (centers, inner) = (self.center_gap(), self.a.discs.inner + self.b.discs.inner);
        let (mut best, mut widest) = (start, self.normal(start).dot(self.gap(start.start)));
        // Where a side touches its disc the bound is tight, and rounding must not end the arc there.
        let scale = self.a.discs.reach() + self.b.discs.reach() + centers.taxicab_length();
        let inner = inner - tolerance::roundings(tolerance::CERTAIN, scale);
        let mut steps = 0;
        for heading in [Heading::CounterClockwise, Heading::Clockwise] {
            let (mut side, mut normal) = (start, self.normal(start));
            while steps < self.len() {
                side = self.side_from(self.exit(side, heading), normal, heading);
                normal = self.normal(side);
                if normal.dot(centers) - inner < widest {
                    break;
                } else if steps == max_steps {
                    return Err(best);
                }
                steps += 1;
                let gap = normal.dot(self.gap(side.start));
                if gap > widest {
                    (best, widest) = (side, gap);
                }
            }
        }
        Ok(best)
    }
}
