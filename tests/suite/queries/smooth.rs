//! Ellipses and users' curved shapes, against their support functions.

use std::cell::Cell;
use std::f64::consts::{PI, TAU};

use fastrand::Rng;
use narrowphase::prelude::*;
use narrowphase::testing::Pair;

use super::calls::{self, Scalar, V, narrow, scalar, wide};
use super::judge::{FAST, GENERAL, assert_within};
use super::random::{self, Tally, heading, pose};

in_both_precisions!(
    smooth_shapes_agree_with_their_support_functions,
    a_warm_depth_is_the_cold_one_while_shapes_pass_through_each_other,
    a_warm_shallow_overlap_asks_for_few_support_points,
    the_box_of_an_ellipse_touches_it,
);

/// The set |x|⁴ + |y|⁴ ≤ 1, whose sides are flat to the third order.
struct Squircle<T>(std::marker::PhantomData<T>);

impl<T: Scalar> SupportMap for Squircle<T> {
    type Scalar = T;

    fn support(&self, direction: Vector2<T>) -> Point2<T> {
        let point = wide(direction).map(f64::cbrt);
        narrow(point / point.map(|x| x.powi(4)).sum().sqrt().sqrt()).into()
    }
}

/// How far a shape reaches along a unit direction of its frame.
type Height = Box<dyn Fn(V) -> f64>;

fn smooth_shape<T: Scalar>(rng: &mut Rng, kinds: u32) -> (Shape<T>, Height) {
    match rng.u32(..kinds) {
        0 => {
            let height = |n: V| n.map(|x| x.abs().powf(4.0 / 3.0)).sum().powf(0.75);
            (Shape::custom(Squircle(std::marker::PhantomData)).unwrap(), Box::new(height))
        }
        kind @ 1..=3 => {
            let half = narrow::<T>([0.5 + rng.f64(), 10f64.powf(-3.0 * rng.f64().powi(2))]);
            let height = move |n: V| wide(half).component_mul(&n).norm();
            let shape = Ellipse::new(half).unwrap().into();
            (if kind == 3 { calls::hidden(&shape) } else { shape }, Box::new(height))
        }
        kind => {
            let shape = random::any_shape(rng);
            let (ring, radius) = super::judge::outline(&shape);
            let height = move |n: V| {
                ring.iter().map(|&p| n.dot(&V::from(p))).fold(f64::MIN, f64::max) + radius
            };
            (if kind == 4 { calls::hidden(&shape) } else { shape }, Box::new(height))
        }
    }
}

/// The greatest value over all angles: every peak of a fine grid, refined by ternary search.
fn greatest(value: &dyn Fn(f64) -> f64) -> f64 {
    let step = TAU / 720.0;
    let grid: Vec<f64> = (-1..=720).map(|index| value(f64::from(index) * step)).collect();
    let refine = |index: usize| {
        let (mut low, mut high) = ((index as f64 - 1.0) * step, (index as f64 + 1.0) * step);
        for _ in 0..90 {
            let [left, right] = [1.0, 2.0].map(|thirds| low + (high - low) * thirds / 3.0);
            (low, high) = if value(left) < value(right) { (left, high) } else { (low, right) };
        }
        value(low)
    };
    let peaks = (0..720).filter(|&index| grid[index + 1] >= grid[index].max(grid[index + 2]));
    peaks.map(refine).fold(f64::MIN, f64::max)
}

/// Two shapes, the first of them smooth, and how far each reaches.
struct Smooth<T: Scalar> {
    pair: Pair<T>,
    heights: [Height; 2],
}

impl<T: Scalar> Smooth<T> {
    fn new(rng: &mut Rng) -> Self {
        let ((a, height_a), (b, height_b)) = (smooth_shape(rng, 4), smooth_shape(rng, 7));
        let pair = Pair::new(a, random::any_pose(rng, 1.5), b, random::any_pose(rng, 1.5));
        Self { pair, heights: [height_a, height_b] }
    }

