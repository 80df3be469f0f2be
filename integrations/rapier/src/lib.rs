#![cfg_attr(feature = "f32", doc = include_str!("../README.md"))]
#![cfg_attr(not(feature = "f32"), doc = "Runs Rapier 2D on narrowphase.")]
#![forbid(unsafe_code)]

// Rapier is a crate for each precision, so `dispatch` is compiled once against each.
#[cfg(feature = "f32")]
#[path = "."]
mod single {
    use rapier2d as rapier;
    mod dispatch;
}

#[cfg(feature = "f64")]
#[path = "."]
mod double {
    use rapier2d_f64 as rapier;
    mod dispatch;
}

/// Answers Rapier's questions about pairs of shapes. Give it to `NarrowPhase::set_query_dispatcher`.
///
/// It holds no state, so that call may be made at any time, and shapes may change freely afterward.
/// Rapier does not save its dispatcher: install it again after loading a world.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Dispatcher;

impl Dispatcher {
    /// The dispatcher, for `f32` and `f64` worlds alike.
    pub const fn new() -> Self {
        Self
    }
}
