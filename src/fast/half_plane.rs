//! A half-plane against anything: one support point decides.

use crate::gjk::Closest;
use crate::math::{Real, Transform, Vec2, check, tolerance};
use crate::shape::Kind;

/// The half-plane with this normal, and a core in its frame; `None` if that answers nonsense.
pub(crate) fn closest<T: Real>(
    normal: Vec2<T>,
    b: &Kind<T>,
    b_in_a: Transform<T>,
) -> Option<Closest<T>> {
    let downward = -b_in_a.rotation.inv_apply(normal);
    if let Kind::HalfPlane(other) = *b
        && (other - downward).taxicab_length() > tolerance::roundings(tolerance::CONVERGED, T::ONE)
    {
        return Some(Closest::starting_at(Vec2::ZERO, normal, -T::RANGE));
    }
    let lowest = b.support_from(downward, &mut 0);
    let on_b = b_in_a.apply(lowest);
    check::is_plausible(lowest).then(|| Closest::ending_at(on_b, normal, normal.dot(on_b)))
}
