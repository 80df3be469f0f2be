//! What the checkers report.

/// What is wrong with an answer or a shape, with the evidence.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// A shape is concave or a half-plane, so its depth, contact or manifold cannot be checked.
    #[error("depths, contacts and manifolds can be checked only for bounded convex shapes")]
    NotConvex,

    /// A number of the answer is NaN, infinite or beyond 10¹⁰⁰.
    #[error("the answer holds a number that is not finite, or is far out of range")]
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

    /// A point is outside its shape, or short of the surface that faces the other shape.
    #[error("`{name}` is {distance} from its shape's surface")]
    #[non_exhaustive]
    PointOffSurface {
        /// `point_a` or `point_b`, or `point` for that of a hit.
        name: &'static str,
        /// How far outside it is; if negative, how far short.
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

    /// The question has something that the checkers do not know, so the answer was not judged.
    #[error("an answer for {what} cannot be checked")]
    #[non_exhaustive]
    Unsupported {
        /// What that is.
        what: &'static str,
    },

    /// The shapes are said to meet, but are apart.
    #[error("the shapes are said to meet, but are {gap} apart")]
    #[non_exhaustive]
    FalseOverlap {
        /// Their distance; infinite if one is empty.
        gap: f64,
    },

    /// The shapes are said to be apart, but overlap.
    #[error("the shapes are said to be apart, but overlap by {depth}")]
    #[non_exhaustive]
    MissedOverlap {
        /// The depth; for concave shapes, that of two of their parts.
        depth: f64,
    },

    /// A point or a line is said to be clear, but is in a seam of a solid or passes through a joint of a chain.
    #[error("the answer leaks through a seam or a joint between two parts of a shape")]
    Leak,

    /// A gap, which is zero for shapes that overlap, is given as negative.
    #[error("the gap is given as {claimed}; a signed distance is for `check_signed_distance`")]
    #[non_exhaustive]
    NegativeDistance {
        /// The distance that was claimed.
        claimed: f64,
    },

    /// The shapes are nearer, or overlap more, than claimed.
    #[error("the distance is given as {claimed}, but is {distance}")]
    #[non_exhaustive]
    DistanceTooHigh {
        /// The distance that was claimed.
        claimed: f64,
        /// The true one.
        distance: f64,
    },

    /// The opposite of the normal would be right.
    #[error("the normal is reversed: it must point from `a` toward `b`, or out of what a ray hits")]
    NormalReversed,

    /// The normal is not a direction of the widest gap.
    #[error(
        "the gap along the given normal is {gap}, but the shapes are at a distance of {distance}"
    )]
    #[non_exhaustive]
    WrongNormal {
        /// The gap along the claimed normal.
        gap: f64,
        /// The gap along a right one.
        distance: f64,
    },

    /// There is no manifold, though the shapes are within the margin.
    #[error("there is no manifold, but the distance is {distance} and the margin {margin}")]
    #[non_exhaustive]
    MissedManifold {
        /// The signed distance.
        distance: f64,
        /// The margin.
        margin: f64,
    },

    /// A manifold has a point beyond the margin, or its shapes are.
    #[error(
        "there is a manifold point at a separation of {separation}, beyond the margin of {margin}"
    )]
    #[non_exhaustive]
    BeyondMargin {
        /// The separation.
        separation: f64,
        /// The margin.
        margin: f64,
    },

    /// Two sides lie flat on each other, and the manifold does not reach one end of what they share.
    #[error("two sides lie flat on each other up to {end:?}, but the manifold has no point there")]
    #[non_exhaustive]
    MissingPoint {
        /// That end, on the surface of `a`, in the world.
        end: [f64; 2],
    },

    /// The time of a hit is negative, or later than was asked.
    #[error("the time of the hit is {time}, which is not from 0 to {max_time}")]
    #[non_exhaustive]
    TimeOutOfRange {
        /// The time that was claimed.
        time: f64,
        /// The latest that was asked about.
        max_time: f64,
    },

    /// At the time of the hit, the shapes are apart by more than the skin.
    #[error("a hit is given at time {time}, when the gap is still {gap}")]
    #[non_exhaustive]
    FalseHit {
        /// The time that was claimed.
        time: f64,
        /// The gap then; infinite if a shape is empty.
        gap: f64,
    },

    /// The path leads into the shape before the time of the hit.
    #[error(
        "the hit is given at time {time}, but the path cuts {depth} into the shape before that"
    )]
    #[non_exhaustive]
    LateHit {
        /// The time that was claimed.
        time: f64,
        /// How far the path would have to be moved to stay clear, at least.
        depth: f64,
    },

    /// There is no hit, though the path leads into the shape.
    #[error("no hit is given, but the path cuts {depth} into the shape")]
    #[non_exhaustive]
    MissedHit {
        /// How far the path would have to be moved to stay clear, at least.
        depth: f64,
    },
}
