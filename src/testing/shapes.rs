//! Random convex shapes.

use alloc::{vec, vec::Vec};
use core::f64::consts::TAU;

use super::dice::{Dice, heading};
use crate::math::{Real, Vec2};
use crate::{Capsule, Circle, ConvexPolygon, Error, Point, Rectangle, Segment, Shape};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Point,
    Circle,
    Segment,
    Capsule,
    Rectangle,
    RoundedRectangle,
    Polygon,
    RoundedPolygon,
}

impl Form {
    pub(super) const ALL: &[Self] = &[
        Self::Point,
        Self::Circle,
        Self::Segment,
        Self::Capsule,
        Self::Rectangle,
        Self::RoundedRectangle,
        Self::Polygon,
        Self::RoundedPolygon,
    ];
    pub(super) const WITH_SIDES: &[Self] = Self::ALL.split_at(2).1;
    pub(super) const WITH_WIDTH: &[Self] = Self::ALL.split_at(3).1;

    fn is_round(self) -> bool {
        matches!(self, Self::Circle | Self::Capsule | Self::RoundedRectangle | Self::RoundedPolygon)
    }
}

/// A shape before it is rounded to a scalar type.
#[derive(Clone)]
pub(super) struct Sketch {
    form: Form,
    /// Counter-clockwise. A rectangle's first is its half extents.
    pub(super) corners: Vec<Vec2<f64>>,
    pub(super) radius: f64,
}

impl Sketch {
    pub(super) fn new(form: Form, corners: Vec<Vec2<f64>>, radius: f64) -> Self {
        Self { form, corners, radius: if form.is_round() { radius } else { 0.0 } }
    }

    /// Any shape that reaches about 1 from its origin.
    pub(super) fn any(dice: &mut Dice) -> Self {
        Self::among(dice, Form::ALL)
    }

    pub(super) fn among(dice: &mut Dice, forms: &[Form]) -> Self {
        let (form, aspect) = (dice.pick(forms), dice.between(1.0, 3.0));
        Self::stretched(dice, form, aspect)
    }

    /// A shape `aspect` times as long as it is wide.
    pub(super) fn stretched(dice: &mut Dice, form: Form, aspect: f64) -> Self {
        let long = 1.0 + dice.within(0.5);
        let half = Vec2::new(long, long / aspect);
        let corners = match form {
            Form::Point | Form::Circle => vec![Vec2::ZERO],
            Form::Segment | Form::Capsule => {
                let end = heading(dice.angle_or_zero()) * long;
                vec![-end, end * dice.between(1.0, 0.5)]
            }
            Form::Rectangle | Form::RoundedRectangle => {
                box_corners(dice.pick(&[half, half.left().vabs()]))
            }
            Form::Polygon | Form::RoundedPolygon => {
                let count = 3 + dice.below(8);
                on_ellipse(dice, count, half)
            }
        };
        let radius = if form == Form::Circle { long } else { half.y * (0.5 + dice.within(0.3)) };
        Self::new(form, corners, radius)
    }

    /// A shape of small whole numbers.
    pub(super) fn whole(dice: &mut Dice) -> Self {
        let form = dice.pick(Form::ALL);
        let [radius, x, y] = [(); 3].map(|()| dice.pick(&[1.0, 2.0, 3.0]));
        let corners = match form {
            Form::Point | Form::Circle => vec![Vec2::ZERO],
            Form::Segment | Form::Capsule => vec![dice.whole_spot(3.0), dice.whole_spot(3.0)],
            Form::Rectangle | Form::RoundedRectangle => box_corners(Vec2::new(x, y)),
            Form::Polygon | Form::RoundedPolygon => {
                crate::geometry::hull_of(&[(); 5].map(|()| dice.whole_spot(3.0)))
            }
        };
        Self::new(form, corners, radius)
    }

