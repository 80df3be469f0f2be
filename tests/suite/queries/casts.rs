//! Rays and linear casts against the checkers, and turning sweeps against dense sampling.

use fastrand::Rng;
use narrowphase::prelude::*;
use narrowphase::testing::Pair;

use super::calls::{self, Scalar, V, narrow, scalar, wide};
use super::judge::{Judge, assert_within, reach};
use super::random::{self, Tally, for_pairs, heading, pose, spot, within};

in_both_precisions!(
    rays_pass_the_checker,
    casts_pass_the_checker,
    a_cast_from_rest_hits_only_inward,
    a_short_drop_onto_a_wide_floor_always_hits,
    a_flat_wall_is_hit_on_its_near_side,
    the_time_of_impact_is_never_late_and_never_misses,
);

/// The bound on the gap at the time of a hit, and that for the general path, in units.
pub const CAST: f64 = 16.0;
pub const GENERAL_CAST: f64 = 64.0;

/// A velocity at or just past `b`, which gets there at about time 1.
pub fn aim<T: Scalar>(pair: &Pair<T>, rng: &mut Rng) -> [T; 2] {
    let reaches: f64 =
        Pair::new(pair.shape_a.clone(), Pose::IDENTITY, pair.shape_b.clone(), Pose::IDENTITY)
            .size()
            .into();
    let apart = wide(pair.pose_b.translation()) - wide(pair.pose_a.translation());
    narrow(match rng.u32(..8) {
        0 => apart,
        1 => V::new(apart.x, 0.0),
        _ => apart + spot(rng, 1.5 * reaches),
    })
}

/// Half of the time, moves `a` away by up to ten thousand times the pair's size.
pub fn step_back<T: Scalar>(pair: &Pair<T>, rng: &mut Rng) -> Pair<T> {
    let size: f64 = pair.size().into();
    let away = (size * 10f64.powf(4.0 * rng.f64().powi(3))).min(1e8) * f64::from(rng.u8(..2));
    let origin = wide(pair.pose_a.translation()) + heading(within(rng, 4.0)) * away;
    let mut pair = pair.clone();
    pair.pose_a = pair.pose_a.with_translation(narrow(origin)).unwrap();
    pair
}

fn rays_pass_the_checker<T: Scalar>() {
    let mut tally = Tally::default();
    for_pairs::<T>(80, &mut |pair, rng| {
        let mut pair = step_back(pair, rng);
        pair.shape_a = Point::new().into();
        let ray = Ray::new(pair.pose_a.translation(), aim(&pair, rng)).unwrap();
        for (shape, units) in [(&pair.shape_b, CAST), (&calls::hidden(&pair.shape_b), GENERAL_CAST)]
        {
            let (judge, hit) =
                (Judge::new(&pair, units), calls::ray(ray, calls::at(shape, pair.pose_b), 2.0));
            judge.check_ray(ray, 2.0, hit);
            tally.add(hit.is_some());
        }
    });
    tally.assert_mixed();
}

fn casts_pass_the_checker<T: Scalar>() {
    let mut tally = Tally::default();
    for_pairs::<T>(80, &mut |pair, rng| {
        let pair = step_back(pair, rng);
        let skin = scalar::<T>(reach(&pair.shape_a) * rng.choice([0.0, 0.0, 0.1]).unwrap());
        let cast = Cast::new(aim(&pair, rng)).unwrap().with_skin(skin).unwrap();
        let velocity = wide(cast.velocity());
        for (shapes, units) in [(&pair, CAST), (&calls::general(&pair), GENERAL_CAST)] {
            let (judge, hit) =
                (Judge::new(&pair, units), calls::cast(shapes.a(), cast, shapes.b(), 2.0));
            judge.check_cast(cast, 2.0, hit.map(Into::into));
            judge.check_intersects(hit.is_some_and(|hit| hit.kind == HitKind::Overlap));
            tally.add(hit.is_some());
            let Some(Hit { time, kind, contact, .. }) = hit else { continue };
            if kind == HitKind::Overlap {
                judge.check_contact(&contact);
                continue;
            }
            assert_eq!(kind, HitKind::Impact);
            let gap =
                judge.difference().moved(-velocity, time.into()).least_along(wide(contact.normal));
            assert_within(
                "the gap along the normal",
                gap.error_of(contact.distance.into()),
                judge.slack(),
            );
        }
    });
    tally.assert_mixed();
}

