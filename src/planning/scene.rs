//! Fixed obstacles, indexed for many queries.

use alloc::vec::Vec;

use super::obb::ObbBounds;
use super::part::{Part, Whole, take_apart};
use crate::Error;
use crate::bvh::Bvh;
use crate::cache::PairCache;
use crate::compiled::compile_once;
use crate::convex::Convex;
use crate::math::{Aabb, IntoPoint, Pose, Real, Vec2, check, tolerance};
use crate::pair;
use crate::shape::{MAX_PARTS, Place, Placed, Shape};

compile_once!(Scene::<T>::touched_by);

/// Obstacles that never move, numbered in the order given. They may overlap.
///
/// A scene is never changed by a query, so threads can share one. A concave obstacle is one solid.
/// Chains and one-way tiles block from both sides.
#[derive(Clone, Debug)]
pub struct Scene<T: Real> {
    pub(super) parts: Vec<Part<T>>,
    /// For each part, the number of its obstacle.
    pub(super) obstacles: Vec<usize>,
    /// By the obstacle's number. A slice has none.
    wholes: Vec<Option<Whole<T>>>,
    /// The greatest of the parts' seams.
    pub(super) widest_seam: T,
    pub(super) boxes: Vec<ObbBounds<T>>,
    pub(super) tree: Bvh<T>,
    /// The median half diagonal of the parts' boxes.
    pub(super) median_size: T,
}

impl<T: Real> Scene<T> {
    /// A scene of any shapes, each with its pose.
    ///
    /// # Errors
    /// If the obstacles have more than [`MAX_PARTS`] convex parts in all.
    pub fn new(
        obstacles: impl IntoIterator<Item = (impl Into<Shape<T>>, Pose<T>)>,
    ) -> Result<Self, Error> {
        let (mut parts, mut numbers, mut wholes) = (Vec::new(), Vec::new(), Vec::new());
        for (number, (shape, pose)) in obstacles.into_iter().enumerate() {
            let (new_parts, whole) = take_apart(shape.into(), pose.0);
            parts.extend(new_parts);
            wholes.push(whole);
            check::count("obstacles", parts.len(), 0, MAX_PARTS)?;
            numbers.resize(parts.len(), number);
        }
        Ok(Self { wholes, ..Self::of_parts(parts, numbers) })
    }

    pub(super) fn of_parts(parts: Vec<Part<T>>, obstacles: Vec<usize>) -> Self {
        let bounds: Vec<_> =
            parts.iter().map(|part| padded(part.convex().aabb().grown(part.seam))).collect();
        let mut sizes: Vec<_> =
            bounds.iter().map(|aabb| aabb.half_size().length().widen()).collect();
        sizes.sort_by(f64::total_cmp);
        let median_size = T::of(sizes.get(sizes.len() / 2).copied().unwrap_or(0.0));
        let (tree, boxes) = (Bvh::new(&bounds), parts.iter().map(ObbBounds::of).collect());
        let widest_seam = parts.iter().map(|part| part.seam).fold(T::ZERO, T::vmax);
        Self { parts, obstacles, wholes: Vec::new(), widest_seam, boxes, tree, median_size }
    }

    /// Each convex part, with the number of its obstacle.
    pub fn parts(&self) -> impl ExactSizeIterator<Item = (usize, Placed<'_, T>)> {
        let placed = self.parts.iter().map(|part| part.shape.at(Pose(part.pose)));
        self.obstacles.iter().copied().zip(placed)
    }

    /// Whether a point is in an obstacle or on its surface.
    ///
    /// # Errors
    /// If a coordinate is not finite or is beyond [`Real::RANGE`].
    pub fn contains_point(&self, point: impl IntoPoint<T>) -> Result<bool, Error> {
        Ok(self.touches(&Convex::point(check::point("point", point)?)))
    }

    pub(super) fn touches(&self, probe: &Convex<T>) -> bool {
        self.touched_by(probe).is_some()
    }

    /// Some part that the probe overlaps or touches.
    #[inline(never)]
    pub(super) fn touched_by(&self, probe: &Convex<T>) -> Option<usize> {
        self.tree.find_overlap(padded(probe.aabb()), |part| self.part_touches(part, probe))
    }

    #[inline(always)]
    pub(super) fn part_touches(&self, part: usize, probe: &Convex<T>) -> bool {
        let Part { seam, .. } = self.parts[part];
        let gap =
            pair::distance(probe, &self.parts[part].convex(), seam, &mut PairCache::default());
        gap <= T::ZERO || (gap <= seam && self.is_in_crack(part, probe))
    }

    /// Whether a probe that just misses a part has more of the same obstacle right behind it.
    #[cold]
    fn is_in_crack(&self, part: usize, probe: &Convex<T>) -> bool {
        let away =
            pair::nearest(&self.parts[part].convex(), probe, &mut PairCache::default()).normal;
        let across = probe.moved_to(probe.pose.shifted(away * self.parts[part].seam));
        let touches = |other: usize| {
            let cache = &mut PairCache::default();
            self.obstacles[other] == self.obstacles[part]
                && pair::distance(&across, &self.parts[other].convex(), T::ZERO, cache) <= T::ZERO
        };
        self.tree.find_overlap(padded(across.aabb()), touches).is_some()
    }

    /// The obstacle that a part was cut from, unless the part stands alone.
    pub(super) fn whole_of(&self, part: usize) -> Option<&Whole<T>> {
        let whole = self.wholes.get(self.obstacles[part])?.as_ref()?;
        (self.parts[part].seam > T::ZERO).then_some(whole)
    }

    /// The distance to the nearest obstacle: not positive inside one, and infinite without any.
    pub(super) fn distance_to(&self, point: Vec2<T>) -> T {
        let probe = Convex::point(point);
        self.tree.least_distance(Aabb::around(point), T::INFINITY, |part, limit| {
            pair::distance(&self.parts[part].convex(), &probe, limit, &mut PairCache::default())
        })
    }

    /// The scale of the rounding errors in the obstacles' positions.
    pub(super) fn scale(&self) -> T {
        self.parts.iter().map(Part::scale).fold(T::ZERO, T::vmax)
    }
}

/// Room for the rounding of boxes, so that only the exact test decides what touches.
#[inline(always)]
pub(super) fn padded<T: Real>(aabb: Aabb<T>) -> Aabb<T> {
    aabb.grown(tolerance::roundings(tolerance::CULLING, aabb.scale()))
}
