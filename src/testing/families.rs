//! The kinds of pair that collision code gets wrong.

use alloc::vec;
use core::f64::consts::PI;

use super::Pair;
use super::entropy::{Entropy, angle_of, heading};
use super::kinds::{Kinds, ShapeKind};
use super::shapes::DraftShape;
use crate::math::{Real, Rotation, Vec2};
use crate::{Error, Pose};

/// A kind of [`Pair`]. Shapes reach about 1 from their origins, unless it says otherwise.
///
/// If the kinds of shape are limited to ones that a family has no special form of, it places
/// ordinary shapes. A concave shape has the family's gap at one place, and may overlap elsewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Family {
    /// Small whole numbers and no rotation, as in a tile map.
    Grid,
    /// On a grid, with the top of one level with the bottom of the other, or side by side.
    Touching,
    /// At one place, and often one shape at one angle.
    Coincident,
    /// From 0.01 to 10 apart.
    Separated,
    /// Overlapping by 0.001 to 0.1.
    Shallow,
    /// With their origins close together.
    Deep,
    /// Apart or overlapping by anything from one rounding to 0.001.
    NearTouching,
    /// Side against side, parallel or tilted by anything from one rounding to 0.01 radians.
    Parallel,
    /// Segments and capsules on one line.
    Collinear,
    /// Up to 10⁵ times as long as wide.
    Sliver,
    /// One up to 10⁵ times the size of the other.
    SizeRatio,
    /// Up to 10⁶ from the world's origin.
    Far,
    /// 10⁻⁶ across.
    Tiny,
    /// 10⁶ across.
    Huge,
    /// Polygons of 9 to 256 vertices.
    ManyVertices,
    /// Lengths, widths and radii of zero.
    Collapsed,
    /// Polygons with vertices that are collinear to rounding.
    Untidy,
}

impl Family {
    /// Every family.
    pub const ALL: &[Self] = &[
        Self::Grid,
        Self::Touching,
        Self::Coincident,
        Self::Separated,
        Self::Shallow,
        Self::Deep,
        Self::NearTouching,
        Self::Parallel,
        Self::Collinear,
        Self::Sliver,
        Self::SizeRatio,
        Self::Far,
        Self::Tiny,
        Self::Huge,
        Self::ManyVertices,
        Self::Collapsed,
        Self::Untidy,
    ];

    pub(super) fn draw<T: Real>(self, entropy: &mut Entropy, kinds: [Kinds; 2]) -> Pair<T> {
        // The two shapes have different roles in most families, and either side may take each.
        let roles =
            if kinds[0] != kinds[1] && entropy.flip() { [kinds[1], kinds[0]] } else { kinds };
        let [a, b] = self.bodies(entropy, roles, T::PRECISION);
        let [a, b] = if entropy.flip() { [b, a] } else { [a, b] };
        let fits = kinds[0].has(a.draft.kind) && kinds[1].has(b.draft.kind);
        let [a, b] = if fits { [a, b] } else { [b, a] };
        let build =
            || Ok::<_, Error>(Pair::new(a.draft.build()?, a.pose()?, b.draft.build()?, b.pose()?));
        build().expect("every family stays in range")
    }

