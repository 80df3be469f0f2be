//! Paths of lines and arcs, judged by dense sampling and by closed forms.

use std::f64::consts::{PI, TAU};

use super::blobs::*;
use super::setting::*;
use fastrand::Rng;
use narrowphase::planning::{Leg, Robot, Scene};
use narrowphase::prelude::*;

in_both_precisions!(
    a_path_is_free_up_to_its_first_collision,
    a_speck_on_an_arc_of_any_radius_is_met_on_time,
    an_arc_meets_what_its_chord_misses,
    laps_after_the_first_change_nothing,
);

/// The x, y and heading after a fraction of a leg: about the centre, or by Simpson's rule if it is flat.
fn driven<T: Real>([x, y, heading]: [f64; 3], leg: &Leg<T>, fraction: f64) -> [f64; 3] {
    let (length, angle) = (wide(leg.length()) * fraction, wide(leg.angle()) * fraction);
    if angle.abs() > 0.01 {
        let (radius, end) = (length / angle, heading + angle);
        return [
            x + radius * (end.sin() - heading.sin()),
            y - radius * (end.cos() - heading.cos()),
            end,
        ];
    }
    let weight =
        |step: u8| if step.is_multiple_of(16) { 1.0 } else { f64::from(2 + step % 2 * 2) } / 48.0;
    let mean = |part: fn(f64) -> f64| -> f64 {
        (0..=16).map(|step| weight(step) * part(heading + angle * f64::from(step) / 16.0)).sum()
    };
    [x + length * mean(f64::cos), y + length * mean(f64::sin), heading + angle]
}

fn pose_of<T: Real>([x, y, heading]: [f64; 3]) -> Pose<T> {
    Pose::from_cos_sin([real(x), real(y)], real(heading.cos()), real(heading.sin())).unwrap()
}

fn random_leg<T: Real>(rng: &mut Rng) -> Leg<T> {
    match rng.u8(..6) {
        0 => Leg::line(uniform(rng, 6.0)),
        1 => Leg::turn(uniform(rng, 7.0)),
        2 => Leg::arc(uniform(rng, 6.0), uniform(rng, 1e-3)),
        _ => Leg::arc(uniform(rng, 8.0), uniform(rng, 1.0)),
    }
    .unwrap()
}

fn a_path_is_free_up_to_its_first_collision<T: Real>() {
    let (mut rng, mut tally, mut later_legs) = (Rng::with_seed(1), Tally::default(), 0);
    // An arc that is nearly flat rounds as its distant centre does, or strays from its chords.
    let slack = 32.0 * rounding::<T>() + 1e-7;
    for _ in 0..40 {
        let setting = Setting::<T>::random(&mut rng, 8);
        for _ in 0..15 {
            let start = random_pose::<T>(&mut rng, REACH);
            let path: Vec<_> = (0..rng.usize(1..4)).map(|_| random_leg::<T>(&mut rng)).collect();
            let first = setting.scene.first_collision_along(&setting.robot, start, &path);
            tally.count(first.is_some());
            let position = start.translation().map(wide);
            let mut here = [position.x, position.y, wide(start.sin()).atan2(wide(start.cos()))];
            for (index, leg) in path.iter().enumerate() {
                let collision = first.filter(|first| first.leg == index);
                let free = collision.map_or(1.0, |it| wide(it.fraction));
                let at = |fraction| pose_of::<T>(driven(here, leg, fraction));
                let is_clear =
                    |step| setting.gap(at(free * f64::from(step) / 50.0)) >= -rounding::<T>();
                assert!(free == 0.0 || (0..=50).all(is_clear), "{first:?} is late on {path:?}");
                if let Some(collision) = collision {
                    setting.assert_meets(&collision, at(free), slack);
                    later_legs += usize::from(index > 0);
                    break;
                }
                here = driven(here, leg, 1.0);
            }
        }
    }
    tally.assert_both(100);
    assert!(later_legs > 20);
}

