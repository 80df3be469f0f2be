//! Configuration space: the robot shrinks to its reference point, and the obstacles grow.

use alloc::vec::Vec;
use core::f64::consts::{PI, TAU};

use nalgebra::{Point2, Vector2};

use super::part::{CONSERVATIVE, Part};
use super::{Robot, Scene};
use crate::Error;
use crate::convex::{Convex, Kind, SupportMap, enclosing_core};
use crate::geometry::hull_of;
use crate::math::{Lanes, Pose, Real, Rotation, Transform, Vec2, check, tolerance};
use crate::minkowski::{Term, check_size};
use crate::shape::Shape;

/// How far outside a curved robot a conservative slice may reach, as a fraction of its size.
const ROBOT_CURVE: f64 = 1e-3;

/// The most slices that a [`ConfigurationSpace`] may have.
pub const MAX_SLICES: usize = 1 << 16;

/// The widest arc that one pair of tangents encloses. They stand out by 0.5% of its radius.
const WIDEST_ARC: f64 = PI / 16.0;

impl<T: Real> Scene<T> {
    /// Where the robot's reference point cannot be at one heading, in radians.
    ///
    /// Each obstacle keeps its number and becomes its sum with the reflected robot, so a point is
    /// in the slice exactly when the robot collides there, to rounding.
    ///
    /// # Errors
    /// If the heading is not finite, a grown obstacle is beyond [`Real::RANGE`], or the slice has
    /// more than [`MAX_SUM_PARTS`](crate::minkowski::MAX_SUM_PARTS) parts or 16 times as many vertices.
    pub fn slice(&self, robot: &Robot<T>, heading: T) -> Result<Self, Error> {
        Slicer::new(self, robot, 0.0, 1)?.slice(check::finite("heading", heading)?)
    }

    /// A [`slice`](Self::slice) that is conservative for every heading within `spread` of `heading`.
    ///
    /// Where it is free, the robot can turn through that whole range. It blocks no point at which
    /// the robot, at `heading`, is clear by more than `spread + 0.01` times its reach.
    ///
    /// # Errors
    /// As for [`slice`](Self::slice), and if `spread` is negative or not finite.
    pub fn conservative_slice(
        &self,
        robot: &Robot<T>,
        heading: T,
        spread: T,
    ) -> Result<Self, Error> {
        let spread = check::between("spread", spread, T::ZERO, T::GREATEST)?.widen();
        let spread = spread.vmin(PI) + tolerance::CERTAIN * T::PRECISION;
        Slicer::new(self, robot, spread, 1)?.slice(check::finite("heading", heading)?)
    }
}

/// Slices of a scene at evenly spaced headings, the first of which is 0.
///
/// ```
/// use narrowphase::planning::{ConfigurationSpace, Robot, Scene};
/// use narrowphase::prelude::*;
///
/// let ground = Scene::new([(HalfPlane::new([0.0, 1.0])?, Pose::IDENTITY)])?;
/// let plank = Robot::new(Rectangle::new([2.0, 0.25])?)?;
/// let space = ConfigurationSpace::conservative(&ground, &plank, 32)?;
/// assert!(space.is_free(Pose::new([0.0, 1.0], 0.05)?));
/// assert!(!space.is_free(Pose::new([0.0, 1.0], 1.0)?));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ConfigurationSpace<T: Real> {
    slices: Vec<Scene<T>>,
}

impl<T: Real> ConfigurationSpace<T> {
    /// `count` slices, each exact for its own heading alone.
    ///
    /// # Errors
    /// If `count` is 0 or over [`MAX_SLICES`], and as for [`Scene::slice`], whose limits hold for
    /// all slices together.
    pub fn sampled(scene: &Scene<T>, robot: &Robot<T>, count: usize) -> Result<Self, Error> {
        Self::new(scene, robot, count, 0.0)
    }

    /// `count` slices, each conservative for all the headings that are nearest to its own.
    ///
    /// # Errors
    /// As for [`sampled`](Self::sampled).
    pub fn conservative(scene: &Scene<T>, robot: &Robot<T>, count: usize) -> Result<Self, Error> {
        Self::new(scene, robot, count, PI / count as f64 + tolerance::CERTAIN * T::PRECISION)
    }

    fn new(scene: &Scene<T>, robot: &Robot<T>, count: usize, spread: f64) -> Result<Self, Error> {
        let count = check::count("count", count, 1, MAX_SLICES)?;
        let slicer = Slicer::new(scene, robot, spread, count)?;
        let slices = (0..count).map(|index| slicer.slice(heading(index, count)));
        Ok(Self { slices: slices.collect::<Result<_, _>>()? })
    }

    /// The slices, counter-clockwise from heading 0.
    pub fn slices(&self) -> &[Scene<T>] {
        &self.slices
    }

    /// The heading of a slice, in radians.
    pub fn heading(&self, index: usize) -> T {
        heading(index, self.slices.len())
    }

    /// The index of the slice whose heading is nearest to that of `pose`.
    pub fn slice_index(&self, pose: Pose<T>) -> usize {
        let count = self.slices.len();
        let steps = libm::round(pose.angle().widen() / TAU * count as f64) as isize;
        steps.rem_euclid(count as isize) as usize
    }

    /// Whether the pose's position is free in its slice. If the space is conservative, a pose that
    /// collides is never free.
    pub fn is_free(&self, pose: Pose<T>) -> bool {
        !self.slices[self.slice_index(pose)].touches(&Convex::point(pose.0.translation))
    }
}

fn heading<T: Real>(index: usize, count: usize) -> T {
    T::of(TAU * index as f64 / count as f64)
}

/// A convex part, with its vertices if it has any.
struct Operand<T: Real> {
    part: Part<T>,
    term: Option<Term<T>>,
}

