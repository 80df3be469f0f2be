//! `query::overlap` against Green's theorem, closed forms and counts of cells.

mod green;

use std::f64::consts::{PI, TAU};

use fastrand::Rng;
use narrowphase::MassProperties;
use narrowphase::nalgebra::Matrix2;
use narrowphase::prelude::*;

use super::calls::{self, Scalar, V, narrow, scalar, wide};
use super::judge::{FAST, assert_within};
use super::random::{self, Tally, heading, pose};
use green::{Part, Shared};

in_both_precisions!(
    any_two_shapes_agree_with_greens_theorem,
    users_shapes_are_within_their_bound,
    polygons_that_nearly_coincide_agree_with_their_concave_twins,
    shapes_on_one_lattice_agree_with_a_count_of_cells,
    a_shape_shares_all_of_itself_with_a_copy,
    shallow_discs_agree_with_the_closed_form,
    a_users_shape_has_the_mass_of_the_same_set,
    what_has_no_area_shares_none,
);

#[inline(never)]
fn overlap<T: Scalar>(
    a: &Shape<T>,
    pose_a: Pose<T>,
    b: &Shape<T>,
    pose_b: Pose<T>,
) -> Option<Overlap<T>> {
    query::overlap(calls::at(a, pose_a), calls::at(b, pose_b))
}

/// A shape, and the same set for the judge: groups that share no area, each a union of parts.
#[derive(Debug)]
struct Figure<T: Scalar> {
    shape: Shape<T>,
    groups: Vec<Vec<Part>>,
}

fn rotation_of<T: Scalar>(pose: Pose<T>) -> Matrix2<f64> {
    let axis = wide([pose.cos(), pose.sin()]).normalize();
    Matrix2::new(axis.x, -axis.y, axis.y, axis.x)
}

fn rounded<T: Scalar>(point: impl Into<[f64; 2]>) -> V {
    wide(narrow::<T>(point))
}

fn square(corner: V, size: V) -> [V; 4] {
    [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]]
        .map(|it| corner + V::from(it).component_mul(&size))
}

impl<T: Scalar> Figure<T> {
    fn convex(rng: &mut Rng) -> Self {
        let half = rounded::<T>([0.3 + rng.f64(), 10f64.powf(-1.5 * rng.f64().powi(2))]);
        let radius = if rng.u8(..4) == 0 { half.y } else { 0.0 };
        let disc = Part::polygon([V::zeros()], 1.0);
        let (shape, part): (Shape<T>, _) = match rng.u8(..8) {
            0 => (
                Circle::new(scalar(half.x)).unwrap().into(),
                disc.mapped(Matrix2::identity() * half.x, V::zeros()),
            ),
            1 | 2 => (
                Ellipse::new(narrow(half)).unwrap().into(),
                disc.mapped(Matrix2::from_diagonal(&half), V::zeros()),
            ),
            3 => {
                let ends = [(); 2].map(|()| rounded::<T>(random::spot(rng, 1.0)));
                let capsule = Capsule::new(narrow(ends[0]), narrow(ends[1]), scalar(half.y));
                (capsule.unwrap().into(), Part::polygon(ends, half.y))
            }
            4 => {
                let shape = Rectangle::new(narrow(half)).unwrap().rounded(scalar(radius));
                (shape.unwrap().into(), Part::polygon(square(-half, half * 2.0), radius))
            }
            kind => {
                let count = if kind == 5 { rng.u8(9..30) } else { rng.u8(3..12) };
                let on_rim =
                    |spot: V| if kind == 5 { spot.normalize().component_mul(&half) } else { spot };
                let points = (0..count).map(|_| narrow::<T>(on_rim(random::spot(rng, 1.0))));
                let shape = ConvexPolygon::hull(points).unwrap().rounded(scalar(radius)).unwrap();
                let part = Part::polygon(shape.vertices().iter().map(|&it| wide(it)), radius);
                (shape.into(), part)
            }
        };
        if rng.u8(..6) > 0 {
            return Self { shape, groups: vec![vec![part]] };
        }
        let (stretch, sign) = (rng.choice([0.5, 2.0]).unwrap(), rng.choice([-1.0, 1.0]).unwrap());
        let mut corners: Vec<_> = part.corners.iter().map(|it| V::new(it.x, sign * it.y)).collect();
        if sign < 0.0 {
            corners.reverse();
        }
        let part =
            Part { corners, ..part }.mapped(Matrix2::new(stretch, 0.0, 0.0, 1.0), V::zeros());
        Self { shape: shape.scaled(narrow([stretch, sign])).unwrap(), groups: vec![vec![part]] }
    }

