//! World queries against trying every collider.

use fastrand::Rng;
use narrowphase::prelude::*;

use super::random::Field;
use super::{Outcome, at, ball};

/// The item of least rank; the first of those that tie.
fn least<H>(hits: impl Iterator<Item = H>, rank: impl Fn(&H) -> f32) -> Option<H> {
    hits.reduce(|best, next| if rank(&next) < rank(&best) { next } else { best })
}

fn scenery() -> Result<[Shape<f32>; 4], Error> {
    Ok([
        TileMap::new((0..12).map(|cell| cell % 5 < 3), 4, [0.5, 0.5])?.into(),
        Polygon::new([[0.0, 0.0], [2.0, 0.0], [1.0, 0.5], [0.0, 2.0]])?.into(),
        Chain::from_heights([0.0, 0.5, -0.5, 0.0], 1.0, Sides::Left)?.into(),
        HalfPlane::new([0.0, 1.0])?.into(),
    ])
}

#[test]
fn queries_agree_with_brute_force_with_or_without_an_update() -> Outcome {
    let mut counts = [0; 6];
    for (seed, center) in [(0, 0.0), (1, 1e4)] {
        let mut field = Field { random: Rng::with_seed(seed), center, width: 14.0 };
        let mut world = CollisionWorld::<f32>::new().with_margin(0.1)?;
        for round in 0..2000 {
            (0..3).try_for_each(|_| field.change(&mut world, 80))?;
            if round % 100 == 0 {
                world.insert(Collider::new(scenery()?[round / 100 % 4].clone(), field.pose()));
            } else if field.random.u8(..5) == 0 {
                world.update()?;
            }

            let (groups, sees_sensors) = (Groups::new(round as u32 % 7 + 1, 3), round % 3 == 0);
            let (excluded, _) = world.iter().nth(round % world.len()).unwrap();
            let predicate = |handle: ColliderHandle, _: &Collider<f32>| handle.index() % 9 != 4;
            let view = world.query().with_groups(groups).excluding(excluded).matching(&predicate);
            let view = if sees_sensors { view.with_sensors() } else { view };
            let visible = world.iter().filter(|&(handle, collider)| {
                (sees_sensors || !collider.is_sensor())
                    && (handle != excluded && predicate(handle, collider))
                    && groups.allows(collider.groups())
            });
            let all: Vec<_> =
                visible.map(|(handle, collider)| (handle, collider.placed())).collect();
            let select = |test: &dyn Fn(Placed<f32>) -> bool| {
                all.iter()
                    .filter(|(_, other)| test(*other))
                    .map(|&(handle, _)| handle)
                    .collect::<Vec<_>>()
            };

            let (shape, pose) = (field.shape(), field.pose());
            let (shape, point) = (shape.at(pose), pose.translation());
            let holders = select(&|other| query::contains_point(other, point).unwrap());
            assert_eq!(view.containing(point)?.collect::<Vec<_>>(), holders);
            let in_region = select(&|other| other.aabb().intersects(&shape.aabb()));
            assert_eq!(view.in_region(shape.aabb()).collect::<Vec<_>>(), in_region);
            let overlapping = select(&|other| query::intersects(shape, other));
            assert_eq!(view.overlapping(shape).collect::<Vec<_>>(), overlapping);

            let limit = [0.0, 0.4, 3.0, f32::INFINITY, f32::NAN][round % 5];
            let contacts = (all.iter()).filter_map(|&(handle, other)| {
                Some((handle, query::contact(shape, other, limit)?))
            });
            let nearest = least(contacts, |(_, contact)| contact.distance);
            assert_eq!(view.nearest(shape, limit).map(|it| (it.collider, it.hit)), nearest);

            let velocity = [field.number(-2.0, 2.0), field.number::<f32>(-2.0, 2.0).trunc()];
            let ray = Ray::new(point, velocity)?;
            let mut hits: Vec<_> = (all.iter())
                .filter_map(|&(handle, other)| Some((handle, query::cast_ray(ray, other, limit)?)))
                .collect();
            hits.sort_by(|a, b| a.1.time.partial_cmp(&b.1.time).unwrap());
            // In a corner between colliders, the first hit's point may be put a few roundings aside.
            if let (Some((_, alone)), Some(first)) = (hits.first_mut(), view.cast_ray(ray, limit)) {
                let roundings = (first.hit.point - alone.point).norm()
                    / (alone.point.coords.norm() * f32::EPSILON);
                assert!(roundings <= 8.0, "{first:?} for {alone:?}");
                alone.point = first.hit.point;
            }
            let found = view.cast_ray_all(ray, limit).map(|it| (it.collider, it.hit));
            assert_eq!(found.collect::<Vec<_>>(), hits);
            assert_eq!(
                view.cast_ray(ray, limit).map(|it| (it.collider, it.hit)),
                hits.first().copied()
            );

            let cast = Cast::new(velocity)?.with_skin(field.number(0.0, 0.3))?;
            let casts = all.iter().filter_map(|&(handle, other)| {
                Some((handle, query::cast_shape(shape, cast, other, limit)?))
            });
            let first = least(casts, |(_, hit)| match hit.kind {
                HitKind::Overlap => hit.contact.distance,
                _ => hit.time,
            });
            assert_eq!(view.cast_shape(shape, cast, limit).map(|it| (it.collider, it.hit)), first);

            let outcomes = [
                !holders.is_empty(),
                overlapping.len() < in_region.len(),
                nearest.is_some_and(|(_, contact)| contact.distance > 0.0),
                hits.len() > 1,
                first.is_some_and(|(_, hit)| hit.time > 0.0),
                first.is_none(),
            ];
            counts.iter_mut().zip(outcomes).for_each(|(count, seen)| *count += usize::from(seen));
        }
    }
    assert!(counts.iter().all(|&count| count > 50), "{counts:?}");
    Ok(())
}

#[test]
fn a_query_sees_every_group_unless_it_is_given_some() -> Outcome {
    let mut world = CollisionWorld::new();
    let loner = world.insert(ball(0.0, 0.0).with_groups(Groups::new(0, 0)));
    world.set_pose(loner, at(5.0, 0.0))?;
    assert!(world.query().containing([5.5, 0.0])?.eq([loner]));
    assert_eq!(world.query().with_groups(Groups::ALL).containing([5.5, 0.0])?.len(), 0);
    assert!(world.query().containing([f32::NAN, 0.0]).is_err());
    Ok(())
}

#[test]
fn every_excluded_collider_is_left_out_and_lists_do_not_borrow_the_world() -> Outcome {
    let mut world = CollisionWorld::<f32>::new();
    let handles = [(); 4].map(|()| world.insert(Collider::new(Point::new(), Pose::IDENTITY)));
    let [first, second, third, kept] = handles;
    let others = world.query().excluding(first).excluding(second).excluding(third);
    for handle in others.containing([0.0, 0.0])? {
        world.remove(handle)?;
    }
    assert_eq!(handles.map(|handle| world.contains(handle)), handles.map(|handle| handle != kept));
    Ok(())
}
