//! Colliders that have moved since the last step: the floor carries the character, and the others
//! push it. A world keeps no earlier poses, so the character remembers those of its neighbours.

use smallvec::SmallVec;

use super::stepper::Stepper;
use super::walk::Floor;
use crate::math::{Aabb, Real, Transform, Vec2};
use crate::sort;
use crate::world::collider::ColliderData;
use crate::world::handle::ColliderHandle;
use crate::world::mover::Plane;
use crate::world::slide::slid;

/// The most neighbours that are remembered. Those that are not fixed come first.
pub(crate) const MAX_NEIGHBOURS: usize = 16;
/// The most surfaces that a character slides along while it is carried or pushed.
const MAX_SLIDES: usize = 3;
/// The fraction of its size by which a character must sink to have dropped through a floor.
const DROP_DEPTH: f64 = 0.25;

/// A collider, and where it was.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Neighbour<T> {
    pub(crate) collider: ColliderHandle,
    pub(crate) pose: Transform<T>,
}

pub(crate) type Neighbours<T> = SmallVec<[Neighbour<T>; MAX_NEIGHBOURS]>;

/// A place on a surface, in the collider's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Footing<T> {
    pub(crate) collider: ColliderHandle,
    pub(crate) point: Vec2<T>,
    pub(crate) normal: Vec2<T>,
}

/// What a character knows from its last step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Memory<T: Real> {
    /// Where the step ended.
    pub(crate) position: Option<Vec2<T>>,
    pub(crate) floor: Option<Footing<T>>,
    /// The one-way floor that it is dropping through.
    pub(crate) dropped: Option<Footing<T>>,
    /// The side of the collider that it is crushed by.
    pub(crate) crusher: Option<Footing<T>>,
    pub(crate) wants_to_drop: bool,
}

/// What the platforms did at the start of a step.
pub(super) struct Ride<T> {
    /// Whether any neighbour has moved.
    has_moved: bool,
    pub(super) was_on_floor: bool,
    /// How far its floor moved.
    carry: Vec2<T>,
    dropped: Option<Footing<T>>,
}

/// How far a point of a collider, given in its frame, has moved. A plain shift is exact.
fn shift_of<T: Real>(point: Vec2<T>, old: Transform<T>, new: Transform<T>) -> Vec2<T> {
    (new.translation - old.translation) + (new.rotation.apply(point) - old.rotation.apply(point))
}

