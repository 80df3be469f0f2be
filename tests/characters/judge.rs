//! Plays random levels with random inputs, and checks every step. The fuzzer runs it too.
//!
//! A level is drawn in cells, then scaled, moved and turned. Depths are measured by the pair queries
//! in `f64`, on a copy of the level that is made of convex blocks.

use narrowphase::prelude::*;

/// Takes its choices from a fuzzer's bytes while they last, and then from a seed.
pub struct Dice<'a> {
    bytes: std::slice::Iter<'a, u8>,
    rng: fastrand::Rng,
}

impl<'a> Dice<'a> {
    pub fn new(bytes: &'a [u8], seed: u64) -> Self {
        Self { bytes: bytes.iter(), rng: fastrand::Rng::with_seed(seed) }
    }

    fn byte(&mut self) -> u8 {
        self.bytes.next().copied().unwrap_or_else(|| self.rng.u8(..))
    }

    fn pick<X: Clone>(&mut self, choices: &[X]) -> X {
        choices[usize::from(self.byte()) % choices.len()].clone()
    }

    fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * f64::from(self.byte()) / 255.0
    }
}

type V = Vector2<f64>;

/// All these are in cells and seconds.
const COLUMNS: usize = 24;
const SKIN: f64 = 0.01;
const STEP_HEIGHT: f64 = 0.3;
const SNAP: f64 = 0.3;
const GRAVITY: f64 = 50.0;
/// The height of the walls at both ends, which no jump reaches.
const WALL: f64 = 16.0;

/// A rule that a step broke.
#[derive(Debug)]
pub struct Fault {
    pub rule: &'static str,
    pub details: String,
}

/// Where and how a level is played.
#[derive(Debug)]
struct Stage {
    /// The length of a cell.
    cell: f64,
    frame: Pose<f64>,
    duration: f64,
    nudge: f64,
    /// A rectangle's half extents and its radius, in cells.
    hero: [f64; 3],
}

impl Stage {
    fn new(dice: &mut Dice) -> Self {
        let cell = dice.pick(&[1.0, 16.0, 0.3]);
        let origin = V::new(dice.between(-1.0, 1.0), dice.between(-1.0, 1.0))
            * dice.pick(&[0.0, 0.0, 1000.0]);
        let (turn, duration) =
            (dice.between(-3.0, 3.0), 1.0 / dice.pick(&[30.0, 60.0, 144.0, 240.0]));
        let frame =
            Pose::new((origin * cell).map(f64::round), dice.pick(&[0.0, 0.0, turn])).unwrap();
        let hero = dice.pick(&[
            [0.5, 0.5, 0.0],
            [0.35, 0.8, 0.0],
            [0.0, 0.4, 0.4],
            [0.0, 0.0, 0.5],
            [0.2, 0.6, 0.1],
        ]);
        Self { cell, frame, duration, nudge: dice.pick(&[0.0, 0.2]), hero }
    }

    fn scaled<T: Real>(&self, point: V) -> Vector2<T> {
        (point * self.cell).map(T::from_double)
    }

    fn pose<T: Real>(&self, place: V, angle: f64) -> Pose<T> {
        let origin = self.frame.transform_point(place * self.cell);
        Pose::new(origin.map(T::from_double), T::from_double(self.frame.angle() + angle)).unwrap()
    }

    fn place<T: Real>(&self, pose: Pose<T>) -> V {
        self.frame.inverse_transform_point(pose.translation().map(T::to_double)).coords / self.cell
    }

    fn hero<T: Real>(&self) -> Shape<T> {
        let [x, y, radius] = self.hero.map(|length| T::from_double(length * self.cell));
        match self.hero {
            [0.0, 0.0, _] => Circle::new(radius).unwrap().into(),
            [0.0, ..] => Capsule::new([x, -y], [x, y], radius).unwrap().into(),
            _ => Rectangle::new([x, y]).unwrap().rounded(radius).unwrap().into(),
        }
    }

    /// The rounding of a position, in cells.
    fn rounding<T: Real>(&self) -> f64 {
        let epsilon = if size_of::<T>() == 4 { f32::EPSILON.into() } else { f64::EPSILON };
        4.0 * epsilon * (self.frame.translation().amax() / self.cell + 40.0)
    }
}

