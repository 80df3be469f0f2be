//! Worlds through serde.

use narrowphase::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Outcome, at, ball, sequences};

type World = CollisionWorld<f32, u8, f32>;

/// Never write these files again: they stand for what users have saved.
const JSON: &str = include_str!("../saved/world-1.json");
const POSTCARD: &[u8] = include_bytes!("../saved/world-1-f32.postcard");

fn through_postcard<W: Serialize + DeserializeOwned>(world: &W) -> W {
    postcard::from_bytes(&postcard::to_allocvec(world).unwrap()).unwrap()
}

fn through_json<W: Serialize + DeserializeOwned>(world: &W) -> W {
    serde_json::from_str(&serde_json::to_string(world).unwrap()).unwrap()
}

/// The model saves at any point between updates, and has ellipses among its shapes.
#[test]
fn a_loaded_world_goes_on_with_the_same_bits() -> Outcome {
    sequences::run::<f32>(5, 50, through_json)?;
    sequences::run::<f64>(6, 300, through_postcard)
}

/// Has something in every list of the format, and changes that await an update.
fn sample() -> Result<World, Error> {
    let mut world = World::default().with_margin(0.125)?;
    let floor = Collider::new(TileMap::new([true; 4], 4, [1.0, 1.0])?, at(-2.0, -1.0));
    world.insert(floor.fixed().one_way([0.0, 1.0])?.with_user(1));
    let bodies = [at(0.0, 0.5), at(0.5, 1.0)].map(|pose| world.insert_body(pose));
    let egg = world
        .attach(bodies[0], Collider::new(Ellipse::new([1.0, 0.5])?, Pose::IDENTITY).with_user(2))?;
    world.attach(bodies[1], ball(0.0, 0.0).with_user(3))?;
    world.set_bodies_collide(bodies[0], bodies[1], false)?;
    let bullet = world.insert(ball(-9.0, 1.0).swept().sensor().with_user(4));
    world.set_colliders_collide(bullet, egg, false)?;
    world.set_pose(bullet, at(9.0, 1.0))?;
    let gone = world.insert(ball(-1.25, 0.5).with_user(5));
    world.update()?;
    let manifolds = world.contacts_mut().flat_map(|pair| pair.manifolds);
    manifolds.flat_map(Manifold::points_mut).for_each(|point| point.data = 7.0);
    world.remove(gone)?;
    world.set_body_pose(bodies[0], at(0.03125, 0.5))?;
    Ok(world)
}

#[test]
fn the_first_format_still_loads() -> Outcome {
    let loaded: [World; 2] =
        [serde_json::from_str(JSON).unwrap(), postcard::from_bytes(POSTCARD).unwrap()];
    for mut loaded in loaded {
        let mut world = sample()?;
        assert!(loaded.iter().eq(world.iter()) && loaded.events() == world.events());
        assert_eq!((loaded.swept_hits().len(), loaded.margin()), (2, 0.125));
        assert_eq!(
            loaded.insert(ball(5.0, 5.0).with_user(6)),
            world.insert(ball(5.0, 5.0).with_user(6))
        );
        loaded.update()?;
        world.update()?;
        assert_eq!(loaded.events(), world.events());
        let [contact] = loaded.contacts().collect::<Vec<_>>()[..] else { panic!() };
        assert!(contact.manifolds.iter().flat_map(Manifold::points).any(|point| point.data == 7.0));
    }
    Ok(())
}

#[test]
fn a_shared_shape_is_saved_once_and_is_shared_again() -> Outcome {
    let ring = |count: u16| {
        (0..count)
            .map(move |i| (f32::from(i) * std::f32::consts::TAU / f32::from(count)).sin_cos())
            .map(|(y, x)| [x, y])
    };
    let convex = Shape::from(ConvexPolygon::new(ring(100))?);
    let stretched = Shape::from(ConvexPolygon::new(ring(100))?.rounded(0.1)?).scaled([1.0, 2.0])?;
    let others = [Polygon::new(ring(100))?.into(), Chain::open(ring(100), Sides::Left)?.into()];
    let tiles = TileMap::new([true; 900], 30, [0.01, 0.01])?.into();
    for shape in [convex, stretched, tiles].into_iter().chain(others) {
        let mut world = CollisionWorld::<f32>::new();
        (0..100u8).for_each(|x| {
            _ = world.insert(Collider::new(shape.clone(), at(9.0 * f32::from(x), 0.0)))
        });
        world.insert(Collider::new(Polygon::new(ring(5))?, at(0.0, 9.0)));
        let loaded = through_postcard(&world);
        assert!(loaded.iter().eq(world.iter()));
        assert!(postcard::to_allocvec(&loaded).unwrap().len() < 8000, "{shape:?}");
    }
    Ok(())
}

