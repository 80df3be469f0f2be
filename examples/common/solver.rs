//! A small rigid-body engine on a [`CollisionWorld`]: soft contacts with friction, hinges, sleep and
//! bullets. The world finds the contacts and carries their impulses from frame to frame.
//!
//! The method is the "soft step" of Erin Catto's Solver2D. Units are metres and seconds, and every
//! density is 1.

mod body;
mod contact;
mod hinge;
mod step;

use std::ops::{Range, RangeInclusive};

use narrowphase::prelude::*;

use body::RigidBody;
use contact::{Constraint, Impulses};
use hinge::Hinge;
use step::{Pass, SUBSTEP, SUBSTEPS};

const GRAVITY: f32 = -10.0;
/// An island falls asleep when all its bodies have been slow for this long.
const TIME_TO_SLEEP: f32 = 0.5;
/// How deep the solver leaves bodies in each other. A bullet takes that for touching.
const ALLOWED_DEPTH: f32 = 0.01;

pub type World = CollisionWorld<f32, (), Impulses>;

/// A frame is `world.update()`, then [`solve`](Self::solve), then [`advance`](Self::advance). Its
/// time follows the bodies that are awake.
pub struct Solver {
    pub world: World,
    pub friction: f32,
    pub allows_sleep: bool,
    /// By the index of their handles.
    bodies: Vec<RigidBody>,
    hinges: Vec<Hinge>,
    /// The bodies that are awake. During a frame they are in order of island.
    awake: Vec<BodyHandle>,
    /// The ranges of `awake` whose bodies are joined by contacts and hinges.
    islands: Vec<Range<usize>>,
    /// The contact points and the hinges of the bodies that are awake.
    constraints: Vec<Constraint>,
    awake_hinges: Vec<usize>,
}

/// Building a scene.
impl Solver {
    pub fn new(margin: f32) -> Result<Self, Error> {
        let world = World::default().with_margin(margin)?;
        let (bodies, hinges, awake, islands, constraints, awake_hinges) = Default::default();
        let (friction, allows_sleep) = (0.5, false);
        Ok(Self {
            world,
            friction,
            allows_sleep,
            bodies,
            hinges,
            awake,
            islands,
            constraints,
            awake_hinges,
        })
    }

    /// Adds a body of one collider.
    pub fn add(&mut self, collider: Collider<f32>, velocity: Vector2<f32>) -> ColliderHandle {
        let body = self.add_body(Pose::IDENTITY, [collider], velocity);
        let body = body.expect("a pose is within range of the identity");
        self.world.colliders_of(body).next().expect("the body has a collider")
    }

    /// Adds a body of colliders, whose poses are in its frame. It never moves if they are all fixed
    /// or sensors, and it is a bullet if any is swept.
    pub fn add_body(
        &mut self,
        pose: Pose<f32>,
        colliders: impl IntoIterator<Item = Collider<f32>>,
        velocity: Vector2<f32>,
    ) -> Result<BodyHandle, Error> {
        let (handle, mut parts) = (self.world.insert_body(pose), Vec::new());
        for collider in colliders {
            let is_massive = !collider.is_fixed() && !collider.is_sensor();
            let mass = collider.shape().mass_properties().filter(|_| is_massive);
            parts.extend(mass.map(|mass| mass.transformed(collider.pose())));
            self.world.attach(handle, collider)?;
        }
        let body = RigidBody::new(pose, parts.into_iter().sum(), velocity);
        self.awake.extend(body.is_dynamic().then_some(handle));
        self.bodies.push(body);
        Ok(handle)
    }

    /// Pins two bodies together at a point of the world. `b` can turn by `limits` radians from
    /// where it is now, and the two no longer collide.
    pub fn add_hinge(
        &mut self,
        handles @ [a, b]: [BodyHandle; 2],
        point: Point2<f32>,
        limits: RangeInclusive<f32>,
    ) -> Result<(), Error> {
        self.world.set_bodies_collide(a, b, false)?;
        let bodies = handles.map(|handle| &self.bodies[handle.index()]);
        self.hinges.push(Hinge::new(handles, bodies, point, limits)?);
        for handle in handles {
            self.bodies[handle.index()].hinges.push(self.hinges.len() - 1);
        }
        Ok(())
    }

    /// Puts a body that is awake somewhere else, at rest.
    pub fn put(&mut self, handle: BodyHandle, pose: Pose<f32>) -> Result<(), Error> {
        self.world.set_body_pose(handle, pose)?;
        self.bodies[handle.index()].pose = pose;
        self.bodies[handle.index()].stop();
        Ok(())
    }

    pub fn awake_count(&self) -> usize {
        self.awake.len()
    }

    /// How far apart the two halves of the loosest hinge are.
    pub fn widest_hinge_gap(&self) -> f32 {
        let gap = |hinge: &Hinge| hinge.gap(hinge.bodies.map(|body| &self.bodies[body.index()]));
        self.hinges.iter().map(gap).fold(0.0, f32::max)
    }
}

