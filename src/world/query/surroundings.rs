//! What is around an eye, in rings from near to far, for the senses that look in all directions.
//!
//! Near things hide far ones, so a sense can skip most of what the later rings hold. A thing belongs
//! to the first ring that its box touches, whatever the order of the search. The rings are
//! squares: upright for colliders, and in a concave shape's own frame for its pieces.

use core::ops::{ControlFlow, Range};

use super::search::Search;
use crate::bvh::Probe;
use crate::convex::{Convex, pseudo_angle};
use crate::math::rows::each_bit;
use crate::math::{Aabb, Real, Transform, Vec2, tolerance};
use crate::shape::{Backing, BoundaryEdge, Concave, ShapeRef};
use crate::world::{Bounds, ColliderData};

/// Until a search has met this many things, each ring is four times as wide as the last.
const SPARSE: usize = 8;
/// How many colliders are sifted at a time: one for each bit of a word.
const BATCH: usize = 64;

/// A convex piece of a collider.
#[derive(Clone, Copy)]
pub(super) enum Piece<'a, T: Real> {
    /// All of a convex collider, in the world.
    Whole(&'a Convex<'a, T>),
    /// An edge of a concave collider, in that one's frame.
    Edge(&'a Concave<'a, T>, &'a BoundaryEdge<T>),
    /// A curved part of a compound, in that one's frame, and its id.
    Curve(&'a Concave<'a, T>, &'a Convex<'a, T>, u32),
}

impl<'a, T: Real> Piece<'a, T> {
    #[inline]
    pub(super) fn in_world(&self) -> Convex<'a, T> {
        match *self {
            Self::Whole(convex) => *convex,
            Self::Edge(shape, edge) => edge.as_convex().moved_to(shape.pose),
            Self::Curve(shape, curve, _) => curve.moved_to(shape.pose.mul(curve.pose)),
        }
    }
}

/// A collider that passes the filters.
#[derive(Clone, Copy)]
pub(super) struct Owner<'w, T: Real> {
    pub(super) slot: u32,
    pub(super) data: &'w ColliderData<T>,
    pub(super) shape: &'w ShapeRef<'w, T>,
}

/// Something that looks around. It breaks to end the search.
pub(super) trait Sense<T: Real> {
    /// Whether anything in a box of the world could matter. It is asked first, and of many at a time.
    fn may_see(&self, bounds: &Aabb<T>) -> bool;
    /// Sees a collider once, before any of its pieces. `bounds` are in the world.
    fn meet_collider(&mut self, owner: Owner<T>, bounds: &Aabb<T>) -> ControlFlow<()>;
    /// Whether it wants the pieces of a concave collider.
    fn takes_apart(&self, owner: Owner<T>, shape: &Concave<T>) -> bool;
    fn meet_piece(&mut self, owner: Owner<T>, piece: Piece<T>, bounds: &Aabb<T>)
    -> ControlFlow<()>;
}

/// How far a search around an eye has come.
pub(super) struct Rings<T: Real> {
    eye: Vec2<T>,
    /// All within this distance has been met. It is negative at first.
    pub(super) radius: T,
    next_radius: T,
    growth: T,
    /// The number of colliders and pieces so far.
    pub(super) met: usize,
    /// A distance within which every collider lies.
    pub(super) whole_world: T,
}

impl<T: Real> Rings<T> {
    pub(super) fn new(world: &Search<T>, eye: Vec2<T>, first_radius: T) -> Self {
        let reach = |bounds: Aabb<T>| bounds.shifted(-eye).scale();
        let whole_world = world.registry.boxes.coarse_bounds().map(reach).fold(T::ZERO, T::vmax);
        let rounding = tolerance::roundings(1024.0, eye.taxicab_length()) + tolerance::resolution();
        Self {
            eye,
            radius: -T::INFINITY,
            next_radius: first_radius.vmax(rounding),
            growth: T::of(2.0),
            met: 0,
            whole_world: whole_world * T::of(1.5) + rounding,
        }
    }

