//! All that the queries know of a concave shape: its boundary, and what is inside it.

use alloc::vec::Vec;
use core::fmt;

use super::CompoundPart;
use super::boundary::{Backing, EdgeVisitor};
use crate::bvh::Probe;
use crate::cache::Revision;
use crate::compiled::compile_for_games;
use crate::convex::{BoundingCircle, Convex, Edge};
use crate::geometry::turn;
use crate::math::{Aabb, Ray, Real, Transform, Vec2};

compile_for_games!(locate::<T>);

/// A concave shape, in its own frame. No answer depends on how it was cut into parts.
///
/// The boundary is made of edges. Only a compound also has *curves*: parts that are round or smooth.
pub(crate) trait Solid<T: Real> {
    /// A box around the shape; any small box if it is empty.
    fn bounds(&self) -> Aabb<T>;

    /// What tells a cache that the shape is still the one that it knows.
    fn revision(&self) -> Revision;

    /// About how many edges there are. Of two shapes, the one with fewer is walked.
    fn edge_count(&self) -> usize;

    /// Visits the edges that may be within the limit of a probe, as [`Bvh::search`] does.
    ///
    /// [`Bvh::search`]: crate::bvh::Bvh::search
    fn search(&self, probe: &Probe<T>, limit: T, visit: &mut EdgeVisitor<T>) -> T;

    /// Whether [`walk`](Self::walk) is quicker than a look at the edges around a point.
    fn is_grid(&self) -> bool {
        false
    }

    /// The first edge that a ray enters, if the ray comes within `clearance` of no other
    /// before that. The clearance grows by [`WALK_SPREAD`] on the way. The edge may be one that is later than `max_time`.
    fn walk(&self, _ray: &Ray<T>, _max_time: T, _clearance: T) -> Walk<Entered<T>> {
        Walk::Unsure
    }

    /// Whether a point is inside. On the boundary, either answer will do.
    fn contains(&self, point: Vec2<T>) -> bool {
        locate(point, self.bounds(), &|probe, visit| self.search(probe, T::ZERO, visit)).is_inside
    }

    /// Whether a point is inside or on the boundary.
    fn covers(&self, point: Vec2<T>) -> bool {
        let found =
            locate(point, self.bounds(), &|probe, visit| self.search(probe, T::ZERO, visit));
        found.is_inside | found.is_on_edge
    }

    /// The part that is nearest to a convex shape in this one's frame, if the parts tell that sooner than
    /// the boundary does.
    fn nearest_part(&self, _other: &Convex<T>, _limit: T) -> Option<NearestPart<'_, T>> {
        None
    }

    fn traits(&self) -> Traits<T> {
        Traits { has_inside: true, has_curves: false, stretch: T::ZERO }
    }

    /// The part that holds a point of the inside, if the shape has such parts.
    fn part_at(&self, _point: Vec2<T>) -> Option<u32> {
        None
    }

    /// The convex parts, for sums, slices and compounds.
    fn convex_parts(&self) -> Vec<CompoundPart<T>>;

    /// Whether [`convex_parts`](Self::convex_parts) would make more than `room` parts. Only a shape
    /// whose parts take far more memory than it does need tell.
    fn has_more_parts_than(&self, _room: usize) -> bool {
        false
    }

    /// Whether the solid edges enclose the whole shape, and every one ends exactly where another starts.
    fn has_closed_boundary(&self) -> bool {
        true
    }

    /// The widest gap or step between parts that counts as flush, apart from rounding.
    fn seam_width(&self) -> T {
        T::ZERO
    }

    /// As [`search`](Self::search), for the curves.
    fn search_curves<'a>(&'a self, _: &Probe<T>, limit: T, _: &mut CurveVisitor<'a, '_, T>) -> T {
        limit
    }

    /// Visits the parts that are not curves and whose boxes touch a region. Only a shape with curves need.
    fn each_straight_part(&self, _region: Aabb<T>, _visit: &mut dyn FnMut(&Convex<T>, u32)) {}

    /// Whether a point is inside a part that `counts`. Only a shape with curves need tell.
    fn is_in_part(&self, _point: Vec2<T>, _counts: &dyn Fn(u32) -> bool) -> bool {
        false
    }
}

