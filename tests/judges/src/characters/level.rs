//! A level is drawn in cells, then scaled, moved and turned.

use narrowphase::prelude::*;

use super::Dice;

pub type V = Vector2<f64>;

/// All these are in cells and seconds.
pub const COLUMNS: usize = 24;
pub const SKIN: f64 = 0.01;
pub const STEP_HEIGHT: f64 = 0.3;
pub const SNAP: f64 = 0.3;
pub const MAX_SLOPE: f64 = 0.8;
pub const GRAVITY: f64 = 50.0;
/// The height of the walls at both ends, which no jump reaches.
pub const WALL: f64 = 16.0;

/// A rectangle's half extents and its radius.
pub const HEROES: &[[f64; 3]] =
    &[[0.5, 0.5, 0.0], [0.35, 0.8, 0.0], [0.0, 0.4, 0.4], [0.0, 0.0, 0.5], [0.2, 0.6, 0.1]];

/// The group of the props. The ground is in another, so it is never dropped through.
pub const PROPS: u32 = 1;

/// Where and how a level is played.
#[derive(Clone, Debug)]
pub struct Stage {
    /// The length of a cell.
    pub cell: f64,
    pub frame: Pose<f64>,
    pub duration: f64,
    pub nudge: f64,
    pub hero: [f64; 3],
}

impl Stage {
    pub fn new(dice: &mut Dice) -> Self {
        let cell = dice.pick(&[1.0, 16.0, 0.3]);
        let origin = V::new(dice.between(-1.0, 1.0), dice.between(-1.0, 1.0))
            * dice.pick(&[0.0, 0.0, 1000.0]);
        let (turn, duration) =
            (dice.between(-3.0, 3.0), 1.0 / dice.pick(&[30.0, 60.0, 144.0, 240.0]));
        let frame =
            Pose::new((origin * cell).map(f64::round), dice.pick(&[0.0, 0.0, turn])).unwrap();
        let hero = dice.pick(HEROES);
        Self { cell, frame, duration, nudge: dice.pick(&[0.0, 0.2]), hero }
    }

    pub fn scaled<T: Real>(&self, point: V) -> Vector2<T> {
        (point * self.cell).map(T::from_double)
    }

    pub fn pose<T: Real>(&self, place: V, angle: f64) -> Pose<T> {
        let origin = self.frame.transform_point(place * self.cell);
        Pose::new(origin.map(T::from_double), T::from_double(self.frame.angle() + angle)).unwrap()
    }

    pub fn place<T: Real>(&self, pose: Pose<T>) -> V {
        self.frame.inverse_transform_point(pose.translation().map(T::to_double)).coords / self.cell
    }

    pub fn hero<T: Real>(&self) -> Shape<T> {
        let [x, y, radius] = self.hero.map(|length| T::from_double(length * self.cell));
        match self.hero {
            [0.0, 0.0, _] => Circle::new(radius).unwrap().into(),
            [0.0, ..] => Capsule::new([x, -y], [x, y], radius).unwrap().into(),
            _ => Rectangle::new([x, y]).unwrap().rounded(radius).unwrap().into(),
        }
    }

    /// The rounding of a position, in cells.
    pub fn rounding<T: Real>(&self) -> f64 {
        let epsilon = if size_of::<T>() == 4 { f32::EPSILON.into() } else { f64::EPSILON };
        4.0 * epsilon * (self.frame.translation().amax() / self.cell + 40.0)
    }
}

/// The heights of the ground at the left and the right of each column, in quarters of a cell.
pub fn ground(dice: &mut Dice, is_walkable: bool) -> Vec<[i32; 2]> {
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
pub fn block(index: usize, [left, right]: [i32; 2]) -> [V; 4] {
    let (x, quarters) = (index as f64, |height| f64::from(height) / 4.0);
    [
        V::new(x, quarters(left)),
        V::new(x + 1.0, quarters(right)),
        V::new(x + 1.0, 0.0),
        V::new(x, 0.0),
    ]
}

pub fn blocks<T: Real>(stage: &Stage, ground: &[[i32; 2]]) -> Vec<Shape<T>> {
    let shape =
        |(index, &ends)| ConvexPolygon::new(block(index, ends).map(|it| stage.scaled::<T>(it)));
    ground.iter().enumerate().map(|column| shape(column).unwrap().into()).collect()
}

pub fn tile_map<T: Real>(stage: &Stage, ground: &[[i32; 2]]) -> Shape<T> {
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
pub fn forms<T: Real>(stage: &Stage, ground: &[[i32; 2]]) -> [Vec<Shape<T>>; 4] {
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

pub fn world_of<T: Real>(stage: &Stage, shapes: Vec<Shape<T>>) -> CollisionWorld<T> {
    let mut world = CollisionWorld::new();
    for shape in shapes {
        let ground = Collider::new(shape, stage.pose(V::zeros(), 0.0)).fixed();
        world.insert(ground.with_groups(Groups::new(!PROPS, u32::MAX)));
    }
    world
}

/// A box that swings and turns, or stands still.
#[derive(Debug)]
pub struct Prop {
    pub half_size: V,
    pub center: V,
    pub angle: f64,
    pub swing: V,
    pub turn: f64,
    pub is_one_way: bool,
}

impl Prop {
    pub fn new(dice: &mut Dice, ground: &[[i32; 2]]) -> Self {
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

    pub fn pose<T: Real>(&self, stage: &Stage, time: f64) -> Pose<T> {
        let wave = (2.0 * time).sin();
        stage.pose(self.center + self.swing * wave, self.angle + self.turn * wave)
    }

    /// No point of it is faster than this.
    pub fn speed(&self) -> f64 {
        2.0 * (self.swing.norm() + self.turn * (self.half_size.norm() + 1.0))
    }

    /// Its shape in `f64`, in the world's units.
    pub fn shape(&self, stage: &Stage) -> Shape<f64> {
        Rectangle::new(self.half_size * stage.cell).unwrap().into()
    }

    pub fn collider<T: Real>(&self, stage: &Stage) -> Collider<T> {
        let shape = Rectangle::new(stage.scaled::<T>(self.half_size)).unwrap();
        let collider = Collider::new(shape, self.pose(stage, 0.0));
        if self.is_one_way { collider.one_way(Vector2::y()).unwrap() } else { collider }
    }
}
