//! What the dispatcher leaves to parry, and what parry's code asks of the dispatcher.

use narrowphase_rapier::Dispatcher;

use super::rapier::parry::bounding_volume::BoundingSphere;
use super::rapier::parry::query::{
    DefaultQueryDispatcher, PersistentQueryDispatcher, PointProjection,
};
use super::rapier::parry::shape::{
    PolygonalFeatureMap, SegmentPseudoNormals, SupportMap, TypedShape,
};
use super::scenes::*;

/// A box that the dispatcher cannot know to be one.
#[derive(Clone)]
struct Parcel(Cuboid);

impl RayCast for Parcel {
    fn cast_local_ray_and_get_normal(
        &self,
        ray: &Ray,
        max_time: Real,
        solid: bool,
    ) -> Option<RayIntersection> {
        self.0.cast_local_ray_and_get_normal(ray, max_time, solid)
    }
}

impl PointQuery for Parcel {
    fn project_local_point(&self, point: Vector, solid: bool) -> PointProjection {
        self.0.project_local_point(point, solid)
    }

    fn project_local_point_and_get_feature(&self, point: Vector) -> (PointProjection, FeatureId) {
        self.0.project_local_point_and_get_feature(point)
    }
}

macro_rules! forward {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $answer:ty;)*) => {$(
        fn $name(&self, $($argument: $type),*) -> $answer {
            self.0.$name($($argument),*)
        }
    )*};
}

impl Shape for Parcel {
    forward! {
        fn compute_local_aabb() -> Aabb;
        fn compute_local_bounding_sphere() -> BoundingSphere;
        fn scale_dyn(scale: Vector, subdivisions: u32) -> Option<Box<dyn Shape>>;
        fn mass_properties(density: Real) -> MassProperties;
        fn ccd_thickness() -> Real;
        fn ccd_angular_thickness() -> Real;
        fn is_convex() -> bool;
        fn as_support_map() -> Option<&dyn SupportMap>;
        fn as_polygonal_feature_map() -> Option<(&dyn PolygonalFeatureMap, Real)>;
    }

    fn clone_dyn(&self) -> Box<dyn Shape> {
        Box::new(self.clone())
    }

    fn shape_type(&self) -> ShapeType {
        ShapeType::Custom
    }

    fn as_typed_shape(&self) -> TypedShape<'_> {
        TypedShape::Custom(self)
    }
}

#[test]
fn a_users_shape_rests_on_every_floor_alone_and_in_a_compound() {
    let parcel = SharedShape::new(Parcel(Cuboid::new(Vector::splat(0.5))));
    let top = (Pose::from_translation(xy(0.0, 0.6)), SharedShape::cuboid(0.3, 0.1));
    let compound = SharedShape::compound(vec![(Pose::IDENTITY, parcel.clone()), top]);
    for (name, floor) in
        floors(4, 2.0).into_iter().chain([("half-space", SharedShape::halfspace(Vector::Y))])
    {
        let mut world = ours();
        drop_in(&mut world, &parcel, xy(-3.0, 0.6));
        drop_in(&mut world, &compound, xy(-1.0, 0.6));
        world.insert_collider(ColliderBuilder::new(floor), None);
        drop_in(&mut world, &parcel, xy(1.0, 0.6));
        drop_in(&mut world, &compound, xy(3.0, 0.6));
        // It lands on the part that is not the user's.
        drop_in(&mut world, &SharedShape::cuboid(0.2, 0.2), xy(3.0, 1.7));
        run(&mut world, 90);
        for (at, height) in positions(&world).iter().zip([0.5, 0.5, 0.5, 0.5, 1.4]) {
            assert!((at.y - height).abs() < 0.02, "on {name} one is at {at}");
        }
    }
}

#[test]
fn normal_constraints_turn_a_normal_or_drop_the_contact() {
    let (segment, cuboid) =
        (Segment::new(Vector::X, Vector::ZERO), Cuboid::new(Vector::splat(0.5)));
    let flat = SegmentPseudoNormals { face: Vector::Y, edges: [Vector::Y; 2] };
    let manifold_at = |at: Vector| {
        let (pos12, mut manifold) = (Pose::from_translation(at), ContactManifold::new());
        Dispatcher::new()
            .contact_manifold_convex_convex(
                &pos12,
                &segment,
                &cuboid,
                Some(&flat),
                None,
                0.0,
                &mut manifold,
            )
            .unwrap();
        manifold
    };
    // The box is 0.02 deep, and only 0.01 past the segment's end.
    let turned = manifold_at(xy(-0.49, 0.48));
    assert_eq!((turned.local_n1, turned.points.len()), (Vector::Y, 2));
    assert!(turned.points.iter().all(|point| (point.dist + 0.02).abs() < 1e-6));
    assert!(manifold_at(xy(0.5, -0.48)).points.is_empty());
}

#[test]
fn numbers_that_narrowphase_refuses_get_the_stock_answer() {
    let (ball, inverted) = (Ball::new(1.0), Ball::new(-0.25));
    let dispatchers: [&dyn PersistentQueryDispatcher<ContactManifoldData, ContactData>; 2] =
        [&Dispatcher::new(), &DefaultQueryDispatcher];
    let [found, stock] = dispatchers.map(|dispatcher| {
        [xy(0.5, 0.0), Vector::NAN].map(|at| {
            let (pos12, mut manifolds) = (Pose::from_translation(at), Vec::new());
            dispatcher
                .contact_manifolds(&pos12, &ball, &inverted, 0.0, &mut manifolds, &mut None)
                .unwrap();
            manifolds[0].points.first().map(|point| point.dist)
        })
    });
    assert_eq!((found, stock), ([Some(-0.25), None], [Some(-0.25), None]));
}