#[test]
#[cfg(feature = "union")]
fn terrain_that_was_carved_goes_on_with_the_same_bits() -> Outcome {
    let slab = [[-30.0, -9.0], [30.0, -9.0], [30.0, 0.0], [-30.0, 0.0]];
    let terrain = narrowphase::MultiPolygon::from_rings([slab], narrowphase::FillRule::NonZero)?;
    let mut world = World::default().with_margin(0.1)?;
    let ground = world.insert(Collider::new(terrain, Pose::IDENTITY).fixed().with_user(0));
    for x in (-12..12i8).map(|step| 2.3 * f32::from(step)) {
        world.subtract(ground, Circle::new(1.3)?.at(at(x, 0.1)), 0.01)?;
        world.insert(ball(x + 0.2, -0.7).with_user(1));
    }
    world.insert(world[ground].clone());
    world.update()?;
    let mut worlds = [through_postcard(&world), world];
    for world in &mut worlds {
        world.subtract(ground, Circle::new(2.0)?.at(at(0.0, -1.0)), 0.01)?;
        world.update()?;
    }
    assert!(worlds[0].contacts().count() > 24 && worlds[0].contacts().eq(worlds[1].contacts()));
    Ok(())
}

#[test]
fn a_damaged_file_is_refused_or_gives_a_world_that_works() -> Outcome {
    let bytes = postcard::to_allocvec(&sample()?).unwrap();
    let (mut refused, mut loaded) = (0, 0);
    for place in 0..bytes.len() {
        assert!(postcard::from_bytes::<World>(&bytes[..place]).is_err());
        for byte in [0, 1, 2, 3, 4, 5, 0x7F, 0x80, 0xFF] {
            let mut bytes = bytes.clone();
            bytes[place] = byte;
            let mut world = None;
            let memory =
                allocation_counter::measure(|| world = postcard::from_bytes::<World>(&bytes).ok());
            assert!(memory.bytes_max < 1 << 20, "{} bytes", memory.bytes_max);
            let Some(mut world) = world else {
                refused += 1;
                continue;
            };
            loaded += 1;
            for _ in 0..2 {
                assert!(
                    world.contacts().all(|pair| world.contains(pair.a) && world.contains(pair.b))
                );
                let _ = world.update();
                world.insert(ball(0.0, 0.0).with_user(0));
            }
            world
                .bodies()
                .collect::<Vec<_>>()
                .into_iter()
                .try_for_each(|it| world.remove_body(it).map(drop))?;
            let _ = world.update();
        }
    }
    assert!(refused > 500 && loaded > 500, "{refused} refused, {loaded} loaded");
    Ok(())
}

#[test]
fn a_refusal_names_what_is_wrong() {
    for (right, wrong, message) in [
        (r#""shape":1"#, r#""shape":99"#, "`colliders[1]` of the saved world names no shape"),
        (r#""free":[4]"#, r#""free":[4,4]"#, "`free[1]` of the saved world is not a free slot"),
        (r#""refiltered":[4]"#, r#""refiltered":[]"#, "names a collider that is missing"),
        (r#""margin":0.125"#, r#""margin":-1"#, "`margin` must be between"),
        ("world_1", "world_9", "unknown variant `world_9`"),
    ] {
        assert!(JSON.contains(right), "{right}");
        let error = serde_json::from_str::<World>(&JSON.replace(right, wrong)).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
}

#[test]
fn an_event_that_names_a_collider_that_never_was_is_refused() -> Outcome {
    let saved = serde_json::to_value(sample()?).unwrap();
    for (list, place) in [("events", "/0/began/b"), ("swept_hits", "/0/touch/b")] {
        let place = format!("/world_1/{list}{place}");
        let right = saved.pointer(&place).unwrap().as_u64().unwrap();
        // A slot past the last, and a generation to come.
        for wrong in [right | 999, right + (8 << 32)] {
            let mut saved = saved.clone();
            *saved.pointer_mut(&place).unwrap() = wrong.into();
            let error = serde_json::from_value::<World>(saved).unwrap_err().to_string();
            assert!(error.contains(&format!("`{list}[0]`")), "{error}");
        }
    }
    Ok(())
}

/// Without its `float_roundtrip` feature, serde_json may read a number a last bit off.
#[test]
fn a_hole_that_touches_its_outline_loads_with_its_last_bits_off() {
    let (mut random, mut crossing) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..300 {
        let [width, height, along] = [(); 3].map(|()| 0.2 + 0.6 * random.f64());
        let tip = [width * along, height * (1.0 - along)];
        let mut outline = [[0.0, 0.0], [width, 0.0], [0.0, height]];
        let mut hole = [tip, [0.3 * tip[0], 0.6 * tip[1]], [0.6 * tip[0], 0.3 * tip[1]]];
        for ring in [&mut outline, &mut hole] {
            ring.as_flattened_mut().iter_mut().for_each(|it| {
                *it = [*it, it.next_up(), it.next_down()]
                    [if *it > 0.0 { random.usize(..3) } else { 0 }];
            });
            ring[..if random.bool() { 3 } else { 0 }].reverse();
        }
        crossing += usize::from(Polygon::with_holes(outline, [hole]).is_err());
        let load = |hole: [[f64; 2]; 3]| {
            serde_json::from_value::<Polygon<f64>>(
                serde_json::json!({"outline": outline, "holes": [hole]}),
            )
        };
        let area = 0.5 * width * height - 0.165 * tip[0] * tip[1];
        assert!((load(hole).unwrap().mass_properties().area - area).abs() < 1e-12);
        assert!(load(hole.map(|point| point.map(|it| it * (1.0 + 1e-9)))).is_err());
    }
    assert!(crossing > 50, "{crossing}");
}
