//! The contact of one boundary edge with a convex shape.
//!
//! The normal is the edge's own, or one from the fan at a convex corner. The shape never gets a
//! normal from a joint that goes straight on or inward, so it cannot catch on a seam.

use core::cell::Cell;

use super::solid_pair::{padded, touching};
use crate::cache::PairCache;
use crate::contact::{
    Closest, ContactPoint, PairPose, RawManifold, Witness, feature_id, first_point_id,
};
use crate::convex::{Convex, Edge, IndexedEdge, Kind, pseudo_angle};
use crate::fast::clip::{ClippedEdge, ClosestFeatures};
use crate::math::{Aabb, Ray, Real, Transform, Vec2, tolerance};
use crate::pair::{self, Ordered, Route};
use crate::shape::{Backing, BoundaryEdge, Corner, Owner};

/// The radians by which GJK's normal on a smooth shape may miss a corner's fan.
const SMOOTH_NORMAL: f64 = 1e-3;

/// The feature id of a boundary edge. It goes by the edge's direction, which needs no storage and
/// survives an edit of the shape.
#[inline]
pub(super) fn edge_feature<T: Real>(normal: Vec2<T>) -> T {
    feature_id((pseudo_angle(normal).narrow() * 256.0 + 0.5) as usize % 1024)
}

/// A manifold, and how far the other shape must move along its normal to clear the solid's line.
#[derive(Clone, Copy)]
pub(super) struct EdgeContact<T> {
    pub(super) manifold: RawManifold<T>,
    /// Negative if there is a gap. It can exceed the depth of the points, which are cut to the edge.
    pub(super) push: T,
}

/// What an edge has to say of a convex shape.
pub(super) struct Finding<T> {
    pub(super) contact: Option<EdgeContact<T>>,
    /// Whether the shape reaches behind the edge's line, and how.
    pub(super) sunk: Sunk<T>,
}

#[derive(Clone, Copy)]
pub(super) enum Sunk<T> {
    No,
    /// Behind the line, without touching the edge. It may be buried.
    Untouched,
    /// Through the edge. If its deepest point is beyond an end, and that end is outside the shape,
    /// this is that corner: the edges after it are over the shape, but do not touch it.
    Through {
        last_corner: Option<Corner<T>>,
    },
}

/// A convex shape in the solid's frame.
pub(super) struct Visitor<'a, T: Real> {
    pub(super) convex: Convex<'a, T>,
    pub(super) margin: T,
    pub(super) center: Vec2<T>,
    /// It holds the shape, whatever the rounding.
    pub(super) bounds: Aabb<T>,
    scale: T,
    /// The last gap measured. Both edges at a corner ask for the same one.
    last_gap: Cell<Option<Gap<T>>>,
}

/// From a point of the boundary to a [`Visitor`]. Beyond the margin, it may be only a lower bound.
#[derive(Clone, Copy)]
pub(super) struct Gap<T> {
    point: Vec2<T>,
    /// Toward the shape, or the way that the shape leaves the point if it holds it.
    normal: Vec2<T>,
    pub(super) separation: T,
    converged: bool,
    /// Beyond the margin, GJK stops before its normal is the true one.
    has_true_normal: bool,
}

impl<'a, T: Real> Visitor<'a, T> {
    #[inline]
    pub(super) fn new(convex: Convex<'a, T>, margin: T) -> Self {
        let scale = convex.scale() + convex.pose.translation.taxicab_length();
        let (center, bounds) = (convex.center(), padded(convex.aabb_inlined(), scale));
        Self { convex, margin, center, bounds, scale, last_gap: Cell::new(None) }
    }

    #[inline]
    pub(super) fn gap_from(&self, point: Vec2<T>) -> Gap<T> {
        let known = self.last_gap.get().filter(|gap| gap.point == point);
        let gap = known.unwrap_or_else(|| self.measure_gap(point));
        self.last_gap.set(Some(gap));
        gap
    }

    #[inline(never)]
    fn measure_gap(&self, point: Vec2<T>) -> Gap<T> {
        let pair = Ordered { a: &self.convex, b: &Convex::point(point), is_swapped: false };
        let limit = self.margin + touching(self.scale);
        let Witness { normal, point: found, converged } =
            pair.witness(limit, &mut PairCache::default());
        let has_true_normal = found.separation <= limit || !matches!(pair.route(), Route::General);
        Gap { point, normal: -normal, separation: found.separation, converged, has_true_normal }
    }

    #[inline]
    pub(super) fn slack(&self, edge: &BoundaryEdge<T>) -> T {
        touching(self.scale.vmax(edge.scale()))
    }

