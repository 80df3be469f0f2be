//! The element of a boundary on which contacts and casts work, whatever shape it comes from.
//!
//! It is in `f64` for both precisions. So the methods on it are compiled once, and in `f32` they add no
//! rounding to that of their input.

use smallvec::SmallVec;

use crate::convex::{Convex, Edge, Kind};
use crate::math::{Aabb, Lanes, Real, Transform, Vec2, tolerance};
use crate::shape::{Backing, BoundaryEdge};

pub(super) type V = Vec2<f64>;

/// The direction along which sides are put in order. No wall is likely to be square to it.
pub(super) const AXIS: V = Vec2::new(0.8253356149096783, 0.5646424733950354);

/// The farthest that a vertex moves when its sides move by 1. It is reached at a corner of 60 degrees.
pub(super) const MAX_MITRE: f64 = 2.0;

/// A polygon with more vertices than this is asked for its support points, and not for all its sides.
pub(super) const MAX_SIDES: usize = 16;

/// A query that needs no more edges of a shape than this keeps them on the stack.
pub(super) const USUAL_EDGES: usize = 64;

/// One face of an edge, and the corner at its end, both grown by a radius.
///
/// An edge that collides from both sides gives two. A circle is one side with no length and no normal,
/// whose corner has every direction in its fan.
#[derive(Clone, Copy)]
pub(super) struct Side {
    pub(super) edge: Edge<f64>,
    /// The normals of the sides before and after it.
    pub(super) neighbours: [V; 2],
    pub(super) radius: f64,
    /// How far it reaches along [`AXIS`].
    pub(super) low: f64,
    pub(super) high: f64,
    /// If it was merged from several edges, this is the index of the first in its outline's list.
    pub(super) part: u32,
    /// The number of edges that it was merged from, or 0.
    pub(super) merged: u32,
    pub(super) material: u8,
    pub(super) backing: Backing,
    pub(super) usage: Usage,
    /// Whether it stands in for a smooth shape in the search for a way out. If so, it gives no contact.
    pub(super) is_inscribed: bool,
    /// For its start and its end, whether the corner there stands out.
    pub(super) is_convex: [bool; 2],
}

/// What a side may do, besides showing an overlap.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Usage {
    /// Its face and its corner give contacts.
    Face,
    /// It is the face of a half-plane, and goes on past its ends.
    Plane,
    /// It has no length, and only its corner gives contacts.
    Corner,
    /// The same, at an inner corner that a shape may straddle on its way through a one-way edge. It has the
    /// normal of the side that ends there.
    Joint,
    /// It closes the tip of a notch, and has the normal of one side of that.
    Notch,
    /// Nothing.
    Hidden,
}

impl Side {
    /// A side of no part. `precision` is the machine epsilon of the normals.
    #[inline(always)]
    pub(super) fn new(edge: Edge<f64>, neighbours: [V; 2], radius: f64, precision: f64) -> Self {
        // Rounding may turn the tip of a needle a little past half a circle.
        let is_convex = |from: V, to: V| {
            let needle = if from.dot(to) < 0.0 { tolerance::PARALLEL_NORMALS } else { 0.0 };
            from.cross(to) > -needle * precision
        };
        let side = Self {
            edge,
            neighbours,
            radius,
            low: 0.0,
            high: 0.0,
            part: 0,
            merged: 0,
            material: 0,
            backing: Backing::Solid,
            usage: if edge.start == edge.end { Usage::Corner } else { Usage::Face },
            is_inscribed: false,
            is_convex: [
                is_convex(neighbours[0], edge.normal),
                is_convex(edge.normal, neighbours[1]),
            ],
        };
        side.with_edge(edge)
    }

    #[inline]
    pub(super) fn circle(center: V, radius: f64) -> Self {
        let side = Self::new(Edge::at(center, V::ZERO), [V::ZERO; 2], radius, 0.0);
        Self { is_convex: [true; 2], ..side }
    }

    /// An edge of a convex core, which is taken to turn right round at both ends. It may have no length.
    #[inline(always)]
    pub(super) fn of_convex<T: Real>(edge: Edge<T>, radius: T) -> Self {
        let edge = edge.cast::<f64>();
        Self { is_convex: [true; 2], ..Self::new(edge, [-edge.normal; 2], radius.widen(), 0.0) }
    }

