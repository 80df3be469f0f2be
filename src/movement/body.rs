//! The shape that moves, and the lengths that go by its size.

use super::hit::{SlideHit, SurfaceHit};
use crate::Error;
use crate::convex::{Convex, Kind};
use crate::math::tolerance::{self, roundings};
use crate::math::{Aabb, Pose, Real, Transform, Vec2, check};
use crate::shape::{Placed, ShapeRef};
use crate::world::Bounds;

/// The thinnest skin, in tolerances. Rounding at both ends of a move must leave some of it.
const SKIN_FLOOR: f64 = 4.0;
/// The fraction of its skin by which a shape may be off its place without being moved, so that it can rest.
const SKIN_SLACK: f64 = 1.0 / 256.0;
/// The fraction of the shape's size up to which a large collider's rounding may thicken the skin.
const COARSEST: f64 = 1.0 / 4096.0;

pub(super) struct Body<'w, T: Real> {
    /// Where the shape started, in the world.
    pub(super) origin: Vec2<T>,
    /// The shape at the origin.
    pub(super) shape: ShapeRef<'w, T>,
    /// The same with its girth, if it is convex.
    pub(super) whole: Option<Convex<'w, T>>,
    /// Its box there.
    pub(super) bounds: Aabb<T>,
    /// The radius that is added to a shape with no width, so that it can sink into an edge.
    pub(super) girth: T,
    /// The gap that is kept, less the girth.
    pub(super) skin: T,
    /// The depth that is put down to rounding.
    pub(super) tolerance: T,
}

impl<'w, T: Real> Body<'w, T> {
    /// `travel` is about the length of the move.
    #[inline(always)]
    pub(super) fn new(shape: Placed<'w, T>, skin: T, travel: T) -> Self {
        let pose = shape.0.pose();
        let local = shape.0.moved_to(Transform { translation: Vec2::ZERO, ..pose });
        let bounds = local.aabb();
        let is_endless = matches!(local, ShapeRef::Convex(convex) if !convex.kind.is_bounded());
        let reach = if is_endless { T::ZERO } else { bounds.scale() };
        let tolerance = Bounds::padding(reach, pose.translation)
            + roundings(1.0, travel)
            + tolerance::resolution();
        let girth = if is_thin(&local, tolerance) { T::of(2.0) * tolerance } else { T::ZERO };
        Self {
            origin: pose.translation,
            shape: local,
            whole: match local {
                ShapeRef::Convex(own) => Some(own.grown(girth)),
                ShapeRef::Concave(_) => None,
            },
            bounds: bounds.grown(girth),
            girth,
            skin: (skin - girth).vmax(tolerance * T::of(SKIN_FLOOR)),
            tolerance,
        }
    }

    /// Allows for the rounding of pieces that reach this far.
    pub(super) fn allow_for(&mut self, scale: T) {
        let coarsest = (self.skin / T::of(SKIN_FLOOR)).vmax(self.size() * T::of(COARSEST));
        if self.girth == T::ZERO {
            self.tolerance = self.tolerance.vmax(roundings(2.0, scale).vmin(coarsest));
            self.skin = self.at_least_thinnest(self.skin);
        }
    }

    /// The skin that a shape gets here if it asks for this one.
    pub(super) fn at_least_thinnest(&self, skin: T) -> T {
        skin.vmax(self.tolerance * T::of(SKIN_FLOOR))
    }

    /// Half the width plus half the height.
    pub(super) fn size(&self) -> T {
        self.bounds.half_size().taxicab_length()
    }

    #[inline]
    pub(super) fn slack(&self) -> T {
        (self.skin * T::of(SKIN_SLACK)).vmax(self.tolerance)
    }

    /// The gap within which a surface can matter to a push.
    pub(super) fn reach(&self) -> T {
        T::of(2.0) * self.skin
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

    /// How wide the shape is along a unit direction.
    pub(super) fn width(&self, direction: Vec2<T>) -> T {
        self.extent(direction) + self.extent(-direction)
    }

    /// The point of the shape that is farthest along a unit direction, as an offset from its position.
    pub(super) fn farthest_point(&self, direction: Vec2<T>) -> Vec2<T> {
        match &self.shape {
            ShapeRef::Convex(convex) => convex.farthest_point(direction),
            ShapeRef::Concave(_) => direction * self.extent(direction),
        }
    }

    /// The middle of the shape, as an offset from its position.
    pub(super) fn center(&self) -> Vec2<T> {
        match &self.shape {
            ShapeRef::Convex(convex) => convex.center(),
            ShapeRef::Concave(_) => self.bounds.middle(),
        }
    }

    /// The shape at a position, in the mover's frame.
    pub(super) fn placed(&self, position: Vec2<T>) -> Placed<'w, T> {
        Placed(self.shape.moved_to(self.shape.pose().shifted(position)))
    }

    /// The shape's pose in the world, at a position.
    pub(super) fn pose(&self, position: Vec2<T>) -> Result<Pose<T>, Error> {
        let translation = check::point("the end of the move", self.origin + position)?;
        Ok(Pose(Transform { translation, ..self.shape.pose() }))
    }

    pub(super) fn in_world(&self, hit: &SurfaceHit<T>) -> SlideHit<T> {
        let (point, normal) = ((self.origin + hit.point).point(), hit.normal.vector());
        SlideHit { collider: hit.collider, part: hit.part, point, normal }
    }
}

/// Whether a shape, or a piece of its boundary, is too thin to be told from rounding.
fn is_thin<T: Real>(shape: &ShapeRef<T>, tolerance: T) -> bool {
    let least = T::of(2.0) * tolerance;
    let ShapeRef::Convex(convex) = shape else { return true };
    let is_flat_across = |normal: Vec2<T>| {
        let normal = convex.pose.rotation.apply(normal);
        convex.width(normal) < T::of(2.0) * least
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
