//! Where a scene's obstacles meet free space: what the depth of a point is measured to.
//!
//! The depth within one convex part would fall to zero at every seam. So each part's sides are cut
//! where other sides meet them, and only the pieces with free space just outside count. Crossing
//! obstacles make quadratically many pieces, so each is tested only once it is the nearest to a point.

use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;

use super::scene::PartId;
use super::{Grid, Scene};
use crate::bvh::{Bvh, EditableBvh, Probe};
use crate::cache::PairCache;
use crate::convex::{Convex, FINEST_CURVE, Kind, enclosing_polygon};
use crate::math::{Aabb, Lanes, Real, Vec2, tolerance};
use crate::pair;

/// Roundings by which flush obstacles may miss each other and still leave no seam in a field.
pub(super) const SEAM_WIDTH: f64 = 8.0;

/// How far outside a curve a field may measure depth to, as a fraction of a cell.
const CURVE_EXCESS: f64 = 1e-3;

/// How far outside a curve the polygon is that tells whether it is buried, as a fraction of its size.
const ROUGH_EXCESS: f64 = 0.01;

/// How often a side of that polygon is halved, in search of pieces that each lie in one other part.
const BURIAL_HALVINGS: u32 = 3;

/// The boundary is found piece by piece: a part is *traced* once it may hold a point's nearest piece.
pub(super) struct FreeSpaceBoundary<'a, T: Real> {
    scene: &'a Scene<T>,
    excess: f64,
    grid_size: f64,
    /// For each layer, the parts that have not been traced.
    untraced: Vec<EditableBvh<T>>,
    /// The sides of the traced parts and of their neighbours.
    outlines: BTreeMap<PartId, Outline>,
    sides: Vec<CutSide>,
    /// Over the sides that may still have a free piece.
    tree: EditableBvh<f64>,
}

/// The sides of one part.
struct Outline {
    sides: Vec<BoundarySegment>,
    tree: Bvh<f64>,
}

/// A side of a traced part, cut where other sides meet it.
struct CutSide {
    whole: BoundarySegment,
    /// In order, less those that were found buried.
    pieces: Vec<Piece>,
}

/// A range along a side that is either all free or all buried.
#[derive(Clone, Copy)]
struct Piece {
    from: f64,
    to: f64,
    is_known_free: bool,
}

impl CutSide {
    /// The distance to the nearest free piece, or `limit` if that is less.
    fn distance_to(
        &mut self,
        point: Vec2<f64>,
        limit: f64,
        is_free: &dyn Fn(&BoundarySegment) -> bool,
    ) -> f64 {
        let along = self.whole.direction.dot(point - self.whole.origin);
        while let Some(last) = self.pieces.len().checked_sub(1) {
            let is_passed =
                |at: usize| along - self.pieces[at].to > self.pieces[at + 1].from - along;
            let before = self.pieces.partition_point(|piece| piece.from <= along).saturating_sub(1);
            let index = before + usize::from(before < last && is_passed(before));
            let Piece { from, to, is_known_free } = self.pieces[index];
            let segment = BoundarySegment { from, to, ..self.whole };
            let distance = segment.distance_to(point);
            if distance >= limit {
                break;
            } else if is_known_free || is_free(&segment) {
                self.pieces[index].is_known_free = true;
                return distance;
            }
            self.pieces.remove(index);
        }
        limit
    }
}

impl<'a, T: Real> FreeSpaceBoundary<'a, T> {
    pub(super) fn new(scene: &'a Scene<T>, grid: &Grid<T>) -> Self {
        Self {
            scene,
            excess: CURVE_EXCESS * grid.cell_size().widen(),
            grid_size: grid.aabb().half_size().length().widen(),
            untraced: vec![scene.layout.tree.clone(); scene.layers.len()],
            outlines: BTreeMap::new(),
            sides: Vec::new(),
            tree: EditableBvh::new(&[]),
        }
    }

    /// Infinite if there is no free space.
    pub(super) fn distance_to(&mut self, point: Vec2<f64>) -> f64 {
        let (scene, grid_size, mut buried) = (self.scene, self.grid_size, Vec::new());
        let is_free = |piece: &BoundarySegment| !scene.touches(&piece.probe(grid_size));
        let mut least =
            self.tree.least_distance(Aabb::around(point), f64::INFINITY, |index, limit| {
                let distance = self.sides[index].distance_to(point, limit, &is_free);
                buried.extend(self.sides[index].pieces.is_empty().then_some(index));
                distance
            });
        for index in buried {
            self.tree.remove(index, self.sides[index].whole.aabb());
        }
        while let Some(id) = self.nearest_untraced(point, least) {
            self.untraced[id.layer].remove(id.instance, scene.layout.bounds(id.instance));
            for mut side in self.trace(id) {
                least = side.distance_to(point, least, &is_free);
                if !side.pieces.is_empty() {
                    self.tree.insert(self.sides.len(), side.whole.aabb());
                    self.sides.push(side);
                }
            }
        }
        least
    }

