//! The small changes that may make a pair plainer.

use alloc::vec::Vec;
use core::iter;

use nalgebra::Point2;

use super::Pair;
use super::source::{stretched, to_digits};
use crate::math::{Real, Vec2};
use crate::{
    Capsule, Chain, Circle, Compound, ConvexPolygon, Ellipse, Error, HalfPlane, Polygon, Pose,
    Rectangle, Segment, Shape, TileMap,
};

/// The numbers of significant digits that a number is tried with.
const DIGITS: [usize; 7] = [1, 2, 3, 4, 6, 9, 12];

/// Builds a pair again, numbering every change that could be made on the way, and makes one of them.
pub(super) struct Editor {
    wanted: usize,
    /// How many changes it has passed.
    seen: usize,
}

impl Editor {
    /// How many changes can be made to a pair.
    pub(super) fn count<T: Real>(pair: &Pair<T>) -> usize {
        let mut editor = Self { wanted: usize::MAX, seen: 0 };
        editor.pair(pair).map_or(0, |_| editor.seen)
    }

    /// The pair with one change; `None` if a constructor refuses that, or a shape would collapse.
    pub(super) fn apply<T: Real>(pair: &Pair<T>, change: usize) -> Option<Pair<T>> {
        let edited = Self { wanted: change, seen: 0 }.pair(pair).ok()?;
        let fullness = |pair: &Pair<T>| [&pair.shape_a, &pair.shape_b].map(Fullness::of);
        (fullness(&edited) == fullness(pair)).then_some(edited)
    }

    /// Passes some changes, and gives the wanted one if it is among them.
    fn choose<C>(&mut self, changes: impl IntoIterator<Item = C>) -> Option<C> {
        changes.into_iter().fold(None, |chosen, change| {
            self.seen += 1;
            if self.seen - 1 == self.wanted { Some(change) } else { chosen }
        })
    }

    fn pair<T: Real>(&mut self, pair: &Pair<T>) -> Result<Pair<T>, Error> {
        let poses = [pair.pose_a, pair.pose_b];
        let origins = poses.map(|pose| Pose::from_translation(pose.translation()));
        if let Some(frame) = self.choose(poses.map(Ok).into_iter().chain(origins)).transpose()? {
            let seen = |pose: Pose<T>| {
                pose.relative_to(frame).and_then(|it| Pose::new(it.translation(), it.angle()))
            };
            return Ok(Pair {
                pose_a: seen(pair.pose_a)?,
                pose_b: seen(pair.pose_b)?,
                ..pair.clone()
            });
        }
        if self.choose([()]).is_some() {
            let factor = T::of(libm::exp10(-libm::floor(libm::log10(pair.size().widen()))));
            let [a, b] = [&pair.shape_a, &pair.shape_b].map(|shape| shape.scaled([factor; 2]));
            let [pose_a, pose_b] =
                poses.map(|pose| pose.with_translation(pose.0.translation * factor));
            return Ok(Pair::new(a?, pose_a?, b?, pose_b?));
        }
        let (a, b) = (self.shape(&pair.shape_a)?, self.shape(&pair.shape_b)?);
        Ok(Pair::new(a, self.pose(pair.pose_a)?, b, self.pose(pair.pose_b)?))
    }

    fn shape<T: Real>(&mut self, shape: &Shape<T>) -> Result<Shape<T>, Error> {
        Ok(match shape {
            Shape::Point(_) | Shape::Custom(_) => shape.clone(),
            Shape::Circle(it) => Circle::new(self.number(it.radius()))?.into(),
            Shape::Segment(it) => Segment::new(self.point(it.a()), self.point(it.b()))?.into(),
            Shape::Capsule(it) => {
                Capsule::new(self.point(it.a()), self.point(it.b()), self.number(it.radius()))?
                    .into()
            }
            Shape::Rectangle(it) => Rectangle::new(self.point(it.half_extents()))?
                .rounded(self.number(it.radius()))?
                .into(),
            Shape::ConvexPolygon(it) => ConvexPolygon::hull(self.points(it.vertices()))?
                .rounded(self.number(it.radius()))?
                .into(),
            Shape::Ellipse(it) => Ellipse::new(self.point(it.half_extents()))?.into(),
            Shape::Stretched(it) => {
                let [x_axis, y_axis] =
                    <[[T; 2]; 2]>::from(it.matrix()).map(|axis| axis.map(|x| self.number(x)));
                stretched(self.shape(it.base())?, x_axis, y_axis)?
            }
            Shape::HalfPlane(it) => HalfPlane::new(self.point(it.normal()))?.into(),
            Shape::Compound(it) => {
                let parts = self.list(it.parts()).into_iter();
                let parts = parts.map(|part| Ok((self.shape(&part.shape)?, self.pose(part.pose)?)));
                Compound::new(parts.collect::<Result<Vec<_>, Error>>()?)?.into()
            }
            Shape::Polygon(it) => {
                let holes = self.rings(it.holes());
                Polygon::with_holes(self.points(it.outline()), holes)?.into()
            }
            Shape::Chain(it) if it.is_closed() => {
                Chain::closed(self.points(it.points()), it.sides())?.into()
            }
            Shape::Chain(it) => Chain::open(self.points(it.points()), it.sides())?.into(),
            Shape::TileMap(it) => self.tile_map(it)?.into(),
            #[cfg(feature = "union")]
            Shape::MultiPolygon(it) => {
                let rings = self.rings(it.rings().iter().map(Vec::as_slice));
                crate::MultiPolygon::from_rings(rings, crate::FillRule::NonZero)?.into()
            }
        })
    }

