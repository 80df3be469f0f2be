//! The manifolds of a pair with a concave shape: one for each two parts that are near each other.
//!
//! narrowphase finds their contacts and hides the seams. This gives it the parts, and keeps Rapier's manifolds.

use narrowphase::Place;
use narrowphase::query::parts::{self, Meeting, Outcome};
use smallvec::SmallVec;

use super::ContactManifold;
use super::converted::{self, Converted, accepted};
use super::convex::Core;
use super::parry::bounding_volume::BoundingVolume;
use super::parry::math::{Pose, Real, Vector};
use super::parry::query::{ContactManifoldsWorkspace, Unsupported};
use super::parry::shape::PackedFeatureId;
use super::parts::{Around, Exposure, Nearby, Operand, Part, Parts};
use super::slots::{self, Slots};
use super::touch::{Touch, normals};
use super::tracking::{self, NO_STAMP};

/// Parts are gathered from a little beyond the margin, so that a contact's neighbours are among them.
const GATHERING_REACH: Real = 1.0625;

/// After an error, the manifolds and the workspace are fit for parry's code.
#[inline(never)]
pub(super) fn update<'a>(
    pos12: &Pose,
    [operand1, operand2]: [Operand<'_, 'a>; 2],
    margin: Real,
    manifolds: &mut Vec<ContactManifold>,
    workspace: &mut Option<ContactManifoldsWorkspace>,
) -> Result<(), Unsupported> {
    let (pos21, reach) = (pos12.inverse(), margin.max(0.0) * GATHERING_REACH);
    let (parts1, parts2) = (&mut Parts::new(), &mut Parts::new());
    operand1.gather(operand2.shape, pos12, reach, parts1)?;
    operand2.gather(operand1.shape, &pos21, reach, parts2)?;
    let (first, second) = (Nearby::new(operand1, parts1), Nearby::new(operand2, parts2));
    if first.parts.is_empty() || second.parts.is_empty() {
        slots::retire(manifolds, 0);
        return Ok(());
    }

    let (shapes, slots) = ([&first, &second], Slots::new(manifolds));
    let (meeting, buried, ignored) = (Meeting::new(reach), SmallVec::new(), &slots.ignored());
    let mut pair =
        Pair { shapes, others: [*pos12, pos21], margin, slots, meeting, buried, ignored };
    if pair.meet_all(reach).is_err() {
        *workspace = None;
        return Err(Unsupported);
    }
    pair.finish();
    Ok(())
}

