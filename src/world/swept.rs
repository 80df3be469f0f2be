//! What swept colliders meet on their way from one update to the next.
//!
//! The broadphase knows only where each collider is now. So a second store holds the box around the
//! whole path of each swept collider. Every collider that has moved looks itself up in that store,
//! and a swept one also looks for still colliders in the broadphase.

use alloc::vec::Vec;
use core::ops::ControlFlow;

use super::bodies::Bodies;
use super::bounds::{Bounds, turning_bounds};
use super::collider::ColliderData;
use super::collider_list::ColliderList;
use super::contact::{SweptHit, Touch};
use super::filter::Exclusions;
use super::pair_map::Key;
use super::pairs::Pairs;
use super::registry::{Change, Registry};
use super::touch::is_within_margin;
use crate::broadphase::BoxStore;
use crate::buffers::clone_fields;
use crate::convex::{Convex, Kind};
use crate::math::{Aabb, Ray, Real, Transform, Vec2};
use crate::query::{self, Contact, Hit, HitKind, Motion};
use crate::shape::{Place, Placed, ShapeRef};

/// The depth, as a fraction of its move, up to which a thin body slides on a floor and is not buried
/// in it. The world's margin counts instead if it is greater.
const SHALLOW: f64 = 0.01;

/// The paths of the swept colliders, by slot.
#[derive(Debug, Default)]
pub(super) struct Paths<T: Real> {
    /// `None` until a collider is swept. A collider that has stopped keeps its last path's box.
    boxes: Option<BoxStore<T>>,
}

clone_fields!(Paths<T: Real> { boxes });

/// What the search reads.
pub(super) struct SweepContext<'w, T: Real> {
    pub(super) registry: &'w Registry<T>,
    pub(super) colliders: &'w dyn ColliderList<T>,
    pub(super) bodies: &'w Bodies<T>,
    pub(super) exclusions: &'w Exclusions,
    /// As of the last update.
    pub(super) pairs: &'w Pairs,
}

/// A collider's steady move from its pose at the last update, in one unit of time.
struct Sweep<'w, T: Real> {
    slot: u32,
    data: &'w ColliderData<T>,
    start: Placed<'w, T>,
    motion: Motion<T>,
}

/// The velocity that a moving shape has at the point of a hit.
pub(super) fn velocity_at<T: Real>(start: Placed<T>, motion: &Motion<T>, hit: &Hit<T>) -> Vec2<T> {
    let center = start.pose().0.apply(motion.center) + motion.velocity * hit.time;
    motion.velocity + (Vec2::from(hit.contact.point_a) - center).left() * motion.angular_velocity
}

impl<T: Real> Sweep<'_, T> {
    fn has_moved(&self) -> bool {
        self.start.pose() != self.data.pose
    }

    /// The box that holds the collider if it is carried along at the motion's velocity.
    fn moving_bounds(&self) -> Aabb<T> {
        turning_bounds(self.start, &self.motion, T::ONE)
    }

    /// The box around the whole path.
    fn path_bounds(&self) -> Aabb<T> {
        let (start, step) = (self.moving_bounds(), self.motion.velocity);
        let end = start.shifted(step);
        start.union(&end).union(&Bounds::of(self.data.placed()).grown(T::ZERO))
    }
}

/// A *body* that starts a sweep touching the *ground*, which is concave.
struct Rest<'s, 'w, T: Real> {
    sweeps: [&'s Sweep<'w, T>; 2],
    /// Which of the two is the ground. If both are concave, it is the larger.
    ground: usize,
    margin: T,
    rounding: T,
}

impl<'s, 'w, T: Real> Rest<'s, 'w, T> {
    /// It is `None` if both shapes are convex.
    fn of(sweeps: [&'s Sweep<'w, T>; 2], margin: T) -> Option<Self> {
        let [a, b] = sweeps.map(|sweep| match sweep.start.0 {
            ShapeRef::Concave(it) => Some(it.solid.bounds().half_size().taxicab_length()),
            ShapeRef::Convex(_) => None,
        });
        a.or(b)?;
        let rounding = Bounds::of(sweeps[0].start).padding + Bounds::of(sweeps[1].start).padding;
        Some(Self { sweeps, ground: usize::from(b > a), margin, rounding })
    }

