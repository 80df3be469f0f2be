//! The system that moves the characters.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::system::{StaticSystemParam, SystemParamItem};
use bevy_math::{Mat2, Vec2};
use bevy_time::Time;
use bevy_transform::components::Transform;
use narrowphase::world::{Groups, SlideHit, WorldQuery};
use narrowphase::{ColliderHandle, Error, Place, Pose, Shape};
use smallvec::SmallVec;

use crate::hierarchy::{Frame, Hierarchy, NodeItem};
use crate::placement::{self, Stretch};
use crate::tracking::{Refusals, Tracker};
use crate::{CharacterController, CharacterHit, Collider, CollisionHooks};

/// An ancestor of a character, as it was at the last move.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ancestor {
    entity: Entity,
    pose: Pose<f32>,
    stretch: Stretch,
}

/// What a move changes, beside the controller.
struct Move {
    /// The entity with the collider.
    holder: Entity,
    new_shape: Option<Shape<f32>>,
    /// Where the collider was and is, in the world.
    from: Vec2,
    to: Vec2,
    /// From the world's axes to those of the parent.
    to_parent: Option<Mat2>,
}

/// The hooks may read what is written here, so the two take turns.
type Access<'w, 's, H> = (
    (Hierarchy<'w, 's>, StaticSystemParam<'w, 's, H>),
    Query<'w, 's, (Entity, &'static mut CharacterController, &'static mut Transform)>,
    Query<'w, 's, &'static mut Collider, Allow<Disabled>>,
);

pub(crate) fn move_characters<H: CollisionHooks + 'static>(
    mut access: ParamSet<Access<H>>,
    mut tracker: ResMut<Tracker>,
    mut refusals: Refusals,
    time: Res<Time>,
) where
    for<'w, 's> SystemParamItem<'w, 's, H>: CollisionHooks,
{
    const FOUND: &str = "a query has just found the entity";
    tracker.refresh(&access.p0().0, &mut refusals);
    let entities: Vec<_> = access.p1().iter().map(|(entity, ..)| entity).collect();
    for entity in entities {
        let mut controller = access.p1().get(entity).expect(FOUND).1.clone();
        let outcome = {
            let (hierarchy, hooks) = access.p0();
            let node = &hierarchy.get(entity).expect(FOUND);
            let mover = Mover { node, hierarchy: &hierarchy, hooks: &*hooks, tracker: &tracker };
            mover.step(&mut controller, time.delta_secs())
        };
        controller.note_error(entity, outcome.as_ref().err());

        let mut characters = access.p1();
        let (_, mut stored, mut transform) = characters.get_mut(entity).expect(FOUND);
        *stored = controller;
        let Ok(Move { holder, new_shape, from, to, to_parent }) = outcome else { continue };
        if from != to {
            let old = transform.translation.truncate();
            // A root with no offset gets the very bits that the character remembers.
            let new = to_parent.map_or(to - (from - old), |map| old + map * (to - from));
            transform.translation = new.extend(transform.translation.z);
        }
        if let Some(shape) = new_shape {
            access.p2().get_mut(holder).expect(FOUND).shape = shape;
        } else if from == to {
            continue;
        }
        // The next character must meet this one, and its descendants, where they now are.
        tracker.stale.push(entity);
        tracker.refresh(&access.p0().0, &mut refusals);
    }
}

/// One character, and all that its move reads.
struct Mover<'a, H> {
    node: &'a NodeItem<'a, 'a>,
    hierarchy: &'a Hierarchy<'a, 'a>,
    hooks: &'a H,
    tracker: &'a Tracker,
}

