//! Intersection, distance, contact and manifolds of a solid and a shape that stands still.

use narrowphase::prelude::*;

use super::case::Solid;
use super::dice::Dice;
use super::figure::{Edge, Figure, V, least, wide};
use super::mover::{Kind, Mover};
use super::region::Form;
use super::{Fault, Verdict};

/// A manifold may favour one shape's edge by this share of the smaller shape.
const BIAS: f64 = 1e-3;
/// A solver leaves shapes sunk by less than this share of their size.
const SHALLOW: f64 = 0.02;
/// The cosine of 6 degrees.
const LIES_FLAT: f64 = 0.9945;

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
}

impl Touch {
    pub fn of<T: Real>(contact: Contact<T>, is_solid_first: bool) -> Self {
        let ends =
            [(wide(contact.point_a), contact.part_a), (wide(contact.point_b), contact.part_b)];
        Self::new(contact.distance.to_double(), wide(contact.normal), ends, is_solid_first)
    }

    fn new(separation: f64, normal: V, [a, b]: [(V, u32); 2], is_solid_first: bool) -> Self {
        let (normal, (on_solid, part), (on_mover, _)) =
            if is_solid_first { (normal, a, b) } else { (-normal, b, a) };
        Self { separation, normal, on_solid, on_mover, part }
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
    /// Whether two concave shapes overlap by more than a solver would leave them. A contact is then
    /// that of a vertex under an edge, and only that edge has its normal and holds its point.
    pub is_tangled: bool,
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
        let shallow = SHALLOW * solid.region.size.min(mover.figure.reach());
        let is_tangled = mover.kind == Kind::Concave
            && separation < tolerance
            && (separation < -shallow || figure.way_out(&solid.figure, shallow).is_none());
        Self { solid, mover, pose, is_solid_first, figure, separation, is_tangled, tolerance }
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

    fn bias(&self) -> f64 {
        BIAS * self.mover.figure.reach().min(self.solid.figure.reach())
    }

    fn check(&self, dice: &mut Dice) -> Verdict {
        let margin = T::from_double(dice.pick(&[0.0, 0.02, 0.02, 0.3]) * self.solid.region.size);
        let outcome = self.check_contact(margin).and_then(|()| self.check_manifolds(margin));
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
        let is_round = matches!(self.mover.kind, Kind::Point | Kind::Circle);
        let error = contact.separation - self.separation;
        if is_round || self.separation > tolerance {
            require!(error.abs() <= tolerance, "contact's distance", contact);
            let off_mover = self.figure.distance(contact.on_mover).abs();
            require!(off_mover <= 2.0 * tolerance, "contact is on the mover", contact);
        } else {
            require!(contact.separation <= 2.0 * tolerance, "contact of an overlap", contact);
        }
        self.check_point(contact, tolerance)?;
        self.check_normal(&[contact])?;
        if self.separation < -tolerance && self.solid.form != Form::Fence {
            // Where a shape lies across a thin wall, the margin can decide which way it is pushed.
            let manifolds = [margin, T::zero(), T::from_double(tolerance / 4.0)]
                .map(|margin| query::manifolds(a, b, margin));
            let is_deepest = manifolds.iter().any(|all| {
                let deepest = least(all.iter().map(|it| it.separation().to_double()));
                (contact.separation - deepest).abs() <= tolerance + self.bias()
            });
            require!(is_deepest, "contact is the deepest", contact, manifolds);
        }
        Ok(())
    }

    fn check_point(&self, touch: Touch, tolerance: f64) -> Result<(), Fault> {
        let Touch { separation, normal, on_solid, on_mover, part } = touch;
        let off_boundary = self.solid.figure.distance(on_solid).abs();
        if off_boundary <= tolerance {
            require!(self.solid.names_part(part, on_solid, tolerance), "point's part", touch);
        } else {
            let is_on_mover = self.figure.distance(on_mover).abs() <= tolerance;
            require!(
                self.is_tangled && is_on_mover,
                "point is on the boundary",
                touch,
                off_boundary
            );
        }
        require!((normal.length() - 1.0).abs() < 1e-6, "normal has unit length", touch);
        let error = (on_solid + normal * separation - on_mover).length();
        require!(error <= 2.0 * tolerance, "points differ by the separation", touch, error);
        Ok(())
    }

    /// One of two points may lie along an edge from the corner that owns their normal.
    fn check_normal(&self, touches: &[Touch]) -> Result<(), Fault> {
        let tolerance = 2.0 * self.tolerance + self.bias();
        let fits = |it: &Touch| self.solid.figure.has_normal(it.on_solid, it.normal, tolerance);
        // The way out for a shape that is inside may be toward a reflex corner.
        let outside = self.solid.figure.inside_out();
        let leads_out = |it: &Touch| {
            self.is_centre_inside() && outside.has_normal(it.on_solid, -it.normal, tolerance)
        };
        let of_solid = touches.iter().any(|it| fits(it) || leads_out(it));
        let fits = |it: &Touch| {
            self.figure.has_normal(it.on_mover, -it.normal, tolerance)
                || self.is_tangled
                    && self.figure.inside_out().has_normal(it.on_mover, it.normal, tolerance)
        };
        let of_mover = || touches.iter().any(fits);
        let (solid, normal) = (&self.solid.figure, touches[0].normal);
        if self.is_tangled {
            let has_edge = |figure: &Figure, normal: V| {
                figure.edges.iter().any(|edge| edge.normal().dot(normal) > 1.0 - 1e-6)
            };
            let is_fit = of_solid
                || of_mover()
                || has_edge(solid, normal)
                || has_edge(&self.figure, -normal);
            require!(is_fit, "normal belongs to one of the boundaries", touches);
        } else if self.mover.kind == Kind::Concave {
            // Both ends of a side that lies nearly flat hold it up, though only one is its lowest.
            let lies_flat = |figure: &Figure, point: V, normal: V| {
                let is_flat = |edge: &Edge| edge.normal().dot(normal) >= LIES_FLAT;
                figure.edges.iter().any(|edge| edge.distance(point) <= tolerance && is_flat(edge))
            };
            let is_fit = |it: &Touch| {
                of_solid && (of_mover() || lies_flat(&self.figure, it.on_mover, -normal))
                    || of_mover() && lies_flat(solid, it.on_solid, normal)
            };
            require!(touches.iter().any(is_fit), "normal belongs to both boundaries", touches);
        } else {
            require!(of_solid, "normal belongs to the boundary", touches);
        }
        Ok(())
    }

    fn touches(&self, manifold: &Manifold<T>) -> Vec<Touch> {
        let (a, b) = self.pair();
        let touch = |point: &ManifoldPoint<T>| {
            let on_a = (wide(a.pose().translation()) + wide(point.offset_a), manifold.part_a());
            let on_b = (wide(b.pose().translation()) + wide(point.offset_b), manifold.part_b());
            let (separation, normal) = (point.separation.to_double(), wide(manifold.normal()));
            Touch::new(separation, normal, [on_a, on_b], self.is_solid_first)
        };
        manifold.points().iter().map(touch).collect()
    }

    fn check_manifolds(&self, margin: T) -> Result<(), Fault> {
        let (a, b) = self.pair();
        let manifolds = query::manifolds(a, b, margin);
        let (margin, tolerance) = (margin.to_double(), self.tolerance + self.bias());
        let mut all = Vec::new();
        for touches in manifolds.iter().map(|manifold| self.touches(manifold)) {
            for &touch in &touches {
                self.check_point(touch, tolerance)?;
                require!(touch.separation <= margin, "point is within the margin", touch);
            }
            self.check_normal(&touches)?;
            all.extend(touches);
        }
        let deepest = least(all.iter().map(|touch| touch.separation));
        require!(deepest >= self.separation - tolerance || self.separation < 0.0, "too near", all);
        if deepest < -2.0 * tolerance {
            let way_out = self.figure.way_out(&self.solid.filled, -deepest - 2.0 * tolerance);
            require!(way_out.is_none(), "no deeper than the overlap", way_out, all);
        }

        if self.solid.form == Form::Fence && !self.is_mostly_outside() {
            return Ok(());
        }
        if self.separation < -self.tolerance || query::intersects(a, b) && margin > tolerance {
            require!(deepest <= tolerance, "shapes that intersect have a manifold", all);
        } else if self.separation > 0.0 && self.separation < margin - tolerance {
            require!(deepest <= self.separation + tolerance, "least separation is the gap", all);
        }
        if self.mover.kind != Kind::Concave {
            self.check_flat_side(&all)?;
            self.check_none_is_missing(&all, margin)?;
            let is_buried =
                self.separation < 0.0 && self.gap_to(&self.solid.figure.edges) > margin + tolerance;
            let is_buried = is_buried && self.solid.figure.winds_around(self.figure.edges[0].start);
            require!(!is_buried || manifolds.len() == 1, "a buried shape has one manifold", all);
        }
        Ok(())
    }

    fn is_centre_inside(&self) -> bool {
        self.solid.figure.distance(wide(self.pose.translation())) <= self.tolerance
    }

    /// Whether a one-sided chain must answer as the solid behind it would.
    fn is_mostly_outside(&self) -> bool {
        let height = self.solid.filled.distance(wide(self.pose.translation()));
        let depth = -self.figure.separation(&self.solid.filled);
        self.mover.kind != Kind::Concave && height > self.tolerance + 10.0 * depth.max(0.0)
    }

    /// From the mover to the nearest of some edges.
    fn gap_to<'e>(&self, edges: impl IntoIterator<Item = &'e Edge>) -> f64 {
        let gap =
            |&edge: &Edge| self.figure.separation(&Figure::convex(&[edge.start, edge.end], 0.0));
        least(edges.into_iter().map(gap))
    }

