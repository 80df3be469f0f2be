//! Random choices that a fuzzer can steer.

/// Takes its choices from a fuzzer's bytes while they last, and then from a seed.
pub struct Dice<'a> {
    bytes: std::slice::Iter<'a, u8>,
    rng: fastrand::Rng,
}

impl<'a> Dice<'a> {
    pub fn new(bytes: &'a [u8], seed: u64) -> Self {
        Self { bytes: bytes.iter(), rng: fastrand::Rng::with_seed(seed) }
    }

    pub fn byte(&mut self) -> u8 {
        self.bytes.next().copied().unwrap_or_else(|| self.rng.u8(..))
    }

    pub fn pick<X: Clone>(&mut self, choices: &[X]) -> X {
        choices[usize::from(self.byte()) % choices.len()].clone()
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * f64::from(self.byte()) / 255.0
    }
}
