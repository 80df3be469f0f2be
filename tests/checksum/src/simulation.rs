//! Bodies that fall and push each other apart, so that each frame's bits feed the next.

use narrowphase::prelude::*;

use crate::digest::Digest;
use crate::shapes::Dice;
use crate::{Scalar, real};

/// The data of a contact point is its age in frames.
pub type World<T> = CollisionWorld<T, (), u32>;

pub struct Simulation<T: Scalar> {
    world: World<T>,
    bodies: Vec<ColliderHandle>,
}

/// How far a body moves and turns in a frame.
#[derive(Clone, Copy)]
struct Move<T> {
    shift: Vector2<T>,
    turn: T,
}

impl<T: Scalar> Simulation<T> {
    /// Bodies 1 apart, centred on the y axis from a height of 2. One in 50 is a sensor.
    pub fn on_grid(
        shapes: &[Shape<T>],
        columns: u16,
        rows: u16,
        dice: &mut Dice,
    ) -> Result<Self, Error> {
        let mut world = World::default().with_margin(real(0.05))?;
        let mut bodies = Vec::new();
        for row in 0..rows {
            for column in 0..columns {
                let at = [f64::from(column) - f64::from(columns / 2), f64::from(row) + 2.0];
                let pose = Pose::new(at.map(real::<T>), dice.number(1.5))?;
                let body = Collider::new(shapes[dice.index(shapes.len())].clone(), pose);
                bodies.push(world.insert(if dice.index(50) == 0 { body.sensor() } else { body }));
            }
        }
        Ok(Self { world, bodies })
    }

    pub fn world(&self) -> &World<T> {
        &self.world
    }

    pub fn add_scenery(&mut self, shapes: Vec<Shape<T>>) {
        for shape in shapes {
            self.world.insert(Collider::new(shape, Pose::IDENTITY).fixed());
        }
    }

    /// Takes a body out, and drops it in again from above.
    pub fn replace_one(&mut self, dice: &mut Dice) -> Result<(), Error> {
        let index = dice.index(self.bodies.len());
        let old = self.world.remove(self.bodies[index])?;
        let pose = old.pose().with_translation([dice.number(8.0), real(9.0)])?;
        self.bodies[index] = self.world.insert(Collider::new(old.shape().clone(), pose));
        Ok(())
    }

    pub fn step(&mut self, digest: &mut Digest) -> Result<(), Error> {
        self.world.update()?;
        for event in self.world.events() {
            let (Event::Began(touch) | Event::Ended(touch)) = event;
            digest.word(matches!(event, Event::Began(_)));
            digest.handle(touch.a);
            digest.handle(touch.b);
        }
        let moves = self.moves(digest);
        let moved = |&body: &ColliderHandle| {
            let (pose, Move { shift, turn }) = (self.world[body].pose(), moves[body.index()]);
            Ok((body, Pose::new(pose.translation() + shift, pose.angle() + turn)?))
        };
        let poses = self.bodies.iter().map(moved).collect::<Result<Vec<_>, Error>>()?;
        self.world.set_poses(&poses)
    }

    fn moves(&mut self, digest: &mut Digest) -> Vec<Move<T>> {
        let fall = Move { shift: Vector2::new(real(0.0), real(-0.03)), turn: real(0.0) };
        let mut moves = vec![fall; self.world.len()];
        for pair in self.world.contacts_mut() {
            digest.handle(pair.a);
            digest.handle(pair.b);
            digest.manifolds(pair.manifolds);
            for manifold in pair.manifolds {
                let normal = manifold.normal();
                for point in
                    manifold.points_mut().iter_mut().filter(|point| point.separation < real(0.0))
                {
                    point.data += 1;
                    digest.word(point.data);
                    let push = normal * (point.separation * real(0.2));
                    moves[pair.a.index()].add(point.offset_a, push);
                    moves[pair.b.index()].add(point.offset_b, -push);
                }
            }
        }
        moves
    }
}

impl<T: Scalar> Move<T> {
    fn add(&mut self, arm: Vector2<T>, push: Vector2<T>) {
        self.shift += push;
        self.turn += arm.perp(&push);
    }
}
