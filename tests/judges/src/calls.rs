//! The scalar types, and each query behind one call, so that its inlined code is compiled once.

use narrowphase::prelude::*;
use narrowphase::query::Projection;
#[cfg(feature = "testing")]
use narrowphase::testing::Pair;

pub type V = Vector2<f64>;

pub trait Scalar: Real + Into<f64> {
    const EPSILON: f64;
    /// The length below which the crate resolves nothing.
    const RESOLUTION: f64;
}

impl Scalar for f32 {
    const EPSILON: f64 = f32::EPSILON as f64;
    const RESOLUTION: f64 = 2e-15;
}

impl Scalar for f64 {
    const EPSILON: f64 = f64::EPSILON;
    const RESOLUTION: f64 = 1e-145;
}

pub fn scalar<T: Scalar>(value: f64) -> T {
    narrowphase::nalgebra::convert(value)
}

pub fn narrow<T: Scalar>(vector: impl Into<[f64; 2]>) -> [T; 2] {
    vector.into().map(scalar)
}

pub fn wide<T: Scalar>(vector: impl Into<[T; 2]>) -> V {
    vector.into().map(Into::into).into()
}

#[inline(never)]
pub fn at<T: Scalar>(shape: &Shape<T>, pose: Pose<T>) -> Placed<'_, T> {
    shape.at(pose)
}

#[inline(never)]
pub fn warm_intersects<T: Scalar>(cache: &mut PairCache<T>, a: Placed<T>, b: Placed<T>) -> bool {
    cache.intersects(a, b)
}

#[inline(never)]
pub fn warm_distance<T: Scalar>(cache: &mut PairCache<T>, a: Placed<T>, b: Placed<T>) -> f64 {
    cache.distance(a, b).into()
}

#[inline(never)]
pub fn warm_contact<T: Scalar>(
    cache: &mut PairCache<T>,
    a: Placed<T>,
    b: Placed<T>,
    margin: f64,
) -> Option<Contact<T>> {
    cache.contact(a, b, scalar(margin))
}

#[inline(never)]
pub fn update<T: Scalar>(
    manifolds: &mut Manifolds<T, u32>,
    a: Placed<T>,
    b: Placed<T>,
    margin: f64,
) {
    manifolds.update(a, b, scalar(margin));
}

#[inline(never)]
pub fn project<T: Scalar>(shape: Placed<T>, point: [T; 2]) -> Result<Projection<T>, Error> {
    query::project_point(shape, point)
}

#[inline(never)]
pub fn ray<T: Scalar>(ray: Ray<T>, shape: Placed<T>, max_time: f64) -> Option<query::RayHit<T>> {
    query::cast_ray(ray, shape, scalar(max_time))
}

#[inline(never)]
pub fn cast<T: Scalar>(a: Placed<T>, cast: Cast<T>, b: Placed<T>, max_time: f64) -> Option<Hit<T>> {
    query::cast_shape(a, cast, b, scalar(max_time))
}

pub fn intersects<T: Scalar>(a: Placed<T>, b: Placed<T>) -> bool {
    warm_intersects(&mut PairCache::default(), a, b)
}

pub fn distance<T: Scalar>(a: Placed<T>, b: Placed<T>) -> f64 {
    warm_distance(&mut PairCache::default(), a, b)
}

pub fn contact<T: Scalar>(a: Placed<T>, b: Placed<T>, margin: f64) -> Option<Contact<T>> {
    warm_contact(&mut PairCache::default(), a, b, margin)
}

pub fn nearest<T: Scalar>(a: Placed<T>, b: Placed<T>) -> Contact<T> {
    contact(a, b, f64::INFINITY).expect("no distance exceeds an infinite margin")
}

pub fn signed_distance<T: Scalar>(a: Placed<T>, b: Placed<T>) -> f64 {
    nearest(a, b).distance.into()
}

pub fn manifolds<T: Scalar>(a: Placed<T>, b: Placed<T>, margin: f64) -> Manifolds<T, u32> {
    let mut manifolds = Manifolds::default();
    update(&mut manifolds, a, b, margin);
    manifolds
}

/// A convex shape that hides its core, so that only GJK and EPA can answer for it.
struct Hidden<T: Real>(Shape<T>);

impl<T: Real> Hidden<T> {
    fn convex(&self) -> &dyn SupportMap<Scalar = T> {
        self.0.as_support_map().expect("only convex shapes are hidden")
    }
}

impl<T: Real> SupportMap for Hidden<T> {
    type Scalar = T;

    fn support(&self, direction: Vector2<T>) -> Point2<T> {
        self.convex().support(direction)
    }

    fn radius(&self) -> T {
        self.convex().radius()
    }

    fn support_edge(&self, direction: Vector2<T>) -> Option<narrowphase::SupportEdge<T>> {
        self.convex().support_edge(direction)
    }
}

pub fn hidden<T: Scalar>(shape: &Shape<T>) -> Shape<T> {
    Shape::custom(Hidden(shape.clone())).expect("the shape is in range")
}

#[inline(never)]
#[cfg(feature = "testing")]
pub fn update_all<T: Scalar>(manifolds: &mut [Manifolds<T, u32>], pairs: &[Pair<T>], margin: f64) {
    let work = pairs.iter().zip(manifolds).map(|(pair, manifolds)| (pair.a(), pair.b(), manifolds));
    query::update_manifolds(work, scalar(margin));
}

/// The same pair, for the general path.
#[cfg(feature = "testing")]
pub fn general<T: Scalar>(pair: &Pair<T>) -> Pair<T> {
    Pair::new(hidden(&pair.shape_a), pair.pose_a, hidden(&pair.shape_b), pair.pose_b)
}
