//! Colliders that have moved since the last step: the floor carries the character, and the others push it.
//!
//! The world already has their new poses. So their moves are played again, each as a shift, while the
//! character slides among them at the velocity of its floor.

use smallvec::SmallVec;

use super::memory::{Footing, USUAL_NEIGHBOURS};
use super::stepper::Stepper;
use crate::math::{Aabb, Ray, Real, Transform, Vec2};
use crate::movement::course::{Barrier, Course};
use crate::movement::hit::{Spot, SurfaceHit};
use crate::movement::mover::Mover;
use crate::movement::obstacles::{Neighbour, Shift};
use crate::movement::one_way::{Dropping, Hold};
use crate::movement::trial::TrialMove;
use crate::query;
use crate::world::ColliderHandle;

/// What has happened since the last step.
pub(super) struct Platforms<T> {
    /// False if the character has been put somewhere else, and so has forgotten all.
    pub(super) is_remembered: bool,
    /// How far the game has moved the world's origin, as the move that this gives to everything.
    pub(super) rebase: Vec2<T>,
    /// Where it stood, as that place is now.
    pub(super) floor: Option<Spot<T>>,
    /// How far that place has moved.
    pub(super) carry: Vec2<T>,
    /// The neighbours that have moved, in order, with how far each would have taken the character along.
    pub(super) moved: SmallVec<[Shift<T>; USUAL_NEIGHBOURS]>,
    /// Whether some neighbour is not fixed.
    pub(super) has_loose: bool,
}

impl<T: Real> Platforms<T> {
    #[inline(always)]
    pub(super) fn new() -> Self {
        let (rebase, carry, moved) = (Vec2::ZERO, Vec2::ZERO, SmallVec::new());
        Self { is_remembered: false, rebase, floor: None, carry, moved, has_loose: true }
    }

    pub(super) fn shift_of(&self, collider: ColliderHandle) -> Option<Vec2<T>> {
        self.moved.iter().find(|it| it.collider == collider).map(|it| it.offset)
    }
}

/// How far a point of a collider, given in its frame, has moved. A plain shift is exact.
fn shift_at<T: Real>(point: Vec2<T>, old: Transform<T>, new: Transform<T>) -> Vec2<T> {
    (new.translation - old.translation) + (new.rotation.apply(point) - old.rotation.apply(point))
}

