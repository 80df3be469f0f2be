//! parry's `Bvh` with change detection, and its persistent manifolds.

use parry2d::bounding_volume::{Aabb, BoundingVolume};
use parry2d::math::{Pose, Rotation, Vector};
use parry2d::partitioning::{Bvh, BvhBuildStrategy, BvhLeafUpdateStatus, BvhWorkspace};
use parry2d::query::details::{contact_manifold_ball_ball, contact_manifold_cuboid_cuboid};
use parry2d::query::{ContactManifold, DefaultQueryDispatcher, PersistentQueryDispatcher};
use parry2d::shape::{Ball, Cuboid, Shape, SharedShape};
use parry2d::utils::hashmap::HashMap;

use super::scenes::{Body, Core, Impulses, Placement, Scene};
use super::{Contacts, Pipeline};

/// The shapes that have a route without the dispatcher are held by value.
enum Geometry {
    Ball(Ball),
    Cuboid(Cuboid),
    Other(SharedShape),
}

struct Collider {
    geometry: Geometry,
    pose: Pose,
    bounds: Aabb,
}

struct Pair {
    bodies: [u32; 2],
    manifold: ContactManifold<(), Impulses>,
}

pub struct Parry {
    margin: f32,
    fat: f32,
    colliders: Vec<Collider>,
    tree: Bvh,
    workspace: BvhWorkspace,
    is_changed: Vec<bool>,
    /// Whether the tree still marks leaves as changed, which only a refit clears.
    has_marks: bool,
    known: HashMap<[u32; 2], ()>,
    pairs: Vec<Pair>,
}

impl Geometry {
    fn new(Body { core, radius, .. }: &Body) -> Self {
        let points = |points: &[[f32; 2]]| points.iter().copied().map(Vector::from).collect();
        let polygon = match *core {
            Core::Point => return Self::Ball(Ball::new(*radius)),
            Core::Rectangle(half) if *radius == 0.0 => {
                return Self::Cuboid(Cuboid::new(half.into()));
            }
            Core::Rectangle([x, y]) => Some(SharedShape::round_cuboid(x, y, *radius)),
            Core::Segment([a, b]) => Some(SharedShape::capsule(a.into(), b.into(), *radius)),
            Core::Polygon(ref all) if *radius == 0.0 => SharedShape::convex_polyline(points(all)),
            Core::Polygon(ref all) => SharedShape::round_convex_polyline(points(all), *radius),
        };
        Self::Other(polygon.expect("the scenes' polygons are convex"))
    }

    fn shape(&self) -> &dyn Shape {
        match self {
            Self::Ball(ball) => ball,
            Self::Cuboid(cuboid) => cuboid,
            Self::Other(shape) => &**shape,
        }
    }

    #[inline]
    fn aabb(&self, pose: &Pose) -> Aabb {
        match self {
            Self::Ball(ball) => ball.aabb(pose),
            Self::Cuboid(cuboid) => cuboid.aabb(pose),
            Self::Other(shape) => shape.compute_aabb(pose),
        }
    }
}

#[inline]
fn pose([x, y, cos, sin]: Placement) -> Pose {
    Pose::from_parts(Vector::new(x, y), Rotation::from_cos_sin_unchecked(cos, sin))
}

impl Parry {
    pub fn new(scene: &Scene, fat: f32) -> Self {
        let collider = |(body, &start)| {
            let (geometry, pose) = (Geometry::new(body), pose(start));
            Collider { bounds: geometry.aabb(&pose).loosened(scene.margin / 2.0), geometry, pose }
        };
        let colliders: Vec<_> = scene.bodies.iter().zip(&scene.frames[0]).map(collider).collect();
        let leaves: Vec<_> = colliders.iter().map(|it| it.bounds.loosened(fat)).collect();
        let mut parry = Self {
            margin: scene.margin,
            fat,
            colliders,
            tree: Bvh::from_leaves(BvhBuildStrategy::Binned, &leaves),
            workspace: BvhWorkspace::default(),
            is_changed: vec![false; leaves.len()],
            has_marks: true,
            known: HashMap::default(),
            pairs: Vec::new(),
        };
        parry.tree.refit(&mut parry.workspace);
        parry.find_pairs::<false>();
        parry
    }

    fn find_pairs<const CHANGED_ONLY: bool>(&mut self) {
        let Self { tree, workspace, known, pairs, .. } = self;
        tree.traverse_bvtt_single_tree::<CHANGED_ONLY>(workspace, &mut |a, b| {
            let bodies = [a.min(b), a.max(b)];
            if known.insert(bodies, ()).is_none() {
                pairs.push(Pair { bodies, manifold: ContactManifold::new() });
            }
        });
    }

    fn collide(&mut self) {
        let Self { margin, colliders, tree, is_changed, known, pairs, .. } = self;
        let fat_box = |body| tree.leaf_node(body).expect("every body has a leaf").aabb();
        let mut index = 0;
        while let Some(Pair { bodies, manifold }) = pairs.get_mut(index) {
            let [a, b] = bodies.map(|body| &colliders[body as usize]);
            if a.bounds.intersects(&b.bounds) {
                let b_in_a = a.pose.inv_mul(&b.pose);
                match (&a.geometry, &b.geometry) {
                    (Geometry::Ball(a), Geometry::Ball(b)) => {
                        contact_manifold_ball_ball(&b_in_a, a, b, *margin, manifold);
                    }
                    (Geometry::Cuboid(a), Geometry::Cuboid(b)) => {
                        contact_manifold_cuboid_cuboid(&b_in_a, a, b, *margin, manifold);
                    }
                    (a, b) => DefaultQueryDispatcher
                        .contact_manifold_convex_convex(
                            &b_in_a,
                            a.shape(),
                            b.shape(),
                            None,
                            None,
                            *margin,
                            manifold,
                        )
                        .expect("parry supports every convex pair"),
                }
            } else if bodies.iter().any(|&body| is_changed[body as usize])
                && !fat_box(bodies[0]).intersects(&fat_box(bodies[1]))
            {
                known.remove(&pairs.swap_remove(index).bodies);
                continue;
            } else {
                manifold.clear();
            }
            index += 1;
        }
    }
}

impl Pipeline for Parry {
    fn step(&mut self, frame: &[Placement]) {
        let mut any_changed = false;
        for (index, (collider, &placement)) in self.colliders.iter_mut().zip(frame).enumerate() {
            collider.pose = pose(placement);
            collider.bounds = collider.geometry.aabb(&collider.pose).loosened(self.margin / 2.0);
            let status =
                self.tree.insert_or_update_partially(collider.bounds, index as u32, self.fat);
            self.is_changed[index] = status != BvhLeafUpdateStatus::Unchanged;
            any_changed |= self.is_changed[index];
        }
        if any_changed {
            self.tree.optimize_incremental(&mut self.workspace);
        }
        if std::mem::replace(&mut self.has_marks, any_changed) || any_changed {
            self.tree.refit(&mut self.workspace);
            self.find_pairs::<true>();
        }
        self.collide();
    }

    fn contacts(&self) -> Contacts {
        let deepest = |pair: &Pair| Some((pair.bodies, pair.manifold.find_deepest_contact()?.dist));
        self.pairs.iter().filter_map(deepest).collect()
    }
}
