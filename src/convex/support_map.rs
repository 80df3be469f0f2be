//! The trait that unifies the convex shapes.

use alloc::{boxed::Box, rc::Rc, sync::Arc};

use nalgebra::{Point2, Vector2};

use super::edge::{Edge, IndexedEdge};
use super::polygon::PolygonCore;
use crate::math::{Float, IntoPoint, Lanes, Linear, Real, Vec2, check};

/// A convex shape: a *core*, known by its farthest points, grown by a *radius*.
///
/// A circle is a point with a radius and a capsule is a segment with one. Write
/// [`support`](Self::support), and a shape has every query against every other shape.
///
/// ```
/// use narrowphase::prelude::*;
///
/// /// The upper half of the unit disc.
/// struct Dome;
///
/// impl SupportMap for Dome {
///     type Scalar = f64;
///
///     fn support(&self, direction: Vector2<f64>) -> Point2<f64> {
///         match direction.y > 0.0 {
///             true => direction.normalize().into(),
///             false => Point2::new(direction.x.signum(), 0.0),
///         }
///     }
/// }
///
/// let ball = Circle::new(0.5)?;
/// let gap = query::distance(Dome.at(Pose::IDENTITY), ball.at(Pose::new([3.0, 4.0], 0.0)?));
/// assert!((gap - 3.5).abs() < 1e-12);
/// # Ok::<(), Error>(())
/// ```
pub trait SupportMap {
    /// `f32` or `f64`.
    type Scalar: Real;

    /// The point of the core farthest along `direction`, in the shape's frame.
    ///
    /// `direction` is not zero, and need not have unit length. Resolve ties the same way every
    /// time. An answer that is NaN or far out of range marks the query as not converged.
    fn support(&self, direction: Vector2<Self::Scalar>) -> Point2<Self::Scalar>;

    /// How far the shape reaches beyond its core. NaN and negative values count as zero.
    #[inline]
    fn radius(&self) -> Self::Scalar {
        Self::Scalar::ZERO
    }

    /// The radius that queries use. The crate's own shapes have checked theirs already.
    #[doc(hidden)]
    #[inline(always)]
    fn checked_radius(&self, _: Private) -> Self::Scalar {
        self.radius().vclamp(Self::Scalar::ZERO, check::greatest_reach())
    }

    /// What a stretched shape was made from.
    #[doc(hidden)]
    #[inline]
    fn as_image(&self, _: Private) -> Option<Image<'_, Self::Scalar>> {
        None
    }

    /// The core, if it is of a kind that a [`Core`] holds: this opens the fast paths.
    ///
    /// It must be the set that [`support`](Self::support) describes.
    #[inline]
    fn core(&self) -> Option<Core<'_, Self::Scalar>> {
        None
    }

    /// The flat side of the core that faces `direction` best, in the shape's frame.
    ///
    /// Without one, the shape's manifolds have a single point. A side that does not hold the
    /// contact is ignored, so a shape may always offer its nearest.
    #[inline]
    fn support_edge(&self, direction: Vector2<Self::Scalar>) -> Option<SupportEdge<Self::Scalar>> {
        let IndexedEdge { edge, index } = self.core()?.0.edge_facing(direction.into())?;
        Some(SupportEdge::new(edge.start, edge.end, index as u32))
    }
}

/// Users cannot name this, so they can neither call nor override a method that takes it.
#[doc(hidden)]
#[derive(Debug)]
pub struct Private;

/// A shape under a linear map.
#[doc(hidden)]
#[allow(missing_debug_implementations)]
pub struct Image<'a, T: Real> {
    pub(crate) base: &'a dyn SupportMap<Scalar = T>,
    pub(crate) map: Linear<T>,
}

/// A core that has fast paths, as [`SupportMap::core`] returns it.
///
/// A newtype forwards the `core` of the shape inside it. Other types build one here.
#[derive(Clone, Copy, Debug)]
pub struct Core<'a, T: Real>(pub(crate) Kind<'a, T>);

/// Every kind of core that the queries tell apart.
///
/// A `u64` tag aligns the payloads to 8 bytes, so that copies avoid store-forwarding stalls.
#[derive(Clone, Copy)]
#[repr(u64)]
pub(crate) enum Kind<'a, T: Real> {
    Point,
    Segment(Edge<T>),
    /// By its half extents.
    Rectangle(Vec2<T>),
    Polygon(&'a PolygonCore<T>),
    Vertices(&'a [[T; 2]]),
    /// By its semi-axes, which differ and are not zero.
    Ellipse(Vec2<T>),
    /// By its outward normal. It has no support points, so every query takes it aside first.
    HalfPlane(Vec2<T>),
    /// Known only by its support points.
    General(&'a dyn SupportMap<Scalar = T>),
}

/// A flat side of a core, in the shape's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SupportEdge<T: Real> {
    /// One end.
    pub start: Point2<T>,
    /// The other end.
    pub end: Point2<T>,
    /// Tells this side from the shape's others. Contact ids are made from it, modulo 2,048, so
    /// sides that are near each other should differ in those bits.
    pub id: u32,
}

impl<T: Real> SupportEdge<T> {
    /// The side between two points, in either order.
    #[inline]
    pub fn new(start: impl IntoPoint<T>, end: impl IntoPoint<T>, id: u32) -> Self {
        Self { start: start.into_vec2().point(), end: end.into_vec2().point(), id }
    }
}

macro_rules! forward {
    ($($pointer:ty),*) => {$(
        impl<S: SupportMap + ?Sized> SupportMap for $pointer {
            type Scalar = S::Scalar;

            #[inline]
            fn support(&self, direction: Vector2<S::Scalar>) -> Point2<S::Scalar> {
                (**self).support(direction)
            }

            #[inline]
            fn radius(&self) -> S::Scalar {
                (**self).radius()
            }

            #[inline(always)]
            fn checked_radius(&self, private: Private) -> S::Scalar {
                (**self).checked_radius(private)
            }

            #[inline]
            fn as_image(&self, private: Private) -> Option<Image<'_, S::Scalar>> {
                (**self).as_image(private)
            }

            #[inline]
            fn core(&self) -> Option<Core<'_, S::Scalar>> {
                (**self).core()
            }

            #[inline]
            fn support_edge(&self, direction: Vector2<S::Scalar>) -> Option<SupportEdge<S::Scalar>> {
                (**self).support_edge(direction)
            }
        }
    )*};
}

forward!(&S, &mut S, Box<S>, Rc<S>, Arc<S>);
