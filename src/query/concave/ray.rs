//! Rays against a concave shape.

use alloc::vec::Vec;
use core::cmp::Ordering;

use super::nearest::{is_hidden, project};
use super::solid_pair::touching;
use crate::bvh::Probe;
use crate::convex::{Convex, Edge};
use crate::math::{Ray, Real, Vec2, tolerance};
use crate::pair::{self, RayEntry};
use crate::query::results::{RayCrossing, RayHit};
use crate::query::walls::{self, Departure, Walls};
use crate::shape::{Backing, BoundaryEdge, Concave, Corner, ShapeRef, Solid, Walk};
use crate::sort;

/// The first touch for which `accepts` is true, by `max_time`, which is finite.
#[inline(always)]
pub(crate) fn cast_ray<T: Real>(
    ray: Ray<T>,
    shape: &Concave<T>,
    max_time: T,
    accepts: &impl Fn(&RayHit<T>) -> bool,
) -> Option<RayHit<T>> {
    match walk_ray(ray, shape, max_time, T::ZERO) {
        Walk::Clear => None,
        Walk::Hit(hit) if hit.time > max_time => None,
        Walk::Hit(hit) if accepts(&hit) => Some(hit),
        _ => search_boundary(ray, shape, max_time, accepts),
    }
}

/// The first hit on a grid, if the ray keeps `clearance` from all else and is too far from any corner or
/// start for the [`Walls`] there to matter. It may be later than `max_time`.
#[inline(always)]
pub(crate) fn walk_ray<T: Real>(
    ray: Ray<T>,
    shape: &Concave<T>,
    max_time: T,
    clearance: T,
) -> Walk<RayHit<T>> {
    let local = ray.seen_from(shape.pose);
    let near = T::of(2.0) * walls::reach(ray.origin, local.origin.taxicab_length());
    match shape.solid.walk(&local, max_time, clearance.vmax(near)) {
        Walk::Hit(entered) => {
            let (edge, part) = (Edge::at(entered.vertex, entered.normal), entered.part);
            let time = edge.coordinates(local.origin).y / -edge.normal.dot(local.direction);
            let entry = RayEntry { time, normal: edge.normal, converged: true };
            let point = shape.pose.apply(point_on(edge, &local, entry.time)).point();
            Walk::Hit(RayHit { point, ..in_world(&ray, shape, entry, part) })
        }
        Walk::Clear => Walk::Clear,
        Walk::Unsure => Walk::Unsure,
    }
}

/// What [`cast_ray`] gives if this edge is the first that the ray comes near. It is `None` for a miss, and
/// at a corner.
#[inline]
pub(crate) fn ray_on_edge<T: Real>(
    ray: Ray<T>,
    shape: &Concave<T>,
    edge: &BoundaryEdge<T>,
    max_time: T,
) -> Option<RayHit<T>> {
    let local = ray.seen_from(shape.pose);
    let entry = Line::new(local).entry(edge, T::ZERO).filter(|entry| entry.time <= max_time)?;
    let mut hit = in_world(&ray, shape, entry, edge.part);
    (!put_on_edge(&mut hit, &local, shape, edge)).then_some(hit)
}

/// What [`cast_ray`] gives if this curved part is the first thing that the ray comes near.
pub(crate) fn ray_on_curve<T: Real>(
    ray: Ray<T>,
    shape: &Concave<T>,
    curve: &Convex<T>,
    part: u32,
    max_time: T,
) -> Option<RayHit<T>> {
    Some(in_world(&ray, shape, pair::ray_entry(curve, ray.seen_from(shape.pose), max_time)?, part))
}

/// The hit of a ray of the world, from its entry in the shape's frame.
#[inline]
fn in_world<T: Real>(ray: &Ray<T>, shape: &Concave<T>, entry: RayEntry<T>, part: u32) -> RayHit<T> {
    RayHit::new(ray, RayEntry { normal: shape.pose.rotation.apply(entry.normal), ..entry }, part)
}

