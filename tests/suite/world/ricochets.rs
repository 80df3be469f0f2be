//! Rays that go on from their hits, in rooms of every kind of wall.

use fastrand::Rng;
use narrowphase::prelude::*;

use super::Outcome;

type V = Vector2<f64>;

fn narrow<T: Real>(vector: V) -> Vector2<T> {
    vector.map(T::from_double)
}

fn pose<T: Real>(position: V, angle: f64) -> Pose<T> {
    Pose::new(narrow::<T>(position), T::from_double(angle)).unwrap()
}

fn sides(outline: &[V]) -> impl Iterator<Item = [V; 2]> {
    (0..outline.len()).map(|index| [outline[index], outline[(index + 1) % outline.len()]])
}

/// The distance from an outline, negative inside it.
fn signed_distance(outline: &[V], point: V) -> f64 {
    let to_side = |[a, b]: [V; 2]| {
        let along = ((point - a).dot(&(b - a)) / (b - a).norm_squared()).clamp(0.0, 1.0);
        (a + (b - a) * along - point).norm()
    };
    let is_crossed = |&[a, b]: &[V; 2]| {
        (a.y > point.y) != (b.y > point.y) && (b - a).perp(&(point - a)) * (b.y - a.y) > 0.0
    };
    let distance = sides(outline).map(to_side).fold(f64::INFINITY, f64::min);
    if sides(outline).filter(is_crossed).count() % 2 == 1 { -distance } else { distance }
}

