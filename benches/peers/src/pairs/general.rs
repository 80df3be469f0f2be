//! `Gjk` and `Epa` called directly, against the peers' own GJK and EPA. Box2D has no EPA.
//!
//! On polygons we run to the limit of rounding. On the ellipse, where the tolerance decides the
//! number of steps, we stop where parry does.

use narrowphase::epa::Epa;
use narrowphase::gjk::Gjk;
use narrowphase::prelude::*;
use parry2d::shape::{ConvexPolygon as ParryPolygon, SupportMap as ParrySupportMap};

use super::bodies::{self, Bodies, Body, Built};
use super::figure::Kind;
use super::scene::{Regime, Scene};
use super::user_shapes::Oval;
use super::{Answer, Entrant, MARGIN, Query, box2d, ours, parry, race, race_tolerating};
use crate::harness::Race;
use crate::report::Report;

/// parry's EPA stops once its bounds are within this length (`epa2.rs`).
const PARRY_EPA_TOLERANCE: f32 = 100.0 * f32::EPSILON;

/// parry's EPA also stops when rounding makes a new edge seem nearer than the old. On the ellipse, 6%
/// of its depths are then short by more than 0.001: less than the depth of our inner polytope.
const PARRY_EPA_SHORTFALLS: f64 = 0.07;

const POLYGONS: [Kind; 2] = [Kind::Octagons, Kind::ManySided];

trait Convex: Built + SupportMap<Scalar = f32> {}
impl<S: Built + SupportMap<Scalar = f32>> Convex for S {}

pub fn run(report: &mut Report) {
    for (name, regime) in [("GJK, cold", Regime::Near), ("GJK, cached", Regime::Drift)] {
        for kind in POLYGONS {
            report.row(&format!("{name}, {kind}"), || {
                let scene = Scene::new(kind, regime);
                let ours = distances::<ConvexPolygon<f32>>(&scene, Gjk::new());
                let mut peers = parry_distances::<ParryPolygon>(&scene);
                peers.push(parry::proxy_distances(&scene));
                if !cfg!(debug_assertions) {
                    peers.extend(box2d::entrants(&scene, Query::Distance));
                }
                peers.into_iter().fold(race(ours, Query::Distance), Race::against)
            });
        }
        report.row(&format!("{name}, user's ellipse"), || {
            let scene = Scene::new(Kind::ManySided, regime);
            let race = race(distances_at_parrys_tolerance::<Oval>(&scene), Query::Distance);
            parry_distances::<Oval>(&scene).into_iter().fold(race, Race::against)
        });
    }
    for kind in POLYGONS {
        report.row(&format!("EPA, {kind}"), || {
            depths::<ConvexPolygon<f32>, ParryPolygon>(kind, Epa::new())
        });
    }
    report.row("EPA, user's ellipse", || {
        depths::<Oval, Oval>(Kind::ManySided, Epa::new().with_tolerance(PARRY_EPA_TOLERANCE))
    });
    report.row("contact, resting, ellipses", || {
        resting_contacts::<Ellipse<f32>, Ellipse<f32>, Oval>(Kind::ManySided)
    });
    report.row("contact, resting, user's ellipses", || {
        resting_contacts::<Oval, Oval, Oval>(Kind::ManySided)
    });
    report.row("contact, resting, ellipse on 8-gon", || {
        resting_contacts::<ConvexPolygon<f32>, Ellipse<f32>, ParryPolygon>(Kind::Octagons)
    });
}

/// An ellipse rests on another shape, and each pair keeps its cache. We run to the limit of rounding.
fn resting_contacts<A: Convex, B: Convex, Theirs: Built + ParrySupportMap>(
    kind: Kind,
) -> Race<'static, Vec<Answer>> {
    let scene = Scene::new(kind, Regime::Resting);
    let ours = Bodies::<A, B, Pose<f32>>::new(&scene).each(
        ours::NAME,
        |a, b, (cache, out): &mut (PairCache<f32>, Option<Contact<f32>>)| {
            *out = cache.contact(a.shape.at(*a.pose), b.shape.at(*b.pose), MARGIN);
        },
        |(_, contact)| contact.map(|contact| contact.distance),
    );
    race(ours, Query::Contact)
        .against(parry::gjk_contacts::<Theirs, Oval>(&scene))
        .against(parry::reused_epa_contacts::<Theirs, Oval>(&scene))
}

