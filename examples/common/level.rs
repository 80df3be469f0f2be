//! The level and the rules of the platformer, in metres with y up. It needs only `narrowphase`.

use std::f32::consts::TAU;

use narrowphase::prelude::*;

const GRAVITY: f32 = 25.0;
const JUMP_SPEED: f32 = 11.0;
/// The hero is exactly as tall as a tile.
pub const HALF_SIZE: [f32; 2] = [0.35, 0.5];
pub const START: [f32; 2] = [1.6, 2.5];
/// A hero that falls below this height starts again.
const ABYSS: f32 = -4.0;
/// The group of ground that is one-sided, but no ledge to drop through.
const FIRM: u32 = 1;

/// Each collider carries its name.
pub type World = CollisionWorld<f32, &'static str>;

/// What the player holds down.
#[derive(Clone, Copy, Debug, Default)]
pub struct Input {
    /// From -1 for left to 1 for right.
    pub run: f32,
    pub jump: bool,
    /// Drops through a one-way ledge.
    pub drop: bool,
}

/// What happened in one frame.
#[derive(Clone, Debug)]
pub struct Frame {
    pub step: CharacterStep<f32>,
    pub coins_taken: usize,
    /// Whether the hero was crushed or fell, and is back at the start.
    pub has_died: bool,
}

#[derive(Clone, Debug)]
pub struct Game {
    pub world: World,
    pub hero: ColliderHandle,
    pub character: Character<f32>,
    /// The running speed.
    pub speed: f32,
    velocity: Vector2<f32>,
    /// The level speed of the platform that the hero last jumped off.
    drift: f32,
    machines: Machines,
}

impl Game {
    pub fn new() -> Result<Self, Error> {
        let mut world = scenery()?;
        let machines = Machines::new(&mut world)?;
        let hero = Collider::new(Rectangle::new(HALF_SIZE)?, Pose::from_translation(START)?);
        let hero = world.insert(hero.with_user("hero"));
        let character = Character::new([0.0, 1.0])?
            .with_skin(0.01)?
            .with_max_slope(0.8)?
            .with_step_height(0.35)?
            .with_snap_distance(0.35)?
            .with_nudge_distance(0.2)?
            .with_drop_groups(!FIRM);
        Ok(Self {
            world,
            hero,
            character,
            speed: 5.0,
            velocity: Vector2::zeros(),
            drift: 0.0,
            machines,
        })
    }

    pub fn position(&self) -> Vector2<f32> {
        self.world[self.hero].pose().translation()
    }

    /// Moves the machines, and then the hero.
    pub fn advance(&mut self, input: Input, duration: f32) -> Result<Frame, Error> {
        self.machines.advance(&mut self.world, duration)?;

        let jumps = input.jump && self.character.floor().is_some();
        self.velocity.x = input.run * self.speed + self.drift;
        self.velocity.y = if jumps { JUMP_SPEED } else { self.velocity.y - GRAVITY * duration };
        if input.drop {
            self.character.drop_through();
        }
        let world = &self.world;
        let respond = |hit: &SlideHit<f32>| match *world[hit.collider].user() {
            "spring" if hit.normal.y > 0.7 => Response::Bounce(1.0),
            "bush" => Response::Pass,
            "net" => Response::Stop,
            _ => Response::Slide,
        };
        let (others, hero) = (world.query().excluding(self.hero), world[self.hero].placed());
        let step = self.character.step_with(&others, hero, self.velocity, duration, respond)?;

        self.velocity = step.velocity;
        if step.floor.is_some() || step.wall.is_some() {
            self.drift = 0.0;
        } else if jumps {
            self.drift = step.platform_velocity.x;
        }
        if step.hits().iter().any(|hit| respond(hit) == Response::Bounce(1.0)) {
            self.velocity.y = self.velocity.y.max(1.2 * JUMP_SPEED);
        }
        for &coin in step.sensors() {
            self.world.remove(coin)?;
        }
        let has_died = step.is_crushed || step.pose.translation().y < ABYSS;
        if has_died {
            (self.velocity, self.drift) = (Vector2::zeros(), 0.0);
        }
        let pose = if has_died { Pose::from_translation(START)? } else { step.pose };
        self.world.set_pose(self.hero, pose)?;
        Ok(Frame { coins_taken: step.sensors().len(), has_died, step })
    }
}

/// What moves by itself.
#[derive(Clone, Debug)]
struct Machines {
    ferry: BodyHandle,
    seesaw: ColliderHandle,
    press: ColliderHandle,
    /// The fraction of the cycle that they all share.
    phase: f32,
}

impl Machines {
    /// The seconds of one cycle.
    const PERIOD: f32 = 3.6;

