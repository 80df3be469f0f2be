//! A world's table of pairs, to its saved form and back.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::contacts::{Carried, Contacts, Touch};
use super::world::{Damage, ensure};
use crate::broadphase::pack;
use crate::cache::{CachedEdge, PairCache};
use crate::math::Real;
use crate::query::reuse::{Anchors, Baseline};
use crate::query::{Kernel, ManifoldSet};
use crate::world::CollisionWorld;
use crate::world::storage::{Change, Class, Column, Flags, Memo, is_buried, known_edges};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum SavedPair<T, D> {
    /// The slots of two colliders that a filter keeps apart.
    Filtered([u32; 2]),
    Kept {
        touch: Touch,
        touching: bool,
        passing: bool,
        contacts: Contacts<T, D>,
    },
}

impl<T, D> SavedPair<T, D> {
    fn slots(&self) -> [u32; 2] {
        match self {
            Self::Filtered(slots) => *slots,
            Self::Kept { touch, .. } => [touch.a.0.slot, touch.b.0.slot],
        }
    }
}

/// The cells that are saved. Pairs of fat boxes are found anew, since no result depends on them.
fn saved_cells<T: Real, U, D>(world: &CollisionWorld<T, U, D>) -> impl Iterator<Item = usize> {
    let pairs = &world.pipeline.pairs;
    pairs.list.cells().filter(|&cell| pairs.states.classes[cell] != Class::APART)
}

/// Whether the next update keeps what a pair remembers. It does not after an edit of a collider.
fn remembers<T: Real, U, D>(world: &CollisionWorld<T, U, D>, cell: usize) -> bool {
    world.pipeline.registry.change_of_pair(world.pipeline.pairs.slots(cell)) <= Change::Pose
}

pub(super) fn saved_pairs<T: Real, U, D>(world: &CollisionWorld<T, U, D>) -> Vec<SavedPair<T, &D>> {
    let (pairs, states) = (&world.pipeline.pairs, &world.pipeline.pairs.states);
    let saved = saved_cells(world).map(|cell| {
        let (class, flags) = (states.classes[cell], states.flags[cell]);
        if class == Class::FILTERED {
            return SavedPair::Filtered(pairs.slots(cell));
        }
        let mut cache = PairCache::default();
        if remembers(world, cell) && class == Class::GENERAL {
            cache = states.caches[cell];
        } else if remembers(world, cell) && class.has_edges() {
            cache.reference = CachedEdge { id: states.edges[cell].id(), is_worth_trying: true };
        }
        SavedPair::Kept {
            touch: Touch::of(&pairs.touch(cell, &world.pipeline.registry)),
            touching: flags.has(Flags::TOUCHING),
            passing: flags.has(Flags::PASSING),
            contacts: Contacts::of(&world.manifolds[cell], &cache),
        }
    });
    saved.collect()
}

/// The pairs whose points the next update may carry along.
pub(super) fn carried_pairs<T: Real, U, D>(world: &CollisionWorld<T, U, D>) -> Vec<Carried<T>> {
    let (states, registry) = (&world.pipeline.pairs.states, &world.pipeline.registry);
    let carried = (0..).zip(saved_cells(world)).filter_map(|(index, cell)| {
        let flags = states.flags[cell];
        if !(flags.has(Flags::MAY_BE_SKIPPED)
            && flags.has(Flags::HAS_POINTS)
            && remembers(world, cell))
        {
            return None;
        }
        let Memo { baseline, anchors } = states.memos[cell];
        let baseline =
            Some(Baseline::from_rows(baseline)).filter(|it| it.smaller.reach < T::INFINITY)?;
        match &world.manifolds[cell].parts {
            None => Some(Carried::of(index, baseline, &[Anchors::from_rows(anchors)])),
            Some(parts) => (anchors[0] == registry.terrain_stamp())
                .then(|| Carried::of(index, baseline, &parts.anchors)),
        }
    });
    carried.collect()
}

pub(super) fn load_pairs<T: Real, U, D: Copy + Default>(
    world: &mut CollisionWorld<T, U, D>,
    saved: &[SavedPair<T, D>],
    carried: &[Carried<T>],
) -> Result<(), Damage> {
    let keys = check_pairs(world, saved)?;
    let sets = &mut world.manifolds;
    world.pipeline.pairs.insert_alone(&keys, &mut Column { sets, empty: ManifoldSet::empty });
    let cells: Vec<_> = world.pipeline.pairs.list.cells().collect();
    for (index, (saved, &cell)) in saved.iter().zip(&cells).enumerate() {
        load_pair(world, cell, saved)?;
        let states = &world.pipeline.pairs.states;
        let is_wrong =
            states.classes[cell] == Class::SENSOR && states.flags[cell].has(Flags::HAS_MANIFOLDS);
        ensure(!is_wrong, "pairs", index, "has a sensor and contacts")?;
    }
    for (index, it) in carried.iter().enumerate() {
        let cell = cells.get(it.pair as usize).copied();
        ensure(cell.is_some(), "carried", index, "names no pair")?;
        cell.map_or(Ok(()), |cell| load_carried(world, cell, it))?;
    }
    Ok(())
}

