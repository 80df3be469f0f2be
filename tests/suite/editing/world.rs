//! Edits to a shape that is in a world.

use narrowphase::prelude::*;

use super::judge::pose;

type World = CollisionWorld<f32, (), u32>;

/// Rests a box at each end of ground whose top is 1 above its origin, and digs under the right one.
fn assert_only_the_undermined_box_is_let_go(
    ground: Shape<f32>,
    dig: impl Fn(&mut World, ColliderHandle) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut world = World::default().with_margin(0.02)?;
    let handle = world.insert(Collider::new(ground.clone(), pose([100.0, 0.0], 0.0)).fixed());
    let parcel = Rectangle::new([0.25, 0.25])?;
    let [left, _] =
        [101.5, 108.5].map(|x| world.insert(Collider::new(parcel, pose([x, 1.245], 0.0))));
    world.update()?;
    assert_eq!(world.contacts().count(), 2);
    for manifold in world.contacts_mut().flat_map(|pair| pair.manifolds) {
        manifold.points_mut().iter_mut().for_each(|point| point.data = 7);
    }

    assert!(dig(&mut world, left).unwrap_err().to_string().starts_with("`handle` is not"));
    dig(&mut world, handle)?;
    world.update()?;
    assert!(matches!(world.events(), [Event::Ended(_)]));
    let pairs: Vec<_> = world.contacts().collect();
    assert!(pairs.len() == 1 && [pairs[0].a, pairs[0].b].contains(&left));
    let data = pairs[0].manifolds.iter().flat_map(|it| it.points()).map(|point| point.data);
    assert_eq!(data.collect::<Vec<_>>(), [7, 7]);
    assert_eq!(ground.mass_properties().unwrap().area, 10.0);

    world.remove(handle)?;
    assert_eq!(dig(&mut world, handle), Err(Error::StaleHandle));
    Ok(())
}

#[test]
fn a_tile_is_taken_from_under_a_box() -> Result<(), Error> {
    let floor = TileMap::new([true; 10], 10, [1.0, 1.0])?;
    assert_only_the_undermined_box_is_let_go(floor.into(), |world, map| {
        world.set_tile(map, [8, 0], false)
    })
}

#[cfg(feature = "union")]
#[test]
fn a_crater_splits_the_edge_that_another_box_rests_on() -> Result<(), Error> {
    let ring = [[0.0, 0.0], [10.0, 0.0], [10.0, 1.0], [0.0, 1.0]];
    let (floor, blast) = (MultiPolygon::from_rings([ring], FillRule::NonZero)?, Circle::new(0.6)?);
    assert_only_the_undermined_box_is_let_go(floor.into(), |world, ground| {
        world.subtract(ground, blast.at(pose([108.5, 1.0], 0.0)), 0.01)
    })
}

#[test]
fn a_tile_beyond_the_old_bounds_is_found_at_once() -> Result<(), Error> {
    let mut world = World::default();
    let map = world.insert(
        Collider::new(TileMap::new([false; 100], 100, [1.0, 1.0])?, Pose::IDENTITY).fixed(),
    );
    world.insert(Collider::new(Circle::new(0.5)?, pose([90.5, 1.4], 0.0)));
    world.update()?;
    world.set_tile(map, [90, 0], true)?;
    let hit = world.query().cast_ray(Ray::new([90.5, -2.0], [0.0, 1.0])?, 9.0);
    assert_eq!(hit.map(|hit| hit.collider), Some(map));
    world.update()?;
    assert!(matches!(world.events(), [Event::Began(_)]));
    Ok(())
}
