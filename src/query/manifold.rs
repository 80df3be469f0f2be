//! Contact points that share a normal, and how their data goes from frame to frame.

use core::fmt;
use core::hint::select_unpredictable;

use nalgebra::Vector2;

use super::reuse::Patch;
use crate::contact::{ContactPoint, RawManifold, Witness};
use crate::math::{Real, Vec2, tolerance};

/// One or two contact points that share a normal.
///
/// `D` is the caller's data for each point, such as a solver's impulses.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Manifold<T: Real, D = ()> {
    pub(crate) len: u8,
    pub(crate) converged: bool,
    pub(crate) normal: Vec2<T>,
    pub(crate) points: [ManifoldPoint<T, D>; 2],
    pub(crate) parts: [u32; 2],
}

/// One point of a [`Manifold`]. Offsets are in world orientation.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[repr(C)]
pub struct ManifoldPoint<T: Real, D = ()> {
    /// From the origin of `a` to the point on its surface.
    pub offset_a: Vector2<T>,
    /// From the origin of `b` to the point on its surface.
    pub offset_b: Vector2<T>,
    /// From the point of `a` to that of `b`, along the normal: negative if they overlap.
    pub separation: T,
    /// The same from frame to frame while the same two edges face each other.
    pub id: ContactId,
    /// The caller's data, carried over from the matching point of the last update.
    pub data: D,
}

/// Names the features that made a contact point. Compare ids only within one pair of parts.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ContactId {
    /// The bits of the whole number as an `f32`, which is how kernels compute it.
    pub(crate) bits: u32,
}

impl ContactId {
    #[inline(always)]
    fn of<T: Real>(id: T) -> Self {
        Self { bits: id.narrow().to_bits() }
    }
}

impl From<ContactId> for u32 {
    /// A number below 2²⁴, for engines that store ids in their own form.
    #[inline]
    fn from(id: ContactId) -> u32 {
        f32::from_bits(id.bits) as u32
    }
}

impl fmt::Debug for ContactId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ContactId").field(&u32::from(*self)).finish()
    }
}

impl<T: Real, D> Manifold<T, D> {
    /// The unit vector from `a` toward `b`, in the world.
    #[inline]
    pub fn normal(&self) -> Vector2<T> {
        self.normal.vector()
    }

    /// The one or two points.
    #[inline]
    pub fn points(&self) -> &[ManifoldPoint<T, D>] {
        &self.points[..usize::from(self.len).min(2)]
    }

    /// The points, for their data to be written.
    #[inline]
    pub fn points_mut(&mut self) -> &mut [ManifoldPoint<T, D>] {
        &mut self.points[..usize::from(self.len).min(2)]
    }

    /// The data of each point. Unlike [`points_mut`](Self::points_mut), this cannot change an id.
    #[inline]
    pub fn data_mut(&mut self) -> impl ExactSizeIterator<Item = &mut D> {
        self.points_mut().iter_mut().map(|point| &mut point.data)
    }

    /// The least separation of the points.
    #[inline]
    pub fn separation(&self) -> T {
        self.points().iter().fold(T::INFINITY, |least, point| point.separation.vmin(least))
    }

    /// Which part of `a` this is about; 0 if `a` is convex.
    #[inline]
    pub fn part_a(&self) -> u32 {
        self.parts[0]
    }

    /// Which part of `b` this is about; 0 if `b` is convex.
    #[inline]
    pub fn part_b(&self) -> u32 {
        self.parts[1]
    }

    /// False if GJK or EPA ran out of iterations, or a user's shape answered nonsense.
    #[inline]
    pub fn converged(&self) -> bool {
        self.converged
    }
}

impl<T: Real, D> Manifold<T, D> {
    /// The geometry of a manifold that has a point.
    #[inline]
    pub(super) fn patch(&self) -> Patch<T> {
        let [first, second] = [&self.points[0], &self.points[usize::from(self.len > 1)]];
        Patch {
            normal: self.normal,
            offsets: [first, second].map(|point| [point.offset_a.into(), point.offset_b.into()]),
            separations: [first.separation, second.separation],
        }
    }

    /// Moves the points, and leaves their ids and their data.
    #[inline(always)]
    pub(crate) fn move_to(&mut self, Patch { normal, offsets, separations }: &Patch<T>) {
        let [first, second] = &mut self.points;
        (first.offset_a, first.offset_b) = (offsets[0][0].vector(), offsets[0][1].vector());
        (second.offset_a, second.offset_b) = (offsets[1][0].vector(), offsets[1][1].vector());
        (self.normal, first.separation, second.separation) =
            (*normal, separations[0], separations[1]);
    }
}

impl<T: Real, D: Copy + Default> Manifold<T, D> {
    #[inline(always)]
    pub(crate) fn empty() -> Self {
        let zero = Vec2::<T>::ZERO.vector();
        let (id, data) = (ContactId::default(), D::default());
        let point = ManifoldPoint { offset_a: zero, offset_b: zero, separation: T::ZERO, id, data };
        Self { len: 0, converged: true, normal: Vec2::Y, points: [point; 2], parts: [0; 2] }
    }

