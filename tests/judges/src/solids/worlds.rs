//! The same answers through a world, a sensor and a planner's scene.

use narrowphase::planning::{Robot, Scene};
use narrowphase::prelude::*;

use super::Verdict;
use super::case::Solid;
use super::contacts::Meeting;
use super::dice::Dice;
use super::figure::{narrow, rounded, wide};
use super::motions::Flight;
use super::mover::Kind;
use super::rays::Shot;
use super::region::Form;

/// A world answers as the queries on pairs do, which the other checks judge.
pub fn world<T: Real>(solid: &Solid<T>, dice: &mut Dice) -> Verdict {
    let meeting = Meeting::any(solid, dice.pick(Kind::CONVEX), dice);
    let (ground, mover, far) = (solid.placed(), meeting.placed(), T::RANGE);
    let mut world = CollisionWorld::new();
    world.insert(Collider::new(solid.shape.clone(), solid.pose).fixed());

    let (view, point) = (world.query(), rounded::<T>(solid.aim(dice)));
    let is_inside = view.containing(narrow::<T>(point)).unwrap().len() == 1;
    let distance = solid.figure.distance(point);
    let is_close = distance.abs() <= solid.tolerance(point, 0.0);
    require!(is_inside == (distance < 0.0) || is_close, "world's containing", point);
    require!(meeting.agrees(view.overlapping(mover).len() == 1, 0.0), "overlapping", meeting);
    let nearest = view.nearest(mover, far).map(|found| found.hit);
    require!(nearest == query::contact(mover, ground, far), "nearest", nearest, meeting);

    let ray = Shot::any(solid, dice).ray;
    let hit = view.cast_ray(ray, T::one()).map(|found| found.hit);
    require!(hit == query::cast_ray(ray, ground, T::one()), "world's ray", ray, hit);
    let cast = Cast::new(ray.direction()).unwrap();
    let hit = view.cast_shape(mover, cast, T::one()).map(|found| found.hit);
    let is_same = hit == query::cast_shape(mover, cast, ground, T::one());
    require!(
        is_same || meeting.separation.abs() <= meeting.tolerance,
        "world's cast",
        cast,
        meeting
    );

    let (body, is_sensor) =
        (Collider::new(meeting.mover.shape.clone(), meeting.pose), dice.one_in(2));
    world.insert(if is_sensor { body.sensor() } else { body });
    world.update().unwrap();
    let began = world.events().iter().any(|event| matches!(event, Event::Began(_)));
    let may_pass = solid.form == Form::Fence && !began;
    require!(meeting.agrees(began, 0.0) || may_pass, "events", is_sensor, began, meeting);
    Ok(began)
}

pub fn scene<T: Real>(solid: &Solid<T>, dice: &mut Dice) -> Verdict {
    let flight = Flight::any(solid, dice);
    let start = &flight.start;
    let scene = Scene::new([(solid.shape.clone(), solid.pose)]).unwrap();
    let robot = Robot::new(start.mover.shape.clone()).unwrap();

    let point = rounded::<T>(solid.aim(dice));
    let (distance, is_inside) =
        (solid.figure.distance(point), scene.contains_point(narrow::<T>(point)));
    let is_close = distance.abs() <= solid.tolerance(point, 0.0);
    require!(is_inside.unwrap() == (distance < 0.0) || is_close, "scene's contains", point);

    let meeting =
        Meeting::new(solid, start.mover.clone(), solid.pose_for(&start.mover, dice), false);
    require!(meeting.agrees(scene.collides(&robot, meeting.pose), 0.0), "collides", meeting);
    let clearance = scene.clearance(&robot, meeting.pose).unwrap();
    let contact = query::contact(meeting.placed(), solid.placed(), T::RANGE).unwrap();
    let error = (clearance.distance - contact.distance).to_double().abs();
    // A chain has no inside to a scene, which gives the depth in one of its segments.
    let is_by_parts = matches!(solid.form, Form::Fence | Form::Loop | Form::Strand)
        || matches!(meeting.mover.shape, Shape::Chain(_));
    let collide = contact.distance.max(clearance.distance).to_double() <= meeting.tolerance;
    require!(
        error <= 2.0 * meeting.tolerance || is_by_parts && collide,
        "clearance",
        clearance,
        contact,
        meeting
    );

    let end = narrow::<T>(wide(start.pose.translation()) + flight.velocity);
    let found =
        scene.first_collision(&robot, start.pose, start.pose.with_translation(end).unwrap());
    let (time, tolerance) = (found.map_or(1.0, |it| it.fraction.to_double()), flight.tolerance());
    let reached = flight.least_separation(&solid.figure, time);
    require!(time == 0.0 || reached >= -tolerance, "robot passes into the solid", found, flight);
    let gap = flight.figure_at(time).separation(&solid.figure);
    require!(found.is_none() || gap <= 4.0 * tolerance, "robot stops short", gap, found, flight);
    Ok(found.is_some())
}
