//! The geometry behind the playground's page. The page sends a request as JSON, and draws the answer.

mod figure;
mod pairs;
mod picture;
mod pile;
mod planner;
mod platformer;
mod senses;
mod steps;

use std::cell::RefCell;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use pile::Pile;
use platformer::Platformer;

#[cfg(all(target_arch = "wasm32", not(target_feature = "simd128")))]
compile_error!("build with `-C target-feature=+simd128`, as the script `serve` does");

thread_local! {
    /// The request, and then its answer.
    static MESSAGE: RefCell<Vec<u8>> = RefCell::default();
    static PLAYGROUND: RefCell<Playground> = RefCell::default();
}

/// Makes the message `length` bytes long, and returns where the page can write or read it.
#[unsafe(no_mangle)]
pub extern "C" fn message(length: usize) -> *mut u8 {
    MESSAGE.with_borrow_mut(|message| {
        message.resize(length, 0);
        message.as_mut_ptr()
    })
}

/// Replaces the request by `{"answer": ...}` or `{"error": "..."}`, and returns the length of that.
#[unsafe(no_mangle)]
pub extern "C" fn answer() -> usize {
    MESSAGE.with_borrow_mut(|message| {
        *message = PLAYGROUND
            .with_borrow_mut(|playground| playground.answer(message))
            .unwrap_or_else(|error| json(Reply::<()>::Error(format!("{error:#}"))));
        message.len()
    })
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Request {
    Pair(pairs::Case),
    Pick(figure::Pick),
    Plan(planner::Case),
    Sense(senses::Case),
    NewPile(pile::Settings),
    Pile(pile::Request),
    NewGame,
    Play(platformer::Keys),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum Reply<A> {
    Answer(A),
    Error(String),
}

fn json(reply: Reply<impl Serialize>) -> Vec<u8> {
    serde_json::to_vec(&reply).expect("every key is a name")
}

fn reply(answer: impl Serialize) -> Result<Vec<u8>> {
    Ok(json(Reply::Answer(answer)))
}

/// What lasts from one request to the next.
#[derive(Default)]
struct Playground {
    pile: Option<Pile>,
    game: Option<Platformer>,
}

impl Playground {
    fn answer(&mut self, request: &[u8]) -> Result<Vec<u8>> {
        match serde_json::from_slice(request)? {
            Request::Pair(case) => reply(case.answer()?),
            Request::Pick(pick) => reply(pick.answer()?),
            Request::Plan(case) => reply(case.answer()?),
            Request::Sense(case) => reply(case.answer()?),
            Request::NewPile(settings) => reply(self.pile.insert(Pile::new(settings)?).scenery()?),
            Request::Pile(request) => self.pile.as_mut().context("no pile yet")?.answer(request),
            Request::NewGame => reply(self.game.insert(Platformer::new()?).frame()?),
            Request::Play(keys) => reply(self.game.as_mut().context("no game yet")?.advance(keys)?),
        }
    }
}
