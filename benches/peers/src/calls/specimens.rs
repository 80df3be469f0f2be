//! Seeded shapes in both libraries' types, each with a pose and a point near it.

use std::f32::consts::TAU;

use fastrand::Rng;
use narrowphase::prelude::*;
use parry2d::math::{IVector, Pose as ParryPose, Vector};
use parry2d::shape::{self as parry, SharedShape};

use super::VALID;

/// How many inputs a row of quick calls has: too many for their branches to be learnt.
pub const COUNT: usize = 4096;

pub fn between(low: f32, high: f32, rng: &mut Rng) -> f32 {
    low + (high - low) * rng.f32()
}

pub fn within(reach: f32, rng: &mut Rng) -> Vector {
    Vector::new(between(-reach, reach, rng), between(-reach, reach, rng))
}

pub fn arrays(points: &[Vector]) -> impl Iterator<Item = [f32; 2]> {
    points.iter().map(Vector::to_array)
}

/// Unevenly spaced points of an ellipse, counter-clockwise.
pub fn oval(count: usize, rng: &mut Rng) -> Vec<Vector> {
    let radii = Vector::new(between(0.6, 0.9, rng), between(0.6, 0.9, rng));
    let turns = (0..count).map(|index| (index as f32 + between(0.0, 0.5, rng)) / count as f32);
    turns.map(|turn| radii * Vector::from_angle(TAU * turn)).collect()
}

/// A concave outline with edges of about unit length, counter-clockwise.
pub fn island(count: usize, rng: &mut Rng) -> Vec<Vector> {
    let radius = count as f32 / TAU;
    let point = |index| {
        let angle = TAU * index as f32 / count as f32;
        Vector::from_angle(angle)
            * (radius * (1.0 + 0.2 * (3.0 * angle).sin()) + between(-0.4, 0.4, rng))
    };
    (0..count).map(point).collect()
}

/// The cells of a square of caves, row by row.
pub fn caves(side: usize) -> Vec<bool> {
    let is_solid = |x: f32, y: f32| {
        (0.45 * y + 1.5 * (0.11 * x).sin()).sin() + 0.7 * (0.23 * x + 0.1 * y).sin() > 0.3
    };
    (0..side * side).map(|index| is_solid((index % side) as f32, (index / side) as f32)).collect()
}

pub fn voxels(cells: &[bool], side: usize) -> parry::Voxels {
    let solid = (0..cells.len()).filter(|&index| cells[index]);
    let keys: Vec<_> =
        solid.map(|index| IVector::new((index % side) as i32, (index / side) as i32)).collect();
    parry::Voxels::new(Vector::ONE, &keys)
}

/// A pose in both libraries' types.
#[derive(Clone, Copy)]
pub struct Site {
    pub ours: Pose<f32>,
    pub theirs: ParryPose,
}

impl Site {
    pub fn new(position: Vector, rng: &mut Rng) -> Self {
        let angle = TAU * rng.f32();
        Self {
            ours: Pose::new(position.to_array(), angle).expect(VALID),
            theirs: ParryPose::new(position, angle),
        }
    }
}

/// A shape in both libraries' types.
#[derive(Clone)]
pub struct Twin<A = Shape<f32>, B = SharedShape> {
    pub ours: A,
    pub theirs: B,
}

impl<A: Into<Shape<f32>>, B: parry::Shape> Twin<A, B> {
    pub fn erased(self) -> Twin {
        Twin { ours: self.ours.into(), theirs: SharedShape::new(self.theirs) }
    }
}

pub fn circle(rng: &mut Rng) -> Twin<Circle<f32>, parry::Ball> {
    let radius = between(0.3, 0.8, rng);
    Twin { ours: Circle::new(radius).expect(VALID), theirs: parry::Ball::new(radius) }
}

pub fn capsule(rng: &mut Rng) -> Twin<Capsule<f32>, parry::Capsule> {
    let (end, radius) = (within(0.6, rng), between(0.2, 0.4, rng));
    let ours = Capsule::new((-end).to_array(), end.to_array(), radius).expect(VALID);
    Twin { ours, theirs: parry::Capsule::new(-end, end, radius) }
}

