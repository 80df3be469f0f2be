//! A concave shape and another shape, in the first one's frame, and the search for the pieces of
//! the two that a query must look at.

use super::nearest::is_hidden;
use super::side::{Side, Usage};
use crate::bvh::Probe;
use crate::contact::{ContactPoint, RawManifold, Witness};
use crate::convex::{Convex, Edge, Kind};
use crate::math::{Aabb, Lanes, Real, Transform, Vec2, tolerance};
use crate::query::results::Contact;
use crate::shape::{Backing, BoundaryEdge, Concave, ShapeRef, Solid, Traits};

/// A limit that ends a search.
pub(super) fn stop<T: Real>() -> T {
    -T::INFINITY
}

/// A convex piece of a shape: an edge of its boundary, a curved part, or all of a convex shape.
#[derive(Clone, Copy)]
pub(super) struct Piece<'a, T: Real> {
    pub(super) convex: Convex<'a, T>,
    pub(super) part: u32,
    pub(super) edge: Option<BoundaryEdge<T>>,
}

impl<'a, T: Real> Piece<'a, T> {
    #[inline]
    fn of_edge(edge: BoundaryEdge<T>) -> Self {
        Self { convex: edge.as_convex(), part: edge.part, edge: Some(edge) }
    }

    #[inline]
    pub(super) fn whole(convex: Convex<'a, T>, part: u32) -> Self {
        Self { convex, part, edge: None }
    }

    pub(super) fn transformed(&self, by: Transform<T>) -> Self {
        match self.edge {
            Some(edge) => Self::of_edge(edge.transformed(by)),
            None => Self::whole(self.convex.moved_to(by.mul(self.convex.pose)), self.part),
        }
    }

    /// The scale of rounding errors.
    #[inline]
    pub(super) fn scale(&self) -> T {
        self.convex.scale() + self.convex.pose.translation.taxicab_length()
    }

    /// Whether this is an edge that one support point shows to be farther than `limit` from another piece.
    #[inline(always)]
    fn is_beyond(&self, other: &Self, limit: T) -> bool {
        // At short range the boxes have ruled out nearly as much, and with no limit yet nothing can be.
        let is_long_range =
            other.convex.kind.is_bounded() && (other.convex.scale()..T::RANGE).contains(&limit);
        let Some(boundary) = self.edge.as_ref().filter(|_| is_long_range) else { return false };
        let (edge, center) = (boundary.edge, other.convex.center());
        let way = (center - edge.nearest_point(center)).polar(edge.normal).direction;
        let gap = way.dot(other.convex.farthest_point(-way) - edge.support(way));
        let stretch = |it: &Self| it.edge.map_or(T::ZERO, |it| it.edge.stretch());
        let doubt =
            tolerance::roundings(2.0 * tolerance::CERTAIN, boundary.scale() + other.scale());
        gap - doubt - stretch(self) - stretch(other) - tolerance::resolution() > limit
    }

    /// A box that holds the piece, whatever the rounding.
    #[inline]
    pub(super) fn bounds(&self) -> Aabb<T> {
        padded(self.convex.aabb(), self.scale())
    }
}

/// The box grown by more than a query on numbers of this scale can err.
#[inline]
pub(super) fn padded<T: Real>(bounds: Aabb<T>, scale: T) -> Aabb<T> {
    bounds.grown(tolerance::roundings(tolerance::CERTAIN, scale) + tolerance::resolution())
}

/// The gap or the depth within which two pieces of this scale touch.
#[inline]
pub(super) fn touching<T: Real>(scale: T) -> T {
    tolerance::roundings(tolerance::TOUCHING, scale) + tolerance::resolution()
}

/// Visits the pieces of a solid's boundary, as [`Solid::search`] does its edges.
#[inline]
pub(super) fn search_pieces<'a, T: Real>(
    solid: &'a dyn Solid<T>,
    probe: &Probe<T>,
    limit: T,
    visit: &mut dyn FnMut(&Piece<'a, T>, T) -> T,
) -> T {
    let limit = solid.search(probe, limit, &mut |edge, limit| match edge.backing {
        Backing::Curved => limit,
        _ => visit(&Piece::of_edge(*edge), limit),
    });
    solid.search_curves(probe, limit, &mut |curve, part, limit| {
        visit(&Piece::whole(*curve, part), limit)
    })
}

/// One of the two shapes of a [`SolidPair`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Solid,
    Other,
}

impl Role {
    /// Its place in a list of the two, which starts with the solid.
    #[inline]
    pub(super) fn index(self) -> usize {
        self as usize
    }

    #[inline]
    pub(super) fn opposite(self) -> Self {
        if self == Self::Solid { Self::Other } else { Self::Solid }
    }

    /// That list, from this shape's item and the other's.
    #[inline]
    pub(super) fn first<V>(self, own: V, opposite: V) -> [V; 2] {
        if self == Self::Solid { [own, opposite] } else { [opposite, own] }
    }
}

