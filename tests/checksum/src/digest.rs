//! A hash of results that does not depend on the target's word size.

use narrowphase::prelude::*;
use narrowphase::world::ColliderHit;

use crate::Scalar;

/// FNV-1a on 64-bit words, turned at each step so that sign bits reach the low bits too.
pub struct Digest(u64);

impl Digest {
    pub fn new() -> Self {
        Self(0xcbf2_9ce4_8422_2325)
    }

    pub fn finish(self) -> u64 {
        self.0
    }

    pub fn word(&mut self, word: impl Into<u64>) {
        self.0 = (self.0 ^ word.into()).wrapping_mul(0x0100_0000_01b3).rotate_left(29);
    }

    pub fn handle(&mut self, handle: ColliderHandle) {
        self.word(handle.index() as u64);
    }

    /// Widening keeps every bit, and the sign of zero.
    pub fn number<T: Scalar>(&mut self, number: T) {
        let number: f64 = number.into();
        assert!(!number.is_nan(), "a result is NaN");
        self.word(number.to_bits());
    }

    pub fn vector<T: Scalar>(&mut self, vector: impl Into<[T; 2]>) {
        vector.into().into_iter().for_each(|number| self.number(number));
    }

    pub fn option<V>(&mut self, option: Option<V>, add: impl FnOnce(&mut Self, V)) {
        self.word(option.is_some());
        if let Some(value) = option {
            add(self, value);
        }
    }

    pub fn found<H>(
        &mut self,
        hits: impl IntoIterator<Item = ColliderHit<H>>,
        add: fn(&mut Self, H),
    ) {
        for found in hits {
            self.handle(found.collider);
            add(self, found.hit);
        }
    }

    pub fn contact<T: Scalar>(&mut self, contact: Contact<T>) {
        self.number(contact.distance);
        self.vector(contact.normal);
        self.vector(contact.point_a);
        self.vector(contact.point_b);
        self.word(contact.part_a);
        self.word(contact.part_b);
        self.word(contact.converged);
    }

    pub fn hit<T: Scalar>(&mut self, hit: Hit<T>) {
        self.number(hit.time);
        self.word(hit.kind as u8);
        self.contact(hit.contact);
    }

    pub fn ray_hit<T: Scalar>(&mut self, hit: query::RayHit<T>) {
        self.number(hit.time);
        self.vector(hit.point);
        self.vector(hit.normal);
        self.word(hit.part);
    }

    pub fn manifolds<T: Scalar, D>(&mut self, manifolds: &[Manifold<T, D>]) {
        self.word(manifolds.len() as u64);
        for manifold in manifolds {
            self.vector(manifold.normal());
            self.word(manifold.part_a());
            self.word(manifold.part_b());
            for point in manifold.points() {
                self.vector(point.offset_a);
                self.vector(point.offset_b);
                self.number(point.separation);
                self.word(u32::from(point.id));
            }
        }
    }
}