impl<H: CollisionHooks> Mover<'_, H> {
    fn step(&self, controller: &mut CharacterController, duration: f32) -> Result<Move, Error> {
        let Tracker { world, roster, jumped, .. } = self.tracker;
        let mut own = SmallVec::<[ColliderHandle; 4]>::new();
        self.hierarchy.visit(self.node, |node, _| own.extend(roster.handle(node.entity)));
        let handle = match self.node.collider {
            Some(_) => roster.handle(self.node.entity),
            None => own.iter().copied().find(|&handle| !world[handle].is_sensor()),
        };
        let handle = handle.ok_or(Error::StaleHandle)?;
        let (collider, holder) = (&world[handle], *world[handle].user());

        let parent = self.follow_ancestors(controller)?;
        if jumped.contains(&handle) {
            controller.character.reset();
        } else if !jumped.is_empty() {
            controller.character.forget(|other| jumped.contains(&other));
        }

        // A character that is switched off meets nothing.
        let groups = if collider.is_enabled() { collider.groups() } else { Groups::new(0, 0) };
        let meets = |_, other: &narrowphase::Collider<f32, Entity>| {
            roster.allows(holder, *other.user()) && self.hooks.meets(holder, *other.user())
        };
        let obstacles = world.query().with_groups(groups).matching(&meets);
        let obstacles = own.into_iter().fold(obstacles, WorldQuery::excluding);
        let respond = |hit: &SlideHit<f32>| {
            self.hooks.respond(self.node.entity, &CharacterHit::of(hit, self.tracker))
        };

        let wanted = controller.wanted_shape.as_ref();
        let wanted = wanted.map(|shape| roster.stretch(holder).apply(shape)).transpose()?;
        let (mut character, mut start) = (controller.character.clone(), None);
        if let Some(shape) = &wanted {
            // What it is passing through leaves it all the room that it needs.
            let passed = controller.passed().iter().filter_map(|hit| roster.handle(hit.entity));
            let solids = passed.fold(obstacles.clone(), WorldQuery::excluding);
            start =
                character.change_shape(&solids, collider.placed(), shape)?.map(|at| shape.at(at));
        }
        let shape = start.unwrap_or(collider.placed());
        let step =
            character.step_with(&obstacles, shape, controller.velocity, duration, respond)?;

        controller.character = character;
        controller.record(&step, self.tracker);
        Ok(Move {
            holder,
            new_shape: controller.wanted_shape.take_if(|_| start.is_some()),
            from: collider.pose().translation().into(),
            to: step.pose.translation().into(),
            to_parent: parent.map(|parent| parent.in_plane().matrix2.inverse()),
        })
    }

    /// Tells the character how its ancestors have moved it, so that their other descendants do not
    /// carry or push it a second time. Returns the frame of its parent.
    fn follow_ancestors(
        &self,
        controller: &mut CharacterController,
    ) -> Result<Option<Frame>, Error> {
        let CharacterController { character, ancestors, .. } = controller;
        let (before, mut parent) = (std::mem::take(ancestors), None);
        // The old and the new pose of the nearest ancestor so far that has moved.
        let mut outer = None;
        for frame in self.hierarchy.frames_above(self.node) {
            let is_aboard = |handle| self.is_under(handle, frame.entity);
            let old = before.iter().find(|old| old.entity == frame.entity);
            let last = || old.map_or(Pose::IDENTITY, |old| old.pose);
            let (pose, stretch) = placement::split(frame.in_plane(), last)?;
            match old.filter(|old| old.stretch.is_near(stretch)) {
                Some(old) if old.pose == pose && outer.is_none() => {}
                Some(old) => {
                    let carried = match outer.replace([old.pose, pose]) {
                        Some([from, to]) => to.compose(old.pose.relative_to(from)?)?,
                        None => old.pose,
                    };
                    character.move_with(carried, pose, is_aboard);
                }
                None => character.forget(is_aboard),
            }
            ancestors.push(Ancestor { entity: frame.entity, pose, stretch });
            parent = Some(frame);
        }
        Ok(parent)
    }

    /// Whether a collider is that of an entity or of one of its descendants.
    fn is_under(&self, handle: ColliderHandle, root: Entity) -> bool {
        let node = self.tracker.world.get(handle).and_then(|it| self.hierarchy.get(*it.user()));
        node.is_some_and(|node| {
            node.entity == root || self.hierarchy.ancestors(&node).any(|it| it.entity == root)
        })
    }
}
