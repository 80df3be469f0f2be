//! A small game in pixels, y up, that the tests of `Character` play.

use narrowphase::prelude::*;

pub type Outcome = Result<(), Error>;
pub type World = CollisionWorld<f32>;

pub const SKIN: f32 = 0.1;
pub const GRAVITY: f32 = 900.0;
pub const RATES: [f32; 3] = [30.0, 60.0, 240.0];

pub fn at(x: f32, y: f32) -> Pose<f32> {
    Pose::from_translation([x, y]).unwrap()
}

/// A box from its lower left corner to its upper right.
pub fn block([left, bottom]: [f32; 2], [right, top]: [f32; 2]) -> Collider<f32> {
    let shape = Rectangle::new([(right - left) / 2.0, (top - bottom) / 2.0]).unwrap();
    Collider::new(shape, at((left + right) / 2.0, (bottom + top) / 2.0))
}

pub fn world_of(colliders: impl IntoIterator<Item = Collider<f32>>) -> World {
    let mut world = World::new();
    colliders.into_iter().for_each(|collider| _ = world.insert(collider));
    world
}

/// The ground under a line that runs left to right: as a polygon, two chains and separate blocks.
pub fn grounds(line: &[[f32; 2]]) -> Vec<World> {
    let base = |[x, _]: [f32; 2]| [x, -2000.0];
    let whole = |shape: Shape<f32>| world_of([Collider::new(shape, Pose::IDENTITY).fixed()]);
    let outline = line.iter().copied().chain([base(line[line.len() - 1]), base(line[0])]);
    let blocks = line.windows(2).filter(|ends| ends[0][0] < ends[1][0]).map(|ends| {
        let block = ConvexPolygon::new([ends[0], ends[1], base(ends[1]), base(ends[0])]).unwrap();
        Collider::new(block, Pose::IDENTITY).fixed()
    });
    vec![
        whole(Polygon::new(outline).unwrap().into()),
        whole(Chain::open(line, Sides::Left).unwrap().into()),
        whole(Chain::open(line, Sides::Both).unwrap().into()),
        world_of(blocks),
    ]
}

/// A picture of 16-pixel cells, with its lower left corner at the origin: as a map and as boxes.
pub fn drawn(rows: &[&str]) -> Vec<World> {
    let cells: Vec<_> = rows.iter().rev().flat_map(|row| row.chars().map(|it| it == '#')).collect();
    let columns = rows[0].len();
    let boxes = cells.iter().enumerate().filter(|(_, is_solid)| **is_solid).map(|(index, _)| {
        let [x, y] = [index % columns, index / columns].map(|it| it as f32 * 16.0);
        block([x, y], [x + 16.0, y + 16.0]).fixed()
    });
    let map = TileMap::new(cells.iter().copied(), columns, [16.0, 16.0]).unwrap();
    vec![world_of(boxes), world_of([Collider::new(map, Pose::IDENTITY).fixed()])]
}

/// Each is 12 wide and 28 tall, about its origin.
pub fn heroes() -> [Shape<f32>; 4] {
    let gem = [[-3.0, -14.0], [3.0, -14.0], [6.0, -8.0], [6.0, 14.0], [-6.0, 14.0], [-6.0, -8.0]];
    [
        Rectangle::new([6.0, 14.0]).unwrap().into(),
        Capsule::new([0.0, -8.0], [0.0, 8.0], 6.0).unwrap().into(),
        ConvexPolygon::new(gem).unwrap().into(),
        Ellipse::new([6.0, 14.0]).unwrap().into(),
    ]
}

pub fn walker() -> Character<f32> {
    let character = || {
        Character::new([0.0, 1.0])?
            .with_skin(SKIN)?
            .with_max_slope(0.8)?
            .with_step_height(6.0)?
            .with_snap_distance(6.0)
    };
    character().unwrap()
}

#[derive(Clone)]
pub struct Game {
    pub world: World,
    pub character: Character<f32>,
    pub shape: Shape<f32>,
    pub pose: Pose<f32>,
    /// The upward speed.
    pub rise: f32,
    pub rate: f32,
}

impl Game {
    pub fn new(world: &World, shape: &Shape<f32>, [x, y]: [f32; 2], rate: f32) -> Self {
        let (world, shape) = (world.clone(), shape.clone());
        Self { world, character: walker(), shape, pose: at(x, y), rise: 0.0, rate }
    }

    /// A game for each world, hero and rate. What it prints names the one that fails.
    pub fn each(worlds: &[World], heroes: &[Shape<f32>], start: [f32; 2], play: impl Fn(Self)) {
        for (index, world) in worlds.iter().enumerate() {
            for (hero, rate) in heroes.iter().flat_map(|hero| RATES.map(|rate| (hero, rate))) {
                println!("world {index}, {hero:?} at {rate} Hz");
                play(Self::new(world, hero, start, rate));
            }
        }
    }

    pub fn x(&self) -> f32 {
        self.pose.translation().x
    }

    pub fn y(&self) -> f32 {
        self.pose.translation().y
    }

    /// One step at exactly this velocity.
    pub fn go(&mut self, velocity: [f32; 2]) -> CharacterStep<f32> {
        let shape = self.shape.at(self.pose);
        let step =
            self.character.step(&self.world.query(), shape, velocity, 1.0 / self.rate).unwrap();
        (self.pose, self.rise) = (step.pose, step.velocity.y);
        step
    }

    /// One step under gravity.
    pub fn step(&mut self, run: f32) -> CharacterStep<f32> {
        self.go([run, self.rise - GRAVITY / self.rate])
    }

    pub fn frames(&self, seconds: f32) -> usize {
        (seconds * self.rate).round() as usize
    }

    /// Steps for a time, during which the hero must stay out of all solids.
    pub fn run(&mut self, run: f32, seconds: f32) -> Vec<CharacterStep<f32>> {
        let frames = self.frames(seconds);
        let step = |_| {
            let step = self.step(run);
            assert!(!step.is_crushed, "{step:?}");
            step
        };
        (0..frames).map(step).collect()
    }

    pub fn shift(&mut self, collider: ColliderHandle, velocity: [f32; 2]) {
        let pose = self.world[collider].pose();
        let to = pose.translation() + Vector2::from(velocity) / self.rate;
        self.world.set_pose(collider, pose.with_translation(to).unwrap()).unwrap();
    }
}

#[track_caller]
pub fn assert_near(value: f32, expected: f32, tolerance: f32) {
    assert!((value - expected).abs() <= tolerance, "{value} is not {expected}");
}

#[track_caller]
pub fn assert_grounded(steps: &[CharacterStep<f32>]) {
    let is_grounded = |step: &&CharacterStep<f32>| step.floor.is_some_and(|it| it.normal.y > 0.69);
    assert_eq!(steps.iter().find(|step| !is_grounded(step)), None);
}
