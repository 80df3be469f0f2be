//! An entity's transform in the plane, as a pose and a stretch of its shape.

use bevy_math::{Affine2, Vec2, ops};
use narrowphase::{Chain, Compound, Error, HalfPlane, Pose, Shape};

/// Scales that differ by less than this share are the same. Turning a transform rounds its scale, and
/// that must not build the shape again or make a circle an ellipse.
const SAME_SCALE: f32 = 1e-5;

/// What a transform does to a shape before it is posed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stretch {
    /// The x axis after a first turn. Only a shear has one: a turned child of an unevenly scaled parent.
    turn: Vec2,
    scale: Vec2,
}

/// Splits a transform in two. A mirror can be put on either axis, so the one is taken that turns
/// least from the `last` pose.
#[inline(always)]
pub(crate) fn split(
    transform: Affine2,
    last: impl Fn() -> Pose<f32>,
) -> Result<(Pose<f32>, Stretch), Error> {
    let (x_axis, y_axis) = (transform.matrix2.x_axis, transform.matrix2.y_axis);
    // Most transforms only turn and shift.
    let strain =
        (y_axis - x_axis.perp()).abs().element_sum() + (x_axis.length_squared() - 1.0).abs();
    if strain <= SAME_SCALE {
        return Ok((Pose::from_cos_sin(transform.translation, x_axis.x, x_axis.y)?, Stretch::NONE));
    }
    split_stretched(transform, last())
}

fn split_stretched(transform: Affine2, last: Pose<f32>) -> Result<(Pose<f32>, Stretch), Error> {
    let (x_axis, y_axis) = (transform.matrix2.x_axis, transform.matrix2.y_axis);
    let mut turn = Vec2::X;
    if x_axis.dot(y_axis).abs() > SAME_SCALE * x_axis.length() * y_axis.length() {
        // These are the two directions that stay at right angles.
        let twice =
            ops::atan2(2.0 * x_axis.dot(y_axis), x_axis.length_squared() - y_axis.length_squared());
        turn = Vec2::from_angle(-0.5 * twice);
    }
    let back = Vec2::new(turn.x, -turn.y);
    let (first, second) = (transform.matrix2 * back, transform.matrix2 * back.perp());
    let mut axis = first.normalize_or(Vec2::X);
    let mut scale = Vec2::new(first.length(), axis.perp_dot(second));

    let is_near = |a: f32, b: f32| (a.abs() - b).abs() <= SAME_SCALE * b;
    if is_near(scale.x, 1.0) {
        scale.x = 1.0;
    }
    if is_near(scale.y, scale.x) {
        scale.y = scale.x.copysign(scale.y);
    }
    if scale.y < 0.0 && axis.dot(Vec2::new(last.cos(), last.sin())) < 0.0 {
        (axis, scale) = (-axis, -scale);
    }
    Ok((Pose::from_cos_sin(transform.translation, axis.x, axis.y)?, Stretch { turn, scale }))
}

impl Stretch {
    pub(crate) const NONE: Self = Self { turn: Vec2::X, scale: Vec2::ONE };

    #[inline]
    pub(crate) fn is_near(self, other: Self) -> bool {
        self == other
            || self.turn.abs_diff_eq(other.turn, SAME_SCALE)
                && (self.scale - other.scale).abs().cmple(self.scale.abs() * SAME_SCALE).all()
    }

    /// Where a surface faces afterward that faced this way before.
    pub(crate) fn normal(self, normal: Vec2) -> Vec2 {
        self.turn.rotate(normal) / self.scale
    }

    pub(crate) fn apply(self, shape: &Shape<f32>) -> Result<Shape<f32>, Error> {
        if self.turn == Vec2::X {
            return if self.scale == Vec2::ONE {
                Ok(shape.clone())
            } else {
                shape.scaled(self.scale)
            };
        }
        let turn = Pose::from_cos_sin(Vec2::ZERO, self.turn.x, self.turn.y)?;
        let turned: Shape<f32> = match shape {
            Shape::Circle(_) => shape.clone(),
            Shape::HalfPlane(plane) => {
                HalfPlane::new(turn.transform_vector(plane.normal()))?.into()
            }
            Shape::Chain(chain) => {
                let points = chain.points().iter().map(|point| turn.transform_point(point));
                match chain.is_closed() {
                    true => Chain::closed(points, chain.sides())?.into(),
                    false => Chain::open(points, chain.sides())?.into(),
                }
            }
            _ => Compound::new([(shape.clone(), turn)])?.into(),
        };
        // A compound shears its turned parts. A convex shape is then taken out of it again.
        Ok(match turned.scaled(self.scale)? {
            Shape::Compound(compound) => match compound.parts() {
                [only] if only.pose == Pose::IDENTITY => only.shape.clone(),
                _ => compound.into(),
            },
            scaled => scaled,
        })
    }
}
