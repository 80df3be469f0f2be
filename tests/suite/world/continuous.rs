//! Casts against a world, swept colliders, and one-way colliders.

use fastrand::Rng;
use narrowphase::prelude::*;

use super::random::Field;
use super::{Outcome, at, ball, events};

#[test]
fn casts_and_times_of_impact_agree_with_trying_every_collider() -> Outcome {
    let mut field = Field { random: Rng::with_seed(1), center: 0.0, width: 16.0 };
    let mut world = CollisionWorld::<f64>::new();
    (0..60).for_each(|_| _ = world.insert(Collider::new(field.shape(), field.pose())));
    let (mut several, mut none) = (0, 0);
    for round in 0..600 {
        let (shape, pose) = (field.shape(), field.pose());
        let (shape, view) = (shape.at(pose), world.query());
        let [x, y, spin, pivot] = [(); 4].map(|()| field.number(-3.0, 3.0));
        let (cast, motion) = (Cast::new([x, y])?, Motion::new([x, y], spin)?.about([pivot, 0.0])?);
        let hit = |other| match round % 2 {
            0 => query::cast_shape(shape, cast, other, 1.0),
            _ => query::time_of_impact(shape, motion, other, Motion::STILL, 1.0),
        };
        let mut expected: Vec<_> =
            world.iter().filter_map(|(handle, it)| Some((handle, hit(it.placed())?))).collect();
        let rank = |hit: &Hit<f64>| {
            if hit.kind == HitKind::Overlap { hit.contact.distance } else { hit.time }
        };
        expected.sort_by(|a, b| rank(&a.1).total_cmp(&rank(&b.1)));
        let (first, all): (_, Vec<_>) = match round % 2 {
            0 => {
                (view.cast_shape(shape, cast, 1.0), view.cast_shape_all(shape, cast, 1.0).collect())
            }
            _ => (
                view.time_of_impact(shape, motion, 1.0),
                view.time_of_impact_all(shape, motion, 1.0).collect(),
            ),
        };
        assert_eq!(first, all.first().copied());
        assert_eq!(all.iter().map(|it| (it.collider, it.hit)).collect::<Vec<_>>(), expected);
        (several, none) =
            (several + usize::from(all.len() > 1), none + usize::from(all.is_empty()));

        let ray = Ray::new(pose.translation(), [x, y])?;
        let is_blocked =
            world.iter().any(|(_, it)| query::cast_ray(ray, it.placed(), 1.0).is_some());
        assert_eq!(view.intersects_ray(ray, 1.0), is_blocked);
    }
    assert!(several > 100 && none > 50, "{several}, {none}");
    Ok(())
}

/// Aims the lowest point of random shapes at the seams of a floor of separate tiles.
fn seams_give_the_normal_of_the_face<T: Real>(tolerance: f64) -> Outcome {
    let mut field = Field { random: Rng::with_seed(2), center: 0.0, width: 0.0 };
    for (size, tilt) in [(1.0, 0.0), (0.3, 0.0), (0.1, 0.4), (16.0, -2.0)] {
        let point = |x: f64, y: f64| Vector2::new(x, y).map(T::from_double);
        let floor = Pose::new(point(3.0, -7.0), T::from_double(tilt))?;
        let mut world = CollisionWorld::new();
        for column in -8..8 {
            let tile =
                Pose::from_translation(point((f64::from(column) + 0.5) * size, -0.5 * size))?;
            world.insert(Collider::new(
                Rectangle::new(point(0.5 * size, 0.5 * size))?,
                floor.compose(tile)?,
            ));
        }
        let up = floor.transform_vector(point(0.0, 1.0));
        for _ in 0..300 {
            let (shape, turned) = (field.shape::<T>(), field.pose());
            let convex = shape.as_support_map().unwrap();
            let lowest = turned
                .transform_point(convex.support(turned.inverse_transform_vector(-up)))
                - up * convex.radius();
            let seam = floor.transform_point(point(f64::from(field.random.i8(-3..3)) * size, 0.0));
            let velocity = floor.transform_vector(point(field.number(-2.0, 2.0), -1.0));
            let shape = shape.at(turned.with_translation(seam - lowest - velocity)?);
            let (view, limit) = (world.query(), T::from_double(2.0));
            let normals = [
                -view.cast_shape(shape, Cast::new(velocity)?, limit).unwrap().hit.contact.normal,
                -view
                    .time_of_impact(shape, Motion::new(velocity, T::zero())?, limit)
                    .unwrap()
                    .hit
                    .contact
                    .normal,
                view.cast_ray(Ray::new(seam - velocity, velocity)?, limit).unwrap().hit.normal,
            ];
            for normal in normals {
                assert!(
                    (normal - up).norm().to_double() < tolerance,
                    "{normals:?} for {shape:?} on {size}"
                );
            }
        }
    }
    Ok(())
}

