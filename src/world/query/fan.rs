//! Many rays from one point, with one search of the world.
//!
//! The rays are sorted by angle. Each piece of the surroundings meets only those that point at it,
//! eight at a time, and gives its own hit to those that come near.
//!
//! A lone ray also looks for seams, cracks and corners, all of which take two pieces within rounding of
//! it. So a ray here is a little *thick*. If only the piece that it hits comes within that thickness,
//! the hit is proved to be what a lone ray gets. Otherwise the ray is cast alone.

use core::ops::{ControlFlow, Range};

use super::outline::{Outline, SPREAD};
use super::search::{ColliderHit, Search};
use super::surroundings::{Owner, Piece, Rings, Sense, sector_at, sectors_of};
use crate::compiled::{compile_for_games, compile_once};
use crate::convex::{Convex, pseudo_angle};
use crate::fast::rays::Crossing;
use crate::math::rows::each_lane;
use crate::math::simd::{WIDTH, Wide, with_baseline_simd, with_simd};
use crate::math::tolerance::{resolution, roundings};
use crate::math::{Aabb, Lanes, Mask, Ray, Real, Vec2};
use crate::pair::{self, RayEntry};
use crate::query::{self, RayHit};
use crate::shape::{Concave, Shape, ShapeRef, Walk};

compile_for_games!(cast_rays::<T>);
compile_once!(<Fan<T> as Sense<T>>::meet_piece);

/// The most rays of one search, which keeps them on the stack.
pub(super) const MAX_RAYS: usize = 512;
const BLOCKS: usize = MAX_RAYS / WIDTH;
/// The circle is cut into this many sectors, by which the rays are sorted.
const SECTORS: usize = 256;
/// A lone ray costs about as much as it does to meet this many pieces.
const LONE_RAY: usize = 12;

/// Roundings of the largest collider's size in a ray's thickness: the padding of two colliders.
const OF_SIZE: f64 = 64.0;
/// Roundings of the eye's position in it: more than the padding of two colliders, or a crack's width.
const OF_POSITION: f64 = 10.0;
/// How many thicknesses beyond its hit a ray must be clear of other pieces: a crack's mouth may be
/// twelve of its widths farther on.
const OVERRUN: f64 = 4.0;

type Found<T> = Option<ColliderHit<RayHit<T>>>;

/// Writes what [`Search::cast_ray`] gives for each of at most [`MAX_RAYS`] directions.
#[inline(never)]
pub(super) fn cast_rays<T: Real>(
    world: &Search<T>,
    eye: Vec2<T>,
    directions: &[Vec2<T>],
    max_time: T,
    hits: &mut [Found<T>],
) {
    let alone = |index: usize| world.cast_ray(Ray::unchecked(eye, directions[index]), max_time);
    if directions.len() < WIDTH {
        return hits.iter_mut().enumerate().for_each(|(index, hit)| *hit = alone(index));
    }
    let mut fan = Fan::new(world, eye, directions, max_time, hits);
    fan.sort();
    let radius = loop {
        if let Some(radius) = fan.search() {
            break radius;
        }
    };
    for place in 0..directions.len() {
        let (block, lane, index) =
            (&fan.blocks[place / WIDTH], place % WIDTH, fan.order[place].into());
        let is_proved = block.limit[lane] < block.rival[lane] || block.rival[lane] == T::INFINITY;
        if !(is_proved && block.limit[lane] <= radius) {
            fan.hits[index] = alone(index);
        }
    }
}

/// Eight rays. Lengths are distances along them.
#[derive(Clone, Copy)]
struct Block<T> {
    /// Of unit length.
    directions: Vec2<[T; WIDTH]>,
    speeds: [T; WIDTH],
    /// Nothing beyond this matters. It is negative where there is no ray.
    limit: [T; WIDTH],
    /// The time of the first hit so far.
    time: [T; WIDTH],
    /// Where the thick ray comes to the piece of that hit.
    first: [T; WIDTH],
    /// Where it first comes to any other.
    rival: [T; WIDTH],
}

