//! Fans of rays, fields of view and the nearest colliders, against trying everything.

mod fans;
mod nearest;
mod scenes;
mod visibility;
mod walks;

/// The seeds of a test's scenes: `usual` times `TEST_EFFORT` of them, from `TEST_SEED` on.
fn seeds(usual: u32) -> std::ops::Range<u64> {
    let first = crate::first_seed();
    first..first + u64::from(crate::effort(usual))
}
