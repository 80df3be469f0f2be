//! The grains: their shapes, their masses and their motion.

use std::f64::consts::TAU;

use fastrand::Rng;
use narrowphase::prelude::*;

/// No grain reaches farther than this from its centre of mass, which is its origin.
pub const REACH: f64 = 0.6;

/// The set |x / a|³ + |y / b|³ ≤ 1. Its support function is all that the crate needs.
struct Superellipse {
    half: Vector2<f64>,
}

impl SupportMap for Superellipse {
    type Scalar = f64;

    fn support(&self, direction: Vector2<f64>) -> Point2<f64> {
        let point = direction.component_mul(&self.half).map(|it| it.abs().sqrt().copysign(it));
        let size = point.map(|it| it.abs().powi(3)).sum().cbrt();
        (point.component_mul(&self.half) / size).into()
    }
}

pub struct Grain {
    pub shape: Shape<f64>,
    pub mass: f64,
    pub inertia: f64,
    pub position: Vector2<f64>,
    pub angle: f64,
    pub velocity: Vector2<f64>,
    pub spin: f64,
    pub force: Vector2<f64>,
    pub torque: f64,
}

impl Grain {
    /// A disc, an ellipse, a polygon or a superellipse, on its way somewhere.
    pub fn random(position: Vector2<f64>, random: &mut Rng) -> Result<Self, Error> {
        let size = REACH * (0.8 + 0.2 * random.f64());
        let shape: Shape<f64> = match random.u8(..4) {
            0 => Circle::new(0.85 * size)?.into(),
            1 => Ellipse::new([size, 0.65 * size])?.into(),
            2 => {
                let count = random.u8(4..=7);
                let corner = |index| heading(TAU * f64::from(index) / f64::from(count)) * size;
                ConvexPolygon::new((0..count).map(corner))?.into()
            }
            _ => Shape::custom(Superellipse { half: Vector2::new(0.9, 0.7) * size })?,
        };
        let mass = shape.mass_properties().expect("only a half-plane has none");
        Ok(Self {
            shape,
            mass: mass.area,
            inertia: mass.inertia,
            position,
            angle: TAU * random.f64(),
            velocity: heading(TAU * random.f64()),
            spin: 0.0,
            force: Vector2::zeros(),
            torque: 0.0,
        })
    }

    pub fn is_polygon(&self) -> bool {
        matches!(self.shape, Shape::ConvexPolygon(_))
    }

    pub fn kinetic_energy(&self) -> f64 {
        0.5 * (self.mass * self.velocity.norm_squared() + self.inertia * self.spin * self.spin)
    }

    /// The velocity of the point at `arm` from the centre.
    pub fn velocity_at(&self, arm: Vector2<f64>) -> Vector2<f64> {
        self.velocity + left(arm) * self.spin
    }

    /// Lets the force and the torque act for a time.
    pub fn kick(&mut self, time: f64) {
        self.velocity += self.force * (time / self.mass);
        self.spin += self.torque * (time / self.inertia);
    }
}

fn heading(angle: f64) -> Vector2<f64> {
    Vector2::new(angle.cos(), angle.sin())
}

/// A quarter turn counter-clockwise.
pub fn left(vector: Vector2<f64>) -> Vector2<f64> {
    Vector2::new(-vector.y, vector.x)
}
