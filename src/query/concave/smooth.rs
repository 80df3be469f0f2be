//! Shapes and parts that are known only by their support points.
//!
//! The search for a way out works on a polygon inside each, so its answer is never too long. If the
//! true shapes are free there too, it is the shortest. If not, the polygon grows where they overlap, as
//! EPA's does.

use smallvec::SmallVec;

use super::encounter::Encounter;
use super::overlap::Placement;
use super::parting::{Parting, Purpose};
use super::side::{MAX_SIDES, Side, Usage, V};
use super::solid_pair::Role;
use crate::cache::PairCache;
use crate::contact::Witness;
use crate::convex::{Convex, Edge, pseudo_angle};
use crate::math::{Aabb, Lanes, Real};
use crate::pair;
use crate::shape::{Backing, Concave};

/// A few rounds are usual. A round shape that is nearly concentric with a corner needs ever more.
const MAX_ROUNDS: usize = 256;

/// Roundings by which GJK and EPA may err on a smooth shape.
pub(super) const SMOOTH_ROUNDING: f64 = 4.0;

#[derive(Clone, Copy)]
pub(super) struct Smooth<'a, T: Real> {
    /// In the solid's frame.
    pub(super) convex: Convex<'a, T>,
    pub(super) role: Role,
    /// `None` for a whole shape.
    pub(super) part: Option<u32>,
}

/// Names a smooth shape or part by its role and its part.
type Key = (usize, Option<u32>);

/// From a point to the nearest of a smooth shape's surface.
#[derive(Clone, Copy)]
pub(super) struct Gap {
    /// Toward the shape, or the way that the shape must go if it holds the point.
    pub(super) normal: V,
    pub(super) separation: f64,
    pub(super) converged: bool,
}

impl<'a, T: Real> Smooth<'a, T> {
    pub(super) fn key(&self) -> Key {
        (self.role.index(), self.part)
    }

    pub(super) fn radius(&self) -> f64 {
        self.convex.radius.widen()
    }

    /// The scale of rounding errors.
    pub(super) fn scale(&self) -> f64 {
        (self.convex.scale() + self.convex.pose.translation.taxicab_length()).widen()
    }

    /// The point of the core that is farthest along a direction.
    pub(super) fn support(&self, direction: V) -> V {
        let pose = self.convex.pose.cast::<f64>();
        pose.apply(self.convex.kind.support(pose.rotation.inv_apply(direction).cast()).cast())
    }

    pub(super) fn farthest_point(&self, direction: V) -> V {
        self.support(direction) + direction * self.radius()
    }

    /// Whether it has no width along one of its own axes.
    pub(super) fn is_flat(&self, rounding: f64) -> bool {
        let axis = self.convex.pose.rotation.x_axis().cast::<f64>();
        let width = |along: V| along.dot(self.farthest_point(along) - self.farthest_point(-along));
        width(axis).vmin(width(axis.left())) <= rounding
    }

    /// A side of this shape, with its part.
    pub(super) fn label(&self, side: Side) -> Side {
        self.part.map_or(side, |part| Side { part, backing: Backing::Curved, ..side })
    }

    /// From `convex`, once that is moved by `offset`.
    pub(super) fn gap_from(&self, convex: &Convex<'a, T>, offset: V) -> Gap {
        let moved = convex.moved_to(convex.pose.shifted(offset.cast()));
        let Witness { normal, point, converged } =
            pair::nearest(&moved, &self.convex, &mut PairCache::default());
        Gap { normal: normal.cast(), separation: point.separation.widen(), converged }
    }

    /// From the corner at the end of a side that is moved by `offset`; `None` if the shape is nearer to
    /// one of the two faces there, beyond `rounding`, or more than `limit` away.
    pub(super) fn gap_from_corner(
        &self,
        side: &Side,
        offset: V,
        limit: f64,
        rounding: f64,
    ) -> Option<Gap> {
        let (vertex, first, last) = (side.edge.end + offset, side.edge.normal, side.neighbours[1]);
        let (is_narrow, radii) = (first.dot(last) >= 0.0, side.radius + self.radius());
        let is_ruled_out = |normal: V, onward: V| {
            let lowest = self.support(-normal) - vertex;
            let (beyond, height) = (onward.dot(lowest), normal.dot(lowest));
            let is_over_face = beyond - height.vmin(0.0) * first.cross(last) <= -rounding;
            height - radii > limit || is_over_face && (is_narrow || height >= 0.0)
        };
        if !side.is_convex[1]
            || !side.is_circle()
                && (is_ruled_out(first, first.left()) || is_ruled_out(last, last.right()))
        {
            return None;
        }
        let corner = Convex::point(vertex.cast()).grown(T::of(side.radius));
        Some(self.gap_from(&corner, V::ZERO)).filter(|gap| gap.separation <= limit)
    }
}

