//! Maps with palettes, and changes to their cells.

use std::panic::{RefUnwindSafe, UnwindSafe};

use fastrand::Rng;
use narrowphase::minkowski;
use narrowphase::planning::{DistanceField, Grid, Robot, Scene};
use narrowphase::prelude::*;

use super::judge::{P, contains, distance, edges, epsilon, narrow, pose, random_point, winding};

/// By number. All vertices are at halves of a cell.
const OUTLINES: [&[[f64; 2]]; 8] = [
    &[],
    &[[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]],
    &[[0.0, 0.0], [1.0, 0.0], [1.0, 1.0]],
    &[[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]],
    &[[0.0, 0.0], [1.0, 0.0], [1.0, 0.5], [0.0, 0.5]],
    &[[0.0, 0.0], [1.0, 0.0], [1.0, 0.5]],
    &[[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 0.5]],
    &[[0.5, 0.0], [1.0, 0.5], [0.5, 1.0], [0.0, 0.5]],
];

fn map_of<T: Real>(tiles: &[u8], columns: usize, size: [f64; 2]) -> TileMap<T> {
    let tile =
        |outline: &&[[f64; 2]]| Tile::convex(outline.iter().map(|&it| narrow::<T>(it))).unwrap();
    TileMap::with_palette(
        tiles.iter().copied(),
        columns,
        narrow(size),
        OUTLINES[2..].iter().map(tile),
    )
    .unwrap()
}

/// Holds a map against the rings of its tiles. A half of a side is boundary if no ring is beyond it.
fn assert_is_its_tiles<T: Real>(map: &TileMap<T>, tiles: &[u8], rng: &mut Rng) {
    let (columns, size) = (map.columns(), map.cell_size().map(T::to_double));
    let ring = |index: usize| {
        let corner = Vector2::new((index % columns) as f64, (index / columns) as f64);
        OUTLINES[usize::from(tiles[index])]
            .iter()
            .map(|&it| P::from(it) + corner)
            .collect::<Vec<_>>()
    };
    let rings: Vec<_> = (0..tiles.len()).map(ring).collect();
    let is_inside = |point: P| rings.iter().any(|ring| winding(point, ring) != 0);
    let scaled = |point: P| P::from(point.coords.component_mul(&size));
    let halves = rings.iter().flat_map(|ring| edges(ring)).flat_map(|[a, b]| {
        let middle = a.lerp(&b, 0.5);
        [[a, middle], [middle, b]]
    });
    let is_exposed =
        |&[a, b]: &[P; 2]| !is_inside(a.lerp(&b, 0.5) + Vector2::new(b.y - a.y, a.x - b.x) * 1e-3);
    let boundary: Vec<_> = halves.filter(is_exposed).map(|edge| edge.map(scaled)).collect();

    let twice_area: f64 = boundary.iter().map(|[a, b]| a.coords.perp(&b.coords)).sum();
    assert!((map.mass_properties().area.to_double() - twice_area.abs() / 2.0).abs() < 1e-3);
    let extent = columns.max(map.rows()) as f64;
    for _ in 0..40 {
        // Half of the points are on a seam.
        let mut at = random_point(rng, -1.0, extent + 1.0);
        at.x = if rng.bool() { at.x.round() } else { at.x };
        let gap =
            boundary.iter().map(|&edge| distance(scaled(at), edge)).fold(f64::INFINITY, f64::min);
        let slack = 16.0 * epsilon::<T>() * (extent + 1.0) * size.norm();
        if gap.is_finite() {
            let found =
                query::project_point(map.at(Pose::IDENTITY), narrow::<T>(scaled(at))).unwrap();
            let expected = if is_inside(at) { -gap } else { gap };
            assert!(
                (found.distance.to_double() - expected).abs() <= slack,
                "{found:?} at {at} in {map:?}"
            );
        }
        assert!(gap <= slack || contains(map, scaled(at)) == is_inside(at), "{at} in {map:?}");
    }
}

#[test]
fn a_map_is_its_tiles_before_and_after_changes() {
    fn check<T: Real>() {
        let mut rng = Rng::with_seed(1);
        for _ in 0..60 {
            let (columns, rows, ground) = (rng.usize(1..20), rng.usize(1..20), rng.u8(..2));
            let (kinds, variety) = (rng.choice([2, 8]).unwrap(), rng.f64().powi(2));
            let tile = |_| if rng.f64() < variety { rng.u8(..kinds) } else { ground };
            let mut tiles: Vec<u8> = (0..columns * rows).map(tile).collect();
            let size = [(); 2].map(|()| rng.choice([0.1, 0.3, 1.0, -0.3]).unwrap());
            let mut map = map_of::<T>(&tiles, columns, size);
            let (clone, old_tiles) = (map.clone(), tiles.clone());
            for _ in 0..20 {
                let (index, tile) = (rng.usize(..tiles.len()), rng.u8(..kinds));
                tiles[index] = tile;
                map.set([index % columns, index / columns], tile).unwrap();
            }
            assert_is_its_tiles(&map, &tiles, &mut rng);
            assert_is_its_tiles(&clone, &old_tiles, &mut rng);
            assert_eq!(map, map_of(&tiles, columns, size));
        }
    }
    check::<f32>();
    check::<f64>();
}

