//! Random shapes.

use alloc::{vec, vec::Vec};
use core::f64::consts::TAU;

use super::entropy::{Entropy, heading};
use super::kinds::{Kinds, ShapeKind};
use crate::geometry::hull_of;
use crate::math::{Real, Vec2};
use crate::{
    Capsule, Chain, Circle, Compound, ConvexPolygon, Ellipse, Error, Point, Polygon, Pose,
    Rectangle, Segment, Shape, Sides, TileMap,
};

/// The cells at the corners of a map of four by four. They are solid, so that the map fills its box.
const CORNER_CELLS: usize = 0b1001_0000_0000_1001;

/// A shape before it is rounded to a scalar type.
#[derive(Clone)]
pub(super) struct DraftShape {
    pub(super) kind: ShapeKind,
    /// Counter-clockwise. An ellipse and a tile map have those of their box, from the upper right.
    /// The origin sees every side of a concave outline.
    pub(super) corners: Vec<Vec2<f64>>,
    pub(super) radius: f64,
    /// A bit for each cell of a tile map. The lowest gives a polygon a hole, and closes a chain.
    pattern: usize,
}

impl DraftShape {
    /// A convex shape.
    pub(super) fn new(kind: ShapeKind, corners: Vec<Vec2<f64>>, radius: f64) -> Self {
        Self { kind, corners, radius: if kind.is_round() { radius } else { 0.0 }, pattern: 0 }
    }

    fn of_any_kind(
        entropy: &mut Entropy,
        kind: ShapeKind,
        corners: Vec<Vec2<f64>>,
        radius: f64,
    ) -> Self {
        if !kind.is_concave() {
            return Self::new(kind, corners, radius);
        }
        let radius = if kind == ShapeKind::Compound && entropy.flip() { radius } else { 0.0 };
        Self { kind, corners, radius, pattern: entropy.below(1 << 16) }
    }

    /// Any shape that reaches about 1 from its origin.
    pub(super) fn any(entropy: &mut Entropy, kinds: Kinds) -> Self {
        Self::among(entropy, kinds, ShapeKind::ALL)
    }

    pub(super) fn among(entropy: &mut Entropy, kinds: Kinds, wanted: &[ShapeKind]) -> Self {
        let (kind, aspect) = (kinds.pick(entropy, wanted), entropy.between(1.0, 3.0));
        Self::stretched(entropy, kind, aspect)
    }

    /// A shape `aspect` times as long as it is wide.
    pub(super) fn stretched(entropy: &mut Entropy, kind: ShapeKind, aspect: f64) -> Self {
        let long = 1.0 + entropy.within(0.5);
        let half = Vec2::new(long, long / aspect);
        let corners = match kind {
            ShapeKind::Point | ShapeKind::Circle => vec![Vec2::ZERO],
            ShapeKind::Segment | ShapeKind::Capsule => {
                let end = heading(entropy.angle_or_zero()) * long;
                vec![-end, end * entropy.between(1.0, 0.5)]
            }
            ShapeKind::Rectangle | ShapeKind::RoundedRectangle | ShapeKind::Ellipse => {
                box_corners(entropy.pick(&[half, half.left().vabs()]))
            }
            ShapeKind::ConvexPolygon | ShapeKind::RoundedPolygon => {
                let count = 3 + entropy.below(8);
                on_ellipse(entropy, count, half)
            }
            ShapeKind::Polygon | ShapeKind::Chain | ShapeKind::Compound => {
                let count = 5 + entropy.below(6);
                notched(entropy, count, half)
            }
            ShapeKind::TileMap => map_corners(half),
        };
        let radius =
            if kind == ShapeKind::Circle { long } else { half.y * (0.5 + entropy.within(0.3)) };
        Self::of_any_kind(entropy, kind, corners, radius)
    }

