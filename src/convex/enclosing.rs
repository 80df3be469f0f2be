//! Polygons that enclose curved shapes tightly.

use alloc::vec;
use alloc::vec::Vec;
use core::f64::consts::{FRAC_PI_2, PI};

use super::{Convex, Kind};
use crate::geometry::{convex_sum, hull_of};
use crate::math::{IntoPoint, Lanes, Real, Rotation, Vec2};

/// The closest that a polygon follows a curve, as a fraction of the shape's size. It is a few
/// roundings in `f32`, and keeps a circle to about 3,000 sides.
pub(crate) const FINEST_CURVE: f64 = 1e-6;

/// How often an arc may be halved. Each time quarters the excess, so ten reach the finest.
const MAX_DEPTH: usize = 12;

/// The corners, as offsets from the shape's origin in the world, of a polygon that holds the shape
/// and is nowhere more than `excess` outside it. A polygon without a radius gets its own.
pub(crate) fn enclosing_polygon<T: Real>(convex: &Convex<T>, excess: f64) -> Vec<Vec2<f64>> {
    let mut corners = enclosing_core(&convex.kind, 0.5 * excess);
    if convex.radius > T::ZERO {
        corners = convex_sum(&corners, &around_disc(convex.radius.widen(), 0.5 * excess));
    }
    let rotation = convex.pose.cast::<f64>().rotation;
    corners.into_iter().map(|corner| rotation.apply(corner)).collect()
}

/// [`enclosing_polygon`] for a core, in its frame and strictly convex.
pub(crate) fn enclosing_core<T: Real>(kind: &Kind<T>, excess: f64) -> Vec<Vec2<f64>> {
    if let Some(corners) = local_corners(kind) {
        return hull_of(&corners.into_iter().map(Vec2::cast).collect::<Vec<_>>());
    }
    let size = kind.reach_from(Vec2::ZERO).widen();
    let excess = excess.vmax(0.5 * FINEST_CURVE * size);
    let mut encloser = ArcEncloser { kind, excess, corners: Vec::new() };
    let axes = [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y].map(|normal| encloser.tangent(normal));
    for quadrant in 0..4 {
        encloser.enclose(axes[quadrant], axes[(quadrant + 1) % 4], 0);
    }
    hull_of(&encloser.corners)
}

/// A regular polygon around a disc. It has sides along both axes, so it keeps a box's sides exact.
fn around_disc(radius: f64, excess: f64) -> Vec<Vec2<f64>> {
    let ratio = (excess / radius).vmax(0.5 * FINEST_CURVE);
    let widest_step = 2.0 * libm::acos((1.0 + ratio).recip());
    let count = 4 * libm::ceil(FRAC_PI_2 / widest_step) as usize;
    let half_step = PI / count as f64;
    let first = Vec2::new(radius, radius * libm::tan(half_step));
    let corner = |index: usize| Rotation::by(2.0 * half_step * index as f64).apply(first);
    hull_of(&(0..count).map(corner).collect::<Vec<_>>())
}

/// A line that touches the core.
#[derive(Clone, Copy)]
struct Tangent {
    point: Vec2<f64>,
    normal: Vec2<f64>,
}

/// The sandwich algorithm: a convex arc lies between its chord and the tangents at its ends.
struct ArcEncloser<'a, T: Real> {
    kind: &'a Kind<'a, T>,
    excess: f64,
    corners: Vec<Vec2<f64>>,
}

impl<T: Real> ArcEncloser<'_, T> {
    fn tangent(&self, normal: Vec2<f64>) -> Tangent {
        Tangent { point: self.kind.support(normal.cast()).cast(), normal }
    }

    /// Adds corners around the arc between two tangents at most a right angle apart.
    fn enclose(&mut self, from: Tangent, to: Tangent, depth: usize) {
        let chord = to.point - from.point;
        let across = chord.right().polar(from.normal);
        let run = (to.normal.dot(chord) / from.normal.cross(to.normal)).vclamp(0.0, across.length);
        let to_apex = from.normal.left() * run;
        if depth == MAX_DEPTH || to_apex.dot(across.direction) <= self.excess {
            self.corners.push(from.point + to_apex);
        } else {
            let middle = self.tangent(across.direction);
            self.enclose(from, middle, depth + 1);
            self.enclose(middle, to, depth + 1);
        }
    }
}

/// The corners of a polygonal core, counter-clockwise in its frame. They may repeat.
pub(crate) fn local_corners<T: Real>(kind: &Kind<T>) -> Option<Vec<Vec2<T>>> {
    Some(match *kind {
        Kind::Point => vec![Vec2::ZERO],
        Kind::Segment(edge) => vec![edge.start, edge.end],
        Kind::Rectangle(half) => {
            vec![-half, Vec2::new(half.x, -half.y), half, Vec2::new(-half.x, half.y)]
        }
        Kind::Polygon(polygon) => polygon.vertices.iter().map(into_vec2).collect(),
        Kind::Vertices(vertices) => vertices.iter().map(into_vec2).collect(),
        Kind::Ellipse(_) | Kind::HalfPlane(_) | Kind::General(_) => return None,
    })
}

fn into_vec2<T: Real>(point: impl IntoPoint<T>) -> Vec2<T> {
    point.into_vec2()
}
