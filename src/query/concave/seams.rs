//! The contact of two parts whose shapes have no stored boundary, which is found around the contact instead.
//!
//! The convex kernels propose a normal. It is hidden if, at the contact, a neighbour reaches farther along
//! it. The other part is then clipped to the nearest face that is exposed, as it would be to a boundary.

use smallvec::SmallVec;

use super::manifolds::{manifold_of, side_facing};
use super::side::Side;
use super::solid_pair::{Role, from_origins};
use super::touch::{Pick, Touch};
use crate::cache::PairCache;
use crate::contact::{ContactPoint, RawManifold};
use crate::convex::{Convex, Edge, Kind};
use crate::math::{Aabb, Real, Transform, Vec2, tolerance};
use crate::pair;
use crate::query::parts::{Neighbours, Part};

/// Measured from an exposed face, a contact may be up to this many times as deep as its two parts
/// are. One that is deeper is from a face that the other shape did not come through.
const MAX_DEEPENING: f64 = 2.0;

/// As [`Outcome`](crate::query::parts::Outcome).
pub(crate) enum Verdict<T> {
    Touching(RawManifold<T>),
    Clear(Vec2<T>),
    Buried { normal: Vec2<T>, way_out: RawManifold<T>, is_exposed: bool },
}

#[inline(always)]
pub(crate) fn judge<T: Real>(parts @ [a, b]: [&Part<T>; 2], margin: T) -> Verdict<T> {
    let b_in_a = a.whole.inv_mul(b.whole);
    let other = b.convex.moved_to(b_in_a.mul(b.convex.pose));
    let own = pair::manifold(&a.convex, &other, T::GREATEST, &mut PairCache::default());
    let (separation, normal) = (own.least_separation(), a.whole.rotation.apply(own.normal));
    if separation > margin {
        return Verdict::Clear(normal);
    }
    let origins = [a.convex.pose.translation, b_in_a.rotation.apply(b.convex.pose.translation)];
    let own = in_world(&own, origins, a.whole);

    // `resting` is the normal of an exposed face whose line the other part has hardly crossed, if at all.
    let (mut slack, mut moved, mut resting) = (None::<T>, None::<RawManifold<T>>, None);
    for side in 0..2 {
        let (part, sign) = (parts[side], if side == 0 { T::ONE } else { -T::ONE });
        let outward = part.whole.rotation.inv_apply(normal * sign);
        let Some(seam) = Approach::new(part, parts[1 - side]).filter(|it| it.hides(outward)) else {
            if lets_through(part, outward) {
                return Verdict::Clear(normal);
            }
            continue;
        };
        slack = Some(slack.map_or(seam.slack, |slack| slack.vmax(seam.slack)));
        let Some(Exposed { face, height }) = seam.nearest_exposed_face() else { continue };
        if lets_through(part, face.normal) {
            return Verdict::Clear(normal);
        }
        if height >= -margin {
            resting = Some(part.whole.rotation.apply(face.normal) * sign);
        }
        if (separation > seam.slack) & (height >= -margin) && seam.bridges(face) {
            return Verdict::Clear(resting.unwrap_or(normal));
        }
        if let Some(clipped) = seam.clip(face)
            && clipped.least_separation() <= margin
            && moved.is_none_or(|best| clipped.least_separation() > best.least_separation())
        {
            moved = Some(clipped.swapped_if(side == 1));
        }
    }

    let Some(slack) = slack else { return Verdict::Touching(own) };
    let overlap = separation.vmin(T::ZERO);
    match moved {
        Some(moved) if moved.least_separation() >= T::of(MAX_DEEPENING) * overlap - slack => {
            Verdict::Touching(moved)
        }
        _ if overlap >= -slack || (moved.is_none() & resting.is_some()) => {
            Verdict::Clear(resting.unwrap_or(normal))
        }
        Some(way_out) => Verdict::Buried { normal, way_out, is_exposed: true },
        None if a.is_one_sided | b.is_one_sided => Verdict::Clear(normal),
        None => Verdict::Buried { normal, way_out: own, is_exposed: false },
    }
}

/// Whether a normal is on the open side of a one-sided part.
#[inline(always)]
fn lets_through<T: Real>(part: &Part<T>, normal: Vec2<T>) -> bool {
    let Convex { kind: Kind::Segment(edge), pose, .. } = part.convex else { return false };
    part.is_one_sided && pose.rotation.apply(edge.normal).dot(normal) <= T::ZERO
}

/// Adds a vector to each shape's offsets, and turns the manifold from a frame to the world.
#[inline(always)]
fn in_world<T: Real>(
    manifold: &RawManifold<T>,
    [a, b]: [Vec2<T>; 2],
    Transform { rotation, .. }: Transform<T>,
) -> RawManifold<T> {
    let turned = |point: ContactPoint<T>| ContactPoint {
        offset_a: rotation.apply(point.offset_a),
        offset_b: rotation.apply(point.offset_b),
        ..point
    };
    let [first, second] = manifold.points;
    let points = [turned(from_origins(first, a, b)), turned(from_origins(second, a, b))];
    RawManifold { normal: rotation.apply(manifold.normal), points, ..*manifold }
}

/// A part that has neighbours, and the part that comes near it, in the frame of the first one's shape.
struct Approach<'m, 'a, 'b, T: Real> {
    part: &'m Part<'a, T>,
    neighbours: &'a dyn Neighbours<T>,
    other: Convex<'b, T>,
    /// The origin of the other part's shape.
    origin: Vec2<T>,
    /// The length below which a step, a gap or a depth is only a seam.
    slack: T,
}

