//! Move and slide: a straight move that turns along each surface that it meets.

use nalgebra::{Point2, Vector2};

use super::handle::ColliderHandle;
use super::mover::{Goal, Ledges, Mover, Nearby, Rules};
use super::queries::WorldQuery;
use super::search::{Few, Search};
use crate::Error;
use crate::compiled::compile_once;
use crate::math::{Pose, Real, Vec2, check};
use crate::query::Cast;
use crate::shape::Placed;

/// The most surfaces that one move slides onto. The rest of a longer move is dropped.
const MAX_CASTS: usize = 16;
/// The sine of the angle at which a slide must lead into a second surface to be stopped by it.
const CORNER: f64 = 1.0 / 256.0;

compile_once!(Search::<T>::move_and_slide);

/// Where [`WorldQuery::move_and_slide`] took a shape.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Slide<T: Real> {
    /// The pose at the end of the move. Its rotation is unchanged.
    pub pose: Pose<T>,
    /// What is left of the velocity after sliding: the velocity to go on with.
    pub velocity: Vector2<T>,
    /// Whether the shape still overlaps something, since no push could free it.
    pub is_crushed: bool,
    hits: Few<SlideHit<T>>,
}

impl<T: Real> Slide<T> {
    /// The surfaces that stopped or pushed the shape, in the order met, once for each part.
    pub fn hits(&self) -> &[SlideHit<T>] {
        &self.hits
    }
}

/// A surface that a [`Slide`] met.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SlideHit<T: Real> {
    /// The collider.
    pub collider: ColliderHandle,
    /// Which part of it; 0 if it is convex.
    pub part: u32,
    /// A point on its surface, in the world.
    pub point: Point2<T>,
    /// Its outward unit normal there: that of a floor points up.
    pub normal: Vector2<T>,
}

impl<T: Real, U> WorldQuery<'_, T, U> {
    /// Moves a shape by the cast for `duration`, sliding without friction along what it meets.
    ///
    /// The shape is first pushed out of whatever it overlaps, and it ends the cast's skin away from
    /// everything if there is room. A skin of a hundredth of its size works well; one too thin for
    /// rounding, zero included, is thickened. The world is not changed.
    ///
    /// The shape passes a one-sided chain from behind. If it turns back with its centre already in
    /// front, it is lifted clear, unless it stands on something or has no room there. A
    /// [one-way](super::Collider::one_way) collider stops it only if it is in front, or sunk by no
    /// more than the skin. For slopes, steps and platforms, use a [`Character`](super::Character).
    ///
    /// ```
    /// use narrowphase::prelude::*;
    ///
    /// let mut world = CollisionWorld::new();
    /// world.insert(Collider::new(HalfPlane::new([0.0, 1.0])?, Pose::IDENTITY).fixed());
    /// let (ball, start) = (Circle::new(0.5)?, Pose::new([0.0, 1.0], 0.0)?);
    /// let cast = Cast::new([3.0, -4.0])?.with_skin(0.125)?;
    /// let slide = world.query().move_and_slide(ball.at(start), cast, 1.0)?;
    /// assert_eq!(slide.pose.translation(), Vector2::new(3.0, 0.625));
    /// assert_eq!(slide.velocity, Vector2::new(3.0, 0.0));
    /// assert_eq!(slide.hits()[0].normal, Vector2::y());
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// If the duration is negative, not finite or beyond [`Real::RANGE`], or the shape would end
    /// beyond that range.
    pub fn move_and_slide(
        &self,
        shape: Placed<T>,
        cast: Cast<T>,
        duration: T,
    ) -> Result<Slide<T>, Error> {
        self.search().move_and_slide(shape, cast, duration)
    }
}

impl<T: Real> Search<'_, T> {
    #[inline(never)]
    fn move_and_slide(
        &self,
        shape: Placed<T>,
        cast: Cast<T>,
        duration: T,
    ) -> Result<Slide<T>, Error> {
        let mut remaining = check::length("duration", duration)?;
        let travel = cast.velocity.length() * remaining;
        let rules =
            Rules { is_character: false, upright: None, passes: None, ledges: Ledges::default() };
        let mut nearby = Nearby::new();
        let mut mover = Mover::new(self, &mut nearby, rules, shape, cast.skin, travel);
        mover.gather(mover.bounds.grown(travel + T::of(4.0) * mover.skin), T::ZERO, &mut |_, _| {});
        mover.rules.ledges.allowed_depth = mover.skin;

        let mut slider =
            Slider { wanted: cast.velocity, velocity: cast.velocity, last: None, hits: Few::new() };
        slider.push_out(&mut mover);
        if let Some(ledge) = mover.lift_clear() {
            slider.slide_along(mover.hit(&ledge));
            slider.push_out(&mut mover);
        }
        for _ in 0..MAX_CASTS {
            if remaining <= T::ZERO || slider.velocity == Vec2::ZERO {
                break;
            }
            let touch = mover.advance(&mover.sweep(mover.position, slider.velocity * remaining));
            let time = touch.map_or(T::ONE, |touch| touch.time);
            remaining *= T::ONE - time;
            slider.last = slider.last.filter(|_| time == T::ZERO);
            if let Some(touch) = touch {
                slider.slide_along(mover.hit(&touch));
            }
            if time > T::ZERO {
                slider.push_out(&mut mover);
            }
        }
        Ok(Slide {
            pose: mover.pose()?,
            velocity: slider.velocity.vector(),
            is_crushed: mover.is_crushed(),
            hits: slider.hits,
        })
    }
}

/// What is left of `velocity` along a surface. It is zero if that leads back against `wanted`, or
/// into another surface that the shape touches, whose normal is `other`.
pub(super) fn slid<T: Real>(
    velocity: Vec2<T>,
    normal: Vec2<T>,
    other: Option<Vec2<T>>,
    wanted: Vec2<T>,
) -> Vec2<T> {
    let along = normal.left() * normal.cross(velocity);
    let limit = -T::of(CORNER) * along.taxicab_length();
    let is_cornered = other.is_some_and(|other| other.dot(along) < limit);
    if is_cornered || along.dot(wanted) <= T::ZERO { Vec2::ZERO } else { along }
}

/// The velocity during a move, and what has changed it.
struct Slider<T: Real> {
    /// The velocity that was asked for.
    wanted: Vec2<T>,
    velocity: Vec2<T>,
    /// The normal of the last surface that was met at the present place.
    last: Option<Vec2<T>>,
    hits: Few<SlideHit<T>>,
}

impl<T: Real> Slider<T> {
    fn push_out(&mut self, mover: &mut Mover<T>) {
        mover.rules.ledges.velocity = self.velocity;
        mover.push_out(Goal::Skin { heading: Vec2::ZERO }, &mut |hit| self.slide_along(hit));
    }

    /// Takes away the velocity into a surface.
    fn slide_along(&mut self, hit: SlideHit<T>) {
        if !self.hits.iter().any(|old| (old.collider, old.part) == (hit.collider, hit.part)) {
            self.hits.push(hit);
        }
        let normal = Vec2::from(hit.normal);
        if normal.dot(self.velocity) < T::ZERO {
            self.velocity = slid(self.velocity, normal, self.last, self.wanted);
        }
        self.last = Some(normal);
    }
}
