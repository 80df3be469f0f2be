//! The queries against independent judges: exact arithmetic, closed forms, brute force and parry2d.

use judges::calls;

mod judge;
mod oracle;
mod random;

mod casts;
mod checkers;
mod concave;
mod constructors;
mod generators;
mod iterative;
mod manifolds;
mod overlap;
mod pairs;
mod parry;
mod regressions;
mod reported;
mod shapes;
mod shrinking;
mod smooth;
