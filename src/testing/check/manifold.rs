//! Checks a manifold against the definition of one.

use alloc::vec::Vec;

use super::Fault;
use super::contact::{check_on_surface, check_step};
use super::gap::{Difference, Path};
use super::judge::{Judge, Measured, number, vector};
use super::part::Part;
use super::precise::{Precise, Vector};
use crate::math::{IntoPoint, Lanes, Real, Vec2, check};
use crate::query::Manifold;
use crate::shape::Placed;

/// The contact points that some library gives for two shapes, in the conventions of [`Manifold`].
///
/// A separation is negative where the shapes overlap.
#[derive(Clone, Debug, PartialEq)]
pub struct ManifoldClaim<T: Real> {
    normal: Vec2<T>,
    points: Vec<ClaimedPoint<T>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct ClaimedPoint<T> {
    anchor: Anchor<T>,
    separation: T,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Anchor<T> {
    OnA(Vec2<T>),
    OnB(Vec2<T>),
    Offsets([Vec2<T>; 2]),
}

impl<T: Real> ManifoldClaim<T> {
    /// A manifold that has no points yet, with its unit normal from `a` toward `b`.
    pub fn new(normal: impl IntoPoint<T>) -> Self {
        Self { normal: normal.into_vec2(), points: Vec::new() }
    }

    /// Adds a point on the surface of `a`, in the world.
    #[must_use]
    pub fn with_point_on_a(self, point: impl IntoPoint<T>, separation: T) -> Self {
        self.with(Anchor::OnA(point.into_vec2()), separation)
    }

    /// Adds a point on the surface of `b`, in the world.
    #[must_use]
    pub fn with_point_on_b(self, point: impl IntoPoint<T>, separation: T) -> Self {
        self.with(Anchor::OnB(point.into_vec2()), separation)
    }

    /// Adds a point on each surface, as offsets from the shapes' origins in world orientation.
    #[must_use]
    pub fn with_offsets(
        self,
        offset_a: impl IntoPoint<T>,
        offset_b: impl IntoPoint<T>,
        separation: T,
    ) -> Self {
        self.with(Anchor::Offsets([offset_a.into_vec2(), offset_b.into_vec2()]), separation)
    }

    fn with(mut self, anchor: Anchor<T>, separation: T) -> Self {
        self.points.push(ClaimedPoint { anchor, separation });
        self
    }
}

impl<T: Real, D> From<&Manifold<T, D>> for ManifoldClaim<T> {
    fn from(manifold: &Manifold<T, D>) -> Self {
        manifold.points().iter().fold(Self::new(manifold.normal()), |claim, point| {
            claim.with_offsets(point.offset_a, point.offset_b, point.separation)
        })
    }
}

/// Checks the manifold of two convex shapes, to within the length `tolerance`.
///
/// - There is one if the shapes are within `margin`, and no point is beyond that. A claim without
///   points counts as none.
/// - The normal and the least separation are those of a contact.
/// - Each point is on the side of each shape that faces the other, and its separation is the step
///   between the two. A shallower point may be its core's point moved by the radius along the
///   normal, which is under a round surface if the side is tilted.
/// - Where two sides of polygonal cores lie flat on each other, it has both ends of what they share.
///
/// # Errors
/// The first [`Fault`] that it finds.
pub fn check_manifold<T: Real>(
    a: Placed<T>,
    b: Placed<T>,
    margin: T,
    claim: Option<ManifoldClaim<T>>,
    tolerance: T,
) -> Result<(), Fault> {
    let judge = Judge::of_convex(a, b, tolerance)?;
    let margin = check::allowance(margin).widen();
    let (limit, whole) = (Precise::of(margin.vmin(Precise::RANGE)), judge.whole());
    let Some(claim) = claim.filter(|claim| !claim.points.is_empty()) else {
        let fault = Fault::MissedManifold { distance: whole.gap.upper.rounded(), margin };
        return if judge.exceeds(limit, whole.gap.upper) { Err(fault) } else { Ok(()) };
    };
    let normal = judge.unit(vector(claim.normal)?)?;
    let points = claim.points.iter().map(|point| Spring::new(point, normal, &judge));
    let points = points.collect::<Result<Vec<_>, _>>()?;

    judge.check_gap_along(normal, whole.parts, whole.gap.lower)?;
    let separations = points.iter().map(|point| point.separation);
    let least = separations.clone().fold(points[0].separation, Lanes::vmin);
    judge.check_within(whole.gap, least)?;
    let greatest = separations.fold(whole.gap.lower, Lanes::vmax);
    if judge.exceeds(greatest, limit) {
        return Err(Fault::BeyondMargin { separation: greatest.rounded(), margin });
    }
    for point in &points {
        point.check(&judge, whole.parts, normal, point.separation == least)?;
    }
    // Near the margin, rounding may take either end away.
    if judge.exceeds(limit - Precise::of(judge.slack), whole.gap.upper) {
        check_ends(&judge, whole, normal, &points)?;
    }
    Ok(())
}

/// A claimed point on each shape, as offsets from the origin of `a`.
struct Spring {
    on_a: Vector,
    on_b: Vector,
    separation: Precise,
    slack: f64,
}

impl Spring {
    fn new<T: Real>(point: &ClaimedPoint<T>, normal: Vector, judge: &Judge) -> Result<Self, Fault> {
        let (separation, [origin_a, origin_b]) = (number(point.separation)?, judge.origins);
        let (on_a, on_b, slack) = match point.anchor {
            Anchor::OnA(point) => {
                let on_a = vector(point)? - origin_a;
                (on_a, on_a + normal * separation, judge.world_slack())
            }
            Anchor::OnB(point) => {
                let on_b = vector(point)? - origin_a;
                (on_b - normal * separation, on_b, judge.world_slack())
            }
            Anchor::Offsets([a, b]) => (vector(a)?, origin_b - origin_a + vector(b)?, judge.slack),
        };
        Ok(Self { on_a, on_b, separation, slack })
    }

    fn check(
        &self,
        judge: &Judge,
        parts: Difference,
        normal: Vector,
        is_deepest: bool,
    ) -> Result<(), Fault> {
        for (name, part, point, outward) in
            [("point_a", parts.a, self.on_a, normal), ("point_b", parts.b, self.on_b, -normal)]
        {
            let point = Part::point(point);
            let here = Difference::between(&point, part);
            let gap = judge.gap(here);
            // From a radius behind a point that faces outward, the way out does not cross the core.
            let path = Path {
                start: -outward * part.radius,
                step: outward * Precise::of(2.0 * judge.size),
            };
            let facing = judge.gap(Difference { path, ..here }).upper + part.radius;
            let height = if is_deepest { facing.vmin(gap.upper) } else { facing };
            check_on_surface(name, gap.lower, height, self.slack)?;
        }
        check_step(self.on_b - self.on_a, normal * self.separation, self.slack)
    }
}

/// Checks that the points reach both ends of what two flat sides share.
fn check_ends(
    judge: &Judge,
    whole: Measured,
    normal: Vector,
    points: &[Spring],
) -> Result<(), Fault> {
    let (parts, tangent) = (whole.parts, normal.left());
    let sides = flat_side(judge, parts.a, normal).zip(flat_side(judge, parts.b, -normal));
    let Some((of_a, of_b)) = sides else { return Ok(()) };
    let reach = |side: [Vector; 2], along: Vector| along.dot(side[0]).vmax(along.dot(side[1]));
    let shared_end = |along: Vector| reach(of_a, along).vmin(reach(of_b, along));
    let width = (shared_end(tangent) + shared_end(-tangent)).rounded();
    for along in [tangent, -tangent] {
        // The sides fix the normal's angle only to the slack over their width, which moves the ends.
        let is_there = |point: &Spring| {
            let shortfall = (shared_end(along) - along.dot(point.on_a)).rounded();
            shortfall * width <= 2.0 * point.slack * judge.size
        };
        if width > 0.0 && !points.iter().any(is_there) {
            let end = along * shared_end(along) + normal * (normal.dot(of_a[0]) + parts.a.radius);
            return Err(Fault::MissingPoint { end: (judge.origins[0] + end).rounded().widen() });
        }
    }
    Ok(())
}

/// The side of a core that is level across `outward`, if it is clear that just one is.
fn flat_side(judge: &Judge, part: &Part, outward: Vector) -> Option<[Vector; 2]> {
    let top = outward.dot(part.support(outward));
    let drop = |vertex: &Vector| (top - outward.dot(*vertex)).rounded();
    let highest: Vec<_> =
        part.vertices().filter(|vertex| drop(vertex) <= 2.0 * judge.slack).collect();
    let side = <[Vector; 2]>::try_from(highest).ok()?;
    side.iter().all(|vertex| drop(vertex) <= 0.25 * judge.slack).then_some(side)
}
