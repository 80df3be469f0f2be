//! Walks a capsule through a level with move and slide, and draws its path.

#[path = "common/drawing.rs"]
mod drawing;

use std::path::PathBuf;

use clap::{Parser, value_parser};
use narrowphase::prelude::*;

use drawing::Drawing;

const TIME_STEP: f32 = 1.0 / 60.0;
const GRAVITY: f32 = -25.0;
const JUMP_SPEED: f32 = 11.5;
const SKIN: f32 = 0.01;
/// A surface whose normal points at least this far up can be stood on: a slope of 45 degrees.
const FLOOR: f32 = 0.7;

/// Each collider carries its name.
type World = CollisionWorld<f32, &'static str>;

/// Runs a character to the right, jumping at walls and under coins, and draws its path.
#[derive(Parser)]
struct Arguments {
    /// The running speed in metres a second, up to 100
    #[arg(long, default_value_t = 5, value_parser = value_parser!(u8).range(..=100))]
    speed: u8,
    /// How many frames to run, at 60 a second
    #[arg(long, default_value_t = 600, value_parser = value_parser!(u32).range(1..=1_000_000))]
    frames: u32,
    /// Where to draw the level and the path
    #[arg(long, value_name = "FILE", default_value = "platformer.svg")]
    svg: PathBuf,
}

fn main() -> anyhow::Result<()> {
    let Arguments { speed, frames, svg } = Arguments::parse();
    let mut world = level()?;
    let mut drawing = Drawing::of(&world);
    let body = Shape::from(Capsule::new([0.0, -0.35], [0.0, 0.35], 0.35)?);
    let start = Pose::from_translation([1.5, 4.0])?;
    let hero = world.insert(Collider::new(body.clone(), start).with_user("hero"));

    let (mut rise, mut ground, mut path) = (0.0, None, vec![start]);
    for frame in 0..frames {
        let cast = Cast::new([speed.into(), rise + GRAVITY * TIME_STEP])?.with_skin(SKIN)?;
        let surroundings = world.query().excluding(hero);
        let slide = surroundings.move_and_slide(world[hero].placed(), cast, TIME_STEP)?;
        let floor = slide.hits().iter().find(|hit| hit.normal.y >= FLOOR).map(|hit| hit.collider);
        rise = match floor {
            Some(_) if wants_to_jump(&world, hero)? => JUMP_SPEED,
            Some(_) => 0.0,
            None => slide.velocity.y.min(cast.velocity().y),
        };
        if let Some(floor) = floor.filter(|&floor| ground.replace(floor) != Some(floor)) {
            println!("frame {frame:>4}: on the {}", world[floor].user());
        }

        world.set_pose(hero, slide.pose)?;
        world.update()?;
        for coin in coins_reached(&world) {
            println!("frame {frame:>4}: took a {}", world.remove(coin)?.into_user());
        }
        path.push(slide.pose);
    }

    path.iter().step_by(15).for_each(|&pose| drawing.shape(&body, pose, "#8fbcdb"));
    drawing.lines([path.iter().map(|pose| pose.translation().cast().into())], 1.5);
    drawing.save(&svg)?;
    let end = world[hero].pose().translation();
    println!("ended at ({:.2}, {:.2}); wrote {}", end.x, end.y, svg.display());
    Ok(())
}

/// Whether there is a low wall just ahead, or a coin ahead and overhead.
fn wants_to_jump(world: &World, hero: ColliderHandle) -> Result<bool, Error> {
    let (view, eye) = (world.query().excluding(hero), world[hero].pose().translation());
    let wall = view.cast_ray(Ray::new(eye, [1.0, 0.0])?, 1.2);
    let is_open_above =
        view.cast_ray(Ray::new(eye + Vector2::y() * 2.0, [1.0, 0.0])?, 1.5).is_none();
    let overhead = Aabb::new(eye + Vector2::new(3.0, 1.5), eye + Vector2::new(3.5, 3.5))?;
    let coins = view.with_sensors().matching(&|_, collider| collider.is_sensor());
    Ok((wall.is_some_and(|wall| wall.hit.normal.y < FLOOR) && is_open_above)
        || coins.in_region(overhead).len() > 0)
}

fn coins_reached(world: &World) -> Vec<ColliderHandle> {
    let touches = world.events().iter().filter_map(|event| match event {
        Event::Began(touch) => Some([touch.a, touch.b]),
        Event::Ended(_) => None,
    });
    touches.flatten().filter(|&handle| world[handle].is_sensor()).collect()
}

fn level() -> Result<World, Error> {
    let tiles = ["#...........", "#...........", "#...........", "#.....##....", "############"];
    let cells = tiles.iter().rev().flat_map(|row| row.chars().map(|cell| cell == '#'));
    let hill = [
        [0.0, 0.0],
        [10.0, 0.0],
        [10.0, 1.0],
        [8.0, 1.4],
        [6.0, 3.0],
        [4.0, 3.0],
        [1.0, 1.0],
        [0.0, 1.0],
    ];
    let dunes = (0..=24u8).map(|step| 1.4 - 0.4 * (f32::from(step) * 0.52).cos());
    let scenery: [(_, Shape<f32>, _); 5] = [
        ("tile map", TileMap::new(cells, tiles[0].len(), [1.0, 1.0])?.into(), [0.0, 0.0]),
        ("hill", Polygon::new(hill)?.into(), [12.0, 0.0]),
        ("dunes", Chain::from_heights(dunes, 0.5, Sides::Left)?.into(), [28.0, 0.0]),
        ("one-way ledge", Chain::open([[0.0, 0.0], [6.0, 0.0]], Sides::Left)?.into(), [22.5, 3.0]),
        ("wall", Rectangle::new([0.5, 3.5])?.into(), [40.5, 3.5]),
    ];

    let mut world = World::new();
    let mut add = |name, collider: Collider<f32>| world.insert(collider.fixed().with_user(name));
    for (name, shape, position) in scenery {
        add(name, Collider::new(shape, Pose::from_translation(position)?));
    }
    for x in 22..28u8 {
        let pose = Pose::from_translation([f32::from(x) + 0.5, 0.5])?;
        add("crate", Collider::new(Rectangle::new([0.5, 0.5])?, pose));
    }
    for position in [[17.0, 3.8], [26.6, 4.0], [35.0, 2.2]] {
        add("coin", Collider::new(Circle::new(0.25)?, Pose::from_translation(position)?).sensor());
    }
    Ok(world)
}
