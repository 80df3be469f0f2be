//! Triangulation in one sweep, after Hertel and Mehlhorn's "Fast triangulation of simple polygons".
//!
//! Between a side and the next one above it, the part that is not yet triangulated is bounded on
//! the left by two reflex chains that meet at the latest point. The lower side keeps the lower chain
//! and the upper side the upper one. The next point between the sides sees where the chains meet,
//! and fans out from there along both.

use alloc::vec::Vec;

use smallvec::{SmallVec, smallvec};

use super::boundary::Boundary;
use super::sweep::SweepLine;
use crate::geometry::turn;
use crate::math::Vec2;

/// The numbered corners of counter-clockwise triangles that fill the boundary, three by three.
pub(super) fn fill(boundary: &Boundary) -> Vec<u32> {
    let points = &boundary.points[..];
    let mut is_corner = alloc::vec![false; points.len()];
    for side in &boundary.sides {
        is_corner[side.left as usize] = true;
        is_corner[side.right as usize] = true;
    }

    let mut corners = Vec::with_capacity(3 * boundary.sides.len());
    let mut line = SweepLine::<ReflexChain>::new(points);
    let mut slots = Vec::with_capacity(boundary.sides.len());
    let mut sides = boundary.sides.iter().peekable();
    for here in (0..points.len() as u32).filter(|&here| is_corner[here as usize]) {
        match sides.peek().filter(|side| side.left == here).and_then(|side| side.beneath) {
            Some(beneath) => line.advance_above(here, slots[beneath as usize]),
            None => line.advance_to(here),
        }
        while let Some((_, mut chain)) = line.take_through() {
            chain.advance(here, points, &mut corners);
        }
        if let Some((_, chain)) = line.below().filter(|(_, chain)| chain.is_solid_above) {
            chain.advance(here, points, &mut corners);
        }
        if let Some((_, chain)) = line.above().filter(|(_, chain)| !chain.is_solid_above) {
            chain.advance(here, points, &mut corners);
        }
        while let Some(side) = sides.next_if(|side| side.left == here) {
            let chain =
                ReflexChain { points: smallvec![here], is_solid_above: side.is_solid_above };
            slots.push(line.insert(side.right, chain));
        }
    }
    corners
}

/// The points from the left end of a side to the latest one, bending away from the side.
struct ReflexChain {
    points: SmallVec<[u32; 4]>,
    is_solid_above: bool,
}

impl ReflexChain {
    /// Extends the chain to `tip`, with a triangle for each link that `tip` sees.
    fn advance(&mut self, tip: u32, points: &[Vec2<f64>], corners: &mut Vec<u32>) {
        while let [.., before, last] = self.points[..] {
            let triangle =
                if self.is_solid_above { [last, before, tip] } else { [before, last, tip] };
            let [a, b, c] = triangle.map(|corner| points[corner as usize]);
            if turn(a, b, c) <= 0.0 {
                break;
            }
            corners.extend(triangle);
            self.points.pop();
        }
        self.points.push(tip);
    }
}
