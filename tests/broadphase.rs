//! Sweep and prune against brute force.

use std::ops::ControlFlow;

use fastrand::Rng;
use narrowphase::broadphase::{BoxHandle, BoxPair, SweepAndPrune};
use narrowphase::{Aabb, Error, Ray, Real, nalgebra};

fn real<T: Real>(value: f64) -> T {
    nalgebra::convert(value)
}

fn wide<T: Real>(value: T) -> f64 {
    nalgebra::convert_unchecked(value)
}

fn greatest<T: Real>() -> f64 {
    wide(T::max_value().unwrap())
}

fn epsilon<T: Real>() -> f64 {
    wide(T::default_epsilon())
}

/// The box from `[x, y]` to `[x + width, y + height]`, cut off where finite numbers end.
fn rect<T: Real>([x, y, width, height]: [f64; 4]) -> Aabb<T> {
    let finite = |value: f64| real::<T>(value.clamp(-greatest::<T>(), greatest::<T>()));
    Aabb::new([finite(x), finite(y)], [finite(x + width), finite(y + height)]).unwrap()
}

fn corners<T: Real>(bounds: &Aabb<T>) -> [[f64; 2]; 2] {
    [bounds.min(), bounds.max()].map(|corner| [wide(corner.x), wide(corner.y)])
}

#[derive(Clone, Copy, Debug)]
enum Layout {
    Uniform,
    /// Whole numbers, so that boxes touch exactly and rays run along their sides.
    Lattice,
    ColumnAndRow,
    Sizes,
    Planks,
    Clusters,
    Extremes,
}

const LAYOUTS: [Layout; 7] = {
    use Layout::*;
    [Uniform, Lattice, ColumnAndRow, Sizes, Planks, Clusters, Extremes]
};

impl Layout {
    fn draw<T: Real>(self, rng: &mut Rng) -> [f64; 4] {
        let [x, y, w, h] = [(); 4].map(|()| rng.f64());
        match self {
            Self::Uniform => [x * 50.0 - 25.0, y * 50.0 - 25.0, 0.5 + w, 0.5 + h],
            Self::Lattice => [x * 40.0 - 20.0, y * 60.0 - 30.0, w * 3.0, h * 3.0].map(f64::floor),
            Self::ColumnAndRow if rng.bool() => [0.0, y * 400.0, 1.0, 1.0],
            Self::ColumnAndRow => [x * 400.0, 0.0, 1.0, 1.0],
            Self::Sizes => {
                let size = 1e5f64.powf(w * w) * 1e-3;
                [x * 200.0, y * 200.0, size, size * (0.5 + h)]
            }
            Self::Planks if rng.bool() => [x * 300.0, y * 300.0, 80.0 * w, 0.1 * h],
            Self::Planks => [x * 300.0, y * 300.0, 0.1 * w, 80.0 * h],
            Self::Clusters => {
                let centre = [-1e6, 0.0, 3e4, 1e6][rng.usize(..4)];
                [centre + x * 20.0, y * 20.0 - centre, w, h]
            }
            Self::Extremes => {
                let scales = [0.0, 1e-42, 1e-20, 1.0, 1.0, 1e8, 1e25, greatest::<T>()];
                let mut scale = || scales[rng.usize(..scales.len())];
                let [x, y] = [x, y].map(|at| (at * 3.0 - 1.5).clamp(-1.0, 1.0) * scale());
                [x, y, w.powi(8) * scale(), h.powi(8) * scale()]
            }
        }
    }
}

struct Known<T: Real> {
    handle: BoxHandle,
    bounds: Aabb<T>,
    is_fixed: bool,
}

/// A broadphase, and a plain list of what it should hold.
struct Model<T: Real> {
    subject: SweepAndPrune<T>,
    known: Vec<Known<T>>,
    layout: Layout,
    rng: Rng,
}

impl<T: Real> Model<T> {
    fn new(layout: Layout, count: usize) -> Self {
        let rng = Rng::with_seed(count as u64);
        let mut model = Self { subject: SweepAndPrune::new(), known: Vec::new(), layout, rng };
        (0..count).for_each(|_| model.insert());
        model
    }

    fn draw(&mut self) -> Aabb<T> {
        rect(self.layout.draw::<T>(&mut self.rng))
    }

