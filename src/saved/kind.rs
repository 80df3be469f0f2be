//! A [`Shape`] is saved as its kind, then the shape of that kind.

use core::fmt;
use core::marker::PhantomData;

use serde::de::{self, EnumAccess, VariantAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use crate::math::Real;
use crate::shape::{Shape, TileMap};

macro_rules! kinds {
    ($($(#[$only:meta])? $kind:ident: $name:literal => $shape:ident $(if $applies:expr)?,)*) => {
        #[derive(Clone, Copy, Deserialize)]
        #[serde(variant_identifier)]
        enum Kind {
            $(#[serde(rename = $name)] $kind,)*
        }

        const NAMES: &[&str] = &[$($name),*];

        impl<T: Real + Serialize> Serialize for Shape<T> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                match self {
                    $($(#[$only])? Self::$shape(shape) $(if $applies(shape))? => {
                        serializer.serialize_newtype_variant("Shape", Kind::$kind as u32, $name, shape)
                    })*
                    _ => Err(ser::Error::custom(
                        "a shape made with `Shape::custom` cannot be saved; save what it was built from",
                    )),
                }
            }
        }

        impl Kind {
            fn read<'de, T: Real + Deserialize<'de>, A: VariantAccess<'de>>(
                self,
                input: A,
            ) -> Result<Shape<T>, A::Error> {
                match self {
                    $($(#[$only])? Self::$kind => input.newtype_variant().map(Shape::$shape),)*
                    #[cfg(not(feature = "union"))]
                    Self::MultiPolygon => Err(de::Error::custom("a `multi_polygon` needs the `union` feature")),
                }
            }
        }
    };
}

// A new kind goes at the end.
kinds! {
    Point: "point" => Point,
    Circle: "circle" => Circle,
    Segment: "segment" => Segment,
    Capsule: "capsule" => Capsule,
    Rectangle: "rectangle" => Rectangle,
    ConvexPolygon: "convex_polygon" => ConvexPolygon,
    Ellipse: "ellipse" => Ellipse,
    Stretched: "stretched" => Stretched,
    HalfPlane: "half_plane" => HalfPlane,
    Compound: "compound" => Compound,
    Polygon: "polygon" => Polygon,
    Chain: "chain" => Chain,
    TileMap: "tile_map" => TileMap if is_plain,
    PaletteMap: "palette_map" => TileMap,
    #[cfg(feature = "union")]
    MultiPolygon: "multi_polygon" => MultiPolygon,
}

fn is_plain<T: Real>(map: &TileMap<T>) -> bool {
    map.palette().is_empty()
}

/// Where a shape stands in the input. A kind that does not belong there is refused before its
/// contents are read, so no input nests deeper than a compound of stretched shapes.
#[derive(Clone, Copy)]
pub(super) enum Role {
    Whole,
    Part,
    Base,
}

impl Role {
    pub(super) fn read<'de, T: Real + Deserialize<'de>, D: Deserializer<'de>>(
        self,
        deserializer: D,
    ) -> Result<Shape<T>, D::Error> {
        deserializer.deserialize_enum("Shape", NAMES, Reader(self, PhantomData))
    }

    fn admits(self, kind: Kind) -> bool {
        use Kind::*;
        match self {
            Self::Whole => true,
            Self::Part => !matches!(kind, Compound),
            Self::Base => matches!(
                kind,
                Point | Circle | Segment | Capsule | Rectangle | ConvexPolygon | Ellipse
            ),
        }
    }
}

struct Reader<T>(Role, PhantomData<T>);

impl<'de, T: Real + Deserialize<'de>> Visitor<'de> for Reader<T> {
    type Value = Shape<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0 {
            Role::Whole => "a shape",
            Role::Part => "a part that is not itself a compound",
            Role::Base => "a base that is convex, bounded and not itself stretched",
        })
    }

    fn visit_enum<A: EnumAccess<'de>>(self, input: A) -> Result<Shape<T>, A::Error> {
        let (kind, contents): (Kind, _) = input.variant()?;
        if !self.0.admits(kind) {
            return Err(de::Error::invalid_value(de::Unexpected::Str(NAMES[kind as usize]), &self));
        }
        kind.read(contents)
    }
}

impl<'de, T: Real + Deserialize<'de>> Deserialize<'de> for Shape<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Role::Whole.read(deserializer)
    }
}