    /// Shows a sense the next ring. It needs only what is within `farthest` and touches `wanted`, a
    /// box that is measured from the eye and holds it. Neither may grow from ring to ring.
    pub(super) fn widen(
        &mut self,
        world: &Search<T>,
        farthest: T,
        wanted: Aabb<T>,
        sense: &mut impl Sense<T>,
    ) -> ControlFlow<()> {
        let (radius, met) = (self.next_radius.vmin(farthest), self.met);
        let ring = Ring::new(self.eye, self.radius, radius, wanted);
        // The boxes are sifted in batches, since a branch for each would often be guessed wrong.
        let (mut batch, mut len) = ([Candidate { slot: 0, bounds: wanted }; BATCH], 0);
        world.registry.boxes.overlapping_boxes(
            &ring.region,
            #[inline(always)]
            |slot, bounds| {
                batch[len % BATCH] = Candidate { slot, bounds };
                len += usize::from(ring.has_more_of(&bounds));
                if len < BATCH {
                    return ControlFlow::Continue(());
                }
                len = 0;
                ring.show_all(world, &batch, sense, &mut self.met)
            },
        )?;
        ring.show_all(world, &batch[..len], sense, &mut self.met)?;
        self.growth = match self.met {
            ..SPARSE => T::of(4.0),
            // The rings speed across a void, since each goes over all that is inside it again.
            _ if self.met == met => self.growth * T::of(2.0),
            _ => T::of(2.0),
        };
        (self.radius, self.next_radius) = (radius, radius * self.growth);
        ControlFlow::Continue(())
    }
}

/// A collider that the broadphase has found.
#[derive(Clone, Copy)]
struct Candidate<T: Real> {
    slot: u32,
    bounds: Aabb<T>,
}

/// What touches one square around the eye and not a smaller one, in some frame.
struct Ring<T: Real> {
    eye: Vec2<T>,
    inner_radius: T,
    outer_radius: T,
    wanted: Aabb<T>,
    /// What is wanted of the outer square.
    region: Aabb<T>,
    inside: Aabb<T>,
}

impl<T: Real> Ring<T> {
    fn new(eye: Vec2<T>, inner_radius: T, outer_radius: T, wanted: Aabb<T>) -> Self {
        let square = Aabb::around(Vec2::ZERO).grown(outer_radius);
        let region = Aabb { min: square.min.vmax(wanted.min), max: square.max.vmin(wanted.max) };
        let (region, inside) = (region.shifted(eye), Aabb::around(eye).grown(inner_radius));
        Self { eye, inner_radius, outer_radius, wanted, region, inside }
    }

    #[inline]
    fn holds(&self, bounds: &Aabb<T>) -> bool {
        self.region.intersects(bounds) & !self.inside.intersects(bounds)
    }

    /// Whether a collider with this box is new, or was too large to be shown whole in the last ring.
    #[inline]
    fn has_more_of(&self, bounds: &Aabb<T>) -> bool {
        !self.inside.intersects(bounds) | (bounds.half_size().taxicab_length() > self.inner_radius)
    }

