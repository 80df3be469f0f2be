//! The world against brute force, and each of its promises by itself.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use fastrand::Rng;
use narrowphase::nalgebra::convert;
use narrowphase::prelude::*;

mod allocation;
mod bodies;
mod bounded;
mod continuous;
mod cracks;
mod engine;
mod large;
mod memory;
mod queries;
mod random;
mod reuse;
#[cfg(feature = "union")]
mod ricochets;
#[cfg(feature = "union")]
mod rolling;
#[cfg(feature = "serde")]
mod saved;
mod sequences;

use random::Field;

type Outcome = Result<(), Error>;
type Pair = (ColliderHandle, ColliderHandle);

fn at(x: f32, y: f32) -> Pose<f32> {
    Pose::from_translation([x, y]).unwrap()
}

fn ball(x: f32, y: f32) -> Collider<f32> {
    Collider::new(Circle::new(0.5).unwrap(), at(x, y))
}

/// Updates the world, and spells its events: `+` for a beginning and `-` for an end.
fn events<U: Send + Sync>(world: &mut CollisionWorld<f32, U>) -> String {
    world.update().unwrap();
    let sign = |event: &Event| if matches!(event, Event::Began(_)) { '+' } else { '-' };
    world.events().iter().map(sign).collect()
}

/// Compares the last update with every pair, tested by itself. Returns the number of contacts.
fn check<T: Real>(world: &CollisionWorld<T>, touching: &mut BTreeSet<Pair>, rounding: T) -> usize {
    let before = touching.clone();
    for event in world.events() {
        match event {
            Event::Began(touch) => assert!(touching.insert((touch.a, touch.b)), "{event:?} twice"),
            Event::Ended(touch) => assert!(touching.remove(&(touch.a, touch.b)), "stray {event:?}"),
        }
    }
    assert_eq!(*touching, world.touches().map(|touch| (touch.a, touch.b)).collect());
    assert!(touching.iter().all(|&(a, b)| world.contains(a) && world.contains(b)));
    assert!(world.contacts().is_sorted_by_key(|pair| (pair.a.index(), pair.b.index())));

    let margin = world.margin();
    let mut found: BTreeMap<_, _> = world.contacts().map(|pair| ((pair.a, pair.b), pair)).collect();
    let count = found.len();
    for (index, (a, one)) in world.iter().enumerate() {
        for (b, other) in world.iter().skip(index + 1) {
            let (contact, touches) = (found.remove(&(a, b)), touching.contains(&(a, b)));
            assert_eq!(contact, world.contact_between(b, a));
            if (one.is_fixed() && other.is_fixed()) || !one.groups().allows(other.groups()) {
                assert!(contact.is_none() && !touches);
                continue;
            }
            let is_sensor = one.is_sensor() || other.is_sensor();
            let endless = convert(f64::INFINITY);
            let gap = query::contact(one.placed(), other.placed(), endless).unwrap().distance;
            match contact {
                Some(pair) => {
                    let error = (pair.manifolds[0].separation() - gap).abs();
                    assert!(!is_sensor && error <= convert(1e-3), "{pair:?} at {gap}");
                }
                None => assert!(is_sensor || gap > margin - convert(1e-3), "missed at {gap}"),
            }
            let onset = if is_sensor { T::zero() } else { margin * convert(0.5) };
            let reach = if before.contains(&(a, b)) { margin } else { onset };
            assert!(touches || gap > onset - convert(1e-3), "no touch at {gap}");
            assert!(!touches || gap <= reach + rounding, "a touch at {gap}");
        }
    }
    assert!(found.is_empty(), "{found:?}");
    count
}

/// Makes the next colliders lie far apart in the world's lists, as those of a large world do.
fn scatter_the_free_slots<T: Real>(world: &mut CollisionWorld<T>, field: &mut Field) -> Outcome {
    let placeholder = Collider::new(field.shape(), field.pose());
    let mut handles: Vec<_> = (0..2000).map(|_| world.insert(placeholder.clone())).collect();
    field.random.shuffle(&mut handles);
    handles.into_iter().try_for_each(|handle| world.remove(handle).map(drop))
}

fn agrees_with_brute_force<T: Real>(seed: u64, center: f64, rounding: f64) -> Outcome {
    let mut field = Field { random: Rng::with_seed(seed), center, width: 9.0 };
    let mut world = CollisionWorld::<T>::new();
    if seed % 2 == 1 {
        scatter_the_free_slots(&mut world, &mut field)?;
    }
    let (mut touching, mut contacts, mut events) = (BTreeSet::new(), 0, 0);
    for frame in 0..150 {
        if frame % 40 == 10 {
            world.set_margin(field.number(0.0, 0.3))?;
        }
        for _ in 0..field.random.usize(0..30) {
            field.change(&mut world, 70)?;
        }
        world.update()?;
        contacts += check(&world, &mut touching, convert(rounding));
        events += world.events().len();
    }
    assert!(contacts > 2000 && events > 500, "{contacts} contacts, {events} events");
    Ok(())
}

