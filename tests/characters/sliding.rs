//! Bodies and characters that cross seams, slopes, corners and wedges.

use fastrand::Rng;
use narrowphase::prelude::*;
use narrowphase::world::Slide;

use common::solver::Solver;

type Outcome = Result<(), Error>;
type World = CollisionWorld<f32>;
type Scenery = (Shape<f32>, Pose<f32>);

const STEP: f32 = 1.0 / 60.0;
const SKIN: f32 = 0.01;
/// Not exact in binary, so that tiles are flush only to rounding.
const TILE: f32 = 0.7;
const TILES: u8 = 100;

fn at(x: f32, y: f32) -> Pose<f32> {
    Pose::from_translation([x, y]).unwrap()
}

/// Each reaches 0.5 below its origin, which is its centre of mass.
fn bodies() -> Result<[(&'static str, Shape<f32>); 4], Error> {
    let hexagon = [[-0.3, -0.5], [0.3, -0.5], [0.5, 0.0], [0.3, 0.5], [-0.3, 0.5], [-0.5, 0.0]];
    Ok([
        ("box", Rectangle::new([0.5, 0.5])?.into()),
        ("polygon", ConvexPolygon::new(hexagon)?.into()),
        ("capsule", Capsule::new([-0.3, 0.0], [0.3, 0.0], 0.5)?.into()),
        ("circle", Circle::new(0.5)?.into()),
    ])
}

fn tiles() -> Result<Vec<Scenery>, Error> {
    let tile = Rectangle::new([TILE / 2.0; 2])?;
    Ok((0..TILES).map(|i| (tile.into(), at((f32::from(i) + 0.5) * TILE, -TILE / 2.0))).collect())
}

/// Each has its top at y = 0, from x = 0 to 70.
fn floors() -> Result<[(&'static str, Shape<f32>); 4], Error> {
    let teeth = (0..=TILES).map(|i| [f32::from(i) * TILE, -1.0 - f32::from(i % 2)]);
    let top = (0..=TILES).rev().map(|i| [f32::from(i) * TILE, 0.0]);
    Ok([
        ("tile map", TileMap::new([true; 2 * TILES as usize], TILES.into(), [TILE, -TILE])?.into()),
        ("compound", Compound::new(tiles()?)?.into()),
        ("polygon", Polygon::new(teeth.chain(top))?.into()),
        ("chain", Chain::from_heights([0.0; TILES as usize + 1], TILE, Sides::Left)?.into()),
    ])
}

fn world_of(scenery: impl IntoIterator<Item = Scenery>) -> World {
    let mut world = World::new();
    for (shape, pose) in scenery {
        world.insert(Collider::new(shape, pose).fixed());
    }
    world
}

fn slide(world: &World, body: &Shape<f32>, pose: Pose<f32>, velocity: [f32; 2]) -> Slide<f32> {
    let cast = Cast::new(velocity).and_then(|cast| cast.with_skin(SKIN)).unwrap();
    world.query().move_and_slide(body.at(pose), cast, STEP).unwrap()
}

/// The gap to the nearest collider, each tried by itself.
fn gap(world: &World, body: &Shape<f32>, pose: Pose<f32>) -> f32 {
    let gaps = world.iter().map(|(_, other)| query::distance(body.at(pose), other.placed()));
    gaps.fold(f32::INFINITY, f32::min)
}

/// 600 frames at a steady velocity, each of which must leave the body a skin clear.
fn walk(world: &World, body: &Shape<f32>, start: Pose<f32>, velocity: [f32; 2]) -> Vec<Slide<f32>> {
    let mut pose = start;
    let step = |frame| {
        let slide = slide(world, body, pose, velocity);
        pose = slide.pose;
        let gap = gap(world, body, pose);
        assert!(gap >= 0.98 * SKIN, "{body:?} sank to {gap} in frame {frame}: {slide:?}");
        slide
    };
    (0..600).map(step).collect()
}

/// The region under a line, as one polygon, as a chain, and as a collider for each stretch.
fn terrains(line: &[[f32; 2]]) -> Result<[World; 3], Error> {
    let base = |[x, _]: [f32; 2]| [x, -5.0];
    let outline = line.iter().copied().chain([base(line[line.len() - 1]), base(line[0])]);
    let stretches = line.windows(2).map(|ends| {
        let block = ConvexPolygon::new([ends[0], ends[1], base(ends[1]), base(ends[0])])?;
        Ok((block.into(), Pose::IDENTITY))
    });
    Ok([
        world_of([(Polygon::new(outline)?.into(), Pose::IDENTITY)]),
        world_of([(Chain::open(line, Sides::Left)?.into(), Pose::IDENTITY)]),
        world_of(stretches.collect::<Result<Vec<_>, Error>>()?),
    ])
}

#[test]
fn frictionless_bodies_keep_their_speed_over_seams() -> Outcome {
    for (floor_name, floor) in floors()? {
        for (body_name, body) in bodies()? {
            for (start, speed) in [(2.0, 6.0), (68.0, -0.9)] {
                let mut solver = Solver::new(0.02)?;
                solver.friction = 0.0;
                solver.add(Collider::new(floor.clone(), Pose::IDENTITY).fixed(), Vector2::zeros());
                let body = Collider::new(body.clone(), at(start, 0.5));
                let body = solver.add(body, Vector2::new(speed, 0.0));
                for frame in 1..=600u16 {
                    solver.world.update()?;
                    solver.solve();
                    solver.advance()?;
                    let ideal = Vector2::new(start + speed * STEP * f32::from(frame), 0.5);
                    let error = solver.world[body].pose().translation() - ideal;
                    assert!(
                        error.x.abs() < 0.005 && error.y.abs() < 0.002,
                        "the {body_name} on the {floor_name} is off by {error:?} in frame {frame}"
                    );
                }
            }
        }
    }
    Ok(())
}

#[test]
fn a_character_crosses_flat_ground_at_full_speed() -> Outcome {
    let whole = floors()?.map(|(_, floor)| world_of([(floor, Pose::IDENTITY)]));
    for world in whole.iter().chain([&world_of(tiles()?)]) {
        for (name, body) in bodies()? {
            for (start, velocity) in
                [(2.0, [6.1, -0.2]), (68.0, [-5.3, -9.0]), (60.0, [0.11, -1.0])]
            {
                let mut x = start;
                for slide in walk(world, &body, at(start, 0.5), velocity) {
                    let position = slide.pose.translation();
                    let is_level = (position.y - 0.5 - SKIN).abs() < 2e-4;
                    let is_steady = (position.x - x - velocity[0] * STEP).abs() < 1e-4
                        && (slide.velocity - Vector2::x() * velocity[0]).norm() < 0.02;
                    let is_grounded = slide.hits().iter().all(|hit| hit.normal.y > 0.9999)
                        && !slide.hits().is_empty();
                    assert!(is_level && is_steady && is_grounded, "{name} from {x}: {slide:?}");
                    x = position.x;
                }
            }
        }
    }
    Ok(())
}

#[test]
fn a_character_climbs_and_descends_a_slope_of_30_degrees() -> Outcome {
    let (sin, cos) = 30f32.to_radians().sin_cos();
    let ramp = (0..=8u8).map(|i| [10.0 + f32::from(i) * cos, f32::from(i) * sin]);
    let line: Vec<_> = [[-9.0, 0.0]].into_iter().chain(ramp).chain([[60.0, 4.0]]).collect();
    for world in terrains(&line)? {
        for (name, body) in bodies()? {
            let up = walk(&world, &body, at(0.0, 0.5), [4.0, -2.0]);
            let on_ramp = |slide: &&Slide<f32>| (11.0..15.0).contains(&slide.pose.translation().x);
            for slide in up.iter().filter(on_ramp) {
                let expected = Vector2::new(cos, sin) * (4.0 * cos - 2.0 * sin);
                assert!((slide.velocity - expected).norm() < 0.01, "{name}: {slide:?}");
            }
            let top = up[599].pose.translation();
            assert!(top.x > 30.0 && (top.y - 4.5 - SKIN).abs() < 1e-3, "{name} reached {top:?}");

            let foot = walk(&world, &body, at(30.0, 4.5), [-3.0, -4.0])[599].pose.translation();
            assert!(foot.x < 0.1 && (foot.y - 0.5 - SKIN).abs() < 1e-3, "{name} reached {foot:?}");
        }
    }
    Ok(())
}

/// Walks into a dead end, where it must come to rest at the closed form, and walks out again.
fn rests_and_leaves(world: &World, velocity: [f32; 2], circle_rests_at: [f32; 2]) -> Outcome {
    for (name, body) in bodies()? {
        let slides = walk(world, &body, at(0.0, 0.6), velocity);
        let end = slides[599].pose;
        for slide in &slides[500..] {
            let jitter = (slide.pose.translation() - end.translation()).norm();
            assert!(jitter < 1e-3 && slide.velocity.norm() < 1e-3, "{name}: {slide:?}");
        }
        let miss = (end.translation() - Vector2::from(circle_rests_at)).norm();
        assert!(name != "circle" || miss < 2e-3, "the circle rests at {end:?}");
        let away = slide(world, &body, end, [-3.0, -0.2]).pose.translation() - end.translation();
        assert!((away.x + 3.0 * STEP).abs() < 1e-4, "the {name} left by {away:?}");
    }
    Ok(())
}

#[test]
fn a_character_stops_in_a_corner_or_a_wedge_and_can_leave() -> Outcome {
    for degrees in [90f32, 60.0, 25.0, 8.0] {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let (back, tip, lip) = ([-9.0, 0.0], [20.0, 0.0], [20.0 - 15.0 * cos, 15.0 * sin]);
        let floor = [back, [-9.0, -1.0], [30.0, -1.0], [30.0, 0.0]];
        let roof = ConvexPolygon::new([tip, [30.0, 0.0], [30.0, 20.0], lip])?;
        let outline = [back, [-9.0, -1.0], [30.0, -1.0], [30.0, 20.0], lip, tip];
        let scenery: [Vec<Shape<f32>>; 3] = [
            vec![ConvexPolygon::new(floor)?.into(), roof.into()],
            vec![Polygon::new(outline)?.into()],
            vec![Chain::open([back, tip, lip], Sides::Left)?.into()],
        ];
        let reach = 0.5 + SKIN;
        let rest = [20.0 - reach / (degrees / 2.0).to_radians().tan(), reach];
        for shapes in scenery {
            let world = world_of(shapes.into_iter().map(|shape| (shape, Pose::IDENTITY)));
            rests_and_leaves(&world, [5.0, -1.0], rest)?;
            rests_and_leaves(&world, [200.0, -1.0], rest)?;
        }
    }
    Ok(())
}

#[test]
fn a_character_that_starts_sunk_is_lifted_straight_out() -> Outcome {
    let whole = floors()?.map(|(_, floor)| world_of([(floor, Pose::IDENTITY)]));
    for world in whole.iter().chain([&world_of(tiles()?)]) {
        for (name, body) in bodies()? {
            for x in (0..50u8).map(|i| 5.0 + f32::from(i) * 0.03) {
                let slide = slide(world, &body, at(x, 0.3), [0.0, 0.0]);
                let miss = slide.pose.translation() - Vector2::new(x, 0.5 + SKIN);
                assert!(miss.norm() < 1e-3 && !slide.is_crushed, "{name} at {x}: {slide:?}");
            }
        }
    }
    Ok(())
}

#[test]
fn a_one_sided_ledge_is_passed_from_below_and_stood_on() -> Outcome {
    let ledge = Chain::from_heights([0.0; 9], 0.5, Sides::Left)?;
    let world = world_of([(ledge.into(), at(-2.0, 0.0))]);
    for (name, body) in bodies()? {
        let mut pose = at(0.0, -1.0);
        for _ in 0..40 {
            let slide = slide(&world, &body, pose, [0.5, 3.0]);
            let rise = slide.pose.translation().y - pose.translation().y;
            assert!((0.0499..=0.0501 + SKIN).contains(&rise), "{name}: {slide:?}");
            pose = slide.pose;
        }
        let landed = walk(&world, &body, pose, [0.0, -50.0])[599].pose.translation();
        assert!((landed.y - 0.5 - SKIN).abs() < 1e-3, "{name} is at {landed:?}");
    }
    Ok(())
}

#[test]
fn a_gap_too_narrow_for_the_skin_is_walked_down_the_middle() -> Outcome {
    let body = Rectangle::new([0.5, 0.5])?.into();
    for (height, is_crushed) in [(1.004, false), (0.9, true)] {
        let slab = Rectangle::new([70.0, 1.0])?;
        let floor = if is_crushed { vec![(slab.into(), at(0.0, -1.0))] } else { tiles()? };
        let world = world_of(floor.into_iter().chain([(slab.into(), at(0.0, height + 1.0))]));
        let mut pose = at(2.0, 0.5);
        for _ in 0..100 {
            let slide = slide(&world, &body, pose, [6.0, -0.2]);
            assert_eq!(slide.is_crushed, is_crushed);
            pose = slide.pose;
        }
        assert!((pose.translation() - Vector2::new(12.0, height / 2.0)).norm() < 1e-3, "{pose:?}");
    }
    Ok(())
}

#[test]
fn a_fast_character_stays_in_a_cluttered_room() -> Outcome {
    let mut random = Rng::with_seed(1);
    let mut within = |size: f32| size * (2.0 * random.f32() - 1.0);
    let room = [[-8.0, -8.0], [8.0, -8.0], [9.0, 8.0], [0.0, 5.0], [-8.0, 8.0]];
    for (name, body) in bodies()? {
        let mut scenery = vec![(Chain::closed(room, Sides::Left)?.into(), Pose::IDENTITY)];
        while scenery.len() < 20 {
            let rock = ConvexPolygon::hull([(); 4].map(|()| [within(1.0), within(1.0)]))?;
            let pose = at(within(8.0), within(8.0));
            scenery.extend((pose.translation().norm() > 2.5).then(|| (rock.into(), pose)));
        }
        let (world, inside) = (world_of(scenery), Polygon::new(room)?);
        let (mut pose, mut hits) = (Pose::IDENTITY, 0);
        for _ in 0..3000 {
            let speed = 10f32.powf(1.5 + within(1.5));
            let slide = slide(&world, &body, pose, [within(speed), within(speed)]);
            let is_inside =
                query::contains_point(inside.at(Pose::IDENTITY), slide.pose.translation())?;
            let is_clear = gap(&world, &body, slide.pose) > 0.0 && !slide.is_crushed;
            assert!(is_inside && is_clear, "{name} from {pose:?}: {slide:?}");
            (pose, hits) = (slide.pose, hits + slide.hits().len());
        }
        assert!(hits > 1000, "{hits}");
    }
    Ok(())
}

#[test]
fn no_skin_is_needed_even_far_from_the_origin() -> Outcome {
    let body = Rectangle::new([0.5, 0.5])?;
    for far in [0.0, 5000.0] {
        let shifted = |(tile, pose): (_, Pose<f32>)| (tile, at(far, far).compose(pose).unwrap());
        let world = world_of(tiles()?.into_iter().map(shifted));
        let mut pose = at(far + 2.0, far + 0.5);
        for _ in 0..400 {
            pose =
                world.query().move_and_slide(body.at(pose), Cast::new([0.125, -0.01])?, 1.0)?.pose;
        }
        let miss = pose.translation() - Vector2::new(far + 52.0, far + 0.5);
        assert!(miss.norm() < 0.02, "{pose:?}");
    }
    Ok(())
}

#[test]
fn a_bad_duration_or_an_endless_move_is_refused() -> Outcome {
    let (world, body, cast) = (World::new(), Point::new(), Cast::new([1e6, 0.0])?);
    for duration in [-1.0, f32::NAN, f32::INFINITY, 1e6] {
        assert!(world.query().move_and_slide(body.at(Pose::IDENTITY), cast, duration).is_err());
    }
    Ok(())
}
