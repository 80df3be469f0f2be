//! The gap between the moving shape and one piece of a collider.

use crate::math::{Real, Vec2};

/// How far the shape is from a piece.
#[derive(Clone, Copy)]
pub(super) struct Gap<T> {
    /// Where the shape is.
    pub(super) position: Vec2<T>,
    pub(super) distance: T,
    /// The piece's outward normal, and its nearest point.
    pub(super) normal: Vec2<T>,
    pub(super) point: Vec2<T>,
    /// If the point is known to be on a flat side, how far the shape can move along that either way
    /// and stay over it. Otherwise zero.
    pub(super) room: T,
    /// False if this is only the gap to a line that the piece is behind.
    pub(super) is_exact: bool,
}

impl<T: Real> Gap<T> {
    /// The distance is convex in the position, so it is nowhere less than this.
    pub(super) fn least_at(&self, position: Vec2<T>) -> T {
        self.distance + self.normal.dot(position - self.position)
    }

    /// The gap at another position, if the shape is still over the same flat side there.
    pub(super) fn carried_to(&self, position: Vec2<T>) -> Option<Self> {
        let along = self.normal.cross(position - self.position);
        let (point, room) = (self.point + self.normal.left() * along, self.room - along.vabs());
        (room > T::ZERO).then(|| Self {
            position,
            distance: self.least_at(position),
            point,
            room,
            ..*self
        })
    }
}

/// A gap need not be exact if it is at least `gap` all the way to the position `end`.
#[derive(Clone, Copy)]
pub(super) struct Enough<T> {
    pub(super) end: Vec2<T>,
    pub(super) gap: T,
}

impl<T: Real> Enough<T> {
    pub(super) fn is_shown_by(self, gap: &Gap<T>, position: Vec2<T>) -> bool {
        gap.least_at(position).vmin(gap.least_at(self.end)) >= self.gap
    }
}
