//! The queries when a shape is concave. They read its boundary and its inside, so no answer depends on its cuts.

mod cast;
mod convolution;
mod encounter;
mod impact;
mod lookout;
mod manifolds;
mod nearby;
mod nearest;
mod orbit;
mod outline;
mod overlap;
mod parting;
mod ray;
mod resting;
mod seams;
mod separation;
mod side;
mod smooth;
mod smooth_hit;
mod solid_pair;
mod sweep;
mod touch;

pub(crate) use encounter::Memory;
pub(crate) use manifolds::{Contacts, PartContact, contacts};
pub(crate) use nearest::project;
pub(crate) use ray::{cast_ray, ray_crossings, ray_on_curve, ray_on_edge, walk_ray};
pub(crate) use seams::{Verdict, judge};
pub(crate) use separation::{clearance, contact, distance};
pub(crate) use solid_pair::SolidPair;
pub(crate) use sweep::{Sweep, sweep};
