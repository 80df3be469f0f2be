//! The kinds of input that users of other libraries report, from `tests/cases`.

use narrowphase::prelude::*;
use narrowphase::testing::{HitClaim, Pair};
use serde_json::Value;

use super::calls::{self, Scalar, V, narrow, scalar, wide};
use super::casts::{CAST, GENERAL_CAST};
use super::judge::{FAST, GENERAL, Judge, assert_within};
use super::random::pose;

in_both_precisions!(contacts_and_hulls, rays_and_casts);

fn read<D: serde::de::DeserializeOwned>(value: &Value) -> D {
    serde_json::from_value(value.clone()).unwrap()
}

fn cases(text: &str) -> impl Iterator<Item = Value> {
    let parse = |line| serde_json::from_str::<Value>(line).unwrap();
    text.lines().map(parse).inspect(|case| println!("{}", case["name"]))
}

fn points<T: Scalar>(value: &Value) -> Vec<[T; 2]> {
    read::<Vec<[f64; 2]>>(value).into_iter().map(narrow).collect()
}

fn body<T: Scalar>(case: &Value, side: &str) -> Result<(Shape<T>, Pose<T>), Error> {
    let (record, [x, y, angle]) = (&case[side], read::<[f64; 3]>(&case[format!("pose_{side}")]));
    let point = |key: &str| narrow::<T>(read::<[f64; 2]>(&record[key]));
    let radius = scalar::<T>(record["radius"].as_f64().unwrap_or(0.0));
    let shape = match record["type"].as_str().unwrap() {
        "point" => Point::new().into(),
        "circle" => Circle::new(radius)?.into(),
        "segment" => Segment::new(point("a"), point("b"))?.into(),
        "capsule" => Capsule::new(point("a"), point("b"), radius)?.into(),
        "rectangle" => Rectangle::new(point("half_extents"))?.into(),
        _ => ConvexPolygon::new(points::<T>(&record["vertices"]))?.rounded(radius)?.into(),
    };
    Ok((shape, pose([x, y], angle)))
}

fn pair<T: Scalar>(case: &Value) -> Pair<T> {
    let [(a, pose_a), (b, pose_b)] = ["a", "b"].map(|side| body::<T>(case, side).unwrap());
    Pair::new(a, pose_a, b, pose_b)
}

fn contacts_and_hulls<T: Scalar>() {
    for case in cases(include_str!("../../cases/contact.jsonl")) {
        let expect = &case["expect"];
        if case["query"] == "hull" {
            let hull = ConvexPolygon::hull(points::<T>(&case["points"])).unwrap();
            assert_eq!(expect["vertex_count"], hull.vertices().len());
            let area: f64 = read(&expect["area"]);
            assert_within(
                "the area",
                hull.mass_properties().area.into() - area,
                GENERAL * T::EPSILON * area,
            );
            continue;
        }
        let (pair, distance) = (pair::<T>(&case), read::<f64>(&expect["distance"]));
        for (shapes, units) in [(&pair, FAST), (&calls::general(&pair), GENERAL)] {
            let (judge, contact) =
                (Judge::new(&pair, units), calls::nearest(shapes.a(), shapes.b()));
            judge.check_pair(shapes.a(), shapes.b());
            assert_within("the distance", contact.distance.into() - distance, judge.slack());
            assert_eq!(calls::intersects(shapes.a(), shapes.b()), distance <= 0.0);
            if let Some(normal) = read::<Option<[f64; 2]>>(&expect["normal"]) {
                assert_within("the normal", (wide(contact.normal) - V::from(normal)).norm(), 1e-4);
            }
        }
    }
}

fn rays_and_casts<T: Scalar>() {
    for case in cases(include_str!("../../cases/motion.jsonl")) {
        let (vector, is_ray) =
            (|key: &str| V::from(read::<[f64; 2]>(&case[key])), case["query"] == "ray");
        let (pair, velocity) = if is_ray {
            let (shape, at) = body::<T>(&case, "a").unwrap();
            (Pair::new(Point::new(), pose(vector("origin"), 0.0), shape, at), vector("direction"))
        } else {
            (pair::<T>(&case), vector("velocity_a") - vector("velocity_b"))
        };
        let (max_time, expected) =
            (read(&case["max_time"]), read::<Option<f64>>(&case["expect"]["time"]));
        let ray = Ray::new(pair.pose_a.translation(), narrow(velocity)).unwrap();
        let cast = Cast::new(ray.direction()).unwrap();
        for (shapes, units) in [(&pair, CAST), (&calls::general(&pair), GENERAL_CAST)] {
            let time = match is_ray {
                true => calls::ray(ray, shapes.b(), max_time).map(|hit| hit.time),
                false => calls::cast(shapes.a(), cast, shapes.b(), max_time).map(|hit| hit.time),
            };
            assert_eq!(time.is_some(), expected.is_some());
            Judge::new(&pair, units).check_cast(cast, max_time, time.map(HitClaim::new));
        }
    }
}
