//! The generators, as proptest and `arbitrary` want them.

use alloc::{sync::Arc, vec::Vec};
use core::fmt;

use arbitrary::{Arbitrary, Unstructured};
use proptest::prelude::Rng;
use proptest::strategy::{NewTree, Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use super::dice::Dice;
use super::{Family, Pair};
use crate::{Real, Shape};

/// Pairs of convex shapes from every [`Family`]. They shrink toward plain shapes and round numbers.
pub fn pairs<T: Real>() -> impl Strategy<Value = Pair<T>> + Clone {
    Generator(Arc::new(any_pair))
}

/// Points, circles, segments, capsules, rectangles and convex polygons, perhaps rounded, with the
/// sizes and the flaws of every [`Family`].
pub fn shapes<T: Real>() -> impl Strategy<Value = Shape<T>> + Clone {
    pairs().prop_map(|pair| pair.shape_a)
}

impl Family {
    /// Pairs of convex shapes from this family alone.
    pub fn pairs<T: Real>(self) -> impl Strategy<Value = Pair<T>> + Clone {
        Generator(Arc::new(move |dice| self.draw(dice)))
    }
}

fn any_pair<T: Real>(dice: &mut Dice) -> Pair<T> {
    dice.pick(Family::ALL).draw(dice)
}

impl<T: Real> Arbitrary<'_> for Pair<T> {
    fn arbitrary(bytes: &mut Unstructured) -> arbitrary::Result<Self> {
        Ok(any_pair(&mut Dice(&mut || bytes.arbitrary().map_or(0, u32::from_be_bytes))))
    }
}

impl<T: Real> Arbitrary<'_> for Shape<T> {
    fn arbitrary(bytes: &mut Unstructured) -> arbitrary::Result<Self> {
        Ok(Pair::arbitrary(bytes)?.shape_a)
    }
}

type Draw<V> = dyn Fn(&mut Dice) -> V + Send + Sync;

#[derive(Clone)]
struct Generator<V>(Arc<Draw<V>>);

impl<V> fmt::Debug for Generator<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Generator")
    }
}

impl<V: Clone + fmt::Debug> Strategy for Generator<V> {
    type Tree = Rolls<V>;
    type Value = V;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let mut rolls = Vec::new();
        self.0(&mut Dice(&mut || {
            let roll = runner.rng().next_u32();
            rolls.push(roll);
            roll
        }));
        Ok(Rolls { generator: self.clone(), failing: rolls.clone(), rolls, step: 0, idle: 0 })
    }
}

/// The masks that shrinking tries on each roll: none of its bits, then a few leading ones.
const MASKS: [u32; 5] = [0, 0xc000_0000, 0xf000_0000, 0xff00_0000, 0xffff_0000];

/// The numbers that made a value. Shrinking these, as Hypothesis does, keeps it in its family.
struct Rolls<V> {
    generator: Generator<V>,
    rolls: Vec<u32>,
    /// The last rolls known to fail.
    failing: Vec<u32>,
    /// Counts through each roll with each mask, round and round.
    step: usize,
    /// Steps since the last one that helped.
    idle: usize,
}

impl<V> Rolls<V> {
    /// False once a whole round has not helped, which leaves the failing rolls in place.
    fn try_next(&mut self) -> bool {
        self.rolls.clone_from(&self.failing);
        let count = self.rolls.len();
        while self.idle < count * MASKS.len() {
            let (index, mask) = (self.step % count, MASKS[self.step / count % MASKS.len()]);
            (self.step, self.idle) = (self.step + 1, self.idle + 1);
            self.rolls[index] &= mask;
            if self.rolls != self.failing {
                return true;
            }
        }
        false
    }
}

impl<V: fmt::Debug> ValueTree for Rolls<V> {
    type Value = V;

    fn current(&self) -> V {
        let mut rolls = self.rolls.iter().copied();
        self.generator.0(&mut Dice(&mut || rolls.next().unwrap_or(0)))
    }

    fn simplify(&mut self) -> bool {
        if self.rolls != self.failing {
            self.failing.clone_from(&self.rolls);
            self.idle = 0;
        }
        self.try_next()
    }

    fn complicate(&mut self) -> bool {
        // Going back to the failing rolls is a change too.
        let was_trying = self.rolls != self.failing;
        self.try_next() || was_trying
    }
}
