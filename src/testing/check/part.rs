//! The convex parts of a shape, as the checkers see them.

use alloc::{boxed::Box, vec, vec::Vec};

use super::Fault;
use super::precise::{Precise, Vector};
use crate::bvh::Probe;
use crate::convex::{Convex, Kind};
use crate::geometry::hull_of;
use crate::math::{Aabb, Lanes, Real, Rotation, Transform, Vec2};
use crate::shape::{Backing, CompoundPart, Placed, ShapeRef};
use crate::testing::entropy::even_directions;

/// A core grown by a radius, in world orientation. Its points are offsets from an origin that all
/// the parts of one check share.
pub(super) struct Part<'a> {
    core: Core<'a>,
    rotation: Rotation<Precise>,
    position: Vector,
    pub(super) radius: Precise,
    /// The centre of a circle around the part.
    pub(super) center: Vec2<f64>,
    /// The radius of that circle.
    pub(super) bound: f64,
}

enum Core<'a> {
    /// Strictly convex and counter-clockwise, from the least by x and then y.
    Polygon { vertices: Vec<Vector>, rightmost: usize },
    /// Known by its support points, which have the rounding of the shape's scalar.
    Smooth(Box<dyn Fn(Vec2<f64>) -> Vec2<f64> + 'a>),
}

impl<'a> Core<'a> {
    /// `support` is for a kind that has no vertices.
    fn of<T: Real>(kind: Kind<T>, support: impl Fn(Vec2<T>) -> Vec2<T> + 'a) -> Self {
        let corners: Vec<_> = match kind {
            Kind::Ellipse(_) | Kind::General(_) => {
                return Self::Smooth(Box::new(move |to| support(to.cast()).cast()));
            }
            Kind::Point => vec![Vec2::ZERO],
            _ => kind.edges().flat_map(|edge| [edge.start, edge.end]).collect(),
        };
        let hull = hull_of(&corners);
        let is_rightward = |side: &&[Vec2<T>]| (side[0].x, side[0].y) < (side[1].x, side[1].y);
        let rightmost = hull.windows(2).take_while(is_rightward).count();
        Self::Polygon { vertices: hull.into_iter().map(Vector::of).collect(), rightmost }
    }

    fn support(&self, direction: Vector) -> Vector {
        let (vertices, rightmost) = match self {
            Self::Polygon { vertices, rightmost } => (vertices, *rightmost),
            Self::Smooth(support) => return Vector::of(support(direction.rounded())),
        };
        // Along the half of the outline that faces the direction, the vertices advance and then recede.
        let at = |index: usize| vertices[index % vertices.len()];
        let (mut low, mut high) =
            if direction.y > Precise::ZERO { (rightmost, vertices.len()) } else { (0, rightmost) };
        while low < high {
            let middle = low.midpoint(high);
            match (at(middle + 1) - at(middle)).dot(direction) > Precise::ZERO {
                true => low = middle + 1,
                false => high = middle,
            }
        }
        at(low)
    }
}

impl<'a> Part<'a> {
    /// The parts of a shape, seen from `origin`. A convex shape is its own one part.
    pub(super) fn all_of<T: Real>(
        shape: Placed<'a, T>,
        origin: Vec2<T>,
    ) -> Result<Vec<Self>, Fault> {
        let rotation = rotation_of(shape.0.pose());
        let position = Vector::of(shape.0.pose().translation) - Vector::of(origin);
        match shape.0 {
            ShapeRef::Convex(Convex { kind: Kind::HalfPlane(_), .. }) => {
                Err(Fault::Unsupported { what: "a half-plane" })
            }
            ShapeRef::Convex(Convex { kind, radius, .. }) => {
                let core = Core::of(kind, move |direction| kind.support(direction));
                Ok(vec![Self::new(core, rotation, position, Precise::of(radius))])
            }
            ShapeRef::Concave(concave) => {
                let placed = |part: CompoundPart<T>| {
                    let (convex, owned) = (part.as_convex(), part.clone());
                    let core = Core::of(convex.kind, move |to| owned.as_convex().kind.support(to));
                    let axis = rotation.apply(rotation_of(part.pose.0).x_axis());
                    let position = position + rotation.apply(Vector::of(part.pose.0.translation));
                    Self::new(
                        core,
                        Rotation::from_x_axis(axis),
                        position,
                        Precise::of(convex.radius),
                    )
                };
                Ok(concave.solid.convex_parts().into_iter().map(placed).collect())
            }
        }
    }

    pub(super) fn point(position: Vector) -> Self {
        let core = Core::Polygon { vertices: vec![Vector::NULL], rightmost: 0 };
        Self::new(core, rotation_of(Transform::<f64>::IDENTITY), position, Precise::ZERO)
    }

    fn new(core: Core<'a>, rotation: Rotation<Precise>, position: Vector, radius: Precise) -> Self {
        let axes = [Vec2::<f64>::X, Vec2::Y, -Vec2::X, -Vec2::Y];
        let bounds = Aabb::of_points(axes.map(|axis| core.support(Vector::of(axis)).rounded()));
        let center = (position + rotation.apply(Vector::of(bounds.middle()))).rounded();
        let bound = bounds.half_size().length() + radius.rounded();
        Self { core, rotation, position, radius, center, bound }
    }

    /// The core's farthest point along a direction.
    pub(super) fn support(&self, direction: Vector) -> Vector {
        self.placed(self.core.support(self.rotation.inv_apply(direction)))
    }

    /// The core's vertices, counter-clockwise. A smooth core has none.
    pub(super) fn vertices(&self) -> impl ExactSizeIterator<Item = Vector> {
        let vertices = match &self.core {
            Core::Polygon { vertices, .. } => &vertices[..],
            Core::Smooth(_) => &[],
        };
        vertices.iter().map(|&vertex| self.placed(vertex))
    }

    /// How far the part reaches from a point: for a smooth one, to a part in a thousand.
    pub(super) fn reach_from(&self, origin: Vector) -> f64 {
        let samples = if self.vertices().len() == 0 { 80 } else { 0 };
        let rim = even_directions(samples).map(|direction| self.support(Vector::of(direction)));
        let lengths = self.vertices().chain(rim).map(|point| (point - origin).rounded().length());
        lengths.fold(0.0, Lanes::vmax) + self.radius.rounded()
    }

    fn placed(&self, point: Vector) -> Vector {
        self.position + self.rotation.apply(point)
    }
}

/// The cosine and sine of a pose have unit length only to their own rounding.
fn rotation_of<T: Real>(pose: Transform<T>) -> Rotation<Precise> {
    let axis = Vector::of(pose.rotation.x_axis());
    Rotation::from_x_axis(axis / axis.length())
}

/// Whether some edge of a shape blocks from one side only, which its parts do not tell.
pub(super) fn has_one_way_edge<T: Real>(shape: Placed<T>) -> bool {
    let ShapeRef::Concave(concave) = shape.0 else { return false };
    let mut is_found = false;
    concave.solid.search(&Probe::Near(concave.solid.bounds()), T::ZERO, &mut |edge, limit| {
        is_found |= edge.backing == Backing::OneWay;
        limit
    });
    is_found
}
