//! Move and slide: the plain mover, with no up and no memory.

use nalgebra::Vector2;

use super::body::Body;
use super::course::{Barrier, Course};
use super::hit::{Nearest, SlideHit};
use super::mover::Mover;
use super::obstacles::{Obstacles, Sensors};
use super::push::Goal;
use super::trial::TrialMove;
use crate::Error;
use crate::compiled::compile_for_games;
use crate::math::{Pose, Real, Vec2, check};
use crate::query::Cast;
use crate::shape::Placed;
use crate::world::{Few, Search, WorldQuery};

/// The fraction of its width by which a crushed shape may sink into the far side of a corridor. With no
/// memory it cannot tell which side has come to it, so it keeps to the middle, but well short of its own.
const GIVE: f64 = 1.0 / 8.0;

compile_for_games!(move_and_slide::<T>);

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
    /// Whether the rest of the move was dropped, after 256 straight stretches.
    pub is_capped: bool,
    hits: Few<SlideHit<T>>,
}

impl<T: Real> Slide<T> {
    /// The surfaces that stopped or pushed the shape, in the order met, once for each part.
    pub fn hits(&self) -> &[SlideHit<T>] {
        &self.hits
    }
}

impl<T: Real, U> WorldQuery<'_, T, U> {
    /// Moves a shape by the cast for `duration`, sliding without friction along what it meets.
    ///
    /// The shape is first pushed out of whatever it overlaps, and it ends the cast's skin away from
    /// everything if there is room. A skin of a hundredth of its size works well; one too thin for
    /// rounding, zero included, is thickened. An allowed depth is taken off the skin. The world is not changed.
    ///
    /// The shape passes a one-sided chain from behind. If it turns back with its centre already in
    /// front, it is lifted clear, unless it stands on something or has no room there. A
    /// [one-way](crate::world::Collider::one_way) collider stops it only if it is in front, or sunk by no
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
    /// If the duration is negative, not finite or beyond [`Real::RANGE`], the shape would end
    /// beyond that range, or the allowed depth is more than the skin, since a slide never sinks.
    pub fn move_and_slide(
        &self,
        shape: Placed<T>,
        cast: Cast<T>,
        duration: T,
    ) -> Result<Slide<T>, Error> {
        move_and_slide(&self.search(), shape, cast, duration)
    }
}

#[inline(never)]
fn move_and_slide<T: Real>(
    world: &Search<T>,
    shape: Placed<T>,
    cast: Cast<T>,
    duration: T,
) -> Result<Slide<T>, Error> {
    let duration = check::length("duration", duration)?;
    let skin = cast.skin - check::between("allowed_depth", cast.allowed_depth, T::ZERO, cast.skin)?;
    let travel = cast.velocity.length() * duration;
    let (mut body, mut obstacles) =
        (Body::new(shape, skin, travel), Obstacles::new(world, Sensors::AsFiltered));
    let region = body.bounds.grown(travel + T::of(2.0) * body.reach());
    obstacles.gather(&mut body, region, T::ZERO, &mut |_, _| {});
    let mover = &mut Mover::new(&mut body, &mut obstacles);
    mover.one_way.allowed_depth = mover.body.skin.vmax(cast.skin);

    let mut slider = Slider { course: Course::new(cast.velocity, duration), hits: Few::new() };
    slider.push_out(mover);
    if let Some(ledge) = lift_clear(mover) {
        slider.slide_along(ledge);
        slider.push_out(mover);
    }
    let start = mover.position();
    while let Some(hit) = slider.course.advance(mover, Course::cast) {
        slider.slide_along(mover.body.in_world(&hit));
    }
    if mover.position() != start {
        slider.push_out(mover);
    }
    Ok(Slide {
        pose: mover.body.pose(mover.position())?,
        velocity: slider.course.velocity.vector(),
        is_crushed: mover.is_crushed(),
        is_capped: mover.is_capped(),
        hits: slider.hits,
    })
}

/// A move, and what has turned it.
struct Slider<T: Real> {
    course: Course<T>,
    hits: Few<SlideHit<T>>,
}

impl<T: Real> Slider<T> {
    fn push_out(&mut self, mover: &mut Mover<T>) {
        mover.one_way.velocity = self.course.velocity;
        mover.push_out(Goal::Middle { give: T::of(GIVE) }, &mut |pusher| {
            if self.course.velocity.dot(pusher.hit.normal.into()) < T::ZERO {
                self.course.deflect(Barrier::still(pusher.hit.normal.into()));
            }
            self.list(pusher.hit);
        });
    }

    fn slide_along(&mut self, hit: SlideHit<T>) {
        self.course.deflect(Barrier::still(Vec2::from(hit.normal)));
        self.list(hit);
    }

    fn list(&mut self, hit: SlideHit<T>) {
        if !self.hits.iter().any(|old| (old.collider, old.part) == (hit.collider, hit.part)) {
            self.hits.push(hit);
        }
    }
}

/// Lifts a shape clear of a one-sided edge that its centre has passed, unless it is on its way out, stands
/// on something else, or has no room there. Returns the edge.
fn lift_clear<T: Real>(mover: &mut Mover<T>) -> Option<SlideHit<T>> {
    let (body, one_way, position) = (&mover.body, &mover.one_way, mover.position());
    if !one_way.is_inside {
        return None;
    }
    let mut shallowest = Nearest::new();
    mover.each_contact(position, T::ZERO, &mut |hit, way_through| {
        let turns_back = way_through.is_some_and(|way| way.dot(one_way.velocity) <= T::ZERO);
        if turns_back && hit.gap < -(one_way.allowed_depth + T::of(2.0) * body.tolerance) {
            shallowest.offer(-hit.gap, &hit);
        }
    });
    let ledge = shallowest.iter().next()?;
    let [footing, lift]: [TrialMove<T>; 2] = [-body.skin, body.skin - ledge.gap]
        .map(|height| mover.trial(position, ledge.normal * height));
    if mover.cast(&footing).is_some() || mover.cast(&lift).is_some() {
        return None;
    }
    mover.move_to(lift.end(&None));
    Some(mover.body.in_world(ledge))
}