    /// How far the first or the second shape reaches along a unit direction of the world.
    fn reach(&self, which: usize, n: V) -> f64 {
        let pose = [self.pair.pose_a, self.pair.pose_b][which];
        let axis = wide([pose.cos(), pose.sin()]).normalize();
        self.heights[which](V::new(axis.dot(&n), axis.perp(&n))) + n.dot(&wide(pose.translation()))
    }

    fn gap(&self, n: V) -> f64 {
        -self.reach(0, n) - self.reach(1, -n)
    }

    /// The bound is that of the general path.
    fn slack(&self) -> f64 {
        GENERAL * self.pair.unit().into()
    }

    /// Checks a contact that should have this distance.
    #[track_caller]
    fn check(&self, contact: &Contact<T>, expected: f64) {
        let (normal, slack) = (wide(contact.normal).normalize(), self.slack());
        let step = wide(contact.point_b) - wide(contact.point_a);
        let errors = [contact.distance.into(), self.gap(normal)].map(|it| (it - expected).abs());
        let error = errors[0].max(errors[1]).max((step - normal * expected).norm());
        assert!(
            contact.converged && error <= slack,
            "{contact:?} is not at {expected} for {:?}",
            self.pair
        );
    }
}

/// The signed distance is the widest gap along any direction.
fn smooth_shapes_agree_with_their_support_functions<T: Scalar>() {
    let (mut rng, mut tally) = (random::rng(), Tally::default());
    // It comes from the pair before, which must do no harm.
    let mut stale = PairCache::default();
    for _ in 0..random::effort(1000) {
        let case = Smooth::<T>::new(&mut rng);
        let (a, b, slack) = (case.pair.a(), case.pair.b(), case.slack());
        let expected = greatest(&|angle| case.gap(heading(angle)));
        assert_within("the distance", calls::distance(a, b) - expected.max(0.0), slack);
        let warm = calls::warm_contact(&mut stale, a, b, f64::INFINITY).unwrap();
        for contact in [calls::nearest(a, b), warm] {
            case.check(&contact, expected);
            for (which, point) in [contact.point_a, contact.point_b].into_iter().enumerate() {
                let above = |n: V| n.dot(&wide(point)) - case.reach(which, n);
                assert_within("a witness point", greatest(&|angle| above(heading(angle))), slack);
            }
        }
        tally.add(expected <= 0.0);
    }
    tally.assert_mixed();
}

/// On the way through, the shortest way out jumps from one side to another.
fn a_warm_depth_is_the_cold_one_while_shapes_pass_through_each_other<T: Scalar>() {
    let (mut rng, mut tally) = (random::rng(), Tally::default());
    for _ in 0..random::effort(100) {
        let (mut case, mut cache) = (Smooth::<T>::new(&mut rng), PairCache::default());
        let is_head_on = rng.bool();
        let middle = random::spot(&mut rng, if is_head_on { 1e-3 } else { 0.7 });
        let (way, angle) = (heading(TAU * rng.f64()), random::within(&mut rng, PI));
        let spin = if is_head_on { 0.0 } else { rng.f64() };
        for step in -150..=150 {
            let time = f64::from(step) / 50.0;
            let place = wide(case.pair.pose_a.translation()) + middle + way * time;
            case.pair.pose_b = pose(place, angle + spin * time);
            let (a, b) = (case.pair.a(), case.pair.b());
            let cold = calls::nearest(a, b);
            let warm = calls::warm_contact(&mut cache, a, b, f64::INFINITY).unwrap();
            case.check(&warm, cold.distance.into());
            tally.add(cold.distance.into() < 0.0);
        }
    }
    tally.assert_mixed();
}

/// Shows only a shape's support function, and counts its calls.
struct Counted<'a, T: Scalar> {
    shape: &'a Shape<T>,
    calls: Cell<u32>,
}

