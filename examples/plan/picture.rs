//! The picture of a plan.

use narrowphase::debug::Outliner;
use narrowphase::geometry::trace_mask;
use narrowphase::planning::{OccupancyGrid, Scene};
use narrowphase::prelude::*;
use svg::node::element::{Group, Path, Rectangle as Backdrop};

/// The width of the picture, in pixels.
const WIDTH: f64 = 720.0;

/// How many pixels a line may be from its curve.
const TOLERANCE: f64 = 0.1;

/// How far the robot travels between two of its outlines, in pixels.
const SPACING: f64 = 36.0;

/// The obstacles in grey, the blocked cells in yellow, and the robot along its path.
pub fn draw(
    scene: &Scene<f64>,
    blocked: &OccupancyGrid<f64>,
    body: &Shape<f64>,
    path: &[Pose<f64>],
) -> Result<svg::Document, Error> {
    let grid = blocked.grid();
    let (corner, size) = (grid.aabb().min(), grid.aabb().half_extents() * 2.0);
    let (scale, height) = (WIDTH / size.x, (WIDTH * size.y / size.x).ceil());
    let line = |points: &mut dyn Iterator<Item = Point2<f64>>| {
        let offsets = points.map(|point| (point - corner) * scale);
        let pixels: Vec<_> =
            offsets.map(|it| format!("{:.1},{:.1}", it.x, height - it.y)).collect();
        format!("M{}", pixels.join(" "))
    };
    let outliner = Outliner::new(TOLERANCE / scale)?;
    let outlines = |shapes: &[Placed<f64>]| -> Result<Path, Error> {
        let mut data = String::new();
        for &shape in shapes {
            let outline = outliner.shape(shape)?;
            data.extend(outline.rings().iter().map(|ring| line(&mut ring.iter().copied()) + "z"));
            data.extend(outline.paths().iter().map(|path| line(&mut path.iter().copied())));
        }
        Ok(Path::new().set("d", data))
    };

    let rings =
        trace_mask(blocked.values().iter().copied(), grid.size()[0], [grid.cell_size(); 2])?;
    let ring =
        |ring: &Vec<Point2<f64>>| line(&mut ring.iter().map(|point| corner + point.coords)) + "z";
    let cells = Path::new().set("d", rings.iter().map(ring).collect::<String>());

    let mut robots =
        Group::new().set("fill", "#8fbcdb").set("fill-opacity", 0.2).set("stroke", "#3b6e94");
    let mut last = None::<Pose<f64>>;
    for (index, &pose) in path.iter().enumerate() {
        let is_far =
            |last: Pose<f64>| (pose.translation() - last.translation()).norm() * scale >= SPACING;
        if last.is_none_or(is_far) || index + 1 == path.len() {
            robots = robots.add(outlines(&[body.at(pose)])?);
            last = Some(pose);
        }
    }
    let obstacles: Vec<_> = scene.parts().map(|(_, part)| part).collect();
    let trail = Path::new().set("d", line(&mut path.iter().map(|pose| pose.translation().into())));
    Ok(svg::Document::new()
        .set("viewBox", (0.0, 0.0, WIDTH, height))
        .set("width", WIDTH)
        .set("height", height)
        .set("stroke-linejoin", "round")
        .add(Backdrop::new().set("width", WIDTH).set("height", height).set("fill", "#fbfaf7"))
        .add(cells.set("fill", "#f6e3b4"))
        .add(
            outlines(&obstacles)?
                .set("fill", "#6b7385")
                .set("stroke", "#6b7385")
                .set("stroke-width", 0.5),
        )
        .add(robots)
        .add(trail.set("fill", "none").set("stroke", "#d7263d").set("stroke-width", 2)))
}
