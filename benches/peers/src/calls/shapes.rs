//! What can be asked of one shape, and of a concave one and a small convex one.

use fastrand::Rng;
use narrowphase::prelude::*;
use parry2d::math::Vector;
use parry2d::shape::{self as parry, SharedShape};

use super::specimens::{self, COUNT, Case, Cases, Twin};
use super::{OURS, VALID, each, flag, race};
use crate::report::Report;

pub fn run(report: &mut Report) {
    macro_rules! typed {
        ($($name:literal: $shape:expr),*) => {$(
            let cases = Cases::new(COUNT, $shape);
            of_one_shape(report, $name, &cases, |it| it);
            mass(report, $name, &cases, |it| it.mass_properties(), |it| it);
        )*};
    }
    let many_sided: Vec<_> =
        (0..64).map(|seed| specimens::polygon(64, &mut Rng::with_seed(seed))).collect();
    typed!(
        "circle": specimens::circle,
        "capsule": specimens::capsule,
        "box": specimens::rectangle,
        "6-gon": |rng| specimens::polygon(6, rng),
        "64-gon": |rng| many_sided[rng.usize(..many_sided.len())].clone()
    );
    let any = |report: &mut Report, name: &str, count, few, shape: &dyn Fn(&mut Rng) -> Twin| {
        of_one_shape(report, name, &Cases::new(count, shape), |it| &*it.0);
        let few = Cases::new(few, shape);
        if !name.starts_with("chain") {
            mass(report, name, &few, |it| it.mass_properties().expect(VALID), |it| &*it.0);
        }
        scaling(report, name, &few);
    };
    any(report, "circle, as `Shape`", COUNT, COUNT, &|rng| specimens::circle(rng).erased());
    any(report, "mix, as `Shape`", COUNT, COUNT, &specimens::mixed);
    for (name, twin) in specimens::concave() {
        any(report, &name, COUNT / 4, 2, &|_| twin.clone());
        against_convex(report, &name, &Cases::new(COUNT / 4, |_| twin.clone()));
    }
    circles_as_shapes(report);
    ellipses(report);
}

fn of_one_shape<A: Place<f32>, B, S: parry::Shape + ?Sized>(
    report: &mut Report,
    name: &str,
    Cases { ours, theirs }: &Cases<A, B>,
    view: impl Fn(&B) -> &S + Copy,
) {
    let count = ours.len();
    report.row(&format!("contains_point, {name}"), || {
        race(
            count,
            each(
                OURS,
                ours,
                |it| {
                    query::contains_point(it.shape.at(it.pose), it.probe.translation())
                        .expect(VALID)
                },
                flag,
            ),
        )
        .against(each(
            "parry",
            theirs,
            move |it| view(&it.shape).contains_point(&it.pose, it.probe.translation),
            flag,
        ))
    });
    // From inside a concave shape, parry finds the surface of the nearest part and we that of the solid. So
    // only points outside those are timed.
    report.row(&format!("project_point, {name}"), || {
        let is_kept = |it: &Case<A, Pose<f32>>| {
            !name.contains(" of ")
                || !query::contains_point(it.shape.at(it.pose), it.probe.translation())
                    .expect(VALID)
        };
        let (ours, theirs): (Vec<_>, Vec<_>) =
            ours.iter().zip(theirs).filter(|it| is_kept(it.0)).unzip();
        let (ours, theirs) = (&*ours.leak(), &*theirs.leak());
        race(
            ours.len(),
            each(
                OURS,
                ours,
                |it| {
                    query::project_point(it.shape.at(it.pose), it.probe.translation()).expect(VALID)
                },
                |it| it.point.x,
            ),
        )
        .against(each(
            "parry",
            theirs,
            move |it| view(&it.shape).project_point(&it.pose, it.probe.translation, false),
            |it| it.point.x,
        ))
    });
    // Loose bounds differ, so those are not compared.
    report.row(&format!("aabb, {name}"), || {
        race(count, each(OURS, ours, |it| it.shape.at(it.pose).aabb(), |_| 0.0)).against(each(
            "parry",
            theirs,
            move |it| view(&it.shape).compute_aabb(&it.pose),
            |_| 0.0,
        ))
    });
    report.row(&format!("bounding_circle, {name}"), || {
        race(count, each(OURS, ours, |it| it.shape.at(it.pose).bounding_circle(), |_| 0.0)).against(
            each(
                "parry",
                theirs,
                move |it| view(&it.shape).compute_bounding_sphere(&it.pose),
                |_| 0.0,
            ),
        )
    });
}

fn mass<A, B, S: parry::Shape + ?Sized>(
    report: &mut Report,
    name: &str,
    Cases { ours, theirs }: &Cases<A, B>,
    of_ours: impl Fn(&A) -> narrowphase::MassProperties<f32>,
    view: impl Fn(&B) -> &S,
) {
    report.row(&format!("mass_properties, {name}"), || {
        race(ours.len(), each(OURS, ours, |it| of_ours(&it.shape), |it| it.area)).against(each(
            "parry",
            theirs,
            |it| view(&it.shape).mass_properties(1.0),
            |it| it.mass(),
        ))
    });
}

