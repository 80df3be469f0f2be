//! Cases that the judge turns up only in long runs.

use narrowphase::prelude::*;

use judges::solids::figure::V;
use judges::solids::region::Shard;

type Outcome = Result<(), Error>;

fn at(x: f32, y: f32) -> Pose<f32> {
    Pose::from_translation([x, y]).unwrap()
}

#[test]
fn a_long_ellipse_across_an_edge_has_a_manifold() -> Outcome {
    let pose = Pose::from_cos_sin([-8.113579, 23.910528], -0.77704793, 0.62944144)?;
    let ellipse = Ellipse::new([2.3161364, 16.0])?;
    let chain = Chain::open([[0.0, 24.0], [-16.0, 24.0], [-32.0, 24.0]], Sides::Both)?;
    let manifolds = query::manifolds(chain.at(at(0.0, 0.0)), ellipse.at(pose), 0.32);
    assert!(manifolds.iter().any(|manifold| manifold.separation() < -2.0), "{manifolds:?}");
    Ok(())
}

#[test]
fn a_ray_along_a_face_lists_its_way_out() -> Outcome {
    let outline = [[0.0, 1.0], [2.0, 1.0], [2.0, 0.0], [3.0, 0.0], [3.0, 2.0], [0.0, 2.0]];
    let (polygon, ray) = (Polygon::new(outline)?, Ray::new([1.0, 1.0], [1.0, 0.0])?);
    let last = query::ray_crossings(ray, polygon.at(at(0.0, 0.0)), 9.0).last();
    assert_eq!(last.map(|crossing| (crossing.time, crossing.is_entry)), Some((2.0, false)));
    Ok(())
}

#[test]
fn a_rod_that_hangs_over_a_one_sided_corner_is_stopped_by_it() -> Outcome {
    let step = Chain::open([[0.0, -2.0], [0.0, 0.0], [2.0, 0.0]], Sides::Left)?;
    let rod = Segment::new([-0.5, -0.5], [0.5, 0.5])?;
    let hit = query::cast_shape(
        rod.at(at(0.25, 0.375)),
        Cast::new([1.0, 0.0])?,
        step.at(at(0.0, 0.0)),
        1.0,
    );
    assert!(hit.is_some_and(|hit| (hit.time - 0.125).abs() < 1e-5), "{hit:?}");
    Ok(())
}

#[test]
fn a_turning_point_does_not_leak_through_a_joint() -> Outcome {
    let wall = Chain::open([[0.0, 0.0], [0.3, 0.0], [0.6, 0.0], [0.9, 0.0]], Sides::Both)?;
    for step in 1..200u8 {
        let velocity = [0.03 * f32::from(step) - 3.0, if step % 2 == 0 { -0.479 } else { 0.479 }];
        let (start, motion) =
            (at(0.3 - 0.75 * velocity[0], -0.75 * velocity[1]), Motion::new(velocity, 0.92)?);
        let (point, wall) = (Point::new(), wall.at(at(0.0, 0.0)));
        let hit = query::time_of_impact(point.at(start), motion, wall, Motion::STILL, 1.0);
        assert!(hit.is_some_and(|hit| (hit.time - 0.75).abs() < 1e-4), "{velocity:?}: {hit:?}");
    }
    Ok(())
}

#[test]
fn corners_that_clip_each_other_within_the_allowed_depth_pass() -> Outcome {
    let block = Polygon::new([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]])?;
    let cast = Cast::new([1.0, -1.0])?.with_allowed_depth(0.015)?;
    assert_eq!(
        query::cast_shape(block.at(at(-1.0, -0.997)), cast, block.at(at(0.0, 0.0)), 1.0),
        None
    );
    Ok(())
}

