//! Colliders are where Bevy's own `GlobalTransform` puts them.

use bevy_ecs::entity_disabling::Disabled;
use bevy_narrowphase::ColliderRefused;
use bevy_narrowphase::narrowphase::Shape;

use super::*;

type Formula = fn(Vec2) -> bool;
type Edit = fn(&mut Transform);

/// An L, which no turn or mirror maps onto itself.
fn ell() -> Polygon {
    Polygon::new([
        vec2(0.0, 0.0),
        vec2(2.0, 0.0),
        vec2(2.0, 1.0),
        vec2(1.0, 1.0),
        vec2(1.0, 3.0),
        vec2(0.0, 3.0),
    ])
}

fn in_ell(point: Vec2) -> bool {
    Rect::new(0.0, 0.0, 2.0, 1.0).contains(point) || Rect::new(0.0, 0.0, 1.0, 3.0).contains(point)
}

/// Compares a grid of points in the entity's frame with the shape's own formula.
fn assert_covers(app: &mut App, entity: Entity, is_inside: impl Fn(Vec2) -> bool) {
    let global = *app.world().get::<GlobalTransform>(entity).unwrap();
    let grid = (-12..12)
        .flat_map(|x| (-12..12).map(move |y| vec2(x as f32, y as f32) * 0.27 + vec2(0.013, 0.047)));
    let points: Vec<_> =
        grid.map(|local| (local, global.transform_point(local.extend(0.0)).xy())).collect();
    let found = ask(app, move |spatial| {
        let holds =
            |point| spatial.containing(point, &SpatialFilter::default()).unwrap().contains(&entity);
        points.iter().map(|&(local, point)| (local, holds(point))).collect::<Vec<_>>()
    });
    assert!(found.iter().any(|it| it.1) && found.iter().any(|it| !it.1));
    for (local, holds) in found {
        assert_eq!(holds, is_inside(local), "{local} under {global:?}");
    }
}

#[test]
fn a_collider_follows_turns_scales_mirrors_and_shears_of_its_ancestors() {
    let cases: [(Collider, Formula); 5] = [
        (Collider::new(ell()).unwrap(), in_ell),
        (block(2.0, 1.0), |point| point.abs().cmple(vec2(1.0, 0.5)).all()),
        (ball(1.5), |point| point.length() <= 1.5),
        (Collider::new(Capsule2d::new(0.6, 2.0)).unwrap(), |it| {
            vec2(it.x, (it.y.abs() - 1.0).max(0.0)).length() <= 0.6
        }),
        (Collider::new(Plane2d::new(vec2(1.0, 2.0))).unwrap(), |point| {
            point.dot(vec2(1.0, 2.0)) <= 0.0
        }),
    ];
    for (collider, is_inside) in cases {
        let mut app = app();
        let root = spawn(&mut app, at(5.0, -3.0));
        let middle = spawn(&mut app, (at(1.0, 2.0), ChildOf(root)));
        let leaf =
            spawn(&mut app, (collider, Transform::from_xyz(-1.0, 0.5, 7.0), ChildOf(middle)));
        let edits: [(Entity, Edit); 9] = [
            (root, |_| ()),
            (root, |it| it.rotate_z(0.7)),
            (root, |it| it.scale = Vec3::splat(2.0)),
            (leaf, |it| it.scale.x = -1.0),
            (leaf, |it| it.scale.y = 0.4),
            (middle, |it| it.scale.x = 3.0),
            (leaf, |it| it.rotate_z(-2.0)),
            (middle, |it| it.rotate_y(std::f32::consts::PI)),
            (root, |it| it.translation.y = 40.0),
        ];
        for (entity, edit) in edits {
            edit(&mut transform(&mut app, entity));
            app.update();
            assert_covers(&mut app, leaf, is_inside);
        }
    }
}

#[test]
fn primitives_cover_what_bevy_says_they_do() {
    let wedge = [vec2(0.0, 0.0), vec2(0.0, 2.0), vec2(3.0, 0.0)];
    let in_wedge = |it: Vec2| it.min_element() >= 0.0 && it.x / 3.0 + it.y / 2.0 <= 1.0;
    let cases: [(_, &dyn Fn(Vec2) -> bool); 9] = [
        (Collider::new(Ellipse::new(2.0, 1.0)), &|it| (it / vec2(2.0, 1.0)).length() <= 1.0),
        (Collider::new(Rhombus::new(4.0, 2.0)), &|it| it.x.abs() / 2.0 + it.y.abs() <= 1.0),
        (Collider::new(Triangle2d { vertices: wedge }), &in_wedge),
        (Collider::new(ConvexPolygon::new(wedge).unwrap()), &in_wedge),
        (Collider::new(RegularPolygon::new(2.0, 3)), &|it| {
            it.y >= -1.0 && it.y + 3_f32.sqrt() * it.x.abs() <= 2.0
        }),
        (Collider::new(Annulus::new(0.5, 1.0)), &|it| (0.5..=1.0).contains(&it.length())),
        (Collider::new(CircularSector::new(1.0, 0.5)), &|it| {
            it.length() <= 1.0 && it.angle_to(Vec2::Y).abs() <= 0.5
        }),
        (Collider::new(CircularSector::new(1.0, 2.5)), &|it| {
            it.length() <= 1.0 && it.angle_to(Vec2::Y).abs() <= 2.5
        }),
        (Collider::new(CircularSegment::new(1.0, 1.2)), &|it| {
            it.length() <= 1.0 && it.y >= 1.2_f32.cos()
        }),
    ];
    for (collider, is_inside) in cases {
        let mut app = app();
        let entity = spawn(&mut app, collider.unwrap());
        app.update();
        assert_covers(&mut app, entity, is_inside);
    }
    assert!(Collider::new(Circle::new(-1.0)).is_err());
    assert!(Collider::new(Arc2d::new(1.0, f32::NAN)).is_err());
    assert!(Collider::new(Polygon::new([Vec2::ZERO, Vec2::ONE, Vec2::X, Vec2::Y])).is_err());
}

