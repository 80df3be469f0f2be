//! Manifolds, rays and casts of 4,096 bodies against one concave level, and manifolds of as many pairs
//! of small compounds.
//!
//! Both libraries keep each body's manifolds from frame to frame, and parry its workspace too.
//! parry runs on every shape that it has for the level, with and without its fixing of joints.
//! Without it, it does less than we do: its contacts may be with seams.

mod compounds;
mod crowd;
mod ellipses;
mod level;

use std::cell::LazyCell;

use narrowphase::prelude::*;
use parry2d::math::{Pose as ParryPose, Vector};
use parry2d::query::{
    ContactManifold, ContactManifoldsWorkspace, DefaultQueryDispatcher, PersistentQueryDispatcher,
    QueryDispatcher, RayIntersection, ShapeCastHit, ShapeCastOptions, Sweep,
    SweepCompositeFastShape, SweepToiOutput, SweepToiStatus, ToiProxy,
    sweep_time_of_impact_composite,
};
use parry2d::shape::{Shape as ParryShape, SharedShape};

use super::bodies::{Built, Posed};
use super::figure::Kind;
use super::scene::forth_and_back;
use super::{Answer, Entrant, MARGIN, PARRY_REUSE, Query, bodies, ours, parry, race};
use crate::harness::Race;
use crate::report::Report;
use crowd::Crowd;
use level::{Level, Route};

const VALID: &str = "a level's numbers are valid";
/// How far a body goes in a frame when it moves, at 3 units a second, and when it rests.
const MOVING: f32 = 0.05;
const RESTING: f32 = 1e-5;
const RAY_LENGTH: f32 = 20.0;
const CAST_LENGTH: f32 = 2.0;

const MOVERS: [Kind; 3] = [Kind::Circles, Kind::Capsules, Kind::Boxes];

type NamedLevel = (&'static str, fn() -> Level);

const LEVELS: [NamedLevel; 4] = [
    ("polygon", level::polygon),
    ("chain", level::chain),
    ("tile map", level::tile_map),
    ("compound", level::compound),
];

pub fn run(report: &mut Report) {
    for (name, level) in LEVELS {
        let level = LazyCell::new(level);
        for kind in MOVERS {
            report.row(&format!("{name}, manifolds, moving {kind}"), || {
                manifolds(&level, &Crowd::standing(&level.ours, kind, MOVING), 0.0)
            });
        }
        resting(report, name, &level, PARRY_REUSE);
        report.row(&format!("{name}, ray"), || {
            rays(&level, &Crowd::flying(&level.ours, Kind::Circles, RAY_LENGTH))
        });
        for kind in MOVERS {
            report.row(&format!("{name}, cast, {kind}"), || {
                casts(&level, &Crowd::flying(&level.ours, kind, CAST_LENGTH))
            });
        }
    }
    report.row("three boxes each, manifolds, moving compounds", compounds::manifolds);
    for edges in [16, 64] {
        report.row(&format!("chain of {edges} edges a unit, manifolds, moving ellipse"), || {
            ellipses::manifolds(edges)
        });
    }
}

/// The rows in which parry reuses its points, while we do not.
pub fn exact(report: &mut Report) {
    for (name, level) in LEVELS {
        resting(report, name, &LazyCell::new(level), 0.0);
    }
}

fn resting(report: &mut Report, name: &str, level: &LazyCell<Level>, reuse: f32) {
    report.row(&format!("{name}, manifolds, resting mix"), || {
        manifolds(level, &Crowd::standing(&level.ours, Kind::Mix, RESTING), reuse)
    });
}

/// Times `query` on each body of the next frame. It writes to that body's own `O`.
fn each<S: Built, P: Posed, O: Default + 'static>(
    name: &str,
    crowd: &Crowd,
    query: impl Fn(&S, &P, &mut O) + 'static,
    read: impl Fn(&O) -> Answer + 'static,
) -> Entrant<'static> {
    let shapes: Vec<_> = crowd.figures.iter().map(S::from).collect();
    let frames: Vec<Vec<_>> =
        crowd.frames.iter().map(|frame| frame.iter().map(P::from).collect()).collect();
    let playback: Box<dyn FnMut() -> usize> = Box::new(forth_and_back(frames.len()));
    let run = move |playback: &mut Box<dyn FnMut() -> usize>, outputs: &mut [O]| {
        for ((shape, pose), output) in shapes.iter().cycle().zip(&frames[playback()]).zip(outputs) {
            query(shape, pose, output);
        }
    };
    bodies::entrant(name, playback, run, read)
}

/// What parry keeps for a pair.
#[derive(Default)]
struct Kept {
    manifolds: Vec<ContactManifold<(), ()>>,
    workspace: Option<ContactManifoldsWorkspace>,
}

impl Kept {
    #[inline(always)]
    fn update(&mut self, b_in_a: &ParryPose, a: &dyn ParryShape, b: &dyn ParryShape) {
        DefaultQueryDispatcher
            .contact_manifolds(b_in_a, a, b, MARGIN, &mut self.manifolds, &mut self.workspace)
            .expect("parry has manifolds for these shapes");
    }