struct Exposed<T> {
    /// Of the core.
    face: Edge<T>,
    /// How far the other part is in front of it.
    height: T,
}

impl<'m, 'a, 'b, T: Real> Approach<'m, 'a, 'b, T> {
    /// `None` if nothing can be hidden. The one normal of a half-plane is right for whatever touches it.
    #[inline(always)]
    fn new(part: &'m Part<'a, T>, other: &Part<'b, T>) -> Option<Self> {
        let is_bounded = part.convex.kind.is_bounded() & other.convex.kind.is_bounded();
        let neighbours = part.neighbours.filter(|_| is_bounded)?;
        let (whole, bounds) = (part.whole.inv_mul(other.whole), part.convex.aabb_inlined());
        let slack = T::of(tolerance::SEAM) * bounds.half_size().taxicab_length()
            + tolerance::roundings(2.0 * tolerance::FLUSH, bounds.scale());
        let other = other.convex.moved_to(whole.mul(other.convex.pose));
        Some(Self { part, neighbours, other, origin: whole.translation, slack })
    }

    /// Whether the shape's surface lacks this normal where the part has it.
    #[inline(always)]
    fn hides(&self, normal: Vec2<T>) -> bool {
        let (convex, face) = (&self.part.convex, side_facing(&self.part.convex, normal));
        let is_flat_on = face.normal.cross(normal).vabs() < T::of(tolerance::SEAM);
        match is_flat_on & (face.start != face.end) {
            true => self.hides_face(face),
            false => self.are_covered(&[face.support(normal) + normal * convex.radius], normal),
        }
    }

    /// The exposed face that the other part is least far behind.
    fn nearest_exposed_face(&self) -> Option<Exposed<T>> {
        let (convex, mut nearest) = (&self.part.convex, None::<Exposed<T>>);
        for edge in convex.kind.edges().filter(|edge| edge.start != edge.end) {
            let face = edge.transformed(convex.pose);
            let height =
                face.coordinates(self.other.farthest_point(-face.normal)).y - convex.radius;
            if nearest.as_ref().is_none_or(|it| height > it.height) && !self.hides_face(face) {
                nearest = Some(Exposed { face, height });
            }
        }
        nearest
    }

    /// Whether a face is covered at both ends and in the middle of the stretch that the other part is over.
    #[inline]
    fn hides_face(&self, face: Edge<T>) -> bool {
        if matches!(self.part.convex.kind, Kind::Segment(_)) & (self.part.convex.radius == T::ZERO)
        {
            return false;
        }
        let (along, lift) = (face.normal.left(), face.normal * self.part.convex.radius);
        let [low, high] =
            [-along, along].map(|way| face.nearest_point(self.other.farthest_point(way)) + lift);
        let points = [low, (low + high) * T::HALF, high];
        self.are_covered(if low == high { &points[..1] } else { &points }, face.normal)
    }

    /// Whether each of a few points in a row is held by a neighbour that reaches beyond it along a normal.
    fn are_covered(&self, points: &[Vec2<T>], normal: Vec2<T>) -> bool {
        let (mut rest, slack) = (SmallVec::<[_; 3]>::from_slice(points), self.slack);
        let region = Aabb::of_points(points.iter().copied()).grown(slack);
        self.neighbours.any_in(region, &mut |neighbour| {
            let covering = neighbour.0.try_for_each_part(|convex| {
                if normal.dot(convex.pose.translation - points[0]) + convex.extent(normal) > slack {
                    let cache = &mut PairCache::default();
                    rest.retain(|it| {
                        pair::distance(convex, &Convex::point(*it), slack, cache) > slack
                    });
                }
                if rest.is_empty() { Err(()) } else { Ok(()) }
            });
            covering.is_err()
        })
    }

    /// Whether a side of the other part passes right over a face between two inner corners. It cannot
    /// reach that face, and a manifold for it would only slow a solver.
    fn bridges(&self, face: Edge<T>) -> bool {
        let (side, lift) =
            (side_facing(&self.other, -face.normal), face.normal * self.part.convex.radius);
        let [from, to] = [side.end, side.start].map(|end| face.coordinates(end).x);
        (from < T::ZERO) & (to > face.length())
            && self.are_covered(&[face.start + lift, face.end + lift], face.normal)
    }

    /// The ends of the stretch where the other part is over a face, in the world.
    fn clip(&self, face: Edge<T>) -> Option<RawManifold<T>> {
        let (face, radius) = (face.cast::<f64>(), self.part.convex.radius.widen());
        // The face goes straight on at both ends, so no corner takes its contact over.
        let own = Side::new(face, [face.normal; 2], radius, T::PRECISION);
        let incident = side_facing(&self.other, -face.normal.cast::<T>());
        let other = Side::of_convex(incident, self.other.radius);
        let picks = [Pick::standing(&own, Role::Solid), Pick::standing(&other, Role::Other)];
        let rounding = tolerance::TOUCHING * T::PRECISION * own.scale();
        let touch = Touch::of_face(&picks[0], &picks[1], f64::INFINITY, 0.0, rounding)?;
        let manifold = manifold_of(&touch, [&own, &other], self.other.pose.rotation, T::GREATEST);
        Some(in_world(&manifold, [Vec2::ZERO, -self.origin], self.part.whole))
    }
}