/// The heights of the ground at the left and the right of each column, in quarters of a cell.
fn ground(dice: &mut Dice, is_walkable: bool) -> Vec<[i32; 2]> {
    let mut height = 12;
    let mut column = |index| {
        if index == 0 || index == COLUMNS - 1 {
            return [4 * WALL as i32; 2];
        }
        let jumps: &[i32] =
            if is_walkable { &[0, 0, 0, 1, -1] } else { &[0, 0, 0, 1, -1, 2, -2, 4, -4] };
        let (jump, rise) = (dice.pick(jumps), dice.pick(&[0, 0, 1, -1, 2, -2, 4, -4]));
        let left = (height + jump).clamp(4, 24);
        // A slope stays within one cell. Beside a step, a walkable one would make that higher.
        let (low, high) =
            if rise > 0 { (left, left / 4 * 4 + 4) } else { ((left - 1) / 4 * 4, left) };
        let is_level = is_walkable && (left != height || index % 3 != 0);
        let left = if is_walkable && index % 3 != 2 { height } else { left };
        height = if is_level { left } else { (left + rise).clamp(low.max(4), high.min(24)) };
        [left, height]
    };
    (0..COLUMNS).map(&mut column).collect()
}

/// The corners of a column's block, in cells.
fn block(index: usize, [left, right]: [i32; 2]) -> [V; 4] {
    let (x, quarters) = (index as f64, |height| f64::from(height) / 4.0);
    [
        V::new(x, quarters(left)),
        V::new(x + 1.0, quarters(right)),
        V::new(x + 1.0, 0.0),
        V::new(x, 0.0),
    ]
}

fn blocks<T: Real>(stage: &Stage, ground: &[[i32; 2]]) -> Vec<Shape<T>> {
    let shape =
        |(index, &ends)| ConvexPolygon::new(block(index, ends).map(|it| stage.scaled::<T>(it)));
    ground.iter().enumerate().map(|column| shape(column).unwrap().into()).collect()
}

fn tile_map<T: Real>(stage: &Stage, ground: &[[i32; 2]]) -> Shape<T> {
    let tops = (1..24).map(|code| [code / 5, code % 5]);
    let tile = |[left, right]: [i32; 2]| {
        Tile::convex(block(0, [left, right]).map(|corner| corner.map(T::from_double))).unwrap()
    };
    let cell = |row: i32, ends: [i32; 2]| match ends.map(|height| (height - 4 * row).clamp(0, 4)) {
        [0, 0] => 0,
        [4, 4] => 1,
        [left, right] => (left * 5 + right + 1) as u8,
    };
    let cells = (0..WALL as i32).flat_map(|row| ground.iter().map(move |&ends| cell(row, ends)));
    TileMap::with_palette(cells, COLUMNS, stage.scaled::<T>(V::new(1.0, 1.0)), tops.map(tile))
        .unwrap()
        .into()
}

/// The same ground as separate blocks, tiles, a polygon and a chain.
fn forms<T: Real>(stage: &Stage, ground: &[[i32; 2]]) -> [Vec<Shape<T>>; 4] {
    let corners =
        ground.iter().enumerate().flat_map(|(index, &ends)| block(index, ends).into_iter().take(2));
    let mut line: Vec<_> = corners.map(|corner| stage.scaled::<T>(corner)).collect();
    line.dedup();
    let base = [V::new(COLUMNS as f64, 0.0), V::zeros()].map(|corner| stage.scaled::<T>(corner));
    [
        blocks(stage, ground),
        vec![tile_map(stage, ground)],
        vec![Polygon::new(line.iter().copied().chain(base)).unwrap().into()],
        vec![Chain::open(line, Sides::Left).unwrap().into()],
    ]
}

fn world_of<T: Real>(stage: &Stage, shapes: Vec<Shape<T>>) -> CollisionWorld<T> {
    let mut world = CollisionWorld::new();
    for shape in shapes {
        world.insert(Collider::new(shape, stage.pose(V::zeros(), 0.0)).fixed());
    }
    world
}

/// A box that swings and turns, or stands still.
#[derive(Debug)]
struct Prop {
    half_size: V,
    center: V,
    angle: f64,
    swing: V,
    turn: f64,
    is_one_way: bool,
}

