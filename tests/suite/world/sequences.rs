//! Long random sequences of every operation, against the model.

use fastrand::Rng;
use narrowphase::prelude::*;

use super::Outcome;
use super::random::Field;
use judges::world::{Choices, Counts, Model, World};

impl<T: Real> Choices<T> for Field {
    fn below(&mut self, count: usize) -> usize {
        self.random.usize(..count)
    }

    fn shape(&mut self) -> Result<Shape<T>, Error> {
        let size = [self.number(0.3, 0.5); 2];
        Ok(match self.random.u8(..25) {
            0 => TileMap::new((0..12).map(|cell| cell % 5 < 3), 4, size)?.into(),
            _ => Field::shape(self),
        })
    }

    fn pose(&mut self) -> Result<Pose<T>, Error> {
        Ok(Field::pose(self))
    }

    fn offset(&mut self) -> Result<Pose<T>, Error> {
        let reach = [0.02, 0.1, 1.0][self.random.usize(..3)];
        let [x, y, angle] = [(); 3].map(|()| self.number(-reach, reach));
        Pose::new([x, y], angle)
    }

    fn margin(&mut self) -> T {
        self.number(0.0, 0.3)
    }
}

/// Most frames change so few colliders that the world looks only at those. Some change many.
pub fn run<T: Real>(seed: u64, size: usize, reload: fn(&World<T>) -> World<T>) -> Outcome {
    let width = 1.1 * (size as f64).sqrt();
    let mut field = Field { random: Rng::with_seed(seed), center: 0.0, width };
    let mut model = Model::new(reload);
    for frame in 0..30_000 / size {
        while model.world.len() < size {
            model.change(&mut field)?;
            model.insert(&mut field)?;
        }
        let most = if frame % 10 < 2 { size / 2 } else { 8 };
        (0..field.random.usize(..most)).try_for_each(|_| model.change(&mut field))?;
        model.update()?;
    }
    let Counts { contacts, events, filtered, crossings, carried, let_through } = model.counts;
    assert!(contacts.min(filtered).min(carried) > 2000 && events > 500, "{:?}", model.counts);
    assert!(crossings.min(let_through) > 20, "{:?}", model.counts);
    Ok(())
}

#[test]
fn a_small_world_agrees_with_the_model() -> Outcome {
    run::<f32>(1, 50, Clone::clone)?;
    run::<f64>(2, 50, Clone::clone)
}

#[test]
fn a_world_of_several_pages_agrees_with_the_model() -> Outcome {
    run::<f32>(3, 300, Clone::clone)?;
    run::<f64>(4, 600, Clone::clone)
}
