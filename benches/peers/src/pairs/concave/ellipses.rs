//! A user's ellipse that moves on a chain whose edges are far shorter than it is.
//!
//! parry's manifolds take only its `Shape`s, so the ellipse is one here. The side that it offers for
//! clipping is its support point, with no length.

use narrowphase::prelude::*;
use parry2d::bounding_volume::{Aabb as ParryAabb, BoundingSphere};
use parry2d::mass_properties::MassProperties as ParryMass;
use parry2d::math::{Pose as ParryPose, Vector};
use parry2d::query::details::{
    local_point_projection_on_support_map, local_ray_intersection_with_support_map_with_params,
};
use parry2d::query::gjk::VoronoiSimplex;
use parry2d::query::{PointProjection, PointQuery, Ray as ParryRay, RayCast, RayIntersection};
use parry2d::shape::{
    FeatureId, PolygonalFeature, PolygonalFeatureMap, Segment as ParrySegment, Shape as ParryShape,
    ShapeType, SupportMap as ParrySupportMap, TypedShape,
};

use super::crowd::Crowd;
use super::level::{self, Route};
use super::{Kept, MOVING, VALID, each, separation};
use crate::harness::Race;
use crate::pairs::figure::{Figure, Kind};
use crate::pairs::user_shapes::Oval;
use crate::pairs::{Answer, MARGIN, Query, ours, race};

/// The chain has `edges` edges to a unit, and an ellipse is about one unit across.
pub fn manifolds(edges: u16) -> Race<'static, Vec<Answer>> {
    let level = level::fine_chain(edges);
    let ellipse =
        |figure: &Figure| Ellipse::new(Oval::from(figure).radii.to_array()).expect(VALID).into();
    let crowd = &Crowd::standing_as(&level.ours, Kind::Boxes, MOVING, ellipse);
    let (ground, home) = (level.ours, std::hint::black_box(Pose::IDENTITY));
    let ours = each(
        ours::NAME,
        crowd,
        move |shape: &Oval, pose, out: &mut Option<Manifolds<f32>>| {
            out.get_or_insert_with(Manifolds::new).update(ground.at(home), shape.at(*pose), MARGIN);
        },
        separation,
    );
    let peer = |route: Route| {
        each(
            &format!("parry, {}", route.name),
            crowd,
            move |shape: &Oval, pose, kept: &mut Kept| {
                kept.update(&route.pose.inv_mul(pose), &*route.shape, shape);
            },
            Kept::separation,
        )
    };
    level.theirs.into_iter().map(peer).fold(race(ours, Query::Manifold), Race::against)
}

impl PolygonalFeatureMap for Oval {
    fn local_support_feature(&self, direction: Vector, feature: &mut PolygonalFeature) {
        let point = self.local_support_point(direction);
        *feature = ParrySegment::new(point, point).into();
    }
}

impl ParryShape for Oval {
    fn compute_local_aabb(&self) -> ParryAabb {
        ParryAabb::new(-self.radii, self.radii)
    }

    fn compute_aabb(&self, pose: &ParryPose) -> ParryAabb {
        let reach = |axis: Vector| (self.radii * (pose.rotation.inverse() * axis)).length();
        ParryAabb::from_half_extents(
            pose.translation,
            Vector::new(reach(Vector::X), reach(Vector::Y)),
        )
    }

    fn compute_local_bounding_sphere(&self) -> BoundingSphere {
        BoundingSphere::new(Vector::ZERO, self.radii.max_element())
    }

    fn clone_dyn(&self) -> Box<dyn ParryShape> {
        Box::new(*self)
    }

    fn scale_dyn(&self, scale: Vector, _: u32) -> Option<Box<dyn ParryShape>> {
        Some(Box::new(Self { radii: self.radii * scale.abs() }))
    }

    fn mass_properties(&self, density: f32) -> ParryMass {
        let mass = density * std::f32::consts::PI * self.radii.element_product();
        ParryMass::new(Vector::ZERO, mass, 0.25 * mass * self.radii.length_squared())
    }

    fn shape_type(&self) -> ShapeType {
        ShapeType::Custom
    }

    fn as_typed_shape(&self) -> TypedShape<'_> {
        TypedShape::Custom(self)
    }

    fn ccd_thickness(&self) -> f32 {
        self.radii.min_element()
    }

    fn ccd_angular_thickness(&self) -> f32 {
        std::f32::consts::FRAC_PI_2
    }

    fn is_convex(&self) -> bool {
        true
    }

    fn as_support_map(&self) -> Option<&dyn ParrySupportMap> {
        Some(self)
    }

    fn as_polygonal_feature_map(&self) -> Option<(&dyn PolygonalFeatureMap, f32)> {
        Some((self, 0.0))
    }
}

impl RayCast for Oval {
    fn cast_local_ray_and_get_normal(
        &self,
        ray: &ParryRay,
        max_time: f32,
        is_solid: bool,
    ) -> Option<RayIntersection> {
        let simplex = &mut VoronoiSimplex::new();
        local_ray_intersection_with_support_map_with_params(self, simplex, ray, max_time, is_solid)
    }
}

impl PointQuery for Oval {
    fn project_local_point(&self, point: Vector, is_solid: bool) -> PointProjection {
        local_point_projection_on_support_map(self, &mut VoronoiSimplex::new(), point, is_solid)
    }

    fn project_local_point_and_get_feature(&self, point: Vector) -> (PointProjection, FeatureId) {
        (self.project_local_point(point, false), FeatureId::Unknown)
    }
}