#[test]
fn random_changes_agree_with_brute_force() -> Outcome {
    for seed in 0..3 {
        agrees_with_brute_force::<f32>(seed, 0.0, 1e-3)?;
        agrees_with_brute_force::<f64>(seed, 0.0, 1e-3)?;
    }
    agrees_with_brute_force::<f32>(3, 1e5, 0.04)?;
    agrees_with_brute_force::<f64>(4, 1e14, 0.08)
}

#[test]
fn bounds_keep_every_pair_at_the_very_edge_of_the_margin() -> Outcome {
    let mut field = Field { random: Rng::with_seed(5), center: 0.0, width: 4.0 };
    let mut hits = 0;
    for round in 0..20_000 {
        field.center = [0.0, 1e3, -1e6, 1e8][round % 4];
        let margin: f32 = [0.0, 0.02, 300.0][round % 3];
        let mut world = CollisionWorld::new().with_margin(margin)?;
        let a = world.insert(Collider::new(Circle::new(field.number(0.1, 1.0))?, field.pose()));
        // Straight above, where the boxes part as soon as the shapes do.
        let (shape, pose) = (field.shape::<f32>(), field.pose().with_translation([0.0, 0.0])?);
        let up = shape.as_support_map().unwrap();
        let lowest = pose.transform_point(up.support(pose.inverse_transform_vector([0.0, -1.0])));
        let top = [world[a].pose().translation().x, world[a].placed().aabb().max().y];
        let position = [top[0] - lowest.x, top[1] + margin + up.radius() - lowest.y];
        let b = world.insert(Collider::new(shape, pose.with_translation(position)?));
        world.update()?;

        let expected = query::manifolds(world[a].placed(), world[b].placed(), margin);
        assert_eq!(world.contacts().next().map_or(&[][..], |pair| pair.manifolds), &*expected);
        hits += expected.len();
    }
    assert!((4_000..16_000).contains(&hits), "{hits}");
    Ok(())
}

#[test]
fn a_stale_handle_is_refused_even_when_its_slot_is_in_use() -> Outcome {
    let mut world = CollisionWorld::new();
    let old = world.insert(ball(0.0, 0.0).with_user("old"));
    assert_eq!(world.remove(old)?.into_user(), "old");
    let new = world.insert(ball(0.0, 0.0).with_user("new"));
    assert_eq!(old.index(), new.index());

    let stale = Err(Error::StaleHandle);
    assert_eq!(world.set_pose(old, at(1.0, 0.0)), stale);
    assert_eq!(world.set_poses(&[(new, at(1.0, 0.0)), (old, at(1.0, 0.0))]), stale);
    assert_eq!(world.set_shape(old, Point::new()), stale);
    assert_eq!(world.set_groups(old, Groups::new(0, 0)), stale);
    assert_eq!(world.set_sensor(old, true), stale);
    assert_eq!(world.remove(old).map(drop), stale);
    assert!(world.get(old).is_none() && world.user_mut(old).is_none());
    assert_eq!(world[new], ball(0.0, 0.0).with_user("new"));
    Ok(())
}

#[test]
fn a_bad_margin_is_refused() {
    for margin in [-1.0, f32::NAN, f32::INFINITY, 2e9] {
        let error = CollisionWorld::<f32>::new().with_margin(margin).unwrap_err();
        assert!(error.to_string().contains("`margin`"), "{error}");
    }
}

#[test]
fn removal_drops_contacts_at_once_and_ends_the_touch() -> Outcome {
    let mut world = CollisionWorld::new();
    let [a, b] = [ball(0.0, 0.0), ball(0.5, 0.0)].map(|ball| world.insert(ball));
    assert_eq!(events(&mut world), "+");
    world.remove(b)?;
    assert_eq!(
        world.contacts_mut().count() + world.contacts().count() + world.touches().count(),
        0
    );
    let c = world.insert(ball(0.5, 0.0));
    assert_eq!(events(&mut world), "-+");
    let [Event::Ended(old), Event::Began(new)] = world.events() else { panic!() };
    assert_eq!([(old.a, old.b), (new.a, new.b)], [(a, b), (a, c)]);
    assert_eq!(events(&mut world), "");
    Ok(())
}

#[test]
fn jitter_about_either_threshold_makes_no_events() -> Outcome {
    for (collider, onset) in [(ball(5.0, 0.0), 1.05), (ball(5.0, 0.0).sensor(), 1.0)] {
        let mut world = CollisionWorld::new().with_margin(0.1)?;
        world.insert(ball(0.0, 0.0));
        let mover = world.insert(collider);
        for (threshold, jitter, expected) in [(onset, -0.01, "+"), (1.1, 0.01, "-")] {
            let mut heard = String::new();
            for sign in [-1.0, 1.0].repeat(10) {
                world.set_pose(mover, at(threshold + sign * jitter, 0.0))?;
                heard += &events(&mut world);
            }
            assert_eq!(heard, expected);
        }
    }
    Ok(())
}

