//! Rays on tile maps, against the tiles one by one.

use fastrand::Rng;
use narrowphase::prelude::*;

use super::scenes::{narrow, palette, widen};
use super::seeds;

in_both_precisions!(a_ray_stops_at_the_first_tile);

/// When a ray enters the convex polygon whose sides are moved out by `growth`, by clipping.
fn entry(
    corners: &[Vector2<f64>],
    growth: f64,
    origin: Vector2<f64>,
    direction: Vector2<f64>,
) -> f64 {
    let middle = corners.iter().sum::<Vector2<f64>>() / corners.len() as f64;
    let (mut enter, mut leave) = (0.0_f64, f64::INFINITY);
    for (a, b) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        let normal = Vector2::new(b.y - a.y, a.x - b.x) / (b - a).norm();
        let normal = normal * normal.dot(&(a - middle)).signum();
        let (height, closing) = (normal.dot(&(origin - a)) - growth, -normal.dot(&direction));
        match closing {
            0.0 if height > 0.0 => return f64::INFINITY,
            0.0 => {}
            ..0.0 => leave = leave.min(height / closing),
            _ => enter = enter.max(height / closing),
        }
    }
    if enter <= leave { enter } else { f64::INFINITY }
}

fn a_ray_stops_at_the_first_tile<T: Real>() {
    let mut outcomes = [0; 2];
    let square = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(Vector2::from).to_vec();
    let own = |tile: &Tile<f64>| tile.vertices().iter().map(|it| it.coords).collect();
    let outlines: Vec<Vec<_>> =
        [square].into_iter().chain(palette()[..2].iter().map(own)).collect();
    for seed in seeds(60) {
        let random = &mut Rng::with_seed(seed);
        let [columns, rows] = [(); 2].map(|()| [1, 7, 16, 70, 130][random.usize(..5)]);
        let (size, kinds) =
            ([(); 2].map(|()| [1.0, -1.0, 0.25, 3.0][random.usize(..4)]), random.u8(1..4));
        let mut cells = vec![0; columns * rows];
        for _ in 0..random.usize(1..150).min(cells.len()) {
            cells[random.usize(..columns * rows)] = random.u8(1..=kinds);
        }
        let map =
            TileMap::<T>::with_palette(cells.clone(), columns, narrow(size), palette()).unwrap();
        let at = |cell: Vector2<f64>| cell.component_mul(&Vector2::from(size));
        let corner_of =
            |index: usize| Vector2::new((index % columns) as f64, (index / columns) as f64);
        let filled: Vec<_> = (0..cells.len()).filter(|&index| cells[index] > 0).collect();
        let outline = |index: usize| {
            outlines[usize::from(cells[index]) - 1]
                .iter()
                .map(|it| at(corner_of(index) + it))
                .collect()
        };
        let tiles: Vec<Vec<_>> = filled.iter().map(|&index| outline(index)).collect();

        for round in 0..150 {
            // Some rays start on lines of the grid, run along them or go through their crossings.
            let mut number = |low: f64, high: f64| {
                let number = low + (high - low) * random.f64();
                if round % 2 == 0 { (2.0 * number).round() / 2.0 } else { number }
            };
            let origin =
                Vector2::from([columns, rows].map(|count| number(-3.0, count as f64 + 3.0)));
            let aside = Vector2::new(number(-1.0, 2.0), number(-1.0, 2.0));
            let way = if round % 3 == 0 {
                aside
            } else {
                corner_of(filled[round % filled.len()]) + aside - origin
            };
            let ray = Ray::new(narrow::<T>(at(origin).into()), narrow(at(way).into())).unwrap();
            let (origin, way) = (widen(ray.origin()), widen(ray.direction()));
            let limit = [1.0, 1e6][round / 6 % 2];

            let slack = 1e4 * T::default_epsilon().to_double();
            let first = |growth| {
                tiles.iter().map(|it| entry(it, growth, origin, way)).fold(f64::INFINITY, f64::min)
            };
            let hit = query::cast_ray(ray, map.at(Pose::IDENTITY), T::from_double(limit));
            let time = hit.map_or(f64::INFINITY, |hit| hit.time.to_double());
            let is_right = first(slack) <= time && (time <= first(-slack) || first(-slack) > limit);
            assert!(is_right, "map {seed}: {ray:?} gives {hit:?}, not {}", first(0.0));
            if let Some(hit) = hit {
                let tile = &tiles[filled.binary_search(&(hit.part as usize)).unwrap()];
                let (point, normal) = (widen(hit.point), widen(hit.normal));
                assert_eq!(entry(tile, slack, point, Vector2::zeros()), 0.0, "map {seed}: {ray:?}");
                assert!(
                    time == 0.0 || tile.iter().all(|it| normal.dot(&(it - point)) <= slack),
                    "map {seed}: {ray:?}"
                );
            }
            outcomes[usize::from(hit.is_some())] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 1000), "{outcomes:?}");
}
