//! Machines that squeeze a shape, and crowds.

use narrowphase::prelude::*;

use crate::game::World;

fn pose(x: f32, y: f32, angle: f32) -> Pose<f32> {
    Pose::new([x, y], angle).unwrap()
}

fn ball(radius: f32) -> Shape<f32> {
    Circle::new(radius).unwrap().into()
}

fn block(x: f32, y: f32) -> Shape<f32> {
    Rectangle::new([x, y]).unwrap().into()
}

fn pill(half_length: f32, radius: f32) -> Shape<f32> {
    Capsule::new([0.0, -half_length], [0.0, half_length], radius).unwrap().into()
}

/// A slanted plank is driven at a shape that stands between a wall, whose face is x = 0, and a roof.
struct Squeeze {
    hero: Shape<f32>,
    wall: (Shape<f32>, Pose<f32>),
    roof: (Shape<f32>, Pose<f32>),
    slant: f32,
    heading: f32,
    speed: f32,
}

impl Squeeze {
    /// The least x that the shape's centre reaches.
    fn least_x(&self, mut character: Option<Character<f32>>) -> f32 {
        let mut world = World::new();
        for (shape, pose) in [self.wall.clone(), self.roof.clone()] {
            world.insert(Collider::new(shape, pose).fixed());
        }
        let (sin, cos) = self.heading.sin_cos();
        let away = |distance: f32| pose(0.45 + distance * cos, -distance * sin, -self.slant);
        let plank = world.insert(Collider::new(block(0.2, 1.5), away(3.0)));
        let (mut place, mut least) = (pose(0.45, 0.0, 0.0), f32::INFINITY);
        for frame in 0..(4.0 / self.speed) as usize {
            world.set_pose(plank, away(3.0 - self.speed * frame as f32)).unwrap();
            let (query, hero) = (world.query(), self.hero.at(place));
            let still = Cast::new([0.0, 0.0]).unwrap().with_skin(0.01).unwrap();
            place = match &mut character {
                Some(character) => character.step(&query, hero, [0.0, 0.0], 0.016).unwrap().pose,
                None => query.move_and_slide(hero, still, 0.016).unwrap().pose,
            };
            least = least.min(place.translation().x);
        }
        least
    }
}

/// A plank swings at a character that stands still by a wall, with a post behind it. `start` and
/// `rate` are the plank's x, y and angle. Returns the longest step that began under 0.1 deep and
/// ended clear of the plank by over 0.5, so that no push explains it.
fn longest_throw(hero: &Shape<f32>, post: [f32; 2], start: [f32; 3], rate: [f32; 3]) -> f32 {
    let mut world = World::new();
    world.insert(Collider::new(block(1.0, 20.0), pose(-1.0, 0.0, 0.0)).fixed());
    world.insert(Collider::new(ball(0.4), pose(post[0], post[1], 0.0)).fixed());
    let at = |frame: u8| {
        let [x, y, angle] = [0, 1, 2].map(|i| start[i] + rate[i] * (f32::from(frame) / 32.0));
        pose(x, y, angle)
    };
    let plank = world.insert(Collider::new(block(0.2, 1.5), at(0)));
    let mut place = pose(hero.at(Pose::IDENTITY).aabb().max().x + 0.05, 0.0, 0.0);
    let (mut character, mut longest) = (Character::top_down(), 0.0_f32);
    for frame in 0..100 {
        world.set_pose(plank, at(frame)).unwrap();
        let gap = world.query().nearest(hero.at(place), 1.0).map_or(1.0, |it| it.hit.distance);
        let step = character.step(&world.query(), hero.at(place), [0.0, 0.0], 1.0 / 32.0).unwrap();
        if gap > -0.1 && query::distance(hero.at(step.pose), world[plank].placed()) > 0.5 {
            longest = longest.max((step.pose.translation() - place.translation()).norm());
        }
        place = step.pose;
    }
    longest
}

