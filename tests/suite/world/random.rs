//! Random colliders, and random changes to a world of them.

use fastrand::Rng;
use narrowphase::nalgebra::convert;
use narrowphase::prelude::*;

/// A square of the plane, in which shapes about 1 across are scattered.
pub struct Field {
    pub random: Rng,
    /// Both coordinates of its middle.
    pub center: f64,
    pub width: f64,
}

impl Field {
    pub fn number<T: Real>(&mut self, low: f64, high: f64) -> T {
        convert(low + (high - low) * self.random.f64())
    }

    pub fn pose<T: Real>(&mut self) -> Pose<T> {
        let (low, high) = (self.center - self.width / 2.0, self.center + self.width / 2.0);
        Pose::new([self.number(low, high), self.number(low, high)], self.number(0.0, 7.0)).unwrap()
    }

    pub fn shape<T: Real>(&mut self) -> Shape<T> {
        let [width, height, radius] = [0.7, 0.5, 0.3].map(|most| self.number::<T>(0.1, most));
        let corners = [(); 12].map(|()| [self.number::<T>(-0.6, 0.6), self.number(-0.6, 0.6)]);
        let shape = match self.random.u8(0..7) {
            0 => Circle::new(width).map(Shape::from),
            1 => Capsule::new(corners[0], corners[1], radius).map(Shape::from),
            2 => Segment::new(corners[0], corners[1]).map(Shape::from),
            3 => Rectangle::new([width, height]).map(Shape::from),
            4 => Rectangle::new([width, height]).and_then(|r| r.rounded(radius)).map(Shape::from),
            5 => Ellipse::new([width, height]).map(Shape::from),
            _ => ConvexPolygon::hull(corners).map(Shape::from),
        };
        shape.unwrap()
    }

    fn groups(&mut self) -> Groups {
        Groups::new(self.random.u32(1..8), self.random.u32(1..8))
    }

    /// Makes one change of any kind. The world grows to about `size` colliders.
    pub fn change<T: Real>(
        &mut self,
        world: &mut CollisionWorld<T>,
        size: usize,
    ) -> Result<(), Error> {
        let Some((handle, collider)) = world.iter().nth(self.random.usize(..size)) else {
            let collider = Collider::new(self.shape(), self.pose());
            world.insert(match self.random.u8(0..8) {
                0 => collider.fixed(),
                1 => collider.sensor(),
                2 => collider.with_groups(self.groups()),
                _ => collider,
            });
            return Ok(());
        };
        match self.random.u8(0..20) {
            0 => world.remove(handle).map(drop),
            1 => world.set_shape(handle, self.shape()),
            2 => world.set_groups(handle, self.groups()),
            3 => world.set_sensor(handle, self.random.u8(0..4) == 0),
            4..8 => world.set_pose(handle, self.pose()),
            _ => {
                let [x, y, angle] = [(); 3].map(|()| self.number(-0.1, 0.1));
                world.set_pose(handle, collider.pose().compose(Pose::new([x, y], angle)?)?)
            }
        }
    }
}
