//! Occupancy maps as obstacles and as results, judged by a blob for each cell.

use std::f64::consts::PI;

use super::blobs::*;
use super::setting::*;
use fastrand::Rng;
use narrowphase::planning::{
    ConfigurationSpace, Coverage, DistanceField, Grid, Leg, OccupancyGrid, Robot, Scene,
};
use narrowphase::prelude::*;

in_both_precisions!(
    checks_on_a_map_agree_with_its_cells,
    a_map_is_drawn_as_it_was_given,
    the_grids_of_a_space_agree_with_brute_force,
    curves_and_half_planes_are_drawn_to_a_hundredth_of_a_cell,
    nothing_is_wrongly_free_at_any_scale,
);

fn square<T: Real>(grid: &Grid<T>, cell: [usize; 2], half_cells: f64) -> Blob {
    let (size, origin) = (wide(grid.cell_size()), grid.aabb().min().map(wide));
    let center = origin + Vector2::from(cell.map(|at| at as f64 + 0.5)) * size;
    let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
    Blob::new(&corners.map(|corner| center + Vector2::from(corner) * (half_cells * size)), 0.0)
}

/// Specks and a few blocks, in cells of a size that does not round well.
fn random_map<T: Real>(rng: &mut Rng) -> OccupancyGrid<T> {
    let size = [rng.usize(60..80), rng.usize(60..80)];
    let grid = Grid::new([real(-11.1), real(-10.7)], real(0.3), size).unwrap();
    let blocks: Vec<_> = (0..4).map(|_| [rng.usize(..size[0]), rng.usize(..size[1])]).collect();
    let is_occupied = |[x, y]: [usize; 2]| {
        let is_in_block =
            blocks.iter().any(|block| block[0].abs_diff(x) < 3 && block[1].abs_diff(y) < 2);
        rng.f64() < if is_in_block { 0.9 } else { 0.006 }
    };
    OccupancyGrid::new(grid, grid.cells().map(is_occupied)).unwrap()
}

/// A random robot on a random map, which `frame` moves and turns.
fn on_a_map<T: Real>(rng: &mut Rng, frame: Option<Pose<T>>) -> Setting<T> {
    let map = random_map::<T>(rng);
    let (grid, mut scene) = (map.grid(), Scene::from_occupancy(&map).unwrap());
    let cells = grid.cells().filter(|&cell| map.is_occupied(cell).unwrap());
    let mut blobs: Vec<_> = cells.map(|cell| square(grid, cell, 0.5)).collect();
    if let Some(frame) = frame {
        let corner = Pose::from_translation(grid.aabb().min()).unwrap();
        scene.set_pose(0, frame.compose(corner).unwrap()).unwrap();
        blobs = placed(&blobs, frame);
    }
    Setting { scene, obstacles: vec![blobs], ..Setting::random(rng, 0) }
}

fn checks_on_a_map_agree_with_its_cells<T: Real>() {
    let (mut rng, mut poses_tally, mut arcs_tally) =
        (Rng::with_seed(1), Tally::default(), Tally::default());
    for round in 0..16 {
        let frame = (round % 2 == 1).then(|| random_pose(&mut rng, 1.0));
        let setting = on_a_map::<T>(&mut rng, frame);
        let Setting { scene, robot, .. } = &setting;
        let poses: Vec<_> = (0..30).map(|_| random_pose(&mut rng, REACH)).collect();
        for (&pose, collides) in poses.iter().zip(scene.collides_each(robot, &poses)) {
            let gap = setting.gap(pose);
            assert_eq!([poses_tally.count(collides), scene.collides(robot, pose)], [gap < 0.0; 2]);
            let distance = wide(scene.clearance(robot, pose).unwrap().distance);
            assert!((distance.max(0.0) - gap.max(0.0)).abs() <= rounding::<T>());
            if collides || rng.bool() {
                continue;
            }
            let leg = Leg::arc(uniform(&mut rng, 4.0), uniform(&mut rng, 1.0)).unwrap();
            let first = scene.first_collision_along(robot, pose, &[leg]);
            let free = first.map_or(1.0, |it| wide(it.fraction));
            let at = |share: f64| leg.pose_at(pose, real(free * share)).unwrap();
            assert!(
                (0..=15).all(|step| setting.gap(at(f64::from(step) / 15.0)) >= -rounding::<T>())
            );
            if arcs_tally.count(first.is_some()) {
                setting.assert_meets(&first.unwrap(), at(1.0), 32.0 * rounding::<T>());
            }
        }
    }
    poses_tally.assert_both(50);
    arcs_tally.assert_both(30);
}

