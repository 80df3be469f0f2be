//! Fill rules, and long runs of edits.

use std::f64::consts::TAU;

use fastrand::Rng;
use narrowphase::geometry::trace_mask;
use narrowphase::prelude::*;

use super::judge::{P, contains, distance, edges, epsilon, narrow, pose, random_point, winding};

fn square(low: f64, high: f64) -> Vec<P> {
    [[low, low], [high, low], [high, high], [low, high]].map(P::from).to_vec()
}

fn filled<T: Real>(rings: &[Vec<P>], rule: FillRule) -> MultiPolygon<T> {
    let rings = rings.iter().map(|ring| ring.iter().map(|&point| narrow::<T>(point)));
    MultiPolygon::from_rings(rings, rule).unwrap()
}

fn area<T: Real>(shape: &MultiPolygon<T>) -> f64 {
    shape.mass_properties().area.to_double()
}

/// Only valid rings come back from `from_rings` unchanged. The copy's edges and their neighbours are
/// made afresh, so equal manifolds show that the edits kept theirs right.
fn assert_valid<T: Real>(shape: &MultiPolygon<T>) {
    let rings = shape.rings();
    let copy = MultiPolygon::from_rings(&rings, FillRule::EvenOdd).unwrap();
    assert_eq!(&copy, shape);
    let ball = Circle::new(T::from_double(0.05)).unwrap();
    for vertex in rings.iter().flatten().step_by(3) {
        let ball = ball.at(pose(vertex.map(T::to_double) + Vector2::new(0.02, 0.03), 0.0));
        let [edited, fresh] = [shape, &copy].map(|shape| {
            let manifolds = query::manifolds(shape.at(Pose::IDENTITY), ball, T::zero());
            manifolds.iter().map(|it| it.separation().to_double()).fold(0.0, f64::min)
        });
        assert!((edited - fresh).abs() < 1e-4, "{edited} and {fresh} at {vertex}");
    }
}

#[test]
fn scribbles_are_filled_by_their_rule() {
    fn check<T: Real>() {
        let mut rng = Rng::with_seed(1);
        for round in 0..200 {
            // On a coarse lattice, edges overlap and vertices lie on edges.
            let mut vertex = |_| {
                random_point(&mut rng, 0.0, 6.0)
                    .map(|it| if round % 2 == 0 { it.round() } else { it })
            };
            let rings: Vec<Vec<P>> = (0..1 + round % 4)
                .map(|ring| (0..(round + ring) % 9).map(&mut vertex).collect())
                .collect();
            for rule in [FillRule::NonZero, FillRule::EvenOdd] {
                let shape = filled::<T>(&rings, rule);
                assert_valid(&shape);
                for point in (0..50).map(|_| random_point(&mut rng, 0.0, 6.0)) {
                    let turns: i32 = rings.iter().map(|ring| winding(point, ring)).sum();
                    let expected =
                        if rule == FillRule::NonZero { turns != 0 } else { turns % 2 != 0 };
                    let is_near = rings
                        .iter()
                        .flat_map(|ring| edges(ring))
                        .any(|edge| distance(point, edge) < 1e-5);
                    assert!(is_near || contains(&shape, point) == expected, "{point} in {rings:?}");
                }
            }
        }
    }
    check::<f32>();
    check::<f64>();
}

#[test]
fn an_island_in_a_hole_keeps_its_vertices_and_has_mass_and_parts() -> Result<(), Error> {
    let reversed = |ring: Vec<P>| ring.into_iter().rev().collect();
    let rings = [square(0.0, 1e3), reversed(square(1e-3, 7.0)), square(0.1, 0.3)];
    let shape = filled::<f64>(&rings, FillRule::NonZero);
    assert!(shape.rings().iter().flatten().all(|vertex| rings.concat().contains(vertex)));
    assert!((area(&shape) - (1e6 - 6.999 * 6.999 + 0.04)).abs() < 1e-8);

    let (whole, parts) =
        (shape.mass_properties(), Compound::new([(shape.clone(), Pose::IDENTITY)])?);
    let parts = parts.mass_properties().unwrap();
    assert!(
        (whole.centroid - parts.centroid).norm() < 1e-9
            && (whole.inertia / parts.inertia - 1.0).abs() < 1e-12
    );
    let mirrored = Shape::from(shape).scaled([-2.0, 1.0])?;
    assert!((mirrored.mass_properties().unwrap().area - 2.0 * whole.area).abs() < 1e-8);
    assert!(contains(&mirrored, P::new(-0.4, 0.2)) && !contains(&mirrored, P::new(-2.0, 1.0)));
    Ok(())
}

