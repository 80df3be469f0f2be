//! Convex parts that move as one.

use alloc::{sync::Arc, vec::Vec};
use core::fmt;

use super::parts::{Part, Parts, place};
use super::tree::PartTree;
use super::{MAX_PARTS, Sides};
use crate::math::{Pose, Real, check};
use crate::shape::{MassProperties, Place, Placed, Shape, ShapeRef};
use crate::{Argument, Error};

/// Convex shapes, each with a pose in the compound's frame. Clones share their parts.
///
/// Parts may overlap. Where they are flush, the seam gives no contacts. A part's id is its index
/// in [`parts`](Self::parts).
#[derive(Clone)]
pub struct Compound<T: Real>(Arc<Inner<T>>);

struct Inner<T: Real> {
    parts: Vec<CompoundPart<T>>,
    tree: PartTree<T>,
}

/// One convex part of a [`Compound`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CompoundPart<T: Real> {
    /// The part's shape.
    pub shape: Shape<T>,
    /// Its pose in the compound's frame.
    pub pose: Pose<T>,
}

impl<T: Real> Compound<T> {
    /// The compound of these shapes. A concave one is replaced by its parts, in order.
    ///
    /// # Errors
    /// If there are none or more than [`MAX_PARTS`], one is a half-plane or a one-sided chain, or
    /// a nested part's position is beyond [`Real::RANGE`].
    pub fn new(
        parts: impl IntoIterator<Item = (impl Into<Shape<T>>, Pose<T>)>,
    ) -> Result<Self, Error> {
        let parts = parts.into_iter();
        check::count("parts", parts.size_hint().0, 0, MAX_PARTS)?;
        let mut flat = Vec::new();
        for (index, (shape, pose)) in parts.enumerate() {
            let shape = shape.into();
            check::count("parts", flat.len() + shape.at(pose).0.part_count(), 0, MAX_PARTS)?;
            flatten(index, shape, pose, &mut flat)?;
        }
        check::count("parts", flat.len(), 1, MAX_PARTS)?;
        let leaves = (0..).zip(&flat).map(|(id, part)| part.with_id(id).leaf()).collect();
        Ok(Self(Arc::new(Inner { tree: PartTree::new(leaves), parts: flat })))
    }

    /// The convex parts.
    pub fn parts(&self) -> &[CompoundPart<T>] {
        &self.0.parts
    }

    /// Area, centroid and inertia, counting overlaps twice; `None` if a part is a user's shape.
    pub fn mass_properties(&self) -> Option<MassProperties<T>> {
        let of_part = |part: &CompoundPart<T>| Some((part.pose.0, part.shape.mass_properties()?));
        self.parts().iter().map(of_part).collect::<Option<Vec<_>>>().map(MassProperties::of_parts)
    }
}

fn flatten<T: Real>(
    index: usize,
    shape: Shape<T>,
    pose: Pose<T>,
    flat: &mut Vec<CompoundPart<T>>,
) -> Result<(), Error> {
    let mut add = |shape: Shape<T>, local: Pose<T>| {
        pose.compose(local).map(|pose| flat.push(CompoundPart { shape, pose }))
    };
    let unfit =
        |reason| Error::UnsuitableShape { argument: Argument::item("parts", index), reason };
    match shape {
        Shape::HalfPlane(_) => Err(unfit("is a half-plane, which cannot be a part")),
        Shape::Chain(chain) if chain.sides() != Sides::Both => {
            Err(unfit("is a one-sided chain, which cannot be a part"))
        }
        Shape::Chain(chain) => {
            chain.segments().try_for_each(|segment| add(segment.into(), Pose::IDENTITY))
        }
        Shape::Compound(nested) => {
            nested.parts().iter().try_for_each(|part| add(part.shape.clone(), part.pose))
        }
        Shape::Polygon(polygon) => {
            polygon.parts().iter().try_for_each(|piece| add(piece.clone().into(), Pose::IDENTITY))
        }
        Shape::TileMap(map) => map.tiles().try_for_each(|tile| add(tile.shape, tile.pose)),
        shape => {
            flat.push(CompoundPart { shape, pose });
            Ok(())
        }
    }
}

impl<T: Real> CompoundPart<T> {
    fn with_id(&self, id: u32) -> Part<'_, T> {
        match self.shape.at(self.pose).0 {
            ShapeRef::Convex(convex) => Part { id, convex, front: None },
            ShapeRef::Concave(_) => unreachable!("concave parts are flattened"),
        }
    }
}

impl<T: Real> Parts<T> for Inner<T> {
    fn tree(&self) -> &PartTree<T> {
        &self.tree
    }

    fn part(&self, id: u32) -> Part<'_, T> {
        self.parts[id as usize].with_id(id)
    }
}

impl<T: Real> Place<T> for Compound<T> {
    #[inline]
    fn at(&self, pose: Pose<T>) -> Placed<'_, T> {
        place(&*self.0, pose)
    }
}

impl<T: Real> PartialEq for Compound<T> {
    fn eq(&self, other: &Self) -> bool {
        self.parts() == other.parts()
    }
}

impl<T: Real> fmt::Debug for Compound<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Compound").field(&self.parts()).finish()
    }
}
