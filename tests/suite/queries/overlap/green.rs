//! A judge of shared area for shapes in general position, by Green's theorem.
//!
//! It walks along each boundary, finds by bisection where that is inside the other shape, and integrates
//! there by Gauss's rule.

use std::f64::consts::TAU;
use std::iter::Sum;

use narrowphase::nalgebra::Matrix2;

use super::super::calls::V;
use super::super::random::heading;

/// A convex, counter-clockwise ring of one or more corners, grown by a radius, under an affine map that
/// does not mirror.
#[derive(Clone, Debug)]
pub struct Part {
    pub corners: Vec<V>,
    pub radius: f64,
    pub map: Matrix2<f64>,
    pub origin: V,
}

/// A point of a boundary and its velocity, for a time from 0 to 1.
type Path<'a> = Box<dyn Fn(f64) -> [V; 2] + 'a>;

impl Part {
    pub fn polygon(corners: impl IntoIterator<Item = V>, radius: f64) -> Self {
        let corners = corners.into_iter().collect();
        Self { corners, radius, map: Matrix2::identity(), origin: V::zeros() }
    }

    pub fn mapped(&self, map: Matrix2<f64>, shift: V) -> Self {
        Self { map: map * self.map, origin: map * self.origin + shift, ..self.clone() }
    }

    fn sides(&self) -> impl Iterator<Item = [V; 2]> {
        let next = self.corners.iter().cycle().skip(1);
        self.corners.iter().zip(next).map(|(&start, &end)| [start, end])
    }

    /// The centre and the radius of a circle around it.
    fn circle(&self) -> (V, f64) {
        let center = self.corners.iter().sum::<V>() / self.corners.len() as f64;
        let reach =
            self.corners.iter().map(|it| (self.map * (it - center)).norm()).fold(0.0, f64::max);
        (self.map * center + self.origin, reach + self.radius * self.map.norm())
    }

    /// The signed distance before the map.
    fn level(&self, point: V) -> f64 {
        // This is where the judge's time goes, and nalgebra is slow in a test.
        let [[a, c], [b, d]] = self.map.data.0;
        let ([[x, y]], [[left, low]]) = (point.data.0, self.origin.data.0);
        let [x, y] = [d * (x - left) - b * (y - low), a * (y - low) - c * (x - left)];
        let [x, y] = [x / (a * d - b * c), y / (a * d - b * c)];
        let (mut least, mut is_inside) = (f64::INFINITY, self.corners.len() > 2);
        let [mut start] = self.corners[self.corners.len() - 1].data.0;
        for corner in &self.corners {
            let [end] = corner.data.0;
            let (run, rise, x, y) =
                (end[0] - start[0], end[1] - start[1], x - start[0], y - start[1]);
            let fraction = (run * x + rise * y) / (run * run + rise * rise).max(f64::MIN_POSITIVE);
            let fraction = fraction.clamp(0.0, 1.0);
            least = least.min((x - run * fraction).powi(2) + (y - rise * fraction).powi(2));
            (is_inside, start) = (is_inside && run * y > rise * x, end);
        }
        (if is_inside { -least.sqrt() } else { least.sqrt() }) - self.radius
    }

    fn paths(&self) -> Vec<Path<'_>> {
        let place = |point: V, velocity: V| [self.map * point + self.origin, self.map * velocity];
        let angle_of = |[start, end]: [V; 2]| (start.x - end.x).atan2(end.y - start.y);
        let (mut before, mut paths) = (angle_of(self.sides().last().unwrap()), Vec::<Path>::new());
        for [start, end] in self.sides() {
            let angle = angle_of([start, end]);
            let turn = if start == end { TAU } else { (angle - before).rem_euclid(TAU) };
            let first = start + heading(angle) * self.radius;
            if start != end {
                paths.push(Box::new(move |time| place(first + (end - start) * time, end - start)));
            }
            for quarter in (0..4).filter(|_| self.radius > 0.0) {
                paths.push(Box::new(move |time| {
                    let out =
                        heading(before + turn * (f64::from(quarter) + time) / 4.0) * self.radius;
                    place(start + out, V::new(-out.y, out.x) * (turn / 4.0))
                }));
            }
            before = angle;
        }
        paths
    }
}

/// Integrals over a shared region, with `b` turning about the origin.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shared {
    pub area: f64,
    pub moment: V,
    pub gradient: V,
    pub angular_gradient: f64,
    pub perimeter: f64,
}

impl Sum for Shared {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, it| Self {
            area: sum.area + it.area,
            moment: sum.moment + it.moment,
            gradient: sum.gradient + it.gradient,
            angular_gradient: sum.angular_gradient + it.angular_gradient,
            perimeter: sum.perimeter + it.perimeter,
        })
    }
}