/// The vertices of the polygons inside the smooth shapes, in order of shape, and then of the angle of the
/// direction that found them.
pub(super) struct Samples(SmallVec<[Sample; 16]>);

#[derive(Clone, Copy)]
struct Sample {
    key: Key,
    angle: f64,
    point: V,
}

impl Samples {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self(SmallVec::new())
    }

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    pub(super) fn has_spilled(&self) -> bool {
        self.0.spilled()
    }

    fn of(&self, key: Key) -> &[Sample] {
        let start = self.0.partition_point(|it| it.key < key);
        &self.0[start..self.0.partition_point(|it| it.key <= key)]
    }

    /// The ends of each side of a polygon.
    fn chords(&self, key: Key) -> impl Iterator<Item = [V; 2]> {
        let ring = self.of(key);
        let ends = ring.iter().zip(ring.iter().cycle().skip(1)).filter(|_| ring.len() > 1);
        ends.map(|(start, end)| [start.point, end.point])
    }

    /// Adds a support point, unless the polygon reaches within `rounding` of it. Returns whether it did.
    fn add<T: Real>(&mut self, smooth: &Smooth<T>, direction: V, rounding: f64) -> bool {
        let point = smooth.support(direction);
        let is_new =
            self.of(smooth.key()).iter().all(|it| direction.dot(point - it.point) > rounding);
        if is_new {
            let (key, angle) = (smooth.key(), pseudo_angle(direction));
            let place = self.0.partition_point(|it| (it.key, it.angle) < (key, angle));
            self.0.insert(place, Sample { key, angle, point });
        }
        is_new
    }

    fn split_all<T: Real>(&mut self, smooth: &Smooth<T>, rounding: f64) -> bool {
        let chords = self.chords(smooth.key()).map(|[start, end]| Edge::new(start, end).normal);
        let normals: SmallVec<[V; 16]> = chords.collect();
        normals.into_iter().fold(false, |grown, normal| self.add(smooth, normal, rounding) | grown)
    }

    /// Adds the support point along a direction, and splits the chords on both sides of it.
    fn refine<T: Real>(&mut self, smooth: &Smooth<T>, direction: V, rounding: f64) -> bool {
        let mut has_grown = self.add(smooth, direction, rounding);
        let ring = self.of(smooth.key());
        let point = |index: usize| ring[index % ring.len()].point;
        let higher =
            |a: usize, b: usize| if direction.dot(point(b) - point(a)) > 0.0 { b } else { a };
        let top = (1..ring.len()).fold(0, higher) + ring.len();
        for chord in [top - 1, top].map(|start| Edge::new(point(start), point(start + 1))) {
            has_grown |= self.add(smooth, chord.normal, rounding);
        }
        has_grown
    }
}

/// A place where a smooth shape overlaps the other shape by more than rounding.
struct Intrusion<'s, 'a, T: Real> {
    smooth: &'s Smooth<'a, T>,
    /// Out of the smooth shape.
    normal: V,
    with: Intruder<'s, 'a, T>,
}