    /// The front of an edge.
    #[inline(always)]
    pub(super) fn of<T: Real>(boundary: &BoundaryEdge<T>) -> Self {
        let BoundaryEdge { edge, before, after, part, material, backing, .. } = *boundary;
        let side = Self::new(edge.cast(), [before.cast(), after.cast()], 0.0, T::PRECISION);
        Self { part, material, backing, ..side }
    }

    /// Visits the sides of a convex shape that [`has_sides`].
    #[inline]
    pub(super) fn each_of<T: Real>(convex: &Convex<T>, visit: impl FnMut(Self)) {
        let (pose, radius) = (convex.pose.cast::<f64>(), convex.radius.widen());
        let mut ring = SmallVec::<[Edge<f64>; MAX_SIDES]>::new();
        for edge in convex.kind.edges().filter(|edge| edge.start != edge.end) {
            ring.push(edge.cast().transformed(pose));
        }
        Self::each_of_ring(&ring, pose.apply(convex.kind.center().cast()), radius, visit);
    }

    /// Visits the sides of a convex ring of edges. If it has none, it is the point `vertex`.
    #[inline]
    pub(super) fn each_of_ring(
        ring: &[Edge<f64>],
        vertex: V,
        radius: f64,
        mut visit: impl FnMut(Self),
    ) {
        let backing =
            if ring.len() <= 2 && radius == 0.0 { Backing::TwoSided } else { Backing::Solid };
        let [first, .., last] = ring else {
            return visit(Self { backing, ..Self::circle(vertex, radius) });
        };
        let mut before = last.normal;
        for (index, &edge) in ring.iter().enumerate() {
            let after = ring.get(index + 1).unwrap_or(first).normal;
            visit(Self {
                backing,
                is_convex: [true; 2],
                ..Self::new(edge, [before, after], radius, 0.0)
            });
            before = edge.normal;
        }
    }

    /// The same side in another place.
    #[inline(always)]
    pub(super) fn with_edge(self, edge: Edge<f64>) -> Self {
        let (start, end) = (AXIS.dot(edge.start), AXIS.dot(edge.end));
        let (low, high) = (start.vmin(end) - self.radius, start.vmax(end) + self.radius);
        Self { edge, low, high, ..self }
    }

    #[inline]
    pub(super) fn transformed(self, by: Transform<f64>) -> Self {
        let neighbours = self.neighbours.map(|normal| by.rotation.apply(normal));
        Self { neighbours, ..self }.with_edge(self.edge.transformed(by))
    }

    /// The corner at its start (0) or its end (1) alone, as the missing neighbour would give it.
    pub(super) fn stub(&self, end: usize) -> Self {
        let (normal, mut neighbours) = (self.neighbours[end], [self.edge.normal; 2]);
        neighbours[end] = normal;
        let (usage, is_convex) = (Usage::Corner, [end == 1, end == 0]);
        Self { neighbours, usage, is_convex, ..*self }.with_edge(Edge::at(self.vertex(end), normal))
    }

    /// Its start (0) or its end (1), as if the side ended squarely there.
    pub(super) fn joint(&self, end: usize) -> Self {
        let normal = self.edge.normal;
        let [first, last] =
            if end == 0 { [normal.right(), normal] } else { [normal, normal.left()] };
        let (neighbours, usage, is_convex) = ([normal, last], Usage::Joint, [false, true]);
        Self { neighbours, usage, is_convex, ..*self }.with_edge(Edge::at(self.vertex(end), first))
    }

    /// Its normal, or for a stub or a joint that of the side which it was taken from.
    pub(super) fn front(&self) -> V {
        match self.usage {
            Usage::Face | Usage::Plane | Usage::Hidden => self.edge.normal,
            Usage::Corner => self.neighbours[usize::from(self.is_convex[1])],
            Usage::Joint | Usage::Notch => self.neighbours[0],
        }
    }

    pub(super) fn as_convex<'a, T: Real>(&self) -> Convex<'a, T> {
        let (kind, radius) = (Kind::Segment(self.edge.cast()), T::of(self.radius));
        Convex { kind, radius, pose: Transform::IDENTITY }
    }

