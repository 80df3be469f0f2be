//! What is in the way of a straight move.
//!
//! A piece is in the way only if the shape would really run into it by going on along its line. The
//! shape then stops a skin short. So whatever it would merely pass, however closely, goes unfelt:
//! the seams of a floor, and the sides of a gap that it just fits.

use super::arrival::{Approach, Arrival};
use super::gap::{Enough, Gap};
use super::hit::{Nearest, Spot, SurfaceHit};
use super::mover::Mover;
use super::obstacles::Moving;
use super::pairing::Pairing;
use super::trial::{SHALLOW, Sinking, TrialMove};
use crate::math::tolerance::roundings;
use crate::math::{Real, Vec2};
use crate::shape::Backing;

/// Roundings of a move's length by which it may close on a surface and still run along it.
const PARALLEL: f64 = 64.0;

/// The surfaces in the way of a move. Each is ranked by the earliest time at which rounding lets it be touched.
struct Impacts<'w, T: Real> {
    hits: Nearest<'w, T>,
    /// By this time one has certainly been touched, so any that is ranked later is not the first.
    deadline: T,
    /// The fraction of the move after which nothing has been touched yet.
    free: T,
    /// Whether the shape starts in a solid, and one of them is concave.
    is_tangled: bool,
    /// Whether floors are ranked by when their skins are reached.
    prefers_floors: bool,
    /// The fraction of the move that the other surfaces leave free, if so.
    steep: T,
}

impl<'w, T: Real> Impacts<'w, T> {
    /// `time` is when the shape would touch the surface, which may be after the end of the move.
    #[inline(always)]
    fn offer(&mut self, hit: &SurfaceHit<'w, T>, time: T, doubt: T) {
        (self.deadline, self.free) =
            (self.deadline.vmin(time + doubt), self.free.vmin(time.vmax(T::ZERO)));
        if time - doubt <= self.deadline {
            self.hits.offer(time - doubt, hit);
        }
    }
}

impl<'w, T: Real> Mover<'w, T> {
    /// A move of the shape that stops a skin short.
    #[inline]
    pub(super) fn trial<'a>(&self, from: Vec2<T>, offset: Vec2<T>) -> TrialMove<'a, T> {
        TrialMove { skin: self.body.skin, ..TrialMove::to_touch(from, offset) }
    }