    /// Keeps the floor that the body is sunk in from hiding what lies ahead.
    fn clear_floor(&self, starts: &mut [Placed<'w, T>; 2], motions: &mut [Motion<T>; 2]) {
        let (ground, body) = (self.ground, 1 - self.ground);
        let Some(contact) =
            query::contact(starts[ground], starts[body], self.margin + self.rounding)
        else {
            return;
        };
        let (up, depth) = (Vec2::from(contact.normal), -contact.distance);
        motions[body].allowed_depth = depth.vmax(T::ZERO) + self.rounding;

        // A thin body is allowed less than that, and would pass under the foot of a wall. So it is lifted.
        let ShapeRef::Convex(convex) = starts[body].0 else { return };
        let step = motions[body].velocity - motions[ground].velocity;
        let shallow = self.margin.vmax(T::of(SHALLOW) * step.length()) + self.rounding;
        let sunk = depth + (-step.dot(up)).vclamp(T::ZERO, shallow) + self.rounding;
        let width = convex.extent(up) + convex.extent(-up);
        if depth <= shallow && width < T::of(4.0) * sunk {
            starts[body] =
                Placed(ShapeRef::Convex(convex.moved_to(convex.pose.shifted(up * sunk))));
            motions[body].allowed_depth = T::ZERO;
        }
    }

    /// Whether a hit is on a face whose line the body was clear of at the start, unlike its floor's.
    fn is_new(&self, hit: &Hit<T>) -> bool {
        if hit.kind == HitKind::Overlap {
            return false;
        }
        let (ground, body) = (self.sweeps[self.ground], self.sweeps[1 - self.ground]);
        let Contact { point_a, point_b, normal, .. } = hit.contact;
        let (point, normal) = [(point_a, normal), (point_b, -normal)][self.ground];
        let start = ground.start.pose().0;
        let then = ground.motion.advance(start, hit.time);
        let face = Convex {
            kind: Kind::HalfPlane(then.rotation.inv_apply(normal.into())),
            radius: T::ZERO,
            pose: Transform { translation: start.apply(then.inv_apply(point.into())), ..start },
        };
        query::distance(Placed(ShapeRef::Convex(face)), body.start) > self.margin + self.rounding
    }
}

impl<'w, T: Real> SweepContext<'w, T> {
    /// A collider turns the shorter way, about the origin of its body or else about its own.
    fn sweep(&self, slot: u32) -> Sweep<'w, T> {
        let (registry, data) = (self.registry, self.colliders.data(slot));
        let start = registry.start(slot);
        if registry.change_of(slot) == Change::None || start == data.pose {
            return Sweep { slot, data, start: data.placed(), motion: Motion::STILL };
        }
        let center = registry.attachment(slot).map_or(Vec2::ZERO, |attachment| {
            self.bodies.member(attachment).local_pose.0.inverse().translation
        });
        let motion = Motion {
            velocity: data.pose.0.apply(center) - start.0.apply(center),
            angular_velocity: start.angle_to(data.pose),
            center,
            ..Motion::STILL
        };
        Sweep { slot, data, start: data.shape.at(start), motion }
    }