struct Fan<'a, 'w, T: Real> {
    world: &'a Search<'w, T>,
    eye: Vec2<T>,
    directions: &'a [Vec2<T>],
    max_time: T,
    hits: &'a mut [Found<T>],
    blocks: [Block<T>; BLOCKS],
    /// The index of the ray at each place in the blocks.
    order: [u16; MAX_RAYS],
    /// The place of the first ray of each sector, and one past the last.
    starts: [u16; SECTORS + 1],
    /// For each block, the lanes of the rays that reach the present ring.
    open_lanes: [u8; BLOCKS],
    /// For each place, the number of such rays before it.
    open_before: [u16; MAX_RAYS + 1],
    /// The size of collider that the rays are thick enough for.
    size: T,
    thickness: T,
    /// How far the world's bounded colliders reach from the middle of their box.
    world_size: T,
    /// Set when a larger collider has made the rays thicker, so that the search must start again.
    is_outgrown: bool,
    /// How many more pieces are worth meeting in this ring.
    patience: usize,
    /// It is [`Fan::cast_at`]. A direct call would have the library compile every ray query for `f64`, along
    /// with the kernel that makes it.
    cast_at: BlockCast<Self, T>,
}

type BlockCast<F, T> = fn(&mut F, &Owner<T>, &Piece<T>, usize, u32) -> [T; WIDTH];

impl<'a, 'w, T: Real> Fan<'a, 'w, T> {
    #[inline(always)]
    fn new(
        world: &'a Search<'w, T>,
        eye: Vec2<T>,
        directions: &'a [Vec2<T>],
        max_time: T,
        hits: &'a mut [Found<T>],
    ) -> Self {
        let bounded = world.registry.boxes.coarse_bounds().filter(|it| it.scale() <= T::RANGE);
        let bounds = bounded.reduce(|all, next| all.union(&next));
        let zeros = [T::ZERO; WIDTH];
        let directions_of_none = Vec2 { x: zeros, y: zeros };
        let block = Block {
            directions: directions_of_none,
            speeds: zeros,
            limit: zeros,
            time: zeros,
            first: zeros,
            rival: zeros,
        };
        Self {
            world,
            eye,
            directions,
            max_time,
            hits,
            blocks: [block; BLOCKS],
            order: [0; MAX_RAYS],
            starts: [0; SECTORS + 1],
            open_lanes: [0; BLOCKS],
            open_before: [0; MAX_RAYS + 1],
            size: T::ZERO,
            thickness: T::ZERO,
            world_size: bounds.map_or(T::ZERO, |it| it.half_size().taxicab_length()),
            is_outgrown: false,
            patience: 0,
            cast_at: Self::cast_at,
        }
    }

    fn block_count(&self) -> usize {
        self.directions.len().div_ceil(WIDTH)
    }

    /// A counting sort by sector.
    fn sort(&mut self) {
        let mut sectors = [0; MAX_RAYS];
        for (sector, &direction) in sectors.iter_mut().zip(self.directions) {
            *sector = sector_at(pseudo_angle(direction), SECTORS) as u8;
            self.starts[usize::from(*sector)] += 1;
        }
        for sector in 0..SECTORS {
            self.starts[sector + 1] += self.starts[sector];
        }
        for (index, direction) in self.directions.iter().enumerate().rev() {
            let start = &mut self.starts[usize::from(sectors[index])];
            *start -= 1;
            let place = usize::from(*start);
            let lanes = &mut self.blocks[place / WIDTH].directions;
            (lanes.x[place % WIDTH], lanes.y[place % WIDTH]) = (direction.x, direction.y);
            self.order[place] = index as u16;
        }
        let count = self.block_count();
        with_simd!(simd => for block in &mut self.blocks[..count] {
            let zero = Vec2::<T::Wide<_>>::splat(simd, Vec2::ZERO);
            let polar = Vec2::load(simd, &block.directions).polar(zero);
            (block.directions, block.speeds) = (polar.direction.map(Wide::unload), polar.length.unload());
        });
    }

    /// A ray must be clear of other pieces for its length times this, plus the [`overrun`](Self::overrun).
    #[inline(always)]
    fn stretch(&self) -> T {
        T::ONE + roundings(OVERRUN * SPREAD, T::ONE)
    }

    #[inline(always)]
    fn overrun(&self) -> T {
        self.thickness * T::of(OVERRUN)
    }

    /// Starts the rays afresh, thick enough for the largest collider so far.
    fn reset(&mut self) {
        self.thickness = roundings(OF_SIZE, self.size)
            + roundings(OF_POSITION, self.eye.taxicab_length())
            + resolution();
        self.hits.fill(None);
        for index in 0..self.block_count() {
            let speeds = self.blocks[index].speeds;
            let limit = speeds.map(|speed| {
                (speed * self.max_time * self.stretch() + self.overrun()).vmin(T::GREATEST)
            });
            // A ray that is too slow to have a direction is in doubt from the start.
            let rival =
                speeds.map(|speed| if speed > resolution() { T::INFINITY } else { -T::ONE });
            let block = &mut self.blocks[index];
            (block.time, block.first, block.rival) =
                ([T::INFINITY; WIDTH], [T::INFINITY; WIDTH], rival);
            block.limit = core::array::from_fn(|lane| limit[lane].vmin(rival[lane]));
        }
    }

