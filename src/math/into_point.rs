//! The forms in which points and vectors come in and go out.

use nalgebra::{Point2, Vector2};

use super::{Real, Vec2};

/// Two coordinates: `[x, y]`, nalgebra's `Point2` or `Vector2`, or a reference to one of them.
///
/// The `mint` feature adds mint's `Point2` and `Vector2`. The features `glam027`, `glam032` and
/// `glam033` add `Vec2` and `DVec2` of that version of glam. The trait is sealed.
pub trait IntoPoint<T: Real>: Coordinates<T> {}

impl<T: Real, P: Coordinates<T>> IntoPoint<T> for P {}

/// The way back from [`IntoPoint`]: each of its types, made from any other.
///
/// With a glam feature, `Vec2::from_point(contact.normal)` is a result as glam's vector.
pub trait FromPoint<T: Real>: IntoPoint<T> {
    /// The same two coordinates.
    fn from_point(point: impl IntoPoint<T>) -> Self;
}

/// The private half of [`IntoPoint`].
pub trait Coordinates<T: Real>: Copy {
    /// The coordinates, unchecked.
    fn into_vec2(self) -> Vec2<T>;
}

impl<T: Real, P: Coordinates<T>> Coordinates<T> for &P {
    #[inline(always)]
    fn into_vec2(self) -> Vec2<T> {
        (*self).into_vec2()
    }
}

impl<T: Real> Coordinates<T> for Vec2<T> {
    #[inline(always)]
    fn into_vec2(self) -> Vec2<T> {
        self
    }
}

/// Both traits for a type that converts to and from `[x, y]`.
macro_rules! coordinates {
    (<$($generic:ident)?> $type:ty, $scalar:ty, $value:ident => $vec2:expr) => {
        impl<$($generic: Real)?> Coordinates<$scalar> for $type {
            #[inline(always)]
            fn into_vec2(self) -> Vec2<$scalar> {
                let $value = self;
                $vec2
            }
        }

        impl<$($generic: Real)?> FromPoint<$scalar> for $type {
            #[inline]
            fn from_point(point: impl IntoPoint<$scalar>) -> Self {
                let Vec2 { x, y } = point.into_vec2();
                [x, y].into()
            }
        }
    };
    ($feature:literal, $glam:ident) => {
        #[cfg(feature = $feature)]
        coordinates!(<> $glam::Vec2, f32, vector => Vec2::new(vector.x, vector.y));
        #[cfg(feature = $feature)]
        coordinates!(<> $glam::DVec2, f64, vector => Vec2::new(vector.x, vector.y));
    };
}

coordinates!(<T> [T; 2], T, array => Vec2::new(array[0], array[1]));
coordinates!(<T> Point2<T>, T, point => point.into());
coordinates!(<T> Vector2<T>, T, vector => vector.into());
#[cfg(feature = "mint")]
coordinates!(<T> mint::Point2<T>, T, point => Vec2::new(point.x, point.y));
#[cfg(feature = "mint")]
coordinates!(<T> mint::Vector2<T>, T, vector => Vec2::new(vector.x, vector.y));
coordinates!("glam027", glam027);
coordinates!("glam032", glam032);
coordinates!("glam033", glam);
