//! Changing a tile map or a multi-polygon while it is in a world.

use core::mem;
use core::ops::ControlFlow;

use super::colliders::{Bounds, Change};
use super::pairs::Flags;
use super::pipeline::Pipeline;
use super::{ColliderData, ColliderHandle, CollisionWorld, Few};
use crate::Error;
use crate::broadphase::pack;
use crate::math::{Aabb, Real, Vec2};
use crate::shape::Shape;
#[cfg(feature = "union")]
use crate::shape::{MultiPolygon, Placed};

/// A tile bears on no contact farther than so many cells from it, unless the shape is
/// [buried](Flags::BURIED). That leaves room for the way out of a narrow wedge.
const REACH: f64 = 4.0;

/// Edits in place. Queries see them at once, and contacts that they do not touch keep their data.
impl<T: Real, U, D> CollisionWorld<T, U, D> {
    /// [`TileMap::set`](crate::TileMap::set) on a collider's shape. The next update computes only the
    /// pairs near the tile, unless the map's box changes.
    ///
    /// # Errors
    /// As for that, and if the handle is stale or its shape is not a tile map.
    pub fn set_tile(
        &mut self,
        handle: ColliderHandle,
        cell: [usize; 2],
        tile: impl Into<u8>,
    ) -> Result<(), Error> {
        let slot = self.pipeline.registry.slot(handle)?;
        let Shape::TileMap(map) = &mut self.colliders.get_mut(slot).data.shape else {
            return Err(unsuitable("is not that of a `TileMap`"));
        };
        map.set(cell, tile)?;
        let size = map.cell_size().into();
        self.pipeline.follow_tile(slot, &self.colliders.get(slot).data, cell, size);
        Ok(())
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

impl<T: Real> Pipeline<T> {
    /// Marks the colliders whose contacts with a map may depend on a tile of it that has changed.
    fn follow_tile(&mut self, slot: u32, map: &ColliderData<T>, cell: [usize; 2], size: Vec2<T>) {
        let Self { registry, pairs, .. } = self;
        registry.tile_edits = registry.tile_edits.wrapping_add(1);
        let old = registry.operands[slot as usize].bounds;
        registry.refresh(slot, map);
        if registry.operands[slot as usize].bounds != old {
            return registry.mark(slot, Change::Pose);
        }

        let [column, row] = cell.map(|index| T::of(index as f64 + 0.5));
        let tile = Aabb::centered(Vec2::new(column, row).times(size), size * T::HALF);
        let reach = T::of(REACH) * size.x.vmax(size.y) + registry.margin + map.margin;
        let region = tile.transformed(map.pose.0).grown(reach + Bounds::of(map.placed()).padding);
        let mut woken = Few::new();
        let _ = registry.boxes.overlapping(&region, &mut |other| {
            let cell = pairs.list.find(pack(slot, other));
            woken
                .extend(cell.is_some_and(|it| pairs.states.classes[it].is_live()).then_some(other));
            ControlFlow::Continue(())
        });
        if !mem::replace(&mut self.has_woken_buried, true) {
            // The smaller of the two has fewer other pairs.
            let reach = |slot: &u32| registry.operands.get(*slot as usize).map(|it| it.ends[0]);
            let slots = pairs.read(Flags::BURIED | Flags::PASSING, |cell| Some(pairs.slots(cell)));
            woken.extend(slots.map(|[a, b]| if reach(&b) < reach(&a) { b } else { a }));
        }
        woken.into_iter().for_each(|other| registry.mark(other, Change::Pose));
    }
}

fn unsuitable(reason: &'static str) -> Error {
    Error::UnsuitableShape { argument: "handle".into(), reason }
}