    /// Returns the distance within which it has met everything, or `None` if it must start again.
    fn search(&mut self) -> Option<T> {
        self.reset();
        self.is_outgrown = false;
        let mut open = self.open_beyond(-T::ONE);
        let count = self.world.registry.handles.len().max(1024);
        let spacing = self.world_size * T::of(2.0 / (count as f64).vsqrt());
        let first_radius = spacing.vmin(open.farthest * T::of(0.125));
        let mut rings = Rings::new(self.world, self.eye, first_radius);
        while open.count > 0 {
            // The next ring is likely to hold three times as much as all before it.
            let growth = (open.farthest / rings.radius.vmax(T::ZERO)).vmin(T::of(2.0)).widen();
            if rings.radius >= rings.whole_world {
                return Some(T::INFINITY);
            } else if (growth * growth - 1.0) * rings.met as f64 > (LONE_RAY * open.count) as f64 {
                break;
            }
            self.patience = 2 * LONE_RAY * open.count;
            if rings.widen(self.world, open.farthest, open.bounds, self).is_break() {
                break;
            }
            open = self.open_beyond(rings.radius);
        }
        (!self.is_outgrown).then_some(rings.radius)
    }

    /// Notes which rays go farther than `radius`.
    fn open_beyond(&mut self, radius: T) -> OpenRays<T> {
        let (count, bounds, farthest) = with_simd!(simd => {
            let zero = T::Wide::splat(simd, T::ZERO);
            let (mut count, mut farthest) = (0, zero);
            let (mut min, mut max) = (Vec2::new(zero, zero), Vec2::new(zero, zero));
            for index in 0..self.block_count() {
                let block = &self.blocks[index];
                let limit = T::Wide::load(simd, &block.limit);
                let is_open = limit.above(zero.splat_like(radius));
                let limit = Lanes::blend(is_open, limit, zero).vmin(zero.splat_like(T::GREATEST * T::of(0.125)));
                let end = Vec2::load(simd, &block.directions) * limit;
                (min, max, farthest) = (min.vmin(end), max.vmax(end), farthest.vmax(limit));
                let lanes = is_open.bits();
                for (lane, after) in self.open_before[index * WIDTH + 1..][..WIDTH].iter_mut().enumerate() {
                    count += (lanes >> lane & 1) as usize;
                    *after = count as u16;
                }
                self.open_lanes[index] = lanes as u8;
            }
            let bounds = Aabb { min: -(-min).map(Wide::reduce_max), max: max.map(Wide::reduce_max) };
            (count, bounds, farthest.reduce_max())
        });
        OpenRays { count, bounds: bounds.grown(self.thickness_at(farthest)), farthest }
    }

    #[inline(always)]
    fn thickness_at(&self, distance: T) -> T {
        self.thickness + roundings(SPREAD, distance)
    }

    #[inline(always)]
    fn sectors_toward(&self, bounds: &Aabb<T>) -> Range<usize> {
        let bounds = bounds.shifted(-self.eye);
        sectors_of(&bounds.grown(self.thickness_at(bounds.scale())), SECTORS)
    }

    /// How many open rays the sectors before this one have.
    #[inline(always)]
    fn open_before(&self, sector: usize) -> u16 {
        self.open_before[usize::from(self.starts[sector])]
    }

    /// The blocks that may have a ray toward a box of the world. The range wraps round, as sectors do.
    #[inline(always)]
    fn blocks_toward(&self, bounds: &Aabb<T>) -> Range<usize> {
        let Range { start, end } = self.sectors_toward(bounds);
        let (first, count) = (usize::from(self.starts[start]), self.block_count());
        let last = match end.checked_sub(SECTORS) {
            Some(end) if self.starts[end] > 0 => count * WIDTH + usize::from(self.starts[end]),
            _ => usize::from(self.starts[end.min(SECTORS)]),
        };
        if first == last {
            0..0
        } else {
            first / WIDTH..last.div_ceil(WIDTH).min(first / WIDTH + count)
        }
    }

    /// The block at a place in a range of [`blocks_toward`](Self::blocks_toward).
    #[inline(always)]
    fn wrapped(&self, block: usize) -> usize {
        if block < self.block_count() { block } else { block - self.block_count() }
    }

