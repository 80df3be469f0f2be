//! What the checkers share: the two shapes in parts, and how far off an answer may be.

use alloc::vec::Vec;
use core::ptr;

use super::Fault;
use super::gap::{Difference, Gap, Path};
use super::part::Part;
use super::precise::{Precise, Vector};
use crate::math::{Lanes, Real, Vec2, check, tolerance};
use crate::shape::{Placed, ShapeRef};

/// The fraction of a rounding of the shapes' scalar to which distances are measured.
const RESOLVED: f64 = 1.0 / 65536.0;

/// Roundings of its coordinates by which a point of the world may be off, on top of the tolerance.
const WORLD_POINT: f64 = 2.0;

/// The cosine below which the normals of two parts are opposite.
const OPPOSITE: f64 = -0.99;

/// Two shapes, seen from the origin of `a`.
pub(super) struct Judge<'a> {
    a: Vec<Part<'a>>,
    b: Vec<Part<'a>>,
    /// The origins of `a` and of `b`, in the world.
    pub(super) origins: [Vector; 2],
    /// The reach of both shapes plus the distance between their origins.
    pub(super) size: f64,
    /// The machine epsilon of the shapes' scalar.
    epsilon: f64,
    /// The tolerance, and the precision of the measurements.
    pub(super) slack: f64,
}

/// Two parts and their signed distance.
#[derive(Clone, Copy)]
pub(super) struct Measured<'a> {
    pub(super) parts: Difference<'a>,
    pub(super) gap: Gap,
}

/// The reach of both shapes plus the distance between their origins. A half-plane has no reach.
pub(in crate::testing) fn size_of_pair<T: Real>(a: Placed<T>, b: Placed<T>) -> f64 {
    let origins = [a, b].map(|shape| shape.0.pose().translation);
    let [a, b] = [a, b].map(|shape| Part::all_of(shape, origins[0]).unwrap_or_default());
    size_of(&a, &b, origins.map(Vector::of))
}

fn size_of(a: &[Part], b: &[Part], origins: [Vector; 2]) -> f64 {
    let reach = |parts: &[Part], origin| {
        parts.iter().map(|part| part.reach_from(origin)).fold(0.0, Lanes::vmax)
    };
    let apart = origins[1] - origins[0];
    reach(a, Vector::NULL) + reach(b, apart) + apart.rounded().length()
}

/// A number of an answer.
pub(super) fn number<T: Real>(value: T) -> Result<Precise, Fault> {
    (value.widen().abs() <= Precise::RANGE).then(|| Precise::of(value)).ok_or(Fault::NotFinite)
}

/// A vector of an answer.
pub(super) fn vector<T: Real>(value: impl Into<Vec2<T>>) -> Result<Vector, Fault> {
    let Vec2 { x, y } = value.into();
    Ok(Vector::new(number(x)?, number(y)?))
}

impl<'a> Judge<'a> {
    pub(super) fn new<T: Real>(
        a: Placed<'a, T>,
        b: Placed<'a, T>,
        tolerance: T,
    ) -> Result<Self, Fault> {
        let origins = [a, b].map(|shape| shape.0.pose().translation);
        let (a, b) = (Part::all_of(a, origins[0])?, Part::all_of(b, origins[0])?);
        let origins = origins.map(Vector::of);
        let (size, epsilon) = (size_of(&a, &b, origins), T::PRECISION);
        let slack =
            check::allowance(tolerance).widen().vmin(Precise::RANGE) + RESOLVED * epsilon * size;
        Ok(Self { a, b, origins, size, epsilon, slack })
    }

    /// For the answers that can be checked only between bounded convex shapes.
    pub(super) fn of_convex<T: Real>(
        a: Placed<'a, T>,
        b: Placed<'a, T>,
        tolerance: T,
    ) -> Result<Self, Fault> {
        let is_convex =
            |shape: Placed<T>| matches!(shape.0, ShapeRef::Convex(it) if it.kind.is_bounded());
        if is_convex(a) && is_convex(b) {
            Self::new(a, b, tolerance)
        } else {
            Err(Fault::NotConvex)
        }
    }

    pub(super) fn is_convex(&self) -> bool {
        self.a.len() == 1 && self.b.len() == 1
    }

