//! Rays along the crack that rounding leaves between two flush colliders.
//!
//! Such a ray may miss both. So two more are cast, one on each *flank*, a few roundings away. Where
//! one of them enters a collider while the other is in a second, the way is shut. Few rays pass that
//! near the edge of anything, and only those pay for the flanks.

use super::search::{ColliderHit, Few, Search, compare};
use crate::bvh::Probe;
use crate::compiled::compile_for_games;
use crate::convex::{Convex, Kind};
use crate::math::tolerance::{SKIMMING, roundings};
use crate::math::{Aabb, Ray, Real, Vec2, check};
use crate::query::{self, Contact, Hit, HitKind, RayHit};
use crate::shape::{Concave, Placed, ShapeRef};
use crate::sort;
use crate::world::{ColliderData, ColliderHandle};

compile_for_games!(Search::<T>::skims_any, Search::<T>::cracks);

/// Roundings of a collider's size, and of the way to it, from a ray to its flanks.
const WIDTH: f64 = 4.0;
/// Roundings of the positions of the collider and the ray that add to that. Placing a collider by
/// another pose takes up to this much.
const PLACING: f64 = 1.5;
/// How far along the ray two flanks may be blocked and still count as blocked together, in widths.
/// Where two colliders meet tip to tip, each flank cuts only a corner.
const STAGGER: f64 = 4.0;

/// The slots that a search has visited, as long as they are few.
#[derive(Default)]
pub(super) struct Visited {
    slots: [u32; 16],
    count: usize,
}

impl Visited {
    #[inline(always)]
    pub(super) fn push(&mut self, slot: u32) {
        (self.slots[self.count % self.slots.len()], self.count) = (slot, self.count + 1);
    }

    /// It is `None` if there were too many to keep.
    #[inline(always)]
    pub(super) fn slots(&self) -> Option<&[u32]> {
        self.slots.get(..self.count)
    }
}

/// Where a ray goes into a crack.
#[derive(Clone, Copy)]
pub(super) struct Crack<T: Real> {
    /// The hit on the collider at one side.
    pub(super) found: ColliderHit<RayHit<T>>,
    /// The flank that enters that collider.
    pub(super) flank: Ray<T>,
    /// Another hit that is within this time of it is at the same place.
    slack: T,
}

impl<T: Real> Crack<T> {
    /// Whether a hit at this time would be beyond the crack's mouth.
    pub(super) fn is_before(&self, time: T) -> bool {
        self.found.hit.time + self.slack < time
    }

    /// Whether a hit at this time would be at the crack's mouth.
    pub(super) fn is_at(&self, time: T) -> bool {
        (self.found.hit.time - time).vabs() <= self.slack
    }

    /// How far from the mouth a hit that [is at](Self::is_at) it may be.
    pub(super) fn doubt(&self) -> T {
        self.slack * self.flank.direction.length()
    }

    /// Whether a list of first hits that has this one needs none for the crack.
    pub(super) fn is_settled_by(&self, collider: ColliderHandle, time: T) -> bool {
        self.is_at(time) || collider == self.found.collider && !self.is_before(time)
    }

    /// The hit of a point that moves along the ray, unless it only starts in the crack.
    pub(super) fn impact(&self) -> Option<ColliderHit<Hit<T>>> {
        let ColliderHit { collider, hit: RayHit { time, point, normal, part, converged } } =
            self.found;
        let contact = Contact {
            distance: T::ZERO,
            normal: -normal,
            point_a: point,
            point_b: point,
            part_a: 0,
            part_b: part,
            converged,
        };
        let (velocity, hit) = (self.flank.direction, Hit { time, kind: HitKind::Impact, contact });
        let is_inward = -velocity.dot(normal.into()) > T::of(SKIMMING) * velocity.taxicab_length();
        (time > T::ZERO || is_inward).then_some(ColliderHit { collider, hit })
    }
}

