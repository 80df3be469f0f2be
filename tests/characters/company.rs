//! Characters that stand on each other, ride together and crowd.

use narrowphase::prelude::*;

use crate::game::*;

const TICK: f32 = 1.0 / 60.0;

struct Actor {
    collider: ColliderHandle,
    character: Character<f32>,
    rise: f32,
}

impl Actor {
    fn new(world: &mut World, shape: &Shape<f32>, [x, y]: [f32; 2]) -> Self {
        let collider = world.insert(Collider::new(shape.clone(), at(x, y)));
        Self { collider, character: Character::new([0.0, 1.0]).unwrap(), rise: 0.0 }
    }

    fn step(&mut self, world: &mut World, run: f32) -> CharacterStep<f32> {
        let (others, shape) =
            (world.query().excluding(self.collider), world[self.collider].placed());
        let step =
            self.character.step(&others, shape, [run, self.rise - GRAVITY * TICK], TICK).unwrap();
        world.set_pose(self.collider, step.pose).unwrap();
        self.rise = step.velocity.y;
        step
    }

    /// From the origin of another collider.
    fn seat(&self, world: &World, on: ColliderHandle) -> Vector2<f32> {
        world[self.collider].pose().translation() - world[on].pose().translation()
    }
}

fn shift(world: &mut World, collider: ColliderHandle, velocity: [f32; 2]) {
    let to = world[collider].pose().translation() + Vector2::from(velocity) * TICK;
    world.set_pose(collider, at(to.x, to.y)).unwrap();
}

fn settle(world: &mut World, actors: &mut [Actor]) {
    for _ in 0..40 {
        actors.iter_mut().for_each(|actor| _ = actor.step(world, 0.0));
    }
}

const ORDERS: [[usize; 3]; 6] = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];

/// Rides for a second in the order that `order` gives for each frame. All must be back in their seats once
/// the platform has stopped.
fn ride(
    mut world: World,
    platform: ColliderHandle,
    mut actors: [Actor; 3],
    velocity: [f32; 2],
    order: &mut dyn FnMut() -> [usize; 3],
) {
    settle(&mut world, &mut actors);
    let seats = actors.each_ref().map(|it| it.seat(&world, platform));
    for frame in 0..66 {
        shift(&mut world, platform, if frame < 60 { velocity } else { [0.0; 2] });
        for index in order() {
            let step = actors[index].step(&mut world, 0.0);
            assert!(
                step.floor.is_some() && !step.is_crushed,
                "{index} in frame {frame} at {velocity:?}: {step:?}"
            );
        }
    }
    for (actor, seat) in actors.iter().zip(seats) {
        assert_near((actor.seat(&world, platform) - seat).norm(), 0.0, 0.02);
    }
}

#[test]
fn a_stack_rides_a_lift_in_any_order() -> Outcome {
    let slab = block([-60.0, -4.0], [60.0, 0.0]);
    let small: Shape<f32> = Rectangle::new([4.0, 5.0])?.into();
    for lift in [slab.clone(), slab.one_way([0.0, 1.0])?] {
        for hero in &heroes()[..3] {
            for velocity in [[0.0, 5.0], [0.0, 30.0], [0.0, 240.0], [90.0, 120.0], [-40.0, -150.0]]
            {
                // The last choice is a new order in each frame.
                for choice in 0..=ORDERS.len() {
                    println!("world {choice}: {hero:?}");
                    let (mut world, mut random) = (World::new(), fastrand::Rng::with_seed(1));
                    let platform = world.insert(lift.clone());
                    let actors = [(hero, 15.0), (hero, 45.0), (&small, 66.0)]
                        .map(|(shape, y)| Actor::new(&mut world, shape, [0.0, y]));
                    let mut order = || *ORDERS.get(choice).unwrap_or(&ORDERS[random.usize(..6)]);
                    ride(world, platform, actors, velocity, &mut order);
                }
            }
        }
    }
    Ok(())
}

#[test]
fn three_abreast_keep_their_places_on_a_ferry_in_any_order() {
    for hero in &heroes()[..2] {
        for velocity in [[240.0, 0.0], [-100.0, 60.0]] {
            for order in ORDERS {
                let mut world = World::new();
                let ferry = world.insert(block([-60.0, -4.0], [60.0, 0.0]));
                let actors = [-12.2, 0.0, 12.2].map(|x| Actor::new(&mut world, hero, [x, 15.0]));
                ride(world, ferry, actors, velocity, &mut || order);
            }
        }
    }
}

