//! The boundary of a shape as straight edges, for drawing and for boolean operations.

use alloc::vec;
use alloc::vec::Vec;

use super::concave::{Backing, Concave, Solid};
use super::{Compound, CompoundPart, ConvexPolygon, Place, ShapeRef};
use crate::Error;
use crate::bvh::Probe;
use crate::convex::{Convex, enclosing_polygon};
use crate::geometry::{DirectedEdge, MAX_VERTICES, hull_of, paths_of};
use crate::math::{Aabb, Pose, Real, Transform, Vec2, check};

type Points = Vec<Vec2<f64>>;

/// A boundary, in the world. The outside is on the right.
#[derive(Default)]
pub(crate) struct Tracing {
    /// The loops around solid.
    pub(crate) rings: Vec<Points>,
    /// What has no inside, and what is left of a loop that a region cuts.
    pub(crate) paths: Vec<Points>,
}

/// The boundary of a bounded shape, at most `excess` outside its curves. Of a concave shape, edges
/// that miss `region` may be left out. That is in the shape's frame.
pub(crate) fn trace<T: Real>(
    shape: ShapeRef<T>,
    excess: f64,
    region: Option<Aabb<T>>,
) -> Result<Tracing, Error> {
    let Concave { solid, pose } = match shape {
        ShapeRef::Concave(concave) => concave,
        ShapeRef::Convex(convex) => {
            let corners = ring_around(&convex, excess);
            return Ok(match corners[..] {
                [point] => Tracing { paths: vec![vec![point, point]], rings: Vec::new() },
                [_, _] => Tracing { paths: vec![corners], rings: Vec::new() },
                _ => Tracing { rings: vec![corners], paths: Vec::new() },
            });
        }
    };
    let region = region.unwrap_or(solid.bounds());
    let has_curves =
        solid.search_curves(&Probe::Near(region), T::ZERO, &mut |_, _, _| -T::ONE) < T::ZERO;
    let mut tracing = match has_curves {
        true => trace_straightened(solid, excess, region)?,
        false => trace_edges(solid, region)?,
    };
    move_to(pose, &mut tracing.rings);
    move_to(pose, &mut tracing.paths);
    Ok(tracing)
}

/// Rings in the world that wind counter-clockwise around the shape, and at most `excess` outside
/// its curves. Unlike those of [`trace`], they close whatever the rounding, and never cross.
#[cfg(feature = "union")]
pub(crate) fn outline_of<T: Real>(
    argument: crate::Argument,
    shape: super::Placed<T>,
    excess: f64,
) -> Result<Vec<Points>, Error> {
    use crate::geometry::boolean::{Scalar, merge};

    match shape.0 {
        ShapeRef::Convex(convex) if convex.kind.is_bounded() => {
            Ok(vec![ring_around(&convex, excess)])
        }
        ShapeRef::Convex(_) => Err(Error::UnsuitableShape { argument, reason: "is endless" }),
        ShapeRef::Concave(Concave { solid, .. }) if solid.has_closed_boundary() => {
            Ok(trace(shape.0, excess, None)?.rings)
        }
        ShapeRef::Concave(Concave { solid, pose }) => {
            let parts = rings_around(&solid.convex_parts(), excess)?;
            let mut rings = merge(&parts, solid.seam_width().widen(), Scalar::of::<T>())?.concat();
            move_to(pose, &mut rings);
            Ok(rings)
        }
    }
}

fn ring_around<T: Real>(convex: &Convex<T>, excess: f64) -> Points {
    let origin = convex.pose.translation.cast();
    enclosing_polygon(convex, excess).into_iter().map(|corner| corner + origin).collect()
}

fn rings_around<T: Real>(parts: &[CompoundPart<T>], excess: f64) -> Result<Vec<Points>, Error> {
    let (mut rings, mut vertex_count) = (Vec::new(), 0);
    for part in parts {
        let ring = ring_around(&part.as_convex(), excess);
        vertex_count = check::count("vertices", vertex_count + ring.len(), 0, MAX_VERTICES)?;
        rings.push(ring);
    }
    Ok(rings)
}

/// The boundary of a solid without curves, in its frame.
fn trace_edges<T: Real>(solid: &dyn Solid<T>, region: Aabb<T>) -> Result<Tracing, Error> {
    let (mut backed, mut thin) = (Vec::new(), Vec::new());
    solid.search(&Probe::Near(region), T::ZERO, &mut |edge, limit| {
        let (start, end) = (edge.edge.start.cast(), edge.edge.end.cast());
        let edges = if edge.backing == Backing::Solid { &mut backed } else { &mut thin };
        edges.extend((start != end).then_some(DirectedEdge { start, end }));
        if backed.len() + thin.len() > MAX_VERTICES { -T::ONE } else { limit }
    });
    check::count("vertices", backed.len() + thin.len(), 0, MAX_VERTICES)?;

    let mut tracing = Tracing { rings: Vec::new(), paths: paths_of(thin) };
    for mut path in paths_of(backed) {
        if path.first() == path.last() {
            path.pop();
            tracing.rings.push(path);
        } else {
            tracing.paths.push(path);
        }
    }
    Ok(tracing)
}

/// The boundary of a compound with curves, in its frame: that of the polygons around its parts.
fn trace_straightened<T: Real>(
    solid: &dyn Solid<T>,
    excess: f64,
    region: Aabb<T>,
) -> Result<Tracing, Error> {
    let mut parts = solid.convex_parts();
    parts.retain(|part| part.as_convex().aabb().intersects(&region));
    if parts.is_empty() {
        return Ok(Tracing::default());
    }
    let narrow = |ring: Points| hull_of(&ring.into_iter().map(Vec2::cast).collect::<Vec<_>>());
    let hulls: Vec<Vec<Vec2<T>>> = rings_around(&parts, excess)?.into_iter().map(narrow).collect();
    let polygons = hulls.iter().map(|hull| (ConvexPolygon::of_hull(hull), Pose::IDENTITY));
    let compound = Compound::new(polygons)?;
    let ShapeRef::Concave(Concave { solid, .. }) = compound.at(Pose::IDENTITY).0 else {
        unreachable!("a compound is concave")
    };
    let mut tracing = trace_edges(solid, region)?;
    // A part that is a point has no edges.
    for (index, hull) in (0..).zip(&hulls) {
        if let [point] = hull[..]
            && !solid.is_in_part(point, &|other| other != index)
        {
            tracing.paths.push(vec![point.cast(); 2]);
        }
    }
    Ok(tracing)
}

fn move_to<T: Real>(pose: Transform<T>, lists: &mut [Points]) {
    let pose = pose.cast::<f64>();
    lists.iter_mut().flatten().for_each(|corner| *corner = pose.apply(*corner));
}
