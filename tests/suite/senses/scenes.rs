//! Worlds of every kind of collider, loose or flush on a lattice, and eyes in awkward places.

use std::f64::consts::{FRAC_PI_2, TAU};

use fastrand::Rng;
use narrowphase::prelude::*;

pub fn narrow<T: Real>(point: [f64; 2]) -> [T; 2] {
    point.map(T::from_double)
}

pub fn widen<T: Real>(point: impl Into<[T; 2]>) -> Vector2<f64> {
    point.into().map(T::to_double).into()
}

pub fn palette<T: Real>() -> [Tile<T>; 3] {
    [
        Tile::convex([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0]].map(narrow)).unwrap(),
        Tile::convex([[0.0, 0.0], [1.0, 0.0], [1.0, 0.5], [0.0, 0.5]].map(narrow)).unwrap(),
        Tile::one_way(narrow([0.0, 1.0]), narrow([1.0, 1.0]), narrow([0.0, 1.0])).unwrap(),
    ]
}

pub struct Scene<T: Real> {
    pub world: CollisionWorld<T>,
    pub random: Rng,
    /// Both coordinates of the middle.
    pub center: f64,
    /// Whether sizes and positions are whole numbers of halves, and turns are right angles.
    is_lattice: bool,
}

impl<T: Real> Scene<T> {
    /// About 24 across.
    pub fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let (center, is_lattice) = ([0.0, 0.0, 300.0][random.usize(..3)], random.bool());
        let mut scene = Self { world: CollisionWorld::new(), random, center, is_lattice };
        let (count, kinds) = (scene.random.usize(1..70), scene.random.u16(..) | 8);
        while scene.world.len() < count {
            let kind = scene.random.u8(..15);
            if kinds >> kind & 1 == 0 || (kind >= 12 && scene.random.u8(..8) > 0) {
                continue;
            }
            let collider = Collider::new(scene.shape(kind), scene.pose());
            scene.world.insert(match scene.random.u8(..12) {
                0 => collider.sensor(),
                1 => collider.one_way(narrow::<T>([0.0, 1.0])).unwrap(),
                2..6 => collider.fixed(),
                _ => collider,
            });
            if scene.random.u8(..30) == 0 {
                scene.world.update().unwrap();
            }
        }
        scene
    }

    fn number(&mut self, low: f64, high: f64) -> f64 {
        let number = low + (high - low) * self.random.f64();
        if self.is_lattice { (2.0 * number).ceil() / 2.0 } else { number }
    }

    pub fn point(&mut self) -> [T; 2] {
        narrow([(); 2].map(|()| self.center + self.number(-12.0, 12.0)))
    }

    pub fn pose(&mut self) -> Pose<T> {
        let angle = match self.is_lattice {
            true => FRAC_PI_2 * f64::from(self.random.u8(..8).saturating_sub(4)),
            false => TAU * self.random.f64(),
        };
        Pose::new(self.point(), T::from_double(angle)).unwrap()
    }

    pub fn shape(&mut self, kind: u8) -> Shape<T> {
        let half = narrow::<T>([(); 2].map(|()| self.number(0.1, 1.5)));
        let radius = T::from_double(self.number(0.1, 0.5));
        let points = [(); 14].map(|()| narrow::<T>([(); 2].map(|()| self.number(-2.0, 2.0))));
        let sides = [Sides::Both, Sides::Left][self.random.usize(..2)];
        let shape = match kind {
            0 => Circle::new(half[0]).map(Shape::from),
            1 => Capsule::new(points[0], points[1], radius).map(Shape::from),
            2 => Segment::new(points[0], points[1]).map(Shape::from),
            3 => Rectangle::new(half).map(Shape::from),
            4 => Rectangle::new(half).and_then(|it| it.rounded(radius)).map(Shape::from),
            5 => Ellipse::new(half).map(Shape::from),
            6 => ConvexPolygon::hull(points).map(Shape::from),
            7 => {
                ConvexPolygon::hull(&points[..5]).and_then(|it| it.rounded(radius)).map(Shape::from)
            }
            8 => Polygon::new([[0.0, 0.0], [3.0, 0.0], [1.0, 1.0], [0.0, 3.0]].map(narrow))
                .map(Shape::from),
            9 => Chain::from_heights(points[..6].iter().map(|it| it[0]), T::one(), sides)
                .map(Shape::from),
            10 | 11 => {
                let kinds = if kind == 10 { [3, 3, 6] } else { [0, 1, 3] };
                let parts = kinds.map(|kind| self.shape(kind)).into_iter().zip(points);
                Compound::new(parts.map(|(shape, at)| (shape, Pose::from_translation(at).unwrap())))
                    .map(Shape::from)
            }
            12 => {
                let cells: Vec<_> =
                    (0..400).map(|_| self.random.u8(..40).saturating_sub(32) % 6 % 5).collect();
                TileMap::with_palette(cells, 20, narrow([1.0, -1.0]), palette()).map(Shape::from)
            }
            13 => Rectangle::new(narrow([200.0, 0.5])).map(Shape::from),
            _ => HalfPlane::new(narrow([0.0, 1.0])).map(Shape::from),
        };
        shape.unwrap()
    }

    /// A point that may be anywhere, or on a surface, which is often at a vertex.
    pub fn eye(&mut self) -> [T; 2] {
        let point = self.point();
        let (_, collider) = self.world.iter().nth(self.random.usize(..self.world.len())).unwrap();
        match self.random.u8(..4) {
            0 => query::project_point(collider.placed(), point).map_or(point, |it| it.point.into()),
            _ => point,
        }
    }
}
