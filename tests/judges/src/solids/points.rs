//! Points in and near a solid, and the outline that `union` gives for it.

use narrowphase::prelude::*;

use super::Verdict;
use super::case::Solid;
use super::dice::Dice;
use super::figure::{narrow, rounded, wide};

pub fn point<T: Real>(solid: &Solid<T>, dice: &mut Dice) -> Verdict {
    let point = rounded::<T>(solid.aim(dice));
    let (right, tolerance) = (solid.figure.distance(point), solid.tolerance(point, 0.0));
    let is_inside = query::contains_point(solid.placed(), narrow::<T>(point)).unwrap();
    require!(is_inside == (right < 0.0) || right.abs() <= tolerance, "contains", point, right);

    let found = query::project_point(solid.placed(), narrow::<T>(point)).unwrap();
    let (distance, foot, normal) =
        (found.distance.to_double(), wide(found.point), wide(found.normal));
    require!((distance - right).abs() <= tolerance, "projection's distance", point, right, found);
    require!(solid.figure.distance(foot).abs() <= tolerance, "projection's point", point, found);
    let error = (foot + normal * distance - point).length();
    require!(error <= 2.0 * tolerance, "projection's normal leads to the point", point, found);
    // From inside, the nearest point may be a reflex corner, which has no normal of its own.
    let is_outward =
        right <= tolerance || solid.figure.has_normal(foot, normal, 0.0, 2.0 * tolerance);
    require!(is_outward, "projection's normal", point, found);
    require!(solid.names_part(found.part, foot, tolerance), "projection's part", point, found);
    Ok(right <= tolerance)
}

/// A slit or a sliver adds little area, but it adds to the perimeter.
#[cfg(feature = "union")]
pub fn union<T: Real>(solid: &Solid<T>, _: &mut Dice) -> Verdict {
    use super::figure::{Figure, V};

    if !solid.form.is_solid() {
        return Ok(false);
    }
    let regions = narrowphase::minkowski::union([solid.placed()], T::default()).unwrap();
    let rings = regions.iter().flat_map(|region| region.holes.iter().chain([&region.outline]));
    let rings: Vec<Vec<V>> = rings.map(|ring| ring.iter().copied().map(wide).collect()).collect();
    let (found, right) = (Figure::of_rings(&rings), &solid.figure);
    let tolerance = solid.tolerance(V::ZERO, 0.0);
    let perimeter_error = (found.perimeter() - right.perimeter()).abs();
    require!(perimeter_error <= tolerance * right.edges.len() as f64, "union's perimeter", rings);
    let area_error = (found.area() - right.area()).abs();
    require!(area_error <= tolerance * right.perimeter(), "union's area", rings);
    let count = solid.region.rings().map(|rings| rings.len());
    require!(count.is_none_or(|count| count == rings.len()), "union's rings", count, rings);
    Ok(true)
}
