//! The forms in which points and vectors come in.

use nalgebra::{Point2, Vector2};

use super::{Real, Vec2};

/// Two coordinates: `[x, y]`, nalgebra's `Point2` or `Vector2`, or a reference to one of them.
///
/// The `mint` feature adds mint's `Point2` and `Vector2`. The trait is sealed.
pub trait IntoPoint<T: Real>: Coordinates<T> {}

impl<T: Real, P: Coordinates<T>> IntoPoint<T> for P {}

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

macro_rules! coordinates {
    ($type:ty, $value:ident => $vec2:expr) => {
        impl<T: Real> Coordinates<T> for $type {
            #[inline(always)]
            fn into_vec2(self) -> Vec2<T> {
                let $value = self;
                $vec2
            }
        }
    };
}

coordinates!(Vec2<T>, vec2 => vec2);
coordinates!([T; 2], array => Vec2::new(array[0], array[1]));
coordinates!(Point2<T>, point => point.into());
coordinates!(Vector2<T>, vector => vector.into());
#[cfg(feature = "mint")]
coordinates!(mint::Point2<T>, point => Vec2::new(point.x, point.y));
#[cfg(feature = "mint")]
coordinates!(mint::Vector2<T>, vector => Vec2::new(vector.x, vector.y));
