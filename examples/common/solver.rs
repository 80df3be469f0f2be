//! A small rigid-body solver on a [`CollisionWorld`]: soft contacts with friction, warm-started
//! from the impulses that the world carries from frame to frame.
//!
//! The method is the "soft step" of Erin Catto's Solver2D. Units are metres and seconds, and each
//! shape has its centre of mass at its origin.

use std::f32::consts::TAU;

use narrowphase::prelude::*;

const TIME_STEP: f32 = 1.0 / 60.0;
const SUBSTEPS: usize = 4;
const SUBSTEP: f32 = TIME_STEP / SUBSTEPS as f32;
const GRAVITY: f32 = -10.0;
/// The frequency of the spring that pushes overlapping bodies apart, and its damping ratio.
const HERTZ: f32 = 60.0;
const DAMPING: f32 = 5.0;
const GREATEST_PUSH_SPEED: f32 = 3.0;

/// Each collider's user value is its position among the solver's bodies.
pub type World = CollisionWorld<f32, usize, Impulses>;

/// What a contact point pushed with in the last substep.
#[derive(Clone, Copy, Debug, Default)]
pub struct Impulses {
    normal: f32,
    tangent: f32,
}

#[derive(Clone, Copy)]
struct Body {
    handle: ColliderHandle,
    velocity: Vector2<f32>,
    spin: f32,
    /// How far it has moved and turned since the contacts were found.
    shift: Vector2<f32>,
    turn: f32,
    inverse_mass: f32,
    inverse_inertia: f32,
}

impl Body {
    fn velocity_at(&self, arm: Vector2<f32>) -> Vector2<f32> {
        self.velocity + left(arm) * self.spin
    }

    fn shift_at(&self, arm: Vector2<f32>) -> Vector2<f32> {
        self.shift + left(arm) * self.turn
    }

    fn give(&self, arm: Vector2<f32>, direction: Vector2<f32>) -> f32 {
        self.inverse_mass + self.inverse_inertia * arm.perp(&direction).powi(2)
    }

    fn push(&mut self, arm: Vector2<f32>, impulse: Vector2<f32>) {
        self.velocity += impulse * self.inverse_mass;
        self.spin += self.inverse_inertia * arm.perp(&impulse);
    }
}

fn left(vector: Vector2<f32>) -> Vector2<f32> {
    Vector2::new(-vector.y, vector.x)
}

/// One contact point, ready to be solved.
struct Constraint {
    bodies: [usize; 2],
    arm_a: Vector2<f32>,
    arm_b: Vector2<f32>,
    normal: Vector2<f32>,
    separation: f32,
    normal_mass: f32,
    tangent_mass: f32,
    impulses: Impulses,
}

/// Whether a pass pushes overlapping bodies apart, or takes away the speed which that gave them.
#[derive(Clone, Copy, PartialEq)]
enum Pass {
    Push,
    Relax,
}

impl Constraint {
    fn apply(&self, [a, b]: [&mut Body; 2], impulse: Vector2<f32>) {
        a.push(self.arm_a, -impulse);
        b.push(self.arm_b, impulse);
    }

    fn warm_start(&self, bodies: [&mut Body; 2]) {
        let Impulses { normal, tangent } = self.impulses;
        self.apply(bodies, self.normal * normal + left(self.normal) * tangent);
    }

    fn solve(&mut self, [a, b]: [&mut Body; 2], pass: Pass, friction: f32) {
        const OMEGA: f32 = TAU * HERTZ;
        const PUSH_RATE: f32 = OMEGA / (2.0 * DAMPING + SUBSTEP * OMEGA);
        const SOFTNESS: f32 = 1.0 / (1.0 + SUBSTEP * OMEGA * (2.0 * DAMPING + SUBSTEP * OMEGA));

        let (old, tangent) = (self.impulses, left(self.normal));
        let gap =
            self.separation + (b.shift_at(self.arm_b) - a.shift_at(self.arm_a)).dot(&self.normal);
        let (bias, softness) = match pass {
            _ if gap > 0.0 => (gap / SUBSTEP, 0.0),
            Pass::Push => ((gap * PUSH_RATE).max(-GREATEST_PUSH_SPEED), SOFTNESS),
            Pass::Relax => (0.0, 0.0),
        };
        let speed = (b.velocity_at(self.arm_b) - a.velocity_at(self.arm_a)).dot(&self.normal);
        let normal = ((old.normal - self.normal_mass * (speed + bias)) * (1.0 - softness)).max(0.0);
        self.apply([a, b], self.normal * (normal - old.normal));

        let slip = (b.velocity_at(self.arm_b) - a.velocity_at(self.arm_a)).dot(&tangent);
        let grip = friction * normal;
        let drag = (old.tangent - self.tangent_mass * slip).clamp(-grip, grip);
        self.apply([a, b], tangent * (drag - old.tangent));
        self.impulses = Impulses { normal, tangent: drag };
    }
}