    fn any(rng: &mut Rng) -> Self {
        let apart = |parts: Vec<Part>| parts.into_iter().map(|part| vec![part]).collect();
        match rng.u8(..10) {
            0 => {
                let parts: Vec<_> =
                    (0..3).map(|_| (Self::convex(rng), random::any_pose(rng, 1.0))).collect();
                let union =
                    parts.iter().flat_map(|(it, pose)| it.placed(*pose, V::zeros()).concat());
                let shapes = parts.iter().map(|(it, pose)| (it.shape.clone(), *pose));
                Self { shape: Compound::new(shapes).unwrap().into(), groups: vec![union.collect()] }
            }
            1 => {
                let spoke = |index| heading(TAU * f64::from(index) / 9.0) * (0.2 + 2.0 * rng.f64());
                let star: Vec<_> = (0..9).map(spoke).map(rounded::<T>).collect();
                let fan =
                    (0..9).map(|it| Part::polygon([V::zeros(), star[it], star[(it + 1) % 9]], 0.0));
                let shape = Polygon::new(star.iter().map(|&it| narrow::<T>(it))).unwrap().into();
                Self { shape, groups: apart(fan.collect()) }
            }
            2 => {
                let (cells, size): (Vec<_>, _) =
                    ((0..12).map(|_| rng.u8(..4) > 0).collect(), V::new(0.5, 0.75));
                let corner =
                    |it: usize| V::new((it % 4) as f64, (it / 4) as f64).component_mul(&size);
                let tiles = (0..12)
                    .filter(|&it| cells[it])
                    .map(|it| Part::polygon(square(corner(it), size), 0.0));
                let shape = TileMap::new(cells.clone(), 4, narrow(size)).unwrap().into();
                Self { shape, groups: apart(tiles.collect()) }
            }
            _ => Self::convex(rng),
        }
    }

    fn half_plane() -> Self {
        let below = Part::polygon(square(V::new(-8.0, -8.0), V::new(16.0, 8.0)), 0.0);
        Self {
            shape: HalfPlane::new(narrow([0.0, 1.0])).unwrap().into(),
            groups: vec![vec![below]],
        }
    }

    /// The groups at a pose, measured from `origin`.
    fn placed(&self, pose: Pose<T>, origin: V) -> Vec<Vec<Part>> {
        let place = |part: &Part| part.mapped(rotation_of(pose), wide(pose.translation()) - origin);
        self.groups.iter().map(|group| group.iter().map(place).collect()).collect()
    }
}

/// Two figures and their poses.
#[derive(Debug)]
struct Case<T: Scalar> {
    figures: [Figure<T>; 2],
    poses: [Pose<T>; 2],
}

impl<T: Scalar> Case<T> {
    /// In half of the cases, the shapes overlap by little.
    fn new(mut figures: [Figure<T>; 2], rng: &mut Rng) -> Self {
        if rng.bool() {
            figures.reverse();
        }
        let mut poses = [(); 2].map(|()| random::any_pose::<T>(rng, 1.2));
        let [a, b] = [0, 1].map(|it| calls::at(&figures[it].shape, poses[it]));
        if let Some(contact) = calls::contact(a, b, 1.0).filter(|_| rng.bool()) {
            let step = contact.distance.into() + 10f64.powf(-1.0 - 2.0 * rng.f64());
            let place = wide(poses[1].translation()) - wide(contact.normal) * step;
            poses[1] = pose(place, poses[1].angle().into());
        }
        Self { figures, poses }
    }