/// Roundings of the distance travelled by which the clearance of a walk grows.
pub(super) const WALK_SPREAD: f64 = 32.0;

/// What a ray finds on its way through a grid.
pub(crate) enum Walk<H> {
    /// It comes near nothing.
    Clear,
    Hit(H),
    /// It starts near the boundary or passes near a corner, so the general search must decide.
    Unsure,
}

/// The edge at which a walk ends.
pub(crate) struct Entered<T> {
    /// One of its ends.
    pub(crate) vertex: Vec2<T>,
    pub(crate) normal: Vec2<T>,
    pub(crate) part: u32,
}

/// What [`Solid::nearest_part`] finds.
pub(crate) struct NearestPart<'a, T: Real> {
    /// As [`pair::distance`](crate::pair::distance) gives it. It is zero or less, or else more than rounding.
    pub(crate) distance: T,
    /// Any part, if none is within the limit.
    pub(crate) part: &'a CompoundPart<T>,
    pub(crate) id: u32,
    /// Whether another part is as near, to rounding. The nearest point may then be a seam's end.
    pub(crate) is_tied: bool,
}

/// What every query on a solid needs to know.
#[derive(Clone, Copy)]
pub(crate) struct Traits<T> {
    /// Whether any point can be inside.
    pub(crate) has_inside: bool,
    pub(crate) has_curves: bool,
    /// The farthest that an edge's end was moved off its line to close a seam.
    pub(crate) stretch: T,
}

/// Sees a curved part, its id and the limit of a search, and returns the new limit.
pub(crate) type CurveVisitor<'a, 'v, T> = dyn FnMut(&Convex<'a, T>, u32, T) -> T + 'v;

/// Visits the edges that touch a probe.
type EdgeSearch<'s, T> = dyn Fn(&Probe<T>, &mut EdgeVisitor<T>) -> T + 's;

/// Where a point is, exactly.
#[derive(Default)]
struct Location {
    /// Whether the winding number of the boundary around it is other than zero.
    is_inside: bool,
    is_on_edge: bool,
}

/// The winding number is counted on a ray that goes up from the point, with exact predicates.
#[inline(never)]
fn locate<T: Real>(point: Vec2<T>, bounds: Aabb<T>, search: &EdgeSearch<T>) -> Location {
    if !bounds.contains(&Aabb::around(point)) {
        return Location::default();
    }
    let (mut winding, mut is_on_edge) = (0, false);
    let above = Aabb { min: point, max: Vec2::new(point.x, bounds.max.y) };
    search(&Probe::Near(above), &mut |edge, limit| {
        let Edge { start, end, .. } = edge.edge;
        let runs_leftward = end.x <= point.x;
        if edge.backing == Backing::Solid && (start.x <= point.x) != runs_leftward {
            let is_above =
                point.y < start.y.vmin(end.y) || (turn(start, end, point) > 0.0) == runs_leftward;
            winding += i32::from(is_above) * if runs_leftward { 1 } else { -1 };
        }
        is_on_edge |= edge.passes_through(point);
        limit
    });
    Location { is_inside: winding != 0, is_on_edge }
}

/// A concave shape and its pose.
#[derive(Clone, Copy)]
pub(crate) struct Concave<'a, T: Real> {
    pub(crate) solid: &'a dyn Solid<T>,
    pub(crate) pose: Transform<T>,
}

impl<T: Real> Concave<'_, T> {
    pub(crate) fn moved_to(&self, pose: Transform<T>) -> Self {
        Self { pose, ..*self }
    }

    #[inline]
    pub(crate) fn aabb(&self) -> Aabb<T> {
        self.solid.bounds().transformed(self.pose)
    }

    #[inline]
    pub(crate) fn bounding_circle(&self) -> BoundingCircle<T> {
        let bounds = self.solid.bounds();
        let center = self.pose.apply(bounds.middle()).point();
        BoundingCircle { center, radius: bounds.half_size().length() }
    }
}

impl<T: Real> fmt::Debug for Concave<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Concave")
            .field("bounds", &self.solid.bounds())
            .field("pose", &self.pose)
            .finish()
    }
}
