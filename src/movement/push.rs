//! Pushes a shape out of what it overlaps, and out to its skin where there is room.

use super::course::Barrier;
use super::hit::{Nearest, SlideHit, Spot, SurfaceHit};
use super::mover::Mover;
use super::trial::{SHALLOW, Sinking, TrialMove};
use crate::math::{Aabb, Real, Vec2};
use crate::query;

/// The most pushes that free the shape at one place. Each takes it out of one or two surfaces. If it is still
/// in a solid then, it is crushed.
const MAX_PUSHES: usize = 8;
/// How many skins a shape may back out of a wedge that it does not overlap. More would look like a recoil.
const BACKING: f64 = 3.0;
/// The cosine of the angle from which one direction counts as against another, and not as square to it.
const AGAINST: f64 = -0.05;

/// How far a shape is to be pushed.
#[derive(Clone, Copy)]
pub(super) enum Goal<T> {
    /// Only out of what it overlaps.
    Free,
    /// Out to its skin. That is waived while it grazes something on this heading, which may be
    /// zero: it is then on its way into a gap.
    Skin { heading: Vec2<T> },
    /// Out to its skin, and with no room to the middle, but no deeper into the far side than this
    /// fraction of its width.
    Middle { give: T },
}

/// A surface that has pushed or held the shape.
pub(super) struct Pusher<T: Real> {
    pub(super) hit: SlideHit<T>,
    /// False if the shape only got its skin back.
    pub(super) is_overlap: bool,
}

impl<'w, T: Real> Mover<'w, T> {
    /// Pushes the shape from the deepest surface first.
    #[inline]
    pub(super) fn push_out(&mut self, goal: Goal<T>, met: &mut dyn FnMut(Pusher<T>)) {
        let least =
            if matches!(goal, Goal::Free) { T::ZERO } else { self.body.skin - self.body.slack() };
        if self.is_clear(least) {
            (self.clearance, self.one_way.is_inside) = (self.body.skin, false);
            self.crushers.clear();
        } else {
            self.push_until(goal, met);
        }
    }

    #[inline(never)]
    fn push_until(&mut self, goal: Goal<T>, met: &mut dyn FnMut(Pusher<T>)) {
        let (mut contacts, mut is_last, mut is_jammed) = (Nearest::new(), false, false);
        let (skin, slack, tolerance) = (self.body.skin, self.body.slack(), self.body.tolerance);
        let start = self.position();
        for pushes in 0..=MAX_PUSHES {
            self.find_contacts(&mut contacts);
            self.clearance = contacts.iter().fold(skin, |least, it| least.vmin(it.gap));
            // However many pushes it takes, the shape is not thrown by more than its size.
            is_last |= pushes > 1 && (self.position() - start).length() > self.body.size();
            if is_last || pushes == MAX_PUSHES || self.has_reached(goal, &contacts) {
                break;
            }
            let Some(deepest) = contacts.best(self.clearance + slack * T::HALF, tolerance) else {
                break;
            };
            if self.side_against(deepest).is_some() {
                break;
            } else if let Some(exit) = self.out_of_seam(deepest, &contacts) {
                self.move_to(self.position() + exit);
                continue;
            }
            let is_overlap = self.clearance < -tolerance;
            let mut meet =
                |this: &Self, hit| met(Pusher { hit: this.body.in_world(&hit), is_overlap });
            meet(self, *deepest);
            let mut push = TrialMove::to_touch(self.position(), self.push_from(deepest));
            if let Some(opposite) = self.opposite(push.offset, &contacts) {
                meet(self, *opposite);
                match self.out_of_wedge(deepest, opposite).filter(|_| !is_jammed) {
                    Some(offset) => push.offset = offset,
                    None => (push, is_last) = (self.to_middle(deepest, opposite, goal), true),
                }
            }
            if let Some(stop) = self.advance(&push).filter(|stop| stop.time == T::ZERO) {
                meet(self, stop);
                (is_last, is_jammed) = (is_last || is_jammed, true);
            }
        }
        self.undo_rounding(&contacts, goal);
        self.obstacles.may_be_buried &= self.is_crushed();
        self.note_crushers(&contacts);
    }

    fn has_reached(&self, goal: Goal<T>, contacts: &Nearest<T>) -> bool {
        let (slack, is_free) =
            (self.body.slack(), self.clearance >= -self.body.tolerance * T::HALF);
        let is_waived = match goal {
            Goal::Free => true,
            Goal::Middle { .. } => false,
            Goal::Skin { heading } => contacts.iter().any(|hit| {
                (hit.gap < self.body.skin - slack || hit.face().is_none())
                    && hit.normal.dot(heading)
                        < T::of(AGAINST) * heading.length() - self.body.tolerance
                    && !self.is_at_seam(hit, contacts)
            }),
        };
        self.clearance >= self.body.skin - slack || is_free && is_waived
    }

    /// Whether a contact is with a corner that lies in the plane of another, which is as near.
    fn is_at_seam(&self, hit: &SurfaceHit<T>, contacts: &Nearest<T>) -> bool {
        let slack = self.body.slack();
        let is_flush = |plane: &SurfaceHit<T>| {
            plane.gap <= hit.gap + slack
                && plane.normal.dot(hit.point - plane.point).vabs() <= slack
                && plane.normal.dot(hit.normal) > T::of(AGAINST)
                && plane.face().is_some()
        };
        hit.face().is_none() && contacts.iter().any(is_flush)
    }

