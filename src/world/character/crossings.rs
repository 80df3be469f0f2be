//! The sensors and the passable colliders that a step's path touches.

use smallvec::SmallVec;

use super::Response;
use super::stepper::Stepper;
use crate::math::{Aabb, Real, Vec2};
use crate::query::{self, Cast, Hit};
use crate::world::slide::SlideHit;

/// The most corners of a path. Beyond that, its last stretch is taken as straight.
const MAX_CORNERS: usize = 64;

/// The positions that a character has moved through, in order.
pub(super) struct Trail<T>(SmallVec<[Vec2<T>; MAX_CORNERS]>);

impl<T: Real> Trail<T> {
    #[inline]
    pub(super) fn new() -> Self {
        Self(SmallVec::new())
    }

    pub(super) fn add(&mut self, position: Vec2<T>) {
        if *self.0.last().unwrap_or(&Vec2::ZERO) != position {
            self.0.truncate(MAX_CORNERS - 1);
            self.0.push(position);
        }
    }

    /// The start and the offset of each stretch. A character that has not moved has one.
    fn stretches(&self) -> impl Iterator<Item = (Vec2<T>, Vec2<T>)> {
        let corner = |index: usize| self.0.get(index).copied().unwrap_or(Vec2::ZERO);
        (0..self.0.len().max(1)).map(move |index| {
            let start = corner(index.wrapping_sub(1));
            (start, corner(index) - start)
        })
    }
}

/// Something that the path touched.
struct Crossing<T: Real> {
    /// Which stretch of the path, and how far along it.
    when: (usize, T),
    hit: SlideHit<T>,
    is_sensor: bool,
}

impl<T: Real> Stepper<'_, '_, T> {
    pub(super) fn trail_bounds(&self) -> Aabb<T> {
        let corners = Aabb::of_points(self.trail.0.iter().copied().chain([Vec2::ZERO]));
        self.mover.swept_bounds(corners.min, corners.max)
    }

    pub(super) fn list_crossings(&mut self) {
        let (mover, mut crossings) = (&self.mover, SmallVec::<[Crossing<T>; 24]>::new());
        mover.each_collider(&self.trail_bounds(), &mut |collider, data| {
            if !data.is_sensor && self.respond.is_none() {
                return;
            }
            let other = mover.localized(data.placed());
            let crossing =
                self.trail.stretches().enumerate().find_map(|(index, (start, offset))| {
                    let described = |Hit { contact, .. }: &Hit<T>| SlideHit {
                        collider,
                        part: contact.part_b,
                        point: (mover.origin + contact.point_b.into()).point(),
                        normal: -contact.normal,
                    };
                    let counts = |hit: &Hit<T>| {
                        data.is_sensor
                            || self.respond.is_some_and(|it| it(&described(hit)) == Response::Pass)
                    };
                    let (shape, cast) = (mover.placed(start), Cast::by(offset));
                    let hit =
                        query::cast_shape_where(&shape, &cast, &other, T::ONE, Some(&counts))?;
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