    /// A shape of small whole numbers.
    pub(super) fn whole(entropy: &mut Entropy, kinds: Kinds) -> Self {
        let kind = kinds.pick(entropy, ShapeKind::ALL);
        let [radius, x, y] = [(); 3].map(|()| entropy.pick(&[1.0, 2.0, 3.0]));
        let corners = match kind {
            ShapeKind::Point | ShapeKind::Circle => vec![Vec2::ZERO],
            ShapeKind::Segment | ShapeKind::Capsule => {
                match [(); 2].map(|()| entropy.whole_point(3.0)) {
                    [a, b] if a == b && !kinds.may_collapse => vec![a, a + Vec2::X],
                    ends => ends.to_vec(),
                }
            }
            ShapeKind::Rectangle | ShapeKind::RoundedRectangle | ShapeKind::Ellipse => {
                box_corners(Vec2::new(x, y))
            }
            ShapeKind::ConvexPolygon | ShapeKind::RoundedPolygon => {
                match hull_of(&[(); 5].map(|()| entropy.whole_point(3.0))) {
                    flat if flat.len() < 3 && !kinds.may_collapse => {
                        vec![Vec2::ZERO, Vec2::X, Vec2::Y]
                    }
                    hull => hull,
                }
            }
            ShapeKind::Polygon | ShapeKind::Chain | ShapeKind::Compound => {
                let compass =
                    (0..8).map(|step| heading(TAU * f64::from(step) / 8.0).map(libm::round));
                compass.map(|spoke| spoke * entropy.pick(&[1.0, 2.0, 3.0])).collect()
            }
            ShapeKind::TileMap => map_corners(Vec2::new(4.0, 4.0)),
        };
        Self::of_any_kind(entropy, kind, corners, radius)
    }

    /// An outline of 9 to 256 vertices.
    pub(super) fn many_sided(entropy: &mut Entropy, kinds: Kinds) -> Self {
        use ShapeKind::{Chain, ConvexPolygon, Polygon, RoundedPolygon};
        let count = (9.0 * libm::pow(256.0 / 9.0, entropy.fraction())) as usize;
        let half = Vec2::new(1.0, 1.0 - entropy.pick(&[0.0, 0.7]) * entropy.fraction());
        let kind =
            kinds.pick(entropy, &[ConvexPolygon, ConvexPolygon, RoundedPolygon, Polygon, Chain]);
        let corners = match kind {
            ConvexPolygon | RoundedPolygon => on_ellipse(entropy, count, half),
            Polygon | Chain => notched(entropy, count, half),
            _ => return Self::stretched(entropy, kind, half.y.recip()),
        };
        Self::of_any_kind(entropy, kind, corners, 0.25)
    }

    /// A convex shape that has lost its length, its width or its radius.
    pub(super) fn collapsed(entropy: &mut Entropy, kinds: Kinds) -> Self {
        let mut draft = Self::among(entropy, kinds, ShapeKind::CONVEX);
        if draft.kind.is_concave() || !kinds.may_collapse {
            return draft;
        }
        let keep = entropy.pick(&[Vec2::ZERO, Vec2::X, Vec2::Y]);
        let is_centred = matches!(
            draft.kind,
            ShapeKind::Rectangle | ShapeKind::RoundedRectangle | ShapeKind::Ellipse
        );
        let shift =
            if is_centred { Vec2::ZERO } else { draft.corners[0] * entropy.pick(&[0.0, 1.0]) };
        for corner in &mut draft.corners {
            *corner = corner.times(keep) + shift;
        }
        draft.radius *= entropy.pick(&[0.0, 1.0]);
        draft
    }

    /// An outline with a vertex in the middle of each side, within a few of `rounding` of it.
    pub(super) fn bumpy(entropy: &mut Entropy, kinds: Kinds, rounding: f64) -> Self {
        let draft = Self::among(entropy, kinds, ShapeKind::OUTLINES);
        if !ShapeKind::OUTLINES.contains(&draft.kind) {
            return draft;
        }
        let bump = 1.0 + rounding * entropy.between(0.0, 8.0);
        let corners =
            draft.sides().flat_map(|[start, end]| [start, (start + end) * (0.5 * bump)]).collect();
        Self { corners, ..draft }
    }