    /// The contact with one side of an edge. If `is_known_to_touch`, a shape that is behind the edge
    /// counts as sunk through it.
    #[inline(always)]
    pub(super) fn meet(&self, boundary: &BoundaryEdge<T>, is_known_to_touch: bool) -> Finding<T> {
        let (edge, slack) = (boundary.edge, self.slack(boundary));
        let incident = self.incident_edge(edge.normal);
        let deepest = incident.edge.support(-edge.normal);
        let Vec2 { x: along, y: height } = edge.coordinates(deepest);
        let separation = height - self.convex.radius;
        if separation > self.margin || boundary.is_hidden_from(|| self.center) {
            return Finding { contact: None, sunk: Sunk::No };
        }
        if !is_known_to_touch && self.is_past_an_end(edge, along, T::of(4.0) * slack) {
            let sunk = if separation < -slack { Sunk::Untouched } else { Sunk::No };
            return Finding { contact: None, sunk };
        }

        let mut face = self.clip(edge, &incident, slack);
        let is_passing =
            boundary.backing == Backing::OneWay && boundary.has_behind(self.center, T::ZERO);
        let mut sunk = Sunk::No;
        if is_passing {
            face = None;
        } else if separation < -slack {
            sunk = self.how_sunk(boundary, deepest, is_known_to_touch);
            let is_behind = |face: &RawManifold<T>| face.least_separation() < -slack;
            face = face.filter(|face| !(matches!(sunk, Sunk::Untouched) && is_behind(face)));
        }
        let mut contact = face.map(|manifold| EdgeContact { manifold, push: -separation });

        // Only a corner that frees the shape sooner than the face does can take its place.
        let is_over_face = (T::ZERO..=edge.length()).contains(&along);
        if contact.is_some() && is_over_face && height >= -slack {
            return Finding { contact, sunk };
        }
        let reach = self.bounds.grown(self.margin);
        for corner in &boundary.corners() {
            if !(corner.is_convex() & reach.contains(&Aabb::around(corner.vertex))) {
                continue;
            }
            if is_passing
                && (corner.is_free() || corner.neighbour.dot(self.center - corner.vertex) < T::ZERO)
            {
                continue;
            }
            let Some((owner, found)) = self.meet_corner(edge, corner) else { continue };
            if contact.is_none_or(|contact| found.push < contact.push - slack) {
                contact = (owner == Owner::Own).then_some(found);
                sunk = if found.push < -slack { Sunk::No } else { sunk };
            }
        }
        Finding { contact, sunk }
    }

    /// Whether all of the shape is more than the margin and `slack` past one end of an edge. Its deepest
    /// point is this far `along` the edge.
    #[inline]
    fn is_past_an_end(&self, edge: Edge<T>, along: T, slack: T) -> bool {
        let (end, onward) = match along {
            _ if along < T::ZERO => (edge.start, edge.normal.right()),
            _ if along > edge.length() => (edge.end, edge.normal.left()),
            _ => return false,
        };
        let origin = onward.dot(self.convex.pose.translation - end);
        origin - self.convex.extent(-onward) > self.margin + slack
    }

    /// The core's edge that faces against `normal`, or its deepest point if it has none there.
    #[inline(always)]
    fn incident_edge(&self, normal: Vec2<T>) -> IndexedEdge<T> {
        let Convex { kind, pose, .. } = &self.convex;
        let downward = -pose.rotation.inv_apply(normal);
        let at = |point| IndexedEdge { edge: Edge::at(point, downward), index: 0 };
        let local = match kind {
            Kind::Point => return IndexedEdge { edge: Edge::at(self.center, -normal), index: 0 },
            Kind::General(_) => {
                let deepest = kind.support(downward);
                pair::edge_holding(kind, deepest, downward, self.scale).unwrap_or(at(deepest))
            }
            _ => kind.edge_facing(downward).unwrap_or(at(Vec2::ZERO)),
        };
        IndexedEdge { edge: local.edge.transformed(*pose), ..local }
    }

    /// Both offsets of a contact point start at the solid's origin.
    #[inline]
    fn pose(&self) -> PairPose<T> {
        let (pose_a, pose_b) = (Transform::IDENTITY, Transform::IDENTITY);
        PairPose { pose_a, pose_b, radius_a: T::ZERO, radius_b: self.convex.radius }
    }

    /// The points of the incident edge that are over `edge` and within the margin.
    #[inline(always)]
    fn clip(&self, edge: Edge<T>, incident: &IndexedEdge<T>, slack: T) -> Option<RawManifold<T>> {
        let first_id = first_point_id(edge_feature(edge.normal), feature_id(incident.index));
        // A circle needs no clipping, which is a third of its time.
        if let Kind::Point = self.convex.kind {
            let Vec2 { x: along, y: height } = edge.coordinates(self.center);
            let separation = height - self.convex.radius;
            let offset_a = self.center - edge.normal * height;
            let offset_b = self.center - edge.normal * self.convex.radius;
            let point = ContactPoint { offset_a, offset_b, separation, id: first_id };
            let is_over = (-slack <= along) & (along <= edge.length() + slack);
            return is_over.then(|| {
                RawManifold::of_one(Witness { normal: edge.normal, point, converged: true })
            });
        }
        let clipped = ClippedEdge::over(edge, incident.edge, slack, first_id)?;
        let manifold = clipped.manifold(&self.pose(), self.margin);
        (manifold.points[0].separation <= self.margin).then_some(manifold)
    }

