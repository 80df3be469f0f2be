//! Rapier's narrowphase with our dispatcher and with its own: the time of one call for one pair.
//!
//! Two live simulations would drift apart, so the calls of a few steps are recorded and played to
//! both dispatchers, forth and back, each with its own persistent manifolds. Both keep the
//! points of a convex pair that has hardly moved, so in the pyramids they mostly run the same code.

mod convert;
mod dispatcher;
mod scenes;
#[cfg(test)]
mod tests;

use std::iter::zip;

use parry2d::query::{
    ContactManifoldsWorkspace, DefaultQueryDispatcher, PersistentQueryDispatcher,
};
use rapier2d::prelude::*;

use crate::harness::{Contender, Race};
use crate::report::Report;
use dispatcher::Dispatcher;

const SETTLING_STEPS: usize = 240;
const RECORDED_STEPS: usize = 5;
const PLAYBACK: [usize; 8] = [1, 2, 3, 4, 3, 2, 1, 0];
/// How far the two may differ on the depth of a pair. Either reuses points that have moved less
/// than 0.001 and normals that have turned less than a degree, which is 0.009 on these shapes.
const TOLERANCE: f32 = 0.01;

pub fn run(report: &mut Report) {
    let cuboid = SharedShape::cuboid(0.5, 0.5);
    report.row("pyramid of boxes", || race(scenes::pyramid(&cuboid)));
    report.row("pyramid of polygons", || race(scenes::pyramid(&scenes::square())));
    report.row("drum of balls", || race(scenes::drum(&[SharedShape::ball(0.45)])));
    report.row("drum of octagons", || race(scenes::drum(&[scenes::regular(8)])));
    report.row("drum of mixed shapes", || race(scenes::drum(&scenes::mixed_shapes())));
}

/// A pair of colliders: where the second was in the first's frame, and what a dispatcher keeps.
#[derive(Clone)]
struct Pair {
    shapes: [SharedShape; 2],
    poses: Vec<Pose>,
    manifolds: Vec<ContactManifold>,
    workspace: Option<ContactManifoldsWorkspace>,
}

fn race(mut world: PhysicsWorld) -> Race<'static, Vec<f32>> {
    (0..SETTLING_STEPS).for_each(|_| world.step());
    let pairs = record(&mut world);
    let margin = world.integration_parameters.prediction_distance();
    let ours = Box::new(Dispatcher::new(&world.colliders).or_stock());
    Race::new(pairs.len() * PLAYBACK.len(), contender("narrowphase", ours, &pairs, margin), agree)
        .against(contender("parry", Box::new(DefaultQueryDispatcher), &pairs, margin))
}

fn record(world: &mut PhysicsWorld) -> Vec<Pair> {
    let handles: Vec<_> =
        world.narrow_phase.contact_pairs().map(|pair| [pair.collider1, pair.collider2]).collect();
    let start = |handles: &[ColliderHandle; 2]| Pair {
        shapes: handles.map(|handle| world.colliders[handle].shared_shape().clone()),
        poses: Vec::new(),
        manifolds: Vec::new(),
        workspace: None,
    };
    let mut pairs: Vec<_> = handles.iter().map(start).collect();
    for _ in 0..RECORDED_STEPS {
        for (pair, &[a, b]) in zip(&mut pairs, &handles) {
            pair.poses.push(world.colliders[a].position().inv_mul(world.colliders[b].position()));
        }
        world.step();
    }
    pairs
}

/// Its answer is the least distance of each pair, or the margin if that is less.
fn contender(
    name: &str,
    dispatcher: Box<dyn PersistentQueryDispatcher<ContactManifoldData, ContactData>>,
    pairs: &[Pair],
    margin: f32,
) -> Contender<'static, Vec<f32>> {
    let run = move |pairs: &mut Vec<Pair>| {
        for step in PLAYBACK {
            for Pair { shapes: [a, b], poses, manifolds, workspace } in &mut *pairs {
                dispatcher
                    .contact_manifolds(&poses[step], &*a.0, &*b.0, margin, manifolds, workspace)
                    .expect("every shape is supported");
            }
        }
    };
    let distance = move |pair: &Pair| {
        let points = pair.manifolds.iter().flat_map(|manifold| &manifold.points);
        points.map(|point| point.dist).fold(margin, f32::min)
    };
    Contender::new(name, pairs.to_vec(), run, move |pairs| pairs.iter().map(distance).collect())
}

fn agree(ours: &Vec<f32>, theirs: &Vec<f32>) -> Result<(), String> {
    match zip(ours, theirs).find(|&(ours, theirs)| (ours - theirs).abs() > TOLERANCE) {
        Some((ours, theirs)) => Err(format!("it has a pair at {theirs} that we have at {ours}")),
        None => Ok(()),
    }
}