    /// Casts the rays of some lanes at one piece, and writes the times of their hits.
    #[inline(always)]
    fn cast_each(
        &mut self,
        slot: u32,
        block: usize,
        lanes: u32,
        times: &mut [T; WIDTH],
        mut cast: impl FnMut(Ray<T>, usize) -> Option<RayHit<T>>,
    ) {
        let collider = self.world.registry.handle(slot);
        for lane in each_lane(lanes) {
            let index = usize::from(self.order[block * WIDTH + lane]);
            let Some(hit) = cast(Ray::unchecked(self.eye, self.directions[index]), lane) else {
                continue;
            };
            times[lane] = hit.time;
            if hit.time < self.blocks[block].time[lane] {
                self.hits[index] = Some(ColliderHit { collider, hit });
            }
        }
    }

    /// Takes the times at which a block's rays hit a piece, and the distances at which their thickness
    /// comes to it.
    #[inline(always)]
    fn record<W: Wide<Scalar = T>>(&mut self, simd: W::Simd, block: usize, times: W, entries: W) {
        let (stretch, overrun) = (self.stretch(), self.overrun());
        let block = &mut self.blocks[block];
        let (time, first) = (W::load(simd, &block.time), W::load(simd, &block.first));
        let is_first = times.below(time);
        let rival = W::blend(is_first, first, entries).vmin(W::load(simd, &block.rival));
        let end = times * W::load(simd, &block.speeds) * times.splat_like(stretch)
            + times.splat_like(overrun);
        block.limit = end.vmin(rival.vmin(W::load(simd, &block.limit))).unload();
        (block.time, block.rival) = (times.vmin(time).unload(), rival.unload());
        block.first = W::blend(is_first, entries, first).unload();
    }

    /// [`cast_each`](Self::cast_each) for any piece. A hit that a lone ray would look into is dropped,
    /// which leaves the ray in doubt.
    #[inline(never)]
    fn cast_at(
        &mut self,
        owner: &Owner<T>,
        piece: &Piece<T>,
        block: usize,
        lanes: u32,
    ) -> [T; WIDTH] {
        let (world, max_time, Owner { slot, data, .. }) = (self.world, self.max_time, *owner);
        let (mut times, mut rest) = ([T::INFINITY; WIDTH], lanes);
        if let Piece::Whole(&convex) = *piece
            && !data.is_one_way()
            && !matches!(data.shape, Shape::Segment(_))
        {
            rest = 0;
            self.cast_each(slot, block, lanes, &mut times, |ray, lane| {
                let crossing = pair::ray_in_closed_form(&convex, ray).by(max_time);
                rest |= u32::from(matches!(crossing, Crossing::Unsure)) << lane;
                let Crossing::Enters { time, normal } = crossing else { return None };
                Some(RayHit::new(&ray, RayEntry { time, normal, converged: true }, 0))
            });
        }
        self.cast_each(slot, block, rest, &mut times, |ray, _| {
            let is_plain = |hit: &RayHit<T>| hit.time > T::ZERO && data.is_solid_toward(hit.normal);
            match *piece {
                Piece::Whole(_) => data
                    .ray_hit(ray, max_time)
                    .filter(|&hit| !world.is_at_tip(&world.found(slot, hit))),
                Piece::Edge(shape, edge) => {
                    query::ray_on_edge(ray, shape, edge, max_time).filter(is_plain)
                }
                Piece::Curve(shape, curve, part) => {
                    query::ray_on_curve(ray, shape, curve, part, max_time).filter(is_plain)
                }
            }
        });
        times
    }

    /// Measures again, to the piece itself, where thick rays come to one whose outline is loose. That
    /// matters only for those that may get a rival by it.
    #[inline(never)]
    fn tighten(
        &self,
        piece: &Convex<T>,
        block: usize,
        lanes: u32,
        times: &[T; WIDTH],
        entries: &mut [T; WIDTH],
    ) {
        let thick =
            piece.grown(self.thickness_at((piece.pose.translation - self.eye).taxicab_length()));
        let Block { directions, time, .. } = &self.blocks[block];
        for lane in
            each_lane(lanes).filter(|&it| times[it] == T::INFINITY || time[it] < T::INFINITY)
        {
            let ray = Ray::unchecked(self.eye, directions.map(|part| part[lane]));
            entries[lane] =
                pair::ray_entry(&thick, ray, T::GREATEST).map_or(T::INFINITY, |it| it.time);
        }
    }

