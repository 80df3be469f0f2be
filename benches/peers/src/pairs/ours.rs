//! narrowphase, through its public API.

use narrowphase::prelude::*;
use parry2d::math::Vector;

use super::bodies::{self, Bodies, Body, Built, Plain};
use super::figure::{Figure, Kind};
use super::scene::{Placement, Scene};
use super::{Answer, Entrant, MARGIN, Query};

pub const NAME: &str = "narrowphase";
const VALID: &str = "a scene's numbers are valid";

pub trait Scalar: Real + From<f32> + Plain {}
impl<T: Real + From<f32> + Plain> Scalar for T {}

/// Calls a function with the concrete shape types of a scene.
macro_rules! with_shapes {
    ($kind:expr, $T:ty, $function:ident $arguments:tt) => {
        match $kind {
            Kind::Circles => $function::<$T, Circle<$T>, Circle<$T>> $arguments,
            Kind::BoxAndCircle => $function::<$T, Rectangle<$T>, Circle<$T>> $arguments,
            Kind::Capsules => $function::<$T, Capsule<$T>, Capsule<$T>> $arguments,
            Kind::Boxes => $function::<$T, Rectangle<$T>, Rectangle<$T>> $arguments,
            Kind::Octagons | Kind::RoundedOctagons | Kind::ManySided => {
                $function::<$T, ConvexPolygon<$T>, ConvexPolygon<$T>> $arguments
            }
            Kind::Mix => $function::<$T, Shape<$T>, Shape<$T>> $arguments,
        }
    };
}

pub fn entrant<T: Scalar>(scene: &Scene, query: Query) -> Entrant<'static> {
    if !matches!(query, Query::Ray | Query::Cast | Query::Impact) {
        return with_shapes!(scene.kind, T, still(scene, query));
    }
    match scene.kind {
        Kind::Circles => moving::<Circle<f32>>(scene, query),
        Kind::Capsules => moving::<Capsule<f32>>(scene, query),
        Kind::Boxes => moving::<Rectangle<f32>>(scene, query),
        _ => moving::<ConvexPolygon<f32>>(scene, query),
    }
}

/// Manifolds with contact reuse.
pub fn reusing(scene: &Scene, tolerance: f32) -> Entrant<'static> {
    fn of<S: Built + Place<f32>>(scene: &Scene, tolerance: f32) -> Entrant<'static> {
        let new = |_| Manifolds::new().with_contact_reuse(tolerance).expect(VALID);
        let outputs: Vec<_> = scene.pairs.iter().map(new).collect();
        Entrant::new(
            NAME,
            (Bodies::<S, S, Pose<f32>>::new(scene), outputs),
            |(bodies, outputs)| {
                for ((a, b), out) in bodies.advance().zip(outputs) {
                    out.update(at(a), at(b), MARGIN);
                }
            },
            |(_, outputs)| outputs.iter().map(separation).collect(),
        )
    }
    match scene.kind {
        Kind::Boxes => of::<Rectangle<f32>>(scene, tolerance),
        _ => of::<ConvexPolygon<f32>>(scene, tolerance),
    }
}

pub fn batch(scene: &Scene) -> Entrant<'static> {
    with_shapes!(scene.kind, f32, batched(scene))
}

pub fn still<T: Scalar, A: Built + Place<T>, B: Built + Place<T>>(
    scene: &Scene,
    query: Query,
) -> Entrant<'static> {
    let bodies = Bodies::<A, B, Pose<T>>::new(scene);
    let margin = T::from(MARGIN);
    match (query, scene.regime.is_warm()) {
        (Query::Intersection, _) => bodies.plain(NAME, |a, b| query::intersects(at(a), at(b))),
        (Query::Distance, false) => bodies.plain(NAME, |a, b| query::distance(at(a), at(b))),
        (Query::Distance, true) => bodies.each(
            NAME,
            |a, b, (cache, out): &mut (PairCache<T>, T)| *out = cache.distance(at(a), at(b)),
            |(_, distance)| distance.answer(),
        ),
        (Query::Contact, _) => bodies.each(
            NAME,
            move |a, b, out| *out = query::contact(at(a), at(b), margin),
            |contact: &Option<Contact<T>>| contact.as_ref()?.distance.answer(),
        ),
        (Query::Manifold, false) => bodies.each(
            NAME,
            move |a, b, out| *out = query::manifolds(at(a), at(b), margin),
            separation,
        ),
        (Query::Manifold, true) => bodies.each(
            NAME,
            move |a, b, out: &mut Manifolds<T>| out.update(at(a), at(b), margin),
            separation,
        ),
        (Query::Ray | Query::Cast | Query::Impact, _) => unreachable!("these need a motion"),
    }
}

