//! Sweep and prune: which of many boxes overlap, and which lie in a region or along a ray.
//!
//! ```
//! use narrowphase::{Aabb, broadphase::SweepAndPrune};
//!
//! let mut boxes = SweepAndPrune::new();
//! let floor = boxes.insert_fixed(Aabb::new([-50.0, -1.0], [50.0, 0.0])?);
//! let ball = boxes.insert(Aabb::new([0.0, 3.0], [1.0, 4.0])?);
//! assert!(boxes.update()?.is_empty());
//!
//! boxes.set_aabb(ball, Aabb::new([0.0, 0.0], [1.0, 1.0])?)?;
//! let pair = boxes.update()?[0];
//! assert_eq!((pair.a(), pair.b()), (floor, ball));
//! # Ok::<(), narrowphase::Error>(())
//! ```
//!
//! # How it works
//!
//! A sweep along one axis is quadratic on a tall column, so the plane is cut into horizontal
//! *strips*, at heights chosen from the boxes themselves. Each strip is roughly sorted along x by
//! a counting sort, and swept eight boxes against eight. Boxes much larger than the rest go to
//! further *levels*, each with strips of its own.
//!
//! A box that moves slowly stands in a *fat box*, which has a margin around it. An update sorts and
//! sweeps only the boxes that have escaped from their fat boxes, and looks them up among the rest. It
//! keeps the pairs of fat boxes, and checks those against the true boxes.
//!
//! Queries search the same strips. Between updates they look a little wider, to cover boxes that
//! have moved a little. New boxes and those that jumped go into small indexes of their own.
//!
//! With the `parallel` feature, sets of more than about 16,000 boxes share their strips between
//! rayon's threads. The pairs and their order stay the same.

mod block;
mod cast;
mod cuts;
mod fat;
mod handle;
mod layer;
mod nearest;
mod pairs;
mod pending;
mod region;
mod sort;
mod store;
mod strips;
mod sweep;
mod sweep_and_prune;
pub(crate) mod threads;

pub use handle::{BoxHandle, BoxPair};
pub(crate) use nearest::Outward;
pub(crate) use pairs::PairFinder;
pub(crate) use sort::{KeySorter, pack, unpack};
pub(crate) use store::BoxStore;
pub(crate) use sweep_and_prune::MAX_PAIR_LIMIT;
pub use sweep_and_prune::SweepAndPrune;
