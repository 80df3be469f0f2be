//! The search for a plainer pair that still fails.

use alloc::{format, vec::Vec};

use proptest::strategy::ValueTree;

use super::edits::Editor;
use super::entropy::Entropy;
use super::{Pair, Pairs, pairs};
use crate::Real;

/// The masks that are tried on each choice of a generator: none of its bits, then a few leading ones.
const MASKS: [u32; 5] = [0, 0xc000_0000, 0xf000_0000, 0xff00_0000, 0xffff_0000];

/// The changes that one search may consider. A pair of a few hundred vertices needs a tenth of them.
const MAX_STEPS: usize = 20_000;

impl<T: Real> Pair<T> {
    /// The plainest pair that can be found from this one for which `fails` still holds.
    ///
    /// It drops vertices, holes, parts and tiles, moves the pair to the origin, scales it toward a
    /// size of 1, and rounds each number. A shape keeps its type and does not collapse, and one of
    /// your own is only moved. `fails` is called at most 20,000 times.
    #[must_use]
    pub fn shrink(&self, mut fails: impl FnMut(&Self) -> bool) -> Self {
        let mut shrinker = Shrinker::new(pairs(), Vec::new(), self.clone());
        shrinker.simplify();
        while let Some(trial) = &shrinker.trial {
            match fails(&trial.pair) {
                true => shrinker.simplify(),
                false => shrinker.complicate(),
            };
        }
        shrinker.failing.pair
    }
}

/// How proptest shrinks a case of [`Pairs`].
///
/// It first clears bits of the numbers that the generator drew, as Hypothesis does, which finds
/// plainer kinds of shape in the same family. Unless it must stay in that family, it then goes on
/// as [`Pair::shrink`] does.
#[derive(Clone, Debug)]
pub struct Shrinker<T: Real> {
    generator: Pairs<T>,
    /// The last case known to fail.
    failing: Case<T>,
    /// The case that is being tested, if it is another.
    trial: Option<Case<T>>,
    /// Counts through the changes to the failing case, round and round.
    step: usize,
    /// Whether a change of this round has helped.
    has_progressed: bool,
    steps_left: usize,
}

#[derive(Clone, Debug)]
struct Case<T: Real> {
    pair: Pair<T>,
    /// The numbers from which the generator makes the pair; none if it has been edited since.
    choices: Vec<u32>,
}

impl<T: Real> Shrinker<T> {
    pub(super) fn new(generator: Pairs<T>, choices: Vec<u32>, pair: Pair<T>) -> Self {
        let failing = Case { pair, choices };
        Self {
            generator,
            failing,
            trial: None,
            step: 0,
            has_progressed: false,
            steps_left: MAX_STEPS,
        }
    }

    /// The next plainer case; `None` once a whole round has not helped.
    fn next_trial(&mut self) -> Option<Case<T>> {
        let source = format!("{:?}", self.failing.pair);
        let masks = self.failing.choices.len() * MASKS.len();
        let edits =
            if self.generator.family.is_some() { 0 } else { Editor::count(&self.failing.pair) };
        loop {
            if self.step >= masks + edits && core::mem::take(&mut self.has_progressed) {
                self.step = 0;
            }
            if self.step >= masks + edits {
                return None;
            }
            self.steps_left = self.steps_left.checked_sub(1)?;
            let trial = match self.step.checked_sub(masks) {
                None => self.masked(),
                Some(edit) => self.edited(edit, &source),
            };
            if trial.is_some() {
                return trial;
            }
            self.step += 1;
        }
    }

    fn masked(&self) -> Option<Case<T>> {
        let (mut choices, count) = (self.failing.choices.clone(), self.failing.choices.len());
        choices[self.step % count] &= MASKS[self.step / count];
        (choices != self.failing.choices).then(|| {
            let mut replay = choices.iter().copied();
            let pair = self.generator.draw(&mut Entropy(&mut || replay.next().unwrap_or(0)));
            Case { pair, choices }
        })
    }

    /// A pair is plainer if its source is shorter, or as long with lower digits. So the search ends.
    fn edited(&self, edit: usize, source: &str) -> Option<Case<T>> {
        let pair = Editor::apply(&self.failing.pair, edit)?;
        let edited = format!("{pair:?}");
        ((edited.len(), &*edited) < (source.len(), source))
            .then(|| Case { pair, choices: Vec::new() })
    }
}

impl<T: Real> ValueTree for Shrinker<T> {
    type Value = Pair<T>;

    fn current(&self) -> Pair<T> {
        self.trial.as_ref().unwrap_or(&self.failing).pair.clone()
    }

    fn simplify(&mut self) -> bool {
        // The step stays, since a change that helped, such as halving a list, may help again.
        if let Some(trial) = self.trial.take() {
            self.step -= (self.failing.choices.len() - trial.choices.len()) * MASKS.len();
            (self.failing, self.has_progressed) = (trial, true);
        }
        self.trial = self.next_trial();
        self.trial.is_some()
    }

    fn complicate(&mut self) -> bool {
        // Going back to the failing case is a change too.
        let was_trying = self.trial.is_some();
        if was_trying {
            self.step += 1;
            self.trial = self.next_trial();
        }
        was_trying
    }
}
