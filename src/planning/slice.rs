//! One slice of configuration space: the robot shrinks to its reference point, and the obstacles grow.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::f64::consts::PI;

use nalgebra::{Point2, Vector2};

use super::layout::Layer;
use super::obb::ObbBounds;
use super::part::{CONSERVATIVE, Part};
use super::{Robot, Scene};
use crate::Error;
use crate::convex::{Kind, SupportMap, enclosing_core};
use crate::geometry::hull_of;
use crate::math::{Aabb, Lanes, Real, Rotation, Transform, Vec2, check, tolerance};
use crate::minkowski::{Term, check_size};
use crate::shape::Shape;

/// How far outside a curved robot a conservative slice may reach, as a fraction of its size.
const ROBOT_CURVE: f64 = 1e-3;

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
    /// The boxes of one size in a map count as one part.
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

/// A convex part, with its vertices if it has any.
struct Operand<T: Real> {
    part: Part<T>,
    term: Option<Term<T>>,
}

impl<T: Real> Operand<T> {
    fn new(part: Part<T>) -> Self {
        Self { term: Term::of(&part.convex()), part }
    }
}

/// What the slices of one scene for one robot have in common.
pub(super) struct Slicer<'a, T: Real> {
    scene: &'a Scene<T>,
    /// The shapes of each of the scene's layers.
    obstacles: Vec<Vec<Operand<T>>>,
    /// The robot's parts at heading 0, each grown to hold all that it sweeps within the spread.
    pub(super) footprint: Vec<Part<T>>,
    /// The scale of the scene's rounding errors.
    scale: T,
    is_conservative: bool,
}

impl<'a, T: Real> Slicer<'a, T> {
    pub(super) fn new(
        scene: &'a Scene<T>,
        robot: &Robot<T>,
        spread: f64,
        count: usize,
    ) -> Result<Self, Error> {
        let is_conservative = spread > 0.0;
        let grow =
            |part: &Part<T>| if is_conservative { swept(part, spread) } else { Ok(part.clone()) };
        let footprint: Vec<_> =
            robot.parts.iter().map(|own| grow(&own.part)).collect::<Result<_, _>>()?;
        let corner_count = |part: &Part<T>| part.convex().kind.edge_count();
        let parts = scene.layers.iter().flat_map(|layer| &layer.shapes);
        let mut corners: Vec<_> = parts.map(corner_count).collect();
        // Even a slice of nothing has a layer for each part of the robot.
        corners.resize(corners.len().max(1), 0);
        check_size(corners.into_iter(), footprint.iter().map(corner_count), count)?;
        let operands = |layer: &Layer<T>| layer.shapes.iter().cloned().map(Operand::new).collect();
        let obstacles = scene.layers.iter().map(operands).collect();
        Ok(Self { scene, obstacles, footprint, scale: scene.scale(), is_conservative })
    }

    pub(super) fn slice(&self, heading: T) -> Result<Scene<T>, Error> {
        // To reflect a shape through the origin is to turn it half a circle.
        let rotation = Rotation::from_x_axis(-Rotation::by(heading).x_axis());
        let turn = Transform { translation: Vec2::ZERO, rotation };
        let reflect = |part: &Part<T>| Part { pose: turn.mul(part.pose), ..part.clone() };
        let reflected: Vec<_> = self.footprint.iter().map(reflect).map(Operand::new).collect();
        let mut layers = Vec::new();
        for (layer, obstacles) in self.scene.layers.iter().zip(&self.obstacles) {
            for robot in &reflected {
                layers.push(self.layer(obstacles, layer.growth, robot)?);
            }
        }
        let layout = self.scene.layout.clone();
        Ok(Scene { layout, layers, obstacles: BTreeMap::new(), next_number: 0, is_slice: true })
    }

    /// The sums of one layer's shapes with one part of the robot.
    fn layer(
        &self,
        obstacles: &[Operand<T>],
        growth: Aabb<T>,
        robot: &Operand<T>,
    ) -> Result<Layer<T>, Error> {
        let count = obstacles.len();
        let (mut shapes, mut boxes) = (Vec::with_capacity(count), Vec::with_capacity(count));
        for (obstacle, prototype) in obstacles.iter().zip(&self.scene.layout.prototypes) {
            let seam = obstacle.part.seam + robot.part.seam;
            let sum = Part { seam, ..self.sum(obstacle, robot, prototype.shift)? };
            boxes.push(ObbBounds::of(&sum, prototype.shift));
            shapes.push(sum);
        }
        let slack = tolerance::roundings(2.0 * CONSERVATIVE, self.scale + robot.part.scale());
        let bounds = robot.part.convex().aabb().grown(robot.part.seam + slack);
        Ok(Layer { shapes, boxes, growth: growth.plus(&bounds) })
    }

    fn sum(&self, obstacle: &Operand<T>, robot: &Operand<T>, shift: T) -> Result<Part<T>, Error> {
        let (a, b) = (obstacle.part.convex(), robot.part.convex());
        let slack = if self.is_conservative {
            tolerance::roundings(CONSERVATIVE, shift + obstacle.part.scale() + robot.part.scale())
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
    let pose = part.pose.cast::<f64>();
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
