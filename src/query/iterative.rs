//! GJK and EPA on placed shapes.

use crate::cache::PairCache;
use crate::convex::{Convex, Kind};
use crate::epa::{Epa, Penetration};
use crate::gjk::{Gjk, Proximity};
use crate::shape::{Placed, ShapeRef};
use crate::{Error, Real};

impl<T: Real> Gjk<T> {
    /// [`Gjk::distance`] for placed shapes.
    ///
    /// # Errors
    /// If a shape is concave or a half-plane.
    #[inline]
    pub fn distance_between(
        &self,
        a: Placed<T>,
        b: Placed<T>,
        cache: &mut PairCache<T>,
    ) -> Result<Proximity<T>, Error> {
        Ok(self.proximity(&support_map("a", a)?, &support_map("b", b)?, T::INFINITY, cache))
    }

    /// [`Gjk::intersection`] for placed shapes.
    ///
    /// # Errors
    /// If a shape is concave or a half-plane.
    #[inline]
    pub fn intersection_between(
        &self,
        a: Placed<T>,
        b: Placed<T>,
        cache: &mut PairCache<T>,
    ) -> Result<Proximity<T>, Error> {
        Ok(self.proximity(&support_map("a", a)?, &support_map("b", b)?, T::ZERO, cache))
    }
}

impl<T: Real> Epa<T> {
    /// [`Epa::penetration`] for placed shapes.
    ///
    /// # Errors
    /// If a shape is concave or a half-plane.
    #[inline]
    pub fn penetration_between(
        &self,
        a: Placed<T>,
        b: Placed<T>,
        cache: &mut PairCache<T>,
    ) -> Result<Penetration<T>, Error> {
        Ok(self.penetration_of_convex(&support_map("a", a)?, &support_map("b", b)?, cache))
    }
}

#[inline]
fn support_map<'a, T: Real>(
    name: &'static str,
    shape: Placed<'a, T>,
) -> Result<Convex<'a, T>, Error> {
    match shape.0 {
        ShapeRef::Convex(convex) if !matches!(convex.kind, Kind::HalfPlane(_)) => Ok(convex),
        _ => {
            let reason = "is concave or a half-plane, so it has no support map; use `query`";
            Err(Error::UnsuitableShape { argument: name.into(), reason })
        }
    }
}
