//! Components in saved worlds, and in `bsn!`.

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::system::RunSystemOnce;
use bevy_scene::{ScenePlugin, WorldSceneExt, bsn};
use bevy_world_serialization::DynamicWorldBuilder;
use bevy_world_serialization::serde::WorldDeserializer;
use serde::de::DeserializeSeed;

use super::*;

/// A hero and its shield, as the first version of the stored forms has them.
const SAMPLE: &str = include_str!("hero_1.ron");

fn shield(hero: Entity) -> Collider {
    let offset = Isometry2d::new(vec2(3.0, 0.0), Rot2::FRAC_PI_2);
    let collider = Collider::new(Rectangle::new(4.0, 0.5)).unwrap().with_offset(offset);
    let collider = collider.with_groups(CollisionGroups::new(1, 6)).with_margin(0.25);
    collider.one_way(Dir2::X).swept().ignoring(hero)
}

fn controller() -> CharacterController {
    let mut controller = CharacterController::new(Character::top_down().with_skin(0.125).unwrap());
    controller.velocity = vec2(0.0, 2.0);
    controller
}

fn save() -> String {
    let mut app = app();
    let world = app.register_type::<Transform>().world_mut();
    let hero = world.spawn((Collider::default(), CollisionBody, controller())).id();
    let shield = world.spawn((shield(hero), Transform::from_xyz(10.0, 0.0, 0.0))).id();
    let registry = world.resource::<AppTypeRegistry>().read();
    let builder =
        DynamicWorldBuilder::from_world(world, &registry).deny_component::<GlobalTransform>();
    builder.extract_entities([hero, shield].into_iter()).build().serialize(&registry).unwrap()
}

fn load(text: &str) -> Result<App> {
    let mut app = app();
    let world = app.register_type::<Transform>().world_mut();
    // The entities get other numbers than they were saved with.
    world.spawn_batch([(); 9]).for_each(drop);
    let registry = world.resource::<AppTypeRegistry>().clone();
    let load_from_path = &mut world.resource::<AssetServer>().clone();
    let reader = WorldDeserializer { type_registry: &registry.read(), load_from_path };
    let saved = reader.deserialize(&mut ron::Deserializer::from_str(text)?)?;
    saved.write_to_world(world, &mut EntityHashMap::new())?;
    Ok(app)
}

fn holding(app: &mut App, point: Vec2) -> Vec<Entity> {
    app.update();
    let ask = move |spatial: SpatialQuery| spatial.containing(point, &default()).unwrap();
    app.world_mut().run_system_once(ask).unwrap()
}

#[test]
fn a_saved_world_keeps_its_colliders_bodies_and_characters() -> Result {
    for text in [&save(), SAMPLE] {
        let mut app = load(text)?;
        let hero = holding(&mut app, Vec2::ZERO)[0];
        let loaded = holding(&mut app, vec2(13.0, 1.9))[0];
        assert_eq!(app.world().get::<Collider>(loaded), Some(&shield(hero)));
        let hero = app.world().entity(hero);
        let loaded = hero.get::<CharacterController>().unwrap();
        assert_eq!(
            (loaded.velocity, loaded.character.skin()),
            (controller().velocity, Some(0.125))
        );
        assert!(hero.contains::<CollisionBody>());
    }
    Ok(())
}

#[test]
fn a_saved_collider_with_bad_numbers_is_refused() {
    for (good, bad, complaint) in [
        ("Some((1.0, 0.0))", "Some((0.0, 0.0))", "`one_way`"),
        ("(2.0, 0.25)", "(-2.0, 0.25)", "half_extents"),
    ] {
        let error = load(&SAMPLE.replace(good, bad)).unwrap_err().to_string();
        assert!(error.contains(complaint), "{error}");
    }
}

#[test]
fn a_scene_can_set_a_colliders_fields() -> Result {
    let mut app = app();
    let scene = bsn! { Collider { is_fixed: true } CollisionBody CharacterController };
    let entity = app.add_plugins(ScenePlugin).world_mut().spawn_scene(scene)?.id();
    assert_eq!(holding(&mut app, vec2(0.4, 0.4)), [entity]);
    assert_eq!(app.world().get::<Collider>(entity), Some(&Collider::default().fixed()));
    Ok(())
}
