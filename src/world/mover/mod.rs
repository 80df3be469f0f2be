//! A shape that moves among a world's colliders: what `move_and_slide` and `Character` share.
//!
//! The mover sees the world as convex [pieces], which it gathers once. It has two operations: a
//! [cast], which finds what is in the way of a straight move, and a [push] out of what it is too
//! near. Every push is cast too, so nothing is ever crossed.
//!
//! All work is done with the shape's first position as the origin, so that it keeps its precision
//! far from the world's.

mod cast;
mod gap;
mod one_way;
mod pieces;
mod push;

pub(super) use cast::Sweep;
pub(super) use one_way::{Ledges, Plane};
pub(super) use pieces::Nearby;
pub(super) use push::Goal;

use super::bounds::Bounds;
use super::handle::ColliderHandle;
use super::search::Search;
use super::slide::SlideHit;
use crate::Error;
use crate::convex::{Convex, Edge, Kind};
use crate::math::tolerance::{self, roundings};
use crate::math::{Aabb, Pose, Real, Transform, Vec2, check};
use crate::shape::{Placed, ShapeRef};

/// The thinnest skin, in tolerances.
const SKIN_FLOOR: f64 = 4.0;
/// The fraction of its skin by which a shape may be off its place without being moved.
const SKIN_SLACK: f64 = 1.0 / 256.0;
/// The fraction of the shape's size up to which a large collider's rounding may thicken the skin.
const COARSEST: f64 = 1.0 / 4096.0;
/// The sine of the angle within which a contact's normal is that of a flat side.
const FLAT: f64 = 1e-3;
/// The cosine by which a surface may be past the slope limit, so that one exactly at it is walkable.
const SLOPE_SLACK: f64 = 1e-5;

/// Which way is up, and which surfaces can be stood on.
#[derive(Clone, Copy)]
pub(super) struct Upright<T> {
    pub(super) up: Vec2<T>,
    /// The cosine of the steepest slope.
    pub(super) flatness: T,
}

impl<T: Real> Upright<T> {
    pub(super) fn is_walkable(self, normal: Vec2<T>) -> bool {
        normal.dot(self.up) >= self.flatness - T::of(SLOPE_SLACK)
    }

    /// The part of a vector that is level.
    pub(super) fn level(self, vector: Vec2<T>) -> Vec2<T> {
        self.up.left() * self.up.cross(vector)
    }
}

/// Where the shape meets a piece of a collider.
#[derive(Clone, Copy)]
pub(super) struct Touch<'w, T: Real> {
    pub(super) collider: ColliderHandle,
    pub(super) part: u32,
    pub(super) surface: Convex<'w, T>,
    pub(super) is_one_way: bool,
    /// On the surface.
    pub(super) point: Vec2<T>,
    /// The surface's outward normal.
    pub(super) normal: Vec2<T>,
    /// How far the shape is in front of the plane through the point.
    pub(super) gap: T,
    /// How far the shape is known to be able to move along the surface, either way, and stay over the
    /// same flat side. It may be zero or less.
    pub(super) room: T,
    /// The fraction of a cast that is free.
    pub(super) time: T,
}

impl<T: Real> Touch<'_, T> {
    /// The flat side of the surface that is touched; `None` at a corner or on a curve.
    pub(super) fn face(&self) -> Option<Edge<T>> {
        let Convex { kind, pose, .. } = self.surface;
        let normal = pose.rotation.inv_apply(self.normal);
        let edge = match kind {
            Kind::Segment(edge) => edge.facing(normal),
            Kind::HalfPlane(_) => return Some(Edge::at(self.point, self.normal)),
            _ => kind.edge_facing(normal)?.edge,
        };
        (edge.normal.cross(normal).vabs() <= T::of(FLAT)).then(|| edge.transformed(pose))
    }

    /// How far the surface reaches from the origin along a unit direction.
    pub(super) fn top(&self, direction: Vec2<T>) -> T {
        self.surface.extent(direction) + direction.dot(self.surface.pose.translation)
    }

    /// Whether this counts rather than `other`, which is as near.
    ///
    /// At a seam, the corner of one piece is as near as the face of the next. The face wins, since
    /// the corner's neighbour stands out from the plane at the corner.
    fn outranks(&self, other: &Self, tolerance: T) -> bool {
        let protrusion = |plane: &Self, piece: &Self| {
            (piece.top(plane.normal) - plane.normal.dot(plane.point)).vmax(tolerance)
        };
        let order = |touch: &Self| (touch.collider, touch.part, touch.point.x, touch.point.y);
        (protrusion(self, other), order(self)) < (protrusion(other, self), order(other))
    }
}

