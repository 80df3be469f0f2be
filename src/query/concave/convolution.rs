//! The reduced convolution of two boundaries: the moves of `b` at which a face of one shape touches a
//! corner of the other that can reach it, or two round corners touch.
//!
//! The boundary of the moves that part the shapes lies on these curves (Behar and Lien, 2011). They
//! only propose moves, so having too many is harmless.

use smallvec::SmallVec;

use super::side::{Side, V, find_pair};
use super::solid_pair::Role;
use crate::convex::Edge;
use crate::math::Lanes;

/// The sine of the angle by which a point of an arc may miss the fans. Where an arc runs into a line,
/// this keeps rounding from hiding a crossing with both.
const ARC_OVERLAP: f64 = 0.01;

pub(super) type Curves = SmallVec<[Curve; 32]>;

#[derive(Clone, Copy)]
pub(super) struct Curve {
    pub(super) form: Form,
    /// The side of each shape that it comes from.
    pub(super) sides: [u32; 2],
    /// No point of it is nearer to the origin than the first, or farther than the second. Both are squares.
    pub(super) near: f64,
    pub(super) far: f64,
}

#[derive(Clone, Copy)]
pub(super) enum Form {
    /// A face of the shape with this role, and a corner of the other. The normal leads out.
    Line(Edge<f64>, Role),
    Arc {
        center: V,
        radius: f64,
    },
}

/// A move that is on a curve, and the curve's normal there.
#[derive(Clone, Copy)]
pub(super) struct OnCurve {
    pub(super) offset: V,
    pub(super) normal: V,
}

/// Fills `curves` with those that come within `radius` of the origin, the nearest first. It returns the
/// number of pairs of sides that it looked at.
pub(super) fn find_curves(sides: [&[Side]; 2], radius: f64, curves: &mut Curves) -> usize {
    curves.clear();
    let mut work = 0;
    find_pair(sides, V::ZERO, radius, |[i, j]| {
        let (a, b) = (&sides[0][i], &sides[1][j]);
        let mut add = |form: Form| {
            let [near, far] = form.range();
            if near <= radius * radius {
                curves.push(Curve { form, sides: [i as u32, j as u32], near, far });
            }
        };
        let radii = a.radius + b.radius;
        if a.has_face() & b.holds(-a.edge.normal) {
            let Edge { start, end, normal } = a.edge;
            let [start, end] = [start, end].map(|it| (it - b.edge.end) + normal * radii);
            add(Form::Line(Edge { start, end, normal }, Role::Solid));
        }
        if b.has_face() & a.holds(-b.edge.normal) {
            let (Edge { start, end, .. }, normal) = (b.edge, -b.edge.normal);
            let [start, end] = [start, end].map(|it| (a.edge.end - it) + normal * radii);
            add(Form::Line(Edge { start, end, normal }, Role::Other));
        }
        let is_round = (radii > 0.0) | (a.is_circle() & b.is_circle());
        if is_round & a.is_convex[1] & b.is_convex[1]
            && a.holds(-b.edge.normal) | b.holds(-a.edge.normal)
        {
            add(Form::Arc { center: a.edge.end - b.edge.end, radius: radii });
        }
        work += 1;
        false
    });
    curves
        .sort_unstable_by_key(|it| (it.near.to_bits(), it.sides, it.form.face().map(Role::index)));
    work
}

impl Form {
    /// The shape whose face it comes from.
    #[inline]
    pub(super) fn face(&self) -> Option<Role> {
        match *self {
            Self::Line(_, role) => Some(role),
            Self::Arc { .. } => None,
        }
    }

    /// [`Curve::near`] and [`Curve::far`].
    #[inline]
    fn range(&self) -> [f64; 2] {
        match *self {
            Self::Line(Edge { start, end, normal }, _) => {
                let (height, aside) =
                    (normal.dot(start), normal.cross(start).vmax(-normal.cross(end)).vmax(0.0));
                let far = start.length_squared().vmax(end.length_squared());
                [height * height + aside * aside, far]
            }
            Self::Arc { center, radius } => {
                let length = center.length();
                [radius - length, radius + length].map(|it| it * it)
            }
        }
    }
}

