//! Queries on 4,096 pairs of convex shapes, fetching the bodies and the relative pose included.
//!
//! Each peer runs by every route that might be its best. Contacts and hits are asked for in the
//! world's frame. A manifold is left in the form that its library keeps from frame to frame:
//! world orientation for us and Box2D, and the shapes' own frames for parry.

mod bodies;
mod box2d;
pub mod concave;
mod figure;
pub mod general;
mod ours;
pub mod overlap;
mod parry;
mod scene;
pub mod study;
mod user_shapes;
mod world_rays;

use std::time::Duration;

use crate::harness::{Contender, Race};
use crate::report::Report;
use figure::Kind;
use scene::{PAIRS, Regime, Scene};

/// The reach of contacts and manifolds. Box2D's is fixed at this.
const MARGIN: f32 = 0.02;
/// How far a contact point may drift before parry computes its pair again.
const PARRY_REUSE: f32 = 1e-3;
/// The share of a peer's answers that may differ from ours.
const TOLERATED: f64 = 0.03;
const BUDGET: Duration = Duration::from_millis(450);

/// A distance, a separation or a time; `None` for a miss.
type Answer = Option<f32>;
type Entrant<'a> = Contender<'a, Vec<Answer>>;

#[derive(Clone, Copy, PartialEq)]
enum Query {
    Intersection,
    Distance,
    Contact,
    Manifold,
    Ray,
    Cast,
    Impact,
}

pub fn pair(report: &mut Report) {
    let rows = [
        ("intersection, near", Query::Intersection, Regime::Near),
        ("distance, near", Query::Distance, Regime::Near),
        ("distance, drift", Query::Distance, Regime::Drift),
        ("contact, near", Query::Contact, Regime::Near),
        ("manifold, near", Query::Manifold, Regime::Near),
        ("manifold, resting", Query::Manifold, Regime::Resting),
    ];
    for (name, query, regime) in rows {
        for kind in Kind::UNMIXED {
            match regime == Regime::Resting && Kind::POLYGONS.contains(&kind) {
                true => report.row(&format!("{name}, {kind}"), || {
                    let scene = Scene::new(kind, regime);
                    against_peers(ours::reusing(&scene, PARRY_REUSE), &scene, query)
                }),
                false => single(report, name, query, kind, regime),
            }
        }
    }
    for (name, query, regime) in rows.into_iter().filter(|row| !row.2.is_warm()) {
        single(report, name, query, Kind::Mix, regime);
    }
}

/// The rows of [`pair`] and of `concave` in which parry reuses its points, while we do not.
pub fn exact(report: &mut Report) {
    for kind in Kind::POLYGONS {
        single(report, "manifold, resting", Query::Manifold, kind, Regime::Resting);
    }
    concave::exact(report);
}

pub fn batch(report: &mut Report) {
    for kind in Kind::MIXED.into_iter().chain([Kind::Mix]) {
        report.row(&format!("manifolds, near, {kind}"), || {
            let scene = Scene::new(kind, Regime::Near);
            against_peers(ours::batch(&scene), &scene, Query::Manifold)
        });
    }
}

pub fn motion(report: &mut Report) {
    let rows = [
        ("ray", Query::Ray, Regime::Shot),
        ("linear cast", Query::Cast, Regime::Sliding),
        ("time of impact", Query::Impact, Regime::Tumbling),
    ];
    for (name, query, regime) in rows {
        let round = [Kind::Circles, Kind::Capsules, Kind::RoundedOctagons];
        let round = round.into_iter().filter(|_| query != Query::Impact);
        for kind in [Kind::Boxes, Kind::Octagons].into_iter().chain(round) {
            single(report, name, query, kind, regime);
        }
    }
    report.row(&format!("ray, world of {}", world_rays::BODIES), world_rays::new_race);
}

/// Fans of 360 rays from one point, against the peers' rays one by one.
pub fn fans(report: &mut Report) {
    for bodies in [1000, world_rays::BODIES] {
        report.row(&format!("360 rays, world of {bodies}"), || world_rays::fan_race(bodies));
    }
}

fn single(report: &mut Report, name: &str, query: Query, kind: Kind, regime: Regime) {
    report.row(&format!("{name}, {kind}"), || {
        let scene = Scene::new(kind, regime);
        against_peers(ours::entrant::<f32>(&scene, query), &scene, query)
    });
}

fn against_peers<'a>(ours: Entrant<'a>, scene: &Scene, query: Query) -> Race<'a, Vec<Answer>> {
    let mut peers = parry::entrants(scene, query);
    // Box2D is always optimised, so it has no place among debug builds.
    if !cfg!(debug_assertions) {
        peers.extend(box2d::entrants(scene, query));
    }
    // Box2D's ray against a rounded polygon is a cast, and stops short as they do.
    let judged_as = if scene.kind == Kind::RoundedOctagons { Query::Cast } else { query };
    peers.into_iter().fold(race(ours, judged_as), Race::against)
}

fn race(ours: Entrant<'_>, query: Query) -> Race<'_, Vec<Answer>> {
    race_tolerating(TOLERATED, ours, query)
}

/// A race in which this share of a peer's answers may differ from ours.
fn race_tolerating(share: f64, ours: Entrant<'_>, query: Query) -> Race<'_, Vec<Answer>> {
    let compare = move |ours: &Vec<Answer>, theirs: &Vec<Answer>| {
        let differing = ours.iter().zip(theirs).filter(|&(&a, &b)| !query.agrees(a, b)).count();
        if differing as f64 <= share * PAIRS as f64 {
            Ok(differing)
        } else {
            Err(format!("{differing} of its {PAIRS} answers differ"))
        }
    };
    Race::tolerant(PAIRS, ours, compare).lasting(BUDGET)
}

impl Query {
    fn agrees(self, ours: Answer, theirs: Answer) -> bool {
        /// Deeper than this, the libraries clip differently and pick different normals.
        const DEEP: f32 = -0.05;
        let tolerance = match self {
            Self::Intersection | Self::Distance | Self::Ray => 1e-3,
            // Box2D prefers the first shape's side by a fraction of this, its "linear slop".
            Self::Contact | Self::Manifold => 5e-3,
            // The peers stop a slop short, and their sweeps do not turn at a steady rate.
            Self::Cast | Self::Impact => 2e-2,
        };
        match (ours, theirs) {
            (Some(ours), Some(theirs)) if ours < DEEP && self != Self::Distance => theirs < 0.0,
            (Some(ours), Some(theirs)) => (ours - theirs).abs() <= tolerance,
            _ => ours == theirs,
        }
    }
}
