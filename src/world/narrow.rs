//! The narrowphase of an update: new manifolds for the pairs that changed, and whether they touch.

use core::ops::Range;

use super::collider::ColliderData;
use super::collider_list::{Both, LEAST_UNCACHED};
use super::pair::{CAPSULE, CIRCLE, Flags, OTHER, POLYGON, RECTANGLE, SENSOR_CLASS, class_of};
use super::record::Recorder;
use super::run::{CellList, Run};
use super::touch::{sensor_touches, solid_touches};
use crate::compiled::compile_once;
use crate::math::Real;
use crate::shape::{Place, Placed, Shape};

/// The colliders of so many pairs are fetched at once.
const FETCHED: usize = 32;

compile_once!(Run::<T>::collide);

/// The lists that a run needs. They are large, so runs that follow each other share them.
pub(super) struct Lists {
    stale: CellList,
    sorted: CellList,
}

impl Lists {
    pub(super) const EMPTY: Self = Self { stale: CellList::EMPTY, sorted: CellList::EMPTY };
}

/// Cells in order of the class of their pairs. In any other order the processor would mispredict
/// the choice of kernel, which costs as much as a kernel does.
struct ByClass<'l> {
    cells: &'l [u16],
    /// Where each class starts, and where the last ends.
    starts: [u16; SENSOR_CLASS + 2],
}

impl<'l> ByClass<'l> {
    fn start(&self, class: usize) -> usize {
        self.starts[class].into()
    }

    fn of(&self, classes: Range<usize>) -> &'l [u16] {
        &self.cells[self.start(classes.start)..self.start(classes.end)]
    }
}

impl<T: Real> Run<'_, '_, T> {
    /// Brings the marked cells up to date. Afterwards a cell is marked if its pair has begun or
    /// ceased to touch.
    #[inline(never)]
    pub(super) fn collide(&mut self, Lists { stale, sorted }: &mut Lists) {
        self.memory.baselines.grow(self.pairs.len());
        if self.registry.reuse > T::ZERO {
            self.memory.anchors.grow(self.pairs.len());
        }
        self.find_stale(stale);
        self.marks.fill(0);
        if stale.is_empty() {
            return;
        }
        let by_class = self.sort_by_class(stale, sorted);
        let unsettled = stale;
        unsettled.len = 0;
        Feeder { by_class: &by_class, recorder: &mut Recorder::new(self, unsettled) }.feed_all();
        for &cell in unsettled.iter().chain(by_class.of(SENSOR_CLASS..SENSOR_CLASS + 1)) {
            let cell = usize::from(cell);
            self.marks[cell / 64] |= u64::from(self.judge(cell)) << (cell % 64);
        }
    }

    /// A counting sort.
    fn sort_by_class<'l>(&self, cells: &[u16], out: &'l mut CellList) -> ByClass<'l> {
        let class = |cell: u16| usize::from(self.pairs[usize::from(cell)].class);
        let (mut starts, mut total) = ([0; SENSOR_CLASS + 2], 0);
        cells.iter().for_each(|&cell| starts[class(cell)] += 1);
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        for &cell in cells.iter().rev() {
            starts[class(cell)] -= 1;
            out.cells[usize::from(starts[class(cell)])] = cell;
        }
        ByClass { cells: &out.cells[..cells.len()], starts }
    }

    /// Finds out whether a pair touches, and returns whether that is a change.
    fn judge(&mut self, cell: usize) -> bool {
        let (pair, margin) = (&mut self.pairs[cell], self.registry.margin);
        let both = pair.slots().map(|slot| self.colliders.data(slot));
        if pair.flags.has(Flags::SPECIAL) {
            pair.flags.set(Flags::HAS_BASELINE, false);
        }
        let is_touching = match pair.flags.has(Flags::SENSOR) {
            true => sensor_touches(pair, both, margin),
            false => solid_touches(pair, both, margin, self.manifolds),
        };
        let has_changed = pair.is_touching() != is_touching;
        pair.flags.set(Flags::TOUCHING, is_touching);
        has_changed
    }
}

/// Hands the solid pairs of a run to the kernels.
struct Feeder<'f, 'w, 'r, 's, T: Real> {
    by_class: &'f ByClass<'f>,
    recorder: &'f mut Recorder<'w, 'r, 's, T>,
}

