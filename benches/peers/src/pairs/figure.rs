//! Shapes about one unit across, in no library's types.

use std::f32::consts::TAU;
use std::fmt;

use fastrand::Rng;
use parry2d::math::Vector;

/// What the pairs of a scene are made of.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Circles,
    BoxAndCircle,
    Capsules,
    Boxes,
    Octagons,
    RoundedOctagons,
    ManySided,
    /// The kinds of [`MIXED`](Self::MIXED), shuffled, through each library's type for any shape.
    Mix,
}

impl Kind {
    pub const MIXED: [Self; 5] =
        [Self::Circles, Self::BoxAndCircle, Self::Capsules, Self::Boxes, Self::Octagons];
    pub const POLYGONS: [Self; 3] = [Self::Boxes, Self::Octagons, Self::ManySided];
    pub const UNMIXED: [Self; 6] = [
        Self::Circles,
        Self::BoxAndCircle,
        Self::Capsules,
        Self::Boxes,
        Self::Octagons,
        Self::ManySided,
    ];

    /// Two random shapes. Indices that differ by a multiple of `MIXED.len()` give the same sorts.
    pub fn figures(self, index: usize, rng: &mut Rng) -> [Figure; 2] {
        match self {
            Self::Circles => [Figure::circle(rng), Figure::circle(rng)],
            Self::BoxAndCircle => [Figure::rectangle(rng), Figure::circle(rng)],
            Self::Capsules => [Figure::capsule(rng), Figure::capsule(rng)],
            Self::Boxes => [Figure::rectangle(rng), Figure::rectangle(rng)],
            Self::Octagons => [Figure::polygon(8, rng), Figure::polygon(8, rng)],
            Self::RoundedOctagons => {
                [(); 2].map(|()| Figure { radius: 0.1, ..Figure::polygon(8, rng) })
            }
            Self::ManySided => [Figure::polygon(64, rng), Figure::polygon(64, rng)],
            Self::Mix => Self::MIXED[index % Self::MIXED.len()].figures(index, rng),
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Circles => "circle",
            Self::BoxAndCircle => "circle-box",
            Self::Capsules => "capsule",
            Self::Boxes => "box",
            Self::Octagons => "8-gon",
            Self::RoundedOctagons => "rounded 8-gon",
            Self::ManySided => "64-gon",
            Self::Mix => "shuffled mix",
        })
    }
}

/// Counter-clockwise vertices grown by a radius. Four vertices are a box, the first its half extents.
pub struct Figure {
    pub vertices: Vec<Vector>,
    pub radius: f32,
}

impl Figure {
    fn circle(rng: &mut Rng) -> Self {
        Self { vertices: vec![Vector::ZERO], radius: half_size(rng) }
    }

    fn capsule(rng: &mut Rng) -> Self {
        let end = Vector::new(half_size(rng), 0.0);
        Self { vertices: vec![-end, end], radius: 0.5 * half_size(rng) }
    }

    fn rectangle(rng: &mut Rng) -> Self {
        let (x, y) = (half_size(rng), half_size(rng));
        let corners = [[x, y], [-x, y], [-x, -y], [x, -y]];
        Self { vertices: corners.map(Vector::from).to_vec(), radius: 0.0 }
    }

    /// Unevenly spaced points of an ellipse.
    fn polygon(count: u8, rng: &mut Rng) -> Self {
        let radii = Vector::new(half_size(rng), half_size(rng));
        let turns = (0..count).map(|i| (f32::from(i) + spread(0.3, rng)) / f32::from(count));
        let vertices = turns.map(|turn| radii * Vector::from_angle(TAU * turn));
        Self { vertices: vertices.collect(), radius: 0.0 }
    }

    /// The ends of a random side, and its outward normal. A circle's side is its centre.
    pub fn random_side(&self, rng: &mut Rng) -> ([Vector; 2], Vector) {
        let first = rng.usize(..self.vertices.len());
        let ends = [first, (first + 1) % self.vertices.len()].map(|index| self.vertices[index]);
        let normal = (ends[0] - ends[1]).perp().try_normalize();
        (ends, normal.unwrap_or_else(|| direction(rng)))
    }

    pub fn farthest_vertex(&self, direction: Vector) -> Vector {
        let vertices = self.vertices.iter().copied();
        vertices.max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction))).expect("it has one")
    }
}

fn half_size(rng: &mut Rng) -> f32 {
    0.5 + spread(0.25, rng)
}

/// A random number between `-limit` and `limit`.
pub fn spread(limit: f32, rng: &mut Rng) -> f32 {
    limit * (2.0 * rng.f32() - 1.0)
}

pub fn direction(rng: &mut Rng) -> Vector {
    Vector::from_angle(TAU * rng.f32())
}
