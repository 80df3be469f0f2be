//! Whole frames: poses in, then bounds, the broadphase, manifolds and the data of their points.
//!
//! The peers keep a pair while its fat boxes overlap, and compute its manifold only while its true
//! boxes do. Each runs with several margins of fat. Only we sort the pairs and report events.

mod box2d;
mod parry;
mod scenes;

use std::collections::BTreeMap;

use narrowphase::ColliderHandle;

use crate::harness::{Contender, Race};
use crate::report::Report;
use scenes::{Placement, Scene, World, pose};

/// How much a peer's fat boxes are grown on each side. Bodies move about 0.1 a frame in a drum.
const FAT: [f32; 3] = [0.05, 0.15, 0.4];
/// By how much a peer's separation may differ: parry reuses old points, and Box2D favours edges.
const SLACK: f32 = 0.01;

/// The least separation of each pair with contact points, the lesser body first.
type Contacts = BTreeMap<[u32; 2], f32>;

trait Pipeline {
    fn step(&mut self, frame: &[Placement]);
    fn contacts(&self) -> Contacts;
}

pub fn run(report: &mut Report) {
    for name in ["drum", "pyramid"] {
        let scene = Scene::recorded(name);
        report.row(name, || race(&scene, 2 * (scene.frames.len() - 1)));
    }
    let scene = Scene::drums(100_000);
    report.row("mixed, 100000", || race(&scene, 3));
}

fn race(scene: &Scene, steps: usize) -> Race<'_, Contacts> {
    let race =
        Race::new(steps, contender("narrowphase".into(), scene, steps, scene.world()), agree);
    FAT.into_iter().fold(race, |race, fat| {
        let (parry, box2d) = (parry::Parry::new(scene, fat), box2d::Box2d::new(scene, fat));
        race.against(contender(format!("parry, fat {fat}"), scene, steps, parry))
            .against(contender(format!("Box2D, fat {fat}"), scene, steps, box2d))
    })
}

fn contender<'a, P: Pipeline + 'a>(
    name: String,
    scene: &'a Scene,
    steps: usize,
    pipeline: P,
) -> Contender<'a, Contacts> {
    let mut playback = scene.playback();
    let run = move |pipeline: &mut P| {
        playback.by_ref().take(steps).for_each(|frame| pipeline.step(frame));
    };
    Contender::new(name, pipeline, run, P::contacts)
}

/// Each side must have the other's overlapping pairs, at about the same depth. One in a hundred may
/// differ, as the peers approximate at rounded corners.
fn agree(ours: &Contacts, theirs: &Contacts) -> Result<(), String> {
    for (one, other) in [(ours, theirs), (theirs, ours)] {
        let overlaps: Vec<_> = one.iter().filter(|(_, separation)| **separation < SLACK).collect();
        let is_matched = |&&(pair, separation): &&(_, &f32)| {
            other.get(pair).is_some_and(|other| (other - separation).abs() <= SLACK)
        };
        let (matched, all) = (overlaps.iter().filter(is_matched).count(), overlaps.len());
        if all == 0 || 100 * matched < 99 * all {
            return Err(format!("only {matched} of {all} contacts match"));
        }
    }
    Ok(())
}

impl Pipeline for (World, Vec<ColliderHandle>) {
    fn step(&mut self, frame: &[Placement]) {
        let (world, handles) = self;
        for (&handle, &placement) in handles.iter().zip(frame) {
            world.set_pose(handle, pose(placement)).expect("no collider is removed");
        }
        world.update().expect("the scenes are within the pair limit");
    }

    fn contacts(&self) -> Contacts {
        let pairs = self.0.contacts().map(|pair| {
            ([pair.a, pair.b].map(|handle| handle.index() as u32), pair.manifolds[0].separation())
        });
        pairs.collect()
    }
}
