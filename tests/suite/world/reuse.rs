//! Contact reuse and the skipping of pairs that are apart, against pairs that are computed afresh.

use std::fmt::Debug;
use std::sync::atomic::{AtomicUsize, Ordering};

use fastrand::Rng;
use narrowphase::prelude::*;

use super::random::Field;
use super::{Outcome, at, ball};

const MARGIN: f64 = 0.05;
const TOLERANCE: f64 = 0.02;

fn least<T: Real, D>(manifolds: &[Manifold<T, D>]) -> Option<f64> {
    manifolds.iter().map(|manifold| manifold.separation().to_double()).reduce(f64::min)
}

/// Holds manifolds against those of the exact path, and returns whether they differ from them.
fn is_carried<T: Real, D: Debug>(
    found: &[Manifold<T, D>],
    [a, b]: [Placed<T>; 2],
    tolerance: f64,
) -> bool {
    let rounding = 2e-4;
    let exact = query::manifolds(a, b, T::from_double(MARGIN));
    let Some(separation) = least(found) else {
        assert!(least(&exact).is_none_or(|it| it > MARGIN - rounding), "missed {exact:?}");
        return false;
    };
    let distance = least(&exact).unwrap_or_else(|| query::distance(a, b).to_double());
    assert!((separation - distance).abs() <= 2.0 * tolerance + rounding, "{found:?} at {distance}");
    for (manifold, point) in found.iter().flat_map(|it| it.points().iter().map(move |p| (it, p))) {
        let on_a = a.pose().translation() + point.offset_a;
        let on_b = b.pose().translation() + point.offset_b;
        let slip = on_b - on_a - manifold.normal() * point.separation;
        assert!(slip.norm().to_double() < 1e-3 && point.separation.to_double() <= MARGIN + 1e-8);
        for (shape, point) in [(a, on_a), (b, on_b)] {
            let outside = query::project_point(shape, point).unwrap().distance.to_double();
            assert!(outside <= 1.5 * tolerance + 1e-3, "a point is {outside} off its shape");
        }
    }
    (separation - distance).abs() > 1e-6
}

/// Shapes of every convex kind, over a slanted half-plane and a floor of tiles.
fn crowd<T: Real>(field: &mut Field, tolerance: f64) -> Result<CollisionWorld<T, (), u32>, Error> {
    let world = CollisionWorld::default().with_margin(T::from_double(MARGIN))?;
    let mut world = world.with_contact_reuse(T::from_double(tolerance))?;
    let place = |x, y, angle| Pose::new([x, y].map(T::from_double), T::from_double(angle));
    let floor = TileMap::new([true; 60], 20, [T::from_double(0.7); 2])?;
    world.insert(
        Collider::new(HalfPlane::new([T::one(), T::zero()])?, place(-4.8, 0.0, 0.1)?).fixed(),
    );
    (0..70).for_each(|_| _ = world.insert(Collider::new(field.shape(), field.pose())));
    world.insert(Collider::new(floor, place(-7.0, -7.1, 0.0)?).fixed());
    Ok(world)
}

/// Moves most colliders on by their own steady velocities.
fn drift<T: Real>(world: &mut CollisionWorld<T, (), u32>, frame: usize) -> Outcome {
    let moving = world.iter().filter(|(_, it)| !it.is_fixed()).map(|(it, c)| (it, c.pose()));
    for (handle, pose) in moving.collect::<Vec<_>>() {
        let mut random = Rng::with_seed((handle.index() + 100 * (frame / 40)) as u64);
        let speed = [0.0, 0.0005, 0.004, 0.02][handle.index() % 4];
        let [x, y, angle] = [(); 3].map(|()| T::from_double(speed * (2.0 * random.f64() - 1.0)));
        world.set_pose(handle, pose.compose(Pose::new([x, y], angle)?)?)?;
    }
    world.update()
}

fn stays_within_its_bound<T: Real>(seed: u64, tolerance: f64) -> Result<usize, Error> {
    let mut field = Field { random: Rng::with_seed(seed), center: 0.0, width: 10.0 };
    let (mut world, mut carried) = (crowd::<T>(&mut field, tolerance)?, 0);
    let handles: Vec<_> = world.iter().map(|(handle, _)| handle).collect();
    let new = |_| Manifolds::new().with_contact_reuse(T::from_double(tolerance)).unwrap();
    let mut singles: Vec<_> = (0..handles.len() * handles.len()).map(new).collect();
    for frame in 0..120 {
        world.set_shape(handles[1 + field.random.usize(..70)], field.shape())?;
        drift(&mut world, frame)?;
        // This puts the pairs in order, and must take along what they remember.
        world.contacts_mut().count();
        for (index, &a) in handles.iter().enumerate() {
            for &b in &handles[index + 1..] {
                let shapes = [world[a].placed(), world[b].placed()];
                let is_near = shapes[0].aabb().intersects(&shapes[1].aabb());
                if !is_near || (world[a].is_fixed() && world[b].is_fixed()) {
                    continue;
                }
                let found = world.contact_between(a, b).map_or(&[][..], |pair| pair.manifolds);
                carried += usize::from(is_carried(found, shapes, tolerance));
                let single = &mut singles[a.index() * handles.len() + b.index()];
                single.update(shapes[0], shapes[1], T::from_double(MARGIN));
                carried += usize::from(is_carried(single, shapes, tolerance));
            }
        }
    }
    Ok(carried)
}