    /// A polygon of 9 to 256 vertices.
    pub(super) fn many_sided(dice: &mut Dice) -> Self {
        let count = (9.0 * libm::pow(256.0 / 9.0, dice.fraction())) as usize;
        let half = Vec2::new(1.0, 1.0 - dice.pick(&[0.0, 0.7]) * dice.fraction());
        let form = dice.pick(&[Form::Polygon, Form::Polygon, Form::RoundedPolygon]);
        Self::new(form, on_ellipse(dice, count, half), 0.25)
    }

    /// A shape that has lost its length, its width or its radius.
    pub(super) fn collapsed(dice: &mut Dice) -> Self {
        let mut sketch = Self::any(dice);
        let keep = dice.pick(&[Vec2::ZERO, Vec2::X, Vec2::Y]);
        let is_centred = matches!(sketch.form, Form::Rectangle | Form::RoundedRectangle);
        let shift =
            if is_centred { Vec2::ZERO } else { sketch.corners[0] * dice.pick(&[0.0, 1.0]) };
        for corner in &mut sketch.corners {
            *corner = corner.times(keep) + shift;
        }
        sketch.radius *= dice.pick(&[0.0, 1.0]);
        sketch
    }

    /// A polygon with a vertex in the middle of each side, within a few of `rounding` of it.
    pub(super) fn bumpy(dice: &mut Dice, rounding: f64) -> Self {
        let sketch = Self::among(dice, &[Form::Polygon, Form::RoundedPolygon]);
        let bump = 1.0 + rounding * dice.between(0.0, 8.0);
        let sides = (0..sketch.corners.len()).map(|index| sketch.side(index));
        let corners =
            sides.flat_map(|[start, end]| [start, (start + end) * (0.5 * bump)]).collect();
        Self { corners, ..sketch }
    }

    pub(super) fn scaled(self, factor: f64) -> Self {
        let corners = self.corners.iter().map(|&corner| corner * factor).collect();
        Self { corners, radius: self.radius * factor, ..self }
    }

    pub(super) fn side(&self, index: usize) -> [Vec2<f64>; 2] {
        [self.corners[index], self.corners[(index + 1) % self.corners.len()]]
    }

    pub(super) fn support(&self, direction: Vec2<f64>) -> Vec2<f64> {
        let farther = |p: Vec2<f64>, q: Vec2<f64>| if (q - p).dot(direction) > 0.0 { q } else { p };
        self.corners.iter().copied().fold(self.corners[0], farther)
    }

    pub(super) fn build<T: Real>(&self) -> Result<Shape<T>, Error> {
        let (corner, radius) = (|index: usize| self.corners[index].cast::<T>(), T::of(self.radius));
        Ok(match self.form {
            Form::Point => Point::new().into(),
            Form::Circle => Circle::new(radius)?.into(),
            Form::Segment => Segment::new(corner(0), corner(1))?.into(),
            Form::Capsule => Capsule::new(corner(0), corner(1), radius)?.into(),
            Form::Rectangle | Form::RoundedRectangle => {
                Rectangle::new(corner(0))?.rounded(radius)?.into()
            }
            Form::Polygon | Form::RoundedPolygon => {
                ConvexPolygon::hull((0..self.corners.len()).map(corner))?.rounded(radius)?.into()
            }
        })
    }
}

fn box_corners(half: Vec2<f64>) -> Vec<Vec2<f64>> {
    vec![half, Vec2::new(-half.x, half.y), -half, Vec2::new(half.x, -half.y)]
}

/// Points around an ellipse, evenly spaced or not.
fn on_ellipse(dice: &mut Dice, count: usize, half: Vec2<f64>) -> Vec<Vec2<f64>> {
    let (start, unevenness) = (dice.angle(), dice.pick(&[0.0, 1.0, 1.0]) * dice.fraction());
    let point = |index: f64| {
        let jitter = 0.8 * (unevenness * index * index % 1.0);
        heading(start + TAU * (index + jitter) / count as f64).times(half)
    };
    (0..count).map(|index| point(index as f64)).collect()
}