#[test]
fn a_hit_on_a_seam_has_the_normal_of_the_face() -> Outcome {
    seams_give_the_normal_of_the_face::<f32>(5e-3)?;
    seams_give_the_normal_of_the_face::<f64>(1e-6)
}

#[test]
fn a_hit_where_a_wall_meets_the_floor_keeps_the_normal_of_the_wall() -> Outcome {
    let mut world = CollisionWorld::new();
    world.insert(Collider::new(Rectangle::new([5.0, 0.5])?, at(0.0, -0.5)));
    let wall = world.insert(Collider::new(Rectangle::new([0.5, 1.0])?, at(3.0, 1.0)));
    let (parcel, cast) = (Rectangle::new([0.5, 0.5])?, Cast::new([1.0, -1.0])?);
    let mut hits = world.query().cast_shape_all(parcel.at(at(1.0, 1.5)), cast, 9.0);
    assert_eq!(
        hits.find(|it| it.collider == wall).map(|it| it.hit.contact.normal),
        Some(Vector2::x())
    );
    Ok(())
}

#[test]
fn a_bullet_trips_a_thin_sensor_every_time_and_says_when() -> Outcome {
    let mut random = Rng::with_seed(3);
    for _ in 0..300 {
        let mut world = CollisionWorld::new();
        // Enough scenery that the update looks only at what has changed.
        let scenery = if random.bool() { 0 } else { 100u8 };
        (0..scenery).for_each(|x| _ = world.insert(ball(2.0 * f32::from(x), 50.0)));
        let gate =
            world.insert(Collider::new(Rectangle::new([0.5, 2.0])?, Pose::IDENTITY).sensor());
        let (start, speed) = (-1.5 - 8.0 * random.f32(), 12.0 + 50.0 * random.f32());
        let bullet = world.insert(ball(start, 0.0).swept());
        world.update()?;
        // The sensor comes to meet it, and is far from the bullet's path by the end of the frame.
        world.set_pose(gate, at(-speed, 0.0))?;
        world.set_pose(bullet, at(start + speed, 0.0))?;
        assert_eq!(events(&mut world), "+");
        let [SweptHit { touch, hit, .. }] = *world.swept_hits() else { panic!() };
        assert_eq!((touch.a, touch.b, touch.is_sensor), (gate, bullet, true));
        assert!((hit.time - (-1.0 - start) / (2.0 * speed)).abs() < 1e-6);
        assert_eq!([events(&mut world), events(&mut world)], ["-", ""]);
        assert!(world.swept_hits().is_empty());
    }
    Ok(())
}

#[test]
fn a_blade_sweeps_the_arc_about_its_body_unless_the_sweep_is_skipped() -> Outcome {
    let mut world = CollisionWorld::new();
    let arm = world.insert_body(Pose::IDENTITY);
    let tip = world.attach(arm, ball(10.0, 0.0).swept())?;
    let on_arc = world.insert(ball(0.0, 10.0));
    world.insert(ball(0.0, 0.7));
    world.set_body_pose(arm, Pose::new([0.0, 0.0], 3.0)?)?;
    assert_eq!((events(&mut world), world.swept_hits()[0].touch.b), ("+".into(), on_arc));

    world.set_body_pose(arm, Pose::IDENTITY)?;
    world.skip_sweep(tip)?;
    assert_eq!((events(&mut world), world.swept_hits().len()), ("-".into(), 0));
    Ok(())
}

