//! The pairs of colliders: where they are stored, and when they start and end.

mod keys;
mod review;
mod state;
mod table;
mod weights;

pub(crate) use keys::{Columns, Move, SortedKeys, WORD, flip, resize_exact};
pub(super) use review::{PairPredicate, Review, Verdict};
pub(crate) use state::{Bytes, Class, Flags};
pub(crate) use table::{Memo, Pairs, States, cells_with};
pub(super) use weights::Weights;