#[test]
fn one_that_lands_on_another_in_a_rising_lift_does_not_crush_it() {
    for height in (0..40u8).map(|it| 100.0 + 0.37 * f32::from(it)) {
        let mut world = World::new();
        let lift = world.insert(block([-60.0, -4.0], [60.0, 0.0]));
        let mut actors = [14.2, height].map(|y| Actor::new(&mut world, &heroes()[0], [0.0, y]));
        for frame in 0..60 {
            shift(&mut world, lift, [0.0, if frame == 0 { 0.0 } else { 90.0 }]);
            assert!(
                actors.iter_mut().all(|it| !it.step(&mut world, 0.0).is_crushed),
                "{height}, frame {frame}"
            );
        }
        assert_near(actors[1].seat(&world, lift).y, 44.24, 0.01);
    }
}

#[test]
fn a_roof_over_a_rider_stops_its_carrier_or_crushes_them() {
    for mut world in grounds(&[[-99.0, 0.0], [0.0, 0.0], [400.0, 200.0]]) {
        world.insert(block([-99.0, 120.0], [400.0, 130.0]).fixed());
        let mut actors = [15.0, 45.0].map(|y| Actor::new(&mut world, &heroes()[0], [-20.0, y]));
        settle(&mut world, &mut actors);
        for _ in 0..180 {
            let steps = [actors[0].step(&mut world, 100.0), actors[1].step(&mut world, 0.0)];
            assert_grounded(&steps);
            assert!(!steps[0].is_crushed && !steps[1].is_crushed, "{steps:?}");
        }
        assert_near(world[actors[1].collider].pose().translation().y, 106.0, 0.3);
    }
    let mut world = world_of([block([-60.0, 70.0], [60.0, 71.0]).fixed()]);
    let lift = world.insert(block([-60.0, -40.0], [60.0, 0.0]));
    let mut actors = [15.0, 45.0].map(|y| Actor::new(&mut world, &heroes()[0], [0.0, y]));
    settle(&mut world, &mut actors);
    for frame in 1..=20 {
        shift(&mut world, lift, [0.0, 60.0]);
        let steps = actors.each_mut().map(|it| it.step(&mut world, 0.0));
        assert!(steps[1].pose.translation().y <= 56.001, "{steps:?}");
        assert!(
            frame == 14 || steps.iter().any(|it| it.is_crushed) == (frame > 14),
            "{frame}: {steps:?}"
        );
    }
}

#[test]
fn a_crowd_blocks_without_shoving() -> Outcome {
    let (mut world, mut random) = (World::new(), fastrand::Rng::with_seed(1));
    let mut crowd = Vec::new();
    for index in 0..100u8 {
        let size = 0.2 + 0.2 * random.f32();
        let shape: Shape<f32> = if random.bool() {
            Circle::new(size)?.into()
        } else {
            Rectangle::new([size; 2])?.into()
        };
        let collider =
            world.insert(Collider::new(shape, at(f32::from(index % 10), f32::from(index / 10))));
        crowd.push((collider, Character::top_down(), if index % 3 == 0 { 0.0 } else { 6.0 }));
    }
    for frame in 0..200 {
        let goal = Vector2::new(if frame < 100 { 3.0 } else { 7.0 }, 4.5);
        for (collider, character, speed) in &mut crowd {
            let from = world[*collider].pose().translation();
            let velocity = (goal - from).normalize() * *speed;
            let step = character.step(
                &world.query().excluding(*collider),
                world[*collider].placed(),
                velocity,
                1.0 / 30.0,
            )?;
            world.set_pose(*collider, step.pose)?;
            // One that walks may also win back its skin, or be nudged by about as much.
            let most = if *speed == 0.0 { 0.0 } else { *speed / 30.0 + 0.04 };
            assert!(
                (step.pose.translation() - from).norm() <= most && !step.is_crushed,
                "frame {frame}: {step:?}"
            );
        }
    }
    Ok(())
}

#[test]
fn a_box_that_hangs_level_with_a_platform_is_no_passenger() -> Outcome {
    let mut world = world_of([block([7.0, SKIN], [30.0, 20.0])]);
    let platform = world.insert(block([-40.0, -8.0], [0.0, 0.0]));
    let (hero, mut character, mut pose) = (&heroes()[0], walker(), at(0.0, 14.0 + SKIN));
    for frame in 0..4 {
        shift(&mut world, platform, [if frame < 3 { 0.0 } else { 180.0 }, 0.0]);
        pose = character.step(&world.query(), hero.at(pose), [0.0, -15.0], TICK)?.pose;
    }
    assert_near(pose.translation().x, 1.0 - SKIN, 0.01);
    Ok(())
}
