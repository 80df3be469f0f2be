//! Seeded games, each played on stock Rapier and on our dispatcher. Whatever works there must work here.
//!
//! `TEST_SEED` sets the first seed, and `TEST_EFFORT` multiplies the number of rounds.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

use super::queries::gap;
use super::rapier::math::IVector;
use super::scenes::*;

/// What a round has tried, and whether each thing worked.
#[derive(Default)]
struct Score(Vec<(String, bool)>);

impl Score {
    fn note(&mut self, works: bool, what: String) -> bool {
        self.0.push((what, works));
        works
    }
}

fn hold_to_stock(rounds: u64, play: impl Fn(PhysicsWorld, &mut Rng, &mut Score)) {
    let setting = |name, usual| std::env::var(name).map_or(usual, |text| text.parse().unwrap());
    let (first, rounds) = (setting("TEST_SEED", 0), rounds * setting("TEST_EFFORT", 1));
    let (mut worse, mut compared) = (Vec::new(), 0);
    for seed in first..first + rounds {
        let score_of = |mut world: PhysicsWorld| {
            let (rng, mut score) = (&mut Rng::with_seed(seed), Score::default());
            world.integration_parameters.contact_recycling = rng.bool();
            play(world, rng, &mut score);
            score.0
        };
        let found = score_of(ours());
        // Stock Rapier can panic with a ball on voxels. Nothing has worked there then.
        let stock = catch_unwind(AssertUnwindSafe(|| score_of(PhysicsWorld::new())));
        let stock = stock.unwrap_or_default();
        for ((what, works), _) in found.iter().zip(&stock).filter(|(_, stock)| stock.1) {
            compared += 1;
            if !works {
                worse.push(format!("seed {seed}: {what}"));
            }
        }
    }
    assert!(worse.is_empty(), "{} of {compared} work only on stock: {worse:#?}", worse.len());
    assert!(compared >= rounds / 8, "only {compared} things worked on stock");
}

fn within(rng: &mut Rng, low: Real, high: Real) -> Real {
    low + (high - low) * Real::from(rng.u16(..)) / 65_536.0
}

/// A shape that reaches 0.5 above and below its origin.
fn any_hero(rng: &mut Rng) -> (&'static str, SharedShape) {
    let heroes = [
        ("box", SharedShape::cuboid(0.3, 0.5)),
        ("ball", SharedShape::ball(0.5)),
        ("capsule", SharedShape::capsule_y(0.25, 0.25)),
        ("round box", SharedShape::round_cuboid(0.3, 0.4, 0.1)),
        ("square", square(0.5)),
        ("halves", halves()),
    ];
    rng.choice(heroes).unwrap()
}

/// A floor that reaches at least 8 to each side.
fn any_floor(rng: &mut Rng) -> (&'static str, SharedShape) {
    let (count, width) = rng.choice([(1, 8.0), (5, 1.7), (20, 0.4)]).unwrap();
    let mut floors = floors(count, width);
    floors.push(("half-space", SharedShape::halfspace(Vector::Y)));
    rng.choice(floors).unwrap()
}

/// Adds the level and a hero that does not turn, in either order.
fn populate(
    world: &mut PhysicsWorld,
    rng: &mut Rng,
    level: ColliderBuilder,
    hero: &SharedShape,
) -> (ColliderHandle, RigidBodyHandle) {
    let early = rng.bool().then(|| world.insert_collider(level.clone(), None));
    let body = RigidBodyBuilder::dynamic().lock_rotations().can_sleep(false);
    let (body, _) = world.insert(body, ColliderBuilder::new(hero.clone()).friction(0.0));
    (early.unwrap_or_else(|| world.insert_collider(level, None)), body)
}

fn throw(world: &mut PhysicsWorld, body: RigidBodyHandle, from: Vector, velocity: Vector) {
    world.bodies[body].set_translation(from, true);
    world.bodies[body].set_linvel(velocity, true);
}

