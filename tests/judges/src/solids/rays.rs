//! Rays: the first hit, a ricochet from it, and every crossing.

use narrowphase::prelude::*;

use super::case::Solid;
use super::dice::Dice;
use super::figure::{Edge, Figure, V, narrow, wide};
use super::region::Form;
use super::{Fault, Verdict};

/// A ray for one unit of time.
#[derive(Debug)]
pub struct Shot<T: Real> {
    pub ray: Ray<T>,
    path: Edge,
    tolerance: f64,
}

impl<T: Real> Shot<T> {
    /// Through a vertex, down a seam or along an edge, from inside or outside.
    pub fn any(solid: &Solid<T>, dice: &mut Dice) -> Self {
        let stride = solid.direction(dice) * solid.region.size;
        let (before, after) =
            (dice.pick(&[0.0, 0.5, 2.0, 8.0, 8.0]), dice.pick(&[-0.25, 0.5, 8.0]));
        Self::new(solid, solid.aim(dice) - stride * before, stride * (before + after))
    }

    fn new(solid: &Solid<T>, origin: V, direction: V) -> Self {
        let ray = Ray::new(narrow::<T>(origin), narrow::<T>(direction)).unwrap();
        let start = wide(ray.origin());
        let path = Edge { start, end: start + wide(ray.direction()) };
        Self { ray, path, tolerance: 2.0 * solid.tolerance(start, 0.0) }
    }

    /// How near the path comes to a figure between two times; negative if it goes in.
    fn separation(&self, figure: &Figure, from: f64, to: f64) -> f64 {
        Figure::convex(&[self.path.at(from), self.path.at(to)], 0.0).separation(figure)
    }

    /// Holds a point that the ray reports against the boundary.
    fn check_point(&self, solid: &Solid<T>, hit: RayPoint) -> Result<(), Fault> {
        let (point, tolerance) = (self.path.at(hit.time), self.tolerance);
        require!((hit.point - point).length() <= tolerance, "ray's point is at its time", hit);
        require!(solid.figure.distance(point).abs() <= tolerance, "ray stops at the boundary", hit);
        require!(
            solid.figure.has_normal(point, hit.normal, 0.0, 2.0 * tolerance),
            "ray's normal",
            hit
        );
        require!(solid.names_part(hit.part, point, tolerance), "ray's part", hit);
        Ok(())
    }

    fn check_first(&self, solid: &Solid<T>, hit: Option<RayHit<T>>) -> Result<(), Fault> {
        let (start, tolerance) = (solid.figure.distance(self.path.start), self.tolerance);
        let time = hit.map_or(1.0, |hit| hit.time.to_double());
        if start < -tolerance {
            require!(time == 0.0, "a ray from inside hits at once", hit);
            return Ok(());
        }
        // A ray that leaks through a joint of a closed chain ends up deep in what it encloses.
        let is_outside = solid.filled.distance(self.path.start) > tolerance;
        if is_outside || solid.form != Form::Fence {
            let figure = if is_outside { &solid.filled } else { &solid.figure };
            let reached = self.separation(figure, 0.0, time);
            require!(reached >= -tolerance, "ray passes into the solid", reached, hit);
        }
        let Some(hit) = hit.filter(|_| time > 0.0 || start > tolerance) else { return Ok(()) };
        let rise = wide(hit.normal).dot(self.path.direction()) * solid.region.size;
        require!(rise <= tolerance, "ray's normal faces it", hit);
        self.check_point(solid, RayPoint::new(hit.time, hit.point, hit.normal, hit.part))
    }
}

#[derive(Clone, Copy, Debug)]
struct RayPoint {
    time: f64,
    point: V,
    normal: V,
    part: u32,
}

impl RayPoint {
    fn new<T: Real>(time: T, point: Point2<T>, normal: Vector2<T>, part: u32) -> Self {
        Self { time: time.to_double(), point: wide(point), normal: wide(normal), part }
    }
}

pub fn first_hit<T: Real>(solid: &Solid<T>, dice: &mut Dice) -> Verdict {
    let shot = Shot::any(solid, dice);
    let hit = query::cast_ray(shot.ray, solid.placed(), T::one());
    shot.check_first(solid, hit).map(|()| hit.is_some()).map_err(|fault| fault.of(shot))
}

