//! The contact of two boundary edges, one of each of two concave shapes.
//!
//! An edge has no depth of its own, so an overlap is measured as a vertex of one edge that lies
//! behind the other.

use super::convex_contact::{EdgeContact, edge_feature};
use super::solid_pair::touching;
use crate::cache::PairCache;
use crate::contact::{PairPose, RawManifold, first_point_id};
use crate::fast::clip::ClippedEdge;
use crate::math::{Real, Transform, Vec2, tolerance};
use crate::pair;
use crate::shape::{Backing, BoundaryEdge, Corner, Owner};

/// The cosine of the angle within which an edge lies flat on another: about 6 degrees.
const LIES_FLAT: f64 = 0.995;

/// How well a contact stands for the overlap of the whole shapes, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Quality {
    /// The vertex is behind the edge, but its own boundary goes on deeper.
    Flank,
    /// The deepest vertex is past a joint of the reference edge.
    Clipped,
    /// The vertex is the deepest around it.
    Tip,
}

/// The contact of two edges, with its normal from `a` toward `b`.
pub(super) struct EdgePairContact<T> {
    pub(super) contact: EdgeContact<T>,
    pub(super) quality: Quality,
}

/// What two edges find. Edges that touch may still have no contact to offer.
pub(super) struct EdgePairFinding<T> {
    pub(super) best: Option<EdgePairContact<T>>,
    /// Their manifold as two plain segments.
    pub(super) raw: RawManifold<T>,
}

/// The edge, and its back if it has two sides.
pub(super) fn sides<T: Real>(
    edge: &BoundaryEdge<T>,
) -> impl Iterator<Item = BoundaryEdge<T>> + use<T> {
    [Some(*edge), (edge.backing == Backing::TwoSided).then(|| edge.reversed())]
        .into_iter()
        .flatten()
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
    let owner = |edge: &BoundaryEdge<T>, normal| edge.side_toward(normal).owner_of(normal, angle);
    let owners = [owner(a, raw.normal), owner(b, -raw.normal)];
    if gap > slack && !owners.contains(&Owner::Nobody) {
        let contact = EdgeContact { manifold: raw, push: -gap };
        let best = (owners == [Owner::Own; 2])
            .then_some(EdgePairContact { contact, quality: Quality::Tip });
        return Some(EdgePairFinding { best, raw });
    }

    let mut best = None::<EdgePairContact<T>>;
    for (a, b) in sides(a).flat_map(|a| sides(b).map(move |b| (a, b))) {
        let on_b = clip(&b, &a, margin, slack).map(|mut found| {
            found.contact.manifold = found.contact.manifold.swapped_if(true);
            found
        });
        for found in [clip(&a, &b, margin, slack), on_b].into_iter().flatten() {
            let is_behind = found.contact.manifold.deepest().point.separation < -slack;
            let rank = |it: &EdgePairContact<T>| (it.quality, -it.contact.push);
            if !(is_behind && gap > slack)
                && best.as_ref().is_none_or(|best| rank(&found) > rank(best))
            {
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
    lies_flat(edge.edge.normal)
        || (corner.is_convex() && lies_flat(corner.neighbour))
        || corner.owner_of(downward, angle) != Owner::Nobody
}

/// The contact along the normal of `reference`.
fn clip<T: Real>(
    reference: &BoundaryEdge<T>,
    incident: &BoundaryEdge<T>,
    margin: T,
    slack: T,
) -> Option<EdgePairContact<T>> {
    let (edge, downward) = (reference.edge, -reference.edge.normal);
    let first_id = first_point_id(edge_feature(edge.normal), edge_feature(incident.edge.normal));
    let clipped = ClippedEdge::over(edge, incident.edge, slack, first_id)?;
    let deepest = incident.corner_toward(downward);
    let (is_tip, faces) = (
        is_tip(incident, &deepest, downward),
        incident.edge.normal.dot(downward) > T::of(1.0 - LIES_FLAT),
    );
    let overhung = reference.corner_toward(deepest.vertex - (edge.start + edge.end) * T::HALF);
    let quality = match (clipped.is_exact, is_tip) {
        _ if !is_tip && !faces => return None,
        (true, true) => Quality::Tip,
        (true, false) => Quality::Flank,
        (false, _) if overhung.is_convex() => return None,
        (false, _) => Quality::Clipped,
    };
    let (pose_a, pose_b) = (Transform::IDENTITY, Transform::IDENTITY);
    let manifold = clipped
        .manifold(&PairPose { pose_a, pose_b, radius_a: T::ZERO, radius_b: T::ZERO }, margin);
    let contact = EdgeContact { manifold, push: -edge.coordinates(deepest.vertex).y };
    (manifold.points[0].separation <= margin).then_some(EdgePairContact { contact, quality })
}
