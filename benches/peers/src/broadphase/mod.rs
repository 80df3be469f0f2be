//! Whole frames of a broadphase: move the boxes, then list the pairs that truly overlap.
//!
//! Our list is sorted, and the peers' need not be. Each peer runs by several routes.

mod box2d;
mod parry;

use narrowphase::Aabb;
use narrowphase::broadphase::{BoxHandle, SweepAndPrune};

use crate::harness::{Contender, Race};
use crate::report::Report;
use common::boxes::{Corners, KINDS, Kind, Scene};

/// The frames in one timed run: enough to take in work that is done only now and then.
const STEPS: usize = 8;
/// How much a peer's fat boxes are grown on each side.
const MARGIN: f32 = 0.1;

type Pairs = Vec<[u32; 2]>;

trait Broadphase {
    /// Puts the movers where a frame of the scene has them, and finds the pairs.
    fn step(&mut self, frame: usize);
    /// The pairs of the last step, in any order.
    fn pairs(&self) -> Pairs;
}

pub fn run(report: &mut Report) {
    for count in [10_000, 100_000] {
        for (name, kind) in KINDS {
            let scene = Scene::new(kind, count);
            report.row(&format!("{name}, {count}"), || race(kind, &scene));
        }
    }
}

fn race(kind: Kind, scene: &Scene) -> Race<'_, Pairs> {
    use parry::{Parry, Route};
    let race = Race::new(STEPS, contender("narrowphase", Ours::new(scene)), agree)
        .against(contender("parry, rebuilt", Parry::new(scene, Route::Rebuilt)))
        .against(contender("Box2D, tight", box2d::Tree::new(scene, 0.0)));
    // Refitting a tree whose leaves have all jumped makes its traversal quadratic.
    if kind == Kind::Teleporting {
        return race;
    }
    race.against(contender("parry, refitted", Parry::new(scene, Route::Refitted)))
        .against(contender("parry, fat", Parry::new(scene, Route::Fat)))
        .against(contender("Box2D, fat", box2d::Tree::new(scene, MARGIN)))
}

fn contender<'a, B: Broadphase + 'a>(name: &str, broadphase: B) -> Contender<'a, Pairs> {
    let mut playback = Scene::playback();
    let run = move |broadphase: &mut B| {
        playback.by_ref().take(STEPS).for_each(|frame| broadphase.step(frame));
    };
    Contender::new(name, broadphase, run, |broadphase| {
        let mut pairs = broadphase.pairs();
        pairs.iter_mut().for_each(|pair| pair.sort_unstable());
        pairs.sort_unstable();
        pairs
    })
}

fn agree(ours: &Pairs, theirs: &Pairs) -> Result<(), String> {
    if ours == theirs {
        Ok(())
    } else {
        Err(format!("its {} pairs are not our {}", theirs.len(), ours.len()))
    }
}

struct Ours {
    boxes: SweepAndPrune<f32>,
    movers: Vec<BoxHandle>,
    frames: Vec<Vec<Aabb<f32>>>,
}

impl Ours {
    fn new(scene: &Scene) -> Self {
        let aabb = |&[left, bottom, right, top]: &Corners| {
            Aabb::new([left, bottom], [right, top]).expect("a scene's boxes are valid")
        };
        let mut boxes = SweepAndPrune::new();
        let handles: Vec<_> = scene.start.iter().map(|start| boxes.insert(aabb(start))).collect();
        Self {
            boxes,
            movers: scene.movers.iter().map(|&index| handles[index as usize]).collect(),
            frames: scene.frames.iter().map(|frame| frame.iter().map(aabb).collect()).collect(),
        }
    }
}

impl Broadphase for Ours {
    fn step(&mut self, frame: usize) {
        for (&handle, &bounds) in self.movers.iter().zip(&self.frames[frame]) {
            self.boxes.set_aabb(handle, bounds).expect("no box is removed");
        }
        self.boxes.update().expect("the scenes are within the pair limit");
    }

    fn pairs(&self) -> Pairs {
        let pairs = self.boxes.pairs().iter();
        pairs.map(|pair| [pair.a(), pair.b()].map(|handle| handle.index() as u32)).collect()
    }
}
