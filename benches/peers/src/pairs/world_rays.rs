//! The first hit of each of 4,096 rays in a world of mixed shapes. The peers get a freshly built
//! tree, with no margin added to its boxes.

use std::ffi::c_void;

use fastrand::Rng;
use narrowphase::query::RayHit;
use narrowphase::world::ColliderHit;
use narrowphase::{Collider, CollisionWorld, Ray, Shape};
use parry2d::math::{Pose, Vector};
use parry2d::partitioning::{Bvh, BvhBuildStrategy};
use parry2d::query::RayIntersection;
use parry2d::shape::SharedShape;

use super::box2d::{Hit, Palette, Sliding, Transform};
use super::figure::{Figure, Kind, direction};
use super::scene::{PAIRS, PALETTE, Placement};
use super::{Answer, Entrant, Query, bodies, ours, race};
use crate::harness::Race;

pub const BODIES: usize = 100_000;
/// With this much area for each body, a ray usually goes about ten units before it hits.
const AREA: f32 = 10.0;
const FAN: usize = 360;
const RAY_LENGTH: f32 = 30.0;

/// Body `i` has the shape `i % PALETTE`.
struct Field {
    figures: Vec<Figure>,
    bodies: Vec<Placement>,
    half_width: f32,
}

pub fn new_race() -> Race<'static, Vec<Answer>> {
    let rng = &mut Rng::with_seed(1);
    let field = Field::new(BODIES, rng);
    let world = field.world();
    let rays = std::iter::repeat_with(|| Placement {
        velocity: direction(rng) * RAY_LENGTH,
        ..Placement::random(Vector::ZERO, field.half_width, rng)
    });
    let starts_outside = |ray: &Placement| world.query().cast_ray(ray.into(), 0.0).is_none();
    let rays: Vec<_> = rays.filter(starts_outside).take(PAIRS).collect();

    field.against_peers(narrowphase(world, &rays), &rays)
}

/// The rays are those of whole fans, and of what part of one more makes up their number.
pub fn fan_race(bodies: usize) -> Race<'static, Vec<Answer>> {
    let rng = &mut Rng::with_seed(1);
    let field = Field::new(bodies, rng);
    let world = field.world();
    let eyes = std::iter::repeat_with(|| Placement::random(Vector::ZERO, field.half_width, rng));
    let eyes = eyes.filter(|eye| world.query().cast_ray(eye.into(), 0.0).is_none());
    let turns = (0..FAN).map(|index| std::f32::consts::TAU * index as f32 / FAN as f32);
    let ways: Vec<_> = turns.map(|angle| Vector::from_angle(angle) * RAY_LENGTH).collect();
    let fan = |eye| ways.iter().map(move |&velocity| Placement { velocity, ..eye });
    let rays: Vec<_> = eyes.flat_map(fan).take(PAIRS).collect();

    let eyes: Vec<_> =
        rays.chunks(FAN).map(|fan| (fan[0].position.to_array(), fan.len())).collect();
    let (directions, all): (Vec<_>, _) =
        (ways.iter().map(Vector::to_array).collect(), vec![Vec::new(); eyes.len()]);
    let run = move |all: &mut Vec<Vec<_>>| {
        for ((eye, count), hits) in eyes.iter().zip(all) {
            world
                .query()
                .cast_rays(eye, &directions[..*count], 1.0, hits)
                .expect("the rays are valid");
        }
    };
    let times = |all: &Vec<Vec<_>>| all.iter().flatten().map(time).collect();
    field.against_peers(Entrant::new(ours::NAME, all, run, times), &rays)
}

fn time(found: &Option<ColliderHit<RayHit<f32>>>) -> Answer {
    found.map(|found| found.hit.time)
}

fn narrowphase(world: CollisionWorld<f32>, rays: &[Placement]) -> Entrant<'static> {
    let rays: Vec<_> = rays.iter().map(Ray::from).collect();
    let run = move |world: &mut CollisionWorld<f32>, hits: &mut [_]| {
        for (&ray, hit) in rays.iter().zip(hits) {
            *hit = world.query().cast_ray(ray, 1.0);
        }
    };
    bodies::entrant(ours::NAME, world, run, time)
}

