//! Where the convex parts of a scene are, apart from what shape they have.
//!
//! A part is an *instance* of a *prototype*: the prototype's shape, moved to the instance's origin.
//! A map has a hundred thousand boxes of a few hundred sizes. Its slices share the layout and its
//! tree, and each grows only the prototypes.

use alloc::vec::Vec;

use super::obb::ObbBounds;
use super::part::Part;
use crate::bvh::EditableBvh;
use crate::math::{Aabb, Real, Vec2, tolerance};

#[derive(Clone, Debug)]
pub(super) struct Layout<T: Real> {
    pub(super) instances: Slots<Instance<T>>,
    /// The list has no gaps, so that a slice costs nothing for what was removed.
    pub(super) prototypes: Vec<Prototype<T>>,
    /// For each instance, the one of the same prototype that was added before it.
    earlier: Vec<Option<u32>>,
    /// Its items are the instances.
    pub(super) tree: EditableBvh<T>,
    /// The sum of the binary exponents of the instances' sizes.
    exponents: i64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Instance<T> {
    pub(super) origin: Vec2<T>,
    pub(super) prototype: u32,
}

/// What the equal parts of one obstacle share.
#[derive(Clone, Copy, Debug)]
pub(super) struct Prototype<T: Real> {
    pub(super) obstacle: usize,
    /// Around the shape and its seams, about an instance's origin.
    pub(super) bounds: Aabb<T>,
    /// The farthest that an instance is from the world's origin.
    pub(super) shift: T,
    pub(super) last_instance: Option<u32>,
}

/// A shape for each prototype. A scene has one layer, and a slice one for each part of the robot.
#[derive(Clone, Debug)]
pub(super) struct Layer<T: Real> {
    pub(super) shapes: Vec<Part<T>>,
    pub(super) boxes: Vec<ObbBounds<T>>,
    /// Each shape is within the sum of this box and its prototype's bounds.
    pub(super) growth: Aabb<T>,
}

impl<T: Real> Layer<T> {
    /// A region that is as near to the prototypes' bounds as `region` can be to the shapes.
    #[inline(always)]
    pub(super) fn widen(&self, region: Aabb<T>) -> Aabb<T> {
        padded(Aabb { min: region.min - self.growth.max, max: region.max - self.growth.min })
    }
}

impl<T: Real> Layout<T> {
    pub(super) fn new() -> Self {
        let (instances, prototypes) = (Slots::new(), Vec::new());
        Self {
            instances,
            prototypes,
            earlier: Vec::new(),
            tree: EditableBvh::new(&[]),
            exponents: 0,
        }
    }

    /// The box that an instance has in the tree.
    pub(super) fn bounds(&self, instance: usize) -> Aabb<T> {
        let Instance { origin, prototype } = self.instances.all[instance];
        padded(self.prototypes[prototype as usize].bounds.shifted(origin))
    }

    /// Adds an instance, but not yet to the tree.
    pub(super) fn add(&mut self, instance: Instance<T>) -> usize {
        let index = self.instances.insert(instance);
        let last = &mut self.prototypes[instance.prototype as usize].last_instance;
        put(&mut self.earlier, index, last.replace(index as u32));
        self.exponents += self.exponent(index);
        index
    }

    /// Puts the instances that were just added into the tree. If they are most of what there is, it
    /// is built anew, which is quicker and better.
    pub(super) fn index(&mut self, added: impl ExactSizeIterator<Item = usize>) {
        let count = self.instances.all.len();
        if self.instances.gaps.is_empty() && 2 * added.len() > count {
            let boxes: Vec<_> = (0..count).map(|instance| self.bounds(instance)).collect();
            self.tree = EditableBvh::new(&boxes);
        } else {
            added.for_each(|instance| self.tree.insert(instance, self.bounds(instance)));
        }
    }

    /// Removes the last instance of a prototype. If that leaves none, it returns the prototype's
    /// index, which the last prototype takes over.
    pub(super) fn remove(&mut self, instance: usize) -> Option<usize> {
        self.tree.remove(instance, self.bounds(instance));
        self.exponents -= self.exponent(instance);
        self.instances.remove(instance);

        let index = self.instances.all[instance].prototype as usize;
        debug_assert_eq!(self.prototypes[index].last_instance, Some(instance as u32));
        self.prototypes[index].last_instance = self.earlier[instance];
        if self.earlier[instance].is_some() {
            return None;
        }
        self.prototypes.swap_remove(index);
        let last = self.prototypes.get(index).and_then(|moved| moved.last_instance);
        for moved in core::iter::successors(last, |&it| self.earlier[it as usize]) {
            self.instances.all[moved as usize].prototype = index as u32;
        }
        Some(index)
    }

    /// The geometric mean of the half sizes of the parts, roughly.
    pub(super) fn usual_size(&self) -> T {
        T::of(libm::scalbn(1.0, (self.exponents / self.instances.len().max(1) as i64) as i32))
    }

    fn exponent(&self, instance: usize) -> i64 {
        let size = self.bounds(instance).half_size().taxicab_length();
        libm::ilogb(size.vmax(tolerance::resolution()).widen()).into()
    }
}

/// A list whose items keep their indices. New items fill the gaps that removed ones leave.
#[derive(Clone, Debug)]
pub(super) struct Slots<V> {
    /// With stale values in the gaps.
    pub(super) all: Vec<V>,
    is_used: Vec<bool>,
    gaps: Vec<usize>,
}

impl<V> Slots<V> {
    fn new() -> Self {
        Self { all: Vec::new(), is_used: Vec::new(), gaps: Vec::new() }
    }

    pub(super) fn len(&self) -> usize {
        self.all.len() - self.gaps.len()
    }

    pub(super) fn indices(&self) -> impl Iterator<Item = usize> {
        (0..self.all.len()).filter(|&index| self.is_used[index])
    }

    pub(super) fn insert(&mut self, value: V) -> usize {
        let index = self.gaps.pop().unwrap_or(self.all.len());
        put(&mut self.all, index, value);
        put(&mut self.is_used, index, true);
        index
    }

    fn remove(&mut self, index: usize) {
        self.is_used[index] = false;
        self.gaps.push(index);
    }
}

/// Replaces an item of a list, or adds one just past its end.
fn put<V>(list: &mut Vec<V>, index: usize, value: V) {
    match list.get_mut(index) {
        Some(old) => *old = value,
        None => list.push(value),
    }
}

/// Room for the rounding of boxes, so that only the exact test decides what touches.
#[inline(always)]
pub(super) fn padded<T: Real>(aabb: Aabb<T>) -> Aabb<T> {
    aabb.grown(tolerance::roundings(tolerance::CULLING, aabb.scale()))
}