enum Intruder<'s, 'a, T: Real> {
    /// With the separation.
    Face(f64),
    Corner(&'s Side, Gap),
    Smooth(&'s Smooth<'a, T>, Gap),
}

/// Visits the intrusions that there are once `b` is moved by `offset`.
fn each_intrusion<'s, 'a, T: Real>(
    all: &'s [Smooth<'a, T>],
    sides: [&'s [Side]; 2],
    offset: V,
    rounding: f64,
    visit: &mut dyn FnMut(Intrusion<'s, 'a, T>),
) {
    for smooth in all {
        // The smooth shape stays, and the other moves.
        let shift = if smooth.role == Role::Solid { offset } else { -offset };
        let bounds = smooth.convex.aabb().cast::<f64>().shifted(-shift).grown(rounding);
        let is_near = |side: &&Side| !side.is_inscribed && side.bounds().intersects(&bounds);
        for side in sides[smooth.role.opposite().index()].iter().filter(is_near) {
            let (edge, radii) = (side.edge, side.radius + smooth.radius());
            if side.usage != Usage::Corner {
                let lowest = edge.coordinates(smooth.support(-edge.normal) - shift);
                let mut add = |normal, separation| {
                    visit(Intrusion { smooth, normal, with: Intruder::Face(separation) })
                };
                // A shape that is behind a thin edge is sunk only as far as it reaches through.
                let through = || edge.coordinates(smooth.support(edge.normal) - shift).y + radii;
                if lowest.y - radii < -rounding && through() > rounding {
                    if (-rounding..=edge.length() + rounding).contains(&lowest.x) {
                        add(-edge.normal, (lowest.y - radii).vmax(-through()));
                    } else if side.is_inner(usize::from(lowest.x > 0.0)) {
                        // Under an inner corner, the shape is lowest over neither face.
                        let gap = smooth.gap_from(&side.as_convex(), shift);
                        if gap.separation < -rounding {
                            [-edge.normal, -gap.normal]
                                .into_iter()
                                .for_each(|it| add(it, gap.separation));
                        }
                    }
                }
            }
            if Aabb::around(edge.end).grown(side.radius).intersects(&bounds)
                && let Some(gap) = smooth.gap_from_corner(side, shift, -rounding, rounding)
            {
                visit(Intrusion { smooth, normal: -gap.normal, with: Intruder::Corner(side, gap) });
            }
        }
        for other in all.iter().filter(|it| (it.role, smooth.role) == (Role::Solid, Role::Other)) {
            if other.convex.aabb().cast().intersects(&bounds) {
                let gap = smooth.gap_from(&other.convex, shift);
                if gap.separation < -rounding {
                    let with = Intruder::Smooth(other, gap);
                    visit(Intrusion { smooth, normal: -gap.normal, with });
                }
            }
        }
    }
}

struct Growth {
    has_grown: bool,
    /// The move that goes on until the deepest corner or smooth part is free.
    onward: Option<Parting>,
}

impl<T: Real> Encounter<'_, '_, T> {
    /// How to part the shapes; `None` if they are apart.
    #[inline(never)]
    pub(super) fn part(&mut self, purpose: Purpose) -> Option<Parting> {
        if let Some(plane) = self.pair.half_plane() {
            return self.part_from_half_plane(&plane);
        }
        // The best move that has been found free, and a length that no free move is under.
        let (mut best, mut least) = (None::<Parting>, 0.0);
        let mut parting = None::<Parting>;
        for round in 0..MAX_ROUNDS {
            let offset = parting.map_or(V::ZERO, |it| it.placement.offset);
            let Growth { has_grown, onward } = self.grow_polygons(offset);
            if round > 0 && !has_grown {
                return parting;
            }
            // No move is shorter than the depth of one convex pair.
            let deepest = onward.filter(|it| round == 0 && it.converged);
            least = deepest.map_or(offset.length().vmax(least), |it| it.length());
            if let Some(onward) =
                onward.filter(|it| best.is_none_or(|best| it.length() < best.length()))
            {
                best = self.if_free(onward).or(best);
            }
            if best.is_some_and(|best| best.length() <= least + SMOOTH_ROUNDING * self.grain) {
                return best;
            }
            parting = self.part_outlines(purpose, offset.length());
            let is_wedged =
                |it: Parting| it.placement.thinning[1] > SMOOTH_ROUNDING * self.rounding;
            if self.smooth.is_empty() || parting.is_some_and(is_wedged) {
                return parting;
            } else if parting.is_some_and(|it| !it.converged) {
                break;
            }
        }
        Some(best.map_or_else(|| self.escape(least), |best| Parting { converged: false, ..best }))
    }

    fn if_free(&mut self, parting: Parting) -> Option<Parting> {
        let (offset, depth) = (parting.placement.offset, parting.length());
        if depth > self.reach {
            self.gather(depth);
        }
        let placement = self.free_version(parting.placement, self.grain, &mut [None; 4])?;
        self.is_clear_of_smooth(offset, 0.0).then_some(Parting { placement, ..parting })
    }

    /// Whether no smooth shape reaches more than `depth` and rounding into the other shape, once `b` is moved.
    pub(super) fn is_clear_of_smooth(&self, offset: V, depth: f64) -> bool {
        let mut is_clear = true;
        let (sides, rounding) = (self.lists.sides(), depth + SMOOTH_ROUNDING * self.rounding);
        each_intrusion(&self.smooth, sides, offset, rounding, &mut |_| is_clear = false);
        is_clear
    }

