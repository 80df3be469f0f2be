//! The time of one call to the dispatcher, for one pair.
//!
//! Two live simulations would drift apart, so the calls that stock Rapier makes in a few steps are
//! recorded and played to both dispatchers, forth and back, each with its own persistent manifolds.

use std::collections::HashMap;
use std::iter::zip;
use std::sync::{Arc, Mutex};
use std::{mem, ptr};

use narrowphase_rapier::Dispatcher;
use parry2d::query::details::NormalConstraints;
use parry2d::query::{
    ClosestPoints, Contact, ContactManifoldsWorkspace, DefaultQueryDispatcher,
    NonlinearRigidMotion, PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit,
    ShapeCastOptions, ShapeDistance, ShapeIntersection, Unsupported,
};
use rapier2d::prelude::*;

use super::scenes::SCENES;
use super::{row_name, settled};
use crate::harness::{Contender, Race};
use crate::report::Report;

const RECORDED_STEPS: usize = 20;
/// How far the two may differ on the depth of a pair. Either reuses points that have moved less
/// than 0.001 and normals that have turned less than a degree, which is 0.009 on these shapes.
const TOLERANCE: f32 = 0.01;
/// The share of pairs that may differ by more, since parry measures from seams too.
const MAX_DIFFERING: f32 = 0.03;

pub fn run(report: &mut Report) {
    for contact_recycling in [true, false] {
        // With recycling, a scene at rest makes no calls.
        for scene in SCENES.iter().filter(|scene| !(scene.rests && contact_recycling)) {
            let world = || settled(PhysicsWorld::new(), scene, contact_recycling);
            report.row(&row_name(scene, contact_recycling), || race(world()));
        }
    }
}

/// The shapes of two colliders, and what a dispatcher keeps for them.
#[derive(Clone)]
struct Pair {
    shapes: [SharedShape; 2],
    manifolds: Vec<ContactManifold>,
    workspace: Option<ContactManifoldsWorkspace>,
}

#[derive(Clone, Copy)]
struct Call {
    pair: usize,
    step: usize,
    pos12: Pose,
}

fn race(mut world: PhysicsWorld) -> Race<'static, Vec<f32>> {
    let margin = world.integration_parameters.prediction_distance();
    let (pairs, steps) = record(&mut world);
    let calls = forth_and_back(&steps, pairs.len());
    let ours = contender("narrowphase", Box::new(Dispatcher::new()), &pairs, &calls, margin);
    Race::tolerant(calls.len(), ours, agree).against(contender(
        "parry",
        Box::new(DefaultQueryDispatcher),
        &pairs,
        &calls,
        margin,
    ))
}

/// The pairs, and the calls of each step.
fn record(world: &mut PhysicsWorld) -> (Vec<Pair>, Vec<Vec<Call>>) {
    let shapes = world.colliders.iter().map(|(_, collider)| collider.shared_shape());
    let shapes: HashMap<_, _> = shapes.map(|shape| (address(&*shape.0), shape.clone())).collect();
    let heard = Arc::default();
    world
        .narrow_phase
        .set_query_dispatcher(Listener(Arc::clone(&heard)).chain(DefaultQueryDispatcher));

    let (mut pairs, mut indices, mut steps) = (Vec::new(), HashMap::new(), Vec::new());
    for step in 0..RECORDED_STEPS {
        world.step();
        let call = |Heard { shapes: key, pos12 }| {
            let pair = *indices.entry(key).or_insert_with(|| {
                let shapes = key.map(|address| shapes[&address].clone());
                pairs.push(Pair { shapes, manifolds: Vec::new(), workspace: None });
                pairs.len() - 1
            });
            Call { pair, step, pos12 }
        };
        steps.push(mem::take(&mut *heard.lock().unwrap()).into_iter().map(call).collect());
    }
    (pairs, steps)
}

