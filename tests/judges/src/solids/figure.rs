//! Sets in the plane, known only by their edges, and measured by brute force in `f64`.

use narrowphase::prelude::*;
use robust::{Coord, orient2d};

pub type V = glam::DVec2;

pub fn heading(angle: f64) -> V {
    V::new(angle.cos(), angle.sin())
}

pub fn narrow<T: Real>(vector: V) -> [T; 2] {
    [vector.x, vector.y].map(T::from_double)
}

pub fn wide<T: Real>(vector: impl Into<[T; 2]>) -> V {
    vector.into().map(T::to_double).into()
}

/// The nearest vector that `T` holds.
pub fn rounded<T: Real>(vector: V) -> V {
    wide(narrow::<T>(vector))
}

pub fn pose<T: Real>(origin: V, angle: f64) -> Pose<T> {
    Pose::new(narrow::<T>(origin), T::from_double(angle)).unwrap()
}

pub fn rotation<T: Real>(pose: Pose<T>) -> V {
    wide([pose.cos(), pose.sin()])
}

pub fn least(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(f64::INFINITY, f64::min)
}

pub fn greatest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(f64::NEG_INFINITY, f64::max)
}

/// The inside, if there is one, is on the left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edge {
    pub start: V,
    pub end: V,
}

impl Edge {
    pub fn around(ring: &[V]) -> impl Iterator<Item = Self> {
        (0..ring.len()).map(|i| Self { start: ring[i], end: ring[(i + 1) % ring.len()] })
    }

    pub fn reversed(self) -> Self {
        Self { start: self.end, end: self.start }
    }

    pub fn at(self, fraction: f64) -> V {
        self.start + (self.end - self.start) * fraction
    }

    pub fn length(self) -> f64 {
        (self.end - self.start).length()
    }

    pub fn direction(self) -> V {
        (self.end - self.start) / self.length()
    }

    pub fn normal(self) -> V {
        -self.direction().perp()
    }

    /// Positive on the left. The sign is exact.
    pub fn side(self, point: V) -> f64 {
        let [a, b, c] = [self.start, self.end, point].map(|p| Coord { x: p.x, y: p.y });
        orient2d(a, b, c)
    }

    pub fn distance(self, point: V) -> f64 {
        let (along, offset) = (self.end - self.start, point - self.start);
        let fraction = offset.dot(along) / along.length_squared().max(f64::MIN_POSITIVE);
        (offset - along * fraction.clamp(0.0, 1.0)).length()
    }

    /// How far along this edge the other crosses or touches it, unless they are parallel.
    pub fn crossing(self, other: Self) -> Option<f64> {
        let lies_below = |a: Self, b: Self| a.start.max(a.end).cmplt(b.start.min(b.end)).any();
        if lies_below(self, other) || lies_below(other, self) {
            return None;
        }
        let (before, after) = (other.side(self.start), other.side(self.end));
        let straddles = |p: f64, q: f64| p != q && p.min(q) <= 0.0 && p.max(q) >= 0.0;
        (straddles(before, after) && straddles(self.side(other.start), self.side(other.end)))
            .then(|| before / (before - after))
    }

    /// The gap between two edges, or minus the shortest move that uncrosses them.
    pub fn separation(self, other: Self) -> f64 {
        let ends = [(self, other), (other, self)];
        let gap = least(ends.map(|(a, b)| a.distance(b.start).min(a.distance(b.end))));
        if self.crossing(other).is_some() { -gap } else { gap }
    }

    /// The pieces into which other edges cut this one.
    pub fn cut_by(self, others: &[Self]) -> Vec<Self> {
        let mut cuts: Vec<_> = others.iter().filter_map(|&other| self.crossing(other)).collect();
        cuts.extend([0.0, 1.0]);
        cuts.sort_by(f64::total_cmp);
        cuts.dedup();
        cuts.windows(2)
            .map(|pair| Self { start: self.at(pair[0]), end: self.at(pair[1]) })
            .collect()
    }
}

/// The edges, what they wind around, and all that is within a radius of those.
///
/// A line with no inside has each edge twice, once each way. A point is an edge of no length.
#[derive(Clone, Debug)]
pub struct Figure {
    pub edges: Vec<Edge>,
    pub radius: f64,
}

