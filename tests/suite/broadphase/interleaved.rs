//! Queries that come between single changes, with no update.

use super::model::{LAYOUTS, Model};

#[test]
fn queries_between_insertions_and_jumps_match_brute_force() {
    for layout in LAYOUTS {
        let mut model = Model::<f32>::new(layout, 100);
        for step in 0..3000 {
            let bounds = model.draw();
            let index = model.rng.usize(..model.known.len());
            if step % 3 == 0 {
                model.subject.set_aabb(model.known[index].handle, bounds).unwrap();
                model.known[index].bounds = bounds;
            } else {
                let handle = model.subject.insert(bounds);
                model.known.push(super::model::Known { handle, bounds, is_fixed: false });
            }
            // A spell without queries makes the index change its ways, and then change back.
            if !(1000..1700).contains(&step) && step % 4 == 0 {
                model.check_region();
            }
        }
        model.check_pairs();
    }
}
