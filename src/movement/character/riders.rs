//! Other characters that stand on this one, or beside it on a platform, and have not stepped yet.
//!
//! They will be carried too, so this one sees them where they will be. A world does not know which colliders
//! are characters. They are told by the way that they rest: a skin over their floor.

use smallvec::SmallVec;

use super::memory::Rider;
use super::platforms::Platforms;
use super::result::Response;
use super::settings::default_skin;
use super::stepper::{Floor, Stepper};
use crate::math::{Real, Transform, Vec2};
use crate::movement::obstacles::Shift;
use crate::movement::one_way::THROUGH;
use crate::movement::upright::Upright;
use crate::query::{self, Cast, Contact, HitKind};
use crate::shape::{Placed, ShapeRef};
use crate::sort;
use crate::world::{ColliderData, ColliderHandle, Path};

/// The fraction of a skin by which a rider's gap may differ from that, for it to be believed at first sight
/// where rounding is coarse. Elsewhere it must be exact to rounding, which a passing machine hardly ever is.
const EXACT: f64 = 1.0 / 1024.0;

/// The steps for which a rider must have stayed before the character walks up into it. Only a ride that
/// would otherwise crush the character cannot wait that long.
const SETTLED: u8 = 4;

/// The most colliders whose room is looked into in one step. Those farther up a pile are taken to be free.
const MAX_LOADS: usize = 32;

pub(super) type Riders = SmallVec<[Rider; 4]>;

/// How a rider sits on the character.
struct Seat<T> {
    rider: Rider,
    gap: T,
}

