//! Casts and turning times of impact, against samples of the motion.

use std::f64::consts::SQRT_2;

use narrowphase::prelude::*;

use super::case::{Solid, epsilon};
use super::contacts::{Meeting, Touch};
use super::dice::Dice;
use super::figure::{Edge, Figure, V, heading, least, narrow, rounded, wide};
use super::mover::{Kind, Mover};
use super::region::Form;
use super::{Fault, Verdict};

const SAMPLES: u8 = 24;

pub fn cast<T: Real>(solid: &Solid<T>, dice: &mut Dice) -> Verdict {
    let skin = dice.pick(&[0.0, 0.0, 0.01]) * solid.region.size;
    Flight { skin, ..Flight::any(solid, dice) }.check()
}

pub fn turning<T: Real>(solid: &Solid<T>, dice: &mut Dice) -> Verdict {
    let spin = T::from_double(dice.pick(&[0.01, 1.0, 6.0]) * dice.between(0.1, 1.0)).to_double();
    Flight { spin: spin * dice.pick(&[1.0, -1.0]), ..Flight::any(solid, dice) }.check()
}

pub fn with_allowed_depth<T: Real>(solid: &Solid<T>, dice: &mut Dice) -> Verdict {
    let (allowed_depth, spin) = (0.015 * solid.region.size, dice.pick(&[0.0, 0.0, 0.5, -3.0]));
    Flight { allowed_depth, spin, ..Flight::any(solid, dice) }.check()
}

/// A mover that goes for one unit of time.
#[derive(Debug)]
pub struct Flight<'a, T: Real> {
    pub start: Meeting<'a, T>,
    pub velocity: V,
    pub spin: f64,
    pub skin: f64,
    pub allowed_depth: f64,
}

impl<'a, T: Real> Flight<'a, T> {
    /// From a telling pose, or through one.
    pub fn any(solid: &'a Solid<T>, dice: &mut Dice) -> Self {
        let kind = if dice.one_in(8) { Kind::Concave } else { dice.pick(Kind::CONVEX) };
        let mover = Mover::new(kind, solid.region.size, dice);
        let through = solid.pose_for(&mover, dice);
        let stride = solid.direction(dice) * solid.region.size;
        let (before, after) = (dice.pick(&[0.0, 0.5, 2.0, 6.0, 6.0]), dice.pick(&[0.25, 2.0]));
        let origin = narrow::<T>(wide(through.translation()) - stride * before);
        let pose = through.with_translation(origin).unwrap();
        let start = Meeting::new(solid, mover, pose, dice.one_in(2));
        let velocity = rounded::<T>(stride * (before + after));
        Self { start, velocity, spin: 0.0, skin: 0.0, allowed_depth: 0.0 }
    }

    pub fn figure_at(&self, time: f64) -> Figure {
        let (origin, turn) = (wide(self.start.pose.translation()), heading(self.spin * time));
        self.start.figure.mapped(|p| (p - origin).rotate(turn) + origin + self.velocity * time)
    }

    /// The least separation from a figure up to a time: at samples, and if the mover does not turn,
    /// along the whole path of each vertex.
    pub fn least_separation(&self, figure: &Figure, until: f64) -> f64 {
        let times = (0..=SAMPLES).map(|step| until * f64::from(step) / f64::from(SAMPLES));
        let sampled = least(times.map(|time| self.figure_at(time).separation(figure)));
        let paths = self.start.figure.vertices().filter(|_| self.spin == 0.0);
        let paths = paths.map(|start| Edge { start, end: start + self.velocity * until });
        let radius = self.start.figure.radius;
        least(paths.map(|it| Figure::convex(&[it.start, it.end], radius).separation(figure)))
            .min(sampled)
    }

    /// The hit, with the solid as it stands in the world.
    fn hit(&self) -> Option<(Hit<T>, Touch)> {
        let ((a, b), is_solid_first) = (self.start.pair(), self.start.is_solid_first);
        let [skin, depth, spin] = [self.skin, self.allowed_depth, self.spin].map(T::from_double);
        let mut shift = V::ZERO;
        let hit = if self.spin == 0.0 {
            // A cast moves the first shape.
            let velocity = if is_solid_first { -self.velocity } else { self.velocity };
            let cast = Cast::new(narrow::<T>(velocity)).unwrap().with_skin(skin).unwrap();
            let hit = query::cast_shape(a, cast.with_allowed_depth(depth).unwrap(), b, T::one())?;
            if is_solid_first {
                shift = self.velocity * hit.time.to_double();
            }
            hit
        } else {
            let motion = Motion::new(narrow::<T>(self.velocity), spin).unwrap();
            let (moving, still) = (motion.with_allowed_depth(depth).unwrap(), Motion::STILL);
            let (of_a, of_b) = if is_solid_first { (still, moving) } else { (moving, still) };
            query::time_of_impact(a, of_a, b, of_b, T::one())?
        };
        let touch = Touch::of(hit.contact, is_solid_first);
        Some((
            hit,
            Touch { on_solid: touch.on_solid + shift, on_mover: touch.on_mover + shift, ..touch },
        ))
    }