    /// The same, unless the slot is empty or its collider is disabled.
    fn enabled_sweep(&self, slot: u32) -> Option<Sweep<'w, T>> {
        self.registry.boxes.get(slot).map(|_| self.sweep(slot))
    }

    /// Where two colliders first meet, unless they may not. If they touch at the start, it is where
    /// one meets another face of the other.
    fn hit(&self, one: &Sweep<'w, T>, other: &Sweep<'w, T>) -> Option<SweptHit<T>> {
        let [a, b] = if one.slot < other.slot { [one, other] } else { [other, one] };
        let (registry, key) = (self.registry, Key::sorted(a.slot, b.slot));
        if !self.exclusions.allows(registry, key, [a.data, b.data]) {
            return None;
        }
        let is_sensor = a.data.is_sensor || b.data.is_sensor;
        let touch = Touch { a: registry.handle(a.slot), b: registry.handle(b.slot), is_sensor };
        let before = self.pairs.find(key).map(|location| self.pairs.at(location));
        let (mut starts, mut motions, mut rest) = ([a.start, b.start], [a.motion, b.motion], None);
        if before.is_some_and(|pair| pair.is_touching() && pair.touch() == touch)
            && is_within_margin(a.start, b.start, registry.margin)
        {
            // Convex shapes that touch have nothing more to meet, and nor has a sensor.
            let found = Rest::of([a, b], registry.margin).filter(|_| !is_sensor)?;
            found.clear_floor(&mut starts, &mut motions);
            rest = Some(found);
        }
        let stops = |hit: &Hit<T>| {
            let normal = hit.contact.normal;
            let approach =
                velocity_at(b.start, &b.motion, hit) - velocity_at(a.start, &a.motion, hit);
            let depth = motions[0].allowed_depth.vmax(motions[1].allowed_depth);
            is_sensor
                || (a.data.stops(hit, normal, approach, depth)
                    && b.data.stops(hit, -normal, -approach, depth)
                    && rest.as_ref().is_none_or(|rest| rest.is_new(hit)))
        };
        let ([start_a, start_b], [motion_a, motion_b]) = (&starts, &motions);
        let hit = query::time_of_impact_where(
            start_a,
            motion_a,
            start_b,
            motion_b,
            T::ONE,
            Some(&stops),
        )?;
        Some(SweptHit { touch, hit })
    }
}

impl<T: Real> Paths<T> {
    /// Adds the hits since the last update to `hits`, in no order. It breaks off past `limit`.
    pub(super) fn find_hits(
        &mut self,
        context: &SweepContext<T>,
        limit: usize,
        hits: &mut Vec<SweptHit<T>>,
    ) {
        let registry = context.registry;
        if registry.swept_count == 0 && self.boxes.is_none() {
            return;
        }
        let paths = self.refresh(context);
        if registry.swept_count == 0 {
            return;
        }
        let sweeps = registry.changed.iter().filter_map(|&slot| context.enabled_sweep(slot));
        for sweep in sweeps.filter(Sweep::has_moved) {
            let _ = paths.overlapping(&sweep.path_bounds(), &mut |slot| {
                let other = context.sweep(slot);
                // Two swept colliders that have both moved find each other.
                if !(sweep.data.is_swept && other.has_moved() && slot <= sweep.slot) {
                    hits.extend(context.hit(&sweep, &other));
                }
                ControlFlow::Continue(())
            });
            if sweep.data.is_swept {
                let bounds = sweep.moving_bounds();
                let ray = Ray::unchecked(bounds.middle(), sweep.motion.velocity);
                registry.boxes.cast(&ray, bounds.half_size(), T::ONE, &mut |slot| {
                    let other = context.sweep(slot);
                    if !other.data.is_swept && !other.has_moved() {
                        hits.extend(context.hit(&sweep, &other));
                    }
                    T::INFINITY
                });
            }
            if hits.len() > limit {
                return;
            }
        }
    }

    /// Brings the boxes of the paths up to date.
    fn refresh(&mut self, context: &SweepContext<T>) -> &BoxStore<T> {
        let registry = context.registry;
        let refresh = |boxes: &mut BoxStore<T>, slot: u32| {
            let is_swept =
                registry.boxes.get(slot).is_some() && context.colliders.data(slot).is_swept;
            match (is_swept, boxes.get(slot).is_some()) {
                (true, true) => boxes.set(slot, context.sweep(slot).path_bounds()),
                (true, false) => boxes.insert(slot, context.sweep(slot).path_bounds(), false),
                (false, true) => _ = boxes.remove(slot),
                (false, false) => {}
            }
        };
        let boxes = self.boxes.get_or_insert_with(|| {
            let mut boxes = BoxStore::new();
            registry.handles.iter().for_each(|handle| refresh(&mut boxes, handle.slot));
            boxes
        });
        registry.changed.iter().for_each(|&slot| refresh(boxes, slot));
        boxes.reindex(&registry.changed);
        boxes
    }
}
