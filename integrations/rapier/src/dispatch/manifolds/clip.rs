//! Contact points along a normal that was chosen for a pair, not found by the kernels.

use super::convex::{Face, Posed};
use super::parry::math::{Pose, Real, Vector};
use super::touch::{Touch, TouchPoint};

/// The sine of the angle within which two directions are the same, but for rounding.
pub(super) const PARALLEL: Real = 1e-5;
/// The kernels' ids are below this, so ours are from here up.
const FIRST_ID: u32 = 1 << 24;

/// A face of the first shape, and the unit normal to measure along from it.
#[derive(Clone, Copy)]
pub(super) struct Along {
    pub(super) face: Face,
    pub(super) radius: Real,
    pub(super) normal: Vector,
}

impl Along {
    /// The ends of the stretch where `other` is over the face, if there is one. `other` is in the
    /// first shape's frame, and belongs to the shape at `pos12`.
    pub(super) fn clip(&self, other: &Posed, pos12: &Pose) -> Option<Touch> {
        let Self { face, radius, normal } = *self;
        let incident = other.face_toward(-normal);
        // Measuring from the face keeps the digits of a part that is far from its shape's origin.
        let place = |point: Vector| normal.perp_dot(point - face.start);
        let [own, others] = [face, incident].map(|it| [place(it.start), place(it.end)]);
        let low = own[0].min(own[1]).max(others[0].min(others[1]));
        let high = own[0].max(own[1]).min(others[0].max(others[1]));

        let point = |at: Real, end: u32| {
            let on1 = point_at(&face, own, at, normal) + normal * radius;
            let on2 = point_at(&incident, others, at, -normal) - normal * other.convex.radius;
            TouchPoint {
                on: [on1, pos12.inverse_transform_point(on2)],
                distance: (on2 - on1).dot(normal),
                id: FIRST_ID | (face.index % 2048) << 12 | (incident.index % 2048) << 1 | end,
            }
        };
        (low <= high).then(|| Touch {
            normals: [normal, pos12.rotation.inverse() * -normal],
            points: [point(low, 0), point(high, 1)],
            count: 1 + usize::from(low < high),
        })
    }
}

/// The point of a face at a place between those of its ends. A face seen end-on gives its front end.
fn point_at(face: &Face, [start, end]: [Real; 2], at: Real, front: Vector) -> Vector {
    let side = face.end - face.start;
    let fraction = match start == end {
        true => Real::from(side.dot(front) > 0.0),
        false => (at - start) / (end - start),
    };
    face.start + side * fraction
}
