//! Bodies, filters, handles, and what a solver asks for.

use narrowphase::MassProperties;
use narrowphase::prelude::*;

use super::{Outcome, at, ball, events};

#[test]
fn a_move_that_takes_one_collider_out_of_range_moves_none() -> Outcome {
    let mut world = CollisionWorld::new();
    let body = world.insert_body(Pose::IDENTITY);
    let near = world.attach(body, ball(1.0, 0.0))?;
    world.attach(body, ball(9e8, 0.0))?;
    assert!(world.set_body_pose(body, at(2e8, 0.0)).is_err());
    assert_eq!((world.body_pose(body), world[near].pose()), (Some(Pose::IDENTITY), at(1.0, 0.0)));

    let loose = world.insert(ball(0.0, 0.0));
    assert_eq!(
        world.set_poses(&[(loose, at(5.0, 0.0)), (near, at(5.0, 0.0))]),
        Err(Error::Attached)
    );
    assert_eq!(world[loose].pose(), Pose::IDENTITY);
    Ok(())
}

#[test]
fn a_stale_body_is_refused_and_its_heir_has_none_of_its_exclusions() -> Outcome {
    let mut world = CollisionWorld::new();
    let [kept, old] = [(); 2].map(|()| world.insert_body(Pose::IDENTITY));
    world.attach(kept, ball(0.0, 0.0))?;
    world.attach(old, ball(0.5, 0.0))?;
    world.set_bodies_collide(old, kept, false)?;
    assert_eq!((events(&mut world), world.pair_count()), (String::new(), 0));

    assert_eq!(world.remove_body(old)?, [ball(0.5, 0.0)]);
    let heir = world.insert_body(Pose::IDENTITY);
    world.attach(heir, ball(0.5, 0.0))?;
    assert_eq!((heir.index(), events(&mut world)), (old.index(), "+".into()));
    assert_eq!((world.contacts_of_body(heir).count(), world.touches_of_body(heir).count()), (1, 1));

    let stale = Err(Error::StaleHandle);
    assert_eq!(world.attach(old, ball(0.0, 0.0)).map(drop), stale);
    assert_eq!(world.set_body_pose(old, Pose::IDENTITY), stale);
    assert_eq!(world.set_bodies_collide(kept, old, false), stale);
    assert_eq!(world.remove_body(old).map(drop), stale);
    assert_eq!((world.body_pose(old), world.contacts_of_body(old).count()), (None, 0));
    assert_eq!(world.query().excluding_body(heir).containing([0.25, 0.0])?.len(), 1);
    Ok(())
}

#[test]
fn the_predicate_is_asked_once_for_a_pair_until_it_is_refiltered() -> Outcome {
    let mut world = CollisionWorld::new();
    let [a, b] = [ball(0.0, 0.0), ball(0.5, 0.0)].map(|ball| world.insert(ball));
    let asks = |world: &mut CollisionWorld<f32>, answer| {
        let mut asked = Vec::new();
        let predicate = |(a, _): (_, &_), (b, _): (_, &_)| {
            asked.push([a, b]);
            answer
        };
        world.update_with(predicate).unwrap();
        (asked, world.contacts().count())
    };
    assert_eq!(asks(&mut world, false), (vec![[a, b]], 0));
    world.set_pose(b, at(0.6, 0.0))?;
    assert_eq!(asks(&mut world, true), (vec![], 0));
    world.refilter(b)?;
    assert_eq!(asks(&mut world, true), (vec![[a, b]], 1));
    world.set_colliders_collide(a, b, false)?;
    assert_eq!(asks(&mut world, true), (vec![], 0));
    Ok(())
}

#[test]
fn handles_survive_as_bits_and_an_ended_touch_does_not_name_the_heir() -> Outcome {
    let mut world = CollisionWorld::new();
    let [_, old] = [ball(0.0, 0.0), ball(0.5, 0.0)].map(|ball| world.insert(ball));
    world.update()?;
    let key = world.contacts().next().unwrap().key();
    world.remove(old)?;
    let heir = world.insert(ball(0.5, 0.0));
    assert_eq!(world.contacts_of(heir).count() + world.touches_of(heir).count(), 0);
    world.update()?;
    let [Event::Ended(ended), Event::Began(began)] = *world.events() else { panic!() };
    let [ended, began] = [ended.b.to_bits(), began.b.to_bits()];
    assert!(ended != began && ended as u32 == began as u32 && world.contact_mut(key).is_none());
    assert_eq!([ended, began, 0].map(ColliderHandle::from_bits), [Some(old), Some(heir), None]);

    let unknown = ColliderHandle::from_bits(u64::MAX).unwrap();
    assert_eq!((world.get(unknown), world.body_of(unknown)), (None, None));
    let body = world.insert_body(Pose::IDENTITY);
    assert_eq!(BodyHandle::from_bits(body.to_bits()), Some(body));
    Ok(())
}

