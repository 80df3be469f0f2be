//! The surfaces that a shape is near, where it stands.

use super::gap::Enough;
use super::hit::{Nearest, SurfaceHit};
use super::mover::Mover;
use super::obstacles::Moving;
use super::pairing::Pairing;
use crate::math::{Real, Vec2};
use crate::query::{self, SurfaceContact};

/// Sees a contact, and the direction in which the shape may pass if it is with a one-sided edge.
type ContactVisitor<'v, 'w, T> = dyn FnMut(SurfaceHit<'w, T>, Option<Vec2<T>>) + 'v;

impl<'w, T: Real> Mover<'w, T> {
    /// Visits the contacts within `margin` as a solver would get them. These see a concave shape as a whole,
    /// where one edge cannot tell which way is out.
    #[inline(never)]
    pub(super) fn each_contact(
        &self,
        position: Vec2<T>,
        margin: T,
        visit: &mut ContactVisitor<'_, 'w, T>,
    ) {
        let (body, obstacles) = (&self.body, &*self.obstacles);
        let region = body.bounds.shifted(position).grown(margin);
        obstacles.each_collider(body, &region, &mut |collider, data| {
            if !obstacles.is_obstacle(data) {
                return;
            }
            let (shape, other) = (body.placed(position), obstacles.placed(body, collider, data));
            query::surface_contacts(shape, other, margin + body.girth, &mut |found| {
                let SurfaceContact { contact, surface, way_through } = found;
                let hit = SurfaceHit {
                    collider,
                    part: contact.part_b,
                    surface,
                    is_one_way: data.is_one_way() || way_through.is_some(),
                    point: contact.point_b.into(),
                    normal: -Vec2::from(contact.normal),
                    gap: contact.distance - body.girth,
                    room: T::ZERO,
                    time: T::ZERO,
                };
                if !self.passes(&hit) {
                    visit(hit, way_through.filter(|_| !data.is_one_way()));
                }
            });
        });
    }

    /// Whether the shape is certainly `gap` or more from everything, one-way surfaces too.
    #[inline]
    pub(super) fn is_clear(&self, gap: T) -> bool {
        let position = self.position();
        let mut is_clear = !self.obstacles.may_be_buried && self.body.whole.is_some();
        self.obstacles.each_pairing(self.body, Moving::Shape, [position; 2], gap, |pairing| {
            is_clear &= pairing.gap_at(position, Enough { end: position, gap }).is_none();
        });
        is_clear
    }

    /// Fills `nearest` with the surfaces that would push the shape, ranked by their gaps.
    pub(super) fn find_contacts(&mut self, nearest: &mut Nearest<'w, T>) {
        let (body, one_way, position) = (&self.body, &self.one_way, self.position());
        let (mut is_inside, reach) = (false, body.reach());
        let mut is_tangled = self.obstacles.may_be_buried || body.whole.is_none();
        let mut of_pieces = Nearest::new();
        nearest.clear();
        let visit = |pairing: &Pairing<'_, 'w, T>| {
            let Some(gap) = pairing.gap_at(position, Enough { end: position, gap: reach }) else {
                return;
            };
            let (piece, mut hit) = (pairing.piece, pairing.piece.hit(gap));
            let overlaps = gap.distance < -body.tolerance;
            if !hit.is_one_way {
                is_tangled |= overlaps && !piece.data.is_convex();
            } else if let Some(holding) = one_way.holding(body, piece, &gap) {
                hit = holding;
            } else {
                is_inside |= one_way.is_sunk(body, piece, gap.distance);
                let is_leaving =
                    gap.normal.dot(one_way.velocity) > T::ZERO && (overlaps || one_way.is_inside);
                if is_leaving || !one_way.is_solid(body, piece, &hit, &gap, Vec2::ZERO) {
                    // An allowed depth is for a front. The shape may also have grown into a side.
                    is_inside |= !is_leaving && gap.distance < -T::of(2.0) * body.tolerance;
                    return;
                }
            }
            if !self.passes(&hit) {
                if hit.is_one_way { &mut *nearest } else { &mut of_pieces }.offer(hit.gap, &hit);
            }
        };
        self.obstacles.each_pairing(body, Moving::Shape, [position; 2], reach, visit);
        if is_tangled {
            self.each_contact(position, reach, &mut |hit, _| {
                if !hit.is_one_way {
                    nearest.offer(hit.gap, &hit);
                }
            });
        } else {
            of_pieces.iter().for_each(|hit| nearest.offer(hit.gap, hit));
        }
        self.one_way.is_inside = is_inside;
    }
}
