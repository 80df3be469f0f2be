//! Sequences of operations on a world, against a plain list that tests every pair.

use arbitrary::{Error::IncorrectFormat, Result, Unstructured};
use narrowphase::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::casts::Grid;
use crate::checks;
use judges::calls::{Scalar, narrow, wide};
use judges::world::{Choices, Model, World};

pub fn run<T: Scalar + Serialize + DeserializeOwned>(input: &mut Unstructured) -> Result<()> {
    let typos: [(u16, u8); 2] = input.arbitrary()?;
    let mut grid = Grid(input);
    let mut model = Model::<T>::new(reload);
    // With so many colliders, an update after a change or two looks only at those.
    if grid.below(4) == 3 {
        (0..64).for_each(|place| _ = model.insert(&mut Bystander(place)));
    }
    while !grid.0.is_empty() {
        // A refused operation changes nothing, so the sequence goes on.
        let outcome = match grid.below(8) {
            0 | 1 => model.insert(&mut grid),
            2 => model.update(),
            _ => model.change(&mut grid),
        };
        checks::show(&outcome);
    }
    load_damaged(&model.world, typos);
    model.update().map_err(|_| IncorrectFormat)
}

fn reload<T: Scalar + Serialize + DeserializeOwned>(world: &World<T>) -> World<T> {
    postcard::from_bytes(&postcard::to_allocvec(world).expect("it saves")).expect("it loads")
}

/// A damaged file is refused, or gives a world that works.
fn load_damaged<T: Scalar + Serialize + DeserializeOwned>(world: &World<T>, typos: [(u16, u8); 2]) {
    let mut bytes = postcard::to_allocvec(world).expect("it saves");
    for (place, byte) in typos {
        let place = usize::from(place) % bytes.len();
        bytes[place] = byte;
        if let Ok(mut world) = postcard::from_bytes::<World<T>>(&bytes) {
            let _ = world.update();
            assert!(world.contacts().all(|pair| world.contains(pair.a) && world.contains(pair.b)));
        }
    }
}

impl<T: Scalar> Choices<T> for Grid<'_, '_> {
    fn below(&mut self, count: usize) -> usize {
        Grid::below(self, count)
    }

    fn shape(&mut self) -> Result<Shape<T>, Error> {
        match self.below(16) {
            14 => Ok(HalfPlane::new([self.number::<T>(), self.number()])?.into()),
            15 => self.level(),
            _ => self.convex(),
        }
    }

    /// In one of a few clusters, some of them far away.
    fn pose(&mut self) -> Result<Pose<T>, Error> {
        let cluster = [[0.0, 0.0], [0.0, 0.0], [8.0, 0.0], [0.0, 12.0], [-1e6, 1e4]][self.below(5)];
        Pose::from_translation(narrow(cluster))?.compose(Grid::pose(self)?)
    }

    fn offset(&mut self) -> Result<Pose<T>, Error> {
        match self.below(2) {
            0 => Pose::from_translation(narrow(wide([self.number::<T>(), self.number()]) / 16.0)),
            _ => Grid::pose(self),
        }
    }

    fn margin(&mut self) -> T {
        self.length()
    }
}

/// Chooses a plain point, in a row that is far from all else.
struct Bystander(u8);

impl<T: Scalar> Choices<T> for Bystander {
    fn below(&mut self, _: usize) -> usize {
        0
    }

    fn shape(&mut self) -> Result<Shape<T>, Error> {
        Ok(Point::new().into())
    }

    fn pose(&mut self) -> Result<Pose<T>, Error> {
        Pose::from_translation(narrow([100.0 * f64::from(self.0), 1000.0]))
    }

    fn offset(&mut self) -> Result<Pose<T>, Error> {
        Ok(Pose::IDENTITY)
    }

    fn margin(&mut self) -> T {
        T::zero()
    }
}