#[test]
fn a_traced_disc_is_simplified_to_a_few_sides() -> Result<(), Error> {
    let pixels = (0..10_000)
        .map(|index| f64::from(index % 100 - 50).hypot(f64::from(index / 100 - 50)) < 45.0);
    let stairs =
        MultiPolygon::from_rings(trace_mask(pixels, 100, [1.0, -1.0])?, FillRule::NonZero)?;
    let smooth = stairs.simplified(1.0)?;
    assert!(stairs.rings()[0].len() > 200 && smooth.rings()[0].len() < 50);
    assert!((area(&smooth) - area(&stairs)).abs() < TAU * 45.0);
    assert!(stairs.simplified(200.0)?.is_empty());
    Ok(())
}

/// A place is solid if the last edit that covers it added.
#[test]
fn random_edits_leave_what_was_added_last() {
    fn check<T: Real>() {
        let mut rng = Rng::with_seed(2);
        let real = T::from_double;
        for _ in 0..6 {
            let mut shape = filled::<T>(&[square(0.0, 10.0)], FillRule::NonZero);
            let mut history = vec![(Shape::from(shape.clone()), Pose::IDENTITY, true)];
            for step in 0..150 {
                let size = narrow::<T>(random_point(&mut rng, 0.05, 1.2));
                let (mut tool, mut at): (Shape<T>, _) = (
                    match rng.u8(..4) {
                        0 => Circle::new(size[0]).unwrap().into(),
                        1 => Ellipse::new(size).unwrap().into(),
                        2 => Rectangle::new(size).unwrap().into(),
                        _ => TileMap::new([true, true, false, true], 2, size).unwrap().into(),
                    },
                    pose(random_point(&mut rng, -1.0, 11.0), rng.f64() * TAU),
                );
                // An earlier tool again, off by a few roundings, grazes all that it left.
                if step % 3 == 2 {
                    (tool, at, _) = history[rng.usize(1..history.len())].clone();
                    let nudge = epsilon::<T>() * f64::from(rng.i32(0..40));
                    at = at.compose(pose([nudge, 0.0], nudge)).unwrap();
                }
                let adds = rng.bool();
                let edit = if adds { MultiPolygon::add } else { MultiPolygon::subtract };
                edit(&mut shape, tool.at(at), real(0.01)).unwrap();
                history.push((tool, at, adds));
                if step % 30 == 29 {
                    assert_valid(&shape);
                }
            }
            for point in (0..300).map(|_| random_point(&mut rng, -2.0, 12.0)) {
                let depth = |(tool, at, adds): &(Shape<T>, Pose<T>, bool)| {
                    (
                        query::project_point(tool.at(*at), narrow::<T>(point))
                            .unwrap()
                            .distance
                            .to_double(),
                        *adds,
                    )
                };
                match history.iter().rev().map(depth).find(|&(gap, _)| gap < 0.0101) {
                    Some((gap, adds)) => {
                        assert!(gap > -1e-4 || contains(&shape, point) == adds, "{point}")
                    }
                    None => assert!(!contains(&shape, point), "{point}"),
                }
            }
            assert_eq!(history[0].0.mass_properties().unwrap().area, real(100.0));
        }
    }
    check::<f32>();
    check::<f64>();
}

#[test]
fn boxes_on_a_grid_give_the_outline_of_their_cells() {
    fn check<T: Real>(angle: f64, unit: f64) {
        let (mut rng, frame) = (Rng::with_seed(3), pose::<T>([0.0, 0.0], angle));
        let (mut shape, mut cells) = (MultiPolygon::<T>::default(), [false; 256]);
        for _ in 0..300 {
            let ([left, bottom], [width, height]) =
                ([(); 2].map(|()| rng.usize(..13)), [(); 2].map(|()| rng.usize(1..4)));
            let adds = rng.bool();
            (bottom..bottom + height).for_each(|row| cells[16 * row + left..][..width].fill(adds));
            let half = Vector2::new(width as f64, height as f64) * 0.5;
            let at = frame
                .compose(pose((Vector2::new(left as f64, bottom as f64) + half) * unit, 0.0))
                .unwrap();
            let tool = Rectangle::new(narrow::<T>(half * unit)).unwrap();
            let edit = if adds { MultiPolygon::add } else { MultiPolygon::subtract };
            edit(&mut shape, tool.at(at), T::zero()).unwrap();

            let traced = trace_mask(cells, 16, narrow::<T>([unit; 2])).unwrap();
            if angle == 0.0 && unit == 1.0 {
                assert_eq!(shape, MultiPolygon::from_rings(&traced, FillRule::NonZero).unwrap());
            }
            // A slit or a sliver would add a whole side of a cell, twice.
            let perimeter = |rings: &[Vec<Point2<T>>]| {
                let wide = |ring: &Vec<Point2<T>>| {
                    ring.iter().map(|it| it.map(T::to_double)).collect::<Vec<_>>()
                };
                rings
                    .iter()
                    .map(|ring| edges(&wide(ring)).map(|[a, b]| (b - a).norm()).sum::<f64>())
                    .sum::<f64>()
            };
            assert!(
                (perimeter(&shape.rings()) - perimeter(&traced)).abs() < 0.01 * unit,
                "at {angle}"
            );
        }
        assert_valid(&shape);
    }
    for (angle, unit) in [(0.0, 1.0), (0.0, 0.3), (0.5, 0.3)] {
        check::<f32>(angle, unit);
        check::<f64>(angle, unit);
    }
}

