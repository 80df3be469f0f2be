//! When a one-way collider, chain or tile is solid.

use super::body::Body;
use super::gap::Gap;
use super::hit::{Spot, SurfaceHit};
use super::obstacles::Neighbour;
use super::piece::Piece;
use super::upright::Upright;
use crate::math::{Real, Vec2};
use crate::shape::Owner;
use crate::world::{ColliderData, ColliderHandle, ONE_WAY_ALIGNMENT};

/// The angle in radians by which a normal at a joint may be outside those of the two links. It exceeds the
/// error of a smooth shape's normal.
const JOINT_SLACK: f64 = 0.01;

/// The fraction of its size by which a shape must be sunk in a one-way surface to be clearly on its way
/// through, and not just badly placed on it.
pub(super) const THROUGH: f64 = 0.25;

/// The floor that bore the shape at the end of its last move. Either may have changed since.
#[derive(Clone, Copy)]
pub(super) struct Hold<T> {
    pub(super) floor: Spot<T>,
    /// Whether the shape may be in a one-way surface by no change of its own: it was partway through one then,
    /// or a collider other than the floor has moved since.
    pub(super) may_be_passing: bool,
    /// Whether the floor has moved, and so may have carried the shape into the side of another collider.
    pub(super) has_moved: bool,
}

/// A wish to drop through one-way floors.
#[derive(Clone, Copy)]
pub(super) struct Dropping<T> {
    /// Only colliders in one of these groups open. With all bits set, so do those that are in none.
    pub(super) groups: u32,
    /// If set, only floors that are not below this one open.
    pub(super) from: Option<Spot<T>>,
}

/// What one-way surfaces need to know of the shape.
#[derive(Clone, Copy, Default)]
pub(super) struct OneWayState<'w, T> {
    pub(super) upright: Option<Upright<T>>,
    /// No surface pushes a shape that is on its way out through the front.
    pub(super) velocity: Vec2<T>,
    /// How deep the shape may be and still count as in front, beyond rounding.
    pub(super) allowed_depth: T,
    /// Where the neighbours were at the last move. It may be empty if none has turned since.
    pub(super) earlier_poses: &'w [Neighbour<T>],
    /// Where it stands.
    pub(super) foot: Option<Spot<T>>,
    pub(super) hold: Option<Hold<T>>,
    pub(super) dropping: Option<Dropping<T>>,
    /// Whether the last push found it partway through a one-way surface.
    pub(super) is_inside: bool,
}

