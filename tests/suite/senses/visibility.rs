//! Fields of view, against rays and against areas that are known.

use std::f64::consts::{PI, TAU};

use narrowphase::prelude::*;

use super::scenes::{Scene, narrow, widen};
use super::seeds;

in_both_precisions!(
    the_polygon_ends_where_rays_do,
    no_search_order_shows,
    corners_and_shadows_are_exact,
    an_eye_on_a_surface_sees_what_is_in_front
);

type V = Vector2<f64>;

fn sides(ring: &[V]) -> impl Iterator<Item = (V, V)> {
    ring.iter().copied().zip(ring.iter().copied().cycle().skip(1))
}

fn area(ring: &[V]) -> f64 {
    sides(ring).map(|(a, b)| 0.5 * (a - ring[0]).perp(&(b - ring[0]))).sum()
}

/// The distance to the ring's outline, negative inside.
fn signed_distance(ring: &[V], point: V) -> f64 {
    let to_side = |(a, b): (V, V)| {
        let fraction = ((point - a).dot(&(b - a)) / (b - a).norm_squared()).clamp(0.0, 1.0);
        (a + (b - a) * fraction - point).norm()
    };
    let is_crossed = |(a, b): &(V, V)| {
        (a.y > point.y) != (b.y > point.y) && ((b - a).perp(&(point - a)) > 0.0) == (b.y > a.y)
    };
    let distance = sides(ring).map(to_side).fold(f64::INFINITY, f64::min);
    if sides(ring).filter(is_crossed).count() % 2 == 1 { -distance } else { distance }
}

fn seen<T: Real>(world: &CollisionWorld<T>, eye: [T; 2], range: f64, tolerance: f64) -> Vec<V> {
    let ring = world.query().visibility(eye, T::from_double(range), T::from_double(tolerance));
    ring.unwrap().into_iter().map(widen).collect()
}

fn the_polygon_ends_where_rays_do<T: Real>() {
    let mut outcomes = [0; 3];
    for seed in seeds(80) {
        let mut scene = Scene::<T>::new(seed);
        let rounding = 64.0 * T::default_epsilon().to_double() * (scene.center + 200.0);
        for (range, tolerance) in [(40.0, 0.05), (6.0, 0.001), (15.0, 0.01)] {
            let eye = scene.eye();
            let ring = seen(&scene.world, eye, range, tolerance);
            let solids = || scene.world.iter().map(|it| it.1).filter(|it| !it.is_sensor());
            let gap_at = |collider: &Collider<T>, point: V| {
                query::project_point(collider.placed(), narrow::<T>(point.into()))
                    .map_or(f64::INFINITY, |it| it.distance.to_double())
            };
            let polygon = Polygon::new(ring.iter().map(|&it| narrow::<T>(it.into())));
            assert!(ring.is_empty() || polygon.is_ok(), "scene {seed}, from {eye:?}: {polygon:?}");
            let (eye, context) = (widen(eye), format!("scene {seed}, from {eye:?} within {range}"));
            let is_touching = solids().any(|it| gap_at(it, eye).abs() <= rounding);
            outcomes[if is_touching { 0 } else { 1 + usize::from(ring.is_empty()) }] += 1;
            assert!(
                sides(&ring).all(|(a, b)| (a - eye).perp(&(b - eye)) >= -rounding * range),
                "{context}"
            );

            for _ in 0..100 {
                let (sin, cos) = (TAU * scene.random.f64()).sin_cos();
                // From a surface, the ray starts a little way out, unless that is at a grazing angle.
                let (ahead, start) =
                    (V::new(cos, sin), if is_touching { 4.0 * rounding } else { 0.0 });
                let is_grazing =
                    |it: &Collider<T>| gap_at(it, eye + ahead * start).abs() < 0.7 * start;
                let is_on_thin = |it: &Collider<T>| {
                    gap_at(it, eye).abs() <= rounding
                        && (it.one_way_direction().is_some()
                            || matches!(it.shape(), Shape::Chain(_) | Shape::TileMap(_)))
                };
                if solids().any(is_grazing) {
                    continue;
                }
                let ray = Ray::new(narrow::<T>((eye + ahead * start).into()), narrow([cos, sin]))
                    .unwrap();
                let hit = scene.world.query().cast_ray(ray, T::from_double(range - start));
                let length = hit.map_or(range, |it| it.hit.time.to_double() + start);
                // A chord may cut a curve or the circle, and nothing else.
                for fraction in [0.3, 0.9, 1.0, 1.1, 2.0] {
                    let distance = (length * fraction).max(if fraction > 1.0 { 0.3 } else { 0.0 });
                    let outside = signed_distance(&ring, eye + ahead * distance);
                    let slack = tolerance + rounding * (1.0 + range);
                    let is_right = match fraction {
                        _ if length <= start => fraction <= 1.0 || outside >= -slack,
                        ..=1.0 => outside <= slack || solids().any(is_on_thin),
                        _ => outside >= -slack,
                    };
                    assert!(
                        is_right,
                        "{context}: {distance} along {ahead:?} is {outside} outside, and the ray has {hit:?}"
                    );
                }
            }
        }
    }
    assert!(outcomes.iter().all(|&count| count > 10), "{outcomes:?}");
}

fn no_search_order_shows<T: Real>() {
    for seed in seeds(30) {
        let mut scene = Scene::<T>::new(seed);
        let eye = scene.eye();
        let before = seen(&scene.world, eye, 20.0, 0.01);
        scene.world.update().unwrap();
        scene.world.shrink_to_fit();
        assert_eq!(seen(&scene.world, eye, 20.0, 0.01), before, "scene {seed}");
    }
}

