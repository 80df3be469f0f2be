//! The sensors and the passable colliders that a step's path touches.

use smallvec::SmallVec;

use super::result::Response;
use super::stepper::Stepper;
use crate::math::{Aabb, Real, Vec2};
use crate::movement::hit::SlideHit;
use crate::query::{self, Cast, Hit};

/// Something that the path touched.
struct Crossing<T: Real> {
    /// Which stretch of the path, and how far along it.
    when: (usize, T),
    hit: SlideHit<T>,
    is_sensor: bool,
}

impl<T: Real> Stepper<'_, '_, T> {
    /// The box that the shape has passed through.
    pub(super) fn path_bounds(&self) -> Aabb<T> {
        let corners = Aabb::of_points(self.mover.path());
        self.mover.body.bounds.swept(corners.min, corners.max)
    }

    pub(super) fn list_crossings(&mut self) {
        let (mover, mut crossings) = (&self.mover, SmallVec::<[Crossing<T>; 24]>::new());
        // A character that has not moved has one stretch, of no length.
        let ends = mover.path().skip(1).chain((mover.path().count() == 1).then_some(Vec2::ZERO));
        let stretches = mover.path().zip(ends).map(|(start, end)| (start, end - start));
        mover.obstacles.each_collider(mover.body, &self.path_bounds(), &mut |collider, data| {
            if !data.is_sensor && self.respond.is_none() {
                return;
            }
            let other = mover.obstacles.placed(mover.body, collider, data);
            let crossing = stretches.clone().enumerate().find_map(|(index, (start, offset))| {
                let described = |Hit { contact, .. }: &Hit<T>| SlideHit {
                    collider,
                    part: contact.part_b,
                    point: (mover.body.origin + contact.point_b.into()).point(),
                    normal: -contact.normal,
                };
                let counts = |hit: &Hit<T>| {
                    data.is_sensor
                        || self.respond.is_some_and(|it| it(&described(hit)) == Response::Pass)
                };
                let (shape, cast) = (mover.body.placed(start), Cast::by(offset));
                let hit = query::cast_shape_where(&shape, &cast, &other, T::ONE, Some(&counts))?;
                Some(Crossing {
                    when: (index, hit.time),
                    hit: described(&hit),
                    is_sensor: data.is_sensor,
                })
            });
            if let Some(new) = crossing {
                let order = |it: &Crossing<T>| (it.when, it.hit.collider);
                crossings.insert(crossings.partition_point(|old| order(old) < order(&new)), new);
            }
        });
        for Crossing { hit, is_sensor, .. } in crossings {
            match is_sensor {
                true => self.result.sensors.push(hit.collider),
                false => self.result.passed.push(hit),
            }
        }
    }
}