impl<'w, T: Real> Stepper<'_, 'w, T> {
    /// Has the mover expect the riders and the fellow passengers to follow. Returns the riders.
    #[inline(never)]
    pub(super) fn expect_company(
        &mut self,
        upright: Upright<T>,
        platforms: &Platforms<T>,
    ) -> Riders {
        let (body, carry, up) = (&*self.mover.body, platforms.carry, upright.up);
        let mut near = SmallVec::<[ColliderHandle; 16]>::new();
        let region = body.bounds.swept(Vec2::ZERO, carry).grown(body.size() * T::of(THROUGH));
        self.mover.obstacles.each_collider(body, &region, &mut |collider, data| {
            let is_floor = platforms.floor.is_some_and(|floor| floor.collider == collider);
            near.extend((could_be_character(data) && !is_floor).then_some(collider));
        });
        sort::stable_by(&mut near, Ord::cmp);

        let stride = up.cross(self.velocity).vabs() * self.time;
        let is_walking = stride > T::ZERO && !self.is_rising(upright);
        let climb = if is_walking { stride + self.character.step_height() } else { T::ZERO };
        let (mut riders, mut loads_left) = (Riders::new(), MAX_LOADS);
        for collider in near {
            let offset =
                if let Some(Seat { rider, gap }) = self.seat_of(collider, upright, platforms) {
                    riders.push(rider);
                    if rider.steps == 0 && !self.is_exactly_at_skin(self.placed(collider), gap) {
                        continue;
                    }
                    let rise = carry.length()
                        + self.memory().carry.length()
                        + (self.mover.body.skin - gap).vmax(T::ZERO);
                    up * if rider.steps >= SETTLED { rise + climb } else { rise }
                } else if self.is_passenger_in_the_way(collider, platforms) {
                    carry
                } else {
                    continue;
                };
            let offset = offset * self.room_for(collider, offset, platforms, &mut loads_left);
            self.mover.obstacles.expected.push(Shift { collider, offset });
        }
        riders
    }

    /// Has a falling character land at once on one that is rising, and that would reach it in its next step.
    /// That one could not tell it from a press.
    pub(super) fn land_on_carrier(&mut self, platforms: &Platforms<T>) -> Option<Floor<'w, T>> {
        let upright = self.upright().filter(|it| self.velocity.dot(it.up) < T::ZERO)?;
        let world = self.mover.obstacles.world;
        let rise_of = |it: &Shift<T>| {
            if could_be_character(world.data(it.collider)) {
                upright.up.dot(it.offset)
            } else {
                T::ZERO
            }
        };
        let fastest = platforms.moved.iter().map(rise_of).fold(T::ZERO, T::vmax);
        let fall = self.mover.trial(self.mover.position(), upright.up * -fastest);
        let hit = self
            .mover
            .cast(&fall)
            .filter(|it| upright.is_walkable(it.normal) && self.response(it) == Response::Slide)?;
        let carrier = platforms.moved.iter().find(|it| it.collider == hit.collider)?;
        (rise_of(carrier) > fastest * hit.time).then(|| {
            self.mover.move_to(fall.end(&Some(hit)));
            self.velocity = upright.level(self.velocity);
            Floor::new(hit, self.mover.position())
        })
    }

    fn placed(&self, collider: ColliderHandle) -> Placed<'w, T> {
        let data = self.mover.obstacles.world.data(collider);
        Placed(data.placed().0.moved_to(data.pose.0.shifted(-self.mover.body.origin)))
    }

    /// Whether a shape with this gap rests as a character does, with the same skin as this one or with its default.
    fn is_at_skin(&self, shape: Placed<T>, gap: T) -> bool {
        self.off_skin(shape, gap) <= self.mover.body.slack() + self.mover.body.tolerance
    }

    /// The test for a collider that has done nothing else to show that it is a character.
    fn is_exactly_at_skin(&self, shape: Placed<T>, gap: T) -> bool {
        let body = &self.mover.body;
        self.off_skin(shape, gap) <= (body.tolerance * T::of(0.25)).vmin(body.skin * T::of(EXACT))
    }

    fn off_skin(&self, shape: Placed<T>, gap: T) -> T {
        let body = &self.mover.body;
        (gap - body.skin - body.girth)
            .vabs()
            .vmin((gap - body.at_least_thinnest(default_skin(shape))).vabs())
    }

    /// The gap of a shape that is over another, and at most `margin` from it.
    fn gap_over(&self, upper: Placed<T>, lower: Placed<T>, margin: T) -> Option<T> {
        let upright = self.upright()?;
        let contact = query::contact(lower, upper, margin)?;
        upright.is_walkable(contact.normal.into()).then_some(contact.distance)
    }

    /// The same, if it rests there as a character does.
    fn resting_gap(&self, upper: Placed<T>, lower: Placed<T>, margin: T) -> Option<T> {
        self.gap_over(upper, lower, margin).filter(|&gap| self.is_at_skin(upper, gap))
    }

    /// A rider has come to rest on the character by itself, without turning. A roof that the character has
    /// come to is none.
    fn seat_of(
        &self,
        collider: ColliderHandle,
        upright: Upright<T>,
        platforms: &Platforms<T>,
    ) -> Option<Seat<T>> {
        let (body, other, up) = (&*self.mover.body, self.placed(collider), upright.up);
        let (own, margin, pose) =
            (body.placed(Vec2::ZERO), body.size() * T::of(THROUGH), other.0.pose());
        if up.dot(other.aabb().middle() - body.center()) <= T::ZERO {
            return None;
        }
        let memory = Some(self.memory()).filter(|_| platforms.is_remembered);
        let known = memory.and_then(|it| it.riders.iter().find(|it| it.collider == collider));
        let Some(gap) = self.resting_gap(other, own, margin) else {
            // If the order of stepping changes, this character gets two steps in a row.
            let rider = *known.filter(|it| {
                it.steps > 0 && !it.is_late && platforms.shift_of(collider).is_none()
            })?;
            let gap = up.dot(pose.translation) - body.extent(up) - extent(other, -up);
            return (gap < body.skin)
                .then_some(Seat { rider: Rider { is_late: true, ..rider }, gap });
        };
        // How much nearer it has come by its own move, if it was over the character before.
        let approach = |old: Transform<T>| {
            let old = Placed(other.0.moved_to(old.shifted(platforms.rebase - body.origin)));
            self.gap_over(old, own, margin).map_or(T::GREATEST, |old_gap| old_gap - gap)
        };
        let is_coming = |approach: T| approach > body.slack() + body.tolerance;
        // One that the floor has lifted the character into has made way. One that comes from the side may be
        // a roof that happens to slide in at about that gap.
        let has_landed = |old: Transform<T>| {
            let rise = up.dot(pose.translation + body.origin - old.translation - platforms.rebase);
            let (approach, is_carried) = (approach(old), self.memory().carry != Vec2::ZERO);
            old.rotation == pose.rotation
                && (is_coming(approach) || is_carried && approach < -body.skin * T::HALF)
                && (rise.vabs() > body.skin * T::HALF || self.is_exactly_at_skin(other, gap))
        };
        let steps = match (known, memory) {
            // A machine that comes on may be at one skin in one step, and at the other in the next.
            (Some(Rider { steps: 0, .. }), Some(memory)) => {
                u8::from(!memory.pose_of(collider).map(approach).is_some_and(is_coming))
            }
            (Some(rider), _) => rider.steps.saturating_add(1),
            (None, Some(memory)) => memory.pose_of(collider).is_none_or(has_landed).then_some(0)?,
            (None, None) => 1,
        };
        Some(Seat { rider: Rider { collider, steps, is_late: false }, gap })
    }

    /// Whether a collider rests on where the floor was before it moved, or on something that has moved with it.
    fn is_left_behind(&self, collider: ColliderHandle, platforms: &Platforms<T>) -> bool {
        let (body, shape) = (&self.mover.body, self.placed(collider));
        let has_moved = platforms.shift_of(collider).is_some();
        let bore_it = |ground: &Shift<T>| {
            let old =
                self.memory().pose_of(ground.collider)?.shifted(platforms.rebase - body.origin);
            let ground = Placed(self.placed(ground.collider).0.moved_to(old));
            let margin = body.reach().vmax(T::of(2.0) * default_skin(shape));
            let gap = self.gap_over(shape, ground, margin)?;
            // The ground may be a character that has stopped a skin short of a roof. So what has not moved
            // must be on a deck with room for both.
            let across = self.upright()?.up.left();
            Some(match has_moved {
                true => self.is_at_skin(shape, gap),
                false => {
                    self.is_exactly_at_skin(shape, gap)
                        && width(ground, across) >= body.width(across) + width(shape, across)
                }
            })
        };
        let goes_along = |it: &&Shift<T>| {
            platforms.floor.is_some_and(|floor| floor.collider == it.collider)
                || (it.offset - platforms.carry).length() <= body.skin
        };
        platforms.moved.iter().filter(goes_along).any(|it| bore_it(it) == Some(true))
    }

    /// A fellow passenger has followed the floor's move before this one, and nothing else.
    fn is_passenger_in_the_way(&self, collider: ColliderHandle, platforms: &Platforms<T>) -> bool {
        let (body, other) = (&*self.mover.body, self.placed(collider));
        let shift = platforms.shift_of(collider).unwrap_or(Vec2::ZERO);
        platforms.carry != Vec2::ZERO
            && (shift - self.memory().carry).length() <= body.skin
            && self.is_left_behind(collider, platforms)
            && query::cast_shape(
                body.placed(Vec2::ZERO),
                Cast { skin: body.skin, ..Cast::by(platforms.carry) },
                other,
                T::ONE,
            )
            .is_some_and(|hit| hit.kind == HitKind::Impact)
    }

    /// The fraction of an offset by which a collider can move, if those on it and beside it make way too.
    fn room_for(
        &self,
        collider: ColliderHandle,
        offset: Vec2<T>,
        platforms: &Platforms<T>,
        loads_left: &mut usize,
    ) -> T {
        if *loads_left == 0 || offset == Vec2::ZERO {
            return T::ONE;
        }
        *loads_left -= 1;
        let (world, mut room) = (self.mover.obstacles.world, T::ONE);
        for found in world.all_impacts(
            world.data(collider).placed(),
            Path::Straight(Cast::by(offset)),
            T::ONE,
        ) {
            let (data, other) = (world.data(found.collider), self.placed(found.collider));
            // What it is well inside has moved already, or has yet to follow.
            let Contact { distance, normal, .. } = found.hit.contact;
            let is_in_the_way =
                distance >= -self.mover.body.slack() && offset.dot(normal.into()) > T::ZERO;
            if found.collider == collider || !is_in_the_way || data.is_sensor {
                continue;
            }
            let is_on_it =
                || self.resting_gap(other, self.placed(collider), offset.length()).is_some();
            let follows = could_be_character(data)
                && (is_on_it() || self.is_left_behind(found.collider, platforms));
            let more = if follows {
                self.room_for(found.collider, offset, platforms, loads_left)
            } else {
                T::ZERO
            };
            room = room.vmin(found.hit.time + more);
        }
        room
    }
}

fn could_be_character<T: Real>(data: &ColliderData<T>) -> bool {
    let is_bounded = || matches!(data.placed().0, ShapeRef::Convex(it) if it.kind.is_bounded());
    !data.is_fixed && !data.is_sensor && !data.is_one_way() && is_bounded()
}

/// How wide a shape is along a unit direction. For a concave one it is the width of its box.
fn width<T: Real>(shape: Placed<T>, direction: Vec2<T>) -> T {
    match shape.0 {
        ShapeRef::Convex(convex) => convex.width(direction),
        ShapeRef::Concave(concave) => T::of(2.0) * concave.aabb().half_size().dot(direction.vabs()),
    }
}

/// How far a convex shape reaches from its origin along a unit direction.
fn extent<T: Real>(shape: Placed<T>, direction: Vec2<T>) -> T {
    match shape.0 {
        ShapeRef::Convex(convex) => convex.extent(direction),
        ShapeRef::Concave(_) => unreachable!("a character is convex"),
    }
}
