//! Convex polygons.

use alloc::{sync::Arc, vec::Vec};
use core::fmt;

use nalgebra::{Point2, Vector2};
use smallvec::SmallVec;

use super::MassProperties;
use crate::Error;
use crate::convex::{Core, Kind, PolygonCore, Private, SupportMap};
use crate::geometry::{MAX_VERTICES, convex_outline, hull_of, tidy_if_clearly_convex, turn};
use crate::math::{IntoPoint, Real, Vec2, check, tolerance};

type FewPoints<T> = SmallVec<[Vec2<T>; 16]>;

/// A convex polygon, perhaps with rounded corners. Clones share their vertices.
///
/// A flat one acts as the segment or the point that it is.
#[derive(Clone)]
pub struct ConvexPolygon<T: Real> {
    core: Arc<PolygonCore<T>>,
    radius: T,
}

impl<T: Real> ConvexPolygon<T> {
    /// The polygon with this outline, in the shape's frame.
    ///
    /// The outline may wind either way and be closed or not. Repeated and collinear vertices are
    /// dropped, and dents under 10⁻⁵ of the polygon's size are filled.
    ///
    /// # Errors
    /// If the outline is concave, crosses itself, is empty or longer than [`MAX_VERTICES`], or has
    /// a coordinate that is not finite or is beyond [`Real::RANGE`].
    pub fn new(vertices: impl IntoIterator<Item = impl IntoPoint<T>>) -> Result<Self, Error> {
        let mut outline = FewPoints::new();
        check::add_points("vertices", vertices, 1, MAX_VERTICES, &mut outline)?;
        match tidy_if_clearly_convex(&mut outline) {
            true => Ok(Self::of_hull(&outline)),
            false => Ok(Self::of_hull(&without_bumps(&convex_outline(&outline)?))),
        }
    }

    /// The convex hull of points in any order.
    ///
    /// # Errors
    /// As for [`convex_hull`](crate::geometry::convex_hull).
    pub fn hull(points: impl IntoIterator<Item = impl IntoPoint<T>>) -> Result<Self, Error> {
        let mut checked = FewPoints::new();
        check::add_points("points", points, 1, MAX_VERTICES, &mut checked)?;
        Ok(Self::around(&mut checked))
    }

    /// The hull of checked points, which it may reorder.
    pub(crate) fn around(points: &mut [Vec2<T>]) -> Self {
        if tidy_if_clearly_convex(points) {
            Self::of_hull(points)
        } else {
            Self::of_hull(&hull_of(points))
        }
    }

    /// From exactly what [`hull_of`] returns.
    pub(crate) fn of_hull(corners: &[Vec2<T>]) -> Self {
        Self { core: Arc::new(PolygonCore::new(corners)), radius: T::ZERO }
    }

    /// The same vertices with this radius around them: the shape grows.
    ///
    /// # Errors
    /// If the radius is negative, not finite or beyond [`Real::RANGE`].
    pub fn rounded(self, radius: T) -> Result<Self, Error> {
        Ok(Self { radius: check::length("radius", radius)?, ..self })
    }

    /// The radius that rounds the corners; zero if they are sharp.
    #[inline]
    pub fn radius(&self) -> T {
        self.radius
    }

    /// The corners: strictly convex, counter-clockwise from the leftmost. There is at least one.
    pub fn vertices(&self) -> &[Point2<T>] {
        let repeats = self.core.vertices[0] == self.core.vertices[1];
        &self.core.vertices[usize::from(repeats)..]
    }

    /// Area, centroid and inertia.
    pub fn mass_properties(&self) -> MassProperties<T> {
        MassProperties::of_polygon(self.vertices(), self.radius)
    }
}

impl<T: Real> SupportMap for ConvexPolygon<T> {
    type Scalar = T;

    #[inline]
    fn support(&self, direction: Vector2<T>) -> Point2<T> {
        Kind::Polygon(&self.core).support(direction.into()).point()
    }

    #[inline(always)]
    fn radius(&self) -> T {
        self.radius
    }

    #[inline(always)]
    fn checked_radius(&self, _: Private) -> T {
        self.radius
    }

    #[inline(always)]
    fn core(&self) -> Option<Core<'_, T>> {
        Some(Core(Kind::Polygon(&self.core)))
    }
}

impl<T: Real> PartialEq for ConvexPolygon<T> {
    fn eq(&self, other: &Self) -> bool {
        self.radius == other.radius && self.vertices() == other.vertices()
    }
}

impl<T: Real> fmt::Debug for ConvexPolygon<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut polygon = f.debug_struct("ConvexPolygon");
        polygon.field("vertices", &self.vertices()).field("radius", &self.radius).finish()
    }
}

/// Drops the corners that only rounding has pushed out of a straight side.
fn without_bumps<T: Real>(hull: &[Vec2<T>]) -> Vec<Vec2<T>> {
    let count = hull.len();
    let mut kept: Vec<Vec2<T>> = Vec::with_capacity(count);
    let mut trimmed = 0.0;
    // The first corner stays, so that the polygon still starts at its leftmost.
    for (index, &corner) in hull.iter().enumerate() {
        if let Some(&before) = kept.last() {
            let after = hull[(index + 1) % count];
            let [from, at, to] = [before, corner, after].map(Vec2::cast::<f64>);
            trimmed += turn(before, corner, after) / (to - from).length();
            let limit = tolerance::COLLINEAR * T::PRECISION * at.length();
            if (at - from).dot(to - at) > 0.0 && trimmed <= limit {
                continue;
            }
        }
        trimmed = 0.0;
        kept.push(corner);
    }
    kept
}
