//! The contact of two boundary edges, one of each of two concave shapes.
//!
//! An edge has no depth of its own, so an overlap is measured as a vertex of one edge that lies
//! behind the other. Only a *tip* counts, a vertex that is the deepest around it: a joint in a flat
//! side would give that side the normal of whatever lies on it.

use super::convex_contact::{EdgeContact, edge_feature};
use super::solid_pair::touching;
use crate::cache::PairCache;
use crate::contact::{PairPose, RawManifold, first_point_id};
use crate::fast::clip::ClippedEdge;
use crate::math::{Real, Transform, Vec2, tolerance};
use crate::pair;
use crate::shape::{BoundaryEdge, Corner, Owner};

/// The cosine of the angle within which an edge lies flat on another: about 6 degrees.
const LIES_FLAT: f64 = 0.995;

/// What two edges find. Edges that touch may still have no contact to offer.
pub(super) struct EdgePairFinding<T> {
    /// Its normal is from `a` toward `b`.
    pub(super) best: Option<EdgeContact<T>>,
    /// Their manifold as two plain segments.
    pub(super) raw: RawManifold<T>,
}

/// `None` if the edges are more than `margin` apart.
pub(super) fn meet<T: Real>(
    a: &BoundaryEdge<T>,
    b: &BoundaryEdge<T>,
    margin: T,
) -> Option<EdgePairFinding<T>> {
    let raw = pair::manifold(&a.as_convex(), &b.as_convex(), margin, &mut PairCache::default());
    let (gap, slack) = (raw.deepest().point.separation, touching(a.scale().vmax(b.scale())));
    if gap > margin {
        return None;
    }
    let angle = tolerance::roundings(tolerance::CERTAIN, T::ONE);
    let owners =
        [a.owner_on_either_side(raw.normal, angle), b.owner_on_either_side(-raw.normal, angle)];
    if gap > slack && !owners.contains(&Owner::Nobody) {
        let contact = EdgeContact { manifold: raw, push: -gap };
        let best = (owners == [Owner::Own; 2]).then_some(contact);
        return Some(EdgePairFinding { best, raw });
    }

    let mut best = None::<EdgeContact<T>>;
    for (a, b) in a.sides().flat_map(|a| b.sides().map(move |b| (a, b))) {
        let on_b = clip(&b, &a, margin, slack)
            .map(|found| EdgeContact { manifold: found.manifold.swapped_if(true), ..found });
        for found in [clip(&a, &b, margin, slack), on_b].into_iter().flatten() {
            let is_behind = found.push > slack;
            if !(is_behind && gap > slack) && best.is_none_or(|best| found.push < best.push) {
                best = Some(found);
            }
        }
    }
    Some(EdgePairFinding { best, raw })
}

/// Whether no boundary near this corner is deeper along `downward`.
pub(super) fn is_tip<T: Real>(
    edge: &BoundaryEdge<T>,
    corner: &Corner<T>,
    downward: Vec2<T>,
) -> bool {
    let lies_flat = |normal: Vec2<T>| normal.dot(downward) >= T::of(LIES_FLAT);
    let angle = tolerance::roundings(tolerance::CERTAIN, T::ONE);
    (corner.is_convex() && (lies_flat(edge.edge.normal) || lies_flat(corner.neighbour)))
        || (edge.edge.normal.cross(downward).vabs() <= angle && edge.edge.faces(downward))
        || corner.owner_of(downward, angle) != Owner::Nobody
}

/// The contact along the normal of `reference`, if the deeper end of `incident` is a tip and is over it.
fn clip<T: Real>(
    reference: &BoundaryEdge<T>,
    incident: &BoundaryEdge<T>,
    margin: T,
    slack: T,
) -> Option<EdgeContact<T>> {
    let (edge, downward) = (reference.edge, -reference.edge.normal);
    let first_id = first_point_id(edge_feature(edge.normal), edge_feature(incident.edge.normal));
    let clipped = ClippedEdge::over(edge, incident.edge, slack, first_id)?;
    let deepest = incident.corner_toward(downward);
    if !clipped.is_exact || !is_tip(incident, &deepest, downward) {
        return None;
    }
    let (pose_a, pose_b) = (Transform::IDENTITY, Transform::IDENTITY);
    let manifold = clipped
        .manifold(&PairPose { pose_a, pose_b, radius_a: T::ZERO, radius_b: T::ZERO }, margin);
    let contact = EdgeContact { manifold, push: -edge.coordinates(deepest.vertex).y };
    (manifold.points[0].separation <= margin).then_some(contact)
}
