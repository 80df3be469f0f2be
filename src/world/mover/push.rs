//! Pushes a shape out of what it overlaps, and out to its skin where there is room.

use smallvec::SmallVec;

use super::gap::Enough;
use super::{Mover, Sweep, Touch};
use crate::convex::Convex;
use crate::math::{Aabb, Real, Vec2};
use crate::query;
use crate::shape::{Placed, ShapeRef};
use crate::world::slide::SlideHit;

/// The most pushes that free the shape at one place.
const MAX_PUSHES: usize = 8;
/// The most surfaces that one push takes into account. They are the nearest.
const MAX_SURFACES: usize = 8;
/// The sine of the angle below which two surfaces are a corridor and not a wedge: about 2 degrees.
/// A shape backs out of a wedge by its depth over the sine.
const WEDGE: f64 = 1.0 / 32.0;
/// How many skins a shape may back out of a wedge that it does not overlap.
const BACKING: f64 = 3.0;
/// The cosine of the angle from which one direction counts as against another.
const AGAINST: f64 = -0.05;
/// The fraction of its width by which a crushed shape sinks into the far side of a corridor.
const GIVE: f64 = 1.0 / 8.0;

/// How far a shape is to be pushed.
#[derive(Clone, Copy)]
pub(in crate::world) enum Goal<T> {
    /// Only out of what it overlaps.
    Free,
    /// Out to its skin. That is waived while it grazes something on this heading, which may be
    /// zero: it is then on its way into a gap.
    Skin { heading: Vec2<T> },
}

type Touches<'w, T> = SmallVec<[Touch<'w, T>; MAX_SURFACES]>;

impl<'w, T: Real> Mover<'w, T> {
    /// The gap within which a surface can matter to a push.
    pub(super) fn reach(&self) -> T {
        T::of(2.0) * self.skin
    }

    /// Pushes the shape from the deepest surface first. `met` gets each that pushes or holds it.
    pub(in crate::world) fn push_out(&mut self, goal: Goal<T>, met: &mut dyn FnMut(SlideHit<T>)) {
        let least = if matches!(goal, Goal::Free) { T::ZERO } else { self.skin - self.slack() };
        let (position, mut is_clear) =
            (self.position, !self.nearby.is_buried && self.whole.is_some());
        self.each_pairing(false, [position; 2], least, |pairing| {
            is_clear &= pairing.gap_at(position, Enough { end: position, gap: least }).is_none();
        });
        if is_clear {
            (self.clearance, self.crusher, self.rules.ledges.is_inside) = (self.skin, None, false);
        } else {
            self.push_until(goal, met);
        }
    }

    #[inline(never)]
    fn push_until(&mut self, goal: Goal<T>, met: &mut dyn FnMut(SlideHit<T>)) {
        let (mut touches, mut is_last, mut is_jammed) = (Touches::new(), false, false);
        for pushes in 0..=MAX_PUSHES {
            self.find_touches(&mut touches);
            self.clearance = touches.iter().fold(self.skin, |least, it| least.vmin(it.gap));
            if is_last || pushes == MAX_PUSHES || self.has_reached(goal, &touches) {
                break;
            }
            let Some(deepest) = self.deepest(&touches) else { break };
            if let Some(exit) = self.out_of_seam(deepest, &touches) {
                self.position = self.position + exit;
                continue;
            }
            let mut push = self.push_from(deepest.normal, deepest.gap);
            let gap_after = |touch: &Touch<T>| touch.gap + touch.normal.dot(push);
            let opposite = touches
                .iter()
                .filter(|it| it.normal.dot(push) < T::of(AGAINST) * push.length())
                .filter(|it| gap_after(it) < self.skin - self.slack())
                .reduce(|best, next| if gap_after(next) < gap_after(best) { next } else { best });
            // A character is not stopped by what merely gives it its skin back.
            let is_felt = !self.rules.is_character || self.clearance < -self.tolerance;
            let mut met = |hit| {
                if is_felt {
                    met(hit)
                }
            };
            met(self.hit(deepest));
            let mut sinking = T::ZERO;
            if let Some(opposite) = opposite {
                met(self.hit(opposite));
                push = self.out_of_wedge(deepest, opposite).filter(|_| !is_jammed).unwrap_or_else(
                    || {
                        is_last = true;
                        sinking = self.give(deepest, opposite);
                        let half = (opposite.gap - deepest.gap) * T::HALF;
                        deepest.normal * half.vmin(opposite.gap + sinking).vmax(T::ZERO)
                    },
                );
            }
            let shove = self.shove(self.position, push);
            let stop =
                self.advance(&Sweep { skin: -sinking, level: shove.level - sinking, ..shove });
            if let Some(stop) = stop.filter(|stop| stop.time == T::ZERO) {
                met(self.hit(&stop));
                (is_last, is_jammed) = (is_last || is_jammed, true);
            }
        }
        self.nearby.is_buried = self.is_crushed();
        let is_deep =
            |collider| touches.iter().any(|it| it.collider == collider && it.gap < T::ZERO);
        self.crusher = self.crusher.filter(|&(collider, _)| self.is_crushed() && is_deep(collider));
    }

