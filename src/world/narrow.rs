//! The narrowphase of an update: new manifolds for the pairs that changed, and whether they touch.

use core::hint::black_box;

use super::bounds::Bounds;
use super::collider::ColliderData;
use super::pairs::{Class, Pair, bits, each_bit};
use super::registry::{Change, Registry};
use crate::compiled::compile_once;
use crate::convex::{Core, Kind, SupportMap};
use crate::math::{Real, Vec2};
use crate::query::{self, Batch, ManifoldTarget};
use crate::shape::{Place, Placed, Shape};

/// An arena is computed in runs of this many cells, which fit in the processor's cache.
pub(super) const RUN: usize = 512;
/// With fewer colliders, all that a run reads is in that cache already.
const LEAST_UNCACHED: usize = 4096;

compile_once!(collide::<T>);

/// A set of a run's cells, as one bit for each.
pub(super) type Cells = [u64; RUN / 64];
/// The manifolds of each cell of a run.
pub(super) type Targets<'m, T> = [Option<&'m mut dyn ManifoldTarget<T>>; RUN];
type Both<'w, T> = [&'w ColliderData<T>; 2];

/// The manifolds of a run's cells, with the type of the user's data hidden.
pub(super) trait ManifoldList<T: Real> {
    fn lend<'m>(&'m mut self, targets: &mut Targets<'m, T>);
    /// Reads a little of each cache line of the cells' manifolds.
    fn prefetch(&self, cells: &Cells);
    /// Those of the cells that have a contact point.
    fn with_points(&self, cells: &Cells) -> Cells;
    /// Forgets a cell's points and its cache.
    fn reset(&mut self, cell: usize);
    /// Keeps those manifolds of a cell whose normal and least separation pass a test.
    fn retain(&mut self, cell: usize, keep: &mut dyn FnMut(Vec2<T>, T) -> bool);
}

/// The pairs of a run whose colliders have changed.
struct Work<'w, T: Real> {
    colliders: [Option<Both<'w, T>>; RUN],
    solid: Cells,
    touching: Cells,
    /// The pairs for which having a point does not settle whether they touch.
    special: Cells,
    /// The solid pairs by the [`kind`] of each shape. In any other order the processor would
    /// mispredict the choice of kernel, which costs as much as a kernel does.
    by_kinds: [[Cells; KINDS]; KINDS],
}

/// Computes those marked cells of a run whose colliders have changed. Afterwards a cell is marked if
/// its pair has begun or ceased to touch.
#[inline(never)]
pub(super) fn collide<T: Real>(
    registry: &Registry<T>,
    pairs: &mut [Pair],
    marks: &mut [u64],
    manifolds: &mut dyn ManifoldList<T>,
) {
    let (margin, none) = (registry.margin, Cells::default());
    let is_uncached = registry.handles.len() >= LEAST_UNCACHED;
    if is_uncached {
        prefetch_colliders(registry, pairs, marks);
    }
    let by_kinds = [[none; KINDS]; KINDS];
    let mut work =
        Work { colliders: [None; RUN], solid: none, touching: none, special: none, by_kinds };
    work.gather(registry, pairs, marks, manifolds);
    if is_uncached {
        work.prefetch_polygons();
        manifolds.prefetch(&work.solid);
    }
    work.update_manifolds(margin, manifolds);

    // Most pairs touched and still have a point, or did not and have none. That settles them.
    let with_points = manifolds.with_points(&work.solid);
    for (word, marks) in marks.iter_mut().enumerate() {
        *marks = 0;
        for bit in bits(work.special[word] | (work.touching[word] ^ with_points[word])) {
            let cell = 64 * word + bit;
            let (pair, Some(both)) = (&mut pairs[cell], work.colliders[cell]) else { continue };
            let is_touching = match pair.touch.is_sensor {
                true => sensor_touches(pair, both, margin),
                false => solid_touches(pair, both, margin, manifolds, cell),
            };
            *marks |= u64::from(pair.is_touching != is_touching) << bit;
            pair.is_touching = is_touching;
        }
    }
}

