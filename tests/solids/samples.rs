//! Small cases with known answers, in which a shape's cuts and seams could show.

use narrowphase::prelude::*;

type Outcome = Result<(), Error>;

#[test]
fn a_point_on_a_cut_is_inside() -> Outcome {
    let ell = Polygon::<f64>::new([
        [0.0, 0.0],
        [20.0, 0.0],
        [20.0, 30.0],
        [10.0, 30.0],
        [10.0, 40.0],
        [0.0, 40.0],
    ])?;
    let ell = ell.at(Pose::IDENTITY);
    assert!(query::contains_point(ell, [5.0, 15.0])?);
    assert!((query::project_point(ell, [5.0, 15.0])?.distance + 5.0).abs() < 1e-12);
    Ok(())
}

#[test]
fn a_point_on_a_tile_seam_is_inside() -> Outcome {
    let map = TileMap::<f32>::new([true; 400], 20, [0.1, 0.1])?;
    for column in 1..20u8 {
        let x = f32::from(column) * 0.1;
        assert!(query::contains_point(map.at(Pose::IDENTITY), [x, 0.75])?, "x = {x}");
    }
    Ok(())
}

#[test]
fn a_point_cast_down_a_seam_hits_the_top() -> Outcome {
    let (map, bullet) = (TileMap::<f32>::new([true; 400], 20, [0.1, 0.1])?, Point::new());
    for column in 1..20u8 {
        let start = Pose::from_translation([f32::from(column) * 0.1, 2.5])?;
        let hit = query::cast_shape(
            bullet.at(start),
            Cast::new([0.0, -0.1])?,
            map.at(Pose::IDENTITY),
            100.0,
        );
        assert!(hit.is_some_and(|hit| (hit.time - 5.0).abs() < 1e-4), "column {column}: {hit:?}");
    }
    Ok(())
}

/// The box leans on the wall beside the corner, about 0.003 deep.
#[test]
fn a_box_beside_the_corner_of_a_chain_is_barely_in_it() -> Outcome {
    let ledge = Chain::<f32>::open([[-5.0, 0.5], [0.0, 0.5], [0.0, -1.0]], Sides::Left)?;
    let parcel = Rectangle::new([0.5, 0.75])?;
    let manifolds = query::manifolds(
        ledge.at(Pose::IDENTITY),
        parcel.at(Pose::new([0.498, 0.75], -0.004)?),
        0.02,
    );
    for manifold in manifolds.iter() {
        assert!(manifold.separation() > -0.006, "{manifold:?}");
    }
    Ok(())
}

/// The ball's centre is 0.03 under the surface. The underside is 11.5 below its top.
#[test]
fn a_sunk_ball_touches_only_the_near_side() -> Outcome {
    let ground = Polygon::<f32>::new([
        [0., 0.],
        [16., 0.],
        [16., 11.],
        [12., 12.],
        [8., 11.],
        [4., 12.],
        [0., 10.],
    ])?;
    let (ball, sunk) = (Circle::new(0.5)?, Pose::from_translation([8.125, 11.0])?);
    for manifold in query::manifolds(ground.at(Pose::IDENTITY), ball.at(sunk), 0.0).iter() {
        assert!(manifold.separation() > -0.6, "{manifold:?}");
    }
    let mut world = CollisionWorld::new();
    world.insert(Collider::new(ground, Pose::IDENTITY).fixed());
    let slide = world.query().move_and_slide(
        ball.at(sunk),
        Cast::new([0.0, 0.0])?.with_skin(0.01)?,
        1.0,
    )?;
    assert!((11.5..11.7).contains(&slide.pose.translation().y), "{slide:?}");
    Ok(())
}

#[test]
fn a_rolling_ball_meets_no_seam() -> Outcome {
    let (floor, ball) = (TileMap::<f32>::new([true; 4], 4, [1.0, 1.0])?, Circle::new(0.5)?);
    let (start, rolling) = (Pose::from_translation([0.5, 1.5])?, Motion::new([1.0, 0.0], -2.0)?);
    assert_eq!(
        query::time_of_impact(
            ball.at(start),
            rolling,
            floor.at(Pose::IDENTITY),
            Motion::STILL,
            2.0
        ),
        None
    );
    Ok(())
}

#[cfg(feature = "union")]
#[test]
fn the_union_of_a_solid_map_is_one_region() -> Outcome {
    let map = TileMap::<f32>::new([true; 400], 20, [0.3, 0.3])?;
    for angle in [0.0, 0.5] {
        let regions = narrowphase::minkowski::union([map.at(Pose::new([0.0, 0.0], angle)?)], 0.0)?;
        assert_eq!((regions.len(), regions[0].holes.len()), (1, 0), "turned by {angle}");
    }
    Ok(())
}

