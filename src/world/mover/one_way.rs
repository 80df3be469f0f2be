//! When a one-way collider, chain or tile is solid.

use super::gap::Gap;
use super::pieces::Piece;
use super::{Mover, Sweep, Touch};
use crate::math::{Real, Vec2};
use crate::query;
use crate::shape::Owner;

/// The angle in radians by which a normal at a joint may be outside those of the two links.
const JOINT_SLACK: f64 = 0.01;

/// A line in the mover's frame.
#[derive(Clone, Copy)]
pub(in crate::world) struct Plane<T> {
    pub(in crate::world) point: Vec2<T>,
    pub(in crate::world) normal: Vec2<T>,
}

/// What one-way surfaces need to know of the shape.
#[derive(Clone, Copy, Default)]
pub(in crate::world) struct Ledges<T> {
    /// No surface pushes a shape that is on its way out through the front.
    pub(in crate::world) velocity: Vec2<T>,
    /// How deep the shape may be and still count as in front, beyond rounding.
    pub(in crate::world) allowed_depth: T,
    /// The point that it stands on.
    pub(in crate::world) foot: Option<Vec2<T>>,
    /// Whether it drops through every one-way floor.
    pub(in crate::world) drops: bool,
    /// A floor that it is dropping through. Only those below count.
    pub(in crate::world) dropped: Option<Plane<T>>,
    /// Whether the last push found it partway through a one-way surface.
    pub(super) is_inside: bool,
}

impl<'w, T: Real> Mover<'w, T> {
    pub(super) fn allowed_depth(&self) -> T {
        self.rules.ledges.allowed_depth + T::of(2.0) * self.tolerance
    }

    /// Whether a one-way piece stops a shape that comes from the gap `start` by `offset`, or pushes one that
    /// is there, if that is zero.
    pub(super) fn is_solid(
        &self,
        piece: &Piece<T>,
        touch: &Touch<T>,
        start: &Gap<T>,
        offset: Vec2<T>,
    ) -> bool {
        let (normal, edge) = (touch.normal, piece.one_way_edge());
        let height_over = |direction: Vec2<T>| direction.dot(start.position - touch.point);
        let was_in_front = |direction: Vec2<T>| {
            height_over(direction) - self.extent(-direction) >= -self.allowed_depth()
        };
        // A shape that is partway through one edge meets the end of the next from the side.
        let is_open = !piece.data.is_solid_toward(normal)
            || piece.edge.is_some_and(|edge| {
                let front = edge.side_toward(normal).edge.normal;
                let height = height_over(front) + front.dot(offset) * touch.time;
                edge.owner_on_either_side(normal, T::of(JOINT_SLACK)) == Owner::Nobody
                    && height - self.extent(-front) < -self.allowed_depth()
            });
        if is_open || start.distance < -self.allowed_depth() || self.drops_through(touch) {
            return false;
        }
        let is_at_joint = edge.is_some_and(|edge| !edge.corner_toward(normal).is_free());
        if is_at_joint || touch.face().is_some() {
            return true;
        }

        // The shape meets a tip: the free end of a chain, or a corner of a collider.
        let front = match edge {
            Some(edge) => edge.edge.normal,
            None => piece.data.pose.0.rotation.apply(piece.data.direction),
        };
        if !self.rules.is_character && offset != Vec2::ZERO {
            return edge.is_none() || height_over(front) + front.dot(self.center()) >= T::ZERO;
        }
        let Some(upright) = self.rules.upright else { return was_in_front(front) };
        // A round shape sinks below a tip before it touches it, as it walks or falls past.
        let (up, ledges) = (upright.up, &self.rules.ledges);
        let is_under_foot = |foot: Vec2<T>| up.dot(touch.point - foot) <= self.skin;
        let falls = -up.dot(ledges.velocity) > up.cross(ledges.velocity).vabs();
        let lands = ledges.foot.map_or(falls && !ledges.is_inside, is_under_foot);
        normal.dot(front) > T::ZERO
            && (was_in_front(front) || upright.is_walkable(normal) && (was_in_front(up) || lands))
    }

    fn drops_through(&self, touch: &Touch<T>) -> bool {
        let Ledges { drops, dropped, .. } = self.rules.ledges;
        let is_above = |Plane { point, normal }: Plane<T>| {
            normal.dot(touch.point - point) >= -T::of(2.0) * self.skin
        };
        (drops || dropped.is_some_and(is_above))
            && self.rules.upright.is_some_and(|upright| upright.is_walkable(touch.normal))
    }

    /// Lifts a shape clear of a one-sided edge that its centre has passed, unless it is on its way
    /// out, stands on something else, or has no room there. Returns the edge.
    pub(in crate::world) fn lift_clear(&mut self) -> Option<Touch<'w, T>> {
        if !self.rules.ledges.is_inside {
            return None;
        }
        let (velocity, mut shallowest) = (self.rules.ledges.velocity, None::<Touch<'w, T>>);
        self.each_surface(&mut |touch, data, way_through| {
            let turns_back = way_through.is_some_and(|way| way.dot(velocity) <= T::ZERO);
            let is_sunk = touch.gap < -self.allowed_depth() && !data.is_one_way();
            if turns_back && is_sunk && shallowest.is_none_or(|other| touch.gap > other.gap) {
                shallowest = Some(touch);
            }
        });
        let ledge = shallowest?;
        let footing = self.sweep(self.position, ledge.normal * -self.skin);
        let lift = self.shove(self.position, ledge.normal * (self.skin - ledge.gap));
        if self.cast(&footing).is_some() || self.cast(&Sweep { skin: self.skin, ..lift }).is_some()
        {
            return None;
        }
        self.position = lift.end(&None);
        Some(ledge)
    }

    /// Visits the contacts within the skin as a solver would get them, each with the direction in
    /// which the shape may pass, if there is one. These see a concave shape as a whole.
    pub(super) fn each_surface(&self, visit: &mut SurfaceVisitor<'_, 'w, T>) {
        let (shape, margin) = (self.placed(self.position), self.reach() + self.girth);
        let region = self.swept_bounds(self.position, self.position).grown(margin);
        self.each_collider(&region, &mut |collider, data| {
            if !self.is_obstacle(data) {
                return;
            }
            query::surface_contacts(shape, self.localized(data.placed()), margin, &mut |found| {
                let query::SurfaceContact { contact, surface, way_through } = found;
                let touch = Touch {
                    collider,
                    part: contact.part_b,
                    surface,
                    is_one_way: data.is_one_way() || way_through.is_some(),
                    point: contact.point_b.into(),
                    normal: -Vec2::from(contact.normal),
                    gap: contact.distance - self.girth,
                    room: T::ZERO,
                    time: T::ZERO,
                };
                visit(touch, data, way_through);
            });
        });
    }
}

type SurfaceVisitor<'v, 'w, T> =
    dyn FnMut(Touch<'w, T>, &crate::world::collider::ColliderData<T>, Option<Vec2<T>>) + 'v;
