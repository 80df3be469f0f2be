//! Queries on a world, and changes to it. parry gets a freshly built tree and a list of colliders.

use fastrand::Rng;
use narrowphase::prelude::*;
use parry2d::bounding_volume::Aabb as ParryAabb;
use parry2d::math::{Pose as ParryPose, Vector};
use parry2d::partitioning::{Bvh, BvhBuildStrategy};
use parry2d::query::{self as theirs, Ray as ParryRay, ShapeCastOptions};
use parry2d::shape::{Shape as _, SharedShape};

use super::specimens::{self, COUNT, Site, Twin, within};
use super::{Entrant, OURS, VALID, each, flag, race};
use crate::report::Report;

/// Mixed shapes with ten units of area each, in both libraries.
pub struct Field {
    pub world: CollisionWorld<f32>,
    pub tree: Tree,
    /// Places all over the field.
    pub sites: Vec<Site>,
}

#[derive(Clone)]
pub struct Tree {
    pub bvh: Bvh,
    pub colliders: Vec<(SharedShape, ParryPose)>,
}

impl Field {
    pub fn new(count: usize) -> Self {
        let (rng, reach) = (&mut Rng::with_seed(1), (2.5 * count as f32).sqrt());
        let palette: Vec<Twin> = (0..250).map(|_| specimens::mixed(rng)).collect();
        let (mut world, mut colliders) = (CollisionWorld::new(), Vec::new());
        for twin in palette.iter().cycle().take(count) {
            let site = Site::new(within(reach, rng), rng);
            world.insert(Collider::new(twin.ours.clone(), site.ours));
            colliders.push((twin.theirs.clone(), site.theirs));
        }
        world.update().expect(VALID);
        let boxes: Vec<_> =
            colliders.iter().map(|(shape, pose)| shape.compute_aabb(pose)).collect();
        let tree = Tree { bvh: Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes), colliders };
        Self {
            world,
            tree,
            sites: (0..COUNT).map(|_| Site::new(within(reach, rng), rng)).collect(),
        }
    }
}

impl Tree {
    /// How many colliders whose boxes touch a region pass a test.
    fn count(&self, region: ParryAabb, test: impl Fn(&SharedShape, &ParryPose) -> bool) -> usize {
        let near = self.bvh.intersect_aabb(&region).map(|index| &self.colliders[index as usize]);
        near.filter(|(shape, pose)| test(shape, pose)).count()
    }
}

pub fn run(report: &mut Report) {
    for count in [100, 10_000] {
        let field = &Field::new(count);
        by_place(report, field);
        along_paths(report, field);
        changes(report, field);
    }
}

fn by_place(report: &mut Report, Field { world, tree, sites }: &Field) {
    let (size, number) = (world.len(), |count: &usize| *count as f32);
    let around = |site: &Site, reach| {
        ParryAabb::from_half_extents(site.theirs.translation, Vector::splat(reach))
    };
    report.row(&format!("containing, world of {size}"), || {
        race(
            COUNT,
            each(
                OURS,
                sites,
                |it| world.query().containing(it.ours.translation()).expect(VALID).count(),
                number,
            ),
        )
        .against(each(
            "parry",
            sites,
            move |it| {
                tree.count(around(it, 0.0), |shape, pose| {
                    shape.contains_point(pose, it.theirs.translation)
                })
            },
            number,
        ))
    });
    for reach in [2.0, 12.0] {
        report.row(&format!("in_region of {}², world of {size}", 2.0 * reach), || {
            let own =
                |it: ParryAabb| Aabb::new(it.mins.to_array(), it.maxs.to_array()).expect(VALID);
            race(
                COUNT,
                each(
                    OURS,
                    sites,
                    move |it| world.query().in_region(own(around(it, reach))).count(),
                    number,
                ),
            )
            .against(each(
                "parry",
                sites,
                move |it| tree.count(around(it, reach), |_, _| true),
                number,
            ))
        });
    }
    let (ball, theirs_ball) = (&Circle::new(3.0).expect(VALID), &parry2d::shape::Ball::new(3.0));
    report.row(&format!("overlapping, world of {size}"), || {
        let touches = |at: &ParryPose, shape: &SharedShape, pose: &ParryPose| {
            theirs::intersection_test(at, theirs_ball, pose, &*shape.0).expect(VALID).intersecting
        };
        race(
            COUNT,
            each(OURS, sites, |it| world.query().overlapping(ball.at(it.ours)).count(), number),
        )
        .against(each(
            "parry",
            sites,
            move |it| tree.count(around(it, 3.0), |shape, pose| touches(&it.theirs, shape, pose)),
            number,
        ))
    });
    report.row(&format!("nearest, world of {size}"), || {
        let nearest = |point: Vector| {
            let project = |index: u32, _| {
                let (shape, pose) = &tree.colliders[index as usize];
                Some(shape.project_point(pose, point, true))
            };
            tree.bvh.project_point(point, f32::MAX, project).expect(VALID).1
        };
        race(
            COUNT,
            each(
                OURS,
                sites,
                |it| world.query().nearest(Point::new().at(it.ours), f32::INFINITY).expect(VALID),
                |it| it.hit.distance.max(0.0),
            ),
        )
        .against(each("parry", sites, move |it| nearest(it.theirs.translation), |it| it.0))
    });
}

