//! The moves that part two shapes, from the Minkowski differences of their convex pieces.
//!
//! It never sees a boundary: a move is free if it is in none of those convex obstacles.

use super::figure::{Edge, Figure, V, greatest, least};

/// The moves at which a piece of the mover overlaps a piece of the solid.
struct Obstacle {
    /// A point has one of no length.
    edges: Vec<Edge>,
    radius: f64,
}

impl Obstacle {
    /// From its surface to a move: negative inside.
    fn distance(&self, at: V) -> f64 {
        let height = greatest(self.edges.iter().map(|edge| edge.normal().dot(at - edge.start)));
        match self.edges.len() > 2 && height < 0.0 {
            true => height - self.radius,
            false => least(self.edges.iter().map(|edge| edge.distance(at))) - self.radius,
        }
    }
}

/// Part of an obstacle's surface, or more.
#[derive(Clone, Copy)]
enum Curve {
    /// It has the normal of the edge that it was moved from.
    Line(Edge, V),
    Circle(V, f64),
}

impl Curve {
    fn normal_at(self, at: V) -> V {
        match self {
            Self::Line(_, normal) => normal,
            Self::Circle(center, _) => (at - center).normalize_or(V::X),
        }
    }

    fn nearest(self) -> V {
        match self {
            Self::Line(edge, normal) => {
                let along = |end: V| normal.perp().dot(end);
                let (start, end) = (along(edge.start), along(edge.end));
                normal * normal.dot(edge.start) + normal.perp() * start.max(end.min(0.0))
            }
            Self::Circle(center, radius) => center + self.normal_at(V::ZERO) * radius,
        }
    }

    fn crossings(self, other: Self) -> Vec<V> {
        let chord = |center: V, radius: f64, normal: V, height: f64| {
            let half = normal.perp() * ((radius - height) * (radius + height)).sqrt();
            let ends = [half, -half].map(|half| center + normal * height + half);
            ends.into_iter().filter(|end| end.is_finite()).collect()
        };
        match (self, other) {
            (Self::Line(a, _), Self::Line(b, _)) => {
                a.crossing(b).map(|share| a.at(share)).into_iter().collect()
            }
            (Self::Line(edge, normal), Self::Circle(center, radius))
            | (Self::Circle(center, radius), Self::Line(edge, normal)) => {
                chord(center, radius, normal, normal.dot(edge.start - center))
            }
            (Self::Circle(a, r), Self::Circle(b, s)) => {
                let length = (b - a).length();
                chord(a, r, (b - a) / length, (length + (r - s) * (r + s) / length) / 2.0)
            }
        }
    }
}

/// A free move.
#[derive(Clone, Copy, Debug)]
pub struct WayOut {
    pub offset: V,
    /// Whether it is between surfaces that nearly face each other, where rounding moves it far.
    pub is_pinched: bool,
}

pub struct Obstacles {
    all: Vec<Obstacle>,
    /// The judge's own.
    rounding: f64,
}

impl Obstacles {
    /// Those that come within `reach` of the origin.
    pub fn new(solid: &[Figure], mover: &[Figure], reach: f64) -> Self {
        let difference = |own: &Figure, other: &Figure| {
            let points = own.vertices().flat_map(|p| other.vertices().map(move |q| p - q));
            Obstacle { edges: hull(points.collect()), radius: own.radius + other.radius }
        };
        let all =
            solid.iter().flat_map(|own| mover.iter().map(move |other| difference(own, other)));
        let scale = greatest(solid.iter().chain(mover).map(Figure::reach));
        let all = all.filter(|it| it.distance(V::ZERO) <= reach).collect();
        Self { all, rounding: 4.0 * f64::EPSILON * scale }
    }

    /// How deep the deepest two pieces are after a move. It is negative if all are apart.
    pub fn depth_at(&self, offset: V) -> f64 {
        -least(self.all.iter().map(|it| it.distance(offset)))
    }

