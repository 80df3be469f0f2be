//! Checks the first hit of a ray, or of a shape that moves in a straight line.

use nalgebra::{Point2, Vector2};

use super::Fault;
use super::contact::check_on_surface;
use super::gap::{Difference, Path};
use super::judge::{Judge, number, vector};
use super::part::{Part, has_one_way_edge};
use super::precise::{Precise, Vector};
use crate::convex::Convex;
use crate::math::{IntoPoint, Lanes, Ray, Real, check};
use crate::query::{Cast, Hit, RayHit};
use crate::shape::{Placed, ShapeRef};

/// The hit that some library gives for a ray or a cast.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct HitClaim<T: Real> {
    /// The time, in multiples of the ray's direction or the cast's velocity.
    pub time: T,
    /// The unit normal, if it is claimed: out of the shape for a ray, from `a` toward `b` for a cast.
    pub normal: Option<Vector2<T>>,
    /// The point of the struck shape's surface, in the world, if it is claimed.
    pub point: Option<Point2<T>>,
}

impl<T: Real> HitClaim<T> {
    /// A hit at this time.
    pub fn new(time: T) -> Self {
        Self { time, normal: None, point: None }
    }

    /// With a normal: out of the shape for a ray, and from `a` toward `b` for a cast.
    #[must_use]
    pub fn with_normal(self, normal: impl IntoPoint<T>) -> Self {
        Self { normal: Some(normal.into_vec2().vector()), ..self }
    }

    /// With the point of the struck shape's surface, in the world.
    #[must_use]
    pub fn with_point(self, point: impl IntoPoint<T>) -> Self {
        Self { point: Some(point.into_vec2().point()), ..self }
    }
}

impl<T: Real> From<RayHit<T>> for HitClaim<T> {
    fn from(hit: RayHit<T>) -> Self {
        Self::new(hit.time).with_normal(hit.normal).with_point(hit.point)
    }
}

impl<T: Real> From<Hit<T>> for HitClaim<T> {
    fn from(hit: Hit<T>) -> Self {
        Self::new(hit.time).with_normal(hit.contact.normal).with_point(hit.contact.point_b)
    }
}

/// Checks the first hit of a ray on a solid shape, which may be concave. `None` claims a miss.
///
/// The ray is judged as [`check_cast`] judges a point, so one that starts inside must hit at time 0.
///
/// # Errors
/// The first [`Fault`] that it finds.
pub fn check_ray<T: Real>(
    ray: Ray<T>,
    shape: Placed<T>,
    max_time: T,
    claim: Option<HitClaim<T>>,
    tolerance: T,
) -> Result<(), Fault> {
    if ray.ignores_start {
        return Err(Fault::Unsupported { what: "a ray that ignores its start" });
    }
    let point = Placed(ShapeRef::Convex(Convex::point(ray.origin)));
    let claim = claim.map(|hit| HitClaim { normal: hit.normal.map(|outward| -outward), ..hit });
    check_cast(point, Cast::by(ray.direction), shape, max_time, claim, tolerance)
}

/// Checks when `a`, moving by the cast, first meets `b`. They may be concave. `None` claims a miss.
///
/// `tolerance` is a length. At the hit the gap is at most the skin, and what `a` sweeps until then
/// does not cut into `b`, however thin that is. So a graze may be a hit or a miss. Libraries differ
/// on the normal of a hit at time 0, and on the point of an overlap, so those are not judged.
///
/// # Errors
/// The first [`Fault`] that it finds.
pub fn check_cast<T: Real>(
    a: Placed<T>,
    cast: Cast<T>,
    b: Placed<T>,
    max_time: T,
    claim: Option<HitClaim<T>>,
    tolerance: T,
) -> Result<(), Fault> {
    if cast.allowed_depth > T::ZERO {
        return Err(Fault::Unsupported { what: "a cast with an allowed depth" });
    } else if has_one_way_edge(a) || has_one_way_edge(b) {
        return Err(Fault::Unsupported { what: "a shape with one-way edges" });
    }
    let sweep =
        Sweep::new(Judge::new(a, b, tolerance)?, Vector::of(cast.velocity), Precise::of(cast.skin));
    let max_time = check::allowance(max_time).widen();
    let Some(hit) = claim else {
        return sweep
            .check_clear_until(sweep.passed().vmin(max_time), |depth| Fault::MissedHit { depth });
    };
    let time = number(hit.time)?.rounded();
    if !(0.0..=max_time).contains(&time) {
        return Err(Fault::TimeOutOfRange { time, max_time });
    }
    sweep.check_hit(time, hit.normal.map(vector).transpose()?, hit.point.map(vector).transpose()?)
}

