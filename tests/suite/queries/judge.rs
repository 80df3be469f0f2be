//! Holds the crate's answers to the checkers of `testing`, and to the promises that only this crate makes.

use std::cell::OnceCell;
use std::fmt::Debug;

use narrowphase::prelude::*;
use narrowphase::testing::{self, Fault, HitClaim, Pair};

use super::calls::{self, Scalar, scalar, wide};
use super::oracle::{Exact, Solid};

/// The bound on built-in shapes, and that on GJK and EPA, in units.
pub const FAST: f64 = 8.0;
pub const GENERAL: f64 = 32.0;

/// The core's vertices and the radius of a polygonal or round shape.
pub fn outline<T: Scalar>(shape: &Shape<T>) -> (Vec<[f64; 2]>, f64) {
    let vertices = match shape {
        Shape::Point(_) | Shape::Circle(_) => vec![Point2::origin()],
        Shape::Segment(segment) => vec![segment.a(), segment.b()],
        Shape::Capsule(capsule) => vec![capsule.a(), capsule.b()],
        Shape::Rectangle(rectangle) => rectangle.vertices().to_vec(),
        Shape::ConvexPolygon(polygon) => polygon.vertices().to_vec(),
        _ => panic!("{shape:?} has no outline"),
    };
    let radius = shape.as_support_map().unwrap().radius().into();
    (vertices.into_iter().map(|vertex| wide(vertex).into()).collect(), radius)
}

pub fn solid<T: Scalar>(shape: &Shape<T>, pose: Pose<T>) -> Solid {
    let (vertices, radius) = outline(shape);
    let axis = wide([pose.cos(), pose.sin()]);
    Solid::new(&vertices, radius, wide(pose.translation()).into(), axis.into())
}

pub fn reach<T: Scalar>(shape: &Shape<T>) -> f64 {
    let (vertices, radius) = outline(shape);
    vertices.iter().map(|&[x, y]| x.hypot(y)).fold(0.0, f64::max) + radius
}

#[track_caller]
pub fn assert_within(what: &str, error: f64, slack: f64) {
    assert!(error.abs() <= slack, "{what} is off by {error:e}, {:.2} of its bound", error / slack);
}

#[track_caller]
pub fn assert_unit<T: Scalar>(normal: Vector2<T>) {
    assert_within("the normal's length", wide(normal).norm() - 1.0, FAST * T::EPSILON);
}

#[track_caller]
pub fn assert_passes(verdict: Result<(), Fault>, answer: impl Debug) {
    if let Err(fault) = verdict {
        panic!("{fault}: {answer:?}");
    }
}

/// One pair, and how far from the truth about it an answer may be.
pub struct Judge<T: Scalar> {
    pair: Pair<T>,
    /// Exact arithmetic is slow, and few tests need it.
    exact: OnceCell<(Solid, Exact)>,
    /// The reach of both shapes plus the distance between their origins.
    pub size: f64,
    pub units: f64,
}

impl<T: Scalar> Judge<T> {
    pub fn new(pair: &Pair<T>, units: f64) -> Self {
        Self { pair: pair.clone(), exact: OnceCell::new(), size: pair.size().into(), units }
    }

    fn ask_the_oracle(&self) -> &(Solid, Exact) {
        self.exact.get_or_init(|| {
            let Pair { shape_a, pose_a, shape_b, pose_b, .. } = &self.pair;
            let difference = solid(shape_a, *pose_a).to(&solid(shape_b, *pose_b));
            let distance = difference.clearance();
            (difference, distance)
        })
    }

    /// The Minkowski difference, exactly.
    pub fn difference(&self) -> &Solid {
        &self.ask_the_oracle().0
    }

    /// The signed distance, exactly.
    pub fn exact(&self) -> &Exact {
        &self.ask_the_oracle().1
    }

    pub fn distance(&self) -> f64 {
        self.exact().value()
    }

    pub fn slack(&self) -> f64 {
        self.slack_beyond(0.0)
    }

    /// The slack, where a further length takes part.
    pub fn slack_beyond(&self, length: f64) -> f64 {
        self.units * T::EPSILON * (self.size + length)
    }

