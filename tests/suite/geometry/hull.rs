//! The convex hull, judged by brute force in exact integers.

use fastrand::Rng;
use narrowphase::Error;
use narrowphase::geometry::{MAX_VERTICES, convex_hull};

type Point = [i64; 2];

/// Whether the step from `a` to `b` is a side of the hull: every point is left of it, or on it.
fn is_side(a: Point, b: Point, points: &[Point]) -> bool {
    let is_behind = |&c: &Point| {
        let step = |to: Point, axis: usize| i128::from(to[axis] - a[axis]);
        let turn = step(b, 0) * step(c, 1) - step(b, 1) * step(c, 0);
        turn > 0 || (turn == 0 && (a.min(b)..=a.max(b)).contains(&c))
    };
    a != b && points.iter().all(is_behind)
}

fn brute_force_hull(points: &[Point]) -> Vec<Point> {
    let mut corners = vec![*points.iter().min().unwrap()];
    while let Some(&next) = points.iter().find(|&&b| is_side(corners[corners.len() - 1], b, points))
        && next != corners[0]
    {
        corners.push(next);
    }
    corners
}

/// The points must be exact in the type, and `scale` a power of two.
macro_rules! assert_hull {
    ($scalar:ty, $points:expr, $scale:expr) => {{
        let scaled = |point: &Point| point.map(|v| v as $scalar * $scale);
        let hull = convex_hull($points.iter().map(scaled)).unwrap();
        let hull: Vec<_> = hull.iter().map(|corner| [corner.x, corner.y]).collect();
        let expected: Vec<_> = brute_force_hull(&$points).iter().map(scaled).collect();
        assert_eq!(hull, expected, "{:?}", $points);
    }};
}

#[test]
fn repeated_and_collinear_points_at_any_scale() {
    let mut rng = Rng::with_seed(1);
    let mut seen_lengths = [false; 4];
    for _ in 0..3_000 {
        let (width, height) = (rng.i64(0..6), rng.i64(0..6));
        let points: Vec<_> =
            (0..rng.usize(1..20)).map(|_| [rng.i64(-width..=0), rng.i64(0..=height)]).collect();
        seen_lengths[brute_force_hull(&points).len().min(4) - 1] = true;
        assert_hull!(f32, points, 2f32.powi(rng.clone().i32(-120..26)));
        assert_hull!(f64, points, 2f64.powi(rng.clone().i32(-480..56)));
    }
    assert_eq!(seen_lengths, [true; 4]);
}

/// Points within a rounding of one line, where a plain cross product has the wrong sign.
fn nearly_collinear(rng: &mut Rng, bits: u32) -> Vec<Point> {
    let step = [rng.i64(0..1 << (bits - 5)), rng.i64(0..1 << (bits - 5))];
    let point = |_| {
        let along = rng.i64(-15..16);
        step.map(|v| along * v + rng.i64(-1..=1))
    };
    (0..24).map(point).collect()
}

#[test]
fn nearly_collinear_points() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..1_000 {
        let (single, double) = (nearly_collinear(&mut rng, 24), nearly_collinear(&mut rng, 53));
        assert_hull!(f32, single, 1.0);
        assert_hull!(f64, double, 1.0);
    }
}

#[test]
fn zeros_of_either_sign_are_one_point() {
    assert_eq!(convex_hull([[0.0, -0.0], [-0.0, 0.0], [0.0f32, 0.0]]).unwrap().len(), 1);
}

#[test]
fn bad_points_are_refused() {
    let message = |points: &[[f32; 2]]| convex_hull(points).unwrap_err().to_string();
    assert_eq!(message(&[]), "`points` needs at least 1, but has 0");
    assert_eq!(message(&[[0.0, 0.0], [f32::NAN, 0.0]]), "`points[1]` must be finite, but is NaN");
    assert!(matches!(convex_hull([[0.0, 2e9f32]]), Err(Error::OutOfRange { .. })));
    let endless = std::iter::from_fn(|| Some([0.0f32, 0.0]));
    assert!(matches!(convex_hull(endless), Err(Error::TooMany { limit: MAX_VERTICES, .. })));
}