/// A frame is `world.update()`, then [`solve`](Self::solve), then [`advance`](Self::advance).
pub struct Solver {
    pub world: World,
    pub friction: f32,
    bodies: Vec<Body>,
    constraints: Vec<Constraint>,
}

impl Solver {
    pub fn new(margin: f32) -> Result<Self, Error> {
        let world = World::default().with_margin(margin)?;
        Ok(Self { world, friction: 0.5, bodies: Vec::new(), constraints: Vec::new() })
    }

    /// Adds a body, of density 1 unless the collider is fixed.
    pub fn add(&mut self, collider: Collider<f32>, velocity: Vector2<f32>) -> ColliderHandle {
        let mass = collider.shape().mass_properties().filter(|_| !collider.is_fixed());
        let index = self.bodies.len();
        self.bodies.push(Body {
            handle: self.world.insert(collider.with_user(index)),
            velocity,
            spin: 0.0,
            shift: Vector2::zeros(),
            turn: 0.0,
            inverse_mass: mass.map_or(0.0, |mass| mass.area.recip()),
            inverse_inertia: mass.map_or(0.0, |mass| mass.inertia.recip()),
        });
        self.bodies[index].handle
    }

    /// Finds how far each body moves in this frame, and leaves the impulses with the world.
    pub fn solve(&mut self) {
        let friction = self.friction;
        self.gather_constraints();
        for _ in 0..SUBSTEPS {
            for body in self.bodies.iter_mut().filter(|body| body.inverse_mass > 0.0) {
                body.velocity.y += GRAVITY * SUBSTEP;
            }
            self.each_constraint(|constraint, bodies| constraint.warm_start(bodies));
            self.each_constraint(|constraint, bodies| {
                constraint.solve(bodies, Pass::Push, friction)
            });
            for body in &mut self.bodies {
                body.shift += body.velocity * SUBSTEP;
                body.turn += body.spin * SUBSTEP;
            }
            self.each_constraint(|constraint, bodies| {
                constraint.solve(bodies, Pass::Relax, friction)
            });
        }
        let manifolds = self.world.contacts_mut().flat_map(|pair| pair.manifolds);
        for (point, constraint) in manifolds.flat_map(Manifold::points_mut).zip(&self.constraints) {
            point.data = constraint.impulses;
        }
    }

    /// Moves the colliders as far as [`solve`](Self::solve) found.
    pub fn advance(&mut self) -> Result<(), Error> {
        for body in self.bodies.iter_mut().filter(|body| body.inverse_mass > 0.0) {
            let old = self.world[body.handle].pose();
            let axis = old.transform_vector([1.0, body.turn]);
            let pose = Pose::from_cos_sin(old.translation() + body.shift, axis.x, axis.y)?;
            self.world.set_pose(body.handle, pose)?;
            (body.shift, body.turn) = (Vector2::zeros(), 0.0);
        }
        Ok(())
    }

    fn gather_constraints(&mut self) {
        self.constraints.clear();
        for pair in self.world.contacts() {
            let bodies = [pair.a, pair.b].map(|handle| *self.world[handle].user());
            let [a, b] = bodies.map(|index| &self.bodies[index]);
            for manifold in pair.manifolds {
                let normal = manifold.normal();
                self.constraints.extend(manifold.points().iter().map(|point| {
                    let (arm_a, arm_b) = (point.offset_a, point.offset_b);
                    let mass = |along| (a.give(arm_a, along) + b.give(arm_b, along)).recip();
                    Constraint {
                        bodies,
                        arm_a,
                        arm_b,
                        normal,
                        separation: point.separation,
                        normal_mass: mass(normal),
                        tangent_mass: mass(left(normal)),
                        impulses: point.data,
                    }
                }));
            }
        }
    }

    fn each_constraint(&mut self, visit: impl Fn(&mut Constraint, [&mut Body; 2])) {
        for constraint in &mut self.constraints {
            let bodies = self.bodies.get_disjoint_mut(constraint.bodies);
            visit(constraint, bodies.expect("a contact is between two different bodies"));
        }
    }
}
