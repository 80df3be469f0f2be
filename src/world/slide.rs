//! Move and slide, for a kinematic character.
//!
//! The character rests a whole skin away from everything, but is cast with half of it. So a cast
//! along a floor clears every seam, even between separate colliders. After each cast the character
//! is pushed back out to the whole skin, and it slides along whatever pushed it.

use nalgebra::{Point2, Vector2};

use super::bounds::Bounds;
use super::handle::ColliderHandle;
use super::queries::WorldQuery;
use super::search::{Few, Path, Search};
use crate::Error;
use crate::compiled::compile_once;
use crate::convex::Convex;
use crate::math::{Pose, Real, Transform, Vec2, check};
use crate::query::{self, Cast, Contact, Hit, HitKind, SurfaceContact};
use crate::shape::{Placed, ShapeRef};

/// The most surfaces that one move slides onto. The rest of a longer move is dropped.
const MAX_CASTS: usize = 16;
/// The most pushes that free the character at one place.
const MAX_PUSHES: usize = 8;
/// The thinnest skin of a sliding shape, in paddings of its box. Half of it must clear a seam.
const SKIN_FLOOR: f64 = 4.0;
/// The fraction of its skin by which a sliding shape may be nearer without being pushed.
const SKIN_SLACK: f64 = 1.0 / 256.0;
/// The sine of the angle below which two surfaces are a corridor and not a wedge: about 2 degrees.
/// A shape backs out of a wedge by its depth over the sine.
const WEDGE: f64 = 1.0 / 32.0;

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

impl<T: Real> SlideHit<T> {
    fn new(collider: ColliderHandle, contact: &Contact<T>) -> Self {
        Self { collider, part: contact.part_b, point: contact.point_b, normal: -contact.normal }
    }
}

impl<T: Real, U> WorldQuery<'_, T, U> {
    /// Moves a shape by the cast for `duration`, sliding without friction along what it meets.
    ///
    /// The shape is first pushed out of whatever it overlaps, and it ends the cast's skin away from
    /// everything if there is room. A skin of a hundredth of its size works well; one too thin for
    /// rounding, zero included, is thickened. The world is not changed.
    ///
    /// The shape passes a one-sided chain from behind. If it turns back with its centre already in
    /// front, it is lifted clear. A [one-way](super::Collider::one_way) collider stops it only if
    /// it is in front, or sunk by no more than the skin.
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
        let mut slider = Slider::new(self, shape, cast);
        slider.depenetrate(None)?;
        for _ in 0..MAX_CASTS {
            let skin = slider.clearance.vmax(T::ZERO) * T::HALF;
            let cast = Cast { skin, ..Cast::by(slider.velocity) };
            let is_in_the_way =
                |hit: &Hit<T>, other: Placed<T>| !can_leave(hit, other, cast.velocity);
            let first =
                self.first_hit(slider.shape, Path::Straight(cast), remaining, &is_in_the_way);
            let time = first.map_or(remaining, |first| first.hit.time);
            slider.shift(cast.velocity * time)?;
            remaining -= time;
            slider.depenetrate(
                first.map(|first| SlideHit::new(first.collider, &first.hit.contact)),
            )?;
            if remaining <= T::ZERO || slider.velocity == Vec2::ZERO {
                break;
            }
        }
        Ok(Slide {
            pose: slider.shape.pose(),
            velocity: slider.velocity.vector(),
            is_crushed: slider.clearance < -slider.slack(),
            hits: slider.hits,
        })
    }
}

/// Whether the hit is an overlap that the motion never deepens. With a concave shape there is no
/// telling, as the overlap hides what lies ahead.
fn can_leave<T: Real>(hit: &Hit<T>, other: Placed<T>, velocity: Vec2<T>) -> bool {
    hit.kind == HitKind::Overlap
        && matches!(other.0, ShapeRef::Convex(_))
        && Vec2::from(hit.contact.normal).dot(velocity) <= T::ZERO
}

/// A convex part within the skin.
struct Obstacle<'w, T: Real> {
    hit: SlideHit<T>,
    gap: T,
    surface: Convex<'w, T>,
}

impl<T: Real> Obstacle<'_, T> {
    /// How far the part stands out from the plane of a hit.
    fn height_over(&self, plane: &SlideHit<T>) -> T {
        let (convex, normal) = (&self.surface, Vec2::from(plane.normal));
        convex.extent(normal) + normal.dot(convex.pose.translation - plane.point.into())
    }
}

/// The shape during a move.
struct Slider<'w, 's, T: Real> {
    world: &'w Search<'w, T>,
    shape: Placed<'s, T>,
    /// The velocity that was asked for.
    wanted: Vec2<T>,
    velocity: Vec2<T>,
    least_skin: T,
    /// The skin, thickened for the rounding at the shape's present place.
    skin: T,
    /// The gap to the nearest obstacle, up to the skin.
    clearance: T,
    hits: Few<SlideHit<T>>,
}

impl<'w, 's, T: Real> Slider<'w, 's, T> {
    fn new(world: &'w Search<'w, T>, shape: Placed<'s, T>, cast: Cast<T>) -> Self {
        let Cast { velocity, skin, .. } = cast;
        let (wanted, hits) = (velocity, Few::new());
        Self { world, shape, wanted, velocity, least_skin: skin, skin, clearance: skin, hits }
    }

