//! Distances for optimisers, judged by brute force and by finite differences.

use super::blobs::*;
use super::setting::*;
use fastrand::Rng;
use narrowphase::nalgebra::Vector3;
use narrowphase::planning::{Robot, Scene};
use narrowphase::prelude::*;

in_both_precisions!(every_obstacle_within_a_distance_is_listed, depth_is_that_in_the_whole_solid);

fn every_obstacle_within_a_distance_is_listed<T: Real>() {
    let (mut rng, mut tally) = (Rng::with_seed(1), Tally::default());
    for _ in 0..30 {
        let setting = Setting::<T>::random(&mut rng, 30);
        for _ in 0..20 {
            let (pose, within) = (random_pose(&mut rng, REACH), 4.0 * rng.f64());
            let robot = placed(&setting.footprint, pose);
            let all = setting.scene.clearances(&setting.robot, pose, real(within));
            assert!(all.is_sorted_by_key(|it| wide(it.distance)));
            for (number, blobs) in setting.obstacles.iter().enumerate() {
                let gap = least_distance(&robot, blobs);
                let found: Vec<_> = all.iter().filter(|it| it.obstacle == number).collect();
                let is_close = (gap - within).abs() <= rounding::<T>();
                assert!(found.len() == usize::from(tally.count(gap <= within)) || is_close);
                for found in found.iter().filter(|_| gap > 0.0) {
                    assert!((wide(found.distance) - gap).abs() <= rounding::<T>());
                    for (blobs, point) in [(&robot, found.on_robot), (blobs, found.on_obstacle)] {
                        assert!(
                            least_distance(blobs, &[Blob::point(point)]).abs() <= rounding::<T>()
                        );
                    }
                }
            }

            let parts = setting.obstacles.iter().flatten();
            let mut gaps: Vec<_> =
                parts.flat_map(|a| robot.iter().map(|b| a.distance(b))).collect();
            gaps.sort_by(f64::total_cmp);
            let by_part = setting.scene.part_clearances(&setting.robot, pose, real(within));
            assert!(gaps[by_part.len()] >= within - rounding::<T>());
            for (found, gap) in by_part.iter().zip(gaps) {
                assert!((wide(found.distance) - gap).abs() <= rounding::<T>());
                assert!(gap <= within + rounding::<T>());
            }
        }
    }
    tally.assert_both(1_000);
}

#[test]
fn gradients_agree_with_finite_differences() {
    const STEP: f64 = 1e-6;
    let (mut rng, mut tally) = (Rng::with_seed(2), Tally::default());
    for _ in 0..60 {
        let setting = Setting::<f64>::random(&mut rng, 30);
        for _ in 0..20 {
            let here =
                Vector3::from([REACH, REACH, 4.0].map(|reach| uniform::<f64>(&mut rng, reach)));
            let pose_at = |at: Vector3<f64>| pose(at.x, at.y, at.z);
            for found in setting.scene.clearances(&setting.robot, pose_at(here), 2.0) {
                let obstacle = &setting.obstacles[found.obstacle];
                if found.distance < 0.0 && obstacle.len() * setting.footprint.len() > 1 {
                    continue;
                }
                tally.count(found.distance < 0.0);
                let gap = |at| least_distance(&placed(&setting.footprint, pose_at(at)), obstacle);
                for axis in 0..3 {
                    let step = Vector3::ith(axis, STEP);
                    let slope = (gap(here + step) - gap(here - step)) / (2.0 * STEP);
                    assert!((found.gradient[axis] - slope).abs() <= 1e-6, "{found:?}: {slope}");
                }
            }
        }
    }
    tally.assert_both(100);
}

/// A square is cut into an L and a corner. A ball on any of the cuts is as deep as in the square.
fn depth_is_that_in_the_whole_solid<T: Real>() {
    let ell = [[-2.0, -2.0], [2.0, -2.0], [2.0, 0.0], [0.0, 0.0], [0.0, 2.0], [-2.0, 2.0]];
    let ell = Shape::from(Polygon::new(ell.map(|corner| corner.map(real::<T>))).unwrap());
    let corner = Rectangle::new([T::one(); 2]).unwrap().into();
    let square = Compound::new([(ell, Pose::IDENTITY), (corner, pose(1.0, 1.0, 0.0))]).unwrap();
    let ball = Circle::new(real::<T>(0.1)).unwrap();
    let mut rng = Rng::with_seed(3);
    for _ in 0..200 {
        let (frame, local) = (random_pose::<T>(&mut rng, 5.0), random_pose::<T>(&mut rng, 2.0));
        let (inside, margin) = (frame.compose(local).unwrap(), real::<T>(0.2));
        let depth = 2.0 - wide(local.translation().amax()) + 0.1 + 0.2;
        let arrangements: [(Shape<T>, _, Shape<T>, _); 2] = [
            (square.clone().into(), frame, ball.into(), inside),
            (ball.into(), inside, square.clone().into(), frame),
        ];
        for (obstacle, place, shape, pose) in arrangements {
            let robot = Robot::new(shape).unwrap().with_margin(margin).unwrap();
            let scene = Scene::new([(obstacle, place)]).unwrap();
            let found = scene.clearance(&robot, pose).unwrap();
            assert!((wide(found.distance) + depth).abs() <= rounding::<T>(), "{found:?} {depth}");
            assert_eq!(scene.clearances(&robot, pose, T::zero()), [found]);
            let first = scene.first_collision(&robot, pose, Pose::IDENTITY).unwrap();
            assert_eq!((first.point, first.normal), (found.on_obstacle, found.normal));
        }
    }
}
