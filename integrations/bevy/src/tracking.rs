//! Keeps the collision world in step with the entities.

use std::collections::{HashMap, HashSet};
use std::mem;

use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::entity_disabling::{DefaultQueryFilters, Disabled};
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use narrowphase::{ColliderHandle, CollisionWorld, Error, Pose};

use crate::hierarchy::{Frame, Hierarchy, Node, NodeItem};
use crate::placement::{self, Stretch};
use crate::{CharacterController, Collider, CollisionBody};

/// A collider cannot be placed: it has a scale of zero, a negative margin, or a number that is not
/// finite.
///
/// It is also logged. The collider is left out until it or its transform is mended.
#[derive(Clone, Debug, PartialEq, Message)]
#[non_exhaustive]
pub struct ColliderRefused {
    /// The entity with the collider.
    pub entity: Entity,
    /// What is wrong.
    pub error: Error,
}

#[derive(Default, Resource)]
pub(crate) struct Tracker {
    pub(crate) world: CollisionWorld<f32, Entity>,
    pub(crate) roster: Roster,
    /// Colliders that have left since the last update of the world, whose touches have yet to end.
    pub(crate) departed: HashMap<ColliderHandle, Entity>,
    /// Colliders that have been teleported since the last update of the world.
    pub(crate) jumped: HashSet<ColliderHandle>,
    /// Entities that are to be placed again with their descendants, though nothing in them has changed.
    pub(crate) stale: Vec<Entity>,
    /// The same, for those that get there by a jump.
    pub(crate) teleported: Vec<Entity>,
    /// Those that have been reported, so that each is reported once.
    refused: EntityHashSet,
}

/// The entities whose colliders are in the world.
#[derive(Default)]
pub(crate) struct Roster {
    tracked: EntityHashMap<Tracked>,
    members_by_body: EntityHashMap<EntityHashSet>,
}

/// What the world's collider was made from.
struct Tracked {
    handle: ColliderHandle,
    /// When the component was last edited. Each system has its own idea of what has changed, and
    /// several place colliders.
    edited: Tick,
    stretch: Stretch,
    body: Option<Entity>,
    /// This is seldom read, so it is kept out of the way of what each move reads.
    source: Box<Collider>,
}

impl Roster {
    pub(crate) fn handle(&self, entity: Entity) -> Option<ColliderHandle> {
        self.tracked.get(&entity).map(|tracked| tracked.handle)
    }

    /// The collider of an entity, and those of the body that it is.
    pub(crate) fn handles(&self, entity: Entity) -> impl Iterator<Item = ColliderHandle> {
        let members = self.members_by_body.get(&entity).into_iter().flatten();
        let others = members.copied().filter(move |&member| member != entity);
        others.chain([entity]).filter_map(|entity| self.handle(entity))
    }

    /// What an entity's transform does to its shape. The entity must be on the roster.
    pub(crate) fn stretch(&self, entity: Entity) -> Stretch {
        self.tracked[&entity].stretch
    }

    /// Whether two entities on the roster are of different bodies, and neither ignores the other.
    pub(crate) fn allows(&self, one: Entity, other: Entity) -> bool {
        let (first, second) = (&self.tracked[&one], &self.tracked[&other]);
        let ignores = |own: &Tracked, entity, body| {
            own.source.ignored.iter().any(|&ignored| ignored == entity || Some(ignored) == body)
        };
        (first.body.is_none() || first.body != second.body)
            && !ignores(first, other, second.body)
            && !ignores(second, one, first.body)
    }

    fn insert(&mut self, entity: Entity, tracked: Tracked) {
        self.remove(entity);
        if let Some(body) = tracked.body {
            self.members_by_body.entry(body).or_default().insert(entity);
        }
        self.tracked.insert(entity, tracked);
    }

    fn remove(&mut self, entity: Entity) -> Option<ColliderHandle> {
        let tracked = self.tracked.remove(&entity)?;
        if let Some(body) = tracked.body
            && let Some(members) = self.members_by_body.get_mut(&body)
            && members.remove(&entity)
            && members.is_empty()
        {
            self.members_by_body.remove(&body);
        }
        Some(tracked.handle)
    }
}

impl Tracker {
    pub(crate) fn new(world: CollisionWorld<f32, Entity>) -> Self {
        Self { world, ..Self::default() }
    }

    /// The handle must come from the world, or from its latest events.
    pub(crate) fn entity(&self, handle: ColliderHandle) -> Entity {
        self.world.get(handle).map_or_else(|| self.departed[&handle], |collider| *collider.user())
    }

    /// Places the stale and the teleported entities, and their descendants.
    pub(crate) fn refresh(&mut self, hierarchy: &Hierarchy, refusals: &mut Refusals) {
        let mut stale = mem::take(&mut self.stale);
        for root in stale.drain(..).filter_map(|entity| hierarchy.get(entity)) {
            hierarchy.visit(&root, |node, frame| self.follow(node, frame, refusals));
        }
        self.stale = stale;

        let teleported = mem::take(&mut self.teleported);
        for root in teleported.into_iter().filter_map(|entity| hierarchy.get(entity)) {
            hierarchy.visit(&root, |node, frame| {
                self.follow(node, frame, refusals);
                if let Some(handle) = self.roster.handle(node.entity) {
                    self.world.skip_sweep(handle).expect("a tracked collider is in the world");
                    self.jumped.insert(handle);
                }
            });
        }
    }

    #[inline(always)]
    fn follow(&mut self, node: &NodeItem, frame: &Frame, refusals: &mut Refusals) {
        let Some(collider) = node.collider.as_ref().filter(|_| !node.is_disabled) else { return };
        if let Err(error) = self.place(collider, frame) {
            self.refuse(node.entity, error, refusals);
        }
    }