impl<T: Scalar> SupportMap for Counted<'_, T> {
    type Scalar = T;

    fn support(&self, direction: Vector2<T>) -> Point2<T> {
        self.calls.set(self.calls.get() + 1);
        self.shape.as_support_map().unwrap().support(direction)
    }
}

/// An ellipse that is at most three times as long as it is wide.
fn grain<T: Scalar>(rng: &mut Rng) -> Ellipse<T> {
    Ellipse::new(narrow([0.5 + rng.f64(), 0.5 + rng.f64()])).unwrap()
}

/// The pose of `b` at which it is sunk by `depth` into `a` at the origin, along `normal`.
fn sunk<T: Scalar>([a, b]: [&Shape<T>; 2], normal: V, angle: f64, depth: f64) -> V {
    let farthest = |shape: &Shape<T>, turn: Pose<T>, direction: V| {
        let local = turn.inverse().unwrap().transform_vector(narrow(direction));
        wide(turn.transform_point(shape.as_support_map().unwrap().support(local)))
    };
    farthest(a, Pose::IDENTITY, normal)
        - farthest(b, pose([0.0; 2], angle), -normal)
        - normal * depth
}

fn a_warm_shallow_overlap_asks_for_few_support_points<T: Scalar>() {
    let mut rng = random::rng();
    for _ in 0..random::effort(1000) {
        let shapes = [(); 2].map(|()| match rng.bool() {
            true => Shape::from(grain::<T>(&mut rng)),
            false => Shape::custom(Squircle(std::marker::PhantomData)).unwrap(),
        });
        let (angle, depth) = (TAU * rng.f64(), 1e-2 * rng.f64());
        let place = sunk(shapes.each_ref(), heading(TAU * rng.f64()), angle, depth);
        let [a, b] = shapes.each_ref().map(|shape| Counted { shape, calls: Cell::new(0) });
        let mut cache = PairCache::default();
        for shift in [V::zeros(), random::spot(&mut rng, 1e-4)] {
            a.calls.set(0);
            cache.contact(a.at(Pose::IDENTITY), b.at(pose(place + shift, angle)), scalar(1.0));
        }
        assert!(a.calls.get() <= 12, "{} calls for {shapes:?}", a.calls.get());
    }
}

/// The pair is built from its normal, so that the right one is known.
#[test]
fn the_normal_of_two_ellipses_has_all_its_digits() {
    let mut rng = random::rng();
    for _ in 0..random::effort(300) {
        let shapes = [(); 2].map(|()| Shape::from(grain::<f64>(&mut rng)));
        let (start, angle) = (TAU * rng.f64(), TAU * rng.f64());
        let (depth, mut cache) = (random::within(&mut rng, 0.1), PairCache::default());
        for step in 0..20 {
            let normal = heading(start + 1e-10 * f64::from(step));
            let place = pose(sunk(shapes.each_ref(), normal, angle, depth), angle);
            let (a, b) = (shapes[0].at(Pose::IDENTITY), shapes[1].at(place));
            let warm = calls::warm_contact(&mut cache, a, b, 1.0).unwrap();
            for contact in [warm, calls::nearest(a, b)] {
                assert_within("the normal", (contact.normal - normal).norm(), 1e-13);
            }
        }
    }
}

fn the_box_of_an_ellipse_touches_it<T: Scalar>() {
    let mut rng = random::rng();
    for _ in 0..random::effort(1000) {
        let case = Smooth::<T>::new(&mut rng);
        let (bounds, slack) = (case.pair.a().aabb(), FAST * case.pair.unit().into());
        let slack = slack + T::EPSILON * wide(case.pair.pose_a.translation()).norm();
        for axis in [V::x(), V::y()] {
            assert_within("max", wide(bounds.max()).dot(&axis) - case.reach(0, axis), slack);
            assert_within("min", wide(bounds.min()).dot(&axis) + case.reach(0, -axis), slack);
        }
    }
}