#[test]
fn a_large_map_follows_its_changes_down_to_nothing() -> Result<(), Error> {
    let (mut rng, columns) = (Rng::with_seed(2), 130);
    let mut cells = vec![true; columns * 70];
    let mut map = TileMap::<f32>::new(cells.clone(), columns, [1.0, 1.0])?;
    let mut order: Vec<usize> = (0..cells.len()).collect();
    rng.shuffle(&mut order);
    for (step, index) in order.into_iter().enumerate() {
        cells[index] = false;
        map.set([index % columns, index / columns], false)?;
        if step % 1000 == 0 {
            assert_eq!(map.cells(), cells);
            assert_eq!(map, TileMap::new(cells.clone(), columns, [1.0, 1.0])?);
        }
    }
    assert_eq!(map.mass_properties().area, 0.0);
    assert!(!query::intersects(map.at(Pose::IDENTITY), Circle::new(500.0)?.at(Pose::IDENTITY)));
    map.set([129, 69], true)?;
    assert_eq!(map.at(Pose::IDENTITY).aabb(), Aabb::new([129.0, 69.0], [130.0, 70.0])?);
    Ok(())
}

#[test]
fn a_solid_map_is_small_and_a_change_copies_little_of_it() {
    let mut map = None;
    let building = allocation_counter::measure(|| {
        map = TileMap::<f32>::new(std::iter::repeat_n(true, 1 << 24), 4096, [1.0, 1.0]).ok();
    });
    assert!(building.bytes_current < 1 << 20, "{building:?}");
    let (map, mut changed) = (map.clone().unwrap(), map.unwrap());
    let changing = allocation_counter::measure(|| changed.set([2048, 2048], false).unwrap());
    assert!(changing.bytes_total < 1 << 14, "{changing:?}");
    assert_eq!((map.tile([2048, 2048]), changed.tile([2048, 2048])), (Some(1), Some(0)));

    let ball = Circle::new(1.0).unwrap();
    let sum = minkowski::compound_sum(changed.at(Pose::IDENTITY), ball.at(Pose::IDENTITY)).unwrap();
    assert_eq!(sum.parts().len(), 4);
}

/// Every normal that a shape gets as it is dragged along a line, a little sunk.
fn assert_glides(map: &TileMap<f32>, from: [f64; 2], to: [f64; 2]) {
    let along = (P::from(to) - P::from(from)).normalize();
    let (up, angle) = (Vector2::new(-along.y, along.x), along.y.atan2(along.x));
    let shapes: [Shape<f32>; 2] =
        [Circle::new(0.3).unwrap().into(), Rectangle::new([0.3, 0.3]).unwrap().into()];
    for (shape, step) in shapes.iter().flat_map(|shape| (0..=400).map(move |step| (shape, step))) {
        let at = P::from(from).lerp(&P::from(to), f64::from(step) / 400.0) + up * 0.295;
        let manifolds = query::manifolds(map.at(Pose::IDENTITY), shape.at(pose(at, angle)), 0.02);
        assert!(!manifolds.is_empty(), "{shape:?} at {at}");
        for manifold in manifolds.iter() {
            assert!(
                (manifold.normal().cast() - up).norm() < 1e-3,
                "{shape:?} at {at}: {manifold:?}"
            );
        }
    }
}

#[test]
fn slopes_have_no_seams() -> Result<(), Error> {
    assert_glides(&map_of(&[2, 1, 1, 0, 2, 1, 0, 0, 2], 3, [1.0, 1.0]), [0.5, 0.5], [2.5, 2.5]);
    assert_glides(&map_of(&[5, 6, 1, 1, 0, 0, 5, 6], 4, [1.0, 1.0]), [0.5, 0.25], [3.5, 1.75]);
    assert_glides(&map_of(&[4, 4, 4], 3, [1.0, 1.0]), [0.5, 0.5], [2.5, 0.5]);

    let ledge = |height: f32| Tile::convex([[0.0, 0.0], [1.0, 0.0], [1.0, height], [0.0, height]]);
    let thirds =
        TileMap::with_palette([2, 3, 2], 3, [1.0, 1.0], [ledge(0.333333)?, ledge(1.0 / 3.0)?])?;
    assert_glides(&thirds, [0.5, 1.0 / 3.0], [2.5, 1.0 / 3.0]);
    Ok(())
}