    /// The untraced part whose box is nearest to a point, if one is within the limit.
    fn nearest_untraced(&self, point: Vec2<f64>, limit: f64) -> Option<PartId> {
        let (mut nearest, mut limit) = (None, T::of(limit));
        for (layer, tree) in self.untraced.iter().enumerate() {
            let region = self.scene.layers[layer].widen(Aabb::around(point.cast()));
            limit = tree.search(&Probe::Near(region), limit, &mut |instance, limit| {
                nearest = Some(PartId { instance, layer });
                self.scene.layout.bounds(instance).distance(&region).vmin(limit)
            });
        }
        nearest
    }

    /// The sides of a part, unless it is sure to be buried.
    fn trace(&mut self, id: PartId) -> Vec<CutSide> {
        let (scene, convex) = (self.scene, self.scene.convex(id));
        if is_buried(scene, &convex) {
            return Vec::new();
        }
        let own_sides = sides_of(scene, id, self.excess);
        let curve = self.excess.vmax(FINEST_CURVE * convex.scale().widen());
        let (mut cut_sides, mut cuts) = (Vec::new(), Vec::new());
        for side in &own_sides {
            let (region, mut slack) = (side.aabb(), side.slack);
            let near = region.grown(2.0 * curve + 2.0 * slack);
            scene.for_each_overlap(Aabb { min: near.min.cast(), max: near.max.cast() }, |other| {
                let Outline { sides, tree } = self.outlines.entry(other).or_insert_with(|| {
                    let sides = sides_of(scene, other, self.excess);
                    let boxes: Vec<_> = sides.iter().map(BoundarySegment::aabb).collect();
                    Outline { sides, tree: Bvh::new(&boxes) }
                });
                tree.for_each_overlap(region, |index| {
                    slack = slack.vmax(sides[index].slack);
                    cuts.extend(side.cuts_by(&sides[index]));
                });
            });
            cuts.sort_by(f64::total_cmp);
            cuts.dedup();
            cuts.insert(0, side.from);
            cuts.push(side.to);
            let piece = |ends: &[f64]| Piece { from: ends[0], to: ends[1], is_known_free: false };
            let pieces = cuts.windows(2).map(piece).collect();
            cut_sides.push(CutSide { whole: BoundarySegment { slack, ..*side }, pieces });
            cuts.clear();
        }
        cut_sides
    }
}

/// Whether a curved part is sure to have no free space around it. That spares its fine polygon.
fn is_buried<T: Real>(scene: &Scene<T>, convex: &Convex<T>) -> bool {
    if !convex.kind.is_bounded() || (convex.kind.is_polygonal() && convex.radius == T::ZERO) {
        return false;
    }
    let excess = T::of(ROUGH_EXCESS) * convex.scale();
    let offsets = enclosing_polygon(convex, excess.widen());
    let corners = offsets.iter().map(|offset| convex.pose.translation + offset.cast());
    let mut sides = corners.clone().zip(corners.cycle().skip(1));
    sides.all(|(start, end)| is_covered(scene, [start, end], excess + excess, BURIAL_HALVINGS))
}

/// Whether each piece of a segment is at least `depth` inside some part.
fn is_covered<T: Real>(scene: &Scene<T>, ends: [Vec2<T>; 2], depth: T, halvings: u32) -> bool {
    let holds = |id, end| {
        let found =
            pair::nearest(&scene.convex(id), &Convex::point(end), &mut PairCache::default());
        found.point.separation < -depth
    };
    let middle = (ends[0] + ends[1]) * T::HALF;
    let halves = [[ends[0], middle], [middle, ends[1]]];
    scene.find(Aabb::around(middle), |id| ends.iter().all(|&end| holds(id, end))).is_some()
        || (halvings > 0 && halves.iter().all(|&half| is_covered(scene, half, depth, halvings - 1)))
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

fn sides_of<T: Real>(scene: &Scene<T>, id: PartId, excess: f64) -> Vec<BoundarySegment> {
    let convex = scene.convex(id);
    let scale = convex.pose.translation.taxicab_length() + convex.scale();
    let origin = convex.pose.translation.cast::<f64>();
    let slack = (tolerance::roundings(SEAM_WIDTH, scale) + scene.shape(id).seam).widen();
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
