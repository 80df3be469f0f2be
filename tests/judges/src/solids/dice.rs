//! The choices that make a case.

use std::f64::consts::PI;

use fastrand::Rng;

use super::figure::V;

/// Takes its choices from a fuzzer's bytes while they last, and then from a seed.
pub struct Dice<'a> {
    bytes: std::slice::Iter<'a, u8>,
    rng: Rng,
}

impl<'a> Dice<'a> {
    pub fn new(bytes: &'a [u8], seed: u64) -> Self {
        Self { bytes: bytes.iter(), rng: Rng::with_seed(seed) }
    }

    fn byte(&mut self) -> u8 {
        self.bytes.next().copied().unwrap_or_else(|| self.rng.u8(..))
    }

    pub fn below(&mut self, count: usize) -> usize {
        usize::from(self.byte()) % count
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<X: Clone>(&mut self, choices: &[X]) -> X {
        choices[self.below(choices.len())].clone()
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        let bits = u16::from_be_bytes([self.byte(), self.byte()]);
        low + (high - low) * f64::from(bits) / f64::from(u16::MAX)
    }

    pub fn angle(&mut self) -> f64 {
        self.between(-PI, PI)
    }

    pub fn spot(&mut self, limit: f64) -> V {
        V::new(self.between(-limit, limit), self.between(-limit, limit))
    }
}
