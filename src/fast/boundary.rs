//! A walk along the boundary of two polygons' Minkowski difference, to the point nearest the origin.
//!
//! The boundary is never built. Its sides are those of both polygons in order of direction, so
//! the next one is found by comparing two normals. Every step is decided by the sign of a length
//! along a side, which is why the walk stays right on slivers and on sides that are almost in line,
//! where the gaps that SAT compares are equal to rounding.

use super::lead::clears;
use super::outline::Outline;
use super::{Facing, Overlap};
use crate::gjk::{Closest, Corner, Owner, Side};
use crate::math::{Real, Transform, Vec2};

/// The difference `a - b`, in `a`'s frame. Its outward normals point from `a` toward `b`.
pub(super) struct Boundary<A, B, T> {
    pub(super) a: A,
    pub(super) b: B,
    pub(super) b_in_a: Transform<T>,
}

/// A way round the boundary.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Heading {
    CounterClockwise,
    Clockwise,
}

/// Where a walk ended.
#[derive(Clone, Copy)]
pub(super) struct Nearest<T> {
    pub(super) closest: Closest<T>,
    /// The last side walked.
    pub(super) side: Side,
    pub(super) stop: Stop,
}

#[derive(Clone, Copy)]
pub(super) enum Stop {
    OnSide,
    AtCorner(Corner),
    OutOfSteps,
}