    /// How far the mover's lowest point is above the line of an edge.
    fn height_above(&self, edge: Edge) -> f64 {
        (self.figure.support(-edge.normal()) - edge.start).dot(edge.normal()) - self.figure.radius
    }

    /// A shape that is sunk through one flat side, and is farther than that from any other.
    fn check_flat_side(&self, all: &[Touch]) -> Result<(), Fault> {
        let (edges, tolerance) = (&self.solid.filled.edges, self.tolerance + self.bias());
        let is_sunk = |edge: &&Edge| self.gap_to([*edge]) < -tolerance;
        let Some(&side) = edges.iter().find(is_sunk).filter(|_| self.solid.form.is_solid()) else {
            return Ok(());
        };
        let is_in_line = |edge: &Edge| {
            let off = |end: V| (end - side.start).dot(side.normal()).abs();
            off(edge.start).max(off(edge.end)) <= self.tolerance - self.mover.slack
                && edge.normal().dot(side.normal()) > 0.0
        };
        let depth = -self.height_above(side);
        if self.gap_to(edges.iter().filter(|edge| !is_in_line(edge))) > depth + tolerance {
            let deepest = least(all.iter().map(|touch| touch.separation));
            require!(
                (deepest + depth).abs() <= tolerance,
                "as deep as a flat side says",
                depth,
                all
            );
        }
        Ok(())
    }