impl<T: Real> OneWayState<'_, T> {
    /// Whether a surface can be stood on. With no up, none can.
    pub(super) fn is_walkable(&self, normal: Vec2<T>) -> bool {
        self.upright.is_some_and(|upright| upright.is_walkable(normal))
    }

    /// How deep the shape may be in a collider and still count as in front. It does not turn with a ledge, so a
    /// corner of it may sink into one that has turned.
    pub(super) fn depth_allowed_in(
        &self,
        body: &Body<T>,
        collider: ColliderHandle,
        data: &ColliderData<T>,
    ) -> T {
        let turn = |old: &Neighbour<T>| {
            (data.pose.0.rotation.x_axis() - old.pose.rotation.x_axis()).length()
        };
        let turn =
            self.earlier_poses.iter().find(|it| it.collider == collider).map_or(T::ZERO, turn);
        self.allowed_depth.vmax(body.size() * (turn + turn).vmin(T::of(THROUGH)))
    }

    /// Whether a shape with this gap is partway through a one-way piece.
    pub(super) fn is_sunk(&self, body: &Body<T>, piece: &Piece<T>, gap: T) -> bool {
        gap < -(self.depth_allowed_in(body, piece.collider, piece.data)
            + T::of(2.0) * body.tolerance)
    }

    /// If a one-way piece that the shape overlaps is its floor all the same, how it pushes the shape.
    pub(super) fn holding<'w>(
        &self,
        body: &Body<T>,
        piece: &Piece<'w, T>,
        gap: &Gap<T>,
    ) -> Option<SurfaceHit<'w, T>> {
        let Hold { floor, may_be_passing, has_moved } =
            self.hold.filter(|_| gap.distance < -body.tolerance)?;
        let (hit, up, near) = (piece.hit(*gap), floor.normal, body.reach());
        let faces_up = |normal: Vec2<T>| normal.dot(up) >= T::of(ONE_WAY_ALIGNMENT);
        // A floor that is tilted far pushes along its normal, since its top may be high above the shape.
        let is_front = hit.normal.dot(piece.front()) >= T::of(ONE_WAY_ALIGNMENT)
            && hit.normal.dot(up) > T::ZERO;
        let hit = match faces_up(hit.normal) || is_front {
            true => hit,
            false => SurfaceHit {
                normal: up,
                gap: up.dot(gap.position) - body.extent(-up) - hit.top(up),
                room: T::ZERO,
                ..hit
            },
        };
        let [top, bottom] = [hit.top(up), -hit.top(-up)].map(|it| it - up.dot(floor.point));
        let is_same = piece.collider == floor.collider;
        // Whatever is new under its feet has come from a change of shape, and not from the side.
        let is_new_ground = !may_be_passing
            && -hit.gap <= body.size() * T::of(THROUGH)
            && (is_same || !has_moved && bottom <= near && top >= -near);
        let is_flush = top.vabs() <= near && piece.front().cross(up).vabs() <= T::of(JOINT_SLACK);
        let is_floor = is_same && piece.part == floor.part || is_flush || is_new_ground;
        (is_floor
            && -hit.gap <= body.width(up)
            && piece.front().dot(up) > T::ZERO
            && !self.drops_through(body, piece, &hit))
        .then_some(hit)
    }

    /// Whether a one-way piece stops a shape that comes from the gap `start` by `offset`, or pushes one that
    /// is there, if that is zero.
    pub(super) fn is_solid(
        &self,
        body: &Body<T>,
        piece: &Piece<T>,
        hit: &SurfaceHit<T>,
        start: &Gap<T>,
        offset: Vec2<T>,
    ) -> bool {
        let height_over = |direction: Vec2<T>| {
            direction.dot(start.position - hit.point) - body.extent(-direction)
        };
        // A corner that bears the shape goes on doing so, however far the collider has tipped.
        let still_bears = self.foot.is_some_and(|foot| foot.collider == piece.collider)
            && self.is_walkable(hit.normal)
            && hit.normal.dot(piece.front()) > T::of(JOINT_SLACK);
        // A shape that is partway through one edge meets the end of the next from the side.
        let is_open = !(piece.data.is_solid_toward(hit.normal) || still_bears)
            || piece.edge.is_some_and(|edge| {
                let front = edge.side_toward(hit.normal).edge.normal;
                edge.owner_on_either_side(hit.normal, T::of(JOINT_SLACK)) == Owner::Nobody
                    && self.is_sunk(body, piece, height_over(front) + front.dot(offset) * hit.time)
            });
        if is_open
            || self.is_sunk(body, piece, start.distance)
            || self.drops_through(body, piece, hit)
        {
            return false;
        }
        let is_at_joint =
            piece.one_way_edge().is_some_and(|it| !it.corner_toward(hit.normal).is_free());
        if is_at_joint || hit.face().is_some() {
            return true;
        }

        // The shape meets a tip: the free end of a chain, or a corner of a collider. A round one sinks below
        // a tip before it touches it, as it walks or falls past.
        let front = piece.front();
        let upright =
            self.upright.unwrap_or(Upright { up: front, flatness: T::of(ONE_WAY_ALIGNMENT) });
        let (up, motion) = (upright.up, if offset == Vec2::ZERO { self.velocity } else { offset });
        let is_under_foot = |foot: Spot<T>| {
            foot.height_of(hit.point).vmin(up.dot(hit.point - foot.point)) <= body.skin
        };
        let falls = -up.dot(motion) > up.cross(motion).vabs() && !self.is_inside;
        let was_over = |direction| !self.is_sunk(body, piece, height_over(direction));
        hit.normal.dot(front) > T::ZERO
            && (was_over(front)
                || upright.is_walkable(hit.normal)
                    && (was_over(up) || self.foot.map_or(falls, is_under_foot)))
    }

    fn drops_through(&self, body: &Body<T>, piece: &Piece<T>, hit: &SurfaceHit<T>) -> bool {
        self.dropping.is_some_and(|Dropping { groups, from }| {
            (groups == u32::MAX || groups & piece.data.groups.member_of() != 0)
                && from.is_none_or(|floor| floor.height_of(hit.point) >= -body.reach())
                && self.is_walkable(hit.normal)
        })
    }
}
