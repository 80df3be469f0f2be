//! parry's `Bvh` with change detection, and its persistent manifolds, alone or with Rapier's recycling.

use parry2d::bounding_volume::{Aabb, BoundingVolume};
use parry2d::math::{Pose, Rotation, Vector};
use parry2d::partitioning::{Bvh, BvhBuildStrategy, BvhLeafUpdateStatus, BvhWorkspace};
use parry2d::query::details::{contact_manifold_ball_ball, contact_manifold_cuboid_cuboid};
use parry2d::query::{
    ContactManifold, ContactManifoldsWorkspace, DefaultQueryDispatcher, PersistentQueryDispatcher,
    QueryDispatcher, Sweep, SweepToiStatus, ToiProxy, sweep_time_of_impact,
};
use parry2d::shape::{Ball, Cuboid, HeightField, Polyline, Shape, SharedShape};
use parry2d::utils::hashmap::HashMap;

use super::{Contacts, MET, Pipeline, least_of, solve};
use peers::scenes::{Body, Core, Impulses, Part, Placement, Role, Scene};

/// Box2D's linear slop, to which a time of impact is found.
const SLOP: f32 = 0.005;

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
    /// How far it reaches from its origin; zero if it is fixed.
    extent: f32,
}

type Manifold = ContactManifold<(), Impulses>;

struct Pair {
    bodies: [u32; 2],
    is_sensor: bool,
    manifold: Manifold,
    /// The relative pose at which the manifold was computed, if it may be recycled.
    base: Option<Pose>,
}

/// A concave shape, whose box holds every body.
struct Ground {
    shape: SharedShape,
    pose: Pose,
    /// One for each body.
    pairs: Vec<GroundPair>,
}

#[derive(Default)]
struct GroundPair {
    manifolds: Vec<Manifold>,
    workspace: Option<ContactManifoldsWorkspace>,
    base: Option<Pose>,
}

/// Rapier's test for a pair that has hardly moved.
#[derive(Clone, Copy)]
struct Recycling {
    /// Zero if it is off.
    distance: f32,
    margin: f32,
}

impl Recycling {
    /// Returns whether the manifolds have been recycled. If not, `now` becomes the base.
    #[inline(always)]
    fn apply(self, base: &mut Option<Pose>, now: Pose, extent: f32, all: &mut [Manifold]) -> bool {
        if self.distance == 0.0 {
            return false;
        }
        let has_points = all.iter().any(|manifold| !manifold.points.is_empty());
        let limit = if has_points { self.distance } else { self.distance.min(self.margin) };
        let drift = |base: Pose| {
            let chord = (now.rotation * Vector::X).distance(base.rotation * Vector::X);
            now.translation.distance(base.translation) + extent * chord
        };
        if base.is_none_or(|base| drift(base) > limit) {
            *base = Some(now);
            return false;
        }
        for manifold in all {
            for point in &mut manifold.points {
                point.dist = (now * point.local_p2 - point.local_p1).dot(manifold.local_n1);
            }
        }
        true
    }
}

pub struct Parry {
    margin: f32,
    fat: f32,
    recycling: Recycling,
    ground: Option<Ground>,
    awake: Vec<u32>,
    is_awake: Vec<bool>,
    jointed_to: Vec<Option<u32>>,
    colliders: Vec<Collider>,
    tree: Bvh,
    workspace: BvhWorkspace,
    is_changed: Vec<bool>,
    /// Whether the tree still marks leaves as changed, which only a refit clears.
    has_marks: bool,
    known: HashMap<[u32; 2], ()>,
    pairs: Vec<Pair>,
    /// These three are by body, and empty unless the scene has parts, or sensors and bullets.
    parts: Vec<Part>,
    roles: Vec<Role>,
    starts: Vec<Pose>,
    /// The sensors' overlaps and the bullets' hits in this frame.
    met: Vec<[u32; 2]>,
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

impl Ground {
    /// The shapes that might be parry's best for the scene's ground, with what their names add.
    fn routes(scene: &Scene) -> Vec<(&'static str, Option<Self>)> {
        let Some(&[width, _]) = scene.ground.last() else { return vec![("", None)] };
        let ground = |shape, x| {
            let pairs = scene.bodies.iter().map(|_| GroundPair::default()).collect();
            Some(Self { shape, pose: Pose::from_translation(Vector::new(x, 0.0)), pairs })
        };
        let polyline =
            Polyline::new(scene.ground.iter().copied().map(Vector::from).collect(), None);
        let heights = scene.ground.iter().map(|point| point[1]).collect();
        let field = HeightField::new(heights, Vector::new(width, 1.0));
        vec![
            ("polyline, ", ground(SharedShape::new(polyline), 0.0)),
            ("height field, ", ground(SharedShape::new(field), 0.5 * width)),
        ]
    }