fn scaling(
    report: &mut Report,
    name: &str,
    Cases { ours, theirs }: &Cases<Shape<f32>, SharedShape>,
) {
    report.row(&format!("scaled, {name}"), || {
        race(ours.len(), each(OURS, ours, |it| it.shape.scaled([2.0, 2.0]).expect(VALID), |_| 0.0))
            .against(each("parry", theirs, |it| it.shape.scale_dyn(Vector::splat(2.0), 8), |_| 0.0))
    });
}

fn against_convex(
    report: &mut Report,
    name: &str,
    Cases { ours, theirs }: &Cases<Shape<f32>, SharedShape>,
) {
    let (count, parcel) = (ours.len(), &specimens::rectangle(&mut Rng::with_seed(1)));
    // parry has neither of these for its voxels.
    let has_peer = !name.starts_with("map");
    report.row(&format!("intersects, box and {name}"), || {
        let peer = || {
            each(
                "parry",
                theirs,
                |it| {
                    parry2d::query::intersection_test(
                        &it.pose,
                        &*it.shape.0,
                        &it.probe,
                        &parcel.theirs,
                    )
                    .expect(VALID)
                    .intersecting
                },
                flag,
            )
        };
        race(
            count,
            each(
                OURS,
                ours,
                |it| query::intersects(it.shape.at(it.pose), parcel.ours.at(it.probe)),
                flag,
            ),
        )
        .against_any(has_peer.then(peer))
    });
    report.row(&format!("distance, box and {name}"), || {
        let peer = || {
            each(
                "parry",
                theirs,
                |it| {
                    parry2d::query::distance(&it.pose, &*it.shape.0, &it.probe, &parcel.theirs)
                        .expect(VALID)
                        .distance
                },
                |it| *it,
            )
        };
        race(
            count,
            each(
                OURS,
                ours,
                |it| query::distance(it.shape.at(it.pose), parcel.ours.at(it.probe)),
                |it| *it,
            ),
        )
        .against_any(has_peer.then(peer))
    });
    report.row(&format!("contact, box and {name}"), || {
        race(
            count,
            each(
                OURS,
                ours,
                |it| query::contact(it.shape.at(it.pose), parcel.ours.at(it.probe), 0.1),
                |_| 0.0,
            ),
        )
    });
    report.row(&format!("outline, {name}"), || {
        let outliner = narrowphase::debug::Outliner::new(0.01).expect(VALID);
        race(
            1,
            each(
                OURS,
                &ours[..1],
                move |it| outliner.shape(it.shape.at(it.pose)).expect(VALID),
                |_| 0.0,
            ),
        )
    });
    report.row(&format!("ray_crossings, {name}"), || {
        let ray =
            |pose: Pose<f32>| Ray::new(pose.translation(), [pose.cos(), pose.sin()]).expect(VALID);
        race(
            count,
            each(
                OURS,
                ours,
                move |it| query::ray_crossings(ray(it.probe), it.shape.at(it.pose), 10.0).len(),
                |_| 0.0,
            ),
        )
    });
}

/// The manifold of two circles that are held as an engine holds them, and as their own type.
fn circles_as_shapes(report: &mut Report) {
    fn ours<A: Place<f32>>(cases: &[Case<A, Pose<f32>>]) -> super::Entrant<'_> {
        let run = move |all: &mut Vec<Manifolds<f32>>| {
            for ((it, other), manifolds) in cases.iter().zip(cases.iter().rev()).zip(all) {
                manifolds.update(it.shape.at(it.pose), other.shape.at(it.probe), 0.02);
            }
        };
        let read = |all: &Vec<Manifolds<f32>>| {
            all.iter().map(|it| it.first().map_or(1.0, |it| it.separation())).collect()
        };
        super::Entrant::new(OURS, vec![Manifolds::new(); cases.len()], run, read)
    }
    let (typed, erased) = (
        Cases::new(COUNT, specimens::circle),
        Cases::new(COUNT, |rng| specimens::circle(rng).erased()),
    );
    report.row("manifold, circles", || race(COUNT, ours(&typed.ours)));
    report.row("manifold, circles, as `Shape`", || race(COUNT, ours(&erased.ours)));
}

fn ellipses(report: &mut Report) {
    let ellipse = |rng: &mut Rng| Twin {
        ours: Ellipse::new([0.8, specimens::between(0.3, 0.6, rng)]).expect(VALID),
        theirs: (),
    };
    let ours = &Cases::new(COUNT, ellipse).ours;
    report.row("aabb, ellipse", || {
        race(COUNT, each(OURS, ours, |it| it.shape.at(it.pose).aabb(), |_| 0.0))
    });
    report.row("contains_point, ellipse", || {
        race(
            COUNT,
            each(
                OURS,
                ours,
                |it| query::contains_point(it.shape.at(it.pose), it.probe.translation()),
                |_| 0.0,
            ),
        )
    });
    report.row("project_point, ellipse", || {
        race(
            COUNT,
            each(
                OURS,
                ours,
                |it| query::project_point(it.shape.at(it.pose), it.probe.translation()),
                |_| 0.0,
            ),
        )
    });
}
