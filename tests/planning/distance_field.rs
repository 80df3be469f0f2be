//! Distance fields, judged by brute force and by closed forms.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::blobs::*;
use fastrand::Rng;
use narrowphase::planning::{DistanceField, Grid, MAX_CELLS, OccupancyGrid, Scene};
use narrowphase::prelude::*;

in_both_precisions!(
    samples_and_lookups_agree_with_brute_force,
    the_transform_and_a_scene_of_squares_agree_with_brute_force,
    a_pile_of_any_shapes_is_at_least_as_deep_as_each_part,
    seams_between_turned_tiles_leave_no_trace,
    depth_in_overlapping_discs_reaches_to_free_space,
    a_half_plane_gives_a_linear_field,
);

fn square_grid<T: Real>(half_side: f64, cells: usize) -> Grid<T> {
    Grid::new([real(-half_side); 2], real(2.0 * half_side / cells as f64), [cells; 2]).unwrap()
}

/// Checks each sample against `exact`. Depths may be `excess` too great.
fn assert_samples<T: Real>(
    field: &DistanceField<T>,
    excess: f64,
    exact: impl Fn(Point2<f64>) -> f64,
) {
    let bound = wide(field.error_bound());
    assert!(bound <= 2_000.0 * epsilon::<T>());
    for (cell, &value) in field.grid().cells().zip(field.values()) {
        let (found, exact) = (wide(value), exact(field.grid().center(cell).map(wide)));
        let least = exact - bound - if exact <= bound { excess } else { 0.0 };
        assert!((least..=exact + bound).contains(&found), "{cell:?}: {found}, not {exact}");
        assert_eq!(field.value(cell), Some(value));
    }
}

fn samples_and_lookups_agree_with_brute_force<T: Real>() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..10 {
        // The shapes are apart, so that a depth is that within one of them.
        let (mut shapes, mut blobs) = (Vec::new(), Vec::new());
        for index in 0..12 {
            let (shape, blob) = random_convex::<T>(&mut rng);
            let [x, y] = [index % 4, index / 4].map(|step| 4.0 * f64::from(step) - 6.0);
            let pose = pose(x, y, 7.0 * rng.f64());
            blobs.push(blob.at(pose));
            shapes.push((shape, pose));
        }
        let exact = |point| least_distance(&blobs, &[Blob::point(point)]);
        let field = DistanceField::new(&Scene::new(shapes).unwrap(), square_grid(5.0, 40));
        let cell = wide(field.grid().cell_size());
        assert_samples(&field, 1e-3 * cell, exact);

        for _ in 0..1_000 {
            let point = random_point::<T>(&mut rng, 6.0);
            let (exact, bound) = (exact(point.map(wide)), wide(field.clearance_bound(point)));
            assert!(bound <= exact.max(0.0));
            assert_eq!(field.distance(point).is_some(), field.grid().cell_at(point).is_some());
            if let Some(found) = field.distance(point) {
                let is_rim = wide(point.coords.amax()) > 5.0 - 0.5 * cell;
                assert!((wide(found) - exact).abs() <= if is_rim { 2.3 } else { 0.71 } * cell);
                assert!(bound >= exact - 1.42 * cell);
            }
        }
        let inflated = field.inflated(real(0.3));
        for cell in field.grid().cells() {
            let room = exact(field.grid().center(cell).map(wide)) - 0.3;
            assert!(inflated.is_occupied(cell) == Some(room < 0.0) || room.abs() < 1e-4);
        }
    }
}

fn a_pile_of_any_shapes_is_at_least_as_deep_as_each_part<T: Real>() {
    let mut rng = Rng::with_seed(5);
    for _ in 0..10 {
        let shapes: Vec<_> =
            (0..25).map(|_| (random_shape::<T>(&mut rng), random_pose(&mut rng, 3.0))).collect();
        let blobs: Vec<_> = shapes.iter().flat_map(|((_, blobs), at)| placed(blobs, *at)).collect();
        let scene = Scene::new(shapes.into_iter().map(|((shape, _), at)| (shape, at))).unwrap();
        let field = DistanceField::new(&scene, square_grid(4.0, 30));
        let center = |cell| field.grid().center(cell).map(wide);
        let exact = |point| (point, least_distance(&blobs, &[Blob::point(point)]));
        let samples: Vec<_> = field.grid().cells().map(center).map(exact).collect();
        for (&(point, of_parts), &value) in samples.iter().zip(field.values()) {
            let free = samples.iter().filter(|(_, gap)| *gap > 1e-3);
            let to_free =
                free.map(|(other, gap)| (other - point).norm() - gap).fold(f64::INFINITY, f64::min);
            let least = if of_parts > 0.0 { of_parts } else { -to_free - 1e-3 };
            let bound = wide(field.error_bound());
            assert!((least - bound..=of_parts + bound).contains(&wide(value)), "{point}: {value}");
        }
    }
}