/// Where a ray is, put on an edge's line, so that the rounding of a long ray does not leave it behind.
#[inline]
fn point_on<T: Real>(edge: Edge<T>, ray: &Ray<T>, time: T) -> Vec2<T> {
    let point = Vec2::from(ray.point_at(time));
    point - edge.normal * edge.coordinates(point).y
}

/// Puts the point of a hit on its edge, and returns whether it is at a corner.
#[inline]
fn put_on_edge<T: Real>(
    hit: &mut RayHit<T>,
    local: &Ray<T>,
    shape: &Concave<T>,
    edge: &BoundaryEdge<T>,
) -> bool {
    let point = point_on(edge.edge, local, hit.time);
    hit.point = shape.pose.apply(point).point();
    let reach = walls::sight(hit.point.into(), shape.solid.bounds().scale());
    is_at_corner(&edge.side_toward(-local.direction), point, reach)
}

/// The general path of [`cast_ray`].
#[inline(never)]
fn search_boundary<T: Real>(
    mut ray: Ray<T>,
    shape: &Concave<T>,
    max_time: T,
    accepts: &dyn Fn(&RayHit<T>) -> bool,
) -> Option<RayHit<T>> {
    let walls_at = |point| Walls::of(&ShapeRef::Concave(*shape), point);
    if ray.ignores_start {
        match walls_at(ray.origin).departure(ray) {
            Departure::Stopped { hit, .. } if accepts(&hit) => return Some(hit),
            Departure::Stopped { .. } => {}
            Departure::Free(onward) => ray = onward,
        }
    }
    let (local, solid) = (ray.seen_from(shape.pose), shape.solid);
    let accepted = |entry: RayEntry<T>, part| {
        let hit = in_world(&ray, shape, entry, part);
        (!ray.ignores(hit.time) && accepts(&hit)).then_some(hit)
    };
    if !ray.ignores_start && solid.contains(local.origin) {
        let exit = project(solid, local.origin, T::GREATEST)?;
        let part = solid.part_at(local.origin).unwrap_or(exit.part);
        let entry = RayEntry { time: T::ZERO, normal: exit.normal, converged: exit.converged };
        if let Some(hit) = accepted(entry, part) {
            return Some(hit);
        }
    }

    let (line, probe) = (Line::new(local), path(local, shape));
    let doubt = touching(solid.bounds().scale());
    let mut first = None::<(RayHit<T>, Option<BoundaryEdge<T>>)>;
    let rank = |hit: &RayHit<T>, edge: Option<&BoundaryEdge<T>>| {
        let start = edge.map(|it| (it.edge.start.x, it.edge.start.y));
        (rank(&ray, hit.time, hit.normal.into(), hit.part), start)
    };
    let mut offer = |entry: RayEntry<T>, part, edge: Option<&BoundaryEdge<T>>, limit: T| {
        if entry.time <= limit
            && let Some(hit) = accepted(entry, part)
            && first.as_ref().is_none_or(|(old, old_edge)| {
                entry.time < limit || rank(&hit, edge) < rank(old, old_edge.as_ref())
            })
        {
            first = Some((hit, edge.copied()));
            return entry.time;
        }
        limit
    };
    let is_start = |it: &BoundaryEdge<T>| {
        walls::passes_through(it.edge, local.origin, walls::reach(ray.origin, it.scale()))
    };
    let limit = solid.search(&probe, max_time, &mut |edge, limit| match line.entry(edge, doubt) {
        Some(_) if edge.backing == Backing::Curved || ray.ignores_start && is_start(edge) => limit,
        Some(entry) if is_screened(edge, &local, entry.time) => limit,
        Some(entry) => offer(entry, edge.part, Some(edge), limit),
        None => limit,
    });
    solid.search_curves(&probe, limit, &mut |curve, part, limit| {
        let shows = |at: &RayEntry<T>| !ray.ignores_start || is_exposed(solid, part, &local, at);
        // The last digits of an iterated time depend on its limit, which the order of the search sets.
        let entry = pair::ray_entry(curve, local, max_time).filter(shows);
        entry.map_or(limit, |entry| offer(entry, part, None, limit))
    });

    let (mut hit, edge) = first?;
    if hit.time > T::ZERO && edge.is_some_and(|edge| put_on_edge(&mut hit, &local, shape, &edge)) {
        walls_at(hit.point.into()).settle(&ray, &mut hit);
    }
    Some(hit)
}

