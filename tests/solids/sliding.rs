//! Bodies that move along seams and joints, frame after frame.

use narrowphase::prelude::*;

use crate::random::seeds;
use judges::solids::case::{Solid, any_pose};
use judges::solids::dice::Dice;
use judges::solids::figure::{V, heading, narrow, pose, rotation, wide};
use judges::solids::mover::{Kind, Mover};
use judges::solids::region::{Form, Grid, Region};

in_both_precisions!(
    a_sunk_body_is_never_braked_by_a_seam,
    a_resting_body_is_cast_along_the_floor_to_the_wall,
    a_sunk_body_with_an_allowed_depth_finds_the_wall,
    nothing_slips_between_diagonal_cells,
    concave_pairs_allocate_nothing_in_a_steady_frame,
    impulses_stay_with_a_body_that_crosses_seams,
);

/// A floor whose top is at 2 cells, with a wall at 12.
const HALL: &[&str] = &[
    "............#",
    "............#",
    "............#",
    "............#",
    "............#",
    "#############",
    "#############",
];

/// A mover on the floor of the hall, in the hall's frame.
struct Walk<T: Real> {
    hall: Solid<T>,
    mover: Mover<T>,
    size: f64,
    angle: f64,
    /// The height of the mover's origin when it just touches the floor.
    height: f64,
    /// How far it reaches toward the wall.
    front: f64,
}

impl<T: Real> Walk<T> {
    fn for_each(count: u64, kinds: &[Kind], test: impl Fn(&Self, &mut Dice)) {
        for (seed, &form) in
            seeds(count).flat_map(|seed| Form::ALL.iter().map(move |form| (seed, form)))
        {
            let dice = &mut Dice::new(&[], seed);
            let size = dice.pick(&[1.0, 0.1, 0.3, 16.0]);
            let region = Region::of_grid::<T>(Grid::drawn::<T>(HALL, size));
            let hall =
                Solid::new(&region, form, any_pose(dice, size)).filter(|_| form != Form::Strand);
            let Some(hall) = hall else { continue };
            let (mover, any) = (Mover::new(dice.pick(kinds), 0.7 * size, dice), dice.angle());
            // The judge knows an ellipse's extents only along its axes.
            let angle = if mover.kind == Kind::Ellipse { 0.0 } else { dice.pick(&[0.0, any]) };
            let figure = mover.figure.mapped(|point| point.rotate(heading(angle)));
            let height = 2.0 * region.size - figure.support(-V::Y).y + figure.radius;
            let front = figure.support(V::X).x + figure.radius;
            println!("seed {seed}: {:?} turned by {angle} on {hall}", mover.shape);
            test(&Self { hall, mover, size: region.size, angle, height, front }, dice);
        }
    }

    /// At `x` cells along the floor, and sunk by `depth` cells.
    fn at(&self, x: f64, depth: f64) -> Placed<'_, T> {
        let origin = self.hall.to_world(V::new(x * self.size, self.height - depth * self.size));
        self.mover.shape.at(pose(origin, self.angle + self.hall.pose.angle().to_double()))
    }

    fn ahead(&self) -> V {
        rotation(self.hall.pose)
    }

    /// Whether the mover has a width for a one-sided chain or an allowed depth to work with.
    fn is_thick(&self) -> bool {
        self.height - 2.0 * self.size > 0.02 * self.size && self.front > 0.02 * self.size
    }

    /// Holds the hit of a move of 12 cells from `x` against the wall, which it may enter by `depth`.
    fn assert_meets_wall(&self, hit: Option<Hit<T>>, x: f64, depth: f64) {
        let hit = hit.expect("the wall is in the way");
        let beyond = x + 12.0 * hit.time.to_double() + self.front / self.size - 12.0;
        assert!(
            hit.kind == HitKind::Impact && (-1e-3..=depth + 1e-3).contains(&beyond),
            "{beyond}, {hit:?}"
        );
        assert!(wide(hit.contact.normal).dot(self.ahead()) > 0.999, "{hit:?}");
    }
}

/// A solver takes away the speed into each contact's normal, so no normal may lean.
fn a_sunk_body_is_never_braked_by_a_seam<T: Real>() {
    Walk::<T>::for_each(30, &[Kind::CONVEX, &[Kind::Concave]].concat(), |walk, dice| {
        let depth = dice.pick(&[0.0, 0.001, 0.01]);
        if !walk.hall.form.is_solid() && !walk.is_thick() {
            return;
        }
        let (mut manifolds, margin) = (Manifolds::new(), T::from_double(0.02 * walk.size));
        for step in 0..80 {
            // The front edge lands on seams, and just before and after them.
            let x = 6.0 - walk.front / walk.size + f64::from(step / 5) * 0.25;
            let x = x + [-0.005, -1e-5, 0.0, 1e-5, 0.005][step as usize % 5];
            manifolds.update(walk.hall.placed(), walk.at(x, depth), margin);
            let deepest = manifolds.iter().map(|it| it.separation().to_double() / walk.size);
            assert!((deepest.fold(f64::MAX, f64::min) + depth).abs() < 1e-3, "{x}: {manifolds:?}");
            for manifold in &manifolds {
                let lean = wide(manifold.normal()).dot(walk.ahead());
                assert!(lean.abs() < 1e-3, "at {x}, {depth} deep: {manifolds:?}");
            }
        }
    });
}