#[test]
fn the_way_out_of_a_huge_sheet_is_its_small_hole() -> Outcome {
    let sheet = [[-2e7, -2e7], [2e7, -2e7], [2e7, 2e7], [-2e7, 2e7]];
    let hole = [[0.0, 0.0], [60.0, 5.0], [70.0, 50.0], [30.0, 35.0], [-10.0, 60.0]];
    let sheet = Polygon::<f64>::with_holes(sheet, [hole])?;
    for (i, j) in (-20..30).flat_map(|i| (-20..30).map(move |j| (i, j))) {
        let point = Point2::new(f64::from(i) * 7.3, f64::from(j) * 7.3);
        let to_side = |k: usize| {
            let (a, b) = (Point2::from(hole[k]), Point2::from(hole[(k + 1) % 5]));
            (a + (b - a) * ((point - a).dot(&(b - a)) / (b - a).norm_squared()).clamp(0.0, 1.0)
                - point)
                .norm()
        };
        let right = (0..5).map(to_side).fold(f64::MAX, f64::min);
        let got = query::project_point(sheet.at(Pose::IDENTITY), point)?.distance.abs();
        assert!((got - right).abs() < 1e-6, "{point}: {got}, not {right}");
    }
    Ok(())
}

#[test]
fn a_map_may_be_empty() -> Outcome {
    let map = TileMap::<f32>::new([false; 4], 2, [1.0, 1.0])?;
    assert!(!query::contains_point(map.at(Pose::IDENTITY), [0.5, 0.5])?);
    Ok(())
}

#[test]
fn shapes_that_intersect_have_a_manifold() -> Outcome {
    let bend = Chain::open([[-1.0, 0.0], [0.0, 0.0], [1.0, -0.5]], Sides::Both)?;
    let valley = Chain::open([[-1.0, 0.5], [0.0, 0.0], [1.0, 0.5]], Sides::Both)?;
    let pairs: [(Shape<f32>, Shape<f32>); 3] = [
        (Segment::new([-1.0, 1.5], [1.0, -1.5])?.into(), bend.into()),
        (ConvexPolygon::new([[-0.5, 0.5], [0.0, 0.0], [0.5, 0.5]])?.into(), valley.into()),
        (
            Segment::new([2.0, 1.1], [2.0, 1.9])?.into(),
            TileMap::new([true; 16], 4, [1.0, 1.0])?.into(),
        ),
    ];
    for (a, b) in &pairs {
        let (a, b) = (a.at(Pose::IDENTITY), b.at(Pose::IDENTITY));
        assert!(query::intersects(a, b) && !query::manifolds(a, b, 0.02).is_empty());
    }
    Ok(())
}

#[test]
fn the_middle_of_a_star_is_as_deep_as_its_nearest_notch() -> Outcome {
    let vertex = |i: u32| {
        let (sin, cos) = (f64::from(i) * std::f64::consts::TAU / 20_000.0).sin_cos();
        [cos, sin].map(|x| (x * if i.is_multiple_of(2) { 1000.0 } else { 500.0 }) as f32)
    };
    let star = Polygon::new((0..20_000).map(vertex))?;
    let depth = -query::project_point(star.at(Pose::IDENTITY), [100.0, 50.0])?.distance;
    assert!((depth - (500.0 - 100_f32.hypot(50.0))).abs() < 0.01, "depth {depth}");
    Ok(())
}

#[test]
fn a_half_plane_meets_only_the_outside_of_a_cave() -> Outcome {
    let hole = [[-1.0, -1.0], [1.0, -1.0], [0.0, 1.0]];
    let cave =
        Polygon::<f64>::with_holes([[-2.0, -2.0], [2.0, -2.0], [2.0, 2.0], [-2.0, 2.0]], [hole])?;
    let ground = HalfPlane::new([0.0, 1.0])?;
    for depth in [-0.01, 0.0, 0.01, 1.5, 9.0] {
        let (a, b) = (ground.at(Pose::new([0.0, depth - 2.0], 0.0)?), cave.at(Pose::IDENTITY));
        let manifolds = query::manifolds(a, b, 0.02);
        assert!(manifolds.iter().all(|manifold| manifold.normal() == Vector2::y()));
        let deepest = manifolds.iter().map(Manifold::separation).fold(f64::MAX, f64::min);
        assert!((deepest + depth).abs() < 1e-12, "{depth}: {manifolds:?}");
        assert!((query::contact(b, a, 0.02).unwrap().distance + depth).abs() < 1e-12);
        assert_eq!(query::intersects(a, b), depth >= 0.0);
    }
    Ok(())
}

#[test]
fn a_gap_to_one_edge_hides_no_overlap_with_another() -> Outcome {
    let points = [
        [1.1963, 0.0],
        [2.168, 0.9652],
        [1.3819, 1.5347],
        [0.881, 2.7113],
        [-0.0681, 0.6479],
        [-1.3591, 2.3539],
    ];
    let (chain, rod) =
        (Chain::open(points, Sides::Both)?, Capsule::new([-1.0972, 0.0], [0.7569, 0.0], 0.1324)?);
    let a = rod.at(Pose::from_cos_sin([0.7568, 0.0152], 0.0054, 1.0)?);
    let b = chain.at(Pose::from_cos_sin([2.5758, -1.1977], -0.5663, 0.8242)?);
    assert!(query::intersects::<f64>(a, b));
    let manifolds = query::manifolds(a, b, 0.25);
    assert!(manifolds.iter().any(|manifold| manifold.separation() < 0.0), "{manifolds:?}");
    Ok(())
}
