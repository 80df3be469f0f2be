//! The kinds of pair that collision code gets wrong.

use alloc::vec;
use core::f64::consts::PI;

use super::Pair;
use super::entropy::{Entropy, angle_of, heading};
use super::shapes::{DraftKind, DraftShape};
use crate::math::{Real, Rotation, Vec2};
use crate::{Error, Pose};

/// A kind of [`Pair`]. Shapes reach about 1 from their origins, unless it says otherwise.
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

    pub(super) fn draw<T: Real>(self, entropy: &mut Entropy) -> Pair<T> {
        let [a, b] = self.bodies(entropy, T::PRECISION);
        let [a, b] = if entropy.flip() { [b, a] } else { [a, b] };
        let build =
            || Ok::<_, Error>(Pair::new(a.draft.build()?, a.pose()?, b.draft.build()?, b.pose()?));
        build().expect("every family stays in range")
    }

    fn bodies(self, entropy: &mut Entropy, epsilon: f64) -> [PosedDraft; 2] {
        let least = libm::log10(epsilon);
        let gap =
            |entropy: &mut Entropy, from: f64, to: f64| entropy.sign() * entropy.decades(from, to);
        let any = |entropy: &mut Entropy| [DraftShape::any(entropy), DraftShape::any(entropy)];
        let (sketches, gap, spread) = match self {
            Self::Grid => return [(); 2].map(|()| PosedDraft::on_grid(entropy)),
            Self::Touching => return touching(entropy),
            Self::Coincident => return coincident(entropy),
            Self::Deep => return deep(entropy),
            Self::Parallel => return parallel(entropy, least),
            Self::Collinear => return collinear(entropy),
            Self::Separated => (any(entropy), entropy.decades(1.0, -2.0), 3.0),
            Self::Shallow => (any(entropy), -entropy.decades(-1.0, -3.0), 3.0),
            Self::NearTouching => (any(entropy), gap(entropy, -3.0, least), 0.5),
            Self::Far => (any(entropy), gap(entropy, 0.0, -3.0), entropy.decades(4.0, 6.0)),
            Self::Sliver => (special(entropy, sliver), gap(entropy, 0.0, -5.0), 3.0),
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
                (special(entropy, DraftShape::many_sided), gap(entropy, 0.3, -3.0), 3.0)
            }
            Self::Collapsed => {
                let gap = entropy.pick(&[0.0, 1.0, 1.0]) * gap(entropy, 0.0, -3.0);
                (special(entropy, DraftShape::collapsed), gap, 3.0)
            }
            Self::Untidy => (
                special(entropy, |entropy| DraftShape::bumpy(entropy, epsilon)),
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

    fn on_grid(entropy: &mut Entropy) -> Self {
        Self { draft: DraftShape::whole(entropy), origin: entropy.whole_point(3.0), angle: 0.0 }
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
fn special(entropy: &mut Entropy, draw: impl Fn(&mut Entropy) -> DraftShape) -> [DraftShape; 2] {
    [draw(entropy), if entropy.flip() { draw(entropy) } else { DraftShape::any(entropy) }]
}

fn sliver(entropy: &mut Entropy) -> DraftShape {
    let (form, aspect) = (entropy.pick(DraftKind::WITH_WIDTH), entropy.decades(2.0, 5.0));
    DraftShape::stretched(entropy, form, aspect)
}

fn touching(entropy: &mut Entropy) -> [PosedDraft; 2] {
    let (a, draft) = (PosedDraft::on_grid(entropy), DraftShape::whole(entropy));
    let axis = entropy.pick(&[Vec2::Y, Vec2::X, -Vec2::Y, -Vec2::X]);
    let level = a.draft.support(axis) - draft.support(-axis);
    let slide = axis.left() * (entropy.pick(&[0.0, 1.0]) * entropy.whole(3.0));
    let origin = a.origin + level + axis * (a.draft.radius + draft.radius) + slide;
    [a, PosedDraft { draft, origin, angle: 0.0 }]
}

fn coincident(entropy: &mut Entropy) -> [PosedDraft; 2] {
    let (draft, spread) = (DraftShape::any(entropy), entropy.pick(&[0.0, 3.0]));
    let a = PosedDraft::anywhere(entropy, draft, spread);
    let draft = if entropy.flip() { DraftShape::any(entropy) } else { a.draft.clone() };
    let b = PosedDraft { draft, origin: a.origin, angle: a.angle + entropy.angle_or_zero() };
    [a, b]
}

fn deep(entropy: &mut Entropy) -> [PosedDraft; 2] {
    let large = DraftShape::among(entropy, DraftKind::WITH_WIDTH);
    let small = DraftShape::any(entropy).scaled(entropy.pick(&[1.0, 0.25]));
    let (a, b) =
        (PosedDraft::anywhere(entropy, large, 3.0), PosedDraft::anywhere(entropy, small, 0.3));
    let origin = a.origin + b.origin;
    [a, PosedDraft { origin, ..b }]
}

fn parallel(entropy: &mut Entropy, least: f64) -> [PosedDraft; 2] {
    let [a, b] = [(); 2].map(|()| DraftShape::among(entropy, DraftKind::WITH_SIDES));
    let (on_a, on_b) = (SurfacePoint::on_side(entropy, &a), SurfacePoint::on_side(entropy, &b));
    let a = PosedDraft::anywhere(entropy, a, 3.0);
    let tilt = entropy.pick(&[0.0, 1.0, -1.0]) * entropy.decades(-2.0, least);
    let angle = libm::remainder(a.angle + on_a.facing + PI - on_b.facing + tilt, 2.0 * PI);
    facing(a, &on_a, b, angle, on_b.point, entropy.sign() * entropy.decades(0.0, least))
}

fn collinear(entropy: &mut Entropy) -> [PosedDraft; 2] {
    let along = heading(entropy.angle_or_zero());
    let halves = [(); 2].map(|()| 1.0 + entropy.within(0.5));
    let [a, draft] = halves.map(|half| {
        let form = entropy.pick(&[DraftKind::Segment, DraftKind::Capsule]);
        DraftShape::new(form, vec![along * -half, along * half], entropy.between(0.5, 0.1))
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
