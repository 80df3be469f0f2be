//! The convex parts of a shape that are near a box, read from parry's own trees and grids.
//!
//! Nothing is copied ahead of time, so a shape of any size may be edited between steps.

use std::mem;

use narrowphase::query::parts::Neighbours;
use narrowphase::{Place, Placed};
use smallvec::SmallVec;

use super::converted::{self, Converted};
use super::convex::{Convex, Core, Posed, fingerprint};
use super::parry::bounding_volume::Aabb;
use super::parry::math::{IVector, Int, Pose, Real, Vector};
use super::parry::partitioning::{Bvh, TraversalAction};
use super::parry::query::Unsupported;
use super::parry::shape::{
    AxisMask, CompositeShape, HeightField, PolylineFlags, Shape, TriMesh, TypedShape, Voxels,
};

/// Up to this many parts are searched one by one. For more, the shape's tree is quicker.
const MAX_LISTED: usize = 32;
/// A voxel is tried against so many of the latest runs. The others are too far back to be beside it.
const RECENT_RUNS: usize = 16;

const TOP_AND_BOTTOM: AxisMask = AxisMask::Y_POS.union(AxisMask::Y_NEG);
const SIDES: [(AxisMask, Vector); 4] = [
    (AxisMask::X_POS, Vector::X),
    (AxisMask::X_NEG, Vector::NEG_X),
    (AxisMask::Y_POS, Vector::Y),
    (AxisMask::Y_NEG, Vector::NEG_Y),
];

#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    /// parry's `subshape`.
    pub(super) id: u32,
    /// In the frame of the whole shape, as its box is.
    pub(super) shape: Posed<'a>,
    pub(super) aabb: Aabb,
    pub(super) exposure: Exposure,
}

/// How to tell which of a part's surface is also the surface of its shape.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Exposure {
    /// All of it is: the part is a whole shape.
    Whole,
    /// What no other part covers.
    Uncovered,
    /// The same, but only on the right of the segment.
    OneSided,
    /// None of its faces near the other shape is, since another triangle shares each of them.
    Inner,
    /// These sides of a run of voxels.
    Sides(AxisMask),
}

type Runs = SmallVec<[Run; 8]>;
type Leaves = SmallVec<[u32; 16]>;
pub(super) type Parts<'a> = SmallVec<[Part<'a>; 8]>;

impl<'a> Part<'a> {
    const BLANK: Self = Self {
        id: 0,
        shape: Posed { convex: Convex { core: Core::Point, radius: 0.0 }, pose: Pose::IDENTITY },
        aabb: Aabb { mins: Vector::ZERO, maxs: Vector::ZERO },
        exposure: Exposure::Whole,
    };

    /// Adds a part to be filled in where it lies. One that is built first and then moved there stalls
    /// the processor for longer than its contact takes.
    #[inline(always)]
    fn add<'p>(parts: &'p mut Parts<'a>, id: u32, exposure: Exposure) -> &'p mut Self {
        parts.push(Self::BLANK);
        let index = parts.len() - 1;
        let part = &mut parts[index];
        (part.id, part.exposure) = (id, exposure);
        part
    }

    #[inline(always)]
    fn set_segment(&mut self, a: Vector, b: Vector) {
        self.shape.convex.core = Core::Segment([a, b]);
        self.aabb = Aabb { mins: a.min(b), maxs: a.max(b) };
    }

    /// A hash of all that the part's contacts depend on, but for its neighbours.
    #[inline(always)]
    pub(super) fn fingerprint(&self) -> u64 {
        let Posed { convex, pose } = &self.shape;
        let exposure = match self.exposure {
            Exposure::Whole => return convex.fingerprint(),
            Exposure::Uncovered | Exposure::Inner => 0,
            Exposure::OneSided => 1,
            Exposure::Sides(sides) => 2 + u64::from(sides.bits()),
        };
        let pose =
            fingerprint(&[pose.translation, Vector::new(pose.rotation.re, pose.rotation.im)]);
        convex.fingerprint().wrapping_add(pose.rotate_left(41)).wrapping_add(exposure << 27)
    }
}

/// One shape of a pair, in the forms that have been asked of it already.
#[derive(Clone, Copy)]
pub(super) struct Operand<'p, 'a> {
    pub(super) shape: &'a dyn Shape,
    pub(super) typed: &'p TypedShape<'a>,
    pub(super) convex: Option<&'p Convex<'a>>,
}

