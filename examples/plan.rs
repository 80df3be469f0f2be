//! Plans a path for a rectangular robot through a gap that it must turn to pass, and draws it.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::Parser;
use narrowphase::minkowski;
use narrowphase::planning::{ConfigurationSpace, Grid, Robot, Scene};
use narrowphase::prelude::*;
use pathfinding::prelude::astar;
use svg::node::element::{Group, Polygon as Figure, Polyline, Rectangle as Backdrop};

/// The corner of the floor plan opposite the origin.
const EXTENT: [f64; 2] = [12.0, 7.0];
const STEP: f64 = 0.25;

/// Plans a path for a rectangular robot through a gap that it must turn to pass, and draws it.
#[derive(Parser)]
struct Arguments {
    /// The length of the robot; the gap is 1.2 wide
    #[arg(long, default_value_t = 1.8)]
    length: f64,
    /// The width of the robot
    #[arg(long, default_value_t = 0.6)]
    width: f64,
    /// The number of headings to search
    #[arg(long, default_value_t = 32, value_parser = clap::value_parser!(u16).range(4..=360))]
    headings: u16,
    /// Where to write the picture
    #[arg(long, default_value = "plan.svg")]
    svg: PathBuf,
}

/// A cell of the grid and a slice of the configuration space.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct State {
    cell: [usize; 2],
    slice: usize,
}

fn main() -> anyhow::Result<()> {
    let Arguments { length, width, headings, svg: output } = Arguments::parse();
    let body = Rectangle::new([length / 2.0, width / 2.0]).context("bad --length or --width")?;
    let (scene, robot) = (floor_plan()?, Robot::new(body)?);
    let space = ConfigurationSpace::conservative(&scene, &robot, headings.into())?;

    let upright = std::f64::consts::FRAC_PI_2;
    let path = search(&space, Pose::new([1.6, 2.1], upright)?, Pose::new([10.6, 1.9], upright)?)?;
    for (index, leg) in path.windows(2).enumerate() {
        let collision = scene.first_collision(&robot, leg[0], leg[1]);
        ensure!(collision.is_none(), "step {index} is blocked: {collision:?}");
    }
    let clearances = path.iter().filter_map(|&pose| scene.clearance(&robot, pose));
    let least = clearances.map(|nearest| nearest.distance).fold(f64::INFINITY, f64::min);

    let picture = draw(&scene, &space.slices()[space.slice_index(path[0])], &body, &path)?;
    svg::save(&output, &picture).with_context(|| format!("cannot write {}", output.display()))?;
    println!(
        "{} steps, all free by the continuous check; least clearance {least:.3}",
        path.len() - 1
    );
    println!("wrote {}", output.display());
    Ok(())
}

/// Two rooms joined by a gap, as one outline with one hole, and some furniture.
fn floor_plan() -> Result<Scene<f64>, Error> {
    let [x, y] = EXTENT;
    let outside = vec![[0.0, 0.0], [x, 0.0], [x, y], [0.0, y]];
    #[rustfmt::skip]
    let rooms = vec![
        [0.3, 0.3], [5.7, 0.3], [5.7, 4.5], [6.3, 4.5], [6.3, 0.3], [11.7, 0.3], [11.7, 5.5],
        [10.5, 6.7], [6.3, 6.7], [6.3, 5.7], [5.7, 5.7], [5.7, 6.7], [0.3, 6.7],
    ];
    let desk = [[0.0, 0.0], [0.7, 0.0], [0.7, 2.6], [-0.7, 2.6], [-0.7, 1.9], [0.0, 1.9]];
    Scene::new([
        (Shape::from(Polygon::with_holes(outside, [rooms])?), Pose::IDENTITY),
        (Polygon::new(desk)?.into(), Pose::new([8.3, 0.3], 0.0)?),
        (Rectangle::new([0.7, 0.45])?.into(), Pose::new([3.7, 2.2], 0.4)?),
    ])
}

