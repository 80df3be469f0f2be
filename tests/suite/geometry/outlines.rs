//! Simplified lines against their promise, and traced masks against their cells.

use fastrand::Rng;
use narrowphase::geometry::{simplify_path, simplify_ring, trace_mask};
use narrowphase::prelude::*;

type P = Point2<f64>;

fn edges(ring: &[P]) -> impl Iterator<Item = (P, P)> {
    ring.iter().copied().zip(ring.iter().copied().cycle().skip(1))
}

fn distance(point: P, (a, b): (P, P)) -> f64 {
    let fraction = (point - a).dot(&(b - a)) / (b - a).norm_squared().max(f64::MIN_POSITIVE);
    (a + (b - a) * fraction.clamp(0.0, 1.0) - point).norm()
}

/// Walks both lines together, so each point is held against the very edge that replaces it.
fn assert_follows(path: &[P], kept: &[P], tolerance: f64) {
    assert_eq!((path.first(), path.last()), (kept.first(), kept.last()));
    let mut edge = 0;
    for &point in &path[1..] {
        assert!(distance(point, (kept[edge], kept[edge + 1])) <= tolerance * (1.0 + 1e-12));
        edge += usize::from(point == kept[edge + 1]);
    }
    assert_eq!(edge, kept.len() - 1);
}

#[test]
fn a_simplified_walk_stays_within_the_tolerance() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..200 {
        let mut here = P::origin();
        let step = |_| {
            here += Vector2::new(rng.f64() - 0.4, rng.f64() - 0.5);
            here
        };
        let walk: Vec<P> = (0..300).map(step).collect();
        let tolerance = 0.5 + rng.f64();
        let kept = simplify_path(&walk, tolerance).unwrap();
        assert_follows(&walk, &kept, tolerance);
        assert!(kept.len() < walk.len() / 3);

        let ring = simplify_ring(&walk, tolerance).unwrap();
        let first = walk.iter().position(|&point| point == ring[0]).unwrap();
        let closed = [&walk[first..], &walk[..=first]].concat();
        assert_follows(&closed, &[&ring[..], &ring[..1]].concat(), tolerance);
    }
}

#[test]
fn a_long_zigzag_keeps_every_point() {
    let zigzag = (0..100_000).map(|i| [f64::from(i), f64::from(i % 2) * (2e5 - f64::from(i))]);
    assert_eq!(simplify_path(zigzag, 0.25).unwrap().len(), 100_000);
}

#[test]
fn untidy_and_tiny_rings_are_simplified() {
    let untidy = [[1.0, 0.0], [2.0, 0.0], [2.0, 0.0], [2.0, 2.0], [0.0, 0.0], [1.0, 0.0]];
    let corners = [[0.0, 0.0], [2.0, 0.0], [2.0, 2.0]].map(P::from);
    assert_eq!(simplify_ring(untidy, 0.0).unwrap(), corners);
    for count in 0..3 {
        assert_eq!(simplify_ring(&corners[..count], 1.0).unwrap(), corners[..count]);
        assert_eq!(simplify_path(&corners[..count], 1.0).unwrap(), corners[..count]);
    }
    let message = |result: Result<_, Error>| result.unwrap_err().to_string();
    assert!(message(simplify_ring(untidy, -1.0)).contains("`tolerance`"));
    assert!(message(simplify_path([[0.0, f64::NAN]], 1.0)).contains("`points[0]`"));
}

#[test]
fn traced_rings_wind_once_around_each_set_cell_and_no_other() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..500 {
        let (columns, rows, density) = (rng.usize(1..9), rng.usize(1..9), rng.f64());
        let cells: Vec<bool> = (0..columns * rows).map(|_| rng.f64() < density).collect();
        let size = [(); 2].map(|()| rng.choice([0.3, 1.0, -0.1]).unwrap());
        let rings = trace_mask(cells.iter().copied(), columns, size).unwrap();
        for (index, &is_set) in cells.iter().enumerate() {
            let x = ((index % columns) as f64 + 0.5) * size[0];
            let y = ((index / columns) as f64 + 0.5) * size[1];
            let to_the_right = rings.iter().flat_map(|ring| edges(ring)).filter(|(a, _)| a.x > x);
            let winding: i32 =
                to_the_right.map(|(a, b)| i32::from(b.y > y) - i32::from(a.y > y)).sum();
            assert_eq!(winding, i32::from(is_set), "{cells:?} in rows of {columns}");
        }
        for ring in &rings {
            let is_level: Vec<bool> = edges(ring).map(|(a, b)| a.y == b.y).collect();
            assert!(is_level.windows(2).all(|pair| pair[0] != pair[1]), "{ring:?}");
        }
    }
}

#[test]
fn a_bad_mask_is_refused() {
    assert!(matches!(trace_mask([true; 5], 2, [1.0, 1.0]), Err(Error::RaggedGrid { .. })));
    assert!(matches!(trace_mask([true; 4], 0, [1.0, 1.0]), Err(Error::RaggedGrid { .. })));
    assert!(matches!(trace_mask([true; 4], 2, [0.0, 1.0]), Err(Error::Zero { .. })));
}
