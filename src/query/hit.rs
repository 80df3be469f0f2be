//! What a moving shape runs into.

use super::Contact;
use super::concave;
use super::parts::Bodies;
use crate::contact::Witness;
use crate::math::{Real, Vec2};

/// When and where a moving shape first meets another.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit<T: Real> {
    /// The time of the hit. Up to then the shapes are clear of each other, unless they began overlapping.
    pub time: T,
    /// What kind of hit it is.
    pub kind: HitKind,
    /// The contact of the shapes as they are placed at that time.
    pub contact: Contact<T>,
}

impl<T: Real> Hit<T> {
    /// The same hit, seen from a frame that has moved back by `offset`.
    pub(super) fn shifted(mut self, offset: Vec2<T>) -> Self {
        for point in [&mut self.contact.point_a, &mut self.contact.point_b] {
            *point = (Vec2::from(*point) + offset).point();
        }
        self
    }
}

/// How a [`Hit`] came about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HitKind {
    /// The shapes come to touch, or began touching and move inward.
    Impact,
    /// The shapes began overlapping. The time is zero, and the contact has the depth.
    Overlap,
    /// The iterations ran out. The time is safe to move to, and the shapes may meet after it.
    Capped,
}

/// A [`Hit`] of two convex parts, with offsets from their origins at that time.
#[derive(Clone, Copy)]
pub(super) struct PartHit<T> {
    pub(super) time: T,
    pub(super) kind: HitKind,
    pub(super) found: Witness<T>,
}

impl<T: Real> PartHit<T> {
    /// `origins` are those of the parts in the world, at the time of the hit.
    #[inline(always)]
    pub(super) fn at(self, origins: [Vec2<T>; 2], parts: [u32; 2]) -> Hit<T> {
        Hit { time: self.time, kind: self.kind, contact: Contact::new(self.found, origins, parts) }
    }

    /// Whether this hit should replace `other`: overlaps come before impacts at time zero.
    pub(super) fn precedes(&self, other: &Self) -> bool {
        self.time < other.time || (self.kind == HitKind::Overlap && other.kind != HitKind::Overlap)
    }
}

/// The deepest contact of overlapping shapes with each other's surfaces.
pub(super) fn overlap<T: Real>(bodies: &Bodies<T>) -> Option<Hit<T>> {
    let mut deepest: Option<Contact<T>> = None;
    concave::patches(bodies, T::ZERO, &mut |found, parts| {
        let contact = Contact::new(found.deepest(), bodies.origins, parts);
        deepest = deepest.filter(|old| old.distance <= contact.distance).or(Some(contact));
    });
    deepest.map(|contact| Hit { time: T::ZERO, kind: HitKind::Overlap, contact })
}
