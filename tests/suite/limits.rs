//! Limits are checked before the memory is taken, and count only what is there.

use allocation_counter::measure;
use narrowphase::planning::{ConfigurationSpace, Grid, OccupancyGrid, Robot, Scene};
use narrowphase::prelude::*;

/// The name of the argument that a call has too many of, and the most bytes that the call held.
fn refusal<V>(call: impl FnOnce() -> Result<V, Error>) -> (String, u64) {
    let mut error = None;
    let bytes = measure(|| error = call().err()).bytes_max;
    match error {
        Some(Error::TooMany { argument, .. }) => (argument.to_string(), bytes),
        other => panic!("{other:?} is not a refusal of too many"),
    }
}

#[cfg(feature = "union")]
#[test]
fn crossings_are_counted_however_few_of_the_edges_have_them() {
    // Each of 1,025 level bars crosses each of as many upright ones four times: just over 2²².
    let bar = |at: f32| [[-1.0, at], [3e3, at], [3e3, at + 1.0], [-1.0, at + 1.0]];
    let level = (0..1025_u16).map(|index| bar(f32::from(2 * index)).to_vec());
    let upright = level.clone().map(|bar| bar.iter().rev().map(|&[x, y]| [y, x]).collect());
    let angles = (0..20_000_u16).map(|index| f32::from(index) * std::f32::consts::TAU / 2e4);
    let frame = angles.map(|angle| [9e3 * angle.cos(), 9e3 * angle.sin()]).collect();
    let rings: Vec<Vec<_>> = level.chain(upright).chain([frame]).collect();
    let (argument, bytes) = refusal(|| MultiPolygon::from_rings(&rings, FillRule::EvenOdd));
    assert!(argument.contains("crossings") && bytes < 20_000_000, "{argument}, {bytes}");

    let bars: Vec<_> = rings[..2050].iter().map(|ring| ConvexPolygon::new(ring).unwrap()).collect();
    let shapes = bars.iter().map(|bar| bar.at(Pose::IDENTITY));
    let (argument, bytes) = refusal(|| narrowphase::minkowski::union(shapes, 0.0));
    assert!(argument.contains("crossings") && bytes < 20_000_000, "{argument}, {bytes}");
}

#[test]
fn a_map_of_too_many_boxes_is_refused_before_they_are_made() {
    let side = 5800;
    let grid = Grid::new([0.0_f32, 0.0], 0.05, [side, side]).unwrap();
    let map = OccupancyGrid::new(grid, grid.cells().map(|[x, y]| (x + y) % 2 == 0)).unwrap();
    let (argument, bytes) = refusal(|| Scene::from_occupancy(&map));
    assert!(
        argument.contains("obstacles") && bytes < 4 * (side * side) as u64,
        "{argument}, {bytes}"
    );
}

#[test]
fn a_sum_counts_a_map_by_its_boxes_and_not_by_its_cells() {
    let side = 2900;
    let map = |is_solid: fn(usize, usize) -> bool| {
        let cells = (0..side * side).map(|index| is_solid(index % side, index / side));
        TileMap::new(cells, side, [1.0_f32, 1.0]).unwrap()
    };
    let sum = |map: &TileMap<f32>| {
        narrowphase::minkowski::compound_sum(
            map.at(Pose::IDENTITY),
            Point::new().at(Pose::IDENTITY),
        )
    };
    let (chequered, striped) = (map(|x, y| (x + y) % 2 == 0), map(|x, _| x % 2 == 0));
    assert!(refusal(|| sum(&chequered)).1 < 1000);
    assert_eq!(sum(&striped).unwrap().parts().len(), side / 2);
}

#[test]
fn removed_obstacles_cost_a_space_nothing() {
    let (ball, robot) = (Circle::new(1.0_f32).unwrap(), Rectangle::new([0.4, 0.25]).unwrap());
    let robot = Robot::new(robot).unwrap();
    let bytes = |scene: &Scene<f32>| {
        measure(|| drop(ConfigurationSpace::conservative(scene, &robot, 360).unwrap())).bytes_max
    };
    let mut scene = Scene::default();
    for x in (0..=12_000_u16).rev() {
        scene.insert(ball, Pose::new([x.into(), 0.0], 0.0).unwrap()).unwrap();
    }
    (0..12_000).for_each(|number| scene.remove(number).unwrap());
    assert_eq!(bytes(&scene), bytes(&Scene::new([(ball, Pose::IDENTITY)]).unwrap()));
    assert!(
        scene.contains_point([0.5, 0.0]).unwrap() && !scene.contains_point([1.5, 0.0]).unwrap()
    );
}

#[test]
fn shared_vertices_are_counted_before_a_sum_copies_them() {
    let angles = (0..40_000_u16).map(|index| f64::from(index) * std::f64::consts::TAU / 4e4);
    let disc = ConvexPolygon::hull(angles.map(|angle| [angle.cos(), angle.sin()])).unwrap();
    let parts = || std::iter::repeat_n((disc.clone(), Pose::IDENTITY), 2000);
    let (compound, scene, dot) =
        (Compound::new(parts()).unwrap(), Scene::new(parts()).unwrap(), Point::new());
    let [a, b] = [compound.at(Pose::IDENTITY), dot.at(Pose::IDENTITY)];
    assert!(refusal(|| narrowphase::minkowski::compound_sum(a, b)).1 < 1_000_000);
    assert!(refusal(|| scene.slice(&Robot::new(dot)?, 0.0)).1 < 1_000_000);
}

#[test]
fn the_mass_of_a_map_takes_no_memory_for_its_parts() {
    let map =
        TileMap::new((0..999 * 999).map(|index| index % 2 == 0), 999, [1.0_f64, 1.0]).unwrap();
    assert!(measure(|| assert_eq!(map.mass_properties().area, 499_001.0)).bytes_max < 10_000);
}
