//! Pose checks and configuration space, judged by brute-force distances.

use std::f64::consts::{PI, TAU};

use super::blobs::*;
use super::setting::*;
use fastrand::Rng;
use narrowphase::planning::{ConfigurationSpace, MAX_SLICES, Robot, Scene};
use narrowphase::prelude::*;

in_both_precisions!(
    pose_checks_agree_with_brute_force,
    a_motion_is_free_up_to_its_first_collision,
    a_point_is_in_a_slice_when_the_robot_collides_there,
    slices_of_curved_shapes_and_half_planes_agree_with_pose_checks,
    a_conservative_space_never_frees_a_colliding_pose,
    a_conservative_slice_holds_grazing_poses_and_little_more,
    a_space_answers_as_its_nearest_slice_does,
    a_thin_obstacle_on_a_seam_of_the_robot_collides,
);

fn pose_checks_agree_with_brute_force<T: Real>() {
    let (mut rng, mut tally) = (Rng::with_seed(1), Tally::default());
    for count in [1, 2, 7, 8, 9, 30, 64, 65, 100].repeat(4) {
        let setting = Setting::<T>::random(&mut rng, count);
        let Setting { scene, robot, .. } = &setting;
        let poses: Vec<_> = (0..rng.usize(..200)).map(|_| random_pose(&mut rng, REACH)).collect();
        let verdicts = scene.collides_each(robot, &poses);
        assert_eq!(verdicts.len(), poses.len());
        for (&pose, verdict) in poses.iter().zip(verdicts) {
            let (gap, nearest) = (setting.gap(pose), scene.clearance(robot, pose).unwrap());
            assert_eq!(tally.count(verdict), scene.collides(robot, pose));
            assert!(verdict == (gap < 0.0) || gap.abs() <= rounding::<T>());

            let (robot, obstacle) =
                (placed(&setting.footprint, pose), &setting.obstacles[nearest.obstacle]);
            let between =
                nearest.on_obstacle - nearest.on_robot - nearest.normal * nearest.distance;
            assert!(wide(between.norm()) <= rounding::<T>());
            // The depth in a concave shape is not that in one of its parts.
            let is_deep =
                |blobs: &Vec<Blob>| blobs.len() > 1 && least_distance(&robot, blobs) < 0.0;
            if gap < 0.0 && (robot.len() > 1 || setting.obstacles.iter().any(is_deep)) {
                assert!(
                    wide(nearest.distance).max(least_distance(&robot, obstacle)) <= rounding::<T>()
                );
                continue;
            }
            assert!((wide(nearest.distance) - gap).abs() <= rounding::<T>());
            assert!(least_distance(&robot, obstacle) - gap <= rounding::<T>());
            assert!(least_distance(&robot, &[Blob::point(nearest.on_robot)]) <= rounding::<T>());
        }
    }
    tally.assert_both(500);
}

fn a_motion_is_free_up_to_its_first_collision<T: Real>() {
    let (mut rng, mut tally) = (Rng::with_seed(6), Tally::default());
    for _ in 0..30 {
        let setting = Setting::<T>::random(&mut rng, 6);
        for round in 0..20 {
            let [start, end] = [(); 2].map(|()| random_point::<T>(&mut rng, REACH).map(wide));
            let end = if round % 4 == 0 { start } else { end };
            let heading = uniform::<f64>(&mut rng, PI);
            let turn = if round % 4 == 1 { 0.0 } else { uniform(&mut rng, 3.1) };
            let at = |fraction: f64| {
                let position = start + (end - start) * fraction;
                pose::<T>(position.x, position.y, heading + turn * fraction)
            };
            let first = setting.scene.first_collision(&setting.robot, at(0.0), at(1.0));
            tally.count(first.is_some());
            let free = first.map_or(1.0, |first| wide(first.fraction));
            let slack = 32.0 * rounding::<T>();
            if let Some(first) = first {
                setting.assert_meets(&first, at(free), slack);
            }
            assert!(
                free == 0.0
                    || (0..=60)
                        .all(|step| setting.gap(at(free * f64::from(step) / 60.0)) >= -slack)
            );
        }
    }
    tally.assert_both(100);
}

#[test]
fn a_thin_wall_stops_a_long_motion_from_either_side() {
    let wall = Chain::from_heights([0.0; 3], 1.0, Sides::Left).unwrap();
    let scene = Scene::new([(wall, Pose::IDENTITY)]).unwrap();
    let robot = Robot::new(Point::new()).unwrap();
    for height in [1e3, -1e3] {
        let first =
            scene.first_collision(&robot, pose::<f64>(1.5, height, 0.0), pose(1.5, -height, 1.0));
        assert!((first.unwrap().fraction - 0.5).abs() < 1e-12);
    }
}

