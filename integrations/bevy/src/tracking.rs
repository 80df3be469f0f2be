//! Keeps the collision world in step with the entities.

use std::collections::HashMap;
use std::mem;

use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_math::Affine2;
use bevy_transform::components::Transform;
use narrowphase::{ColliderHandle, CollisionWorld, Error, Pose, Shape};

use crate::Collider;
use crate::placement::{self, Stretch, Transforms};

/// A collider cannot be placed: its transform has a scale of zero, or a number that is not finite.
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

#[derive(Resource)]
pub(crate) struct Tracker {
    pub(crate) world: CollisionWorld<f32, Entity>,
    tracked: EntityHashMap<Tracked>,
    /// Colliders that have left since the last update of the world, whose touches have yet to end.
    pub(crate) departed: HashMap<ColliderHandle, Entity>,
    /// Entities whose colliders, and those of their descendants, may be out of date.
    pub(crate) stale: Vec<Entity>,
    /// Those that have been reported, so that each is reported once.
    refused: EntityHashSet,
}

/// What the world's collider was made from.
struct Tracked {
    handle: ColliderHandle,
    shape: Shape<f32>,
    stretch: Stretch,
}

impl Tracker {
    pub(crate) fn new(world: CollisionWorld<f32, Entity>) -> Self {
        let (tracked, departed, stale, refused) = Default::default();
        Self { world, tracked, departed, stale, refused }
    }

    pub(crate) fn handle(&self, entity: Entity) -> Option<ColliderHandle> {
        self.tracked.get(&entity).map(|tracked| tracked.handle)
    }

    /// The handle must come from the world, or from its latest events.
    pub(crate) fn entity(&self, handle: ColliderHandle) -> Entity {
        self.world.get(handle).map_or_else(|| self.departed[&handle], |collider| *collider.user())
    }

    fn remove(&mut self, entity: Entity) {
        if let Some(Tracked { handle, .. }) = self.tracked.remove(&entity) {
            self.world.remove(handle).expect("a tracked collider is in the world");
            self.departed.insert(handle, entity);
        }
    }

    fn place(
        &mut self,
        entity: Entity,
        collider: Ref<Collider>,
        transform: Affine2,
    ) -> Result<(), Error> {
        let world = &mut self.world;
        let Some(tracked) = self.tracked.get_mut(&entity) else {
            let (pose, stretch) = placement::split(transform, Pose::IDENTITY)?;
            let made = narrowphase::Collider::new(stretch.apply(&collider.shape)?, pose);
            let handle = world.insert(made.with_user(entity));
            self.tracked.insert(entity, Tracked { handle, shape: collider.shape.clone(), stretch });
            return configure(world, handle, &collider, stretch);
        };

        let handle = tracked.handle;
        let (pose, stretch) = placement::split(transform, world[handle].pose())?;
        let is_stretched = !stretch.is_near(tracked.stretch);
        if is_stretched || (collider.is_changed() && collider.shape != tracked.shape) {
            world.set_shape(handle, stretch.apply(&collider.shape)?)?;
            (tracked.shape, tracked.stretch) = (collider.shape.clone(), stretch);
        }
        if is_stretched || collider.is_changed() {
            configure(world, handle, &collider, stretch)?;
        }
        world.set_pose(handle, pose)
    }
}

fn configure(
    world: &mut CollisionWorld<f32, Entity>,
    handle: ColliderHandle,
    collider: &Collider,
    stretch: Stretch,
) -> Result<(), Error> {
    world.set_groups(handle, collider.groups)?;
    world.set_sensor(handle, collider.is_sensor)?;
    world.set_fixed(handle, collider.is_fixed)?;
    world.set_swept(handle, collider.is_swept)?;
    world.set_enabled(handle, collider.is_enabled)?;
    match collider.one_way {
        Some(direction) => world.set_one_way(handle, stretch.normal(*direction)),
        None => world.clear_one_way(handle),
    }
}

type HasChanged = Or<(Changed<Transform>, Changed<ChildOf>, Changed<Collider>)>;
type MayMoveCollider = Or<(With<Collider>, With<Children>)>;

pub(crate) fn mark_changed(
    changed: Query<Entity, (HasChanged, MayMoveCollider, Allow<Disabled>)>,
    mut tracker: ResMut<Tracker>,
) {
    tracker.stale.extend(&changed);
}

/// Places the colliders of the stale entities and of their descendants.
pub(crate) fn refresh(
    mut tracker: ResMut<Tracker>,
    colliders: Query<Ref<Collider>>,
    children: Query<&Children, Allow<Disabled>>,
    transforms: Transforms,
    mut refusals: MessageWriter<ColliderRefused>,
    mut visited: Local<EntityHashSet>,
) {
    let mut stale = mem::take(&mut tracker.stale);
    let mut next = 0;
    while let Some(&entity) = stale.get(next) {
        next += 1;
        if !visited.insert(entity) {
            continue;
        }
        stale.extend(children.get(entity).into_iter().flatten());
        let Ok(collider) = colliders.get(entity) else { continue };
        match tracker.place(entity, collider, placement::in_plane(entity, &transforms)) {
            Ok(()) => _ = tracker.refused.remove(&entity),
            Err(error) => {
                tracker.remove(entity);
                if tracker.refused.insert(entity) {
                    log::warn!("the collider of {entity} is left out: {error}");
                    refusals.write(ColliderRefused { entity, error });
                }
            }
        }
    }
    visited.clear();
    stale.clear();
    tracker.stale = stale;
}

// Removals are observed, because a fixed schedule can miss a frame's `RemovedComponents`, and so that
// no query returns an entity that is gone.

pub(crate) fn on_collider_removed(event: On<Remove, Collider>, mut tracker: ResMut<Tracker>) {
    tracker.remove(event.entity);
    tracker.refused.remove(&event.entity);
}

pub(crate) fn on_disabled(event: On<Add, Disabled>, mut tracker: ResMut<Tracker>) {
    tracker.remove(event.entity);
}

pub(crate) fn on_placement_removed(
    event: On<Remove, (ChildOf, Transform, Disabled)>,
    may_move: Query<(), (MayMoveCollider, Allow<Disabled>)>,
    mut tracker: ResMut<Tracker>,
) {
    if may_move.contains(event.entity) {
        tracker.stale.push(event.entity);
    }
}
