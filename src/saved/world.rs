//! A whole [`CollisionWorld`], and the handles that name what is in it.
//!
//! The broadphase and the layout of the pairs are built anew, since no result depends on them.
//! Loading checks every index, and every rule that an update relies on.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::contacts::{Carried, Event, Many, SweptHit};
use super::list::List;
use super::pairs::{SavedPair, carried_pairs, load_pairs, saved_pairs};
use crate::handle::{Handle, Handles};
use crate::math::{Pose, Real};
use crate::shape::{Place, Shape, ShapeRef};
use crate::world::storage::{Change, Member, PairSet};
use crate::world::{self, BodyHandle, ColliderHandle, CollisionWorld, Groups};

macro_rules! as_bits {
    ($($handle:ident),*) => {$(
        impl Serialize for $handle {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_u64(self.to_bits())
            }
        }

        impl<'de> Deserialize<'de> for $handle {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let bits = u64::deserialize(deserializer)?;
                let refusal = || de::Error::invalid_value(de::Unexpected::Unsigned(bits), &"a handle");
                Self::from_bits(bits).ok_or_else(refusal)
            }
        }
    )*};
}

as_bits!(ColliderHandle, BodyHandle);

/// A world with new fields gets a new variant.
#[derive(Serialize, Deserialize)]
enum Versioned<W, T> {
    #[serde(rename = "world_1")]
    First(W),
    /// A world with contact reuse.
    #[serde(rename = "reusing_world_1")]
    Reusing { world: W, tolerance: T, carried: Many<Carried<T>> },
}

impl<T: Real + Serialize, U: Serialize, D: Serialize> Serialize for CollisionWorld<T, U, D> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (world, tolerance) = (World::of(self), self.contact_reuse());
        let versioned = match tolerance > T::ZERO {
            true => Versioned::Reusing { world, tolerance, carried: List(carried_pairs(self)) },
            false => Versioned::First(world),
        };
        versioned.serialize(serializer)
    }
}

impl<'de, T, U, D> Deserialize<'de> for CollisionWorld<T, U, D>
where
    T: Real + Deserialize<'de>,
    U: Deserialize<'de>,
    D: Deserialize<'de> + Copy + Default,
{
    fn deserialize<I: Deserializer<'de>>(deserializer: I) -> Result<Self, I::Error> {
        let built = match Versioned::<World<T, U, D>, T>::deserialize(deserializer)? {
            Versioned::First(world) => world.build(T::ZERO, &[]),
            Versioned::Reusing { world, tolerance, carried } => world.build(tolerance, &carried.0),
        };
        built.map_err(de::Error::custom)
    }
}

