//! A sample of the calls in `f64`, beside parry2d-f64.

use fastrand::Rng;
use narrowphase::prelude::*;
use parry2d_f64::math::{Pose as ParryPose, Vector};
use parry2d_f64::query::PointQuery;
use parry2d_f64::shape::{self as parry, Shape as _};

use super::specimens::{self, COUNT};
use super::{OURS, VALID, each, flag, race};
use crate::report::Report;

pub fn run(report: &mut Report) {
    let rng = &mut Rng::with_seed(1);
    let widen = |point: parry2d::math::Vector| Vector::new(point.x.into(), point.y.into());
    let outlines: Vec<Vec<_>> =
        (0..COUNT / 4).map(|_| specimens::oval(6, rng).into_iter().map(widen).collect()).collect();
    let our_polygon =
        |it: &Vec<Vector>| ConvexPolygon::new(it.iter().map(Vector::to_array)).expect(VALID);
    let their_polygon =
        |it: &Vec<Vector>| parry::ConvexPolygon::from_convex_polyline(it.clone()).expect(VALID);
    let case = |outline| {
        let (angle, point) = (7.0 * rng.f64(), widen(specimens::within(1.0, rng)));
        let ours =
            (our_polygon(outline), Pose::new([0.0, 0.0], angle).expect(VALID), point.to_array());
        (ours, (their_polygon(outline), ParryPose::new(Vector::ZERO, angle), point))
    };
    let (ours, theirs): (Vec<_>, Vec<_>) = outlines.iter().map(case).unzip();
    let (count, ours, theirs) = (ours.len(), &ours, &theirs);

    report.row("f64: ConvexPolygon::new, 6", || {
        race(count, each(OURS, &outlines, our_polygon, |_| 0.0)).against(each(
            "parry",
            &outlines,
            their_polygon,
            |_| 0.0,
        ))
    });
    report.row("f64: mass_properties, 6-gon", || {
        race(count, each(OURS, ours, |it| it.0.mass_properties(), |it| it.area as f32))
            .against(each("parry", theirs, |it| it.0.mass_properties(1.0), |it| it.mass() as f32))
    });
    report.row("f64: contains_point, 6-gon", || {
        race(
            count,
            each(OURS, ours, |it| query::contains_point(it.0.at(it.1), it.2).expect(VALID), flag),
        )
        .against(each("parry", theirs, |it| it.0.contains_point(&it.1, it.2), flag))
    });
    report.row("f64: project_point, 6-gon", || {
        race(
            count,
            each(
                OURS,
                ours,
                |it| query::project_point(it.0.at(it.1), it.2).expect(VALID),
                |it| it.point.x as f32,
            ),
        )
        .against(each(
            "parry",
            theirs,
            |it| it.0.project_point(&it.1, it.2, false),
            |it| it.point.x as f32,
        ))
    });
    report.row("f64: aabb, 6-gon", || {
        race(count, each(OURS, ours, |it| it.0.at(it.1).aabb(), |it| it.min().x as f32))
            .against(each("parry", theirs, |it| it.0.compute_aabb(&it.1), |it| it.mins.x as f32))
    });
}
