//! Random convex shapes.

use alloc::{vec, vec::Vec};
use core::f64::consts::TAU;

use super::entropy::{Entropy, heading};
use crate::math::{Real, Vec2};
use crate::{Capsule, Circle, ConvexPolygon, Error, Point, Rectangle, Segment, Shape};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum DraftKind {
    Point,
    Circle,
    Segment,
    Capsule,
    Rectangle,
    RoundedRectangle,
    Polygon,
    RoundedPolygon,
}

impl DraftKind {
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
pub(super) struct DraftShape {
    form: DraftKind,
    /// Counter-clockwise. A rectangle's first is its half extents.
    pub(super) corners: Vec<Vec2<f64>>,
    pub(super) radius: f64,
}

impl DraftShape {
    pub(super) fn new(form: DraftKind, corners: Vec<Vec2<f64>>, radius: f64) -> Self {
        Self { form, corners, radius: if form.is_round() { radius } else { 0.0 } }
    }

    /// Any shape that reaches about 1 from its origin.
    pub(super) fn any(entropy: &mut Entropy) -> Self {
        Self::among(entropy, DraftKind::ALL)
    }

    pub(super) fn among(entropy: &mut Entropy, forms: &[DraftKind]) -> Self {
        let (form, aspect) = (entropy.pick(forms), entropy.between(1.0, 3.0));
        Self::stretched(entropy, form, aspect)
    }

    /// A shape `aspect` times as long as it is wide.
    pub(super) fn stretched(entropy: &mut Entropy, form: DraftKind, aspect: f64) -> Self {
        let long = 1.0 + entropy.within(0.5);
        let half = Vec2::new(long, long / aspect);
        let corners = match form {
            DraftKind::Point | DraftKind::Circle => vec![Vec2::ZERO],
            DraftKind::Segment | DraftKind::Capsule => {
                let end = heading(entropy.angle_or_zero()) * long;
                vec![-end, end * entropy.between(1.0, 0.5)]
            }
            DraftKind::Rectangle | DraftKind::RoundedRectangle => {
                box_corners(entropy.pick(&[half, half.left().vabs()]))
            }
            DraftKind::Polygon | DraftKind::RoundedPolygon => {
                let count = 3 + entropy.below(8);
                on_ellipse(entropy, count, half)
            }
        };
        let radius =
            if form == DraftKind::Circle { long } else { half.y * (0.5 + entropy.within(0.3)) };
        Self::new(form, corners, radius)
    }

    /// A shape of small whole numbers.
    pub(super) fn whole(entropy: &mut Entropy) -> Self {
        let form = entropy.pick(DraftKind::ALL);
        let [radius, x, y] = [(); 3].map(|()| entropy.pick(&[1.0, 2.0, 3.0]));
        let corners = match form {
            DraftKind::Point | DraftKind::Circle => vec![Vec2::ZERO],
            DraftKind::Segment | DraftKind::Capsule => {
                vec![entropy.whole_point(3.0), entropy.whole_point(3.0)]
            }
            DraftKind::Rectangle | DraftKind::RoundedRectangle => box_corners(Vec2::new(x, y)),
            DraftKind::Polygon | DraftKind::RoundedPolygon => {
                crate::geometry::hull_of(&[(); 5].map(|()| entropy.whole_point(3.0)))
            }
        };
        Self::new(form, corners, radius)
    }

    /// A polygon of 9 to 256 vertices.
    pub(super) fn many_sided(entropy: &mut Entropy) -> Self {
        let count = (9.0 * libm::pow(256.0 / 9.0, entropy.fraction())) as usize;
        let half = Vec2::new(1.0, 1.0 - entropy.pick(&[0.0, 0.7]) * entropy.fraction());
        let form =
            entropy.pick(&[DraftKind::Polygon, DraftKind::Polygon, DraftKind::RoundedPolygon]);
        Self::new(form, on_ellipse(entropy, count, half), 0.25)
    }

    /// A shape that has lost its length, its width or its radius.
    pub(super) fn collapsed(entropy: &mut Entropy) -> Self {
        let mut draft = Self::any(entropy);
        let keep = entropy.pick(&[Vec2::ZERO, Vec2::X, Vec2::Y]);
        let is_centred = matches!(draft.form, DraftKind::Rectangle | DraftKind::RoundedRectangle);
        let shift =
            if is_centred { Vec2::ZERO } else { draft.corners[0] * entropy.pick(&[0.0, 1.0]) };
        for corner in &mut draft.corners {
            *corner = corner.times(keep) + shift;
        }
        draft.radius *= entropy.pick(&[0.0, 1.0]);
        draft
    }

    /// A polygon with a vertex in the middle of each side, within a few of `rounding` of it.
    pub(super) fn bumpy(entropy: &mut Entropy, rounding: f64) -> Self {
        let draft = Self::among(entropy, &[DraftKind::Polygon, DraftKind::RoundedPolygon]);
        let bump = 1.0 + rounding * entropy.between(0.0, 8.0);
        let sides = (0..draft.corners.len()).map(|index| draft.side(index));
        let corners =
            sides.flat_map(|[start, end]| [start, (start + end) * (0.5 * bump)]).collect();
        Self { corners, ..draft }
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
            DraftKind::Point => Point::new().into(),
            DraftKind::Circle => Circle::new(radius)?.into(),
            DraftKind::Segment => Segment::new(corner(0), corner(1))?.into(),
            DraftKind::Capsule => Capsule::new(corner(0), corner(1), radius)?.into(),
            DraftKind::Rectangle | DraftKind::RoundedRectangle => {
                Rectangle::new(corner(0))?.rounded(radius)?.into()
            }
            DraftKind::Polygon | DraftKind::RoundedPolygon => {
                ConvexPolygon::hull((0..self.corners.len()).map(corner))?.rounded(radius)?.into()
            }
        })
    }
}

fn box_corners(half: Vec2<f64>) -> Vec<Vec2<f64>> {
    vec![half, Vec2::new(-half.x, half.y), -half, Vec2::new(half.x, -half.y)]
}

/// Points around an ellipse, evenly spaced or not.
fn on_ellipse(entropy: &mut Entropy, count: usize, half: Vec2<f64>) -> Vec<Vec2<f64>> {
    let (start, unevenness) =
        (entropy.angle(), entropy.pick(&[0.0, 1.0, 1.0]) * entropy.fraction());
    let point = |index: f64| {
        let jitter = 0.8 * (unevenness * index * index % 1.0);
        heading(start + TAU * (index + jitter) / count as f64).times(half)
    };
    (0..count).map(|index| point(index as f64)).collect()
}