    fn insert(&mut self) {
        let (bounds, is_fixed) = (self.draw(), self.rng.u8(..4) == 0);
        let insert = if is_fixed { SweepAndPrune::insert_fixed } else { SweepAndPrune::insert };
        self.known.push(Known { handle: insert(&mut self.subject, bounds), bounds, is_fixed });
    }

    fn remove(&mut self) {
        let gone = self.known.swap_remove(self.rng.usize(..self.known.len()));
        assert_eq!(self.subject.remove(gone.handle), Ok(gone.bounds));
    }

    fn set(&mut self, index: usize, bounds: Aabb<T>) {
        self.known[index].bounds = bounds;
        self.subject.set_bounds(self.known[index].handle, bounds).unwrap();
    }

    /// Moves a box by up to `step` times its size.
    fn nudge(&mut self, index: usize, step: f64) {
        let [[x, y], [right, top]] = corners(&self.known[index].bounds);
        let [w, h] = [right - x, top - y].map(|size| size.min(f64::MAX));
        let [dx, dy] = [w, h].map(|size| (self.rng.f64() - 0.5) * step * size);
        self.set(index, rect([x + dx, y + dy, w, h]));
    }

    /// One frame's changes. Spells of calm let boxes cool, and bursts fill several batches.
    fn stir(&mut self, frame: usize) {
        let count = self.known.len();
        let (step, jumps, swaps) = match frame % 24 {
            0..8 => (0.02, 0, 0),
            8..16 => (0.05, count / 50, count / 100 + 1),
            16..19 => (2.0, 0, 0),
            19 => (0.0, 5 * count, count / 2),
            _ => (0.2, 1, 1),
        };
        for index in 0..count {
            if !self.known[index].is_fixed || self.rng.u8(..50) == 0 {
                self.nudge(index, step);
            }
        }
        for _ in 0..jumps {
            let (index, bounds) = (self.rng.usize(..count), self.draw());
            self.set(index, bounds);
            let other = self.rng.usize(..count);
            self.nudge(other, 1.0);
        }
        (0..swaps).for_each(|_| self.remove());
        (0..swaps).for_each(|_| self.insert());
    }

    fn true_pairs(&self) -> Vec<BoxPair> {
        let mut pairs = Vec::new();
        for (index, a) in self.known.iter().enumerate() {
            for b in &self.known[..index] {
                if a.bounds.intersects(&b.bounds) && !(a.is_fixed && b.is_fixed) {
                    pairs.push(BoxPair::new(a.handle, b.handle));
                }
            }
        }
        pairs.sort_by_key(|pair| (pair.a().index(), pair.b().index()));
        pairs
    }

    fn check_pairs(&mut self) -> usize {
        let expected = self.true_pairs();
        assert!(self.subject.update().unwrap() == expected, "{:?}", self.layout);
        assert!(expected.is_sorted());
        expected.len()
    }

    fn check_region(&mut self) -> usize {
        let region = self.draw().union(&self.draw());
        let region = if self.rng.bool() { region } else { self.draw() };
        let mut found = Vec::new();
        let _: ControlFlow<()> = self.subject.overlapping(&region, |handle| {
            found.push(handle);
            ControlFlow::Continue(())
        });
        let inside = self.known.iter().filter(|known| known.bounds.intersects(&region));
        let mut expected: Vec<_> = inside.map(|known| known.handle).collect();
        let first = self.subject.overlapping(&region, ControlFlow::Break).break_value();
        assert_eq!(first, found.first().copied());
        found.sort();
        expected.sort();
        assert_eq!(found, expected, "{:?} {region:?}", self.layout);
        found.len()
    }

