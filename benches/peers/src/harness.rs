//! Fair timing: check that the answers agree, then take the least of many interleaved rounds.

use std::hint::black_box;
use std::time::{Duration, Instant};

/// A round repeats a quick job until it has lasted about this long.
const ROUND: Duration = Duration::from_micros(500);
/// A race goes on for this long, and for at least [`LEAST_ROUNDS`].
const BUDGET: Duration = Duration::from_millis(600);
const LEAST_ROUNDS: usize = 7;
/// A peer whose best round is this long, and [`HOPELESS`] times another peer's, runs no more.
const SLOW: Duration = Duration::from_millis(200);
const HOPELESS: f64 = 3.0;

/// One way to do a row's job, with answers of type `A`.
pub struct Contender<'a, A> {
    name: String,
    job: Box<dyn Job<A> + 'a>,
    /// The least time of one run so far, in seconds.
    least: f64,
    is_retired: bool,
    differing: usize,
}

impl<'a, A> Contender<'a, A> {
    /// `run` does the job on `state`, and is timed. `answer` reads the outcome, and is not.
    ///
    /// Name a peer by its library, then its route if it has several: `"parry, rebuilt"`.
    pub fn new<S: 'a>(
        name: impl Into<String>,
        state: S,
        run: impl FnMut(&mut S) + 'a,
        answer: impl Fn(&S) -> A + 'a,
    ) -> Self {
        let job = Box::new(Closures { state, run, answer });
        Self { name: name.into(), job, least: f64::INFINITY, is_retired: false, differing: 0 }
    }

    pub fn renamed(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }
}

trait Job<A> {
    fn time(&mut self, repeats: u32) -> Duration;
    fn answer(&self) -> A;
}

struct Closures<S, R, G> {
    state: S,
    run: R,
    answer: G,
}

impl<A, S, R: FnMut(&mut S), G: Fn(&S) -> A> Job<A> for Closures<S, R, G> {
    fn time(&mut self, repeats: u32) -> Duration {
        let start = Instant::now();
        for _ in 0..repeats {
            (self.run)(black_box(&mut self.state));
        }
        start.elapsed()
    }

    fn answer(&self) -> A {
        (self.answer)(&self.state)
    }
}

/// One row: our contender against the peers'.
pub struct Race<'a, A> {
    /// Ours comes first.
    contenders: Vec<Contender<'a, A>>,
    items: usize,
    agree: Box<Agree<'a, A>>,
    budget: Duration,
}

type Agree<'a, A> = dyn Fn(&A, &A) -> Result<usize, String> + 'a;

/// A contender's best time.
pub struct Timing {
    pub name: String,
    pub nanoseconds: f64,
    /// How many of its answers differed from ours, and were tolerated.
    pub differing: usize,
}

impl<'a, A> Race<'a, A> {
    /// One run does `items` queries or frames, and times are given for each of those.
    ///
    /// `agree` takes our answer and a peer's, and says how they differ if they do.
    pub fn new(
        items: usize,
        ours: Contender<'a, A>,
        agree: impl Fn(&A, &A) -> Result<(), String> + 'a,
    ) -> Self {
        Self::tolerant(items, ours, move |ours, theirs| agree(ours, theirs).map(|()| 0))
    }

    /// As [`new`](Self::new), but `agree` may let a few answers differ, and counts them.
    pub fn tolerant(
        items: usize,
        ours: Contender<'a, A>,
        agree: impl Fn(&A, &A) -> Result<usize, String> + 'a,
    ) -> Self {
        Self { contenders: vec![ours], items, agree: Box::new(agree), budget: BUDGET }
    }

    /// Goes on for this long instead of [`BUDGET`].
    pub fn lasting(self, budget: Duration) -> Self {
        Self { budget, ..self }
    }

    pub fn against(mut self, peer: Contender<'a, A>) -> Self {
        self.contenders.push(peer);
        self
    }

    /// As [`against`](Self::against), for a peer that may lack the call.
    pub fn against_any(self, peer: Option<Contender<'a, A>>) -> Self {
        peer.into_iter().fold(self, Self::against)
    }

    /// The timings, ours first, or how a peer disagreed.
    ///
    /// Contenders run equally often, so those with state stay in step. Answers are compared
    /// before the timing and after it.
    pub fn run(mut self) -> Result<Vec<Timing>, String> {
        self.round(1);
        self.check()?;
        self.round(1);
        self.retire_hopeless();
        let repeats = (ROUND.as_secs_f64() / self.contenders[0].least.max(1e-9)).ceil() as u32;
        // Warming up does not count: state may not have settled, and one run may be too short.
        self.running().for_each(|contender| contender.least = f64::INFINITY);

        let (start, mut rounds) = (Instant::now(), 0);
        while rounds < LEAST_ROUNDS || start.elapsed() < self.budget {
            self.round(repeats);
            rounds += 1;
        }
        self.check()?;

        let timings = self.contenders.into_iter().map(|contender| Timing {
            name: contender.name,
            nanoseconds: contender.least * 1e9 / self.items as f64,
            differing: contender.differing,
        });
        Ok(timings.collect())
    }

    fn running(&mut self) -> impl Iterator<Item = &mut Contender<'a, A>> {
        self.contenders.iter_mut().filter(|contender| !contender.is_retired)
    }

    fn round(&mut self, repeats: u32) {
        for Contender { job, least, .. } in self.running() {
            *least = least.min(job.time(repeats).as_secs_f64() / f64::from(repeats));
        }
    }

    fn retire_hopeless(&mut self) {
        let peers = &mut self.contenders[1..];
        let best = peers.iter().map(|peer| peer.least).fold(f64::INFINITY, f64::min);
        for peer in peers {
            peer.is_retired = peer.least > SLOW.as_secs_f64().max(HOPELESS * best);
        }
    }

    fn check(&mut self) -> Result<(), String> {
        let ours = self.contenders[0].job.answer();
        let mut peers = self.contenders[1..].iter_mut().filter(|peer| !peer.is_retired);
        peers.try_for_each(|Contender { name, job, differing, .. }| {
            let agreement = (self.agree)(&ours, &job.answer());
            *differing = agreement.map_err(|how| format!("{name} disagrees: {how}"))?;
            Ok(())
        })
    }
}
