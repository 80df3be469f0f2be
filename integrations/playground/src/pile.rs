//! Bodies on ground that can be dug, moved by the examples' solver.

use std::f32::consts::TAU;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use narrowphase::debug::Outliner;
use narrowphase::prelude::*;
use serde::{Deserialize, Serialize};

use crate::picture::{Picture, segments};
use crate::reply;
use common::solver::{Solver, World};

const MAX_BODIES: u32 = 20_000;
/// How many different shapes the bodies have. The page gets the picture of each once.
const SHAPES: usize = 41;
/// Bodies are about 0.6 m across, and start on a grid this far apart.
const SPACING: f32 = 0.95;
/// No body reaches farther from its middle than this.
const REACH: f32 = 0.46;
/// Every body holds a circle of this radius about its middle.
const CORE: f32 = 0.13;
const MARGIN: f32 = 0.05;
/// How far the sides of a crater may be from its circle.
const TOLERANCE: f32 = 0.03;
const NORMAL_LENGTH: f32 = 0.25;

#[derive(Deserialize)]
pub struct Settings {
    bodies: u32,
}

/// The stages of a frame are requests of their own, so that the page can time them.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Request {
    Solve,
    Advance,
    Update,
    Look { contacts: bool, boxes: bool },
    Dig(Brush),
    Build(Brush),
    Ground,
}

/// A stroke of the pointer.
#[derive(Deserialize)]
pub struct Brush {
    from: [f32; 2],
    to: [f32; 2],
    radius: f32,
}

/// What stays the same. Body `i` has shape `i` modulo their number.
#[derive(Serialize)]
pub struct Scenery {
    width: f32,
    shapes: Vec<Picture<f32>>,
}

#[derive(Serialize)]
struct Frame {
    /// The x, y, cosine and sine of each body.
    poses: Vec<[f32; 4]>,
    pairs: usize,
    touching: usize,
    contacts: Vec<[[f32; 2]; 2]>,
    boxes: Vec<[[f32; 2]; 2]>,
}

pub struct Pile {
    solver: Solver,
    width: f32,
    ground: ColliderHandle,
    shapes: Vec<Shape<f32>>,
    bodies: Vec<ColliderHandle>,
}

impl Pile {
    pub fn new(Settings { bodies }: Settings) -> Result<Self> {
        ensure!(bodies <= MAX_BODIES, "this page takes {MAX_BODIES} bodies at most");
        let columns = (bodies * 5 / 2).isqrt().max(20);
        let width = (columns + 1) as f32 * SPACING;
        let (mut solver, mut random) = (Solver::new(MARGIN)?, Rng::with_seed(1));
        let mut fix = |shape: Shape<f32>, position| -> Result<_> {
            let collider = Collider::new(shape, Pose::from_translation(position)?);
            Ok(solver.add(collider.fixed(), Vector2::zeros()))
        };
        let ground = fix(landscape(width)?.into(), [0.0, 0.0])?;
        // These cannot be dug, so no body is lost.
        for (normal, x) in [([0.0, 1.0], 0.0), ([1.0, 0.0], 0.0), ([-1.0, 0.0], width)] {
            fix(HalfPlane::new(normal)?.into(), [x, 0.0])?;
        }

        let shapes: Vec<_> =
            (0..SHAPES).map(|_| random_shape(&mut random)).collect::<Result<_, _>>()?;
        let drop = |(index, shape): (u32, &Shape<f32>)| {
            let [column, row] = [index % columns, index / columns].map(|it| it as f32 + 1.0);
            let position = [column * SPACING, 0.4 * width + row * SPACING];
            let pose = Pose::new(position, random.f32() * TAU)?;
            let collider = Collider::new(shape.clone(), Pose::IDENTITY);
            let body = solver.add_body(pose, [collider], Vector2::zeros())?;
            solver.world.colliders_of(body).next().context("a body has no collider")
        };
        let bodies = (0..bodies).zip(shapes.iter().cycle()).map(drop).collect::<Result<_>>()?;
        solver.world.update()?;
        Ok(Self { solver, width, ground, shapes, bodies })
    }

    pub fn scenery(&self) -> Result<Scenery, Error> {
        let picture = |shape: &Shape<f32>| Picture::of(shape.at(Pose::IDENTITY), self.width / 3e3);
        let shapes = self.shapes.iter().map(picture).collect::<Result<_, _>>()?;
        Ok(Scenery { width: self.width, shapes })
    }

