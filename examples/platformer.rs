//! Plays a level with a `Character`, and draws its path.

use std::path::PathBuf;

use clap::{Parser, value_parser};
use narrowphase::prelude::*;

use common::drawing::Drawing;
use common::level::{Game, HALF_SIZE, Input};

const TIME_STEP: f32 = 1.0 / 60.0;

/// Runs a character to the right through a level, and draws its path.
#[derive(Parser)]
struct Arguments {
    /// The running speed in metres a second, up to 100
    #[arg(long, default_value_t = 5, value_parser = value_parser!(u8).range(..=100))]
    speed: u8,
    /// How many frames to run, at 60 a second
    #[arg(long, default_value_t = 720, value_parser = value_parser!(u32).range(1..=1_000_000))]
    frames: u32,
    /// Where to draw the level and the path
    #[arg(long, value_name = "FILE", default_value = "platformer.svg")]
    svg: PathBuf,
}

fn main() -> anyhow::Result<()> {
    let Arguments { speed, frames, svg } = Arguments::parse();
    let mut game = Game::new()?;
    game.speed = speed.into();
    let mut drawing = Drawing::of(&game.world);

    let (mut paths, mut last_met, mut is_blocked) = (vec![vec![game.position()]], "", false);
    for frame in 0..frames {
        let outcome = game.advance(autopilot(&game, is_blocked)?, TIME_STEP)?;
        let (step, name) = (&outcome.step, |hit: &SlideHit<f32>| *game.world[hit.collider].user());
        let met = (step.passed().first().map(|hit| ("through", name(hit))))
            .or(step.floor.as_ref().map(|hit| ("on", name(hit))))
            .or(step.hits().first().map(|hit| ("against", name(hit))));
        if let Some((how, what)) = met.filter(|&(_, what)| what != last_met) {
            println!("frame {frame:>4}: {how} the {what}");
            last_met = what;
        }
        for _ in 0..outcome.coins_taken {
            println!("frame {frame:>4}: took a coin");
        }
        if outcome.has_died {
            println!("frame {frame:>4}: back to the start");
            paths.push(Vec::new());
        }
        is_blocked = step.wall.is_some();
        paths.last_mut().expect("there is a first path").push(game.position());
    }

    let body = game.world[game.hero].shape();
    for &position in paths.iter().flatten().step_by(15) {
        drawing.shape(body, Pose::from_translation(position)?, "#8fbcdb");
    }
    drawing.lines(paths.iter().map(|path| path.iter().map(|point| point.cast().into())), 1.5);
    drawing.save(&svg)?;
    let end = game.position();
    println!("ended at ({:.2}, {:.2}); wrote {}", end.x, end.y, svg.display());
    Ok(())
}

/// Runs to the right, waits at a pit, jumps for a coin, and drops from a ledge that ends at a wall.
fn autopilot(game: &Game, is_blocked: bool) -> Result<Input, Error> {
    let (view, eye) = (game.world.query().excluding(game.hero), game.position());
    let ahead = eye + Vector2::x() * (HALF_SIZE[0] + 0.2 + game.speed * TIME_STEP);
    let is_safe = view.intersects_ray(Ray::new(ahead, [0.0, -1.0])?, 6.0);
    let overhead = Aabb::new(eye + Vector2::new(1.6, 1.5), eye + Vector2::new(2.0, 2.5))?;
    let is_coin_overhead =
        view.clone().with_sensors().matching(&|_, it| it.is_sensor()).in_region(overhead).len() > 0;
    let is_sky_open = !view.intersects_ray(Ray::new(eye, [1.0, 0.7])?, 3.0);
    let run = if is_safe || is_blocked { 1.0 } else { 0.0 };
    Ok(Input { run, jump: is_coin_overhead && is_sky_open, drop: is_blocked })
}
