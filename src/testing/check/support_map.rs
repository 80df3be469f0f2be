//! Checks a user's shape against the contract of [`SupportMap`].

use alloc::vec::Vec;

use super::Fault;
use crate::convex::{SupportEdge, SupportMap};
use crate::math::{Lanes, Real, Vec2, check, tolerance};
use crate::testing::entropy::even_directions;

/// Checks a shape in several hundred directions of several lengths, exact ties among them.
///
/// Its radius and its support points must be in range, repeatable and the farthest, to rounding.
/// If it has a [`core`](SupportMap::core) or a [`support_edge`](SupportMap::support_edge), they
/// must describe the same set.
///
/// # Errors
/// The first [`Fault`] that it finds.
pub fn check_support_map<T: Real>(
    shape: &(impl SupportMap<Scalar = T> + ?Sized),
) -> Result<(), Fault> {
    let shape: &dyn SupportMap<Scalar = T> = &shape;
    check::length("radius", shape.radius())
        .map_err(|_| Fault::InvalidRadius { radius: shape.radius().widen() })?;
    let answers = directions().map(|direction| Answer::of(shape, direction));
    let answers = answers.collect::<Result<Vec<_>, _>>()?;
    let reach = answers.iter().map(|answer| answer.point.length()).fold(0.0, Lanes::vmax);
    let slack = tolerance::CERTAIN * T::PRECISION * reach;

    for answer in &answers {
        if let Some(other) = answers.iter().find(|other| answer.excess(other.point) > slack) {
            let (point, farther) = (answer.point.widen(), other.point.widen());
            return Err(Fault::NotFarthest { direction: answer.asked.widen(), point, farther });
        }
    }
    for answer in &answers {
        let (asked, direction) = (answer.asked, answer.asked.widen());
        if let Some(core) = shape.core()
            && answer.excess(core.0.support(asked).cast()).abs() > slack
        {
            return Err(Fault::CoreDisagrees { direction });
        }
        if let Some(edge) = shape.support_edge(asked.vector())
            && !is_side(shape, edge, &answers, slack)?
        {
            return Err(Fault::NotASide { direction });
        }
    }
    Ok(())
}

/// The axes and diagonals exactly, where ties are, and a fan of others at three lengths.
fn directions<T: Real>() -> impl Iterator<Item = Vec2<T>> {
    let steps = [0.0, -0.0, 1.0, -1.0];
    let exact = steps.into_iter().flat_map(move |x| steps.map(|y| Vec2::new(x, y)));
    let lengths = [1.0, 1.0 / 1024.0, 1024.0].into_iter().cycle();
    let fan = even_directions(359).zip(lengths).map(|(direction, length)| direction * length);
    exact.filter(|&direction| direction != Vec2::ZERO).chain(fan).map(Vec2::cast)
}

struct Answer<T> {
    asked: Vec2<T>,
    point: Vec2<f64>,
}

impl<T: Real> Answer<T> {
    fn of(shape: &dyn SupportMap<Scalar = T>, asked: Vec2<T>) -> Result<Self, Fault> {
        let (point, direction) = (Vec2::from(shape.support(asked.vector())), asked.widen());
        if check::point("support", point).is_err() {
            Err(Fault::InvalidSupport { direction, point: point.widen() })
        } else if shape.support(asked.vector()) != point.point() {
            Err(Fault::Unrepeatable { direction })
        } else {
            Ok(Self { asked, point: point.cast() })
        }
    }

    /// How much farther than this answer `point` is, along the direction asked.
    fn excess(&self, point: Vec2<f64>) -> f64 {
        let direction = self.asked.cast::<f64>();
        direction.dot(point - self.point) / direction.length()
    }
}

/// Whether both ends are in the core, and nothing of the core is beyond their line.
fn is_side<T: Real>(
    shape: &dyn SupportMap<Scalar = T>,
    edge: SupportEdge<T>,
    answers: &[Answer<T>],
    slack: f64,
) -> Result<bool, Fault> {
    let [start, end] = [edge.start, edge.end].map(|point| Vec2::from(point).cast::<f64>());
    let is_inside = |point| answers.iter().all(|answer| answer.excess(point) <= slack);
    if !(is_inside(start) && is_inside(end)) {
        return Ok(false);
    }
    let Some(normal) = (end - start).right().unit() else { return Ok(true) };
    let is_level = |normal: Vec2<f64>| {
        Answer::of(shape, normal.cast()).map(|answer| answer.excess(start).abs() <= slack)
    };
    Ok(is_level(normal)? || is_level(-normal)?)
}
