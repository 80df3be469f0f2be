//! Rigid motions, unchecked and over lanes. [`Pose`](super::Pose) is the checked, public form.

use super::{Lanes, Real, Select, Vec2};
use crate::compiled::compile_once;

compile_once!(Rotation::<T>::by);

/// A rotation, as the cosine and sine of its angle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub(crate) struct Rotation<L> {
    pub(crate) cos: L,
    pub(crate) sin: L,
}

impl<L: Lanes> Rotation<L> {
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn apply(self, v: Vec2<L>) -> Vec2<L> {
        Vec2::new(self.cos * v.x - self.sin * v.y, self.sin * v.x + self.cos * v.y)
    }

    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn inv_apply(self, v: Vec2<L>) -> Vec2<L> {
        Vec2::new(self.cos * v.x + self.sin * v.y, self.cos * v.y - self.sin * v.x)
    }

    /// The half size of the upright box around a turned one. It is the same for the inverse.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn half_size_of(self, half: Vec2<L>) -> Vec2<L> {
        let (cos, sin) = (self.cos.vabs(), self.sin.vabs());
        Vec2::new(cos * half.x + sin * half.y, sin * half.x + cos * half.y)
    }

    /// Where the rotation takes the x axis.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn x_axis(self) -> Vec2<L> {
        Vec2::new(self.cos, self.sin)
    }

    /// The rotation that takes the x axis to the unit vector `axis`.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn from_x_axis(axis: Vec2<L>) -> Self {
        Self { cos: axis.x, sin: axis.y }
    }
}

impl<T: Real> Rotation<T> {
    pub(crate) const IDENTITY: Self = Self { cos: T::ONE, sin: T::ZERO };

    /// The rotation by `angle` radians, with the same bits on every target.
    #[inline(never)]
    pub(crate) fn by(angle: T) -> Self {
        if T::PRECISION > f64::EPSILON {
            let (sin, cos) = libm::sincosf(angle.narrow());
            Self { cos: T::of(cos.into()), sin: T::of(sin.into()) }
        } else {
            let (sin, cos) = libm::sincos(angle.widen());
            Self { cos: T::of(cos), sin: T::of(sin) }
        }
    }
}

/// A rotation followed by a translation.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub(crate) struct Transform<L> {
    pub(crate) translation: Vec2<L>,
    pub(crate) rotation: Rotation<L>,
}

impl<L: Lanes> Transform<L> {
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn apply(self, point: Vec2<L>) -> Vec2<L> {
        self.rotation.apply(point) + self.translation
    }

    /// Subtracts before it rotates, so that nothing is lost far from the world's origin.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn inv_apply(self, point: Vec2<L>) -> Vec2<L> {
        self.rotation.inv_apply(point - self.translation)
    }

    /// `other` as seen from the frame of `self`.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn inv_mul(self, other: Self) -> Self {
        let rotation = Rotation::from_x_axis(self.rotation.inv_apply(other.rotation.x_axis()));
        Self { translation: self.inv_apply(other.translation), rotation }
    }

    /// Takes `local`, given in the frame of `self`, out of that frame.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn mul(self, local: Self) -> Self {
        let rotation = Rotation::from_x_axis(self.rotation.apply(local.rotation.x_axis()));
        Self { translation: self.apply(local.translation), rotation }
    }

    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn inverse(self) -> Self {
        let rotation = Rotation { cos: self.rotation.cos, sin: -self.rotation.sin };
        Self { translation: -self.rotation.inv_apply(self.translation), rotation }
    }

    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn shifted(self, offset: Vec2<L>) -> Self {
        Self { translation: self.translation + offset, ..self }
    }
}

impl<L: Lanes> Select<L> for Transform<L> {
    #[cfg_attr(optimized, inline(always))]
    fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
        let axis = Vec2::select(mask, yes.rotation.x_axis(), no.rotation.x_axis());
        let translation = Vec2::select(mask, yes.translation, no.translation);
        Self { translation, rotation: Rotation::from_x_axis(axis) }
    }
}

impl<T: Real> Transform<T> {
    pub(crate) const IDENTITY: Self = Self::at(Vec2::ZERO);

    /// A translation alone.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) const fn at(translation: Vec2<T>) -> Self {
        Self { translation, rotation: Rotation::IDENTITY }
    }

    /// The same motion in another precision.
    pub(crate) fn cast<U: Real>(self) -> Transform<U> {
        let rotation = Rotation::from_x_axis(self.rotation.x_axis().cast());
        Transform { translation: self.translation.cast(), rotation }
    }
}