    /// Moves the shape as far as it can go, and returns what stopped it.
    #[inline]
    pub(super) fn advance(&mut self, trial: &TrialMove<T>) -> Option<SurfaceHit<'w, T>> {
        let hit = self.cast(trial);
        self.move_to(trial.end(&hit));
        hit
    }

    /// The first surface in the way.
    #[inline]
    pub(super) fn cast(&self, trial: &TrialMove<T>) -> Option<SurfaceHit<'w, T>> {
        self.cast_ranked(trial, trial.is_lowering)
    }

    #[inline(never)]
    fn cast_ranked(&self, trial: &TrialMove<T>, prefers_floors: bool) -> Option<SurfaceHit<'w, T>> {
        if trial.offset == Vec2::ZERO {
            return None;
        }
        let (hits, never) = (Nearest::new(), T::INFINITY);
        let mut impacts = Impacts {
            hits,
            deadline: never,
            free: never,
            is_tangled: false,
            prefers_floors,
            steep: never,
        };
        let (ends, margin) =
            ([trial.from, trial.from + trial.offset], self.near(trial).vmax(T::ZERO));
        self.obstacles.each_pairing(self.body, trial.moving, ends, margin, |pairing| {
            self.meet_piece(pairing, trial, &mut impacts)
        });
        if impacts.is_tangled {
            self.each_contact(
                trial.from,
                (trial.overlap(self.body.tolerance) + self.body.tolerance).vmax(T::ZERO),
                &mut |hit, _| {
                    if !hit.is_one_way && trial.counts(hit.collider) {
                        self.meet_overlap(hit, trial, &mut impacts);
                    }
                },
            );
        }
        let (tolerance, free) = (self.body.tolerance, impacts.free);
        // A surface that is hardly closed on may tie with one that is still far when the move is cut short.
        let is_reached = |hit: &SurfaceHit<T>| {
            (free - hit.time) * hit.normal.dot(trial.offset) <= tolerance + tolerance
        };
        let mut hit = *impacts.hits.best(impacts.deadline, tolerance)?;
        if !is_reached(&hit) {
            impacts.hits.retain(is_reached);
            hit = *impacts.hits.best(impacts.deadline, tolerance).unwrap_or(&hit);
        }
        // Beside a steep side, a corner that seems level enough may be a joint of that side.
        if impacts.steep <= hit.time && self.one_way.is_walkable(hit.normal) && hit.face().is_none()
        {
            return self.cast_ranked(trial, false);
        }
        hit.time = hit.time.vmin(free);
        hit.gap += hit.normal.dot(trial.offset) * hit.time;
        Some(hit)
    }

    /// The gap above which a piece cannot matter to a move.
    fn near(&self, trial: &TrialMove<T>) -> T {
        trial.skin - self.body.slack().vmin(trial.skin + self.body.tolerance)
    }

    #[inline(never)]
    fn meet_piece(
        &self,
        pairing: &Pairing<'_, 'w, T>,
        trial: &TrialMove<T>,
        impacts: &mut Impacts<'w, T>,
    ) {
        let (&TrialMove { from, offset, .. }, piece) = (trial, pairing.piece);
        let (length, end, near) = (offset.taxicab_length(), from + offset, self.near(trial));
        let parallel = roundings(PARALLEL, length);
        let faces_away = piece.edge.as_ref().is_some_and(|edge| {
            edge.backing != Backing::TwoSided && edge.edge.normal.dot(offset) >= -parallel
        });
        if faces_away || !trial.counts(piece.collider) {
            return;
        }
        if let Some(start) = pairing.gap_at(from, Enough { end, gap: near }) {
            self.meet_near_piece(pairing, &start, trial, impacts);
        }
    }

    #[inline(always)]
    fn meet_near_piece(
        &self,
        pairing: &Pairing<'_, 'w, T>,
        start: &Gap<T>,
        trial: &TrialMove<T>,
        impacts: &mut Impacts<'w, T>,
    ) {
        let (&TrialMove { from, offset, skin, .. }, piece, body) =
            (trial, pairing.piece, &self.body);
        let (length, near) = (offset.taxicab_length(), self.near(trial));
        let parallel = roundings(PARALLEL, length);
        if piece.is_one_way() {
            if let Some(hit) = self.one_way.holding(body, piece, start) {
                return self.block(&hit, T::ZERO, trial, impacts);
            }
        } else if trial.moving == Moving::Shape && start.distance < trial.overlap(body.tolerance) {
            return match piece.data.is_convex() && body.whole.is_some() {
                true => self.meet_overlap(piece.hit(*start), trial, impacts),
                false => impacts.is_tangled = true,
            };
        }
        if start.normal.dot(offset) >= -parallel {
            return;
        }
        let approach = Approach { pairing, start, trial, body };
        let Some(Arrival { time, gap, clear }) = approach.arrival() else { return };

        let distance = if gap.room > T::ZERO { start.distance } else { gap.least_at(from) };
        let (closing, spare) = (-gap.normal.dot(offset), distance - skin);
        let is_shallow = closing < length * T::of(SHALLOW) && distance - closing >= -body.tolerance;
        if closing <= parallel || distance - closing >= near || is_shallow {
            return;
        }
        let free = if spare > body.slack() { spare / closing } else { T::ZERO };
        let free = free.vmax(clear).vmin(time).vmin(T::ONE);
        let room = gap.room - gap.normal.cross(from + offset * free - gap.position).vabs();
        let hit = SurfaceHit { gap: distance, room, time: free, ..piece.hit(gap) };
        let is_solid = !hit.is_one_way || self.one_way.is_solid(body, piece, &hit, start, offset);
        if is_solid && !self.passes(&hit) {
            let rank = self.rank(&hit, time, trial, impacts);
            impacts.offer(&hit, rank, body.tolerance / closing);
        }
    }

    /// Surfaces count in the order in which they would be touched. But a shape that is lowered rests on the
    /// first floor whose skin it reaches, and stays on its own, so it follows the ground without a jump.
    #[inline]
    fn rank(
        &self,
        hit: &SurfaceHit<T>,
        time: T,
        trial: &TrialMove<T>,
        impacts: &mut Impacts<T>,
    ) -> T {
        if !impacts.prefers_floors {
            return time;
        } else if !self.one_way.is_walkable(hit.normal) {
            impacts.steep = impacts.steep.vmin(hit.time);
            return time;
        }
        let is_own =
            |foot: Spot<T>| foot.normal.cross(hit.normal).vabs() <= roundings(PARALLEL, T::ONE);
        match hit.time == T::ZERO && self.one_way.foot.is_some_and(is_own) {
            true => -T::ONE,
            false => ((hit.gap - trial.skin) / -hit.normal.dot(trial.offset)).vclamp(T::ZERO, time),
        }
    }

    /// Has a solid that the shape starts in block a move that would take it deeper.
    #[cold]
    fn meet_overlap(
        &self,
        mut hit: SurfaceHit<'w, T>,
        trial: &TrialMove<T>,
        impacts: &mut Impacts<'w, T>,
    ) {
        if let Some(side) = self.side_against(&hit).filter(|side| side.part == hit.part) {
            hit.normal = side.normal;
        }
        let room = match trial.sinking {
            Sinking::Never => T::ZERO,
            Sinking::By(depth) => depth,
            Sinking::UpTo(share) => hit.gap + self.body.width(hit.normal) * share,
        };
        self.block(&hit, room.vmax(T::ZERO), trial, impacts);
    }

    /// Has a surface that the shape overlaps stop a move once that has gone `room` deeper.
    fn block(
        &self,
        hit: &SurfaceHit<'w, T>,
        room: T,
        trial: &TrialMove<T>,
        impacts: &mut Impacts<'w, T>,
    ) {
        let closing = -hit.normal.dot(trial.offset);
        if closing > room.vmax(roundings(PARALLEL, trial.offset.taxicab_length()))
            && !self.passes(hit)
        {
            let time = room / closing;
            impacts.offer(&SurfaceHit { time, ..*hit }, time, self.body.tolerance / closing);
        }
    }
}