    fn has_reached(&self, goal: Goal<T>, touches: &[Touch<T>]) -> bool {
        let near = self.skin - self.slack();
        let is_free = self.clearance >= -self.tolerance * T::HALF;
        match goal {
            Goal::Free => is_free,
            Goal::Skin { heading } => {
                // The corner at a seam is ahead too, but lies in the plane of a nearer surface.
                let is_flush = |touch: &Touch<T>, plane: &Touch<T>| {
                    plane.gap < touch.gap
                        && plane.normal.dot(touch.point - plane.point).vabs() <= self.slack()
                };
                let is_ahead = |touch: &Touch<T>| {
                    touch.normal.dot(heading) < T::of(AGAINST) * heading.length()
                        && !touches.iter().any(|plane| is_flush(touch, plane))
                };
                self.clearance >= near || is_free && touches.iter().any(is_ahead)
            }
        }
    }

    fn deepest<'t>(&self, touches: &'t [Touch<'w, T>]) -> Option<&'t Touch<'w, T>> {
        let tied = touches.iter().filter(|it| it.gap <= self.clearance + self.slack() * T::HALF);
        tied.reduce(|best, next| if next.outranks(best, self.tolerance) { next } else { best })
    }

    /// The push to a skin from one surface. A floor pushes straight up, so nothing creeps down it.
    pub(in crate::world) fn push_from(&self, normal: Vec2<T>, gap: T) -> Vec2<T> {
        let depth = self.skin - gap;
        match self.rules.upright.filter(|upright| upright.is_walkable(normal)) {
            Some(upright) if normal.dot(upright.up) >= T::HALF => {
                upright.up * (depth / normal.dot(upright.up))
            }
            _ => normal * depth,
        }
    }

    /// The push to a skin from both of two surfaces; `None` if they are too near parallel.
    fn out_of_wedge(&self, a: &Touch<T>, b: &Touch<T>) -> Option<Vec2<T>> {
        let (sine, depths) = (a.normal.cross(b.normal), [a, b].map(|it| self.skin - it.gap));
        let push = (b.normal.right() * depths[0] + a.normal.left() * depths[1]) / sine;
        let is_needed = a.gap + b.gap < -self.tolerance;
        (sine.vabs() >= T::of(WEDGE) && (is_needed || push.length() <= self.skin * T::of(BACKING)))
            .then_some(push)
    }