    pub fn answer(&mut self, request: Request) -> Result<Vec<u8>> {
        let world = &mut self.solver.world;
        match request {
            Request::Solve => self.solver.solve(),
            Request::Advance => self.advance()?,
            Request::Update => world.update()?,
            Request::Dig(Brush { from, to, radius }) => {
                let stroke = Capsule::new(from, to, radius)?;
                world.subtract(self.ground, stroke.at(Pose::IDENTITY), TOLERANCE)?;
            }
            Request::Build(brush) => self.build(brush)?,
            Request::Ground => return reply(Picture::of(world[self.ground].placed(), TOLERANCE)?),
            Request::Look { contacts, boxes } => {
                let outliner = Outliner::new(TOLERANCE)?;
                let poses = self.bodies.iter().map(|&body| world[body].pose());
                let numbers =
                    |at: Pose<f32>| [at.translation().x, at.translation().y, at.cos(), at.sin()];
                let contacts = contacts.then(|| segments(outliner.contacts(world, NORMAL_LENGTH)));
                let boxes = boxes.then(|| segments(outliner.boxes(world)));
                return reply(Frame {
                    poses: poses.map(numbers).collect(),
                    pairs: world.pair_count(),
                    touching: world.contacts().count(),
                    contacts: contacts.unwrap_or_default(),
                    boxes: boxes.unwrap_or_default(),
                });
            }
        }
        reply(())
    }

    /// Moves the bodies, but lets the middle of none into the ground. Contacts are soft and are found
    /// once a frame, so a long fall or a heavy load would take a body through a thin floor.
    fn advance(&mut self) -> Result<(), Error> {
        let middle = |world: &World, body: ColliderHandle| world[body].pose().translation();
        let starts: Vec<_> = self.bodies.iter().map(|&it| middle(&self.solver.world, it)).collect();
        self.solver.advance()?;
        for (index, start) in starts.into_iter().enumerate() {
            let (world, body) = (&self.solver.world, self.bodies[index]);
            let shift = middle(world, body) - start;
            let Some(direction) = shift.try_normalize(0.0) else { continue };
            if shift.norm() < CORE && world.contact_between(body, self.ground).is_none() {
                continue;
            }
            let (path, ground) = (Ray::new(start, direction)?, world[self.ground].placed());
            if let Some(hit) = query::cast_ray(path, ground, shift.norm() + 0.5 * CORE) {
                self.put(body, start + direction * (hit.time - CORE).max(0.0))?;
            }
        }
        Ok(())
    }

    /// Adds to the ground, and lifts each body that was there to the first free place above.
    fn build(&mut self, Brush { from, to, radius }: Brush) -> Result<(), Error> {
        let world = &mut self.solver.world;
        let stroke = Capsule::new(from, to, radius)?;
        // The new ground is a polygon around the stroke.
        let around = Capsule::new(from, to, radius + TOLERANCE)?;
        world.add(self.ground, stroke.at(Pose::IDENTITY), TOLERANCE)?;
        let covered = world.query().overlapping(around.at(Pose::IDENTITY));
        let covered: Vec<_> = covered.filter(|&it| !world[it].is_fixed()).collect();

        for body in covered {
            let world = &self.solver.world;
            let (collider, others) = (&world[body], world.query().excluding(body));
            let mut middle = collider.pose().translation();
            middle.x = middle.x.clamp(REACH, self.width - REACH);
            let at =
                |middle| collider.pose().with_translation(middle).map(|it| collider.shape().at(it));
            while others.overlapping(at(middle)?).next().is_some() {
                middle.y += REACH;
            }
            self.put(body, middle)?;
        }
        self.solver.world.update()
    }

    fn put(&mut self, collider: ColliderHandle, middle: Vector2<f32>) -> Result<(), Error> {
        let world = &self.solver.world;
        let body = world.body_of(collider).expect("the solver gives each collider a body");
        self.solver.put(body, world[collider].pose().with_translation(middle)?)
    }
}

/// Hills, with caves under them for the bodies to pour into.
fn landscape(width: f32) -> Result<MultiPolygon<f32>, Error> {
    let hills = (0..=120_u8).rev().map(|step| {
        let x = f32::from(step) / 120.0;
        [x, 0.33 + 0.035 * (8.0 * x + 0.4).cos() + 0.012 * (23.0 * x).sin()].map(|it| it * width)
    });
    let outline = hills.chain([[0.0, 0.0], [width, 0.0]]);
    let mut land = MultiPolygon::from_rings([outline], FillRule::NonZero)?;
    for (center, half_extents, angle) in
        [([0.27, 0.12], [0.2, 0.085], 0.1), ([0.75, 0.14], [0.17, 0.1], -0.25)]
    {
        let cave = Ellipse::new(half_extents.map(|it| it * width))?;
        land.subtract(cave.at(Pose::new(center.map(|it| it * width), angle)?), TOLERANCE)?;
    }
    Ok(land)
}

fn random_shape(random: &mut Rng) -> Result<Shape<f32>, Error> {
    let size = 0.3 + 0.15 * random.f32();
    Ok(match random.u8(0..4) {
        0 => Circle::new(0.8 * size)?.into(),
        1 => Capsule::new([-0.55 * size, 0.0], [0.55 * size, 0.0], 0.45 * size)?.into(),
        2 => Rectangle::new([0.8 * size, 0.6 * size])?.into(),
        _ => {
            let sides = random.u8(3..=7);
            let corners =
                (0..sides).map(|side| (f32::from(side) * TAU / f32::from(sides)).sin_cos());
            ConvexPolygon::new(corners.map(|(sin, cos)| [size * cos, size * sin]))?.into()
        }
    })
}
