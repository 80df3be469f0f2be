//! Changing a tile map or a multi-polygon while it is in a world.

use super::{ColliderHandle, CollisionWorld};
use crate::Error;
use crate::math::Real;
use crate::shape::Shape;
#[cfg(feature = "union")]
use crate::shape::{MultiPolygon, Placed};

/// Edits in place. Queries see them at once, and contacts that they do not touch keep their data.
impl<T: Real, U, D> CollisionWorld<T, U, D> {
    /// [`TileMap::set`](crate::TileMap::set) on a collider's shape.
    ///
    /// # Errors
    /// As for that, and if the handle is stale or its shape is not a tile map.
    pub fn set_tile(
        &mut self,
        handle: ColliderHandle,
        cell: [usize; 2],
        tile: impl Into<u8>,
    ) -> Result<(), Error> {
        self.edit_shape(handle, |shape| match shape {
            Shape::TileMap(map) => map.set(cell, tile),
            _ => Err(unsuitable("is not that of a `TileMap`")),
        })
    }

    /// [`MultiPolygon::add`] on a collider's shape, with `shape` placed in the world.
    ///
    /// # Errors
    /// As for that, and if the handle is stale or its shape is not a multi-polygon.
    #[cfg(feature = "union")]
    pub fn add(
        &mut self,
        handle: ColliderHandle,
        shape: Placed<T>,
        tolerance: T,
    ) -> Result<(), Error> {
        self.edit_polygon(handle, shape, |polygon, shape| polygon.add(shape, tolerance))
    }

    /// [`MultiPolygon::subtract`] on a collider's shape, with `shape` placed in the world.
    ///
    /// # Errors
    /// As for [`add`](Self::add).
    #[cfg(feature = "union")]
    pub fn subtract(
        &mut self,
        handle: ColliderHandle,
        shape: Placed<T>,
        tolerance: T,
    ) -> Result<(), Error> {
        self.edit_polygon(handle, shape, |polygon, shape| polygon.subtract(shape, tolerance))
    }

    /// `edit` gets the shape in the polygon's frame.
    #[cfg(feature = "union")]
    fn edit_polygon(
        &mut self,
        handle: ColliderHandle,
        shape: Placed<T>,
        edit: impl FnOnce(&mut MultiPolygon<T>, Placed<T>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let frame = self.get(handle).ok_or(Error::StaleHandle)?.pose();
        let local = Placed(shape.0.moved_to(shape.pose().relative_to(frame)?.0));
        self.edit_shape(handle, |shape| match shape {
            Shape::MultiPolygon(polygon) => edit(polygon, local),
            _ => Err(unsuitable("is not that of a `MultiPolygon`")),
        })
    }
}

fn unsuitable(reason: &'static str) -> Error {
    Error::UnsuitableShape { argument: "handle".into(), reason }
}
