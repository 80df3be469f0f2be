//! Edges that lie in one line, and so act as one.

use crate::bvh::Probe;
use crate::convex::Edge;
use crate::math::{Aabb, Real, Vec2};
use crate::shape::{BoundaryEdge, Solid};

/// The sine of the angle within which edges make one flat side, however their vertices were rounded.
const FLAT_SIDE: f64 = 1e-4;

/// The edges of the side with this `normal` that follow on from `vertex`, in the direction `onward`.
pub(super) fn edges_from<T: Real>(
    solid: &dyn Solid<T>,
    normal: Vec2<T>,
    mut vertex: Vec2<T>,
    onward: Vec2<T>,
) -> impl Iterator<Item = BoundaryEdge<T>> {
    core::iter::from_fn(move || {
        let mut next = None;
        solid.search(&Probe::Near(Aabb::around(vertex)), T::ZERO, &mut |edge, limit| {
            let side = edge.side_toward(normal);
            let is_flat = side.edge.faces(normal)
                && side.edge.normal.cross(normal).vabs() <= T::of(FLAT_SIDE);
            let goes_on = onward.dot(side.edge.support(onward) - vertex) > T::ZERO;
            if is_flat && goes_on && side.edge.support(-onward) == vertex {
                next = Some(side);
            }
            limit
        });
        next.inspect(|next| vertex = next.edge.support(onward))
    })
}

/// An edge of the solid, made longer along its flat side until it leaves `region`.
pub(super) fn around<T: Real>(solid: &dyn Solid<T>, edge: Edge<T>, region: Aabb<T>) -> Edge<T> {
    let last = |vertex: Vec2<T>, onward: Vec2<T>| {
        let edges = edges_from(solid, edge.normal, vertex, onward).map(|next| next.edge);
        let near = edges.take_while(|next| region.contains(&Aabb::around(next.support(-onward))));
        near.last().map_or(vertex, |last| last.support(onward))
    };
    Edge::new(last(edge.start, edge.normal.right()), last(edge.end, edge.normal.left()))
}
