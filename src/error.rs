//! The crate's one error type.

use core::fmt;

/// Why an input was refused. A refused call changes nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A number is NaN or infinite.
    #[error("{argument} must be finite, but is {value}")]
    #[non_exhaustive]
    NotFinite {
        /// Where the number was given.
        argument: Argument,
        /// The number.
        value: f64,
    },

    /// A number is finite, but too small or too large.
    #[error("{argument} must be between {:?} and {:?}, but is {:?}", Short(*.min), Short(*.max), Short(*.value))]
    #[non_exhaustive]
    OutOfRange {
        /// Where the number was given.
        argument: Argument,
        /// The number.
        value: f64,
        /// The least value allowed.
        min: f64,
        /// The greatest value allowed.
        max: f64,
    },

    /// A direction, normal or scale factor is zero.
    #[error("{argument} must not be zero")]
    #[non_exhaustive]
    Zero {
        /// Where it was given.
        argument: Argument,
    },

    /// A list is too short.
    #[error("{argument} needs at least {min}, but has {count}")]
    #[non_exhaustive]
    TooFew {
        /// The list.
        argument: Argument,
        /// Its length.
        count: usize,
        /// The least length allowed.
        min: usize,
    },

    /// A list, or a grid, is past its stated limit.
    #[error("{argument} is past the limit of {limit}")]
    #[non_exhaustive]
    TooMany {
        /// The list.
        argument: Argument,
        /// The greatest length allowed.
        limit: usize,
    },

    /// The outline of a convex polygon has a dent.
    #[error(
        "the polygon is concave at vertex {index}, {:?}; use `Polygon` for concave outlines", .vertex.map(Short)
    )]
    #[non_exhaustive]
    Concave {
        /// The position in the list of a vertex in the dent.
        index: usize,
        /// That vertex.
        vertex: [f64; 2],
    },

    /// The outline of a convex polygon crosses itself or doubles back.
    #[error("the polygon crosses itself: vertex {index}, {:?}, is out of order", .vertex.map(Short))]
    #[non_exhaustive]
    OutOfOrder {
        /// The position in the list of the first vertex that is out of order.
        index: usize,
        /// That vertex.
        vertex: [f64; 2],
    },

    /// Two edges of an outline or its holes cross.
    #[error("{first} crosses {second} at {:?}{}", .point.map(Short), advice(*.is_from_polygon))]
    #[non_exhaustive]
    EdgesCross {
        /// The edge that was given first.
        first: RingEdge,
        /// The other edge.
        second: RingEdge,
        /// Where they cross.
        point: [f64; 2],
        #[doc(hidden)]
        is_from_polygon: bool,
    },

    /// An outline or a hole has loops that wind opposite ways, or goes round some place twice.
    #[error("{ring} crosses itself or winds twice, in the loop at {:?}{}", .point.map(Short), advice(*.is_from_polygon))]
    #[non_exhaustive]
    CrossesItself {
        /// The outline or the hole.
        ring: Argument,
        /// A vertex on the offending loop.
        point: [f64; 2],
        #[doc(hidden)]
        is_from_polygon: bool,
    },

    /// A hole is partly or wholly outside its outline.
    #[error("`holes[{hole}]` is outside the outline at {:?}{}", .point.map(Short), advice(*.is_from_polygon))]
    #[non_exhaustive]
    StrayHole {
        /// The position of the hole in the list.
        hole: usize,
        /// A corner of the part that is outside.
        point: [f64; 2],
        #[doc(hidden)]
        is_from_polygon: bool,
    },

    /// A hole is partly or wholly inside another.
    #[error("`holes[{first}]` and `holes[{second}]` overlap at {:?}{}", .point.map(Short), advice(*.is_from_polygon))]
    #[non_exhaustive]
    HolesOverlap {
        /// The position of one hole in the list.
        first: usize,
        /// The position of the other, later in the list.
        second: usize,
        /// A corner of the overlap.
        point: [f64; 2],
        #[doc(hidden)]
        is_from_polygon: bool,
    },

    /// An outline is flat, or its holes fill it.
    #[error("`outline` encloses no area: it is flat, or its holes fill it")]
    NoArea,

    /// The cells of a tile map do not fill their last row.
    #[error("{cells} cells do not make whole rows of {columns}")]
    #[non_exhaustive]
    RaggedGrid {
        /// The number of cells given.
        cells: usize,
        /// The number of cells in a row.
        columns: usize,
    },

    /// A shape is of a kind that the function cannot take.
    #[error("{argument} {reason}")]
    #[non_exhaustive]
    UnsuitableShape {
        /// Where the shape was given.
        argument: Argument,
        /// What is wrong with it.
        reason: &'static str,
    },

    /// A planner's scene has no obstacle with this number.
    #[error("the scene has no obstacle {number}: it was removed, or never inserted")]
    #[non_exhaustive]
    NoObstacle {
        /// The number that was given.
        number: usize,
    },

    /// A handle's object was removed.
    #[error("the handle is stale: its object was removed")]
    StaleHandle,

    /// More boxes overlap than the pair limit allows.
    #[error("more than {limit} pairs overlap; spread the objects out or raise the pair limit")]
    #[non_exhaustive]
    TooManyPairs {
        /// The limit in force.
        limit: usize,
    },

    /// A collider that is attached to a body was given a pose in the world's frame.
    #[error("the collider is attached to a body; use `set_body_pose` or `set_local_pose`")]
    Attached,
}

impl Error {
    /// The same error from a [`Polygon`](crate::Polygon), whose message names the shape to use instead.
    pub(crate) fn of_polygon(mut self) -> Self {
        if let Self::EdgesCross { is_from_polygon, .. }
        | Self::CrossesItself { is_from_polygon, .. }
        | Self::StrayHole { is_from_polygon, .. }
        | Self::HolesOverlap { is_from_polygon, .. } = &mut self
        {
            *is_from_polygon = true;
        }
        self
    }
}

fn advice(is_from_polygon: bool) -> &'static str {
    match is_from_polygon {
        true => "; `MultiPolygon::from_rings`, with the `union` feature, takes any rings",
        false => "",
    }
}

/// Prints a number that an `f32` can hold as that `f32`, so that 0.1 reads as the user wrote it.
struct Short(f64);

impl fmt::Debug for Short {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let narrow = self.0 as f32;
        if f64::from(narrow) == self.0 { narrow.fmt(f) } else { self.0.fmt(f) }
    }
}

/// The argument that an [`Error`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Argument {
    /// The argument's name, or a few words for what was derived from it. It is meant for people.
    pub name: &'static str,
    /// The position of the offending item, if the argument is a list.
    pub index: Option<usize>,
}

impl Argument {
    pub(crate) const fn item(name: &'static str, index: usize) -> Self {
        Self { name, index: Some(index) }
    }
}

impl From<&'static str> for Argument {
    fn from(name: &'static str) -> Self {
        Self { name, index: None }
    }
}

impl fmt::Display for Argument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.index {
            Some(index) => write!(f, "`{}[{index}]`", self.name),
            None => write!(f, "`{}`", self.name),
        }
    }
}

/// The edge of an outline or of a hole that an [`Error`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RingEdge {
    /// The position of the hole in the list, or `None` for the outline.
    pub hole: Option<usize>,
    /// The position of the vertex that the edge starts from.
    pub index: usize,
}

impl fmt::Display for RingEdge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.hole {
            Some(hole) => write!(f, "the edge from `holes[{hole}][{}]`", self.index),
            None => write!(f, "the edge from `outline[{}]`", self.index),
        }
    }
}
