//! The edges that bound a concave shape, each of which knows its neighbours.

use alloc::vec::Vec;

use crate::bvh::{Bvh, Probe};
use crate::compiled::compile_for_games;
use crate::convex::{Convex, Edge, Kind};
use crate::geometry::turn;
use crate::math::{Aabb, Real, Transform, Vec2, tolerance};

compile_for_games!(Boundary::<T>::new, Boundary::<T>::linked, Boundary::<T>::search);

/// What lies behind a boundary edge, on its left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Backing {
    /// The shape's inside.
    Solid,
    /// A rounded part of a compound. Most queries ask that part as a whole instead.
    Curved,
    /// Nothing, and the edge collides from both sides.
    TwoSided,
    /// Nothing, and the edge collides only from the front.
    OneWay,
}

/// A directed edge of a shape's boundary. Neighbours share their vertex bit for bit.
///
/// The neighbours' normals do the job of Box2D's ghost vertices: they say which normals a contact
/// at either end may have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct BoundaryEdge<T> {
    pub(crate) edge: Edge<T>,
    /// The normal of the edge that ends at this one's start.
    pub(crate) before: Vec2<T>,
    /// The normal of the edge that starts at this one's end.
    pub(crate) after: Vec2<T>,
    pub(crate) part: u32,
    /// The number of its tile, in a tile map. Only edges of one material make a flat stretch.
    pub(crate) material: u8,
    pub(crate) backing: Backing,
    /// For its start and its end, whether the neighbour there is the back of a one-way edge.
    pub(crate) is_under_ledge: [bool; 2],
    /// Whether a neighbour is either face of a one-way edge, though this edge is solid.
    pub(crate) joins_ledge: bool,
}

/// Sees an edge and the limit of a search, and returns the new limit.
pub(crate) type EdgeVisitor<'v, T> = dyn FnMut(&BoundaryEdge<T>, T) -> T + 'v;

/// Which edge a contact at a corner belongs to, judged by its normal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Owner {
    /// This edge: the normal is its own, or in its half of a convex corner's fan of normals.
    Own,
    /// The neighbour: the normal is in the other half.
    Neighbour,
    /// Neither: the boundary has no such normal here. This is a ghost collision.
    Nobody,
}

impl<T: Real> BoundaryEdge<T> {
    /// An edge without neighbours. At each end, the boundary turns half a circle.
    pub(crate) fn alone(edge: Edge<T>, part: u32, backing: Backing) -> Self {
        Self {
            edge,
            before: -edge.normal,
            after: -edge.normal,
            part,
            material: 0,
            backing,
            is_under_ledge: [false; 2],
            joins_ledge: false,
        }
    }

    #[inline]
    pub(crate) fn bounds(&self) -> Aabb<T> {
        Aabb { min: self.edge.start.vmin(self.edge.end), max: self.edge.start.vmax(self.edge.end) }
    }

    /// The scale of rounding errors.
    #[inline]
    pub(crate) fn scale(&self) -> T {
        self.edge.start.taxicab_length().vmax(self.edge.end.taxicab_length())
    }

    /// Whether a point is exactly on the edge.
    #[inline]
    pub(super) fn passes_through(&self, point: Vec2<T>) -> bool {
        self.bounds().contains(&Aabb::around(point))
            && turn(self.edge.start, self.edge.end, point) == 0.0
    }

    /// The edge as a shape, in its shape's frame.
    #[inline]
    pub(crate) fn as_convex<'a>(&self) -> Convex<'a, T> {
        Convex { kind: Kind::Segment(self.edge), radius: T::ZERO, pose: Transform::IDENTITY }
    }

    #[inline]
    pub(crate) fn transformed(&self, by: Transform<T>) -> Self {
        let (before, after) = (by.rotation.apply(self.before), by.rotation.apply(self.after));
        Self { edge: self.edge.transformed(by), before, after, ..*self }
    }

    /// The back of a two-sided edge.
    #[inline]
    pub(crate) fn reversed(&self) -> Self {
        Self { edge: self.edge.reversed(), before: -self.after, after: -self.before, ..*self }
    }

    /// The edge, or its back if it has two sides and that one faces `direction`.
    #[inline]
    pub(crate) fn side_toward(&self, direction: Vec2<T>) -> Self {
        let is_back = self.backing == Backing::TwoSided && !self.edge.faces(direction);
        if is_back { self.reversed() } else { *self }
    }

    /// How far the boundary would turn onto `next`, which starts near this edge's end: from -2 for a
    /// turn back to the right, to 2 for one to the left. It is `None` if `next` cannot follow.
    fn turn_to(&self, next: &Self) -> Option<T> {
        let (Edge { end, normal, .. }, other) = (self.edge, next.edge);
        // A very short edge must not be taken for the one after it.
        let starts_here = (other.start - end).taxicab_length() < (other.end - end).taxicab_length();
        let is_alike = (self.backing == Backing::TwoSided) == (next.backing == Backing::TwoSided);
        let (sin, cos) = (normal.cross(other.normal), normal.dot(other.normal));
        (starts_here && is_alike).then(|| if sin < T::ZERO { cos - T::ONE } else { T::ONE - cos })
    }

