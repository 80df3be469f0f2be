//! The level of the example `platformer`, played by the visitor.

use narrowphase::prelude::*;
use serde::{Deserialize, Serialize};

use crate::picture::Picture;
use common::level::{Game, Input};

const TIME_STEP: f32 = 1.0 / 60.0;
const TOLERANCE: f32 = 0.004;

/// What the player holds down.
#[derive(Deserialize)]
pub struct Keys {
    run: f32,
    jump: bool,
    drop: bool,
}

#[derive(Serialize)]
pub struct Frame {
    things: Vec<Thing>,
    position: [f32; 2],
    velocity: [f32; 2],
    floor: Option<Surface>,
    hits: Vec<Surface>,
    coins: usize,
    /// How the hero died in this frame, if it did.
    death: Option<Death>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
enum Death {
    Crushed,
    Fell,
}

/// A collider where it stands.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Thing {
    name: &'static str,
    is_fixed: bool,
    picture: Picture<f32>,
}

#[derive(Serialize)]
struct Surface {
    name: &'static str,
    point: [f32; 2],
    normal: [f32; 2],
}

pub struct Platformer {
    game: Game,
    step: CharacterStep<f32>,
    coins: usize,
}

impl Platformer {
    pub fn new() -> Result<Self, Error> {
        let mut game = Game::new()?;
        let first = game.advance(Input::default(), TIME_STEP)?;
        Ok(Self { game, step: first.step, coins: first.coins_taken })
    }

    pub fn advance(&mut self, Keys { run, jump, drop }: Keys) -> Result<Frame, Error> {
        let frame = self.game.advance(Input { run, jump, drop }, TIME_STEP)?;
        let cause = if frame.step.is_crushed { Death::Crushed } else { Death::Fell };
        (self.step, self.coins) = (frame.step, self.coins + frame.coins_taken);
        Ok(Frame { death: frame.has_died.then_some(cause), ..self.frame()? })
    }

    pub fn frame(&self) -> Result<Frame, Error> {
        let world = &self.game.world;
        let thing = |(_, collider): (_, &Collider<f32, &'static str>)| {
            let picture = Picture::of(collider.placed(), TOLERANCE)?;
            Ok(Thing { name: collider.user(), is_fixed: collider.is_fixed(), picture })
        };
        let surface = |hit: &SlideHit<f32>| Surface {
            name: world[hit.collider].user(),
            point: hit.point.into(),
            normal: hit.normal.into(),
        };
        Ok(Frame {
            things: world.iter().map(thing).collect::<Result<_, Error>>()?,
            position: self.game.position().into(),
            velocity: self.step.velocity.into(),
            floor: self.step.floor.as_ref().map(surface),
            hits: self.step.hits().iter().map(surface).collect(),
            coins: self.coins,
            death: None,
        })
    }
}
