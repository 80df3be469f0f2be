//! The contacts of a sliding shape, each with the surface that it is on.

use super::concave::{self, Contacts, SolidPair};
use super::results::Contact;
use crate::cache::PairCache;
use crate::compiled::compile_for_games;
use crate::convex::{Convex, Kind};
use crate::math::{Real, Vec2};
use crate::shape::{Placed, ShapeRef};

compile_for_games!(surface_contacts::<T>);

/// The deepest point of one manifold.
#[derive(Clone, Copy)]
pub(crate) struct SurfaceContact<'b, T: Real> {
    pub(crate) contact: Contact<T>,
    /// What of `b` is touched, in the world: all of it if it is convex, else an edge or a point.
    pub(crate) surface: Convex<'b, T>,
    /// The direction in which `a` may pass through, if an edge is one-way.
    pub(crate) way_through: Option<Vec2<T>>,
}

/// Visits the deepest point of each manifold of two shapes. `margin` must be finite.
#[inline(never)]
pub(crate) fn surface_contacts<'b, T: Real>(
    a: Placed<T>,
    b: Placed<'b, T>,
    margin: T,
    visit: &mut dyn FnMut(SurfaceContact<'b, T>),
) {
    if let (ShapeRef::Convex(_), ShapeRef::Convex(surface)) = (a.0, b.0) {
        let contact = PairCache::default().contact(a, b, margin);
        return contact
            .into_iter()
            .for_each(|contact| visit(SurfaceContact { contact, surface, way_through: None }));
    }
    let (pair, mut contacts) = (SolidPair::new(&a.0, &b.0), Contacts::new());
    concave::contacts(&pair, margin, None, &mut contacts);
    let [_, is_b_the_solid] = pair.in_order(true, false);
    for found in &contacts {
        let contact = pair.contact_in_world(found.manifold.deepest(), found.parts);
        let surface = match b.0 {
            ShapeRef::Convex(convex) => convex,
            ShapeRef::Concave(it) if is_b_the_solid => {
                Convex { kind: Kind::Segment(found.edge), radius: T::ZERO, pose: it.pose }
            }
            ShapeRef::Concave(_) => Convex::point(contact.point_b.into()),
        };
        let way_through = found.way_through.map(|way| match is_b_the_solid {
            true => b.0.pose().rotation.apply(way),
            false => -a.0.pose().rotation.apply(way),
        });
        visit(SurfaceContact { contact, surface, way_through });
    }
}
