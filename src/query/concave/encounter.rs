//! Two shapes that may overlap, with the sides of each that are near the other.

use alloc::boxed::Box;

use smallvec::SmallVec;

use super::convolution::Curves;
use super::nearby::{Found, Nearby, Surroundings};
use super::outline::Outline;
use super::side::{MAX_SIDES, Side, V, has_sides};
use super::smooth::{Samples, Smooth};
use super::solid_pair::{Role, SolidPair, padded};
use crate::buffers::{Scratch, clone_fields};
use crate::bvh::Probe;
use crate::convex::{Convex, Kind};
use crate::math::{Aabb, Lanes, Real, Transform};
use crate::shape::{Backing, Concave, ShapeRef};
use crate::sort;

/// What a pair keeps from frame to frame. It changes no bit of any result.
#[derive(Default)]
#[repr(C)]
pub(crate) struct Memory<T: Real> {
    pub(super) nearby: Nearby<T>,
    /// The same for the other shape, if that is concave.
    other: Option<Box<Nearby<T>>>,
    /// The lists, if they have outgrown the stack.
    lists: Scratch<Option<Box<Lists>>>,
}

clone_fields!(Memory<T: Real> { nearby, other, lists });

impl<T: Real> Memory<T> {
    /// Whether the solid has nothing near the other shape.
    pub(crate) fn is_empty(&self) -> bool {
        self.nearby.is_empty()
    }
}

/// The working memory of a query.
pub(super) struct Lists {
    /// By role, in the solid's frame.
    pub(super) outlines: [Outline; 2],
    pub(super) curves: Curves,
    pub(super) samples: Samples,
}

impl Lists {
    #[inline]
    pub(super) fn sides(&self) -> [&[Side]; 2] {
        [&self.outlines[0].sides, &self.outlines[1].sides]
    }

    fn have_spilled(&self) -> bool {
        self.outlines.iter().any(Outline::has_spilled)
            || self.curves.spilled()
            || self.samples.has_spilled()
    }
}

/// What a query makes of one-way edges.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OneWay {
    LetsThrough,
    SeenFromBothSides,
}

pub(super) struct Encounter<'e, 'a, T: Real> {
    pub(super) pair: &'e SolidPair<'a, T>,
    /// By role. That of a convex shape is not used.
    pub(super) surroundings: [Surroundings<'e, 'a, T>; 2],
    pub(super) lists: &'e mut Lists,
    /// The shapes and parts that are known by their support points, in order of role and part.
    pub(super) smooth: SmallVec<[Smooth<'a, T>; 2]>,
    one_way: OneWay,
    pub(super) margin: f64,
    pub(super) own_bounds: Aabb<f64>,
    pub(super) other_bounds: Aabb<f64>,
    /// About half the width and half the height of the smaller shape, together.
    pub(super) size: f64,
    /// The outlines have all that matters for moves up to this long.
    pub(super) reach: f64,
    /// The error of the sides' places.
    pub(super) rounding: f64,
    /// The same, were no edge stretched over a seam.
    pub(super) grain: f64,
    /// By role, whether an outline has curved parts.
    pub(super) has_curves: [bool; 2],
    /// How many pairs of sides and of curves have been looked at.
    pub(super) work: usize,
}

/// The first moves that are tried, as a share of the size. A solver leaves shapes less deep than this.
pub(super) const SHALLOW: f64 = 1.0 / 64.0;

/// The same in roundings, for a shape of no size.
const LEAST_REACH: f64 = 256.0;

impl<'e, 'a, T: Real> Encounter<'e, 'a, T> {
    /// Runs `job` on the shapes, with the sides that shallow contacts within `margin` need.
    #[inline(always)]
    pub(super) fn run<R>(
        pair: &SolidPair<'a, T>,
        margin: T,
        one_way: OneWay,
        memory: Option<&mut Memory<T>>,
        job: impl FnOnce(&mut Encounter<'_, 'a, T>) -> R,
    ) -> R {
        let outlines = [Outline::new(), Outline::new()];
        let mut fresh = Lists { outlines, curves: Curves::new(), samples: Samples::new() };
        let other = pair.concave(Role::Other).map(|it| it.solid);
        let (nearby, mut kept) = match memory {
            Some(Memory { nearby, other: of_other, lists }) => (
                [Some(nearby), other.map(|_| &mut **of_other.get_or_insert_default())],
                Some(&mut **lists),
            ),
            None => ([None, None], None),
        };
        let [of_solid, of_other] = nearby;
        let surroundings = [
            Surroundings { solid: pair.solid, nearby: of_solid },
            Surroundings { solid: other.unwrap_or(pair.solid), nearby: of_other },
        ];
        let own_bounds = pair.solid.bounds().cast::<f64>();
        let other_bounds = pair.other.aabb().cast::<f64>();
        let size = [own_bounds, other_bounds].map(|it| it.half_size().taxicab_length());
        let size = size[0].vmin(size[1]);
        let mut encounter = Encounter {
            pair,
            surroundings,
            own_bounds,
            lists: kept.as_mut().and_then(|it| it.as_deref_mut()).unwrap_or(&mut fresh),
            smooth: SmallVec::new(),
            one_way,
            margin: 0.0,
            other_bounds,
            size,
            reach: 0.0,
            rounding: 0.0,
            grain: 0.0,
            has_curves: [false; 2],
            work: 0,
        };
        encounter.restart(margin.widen());
        let result = job(&mut encounter);
        drop(encounter);
        if let Some(kept) = kept.filter(|_| fresh.have_spilled()) {
            *kept = Some(Box::new(fresh));
        }
        result
    }

