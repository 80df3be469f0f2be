//! From a horizon to the ring of vertices around what is seen.

use alloc::vec::Vec;
use core::f64::consts::{FRAC_PI_2, TAU};

use super::horizon::{Horizon, TURN, direction_at};
use crate::convex::{FINEST_CURVE, pseudo_angle};
use crate::geometry::turn;
use crate::math::{Lanes, Real, Rotation, Vec2};

/// The widest angle that counts as a slit, however near its mouth is to the eye.
const MAX_SLIT_ANGLE: f64 = 1e-3;

/// Where an eye is, and how far and how finely it sees.
#[derive(Clone, Copy)]
pub(super) struct View {
    pub(super) eye: Vec2<f64>,
    pub(super) range: f64,
    pub(super) tolerance: f64,
    /// The widest slit that rounding may leave between flush colliders. Nothing is seen through one.
    pub(super) slit: f64,
}

#[derive(Clone, Copy)]
struct Vertex {
    point: Vec2<f64>,
    angle: f64,
    distance: f64,
}

/// The vertices, counter-clockwise; none if nothing is seen.
pub(super) fn ring_of<T: Real>(horizon: &Horizon, view: &View) -> Vec<Vec2<T>> {
    let mut vertices = Vec::with_capacity(2 * horizon.spans.len() + 16);
    let mut at = 0.0;
    for span in &horizon.spans {
        view.add_rim([at, span.from], &mut vertices);
        let wall = &horizon.walls[span.wall];
        vertices
            .extend([span.from, span.to].map(|it| view.vertex(wall.point_at(view.eye, it), it)));
        at = span.to;
    }
    view.add_rim([at, TURN], &mut vertices);

    // The angles start again in the middle of whatever is there, which makes no corner of a wall.
    let [first, last] = [horizon.spans.first(), horizon.spans.last()];
    if let (Some(first), Some(last)) = (first, last)
        && (first.wall, first.from, last.to) == (last.wall, 0.0, TURN)
    {
        vertices.pop();
        vertices.remove(0);
    }
    let rounded = view.without_slits(vertices).into_iter().map(|it| it.point.cast());
    let ring = in_order_around(view.eye.cast(), without_straight_vertices(rounded));
    without_straight_vertices(ring.into_iter())
}

impl View {
    fn vertex(&self, point: Vec2<f64>, angle: f64) -> Vertex {
        Vertex { point, angle, distance: (point - self.eye).length() }
    }

    /// Adds chords of the circle at the end of the range, where nothing is in the way.
    fn add_rim(&self, [from, to]: [f64; 2], vertices: &mut Vec<Vertex>) {
        if from >= to {
            return;
        }
        let [first, last] = [from, to].map(|it| direction_at(it).polar(Vec2::X).direction);
        let angle = libm::atan2(first.cross(last), first.dot(last));
        let angle = if to - from > 1.0 && angle < 0.5 { angle + TAU } else { angle };
        // A chord over an angle θ is at most θ²/8 of the radius inside its arc.
        let widest =
            (8.0 * (self.tolerance / self.range).vmax(FINEST_CURVE)).vsqrt().vmin(FRAC_PI_2);
        let count = libm::ceil(angle / widest).vmax(1.0);
        let (step, mut direction) = (Rotation::by(angle / count), first);
        vertices.push(self.vertex(self.eye + first * self.range, from));
        for index in 1..count as usize {
            direction = step.apply(direction);
            // The rounding of the steps must not add up.
            direction = if index % 4 == 0 { direction.polar(Vec2::X).direction } else { direction };
            vertices.push(self.vertex(self.eye + direction * self.range, pseudo_angle(direction)));
        }
        vertices.push(self.vertex(self.eye + last * self.range, to));
    }