#[test]
fn lines_are_hit_where_they_are_under_a_shear() {
    let lines = [
        Collider::new(Segment2d::new(vec2(-1.0, 1.0), vec2(1.0, 1.0))),
        Collider::new(Polyline2d::new([vec2(-1.0, 0.0), vec2(-1.0, 1.0), vec2(1.0, 1.0)])),
        Collider::new(Arc2d::new(1.0, 1.0)),
    ];
    for line in lines {
        let mut app = app();
        let parent = spawn(&mut app, Transform::from_scale(vec3(3.0, 1.0, 1.0)));
        spawn(
            &mut app,
            (line.unwrap(), Transform::from_rotation(Quat::from_rotation_z(0.5)), ChildOf(parent)),
        );
        app.update();
        let top = Vec2::from_angle(0.5).perp() * vec2(3.0, 1.0);
        let ray = Ray2d::new(Vec2::ZERO, Dir2::new(top).unwrap());
        let hit = ask(&mut app, move |spatial| {
            spatial.cast_ray(ray, 9.0, &SpatialFilter::default()).unwrap()
        });
        assert!(hit.unwrap().point.distance(top) < 0.005);
    }
}

#[test]
fn a_spinning_circle_stays_a_circle() {
    let mut app = app();
    let wheel = spawn(&mut app, (ball(1.0), Transform::from_scale(Vec3::splat(3.0))));
    for _ in 0..50 {
        transform(&mut app, wheel).rotate_z(0.37);
        app.update();
        let shape = ask(&mut app, move |it| it.world()[it.handle(wheel).unwrap()].shape().clone());
        assert!(matches!(shape, Shape::Circle(_)), "{shape:?}");
    }
}

#[test]
fn a_collider_follows_changes_of_parent_and_of_shape() {
    let mut app = app();
    let [left, right] = [-9.0, 9.0].map(|x| spawn(&mut app, at(x, 0.0)));
    let child = spawn(&mut app, (ball(1.0), ChildOf(left)));
    let place = |app: &mut App| {
        app.update();
        [-9.0, 0.0, 1.5, 9.0].map(|x| containing(app, vec2(x, 0.0)) == [child])
    };
    assert_eq!(place(&mut app), [true, false, false, false]);
    app.world_mut().entity_mut(child).insert(ChildOf(right));
    assert_eq!(place(&mut app), [false, false, false, true]);
    app.world_mut().entity_mut(child).remove::<ChildOf>();
    assert_eq!(place(&mut app), [false, true, false, false]);
    app.world_mut().entity_mut(child).insert(ball(2.0));
    assert_eq!(place(&mut app), [false, true, true, false]);
    app.world_mut().entity_mut(child).insert(Disabled);
    assert_eq!(place(&mut app), [false; 4]);
    app.world_mut().entity_mut(child).remove::<Disabled>();
    assert_eq!(place(&mut app), [false, true, true, false]);
    collider(&mut app, child).is_enabled = false;
    assert_eq!(place(&mut app), [false; 4]);
}

#[test]
fn a_bad_transform_is_reported_once_and_the_collider_comes_back() {
    for bad in [
        Transform::from_scale(Vec3::ZERO),
        Transform::from_scale(Vec3::NAN),
        at(f32::INFINITY, 0.0),
    ] {
        let mut app = app();
        let entity = spawn(&mut app, ball(1.0));
        app.update();
        let mut refused = Vec::new();
        for _ in 0..3 {
            *transform(&mut app, entity) = bad;
            app.update();
            refused.extend(messages::<ColliderRefused>(&mut app).iter().map(|it| it.entity));
        }
        assert_eq!((refused, containing(&mut app, Vec2::ZERO)), (vec![entity], vec![]));
        *transform(&mut app, entity) = Transform::IDENTITY;
        app.update();
        assert_eq!(containing(&mut app, Vec2::ZERO), [entity]);
    }
}

