//! Grains in a square cell whose opposite sides are joined.
//!
//! The broadphase holds a ghost box for each grain that is near a side. A pair is known by its two grains
//! and not by their boxes, so it keeps its cache and its friction when one of them wraps round.

use std::collections::BTreeMap;

use fastrand::Rng;
use narrowphase::broadphase::{BoxHandle, SweepAndPrune};
use narrowphase::prelude::*;

use crate::forces::{Losses, Pair, Side};
use crate::grain::{Grain, REACH};

/// The shifts of a grain's boxes, in sides of the cell. Ghosts are only needed beyond two of the sides.
const IMAGES: [[f64; 2]; 4] = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]];

pub struct Cell {
    pub side: f64,
    pub losses: Losses,
    pub grains: Vec<Grain>,
    /// By the numbers of their grains, the lower first.
    pub pairs: BTreeMap<[usize; 2], Pair>,
    /// The energy in the contacts.
    pub potential_energy: f64,
    broadphase: SweepAndPrune<f64>,
    /// For each grain, its box in each of the [`IMAGES`] that it has.
    boxes: Vec<[Option<BoxHandle>; 4]>,
    /// For each box's index, the number of its grain.
    owners: BTreeMap<usize, usize>,
}

impl Cell {
    /// A square lattice of grains that do not touch. There are at least three rows, so that a grain can
    /// meet only one image of another.
    pub fn new(rows: u32, losses: Losses, random: &mut Rng) -> Result<Self, Error> {
        let place = |index: u32| Vector2::new(index % rows, index / rows).cast() * (2.0 * REACH);
        let grains: Vec<_> = (0..rows * rows)
            .map(|index| Grain::random(place(index), random))
            .collect::<Result<_, _>>()?;
        Ok(Self {
            side: f64::from(rows) * 2.0 * REACH,
            losses,
            boxes: vec![[None; 4]; grains.len()],
            grains,
            pairs: BTreeMap::new(),
            potential_energy: 0.0,
            broadphase: SweepAndPrune::new(),
            owners: BTreeMap::new(),
        })
    }

    pub fn kinetic_energy(&self) -> f64 {
        self.grains.iter().map(Grain::kinetic_energy).sum()
    }

    /// The share of the cell that the grains' areas add up to.
    pub fn packing(&self) -> f64 {
        self.grains.iter().map(|grain| grain.mass).sum::<f64>() / (self.side * self.side)
    }

    /// Shrinks the cell, and the grains' positions with it.
    pub fn shrink(&mut self, factor: f64) {
        self.side *= factor;
        self.grains.iter_mut().for_each(|grain| grain.position *= factor);
    }

    /// One step of the velocity Verlet method.
    pub fn step(&mut self, time: f64) -> Result<(), Error> {
        for grain in &mut self.grains {
            grain.kick(0.5 * time);
            grain.position =
                (grain.position + grain.velocity * time).map(|it| it.rem_euclid(self.side));
            grain.angle += grain.spin * time;
            (grain.force, grain.torque) = (Vector2::zeros(), 0.0);
        }
        let poses = self.poses()?;
        self.find_pairs(&poses)?;
        self.add_forces(&poses, time)?;
        self.grains.iter_mut().for_each(|grain| grain.kick(0.5 * time));
        Ok(())
    }

    pub fn poses(&self) -> Result<Vec<Pose<f64>>, Error> {
        self.grains.iter().map(|grain| Pose::new(grain.position, grain.angle)).collect()
    }

    /// From one grain to the nearest image of another.
    pub fn between(&self, [a, b]: [usize; 2]) -> Vector2<f64> {
        let offset = self.grains[b].position - self.grains[a].position;
        offset.map(|it| it - self.side * (it / self.side).round())
    }

    fn find_pairs(&mut self, poses: &[Pose<f64>]) -> Result<(), Error> {
        for (number, (grain, boxes)) in self.grains.iter().zip(&mut self.boxes).enumerate() {
            let bounds = grain.shape.at(poses[number]).aabb();
            for (image, slot) in IMAGES.into_iter().zip(boxes) {
                let shift = Vector2::from(image) * self.side;
                let is_needed = (bounds.min() + shift).coords.max() <= self.side + REACH;
                let shifted = Aabb::new(bounds.min() + shift, bounds.max() + shift)?;
                match (*slot, is_needed) {
                    (Some(handle), true) => self.broadphase.set_aabb(handle, shifted)?,
                    (Some(handle), false) => {
                        self.broadphase.remove(handle)?;
                        *slot = None;
                    }
                    (None, true) => {
                        let handle = slot.insert(self.broadphase.insert(shifted));
                        self.owners.insert(handle.index(), number);
                    }
                    (None, false) => {}
                }
            }
        }
        let mut known = std::mem::take(&mut self.pairs);
        for pair in self.broadphase.update()? {
            let mut key = [pair.a(), pair.b()].map(|handle| self.owners[&handle.index()]);
            key.sort();
            self.pairs.entry(key).or_insert_with(|| known.remove(&key).unwrap_or_default());
        }
        Ok(())
    }

