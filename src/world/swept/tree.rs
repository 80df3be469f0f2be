//! A tree of moving boxes, which finds those that are in one place at one time.
//!
//! Boxes around whole paths would not do: those of a crowd that moves as one all overlap. So each
//! node has a box for the start and one for the end, as in the TPR-tree of Šaltenis and others. At any
//! time in between, the blend of the two holds all that is below the node.

use alloc::vec::Vec;

use crate::math::{Aabb, Lanes, Real, Vec2};
use crate::world::Groups;

/// Deeper than this, a node is halved by count, so that no scene makes the tree deep.
const MAX_SPATIAL_DEPTH: u32 = 40;
/// By how much two times may differ through the rounding of a division.
const TIME_ROUNDING: f64 = 1e-12;

/// The box of a collider, or of several, from one update to the next.
#[derive(Clone, Copy, Debug)]
pub(super) struct Path<T: Real> {
    /// At the start and at the end.
    pub(super) boxes: [Aabb<T>; 2],
    /// For several colliders, these hold if they do for any, and the slot means nothing.
    pub(super) groups: Groups,
    pub(super) is_swept: bool,
    pub(super) slot: u32,
}

impl<T: Real> Path<T> {
    fn union(self, other: &Self) -> Self {
        let (own, theirs) = (self.groups, other.groups);
        Self {
            boxes: [0, 1].map(|end| self.boxes[end].union(&other.boxes[end])),
            groups: Groups::new(own.member_of() | theirs.member_of(), own.meets() | theirs.meets()),
            is_swept: self.is_swept | other.is_swept,
            slot: self.slot,
        }
    }

    /// The middle of the box at the start, then at the end.
    fn place(&self) -> [T; 4] {
        let [start, end] = self.boxes.map(|it| it.middle());
        [start.x, start.y, end.x, end.y]
    }

    /// Whether a hit is possible: one is swept, the groups allow it, and the boxes overlap at some time.
    fn may_meet(&self, other: &Self) -> bool {
        let overlaps = |end: usize| {
            let (own, theirs) = (self.boxes[end].cast::<f64>(), other.boxes[end].cast::<f64>());
            let (Vec2 { x: a, y: b }, Vec2 { x: c, y: d }) =
                (own.max - theirs.min, theirs.max - own.min);
            [a, b, c, d]
        };
        let (mut enter, mut exit) = (0.0, 1.0);
        // Each of the four overlaps changes steadily, and none may be negative.
        for (start, end) in overlaps(0).into_iter().zip(overlaps(1)) {
            match (start < 0.0, end < 0.0) {
                (true, true) => return false,
                (true, false) => enter = (start / (start - end)).vmax(enter),
                (false, true) => exit = (start / (start - end)).vmin(exit),
                (false, false) => {}
            }
        }
        enter <= exit + TIME_ROUNDING
            && (self.is_swept | other.is_swept)
            && self.groups.allows(other.groups)
    }
}

#[derive(Debug)]
struct Node<T: Real> {
    path: Path<T>,
    /// The number of nodes from this one to the last below it, so 1 for a leaf.
    size: usize,
}

#[derive(Debug, Default)]
pub(super) struct PathTree<T: Real> {
    /// What [`PathTree::build`] takes.
    pub(super) paths: Vec<Path<T>>,
    /// Each comes before those below it.
    nodes: Vec<Node<T>>,
}

impl<T: Real> PathTree<T> {
    pub(super) fn build(&mut self) {
        self.nodes.clear();
        add_nodes(&mut self.paths, 0, &mut self.nodes);
    }

    /// Visits the slot of each path that may meet this one.
    pub(super) fn crossing(&self, path: &Path<T>, visit: &mut dyn FnMut(u32)) {
        let mut index = 0;
        while let Some(node) = self.nodes.get(index) {
            let may_meet = node.path.may_meet(path);
            if may_meet && node.size == 1 {
                visit(node.path.slot);
            }
            index += if may_meet { 1 } else { node.size };
        }
    }
}

/// Cuts the paths in the middle of whichever of their four coordinates is spread widest.
fn add_nodes<T: Real>(paths: &mut [Path<T>], depth: u32, nodes: &mut Vec<Node<T>>) {
    let [first, rest @ ..] = &*paths else { return };
    nodes.push(Node { path: rest.iter().fold(*first, Path::union), size: 2 * paths.len() - 1 });
    if rest.is_empty() {
        return;
    }
    let (mut low, mut high) = (first.place(), first.place());
    for place in rest.iter().map(Path::place) {
        for axis in 0..4 {
            (low[axis], high[axis]) = (low[axis].vmin(place[axis]), high[axis].vmax(place[axis]));
        }
    }
    let spread = |axis: usize| high[axis] - low[axis];
    let axis = (1..4).fold(0, |best, axis| if spread(axis) > spread(best) { axis } else { best });
    let (cut, mut middle) = (low[axis] + spread(axis) * T::HALF, 0);
    for index in 0..paths.len() {
        if paths[index].place()[axis] < cut {
            paths.swap(middle, index);
            middle += 1;
        }
    }
    if middle == 0 || middle == paths.len() || depth >= MAX_SPATIAL_DEPTH {
        middle = paths.len() / 2;
    }
    let (lower, upper) = paths.split_at_mut(middle);
    add_nodes(lower, depth + 1, nodes);
    add_nodes(upper, depth + 1, nodes);
}
