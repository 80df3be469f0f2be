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
use crate::math::{Aabb, Ray, Real, Vec2};
use crate::query::{self, Hit, Motion};
use crate::shape::{Place, Placed};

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

    /// Where two colliders first meet, unless they may not or were touching at the start.
    fn hit(&self, one: &Sweep<'w, T>, other: &Sweep<'w, T>) -> Option<SweptHit<T>> {
        let [a, b] = if one.slot < other.slot { [one, other] } else { [other, one] };
        let (registry, key) = (self.registry, Key::sorted(a.slot, b.slot));
        if !self.exclusions.allows(registry, key, [a.data, b.data]) {
            return None;
        }
        let is_sensor = a.data.is_sensor || b.data.is_sensor;
        let touch = Touch { a: registry.handle(a.slot), b: registry.handle(b.slot), is_sensor };
        let before = self.pairs.find(key).map(|location| self.pairs.at(location));
        if before.is_some_and(|pair| pair.is_touching() && pair.touch() == touch)
            && is_within_margin(a.start, b.start, registry.margin)
        {
            return None;
        }
        let stops = |hit: &Hit<T>| {
            let normal = hit.contact.normal;
            let approach =
                velocity_at(b.start, &b.motion, hit) - velocity_at(a.start, &a.motion, hit);
            is_sensor
                || (a.data.stops(hit, normal, approach, T::ZERO)
                    && b.data.stops(hit, -normal, -approach, T::ZERO))
        };
        let hit = query::time_of_impact_where(
            &a.start,
            &a.motion,
            &b.start,
            &b.motion,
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