/// What the unions of two lists of parts share.
pub fn shared(a: &[Part], b: &[Part]) -> Shared {
    let are_near = |a: &Part, b: &Part| {
        let [(center_a, reach_a), (center_b, reach_b)] = [a, b].map(Part::circle);
        (center_a - center_b).norm() <= reach_a + reach_b
    };
    if !a.iter().any(|a| b.iter().any(|b| are_near(a, b))) {
        return Shared::default();
    }
    // Integrals are taken about a point of the region, so that a small one keeps its digits.
    let (mut terms, mut center) = (Vec::new(), None);
    for (own, other, weight) in [(a, b, 0.0), (b, a, 1.0)] {
        for (index, part) in own.iter().enumerate() {
            let siblings = || own[..index].iter().chain(&own[index + 1..]);
            for path in part.paths() {
                let mut times = vec![0.0, 1.0];
                for part in siblings().chain(other) {
                    times.extend(roots(&|time| part.level(path(time)[0])));
                }
                times.sort_by(f64::total_cmp);
                for range in times.windows(2) {
                    let holds =
                        |part: &Part| part.level(path(0.5 * (range[0] + range[1]))[0]) < 0.0;
                    if other.iter().any(holds) && !siblings().any(holds) {
                        let center = *center.get_or_insert(path(range[0])[0]);
                        terms.push(integrate(&path, range, center, weight));
                    }
                }
            }
        }
    }
    let sum: Shared = terms.into_iter().sum();
    Shared { moment: sum.moment + center.unwrap_or_default() * sum.area, ..sum }
}

/// Where a function changes sign between 0 and 1, also within a dip between two samples.
fn roots(value: &dyn Fn(f64) -> f64) -> Vec<f64> {
    let mut times: Vec<f64> = (0..=64).map(|index| f64::from(index) / 64.0).collect();
    let values: Vec<f64> = times.iter().map(|&time| value(time)).collect();
    for index in 0..=64_usize {
        let (before, after, sign) = (index.max(1) - 1, index.min(63) + 1, values[index].signum());
        let rises = [before, after].map(|it| sign * (values[it] - values[index]));
        let is_at_end = before == index || after == index;
        let is_near = is_at_end || values[index].abs() <= 4.0 * (rises[0] + rises[1]);
        if rises[0] >= 0.0 && rises[1] >= 0.0 && is_near {
            let (mut low, mut high) = (times[before], times[after]);
            for _ in 0..50 {
                let [left, right] = [0.45, 0.55].map(|share| low + (high - low) * share);
                let is_left = sign * value(left) < sign * value(right);
                (low, high) = if is_left { (low, right) } else { (left, high) };
            }
            times.push(low);
        }
    }
    times.sort_by(f64::total_cmp);
    let bisect = |range: &[f64]| {
        let (mut low, mut high, is_inside) = (range[0], range[1], value(range[0]) < 0.0);
        ((value(high) < 0.0) != is_inside).then(|| {
            for _ in 0..52 {
                let middle = 0.5 * (low + high);
                *if (value(middle) < 0.0) == is_inside { &mut low } else { &mut high } = middle;
            }
            low
        })
    };
    times.windows(2).filter_map(bisect).collect()
}

/// `weight` is 1 on the boundary of `b`.
fn integrate(path: &Path, range: &[f64], center: V, weight: f64) -> Shared {
    let [inner, outer] = [-2.0, 2.0].map(|it| (5.0 + it * (10.0_f64 / 7.0).sqrt()).sqrt() / 3.0);
    let [near, far] = [13.0, -13.0].map(|it| (322.0 + it * 70.0_f64.sqrt()) / 900.0);
    let rule = [(0.0, 128.0 / 225.0), (inner, near), (-inner, near), (outer, far), (-outer, far)];
    let half = (range[1] - range[0]) / 32.0;
    let step = |index: u8| {
        let sample = |(node, share): (f64, f64)| {
            let [point, velocity] = path(range[0] + half * (f64::from(2 * index + 1) + node));
            let (arm, along) = (point - center, velocity * (half * share));
            Shared {
                area: arm.perp(&along) / 2.0,
                moment: arm * arm.perp(&along) / 3.0,
                gradient: V::new(along.y, -along.x) * weight,
                angular_gradient: -point.dot(&along) * weight,
                perimeter: along.norm(),
            }
        };
        rule.into_iter().map(sample).sum::<Shared>()
    };
    (0..16).map(step).sum()
}
