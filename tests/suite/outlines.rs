//! Debug outlines, against closed forms and the distances to a shape's own parts.

use std::f64::consts::{PI, TAU};

use fastrand::Rng;
use narrowphase::debug::{Line, Outline, Outliner};
use narrowphase::prelude::*;

fn pose<T: Real>(position: [f64; 2], angle: f64) -> Pose<T> {
    Pose::new(position.map(T::from_double), T::from_double(angle)).unwrap()
}

fn ends<T: Real>(line: Line<T>) -> [Point2<f64>; 2] {
    [line.start, line.end].map(|end| end.map(T::to_double))
}

fn length(lines: impl Iterator<Item = Line<f64>>) -> f64 {
    lines.map(|line| (line.end - line.start).norm()).sum()
}

fn area(outline: &Outline<f64>) -> f64 {
    let sides =
        outline.rings().iter().flat_map(|ring| ring.iter().zip(ring.iter().cycle().skip(1)));
    sides.map(|(start, end)| start.coords.perp(&end.coords) / 2.0).sum()
}

fn distance_to([start, end]: [Point2<f64>; 2], point: Point2<f64>) -> f64 {
    let along = end - start;
    let fraction = (along.dot(&(point - start)) / along.norm_squared().max(1e-300)).clamp(0.0, 1.0);
    (start + along * fraction - point).norm()
}

fn outline(shape: impl Into<Shape<f64>>) -> Outline<f64> {
    Outliner::new(1e-4).unwrap().shape(shape.into().at(pose([3.0, -2.0], 0.7))).unwrap()
}

#[test]
fn a_shape_has_the_area_and_the_perimeter_of_its_closed_form() -> Result<(), Error> {
    let square = |half: f64| [[-half, -half], [half, -half], [half, half], [-half, half]];
    let (tile, disc) = (Rectangle::new([0.5, 0.5])?, Circle::new(1.0)?);
    let frame = (0..9).map(|cell| cell != 4);
    let ramp = Tile::convex([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0]])?;
    let ledge = Tile::one_way([0.0, 1.0], [1.0, 1.0], [0.0, 1.0])?;
    let in_a_row = [0.0, 1.0].map(|x| pose([x, 0.0], 0.0));
    let lens = 2.0 * PI / 3.0 - 0.75_f64.sqrt();
    let cases: Vec<(Shape<f64>, f64, f64)> = vec![
        (Point::new().into(), 0.0, 0.0),
        (Segment::new([0.0, 0.0], [3.0, 4.0])?.into(), 0.0, 5.0),
        (disc.into(), PI, TAU),
        (Capsule::new([0.0, 0.0], [3.0, 4.0], 1.0)?.into(), 10.0 + PI, 10.0 + TAU),
        (tile.rounded(1.0)?.into(), 5.0 + PI, 4.0 + TAU),
        (Ellipse::new([2.0, 1.0])?.into(), TAU, 9.688_448),
        (Polygon::with_holes(square(2.0), [square(1.0)])?.into(), 12.0, 24.0),
        (Chain::closed(square(1.0), Sides::Both)?.into(), 0.0, 8.0),
        (Chain::open([[0.0, 0.0], [3.0, 0.0], [1.0, 0.0]], Sides::Left)?.into(), 0.0, 5.0),
        (TileMap::new(frame.clone(), 3, [1.0, 1.0])?.into(), 8.0, 16.0),
        (TileMap::new(frame, 3, [1.0, -1.0])?.into(), 8.0, 16.0),
        (TileMap::new([false], 1, [1.0, 1.0])?.into(), 0.0, 0.0),
        (
            TileMap::with_palette([2, 1, 3], 3, [1.0, 1.0], [ramp, ledge])?.into(),
            1.5,
            5.0 + 2.0_f64.sqrt(),
        ),
        (Compound::new(in_a_row.map(|at| (tile, at)))?.into(), 2.0, 6.0),
        (Compound::new(in_a_row.map(|at| (disc, at)))?.into(), TAU - lens, 8.0 * PI / 3.0),
        (Compound::new([(disc, Pose::IDENTITY); 2])?.into(), PI, TAU),
        #[cfg(feature = "union")]
        (
            MultiPolygon::from_rings([2.0, 1.0, 0.5].map(square), FillRule::EvenOdd)?.into(),
            13.0,
            28.0,
        ),
    ];
    for (shape, expected_area, perimeter) in cases {
        let outline = outline(shape.clone());
        assert!((area(&outline) - expected_area).abs() < 2e-3, "{shape:?}: {}", area(&outline));
        let found = length(outline.lines());
        assert!((found - perimeter).abs() < 2e-3, "{shape:?}: {found}");
    }
    Ok(())
}

