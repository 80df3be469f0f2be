//! parry's `Bvh` as a broadphase.

use parry2d::bounding_volume::{Aabb, BoundingVolume};
use parry2d::math::Vector;
use parry2d::partitioning::{Bvh, BvhBuildStrategy, BvhLeafUpdateStatus, BvhWorkspace};

use super::{Broadphase, MARGIN, Pairs};
use common::boxes::{Corners, Scene};

#[derive(Clone, Copy, PartialEq)]
pub enum Route {
    /// A new tree in every frame.
    Rebuilt,
    /// Tight leaves, refitted and optimised a little in every frame.
    Refitted,
    /// Fat leaves with change detection and kept pairs, driven as Rapier drives it.
    Fat,
}

pub struct Parry<'a> {
    scene: &'a Scene,
    route: Route,
    tree: Bvh,
    workspace: BvhWorkspace,
    pairs: Pairs,
    boxes: Vec<Aabb>,
    fat_pairs: Pairs,
    /// The leaves that left their fat boxes in this frame, and in the last.
    changed: Vec<u32>,
    changed_before: Vec<u32>,
    is_changed: Vec<bool>,
}

fn aabb(&[left, bottom, right, top]: &Corners) -> Aabb {
    Aabb::new(Vector::new(left, bottom), Vector::new(right, top))
}

impl<'a> Parry<'a> {
    pub fn new(scene: &'a Scene, route: Route) -> Self {
        let boxes: Vec<_> = scene.start.iter().map(aabb).collect();
        let margin = if route == Route::Fat { MARGIN } else { 0.0 };
        let leaves: Vec<_> = boxes.iter().map(|bounds| bounds.loosened(margin)).collect();
        let mut tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &leaves);
        let (mut workspace, mut fat_pairs) = (BvhWorkspace::default(), Vec::new());
        // The second refit clears the marks that new leaves carry.
        tree.refit(&mut workspace);
        tree.refit(&mut workspace);
        tree.traverse_bvtt_single_tree::<false>(&mut workspace, &mut |a, b| fat_pairs.push([a, b]));
        let (pairs, changed, changed_before) = Default::default();
        let is_changed = vec![false; boxes.len()];
        Self {
            scene,
            route,
            tree,
            workspace,
            pairs,
            boxes,
            fat_pairs,
            changed,
            changed_before,
            is_changed,
        }
    }

    fn step_tight(&mut self, frame: &[Corners]) {
        let Self { tree, workspace, pairs, .. } = self;
        for (&index, corners) in self.scene.movers.iter().zip(frame) {
            tree.insert_or_update_partially(aabb(corners), index, 0.0);
        }
        if self.route == Route::Rebuilt {
            tree.rebuild(workspace, BvhBuildStrategy::Binned);
        } else {
            tree.refit(workspace);
            tree.optimize_incremental(workspace);
        }
        pairs.clear();
        tree.traverse_bvtt_single_tree::<false>(workspace, &mut |a, b| pairs.push([a, b]));
    }

    fn step_fat(&mut self, frame: &[Corners]) {
        let Self { tree, workspace, boxes, fat_pairs, changed, changed_before, is_changed, .. } =
            self;
        std::mem::swap(changed, changed_before);
        changed.clear();
        let reinserts = 16 * frame.len().min(changed_before.len()) < boxes.len();
        for (&index, corners) in self.scene.movers.iter().zip(frame) {
            let bounds = aabb(corners);
            boxes[index as usize] = bounds;
            let status = if reinserts {
                tree.reinsert_or_update_with_change_detection(bounds, index, MARGIN)
            } else {
                tree.insert_or_update_partially(bounds, index, MARGIN)
            };
            if status != BvhLeafUpdateStatus::Unchanged {
                changed.push(index);
                is_changed[index as usize] = true;
            }
        }
        if 16 * (changed.len() + changed_before.len()) < boxes.len() {
            tree.refit_partial(changed_before, changed);
        } else {
            if !reinserts {
                tree.optimize_incremental(workspace);
            }
            tree.refit(workspace);
        }
        if !changed.is_empty() {
            // The traversal finds every pair of a changed leaf again, so no hash map is needed.
            fat_pairs.retain(|&[a, b]| !(is_changed[a as usize] | is_changed[b as usize]));
            tree.traverse_bvtt_single_tree::<true>(workspace, &mut |a, b| fat_pairs.push([a, b]));
            changed.iter().for_each(|&index| is_changed[index as usize] = false);
        }

        self.pairs.resize(fat_pairs.len(), [0; 2]);
        let mut count = 0;
        for &pair in &*fat_pairs {
            let [a, b] = pair.map(|index| &boxes[index as usize]);
            self.pairs[count] = pair;
            count += usize::from(
                (a.mins.x <= b.maxs.x)
                    & (b.mins.x <= a.maxs.x)
                    & (a.mins.y <= b.maxs.y)
                    & (b.mins.y <= a.maxs.y),
            );
        }
        self.pairs.truncate(count);
    }
}

impl Broadphase for Parry<'_> {
    fn step(&mut self, frame: usize) {
        let frame = &self.scene.frames[frame];
        if self.route == Route::Fat { self.step_fat(frame) } else { self.step_tight(frame) }
    }

    fn pairs(&self) -> Pairs {
        self.pairs.clone()
    }
}
