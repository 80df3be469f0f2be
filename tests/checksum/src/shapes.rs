//! Shapes of every kind, made without the target's own trigonometry.

use std::f64::consts::TAU;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, ThreadId};

use narrowphase::prelude::*;

use crate::{Scalar, real};

/// Seeded random numbers, drawn in ways that do not depend on the word size.
pub struct Dice(fastrand::Rng);

impl Dice {
    pub fn new() -> Self {
        Self(fastrand::Rng::with_seed(1))
    }

    pub fn index(&mut self, length: usize) -> usize {
        self.0.u32(..length as u32) as usize
    }

    /// From `-size` to `size`. One in four is whole, which makes ties and zeros.
    pub fn number<T: Scalar>(&mut self, size: f64) -> T {
        let number = size * (2.0 * self.0.f64() - 1.0);
        real(if self.index(4) == 0 { number.trunc() } else { number })
    }

    pub fn vector<T: Scalar>(&mut self, size: f64) -> Vector2<T> {
        Vector2::new(self.number(size), self.number(size))
    }

    pub fn pose<T: Scalar>(&mut self, size: f64) -> Result<Pose<T>, Error> {
        Pose::new(self.vector(size), self.number(3.0))
    }
}

fn xy<T: Scalar>(x: f64, y: f64) -> [T; 2] {
    [real(x), real(y)]
}

/// Points evenly spaced around the origin, which take these radii in turn.
fn star<T: Scalar>(count: u16, radii: &[f64]) -> Result<Vec<Point2<T>>, Error> {
    let corner = |(index, &radius): (u16, &f64)| {
        let turn = Pose::new(xy(0.0, 0.0), real::<T>(TAU * f64::from(index) / f64::from(count)))?;
        Ok(turn.transform_point(xy(radius, 0.0)))
    };
    (0..count).zip(radii.iter().cycle()).map(corner).collect()
}

/// About 1 across.
pub fn convex<T: Scalar>(dice: &mut Dice) -> Result<Vec<Shape<T>>, Error> {
    let capsule = Capsule::new(xy(-0.3, 0.0), xy(0.3, 0.0), real(0.25))?;
    Ok(vec![
        Point::new().into(),
        Circle::new(real(0.5))?.into(),
        Circle::new(real(0.6))?.into(),
        Segment::new(xy(-0.5, 0.0), xy(0.5, 0.1))?.into(),
        capsule.into(),
        Rectangle::new(xy(0.5, 0.5))?.into(),
        Rectangle::new(xy(0.5, 0.3))?.rounded(real(0.1))?.into(),
        ConvexPolygon::new(star(3, &[0.6])?)?.rounded(real(0.05))?.into(),
        ConvexPolygon::new(star(8, &[0.6])?)?.into(),
        ConvexPolygon::new(star(64, &[0.5])?)?.into(),
        ConvexPolygon::hull((0..12).map(|_| dice.vector(0.6)))?.into(),
        Ellipse::new(xy(0.6, 0.3))?.into(),
        Shape::from(capsule).scaled(xy(-1.0, 1.5))?,
        Shape::custom(Spy { shape: Rectangle::new(xy(0.4, 0.5))?, home: thread::current().id() })?,
    ])
}

/// About 1 across.
pub fn concave<T: Scalar>(dice: &mut Dice) -> Result<Vec<Shape<T>>, Error> {
    let parts: [Shape<T>; 3] = [
        Circle::new(real(0.3))?.into(),
        Rectangle::new(xy(0.4, 0.1))?.into(),
        Ellipse::new(xy(0.1, 0.4))?.into(),
    ];
    let poses = [dice.pose(0.3)?, dice.pose(0.3)?, dice.pose(0.3)?];
    Ok(vec![
        Compound::new(parts.into_iter().zip(poses))?.into(),
        Polygon::with_holes(star(10, &[0.7, 0.4])?, [star(3, &[0.2])?])?.into(),
    ])
}

/// Ground, a floor under it, some blocks and a fence, all placed at the origin.
pub fn scenery<T: Scalar>(dice: &mut Dice) -> Result<Vec<Shape<T>>, Error> {
    let heights: Vec<T> = (0..24).map(|_| real::<T>(0.5) + dice.number(0.5)).collect();
    Ok(vec![
        Chain::from_heights(heights, real(0.5), Sides::Left)?.into(),
        HalfPlane::new(xy(0.01, 1.0))?.into(),
        TileMap::new((0..24).map(|cell| cell % 5 != 0), 12, xy(-0.5, 0.5))?.into(),
        Chain::closed(star(32, &[20.0])?, Sides::Both)?.into(),
    ])
}

static ON_OTHER_THREAD: AtomicBool = AtomicBool::new(false);

/// Whether a world has queried a shape on a thread of its own.
pub fn used_other_threads() -> bool {
    ON_OTHER_THREAD.load(Ordering::Relaxed)
}

/// A user's shape, known only by its support points, that notes which thread asks for them.
struct Spy<T: Scalar> {
    shape: Rectangle<T>,
    home: ThreadId,
}

impl<T: Scalar> SupportMap for Spy<T> {
    type Scalar = T;

    fn support(&self, direction: Vector2<T>) -> Point2<T> {
        if thread::current().id() != self.home {
            ON_OTHER_THREAD.store(true, Ordering::Relaxed);
        }
        self.shape.support(direction)
    }
}