    fn add_forces(&mut self, poses: &[Pose<f64>], time: f64) -> Result<(), Error> {
        let sides_of = |&[a, b]: &[usize; 2]| {
            let image = self.grains[a].position + self.between([a, b]);
            let pose = Pose::from_cos_sin(image, poses[b].cos(), poses[b].sin())?;
            Ok([(a, poses[a]), (b, pose)])
        };
        let places: Vec<_> = self.pairs.keys().map(sides_of).collect::<Result<_, Error>>()?;
        let side = |(number, pose): (usize, _)| Side { grain: &self.grains[number], pose };
        let sides: Vec<_> = places.into_iter().map(|pair| pair.map(side)).collect();

        let work = sides.iter().zip(self.pairs.values_mut());
        query::update_manifolds(
            work.map(|([a, b], pair)| (a.placed(), b.placed(), &mut pair.manifolds)),
            0.0,
        );

        let pairs = sides.into_iter().zip(&mut self.pairs);
        let pushes: Vec<_> = pairs
            .filter_map(|(sides, (&key, pair))| Some((key, pair.push(sides, self.losses, time)?)))
            .collect();
        self.potential_energy = 0.0;
        for ([a, b], push) in pushes {
            let torque_about_a = push.torque + self.between([a, b]).perp(&push.force);
            self.grains[a].force -= push.force;
            self.grains[a].torque -= torque_about_a;
            self.grains[b].force += push.force;
            self.grains[b].torque += push.torque;
            self.potential_energy += push.energy;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{SQUEEZE, TIME_STEP};

    /// A cell that has been squeezed until its grains often meet.
    fn dense_cell(losses: Losses, packing: f64) -> Result<Cell, Error> {
        let mut cell = Cell::new(5, losses, &mut Rng::with_seed(1))?;
        while cell.packing() < packing {
            cell.shrink(SQUEEZE.powi(20));
            cell.step(10.0 * TIME_STEP)?;
        }
        cell.step(TIME_STEP)?;
        Ok(cell)
    }

    #[test]
    fn an_elastic_run_keeps_its_energy() -> Result<(), Error> {
        let mut cell = dense_cell(Losses::default(), 0.7)?;
        let (start, mut of_polygons, mut of_others) =
            (cell.kinetic_energy() + cell.potential_energy, 0, 0);
        for _ in 0..10_000 {
            cell.step(TIME_STEP)?;
            let drift = (cell.kinetic_energy() + cell.potential_energy) / start - 1.0;
            assert!(drift.abs() < 1e-4, "{drift}");
            for (key, _) in cell.pairs.iter().filter(|(_, pair)| pair.load > 0.0) {
                let are_polygons = key.iter().all(|&it| cell.grains[it].is_polygon());
                *if are_polygons { &mut of_polygons } else { &mut of_others } += 1;
            }
        }
        assert!(of_polygons > 100 && of_others > 1000, "{of_polygons} and {of_others}");
        Ok(())
    }

    /// The same packing is shifted by a third of the cell, so that other grains wrap round.
    #[test]
    fn friction_survives_the_wrap() -> Result<(), Error> {
        let losses = Losses { friction: 0.5, damping: 1.0 };
        let [mut still, mut shifted] = [dense_cell(losses, 0.85)?, dense_cell(losses, 0.85)?];
        let shift = Vector2::repeat(shifted.side / 3.0);
        shifted.grains.iter_mut().for_each(|grain| grain.position += shift);
        for _ in 0..10 {
            still.step(TIME_STEP)?;
            shifted.step(TIME_STEP)?;
        }
        let stretched: Vec<_> =
            still.pairs.iter().filter(|(_, pair)| pair.stretch.abs() > 1e-5).collect();
        assert!(stretched.len() > 20, "{}", stretched.len());
        for (key, pair) in stretched {
            assert!((shifted.pairs[key].stretch - pair.stretch).abs() < 1e-12);
        }
        Ok(())
    }
}
