//! Two shapes: their contact, their manifolds and their Minkowski difference.

use anyhow::{Context, Result};
use narrowphase::minkowski::compound_difference;
use narrowphase::prelude::*;
use serde::{Deserialize, Serialize};

use crate::figure::{Field, Figure, Quoted};
use crate::picture::Picture;
use crate::steps::{Search, Step};

#[derive(Deserialize)]
pub struct Case {
    a: Figure,
    b: Figure,
    margin: Field,
    /// For curves.
    tolerance: f64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    bodies: [Body; 2],
    distance: f64,
    /// A distance within this of zero cannot be told from zero.
    rounding: f64,
    normal: [f64; 2],
    /// The nearest or deepest point of each shape.
    witnesses: [[f64; 2]; 2],
    manifolds: Vec<Vec<ContactPoint>>,
    /// All the points `b - a`. It is `None` for a concave shape and an ellipse.
    difference: Option<Picture<f64>>,
    /// The same without the radii, if the shapes are convex.
    core_difference: Option<Picture<f64>>,
    steps: Vec<Step>,
    test: String,
}

/// A shape where it stands.
#[derive(Serialize)]
pub struct Body {
    picture: Picture<f64>,
    position: [f64; 2],
    angle: f64,
}

impl Body {
    pub fn of(shape: Placed<f64>, tolerance: f64) -> Result<Self, Error> {
        let (picture, pose) = (Picture::of(shape, tolerance)?, shape.pose());
        Ok(Self { picture, position: pose.translation().into(), angle: pose.angle() })
    }
}

#[derive(Serialize)]
struct ContactPoint {
    /// On each shape.
    ends: [[f64; 2]; 2],
    separation: f64,
}

struct Operand {
    shape: Quoted<Shape<f64>>,
    pose: Quoted<Pose<f64>>,
}

impl Operand {
    fn new(figure: &Figure) -> Result<Self> {
        Ok(Self { shape: figure.shape()?, pose: figure.pose()? })
    }

    fn placed(&self) -> Placed<'_, f64> {
        self.shape.value.at(self.pose.value)
    }
}

impl Case {
    pub fn answer(self) -> Result<Answer> {
        let first = Operand::new(&self.a).context("Shape A")?;
        let second = Operand::new(&self.b).context("Shape B")?;
        let (a, b, tolerance) = (first.placed(), second.placed(), self.tolerance);
        let margin = self.margin.number("margin")?;
        let contact = query::contact(a, b, f64::INFINITY).context("a shape is empty")?;
        let manifolds = query::manifolds(a, b, margin);

        let search = Search::new([&first, &second].map(|it| (&it.shape.value, it.pose.value)));
        let difference = match &search {
            Some(search) => Some(search.difference(tolerance)?),
            None => match compound_difference(b, a) {
                Ok(compound) => {
                    let parts = compound.parts().iter().map(|part| part.shape.at(part.pose));
                    Some(Picture::of_union(&parts.collect::<Vec<_>>(), tolerance)?)
                }
                Err(Error::UnsuitableShape { .. }) => None,
                Err(error) => return Err(error.into()),
            },
        };
        let in_world = |point: &ManifoldPoint<f64>| ContactPoint {
            ends: [
                a.pose().translation() + point.offset_a,
                b.pose().translation() + point.offset_b,
            ]
            .map(Into::into),
            separation: point.separation,
        };
        Ok(Answer {
            bodies: [Body::of(a, tolerance)?, Body::of(b, tolerance)?],
            distance: contact.distance,
            rounding: rounding(
                reach(a) + reach(b) + (a.pose().translation() - b.pose().translation()).norm(),
            ),
            normal: contact.normal.into(),
            witnesses: [contact.point_a.into(), contact.point_b.into()],
            manifolds: manifolds
                .iter()
                .map(|it| it.points().iter().map(in_world).collect())
                .collect(),
            difference,
            core_difference: search.as_ref().map(|it| it.core_difference(tolerance)).transpose()?,
            steps: search.as_ref().map_or(Ok(Vec::new()), Search::steps)?,
            test: test_of([&first, &second], contact, margin, &manifolds),
        })
    }
}

/// How far a shape may reach from its origin.
pub fn reach(shape: Placed<f64>) -> f64 {
    let circle = shape.bounding_circle();
    (circle.center.coords - shape.pose().translation()).norm() + circle.radius
}

/// The crate's bound on the error of a distance in a case of this size.
pub fn rounding(size: f64) -> f64 {
    8.0 * f64::EPSILON * size
}

/// The case as Rust code, which expects what the crate answers now.
fn test_of(
    [a, b]: [&Operand; 2],
    contact: Contact<f64>,
    margin: f64,
    manifolds: &Manifolds<f64>,
) -> String {
    let (distance, [x, y]) = (contact.distance, contact.normal.into());
    let point_count: usize = manifolds.iter().map(|it| it.points().len()).sum();
    // The crate takes a NaN for 0, and Rust has no literal for that or for infinity.
    let margin = if margin > 0.0 { margin.min(f64::MAX) } else { 0.0 };
    format!(
        "#[test]
fn pair_from_the_playground() -> Result<(), narrowphase::Error> {{
    use narrowphase::prelude::*;

    let a = {};
    let b = {};
    let a = a.at({});
    let b = b.at({});

    let contact = query::contact(a, b, f64::INFINITY).unwrap();
    let (distance, normal) = ({distance:?}, Vector2::new({x:?}, {y:?}));
    assert!((contact.distance - distance).abs() < 1e-9);
    assert!((contact.normal - normal).norm() < 1e-9);

    let manifolds = query::manifolds(a, b, {margin:?});
    assert_eq!(manifolds.iter().map(|it| it.points().len()).sum::<usize>(), {point_count});
    Ok(())
}}
",
        a.shape.code, b.shape.code, a.pose.code, b.pose.code
    )
}