#[test]
fn carried_points_stay_within_twice_the_tolerance() -> Outcome {
    assert!(stays_within_its_bound::<f32>(1, TOLERANCE)? > 1000);
    assert!(stays_within_its_bound::<f64>(2, TOLERANCE)? > 1000);
    Ok(())
}

#[test]
fn skipping_pairs_that_are_apart_misses_nothing() -> Outcome {
    stays_within_its_bound::<f32>(3, 0.0)?;
    stays_within_its_bound::<f64>(4, 0.0).map(drop)
}

#[test]
fn a_slow_creep_builds_up_no_error() -> Outcome {
    let (boulder, parcel) =
        (Capsule::new([-0.1, 0.0], [0.1, 0.0], 1.0)?, Rectangle::new([0.3, 0.2])?);
    let mut world = CollisionWorld::new().with_margin(0.05)?.with_contact_reuse(0.001)?;
    world.insert(Collider::new(boulder, Pose::IDENTITY));
    let moving = world.insert(Collider::new(parcel, at(0.0, 1.19)));
    let mut single = Manifolds::new().with_contact_reuse(0.001)?;
    for frame in 0..8000u16 {
        let time = 1e-4 * f32::from(frame);
        let pose = Pose::new([time, 1.19 - 0.3 * time * time], -0.5 * time)?;
        world.set_pose(moving, pose)?;
        world.update()?;
        let shapes = [boulder.at(Pose::IDENTITY), parcel.at(pose)];
        single.update(shapes[0], shapes[1], 0.05);
        is_carried(&single, shapes, 0.001);
        is_carried(world.contacts().next().map_or(&[], |pair| pair.manifolds), shapes, 0.001);
    }
    Ok(())
}

#[test]
fn a_change_of_shape_ends_reuse_at_once() -> Outcome {
    let square = |half: f32| [[-half, -half], [half, -half], [half, half], [-half, half]];
    let shapes: [&dyn Fn(f32) -> Result<Shape<f32>, Error>; 6] = [
        &|half| Ok(Rectangle::new([0.5, half])?.into()),
        &|half| Ok(Rectangle::new([0.5, 0.25])?.rounded(half - 0.25)?.into()),
        &|half| Ok(Capsule::new([0.0, 0.25 - half], [0.0, 0.5], 0.25)?.into()),
        &|half| Ok(Ellipse::new([1.0, half])?.into()),
        &|half| Ok(ConvexPolygon::new(square(half))?.into()),
        &|half| Ok(Polygon::new(square(half))?.into()),
    ];
    let floor = Rectangle::new([9.0, 1.0])?;
    for shape in shapes {
        let mut world = CollisionWorld::new().with_margin(0.05)?.with_contact_reuse(0.5)?;
        world.insert(Collider::new(floor, at(0.0, -1.0)));
        let (body, mut single) =
            (world.insert(ball(0.0, 0.5)), Manifolds::new().with_contact_reuse(0.5)?);
        for half in [0.5, 0.51, 0.49] {
            world.set_shape(body, shape(half)?)?;
            world.update()?;
            single.update(floor.at(at(0.0, -1.0)), shape(half)?.at(at(0.0, 0.5)), 0.05);
            for found in [&single[..], world.contacts().next().unwrap().manifolds] {
                assert!((least(found).unwrap() - f64::from(0.5 - half)).abs() < 1e-4, "{found:?}");
            }
        }
    }
    Ok(())
}

#[test]
fn an_edit_of_the_ground_ends_reuse_at_once() -> Outcome {
    let (mut map, parcel) =
        (TileMap::new([true; 3], 3, [1.0, 1.0])?, Rectangle::new([0.25, 0.25])?);
    for tolerance in [0.0, 0.5] {
        let mut manifolds = Manifolds::new().with_contact_reuse(tolerance)?;
        for is_solid in [true, true, true, false, false, true] {
            map.set([1, 0], is_solid)?;
            for _ in 0..3 {
                manifolds.update(map.at(Pose::IDENTITY), parcel.at(at(1.5, 1.25)), 0.05);
                assert_eq!(least(&manifolds), is_solid.then_some(0.0));
            }
        }
    }
    Ok(())
}