    /// Drops what is seen only through a slit: the vertices that are beyond two others which are
    /// hardly apart as the eye sees them.
    fn without_slits(&self, vertices: Vec<Vertex>) -> Vec<Vertex> {
        // The nearest vertex is beyond no other, so the way round starts and ends there.
        let nearer =
            |a: usize, b: usize| if vertices[b].distance < vertices[a].distance { b } else { a };
        let Some(first) = (0..vertices.len()).reduce(nearer) else { return vertices };
        let next_turn =
            vertices[..=first].iter().map(|it| Vertex { angle: it.angle + TURN, ..*it });
        let mut kept = Vec::<Vertex>::with_capacity(vertices.len() + 1);
        for vertex in vertices[first..].iter().copied().chain(next_turn) {
            let (mut len, mut nearest_between) = (kept.len(), f64::INFINITY);
            for (index, other) in kept.iter().enumerate().rev() {
                let (angle, mouth) =
                    (vertex.angle - other.angle, vertex.distance.vmax(other.distance));
                if angle * vertex.distance.vmax(self.slit) > self.slit
                    || nearest_between <= vertex.distance
                {
                    break;
                } else if angle * mouth.vmax(self.slit / MAX_SLIT_ANGLE) <= self.slit
                    && nearest_between > mouth + self.slit
                {
                    len = index + 1;
                }
                nearest_between = nearest_between.vmin(other.distance);
            }
            kept.truncate(len);
            kept.push(vertex);
        }
        kept.pop();
        kept
    }
}

/// Undoes each step that rounding has turned backward as the eye sees it, so that no two sides cross.
///
/// Such a step runs along the edge of a shadow. Its far end is moved aside, unless that would take more
/// than rounding. A vertex that cannot be moved is dropped.
fn in_order_around<T: Real>(eye: Vec2<T>, mut points: Vec<Vec2<T>>) -> Vec<Vec2<T>> {
    // The way round starts after the widest step, which no move can turn.
    let width = |index: usize| turn(eye, points[index], points[(index + 1) % points.len()]);
    let widest = (0..points.len()).reduce(|a, b| if width(b) > width(a) { b } else { a });
    points.rotate_left(widest.map_or(0, |index| index + 1));

    let offset = |point: Vec2<T>| point.cast::<f64>() - eye.cast();
    let rounding = |point: Vec2<T>| {
        2.0 * T::PRECISION * (point.taxicab_length().widen() + offset(point).taxicab_length())
    };
    // How far a point must move to be in line with another, given twice the area that they span.
    let gap = |area: f64, other: Vec2<T>| area / offset(other).length();
    let moved = |point: Vec2<T>, other: Vec2<T>, area: f64, side: f64| {
        let aside = offset(other).polar(Vec2::X).direction.left() * side;
        (point.cast::<f64>() + aside * (gap(area, other) + rounding(point))).cast::<T>()
    };
    let mut ring: Vec<Vec2<T>> = Vec::with_capacity(points.len());
    for mut point in points {
        while let Some(&last) = ring.last()
            && let area = -turn(eye, last, point)
            && area > 0.0
        {
            let is_farther = offset(point).length_squared() >= offset(last).length_squared();
            let (far, near) = if is_farther { (point, last) } else { (last, point) };
            if is_farther == (gap(area, near) <= 4.0 * rounding(far)) {
                point = moved(point, last, area, 1.0);
                break;
            } else {
                ring.pop();
                let last = moved(last, point, area, -1.0);
                let is_between = turn(eye, last, point) >= 0.0
                    && ring.last().is_none_or(|&it| turn(eye, it, last) >= 0.0);
                ring.extend(is_between.then_some(last));
            }
        }
        ring.push(point);
    }
    ring
}

/// The ring without repeated vertices, and those that are exactly on a line with their neighbours.
fn without_straight_vertices<T: Real>(points: impl Iterator<Item = Vec2<T>>) -> Vec<Vec2<T>> {
    let mut ring: Vec<Vec2<T>> = Vec::with_capacity(points.size_hint().0);
    for point in points {
        while let [.., before, last] = ring[..]
            && turn(before, last, point) == 0.0
        {
            ring.pop();
        }
        ring.extend((ring.last() != Some(&point)).then_some(point));
    }
    let mut start = 0;
    while let [first, second, .., last] = ring[start..] {
        if turn(ring[ring.len() - 2], last, first) == 0.0 {
            ring.pop();
        } else if turn(last, first, second) == 0.0 {
            start += 1;
        } else {
            ring.drain(..start);
            return ring;
        }
    }
    Vec::new()
}
