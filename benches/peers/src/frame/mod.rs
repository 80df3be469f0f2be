//! Whole frames: poses in, then bounds, the broadphase and manifolds. Then, as a solver would, each
//! contender reads every awake contact once and writes its impulses.
//!
//! The peers keep a pair while its fat boxes overlap, and compute its manifold only while its true
//! boxes do. Each runs with several margins of fat. They keep no pair of two sleeping bodies. Only
//! we sort the pairs and report events.

mod box2d;
mod made;
mod parry;

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::hint::black_box;

use narrowphase::{BodyHandle, ColliderHandle};

use crate::harness::{Contender, Race};
use crate::report::Report;
use peers::scenes::{Impulses, Placement, Scene, World, pose};

/// How much a peer's fat boxes are grown on each side. Bodies move about 0.1 a frame in a drum.
const FAT: [f32; 3] = [0.05, 0.15, 0.4];
/// The distance within which Box2D and Rapier recycle a contact by default.
const RECYCLING: f32 = 0.05;
/// Deeper than this, the libraries clip differently and pick different normals.
const DEEP: f32 = -0.05;
/// By how much a peer's separation may differ: parry reuses old points, and Box2D favours edges.
const SLACK: f32 = 0.01;

/// Stands in for the separation of a sensor that overlaps a body, and of a bullet that has met one.
const MET: f32 = -1.0;

/// The least separation of each pair with contact points, the lesser body first.
type Contacts = BTreeMap<[u32; 2], f32>;

/// Keeps the least separation of each pair.
fn least_of(separations: impl Iterator<Item = ([u32; 2], f32)>) -> Contacts {
    let mut contacts = Contacts::new();
    for (bodies, separation) in separations {
        let least = contacts.entry(bodies).or_insert(separation);
        *least = least.min(separation);
    }
    contacts
}

/// Stands in for a solver's work on one point. `c/frame.c` has its twin.
#[inline(always)]
fn solve(impulses: &mut Impulses, normal: [f32; 2], arms: [[f32; 2]; 2], separation: f32) {
    let [torque_a, torque_b] = arms.map(|[x, y]| x * normal[1] - y * normal[0]);
    *impulses = [0.5 * impulses[0] + separation, 0.5 * impulses[1] + (torque_a - torque_b)];
}

trait Pipeline {
    fn step(&mut self, frame: &[Placement]);
    /// Calls [`solve`] for each point of each awake contact, and returns the sum of their bodies' numbers.
    fn solve(&mut self) -> u32;
    fn contacts(&self) -> Contacts;
}

/// Everyone may keep the points of a pair that has hardly moved.
pub fn run(report: &mut Report) {
    rows(report, RECYCLING);
}

/// We compute every pair that has moved, and so does Box2D. parry's manifolds cannot be made to.
pub fn exact(report: &mut Report) {
    rows(report, 0.0);
}

fn rows(report: &mut Report, reuse: f32) {
    let scenes = [
        ("drum", (|| Scene::recorded("drum")) as fn() -> Scene),
        ("pyramid", || Scene::recorded("pyramid")),
        ("stack, 5050", made::stack),
        ("ragdolls, 4000", made::ragdolls),
        ("compounds, 3000", made::compounds),
        ("sensors and bullets, 2200", made::bullets),
        ("terrain, 2000", made::terrain),
        ("5% awake, 20000", mostly_asleep),
        ("mixed, 100000", || Scene::drums(100_000)),
    ];
    for (name, scene) in scenes {
        let scene = LazyCell::new(scene);
        report.row(name, || race(&scene, reuse));
    }
}

/// Forty drums, of which two turn.
fn mostly_asleep() -> Scene {
    let mut scene = Scene::drums(20_000);
    let is_awake = |[x, y, ..]: Placement| x < 45.0 && y < 15.0;
    scene.awake.retain(|&body| is_awake(scene.frames[0][body as usize]));
    scene
}