    /// Its start (0) or its end (1).
    #[inline]
    pub(super) fn vertex(&self, end: usize) -> V {
        if end == 0 { self.edge.start } else { self.edge.end }
    }

    #[inline]
    pub(super) fn bounds(&self) -> Aabb<f64> {
        let Edge { start, end, .. } = self.edge;
        Aabb { min: start.vmin(end), max: start.vmax(end) }.grown(self.radius)
    }

    /// The scale of rounding errors.
    #[inline]
    pub(super) fn scale(&self) -> f64 {
        self.edge.start.taxicab_length().vmax(self.edge.end.taxicab_length()) + self.radius
    }

    /// [`Edge::stretch`].
    #[inline]
    pub(super) fn stretch(&self) -> f64 {
        self.edge.stretch()
    }

    #[inline]
    pub(super) fn has_face(&self) -> bool {
        matches!(self.usage, Usage::Face | Usage::Plane | Usage::Notch)
    }

    #[inline]
    pub(super) fn is_endless(&self) -> bool {
        self.usage == Usage::Plane
    }

    /// The point of its core that is nearest to `point`.
    #[inline]
    pub(super) fn foot(&self, point: V) -> V {
        match self.is_endless() {
            true => point - self.edge.normal * self.edge.coordinates(point).y,
            false => self.edge.nearest_point(point),
        }
    }

    /// How far it is from a point of its core to its surface, along a unit direction that it faces.
    pub(super) fn thickness_at(&self, on_core: V, direction: V) -> f64 {
        let (tilt, radius) = (self.edge.normal.cross(direction), self.radius);
        let to_corner = self.vertex(usize::from(tilt > 0.0)) - on_core;
        let aside = direction.cross(to_corner);
        match aside.abs() > radius * tilt.abs() {
            true => radius / self.edge.normal.dot(direction).vmax(f64::EPSILON),
            false => direction.dot(to_corner) + (radius * radius - aside * aside).vmax(0.0).vsqrt(),
        }
    }

    /// A path can go down the middle of a narrow notch and sink into neither side. If there is one at this
    /// side's end, this is a face of no length that closes its tip.
    #[inline]
    pub(super) fn notch(&self) -> Option<Self> {
        let neighbours = [self.edge.normal, self.neighbours[1]];
        (!self.is_convex[1] & (neighbours[0].dot(neighbours[1]) < 0.0) & self.has_face()).then(
            || {
                let edge = Edge::at(self.edge.end, self.mitre(1, 1.0));
                Self { edge, neighbours, is_convex: [false; 2], usage: Usage::Notch, ..*self }
            },
        )
    }

    #[inline]
    pub(super) fn is_circle(&self) -> bool {
        self.edge.normal == V::ZERO
    }

    /// Whether the boundary turns inward at its start (0) or its end (1).
    #[inline]
    pub(super) fn is_inner(&self, end: usize) -> bool {
        !self.is_convex[end] & (self.neighbours[end] != self.edge.normal)
    }

    /// Whether there is no inside behind it.
    #[inline]
    pub(super) fn is_thin(&self) -> bool {
        matches!(self.backing, Backing::TwoSided | Backing::OneWay)
    }

    /// Whether the fan of normals at its end holds a direction. Ties are in.
    #[inline]
    pub(super) fn holds(&self, direction: V) -> bool {
        self.nearly_holds(direction, 0.0)
    }

    /// The same, if the direction may miss the fan by `slack`, in its own unit.
    #[inline]
    pub(super) fn nearly_holds(&self, direction: V, slack: f64) -> bool {
        let (first, last) = (self.edge.normal, self.neighbours[1]);
        // With slack, the two tests of a narrow fan would also pass its opposite.
        self.is_convex[1]
            & (first.cross(direction) >= -slack)
            & (direction.cross(last) >= -slack)
            & (direction.dot(first.bisector(last)) >= -0.5 || slack == 0.0)
    }

    /// The normal of the fan at its end that is nearest to a unit vector.
    pub(super) fn nearest_in_fan(&self, direction: V) -> V {
        let (first, last) = (self.edge.normal, self.neighbours[1]);
        match self.holds(direction) {
            true => direction,
            false if direction.cross(first.bisector(last)) >= 0.0 => first,
            false => last,
        }
    }