/// A frame.
impl Solver {
    /// Finds how far each body moves in this frame, and leaves the impulses with the world.
    pub fn solve(&mut self) {
        self.gather_islands();
        for _ in 0..SUBSTEPS {
            for handle in &self.awake {
                self.bodies[handle.index()].velocity.y += GRAVITY * SUBSTEP;
            }
            self.run_pass(Pass::WarmStart);
            self.run_pass(Pass::Push);
            for handle in &self.awake {
                self.bodies[handle.index()].integrate();
            }
            self.run_pass(Pass::Relax);
        }
        for constraints in self.constraints.chunk_by(|a, b| a.key == b.key) {
            let pair = self.world.contact_mut(constraints[0].key).expect("nothing was removed");
            let points = pair.manifolds.iter_mut().flat_map(Manifold::points_mut);
            points
                .zip(constraints)
                .for_each(|(point, constraint)| point.data = constraint.impulses);
        }
    }

    /// Moves the bodies as far as [`solve`](Self::solve) found, and lets slow islands fall asleep.
    pub fn advance(&mut self) -> Result<(), Error> {
        for &handle in &self.awake {
            let fraction = self.free_fraction(handle)?;
            let pose = self.bodies[handle.index()].advance(fraction)?;
            self.world.set_body_pose(handle, pose)?;
        }
        for island in self.islands.drain(..).rev().filter(|_| self.allows_sleep) {
            let is_tired =
                |handle: &BodyHandle| self.bodies[handle.index()].slow_time >= TIME_TO_SLEEP;
            if self.awake[island.clone()].iter().all(is_tired) {
                island.rev().for_each(|at| self.bodies[self.awake.swap_remove(at).index()].stop());
            }
        }
        Ok(())
    }

    /// How much of its move a body can make. Only a bullet is stopped, at the first thing in its way.
    /// The next frame has a contact there.
    fn free_fraction(&self, handle: BodyHandle) -> Result<f32, Error> {
        let (body, mut fraction) = (&self.bodies[handle.index()], 1.0);
        let colliders = self.world.colliders_of(handle).map(|collider| &self.world[collider]);
        for collider in colliders.filter(|collider| collider.is_swept()) {
            let motion = Motion::new(body.shift, body.turn)?
                .about(collider.pose().inverse_transform_point(body.center()))?
                .with_allowed_depth(ALLOWED_DEPTH)?;
            let others = self.world.query().excluding_body(handle).with_groups(collider.groups());
            // What it is deep in already is for the contacts to deal with.
            let mut hits = others.time_of_impact_all(collider.placed(), motion, fraction);
            let first = hits.find(|found| found.hit.kind != HitKind::Overlap);
            fraction = first.map_or(fraction, |first| first.hit.time);
        }
        Ok(fraction)
    }

    /// Floods out from each body that is awake, along contacts and hinges. That wakes whatever it
    /// reaches, and lists the islands and their constraints.
    fn gather_islands(&mut self) {
        self.islands.clear();
        self.constraints.clear();
        self.awake_hinges.clear();
        for seed in std::mem::take(&mut self.awake) {
            let start = self.awake.len();
            self.bodies[seed.index()].join(seed, &mut self.awake);
            let mut next = start;
            while let Some(&handle) = self.awake.get(next) {
                self.gather_constraints_of(handle);
                next += 1;
            }
            self.islands.extend((next > start).then_some(start..next));
        }
        for handle in &self.awake {
            self.bodies[handle.index()].is_in_island = false;
        }
        // Stacks settle best when they are solved in the same order in every frame.
        self.constraints.sort_by_key(|constraint| constraint.key);
        self.awake_hinges.sort_unstable();
    }

    fn gather_constraints_of(&mut self, handle: BodyHandle) {
        let Self { world, bodies, hinges, awake, constraints, awake_hinges, .. } = self;
        // Brings the other body into the island. Of two dynamic bodies, the first lists the link.
        let mut is_mine = |bodies: &mut [RigidBody], [a, b]: [BodyHandle; 2]| {
            let other = if a == handle { b } else { a };
            bodies[other.index()].join(other, awake);
            a == handle || !bodies[other.index()].is_dynamic()
        };
        for pair in world.contacts_of_body(handle) {
            let owners = [pair.a, pair.b].map(|it| world.body_of(it).expect("all have a body"));
            if is_mine(bodies, owners) {
                let origins = [pair.a, pair.b].map(|it| world[it].pose().translation().into());
                constraints.extend(Constraint::of_pair(pair, origins, owners, bodies));
            }
        }
        for at in 0..bodies[handle.index()].hinges.len() {
            let index = bodies[handle.index()].hinges[at];
            awake_hinges.extend(is_mine(bodies, hinges[index].bodies).then_some(index));
        }
    }

    fn run_pass(&mut self, pass: Pass) {
        fn both(bodies: &mut [RigidBody], handles: [BodyHandle; 2]) -> [&mut RigidBody; 2] {
            bodies.get_disjoint_mut(handles.map(BodyHandle::index)).expect("the bodies differ")
        }
        for &index in &self.awake_hinges {
            let hinge = &mut self.hinges[index];
            hinge.solve(both(&mut self.bodies, hinge.bodies), pass);
        }
        for constraint in &mut self.constraints {
            constraint.solve(both(&mut self.bodies, constraint.bodies), pass, self.friction);
        }
    }
}