    /// Walks each ray through a shape that is a grid.
    #[inline(never)]
    fn walk_through(&mut self, slot: u32, shape: &Concave<T>, bounds: &Aabb<T>) {
        let (max_time, thickness) = (self.max_time, self.thickness);
        for block in self.blocks_toward(bounds) {
            let (block, mut entries) = (self.wrapped(block), [T::INFINITY; WIDTH]);
            let Block { speeds, limit, .. } = self.blocks[block];
            let mut times = [T::INFINITY; WIDTH];
            self.cast_each(slot, block, self.open_lanes[block].into(), &mut times, |ray, lane| {
                match query::walk_ray(ray, shape, limit[lane] / speeds[lane], thickness) {
                    Walk::Clear => None,
                    Walk::Unsure => {
                        entries[lane] = T::ZERO;
                        None
                    }
                    Walk::Hit(hit) => {
                        let thickness = thickness + roundings(SPREAD, hit.time * speeds[lane]);
                        let closing_speed = -ray.direction.dot(hit.normal.into());
                        entries[lane] = (hit.time - thickness / closing_speed) * speeds[lane];
                        (hit.time <= max_time).then_some(hit)
                    }
                }
            });
            with_baseline_simd!(simd => {
                self.record(simd, block, T::Wide::load(simd, &times), Wide::load(simd, &entries));
            });
        }
    }

    /// Leaves every ray toward a box to be cast alone.
    fn give_up_on(&mut self, bounds: &Aabb<T>) {
        for block in self.blocks_toward(bounds) {
            let block = &mut self.blocks[self.wrapped(block)];
            (block.limit, block.rival) = ([-T::ONE; WIDTH], [-T::ONE; WIDTH]);
        }
    }
}

/// The rays that may yet meet something.
struct OpenRays<T: Real> {
    count: usize,
    /// Around them, measured from the eye.
    bounds: Aabb<T>,
    farthest: T,
}

impl<T: Real> Sense<T> for Fan<'_, '_, T> {
    #[inline(always)]
    fn may_see(&self, bounds: &Aabb<T>) -> bool {
        let Range { start, end } = self.sectors_toward(bounds);
        (end > SECTORS) | (self.open_before(end.min(SECTORS)) > self.open_before(start))
    }

    #[inline]
    fn meet_collider(&mut self, owner: Owner<T>, bounds: &Aabb<T>) -> ControlFlow<()> {
        let shape = owner.shape;
        let size = match shape {
            ShapeRef::Convex(it) if it.kind.is_bounded() => it.scale(),
            ShapeRef::Convex(it) => (it.pose.translation - self.eye).taxicab_length(),
            ShapeRef::Concave(it) => it.solid.bounds().scale(),
        };
        if size > self.size {
            // The headroom makes it rare to start again, and leaves the rays thin beside this collider.
            self.size = (size * T::of(1.5)).vmax(self.world_size.vmin(size * T::of(64.0)));
            self.is_outgrown = true;
            return ControlFlow::Break(());
        }
        match shape {
            ShapeRef::Convex(_) => {}
            ShapeRef::Concave(it) if it.solid.is_grid() && !owner.data.is_one_way() => {
                self.walk_through(owner.slot, it, bounds);
            }
            ShapeRef::Concave(it) if it.solid.contains(it.pose.inv_apply(self.eye)) => {
                self.give_up_on(bounds)
            }
            ShapeRef::Concave(_) => {}
        }
        ControlFlow::Continue(())
    }

    fn takes_apart(&self, owner: Owner<T>, shape: &Concave<T>) -> bool {
        !shape.solid.is_grid() || owner.data.is_one_way()
    }

    #[inline(never)]
    fn meet_piece(
        &mut self,
        owner: Owner<T>,
        piece: Piece<T>,
        bounds: &Aabb<T>,
    ) -> ControlFlow<()> {
        let Some(patience) = self.patience.checked_sub(1) else { return ControlFlow::Break(()) };
        self.patience = patience;
        let (convex, blocks) = (piece.in_world(), self.blocks_toward(bounds));
        let outline = Outline::around(&convex, self.eye, self.thickness);
        with_simd!(simd => for block in blocks {
            let block = self.wrapped(block);
            let mut entries = outline.entry(simd, Vec2::load(simd, &self.blocks[block].directions));
            let is_near = entries.at_most(Wide::load(simd, &self.blocks[block].limit));
            if is_near.any() {
                let times = (self.cast_at)(self, &owner, &piece, block, is_near.bits());
                entries = Lanes::blend(is_near, entries, entries.constant(f64::INFINITY));
                if !outline.fits {
                    let mut tight = entries.unload();
                    self.tighten(&convex, block, is_near.bits(), &times, &mut tight);
                    entries = Wide::load(simd, &tight);
                }
                self.record(simd, block, Wide::load(simd, &times), entries);
            }
        });
        ControlFlow::Continue(())
    }
}
