//! The side of a curved shape that faces an eye, as chords.

use crate::convex::Convex;
use crate::math::{Lanes, Real, Transform, Vec2};

/// The search for a tangent takes a few steps, on a polygon as on a smooth curve.
const MAX_TANGENT_STEPS: usize = 64;
/// How often an arc may be halved.
const MAX_DEPTH: u32 = 28;

type Point = Vec2<f64>;

/// A convex shape that is not a bare polygon, in the world.
pub(super) struct Curve<'a, T: Real> {
    pub(super) convex: &'a Convex<'a, T>,
    pub(super) frame: Transform<f64>,
    pub(super) tolerance: f64,
    /// Whether the surface blocks where it has this normal.
    pub(super) is_solid: &'a dyn Fn(Point) -> bool,
}

/// A point of a curve, and its unit normal there.
#[derive(Clone, Copy)]
struct Tangent {
    point: Point,
    normal: Point,
}

impl<T: Real> Curve<'_, T> {
    /// Visits the chords that an eye outside the shape sees, counter-clockwise. `nearest` is the normal
    /// of the point that is nearest to it.
    pub(super) fn chords_facing(
        &self,
        eye: Point,
        nearest: Point,
        visit: &mut dyn FnMut(Point, Point),
    ) {
        let [first, last] = [-1.0, 1.0].map(|side| self.tangent_from(eye, nearest, side));
        let middle = self.facing(nearest);
        self.flatten([first, middle], 0, visit);
        self.flatten([middle, last], 0, visit);
    }

    fn core_facing(&self, normal: Point) -> Point {
        self.frame
            .apply(self.convex.kind.support(self.frame.rotation.inv_apply(normal).cast()).cast())
    }

    fn facing(&self, normal: Point) -> Tangent {
        Tangent { point: self.core_facing(normal) + normal * self.convex.radius.widen(), normal }
    }

    /// Where a line from the eye touches the curve, counter-clockwise of the normal `nearest` if `side`
    /// is 1. A shadow starts there, so any error would grow with the distance.
    fn tangent_from(&self, eye: Point, nearest: Point, side: f64) -> Tangent {
        let (radius, mut normal) = (self.convex.radius.widen(), nearest.left() * side);
        let mut best = None::<Tangent>;
        for _ in 0..MAX_TANGENT_STEPS {
            // The line that touches the disc around this point of the core is nearer to the answer.
            let core = self.core_facing(normal);
            let back = (eye - core).polar(nearest);
            let cosine = (radius / back.length).vmin(1.0);
            let sine = side * ((1.0 - cosine) * (1.0 + cosine)).vsqrt();
            normal = back.direction * cosine + back.direction.left() * sine;
            if best.is_some_and(|best| side * normal.cross(best.normal) <= 0.0) {
                break;
            }
            best = Some(Tangent { point: core + normal * radius, normal });
        }
        best.unwrap_or_else(|| self.facing(nearest))
    }

    /// Visits chords along a counter-clockwise arc of at most a half turn, where it is solid.
    fn flatten(&self, [from, to]: [Tangent; 2], depth: u32, visit: &mut dyn FnMut(Point, Point)) {
        let normal = (to.point - from.point).right().polar(from.normal).direction;
        let middle = self.facing(normal);
        let bulge = normal.dot(middle.point - from.point);
        // Where a one-way surface ends, a shadow starts too.
        let is_mixed = (self.is_solid)(from.normal) != (self.is_solid)(to.normal);
        let tolerance = if is_mixed { 0.0 } else { self.tolerance };
        let is_between = normal.cross(middle.point - from.point) > 0.0
            && normal.cross(to.point - middle.point) > 0.0;
        if bulge > tolerance && is_between && depth < MAX_DEPTH {
            self.flatten([from, middle], depth + 1, visit);
            self.flatten([middle, to], depth + 1, visit);
        } else if (self.is_solid)(normal) {
            visit(from.point, to.point);
        }
    }
}