fn a_map_is_drawn_as_it_was_given<T: Real>() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..4 {
        let map = random_map::<T>(&mut rng);
        let (grid, scene) = (*map.grid(), Scene::from_occupancy(&map).unwrap());
        assert_eq!(scene.occupancy(grid, Coverage::Center), map);
        let (of_scene, of_cells) =
            (DistanceField::new(&scene, grid), DistanceField::from_occupancy(&map));
        for (&a, &b) in of_scene.values().iter().zip(of_cells.values()) {
            assert!((a - b).abs() <= of_scene.error_bound(), "{a} {b}");
        }
    }
}

fn the_grids_of_a_space_agree_with_brute_force<T: Real>() {
    let (mut rng, mut tally) = (Rng::with_seed(3), Tally::default());
    for round in 0..12 {
        let setting = if round % 3 == 0 {
            Setting::random(&mut rng, 20)
        } else {
            on_a_map::<T>(&mut rng, None)
        };
        // One grid is in line with the map's, and the other is neither that nor around the whole scene.
        let grid = match round % 2 {
            0 => Grid::new([real(-11.1), real(-10.7)], real(0.15), [150, 140]),
            _ => Grid::new([real(-7.0), real(-5.3)], real(0.217), [67, 49]),
        };
        let (grid, Setting { scene, robot, .. }) = (grid.unwrap(), &setting);
        let (cell_size, [columns, rows]) = (wide(grid.cell_size()), grid.size());
        let sampled = ConfigurationSpace::sampled(scene, robot, 3).unwrap();
        for (index, drawn) in sampled.occupancies(grid, Coverage::Center).enumerate() {
            let slice = &sampled.slices()[index];
            for (cell, &is_occupied) in grid.cells().zip(drawn.values()) {
                let center = grid.center(cell);
                let gap = || setting.gap(Pose::new(center, sampled.heading(index)).unwrap());
                if is_occupied != slice.contains_point(center).unwrap() || rng.u16(..500) == 0 {
                    let gap = gap();
                    assert!(
                        if is_occupied { gap <= 0.01 * cell_size } else { gap > 0.0 },
                        "{cell:?} {gap}"
                    );
                }
            }
        }

        let space = ConfigurationSpace::conservative(scene, robot, 8).unwrap();
        let grids: Vec<_> = space.occupancies(grid, Coverage::WholeCell).collect();
        for _ in 0..100 {
            let cell = [rng.usize(..columns), rng.usize(..rows)];
            let corner = square(&grid, cell, 0.5).corners[rng.usize(..4)];
            let pose = pose::<T>(corner.x, corner.y, uniform(&mut rng, PI));
            let is_occupied = grids[space.slice_index(pose)].is_occupied(cell).unwrap();
            let (gap, room) =
                (setting.gap(pose), (PI / 4.0 + 0.01) * setting.reach() + 1.43 * cell_size);
            assert!(if tally.count(is_occupied) { gap <= room } else { gap > 0.0 });
        }
    }
    tally.assert_both(200);
}

fn curves_and_half_planes_are_drawn_to_a_hundredth_of_a_cell<T: Real>() {
    let (mut rng, mut tally) = (Rng::with_seed(4), Tally::default());
    let ellipse = Shape::from(Ellipse::new([real::<T>(2.0), real(0.5)]).unwrap());
    for _ in 0..10 {
        let ground = HalfPlane::new(random_point::<T>(&mut rng, 1.0)).unwrap().into();
        let shapes = [ellipse.clone(), random_shape(&mut rng).0, random_shape(&mut rng).0, ground];
        let scene = Scene::new(shapes.map(|shape| (shape, random_pose(&mut rng, 4.0)))).unwrap();
        let grid = Grid::new([real(-4.0); 2], real(0.2), [rng.usize(1..70), 40]).unwrap();
        for (coverage, half) in [(Coverage::Center, 0.0), (Coverage::WholeCell, 0.1)] {
            let probe = Robot::new(Rectangle::new([real::<T>(half); 2]).unwrap()).unwrap();
            let wider = probe.clone().with_margin(real(0.002)).unwrap();
            for (cell, &is_occupied) in grid.cells().zip(scene.occupancy(grid, coverage).values()) {
                let robot = if tally.count(is_occupied) { &wider } else { &probe };
                let pose = Pose::from_translation(grid.center(cell)).unwrap();
                assert_eq!(scene.collides(robot, pose), is_occupied, "{cell:?}");
            }
        }
    }
    tally.assert_both(3_000);
}

