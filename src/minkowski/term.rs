//! A convex part in the form that explicit sums work on.

use alloc::vec::Vec;

use crate::Error;
use crate::convex::{Convex, local_corners};
use crate::geometry::{convex_sum, hull_of};
use crate::math::{Pose, Real, Vec2, check};
use crate::shape::ConvexPolygon;

/// The most convex parts that a concave sum or a configuration space may have.
pub const MAX_SUM_PARTS: usize = 1 << 22;

/// The most vertices that the parts of a concave sum or a configuration space may have in all.
pub(super) const MAX_CORNERS: usize = 16 * MAX_SUM_PARTS;

/// A polygonal core in world orientation, with its radius.
#[derive(Clone, Debug)]
pub(crate) struct Term<T> {
    /// Strictly convex and counter-clockwise. They are offsets from `origin`, which keeps them
    /// precise anywhere in the world.
    pub(crate) corners: Vec<Vec2<T>>,
    pub(crate) radius: T,
    pub(crate) origin: Vec2<T>,
}

impl<T: Real> Term<T> {
    /// `None` if the core is not polygonal.
    pub(crate) fn of(convex: &Convex<T>) -> Option<Self> {
        let mut corners = local_corners(&convex.kind)?;
        for corner in &mut corners {
            *corner = convex.pose.rotation.apply(*corner);
        }
        let corners = hull_of(&corners);
        Some(Self { corners, radius: convex.radius, origin: convex.pose.translation })
    }

    pub(crate) fn reflected(mut self) -> Self {
        for point in self.corners.iter_mut().chain([&mut self.origin]) {
            *point = Vec2::ZERO - *point;
        }
        self
    }

    pub(crate) fn plus(&self, other: &Self) -> Self {
        Self {
            corners: convex_sum(&self.corners, &other.corners),
            radius: self.radius + other.radius,
            origin: self.origin + other.origin,
        }
    }

    pub(crate) fn into_part(self) -> Result<(ConvexPolygon<T>, Pose<T>), Error> {
        let pose = Pose::from_translation(check::point("sum", self.origin)?)?;
        Ok((polygon(&self.corners, self.radius)?, pose))
    }

    pub(crate) fn into_world_polygon(self) -> Result<ConvexPolygon<T>, Error> {
        polygon(&convex_sum(&self.corners, &[self.origin]), self.radius)
    }
}

fn polygon<T: Real>(hull: &[Vec2<T>], radius: T) -> Result<ConvexPolygon<T>, Error> {
    hull.iter().try_for_each(|&corner| check::point("sum", corner).map(drop))?;
    ConvexPolygon::of_hull(hull).rounded(radius)
}

/// Refuses `copies` of the sums of all pairs, given each term's number of corners, if too large.
pub(crate) fn check_size(
    a: impl ExactSizeIterator<Item = usize>,
    b: impl ExactSizeIterator<Item = usize>,
    copies: usize,
) -> Result<(), Error> {
    let times = |a: usize, b: usize| a.saturating_mul(b).saturating_mul(copies);
    let (count_a, count_b) = (a.len(), b.len());
    check::count("parts of the sum", times(count_a, count_b), 0, MAX_SUM_PARTS)?;
    let [corners_a, corners_b] =
        [a.fold(0, usize::saturating_add), b.fold(0, usize::saturating_add)];
    let corners = times(corners_a, count_b).saturating_add(times(corners_b, count_a));
    check::count("vertices of the sum", corners, 0, MAX_CORNERS).map(drop)
}