pub fn rectangle(rng: &mut Rng) -> Twin<Rectangle<f32>, parry::Cuboid> {
    let half = Vector::splat(0.55) + within(0.25, rng);
    Twin { ours: Rectangle::new(half.to_array()).expect(VALID), theirs: parry::Cuboid::new(half) }
}

pub fn polygon(count: usize, rng: &mut Rng) -> Twin<ConvexPolygon<f32>, parry::ConvexPolygon> {
    let points = oval(count, rng);
    let ours = ConvexPolygon::new(arrays(&points)).expect(VALID);
    Twin {
        ours,
        theirs: parry::ConvexPolygon::from_convex_polyline_unmodified(points).expect(VALID),
    }
}

pub fn mixed(rng: &mut Rng) -> Twin {
    match rng.u8(..4) {
        0 => circle(rng).erased(),
        1 => capsule(rng).erased(),
        2 => rectangle(rng).erased(),
        _ => polygon(6, rng).erased(),
    }
}

/// Boxes on a square lattice, some of which overlap.
pub fn heap(count: usize, rng: &mut Rng) -> Vec<(Twin, Site)> {
    let part = |index| {
        let cell = Vector::new((index % count.isqrt()) as f32, (index / count.isqrt()) as f32);
        (rectangle(rng).erased(), Site::new(1.5 * cell, rng))
    };
    (0..count).map(part).collect()
}

pub fn our_compound(parts: &[(Twin, Site)]) -> Compound<f32> {
    Compound::new(parts.iter().map(|(part, site)| (part.ours.clone(), site.ours))).expect(VALID)
}

pub fn their_compound(parts: &[(Twin, Site)]) -> parry::Compound {
    parry::Compound::new(
        parts.iter().map(|(part, site)| (site.theirs, part.theirs.clone())).collect(),
    )
}

/// Each kind of concave shape, small and large, with its name.
pub fn concave() -> Vec<(String, Twin)> {
    let (rng, mut all) = (&mut Rng::with_seed(1), Vec::new());
    for [vertices, side, parts] in [[16, 16, 4], [2000, 256, 400]] {
        let outline = island(vertices, rng);
        let ours = Polygon::new(arrays(&outline)).expect(VALID);
        let theirs = parry::TriMesh::from_polygon(outline.clone()).expect(VALID);
        all.push((format!("polygon of {vertices}"), Twin { ours, theirs }.erased()));
        let ours = Chain::open(arrays(&outline), Sides::Both).expect(VALID);
        let theirs = parry::Polyline::new(outline, None);
        all.push((format!("chain of {vertices}"), Twin { ours, theirs }.erased()));
        let ours = TileMap::new(caves(side), side, [1.0, 1.0]).expect(VALID);
        let theirs = voxels(&caves(side), side);
        all.push((format!("map of {side}²"), Twin { ours, theirs }.erased()));
        let heap = heap(parts, rng);
        let (ours, theirs) = (our_compound(&heap), their_compound(&heap));
        all.push((format!("compound of {parts}"), Twin { ours, theirs }.erased()));
    }
    all
}

/// One library's input to a query: a shape, its pose, and a place in or near its box.
pub struct Case<S, P> {
    pub shape: S,
    pub pose: P,
    pub probe: P,
}

pub struct Cases<A, B> {
    pub ours: Vec<Case<A, Pose<f32>>>,
    pub theirs: Vec<Case<B, ParryPose>>,
}

impl<A: Place<f32>, B> Cases<A, B> {
    pub fn new(count: usize, mut shape: impl FnMut(&mut Rng) -> Twin<A, B>) -> Self {
        let rng = &mut Rng::with_seed(2);
        let case = |_| {
            let (twin, site) = (shape(rng), Site::new(within(50.0, rng), rng));
            let bounds = twin.ours.at(Pose::IDENTITY).aabb();
            let [center, half] =
                [bounds.center().coords, bounds.half_extents()].map(|it| Vector::new(it.x, it.y));
            let probe = Site::new(site.theirs * (center + (half + 0.3) * within(1.0, rng)), rng);
            let ours = Case { shape: twin.ours, pose: site.ours, probe: probe.ours };
            (ours, Case { shape: twin.theirs, pose: site.theirs, probe: probe.theirs })
        };
        let (ours, theirs) = (0..count).map(case).unzip();
        Self { ours, theirs }
    }
}