/// A ray that leaves the point of a hit meets what one from just above that point would.
pub fn ricochet<T: Real>(solid: &Solid<T>, dice: &mut Dice) -> Verdict {
    let first = Shot::any(solid, dice);
    let hit = query::cast_ray(first.ray, solid.placed(), T::one());
    let Some(hit) = hit.filter(|hit| hit.time > T::zero()) else { return Ok(false) };
    let (normal, direction) = (wide(hit.normal), first.path.direction());
    let onward = (direction - normal * (2.0 * direction.dot(normal))) * 8.0 * solid.region.size;
    let shot = Shot::new(solid, wide(hit.point), onward);
    // In a corner, or at a grazing angle, it is not clear which surface the ray starts on.
    let head_start = 1e-3;
    let lifted = solid.figure.distance(shot.path.at(head_start));
    let is_at_corner =
        solid.figure.vertices().any(|p| (p - shot.path.start).length() < 0.02 * solid.region.size);
    if is_at_corner || lifted < 0.1 * head_start * onward.length() {
        return Ok(false);
    }

    let again = query::cast_ray(shot.ray.ignoring_start(), solid.placed(), T::one());
    let time = again.map_or(1.0, |hit| hit.time.to_double());
    require!(time > head_start, "a ricochet hits its own start", shot, again);
    let reached = shot.separation(&solid.figure, head_start, time);
    require!(reached >= -shot.tolerance, "a ricochet passes into the solid", shot, again);
    if let Some(hit) = again {
        let point = RayPoint::new(hit.time, hit.point, hit.normal, hit.part);
        shot.check_point(solid, point).map_err(|fault| fault.of(&shot))?;
    }
    Ok(again.is_some())
}

/// Entries and exits take turns, and between them the ray is inside or outside as they say.
pub fn crossings<T: Real>(solid: &Solid<T>, dice: &mut Dice) -> Verdict {
    let shot = Shot::any(solid, dice);
    let all: Vec<_> = query::ray_crossings(shot.ray, solid.placed(), T::one()).collect();
    let times: Vec<_> = all.iter().map(|crossing| crossing.time.to_double()).collect();
    require!(
        times.is_sorted() && times.iter().all(|t| (0.0..=1.0).contains(t)),
        "order",
        shot,
        all
    );
    for crossing in &all {
        let point = RayPoint::new(crossing.time, crossing.point, crossing.normal, crossing.part);
        shot.check_point(solid, point).map_err(|fault| fault.of(&shot))?;
        let rise = point.normal.dot(shot.path.direction()) * solid.region.size;
        let against = if crossing.is_entry { rise } else { -rise };
        require!(
            against <= shot.tolerance || !solid.form.is_solid(),
            "crossing's normal",
            shot,
            all
        );
    }

    let stops: Vec<_> = [0.0].into_iter().chain(times).chain([1.0]).collect();
    if !solid.form.is_solid() {
        let is_clear =
            |span: &[f64]| shot.separation(&solid.figure, span[0], span[1]) >= -shot.tolerance;
        let is_complete = solid.form == Form::Fence || stops.windows(2).all(is_clear);
        require!(is_complete, "a chain's crossing is missing", shot, all);
        return Ok(!all.is_empty());
    }
    require!(all.windows(2).all(|two| two[0].is_entry != two[1].is_entry), "turns", shot, all);
    let mut is_inside = all.first().map(|first| !first.is_entry);
    for span in stops.windows(2) {
        let leg = Edge { start: shot.path.at(span[0]), end: shot.path.at(span[1]) };
        for piece in leg.cut_by(&solid.figure.edges) {
            let distance = solid.figure.distance(piece.at(0.5));
            if distance.abs() > shot.tolerance {
                let is_right = *is_inside.get_or_insert(distance < 0.0) == (distance < 0.0);
                require!(is_right, "a crossing is missing", piece, shot, all);
            }
        }
        is_inside = is_inside.map(|is_inside| !is_inside);
    }
    Ok(!all.is_empty())
}