    /// Points of the world are rounded to their own size too.
    pub fn world_slack(&self) -> f64 {
        let [a, b] =
            [self.pair.pose_a, self.pair.pose_b].map(|pose| wide(pose.translation()).norm());
        self.slack_beyond(a.max(b))
    }

    #[track_caller]
    fn check<A: Copy + Debug>(
        &self,
        checker: impl Fn(Placed<T>, Placed<T>, A, T) -> Result<(), Fault>,
        answer: A,
    ) {
        assert_passes(checker(self.pair.a(), self.pair.b(), answer, scalar(self.slack())), answer);
    }

    pub fn check_intersects(&self, intersects: bool) {
        self.check(testing::check_intersects, intersects);
    }

    pub fn check_distance(&self, distance: f64) {
        assert!(distance >= 0.0);
        self.check(testing::check_distance, scalar(distance));
    }

    pub fn check_signed_distance(&self, distance: T) {
        self.check(testing::check_signed_distance, distance);
    }

    pub fn check_normal(&self, normal: Vector2<T>) {
        assert_unit(normal);
        self.check(testing::check_normal, normal);
    }

    pub fn check_contact(&self, contact: &Contact<T>) {
        assert!(contact.converged && (contact.part_a, contact.part_b) == (0, 0), "{contact:?}");
        self.check_normal(contact.normal);
        self.check(testing::check_contact, (*contact).into());
    }

    pub fn check_manifolds<D: Debug>(&self, manifolds: &[Manifold<T, D>], margin: f64) {
        assert!(manifolds.len() <= 1);
        self.check(
            |a, b, manifold: Option<&Manifold<T, D>>, slack| {
                testing::check_manifold(a, b, scalar(margin), manifold.map(Into::into), slack)
            },
            manifolds.first(),
        );
        let Some(manifold) = manifolds.first() else { return };
        assert!(manifold.converged());
        assert_unit(manifold.normal());
        assert!(manifold.points().iter().all(|point| point.separation <= scalar(margin)));
        if let [first, second] = manifold.points() {
            assert_ne!(first.id, second.id);
        }
    }

    pub fn check_ray(&self, ray: Ray<T>, max_time: f64, hit: Option<RayHit<T>>) {
        self.check(
            |_, b, hit, slack| testing::check_ray(ray, b, scalar(max_time), hit, slack),
            hit.map(Into::into),
        );
        if let Some(hit) = hit.filter(|hit| hit.time.into() > 0.0) {
            assert_unit(hit.normal);
            assert_eq!(hit.point, ray.point_at(hit.time));
        }
    }

    pub fn check_cast(&self, cast: Cast<T>, max_time: f64, hit: Option<HitClaim<T>>) {
        let (a, b, slack) = (self.pair.a(), self.pair.b(), self.slack_beyond(cast.skin().into()));
        assert_passes(
            testing::check_cast(a, cast, b, scalar(max_time), hit, scalar(slack)),
            (cast, hit),
        );
    }

    /// Every query on a pair that has this geometry, starting from `cache`.
    pub fn check_queries(&self, a: Placed<T>, b: Placed<T>, cache: PairCache<T>) {
        self.check_intersects(calls::warm_intersects(&mut { cache }, a, b));
        self.check_distance(calls::warm_distance(&mut { cache }, a, b));
        self.check_contact(&calls::warm_contact(&mut { cache }, a, b, f64::INFINITY).unwrap());
        for margin in [0.0, self.size / 16.0].map(|margin| f64::from(margin as f32)) {
            match calls::warm_contact(&mut { cache }, a, b, margin) {
                Some(contact) => {
                    assert!(contact.distance <= scalar(margin), "{contact:?}");
                    self.check_signed_distance(contact.distance);
                }
                None => self.check_manifolds::<()>(&[], margin),
            }
        }
    }

    pub fn check_pair(&self, a: Placed<T>, b: Placed<T>) {
        self.check_queries(a, b, PairCache::default());
        let margin = f64::from((self.size / 16.0) as f32);
        self.check_manifolds(&calls::manifolds(a, b, margin), margin);
        self.check_manifolds(&query::manifolds(a, b, scalar(margin)), margin);
    }
}
