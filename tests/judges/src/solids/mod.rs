//! A judge of concave shapes that shares no method with the crate.
//!
//! Each check draws one query on a [`Solid`](case::Solid), and holds the answer against exact
//! winding numbers, distances to every edge, the Minkowski differences of convex pieces, and
//! samples of the motion.

/// Leaves with a [`Fault`] against `rule` unless the condition holds, and shows the values.
macro_rules! require {
    ($condition:expr, $rule:literal $(, $value:expr)* $(,)?) => {
        let holds: bool = $condition;
        if !holds {
            let values = [$(format!("{} = {:?}", stringify!($value), $value)),*];
            return Err($crate::solids::Fault { rule: $rule, details: values.join("\n") });
        }
    };
}

pub mod case;
pub mod contacts;
pub mod depth;
pub mod dice;
pub mod figure;
pub mod manifolds;
pub mod motions;
pub mod mover;
pub mod points;
pub mod rays;
pub mod region;
pub mod worlds;

#[derive(Debug)]
pub struct Fault {
    pub rule: &'static str,
    pub details: String,
}

impl Fault {
    /// Adds what was asked to the details.
    pub fn of(self, query: impl std::fmt::Debug) -> Self {
        Self { details: format!("{}\nin {query:?}", self.details), ..self }
    }
}

/// Whether the query was a hit, so that a test can tell that it saw both hits and misses.
pub type Verdict = Result<bool, Fault>;