/// A* over the grid's cells and the slices.
///
/// Conservative slices make every turn on the spot safe. A straight step is safe if the segment
/// that the reference point travels is free in its slice.
fn search(
    space: &ConfigurationSpace<f64>,
    start: Pose<f64>,
    goal: Pose<f64>,
) -> anyhow::Result<Vec<Pose<f64>>> {
    let grid = Grid::covering(Aabb::new([0.0, 0.0], EXTENT)?, STEP)?;
    let state = |pose: Pose<f64>| {
        ensure!(space.is_free(pose), "the robot does not fit at the start or at the goal");
        let cell = grid.cell_at(pose.translation()).context("a pose is off the floor plan")?;
        Ok(State { cell, slice: space.slice_index(pose) })
    };
    let (start, goal) = (state(start)?, state(goal)?);
    let pose = |state: State| Pose::new(grid.center(state.cell), space.heading(state.slice));
    let travel =
        |a: State, b: State| ((grid.center(a.cell) - grid.center(b.cell)).norm() * 1e3) as u32;

    let (point, count) = (Robot::new(Point::new())?, space.slices().len());
    let successors = |&from: &State| {
        let offsets =
            (-1..=1).flat_map(|x| (-1..=1).map(move |y| [x, y])).filter(|&offset| offset != [0, 0]);
        let steps = offsets.map(|[x, y]| State {
            cell: [from.cell[0].wrapping_add_signed(x), from.cell[1].wrapping_add_signed(y)],
            ..from
        });
        let turns = [1, count - 1].map(|turn| State { slice: (from.slice + turn) % count, ..from });
        let is_free = |&to: &State| match (pose(from), pose(State { slice: from.slice, ..to })) {
            (Ok(a), Ok(b)) => space.slices()[to.slice].first_collision(&point, a, b).is_none(),
            _ => false,
        };
        let cost =
            |to: State| (to, travel(from, to) + 1 + if to.slice == from.slice { 0 } else { 100 });
        steps.chain(turns).filter(is_free).map(cost).collect::<Vec<_>>()
    };
    let (states, _) =
        astar(&start, successors, |&state| travel(state, goal), |&state| state == goal)
            .context("there is no path; try a smaller robot or more headings")?;
    Ok(states.into_iter().map(pose).collect::<Result<_, _>>()?)
}

/// The walls in grey, the slice of the starting heading in yellow, and the robot along its path.
fn draw(
    scene: &Scene<f64>,
    slice: &Scene<f64>,
    body: &Rectangle<f64>,
    path: &[Pose<f64>],
) -> Result<svg::Document, Error> {
    let footprints = path.iter().step_by(3).chain(path.last()).map(|&pose| body.at(pose));
    let trail = list(path.iter().map(|pose| pose.translation().into()));
    Ok(svg::Document::new()
        .set("viewBox", (0.0, 0.0, EXTENT[0], EXTENT[1]))
        .set("width", 720)
        .set("height", 420)
        .set("stroke-width", 0.02)
        .set("stroke-linejoin", "round")
        .add(
            Backdrop::new().set("width", EXTENT[0]).set("height", EXTENT[1]).set("fill", "#fbfaf7"),
        )
        .add(layer(slice.parts().map(|(_, part)| part), "#f6e3b4", "#f6e3b4")?)
        .add(layer(scene.parts().map(|(_, part)| part), "#6b7385", "#6b7385")?)
        .add(layer(footprints, "#8fbcdb", "#3b6e94")?.set("fill-opacity", 0.2))
        .add(
            Polyline::new()
                .set("points", trail)
                .set("fill", "none")
                .set("stroke", "#d7263d")
                .set("stroke-width", 0.05),
        ))
}

/// Convex polygons in one colour.
fn layer<'a>(
    shapes: impl Iterator<Item = Placed<'a, f64>>,
    fill: &str,
    stroke: &str,
) -> Result<Group, Error> {
    let mut group = Group::new().set("fill", fill).set("stroke", stroke);
    for shape in shapes {
        // Adding the origin gives a shape's corners in the world.
        let polygon = minkowski::sum(shape, Point::new().at(Pose::IDENTITY))?;
        group = group.add(Figure::new().set("points", list(polygon.vertices().iter().copied())));
    }
    Ok(group)
}

/// Points as SVG lists them, whose y axis points down.
fn list(points: impl Iterator<Item = Point2<f64>>) -> String {
    points
        .map(|point| format!("{:.2},{:.2}", point.x, EXTENT[1] - point.y))
        .collect::<Vec<_>>()
        .join(" ")
}
