//! Scenes that gain, lose and move obstacles, judged by a plain list of blobs.

use std::collections::BTreeMap;

use super::blobs::*;
use super::setting::*;
use fastrand::Rng;
use narrowphase::planning::{Robot, Scene};
use narrowphase::prelude::*;

in_both_precisions!(an_edited_scene_agrees_with_brute_force);

fn an_edited_scene_agrees_with_brute_force<T: Real>() {
    let (mut rng, mut tally) = (Rng::with_seed(1), Tally::default());
    let (shape, blob) = random_convex::<T>(&mut rng);
    let robot = Robot::new(shape).unwrap();
    let (mut scene, mut model) = (Scene::default(), BTreeMap::<usize, (Vec<Blob>, Pose<T>)>::new());
    let (mut inserted, reach) = (0, 3.0 * REACH);
    // The scene grows to several levels, empties, and grows again.
    for wanted in [300, 0, 20, 150, 1] {
        while model.len() != wanted {
            let chosen = model.keys().nth(rng.usize(..model.len().max(1))).copied();
            match chosen {
                Some(number) if rng.bool() => {
                    let pose = random_pose(&mut rng, reach);
                    scene.set_pose(number, pose).unwrap();
                    model.get_mut(&number).unwrap().1 = pose;
                }
                Some(number) if (model.len() > wanted) != (rng.u8(..5) == 0) => {
                    scene.remove(number).unwrap();
                    model.remove(&number);
                }
                _ => {
                    let ((shape, blobs), pose) =
                        (random_shape(&mut rng), random_pose(&mut rng, reach));
                    assert_eq!(scene.insert(shape, pose), Ok(inserted));
                    model.insert(inserted, (blobs, pose));
                    inserted += 1;
                }
            }
            if rng.u8(..40) > 0 && model.len() > 2 {
                continue;
            }
            let blobs: BTreeMap<_, _> = model
                .iter()
                .map(|(&number, (blobs, pose))| (number, placed(blobs, *pose)))
                .collect();
            assert_eq!(scene.parts().len(), blobs.values().map(Vec::len).sum());
            let poses: Vec<_> = (0..10).map(|_| random_pose(&mut rng, reach)).collect();
            let slice = scene.slice(&robot, poses[0].angle()).unwrap();
            for (&pose, collides) in poses.iter().zip(scene.collides_each(&robot, &poses)) {
                let gap_to = |blobs| least_distance(&[blob.at(pose)], blobs);
                let gap = blobs.values().map(|it| gap_to(it)).fold(f64::INFINITY, f64::min);
                assert_eq!(tally.count(collides), gap < 0.0);
                assert!(
                    pose != poses[0] || slice.contains_point(pose.translation()) == Ok(collides)
                );
                let nearest = scene.clearance(&robot, pose);
                let found = nearest.map_or(f64::INFINITY, |it| gap_to(&blobs[&it.obstacle]));
                assert!(found <= gap.max(0.0) + 3.0 * rounding::<T>());
            }
        }
    }
    tally.assert_both(80);
}

#[test]
fn an_edit_leaves_clones_and_slices_as_they_were() -> Result<(), Error> {
    let ball = Circle::new(1.0f32)?;
    let mut scene = Scene::new([(ball, Pose::IDENTITY)])?;
    let (clone, slice) = (scene.clone(), scene.slice(&Robot::new(ball)?, 0.0)?);
    scene.set_pose(0, pose(9.0, 0.0, 0.0))?;
    let holds = |scene: &Scene<f32>| [0.5, 9.5].map(|x| scene.contains_point([x, 0.0]).unwrap());
    assert_eq!([&scene, &clone, &slice].map(holds), [[false, true], [true, false], [true, false]]);
    Ok(())
}

#[test]
fn bad_edits_are_refused_and_change_nothing() -> Result<(), Error> {
    let ball = Circle::new(1.0f32)?;
    let mut scene = Scene::new([(ball, Pose::IDENTITY); 2])?;
    scene.remove(0)?;
    let mut slice = scene.slice(&Robot::new(ball)?, 0.0)?;
    let messages = [
        (scene.remove(0), "the scene has no obstacle 0"),
        (scene.set_pose(2, Pose::IDENTITY), "the scene has no obstacle 2"),
        (slice.remove(1), "`scene` is a slice"),
        (slice.set_pose(1, Pose::IDENTITY), "`scene` is a slice"),
        (slice.insert(ball, Pose::IDENTITY).map(drop), "`scene` is a slice"),
    ];
    for (result, start) in messages {
        let message = result.unwrap_err().to_string();
        assert!(message.starts_with(start), "{message}");
    }
    for scene in [scene, slice] {
        assert_eq!(scene.parts().map(|(number, _)| number).collect::<Vec<_>>(), [1]);
    }
    Ok(())
}