    /// The push to a skin from one surface. A floor pushes straight up, so nothing creeps down it.
    fn push_from(&self, &SurfaceHit { normal, gap, .. }: &SurfaceHit<T>) -> Vec2<T> {
        let depth = self.body.skin - gap;
        match self.one_way.upright.filter(|upright| upright.is_walkable(normal)) {
            Some(upright) if normal.dot(upright.up) >= T::HALF => {
                upright.up * (depth / normal.dot(upright.up))
            }
            _ => normal * depth,
        }
    }

    /// The surface whose skin a push would take the shape deepest into.
    fn opposite<'c>(
        &self,
        push: Vec2<T>,
        contacts: &'c Nearest<'w, T>,
    ) -> Option<&'c SurfaceHit<'w, T>> {
        let gap_after = |hit: &SurfaceHit<T>| hit.gap + hit.normal.dot(push);
        contacts
            .iter()
            .filter(|it| it.normal.dot(push) < T::of(AGAINST) * push.length())
            .filter(|it| gap_after(it) < self.body.skin - self.body.slack())
            .filter(|it| !self.is_at_seam(it, contacts))
            .reduce(|best, next| if gap_after(next) < gap_after(best) { next } else { best })
    }

    /// The push to a skin from both of two surfaces; `None` if they make a corridor. However deep the shape
    /// is in a wedge, it is not thrown by more than its size.
    fn out_of_wedge(&self, a: &SurfaceHit<T>, b: &SurfaceHit<T>) -> Option<Vec2<T>> {
        let (skin, depth) = (self.body.skin, -(a.gap + b.gap));
        let [of_a, of_b] = [a, b].map(|it| Barrier { normal: it.normal, speed: skin - it.gap });
        let longest = if depth > self.body.tolerance { depth + self.body.size() } else { T::ZERO };
        of_a.with(of_b).filter(|push| push.length() <= longest + skin * T::of(BACKING))
    }

    /// The push toward the middle of a corridor.
    fn to_middle<'a>(
        &self,
        a: &SurfaceHit<T>,
        b: &SurfaceHit<T>,
        goal: Goal<T>,
    ) -> TrialMove<'a, T> {
        let push = TrialMove::to_touch(self.position(), a.normal * ((b.gap - a.gap) * T::HALF));
        match goal {
            Goal::Middle { give } if a.gap + b.gap < T::ZERO => {
                TrialMove { sinking: Sinking::UpTo(give), ..push }
            }
            _ => push,
        }
    }

    /// If the shortest way out of a collider leads into one that is flush with it, the push along
    /// their seam that frees the shape. There is none if that is blocked, or longer than the shape.
    fn out_of_seam(&self, deepest: &SurfaceHit<T>, contacts: &Nearest<T>) -> Option<Vec2<T>> {
        let (body, obstacles, skin) = (&self.body, &*self.obstacles, self.body.skin);
        if deepest.gap >= -skin || !self.crushers.is_empty() {
            return None;
        }
        let along = deepest.normal.left();
        let inward = skin.vcopysign(along.dot(deepest.surface.center() - deepest.point));
        let (point, mut is_seam) = (deepest.point + along * inward, false);
        obstacles.each_collider(body, &Aabb::around(point).grown(skin), &mut |collider, data| {
            let is_flush = || {
                let found =
                    query::project_point(obstacles.placed(body, collider, data), point.point());
                found.is_ok_and(|it| {
                    it.distance.vabs() <= skin
                        && (deepest.normal + it.normal.into()).length() <= T::of(SHALLOW)
                })
            };
            is_seam |= collider != deepest.collider
                && obstacles.is_obstacle(data)
                && !data.is_one_way()
                && is_flush()
                && !self.passes(&SurfaceHit { collider, ..*deepest });
        });
        let exit = |way: Vec2<T>| {
            let sunk_in = contacts.iter().filter(|it| it.gap < -skin);
            let top = sunk_in.fold(-T::INFINITY, |top, it| top.vmax(it.top(way)));
            let length = top + body.extent(-way) - way.dot(self.position()) + skin;
            let trial = TrialMove {
                sinking: Sinking::By(skin),
                ..TrialMove::to_touch(self.position(), way * length)
            };
            (length <= body.width(way) + body.width(deepest.normal) && self.cast(&trial).is_none())
                .then_some(trial.offset)
        };
        let exits = [along, -along].into_iter().filter(|_| is_seam).filter_map(exit);
        exits.reduce(|a, b| if b.length() < a.length() { b } else { a })
    }

    /// Takes a crushed shape back from a surface that only rounding has put it too deep in. As it moves along
    /// that, the errors would add up.
    fn undo_rounding(&mut self, contacts: &Nearest<T>, goal: Goal<T>) {
        let give = if let Goal::Middle { give } = goal { give } else { T::ZERO };
        let (least, most) = (self.body.tolerance * T::HALF, self.body.tolerance * T::of(4.0));
        let back = |hit: &SurfaceHit<T>| {
            let excess = -hit.gap - self.body.width(hit.normal) * give;
            (least < excess && excess < most && self.clearance < hit.gap - least)
                .then(|| hit.normal * excess)
        };
        if let Some(offset) = contacts.iter().find_map(back) {
            let push = TrialMove::to_touch(self.position(), offset);
            self.advance(&TrialMove { sinking: Sinking::By(most), ..push });
        }
    }

    /// Keeps the side of each collider that the shape is left in.
    fn note_crushers(&mut self, contacts: &Nearest<T>) {
        let known = core::mem::take(&mut self.crushers);
        let is_crushed = self.is_crushed();
        for hit in contacts.iter().filter(|it| is_crushed && it.gap < T::ZERO) {
            let side = known.iter().find(|side| side.faces_against(hit));
            self.note_side(side.copied().unwrap_or(Spot::of(hit)));
        }
    }
}