/// The signed distance to a union of capsules is right outside it, and has the right sign inside.
#[test]
fn a_compound_of_capsules_is_followed_to_the_tolerance() {
    fn check<T: Real>(unit: f64) {
        let mut rng = Rng::with_seed(3);
        for round in 0..40 {
            let tolerance = unit * [0.03, 0.003][round % 2];
            let mut point = || Point2::new(rng.f64(), rng.f64()) * 4.0 * unit;
            let cores: Vec<_> = (0..=round % 5).map(|_| [point(), point()]).collect();
            let radius = 0.4 * unit;
            let capsule = |core: &[Point2<f64>; 2]| {
                let [a, b] = core.map(|end| end.map(T::from_double));
                (Capsule::new(a, b, T::from_double(radius)).unwrap(), Pose::IDENTITY)
            };
            let compound = Compound::new(cores.iter().map(capsule)).unwrap();
            let outliner = Outliner::new(T::from_double(tolerance)).unwrap();
            let outline = outliner.shape(compound.at(Pose::IDENTITY)).unwrap();
            assert!(outline.paths().is_empty() && !outline.rings().is_empty(), "round {round}");

            let gap = |point| {
                cores.iter().map(|&core| distance_to(core, point) - radius).fold(f64::MAX, f64::min)
            };
            let lines: Vec<_> = outline.lines().map(ends).collect();
            for &[start, end] in &lines {
                for point in [start, start + (end - start) / 2.0] {
                    assert!((-0.1 * tolerance..=tolerance).contains(&gap(point)), "round {round}");
                }
            }
            // Wherever the boundary has room around it, a line is near.
            for (core, step) in cores.iter().flat_map(|core| (0..50).map(move |it| (core, it))) {
                let outward = Vector2::new(f64::from(step).cos(), f64::from(step).sin());
                let point = core[step as usize % 2] + outward * (radius + 2.0 * tolerance);
                if gap(point) > 1.999 * tolerance {
                    assert!(lines.iter().any(|&line| distance_to(line, point) < 2.1 * tolerance));
                }
            }
        }
    }
    for unit in [1e-3, 1.0, 1e4] {
        check::<f32>(unit);
        check::<f64>(unit);
    }
}

#[test]
fn points_are_dots_unless_a_part_covers_them() -> Result<(), Error> {
    assert_eq!(outline(Point::new()).lines().count(), 1);
    let dot = |x| (Shape::from(Point::new()), pose([x, 0.0], 0.0));
    let compound = Compound::new([dot(0.0), dot(5.0), (Circle::new(1.0)?.into(), Pose::IDENTITY)])?;
    let outline = Outliner::new(0.1)?.shape(compound.at(Pose::IDENTITY))?;
    assert_eq!(outline.paths(), [[Point2::new(5.0, 0.0); 2]]);
    Ok(())
}

#[test]
fn the_side_that_blocks_is_on_the_right() -> Result<(), Error> {
    let ground = Chain::from_heights([0.0, 0.0, 0.0, 1.0], 1.0, Sides::Left)?;
    let outline = Outliner::new(0.1)?.shape(ground.at(Pose::IDENTITY))?;
    assert_eq!(outline.paths(), [[[3.0, 1.0], [2.0, 0.0], [0.0, 0.0]].map(Point2::from)]);
    Ok(())
}