    /// The shortest move under `limit` that is free, if the mover is grown by `growth`.
    pub fn way_out(&self, growth: f64, limit: f64) -> Option<WayOut> {
        let mut blocker = 0;
        let mut is_free = |at: V| {
            let blocks = |&index: &usize| self.all[index].distance(at) < growth - self.rounding;
            let found = (blocker..self.all.len()).chain(0..blocker).find(blocks);
            blocker = found.unwrap_or(blocker);
            found.is_none()
        };
        let (curves, mut best) = (self.curves(growth, limit), None::<WayOut>);
        let mut offer = |offset: V, is_pinched| {
            if offset.length() < best.map_or(limit, |it| it.offset.length()) && is_free(offset) {
                best = Some(WayOut { offset, is_pinched });
            }
        };
        offer(V::ZERO, false);
        for (index, &curve) in curves.iter().enumerate() {
            offer(curve.nearest(), false);
            for &other in &curves[..index] {
                for at in curve.crossings(other) {
                    offer(at, curve.normal_at(at).dot(other.normal_at(at)) < -0.9);
                }
            }
        }
        best
    }

    /// The curves within `limit` that are not wholly in another obstacle.
    fn curves(&self, growth: f64, limit: f64) -> Vec<Curve> {
        let mut curves = Vec::new();
        for Obstacle { edges, radius } in &self.all {
            let radius = radius + growth;
            for edge in edges {
                curves.extend((radius > 0.0).then_some(Curve::Circle(edge.start, radius)));
                let (step, normal) = (edge.normal() * radius, edge.normal());
                let line = Edge { start: edge.start + step, end: edge.end + step };
                curves.extend((edge.length() > 0.0).then_some(Curve::Line(line, normal)));
            }
        }
        let is_in = |curve: &Curve, it: &Obstacle| match *curve {
            Curve::Line(edge, _) => it.distance(edge.start).max(it.distance(edge.end)),
            Curve::Circle(center, radius) => it.distance(center) + radius,
        } < growth - 4.0 * self.rounding;
        curves.retain(|curve| {
            curve.nearest().length() < limit && !self.all.iter().any(|it| is_in(curve, it))
        });
        curves
    }
}

/// The edges of the convex hull, counter-clockwise. A vertex that only rounding makes a corner is left out.
fn hull(mut points: Vec<V>) -> Vec<Edge> {
    points.sort_by(|p, q| (p.x, p.y).partial_cmp(&(q.x, q.y)).unwrap());
    points.dedup();
    let mut ring = Vec::new();
    for _ in 0..2 {
        let base = ring.len();
        for &end in &points {
            while let [.., start, middle] = ring[base..]
                && (Edge { start, end }).side(middle) >= 0.0
            {
                ring.pop();
            }
            ring.push(end);
        }
        ring.pop();
        points.reverse();
    }
    let rounding = 2.0 * f64::EPSILON * greatest(points.iter().map(|point| point.length()));
    let is_flat = |ring: &[V], index: usize| {
        let [start, end] = [ring.len() - 1, 1].map(|step| ring[(index + step) % ring.len()]);
        Edge { start, end }.distance(ring[index]) <= rounding
    };
    while let Some(index) = (0..ring.len()).find(|&it| ring.len() > 2 && is_flat(&ring, it)) {
        ring.remove(index);
    }
    Edge::around(if ring.is_empty() { &points } else { &ring }).collect()
}

/// The shortest move that takes each separation to zero or more along its normal, if there is one.
pub fn solve(planes: &[(V, f64)], tolerance: f64) -> Option<V> {
    let mut moves = vec![V::ZERO];
    for (index, &(n, a)) in planes.iter().enumerate() {
        moves.push(n * -a);
        moves.extend(planes[..index].iter().map(|&(m, b)| (m * a - n * b).perp() / n.perp_dot(m)));
    }
    let obeys = |by: &V| planes.iter().all(|&(normal, gap)| gap + normal.dot(*by) >= -tolerance);
    moves.into_iter().filter(obeys).min_by(|p, q| p.length().total_cmp(&q.length()))
}