    /// The corners at its start and its end.
    #[inline]
    pub(crate) fn corners(&self) -> [Corner<T>; 2] {
        let Edge { start, end, normal } = self.edge;
        [
            Corner { vertex: start, normal, onward: normal.right(), neighbour: self.before },
            Corner { vertex: end, normal, onward: normal.left(), neighbour: self.after },
        ]
    }

    /// Whether a one-way edge joins this one and has `center` in front of it. A shape with that centre
    /// stands on the ledge, and must not catch on the wall that is under it.
    #[inline]
    pub(crate) fn is_hidden_from(&self, center: impl Fn() -> Vec2<T>) -> bool {
        let is_behind = |vertex: Vec2<T>, back: Vec2<T>| back.dot(center() - vertex) < T::ZERO;
        (self.is_under_ledge[0] && is_behind(self.edge.start, self.before))
            || (self.is_under_ledge[1] && is_behind(self.edge.end, self.after))
    }

    /// Whether a point is more than `slack` behind the edge. Past a convex corner it is behind the edge's
    /// line, but it counts only if it is behind the neighbour too.
    #[inline]
    pub(crate) fn has_behind(&self, point: Vec2<T>, slack: T) -> bool {
        let is_round = |corner: &Corner<T>| {
            let offset = point - corner.vertex;
            let is_past =
                corner.onward.dot(offset) > T::ZERO && corner.neighbour.dot(offset) > T::ZERO;
            is_past && corner.is_convex() && !corner.is_free()
        };
        self.edge.coordinates(point).y < -slack && !self.corners().iter().any(is_round)
    }

    /// The corner at the end that `direction` leans toward.
    #[inline]
    pub(crate) fn corner_toward(&self, direction: Vec2<T>) -> Corner<T> {
        self.corners()[usize::from(self.edge.normal.cross(direction) > T::ZERO)]
    }

    /// Whose a contact with this outward unit normal is. It may be off by `slack` radians.
    #[inline]
    pub(crate) fn owner_of(&self, normal: Vec2<T>, slack: T) -> Owner {
        let is_own = self.edge.normal.cross(normal).vabs() <= slack && self.edge.faces(normal);
        if is_own { Owner::Own } else { self.corner_toward(normal).owner_of(normal, slack) }
    }

    /// As [`owner_of`](Self::owner_of), for either side of an edge that has two. The fan of a sharp
    /// corner on one side reaches round to the other.
    #[inline]
    pub(crate) fn owner_on_either_side(&self, normal: Vec2<T>, slack: T) -> Owner {
        let side = self.side_toward(normal);
        match side.owner_of(normal, slack) {
            Owner::Nobody if self.backing == Backing::TwoSided => {
                side.reversed().owner_of(normal, slack)
            }
            owner => owner,
        }
    }

    /// The nearest outward normal that the boundary has on this edge or at its ends.
    pub(crate) fn nearest_normal(&self, normal: Vec2<T>) -> Vec2<T> {
        if self.owner_on_either_side(normal, T::ZERO) != Owner::Nobody {
            return normal;
        }
        let corners = self.sides().map(|side| side.corner_toward(normal));
        let of_neighbours = corners.filter(Corner::is_convex).map(|corner| corner.neighbour);
        let nearer = |best: Vec2<T>, next: Vec2<T>| {
            let is_nearer = (next - normal).length_squared() < (best - normal).length_squared();
            if is_nearer { next } else { best }
        };
        of_neighbours.fold(self.side_toward(normal).edge.normal, nearer)
    }

    /// The edge, and its back if it has two sides.
    pub(crate) fn sides(&self) -> impl Iterator<Item = Self> + use<T> {
        core::iter::once(*self).chain((self.backing == Backing::TwoSided).then(|| self.reversed()))
    }
}

/// One end of a boundary edge, where it meets its neighbour.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Corner<T> {
    pub(crate) vertex: Vec2<T>,
    /// The normal of the edge itself.
    normal: Vec2<T>,
    /// The direction in which the edge would go on past the corner.
    pub(crate) onward: Vec2<T>,
    /// The normal of the neighbour.
    pub(crate) neighbour: Vec2<T>,
}

impl<T: Real> Corner<T> {
    /// The sine and the cosine of the angle from the edge's normal to `direction`, going onward.
    #[inline]
    fn angle_to(&self, direction: Vec2<T>) -> Vec2<T> {
        Vec2::new(self.onward.dot(direction), self.normal.dot(direction))
    }

    /// Whether the corner stands out, so that it has a fan of normals of its own.
    #[inline]
    pub(crate) fn is_convex(&self) -> bool {
        let Vec2 { x: sin, y: cos } = self.angle_to(self.neighbour);
        sin > tolerance::roundings(tolerance::PARALLEL_NORMALS, T::ONE).vcopysign(cos)
    }

