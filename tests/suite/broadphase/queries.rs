//! Region, cast and nearest queries against brute force.

use std::ops::ControlFlow;

use narrowphase::broadphase::BoxHandle;
use narrowphase::{Aabb, Ray, Real};

use super::model::{Known, LAYOUTS, Layout, Model, corners, epsilon, greatest, real, rect, wide};

impl<T: Real> Model<T> {
    pub fn check_region(&mut self) -> usize {
        let region = self.draw().union(&self.draw());
        let region = if self.rng.bool() { region } else { self.draw() };
        let mut found = Vec::new();
        let _: ControlFlow<()> = self.subject.in_region(region, |handle| {
            found.push(handle);
            ControlFlow::Continue(())
        });
        let inside = self.known.iter().filter(|known| known.bounds.intersects(&region));
        let mut expected: Vec<_> = inside.map(|known| known.handle).collect();
        let first = self.subject.in_region(region, ControlFlow::Break).break_value();
        assert_eq!(first, found.first().copied());
        found.sort();
        expected.sort();
        assert_eq!(found, expected, "{:?} {region:?}", self.layout);
        found.len()
    }

    /// Checks a search in which `measure` is a box's time or distance, given an error to allow.
    fn check_search(
        &self,
        limit: f64,
        measure: impl Fn(&Aabb<T>, f64) -> Option<f64>,
        search: impl Fn(&mut dyn FnMut(BoxHandle) -> T),
    ) -> usize {
        let within = |bounds: &Aabb<T>, error: f64| {
            let limit = (limit * (1.0 + error) + error * 1e-20).min(greatest::<T>() * 0.99);
            measure(bounds, error).filter(|&value| value <= limit)
        };
        let mut found = Vec::new();
        search(&mut |handle| {
            found.push(handle);
            real(f64::INFINITY)
        });
        found.sort();
        assert!(found.windows(2).all(|pair| pair[0] != pair[1]), "a box was visited twice");
        assert!(found.iter().all(|&handle| self.subject.contains(handle)));
        let mut least = f64::INFINITY;
        for Known { handle, bounds, .. } in &self.known {
            let is_found = found.binary_search(handle).is_ok();
            if let Some(value) = within(bounds, 0.0) {
                assert!(is_found, "{:?}: missed {bounds:?}", self.layout);
                least = least.min(value);
            } else if is_found && !matches!(self.layout, Layout::Extremes) {
                assert!(within(bounds, 64.0 * epsilon::<T>()).is_some(), "visited {bounds:?}");
            }
        }

        let mut best = f64::INFINITY;
        search(&mut |handle| {
            let value = within(&self.subject.aabb(handle).unwrap(), 0.0);
            best = best.min(value.unwrap_or(f64::INFINITY));
            real(best)
        });
        assert!(best == least || best - least <= epsilon::<T>() * least + 1e-40, "{best} {least}");

        let mut visits = 0;
        search(&mut |_| {
            visits += 1;
            real(-1e-36)
        });
        assert_eq!(visits, found.len().min(1));
        found.len()
    }

    fn check_cast(&mut self) -> usize {
        let [from, to] = [(); 2].map(|()| {
            let corners = corners(&self.known[self.rng.usize(..self.known.len())].bounds);
            [0, 1].map(|axis| corners[self.rng.usize(..2)][axis].clamp(-4e8, 4e8))
        });
        let direction = [0, 1].map(|axis| match self.rng.u8(..10) {
            0 => 0.0,
            1 => -0.0,
            2 => 1e-41,
            _ => wide(real::<T>(to[axis] - from[axis])),
        });
        let ray = Ray::new(from.map(real::<T>), direction.map(real::<T>)).unwrap();
        let direction = [wide(ray.direction().x), wide(ray.direction().y)];
        let half = [[0.0, 0.0], [0.0, 0.0], [0.5, 2.0], [16.0, 0.0]][self.rng.usize(..4)];
        let max_time = [0.0, 0.25, 1.0, f64::INFINITY][self.rng.usize(..4)];
        let enters = |bounds: &Aabb<T>, error: f64| {
            let [min, max] = corners(bounds);
            let (mut enter, mut leave) = (0.0, f64::INFINITY);
            for axis in 0..2 {
                let scale = from[axis].abs() + half[axis] + min[axis].abs().max(max[axis].abs());
                let half = half[axis] + if error > 0.0 { error * scale } else { 0.0 };
                let (low, high) = (min[axis] - from[axis] - half, max[axis] - from[axis] + half);
                if direction[axis] != 0.0 {
                    let (low, high) = (low / direction[axis], high / direction[axis]);
                    (enter, leave) = (low.min(high).max(enter), low.max(high).min(leave));
                } else if low > 0.0 || high < 0.0 {
                    return None;
                }
            }
            (enter <= leave).then_some(enter)
        };
        self.check_search(max_time, enters, |visit| {
            self.subject.cast_box(ray, half.map(real::<T>), real(max_time), visit);
        })
    }

    fn check_nearest(&mut self) -> usize {
        let [x, y, w, h] = self.layout.draw::<T>(&mut self.rng);
        let region: Aabb<T> = rect(if self.rng.bool() { [x, y, w, h] } else { [y, -x, 0.0, 0.0] });
        let limit = [0.0, 1.0, 5.0, 1e22, f64::INFINITY][self.rng.usize(..5)];
        let [low, high] = corners(&region);
        let distance = |bounds: &Aabb<T>, _| {
            let [min, max] = corners(bounds);
            let [x, y] = [0, 1].map(|i| (min[i] - high[i]).max(low[i] - max[i]).max(0.0));
            Some(x.hypot(y))
        };
        self.check_search(limit, distance, |visit| self.subject.nearest(region, real(limit), visit))
    }
}

fn queries_match_brute_force<T: Real>() {
    for layout in LAYOUTS {
        for count in [20, 1200] {
            let mut model = Model::<T>::new(layout, count);
            let mut totals = [0; 3];
            for step in 0..72 {
                for _ in 0..3 {
                    totals[0] += model.check_region();
                    totals[1] += model.check_cast();
                    totals[2] += model.check_nearest();
                }
                if step % 2 == 0 {
                    model.subject.update().unwrap();
                } else {
                    model.stir(step / 2);
                }
            }
            assert!(totals.iter().all(|&total| total > 0 && total < 200 * count));
        }
    }
}

#[test]
fn queries_match_brute_force_in_f32() {
    queries_match_brute_force::<f32>();
}

#[test]
fn queries_match_brute_force_in_f64() {
    queries_match_brute_force::<f64>();
}