    /// Checks a search in which `measure` is a box's time or distance, given an error to allow.
    fn check_search(
        &self,
        limit: f64,
        measure: impl Fn(&Aabb<T>, f64) -> Option<f64>,
        search: impl Fn(&mut dyn FnMut(BoxHandle) -> T),
    ) -> usize {
        let within = |bounds: &Aabb<T>, error: f64| {
            let limit = (limit * (1.0 + error) + error * 1e-20).min(greatest::<T>() * 0.99);
            measure(bounds, error).filter(|&value| value <= limit)
        };
        let mut found = Vec::new();
        search(&mut |handle| {
            found.push(handle);
            real(f64::INFINITY)
        });
        found.sort();
        assert!(found.windows(2).all(|pair| pair[0] != pair[1]), "a box was visited twice");
        assert!(found.iter().all(|&handle| self.subject.contains(handle)));
        let mut least = f64::INFINITY;
        for Known { handle, bounds, .. } in &self.known {
            let is_found = found.binary_search(handle).is_ok();
            if let Some(value) = within(bounds, 0.0) {
                assert!(is_found, "{:?}: missed {bounds:?}", self.layout);
                least = least.min(value);
            } else if is_found && !matches!(self.layout, Layout::Extremes) {
                assert!(within(bounds, 64.0 * epsilon::<T>()).is_some(), "visited {bounds:?}");
            }
        }

        let mut best = f64::INFINITY;
        search(&mut |handle| {
            let value = within(&self.subject.bounds(handle).unwrap(), 0.0);
            best = best.min(value.unwrap_or(f64::INFINITY));
            real(best)
        });
        assert!(best == least || best - least <= epsilon::<T>() * least + 1e-40, "{best} {least}");

        let mut visits = 0;
        search(&mut |_| {
            visits += 1;
            real(-1e-36)
        });
        assert_eq!(visits, found.len().min(1));
        found.len()
    }

    fn check_cast(&mut self) -> usize {
        let [from, to] = [(); 2].map(|()| {
            let corners = corners(&self.known[self.rng.usize(..self.known.len())].bounds);
            [0, 1].map(|axis| corners[self.rng.usize(..2)][axis].clamp(-4e8, 4e8))
        });
        let direction = [0, 1].map(|axis| match self.rng.u8(..10) {
            0 => 0.0,
            1 => -0.0,
            2 => 1e-41,
            _ => wide(real::<T>(to[axis] - from[axis])),
        });
        let ray = Ray::new(from.map(real::<T>), direction.map(real::<T>)).unwrap();
        let direction = [wide(ray.direction().x), wide(ray.direction().y)];
        let half = [[0.0, 0.0], [0.0, 0.0], [0.5, 2.0], [16.0, 0.0]][self.rng.usize(..4)];
        let max_time = [0.0, 0.25, 1.0, f64::INFINITY][self.rng.usize(..4)];
        let enters = |bounds: &Aabb<T>, error: f64| {
            let [min, max] = corners(bounds);
            let (mut enter, mut leave) = (0.0, f64::INFINITY);
            for axis in 0..2 {
                let scale = from[axis].abs() + half[axis] + min[axis].abs().max(max[axis].abs());
                let half = half[axis] + if error > 0.0 { error * scale } else { 0.0 };
                let (low, high) = (min[axis] - from[axis] - half, max[axis] - from[axis] + half);
                if direction[axis] != 0.0 {
                    let (low, high) = (low / direction[axis], high / direction[axis]);
                    (enter, leave) = (low.min(high).max(enter), low.max(high).min(leave));
                } else if low > 0.0 || high < 0.0 {
                    return None;
                }
            }
            (enter <= leave).then_some(enter)
        };
        self.check_search(max_time, enters, |visit| {
            self.subject.cast_box(&ray, half.map(real::<T>), real(max_time), visit);
        })
    }

    fn check_nearest(&mut self) -> usize {
        let [x, y, w, h] = self.layout.draw::<T>(&mut self.rng);
        let region: Aabb<T> = rect(if self.rng.bool() { [x, y, w, h] } else { [y, -x, 0.0, 0.0] });
        let limit = [0.0, 1.0, 5.0, 1e22, f64::INFINITY][self.rng.usize(..5)];
        let [low, high] = corners(&region);
        let distance = |bounds: &Aabb<T>, _| {
            let [min, max] = corners(bounds);
            let [x, y] = [0, 1].map(|i| (min[i] - high[i]).max(low[i] - max[i]).max(0.0));
            Some(x.hypot(y))
        };
        self.check_search(limit, distance, |visit| {
            self.subject.nearest(&region, real(limit), visit)
        })
    }
}

