//! Convex parts that move as one.

use alloc::{boxed::Box, sync::Arc, vec::Vec};
use core::fmt;

use once_cell::race::OnceBox;

use super::boundary::{Boundary, EdgeVisitor};
use super::exposed::{exposed_boundary, is_curved};
use super::solid::{CurveVisitor, NearestPart, Solid, Traits};
use super::{MAX_PARTS, Sides};
use crate::bvh::{Bvh, Probe};
use crate::cache::PairCache;
use crate::cache::Revision;
use crate::compiled::compile_for_games;
use crate::convex::Convex;
use crate::math::{Aabb, Pose, Real, Vec2, check, tolerance};
use crate::pair::{self, Ordered};
use crate::shape::{MassProperties, Place, Placed, Shape, ShapeRef};
use crate::{Argument, Error};

compile_for_games!(
    Inner::<T>::new,
    Inner::<T>::contains,
    Inner::<T>::nearest_part,
    Inner::<T>::search,
    Inner::<T>::search_curves,
    Inner::<T>::is_in_part
);

/// Convex shapes, each with a pose in the compound's frame. Clones share their parts.
///
/// Parts may overlap. Queries see their union, whose boundary is worked out when one needs it. Parts are
/// flush if the gap or step between them is under 10⁻⁵ of a usual part's size. A part's id is its
/// index in [`parts`](Self::parts).
#[derive(Clone)]
pub struct Compound<T: Real>(Arc<Inner<T>>);

struct Inner<T: Real> {
    revision: Revision,
    parts: Vec<CompoundPart<T>>,
    /// Over all the parts.
    tree: Bvh<T>,
    bounds: Aabb<T>,
    seam_width: T,
    /// The indices of the curved parts, and a tree over those alone.
    curves: Vec<u32>,
    curve_tree: Bvh<T>,
    /// Sums and slices make large compounds whose boundary nobody asks for. Threads that ask at once
    /// each work it out, and none waits.
    boundary: OnceBox<Boundary<T>>,
}

/// One convex part of a [`Compound`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CompoundPart<T: Real> {
    /// The part's shape.
    pub shape: Shape<T>,
    /// Its pose in the compound's frame.
    pub pose: Pose<T>,
}

impl<T: Real> Compound<T> {
    /// The compound of these shapes. A concave one is replaced by its parts, in order.
    ///
    /// # Errors
    /// If there are none or more than [`MAX_PARTS`], one is a half-plane or has one-way edges, or
    /// a nested part's position is beyond [`Real::RANGE`].
    pub fn new(
        parts: impl IntoIterator<Item = (impl Into<Shape<T>>, Pose<T>)>,
    ) -> Result<Self, Error> {
        let parts = parts.into_iter();
        check::count("parts", parts.size_hint().0, 0, MAX_PARTS)?;
        let mut flat = Vec::with_capacity(parts.size_hint().0);
        for (index, (shape, pose)) in parts.enumerate() {
            flatten(index, shape.into(), pose, &mut flat)?;
        }
        check::count("parts", flat.len(), 1, MAX_PARTS)?;
        Ok(Self(Arc::new(Inner::new(flat))))
    }

    /// The convex parts.
    pub fn parts(&self) -> &[CompoundPart<T>] {
        &self.0.parts
    }

    /// Area, centroid and inertia, counting overlaps twice. Every part has them, so it is never `None`.
    pub fn mass_properties(&self) -> Option<MassProperties<T>> {
        let of_part = |part: &CompoundPart<T>| Some((part.pose.0, part.shape.mass_properties()?));
        Some(MassProperties::of_parts(self.parts().iter().filter_map(of_part)))
    }
}

fn flatten<T: Real>(
    index: usize,
    shape: Shape<T>,
    pose: Pose<T>,
    flat: &mut Vec<CompoundPart<T>>,
) -> Result<(), Error> {
    let unfit =
        |reason| Error::UnsuitableShape { argument: Argument::item("parts", index), reason };
    match (&shape, shape.at(pose).0) {
        (Shape::HalfPlane(_), _) => return Err(unfit("is a half-plane, which cannot be a part")),
        (Shape::Chain(chain), _) if chain.sides() != Sides::Both => {
            return Err(unfit("is a one-sided chain, which cannot be a part"));
        }
        (Shape::TileMap(map), _) if map.has_one_way_cell() => {
            return Err(unfit("is a map with one-way tiles, which cannot be a part"));
        }
        (_, ShapeRef::Convex(_)) => flat.push(CompoundPart { shape, pose }),
        (_, placed @ ShapeRef::Concave(concave)) => {
            placed.check_room("parts", flat.len(), MAX_PARTS)?;
            for part in concave.solid.convex_parts() {
                flat.push(CompoundPart { pose: pose.compose(part.pose)?, ..part });
            }
        }
    }
    check::count("parts", flat.len(), 0, MAX_PARTS).map(drop)
}

