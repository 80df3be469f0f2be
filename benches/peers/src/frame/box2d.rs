//! Box2D's dynamic tree and manifold functions. The work is in `c/frame.c`.

use std::ffi::c_void;

use super::{Contacts, MET, Pipeline, least_of};
use peers::scenes::{Body, Core, Placement, Role, Scene};

/// The twin of `Outline` in C.
#[repr(C)]
struct Outline {
    points: [[f32; 2]; 8],
    count: u32,
    radius: f32,
    is_fixed: bool,
    /// `u32::MAX` for none.
    jointed_to: u32,
    role: Role,
    /// The first part of its body; `u32::MAX` for none.
    first_part: u32,
    local: Placement,
}

/// The twin of `Setup` in C.
#[repr(C)]
struct Setup {
    outlines: *const Outline,
    poses: *const Placement,
    awake: *const u32,
    ground: *const [f32; 2],
    count: u32,
    awake_count: u32,
    ground_count: u32,
    margin: f32,
    fat: f32,
    recycling: f32,
}

unsafe extern "C" {
    fn frame_create(setup: &Setup) -> *mut c_void;
    fn frame_step(world: *mut c_void, poses: *const Placement);
    fn frame_solve(world: *mut c_void) -> u32;
    fn frame_pair_count(world: *const c_void) -> usize;
    fn frame_separation(world: *const c_void, index: usize, bodies: &mut [u32; 2]) -> f32;
    fn frame_met(world: *const c_void, count: &mut usize) -> *const [u32; 2];
    fn frame_destroy(world: *mut c_void);
}

pub struct Box2d {
    raw: *mut c_void,
    count: usize,
}

fn outline(&Body { ref core, radius, is_fixed, jointed_to, role, part }: &Body) -> Outline {
    let corners: &[_] = match *core {
        Core::Point => &[[0.0; 2]],
        Core::Segment(ref ends) => ends,
        Core::Rectangle([x, y]) => &[[-x, -y], [x, -y], [x, y], [-x, y]],
        Core::Polygon(ref vertices) => vertices,
    };
    let mut points = [[0.0; 2]; 8];
    points[..corners.len()].copy_from_slice(corners);
    Outline {
        points,
        count: corners.len() as u32,
        radius,
        is_fixed,
        jointed_to: jointed_to.unwrap_or(u32::MAX),
        role,
        first_part: part.map_or(u32::MAX, |part| part.first),
        local: part.map_or([0.0; 4], |part| part.local),
    }
}

impl Box2d {
    pub fn new(scene: &Scene, fat: f32, recycling: f32) -> Self {
        let outlines: Vec<_> = scene.bodies.iter().map(outline).collect();
        let setup = Setup {
            outlines: outlines.as_ptr(),
            poses: scene.frames[0].as_ptr(),
            awake: scene.awake.as_ptr(),
            ground: scene.ground.as_ptr(),
            count: outlines.len() as u32,
            awake_count: scene.awake.len() as u32,
            ground_count: scene.ground.len() as u32,
            margin: scene.margin,
            fat,
            recycling,
        };
        // SAFETY: `Placement` has the layout of `b2Transform`, and each list has its count.
        Self { raw: unsafe { frame_create(&setup) }, count: outlines.len() }
    }
}

impl Pipeline for Box2d {
    fn step(&mut self, frame: &[Placement]) {
        // SAFETY: the slice has a pose for each body.
        unsafe { frame_step(self.raw, frame[..self.count].as_ptr()) }
    }

    fn solve(&mut self) -> u32 {
        // SAFETY: the world is live.
        unsafe { frame_solve(self.raw) }
    }

    fn contacts(&self) -> Contacts {
        // SAFETY: the world is live.
        let pairs = (0..unsafe { frame_pair_count(self.raw) }).filter_map(|index| {
            let mut bodies = [0; 2];
            // SAFETY: the index is below the count.
            let separation = unsafe { frame_separation(self.raw, index, &mut bodies) };
            bodies.sort_unstable();
            separation.is_finite().then_some((bodies, separation))
        });
        let mut count = 0;
        // SAFETY: the world is live, and its list is never null and has that count.
        let met = unsafe { std::slice::from_raw_parts(frame_met(self.raw, &mut count), count) };
        least_of(pairs.chain(met.iter().map(|&[a, b]| ([a.min(b), a.max(b)], MET))))
    }
}

impl Drop for Box2d {
    fn drop(&mut self) {
        // SAFETY: the world came from `frame_create`, and is not used again.
        unsafe { frame_destroy(self.raw) }
    }
}
