//! Other libraries' points and vectors go in and come out.

use narrowphase::IntoPoint;
use narrowphase::nalgebra::{Isometry2, Translation2};
use narrowphase::prelude::*;

/// Gives points of one type to a shape, a list, a pose, a ray, a cast and a query.
fn assert_goes_in<P: IntoPoint<f32>>(xy: impl Fn(f32, f32) -> P) -> Result<(), Error> {
    let corners = [xy(0.0, 0.0), xy(2.0, 0.0), xy(0.0, 1.0)];
    let wedge = ConvexPolygon::new(corners)?;
    assert_eq!(wedge.vertices(), [[0.0, 0.0], [2.0, 0.0], [0.0, 1.0]].map(Point2::from));
    assert_eq!(ConvexPolygon::new(corners.iter())?, wedge);

    let wall = Rectangle::new(xy(1.0, 2.0))?;
    let wall = wall.at(Pose::from_translation(xy(8.0, 1.0))?);
    let ray = Ray::new(xy(1.0, 2.5), xy(2.0, 0.0))?;
    assert_eq!(query::cast_ray(ray, wall, 9.0).map(|hit| hit.time), Some(3.0));
    let hit = query::cast_shape(wedge.at(Pose::IDENTITY), Cast::new(xy(1.0, 0.0))?, wall, 9.0);
    assert_eq!(hit.map(|hit| hit.time), Some(5.0));
    assert!(query::contains_point(wall, xy(8.5, 2.5))?);
    Ok(())
}

/// At (1, 2), with the normal (0, 1).
fn contact() -> Result<Contact<f32>, Error> {
    let ball = Circle::new(2.0)?;
    let [low, high] = [[1.0, 0.0], [1.0, 4.0]].map(Pose::from_translation);
    Ok(query::contact(ball.at(low?), ball.at(high?), 0.0).expect("they touch"))
}

#[test]
fn arrays() -> Result<(), Error> {
    assert_goes_in(|x, y| [x, y])?;
    let Contact { point_a, normal, .. } = contact()?;
    assert_eq!([<[f32; 2]>::from(point_a), normal.into()], [[1.0, 2.0], [0.0, 1.0]]);
    Ok(())
}

#[test]
fn nalgebra_points_and_vectors() -> Result<(), Error> {
    assert_goes_in(Point2::new)?;
    assert_goes_in(Vector2::new)?;
    let Contact { point_a, normal, .. } = contact()?;
    assert_eq!((point_a, normal), (Point2::new(1.0, 2.0), Vector2::y()));
    Ok(())
}

#[test]
fn nalgebra_isometries() -> Result<(), Error> {
    let isometry = Isometry2::new(Vector2::new(1.0, 2.0), 0.7);
    let (pose, point) = (Pose::try_from(isometry)?, Point2::new(3.0, -4.0));
    assert!((pose.transform_point(point) - isometry * point).norm() < 1e-14);
    assert_eq!(Isometry2::from(pose), isometry);
    assert!(Pose::try_from(Translation2::new(f64::NAN, 0.0) * isometry).is_err());
    Ok(())
}

#[cfg(feature = "mint")]
#[test]
fn mint_points_and_vectors() -> Result<(), Error> {
    assert_goes_in(|x, y| mint::Point2 { x, y })?;
    assert_goes_in(|x, y| mint::Vector2 { x, y })?;
    let Contact { point_a, normal, .. } = contact()?;
    assert_eq!(mint::Point2 { x: 1.0, y: 2.0 }, point_a.into());
    let normal: mint::Vector2<f32> = normal.into();
    assert_eq!(normal, mint::Vector2 { x: 0.0, y: 1.0 });
    Ok(())
}

macro_rules! glam_vectors {
    ($feature:literal, $test:ident, $glam:ident) => {
        #[cfg(feature = $feature)]
        #[test]
        fn $test() -> Result<(), Error> {
            use $glam::{DVec2, Vec2};
            assert_goes_in(Vec2::new)?;
            let Contact { point_a, normal, .. } = contact()?;
            assert_eq!(Vec2::from_point(point_a), Vec2::new(1.0, 2.0));
            assert_eq!(Vec2::from_point(normal), Vec2::Y);
            let precise = DVec2::new(0.1, -1e-60);
            assert_eq!(DVec2::from_point(Pose::from_translation(precise)?.translation()), precise);
            assert_eq!(Point2::from_point(precise), Point2::new(0.1, -1e-60));
            assert!(Pose::from_translation(Vec2::NAN).is_err());
            Ok(())
        }
    };
}

glam_vectors!("glam027", macroquads_vectors, glam027);
glam_vectors!("glam032", bevys_vectors, glam032);
glam_vectors!("glam033", rapiers_vectors, glam);

#[cfg(all(feature = "glam032", feature = "glam033"))]
#[test]
fn results_go_into_newer_glams() -> Result<(), Error> {
    let Contact { point_a, normal, .. } = contact()?;
    assert_eq!([glam032::vec2(1.0, 2.0), glam032::Vec2::Y], [point_a.into(), normal.into()]);
    assert_eq!([glam::vec2(1.0, 2.0), glam::Vec2::Y], [point_a.into(), normal.into()]);
    Ok(())
}