/// The widest crack that rounding may leave beside a shape, as a ray sees it.
#[inline(always)]
fn width<T: Real>(ray: &Ray<T>, shape: &ShapeRef<T>) -> T {
    let size = match shape {
        ShapeRef::Convex(convex) => convex.scale(),
        ShapeRef::Concave(concave) => concave.solid.bounds().scale(),
    };
    let place = shape.pose().translation;
    roundings(WIDTH, T::of(2.0) * size + (place - ray.origin).taxicab_length())
        + roundings(PLACING, place.taxicab_length() + ray.origin.taxicab_length())
}

/// Whether a ray's line is within rounding of a tangent of the shape. A circle is flush with nothing.
#[inline(always)]
fn skims<T: Real>(ray: &Ray<T>, convex: &Convex<T>) -> bool {
    let left = ray.direction.left();
    let (local, aside) =
        (convex.pose.rotation.inv_apply(left), left.dot(convex.pose.translation - ray.origin));
    let [to_left, to_right] = match convex.kind {
        Kind::Point => return false,
        Kind::HalfPlane(_) => [T::ZERO; 2],
        Kind::Rectangle(half) => [half.dot(local.vabs()); 2],
        kind => [local, -local].map(|side| kind.support(side).dot(side)),
    };
    let radius = if convex.radius > T::ZERO { convex.radius * left.length() } else { T::ZERO };
    let gap = (aside + to_left + radius).vabs().vmin((aside - to_right - radius).vabs());
    gap <= width(ray, &ShapeRef::Convex(*convex)) * left.taxicab_length()
}

/// Whether a ray passes within rounding of a vertex of `shape`, inside the box of `other`.
fn skims_beside<T: Real>(ray: &Ray<T>, shape: &Concave<T>, other: &Concave<T>, limit: T) -> bool {
    let width = width(ray, &ShapeRef::Concave(*shape)) + width(ray, &ShapeRef::Concave(*other));
    let (half_size, [a, b]) = (Vec2::new(width, width), [shape.aabb(), other.aabb()]);
    let (min, max) = (a.min.vmax(b.min) - half_size, a.max.vmin(b.max) + half_size);
    let time = Probe::Path { ray: *ray, half_size }.prepared().lower_bound(min, max);
    if min.x > max.x || min.y > max.y || time > limit {
        return false;
    }
    let across = |size: T, speed: T| (size + T::of(2.0) * width) / speed.vabs();
    let stay = across(max.x - min.x, ray.direction.x).vmin(across(max.y - min.y, ray.direction.y));
    let onward = Ray::unchecked(ray.point_at(time).into(), ray.direction).seen_from(shape.pose);
    let (probe, mut is_near) = (Probe::Path { ray: onward, half_size }, false);
    shape.solid.search(&probe, stay.vmin(limit - time), &mut |edge, limit| {
        is_near |= [edge.edge.start, edge.edge.end].iter().any(|&end| {
            onward.direction.cross(end - onward.origin).vabs()
                <= width * onward.direction.taxicab_length()
        });
        limit
    });
    is_near
}