/// Bodies whose lowest point is 1 below their origin.
fn bodies<T: Scalar>() -> [Shape<T>; 4] {
    [
        Circle::new(scalar(1.0)).unwrap().into(),
        Rectangle::new(narrow([0.5, 1.0])).unwrap().into(),
        Capsule::new(narrow([0.0, -0.5]), narrow([0.0, 0.5]), scalar(0.5)).unwrap().into(),
        ConvexPolygon::new([[0.0, -1.0], [1.0, 0.0], [0.0, 1.0], [-1.0, 0.0]].map(narrow))
            .unwrap()
            .into(),
    ]
}

fn over_floor<T: Scalar>(body: Shape<T>, origin: [f64; 2], half_width: f64) -> Pair<T> {
    let floor = Rectangle::new(narrow([half_width, 0.5])).unwrap();
    Pair::new(body, pose(origin, 0.0), floor, pose([0.0, -0.5], 0.0))
}

fn a_cast_from_rest_hits_only_inward<T: Scalar>() {
    let mut rng = random::rng();
    for body in bodies::<T>().into_iter().cycle().take(400) {
        let pair =
            over_floor(body, [f64::from(rng.i32(-24..=24)) / 8.0, 1.0], 2f64.powi(rng.i32(2..=9)));
        for pair in [&pair, &calls::general(&pair)] {
            for (climb, expected) in
                [(0.0, None), (0.1, None), (-0.1, Some((0.0, HitKind::Impact)))]
            {
                let cast = Cast::new(narrow([within(&mut rng, 2.0), climb])).unwrap();
                let hit = calls::cast(pair.a(), cast, pair.b(), 100.0);
                assert_eq!(
                    hit.map(|hit| (hit.time.into(), hit.kind)),
                    expected,
                    "{pair:?}, {cast:?}"
                );
            }
        }
    }
}

fn a_flat_wall_is_hit_on_its_near_side<T: Scalar>() {
    let mut rng = random::rng();
    let rod = |half: f64| Segment::new(narrow([0.0, -half]), narrow([0.0, half])).unwrap();
    let walls: [Shape<T>; 2] = [rod(4.0).into(), Ellipse::new(narrow([0.0, 4.0])).unwrap().into()];
    for wall in walls.into_iter().cycle().take(200) {
        let (angle, side) = (within(&mut rng, 4.0), rng.choice([-1.0, 1.0]).unwrap());
        let (inward, along) = (heading(angle) * side, heading(angle + std::f64::consts::FRAC_PI_2));
        let start = along * within(&mut rng, 6.0) - inward * (0.5 + rng.f64());
        let cast = Cast::new(narrow(along * within(&mut rng, 2.0) - start)).unwrap();
        let pair = Pair::new(rod(1.0), pose(start, angle), wall, pose([0.0; 2], angle));
        for pair in [&pair, &calls::general(&pair)] {
            let ray = Ray::new(narrow(start), cast.velocity()).unwrap();
            let of_ray = -calls::ray(ray, pair.b(), 2.0).map(|hit| wide(hit.normal)).unwrap();
            let of_rod = wide(calls::cast(pair.a(), cast, pair.b(), 2.0).unwrap().contact.normal);
            for normal in [of_ray, of_rod] {
                assert_within("the normal's error", (normal - inward).norm(), 16.0 * T::EPSILON);
            }
        }
    }
}

fn a_short_drop_onto_a_wide_floor_always_hits<T: Scalar>() {
    let mut rng = random::rng();
    for body in bodies::<T>().into_iter().cycle().take(1000) {
        let pair = over_floor(body, [within(&mut rng, 499.0), 1.01], 500.0);
        let hit =
            calls::cast(pair.a(), Cast::new(narrow([0.0, -1.0])).unwrap(), pair.b(), 1.0).unwrap();
        assert_within("the time", hit.time.into() - 0.01, CAST * T::EPSILON);
    }
}