#[test]
fn a_crater_copies_little_of_a_large_terrain() -> Result<(), Error> {
    let hills =
        (0..30_000).rev().map(|x| P::new(f64::from(x) * 0.1, 20.0 + (f64::from(x) * 0.05).sin()));
    let original = filled::<f32>(
        &[hills.chain([P::new(0.0, 0.0), P::new(3e3, 0.0)]).collect()],
        FillRule::NonZero,
    );
    let (mut ground, blast, whole) = (original.clone(), Circle::new(2.0)?, area(&original));
    for crater in 0..200 {
        let at = pose([10.0 + 14.0 * f64::from(crater), 20.0], 0.0);
        let copied = allocation_counter::measure(|| ground.subtract(blast.at(at), 0.05).unwrap());
        assert!(copied.bytes_total < 200_000, "{copied:?}");
    }
    assert_valid(&ground);
    assert!(area(&ground) < whole - 200.0 * 3.0 && area(&original) == whole);

    ground.subtract(Rectangle::new([1e4, 1e4])?.at(Pose::IDENTITY), 0.0)?;
    assert!(ground.is_empty() && ground == MultiPolygon::default() && area(&ground) == 0.0);
    assert!(query::manifolds(ground.at(Pose::IDENTITY), blast.at(Pose::IDENTITY), 1.0).is_empty());
    ground.add(original.at(Pose::IDENTITY), 0.0)?;
    assert_eq!(ground, original);
    ground.subtract(original.at(Pose::IDENTITY), 0.0)?;
    assert!(ground.is_empty());
    Ok(())
}

#[test]
fn bad_input_is_refused_and_changes_nothing() -> Result<(), Error> {
    let before = filled::<f32>(&[square(0.0, 1.0)], FillRule::NonZero);
    let (mut shape, ball) = (before.clone(), Circle::new(9e8)?);
    let message = |result: Result<(), Error>| result.unwrap_err().to_string();
    assert!(message(shape.add(ball.at(Pose::IDENTITY), f32::NAN)).contains("`tolerance`"));
    assert!(
        message(shape.add(ball.at(pose([9e8, 0.0], 0.0)), 1e6)).contains("`shape` must be between")
    );
    assert!(
        message(shape.subtract(HalfPlane::new([0.0, 1.0])?.at(Pose::IDENTITY), 0.1))
            .contains("endless")
    );
    shape.subtract(Segment::new([-1.0, 0.5], [2.0, 0.6])?.at(Pose::IDENTITY), 0.1)?;
    shape.add(Point::new().at(Pose::IDENTITY), 0.1)?;
    assert_eq!(shape, before);

    let fill = |ring: Vec<P>| MultiPolygon::from_rings([ring], FillRule::EvenOdd).map(drop);
    assert!(message(fill(vec![P::new(0.0, f64::NAN)])).contains("`rings[0]`"));
    let mut rng = Rng::with_seed(4);
    assert!(
        message(fill((0..50_000).map(|_| random_point(&mut rng, 0.0, 1.0)).collect()))
            .contains("crossings")
    );
    let bow_tie = Polygon::new([[0.0, 0.0], [1.0, 1.0], [1.0, 0.0], [0.0, 1.0]]);
    assert!(message(bow_tie.map(drop)).contains("`MultiPolygon::from_rings`"));
    Ok(())
}

#[test]
fn a_slot_cuts_each_of_many_layers_in_two() {
    let layer =
        |y: f64| [[-5.0, y], [5.0, y], [5.0, y + 1.0], [-5.0, y + 1.0]].map(P::from).to_vec();
    let layers: Vec<_> = (0..300).map(|index| layer(2.0 * f64::from(index))).collect();
    let mut land = filled::<f32>(&layers, FillRule::NonZero);
    land.subtract(Rectangle::new([1.0, 900.0]).unwrap().at(Pose::IDENTITY), 0.0).unwrap();
    assert_eq!((land.rings().len(), area(&land)), (600, 2400.0));
    assert_valid(&land);
}
