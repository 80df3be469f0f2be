//! When one side, moving in a straight line, is stopped by another.
//!
//! A path is stopped where it crosses a curve of the convolution, if it goes on more than rounding deep.
//! So it passes a corner that it only grazes, and the joints of a floor that it slides on.

use super::side::{Side, V};
use crate::math::Lanes;
use crate::pair::HitKind;
use crate::shape::Backing;

/// Roundings that a path must sink by to be stopped. It exceeds the depth that counts as touching at the
/// start, so that a shape which starts that deep still slides.
const SINKING: f64 = 3.0;

/// A hit is head-on if the corner sinks past the rounding while it goes this many times as far.
pub(super) const HEAD_ON: f64 = 16.0;

/// The sine of the angle by which a side that is sunk in a face may be tilted.
const TILT: f64 = 0.25;

/// A hit of a corner on a face or on another corner, which is taken to stand still.
#[derive(Clone, Copy)]
pub(super) struct Impact {
    pub(super) time: f64,
    pub(super) kind: HitKind,
    /// Toward the moving corner.
    pub(super) normal: V,
    /// On the surface that stands still.
    pub(super) point: V,
    pub(super) separation: f64,
}

/// A move, and how near it lets the shapes come.
#[derive(Clone, Copy)]
pub(super) struct Course<'c> {
    /// Of the corner, as seen from what it hits.
    pub(super) velocity: V,
    pub(super) skin: f64,
    /// How far the shapes may sink from the skin, unless they are too thin for that.
    pub(super) wanted_depth: f64,
    /// The most that they may sink into each other along a normal.
    pub(super) max_depth: &'c dyn Fn(V) -> f64,
    /// The line through the other shape's core along which that depth is measured, cut to its share of it.
    pub(super) across: &'c dyn Fn(V) -> V,
    /// Of these two sides.
    pub(super) rounding: f64,
    /// Of the sides at the start, and of any two sides.
    pub(super) first_rounding: f64,
    pub(super) greatest_rounding: f64,
}

/// A plane that bounds where a face stops a corner. That must be `depth` or more under it.
#[derive(Clone, Copy)]
pub(super) struct Bound {
    pub(super) outward: V,
    /// Of the corner.
    pub(super) height: f64,
    pub(super) depth: f64,
    /// Set if it is square to the face, at its start (0) or its end (1). Any other is that of the next face.
    pub(super) end: Option<usize>,
}

/// The times at which a path is in some half-planes.
struct Window {
    enter: f64,
    leave: f64,
    /// When it would enter if none had been moved for rounding.
    touch: f64,
}

impl Window {
    const ALWAYS: Self = Self { enter: 0.0, leave: f64::INFINITY, touch: 0.0 };

    /// Keeps the times at which a height, which changes at this rate, is at least `depth` under zero.
    #[inline]
    fn keep_under(&mut self, height: f64, rate: f64, depth: f64) {
        if rate < 0.0 {
            self.enter = self.enter.vmax((height + depth) / -rate);
            self.touch = self.touch.vmax(height / -rate);
        } else if height + depth > 0.0 {
            self.leave = -1.0;
        } else if rate > 0.0 {
            self.leave = self.leave.vmin((height + depth) / -rate);
        }
    }

    #[inline]
    fn is_open(&self) -> bool {
        self.enter <= self.leave
    }
}

