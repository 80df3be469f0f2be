//! Seeded pairs of bodies, and where they are in each frame.

use std::f32::consts::PI;

use fastrand::Rng;
use narrowphase::{Place, Placed, Pose, Shape, query};
use parry2d::math::Vector;

use super::figure::{Figure, Kind, direction, spread};
use super::ours::Moving;

pub const PAIRS: usize = 4096;
/// How many different shapes there are on each side of the pairs.
pub const PALETTE: usize = 250;

/// How the two bodies of each pair lie and move.
#[derive(Clone, Copy, PartialEq)]
pub enum Regime {
    /// Their boxes overlap and half of them touch. The frames are unrelated, so no cache can help.
    Near,
    /// Near, and all of them overlap, to any depth.
    Overlapping,
    /// Near, and moving 0.01 in each frame.
    Drift,
    /// In shallow contact and moving 0.0001 in each frame, three in four of them side to side.
    Resting,
    /// The first body is a ray, and half of them hit.
    Shot,
    /// The first body moves toward the second, and half of them hit.
    Sliding,
    /// Sliding, while both turn by up to a radian.
    Tumbling,
}

impl Regime {
    /// Whether each library may keep what it learns of a pair for the next frame.
    pub fn is_warm(self) -> bool {
        matches!(self, Self::Drift | Self::Resting)
    }

    fn frame_count(self) -> usize {
        if self == Self::Drift { 8 } else { 2 }
    }
}

/// A pose, and a motion that lasts for one unit of time.
#[derive(Clone, Copy, Default)]
pub struct Placement {
    pub position: Vector,
    pub angle: f32,
    pub velocity: Vector,
    pub spin: f32,
}

impl Placement {
    pub fn still(position: Vector, angle: f32) -> Self {
        Self { position, angle, ..Self::default() }
    }

    pub fn random(center: Vector, reach: f32, rng: &mut Rng) -> Self {
        let position = center + Vector::new(spread(reach, rng), spread(reach, rng));
        Self { position, angle: spread(PI, rng), ..Self::default() }
    }

    pub fn after(self, time: f32) -> Self {
        let position = self.position + self.velocity * time;
        Self { position, angle: self.angle + self.spin * time, ..self }
    }
}

/// Indices into the two palettes and into a frame.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Pair {
    pub shapes: [u32; 2],
    pub bodies: [u32; 2],
}

pub struct Scene {
    pub kind: Kind,
    pub regime: Regime,
    pub palettes: [Vec<Figure>; 2],
    /// Sorted by the first body, as a broadphase lists them. The second bodies are scattered.
    pub pairs: Vec<Pair>,
    pub frames: Vec<Vec<Placement>>,
}

impl Scene {
    pub fn new(kind: Kind, regime: Regime) -> Self {
        let rng = &mut Rng::with_seed(1);
        let figures = (0..PALETTE).map(|index| kind.figures(index, rng));
        let palettes: [Vec<Figure>; 2] = figures.map(|[a, b]| (a, b)).unzip().into();
        let shapes = palettes.each_ref().map(|all| all.iter().map(Shape::from).collect::<Vec<_>>());

        let mut partners: Vec<_> = (PAIRS..2 * PAIRS).collect();
        rng.shuffle(&mut partners);
        let mut frames = vec![vec![Placement::default(); 2 * PAIRS]; regime.frame_count()];
        let mut pairs = Vec::new();
        for (body, partner) in partners.into_iter().enumerate() {
            let a = rng.usize(..PALETTE);
            let b = (a + Kind::MIXED.len() * rng.usize(..PALETTE)) % PALETTE;
            let couple = Couple {
                figures: [&palettes[0][a], &palettes[1][b]],
                shapes: [&shapes[0][a], &shapes[1][b]],
            };
            let mut placed = couple.place(regime, rng);
            for frame in &mut frames {
                [frame[body], frame[partner]] = placed;
                placed = if regime.is_warm() {
                    placed.map(|placement| placement.after(1.0))
                } else {
                    couple.place(regime, rng)
                };
            }
            let narrow = |indices: [usize; 2]| indices.map(|index| index as u32);
            pairs.push(Pair { shapes: narrow([a, b]), bodies: narrow([body, partner]) });
        }
        Self { kind, regime, palettes, pairs, frames }
    }

