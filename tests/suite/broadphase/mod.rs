//! Sweep and prune against brute force.

mod interleaved;
mod model;
mod queries;

use narrowphase::broadphase::{BoxHandle, SweepAndPrune};
use narrowphase::{Error, Real};

use model::{LAYOUTS, Layout, Model, rect};

fn pairs_match_brute_force<T: Real>() {
    for layout in LAYOUTS {
        for (count, frames) in [(5, 80), (150, 80), (700, 40)] {
            let mut model = Model::<T>::new(layout, count);
            let mut total = model.check_pairs();
            for frame in 0..frames {
                model.stir(frame);
                total += model.check_pairs();
                if frame == 15 {
                    model.subject = model.subject.clone();
                }
            }
            assert!(count < 100 || (total > 0 && total < frames * count * count / 2));
        }
    }
}

#[test]
fn pairs_match_brute_force_in_f32() {
    pairs_match_brute_force::<f32>();
}

#[test]
fn pairs_match_brute_force_in_f64() {
    pairs_match_brute_force::<f64>();
}

fn check_a_large_world() {
    let mut model = Model::<f32>::new(Layout::Vast, 30_000);
    for frame in (0..16).chain(30..31) {
        model.stir(frame);
        if frame % 5 == 0 {
            assert!(model.check_pairs() > 20_000);
        }
        model.subject.update().unwrap();
    }
}

#[test]
fn a_large_world_has_the_right_pairs() {
    check_a_large_world();
}

#[test]
#[cfg(feature = "parallel")]
fn the_pairs_are_the_same_on_five_threads() {
    rayon::ThreadPoolBuilder::new().num_threads(5).build().unwrap().install(check_a_large_world);
}

#[test]
fn a_removed_box_has_a_stale_handle_and_gives_up_its_slot() {
    let unit = rect::<f32>([0.0, 0.0, 1.0, 1.0]);
    let mut boxes = SweepAndPrune::new();
    let (kept, old) = (boxes.insert(unit), boxes.insert(unit));
    let before = boxes.update().unwrap()[0];
    boxes.remove(old).unwrap();
    let new = boxes.insert(unit);
    assert_eq!([kept, old, new].map(BoxHandle::index), [0, 1, 1]);
    assert_eq!(boxes.set_aabb(old, unit), Err(Error::StaleHandle));
    assert_eq!(boxes.remove(old), Err(Error::StaleHandle));
    assert_eq!(boxes.aabb(old), None);
    assert!(boxes.iter().eq([(kept, unit), (new, unit)]));
    assert!(boxes.update().unwrap()[0].cmp(&before).is_ne());
}

#[test]
fn a_slot_taken_over_from_a_fixed_box_leaves_nothing_behind() {
    let at = |x: u32| rect::<f32>([f64::from(3 * x), 0.0, 1.0, 1.0]);
    let mut boxes = SweepAndPrune::new();
    let fixed: Vec<_> = (0..500).map(|x| boxes.insert_fixed(at(x))).collect();
    boxes.update().unwrap();
    boxes.remove(fixed[0]).unwrap();
    let heir = boxes.insert(at(0));
    for _ in 0..30 {
        boxes.set_aabb(heir, at(0)).unwrap();
        assert_eq!(boxes.update(), Ok(&[][..]));
    }
}

#[test]
fn the_pair_limit_is_exact_and_a_refusal_changes_nothing() {
    let mut model = Model::<f32>::new(Layout::Uniform, 600);
    for frame in 0..100 {
        model.stir(frame / 3);
        let (before, count) = (model.subject.pairs().to_vec(), model.true_pairs().len());
        model.subject.set_pair_limit(count - 1);
        assert!(matches!(model.subject.update(), Err(Error::TooManyPairs { .. })));
        assert_eq!(model.subject.pairs(), before);
        model.check_region();
        model.subject.set_pair_limit(count);
        model.check_pairs();
    }
}

#[test]
fn a_million_coincident_boxes_are_refused_unless_they_are_fixed() {
    let unit = rect::<f32>([0.0, 0.0, 1.0, 1.0]);
    let (mut moving, mut fixed) = (SweepAndPrune::new(), SweepAndPrune::new());
    for _ in 0..1_000_000 {
        moving.insert(unit);
        fixed.insert_fixed(unit);
    }
    assert!(matches!(moving.update(), Err(Error::TooManyPairs { .. })));
    assert!(fixed.update().unwrap().is_empty());
    fixed.insert(unit);
    assert_eq!(fixed.update().unwrap().len(), 1_000_000);
}

#[test]
fn a_long_column_and_row_pair_only_neighbours() {
    let mut boxes = SweepAndPrune::<f32>::new();
    for step in 1..=100_000 {
        boxes.insert(rect([-2.0, f64::from(step), 1.0, 1.0]));
        boxes.insert(rect([f64::from(step), 0.0, 1.0, 1.0]));
    }
    let found = boxes.update().unwrap().iter().map(|pair| (pair.a().index(), pair.b().index()));
    assert!(found.eq((0..199_998).map(|index| (index, index + 2))));
}

#[test]
fn fat_boxes_that_pass_the_pair_limit_are_no_error() {
    let mut boxes = SweepAndPrune::<f32>::new().with_pair_limit(0);
    let row = (0..300).map(|step| rect([1.01 * f64::from(step), 0.0, 1.0, 1.0]));
    let row: Vec<_> = row.map(|bounds| (boxes.insert(bounds), bounds)).collect();
    for _ in 0..30 {
        row.iter().for_each(|&(handle, bounds)| boxes.set_aabb(handle, bounds).unwrap());
        assert_eq!(boxes.update(), Ok(&[][..]));
    }
}

#[test]
fn steady_frames_and_queries_do_not_allocate() {
    for step in [0.01, 0.5] {
        let mut model = Model::<f32>::new(Layout::Uniform, 600);
        let places = [(); 2].map(|()| {
            (0..model.known.len()).for_each(|index| model.nudge(index, step));
            model.subject.iter().collect::<Vec<_>>()
        });
        let ray = narrowphase::Ray::new([0.0, 0.0], [1.0, 2.0]).unwrap();
        let boxes = &mut model.subject;
        let mut play = || {
            for place in places.iter().cycle().take(40) {
                place.iter().for_each(|&(handle, bounds)| boxes.set_aabb(handle, bounds).unwrap());
                assert!(!boxes.update().unwrap().is_empty());
                assert!(boxes.in_region(place[0].1, std::ops::ControlFlow::Break).is_break());
                boxes.cast_ray(ray, 50.0, |_| 50.0);
                boxes.nearest(place[0].1, 5.0, |_| 5.0);
            }
        };
        assert!(allocation_counter::measure(&mut play).count_total > 0);
        assert_eq!(allocation_counter::measure(&mut play).count_total, 0);
    }
}