#[test]
fn an_edit_from_an_unordered_system_is_late_at_worst() {
    /// Switches off one collider in each frame.
    fn open_a_door(mut doors: Query<&mut Collider>) {
        if let Some(mut door) = doors.iter_mut().find(|door| door.is_enabled) {
            door.is_enabled = false;
        }
    }

    let mut app = app_with(CollisionPlugin::default().in_schedule(FixedUpdate));
    app.add_systems(FixedUpdate, open_a_door);
    for _ in 0..20 {
        spawn(&mut app, block(1.0, 1.0).fixed());
    }
    (0..30).for_each(|_| app.update());
    let still_solid = containing(&mut app, Vec2::ZERO).len();
    assert_eq!(still_solid, 0, "of 20 doors that were switched off, these are still solid");
}

#[test]
fn a_collider_that_has_turned_for_ten_minutes_is_not_built_again() {
    let rebuilds = [0.01, 0.02, 0.03, 0.05].map(|angle| {
        let mut app = app();
        let wheel = spawn(&mut app, block(10.0, 20.0));
        // Bevy does not normalise a rotation, so its length drifts.
        let mut turned = Transform::IDENTITY;
        (0..10 * 60 * 64).for_each(|_| turned.rotate_z(angle));
        *transform(&mut app, wheel) = turned;
        let shape = move |spatial: SpatialQuery| {
            spatial.world()[spatial.handle(wheel).unwrap()].shape().clone()
        };
        let turn = |_| {
            transform(&mut app, wheel).rotate_z(angle);
            app.update();
            app.world_mut().run_system_once(shape).unwrap()
        };
        let shapes: Vec<_> = (0..=100).map(turn).collect();
        shapes.windows(2).filter(|pair| pair[0] != pair[1]).count()
    });
    assert_eq!(rebuilds, [0; 4], "in 100 frames, the shape was built this often");
}

#[test]
fn a_collider_that_loses_its_transform_stays_where_it_is_drawn() {
    let mut app = app();
    let wall = spawn(&mut app, (block(10.0, 10.0), at(100.0, 0.0)));
    app.update();
    app.world_mut().entity_mut(wall).remove::<Transform>();
    app.update();
    assert_eq!(containing(&mut app, Vec2::ZERO), []);
    assert_eq!(containing(&mut app, vec2(100.0, 0.0)), [wall]);
}

#[test]
fn a_games_own_disabling_component_takes_a_collider_out_and_puts_it_back() {
    #[derive(Component)]
    struct Dormant;

    let mut app = app();
    app.register_disabling_component::<Dormant>();
    let wall = spawn(&mut app, block(10.0, 10.0));
    app.update();
    app.world_mut().entity_mut(wall).insert(Dormant);
    app.update();
    assert_eq!(containing(&mut app, Vec2::ZERO), []);
    app.world_mut().entity_mut(wall).remove::<Dormant>();
    app.update();
    assert_eq!(containing(&mut app, Vec2::ZERO), [wall]);
}

#[test]
fn a_collider_is_where_an_animation_put_it_in_the_same_frame() {
    let mut app = app();
    let door = spawn(&mut app, ball(1.0));
    let animate = |mut door: Single<&mut Transform>| door.translation.x += 5.0;
    app.add_systems(PostUpdate, animate.in_set(bevy_app::AnimationSystems));
    for frame in 1..9 {
        app.update();
        assert_eq!(containing(&mut app, Vec2::X * 5.0 * frame as f32), [door]);
    }
}

#[test]
fn an_offset_is_in_the_frame_of_the_entity() {
    let offset = Isometry2d::new(vec2(0.5, -1.0), Rot2::radians(0.8));
    let mut app = app();
    let turned = at(4.0, 1.0).with_rotation(Quat::from_rotation_z(2.0));
    let entity = spawn(&mut app, Collider::new(ell()).unwrap().with_offset(offset));
    for scale in [Vec3::ONE, vec3(-2.0, 0.5, 1.0)] {
        *transform(&mut app, entity) = turned.with_scale(scale);
        app.update();
        assert_covers(&mut app, entity, |point| in_ell(offset.inverse_transform_point(point)));
    }
}

#[test]
fn a_scaled_map_follows_its_edits_and_is_not_built_again_for_other_settings() {
    use bevy_narrowphase::narrowphase::TileMap;

    let mut app = app();
    let map = Collider::from_shape(TileMap::new([true; 4], 2, [1.0, 1.0]).unwrap());
    let map = spawn(&mut app, (map, Transform::from_scale(Vec3::splat(10.0))));
    // A map makes this list once, and shares it with its clones.
    let list = move |app: &mut App| {
        app.update();
        ask(app, move |it| match it.world()[it.handle(map).unwrap()].shape() {
            Shape::TileMap(map) => (map.cells().as_ptr().addr(), map.clone()),
            other => panic!("{other:?}"),
        })
    };
    let before = list(&mut app);
    collider(&mut app, map).is_fixed = true;
    assert_eq!(list(&mut app), before);

    let Shape::TileMap(tiles) = &mut collider(&mut app, map).into_inner().shape else { panic!() };
    tiles.set([1, 0], false).unwrap();
    app.update();
    assert_eq!([5.0, 15.0].map(|x| containing(&mut app, vec2(x, 5.0)).len()), [1, 0]);
}
