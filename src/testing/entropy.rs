//! The choices that generators make.

use core::f64::consts::TAU;

use crate::math::Vec2;

/// A stream of numbers, from proptest or from a fuzzer.
///
/// Zero makes the plainest choice and a number with few leading bits a round one, so clearing
/// bits shrinks a case, and a fuzzer's runs of zeros make things coincide.
pub(super) struct Entropy<'a>(pub(super) &'a mut dyn FnMut() -> u32);

impl Entropy<'_> {
    /// From 0 up to 1.
    pub(super) fn fraction(&mut self) -> f64 {
        f64::from(self.0()) / (f64::from(u32::MAX) + 1.0)
    }

    pub(super) fn between(&mut self, from: f64, to: f64) -> f64 {
        from + (to - from) * self.fraction()
    }

    /// From `-limit` up to `limit`.
    pub(super) fn within(&mut self, limit: f64) -> f64 {
        let fraction = self.fraction();
        2.0 * limit * if fraction < 0.5 { fraction } else { fraction - 1.0 }
    }

    /// A whole number from `-limit` to `limit`.
    pub(super) fn whole(&mut self, limit: f64) -> f64 {
        libm::round(self.within(limit + 0.5))
    }

    /// From 10^`from` to 10^`to`, with each decade as likely as the next.
    pub(super) fn decades(&mut self, from: f64, to: f64) -> f64 {
        libm::exp10(self.between(from, to))
    }

    pub(super) fn below(&mut self, count: usize) -> usize {
        (self.fraction() * count as f64) as usize
    }

    pub(super) fn pick<I: Copy>(&mut self, items: &[I]) -> I {
        items[self.below(items.len())]
    }

    pub(super) fn flip(&mut self) -> bool {
        self.pick(&[false, true])
    }

    pub(super) fn sign(&mut self) -> f64 {
        self.pick(&[1.0, -1.0])
    }

    pub(super) fn angle(&mut self) -> f64 {
        self.within(0.5 * TAU)
    }

    pub(super) fn angle_or_zero(&mut self) -> f64 {
        self.pick(&[0.0, 1.0]) * self.angle()
    }

    pub(super) fn point(&mut self, limit: f64) -> Vec2<f64> {
        Vec2::new(self.within(limit), self.within(limit))
    }

    pub(super) fn whole_point(&mut self, limit: f64) -> Vec2<f64> {
        Vec2::new(self.whole(limit), self.whole(limit))
    }
}

/// The unit vector at `angle` radians.
pub(super) fn heading(angle: f64) -> Vec2<f64> {
    Vec2::new(libm::cos(angle), libm::sin(angle))
}

pub(super) fn angle_of(vector: Vec2<f64>) -> f64 {
    libm::atan2(vector.y, vector.x)
}

/// `count` unit vectors, evenly spaced from the x axis.
pub(super) fn even_directions(count: u16) -> impl Iterator<Item = Vec2<f64>> {
    (0..count).map(move |index| heading(TAU * f64::from(index) / f64::from(count)))
}
