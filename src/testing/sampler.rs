//! Measurements from support points alone, in `f64`. They share nothing with GJK and EPA.

use alloc::collections::VecDeque;

use crate::convex::{Convex, Kind};
use crate::math::{Lanes, Real, Rotation, Vec2};
use crate::shape::{Placed, ShapeRef};

/// The support points that one search may ask for. A polygon needs at most two for each vertex.
const BUDGET: usize = 1 << 12;

/// A convex shape, with its answers widened and turned to the world.
#[derive(Clone, Copy)]
pub(super) struct SupportSampler<'a, T: Real> {
    convex: Convex<'a, T>,
    rotation: Rotation<f64>,
    pub(super) origin: Vec2<f64>,
    pub(super) radius: f64,
}

impl<'a, T: Real> SupportSampler<'a, T> {
    /// `None` unless the shape is convex and bounded.
    pub(super) fn of(placed: Placed<'a, T>) -> Option<Self> {
        let convex = match placed.0 {
            ShapeRef::Convex(convex) if !matches!(convex.kind, Kind::HalfPlane(_)) => convex,
            _ => return None,
        };
        let rotation = Rotation::from_x_axis(convex.pose.rotation.x_axis().cast().unit()?);
        let (origin, radius) = (convex.pose.translation.cast(), convex.radius.widen());
        Some(Self { convex, rotation, origin, radius })
    }

    /// The core's farthest point along a direction of the world, as an offset from the origin.
    pub(super) fn support(&self, direction: Vec2<f64>) -> Vec2<f64> {
        self.rotation
            .apply(self.convex.kind.support(self.rotation.inv_apply(direction).cast()).cast())
    }

    /// How far the shape reaches from its origin, to a part in a thousand.
    pub(super) fn reach(&self) -> f64 {
        let lengths =
            super::entropy::even_directions(80).map(|direction| self.support(direction).length());
        lengths.fold(0.0, Lanes::vmax) + self.radius
    }
}

/// A unit direction, and the least of a convex set along it.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub(super) direction: Vec2<f64>,
    point: Vec2<f64>,
}

impl Sample {
    pub(super) fn gap(&self) -> f64 {
        self.direction.dot(self.point)
    }
}

/// The direction along which a convex set is farthest from the origin, if it finds one in which
/// that is more than `floor`. `least` gives the set's least point along a direction.
///
/// This is branch and bound over arcs of directions. Within an arc, the gap is at most the lesser
/// of those of its ends' points, which peaks along one of them or across their chord.
pub(super) fn widest_gap(least: impl Fn(Vec2<f64>) -> Vec2<f64>, floor: f64) -> Option<Sample> {
    let sample = |direction| Sample { direction, point: least(direction) };
    let axes = [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y].map(sample);
    let mut arcs: VecDeque<_> = (0..4).map(|index| [axes[index], axes[(index + 1) % 4]]).collect();
    let mut best: Option<Sample> = None;
    for _ in 0..BUDGET {
        let Some([from, to]) = arcs.pop_front() else { break };
        if from.gap() > best.map_or(floor, |best| best.gap()) {
            best = Some(from);
        }
        let ceiling =
            |direction: &Vec2<f64>| direction.dot(from.point).vmin(direction.dot(to.point));
        let peak = [from.point, to.point, (to.point - from.point).left()]
            .into_iter()
            .filter_map(Vec2::unit)
            .filter(|&peak| from.direction.cross(peak) > 0.0 && peak.cross(to.direction) > 0.0)
            .filter(|peak| ceiling(peak) > best.map_or(floor, |best| best.gap()))
            .max_by(|p, q| ceiling(p).total_cmp(&ceiling(q)));
        if let Some(middle) = peak.map(sample) {
            arcs.extend([[middle, to], [from, middle]]);
        }
    }
    best
}