/// The signed distance, in cells, from a point to the occupied squares of a grid at the origin.
fn distance_to_squares(occupied: &[bool], columns: usize, point: Point2<f64>) -> f64 {
    let rows = occupied.len() / columns;
    let is_occupied = |x: i32, y: i32| {
        let is_inside = (0..columns as i32).contains(&x) && (0..rows as i32).contains(&y);
        is_inside && occupied[y as usize * columns + x as usize]
    };
    let mut least = [f64::INFINITY; 2];
    for (x, y) in (-1..=columns as i32).flat_map(|x| (-1..=rows as i32).map(move |y| (x, y))) {
        let offset = point - Point2::new(f64::from(x) + 0.5, f64::from(y) + 0.5);
        let least = &mut least[usize::from(is_occupied(x, y))];
        *least = least.min(offset.map(|v| (v.abs() - 0.5).max(0.0)).norm());
    }
    if least[1] > 0.0 { least[1] } else { -least[0] }
}

fn random_cells(rng: &mut Rng, count: usize) -> Vec<bool> {
    let density = [0.02, 0.3, 0.7, 0.98][rng.usize(..4)];
    let mut occupied: Vec<_> = (0..count).map(|_| rng.f64() < density).collect();
    occupied[rng.usize(..count)] = true;
    occupied
}

/// One unit square for each occupied cell of a grid whose origin is at `pose`.
fn tiles<T: Real>(occupied: &[bool], columns: usize, pose: Pose<T>) -> Scene<T> {
    let tile = Rectangle::new([real::<T>(0.5); 2]).unwrap();
    let place =
        |i: usize| super::blobs::pose((i % columns) as f64 + 0.5, (i / columns) as f64 + 0.5, 0.0);
    let cells = (0..occupied.len()).filter(|&i| occupied[i]);
    Scene::new(cells.map(|i| (tile, pose.compose(place(i)).unwrap()))).unwrap()
}

fn the_transform_and_a_scene_of_squares_agree_with_brute_force<T: Real>() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..150 {
        let size = [rng.usize(1..18), rng.usize(1..18)];
        let occupied = random_cells(&mut rng, size[0] * size[1]);
        let exact = |point| distance_to_squares(&occupied, size[0], point);
        let grid = Grid::new([T::zero(); 2], T::one(), size).unwrap();
        let occupancy = OccupancyGrid::new(grid, occupied.iter().copied()).unwrap();
        let field = DistanceField::from_occupancy(&occupancy);
        assert_samples(&field, 0.0, exact);
        assert_eq!(field.inflated(T::zero()), occupancy);
        assert_samples(
            &DistanceField::new(&tiles(&occupied, size[0], Pose::IDENTITY), grid),
            0.0,
            exact,
        );
    }
}

fn seams_between_turned_tiles_leave_no_trace<T: Real>() {
    let mut rng = Rng::with_seed(3);
    for round in 0..40 {
        let occupied = random_cells(&mut rng, 36);
        // At multiples of an eighth of a turn, samples fall on seams and on the tiles' corners.
        let angle =
            if round < 16 { f64::from(round) * std::f64::consts::FRAC_PI_4 } else { rng.f64() };
        let pose = pose::<T>(0.0, 0.0, angle);
        let field = DistanceField::new(&tiles(&occupied, 6, pose), square_grid(8.25, 33));
        let unturn = super::blobs::pose::<f64>(0.0, 0.0, wide(pose.angle()));
        assert_samples(&field, 0.0, |p| {
            distance_to_squares(&occupied, 6, unturn.inverse_transform_point(p))
        });
    }
}

