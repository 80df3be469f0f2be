//! `SpatialQuery`, on three boxes in a row.

use bevy_narrowphase::SpatialHit;

use super::*;

/// Their left sides are at x = 1, 4 and 7. The first is a sensor, and the last is in a group of its own.
fn row() -> (App, [Entity; 3]) {
    let mut app = app();
    let [first, second] =
        [1, 2].map(|group| block(2.0, 2.0).with_groups(CollisionGroups::new(group, u32::MAX)));
    let boxes = [(first.clone().sensor(), 2.0), (first, 5.0), (second, 8.0)];
    let entities = boxes.map(|(collider, x)| spawn(&mut app, (collider, at(x, 0.0))));
    app.update();
    (app, entities)
}

fn told(hit: Option<SpatialHit>) -> Option<(Entity, f32, Vec2, Vec2)> {
    hit.map(|hit| (hit.entity, hit.distance, hit.point, hit.normal))
}

#[test]
fn rays_see_what_the_filter_lets_them() {
    let (mut app, [sensor, near, far]) = row();
    ask(&mut app, move |spatial| {
        let (ray, all) = (Ray2d::new(vec2(0.0, 0.5), Dir2::X), SpatialFilter::default);
        let first = |filter| spatial.cast_ray(ray, 99.0, &filter).unwrap().map(|hit| hit.entity);
        assert_eq!(
            told(spatial.cast_ray(ray, 99.0, &all()).unwrap()),
            Some((near, 4.0, vec2(4.0, 0.5), -Vec2::X))
        );
        assert_eq!(spatial.cast_ray(ray, 3.9, &all()), Ok(None));
        assert_eq!(first(all().with_sensors()), Some(sensor));
        assert_eq!(first(all().excluding(near)), Some(far));
        assert_eq!(first(all().excluding(near).excluding(far)), None);
        assert_eq!(first(all().with_groups(CollisionGroups::new(1, 2))), Some(far));
        let hits = spatial.cast_ray_all(ray, 99.0, &all().with_sensors()).unwrap();
        assert!(hits.iter().map(|hit| hit.distance).eq([1.0, 4.0, 7.0]));
        assert!(spatial.cast_ray(Ray2d::new(Vec2::NAN, Dir2::X), 1.0, &all()).is_err());
    });
}

#[test]
fn shapes_are_cast_measured_and_overlapped() {
    let (mut app, [_, near, far]) = row();
    ask(&mut app, move |spatial| {
        let (all, above) = (&SpatialFilter::default(), vec2(5.5, 4.0));
        let on_top = Some((near, 2.5, vec2(5.5, 1.0), Vec2::Y));
        assert_eq!(
            told(spatial.cast_shape(&ball(0.5), above, Dir2::NEG_Y, 9.0, all).unwrap()),
            on_top
        );
        assert_eq!(told(spatial.nearest(&ball(0.5), above, 9.0, all).unwrap()), on_top);
        let (bar, between) = (block(2.0, 0.2), vec2(6.5, 0.0));
        assert_eq!(spatial.overlapping(&bar, between, all), Ok(vec![near, far]));
        assert_eq!(
            spatial.overlapping(&bar, Isometry2d::new(between, Rot2::FRAC_PI_2), all),
            Ok(vec![])
        );
        assert_eq!(spatial.in_region(Rect::new(6.5, 0.0, 20.0, 5.0), all), Ok(vec![far]));
    });
}

#[test]
fn the_first_update_sees_what_startup_spawned_beside_a_query_that_writes() {
    let mut app = app();
    app.add_systems(Startup, |mut commands: Commands| _ = commands.spawn(ball(1.0)));
    app.add_systems(
        Update,
        |spatial: SpatialQuery, mut transforms: Query<&mut Transform>| -> Result {
            for entity in spatial.containing(Vec2::ZERO, &SpatialFilter::default())? {
                transforms.get_mut(entity)?.translation.x = 5.0;
            }
            Ok(())
        },
    );
    app.update();
    assert_eq!(containing(&mut app, vec2(5.0, 0.0)).len(), 1);
}

#[test]
fn an_eye_has_a_fan_of_rays_a_field_of_view_and_neighbours_in_order() {
    let (mut app, [_, near, far]) = row();
    ask(&mut app, move |spatial| {
        let all = &SpatialFilter::default();
        let fan = spatial.cast_rays(vec2(6.25, 0.0), [Dir2::X, Dir2::Y, Dir2::NEG_X], 9.0, all);
        let fan = fan.unwrap().into_iter().map(|hit| hit.map(|hit| (hit.entity, hit.distance)));
        assert!(fan.eq([Some((far, 0.75)), None, Some((near, 0.25))]));
        let gaze = Ray2d::new(Vec2::ZERO, Dir2::X);
        assert_eq!(
            [3.9, 4.1].map(|it| spatial.intersects_ray(gaze, it, all)),
            [Ok(false), Ok(true)]
        );

        // The box hides all but a triangle of a sector of the disc.
        let ring = spatial.visibility(Vec2::ZERO, 5.0, 1e-4, all).unwrap();
        let sides = ring.iter().zip(ring.iter().cycle().skip(1));
        let area: f32 = sides.map(|(start, end)| 0.5 * start.perp_dot(*end)).sum();
        assert!((area - (25.0 * (std::f32::consts::PI - 0.25_f32.atan()) + 4.0)).abs() < 0.01);

        let probe = ball(0.5).with_offset(vec2(10.0, 0.0));
        let found = spatial.nearest_all(&probe, vec2(2.0, 0.0), 99.0, all).unwrap();
        assert!(found.map(|hit| (hit.entity, hit.distance)).eq([(far, 2.5), (near, 5.5)]));
    });
}