#[test]
fn a_cast_passes_the_back_of_a_concave_one_way_collider_and_stops_at_its_front() -> Outcome {
    // From the left, the ray first meets an upright side, and then the top of a slope.
    let outline = [[0.0, 0.0], [6.0, 0.0], [6.0, 2.0], [2.0, 0.5], [0.0, 2.0]];
    let mut world = CollisionWorld::<f64>::new();
    world.insert(Collider::new(Polygon::new(outline)?, Pose::IDENTITY).one_way([0.0, 1.0])?);
    let (start, point) = (Pose::from_translation([-1.0, 1.25])?, Point::new());
    let ray = world.query().cast_ray(Ray::new(start.translation(), [1.0, 0.0])?, 9.0).unwrap();
    let cast = world.query().cast_shape(point.at(start), Cast::new([1.0, 0.0])?, 9.0).unwrap();
    assert!((ray.hit.time - 5.0).abs() < 1e-12 && (cast.hit.time - 5.0).abs() < 1e-12);
    Ok(())
}

/// A box, a tile map and a polygon, whose tops are at a height of 0 from -2 to 2.
fn ledges() -> Result<[Collider<f32>; 3], Error> {
    let outline = [[-2.0, 0.0], [-2.0, -1.0], [0.0, -0.5], [2.0, -1.0], [2.0, 0.0]];
    let ledges = [
        Collider::new(Rectangle::new([2.0, 0.5])?, at(0.0, -0.5)),
        Collider::new(TileMap::new([true; 4], 4, [1.0, 1.0])?, at(-2.0, -1.0)),
        Collider::new(Polygon::new(outline)?, Pose::IDENTITY),
    ];
    Ok(ledges.map(|ledge| ledge.one_way([0.0, 3.0]).unwrap()))
}

#[test]
fn a_one_way_ledge_holds_from_above_and_lets_through_from_below_and_beside() -> Outcome {
    for ledge in ledges()? {
        let mut world = CollisionWorld::new().with_margin(0.02)?;
        world.insert(ledge);
        let hero = world.insert(ball(0.3, -3.0));
        let mut contacts_at = |x, y| {
            world.set_pose(hero, at(x, y)).unwrap();
            (events(&mut world), world.contacts().count())
        };
        let nothing = (String::new(), 0);
        (-30..5i8).for_each(|step| assert_eq!(contacts_at(0.3, f32::from(step) / 10.0), nothing));
        assert_eq!(contacts_at(0.3, 0.5), ("+".into(), 1));
        assert_eq!(contacts_at(0.3, 0.3), (String::new(), 1));
        assert_eq!(contacts_at(-3.0, 0.1), ("-".into(), 0));
        (-30..0i8).for_each(|step| assert_eq!(contacts_at(f32::from(step) / 10.0, 0.1), nothing));
        assert_eq!(contacts_at(0.3, 2.0), nothing);
        assert_eq!(contacts_at(0.3, 0.3), ("+".into(), 1));
    }
    assert!(ball(0.0, 0.0).one_way([0.0, 0.0]).is_err());
    Ok(())
}