#[test]
fn a_collider_that_is_off_is_seen_by_no_query() -> Outcome {
    let mut world = CollisionWorld::new();
    let ghost = world.insert(ball(0.0, 0.0).disabled());
    world.set_pose(ghost, at(3.0, 0.0))?;
    assert_eq!(world.query().containing([3.0, 0.0])?.len(), 0);
    world.set_enabled(ghost, true)?;
    assert!(world.query().containing([3.0, 0.0])?.eq([ghost]));
    Ok(())
}

#[test]
fn a_margin_of_its_own_gives_contacts_but_no_touch_and_no_other_pairs() -> Outcome {
    let mut world = CollisionWorld::new().with_margin(0.02)?;
    (0..10u8).for_each(|x| _ = world.insert(ball(1.5 * f32::from(x), 0.0)));
    let bullet = world.insert(ball(0.0, 3.0).with_margin(2.0)?);
    assert_eq!(events(&mut world), "");
    assert!(
        world.contacts().map(|pair| (pair.b, pair.manifolds[0].separation())).eq([(bullet, 2.0)])
    );
    assert!(
        ball(0.0, 0.0).with_margin(-1.0).is_err()
            && world.set_collider_margin(bullet, f32::NAN).is_err()
    );
    Ok(())
}

#[test]
fn the_pair_limit_holds_when_only_one_collider_has_changed() -> Outcome {
    let mut world = CollisionWorld::new().with_pair_limit(99);
    let row: Vec<_> = (0..100u8).map(|x| world.insert(ball(0.9 * f32::from(x), 0.0))).collect();
    world.update()?;
    world.set_pose(row[0], at(45.0, 0.5))?;
    assert!(matches!(world.update(), Err(Error::TooManyPairs { limit: 99, .. })));
    assert_eq!((world.contacts().count(), world.events().len()), (99, 99));
    world.set_pose(row[0], at(-5.0, 0.0))?;
    assert_eq!(events(&mut world), "-");
    Ok(())
}

#[test]
fn the_masses_of_two_halves_add_up_to_the_whole() -> Outcome {
    let half = Rectangle::new([1.0, 0.5])?.mass_properties().scaled_by_density(3.0)?;
    let quarter_turn = std::f64::consts::FRAC_PI_2;
    let [left, right] = [6.5, 7.5].map(|x| Pose::new([x, -2.0], quarter_turn).unwrap());
    let whole: MassProperties<f64> =
        [left, right].map(|pose| half.transformed(pose)).into_iter().sum();
    // A square of side 2 and mass 12 has an inertia of 12 * (4 + 4) / 12.
    assert_eq!((whole.mass(), whole.centroid), (12.0, Point2::new(7.0, -2.0)));
    assert!((whole.inertia - 8.0).abs() < 1e-14);
    assert!((whole.inertia_about(Point2::new(6.0, -3.0)) - 32.0).abs() < 1e-14);
    assert_eq!(whole + std::iter::empty().sum(), whole);
    assert!(half.scaled_by_density(-1.0).is_err());
    Ok(())
}

#[test]
fn poses_interpolate_the_shorter_way_and_end_exactly() -> Outcome {
    let [start, end] = [Pose::new([0.1, 2.0], 3.0)?, Pose::new([4.1, -6.0], -3.0)?];
    assert_eq!([start.interpolate(end, 0.0)?, start.interpolate(end, 1.0)?], [start, end]);
    for fraction in [0.25, 0.75, 1.5] {
        let angle = 3.0 + fraction * (std::f64::consts::TAU - 6.0);
        let pose = start.interpolate(end, fraction)?;
        let expected = Vector2::new(0.1 + 4.0 * fraction, 2.0 - 8.0 * fraction);
        assert!((pose.translation() - expected).norm() < 1e-14);
        assert!((pose.cos() - angle.cos()).hypot(pose.sin() - angle.sin()) < 1e-14);
    }
    assert!(start.interpolate(end, f64::NAN).is_err());
    Ok(())
}