fn pairs_match_brute_force<T: Real>() {
    for layout in LAYOUTS {
        for (count, frames) in [(5, 50), (150, 50), (700, 26)] {
            let mut model = Model::<T>::new(layout, count);
            let mut total = model.check_pairs();
            for frame in 0..frames {
                model.stir(frame);
                total += model.check_pairs();
                if frame == 10 {
                    model.subject = model.subject.clone();
                }
            }
            assert!(count < 100 || (total > 0 && total < frames * count * count / 2));
        }
    }
}

fn queries_match_brute_force<T: Real>() {
    for layout in LAYOUTS {
        for count in [20, 1200] {
            let mut model = Model::<T>::new(layout, count);
            let mut totals = [0; 3];
            for step in 0..56 {
                for _ in 0..4 {
                    totals[0] += model.check_region();
                    totals[1] += model.check_cast();
                    totals[2] += model.check_nearest();
                }
                if step % 2 == 0 {
                    model.subject.update().unwrap();
                } else {
                    model.stir(step / 2);
                }
            }
            assert!(totals.iter().all(|&total| total > 0 && total < 200 * count));
        }
    }
}

#[test]
fn pairs_match_brute_force_in_f32() {
    pairs_match_brute_force::<f32>();
}

#[test]
fn pairs_match_brute_force_in_f64() {
    pairs_match_brute_force::<f64>();
}

#[test]
fn queries_match_brute_force_in_f32() {
    queries_match_brute_force::<f32>();
}

#[test]
fn queries_match_brute_force_in_f64() {
    queries_match_brute_force::<f64>();
}

#[test]
fn a_removed_box_has_a_stale_handle_and_gives_up_its_slot() {
    let unit = rect::<f32>([0.0, 0.0, 1.0, 1.0]);
    let mut boxes = SweepAndPrune::new();
    let (kept, old) = (boxes.insert(unit), boxes.insert(unit));
    let before = boxes.update().unwrap()[0];
    boxes.remove(old).unwrap();
    let new = boxes.insert(unit);
    assert_eq!([kept, old, new].map(BoxHandle::index), [0, 1, 1]);
    assert_eq!(boxes.set_bounds(old, unit), Err(Error::StaleHandle));
    assert_eq!(boxes.remove(old), Err(Error::StaleHandle));
    assert_eq!(boxes.bounds(old), None);
    assert!(boxes.iter().eq([(kept, unit), (new, unit)]));
    assert!(boxes.update().unwrap()[0].cmp(&before).is_ne());
}

#[test]
fn the_pair_limit_is_exact_and_a_refusal_changes_nothing() {
    let mut model = Model::<f32>::new(Layout::Uniform, 600);
    for frame in 0..100 {
        model.stir(frame / 4);
        let (before, count) = (model.subject.pairs().to_vec(), model.true_pairs().len());
        model.subject.set_pair_limit(count - 1);
        assert!(matches!(model.subject.update(), Err(Error::TooManyPairs { .. })));
        assert_eq!(model.subject.pairs(), before);
        model.check_region();
        model.subject.set_pair_limit(count);
        model.check_pairs();
    }
}

#[test]
fn a_million_coincident_boxes_are_refused_unless_they_are_fixed() {
    let unit = rect::<f32>([0.0, 0.0, 1.0, 1.0]);
    let (mut moving, mut fixed) = (SweepAndPrune::new(), SweepAndPrune::new());
    for _ in 0..1_000_000 {
        moving.insert(unit);
        fixed.insert_fixed(unit);
    }
    assert!(matches!(moving.update(), Err(Error::TooManyPairs { .. })));
    assert!(fixed.update().unwrap().is_empty());
    fixed.insert(unit);
    assert_eq!(fixed.update().unwrap().len(), 1_000_000);
}

#[test]
fn a_long_column_and_row_pair_only_neighbours() {
    let mut boxes = SweepAndPrune::<f32>::new();
    for step in 1..=100_000 {
        boxes.insert(rect([-2.0, f64::from(step), 1.0, 1.0]));
        boxes.insert(rect([f64::from(step), 0.0, 1.0, 1.0]));
    }
    let found = boxes.update().unwrap().iter().map(|pair| (pair.a().index(), pair.b().index()));
    assert!(found.eq((0..199_998).map(|index| (index, index + 2))));
}