impl<'w, T: Real> Feeder<'_, 'w, '_, '_, T> {
    /// Feeds the classes in the order of their numbers.
    fn feed_all(&mut self) {
        self.feed::<CIRCLE, CIRCLE>();
        self.feed::<POLYGON, CIRCLE>();
        self.feed::<CAPSULE, CIRCLE>();
        self.feed::<RECTANGLE, CIRCLE>();
        self.feed::<CAPSULE, CAPSULE>();
        self.feed::<RECTANGLE, RECTANGLE>();
        self.feed::<CAPSULE, RECTANGLE>();
        self.feed::<RECTANGLE, CAPSULE>();
        self.feed::<CAPSULE, POLYGON>();
        self.feed::<RECTANGLE, POLYGON>();
        self.feed::<POLYGON, CAPSULE>();
        self.feed::<POLYGON, RECTANGLE>();
        self.feed::<POLYGON, POLYGON>();
        self.feed_others();
        self.recorder.flush();
    }

    /// With the kinds as constants, the compiler finds the pairs' route. Finding it for each pair
    /// makes a frame of mixed shapes a fifth slower.
    #[inline(never)]
    fn feed<const A: usize, const B: usize>(&mut self) {
        let class = class_of(A, B);
        let (cells, start) = (self.by_class.of(class..class + 1), self.by_class.start(class));
        for (cells, start) in cells.chunks(FETCHED).zip((start..).step_by(FETCHED)) {
            let colliders = self.fetch(start..start + cells.len(), [A == POLYGON, B == POLYGON]);
            for (&cell, [a, b]) in cells.iter().zip(colliders) {
                let shapes = [placed::<T, A>(a), placed::<T, B>(b)];
                self.recorder.push(cell, shapes, [a.margin, b.margin]);
            }
        }
    }

    /// The pairs with a shape of another kind, in order of the kind of their partners.
    fn feed_others(&mut self) {
        let classes = class_of(CIRCLE, OTHER)..SENSOR_CLASS;
        let (start, cells) = (self.by_class.start(classes.start), self.by_class.of(classes));
        for (cells, start) in cells.chunks(FETCHED).zip((start..).step_by(FETCHED)) {
            let colliders = self.fetch(start..start + cells.len(), [false; 2]);
            for (index, (&cell, [a, b])) in cells.iter().zip(colliders).enumerate() {
                if let Some(&next) = cells.get(index + 1) {
                    self.recorder.run.prefetch_parts(next.into());
                }
                self.recorder.push_alone(cell, &[a.placed(), b.placed()], [a.margin, b.margin]);
            }
        }
    }

    /// The colliders of a range of the sorted cells, in the order of their class.
    ///
    /// In a large world it starts to fetch what those point to, and the colliders of the next cells.
    #[inline(never)]
    fn fetch(&self, range: Range<usize>, are_polygons: [bool; 2]) -> [Both<'w, T>; FETCHED] {
        let (cells, next) = self.by_class.cells[range.start..].split_at(range.len());
        let run = &*self.recorder.run;
        let mut slots = [[0; 2]; FETCHED];
        for (&cell, slots) in cells.iter().zip(&mut slots) {
            let pair = &run.pairs[usize::from(cell)];
            let (in_order, first) = (pair.slots(), usize::from(pair.flags.has(Flags::SWAPPED)));
            *slots = [in_order[first], in_order[1 - first]];
        }
        let mut colliders = [[run.colliders.data(slots[0][0]); 2]; FETCHED];
        run.colliders.gather(&slots[..cells.len()], &mut colliders);
        if run.registry.handles.len() >= LEAST_UNCACHED {
            for side in (0..2).filter(|&side| are_polygons[side]) {
                colliders[..cells.len()].iter().for_each(|both| both[side].prefetch_shape());
            }
            for (&cell, slots) in next.iter().zip(&mut slots) {
                *slots = run.pairs[usize::from(cell)].slots();
            }
            run.colliders.prefetch(&slots[..next.len().min(FETCHED)]);
        }
        colliders
    }
}

/// Places a collider whose shape is known to be of a kind.
#[inline(always)]
fn placed<T: Real, const KIND: usize>(collider: &ColliderData<T>) -> Placed<'_, T> {
    match (KIND, &collider.shape) {
        (CIRCLE, Shape::Circle(shape)) => shape.at(collider.pose),
        (CAPSULE, Shape::Capsule(shape)) => shape.at(collider.pose),
        (CAPSULE, Shape::Segment(shape)) => shape.at(collider.pose),
        (RECTANGLE, Shape::Rectangle(shape)) => shape.at(collider.pose),
        (POLYGON, Shape::ConvexPolygon(shape)) => shape.at(collider.pose),
        _ => unreachable!("the pairs were sorted by kind"),
    }
}
