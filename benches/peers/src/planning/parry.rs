//! Every way that parry2d offers to check a pose or an arc against many obstacles.

use std::rc::Rc;

use parry2d::bounding_volume::{Aabb, BoundingVolume};
use parry2d::math::{Pose, Vector};
use parry2d::partitioning::{Bvh, BvhBuildStrategy};
use parry2d::query::details::{
    intersection_test_ball_ball, intersection_test_ball_point_query,
    intersection_test_cuboid_cuboid, intersection_test_point_query_ball,
    intersection_test_support_map_support_map,
};
use parry2d::query::{self, NonlinearRigidMotion};
use parry2d::shape::{
    Ball, Capsule, Compound, ConvexPolygon, Cuboid, Shape, SharedShape, TypedShape, Voxels,
};

use crate::harness::Contender;

/// The obstacles in each form that parry can search, and the robot.
pub struct Peer {
    robot: SharedShape,
    compound: Compound,
    typed: Vec<(Pose, Typed)>,
    trees: [(&'static str, Bvh); 2],
    voxels: Option<Voxels>,
}

/// A shape without a trait object, so that each pair calls its own function directly.
enum Typed {
    Ball(Ball),
    Capsule(Capsule),
    Cuboid(Cuboid),
    Polygon(Box<ConvexPolygon>),
}

/// An arc from a pose. The radius is positive to the left.
#[derive(Clone, Copy)]
pub struct Drive {
    pub start: Pose,
    pub length: f32,
    pub radius: f32,
}

impl Peer {
    pub fn new(
        robot: SharedShape,
        obstacles: Vec<(Pose, SharedShape)>,
        voxels: Option<Voxels>,
    ) -> Self {
        let boxes: Vec<_> =
            obstacles.iter().map(|(pose, shape)| shape.compute_aabb(pose)).collect();
        let trees = [("binned", BvhBuildStrategy::Binned), ("PLOC", BvhBuildStrategy::Ploc)]
            .map(|(name, strategy)| (name, Bvh::from_leaves(strategy, &boxes)));
        let typed = obstacles.iter().map(|(pose, shape)| (*pose, Typed::of(shape))).collect();
        Self { robot, compound: Compound::new(obstacles), typed, trees, voxels }
    }

    /// The first hit of an arc, which is searched in pieces so that each piece's box is small.
    fn first_hit(&self, tree: &Bvh, drive: &Drive, pieces: u8) -> Option<f32> {
        let (motion, duration) = (drive.motion(), f32::from(pieces).recip());
        let reach = drive.radius.abs() + self.robot.compute_local_bounding_sphere().radius;
        let sagitta = reach * (motion.angvel * duration).powi(2) / 8.0;
        let mut before = self.robot.compute_aabb(&drive.start);
        (0..pieces).find_map(|piece| {
            let [since, until] = [piece, piece + 1].map(|end| f32::from(end) * duration);
            let after = self.robot.compute_aabb(&motion.position_at_time(until));
            let (region, mut first) = (before.merged(&after).loosened(sagitta), None);
            before = after;
            for index in tree.intersect_aabb(&region) {
                let (place, shape) = &self.compound.shapes()[index as usize];
                let times = [since, first.unwrap_or(until)];
                first = self.cast(&motion, *place, &**shape, times).or(first);
            }
            first
        })
    }

    fn cast(
        &self,
        motion: &NonlinearRigidMotion,
        place: Pose,
        shape: &dyn Shape,
        [since, until]: [f32; 2],
    ) -> Option<f32> {
        let still = NonlinearRigidMotion::constant_position(place);
        let hit =
            query::cast_shapes_nonlinear(motion, &*self.robot, &still, shape, since, until, true);
        hit.unwrap().map(|hit| hit.time_of_impact)
    }
}

impl Drive {
    fn motion(&self) -> NonlinearRigidMotion {
        let center = Vector::new(0.0, self.radius);
        NonlinearRigidMotion::new(self.start, center, Vector::ZERO, self.length / self.radius)
    }
}

impl Typed {
    fn of(shape: &SharedShape) -> Self {
        match shape.as_typed_shape() {
            TypedShape::Ball(ball) => Self::Ball(*ball),
            TypedShape::Capsule(capsule) => Self::Capsule(*capsule),
            TypedShape::Cuboid(cuboid) => Self::Cuboid(*cuboid),
            TypedShape::ConvexPolygon(polygon) => Self::Polygon(Box::new(polygon.clone())),
            _ => unreachable!("the scenes have no other shapes"),
        }
    }
}

/// Evaluates `$body` with `$shape` bound to whichever shape a [`Typed`] holds.
macro_rules! with_shape {
    ($typed:expr, $shape:ident => $body:expr) => {
        match $typed {
            Typed::Ball($shape) => $body,
            Typed::Capsule($shape) => $body,
            Typed::Cuboid($shape) => $body,
            Typed::Polygon(polygon) => {
                let $shape = &**polygon;
                $body
            }
        }
    };
}

#[inline(always)]
fn intersect(relative: &Pose, a: &Typed, b: &Typed) -> bool {
    match (a, b) {
        (Typed::Ball(a), Typed::Ball(b)) => intersection_test_ball_ball(relative.translation, a, b),
        (Typed::Cuboid(a), Typed::Cuboid(b)) => intersection_test_cuboid_cuboid(relative, a, b),
        (Typed::Ball(a), b) => {
            with_shape!(b, b => intersection_test_ball_point_query(relative, a, b).intersecting)
        }
        (a, Typed::Ball(b)) => {
            with_shape!(a, a => intersection_test_point_query_ball(relative, a, b).intersecting)
        }
        (a, b) => {
            with_shape!(a, a => with_shape!(b, b => intersection_test_support_map_support_map(relative, a, b)))
        }
    }
}

/// A contender that answers each of the questions.
fn route<Q: Clone + 'static, A: Clone + 'static>(
    name: &str,
    peer: &Rc<Peer>,
    questions: &[Q],
    answer: impl Fn(&Peer, &Q) -> A + 'static,
) -> Contender<'static, Vec<A>> {
    let (peer, questions) = (peer.clone(), questions.to_vec());
    let run = move |answers: &mut Vec<A>| {
        *answers = questions.iter().map(|question| answer(&peer, question)).collect();
    };
    Contender::new(format!("parry, {name}"), Vec::new(), run, Vec::clone)
}

pub fn pose_routes(peer: &Rc<Peer>, poses: &[Pose]) -> Vec<Contender<'static, Vec<bool>>> {
    fn meets(peer: &Peer, pose: &Pose, place: &Pose, shape: &dyn Shape) -> bool {
        query::intersection_test(pose, &*peer.robot, place, shape).unwrap().intersecting
    }
    let mut routes = vec![route("compound", peer, poses, |peer, pose| {
        meets(peer, pose, &Pose::IDENTITY, &peer.compound)
    })];
    if peer.voxels.is_some() {
        routes.push(route("voxels", peer, poses, |peer, pose| {
            meets(peer, pose, &Pose::IDENTITY, peer.voxels.as_ref().unwrap())
        }));
    }
    for (tree, (name, _)) in peer.trees.iter().enumerate() {
        routes.push(route(&format!("{name} tree, dispatcher"), peer, poses, move |peer, pose| {
            let region = peer.robot.compute_aabb(pose);
            peer.trees[tree].1.intersect_aabb(&region).any(|index| {
                let (place, shape) = &peer.compound.shapes()[index as usize];
                meets(peer, pose, place, &**shape)
            })
        }));
        let robot = Typed::of(&peer.robot);
        routes.push(route(&format!("{name} tree, direct"), peer, poses, move |peer, pose| {
            let region: Aabb = with_shape!(&robot, robot => robot.aabb(pose));
            peer.trees[tree].1.intersect_aabb(&region).any(|index| {
                let (place, shape) = &peer.typed[index as usize];
                intersect(&pose.inv_mul(place), &robot, shape)
            })
        }));
    }
    routes
}

/// Voxels are left out: their turning cast searches only around the start of an arc.
pub fn arc_routes(peer: &Rc<Peer>, drives: &[Drive]) -> Vec<Contender<'static, Vec<Option<f32>>>> {
    let mut routes = vec![route("compound", peer, drives, |peer, drive| {
        peer.cast(&drive.motion(), Pose::IDENTITY, &peer.compound, [0.0, 1.0])
    })];
    for (tree, (name, _)) in peer.trees.iter().enumerate() {
        for pieces in [1, 4, 16] {
            routes.push(route(
                &format!("{name} tree, in {pieces}"),
                peer,
                drives,
                move |peer, drive| peer.first_hit(&peer.trees[tree].1, drive, pieces),
            ));
        }
    }
    routes
}
