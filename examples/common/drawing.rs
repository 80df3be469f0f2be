//! Pictures of a world, as SVG. The y axis points up.

use std::f64::consts::TAU;
use std::path::Path;

use anyhow::Context;
use narrowphase::prelude::*;
use svg::node::element::{Group, Path as Curve, Rectangle as Backdrop, path::Data};
use svg::{Document, Node};

const PIXELS: f64 = 1200.0;
const BORDER: f64 = 12.0;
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
    /// Every collider and every contact of a world.
    pub fn of<T: Real + Into<f64>, U, D>(world: &CollisionWorld<T, U, D>) -> Self {
        let boxes = world.iter().map(|(_, collider)| collider.placed().aabb());
        let all = boxes.reduce(|all, next| all.union(&next));
        let [min, max] = all.map_or([Point2::origin(); 2], |all| [all.min(), all.max()].map(widen));
        let scale = PIXELS / Some((max - min).max()).filter(|&span| span > 0.0).unwrap_or(1.0);
        let mut drawing = Self {
            corner: Point2::new(min.x, max.y),
            scale,
            size: ((max - min) * scale).add_scalar(2.0 * BORDER).map(f64::ceil),
            layers: Group::new().set("stroke", INK).set("stroke-width", 0.6),
        };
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

    /// Draws a shape over what is there, most concave ones by their parts. A half-plane is left out.
    pub fn shape<T: Real + Into<f64>>(&mut self, shape: &Shape<T>, pose: Pose<T>, fill: &str) {
        #[cfg(feature = "union")]
        if let Shape::MultiPolygon(polygon) = shape {
            let rings = polygon.rings().into_iter().fold(Data::new(), |data, ring| {
                self.trace(data, ring.iter().map(|point| widen(pose.transform_point(point))))
                    .close()
            });
            return self.layers.append(Curve::new().set("d", rings).set("fill", fill));
        }
        if let Some(convex) = shape.as_support_map() {
            self.convex(shape, convex, pose, fill);
        } else if let Shape::Chain(chain) = shape {
            let closing = chain.points().first().filter(|_| chain.is_closed());
            let points = chain.points().iter().chain(closing);
            let line =
                self.trace(Data::new(), points.map(|point| widen(pose.transform_point(point))));
            self.layers
                .append(Curve::new().set("d", line).set("fill", "none").set("stroke-width", 2));
        } else if let Ok(compound) = Compound::new([(shape.clone(), pose)]) {
            compound.parts().iter().for_each(|part| self.shape(&part.shape, part.pose, fill));
        }
    }

    fn convex<T: Real + Into<f64>>(
        &mut self,
        shape: &Shape<T>,
        convex: &dyn SupportMap<Scalar = T>,
        pose: Pose<T>,
        fill: &str,
    ) {
        let core = match shape {
            Shape::Point(_) | Shape::Circle(_) => vec![Point2::origin()],
            Shape::Segment(segment) => vec![segment.a(), segment.b()],
            Shape::Capsule(capsule) => vec![capsule.a(), capsule.b()],
            Shape::Rectangle(rectangle) => rectangle.vertices().to_vec(),
            Shape::ConvexPolygon(polygon) => polygon.vertices().to_vec(),
            _ => (0..64)
                .map(|step| (f64::from(step) * TAU / 64.0).sin_cos())
                .map(|(sin, cos)| convex.support(Vector2::new(cos, sin).cast()))
                .collect(),
        };
        let mut core: Vec<_> =
            core.iter().map(|point| widen(pose.transform_point(point))).collect();
        core.dedup();
        let outline = self.outline(&core, convex.radius().into());
        self.layers.append(Curve::new().set("d", outline).set("fill", fill));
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
        let mut ticks = Vec::new();
        for pair in world.contacts() {
            let origin = Point2::from(world[pair.a].pose().translation());
            for manifold in pair.manifolds {
                let tick = manifold.normal().map(Into::into) * 5.0 / self.scale;
                let points = manifold.points().iter().map(|point| widen(origin + point.offset_a));
                ticks.extend(points.map(|point| [point, point + tick]));
            }
        }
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

    /// The boundary of a convex, counter-clockwise core that is grown by `radius`.
    fn outline(&self, core: &[Point2<f64>], radius: f64) -> Data {
        if radius == 0.0 {
            return self.trace(Data::new(), core.iter().copied()).close();
        }
        let sides = (0..core.len().max(2)).map(|index| {
            let [start, end] = [index, index + 1].map(|index| core[index % core.len()]);
            // A point has two sides of no length, back to back.
            let fallback = if index == 0 { Vector2::x() } else { -Vector2::x() };
            let along = (end - start).try_normalize(0.0).unwrap_or(fallback);
            [start, end].map(|point| self.pixel(point + Vector2::new(along.y, -along.x) * radius))
        });
        let sides: Vec<_> = sides.collect();
        let radius = rounded(radius * self.scale);
        let start = Data::new().move_to(sides[sides.len() - 1][1]);
        let corner_then_side = |data: Data, &[(x, y), end]: &[(f32, f32); 2]| {
            data.elliptical_arc_to((radius, radius, 0, 0, 0, x, y)).line_to(end)
        };
        sides.iter().fold(start, corner_then_side).close()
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
