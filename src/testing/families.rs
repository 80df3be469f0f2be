//! The kinds of pair that collision code gets wrong.

use alloc::vec;
use core::f64::consts::PI;

use super::Pair;
use super::dice::{Dice, angle_of, heading};
use super::shapes::{Form, Sketch};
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

    pub(super) fn draw<T: Real>(self, dice: &mut Dice) -> Pair<T> {
        let [a, b] = self.bodies(dice, T::PRECISION);
        let [a, b] = if dice.flip() { [b, a] } else { [a, b] };
        let build = || {
            Ok::<_, Error>(Pair::new(a.sketch.build()?, a.pose()?, b.sketch.build()?, b.pose()?))
        };
        build().expect("every family stays in range")
    }

    fn bodies(self, dice: &mut Dice, epsilon: f64) -> [PosedSketch; 2] {
        let least = libm::log10(epsilon);
        let gap = |dice: &mut Dice, from: f64, to: f64| dice.sign() * dice.decades(from, to);
        let any = |dice: &mut Dice| [Sketch::any(dice), Sketch::any(dice)];
        let (sketches, gap, spread) = match self {
            Self::Grid => return [(); 2].map(|()| PosedSketch::on_grid(dice)),
            Self::Touching => return touching(dice),
            Self::Coincident => return coincident(dice),
            Self::Deep => return deep(dice),
            Self::Parallel => return parallel(dice, least),
            Self::Collinear => return collinear(dice),
            Self::Separated => (any(dice), dice.decades(1.0, -2.0), 3.0),
            Self::Shallow => (any(dice), -dice.decades(-1.0, -3.0), 3.0),
            Self::NearTouching => (any(dice), gap(dice, -3.0, least), 0.5),
            Self::Far => (any(dice), gap(dice, 0.0, -3.0), dice.decades(4.0, 6.0)),
            Self::Sliver => (special(dice, sliver), gap(dice, 0.0, -5.0), 3.0),
            Self::SizeRatio => {
                let (root, [a, b]) = (dice.decades(1.0, 2.5), any(dice));
                ([a.scaled(root), b.scaled(root.recip())], gap(dice, 1.0, -1.0) / root, 3.0)
            }
            Self::Tiny | Self::Huge => {
                let size = if self == Self::Tiny { 1e-6 } else { 1e6 };
                let sketches = any(dice).map(|sketch| sketch.scaled(size));
                (sketches, size * gap(dice, 0.0, -3.0), 3.0 * size)
            }
            Self::ManyVertices => (special(dice, Sketch::many_sided), gap(dice, 0.3, -3.0), 3.0),
            Self::Collapsed => {
                let gap = dice.pick(&[0.0, 1.0, 1.0]) * gap(dice, 0.0, -3.0);
                (special(dice, Sketch::collapsed), gap, 3.0)
            }
            Self::Untidy => {
                (special(dice, |dice| Sketch::bumpy(dice, epsilon)), gap(dice, 0.0, -3.0), 3.0)
            }
        };
        at_gap(dice, sketches, gap, spread)
    }
}

struct PosedSketch {
    sketch: Sketch,
    origin: Vec2<f64>,
    angle: f64,
}

impl PosedSketch {
    fn anywhere(dice: &mut Dice, sketch: Sketch, spread: f64) -> Self {
        Self {
            sketch,
            origin: dice.spot(spread),
            angle: dice.pick(&[0.0, 1.0, 1.0, 1.0]) * dice.angle(),
        }
    }

    fn on_grid(dice: &mut Dice) -> Self {
        Self { sketch: Sketch::whole(dice), origin: dice.whole_spot(3.0), angle: 0.0 }
    }

    fn pose<T: Real>(&self) -> Result<Pose<T>, Error> {
        Pose::new(self.origin.cast::<T>(), T::of(self.angle))
    }
}

/// A point of a core and the angle of an outward normal there, in the shape's frame.
struct Site {
    point: Vec2<f64>,
    facing: f64,
}

impl Site {
    fn corner(sketch: &Sketch, facing: f64) -> Self {
        Self { point: sketch.support(heading(facing)), facing }
    }

    fn on_side(dice: &mut Dice, sketch: &Sketch) -> Self {
        let [start, end] = sketch.side(dice.below(sketch.corners.len()));
        let point = start + (end - start) * (0.5 + dice.within(0.5));
        Self { point, facing: angle_of((end - start).right()) }
    }
}

