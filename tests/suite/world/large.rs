//! Worlds that are large enough for threads, for prefetching, and for a page to have several runs.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use narrowphase::prelude::*;

use super::random::Field;
use super::{Outcome, at, ball};

const MARGIN: f32 = 0.05;

/// The manifolds of single calls on all neighbours in a grid, whose cells are wider than any shape.
fn by_single_calls(world: &CollisionWorld<f32>) -> BTreeMap<ContactKey, Manifolds<f32>> {
    let (mut grid, mut found) = (BTreeMap::<_, Vec<ColliderHandle>>::new(), BTreeMap::new());
    for (b, collider) in world.iter().filter(|(_, collider)| collider.is_enabled()) {
        let place = collider.pose().translation();
        let [x, y] = [place.x, place.y].map(|along| (along / 2.5).floor() as i32);
        let cells = (0..9).filter_map(|cell| grid.get(&[x - 1 + cell % 3, y - 1 + cell / 3]));
        for &a in cells.flatten().filter(|&&a| !(world[a].is_fixed() && collider.is_fixed())) {
            let manifolds = query::manifolds(world[a].placed(), collider.placed(), MARGIN);
            found.extend((!manifolds.is_empty()).then(|| (ContactKey::new(a, b), manifolds)));
        }
        grid.entry([x, y]).or_default().push(b);
    }
    found
}

#[test]
fn a_large_world_has_the_bits_of_single_calls() -> Outcome {
    let mut field = Field { random: Rng::with_seed(9), center: 0.0, width: 110.0 };
    let mut world = CollisionWorld::<f32>::new().with_margin(MARGIN)?;
    for _ in 0..24_000 {
        world.insert(Collider::new(field.shape(), Pose::IDENTITY));
    }
    let poses: Vec<_> = world.iter().map(|(handle, _)| (handle, field.pose())).collect();
    world.set_poses(&poses)?;
    world.update()?;
    let expected = by_single_calls(&world);
    assert!(expected.len() > 20_000, "{}", expected.len());
    let expected = expected.iter().map(|(&key, manifolds)| (key, &**manifolds));
    assert!(world.contacts().map(|pair| (pair.key(), pair.manifolds)).eq(expected));
    Ok(())
}

/// The share that moves decides whether the world sweeps all boxes or only theirs, and how it finds
/// their old pairs. A list may name a collider twice.
#[test]
fn any_share_of_a_large_world_may_move() -> Outcome {
    let mut field = Field { random: Rng::with_seed(10), center: 0.0, width: 100.0 };
    let mut world = CollisionWorld::<f32>::new().with_margin(MARGIN)?;
    let collider = |index| {
        let collider = Collider::new(Circle::new(field.number(0.3, 0.7)).unwrap(), field.pose());
        world.insert(match index % 20 {
            0 => collider.fixed(),
            1 => collider.disabled(),
            _ => collider,
        })
    };
    let handles: Vec<_> = (0..22_000).map(collider).collect();
    let (mut one_by_one, mut touching) = (world.clone(), BTreeSet::new());
    for count in [0, 30_000, 2500, 2500, 20, 6000, 700] {
        let nudge = |_| {
            let handle = handles[field.random.usize(..handles.len())];
            let reach = [0.01, 0.3, 5.0][field.random.usize(..3)];
            let step = at(field.number(-reach, reach), field.number(-reach, reach));
            (handle, world[handle].pose().compose(step).unwrap())
        };
        let poses: Vec<_> = (0..count).map(nudge).collect();
        world.set_poses(&poses)?;
        poses.iter().try_for_each(|&(handle, pose)| one_by_one.set_pose(handle, pose))?;
        world.update()?;
        one_by_one.update()?;
        assert!(world.iter().eq(one_by_one.iter()) && world.events() == one_by_one.events());

        let expected = by_single_calls(&world);
        let manifolds = expected.iter().map(|(&key, manifolds)| (key, &**manifolds));
        assert!(world.contacts().map(|pair| (pair.key(), pair.manifolds)).eq(manifolds));
        for event in world.events() {
            assert!(match event {
                Event::Began(touch) => touching.insert(ContactKey::new(touch.a, touch.b)),
                Event::Ended(touch) => touching.remove(&ContactKey::new(touch.a, touch.b)),
            });
        }
        let mut overlapping = expected.iter().filter(|(_, it)| it[0].separation() <= 0.0);
        assert!(overlapping.all(|(key, _)| touching.contains(key)));
        assert!(touching.len() > 40_000 && touching.iter().all(|key| expected.contains_key(key)));
    }
    Ok(())
}

#[test]
fn data_stays_with_thousands_of_contacts_of_one_floor() -> Outcome {
    let mut world = CollisionWorld::<f32, (), usize>::default().with_contact_reuse(0.01)?;
    world.insert(Collider::new(Rectangle::new([20_000.0, 0.5])?, Pose::IDENTITY).fixed());
    let balls: Vec<_> = (0..7000u16).map(|x| world.insert(ball(2.0 * f32::from(x), 9.0))).collect();
    let (mut random, mut landed) = (Rng::with_seed(11), BTreeSet::new());
    // So few stay down in the fourth frame that the world packs its pairs anew.
    for share in [0.9, 0.7, 0.9, 0.05, 0.8] {
        let down: BTreeSet<_> = balls.iter().copied().filter(|_| random.f32() < share).collect();
        for &handle in &balls {
            let x = world[handle].pose().translation().x + 0.004;
            world.set_pose(handle, at(x, if down.contains(&handle) { 0.99 } else { 9.0 }))?;
        }
        world.update()?;
        assert!(world.contacts_mut().map(|pair| pair.b).eq(down.iter().copied()));
        for pair in world.contacts_mut() {
            let data = &mut pair.manifolds[0].points_mut()[0].data;
            assert_eq!(*data, if landed.contains(&pair.b) { pair.b.index() } else { 0 });
            *data = pair.b.index();
        }
        landed = down;
    }
    Ok(())
}