/// Says whether the shape passes through a surface.
pub(super) type Passes<'a, T> = dyn Fn(&SlideHit<T>) -> bool + 'a;

/// What stops a shape and what does not.
pub(super) struct Rules<'w, T: Real> {
    /// Set for a `Character`. It enters a gap as wide as itself, no sensor stops it, and neither
    /// does the end of a one-way surface.
    pub(super) is_character: bool,
    pub(super) upright: Option<Upright<T>>,
    pub(super) passes: Option<&'w Passes<'w, T>>,
    pub(super) ledges: Ledges<T>,
}

/// The shape during a move.
pub(super) struct Mover<'w, T: Real> {
    pub(super) world: &'w Search<'w, T>,
    pub(super) rules: Rules<'w, T>,
    /// Where the shape started, in the world.
    pub(super) origin: Vec2<T>,
    pub(super) position: Vec2<T>,
    /// The shape at the origin.
    shape: ShapeRef<'w, T>,
    /// The same with its girth, if it is convex.
    whole: Option<Convex<'w, T>>,
    /// Its box there.
    pub(super) bounds: Aabb<T>,
    /// The radius that is added to a shape with no width, so that it can sink into an edge.
    girth: T,
    /// The gap that is kept, less the girth.
    pub(super) skin: T,
    /// The depth that is put down to rounding.
    pub(super) tolerance: T,
    /// The least gap after the last push, up to the skin.
    clearance: T,
    /// A collider that has run into the shape, and the side that did. While the two overlap, that
    /// side alone pushes, so that the shape never comes out on the other.
    pub(super) crusher: Option<(ColliderHandle, Plane<T>)>,
    nearby: &'w mut Nearby<'w, T>,
}

impl<'w, T: Real> Mover<'w, T> {
    /// `travel` is about the length of the move.
    #[inline]
    pub(super) fn new(
        world: &'w Search<'w, T>,
        nearby: &'w mut Nearby<'w, T>,
        rules: Rules<'w, T>,
        shape: Placed<'w, T>,
        skin: T,
        travel: T,
    ) -> Self {
        let pose = shape.0.pose();
        let local = shape.0.moved_to(Transform { translation: Vec2::ZERO, ..pose });
        let bounds = local.aabb();
        let is_endless = matches!(local, ShapeRef::Convex(convex) if !convex.kind.is_bounded());
        let reach = if is_endless { T::ZERO } else { bounds.scale() };
        let tolerance = Bounds::padding(reach, pose.translation)
            + roundings(1.0, travel)
            + tolerance::resolution();
        let girth = if is_thin(&local, tolerance) { T::of(2.0) * tolerance } else { T::ZERO };
        let skin = (skin - girth).vmax(tolerance * T::of(SKIN_FLOOR));
        Self {
            world,
            rules,
            origin: pose.translation,
            position: Vec2::ZERO,
            shape: local,
            whole: match local {
                ShapeRef::Convex(own) => Some(own.grown(girth)),
                ShapeRef::Concave(_) => None,
            },
            bounds: bounds.grown(girth),
            girth,
            skin,
            tolerance,
            clearance: skin,
            crusher: None,
            nearby,
        }
    }