struct Sweep<'a> {
    judge: Judge<'a>,
    velocity: Vector,
    skin: Precise,
    /// The gap that `a` must keep: the skin, or less if it begins nearer.
    clearance: Precise,
}

impl<'a> Sweep<'a> {
    fn new(judge: Judge<'a>, velocity: Vector, skin: Precise) -> Self {
        let start = (skin > Precise::ZERO).then(|| judge.nearest(Path::STILL, Precise::ZERO));
        let start = start.and_then(|near| Some(near.first()?.gap.lower));
        let clearance = start.map_or(skin, |gap| gap.vclamp(Precise::ZERO, skin));
        Self { judge, velocity, skin, clearance }
    }

    /// A time by which `a` has left `b` behind.
    fn passed(&self) -> f64 {
        let way = 4.0 * (self.judge.size + self.skin.rounded());
        (way / self.velocity.rounded().taxicab_length()).vmin(Precise::RANGE)
    }

    fn check_clear_until(&self, time: f64, fault: impl Fn(f64) -> Fault) -> Result<(), Fault> {
        let path = Path { step: self.velocity * Precise::of(time), ..Path::STILL };
        let near = self.judge.nearest(path, Precise::ZERO);
        match near.first() {
            Some(nearest) if self.judge.exceeds(self.clearance, nearest.gap.upper) => {
                Err(fault((self.clearance - nearest.gap.upper).rounded()))
            }
            _ => self.judge.check_seams(&near),
        }
    }

    fn check_hit(
        &self,
        time: f64,
        normal: Option<Vector>,
        point: Option<Vector>,
    ) -> Result<(), Fault> {
        if time > 0.0 {
            self.check_clear_until(time, |depth| Fault::LateHit { time, depth })?;
        }
        let near = self.judge.nearest(Path::at(self.velocity * Precise::of(time)), self.skin);
        let Some(nearest) = near.first() else {
            return Err(Fault::FalseHit { time, gap: f64::INFINITY });
        };
        if self.judge.exceeds(nearest.gap.lower, self.skin) {
            return Err(Fault::FalseHit { time, gap: nearest.gap.lower.rounded() });
        }
        // Concave shapes may overlap though their parts only touch, in a seam.
        let may_overlap =
            !self.judge.is_convex() || self.judge.exceeds(Precise::ZERO, nearest.gap.upper);
        if time == 0.0 && may_overlap {
            return Ok(());
        }
        let normal = normal.filter(|_| time > 0.0);
        // Several parts may be struck at once, and any of them will do.
        let check = |parts| {
            normal.map_or(Ok(()), |normal| self.check_normal(parts, normal))?;
            point.map_or(Ok(()), |point| self.check_point(parts, point))
        };
        check(nearest.parts)
            .or_else(|fault| near[1..].iter().find_map(|it| check(it.parts).ok()).ok_or(fault))
    }

    fn check_normal(&self, parts: Difference, normal: Vector) -> Result<(), Fault> {
        let judge = &self.judge;
        let normal = judge.unit(normal)?;
        judge.check_gap_along(normal, parts, self.clearance)?;
        // Both sides of a flat shape pass that, but only the near one is struck.
        let heading = self.velocity.direction().unwrap_or(Vector::NULL);
        let is_valid = |normal| judge.check_gap_along(normal, parts, self.clearance).is_ok();
        let faces_backward = -normal.dot(heading).rounded() * judge.size > judge.slack;
        let is_far_side = faces_backward && is_valid(-normal);
        if is_far_side { Err(Fault::NormalReversed) } else { Ok(()) }
    }

    fn check_point(&self, parts: Difference, point: Vector) -> Result<(), Fault> {
        let (judge, point) = (&self.judge, Part::point(point - self.judge.origins[0]));
        let to_b = judge.gap(Difference::between(&point, parts.b));
        check_on_surface("point", to_b.lower, to_b.upper, judge.world_slack())?;
        // The gap between the shapes may itself be off by the slack.
        let to_a = judge.gap(Difference { b: &point, ..parts }).lower - self.skin;
        check_on_surface("point", to_a, Precise::ZERO, judge.world_slack() + judge.slack)
    }
}