impl<T: Real> Operand<T> {
    fn new(part: Part<T>) -> Self {
        Self { term: Term::of(&part.convex()), part }
    }

    fn corner_count(&self) -> usize {
        self.term.as_ref().map_or(0, |term| term.corners.len())
    }
}

/// What the slices of one scene for one robot have in common.
struct Slicer<'a, T: Real> {
    obstacles: Vec<Operand<T>>,
    numbers: &'a [usize],
    /// The robot's parts at heading 0, each grown to hold all that it sweeps within the spread.
    footprint: Vec<Part<T>>,
    is_conservative: bool,
}

impl<'a, T: Real> Slicer<'a, T> {
    fn new(
        scene: &'a Scene<T>,
        robot: &Robot<T>,
        spread: f64,
        count: usize,
    ) -> Result<Self, Error> {
        let is_conservative = spread > 0.0;
        let grow =
            |part: &Part<T>| if is_conservative { swept(part, spread) } else { Ok(part.clone()) };
        let footprint: Vec<_> = robot.parts.iter().map(grow).collect::<Result<_, _>>()?;
        let obstacles: Vec<_> = scene.parts.iter().cloned().map(Operand::new).collect();
        let robot_corners = footprint.iter().map(|part| Operand::new(part.clone()).corner_count());
        check_size(obstacles.iter().map(Operand::corner_count), robot_corners, count)?;
        Ok(Self { obstacles, numbers: &scene.obstacles, footprint, is_conservative })
    }

    fn slice(&self, heading: T) -> Result<Scene<T>, Error> {
        // To reflect a shape through the origin is to turn it half a circle.
        let rotation = Rotation::from_x_axis(-Rotation::by(heading).x_axis());
        let turn = Transform { translation: Vec2::ZERO, rotation };
        let reflect = |part: &Part<T>| Part { pose: turn.mul(part.pose), ..part.clone() };
        let reflected: Vec<_> = self.footprint.iter().map(reflect).map(Operand::new).collect();

        let (mut parts, mut numbers) = (Vec::new(), Vec::new());
        for (obstacle, &number) in self.obstacles.iter().zip(self.numbers) {
            for robot in &reflected {
                parts.push(Part {
                    seam: obstacle.part.seam + robot.part.seam,
                    ..self.sum(obstacle, robot)?
                });
                numbers.push(number);
            }
        }
        Ok(Scene::of_parts(parts, numbers))
    }

    fn sum(&self, obstacle: &Operand<T>, robot: &Operand<T>) -> Result<Part<T>, Error> {
        let (a, b) = (obstacle.part.convex(), robot.part.convex());
        let slack = if self.is_conservative {
            tolerance::roundings(CONSERVATIVE, obstacle.part.scale() + robot.part.scale())
        } else {
            T::ZERO
        };
        if let (Some(a), Some(b)) = (&obstacle.term, &robot.term) {
            let sum = a.plus(b);
            let (polygon, pose) = Term { radius: sum.radius + slack, ..sum }.into_part()?;
            Ok(Part::new(polygon.into(), pose.0))
        } else if let Kind::HalfPlane(normal) = a.kind {
            let normal = a.pose.rotation.apply(normal);
            let shift = b.pose.translation + normal * (b.extent(normal) + slack);
            Ok(Part { pose: a.pose.shifted(shift), ..obstacle.part.clone() })
        } else {
            let pose = Transform::at(check::point("sum", a.pose.translation + b.pose.translation)?);
            let parts = [obstacle.part.clone(), robot.part.clone()];
            let sum = CurvedSum { parts, radius: a.radius + b.radius + slack };
            Ok(Part::new(Shape::custom(sum)?, pose))
        }
    }
}

/// A polygon around all that a part covers as it turns by up to `spread` either way.
fn swept<T: Real>(part: &Part<T>, spread: f64) -> Result<Part<T>, Error> {
    let convex = part.convex();
    let excess = ROBOT_CURVE * convex.kind.reach_from(convex.kind.center()).widen();
    let rotation = Rotation::from_x_axis(part.pose.rotation.x_axis().cast());
    let pose = Transform { translation: part.pose.translation.cast(), rotation };
    let core: Vec<_> =
        enclosing_core(&convex.kind, excess).iter().map(|&p| pose.apply(p)).collect();

    // A corner's arc lies within its two ends and the points where successive tangents meet.
    let arcs = libm::ceil(2.0 * spread / WIDEST_ARC);
    let half_arc = spread / arcs;
    let apexes = (0..arcs as usize).map(|arc| {
        let direction = Rotation::by((2 * arc + 1) as f64 * half_arc - spread).x_axis();
        Rotation::from_x_axis(direction * libm::cos(half_arc).recip())
    });
    let turns = apexes.chain([-spread, spread].map(Rotation::by));
    let points: Vec<_> =
        turns.flat_map(|turn| core.iter().map(move |&p| turn.apply(p).cast())).collect();
    let term = Term { corners: hull_of(&points), radius: convex.radius, origin: Vec2::ZERO };
    Ok(Part::new(term.into_part()?.0.into(), Transform::IDENTITY))
}

/// The sum of two parts about their own origins, in world orientation.
struct CurvedSum<T: Real> {
    parts: [Part<T>; 2],
    radius: T,
}

impl<T: Real> SupportMap for CurvedSum<T> {
    type Scalar = T;

    fn support(&self, direction: Vector2<T>) -> Point2<T> {
        let [a, b] = self.parts.each_ref().map(|part| {
            let rotation = part.pose.rotation;
            rotation.apply(part.convex().kind.support(rotation.inv_apply(direction.into())))
        });
        (a + b).point()
    }

    fn radius(&self) -> T {
        self.radius
    }
}