impl Figure {
    pub fn of_rings<'a>(rings: impl IntoIterator<Item = &'a Vec<V>>) -> Self {
        Self { edges: rings.into_iter().flat_map(|ring| Edge::around(ring)).collect(), radius: 0.0 }
    }

    pub fn convex(vertices: &[V], radius: f64) -> Self {
        Self { edges: Edge::around(vertices).collect(), radius }
    }

    pub fn line(edges: impl IntoIterator<Item = Edge>) -> Self {
        let edges = edges.into_iter().flat_map(|edge| [edge, edge.reversed()]).collect();
        Self { edges, radius: 0.0 }
    }

    pub fn vertices(&self) -> impl Iterator<Item = V> {
        self.edges.iter().map(|edge| edge.start)
    }

    pub fn mapped(&self, map: impl Fn(V) -> V) -> Self {
        let edges = self.edges.iter().map(|e| Edge { start: map(e.start), end: map(e.end) });
        Self { edges: edges.collect(), radius: self.radius }
    }

    pub fn at<T: Real>(&self, pose: Pose<T>) -> Self {
        let (rotation, origin) = (rotation(pose), wide(pose.translation()));
        self.mapped(|point| point.rotate(rotation) + origin)
    }

    /// The distance from (0, 0) to the farthest point.
    pub fn reach(&self) -> f64 {
        greatest(self.vertices().map(|vertex| vertex.length())) + self.radius
    }

    pub fn area(&self) -> f64 {
        self.edges.iter().map(|edge| edge.start.perp_dot(edge.end) / 2.0).sum()
    }

    pub fn perimeter(&self) -> f64 {
        self.edges.iter().map(|edge| edge.length()).sum()
    }

    /// The vertex that is farthest along a direction.
    pub fn support(&self, direction: V) -> V {
        self.vertices().max_by(|p, q| p.dot(direction).total_cmp(&q.dot(direction))).unwrap()
    }

    /// Whether the exact winding number is not zero.
    pub fn winds_around(&self, point: V) -> bool {
        let winding = |edge: &Edge| match (edge.start.y <= point.y, edge.end.y <= point.y) {
            (true, false) => i32::from(edge.side(point) > 0.0),
            (false, true) => -i32::from(edge.side(point) < 0.0),
            _ => 0,
        };
        self.edges.iter().map(winding).sum::<i32>() != 0
    }

    /// From the surface to a point: negative inside.
    pub fn distance(&self, point: V) -> f64 {
        let to_edges = least(self.edges.iter().map(|edge| edge.distance(point)));
        (if self.winds_around(point) { -to_edges } else { to_edges }) - self.radius
    }

    /// The distance of figures that are apart. For those that overlap it is minus the depth of
    /// some point of one in the other, so they overlap by at least that much.
    pub fn separation(&self, other: &Self) -> f64 {
        let of_edges = self.separation_of_edges(other) - self.radius - other.radius;
        of_edges.min(self.deepest_in(other)).min(other.deepest_in(self))
    }

    fn separation_of_edges(&self, other: &Self) -> f64 {
        let mut least = f64::INFINITY;
        for a in &self.edges {
            for b in &other.edges {
                // The gap between their boxes spares most pairs the exact test.
                let low = a.start.min(a.end).max(b.start.min(b.end));
                let high = a.start.max(a.end).min(b.start.max(b.end));
                if (low - high).max_element() <= least.max(0.0) {
                    least = least.min(a.separation(*b));
                }
            }
        }
        least
    }

    fn deepest_in(&self, other: &Self) -> f64 {
        let pieces = self.edges.iter().flat_map(|edge| edge.cut_by(&other.edges));
        let middle = self.vertices().sum::<V>() / self.edges.len() as f64;
        let points = (pieces.map(|piece| piece.at(0.5)).chain(self.vertices()))
            .chain(self.winds_around(middle).then_some(middle));
        let inside = points.filter(|&point| other.winds_around(point));
        least(inside.map(|point| other.distance(point))) - self.radius
    }

    /// Whether a straight stretch of the boundary leads from near `point` to a corner that has `normal`.
    pub fn leads_to_normal(&self, point: V, normal: V, slide: f64, tolerance: f64) -> bool {
        let is_on = |at: V| least(self.edges.iter().map(|it| it.distance(at))) <= slide + tolerance;
        self.vertices().any(|vertex| {
            (0..8).all(|step| is_on(point.lerp(vertex, f64::from(step) / 8.0)))
                && self.has_normal(vertex, normal, 0.0, tolerance)
        })
    }

    /// Whether `normal` points out of the figure on an edge or at a convex corner that is within `slide` of
    /// `point`. It may be off by `tolerance` over the length of an edge.
    pub fn has_normal(&self, point: V, normal: V, slide: f64, tolerance: f64) -> bool {
        let of_edge = |edge: &Edge| (edge.normal() - normal).length() * edge.length() <= tolerance;
        let of_corner = |vertex: V| {
            let sides = || self.edges.iter().filter(|it| it.distance(vertex) <= tolerance);
            let falls_away = |it: &Edge| {
                (it.start - vertex).dot(normal).max((it.end - vertex).dot(normal))
                    <= 2.0 * tolerance
            };
            let outward = sides().map(|it| it.normal().dot(normal));
            // The sides of a notch fall away from its reversed normal too. Those of a line cancel.
            sides().all(falls_away) && outward.sum::<f64>() >= -1e-3
        };
        let mut near = self.edges.iter().filter(|edge| edge.distance(point) <= slide + tolerance);
        let is_close = |vertex: V| (vertex - point).dot(normal).abs() <= slide + 2.0 * tolerance;
        near.any(|edge| {
            of_edge(edge)
                || [edge.start, edge.end].into_iter().any(|it| is_close(it) && of_corner(it))
        })
    }
}
