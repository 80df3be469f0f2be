//! Outlines and lines in the form that the page draws.

use narrowphase::debug::{Line, Outliner};
use narrowphase::minkowski::union;
use narrowphase::prelude::*;
use serde::Serialize;

pub type Points<T> = Vec<[T; 2]>;

/// Rings to fill, and paths to stroke.
#[derive(Serialize)]
pub struct Picture<T> {
    pub rings: Vec<Points<T>>,
    pub paths: Vec<Points<T>>,
}

impl<T: Real> Picture<T> {
    pub fn of(shape: Placed<T>, tolerance: T) -> Result<Self, Error> {
        let outline = Outliner::new(tolerance)?.shape(shape)?;
        let lists = |lists: &[Vec<Point2<T>>]| lists.iter().map(|list| points(list)).collect();
        Ok(Self { rings: lists(outline.rings()), paths: lists(outline.paths()) })
    }

    /// Many convex parts that overlap, as one figure.
    pub fn of_union(parts: &[Placed<T>], tolerance: T) -> Result<Self, Error> {
        let regions = union(parts.iter().copied(), tolerance)?;
        let rings = regions.iter().flat_map(|it| it.holes.iter().chain([&it.outline]));
        let mut picture =
            Self { rings: rings.map(|ring| points(ring)).collect(), paths: Vec::new() };
        // A union leaves out what has no area.
        for &part in parts {
            picture.paths.extend(Self::of(part, tolerance)?.paths);
        }
        Ok(picture)
    }
}

pub fn points<T: Real>(points: &[Point2<T>]) -> Points<T> {
    points.iter().map(|&point| point.into()).collect()
}

pub fn segments<T: Real>(lines: impl Iterator<Item = Line<T>>) -> Vec<[[T; 2]; 2]> {
    lines.map(|line| [line.start.into(), line.end.into()]).collect()
}