/// Thin ledges from -8 to 8 with their tops at these heights, all in one shape.
fn any_ledges(rng: &mut Rng, heights: [i32; 2]) -> (String, SharedShape) {
    const THICKNESS: Real = 0.1;
    let count = rng.choice([1, 8, 32]).unwrap();
    let (half, tops) = (xy(8.0 / count as Real, 0.5 * THICKNESS), heights.into_iter());
    let cells = tops.flat_map(|top| (0..count).map(move |index| (index, top)));
    let corner =
        |index: i32, top: i32| xy(2.0 * half.x * index as Real - 8.0, THICKNESS * top as Real);
    let corners = cells.clone().flat_map(|(index, top)| {
        [(1, 0), (0, 0), (0, -1), (1, -1)].map(|(x, y)| corner(index + x, top + y))
    });
    let (corners, firsts) = (corners.collect(), (0..2 * count as u32).map(|cell| 4 * cell));
    let (name, shape) = match rng.u8(..4) {
        0 => (
            "polyline",
            SharedShape::polyline(corners, Some(firsts.map(|at| [at, at + 1]).collect())),
        ),
        1 => {
            let triangles = firsts.flat_map(|at| [[at, at + 1, at + 2], [at, at + 2, at + 3]]);
            ("mesh", SharedShape::trimesh(corners, triangles.collect()).unwrap())
        }
        2 => {
            let block = |(index, top)| {
                let pose = Pose::from_translation(corner(index, top - 1) + half);
                (pose, SharedShape::cuboid(half.x, half.y))
            };
            ("compound", SharedShape::compound(cells.map(block).collect()))
        }
        _ => {
            let voxels = heights.into_iter().flat_map(|top| {
                (-count..count).map(move |index| IVector::new(index as _, (top - 1) as _))
            });
            ("voxels", SharedShape::voxels(xy(half.x, THICKNESS), &voxels.collect::<Vec<_>>()))
        }
    };
    (format!("{name} of {count} at {heights:?}"), shape)
}

#[test]
fn one_way_ledges() {
    hold_to_stock(24, |mut world, rng, score| {
        // The upper ledge may run through a hero that stands on the lower.
        let upper = rng.choice([3, 6, 9, 15, 200]).unwrap();
        let ((ledges, shape), (name, hero)) = (any_ledges(rng, [0, upper]), any_hero(rng));
        let level = ColliderBuilder::new(shape).friction(0.0);
        let level = level.active_hooks(ActiveHooks::MODIFY_SOLVER_CONTACTS);
        let (level, hero) = populate(&mut world, rng, level, &hero);
        let top = if upper < 200 { 0.1 * upper as Real } else { 0.0 };
        for _ in 0..3 {
            // A jump from below lands on the highest ledge that the hero's feet have cleared.
            let (apex, floor) = match rng.u8(..3) {
                0 => (within(rng, -0.9, -0.2), None),
                1 => (within(rng, 0.12, 0.16), Some(0.0)),
                _ => (top + within(rng, 0.2, 1.0), Some(top)),
            };
            let rise = (2.0 * 9.81 * (apex + 1.5)).sqrt();
            let from = xy(within(rng, -2.0, 2.0), -1.0);
            let drift = if rng.bool() { 0.0 } else { within(rng, -2.0, 2.0) };
            throw(&mut world, hero, from, xy(drift, rise));
            let mut highest = Real::MIN;
            for _ in 0..80 {
                world.step_with_events(&OneWay(level), &());
                highest = highest.max(world.bodies[hero].translation().y - 0.5);
            }
            let feet = world.bodies[hero].translation().y - 0.5;
            let has_landed = floor.map_or(feet < -1.5, |floor| (feet - floor).abs() < 0.03);
            let what =
                format!("{name}, {ledges}: to {apex} by {drift}, reached {highest} and {feet}");
            if !score.note((highest - apex).abs() < 0.1 && has_landed, what) {
                return;
            }
        }
    });
}

/// Takes away the contacts of the parts of a floor that are in a list.
struct Trapdoors(ColliderHandle, Vec<u32>);