    /// Measured from the origin of `b`, once that shape is moved by `shift`.
    fn expected(&self, shift: V) -> Shared {
        let origin = wide(self.poses[1].translation());
        let a = self.figures[0].placed(self.poses[0], origin + shift);
        let b = self.figures[1].placed(self.poses[1], origin);
        a.iter().flat_map(|a| b.iter().map(move |b| green::shared(a, b))).sum()
    }

    /// Checks the answer for boundaries that may be off by `slack`, and says whether there is one.
    fn check(&self, slack: f64) -> bool {
        let (expected, [a, b]) = (self.expected(V::zeros()), &self.figures);
        let (area_slack, origin) = (slack * expected.perimeter, wide(self.poses[1].translation()));
        let Some(found) = overlap(&a.shape, self.poses[0], &b.shape, self.poses[1]) else {
            assert!(expected.area <= area_slack, "{expected:?} is missed in {self:?}");
            return false;
        };
        let moment = (wide(found.centroid) - origin) * expected.area;
        let is_right = (found.area.into() - expected.area).abs() <= area_slack
            && (moment - expected.moment).norm() <= area_slack * expected.perimeter.max(SIZE);
        assert!(is_right, "{found:?} is not {expected:?} in {self:?}");

        // Where the boundaries cross at a flat angle, the least move changes the gradients by much.
        let differs = |it: &Shared, gradient: V, angular: f64| {
            (it.gradient - gradient).norm().max((it.angular_gradient - angular).abs() / SIZE)
        };
        let error = differs(&expected, wide(found.gradient), found.angular_gradient.into());
        if error > slack {
            let moved = [V::x(), V::y(), -V::x(), -V::y()].map(|it| self.expected(it * slack));
            let change = moved.map(|it| differs(&it, expected.gradient, expected.angular_gradient));
            assert!(
                error <= slack + change.iter().sum::<f64>(),
                "{found:?} is not {expected:?} in {self:?}"
            );
        }
        true
    }
}

/// About the sum of two figures' reaches and their distance.
const SIZE: f64 = 5.0;

fn any_two_shapes_agree_with_greens_theorem<T: Scalar>() {
    let (mut rng, mut tally) = (random::rng(), Tally::default());
    for _ in 0..random::effort(300) {
        let first = if rng.u8(..10) == 0 { Figure::half_plane() } else { Figure::any(&mut rng) };
        let case = Case::<T>::new([first, Figure::any(&mut rng)], &mut rng);
        tally.add(case.check(FAST * T::EPSILON * SIZE));
    }
    tally.assert_mixed();
}

fn users_shapes_are_within_their_bound<T: Scalar>() {
    let (mut rng, mut tally) = (random::rng(), Tally::default());
    for _ in 0..random::effort(100) {
        let mut own = Figure::<T>::convex(&mut rng);
        own.shape = calls::hidden(&own.shape);
        let case = Case::new([own, Figure::any(&mut rng)], &mut rng);
        let [a, b] = [0, 1].map(|it| calls::at(&case.figures[it].shape, case.poses[it]));
        let depth = calls::contact(a, b, 0.0).map_or(0.0, |it| -it.distance.into());
        tally.add(case.check(FAST * T::EPSILON * SIZE + depth / 3000.0));
    }
    tally.assert_mixed();
}

