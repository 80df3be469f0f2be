//! The side of a curved shape that faces an eye, as chords.

use crate::convex::{Chord, Rim, Tangent};
use crate::math::{Lanes, Real, Vec2};

/// The search for a tangent takes a few steps, on a polygon as on a smooth curve.
const MAX_TANGENT_STEPS: usize = 64;

type Point = Vec2<f64>;

/// A convex shape that is not a bare polygon, in the world.
pub(super) struct Curve<'a, T: Real> {
    pub(super) rim: Rim<'a, T>,
    pub(super) tolerance: f64,
    /// Whether the surface blocks where it has this normal.
    pub(super) is_solid: &'a dyn Fn(Point) -> bool,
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
        let middle = self.rim.facing(nearest);
        let is_close = |chord: &Chord| {
            // Where a one-way surface ends, a shadow starts too.
            let is_mixed = (self.is_solid)(chord.from.normal) != (self.is_solid)(chord.to.normal);
            chord.bulge <= if is_mixed { 0.0 } else { self.tolerance }
        };
        for half in [self.rim.chord(first, middle), self.rim.chord(middle, last)] {
            self.rim.flatten(&half, &is_close, &mut |chord| {
                if (self.is_solid)(chord.middle.normal) {
                    visit(chord.from.point, chord.to.point);
                }
            });
        }
    }

    /// Where a line from the eye touches the curve, counter-clockwise of the normal `nearest` if `side`
    /// is 1. A shadow starts there, so any error would grow with the distance.
    fn tangent_from(&self, eye: Point, nearest: Point, side: f64) -> Tangent {
        let (radius, mut normal) = (self.rim.convex.radius.widen(), nearest.left() * side);
        let mut best = None::<Tangent>;
        for _ in 0..MAX_TANGENT_STEPS {
            // The line that touches the disc around this point of the core is nearer to the answer.
            let core = self.rim.core_facing(normal);
            let back = (eye - core).polar(nearest);
            let cosine = (radius / back.length).vmin(1.0);
            let sine = side * ((1.0 - cosine) * (1.0 + cosine)).vsqrt();
            normal = back.direction * cosine + back.direction.left() * sine;
            if best.is_some_and(|best| side * normal.cross(best.normal) <= 0.0) {
                break;
            }
            best = Some(Tangent { point: core + normal * radius, normal });
        }
        best.unwrap_or_else(|| self.rim.facing(nearest))
    }
}