    /// For a shape whose `deepest` point is behind the edge's line.
    #[inline(always)]
    fn how_sunk(
        &self,
        boundary: &BoundaryEdge<T>,
        deepest: Vec2<T>,
        is_known_to_touch: bool,
    ) -> Sunk<T> {
        let (edge, slack) = (boundary.edge, self.slack(boundary));
        if self.pierces(edge, deepest) {
            return Sunk::Through { last_corner: None };
        }
        // The foot of the deepest point is usually in the shape, and is the cheaper to test.
        let foot = edge.nearest_point(deepest);
        let gap = self.gap_from(foot);
        if gap.separation <= slack {
            return Sunk::Through { last_corner: None };
        }
        let is_foot_nearest =
            gap.has_true_normal && gap.normal.dot(edge.support(gap.normal) - foot) <= T::ZERO;
        let touches = || {
            let cache = &mut PairCache::default();
            pair::distance(&self.convex, &boundary.as_convex(), slack, cache) <= slack
        };
        if is_known_to_touch || (!is_foot_nearest && touches()) {
            let last_corner = boundary.corners().into_iter().find(|corner| corner.vertex == foot);
            Sunk::Through { last_corner }
        } else {
            Sunk::Untouched
        }
    }

    /// Whether the core's `deepest` point is over an edge, and the line from the centre to the surface
    /// below that point goes through the edge.
    #[inline]
    fn pierces(&self, edge: Edge<T>, deepest: Vec2<T>) -> bool {
        let (center, deepest) = (edge.coordinates(self.center), edge.coordinates(deepest));
        let (depth, length) = (self.convex.radius - deepest.y, edge.length());
        // The crossing is at this distance along the edge, times the drop from the centre.
        let (crossing, drop) = (deepest.x * center.y + center.x * depth, center.y + depth);
        let is_over = (T::ZERO < deepest.x) & (deepest.x < length) & (center.y >= T::ZERO);
        is_over & (T::ZERO <= crossing) & (crossing <= length * drop)
    }

    /// The contact of a convex corner, if its normal is in the corner's fan.
    #[inline(never)]
    fn meet_corner(&self, edge: Edge<T>, corner: &Corner<T>) -> Option<(Owner, EdgeContact<T>)> {
        let (convex, vertex) = (&self.convex, corner.vertex);
        let nearest = self.gap_from(vertex);
        if nearest.separation > self.margin {
            return None;
        }
        let angle = match convex.kind {
            Kind::General(_) => T::of(SMOOTH_NORMAL),
            _ => tolerance::roundings(tolerance::CERTAIN, T::ONE),
        };
        let mut closest =
            Closest::starting_at(vertex, nearest.normal, nearest.separation + convex.radius);
        if corner.owner_of(closest.normal, angle) == Owner::Nobody {
            closest = self.way_out_of_core(corner, angle).filter(|_| closest.distance < T::ZERO)?;
        }
        let incident = self.incident_edge(closest.normal);
        let first_id = first_point_id(edge_feature(edge.normal), feature_id(incident.index));
        let features = ClosestFeatures { closest, a: edge, b: incident.edge, first_id };
        let manifold = RawManifold {
            converged: nearest.converged,
            ..features.manifold(&self.pose(), self.margin)
        };
        let overhang = closest.normal.dot(edge.support(closest.normal) - vertex);
        let push = convex.radius - closest.distance + overhang;
        Some((corner.owner_of(closest.normal, angle), EdgeContact { manifold, push }))
    }

    /// For a corner that is inside the core: the nearest face whose normal is in the corner's fan.
    fn way_out_of_core(&self, corner: &Corner<T>, angle: T) -> Option<Closest<T>> {
        let (pose, vertex) = (self.convex.pose, corner.vertex);
        let local = pose.inv_apply(vertex);
        let way_out = |face: Edge<T>| {
            let (Vec2 { x: along, y: height }, normal) =
                (face.coordinates(local), -pose.rotation.apply(face.normal));
            let is_fit = (T::ZERO..=face.length()).contains(&along)
                && corner.owner_of(normal, angle) != Owner::Nobody;
            is_fit.then(|| Closest::starting_at(vertex, normal, height))
        };
        let ways = self.convex.kind.edges().filter_map(way_out);
        ways.reduce(|best, next| if next.distance > best.distance { next } else { best })
    }

    /// The shape's lowest point under a point of the boundary, along that point's `normal`.
    /// `known` is a point of the shape under it, for a shape so thin that a ray misses it.
    pub(super) fn point_under(
        &self,
        on_boundary: Vec2<T>,
        normal: Vec2<T>,
        known: Vec2<T>,
    ) -> Closest<T> {
        let depth_of = |point: Vec2<T>| normal.dot(on_boundary - point).vmax(T::ZERO);
        let start = depth_of(self.convex.farthest_point(-normal));
        let upward = Ray::unchecked(on_boundary - normal * start, normal);
        let by_ray = pair::ray_entry(&self.convex, upward, start)
            .map_or(T::ZERO, |entry| start - entry.time);
        Closest::starting_at(on_boundary, normal, -by_ray.vmax(depth_of(known)))
    }
}
