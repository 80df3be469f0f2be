//! The area that two polygons share, against the polygon that parry's `convex_polygons_intersection` finds.
//!
//! We also find the centroid and the gradients. parry only lists the corners, which are summed afterwards.

use narrowphase::prelude::*;
use parry2d::math::{Pose as ParryPose, Vector};
use parry2d::shape::ConvexPolygon as ParryPolygon;
use parry2d::transformation::convex_polygons_intersection_points;

use super::bodies::{self, Bodies, Body, Built};
use super::figure::Kind;
use super::scene::{Regime, Scene};
use super::{Entrant, Query, ours, race_tolerating};
use crate::report::Report;

/// parry's area differs from ours for up to this share of the pairs of 64-gons. The crate's tests hold ours
/// to exact areas.
const PARRY_FAULTS: f64 = 0.11;

pub fn run(report: &mut Report) {
    for (name, regime) in
        [("deep", Regime::Overlapping), ("near", Regime::Near), ("resting", Regime::Resting)]
    {
        for kind in Kind::POLYGONS {
            report.row(&format!("{name}, {kind}"), || {
                let scene = Scene::new(kind, regime);
                let ours = match kind {
                    Kind::Boxes => areas::<Rectangle<f32>>(&scene),
                    _ => areas::<ConvexPolygon<f32>>(&scene),
                };
                race_tolerating(PARRY_FAULTS, ours, Query::Distance).against(parry_areas(&scene))
            });
        }
    }
}

fn areas<S: Built + Place<f32>>(scene: &Scene) -> Entrant<'static> {
    Bodies::<S, S, Pose<f32>>::new(scene).each(
        ours::NAME,
        |a, b, out| *out = query::overlap(a.shape.at(*a.pose), b.shape.at(*b.pose)),
        |found: &Option<Overlap<f32>>| Some(found.map_or(0.0, |it| it.area)),
    )
}

fn parry_areas(scene: &Scene) -> Entrant<'static> {
    type Polygon<'a> = Body<'a, ParryPolygon, ParryPose>;
    let area = |(a, b): (Polygon, Polygon), [moved, corners]: &mut [Vec<Vector>; 2]| {
        let pose = a.pose.inv_mul(b.pose);
        moved.clear();
        moved.extend(b.shape.points().iter().map(|&point| pose * point));
        corners.clear();
        convex_polygons_intersection_points(a.shape.points(), moved, corners);
        let fan =
            corners.windows(2).map(|ends| (ends[0] - corners[0]).perp_dot(ends[1] - corners[0]));
        0.5 * fan.sum::<f32>().abs()
    };
    bodies::entrant(
        "parry",
        (Bodies::new(scene), [Vec::new(), Vec::new()]),
        move |(bodies, scratch), areas: &mut [f32]| {
            for (pair, out) in bodies.advance().zip(areas) {
                *out = area(pair, scratch);
            }
        },
        |&area| Some(area),
    )
}