    /// Frame numbers, forward and back for ever.
    pub fn playback(&self) -> impl FnMut() -> usize + use<> {
        forth_and_back(self.frames.len())
    }
}

/// Counts through this many frames, then back, without end.
pub fn forth_and_back(count: usize) -> impl FnMut() -> usize + use<> {
    let mut frames = (0..count).chain((1..count - 1).rev()).cycle();
    move || frames.next().expect("a cycle has no end")
}

/// The shapes of one pair, while a place is found for them.
struct Couple<'a> {
    figures: [&'a Figure; 2],
    shapes: [&'a Shape<f32>; 2],
}

impl Couple<'_> {
    fn place(&self, regime: Regime, rng: &mut Rng) -> [Placement; 2] {
        let pushed = |[a, b]: [Placement; 2], step: f32, rng: &mut Rng| {
            [a, Placement { velocity: direction(rng) * step, spin: spread(step, rng), ..b }]
        };
        match regime {
            Regime::Near => self.near(rng.bool(), rng),
            Regime::Overlapping => self.near(true, rng),
            Regime::Drift => pushed(self.near(rng.bool(), rng), 0.01, rng),
            Regime::Resting => pushed(self.resting(rng), 0.0001, rng),
            Regime::Shot | Regime::Sliding | Regime::Tumbling => self.approaching(regime, rng),
        }
    }

    fn at(&self, placements: [Placement; 2]) -> [Placed<'_, f32>; 2] {
        [0, 1].map(|side| self.shapes[side].at(Pose::from(&placements[side])))
    }

    fn near(&self, touching: bool, rng: &mut Rng) -> [Placement; 2] {
        loop {
            let first = Placement::random(Vector::ZERO, 50.0, rng);
            let placements = [first, Placement::random(first.position, 2.2, rng)];
            let [a, b] = self.at(placements);
            if a.aabb().intersects(&b.aabb()) && query::intersects(a, b) == touching {
                return placements;
            }
        }
    }

    fn resting(&self, rng: &mut Rng) -> [Placement; 2] {
        let [a, b] = self.figures;
        let ((side_a, normal), (side_b, normal_b)) = (a.random_side(rng), b.random_side(rng));
        let (turn, foot) = if rng.u8(..4) > 0 {
            (normal_b.angle_to(-normal), side_b[0].midpoint(side_b[1]))
        } else {
            let turn = spread(PI, rng);
            (turn, b.farthest_vertex(Vector::from_angle(-turn).rotate(-normal)))
        };
        let depth = 0.003 + spread(0.002, rng);
        let seat = side_a[0].lerp(side_a[1], 0.5 + spread(0.3, rng));
        let offset =
            seat + normal * (a.radius + b.radius - depth) - Vector::from_angle(turn).rotate(foot);

        let first = Placement::random(Vector::ZERO, 50.0, rng);
        let position = first.position + Vector::from_angle(first.angle).rotate(offset);
        [first, Placement { position, angle: first.angle + turn, ..first }]
    }

    fn approaching(&self, regime: Regime, rng: &mut Rng) -> [Placement; 2] {
        let hitting = rng.bool();
        let spin = if regime == Regime::Tumbling { 1.0 } else { 0.0 };
        let scatter = if regime == Regime::Shot { 1.0 } else { 2.0 };
        loop {
            let mut target = Placement::random(Vector::ZERO, 50.0, rng);
            let mut mover = Placement::random(target.position + direction(rng) * 3.0, 0.5, rng);
            let aim = Placement::random(target.position, scatter, rng).position;
            mover.velocity = (aim - mover.position) * 1.5;
            (mover.spin, target.spin) = (spread(spin, rng), spread(spin, rng));

            let [a, b] = self.at([mover, target]);
            let hits = if regime == Regime::Shot {
                query::cast_ray((&mover).into(), b, 1.0).is_some()
            } else {
                let [motion_a, motion_b] = [&mover, &target].map(|it| Moving::from(it).motion);
                query::time_of_impact(a, motion_a, b, motion_b, 1.0).is_some()
            };
            if hits == hitting {
                return [mover, target];
            }
        }
    }
}