fn a_resting_body_is_cast_along_the_floor_to_the_wall<T: Real>() {
    Walk::<T>::for_each(60, Kind::CONVEX, |walk, dice| {
        let (x, velocity) =
            (dice.pick(&[3.0, 3.5, 4.2]), narrow::<T>(walk.ahead() * 12.0 * walk.size));
        let (hall, cast) = (walk.hall.placed(), Cast::new(velocity).unwrap());
        walk.assert_meets_wall(query::cast_shape(walk.at(x, 0.0), cast, hall, T::one()), x, 0.0);
        if walk.mover.kind == Kind::Circle {
            let rolling = Motion::new(velocity, T::from_double(-9.0)).unwrap();
            let hit =
                query::time_of_impact(walk.at(x, 0.0), rolling, hall, Motion::STILL, T::one());
            walk.assert_meets_wall(hit, x, 0.0);
        }
    });
}

fn a_sunk_body_with_an_allowed_depth_finds_the_wall<T: Real>() {
    Walk::<T>::for_each(60, Kind::CONVEX, |walk, _| {
        if !walk.is_thick() || walk.mover.kind == Kind::Rod {
            return;
        }
        let (velocity, depth) =
            (narrow::<T>(walk.ahead() * 12.0 * walk.size), T::from_double(0.005 * walk.size));
        let (body, hall) = (walk.at(3.0, 0.003), walk.hall.placed());
        let cast = Cast::new(velocity).unwrap();
        let plain = query::cast_shape(body, cast, hall, T::one()).unwrap();
        // A one-sided chain stops only what moves into it.
        assert!(plain.kind == HitKind::Overlap || walk.hall.form == Form::Fence, "{plain:?}");
        let hit = query::cast_shape(body, cast.with_allowed_depth(depth).unwrap(), hall, T::one());
        walk.assert_meets_wall(hit, 3.0, 0.005);

        let spin = T::from_double(if walk.mover.kind == Kind::Circle { -9.0 } else { 1e-4 });
        let motion = Motion::new(velocity, spin).unwrap().with_allowed_depth(depth).unwrap();
        let hit = query::time_of_impact(body, motion, hall, Motion::STILL, T::one());
        walk.assert_meets_wall(hit, 3.0, 0.005);
    });
}

fn nothing_slips_between_diagonal_cells<T: Real>() {
    for seed in seeds(200) {
        let dice = &mut Dice::new(&[], seed);
        let size = dice.pick(&[1.0, 0.1, 0.3]);
        let region =
            Region::of_grid::<T>(Grid::drawn::<T>(&["...#", "..#.", ".#..", "#..."], size));
        let home = any_pose::<T>(dice, size);
        for wall in Form::ALL.iter().filter_map(|&form| Solid::new(&region, form, home)) {
            let pinch = V::splat(region.size * dice.pick(&[1.0, 2.0, 3.0]));
            let across = heading(dice.between(1.7, 3.0)) * dice.pick(&[size, -size]);
            let (from, to) = (wall.to_world(pinch - across), wall.to_world(pinch + across));
            let ray = Ray::new(narrow::<T>(from), narrow::<T>(to - from)).unwrap();
            let (point, cast) = (Point::new(), Cast::new(ray.direction()).unwrap());
            let by_ray = query::cast_ray(ray, wall.placed(), T::one()).map(|hit| hit.time);
            let by_cast =
                query::cast_shape(point.at(pose(from, 0.0)), cast, wall.placed(), T::one());
            for time in [by_ray, by_cast.map(|hit| hit.time)] {
                let is_right = time.is_some_and(|time| (time.to_double() - 0.5).abs() < 1e-3);
                assert!(is_right, "{by_ray:?} and {by_cast:?} for {ray:?} on {wall}");
            }
        }
    }
}

fn concave_pairs_allocate_nothing_in_a_steady_frame<T: Real>() {
    Walk::<T>::for_each(10, &[Kind::CONVEX, &[Kind::Concave; 5]].concat(), |walk, _| {
        let (mut manifolds, margin) = (Manifolds::new(), T::from_double(0.02 * walk.size));
        let mut lap = || {
            for step in 0..30 {
                let x = 12.0 - walk.front / walk.size - 0.1 * f64::from(step);
                manifolds.update(walk.hall.placed(), walk.at(x, 0.005), margin);
            }
        };
        lap();
        lap();
        assert_eq!(allocation_counter::measure(lap).count_total, 0);
    });
}

/// Each frame counts up the data of every point, so a point that keeps its data grows old.
fn impulses_stay_with_a_body_that_crosses_seams<T: Real>() {
    Walk::<T>::for_each(10, &[Kind::Circle, Kind::Box], |walk, _| {
        let (mut manifolds, margin) =
            (Manifolds::<T, u32>::default(), T::from_double(0.02 * walk.size));
        for frame in 0..400 {
            manifolds.update(
                walk.hall.placed(),
                walk.at(3.0 + 0.005 * f64::from(frame), 0.002),
                margin,
            );
            let ages = manifolds.iter().flat_map(Manifold::points).map(|point| point.data);
            assert_eq!(ages.max(), Some(frame), "{manifolds:?}");
            manifolds.iter_mut().flat_map(Manifold::data_mut).for_each(|age| *age += 1);
        }
    });
}