/// A room from (0, 0) to (8, 8) with a pillar from (3, 3) to (5, 5), in three forms.
fn rooms<T: Real>() -> [CollisionWorld<T>; 3] {
    let is_wall = |[x, y]: [i32; 2]| x.min(y) < 0 || x.max(y) > 7 || (x.min(y) > 2 && x.max(y) < 5);
    let cells = (0..100).map(|index| [index % 10 - 1, index / 10 - 1]);
    let at = |point| Pose::from_translation(narrow::<T>(point)).unwrap();
    let square = |low, high| [[low, low], [high, low], [high, high], [low, high]].map(narrow::<T>);
    let mut rooms = [(); 3].map(|()| CollisionWorld::new());
    let map = TileMap::new(cells.clone().map(is_wall), 10, narrow([1.0, 1.0])).unwrap();
    rooms[0].insert(Collider::new(map, at([-1.0, -1.0])));
    for cell in cells.filter(|&cell| is_wall(cell)) {
        let tile = Rectangle::new(narrow([0.5, 0.5])).unwrap();
        rooms[1].insert(Collider::new(tile, at(cell.map(|it| f64::from(it) + 0.5))));
    }
    let walls = Polygon::with_holes(square(-1.0, 9.0), [square(0.0, 8.0)]).unwrap();
    rooms[2].insert(Collider::new(walls, Pose::IDENTITY));
    rooms[2].insert(Collider::new(ConvexPolygon::new(square(3.0, 5.0)).unwrap(), Pose::IDENTITY));
    rooms
}

fn corners_and_shadows_are_exact<T: Real>() {
    let expected = [
        [0.0, 0.0],
        [8.0, 0.0],
        [8.0, 4.5],
        [5.0, 3.0],
        [3.0, 3.0],
        [3.0, 5.0],
        [4.5, 8.0],
        [0.0, 8.0],
    ];
    for room in rooms::<T>() {
        let mut ring = seen(&room, narrow([1.0, 1.0]), 1e6, 0.5);
        let first = ring.iter().position(|&it| it == V::zeros()).unwrap();
        ring.rotate_left(first);
        assert_eq!(ring.len(), expected.len(), "{ring:?}");
        assert!(
            ring.iter()
                .zip(expected)
                .all(|(found, it)| (found - V::from(it)).norm() < 16.0 * 8.0 * f64::EPSILON),
            "{ring:?}"
        );
    }

    // However coarse its chords, a disc casts the shadow of its tangents: here a sixth of the circle.
    let mut world = CollisionWorld::<T>::new();
    world.insert(Collider::new(Circle::new(T::one()).unwrap(), Pose::IDENTITY));
    let ring = seen(&world, narrow([-2.0, 0.0]), 1000.0, 0.3);
    let edge = V::new(1000.0 * (PI / 6.0).cos() - 2.0, 500.0);
    assert!(ring.iter().any(|it| (it - edge).norm() < 1e-3), "{ring:?}");
}

fn an_eye_on_a_surface_sees_what_is_in_front<T: Real>() {
    // Each eye, with the area that it sees.
    let eyes = [
        ([3.0, 4.0], 24.0),
        ([3.0, 3.5], 24.0),
        ([3.0, 3.0], 39.0),
        ([0.0, 0.0], 64.0 - 19.6),
        ([4.0, 4.0], 0.0),
        ([3.5, 4.5], 0.0),
    ];
    for (form, room) in rooms::<T>().iter().enumerate() {
        for (eye, expected) in eyes {
            let ring = seen(room, narrow(eye), 100.0, 0.1);
            assert!((area(&ring) - expected).abs() < 1e-4, "form {form}, from {eye:?}: {ring:?}");
            assert_eq!(ring.is_empty(), expected == 0.0);
        }
    }
}

#[test]
fn nothing_is_seen_through_the_seams_of_a_turned_wall() -> Result<(), Error> {
    for step in 0..200_u8 {
        let (frame, mut world) =
            (Pose::new([3.0, -7.0], 0.1 * f32::from(step))?, CollisionWorld::new());
        for index in -20..20_i8 {
            let pose =
                frame.compose(Pose::from_translation([0.3 * f32::from(index) + 0.15, 3.0])?)?;
            world.insert(Collider::new(Rectangle::new([0.15, 1.0])?, pose));
        }
        let ring = world.query().visibility(frame.translation(), 5.0, 0.01)?;
        let heights = ring.iter().map(|&it| frame.inverse_transform_point(it).y);
        assert!(heights.fold(0.0, f32::max) < 2.001, "at step {step}: {ring:?}");
    }
    Ok(())
}

#[test]
fn a_bad_view_is_named() {
    let world = CollisionWorld::<f32>::new();
    let message = |x, range, tolerance| {
        world.query().visibility([x, 0.0], range, tolerance).unwrap_err().to_string()
    };
    assert!(message(f32::NAN, 1.0, 0.1).contains("origin"));
    assert!(message(0.0, f32::INFINITY, 0.1).contains("max_distance"));
    assert!(message(0.0, 1.0, -0.1).contains("tolerance"));
    assert_eq!(world.query().visibility([0.0, 0.0], 0.0, 0.1), Ok(Vec::new()));
    let disc = seen(&world, [0.0, 0.0], 1.0, 0.0);
    assert!(disc.len() < 3000 && (area(&disc) - PI).abs() < 1e-5);
}