fn a_point_is_in_a_slice_when_the_robot_collides_there<T: Real>() {
    let (mut rng, mut tally) = (Rng::with_seed(2), Tally::default());
    for _ in 0..40 {
        let setting = Setting::<T>::random(&mut rng, 30);
        let space = ConfigurationSpace::sampled(&setting.scene, &setting.robot, 7).unwrap();
        let index = rng.usize(..7);
        let heading = space.heading(index);
        let slice = setting.scene.slice(&setting.robot, heading).unwrap();
        let point_robot = Robot::new(Point::new()).unwrap();
        for _ in 0..100 {
            let pose = Pose::new(random_point(&mut rng, REACH), heading).unwrap();
            let (gap, inside) =
                (setting.gap(pose), slice.contains_point(pose.translation()).unwrap());
            assert!(tally.count(inside) == (gap < 0.0) || gap.abs() <= rounding::<T>());
            assert_eq!((space.slice_index(pose), space.is_free(pose)), (index, !inside));

            let nearest = slice
                .clearance(&point_robot, Pose::from_translation(pose.translation()).unwrap())
                .unwrap();
            let obstacle = &setting.obstacles[nearest.obstacle];
            assert!((wide(nearest.distance) - gap).abs() <= rounding::<T>(), "{nearest:?} {gap}");
            assert!(
                least_distance(&placed(&setting.footprint, pose), obstacle) - gap
                    <= rounding::<T>()
            );
        }
    }
    tally.assert_both(500);
}

fn slices_of_curved_shapes_and_half_planes_agree_with_pose_checks<T: Real>() {
    let (mut rng, mut tally) = (Rng::with_seed(3), Tally::default());
    let ellipse = Shape::from(Ellipse::new([real::<T>(2.0), real(0.5)]).unwrap());
    for round in 0..40 {
        let ground = HalfPlane::new(random_point::<T>(&mut rng, 1.0)).unwrap().into();
        let shapes = [ellipse.clone(), random_shape(&mut rng).0, ground];
        let scene = Scene::new(shapes.map(|shape| (shape, random_pose(&mut rng, 4.0)))).unwrap();
        let shape = if round % 2 == 0 { ellipse.clone() } else { random_shape(&mut rng).0 };
        let robot = Robot::about(shape, random_point(&mut rng, 1.0)).unwrap();
        let heading = uniform(&mut rng, 4.0);
        let slice = scene.slice(&robot, heading).unwrap();
        let space = ConfigurationSpace::conservative(&scene, &robot, 64).unwrap();
        for _ in 0..200 {
            let pose = Pose::new(random_point(&mut rng, 6.0), heading).unwrap();
            let gap = wide(scene.clearance(&robot, pose).unwrap().distance);
            let inside = tally.count(slice.contains_point(pose.translation()).unwrap());
            assert!(inside == (gap < 0.0) || gap.abs() <= rounding::<T>());
            assert!(space.is_free(pose) == (gap > 0.0) || (0.0..0.5).contains(&gap));
        }
    }
    tally.assert_both(1_000);
}

fn a_conservative_space_never_frees_a_colliding_pose<T: Real>() {
    let (mut rng, mut tally) = (Rng::with_seed(4), Tally::default());
    for count in [1, 2, 3, 8, 36, 100].repeat(4) {
        let setting = Setting::<T>::random(&mut rng, 20);
        let space =
            ConfigurationSpace::conservative(&setting.scene, &setting.robot, count).unwrap();
        for _ in 0..300 {
            let border = (rng.usize(..count) as f64 + 0.5) * TAU / count as f64;
            let heading = if rng.bool() { real(border) } else { uniform(&mut rng, PI) };
            let pose = Pose::new(random_point(&mut rng, REACH), heading).unwrap();
            assert!(!tally.count(space.is_free(pose)) || setting.gap(pose) > 0.0);
        }
    }
    tally.assert_both(1_000);
}

/// Each pose is slid along the contact normal until it touches, where the slice has least to spare.
fn a_conservative_slice_holds_grazing_poses_and_little_more<T: Real>() {
    let mut rng = Rng::with_seed(5);
    for spread in [0.0, 1e-3, 0.1, 1.0, 3.0, 100.0f64].repeat(20) {
        let setting = Setting::<T>::random(&mut rng, 2);
        let Setting { scene, robot, .. } = &setting;
        let heading: T = uniform(&mut rng, PI);
        let slice = scene.conservative_slice(robot, heading, real(spread)).unwrap();
        for _ in 0..100 {
            let turn = spread.min(PI) * (4.0 * rng.f64() - 2.0).clamp(-1.0, 1.0);
            let pose = Pose::new(random_point(&mut rng, REACH), heading + real(turn)).unwrap();
            let nearest = scene.clearance(robot, pose).unwrap();
            let grazing = pose.translation() + nearest.normal * nearest.distance;
            assert!(slice.contains_point(grazing).unwrap());

            let unturned = Pose::new(pose.translation(), heading).unwrap();
            let room = (spread + 0.01) * setting.reach() + 8.0 * rounding::<T>();
            assert!(
                !slice.contains_point(pose.translation()).unwrap() || setting.gap(unturned) <= room
            );
        }
    }
}