#[test]
fn one_way_tiles_block_from_the_front_and_join_the_ground() -> Result<(), Error> {
    // The rows go downward, so the top of a cell is at 0.
    let platform = Tile::one_way([0.0, 0.0], [1.0, 0.0], [0.0, -1.0])?;
    let map = TileMap::<f32>::with_palette([1, 2, 2, 1], 4, [1.0, -1.0], [platform])?;
    let level = map.at(Pose::IDENTITY);
    for x in [1.5, 2.0] {
        let falling = query::cast_ray(Ray::new([x, 3.0], [0.0, -1.0])?, level, 9.0);
        assert_eq!(falling.map(|hit| hit.time), Some(3.0));
        assert_eq!(query::cast_ray(Ray::new([x, -3.0], [0.0, 1.0])?, level, 9.0), None);
    }
    assert_glides(&map, [0.5, 0.0], [3.5, 0.0]);
    let (parcel, push) = (Rectangle::new([0.3, 0.3])?, Cast::new([2.0, 0.0])?.with_skin(0.01)?);
    let hit_from =
        |height| query::cast_shape(parcel.at(pose([2.0, height], 0.0)), push, level, 1.0);
    assert_eq!(hit_from(0.305), None);
    assert!(hit_from(-0.2).is_some_and(|hit| (hit.time - 0.345).abs() < 1e-5));
    assert!(!contains(&map, P::new(1.5, -0.5)));
    assert_eq!(map.mass_properties().area, 2.0);
    assert!(Compound::new([(map, Pose::IDENTITY)]).unwrap_err().to_string().contains("one-way"));
    Ok(())
}

#[test]
fn a_scene_is_solid_on_its_seams() -> Result<(), Error> {
    // A staircase, so that each row is a part of its own.
    let cells = (0..400).map(|index| index % 20 <= 19 - index / 20);
    let map = TileMap::<f32>::new(cells, 20, [0.1, 0.3])?;
    let speck = Robot::new(Point::new())?;
    for frame in [Pose::IDENTITY, pose([3.0, 1.0], 0.5)] {
        let scene = Scene::new([(map.clone(), frame)])?;
        let slice = scene.slice(&speck, 0.0)?;
        let field = DistanceField::new(&scene, Grid::new([-4.0, -1.0], 0.1, [100, 90])?);
        for row in 1..10u8 {
            let at = |x: f32| frame.compose(Pose::from_translation([x, f32::from(row) * 0.3])?);
            let (inside, point) = (at(0.25)?, at(0.25)?.translation());
            assert!(scene.contains_point(point)? && slice.contains_point(point)?, "row {row}");
            assert_eq!(scene.collides_each(&speck, &[inside]), [true]);
            assert!((scene.clearance(&speck, inside).unwrap().distance + 0.25).abs() < 1e-5);
            let entry = scene.first_collision(&speck, at(-1.0)?, at(3.0)?).unwrap();
            assert!((entry.fraction - 0.25).abs() < 1e-4, "row {row}: {entry:?}");
            assert!((field.distance(point).unwrap() + 0.25).abs() < 0.071);
        }
    }
    Ok(())
}

#[test]
fn bad_tiles_and_cells_are_refused_and_change_nothing() -> Result<(), Error> {
    fn assert_refused(result: Result<impl std::fmt::Debug, Error>, cause: &str) {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(cause), "{message:?} should say {cause:?}");
    }
    assert_refused(Tile::convex([[0.0, 0.0], [2.0, 0.0], [0.0, 1.0]]), "`vertices[1]`");
    assert_refused(Tile::convex([[0.0, 0.0], [0.5, 0.5], [1.0, 1.0]]), "no area");
    assert_refused(Tile::one_way([0.0, 1.0], [1.0, 1.0], [1.0, 0.0]), "`facing`");
    assert_refused(Tile::one_way([0.0, 1.0], [0.0, 1.0], [0.0, 1.0]), "must not be zero");
    assert_refused(TileMap::<f32>::with_palette([1, 2], 2, [1.0, 1.0], []), "`cells[1]`");

    let mut map = TileMap::<f32>::new([true; 6], 3, [1.0, 1.0])?;
    assert_refused(map.set([3, 0], false), "`cell[0]`");
    assert_refused(map.set([0, usize::MAX], false), "`cell[1]`");
    assert_refused(map.set([0, 0], 2), "`tile`");
    assert_eq!(map.cells(), [true; 6]);
    Ok(())
}

const _: fn() = || {
    fn has_auto_traits<S: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe>() {}
    has_auto_traits::<TileMap<f32>>();
};