    #[cold]
    fn refuse(&mut self, entity: Entity, error: Error, refusals: &mut Refusals) {
        self.remove(entity);
        if self.refused.insert(entity) {
            log::warn!("the collider of {entity} is left out: {error}");
            refusals.write(ColliderRefused { entity, error });
        }
    }

    #[inline(always)]
    fn place(&mut self, collider: &Ref<Collider>, frame: &Frame) -> Result<(), Error> {
        let tracked = self.roster.tracked.get(&frame.entity);
        let last = || tracked.map_or(Pose::IDENTITY, |tracked| self.world[tracked.handle].pose());
        let (pose, stretch) = placement::split(collider.offset_from(frame.in_plane()), last)?;
        let is_current = |tracked: &&Tracked| {
            tracked.edited == collider.last_changed()
                && tracked.body == frame.body
                && stretch.is_near(tracked.stretch)
        };
        match tracked.filter(is_current) {
            Some(tracked) => self.world.set_pose(tracked.handle, pose),
            None => self.make(collider, frame, pose, stretch),
        }
    }

    /// Gives the world a new collider, or all the settings of an old one again.
    #[inline(never)]
    fn make(
        &mut self,
        collider: &Ref<Collider>,
        &Frame { entity, body, .. }: &Frame,
        pose: Pose<f32>,
        stretch: Stretch,
    ) -> Result<(), Error> {
        let (world, old) = (&mut self.world, self.roster.tracked.get(&entity));
        // Clones of a shape share their data, so comparing two pays only if it may spare a stretch.
        let is_built = |old: &&Tracked| {
            stretch != Stretch::NONE
                && stretch.is_near(old.stretch)
                && collider.shape == old.source.shape
        };
        let (shape, stretch) = match old.filter(is_built) {
            Some(old) => (world[old.handle].shape().clone(), old.stretch),
            None => (stretch.apply(&collider.shape)?, stretch),
        };
        let handle = match old {
            Some(old) => world.set_shape(old.handle, shape).map(|()| old.handle)?,
            None => world.insert(narrowphase::Collider::new(shape, pose).with_user(entity)),
        };
        let (edited, source) = (collider.last_changed(), Box::new(Collider::clone(collider)));
        self.roster.insert(entity, Tracked { handle, edited, stretch, body, source });

        world.set_pose(handle, pose)?;
        world.set_groups(handle, collider.groups)?;
        world.set_sensor(handle, collider.is_sensor)?;
        world.set_fixed(handle, collider.is_fixed)?;
        world.set_swept(handle, collider.is_swept)?;
        world.set_enabled(handle, collider.is_enabled)?;
        world.set_collider_margin(handle, collider.margin)?;
        match collider.one_way.map(|direction| collider.offset.rotation.inverse() * *direction) {
            Some(direction) => world.set_one_way(handle, stretch.normal(direction))?,
            None => world.clear_one_way(handle)?,
        }
        self.refused.remove(&entity);
        Ok(())
    }

    fn remove(&mut self, entity: Entity) {
        if let Some(handle) = self.roster.remove(entity) {
            self.world.remove(handle).expect("a tracked collider is in the world");
            self.departed.insert(handle, entity);
        }
    }
}

pub(crate) type Refusals<'w> = MessageWriter<'w, ColliderRefused>;
type HasChanged = Or<(Changed<Transform>, Changed<ChildOf>, Changed<Collider>)>;
type MayMoveCollider = Or<(With<Collider>, With<Children>)>;

/// Places the colliders of the entities that have changed, and of their descendants.
pub(crate) fn follow(
    changed: Query<Node, (HasChanged, MayMoveCollider)>,
    hierarchy: Hierarchy,
    mut tracker: ResMut<Tracker>,
    mut refusals: Refusals,
) {
    let tracker = &mut *tracker;
    changed.iter().for_each(|root| {
        if !hierarchy.has_ancestor_that_moved(&root) {
            hierarchy.visit(&root, |node, frame| tracker.follow(node, frame, &mut refusals));
        }
    });
    tracker.refresh(&hierarchy, &mut refusals);
}

/// Removals are observed, because a fixed schedule can miss a frame's `RemovedComponents`, and so that
/// no query returns an entity that is gone.
pub(crate) fn observe_removals(world: &mut World) {
    type Placing = (ChildOf, Transform, CollisionBody, CharacterController, Disabled);
    world.add_observer(leave::<Remove, Collider>);
    world.add_observer(leave::<Add, Disabled>);
    world.add_observer(mark_stale::<Add, (CollisionBody, CharacterController)>);
    world.add_observer(mark_stale::<Remove, Placing>);
}

/// Treats a game's own disabling components as `Disabled`. It has registered them by startup.
pub(crate) fn observe_disabling(world: &mut World) {
    let disabled = world.register_component::<Disabled>();
    let ids: Vec<_> = world.resource::<DefaultQueryFilters>().disabling_ids().collect();
    for id in ids.into_iter().filter(|&id| id != disabled) {
        world.spawn(Observer::new(leave::<Add, ()>).with_component(id));
        world.spawn(Observer::new(mark_stale::<Remove, ()>).with_component(id));
    }
}

fn leave<E: EntityEvent, B: Bundle>(event: On<E, B>, mut tracker: ResMut<Tracker>) {
    tracker.remove(event.event_target());
    tracker.refused.remove(&event.event_target());
}

fn mark_stale<E: EntityEvent, B: Bundle>(event: On<E, B>, mut tracker: ResMut<Tracker>) {
    tracker.stale.push(event.event_target());
}
