//! Scenes drawn on grids.
//!
//! Instances of one prototype that sit alike in their cells cover the same pattern of cells. So each
//! such *stamp* is worked out once, and then printed for every instance.

use alloc::vec::Vec;
use core::ops::Range;

use super::part::{CONSERVATIVE, Part};
use super::stamp::{Raster, Spans, within};
use super::{Grid, OccupancyGrid, Scene};
use crate::convex::{Convex, FINEST_CURVE, Kind, enclosing_polygon};
use crate::math::{Aabb, Lanes, Real, Vec2, tolerance};

/// The tolerance of an occupancy grid, in cells. Its errors add up to less than a hundredth of one.
pub(super) const FINE: f64 = 2e-3;

/// Which points of a cell an obstacle must reach to occupy it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Coverage {
    /// The centre. A free cell says nothing of the way to its neighbours.
    Center,
    /// Any point, the border included. The straight way between the centres of two free neighbours,
    /// diagonal ones too, is then free.
    WholeCell,
}

impl<T: Real> Scene<T> {
    /// The cells of a grid that obstacles occupy.
    ///
    /// No cell is wrongly free. One that is free by less than a hundredth of its side, or by no more
    /// than rounding, may count as occupied.
    pub fn occupancy(&self, grid: Grid<T>, coverage: Coverage) -> OccupancyGrid<T> {
        Rasterizer::new(core::slice::from_ref(self), grid, coverage, FINE).occupancy(self)
    }

    /// A box around the growth of every layer of these scenes.
    pub(super) fn growth_of(scenes: &[Self]) -> Aabb<T> {
        let layers = scenes.iter().flat_map(|scene| &scene.layers);
        Aabb::of_points(layers.flat_map(|layer| [layer.growth.min, layer.growth.max]))
    }
}

/// Instances that share a stamp. The *anchor* of each is the cell nearest to its origin.
struct Batch {
    prototype: usize,
    /// A box around the origins, in cells from the corners of their anchors.
    phases: Aabb<f64>,
    /// The stamp is cut to these columns and rows about the anchor, which are in the grid for all.
    window: [Range<i64>; 2],
    /// Where the anchors are in the rasterizer's list.
    anchors: Range<usize>,
}

/// Draws scenes that have one layout.
pub(super) struct Rasterizer<T: Real> {
    grid: Grid<T>,
    coverage: Coverage,
    /// How far a polygon may be from its curve, and an origin from the others of its batch, in cells.
    tolerance: f64,
    /// The scale of the rounding errors that all parts have.
    scale: T,
    /// By prototype.
    batches: Vec<Batch>,
    anchors: Vec<usize>,
}

impl<T: Real> Rasterizer<T> {
    pub(super) fn new(
        scenes: &[Scene<T>],
        grid: Grid<T>,
        coverage: Coverage,
        tolerance: f64,
    ) -> Self {
        let (layout, growth) = (&scenes[0].layout, Scene::growth_of(scenes));
        let (scale, size) = (grid.aabb().scale() + growth.scale(), grid.size().map(|n| n as i64));
        let (batches, anchors) = (Vec::new(), Vec::new());
        let mut rasterizer = Self { grid, coverage, tolerance, scale, batches, anchors };

        let place = |instance: usize| {
            let position = grid.to_cells(layout.instances.all[instance].origin);
            let anchor = [
                (position.x as i64).clamp(0, size[0] - 1),
                (position.y as i64).clamp(0, size[1] - 1),
            ];
            (anchor, position - Vec2::new(anchor[0] as f64, anchor[1] as f64))
        };
        let mut keys = Vec::new();
        for instance in layout.instances.indices() {
            let prototype = layout.instances.all[instance].prototype as usize;
            let own = &layout.prototypes[prototype];
            let room = 4.0 * rasterizer.slack(own.shift, own.bounds.scale() + growth.scale()) + 2.0;
            let bounds =
                layout.bounds(instance).plus(&growth).grown(T::of(room) * grid.cell_size());
            if grid.aabb().intersects(&bounds) {
                // A stamp that the grid's border may cut is good for that one instance.
                let phase = place(instance).1.map(|part| (part / tolerance) as i32);
                let alone = if grid.aabb().contains(&bounds) { 0 } else { instance as u32 + 1 };
                keys.push((prototype as u32, phase.x, phase.y, alone, instance as u32));
            }
        }
        keys.sort_unstable();
        for batch in keys.chunk_by(|a, b| (a.0, a.1, a.2, a.3) == (b.0, b.1, b.2, b.3)) {
            let places = || batch.iter().map(|key| place(key.4 as usize));
            let (start, mut window) = (rasterizer.anchors.len(), size.map(|count| -count..count));
            for (anchor, _) in places() {
                rasterizer.anchors.push((anchor[1] * size[0] + anchor[0]) as usize);
                window = [0, 1]
                    .map(|axis| within(-anchor[axis]..size[axis] - anchor[axis], &window[axis]));
            }
            rasterizer.batches.push(Batch {
                prototype: batch[0].0 as usize,
                phases: Aabb::of_points(places().map(|(_, phase)| phase)),
                window,
                anchors: start..rasterizer.anchors.len(),
            });
        }
        rasterizer
    }

