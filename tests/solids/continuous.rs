//! Allowed depths, slow and resting turns, ricochets and crossings of convex shapes, by closed forms.

use narrowphase::prelude::*;

use crate::random::seeds;
use judges::solids::dice::Dice;
use judges::solids::figure::{V, heading, narrow, pose, wide};
use judges::solids::mover::{Kind, Mover};

type Outcome = Result<(), Error>;

in_both_precisions!(
    thin_shapes_never_tunnel_whatever_depth_is_allowed,
    a_body_that_turns_while_it_rests_is_not_capped,
    ricochets_leave_convex_shapes,
    a_ray_enters_and_leaves_a_convex_shape,
);

fn at(x: f64, y: f64) -> Pose<f64> {
    pose(V::new(x, y), 0.0)
}

/// The times of a move as a cast, and as a motion with too little turn to matter.
fn times(a: Placed<f64>, velocity: [f64; 2], depth: f64, b: Placed<f64>) -> [Option<f64>; 2] {
    let cast = Cast::new(velocity).unwrap().with_allowed_depth(depth).unwrap();
    let motion = Motion::new(velocity, 1e-12).unwrap().with_allowed_depth(depth).unwrap();
    [query::cast_shape(a, cast, b, 9.0), query::time_of_impact(a, motion, b, Motion::STILL, 9.0)]
        .map(|hit| hit.map(|hit| hit.time))
}

#[test]
fn a_fall_ends_at_the_allowed_depth() -> Outcome {
    let movers: [Shape<f64>; 4] = [
        Circle::new(0.5)?.into(),
        Rectangle::new([0.7, 0.5])?.into(),
        Capsule::new([-1.0, 0.0], [1.0, 0.0], 0.5)?.into(),
        Ellipse::new([0.8, 0.5])?.into(),
    ];
    let floors: [(Shape<f64>, _); 3] = [
        (Rectangle::new([5.0, 1.0])?.into(), at(0.0, -1.0)),
        (HalfPlane::new([0.0, 1.0])?.into(), at(0.0, 0.0)),
        (TileMap::new([true; 10], 10, [1.0, 1.0])?.into(), at(-5.0, -1.0)),
    ];
    for (mover, (floor, home)) in
        movers.iter().flat_map(|mover| floors.iter().map(move |floor| (mover, floor)))
    {
        for (height, right) in [(2.0, 1.51), (0.5, 0.01), (0.496, 0.006), (0.48, 0.0)] {
            for time in times(mover.at(at(0.0, height)), [0.0, -1.0], 0.01, floor.at(*home)) {
                let is_right = time.is_some_and(|time| (time - right).abs() < 1e-6);
                assert!(is_right, "{time:?}, not {right}, for {mover:?} on {floor:?}");
            }
        }
        for velocity in [[1.0, 0.0], [0.0, 1.0], [1.0, -1e-4]] {
            assert_eq!(
                times(mover.at(at(-4.0, 0.496)), velocity, 0.01, floor.at(*home)),
                [None; 2]
            );
        }
    }
    Ok(())
}

#[test]
fn a_flush_neighbour_stops_no_sunk_body() -> Outcome {
    let (slab, parcel, ball) =
        (Rectangle::new([1.0, 0.5])?, Rectangle::new([0.5, 0.5])?, Circle::new(0.5)?);
    for body in [parcel.at(at(-3.0, 0.996)), ball.at(at(-3.0, 0.996))] {
        assert_eq!(times(body, [1.0, 0.0], 0.005, slab.at(at(0.0, 0.0))), [None; 2]);
        assert!(times(body, [1.0, 0.0], 0.005, slab.at(at(0.0, 0.01))).iter().all(Option::is_some));
    }
    Ok(())
}

#[test]
fn a_bad_allowed_depth_is_refused() -> Outcome {
    for depth in [-1.0, f32::NAN, f32::INFINITY] {
        assert!(Cast::new([1.0, 0.0])?.with_allowed_depth(depth).is_err());
        assert!(Motion::STILL.with_allowed_depth(depth).is_err());
    }
    Ok(())
}

