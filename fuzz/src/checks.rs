//! What must hold of any answer.

use narrowphase::prelude::*;
use narrowphase::testing::{self, Fault, Pair};

use judges::calls::{self, Scalar, V, scalar, wide};

/// libFuzzer aborts on a panic, so the case is printed beforehand, when `SHOW_CASE` is set.
pub fn show(case: &dyn std::fmt::Debug) {
    static WANTED: std::sync::LazyLock<bool> =
        std::sync::LazyLock::new(|| std::env::var_os("SHOW_CASE").is_some());
    if *WANTED {
        eprintln!("{case:?}");
    }
}

pub fn assert_finite(vector: V) {
    assert!(vector.x.is_finite() && vector.y.is_finite(), "{vector:?} is not finite");
}

pub fn assert_unit<T: Scalar>(normal: Vector2<T>) {
    assert!((wide(normal).norm() - 1.0).abs() <= 16.0 * T::EPSILON, "{normal:?} is not unit");
}

pub fn assert_sane<T: Scalar>(contact: &Contact<T>) {
    assert!(contact.distance.is_finite(), "{contact:?}");
    assert_unit(contact.normal);
    assert_finite(wide(contact.point_a) + wide(contact.point_b));
}

pub fn has_empty_shape<T: Scalar>(pair: &Pair<T>) -> bool {
    [&pair.shape_a, &pair.shape_b].into_iter().any(|shape| match shape {
        Shape::TileMap(map) => map.tiles().all(|tile| tile == 0),
        Shape::MultiPolygon(region) => region.is_empty(),
        _ => false,
    })
}

/// Panics at a fault. The checkers do not judge every answer for every shape.
#[track_caller]
pub fn assert_passes(verdict: Result<(), Fault>, answer: &dyn std::fmt::Debug) {
    match verdict {
        Ok(()) | Err(Fault::NotConvex | Fault::Unsupported { .. }) => {}
        Err(fault) => panic!("{fault}: {answer:?}"),
    }
}

fn is_convex<T: Scalar>(pair: &Pair<T>) -> bool {
    pair.shape_a.as_support_map().is_some() && pair.shape_b.as_support_map().is_some()
}

/// Every answer passes its checker, and agrees with the contact.
pub fn pair_queries<T: Scalar>(pair: &Pair<T>, slack: f64, cache: &mut PairCache<T>) {
    let (a, b) = (pair.a(), pair.b());
    let contact = calls::warm_contact(cache, a, b, f64::INFINITY);
    assert_eq!(contact.is_none(), has_empty_shape(pair), "{contact:?} in an infinite margin");
    let Some(contact) = contact else { return };
    assert_sane(&contact);
    let manifolds = calls::manifolds(a, b, f64::INFINITY);
    for manifold in &manifolds {
        assert_unit(manifold.normal());
        for point in manifold.points() {
            assert!(point.separation.is_finite(), "{manifold:?}");
            assert_finite(wide(point.offset_a) + wide(point.offset_b));
        }
    }
    if !contact.converged {
        return;
    }

    let signed: f64 = contact.distance.into();
    let distance = calls::warm_distance(cache, a, b);
    assert!((distance - signed.max(0.0)).abs() <= slack, "{distance} but {contact:?}");
    let intersects = calls::warm_intersects(cache, a, b);
    assert!(intersects == (signed <= 0.0) || signed.abs() <= slack, "{intersects} but {contact:?}");

    // The queries close a gap between two parts if it is under 10⁻⁵ of their size, and the checkers do not.
    let seam = if is_convex(pair) { 0.0 } else { 2e-5 * pair.size().into() };
    let (tolerance, manifold) = (scalar(slack + seam), manifolds.first().map(Into::into));
    assert_passes(testing::check_intersects(a, b, intersects, tolerance), &intersects);
    assert_passes(testing::check_distance(a, b, scalar(distance), tolerance), &distance);
    assert_passes(testing::check_contact(a, b, contact.into(), tolerance), &contact);
    let everything = scalar(f64::INFINITY);
    assert_passes(testing::check_manifold(a, b, everything, manifold, tolerance), &manifolds);
}

/// A sweep of two shapes, as its signed distance at each time. It sees what the checkers cannot: a
/// turn, and the depth of a whole concave shape.
pub struct Sweep<'a> {
    pub gap_at: &'a dyn Fn(f64) -> f64,
    pub max_time: f64,
    pub skin: f64,
    pub slack: f64,
}

impl Sweep<'_> {
    /// The shapes do not sink into each other before the hit, and are together at it.
    pub fn check(&self, hit: Option<(f64, HitKind)>) {
        let Self { gap_at, max_time, skin, slack } = *self;
        let (end, start) = (hit.map_or(max_time, |(time, _)| time), gap_at(0.0));
        assert!((0.0..=max_time).contains(&end), "{hit:?}");
        match hit {
            Some((_, HitKind::Overlap)) => assert!(end == 0.0 && start <= slack, "{start} apart"),
            Some((_, HitKind::Impact)) => assert!(gap_at(end) <= skin + slack, "early: {hit:?}"),
            _ => {}
        }
        for time in (1..=16).map(|step| end * f64::from(step) / 16.0) {
            let gap = gap_at(time);
            assert!(
                gap >= start.min(skin) - slack,
                "the gap is {gap} at {time}, but the hit is {hit:?}"
            );
        }
    }
}

pub fn linear_cast<T: Scalar>(
    pair: &Pair<T>,
    cast: Cast<T>,
    max_time: f64,
    slack: f64,
) -> Option<Hit<T>> {
    let hit = calls::cast(pair.a(), cast, pair.b(), max_time);
    if let Some(hit) = &hit {
        assert_sane(&hit.contact);
        let closing = wide(hit.contact.normal).dot(&wide(cast.velocity()));
        assert!(hit.kind != HitKind::Impact || closing >= -slack, "struck from behind: {hit:?}");
    }
    // A capped cast says only that the way is clear until its time.
    let (end, claim) = match hit {
        Some(Hit { kind: HitKind::Capped, time, .. }) => (time, None),
        _ => (scalar(max_time), hit.map(Into::into)),
    };
    assert_passes(testing::check_cast(pair.a(), cast, pair.b(), end, claim, scalar(slack)), &hit);
    if hit.is_some_and(|hit| hit.kind == HitKind::Overlap) {
        assert_passes(testing::check_intersects(pair.a(), pair.b(), true, scalar(slack)), &hit);
    }
    hit
}