impl<T: Real> Search<'_, T> {
    /// Whether a ray that has visited these slots by `limit` may have gone into a crack. It is
    /// known to have entered the collider in the slot `entered` cleanly.
    #[inline(always)]
    pub(super) fn may_leak(
        &self,
        ray: &Ray<T>,
        limit: T,
        visited: &Visited,
        entered: Option<u32>,
    ) -> bool {
        visited.count > 1
            && visited.slots().is_none_or(|it| self.skims_any(ray, limit, it, entered))
    }

    #[inline(never)]
    fn skims_any(&self, ray: &Ray<T>, limit: T, slots: &[u32], entered: Option<u32>) -> bool {
        let (shape, limit) =
            (|slot| self.colliders.data(slot).placed().0, check::finite_allowance(limit));
        slots.iter().filter(|&&slot| Some(slot) != entered).any(|&slot| match shape(slot) {
            ShapeRef::Convex(convex) => skims(ray, &convex),
            ShapeRef::Concave(concave) => {
                slots.iter().filter(|&&other| other != slot).any(|&other| match shape(other) {
                    ShapeRef::Convex(other) => skims(ray, &other),
                    ShapeRef::Concave(other) => skims_beside(ray, &concave, &other, limit),
                })
            }
        })
    }

    /// The first crack beside each side of each collider that a ray reaches by `limit`, in order of time.
    #[inline(never)]
    pub(super) fn cracks(&self, ray: &Ray<T>, limit: T, max_time: T) -> Few<Crack<T>> {
        let mut cracks = Few::new();
        let Some(ahead) = ray.direction.unit() else { return cracks };
        self.along_ray(ray, limit, &mut |slot| {
            if let Some(data) = self.visible(slot)
                && !matches!(data.placed().0, ShapeRef::Convex(convex) if !skims(ray, &convex))
            {
                for side in [ahead.left(), ahead.right()] {
                    cracks.extend(self.crack_beside(ray, [ahead, side], slot, data, max_time));
                }
            }
            T::INFINITY
        });
        sort::unstable_by(&mut cracks, |a, b| {
            let is_left = |it: &Crack<T>| ahead.cross(it.flank.origin - ray.origin) > T::ZERO;
            compare(&a.found, &b.found).then(is_left(a).cmp(&is_left(b)))
        });
        cracks
    }

    /// The first crack that has this collider on the given side of the ray.
    fn crack_beside(
        &self,
        ray: &Ray<T>,
        [ahead, side]: [Vec2<T>; 2],
        slot: u32,
        data: &ColliderData<T>,
        max_time: T,
    ) -> Option<Crack<T>> {
        let (own_width, speed) = (width(ray, &data.placed().0), ahead.dot(ray.direction));
        let stagger = T::of(STAGGER) * own_width;
        let blocks = |shape: Placed<T>, distance: T, side: Vec2<T>| {
            let aside = side * own_width.vmax(width(ray, &shape.0));
            let from = Ray::unchecked(ray.origin + aside + ahead * (distance - stagger), ahead);
            query::cast_ray_where(&from, &shape, T::of(2.0) * stagger, None).is_some()
        };
        let is_opposed = |distance: T| {
            let point = ray.origin + ahead * distance;
            let on_flank = Placed(ShapeRef::Convex(Convex::point(point + side * own_width)));
            let mut is_opposed = false;
            self.each_near(
                &Aabb::around(point).grown(stagger + own_width),
                &mut |handle, other| {
                    // A collider that holds both flanks is around the ray, and not beside it.
                    is_opposed |= handle.0.slot != slot
                        && blocks(other.placed(), distance, -side)
                        && !query::intersects(other.placed(), on_flank);
                },
            );
            is_opposed
        };
        // The flanks of a ray that leaves a seam or a corner start in it too, so they are judged farther on.
        let (near, farther) = (T::of(2.0) * stagger, T::of(4.0) * stagger);
        // A flank may start behind a thin collider, and meet a face of it that the ray does not see.
        let is_seen = |hit: &RayHit<T>| {
            let height = (ray.origin - hit.point.into()).dot(hit.normal.into());
            height > if ray.ignores_start { stagger } else { T::ZERO }
        };
        let is_shut = |hit: &RayHit<T>| match hit.time * speed {
            distance if distance > near => is_seen(hit) && is_opposed(distance),
            _ => !ray.ignores_start && blocks(data.placed(), farther, side) && is_opposed(farther),
        };
        let flank = Ray { origin: ray.origin + side * own_width, ..*ray };
        let hit = data.ray_hit_where(flank, max_time, &is_shut)?;
        let found = self.found(slot, RayHit { point: ray.point_at(hit.time), ..hit });
        Some(Crack { found, flank, slack: near / speed })
    }
}