fn thin_shapes_never_tunnel_whatever_depth_is_allowed<T: Real>() {
    let ends = [-9.0, 0.0, 9.0].map(|x| narrow::<T>(V::new(x, 0.0)));
    let walls: [Shape<T>; 4] = [
        Segment::new(ends[0], ends[2]).unwrap().into(),
        Rectangle::new(narrow::<T>(V::new(9.0, 0.001))).unwrap().into(),
        Chain::open(ends, Sides::Both).unwrap().into(),
        Chain::open(ends, Sides::Left).unwrap().into(),
    ];
    // These shapes sink past their centres, as they are lopsided or as thin as the rounding.
    let rare = [4060, 4090, 11986, 33730, 48298, 55582];
    for seed in seeds(1000).chain(rare) {
        let dice = &mut Dice::new(&[], seed);
        let mover = Mover::<T>::new(dice.pick(Kind::CONVEX), dice.pick(&[0.001, 0.05, 1.0]), dice);
        let (wall, any) = (dice.pick(&walls), dice.angle());
        let start = pose(V::new(dice.pick(&[0.0, 0.3]), 3.0), dice.pick(&[0.0, any]));
        let (a, b) = (mover.shape.at(start), wall.at(Pose::IDENTITY));
        let velocity = narrow::<T>(V::new(dice.pick(&[0.0, 2.0]), -6.0));
        let depth = T::from_double(dice.pick(&[0.005, 0.1, 5.0]));
        let cast = Cast::new(velocity).unwrap().with_allowed_depth(depth).unwrap();
        let motion = Motion::new(velocity, T::one()).unwrap().with_allowed_depth(depth).unwrap();
        let turning = query::time_of_impact(a, motion, b, Motion::STILL, T::one());
        for hit in [query::cast_shape(a, cast, b, T::one()), turning] {
            // At time 0.5 the mover's centre is on the wall.
            let is_stopped = hit.is_some_and(|hit| hit.time.to_double() <= 0.5 + 1e-5);
            assert!(
                is_stopped,
                "seed {seed}: {hit:?} for {mover:?} on {wall:?}, allowing {depth:?}"
            );
        }
    }
}

fn a_body_that_turns_while_it_rests_is_not_capped<T: Real>() {
    let floors: [(Shape<T>, V); 3] = [
        (Rectangle::new(narrow::<T>(V::new(6.0, 0.5))).unwrap().into(), V::new(0.0, -0.5)),
        (HalfPlane::new(narrow::<T>(V::Y)).unwrap().into(), V::ZERO),
        (
            TileMap::new([true; 12], 12, narrow::<T>(V::splat(1.0))).unwrap().into(),
            V::new(-6.0, -1.0),
        ),
    ];
    for seed in seeds(1000) {
        let dice = &mut Dice::new(&[], seed);
        let (mover, (floor, home)) =
            (Mover::<T>::new(dice.pick(Kind::CONVEX), 1.0, dice), dice.pick(&floors));
        // Each vertex that grazes the floor takes its steps, so a polygon with many turns less far.
        let fastest = if mover.kind == Kind::FinePolygon { 1.0 } else { 5.0 };
        let (any, spin) =
            (dice.angle(), dice.between(-1.0, 1.0) * dice.pick(&[0.01, 1.0, fastest]));
        let angle = if mover.kind == Kind::Ellipse { 0.0 } else { dice.pick(&[0.0, any]) };
        let figure = mover.figure.at(pose::<T>(V::ZERO, angle));
        let lowest = figure.support(-V::Y);
        let [sunk, allowed] = dice.pick(&[[0.0, 0.0], [0.0, 0.005], [0.003, 0.005]]);
        let start = pose(V::new(0.0, figure.radius - lowest.y - sunk), angle);
        // It turns about its middle, or tips over its lowest vertex.
        let pivot = dice
            .pick(&[V::ZERO, mover.figure.support(heading(-angle - std::f64::consts::FRAC_PI_2))]);
        let motion =
            Motion::new(narrow::<T>(V::new(dice.pick(&[0.0, 1.0]), 0.0)), T::from_double(spin));
        let motion = motion.unwrap().about(narrow::<T>(pivot)).unwrap();
        let motion = motion.with_allowed_depth(T::from_double(allowed)).unwrap();
        let (a, b) = (mover.shape.at(start), floor.at(pose(home, 0.0)));
        let hit = query::time_of_impact(a, motion, b, Motion::STILL, T::one());
        let case = format!(
            "seed {seed}: {hit:?} for {:?} at {start:?}, {motion:?} on {floor:?}",
            mover.shape
        );
        assert!(hit.is_none_or(|hit| hit.kind != HitKind::Capped), "{case}");

        let end = hit.map_or(1.0, |hit| hit.time.to_double());
        let height = |time: f64| {
            let figure = mover.figure.at(motion.pose_at(start, T::from_double(time)).unwrap());
            figure.support(-V::Y).y - figure.radius
        };
        assert!(
            (0..=50).all(|step| height(end * f64::from(step) / 50.0) >= -allowed - 1e-4),
            "{case}"
        );
        assert!(hit.is_none() || height(end) <= mover.slack + 1e-4, "{case}");
    }
}

