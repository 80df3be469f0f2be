//! Seeded cases.

use std::cell::RefCell;

use fastrand::Rng;
use narrowphase::prelude::*;
use narrowphase::testing::{self, Family, Pair, Pairs, ShapeKind};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use super::calls::{Scalar, V, narrow, scalar};
pub(crate) use crate::effort;

/// Seeded by the test's name, so that each test sees cases of its own.
pub fn rng() -> Rng {
    let name = std::thread::current().name().unwrap_or_default().to_owned();
    Rng::with_seed(
        name.bytes()
            .fold(crate::first_seed(), |seed, byte| seed.wrapping_mul(31) ^ u64::from(byte)),
    )
}

pub fn runner(rng: &mut Rng, cases: u32) -> TestRunner {
    let seed: [u8; 16] = rng.u128(..).to_le_bytes();
    let config =
        Config { cases, failure_persistence: None, max_shrink_iters: 2000, ..Config::default() };
    TestRunner::new_with_rng(config, TestRng::from_seed(RngAlgorithm::XorShift, &seed))
}

/// Runs `test` on `count` pairs of each family, with numbers of its own, and shrinks a failure.
pub fn for_pairs<T: Scalar>(count: u32, test: &mut dyn FnMut(&Pair<T>, &mut Rng)) {
    for_families(Family::ALL, count, test);
}

pub fn for_families<T: Scalar>(
    families: &[Family],
    count: u32,
    test: &mut dyn FnMut(&Pair<T>, &mut Rng),
) {
    for_each_family(families, &|pairs| pairs, count, test);
}

/// As [`for_pairs`], with shapes of these kinds.
pub fn for_kinds<T: Scalar>(
    [a, b]: [&[ShapeKind]; 2],
    count: u32,
    test: &mut dyn FnMut(&Pair<T>, &mut Rng),
) {
    for_each_family(Family::ALL, &|pairs| pairs.between(a, b), count, test);
}

pub fn for_each_family<T: Scalar>(
    families: &[Family],
    limit: &dyn Fn(Pairs<T>) -> Pairs<T>,
    count: u32,
    test: &mut dyn FnMut(&Pair<T>, &mut Rng),
) {
    let (test, mut rng) = (RefCell::new(test), rng());
    for family in families {
        let cases = (limit(family.pairs()), (0..u64::MAX).no_shrink());
        let outcome = runner(&mut rng, effort(count)).run(&cases, |(pair, seed)| {
            test.borrow_mut()(&pair, &mut Rng::with_seed(seed));
            Ok(())
        });
        outcome.unwrap_or_else(|failure| panic!("{family:?}: {failure}"));
    }
}

pub fn any_pair<T: Scalar>(rng: &mut Rng) -> Pair<T> {
    testing::pairs().new_tree(&mut runner(rng, 1)).unwrap().current()
}

/// A polygonal or round shape that reaches about 1 from its origin.
pub fn any_shape<T: Scalar>(rng: &mut Rng) -> Shape<T> {
    let family = rng.choice([Family::Separated, Family::Separated, Family::Sliver]).unwrap();
    family.pairs().new_tree(&mut runner(rng, 1)).unwrap().current().shape_a
}

pub fn within(rng: &mut Rng, limit: f64) -> f64 {
    limit * (2.0 * rng.f64() - 1.0)
}

pub fn spot(rng: &mut Rng, limit: f64) -> V {
    V::new(within(rng, limit), within(rng, limit))
}

pub fn heading(angle: f64) -> V {
    V::new(angle.cos(), angle.sin())
}

pub fn pose<T: Scalar>(origin: impl Into<[f64; 2]>, angle: f64) -> Pose<T> {
    Pose::new(narrow(origin), scalar(angle)).unwrap()
}

pub fn any_pose<T: Scalar>(rng: &mut Rng, spread: f64) -> Pose<T> {
    pose(spot(rng, spread), within(rng, std::f64::consts::PI))
}

/// Counts outcomes, since a test that saw only hits or only misses proves little.
#[derive(Debug, Default)]
pub struct Tally {
    hits: u32,
    misses: u32,
}

impl Tally {
    pub fn add(&mut self, is_hit: bool) {
        *if is_hit { &mut self.hits } else { &mut self.misses } += 1;
    }

    #[track_caller]
    pub fn assert_mixed(&self) {
        assert!(10 * self.hits.min(self.misses) > self.hits + self.misses, "{self:?}");
    }
}