impl<'a> Operand<'_, 'a> {
    /// Lists the parts of a concave shape that are within `reach` of the other shape, at its pose.
    ///
    /// The error is for a user's own shape or part, and for the skin of a soft body, whose solver
    /// depends on parry's feature ids.
    #[inline(always)]
    pub(super) fn gather(
        &self,
        other: &dyn Shape,
        pose: &Pose,
        reach: Real,
        parts: &mut Parts<'a>,
    ) -> Result<(), Unsupported> {
        if self.convex.is_some() {
            return Ok(());
        }
        let Aabb { mins, maxs } = other.compute_aabb(pose);
        let region = &Aabb { mins: mins - reach, maxs: maxs + reach };
        match self.typed {
            // parry gives a ball a manifold for each voxel, so a hook may count on that.
            TypedShape::Voxels(voxels) if other.as_ball().is_some() => {
                surface(voxels, region, |voxel| voxel.add_as_part(voxels, parts));
                Ok(())
            }
            typed => gather(typed, region, parts),
        }
    }
}

/// One shape of a pair, and its parts that are near the other.
pub(super) struct Nearby<'p, 'a> {
    typed: &'p TypedShape<'a>,
    pub(super) parts: &'p [Part<'a>],
}

impl<'p, 'a> Nearby<'p, 'a> {
    /// A convex shape is its own one part.
    #[inline(always)]
    pub(super) fn new(operand: Operand<'p, 'a>, parts: &'p mut Parts<'a>) -> Self {
        if let Some(&convex) = operand.convex {
            Part::add(parts, 0, Exposure::Whole).shape.convex = convex;
        }
        Self { typed: operand.typed, parts }
    }

    pub(super) fn is_convex(&self) -> bool {
        self.parts.first().is_some_and(|part| part.exposure == Exposure::Whole)
    }

    /// Whether any part whose box meets a region passes the test. One that is not near the other
    /// shape may be left out.
    #[inline]
    pub(super) fn any_in(&self, region: &Aabb, mut test: impl FnMut(&Part<'a>) -> bool) -> bool {
        let mut found;
        let mut parts = self.parts;
        if parts.len() > MAX_LISTED {
            found = Parts::new();
            if gather(self.typed, region, &mut found).is_ok() {
                parts = &found;
            }
        }
        parts.iter().any(|part| overlaps(part.aabb.mins, part.aabb.maxs, region) && test(part))
    }

    /// Whether a part is the one that had this id. A run of voxels has another first voxel in each stretch.
    pub(super) fn was(&self, part: &Part, id: u32) -> bool {
        let (TypedShape::Voxels(voxels), Exposure::Sides(free)) = (self.typed, part.exposure)
        else {
            return part.id == id;
        };
        let across = usize::from(free.intersects(TOP_AND_BOTTOM));
        let line_of = |id| Some(voxels.voxel_at_flat_id(id)?[across]);
        line_of(id) == line_of(part.id)
    }
}

/// The parts around one.
pub(super) struct Around<'p, 'a> {
    pub(super) part: &'p Part<'a>,
    pub(super) nearby: &'p Nearby<'p, 'a>,
    /// The ids of parts that cover nothing.
    pub(super) ignored: &'p [u32],
}

impl Neighbours<Real> for Around<'_, '_> {
    fn any_in(
        &self,
        region: narrowphase::Aabb<Real>,
        test: &mut dyn FnMut(Placed<Real>) -> bool,
    ) -> bool {
        let Part { id, shape, aabb, exposure } = self.part;
        let region = Aabb { mins: region.min().into(), maxs: region.max().into() };
        let mut passes = |convex: &Convex, pose: &Pose| {
            let (Ok(shape), Ok(pose)) = (&Converted::new(convex), converted::pose(pose)) else {
                return false;
            };
            test(shape.at(pose))
        };
        let Exposure::Sides(free) = exposure else {
            let passes = |it: &Part| {
                it.id != *id
                    && !self.ignored.contains(&it.id)
                    && passes(&it.shape.convex, &it.shape.pose)
            };
            return self.nearby.any_in(&region, passes);
        };
        // The voxels beside a run may be in another collider, so a copy of the run stands in for them.
        SIDES.iter().filter(|(side, _)| !free.contains(*side)).any(|&(_, way)| {
            let step = way * (aabb.maxs - aabb.mins);
            let beside = Aabb { mins: aabb.mins + step, maxs: aabb.maxs + step };
            let is_gone = |it: &Part| {
                self.ignored.contains(&it.id) && it.aabb.contains_local_point(beside.center())
            };
            overlaps(beside.mins, beside.maxs, &region)
                && (self.ignored.is_empty() || !self.nearby.parts.iter().any(is_gone))
                && passes(&shape.convex, &shape.pose.append_translation(step))
        })
    }
}

fn gather<'a>(
    shape: &TypedShape<'a>,
    region: &Aabb,
    parts: &mut Parts<'a>,
) -> Result<(), Unsupported> {
    let leaves = &mut Leaves::new();
    match *shape {
        TypedShape::Compound(compound) => {
            search(compound.bvh(), region, leaves);
            for &id in &*leaves {
                let (pose, part) = &compound.shapes()[id as usize];
                let added = Part::add(parts, id, Exposure::Uncovered);
                added.shape.convex = Convex::of(&part.as_typed_shape()).ok_or(Unsupported)?;
                (added.shape.pose, added.aabb) = (*pose, compound.aabbs()[id as usize]);
            }
        }
        TypedShape::Polyline(polyline) if !polyline.is_deformable() => {
            let exposure = match polyline.flags().contains(PolylineFlags::ORIENTED) {
                true => Exposure::OneSided,
                false => Exposure::Uncovered,
            };
            let (vertices, indices) = (polyline.vertices(), polyline.indices());
            search(polyline.bvh(), region, leaves);
            for &id in &*leaves {
                let [a, b] = indices[id as usize];
                Part::add(parts, id, exposure)
                    .set_segment(vertices[a as usize], vertices[b as usize]);
            }
        }
        TypedShape::TriMesh(mesh) if !mesh.is_deformable() => {
            search(mesh.bvh(), region, leaves);
            gather_triangles(mesh, leaves, region, parts)
        }
        TypedShape::HeightField(field) => gather_heights(field, region, parts),
        TypedShape::Voxels(voxels) => gather_runs(voxels, region, parts),
        _ => return Err(Unsupported),
    }
    Ok(())
}

