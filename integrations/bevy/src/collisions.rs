//! Which colliders touch: as events, and as a system parameter.

use std::fmt;

use bevy_ecs::prelude::*;
use bevy_ecs::system::{StaticSystemParam, SystemParam, SystemParamItem};
use bevy_math::Vec2;
use narrowphase::world::{Event, Touch};

use crate::CollisionHooks;
use crate::tracking::Tracker;

macro_rules! collision_event {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        ///
        /// A `MessageReader` gets it once for the pair. An observer gets it once for each of the two,
        /// with that one as `entity`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Message, EntityEvent)]
        #[non_exhaustive]
        pub struct $name {
            /// One of the two.
            #[event_target]
            pub entity: Entity,
            /// The other.
            pub other: Entity,
            /// Whether either is a sensor.
            pub is_sensor: bool,
        }

        impl $name {
            /// What this entity met, if it is one of the two.
            pub fn other_than(&self, entity: Entity) -> Option<Entity> {
                match entity {
                    _ if entity == self.entity => Some(self.other),
                    _ if entity == self.other => Some(self.entity),
                    _ => None,
                }
            }

            fn send(touch: &Touch, tracker: &Tracker, writer: &mut MessageWriter<Self>, commands: &mut Commands) {
                let (entity, other) = (tracker.entity(touch.a), tracker.entity(touch.b));
                let event = Self { entity, other, is_sensor: touch.is_sensor };
                writer.write(event);
                commands.trigger(event);
                commands.trigger(Self { entity: other, other: entity, ..event });
            }
        }
    };
}

collision_event! {
    /// Two colliders have begun to touch.
    CollisionStarted
}

collision_event! {
    /// Two colliders no longer touch. Either entity may have been despawned.
    CollisionEnded
}

pub(crate) fn detect<H: CollisionHooks + 'static>(
    hooks: StaticSystemParam<H>,
    mut tracker: ResMut<Tracker>,
    mut started: MessageWriter<CollisionStarted>,
    mut ended: MessageWriter<CollisionEnded>,
    mut commands: Commands,
) where
    for<'w, 's> SystemParamItem<'w, 's, H>: CollisionHooks,
{
    let Tracker { world, roster, jumped, .. } = &mut *tracker;
    jumped.clear();
    let meets = |one, other| roster.allows(one, other) && hooks.meets(one, other);
    if let Err(error) = world.update_with(|(_, a), (_, b)| meets(*a.user(), *b.user())) {
        return log::error!("collisions were not updated: {error}");
    }
    for event in tracker.world.events() {
        match event {
            Event::Began(touch) => {
                CollisionStarted::send(touch, &tracker, &mut started, &mut commands)
            }
            Event::Ended(touch) => CollisionEnded::send(touch, &tracker, &mut ended, &mut commands),
        }
    }
    tracker.departed.clear();
}

/// What touches what, as of the last [`CollisionSystems::Detect`](crate::CollisionSystems::Detect).
#[derive(SystemParam)]
pub struct Collisions<'w> {
    tracker: Res<'w, Tracker>,
}

/// A point where an entity is within the margin of another. Neither is a sensor.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CollisionPoint {
    /// The other entity.
    pub other: Entity,
    /// On the surface of the other, in the world.
    pub point: Vec2,
    /// The other's outward normal: the way to push the entity out.
    pub normal: Vec2,
    /// The gap, which is negative if they overlap.
    pub distance: f32,
}

impl Collisions<'_> {
    /// The entities whose collision with this one has started and not ended.
    pub fn touching(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        let world = &self.tracker.world;
        self.tracker.roster.handle(entity).into_iter().flat_map(move |own| {
            let others = world.touches_of(own).map(move |it| if it.a == own { it.b } else { it.a });
            others.filter_map(|other| Some(*world.get(other)?.user()))
        })
    }

    /// Whether the collision of these two has started and not ended.
    pub fn are_touching(&self, entity: Entity, other: Entity) -> bool {
        self.touching(entity).any(|it| it == other)
    }

    /// The contact points of an entity: one or two for each surface that it is within the margin of.
    pub fn points(&self, entity: Entity) -> impl Iterator<Item = CollisionPoint> {
        let (world, own) = (&self.tracker.world, self.tracker.roster.handle(entity));
        own.into_iter().flat_map(|own| world.contacts_of(own)).flat_map(move |pair| {
            let is_first = Some(pair.a) == own;
            let other = &world[if is_first { pair.b } else { pair.a }];
            pair.manifolds.iter().flat_map(move |manifold| {
                let normal = if is_first { -manifold.normal() } else { manifold.normal() };
                manifold.points().iter().map(move |point| {
                    let offset = if is_first { point.offset_b } else { point.offset_a };
                    CollisionPoint {
                        other: *other.user(),
                        point: (other.pose().translation() + offset).into(),
                        normal: normal.into(),
                        distance: point.separation,
                    }
                })
            })
        })
    }
}

impl fmt::Debug for Collisions<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Collisions").field(&self.tracker.world).finish()
    }
}