/// The middle of this triangle's box is nearly on its long side, so it sinks past that point.
#[test]
fn a_lopsided_shape_that_may_sink_is_stopped_by_a_one_sided_floor() -> Outcome {
    struct Wedge;
    impl SupportMap for Wedge {
        type Scalar = f32;

        fn support(&self, direction: Vector2<f32>) -> Point2<f32> {
            let height = |corner: &[f32; 2]| direction.dot(&Vector2::from(*corner));
            let corners = [[-1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].into_iter();
            corners.max_by(|a, b| height(a).total_cmp(&height(b))).unwrap().into()
        }
    }
    let floor = Chain::open([[-9.0, 0.0], [9.0, 0.0]], Sides::Left)?;
    let wedge = Wedge.at(Pose::new([0.0, 3.0], -std::f32::consts::FRAC_PI_4)?);
    let fall = Motion::new([0.0, -6.0], 1e-3)?.with_allowed_depth(0.1)?;
    let hit = query::time_of_impact(wedge, fall, floor.at(at(0.0, 0.0)), Motion::STILL, 1.0);
    assert!(hit.is_some_and(|hit| (hit.time - 3.1 / 6.0).abs() < 1e-3), "{hit:?}");
    Ok(())
}

/// The corner next to the shape's deepest point is outside it, and beyond the margin.
#[test]
fn a_users_polygon_that_lies_across_an_edge_has_a_manifold() -> Outcome {
    let leaf = [
        [0.3762, -0.048],
        [0.3833, -0.1628],
        [0.46, -0.1168],
        [0.5614, 0.063],
        [0.6282, 0.2714],
        [0.6212, 0.3862],
        [0.5445, 0.3402],
        [0.443, 0.1603],
    ];
    let leaf = Shard::<f32>::new(&leaf.map(V::from), true);
    let rock = Polygon::new([[0.3667, -0.6352], [0.5837, 0.0], [0.2579, 0.4468], [-1.138, 0.0]])?;
    let manifolds = query::manifolds(rock.at(at(0.0, 0.0)), leaf.at(at(0.0, 0.0)), 0.006);
    assert!(manifolds.iter().any(|manifold| manifold.separation() < -0.1), "{manifolds:?}");
    Ok(())
}

/// Every vertex of each is on the other's boundary.
#[test]
fn concave_shapes_that_coincide_overlap() -> Outcome {
    let ell =
        Polygon::new([[0.0, 0.0], [2.0, 0.0], [2.0, 1.0], [1.0, 1.0], [1.0, 2.0], [0.0, 2.0]])?;
    let block = TileMap::new([true; 4], 2, [1.0, 1.0])?;
    let (ell, block) = (ell.at(at(0.0, 0.0)), block.at(at(0.0, 0.0)));
    for (a, b) in [(ell, ell), (block, block), (ell, block), (block, ell)] {
        // The shortest way out of any of these is from 1 to 2 long.
        let contact = query::contact(a, b, 0.0);
        assert!(contact.is_some_and(|it| (-2.0..-0.2).contains(&it.distance)), "{contact:?}");
        let hit = query::cast_shape(a, Cast::new([1.0, -1.0])?, b, 1.0);
        assert_eq!(hit.map(|hit| hit.kind), Some(HitKind::Overlap));
    }
    Ok(())
}

#[test]
fn a_rod_that_lies_on_a_face_and_overhangs_it_is_stopped() -> Outcome {
    let (block, rod) = (TileMap::new([true; 4], 2, [1.0, 1.0])?, Rectangle::new([0.0, 0.75])?);
    let cast = Cast::new([0.5, -0.75])?;
    let hit = query::cast_shape(rod.at(at(0.0, -0.25)), cast, block.at(at(0.0, 0.0)), 1.0);
    assert_eq!(hit.map(|hit| (hit.time, hit.contact.normal)), Some((0.0, Vector2::x())));
    Ok(())
}

#[test]
fn a_ray_from_the_wall_of_a_small_hole_between_long_parts_is_stopped() -> Outcome {
    for step in 0..200u8 {
        let turn = 0.03 * f32::from(step);
        let plank = Rectangle::new([30.0, 0.5])?;
        let side = |index: u8| {
            Pose::new([0.0, 0.0], turn + 2.1 * f32::from(index))?.compose(at(11.0, 0.51))
        };
        let frame = Compound::new([(plank, side(0)?), (plank, side(1)?), (plank, side(2)?)])?;
        let frame = frame.at(at(0.0, 0.0));
        let outward = [turn.cos(), turn.sin()];
        let wall = query::cast_ray(Ray::new([0.0, 0.0], outward)?, frame, 1.0).unwrap().point;
        for back in [0.0, 1e-7, 1e-6] {
            let ray = Ray::new(wall + Vector2::from(outward) * back, outward)?;
            assert!(query::cast_ray(ray, frame, 1.0).is_some_and(|hit| hit.time < 1e-4), "{step}");
        }
    }
    Ok(())
}

#[test]
fn a_flat_shape_of_a_user_that_lies_on_a_corner_is_stopped_as_it_turns_in() -> Outcome {
    let blade = Shape::custom(Shard::new(&[V::new(-1.25, 0.0), V::new(1.25, 0.0)], false))?;
    let block = TileMap::new([true; 16], 4, [1.0, 1.0])?;
    let motion = Motion::new([-1.0, 0.75], -1.0)?.about([0.75, 0.75])?;
    let (blade, block) = (blade.at(at(0.0, 0.0)), block.at(at(0.0, 0.0)));
    let hit = query::time_of_impact(blade, motion, block, Motion::STILL, 2.0);
    assert!(hit.is_some_and(|hit| hit.time < 1e-4), "{hit:?}");
    Ok(())
}

#[test]
fn a_tip_that_is_thinner_than_the_allowed_depth_does_not_slip_under_a_corner() -> Outcome {
    let ring = [V::new(0.0, 0.0), V::new(0.5, 0.02), V::new(0.2, 0.12)];
    let (shard, block) =
        (Shape::custom(Shard::new(&ring, false))?, TileMap::new([true; 2], 2, [0.3, -0.3])?);
    let cast = Cast::new([-1.0, -1.0])?.with_allowed_depth(0.0045)?;
    let hit = query::cast_shape(shard.at(at(0.1, 0.1034)), cast, block.at(at(0.0, 0.0)), 0.3);
    assert!(hit.is_some_and(|hit| (0.1034..0.11).contains(&hit.time)), "{hit:?}");
    Ok(())
}

#[test]
fn a_flat_ellipse_only_touches_a_pin_at_its_centre() -> Outcome {
    let pins = Compound::new([at(0.0, 0.0), at(3.0, 0.0)].map(|place| (Point::new(), place)))?;
    let (blade, pose) = (Ellipse::new([0.0, 0.25])?, Pose::new([0.0, 0.0], 0.5)?);
    let contact = query::contact(blade.at(pose), pins.at(at(0.0, 0.0)), 0.1);
    assert!(contact.is_some_and(|it| it.distance.abs() < 1e-6), "{contact:?}");
    Ok(())
}

#[test]
fn a_far_shape_is_nearest_to_a_corner_at_the_origin() -> Outcome {
    let (block, far) = (TileMap::new([true], 1, [0.75, -0.5])?, Rectangle::new([0.7, 0.3])?);
    for step in 1..200u8 {
        let turn = 0.0075 * f32::from(step);
        let pose = Pose::new([-30.0 * turn.cos(), 30.0 * turn.sin()], 9.0 * turn)?;
        let found = query::contact(far.at(pose), block.at(at(0.0, 0.0)), 99.0).unwrap();
        let off =
            query::distance(Point::new().at(at(found.point_a.x, found.point_a.y)), far.at(pose));
        assert!(off < 1e-4, "{step}: {found:?}");
    }
    Ok(())
}

#[test]
fn a_chain_that_leaves_a_narrow_notch_has_its_contact_on_both_chains() -> Outcome {
    let wall =
        Chain::closed([[-0.9, 0.0], [-0.9, -0.015], [0.0, -0.015], [0.0, 0.225]], Sides::Both)?;
    let points = [[3, 2], [0, 2], [0, 0], [1, 0], [1, 1], [2, 1]];
    let spiral = Chain::open(points.map(|it| it.map(|x: u8| 0.15 * f32::from(x))), Sides::Both)?;
    let pose = Pose::from_cos_sin([-0.75, 0.0375], -0.99999815, -0.0019272236)?;
    let (spiral, wall) = (spiral.at(pose), wall.at(at(0.0, 0.0)));
    let found = query::contact(spiral, wall, 0.0).unwrap();
    for (point, chain) in [(found.point_a, spiral), (found.point_b, wall)] {
        assert!(query::distance(Point::new().at(at(point.x, point.y)), chain) < 4e-6, "{found:?}");
    }
    Ok(())
}

#[test]
fn the_tip_of_a_rod_slips_past_the_end_of_a_chain() -> Outcome {
    let wire = Chain::open([[-1.0, 0.0], [0.0, 0.0]], Sides::Both)?;
    let rod = Segment::new([-0.0027, -0.0002], [0.3973, 0.0498])?;
    let manifolds = query::manifolds(wire.at(at(0.0, 0.0)), rod.at(at(0.0, 0.0)), 0.0);
    // The rod is 0.0001375 over the chain's end, and has a slope of 1 in 8.
    let depth = 0.0001375 / 0.125_f32.hypot(1.0);
    assert!(
        matches!(&manifolds[..], [it] if (it.separation() + depth).abs() < 1e-6),
        "{manifolds:?}"
    );
    Ok(())
}

#[test]
fn a_point_that_starts_within_rounding_behind_a_wall_does_not_go_on() -> Outcome {
    let block = Polygon::new([[0.0, 0.0], [0.6, 0.0], [0.6, 0.6], [0.0, 0.6]])?;
    for step in 0..40u8 {
        let (start, cast) = (at(1e-8 * f32::from(step), 5.5e-5), Cast::new([0.4, 0.4])?);
        let hit = query::cast_shape(Point::new().at(start), cast, block.at(at(0.0, 0.0)), 1.0);
        assert!(hit.is_some_and(|hit| hit.time < 1e-5), "{step}: {hit:?}");
    }
    Ok(())
}

#[test]
fn a_point_just_past_a_seam_projects_along_the_face_s_normal() -> Outcome {
    let tile = Rectangle::new([0.5, 0.5])?;
    let floor = Compound::new([(tile, at(0.5, 1.5)), (tile, at(1.5, 1.5))])?;
    for x in [0.999996, 1.000004] {
        let found = query::project_point(floor.at(at(0.0, 0.0)), [x, 2.1867857])?;
        assert_eq!(found.normal, Vector2::y(), "{found:?}");
    }
    Ok(())
}
