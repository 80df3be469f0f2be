//! Runs a group's rows and prints them.

use serde_json::json;

use crate::harness::{Race, Timing};

/// The results of one group.
pub struct Report<'a> {
    group: &'static str,
    filter: &'a str,
    json: bool,
    /// Of the rows that have a peer.
    speedups: Vec<f64>,
    timed: usize,
    failed: usize,
}

impl<'a> Report<'a> {
    pub fn new(group: &'static str, filter: &'a str, json: bool) -> Self {
        Self { group, filter, json, speedups: Vec::new(), timed: 0, failed: 0 }
    }

    /// Sets up, checks, times and prints one row, unless the user has left it out.
    pub fn row<'r, A>(&mut self, name: &str, race: impl FnOnce() -> Race<'r, A>) {
        if !name.contains(self.filter) {
            return;
        }
        match race().run() {
            Ok(timings) => self.print(name, &timings),
            Err(disagreement) => {
                eprintln!("error: {}, {name}: {disagreement}", self.group);
                self.failed += 1;
            }
        }
    }

    pub fn timed(&self) -> usize {
        self.timed
    }

    pub fn failed(&self) -> usize {
        self.failed
    }

    /// Ends the table with the geometric mean.
    pub fn summarize(&self) {
        if !self.json && !self.speedups.is_empty() {
            let logs = self.speedups.iter().map(|speedup| speedup.ln());
            let mean = (logs.sum::<f64>() / self.speedups.len() as f64).exp();
            println!("{:<44} {:>10} {mean:>7.2}x\n", "geometric mean", "");
        }
    }

    fn print(&mut self, name: &str, timings: &[Timing]) {
        let (ours, peers) = timings.split_first().expect("a race has our contender");
        let mut peers: Vec<_> = peers.iter().collect();
        peers.sort_by(|a, b| a.nanoseconds.total_cmp(&b.nanoseconds));
        if self.timed == 0 && !self.json {
            println!("{:<44} {:>10} {:>8}  peers, fastest first", self.group, "ours", "speedup");
        }
        self.timed += 1;
        // A call that no peer has is only in the table.
        let Some(fastest) = peers.first() else {
            if !self.json {
                println!("{name:<44} {:>10}", duration(ours));
            }
            return;
        };
        let speedup = fastest.nanoseconds / ours.nanoseconds;
        if self.json {
            let rounded = |value: f64| (value * 1e3).round() / 1e3;
            let row = json!({
                "group": self.group,
                "name": name,
                "ours_ns": rounded(ours.nanoseconds),
                "peer": fastest.name,
                "peer_ns": rounded(fastest.nanoseconds),
                "speedup": rounded(speedup),
            });
            println!("{row}");
        } else {
            let peers: Vec<_> = peers.iter().map(|peer| described(peer)).collect();
            println!("{name:<44} {:>10} {speedup:>7.2}x  {}", duration(ours), peers.join("; "));
        }
        self.speedups.push(speedup);
    }
}

fn described(peer: &Timing) -> String {
    match peer.differing {
        0 => format!("{}: {}", peer.name, duration(peer)),
        count => format!("{}: {} ({count} differ)", peer.name, duration(peer)),
    }
}

fn duration(timing: &Timing) -> String {
    match timing.nanoseconds {
        time @ ..1e4 => format!("{time:.1} ns"),
        time @ ..1e6 => format!("{:.1} µs", time / 1e3),
        time => format!("{:.2} ms", time / 1e6),
    }
}
