//! Plans a path for a robot on a ROS map, or through a gap that it must turn to pass, and draws it.

mod picture;
mod ros_map;
mod search;

use std::f64::consts::FRAC_PI_2;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use clap::Parser;
use narrowphase::planning::{ConfigurationSpace, Grid, Robot, Scene};
use narrowphase::prelude::*;

use crate::ros_map::RosMap;
use crate::search::Lattice;

/// Unless `--step` is given, a large map is searched on a coarser grid of about this many cells.
const USUAL_CELLS: f64 = 1e6;

/// Plans a path for a robot on a ROS map, or through a gap that it must turn to pass, and draws it.
#[derive(Parser)]
#[command(allow_negative_numbers = true)]
struct Arguments {
    /// The YAML file of a ROS map, which names a PGM, PNG, BMP or JPEG image; two built-in rooms if left out
    #[arg(long, value_name = "FILE", requires_all = ["start", "goal"])]
    map: Option<PathBuf>,
    /// Where the robot starts, with its heading in radians
    #[arg(long, value_name = "X,Y,HEADING", value_parser = parse_pose, allow_hyphen_values = true)]
    start: Option<Pose<f64>>,
    /// Where it should end
    #[arg(long, value_name = "X,Y,HEADING", value_parser = parse_pose, allow_hyphen_values = true)]
    goal: Option<Pose<f64>>,
    /// The length of a rectangular robot; the built-in gap is 1.2 wide
    #[arg(long, default_value_t = 1.8)]
    length: f64,
    /// The width of a rectangular robot
    #[arg(long, default_value_t = 0.6)]
    width: f64,
    /// The outline of any other robot, about the point that it turns on
    #[arg(long, value_name = "[[X,Y],...]", value_parser = parse_footprint, conflicts_with_all = ["length", "width"])]
    footprint: Option<Polygon<f64>>,
    /// How far the robot must keep from obstacles
    #[arg(long, default_value_t = 0.0)]
    margin: f64,
    /// Let the robot enter the map's unknown cells
    #[arg(long, requires = "map")]
    allow_unknown: bool,
    /// The side of the cells to search; by default that of the map's, or more on a large map
    #[arg(long)]
    step: Option<f64>,
    /// The number of headings to search
    #[arg(long, default_value_t = 32, value_parser = clap::value_parser!(u16).range(4..=360))]
    headings: u16,
    /// Where to write the picture
    #[arg(long, default_value = "plan.svg")]
    svg: PathBuf,
}

/// Obstacles, the box around them, and the size of their finest detail.
struct Floor {
    scene: Scene<f64>,
    region: Aabb<f64>,
    resolution: f64,
}

fn main() -> anyhow::Result<()> {
    let arguments = Arguments::parse();
    let body: Shape<f64> = match arguments.footprint {
        Some(footprint) => footprint.into(),
        None => Rectangle::from_size([arguments.length, arguments.width])
            .context("bad --length or --width")?
            .into(),
    };
    let robot = Robot::new(body.clone())?.with_margin(arguments.margin).context("bad --margin")?;
    let Floor { scene, region, resolution } = match &arguments.map {
        Some(path) => mapped_floor(path, arguments.allow_unknown)
            .with_context(|| format!("cannot use the map {}", path.display()))?,
        None => two_rooms()?,
    };
    let start = arguments.start.unwrap_or(Pose::new([1.6, 2.1], FRAC_PI_2)?);
    let goal = arguments.goal.unwrap_or(Pose::new([10.6, 1.9], FRAC_PI_2)?);
    for (name, pose) in [("start", start), ("goal", goal)] {
        let (min, max) = (region.min(), region.max());
        ensure!(
            region.contains_point(pose.translation()),
            "the {name} is off the map, which reaches from ({:.2}, {:.2}) to ({:.2}, {:.2})",
            min.x,
            min.y,
            max.x,
            max.y
        );
        ensure!(
            !scene.collides(&robot, pose),
            "the robot does not fit at the {name}: it meets an obstacle, an unknown cell or the map's edge"
        );
    }

    let coarse = (4.0 * region.half_extents().product() / USUAL_CELLS).sqrt();
    let step = arguments.step.unwrap_or(resolution * (coarse / resolution).ceil());
    let grid = Grid::covering(region, step).context("bad --step")?;
    let space = ConfigurationSpace::conservative(&scene, &robot, arguments.headings.into())?;
    let lattice = Lattice::new(&space, grid)?;
    let path = lattice.search(start, goal)?;
    for (index, leg) in path.windows(2).enumerate() {
        let collision = scene.first_collision(&robot, leg[0], leg[1]);
        ensure!(collision.is_none(), "step {index} is blocked: {collision:?}");
    }
    let clearances = path.iter().filter_map(|&pose| scene.clearance(&robot, pose));
    let least = clearances.map(|nearest| nearest.distance).fold(f64::INFINITY, f64::min);

    let output = arguments.svg;
    let picture = picture::draw(&scene, lattice.blocked_at(start), &body, &path)?;
    svg::save(&output, &picture).with_context(|| format!("cannot write {}", output.display()))?;
    println!(
        "{} steps, all free by the continuous check; least clearance {:.3}",
        path.len() - 1,
        least + robot.margin()
    );
    println!("wrote {}", output.display());
    Ok(())
}

