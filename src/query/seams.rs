//! Tells a concave shape's surface from the seams between its parts.
//!
//! One test serves every concave shape. A point of a part, with a normal, is on the surface unless
//! another part that touches the point reaches beyond it along that normal. It needs no record of
//! which sides are inner ones, so it also holds for parts that overlap or meet in a T.

use super::concave::stop;
use super::parts::{Bodies, PartPair};
use crate::cache::PairCache;
use crate::contact::RawManifold;
use crate::contact::{Closest, PairPose, Witness};
use crate::convex::{Convex, Edge};
use crate::fast::{clip::ClosestFeatures, points};
use crate::math::{Aabb, Real, Transform, Vec2, tolerance};
use crate::pair;
use crate::shape::{Concave, Part, ShapeRef};

/// The boundary of the union of a concave shape's parts. Points are in the frame it is placed in.
#[derive(Clone, Copy)]
pub(super) struct Surface<'a, T: Real>(Concave<'a, T>);

/// A point of a part's boundary, with an outward normal.
#[derive(Clone, Copy)]
pub(super) struct Spot<T> {
    pub(super) point: Vec2<T>,
    pub(super) normal: Vec2<T>,
}

/// Where a ray or a cast met the surface.
#[derive(Clone, Copy)]
pub(super) struct Struck<T> {
    pub(super) part: u32,
    pub(super) normal: Vec2<T>,
}

impl<'a, T: Real> Surface<'a, T> {
    /// In the shape's own frame.
    pub(super) fn of(shape: &Concave<'a, T>) -> Self {
        Self(shape.moved_to(Transform::IDENTITY))
    }

    /// `None` for a convex shape, which has no seams.
    pub(super) fn of_body(body: &ShapeRef<'a, T>) -> Option<Self> {
        match body {
            ShapeRef::Convex(_) => None,
            ShapeRef::Concave(concave) => Some(Self(*concave)),
        }
    }