/// Convex polygons are clipped, and concave ones are cut into slabs.
fn polygons_that_nearly_coincide_agree_with_their_concave_twins<T: Scalar>() {
    let mut rng = random::rng();
    for _ in 0..random::effort(2000) {
        let (count, flatness) = (rng.choice([4, 7, 8, 20]).unwrap(), 10f64.powf(-4.0 * rng.f64()));
        // One side is a row of corners that hardly turn.
        let bent =
            (0..count - 1).map(|_| random::within(&mut rng, 1.0)).map(|x| [x, flatness * x * x]);
        let convex = ConvexPolygon::hull(bent.chain([[0.0, 2.0]]).map(narrow::<T>)).unwrap();
        let concave = Shape::from(Polygon::new(convex.vertices().iter().copied()).unwrap());
        let (convex, nudge) = (Shape::from(convex), T::EPSILON.powf(rng.f64()));
        let slide = V::new(rng.choice([0.0, 0.3]).unwrap(), 0.0);
        let place = pose(slide + random::spot(&mut rng, nudge), random::within(&mut rng, nudge));
        let [found, expected] = [&convex, &concave].map(|it| {
            let found = overlap(it, Pose::IDENTITY, it, place);
            found.map_or(V::zeros(), |it| V::new(1.0, it.centroid.y.into()) * it.area.into())
        });
        assert_within(
            "the area and its moment",
            (found - expected).norm(),
            FAST * T::EPSILON * SIZE * 6.0,
        );
    }
}

/// Unit cells, four to a row, in one of the forms that a shape can have.
fn cells_in_any_form<T: Scalar>(rng: &mut Rng) -> (Shape<T>, Vec<V>) {
    let (size, is_box) = ([rng.usize(1..=4), rng.usize(1..=4)], rng.bool());
    let mut is_solid = |it: usize| {
        if is_box { it % 4 < size[0] && it / 4 < size[1] } else { it == 0 || rng.bool() }
    };
    let cells: Vec<_> = (0..16).map(&mut is_solid).collect();
    let corners: Vec<_> = (0..16)
        .filter(|&it| cells[it])
        .map(|it| V::new((it % 4) as f64, (it / 4) as f64))
        .collect();
    let outline = square(V::zeros(), V::new(size[0] as f64, size[1] as f64)).map(narrow::<T>);
    let shape = match rng.u8(..if is_box { 6 } else { 2 }) {
        0 => TileMap::new(cells, 4, narrow([1.0; 2])).unwrap().into(),
        1 => {
            let tile = Rectangle::new(narrow::<T>([0.5; 2])).unwrap();
            // The first is there twice.
            let parts =
                corners.iter().chain(&corners[..1]).map(|it| (tile, pose(it.add_scalar(0.5), 0.0)));
            Compound::new(parts).unwrap().into()
        }
        2 => Polygon::new(outline).unwrap().into(),
        3 => calls::hidden(&ConvexPolygon::new(outline).unwrap().into()),
        _ => ConvexPolygon::new(outline).unwrap().into(),
    };
    (shape, corners)
}

/// Edges coincide everywhere. The area is linear between the lattice's lines, so differences give its gradient.
fn shapes_on_one_lattice_agree_with_a_count_of_cells<T: Scalar>() {
    let (mut rng, mut tally) = (random::rng(), Tally::default());
    for _ in 0..random::effort(2000) {
        let [(a, cells_a), (b, cells_b)] = [(); 2].map(|()| cells_in_any_form::<T>(&mut rng));
        let count = |shift: V| {
            let pairs = cells_a.iter().flat_map(|a| cells_b.iter().map(move |b| (a, b + shift)));
            pairs.fold((0.0, V::zeros()), |(area, moment), (a, b)| {
                let shared = (a - b).map(|it| (1.0 - it.abs()).max(0.0)).product();
                (area + shared, moment + ((a + b) / 2.0).add_scalar(0.5) * shared)
            })
        };
        let shift = V::zeros().map(|_| f64::from(rng.i8(-5..=5)) / 2.0);
        let (area, moment) = count(shift);
        let gradient = [V::x(), V::y()]
            .map(|it| 2.0 * (count(shift + it / 4.0).0 - count(shift - it / 4.0).0));

        let angle = if rng.bool() { 0.0 } else { TAU * rng.f64() };
        let pose_a = pose::<T>([0.0; 2], angle);
        let turn = rotation_of(pose_a);
        let found = overlap(&a, pose_a, &b, pose(turn * shift, angle));
        let context = format!("{found:?} for {a:?} and {b:?} at {shift:?}, {angle}");
        assert_eq!(found.is_some(), area > 0.0, "{context}");
        tally.add(found.is_some());
        let Some(found) = found else { continue };
        let errors = [
            (found.area.into() - area).abs() / area.max(1.0),
            (wide(found.centroid) - turn * moment / area).norm(),
            (wide(found.gradient) - turn * V::from(gradient)).norm() / 4.0,
        ];
        assert!(errors.iter().all(|&it| it <= FAST * T::EPSILON * 12.0), "{errors:?}: {context}");
    }
    tally.assert_mixed();
}