fn parse_pose(text: &str) -> anyhow::Result<Pose<f64>> {
    let numbers: Result<Vec<f64>, _> =
        text.split(',').map(|number| number.trim().parse()).collect();
    let Ok(&[x, y, heading]) = numbers.as_deref() else {
        bail!("expected three numbers with commas between them, such as 1.5,-2,0")
    };
    Ok(Pose::new([x, y], heading)?)
}

fn parse_footprint(text: &str) -> anyhow::Result<Polygon<f64>> {
    Ok(Polygon::new(serde_norway::from_str::<Vec<[f64; 2]>>(text)?)?)
}

/// A map, with a fence around it.
fn mapped_floor(path: &Path, allow_unknown: bool) -> anyhow::Result<Floor> {
    let RosMap { cells, origin, frees_unknown } = RosMap::open(path, allow_unknown)?;
    if frees_unknown && !allow_unknown {
        eprintln!(
            "warning: this `free_thresh` makes grey 205 free, in which ROS saves unknown cells; \
             set it to 0.196 to keep out of them"
        );
    }
    let mut scene = Scene::default();
    let map = scene.insert_occupancy(&cells)?;
    scene.set_pose(map, origin)?;

    let far = cells.grid().aabb().max();
    let border = [[0.0, 0.0], [far.x, 0.0], [far.x, far.y], [0.0, far.y], [0.0, 0.0]];
    let fence = Chain::open(border, Sides::Both)?;
    let region = fence.at(origin).aabb();
    scene.insert(fence, origin)?;
    Ok(Floor { scene, region, resolution: cells.grid().cell_size() })
}

/// Two rooms joined by a gap, as one outline with one hole, and some furniture.
fn two_rooms() -> Result<Floor, Error> {
    let outside = vec![[0.0, 0.0], [12.0, 0.0], [12.0, 7.0], [0.0, 7.0]];
    #[rustfmt::skip]
    let rooms = vec![
        [0.3, 0.3], [5.7, 0.3], [5.7, 4.5], [6.3, 4.5], [6.3, 0.3], [11.7, 0.3], [11.7, 5.5],
        [10.5, 6.7], [6.3, 6.7], [6.3, 5.7], [5.7, 5.7], [5.7, 6.7], [0.3, 6.7],
    ];
    let walls = Polygon::with_holes(outside, [rooms])?;
    let desk = [[0.0, 0.0], [0.7, 0.0], [0.7, 2.6], [-0.7, 2.6], [-0.7, 1.9], [0.0, 1.9]];
    let region = walls.at(Pose::IDENTITY).aabb();
    let scene = Scene::new([
        (Shape::from(walls), Pose::IDENTITY),
        (Polygon::new(desk)?.into(), Pose::new([8.3, 0.3], 0.0)?),
        (Rectangle::new([0.7, 0.45])?.into(), Pose::new([3.7, 2.2], 0.4)?),
    ])?;
    Ok(Floor { scene, region, resolution: 0.05 })
}
