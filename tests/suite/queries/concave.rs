//! Concave shapes against brute force over their parts, and scaling against its definition.

use std::f64::consts::TAU;

use fastrand::Rng;
use narrowphase::prelude::*;
use narrowphase::testing::Pair;

use super::calls::{self, Scalar, V, narrow, scalar, wide};
use super::casts::{any_motion, check_sweep};
use super::judge::{GENERAL, assert_within};
use super::random::{self, Tally, any_pose, any_shape, heading, pose, spot};

in_both_precisions!(
    pair_queries_are_the_best_over_the_parts,
    rays_and_casts_are_the_first_over_the_parts,
    turning_sweeps_are_never_late_and_never_miss,
    a_point_is_projected_onto_a_polygons_outline,
    a_scaled_convex_shape_reaches_as_far_as_its_image,
    a_scaled_concave_shape_holds_the_images_of_its_points,
    a_mirrored_chain_keeps_its_solid_side,
);

/// No shape here, with its distance from another, is larger.
fn slack<T: Scalar>() -> f64 {
    GENERAL * T::EPSILON * 16.0
}

/// A shape and its parts by id, listed without the crate's index.
struct Level<T: Real> {
    shape: Shape<T>,
    parts: Vec<(u32, Shape<T>, Pose<T>)>,
    pose: Pose<T>,
}

fn star<T: Scalar>(rng: &mut Rng) -> Vec<[T; 2]> {
    let count = rng.u32(5..24);
    let tip = |index| {
        narrow(heading(TAU * f64::from(index) / f64::from(count)) * (0.5 + 2.5 * rng.f64()))
    };
    (0..count).map(tip).collect()
}

impl<T: Scalar> Level<T> {
    /// The fifth kind is convex.
    fn new(rng: &mut Rng, kinds: u32) -> Self {
        let home = |shape: Shape<T>| Some((shape, Pose::IDENTITY));
        let (shape, parts): (Shape<T>, Vec<_>) = match rng.u32(..kinds) {
            0 => {
                let parts: Vec<_> =
                    (0..rng.u32(1..12)).map(|_| (any_shape(rng), any_pose(rng, 3.0))).collect();
                (
                    Compound::new(parts.clone()).unwrap().into(),
                    parts.into_iter().map(Some).collect(),
                )
            }
            1 => {
                let polygon = Polygon::new(star::<T>(rng)).unwrap();
                let pieces =
                    polygon.parts().iter().map(|piece| home(piece.clone().into())).collect();
                (polygon.into(), pieces)
            }
            2 => {
                let points = star::<T>(rng);
                let links = points
                    .windows(2)
                    .map(|ends| home(Segment::new(ends[0], ends[1]).unwrap().into()));
                (Chain::open(&points, Sides::Both).unwrap().into(), links.collect())
            }
            3 => {
                let cells: Vec<bool> = (0..30).map(|index| index == 0 || rng.bool()).collect();
                let size = V::new(0.75, if rng.bool() { 0.5 } else { -0.5 });
                let tile = Shape::from(Rectangle::new(narrow(size.abs() / 2.0)).unwrap());
                let center = |id: u32| {
                    V::new(f64::from(id % 5), f64::from(id / 5))
                        .add_scalar(0.5)
                        .component_mul(&size)
                };
                let tiles = cells
                    .iter()
                    .zip(0..)
                    .map(|(solid, id)| solid.then(|| (tile.clone(), pose(center(id), 0.0))));
                (TileMap::new(cells.clone(), 5, narrow(size)).unwrap().into(), tiles.collect())
            }
            _ => {
                let shape = any_shape(rng);
                (shape.clone(), vec![home(shape)])
            }
        };
        let parts = parts
            .into_iter()
            .zip(0..)
            .filter_map(|(part, id)| part.map(|(shape, pose)| (id, shape, pose)));
        Self { shape, parts: parts.collect(), pose: any_pose(rng, 3.5) }
    }