/// Whether a ray that meets a thin edge at a joint has come through the neighbour, which it met first
/// whatever the rounding of the two times says.
#[inline]
fn is_screened<T: Real>(edge: &BoundaryEdge<T>, ray: &Ray<T>, time: T) -> bool {
    let screens = |corner: &Corner<T>| {
        let reach = walls::reach(ray.origin, edge.scale());
        corner.neighbour.dot(ray.origin - corner.vertex) < -reach
            && (Vec2::from(ray.point_at(time)) - corner.vertex).taxicab_length() <= reach
            && !corner.is_convex()
    };
    edge.backing == Backing::TwoSided
        && edge.side_toward(-ray.direction).corners().iter().any(screens)
}

/// Whether a ray crosses a curved part where no other hides it. In an inner corner each part hides the
/// other along its normal, but not along the ray.
fn is_exposed<T: Real>(solid: &dyn Solid<T>, part: u32, ray: &Ray<T>, at: &RayEntry<T>) -> bool {
    let point = Vec2::from(ray.point_at(at.time));
    let is_open_along_ray = |ahead: Vec2<T>| {
        let flush = solid.seam_width() + T::of(2.0) * touching(point.taxicab_length());
        let halfway = ahead.dot(ray.direction) * at.time * T::HALF;
        let step = if ahead.dot(at.normal) < T::ZERO { -flush.vmin(halfway) } else { flush };
        !solid.is_in_part(point + ahead * step, &|other| other != part)
    };
    !is_hidden(solid, part, point, at.normal) || ray.direction.unit().is_some_and(is_open_along_ray)
}

/// Whether a point of an edge is within `reach` of an end, or of the neighbour behind a thin tip.
#[inline]
fn is_at_corner<T: Real>(edge: &BoundaryEdge<T>, point: Vec2<T>, reach: T) -> bool {
    let is_near = |corner: &Corner<T>| {
        let offset = corner.vertex - point;
        corner.onward.dot(offset) <= reach
            || edge.backing == Backing::TwoSided
                && corner.neighbour.dot(offset).vabs() <= reach
                && corner.is_convex()
                && !corner.is_free()
    };
    edge.corners().iter().any(is_near)
}

