//! What a world remembers of a concave pair changes none of its answers.

use narrowphase::prelude::*;

fn pose(x: f32, y: f32, angle: f32) -> Pose<f32> {
    Pose::new([x, y], angle).unwrap()
}

fn least_separation<'m>(manifolds: impl IntoIterator<Item = &'m Manifold<f32>>) -> Option<f32> {
    manifolds.into_iter().map(Manifold::separation).reduce(f32::min)
}

#[cfg(all(feature = "serde", feature = "union"))]
#[test]
fn a_loaded_world_with_craters_goes_on_as_the_original() {
    let ball = |radius| Circle::new(radius).unwrap();
    let ring = [[0.0, 0.0], [100.0, 0.0], [100.0, 10.0], [0.0, 10.0]];
    let land = MultiPolygon::from_rings([ring], FillRule::NonZero).unwrap();
    let mut world = CollisionWorld::<f32>::new().with_margin(0.02).unwrap();
    let ground = world.insert(Collider::new(land, Pose::IDENTITY).fixed());
    for crater in 0..8u8 {
        world
            .subtract(ground, ball(2.0).at(pose(10.0 + 3.0 * f32::from(crater), 10.0, 0.0)), 0.01)
            .unwrap();
    }
    let loaded = serde_json::from_str(&serde_json::to_string(&world).unwrap()).unwrap();
    let [loaded, original] = [loaded, world].map(|mut world| {
        world.insert(Collider::new(ball(0.5), pose(17.5, 7.5, 0.0)));
        world.update().unwrap();
        world.contacts().next().unwrap().manifolds.to_vec()
    });
    assert_eq!(loaded, original);
}

#[test]
fn reused_contacts_with_a_tile_map_are_within_twice_the_tolerance() {
    let cells = ["#..", "..#", ".#.", "#.#"].into_iter().flat_map(str::chars).map(|it| it == '#');
    let map = TileMap::new(cells, 3, [1.0, 1.0]).unwrap();
    let mut world =
        CollisionWorld::<f32>::new().with_margin(0.02).unwrap().with_contact_reuse(0.01).unwrap();
    let ground = world.insert(Collider::new(map, pose(2.0, 2.0, 0.0)).fixed());
    let mover = world.insert(Collider::new(
        Capsule::new([0.0, -0.5], [0.0, 0.5], 0.25).unwrap(),
        Pose::IDENTITY,
    ));
    for frame in 0..20u8 {
        world.set_pose(mover, pose(3.962 + 0.004 * f32::from(frame), 5.25, 0.8)).unwrap();
        world.update().unwrap();
        let got = least_separation(world.contacts().flat_map(|pair| pair.manifolds)).unwrap();
        let exact = query::manifolds(world[ground].placed(), world[mover].placed(), 0.02);
        let exact = least_separation(exact.iter()).unwrap();
        assert!((got - exact).abs() <= 0.0201, "frame {frame}: {got}, but exactly {exact}");
    }
}

/// The body crosses an empty room, where its pair is skipped, and goes through both walls.
#[test]
fn a_body_that_crosses_a_room_has_the_manifolds_of_a_single_query() {
    let walls = (0..400).map(|cell| matches!(cell % 20, 0 | 19) || matches!(cell / 20, 0 | 19));
    let mut world = CollisionWorld::<f32>::new().with_margin(0.02).unwrap();
    let room = TileMap::new(walls, 20, [1.0, 1.0]).unwrap();
    let room = world.insert(Collider::new(room, Pose::IDENTITY).fixed());
    let body = world.insert(Collider::new(Rectangle::new([0.4, 0.3]).unwrap(), Pose::IDENTITY));
    let mut touches = 0;
    for frame in 0..2200u16 {
        let time = f32::from(frame) * 0.01;
        world.set_pose(body, pose(time - 1.0, 5.0 + 0.4 * time, time)).unwrap();
        if frame == 1000 {
            world.set_tile(room, [9, 9], true).unwrap();
        }
        #[cfg(feature = "serde")]
        if frame % 97 == 0 {
            world = serde_json::from_str(&serde_json::to_string(&world).unwrap()).unwrap();
        }
        world.update().unwrap();
        let single = query::manifolds(world[room].placed(), world[body].placed(), 0.02);
        let kept: Vec<_> = world.contacts().flat_map(|pair| pair.manifolds).copied().collect();
        assert_eq!(kept, single[..], "frame {frame}");
        touches += usize::from(!kept.is_empty());
    }
    assert!((400..800).contains(&touches), "{touches}");
}