    fn bodies(self, entropy: &mut Entropy, kinds: [Kinds; 2], epsilon: f64) -> [PosedDraft; 2] {
        let least = libm::log10(epsilon);
        let gap =
            |entropy: &mut Entropy, from: f64, to: f64| entropy.sign() * entropy.decades(from, to);
        let any = |entropy: &mut Entropy| kinds.map(|kinds| DraftShape::any(entropy, kinds));
        let (sketches, gap, spread) = match self {
            Self::Grid => return kinds.map(|kinds| PosedDraft::on_grid(entropy, kinds)),
            Self::Touching => return touching(entropy, kinds),
            Self::Coincident => return coincident(entropy, kinds),
            Self::Deep => return deep(entropy, kinds),
            Self::Parallel => return parallel(entropy, kinds, least),
            Self::Collinear => return collinear(entropy, kinds),
            Self::Separated => (any(entropy), entropy.decades(1.0, -2.0), 3.0),
            Self::Shallow => (any(entropy), -entropy.decades(-1.0, -3.0), 3.0),
            Self::NearTouching => (any(entropy), gap(entropy, -3.0, least), 0.5),
            Self::Far => (any(entropy), gap(entropy, 0.0, -3.0), entropy.decades(4.0, 6.0)),
            Self::Sliver => (special(entropy, kinds, sliver), gap(entropy, 0.0, -5.0), 3.0),
            Self::SizeRatio => {
                let (root, [a, b]) = (entropy.decades(1.0, 2.5), any(entropy));
                ([a.scaled(root), b.scaled(root.recip())], gap(entropy, 1.0, -1.0) / root, 3.0)
            }
            Self::Tiny | Self::Huge => {
                let size = if self == Self::Tiny { 1e-6 } else { 1e6 };
                let sketches = any(entropy).map(|draft| draft.scaled(size));
                (sketches, size * gap(entropy, 0.0, -3.0), 3.0 * size)
            }
            Self::ManyVertices => {
                (special(entropy, kinds, DraftShape::many_sided), gap(entropy, 0.3, -3.0), 3.0)
            }
            Self::Collapsed => {
                let gap = entropy.pick(&[0.0, 1.0, 1.0]) * gap(entropy, 0.0, -3.0);
                (special(entropy, kinds, DraftShape::collapsed), gap, 3.0)
            }
            Self::Untidy => (
                special(entropy, kinds, |entropy, kinds| {
                    DraftShape::bumpy(entropy, kinds, epsilon)
                }),
                gap(entropy, 0.0, -3.0),
                3.0,
            ),
        };
        at_gap(entropy, sketches, gap, spread)
    }
}

struct PosedDraft {
    draft: DraftShape,
    origin: Vec2<f64>,
    angle: f64,
}

impl PosedDraft {
    fn anywhere(entropy: &mut Entropy, draft: DraftShape, spread: f64) -> Self {
        Self {
            draft,
            origin: entropy.point(spread),
            angle: entropy.pick(&[0.0, 1.0, 1.0, 1.0]) * entropy.angle(),
        }
    }

    fn on_grid(entropy: &mut Entropy, kinds: Kinds) -> Self {
        Self {
            draft: DraftShape::whole(entropy, kinds),
            origin: entropy.whole_point(3.0),
            angle: 0.0,
        }
    }

    fn pose<T: Real>(&self) -> Result<Pose<T>, Error> {
        Pose::new(self.origin.cast::<T>(), T::of(self.angle))
    }
}

/// A point of a core and the angle of an outward normal there, in the shape's frame.
struct SurfacePoint {
    point: Vec2<f64>,
    facing: f64,
}

impl SurfacePoint {
    fn corner(draft: &DraftShape, facing: f64) -> Self {
        Self { point: draft.support(heading(facing)), facing }
    }

    fn on_side(entropy: &mut Entropy, draft: &DraftShape) -> Self {
        if draft.kind == ShapeKind::Ellipse {
            return Self::corner(draft, entropy.angle());
        }
        let [start, end] = draft.side(entropy.below(draft.corners.len()));
        let point = start + (end - start) * (0.5 + entropy.within(0.5));
        Self { point, facing: angle_of((end - start).right()) }
    }
}

/// Puts `draft` at `angle`, with its point `on_b` straight out from a site of `a`.
fn facing(
    a: PosedDraft,
    on_a: &SurfacePoint,
    draft: DraftShape,
    angle: f64,
    on_b: Vec2<f64>,
    gap: f64,
) -> [PosedDraft; 2] {
    let step = heading(on_a.facing) * (gap + a.draft.radius + draft.radius);
    let target = a.origin + Rotation::by(a.angle).apply(on_a.point + step);
    [a, PosedDraft { draft, origin: target - Rotation::by(angle).apply(on_b), angle }]
}

/// A corner of `b` about `gap` from a side or a corner of `a`.
fn at_gap(
    entropy: &mut Entropy,
    [a, b]: [DraftShape; 2],
    gap: f64,
    spread: f64,
) -> [PosedDraft; 2] {
    let [a, b] = if entropy.flip() { [b, a] } else { [a, b] };
    let on_a = match entropy.below(3) {
        0 => SurfacePoint::corner(&a, entropy.angle()),
        _ => SurfacePoint::on_side(entropy, &a),
    };
    let (a, angle) = (PosedDraft::anywhere(entropy, a, spread), entropy.angle());
    let on_b = SurfacePoint::corner(&b, a.angle + on_a.facing + PI - angle);
    facing(a, &on_a, b, angle, on_b.point, gap)
}

