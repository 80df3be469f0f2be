//! Converted polygons, kept because building one costs several queries.
//!
//! A polygon is found by its corners, so a shape that is edited or replaced cannot find a stale one,
//! and no answer depends on what is kept. Each thread keeps its own, and takes no lock.

use std::cell::RefCell;
use std::mem;
use std::rc::Rc;

use narrowphase::ConvexPolygon;

use super::converted::accepted;
use super::convex::fingerprint;
use super::parry::math::{Real, Vector};
use super::parry::query::Unsupported;
use super::parry::utils::hashmap::HashMap;

/// A generation ends when it has this many corners, which is about 15 MB in `f32`,
const MAX_CORNERS: usize = 1 << 18;
/// or after this many look-ups, so that a world that has stopped making shapes lets go of old ones.
const MAX_LOOKUPS: usize = 1 << 20;
/// A polygon of fewer corners takes as much memory as one of this many.
const LEAST_CORNERS: usize = 8;

thread_local! {
    static KEPT: RefCell<Generations> = RefCell::default();
}

pub(super) struct Outline {
    corners: Box<[Vector]>,
    pub(super) polygon: ConvexPolygon<Real>,
}

pub(super) fn get(corners: &[Vector]) -> Result<Rc<Outline>, Unsupported> {
    KEPT.with_borrow_mut(|kept| kept.get(corners))
}

/// A polygon that goes unused for a whole generation is dropped.
#[derive(Default)]
struct Generations {
    young: HashMap<u64, Rc<Outline>>,
    old: HashMap<u64, Rc<Outline>>,
    corners: usize,
    lookups: usize,
}

impl Generations {
    #[inline]
    fn get(&mut self, corners: &[Vector]) -> Result<Rc<Outline>, Unsupported> {
        self.lookups += 1;
        let key = fingerprint(corners);
        match self.young.get(&key) {
            Some(kept) if *kept.corners == *corners && self.lookups < MAX_LOOKUPS => {
                Ok(kept.clone())
            }
            _ => self.add(key, corners),
        }
    }

    #[cold]
    fn add(&mut self, key: u64, corners: &[Vector]) -> Result<Rc<Outline>, Unsupported> {
        if self.corners >= MAX_CORNERS || self.lookups >= MAX_LOOKUPS {
            *self = Self { old: mem::take(&mut self.young), ..Self::default() };
        }
        let outline = match self.old.get(&key) {
            Some(kept) if *kept.corners == *corners => kept.clone(),
            _ => {
                let polygon = accepted(ConvexPolygon::hull(corners))?;
                Rc::new(Outline { corners: corners.into(), polygon })
            }
        };
        self.corners += corners.len().max(LEAST_CORNERS);
        self.young.insert(key, outline.clone());
        Ok(outline)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wedge(width: usize) -> [Vector; 3] {
        [Vector::ZERO, Vector::X * width as Real, Vector::Y]
    }

    #[test]
    fn a_polygon_in_use_stays_while_new_ones_push_out_an_unused_one() {
        let mut kept = Generations::default();
        let [used, unused] = [1, 2].map(|width| Rc::downgrade(&kept.get(&wedge(width)).unwrap()));
        for width in 3..=3 + 2 * MAX_CORNERS / LEAST_CORNERS {
            kept.get(&wedge(width)).unwrap();
            kept.get(&wedge(1)).unwrap();
        }
        assert_eq!([used.strong_count() > 0, unused.strong_count() > 0], [true, false]);
    }

    #[test]
    fn an_unused_polygon_goes_even_if_no_new_one_comes() {
        let mut kept = Generations::default();
        let unused = Rc::downgrade(&kept.get(&wedge(2)).unwrap());
        (0..2 * MAX_LOOKUPS).for_each(|_| drop(kept.get(&wedge(1))));
        assert_eq!(unused.strong_count(), 0);
    }
}
