//! Any bounded shape as rings, for boolean operations.

use alloc::vec;
use alloc::vec::Vec;

use super::concave::{Backing, Concave};
use super::{Placed, ShapeRef};
use crate::bvh::Probe;
use crate::convex::{Convex, Kind, enclosing_polygon};
use crate::geometry::boolean::{Scalar, merge, rings_of};
use crate::geometry::{DirectedEdge, MAX_VERTICES};
use crate::math::{Real, Rotation, Transform, Vec2, check};
use crate::{Argument, Error};

type Ring = Vec<Vec2<f64>>;

/// Rings in the world that wind counter-clockwise around the shape, and at most `excess` outside
/// its curves.
pub(crate) fn outline_of<T: Real>(
    argument: Argument,
    shape: Placed<T>,
    excess: f64,
) -> Result<Vec<Ring>, Error> {
    match shape.0 {
        ShapeRef::Convex(Convex { kind: Kind::HalfPlane(_), .. }) => {
            Err(Error::UnsuitableShape { argument, reason: "is endless" })
        }
        ShapeRef::Convex(convex) => Ok(vec![ring_around(&convex, excess)]),
        ShapeRef::Concave(concave) => {
            let mut rings = match concave.solid.has_closed_boundary() {
                true => boundary_rings(&concave)?,
                false => merged_parts(&concave, excess)?,
            };
            let rotation = Rotation::from_x_axis(concave.pose.rotation.x_axis().cast());
            let pose = Transform { translation: concave.pose.translation.cast(), rotation };
            rings.iter_mut().flatten().for_each(|corner| *corner = pose.apply(*corner));
            Ok(rings)
        }
    }
}

fn ring_around<T: Real>(convex: &Convex<T>, excess: f64) -> Ring {
    let origin = convex.pose.translation.cast();
    enclosing_polygon(convex, excess).into_iter().map(|corner| corner + origin).collect()
}

fn boundary_rings<T: Real>(Concave { solid, .. }: &Concave<T>) -> Result<Vec<Ring>, Error> {
    let mut edges = Vec::new();
    solid.search(&Probe::Near(solid.bounds()), T::ZERO, &mut |edge, limit| {
        let (start, end) = (edge.edge.start.cast(), edge.edge.end.cast());
        if edge.backing == Backing::Solid && start != end {
            edges.push(DirectedEdge { start, end });
        }
        if edges.len() > MAX_VERTICES { -T::ONE } else { limit }
    });
    check::count("vertices", edges.len(), 0, MAX_VERTICES)?;
    Ok(rings_of(edges))
}

fn merged_parts<T: Real>(
    Concave { solid, .. }: &Concave<T>,
    excess: f64,
) -> Result<Vec<Ring>, Error> {
    let (mut rings, mut vertex_count) = (Vec::new(), 0);
    for part in solid.convex_parts() {
        let ring = ring_around(&part.as_convex(), excess);
        vertex_count = check::count("vertices", vertex_count + ring.len(), 0, MAX_VERTICES)?;
        rings.push(ring);
    }
    Ok(merge(&rings, solid.seam_width().widen(), Scalar::of::<T>()).concat())
}