impl Course<'_> {
    pub(super) fn reversed(&self) -> Self {
        Self { velocity: -self.velocity, ..*self }
    }

    #[inline]
    pub(super) fn sinking(&self) -> f64 {
        SINKING * self.rounding
    }

    /// The separation at which the shapes are stopped along a normal.
    #[inline]
    pub(super) fn rest(&self, normal: V) -> f64 {
        let rest = self.skin - self.wanted_depth;
        if rest >= 0.0 { rest } else { rest.vmax(-(self.max_depth)(normal)) }
    }

    /// How much earlier a corner was where it should stop, if it has sunk by `excess` more and came head on.
    pub(super) fn earliness(&self, excess: f64, normal: V, velocity: V) -> f64 {
        let closing = -normal.dot(velocity);
        let is_head_on = excess * velocity.length() <= HEAD_ON * self.sinking() * closing;
        if is_head_on && excess > 0.0 { excess / closing } else { 0.0 }
    }

    /// Whether a shape is allowed some depth, and is still well over the face. That depth changes with its
    /// width as it turns, so it is looked up again near the face.
    pub(super) fn is_far(&self, gap: f64, rest: f64) -> bool {
        rest < -self.sinking() && gap > -0.25 * rest
    }

    /// The least separation that shapes can have without being stopped. What is deeper is on the far side.
    #[inline]
    pub(super) fn floor(&self, normal: V) -> f64 {
        let depth = match self.wanted_depth > 0.0 {
            true => self.wanted_depth.vmin((self.max_depth)(normal)),
            false => 0.0,
        };
        -depth - 3.0 * SINKING * self.rounding.vmax(self.first_rounding)
    }

    /// The same past a joint, as the face before that may let a shape sink deeper than this one does.
    #[inline]
    pub(super) fn floor_at_joint(&self) -> f64 {
        -self.wanted_depth - 3.0 * SINKING * self.greatest_rounding.vmax(self.rounding)
    }

    /// Visits the bounds at the ends of a face, which stops a corner at the separation `rest`. `lowest` gives
    /// the point of the corner's core that is lowest along a normal.
    #[inline(always)]
    pub(super) fn each_bound(
        &self,
        side: &Side,
        corner: &Side,
        lowest: &impl Fn(V) -> V,
        rest: f64,
        visit: &mut impl FnMut(Bound),
    ) {
        let (normal, vertex) = (side.edge.normal, corner.edge.end);
        let (radii, depth) = (side.radius + corner.radius, self.sinking());
        // This is how deep the cores sink along a normal. The curves move in by that, and so do their ends.
        let sunk = |rest: f64| (depth - rest - radii).vmax(0.0);
        for end in (0..2).filter(|_| !side.is_endless()) {
            let (neighbour, end_point) = (side.neighbours[end], side.vertex(end));
            let onward = if end == 0 { normal.right() } else { normal.left() };
            let mut stay_under = |outward: V, rest: f64| {
                let height = outward.dot(lowest(outward) - end_point) - radii - rest;
                visit(Bound { outward, height, depth, end: None });
            };
            let overhang = if side.is_convex[end] {
                // The next curve is that of the nearer neighbour, of the face or of the corner.
                let of_corner = -[corner.edge.normal, corner.neighbours[1]][end];
                let next =
                    if (of_corner - neighbour).dot(normal) > 0.0 { of_corner } else { neighbour };
                // A sharp corner is cut off squarely, but no deeper than the next curve stops the shape.
                let (next, next_rest) = match next.dot(normal) > 0.0 {
                    true => (next, self.rest(next)),
                    false => (onward, self.rest(onward).vmax(self.rest(next))),
                };
                stay_under(next, next_rest);
                let excess = (sunk(rest) * next.dot(normal) - sunk(next_rest)).vmax(0.0);
                if next_rest > rest {
                    excess / next.dot(onward).vmax(f64::EPSILON.vsqrt())
                } else {
                    0.0
                }
            } else {
                // A corner that has sunk through the back of a thin neighbour is not on this side of it.
                let is_from_behind = || match corner.is_circle() {
                    true => neighbour.dot(lowest(neighbour) - vertex) < self.floor(neighbour),
                    false => {
                        corner.nearly_holds(neighbour, TILT)
                            && !corner.nearly_holds(-neighbour, TILT)
                    }
                };
                if side.backing == Backing::TwoSided && side.is_inner(end) && is_from_behind() {
                    stay_under(-neighbour, self.rest(neighbour));
                }
                let tangent = normal.cross(neighbour).abs() / (1.0 + normal.dot(neighbour));
                if tangent > 0.0 {
                    tangent.vmin(1.0) * (-self.floor(neighbour) - radii).vmax(0.0)
                } else {
                    0.0
                }
            };
            let height = onward.dot(vertex - end_point) - overhang;
            visit(Bound { outward: onward, height, depth: -0.5 * self.rounding, end: Some(end) });
        }
    }

    /// The corner at the end of `corner` on the face of `side`.
    #[inline(always)]
    pub(super) fn hit_face(&self, side: &Side, corner: &Side, max_time: f64) -> Option<Impact> {
        let (normal, vertex) = (side.edge.normal, corner.edge.end);
        let is_reached = (normal.dot(self.velocity) < 0.0) & corner.holds(-normal);
        is_reached.then(|| self.land(side, corner, &|_| vertex, max_time))?
    }

    /// The same, for a corner that holds the face's reversed normal and moves toward it.
    pub(super) fn land(
        &self,
        side: &Side,
        corner: &Side,
        lowest: &impl Fn(V) -> V,
        max_time: f64,
    ) -> Option<Impact> {
        let (normal, velocity, vertex) = (side.edge.normal, self.velocity, corner.edge.end);
        let gap = side.edge.coordinates(vertex).y - side.radius - corner.radius;
        let (rate, floor) = (normal.dot(velocity), self.floor(normal));
        if (gap - self.skin > -rate * max_time) | (gap < floor) {
            return None;
        }
        let (rest, mut window) = (self.rest(normal), Window::ALWAYS);
        // A shape that starts within the skin is stopped only if it gets nearer.
        window.keep_under(gap - rest, rate, self.sinking() + (rest - gap).vmax(0.0));
        let mut is_entered_at_joint = false;
        self.each_bound(
            side,
            corner,
            lowest,
            rest,
            &mut |Bound { outward, height, depth, end }| {
                window.keep_under(height, outward.dot(velocity), depth);
                is_entered_at_joint |= end.is_some_and(|end| (height > 0.0) & !side.is_convex[end]);
            },
        );
        let floor = if is_entered_at_joint { self.floor_at_joint() } else { floor };
        let time = window.touch.vmin(window.enter);
        (window.is_open() && gap + rate * window.enter >= floor && time <= max_time).then(|| {
            let point = side.foot(vertex + velocity * time) + normal * side.radius;
            Impact { time, kind: HitKind::Impact, normal, point, separation: gap + rate * time }
        })
    }

    /// The corners at the ends of two sides, which are round by their radii and the skin.
    #[inline]
    pub(super) fn hit_corner(&self, side: &Side, corner: &Side, max_time: f64) -> Option<Impact> {
        let (offset, velocity) = (corner.edge.end - side.edge.end, self.velocity);
        let (reach, aside) = (side.radius + corner.radius + self.skin, velocity.cross(offset));
        let comes_near = (offset.dot(velocity) < 0.0)
            & (aside * aside < reach * reach * velocity.length_squared());
        comes_near.then(|| self.hit_arc(side, corner, max_time))?
    }

    fn hit_arc(&self, side: &Side, corner: &Side, max_time: f64) -> Option<Impact> {
        let (offset, velocity) = (corner.edge.end - side.edge.end, self.velocity);
        let mut window = Window::ALWAYS;
        let fans =
            [[side.edge.normal, side.neighbours[1]], [-corner.edge.normal, -corner.neighbours[1]]];
        for outward in fans.into_iter().flat_map(|[first, last]| [first.right(), last.left()]) {
            window.keep_under(outward.dot(offset), outward.dot(velocity), -0.5 * self.rounding);
        }
        let (speed, radii) = (velocity.length(), side.radius + corner.radius);
        let (nearest, aside) = (-offset.dot(velocity) / speed, velocity.cross(offset) / speed);
        let entry = |radius: f64| {
            let half_chord = ((radius - aside) * (radius + aside)).vmax(0.0).vsqrt();
            ((nearest - half_chord) / speed).vmax(window.enter)
        };
        let way_at = |time: f64| (offset + velocity * time).polar(-velocity / speed);
        if !window.is_open() || entry(radii + self.skin) > max_time {
            return None;
        }
        let radius = radii + self.rest(way_at(entry(radii + self.skin)).direction);
        let (time, deepest) = (entry(radius), (nearest / speed).vclamp(window.enter, window.leave));
        let way = way_at(time);
        let sinks = way_at(deepest).length < way.length.vmin(radius) - self.sinking();
        let normal = side.nearest_in_fan(-corner.nearest_in_fan(-way.direction));
        let separation = way.length - radii;
        (sinks && time <= max_time && separation >= self.floor(normal)).then(|| Impact {
            time,
            kind: HitKind::Impact,
            normal,
            point: side.edge.end + normal * side.radius,
            separation,
        })
    }
}