/// The obstacles, the robot, the cells and the distance from the origin each have their own size.
fn nothing_is_wrongly_free_at_any_scale<T: Real>() {
    let (mut rng, mut tally) = (Rng::with_seed(5), Tally::default());
    for _ in 0..300 {
        let [size, reach, cell, far] = [(); 4].map(|()| 10f64.powi(rng.i32(-9..8)));
        let near = |rng: &mut Rng, within: f64| {
            pose::<T>(far + uniform::<f64>(rng, within), uniform(rng, within), uniform(rng, 4.0))
        };
        let shape = |rng: &mut Rng, size: f64| -> Shape<T> {
            let half = [real::<T>(size), real(size * rng.f64())];
            match rng.u8(..4) {
                0 => Point::new().into(),
                1 => Circle::new(half[0]).unwrap().into(),
                2 => TileMap::new([true, true, true, false], 2, half).unwrap().into(),
                _ => Rectangle::new(half).unwrap().into(),
            }
        };
        let mut scene =
            Scene::new([(); 3].map(|()| (shape(&mut rng, size), near(&mut rng, 3.0 * size))))
                .unwrap();
        if rng.u8(..4) == 0 {
            scene
                .insert(HalfPlane::new([T::zero(), T::one()]).unwrap(), near(&mut rng, size))
                .unwrap();
        }
        let robot = Robot::new(shape(&mut rng, reach)).unwrap();
        let space = ConfigurationSpace::conservative(&scene, &robot, 1).unwrap();
        let poses: Vec<_> = (0..20).map(|_| near(&mut rng, 3.0 * size + reach)).collect();
        for (&pose, collides) in poses.iter().zip(scene.collides_each(&robot, &poses)) {
            assert_eq!(tally.count(collides), scene.collides(&robot, pose));
            assert!(!collides || !space.is_free(pose), "{size} {reach} {far}");
            let leg = Leg::arc(real(cell), real(size.recip().min(1e8 / cell))).unwrap();
            let first = scene.first_collision_along(&robot, pose, &[leg]);
            assert!(
                !collides || first.is_some_and(|it| it.fraction == T::zero()),
                "{size} {reach} {far} {cell}"
            );
        }
        let Ok(grid) = Grid::new(poses[0].translation(), real(cell), [9, 7]) else { continue };
        let drawn = space.occupancies(grid, Coverage::Center).next().unwrap();
        for (cell, &is_occupied) in grid.cells().zip(drawn.values()) {
            let pose = Pose::from_translation(grid.center(cell)).unwrap();
            assert!(is_occupied || !scene.collides(&robot, pose), "{size} {reach} {far} {grid:?}");
        }
    }
    tally.assert_both(1_000);
}

#[test]
fn a_map_costs_by_its_boundary() -> Result<(), Error> {
    // A room whose walls are 100 cells thick.
    let grid = Grid::new([0.0f32, 0.0], 0.05, [1000, 1000])?;
    let is_wall = |cell: [usize; 2]| cell.iter().any(|at| !(100..900).contains(at));
    let scene = Scene::from_occupancy(&OccupancyGrid::new(grid, grid.cells().map(is_wall))?)?;
    assert_eq!(scene.parts().len(), 4);

    // A speck in every fifth cell each way makes more parts in all slices than sums are allowed.
    let grid = Grid::new([0.0f32, 0.0], 0.05, [500, 500])?;
    let is_speck = |[x, y]: [usize; 2]| x % 5 == 0 && y % 5 == 0;
    let scene = Scene::from_occupancy(&OccupancyGrid::new(grid, grid.cells().map(is_speck))?)?;
    let slices = narrowphase::minkowski::MAX_SUM_PARTS / scene.parts().len() + 1;
    let space = ConfigurationSpace::conservative(&scene, &Robot::new(Circle::new(0.02)?)?, slices)?;
    assert!(space.is_free(pose(10.15, 10.15, 1.0)) && !space.is_free(pose(10.06, 10.03, 1.0)));
    Ok(())
}

#[test]
fn an_empty_map_is_free() -> Result<(), Error> {
    let grid = Grid::new([0.0, 0.0], 1.0, [3, 3])?;
    let map = OccupancyGrid::new(grid, [false; 9])?;
    let (mut scene, robot) = (Scene::from_occupancy(&map)?, Robot::new(Circle::new(1.0)?)?);
    scene.set_pose(0, pose(1.0, 0.0, 1.0))?;
    assert_eq!(scene.clearance(&robot, Pose::IDENTITY), None);
    let space = ConfigurationSpace::conservative(&scene, &robot, 2)?;
    assert!(space.occupancies(grid, Coverage::WholeCell).all(|drawn| drawn == map));
    Ok(())
}