    /// Drops rows, columns or tiles of the palette, or empties cells.
    fn tile_map<T: Real>(&mut self, map: &TileMap<T>) -> Result<TileMap<T>, Error> {
        let (rows, columns) = (self.list(0..map.rows()), self.list(0..map.columns()));
        let cells = rows.iter().flat_map(|&row| columns.iter().map(move |&column| [column, row]));
        let tiles: Vec<u8> = cells.filter_map(|cell| map.tile(cell)).collect();
        let mut kept = alloc::vec![0; tiles.len()];
        for index in self.list((0..tiles.len()).filter(|&index| tiles[index] != 0)) {
            kept[index] = tiles[index];
        }
        let (cell_size, palette) = (self.point(map.cell_size()), self.list(map.palette().to_vec()));
        TileMap::with_palette(kept, columns.len(), cell_size, palette)
    }

    fn pose<T: Real>(&mut self, pose: Pose<T>) -> Result<Pose<T>, Error> {
        let (angle, translation) = (self.number(pose.angle()), self.point(pose.translation()));
        if angle == pose.angle() {
            pose.with_translation(translation)
        } else {
            Pose::new(translation, angle)
        }
    }

    fn rings<'a, T: Real>(
        &mut self,
        rings: impl Iterator<Item = &'a [Point2<T>]>,
    ) -> Vec<Vec<Vec2<T>>> {
        self.list(rings).into_iter().map(|ring| self.points(ring)).collect()
    }

    fn points<T: Real>(&mut self, points: &[Point2<T>]) -> Vec<Vec2<T>> {
        self.list(points).into_iter().map(|&point| self.point(point)).collect()
    }

    /// Drops a half of the items, or a quarter, and so on down to one.
    fn list<I>(&mut self, items: impl IntoIterator<Item = I>) -> Vec<I> {
        let mut items: Vec<I> = items.into_iter().collect();
        let len = items.len();
        let halve = |&length: &usize| (length > 1).then(|| length.div_ceil(2));
        let lengths = iter::successors(Some(len.div_ceil(2).max(1)), halve);
        let runs = lengths.flat_map(|length| {
            (0..len).step_by(length).map(move |start| start..len.min(start + length))
        });
        items.drain(self.choose(runs).unwrap_or(0..0));
        items
    }

    fn point<T: Real>(&mut self, point: impl Into<Vec2<T>>) -> Vec2<T> {
        let Vec2 { x, y } = point.into();
        Vec2::new(self.number(x), self.number(y))
    }

    fn number<T: Real>(&mut self, number: T) -> T {
        let wide = number.widen();
        let whole = self.choose([0.0, 1f64.copysign(wide), libm::floor(wide), libm::ceil(wide)]);
        let rounded = self.choose(DIGITS).map(|digits| to_digits(number, digits));
        whole.map(T::of).or(rounded).unwrap_or(number)
    }
}

/// What a shape loses when it collapses.
#[derive(PartialEq)]
struct Fullness {
    /// Of its core: 0 for a point, 1 for a line, and otherwise 2.
    dimensions: usize,
    has_area: bool,
}

impl Fullness {
    fn of<T: Real>(shape: &Shape<T>) -> Self {
        let axes = |half: [T; 2]| half.into_iter().filter(|&length| length > T::ZERO).count();
        let dimensions = match shape {
            Shape::Point(_) | Shape::Circle(_) => 0,
            Shape::Segment(it) => usize::from(it.a() != it.b()),
            Shape::Capsule(it) => usize::from(it.a() != it.b()),
            Shape::Rectangle(it) => axes(it.half_extents().into()),
            Shape::Ellipse(it) => axes(it.half_extents().into()),
            Shape::ConvexPolygon(it) => it.vertices().len().min(3) - 1,
            _ => 2,
        };
        Self {
            dimensions,
            has_area: shape.mass_properties().is_none_or(|mass| mass.area > T::ZERO),
        }
    }
}