#[test]
fn a_half_plane_crosses_the_view() -> Result<(), Error> {
    let (ground, outliner) = (HalfPlane::new([0.0, 1.0])?, Outliner::new(0.5)?);
    let line = |outliner: Outliner<f32>| {
        let outline = outliner.shape(ground.at(pose([0.0, 2.0], 0.0))).unwrap();
        outline.lines().map(ends).collect::<Vec<_>>()
    };
    assert_eq!(line(outliner), [[[5e4, 2.0], [-5e4, 2.0]].map(Point2::from)]);
    let view = Aabb::new([100.0, 0.0], [110.0, 5.0])?;
    assert_eq!(line(outliner.with_view(view)), [[[110.0, 2.0], [100.0, 2.0]].map(Point2::from)]);
    let endless = line(outliner.with_view(Aabb::new([f32::MIN; 2], [f32::MAX; 2])?));
    assert!(endless[0].iter().all(|end| end.x.is_finite() && end.y == 2.0));
    Ok(())
}

#[test]
fn a_view_keeps_all_that_is_in_it_and_little_else() -> Result<(), Error> {
    let mut rng = Rng::with_seed(5);
    let map = TileMap::new((0..10_000).map(|_| rng.bool()), 100, [1.0, 1.0])?;
    let beads = (0..200)
        .map(|index| (Circle::new(0.4).unwrap(), pose([0.5 * f64::from(index), 50.0], 0.0)));
    for shape in [Shape::from(map), Compound::new(beads)?.into()] {
        let placed = shape.at(pose([-20.0, 7.0], 0.4));
        let center = placed.pose().transform_point([50.0, 50.0]);
        let view = Aabb::new(center - Vector2::repeat(3.0), center + Vector2::repeat(3.0))?;
        let all: Vec<_> = Outliner::new(0.05)?.shape(placed)?.lines().map(ends).collect();
        let seen = Outliner::new(0.05)?.with_view(view).shape(placed)?;
        let seen: Vec<_> = seen.lines().map(ends).collect();
        assert!(!seen.is_empty() && seen.len() < all.len() / 5);
        let middles = all.iter().map(|&[start, end]| start + (end - start) / 2.0);
        for middle in middles.filter(|middle| view.contains_point(middle)) {
            assert!(seen.iter().any(|&line| distance_to(line, middle) < 1e-9));
        }
    }
    Ok(())
}

#[test]
fn a_world_shows_its_boxes_and_contacts() -> Result<(), Error> {
    let mut world = CollisionWorld::new();
    let parcel = Rectangle::new([1.0, 0.5])?;
    world.insert(Collider::new(HalfPlane::new([0.0, 1.0])?, pose([1.0, 0.0], 0.0)).fixed());
    world.insert(Collider::new(parcel, pose([4.0, 0.25], 0.0)));
    world.insert(Collider::new(parcel, pose([9.0, 9.0], 0.0)).disabled());
    world.update()?;

    let outliner = Outliner::new(0.1)?;
    assert_eq!(length(outliner.boxes(&world)), 6.0);
    let mut ticks: Vec<_> = outliner.contacts(&world, 2.0).map(ends).collect();
    ticks.sort_by(|a, b| a[0].x.total_cmp(&b[0].x));
    assert_eq!(ticks, [3.0, 5.0].map(|x| [Point2::new(x, 0.0), Point2::new(x, 2.0)]));

    let elsewhere = outliner.with_view(Aabb::new([20.0, 0.0], [30.0, 9.0])?);
    assert_eq!(elsewhere.boxes(&world).count() + elsewhere.contacts(&world, 2.0).count(), 0);
    Ok(())
}

#[test]
fn a_bad_tolerance_is_refused_and_a_tiny_one_is_capped() -> Result<(), Error> {
    for tolerance in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert!(Outliner::new(tolerance).unwrap_err().to_string().contains("tolerance"));
    }
    let outline = Outliner::new(1e-300)?.shape(Circle::new(1.0)?.at(Pose::IDENTITY))?;
    assert!(outline.lines().count() < 4000);
    Ok(())
}
