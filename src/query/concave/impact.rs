//! When one side, moving in a straight line, is stopped by another.
//!
//! A path is stopped where it crosses a curve of the convolution, if it goes on more than rounding deep.
//! So it passes a corner that it only grazes, and the joints of a floor that it slides on.

use super::side::{Side, V};
use crate::convex::Edge;
use crate::math::Lanes;

/// Roundings that a path must sink by to be stopped. It exceeds the depth that counts as touching at the
/// start, so that a shape which starts that deep still slides.
pub(super) const SINKING: f64 = 3.0;

/// A hit of a corner on a face or on another corner, which is taken to stand still.
#[derive(Clone, Copy)]
pub(super) struct Impact {
    pub(super) time: f64,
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
    /// Of these two sides.
    pub(super) rounding: f64,
    /// Of the sides at the start, and of any two sides.
    pub(super) first_rounding: f64,
    pub(super) greatest_rounding: f64,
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

    /// The separation at which the shapes are stopped along a normal.
    #[inline]
    fn rest(&self, normal: V) -> f64 {
        let rest = self.skin - self.wanted_depth;
        if rest >= 0.0 { rest } else { rest.vmax(-(self.max_depth)(normal)) }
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

    /// The corner at the end of `corner` on the face of `side`, or in the notch at that side's end.
    #[inline]
    pub(super) fn hit_side(&self, side: &Side, corner: &Side, max_time: f64) -> Option<Impact> {
        let (normal, after, vertex) = (side.edge.normal, side.neighbours[1], corner.edge.end);
        let is_reached =
            side.has_face() & (normal.dot(self.velocity) < 0.0) & corner.holds(-normal);
        let on_face = is_reached.then(|| self.hit_face(side, corner, &|_| vertex, max_time));
        let is_notch = !side.is_convex[1] & (normal.dot(after) < 0.0);
        on_face.flatten().or_else(|| is_notch.then(|| self.hit_notch(side, corner, max_time))?)
    }

    /// A path can go down the middle of a narrow notch and sink into neither side. A face of no length
    /// closes its tip.
    #[cold]
    fn hit_notch(&self, side: &Side, corner: &Side, max_time: f64) -> Option<Impact> {
        let (middle, neighbours) = (side.mitre(1, 1.0), [side.edge.normal, side.neighbours[1]]);
        let edge = Edge::at(side.edge.end, middle);
        let tip = Side { edge, neighbours, is_convex: [false; 2], ..*side };
        let is_reached = middle.dot(self.velocity) < 0.0 && corner.holds(-middle);
        let hit =
            is_reached.then(|| self.hit_face(&tip, corner, &|_| corner.edge.end, max_time))??;
        let faces_it = usize::from((neighbours[1] - neighbours[0]).dot(self.velocity) < 0.0);
        Some(Impact { normal: neighbours[faces_it], ..hit })
    }

    /// A corner that holds the face's reversed normal, and moves toward it. `lowest` gives the point of its
    /// core that is lowest along a normal.
    pub(super) fn hit_face(
        &self,
        side: &Side,
        corner: &Side,
        lowest: &dyn Fn(V) -> V,
        max_time: f64,
    ) -> Option<Impact> {
        let (edge, velocity, vertex) = (side.edge, self.velocity, corner.edge.end);
        let (normal, radii) = (edge.normal, side.radius + corner.radius);
        let (gap, rate) = (edge.coordinates(vertex).y - radii, normal.dot(velocity));
        if gap - self.skin > -rate * max_time {
            return None;
        }
        let (rest, floor, sinking) =
            (self.rest(normal), self.floor(normal), SINKING * self.rounding);
        let mut window = Window::ALWAYS;
        // A shape that starts within the skin is stopped only if it gets nearer.
        window.keep_under(gap - rest, rate, sinking + (rest - gap).vmax(0.0));

        let mut is_entered_at_joint = false;
        for (end, onward) in [normal.right(), normal.left()].into_iter().enumerate() {
            let (neighbour, end_point) = (side.neighbours[end], side.vertex(end));
            let mut overhang = 0.0;
            if side.is_convex[end] {
                // The next curve is that of the nearer neighbour, of the face or of the corner.
                let of_corner = -[corner.edge.normal, corner.neighbours[1]][end];
                let next =
                    if (of_corner - neighbour).dot(normal) > 0.0 { of_corner } else { neighbour };
                let next = if next.dot(normal) > 0.0 { next } else { onward };
                let height = next.dot(lowest(next) - end_point) - radii - self.rest(next);
                window.keep_under(height, next.dot(velocity), sinking);
            } else {
                // Under an inner corner the face goes on, until it meets the next.
                let tangent =
                    (normal.cross(neighbour).abs() / (1.0 + normal.dot(neighbour))).vmin(1.0);
                overhang = tangent * (sinking - rest - radii).vmax(0.0);
                is_entered_at_joint |= onward.dot(vertex - end_point) > overhang;
            }
            let beyond = onward.dot(vertex - end_point) - overhang;
            window.keep_under(beyond, onward.dot(velocity), -0.5 * self.rounding);
        }
        // The face before a joint may let a shape sink deeper than this one does.
        let from_joint = floor - 2.0 * self.wanted_depth - 3.0 * SINKING * self.greatest_rounding;
        let is_in_front = gap >= floor
            && gap + rate * window.enter >= if is_entered_at_joint { from_joint } else { floor };
        let time = window.touch.vmin(window.enter);
        (window.is_open() && is_in_front && time <= max_time).then(|| {
            let point = edge.nearest_point(vertex + velocity * time) + normal * side.radius;
            Impact { time, normal, point, separation: gap + rate * time }
        })
    }

    /// The corners at the ends of two sides, which are round by their radii and the skin.
    #[inline]
    pub(super) fn hit_corner(&self, side: &Side, corner: &Side, max_time: f64) -> Option<Impact> {
        let (offset, velocity) = (corner.edge.end - side.edge.end, self.velocity);
        let (reach, aside) = (side.radius + corner.radius + self.skin, velocity.cross(offset));
        let comes_near = (offset.dot(velocity) < 0.0)
            & (aside * aside < reach * reach * velocity.length_squared())
            & side.is_convex[1]
            & corner.is_convex[1];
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
        let sinks = way_at(deepest).length < way.length.vmin(radius) - SINKING * self.rounding;
        let (normal, separation) = (way.direction, way.length - radii);
        (sinks && time <= max_time && separation >= self.floor(normal)).then(|| Impact {
            time,
            normal,
            point: side.edge.end + normal * side.radius,
            separation,
        })
    }
}
