//! Intersection, distance and contact of a solid and a shape that stands still.

use narrowphase::prelude::*;

use super::case::Solid;
use super::depth::Obstacles;
use super::dice::Dice;
use super::figure::{Figure, V, wide};
use super::mover::{Kind, Mover};
use super::{Fault, Verdict};

pub fn convex<T: Real>(solid: &Solid<T>, dice: &mut Dice) -> Verdict {
    Meeting::any(solid, dice.pick(Kind::CONVEX), dice).check(dice)
}

pub fn concave<T: Real>(solid: &Solid<T>, dice: &mut Dice) -> Verdict {
    Meeting::any(solid, Kind::Concave, dice).check(dice)
}

/// A contact or a point of a manifold, with the normal from the solid toward the mover.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    pub separation: f64,
    pub normal: V,
    pub on_solid: V,
    pub on_mover: V,
    pub part: u32,
    /// Whether it is the shallower point of a manifold, which names the part under the deeper.
    pub is_second: bool,
}

impl Touch {
    pub fn of<T: Real>(contact: Contact<T>, is_solid_first: bool) -> Self {
        let ends =
            [(wide(contact.point_a), contact.part_a), (wide(contact.point_b), contact.part_b)];
        Self::new(contact.distance.to_double(), wide(contact.normal), ends, is_solid_first)
    }

    pub fn new(separation: f64, normal: V, [a, b]: [(V, u32); 2], is_solid_first: bool) -> Self {
        let (normal, (on_solid, part), (on_mover, _)) =
            if is_solid_first { (normal, a, b) } else { (-normal, b, a) };
        Self { separation, normal, on_solid, on_mover, part, is_second: false }
    }
}

/// A mover at a solid, with what the judge knows of them.
pub struct Meeting<'a, T: Real> {
    pub solid: &'a Solid<T>,
    pub mover: Mover<T>,
    pub pose: Pose<T>,
    pub is_solid_first: bool,
    /// The mover, in the world.
    pub figure: Figure,
    /// As [`Figure::separation`].
    pub separation: f64,
    pub tolerance: f64,
}

impl<T: Real> std::fmt::Debug for Meeting<'_, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { mover, pose, is_solid_first, separation, tolerance, .. } = self;
        write!(
            f,
            "{:?} {:?} at {pose:?}, solid first: {is_solid_first}, ",
            mover.kind, mover.shape
        )?;
        write!(f, "separation {separation:e} within {tolerance:e}")
    }
}

impl<'a, T: Real> Meeting<'a, T> {
    pub fn any(solid: &'a Solid<T>, kind: Kind, dice: &mut Dice) -> Self {
        let mover = Mover::new(kind, solid.region.size, dice);
        let pose = solid.pose_for(&mover, dice);
        Self::new(solid, mover, pose, dice.one_in(2))
    }

    pub fn new(solid: &'a Solid<T>, mover: Mover<T>, pose: Pose<T>, is_solid_first: bool) -> Self {
        let figure = mover.figure.at(pose);
        let rounding = solid.tolerance(wide(pose.translation()), mover.figure.reach());
        let tolerance = rounding * mover.roughness() + mover.slack;
        let separation = figure.separation(&solid.figure);
        Self { solid, mover, pose, is_solid_first, figure, separation, tolerance }
    }

