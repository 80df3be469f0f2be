//! The one predicate: whether the shapes have a point in common once `b` is moved.
//!
//! They do if two sides meet, or one shape holds a piece of the other.

use super::encounter::Encounter;
use super::side::{AXIS, MAX_MITRE, Side, V, find_pair};
use super::solid_pair::Role;
use crate::convex::Edge;
use crate::math::{Aabb, Lanes, Real};
use crate::shape::{Backing, ShapeRef};

/// The share of the rounding within which two sides meet, so that none slips through a joint.
const JOINT: f64 = 0.25;

/// Roundings by which a point is kept from a boundary before it is tested for being inside.
const PROBE_DEPTH: f64 = 4.0;

/// A way to place `b`, and to allow for rounding.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub(super) offset: V,
    /// The direction in which `b` leaves what it touches. It is moved that way by the rounding, so that
    /// shapes with no width can be free.
    pub(super) nudge: V,
    /// How much thinner each shape is made, so that one can be free in a gap of its own width.
    pub(super) thinning: [f64; 2],
}

impl Placement {
    pub(super) const fn at(offset: V) -> Self {
        Self { offset, nudge: V::ZERO, thinning: [0.0; 2] }
    }

    #[inline]
    pub(super) fn nudged(&self, rounding: f64) -> V {
        self.offset + self.nudge * rounding
    }

    /// How far a vertex may move as the shapes get thinner.
    #[inline]
    pub(super) fn shrinkage(&self) -> f64 {
        MAX_MITRE * (self.thinning[0] + self.thinning[1])
    }

    #[inline]
    pub(super) fn do_sides_meet(&self, [a, b]: [&Side; 2], rounding: f64) -> bool {
        let (offset, gap) = (self.nudged(rounding), JOINT * rounding);
        match self.thinning {
            [0.0, 0.0] => are_within(a, b, offset, gap),
            [of_a, of_b] => are_within(&a.thinner(of_a), &b.thinner(of_b), offset, gap),
        }
    }

    /// A pair of sides that meet. It counts in `work` the pairs that it looks at.
    pub(super) fn meeting_sides(
        &self,
        sides: [&[Side]; 2],
        rounding: f64,
        work: &mut usize,
    ) -> Option<[usize; 2]> {
        find_pair(sides, self.nudged(rounding), rounding + self.shrinkage(), |[i, j]| {
            *work += 1;
            self.do_sides_meet([&sides[0][i], &sides[1][j]], rounding)
        })
    }
}

/// Whether two sides are at most `gap` apart once `b` is moved.
#[inline]
fn are_within(a: &Side, b: &Side, offset: V, gap: f64) -> bool {
    let reach = a.radius + b.radius + gap;
    let (a, b) =
        (a.edge, Edge { start: b.edge.start + offset, end: b.edge.end + offset, ..b.edge });
    let is_apart_across = |own: Edge<f64>, other: Edge<f64>| {
        let [tilt, start, end] = [own.end, other.start, other.end].map(|it| own.coordinates(it).y);
        (start.vmin(end) - tilt.vmax(0.0) > reach) | (tilt.vmin(0.0) - start.vmax(end) > reach)
    };
    !(is_apart_across(a, b) | is_apart_across(b, a)) && are_segments_within(a, b, reach)
}

/// It goes by the ends alone, which neighbours share, and not by the rounded normals.
fn are_segments_within(a: Edge<f64>, b: Edge<f64>, reach: f64) -> bool {
    let is_near = |own: Edge<f64>, point: V| {
        let (along, offset) = (own.end - own.start, point - own.start);
        let share = along.dot(offset) / along.length_squared().vmax(f64::MIN_POSITIVE);
        (offset - along * share.vclamp(0.0, 1.0)).length_squared() <= reach * reach
    };
    // If they cross and an end is within reach of the other's line, then some end is near.
    let straddles = |own: Edge<f64>, other: Edge<f64>| {
        let along = own.end - own.start;
        let [start, end] = [other.start, other.end].map(|it| along.cross(it - own.start));
        let least = 0.5 * reach * along.taxicab_length();
        (start.vmin(end) < -least) & (start.vmax(end) > least)
    };
    (straddles(a, b) & straddles(b, a))
        || is_near(a, b.start) | is_near(a, b.end) | is_near(b, a.start) | is_near(b, a.end)
}

impl<T: Real> Encounter<'_, '_, T> {
    /// For shapes whose sides do not meet: whether the solid holds a piece of the other shape.
    #[inline]
    pub(super) fn is_other_buried(&mut self, placement: &Placement) -> bool {
        let (pair, depth) = (self.pair, self.probe_depth());
        let (sides, nearby) = (&self.lists.outlines[1].sides, &mut self.nearby[0]);
        let mut holds = |point: V| {
            nearby.contains(pair.solid, (point + placement.offset).cast(), T::of(self.rounding))
        };
        match pair.other {
            _ if !pair.solid.has_inside() => false,
            ShapeRef::Convex(convex) if !sides[0].is_thin() => holds(convex.center().cast()),
            _ => probes(sides, placement.nudge, depth).any(holds),
        }
    }

    /// The same, for the other shape holding a piece of the solid.
    #[inline]
    pub(super) fn is_solid_buried(&mut self, placement: &Placement) -> bool {
        let [own, other] = self.lists.sides();
        let (bounds, depth) = (self.other_bounds.shifted(placement.offset), self.probe_depth());
        let mut points = probes(own, -placement.nudge, depth)
            .filter(|&point| bounds.contains(&Aabb::around(point)))
            .map(|point| point - placement.offset);
        match self.pair.other {
            ShapeRef::Convex(_) => {
                let depth = placement.thinning[Role::Other.index()];
                let is_behind = |side: &Side, point| side.edge.coordinates(point).y < -depth;
                other.len() > 2
                    && points.any(|point| other.iter().all(|side| is_behind(side, point)))
            }
            ShapeRef::Concave(other) => {
                let (pose, nearby) = (other.pose.cast::<f64>(), &mut self.nearby[1]);
                let rounding = T::of(self.rounding);
                other.solid.has_inside()
                    && points.any(|point| {
                        nearby.contains(other.solid, pose.inv_apply(point).cast(), rounding)
                    })
            }
        }
    }

    /// A compound takes the cracks between its curved parts for its inside, so it needs more room.
    fn probe_depth(&self) -> f64 {
        let seam = if self.has_curves { self.pair.seam_width().widen() } else { 0.0 };
        PROBE_DEPTH * self.rounding + 2.0 * seam
    }
}

/// A point of each piece of a shape that may be buried, at least `depth` clear of the other's boundary.
///
/// A buried piece has all its sides listed, and so the corner that is lowest along the axis.
#[inline]
fn probes(sides: &[Side], nudge: V, depth: f64) -> impl Iterator<Item = V> {
    let is_lowest = |side: &&Side| side.holds(-AXIS) | (side.backing == Backing::OneWay);
    sides.iter().filter(is_lowest).map(move |side| match side.edge {
        Edge { end, .. } if side.radius > depth => end,
        Edge { start, end, normal } if side.is_thin() || side.neighbours[1] == -normal => {
            (start + end) * 0.5 + nudge * depth
        }
        edge => edge.end - side.mitre(1, MAX_MITRE.vmax(0.25 * edge.length() / depth)) * depth,
    })
}
