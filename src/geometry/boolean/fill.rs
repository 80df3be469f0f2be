//! The region that any rings enclose, through `i_overlay`.

use alloc::vec::Vec;

use i_overlay::core::fill_rule::FillRule as OverlayRule;
use i_overlay::core::overlay::IntOverlayOptions;
use i_overlay::core::simplify::Simplify;
use i_overlay::i_float::int::point::IntPoint;

use super::noding::{Noder, Piece};
use super::rings_of;
use crate::Error;
use crate::bvh::Bvh;
use crate::geometry::MAX_VERTICES;
use crate::geometry::decompose::oriented_boundary;
use crate::geometry::predicates::without_underflow;
use crate::geometry::simplify::simplified_ring;
use crate::geometry::span::{DirectedEdge, Span};
use crate::math::{Aabb, Lanes, Real, Vec2, check, tolerance};

/// Steps of the lattice within which sides are flush. Posing a part and snapping it take up to four.
const FLUSH_STEPS: f64 = 8.0;
/// Steps of the lattice by which a vertex may be off a straight side that rounding has kinked.
const KINK_STEPS: f64 = 3.0;

type Ring = Vec<Vec2<f64>>;

/// Which places are inside rings that overlap or cross, as in SVG and in fonts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FillRule {
    /// Those that the rings wind around more often one way than the other. A hole must wind against
    /// its outline.
    NonZero,
    /// Those that the rings wind around an odd number of times, in either direction.
    EvenOdd,
}

/// What code in `f64` needs to know of the user's scalar.
#[derive(Clone, Copy)]
pub(crate) struct Scalar {
    pub(super) precision: f64,
    resolution: f64,
    nearest: fn(Vec2<f64>) -> Vec2<f64>,
}

impl Scalar {
    pub(crate) fn of<T: Real>() -> Self {
        let nearest = |point: Vec2<f64>| without_underflow(point.cast::<T>());
        Self { precision: T::PRECISION, resolution: tolerance::resolution::<T>().widen(), nearest }
    }

    pub(super) fn round(self, point: Vec2<f64>) -> Vec2<f64> {
        (self.nearest)(point)
    }
}

/// The valid boundary of what the rings enclose. Rings that already are one keep their vertices.
pub(crate) fn boundary_of(
    rings: &[Ring],
    rule: FillRule,
    scalar: Scalar,
) -> Result<Vec<DirectedEdge>, Error> {
    oriented_boundary(rings).or_else(|_| {
        let rule = match rule {
            FillRule::NonZero => OverlayRule::NonZero,
            FillRule::EvenOdd => OverlayRule::EvenOdd,
        };
        let filled = Lattice::spanning(rings, scalar).fill(rings, rule)?.concat();
        check::count("vertices", filled.iter().map(Vec::len).sum(), 0, MAX_VERTICES)?;
        oriented_boundary(&filled)
    })
}

/// The valid boundary of oriented rings once they are simplified. What turns inside out is dropped.
pub(crate) fn fill_simplified(
    rings: &[Ring],
    tolerance: f64,
    scalar: Scalar,
) -> Result<Vec<DirectedEdge>, Error> {
    let rings: Vec<_> = rings.iter().map(|ring| simplified_ring(ring, tolerance)).collect();
    oriented_boundary(&rings).or_else(|_| oriented_boundary(&fill(&rings, scalar)?.concat()))
}

/// Where the rings' winding number is positive: for each piece, its outline and then its holes.
pub(crate) fn fill(rings: &[Ring], scalar: Scalar) -> Result<Vec<Vec<Ring>>, Error> {
    Lattice::spanning(rings, scalar).fill(rings, OverlayRule::Positive)
}

/// [`fill`], where sides that are within `seam` or rounding of each other leave no slit.
pub(crate) fn merge(rings: &[Ring], seam: f64, scalar: Scalar) -> Result<Vec<Vec<Ring>>, Error> {
    let lattice = Lattice::spanning(rings, scalar);
    let regions = lattice.fill(rings, OverlayRule::Positive)?;
    let edges = regions.iter().flatten().flat_map(|ring| DirectedEdge::all_of(ring));
    let mut pieces = edges.map(Piece::of_tool).collect();
    let noder = Noder {
        round: &|point| lattice.point(lattice.snap(point)),
        radius: &|_| seam + FLUSH_STEPS * lattice.step,
        is_old: &|_| false,
    };
    if noder.run(&mut pieces, &mut |_, _| {}).is_err() {
        // The regions are right as they are, but for their slits.
        return Ok(regions);
    }
    let copies = |piece: &Piece| {
        core::iter::repeat_n(piece.span.directed(piece.tool), piece.tool.unsigned_abs() as usize)
    };
    let welded = rings_of(pieces.iter().flat_map(copies).collect());
    let straight: Vec<_> =
        welded.iter().map(|ring| simplified_ring(ring, KINK_STEPS * lattice.step)).collect();
    lattice.fill(&straight, OverlayRule::Positive)
}

/// Counts the crossings before any is stored, since they may be quadratically many. It stops at the limit.
fn check_crossings(rings: &[Ring]) -> Result<(), Error> {
    let count: usize = rings.iter().map(Vec::len).sum();
    if count.saturating_mul(count) / 2 <= MAX_VERTICES {
        return Ok(());
    }
    let edges = rings.iter().flat_map(|ring| DirectedEdge::all_of(ring));
    let spans: Vec<_> = edges.map(DirectedEdge::span).collect();
    let tree = Bvh::new(&spans.iter().map(Span::aabb).collect::<Vec<_>>());
    let mut crossings = 0;
    for (index, span) in spans.iter().enumerate() {
        tree.for_each_overlap(span.aabb(), |other| {
            crossings += usize::from(index < other && span.crosses(&spans[other]));
        });
        check::count("crossings of the rings", crossings, 0, MAX_VERTICES)?;
    }
    Ok(())
}

/// Integer coordinates that the scalar holds exactly, so that rounding cannot make outlines cross.
struct Lattice {
    step: f64,
}

impl Lattice {
    fn spanning(rings: &[Ring], scalar: Scalar) -> Self {
        let scale =
            Aabb::of_points(rings.iter().flatten().copied()).scale().vmax(scalar.resolution);
        Self { step: libm::scalbn(scalar.precision, libm::ilogb(scale)) }
    }

    fn fill(&self, rings: &[Ring], rule: OverlayRule) -> Result<Vec<Vec<Ring>>, Error> {
        check_crossings(rings)?;
        let snapped = |ring: &Ring| ring.iter().map(|&corner| self.snap(corner)).collect();
        let rings: Vec<Vec<_>> = rings.iter().map(snapped).collect();
        let ring = |ring: Vec<_>| ring.into_iter().map(|corner| self.point(corner)).collect();
        let regions = rings.simplify(rule, IntOverlayOptions::default());
        Ok(regions.into_iter().map(|rings| rings.into_iter().map(ring).collect()).collect())
    }

    fn snap(&self, point: Vec2<f64>) -> IntPoint<i64> {
        let [x, y] = point.widen().map(|value| libm::round(value / self.step) as i64);
        IntPoint::new(x, y)
    }

    fn point(&self, point: IntPoint<i64>) -> Vec2<f64> {
        Vec2::new(point.x as f64, point.y as f64) * self.step
    }
}