    /// The one pair of parts of [`of_convex`](Self::of_convex).
    pub(super) fn whole(&self) -> Measured<'_> {
        let parts = Difference::between(&self.a[0], &self.b[0]);
        Measured { parts, gap: self.gap(parts) }
    }

    pub(super) fn gap(&self, parts: Difference) -> Gap {
        parts.gap(self.precision())
    }

    fn precision(&self) -> f64 {
        RESOLVED * self.epsilon * self.size
    }

    /// Whether one length exceeds another by more than the tolerance.
    pub(super) fn exceeds(&self, length: Precise, other: Precise) -> bool {
        (length - other).rounded() > self.slack
    }

    /// The slack for a point in the world, whose coordinates may be far larger than the shapes.
    pub(super) fn world_slack(&self) -> f64 {
        let [a, b] = self.origins.map(|origin| origin.rounded().length());
        self.slack + WORLD_POINT * self.epsilon * a.vmax(b)
    }

    /// A claimed normal, with exactly unit length.
    pub(super) fn unit(&self, normal: Vector) -> Result<Vector, Fault> {
        let length = normal.rounded().length();
        let drift = (self.slack / self.size).vclamp(tolerance::CERTAIN * self.epsilon, 0.5);
        let direction = normal.direction().filter(|_| (length - 1.0).abs() <= drift);
        direction.ok_or(Fault::NormalNotUnit { length })
    }

    /// The nearest pair of parts while `a` takes a path, and then all others that are within `reach`
    /// and the tolerance. The list is empty only if a shape is.
    pub(super) fn nearest(&self, path: Path, reach: Precise) -> Vec<Measured<'_>> {
        let all = self.a.iter().flat_map(|a| self.b.iter().map(move |b| Difference { a, b, path }));
        let travel = (path.start + path.step).rounded().length();
        let rounding = tolerance::roundings(tolerance::CERTAIN, self.size + travel);
        let farthest = |it: Difference| it.gap_of_circles() + 2.0 * (it.a.bound + it.b.bound);
        let mut least = all.clone().map(farthest).fold(f64::INFINITY, Lanes::vmin);
        let (reach, mut found) = (reach.rounded() + self.slack, Vec::new());
        for parts in all {
            if parts.gap_of_circles() - rounding <= least.vmax(reach) {
                let gap = self.gap(parts);
                least = least.vmin(gap.upper.rounded());
                found.push(Measured { parts, gap });
                let last = found.len() - 1;
                if gap.lower < found[0].gap.lower {
                    found.swap(0, last);
                }
                if last > 0 && found[last].gap.lower.rounded() > reach {
                    found.pop();
                }
            }
        }
        found
    }

    /// Refuses a point or a line that lies in a seam of the other shape, or passes through a joint.
    ///
    /// Each of the two parts there is only touched, but moving out of one leads into the other.
    pub(super) fn check_seams(&self, near: &[Measured]) -> Result<(), Fault> {
        let is_closed = |width: Precise| width.rounded() <= self.precision();
        let nudge = Precise::of(self.slack.vmax(self.epsilon * self.size));
        let is_pinched = |first: &Measured, second: &Measured| {
            let (p, q, normal) = (first.parts, second.parts, first.gap.normal);
            let jaws = match (ptr::eq(p.a, q.a), ptr::eq(p.b, q.b)) {
                (true, _) => Difference::between(p.b, q.b),
                (_, true) => Difference::between(p.a, q.a),
                _ => return false,
            };
            let stays = |direction: Vector| {
                let path = Path { start: p.path.start + direction * nudge, ..p.path };
                let [p, q] = [p, q].map(|parts| self.gap(Difference { path, ..parts }).upper);
                is_closed(p + q)
            };
            normal.dot(second.gap.normal).rounded() < OPPOSITE
                && is_closed(self.gap(jaws).upper)
                && [normal, normal.left(), -normal, normal.right()].into_iter().all(stays)
        };
        for (index, first) in near.iter().enumerate() {
            if near[..index].iter().any(|second| is_pinched(first, second)) {
                return Err(Fault::Leak);
            }
        }
        Ok(())
    }
}
