//! Pictures of a world, as SVG. The y axis points up.

use std::path::Path;

use anyhow::Context;
use narrowphase::debug::Outliner;
use narrowphase::prelude::*;
use svg::node::element::{Group, Path as Curve, Rectangle as Backdrop, path::Data};
use svg::{Document, Node};

const PIXELS: f64 = 1200.0;
const BORDER: f64 = 12.0;
/// How many pixels a line may be from its curve.
const TOLERANCE: f64 = 0.1;
const PAPER: &str = "#fbfaf7";
const INK: &str = "#3b4252";
const SCENERY: &str = "#c5cad3";
const SENSOR: &str = "#f6d365";
const BODIES: [&str; 5] = ["#8fbcdb", "#a8d5a2", "#f2cf8d", "#c9b1dd", "#8fd3cc"];
const MARK: &str = "#d7263d";

/// A picture of one region, 1,200 pixels along its longer side.
pub struct Drawing {
    /// The point of the world at the top left, inside the border.
    corner: Point2<f64>,
    /// Pixels for each unit of length.
    scale: f64,
    size: Vector2<f64>,
    layers: Group,
}

fn widen<T: Real + Into<f64>>(point: Point2<T>) -> Point2<f64> {
    point.map(Into::into)
}

impl Drawing {
    /// An empty picture of what lies between two corners.
    pub fn of_region(min: Point2<f64>, max: Point2<f64>) -> Self {
        let scale = PIXELS / Some((max - min).max()).filter(|&span| span > 0.0).unwrap_or(1.0);
        Self {
            corner: Point2::new(min.x, max.y),
            scale,
            size: ((max - min) * scale).add_scalar(2.0 * BORDER).map(f64::ceil),
            layers: Group::new().set("stroke", INK).set("stroke-width", 0.6),
        }
    }

    /// Every collider and every contact of a world.
    pub fn of<T: Real + Into<f64>, U, D>(world: &CollisionWorld<T, U, D>) -> Self {
        let bounded = world.iter().filter(|(_, it)| !matches!(it.shape(), Shape::HalfPlane(_)));
        let boxes = bounded.map(|(_, collider)| collider.placed().aabb());
        let all = boxes.reduce(|all, next| all.union(&next));
        let [min, max] = all.map_or([Point2::origin(); 2], |all| [all.min(), all.max()].map(widen));
        let mut drawing = Self::of_region(min, max);
        for (handle, collider) in world.iter() {
            let fill = match (collider.is_sensor(), collider.is_fixed()) {
                (true, _) => SENSOR,
                (_, true) => SCENERY,
                _ => BODIES[handle.index() % BODIES.len()],
            };
            drawing.shape(collider.shape(), collider.pose(), fill);
        }
        drawing.contacts(world);
        drawing
    }

    /// Draws a shape over what is there. One with too many edges for a picture is left out.
    pub fn shape<T: Real + Into<f64>>(&mut self, shape: &Shape<T>, pose: Pose<T>, fill: &str) {
        let Ok(outline) = self.outliner().shape(shape.at(pose)) else { return };
        let trace = |data, points: &Vec<_>| self.trace(data, points.iter().copied().map(widen));
        let rings =
            outline.rings().iter().fold(Data::new(), |data, ring| trace(data, ring).close());
        let paths = outline.paths().iter().fold(Data::new(), trace);
        if !rings.is_empty() {
            self.layers.append(Curve::new().set("d", rings).set("fill", fill));
        }
        if !paths.is_empty() {
            let curve = Curve::new().set("d", paths).set("fill", "none");
            self.layers.append(curve.set("stroke-width", 2));
        }
    }

    /// Draws each run of points as a line. One of no length is a dot.
    pub fn lines<Run>(&mut self, runs: impl IntoIterator<Item = Run>, width: f64)
    where
        Run: IntoIterator<Item = Point2<f64>>,
    {
        let data = runs.into_iter().fold(Data::new(), |data, run| self.trace(data, run));
        let curve = Curve::new().set("d", data).set("fill", "none").set("stroke", MARK);
        self.layers.append(curve.set("stroke-width", width));
    }

    pub fn save(self, path: &Path) -> anyhow::Result<()> {
        let (width, height) = (self.size.x, self.size.y);
        let document = Document::new()
            .set("viewBox", (0.0, 0.0, width, height))
            .set("stroke-linecap", "round")
            .set("stroke-linejoin", "round")
            .add(Backdrop::new().set("width", width).set("height", height).set("fill", PAPER))
            .add(self.layers);
        svg::save(path, &document).with_context(|| format!("cannot write {}", path.display()))
    }

    /// A dot for each contact point, and a tick along its normal.
    fn contacts<T: Real + Into<f64>, U, D>(&mut self, world: &CollisionWorld<T, U, D>) {
        let ticks = self.outliner().contacts(world, T::from_double(5.0 / self.scale));
        let ticks: Vec<_> = ticks.map(|tick| [tick.start, tick.end].map(widen)).collect();
        self.lines(ticks.iter().map(|&[point, _]| [point, point]), 2.6);
        self.lines(ticks, 0.8);
    }

    fn trace(&self, data: Data, run: impl IntoIterator<Item = Point2<f64>>) -> Data {
        let mut pixels = run.into_iter().map(|point| self.pixel(point));
        match pixels.next() {
            Some(first) => pixels.fold(data.move_to(first), Data::line_to),
            None => data,
        }
    }

    fn outliner<T: Real>(&self) -> Outliner<T> {
        let tolerance = (TOLERANCE / self.scale).max(f32::MIN_POSITIVE.into());
        Outliner::new(T::from_double(tolerance)).expect("a pixel is far smaller than the range")
    }

    fn pixel(&self, point: Point2<f64>) -> (f32, f32) {
        let offset = (point - self.corner) * self.scale;
        (rounded(BORDER + offset.x), rounded(BORDER - offset.y))
    }
}

/// Finer digits would only make the file larger.
fn rounded(pixels: f64) -> f32 {
    ((pixels * 100.0).round() / 100.0) as f32
}