impl<'w, T: Real> Stepper<'_, 'w, T> {
    /// A collider as it is now, if it is still an obstacle.
    fn obstacle(&self, collider: ColliderHandle) -> Option<&'w ColliderData<T>> {
        let world = self.mover.world;
        let data = world.visible(world.registry.slot(collider).ok()?)?;
        (data.is_enabled && !data.is_sensor).then_some(data)
    }

    fn plane_of(&self, footing: Footing<T>) -> Option<Plane<T>> {
        let pose = self.obstacle(footing.collider)?.pose.0.shifted(-self.mover.origin);
        Some(Plane {
            point: pose.apply(footing.point),
            normal: pose.rotation.apply(footing.normal),
        })
    }

    fn footing(&self, collider: ColliderHandle, Plane { point, normal }: Plane<T>) -> Footing<T> {
        let pose =
            self.mover.world.colliders.data(collider.0.slot).pose.0.shifted(-self.mover.origin);
        Footing { collider, point: pose.inv_apply(point), normal: pose.rotation.inv_apply(normal) }
    }

    /// How far the ground at a footing has moved since the last step.
    fn shift_under(&self, footing: Footing<T>) -> Option<Vec2<T>> {
        let neighbours = &self.character.neighbours;
        let old = neighbours.iter().find(|it| it.collider == footing.collider)?.pose;
        Some(shift_of(footing.point, old, self.obstacle(footing.collider)?.pose.0))
    }

    /// Lets the colliders that have moved carry and push the character.
    pub(super) fn ride(&mut self) -> Ride<T> {
        let (memory, size) = (&self.character.memory, self.mover.size());
        let is_near = |last: Vec2<T>| {
            Aabb::around(last - self.mover.origin).scale() <= size + self.mover.skin
        };

        self.mover.rules.ledges.drops = memory.wants_to_drop;
        if !memory.position.is_some_and(is_near) {
            self.mover.rules.ledges.allowed_depth = self.mover.skin;
            return Ride {
                has_moved: false,
                was_on_floor: false,
                carry: Vec2::ZERO,
                dropped: None,
            };
        }
        let dropped = memory.floor.filter(|_| memory.wants_to_drop).or(memory.dropped);
        let under_foot = memory.floor.and_then(|floor| self.plane_of(floor));
        self.mover.rules.ledges.dropped = dropped.and_then(|footing| self.plane_of(footing));
        self.mover.rules.ledges.foot = under_foot.map(|plane| plane.point);
        self.mover.crusher =
            memory.crusher.and_then(|side| Some((side.collider, self.plane_of(side)?)));

        // Each neighbour that has moved, with how far it would have taken the character along.
        let mut moved = SmallVec::<[(ColliderHandle, Vec2<T>); MAX_NEIGHBOURS]>::new();
        let (registry, mut sag) = (self.mover.world.registry, T::ZERO);
        for &Neighbour { collider, pose: old } in &self.character.neighbours {
            let Ok(slot) = registry.slot(collider) else { continue };
            let new = self.mover.world.colliders.data(slot).pose.0;
            if new != old {
                let middle = old.shifted(-self.mover.origin).inv_apply(self.mover.bounds.middle());
                moved.push((collider, shift_of(middle, old, new)));
                let turn = (new.rotation.x_axis() - old.rotation.x_axis()).length();
                sag = sag.vmax(T::of(2.0) * size * turn);
            }
        }
        let was_on_floor = under_foot.is_some();
        if moved.is_empty() {
            return Ride { has_moved: false, was_on_floor, carry: Vec2::ZERO, dropped };
        }
        // The shape does not turn with a ledge, so a corner of it may sink in.
        self.mover.rules.ledges.allowed_depth = sag.vmin(size * T::of(DROP_DEPTH));

        let carry = memory.floor.and_then(|floor| self.shift_under(floor)).unwrap_or(Vec2::ZERO);
        if let Some(floor) = memory.floor.filter(|_| carry != Vec2::ZERO) {
            // What moved with the floor is never in the way. It may seem so, as it has moved first.
            let body_of = |collider: ColliderHandle| registry.body_of(collider.0.slot);
            let (body, near) = (body_of(floor.collider), self.mover.skin + sag);
            let stayed = |collider: ColliderHandle| {
                let moved_along = |&(other, shift): &(ColliderHandle, Vec2<T>)| {
                    other == collider && (shift - carry).length() <= near
                };
                collider != floor.collider
                    && (body.is_none() || body_of(collider) != body)
                    && !moved.iter().any(moved_along)
            };
            self.slide_by(carry, &stayed);
        }
        sort::unstable_by(&mut moved, |a, b| a.0.cmp(&b.0));
        for &(collider, shift) in &moved {
            self.yield_to(collider, shift);
        }
        Ride { has_moved: true, was_on_floor, carry, dropped }
    }

    /// Has a collider that moved by `shift` push the character, if it swept through its place.
    ///
    /// As the collider sees it, the character came from `shift`. Casting that move finds the side that
    /// was met first, however thin or fast the collider is.
    fn yield_to(&mut self, collider: ColliderHandle, shift: Vec2<T>) {
        let offset = self.mover.position - shift;
        if offset.taxicab_length() <= self.mover.slack() {
            return;
        }
        if self.mover.crusher.is_some_and(|(crusher, _)| crusher == collider) {
            return;
        }
        let mut sweep = self.mover.sweep(shift, offset);
        let is_it = |other| other == collider;
        sweep.among = Some(&is_it);
        let Some(touch) = self.mover.cast(&sweep) else { return };
        if self.mover.crusher.is_none() {
            self.mover.crusher =
                Some((collider, Plane { point: touch.point, normal: touch.normal }));
        }
        let gap = touch.gap + touch.normal.dot(offset) * (T::ONE - touch.time);
        self.record(&touch);
        self.slide_by(self.mover.push_from(touch.normal, gap), &|other| other != collider);
    }

    /// Moves by an offset that is not the character's own, sliding along the colliders that count.
    fn slide_by(&mut self, mut offset: Vec2<T>, counts: &dyn Fn(ColliderHandle) -> bool) {
        let wanted = offset;
        for _ in 0..MAX_SLIDES {
            let mut sweep = self.mover.shove(self.mover.position, offset);
            sweep.among = Some(counts);
            let Some(touch) = self.advance(&sweep) else { break };
            self.record(&touch);
            offset = slid(offset * (T::ONE - touch.time), touch.normal, None, wanted);
        }
        self.heading = Vec2::ZERO;
    }

    /// Gathers what the step may touch, and the neighbours for the next. Returns the region that
    /// was searched for those.
    pub(super) fn look_around(
        &mut self,
        ride: &Ride<T>,
        neighbours: &mut Neighbours<T>,
        sees_sensor: &mut bool,
    ) -> Aabb<T> {
        let (character, mover) = (self.character, &mut *self.mover);
        let (start, offset) = (mover.position, self.velocity * self.time);
        // What lies outside this is still found, by a search of its own.
        let spread = match mover.rules.upright.filter(|_| ride.was_on_floor) {
            Some(upright) => {
                let climb = character.step_height.vmax(character.snap_distance);
                upright.up.vabs() * (climb + upright.up.cross(offset).vabs())
            }
            None => Vec2::new(T::HALF, T::HALF) * offset.taxicab_length(),
        };
        let (min, max) = (start.vmin(start + offset) - spread, start.vmax(start + offset) + spread);
        let region = mover.swept_bounds(min, max).grown(T::of(4.0) * mover.skin);
        let (watch, colliders) = (mover.size(), mover.world.colliders);
        mover.gather(region, watch, &mut |collider, data| {
            let new = Neighbour { collider, pose: data.pose.0 };
            let rank =
                |it: &Neighbour<T>| (colliders.data(it.collider.0.slot).is_fixed, it.collider);
            if data.is_sensor {
                *sees_sensor = true;
            } else if neighbours.len() < MAX_NEIGHBOURS - 1 {
                neighbours.push(new);
            } else if let Some(last) = neighbours.iter_mut().max_by_key(|it| rank(it))
                && rank(&new) < rank(last)
            {
                *last = new;
            }
        });
        region.grown(watch)
    }

    /// Reports the floor, and returns what the next step must know.
    pub(super) fn conclude(
        &mut self,
        ride: &Ride<T>,
        floor: Option<&Floor<T>>,
        neighbours: &mut Neighbours<T>,
        duration: T,
    ) -> Memory<T> {
        let footing = floor.map(|Floor { touch, .. }| {
            self.record(touch);
            self.result.floor = Some(self.mover.hit(touch));
            let collider = touch.collider;
            let pose = self.mover.world.colliders.data(collider.0.slot).pose.0;
            if neighbours.iter().all(|it| it.collider != collider) {
                neighbours.push(Neighbour { collider, pose });
            }
            self.footing(collider, Plane { point: touch.point, normal: touch.normal })
        });
        let shift = footing.filter(|_| ride.has_moved).and_then(|it| self.shift_under(it));
        let velocity = shift.unwrap_or(ride.carry) / duration;
        if velocity.taxicab_length() <= T::GREATEST {
            self.result.platform_velocity = velocity.vector();
        }

        let mover = &self.mover;
        let is_under_way = |Plane { point, normal }: Plane<T>| {
            let height = normal.dot(mover.position - point) - mover.extent(-normal);
            (-mover.size() * T::of(DROP_DEPTH)..mover.size()).contains(&height)
        };
        let is_dropping = footing.is_none()
            && mover.rules.ledges.dropped.is_some_and(is_under_way)
            && mover.rules.upright.is_some_and(|upright| !self.is_rising(upright));
        Memory {
            position: Some(self.result.pose.0.translation),
            floor: footing,
            dropped: ride.dropped.filter(|_| is_dropping),
            crusher: mover.crusher.map(|(collider, side)| self.footing(collider, side)),
            wants_to_drop: false,
        }
    }
}