fn batched<T: Scalar, A: Built + Place<T>, B: Built + Place<T>>(scene: &Scene) -> Entrant<'static> {
    let run = |bodies: &mut Bodies<A, B, Pose<T>>, outputs: &mut [Manifolds<T>]| {
        let pairs = bodies.advance().zip(outputs).map(|((a, b), out)| (at(a), at(b), out));
        query::update_manifolds(pairs, T::from(MARGIN));
    };
    bodies::entrant(NAME, Bodies::new(scene), run, separation)
}

fn moving<S: Built + Place<f32>>(scene: &Scene, query: Query) -> Entrant<'static> {
    let time = |hit: &Option<Hit<f32>>| hit.map(|hit| hit.time);
    match query {
        Query::Ray => Bodies::<S, S, Sliding<Ray<f32>>>::new(scene).each(
            NAME,
            |a, b, out| *out = query::cast_ray(a.pose.path, b.shape.at(b.pose.start), 1.0),
            |hit: &Option<query::RayHit<f32>>| hit.map(|hit| hit.time),
        ),
        Query::Cast => Bodies::<S, S, Sliding<Cast<f32>>>::new(scene).each(
            NAME,
            |a, b, out| {
                let (mover, target) = (a.shape.at(a.pose.start), b.shape.at(b.pose.start));
                *out = query::cast_shape(mover, a.pose.path, target, 1.0);
            },
            time,
        ),
        _ => Bodies::<S, S, Moving>::new(scene).each(
            NAME,
            |a, b, out| {
                let (mover, target) = (a.shape.at(a.pose.start), b.shape.at(b.pose.start));
                *out = query::time_of_impact(mover, a.pose.motion, target, b.pose.motion, 1.0);
            },
            time,
        ),
    }
}

#[inline(always)]
fn at<'a, T: Real, S: Place<T>>(body: Body<'a, S, Pose<T>>) -> Placed<'a, T> {
    body.shape.at(*body.pose)
}

fn separation<T: Scalar>(manifolds: &Manifolds<T>) -> Answer {
    manifolds.first()?.separation().answer()
}

fn point<T: Scalar>(vector: Vector) -> [T; 2] {
    vector.to_array().map(T::from)
}

/// A pose, and the ray or the cast that starts there.
pub struct Sliding<P> {
    pub start: Pose<f32>,
    pub path: P,
}

impl<P: for<'a> From<&'a Placement>> From<&Placement> for Sliding<P> {
    fn from(placement: &Placement) -> Self {
        Self { start: placement.into(), path: placement.into() }
    }
}

pub struct Moving {
    start: Pose<f32>,
    pub motion: Motion<f32>,
}

impl From<&Placement> for Moving {
    fn from(placement: &Placement) -> Self {
        let motion = Motion::new(point(placement.velocity), placement.spin).expect(VALID);
        Self { start: placement.into(), motion }
    }
}

impl<T: Scalar> From<&Placement> for Pose<T> {
    fn from(placement: &Placement) -> Self {
        Self::new(point::<T>(placement.position), T::from(placement.angle)).expect(VALID)
    }
}

impl From<&Placement> for Ray<f32> {
    fn from(placement: &Placement) -> Self {
        Self::new(point(placement.position), point(placement.velocity)).expect(VALID)
    }
}

impl From<&Placement> for Cast<f32> {
    fn from(placement: &Placement) -> Self {
        Self::new(point(placement.velocity)).expect(VALID)
    }
}

impl<T: Scalar> From<&Figure> for Circle<T> {
    fn from(figure: &Figure) -> Self {
        Self::new(T::from(figure.radius)).expect(VALID)
    }
}

impl<T: Scalar> From<&Figure> for Capsule<T> {
    fn from(Figure { vertices, radius }: &Figure) -> Self {
        Self::new(point::<T>(vertices[0]), point::<T>(vertices[1]), T::from(*radius)).expect(VALID)
    }
}

impl<T: Scalar> From<&Figure> for Rectangle<T> {
    fn from(figure: &Figure) -> Self {
        Self::new(point::<T>(figure.vertices[0])).expect(VALID)
    }
}

impl<T: Scalar> From<&Figure> for ConvexPolygon<T> {
    fn from(figure: &Figure) -> Self {
        let core = Self::new(figure.vertices.iter().copied().map(point::<T>));
        core.and_then(|core| core.rounded(T::from(figure.radius))).expect(VALID)
    }
}

impl<T: Scalar> From<&Figure> for Shape<T> {
    fn from(figure: &Figure) -> Self {
        match figure.vertices.len() {
            1 => Circle::from(figure).into(),
            2 => Capsule::from(figure).into(),
            4 => Rectangle::from(figure).into(),
            _ => ConvexPolygon::from(figure).into(),
        }
    }
}
