//! Shapes, boxes and contacts as straight lines, for any renderer to draw.
//!
//! ```
//! use narrowphase::debug::Outliner;
//! use narrowphase::prelude::*;
//!
//! let pill = Capsule::new([-1.0_f32, 0.0], [1.0, 0.0], 0.5)?;
//! let outline = Outliner::new(0.01)?.shape(pill.at(Pose::IDENTITY))?;
//! let length: f32 = outline.lines().map(|line| (line.end - line.start).norm()).sum();
//! assert!((length - (4.0 + std::f32::consts::PI)).abs() < 0.05);
//! # Ok::<(), Error>(())
//! ```

use alloc::vec;
use alloc::vec::Vec;

use nalgebra::Point2;

use crate::compiled::compile_for_games;
use crate::convex::{Convex, Kind};
use crate::math::{Aabb, Real, Vec2, check};
use crate::shape::{ShapeRef, Tracing, trace};
use crate::{CollisionWorld, Error, Placed, Shape};

compile_for_games!(Outliner::<T>::shape);

/// Without a view, how many tolerances a half-plane's line runs each way. That crosses any screen,
/// and `f32` still places it to a hundredth of a tolerance.
const HALF_PLANE_REACH: f64 = 1e5;

/// Turns shapes, and a world's boxes and contacts, into lines in the world's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outliner<T: Real> {
    tolerance: T,
    view: Option<Aabb<T>>,
}

impl<T: Real> Outliner<T> {
    /// Follows curves to within `tolerance`. About a quarter of a pixel looks smooth.
    ///
    /// A curve gets a polygon around it, which is never finer than a millionth of the shape's size.
    ///
    /// # Errors
    /// Unless the tolerance is positive and within [`Real::RANGE`].
    pub fn new(tolerance: T) -> Result<Self, Error> {
        let tolerance = check::nonzero("tolerance", check::length("tolerance", tolerance)?)?;
        Ok(Self { tolerance, view: None })
    }

    /// Spends no time on most of what is outside `view`, such as the rest of a large tile map.
    ///
    /// Lines are not cut short. A ring that loses some becomes paths, so fill only without a view.
    #[must_use]
    pub fn with_view(self, view: Aabb<T>) -> Self {
        Self { view: Some(view), ..self }
    }

    /// The boundary of any shape. A concave one shows no cuts or seams.
    ///
    /// A half-plane's line crosses the view, or else runs 100,000 tolerances each way. The call
    /// allocates: to draw thousands of bodies, outline each once and move the points by its pose.
    ///
    /// # Errors
    /// If there would be more than [`MAX_VERTICES`](crate::geometry::MAX_VERTICES) edges.
    #[inline(never)]
    pub fn shape(&self, shape: Placed<T>) -> Result<Outline<T>, Error> {
        let tracing = match shape.0 {
            _ if !self.shows(shape.aabb()) => Tracing::default(),
            ShapeRef::Convex(Convex { kind: Kind::HalfPlane(normal), pose, .. }) => {
                let line = self.line_through(pose.translation, pose.rotation.apply(normal));
                Tracing { rings: Vec::new(), paths: vec![line] }
            }
            shape => {
                let region = self.bounded_view().map(|it| it.transformed(shape.pose().inverse()));
                trace(shape, self.tolerance.widen(), region)?
            }
        };
        let narrow = |lists: Vec<Vec<Vec2<f64>>>| {
            lists.iter().map(|list| list.iter().map(|it| it.cast().point()).collect()).collect()
        };
        Ok(Outline { rings: narrow(tracing.rings), paths: narrow(tracing.paths) })
    }

    /// The four sides of a box, counter-clockwise; none if it is outside the view.
    pub fn aabb(&self, aabb: Aabb<T>) -> impl Iterator<Item = Line<T>> + use<T> {
        let Aabb { min, max } = aabb;
        let corners = [min, Vec2::new(max.x, min.y), max, Vec2::new(min.x, max.y)].map(Vec2::point);
        let count = if self.shows(aabb) { 4 } else { 0 };
        (0..count).map(move |side| Line { start: corners[side], end: corners[(side + 1) % 4] })
    }