#[test]
fn a_turning_body_does_not_miss_however_slow_it_is() -> Outcome {
    let (rod, ball) = (Rectangle::new([1.0, 0.1])?, Circle::new(0.5)?);
    let map = TileMap::new([true; 10], 10, [1.0, 1.0])?;
    for target in [ball.at(at(0.0, -0.5)), map.at(at(-5.0, -1.0))] {
        for velocity in [0.0, -1.0] {
            let time = |speed: f64| {
                let motion = Motion::new([0.0, velocity * speed], speed).unwrap();
                let hit = query::time_of_impact(
                    rod.at(at(0.0, 0.8)),
                    motion,
                    target,
                    Motion::STILL,
                    3.0 / speed,
                );
                hit.filter(|hit| hit.kind == HitKind::Impact).expect("the rod comes down").time
                    * speed
            };
            for speed in [1e-30, 1e-180, 1e-300] {
                assert!((time(speed) - time(1.0)).abs() < 1e-9, "at {speed}");
            }
        }
    }
    Ok(())
}

/// A convex shape, and a ray through its middle that starts and ends outside it.
fn shot_through<T: Real>(seed: u64) -> (Mover<T>, Pose<T>, Ray<T>) {
    let dice = &mut Dice::new(&[], seed);
    let kinds: Vec<_> =
        Kind::CONVEX.iter().filter(|kind| !matches!(kind, Kind::Point | Kind::Rod)).collect();
    let (mover, home) = (Mover::new(*dice.pick(&kinds), 1.0, dice), dice.spot(50.0));
    let direction = heading(dice.angle());
    let origin = home + dice.spot(0.005) - direction * 5.0;
    (
        mover,
        pose(home, dice.angle()),
        Ray::new(narrow::<T>(origin), narrow::<T>(direction)).unwrap(),
    )
}

fn ricochets_leave_convex_shapes<T: Real>() {
    for seed in seeds(2000) {
        let (mover, home, ray) = shot_through::<T>(seed);
        let (shape, far) = (mover.shape.at(home), T::from_double(10.0));
        let hit = query::cast_ray(ray, shape, far).unwrap();
        assert_eq!(query::cast_ray(ray.ignoring_start(), shape, far), Some(hit));
        let (direction, normal) = (wide(ray.direction()), wide(hit.normal));
        let onward =
            Ray::new(hit.point, narrow::<T>(direction - normal * 2.0 * direction.dot(normal)));
        assert_eq!(
            query::cast_ray(onward.unwrap().ignoring_start(), shape, far),
            None,
            "seed {seed}"
        );
    }
}

fn a_ray_enters_and_leaves_a_convex_shape<T: Real>() {
    for seed in seeds(1000) {
        let (mover, home, ray) = shot_through::<T>(seed);
        let (shape, figure) = (mover.shape.at(home), mover.figure.at(home));
        let crossings =
            |ray, time| Vec::from_iter(query::ray_crossings(ray, shape, T::from_double(time)));
        let all = crossings(ray, 10.0);
        assert!(all.iter().map(|it| it.is_entry).eq([true, false]), "seed {seed}: {all:?}");
        for crossing in &all {
            assert!(figure.distance(wide(crossing.point)).abs() <= mover.slack + 1e-4, "{all:?}");
            assert_eq!(wide(crossing.normal).dot(wide(ray.direction())) < 0.0, crossing.is_entry);
        }
        let from_inside = Ray::new(ray.point_at(T::from_double(5.0)), ray.direction()).unwrap();
        assert!(crossings(from_inside, 10.0).iter().map(|it| it.is_entry).eq([false]));
        assert!(crossings(ray, 5.0).iter().map(|it| it.is_entry).eq([true]));
    }
}