    pub(super) fn shape(&self) -> &Concave<'a, T> {
        &self.0
    }

    /// The gap or step that counts as flush near `part`.
    pub(super) fn slack(&self, part: &Convex<T>) -> T {
        self.0.seam_width() + self.rounding(part)
    }

    /// The error of a point's position near `part`.
    pub(super) fn rounding(&self, part: &Convex<T>) -> T {
        let scale = part.scale()
            + part.pose.translation.taxicab_length()
            + self.0.pose.translation.taxicab_length();
        tolerance::roundings(2.0 * tolerance::TOUCHING, scale)
    }

    /// Whether `is_wanted` holds for a part within `reach` of `point`.
    fn any_part_at(&self, point: Vec2<T>, reach: T, is_wanted: &dyn Fn(&Part<T>) -> bool) -> bool {
        let (probe, local) = (Convex::point(point), Aabb::around(self.0.pose.inv_apply(point)));
        let touches = |part: &Convex<T>| {
            pair::nearest(part, &probe, &mut PairCache::default()).point.separation <= reach
        };
        let visit = &mut |part: Part<T>, limit| {
            if is_wanted(&part) && touches(&part.convex) { stop() } else { limit }
        };
        self.0.search(reach, &|bounds| bounds.separation(&local), visit) < T::ZERO
    }

    /// Whether a spot of `part` is on the surface.
    pub(super) fn shows(&self, part: &Part<T>, spot: Spot<T>) -> bool {
        let slack = self.slack(&part.convex);
        let covers = |other: &Part<T>| {
            let beyond = other.convex.extent(spot.normal)
                - spot.normal.dot(spot.point - other.convex.pose.translation);
            other.id != part.id && beyond > slack.vmax(self.slack(&other.convex))
        };
        !self.any_part_at(spot.point, slack, &covers)
    }

    /// Whether the part's side is on the surface next to `near`. Both are in the part's frame.
    fn shows_side(&self, part: &Part<T>, side: &Edge<T>, near: Vec2<T>) -> bool {
        let along = side.end - side.start;
        let end_zone = (T::of(8.0) * self.slack(&part.convex) / along.length())
            .vclamp(T::of(tolerance::SIDE_END), T::HALF);
        let fraction = (along.dot(near - side.start) / along.length_squared())
            .vclamp(end_zone, T::ONE - end_zone);
        part.front.is_none_or(|front| front.dot(side.normal) > T::ZERO)
            && self.shows(part, spot_on(&part.convex, side.start + along * fraction, side.normal))
    }

    /// For each side of `part`, its point nearest to `point`, and for its rounded corners theirs;
    /// only those on the surface.
    pub(super) fn exits(&self, part: &Part<T>, point: Vec2<T>) -> impl Iterator<Item = Spot<T>> {
        let (convex, local) = (&part.convex, part.convex.pose.inv_apply(point));
        let on_side = move |side: Edge<T>| {
            let near = points::segment(
                Edge { start: side.start, end: side.end, normal: side.normal },
                local,
            )
            .on_a;
            self.shows_side(part, &side, near).then(|| spot_on(convex, near, side.normal))
        };
        let own = pair::nearest(convex, &Convex::point(point), &mut PairCache::default());
        let own = Spot { point: convex.pose.translation + own.point.offset_a, normal: own.normal };
        convex.kind.edges().filter_map(on_side).chain(self.shows(part, own).then_some(own))
    }

    /// The surface where something moving along `approach` hit `part` at `spot`. At a seam it may
    /// be that of another part.
    pub(super) fn struck_at(&self, part: &Part<T>, spot: Spot<T>, approach: Vec2<T>) -> Struck<T> {
        let reach = T::of(2.0) * self.slack(&part.convex);
        let is_hit = |exit: &Spot<T>| {
            exit.normal.dot(approach) < T::ZERO && (exit.point - spot.point).length() <= reach
        };
        let found = core::cell::Cell::new(None);
        if !self.shows(part, spot) {
            self.any_part_at(spot.point, reach, &|near| {
                let exit = || self.exits(near, spot.point).find(is_hit);
                found.set(
                    found.get().or_else(|| Some(Struck { part: near.id, normal: exit()?.normal })),
                );
                found.get().is_some()
            });
        }
        found.get().unwrap_or(Struck { part: part.id, normal: spot.normal })
    }

    /// Whether `other`, moving along `velocity`, stays clear of the part's inside because it stays
    /// in front of one of its sides.
    pub(super) fn is_skimmed(
        &self,
        part: &Convex<T>,
        other: &Convex<T>,
        velocity: Vec2<T>,
    ) -> bool {
        let slack = self.slack(part) + tolerance::roundings(tolerance::TOUCHING, other.scale());
        let along = tolerance::roundings(tolerance::CERTAIN, velocity.taxicab_length());
        part.kind.edges().any(|side| {
            let Spot { point, normal } = spot_on(part, side.start, side.normal);
            let gap = normal.dot(other.pose.translation - point) - other.extent(-normal);
            gap >= -slack && normal.dot(velocity) >= -along
        })
    }

    /// The contact of `pair.b` with the side of `pair.a` that it leans on most, among those on the
    /// surface.
    fn best_side_contact(&self, pair: &PartPair<T>, margin: T) -> Option<RawManifold<T>> {
        let PartPair { a, b } = pair;
        let (frame, center) = (PairPose::of(&a.convex, &b.convex), b.convex.center());
        // Without this, a shape resting on a thin floor could be pulled out through its bottom.
        let is_in_front = |side: &Edge<T>| {
            side.normal.dot(a.convex.pose.inv_apply(center) - side.start) >= T::ZERO
        };
        let is_sunk = self.any_part_at(center, T::ZERO, &|part| part.front.is_none());

        let mut best: Option<ClosestFeatures<T>> = None;
        for side in a.convex.kind.edges().filter(|side| is_sunk || is_in_front(side)) {
            if let Some(facing) =
                facing_side(side, &b.convex, frame.b_in_a(), self.slack(&a.convex))
                && best.is_none_or(|best| facing.closest.distance > best.closest.distance)
                && self.shows_side(a, &side, middle_of_overlap(&facing))
            {
                best = Some(facing);
            }
        }
        best.map(|facing| facing.manifold(&frame, margin))
            .filter(|patch| patch.deepest().point.separation <= margin)
    }
}

/// The spot of a part's boundary over a point of its core.
fn spot_on<T: Real>(part: &Convex<T>, on_core: Vec2<T>, normal: Vec2<T>) -> Spot<T> {
    Spot {
        point: part.pose.apply(on_core + normal * part.radius),
        normal: part.pose.rotation.apply(normal),
    }
}