impl<T: Real> CompoundPart<T> {
    #[inline]
    pub(crate) fn as_convex(&self) -> Convex<'_, T> {
        match self.shape.at(self.pose).0 {
            ShapeRef::Convex(convex) => convex,
            ShapeRef::Concave(_) => unreachable!("concave parts are flattened"),
        }
    }
}

impl<T: Real> Inner<T> {
    /// There must be at least one part.
    #[inline(never)]
    fn new(parts: Vec<CompoundPart<T>>) -> Self {
        // A box is grown so that, whatever the rounding, the tree never hides its part.
        let padded = |part: Convex<T>| {
            let bounds = part.aabb();
            bounds.grown(tolerance::roundings(tolerance::CERTAIN, bounds.scale() + part.scale()))
        };
        let boxes: Vec<_> = parts.iter().map(|part| padded(part.as_convex())).collect();
        // Numbers of one sign are ordered as their bits are.
        let size = |bounds: &Aabb<T>| bounds.half_size().taxicab_length().widen().to_bits();
        let mut sizes: Vec<_> = boxes.iter().map(size).collect();
        sizes.sort_unstable();
        let usual_size = f64::from_bits(sizes[boxes.len() / 2]);
        let is_curve = |&index: &u32| is_curved(&parts[index as usize].as_convex());
        let curves: Vec<_> = (0..parts.len() as u32).filter(is_curve).collect();
        let curve_boxes: Vec<_> = curves.iter().map(|&index| boxes[index as usize]).collect();
        Self {
            revision: Revision::new(),
            tree: Bvh::new(&boxes),
            bounds: Aabb::of_boxes(&boxes),
            seam_width: T::of(tolerance::SEAM * usual_size),
            curves,
            curve_tree: Bvh::new(&curve_boxes),
            boundary: OnceBox::new(),
            parts,
        }
    }

    fn boundary(&self) -> &Boundary<T> {
        self.boundary.get_or_init(|| {
            let parts: Vec<_> = self.parts.iter().map(CompoundPart::as_convex).collect();
            Box::new(exposed_boundary(&parts, &self.tree, self.seam_width))
        })
    }

    /// The distance from a point to a part if it is positive and at most `limit`. Otherwise a number
    /// on the same side of that range.
    fn gap(&self, part: usize, point: Vec2<T>, limit: T) -> T {
        let (part, point) = (self.parts[part].as_convex(), Convex::point(point));
        Ordered::new(&part, &point).distance(limit, &mut PairCache::default())
    }

    /// Whether a point that is `gap` outside the nearest part is in a crack between flush parts: it
    /// then has no boundary that near.
    #[cold]
    fn is_in_crack(&self, point: Vec2<T>, part: usize, gap: T) -> bool {
        let nearest = self.parts[part].as_convex();
        let rounding =
            tolerance::roundings(tolerance::FLUSH, nearest.scale() + point.taxicab_length());
        if is_curved(&nearest) {
            let outward =
                pair::nearest(&nearest, &Convex::point(point), &mut PairCache::default()).normal;
            let across = point + outward * (self.seam_width + rounding);
            return self.is_in_part(across, &|other| other != part as u32);
        }
        // Within a crack's own width of its mouth, either answer will do.
        let reach = T::of(2.0) * gap + rounding + self.boundary().stretch();
        let is_boundary_near =
            self.search(&Probe::Near(Aabb::around(point)), reach, &mut |edge, limit| {
                if (edge.edge.nearest_point(point) - point).length() <= reach {
                    -T::ONE
                } else {
                    limit
                }
            }) < T::ZERO;
        !is_boundary_near
    }
}

impl<T: Real> Solid<T> for Inner<T> {
    fn bounds(&self) -> Aabb<T> {
        self.bounds
    }

    fn revision(&self) -> Revision {
        self.revision
    }

    fn edge_count(&self) -> usize {
        4 * self.parts.len()
    }

    #[inline(never)]
    fn search(&self, probe: &Probe<T>, limit: T, visit: &mut EdgeVisitor<T>) -> T {
        self.boundary().search(probe, limit, visit)
    }

