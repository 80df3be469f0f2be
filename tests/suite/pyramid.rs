//! A stack stands only if manifolds have two steady points and their impulses are carried.

use narrowphase::prelude::*;

use common::solver::Solver;

const ROWS: u8 = 20;

/// Stands a pyramid of exactly touching unit boxes for 1,200 steps.
fn stands(unit_box: Shape<f32>) -> Result<(), Error> {
    let mut solver = Solver::new(0.02)?;
    let floor = Collider::new(Rectangle::new([50.0, 0.5])?, Pose::from_translation([0.0, -0.5])?);
    let mut top = solver.add(floor.fixed(), Vector2::zeros());
    for row in 0..ROWS {
        for column in 0..ROWS - row {
            let x = f32::from(column) - f32::from(ROWS - row - 1) / 2.0;
            let pose = Pose::from_translation([x, f32::from(row) + 0.5])?;
            top = solver.add(Collider::new(unit_box.clone(), pose), Vector2::zeros());
        }
    }
    let start = solver.world[top].pose().translation();
    for step in 0..1200 {
        solver.world.update()?;
        solver.solve();
        solver.advance()?;
        let drift = (solver.world[top].pose().translation() - start).norm();
        assert!(drift <= 0.01 * f32::from(ROWS), "the top has moved by {drift} at step {step}");
        let events = solver.world.events();
        assert!(step < 300 || events.is_empty(), "{events:?} at step {step}");
    }
    Ok(())
}

#[test]
fn a_pyramid_of_rectangles_stands() -> Result<(), Error> {
    stands(Rectangle::new([0.5, 0.5])?.into())
}

#[test]
fn a_pyramid_of_polygons_stands() -> Result<(), Error> {
    stands(ConvexPolygon::new([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]])?.into())
}