/// Says what a search of one shape's boundary measures, given a box of the other shape and the limit.
/// The box is in the frame of the shape that is searched.
pub(super) type Prober<'p, T> = dyn Fn(Role, Aabb<T>, T) -> Probe<T> + 'p;

/// Sees a piece of each shape and the limit of a search, and returns the new limit.
pub(super) type PairVisitor<'a, 'v, T> = dyn FnMut(&Piece<'a, T>, &Piece<'a, T>, T) -> T + 'v;

/// Two shapes, of which one or both are concave.
///
/// All work is done in the frame of the *solid*, which is the concave one with more edges. Normals
/// point away from it, and contact points are offsets from its origin.
#[derive(Clone, Copy)]
pub(crate) struct SolidPair<'a, T: Real> {
    pub(super) solid: &'a dyn Solid<T>,
    pub(super) other: ShapeRef<'a, T>,
    /// These two are the solid's.
    pub(super) has_inside: bool,
    pub(super) has_curves: bool,
    /// How far an edge of either shape may be from its own line.
    stretch: T,
    /// The pose of the solid in the world.
    pub(super) frame: Transform<T>,
    /// The origin of the other shape in the world.
    other_origin: Vec2<T>,
    /// Whether the solid is the caller's `b`.
    pub(super) is_swapped: bool,
}

impl<'a, T: Real> SolidPair<'a, T> {
    /// `a` and `b` must not both be convex.
    #[inline]
    pub(crate) fn new(a: &ShapeRef<'a, T>, b: &ShapeRef<'a, T>) -> Self {
        let pair = |solid: &Concave<'a, T>, other: &ShapeRef<'a, T>, is_swapped| {
            let Traits { has_inside, has_curves, stretch } = solid.solid.traits();
            Self {
                solid: solid.solid,
                other: other.moved_to(solid.pose.inv_mul(other.pose())),
                has_inside,
                has_curves,
                stretch: match other {
                    ShapeRef::Convex(_) => stretch,
                    ShapeRef::Concave(other) => stretch + other.solid.traits().stretch,
                },
                frame: solid.pose,
                other_origin: other.pose().translation,
                is_swapped,
            }
        };
        match (a, b) {
            (ShapeRef::Concave(x), ShapeRef::Concave(y))
                if x.solid.edge_count() < y.solid.edge_count() =>
            {
                pair(y, a, true)
            }
            (ShapeRef::Concave(solid), _) => pair(solid, b, false),
            (_, ShapeRef::Concave(solid)) => pair(solid, a, true),
            _ => unreachable!("convex pairs take their own route"),
        }
    }

