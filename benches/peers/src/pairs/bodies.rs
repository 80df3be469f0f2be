//! The timed loop of the Rust libraries.

use super::figure::Figure;
use super::scene::{PAIRS, Pair, Placement, Scene};
use super::{Answer, Entrant};

/// A library's own type for a shape.
pub trait Built: for<'a> From<&'a Figure> + 'static {}
impl<S: for<'a> From<&'a Figure> + 'static> Built for S {}

/// A library's own type for a pose, or for a pose and a motion.
pub trait Posed: for<'a> From<&'a Placement> + 'static {}
impl<P: for<'a> From<&'a Placement> + 'static> Posed for P {}

pub struct Body<'a, S, P> {
    pub shape: &'a S,
    pub pose: &'a P,
}

/// A scene in one library's types.
pub struct Bodies<A, B, P> {
    shapes_a: Vec<A>,
    shapes_b: Vec<B>,
    pairs: Vec<Pair>,
    frames: Vec<Vec<P>>,
    playback: Box<dyn FnMut() -> usize>,
}

impl<A: Built, B: Built, P: Posed> Bodies<A, B, P> {
    pub fn new(scene: &Scene) -> Self {
        Self {
            shapes_a: scene.palettes[0].iter().map(A::from).collect(),
            shapes_b: scene.palettes[1].iter().map(B::from).collect(),
            pairs: scene.pairs.clone(),
            frames: scene.frames.iter().map(|frame| frame.iter().map(P::from).collect()).collect(),
            playback: Box::new(scene.playback()),
        }
    }

    /// The pairs, as the next frame has them.
    #[inline(always)]
    pub fn advance(&mut self) -> impl Iterator<Item = (Body<'_, A, P>, Body<'_, B, P>)> {
        let poses = &self.frames[(self.playback)()][..];
        let (shapes_a, shapes_b) = (&self.shapes_a[..], &self.shapes_b[..]);
        self.pairs.iter().map(move |&Pair { shapes: [a, b], bodies: [i, j] }| {
            (
                Body { shape: &shapes_a[a as usize], pose: &poses[i as usize] },
                Body { shape: &shapes_b[b as usize], pose: &poses[j as usize] },
            )
        })
    }

    /// Times `query` on each pair. It writes to that pair's own `O`, which `read` later reads.
    pub fn each<O: Default + 'static>(
        self,
        name: &str,
        query: impl Fn(Body<A, P>, Body<B, P>, &mut O) + 'static,
        read: impl Fn(&O) -> Answer + 'static,
    ) -> Entrant<'static> {
        let run = move |bodies: &mut Self, outputs: &mut [O]| {
            for ((a, b), output) in bodies.advance().zip(outputs) {
                query(a, b, output);
            }
        };
        entrant(name, self, run, read)
    }

    /// Times a query that keeps nothing, and answers with a `bool` or a distance.
    pub fn plain<O: Plain>(
        self,
        name: &str,
        query: impl Fn(Body<A, P>, Body<B, P>) -> O + 'static,
    ) -> Entrant<'static> {
        self.each(name, move |a, b, output| *output = query(a, b), O::answer)
    }
}

/// Times `run`, which fills one output for each pair.
pub fn entrant<S: 'static, O: Default + 'static>(
    name: &str,
    state: S,
    run: impl Fn(&mut S, &mut [O]) + 'static,
    read: impl Fn(&O) -> Answer + 'static,
) -> Entrant<'static> {
    let outputs: Vec<O> = (0..PAIRS).map(|_| O::default()).collect();
    Entrant::new(
        name,
        (state, outputs),
        move |(state, outputs)| run(state, outputs),
        move |(_, outputs)| outputs.iter().map(&read).collect(),
    )
}

/// An output that is its own answer.
pub trait Plain: Default + 'static {
    fn answer(&self) -> Answer;
}

impl Plain for bool {
    fn answer(&self) -> Answer {
        self.then_some(0.0)
    }
}

impl Plain for f32 {
    fn answer(&self) -> Answer {
        Some(*self)
    }
}

impl Plain for f64 {
    fn answer(&self) -> Answer {
        Some(*self as f32)
    }
}
