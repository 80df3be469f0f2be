//! The examples' engine: hinges, sleep and bullets on the world's API.

use narrowphase::prelude::*;

use super::{Outcome, at, ball};
use common::solver::Solver;

fn run(solver: &mut Solver, frames: usize) -> Outcome {
    for _ in 0..frames {
        solver.world.update()?;
        solver.solve();
        solver.advance()?;
    }
    Ok(())
}

#[test]
fn a_chain_of_overlapping_links_hangs_straight_down_without_contacts() -> Outcome {
    let mut solver = Solver::new(0.02)?;
    let mut last = solver.add_body(Pose::IDENTITY, [], Vector2::zeros())?;
    let slanted = Pose::new([0.0, 0.0], 0.05)?;
    for y in [0.0, -1.0, -2.0] {
        let link = Collider::new(Capsule::new([0.0, y], [0.0, y - 1.0], 0.1)?, Pose::IDENTITY);
        let link = solver.add_body(slanted, [link], Vector2::zeros())?;
        solver.add_hinge([last, link], slanted.transform_point([0.0, y]), -1.0..=1.0)?;
        last = link;
    }
    run(&mut solver, 300)?;
    let end = solver.world.body_pose(last).unwrap().transform_point([0.0, -3.0]);
    assert!((end.coords.norm() - 3.0).abs() < 0.01 && end.x.abs() < 0.16, "{end}");
    assert_eq!(solver.world.pair_count(), 0);
    Ok(())
}

#[test]
fn a_stack_sleeps_until_a_bullet_hits_it_and_the_bullet_stops_at_a_thin_wall() -> Outcome {
    let mut solver = Solver::new(0.02)?;
    solver.allows_sleep = true;
    for side in [[[-9.0, 0.0], [9.0, 0.0]], [[5.0, 0.0], [5.0, 99.0]]] {
        solver.add(
            Collider::new(Segment::new(side[0], side[1])?, Pose::IDENTITY).fixed(),
            Vector2::zeros(),
        );
    }
    for y in [0.5, 1.5, 2.5] {
        solver.add(Collider::new(Rectangle::new([0.5, 0.5])?, at(0.0, y)), Vector2::zeros());
    }
    run(&mut solver, 120)?;
    assert_eq!(solver.awake_count(), 0);

    let pellet = Collider::new(Circle::new(0.05)?, at(-7.0, 2.5));
    solver.add(pellet.swept(), Vector2::new(300.0, 0.0));
    let shell = solver.add(ball(-7.0, 9.0).swept(), Vector2::new(300.0, 0.0));
    run(&mut solver, 10)?;
    assert_eq!(solver.awake_count(), 5);
    assert!((solver.world[shell].pose().translation().x - 4.5).abs() < 0.05);
    Ok(())
}
