//! Concave shapes, cell by cell. parry lacks several queries for height fields and voxels.

use std::ops::ControlFlow;

use super::casts::{self, Answer, Span};
use super::parry::bounding_volume::{Aabb, BoundingVolume};
use super::parry::math::{Pose, Real, Vector};
use super::parry::query::{
    Contact, NonlinearRigidMotion, QueryDispatcher, ShapeCastHit, ShapeCastOptions,
    ShapeIntersection, Unsupported,
};
use super::parry::shape::{CompositeShape, Cuboid, HeightField, Shape, TypedShape, Voxels};
use crate::Dispatcher;

/// The search for the nearest cell looks this many times farther in each round,
const GROWTH: Real = 4.0;
/// and takes in all that is allowed after this many.
const MAX_ROUNDS: usize = 16;
/// A cast goes along its path in at most this many strides, and stops at the first that has a hit.
const MAX_STRIDES: usize = 256;

/// It is the first shape of each query.
#[derive(Clone, Copy)]
pub(super) enum Concave<'a> {
    Heights(&'a HeightField),
    Voxels(&'a Voxels),
    Tree(&'a (dyn CompositeShape + Sync)),
}

/// A segment of a height field, a filled voxel, or a part in a tree.
struct Cell<'c> {
    id: u32,
    pose: Pose,
    shape: &'c dyn Shape,
}

impl<'a> Concave<'a> {
    pub(super) fn of(shape: &'a dyn Shape) -> Option<Self> {
        match shape.as_typed_shape() {
            TypedShape::HeightField(field) => Some(Self::Heights(field)),
            TypedShape::Voxels(voxels) => Some(Self::Voxels(voxels)),
            _ => shape.as_composite_shape().map(Self::Tree),
        }
    }

    pub(super) fn intersection(
        self,
        pos12: &Pose,
        other: &dyn Shape,
    ) -> Result<ShapeIntersection, Unsupported> {
        let mut first = ShapeIntersection::from(false);
        self.visit(&other.compute_aabb(pos12), |cell| {
            let found =
                Dispatcher.intersection_test(&cell.pose.inv_mul(pos12), cell.shape, other)?;
            if !found.intersecting {
                return Ok(ControlFlow::Continue(()));
            }
            first = ShapeIntersection { subshape1: cell.id, ..found };
            Ok(ControlFlow::Break(()))
        })?;
        Ok(first)
    }

    /// The contact of the nearest or deepest cell.
    pub(super) fn contact(
        self,
        pos12: &Pose,
        other: &dyn Shape,
        margin: Real,
    ) -> Result<Option<Contact>, Unsupported> {
        let bounds = other.compute_aabb(pos12);
        let mut reach = self.cell_size();
        let mut nearest: Option<Contact> = None;
        for round in 1..=MAX_ROUNDS {
            reach = if round == MAX_ROUNDS { margin } else { reach.min(margin) };
            self.visit(&bounds.loosened(reach.max(0.0)), |cell| {
                let limit = nearest.map_or(reach, |it| it.dist.max(0.0));
                let found =
                    Dispatcher.contact(&cell.pose.inv_mul(pos12), cell.shape, other, limit)?;
                if let Some(mut found) =
                    found.filter(|it| nearest.is_none_or(|best| it.dist < best.dist))
                {
                    found.transform1_by_mut(&cell.pose);
                    nearest = Some(Contact { subshape1: cell.id, ..found });
                }
                Ok(ControlFlow::Continue(()))
            })?;
            if nearest.is_some() || reach >= margin {
                break;
            }
            reach *= GROWTH;
        }
        Ok(nearest)
    }

    pub(super) fn cast(
        self,
        pos12: &Pose,
        velocity: Vector,
        other: &dyn Shape,
        options: ShapeCastOptions,
    ) -> Answer {
        let (start, bounds) = (other.compute_aabb(pos12), self.bounds());
        let start = start.loosened(options.target_distance.max(0.0));
        // The boxes overlap from `time` until `end`.
        let (mut time, mut end): (Real, Real) = (0.0, options.max_time_of_impact);
        for axis in (0..2).filter(|&axis| velocity[axis] != 0.0) {
            let gaps = [bounds.mins[axis] - start.maxs[axis], bounds.maxs[axis] - start.mins[axis]];
            let [first, second] = gaps.map(|gap| gap / velocity[axis]);
            (time, end) = (time.max(first.min(second)), end.min(first.max(second)));
        }
        if time > end {
            return Ok(None);
        }
        let own_length = start.extents().max_element().max(self.cell_size());
        let stride = (own_length / velocity.length()).max((end - time) / MAX_STRIDES as Real);
        for count in 1..=MAX_STRIDES {
            let next = if count == MAX_STRIDES { end } else { end.min(time + stride) };
            let [from, to] = [time, next].map(|time| velocity * time.min(Real::MAX));
            let region = Aabb::new(start.mins + from.min(to), start.maxs + from.max(to));
            let hit = self.earliest(&region, |cell| {
                casts::linear(&cell.pose.inv_mul(pos12), velocity, [cell.shape, other], options)
            })?;
            if next >= end || hit.is_some_and(|hit| hit.time_of_impact <= next) {
                return Ok(hit);
            }
            time = next;
        }
        Ok(None)
    }

    pub(super) fn cast_turning(
        self,
        [own, others]: [&NonlinearRigidMotion; 2],
        other: &dyn Shape,
        span: Span,
    ) -> Answer {
        // The other shape stays in a disc around its centre of turning. Seen from this shape, that
        // centre moves along a line, and swings away from it as this shape turns.
        let sphere = other.compute_local_bounding_sphere();
        let radius = sphere.radius + sphere.center.distance(others.local_center);
        let center_at = |time| others.position_at_time(time) * others.local_center;
        let start = own.position_at_time(span.start_time);
        let from = start.inverse_transform_point(center_at(span.start_time));
        let duration = span.end_time - span.start_time;
        let to = from + start.rotation.inverse() * (others.linvel - own.linvel) * duration;
        let arm = from.distance(own.local_center).max(to.distance(own.local_center));
        let reach = radius + arm * (own.angvel * duration).abs().min(2.0);
        let region = match reach.is_finite() && to.is_finite() {
            true => Aabb::new(from.min(to), from.max(to)).loosened(reach),
            false => self.bounds(),
        };
        self.earliest(&region, |cell| {
            casts::turning([&own.prepend(cell.pose), others], [cell.shape, other], span)
        })
    }

    fn earliest(self, region: &Aabb, cast: impl Fn(&Cell) -> Answer) -> Answer {
        let mut earliest: Option<ShapeCastHit> = None;
        self.visit(region, |cell| {
            if let Some(hit) = cast(cell)?
                && earliest.is_none_or(|best| hit.time_of_impact < best.time_of_impact)
            {
                earliest =
                    Some(ShapeCastHit { subshape1: cell.id, ..hit.transform1_by(&cell.pose) });
            }
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(earliest)
    }

    fn cell_size(self) -> Real {
        match self {
            Self::Heights(field) => field.cell_width().abs(),
            Self::Voxels(voxels) => voxels.voxel_size().max_element(),
            Self::Tree(_) => self.bounds().extents().min_element(),
        }
    }

    fn bounds(self) -> Aabb {
        match self {
            Self::Heights(field) => *field.root_aabb(),
            Self::Voxels(voxels) => voxels.local_aabb(),
            Self::Tree(tree) => tree.bvh().root_aabb(),
        }
    }

    /// Visits the cells whose boxes may meet the region, until one breaks or fails.
    fn visit(
        self,
        region: &Aabb,
        mut visit: impl FnMut(&Cell) -> Result<ControlFlow<()>, Unsupported>,
    ) -> Result<(), Unsupported> {
        let Some(region) = region.intersection(&self.bounds()) else { return Ok(()) };
        match self {
            Self::Tree(tree) => {
                let mut outcome = Ok(ControlFlow::Continue(()));
                for id in tree.bvh().intersect_aabb(&region) {
                    tree.map_part_at(id, &mut |pose, shape, _| {
                        outcome =
                            visit(&Cell { id, pose: pose.copied().unwrap_or_default(), shape });
                    });
                    if outcome?.is_break() {
                        break;
                    }
                }
            }
            // parry's ranges leave out a cell that only touches the region, so these are one wider.
            Self::Heights(field) => {
                let cells = field.unclamped_elements_range_in_local_aabb(&region);
                for index in cells.start.max(1) as usize - 1
                    ..=(cells.end.max(0) as usize).min(field.num_cells())
                {
                    if let Some(segment) = field.segment_at(index)
                        && visit(&Cell { id: index as u32, pose: Pose::IDENTITY, shape: &segment })?
                            .is_break()
                    {
                        break;
                    }
                }
            }
            Self::Voxels(voxels) => {
                let cuboid = Cuboid::new(voxels.voxel_size() / 2.0);
                let [low, high] = voxels.voxel_range_intersecting_local_aabb(&region);
                for voxel in
                    voxels.voxels_in_range(low - 1, high + 1).filter(|it| !it.state.is_empty())
                {
                    let (id, pose) =
                        (voxel.linear_id.flat_id() as u32, Pose::from_translation(voxel.center));
                    if visit(&Cell { id, pose, shape: &cuboid })?.is_break() {
                        break;
                    }
                }
            }
        }
        Ok(())
    }
}