/// A name, and shapes that together enclose a room.
type Room<T> = (&'static str, Vec<(Shape<T>, Pose<T>)>);

/// Rooms whose inside is a counter-clockwise outline.
fn rooms<T: Real>(outline: &[V], is_convex: bool) -> Result<Vec<Room<T>>, Error> {
    let points = || outline.iter().map(|&point| narrow::<T>(point));
    let whole = |name, shape: Shape<T>| (name, vec![(shape, Pose::IDENTITY)]);
    let outer = [[-9.0, -9.0], [19.0, -9.0], [19.0, 19.0], [-9.0, 19.0]];
    let outer: Vec<_> = outer.map(|it| narrow::<T>(it.into())).into();
    let hole: Vec<_> = points().rev().collect();
    let segment = |[a, b]: [V; 2]| {
        (Segment::new(narrow::<T>(a), narrow::<T>(b)).unwrap().into(), Pose::IDENTITY)
    };
    let mut rooms = vec![
        whole("one-sided chain", Chain::closed(points(), Sides::Left)?.into()),
        whole("two-sided chain", Chain::closed(points(), Sides::Both)?.into()),
        whole("polygon", Polygon::with_holes(outer.clone(), [hole.clone()])?.into()),
        whole("multi-polygon", MultiPolygon::from_rings([outer, hole], FillRule::NonZero)?.into()),
        ("segments", sides(outline).map(segment).collect()),
    ];
    // A wall that overhangs its ends would stand out into a room that is not convex.
    for (name, overhang, radius) in
        [("boxes", 0.0, 0.0), ("long boxes", 0.5, 0.0), ("capsules", 0.5, 0.25)]
    {
        let wall = |[a, b]: [V; 2]| {
            let (along, half) = ((b - a).normalize(), (b - a).norm() / 2.0 + overhang);
            let middle = (a + b) / 2.0 + V::new(along.y, -along.x) * 0.25;
            let ends = [-half, half].map(|x| narrow::<T>(V::new(x, 0.0)));
            let shape: Shape<T> = match radius > 0.0 {
                true => Capsule::new(ends[0], ends[1], T::from_double(radius)).unwrap().into(),
                false => Rectangle::new(narrow::<T>(V::new(half, 0.25))).unwrap().into(),
            };
            (shape, pose(middle, along.y.atan2(along.x)))
        };
        if is_convex {
            let walls: Vec<_> = sides(outline).map(wall).collect();
            rooms.extend([whole(name, Compound::new(walls.clone())?.into()), (name, walls)]);
        }
    }
    Ok(rooms)
}

/// Rooms of tiles around the square from (0, 0) to (3, 3), with and without those at the corners.
fn tiled_rooms<T: Real>() -> Result<Vec<Room<T>>, Error> {
    let mut rooms = Vec::new();
    for (name, most) in [("tiles", 2), ("tiles that meet tip to tip", 1)] {
        let rims = |cell: u8| [cell % 5, cell / 5].iter().filter(|it| matches!(it, 0 | 4)).count();
        let is_wall = |cell: u8| (1..=most).contains(&rims(cell));
        let map = TileMap::new((0..25).map(is_wall), 5, [T::one(); 2])?;
        let tile = Shape::from(Rectangle::new([T::from_double(0.5); 2])?);
        let place = |cell: u8| V::new(f64::from(cell % 5) - 0.5, f64::from(cell / 5) - 0.5);
        let tiles =
            (0..25).filter(|&it| is_wall(it)).map(|it| (tile.clone(), pose(place(it), 0.0)));
        rooms.push((name, vec![(map.into(), pose(V::new(-1.0, -1.0), 0.0))]));
        rooms.push((name, tiles.collect()));
    }
    Ok(rooms)
}

/// Shoots from whole and half cells: at 45 degrees, straight at a corner, and at any angle.
fn shots_stay_in<T: Real>(outline: &[V], (name, walls): &Room<T>) -> Outcome {
    let mut random = Rng::with_seed(1);
    for (position, angle) in [([0.0, 0.0], 0.0), ([0.1, -0.3], 0.7), ([-70.3, 41.9], -2.0)] {
        let home = pose::<T>(position.into(), angle);
        let mut world = CollisionWorld::new();
        for (shape, pose) in walls {
            world.insert(Collider::new(shape.clone(), home.compose(*pose)?));
        }
        let cast = |ray| {
            let (far, view) = (T::from_double(99.0), world.query());
            let hit = view.cast_ray(ray, far).map(|found| found.hit);
            if hit.is_some_and(|hit| hit.time.to_double() > 1e-3) {
                return hit;
            }
            assert_eq!(view.intersects_ray(ray, far), hit.is_some());
            if let [(shape, pose)] = &walls[..] {
                assert_eq!(query::cast_ray(ray, shape.at(home.compose(*pose).unwrap()), far), hit);
            }
            hit
        };
        let depth = |point: Point2<T>| {
            -signed_distance(outline, home.inverse_transform_point(point).coords.map(T::to_double))
        };
        for shot in 0..1000 {
            let mut starts =
                std::iter::repeat_with(|| V::from_fn(|_, _| f64::from(random.u8(..16)) / 2.0));
            let start = starts.find(|&it| signed_distance(outline, it) < -0.1).unwrap();
            let direction = match shot % 3 {
                0 => V::from_fn(|_, _| if random.bool() { 1.0 } else { -1.0 }),
                1 => outline[random.usize(..outline.len())] - start,
                _ => V::from_fn(|_, _| random.f64() - 0.5).normalize(),
            };
            let mut direction = home.transform_vector(narrow::<T>(direction));
            let mut ray = Ray::new(home.transform_point(narrow::<T>(start)), direction)?;
            let mut last_normal = Vector2::zeros();
            for bounce in 0..30 {
                let case =
                    || format!("{} {name} at {angle}, shot {shot}.{bounce}: {ray:?}", walls.len());
                let hit = cast(ray).unwrap_or_else(|| panic!("{} leaves", case()));
                let middle = ray.point_at(hit.time * T::from_double(0.5));
                assert!(
                    depth(hit.point).abs() < 2e-3 && depth(middle) > -2e-3,
                    "{}: {hit:?}",
                    case()
                );
                let is_same_wall = hit.normal.dot(&last_normal).to_double() > 0.999_99;
                assert!(!is_same_wall, "{} hits the wall that it leaves: {hit:?}", case());
                direction -= hit.normal * (direction.dot(&hit.normal) * T::from_double(2.0));
                (ray, last_normal) = (Ray::new(hit.point, direction)?.ignoring_start(), hit.normal);
            }
        }
    }
    Ok(())
}

fn ricochets_stay_in_rooms<T: Real>() -> Outcome {
    let outline = |points: &[[f64; 2]]| Vec::from_iter(points.iter().map(|&it| V::from(it)));
    let square = outline(&[[0.0, 0.0], [3.0, 0.0], [3.0, 3.0], [0.0, 3.0]]);
    let sharp = outline(&[[0.0, 0.0], [8.0, 0.0], [8.0, 2.0]]);
    let blunt = outline(&[[0.0, 0.5], [4.0, 0.0], [8.0, 0.5], [6.0, 3.0], [2.0, 3.0]]);
    let bent = outline(&[[0.0, 0.0], [4.0, 0.0], [4.0, 2.0], [2.0, 2.0], [2.0, 5.0], [0.0, 5.0]]);
    tiled_rooms::<T>()?.iter().try_for_each(|room| shots_stay_in(&square, room))?;
    for (outline, is_convex) in [(square, true), (sharp, true), (blunt, true), (bent, false)] {
        rooms::<T>(&outline, is_convex)?.iter().try_for_each(|it| shots_stay_in(&outline, it))?;
    }
    Ok(())
}

#[test]
fn ricochets_stay_in_rooms_in_f32() -> Outcome {
    ricochets_stay_in_rooms::<f32>()
}

#[test]
fn ricochets_stay_in_rooms_in_f64() -> Outcome {
    ricochets_stay_in_rooms::<f64>()
}

#[test]
fn a_ray_that_ignores_its_start_hits_only_the_second_wall_of_a_corner() -> Outcome {
    let square = [[0.0, 0.0], [3.0, 0.0], [3.0, 3.0], [0.0, 3.0]].map(V::from);
    for (name, walls) in rooms::<f64>(&square, true)?.into_iter().chain(tiled_rooms()?.drain(..2)) {
        let mut world = CollisionWorld::new();
        walls.into_iter().for_each(|(shape, pose)| _ = world.insert(Collider::new(shape, pose)));
        let normal = |start: [f64; 2], direction: [f64; 2]| {
            let ray = Ray::new(start, direction).unwrap().ignoring_start();
            let first = world.query().cast_ray(ray, 0.1);
            assert_eq!(first, world.query().cast_ray_all(ray, 0.1).next(), "{name}");
            first.map(|it| it.hit.normal.map(f64::round))
        };
        assert_eq!(normal([0.0, 0.0], [-1.0, 1.0]), Some(V::x()), "{name}");
        assert_eq!(normal([0.0, 0.0], [1.0, -1.0]), Some(V::y()), "{name}");
        assert_eq!(normal([0.0, 0.0], [1.0, 1.0]), None, "{name}");
        // A ray may go on through the wall that it has hit, at a seam or not, or start inside it.
        for start in [[1.0, 0.0], [1.5, 0.0], [1.5, -0.1]] {
            assert_eq!(normal(start, [1.0, -1.0]), None, "{name}");
        }
    }
    Ok(())
}