/// A disc follows the arc. A point lies just inside or just outside the band that it sweeps.
fn a_speck_on_an_arc_of_any_radius_is_met_on_time<T: Real>() {
    let robot = Robot::new(Point::new()).unwrap().with_margin(real::<T>(0.25)).unwrap();
    let near = if size_of::<T>() == 4 { 2e-3 } else { 1e-7 };
    for exponent in 0..60 {
        for (length, side) in [(5.0, 1.0), (5.0, -1.0), (-5.0, 1.0), (-5.0, -1.0)] {
            let leg = Leg::arc(real::<T>(length), real(side * 0.5f64.powi(exponent))).unwrap();
            let start = [1.0, -2.0, 0.7];
            let meet = |aside: f64| {
                let [x, y, heading] = driven(start, &leg, 0.6);
                let speck = pose(x - aside * heading.sin(), y + aside * heading.cos(), 0.0);
                let scene = Scene::new([(Point::new(), speck)]).unwrap();
                scene.first_collision_along(&robot, pose_of(start), &[leg])
            };
            // The disc's centre is a chord of 0.25 short of a point on the arc.
            let curvature = 0.5f64.powi(exponent);
            let exact = 0.6 - 2.0 * (0.125 * curvature).asin() / curvature / 5.0;
            let early = exact - wide(meet(0.0).unwrap().fraction);
            assert!((-4.0 * epsilon::<T>()..near / 5.0).contains(&early), "{leg:?}: {early}");
            for aside in [-1.0, 1.0] {
                assert!(meet(aside * (0.25 - 16.0 * epsilon::<T>())).is_some(), "{leg:?}");
                assert_eq!(meet(aside * (0.25 + near)), None, "{leg:?}");
            }
        }
    }
}

fn an_arc_meets_what_its_chord_misses<T: Real>() {
    let wall = Segment::new([real::<T>(1.9), real(-9.0)], [real(1.9), real(9.0)]).unwrap();
    let scene = Scene::new([(wall, Pose::IDENTITY)]).unwrap();
    let (robot, start) = (Robot::new(Point::new()).unwrap(), Pose::IDENTITY);
    let u_turn = Leg::arc(real(2.0 * PI), real(0.5)).unwrap();
    assert_eq!(
        scene.first_collision(&robot, start, u_turn.pose_at(start, T::one()).unwrap()),
        None
    );
    let first = scene.first_collision_along(&robot, start, &[u_turn]).unwrap();
    assert!((wide(first.fraction) - 0.95f64.asin() / PI).abs() <= rounding::<T>(), "{first:?}");
    assert!((first.normal.map(wide) - Vector2::x()).norm() <= rounding::<T>());
    assert_eq!(scene.first_collision_along(&robot, start, &[]), None);
    assert!(scene.first_collision_along(&robot, pose(1.9, 0.0, 0.0), &[]).is_some());
}

fn laps_after_the_first_change_nothing<T: Real>() {
    let robot = Robot::new(Rectangle::new([real::<T>(0.2), real(0.1)]).unwrap()).unwrap();
    let post = |y: f64| Scene::new([(Circle::new(real(0.1)).unwrap(), pose(0.0, y, 0.0))]).unwrap();
    let [once, often] = [TAU, 1e8].map(|length| Leg::arc(real::<T>(length), T::one()).unwrap());
    assert_eq!(post(1.0).first_collision_along(&robot, Pose::IDENTITY, &[often]), None);
    let [a, b] = [once, often].map(|leg| {
        let first = post(2.0).first_collision_along(&robot, Pose::IDENTITY, &[leg]).unwrap();
        wide(first.fraction) * wide(leg.length())
    });
    assert!((a - b).abs() <= rounding::<T>() && (2.8..2.9).contains(&a), "{a} {b}");
}

#[test]
fn bad_legs_are_refused() {
    let messages = [
        (Leg::line(f32::NAN).map(drop), "`length` must be finite"),
        (Leg::arc(1.0, f32::INFINITY).map(drop), "`curvature` must be finite"),
        (Leg::arc(1e6f32, 1e6).map(drop), "`length times curvature` must be between"),
        (Leg::turn(1e30f32).map(drop), "`angle` must be between"),
        (Leg::line(1e9f32).unwrap().pose_at(Pose::IDENTITY, 2.0).map(drop), "`translation` must"),
    ];
    for (result, start) in messages {
        let message = result.unwrap_err().to_string();
        assert!(message.starts_with(start), "{message}");
    }
}