impl Prop {
    fn new(dice: &mut Dice, ground: &[[i32; 2]]) -> Self {
        let column = 1 + usize::from(dice.byte()) % (COLUMNS - 2);
        let half_size = V::new(dice.pick(&[0.05, 0.5, 1.5]), dice.pick(&[0.05, 0.25, 0.5]));
        let height = f64::from(ground[column][0]) / 4.0
            + dice.pick(&[0.0, 0.5, 1.0, 1.6, 2.0])
            + half_size.y;
        let (tilt, swing) =
            (dice.between(-1.5, 1.5), V::new(dice.between(-2.0, 2.0), dice.between(-1.0, 1.0)));
        Self {
            half_size,
            center: V::new(column as f64 + 0.5, height),
            angle: dice.pick(&[0.0, 0.0, tilt]),
            swing: swing * dice.pick(&[0.0, 0.0, 1.0]),
            turn: dice.pick(&[0.0, 0.0, 0.0, 0.5]),
            is_one_way: dice.pick(&[false, false, true]),
        }
    }

    fn pose<T: Real>(&self, stage: &Stage, time: f64) -> Pose<T> {
        let wave = (2.0 * time).sin();
        stage.pose(self.center + self.swing * wave, self.angle + self.turn * wave)
    }

    /// No point of it is faster than this.
    fn speed(&self) -> f64 {
        2.0 * (self.swing.norm() + self.turn * (self.half_size.norm() + 1.0))
    }

    fn collider<T: Real>(&self, stage: &Stage) -> Collider<T> {
        let shape = Rectangle::new(stage.scaled::<T>(self.half_size)).unwrap();
        let collider = Collider::new(shape, self.pose(stage, 0.0));
        if self.is_one_way { collider.one_way(Vector2::y()).unwrap() } else { collider }
    }
}

/// A character in one form of the level.
#[derive(Clone)]
struct Player<T: Real> {
    character: Character<T>,
    pose: Pose<T>,
    rise: f64,
}

impl<T: Real> Player<T> {
    fn new(stage: &Stage, place: V) -> Result<Self, Error> {
        let length = |cells: f64| T::from_double(cells * stage.cell);
        let character =
            Character::new(stage.frame.transform_vector([0.0, 1.0]).map(T::from_double))?
                .with_skin(length(SKIN))?
                .with_max_slope(T::from_double(0.8))?
                .with_step_height(length(STEP_HEIGHT))?
                .with_snap_distance(length(SNAP))?
                .with_nudge_distance(length(stage.nudge))?;
        Ok(Self { character, pose: stage.pose(place, 0.0), rise: 0.0 })
    }

    fn step(&mut self, stage: &Stage, world: &CollisionWorld<T>, velocity: V) -> CharacterStep<T> {
        let (hero, velocity) =
            (stage.hero(), stage.scaled::<T>(stage.frame.transform_vector(velocity)));
        let duration = T::from_double(stage.duration);
        let step =
            self.character.step(&world.query(), hero.at(self.pose), velocity, duration).unwrap();
        self.pose = step.pose;
        self.rise =
            stage.frame.inverse_transform_vector(step.velocity.map(T::to_double)).y / stage.cell;
        step
    }
}

/// The solid parts of the level, as convex shapes in `f64`.
struct Referee<'a> {
    stage: &'a Stage,
    hero: Shape<f64>,
    solids: Vec<(Shape<f64>, Pose<f64>)>,
}

impl Referee<'_> {
    /// The gap to the nearest solid, in cells, up to 1.
    fn gap(&self, place: V) -> f64 {
        let (hero, cell) = (self.hero.at(self.stage.pose(place, 0.0)), self.stage.cell);
        let contacts = self
            .solids
            .iter()
            .filter_map(|(shape, pose)| query::contact(hero, shape.at(*pose), cell));
        contacts.fold(1.0, |least, contact| least.min(contact.distance / cell))
    }
}

/// What a game is made of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Level {
    /// Ground that can be walked from end to end, with no jumping.
    Walkable,
    /// Ground with cliffs and pits.
    Rough,
    /// The same with boxes that hang, swing and turn, some of them one-way.
    Cluttered,
}

