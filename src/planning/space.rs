//! Configuration space, as slices at evenly spaced headings.

use alloc::vec::Vec;
use core::f64::consts::{PI, TAU};

use super::lookup::{HeadingTable, PositionTable};
use super::obb::{ObbBounds, Verdict};
use super::part::{CONSERVATIVE, Part};
use super::raster::{FINE, Rasterizer};
use super::robot::RobotPart;
use super::slice::Slicer;
use super::stamp::Cell;
use super::{Coverage, Grid, OccupancyGrid, Robot, Scene};
use crate::cache::PairCache;
use crate::convex::Convex;
use crate::math::{Aabb, Pose, Real, Rotation, Transform, Vec2, check, tolerance};
use crate::{Error, pair};

/// The most slices that a [`ConfigurationSpace`] may have.
pub const MAX_SLICES: usize = 1 << 16;

/// Slices of a scene at evenly spaced headings, the first of which is 0.
///
/// ```
/// use narrowphase::planning::{ConfigurationSpace, Robot, Scene};
/// use narrowphase::prelude::*;
///
/// let ground = Scene::new([(HalfPlane::new([0.0, 1.0])?, Pose::IDENTITY)])?;
/// let plank = Robot::new(Rectangle::new([2.0, 0.25])?)?;
/// let space = ConfigurationSpace::conservative(&ground, &plank, 32)?;
/// assert!(space.is_free(Pose::new([0.0, 1.0], 0.05)?));
/// assert!(!space.is_free(Pose::new([0.0, 1.0], 1.0)?));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ConfigurationSpace<T: Real> {
    slices: Vec<Scene<T>>,
    headings: HeadingTable<T>,
    /// `None` if the obstacles fit no grid.
    positions: Option<PositionTable<T>>,
    /// What the slices were made from: the scene, the robot's swept parts, and each heading.
    scene: Scene<T>,
    footprint: Vec<RobotPart<T>>,
    rotations: Vec<Rotation<T>>,
    /// The widest gap between the footprint and an obstacle that a slice may have closed.
    doubt: T,
}

impl<T: Real> ConfigurationSpace<T> {
    /// `count` slices, each exact for its own heading alone.
    ///
    /// # Errors
    /// If `count` is 0 or over [`MAX_SLICES`], and as for [`Scene::slice`], whose limits hold for
    /// all slices together.
    pub fn sampled(scene: &Scene<T>, robot: &Robot<T>, count: usize) -> Result<Self, Error> {
        Self::new(scene, robot, count, 0.0)
    }

    /// `count` slices, each conservative for all the headings that are nearest to its own.
    ///
    /// # Errors
    /// As for [`sampled`](Self::sampled).
    pub fn conservative(scene: &Scene<T>, robot: &Robot<T>, count: usize) -> Result<Self, Error> {
        Self::new(scene, robot, count, PI / count as f64 + tolerance::CERTAIN * T::PRECISION)
    }

    fn new(scene: &Scene<T>, robot: &Robot<T>, count: usize, spread: f64) -> Result<Self, Error> {
        let count = check::count("count", count, 1, MAX_SLICES)?;
        let slicer = Slicer::new(scene, robot, spread, count)?;
        let slices = (0..count).map(|index| slicer.slice(heading(index, count)));
        let slices: Vec<_> = slices.collect::<Result<_, _>>()?;
        let footprint = slicer.footprint;
        let room = |part: &Part<T>, shift| {
            part.seam + tolerance::roundings(2.0 * CONSERVATIVE, part.scale() + shift)
        };
        let of_robot = footprint.iter().map(|part| room(part, T::ZERO)).fold(T::ZERO, T::vmax);
        Ok(Self {
            headings: HeadingTable::new(count),
            positions: PositionTable::new(&slices),
            slices,
            scene: scene.clone(),
            footprint: footprint.into_iter().map(RobotPart::new).collect(),
            rotations: (0..count).map(|index| Rotation::by(heading(index, count))).collect(),
            doubt: scene.greatest(room) + of_robot,
        })
    }

    /// The slices, counter-clockwise from heading 0.
    pub fn slices(&self) -> &[Scene<T>] {
        &self.slices
    }

    /// The heading of a slice, in radians.
    pub fn heading(&self, index: usize) -> T {
        heading(index, self.slices.len())
    }

    /// The index of the slice whose heading is nearest to that of `pose`.
    #[inline]
    pub fn slice_index(&self, pose: Pose<T>) -> usize {
        self.headings.nearest(pose.0.rotation.x_axis())
    }

    /// Whether the pose's position is free in its slice. If the space is conservative, a pose that
    /// collides is never free.
    ///
    /// A table answers for most positions, and an exact test for those near the slice's boundary.
    #[inline]
    pub fn is_free(&self, pose: Pose<T>) -> bool {
        let (index, position) = (self.slice_index(pose), pose.0.translation);
        let cell = self.positions.as_ref().map_or(Cell::MAYBE, |table| table.get(index, position));
        if cell == Cell::MAYBE { !self.is_blocked(index, position) } else { cell.is_free() }
    }

    /// Whether a position is in a slice. It tries the footprint in the scene, whose shapes are likely
    /// to be in the cache, and asks the slice only if rounding or a seam could decide.
    #[inline(never)]
    fn is_blocked(&self, index: usize, position: Vec2<T>) -> bool {
        let frame = Transform { translation: position, rotation: self.rotations[index] };
        let is_in_slice = || self.slices[index].touches(&Convex::point(position));
        self.footprint.iter().any(|RobotPart { part, boxes, .. }| {
            let boxes = ObbBounds { outer_radius: boxes.outer_radius + self.doubt, ..*boxes };
            let is_near = |id| {
                let (probe, cache) =
                    (part.convex().moved_to(frame.mul(part.pose)), &mut PairCache::default());
                let gap = pair::distance(&probe, &self.scene.convex(id), self.doubt, cache);
                gap <= T::ZERO || (gap <= self.doubt && is_in_slice())
            };
            let touches = |id| {
                let Verdict { may_touch, must_touch } = boxes.compare(frame, &self.scene.boxes(id));
                must_touch || (may_touch && is_near(id))
            };
            let region = Aabb::centered(Vec2::ZERO, boxes.outer).transformed(frame.mul(boxes.pose));
            self.scene.find(region.grown(boxes.outer_radius), touches).is_some()
        })
    }

    /// The [`occupancy`](Scene::occupancy) of each slice in turn, for planners that search a grid.
    ///
    /// Each is drawn when the iterator reaches it, and takes a byte for each cell.
    pub fn occupancies(
        &self,
        grid: Grid<T>,
        coverage: Coverage,
    ) -> impl ExactSizeIterator<Item = OccupancyGrid<T>> {
        let rasterizer = Rasterizer::new(&self.slices, grid, coverage, FINE);
        self.slices.iter().map(move |slice| rasterizer.occupancy(slice))
    }
}

fn heading<T: Real>(index: usize, count: usize) -> T {
    T::of(TAU * index as f64 / count as f64)
}
