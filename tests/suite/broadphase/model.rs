//! Random worlds, kept both in a broadphase and in a plain list.

use fastrand::Rng;
use narrowphase::broadphase::{BoxHandle, BoxPair, SweepAndPrune};
use narrowphase::{Aabb, Real, nalgebra};

pub fn real<T: Real>(value: f64) -> T {
    nalgebra::convert(value)
}

pub fn wide<T: Real>(value: T) -> f64 {
    nalgebra::convert_unchecked(value)
}

pub fn greatest<T: Real>() -> f64 {
    wide(T::max_value().unwrap())
}

pub fn epsilon<T: Real>() -> f64 {
    wide(T::default_epsilon())
}

/// The box from `[x, y]` to `[x + width, y + height]`, cut off where finite numbers end.
pub fn rect<T: Real>([x, y, width, height]: [f64; 4]) -> Aabb<T> {
    let finite = |value: f64| real::<T>(value.clamp(-greatest::<T>(), greatest::<T>()));
    Aabb::new([finite(x), finite(y)], [finite(x + width), finite(y + height)]).unwrap()
}

pub fn corners<T: Real>(bounds: &Aabb<T>) -> [[f64; 2]; 2] {
    [bounds.min(), bounds.max()].map(|corner| [wide(corner.x), wide(corner.y)])
}

#[derive(Clone, Copy, Debug)]
pub enum Layout {
    Uniform,
    /// Whole numbers, so that boxes touch exactly and rays run along their sides.
    Lattice,
    ColumnAndRow,
    Sizes,
    Planks,
    Clusters,
    Extremes,
    /// Room for tens of thousands.
    Vast,
}

pub const LAYOUTS: [Layout; 7] = {
    use Layout::*;
    [Uniform, Lattice, ColumnAndRow, Sizes, Planks, Clusters, Extremes]
};

impl Layout {
    pub fn draw<T: Real>(self, rng: &mut Rng) -> [f64; 4] {
        let [x, y, w, h] = [(); 4].map(|()| rng.f64());
        match self {
            Self::Uniform => [x * 50.0 - 25.0, y * 50.0 - 25.0, 0.5 + w, 0.5 + h],
            Self::Vast => [x * 4000.0, y * 12.0, 0.5 + w, 0.5 + h],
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

pub struct Known<T: Real> {
    pub handle: BoxHandle,
    pub bounds: Aabb<T>,
    pub is_fixed: bool,
}

/// A broadphase, and a plain list of what it should hold.
pub struct Model<T: Real> {
    pub subject: SweepAndPrune<T>,
    pub known: Vec<Known<T>>,
    pub layout: Layout,
    pub rng: Rng,
}

impl<T: Real> Model<T> {
    pub fn new(layout: Layout, count: usize) -> Self {
        let rng = Rng::with_seed(count as u64);
        let mut model = Self { subject: SweepAndPrune::new(), known: Vec::new(), layout, rng };
        (0..count).for_each(|_| model.insert());
        model
    }

    pub fn draw(&mut self) -> Aabb<T> {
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
        self.subject.set_aabb(self.known[index].handle, bounds).unwrap();
    }

    /// Moves a box by up to `step` times its size.
    pub fn nudge(&mut self, index: usize, step: f64) {
        let [[x, y], [right, top]] = corners(&self.known[index].bounds);
        let [w, h] = [right - x, top - y].map(|size| size.min(f64::MAX));
        let [dx, dy] = [w, h].map(|size| (self.rng.f64() - 0.5) * step * size);
        self.set(index, rect([x + dx, y + dy, w, h]));
    }

    /// One frame's changes. Spells of calm let boxes cool, and bursts fill several batches.
    pub fn stir(&mut self, frame: usize) {
        let count = self.known.len();
        let (step, jumps, swaps) = match frame % 36 {
            0..12 => (0.02, 0, 0),
            12..28 => (0.05, count / 100, count / 200 + 1),
            28..31 => (2.0, 0, 0),
            31 => (0.0, 5 * count, count / 2),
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

    /// Tests every two boxes that share some x.
    pub fn true_pairs(&self) -> Vec<BoxPair> {
        let mut known: Vec<_> = self.known.iter().map(|k| (corners(&k.bounds), k)).collect();
        known.sort_by(|(a, _), (b, _)| a[0][0].total_cmp(&b[0][0]));
        let mut pairs = Vec::new();
        for (index, ([_, [right, _]], a)) in known.iter().enumerate() {
            for (_, b) in known[index + 1..].iter().take_while(|([[left, _], _], _)| left <= right)
            {
                if a.bounds.intersects(&b.bounds) && !(a.is_fixed && b.is_fixed) {
                    pairs.push(BoxPair::new(a.handle, b.handle));
                }
            }
        }
        pairs.sort_by_key(|pair| (pair.a().index(), pair.b().index()));
        pairs
    }

    pub fn check_pairs(&mut self) -> usize {
        let expected = self.true_pairs();
        assert!(self.subject.update().unwrap() == expected, "{:?}", self.layout);
        assert!(expected.is_sorted());
        expected.len()
    }
}