/// A special shape, and another or an ordinary one.
fn special(
    entropy: &mut Entropy,
    [first, second]: [Kinds; 2],
    draw: impl Fn(&mut Entropy, Kinds) -> DraftShape,
) -> [DraftShape; 2] {
    let a = draw(entropy, first);
    [a, if entropy.flip() { draw(entropy, second) } else { DraftShape::any(entropy, second) }]
}

fn sliver(entropy: &mut Entropy, kinds: Kinds) -> DraftShape {
    let (kind, aspect) = (kinds.pick(entropy, ShapeKind::WITH_WIDTH), entropy.decades(2.0, 5.0));
    DraftShape::stretched(entropy, kind, aspect)
}

fn touching(entropy: &mut Entropy, kinds: [Kinds; 2]) -> [PosedDraft; 2] {
    let (a, draft) = (PosedDraft::on_grid(entropy, kinds[0]), DraftShape::whole(entropy, kinds[1]));
    let axis = entropy.pick(&[Vec2::Y, Vec2::X, -Vec2::Y, -Vec2::X]);
    let level = a.draft.support(axis) - draft.support(-axis);
    let slide = axis.left() * (entropy.pick(&[0.0, 1.0]) * entropy.whole(3.0));
    let origin = a.origin + level + axis * (a.draft.radius + draft.radius) + slide;
    [a, PosedDraft { draft, origin, angle: 0.0 }]
}

fn coincident(entropy: &mut Entropy, kinds: [Kinds; 2]) -> [PosedDraft; 2] {
    let (draft, spread) = (DraftShape::any(entropy, kinds[0]), entropy.pick(&[0.0, 3.0]));
    let a = PosedDraft::anywhere(entropy, draft, spread);
    let differs = entropy.flip() || !kinds[1].has(a.draft.kind);
    let draft = if differs { DraftShape::any(entropy, kinds[1]) } else { a.draft.clone() };
    let b = PosedDraft { draft, origin: a.origin, angle: a.angle + entropy.angle_or_zero() };
    [a, b]
}

fn deep(entropy: &mut Entropy, kinds: [Kinds; 2]) -> [PosedDraft; 2] {
    let large = DraftShape::among(entropy, kinds[0], ShapeKind::WITH_WIDTH);
    let small = DraftShape::any(entropy, kinds[1]).scaled(entropy.pick(&[1.0, 0.25]));
    let (a, b) =
        (PosedDraft::anywhere(entropy, large, 3.0), PosedDraft::anywhere(entropy, small, 0.3));
    let origin = a.origin + b.origin;
    [a, PosedDraft { origin, ..b }]
}

fn parallel(entropy: &mut Entropy, kinds: [Kinds; 2], least: f64) -> [PosedDraft; 2] {
    let [a, b] = kinds.map(|kinds| DraftShape::among(entropy, kinds, ShapeKind::WITH_SIDES));
    let (on_a, on_b) = (SurfacePoint::on_side(entropy, &a), SurfacePoint::on_side(entropy, &b));
    let a = PosedDraft::anywhere(entropy, a, 3.0);
    let tilt = entropy.pick(&[0.0, 1.0, -1.0]) * entropy.decades(-2.0, least);
    let angle = libm::remainder(a.angle + on_a.facing + PI - on_b.facing + tilt, 2.0 * PI);
    facing(a, &on_a, b, angle, on_b.point, entropy.sign() * entropy.decades(0.0, least))
}

fn collinear(entropy: &mut Entropy, kinds: [Kinds; 2]) -> [PosedDraft; 2] {
    let along = heading(entropy.angle_or_zero());
    let halves = [(); 2].map(|()| 1.0 + entropy.within(0.5));
    let [a, draft] = [0, 1].map(|side| {
        let (rods, end) = ([ShapeKind::Segment, ShapeKind::Capsule], along * halves[side]);
        match kinds[side].pick(entropy, &rods) {
            kind if rods.contains(&kind) => {
                DraftShape::new(kind, vec![-end, end], entropy.between(0.5, 0.1))
            }
            kind => DraftShape::stretched(entropy, kind, 1.0),
        }
    });
    let slack = if entropy.flip() {
        entropy.sign() * entropy.decades(0.0, -7.0)
    } else {
        entropy.within(1.0)
    };
    let a = PosedDraft::anywhere(entropy, a, 3.0);
    let step = along * (entropy.sign() * (halves[0] + halves[1]) * (1.0 + slack));
    let b =
        PosedDraft { draft, origin: a.origin + Rotation::by(a.angle).apply(step), angle: a.angle };
    [a, b]
}
