//! Which rings enclose a place, and the rules on that.

use alloc::vec::Vec;

use crate::math::Vec2;
use crate::{Argument, Error};

/// The outline is ring 0, and hole `i` is ring `i + 1`.
pub(super) fn hole_of(ring: u32) -> Option<usize> {
    (ring as usize).checked_sub(1)
}

/// How a ring's winding number changes across a line, going up: how often the ring runs along the
/// line from left to right, less how often it runs back.
#[derive(Clone, Copy, Debug)]
pub(super) struct WindingDelta {
    pub(super) ring: u32,
    pub(super) net: i32,
}

/// The rings around a place.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Containment {
    in_outline: bool,
    /// The ring of the hole that the place is in.
    hole: Option<u32>,
}

impl Containment {
    pub(super) fn is_solid(self) -> bool {
        self.in_outline && self.hole.is_none()
    }

    fn is_in(self, ring: u32) -> bool {
        if ring == 0 { self.in_outline } else { self.hole == Some(ring) }
    }
}

/// For each ring, 1 if it is counter-clockwise, -1 if clockwise, and 0 until the sweep enters it.
pub(super) struct Windings(Vec<i32>);

impl Windings {
    pub(super) fn unknown(ring_count: usize) -> Self {
        Self(alloc::vec![0; ring_count])
    }

    /// The rings just above a line that starts at `point`, given those just below it.
    pub(super) fn step_over(
        &mut self,
        below: Containment,
        line: &[WindingDelta],
        point: Vec2<f64>,
    ) -> Result<Containment, Error> {
        let point = point.widen();
        let mut above = below;
        // Holes may share an edge, so one is left before the next is entered.
        above.hole = below.hole.filter(|&hole| line.iter().all(|delta| delta.ring != hole));
        for &WindingDelta { ring, net } in line {
            let winding = &mut self.0[ring as usize];
            if *winding == 0 {
                *winding = net.signum();
            }
            let enters = !below.is_in(ring);
            if net != if enters { *winding } else { -*winding } {
                let ring = hole_of(ring).map_or("outline".into(), |i| Argument::item("holes", i));
                return Err(Error::CrossesItself { ring, point, is_from_polygon: false });
            }
            if ring == 0 {
                above.in_outline = enters;
            } else if enters && let Some(other) = above.hole.replace(ring) {
                let [first, second] = [other.min(ring), other.max(ring)].map(|r| r as usize - 1);
                return Err(Error::HolesOverlap { first, second, point, is_from_polygon: false });
            }
        }
        match above.hole.and_then(hole_of) {
            Some(hole) if !above.in_outline => {
                Err(Error::StrayHole { hole, point, is_from_polygon: false })
            }
            _ => Ok(above),
        }
    }
}
