//! What one support point tells of each piece on a convex shape's way: whether the shape starts clear of
//! it, and whether it can come near.

use super::solid_pair::{Piece, padded};
use crate::convex::Convex;
use crate::math::{Aabb, Real, Vec2, tolerance};
use crate::shape::Backing;

pub(super) struct Lookout<'c, 'a, T: Real> {
    convex: &'c Convex<'a, T>,
    bounds: Aabb<T>,
    /// Whether the shape may start in touch with a piece that it has been shown.
    pub(super) is_near_a_piece: bool,
    /// Whether some of it may start on the inner side of one.
    pub(super) is_behind_a_piece: bool,
}

impl<'c, 'a, T: Real> Lookout<'c, 'a, T> {
    #[inline]
    pub(super) fn new(convex: &'c Convex<'a, T>, bounds: Aabb<T>) -> Self {
        Self { convex, bounds, is_near_a_piece: false, is_behind_a_piece: false }
    }

    /// Notes a piece. Unless the shape turns, `step` is its move, and the result says whether it stays more
    /// than `clearance` in front of the piece.
    #[inline(always)]
    pub(super) fn stays_clear(
        &mut self,
        piece: &Piece<T>,
        step: Option<Vec2<T>>,
        clearance: T,
    ) -> bool {
        let Some(boundary) = &piece.edge else {
            self.is_near_a_piece |= piece.bounds().intersects(&self.bounds);
            self.is_behind_a_piece = true;
            return false;
        };
        let is_back = boundary.backing == Backing::TwoSided
            && boundary.has_behind(self.bounds.middle(), T::ZERO);
        let edge = if is_back { boundary.edge.reversed() } else { boundary.edge };
        let scale = boundary.scale() + self.bounds.scale();
        let doubt = tolerance::roundings(tolerance::CERTAIN, scale) + boundary.edge.stretch();
        let height = edge.coordinates(self.convex.farthest_point(-edge.normal)).y - doubt;
        let is_in_front = height > tolerance::resolution();
        self.is_behind_a_piece |= !is_in_front;
        self.is_near_a_piece |=
            !is_in_front & padded(boundary.bounds(), scale).intersects(&self.bounds);
        step.is_some_and(|step| {
            let slack = tolerance::roundings(tolerance::CERTAIN, step.taxicab_length());
            height + edge.normal.dot(step).vmin(T::ZERO)
                > clearance + slack + tolerance::resolution()
        })
    }
}