fn along_paths(report: &mut Report, Field { world, tree, sites }: &Field) {
    const LENGTH: f32 = 10.0;
    let (size, ahead) = (world.len(), |site: &Site| site.theirs.rotation * Vector::X);
    let our_ray =
        move |it: &Site| Ray::new(it.ours.translation(), ahead(it).to_array()).expect(VALID);
    let their_ray = move |it: &Site| ParryRay::new(it.theirs.translation, ahead(it));
    let along = |ray: ParryRay| {
        let leaves = tree.bvh.leaves(move |node| node.cast_ray(&ray, LENGTH) <= LENGTH);
        leaves.map(|index| &tree.colliders[index as usize])
    };
    report.row(&format!("cast_ray, world of {size}"), || {
        let first = |ray: ParryRay| {
            let leaf = |index: u32, limit| {
                let (shape, pose) = &tree.colliders[index as usize];
                shape.cast_ray_and_get_normal(pose, &ray, limit, true)
            };
            tree.bvh.find_best(LENGTH, |node, limit| node.cast_ray(&ray, limit), leaf)
        };
        race(
            COUNT,
            each(
                OURS,
                sites,
                move |it| world.query().cast_ray(our_ray(it), LENGTH),
                |it| it.map_or(-1.0, |it| it.hit.time),
            ),
        )
        .against(each(
            "parry",
            sites,
            move |it| first(their_ray(it)),
            |it| it.map_or(-1.0, |it| it.1.time_of_impact),
        ))
    });
    report.row(&format!("intersects_ray, world of {size}"), || {
        let any = move |ray: ParryRay| {
            along(ray).any(|(shape, pose)| shape.intersects_ray(pose, &ray, LENGTH))
        };
        race(
            COUNT,
            each(OURS, sites, move |it| world.query().intersects_ray(our_ray(it), LENGTH), flag),
        )
        .against(each("parry", sites, move |it| any(their_ray(it)), flag))
    });
    report.row(&format!("cast_ray_all, world of {size}"), || {
        let all = move |ray: ParryRay| {
            along(ray)
                .filter_map(|(shape, pose)| shape.cast_ray_and_get_normal(pose, &ray, LENGTH, true))
                .count()
        };
        race(
            COUNT,
            each(
                OURS,
                sites,
                move |it| world.query().cast_ray_all(our_ray(it), LENGTH).count(),
                |it| *it as f32,
            ),
        )
        .against(each("parry", sites, move |it| all(their_ray(it)), |it| *it as f32))
    });
    let body = &specimens::capsule(&mut Rng::with_seed(1));
    report.row(&format!("cast_shape, world of {size}"), || {
        let first = move |site: &Site| {
            let bounds = body.theirs.compute_aabb(&site.theirs);
            let (ray, half) = (ParryRay::new(bounds.center(), ahead(site)), bounds.half_extents());
            let reach = |node: &parry2d::partitioning::BvhNode, limit| {
                let grown = ParryAabb::new(node.mins() - half, node.maxs() + half);
                theirs::RayCast::cast_local_ray(&grown, &ray, limit, true).unwrap_or(f32::MAX)
            };
            let leaf = |index: u32, limit| {
                let (shape, pose) = &tree.colliders[index as usize];
                let options = ShapeCastOptions::with_max_time_of_impact(limit);
                theirs::cast_shapes(
                    &site.theirs,
                    ray.dir,
                    &body.theirs,
                    pose,
                    Vector::ZERO,
                    &*shape.0,
                    options,
                )
                .expect(VALID)
            };
            tree.bvh.find_best(LENGTH, reach, leaf)
        };
        let cast = move |it: &Site| Cast::new(ahead(it).to_array()).expect(VALID);
        race(
            COUNT,
            each(
                OURS,
                sites,
                move |it| world.query().cast_shape(body.ours.at(it.ours), cast(it), LENGTH),
                |it| it.map_or(-1.0, |it| it.hit.time),
            ),
        )
        .against(each("parry", sites, first, |it| it.map_or(-1.0, |it| it.1.time_of_impact)))
    });
}

fn changes(report: &mut Report, Field { world, tree, sites }: &Field) {
    let (size, sites) = (world.len(), &sites[..100]);
    let body = &specimens::rectangle(&mut Rng::with_seed(1)).erased();
    report.row(&format!("insert and remove, world of {size}"), || {
        let ours = |(world, handles): &mut (CollisionWorld<f32>, Vec<ColliderHandle>)| {
            handles.extend(
                sites.iter().map(|it| world.insert(Collider::new(body.ours.clone(), it.ours))),
            );
            handles.drain(..).for_each(|handle| drop(world.remove(handle)));
        };
        let theirs = |Tree { bvh, colliders }: &mut Tree| {
            for site in sites {
                bvh.insert(body.theirs.compute_aabb(&site.theirs), colliders.len() as u32);
                colliders.push((body.theirs.clone(), site.theirs));
            }
            (size..colliders.len()).for_each(|index| bvh.remove(index as u32));
            colliders.truncate(size);
        };
        race(
            sites.len(),
            Entrant::new(OURS, (world.clone(), Vec::new()), ours, |it| vec![it.0.len() as f32]),
        )
        .against(Entrant::new("parry", tree.clone(), theirs, |it| vec![it.bvh.leaf_count() as f32]))
    });
    report.row(&format!("set_shape, world of {size}"), || {
        let handles: Vec<_> = world.iter().map(|it| it.0).take(100).collect();
        let swap = move |world: &mut CollisionWorld<f32>| {
            handles.iter().for_each(|&it| assert!(world.set_shape(it, body.ours.clone()).is_ok()));
        };
        race(100, Entrant::new(OURS, world.clone(), swap, |_| Vec::new()))
    });
    // A world also holds its contacts, which parry's tree does not.
    report.row(&format!("clone, world of {size}"), || {
        race(1, each(OURS, std::slice::from_ref(world), Clone::clone, |_| 0.0))
    });
}