/// Returns the keys, and notes which handles the pairs name.
fn check_pairs<T: Real, U, D>(
    world: &mut CollisionWorld<T, U, D>,
    saved: &[SavedPair<T, D>],
) -> Result<Vec<u64>, Damage> {
    let (registry, mut keys) = (&mut world.pipeline.registry, Vec::new());
    registry.reported.clone_from(&registry.handles.generations);
    for (index, saved) in saved.iter().enumerate() {
        let slots @ [first, second] = saved.slots();
        let handles = match saved {
            SavedPair::Filtered(_) => [None; 2],
            SavedPair::Kept { touch, .. } => [Some(touch.a.0), Some(touch.b.0)],
        };
        for (slot, handle) in slots.into_iter().zip(handles) {
            // Until the next update, a pair may name a collider that has been removed.
            let is_refiltered = registry.changes.get(slot as usize) == Some(&Change::Filter);
            let exists = registry.boxes.get(slot).is_some()
                && handle.is_none_or(|handle| registry.handles.contains(handle));
            ensure(exists || is_refiltered, "pairs", index, "names a collider that is missing")?;
            if let Some(handle) = handle {
                registry.reported[slot as usize] = handle.generation();
            }
        }
        let is_in_order = first < second && keys.last() < Some(&pack(first, second));
        ensure(is_in_order, "pairs", index, "is out of order")?;
        keys.push(pack(first, second));
    }
    Ok(keys)
}

fn load_pair<T: Real, U, D: Copy + Default>(
    world: &mut CollisionWorld<T, U, D>,
    cell: usize,
    saved: &SavedPair<T, D>,
) -> Result<(), Damage> {
    let (registry, pairs) = (&world.pipeline.registry, &mut world.pipeline.pairs);
    let SavedPair::Kept { touch, touching, passing, contacts } = saved else {
        pairs.set_class(cell, Class::FILTERED, false);
        return Ok(());
    };
    let (manifolds, cache, slots) = (contacts.build()?, contacts.cache()?, saved.slots());
    let mut flags = Flags::NONE;
    flags.set(Flags::TOUCHING, *touching);
    flags.set(Flags::PASSING, *passing);
    flags.set(Flags::HAS_POINTS, !manifolds.as_slice().is_empty());
    flags.set(Flags::HAS_PARTS, manifolds.parts.is_some());

    // Of a pair that the next update classifies again, only whether it has a sensor counts.
    let mut class = if touch.sensor { Class::SENSOR } else { Class::of(Kernel::Points) };
    let mut edges = None;
    if registry.change_of_pair(slots) < Change::Filter {
        let both @ [a, b] = slots.map(|slot| &world.colliders.get(slot).data);
        let operands = slots.map(|slot| &registry.operands[slot as usize]);
        class = Class::starting(a, b);
        edges = known_edges(class, both, cache.reference.id)
            .filter(|_| cache.reference.is_worth_trying);
        flags.set(Flags::ONE_WAY, a.is_one_way() | b.is_one_way());
        flags.set(Flags::BURIED, is_buried(operands, manifolds.least_separation()));
    }
    pairs.set_class(cell, class, registry.reuse > T::ZERO);
    if let Some(known) = edges {
        (pairs.states.classes[cell], pairs.states.edges[cell]) = known;
    } else if class == Class::GENERAL {
        pairs.states.caches[cell] = cache;
    }
    (pairs.states.flags[cell], world.manifolds[cell]) = (flags, manifolds);
    Ok(())
}

fn load_carried<T: Real, U, D>(
    world: &mut CollisionWorld<T, U, D>,
    cell: usize,
    carried: &Carried<T>,
) -> Result<(), Damage> {
    let (registry, states) = (&world.pipeline.registry, &mut world.pipeline.pairs.states);
    let manifolds = &mut world.manifolds[cell];
    let (baseline, anchors) = (carried.baseline()?, carried.anchors(manifolds.as_slice().len())?);
    let is_concave = states.classes[cell] == Class::CONCAVE;
    if registry.reuse == T::ZERO || is_concave != manifolds.parts.is_some() {
        return Ok(());
    }
    let mut memo = Memo { baseline: baseline.to_rows(), anchors: anchors[0].to_rows() };
    if let Some(parts) = &mut manifolds.parts {
        (parts.anchors, memo.anchors) = (anchors.into(), [registry.terrain_stamp(); 2]);
    }
    states.memos[cell] = memo;
    states.flags[cell].set(if is_concave { Flags::HAS_BASELINE } else { Flags::ANCHORED }, true);
    Ok(())
}