/// What a pair keeps from frame to frame.
#[derive(Default)]
struct Slot {
    cache: PairCache<f32>,
    distance: f32,
}

impl Slot {
    #[inline(always)]
    fn update<S: Convex>(
        &mut self,
        gjk: &Gjk<f32>,
        [a, b]: [Body<S, Pose<f32>>; 2],
        is_warm: bool,
    ) {
        let cache = if is_warm { &mut self.cache } else { &mut PairCache::default() };
        self.distance = gjk.distance(a.shape, *a.pose, b.shape, *b.pose, cache).upper;
    }

    fn answer(&self) -> Answer {
        Some(self.distance)
    }
}

fn distances<S: Convex>(scene: &Scene, gjk: Gjk<f32>) -> Entrant<'static> {
    let is_warm = scene.regime.is_warm();
    Bodies::<S, S, Pose<f32>>::new(scene).each(
        ours::NAME,
        move |a, b, slot: &mut Slot| slot.update(&gjk, [a, b], is_warm),
        Slot::answer,
    )
}

/// parry's GJK stops once its bounds are within a fraction of the distance (`gjk.rs`). Our tolerance
/// is a length, so each pair gets that fraction of its distance, worked out before the timing.
fn distances_at_parrys_tolerance<S: Convex>(scene: &Scene) -> Entrant<'static> {
    let fraction = parry2d::query::gjk::eps_tol().sqrt();
    let settings_for = |(a, b): (Body<S, Pose<f32>>, Body<S, Pose<f32>>)| {
        let cache = &mut PairCache::default();
        let distance = Gjk::new().distance(a.shape, *a.pose, b.shape, *b.pose, cache).lower;
        Gjk::new().with_tolerance(fraction * distance)
    };
    // Playback begins by visiting each frame in order.
    let mut bodies = Bodies::<S, S, Pose<f32>>::new(scene);
    let settings: Vec<Vec<_>> =
        scene.frames.iter().map(|_| bodies.advance().map(settings_for).collect()).collect();

    let is_warm = scene.regime.is_warm();
    bodies::entrant(
        ours::NAME,
        (Bodies::<S, S, Pose<f32>>::new(scene), scene.playback()),
        move |(bodies, playback), slots: &mut [Slot]| {
            for (((a, b), gjk), slot) in bodies.advance().zip(&settings[playback()]).zip(slots) {
                slot.update(gjk, [a, b], is_warm);
            }
        },
        Slot::answer,
    )
}

fn parry_distances<S: Built + ParrySupportMap>(scene: &Scene) -> Vec<Entrant<'static>> {
    let warm = scene.regime.is_warm().then(|| parry::gjk_distances_from_last_normal::<S>(scene));
    warm.into_iter().chain([parry::gjk_distances::<S>(scene)]).collect()
}

/// Every pair overlaps, so each library runs its GJK from cold and then its EPA.
fn depths<Ours: Convex, Theirs: Built + ParrySupportMap>(
    kind: Kind,
    epa: Epa<f32>,
) -> Race<'static, Vec<Answer>> {
    let scene = Scene::new(kind, Regime::Overlapping);
    let ours = Bodies::<Ours, Ours, Pose<f32>>::new(&scene).each(
        ours::NAME,
        move |a, b, out| {
            let cache = &mut PairCache::default();
            *out = Some(epa.penetration(a.shape, *a.pose, b.shape, *b.pose, cache));
        },
        |found: &Option<narrowphase::epa::Penetration<f32>>| found.map(|found| found.lower),
    );
    race_tolerating(PARRY_EPA_SHORTFALLS, ours, Query::Distance)
        .against(parry::gjk_contacts::<Theirs, Theirs>(&scene))
        .against(parry::reused_epa_contacts::<Theirs, Theirs>(&scene))
}