    /// Whether this is the side that lies flattest against `direction`, of the two at a corner whose fan
    /// holds that. Exactly one of the two says so.
    #[inline]
    pub(super) fn is_incident(&self, direction: V) -> bool {
        let (normal, [before, after]) = (self.edge.normal, self.neighbours);
        match normal.cross(direction) {
            turn if turn > 0.0 => {
                self.is_convex[1] & (direction.cross(normal.bisector(after)) >= 0.0)
            }
            turn if turn < 0.0 => {
                self.is_convex[0] & (direction.cross(before.bisector(normal)) < 0.0)
            }
            _ => normal.dot(direction) >= 0.0,
        }
    }

    /// Where its start (0) or its end (1) goes if both sides there move out by 1, cut to `limit`.
    pub(super) fn mitre(&self, end: usize, limit: f64) -> V {
        let (normal, neighbour) = (self.edge.normal, self.neighbours[end]);
        let [first, last] = if end == 0 { [neighbour, normal] } else { [normal, neighbour] };
        let cosine = first.dot(last);
        if (1.0 + cosine) * limit * limit >= 2.0 {
            return (first + last) / (1.0 + cosine);
        }
        let outward = (first - last).left().polar(V::ZERO).direction;
        outward * if self.is_convex[end] { limit } else { -limit }
    }

    /// The side of a shape that is thinner by `depth` all round. One with no width only gets shorter.
    #[inline]
    pub(super) fn thinner(&self, depth: f64) -> Self {
        if depth <= self.radius {
            return Self { radius: self.radius - depth, ..*self };
        }
        self.with_thinner_core(depth - self.radius)
    }

    fn with_thinner_core(&self, depth: f64) -> Self {
        let normal = self.edge.normal;
        let step = |end: usize| match self.is_thin() {
            false => self.mitre(end, MAX_MITRE),
            true if self.neighbours[end] == -normal => self.mitre(end, 1.0),
            true => V::ZERO,
        };
        let [start, end] = [0, 1].map(|end| self.vertex(end) - step(end) * depth);
        Self { edge: Edge { start, end, normal }, radius: 0.0, ..*self }
    }
}

/// Whether a convex shape is taken apart into its sides. Any other bounded one is *smooth*.
#[inline]
pub(super) fn has_sides<T: Real>(kind: &Kind<T>) -> bool {
    kind.is_polygonal() && kind.edge_count() <= MAX_SIDES
}

/// The first pair of sides that passes `test`, of those that come within `reach` along [`AXIS`] once
/// `b` is moved by `offset`. Unless one list is short, both must be in order.
#[inline(always)]
pub(super) fn find_pair(
    [a, b]: [&[Side]; 2],
    offset: V,
    reach: f64,
    mut test: impl FnMut([usize; 2]) -> bool,
) -> Option<[usize; 2]> {
    let shift = AXIS.dot(offset);
    if a.len().min(b.len()) > MAX_SIDES {
        return sweep([a, b], shift, reach, &mut test);
    }
    for (i, own) in a.iter().enumerate() {
        let (low, high) = (own.low - reach - shift, own.high + reach - shift);
        for (j, other) in b.iter().enumerate() {
            if (other.low <= high) & (low <= other.high) && test([i, j]) {
                return Some([i, j]);
            }
        }
    }
    None
}

/// Sweep and prune on two lists.
fn sweep(
    [a, b]: [&[Side]; 2],
    shift: f64,
    reach: f64,
    test: &mut dyn FnMut([usize; 2]) -> bool,
) -> Option<[usize; 2]> {
    let (mut i, mut j, mut found) = (0, 0, None);
    while i < a.len() && j < b.len() && found.is_none() {
        if a[i].low - reach <= b[j].low + shift {
            let near = (j..b.len()).take_while(|&k| b[k].low + shift <= a[i].high + reach);
            found = near.map(|k| [i, k]).find(|&pair| test(pair));
            i += 1;
        } else {
            let near = (i..a.len()).take_while(|&k| a[k].low - reach <= b[j].high + shift);
            found = near.map(|k| [k, j]).find(|&pair| test(pair));
            j += 1;
        }
    }
    found
}