#[test]
fn rounding_makes_no_events_without_a_margin() -> Outcome {
    let mut world = CollisionWorld::new();
    world.insert(ball(1000.0, 0.0));
    let mover = world.insert(ball(1001.0, 0.0));
    assert_eq!(events(&mut world), "+");
    for x in [1001f32.next_up(), 1001.0].repeat(5) {
        world.set_pose(mover, at(x, 0.0))?;
        assert_eq!(events(&mut world), "");
    }
    Ok(())
}

#[test]
fn a_refused_update_changes_nothing() -> Outcome {
    let mut world = CollisionWorld::new().with_pair_limit(10);
    let first = [ball(0.0, 0.0), ball(0.5, 0.0)].map(|ball| world.insert(ball));
    world.update()?;
    let before = world.clone();
    let crowd: Vec<_> = (0..10).map(|_| world.insert(ball(9.0, 0.0))).collect();
    world.set_pose(first[1], at(0.0, 0.7))?;
    assert!(matches!(world.update(), Err(Error::TooManyPairs { limit: 10, .. })));
    assert!(world.contacts().eq(before.contacts()) && world.events() == before.events());

    crowd.iter().try_for_each(|&handle| world.remove(handle).map(drop))?;
    assert_eq!(events(&mut world), "");
    assert_eq!(world.contacts().next().unwrap().manifolds[0].normal(), Vector2::y());
    Ok(())
}

#[test]
fn data_stays_with_its_point_while_other_pairs_come_and_go() -> Outcome {
    let mut field = Field { random: Rng::with_seed(6), center: 0.0, width: 8.0 };
    let mut world = CollisionWorld::<f32, (), Option<Pair>>::default();
    let balls: Vec<_> = (0..100).map(|_| world.insert(ball(0.0, 0.0))).collect();
    let (mut before, mut carried) = (BTreeSet::new(), 0);
    for _ in 0..100 {
        for _ in 0..30 {
            world.set_pose(balls[field.random.usize(..100)], field.pose())?;
        }
        world.update()?;
        for pair in world.contacts_mut() {
            let names = (pair.a, pair.b);
            let data = pair.manifolds[0].points_mut()[0].data.replace(names);
            assert_eq!(data, before.contains(&names).then_some(names));
            carried += usize::from(data.is_some());
        }
        before = world.contacts().map(|pair| (pair.a, pair.b)).collect();
    }
    assert!(carried > 1000, "{carried}");
    Ok(())
}

#[test]
fn a_pair_at_rest_is_not_computed_again() -> Outcome {
    struct Counted(Arc<AtomicUsize>);

    impl SupportMap for Counted {
        type Scalar = f32;

        fn support(&self, direction: Vector2<f32>) -> Point2<f32> {
            self.0.fetch_add(1, Ordering::Relaxed);
            direction.map(f32::signum).into()
        }
    }

    let calls = Arc::new(AtomicUsize::new(0));
    let mut world = CollisionWorld::new();
    let counted = world.insert(Collider::new(Shape::custom(Counted(calls.clone()))?, at(0.0, 0.0)));
    let [near, far] = [ball(1.2, 0.0), ball(9.0, 0.0)].map(|ball| world.insert(ball));
    world.update()?;
    calls.store(0, Ordering::Relaxed);

    world.set_poses(&[(counted, at(0.0, 0.0)), (far, at(8.0, 0.0))])?;
    world.update()?;
    assert_eq!((calls.load(Ordering::Relaxed), world.contacts().count()), (0, 1));
    world.set_pose(near, at(1.3, 0.0))?;
    world.update()?;
    assert!(calls.load(Ordering::Relaxed) > 0);
    Ok(())
}

#[test]
fn a_clone_goes_on_as_the_original_did() -> Outcome {
    let play = |world: &mut CollisionWorld<f32>, seed| {
        let mut field = Field { random: Rng::with_seed(seed), center: 0.0, width: 9.0 };
        let frames = (0..40).map(|_| {
            (0..20).try_for_each(|_| field.change(world, 70))?;
            world.update()?;
            Ok(format!("{:?} {:?}", world.contacts().collect::<Vec<_>>(), world.events()))
        });
        frames.collect::<Result<Vec<_>, Error>>()
    };
    let mut world = CollisionWorld::new().with_margin(0.05)?;
    play(&mut world, 7)?;
    let mut snapshot = world.clone();
    assert_eq!(play(&mut world, 8)?, play(&mut snapshot, 8)?);
    Ok(())
}