    fn slack(&self) -> T {
        self.skin * T::of(SKIN_SLACK)
    }

    fn shift(&mut self, offset: Vec2<T>) -> Result<(), Error> {
        let pose = self.shape.0.pose();
        let translation = check::point("the end of the move", pose.translation + offset)?;
        self.shape = Placed(self.shape.0.moved_to(Transform { translation, ..pose }));
        Ok(())
    }

    /// Pushes the shape out to its skin, from the deepest obstacle first, and slides along each.
    /// `cast_hit` is what the last cast ended on.
    fn depenetrate(&mut self, cast_hit: Option<SlideHit<T>>) -> Result<(), Error> {
        self.skin = self.least_skin.vmax(Bounds::of(self.shape).padding * T::of(SKIN_FLOOR));
        let before = self.velocity;
        let mut last_normal: Option<Vec2<T>> = None;
        let mut is_squeezed = false;
        for pushes in 0..=MAX_PUSHES {
            let deepest = self.deepest();
            self.clearance = deepest.map_or(self.skin, |(_, gap)| gap);
            let Some((hit, gap)) = deepest.filter(|_| !is_squeezed && pushes < MAX_PUSHES) else {
                break;
            };
            let (normal, depth) = (Vec2::from(hit.normal), self.skin - gap);
            let opposite = last_normal.filter(|last| last.dot(normal) < T::ZERO);
            let push = match opposite {
                None => normal * depth,
                // Back out of a wedge along its other side, which then stays a skin away.
                Some(other) if other.cross(normal).vabs() >= T::of(WEDGE) => {
                    other.left() * (depth / other.cross(normal))
                }
                Some(_) => {
                    is_squeezed = true;
                    normal * (depth * T::HALF)
                }
            };
            self.shift(push)?;
            self.slide_along(hit, last_normal);
            last_normal = Some(normal);
        }
        if let Some(hit) = cast_hit.filter(|_| self.velocity == before) {
            self.slide_along(hit, last_normal);
        }
        Ok(())
    }

    /// Takes away the velocity into a surface. `other` is the normal of one that is touched too.
    fn slide_along(&mut self, hit: SlideHit<T>, other: Option<Vec2<T>>) {
        let is_same = |old: &SlideHit<T>| (old.collider, old.part) == (hit.collider, hit.part);
        if !self.hits.iter().any(is_same) {
            self.hits.push(hit);
        }
        let normal = Vec2::from(hit.normal);
        if normal.dot(self.velocity) < T::ZERO {
            let along = normal.left() * normal.cross(self.velocity);
            let limit = -T::of(SKIN_SLACK) * along.taxicab_length();
            let is_cornered = other.is_some_and(|other| other.dot(along) < limit);
            let turns_back = along.dot(self.wanted) <= T::ZERO;
            self.velocity = if is_cornered || turns_back { Vec2::ZERO } else { along };
        }
    }

    /// The surface that is deepest in the skin, and the gap to it.
    ///
    /// At a seam between colliders, the corner of one is about as near as the face of the other.
    /// The face wins, since the corner's neighbour stands out from the plane at the corner.
    fn deepest(&self) -> Option<(SlideHit<T>, T)> {
        let mut obstacles = self.obstacles();
        let least = obstacles.iter().fold(self.skin, |least, other| least.vmin(other.gap));
        if least >= self.skin - self.slack() {
            return None;
        }
        obstacles.retain(|obstacle| obstacle.gap <= least + self.slack() * T::HALF);
        obstacles.sort_unstable_by_key(|obstacle| (obstacle.hit.collider, obstacle.hit.part));
        obstacles.truncate(obstacles.inline_size());
        let protrusion = |plane: &SlideHit<T>| {
            obstacles.iter().fold(T::ZERO, |most, other| most.vmax(other.height_over(plane)))
        };
        let ranked = obstacles.iter().map(|obstacle| (protrusion(&obstacle.hit), obstacle));
        let (_, best) = ranked.reduce(|best, next| if next.0 < best.0 { next } else { best })?;
        Some((best.hit, best.gap))
    }

    fn obstacles(&self) -> Few<Obstacle<'w, T>> {
        let mut obstacles = Few::new();
        let region = Bounds::of(self.shape).grown(self.skin);
        self.world.each_near(&region, &mut |collider, data| {
            let other = data.placed();
            query::surface_contacts(self.shape, other, self.skin, &mut |found| {
                let SurfaceContact { contact, surface, way_through } = found;
                let gap = contact.distance;
                let is_leaving = gap < T::ZERO
                    && way_through.is_some_and(|way| way.dot(self.velocity) > T::ZERO);
                let is_in_front = data.is_solid_toward(-contact.normal) && gap >= -self.skin;
                if !is_leaving && (!data.is_one_way || is_in_front) {
                    obstacles.push(Obstacle {
                        hit: SlideHit::new(collider, &contact),
                        gap,
                        surface,
                    });
                }
            });
        });
        obstacles
    }
}
