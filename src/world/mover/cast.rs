//! What is in the way of a straight move.
//!
//! A piece is in the way only if the shape would really run into it by going on along its line. The
//! shape then stops a skin short. So whatever it would merely pass, however closely, goes unfelt:
//! the seams of a floor, and the sides of a gap that it just fits.

use super::gap::{Enough, Pairing};
use super::{Mover, Touch};

use crate::math::tolerance::roundings;
use crate::math::{Real, Vec2};
use crate::shape::Backing;
use crate::world::handle::ColliderHandle;

/// Newton's steps halve the gap at worst, when they graze a round shape.
const MAX_STEPS: usize = 48;
/// Roundings of a move's length by which it may close on a surface and still run along it.
const PARALLEL: f64 = 64.0;
/// The sine of the least angle at which a surface stops a move that ends in its skin.
const SHALLOW: f64 = 1.0 / 256.0;

/// A straight move to be tried.
#[derive(Clone, Copy)]
pub(in crate::world) struct Sweep<'a, T: Real> {
    pub(in crate::world) from: Vec2<T>,
    pub(in crate::world) offset: Vec2<T>,
    /// The gap at which it stops.
    pub(in crate::world) skin: T,
    /// The gap below which the shape runs into a piece. It is less than the skin.
    pub(super) level: T,
    /// Whether the pieces that it starts in are left out. If not, it gets no deeper in them.
    pub(super) leaves_overlaps: bool,
    /// Whether a point moves in place of the shape.
    pub(in crate::world) is_point: bool,
    /// Which colliders count.
    pub(in crate::world) among: Option<&'a dyn Fn(ColliderHandle) -> bool>,
}

/// A piece that is in the way.
struct Impact<'w, T: Real> {
    touch: Touch<'w, T>,
    /// The fraction of the move at which the shape would run into it, which may be above 1.
    time: T,
    /// By how much the whole move closes the gap.
    closing: T,
}

impl<'w, T: Real> Mover<'w, T> {
    /// A move that stops a skin short.
    pub(in crate::world) fn sweep<'a>(&self, from: Vec2<T>, offset: Vec2<T>) -> Sweep<'a, T> {
        let keeps_clear = !self.rules.is_character && self.clearance > T::of(2.0) * self.tolerance;
        let level = if keeps_clear { self.clearance * T::HALF } else { -self.tolerance };
        let (leaves_overlaps, is_point, among) = (false, false, None);
        Sweep { from, offset, skin: self.skin, level, leaves_overlaps, is_point, among }
    }

    /// A move that goes on until it touches, and that what the shape is in does not stop.
    pub(in crate::world) fn shove<'a>(&self, from: Vec2<T>, offset: Vec2<T>) -> Sweep<'a, T> {
        let sweep = self.sweep(from, offset);
        Sweep { skin: T::ZERO, level: -self.tolerance, leaves_overlaps: true, ..sweep }
    }

    /// Moves the shape as far as it can go, and returns what stopped it.
    pub(in crate::world) fn advance(&mut self, sweep: &Sweep<T>) -> Option<Touch<'w, T>> {
        let touch = self.cast(sweep);
        self.position = sweep.end(&touch);
        touch
    }

    /// The first piece in the way.
    pub(in crate::world) fn cast(&self, sweep: &Sweep<T>) -> Option<Touch<'w, T>> {
        if sweep.offset == Vec2::ZERO {
            return None;
        }
        let mut first: Option<Impact<'w, T>> = None;

        let (ends, margin) =
            ([sweep.from, sweep.from + sweep.offset], self.near(sweep).vmax(T::ZERO));
        self.each_pairing(sweep.is_point, ends, margin, |pairing| {
            let Some(new) = self.impact(pairing, sweep) else { return };
            let Some(old) = &mut first else { return first = Some(new) };
            let lead = (old.time - new.time) * old.closing.vmin(new.closing);
            if lead > self.tolerance {
                *old = new;
            } else if lead >= -self.tolerance {
                let soonest = old.time.vmin(new.time);
                if new.touch.outranks(&old.touch, self.tolerance) {
                    *old = new;
                }
                old.touch.time = old.touch.time.vmin(soonest);
            }
        });
        let Impact { mut touch, closing, .. } = first?;
        touch.gap -= closing * touch.time;
        // A flat side's own normal has no rounding from the contact, so a slide stays parallel to it.
        if touch.room <= T::ZERO
            && let Some(face) = touch.face()
        {
            touch.normal = face.normal;
        }
        Some(touch)
    }

    /// The gap above which a piece cannot matter to a move.
    fn near(&self, sweep: &Sweep<T>) -> T {
        (sweep.skin - self.slack()).vmax(sweep.level)
    }

    /// Newton's method on the distance, which is convex in time. Each step ends at the line that
    /// separates the two now, so none is late, and on polygons the last is exact.
    #[inline(never)]
    fn impact(&self, pairing: &Pairing<'_, 'w, T>, sweep: &Sweep<T>) -> Option<Impact<'w, T>> {
        let (&Sweep { from, offset, skin, level, .. }, piece) = (sweep, pairing.piece);
        let (length, end) = (offset.taxicab_length(), from + offset);
        let parallel = roundings(PARALLEL, length);
        let near = self.near(sweep);
        let faces_away = piece.edge.as_ref().is_some_and(|edge| {
            edge.backing != Backing::TwoSided && edge.edge.normal.dot(offset) >= -parallel
        });

        if faces_away || sweep.among.is_some_and(|counts| !counts(piece.collider)) {
            return None;
        }

        let start = pairing.gap_at(from, Enough { end, gap: near })?;
        if sweep.leaves_overlaps && start.distance < level {
            return None;
        }
        let (mut gap, mut time) = (start, T::ZERO);
        for _ in 0..MAX_STEPS {
            let closing = -gap.normal.dot(offset);
            if closing <= parallel || gap.least_at(end) >= near {
                return None;
            }
            let next = time + (gap.distance - level).vmax(T::ZERO) / closing;
            let has_arrived = gap.distance - level <= self.tolerance * T::HALF || next == time;
            if !has_arrived && next > T::ONE && closing < length * T::of(SHALLOW) {
                return None;
            }

            time = next;
            if has_arrived {
                break;
            } else if let Some(arrival) = gap.carried_to(from + offset * time) {
                gap = arrival;
                break;
            }
            let ahead = pairing.measure(from + offset * time, None);
            // Only rounding can turn the normal round, by carrying one thin shape through another.
            if ahead.normal.dot(gap.normal) < -T::HALF {
                break;
            }
            gap = ahead;
        }

        let distance = if gap.normal == start.normal { start.distance } else { gap.least_at(from) };
        let (closing, spare) = (-gap.normal.dot(offset), distance - skin);
        let free = if spare > self.slack() { (spare / closing).vmin(time) } else { T::ZERO };
        let free = free.vmin(T::ONE);
        let room = gap.room - gap.normal.cross(from + offset * free - gap.position).vabs();
        let touch = Touch { gap: distance, room, time: free, ..piece.touch(gap) };
        let counts = (!touch.is_one_way || self.is_solid(piece, &touch, &start, offset))
            && !self.passes(&touch);
        counts.then_some(Impact { touch, time, closing })
    }
}

impl<T: Real> Sweep<'_, T> {
    /// Where the move ends, if this is what stops it.
    pub(in crate::world) fn end(&self, touch: &Option<Touch<T>>) -> Vec2<T> {
        self.from + self.offset * touch.as_ref().map_or(T::ONE, |touch| touch.time)
    }
}