    fn new(world: &mut World) -> Result<Self, Error> {
        let ferry = world.insert_body(Pose::IDENTITY);
        for x in [-0.5, 0.5] {
            world.attach(ferry, block([0.5, 0.15], [x, -0.15])?.with_user("ferry"))?;
        }
        let seesaw = world.insert(block([2.15, 0.1], [0.0, 0.0])?.with_user("seesaw"));
        let press = world.insert(block([0.5, 0.4], [0.0, 0.0])?.with_user("press"));
        let mut machines = Self { ferry, seesaw, press, phase: 0.0 };
        machines.advance(world, 0.0)?;
        Ok(machines)
    }

    fn advance(&mut self, world: &mut World, duration: f32) -> Result<(), Error> {
        self.phase = (self.phase + duration / Self::PERIOD).fract();
        let (sin, cos) = (TAU * self.phase).sin_cos();
        world.set_body_pose(self.ferry, Pose::from_translation([20.5 - 1.5 * cos, 1.0])?)?;
        world.set_pose(self.seesaw, Pose::new([26.05, 0.9], 0.14 * sin)?)?;
        world.set_pose(self.press, Pose::from_translation([4.5, 4.5 + 0.9 * cos])?)
    }
}

fn block(half_size: [f32; 2], center: [f32; 2]) -> Result<Collider<f32>, Error> {
    Ok(Collider::new(Rectangle::new(half_size)?, Pose::from_translation(center)?))
}

/// A tunnel as high as the hero, two stairs, a slope and a one-way shelf.
fn tile_map() -> Result<TileMap<f32>, Error> {
    let rows = [
        "#...........",
        "#...........",
        "#...........",
        "#..###==....",
        "#......12#\\.",
        "############",
    ];
    let slab = |top| Tile::convex([[0.0, 0.0], [1.0, 0.0], [1.0, top], [0.0, top]]);
    let palette = [
        slab(1.0 / 3.0)?,
        slab(2.0 / 3.0)?,
        Tile::convex([[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]])?,
        Tile::one_way([0.0, 1.0], [1.0, 1.0], [0.0, 1.0])?,
    ];
    let number = |cell| ".#12\\=".find(cell).unwrap_or(0) as u8;
    let cells = rows.iter().rev().flat_map(|row| row.chars().map(number));
    TileMap::with_palette(cells, rows[0].len(), [1.0, 1.0], palette)
}

fn scenery() -> Result<World, Error> {
    let placed =
        |shape: Shape<f32>, at| Pose::from_translation(at).map(|it| Collider::new(shape, it));
    // The hill's far side is too steep to walk up.
    let hill = [[0.0, 0.0], [6.0, 0.0], [6.0, 1.0], [4.0, 1.0], [3.4, 2.4], [2.4, 2.4], [0.0, 1.0]];
    let dunes = (0..=16u8).map(|step| 1.25 - 0.25 * (f32::from(step) * TAU / 8.0).cos());
    let dunes = placed(Chain::from_heights(dunes, 0.375, Sides::Left)?.into(), [35.0, 0.0])?;
    let ledge = Chain::open([[0.0, 0.0], [4.0, 0.0]], Sides::Left)?;
    let parts = [
        ("tile map", placed(tile_map()?.into(), [0.0, 0.0])?),
        ("hill", placed(Polygon::new(hill)?.into(), [12.0, 0.0])?),
        ("pier", block([0.5, 0.5], [23.5, 0.5])?),
        ("one-way ledge", placed(ledge.into(), [29.0, 2.8])?),
        ("one-way plank", block([1.0, 0.1], [31.0, 4.5])?.one_way([0.0, 1.0])?),
        ("hanging wall", block([0.25, 1.6], [33.25, 4.4])?),
        ("dunes", dunes.with_groups(Groups::new(FIRM, u32::MAX))),
        ("bush", placed(Circle::new(0.6)?.into(), [34.6, 1.3])?),
        ("spring", block([0.5, 0.5], [41.5, 0.5])?),
        ("tower", block([1.5, 1.5], [44.5, 1.5])?),
        ("step", block([0.5, 0.5], [42.5, 0.5])?),
        ("net", block([0.1, 2.0], [45.9, 5.0])?),
    ];

    let mut world = World::new();
    let mut add = |name, collider: Collider<f32>| world.insert(collider.fixed().with_user(name));
    for (name, collider) in parts {
        add(name, collider);
    }
    for x in 28..35u8 {
        add("crate", block([0.5, 0.5], [f32::from(x) + 0.6, 0.5])?);
    }
    for position in [[4.5, 1.5], [3.4, 3.5], [14.9, 3.0], [30.4, 3.8], [43.2, 4.9]] {
        add("coin", placed(Circle::new(0.25)?.into(), position)?.sensor());
    }
    Ok(world)
}
