//! Shapes that turn onto one-sided chains, into corners and onto their own ends.

use narrowphase::prelude::*;

type Outcome = Result<(), Error>;

fn impact<T: Real>(shape: Placed<T>, motion: Motion<T>, solid: &impl Place<T>) -> Option<Hit<T>> {
    query::time_of_impact(shape, motion, solid.at(Pose::IDENTITY), Motion::STILL, T::one())
}

#[test]
fn a_hook_is_stopped_by_the_front_of_a_one_sided_chain() -> Outcome {
    let ledge = Chain::open([[0.0, 0.0], [4.0, 0.0]], Sides::Left)?;
    let hook = Chain::open([[1.0, 0.5], [1.0, 1.0], [-1.0, 1.0], [-1.0, -5.0]], Sides::Both)?;
    for spin in [0.0, 1e-6_f64] {
        let hit = impact(hook.at(Pose::IDENTITY), Motion::new([0.0, -1.0], spin)?, &ledge);
        assert!(hit.is_some_and(|hit| (hit.time - 0.5).abs() < 1e-5), "{hit:?}");
    }
    Ok(())
}

#[test]
fn a_hook_that_is_partway_through_a_one_sided_chain_falls_back() -> Outcome {
    let floor = Chain::open([[-4.0, 0.0], [4.0, 0.0]], Sides::Left)?;
    let hook = Chain::open([[1.0, 0.5], [1.0, 1.0], [-1.0, 1.0], [-1.0, -5.0]], Sides::Both)?;
    for spin in [0.0, 1e-6_f64] {
        assert_eq!(impact(hook.at(Pose::IDENTITY), Motion::new([0.0, -1.0], spin)?, &floor), None);
    }
    Ok(())
}

#[test]
fn a_rod_that_may_sink_does_not_turn_out_through_an_inner_corner() -> Outcome {
    let corner = Chain::open([[24.0, -24.0], [52.0, 0.0], [36.0, 36.0]], Sides::Both)?;
    let rod = Segment::new([-16.0, 0.0], [16.0, 0.0])?;
    let pose = Pose::new([44.441358, 16.164919], (-36.0_f64).atan2(16.0))?;
    for step in 0..100u8 {
        let velocity = [17.0 + 0.02 * f64::from(step), -35.8246];
        let motion = Motion::new(velocity, 0.5)?.with_allowed_depth(0.24)?;
        let hit = impact(rod.at(pose), motion, &corner);
        assert!(hit.is_some_and(|hit| (0.03..0.06).contains(&hit.time)), "{velocity:?}: {hit:?}");
    }
    Ok(())
}

/// Its end sinks just as fast as the depth that it may have grows.
#[test]
fn a_rod_that_tips_on_a_floor_is_not_capped() -> Outcome {
    let floor = Chain::open([[-2.0, 0.0], [2.0, 0.0]], Sides::Left)?;
    let rod = Segment::new([-1.0, 0.0], [1.0, 0.0])?;
    let motion = Motion::new([0.0, 0.25], 0.5_f64)?.with_allowed_depth(0.015)?;
    let hit = impact(rod.at(Pose::IDENTITY), motion, &floor);
    assert!(hit.is_some_and(|hit| hit.kind == HitKind::Impact && hit.time <= 0.0601), "{hit:?}");
    Ok(())
}

#[test]
fn a_turning_ball_that_lands_just_before_a_corner_has_the_normal_of_the_face() -> Outcome {
    let (block, ball) = (TileMap::new([true], 1, [9.0, 9.0])?, Circle::new(0.25_f32)?);
    for step in 1..200u8 {
        let start = Pose::from_translation([8.0 - 2e-6 * f32::from(step), 15.25])?;
        let hit = impact(ball.at(start), Motion::new([2.0, -12.0], 0.2)?, &block).unwrap();
        assert!(hit.contact.normal.x < 1e-6, "{step}: {hit:?}");
    }
    Ok(())
}

/// The depth that it may have shrinks as it turns flat.
#[test]
fn a_thin_shape_that_turns_flat_does_not_sink_through_a_thin_floor() -> Outcome {
    let chain = Chain::open([[-4.0, 0.0], [0.3, 0.0], [4.0, 0.0]], Sides::Both)?;
    let floors: [Shape<f64>; 2] = [chain.into(), Segment::new([-4.0, 0.0], [4.0, 0.0])?.into()];
    let shapes: [Shape<f64>; 3] = [
        Segment::new([-0.5, 0.0], [0.5, 0.0])?.into(),
        Rectangle::new([0.5, 0.001])?.into(),
        Ellipse::new([0.5, 0.001])?.into(),
    ];
    for (floor, shape) in floors.iter().flat_map(|floor| shapes.iter().map(move |it| (floor, it))) {
        for step in 0..400_u16 {
            // It would lie flat at half the time, at a height of 0.02 to -0.02.
            let start = Pose::new([0.0, 1.145 - 1e-4 * f64::from(step)], 1.5)?;
            let motion = Motion::new([0.0, -2.25], -3.0)?.with_allowed_depth(0.015)?;
            let time = impact(shape.at(start), motion, floor).unwrap().time;
            let height = start.translation()[1] - 2.25 * time;
            let half_width = 0.5 * (1.5 - 3.0 * time).sin().abs();
            assert!(height >= 0.5 * half_width - 1e-6, "{shape:?} on {floor:?}, {step}: {height}");
            assert!(height <= half_width + 0.001, "{shape:?} on {floor:?}, {step}: {height}");
        }
    }
    Ok(())
}
