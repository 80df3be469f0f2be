//! Where the line of a move runs into one piece. A flat side settles most moves by one support point, and the
//! rest go to the cast for a convex pair.

use super::body::Body;
use super::gap::Gap;
use super::pairing::Pairing;
use super::trial::{SHALLOW, TrialMove};
use crate::convex::{Convex, Edge};
use crate::math::{Real, Vec2};
use crate::pair::{self, Cast, Context};

/// A move that closes on a piece.
pub(super) struct Approach<'a, 'w, T: Real> {
    pub(super) pairing: &'a Pairing<'a, 'w, T>,
    pub(super) start: Gap<T>,
    pub(super) trial: &'a TrialMove<'a, T>,
    pub(super) body: &'a Body<'w, T>,
}

pub(super) struct Arrival<T> {
    /// When the shape touches, as a fraction of the move. It may be above 1.
    pub(super) time: T,
    /// To the plane that stops it.
    pub(super) gap: Gap<T>,
}

impl<T: Real> Approach<'_, '_, T> {
    /// `None` if the line gets no more than rounding deep.
    #[inline]
    pub(super) fn arrival(&self) -> Option<Arrival<T>> {
        let (&TrialMove { from, offset, .. }, start) = (self.trial, &self.start);
        let closing = -start.normal.dot(offset);
        let time = start.distance.vmax(T::ZERO) / closing;
        // The line goes on deep under a flat side, unless it meets that near its end.
        match start.carried_to(from + offset * time) {
            Some(gap) if gap.room * closing > self.body.tolerance * offset.taxicab_length() => {
                Some(Arrival { time, gap: Gap { point: self.point_at_rest(start), ..gap } })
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
        let passes =
            || pair::passing_side(&own, &piece.convex, offset, -self.body.tolerance).is_some();
        if piece.convex.kind.is_bounded() && passes() {
            return None;
        }
        let side = piece.hit(self.start).flattest().filter(|it| it.normal.dot(offset) < T::ZERO);
        let gap =
            side.and_then(|side| self.onto_side(&own, side)).or_else(|| self.by_cast(&own))?;
        let time = gap.distance.vmax(T::ZERO) / (-gap.normal.dot(offset)).vmax(self.body.tolerance);
        Some(Arrival { time, gap: side.and_then(|side| self.over_side(&gap, side)).unwrap_or(gap) })
    }

    /// From where the move starts, to the plane through a point.
    fn to_plane(&self, own: &Convex<T>, normal: Vec2<T>, point: Vec2<T>) -> Gap<T> {
        let distance = normal.dot(own.pose.translation - point) - own.extent(-normal);
        Gap { position: self.trial.from, distance, normal, point, room: T::ZERO, is_exact: false }
    }

    /// The plane of a side, if the shape's lowest point comes down on that.
    fn onto_side(&self, own: &Convex<T>, side: Edge<T>) -> Option<Gap<T>> {
        let (normal, offset, tolerance) = (side.normal, self.trial.offset, self.body.tolerance);
        let lowest = own.farthest_point(-normal);
        let Vec2 { x: along, y: height } = side.coordinates(lowest);
        let distance = height - self.pairing.piece.convex.radius;
        let along = along + normal.cross(offset) * distance.vmax(T::ZERO) / -normal.dot(offset);
        let point = lowest - normal * distance;
        let gap = Gap {
            position: self.trial.from,
            distance,
            normal,
            point,
            room: T::ZERO,
            is_exact: false,
        };
        let is_on =
            distance >= -tolerance && (-tolerance..=side.length() + tolerance).contains(&along);
        is_on.then(|| Gap { point: self.point_at_rest(&gap), ..gap })
    }

    fn by_cast(&self, own: &Convex<T>) -> Option<Gap<T>> {
        let (&TrialMove { from, offset, skin, .. }, piece) = (self.trial, self.pairing.piece);
        let (reach, tolerance) = (self.reach(), self.body.tolerance);
        let (mut place, mut gap) = (from, self.start);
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
        let side = piece.hit(gap).flattest().filter(|it| it.normal.dot(offset) < T::ZERO);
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

    /// A shape that comes within its skin over a flat side is stopped by that, though its line leads to the
    /// corner at the side's end. The next piece may go straight on from there.
    fn over_side(&self, arrival: &Gap<T>, side: Edge<T>) -> Option<Gap<T>> {
        let (&TrialMove { from, offset, skin, .. }, start) = (self.trial, self.start);
        let has_face = |gap: Gap<T>| self.pairing.piece.hit(gap).face().is_some();
        if arrival.normal == side.normal || !has_face(start) || has_face(*arrival) {
            return None;
        }
        let time = (start.distance - skin).vmax(T::ZERO) / -start.normal.dot(offset);
        let there =
            if time > T::ZERO { self.pairing.measure(from + offset * time, None) } else { start };
        (there.distance <= skin + self.body.slack() && has_face(there)).then_some(Gap {
            normal: side.normal,
            room: T::ZERO,
            ..there
        })
    }
}