/// A platform carries a character under a round lamp that hangs `dip` lower than its head. Returns
/// whether it is ever crushed in a step that it began clear of everything.
fn is_crushed_on_ride(hero: &Shape<f32>, x: f32, lamp: f32, dip: f32, speed: f32) -> bool {
    let (mut world, half) = (World::new(), hero.at(Pose::IDENTITY).aabb().max().y);
    world.insert(Collider::new(ball(lamp), pose(3.0, 2.0 * half + lamp - dip, 0.0)).fixed());
    let platform = world.insert(Collider::new(block(0.5, 0.5), pose(0.0, -0.5, 0.0)));
    let (mut place, mut character) =
        (pose(x, half + 0.01, 0.0), Character::new([0.0, 1.0]).unwrap());
    (0..(5.0 / speed) as usize).any(|frame| {
        world.set_pose(platform, pose(speed * frame as f32, -0.5, 0.0)).unwrap();
        let was_clear = world.query().nearest(hero.at(place), 0.0).is_none();
        let step = character.step(&world.query(), hero.at(place), [0.0, -0.5], 1.0 / 32.0).unwrap();
        place = step.pose;
        was_clear && step.is_crushed
    })
}

#[test]
fn move_and_slide_is_not_pushed_through_a_wall() {
    let squeeze = Squeeze {
        hero: block(0.3, 0.8),
        wall: (block(0.05, 20.0), pose(-0.05, 0.0, 0.0)),
        roof: (block(1.0, 0.5), pose(1.0, 1.4, 0.0)),
        slant: 1.2,
        heading: 0.5,
        speed: 0.1,
    };
    let least = squeeze.least_x(None);
    assert!(least >= 0.3 - 0.6 / 8.0 - 0.01, "its centre reached x = {least}; the wall is at 0");
}

#[test]
fn a_character_is_not_pushed_through_a_wall() {
    let squeeze = Squeeze {
        hero: ball(0.4),
        wall: (Segment::new([0.0, -20.0], [0.0, 20.0]).unwrap().into(), Pose::IDENTITY),
        roof: (ball(0.6), pose(0.6181025, 1.1, 0.0)),
        slant: 0.9,
        heading: 1.0,
        speed: 0.03,
    };
    let least = squeeze.least_x(Some(Character::new([0.0, 1.0]).unwrap()));
    assert!(least >= 0.4 - 0.01, "its centre reached x = {least}; the wall is at 0");
}

#[test]
fn a_pinched_character_is_not_thrown_across_the_level() {
    let throw =
        longest_throw(&pill(0.4, 0.3), [0.35, -1.45], [0.65, 2.7, 0.65], [-0.3, -0.95, -0.35]);
    assert!(throw < 2.0, "a plank that moves 0.05 a step threw it {throw} in one");
}

#[test]
fn a_rider_with_room_behind_it_is_not_crushed() {
    assert!(!is_crushed_on_ride(&block(0.3, 0.8), 0.15, 0.3, 0.05, 0.25));
}

/// The walker slides up the side of a standing character and rounds its corner, a skin away all the
/// time. The chord of that bent path cuts the corner.
#[test]
fn a_character_that_slides_past_does_not_shove_one_that_stands() -> Result<(), Error> {
    let shape = Rectangle::new([0.35_f32, 0.35])?;
    let mut world = CollisionWorld::new();
    let stander = world.insert(Collider::new(shape, Pose::IDENTITY));
    let walker = world.insert(Collider::new(shape, Pose::from_translation([-0.71, 0.525])?));
    let mut agents = [(stander, [0.0, 0.0]), (walker, [5.0, 5.0])]
        .map(|(handle, velocity)| (handle, velocity, Character::top_down()));
    for _ in 0..4 {
        for (handle, velocity, character) in &mut agents {
            let others = world.query().excluding(*handle);
            let step = character.step(&others, world[*handle].placed(), *velocity, 1.0 / 30.0)?;
            world.set_pose(*handle, step.pose)?;
            assert!(query::distance(world[stander].placed(), world[walker].placed()) > 0.0);
        }
    }
    let moved = world[stander].pose().translation().norm();
    assert!(moved <= 0.007, "pushed by {moved}, where the skin is 0.007");
    Ok(())
}