/// Plays a game, and returns how many steps were checked.
pub fn play<T: Real>(level: Level, steps: usize, dice: &mut Dice) -> Result<usize, Fault> {
    let (stage, ground) = (&Stage::new(dice), ground(dice, level == Level::Walkable));
    let props: Vec<_> = (0..10 * usize::from(level == Level::Cluttered))
        .map(|_| Prop::new(dice, &ground))
        .collect();
    // A one-sided chain can be dropped through, and a machine can push a character through it.
    let form = usize::from(dice.byte()) % if level == Level::Cluttered { 3 } else { 4 };
    let mut world = world_of(stage, forms::<T>(stage, &ground)[form].clone());
    let handles: Vec<_> = props.iter().map(|prop| world.insert(prop.collider(stage))).collect();
    let (blocks, rounding) = (blocks::<f64>(stage, &ground), stage.rounding::<T>());
    let solids = blocks.into_iter().map(|block| (block, stage.frame)).collect();
    let mut referee = Referee { stage, hero: stage.hero(), solids };
    let [_, half_height, radius] = stage.hero;
    let start = V::new(dice.between(2.0, COLUMNS as f64 - 2.0), 10.5 + half_height + radius);
    let mut player = Player::<T>::new(stage, start).unwrap();
    let top_speed = dice.pick(&[2.0, 8.0, 30.0]);
    let (mut run, mut is_on_floor) = (0.0, false);

    for frame in 1..=steps {
        let time = frame as f64 * stage.duration;
        referee.solids.truncate(COLUMNS);
        for (index, prop) in props.iter().enumerate() {
            world.set_pose(handles[index], prop.pose(stage, time)).unwrap();
            let shape = Rectangle::new(prop.half_size * stage.cell).unwrap().into();
            referee.solids.extend((!prop.is_one_way).then(|| (shape, prop.pose(stage, time))));
        }
        let event = if frame % 8 == 0 { dice.byte() % 16 } else { u8::MAX };
        if event < 4 {
            run = top_speed * dice.between(-1.0, 1.0) * f64::from(event.min(1));
        } else if event == 4 && level == Level::Cluttered {
            player.character.drop_through();
        }
        let jumps = is_on_floor && level != Level::Walkable && (5..8).contains(&event);
        let rise =
            if jumps { dice.between(2.0, 16.0) } else { player.rise - GRAVITY * stage.duration };
        let (before, velocity) = (player.clone(), V::new(run, rise));
        let step = player.step(stage, &world, velocity);
        let (from, to) = (stage.place(before.pose), stage.place(step.pose));
        let ensure = |holds: bool, rule, note: &dyn std::fmt::Debug| {
            let details = || {
                format!(
                    "{note:?} in frame {frame} of form {form}, from {from:?} to {to:?} at {velocity:?}, \
                     on the floor before: {is_on_floor}\n{stage:?}\n{step:?}\ncolumns from {}: {:?}\n{:?}",
                    (from.x as usize).max(1) - 1,
                    ground.iter().skip((from.x as usize).max(1) - 1).take(3).collect::<Vec<_>>(),
                    props
                        .iter()
                        .enumerate()
                        .filter(|(_, it)| (it.center - from).norm() < 2.0 + it.speed() / 2.0)
                        .collect::<Vec<_>>(),
                )
            };
            if holds { Ok(()) } else { Err(Fault { rule, details: details() }) }
        };

        let is_near = |prop: &&Prop| (prop.center - from).norm() < 3.0 + prop.speed();
        let machine_speed: f64 = props.iter().filter(is_near).map(Prop::speed).sum();
        let gap = referee.gap(to);
        ensure(step.is_crushed || gap >= -2.0 * rounding, "inside a solid, but not crushed", &gap)?;
        ensure(!step.is_crushed || gap < rounding, "crushed, but inside nothing", &gap)?;
        ensure(!step.is_crushed || machine_speed > 0.0, "crushed by nothing that moves", &gap)?;
        if step.is_crushed {
            (player, is_on_floor) = (Player::new(stage, start).unwrap(), false);
            continue;
        }

        // A wedge that closes throws the character out faster than it closes.
        let (moved, is_wedged) = (to - from, step.hits().len() > 1);
        let pushes = machine_speed * stage.duration * if is_wedged { 33.0 } else { 2.0 };
        let travel = velocity.norm() * stage.duration;
        let explained = travel + pushes + stage.nudge + 4.0 * SKIN + rounding;
        let stairs = STEP_HEIGHT.max(SNAP) * (1.0 + (run.abs() * stage.duration / 0.2).ceil());
        ensure(
            moved.x.abs() <= explained && moved.y.abs() <= explained + stairs,
            "moved too far",
            &moved,
        )?;

        if machine_speed == 0.0 {
            let free = velocity * stage.duration;
            let is_clear = |share: u8| {
                referee.gap(from + free * f64::from(share) / 8.0) > travel / 8.0 + 2.0 * SKIN
            };
            let is_near_one_way = props.iter().filter(is_near).any(|prop| prop.is_one_way);
            let is_free = !is_on_floor && !is_near_one_way && (0..=8).all(is_clear);
            ensure(!is_free || (moved - free).norm() <= rounding, "held back in open air", &free)?;
            // A wall that is met in the air takes the speed away too, and may be left behind.
            if run != 0.0
                && is_on_floor
                && !jumps
                && moved.y.abs() < SKIN
                && step.floor.is_some()
                && step.velocity == Vector2::zeros()
            {
                let ahead = referee.gap(to + V::x() * (5.0 * SKIN).copysign(run));
                let is_blocked = step.wall.is_some() && (ahead < 0.0 || is_near_one_way);
                ensure(is_blocked || step.ceiling.is_some(), "stopped by nothing", &ahead)?;
            }
        }
        if level == Level::Walkable && is_on_floor {
            ensure(step.floor.is_some(), "left walkable ground", &())?;
            let is_at_wall = (to.x - COLUMNS as f64 / 2.0).abs() > COLUMNS as f64 / 2.0 - 1.52;
            let least = 0.65 * run.abs() * stage.duration - SKIN / 10.0 - rounding;
            ensure(
                is_at_wall || run == 0.0 || moved.x * run.signum() >= least,
                "stuck on walkable ground",
                &least,
            )?;
            ensure(run != 0.0 || moved.norm() <= SKIN + rounding, "slid while standing", &moved)?;
        }
        is_on_floor = step.floor.is_some();
    }
    Ok(steps)
}