#[test]
fn a_concave_pair_gives_the_same_bits_warm_and_cold() -> Outcome {
    let mut field = Field { random: Rng::with_seed(5), center: 2.0, width: 4.0 };
    let ring = (0..40u8).map(|i| (f32::from(i) * 0.157, 1.2 + 0.6 * f32::from(i % 3)));
    let ring: Vec<_> =
        ring.map(|(angle, far)| [2.0 + far * angle.cos(), 2.0 + far * angle.sin()]).collect();
    let levels: [Shape<f32>; 3] = [
        Polygon::new(&ring)?.into(),
        Chain::open(&ring, Sides::Both)?.into(),
        TileMap::new((0..100).map(|cell| cell % 7 < 3), 10, [0.4, 0.4])?.into(),
    ];
    let (mut warm, mut contacts) = (Manifolds::new(), 0);
    for level in levels.iter().cycle().take(90) {
        let (shape, mut pose) = (field.shape::<f32>(), field.pose());
        for _ in 0..20 {
            pose = pose.compose(Pose::new([0.03, 0.01], 0.02)?)?;
            warm.update(level.at(Pose::IDENTITY), shape.at(pose), 0.05);
            assert_eq!(warm, query::manifolds(level.at(Pose::IDENTITY), shape.at(pose), 0.05));
            contacts += warm.len();
        }
    }
    assert!(contacts > 1000, "{contacts}");
    Ok(())
}

static SUPPORT_CALLS: AtomicUsize = AtomicUsize::new(0);

/// A disc that counts how often it is asked.
struct Counted;

impl SupportMap for Counted {
    type Scalar = f32;

    fn support(&self, direction: Vector2<f32>) -> Point2<f32> {
        SUPPORT_CALLS.fetch_add(1, Ordering::Relaxed);
        direction.normalize().into()
    }
}

#[test]
fn a_pair_is_not_tested_until_it_has_used_up_its_gap_or_its_tolerance() -> Outcome {
    for (tolerance, start) in [(0.0, 1.4), (0.05, 1.0)] {
        let mut world = CollisionWorld::new().with_contact_reuse(tolerance)?;
        world.insert(Collider::new(Shape::custom(Counted)?, Pose::IDENTITY));
        let moving = world.insert(ball(start, start));
        world.update()?;
        let mut calls_after = |step: f32| {
            SUPPORT_CALLS.store(0, Ordering::Relaxed);
            world.set_pose(moving, at(start - step, start)).and_then(|()| world.update()).unwrap();
            SUPPORT_CALLS.load(Ordering::Relaxed)
        };
        assert_eq!([0.01, 0.02, 0.03].map(&mut calls_after), [0; 3]);
        assert!(calls_after(0.9) > 0);
    }
    Ok(())
}

#[test]
fn a_bad_tolerance_is_refused_by_name() {
    for tolerance in [-1.0, f32::NAN, f32::INFINITY] {
        let world = CollisionWorld::<f32>::new().with_contact_reuse(tolerance).map(drop);
        for refusal in [world, Manifolds::new().with_contact_reuse(tolerance).map(drop)] {
            assert!(refusal.unwrap_err().to_string().contains("`tolerance`"));
        }
    }
}

#[test]
#[cfg(feature = "serde")]
fn a_loaded_world_carries_the_same_points() -> Outcome {
    let mut field = Field { random: Rng::with_seed(6), center: 0.0, width: 10.0 };
    let mut world = crowd::<f32>(&mut field, TOLERANCE)?;
    let mut loaded = world.clone();
    for frame in 0..60 {
        let (handle, shape) = (world.iter().nth(frame + 1).unwrap().0, field.shape());
        world.set_shape(handle, shape.clone())?;
        loaded.set_shape(handle, shape)?;
        loaded = postcard::from_bytes(&postcard::to_allocvec(&loaded).unwrap()).unwrap();
        drift(&mut world, frame)?;
        drift(&mut loaded, frame)?;
        assert!(world.contacts().eq(loaded.contacts()) && world.events() == loaded.events());
    }
    Ok(())
}

/// Never write the file again: it stands for what users have saved. It has a ball of radius 0.5 at
/// (0.75, 0), last computed beside one at the origin, and a tolerance of 0.25.
#[test]
#[cfg(feature = "serde")]
fn the_first_format_with_reuse_still_loads() -> Outcome {
    let text = include_str!("../saved/reusing-world-1.json");
    let mut world: CollisionWorld<f32> = serde_json::from_str(text).unwrap();
    let moving = world.iter().nth(1).unwrap().0;
    world.set_pose(moving, at(0.75, 0.125))?;
    world.update()?;
    let manifold = world.contacts().next().unwrap().manifolds[0];
    assert_eq!((world.contact_reuse(), manifold.normal()), (0.25, Vector2::x()));
    Ok(())
}
