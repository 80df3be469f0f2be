//! The contact manifolds that Rapier's solver runs on.
//!
//! Rapier notes in each manifold where it is in the solver's graph. It builds that graph anew in every
//! step that updates a pair with a workspace, in case a manifold was dropped. So no pair of ours has a
//! workspace, and a manifold that is no longer needed is emptied, and dropped once the graph has let
//! go of it. That also leaves nothing in a saved world that parry cannot load.

mod concave;
mod convex_pair;
mod fallback;
mod parts;
mod slots;
mod touch;
mod tracking;

use super::convex::Convex;
use super::parry::math::{Pose, Real};
use super::parry::query::details::NormalConstraints;
use super::parry::query::{
    self, ContactManifoldsWorkspace, DefaultQueryDispatcher, PersistentQueryDispatcher, Unsupported,
};
use super::parry::shape::Shape;
use super::rapier::geometry::{ContactData, ContactManifold, ContactManifoldData};
use super::{converted, convex, parry};
use crate::Dispatcher;
use parts::Operand;

type Point = query::TrackedContact<ContactData>;

impl PersistentQueryDispatcher<ContactManifoldData, ContactData> for Dispatcher {
    fn contact_manifolds(
        &self,
        pos12: &Pose,
        shape1: &dyn Shape,
        shape2: &dyn Shape,
        prediction: Real,
        manifolds: &mut Vec<ContactManifold>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        // As tuples these would be copied, which costs a third of the call for a resting pair.
        let typed1 = shape1.as_typed_shape();
        let typed2 = shape2.as_typed_shape();
        let convex1 = Convex::of(&typed1);
        let convex2 = Convex::of(&typed2);
        let updated = if let Some(convex1) = &convex1
            && let Some(convex2) = &convex2
        {
            convex_pair::update(pos12, [convex1, convex2], prediction, only_one(manifolds))
        } else {
            let first = Operand { shape: shape1, typed: &typed1, convex: convex1.as_ref() };
            let second = Operand { shape: shape2, typed: &typed2, convex: convex2.as_ref() };
            concave::update(pos12, [first, second], prediction, manifolds, workspace)
        };
        if updated.is_err() {
            return fallback::update(pos12, [shape1, shape2], prediction, manifolds, workspace);
        }
        if workspace.is_some() {
            *workspace = None;
        }
        Ok(())
    }

    fn contact_manifold_convex_convex(
        &self,
        pos12: &Pose,
        shape1: &dyn Shape,
        shape2: &dyn Shape,
        constraints1: Option<&dyn NormalConstraints>,
        constraints2: Option<&dyn NormalConstraints>,
        prediction: Real,
        manifold: &mut ContactManifold,
    ) -> Result<(), Unsupported> {
        // Constraints come from parry's own search of a user's shape, and follow its rules.
        if constraints1.is_none()
            && constraints2.is_none()
            && let Some(convex1) = Convex::of(&shape1.as_typed_shape())
            && let Some(convex2) = Convex::of(&shape2.as_typed_shape())
            && convex_pair::update(pos12, [&convex1, &convex2], prediction, manifold).is_ok()
        {
            return Ok(());
        }
        DefaultQueryDispatcher.contact_manifold_convex_convex(
            pos12,
            shape1,
            shape2,
            constraints1,
            constraints2,
            prediction,
            manifold,
        )
    }
}

/// The manifold of a convex pair. Either shape may have been concave at the last call.
#[inline(always)]
fn only_one(manifolds: &mut Vec<ContactManifold>) -> &mut ContactManifold {
    if manifolds.is_empty() {
        manifolds.reserve_exact(1);
        manifolds.push(ContactManifold::new());
    } else if manifolds.len() > 1 {
        slots::retire(manifolds, 1);
    }
    let first = &mut manifolds[0];
    if first.subshape_poses.is_some() {
        first.subshape_poses = None;
    }
    (first.subshape1, first.subshape2) = (0, 0);
    first
}