/// Plays the same game on each form of the ground. Returns how many steps were compared.
pub fn compare<T: Real>(level: Level, steps: usize, dice: &mut Dice) -> Result<usize, Fault> {
    let (stage, ground) = (&Stage::new(dice), ground(dice, level == Level::Walkable));
    let start = V::new(dice.between(2.0, COLUMNS as f64 - 2.0), 8.123);
    let game = |shapes| (world_of(stage, shapes), Player::<T>::new(stage, start).unwrap());
    let mut games = forms::<T>(stage, &ground).map(game);
    let (mut run, top_speed) = (0.0, dice.pick(&[2.0, 8.0, 30.0]));
    for frame in 1..=steps {
        let event = if frame % 8 == 0 { dice.byte() % 16 } else { u8::MAX };
        if event < 4 {
            run = top_speed * dice.between(-1.0, 1.0);
        }
        let leader = &games[0].1;
        let jumps = leader.character.floor().is_some() && (5..8).contains(&event);
        let rise =
            if jumps { dice.between(2.0, 16.0) } else { leader.rise - GRAVITY * stage.duration };
        let (from, velocity) = (stage.place(leader.pose), V::new(run, rise));
        let results = games.each_mut().map(|(world, player)| player.step(stage, world, velocity));
        let first = &results[0];
        for (form, step) in results.iter().enumerate() {
            let miss = (stage.place(step.pose) - stage.place(first.pose)).norm();
            if miss > SKIN / 4.0 + 4.0 * stage.rounding::<T>()
                || step.floor.is_some() != first.floor.is_some()
            {
                let column = (from.x as usize).max(1) - 1;
                let details = format!(
                    "form {form} is off by {miss} in frame {frame}, from {from:?} at {velocity:?} to {:?} and {:?}\n{stage:?}\n\
                     {first:?}\n{step:?}\ncolumns from {column}: {:?}",
                    stage.place(first.pose),
                    stage.place(step.pose),
                    ground.iter().skip(column).take(3).collect::<Vec<_>>(),
                );
                return Err(Fault { rule: "the forms disagree", details });
            }
        }
        // Each step starts from the same bits, so that rounding does not add up.
        games.iter_mut().for_each(|(_, player)| player.pose = first.pose);
    }
    Ok(steps)
}
