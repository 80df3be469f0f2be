//! Where a scene's obstacles meet free space: what the depth of a point is measured to.
//!
//! The depth within one convex part would fall to zero at every seam. So only what is exposed of each
//! part's sides counts, as for a compound. A scene may be far larger than a field, so a part is cut only
//! once it may be the nearest to a sample.

use alloc::vec;
use alloc::vec::Vec;

use super::scene::PartId;
use super::{Grid, Scene};
use crate::bvh::{EditableBvh, Probe};
use crate::cache::PairCache;
use crate::convex::{Convex, Edge, Kind, enclosing_polygon};
use crate::math::{Aabb, Real, Vec2, tolerance};
use crate::pair;
use crate::shape::{EdgeSpan, Exposed};

/// Roundings by which flush obstacles may miss each other and still leave no seam in a field.
pub(super) const SEAM_WIDTH: f64 = 8.0;

/// How far outside a curve a field may measure depth to, as a fraction of a cell.
const CURVE_EXCESS: f64 = 1e-3;

/// How far outside a curve the polygon is that tells whether it is buried, as a fraction of its size.
const ROUGH_EXCESS: f64 = 0.01;

/// How often a side of that polygon is halved, in search of pieces that each lie in one other part.
const BURIAL_HALVINGS: u32 = 3;

/// How many times its slack the room in front of a side must be, to count as free space.
const CLEAR: f64 = 3.0;

/// A seam that meets a side at a shallow angle leaves a span of it, up to this many times its slack.
const SHORT_SPAN: f64 = 4096.0;

/// How many times as far out each side of a half-plane ends as it starts.
const PLANE_STEP: f64 = 4.0;

/// The boundary is found piece by piece: a part is *traced* once it may hold a point's nearest piece.
pub(super) struct FreeSpaceBoundary<'a, T: Real> {
    scene: &'a Scene<T>,
    grid: Grid<T>,
    /// For each layer, the parts that have not been traced.
    untraced: Vec<EditableBvh<T>>,
    /// The sides of the traced parts that have something exposed, and a tree over them.
    sides: Vec<Side<T>>,
    tree: EditableBvh<T>,
}

impl<'a, T: Real> FreeSpaceBoundary<'a, T> {
    pub(super) fn new(scene: &'a Scene<T>, grid: Grid<T>) -> Self {
        let untraced = vec![scene.layout.tree.clone(); scene.layers.len()];
        Self { scene, grid, untraced, sides: Vec::new(), tree: EditableBvh::new(&[]) }
    }

    /// Infinite if there is no free space.
    pub(super) fn distance_to(&mut self, point: Vec2<T>) -> T {
        let mut least =
            self.tree.least_distance(Aabb::around(point), T::INFINITY, |index, limit| {
                self.sides[index].distance_to(self.scene, point, limit)
            });
        while let Some(id) = self.nearest_untraced(point, least) {
            self.untraced[id.layer].remove(id.instance, self.scene.layout.bounds(id.instance));
            for edge in self.edges_of(id) {
                let mut side = Side::new(self.scene, id, edge);
                least = side.distance_to(self.scene, point, least);
                if !side.exposed.spans.is_empty() {
                    self.tree.insert(self.sides.len(), side.exposed.reach());
                    self.sides.push(side);
                }
            }
        }
        least
    }

    /// The untraced part whose box is nearest to a point, if one is within the limit.
    fn nearest_untraced(&self, point: Vec2<T>, mut limit: T) -> Option<PartId> {
        let mut nearest = None;
        for (layer, tree) in self.untraced.iter().enumerate() {
            let region = self.scene.layers[layer].widen(Aabb::around(point));
            limit = tree.search(&Probe::Near(region), limit, &mut |instance, limit| {
                nearest = Some(PartId { instance, layer });
                self.scene.layout.bounds(instance).distance(&region).vmin(limit)
            });
        }
        nearest
    }