    fn collide(&mut self, colliders: &[Collider], recycling: Recycling) {
        for (body, GroundPair { manifolds, workspace, base }) in
            colliders.iter().zip(&mut self.pairs)
        {
            let (pose, shape) = (self.pose.inv_mul(&body.pose), body.geometry.shape());
            if !recycling.apply(base, pose, body.extent, manifolds) {
                DefaultQueryDispatcher
                    .contact_manifolds(
                        &pose,
                        &*self.shape,
                        shape,
                        recycling.margin,
                        manifolds,
                        workspace,
                    )
                    .expect("parry has manifolds for these shapes");
            }
        }
    }
}

impl Parry {
    /// Each way to run the scene, with what its name adds.
    pub fn routes(scene: &Scene, fat: f32, recycling: f32) -> Vec<(String, Self)> {
        let mut distances = vec![0.0, recycling];
        distances.dedup();
        let mut routes = Vec::new();
        for distance in distances {
            for (name, ground) in Ground::routes(scene) {
                let name = format!("{name}{}", if distance > 0.0 { "recycling, " } else { "" });
                routes.push((name, Self::new(scene, fat, distance, ground)));
            }
        }
        routes
    }

    fn new(scene: &Scene, fat: f32, recycling: f32, ground: Option<Ground>) -> Self {
        let collider = |(body, &start): (&Body, _)| {
            let (geometry, pose) = (
                Geometry::new(body),
                body.part.map_or(pose(start), |it| pose(start) * pose(it.local)),
            );
            let sphere = geometry.shape().compute_local_bounding_sphere();
            let extent = if body.is_fixed { 0.0 } else { sphere.center.length() + sphere.radius };
            let bounds = geometry.aabb(&pose).loosened(scene.margin / 2.0);
            Collider { geometry, pose, bounds, extent }
        };
        let colliders: Vec<_> = scene.bodies.iter().zip(&scene.frames[0]).map(collider).collect();
        let leaves: Vec<_> = colliders.iter().map(|it| it.bounds.loosened(fat)).collect();
        let has_roles = scene.bodies.iter().any(|body| body.role != Role::Solid);
        let mut parry = Self {
            parts: scene.bodies.iter().filter_map(|body| body.part).collect(),
            roles: scene.bodies.iter().filter(|_| has_roles).map(|body| body.role).collect(),
            starts: colliders.iter().filter(|_| has_roles).map(|it| it.pose).collect(),
            met: Vec::new(),
            margin: scene.margin,
            fat,
            recycling: Recycling { distance: recycling, margin: scene.margin },
            ground,
            awake: scene.awake.clone(),
            is_awake: scene.awake_by_body(),
            jointed_to: scene.bodies.iter().map(|body| body.jointed_to).collect(),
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
        let Self { tree, workspace, known, pairs, is_awake, jointed_to, parts, roles, .. } = self;
        tree.traverse_bvtt_single_tree::<CHANGED_ONLY>(workspace, &mut |a, b| {
            let bodies = [a.min(b), a.max(b)];
            let may_meet = (is_awake[a as usize] || is_awake[b as usize])
                && jointed_to[bodies[1] as usize] != Some(bodies[0])
                && (parts.is_empty() || parts[a as usize].first != parts[b as usize].first);
            if may_meet && known.insert(bodies, ()).is_none() {
                let is_sensor =
                    bodies.iter().any(|&it| roles.get(it as usize) == Some(&Role::Sensor));
                pairs.push(Pair {
                    bodies,
                    is_sensor,
                    manifold: ContactManifold::new(),
                    base: None,
                });
            }
        });
    }

    /// As in Rapier's continuous step, a bullet tries whatever is in the box around its path.
    fn sweep_bullets(&mut self) {
        let Self { colliders, starts, roles, tree, met, .. } = self;
        let sweep =
            |body: usize| Sweep::from_poses(&starts[body], &colliders[body].pose, Vector::ZERO);
        let proxy = |body: usize| {
            ToiProxy::from_shape(colliders[body].geometry.shape()).expect("the shapes are convex")
        };
        for bullet in (0..roles.len()).filter(|&body| roles[body] == Role::Bullet) {
            let path =
                colliders[bullet].geometry.aabb(&starts[bullet]).merged(&colliders[bullet].bounds);
            let (own, way) = (proxy(bullet), sweep(bullet));
            for other in tree.intersect_aabb(&path).map(|it| it as usize).filter(|&it| it != bullet)
            {
                let hit = sweep_time_of_impact(&proxy(other), &sweep(other), &own, &way, 1.0, SLOP);
                let bodies = [bullet.min(other), bullet.max(other)].map(|it| it as u32);
                met.extend(
                    (hit.status == SweepToiStatus::Hit && hit.fraction > 0.0).then_some(bodies),
                );
            }
        }
    }

    fn collide(&mut self) {
        let Self { margin, recycling, colliders, tree, is_changed, known, pairs, met, .. } = self;
        let fat_box = |body| tree.leaf_node(body).expect("every body has a leaf").aabb();
        let mut index = 0;
        while let Some(Pair { bodies, is_sensor, manifold, base }) = pairs.get_mut(index) {
            let [a, b] = bodies.map(|body| &colliders[body as usize]);
            if a.bounds.intersects(&b.bounds) {
                let b_in_a = a.pose.inv_mul(&b.pose);
                let (extent, all) = (a.extent.max(b.extent), std::slice::from_mut(manifold));
                match (&a.geometry, &b.geometry) {
                    (a, b) if *is_sensor => {
                        let overlaps =
                            DefaultQueryDispatcher.intersection_test(&b_in_a, a.shape(), b.shape());
                        met.extend(overlaps.is_ok_and(|it| it.intersecting).then_some(*bodies));
                    }
                    _ if recycling.apply(base, b_in_a, extent, all) => {}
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
                *base = None;
            }
            index += 1;
        }
    }
}

impl Pipeline for Parry {
    fn step(&mut self, frame: &[Placement]) {
        let mut any_changed = false;
        for index in self.awake.iter().map(|&body| body as usize) {
            let collider = &mut self.colliders[index];
            if let Some(start) = self.starts.get_mut(index) {
                *start = collider.pose;
            }
            collider.pose = pose(frame[index]);
            if let Some(part) = self.parts.get(index) {
                collider.pose *= pose(part.local);
            }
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
        self.met.clear();
        self.collide();
        self.sweep_bullets();
        if let Some(ground) = &mut self.ground {
            ground.collide(&self.colliders, self.recycling);
        }
    }

    /// The points stay in the frames of their shapes, which spares parry the work of turning them.
    fn solve(&mut self) -> u32 {
        let mut sum = 0u32;
        let mut read = |bodies: u32, manifold: &mut Manifold| {
            if !manifold.points.is_empty() {
                sum = sum.wrapping_add(bodies);
                for point in &mut manifold.points {
                    let arms = [point.local_p1.into(), point.local_p2.into()];
                    solve(&mut point.data, manifold.local_n1.into(), arms, point.dist);
                }
            }
        };
        self.pairs.iter_mut().for_each(|it| read(it.bodies[0] + it.bodies[1], &mut it.manifold));
        for (pair, body) in self.ground.iter_mut().flat_map(|it| it.pairs.iter_mut().zip(0..)) {
            pair.manifolds.iter_mut().for_each(|manifold| read(body, manifold));
        }
        sum
    }

    fn contacts(&self) -> Contacts {
        let deepest = |pair: &Pair| Some((pair.bodies, pair.manifold.find_deepest_contact()?.dist));
        let ground_pairs = self.ground.iter().flat_map(|ground| ground.pairs.iter().zip(0..));
        let on_ground = ground_pairs.flat_map(|(pair, body)| {
            let points = pair.manifolds.iter().flat_map(|manifold| &manifold.points);
            points.map(move |point| ([body, self.colliders.len() as u32], point.dist))
        });
        least_of(
            self.pairs
                .iter()
                .filter_map(deepest)
                .chain(on_ground)
                .chain(self.met.iter().map(|&it| (it, MET))),
        )
    }
}
