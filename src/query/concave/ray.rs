//! Rays against a concave shape.

use alloc::vec::Vec;
use core::cmp::Ordering;

use super::nearest::{is_hidden, project};
use super::solid_pair::{Piece, SolidPair, search_pieces, touching};
use super::sweep::first_hit;
use crate::bvh::Probe;
use crate::convex::{Convex, Edge};
use crate::math::{Ray, Real, Vec2, tolerance};
use crate::pair::{self, RayEntry};
use crate::query::results::{RayCrossing, RayHit};
use crate::shape::{Backing, BoundaryEdge, Concave, ShapeRef};
use crate::sort;

/// The first touch for which `accepts` is true, by `max_time`, which is finite.
pub(crate) fn cast_ray<T: Real>(
    ray: Ray<T>,
    shape: &Concave<T>,
    max_time: T,
    accepts: &dyn Fn(&RayHit<T>) -> bool,
) -> Option<RayHit<T>> {
    let pair =
        SolidPair::new(&ShapeRef::Concave(*shape), &ShapeRef::Convex(Convex::point(ray.origin)));
    let local = ray.seen_from(shape.pose);
    let in_world = |entry: RayEntry<T>, part| {
        let normal = shape.pose.rotation.apply(entry.normal);
        Some(RayHit::new(&ray, RayEntry { normal, ..entry }, part)).filter(accepts)
    };
    if !ray.ignores_start && shape.solid.contains(local.origin) {
        let exit = project(shape.solid, local.origin, T::GREATEST)?;
        let part = shape.solid.part_at(local.origin).unwrap_or(exit.part);
        let entry = RayEntry { time: T::ZERO, normal: exit.normal, converged: exit.converged };
        if let Some(hit) = in_world(entry, part) {
            return Some(hit);
        }
    }
    let (line, probe) = (Line::new(local), path(local, shape));
    let hit = |piece: &Piece<T>, _: &Piece<T>, limit| {
        let entry = match &piece.edge {
            Some(edge) => line.entry(edge).filter(|entry| entry.time <= limit),
            None => pair::ray_entry(&piece.convex, local, limit).filter(|entry| {
                !ray.ignores_start
                    || !is_hidden(
                        shape.solid,
                        piece.part,
                        local.point_at(entry.time).into(),
                        entry.normal,
                    )
            }),
        };
        let (entry, edge) = (entry?, piece.edge.map(|it| it.edge));
        let mut hit = in_world(entry, piece.part)?;
        // The point is put on its edge, so that the rounding of a long ray does not leave it behind.
        if let Some(edge) = edge.filter(|_| entry.time > T::ZERO) {
            let point = Vec2::from(local.point_at(entry.time));
            hit.point = shape.pose.apply(point - edge.normal * edge.coordinates(point).y).point();
        }
        Some(hit)
    };
    first_hit(&pair, &|_, _, _| probe, max_time, &hit, |hit| hit.time)
}

/// The probe of a ray, widened for rounding.
fn path<T: Real>(ray: Ray<T>, shape: &Concave<T>) -> Probe<T> {
    let scale = ray.origin.taxicab_length() + shape.solid.bounds().scale();
    let doubt = tolerance::roundings(tolerance::CERTAIN, scale) + tolerance::resolution();
    Probe::Path { ray, half_size: Vec2::new(doubt, doubt) }
}

/// Adds every entry and exit by `max_time` to `crossings`, in order.
pub(crate) fn ray_crossings<T: Real>(
    ray: Ray<T>,
    shape: &Concave<T>,
    max_time: T,
    crossings: &mut Vec<RayCrossing<T>>,
) {
    let (local, solid) = (ray.seen_from(shape.pose), shape.solid);
    let line = Line::new(local);
    let mut add = |at: RayEntry<T>, part, is_entry| {
        if at.time <= max_time && !(is_entry && ray.ignores(at.time)) {
            let (point, normal) =
                (ray.point_at(at.time), shape.pose.rotation.apply(at.normal).vector());
            crossings.push(RayCrossing { time: at.time, point, normal, part, is_entry });
        }
    };
    search_pieces(solid, &path(local, shape), max_time, &mut |piece, limit| {
        if let Some(boundary) = &piece.edge {
            let Some((time, is_from_front)) = line.crossing(boundary.edge) else { return limit };
            let at = |normal| RayEntry { time, normal, converged: true };
            let front = boundary.edge.facing(-local.direction).normal;
            match boundary.backing {
                Backing::Solid | Backing::Curved => {
                    add(at(boundary.edge.normal), piece.part, is_from_front)
                }
                Backing::OneWay if !is_from_front => {}
                Backing::OneWay | Backing::TwoSided if ray.ignores(time) => {}
                Backing::OneWay | Backing::TwoSided => {
                    add(at(front), piece.part, true);
                    add(at(-front), piece.part, false);
                }
            }
        } else if let Some(entry) = pair::ray_entry(&piece.convex, local, limit) {
            let shows = |at: &RayEntry<T>| {
                !is_hidden(solid, piece.part, local.point_at(at.time).into(), at.normal)
            };
            let exit = pair::ray_exit(&piece.convex, local);
            Some(entry)
                .filter(|entry| entry.time > T::ZERO && shows(entry))
                .into_iter()
                .for_each(|at| add(at, piece.part, true));
            exit.filter(shows).into_iter().for_each(|at| add(at, piece.part, false));
        }
        limit
    });
    let order = |it: &RayCrossing<T>| (it.time, it.part);
    sort::stable_by(crossings, |a, b| order(a).partial_cmp(&order(b)).unwrap_or(Ordering::Equal));
    let rounding = touching(local.origin.taxicab_length() + solid.bounds().scale());
    let mut starts_inside = solid.contains(local.origin);
    // A ray that runs along the boundary is on the side that its first crossing says.
    if crossings.first().is_some_and(|first| first.is_entry == starts_inside) {
        let nearest = project(solid, local.origin, rounding);
        starts_inside ^= nearest.is_some_and(|nearest| nearest.distance >= -rounding);
    }
    alternate(crossings, starts_inside, rounding / local.direction.taxicab_length());
}

