//! Obstacles, indexed for many queries, and the check of one pose.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;
use alloc::vec::Vec;

use super::Robot;
use super::layout::{Instance, Layer, Layout};
use super::obb::ObbBounds;
use super::part::{Part, placed};
use super::robot::Mover;
use crate::bvh::Probe;
use crate::cache::PairCache;
use crate::convex::Convex;
use crate::math::{Aabb, IntoPoint, Pose, Real, Transform, Vec2, check};
use crate::shape::{Place, Placed, Shape};
use crate::{Error, pair, query};

/// Obstacles, numbered from 0 in the order given. They may overlap.
///
/// A scene is never changed by a query, so threads can share one. A concave obstacle is one solid.
/// Chains and one-way tiles block from both sides.
#[derive(Clone, Debug)]
pub struct Scene<T: Real> {
    pub(super) layout: Arc<Layout<T>>,
    pub(super) layers: Vec<Layer<T>>,
    /// By number. A slice keeps none.
    pub(super) obstacles: BTreeMap<usize, Obstacle<T>>,
    pub(super) next_number: usize,
    pub(super) is_slice: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Obstacle<T: Real> {
    pub(super) shape: Shape<T>,
    pub(super) pose: Transform<T>,
    pub(super) instances: Vec<usize>,
}

/// One convex part of a scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PartId {
    pub(super) instance: usize,
    pub(super) layer: usize,
}

impl<T: Real> Scene<T> {
    /// Each convex part, with the number of its obstacle.
    pub fn parts(&self) -> impl ExactSizeIterator<Item = (usize, Placed<'_, T>)> {
        let of_instance =
            |instance| (0..self.layers.len()).map(move |layer| PartId { instance, layer });
        let ids: Vec<_> = self.layout.instances.indices().flat_map(of_instance).collect();
        ids.into_iter().map(|id| (self.obstacle_of(id), placed(self.convex(id))))
    }

    /// Whether a point is in an obstacle or on its surface.
    ///
    /// # Errors
    /// If a coordinate is not finite or is beyond [`Real::RANGE`].
    pub fn contains_point(&self, point: impl IntoPoint<T>) -> Result<bool, Error> {
        Ok(self.touches(&Convex::point(check::point("point", point)?)))
    }

    /// Whether the robot overlaps or touches an obstacle at `pose`.
    #[inline(never)]
    pub fn collides(&self, robot: &Robot<T>, pose: Pose<T>) -> bool {
        robot.movers(pose.0).any(|mover| {
            let region = mover.convex.aabb().grown(mover.seam());
            self.find(region, |id| self.mover_touches(id, &mover)).is_some()
        })
    }

    #[inline(never)]
    pub(super) fn touches(&self, probe: &Convex<T>) -> bool {
        let touches = |id| {
            let seam = self.shape(id).seam;
            let gap = pair::distance(probe, &self.convex(id), seam, &mut PairCache::default());
            gap <= T::ZERO || (gap <= seam && self.is_in_crack(id, probe))
        };
        self.find(probe.aabb(), touches).is_some()
    }

    #[inline(always)]
    pub(super) fn mover_touches(&self, id: PartId, mover: &Mover<T>) -> bool {
        let seams = self.shape(id).seam + mover.seam();
        let gap = pair::distance(&mover.convex, &self.convex(id), seams, &mut PairCache::default());
        gap <= T::ZERO || (gap <= seams && self.meets_in_crack(id, mover))
    }

    /// Whether a mover that just misses a part is in a crack of its obstacle, or the other way round.
    #[cold]
    fn meets_in_crack(&self, id: PartId, mover: &Mover<T>) -> bool {
        let part = placed(self.convex(id).grown(mover.robot.margin()));
        self.is_in_crack(id, &mover.convex)
            || mover.whole().is_some_and(|robot| query::intersects(robot, part))
    }

    /// Whether a probe that just misses a part has more of the same obstacle right behind it.
    #[cold]
    fn is_in_crack(&self, id: PartId, probe: &Convex<T>) -> bool {
        if let Some(whole) = self.whole_of(id) {
            return query::intersects(placed(*probe), whole);
        }
        // A slice keeps only the parts.
        let away = pair::nearest(&self.convex(id), probe, &mut PairCache::default()).normal;
        let across = probe.moved_to(probe.pose.shifted(away * self.shape(id).seam));
        let touches = |other| {
            let cache = &mut PairCache::default();
            self.obstacle_of(other) == self.obstacle_of(id)
                && pair::distance(&across, &self.convex(other), T::ZERO, cache) <= T::ZERO
        };
        self.find(across.aabb(), touches).is_some()
    }