fn race(scene: &Scene, reuse: f32) -> Race<'_, Contacts> {
    // A round goes through the frames and back, unless that takes seconds.
    let steps = if scene.awake.len() > 50_000 { 3 } else { 2 * (scene.frames.len() - 1) };
    let (world, handles) = scene.world();
    let world = world.with_contact_reuse(reuse).expect("the tolerance is valid");
    let is_loose = |&body: &u32| scene.bodies[body as usize].part.is_none();
    let is_first =
        |&body: &u32| scene.bodies[body as usize].part.is_some_and(|it| it.first == body);
    let whole = |body: u32| Some((body, world.body_of(handles[body as usize])?));
    let ours = Ours {
        loose: scene.awake.iter().copied().filter(is_loose).collect(),
        wholes: scene.awake.iter().copied().filter(is_first).filter_map(whole).collect(),
        world,
        handles,
        awake: &scene.awake,
        is_awake: scene.awake_by_body(),
    };
    let mut race = Race::new(steps, contender("narrowphase".into(), scene, steps, ours), agree);
    for fat in FAT {
        let box2d = box2d::Box2d::new(scene, fat, reuse);
        race = race.against(contender(format!("Box2D, fat {fat}"), scene, steps, box2d));
        for (route, parry) in parry::Parry::routes(scene, fat, reuse) {
            race = race.against(contender(format!("parry, {route}fat {fat}"), scene, steps, parry));
        }
    }
    race
}

fn contender<'a, P: Pipeline + 'a>(
    name: String,
    scene: &'a Scene,
    steps: usize,
    pipeline: P,
) -> Contender<'a, Contacts> {
    let mut playback = scene.playback();
    let run = move |pipeline: &mut P| {
        playback.by_ref().take(steps).for_each(|frame| {
            pipeline.step(frame);
            black_box(pipeline.solve());
        });
    };
    Contender::new(name, pipeline, run, P::contacts)
}

/// Each side must have the other's overlapping pairs, at about the same depth. One in a hundred may
/// differ, as the peers approximate at rounded corners.
fn agree(ours: &Contacts, theirs: &Contacts) -> Result<(), String> {
    for (one, other) in [(ours, theirs), (theirs, ours)] {
        let overlaps: Vec<_> = one.iter().filter(|(_, separation)| **separation < SLACK).collect();
        let is_matched = |&&(pair, separation): &&(_, &f32)| {
            other.get(pair).is_some_and(|&other| {
                (other - separation).abs() <= SLACK || other.max(*separation) < DEEP
            })
        };
        let (matched, all) = (overlaps.iter().filter(is_matched).count(), overlaps.len());
        if all == 0 || 100 * matched < 99 * all {
            return Err(format!("only {matched} of {all} contacts match"));
        }
    }
    Ok(())
}

struct Ours<'s> {
    world: World,
    handles: Vec<ColliderHandle>,
    awake: &'s [u32],
    is_awake: Vec<bool>,
    /// The awake bodies of one shape, and the first parts of the others.
    loose: Vec<u32>,
    wholes: Vec<(u32, BodyHandle)>,
}

impl Pipeline for Ours<'_> {
    fn step(&mut self, frame: &[Placement]) {
        for &(first, whole) in &self.wholes {
            self.world
                .set_body_pose(whole, pose(frame[first as usize]))
                .expect("no body is removed");
        }
        for &body in &self.loose {
            let (handle, pose) = (self.handles[body as usize], pose(frame[body as usize]));
            self.world.set_pose(handle, pose).expect("no collider is removed");
        }
        self.world.update().expect("the scenes are within the pair limit");
    }

    fn solve(&mut self) -> u32 {
        let (mut sum, has_sleepers) = (0u32, self.awake.len() < self.handles.len());
        for pair in self.world.contacts_mut() {
            let [a, b] = [pair.a.index(), pair.b.index()];
            if has_sleepers && !(self.is_awake[a] | self.is_awake[b]) {
                continue;
            }
            sum = sum.wrapping_add((a + b) as u32);
            for manifold in pair.manifolds {
                let normal = manifold.normal().into();
                for point in manifold.points_mut() {
                    let arms = [point.offset_a.into(), point.offset_b.into()];
                    solve(&mut point.data, normal, arms, point.separation);
                }
            }
        }
        sum
    }

    fn contacts(&self) -> Contacts {
        let separations = self.world.contacts().flat_map(|pair| {
            let bodies = [pair.a, pair.b].map(|handle| handle.index() as u32);
            pair.manifolds.iter().map(move |manifold| (bodies, manifold.separation()))
        });
        let hits = self.world.swept_hits().iter().filter(|it| it.hit.time > 0.0).map(|it| it.touch);
        let met = self.world.touches().filter(|touch| touch.is_sensor).chain(hits);
        let separations =
            separations.chain(met.map(|it| ([it.a, it.b].map(|it| it.index() as u32), MET)));
        let is_awake = |body: &u32| self.awake.binary_search(body).is_ok();
        least_of(separations.filter(|(bodies, _)| bodies.iter().any(is_awake)))
    }
}
