//! Exact signed distances and times of first contact, in rational arithmetic.
//!
//! It shares no code with the crate. Only square roots are rounded, to 160 bits.

use std::cmp::Ordering;
use std::ops::{Add, Mul, Neg, Sub};

use dashu_base::{Abs, BitTest, SquareRoot, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::Relaxed as Rational;

const ZERO: Rational = Rational::ZERO;

fn exact(value: f64) -> Rational {
    Rational::try_from(value).unwrap_or_else(|_| panic!("{value} is not finite"))
}

/// Exact if the root has a short binary form.
fn root(square: &Rational) -> Rational {
    let (above, below) = (square.numerator().unsigned_abs(), square.denominator());
    let shift = (320 + below.bit_len()).saturating_sub(above.bit_len()) / 2;
    let digits = ((above << (2 * shift)) / below).sqrt();
    Rational::from_parts(IBig::from(digits), UBig::ONE << shift)
}

/// An exact length or time.
#[derive(Clone, Debug)]
pub struct Exact(Rational);

impl Exact {
    pub fn value(&self) -> f64 {
        self.0.to_f64().value()
    }

    /// How far `value` is from this, rounded only at the end.
    pub fn error_of(&self, value: f64) -> f64 {
        Self((exact(value) - &self.0).abs()).value()
    }

    pub fn minus(&self, other: &Self) -> f64 {
        Self(&self.0 - &other.0).value()
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Point(Rational, Rational);

impl Point {
    fn new(point: impl Into<[f64; 2]>) -> Self {
        let [x, y] = point.into();
        Self(exact(x), exact(y))
    }

    fn dot(&self, other: &Self) -> Rational {
        &self.0 * &other.0 + &self.1 * &other.1
    }

    fn cross(&self, other: &Self) -> Rational {
        &self.0 * &other.1 - &self.1 * &other.0
    }

    fn unit(&self) -> Self {
        self * &root(&(Rational::ONE / self.dot(self)))
    }

    fn turned(&self, Self(cos, sin): &Self) -> Self {
        Self(cos * &self.0 - sin * &self.1, sin * &self.0 + cos * &self.1)
    }

    fn is_backward(&self) -> bool {
        *self < Self(ZERO, ZERO)
    }
}

impl Add for &Point {
    type Output = Point;

    fn add(self, other: Self) -> Point {
        Point(&self.0 + &other.0, &self.1 + &other.1)
    }
}

impl Sub for &Point {
    type Output = Point;

    fn sub(self, other: Self) -> Point {
        Point(&self.0 - &other.0, &self.1 - &other.1)
    }
}

impl Neg for &Point {
    type Output = Point;

    fn neg(self) -> Point {
        Point(-&self.0, -&self.1)
    }
}

impl Mul<&Rational> for &Point {
    type Output = Point;

    fn mul(self, factor: &Rational) -> Point {
        Point(&self.0 * factor, &self.1 * factor)
    }
}

/// A convex set in the world: a core grown by a radius.
#[derive(Clone)]
pub struct Solid {
    /// Counter-clockwise. There may be only one or two.
    corners: Vec<Point>,
    radius: Rational,
}

impl Solid {
    /// The hull of `points`, turned to the direction `axis` and moved to `origin`.
    pub fn new(points: &[[f64; 2]], radius: f64, origin: [f64; 2], axis: [f64; 2]) -> Self {
        let (origin, axis) = (Point::new(origin), Point::new(axis).unit());
        let corners = hull(points).iter().map(|corner| &corner.turned(&axis) + &origin).collect();
        Self { corners, radius: exact(radius) }
    }

    pub fn moved(&self, velocity: impl Into<[f64; 2]>, time: f64) -> Self {
        let step = &Point::new(velocity) * &exact(time);
        Self { corners: self.corners.iter().map(|corner| corner + &step).collect(), ..self.clone() }
    }

    /// The set of all `b - a`, where `a` is in this set. Its sides are those of both, in order.
    pub fn to(&self, b: &Self) -> Self {
        let mirrored: Vec<Point> = self.corners.iter().map(Neg::neg).collect();
        let mut steps: Vec<Point> =
            sides(&mirrored).chain(sides(&b.corners)).map(|(_, step)| step).collect();
        steps.sort_by(by_angle);
        steps.pop();
        let mut corners = vec![mirrored.iter().min().unwrap() + b.corners.iter().min().unwrap()];
        for step in &steps {
            corners.push(&corners[corners.len() - 1] + step);
        }
        Self { corners, radius: &self.radius + &b.radius }
    }

    /// From the surface to the world's origin; negative if that is inside.
    pub fn clearance(&self) -> Exact {
        let mut is_inside = self.corners.len() >= 3;
        let mut least = self.corners.iter().map(|corner| corner.dot(corner)).min().unwrap();
        for (start, step) in sides(&self.corners) {
            let (side, along, square) = (start.cross(&step), -start.dot(&step), step.dot(&step));
            is_inside &= side > ZERO;
            if ZERO < along && along < square {
                least = least.min(&side * &side / square);
            }
        }
        Exact(if is_inside { -root(&least) } else { root(&least) } - &self.radius)
    }

    /// The gap to `b`, or minus the shortest translation that parts the two.
    pub fn signed_distance(&self, b: &Self) -> Exact {
        self.to(b).clearance()
    }

    /// The least of the set along a direction, which is normalised first.
    pub fn least_along(&self, direction: impl Into<[f64; 2]>) -> Exact {
        let direction = Point::new(direction);
        let least = self.corners.iter().map(|corner| corner.dot(&direction)).min().unwrap();
        Exact(least / root(&direction.dot(&direction)) - &self.radius)
    }

    /// When a point that leaves the world's origin with this velocity is first in the set.
    pub fn arrival(&self, velocity: impl Into<[f64; 2]>) -> Option<Exact> {
        let velocity = Point::new(velocity);
        let (speed_squared, mut times) = (velocity.dot(&velocity), Vec::new());
        if self.clearance().0 <= ZERO {
            return Some(Exact(ZERO));
        } else if speed_squared == ZERO {
            return None;
        }
        for corner in &self.corners {
            let miss = velocity.cross(corner);
            let square = &self.radius * &self.radius * &speed_squared - &miss * &miss;
            if square >= ZERO {
                times.push((corner.dot(&velocity) - root(&square)) / &speed_squared);
            }
        }
        for (start, step) in sides(&self.corners) {
            let start = &start + &(&Point(step.1.clone(), -&step.0).unit() * &self.radius);
            let (facing, along) = (velocity.cross(&step), start.cross(&velocity));
            if facing < along && along < ZERO {
                times.push(start.cross(&step) / facing);
            }
        }
        times.into_iter().filter(|time| *time >= ZERO).min().map(Exact)
    }
}

/// Each side that has a length, as its start and the step along it.
fn sides(ring: &[Point]) -> impl Iterator<Item = (Point, Point)> {
    let ends = ring.iter().zip(ring.iter().cycle().skip(1));
    ends.filter(|(start, end)| start != end).map(|(start, end)| (start.clone(), end - start))
}

/// Counter-clockwise, from just past straight down.
fn by_angle(p: &Point, q: &Point) -> Ordering {
    p.is_backward().cmp(&q.is_backward()).then_with(|| ZERO.cmp(&p.cross(q)))
}

fn hull(points: &[[f64; 2]]) -> Vec<Point> {
    let mut sorted: Vec<Point> = points.iter().copied().map(Point::new).collect();
    sorted.sort();
    sorted.dedup();
    let half = |sweep: &mut dyn Iterator<Item = &Point>| {
        let mut chain: Vec<Point> = Vec::new();
        for next in sweep {
            while matches!(&chain[..], [.., p, q] if (q - p).cross(&(next - p)) <= ZERO) {
                chain.pop();
            }
            chain.push(next.clone());
        }
        chain.pop();
        chain
    };
    let corners = [half(&mut sorted.iter()), half(&mut sorted.iter().rev())].concat();
    if corners.is_empty() { sorted } else { corners }
}

#[test]
fn the_oracle_agrees_with_schoolbook_geometry() {
    let square = [[-1.0, -1.0], [1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [0.0, 1.0]];
    let at = |origin, axis, radius| Solid::new(&square, radius, origin, axis);
    let home = at([0.0, 0.0], [1.0, 0.0], 0.0);
    assert_eq!(home.signed_distance(&at([5.0, 6.0], [0.0, 2.0], 0.5)).value(), 4.5);
    assert_eq!(home.signed_distance(&at([0.5, 0.25], [1.0, 0.0], 0.0)).value(), -1.5);
    assert_eq!(home.signed_distance(&at([1.0, 0.0], [1.0, 1.0], 0.0)).value(), -2f64.sqrt());
    assert_eq!(at([0.0, 9.0], [1.0, 0.0], 2.0).least_along([0.0, 7.0]).value(), 6.0);
    let arrival = |origin| at(origin, [1.0, 0.0], 5.0).arrival([2.0, 0.0]).map(|time| time.value());
    assert_eq!([[9.0, 0.5], [9.0, 4.0], [9.0, 6.5]].map(arrival), [Some(1.5), Some(2.0), None]);
}
