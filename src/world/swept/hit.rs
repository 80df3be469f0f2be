//! Where two colliders meet, if each moves steadily from its pose at the last update.

use super::tree::Path;
use crate::broadphase::pack;
use crate::convex::{Convex, Kind};
use crate::math::tolerance::{CULLING, roundings};
use crate::math::{Aabb, Real, Transform, Vec2};
use crate::query::{self, Contact, Hit, HitKind, Motion};
use crate::shape::{Place, Placed, ShapeRef};
use crate::world::colliders::{Bodies, Bounds, ColliderList, Exclusions, Registry, turning_bounds};
use crate::world::contacts::is_within_margin;
use crate::world::pairs::{Flags, Pairs};
use crate::world::{ColliderData, SweptHit, Touch};

/// The depth, as a fraction of its move, up to which a thin body slides on a floor and is not buried
/// in it. The world's margin counts instead if it is greater.
const SHALLOW: f64 = 0.01;

/// What the search reads.
pub(crate) struct SweepContext<'w, T: Real> {
    pub(crate) registry: &'w Registry<T>,
    pub(crate) colliders: &'w dyn ColliderList<T>,
    pub(crate) bodies: &'w Bodies<T>,
    pub(crate) exclusions: &'w Exclusions,
    /// As of the last update.
    pub(crate) pairs: &'w Pairs<T>,
}

/// A collider's steady move from its pose at the last update, in one unit of time.
pub(super) struct Sweep<'w, T: Real> {
    pub(super) slot: u32,
    pub(super) data: &'w ColliderData<T>,
    start: Placed<'w, T>,
    pub(super) motion: Motion<T>,
}

/// The velocity that a moving shape has at the point of a hit.
pub(crate) fn velocity_at<T: Real>(start: Placed<T>, motion: &Motion<T>, hit: &Hit<T>) -> Vec2<T> {
    let center = start.pose().0.apply(motion.center) + motion.velocity * hit.time;
    motion.velocity + (Vec2::from(hit.contact.point_a) - center).left() * motion.angular_velocity
}

impl<T: Real> Sweep<'_, T> {
    /// The box that holds the collider if it is carried along at the motion's velocity.
    pub(super) fn moving_bounds(&self) -> Aabb<T> {
        turning_bounds(self.start, &self.motion, T::ONE)
    }

    pub(super) fn path(&self) -> Path<T> {
        let (start, step) = (self.moving_bounds(), self.motion.velocity);
        let rounding = roundings(CULLING, start.scale() + step.taxicab_length());
        let boxes = [start, start.shifted(step)].map(|it| it.grown(rounding));
        Path { boxes, groups: self.data.groups, is_swept: self.data.is_swept, slot: self.slot }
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
        let width = convex.width(up);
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
    pub(super) fn sweep(&self, slot: u32) -> Sweep<'w, T> {
        let (registry, data) = (self.registry, self.colliders.data(slot));
        let Some(start) = registry.start(slot).filter(|&start| start != data.pose) else {
            return Sweep { slot, data, start: data.placed(), motion: Motion::STILL };
        };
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

    /// Whether a slot has a collider that is switched on, and is not where its sweep starts.
    #[inline]
    pub(super) fn has_moved(&self, slot: u32) -> bool {
        let registry = self.registry;
        registry.boxes.get(slot).is_some()
            && registry
                .start(slot)
                .is_some_and(|it| it.0.to_row() != registry.operands[slot as usize].pose)
    }

    /// Where two colliders first meet, unless they may not. If they touch at the start, it is where
    /// one meets another face of the other.
    pub(super) fn hit(&self, one: &Sweep<'w, T>, other: &Sweep<'w, T>) -> Option<SweptHit<T>> {
        let [a, b] = if one.slot < other.slot { [one, other] } else { [other, one] };
        let (registry, pairs) = (self.registry, self.pairs);
        if !self.exclusions.allows(registry, [a.slot, b.slot], [a.data, b.data]) {
            return None;
        }
        let is_sensor = a.data.is_sensor || b.data.is_sensor;
        let touch = Touch { a: registry.handle(a.slot), b: registry.handle(b.slot), is_sensor };
        let touched = |cell: usize| {
            pairs.states.flags[cell].has(Flags::TOUCHING) && pairs.touch(cell, registry) == touch
        };
        let (mut starts, mut motions, mut rest) = ([a.start, b.start], [a.motion, b.motion], None);
        if pairs.list.find(pack(a.slot, b.slot)).is_some_and(touched)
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
