//! Rapier's narrowphase on our manifolds, through the public API alone.

use std::iter::zip;

use narrowphase::prelude::*;
use narrowphase::query::ManifoldPoint;
use parry2d::math;
use parry2d::query::details::NormalConstraints;
use parry2d::query::{
    ClosestPoints, ContactManifoldsWorkspace, DefaultQueryDispatcher, NonlinearRigidMotion,
    PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit, ShapeCastOptions, ShapeDistance,
    ShapeIntersection, TrackedContact, TypedWorkspaceData, Unsupported, WorkspaceData,
};
use parry2d::shape::{self, PackedFeatureId};
use rapier2d::geometry::{ColliderSet, ContactData, ContactManifold, ContactManifoldData};

use super::convert::{self, Shapes, vector};

/// Finds the contacts and the sensors' overlaps of Rapier's convex shapes and compounds.
pub struct Dispatcher(Shapes);

impl Dispatcher {
    /// Converts the shapes of these colliders once. Later ones work too, more slowly.
    pub fn new(colliders: &ColliderSet) -> Self {
        let mut shapes = Shapes::default();
        colliders.iter().for_each(|(_, collider)| shapes.prepare(collider.shared_shape()));
        Self(shapes)
    }

    /// Hands the stock dispatcher whatever this one does not support, which Rapier would ignore.
    pub fn or_stock(self) -> impl PersistentQueryDispatcher<ContactManifoldData, ContactData> {
        self.chain(DefaultQueryDispatcher)
    }

    /// Asks a question in the frame of the first shape, as Rapier wants its answers.
    #[inline(always)]
    fn ask<A>(
        &self,
        b_in_a: &math::Pose,
        [a, b]: [&dyn shape::Shape; 2],
        question: impl FnOnce(Placed<f32>, Placed<f32>) -> A,
    ) -> Result<A, Unsupported> {
        let (a, b) = (self.0.get(a).ok_or(Unsupported)?, self.0.get(b).ok_or(Unsupported)?);
        let b_in_a = convert::pose(b_in_a).map_err(|_| Unsupported)?;
        Ok(question(a.at(Pose::IDENTITY), b.at(b_in_a)))
    }
}

/// What a pair with a compound keeps, so that impulses follow a contact from part to part.
///
/// Convex pairs go without: Rapier rebuilds its whole solver graph for any pair with a workspace.
#[derive(Clone, Default)]
struct Workspace(Manifolds<f32, ContactData>);

impl WorkspaceData for Workspace {
    fn as_typed_workspace_data(&self) -> TypedWorkspaceData<'_> {
        TypedWorkspaceData::Custom
    }

    fn clone_dyn(&self) -> Box<dyn WorkspaceData> {
        Box::new(self.clone())
    }
}

/// Writes in place, because Rapier keeps its solver's state in the manifold.
#[inline(always)]
fn write<D>(
    theirs: &mut ContactManifold,
    ours: &Manifold<f32, D>,
    b_in_a: Pose<f32>,
    data: impl Fn(&ManifoldPoint<f32, D>) -> ContactData,
) {
    theirs.local_n1 = vector(ours.normal());
    theirs.local_n2 = vector(b_in_a.inverse_transform_vector(-ours.normal()));
    (theirs.subshape1, theirs.subshape2) = (ours.part_a(), ours.part_b());
    theirs.points.clear();
    for point in ours.points() {
        theirs.points.push(TrackedContact {
            local_p1: vector(point.offset_a),
            local_p2: vector(b_in_a.inverse_transform_vector(point.offset_b)),
            dist: point.separation,
            fid1: PackedFeatureId::face(point.id.into()),
            fid2: PackedFeatureId::UNKNOWN,
            data: data(point),
        });
    }
}