    /// Whether there is no neighbour.
    #[inline]
    pub(crate) fn is_free(&self) -> bool {
        self.neighbour == -self.normal
    }

    /// As [`BoundaryEdge::owner_of`], for a contact at this corner.
    #[inline]
    pub(crate) fn owner_of(&self, normal: Vec2<T>, slack: T) -> Owner {
        let (turn, normal) = (self.angle_to(self.neighbour), self.angle_to(normal));
        let bisector = turn.bisector(Vec2::Y);
        let is_in_fan = self.is_convex()
            && normal.x >= -slack
            && turn.cross(normal) >= -slack
            && bisector.dot(normal) >= -T::HALF;
        match is_in_fan {
            true if bisector.cross(normal) >= -slack => Owner::Own,
            true => Owner::Neighbour,
            false => Owner::Nobody,
        }
    }
}

/// Boundary edges with a tree over them.
#[derive(Clone, Debug)]
pub(crate) struct Boundary<T: Real> {
    edges: Vec<BoundaryEdge<T>>,
    tree: Bvh<T>,
    bounds: Aabb<T>,
    stretch: T,
}

impl<T: Real> Boundary<T> {
    #[inline(never)]
    pub(crate) fn new(edges: Vec<BoundaryEdge<T>>) -> Self {
        let boxes: Vec<_> = edges.iter().map(BoundaryEdge::bounds).collect();
        let bounds = Aabb::of_boxes(&boxes);
        Self { edges, tree: Bvh::new(&boxes), bounds, stretch: T::ZERO }
    }

    /// From this boundary's edges once they are scaled. The tree still fits, unless some have vanished.
    pub(super) fn scaled(&self, scale: Vec2<T>, edges: Vec<BoundaryEdge<T>>) -> Self {
        if edges.len() < self.edges.len() {
            return Self::new(edges);
        }
        let bounds = Aabb::of_points([self.bounds.min, self.bounds.max].map(|it| it.times(scale)));
        Self { edges, tree: self.tree.scaled(scale), bounds, stretch: T::ZERO }
    }

    /// From edges that do not know their neighbours yet. An edge is joined to one that starts within
    /// `reach` of its end, and stretched to meet it.
    ///
    /// Where the solid pinches to a point, the edges are joined round the empty side, so that the
    /// corner has no normal of its own.
    #[inline(never)]
    pub(crate) fn linked(mut edges: Vec<BoundaryEdge<T>>, reach: T) -> Self {
        let backs = edges.iter().enumerate().filter(|(_, edge)| edge.backing == Backing::TwoSided);
        let fronts = edges.iter().copied().enumerate();
        let sides: Vec<_> =
            fronts.chain(backs.map(|(index, edge)| (index, edge.reversed()))).collect();
        let starts: Vec<_> = sides.iter().map(|(_, side)| Aabb::around(side.edge.start)).collect();
        let starts = Bvh::new(&starts);

        let mut stretch = T::ZERO;
        for (number, &(index, own)) in sides.iter().enumerate() {
            let (mut next, mut least_turn) = (None, T::INFINITY);
            starts.search(&Probe::Near(Aabb::around(own.edge.end)), reach, &mut |side, limit| {
                let (other_index, other) = &sides[side];
                if let Some(turn) =
                    own.turn_to(other).filter(|&turn| *other_index != index && turn < least_turn)
                {
                    (next, least_turn) = (Some(sides[side]), turn);
                }
                limit
            });
            let Some((next_index, BoundaryEdge { edge: next, .. })) = next else { continue };
            if number != index {
                edges[index].before = -next.normal;
                continue;
            }
            stretch = stretch.vmax(own.edge.normal.dot(next.start - own.edge.end).vabs());
            (edges[index].after, edges[index].edge.end) = (next.normal, next.start);
            if own.backing != Backing::TwoSided {
                edges[next_index].before = own.edge.normal;
            }
        }
        Self { stretch, ..Self::new(edges) }
    }

    /// As [`Traits::stretch`](super::Traits::stretch).
    pub(crate) fn stretch(&self) -> T {
        self.stretch
    }

    pub(crate) fn edges(&self) -> &[BoundaryEdge<T>] {
        &self.edges
    }

    /// The box around the edges; the origin if there are none.
    pub(crate) fn bounds(&self) -> Aabb<T> {
        self.bounds
    }

    /// Whether a point is exactly on an edge.
    pub(super) fn passes_through(&self, point: Vec2<T>) -> bool {
        self.tree
            .find_overlap(Aabb::around(point), |it| self.edges[it].passes_through(point))
            .is_some()
    }

    /// [`Bvh::search`] for the edges.
    #[inline(never)]
    pub(crate) fn search(&self, probe: &Probe<T>, limit: T, visit: &mut EdgeVisitor<T>) -> T {
        self.tree.search(probe, limit, &mut |index, limit| visit(&self.edges[index], limit))
    }
}
