//! Each check of the judge on seeded regions, in every form.

use std::collections::BTreeMap;

use narrowphase::prelude::*;

use judges::solids::case::Solid;
use judges::solids::dice::Dice;
use judges::solids::{Verdict, contacts, motions, points, rays, worlds};

/// The queries that each form of a region gets. All its forms get the same ones.
const QUERIES: u64 = 8;

/// The seeds of `count` cases, times the effort. An effort of 0 gives only the first.
pub fn seeds(count: u64) -> std::ops::Range<u64> {
    let parse =
        |text: String| text.parse().expect("TEST_SEED and TEST_EFFORT must be whole numbers");
    let first = std::env::var("TEST_SEED").map_or(0, parse);
    first..first + (count * std::env::var("TEST_EFFORT").map_or(1, parse)).max(1)
}

/// Shows, for each rule that is broken, how often, and the shortest case.
fn run<T: Real>(seeds: std::ops::Range<u64>, check: fn(&Solid<T>, &mut Dice) -> Verdict) {
    let (mut faults, mut hits, mut count) = (BTreeMap::<_, Vec<_>>::new(), 0, 0);
    for seed in seeds {
        for solid in Solid::<T>::in_all_forms(&mut Dice::new(&[], seed)) {
            for query in 0..QUERIES {
                count += 1;
                match check(&solid, &mut Dice::new(&[], !(seed.wrapping_mul(QUERIES) + query))) {
                    Ok(is_hit) => hits += u32::from(is_hit),
                    Err(fault) => {
                        let case =
                            format!("seed {seed}, query {query}: {}\n{solid}", fault.details);
                        faults.entry(fault.rule).or_default().push((solid.form, case));
                    }
                }
            }
        }
    }
    println!("{count} cases, of which {hits} hit");
    for (rule, cases) in &faults {
        let mut forms = BTreeMap::<_, u32>::new();
        cases.iter().for_each(|(form, _)| *forms.entry(form).or_default() += 1);
        let (_, shortest) = cases.iter().min_by_key(|(_, case)| case.len()).unwrap();
        println!("\nBROKEN: {rule}: {forms:?}\n{shortest}");
    }
    assert!(faults.is_empty(), "broken: {:?}", faults.keys());
    assert!(hits > count / 50 && hits < count - count / 50, "{hits} of {count} cases hit");
}

#[test]
fn a_margin_does_not_break_the_tie_of_a_fine_polygon_under_a_joint() {
    run::<f32>(6_400_001_276..6_400_001_277, contacts::convex);
}

macro_rules! checks {
    ($($name:ident: $regions:literal, $check:path;)*) => {$(
        fn $name<T: Real>() {
            run::<T>(seeds($regions), $check);
        }
        in_both_precisions!($name);
    )*};
}

checks! {
    points_project_to_the_boundary: 200, points::point;
    convex_shapes_touch_only_the_boundary: 120, contacts::convex;
    concave_shapes_touch_only_the_boundary: 30, contacts::concave;
    rays_stop_at_the_boundary: 200, rays::first_hit;
    ricochets_leave_their_surface: 150, rays::ricochet;
    rays_list_every_crossing: 150, rays::crossings;
    casts_stop_at_the_boundary: 40, motions::cast;
    turning_shapes_stop_at_the_boundary: 30, motions::turning;
    motions_sink_no_deeper_than_allowed: 30, motions::with_allowed_depth;
    worlds_agree: 40, worlds::world;
    scenes_agree: 20, worlds::scene;
}

#[cfg(feature = "union")]
checks! {
    unions_have_no_seams: 40, points::union;
}
