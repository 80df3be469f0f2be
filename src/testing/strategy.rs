//! The generators, as proptest and `arbitrary` want them.

use alloc::{sync::Arc, vec::Vec};
use core::fmt;

use arbitrary::{Arbitrary, Unstructured};
use proptest::prelude::Rng;
use proptest::strategy::{NewTree, Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use super::entropy::Entropy;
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
        Generator(Arc::new(move |entropy| self.draw(entropy)))
    }
}

fn any_pair<T: Real>(entropy: &mut Entropy) -> Pair<T> {
    entropy.pick(Family::ALL).draw(entropy)
}

impl<T: Real> Arbitrary<'_> for Pair<T> {
    fn arbitrary(bytes: &mut Unstructured) -> arbitrary::Result<Self> {
        Ok(any_pair(&mut Entropy(&mut || bytes.arbitrary().map_or(0, u32::from_be_bytes))))
    }
}

impl<T: Real> Arbitrary<'_> for Shape<T> {
    fn arbitrary(bytes: &mut Unstructured) -> arbitrary::Result<Self> {
        Ok(Pair::arbitrary(bytes)?.shape_a)
    }
}

type Draw<V> = dyn Fn(&mut Entropy) -> V + Send + Sync;

#[derive(Clone)]
struct Generator<V>(Arc<Draw<V>>);

impl<V> fmt::Debug for Generator<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Generator")
    }
}

impl<V: Clone + fmt::Debug> Strategy for Generator<V> {
    type Tree = Choices<V>;
    type Value = V;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let mut choices = Vec::new();
        self.0(&mut Entropy(&mut || {
            let choice = runner.rng().next_u32();
            choices.push(choice);
            choice
        }));
        Ok(Choices { generator: self.clone(), failing: choices.clone(), choices, step: 0, idle: 0 })
    }
}

/// The masks that shrinking tries on each choice: none of its bits, then a few leading ones.
const MASKS: [u32; 5] = [0, 0xc000_0000, 0xf000_0000, 0xff00_0000, 0xffff_0000];

/// The numbers that made a value. Shrinking these, as Hypothesis does, keeps it in its family.
struct Choices<V> {
    generator: Generator<V>,
    choices: Vec<u32>,
    /// The last choices known to fail.
    failing: Vec<u32>,
    /// Counts through each choice with each mask, round and round.
    step: usize,
    /// Steps since the last one that helped.
    idle: usize,
}

impl<V> Choices<V> {
    /// False once a whole round has not helped, which leaves the failing choices in place.
    fn try_next(&mut self) -> bool {
        self.choices.clone_from(&self.failing);
        let count = self.choices.len();
        while self.idle < count * MASKS.len() {
            let (index, mask) = (self.step % count, MASKS[self.step / count % MASKS.len()]);
            (self.step, self.idle) = (self.step + 1, self.idle + 1);
            self.choices[index] &= mask;
            if self.choices != self.failing {
                return true;
            }
        }
        false
    }
}

impl<V: fmt::Debug> ValueTree for Choices<V> {
    type Value = V;

    fn current(&self) -> V {
        let mut choices = self.choices.iter().copied();
        self.generator.0(&mut Entropy(&mut || choices.next().unwrap_or(0)))
    }

    fn simplify(&mut self) -> bool {
        if self.choices != self.failing {
            self.failing.clone_from(&self.choices);
            self.idle = 0;
        }
        self.try_next()
    }

    fn complicate(&mut self) -> bool {
        // Going back to the failing choices is a change too.
        let was_trying = self.choices != self.failing;
        self.try_next() || was_trying
    }
}
