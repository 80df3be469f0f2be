//! The bodies that stand in a level, or fly through it.

use fastrand::Rng;
use narrowphase::prelude::*;
use parry2d::math::Vector;

use super::VALID;
use crate::pairs::figure::{Figure, Kind, direction};
use crate::pairs::scene::{PAIRS, PALETTE, Placement};

pub const FRAMES: usize = 8;
/// How far a solver leaves a body sunk into its floor.
pub const SUNK: f32 = 0.003;
/// Bodies start within this distance of the level.
const NEAR: f32 = 2.0;

type Builder = fn(&Figure) -> Shape<f32>;

/// Body `i` has the shape `i % PALETTE`.
pub struct Crowd {
    pub figures: Vec<Figure>,
    pub frames: Vec<Vec<Placement>>,
}

impl Crowd {
    /// Bodies that lie on the level, and go `stride` along it in each frame.
    pub fn standing(level: &Shape<f32>, kind: Kind, stride: f32) -> Self {
        Self::standing_as(level, kind, stride, |figure| figure.into())
    }

    /// The same, for the shapes that `build` makes of the figures.
    pub fn standing_as(level: &Shape<f32>, kind: Kind, stride: f32, build: Builder) -> Self {
        Self::of_paths(level, kind, build, |shape, start, _| {
            let level = level.at(Pose::IDENTITY);
            let down = Ray::new(start.to_array(), [0.0, -1.0]).expect(VALID);
            let up = query::cast_ray(down, level, NEAR)?.normal;
            let (along, fall) = (Vector::new(up.y, -up.x), Cast::new(-up).expect(VALID));
            let landed = |frame: usize| {
                let above = start + along * stride * frame as f32;
                let pose = (&Placement::still(above, along.to_angle())).into();
                let hit = query::cast_shape(shape.at(pose), fall, level, NEAR)?;
                let position = above + along.perp() * -(hit.time + SUNK);
                (hit.time > 0.0).then(|| Placement::still(position, along.to_angle()))
            };
            (0..FRAMES).map(landed).collect()
        })
    }

    /// Bodies that start clear of the level, and go `length` in any direction.
    pub fn flying(level: &Shape<f32>, kind: Kind, length: f32) -> Self {
        Self::of_paths(
            level,
            kind,
            |figure| figure.into(),
            |shape, start, rng| {
                let velocity = direction(rng) * length;
                let body =
                    Placement { velocity, ..Placement::still(start, direction(rng).to_angle()) };
                let gap = query::distance(shape.at((&body).into()), level.at(Pose::IDENTITY));
                (gap > 0.05).then(|| vec![body])
            },
        )
    }

    /// `path` takes a body's shape and a point near the level, and may refuse them.
    fn of_paths(
        level: &Shape<f32>,
        kind: Kind,
        build: Builder,
        path: impl Fn(&Shape<f32>, Vector, &mut Rng) -> Option<Vec<Placement>>,
    ) -> Self {
        let rng = &mut Rng::with_seed(1);
        let figures = (0..PALETTE).map(|index| kind.figures(index, rng)).map(|[first, _]| first);
        let figures: Vec<_> = figures.collect();
        let mut frames = Vec::new();
        for shape in figures.iter().map(build).cycle().take(PAIRS) {
            let mut tries = std::iter::repeat_with(|| path(&shape, point_near(level, rng)?, rng));
            let path = tries.find_map(|path| path).expect("the tries are endless");
            frames.resize_with(path.len(), Vec::new);
            frames.iter_mut().zip(path).for_each(|(frame, body)| frame.push(body));
        }
        Self { figures, frames }
    }
}

/// A random point, if it is near the level and on its open side.
fn point_near(level: &Shape<f32>, rng: &mut Rng) -> Option<Vector> {
    let placed = level.at(Pose::IDENTITY);
    let (low, high) = (placed.aabb().min(), placed.aabb().max());
    let point = [0, 1].map(|axis| low[axis] + rng.f32() * (high[axis] - low[axis] + NEAR));
    let nearest = query::project_point(placed, point).expect(VALID);
    let is_behind = matches!(level, Shape::Chain(_)) && nearest.normal.y < 0.0;
    (0.0 < nearest.distance && nearest.distance < NEAR && !is_behind).then(|| point.into())
}
