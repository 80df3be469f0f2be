//! From the closest points and the two sides that hold them, to a manifold's two points.

use crate::gjk::{Closest, PairPose, Witness};
use crate::math::{Lanes, Select, Vec2, tolerance};
use crate::shape::{Edge, LABELS};

/// The closest points of two cores and the side of each that holds its point, in `a`'s frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Facing<L> {
    pub(crate) closest: Closest<L>,
    pub(crate) a: Edge<L>,
    pub(crate) b: Edge<L>,
}

/// Up to two contact points. One that is missing has an infinite separation, and comes last.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Patch<L> {
    pub(crate) points: [PatchPoint<L>; 2],
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct PatchPoint<L> {
    pub(crate) witness: Witness<L>,
    /// A whole number below 2²³.
    pub(crate) id: L,
}

impl<L: Lanes> Facing<L> {
    /// The two ends of the stretch over which the sides face each other, if within `margin`.
    ///
    /// Each is reached by sliding from the closest points, so that one of them is those points
    /// exactly, however steep a side is. An id names the two sides and the end, and not which
    /// side gave the normal or was cut, so it holds while a stack rests and needs no bias.
    #[inline(always)]
    pub(crate) fn clip(&self, frame: &PairPose<L>, margin: L) -> Patch<L> {
        let Self { closest, a, b } = *self;
        let (one, missing) = (margin.constant(1.0), margin.constant(f64::INFINITY));
        let first = self.slide(closest.normal.right(), a.start, b.end);
        let second = self.slide(closest.normal.left(), a.end, b.start);

        let id = first_id(a.label, b.label);
        let first_point = PatchPoint { witness: frame.witness(first.closest), id };
        let mut second_point = PatchPoint { witness: frame.witness(second.closest), id: id + one };

        let scale = closest.on_a.taxicab_length() + frame.offset().taxicab_length();
        let same_point = scale * margin.constant(tolerance::SAME_POINT * L::PRECISION);
        let are_one = (first.travel + second.travel).at_most(same_point);
        let (first_gap, second_gap) =
            (first_point.witness.separation, second_point.witness.separation);
        let only_second = first_gap.above(margin) | (are_one & second_gap.below(first_gap));

        let first_point = PatchPoint::select(only_second, second_point, first_point);
        second_point.witness.separation = L::blend(only_second | are_one, missing, second_gap);
        Patch { points: [first_point, second_point] }
    }

    /// Moves both points along `tangent` on their sides, until one reaches its side's end.
    #[inline(always)]
    fn slide(&self, tangent: Vec2<L>, end_a: Vec2<L>, end_b: Vec2<L>) -> Slide<L> {
        let Closest { normal, distance, on_a, on_b } = self.closest;
        let (zero, least) = (distance.constant(0.0), distance.constant(L::LEAST_SQUARE));
        let (to_a, to_b) = (end_a - on_a, end_b - on_b);
        let (room_a, room_b) = (tangent.dot(to_a).vmax(least), tangent.dot(to_b).vmax(least));
        let travel = room_a.vmin(room_b) - least;
        let (step_a, step_b) = (to_a * (travel / room_a), to_b * (travel / room_b));
        let distance = distance + normal.dot(step_b - step_a).vmax(zero);
        Slide {
            closest: Closest { normal, distance, on_a: on_a + step_a, on_b: on_b + step_b },
            travel,
        }
    }
}

/// The id of the point that is rightmost, looking along the normal. The other's is one more.
#[inline(always)]
pub(super) fn first_id<L: Lanes>(label_a: L, label_b: L) -> L {
    label_a * label_a.constant((2 * LABELS) as f64) + (label_b + label_b)
}

struct Slide<L> {
    closest: Closest<L>,
    travel: L,
}

impl<L: Lanes> Patch<L> {
    #[inline(always)]
    pub(crate) fn single(witness: Witness<L>) -> Self {
        let id = witness.separation.constant(0.0);
        let missing = Witness { separation: id.constant(f64::INFINITY), ..witness };
        Self { points: [PatchPoint { witness, id }, PatchPoint { witness: missing, id }] }
    }

    /// The point with the least separation.
    #[inline(always)]
    pub(crate) fn deepest(&self) -> Witness<L> {
        let [first, second] = self.points;
        PatchPoint::select(second.witness.separation.below(first.witness.separation), second, first)
            .witness
    }

    /// With the roles of the shapes exchanged where `mask` holds.
    #[inline(always)]
    pub(crate) fn swapped_if(mut self, mask: L::Mask) -> Self {
        let [first, second] = &mut self.points;
        first.witness = first.witness.swapped_if(mask);
        second.witness = second.witness.swapped_if(mask);
        self
    }
}

impl<L: Lanes> Select<L> for PatchPoint<L> {
    #[inline(always)]
    fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
        let witness = Witness {
            normal: no.witness.normal,
            separation: L::blend(mask, yes.witness.separation, no.witness.separation),
            offset_a: Vec2::select(mask, yes.witness.offset_a, no.witness.offset_a),
            offset_b: Vec2::select(mask, yes.witness.offset_b, no.witness.offset_b),
        };
        Self { witness, id: L::blend(mask, yes.id, no.id) }
    }
}