    pub(super) fn scaled(self, factor: f64) -> Self {
        let corners = self.corners.iter().map(|&corner| corner * factor).collect();
        Self { corners, radius: self.radius * factor, ..self }
    }

    pub(super) fn side(&self, index: usize) -> [Vec2<f64>; 2] {
        [self.corners[index], self.corners[(index + 1) % self.corners.len()]]
    }

    fn sides(&self) -> impl Iterator<Item = [Vec2<f64>; 2]> {
        (0..self.corners.len()).map(|index| self.side(index))
    }

    pub(super) fn support(&self, direction: Vec2<f64>) -> Vec2<f64> {
        if self.kind == ShapeKind::Ellipse {
            let half = self.corners[0];
            return direction.times(half).unit().unwrap_or(Vec2::ZERO).times(half);
        }
        let farther = |p: Vec2<f64>, q: Vec2<f64>| if (q - p).dot(direction) > 0.0 { q } else { p };
        self.corners.iter().copied().fold(self.corners[0], farther)
    }

    pub(super) fn build<T: Real>(&self) -> Result<Shape<T>, Error> {
        let corners: Vec<Vec2<T>> = self.corners.iter().map(|corner| corner.cast()).collect();
        let (radius, is_odd) = (T::of(self.radius), self.pattern % 2 == 1);
        let hull = |corners: Vec<Vec2<T>>| ConvexPolygon::hull(corners)?.rounded(radius);
        Ok(match self.kind {
            ShapeKind::Point => Point::new().into(),
            ShapeKind::Circle => Circle::new(radius)?.into(),
            ShapeKind::Segment => Segment::new(corners[0], corners[1])?.into(),
            ShapeKind::Capsule => Capsule::new(corners[0], corners[1], radius)?.into(),
            ShapeKind::Rectangle | ShapeKind::RoundedRectangle => {
                Rectangle::new(corners[0])?.rounded(radius)?.into()
            }
            ShapeKind::ConvexPolygon | ShapeKind::RoundedPolygon => hull(corners)?.into(),
            ShapeKind::Ellipse => Ellipse::new(corners[0])?.into(),
            ShapeKind::Polygon => {
                let hole: Vec<_> = corners.iter().map(|&corner| corner * T::HALF).collect();
                Polygon::with_holes(corners, is_odd.then_some(hole))?.into()
            }
            ShapeKind::Chain if is_odd => Chain::closed(corners, Sides::Both)?.into(),
            ShapeKind::Chain => Chain::open(corners, Sides::Both)?.into(),
            ShapeKind::Compound => {
                let wedge = |[start, end]: [Vec2<f64>; 2]| {
                    Ok((hull(vec![Vec2::ZERO, start.cast(), end.cast()])?, Pose::IDENTITY))
                };
                Compound::new(self.sides().map(wedge).collect::<Result<Vec<_>, Error>>()?)?.into()
            }
            ShapeKind::TileMap => {
                let cells = (0..16).map(|cell| (self.pattern | CORNER_CELLS) >> cell & 1 == 1);
                TileMap::new(cells, 4, corners[0] * T::of(0.25))?.into()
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

/// A tile map's origin is its lower left corner.
fn map_corners(size: Vec2<f64>) -> Vec<Vec2<f64>> {
    box_corners(size * 0.5).into_iter().map(|corner| corner + size * 0.5).collect()
}

/// Points around an ellipse, of which every second one is drawn inward.
fn notched(entropy: &mut Entropy, count: usize, half: Vec2<f64>) -> Vec<Vec2<f64>> {
    let (mut corners, share) = (on_ellipse(entropy, count, half), entropy.between(0.25, 0.6));
    corners.iter_mut().step_by(2).for_each(|corner| *corner = *corner * share);
    corners
}