/// Where a shape is at `time`, worked out from the definition of a motion.
pub fn pose_at<T: Scalar>(start: Pose<T>, motion: Motion<T>, time: f64) -> Pose<T> {
    let (before, center) = (start.sin().into().atan2(start.cos().into()), wide(motion.center()));
    let after = before + motion.angular_velocity().into() * time;
    let turned =
        |angle: f64| heading(angle) * center.x + V::new(-angle.sin(), angle.cos()) * center.y;
    let origin =
        wide(start.translation()) + wide(motion.velocity()) * time + turned(before) - turned(after);
    Pose::from_cos_sin(narrow(origin), scalar(after.cos()), scalar(after.sin())).unwrap()
}

/// Checks a sweep over one unit of time at 400 instants, and says what kind of hit it had.
pub fn check_sweep<T: Scalar>(pair: &Pair<T>, [of_a, of_b]: [Motion<T>; 2]) -> Option<HitKind> {
    let gap_at = |time| {
        let a = calls::at(&pair.shape_a, pose_at(pair.pose_a, of_a, time));
        calls::signed_distance(a, calls::at(&pair.shape_b, pose_at(pair.pose_b, of_b, time)))
    };
    let hit = query::time_of_impact(pair.a(), of_a, pair.b(), of_b, scalar(1.0));
    let spin = (of_a.angular_velocity().abs() + of_b.angular_velocity().abs()).into();
    let (slack, end) =
        (GENERAL_CAST * T::EPSILON * (16.0 + 2.0 * spin), hit.map_or(1.0, |hit| hit.time.into()));
    let kind = hit.map(|hit| hit.kind);
    if kind == Some(HitKind::Overlap) {
        assert!(end == 0.0 && gap_at(0.0) <= slack, "{hit:?}");
        return kind;
    }
    let mut widest = f64::MIN;
    for time in (0..=400).map(|step| end * f64::from(step) / 400.0) {
        let gap = gap_at(time);
        widest = widest.max(gap);
        assert!(
            gap >= -slack,
            "{gap:e} at {time}, but the hit is {hit:?}: {pair:?}, {of_a:?}, {of_b:?}"
        );
    }
    if kind == Some(HitKind::Impact) {
        assert_within("the gap at the hit", gap_at(end), slack);
        // Shapes that only slide along each other, as over a seam, have had no impact.
        let has_approached = widest > gap_at(end) + 16.0 * T::EPSILON;
        assert!(
            end == 0.0 || has_approached,
            "no gap closed before {hit:?}: {pair:?}, {of_a:?}, {of_b:?}"
        );
    }
    kind
}

pub fn any_motion<T: Scalar>(rng: &mut Rng, drift: V) -> Motion<T> {
    let spin = within(rng, 1.0) * rng.choice([0.0, 1.0, 6.0, 6.0, 40.0]).unwrap();
    let center = spot(rng, 1.0) * f64::from(rng.u8(..2));
    Motion::new(narrow(drift + spot(rng, 2.0)), scalar(spin))
        .unwrap()
        .about(narrow(center))
        .unwrap()
}

fn the_time_of_impact_is_never_late_and_never_misses<T: Scalar>() {
    let (mut rng, mut tally, mut capped) = (random::rng(), Tally::default(), 0);
    let count = random::effort(3000);
    for _ in 0..count {
        let [a, b] = [(); 2].map(|()| match rng.u32(..12) {
            0..=3 => Rectangle::new(narrow([1.5, 10f64.powi(rng.i32(-5..-1))])).unwrap().into(),
            4 => Ellipse::new(narrow([1.0, 0.1])).unwrap().into(),
            _ => random::any_shape::<T>(&mut rng),
        });
        let away = heading(within(&mut rng, 4.0)) * (1.5 + 3.0 * rng.f64());
        let pair =
            Pair::new(a, random::any_pose(&mut rng, 0.5), b, pose(away, within(&mut rng, 3.0)));
        let motions = [any_motion(&mut rng, 0.6 * away), any_motion(&mut rng, V::zeros())];
        let kind = check_sweep(&pair, motions);
        tally.add(kind == Some(HitKind::Impact));
        capped += u32::from(kind == Some(HitKind::Capped));
    }
    tally.assert_mixed();
    assert!(100 * capped <= count, "{capped} sweeps ran out of iterations");
}
