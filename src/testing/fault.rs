//! What the checkers report.

/// What is wrong with a contact or a shape, with the evidence.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// A shape is concave or a half-plane, so its contacts cannot be checked.
    #[error("only the contacts of bounded convex shapes can be checked")]
    NotConvex,

    /// A number of the contact is NaN or infinite.
    #[error("the contact holds a number that is not finite")]
    NotFinite,

    /// The normal does not have unit length.
    #[error("the normal has length {length}, not 1")]
    #[non_exhaustive]
    NormalNotUnit {
        /// Its length.
        length: f64,
    },

    /// The shapes are farther apart, or overlap less, than claimed.
    #[error("the distance is given as {claimed}, but the gap along {normal:?} is {gap}")]
    #[non_exhaustive]
    DistanceTooLow {
        /// The distance that was claimed.
        claimed: f64,
        /// A better normal, in the world.
        normal: [f64; 2],
        /// The gap along it.
        gap: f64,
    },

    /// The shapes are nearer along the normal than claimed: the distance or the normal is wrong.
    #[error("the distance is given as {claimed}, but the gap along the given normal is {gap}")]
    #[non_exhaustive]
    GapTooSmall {
        /// The distance that was claimed.
        claimed: f64,
        /// The gap along the claimed normal.
        gap: f64,
    },

    /// A witness point is outside its shape, or short of its surface along the normal.
    #[error("`{name}` is {distance} from its shape's surface")]
    #[non_exhaustive]
    PointOffSurface {
        /// `point_a` or `point_b`.
        name: &'static str,
        /// How far outside it is; if negative, how far short along the normal.
        distance: f64,
    },

    /// The witness points do not face each other along the normal.
    #[error("`point_b - point_a` differs from `distance * normal` by {error}")]
    #[non_exhaustive]
    PointsMisaligned {
        /// The length of the difference.
        error: f64,
    },

    /// A shape's radius is negative, not finite or out of range.
    #[error("`radius` is {radius}, which is not a length in range")]
    #[non_exhaustive]
    InvalidRadius {
        /// The radius.
        radius: f64,
    },

    /// A support point is not finite or is out of range.
    #[error("`support({direction:?})` is {point:?}, which is not a point in range")]
    #[non_exhaustive]
    InvalidSupport {
        /// The direction that was asked.
        direction: [f64; 2],
        /// The answer.
        point: [f64; 2],
    },

    /// The same direction got two answers.
    #[error("`support({direction:?})` changes from one call to the next")]
    #[non_exhaustive]
    Unrepeatable {
        /// The direction that was asked.
        direction: [f64; 2],
    },

    /// Another of the shape's own support points is farther along a direction than its answer.
    #[error("`support({direction:?})` is {point:?}, but the shape's point {farther:?} is farther")]
    #[non_exhaustive]
    NotFarthest {
        /// The direction that was asked.
        direction: [f64; 2],
        /// The answer.
        point: [f64; 2],
        /// The answer to another direction.
        farther: [f64; 2],
    },

    /// `core` and `support` describe different sets.
    #[error("`core` and `support` reach different distances along {direction:?}")]
    #[non_exhaustive]
    CoreDisagrees {
        /// A direction in which they differ.
        direction: [f64; 2],
    },

    /// `support_edge` gave a segment that is not on the core's boundary.
    #[error("`support_edge({direction:?})` is not a side of the core")]
    #[non_exhaustive]
    NotASide {
        /// The direction that was asked.
        direction: [f64; 2],
    },
}