/// Lists the leaves whose boxes meet a region.
#[inline(never)]
fn search(tree: &Bvh, region: &Aabb, found: &mut Leaves) {
    let region = *region;
    tree.traverse_indexed(
        None,
        #[inline(always)]
        |node, _| {
            if !overlaps(node.mins(), node.maxs(), &region) {
                return TraversalAction::Prune;
            }
            if let Some(id) = node.leaf_data() {
                found.push(id);
            }
            TraversalAction::Continue
        },
    );
}

/// It has one branch to guess, where parry's test has four.
#[inline(always)]
fn overlaps(mins: Vector, maxs: Vector, region: &Aabb) -> bool {
    let (low, high) = (region.mins, region.maxs);
    (mins.x <= high.x) & (mins.y <= high.y) & (maxs.x >= low.x) & (maxs.y >= low.y)
}

/// Most triangles near a surface touch it at a corner at most, and need no manifold.
fn gather_triangles(mesh: &TriMesh, leaves: &[u32], region: &Aabb, parts: &mut Parts) {
    let (vertices, indices) = (mesh.vertices(), mesh.indices());
    // Each triangle's vertices, counter-clockwise. A flat one has no inside, and shares no face.
    let mut outlines = SmallVec::<[Option<[u32; 3]>; MAX_LISTED]>::new();
    for &id in leaves {
        let [i, j, k] = indices[id as usize];
        let [a, b, c] = [vertices[i as usize], vertices[j as usize], vertices[k as usize]];
        let part = Part::add(parts, id, Exposure::Uncovered);
        part.aabb = Aabb { mins: a.min(b).min(c), maxs: a.max(b).max(c) };
        let turn = (b - a).perp_dot(c - a);
        if turn < 0.0 {
            part.shape.convex.core = Core::Triangle([a, c, b]);
            outlines.push(Some([i, k, j]));
        } else {
            part.shape.convex.core = Core::Triangle([a, b, c]);
            outlines.push((turn > 0.0).then_some([i, j, k]));
        }
    }
    if leaves.len() > MAX_LISTED {
        return;
    }
    let outlines = &outlines[..];
    let is_inner = |from: u32, to: u32| {
        let (start, end) = (vertices[from as usize], vertices[to as usize]);
        let goes_back = |&[i, j, k]: &[u32; 3]| {
            ((i == to) & (j == from)) | ((j == to) & (k == from)) | ((k == to) & (i == from))
        };
        !overlaps(start.min(end), start.max(end), region)
            || outlines.iter().flatten().any(goes_back)
    };
    for (part, outline) in parts.iter_mut().zip(outlines) {
        if outline.is_some_and(|[i, j, k]| is_inner(i, j) && is_inner(j, k) && is_inner(k, i)) {
            part.exposure = Exposure::Inner;
        }
    }
}