    #[inline(never)]
    fn contains(&self, point: Vec2<T>) -> bool {
        let (mut nearest, mut least) = (None, T::INFINITY);
        let widest = self.seam_width + tolerance::roundings(tolerance::FLUSH, self.bounds.scale());
        self.tree.find_overlap(Aabb::around(point).grown(widest), |part| {
            let gap = self.gap(part, point, widest);
            if gap <= widest && gap < least {
                (nearest, least) = (Some(part), gap);
            }
            least <= T::ZERO
        });
        nearest.is_some_and(|part| least <= T::ZERO || self.is_in_crack(point, part, least))
    }

    fn covers(&self, point: Vec2<T>) -> bool {
        self.contains(point)
    }

    #[inline(never)]
    fn nearest_part(&self, other: &Convex<T>, limit: T) -> Option<NearestPart<'_, T>> {
        // Only the boundary can tell whether a shape that is this near is in a crack between parts.
        let scale = self.bounds.scale() + other.scale() + other.pose.translation.taxicab_length();
        let doubt = self.seam_width
            + tolerance::roundings(tolerance::CERTAIN, scale)
            + tolerance::resolution();
        let (probe, mut least, mut id) = (Probe::Near(other.aabb().grown(doubt)), T::INFINITY, 0);
        let mut second = T::INFINITY;
        self.tree.search(&probe, limit, &mut |part, within| {
            // The limit is the same for every part, so that no digit depends on their order.
            let (own, cache) = (self.parts[part].as_convex(), &mut PairCache::default());
            let distance = pair::distance(&own, other, limit.vmax(doubt), cache);
            second = second.vmin(distance.vmax(least));
            if (distance, part) < (least, id) {
                (least, id) = (distance, part);
            }
            if least <= T::ZERO { -T::ONE } else { least.vmin(within) }
        });
        let is_tied = second <= least + doubt * T::HALF;
        let found = NearestPart { distance: least, part: &self.parts[id], id: id as u32, is_tied };
        (least <= T::ZERO || least > doubt).then_some(found)
    }

    fn part_at(&self, point: Vec2<T>) -> Option<u32> {
        let holds = |part| self.gap(part, point, self.seam_width) <= self.seam_width;
        self.tree
            .find_overlap(Aabb::around(point).grown(self.seam_width), holds)
            .map(|part| part as u32)
    }

    fn convex_parts(&self) -> Vec<CompoundPart<T>> {
        self.parts.clone()
    }

    fn has_closed_boundary(&self) -> bool {
        false
    }

    fn traits(&self) -> Traits<T> {
        Traits {
            has_inside: true,
            has_curves: !self.curves.is_empty(),
            stretch: self.boundary().stretch(),
        }
    }

    fn seam_width(&self) -> T {
        self.seam_width
    }

    #[inline(never)]
    fn search_curves<'a>(
        &'a self,
        probe: &Probe<T>,
        limit: T,
        visit: &mut CurveVisitor<'a, '_, T>,
    ) -> T {
        if self.curves.is_empty() {
            return limit;
        }
        self.curve_tree.search(probe, limit, &mut |index, limit| {
            let part = self.curves[index];
            visit(&self.parts[part as usize].as_convex(), part, limit)
        })
    }

    fn each_straight_part(&self, region: Aabb<T>, visit: &mut dyn FnMut(&Convex<T>, u32)) {
        self.tree.for_each_overlap(region, |index| {
            let part = self.parts[index].as_convex();
            if !is_curved(&part) {
                visit(&part, index as u32);
            }
        });
    }

    #[inline(never)]
    fn is_in_part(&self, point: Vec2<T>, counts: &dyn Fn(u32) -> bool) -> bool {
        let holds = |part| counts(part as u32) && self.gap(part, point, T::ZERO) <= T::ZERO;
        self.tree.find_overlap(Aabb::around(point), holds).is_some()
    }
}

impl<T: Real> Place<T> for Compound<T> {
    #[inline]
    fn at(&self, pose: Pose<T>) -> Placed<'_, T> {
        Placed::of_solid(&*self.0, pose)
    }
}

impl<T: Real> PartialEq for Compound<T> {
    fn eq(&self, other: &Self) -> bool {
        self.parts() == other.parts()
    }
}

impl<T: Real> fmt::Debug for Compound<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Compound").field(&self.parts()).finish()
    }
}
