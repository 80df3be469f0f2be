//! The colliders in order of distance, against sorting them all.

use std::cell::Cell;

use narrowphase::prelude::*;

use super::scenes::Scene;
use super::seeds;

in_both_precisions!(colliders_come_in_order_of_distance);

fn colliders_come_in_order_of_distance<T: Real>() {
    let mut counts = [0; 2];
    for seed in seeds(40) {
        let mut scene = Scene::<T>::new(seed);
        for (kind, limit) in [(0, f64::INFINITY), (3, 5.0), (1, 0.0), (8, 2.0), (2, f64::NAN)] {
            let (shape, pose, limit) = (scene.shape(kind), scene.pose(), T::from_double(limit));
            let seen = scene
                .world
                .iter()
                .filter(|(handle, it)| !it.is_sensor() && handle.index() % 5 != 1);
            let contact = |(handle, other): (_, &Collider<T>)| {
                Some((handle, query::contact(shape.at(pose), other.placed(), limit)?))
            };
            let mut expected: Vec<_> = seen.filter_map(contact).collect();
            expected.sort_by(|a, b| a.1.distance.partial_cmp(&b.1.distance).unwrap());

            let is_shown = |handle: ColliderHandle, _: &Collider<T>| handle.index() % 5 != 1;
            let found = scene.world.query().matching(&is_shown).nearest_all(shape.at(pose), limit);
            assert_eq!(
                found.map(|it| (it.collider, it.hit)).collect::<Vec<_>>(),
                expected,
                "scene {seed}"
            );
            expected.iter().for_each(|it| counts[usize::from(it.1.distance > T::zero())] += 1);
        }
    }
    assert!(counts.iter().all(|&count| count > 50), "{counts:?}");
}

/// Hidden colliders of another size fill a level of the broadphase, and hidden ones of the same size a row.
#[test]
fn a_search_asks_only_about_colliders_near_what_it_finds() -> Result<(), Error> {
    let mut world = CollisionWorld::<f32>::new();
    let mut add = |radius, x: u16, y: f32| {
        let pose = Pose::from_translation([2.0 * f32::from(x), y]).unwrap();
        world.insert(Collider::new(Circle::new(radius).unwrap(), pose))
    };
    for index in 0..4096 {
        add(0.5, index, 0.0);
        add(0.001, index, 0.7);
    }
    let [near, far] = [add(0.5, 2000, 3.0), add(0.5, 2000, 6.0)];
    world.update()?;

    let asked = Cell::new(0);
    let is_shown = |handle, _: &Collider<f32>| {
        asked.set(asked.get() + 1);
        handle == near || handle == far
    };
    let (view, me) = (world.query().matching(&is_shown), Point::new());
    let me = me.at(Pose::from_translation([4000.0, 0.7])?);
    assert_eq!(view.nearest(me, f32::INFINITY).map(|it| it.collider), Some(near));
    assert!(asked.replace(0) < 50);
    assert!(view.nearest_all(me, f32::INFINITY).take(2).map(|it| it.collider).eq([near, far]));
    assert!(asked.get() < 50);
    Ok(())
}