/// `side` against the lowest stretch of `other` that is over it, if any is.
fn facing_side<T: Real>(
    side: Edge<T>,
    other: &Convex<T>,
    other_in_part: Transform<T>,
    slack: T,
) -> Option<ClosestFeatures<T>> {
    let downward = -other_in_part.rotation.inv_apply(side.normal);
    let lowest = other.kind.support(downward);
    let incident = pair::edge_holding(&other.kind, lowest, downward, slack)
        .map_or(Edge::at(lowest, downward), |it| it.edge);
    let incident = incident.transformed(other_in_part);

    let place = |point: Vec2<T>| side.normal.cross(point - side.start);
    let (from, to, length) = (place(incident.end), place(incident.start), place(side.end));
    if from.vmax(to) < -slack || from.vmin(to) > length + slack {
        return None;
    }
    let is_rising = side.normal.dot(incident.start - incident.end) >= T::ZERO;
    let wanted = (if is_rising { from } else { to }).vclamp(T::ZERO, length);
    let fraction = match (wanted - from) / (to - from) {
        fraction if to > from => fraction.vclamp(T::ZERO, T::ONE),
        _ if is_rising => T::ZERO,
        _ => T::ONE,
    };
    let on_b = incident.end + (incident.start - incident.end) * fraction;
    let closest = Closest::ending_at(on_b, side.normal, side.normal.dot(on_b - side.start));
    Some(ClosestFeatures { closest, a: side, b: incident, first_id: T::ZERO })
}

/// The point of `facing.a` in the middle of the stretch that `facing.b` is over.
fn middle_of_overlap<T: Real>(facing: &ClosestFeatures<T>) -> Vec2<T> {
    let ClosestFeatures { a, b, .. } = facing;
    let place = |point: Vec2<T>| {
        a.normal.cross(point - a.start).vclamp(T::ZERO, a.normal.cross(a.end - a.start))
    };
    a.start + a.normal.left() * ((place(b.start) + place(b.end)) * T::HALF)
}

/// What is left of two parts' contact once seams are accounted for.
pub(super) enum Verdict<T> {
    /// A contact with the surface: the parts' own, or one with a side that is on the surface.
    Real(RawManifold<T>),
    /// The parts meet only inside the shape.
    Hidden,
    /// The parts meet only on the back of a one-sided one.
    Behind,
}

/// The gap or step that counts as flush near these parts.
pub(super) fn slack<T: Real>(bodies: &Bodies<T>, pair: &PartPair<T>) -> T {
    let of = |body, part: &Part<T>| {
        Surface::of_body(body).map_or(T::ZERO, |surface| surface.slack(&part.convex))
    };
    of(&bodies.a, &pair.a) + of(&bodies.b, &pair.b)
}

/// The contact point on `pair.a`.
pub(super) fn spot_of<T: Real>(pair: &PartPair<T>, witness: &Witness<T>) -> Spot<T> {
    Spot { point: pair.a.convex.pose.translation + witness.point.offset_a, normal: witness.normal }
}

pub(super) fn judge<T: Real>(
    bodies: &Bodies<T>,
    pair: &PartPair<T>,
    patch: RawManifold<T>,
    margin: T,
) -> Verdict<T> {
    let own = patch.deepest();
    let mut verdict = Verdict::Real(patch);
    for (body, is_swapped) in [(&bodies.a, false), (&bodies.b, true)] {
        let (Some(surface), Verdict::Real(patch)) = (Surface::of_body(body), &verdict) else {
            continue;
        };
        let pair = if is_swapped { pair.swapped() } else { *pair };
        let spot = spot_of(&pair, &patch.deepest().swapped_if(is_swapped));
        let is_behind = pair.a.turns_away_from(spot.normal);
        if !is_behind && surface.shows(&pair.a, spot) {
            continue;
        }
        // An overlap may turn any way, but not into a gap.
        let is_fair = |patch: &RawManifold<T>| match patch.deepest() {
            turned if own.point.separation < -slack(bodies, &pair) => {
                turned.point.separation <= T::ZERO
            }
            _ if own.point.separation < T::ZERO => true,
            turned => turned.normal.dot(own.normal) >= T::of(tolerance::SEAM_ALIGNMENT),
        };
        let turned =
            surface.best_side_contact(&pair, margin).map(|patch| patch.swapped_if(is_swapped));
        verdict = match turned.filter(is_fair) {
            Some(patch) => Verdict::Real(patch),
            None if is_behind => Verdict::Behind,
            None => Verdict::Hidden,
        };
    }
    verdict
}
