//! Building a scene, and changing it.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;
use alloc::vec;
use alloc::vec::Vec;

use super::layout::{Instance, Layer, Layout, Prototype, padded};
use super::obb::ObbBounds;
use super::part::{Part, take_apart};
use super::scene::Obstacle;
use super::{OccupancyGrid, Scene};
use crate::Error;
use crate::math::{Aabb, Pose, Real, Transform, Vec2, check};
use crate::shape::{MAX_PARTS, Place, Shape, TileMap};

impl<T: Real> Default for Scene<T> {
    /// A scene with no obstacles.
    fn default() -> Self {
        let growth = Aabb::around(Vec2::ZERO);
        Self {
            layout: Arc::new(Layout::new()),
            layers: vec![Layer { shapes: Vec::new(), boxes: Vec::new(), growth }],
            obstacles: BTreeMap::new(),
            next_number: 0,
            is_slice: false,
        }
    }
}

impl<T: Real> Scene<T> {
    /// A scene of any shapes, each with its pose.
    ///
    /// # Errors
    /// If the obstacles have more than [`MAX_PARTS`] convex parts in all.
    pub fn new(
        obstacles: impl IntoIterator<Item = (impl Into<Shape<T>>, Pose<T>)>,
    ) -> Result<Self, Error> {
        let mut scene = Self::default();
        for (shape, pose) in obstacles {
            scene.add(shape.into(), pose.0)?;
        }
        let layout = Arc::make_mut(&mut scene.layout);
        layout.index(0..layout.instances.len());
        Ok(scene)
    }

    /// A scene whose obstacle 0 is a map, as [`insert_occupancy`](Self::insert_occupancy) makes it.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn from_occupancy(map: &OccupancyGrid<T>) -> Result<Self, Error> {
        let mut scene = Self::default();
        scene.insert_occupancy(map)?;
        Ok(scene)
    }

    /// Adds an obstacle, and returns its number: one more than the last that the scene gave out.
    ///
    /// An edit takes time for each convex part of its obstacle, and leaves the rest as it is. Only
    /// the first edit after a clone or a slice was made copies what it shares with those.
    ///
    /// # Errors
    /// If the scene is a slice, or would have more than [`MAX_PARTS`] convex parts.
    pub fn insert(&mut self, shape: impl Into<Shape<T>>, pose: Pose<T>) -> Result<usize, Error> {
        self.check_is_editable()?;
        let number = self.add(shape.into(), pose.0)?;
        self.index(number);
        Ok(number)
    }

    /// Adds the occupied cells of a map as one solid obstacle, and returns its number.
    ///
    /// Its pose is that of the grid's origin. All is free outside the grid. Cells merge into boxes,
    /// so the cost of queries follows the map's boundary and not its area.
    ///
    /// # Errors
    /// As for [`insert`](Self::insert).
    pub fn insert_occupancy(&mut self, map: &OccupancyGrid<T>) -> Result<usize, Error> {
        let tiles: Vec<_> = map.occupied.iter().map(|&is_occupied| is_occupied.into()).collect();
        let cell_size = Vec2::new(map.grid.cell_size(), map.grid.cell_size());
        let solid = TileMap::unchecked(&tiles, map.grid.size()[0], cell_size, Vec::new());
        self.insert(solid, Pose(Transform::at(map.grid.aabb().min)))
    }

    /// Takes an obstacle out. The others keep their numbers, and its own is not used again.
    ///
    /// # Errors
    /// If the scene is a slice, or has no such obstacle.
    pub fn remove(&mut self, obstacle: usize) -> Result<(), Error> {
        self.take(obstacle).map(drop)
    }

    /// Moves an obstacle.
    ///
    /// # Errors
    /// As for [`remove`](Self::remove).
    pub fn set_pose(&mut self, obstacle: usize, pose: Pose<T>) -> Result<(), Error> {
        let shape = self.take(obstacle)?;
        let instances = self.add_parts(obstacle, take_apart(&shape, pose.0));
        self.obstacles.insert(obstacle, Obstacle { shape, pose: pose.0, instances });
        self.index(obstacle);
        Ok(())
    }

    fn check_is_editable(&self) -> Result<(), Error> {
        let reason = "is a slice; change the scene that it was made from, and slice that again";
        match self.is_slice {
            true => Err(Error::UnsuitableShape { argument: "scene".into(), reason }),
            false => Ok(()),
        }
    }

    /// Adds an obstacle, but not yet to the tree.
    fn add(&mut self, shape: Shape<T>, pose: Transform<T>) -> Result<usize, Error> {
        shape.at(Pose(pose)).0.check_room("obstacles", self.layout.instances.len(), MAX_PARTS)?;
        let (number, parts) = (self.next_number, take_apart(&shape, pose));
        check::count("obstacles", self.layout.instances.len() + parts.len(), 0, MAX_PARTS)?;
        let instances = self.add_parts(number, parts);
        self.obstacles.insert(number, Obstacle { shape, pose, instances });
        self.next_number += 1;
        Ok(number)
    }

    /// Returns the instances. Boxes of one size and rotation share a prototype.
    fn add_parts(&mut self, obstacle: usize, parts: Vec<Part<T>>) -> Vec<usize> {
        let (layout, layer) = (Arc::make_mut(&mut self.layout), &mut self.layers[0]);
        let shifts = parts.iter().map(|part| part.pose.translation.taxicab_length());
        let (shift, mut known_boxes) = (shifts.fold(T::ZERO, T::vmax), BTreeMap::new());
        let add = |mut part: Part<T>| {
            let origin = core::mem::replace(&mut part.pose.translation, Vec2::ZERO);
            let key = box_key(&part);
            let add_prototype = || {
                let bounds = padded(part.convex().aabb().grown(part.seam));
                layout.prototypes.push(Prototype { obstacle, bounds, shift, last_instance: None });
                layer.boxes.push(ObbBounds::of(&part, shift));
                layer.shapes.push(part);
                layout.prototypes.len() as u32 - 1
            };
            let prototype = match key {
                Some(key) => *known_boxes.entry(key).or_insert_with(add_prototype),
                None => add_prototype(),
            };
            layout.add(Instance { origin, prototype })
        };
        parts.into_iter().map(add).collect()
    }

    fn index(&mut self, number: usize) {
        Arc::make_mut(&mut self.layout).index(self.obstacles[&number].instances.iter().copied());
    }

    /// Removes an obstacle, and returns its shape.
    fn take(&mut self, number: usize) -> Result<Shape<T>, Error> {
        self.check_is_editable()?;
        let obstacle = self.obstacles.remove(&number).ok_or(Error::NoObstacle { number })?;
        let (layout, layer) = (Arc::make_mut(&mut self.layout), &mut self.layers[0]);
        for &instance in obstacle.instances.iter().rev() {
            if let Some(prototype) = layout.remove(instance) {
                layer.shapes.swap_remove(prototype);
                layer.boxes.swap_remove(prototype);
            }
        }
        Ok(obstacle.shape)
    }
}

/// The bits of a box's size and rotation, if it is a part of a solid.
fn box_key<T: Real>(part: &Part<T>) -> Option<[u64; 5]> {
    let Shape::Rectangle(rectangle) = &part.shape else { return None };
    let (half, axis) = (rectangle.half_extents(), part.pose.rotation.x_axis());
    let numbers = [half.x, half.y, rectangle.radius(), axis.x, axis.y];
    (part.seam > T::ZERO).then(|| numbers.map(|number| number.widen().to_bits()))
}