    /// The sides of a part, or of a polygon around it, unless it is sure to be buried.
    fn edges_of(&self, id: PartId) -> Vec<Edge<T>> {
        let convex = self.scene.convex(id);
        let origin = convex.pose.translation.cast::<f64>();
        let corners = match convex.kind {
            Kind::HalfPlane(normal) => {
                self.points_along(origin, convex.pose.rotation.apply(normal).left().cast())
            }
            _ if is_buried(self.scene, &convex) => Vec::new(),
            _ => {
                let offsets =
                    enclosing_polygon(&convex, CURVE_EXCESS * self.grid.cell_size().widen());
                offsets.iter().chain(offsets.first()).map(|&offset| origin + offset).collect()
            }
        };
        corners.windows(2).map(|ends| Edge::<f64>::new(ends[0], ends[1]).cast()).collect()
    }

    /// Points of a whole line, in order. They are closer together near the grid, so that the rounding of
    /// each side between them goes by its distance from there.
    fn points_along(&self, origin: Vec2<f64>, direction: Vec2<f64>) -> Vec<Vec2<f64>> {
        let bounds = self.grid.aabb().cast::<f64>();
        let foot = origin + direction * direction.dot(bounds.middle() - origin);
        let mut distances = vec![bounds.scale()];
        while let Some(&last) = distances.last().filter(|&&it| it < 4.0 * T::RANGE.widen()) {
            distances.push(PLANE_STEP * last);
        }
        let behind = distances.iter().rev().map(|&distance| -distance);
        behind.chain(distances.iter().copied()).map(|it| foot + direction * it).collect()
    }
}

/// What the other parts leave of a part's side.
struct Side<T> {
    exposed: Exposed<T>,
    /// How far rounding may have moved it, or a part beside it.
    slack: T,
}

impl<T: Real> Side<T> {
    fn new(scene: &Scene<T>, id: PartId, edge: Edge<T>) -> Self {
        let scale = edge.start.taxicab_length().vmax(edge.end.taxicab_length());
        let slack_of = |id: PartId| {
            let convex = scene.convex(id);
            let scale = scale.vmax(convex.pose.translation.taxicab_length() + convex.scale());
            tolerance::roundings(SEAM_WIDTH, scale).vmax(tolerance::resolution())
                + scene.shape(id).seam
        };
        let mut slack = slack_of(id);
        let mut exposed = Exposed::whole(edge, T::of(CLEAR) * slack);
        scene.find(exposed.reach(), |other| {
            if other != id {
                slack = slack.vmax(slack_of(other));
                exposed.cut(&scene.convex(other), T::of(CLEAR) * slack);
            }
            exposed.spans.is_empty()
        });
        Self { exposed, slack }
    }

    /// The distance to the nearest span with free space beside it, or `limit` if that is less.
    fn distance_to(&mut self, scene: &Scene<T>, point: Vec2<T>, limit: T) -> T {
        let Vec2 { x: along, y: height } = self.exposed.edge.coordinates(point);
        loop {
            let spans = &self.exposed.spans;
            let aside =
                |it: usize| (spans[it].from - along).vmax(along - spans[it].to).vmax(T::ZERO);
            let next = spans.partition_point(|span| span.to < along);
            let beside = next.saturating_sub(1)..spans.len().min(next + 1);
            let Some(index) = beside.reduce(|a, b| if aside(b) < aside(a) { b } else { a }) else {
                return limit;
            };
            let distance = Vec2::new(aside(index), height).length();
            if distance >= limit || self.is_free(scene, spans[index]) {
                return distance.vmin(limit);
            }
            self.exposed.spans.remove(index);
        }
    }

    /// A short span is tried with a circle just outside it, which is too large to slip into a seam.
    fn is_free(&self, scene: &Scene<T>, EdgeSpan { from, to }: EdgeSpan<T>) -> bool {
        let Edge { start, normal, .. } = self.exposed.edge;
        let middle = start + normal.left() * ((from + to) * T::HALF);
        let center = middle + normal * (T::of(CLEAR) * self.slack);
        to - from > T::of(SHORT_SPAN) * self.slack
            || !scene.touches(&Convex { radius: self.slack, ..Convex::point(center) })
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