/// Why a saved world is refused.
#[derive(Debug, thiserror::Error)]
pub(super) enum Damage {
    #[error("`{list}[{index}]` of the saved world {fault}")]
    Item { list: &'static str, index: usize, fault: &'static str },
    #[error("the saved world has {count} `{list}` for {live} live slots")]
    Count { list: &'static str, count: usize, live: usize },
    #[error(transparent)]
    Value(#[from] crate::Error),
}

pub(super) fn ensure(
    holds: bool,
    list: &'static str,
    index: usize,
    fault: &'static str,
) -> Result<(), Damage> {
    if holds { Ok(()) } else { Err(Damage::Item { list, index, fault }) }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct World<T: Real, U, D> {
    margin: T,
    pair_limit: u32,
    shapes: Many<Shape<T>>,
    collider_slots: Slots,
    /// One for each live slot, in order. So are `bodies`.
    colliders: Many<Collider<T, U>>,
    body_slots: Slots,
    bodies: Many<Body<T>>,
    colliders_apart: Many<[u32; 2]>,
    bodies_apart: Many<[u32; 2]>,
    /// The slots whose pairs the next update must compute, and those that it must also filter.
    changed: Many<u32>,
    refiltered: Many<u32>,
    pairs: Many<SavedPair<T, D>>,
    events: Many<Event>,
    swept_hits: Many<SweptHit<T>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Slots {
    generations: Many<u32>,
    free: Many<u32>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Collider<T: Real, U> {
    /// An index into `shapes`.
    shape: u32,
    pose: Pose<T>,
    /// Where its sweep starts, if it has changed since the last update and was in play then.
    start: Option<Pose<T>>,
    groups: [u32; 2],
    margin: T,
    one_way: Option<[T; 2]>,
    fixed: bool,
    sensor: bool,
    swept: bool,
    enabled: bool,
    user: U,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Body<T: Real> {
    pose: Pose<T>,
    /// The slot and the local pose of each.
    colliders: Many<(u32, Pose<T>)>,
}

/// What tells a shape's clones from all other shapes; `None` if clones share nothing.
fn identity<T: Real>(shape: &Shape<T>) -> Option<(*const (), u64)> {
    match (shape, shape.at(Pose::IDENTITY).0) {
        (Shape::ConvexPolygon(polygon), _) => {
            Some((polygon.vertices().as_ptr().cast(), polygon.radius().widen().to_bits()))
        }
        (Shape::Stretched(stretched), _) => Some((core::ptr::from_ref(stretched.base()).cast(), 0)),
        #[cfg(feature = "union")]
        (Shape::MultiPolygon(polygon), _) => Some((polygon.address(), 0)),
        (_, ShapeRef::Concave(concave)) => Some((core::ptr::from_ref(concave.solid).cast(), 0)),
        _ => None,
    }
}

impl Slots {
    fn of(handles: &Handles) -> Self {
        Self { generations: List(handles.generations.clone()), free: List(handles.free.clone()) }
    }

    /// `count` is the length of the list that has an item for each live slot.
    fn build(self, list: &'static str, count: usize) -> Result<Handles, Damage> {
        let handles = Handles::restore(self.generations.0, self.free.0).map_err(|index| {
            Damage::Item { list: "free", index, fault: "is not a free slot, or is listed twice" }
        })?;
        let live = handles.len();
        if live == count { Ok(handles) } else { Err(Damage::Count { list, count, live }) }
    }
}

impl<'w, T: Real, U, D> World<T, &'w U, &'w D> {
    fn of(world: &'w CollisionWorld<T, U, D>) -> Self {
        let (pipeline, registry) = (&world.pipeline, &world.pipeline.registry);
        let (mut shapes, mut shared) = (Vec::new(), BTreeMap::new());
        let colliders = world.iter().map(|(handle, collider)| {
            let next = shapes.len() as u32;
            let shape =
                identity(collider.shape()).map_or(next, |it| *shared.entry(it).or_insert(next));
            shapes.extend((shape == next).then(|| collider.shape().clone()));
            Collider {
                shape,
                pose: collider.pose(),
                start: registry.start(handle.0.slot),
                groups: [collider.groups().member_of(), collider.groups().meets()],
                margin: collider.margin(),
                one_way: collider.one_way_direction().map(Into::into),
                fixed: collider.is_fixed(),
                sensor: collider.is_sensor(),
                swept: collider.is_swept(),
                enabled: collider.is_enabled(),
                user: collider.user(),
            }
        });
        let colliders = List(colliders.collect());
        let bodies = world.bodies().map(|handle| {
            let body = &pipeline.bodies.list[handle.index()];
            let members = body.members.iter().map(|it| (it.collider.0.slot, it.local_pose));
            Body { pose: body.pose, colliders: List(members.collect()) }
        });
        let slots_with = |is_wanted: fn(Change) -> bool| {
            let changes = (0..).zip(&registry.changes);
            List(changes.filter(|&(_, &change)| is_wanted(change)).map(|(slot, _)| slot).collect())
        };
        Self {
            margin: world.margin(),
            pair_limit: world.pair_limit() as u32,
            shapes: List(shapes),
            collider_slots: Slots::of(&registry.handles),
            colliders,
            body_slots: Slots::of(&pipeline.bodies.handles),
            bodies: List(bodies.collect()),
            colliders_apart: List(pipeline.exclusions.colliders.pairs().collect()),
            bodies_apart: List(pipeline.exclusions.bodies.pairs().collect()),
            changed: slots_with(|change| change != Change::None && change != Change::Filter),
            refiltered: slots_with(|change| change == Change::Filter),
            pairs: List(saved_pairs(world)),
            events: List(world.events().iter().map(Event::of).collect()),
            swept_hits: List(world.swept_hits().iter().map(SweptHit::of).collect()),
        }
    }
}

impl<T: Real, U, D: Copy + Default> World<T, U, D> {
    fn build(self, reuse: T, carried: &[Carried<T>]) -> Result<CollisionWorld<T, U, D>, Damage> {
        let world =
            CollisionWorld::default().with_margin(self.margin)?.with_contact_reuse(reuse)?;
        let mut world = world.with_pair_limit(self.pair_limit as usize);
        let registry = &mut world.pipeline.registry;
        registry.handles = self.collider_slots.build("colliders", self.colliders.0.len())?;
        registry.cover_slots();
        let changes = [
            ("changed", self.changed, Change::Pose),
            ("refiltered", self.refiltered, Change::Filter),
        ];
        for (list, slots, change) in changes {
            for (index, slot) in slots.0.into_iter().enumerate() {
                ensure((slot as usize) < registry.changes.len(), list, index, "is not a slot")?;
                registry.mark(slot, change);
            }
        }
        load_colliders(&mut world, &self.shapes.0, self.colliders.0)?;
        world.pipeline.bodies.handles = self.body_slots.build("bodies", self.bodies.0.len())?;
        load_bodies(&mut world, &self.bodies.0)?;
        load_pairs(&mut world, &self.pairs.0, carried)?;

        let pipeline = &mut world.pipeline;
        let exclusions = &mut pipeline.exclusions;
        exclusions.colliders =
            pair_set("colliders_apart", &self.colliders_apart.0, &pipeline.registry.handles)?;
        exclusions.bodies =
            pair_set("bodies_apart", &self.bodies_apart.0, &pipeline.bodies.handles)?;
        pipeline.events = self.events.0.iter().map(Event::build).collect();
        pipeline.swept_hits =
            self.swept_hits.0.iter().map(SweptHit::build).collect::<Result<_, _>>()?;
        let handles = &pipeline.registry.handles;
        let were_given = |touch: &world::Touch| {
            touch.a.index() < touch.b.index()
                && handles.has_given(touch.a.0)
                && handles.has_given(touch.b.0)
        };
        for (index, event) in pipeline.events.iter().enumerate() {
            ensure(were_given(event.touch()), "events", index, "names a pair that never was")?;
        }
        for (index, hit) in pipeline.swept_hits.iter().enumerate() {
            ensure(were_given(&hit.touch), "swept_hits", index, "names a pair that never was")?;
        }
        pipeline.has_removals = pipeline.registry.changes.contains(&Change::Filter);
        // This also makes one index of all the boxes.
        world.shrink_to_fit();
        Ok(world)
    }
}

fn load_colliders<T: Real, U, D>(
    world: &mut CollisionWorld<T, U, D>,
    shapes: &[Shape<T>],
    colliders: Vec<Collider<T, U>>,
) -> Result<(), Damage> {
    let registry = &mut world.pipeline.registry;
    let handles: Vec<Handle> = registry.handles.iter().collect();
    for (index, (saved, handle)) in colliders.into_iter().zip(handles).enumerate() {
        ensure((saved.shape as usize) < shapes.len(), "colliders", index, "names no shape")?;
        let mut collider = world::Collider::new(shapes[saved.shape as usize].clone(), saved.pose)
            .with_groups(Groups::new(saved.groups[0], saved.groups[1]))
            .with_margin(saved.margin)?
            .with_user(saved.user);
        if let Some(direction) = saved.one_way {
            collider = collider.one_way(direction)?;
        }
        let data = &mut collider.data;
        (data.is_fixed, data.is_sensor) = (saved.fixed, saved.sensor);
        (data.is_swept, data.is_enabled) = (saved.swept, saved.enabled);
        registry.enter(handle.slot, data);
        registry.set_start(handle.slot, saved.start);
        world.colliders.insert(handle.slot, collider);
    }
    Ok(())
}

fn load_bodies<T: Real, U, D>(
    world: &mut CollisionWorld<T, U, D>,
    saved: &[Body<T>],
) -> Result<(), Damage> {
    let (registry, bodies) = (&mut world.pipeline.registry, &mut world.pipeline.bodies);
    let handles: Vec<Handle> = bodies.handles.iter().collect();
    for (index, (body, handle)) in saved.iter().zip(handles).enumerate() {
        bodies.enter(handle.slot, body.pose);
        for &(slot, local_pose) in &body.colliders.0 {
            let is_loose = registry.handles.is_filled(slot) && registry.attachment(slot).is_none();
            ensure(is_loose, "bodies", index, "has a collider that is missing or on another body")?;
            let collider = ColliderHandle(registry.handles.at(slot));
            bodies.attach(registry, BodyHandle(handle), Member { collider, local_pose });
        }
    }
    Ok(())
}

fn pair_set(list: &'static str, pairs: &[[u32; 2]], handles: &Handles) -> Result<PairSet, Damage> {
    for (index, &[one, other]) in pairs.iter().enumerate() {
        let is_valid = one != other && handles.is_filled(one) && handles.is_filled(other);
        ensure(is_valid, list, index, "is not two live slots")?;
    }
    Ok(PairSet::of(pairs))
}