impl Curve {
    #[inline]
    pub(super) fn sides_in<'s>(&self, sides: [&'s [Side]; 2]) -> [&'s Side; 2] {
        [&sides[0][self.sides[0] as usize], &sides[1][self.sides[1] as usize]]
    }

    /// The point at which the curve's normal is in line with the origin, if it has one.
    #[inline]
    pub(super) fn foot(&self, sides: [&[Side]; 2], rounding: f64) -> Option<OnCurve> {
        match self.form {
            Form::Line(Edge { start, end, normal }, _) => {
                let is_on = normal.cross(start) <= rounding && normal.cross(end) >= -rounding;
                is_on.then(|| OnCurve { offset: normal * normal.dot(start), normal })
            }
            Form::Arc { center, radius } => {
                // From the centre itself, any normal of both corners will do.
                let [a, b] = self.sides_in(sides);
                let shared = [a.edge.normal, -b.edge.normal, V::Y]
                    .into_iter()
                    .find(|&it| it != V::ZERO && a.holds(it) && b.holds(-it));
                let way = (-center).polar(shared.unwrap_or(V::Y));
                let (offset, normal) = (way.direction * (radius - way.length), way.direction);
                self.has_normal(normal, sides).then_some(OnCurve { offset, normal })
            }
        }
    }

    #[inline]
    fn has_normal(&self, normal: V, sides: [&[Side]; 2]) -> bool {
        let [a, b] = self.sides_in(sides);
        a.nearly_holds(normal, ARC_OVERLAP) && b.nearly_holds(-normal, ARC_OVERLAP)
    }

    /// The curve's normal at a point of its line or its circle; `None` if the point is past its ends.
    #[inline]
    pub(super) fn normal_at(&self, point: V, sides: [&[Side]; 2], rounding: f64) -> Option<V> {
        match self.form {
            Form::Line(line, _) => is_over(line, point, rounding).then_some(line.normal),
            Form::Arc { center, .. } => Some((point - center).polar(V::Y).direction)
                .filter(|&normal| self.has_normal(normal, sides)),
        }
    }

    /// Where the lines or the circles of two curves cross.
    #[inline]
    pub(super) fn crossings(&self, other: &Self, rounding: f64) -> [Option<V>; 2] {
        match (self.form, other.form) {
            (Form::Line(a, _), Form::Line(b, _)) => [crossing_of_lines(a, b, rounding), None],
            (Form::Line(line, _), Form::Arc { center, radius })
            | (Form::Arc { center, radius }, Form::Line(line, _)) => {
                let height = line.normal.dot(line.start - center);
                ends_of_chord(center, radius, line.normal, height)
            }
            (Form::Arc { center, radius }, Form::Arc { center: next, radius: next_radius }) => {
                let way = (next - center).polar(V::Y);
                let shift = (radius - next_radius) * (radius + next_radius) / way.length;
                ends_of_chord(center, radius, way.direction, 0.5 * (way.length + shift))
            }
        }
    }
}

#[inline]
fn is_over(Edge { start, end, normal }: Edge<f64>, point: V, rounding: f64) -> bool {
    (normal.cross(point - start) >= -rounding) & (normal.cross(point - end) <= rounding)
}

#[inline]
fn crossing_of_lines(a: Edge<f64>, b: Edge<f64>, rounding: f64) -> Option<V> {
    let [start, end] = [a.start, a.end].map(|end| b.coordinates(end).y);
    if start.vmin(end).vmax(-start.vmax(end)) > rounding {
        return None;
    }
    let (level_a, level_b) = (a.normal.dot(a.start), b.normal.dot(b.start));
    let along = (level_b - level_a * a.normal.dot(b.normal)) / a.normal.cross(b.normal);
    let exact = a.normal * level_a + a.normal.left() * along;
    if is_over(a, exact, rounding) & is_over(b, exact, rounding) {
        return Some(exact);
    }
    // Rounding moves the crossing of nearly parallel lines far along them, perhaps past an end.
    [a.start, a.end, b.start, b.end].into_iter().find(|&point| {
        let is_on = |line: Edge<f64>| {
            is_over(line, point, rounding) & (line.coordinates(point).y.abs() <= rounding)
        };
        is_on(a) & is_on(b)
    })
}

/// Where a circle meets the line that is `height` from its centre along `normal`.
fn ends_of_chord(center: V, radius: f64, normal: V, height: f64) -> [Option<V>; 2] {
    let square = (radius - height) * (radius + height);
    let end = |sign: f64| center + normal * height + normal.left() * (sign * square.vsqrt());
    [-1.0, 1.0].map(|sign| (square >= 0.0).then(|| end(sign)))
}