    /// Visits each piece of the other shape that may be within the limit of the solid.
    #[inline]
    pub(super) fn search_other(
        &self,
        prober: &Prober<T>,
        limit: T,
        visit: &mut dyn FnMut(&Piece<'a, T>, T) -> T,
    ) -> T {
        match self.other {
            ShapeRef::Convex(convex) => visit(&Piece::whole(convex, 0), limit),
            ShapeRef::Concave(Concave { solid, pose }) => {
                let bounds = self.solid.bounds();
                let scale = bounds.scale() + pose.translation.taxicab_length();
                let probe =
                    prober(Role::Other, padded(bounds.transformed(pose.inverse()), scale), limit);
                search_pieces(solid, &probe, limit, &mut |piece, limit| {
                    visit(&piece.transformed(pose), limit)
                })
            }
        }
    }

    /// Visits each piece of the solid with each of the other shape that may be within the limit of
    /// it, near ones first. Each visit returns the new limit, and so does the search.
    #[inline]
    pub(super) fn search_near(&self, limit: T, visit: &mut PairVisitor<'a, '_, T>) -> T {
        self.search_other(&near, limit, &mut |other, limit| {
            self.search_solid(&near, other, limit, &mut |own, limit| {
                if own.is_beyond(other, limit) { limit } else { visit(own, other, limit) }
            })
        })
    }

    /// Visits each piece of the solid that may be within the limit of a piece of the other shape.
    #[inline]
    pub(super) fn search_solid(
        &self,
        prober: &Prober<T>,
        other: &Piece<T>,
        limit: T,
        visit: &mut dyn FnMut(&Piece<'a, T>, T) -> T,
    ) -> T {
        search_pieces(self.solid, &prober(Role::Solid, other.bounds(), limit), limit, visit)
    }

    /// The error in the places of sides that have this scale and this [`Side::stretch`].
    #[inline]
    pub(super) fn rounding_of(&self, scale: f64, stretch: f64) -> f64 {
        let rounding =
            tolerance::TOUCHING * T::PRECISION * scale + tolerance::resolution::<T>().widen();
        rounding.vmax(2.0 * stretch.vmin(self.stretch.widen()))
    }

    /// The most that it is for any sides of this scale.
    #[inline]
    pub(super) fn rounding_at(&self, scale: f64) -> f64 {
        self.rounding_of(scale, f64::MAX)
    }

    /// If the other shape is a half-plane, as much of its surface as the solid can touch.
    #[inline]
    pub(super) fn half_plane(&self) -> Option<Side> {
        let ShapeRef::Convex(Convex { kind: Kind::HalfPlane(normal), pose, .. }) = self.other
        else {
            return None;
        };
        let (pose, bounds) = (pose.cast::<f64>(), self.solid.bounds().cast::<f64>());
        let normal = pose.rotation.apply(normal.cast());
        let middle = bounds.middle() - normal * normal.dot(bounds.middle() - pose.translation);
        let length =
            1.5 * bounds.half_size().length() + self.rounding_at(16.0 * middle.taxicab_length());
        let [start, end] = [normal.right(), normal.left()].map(|way| middle + way * length);
        Some(Side {
            usage: Usage::Plane,
            ..Side::new(Edge { start, end, normal }, [normal; 2], 0.0, 0.0)
        })
    }

    /// The shape with this role, if it is concave.
    #[inline]
    pub(super) fn concave(&self, role: Role) -> Option<Concave<'a, T>> {
        match (role, self.other) {
            (Role::Solid, _) => Some(Concave { solid: self.solid, pose: Transform::IDENTITY }),
            (Role::Other, ShapeRef::Concave(other)) => Some(other),
            (Role::Other, ShapeRef::Convex(_)) => None,
        }
    }

    /// [`is_hidden`] for a curved part of either shape.
    pub(super) fn is_hidden(&self, role: Role, part: u32, point: Vec2<T>, normal: Vec2<T>) -> bool {
        self.concave(role).is_some_and(|Concave { solid, pose }| {
            is_hidden(solid, part, pose.inv_apply(point), pose.rotation.inv_apply(normal))
        })
    }

    /// The gap within which the shapes touch, wherever on them that is.
    pub(super) fn touching(&self) -> T {
        T::of(2.0) * touching(self.other.aabb().scale().vmin(self.solid.bounds().scale()))
    }

    /// Whether a point is inside the other shape, if that is concave.
    pub(super) fn other_contains(&self, point: Vec2<T>) -> bool {
        matches!(self.other, ShapeRef::Concave(it) if it.solid.contains(it.pose.inv_apply(point)))
    }

    /// A point in the middle of one of the shapes, which says what side of a one-way edge it is on.
    pub(super) fn center_of(&self, role: Role) -> Vec2<T> {
        match (role, &self.other) {
            (Role::Solid, _) => self.solid.bounds().middle(),
            (Role::Other, ShapeRef::Convex(convex)) => match convex.kind {
                Kind::HalfPlane(normal) => {
                    self.solid.bounds().middle() - convex.pose.rotation.apply(normal) * T::RANGE
                }
                _ => convex.center(),
            },
            (Role::Other, ShapeRef::Concave(it)) => it.pose.apply(it.solid.bounds().middle()),
        }
    }

    /// The two in the caller's order, given the solid's first.
    #[inline]
    pub(crate) fn in_order<V>(&self, of_solid: V, of_other: V) -> [V; 2] {
        if self.is_swapped { [of_other, of_solid] } else { [of_solid, of_other] }
    }

    /// Takes a manifold to the world and to the caller's order.
    #[inline]
    pub(crate) fn manifold_in_world(&self, manifold: &RawManifold<T>) -> RawManifold<T> {
        let (rotation, origin) = (self.frame.rotation, self.other.pose().translation);
        let points = manifold.points.map(|point| ContactPoint {
            offset_a: rotation.apply(point.offset_a),
            offset_b: rotation.apply(point.offset_b - origin),
            ..point
        });
        RawManifold { normal: rotation.apply(manifold.normal), points, ..*manifold }
            .swapped_if(self.is_swapped)
    }

    /// Takes a contact to the world and to the caller's order.
    #[inline]
    pub(crate) fn contact_in_world(
        &self,
        witness: Witness<T>,
        [own, other]: [u32; 2],
    ) -> Contact<T> {
        let witness = self.manifold_in_world(&RawManifold::of_one(witness)).deepest();
        let origins = self.in_order(self.frame.translation, self.other_origin);
        Contact::new(witness, origins, self.in_order(own, other))
    }
}

/// A probe for distance.
pub(super) fn near<T: Real>(_: Role, bounds: Aabb<T>, _limit: T) -> Probe<T> {
    Probe::Near(bounds)
}

/// A contact point whose offsets start at the origins of two pieces, made to start at the solid's.
#[inline]
pub(super) fn from_origins<T: Real>(
    point: ContactPoint<T>,
    a: Vec2<T>,
    b: Vec2<T>,
) -> ContactPoint<T> {
    ContactPoint { offset_a: point.offset_a + a, offset_b: point.offset_b + b, ..point }
}
