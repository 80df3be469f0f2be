//! Box2D's dynamic tree as a broadphase. The work is in `c/broadphase.c`.

use std::ffi::c_void;

use super::{Broadphase, Pairs};
use common::boxes::{Corners, Scene};

unsafe extern "C" {
    fn tree_create(boxes: *const Corners, count: usize, margin: f32) -> *mut c_void;
    fn tree_step(tree: *mut c_void, movers: *const u32, boxes: *const Corners, count: usize);
    fn tree_pairs(tree: *const c_void, count: &mut usize) -> *const [u32; 2];
    fn tree_destroy(tree: *mut c_void);
}

pub struct Tree<'a> {
    scene: &'a Scene,
    raw: *mut c_void,
}

impl<'a> Tree<'a> {
    pub fn new(scene: &'a Scene, margin: f32) -> Self {
        // SAFETY: `Corners` has the layout of `b2AABB`, and the boxes are copied.
        Self { scene, raw: unsafe { tree_create(scene.start.as_ptr(), scene.start.len(), margin) } }
    }
}

impl Broadphase for Tree<'_> {
    fn step(&mut self, frame: usize) {
        let (movers, boxes) = (&self.scene.movers, &self.scene.frames[frame]);
        // SAFETY: a frame has one box for each mover, and movers index the tree's boxes.
        unsafe { tree_step(self.raw, movers.as_ptr(), boxes.as_ptr(), movers.len()) }
    }

    fn pairs(&self) -> Pairs {
        let mut count = 0;
        // SAFETY: the list is never null, and lasts until the next step.
        unsafe {
            let pairs = tree_pairs(self.raw, &mut count);
            std::slice::from_raw_parts(pairs, count).to_vec()
        }
    }
}

impl Drop for Tree<'_> {
    fn drop(&mut self) {
        // SAFETY: the tree came from `tree_create`, and is not used again.
        unsafe { tree_destroy(self.raw) }
    }
}