    /// If the shortest way out of a collider leads into one that is flush with it, the push along
    /// their seam that frees the shape. There is none if that is blocked, or longer than the shape.
    fn out_of_seam(&self, deepest: &Touch<T>, touches: &[Touch<T>]) -> Option<Vec2<T>> {
        if deepest.gap >= -self.skin || self.crusher.is_some() {
            return None;
        }
        let along = deepest.normal.left();
        let inward = self.skin.vcopysign(along.dot(deepest.surface.center() - deepest.point));
        let beyond = deepest.point + deepest.normal * self.skin + along * inward;
        let (point, mut is_seam) = (Placed(ShapeRef::Convex(Convex::point(beyond))), false);
        self.each_collider(&Aabb::around(beyond), &mut |collider, data| {
            is_seam |= collider != deepest.collider
                && self.is_obstacle(data)
                && !data.is_one_way()
                && query::intersects(point, self.localized(data.placed()))
                && !self.passes(&Touch { collider, ..*deepest });
        });
        let exit = |way: Vec2<T>| {
            let sunk_in = touches.iter().filter(|it| it.gap < -self.skin);
            let top = sunk_in.fold(-T::INFINITY, |top, it| top.vmax(it.top(way)));
            let length = top + self.extent(-way) - way.dot(self.position) + self.skin;
            let is_free = || self.cast(&self.shove(self.position, way * length)).is_none();
            (length <= T::of(2.0) * self.size() && is_free()).then_some(way * length)
        };
        let exits = [along, -along].into_iter().filter(|_| is_seam).filter_map(exit);
        exits.reduce(|a, b| if b.length() < a.length() { b } else { a })
    }

    /// How far the shape may sink into `b`, to keep to the middle of a corridor. A character does not.
    fn give(&self, a: &Touch<T>, b: &Touch<T>) -> T {
        match self.rules.is_character || a.gap + b.gap >= T::ZERO {
            true => T::ZERO,
            false => (self.extent(b.normal) + self.extent(-b.normal)) * T::of(GIVE),
        }
    }

    /// Fills `touches` with the nearest surfaces that would push the shape.
    fn find_touches(&mut self, touches: &mut Touches<'w, T>) {
        touches.clear();
        let keep = |touches: &mut Touches<'w, T>, mut touch: Touch<'w, T>| {
            if let Some((crusher, side)) = self.crusher
                && crusher == touch.collider
                && touch.gap < T::ZERO
                && touch.normal.dot(side.normal) < T::of(AGAINST)
            {
                let gap = side.normal.dot(self.position - side.point) - self.extent(-side.normal);
                touch = Touch { gap: gap.vmin(touch.gap), normal: side.normal, ..touch };
            }
            if self.passes(&touch) {
            } else if touches.len() < MAX_SURFACES {
                touches.push(touch);
            } else if let Some(farthest) =
                touches.iter_mut().reduce(|a, b| if b.gap > a.gap { b } else { a })
                && touch.gap < farthest.gap
            {
                *farthest = touch;
            }
        };
        let (position, reach, velocity) = (self.position, self.reach(), self.rules.ledges.velocity);
        let (mut is_tangled, mut is_inside) = (self.nearby.is_buried, false);
        is_tangled |= matches!(self.shape, ShapeRef::Concave(_));
        self.each_pairing(false, [position; 2], reach, |pairing| {
            let Some(gap) = pairing.gap_at(position, Enough { end: position, gap: reach }) else {
                return;
            };
            let (piece, touch) = (pairing.piece, pairing.piece.touch(gap));
            if touch.is_one_way {
                is_inside |= gap.distance < -self.allowed_depth();
                let is_leaving = gap.normal.dot(velocity) > T::ZERO
                    && (gap.distance < -self.tolerance
                        || self.rules.is_character && self.rules.ledges.is_inside);
                if is_leaving || !self.is_solid(piece, &touch, &gap, Vec2::ZERO) {
                    return;
                }
            } else if gap.distance < -self.tolerance {
                is_tangled |= matches!(piece.data.placed().0, ShapeRef::Concave(_));
            }
            keep(touches, touch);
        });
        // One edge of a solid cannot tell which way is out.
        if is_tangled {
            touches.retain(|touch| touch.is_one_way);
            self.each_surface(&mut |touch, _, _| {
                if !touch.is_one_way {
                    keep(touches, touch);
                }
            });
        }
        self.rules.ledges.is_inside = is_inside;
    }
}