    pub(super) fn occupancy(&self, scene: &Scene<T>) -> OccupancyGrid<T> {
        let occupied = self.draw(scene).not_free(self.grid.cells().len());
        OccupancyGrid { grid: self.grid, occupied }
    }

    pub(super) fn draw(&self, scene: &Scene<T>) -> Raster {
        let mut raster = Raster::new(self.grid.cells().len());
        let (mut spans, mut stamp) = (Spans::default(), Vec::new());
        let half_cell = if self.coverage == Coverage::WholeCell { 0.5 } else { 0.0 };
        for batches in self.batches.chunk_by(|a, b| a.prototype == b.prototype) {
            let shift = scene.layout.prototypes[batches[0].prototype].shift;
            for layer in &scene.layers {
                let part = &layer.shapes[batches[0].prototype];
                let Outline { corners, error } = self.outline(part, &batches[0]);
                let reach = half_cell + error + self.slack(shift, part.scale());
                for batch in batches {
                    let reach = batch.phases.half_size() + Vec2::new(reach, reach);
                    spans.scan(&corners, batch.phases.middle(), reach, &batch.window[1]);
                    spans.make_stamp(&batch.window[0], self.grid.size()[0], &mut stamp);
                    for &anchor in &self.anchors[batch.anchors.clone()] {
                        raster.print(&stamp, anchor);
                    }
                }
            }
        }
        raster
    }

    /// How far rounding may move the outline of a part of this size, in cells.
    fn slack(&self, shift: T, size: T) -> f64 {
        let rounding = tolerance::roundings(CONSERVATIVE, self.scale + shift + size);
        (rounding + tolerance::resolution()).widen() / self.grid.cell_size().widen()
    }

    /// A half-plane has one batch, and becomes a square that covers as much of the grid.
    fn outline(&self, part: &Part<T>, batch: &Batch) -> Outline {
        let (convex, cell) = (part.convex(), self.grid.cell_size().widen());
        let (origin, seam) =
            (convex.pose.translation.cast::<f64>() / cell, part.seam.widen() / cell);
        if let Kind::HalfPlane(normal) = convex.kind {
            let normal = convex.pose.rotation.apply(normal).cast::<f64>();
            let reach = 2.0 * (self.grid.size()[0] + self.grid.size()[1]) as f64;
            let height = normal.dot(origin + batch.phases.middle()).vclamp(-2.0 * reach, reach);
            let corners =
                [[height, -reach], [height, reach], [-3.0 * reach, reach], [-3.0 * reach, -reach]];
            let corner =
                |[up, along]: [f64; 2]| normal * up + normal.left() * along - batch.phases.middle();
            return Outline { corners: corners.map(corner).into(), error: seam };
        }
        // A radius that is within the tolerance counts as an error, which spares the polygon around it.
        let (radius, excess) = (convex.radius.widen() / cell, self.tolerance);
        let (convex, error) = match convex.kind.is_polygonal() && radius <= excess {
            true => (Convex { radius: T::ZERO, ..convex }, radius),
            false => (convex, excess.vmax(2.0 * FINEST_CURVE * convex.scale().widen() / cell)),
        };
        let corners = enclosing_polygon(&convex, excess * cell);
        Outline {
            corners: corners.into_iter().map(|it| origin + it / cell).collect(),
            error: error + seam,
        }
    }
}

/// A convex polygon, counter-clockwise and in cells, and how far its part's surface may be from it.
struct Outline {
    corners: Vec<Vec2<f64>>,
    error: f64,
}