/// Reads the cache line of each collider. In a short loop like this the processor waits for many lines
/// at once. In the long ones that follow it would wait for one at a time, and take twice as long.
fn prefetch_colliders<T: Real>(registry: &Registry<T>, pairs: &[Pair], marks: &[u64]) {
    let (mut slots, mut count) = ([0; RUN], 0);
    each_bit(marks, |cell| {
        // Each `a` is one of the few colliders of this page.
        slots[count] = pairs[cell].touch.b.0.slot;
        count += usize::from(change_of(registry, &pairs[cell]) != Change::None);
    });
    for &slot in &slots[..count] {
        black_box(registry.get(slot).is_sensor);
    }
}

/// The greater change of a pair's colliders; none if its cell is vacant.
#[inline(always)]
fn change_of<T: Real>(registry: &Registry<T>, pair: &Pair) -> Change {
    let [a, b] = [pair.touch.a, pair.touch.b].map(|handle| registry.change_of(handle.0.slot));
    if pair.is_vacant { Change::None } else { a.max(b) }
}

impl<'w, T: Real> Work<'w, T> {
    #[inline(never)]
    fn gather(
        &mut self,
        registry: &'w Registry<T>,
        pairs: &mut [Pair],
        marks: &[u64],
        manifolds: &mut dyn ManifoldList<T>,
    ) {
        for (word, &marks) in marks.iter().enumerate().take(RUN / 64) {
            let (mut solid, mut touching, mut special) = (0, 0, 0);
            for bit in bits(marks) {
                let (cell, bit) = (64 * word + bit, 1 << bit);
                let pair = &mut pairs[cell];
                if pair.is_new {
                    pair.is_new = false;
                    manifolds.reset(cell);
                }
                let change = change_of(registry, pair);
                if change == Change::None {
                    continue;
                }
                let both = [registry.get(pair.touch.a.0.slot), registry.get(pair.touch.b.0.slot)];
                self.colliders[cell] = Some(both);
                let class = match pair.class {
                    Some(class) if change == Change::Pose => class,
                    _ => *pair.class.insert(classify(pair.touch.is_sensor, both)),
                };
                special |= bit * u64::from(class.is_special | pair.is_passing);
                if !pair.touch.is_sensor {
                    solid |= bit;
                    touching |= bit * u64::from(pair.is_touching);
                    self.by_kinds.as_flattened_mut()[usize::from(class.kinds)][word] |= bit;
                }
            }
            (self.solid[word], self.touching[word], self.special[word]) =
                (solid, touching, special);
        }
    }

    /// As [`prefetch_colliders`], for the vertices of their polygons.
    fn prefetch_polygons(&self) {
        for other in 0..KINDS {
            for (side, cells) in [&self.by_kinds[POLYGON][other], &self.by_kinds[other][POLYGON]]
                .into_iter()
                .enumerate()
            {
                each_bit(cells, |cell| {
                    if let Some(both) = &self.colliders[cell]
                        && let Shape::ConvexPolygon(polygon) = &both[side].shape
                        && let Some(Core(Kind::Polygon(core))) = polygon.core()
                    {
                        black_box(
                            core.small.vertices.x[0] + core.small.normals.x[0] + core.small.reach,
                        );
                        black_box(core.is_small());
                    }
                });
            }
        }
    }

