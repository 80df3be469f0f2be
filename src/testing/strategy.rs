//! The generators, as proptest and `arbitrary` want them.

use alloc::vec::Vec;
use core::marker::PhantomData;

use arbitrary::{Arbitrary, Unstructured};
use proptest::prelude::Rng;
use proptest::strategy::{NewTree, Strategy};
use proptest::test_runner::TestRunner;

use super::entropy::Entropy;
use super::kinds::Kinds;
use super::{Family, Pair, ShapeKind, Shrinker};
use crate::{Real, Shape};

/// Pairs from every [`Family`]. They shrink to few vertices and round numbers.
///
/// The shapes are those of [`shapes`], unless you ask for [other kinds](Pairs::of_kinds).
pub fn pairs<T: Real>() -> Pairs<T> {
    let kinds = [ShapeKind::USUAL.to_vec(), ShapeKind::USUAL.to_vec()];
    Pairs { family: None, kinds, may_collapse: true, scalar: PhantomData }
}

/// Points, circles, segments, capsules, rectangles and convex polygons, perhaps rounded, with the
/// sizes and the flaws of every [`Family`].
pub fn shapes<T: Real>() -> impl Strategy<Value = Shape<T>> + Clone {
    pairs().prop_map(|pair| pair.shape_a)
}

impl Family {
    /// Pairs from this family alone. They stay in it as they shrink, so they keep more digits.
    pub fn pairs<T: Real>(self) -> Pairs<T> {
        Pairs { family: Some(self), ..pairs() }
    }
}

/// The proptest strategy of [`pairs`] and [`Family::pairs`]. Its limits reject no case.
#[derive(Clone, Debug)]
#[must_use]
pub struct Pairs<T: Real> {
    pub(super) family: Option<Family>,
    kinds: [Vec<ShapeKind>; 2],
    may_collapse: bool,
    scalar: PhantomData<T>,
}

impl<T: Real> Pairs<T> {
    /// With shapes of these kinds only. If there are none, proptest aborts and says so.
    pub fn of_kinds(self, kinds: &[ShapeKind]) -> Self {
        self.between(kinds, kinds)
    }

    /// As [`of_kinds`](Self::of_kinds), with a list for each shape.
    pub fn between(self, kinds_a: &[ShapeKind], kinds_b: &[ShapeKind]) -> Self {
        Self { kinds: [kinds_a.to_vec(), kinds_b.to_vec()], ..self }
    }

    /// Without shapes that have collapsed: a polygon has at least three vertices, a segment has a
    /// length, and a circle has a radius.
    pub fn without_collapsed(self) -> Self {
        Self { may_collapse: false, ..self }
    }

    pub(super) fn draw(&self, entropy: &mut Entropy) -> Pair<T> {
        let may_collapse = self.may_collapse;
        let kinds = self.kinds.each_ref().map(|allowed| Kinds { allowed, may_collapse });
        self.family.unwrap_or_else(|| entropy.pick(Family::ALL)).draw(entropy, kinds)
    }
}

impl<T: Real> Strategy for Pairs<T> {
    type Tree = Shrinker<T>;
    type Value = Pair<T>;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        if self.kinds.iter().any(Vec::is_empty) {
            return Err("a list of kinds of shape is empty".into());
        }
        let mut choices = Vec::new();
        let pair = self.draw(&mut Entropy(&mut || {
            let choice = runner.rng().next_u32();
            choices.push(choice);
            choice
        }));
        Ok(Shrinker::new(self.clone(), choices, pair))
    }
}

impl<T: Real> Arbitrary<'_> for Pair<T> {
    fn arbitrary(bytes: &mut Unstructured) -> arbitrary::Result<Self> {
        Ok(pairs().draw(&mut Entropy(&mut || bytes.arbitrary().map_or(0, u32::from_be_bytes))))
    }
}

impl<T: Real> Arbitrary<'_> for Shape<T> {
    fn arbitrary(bytes: &mut Unstructured) -> arbitrary::Result<Self> {
        Ok(Pair::arbitrary(bytes)?.shape_a)
    }
}
