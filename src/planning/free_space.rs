//! Where a scene's obstacles meet free space: what the depth of a point is measured to.
//!
//! The depth within one convex part would fall to zero at every seam. So each part's sides are cut
//! where other sides meet them, and only the segments with free space just outside are kept.

use alloc::vec;
use alloc::vec::Vec;

use super::part::Part;
use super::{Grid, Scene};
use crate::bvh::Bvh;
use crate::convex::enclosing_polygon;
use crate::convex::{Convex, Kind};
use crate::math::{Aabb, Lanes, Real, Vec2, tolerance};

/// Roundings by which flush obstacles may miss each other and still leave no seam in a field.
pub(super) const SEAM_WIDTH: f64 = 8.0;

/// How far outside a curve a field may measure depth to, as a fraction of a cell.
const CURVE_EXCESS: f64 = 1e-3;

pub(super) struct FreeSpaceBoundary {
    segments: Vec<BoundarySegment>,
    tree: Bvh<f64>,
}

impl FreeSpaceBoundary {
    pub(super) fn new<T: Real>(scene: &Scene<T>, grid: &Grid<T>) -> Self {
        let excess = CURVE_EXCESS * grid.cell_size().widen();
        let sides: Vec<_> = scene.parts.iter().flat_map(|part| sides_of(part, excess)).collect();
        let tree = Bvh::new(&sides.iter().map(BoundarySegment::aabb).collect::<Vec<_>>());
        let grid_size = grid.aabb().half_size().length().widen();

        let (mut segments, mut cuts) = (Vec::new(), Vec::new());
        for side in &sides {
            let mut slack = side.slack;
            tree.for_each_overlap(side.aabb(), |other| {
                slack = slack.vmax(sides[other].slack);
                cuts.extend(side.cuts_by(&sides[other]));
            });
            cuts.sort_by(f64::total_cmp);
            cuts.dedup();
            cuts.insert(0, side.from);
            cuts.push(side.to);
            let pieces = cuts.windows(2).map(|ends| BoundarySegment {
                from: ends[0],
                to: ends[1],
                slack,
                ..*side
            });
            segments.extend(pieces.filter(|piece| !scene.touches(&piece.probe(grid_size))));
            cuts.clear();
        }
        Self {
            tree: Bvh::new(&segments.iter().map(BoundarySegment::aabb).collect::<Vec<_>>()),
            segments,
        }
    }

    /// Infinite if there is no free space.
    pub(super) fn distance_to(&self, point: Vec2<f64>) -> f64 {
        let measure = |index: usize, _| self.segments[index].distance_to(point);
        self.tree.least_distance(Aabb::around(point), f64::INFINITY, measure)
    }
}

/// The part of a line between two distances along it. Its obstacle is on the left.
#[derive(Clone, Copy)]
struct BoundarySegment {
    origin: Vec2<f64>,
    direction: Vec2<f64>,
    from: f64,
    to: f64,
    /// How far rounding may have moved it.
    slack: f64,
}

fn sides_of<T: Real>(part: &Part<T>, excess: f64) -> Vec<BoundarySegment> {
    let convex = part.convex();
    let origin = convex.pose.translation.cast::<f64>();
    let slack = (tolerance::roundings(SEAM_WIDTH, part.scale()) + part.seam).widen();
    if let Kind::HalfPlane(normal) = convex.kind {
        let direction = convex.pose.rotation.apply(normal).left().cast();
        let to = 4.0 * T::RANGE.widen();
        return vec![BoundarySegment { origin, direction, from: -to, to, slack }];
    }
    let corners = enclosing_polygon(&convex, excess);
    let side = |(&start, &end): (&Vec2<f64>, &Vec2<f64>)| {
        let along = (end - start).polar(Vec2::X);
        BoundarySegment {
            origin: origin + start,
            direction: along.direction,
            from: 0.0,
            to: along.length,
            slack,
        }
    };
    corners.iter().zip(corners.iter().cycle().skip(1)).map(side).collect()
}

impl BoundarySegment {
    fn at(&self, distance: f64) -> Vec2<f64> {
        self.origin + self.direction * distance
    }

    fn aabb(&self) -> Aabb<f64> {
        Aabb::of_points([self.at(self.from), self.at(self.to)]).grown(2.0 * self.slack)
    }

    fn distance_to(&self, point: Vec2<f64>) -> f64 {
        let along = self.direction.dot(point - self.origin);
        (point - self.at(along.vclamp(self.from, self.to))).length()
    }

    /// The distances along this segment at which the other crosses it or ends on it.
    fn cuts_by(&self, other: &Self) -> impl Iterator<Item = f64> {
        let (offset, sine) = (other.origin - self.origin, self.direction.cross(other.direction));
        let crossing = (other.from..=other.to)
            .contains(&(offset.cross(self.direction) / sine))
            .then(|| offset.cross(other.direction) / sine);
        let [first, last] = [other.from, other.to].map(|end| {
            let end = offset + other.direction * end;
            let is_near = self.direction.cross(end).abs() <= 4.0 * self.slack.vmax(other.slack);
            is_near.then(|| self.direction.dot(end))
        });
        [crossing, first, last]
            .into_iter()
            .flatten()
            .filter(|&cut| self.from < cut && cut < self.to)
    }

    /// A tiny circle just outside the segment, too large to slip into a seam.
    ///
    /// It is at the middle, unless that is over `near` from both an end and the origin: the middle
    /// of a half-plane's side is too far away to be precise.
    fn probe<'a, T: Real>(&self, near: f64) -> Convex<'a, T> {
        let inset = (0.5 * (self.to - self.from)).vmin(near);
        let foot = self.at(0.0.vclamp(self.from + inset, self.to - inset));
        let rounding = tolerance::roundings(SEAM_WIDTH, T::of(foot.taxicab_length()));
        let slack = self.slack.vmax(rounding.vmax(tolerance::resolution()).widen());
        let center = foot + self.direction.right() * (3.0 * slack);
        Convex { radius: T::of(slack), ..Convex::point(center.cast()) }
    }
}
