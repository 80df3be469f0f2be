//! Convex decomposition of an outline with holes.
//!
//! One sweep checks the rings and finds the boundary of the solid, and a second triangulates it.
//! Edge flips then round the triangles out, and neighbours merge while they stay convex.
//!
//! The `spade` crate could replace the second sweep and the flips, but not the check. On the
//! outlines of `benches/geometry.rs` its bulk load alone takes from 0.8 to 2.7 times as long as all
//! of [`triangulate`], and it refuses coordinates under 10⁻⁴³, which `f64` shapes may have.

mod boundary;
mod containment;
mod mesh;
mod sweep;
mod triangles;

use alloc::vec::Vec;

use nalgebra::Point2;

use self::boundary::{Boundary, IndexedPoints, Loop};
use self::mesh::Mesh;
use super::MAX_VERTICES;
use super::predicates::{turn, without_underflow};
#[cfg(feature = "union")]
use super::span::{DirectedEdge, Span};
use crate::compiled::compile_for_games;
use crate::math::{IntoPoint, Real, Vec2, check};
use crate::{Argument, Error};

compile_for_games!(convex_pieces::<T>, mesh_of::<T>);

/// Cuts an outline with holes into convex pieces: [`triangulate`], then [`merge_triangles`].
///
/// The pieces are strictly convex, counter-clockwise and made of the given vertices. They cover
/// the solid exactly, without overlap. All rings have one type, so give slices or `Vec`s if their
/// lengths differ.
///
/// ```
/// use narrowphase::geometry::decompose;
///
/// let ell = [[0.0, 0.0], [2.0, 0.0], [2.0, 1.0], [1.0, 1.0], [1.0, 2.0], [0.0, 2.0]];
/// assert_eq!(decompose(ell, [])?.len(), 2);
///
/// let wall = vec![[0.0, 0.0], [3.0, 0.0], [3.0, 3.0], [0.0, 3.0]];
/// let window = vec![[1.0, 1.0], [2.0, 1.0], [2.0, 2.0], [1.0, 2.0]];
/// assert_eq!(decompose(wall, [window])?.len(), 4);
/// # Ok::<(), narrowphase::Error>(())
/// ```
///
/// # Errors
/// As for [`triangulate`].
pub fn decompose<T: Real, Ring: IntoIterator<Item: IntoPoint<T>>>(
    outline: Ring,
    holes: impl IntoIterator<Item = Ring>,
) -> Result<Vec<Vec<Point2<T>>>, Error> {
    let outline = check::points("outline", outline, 3, MAX_VERTICES)?;
    let holes = checked_rings("holes", holes, outline.len())?;
    Ok(public(convex_pieces(&outline, &holes, &mut |_, _| {})?))
}

/// Cuts an outline with holes into counter-clockwise triangles, exactly and in O(n log n).
///
/// A ring may wind either way, repeat points, and touch itself or another ring at points or along
/// edges. Whatever encloses no area is left out: spikes, flat holes and vertices along a side.
/// Coordinates smaller than 10⁻¹⁴⁶ count as zero.
///
/// The triangulation is constrained Delaunay, unless that takes more than a few edge flips a vertex.
///
/// # Errors
/// If edges cross, a hole reaches outside the outline or into another hole, or no area is left.
/// If a point is not finite or out of range, or there are more than [`MAX_VERTICES`] in all.
pub fn triangulate<T: Real, Ring: IntoIterator<Item: IntoPoint<T>>>(
    outline: Ring,
    holes: impl IntoIterator<Item = Ring>,
) -> Result<Vec<[Point2<T>; 3]>, Error> {
    let outline = check::points("outline", outline, 3, MAX_VERTICES)?;
    let holes = checked_rings("holes", holes, outline.len())?;
    let mesh = mesh_of(&outline, &holes)?;
    Ok(mesh.triangles().map(|corners| corners.map(|corner| corner.cast().point())).collect())
}

/// Merges triangles that share an edge into strictly convex, counter-clockwise pieces.
///
/// This is Hertel and Mehlhorn's method: a shared edge goes if both its ends stay convex. For a
/// polygon without holes, that leaves at most four times the fewest pieces possible. Triangles may
/// wind either way, and those with no area are left out.
///
/// # Errors
/// If a corner is not finite or out of range, or there are more than twice [`MAX_VERTICES`] triangles.
pub fn merge_triangles<T: Real>(
    triangles: impl IntoIterator<Item = [impl IntoPoint<T>; 3]>,
) -> Result<Vec<Vec<Point2<T>>>, Error> {
    const LIMIT: usize = 2 * MAX_VERTICES;
    let mut corners = Vec::new();
    for (index, triangle) in triangles.into_iter().enumerate() {
        if index == LIMIT {
            return Err(Error::TooMany { argument: "triangles".into(), limit: LIMIT });
        }
        let [a, b, c] = triangle.map(|corner| {
            check::point(Argument::item("triangles", index), corner).map(without_underflow)
        });
        let (a, b, c) = (a?, b?, c?);
        match turn(a, b, c) {
            0.0 => {}
            ..0.0 => corners.extend([a, c, b]),
            _ => corners.extend([a, b, c]),
        }
    }
    let IndexedPoints { points, numbers } = IndexedPoints::new(&corners);
    Ok(public(narrowed(Mesh::new(points, numbers).into_convex_pieces(&mut |_, _| {}))))
}

