//! Moves that the game has made itself, and that the next step must not play again.

use super::settings::Character;
use crate::math::{Pose, Real, Transform, Vec2};
use crate::world::ColliderHandle;

/// Vehicles and teleports.
impl<T: Real> Character<T> {
    /// Says that the game has moved the character along with a vehicle, as a scene graph moves a child
    /// with its parent. The vehicle went from one pose to another, and so did the colliders aboard.
    ///
    /// The character keeps its floor. Those colliders then carry and push it only by what they have
    /// moved within the vehicle.
    ///
    /// ```
    /// use narrowphase::prelude::*;
    ///
    /// let (from, to) = (Pose::IDENTITY, Pose::new([3.0_f32, 1.0], 0.2)?);
    /// let mut world = CollisionWorld::new();
    /// let deck = world.insert(Collider::new(Rectangle::new([9.0, 0.5])?, from));
    /// let (shape, mut character) = (Circle::new(0.5)?, Character::new([0.0, 1.0])?);
    /// let start = Pose::from_translation([2.0, 1.0])?;
    /// let seat = character.step(&world.query(), shape.at(start), [0.0, -1.0], 0.1)?.pose;
    ///
    /// world.set_pose(deck, to)?;
    /// let carried = to.compose(seat)?;
    /// character.move_with(from, to, |collider| collider == deck);
    /// let step = character.step(&world.query(), shape.at(carried), [0.0, -1.0], 0.1)?;
    /// assert!(step.floor.is_some() && (step.pose.translation() - carried.translation()).norm() < 1e-4);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn move_with(
        &mut self,
        from: Pose<T>,
        to: Pose<T>,
        is_aboard: impl Fn(ColliderHandle) -> bool,
    ) {
        let carried = |pose| Some(to.compose(Pose(pose).relative_to(from).ok()?).ok()?.0);
        let memory = &mut self.memory;
        let mut aboard = memory.neighbours.iter_mut().filter(|it| is_aboard(it.collider));
        let position = aboard
            .try_for_each(|it| carried(it.pose).map(|pose| it.pose = pose))
            .and_then(|()| carried(Transform::at(memory.position?)));
        match position {
            Some(position) => memory.position = Some(position.translation),
            // It has yet to make a step, or the vehicle has gone out of range.
            None => self.forget(|_| true),
        }
    }

    /// Forgets the colliders that have jumped to a new place, so that they neither carry it nor push it
    /// on the way. Unlike [`reset`](Self::reset), this leaves it the others.
    pub fn forget(&mut self, has_jumped: impl Fn(ColliderHandle) -> bool) {
        let memory = &mut self.memory;
        if memory.floor.take_if(|it| has_jumped(it.collider)).is_some() {
            memory.carry = Vec2::ZERO;
        }
        memory.dropped.take_if(|it| has_jumped(it.collider));
        memory.crushers.retain(|it| !has_jumped(it.collider));
        memory.riders.retain(|it| !has_jumped(it.collider));
        memory.neighbours.retain(|it| !has_jumped(it.collider));
    }
}
