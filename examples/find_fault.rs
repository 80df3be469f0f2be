//! Tests another library with the `testing` feature: finds a pair that parry2d gets wrong, shrinks
//! it and draws it.

use std::path::PathBuf;

use clap::Parser;
use narrowphase::prelude::*;
use narrowphase::testing::{Claim, Pair, ShapeKind, check_contact, pairs};
use parry2d::math::{Pose as ParryPose, Vector};
use parry2d::shape::SharedShape;
use proptest::test_runner::{Config, RngAlgorithm, TestError, TestRng, TestRunner};

use common::drawing::Drawing;

/// Finds, shrinks and draws a pair of shapes whose contact parry2d gets grossly wrong.
#[derive(Parser)]
struct Arguments {
    /// Each seed finds another fault
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Where to draw the pair. The outline in grey is the second shape moved out by parry2d's answer
    #[arg(long, default_value = "fault.svg")]
    svg: PathBuf,
}

/// The error that counts as gross, as a fraction of the pair's size.
const GROSS: f32 = 0.05;

const KINDS: &[ShapeKind] =
    &[ShapeKind::Circle, ShapeKind::Capsule, ShapeKind::Rectangle, ShapeKind::ConvexPolygon];

fn main() -> anyhow::Result<()> {
    let Arguments { seed, svg } = Arguments::parse();
    let config = Config { cases: 10_000, failure_persistence: None, ..Config::default() };
    let rng = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4));
    let pairs = pairs::<f32>().of_kinds(KINDS).without_collapsed();
    let outcome = TestRunner::new_with_rng(config, rng).run(&pairs, |pair| {
        let tolerance = GROSS * pair.size();
        let check = |claim| check_contact(pair.a(), pair.b(), claim, tolerance);
        Ok(parry_contact(&pair).map_or(Ok(()), check)?)
    });
    let Err(TestError::Fail(fault, pair)) = outcome else {
        println!("parry2d passed every case.");
        return Ok(());
    };

    let ours = query::contact(pair.a(), pair.b(), f32::INFINITY).expect("the margin is infinite");
    let theirs = parry_contact(&pair).expect("it was judged");
    println!("{pair:#?}");
    println!("parry2d:     distance {}, normal {:?}", theirs.distance, theirs.normal.as_slice());
    println!("narrowphase: distance {}, normal {:?}", ours.distance, ours.normal.as_slice());
    println!("fault: {fault}");

    let mut world = CollisionWorld::<f32>::new();
    let pushed = pair.pose_b.translation() - theirs.normal * theirs.distance;
    if let Ok(pose) = pair.pose_b.with_translation(pushed) {
        world.insert(Collider::new(pair.shape_b.clone(), pose).fixed());
    }
    world.insert(Collider::new(pair.shape_a, pair.pose_a));
    world.insert(Collider::new(pair.shape_b, pair.pose_b));
    let mut drawing = Drawing::of(&world);
    drawing.lines([[ours.point_a, ours.point_b].map(|point| point.cast())], 3.0);
    drawing.save(&svg)?;
    println!("drew {}", svg.display());
    Ok(())
}

/// `None` for tiny or thin shapes, which are not plainly within parry2d's remit.
fn parry_contact(pair: &Pair<f32>) -> Option<Claim<f32>> {
    let [pose_a, pose_b] = [pair.pose_a, pair.pose_b]
        .map(|pose| ParryPose::new(vector(pose.translation()), pose.angle()));
    let (a, b) = (parry_shape(&pair.shape_a)?, parry_shape(&pair.shape_b)?);
    let contact = parry2d::query::contact(&pose_a, &*a, &pose_b, &*b, 1e9).ok()??;
    Some(Claim::new(contact.dist, contact.normal1.to_array()))
}

fn parry_shape(shape: &Shape<f32>) -> Option<SharedShape> {
    let (radius, area) = (shape.as_support_map()?.radius(), shape.mass_properties()?.area);
    match shape {
        _ if area < 0.01 => None,
        Shape::Circle(_) => Some(SharedShape::ball(radius)),
        Shape::Capsule(capsule) => {
            Some(SharedShape::capsule(vector(capsule.a()), vector(capsule.b()), radius))
        }
        Shape::Rectangle(rectangle) => {
            Some(SharedShape::cuboid(rectangle.half_extents().x, rectangle.half_extents().y))
        }
        Shape::ConvexPolygon(polygon) => {
            SharedShape::convex_polyline(polygon.vertices().iter().copied().map(vector).collect())
        }
        _ => None,
    }
}

fn vector(coordinates: impl Into<[f32; 2]>) -> Vector {
    Vector::from_array(coordinates.into())
}
