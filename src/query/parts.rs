//! Manifolds for concave shapes whose convex parts are in a tree or a grid of your own.
//!
//! Taken alone, the next part of a floor stops a box that slides onto it. A [`Meeting`] asks about each
//! part's [`Neighbours`], and gives only normals that the whole shape has. It copies and keeps nothing, so
//! the shapes may change between any two frames, and each pair of parts has a manifold of its own.
//!
//! The crate's own concave shapes, such as [`Compound`](crate::Compound), do more: they give one manifold
//! for a flat stretch, and the shortest way out of a deep overlap.

use alloc::vec::Vec;
use core::fmt;

use nalgebra::Vector2;

use super::concave::{Verdict, judge};
use super::manifold::Manifold;
use crate::Error;
use crate::convex::Convex;
use crate::math::{Aabb, Pose, Real, Transform, Vec2, check, tolerance};
use crate::shape::{Placed, ShapeRef};

/// Finds the parts of one concave shape.
pub trait Neighbours<T: Real> {
    /// Whether `test` passes any part whose box touches `region`. Both are in the whole shape's frame.
    ///
    /// It does no harm to offer more parts, or the one whose neighbours these are.
    fn any_in(&self, region: Aabb<T>, test: &mut dyn FnMut(Placed<T>) -> bool) -> bool;
}

/// A convex part of a shape, or the whole of a convex one.
#[derive(Clone, Copy)]
pub struct Part<'a, T: Real> {
    /// In the frame of the whole shape.
    pub(super) convex: Convex<'a, T>,
    pub(super) whole: Transform<T>,
    pub(super) neighbours: Option<&'a dyn Neighbours<T>>,
    pub(super) is_one_sided: bool,
    id: u32,
}

impl<'a, T: Real> Part<'a, T> {
    /// A part that is placed in the frame of its whole shape, which is at `pose`. Manifolds name it
    /// by `id`. It has no neighbours.
    ///
    /// # Errors
    /// If the part is concave.
    #[inline(always)]
    pub fn new(id: u32, part: Placed<'a, T>, pose: Pose<T>) -> Result<Self, Error> {
        let ShapeRef::Convex(convex) = part.0 else {
            return Err(Error::UnsuitableShape { argument: "part".into(), reason: "is concave" });
        };
        Ok(Self { convex, whole: pose.0, neighbours: None, is_one_sided: false, id })
    }

    /// Gives it neighbours.
    ///
    /// A neighbour is flush if the gap or step is under 10⁻⁵ of this part's size, or is rounding.
    /// Neighbours can hide the ends of a segment, but not its sides.
    #[inline(always)]
    pub fn among(self, neighbours: &'a dyn Neighbours<T>) -> Self {
        Self { neighbours: Some(neighbours), ..self }
    }

    /// Has a segment or a capsule push only to its right, as seen going from its first point to its second.
    /// Other shapes stay as they are.
    #[inline(always)]
    pub fn one_sided(self) -> Self {
        Self { is_one_sided: true, ..self }
    }
}

impl<T: Real> fmt::Debug for Part<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut part = f.debug_struct("Part");
        part.field("id", &self.id).field("shape", &self.convex).finish_non_exhaustive()
    }
}

/// What two parts ask of a solver. Normals point from `a` toward `b`, and are in world orientation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome<T: Real> {
    /// A manifold, with offsets from the origins of the whole shapes. Its second point may be beyond
    /// the margin, so that it stays right if you carry it along for a few frames.
    Touching(Manifold<T>),
    /// Nothing: they are beyond the margin, meet only at a seam, or one lets the other through. With it
    /// comes the normal there, which is a good axis to try first in the next frame.
    Clear(Vector2<T>),
    /// They overlap along this normal, but no surface of the whole shapes is there.
    /// See [`Meeting::ways_out`].
    Buried(Vector2<T>),
}

/// The parts of two shapes as they meet in one frame.
#[derive(Clone, Debug)]
pub struct Meeting<T: Real> {
    margin: T,
    buried: Vec<WayOut<T>>,
}

#[derive(Clone, Debug)]
struct WayOut<T: Real> {
    manifold: Manifold<T>,
    is_exposed: bool,
}

impl<T: Real> Meeting<T> {
    /// One for parts that are at most `margin` apart. A margin that is NaN or negative counts as zero.
    #[inline]
    pub fn new(margin: T) -> Self {
        Self { margin: check::finite_allowance(margin), buried: Vec::new() }
    }

    /// Meets a part of each shape. Call it for every two whose boxes are within the margin.
    #[inline(always)]
    pub fn meet(&mut self, a: &Part<T>, b: &Part<T>) -> Outcome<T> {
        let named = |raw| Manifold::new(raw, T::GREATEST, [a.id, b.id]);
        match &judge([a, b], self.margin) {
            Verdict::Touching(raw) => Outcome::Touching(named(raw)),
            Verdict::Clear(normal) => Outcome::Clear(normal.vector()),
            Verdict::Buried { normal, way_out, is_exposed } => {
                self.buried.push(WayOut { manifold: named(way_out), is_exposed: *is_exposed });
                Outcome::Buried(normal.vector())
            }
        }
    }

    /// Manifolds of buried parts that push a sunken shape out, by the nearest surface if one was met.
    /// Use them only if no other manifold of the two shapes overlaps.
    pub fn ways_out(&self) -> impl Iterator<Item = &Manifold<T>> {
        // With no surface to go by, the deepest overlap is the most telling.
        let rank = |it: &WayOut<T>| match it.is_exposed {
            true => (true, it.manifold.separation()),
            false => (false, -it.manifold.separation()),
        };
        let best = self.buried.iter().reduce(|a, b| if rank(b) > rank(a) { b } else { a });
        let way = best.map_or(Vec2::ZERO, |it| it.manifold.normal);
        // All that push the same way count, so that the shape comes out level.
        let manifolds = self.buried.iter().map(|it| &it.manifold);
        manifolds.filter(move |it| it.normal.dot(way) >= T::of(tolerance::SAME_WAY))
    }
}