impl PersistentQueryDispatcher<ContactManifoldData, ContactData> for Dispatcher {
    fn contact_manifolds(
        &self,
        b_in_a: &math::Pose,
        a: &dyn shape::Shape,
        b: &dyn shape::Shape,
        margin: f32,
        theirs: &mut Vec<ContactManifold>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        if a.is_convex() && b.is_convex() {
            theirs.resize_with(1, ContactManifold::new);
            return self.contact_manifold_convex_convex(
                b_in_a,
                a,
                b,
                None,
                None,
                margin,
                &mut theirs[0],
            );
        }
        self.ask(b_in_a, [a, b], |a, b| {
            let workspace = workspace.get_or_insert_with(|| Workspace::default().into());
            let Workspace(ours) = workspace.0.downcast_mut().expect("a pair has one dispatcher");
            for (ours, theirs) in zip(&mut *ours, &*theirs) {
                zip(ours.points_mut(), &theirs.points)
                    .for_each(|(ours, theirs)| ours.data = theirs.data);
            }
            ours.update(a, b, margin);
            theirs.resize_with(ours.len(), ContactManifold::new);
            for (ours, theirs) in zip(&*ours, theirs) {
                write(theirs, ours, b.pose(), |point| point.data);
            }
        })
    }

    fn contact_manifold_convex_convex(
        &self,
        b_in_a: &math::Pose,
        a: &dyn shape::Shape,
        b: &dyn shape::Shape,
        normals_of_a: Option<&dyn NormalConstraints>,
        normals_of_b: Option<&dyn NormalConstraints>,
        margin: f32,
        theirs: &mut ContactManifold,
    ) -> Result<(), Unsupported> {
        if normals_of_a.is_some() || normals_of_b.is_some() {
            return Err(Unsupported);
        }
        // The stock dispatcher, too, keeps the points of a pair that has hardly moved.
        if theirs.try_update_contacts(b_in_a) {
            return Ok(());
        }
        self.ask(b_in_a, [a, b], |a, b| match query::manifolds(a, b, margin).first() {
            Some(ours) => {
                let old = theirs.points.clone();
                write(theirs, ours, b.pose(), |_| ContactData::default());
                theirs.match_contacts(&old);
            }
            None => theirs.clear(),
        })
    }
}

/// Scene queries and continuous detection are left to the stock dispatcher.
macro_rules! unsupported {
    ($(fn $name:ident($($argument:ty),*) -> $answer:ty;)*) => {$(
        fn $name(&self, $(_: $argument),*) -> Result<$answer, Unsupported> {
            Err(Unsupported)
        }
    )*};
}

impl QueryDispatcher for Dispatcher {
    fn intersection_test(
        &self,
        b_in_a: &math::Pose,
        a: &dyn shape::Shape,
        b: &dyn shape::Shape,
    ) -> Result<ShapeIntersection, Unsupported> {
        let contact = self.ask(b_in_a, [a, b], |a, b| query::contact(a, b, 0.0))?;
        let [subshape1, subshape2] =
            contact.map_or([0, 0], |contact| [contact.part_a, contact.part_b]);
        Ok(ShapeIntersection { intersecting: contact.is_some(), subshape1, subshape2 })
    }

    unsupported! {
        fn distance(&math::Pose, &dyn shape::Shape, &dyn shape::Shape) -> ShapeDistance;
        fn contact(&math::Pose, &dyn shape::Shape, &dyn shape::Shape, f32)
            -> Option<parry2d::query::Contact>;
        fn closest_points(&math::Pose, &dyn shape::Shape, &dyn shape::Shape, f32) -> ClosestPoints;
        fn cast_shapes(&math::Pose, math::Vector, &dyn shape::Shape, &dyn shape::Shape, ShapeCastOptions)
            -> Option<ShapeCastHit>;
        fn cast_shapes_nonlinear(
            &NonlinearRigidMotion, &dyn shape::Shape, &NonlinearRigidMotion, &dyn shape::Shape, f32, f32, bool
        ) -> Option<ShapeCastHit>;
    }
}