impl<A: Outline<T>, B: Outline<T>, T: Real> Boundary<A, B, T> {
    /// More steps than any walk needs.
    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.a.len() + self.b.len()
    }

    #[inline(always)]
    fn vertex_b(&self, index: usize) -> Vec2<T> {
        if B::HAS_SIDES { self.b_in_a.apply(self.b.vertex(index)) } else { self.b_in_a.translation }
    }

    #[inline(always)]
    fn normal_b(&self, index: usize) -> Vec2<T> {
        -self.b_in_a.rotation.apply(self.b.normal(index))
    }

    /// From a corner to the origin: from its vertex of `a` to its vertex of `b`.
    #[inline(always)]
    pub(super) fn gap(&self, corner: Corner) -> Vec2<T> {
        self.vertex_b(corner.b) - self.a.vertex(corner.a)
    }

    /// [`Boundary::gap`] for a point inside the difference.
    #[inline(always)]
    pub(super) fn center_gap(&self) -> Vec2<T> {
        self.b_in_a.apply(self.b.center()) - self.a.center()
    }

    #[inline(always)]
    pub(super) fn normal(&self, side: Side) -> Vec2<T> {
        match side.owner {
            Owner::A => self.a.normal(side.start.a),
            Owner::B => self.normal_b(side.start.b),
        }
    }

    /// The corner at which `side` is left.
    #[inline(always)]
    pub(super) fn exit(&self, side: Side, heading: Heading) -> Corner {
        let Corner { a, b } = side.start;
        match (heading, side.owner) {
            (Heading::Clockwise, _) => side.start,
            (Heading::CounterClockwise, Owner::A) => Corner { a: self.a.next(a), b },
            (Heading::CounterClockwise, Owner::B) => Corner { a, b: self.b.next(b) },
        }
    }

    /// The side that leaves `corner`: of the two polygons' own, the one that turns less from `normal`.
    #[inline(always)]
    pub(super) fn side_from(&self, corner: Corner, normal: Vec2<T>, heading: Heading) -> Side {
        let (a, b) = match heading {
            Heading::CounterClockwise => (corner.a, corner.b),
            Heading::Clockwise => (self.a.previous(corner.a), self.b.previous(corner.b)),
        };
        let (of_a, of_b) = (self.a.normal(a), self.normal_b(b));
        // Round the end of a segment the two may be opposite, and then their cross product is noise.
        let a_turns_less = match of_a.dot(of_b) >= T::ZERO {
            true => heading.along(of_a, of_b) >= T::ZERO,
            false => normal.dot(of_a - of_b) >= T::ZERO,
        };
        match a_turns_less || !B::HAS_SIDES {
            true => Side { start: Corner { a, ..corner }, owner: Owner::A },
            false => Side { start: Corner { b, ..corner }, owner: Owner::B },
        }
    }

    /// A side next to the corner that lies farthest along `direction`.
    #[inline(always)]
    pub(super) fn side_toward(&self, direction: Vec2<T>) -> Side {
        let a = self.a.support_index(direction, 0);
        let b = self.b.support_index(-self.b_in_a.rotation.inv_apply(direction), 0);
        self.side_from(Corner { a, b }, direction, Heading::CounterClockwise)
    }

    /// The owner's side of `guess`, with the other polygon's vertex that belongs to it now.
    /// The indices of `guess` may be anything.
    #[inline(always)]
    pub(super) fn complete(&self, guess: Side) -> Side {
        let (Corner { a, b }, rotation) = (guess.start, self.b_in_a.rotation);
        if guess.owner == Owner::A || !B::HAS_SIDES {
            let a = self.a.or_first(a);
            let b = self.b.support_index(-rotation.inv_apply(self.a.normal(a)), b);
            Side { start: Corner { a, b }, owner: Owner::A }
        } else {
            let b = self.b.or_first(b);
            Side {
                start: Corner { a: self.a.support_index(self.normal_b(b), a), b },
                owner: Owner::B,
            }
        }
    }

    /// Goes from `side` toward the origin for as long as that gets nearer.
    ///
    /// If it ends at a positive distance, that is the distance of the polygons. A negative one is
    /// the depth only if `side` was near the side with the widest gap.
    #[inline(always)]
    pub(super) fn walk(&self, mut side: Side, max_steps: usize) -> Nearest<T> {
        let mut normal = self.normal(side);
        let heading = match normal.cross(self.gap(side.start)) < T::ZERO {
            true => Heading::Clockwise,
            false => Heading::CounterClockwise,
        };
        for _ in 0..max_steps {
            let corner = self.exit(side, heading);
            let gap = self.gap(corner);
            if heading.along(normal, gap) <= T::ZERO {
                return self.on_side(side, normal, Stop::OnSide);
            }
            let next = self.side_from(corner, normal, heading);
            let next_normal = self.normal(next);
            if heading.along(next_normal, gap) <= T::ZERO {
                // Under a blunt corner, only rounding can make the origin overshoot both sides.
                if normal.dot(next_normal) > T::ZERO && normal.dot(gap) <= T::ZERO {
                    return self.on_side(side, normal, Stop::OnSide);
                }
                let closest =
                    Closest::between(self.a.vertex(corner.a), self.vertex_b(corner.b), normal);
                return Nearest { closest, side, stop: Stop::AtCorner(corner) };
            }
            (side, normal) = (next, next_normal);
        }
        self.on_side(side, normal, Stop::OutOfSteps)
    }

    #[inline(always)]
    fn on_side(&self, side: Side, normal: Vec2<T>, stop: Stop) -> Nearest<T> {
        let (on_a, on_b) = (self.a.vertex(side.start.a), self.vertex_b(side.start.b));
        let distance = normal.dot(on_b - on_a);
        let closest = match side.owner {
            Owner::A => Closest::ending_at(on_b, normal, distance),
            Owner::B => Closest::starting_at(on_a, normal, distance),
        };
        Nearest { closest, side, stop }
    }

    /// Whether a walk from anywhere, which ended so, has certainly answered the question.
    ///
    /// The side and the centre span a triangle inside the difference. If that holds the origin, the
    /// polygons overlap; if it holds the disc that reaches the side, no other side is nearer.
    #[inline(always)]
    pub(super) fn proves(&self, nearest: &Nearest<T>, wanted: Overlap) -> bool {
        let depth = match (nearest.stop, wanted) {
            (Stop::OutOfSteps, _) => return false,
            (Stop::AtCorner(_), _) => return true,
            _ if nearest.closest.distance > T::ZERO => return true,
            (Stop::OnSide, Overlap::Verdict) => T::ZERO,
            (Stop::OnSide, Overlap::Depth) => -nearest.closest.distance,
        };
        let (start, center) = (self.gap(nearest.side.start), self.center_gap());
        let end = self.gap(self.exit(nearest.side, Heading::CounterClockwise));
        clears(end, center, depth) & clears(center, start, depth)
    }

    /// The side of each polygon that holds its closest point.
    #[inline(always)]
    pub(super) fn facing(&self, nearest: &Nearest<T>) -> Facing<T> {
        let Nearest { closest, side, stop } = *nearest;
        let (corner, owner) = match stop {
            Stop::AtCorner(corner) => (corner, None),
            Stop::OnSide | Stop::OutOfSteps => (side.start, Some(side.owner)),
        };
        let facing_a = self.a.side_facing(corner.a, closest.normal);
        let facing_b =
            self.b.side_facing(corner.b, -self.b_in_a.rotation.inv_apply(closest.normal));
        let a = self.a.edge(if owner == Some(Owner::A) { corner.a } else { facing_a });
        let b = self.b.edge(if owner == Some(Owner::B) { corner.b } else { facing_b });
        Facing { closest, a, b: b.transformed(self.b_in_a) }
    }
}

impl Heading {
    /// How far `vector` goes in this heading along a side with this normal.
    #[inline(always)]
    fn along<T: Real>(self, normal: Vec2<T>, vector: Vec2<T>) -> T {
        match self {
            Self::CounterClockwise => normal.cross(vector),
            Self::Clockwise => -normal.cross(vector),
        }
    }
}