    /// The points that are within `margin`, which is finite, with default data.
    #[inline]
    pub(super) fn new(raw: &RawManifold<T>, margin: T, parts: [u32; 2]) -> Self {
        let mut manifold = Self { parts, ..Self::empty() };
        manifold.overwrite(raw, count_within(raw, margin));
        manifold
    }

    /// [`Manifold::set`] for a pair that never has two points. The one keeps its data while it lasts.
    #[inline(always)]
    pub(super) fn set_point(&mut self, witness: &Witness<T>, margin: T) {
        let point = &mut self.points[0];
        point.data = select_unpredictable(self.len > 0, point.data, D::default());
        point.move_to(&witness.point);
        self.len = u8::from(witness.point.separation <= margin);
        (self.converged, self.normal) = (witness.converged, witness.normal);
    }

    /// Moves on to the first `len` of the points, and carries their data over.
    #[inline(always)]
    pub(super) fn set(&mut self, raw: &RawManifold<T>, len: u8) {
        let differs =
            |index: usize| self.points[index].id.bits ^ ContactId::of(raw.points[index].id).bits;
        if size_of::<D>() == 0 || ((differs(0) | differs(1) == 0) & (len <= self.len)) {
            return self.overwrite(raw, len);
        }
        let old = *self;
        self.overwrite(raw, len);
        self.inherit(&old);
    }

    /// Takes the data of last frame's points: by id, or else from a point that hardly moved.
    #[inline(never)]
    pub(super) fn inherit(&mut self, old: &Self) {
        if old.starts_with(self.len, self.points.map(|point| point.id)) {
            self.points[0].data = old.points[0].data;
            self.points[1].data = old.points[1].data;
        } else if old.len == 0 {
            self.points.iter_mut().for_each(|point| point.data = D::default());
        } else {
            self.inherit_changed(old);
        }
    }

    /// Whether the first `len` of `ids` are those of the first points.
    #[inline(always)]
    fn starts_with(&self, len: u8, ids: [ContactId; 2]) -> bool {
        let same = |index: usize| u8::from(self.points[index].id == ids[index]);
        len <= self.len.min(same(0) + (same(0) & same(1)))
    }

    /// Leaves the data where it is.
    #[inline(always)]
    fn overwrite(&mut self, raw: &RawManifold<T>, len: u8) {
        (self.len, self.converged, self.normal) = (len, raw.converged, raw.normal);
        self.points[0].move_to(&raw.points[0]);
        self.points[1].move_to(&raw.points[1]);
    }

    #[inline(never)]
    fn inherit_changed(&mut self, old: &Self) {
        let (ids, normal) = (self.points.map(|point| point.id), self.normal);
        let ids = &ids[..usize::from(self.len)];
        let mut orphans =
            [0, 1].map(|i| old.points().get(i).filter(|point| !ids.contains(&point.id)));
        for point in self.points_mut() {
            let same_id = old.points().iter().find(|old| old.id == point.id);
            let is_close = |orphan: &mut &ManifoldPoint<T, D>| {
                point.drift_from(normal, orphan, old.normal).is_some()
            };
            let source =
                same_id.or_else(|| orphans.iter_mut().find_map(|orphan| orphan.take_if(is_close)));
            point.data = source.map_or_else(D::default, |source| source.data);
        }
    }
}

#[inline(always)]
pub(super) fn count_within<T: Real>(raw: &RawManifold<T>, margin: T) -> u8 {
    u8::from(raw.points[0].separation <= margin) + u8::from(raw.points[1].separation <= margin)
}

impl<T: Real, D> ManifoldPoint<T, D> {
    /// The same as the field, under the name that every result has for its signed distance.
    #[inline]
    pub fn separation(&self) -> T {
        self.separation
    }

    #[inline(always)]
    fn move_to(&mut self, point: &ContactPoint<T>) {
        (self.offset_a, self.offset_b) = (point.offset_a.vector(), point.offset_b.vector());
        (self.separation, self.id) = (point.separation, ContactId::of(point.id));
    }

    /// How far this point is from last frame's `old`, on the shape where that is less; `None` if it
    /// moved or turned too far to be the same contact.
    pub(super) fn drift_from(&self, normal: Vec2<T>, old: &Self, old_normal: Vec2<T>) -> Option<T> {
        let [on_a, on_b, old_a, old_b] =
            [self.offset_a, self.offset_b, old.offset_a, old.offset_b].map(Vec2::from);
        let drift = (on_a - old_a).length().vmin((on_b - old_b).length());
        let limit = T::of(tolerance::CARRY_DISTANCE) * on_a.length().vmin(on_b.length());
        (drift <= limit && normal.dot(old_normal) >= T::of(tolerance::CARRY_ALIGNMENT))
            .then_some(drift)
    }
}

impl<T: Real, D: PartialEq> PartialEq for Manifold<T, D> {
    fn eq(&self, other: &Self) -> bool {
        (self.normal, self.parts, self.converged, self.points())
            == (other.normal, other.parts, other.converged, other.points())
    }
}

impl<T: Real, D: fmt::Debug> fmt::Debug for Manifold<T, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Manifold")
            .field("normal", &self.normal())
            .field("points", &self.points())
            .field("part_a", &self.part_a())
            .field("part_b", &self.part_b())
            .field("converged", &self.converged)
            .finish()
    }
}
