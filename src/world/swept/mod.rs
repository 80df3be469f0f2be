//! What swept colliders meet on their way from one update to the next.
//!
//! The broadphase knows only where each collider is now. That serves for those that have stood still.
//! The swept colliders that have moved go into a [`PathTree`], in which every collider that has
//! moved looks itself up.

mod hit;
mod tree;

use alloc::vec::Vec;

use super::events::SweptHit;
use crate::broadphase::BoxStore;
use crate::buffers::{Scratch, clone_fields};
use crate::math::{Ray, Real};
use hit::Sweep;
pub(crate) use hit::{SweepContext, velocity_at};
use tree::PathTree;

/// So many hits are kept before it is known that they are within the pair limit.
const KEPT_UNCOUNTED: usize = 1 << 16;
/// A look-up in a store meets colliders that have moved too, and skips them. Past so many for each
/// collider in the world, it is quicker to put all the colliders in the tree.
const SKIPS_PER_COLLIDER: usize = 16;

#[derive(Debug, Default)]
pub(crate) struct Paths<T: Real> {
    /// The boxes of the swept colliders, by slot; `None` until there is one.
    boxes: Option<BoxStore<T>>,
    tree: Scratch<PathTree<T>>,
}

clone_fields!(Paths<T: Real> { boxes, tree });

/// Why a search broke off.
enum Halt {
    TooManyHits,
    TooManySkips,
}

/// One pass over the colliders that have moved.
struct Pass<'p, 'w, T: Real> {
    context: &'p SweepContext<'w, T>,
    hits: &'p mut Vec<SweptHit<T>>,
    /// The most hits to keep. Further ones are only counted.
    kept: usize,
    count: usize,
    skips: usize,
}

impl<'w, T: Real> Pass<'_, 'w, T> {
    fn try_pair(&mut self, one: &Sweep<'w, T>, other: &Sweep<'w, T>) {
        if let Some(hit) = self.context.hit(one, other) {
            self.hits.extend((self.count < self.kept).then_some(hit));
            self.count += 1;
        }
    }

    /// Tries the colliders of a store that have stood still.
    fn try_still(&mut self, sweep: &Sweep<'w, T>, store: &BoxStore<T>) {
        let bounds = sweep.moving_bounds();
        let ray = Ray::unchecked(bounds.middle(), sweep.motion.velocity);
        store.cast(&ray, bounds.half_size(), T::ONE, &mut |slot| {
            match self.context.has_moved(slot) {
                true => self.skips += 1,
                false => self.try_pair(sweep, &self.context.sweep(slot)),
            }
            T::INFINITY
        });
    }
}

impl<T: Real> Paths<T> {
    /// Lists the hits since the last update, in no order. Returns false if there are more than `limit`.
    pub(super) fn find_hits(
        &mut self,
        context: &SweepContext<T>,
        limit: usize,
        hits: &mut Vec<SweptHit<T>>,
    ) -> bool {
        hits.clear();
        if context.registry.swept_count == 0 {
            self.boxes = None;
            return true;
        }
        self.refresh(context);
        let (mut kept, mut has_all) = (KEPT_UNCOUNTED.max(hits.capacity()), false);
        loop {
            hits.clear();
            let mut pass = Pass { context, hits, kept, count: 0, skips: 0 };
            match self.search(&mut pass, has_all, limit) {
                Err(Halt::TooManyHits) => return false,
                Err(Halt::TooManySkips) => has_all = true,
                Ok(()) if pass.count <= kept => return true,
                Ok(()) => kept = pass.count,
            }
        }
    }

    /// With `has_all`, the tree also takes the colliders that have stood still, and no store is searched.
    fn search(&mut self, pass: &mut Pass<T>, has_all: bool, limit: usize) -> Result<(), Halt> {
        let (context, registry, tree) = (pass.context, pass.context.registry, &mut *self.tree);
        let moved = || registry.changed.iter().copied().filter(|&slot| context.has_moved(slot));
        let swept = moved().filter(|&slot| context.colliders.data(slot).is_swept);
        tree.paths.clear();
        tree.paths.extend(swept.map(|slot| context.sweep(slot).path()));
        let still_swept = self.boxes.as_ref().filter(|_| tree.paths.len() < registry.swept_count);
        if has_all {
            let slots = registry.handles.iter().map(|handle| handle.slot);
            let still =
                slots.filter(|&it| registry.boxes.get(it).is_some() && !context.has_moved(it));
            tree.paths.extend(still.map(|slot| context.sweep(slot).path()));
        }
        tree.build();

        for sweep in moved().map(|slot| context.sweep(slot)) {
            let is_swept = sweep.data.is_swept;
            tree.crossing(&sweep.path(), &mut |slot| {
                // Two swept colliders that have both moved find each other.
                if !(is_swept && slot <= sweep.slot && context.has_moved(slot)) {
                    pass.try_pair(&sweep, &context.sweep(slot));
                }
            });
            let store = if is_swept { Some(&registry.boxes) } else { still_swept };
            if let Some(store) = store.filter(|_| !has_all) {
                pass.try_still(&sweep, store);
            }
            if pass.count > limit {
                return Err(Halt::TooManyHits);
            } else if pass.skips > SKIPS_PER_COLLIDER * registry.handles.len() {
                return Err(Halt::TooManySkips);
            }
        }
        Ok(())
    }

    /// Brings the boxes of the swept colliders up to date.
    fn refresh(&mut self, context: &SweepContext<T>) {
        let registry = context.registry;
        let refresh = |boxes: &mut BoxStore<T>, slot: u32| {
            let bounds = registry.boxes.get(slot).filter(|_| context.colliders.data(slot).is_swept);
            match (bounds, boxes.get(slot)) {
                (Some(bounds), Some(_)) => boxes.set(slot, bounds),
                (Some(bounds), None) => boxes.insert(slot, bounds, false),
                (None, Some(_)) => _ = boxes.remove(slot),
                (None, None) => {}
            }
        };
        let boxes = self.boxes.get_or_insert_with(|| {
            let mut boxes = BoxStore::new();
            registry.handles.iter().for_each(|handle| refresh(&mut boxes, handle.slot));
            boxes
        });
        registry.changed.iter().for_each(|&slot| refresh(boxes, slot));
        boxes.reindex();
    }
}