    #[inline(never)]
    fn show_all(
        &self,
        world: &Search<T>,
        batch: &[Candidate<T>],
        sense: &mut impl Sense<T>,
        met: &mut usize,
    ) -> ControlFlow<()> {
        let mut seen = 0;
        for (index, candidate) in batch.iter().enumerate() {
            seen |= u64::from(sense.may_see(&candidate.bounds)) << index;
        }
        *met += batch.len();
        // The colliders are looked up together, so that their cache misses overlap.
        let mut colliders = [None; BATCH];
        each_bit(seen).for_each(|index| colliders[index] = world.visible(batch[index].slot));
        for index in each_bit(seen) {
            let Candidate { slot, bounds } = batch[index];
            if let Some(data) = colliders[index] {
                self.show(Owner { slot, data, shape: &data.placed().0 }, &bounds, sense, met)?;
            }
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn show(
        &self,
        owner: Owner<T>,
        bounds: &Aabb<T>,
        sense: &mut impl Sense<T>,
        met: &mut usize,
    ) -> ControlFlow<()> {
        let is_new = !self.inside.intersects(bounds);
        if is_new {
            sense.meet_collider(owner, bounds)?;
        }
        match owner.shape {
            ShapeRef::Convex(convex) if is_new => {
                sense.meet_piece(owner, Piece::Whole(convex), bounds)
            }
            ShapeRef::Concave(it) if sense.takes_apart(owner, it) => {
                let is_last = bounds.half_size().taxicab_length() <= self.outer_radius;
                let inner_radius = if is_new { -T::INFINITY } else { self.inner_radius };
                let outer_radius = if is_last { T::INFINITY } else { self.outer_radius };
                let turn = Transform { translation: Vec2::ZERO, ..it.pose }.inverse();
                let (eye, wanted) = (it.pose.inv_apply(self.eye), self.wanted.transformed(turn));
                Self::new(eye, inner_radius, outer_radius, wanted).show_pieces(
                    it,
                    &mut |piece, bounds| {
                        *met += 1;
                        if sense.may_see(bounds) {
                            sense.meet_piece(owner, piece, bounds)
                        } else {
                            ControlFlow::Continue(())
                        }
                    },
                )
            }
            _ => ControlFlow::Continue(()),
        }
    }

    /// Whether the eye is behind an edge by more than any sense allows for rounding.
    #[inline]
    fn is_behind(&self, edge: &BoundaryEdge<T>, padding: T) -> bool {
        let rounding =
            padding + tolerance::roundings(tolerance::CERTAIN, self.eye.taxicab_length());
        edge.edge.coordinates(self.eye).y < -T::of(4.0) * rounding
    }

    /// The ring is in the shape's frame. `visit` gets boxes in the world.
    fn show_pieces(&self, shape: &Concave<T>, visit: &mut PieceVisitor<T>) -> ControlFlow<()> {
        let (Concave { solid, pose }, whole) = (*shape, shape.solid.bounds());
        let padding = Bounds::padding(whole.scale(), pose.translation);
        let mut offer = |piece: Piece<T>, bounds: Aabb<T>| {
            let in_world = || bounds.transformed(pose).grown(padding);
            if self.holds(&bounds) && visit(piece, &in_world()).is_break() {
                -T::ONE
            } else {
                T::ZERO
            }
        };
        let probe = Probe::Near(self.region);
        let limit = solid.search(&probe, T::ZERO, &mut |edge, limit| match edge.backing {
            Backing::Curved => limit,
            // The back of a solid's edge is behind the front of another.
            Backing::Solid if self.is_behind(edge, padding) => limit,
            _ => offer(Piece::Edge(shape, edge), edge.bounds()),
        });
        let is_stopped = limit < T::ZERO
            || solid.search_curves(&probe, limit, &mut |curve, part, _| {
                offer(Piece::Curve(shape, curve, part), curve.aabb())
            }) < T::ZERO;
        if is_stopped { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

type PieceVisitor<'v, T> = dyn FnMut(Piece<T>, &Aabb<T>) -> ControlFlow<()> + 'v;

/// The sectors of `count` around the origin that a box reaches into, counter-clockwise from the
/// negative x axis. The range may go past `count`, and then wraps round.
#[inline(always)]
pub(super) fn sectors_of<T: Real>(bounds: &Aabb<T>, count: usize) -> Range<usize> {
    let Aabb { min, max } = *bounds;
    let [is_right, is_left] = [min.x > T::ZERO, max.x < T::ZERO];
    let [is_above, is_below] = [min.y > T::ZERO, max.y < T::ZERO];
    if !(is_right | is_left | is_above | is_below) {
        return 0..count;
    }
    // An index makes the choice without a branch.
    let corner = |at_max_x: bool, at_max_y: bool| {
        Vec2::new([min.x, max.x][usize::from(at_max_x)], [min.y, max.y][usize::from(at_max_y)])
    };
    let first = corner(is_above | (is_left & !is_below), is_left | (is_below & !is_right));
    let last = corner(is_below | (is_left & !is_above), is_right | (is_below & !is_left));
    let slack = tolerance::roundings(4.0 * tolerance::CERTAIN, T::ONE);
    let first = sector_at(pseudo_angle(first) - slack, count);
    let last = sector_at(pseudo_angle(last) + slack, count);
    first..first + (last + count - first) % count + 1
}

/// The sector of `count` that has this pseudo-angle. The middle of the first is at 0.
#[inline]
pub(super) fn sector_at<T: Real>(angle: T, count: usize) -> usize {
    // Adding 2²³ leaves the nearest whole number in the low bits, sooner than a cast does.
    let place = angle.narrow() * (0.25 * count as f32) + (8_388_608.0 + count as f32);
    (place.to_bits() & 0x7f_ffff) as usize % count
}