impl PhysicsHooks for Trapdoors {
    fn modify_solver_contacts(&self, context: &mut ContactModificationContext) {
        let is_first = context.collider1 == self.0;
        let rigid = context.rigid_mut().unwrap();
        if self.1.contains(if is_first {
            &rigid.manifold.subshape1
        } else {
            &rigid.manifold.subshape2
        }) {
            rigid.solver_contacts.clear();
        }
    }
}

/// The parts of a floor that are wholly between two places.
fn parts_between(floor: &dyn Shape, left: Real, right: Real) -> Vec<u32> {
    let region = Aabb::new(xy(left, -9.0), xy(right, 9.0));
    let mut boxes = Vec::new();
    if let Some(parts) = floor.as_composite_shape() {
        for id in parts.bvh().intersect_aabb(&region) {
            parts.map_part_at(id, &mut |pose, part, _| {
                boxes.push((id, part.compute_aabb(&pose.copied().unwrap_or_default())));
            });
        }
    } else if let Some(field) = floor.as_heightfield() {
        boxes.extend((0..).zip(field.segments().map(|it| it.local_aabb())));
    } else if let Some(voxels) = floor.as_voxels() {
        let filled = voxels.voxels().filter(|it| !it.state.is_empty());
        boxes.extend(
            filled.map(|it| (it.linear_id.flat_id() as u32, voxels.voxel_aabb(it.grid_coords))),
        );
    }
    boxes
        .into_iter()
        .filter(|it| left <= it.1.mins.x && it.1.maxs.x <= right)
        .map(|it| it.0)
        .collect()
}

#[test]
fn trapdoors_that_a_hook_opens_by_their_parts() {
    hold_to_stock(24, |mut world, rng, score| {
        let (name, floor) = rng.choice(floors(10, 0.5)).unwrap();
        let width = 0.5 * Real::from(rng.u8(1..5));
        let open = parts_between(&*floor, -0.01, width + 0.01);
        let level = ColliderBuilder::new(floor).active_hooks(ActiveHooks::MODIFY_SOLVER_CONTACTS);
        let is_ball = rng.bool();
        let hero = if is_ball { SharedShape::ball(0.6) } else { SharedShape::cuboid(0.6, 0.6) };
        let (level, hero) = populate(&mut world, rng, level, &hero);
        let x = 0.25 * Real::from(rng.i8(-3..10));
        throw(&mut world, hero, xy(x, 0.65), Vector::ZERO);
        let hooks = Trapdoors(level, open);
        (0..50).for_each(|_| world.step_with_events(&hooks, &()));
        let at = world.bodies[hero].translation();
        let works = match x > 0.6 && x < width - 0.6 {
            true => at.y < -1.0,
            // A ball sinks a little into a door that is too narrow, and rolls into a wide one.
            false if is_ball && width < 1.2 => at.y > 0.25,
            false if is_ball && x > 0.0 && x < width => at.y < 0.5,
            false => at.distance(xy(x, 0.6)) < 0.02,
        };
        score.note(
            works,
            format!("{name}, ball {is_ball}: from {x} over a door of {width} to {at}"),
        );
    });
}

#[test]
fn sensors() {
    hold_to_stock(40, |mut world, rng, score| {
        let outline = (0..7).map(|index| spoke(index, 7) * 2.0).collect();
        let sides = (0..7).map(|index| [index, (index + 1) % 7]).collect();
        let zone = ColliderBuilder::oriented_polyline(outline, Some(sides)).shape;
        let zones = [any_floor(rng), any_hero(rng), ("oriented outline", zone)];
        let ((zone, shape), (name, hero)) = (rng.choice(zones).unwrap(), any_hero(rng));
        let level = ColliderBuilder::new(shape).sensor(true).rotation(within(rng, -3.0, 3.0));
        let (level, hero) = populate(&mut world, rng, level, &hero);
        let from = Vector::from_angle(within(rng, -3.0, 3.0)) * 2.5;
        throw(&mut world, hero, from, from * -6.0);
        for step in 0..20 {
            let hero = world.bodies[hero].colliders()[0];
            let [first, second] = [level, hero].map(|it| &world.colliders[it]);
            let pos12 = first.position().inv_mul(second.position());
            let is_enclosed = (zone, name) == ("oriented outline", "ball")
                && first.shape().contains_local_point(pos12.translation);
            let is_in = is_enclosed || gap([first.shape(), second.shape()], &pos12) == 0.0;
            world.step();
            let is_seen = world.intersection_pair(level, hero) == Some(true);
            score.note(is_seen == is_in, format!("{zone} sees {name} in step {step}: {is_seen}"));
        }
    });
}

