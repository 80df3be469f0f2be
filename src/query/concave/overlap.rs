//! The one predicate: whether the shapes have a point in common once `b` is moved.
//!
//! They do if two sides meet, or one shape holds a piece of the other.

use super::encounter::Encounter;
use super::side::{AXIS, MAX_MITRE, Side, V, find_pair};
use super::solid_pair::Role;
use crate::convex::Edge;
use crate::math::{Aabb, Lanes, Real};
use crate::shape::{Backing, Concave, ShapeRef};

/// The share of the rounding within which two sides meet, so that none slips through a joint.
const JOINT: f64 = 0.25;

/// Roundings by which a point is kept from a boundary before it is tested for being inside.
pub(super) const PROBE_DEPTH: f64 = 4.0;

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
    let moved = Edge { start: b.edge.start + offset, end: b.edge.end + offset, ..b.edge };
    may_be_within(a, b, offset, gap)
        && are_segments_within(a.edge, moved, a.radius + b.radius + gap)
}

/// The same, unless the line of one side shows that they are not.
#[inline(always)]
pub(super) fn may_be_within(a: &Side, b: &Side, offset: V, gap: f64) -> bool {
    let reach = a.radius + b.radius + gap;
    let is_apart_across = |own: &Edge<f64>, other: &Edge<f64>, offset: V| {
        let tilt = own.coordinates(own.end).y;
        let (start, end) =
            (own.coordinates(other.start + offset).y, own.coordinates(other.end + offset).y);
        (start.vmin(end) - tilt.vmax(0.0) > reach) | (tilt.vmin(0.0) - start.vmax(end) > reach)
    };
    !(is_apart_across(&a.edge, &b.edge, offset) | is_apart_across(&b.edge, &a.edge, -offset))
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
    /// For shapes whose sides do not meet: whether one holds a piece of the other.
    pub(super) fn is_one_buried(&mut self, placement: &Placement) -> bool {
        self.is_other_buried(placement) || self.is_solid_buried(placement)
    }

    #[inline]
    fn is_other_buried(&mut self, placement: &Placement) -> bool {
        let (sides, depth) = (self.lists.sides()[1], self.probe_depth(placement));
        match self.pair.other {
            _ if !self.pair.has_inside => false,
            ShapeRef::Convex(convex) if !sides[0].is_thin() => {
                self.holds(Role::Solid, convex.center().cast() + placement.offset, placement)
            }
            _ => (0..sides.len()).any(|index| {
                let point = probe(&self.lists.sides()[1][index], placement.nudge, depth);
                point.is_some_and(|point| {
                    self.holds(Role::Solid, point + placement.offset, placement)
                })
            }),
        }
    }

    #[inline]
    fn is_solid_buried(&mut self, placement: &Placement) -> bool {
        let (bounds, depth) =
            (self.other_bounds.shifted(placement.offset), self.probe_depth(placement));
        // A convex shape is tested at its centre, which may be in a hole that it covers.
        let is_convex = matches!(self.pair.other, ShapeRef::Convex(_));
        (0..self.lists.sides()[0].len()).any(|index| {
            let side = &self.lists.sides()[0][index];
            let point = probe(side, -placement.nudge, depth)
                .or_else(|| probe_hole(side, PROBE_DEPTH * self.rounding).filter(|_| is_convex));
            let point = point.filter(|&point| bounds.contains(&Aabb::around(point)));
            point.is_some_and(|point| self.holds(Role::Other, point - placement.offset, placement))
        })
    }

    /// Whether a shape holds a point, where it stands.
    fn holds(&mut self, role: Role, point: V, placement: &Placement) -> bool {
        let Some(Concave { solid, pose }) = self.pair.concave(role) else {
            let (sides, depth) = (self.lists.sides()[1], placement.thinning[role.index()]);
            return sides.len() > 2 && sides.iter().all(|it| it.edge.coordinates(point).y < -depth);
        };
        let local = pose.cast().inv_apply(point).cast();
        let is_smooth = |part| self.smooth.iter().any(|it| it.key() == (role.index(), Some(part)));
        let has_smooth = self.smooth.iter().any(|it| it.role == role);
        // A compound's own test counts the tip of a notch between curves as a crack, and a smooth part whole.
        match self.has_curves[role.index()] && (has_smooth || placement.nudge != V::ZERO) {
            true => {
                solid.is_in_part(local, &|part| !is_smooth(part)) || self.is_in_polygon(role, point)
            }
            false => {
                solid.traits().has_inside
                    && self.surroundings[role.index()].contains(local, T::of(self.rounding))
            }
        }
    }

    fn probe_depth(&self, placement: &Placement) -> f64 {
        PROBE_DEPTH * self.rounding + placement.thinning[Role::Other.index()]
    }
}

/// A point of the shape at a side, which is `depth` clear of the other's boundary if their sides do not meet.
///
/// One for each piece of the shape will do. A buried piece has all its sides listed, so this takes only
/// the corners that are lowest along the axis.
#[inline]
fn probe(side: &Side, nudge: V, depth: f64) -> Option<V> {
    let is_lowest = side.holds(-AXIS) | (side.backing == Backing::OneWay);
    is_lowest.then(|| match side.edge {
        Edge { end, .. } if side.radius > depth => end,
        Edge { start, end, normal } if side.is_thin() || side.neighbours[1] == -normal => {
            (start + end) * 0.5 + nudge * depth
        }
        edge => edge.end - side.mitre(1, MAX_MITRE.vmax(0.25 * edge.length() / depth)) * depth,
    })
}

/// The same for each hole, whose lowest corner is an inner one.
#[inline]
fn probe_hole(side: &Side, depth: f64) -> Option<V> {
    let Edge { start, end, normal } = side.edge;
    let is_lowest =
        side.is_inner(1) & (AXIS.cross(normal) >= 0.0) & (AXIS.cross(side.neighbours[1]) <= 0.0);
    (is_lowest & !side.is_thin()).then(|| (start + end) * 0.5 - normal * depth)
}