/// Puts `sketch` at `angle`, with its point `on_b` straight out from a site of `a`.
fn facing(
    a: PosedSketch,
    on_a: &Site,
    sketch: Sketch,
    angle: f64,
    on_b: Vec2<f64>,
    gap: f64,
) -> [PosedSketch; 2] {
    let step = heading(on_a.facing) * (gap + a.sketch.radius + sketch.radius);
    let target = a.origin + Rotation::by(a.angle).apply(on_a.point + step);
    [a, PosedSketch { sketch, origin: target - Rotation::by(angle).apply(on_b), angle }]
}

/// A corner of `b` about `gap` from a side or a corner of `a`.
fn at_gap(dice: &mut Dice, [a, b]: [Sketch; 2], gap: f64, spread: f64) -> [PosedSketch; 2] {
    let [a, b] = if dice.flip() { [b, a] } else { [a, b] };
    let on_a = match dice.below(3) {
        0 => Site::corner(&a, dice.angle()),
        _ => Site::on_side(dice, &a),
    };
    let (a, angle) = (PosedSketch::anywhere(dice, a, spread), dice.angle());
    let on_b = Site::corner(&b, a.angle + on_a.facing + PI - angle);
    facing(a, &on_a, b, angle, on_b.point, gap)
}

/// A special shape, and another or an ordinary one.
fn special(dice: &mut Dice, draw: impl Fn(&mut Dice) -> Sketch) -> [Sketch; 2] {
    [draw(dice), if dice.flip() { draw(dice) } else { Sketch::any(dice) }]
}

fn sliver(dice: &mut Dice) -> Sketch {
    let (form, aspect) = (dice.pick(Form::WITH_WIDTH), dice.decades(2.0, 5.0));
    Sketch::stretched(dice, form, aspect)
}

fn touching(dice: &mut Dice) -> [PosedSketch; 2] {
    let (a, sketch) = (PosedSketch::on_grid(dice), Sketch::whole(dice));
    let axis = dice.pick(&[Vec2::Y, Vec2::X, -Vec2::Y, -Vec2::X]);
    let level = a.sketch.support(axis) - sketch.support(-axis);
    let slide = axis.left() * (dice.pick(&[0.0, 1.0]) * dice.whole(3.0));
    let origin = a.origin + level + axis * (a.sketch.radius + sketch.radius) + slide;
    [a, PosedSketch { sketch, origin, angle: 0.0 }]
}

fn coincident(dice: &mut Dice) -> [PosedSketch; 2] {
    let (sketch, spread) = (Sketch::any(dice), dice.pick(&[0.0, 3.0]));
    let a = PosedSketch::anywhere(dice, sketch, spread);
    let sketch = if dice.flip() { Sketch::any(dice) } else { a.sketch.clone() };
    let b = PosedSketch { sketch, origin: a.origin, angle: a.angle + dice.angle_or_zero() };
    [a, b]
}

fn deep(dice: &mut Dice) -> [PosedSketch; 2] {
    let large = Sketch::among(dice, Form::WITH_WIDTH);
    let small = Sketch::any(dice).scaled(dice.pick(&[1.0, 0.25]));
    let (a, b) = (PosedSketch::anywhere(dice, large, 3.0), PosedSketch::anywhere(dice, small, 0.3));
    let origin = a.origin + b.origin;
    [a, PosedSketch { origin, ..b }]
}

fn parallel(dice: &mut Dice, least: f64) -> [PosedSketch; 2] {
    let [a, b] = [(); 2].map(|()| Sketch::among(dice, Form::WITH_SIDES));
    let (on_a, on_b) = (Site::on_side(dice, &a), Site::on_side(dice, &b));
    let a = PosedSketch::anywhere(dice, a, 3.0);
    let tilt = dice.pick(&[0.0, 1.0, -1.0]) * dice.decades(-2.0, least);
    let angle = libm::remainder(a.angle + on_a.facing + PI - on_b.facing + tilt, 2.0 * PI);
    facing(a, &on_a, b, angle, on_b.point, dice.sign() * dice.decades(0.0, least))
}

fn collinear(dice: &mut Dice) -> [PosedSketch; 2] {
    let along = heading(dice.angle_or_zero());
    let halves = [(); 2].map(|()| 1.0 + dice.within(0.5));
    let [a, sketch] = halves.map(|half| {
        let form = dice.pick(&[Form::Segment, Form::Capsule]);
        Sketch::new(form, vec![along * -half, along * half], dice.between(0.5, 0.1))
    });
    let slack = if dice.flip() { dice.sign() * dice.decades(0.0, -7.0) } else { dice.within(1.0) };
    let a = PosedSketch::anywhere(dice, a, 3.0);
    let step = along * (dice.sign() * (halves[0] + halves[1]) * (1.0 + slack));
    let b = PosedSketch {
        sketch,
        origin: a.origin + Rotation::by(a.angle).apply(step),
        angle: a.angle,
    };
    [a, b]
}
