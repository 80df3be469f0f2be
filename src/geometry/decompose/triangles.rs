//! Triangulation in one sweep, after Hertel and Mehlhorn's "Fast triangulation of simple polygons".
//!
//! Between a floor and the ceiling above it, the triangles so far end in a front that comes to a
//! tip at the latest point. The floor keeps the lower half of that front and the ceiling the upper
//! half. The next point between them sees the tip, and fans out from there in both directions.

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
    let mut line = SweepLine::<Front>::new(points);
    let mut slots = Vec::with_capacity(boundary.sides.len());
    let mut sides = boundary.sides.iter().peekable();
    for here in (0..points.len() as u32).filter(|&here| is_corner[here as usize]) {
        match sides.peek().filter(|side| side.left == here).and_then(|side| side.beneath) {
            Some(beneath) => line.advance_above(here, slots[beneath as usize]),
            None => line.advance_to(here),
        }
        while let Some((_, mut front)) = line.take_through() {
            front.advance(here, points, &mut corners);
        }
        if let Some((_, front)) = line.below().filter(|(_, front)| front.is_floor) {
            front.advance(here, points, &mut corners);
        }
        if let Some((_, front)) = line.above().filter(|(_, front)| !front.is_floor) {
            front.advance(here, points, &mut corners);
        }
        while let Some(side) = sides.next_if(|side| side.left == here) {
            let front = Front { chain: smallvec![here], is_floor: side.is_floor };
            slots.push(line.insert(side.right, front));
        }
    }
    corners
}

/// Half of a front: a chain from the left end of a side to the tip, bending away from the side.
struct Front {
    chain: SmallVec<[u32; 4]>,
    is_floor: bool,
}

impl Front {
    /// Makes `tip` the tip, with a triangle for each link of the chain that it sees.
    fn advance(&mut self, tip: u32, points: &[Vec2<f64>], corners: &mut Vec<u32>) {
        while let [.., before, last] = self.chain[..] {
            let triangle = if self.is_floor { [last, before, tip] } else { [before, last, tip] };
            let [a, b, c] = triangle.map(|corner| points[corner as usize]);
            if turn(a, b, c) <= 0.0 {
                break;
            }
            corners.extend(triangle);
            self.chain.pop();
        }
        self.chain.push(tip);
    }
}
