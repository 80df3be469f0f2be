//! The queries of a cases file, and their answers.

use narrowphase::geometry;
use narrowphase::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};

use examples::format::{PoseRecord, ShapeRecord, pair, scalar, widened};

#[derive(Deserialize)]
pub struct Case {
    name: String,
    #[serde(flatten)]
    query: Query,
}

#[derive(Deserialize)]
#[serde(tag = "query", rename_all = "snake_case")]
enum Query {
    Contact {
        a: ShapeRecord,
        pose_a: PoseRecord,
        b: ShapeRecord,
        pose_b: PoseRecord,
    },
    Ray {
        a: ShapeRecord,
        pose_a: PoseRecord,
        origin: [f64; 2],
        direction: [f64; 2],
        max_time: f64,
    },
    Cast {
        a: ShapeRecord,
        pose_a: PoseRecord,
        velocity_a: [f64; 2],
        b: ShapeRecord,
        pose_b: PoseRecord,
        velocity_b: [f64; 2],
        max_time: f64,
    },
    Hull {
        points: Vec<[f64; 2]>,
    },
    Decompose {
        outline: Vec<[f64; 2]>,
        #[serde(default)]
        holes: Vec<Vec<[f64; 2]>>,
    },
}

/// Which of the crate's paths may answer.
#[derive(Clone, Copy)]
pub enum Path {
    Fastest,
    General,
}

impl Case {
    pub fn answer<T: Real + Into<f64>>(&self, path: Path) -> Value {
        let refusal = |error: Error| json!({ "error": "invalid", "message": error.to_string() });
        let mut answer = self.query.answer::<T>(path).unwrap_or_else(refusal);
        answer["name"] = json!(self.name);
        answer
    }
}

impl Query {
    fn answer<T: Real + Into<f64>>(&self, path: Path) -> Result<Value, Error> {
        let ring = |points: &Vec<[f64; 2]>| points.iter().map(pair).collect::<Vec<[T; 2]>>();
        let printed = |points: Vec<Point2<T>>| points.into_iter().map(widened).collect::<Vec<_>>();
        Ok(match self {
            Self::Contact { a, pose_a, b, pose_b } => {
                let (a, b) = (path.shape::<T>(a)?, path.shape(b)?);
                let (a, b) = (a.at(pose_a.build()?), b.at(pose_b.build()?));
                let contact =
                    query::contact(a, b, scalar(f64::INFINITY)).expect("the margin is infinite");
                json!({
                    "intersects": query::intersects(a, b),
                    "distance": contact.distance.into(),
                    "normal": widened(contact.normal),
                    "point_a": widened(contact.point_a),
                    "point_b": widened(contact.point_b),
                    "converged": contact.converged,
                })
            }
            Self::Ray { a, pose_a, origin, direction, max_time } => {
                let ray = Ray::new(pair(origin), pair(direction))?;
                let hit = query::cast_ray(
                    ray,
                    path.shape::<T>(a)?.at(pose_a.build()?),
                    scalar(*max_time),
                );
                json!({ "time": hit.map(|hit| hit.time.into()), "normal": hit.map(|hit| widened(hit.normal)) })
            }
            Self::Cast { a, pose_a, velocity_a, b, pose_b, velocity_b, max_time } => {
                let (a, b) = (path.shape::<T>(a)?, path.shape(b)?);
                let (a, b) = (a.at(pose_a.build()?), b.at(pose_b.build()?));
                let cast = Cast::new(
                    Vector2::from(pair::<T>(velocity_a)) - Vector2::from(pair(velocity_b)),
                )?;
                let hit = query::cast_shape(a, cast, b, scalar(*max_time));
                json!({ "time": hit.map(|hit| hit.time.into()), "normal": hit.map(|hit| widened(hit.contact.normal)) })
            }
            Self::Hull { points } => {
                json!({ "vertices": printed(geometry::convex_hull(ring(points))?) })
            }
            Self::Decompose { outline, holes } => {
                let pieces = geometry::decompose(ring(outline), holes.iter().map(ring))?;
                json!({ "pieces": pieces.into_iter().map(printed).collect::<Vec<_>>() })
            }
        })
    }
}

impl Path {
    fn shape<T: Real>(self, record: &ShapeRecord) -> Result<Shape<T>, Error> {
        match self {
            Self::Fastest => record.build(),
            Self::General => Shape::custom(Bare(record.build()?)),
        }
    }
}

/// A convex shape that shows only its support points and its radius.
struct Bare<T: Real>(Shape<T>);

impl<T: Real> Bare<T> {
    fn convex(&self) -> &dyn SupportMap<Scalar = T> {
        self.0.as_support_map().expect("a record is convex")
    }
}

impl<T: Real> SupportMap for Bare<T> {
    type Scalar = T;

    fn support(&self, direction: Vector2<T>) -> Point2<T> {
        self.convex().support(direction)
    }

    fn radius(&self) -> T {
        self.convex().radius()
    }
}