    fn check(&self) -> Verdict {
        let hit = self.hit();
        self.check_hit(hit).map(|()| hit.is_some()).map_err(|fault| fault.of(self))
    }

    /// The error that is allowed in the gap at a hit, and in any depth reached before it.
    pub fn tolerance(&self) -> f64 {
        let Meeting { mover, tolerance, .. } = &self.start;
        let travel = self.velocity.length() + self.spin.abs() * mover.figure.reach();
        let rounding = tolerance - mover.slack + 8.0 * epsilon::<T>() * travel;
        rounding * (if self.spin == 0.0 { 2.0 } else { 8.0 }) + mover.slack
    }

    fn check_hit(&self, found: Option<(Hit<T>, Touch)>) -> Result<(), Fault> {
        let (solid, tolerance) = (self.start.solid, self.tolerance());
        let time = found.map_or(1.0, |(hit, _)| hit.time.to_double());
        let kind = found.map(|(hit, _)| hit.kind);
        // Nothing tells the crate that a user's disc is round, so one that spins as it grazes takes many steps.
        let may_be_capped = self.start.mover.kind == Kind::UserDisc && self.spin != 0.0;
        require!(kind != Some(HitKind::Capped) || may_be_capped, "capped", found);
        let is_outside = self.start.figure.separation(&solid.filled) > tolerance + self.skin;
        if is_outside || solid.form != Form::Fence {
            // The allowed depth holds along each normal, and the tip of an inner corner is under two.
            let max_depth = SQRT_2 * self.allowed_depth + tolerance;
            let floor = self.skin.min(self.start.separation).max(0.0) - max_depth;
            if self.start.separation < -max_depth {
                require!(
                    time == 0.0 && kind == Some(HitKind::Overlap),
                    "starts overlapping",
                    found
                );
            } else if kind != Some(HitKind::Overlap) {
                // What leaks through a joint of a closed chain ends up deep in what it encloses.
                let figure = if is_outside { &solid.filled } else { &solid.figure };
                let reached = self.least_separation(figure, time);
                require!(reached >= floor, "passes into the solid", reached, found);
            }
        }
        let Some((hit, touch)) = found.filter(|_| kind != Some(HitKind::Capped)) else {
            return Ok(());
        };
        let gap = self.figure_at(time).separation(&solid.figure);
        // A shape with no width may have sunk right through a wall with none.
        let through = if solid.form.is_solid() {
            0.0
        } else {
            (-touch.separation).clamp(0.0, self.allowed_depth)
        };
        require!(gap <= self.skin + through + tolerance, "stops short", gap, found);
        // The overlap of a one-sided chain is a point of a manifold.
        if hit.kind == HitKind::Overlap && solid.form == Form::Fence {
            return self.start.check_point(Touch { is_second: true, ..touch });
        }
        let off_boundary = solid.figure.distance(touch.on_solid).abs();
        // Of two concave shapes that have sunk, either may be the one whose boundary holds the point.
        let sunk = if self.start.mover.kind == Kind::Concave { self.allowed_depth } else { 0.0 };
        let (rounding, tolerance) = (tolerance, tolerance + 2.0 * sunk);
        require!(off_boundary <= tolerance, "hit is on the boundary", off_boundary, found);
        require!(solid.names_part(touch.part, touch.on_solid, tolerance), "hit's part", found);
        if hit.kind == HitKind::Overlap {
            require!(time == 0.0 && gap <= tolerance, "an overlap is at the start", found);
            let error = (touch.normal * -touch.separation - self.start.way_out()).length();
            require!(error <= tolerance, "an overlap has the depth", found);
            return Ok(());
        }
        let fits =
            solid.figure.has_normal(touch.on_solid, touch.normal, 2.0 * sunk, 2.0 * rounding);
        require!(fits, "hit's normal belongs to the boundary", found);
        let rise = touch.normal.dot(self.velocity);
        require!(self.spin != 0.0 || rise <= tolerance, "hit is an approach", found);
        Ok(())
    }
}