#[test]
fn a_one_way_ledge_stops_only_what_comes_from_above() -> Outcome {
    for ledge in ledges()? {
        let mut world = CollisionWorld::new();
        world.insert(ledge);
        let (view, shape) = (world.query(), Circle::new(0.5)?);
        for (start, velocity, ray_time, time) in [
            ([0.3, 2.0], [0.0, -1.0], Some(2.0), Some(1.5)),
            ([0.3, -3.0], [0.0, 1.0], None, None),
            ([-4.0, -0.2], [1.0, 0.0], None, None),
            ([0.3, -0.1], [0.0, -1.0], None, None),
            ([0.3, 0.0], [0.0, -1.0], Some(0.0), None),
        ] {
            let (shape, cast) = (shape.at(Pose::from_translation(start)?), Cast::new(velocity)?);
            assert_eq!(
                view.cast_ray(Ray::new(start, velocity)?, 9.0).map(|it| it.hit.time),
                ray_time
            );
            assert_eq!(
                view.cast_shape(shape, cast, 9.0).map(|it| it.hit.time),
                time,
                "from {start:?}"
            );
            let turning = view.time_of_impact(shape, Motion::new(velocity, 1.0)?, 9.0);
            assert_eq!(turning.map(|it| (it.hit.time * 1e3).round() / 1e3), time);
            let end = view.move_and_slide(shape, cast.with_skin(0.125)?, 8.0)?.pose.translation();
            let free = Vector2::from(start) + Vector2::from(velocity) * 8.0;
            assert!((end - time.map_or(free, |_| Vector2::new(0.3, 0.625))).norm() < 1e-3, "{end}");
        }
    }
    Ok(())
}

#[test]
fn a_ray_lists_every_entry_and_exit_and_a_ricochet_leaves_its_wall() -> Outcome {
    let mut world = CollisionWorld::new();
    let fence = world
        .insert(Collider::new(TileMap::new([true, false, true], 3, [1.0, 1.0])?, at(2.0, -0.5)));
    let near = world.insert(ball(1.0, 0.0));
    let valve = world.insert(ball(7.0, 0.0).one_way([-1.0, 0.0])?);
    let crossings = world.query().ray_crossings(Ray::new([0.0, 0.0], [1.0, 0.0])?, 9.0);
    let crossings: Vec<_> =
        crossings.map(|it| (it.collider, it.hit.time, it.hit.is_entry)).collect();
    let of_fence = [2.0, 3.0, 4.0, 5.0].map(|time| (fence, time, time % 2.0 == 0.0));
    assert_eq!(
        crossings,
        [&[(near, 0.5, true), (near, 1.5, false)][..], &of_fence, &[(valve, 6.5, true)]].concat()
    );

    let mut random = Rng::with_seed(4);
    for _ in 0..200 {
        let ray = Ray::new([1.1, 3.0], [0.1 * random.f32() - 0.08, -1.0])?;
        let first = world.query().cast_ray(ray, 9.0).unwrap();
        let onward = Ray::new(first.hit.point, first.hit.normal)?.ignoring_start();
        assert!(first.collider == near && !world.query().intersects_ray(onward, 0.3));
    }
    Ok(())
}

#[test]
fn a_sunk_body_sees_the_wall_past_the_tiles_that_it_rests_on() -> Outcome {
    let mut world = CollisionWorld::new();
    (0..10u8).for_each(|x| {
        _ = world.insert(Collider::new(Rectangle::new([0.5, 0.5]).unwrap(), at(x.into(), -0.5)))
    });
    let wall = world.insert(Collider::new(Rectangle::new([0.5, 2.0])?, at(8.0, 2.0)));
    let (parcel, wheel, start) = (Rectangle::new([0.5, 0.5])?, Circle::new(0.5)?, at(0.3, 0.495));
    let cast = Cast::new([1.0, 0.0])?.with_allowed_depth(0.01)?;
    let motion = Motion::new([1.0, 0.0], -2.0)?.with_allowed_depth(0.01)?;
    let view = world.query();
    for first in [
        view.cast_shape(parcel.at(start), cast, 9.0),
        view.time_of_impact(wheel.at(start), motion, 9.0),
    ] {
        let first = first.unwrap();
        assert!(first.collider == wall && (first.hit.time - 6.7).abs() < 0.011, "{first:?}");
    }
    Ok(())
}
