//! Measuring the gap to one piece. A flat side settles most gaps by one support point, and the rest go to
//! the query for a convex pair.

use super::body::Body;
use super::gap::{Enough, Gap};
use super::piece::Piece;
use crate::cache::PairCache;
use crate::convex::{Convex, Edge, Kind};
use crate::math::tolerance::roundings;
use crate::math::{Real, Vec2};
use crate::pair;

/// Roundings by which a direction is tilted to pick one end of a flat side.
const TILT: f64 = 8.0;

/// A piece of a collider and a convex piece of the moving shape.
pub(super) struct Pairing<'p, 'w, T: Real> {
    pub(super) piece: &'p Piece<'w, T>,
    /// As it is when the shape is at the origin.
    pub(super) own: &'p Convex<'w, T>,
    /// Set if that is the whole shape, whose gap the piece remembers.
    pub(super) body: Option<&'p Body<'w, T>>,
}

impl<T: Real> Pairing<'_, '_, T> {
    /// A gap that costs nothing, from some position.
    #[inline]
    fn known(&self) -> Option<Gap<T>> {
        self.body.and(self.piece.known.get())
    }

    /// The gap, which is remembered; `None` if it is enough.
    #[inline]
    pub(super) fn gap_at(&self, position: Vec2<T>, enough: Enough<T>) -> Option<Gap<T>> {
        match self.known() {
            Some(gap) if enough.is_shown_by(&gap, position) => return None,
            Some(gap) if gap.is_exact && gap.position == position => return Some(gap),
            _ => {}
        }
        let gap = self.measure(position, Some(enough));
        if self.body.is_some() {
            self.piece.known.set(Some(gap));
        }
        (!enough.is_shown_by(&gap, position)).then_some(gap)
    }

    /// A shape is mostly in front of one side of a piece. Its nearest point then settles the gap, or
    /// shows which end of the side does.
    #[inline(never)]
    pub(super) fn measure(&self, position: Vec2<T>, enough: Option<Enough<T>>) -> Gap<T> {
        let (other, own) = (&self.piece.convex, self.own);
        let (Some(body), Some(side)) = (self.body, self.likely_side(position)) else {
            return self.measure_to(other, position);
        };
        let (normal, length, doubt) = (side.normal, side.length(), T::of(2.0) * body.tolerance);
        let middle = side.coordinates(position + body.bounds.middle()).x;
        let tilt = roundings(TILT, T::ONE).vcopysign(length * T::HALF - middle);
        let direction = own.pose.rotation.inv_apply(normal.left() * tilt - normal);
        let support = match own.kind {
            Kind::Rectangle(half) => half.vcopysign(direction),
            Kind::Segment(segment) => segment.support(direction),
            kind => kind.support(direction),
        };
        let Vec2 { x: along, y: height } = side.coordinates(position + own.pose.apply(support));
        let point = side.start + normal.left() * along + normal * other.radius;
        let distance = height - own.radius - other.radius;
        let room = along.vmin(length - along) - T::of(2.0) * doubt;
        let is_exact = height >= -doubt && room > T::ZERO;
        let to_line = Gap { position, distance, normal, point, room, is_exact };
        if is_exact || enough.is_some_and(|enough| enough.is_shown_by(&to_line, position)) {
            return to_line;
        }
        // Past an obtuse corner, the next side may be nearer than the corner is.
        let is_square = !matches!(other.kind, Kind::Polygon(_));
        if is_square && height > doubt && along.vmin(length - along) < T::ZERO {
            let end = if along < T::ZERO { side.start } else { side.end };
            return self
                .measure_to(&Convex { radius: other.radius, ..Convex::point(end) }, position);
        }
        self.measure_to(other, position)
    }

    /// The side of the piece's core that the shape is probably in front of.
    #[inline]
    fn likely_side(&self, position: Vec2<T>) -> Option<Edge<T>> {
        let (Convex { kind, pose, .. }, bounds) = (&self.piece.convex, &self.body?.bounds);
        let center = pose.inv_apply(position + bounds.middle());
        let side = match *kind {
            Kind::Segment(edge) => edge.facing(center - edge.start),
            Kind::Rectangle(half) => {
                let beyond = center.vabs() - half - pose.rotation.half_size_of(bounds.half_size());
                Edge::of_box(half, center.axis(beyond.x > beyond.y))
            }
            Kind::Polygon(_) => match self.known() {
                Some(gap) => kind.edge_facing(pose.rotation.inv_apply(gap.normal))?.edge,
                None if kind.is_small() => {
                    let higher = |a: Edge<T>, b: Edge<T>| {
                        if b.coordinates(center).y > a.coordinates(center).y { b } else { a }
                    };
                    kind.edges().reduce(higher)?
                }
                None => return None,
            },
            _ => return None,
        };
        Some(side.transformed(*pose))
    }

    fn measure_to(&self, other: &Convex<T>, position: Vec2<T>) -> Gap<T> {
        let own = self.own.moved_to(self.own.pose.shifted(position));
        let witness = pair::nearest(other, &own, &mut PairCache::default());
        let (distance, normal) = (witness.point.separation, witness.normal);
        let point = other.pose.translation + witness.point.offset_a;
        Gap { position, distance, normal, point, room: T::ZERO, is_exact: true }
    }
}