    fn placed(&self) -> Placed<'_, T> {
        calls::at(&self.shape, self.pose)
    }

    fn parts(&self) -> impl Iterator<Item = (u32, Placed<'_, T>)> {
        self.parts
            .iter()
            .map(|(id, shape, pose)| (*id, calls::at(shape, self.pose.compose(*pose).unwrap())))
    }

    fn part(&self, id: u32) -> Placed<'_, T> {
        self.parts().find(|part| part.0 == id).unwrap().1
    }

    fn least(&self, other: &Self, measure: &dyn Fn(Placed<T>, Placed<T>) -> f64) -> f64 {
        let all = self.parts().flat_map(|(_, a)| other.parts().map(move |(_, b)| measure(a, b)));
        all.fold(f64::INFINITY, f64::min)
    }
}

fn levels<T: Scalar>(rng: &mut Rng) -> [Level<T>; 2] {
    let (a, b) = (Level::new(rng, 4), Level::new(rng, 12));
    if rng.bool() { [a, b] } else { [b, a] }
}

fn pair_queries_are_the_best_over_the_parts<T: Scalar>() {
    let (mut rng, mut tally, slack) = (random::rng(), Tally::default(), slack::<T>());
    for _ in 0..random::effort(1500) {
        let [first, second] = levels::<T>(&mut rng);
        let (a, b, expected) =
            (first.placed(), second.placed(), first.least(&second, &calls::signed_distance));
        let contact = calls::nearest(a, b);
        // The depth of an overlap is that of the whole shapes, which `tests/solids` judges.
        let (distance, is_apart) = (contact.distance.into(), expected > 0.0);
        assert_within("the signed distance", distance.max(0.0) - expected.max(0.0), slack);
        assert_within("the distance", calls::distance(a, b) - expected.max(0.0), slack);
        assert!(expected.abs() <= slack || calls::intersects(a, b) == (expected < 0.0));
        let height = |part: Placed<T>, point: V| {
            calls::project(part, narrow(point)).unwrap().distance.into()
        };
        if is_apart {
            assert_within(
                "the point of a",
                height(first.part(contact.part_a), wide(contact.point_a)),
                slack,
            );
            assert_within(
                "the point of b",
                height(second.part(contact.part_b), wide(contact.point_b)),
                slack,
            );
        }
        tally.add(expected < 0.0);

        let manifolds = calls::manifolds(a, b, 0.25);
        assert!(
            (expected - 0.25).abs() <= slack || manifolds.is_empty() == (expected > 0.25),
            "{expected}: {a:?}, {b:?}"
        );
        let least = manifolds
            .iter()
            .map(|manifold| manifold.separation().into())
            .fold(f64::INFINITY, f64::min);
        assert!(
            expected > -1e-3 || least <= slack,
            "an overlap of {expected} is reported as {least}: {:?} at {:?}, {:?} at {:?}",
            first.shape,
            first.pose,
            second.shape,
            second.pose
        );
        if expected > 0.0 && !manifolds.is_empty() {
            assert_within("the least separation", least - expected, slack);
        }
        let bounds = a.aabb();
        for (_, part) in first.parts() {
            let excess =
                wide(part.aabb().max() - bounds.max()).sup(&wide(bounds.min() - part.aabb().min()));
            assert!(excess.max() <= slack);
        }
    }
    tally.assert_mixed();
}

fn rays_and_casts_are_the_first_over_the_parts<T: Scalar>() {
    let (mut rng, mut tally) = (random::rng(), Tally::default());
    // A miss is a hit at the end of time, and a graze magnifies rounding to its square root.
    let (end, slack) = (4.0, slack::<T>().sqrt());
    let or_end = |time: Option<T>| time.map_or(end, Into::into);
    for _ in 0..random::effort(1500) {
        let [first, second] = levels::<T>(&mut rng);
        let velocity = heading(TAU * rng.f64());
        let cast = Cast::<T>::new(narrow(velocity))
            .unwrap()
            .with_skin(scalar(0.125 * f64::from(rng.u8(..2))))
            .unwrap();
        if first.least(&second, &calls::signed_distance) > cast.skin().into() {
            let time = |a: Placed<T>, b: Placed<T>| {
                or_end(calls::cast(a, cast, b, end).map(|hit| hit.time))
            };
            let expected = first.least(&second, &time);
            assert_within(
                "the cast's time",
                time(first.placed(), second.placed()) - expected,
                slack,
            );
            tally.add(expected < end);
        }

        let ray = Ray::new(narrow::<T>(spot(&mut rng, 4.0)), narrow(velocity)).unwrap();
        let time = |shape| or_end(calls::ray(ray, shape, end).map(|hit| hit.time));
        let expected = first.parts().map(|(_, part)| time(part)).fold(end, f64::min);
        assert_within("the ray's time", time(first.placed()) - expected, slack);
        if let Some(hit) = calls::ray(ray, first.placed(), end) {
            assert_within(
                "the time of the ray's part",
                time(first.part(hit.part)) - expected,
                slack,
            );
        }
    }
    tally.assert_mixed();
}

