//! Holds the crate's answers against the oracle's.

use std::fmt::Debug;

use narrowphase::prelude::*;
use narrowphase::testing::Pair;

use super::calls::{self, Scalar, V, wide};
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

/// The truth about one pair, and how far from it an answer may be.
pub struct Judge {
    pub solids: [Solid; 2],
    pub difference: Solid,
    pub exact: Exact,
    origins: [V; 2],
    /// The reach of both shapes plus the distance between their origins.
    pub size: f64,
    epsilon: f64,
    pub units: f64,
}

impl Judge {
    pub fn new<T: Scalar>(pair: &Pair<T>, units: f64) -> Self {
        let solids = [solid(&pair.shape_a, pair.pose_a), solid(&pair.shape_b, pair.pose_b)];
        let origins = [wide(pair.pose_a.translation()), wide(pair.pose_b.translation())];
        let size = reach(&pair.shape_a) + reach(&pair.shape_b) + (origins[1] - origins[0]).norm();
        let difference = solids[0].to(&solids[1]);
        let exact = difference.clearance();
        Self { solids, difference, exact, origins, size, epsilon: T::EPSILON, units }
    }

    pub fn distance(&self) -> f64 {
        self.exact.value()
    }

    pub fn slack(&self) -> f64 {
        self.slack_beyond(0.0)
    }

    /// The slack, where a further length takes part.
    pub fn slack_beyond(&self, length: f64) -> f64 {
        self.units * self.epsilon * (self.size + length)
    }

    /// Points of the world are rounded to their own size too.
    pub fn world_slack(&self) -> f64 {
        self.slack_beyond(self.origins[0].norm().max(self.origins[1].norm()))
    }

    /// Whether the shapes are within `margin`, unless rounding could decide either way.
    pub fn is_within(&self, margin: f64) -> Option<bool> {
        ((self.distance() - margin).abs() > self.slack()).then_some(self.distance() <= margin)
    }

    pub fn check_intersects(&self, intersects: bool) {
        assert_ne!(self.is_within(0.0), Some(!intersects), "the distance is {}", self.distance());
    }

    pub fn check_distance(&self, distance: f64) {
        assert!(distance >= 0.0);
        let error = if self.distance() > 0.0 { self.exact.error_of(distance) } else { distance };
        assert_within("the distance", error, self.slack());
    }

    pub fn check_normal<T: Scalar>(&self, normal: Vector2<T>) {
        assert_unit(normal);
        let shortfall = self.exact.minus(&self.difference.least_along(wide(normal)));
        assert_within("the gap along the normal", shortfall, self.slack());
    }

    pub fn check_contact<T: Scalar>(&self, contact: &Contact<T>) {
        assert!(contact.converged && (contact.part_a, contact.part_b) == (0, 0), "{contact:?}");
        let error = self.exact.error_of(contact.distance.into());
        assert_within("the signed distance", error, self.slack());
        self.check_normal(contact.normal);
        let points = [wide(contact.point_a), wide(contact.point_b)];
        for (solid, point) in self.solids.iter().zip(points) {
            let height = Solid::point(point).signed_distance(solid).value();
            assert_within("a witness point", height, self.world_slack());
        }
        let step = points[1] - points[0] - wide(contact.normal) * self.distance();
        assert_within("the step between the points", step.norm(), self.world_slack());
    }

    pub fn check_manifolds<T: Scalar, D: Debug>(&self, manifolds: &[Manifold<T, D>], margin: f64) {
        assert_ne!(self.is_within(margin), Some(manifolds.is_empty()), "{manifolds:?}");
        assert!(manifolds.len() <= 1);
        let Some(manifold) = manifolds.first() else { return };
        assert!(manifold.converged());
        self.check_normal(manifold.normal());
        let error = self.exact.error_of(manifold.separation().into());
        assert_within("the least separation", error, self.slack());
        if let [first, second] = manifold.points() {
            assert_ne!(first.id, second.id);
        }
        for point in manifold.points() {
            assert!(point.separation <= calls::scalar(margin));
            let offsets = [wide(point.offset_a), wide(point.offset_b)];
            for ((solid, origin), offset) in self.solids.iter().zip(self.origins).zip(offsets) {
                let height = Solid::point(origin).moved(offset, 1.0).signed_distance(solid).value();
                self.check_on_surface(solid, height, point.separation == manifold.separation());
            }
            let step = (self.origins[1] - self.origins[0]) + (offsets[1] - offsets[0]);
            let error = (step - wide(manifold.normal()) * point.separation.into()).norm();
            assert_within("the step between a manifold's points", error, self.slack());
        }
    }

    /// A second point is its side's point moved by the radius along the manifold's normal. Where the
    /// side is tilted from that, the point is under a round surface, by less than the radius.
    fn check_on_surface(&self, solid: &Solid, height: f64, is_deepest: bool) {
        let sunk = if is_deepest { 0.0 } else { solid.radius() };
        assert_within("a manifold's point", height - height.clamp(-sunk, 0.0), self.slack());
    }

    /// Every query on a pair that has this geometry, starting from `cache`.
    pub fn check_queries<T: Scalar>(&self, a: Placed<T>, b: Placed<T>, cache: PairCache<T>) {
        self.check_intersects(calls::warm_intersects(&mut { cache }, a, b));
        self.check_distance(calls::warm_distance(&mut { cache }, a, b));
        self.check_contact(&calls::warm_contact(&mut { cache }, a, b, f64::INFINITY).unwrap());
        for margin in [0.0, self.size / 16.0].map(|margin| f64::from(margin as f32)) {
            let found = calls::warm_contact(&mut { cache }, a, b, margin);
            assert_ne!(self.is_within(margin), Some(found.is_none()), "{found:?}");
            if let Some(contact) = found {
                assert_within(
                    "a near contact",
                    self.exact.error_of(contact.distance.into()),
                    self.slack(),
                );
            }
        }
    }

    pub fn check_pair<T: Scalar>(&self, a: Placed<T>, b: Placed<T>) {
        self.check_queries(a, b, PairCache::default());
        let margin = f64::from((self.size / 16.0) as f32);
        self.check_manifolds(&calls::manifolds(a, b, margin), margin);
        self.check_manifolds(&query::manifolds(a, b, calls::scalar(margin)), margin);
    }
}
