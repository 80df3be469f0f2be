//! A shape and its pose as the visitor types them. The crate's constructors judge the numbers.

use anyhow::{Context, Result, bail, ensure};
use narrowphase::prelude::*;
use serde::Deserialize;

/// The most numbers in a field. The Minkowski difference of two outlines grows with their product.
const MAX_NUMBERS: usize = 128;

#[derive(Deserialize)]
pub struct Figure {
    #[serde(flatten)]
    kind: Kind,
    position: Field,
    degrees: Field,
}

#[derive(Deserialize)]
#[serde(tag = "kind")]
enum Kind {
    Point,
    Circle { radius: Field },
    Segment { a: Field, b: Field },
    Capsule { a: Field, b: Field, radius: Field },
    Rectangle { half_extents: Field, radius: Field },
    Ellipse { half_extents: Field },
    ConvexPolygon { vertices: Field, radius: Field },
    Polygon { outline: Field },
    Chain { points: Field },
}

/// A value, and the Rust expression that makes it.
pub struct Quoted<T> {
    pub value: T,
    pub code: String,
}

impl Figure {
    pub fn shape(&self) -> Result<Quoted<Shape<f64>>> {
        let (value, code): (Shape<f64>, _) = match &self.kind {
            Kind::Point => (Point::new().into(), "Point::new()".into()),
            Kind::Circle { radius } => {
                let radius = radius.number("radius")?;
                (Circle::new(radius)?.into(), format!("Circle::new({radius:?})?"))
            }
            Kind::Segment { a, b } => {
                let (a, b) = (a.point("a")?, b.point("b")?);
                (Segment::new(a, b)?.into(), format!("Segment::new({a:?}, {b:?})?"))
            }
            Kind::Capsule { a, b, radius } => {
                let (a, b, radius) = (a.point("a")?, b.point("b")?, radius.number("radius")?);
                let code = format!("Capsule::new({a:?}, {b:?}, {radius:?})?");
                (Capsule::new(a, b, radius)?.into(), code)
            }
            Kind::Rectangle { half_extents, radius } => {
                let (half, radius) =
                    (half_extents.point("half_extents")?, radius.number("radius")?);
                let code = format!("Rectangle::new({half:?})?{}", rounding(radius));
                (Rectangle::new(half)?.rounded(radius)?.into(), code)
            }
            Kind::Ellipse { half_extents } => {
                let half = half_extents.point("half_extents")?;
                (Ellipse::new(half)?.into(), format!("Ellipse::new({half:?})?"))
            }
            Kind::ConvexPolygon { vertices, radius } => {
                let (vertices, radius) = (vertices.points("vertices")?, radius.number("radius")?);
                let code = format!("ConvexPolygon::new({vertices:?})?{}", rounding(radius));
                (ConvexPolygon::new(vertices)?.rounded(radius)?.into(), code)
            }
            Kind::Polygon { outline } => {
                let outline = outline.points("outline")?;
                (Polygon::new(&outline)?.into(), format!("Polygon::new({outline:?})?"))
            }
            Kind::Chain { points } => {
                let points = points.points("points")?;
                let code = format!("Chain::open({points:?}, Sides::Both)?");
                (Chain::open(points, Sides::Both)?.into(), code)
            }
        };
        Ok(Quoted { value, code })
    }

    pub fn pose(&self) -> Result<Quoted<Pose<f64>>> {
        let (position, degrees) =
            (self.position.point("position")?, self.degrees.number("degrees")?);
        Ok(Quoted {
            value: Pose::new(position, degrees.to_radians())?,
            code: format!("Pose::new({position:?}, f64::to_radians({degrees:?}))?"),
        })
    }
}

fn rounding(radius: f64) -> String {
    if radius == 0.0 { String::new() } else { format!(".rounded({radius:?})?") }
}

/// Numbers, with spaces, commas, semicolons or brackets between them.
#[derive(Deserialize)]
pub struct Field(String);

impl Field {
    pub fn number(&self, name: &str) -> Result<f64> {
        let [number] = self.numbers(name)?[..] else { bail!("`{name}` needs one number") };
        Ok(number)
    }

    fn point(&self, name: &str) -> Result<[f64; 2]> {
        self.numbers(name)?.try_into().ok().with_context(|| format!("`{name}` needs an x and a y"))
    }

    fn points(&self, name: &str) -> Result<Vec<[f64; 2]>> {
        let numbers = self.numbers(name)?;
        let (points, rest) = numbers.as_chunks();
        ensure!(rest.is_empty(), "the last point of `{name}` has no y");
        Ok(points.to_vec())
    }

    fn numbers(&self, name: &str) -> Result<Vec<f64>> {
        let words = self.0.split(|it: char| it.is_whitespace() || ",;()[]".contains(it));
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        ensure!(words.len() <= MAX_NUMBERS, "this page takes {} points at most", MAX_NUMBERS / 2);
        let parse = |word: &str| {
            // The page writes its own numbers with a true minus sign.
            word.replace('−', "-")
                .parse()
                .ok()
                .with_context(|| format!("`{name}` has {word:?}, which is not a number"))
        };
        words.into_iter().map(parse).collect()
    }
}

/// Asks which figure the pointer is on.
#[derive(Deserialize)]
pub struct Pick {
    figures: Vec<Figure>,
    point: [f64; 2],
    /// How far the pointer may miss.
    reach: f64,
}

impl Pick {
    /// The index of the figure under the pointer, or else of one near it. Of several it is the one
    /// whose boundary is nearest, so that one inside another can be picked.
    pub fn answer(self) -> Result<Option<usize>> {
        let mut hits = Vec::new();
        for (index, figure) in self.figures.iter().enumerate() {
            let (shape, pose) = (figure.shape()?.value, figure.pose()?.value);
            let distance = query::project_point(shape.at(pose), self.point)?.distance;
            // Nobody can press inside a line or a speck, so a press near one is on it.
            let area = shape.mass_properties().map_or(0.0, |mass| mass.area);
            let is_thin = area <= self.reach * shape.at(pose).bounding_circle().radius;
            let is_beside = distance > 0.0 && !is_thin;
            hits.extend((distance <= self.reach).then_some((is_beside, distance.abs(), index)));
        }
        let best = hits.into_iter().min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        Ok(best.map(|(.., index)| index))
    }
}
