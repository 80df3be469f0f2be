//! The narrowphase of an update: new manifolds for the pairs that changed, and whether they touch.

use core::hint::black_box;

use super::collider::ColliderData;
use super::memory::{Cells, RUN};
use super::pairs::{Class, Flags, Pair, each_cell};
use super::record::{Job, Recorder};
use super::registry::{Change, Registry};
use super::run::Run;
use super::touch::{Both, sensor_touches, solid_touches};
use crate::cache::PairCache;
use crate::compiled::compile_once;
use crate::convex::{Core, Kind, SupportMap};
use crate::math::Real;
use crate::query::reuse::{Baseline, Extent};
use crate::query::{Batch, Queues};
use crate::shape::{Place, Placed, Shape};

/// With fewer colliders, all that a run reads is in the processor's cache already.
const LEAST_UNCACHED: usize = 2048;

compile_once!(Run::<T>::collide);

/// The pairs of a run that need computing.
struct Work {
    /// The solid pairs by the [`kind`] of each shape. In any other order the processor would
    /// mispredict the choice of kernel, which costs as much as a kernel does.
    by_kinds: [[Cells; KINDS]; KINDS],
    /// The pairs whose manifolds do not tell whether they touch.
    special: Cells,
}

impl<'w, T: Real> Run<'w, '_, T> {
    /// Brings the marked cells up to date. Afterwards a cell is marked if its pair has begun or
    /// ceased to touch.
    #[inline(never)]
    pub(super) fn collide(&mut self, marks: &mut [u64], queues: &mut Queues<'w, T>) {
        self.memory.baselines.grow(self.pairs.len());
        if self.registry.reuse > T::ZERO {
            self.memory.anchors.grow(self.pairs.len());
        }
        let stale = self.find_stale(marks);
        marks.fill(0);
        if stale == Cells::default() {
            return;
        }
        let work = self.sort_by_kinds(&stale);
        if self.registry.handles.len() >= LEAST_UNCACHED {
            self.prefetch(&stale, &work);
        }
        let unsettled = self.compute(&work, queues);
        let to_judge: Cells = core::array::from_fn(|word| unsettled[word] | work.special[word]);
        each_cell(&to_judge, |cell| marks[cell / 64] |= u64::from(self.judge(cell)) << (cell % 64));
    }

    fn sort_by_kinds(&mut self, stale: &Cells) -> Work {
        let none = Cells::default();
        let mut work = Work { by_kinds: [[none; KINDS]; KINDS], special: none };
        let registry = self.registry;
        each_cell(stale, |cell| {
            let (pair, word, bit) = (&mut self.pairs[cell], cell / 64 % (RUN / 64), cell % 64);
            if pair.flags.has(Flags::NEW) {
                pair.flags.set(Flags::NEW, false);
                self.manifolds.clear(cell);
                if let Some(cache) = self.memory.caches.get_mut(cell) {
                    *cache = PairCache::default();
                }
            }
            let [a, b] = pair.slots().map(|slot| registry.change_of(slot));
            let class = match pair.class {
                Some(class) if a.max(b) <= Change::Pose => class,
                _ => {
                    pair.flags.set(Flags::CONCAVE, false);
                    *pair.class.insert(classify(pair.touch.is_sensor, both(registry, pair)))
                }
            };
            work.special[word] |= u64::from(class.is_special | pair.is_passing) << bit;
            work.by_kinds.as_flattened_mut()[usize::from(class.kinds)][word] |=
                u64::from(!pair.touch.is_sensor) << bit;
        });
        work
    }

    /// Reads the cache lines that the kernels will. In short loops like these the processor waits for
    /// many lines at once. In the long ones that follow it would wait for one at a time.
    fn prefetch(&self, stale: &Cells, work: &Work) {
        let collider = |cell: usize, side: usize| self.registry.get(self.pairs[cell].slots()[side]);
        each_cell(stale, |cell| {
            black_box(collider(cell, 0).is_sensor | collider(cell, 1).is_sensor);
        });
        for other in 0..KINDS {
            let sides = [&work.by_kinds[POLYGON][other], &work.by_kinds[other][POLYGON]];
            for (side, cells) in sides.into_iter().enumerate() {
                each_cell(cells, |cell| {
                    if let Shape::ConvexPolygon(polygon) = &collider(cell, side).shape
                        && let Some(Core(Kind::Polygon(core))) = polygon.core()
                    {
                        let small = &core.small;
                        black_box(small.vertices.x[0] + small.normals.x[0] + small.reach);
                    }
                });
            }
        }
        self.manifolds.prefetch(stale);
    }

    /// Runs the kernels, and returns the pairs that may have begun or ceased to touch.
    fn compute(&mut self, Work { by_kinds, .. }: &Work, queues: &mut Queues<'w, T>) -> Cells {
        let registry = self.registry;
        let mut feeder = Feeder { registry, batch: Batch::new(queues, Recorder::new(self)) };
        feeder.push_common::<CIRCLE>(&by_kinds[CIRCLE]);
        feeder.push_common::<CAPSULE>(&by_kinds[CAPSULE]);
        feeder.push_common::<RECTANGLE>(&by_kinds[RECTANGLE]);
        feeder.push_common::<POLYGON>(&by_kinds[POLYGON]);
        for cells in by_kinds[..OTHER].iter().map(|row| &row[OTHER]).chain(&by_kinds[OTHER]) {
            feeder.push::<OTHER, OTHER>(cells);
        }
        feeder.batch.finish();
        feeder.batch.sink.finish()
    }

    /// Finds out whether a pair touches, and returns whether that is a change.
    fn judge(&mut self, cell: usize) -> bool {
        let (pair, margin) = (&mut self.pairs[cell], self.registry.margin);
        let both = both(self.registry, pair);
        if pair.is_passing || pair.class.is_some_and(|class| class.is_special) {
            self.memory.baselines.set(cell, Baseline::NONE.to_rows());
        }
        let is_touching = match pair.touch.is_sensor {
            true => sensor_touches(pair, both, margin),
            false => solid_touches(pair, both, margin, self.manifolds, cell),
        };
        let has_changed = pair.is_touching() != is_touching;
        pair.flags.set(Flags::TOUCHING, is_touching);
        has_changed
    }
}