/// parry rounds the end of one segment and the start of the next apart. Here they are one point.
fn gather_heights(field: &HeightField, region: &Aabb, parts: &mut Parts) {
    let (width, scale, heights) = (field.unit_cell_width(), field.scale(), field.heights());
    let vertex = |index: usize| Vector::new(width * index as Real - 0.5, heights[index]) * scale;
    field.map_elements_in_local_aabb(region, &mut |id, _| {
        let index = id as usize;
        Part::add(parts, id, Exposure::Uncovered).set_segment(vertex(index), vertex(index + 1));
    });
}

/// Visits the voxels in a region that have a free side.
#[inline(always)]
fn surface(voxels: &Voxels, region: &Aabb, mut visit: impl FnMut(Run)) {
    let Some(region) = region.intersection(&voxels.local_aabb()) else { return };
    for voxel in voxels.voxels_intersecting_local_aabb(&region) {
        let (free, at) = (voxel.state.free_faces(), voxel.grid_coords);
        if !voxel.state.is_empty() && !free.is_empty() {
            visit(Run { id: voxel.linear_id.flat_id() as u32, first: at, last: at, free });
        }
    }
}

/// Joins the voxels of the surface into rows and columns, so that a flat side gives one manifold.
fn gather_runs(voxels: &Voxels, region: &Aabb, parts: &mut Parts) {
    let mut runs = Runs::new();
    surface(voxels, region, |voxel| voxel.add_to(&mut runs));
    // The voxels come chunk by chunk, in no order, which may have left a run in pieces.
    if !runs.is_sorted_by_key(Run::place) {
        runs.sort_unstable_by_key(Run::place);
        mem::take(&mut runs).into_iter().for_each(|run| run.add_to(&mut runs));
    }
    runs.iter().for_each(|run| run.add_as_part(voxels, parts));
}

/// A row of voxels with the same free top and bottom, or a column with neither and the same free sides.
struct Run {
    /// That of the first voxel.
    id: u32,
    first: IVector,
    last: IVector,
    free: AxisMask,
}

impl Run {
    fn place(&self) -> [Int; 2] {
        [self.first.y, self.first.x]
    }

    #[inline(always)]
    fn add_as_part(&self, voxels: &Voxels, parts: &mut Parts) {
        let corner = |at: IVector| Vector::new(at.x as Real, at.y as Real) * voxels.voxel_size();
        let (mins, maxs) = (corner(self.first), corner(self.last + 1));
        let part = Part::add(parts, self.id, Exposure::Sides(self.free));
        part.shape.convex.core = Core::Cuboid(0.5 * (maxs - mins));
        (part.shape.pose.translation, part.aabb) = (0.5 * (mins + maxs), Aabb { mins, maxs });
    }

    #[inline(always)]
    fn add_to(self, runs: &mut Runs) {
        if !runs.iter_mut().rev().take(RECENT_RUNS).any(|run| run.try_extend(&self)) {
            runs.push(self);
        }
    }

    #[inline(always)]
    fn try_extend(&mut self, next: &Self) -> bool {
        let (free, step) = (next.free, next.first - self.last);
        let fits = match free.intersects(TOP_AND_BOTTOM) {
            true => step == IVector::X && free & TOP_AND_BOTTOM == self.free & TOP_AND_BOTTOM,
            false => step == IVector::Y && free == self.free,
        };
        if fits {
            self.last = next.last;
            self.free |= free & AxisMask::X_POS;
        }
        fits
    }
}