/// Makes entries and exits alternate. Where they are at the same time, to within `slack`, rounding
/// may have put them out of order; and a flat part inside a solid one is crossed unseen.
fn alternate<T: Real>(crossings: &mut Vec<RayCrossing<T>>, starts_inside: bool, slack: T) {
    // From the boundary itself, the first crossing says which side the ray starts on.
    let at_start = crossings.partition_point(|crossing| crossing.time <= slack);
    // An entry and an exit there are the two edges of a corner, in an order that means nothing.
    if 2 * crossings[..at_start].iter().filter(|crossing| crossing.is_entry).count() == at_start {
        crossings.drain(..at_start);
    }
    let on_boundary = crossings.first().filter(|_| at_start > 0);
    let (mut is_inside, mut kept) = (on_boundary.map_or(starts_inside, |first| !first.is_entry), 0);
    for index in 0..crossings.len() {
        let here = crossings[index];
        if here.is_entry == is_inside
            && let Some(next) = crossings
                .get(index + 1)
                .filter(|next| next.is_entry != is_inside && next.time - here.time <= slack)
        {
            crossings[index] = RayCrossing { time: here.time, point: here.point, ..*next };
            crossings[index + 1] = here;
        }
        if crossings[index].is_entry != is_inside {
            (crossings[kept], is_inside, kept) = (crossings[index], !is_inside, kept + 1);
        }
    }
    crossings.truncate(kept);
}

/// A ray's line, for tests against edges.
///
/// An edge is crossed if its ends lie on either side of the line. Neighbours share the side of
/// their common vertex, so no ray slips between two edges.
struct Line<T> {
    origin: Vec2<T>,
    /// The ray's direction, scaled up if its products would underflow.
    direction: Vec2<T>,
    /// The ray's time for one unit of `direction`.
    time_unit: T,
}

impl<T: Real> Line<T> {
    fn new(Ray { origin, direction, .. }: Ray<T>) -> Self {
        let length = direction.taxicab_length();
        match length > T::ZERO && length * length < tolerance::resolution() {
            true => Self {
                origin,
                direction: direction.map(|part| part / length),
                time_unit: T::ONE / length,
            },
            false => Self { origin, direction, time_unit: T::ONE },
        }
    }

    /// How far each end of an edge is to the left of the line, in some unit.
    #[inline]
    fn sides(&self, edge: Edge<T>) -> [T; 2] {
        [edge.start, edge.end].map(|end| self.direction.cross(end - self.origin))
    }

    /// When the ray is on the edge's line, kept between the edge's ends however shallow the angle.
    #[inline]
    fn time_at(&self, edge: Edge<T>) -> T {
        let speed_squared = self.direction.length_squared();
        let [start, end] =
            [edge.start, edge.end].map(|end| self.direction.dot(end - self.origin) / speed_squared);
        let time = edge.coordinates(self.origin).y / -edge.normal.dot(self.direction);
        time.vclamp(start.vmin(end), start.vmax(end)) * self.time_unit
    }

    /// The first touch of an edge from a side that collides, its ends included.
    #[inline]
    fn entry(&self, boundary: &BoundaryEdge<T>) -> Option<RayEntry<T>> {
        let edge = boundary.side_toward(-self.direction).edge;
        let at = |time, normal| Some(RayEntry { time, normal, converged: true });
        let is_inward = edge.normal.dot(self.direction) < T::ZERO;
        let slack = touching(boundary.scale().vmax(self.origin.taxicab_length()));
        if edge.coordinates(self.origin).y.vabs() <= slack
            && (edge.nearest_point(self.origin) - self.origin).taxicab_length()
                <= T::of(2.0) * slack
        {
            return at(T::ZERO, edge.normal)
                .filter(|_| is_inward || boundary.backing != Backing::OneWay);
        }
        let [start, end] = self.sides(edge);
        if start >= T::ZERO && end <= T::ZERO && start > end {
            return at(self.time_at(edge), edge.normal).filter(|entry| entry.time >= T::ZERO);
        }
        // The free end of a thin edge that lies along the ray is met end-on.
        let width = slack * self.direction.taxicab_length();
        let is_along = boundary.backing == Backing::TwoSided
            && start.vabs().vmax(end.vabs()) <= width
            && boundary.corner_toward(-self.direction).is_free();
        let ahead = self.direction.unit().filter(|_| is_along)?;
        let time = ahead.dot(edge.support(-ahead) - self.origin) / ahead.dot(self.direction)
            * self.time_unit;
        at(time, -ahead).filter(|_| time >= T::ZERO)
    }

    /// When the ray passes through an edge, and whether from its front. A vertex on the line counts
    /// as being to its right, so that each crossing at a vertex is found once.
    fn crossing(&self, edge: Edge<T>) -> Option<(T, bool)> {
        let [start, end] = self.sides(edge).map(|side| side > T::ZERO);
        (start != end).then(|| (self.time_at(edge), start)).filter(|&(time, _)| time >= T::ZERO)
    }
}