#[inline(always)]
fn both<'w, T: Real>(registry: &'w Registry<T>, pair: &Pair) -> Both<'w, T> {
    let [a, b] = pair.slots();
    [registry.get(a), registry.get(b)]
}

const CIRCLE: usize = 0;
const CAPSULE: usize = 1;
const RECTANGLE: usize = 2;
const POLYGON: usize = 3;
const OTHER: usize = 4;
const KINDS: usize = 5;

/// Numbers the shapes that scenes are full of, and lumps the rest together.
#[inline(always)]
fn kind<T: Real>(shape: &Shape<T>) -> usize {
    match shape {
        Shape::Circle(_) => CIRCLE,
        Shape::Capsule(_) => CAPSULE,
        Shape::Rectangle(_) => RECTANGLE,
        Shape::ConvexPolygon(_) => POLYGON,
        _ => OTHER,
    }
}

fn classify<T: Real>(is_sensor: bool, [a, b]: Both<T>) -> Class {
    Class {
        kinds: (KINDS * kind(&a.shape) + kind(&b.shape)) as u8,
        is_special: is_sensor | a.is_one_way | b.is_one_way,
    }
}

/// Places a collider whose shape is known to be of a kind. [`OTHER`] takes any shape.
#[inline(always)]
fn placed<T: Real, const KIND: usize>(collider: &ColliderData<T>) -> Placed<'_, T> {
    match (KIND, &collider.shape) {
        (CIRCLE, Shape::Circle(shape)) => shape.at(collider.pose),
        (CAPSULE, Shape::Capsule(shape)) => shape.at(collider.pose),
        (RECTANGLE, Shape::Rectangle(shape)) => shape.at(collider.pose),
        (POLYGON, Shape::ConvexPolygon(shape)) => shape.at(collider.pose),
        (OTHER, shape) => shape.at(collider.pose),
        _ => unreachable!("the pairs were sorted by kind"),
    }
}

/// Hands the solid pairs of a run to the kernels.
struct Feeder<'w, 'r, 's, T: Real> {
    registry: &'w Registry<T>,
    batch: Batch<'s, 'w, T, Recorder<'w, 'r, 's, T>>,
}

impl<T: Real> Feeder<'_, '_, '_, T> {
    /// Pushes the pairs of a shape of kind `A` with one of any common kind.
    fn push_common<const A: usize>(&mut self, cells: &[Cells; KINDS]) {
        self.push::<A, CIRCLE>(&cells[CIRCLE]);
        self.push::<A, CAPSULE>(&cells[CAPSULE]);
        self.push::<A, RECTANGLE>(&cells[RECTANGLE]);
        self.push::<A, POLYGON>(&cells[POLYGON]);
    }

    /// With the kinds as constants, the compiler finds the pairs' route. Finding it for each pair
    /// makes a frame of mixed shapes a fifth slower.
    #[inline(never)]
    fn push<const A: usize, const B: usize>(&mut self, cells: &Cells) {
        each_cell(cells, |cell| {
            let [a, b] = both(self.registry, &self.batch.sink.run.pairs[cell]);
            let margin = self.registry.margin + a.margin + b.margin;
            let (a, b) = (placed::<T, A>(a), placed::<T, B>(b));
            let extents = [Extent::of_inlined(&a), Extent::of_inlined(&b)];
            self.batch.push(a, b, margin, Job { cell, extents });
        });
    }
}
