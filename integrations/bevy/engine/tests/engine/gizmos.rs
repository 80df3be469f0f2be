//! The lines that Bevy is given to draw.

use bevy::gizmos::GizmoHandles;

use super::*;

fn ends(app: &mut App) -> Vec<Vec2> {
    app.update();
    let handle = &app.world().resource::<GizmoHandles>().handles()
        [&std::any::TypeId::of::<CollisionGizmos>()];
    let assets = app.world().resource::<Assets<GizmoAsset>>();
    let drawn =
        handle.iter().flat_map(|handle| &assets.get(handle).unwrap().buffer().list_positions);
    drawn.map(|end| end.xy()).collect()
}

#[test]
fn outlines_and_contacts_are_drawn_until_they_are_switched_off() {
    let mut app = app();
    app.add_plugins(CollisionGizmosPlugin).init_asset::<GizmoAsset>();
    let ball = Collider::new(Circle::new(1.0)).unwrap();
    app.world_mut().spawn((ball, Transform::from_xyz(5.0, 0.0, 0.0).with_scale(Vec3::splat(2.0))));
    let circle = ends(&mut app);
    assert!(
        circle.len() > 40
            && circle.iter().all(|end| (end.distance(vec2(5.0, 0.0)) - 2.0).abs() < 0.01)
    );

    // Four sides, and one normal.
    let block = Collider::new(Rectangle::new(2.0, 2.0)).unwrap();
    app.world_mut().spawn((block, Transform::from_xyz(2.1, 0.0, 0.0)));
    assert_eq!(ends(&mut app).len(), circle.len() + 2 * 5);
    app.world_mut().resource_mut::<GizmoConfigStore>().config_mut::<CollisionGizmos>().0.enabled =
        false;
    assert_eq!(ends(&mut app), []);
}
