//! The move that the contacts of a resting shape propose, and the proof that it is the shortest way out.

use super::Resting;
use crate::cache::PairCache;
use crate::math::{Lanes, Real, Transform};
use crate::pair;
use crate::query::concave::side::V;

/// What a contact asks of a move.
#[derive(Clone, Copy)]
pub(super) struct Plane {
    pub(super) normal: V,
    pub(super) separation: f64,
    pub(super) leeway: Leeway,
}

/// Within what a contact's plane stands for the solid.
#[derive(Clone, Copy)]
pub(super) struct Leeway {
    /// How far along the normal the shape begins. What is less far is clear of it.
    pub(super) level: f64,
    /// No move under this length gets round the contact.
    pub(super) room: f64,
    /// How far a move may go along the contact before that passes a convex corner.
    pub(super) play: f64,
}

/// How far the shape is in front of a line.
#[derive(Clone, Copy)]
pub(super) struct Line {
    pub(super) normal: V,
    pub(super) separation: f64,
}

/// The shortest move after which the shape crosses no edge.
pub(super) struct Proof {
    pub(super) offset: V,
    pub(super) rounding: f64,
}

impl<T: Real> Resting<'_, '_, T> {
    #[inline(always)]
    pub(super) fn prove(&mut self, may_have_curves: bool) -> Option<Proof> {
        self.meet_edges()?;
        if may_have_curves {
            self.meet_curves()?;
        }
        let (offset, rounding) = (self.way_out()?, self.rounding);
        let is_crossed = |it: &Line| it.separation + it.normal.dot(offset) < -rounding;
        if self.has_doubt || self.lines.iter().any(is_crossed) {
            self.prove_free(offset)?;
        }
        Some(Proof { offset, rounding })
    }

    /// The shortest move that satisfies the planes, if that is the shortest way out.
    #[inline(always)]
    fn way_out(&self) -> Option<V> {
        let shortfall = |plane: &Plane, offset: V| -plane.separation - plane.normal.dot(offset);
        let worst = |offset: V| {
            let deeper =
                |a: &&Plane, b: &&Plane| shortfall(a, offset).total_cmp(&shortfall(b, offset));
            self.planes.iter().max_by(deeper).filter(|it| shortfall(it, offset) > 0.0)
        };
        let Some(first) = worst(V::ZERO) else { return Some(V::ZERO) };
        let (mut offset, mut length, mut room) =
            (first.normal * -first.separation, -first.separation, first.leeway.room);
        let is_violated = |it: &&Plane, offset| shortfall(it, offset) > 0.5 * self.rounding;
        if let Some(second) = worst(offset).filter(|it| is_violated(it, offset)) {
            let aside = shortfall(second, offset) / first.normal.cross(second.normal);
            offset = offset + first.normal.left() * aside;
            (length, room) =
                (offset.length(), room.vmin(second.leeway.room).vmin(-2.0 * first.separation));
            let slides_off = |it: &Plane| it.normal.cross(offset).abs() > it.leeway.play;
            if slides_off(first)
                || slides_off(second)
                || self.planes.iter().any(|it| is_violated(&it, offset))
            {
                return None;
            }
        }
        (length <= room.vmin(self.reach.widen())).then_some(offset)
    }

    /// Finds a separating line for each edge, once the shape is moved.
    fn prove_free(&self, offset: V) -> Option<()> {
        let moved = self.convex.moved_to(Transform::shifted(self.convex.pose, offset.cast()));
        let rounding = T::of(self.rounding);
        Self::each_near(self.edges, &self.region, |boundary| {
            let edge = boundary.edge;
            let is_behind = |plane: &Plane| {
                let [start, end] =
                    [edge.start, edge.end].map(|end| plane.normal.dot(end.cast() - offset));
                start.vmax(end) <= plane.leeway.level + self.rounding
            };
            let is_free = self.planes.iter().any(is_behind)
                || edge.coordinates(moved.farthest_point(-edge.normal)).y >= -rounding
                || pair::distance(
                    &boundary.as_convex(),
                    &moved,
                    rounding,
                    &mut PairCache::default(),
                ) > rounding;
            is_free.then_some(())
        })
    }
}
