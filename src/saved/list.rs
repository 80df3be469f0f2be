//! Lists that stop reading at their limit.

use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

/// At most `LIMIT` items. It grows as they arrive, whatever length the input declares.
#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct List<I, const LIMIT: usize>(pub(super) Vec<I>);

impl<I, const LIMIT: usize> List<I, LIMIT> {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<I, const LIMIT: usize> Default for List<I, LIMIT> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, I: Deserialize<'de>, const LIMIT: usize> Deserialize<'de> for List<I, LIMIT> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Reader(PhantomData))
    }
}

struct Reader<I, const LIMIT: usize>(PhantomData<I>);

impl<'de, I: Deserialize<'de>, const LIMIT: usize> Visitor<'de> for Reader<I, LIMIT> {
    type Value = List<I, LIMIT>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a list of at most {LIMIT} items")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut input: A) -> Result<Self::Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = input.next_element()? {
            if items.len() == LIMIT {
                return Err(Error::invalid_length(LIMIT + 1, &self));
            }
            items.push(item);
        }
        Ok(List(items))
    }
}
