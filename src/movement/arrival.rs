//! Where the line of a move runs into one piece. A flat side settles most moves by one support point, and the
//! rest go to the cast for a convex pair.

use super::body::Body;
use super::gap::Gap;
use super::hit::{face, flattest};
use super::pairing::Pairing;
use super::trial::{SHALLOW, TrialMove};
use crate::convex::{Convex, Edge};
use crate::math::{Real, Vec2};
use crate::pair::{self, Cast, Context};

/// The sine of the angle under which a move glances off a side: 30 degrees. The hidden side of a block in a
/// walkable slope is met more steeply.
const GLANCING: f64 = 0.5;

/// A move that closes on a piece.
pub(super) struct Approach<'a, 'w, T: Real> {
    pub(super) pairing: &'a Pairing<'a, 'w, T>,
    pub(super) start: &'a Gap<T>,
    pub(super) trial: &'a TrialMove<'a, T>,
    pub(super) body: &'a Body<'w, T>,
}

pub(super) struct Arrival<T> {
    /// When the shape touches, as a fraction of the move. It may be above 1.
    pub(super) time: T,
    /// To the plane that stops it.
    pub(super) gap: Gap<T>,
    /// Until this time it is known to be a skin from the piece, however near it is to the plane.
    pub(super) clear: T,
}

impl<T: Real> Approach<'_, '_, T> {
    /// `None` if the line gets no more than rounding deep.
    #[inline]
    pub(super) fn arrival(&self) -> Option<Arrival<T>> {
        let (&TrialMove { from, offset, .. }, start) = (self.trial, self.start);
        let closing = -start.normal.dot(offset);
        let time = start.distance.vmax(T::ZERO) / closing;
        // The line goes on deep under a flat side, unless it meets that near its end.
        match start.carried_to(from + offset * time) {
            Some(gap) if gap.room * closing > self.body.tolerance * offset.taxicab_length() => {
                let gap = Gap { point: self.point_at_rest(start), ..gap };
                Some(Arrival { time, gap, clear: T::ZERO })
            }
            _ => self.general_arrival(),
        }
    }

    /// The gap at which the point and the normal are taken. A shape that is lowered stays where it stops.
    fn reach(&self) -> T {
        if self.trial.is_lowering { self.trial.skin } else { T::ZERO }
    }

    /// The point of a flat side that the shape comes to rest over.
    #[inline]
    fn point_at_rest(&self, start: &Gap<T>) -> Vec2<T> {
        let time =
            (start.distance - self.reach()).vmax(T::ZERO) / -start.normal.dot(self.trial.offset);
        start.point + start.normal.left() * (start.normal.cross(self.trial.offset) * time)
    }

    #[inline(never)]
    fn general_arrival(&self) -> Option<Arrival<T>> {
        let (&TrialMove { from, offset, .. }, piece) = (self.trial, self.pairing.piece);
        let own = self.pairing.own.moved_to(self.pairing.own.pose.shifted(from));
        let tolerance = self.body.tolerance;
        let side =
            flattest(&piece.convex, self.start.normal).filter(|it| it.normal.dot(offset) < T::ZERO);
        let arrival = |gap: Gap<T>| {
            let time = gap.distance.vmax(T::ZERO) / (-gap.normal.dot(offset)).vmax(tolerance);
            Arrival { time, gap, clear: T::ZERO }
        };
        // The line of a glancing move touches far ahead, where the side may go on as another piece.
        let is_glancing = |it: &Edge<T>| {
            it.normal.dot(offset) * it.normal.dot(offset)
                < offset.length_squared() * T::of(GLANCING * GLANCING)
        };
        let across = offset.left() * T::ONE.vcopysign(offset.cross(self.start.normal));
        let passed =
            || flattest(&piece.convex, across).filter(|it| it.normal.dot(offset) < T::ZERO);
        let glancing = side.filter(is_glancing).or_else(|| passed().filter(is_glancing));
        let glancing = glancing.filter(|_| self.trial.skin > T::ZERO);
        if let Some(gap) = glancing.and_then(|side| self.over_side(&own, side)) {
            return Some(arrival(gap));
        }
        let ahead = glancing.and_then(|side| self.onto_side(&own, side, self.trial.skin));
        if ahead.is_none()
            && piece.convex.kind.is_bounded()
            && pair::passing_side(&own, &piece.convex, offset, -tolerance).is_some()
        {
            return None;
        }
        let on_side = ahead.or_else(|| self.onto_side(&own, side?, T::ZERO));
        let mut gap = on_side.or_else(|| self.by_cast(&own))?;
        // So may that of a round shape, which is then not stopped by the corner at the side's end.
        let is_beside = |side: &Edge<T>| {
            side.normal != gap.normal && side.normal.cross(gap.normal).vabs() < T::of(GLANCING)
        };
        if let Some(side) =
            side.filter(|it| is_beside(it) && face(&piece.convex, gap.normal).is_none())
        {
            gap = self.over_side(&own, side).unwrap_or(gap);
        }
        // A plane may come within the skin though its piece does not.
        let found = arrival(gap);
        let is_near = || {
            self.pairing.measure(from + offset, None).distance < self.trial.skin - self.body.slack()
        };
        if self.start.distance < self.trial.skin + self.body.slack() {
            return Some(found);
        }
        (found.time <= T::ONE || is_near())
            .then(|| Arrival { clear: self.time_to_skin(&own, &gap), ..found })
    }

