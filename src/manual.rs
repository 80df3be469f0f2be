//! The README and the pages of the manual, so that their examples are compiled and run as doctests.

#[doc = include_str!("../README.md")]
struct Readme;

#[doc = include_str!("../docs/guide.md")]
struct Guide;

#[doc = include_str!("../docs/shapes.md")]
struct Shapes;

#[doc = include_str!("../docs/world.md")]
struct World;

#[doc = include_str!("../docs/senses.md")]
struct Senses;

#[doc = include_str!("../docs/characters.md")]
struct Characters;

#[doc = include_str!("../docs/physics.md")]
struct Physics;

#[doc = include_str!("../docs/simulation.md")]
struct Simulation;

#[doc = include_str!("../docs/limits.md")]
struct Limits;

#[cfg(feature = "glam033")]
#[doc = include_str!("../docs/engines.md")]
struct Engines;

#[doc = include_str!("../docs/planning.md")]
struct Planning;

#[cfg(feature = "serde")]
#[doc = include_str!("../docs/saving.md")]
struct Saving;

#[cfg(all(feature = "testing", feature = "serde"))]
#[doc = include_str!("../docs/testing.md")]
struct Testing;

#[cfg(feature = "union")]
#[doc = include_str!("../docs/terrain.md")]
struct Terrain;