#[test]
fn bullets() {
    hold_to_stock(40, |mut world, rng, score| {
        let (name, floor) = any_floor(rng);
        world.insert_collider(ColliderBuilder::new(floor), None);
        let shape =
            rng.choice(convex_shapes().into_iter().chain([cross()]).collect::<Vec<_>>()).unwrap();
        let velocity = xy(within(rng, -3.0, 3.0), -within(rng, 20.0, 200.0));
        let from = xy(within(rng, -1.0, 1.0), within(rng, 0.6, 4.0));
        let body = RigidBodyBuilder::dynamic().translation(from).linvel(velocity).lock_rotations();
        let body = body.rotation(within(rng, -3.0, 3.0)).ccd_enabled(rng.bool());
        world.insert(body, ColliderBuilder::new(shape.clone()));
        run(&mut world, 30);
        let (at, kind) = (positions(&world)[0], shape.shape_type());
        score.note(at.y > 0.05, format!("{kind:?} at {velocity} on {name} got to {at}"));
    });
}

#[test]
fn fast_slides() {
    hold_to_stock(40, |mut world, rng, score| {
        let ((floor, shape), (name, hero)) = (any_floor(rng), any_hero(rng));
        // Rapier sweeps any other floor without asking a dispatcher, and stops at its seams as luck has it.
        if !["voxels", "half-space"].contains(&floor) {
            world.integration_parameters.max_ccd_substeps = 0;
        }
        let (_, hero) = populate(&mut world, rng, ColliderBuilder::new(shape).friction(0.0), &hero);
        let (start, speed) = (within(rng, -7.0, -6.0), within(rng, 3.0, 40.0));
        throw(&mut world, hero, xy(start, 0.5), Vector::ZERO);
        run(&mut world, 15);
        world.bodies[hero].set_linvel(xy(speed, 0.0), true);
        if name == "ball" {
            world.bodies[hero].lock_rotations(false, true);
            world.bodies[hero].set_angvel(-2.0 * speed, true);
        }
        let miss_in = |step: u8| {
            world.step();
            world.bodies[hero]
                .translation()
                .distance(xy(start + speed * Real::from(step) / 60.0, 0.5))
        };
        let miss = (1..=18).map(miss_in).fold(0.0, Real::max);
        score.note(miss < 0.02, format!("{name} at {speed} on {floor} is off by {miss}"));
    });
}

#[test]
fn changes_of_shape() {
    hold_to_stock(16, |mut world, rng, score| {
        let ((mut floor, shape), (mut name, hero)) = (any_floor(rng), any_hero(rng));
        let (level, hero) = populate(&mut world, rng, ColliderBuilder::new(shape), &hero);
        let place = xy(within(rng, -3.0, 3.0), 0.5);
        throw(&mut world, hero, place, Vector::ZERO);
        for _ in 0..5 {
            run(&mut world, 12);
            let at = world.bodies[hero].translation();
            if !score.note(at.distance(place) < 0.02, format!("{name} on {floor} is at {at}")) {
                return;
            }
            let (collider, label, (new, shape)) = match rng.bool() {
                true => (level, &mut floor, any_floor(rng)),
                false => (world.bodies[hero].colliders()[0], &mut name, any_hero(rng)),
            };
            *label = new;
            world.colliders[collider].set_shape(shape);
        }
    });
}
