//! The two forms of a tile map: with a palette, and without.
//!
//! Where nothing names the kind, as for a bare `TileMap` in a binary format, the first field tells
//! them apart. A map without a palette has at least one cell there, and a map with one has none.

use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::list::List;
use crate::math::Real;
use crate::shape::{MAX_PARTS, MAX_TILES, Tile, TileMap};

const FIELDS: &[&str] = &["cells", "columns", "cell_size", "palette", "tiles"];

#[derive(Deserialize)]
#[serde(rename = "TileMap", deny_unknown_fields)]
struct Form<T: Real> {
    #[serde(default)]
    cells: List<bool, MAX_PARTS>,
    columns: usize,
    cell_size: [T; 2],
    #[serde(default)]
    palette: List<Tile<T>, MAX_TILES>,
    #[serde(default)]
    tiles: List<u8, MAX_PARTS>,
}

impl<T: Real + Serialize> Serialize for TileMap<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // Some formats cannot skip a field, so the plain form is a struct of three.
        let has_palette = !self.palette().is_empty();
        let mut form = serializer.serialize_struct("TileMap", if has_palette { 5 } else { 3 })?;
        let cells = self.tiles().take_while(|_| !has_palette).map(|tile| tile != 0);
        form.serialize_field("cells", &cells.collect::<Vec<_>>())?;
        form.serialize_field("columns", &self.columns())?;
        form.serialize_field("cell_size", &<[T; 2]>::from(self.cell_size()))?;
        if has_palette {
            form.serialize_field("palette", self.palette())?;
            form.serialize_field("tiles", &self.tiles().collect::<Vec<_>>())?;
        }
        form.end()
    }
}

impl<'de, T: Real + Deserialize<'de>> Deserialize<'de> for TileMap<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Form { cells, columns, cell_size, palette, tiles } =
            deserializer.deserialize_struct("TileMap", FIELDS, Reader(PhantomData))?;
        let map = match (cells.is_empty(), tiles.is_empty() && palette.is_empty()) {
            (_, true) => Self::new(cells.0, columns, cell_size),
            (true, false) => Self::with_palette(tiles.0, columns, cell_size, palette.0),
            (false, false) => {
                return Err(de::Error::custom(
                    "a map with a palette has `tiles` in place of `cells`",
                ));
            }
        };
        map.map_err(de::Error::custom)
    }
}

struct Reader<T>(PhantomData<T>);

impl<'de, T: Real + Deserialize<'de>> Visitor<'de> for Reader<T> {
    type Value = Form<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a tile map")
    }

    fn visit_map<A: MapAccess<'de>>(self, input: A) -> Result<Form<T>, A::Error> {
        Form::deserialize(MapAccessDeserializer::new(input))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut input: A) -> Result<Form<T>, A::Error> {
        let cells: List<bool, MAX_PARTS> = field(&mut input, 0)?;
        let (columns, cell_size) = (field(&mut input, 1)?, field(&mut input, 2)?);
        let (palette, tiles) = match cells.is_empty() {
            true => (field(&mut input, 3)?, field(&mut input, 4)?),
            false => Default::default(),
        };
        Ok(Form { cells, columns, cell_size, palette, tiles })
    }
}

fn field<'de, V: Deserialize<'de>, A: SeqAccess<'de>>(
    input: &mut A,
    index: usize,
) -> Result<V, A::Error> {
    input.next_element()?.ok_or_else(|| de::Error::missing_field(FIELDS[index]))
}