fn a_shape_shares_all_of_itself_with_a_copy<T: Scalar>() {
    let mut rng = random::rng();
    for _ in 0..random::effort(300) {
        let (figure, place) = (Figure::<T>::any(&mut rng), random::any_pose(&mut rng, 1.0));
        let all = [Part::polygon(square(V::new(-8.0, -8.0), V::new(16.0, 16.0)), 0.0)];
        let whole: Shared =
            figure.placed(place, V::zeros()).iter().map(|it| green::shared(it, &all)).sum();
        let Some(found) = overlap(&figure.shape, place, &figure.shape, place) else {
            assert_eq!(whole.area, 0.0);
            continue;
        };
        let slack = FAST * T::EPSILON * SIZE * whole.perimeter;
        assert_within("the area", found.area.into() - whole.area, slack);
        assert_within(
            "the moment",
            (wide(found.centroid) * whole.area - whole.moment).norm(),
            slack * SIZE,
        );
        assert_within("the gradient", wide(found.gradient).norm(), slack);
    }
}

fn shallow_discs_agree_with_the_closed_form<T: Scalar>() {
    let mut rng = random::rng();
    for _ in 0..random::effort(1000) {
        let radii = rounded::<T>([1.0, 10f64.powf(-2.0 * rng.f64())]);
        let depth = radii.y * (4e3 * T::EPSILON).powf(rng.f64());
        let place = pose::<T>(heading(TAU * rng.f64()) * (radii.sum() - depth), rng.f64());
        let (between, [a, b]) =
            (wide(place.translation()), [0, 1].map(|it| Circle::new(scalar(radii[it])).unwrap()));
        let (depth, distance) = (radii.sum() - between.norm(), between.norm());
        // The depth is split between two segments of circles.
        let heights = [1, 0].map(|other| depth * (2.0 * radii[other] - depth) / (2.0 * distance));
        let chord = 2.0 * (heights[1] * (2.0 * radii.y - heights[1])).sqrt();
        let segment = |it: usize| {
            let angle = 4.0 * (2.0 * heights[it]).atan2(chord);
            radii[it] * radii[it] * (angle - angle.sin()) / 2.0
        };
        let found = overlap(&a.into(), Pose::IDENTITY, &b.into(), place).unwrap();
        let slack = FAST * T::EPSILON * 2.0 * distance;
        assert_within("the area", found.area.into() - segment(0) - segment(1), slack * chord);
        let gradient = wide(found.gradient) + between / distance * chord;
        assert_within("the gradient", gradient.norm(), slack * chord / depth);
        let beside = between.perp(&wide(found.centroid)) / distance;
        assert_within("the centroid", beside, slack * chord / depth);
    }
}

fn a_users_shape_has_the_mass_of_the_same_set<T: Scalar>() {
    let mut rng = random::rng();
    for _ in 0..random::effort(100) {
        let figure = Figure::<T>::convex(&mut rng);
        let all = [Part::polygon(square(V::new(-8.0, -8.0), V::new(16.0, 16.0)), 0.0)];
        let (whole, known) =
            (green::shared(&figure.groups[0], &all), figure.shape.mass_properties().unwrap());
        let (own, slack) =
            (calls::hidden(&figure.shape), 1e-6 * whole.area + T::EPSILON * SIZE * whole.perimeter);
        let in_compound = Compound::new([(own.clone(), Pose::IDENTITY)]).unwrap();
        let by_core = MassProperties::of(figure.shape.as_support_map().unwrap());
        for found in
            [own.mass_properties().unwrap(), in_compound.mass_properties().unwrap(), by_core]
        {
            assert_within("the area", found.area.into() - whole.area, slack);
            assert_within(
                "the moment",
                (wide(found.centroid) * whole.area - whole.moment).norm(),
                slack * SIZE,
            );
            assert_within("the inertia", found.inertia.into() - known.inertia.into(), slack * SIZE);
        }
    }
    let rod =
        calls::hidden(&Segment::new(narrow::<T>([1.0, 0.1]), narrow([3.0, 0.7])).unwrap().into());
    let found = rod.mass_properties().unwrap();
    assert_within(
        "a rod",
        (wide(found.centroid) - V::new(2.0, 0.4)).norm() + found.area.into(),
        1e-6,
    );
}