/// A loop through the steps and back, in which no pair gets the same call twice running.
fn forth_and_back(steps: &[Vec<Call>], pair_count: usize) -> Vec<Call> {
    let all = || steps.iter().chain(steps.iter().rev()).flatten().copied();
    let mut last_steps = vec![0; pair_count];
    all().for_each(|call| last_steps[call.pair] = call.step);
    all().filter(|call| mem::replace(&mut last_steps[call.pair], call.step) != call.step).collect()
}

/// Its answer is the least distance of each pair, or the margin if that is less.
fn contender(
    name: &str,
    dispatcher: Box<dyn PersistentQueryDispatcher<ContactManifoldData, ContactData>>,
    pairs: &[Pair],
    calls: &[Call],
    margin: f32,
) -> Contender<'static, Vec<f32>> {
    let calls = calls.to_vec();
    let run = move |pairs: &mut Vec<Pair>| {
        for call in &calls {
            let Pair { shapes: [a, b], manifolds, workspace } = &mut pairs[call.pair];
            dispatcher
                .contact_manifolds(&call.pos12, &*a.0, &*b.0, margin, manifolds, workspace)
                .expect("every shape is supported");
        }
    };
    let distance = move |pair: &Pair| {
        let points = pair.manifolds.iter().flat_map(|manifold| &manifold.points);
        points.map(|point| point.dist).fold(margin, f32::min)
    };
    Contender::new(name, pairs.to_vec(), run, move |pairs| pairs.iter().map(distance).collect())
}

fn agree(ours: &Vec<f32>, theirs: &Vec<f32>) -> Result<usize, String> {
    let differing =
        zip(ours, theirs).filter(|&(ours, theirs)| (ours - theirs).abs() > TOLERANCE).count();
    match differing as f32 <= MAX_DIFFERING * ours.len() as f32 {
        true => Ok(differing),
        false => Err(format!("{differing} of {} pairs have another depth", ours.len())),
    }
}

fn address(shape: &dyn Shape) -> usize {
    ptr::from_ref(shape).addr()
}

/// Each collider has a shape of its own, so the addresses name the pair.
struct Heard {
    shapes: [usize; 2],
    pos12: Pose,
}

/// Notes the calls for manifolds, and leaves every answer to the next dispatcher of the chain.
struct Listener(Arc<Mutex<Vec<Heard>>>);

macro_rules! unsupported {
    ($(fn $name:ident($($argument:ty),*) -> $answer:ty;)*) => {$(
        fn $name(&self, $(_: $argument),*) -> Result<$answer, Unsupported> {
            Err(Unsupported)
        }
    )*};
}

impl PersistentQueryDispatcher<ContactManifoldData, ContactData> for Listener {
    fn contact_manifolds(
        &self,
        &pos12: &Pose,
        a: &dyn Shape,
        b: &dyn Shape,
        _: f32,
        _: &mut Vec<ContactManifold>,
        _: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        self.0.lock().unwrap().push(Heard { shapes: [address(a), address(b)], pos12 });
        Err(Unsupported)
    }

    unsupported! {
        fn contact_manifold_convex_convex(
            &Pose, &dyn Shape, &dyn Shape, Option<&dyn NormalConstraints>, Option<&dyn NormalConstraints>,
            f32, &mut ContactManifold
        ) -> ();
    }
}

impl QueryDispatcher for Listener {
    unsupported! {
        fn intersection_test(&Pose, &dyn Shape, &dyn Shape) -> ShapeIntersection;
        fn distance(&Pose, &dyn Shape, &dyn Shape) -> ShapeDistance;
        fn contact(&Pose, &dyn Shape, &dyn Shape, f32) -> Option<Contact>;
        fn closest_points(&Pose, &dyn Shape, &dyn Shape, f32) -> ClosestPoints;
        fn cast_shapes(&Pose, Vector, &dyn Shape, &dyn Shape, ShapeCastOptions) -> Option<ShapeCastHit>;
        fn cast_shapes_nonlinear(
            &NonlinearRigidMotion, &dyn Shape, &NonlinearRigidMotion, &dyn Shape, f32, f32, bool
        ) -> Option<ShapeCastHit>;
    }
}
