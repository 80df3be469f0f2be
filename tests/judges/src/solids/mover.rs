//! The shapes that meet a solid: every convex kind down to a point, and concave ones.

use std::f64::consts::TAU;

use narrowphase::prelude::*;

use super::dice::Dice;
use super::figure::{Figure, V, heading, least, narrow, rounded, wide};
use super::region::{Form, Grid, Region, Shard, box_corners, points};

/// The vertices of the polygon that stands for an ellipse.
const ELLIPSE_VERTICES: u8 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Point,
    Circle,
    Rod,
    Capsule,
    Box,
    RoundedBox,
    Polygon,
    Ellipse,
    /// A user's polygon that is known only by its support points.
    UserSupport,
    UserCore,
    /// A user's circle that is known only by its support points, and so is a smooth shape.
    UserDisc,
    /// A polygon with so many vertices that it is asked for its support points.
    FinePolygon,
    Concave,
}

impl Kind {
    pub const CONVEX: &[Self] = &[
        Self::Point,
        Self::Circle,
        Self::Rod,
        Self::Capsule,
        Self::Box,
        Self::Box,
        Self::RoundedBox,
        Self::Polygon,
        Self::Ellipse,
        Self::UserSupport,
        Self::UserCore,
        Self::UserDisc,
        Self::FinePolygon,
    ];
}

#[derive(Clone, Debug)]
pub struct Mover<T: Real> {
    pub kind: Kind,
    pub shape: Shape<T>,
    pub figure: Figure,
    /// Convex sets that make up the figure.
    pieces: Vec<Figure>,
    /// How far the shape may reach beyond the figure.
    pub slack: f64,
}

impl<T: Real> Mover<T> {
    /// Its extents are often just those of a cell of this size.
    pub fn new(kind: Kind, size: f64, dice: &mut Dice) -> Self {
        let mut length = || {
            let any = dice.between(0.05, 1.2);
            dice.pick(&[0.5, 0.25, 1.0, any, any]) * size
        };
        let half = rounded::<T>(V::new(length(), length()));
        let radius = T::from_double(length() / 2.0);
        let end = rounded::<T>(V::new(half.x, dice.pick(&[0.0, half.y])));
        let [a, b] = [-end, end].map(narrow::<T>);
        let oval = |count: u8, phase: f64| -> Vec<V> {
            let angle = |i| phase + TAU * f64::from(i) / f64::from(count);
            (0..count).map(|i| rounded::<T>(heading(angle(i)) * half)).collect()
        };
        let ring = oval(dice.pick(&[3, 3, 5, 8, 12]), dice.angle());
        let rectangle = Rectangle::new(narrow::<T>(half)).unwrap();
        let (shape, vertices): (Shape<T>, _) = match kind {
            Kind::Point => (Point::new().into(), vec![V::ZERO]),
            Kind::Circle => (Circle::new(radius + radius).unwrap().into(), vec![V::ZERO]),
            Kind::Rod => (Segment::new(a, b).unwrap().into(), vec![-end, end]),
            Kind::Capsule => (Capsule::new(a, b, radius).unwrap().into(), vec![-end, end]),
            Kind::Box => (rectangle.into(), box_corners(half).to_vec()),
            Kind::RoundedBox => {
                (rectangle.rounded(radius).unwrap().into(), box_corners(half).to_vec())
            }
            Kind::Polygon => (ConvexPolygon::new(points::<T>(&ring)).unwrap().into(), ring),
            Kind::Ellipse => {
                (Ellipse::new(narrow::<T>(half)).unwrap().into(), oval(ELLIPSE_VERTICES, 0.0))
            }
            Kind::UserSupport | Kind::UserCore => {
                (Shape::custom(Shard::new(&ring, kind == Kind::UserCore)).unwrap(), ring)
            }
            Kind::UserDisc => (Shape::custom(Disc(radius + radius)).unwrap(), vec![V::ZERO]),
            Kind::FinePolygon => {
                (ConvexPolygon::new(points::<T>(&oval(20, 0.0))).unwrap().into(), oval(20, 0.0))
            }
            Kind::Concave => return Self::concave(half.x, dice),
        };
        // A round ellipse calls itself a point with a radius.
        let core = shape.as_support_map().filter(|_| kind != Kind::Ellipse);
        let radius =
            if kind == Kind::UserDisc { Some(radius + radius) } else { core.map(|it| it.radius()) };
        let figure = Figure::convex(&vertices, radius.map_or(0.0, T::to_double));
        let sag = 1.0 - (TAU / 2.0 / f64::from(ELLIPSE_VERTICES)).cos();
        let slack = if kind == Kind::Ellipse { sag * half.max_element() } else { 0.0 };
        Self { kind, shape, pieces: vec![figure.clone()], figure, slack }
    }

    fn concave(size: f64, dice: &mut Dice) -> Self {
        let region = match dice.below(3) {
            0 => Region::of_grid::<T>(Grid::drawn::<T>(&["#.", "##"], size)),
            1 => Region::of_grid::<T>(Grid::drawn::<T>(&["###", "#.#"], size)),
            _ => Region::star::<T>(dice, size / 2.0),
        };
        let form = dice.pick(&[Form::Polygon, Form::TileMap, Form::Pieces, Form::Strand]);
        let build = |form| Some((form, region.build(form)?));
        let (form, (shape, figure)) = build(form).or_else(|| build(Form::Polygon)).unwrap();
        let pieces = region.convex_pieces(form, &figure);
        Self { kind: Kind::Concave, shape, figure, pieces, slack: 0.0 }
    }

    pub fn pieces_at(&self, pose: Pose<T>) -> Vec<Figure> {
        self.pieces.iter().map(|piece| piece.at(pose)).collect()
    }

    /// About the least width of a piece.
    pub fn width(&self) -> f64 {
        let width = |it: &Figure| 2.0 * (it.area().abs() / it.perimeter().max(1e-300) + it.radius);
        let width = least(self.pieces.iter().map(width));
        if width > 1e-9 * self.figure.reach() { width } else { 0.0 }
    }

    /// How many times the error of a built-in polygonal or round shape it may have.
    pub fn roughness(&self) -> f64 {
        if matches!(self.kind, Kind::Ellipse | Kind::UserSupport | Kind::UserDisc) {
            4.0
        } else {
            1.0
        }
    }
}

/// A user's circle of this radius.
struct Disc<T>(T);

impl<T: Real> SupportMap for Disc<T> {
    type Scalar = T;

    fn support(&self, direction: Vector2<T>) -> Point2<T> {
        let direction = wide(direction);
        let direction = (direction / direction.abs().max_element()).normalize_or(V::X);
        narrow::<T>(direction * self.0.to_double()).into()
    }
}
