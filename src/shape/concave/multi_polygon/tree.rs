//! An R-tree of boundary edges whose nodes never change, so that clones can share them.
//!
//! An edit makes new nodes along the paths to its edges, and keeps all the others. So a crater copies under
//! 200 kB. An [`EditableBvh`](crate::bvh::EditableBvh) is one list, of which a clone's edit would copy all: 8 MB with
//! 100,000 edges. The two share their search, their rule for placing a box and their rule for splitting a node.

use alloc::vec;
use alloc::{sync::Arc, vec::Vec};

use crate::bvh::{Bvh, Probe, best_fit, compact_groups};
use crate::geometry::DirectedEdge;
use crate::math::{Aabb, Real};
use crate::shape::concave::boundary::{Boundary, BoundaryEdge, EdgeVisitor};

/// The most edges of a leaf, or children of a branch: two full levels of a [`Bvh`].
const CAPACITY: usize = 64;

pub(super) enum Node<T: Real> {
    Leaf(Boundary<T>),
    Branch { children: Vec<Arc<Self>>, boxes: Vec<Aabb<T>>, tree: Bvh<T>, bounds: Aabb<T> },
}

impl<T: Real> Node<T> {
    pub(super) fn empty() -> Arc<Self> {
        Arc::new(Self::Leaf(Boundary::new(Vec::new())))
    }

    pub(super) fn bounds(&self) -> Aabb<T> {
        match self {
            Self::Leaf(edges) => edges.bounds(),
            Self::Branch { bounds, .. } => *bounds,
        }
    }

    pub(super) fn search(&self, probe: &Probe<T>, limit: T, visit: &mut EdgeVisitor<T>) -> T {
        match self {
            Self::Leaf(edges) => edges.search(probe, limit, visit),
            Self::Branch { children, tree, .. } => {
                tree.search(probe, limit, &mut |index, limit| {
                    children[index].search(probe, limit, visit)
                })
            }
        }
    }

    /// The root of the tree that lacks the edges `removed`, which are in order, and has `added`.
    pub(super) fn root_with(
        self: &Arc<Self>,
        removed: &[DirectedEdge],
        added: Vec<BoundaryEdge<T>>,
    ) -> Arc<Self> {
        let Some(mut nodes) = self.replacements(removed, added) else { return self.clone() };
        while nodes.len() > 1 {
            nodes = Self::branches(nodes);
        }
        let mut root = nodes.pop().unwrap_or_else(Self::empty);
        while let Self::Branch { children, .. } = &*root
            && let [only] = &children[..]
        {
            root = only.clone();
        }
        root
    }

    /// The nodes of this level that take its place: none if it ends up empty, and several if it
    /// overflows. `None` if nothing in it changes.
    fn replacements(
        &self,
        removed: &[DirectedEdge],
        mut added: Vec<BoundaryEdge<T>>,
    ) -> Option<Vec<Arc<Self>>> {
        if removed.is_empty() && added.is_empty() {
            return None;
        }
        match self {
            Self::Leaf(leaf) => {
                let stays = |edge: &&BoundaryEdge<T>| {
                    let span = directed(edge).span();
                    removed.binary_search_by(|other| other.span().order(&span)).is_err()
                };
                let added_count = added.len();
                added.extend(leaf.edges().iter().filter(stays));
                let has_changed = added_count > 0 || added.len() < leaf.edges().len();
                has_changed.then(|| Self::leaves(added))
            }
            Self::Branch { children, boxes, .. } => {
                let mut shares = vec![Vec::new(); children.len()];
                for edge in added {
                    shares[best_fit(boxes.iter().copied().enumerate(), &edge.bounds())].push(edge);
                }
                let extents: Vec<Aabb<T>> = removed
                    .iter()
                    .map(|edge| Aabb::of_points([edge.start.cast(), edge.end.cast()]))
                    .collect();
                let (mut nodes, mut has_changed) = (Vec::with_capacity(children.len()), false);
                for ((child, bounds), added) in children.iter().zip(boxes).zip(shares) {
                    let within = removed.iter().zip(&extents).filter(|it| bounds.contains(it.1));
                    let within: Vec<_> = within.map(|it| *it.0).collect();
                    match child.replacements(&within, added) {
                        Some(new) => {
                            nodes.extend(new);
                            has_changed = true;
                        }
                        None => nodes.push(child.clone()),
                    }
                }
                has_changed.then(|| Self::branches(nodes))
            }
        }
    }

    fn leaves(edges: Vec<BoundaryEdge<T>>) -> Vec<Arc<Self>> {
        let leaf = |edges| Arc::new(Self::Leaf(Boundary::new(edges)));
        groups(edges, BoundaryEdge::bounds).into_iter().map(leaf).collect()
    }

    fn branches(nodes: Vec<Arc<Self>>) -> Vec<Arc<Self>> {
        let branch = |children: Vec<Arc<Self>>| {
            let boxes: Vec<_> = children.iter().map(|child| child.bounds()).collect();
            let bounds = Aabb::of_points(boxes.iter().flat_map(|aabb| [aabb.min, aabb.max]));
            Arc::new(Self::Branch { tree: Bvh::new(&boxes), children, boxes, bounds })
        };
        groups(nodes, |node| node.bounds()).into_iter().map(branch).collect()
    }
}

pub(super) fn directed<T: Real>(edge: &BoundaryEdge<T>) -> DirectedEdge {
    DirectedEdge { start: edge.edge.start.cast(), end: edge.edge.end.cast() }
}

/// The items in compact groups that each fit a node. Those of a split have room left to grow.
fn groups<T: Real, I: Clone>(items: Vec<I>, bounds: impl Fn(&I) -> Aabb<T>) -> Vec<Vec<I>> {
    match items.len() {
        0 => Vec::new(),
        1..=CAPACITY => vec![items],
        count => {
            let size = count.div_ceil(count.div_ceil(CAPACITY * 3 / 4));
            let groups = compact_groups(&items.iter().map(bounds).collect::<Vec<_>>(), size);
            groups
                .iter()
                .map(|group| group.iter().map(|&index| items[index].clone()).collect())
                .collect()
        }
    }
}