impl<'w, T: Real> Stepper<'_, 'w, T> {
    /// Compares the world with the character's memory, and tells the mover what holds it.
    pub(super) fn recall(&mut self, platforms: &mut Platforms<T>) {
        let (memory, size) = (self.memory(), self.mover.body.size());
        let groups = self.character.drop_groups();
        let displacement = memory.position.map(|last| self.mover.body.origin - last);
        platforms.rebase = displacement.map_or(Vec2::ZERO, |it| self.rebase(it));
        platforms.is_remembered = displacement.is_some_and(|it| {
            Aabb::around(it - platforms.rebase).scale() <= size + self.mover.body.skin
        });
        self.mover.one_way.dropping =
            memory.wants_to_drop.then_some(Dropping { groups, from: None });
        if !platforms.is_remembered {
            return;
        }

        let floor = memory.floor.and_then(|floor| self.spot_of(floor));
        platforms.floor = floor;
        let from = memory.dropped.filter(|_| !memory.wants_to_drop).and_then(|it| self.spot_of(it));
        if from.is_some() {
            self.mover.one_way.dropping = Some(Dropping { groups, from });
        }
        self.mover.one_way.foot = floor;
        for &side in &memory.crushers {
            self.mover.crushers.extend(self.spot_of(side));
        }

        let (body, world) = (&*self.mover.body, self.mover.obstacles.world);
        platforms.has_loose = false;
        for &Neighbour { collider, pose } in &memory.neighbours {
            let Some(data) = world.registry.slot(collider).ok().map(|_| world.data(collider))
            else {
                continue;
            };
            let (old, new) = (pose.shifted(platforms.rebase), data.pose.0);
            platforms.has_loose |= !data.is_fixed;
            if new != old && self.obstacle(collider).is_some() {
                let middle = old.shifted(-body.origin).inv_apply(body.bounds.middle());
                platforms.moved.push(Shift { collider, offset: shift_at(middle, old, new) });
                if new.rotation != old.rotation {
                    self.mover.one_way.earlier_poses = &memory.neighbours;
                }
            }
        }
        self.mover.one_way.hold = floor.map(|floor| {
            let has_company = platforms.moved.iter().any(|it| it.collider != floor.collider);
            let has_moved = platforms.shift_of(floor.collider).is_some();
            Hold { floor, may_be_passing: memory.is_inside || has_company, has_moved }
        });
        platforms.carry = memory
            .floor
            .filter(|_| !platforms.moved.is_empty())
            .and_then(|it| self.shift_under(it, platforms))
            .unwrap_or(Vec2::ZERO);
    }

    /// The game has moved the character by `displacement`. This is that too if it explains the moves of the
    /// neighbours better than no shift of the origin does, and else zero.
    fn rebase(&self, displacement: Vec2<T>) -> Vec2<T> {
        let memory = self.memory();
        let gain = |it: &Neighbour<T>| {
            let is_floor = memory.floor.is_some_and(|floor| floor.collider == it.collider);
            let expected = if is_floor { memory.carry } else { Vec2::ZERO };
            let surprise =
                self.obstacle(it.collider)?.pose.0.translation - it.pose.translation - expected;
            Some(surprise.length() - (surprise - displacement).length())
        };
        let is_rebased = displacement != Vec2::ZERO
            && memory.neighbours.iter().filter_map(gain).fold(T::ZERO, |sum, it| sum + it)
                > T::ZERO;
        if is_rebased { displacement } else { Vec2::ZERO }
    }

    /// How far the ground at a footing has moved since the last step; `None` if it has not.
    pub(super) fn shift_under(
        &self,
        footing: Footing<T>,
        platforms: &Platforms<T>,
    ) -> Option<Vec2<T>> {
        platforms.shift_of(footing.collider)?;
        let old = self.memory().pose_of(footing.collider)?.shifted(platforms.rebase);
        Some(shift_at(footing.point, old, self.obstacle(footing.collider)?.pose.0))
    }

    /// Lets the colliders that have moved carry and push the character.
    #[inline(never)]
    pub(super) fn ride(&mut self, platforms: &Platforms<T>) {
        let (carry, floor) = (platforms.carry, platforms.floor.map(|it| it.collider));
        let mut pushers = SmallVec::<[Shift<T>; USUAL_NEIGHBOURS]>::new();
        let is_pusher = |it: &&Shift<T>| Some(it.collider) != floor && self.has_reached(it, carry);
        pushers.extend(platforms.moved.iter().filter(is_pusher).copied());

        // Whatever else has moved is taken to have come along with the floor, so it is never in the way.
        let registry = self.mover.obstacles.world.registry;
        let body_of = |collider: ColliderHandle| registry.body_of(collider.0.slot);
        let vehicle = floor.and_then(body_of);
        let shift_of =
            |collider: ColliderHandle| match pushers.iter().find(|it| it.collider == collider) {
                Some(pusher) => pusher.offset,
                None if platforms.shift_of(collider).is_some() => carry,
                None if vehicle.is_some() && body_of(collider) == vehicle => carry,
                None => Vec2::ZERO,
            };
        // Colliders that move alike are cast together, so that no seam between them is felt.
        let mut shifts = SmallVec::<[Vec2<T>; USUAL_NEIGHBOURS]>::new();
        for shift in [Vec2::ZERO, carry].into_iter().chain(pushers.iter().map(|it| it.offset)) {
            shifts.extend((!shifts.contains(&shift)).then_some(shift));
        }
        let cast = |mover: &Mover<'w, T>, course: &Course<T>| {
            let against = |&shift: &Vec2<T>| {
                let (lag, is_alike) = (shift * course.time, |collider| shift_of(collider) == shift);
                let trial = TrialMove::to_touch(mover.position() + lag, course.offset() - lag);
                mover.cast(&TrialMove { among: Some(&is_alike), ..trial })
            };
            let earlier = |best: SurfaceHit<'w, T>, next: SurfaceHit<'w, T>| {
                if next.time < best.time { next } else { best }
            };
            shifts.iter().filter_map(against).reduce(earlier)
        };

        let mut course = Course::new(carry, T::ONE);
        while let Some(hit) = course.advance(self.mover, cast) {
            self.record(&hit);
            self.mover.note_side(Spot::of(&hit));
            course.deflect(Barrier {
                normal: hit.normal,
                speed: hit.normal.dot(shift_of(hit.collider)),
            });
        }
    }

    /// Whether a collider that has moved is in the character, where the carry would leave that, or has gone
    /// through its middle. If it has only cut a corner, it may have gone round, as another character does.
    fn has_reached(&self, &Shift { collider, offset }: &Shift<T>, carry: Vec2<T>) -> bool {
        let (body, obstacles) = (&*self.mover.body, &*self.mover.obstacles);
        let other = obstacles.placed(body, collider, obstacles.world.data(collider));
        let path = Ray::unchecked(body.center() + offset, carry - offset);
        body.bounds.swept(offset, carry).intersects(&other.aabb())
            && obstacles.expected.iter().all(|it| it.collider != collider)
            && (query::intersects(body.placed(carry), other)
                || query::cast_ray(path, other, T::ONE).is_some())
    }
}