/// [`decompose`] of checked points. `on_boundary` sees the ends of each edge of the solid, which is on
/// their left, and the index of its piece.
#[inline(never)]
pub(crate) fn convex_pieces<T: Real>(
    outline: &[Vec2<T>],
    holes: &[Vec<Vec2<T>>],
    on_boundary: &mut dyn FnMut([Vec2<f64>; 2], usize),
) -> Result<Vec<Vec<Vec2<T>>>, Error> {
    Ok(narrowed(mesh_of(outline, holes)?.into_convex_pieces(on_boundary)))
}

/// Rings within the range, which with `other_points` have at most [`MAX_VERTICES`] points.
pub(crate) fn checked_rings<T: Real>(
    name: &'static str,
    rings: impl IntoIterator<Item = impl IntoIterator<Item = impl IntoPoint<T>>>,
    other_points: usize,
) -> Result<Vec<Vec<Vec2<T>>>, Error> {
    let too_many = Error::TooMany { argument: name.into(), limit: MAX_VERTICES };
    let mut room = MAX_VERTICES.saturating_sub(other_points);
    let mut checked = Vec::new();
    for (index, ring) in rings.into_iter().enumerate() {
        let points = ring.into_iter().take(room + 1);
        let points = points.map(|point| check::point(Argument::item(name, index), point));
        let points = points.collect::<Result<Vec<_>, _>>()?;
        // An empty ring takes room too, so that an endless list of them is refused.
        room = room.checked_sub(points.len().max(1)).ok_or_else(|| too_many.clone())?;
        checked.push(points);
    }
    Ok(checked)
}

/// The boundary of rings whose winding number is everywhere 0 or 1, or everywhere 0 or -1.
#[cfg(feature = "union")]
pub(super) fn oriented_boundary(rings: &[Vec<Vec2<f64>>]) -> Result<Vec<DirectedEdge>, Error> {
    let Boundary { points, sides } = boundary_as_one_ring(rings)?;
    let edge = |side: &boundary::Side| {
        let span = Span { left: points[side.left as usize], right: points[side.right as usize] };
        span.directed(if side.is_solid_above { 1 } else { -1 })
    };
    Ok(sides.iter().map(edge).collect())
}

/// The convex pieces within an [`oriented_boundary`].
#[cfg(feature = "union")]
pub(crate) fn oriented_pieces(rings: &[Vec<Vec2<f64>>]) -> Result<Vec<Vec<Vec2<f64>>>, Error> {
    Ok(mesh_within(boundary_as_one_ring(rings)?).into_convex_pieces(&mut |_, _| {}))
}

/// To the sweep, the rings are all loops of the outline.
#[cfg(feature = "union")]
fn boundary_as_one_ring(rings: &[Vec<Vec2<f64>>]) -> Result<Boundary, Error> {
    let vertices: Vec<_> = rings.iter().flatten().copied().map(without_underflow).collect();
    let loops: Vec<_> = rings.iter().map(|ring| Loop { ring: 0, length: ring.len() }).collect();
    Boundary::new(IndexedPoints::new(&vertices), &loops)
}

#[inline(never)]
fn mesh_of<T: Real>(outline: &[Vec2<T>], holes: &[Vec<Vec2<T>>]) -> Result<Mesh, Error> {
    let rings = || [outline].into_iter().chain(holes.iter().map(Vec::as_slice));
    let vertices: Vec<_> = rings().flatten().copied().map(without_underflow).collect();
    let loops: Vec<_> =
        rings().zip(0..).map(|(points, ring)| Loop { ring, length: points.len() }).collect();
    match Boundary::new(IndexedPoints::new(&vertices), &loops)? {
        boundary if boundary.sides.is_empty() => Err(Error::NoArea),
        boundary => Ok(mesh_within(boundary)),
    }
}

fn mesh_within(boundary: Boundary) -> Mesh {
    let corners = triangles::fill(&boundary);
    let mut mesh = Mesh::new(boundary.points, corners);
    mesh.flip_toward_delaunay();
    mesh
}

fn narrowed<T: Real>(pieces: Vec<Vec<Vec2<f64>>>) -> Vec<Vec<Vec2<T>>> {
    pieces.into_iter().map(|piece| piece.into_iter().map(Vec2::cast).collect()).collect()
}

fn public<T: Real>(pieces: Vec<Vec<Vec2<T>>>) -> Vec<Vec<Point2<T>>> {
    pieces.into_iter().map(|piece| piece.into_iter().map(Vec2::point).collect()).collect()
}
