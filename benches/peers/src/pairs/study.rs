//! What the GJK cache saves, the general path against parry's, and the cost of `f64`.
//!
//! In the first and the last, the "peer" is narrowphase itself: cold, or in `f64`.

use narrowphase::gjk::{Gjk, Proximity};
use narrowphase::prelude::*;

use super::bodies::{Bodies, Body, Built};
use super::figure::Kind;
use super::scene::{PAIRS, Regime, Scene};
use super::user_shapes::{Oval, Scanned};
use super::{Query, ours, parry, race};
use crate::report::Report;

pub fn run(report: &mut Report) {
    cache::<ConvexPolygon<f32>>(report, "8-gon", Kind::Octagons);
    cache::<ConvexPolygon<f32>>(report, "64-gon", Kind::ManySided);
    cache::<Oval>(report, "user's ellipse", Kind::ManySided);

    general::<Scanned>(report, "user's 8-gon", Kind::Octagons);
    general::<Oval>(report, "user's ellipse", Kind::ManySided);

    for kind in Kind::UNMIXED {
        for (name, query) in [("distance", Query::Distance), ("manifold", Query::Manifold)] {
            report.row(&format!("f32 against f64, {name}, {kind}"), || {
                let scene = Scene::new(kind, Regime::Near);
                let double = ours::entrant::<f64>(&scene, query).renamed("f64");
                race(ours::entrant::<f32>(&scene, query), query).against(double)
            });
        }
    }
}

fn cache<S: Built + SupportMap<Scalar = f32>>(report: &mut Report, name: &str, kind: Kind) {
    report.row(&format!("GJK cache, drift, {name}"), || {
        let scene = Scene::new(kind, Regime::Drift);
        let bodies = || Bodies::<S, S, Pose<f32>>::new(&scene);
        let warm = bodies().each(
            ours::NAME,
            |a, b, (cache, out): &mut (PairCache<f32>, f32)| *out = gjk(a, b, cache).upper,
            |&(_, distance)| Some(distance),
        );
        let [first, later] = mean_iterations(bodies());
        let name = format!("cold, {first:.1} iterations against {later:.1}");
        let cold = bodies().plain(&name, |a, b| gjk(a, b, &mut PairCache::default()).upper);
        race(warm, Query::Distance).against(cold)
    });
}

#[inline(always)]
fn gjk<S: SupportMap<Scalar = f32>>(
    a: Body<S, Pose<f32>>,
    b: Body<S, Pose<f32>>,
    cache: &mut PairCache<f32>,
) -> Proximity<f32> {
    Gjk::new().distance(a.shape, *a.pose, b.shape, *b.pose, cache)
}

/// GJK's iterations for a pair in the first frame, when the caches are empty, and in the next.
fn mean_iterations<S: Built + SupportMap<Scalar = f32>>(
    mut bodies: Bodies<S, S, Pose<f32>>,
) -> [f64; 2] {
    let mut caches = vec![PairCache::default(); PAIRS];
    [(); 2].map(|()| {
        let pairs = bodies.advance().zip(&mut caches);
        let total: u32 = pairs.map(|((a, b), cache)| gjk(a, b, cache).iterations).sum();
        f64::from(total) / PAIRS as f64
    })
}

fn general<S>(report: &mut Report, name: &str, kind: Kind)
where
    S: Built + SupportMap<Scalar = f32> + parry2d::shape::SupportMap,
{
    let rows = [
        ("intersection", Query::Intersection, parry::gjk_intersections::<S> as fn(&Scene) -> _),
        ("distance", Query::Distance, parry::gjk_distances::<S>),
        ("contact", Query::Contact, parry::gjk_contacts::<S, S>),
    ];
    for (query_name, query, peer) in rows {
        report.row(&format!("{query_name}, near, {name}"), || {
            let scene = Scene::new(kind, Regime::Near);
            race(ours::still::<f32, S, S>(&scene, query), query).against(peer(&scene))
        });
    }
}
