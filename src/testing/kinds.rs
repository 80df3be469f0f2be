//! The kinds of shape that generators make.

use alloc::vec::Vec;

use super::entropy::Entropy;

/// A kind of shape that [`Pairs`](super::Pairs) can be limited to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ShapeKind {
    /// A [`Point`](crate::Point).
    Point,
    /// A [`Circle`](crate::Circle).
    Circle,
    /// A [`Segment`](crate::Segment).
    Segment,
    /// A [`Capsule`](crate::Capsule).
    Capsule,
    /// A [`Rectangle`](crate::Rectangle) with sharp corners.
    Rectangle,
    /// A [`Rectangle`](crate::Rectangle) with any radius.
    RoundedRectangle,
    /// A [`ConvexPolygon`](crate::ConvexPolygon) with sharp corners.
    ConvexPolygon,
    /// A [`ConvexPolygon`](crate::ConvexPolygon) with any radius.
    RoundedPolygon,
    /// An [`Ellipse`](crate::Ellipse).
    Ellipse,
    /// A [`Polygon`](crate::Polygon) with notches, and perhaps a hole.
    Polygon,
    /// A two-sided [`Chain`](crate::Chain), open or closed.
    Chain,
    /// A [`Compound`](crate::Compound) of flush triangles, perhaps rounded.
    Compound,
    /// A [`TileMap`](crate::TileMap) of four cells by four.
    TileMap,
}

impl ShapeKind {
    /// Every kind.
    pub const ALL: &[Self] = &[
        Self::Point,
        Self::Circle,
        Self::Segment,
        Self::Capsule,
        Self::Rectangle,
        Self::RoundedRectangle,
        Self::ConvexPolygon,
        Self::RoundedPolygon,
        Self::Ellipse,
        Self::Polygon,
        Self::Chain,
        Self::Compound,
        Self::TileMap,
    ];
    /// The convex kinds.
    pub const CONVEX: &[Self] = Self::ALL.split_at(9).0;
    /// The concave kinds.
    pub const CONCAVE: &[Self] = Self::ALL.split_at(9).1;

    /// The convex kinds but the ellipse.
    pub(super) const USUAL: &[Self] = Self::ALL.split_at(8).0;
    pub(super) const WITH_SIDES: &[Self] = Self::ALL.split_at(2).1;
    pub(super) const WITH_WIDTH: &[Self] = Self::ALL.split_at(3).1;
    /// The kinds that can have any number of vertices.
    pub(super) const OUTLINES: &[Self] =
        &[Self::ConvexPolygon, Self::RoundedPolygon, Self::Polygon, Self::Chain, Self::Compound];

    pub(super) fn is_round(self) -> bool {
        matches!(self, Self::Circle | Self::Capsule | Self::RoundedRectangle | Self::RoundedPolygon)
    }

    pub(super) fn is_concave(self) -> bool {
        Self::CONCAVE.contains(&self)
    }
}

/// What one shape of a pair may be.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Kinds<'a> {
    /// Not empty.
    pub(super) allowed: &'a [ShapeKind],
    /// Whether a length, a width or a radius may be zero.
    pub(super) may_collapse: bool,
}

impl Kinds<'_> {
    pub(super) fn has(self, kind: ShapeKind) -> bool {
        self.allowed.contains(&kind)
    }

    /// An allowed kind: one of the `wanted`, if any of those is.
    pub(super) fn pick(self, entropy: &mut Entropy, wanted: &[ShapeKind]) -> ShapeKind {
        let both: Vec<_> = wanted.iter().copied().filter(|&kind| self.has(kind)).collect();
        entropy.pick(if both.is_empty() { self.allowed } else { &both })
    }
}
