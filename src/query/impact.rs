//! The time of impact of shapes that turn as they move.

use super::hit::{self, PartHit};
use super::parts::{Bodies, Measure, PartPair, Role, bounds_in};
use super::turning::{Mover, first_hit, place};
use super::{Cast, Hit, HitKind, Motion, cast_shape, concave};
use crate::convex::Convex;
use crate::math::{Aabb, Ray, Real, Transform, Vec2, check};
use crate::shape::{Placed, ShapeRef};

/// When two moving, turning shapes first touch; `None` if they do not by `max_time`.
///
/// The time is never late and no hit is missed, however thin or fast the shapes. If the iterations
/// run out, the hit is [`HitKind::Capped`] and its time is one known to be safe. Shapes that begin
/// touching hit only once they press inward. `max_time` is as for [`cast_shape`].
pub fn time_of_impact<T: Real>(
    a: Placed<T>,
    motion_a: Motion<T>,
    b: Placed<T>,
    motion_b: Motion<T>,
    max_time: T,
) -> Option<Hit<T>> {
    if motion_a.angular_velocity == T::ZERO && motion_b.angular_velocity == T::ZERO {
        let cast = Cast { velocity: motion_a.velocity - motion_b.velocity, skin: T::ZERO };
        return cast_shape(a, cast, b, max_time)
            .map(|hit| hit.shifted(motion_b.velocity * hit.time));
    }
    // Seen from the centre of `a`, a velocity that both share costs no digits.
    let motions = [
        Motion { velocity: Vec2::ZERO, ..motion_a },
        Motion { velocity: motion_b.velocity - motion_a.velocity, ..motion_b },
    ];
    let (bodies, max_time) = (Bodies::new(&a.0, &b.0), check::finite_allowance(max_time));
    let sweeps = Sweeps { motions, poses: [bodies.a.pose(), bodies.b.pose()], max_time };
    let hit = match (&bodies.a, &bodies.b) {
        (ShapeRef::Convex(a), ShapeRef::Convex(b)) => {
            let movers = [Mover::new(*a, motions[0]), Mover::new(*b, motions[1])];
            first_hit(&movers, max_time).map(|hit| place(&movers, hit, [0, 0]))
        }
        _ => sweeps.first_part_hit(&bodies),
    }?;
    Some(hit.shifted(bodies.origins[0] + motion_a.velocity * hit.time))
}

/// The motions of two shapes, of which one or both are concave.
struct Sweeps<T: Real> {
    motions: [Motion<T>; 2],
    poses: [Transform<T>; 2],
    max_time: T,
}

impl<T: Real> Sweeps<T> {
    #[inline(never)]
    fn first_part_hit(&self, bodies: &Bodies<T>) -> Option<Hit<T>> {
        let mut first: Option<(PartHit<T>, Hit<T>)> = None;
        bodies.search(self.max_time, self, &mut |pair, limit| {
            let movers = [self.mover(0, pair.a.convex), self.mover(1, pair.b.convex)];
            let Some(hit) = first_hit(&movers, limit) else { return limit };
            if first.is_none_or(|(first, _)| hit.precedes(&first))
                && !comes_from_behind(pair, &movers, &hit)
            {
                first = Some((hit, place(&movers, hit, pair.ids())));
                return if hit.kind == HitKind::Overlap { concave::stop() } else { hit.time };
            }
            limit
        });
        let (_, hit) = first?;
        let overlap = if hit.kind == HitKind::Overlap { hit::overlap(bodies) } else { None };
        Some(overlap.map_or(hit, |overlap| overlap.shifted(-bodies.origins[0])))
    }

    /// A part of shape `index`, turning about that shape's centre.
    fn mover<'a>(&self, index: usize, part: Convex<'a, T>) -> Mover<'a, T> {
        Mover::new(
            part,
            Motion { center: part.pose.inv_apply(self.center(index)), ..self.motions[index] },
        )
    }

    fn center(&self, index: usize) -> Vec2<T> {
        self.poses[index].apply(self.motions[index].center)
    }

    /// The most that turning can move a point of shape `index`, over its distance from the centre.
    fn swing(&self, index: usize) -> T {
        (self.motions[index].angular_velocity.vabs() * self.max_time).vmin(T::of(2.0))
    }
}

/// Whether a one-sided part is met on its back.
fn comes_from_behind<T: Real>(
    pair: &PartPair<T>,
    movers: &[Mover<T>; 2],
    hit: &PartHit<T>,
) -> bool {
    let PartPair { mut a, mut b } = *pair;
    (a.convex, b.convex) = (movers[0].at(hit.time), movers[1].at(hit.time));
    hit.kind != HitKind::Capped && (a.lets_through(&b.convex) || b.lets_through(&a.convex))
}

/// Measures the time at which two boxes meet, each grown by as much as turning can move it.
impl<T: Real> Measure<T> for Sweeps<T> {
    fn key(
        &self,
        role: Role,
        shape: &ShapeRef<T>,
        other: &ShapeRef<T>,
    ) -> impl Fn(&Aabb<T>) -> T + use<T> {
        let [own, theirs] = if role == Role::A { [0, 1] } else { [1, 0] };
        let frame = shape.pose();
        let (bounds, their_center) =
            (bounds_in(frame, other), frame.inv_apply(self.center(theirs)));
        let arm = bounds.reach_from(their_center);
        let disc = Aabb::around(their_center).grown(arm);
        let swept = bounds.grown(self.swing(theirs) * arm);
        let swept = Aabb { min: swept.min.vmax(disc.min), max: swept.max.vmin(disc.max) };

        let velocity =
            frame.rotation.inv_apply(self.motions[theirs].velocity - self.motions[own].velocity);
        let (path, center, swing) = (
            Ray { origin: swept.middle(), direction: velocity },
            self.motions[own].center,
            self.swing(own),
        );
        move |node| path.arrival(&node.grown(swing * node.reach_from(center)), swept.half_size())
    }
}