    /// Allows for the rounding of pieces that reach this far.
    fn allow_for(&mut self, scale: T) {
        let floor = T::of(SKIN_FLOOR);
        let coarsest = (self.skin / floor).vmax(self.size() * T::of(COARSEST));
        if self.girth == T::ZERO {
            self.tolerance = self.tolerance.vmax(roundings(2.0, scale).vmin(coarsest));
            self.skin = self.skin.vmax(self.tolerance * floor);
        }
    }

    /// Half the width plus half the height.
    pub(super) fn size(&self) -> T {
        self.bounds.half_size().taxicab_length()
    }

    #[inline]
    pub(super) fn slack(&self) -> T {
        (self.skin * T::of(SKIN_SLACK)).vmax(self.tolerance)
    }

    /// Whether the last push left the shape in a solid.
    pub(super) fn is_crushed(&self) -> bool {
        self.clearance + self.girth < -self.slack()
    }

    /// How far the shape reaches from its position along a unit direction.
    pub(super) fn extent(&self, direction: Vec2<T>) -> T {
        match &self.shape {
            ShapeRef::Convex(convex) => convex.extent(direction) + self.girth,
            ShapeRef::Concave(_) => {
                self.bounds.middle().dot(direction) + self.bounds.half_size().dot(direction.vabs())
            }
        }
    }

    /// The point of the shape that is farthest along a unit direction.
    pub(super) fn farthest_point(&self, direction: Vec2<T>) -> Vec2<T> {
        self.position
            + match &self.shape {
                ShapeRef::Convex(convex) => convex.farthest_point(direction),
                ShapeRef::Concave(_) => direction * self.extent(direction),
            }
    }

    /// The middle of the shape, as an offset from its position.
    fn center(&self) -> Vec2<T> {
        match &self.shape {
            ShapeRef::Convex(convex) => convex.center(),
            ShapeRef::Concave(_) => self.bounds.middle(),
        }
    }

    /// The shape at a position, in the mover's frame.
    pub(super) fn placed(&self, position: Vec2<T>) -> Placed<'w, T> {
        Placed(self.shape.moved_to(self.shape.pose().shifted(position)))
    }

    /// A collider's shape, in the mover's frame.
    pub(super) fn localized<'a>(&self, other: Placed<'a, T>) -> Placed<'a, T> {
        Placed(other.0.moved_to(other.0.pose().shifted(-self.origin)))
    }

    /// The shape's pose in the world.
    pub(super) fn pose(&self) -> Result<Pose<T>, Error> {
        let translation = check::point("the end of the move", self.origin + self.position)?;
        Ok(Pose(Transform { translation, ..self.shape.pose() }))
    }

    pub(super) fn hit(&self, touch: &Touch<T>) -> SlideHit<T> {
        let (point, normal) = ((self.origin + touch.point).point(), touch.normal.vector());
        SlideHit { collider: touch.collider, part: touch.part, point, normal }
    }

    fn passes(&self, touch: &Touch<T>) -> bool {
        self.rules.passes.is_some_and(|passes| passes(&self.hit(touch)))
    }
}

/// Whether a shape, or a piece of its boundary, is too thin to be told from rounding.
fn is_thin<T: Real>(shape: &ShapeRef<T>, tolerance: T) -> bool {
    let least = T::of(2.0) * tolerance;
    let ShapeRef::Convex(convex) = shape else { return true };
    let is_flat_across = |normal: Vec2<T>| {
        let normal = convex.pose.rotation.apply(normal);
        convex.extent(normal) + convex.extent(-normal) < T::of(2.0) * least
    };
    convex.radius < least
        && match convex.kind {
            Kind::Rectangle(half) => half.x.vmin(half.y) < least,
            kind => match kind.edge_facing(Vec2::X) {
                Some(side) => is_flat_across(side.edge.normal),
                None => is_flat_across(Vec2::X) || is_flat_across(Vec2::Y),
            },
        }
}
