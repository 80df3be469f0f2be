//! Fans of rays, fields of view and the nearest colliders, against trying everything.

mod fans;
mod nearest;
mod scenes;
mod visibility;
mod walks;

/// The seeds of a test's scenes. The variable `SCENES` sets how many there are, for a longer run.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("SCENES").map_or(usual, |count| count.parse().unwrap())
}