    /// Visits the parts whose boxes are within the limit of a region, nearer ones first as a rule.
    ///
    /// Each visit returns the new limit, and so does the search. A negative one ends it.
    #[inline]
    pub(super) fn search(
        &self,
        region: Aabb<T>,
        mut limit: T,
        mut visit: impl FnMut(PartId, T) -> T,
    ) -> T {
        for (layer, shapes) in self.layers.iter().enumerate() {
            if limit >= T::ZERO {
                let visit = &mut |instance, limit| visit(PartId { instance, layer }, limit);
                limit = self.layout.tree.search(&Probe::Near(shapes.widen(region)), limit, visit);
            }
        }
        limit
    }

    /// Some part whose box touches `region` and that passes `test`.
    #[inline]
    pub(super) fn find(
        &self,
        region: Aabb<T>,
        mut test: impl FnMut(PartId) -> bool,
    ) -> Option<PartId> {
        self.layers.iter().enumerate().find_map(|(layer, shapes)| {
            let test = |instance| test(PartId { instance, layer });
            let instance = self.layout.tree.find_overlap(shapes.widen(region), test)?;
            Some(PartId { instance, layer })
        })
    }

    /// Visits each part whose box touches `region`.
    #[inline]
    pub(super) fn for_each_overlap(&self, region: Aabb<T>, mut visit: impl FnMut(PartId)) {
        self.find(region, |id| {
            visit(id);
            false
        });
    }

    /// The part about its instance's origin.
    #[inline(always)]
    pub(super) fn shape(&self, id: PartId) -> &Part<T> {
        &self.layers[id.layer].shapes[self.layout.instances.all[id.instance].prototype as usize]
    }

    /// The part in the world.
    #[inline(always)]
    pub(super) fn convex(&self, id: PartId) -> Convex<'_, T> {
        let convex = self.shape(id).convex();
        convex.moved_to(convex.pose.shifted(self.layout.instances.all[id.instance].origin))
    }

    /// The part's boxes in the world.
    #[inline(always)]
    pub(super) fn boxes(&self, id: PartId) -> ObbBounds<T> {
        let Instance { origin, prototype } = self.layout.instances.all[id.instance];
        let boxes = self.layers[id.layer].boxes[prototype as usize];
        ObbBounds { pose: boxes.pose.shifted(origin), ..boxes }
    }

    pub(super) fn obstacle_of(&self, id: PartId) -> usize {
        let prototype = self.layout.instances.all[id.instance].prototype;
        self.layout.prototypes[prototype as usize].obstacle
    }

    /// The obstacle that a part was cut from, unless the part stands alone or is in a slice.
    pub(super) fn whole_of(&self, id: PartId) -> Option<Placed<'_, T>> {
        let obstacle = (self.shape(id).seam > T::ZERO).then(|| self.obstacle_of(id))?;
        self.obstacles.get(&obstacle).map(|it| it.shape.at(Pose(it.pose)))
    }

    /// The distance to the nearest obstacle: not positive inside one, and infinite without any.
    pub(super) fn distance_to(&self, point: Vec2<T>) -> T {
        let probe = Convex::point(point);
        self.search(Aabb::around(point), T::INFINITY, |id, limit| {
            pair::distance(&self.convex(id), &probe, limit, &mut PairCache::default()).vmin(limit)
        })
    }

    /// The greatest value that the shapes give, with the farthest shifts of their instances.
    pub(super) fn greatest(&self, value: impl Fn(&Part<T>, T) -> T) -> T {
        let mut greatest = T::ZERO;
        for layer in &self.layers {
            for (shape, prototype) in layer.shapes.iter().zip(&self.layout.prototypes) {
                greatest = value(shape, prototype.shift).vmax(greatest);
            }
        }
        greatest
    }

    /// The scale of the rounding errors in the obstacles' positions.
    pub(super) fn scale(&self) -> T {
        self.greatest(|shape, shift| shape.scale() + shift)
    }
}
