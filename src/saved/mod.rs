//! Shapes, poses and worlds through serde, in the format that `docs/saving.md` describes.
//!
//! Binary formats know fields and variants only by position, so every order in this folder is part
//! of the format.

mod character;
mod contacts;
mod form;
mod kind;
mod list;
mod pairs;
mod tile_map;
mod world;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::math::Real;

/// Saves each type as the form of the same name, and loads it by building that form.
macro_rules! through_form {
    ($($type:ident),*) => {$(
        impl<T: Real + Serialize> Serialize for crate::$type<T> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                form::$type::of(self).serialize(serializer)
            }
        }

        impl<'de, T: Real + Deserialize<'de>> Deserialize<'de> for crate::$type<T> {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                form::$type::deserialize(deserializer)?.build().map_err(de::Error::custom)
            }
        }
    )*};
}

through_form!(Pose, Point, Circle, Segment, Capsule, Rectangle, ConvexPolygon, Ellipse, Stretched);
through_form!(HalfPlane, Compound, Polygon, Chain, Tile);
#[cfg(feature = "union")]
through_form!(MultiPolygon);