fn depth_in_overlapping_discs_reaches_to_free_space<T: Real>() {
    let (disc, round) =
        (Circle::new(real::<T>(5.0)).unwrap(), Ellipse::new([real::<T>(5.0); 2]).unwrap());
    let shapes: [(Shape<T>, _); 3] = [
        (disc.into(), pose(-3.0, 0.0, 0.0)),
        (disc.into(), pose(-3.0, 0.0, 1.0)),
        (round.into(), pose(3.0, 0.0, 2.0)),
    ];
    let field = DistanceField::new(&Scene::new(shapes).unwrap(), square_grid(10.0, 50));
    assert_samples(&field, 2e-3 * 0.4, |point| {
        // By symmetry, the point is near the right disc and above the axis. The discs meet at (0, 4).
        let offset = point.coords.abs() - Vector2::new(3.0, 0.0);
        let faces_the_waist = offset.norm() < 5.0 && offset.x < -0.6 * offset.norm();
        if faces_the_waist {
            -(offset - Vector2::new(-3.0, 4.0)).norm()
        } else {
            offset.norm() - 5.0
        }
    });
}

fn a_half_plane_gives_a_linear_field<T: Real>() {
    let (mut rng, normal) = (Rng::with_seed(4), Vector2::new(0.6, 0.8));
    let ground = Shape::from(HalfPlane::new(normal.map(real::<T>)).unwrap());
    let buried = Shape::from(Rectangle::new([T::one(); 2]).unwrap());
    let scene = Scene::new([(ground, Pose::IDENTITY), (buried, pose(-1.0, -2.0, 0.3))]).unwrap();
    let field = DistanceField::new(&scene, square_grid(4.0, 16));
    assert_samples(&field, 0.0, |point| normal.dot(&point.coords));
    for point in (0..200).map(|_| random_point::<T>(&mut rng, 4.0)) {
        let error = wide(field.distance(point).unwrap()) - normal.dot(&point.coords.map(wide));
        assert!(error.abs() <= wide(field.error_bound()));
        let error = field.gradient(point).unwrap().map(wide) - normal;
        assert!(error.norm() <= wide(field.error_bound()));
    }
}

#[test]
fn depth_is_right_under_facing_and_crossing_half_planes() {
    let wall = |x: f64, y: f64| (HalfPlane::new([-x, -y]).unwrap(), pose::<f64>(x, y, 0.0));
    let scene = Scene::new([wall(1.0, 0.0), wall(-1.0, 0.0), wall(0.0, 1.0), wall(0.0, -1.0)]);
    assert_samples(&DistanceField::new(&scene.unwrap(), square_grid(4.0, 16)), 0.0, |point| {
        let beyond = point.coords.abs().add_scalar(-1.0);
        -(beyond.sup(&Vector2::zeros()).norm() + beyond.max().min(0.0))
    });
}

/// A disc that counts how often it is asked for a support point.
struct Counted(Arc<AtomicUsize>);

impl SupportMap for Counted {
    type Scalar = f64;

    fn support(&self, direction: Vector2<f64>) -> Point2<f64> {
        self.0.fetch_add(1, Ordering::Relaxed);
        direction.try_normalize(0.0).unwrap_or(Vector2::x()).into()
    }
}

#[test]
fn a_field_traces_no_curve_that_is_far_from_its_samples() {
    let far_calls = Arc::new(AtomicUsize::new(0));
    let far = Shape::custom(Counted(far_calls.clone())).unwrap();
    let mut scene = Scene::new([(Circle::new(1.0).unwrap(), Pose::IDENTITY)]).unwrap();
    for step in 1..=20 {
        scene.insert(far.clone(), pose(5.0 * f64::from(step), 0.0, 0.0)).unwrap();
    }
    far_calls.store(0, Ordering::Relaxed);
    let field = DistanceField::new(&scene, square_grid(1.0, 16));
    for (cell, value) in field.grid().cells().zip(field.values()) {
        assert!((field.grid().center(cell).coords.norm() - 1.0 - value).abs() <= 1e-3 / 8.0);
    }
    // A polygon around one of the discs would take over a hundred.
    assert!(far_calls.load(Ordering::Relaxed) <= 20 * 8);
}