    /// Each edge that the mover rests on has a contact, unless it is behind the plane of another.
    fn check_none_is_missing(&self, all: &[Touch], margin: f64) -> Result<(), Fault> {
        let tolerance = 2.0 * self.tolerance + self.bias();
        let shallow = SHALLOW * self.solid.region.size;
        if self.figure.separation(&self.solid.filled) < -shallow {
            return Ok(());
        }
        for &edge in &self.solid.filled.edges {
            let (height, lowest) = (self.height_above(edge), self.figure.support(-edge.normal()));
            let along = (lowest - edge.start).dot(edge.direction());
            let is_over = shallow < along && along < edge.length() - shallow;
            let is_in_front = (wide(self.pose.translation()) - edge.start).dot(edge.normal());
            let rests = -shallow < height && height < margin - tolerance;
            if !(is_over && rests && is_in_front > tolerance && self.mover.slack == 0.0) {
                continue;
            }
            let foot = edge.start + edge.direction() * along;
            let stands_in = |touch: &Touch| {
                (foot - touch.on_solid).dot(touch.normal) <= tolerance
                    && (touch.normal.dot(edge.normal()) < 0.999
                        || touch.separation <= height + tolerance)
            };
            require!(
                all.iter().any(stands_in),
                "each edge touched has a contact",
                edge,
                height,
                all
            );
        }
        Ok(())
    }
}