fn turning_sweeps_are_never_late_and_never_miss<T: Scalar>() {
    let (mut rng, mut tally) = (random::rng(), Tally::default());
    for _ in 0..random::effort(200) {
        let [a, b] = levels::<T>(&mut rng);
        let pair = Pair::new(a.shape, a.pose, b.shape, b.pose);
        let kind = check_sweep(&pair, [(); 2].map(|()| any_motion(&mut rng, V::zeros())));
        tally.add(kind == Some(HitKind::Impact));
    }
    tally.assert_mixed();
}

fn a_point_is_projected_onto_a_polygons_outline<T: Scalar>() {
    let (mut rng, mut tally) = (random::rng(), Tally::default());
    for _ in 0..random::effort(1000) {
        let (outline, point) = (star::<T>(&mut rng), narrow::<T>(spot(&mut rng, 2.5)));
        let ring: Vec<V> = outline.iter().map(|&vertex| wide(vertex) - wide(point)).collect();
        let sides = || ring.iter().zip(ring.iter().cycle().skip(1));
        let winding: f64 = sides().map(|(p, q)| p.perp(q).atan2(p.dot(q))).sum();
        let to_side = |(p, q): (&V, &V)| {
            p.lerp(q, (p.dot(&(p - q)) / (p - q).norm_squared()).clamp(0.0, 1.0)).norm()
        };
        let expected = sides().map(to_side).fold(f64::INFINITY, f64::min).copysign(1.0 - winding);

        let polygon = Polygon::new(&outline).unwrap();
        let found = calls::project(polygon.at(Pose::IDENTITY), point).unwrap();
        assert_within("the distance", found.distance.into() - expected, slack::<T>());
        let step = wide(point) - wide(found.point) - wide(found.normal) * expected;
        assert_within("the point", step.norm(), slack::<T>());
        tally.add(expected < 0.0);
    }
    tally.assert_mixed();
}

fn any_scale(rng: &mut Rng) -> V {
    V::from_fn(|_, _| rng.choice([1.0, -1.0, 2.0, -2.0, 0.25, -0.75]).unwrap())
}

fn a_scaled_convex_shape_reaches_as_far_as_its_image<T: Scalar>() {
    let mut rng = random::rng();
    let height = |shape: &Shape<T>, direction: V| {
        let convex = shape.as_support_map().unwrap();
        wide(convex.support(narrow(direction).into())).dot(&direction)
            + convex.radius().into() * direction.norm()
    };
    for round in 0..random::effort(1000) {
        let shape = match round % 8 {
            0 => Ellipse::new(narrow([1.0, 0.5])).unwrap().into(),
            1 => calls::hidden(&any_shape(&mut rng)),
            _ => any_shape::<T>(&mut rng),
        };
        let scales = [any_scale(&mut rng), any_scale(&mut rng)];
        let scaled = shape.scaled(narrow(scales[0])).unwrap().scaled(narrow(scales[1])).unwrap();
        let scale = scales[0].component_mul(&scales[1]);
        for direction in (0..16).map(|_| heading(TAU * rng.f64())) {
            let error =
                height(&scaled, direction) - height(&shape, direction.component_mul(&scale));
            assert_within("the reach", error, slack::<T>());
        }
        if let Some((before, after)) = shape.mass_properties().zip(scaled.mass_properties()) {
            let area = before.area.into() * scale.product().abs();
            assert_within("the area", after.area.into() - area, 1e-4 * area + slack::<T>());
        }
    }
}