    pub fn placed(&self) -> Placed<'_, T> {
        self.mover.shape.at(self.pose)
    }

    pub fn pair(&self) -> (Placed<'_, T>, Placed<'_, T>) {
        let (solid, mover) = (self.solid.placed(), self.placed());
        if self.is_solid_first { (solid, mover) } else { (mover, solid) }
    }

    /// Whether `answer` is right for the question whether the shapes are within `margin`.
    pub fn agrees(&self, answer: bool, margin: f64) -> bool {
        answer == (self.separation <= margin) || (self.separation - margin).abs() <= self.tolerance
    }

    /// The move of the mover that `contact` says will part the shapes.
    pub fn way_out(&self) -> V {
        let (a, b) = self.pair();
        let contact = query::contact(a, b, T::zero()).map(|it| Touch::of(it, self.is_solid_first));
        contact.map_or(V::ZERO, |it| it.normal * -it.separation)
    }

    fn check(&self, dice: &mut Dice) -> Verdict {
        let margin = T::from_double(dice.pick(&[0.0, 0.02, 0.02, 0.3]) * self.solid.region.size);
        let outcome =
            self.check_contact(margin).and_then(|()| self.check_manifolds(margin.to_double()));
        outcome.map(|()| self.separation < 0.0).map_err(|fault| fault.of((margin, self)))
    }

    fn check_contact(&self, margin: T) -> Result<(), Fault> {
        let ((a, b), tolerance) = (self.pair(), self.tolerance);
        let (intersects, distance) = (query::intersects(a, b), query::distance(a, b).to_double());
        require!(self.agrees(intersects, 0.0), "intersects", intersects);
        require!((distance - self.separation.max(0.0)).abs() <= tolerance, "distance", distance);

        let contact = query::contact(a, b, margin).map(|it| Touch::of(it, self.is_solid_first));
        require!(self.agrees(contact.is_some(), margin.to_double()), "contact or none", contact);
        let Some(contact) = contact else { return Ok(()) };
        self.check_point(contact)?;
        // Every way out is about as short for a smooth disc around a corner, and EPA's cap applies.
        let is_around =
            |vertex: V| vertex.distance(wide(self.pose.translation())) < 0.1 * self.figure.radius;
        let is_concentric =
            self.mover.kind == Kind::UserDisc && self.solid.figure.vertices().any(is_around);
        let is_capped = query::contact(a, b, margin).is_some_and(|it| !it.converged);
        require!(!is_capped || is_concentric, "contact converges", contact);
        let off_solid = self.solid.figure.distance(contact.on_solid).abs();
        let off_mover = self.figure.distance(contact.on_mover).abs();
        require!(off_solid.max(off_mover) <= 2.0 * tolerance, "contact is on both shapes", contact);
        if self.separation > tolerance {
            let error = contact.separation - self.separation;
            require!(error.abs() <= tolerance, "contact's distance", contact);
            return self.check_normal(&[contact], 0.0);
        }
        require!(contact.separation <= 2.0 * tolerance, "contact of an overlap", contact);
        let way_out = contact.normal * -contact.separation;
        let after = self.figure.mapped(|point| point + way_out).separation(&self.solid.figure);
        require!(
            after.abs() <= 2.0 * tolerance,
            "the move leaves the shapes touching",
            contact,
            after
        );
        if is_capped {
            return Ok(());
        }
        let is_thick =
            self.mover.width() > 0.0 && self.mover.slack == 0.0 && self.solid.form.is_solid();
        // A gap within the tolerance is no depth.
        let way_out = if contact.separation > 0.0 { V::ZERO } else { way_out };
        let pieces = self.mover.pieces_at(self.pose);
        check_depth(&self.solid.pieces, &pieces, way_out, tolerance, is_thick)
    }

    pub fn check_point(&self, touch: Touch) -> Result<(), Fault> {
        let (Touch { separation, normal, on_solid, on_mover, part, .. }, tolerance) =
            (touch, self.tolerance);
        if self.solid.figure.distance(on_solid).abs() <= tolerance {
            let slide =
                if self.mover.kind == Kind::Concave { self.way_out().length() } else { 0.0 };
            let is_named = self.solid.names_part(part, on_solid, tolerance + slide);
            require!(is_named || touch.is_second, "point's part", touch);
        } else {
            // Of two concave shapes, either may be the one whose boundary holds the point.
            let is_on_mover = self.figure.distance(on_mover).abs() <= tolerance;
            require!(
                self.mover.kind == Kind::Concave && is_on_mover,
                "point is on the boundary",
                touch
            );
        }
        require!((normal.length() - 1.0).abs() < 1e-6, "normal has unit length", touch);
        let error = (on_solid + normal * separation - on_mover).length();
        require!(error <= 2.0 * tolerance, "points differ by the separation", touch, error);
        Ok(())
    }

    /// The normal belongs to the solid at one of the points. Of two concave shapes it belongs to either,
    /// within `slide` of a point, and the other has it at the deep end of the side that the point is on.
    pub fn check_normal(&self, touches: &[Touch], slide: f64) -> Result<(), Fault> {
        let (solid, mover, tolerance) = (&self.solid.figure, &self.figure, 2.0 * self.tolerance);
        let fits = |&Touch { on_solid, on_mover, normal, .. }: &Touch| {
            if self.mover.kind != Kind::Concave {
                // The slack of an ellipse would join a corner to the far side of a narrow crack.
                let rounding = tolerance - 2.0 * self.mover.slack;
                return [tolerance, rounding]
                    .iter()
                    .any(|&it| solid.has_normal(on_solid, normal, 0.0, it));
            }
            let of_solid = solid.has_normal(on_solid, normal, slide, tolerance);
            let of_mover = mover.has_normal(on_mover, -normal, slide, tolerance);
            of_solid && (of_mover || mover.leads_to_normal(on_mover, -normal, slide, tolerance))
                || of_mover && solid.leads_to_normal(on_solid, normal, slide, tolerance)
        };
        require!(touches.iter().any(fits), "normal belongs to the boundary", touches);
        Ok(())
    }
}

/// A move parts the pieces of two shapes, and no shorter one does. If both shapes `are_thick`, one that
/// only just fits a gap is free in it.
pub fn check_depth(
    solid: &[Figure],
    mover: &[Figure],
    way_out: V,
    tolerance: f64,
    are_thick: bool,
) -> Result<(), Fault> {
    let length = way_out.length();
    let obstacles = Obstacles::new(solid, mover, length + 2.0 * tolerance);
    let left = obstacles.depth_at(way_out);
    require!(left <= 2.0 * tolerance, "the move parts the shapes", way_out, left);
    let shorter = obstacles.way_out(tolerance, length - tolerance);
    require!(shorter.is_none(), "no move is shorter", way_out, shorter);
    let tight = are_thick.then(|| obstacles.way_out(0.0, length - 8.0 * tolerance)).flatten();
    require!(tight.is_none_or(|it| it.is_pinched), "no tight fit is nearer", way_out, tight);
    Ok(())
}