/// One update. Its arrays are by side: 0 for the first shape, and 1 for the second.
struct Pair<'p, 'a> {
    shapes: [&'p Nearby<'p, 'a>; 2],
    /// For each shape, the pose of the other in its frame.
    others: [Pose; 2],
    margin: Real,
    slots: Slots<'p>,
    meeting: Meeting<Real>,
    /// Parts that a hook lets the other shape through are no part of the surface, and leave a gap in it.
    ignored: &'p [SmallVec<[u32; 4]>; 2],
    /// The manifolds whose parts are buried.
    buried: SmallVec<[usize; 8]>,
}

impl<'a> Pair<'_, 'a> {
    #[inline(always)]
    fn meet_all(&mut self, reach: Real) -> Result<(), Unsupported> {
        let [first, second] = self.shapes;
        if first.is_convex() || second.is_convex() {
            for part1 in first.parts {
                for part2 in second.parts {
                    self.meet([part1, part2])?;
                }
            }
            return Ok(());
        }
        let outer = usize::from(second.parts.len() < first.parts.len());
        for part in self.shapes[outer].parts {
            let region = part.aabb.transform_by(&self.others[1 - outer]).loosened(reach);
            let fails = self.shapes[1 - outer].any_in(&region, |inner| {
                self.meet(if outer == 0 { [part, inner] } else { [inner, part] }).is_err()
            });
            if fails {
                return Err(Unsupported);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn meet(&mut self, parts @ [part1, part2]: [&Part<'a>; 2]) -> Result<(), Unsupported> {
        let is_inner = (part1.exposure == Exposure::Inner
            && !may_bury(part1, part2, &self.others[0]))
            || (part2.exposure == Exposure::Inner && !may_bury(part2, part1, &self.others[1]));
        if is_inner && self.ignored[0].is_empty() {
            return Ok(());
        }
        let has_ball = part1.shape.convex.is_ball() || part2.shape.convex.is_ball();
        let [shape1, shape2] = self.shapes;
        let were = |[id1, id2]: [u32; 2]| shape1.was(part1, id1) && shape2.was(part2, id2);
        let has_runs = [part1, part2].iter().any(|it| matches!(it.exposure, Exposure::Sides(_)));
        let slot = self.slots.claim([part1.id, part2.id], (has_runs & !has_ball).then_some(&were));
        let (manifold, pos12) = (&mut self.slots.manifolds[slot], &self.others[0]);
        let (first, second) = (&part1.shape, &part2.shape);
        if manifold.points.is_empty()
            && !first.convex.is_half_space()
            && !second.convex.is_half_space()
        {
            let supports =
                (|direction| first.support(direction), |direction| second.support(direction));
            if tracking::is_still_apart(manifold, supports, pos12, self.margin) {
                return Ok(());
            }
        }
        if has_ball {
            return self.renew(slot, parts, NO_STAMP);
        }
        let stamp = tracking::stamp(part1.fingerprint(), part2.fingerprint());
        if tracking::try_reuse(manifold, pos12, stamp, self.margin) {
            return Ok(());
        }
        self.renew(slot, parts, stamp)
    }

    #[inline(never)]
    fn renew(
        &mut self,
        slot: usize,
        parts: [&Part<'a>; 2],
        stamp: PackedFeatureId,
    ) -> Result<(), Unsupported> {
        let (pos12, margin) = (self.others[0], self.margin);
        let shape1 = Converted::new(&parts[0].shape.convex)?;
        let shape2 = Converted::new(&parts[1].shape.convex)?;
        let around = [0, 1].map(|side| Around {
            part: parts[side],
            nearby: self.shapes[side],
            ignored: &self.ignored[side],
        });
        let first = placed(&shape1, &around[0], narrowphase::Pose::IDENTITY)?;
        let second = placed(&shape2, &around[1], converted::pose(&pos12)?)?;

        let manifold = &mut self.slots.manifolds[slot];
        let normal = match &self.meeting.meet(&first, &second) {
            Outcome::Touching(found) => match &Touch::of(found, pos12.rotation) {
                Some(touch) if touch.distance() <= margin => {
                    tracking::write(manifold, touch, stamp, margin);
                    return Ok(());
                }
                _ => found.normal().into(),
            },
            Outcome::Clear(normal) => (*normal).into(),
            Outcome::Buried(normal) => {
                self.buried.push(slot);
                (*normal).into()
            }
        };
        if !manifold.points.is_empty() {
            self.slots.hand_on(slot, margin);
        }
        tracking::part(&mut self.slots.manifolds[slot], normals(normal, pos12.rotation));
        Ok(())
    }

    #[inline(always)]
    fn finish(&mut self) {
        if !self.buried.is_empty() && !self.slots.has_overlap() {
            // Both lists are in the order in which the parts were met.
            let mut buried = self.buried.iter();
            for way_out in self.meeting.ways_out() {
                let (manifolds, ids) =
                    (&mut self.slots.manifolds, [way_out.part_a(), way_out.part_b()]);
                if let Some(&slot) = buried.find(|&&slot| slots::parts(&manifolds[slot]) == ids)
                    && let Some(touch) = &Touch::of(way_out, self.others[0].rotation)
                {
                    // With no stamp it is not reused, so the next update looks again for something better.
                    tracking::write(&mut manifolds[slot], touch, NO_STAMP, self.margin);
                }
            }
        }
        self.slots.finish(self.margin);
    }
}

/// A part as narrowphase takes it. `pose` is that of its whole shape.
#[inline(always)]
fn placed<'p>(
    shape: &'p Converted,
    around @ Around { part, ignored, .. }: &'p Around,
    pose: narrowphase::Pose<Real>,
) -> Result<parts::Part<'p, Real>, Unsupported> {
    let alone =
        accepted(parts::Part::new(part.id, shape.at(converted::pose(&part.shape.pose)?), pose))?;
    let is_alone = part.exposure == Exposure::Whole || ignored.contains(&part.id);
    let placed = if is_alone { alone } else { alone.among(around) };
    Ok(if part.exposure == Exposure::OneSided { placed.one_sided() } else { placed })
}

/// A shape that is wholly inside a mesh meets no outer face. The triangle that holds one of its corners
/// answers for it. `pose` is that of the other shape.
#[inline(always)]
fn may_bury(triangle: &Part, other: &Part, pose: &Pose) -> bool {
    let Core::Triangle([a, b, c]) = triangle.shape.convex.core else { return true };
    let corner = pose * (other.shape.pose * other.shape.convex.core.any_corner());
    let is_left = |start: Vector, end: Vector| (end - start).perp_dot(corner - start) >= 0.0;
    is_left(a, b) & is_left(b, c) & is_left(c, a)
}
