//! The outline of a curved shape, as chords between its support points.

use super::Convex;
use crate::math::{Lanes, Real, Transform, Vec2};

/// How often an arc may be halved.
const MAX_DEPTH: u32 = 28;

/// The outline of a bounded convex shape, which `frame` places.
pub(crate) struct Rim<'a, T: Real> {
    pub(crate) convex: &'a Convex<'a, T>,
    pub(crate) frame: Transform<f64>,
}

/// A point of a rim, and its unit normal there.
#[derive(Clone, Copy)]
pub(crate) struct Tangent {
    pub(crate) point: Vec2<f64>,
    pub(crate) normal: Vec2<f64>,
}

/// The chord of a counter-clockwise arc.
pub(crate) struct Chord {
    pub(crate) from: Tangent,
    pub(crate) to: Tangent,
    /// Where the arc is farthest from the chord. Its normal is the chord's.
    pub(crate) middle: Tangent,
    /// How far that is.
    pub(crate) bulge: f64,
}

impl Chord {
    /// The tip of the triangle on the chord that has the area of a parabolic arc, by Archimedes' rule.
    #[inline]
    pub(crate) fn apex(&self) -> Vec2<f64> {
        self.middle.point + self.middle.normal * (self.bulge.vmax(0.0) / 3.0)
    }
}

impl<T: Real> Rim<'_, T> {
    pub(crate) fn core_facing(&self, normal: Vec2<f64>) -> Vec2<f64> {
        let local = self.frame.rotation.inv_apply(normal).cast();
        self.frame.apply(self.convex.kind.support(local).cast())
    }

    pub(crate) fn facing(&self, normal: Vec2<f64>) -> Tangent {
        Tangent { point: self.core_facing(normal) + normal * self.convex.radius.widen(), normal }
    }

    /// The chord of an arc of at most a half turn.
    pub(crate) fn chord(&self, from: Tangent, to: Tangent) -> Chord {
        let middle = self.facing((to.point - from.point).right().polar(from.normal).direction);
        Chord { from, to, middle, bulge: middle.normal.dot(middle.point - from.point) }
    }

    /// The four chords between the farthest points along the axes.
    pub(crate) fn quadrants(&self) -> [Chord; 4] {
        let ends = [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y].map(|normal| self.facing(normal));
        core::array::from_fn(|quadrant| self.chord(ends[quadrant], ends[(quadrant + 1) % 4]))
    }

    /// Halves an arc until each chord `is_close`, and visits them in order.
    pub(crate) fn flatten(
        &self,
        chord: &Chord,
        is_close: &dyn Fn(&Chord) -> bool,
        visit: &mut dyn FnMut(&Chord),
    ) {
        self.halve(chord, MAX_DEPTH, is_close, visit);
    }

    fn halve(
        &self,
        chord: &Chord,
        depth_left: u32,
        is_close: &dyn Fn(&Chord) -> bool,
        visit: &mut dyn FnMut(&Chord),
    ) {
        let Chord { from, to, middle, .. } = *chord;
        let is_between = middle.normal.cross(middle.point - from.point) > 0.0
            && middle.normal.cross(to.point - middle.point) > 0.0;
        if !is_between || depth_left == 0 || is_close(chord) {
            return visit(chord);
        }
        for half in [self.chord(from, middle), self.chord(middle, to)] {
            self.halve(&half, depth_left - 1, is_close, visit);
        }
    }
}
