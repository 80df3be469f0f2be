//! Degenerate convex pairs, on the fast paths and on the general one.

use arbitrary::{Result, Unstructured};
use narrowphase::prelude::*;
use narrowphase::testing::Pair;

use crate::checks;
use judges::calls::{self, Scalar, V, narrow, wide};

/// The crate's bounds.
const FAST_UNITS: f64 = 8.0;
const GENERAL_UNITS: f64 = 32.0;
const CAST_UNITS: f64 = 16.0;

pub fn run<T: Scalar>(input: &mut Unstructured) -> Result<()> {
    let [x, y, velocity_x, velocity_y] = input.arbitrary::<[i8; 4]>()?.map(f64::from);
    let (mut pair, other): (Pair<T>, Pair<T>) = input.arbitrary()?;
    let unit = pair.unit().into() + T::RESOLUTION;
    let nudged = wide(pair.pose_b.translation()) + V::new(x, y) * (unit / 8.0);
    pair.pose_b = pair.pose_b.with_translation(narrow(nudged)).expect("pairs are well in range");
    checks::show(&pair);

    for (pair, other, units) in [
        (pair.clone(), other.clone(), FAST_UNITS),
        (calls::general(&pair), calls::general(&other), GENERAL_UNITS),
    ] {
        assert!(calls::nearest(pair.a(), pair.b()).converged);
        checks::pair_queries(&pair, units * unit, &mut PairCache::default());
        let mut foreign = PairCache::default();
        calls::warm_contact(&mut foreign, other.a(), other.b(), f64::INFINITY);
        checks::pair_queries(&pair, units * unit, &mut foreign);
    }

    let size: f64 = pair.size().into();
    let mut batch = [Manifolds::default()];
    calls::update_all(&mut batch, std::slice::from_ref(&pair), size);
    assert_eq!(batch[0], calls::manifolds(pair.a(), pair.b(), size));

    let velocity = V::new(velocity_x, velocity_y) * (size / 128.0);
    let cast = Cast::new(narrow(velocity)).expect("pairs are well in range");
    checks::linear_cast(&pair, cast, 1.0, CAST_UNITS * unit);
    Ok(())
}