    fn separation(&self) -> Answer {
        self.manifolds.iter().filter_map(parry::separation).reduce(f32::min)
    }
}

fn separation(manifolds: &Option<Manifolds<f32>>) -> Answer {
    manifolds.iter().flatten().map(Manifold::separation).reduce(f32::min)
}

fn manifolds(level: &Level, crowd: &Crowd, reuse: f32) -> Race<'static, Vec<Answer>> {
    let (ground, home) = (level.ours.clone(), std::hint::black_box(Pose::IDENTITY));
    let ours = each(
        ours::NAME,
        crowd,
        move |shape: &Shape<f32>, pose, out: &mut Option<Manifolds<f32>>| {
            let new = || Manifolds::new().with_contact_reuse(reuse).expect(VALID);
            out.get_or_insert_with(new).update(ground.at(home), shape.at(*pose), MARGIN);
        },
        separation,
    );
    let peer = |route: Route| {
        each(
            &format!("parry, {}", route.name),
            crowd,
            move |shape: &SharedShape, pose, kept: &mut Kept| {
                kept.update(&route.pose.inv_mul(pose), &*route.shape, &**shape);
            },
            Kept::separation,
        )
    };
    level.theirs.iter().cloned().map(peer).fold(race(ours, Query::Manifold), Race::against)
}

/// The routes that differ for rays and casts, in which parry does not fix joints.
fn plain_routes(level: &Level) -> impl Iterator<Item = Route> {
    level.theirs.iter().filter(|route| !route.fixes_joints).cloned()
}

fn rays(level: &Level, crowd: &Crowd) -> Race<'static, Vec<Answer>> {
    let (ground, home) = (level.ours.clone(), std::hint::black_box(Pose::IDENTITY));
    let ours = each(
        ours::NAME,
        crowd,
        move |_: &Shape<f32>, ray, out| *out = query::cast_ray(*ray, ground.at(home), 1.0),
        |hit: &Option<RayHit<f32>>| hit.map(|hit| hit.time),
    );
    let peer = |route: Route| {
        each(
            &format!("parry, {}", route.name),
            crowd,
            move |_: &SharedShape, body: &parry::Sliding, out| {
                let ray = parry2d::query::Ray::new(body.start.translation, body.velocity);
                *out = route.shape.cast_ray_and_get_normal(&route.pose, &ray, 1.0, true);
            },
            |hit: &Option<RayIntersection>| {
                Some(hit.as_ref()?.time_of_impact).filter(|&t| t <= 1.0)
            },
        )
    };
    plain_routes(level).map(peer).fold(race(ours, Query::Ray), Race::against)
}

fn casts(level: &Level, crowd: &Crowd) -> Race<'static, Vec<Answer>> {
    let (ground, home) = (level.ours.clone(), std::hint::black_box(Pose::IDENTITY));
    let ours = each(
        ours::NAME,
        crowd,
        move |shape: &Shape<f32>, body: &ours::Sliding<Cast<f32>>, out| {
            *out = query::cast_shape(shape.at(body.start), body.path, ground.at(home), 1.0);
        },
        |hit: &Option<Hit<f32>>| hit.map(|hit| hit.time),
    );
    let can_sweep = |route: &Route| route.shape.as_voxels().is_none();
    let sweeps = plain_routes(level).filter(can_sweep).map(|route| parry_sweeps(route, crowd));
    let peers = plain_routes(level).map(|route| parry_casts(route, crowd)).chain(sweeps);
    peers.fold(race(ours, Query::Cast), Race::against)
}

fn parry_casts(route: Route, crowd: &Crowd) -> Entrant<'static> {
    each(
        &format!("parry, {}", route.name),
        crowd,
        move |shape: &SharedShape, body: &parry::Sliding, out| {
            let pose: ParryPose = route.pose.inv_mul(&body.start);
            let velocity = route.pose.rotation.inverse() * body.velocity;
            let options = ShapeCastOptions::with_max_time_of_impact(1.0);
            *out = DefaultQueryDispatcher
                .cast_shapes(&pose, velocity, &*route.shape, &**shape, options)
                .expect("parry casts these shapes")
                .map(|hit| hit.transform1_by(&route.pose));
        },
        |hit: &Option<ShapeCastHit>| hit.map(|hit| hit.time_of_impact),
    )
}

/// parry's port of Box2D's continuous collision.
fn parry_sweeps(route: Route, crowd: &Crowd) -> Entrant<'static> {
    each(
        &format!("parry, {}, sweep", route.name),
        crowd,
        move |shape: &SharedShape, sweep: &Sweep, out| {
            let proxy = &ToiProxy::from_shape(&**shape).expect("the body is made of points");
            let (local_centroid, min_extent) = (Vector::ZERO, shape.ccd_thickness());
            let body = SweepCompositeFastShape { proxy, sweep, local_centroid, min_extent };
            let (ground, pose) = (&*route.shape, &route.pose);
            *out =
                sweep_time_of_impact_composite(ground, pose, body, false, false, 1.0, parry::SLOP);
        },
        |output: &Option<SweepToiOutput>| {
            let hit = output.filter(|output| output.status != SweepToiStatus::Separated);
            hit.map(|hit| hit.fraction)
        },
    )
}