    /// The plane at a corner that is only grazed comes within the skin long before the corner does.
    fn time_to_skin(&self, own: &Convex<T>, gap: &Gap<T>) -> T {
        let (&TrialMove { offset, skin, .. }, piece) = (self.trial, &self.pairing.piece.convex);
        if skin == self.reach() || face(piece, gap.normal).is_some() {
            return T::ZERO;
        }
        let cast = Cast { skin, ..Cast::by(offset) };
        pair::cast(own, piece, cast, T::ONE, Context::Shapes).map_or(T::ZERO, |hit| hit.time)
    }

    /// From where the move starts, to the plane through a point.
    fn to_plane(&self, own: &Convex<T>, normal: Vec2<T>, point: Vec2<T>) -> Gap<T> {
        let distance = normal.dot(own.pose.translation - point) - own.extent(-normal);
        Gap { position: self.trial.from, distance, normal, point, room: T::ZERO, is_exact: false }
    }

    /// The plane of a side, if the shape's lowest point comes within `near` of that.
    fn onto_side(&self, own: &Convex<T>, side: Edge<T>, near: T) -> Option<Gap<T>> {
        let (normal, offset, tolerance) = (side.normal, self.trial.offset, self.body.tolerance);
        let lowest = own.farthest_point(-normal);
        let Vec2 { x: along, y: height } = side.coordinates(lowest);
        let distance = height - self.pairing.piece.convex.radius;
        let [first, last] = [distance - near, distance]
            .map(|fall| along + normal.cross(offset) * fall.vmax(T::ZERO) / -normal.dot(offset));
        let point = lowest - normal * distance;
        let gap = Gap {
            position: self.trial.from,
            distance,
            normal,
            point,
            room: T::ZERO,
            is_exact: false,
        };
        let is_on = distance >= -tolerance
            && first.vmax(last) >= -tolerance
            && first.vmin(last) <= side.length() + tolerance;
        is_on.then(|| Gap { point: self.point_at_rest(&gap), ..gap })
    }

    fn by_cast(&self, own: &Convex<T>) -> Option<Gap<T>> {
        let (&TrialMove { from, offset, skin, .. }, piece) = (self.trial, self.pairing.piece);
        let (reach, tolerance) = (self.reach(), self.body.tolerance);
        let (mut place, mut gap) = (from, *self.start);
        if gap.distance > reach + tolerance {
            let max_time = (T::ONE + (skin - reach) / (T::of(SHALLOW) * offset.taxicab_length()))
                .vmin(T::RANGE);
            let hit = pair::cast(
                own,
                &piece.convex,
                Cast { skin: reach, ..Cast::by(offset) },
                max_time,
                Context::Shapes,
            )?;
            let point = piece.convex.pose.translation + hit.witness.point.offset_b;
            (place, gap) =
                (from + offset * hit.time, self.to_plane(own, -hit.witness.normal, point));
        }
        // Where rounding cannot tell a corner from the side beside it, the side counts, as it would at a seam.
        // Its own normal also has no error, so a slide stays parallel to it.
        let side = flattest(&piece.convex, gap.normal).filter(|it| it.normal.dot(offset) < T::ZERO);
        let on_side = side.map(|it| {
            self.to_plane(
                own,
                it.normal,
                gap.point + (it.normal - gap.normal) * piece.convex.radius,
            )
        });
        Some(
            on_side
                .filter(|it| it.least_at(place) >= gap.least_at(place) - tolerance)
                .unwrap_or(gap),
        )
    }

    /// The plane of a side, if the shape is over that as it comes within its skin.
    fn over_side(&self, own: &Convex<T>, side: Edge<T>) -> Option<Gap<T>> {
        let (&TrialMove { from, offset, skin, .. }, piece) = (self.trial, self.pairing.piece);
        let gap = self.to_plane(own, side.normal, side.start + side.normal * piece.convex.radius);
        let time = (gap.distance - skin).vmax(T::ZERO) / -side.normal.dot(offset);
        if skin == T::ZERO || time > T::ONE || gap.distance < -self.body.tolerance {
            return None;
        }
        // The lowest point alone shows that it is, unless two sides lie flat on each other.
        let lowest = own.farthest_point(-side.normal) + offset * time;
        if (T::ZERO..=side.length()).contains(&side.coordinates(lowest).x) {
            return Some(Gap {
                point: lowest - side.normal * gap.least_at(from + offset * time),
                ..gap
            });
        }
        let there = if time > T::ZERO {
            self.pairing.measure(from + offset * time, None)
        } else {
            *self.start
        };
        let is_over = there.distance <= gap.least_at(there.position) + self.body.tolerance
            && face(&piece.convex, there.normal).is_some();
        is_over.then_some(Gap { point: there.point, ..gap })
    }
}