fn a_scaled_concave_shape_holds_the_images_of_its_points<T: Scalar>() {
    let (mut rng, mut tally) = (random::rng(), Tally::default());
    for _ in 0..random::effort(200) {
        let (shape, scale) = (Level::<T>::new(&mut rng, 4).shape, any_scale(&mut rng));
        let scaled = shape.scaled(narrow(scale)).unwrap();
        let gap = |shape, point: V| {
            calls::distance(
                calls::at(shape, Pose::IDENTITY),
                calls::at(&Point::new().into(), pose(point, 0.0)),
            )
        };
        for point in (0..20).map(|_| spot(&mut rng, 2.5)) {
            let (before, after) = (gap(&shape, point), gap(&scaled, point.component_mul(&scale)));
            let error = after - after.clamp(before * scale.amin(), before * scale.amax());
            assert_within("the distance of an image", error, slack::<T>());
            tally.add(before == 0.0);
        }
    }
    tally.assert_mixed();
}

fn a_mirrored_chain_keeps_its_solid_side<T: Scalar>() {
    let ground =
        Shape::from(Chain::open([[-1.0, 0.0], [1.0, 0.0]].map(narrow::<T>), Sides::Left).unwrap());
    for [x, y] in [[1.0, 1.0], [-1.0, 1.0], [1.0, -2.0], [-3.0, -1.0]] {
        let scaled = ground.scaled(narrow([x, y])).unwrap();
        let hits_from = |height: f64| {
            let ray = Ray::new(narrow([0.0, height]), narrow([0.0, -height])).unwrap();
            calls::ray(ray, calls::at(&scaled, Pose::IDENTITY), 2.0).is_some()
        };
        assert!(hits_from(y) && !hits_from(-y));
    }
}

#[test]
fn a_hit_in_an_inner_corner_names_a_tile_that_shows() -> Result<(), Error> {
    let is_wall = |cell: u32| !(1..4).contains(&(cell % 5)) || !(1..4).contains(&(cell / 5));
    let room = TileMap::<f64>::new((0..25).map(is_wall), 5, [1.0, 1.0])?;
    let (room, middle) = (room.at(Pose::IDENTITY), [2.5, 2.5]);
    for direction in [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]] {
        let ray = query::cast_ray(Ray::new(middle, direction)?, room, 9.0).unwrap();
        let dot = Point::new();
        let start = dot.at(Pose::from_translation(middle)?);
        let cast = query::cast_shape(start, Cast::new(direction)?, room, 9.0).unwrap().contact;
        for (part, normal) in [(ray.part, ray.normal), (cast.part_b, -cast.normal)] {
            let in_front = f64::from(part) + normal.x + 5.0 * normal.y;
            assert!(!is_wall(in_front as u32), "tile {part} has no open side at {normal:?}");
        }
    }
    Ok(())
}

/// Each rod crosses the polygon, and also passes clear over an outer side of a part that it is in.
#[test]
fn an_overlap_at_a_seam_is_not_turned_into_a_gap() -> Result<(), Error> {
    let outlines = [
        [[3.0, -4.0], [1.0, -3.0], [2.0, 0.0], [3.0, 4.0], [-4.0, -2.0]],
        [[1.0, 3.0], [4.0, 4.0], [1.0, -4.0], [-2.0, 1.0], [-1.0, 1.0]],
    ];
    let rods = [Segment::new([4.0f32, 0.0], [-2.0, -1.0])?, Segment::new([0.0, -1.0], [1.0, 4.0])?];
    for (outline, rod) in outlines.into_iter().zip(rods) {
        let polygon = Polygon::new(outline)?;
        let manifolds = query::manifolds(polygon.at(Pose::IDENTITY), rod.at(Pose::IDENTITY), 1.0);
        assert!(manifolds.iter().any(|manifold| manifold.separation() < 0.0), "{manifolds:?}");
    }
    Ok(())
}