#[test]
fn depth_under_a_heap_of_discs_reaches_past_the_buried_ones() {
    let disc = Circle::new(1.0).unwrap();
    let places =
        (0..15 * 15).map(|i| pose::<f64>(f64::from(i % 15 - 7), f64::from(i / 15 - 7), 0.0));
    let scene = Scene::new(places.map(|place| (disc, place))).unwrap();
    let field = DistanceField::new(&scene, square_grid(2.0, 8));
    for (cell, value) in field.grid().cells().zip(field.values()) {
        // Free space is nearest in a notch between two discs of the rim.
        let (point, rim) = (field.grid().center(cell).coords.abs(), 7.0 + 0.75f64.sqrt());
        let depth = (rim - point.max()).hypot(point.min().fract() - 0.5);
        assert!((value + depth).abs() <= 1e-3, "{cell:?}: {value}, not {depth}");
    }
}

#[test]
fn a_sample_on_a_point_obstacle_is_zero() {
    let scene = Scene::new([(Point::new(), Pose::<f32>::IDENTITY)]).unwrap();
    assert_samples(&DistanceField::new(&scene, square_grid(1.5, 3)), 0.0, |point| {
        point.coords.norm()
    });
}

#[test]
fn a_field_of_nothing_is_finite() {
    let grid = square_grid::<f32>(1.0, 1);
    let of_scene = DistanceField::new(&Scene::new(Vec::<(Shape<f32>, _)>::new()).unwrap(), grid);
    let of_cells = DistanceField::from_occupancy(&OccupancyGrid::new(grid, [false]).unwrap());
    for field in [of_scene, of_cells] {
        assert_eq!(field.distance([0.3, 1.0]), Some(f32::RANGE));
        assert_eq!(field.gradient([0.3, 1.0]), Some(Vector2::zeros()));
        assert_eq!(field.distance([f32::NAN, 0.0]), None);
        assert_eq!(field.clearance_bound([f32::NAN, f32::INFINITY]), 0.0);
        assert_eq!(field.value([1, 0]), None);
    }
}

#[test]
fn bad_grids_are_refused() {
    let region = Aabb::new([0.0f32, 0.0], [10.0, 4.1]).unwrap();
    assert_eq!(Grid::covering(region, 0.5).unwrap().size(), [20, 9]);
    for cell_size in [0.0, -1.0, f32::NAN, f32::INFINITY, 1e-30] {
        let message = Grid::covering(region, cell_size).unwrap_err().to_string();
        assert!(message.starts_with("`cell_size` must be"), "{message}");
    }
    assert!(matches!(Grid::covering(region, 1e-4), Err(Error::TooMany { limit: MAX_CELLS, .. })));
    assert!(matches!(Grid::new([0.0, 0.0], 1.0, [usize::MAX; 2]), Err(Error::TooMany { .. })));
    assert!(matches!(Grid::new([0.0, 0.0], 1.0, [5, 0]), Err(Error::TooFew { .. })));
    assert!(matches!(Grid::new([0.0, 0.0], 1e8f32, [11, 1]), Err(Error::OutOfRange { .. })));
    assert!(matches!(Grid::new([1e8, 0.0], 1.0f32, [5, 5]), Err(Error::OutOfRange { .. })));

    let grid = square_grid::<f32>(1.0, 2);
    assert!(matches!(OccupancyGrid::new(grid, [true; 3]), Err(Error::TooFew { .. })));
    assert!(matches!(
        OccupancyGrid::new(grid, std::iter::repeat(true)),
        Err(Error::TooMany { .. })
    ));
}

#[test]
fn a_covering_grid_has_no_cell_for_rounding_alone() -> Result<(), Error> {
    for (side, cell, count) in [(10.0, 0.01, 1000), (0.3, 0.1, 3), (1.1, 0.1, 11), (1.101, 0.1, 12)]
    {
        let narrow = Grid::covering(Aabb::new([0.0; 2], [side as f32; 2])?, cell as f32)?;
        let wide = Grid::<f64>::covering(Aabb::new([0.0; 2], [side; 2])?, cell)?;
        assert_eq!([narrow.size(), wide.size()], [[count; 2]; 2]);
    }
    Ok(())
}
