//! The manifolds of a pair with a concave shape: one for each two parts that are near each other.

use super::convex::{Core, Posed};
use super::parry::bounding_volume::BoundingVolume;
use super::parry::math::{Pose, Real, Vector};
use super::parry::query::{ContactManifoldsWorkspace, Unsupported};
use super::parry::shape::PackedFeatureId;
use super::parts::{Exposure, Nearby, Operand, Part, Parts};
use super::seams::Meeting;
use super::slots::{self, ALIGNED, Slots};
use super::touch::Touch;
use super::tracking::{self, NO_STAMP};
use super::{ContactManifold, converted};

/// Parts are gathered from a little beyond the margin, so that a contact's neighbours are among them.
const GATHERING_REACH: Real = 1.0625;
/// Measured from an exposed face, a contact may be up to this many times as deep as its two parts
/// are. One that is deeper is from a face that the other shape did not come through.
const MAX_DEEPENING: Real = 2.0;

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
    let mut pair =
        Pair { shapes, others: [*pos12, pos21], margin, slots, last_resorts: Vec::new() };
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
    last_resorts: Vec<LastResort>,
}

/// An overlap that no exposed face explains. It counts only if no other overlap is found, so that a
/// sunken shape still has a way out.
struct LastResort {
    slot: usize,
    touch: Touch,
    rank: Rank,
}

/// The greatest wins: the shallowest contact with an exposed face, or else the deepest with a seam.
type Rank = (bool, Real);

/// What is left of the contact of two parts, once their neighbours are heeded.
enum Verdict {
    Stands,
    Moved(Touch),
    LastResort(Touch, Rank),
    Dropped,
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
        if (part1.exposure == Exposure::Inner && !may_bury(part1, part2, &self.others[0]))
            || (part2.exposure == Exposure::Inner && !may_bury(part2, part1, &self.others[1]))
        {
            return Ok(());
        }
        let slot = self.slots.claim([part1.id, part2.id]);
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
        if first.convex.is_ball() || second.convex.is_ball() {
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
        let (pos12, margin, [first, second]) =
            (self.others[0], self.margin, parts.map(|it| &it.shape));
        let poses = [converted::pose(&first.pose)?, converted::pose(&(pos12 * second.pose))?];
        let Some(touch) = &mut Touch::find([&first.convex, &second.convex], poses, pos12.rotation)?
        else {
            self.slots.manifolds[slot].clear();
            return Ok(());
        };
        for point in &mut touch.points {
            point.on =
                [point.on[0] + first.pose.translation, point.on[1] + second.pose.translation];
        }

        let verdict =
            if touch.distance() <= margin { self.judge(parts, touch) } else { Verdict::Dropped };
        let manifold = &mut self.slots.manifolds[slot];
        match verdict {
            Verdict::Stands => tracking::write(manifold, touch, stamp, margin),
            Verdict::Moved(moved) => tracking::write(manifold, &moved, stamp, margin),
            Verdict::Dropped | Verdict::LastResort(..) => {
                if !manifold.points.is_empty() {
                    self.slots.hand_on(slot, margin);
                }
                tracking::part(&mut self.slots.manifolds[slot], touch);
            }
        }
        if let Verdict::LastResort(touch, rank) = verdict {
            self.last_resorts.push(LastResort { slot, touch, rank });
        }
        Ok(())
    }

    #[inline(always)]
    fn judge(&self, parts: [&Part<'a>; 2], touch: &Touch) -> Verdict {
        let (mut is_hidden, mut slack, mut moved) = (false, 0.0, None::<Touch>);
        for side in (0..2).filter(|&side| parts[side].exposure != Exposure::Whole) {
            let Posed { convex, pose } = parts[1 - side].shape;
            let other = Posed { convex, pose: self.others[side] * pose };
            let meeting = Meeting { neighbours: self.shapes[side], part: parts[side], other };
            if !meeting.hides(touch.normals[side]) {
                if meeting.lets_through(touch.normals[side]) {
                    return Verdict::Dropped;
                }
                continue;
            }
            (is_hidden, slack) = (true, meeting.slack().max(slack));
            let Some(face) = meeting.nearest_exposed_face() else { continue };
            if meeting.lets_through(face.normal) {
                return Verdict::Dropped;
            }
            if let Some(clipped) = face.clip(&other, &self.others[side])
                && clipped.distance() <= self.margin
                && moved.is_none_or(|best| clipped.distance() > best.distance())
            {
                moved = Some(if side == 0 { clipped } else { clipped.swapped() });
            }
        }

        let overlap = touch.distance().min(0.0);
        match moved {
            _ if !is_hidden => Verdict::Stands,
            Some(moved) if moved.distance() >= MAX_DEEPENING * overlap - slack => {
                Verdict::Moved(moved)
            }
            _ if overlap >= -slack => Verdict::Dropped,
            Some(moved) => Verdict::LastResort(moved, (true, moved.distance())),
            None if parts.iter().any(|it| it.exposure == Exposure::OneSided) => Verdict::Dropped,
            None => Verdict::LastResort(*touch, (false, -overlap)),
        }
    }

    #[inline(always)]
    fn finish(&mut self) {
        if let Some(best) =
            self.last_resorts.iter().reduce(|a, b| if b.rank > a.rank { b } else { a })
            && !self.slots.has_overlap()
        {
            // All that push the same way count, so that the shape comes out level.
            let agrees =
                |it: &&LastResort| it.touch.normals[0].dot(best.touch.normals[0]) >= ALIGNED;
            for LastResort { slot, touch, .. } in self.last_resorts.iter().filter(agrees) {
                // With no stamp it is not reused, so the next update looks again for something better.
                tracking::write(&mut self.slots.manifolds[*slot], touch, NO_STAMP, self.margin);
            }
        }
        self.slots.finish(self.margin);
    }
}

/// A shape that is wholly inside a mesh meets no outer face. The triangle that holds its first corner
/// answers for it. `pose` is that of the other shape.
#[inline(always)]
fn may_bury(triangle: &Part, other: &Part, pose: &Pose) -> bool {
    let Core::Triangle([a, b, c]) = triangle.shape.convex.core else { return true };
    let corner = other.shape.convex.core.corners(&mut [Vector::ZERO; 4])[0];
    let corner = pose * (other.shape.pose * corner);
    let is_left = |start: Vector, end: Vector| (end - start).perp_dot(corner - start) >= 0.0;
    is_left(a, b) & is_left(b, c) & is_left(c, a)
}
