//! The cost of an edit, which should follow neither the shape's size nor the edits before it.
//!
//! Each edit is made on a fresh clone, so it pays for all that it must copy.

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use fastrand::Rng;
use narrowphase::prelude::*;

fn set_tile(criterion: &mut Criterion) {
    for side in [64, 1024, 4096] {
        let mut rng = Rng::with_seed(1);
        let cells = std::iter::repeat_with(|| rng.bool()).take(side * side);
        let map = TileMap::new(cells, side, [1.0_f32, 1.0]).unwrap();
        criterion.bench_function(&format!("set a tile/{side}"), |bencher| {
            bencher.iter(|| map.clone().set([rng.usize(..side), rng.usize(..side)], rng.bool()));
        });
    }
}

/// Hills with ten vertices to a unit of length.
struct Terrain {
    ground: MultiPolygon<f32>,
    width: f32,
}

impl Terrain {
    fn new(vertices: u32) -> Self {
        let width = vertices as f32 / 10.0;
        let hills = (0..vertices).map(|index| index as f32 / 10.0).map(|x| [x, Self::height(x)]);
        let outline = hills.chain([[width, 0.0], [0.0, 0.0]]);
        Self { ground: MultiPolygon::from_rings([outline], FillRule::NonZero).unwrap(), width }
    }

    fn height(x: f32) -> f32 {
        50.0 + 5.0 * (0.1 * x).sin() + x.sin()
    }

    fn with_crater(&self, rng: &mut Rng) -> MultiPolygon<f32> {
        let x = self.width * rng.f32();
        let center = Pose::from_translation([x, Self::height(x) - 3.0 * rng.f32()]).unwrap();
        let mut ground = self.ground.clone();
        ground.subtract(Circle::new(2.0).unwrap().at(center), 0.05).unwrap();
        ground
    }
}

fn craters(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("crater");
    for vertices in [10_000, 100_000] {
        let (mut terrain, mut rng) = (Terrain::new(vertices), Rng::with_seed(1));
        for name in ["first", "after 1,000"] {
            group.bench_function(BenchmarkId::new(name, vertices), |bencher| {
                bencher.iter(|| terrain.with_crater(&mut rng));
            });
            for _ in 0..1000 {
                terrain.ground = terrain.with_crater(&mut rng);
            }
        }
    }
    group.finish();
}

/// One upright slot through a stack of layers, whose time should follow their number.
fn slot(criterion: &mut Criterion) {
    for count in [200, 2000_u16] {
        let layer = |y: f32| [[-5.0, y], [5.0, y], [5.0, y + 1.0], [-5.0, y + 1.0]];
        let layers = (0..count).map(|index| layer(2.0 * f32::from(index)));
        let land = MultiPolygon::from_rings(layers, FillRule::NonZero).unwrap();
        let slot = Rectangle::new([1.0, 3.0 * f32::from(count)]).unwrap();
        criterion.bench_function(&format!("slot through layers/{count}"), |bencher| {
            bencher.iter(|| land.clone().subtract(slot.at(Pose::IDENTITY), 0.0));
        });
    }
}

criterion_group!(benches, set_tile, craters, slot);
criterion_main!(benches);