    /// Forgets what has been gathered, and gathers for shallow contacts within `margin`.
    #[inline]
    pub(super) fn restart(&mut self, margin: f64) {
        (self.margin, self.work) = (margin, 0);
        self.lists.samples.clear();
        self.gather(self.first_reach());
    }

    #[inline]
    pub(super) fn first_reach(&self) -> f64 {
        let scale = self.own_bounds.scale().vmin(self.other_bounds.scale());
        (SHALLOW * self.size).vmax(LEAST_REACH * self.pair.rounding_at(scale))
    }

    /// Fills the outlines for moves up to `reach`.
    #[inline(never)]
    pub(super) fn gather(&mut self, reach: f64) {
        let (pair, padding) = (self.pair, self.margin + 2.0 * reach);
        (self.reach, self.has_curves) = (reach, [false; 2]);
        self.smooth.clear();
        self.lists.outlines.iter_mut().for_each(Outline::clear);
        let solid = Concave { solid: pair.solid, pose: Transform::IDENTITY };
        let mut stretch = self.add_solid(Role::Solid, solid, self.other_bounds.grown(padding));
        match pair.other {
            ShapeRef::Convex(Convex { kind: Kind::HalfPlane(_), .. }) => {
                self.lists.outlines[1].sides.extend(pair.half_plane());
            }
            ShapeRef::Convex(convex) => self.add_convex(Role::Other, &convex, None),
            ShapeRef::Concave(other) => {
                let (pose, bounds) = (other.pose.cast::<f64>(), self.own_bounds);
                let region = bounds.grown(padding).transformed(pose.inverse());
                stretch = stretch.vmax(self.add_solid(Role::Other, other, region));
            }
        }
        let scale_of = |sides: &[Side]| sides.iter().map(Side::scale).fold(0.0, Lanes::vmax);
        let [own, other] = self.lists.sides().map(scale_of);
        let smooth = self.smooth.iter().map(Smooth::scale).fold(0.0, Lanes::vmax);
        let origin = pair.other.pose().translation.taxicab_length().widen();
        let scale = own.vmax(other).vmax(smooth).vmax(origin);
        [self.rounding, self.grain] = [stretch, 0.0].map(|it| pair.rounding_of(scale, it));
        if !self.smooth.is_empty() {
            sort::unstable_by(&mut self.smooth, |a, b| a.key().cmp(&b.key()));
            self.inscribe();
        }
        self.put_in_order();
    }

    /// Long lists are swept, which needs an order.
    #[inline]
    pub(super) fn put_in_order(&mut self) {
        if self.lists.sides().iter().all(|sides| sides.len() > MAX_SIDES) {
            self.lists.outlines.iter_mut().for_each(Outline::sort);
        }
    }

    /// Adds what a concave shape has in a region of its own frame, and returns the greatest stretch of that.
    #[inline(always)]
    fn add_solid(&mut self, role: Role, shape: Concave<'a, T>, region: Aabb<f64>) -> f64 {
        let (index, pose) = (role.index(), shape.pose.cast::<f64>());
        let limit = T::GREATEST.widen() / 8.0;
        let [min, max] = [region.min, region.max].map(|it| it.map(|x| x.vclamp(-limit, limit)));
        let region = Aabb { min, max }.cast::<T>();
        let region = padded(region, region.scale());
        let viewer = (self.one_way == OneWay::LetsThrough)
            .then(|| pose.inv_apply(self.pair.center_of(role.opposite()).cast()));

        let (surroundings, outline) =
            (&mut self.surroundings[index], &mut self.lists.outlines[index]);
        let mut found = Found::new();
        let (edges, may_have_curves) = surroundings.edges(region, &mut found);
        for edge in edges {
            if edge.bounds().intersects(&region) {
                outline.add_edge(edge, viewer);
            }
        }
        if may_have_curves {
            self.add_curves(role, shape, region);
        }
        let outline = &mut self.lists.outlines[index];
        let scale = outline.sides.iter().map(Side::scale).fold(0.0, Lanes::vmax);
        let stretch = outline.sides.iter().map(Side::stretch).fold(0.0, Lanes::vmax);
        outline.merge_flat_stretches(0.5 * self.pair.rounding_of(scale, stretch));
        if let Some(viewer) = viewer {
            outline.add_loose_corners(viewer);
        }
        if role == Role::Other {
            outline.transform(pose);
        }
        stretch
    }

    #[inline(never)]
    fn add_curves(&mut self, role: Role, shape: Concave<'a, T>, region: Aabb<T>) {
        let known = self.smooth.len();
        shape.solid.search_curves(&Probe::Near(region), T::ZERO, &mut |curve, part, limit| {
            self.has_curves[role.index()] = true;
            self.add_convex(role, curve, Some(part));
            limit
        });
        for Smooth { convex, .. } in &mut self.smooth[known..] {
            convex.pose = shape.pose.mul(convex.pose);
        }
        if self.has_curves[role.index()] {
            self.lists.outlines[role.index()].sort();
        }
    }

    /// Adds a convex shape, or this curved part of a compound.
    #[inline]
    fn add_convex(&mut self, role: Role, convex: &Convex<'a, T>, part: Option<u32>) {
        if !has_sides(&convex.kind) {
            return self.smooth.push(Smooth { convex: *convex, role, part });
        }
        let sides = &mut self.lists.outlines[role.index()].sides;
        Side::each_of(convex, |side| {
            sides.push(part.map_or(side, |part| Side { part, backing: Backing::Curved, ..side }))
        });
    }

    /// The parts under a point of a side of each shape.
    #[inline]
    pub(super) fn parts_under(&self, sides: [&Side; 2], points: [V; 2]) -> [u32; 2] {
        [0, 1].map(|it| self.lists.outlines[it].part_under(sides[it], points[it]))
    }
}