    /// The [sides](Self::aabb) of the box of each enabled collider that is not a half-plane.
    pub fn boxes<'w, U, D>(
        &self,
        world: &'w CollisionWorld<T, U, D>,
    ) -> impl Iterator<Item = Line<T>> + use<'w, T, U, D> {
        let (outliner, colliders) = (*self, world.iter().map(|(_, collider)| collider));
        colliders
            .filter(|it| it.is_enabled() && !matches!(it.shape(), Shape::HalfPlane(_)))
            .flat_map(move |collider| outliner.aabb(collider.placed().aabb()))
    }

    /// A line for each contact point of the last update. It starts on the surface of the pair's
    /// first collider, and runs `length` along the normal.
    pub fn contacts<'w, U, D>(
        &self,
        world: &'w CollisionWorld<T, U, D>,
        length: T,
    ) -> impl Iterator<Item = Line<T>> + use<'w, T, U, D> {
        let (outliner, length) = (*self, check::allowance(length).vmin(T::RANGE));
        let ends = world.contacts().flat_map(move |pair| {
            let origin = world[pair.a].pose().0.translation;
            pair.manifolds.iter().flat_map(move |manifold| {
                let starts = manifold.points().iter().map(move |it| origin + it.offset_a.into());
                starts.map(move |start| [start, start + manifold.normal * length])
            })
        });
        ends.filter(move |&ends| outliner.shows(Aabb::of_points(ends)))
            .map(|[start, end]| Line { start: start.point(), end: end.point() })
    }

    fn shows(&self, bounds: Aabb<T>) -> bool {
        self.view.is_none_or(|view| view.intersects(&bounds))
    }

    /// The view, without what no shape can reach, so that sums of its coordinates stay finite.
    fn bounded_view(&self) -> Option<Aabb<T>> {
        let reach: T = check::greatest_reach();
        let clamp = |corner: Vec2<T>| corner.map(|at| at.vclamp(-reach, reach));
        self.view.map(|view| Aabb { min: clamp(view.min), max: clamp(view.max) })
    }

    /// Enough of an endless line, with `normal` on its right.
    fn line_through(&self, origin: Vec2<T>, normal: Vec2<T>) -> Vec<Vec2<f64>> {
        let (origin, along) = (origin.cast::<f64>(), normal.left().cast::<f64>());
        let (middle, reach) = match self.bounded_view() {
            Some(view) => (
                along.dot(view.middle().cast() - origin),
                along.vabs().dot(view.half_size().cast()),
            ),
            None => (0.0, HALF_PLANE_REACH * self.tolerance.widen()),
        };
        vec![origin + along * (middle - reach), origin + along * (middle + reach)]
    }
}

/// The boundary of a shape. Going along it, the outside is on the right, and so is the side from
/// which a one-way edge blocks.
#[derive(Clone, Debug, PartialEq)]
pub struct Outline<T: Real> {
    rings: Vec<Vec<Point2<T>>>,
    paths: Vec<Vec<Point2<T>>>,
}

impl<T: Real> Outline<T> {
    /// All of it, as segments. A point is a segment of no length.
    pub fn lines(&self) -> impl Iterator<Item = Line<T>> {
        let closing =
            self.rings.iter().map(|ring| Line { start: ring[ring.len() - 1], end: ring[0] });
        let links = self.rings.iter().chain(&self.paths).flat_map(|points| points.windows(2));
        links.map(|ends| Line { start: ends[0], end: ends[1] }).chain(closing)
    }

    /// The loops around solid, to fill by either rule. Holes are clockwise, and the first point is
    /// not repeated.
    pub fn rings(&self) -> &[Vec<Point2<T>>] {
        &self.rings
    }

    /// The rest, which is not to be filled: points, segments, chains, one-way tiles and a
    /// half-plane's line. Each has at least two points.
    ///
    /// A compound with parts or gaps as thin as rounding may have some of its boundary here too.
    pub fn paths(&self) -> &[Vec<Point2<T>>] {
        &self.paths
    }
}

/// A segment to draw.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Line<T: Real> {
    /// Where it starts, in the world.
    pub start: Point2<T>,
    /// Where it ends.
    pub end: Point2<T>,
}