fn a_space_answers_as_its_nearest_slice_does<T: Real>() {
    let (mut rng, mut tally) = (Rng::with_seed(7), Tally::default());
    for count in [1, 2, 3, 5, 16, 17, 72] {
        let mut setting = Setting::<T>::random(&mut rng, 8);
        let ground = HalfPlane::new(random_point::<T>(&mut rng, 1.0)).unwrap();
        setting.scene.insert(ground, random_pose(&mut rng, REACH)).unwrap();
        let space = ConfigurationSpace::sampled(&setting.scene, &setting.robot, count).unwrap();
        for _ in 0..5_000 {
            let pose = random_pose::<T>(&mut rng, 1.5 * REACH);
            let index = space.slice_index(pose);
            let turn = (wide(pose.angle()) - TAU * index as f64 / count as f64).rem_euclid(TAU);
            assert!(turn.min(TAU - turn) <= PI / count as f64 + 8.0 * epsilon::<T>());
            let is_blocked = space.slices()[index].contains_point(pose.translation()).unwrap();
            assert_eq!(tally.count(space.is_free(pose)), !is_blocked);
        }
    }
    tally.assert_both(5_000);
}

fn a_thin_obstacle_on_a_seam_of_the_robot_collides<T: Real>() {
    // A staircase, so that each row is a part of its own.
    let cells = (0..100).map(|index| index % 10 <= 9 - index / 10);
    let robot = Robot::new(TileMap::new(cells, 10, [real::<T>(0.1), real(0.3)]).unwrap()).unwrap();
    let mut rng = Rng::with_seed(8);
    for round in 0..200 {
        let frame = if round < 10 { Pose::IDENTITY } else { random_pose(&mut rng, 5.0) };
        let on_seam = frame.compose(pose(0.25, 0.3 * f64::from(1 + round % 4), 0.0)).unwrap();
        let scene = Scene::new([(Point::new(), on_seam)]).unwrap();
        assert!(scene.collides(&robot, frame) && scene.collides_each(&robot, &[frame])[0]);
        let depth = -wide(scene.clearance(&robot, frame).unwrap().distance);
        assert!((depth - 0.25).abs() <= rounding::<T>(), "{depth}");
        let [from, to] = [1.0, -3.0].map(|x| frame.compose(pose(x, 0.0, 0.0)).unwrap());
        let first = scene.first_collision(&robot, from, to).unwrap();
        assert!((wide(first.fraction) - 0.1875).abs() <= rounding::<T>(), "{first:?}");
    }
}

#[test]
fn touching_is_colliding() {
    let square = Rectangle::new([1.0f32, 1.0]).unwrap();
    let (scene, robot) =
        (Scene::new([(square, Pose::IDENTITY)]).unwrap(), Robot::new(square).unwrap());
    let poses = [pose(2.0, 0.5, 0.0), pose(2.0, 2.0, 0.0), pose(2.000001, 0.0, 0.0)];
    assert_eq!(scene.collides_each(&robot, &poses), [true, true, false]);
    let away = pose(5.0, 0.5, 0.0);
    assert_eq!(scene.first_collision(&robot, poses[0], away).unwrap().fraction, 0.0);
    assert!(scene.first_collision(&robot, away, poses[0]).unwrap().fraction > 0.999);
}

#[test]
fn an_empty_scene_is_free() {
    let scene = Scene::new(Vec::<(Shape<f32>, _)>::new()).unwrap();
    let robot = Robot::new(Circle::new(1.0).unwrap()).unwrap();
    assert_eq!(scene.collides_each(&robot, &[Pose::IDENTITY]), [false]);
    assert_eq!(scene.clearance(&robot, Pose::IDENTITY), None);
    assert!(ConfigurationSpace::conservative(&scene, &robot, 4).unwrap().is_free(Pose::IDENTITY));
}

#[test]
fn bad_input_is_refused() {
    let ball = Circle::new(1.0f32).unwrap();
    let (scene, robot) =
        (Scene::new([(ball, Pose::IDENTITY); 100]).unwrap(), Robot::new(ball).unwrap());
    let space = |count| ConfigurationSpace::conservative(&scene, &robot, count).map(drop);
    let messages = [
        (Robot::new(HalfPlane::new([0.0f32, 1.0]).unwrap()).map(drop), "`shape` is endless"),
        (Robot::about(ball, [f32::NAN, 0.0]).map(drop), "`reference` must be finite"),
        (robot.clone().with_margin(-0.1).map(drop), "`margin` must be between"),
        (robot.clone().with_margin(f32::NAN).map(drop), "`margin` must be finite"),
        (scene.slice(&robot, f32::INFINITY).map(drop), "`heading` must be finite"),
        (scene.conservative_slice(&robot, 0.0, -0.1).map(drop), "`spread` must be between"),
        (scene.contains_point([f32::NAN, 0.0]).map(drop), "`point` must be finite"),
        (space(0), "`count` needs at least 1"),
        (space(usize::MAX), "`count` is past the limit"),
        (space(MAX_SLICES), "`parts of the sum` is past the limit"),
    ];
    for (result, start) in messages {
        let message = result.unwrap_err().to_string();
        assert!(message.starts_with(start), "{message}");
    }
}