    fn update_manifolds(&self, margin: T, manifolds: &mut dyn ManifoldList<T>) {
        let mut targets = [const { None }; RUN];
        manifolds.lend(&mut targets);
        let mut feeder = Feeder { work: self, margin, targets: &mut targets, batch: Batch::new() };
        feeder.push_common::<CIRCLE>();
        feeder.push_common::<CAPSULE>();
        feeder.push_common::<RECTANGLE>();
        feeder.push_common::<POLYGON>();
        for kind in 0..OTHER {
            feeder.push::<OTHER, OTHER>(&self.by_kinds[kind][OTHER]);
        }
        for cells in &self.by_kinds[OTHER] {
            feeder.push::<OTHER, OTHER>(cells);
        }
        feeder.batch.finish();
    }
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
    let is_plain = |collider: &ColliderData<T>| !collider.is_one_way & (collider.margin == T::ZERO);
    Class {
        kinds: (KINDS * kind(&a.shape) + kind(&b.shape)) as u8,
        is_special: is_sensor | !is_plain(a) | !is_plain(b),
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
struct Feeder<'r, 'w, 'm, T: Real> {
    work: &'r Work<'w, T>,
    margin: T,
    targets: &'r mut Targets<'m, T>,
    batch: Batch<'w, 'm, T>,
}

impl<T: Real> Feeder<'_, '_, '_, T> {
    /// Pushes the pairs of a shape of kind `A` with one of any common kind.
    fn push_common<const A: usize>(&mut self) {
        let cells = &self.work.by_kinds[A];
        self.push::<A, CIRCLE>(&cells[CIRCLE]);
        self.push::<A, CAPSULE>(&cells[CAPSULE]);
        self.push::<A, RECTANGLE>(&cells[RECTANGLE]);
        self.push::<A, POLYGON>(&cells[POLYGON]);
    }

    /// With the kinds as constants, the compiler finds the pairs' route. Finding it for each pair
    /// makes a frame of mixed shapes a fifth slower.
    #[inline(never)]
    fn push<const A: usize, const B: usize>(&mut self, cells: &Cells) {
        each_bit(cells, |cell| {
            if let (Some([a, b]), Some(target)) =
                (self.work.colliders[cell], self.targets[cell].take())
            {
                let margin = self.margin + a.margin + b.margin;
                self.batch.push(placed::<T, A>(a), placed::<T, B>(b), margin, target);
            }
        });
    }
}

/// Whether two solid colliders touch now, as [`Touch`](super::Touch) defines it. It also drops the
/// manifolds that a one-way collider lets through.
///
/// A collider that came in from an open side is *passing*. Until it is nearly out again, it gets no
/// contact with the solid side either, which would lift it through.
fn solid_touches<T: Real>(
    pair: &mut Pair,
    [a, b]: Both<T>,
    margin: T,
    manifolds: &mut dyn ManifoldList<T>,
    cell: usize,
) -> bool {
    let was_passing = pair.is_passing && (a.is_one_way || b.is_one_way);
    let (mut is_passing, mut gap) = (false, T::INFINITY);
    manifolds.retain(cell, &mut |normal, separation| {
        let is_solid = a.is_solid_toward(normal)
            && b.is_solid_toward(-normal)
            && !(was_passing && separation < -margin);
        if is_solid {
            gap = gap.vmin(separation);
        }
        is_passing |= !is_solid;
        is_solid
    });
    pair.is_passing = is_passing;
    if pair.is_touching {
        gap <= margin || (!is_passing && is_within_margin(a.placed(), b.placed(), margin))
    } else {
        gap <= margin * T::HALF
    }
}

/// Whether two colliders, one of them a sensor, touch now.
fn sensor_touches<T: Real>(pair: &Pair, [a, b]: Both<T>, margin: T) -> bool {
    if pair.is_touching {
        is_within_margin(a.placed(), b.placed(), margin)
    } else {
        query::intersects(a.placed(), b.placed())
    }
}

/// Whether two shapes are near enough for a touch to go on.
#[inline(never)]
pub(super) fn is_within_margin<T: Real>(a: Placed<T>, b: Placed<T>, margin: T) -> bool {
    // Half the padding, so that the pair's boxes are sure to overlap as long as the touch lasts.
    let rounding = (Bounds::of(a).padding + Bounds::of(b).padding) * T::HALF;
    query::distance(a, b) <= margin + rounding
}