/// Orders the places where a ray meets the boundary: by time, then the most head-on first, then by
/// part. `normal` faces the ray.
fn rank<T: Real>(ray: &Ray<T>, time: T, normal: Vec2<T>, part: u32) -> (T, T, u32, T, T) {
    (time, normal.dot(ray.direction), part, normal.x, normal.y)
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
    let probe = path(local, shape);
    solid.search(&probe, max_time, &mut |boundary, limit| {
        let Some((time, is_from_front)) = line.crossing(boundary.edge) else { return limit };
        let at = |normal| RayEntry { time, normal, converged: true };
        let front = boundary.edge.facing(-local.direction).normal;
        match boundary.backing {
            Backing::Solid => add(at(boundary.edge.normal), boundary.part, is_from_front),
            Backing::Curved => {}
            Backing::OneWay if !is_from_front => {}
            Backing::OneWay | Backing::TwoSided if ray.ignores(time) => {}
            Backing::OneWay | Backing::TwoSided => {
                add(at(front), boundary.part, true);
                add(at(-front), boundary.part, false);
            }
        }
        limit
    });
    solid.search_curves(&probe, max_time, &mut |curve, part, limit| {
        let Some(entry) = pair::ray_entry(curve, local, limit) else { return limit };
        let shows = |at: &RayEntry<T>| is_exposed(solid, part, &local, at);
        if entry.time > T::ZERO && shows(&entry) {
            add(entry, part, true);
        }
        if let Some(exit) = pair::ray_exit(curve, local).filter(shows) {
            add(exit, part, false);
        }
        limit
    });
    // The two crossings of a thin edge have the same rank, so they stay together.
    let order = |it: &RayCrossing<T>| {
        let facing = if it.is_entry { it.normal } else { -it.normal };
        (rank(&ray, it.time, facing.into(), it.part), !it.is_entry)
    };
    sort::stable_by(crossings, |a, b| order(a).partial_cmp(&order(b)).unwrap_or(Ordering::Equal));
    let rounding = touching(local.origin.taxicab_length() + solid.bounds().scale());
    let slack = rounding / local.direction.taxicab_length();
    let is_on_boundary =
        |point| project(solid, point, rounding).is_some_and(|it| it.distance >= -rounding);
    // Crossings at the start are in an order that means nothing, and some may be just before it.
    let at_start = crossings.partition_point(|crossing| crossing.time <= slack);
    let (start, rest) = crossings.split_at(at_start);
    let mut is_inside = solid.contains(local.origin);
    // A ray that starts on the boundary is on the side that its crossings and its end say.
    let is_in_doubt = match rest {
        _ if at_start > 0 => true,
        [first, second, ..] if second.time - first.time <= slack => true,
        _ => rest.first().is_some_and(|first| first.is_entry == is_inside),
    };
    if is_in_doubt && is_on_boundary(local.origin) {
        let end = local.point_at(max_time.vmin(T::RANGE / local.direction.taxicab_length())).into();
        let places = rest.chunk_by(|a, b| b.time - a.time <= slack);
        is_inside = match places.map(balance).find(|it| it.is_ne()) {
            Some(first) => first.is_lt(),
            None if !is_on_boundary(end) => solid.contains(end),
            None => rest.first().map_or(balance(start).is_gt(), |first| !first.is_entry),
        };
    }
    let first = start.iter().find(|it| it.is_entry == is_inside && balance(start).is_ne()).copied();
    crossings.drain(..at_start);
    alternate(crossings, is_inside, slack);
    crossings.splice(..0, first);
}

/// Whether there are more entries than exits, or fewer.
fn balance<T: Real>(crossings: &[RayCrossing<T>]) -> Ordering {
    (2 * crossings.iter().filter(|crossing| crossing.is_entry).count()).cmp(&crossings.len())
}

/// Makes entries and exits alternate. Where they are at the same time, to within `slack`, rounding
/// may have put them out of order; and a flat part inside a solid one is crossed unseen.
fn alternate<T: Real>(crossings: &mut Vec<RayCrossing<T>>, mut is_inside: bool, slack: T) {
    let mut kept = 0;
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

    /// The first touch of an edge from a side that collides, its ends included. The inside test may put a
    /// point outside that is as far as `doubt` under an edge.
    #[inline]
    fn entry(&self, boundary: &BoundaryEdge<T>, doubt: T) -> Option<RayEntry<T>> {
        let edge = boundary.side_toward(-self.direction).edge;
        let at = |time, normal| Some(RayEntry { time, normal, converged: true });
        let is_inward = edge.normal.dot(self.direction) < T::ZERO;
        let slack = touching(boundary.scale().vmax(self.origin.taxicab_length()));
        let height = edge.coordinates(self.origin).y;
        let is_under = (height < T::ZERO) & (boundary.backing == Backing::Solid);
        let reach = if is_under { slack.vmax(doubt) } else { slack };
        if height.vabs() <= reach
            && (edge.nearest_point(self.origin) - self.origin).taxicab_length()
                <= T::of(2.0) * reach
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
