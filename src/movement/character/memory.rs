//! What a character knows from its last step.

use smallvec::SmallVec;

use crate::math::{Real, Transform, Vec2};
use crate::movement::obstacles::Neighbour;
use crate::world::{ColliderData, ColliderHandle};

/// A step allocates only if it remembers more colliders than this.
pub(super) const USUAL_NEIGHBOURS: usize = 64;

/// The most fixed colliders that are remembered, beside the floor. Ground of fine blocks has hundreds, and
/// they seldom move. All others are remembered.
const MAX_FIXED: usize = USUAL_NEIGHBOURS / 2 - 1;

/// A place on a surface, in the collider's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Footing<T> {
    pub(crate) collider: ColliderHandle,
    pub(crate) part: u32,
    pub(crate) point: Vec2<T>,
    pub(crate) normal: Vec2<T>,
}

/// A collider that stands on the character.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rider {
    pub(crate) collider: ColliderHandle,
    /// For how many steps it has stayed there, up to the greatest number.
    pub(crate) steps: u8,
    /// Whether it has missed the last step.
    pub(crate) is_late: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Memory<T: Real> {
    /// Where the step ended.
    pub(crate) position: Option<Vec2<T>>,
    pub(crate) floor: Option<Footing<T>>,
    /// How far the floor had moved.
    pub(crate) carry: Vec2<T>,
    /// The one-way floor that it is dropping through.
    pub(crate) dropped: Option<Footing<T>>,
    pub(crate) wants_to_drop: bool,
    /// Whether it was partway through a one-way surface.
    pub(crate) is_inside: bool,
    /// The sides of the colliders that it is crushed by.
    pub(crate) crushers: SmallVec<[Footing<T>; 4]>,
    pub(crate) riders: SmallVec<[Rider; 4]>,
    /// The colliders that were near. The floor is one of them.
    pub(crate) neighbours: SmallVec<[Neighbour<T>; USUAL_NEIGHBOURS]>,
}

impl<T: Real> Memory<T> {
    pub(super) fn pose_of(&self, collider: ColliderHandle) -> Option<Transform<T>> {
        self.neighbours.iter().find(|it| it.collider == collider).map(|it| it.pose)
    }
}

/// The neighbours that a step finds. What is kept, and its order, do not depend on that of the search.
pub(super) struct Neighbours<T> {
    loose: SmallVec<[Neighbour<T>; USUAL_NEIGHBOURS / 2]>,
    fixed: SmallVec<[Neighbour<T>; USUAL_NEIGHBOURS / 2]>,
}

impl<T: Real> Neighbours<T> {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self { loose: SmallVec::new(), fixed: SmallVec::new() }
    }

    #[inline]
    pub(super) fn add(&mut self, collider: ColliderHandle, data: &ColliderData<T>) {
        let list = if data.is_fixed { &mut self.fixed } else { &mut self.loose };
        // The lists are short, and a search finds colliders mostly in order.
        list.push(Neighbour { collider, pose: data.pose.0 });
        let list = &mut list[..];
        for index in (1..list.len()).rev() {
            if list[index - 1].collider < collider {
                break;
            }
            list.swap(index - 1, index);
        }
        self.fixed.truncate(MAX_FIXED);
    }

    pub(super) fn store(
        &self,
        floor: Option<(ColliderHandle, &ColliderData<T>)>,
        memory: &mut Memory<T>,
    ) {
        memory.neighbours.clear();
        self.loose.iter().chain(&self.fixed).for_each(|&it| memory.neighbours.push(it));
        if let Some((collider, data)) = floor.filter(|it| memory.pose_of(it.0).is_none()) {
            memory.neighbours.push(Neighbour { collider, pose: data.pose.0 });
        }
    }
}
