//! Pairs that we leave to parry: a user's own shapes, soft bodies, and numbers that narrowphase refuses.

use super::parry::math::{Pose, Real};
use super::parry::query::{
    ContactManifoldsWorkspace, DefaultQueryDispatcher, PersistentQueryDispatcher, Unsupported,
    details,
};
use super::parry::shape::Shape;
use super::{ContactManifold, only_one};
use crate::Dispatcher;

/// The stock dispatcher would pass itself to the parts of a shape. This passes ours.
#[cold]
pub(super) fn update(
    pos12: &Pose,
    shapes @ [shape1, shape2]: [&dyn Shape; 2],
    margin: Real,
    manifolds: &mut Vec<ContactManifold>,
    workspace: &mut Option<ContactManifoldsWorkspace>,
) -> Result<(), Unsupported> {
    let (ours, stock) = (&Dispatcher, DefaultQueryDispatcher);
    let composites = shapes.map(|shape| shape.as_composite_shape());
    let is_soft = composites.iter().flatten().any(|shape| shape.is_deformable());
    if is_soft {
        return stock.contact_manifolds(pos12, shape1, shape2, margin, manifolds, workspace);
    }
    let pos21 = &pos12.inverse();
    let has_voxels = shapes.iter().any(|shape| shape.as_voxels().is_some());
    match (composites, shapes.map(|shape| shape.as_heightfield())) {
        ([Some(first), Some(second)], _) => {
            details::contact_manifolds_composite_shape_composite_shape(
                ours, pos12, first, second, margin, manifolds, workspace,
            )
        }
        ([_, Some(second)], [Some(field), _]) => {
            details::contact_manifolds_heightfield_composite_shape(
                ours, pos12, pos21, field, second, margin, manifolds, workspace, false,
            )
        }
        ([Some(first), _], [_, Some(field)]) => {
            details::contact_manifolds_heightfield_composite_shape(
                ours, pos21, pos12, field, first, margin, manifolds, workspace, true,
            )
        }
        (_, [Some(_), _] | [_, Some(_)]) => details::contact_manifolds_heightfield_shape_shapes(
            ours, pos12, shape1, shape2, margin, manifolds, workspace,
        ),
        ([None, None], _) if has_voxels => details::contact_manifolds_voxels_shape_shapes(
            ours, pos12, shape1, shape2, margin, manifolds, workspace,
        ),
        _ if has_voxels => details::contact_manifolds_voxels_composite_shape_shapes(
            ours, pos12, shape1, shape2, margin, manifolds, workspace,
        ),
        ([Some(first), None], _) => details::contact_manifolds_composite_shape_shape(
            ours, pos12, first, shape2, margin, manifolds, workspace, false,
        ),
        ([None, Some(second)], _) => details::contact_manifolds_composite_shape_shape(
            ours, pos21, second, shape1, margin, manifolds, workspace, true,
        ),
        ([None, None], _) => {
            *workspace = None;
            let manifold = only_one(manifolds);
            return stock.contact_manifold_convex_convex(
                pos12, shape1, shape2, None, None, margin, manifold,
            );
        }
    }
    Ok(())
}
