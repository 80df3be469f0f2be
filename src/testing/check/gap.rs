//! The signed distance of two convex parts, as the widest gap along any direction.
//!
//! It shares nothing with GJK, EPA or SAT.

use alloc::collections::BinaryHeap;
use core::cmp::Ordering;

use super::part::Part;
use super::precise::{Precise, Vector};
use crate::math::{Lanes, Vec2};

/// The support points that one search may ask for, besides the two that each vertex can need.
const BUDGET: usize = 1 << 12;

/// Where `a` is taken to be: at every point of a straight path, as an offset from its pose.
#[derive(Clone, Copy)]
pub(super) struct Path {
    pub(super) start: Vector,
    pub(super) step: Vector,
}

impl Path {
    pub(super) const STILL: Self = Self::at(Vector::NULL);

    pub(super) const fn at(start: Vector) -> Self {
        Self { start, step: Vector::NULL }
    }
}

/// The Minkowski difference of a part of `b` and what a part of `a` sweeps along a path.
#[derive(Clone, Copy)]
pub(super) struct Difference<'a> {
    pub(super) a: &'a Part<'a>,
    pub(super) b: &'a Part<'a>,
    pub(super) path: Path,
}

/// Bounds on a signed distance.
#[derive(Clone, Copy)]
pub(super) struct Gap {
    /// The unit direction from `a` toward `b` along which the gap is `lower`.
    pub(super) normal: Vector,
    pub(super) lower: Precise,
    pub(super) upper: Precise,
}

impl<'a> Difference<'a> {
    pub(super) fn between(a: &'a Part<'a>, b: &'a Part<'a>) -> Self {
        Self { a, b, path: Path::STILL }
    }

    /// How far `b` stays beyond `a` along a unit direction.
    pub(super) fn gap_along(&self, direction: Vector) -> Precise {
        self.sample(direction).height - self.radius()
    }

    /// The signed distance. The bounds are within `precision` of each other, unless smooth parts that
    /// are almost concentric use up the budget.
    ///
    /// This is branch and bound over arcs of directions, the most promising first.
    pub(super) fn gap(&self, precision: f64) -> Gap {
        let axes = [Vec2::<f64>::X, Vec2::Y, -Vec2::X, -Vec2::Y];
        let axes = axes.map(|axis| self.sample(Vector::of(axis)));
        let mut best = axes.into_iter().fold(axes[0], Sample::higher);
        let quadrant = |index: usize| Arc::between(axes[index], axes[(index + 1) % 4]);
        let mut arcs: BinaryHeap<_> = (0..4).filter_map(quadrant).collect();
        for _ in 0..BUDGET + 2 * (self.a.vertices().len() + self.b.vertices().len()) {
            if arcs.peek().is_none_or(|arc| (arc.ceiling - best.height).rounded() <= precision) {
                break;
            }
            let Some(Arc { from, to, peak, .. }) = arcs.pop() else { break };
            let middle = self.sample(peak);
            best = best.higher(middle);
            arcs.extend(Arc::between(from, middle).into_iter().chain(Arc::between(middle, to)));
        }
        let upper = arcs.peek().map_or(best.height, |arc| arc.ceiling.vmax(best.height));
        Gap {
            normal: best.direction,
            lower: best.height - self.radius(),
            upper: upper - self.radius(),
        }
    }

    /// The distance between the parts' circles, which is at most that of the parts, to rounding.
    pub(super) fn gap_of_circles(&self) -> f64 {
        let (apart, step) =
            (self.b.center - self.a.center - self.path.start.rounded(), self.path.step.rounded());
        let share = (apart.dot(step) / step.length_squared()).vclamp(0.0, 1.0);
        (apart - step * share).length() - self.a.bound - self.b.bound
    }

    fn radius(&self) -> Precise {
        self.a.radius + self.b.radius
    }

    fn sample(&self, direction: Vector) -> Sample {
        let Path { start, step } = self.path;
        let foremost = if step.dot(direction) > Precise::ZERO { start + step } else { start };
        let point = self.b.support(-direction) - self.a.support(direction) - foremost;
        Sample { direction, point, height: direction.dot(point) }
    }
}

/// A unit direction, and the least point of the difference of the cores along it.
#[derive(Clone, Copy)]
struct Sample {
    direction: Vector,
    point: Vector,
    height: Precise,
}

impl Sample {
    fn higher(self, other: Self) -> Self {
        if other.height > self.height { other } else { self }
    }
}

/// The directions between two samples, along which the gap is at most `ceiling`.
struct Arc {
    from: Sample,
    to: Sample,
    /// The direction that could reach the ceiling.
    peak: Vector,
    ceiling: Precise,
}

impl Arc {
    /// `None` if no direction within can beat both ends.
    ///
    /// The gap is at most the lesser of those of the ends' points, which peaks along one of them or
    /// across their chord.
    fn between(from: Sample, to: Sample) -> Option<Self> {
        let is_within = |peak: &Vector| {
            from.direction.cross(*peak) > Precise::ZERO && peak.cross(to.direction) > Precise::ZERO
        };
        let peaks = [from.point, to.point, (to.point - from.point).left()];
        let ceiling = |peak: Vector| peak.dot(from.point).vmin(peak.dot(to.point));
        let arc = |peak| Self { from, to, peak, ceiling: ceiling(peak) };
        peaks.into_iter().filter(is_within).filter_map(Vector::direction).map(arc).max()
    }
}

impl Ord for Arc {
    fn cmp(&self, other: &Self) -> Ordering {
        self.ceiling.partial_cmp(&other.ceiling).unwrap_or(Ordering::Equal)
    }
}

impl PartialOrd for Arc {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Arc {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Arc {}