impl Field {
    fn new(count: usize, rng: &mut Rng) -> Self {
        let figures =
            (0..PALETTE).map(|index| Kind::Mix.figures(index, rng)).map(|[first, _]| first);
        let (figures, half_width) = (figures.collect(), 0.5 * (AREA * count as f32).sqrt());
        let bodies = (0..count).map(|_| Placement::random(Vector::ZERO, half_width, rng)).collect();
        Self { figures, bodies, half_width }
    }

    fn against_peers(
        &self,
        ours: Entrant<'static>,
        rays: &[Placement],
    ) -> Race<'static, Vec<Answer>> {
        race(ours, Query::Ray)
            .against(self.parry("parry, binned", BvhBuildStrategy::Binned, rays))
            .against(self.parry("parry, PLOC", BvhBuildStrategy::Ploc, rays))
            .against(self.box2d(rays))
    }

    fn world(&self) -> CollisionWorld<f32> {
        let shapes: Vec<_> = self.figures.iter().map(Shape::<f32>::from).collect();
        let mut world = CollisionWorld::new();
        for (shape, body) in shapes.iter().cycle().zip(&self.bodies) {
            world.insert(Collider::new(shape.clone(), body.into()));
        }
        world.update().expect("the world is within the pair limit");
        world
    }

    fn parry(
        &self,
        name: &str,
        strategy: BvhBuildStrategy,
        rays: &[Placement],
    ) -> Entrant<'static> {
        let shapes: Vec<_> = self.figures.iter().map(SharedShape::from).collect();
        let colliders: Vec<_> =
            shapes.into_iter().cycle().zip(self.bodies.iter().map(Pose::from)).collect();
        let boxes: Vec<_> = colliders.iter().map(|(shape, at)| shape.compute_aabb(at)).collect();
        let rays: Vec<_> =
            rays.iter().map(|ray| parry2d::query::Ray::new(ray.position, ray.velocity)).collect();
        let run = move |tree: &mut Bvh, hits: &mut [_]| {
            for (ray, hit) in rays.iter().zip(hits) {
                let leaf = |index: u32, limit| {
                    let (shape, pose) = &colliders[index as usize];
                    shape.cast_ray_and_get_normal(pose, ray, limit, true)
                };
                *hit = tree.find_best(1.0, |node, limit| node.cast_ray(ray, limit), leaf);
            }
        };
        let time = |found: &Option<(u32, RayIntersection)>| found.map(|it| it.1.time_of_impact);
        bodies::entrant(name, Bvh::from_leaves(strategy, &boxes), run, time)
    }

    fn box2d(&self, rays: &[Placement]) -> Entrant<'static> {
        let palette = Palette::new(&self.figures);
        let poses: Vec<_> = self.bodies.iter().map(Transform::from).collect();
        // SAFETY: the counts are those of the lists. The poses are copied, and the palette is kept.
        let raw = unsafe { field_create(palette.0, PALETTE, poses.as_ptr(), poses.len()) };
        let rays: Vec<_> = rays.iter().map(Sliding::from).collect();
        let run = move |tree: &mut Tree, hits: &mut [Hit]| {
            let count = rays.len().min(hits.len());
            // SAFETY: each of `count` rays has an output.
            unsafe { field_cast(tree.raw, rays.as_ptr(), count, hits.as_mut_ptr()) }
        };
        bodies::entrant("Box2D", Tree { raw, _palette: palette }, run, Hit::time)
    }
}

unsafe extern "C" {
    fn field_create(
        palette: *const c_void,
        shape_count: usize,
        poses: *const Transform,
        count: usize,
    ) -> *mut c_void;
    fn field_cast(field: *const c_void, rays: *const Sliding, count: usize, hits: *mut Hit);
    fn field_destroy(field: *mut c_void);
}

struct Tree {
    raw: *mut c_void,
    _palette: Palette,
}

impl Drop for Tree {
    fn drop(&mut self) {
        // SAFETY: it came from `field_create`, and is not used again.
        unsafe { field_destroy(self.raw) }
    }
}