fn what_has_no_area_shares_none<T: Scalar>() {
    let ring = square(V::new(-0.5, -0.5), V::new(1.0, 1.0)).map(narrow::<T>);
    let rod = Shape::from(Segment::new(ring[0], ring[2]).unwrap());
    let flat = Rectangle::new(narrow([0.5, 0.0])).unwrap().into();
    let chain = Chain::closed(ring, Sides::Both).unwrap().into();
    let empty = TileMap::new([false], 1, narrow([1.0; 2])).unwrap().into();
    let mut rng = random::rng();
    for thin in [Point::new().into(), calls::hidden(&rod), rod, flat, chain, empty] {
        for _ in 0..100 {
            let (other, [here, there]) =
                (Figure::<T>::any(&mut rng), [(); 2].map(|()| random::any_pose(&mut rng, 0.5)));
            assert_eq!(overlap(&thin, here, &other.shape, there), None, "{thin:?} in {other:?}");
            assert_eq!(overlap(&other.shape, there, &thin, here), None, "{other:?} on {thin:?}");
        }
    }
}

#[test]
fn half_planes_share_all_or_nothing() -> Result<(), Error> {
    let (floor, ceiling) =
        (HalfPlane::new([0.0, 1.0])?.into(), HalfPlane::new([0.0, -1.0])?.into());
    let area = |height, angle| {
        overlap(&floor, Pose::IDENTITY, &ceiling, pose::<f64>([0.0, height], angle))
            .map(|it| it.area)
    };
    assert_eq!([area(1.0, 0.0), area(0.0, 0.0)], [None; 2]);
    assert_eq!([area(-1.0, 0.0), area(1.0, 0.1), area(1.0, PI)], [Some(f64::INFINITY); 3]);
    Ok(())
}

#[test]
fn a_small_body_deep_in_a_large_map_is_covered() -> Result<(), Error> {
    let cells = (0..1 << 16).map(|it| it != 100 * 256 + 100);
    let (map, ball) = (TileMap::new(cells, 256, [1.0_f64; 2])?.into(), Circle::new(2.0)?.into());
    for (place, hole) in [([100.25, 100.5], 1.0), ([50.0, 50.0], 0.0)] {
        let found = overlap(&map, Pose::IDENTITY, &ball, pose(place, 1.0)).unwrap();
        assert_within("the area", found.area - (4.0 * PI - hole), 1e-12);
    }
    Ok(())
}

#[test]
fn small_convex_shapes_need_no_allocation() -> Result<(), Error> {
    let octagon =
        ConvexPolygon::new((0..8).map(|it| narrow::<f64>(heading(TAU * f64::from(it) / 8.0))))?;
    let shapes: [Shape<f64>; 4] = [
        octagon.clone().into(),
        octagon.rounded(0.1)?.into(),
        Ellipse::new([1.2, 0.9])?.into(),
        HalfPlane::new([0.0, 1.0])?.into(),
    ];
    let mut rng = random::rng();
    let allocations = allocation_counter::measure(|| {
        for _ in 0..1000 {
            let [a, b] = [(); 2].map(|()| rng.choice(&shapes).unwrap());
            let [here, there] = [(); 2].map(|()| random::any_pose(&mut rng, 0.1));
            std::hint::black_box(overlap(a, here, b, there));
        }
    });
    assert_eq!(allocations.count_total, 0);
    Ok(())
}