    /// Grows the polygons where the true shapes overlap once `b` is moved.
    fn grow_polygons(&mut self, offset: V) -> Growth {
        let (lists, rounding) = (&mut *self.lists, self.grain);
        let (outlines, samples) = (&lists.outlines, &mut lists.samples);
        let (mut has_grown, mut deepest, mut least) = (false, None, 0.0);
        let sides = outlines.each_ref().map(|it| &it.sides[..]);
        // No refinement would end an overlap that is only the error of its measure.
        let grow = |samples: &mut Samples, smooth: &Smooth<T>, normal: V, separation: f64| {
            match separation < -SMOOTH_ROUNDING * rounding {
                true => samples.refine(smooth, normal, rounding),
                false => samples.add(smooth, normal, rounding),
            }
        };
        each_intrusion(&self.smooth, sides, offset, rounding, &mut |intrusion| {
            let Intrusion { smooth, normal, with } = intrusion;
            let (gap, point, part) = match with {
                // A vertex that is as low as the support point may be past the face's end.
                Intruder::Face(separation) => {
                    return has_grown |= samples.add(smooth, normal, rounding)
                        || grow(samples, smooth, normal, separation);
                }
                Intruder::Corner(side, gap) => {
                    let outline = &outlines[smooth.role.opposite().index()];
                    let point = side.edge.end - normal * side.radius;
                    (gap, point, outline.part_under(side, point))
                }
                Intruder::Smooth(other, gap) => {
                    has_grown |= grow(samples, other, -normal, gap.separation);
                    (gap, other.farthest_point(-normal), other.part.unwrap_or(0))
                }
            };
            has_grown |= grow(samples, smooth, normal, gap.separation);
            if gap.separation < least {
                let (own, converged) = (smooth.part.unwrap_or(0), gap.converged);
                let (nudge, point, parts) = match smooth.role {
                    Role::Solid => (normal, point + offset - normal * gap.separation, [own, part]),
                    Role::Other => (-normal, point, [part, own]),
                };
                let placement =
                    Placement { nudge, ..Placement::at(offset - nudge * gap.separation) };
                let normal =
                    if offset == V::ZERO { nudge } else { placement.offset.polar(nudge).direction };
                deepest = Some(Parting { placement, normal, point, parts, converged });
                least = gap.separation;
            }
        });
        // The nearest way out of a shape may be across it, where its polygon is already exact.
        if !has_grown && least < -SMOOTH_ROUNDING * SMOOTH_ROUNDING * self.rounding {
            has_grown =
                self.smooth.iter().fold(false, |grown, it| samples.split_all(it, rounding) | grown);
        }
        if has_grown {
            for outline in &mut self.lists.outlines {
                outline.sides.retain(|side| !side.is_inscribed);
            }
            self.inscribe();
            self.put_in_order();
        }
        Growth { has_grown, onward: deepest }
    }

    /// Adds the sides of the polygons to the outlines.
    pub(super) fn inscribe(&mut self) {
        let lists = &mut *self.lists;
        for smooth in &self.smooth {
            if lists.samples.of(smooth.key()).is_empty() {
                let axis = smooth.convex.pose.rotation.x_axis().cast::<f64>();
                for direction in [axis, axis.left(), -axis, axis.right()] {
                    lists.samples.add(smooth, direction, self.rounding);
                }
            }
            let sides = &mut lists.outlines[smooth.role.index()].sides;
            // A compound has no edges under a smooth part, but they may stick out of its polygon.
            if let Some(Concave { solid, pose }) = self.pair.concave(smooth.role) {
                let region = smooth.convex.moved_to(pose.inv_mul(smooth.convex.pose)).aabb();
                solid.each_straight_part(region, &mut |convex, part| {
                    Side::each_of(convex, |side| {
                        let side =
                            Side { part, backing: Backing::Curved, is_inscribed: true, ..side };
                        sides.push(side.transformed(pose.cast()));
                    })
                });
            }
            let chords: SmallVec<[_; MAX_SIDES]> = lists
                .samples
                .chords(smooth.key())
                .map(|[start, end]| Edge::new(start, end))
                .collect();
            let vertex = lists.samples.of(smooth.key())[0].point;
            Side::each_of_ring(&chords, vertex, smooth.radius(), |side| {
                sides.push(Side { is_inscribed: true, ..smooth.label(side) });
            });
        }
    }

    /// Whether a point is in the polygon of a smooth part of the shape with this role.
    pub(super) fn is_in_polygon(&self, role: Role, point: V) -> bool {
        self.smooth.iter().filter(|it| it.role == role).any(|smooth| {
            let mut chords = self.lists.samples.chords(smooth.key()).peekable();
            chords.peek().is_some()
                && chords.all(|[start, end]| (end - start).cross(point - start) > 0.0)
        })
    }
}
