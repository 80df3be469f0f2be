//! Compounds of round and sharp parts that cross. Their boundary is known only point by point: it is
//! where the least signed distance to a part is zero.

use narrowphase::prelude::*;

use crate::random::seeds;
use judges::solids::case::{any_pose, epsilon};
use judges::solids::contacts::check_depth;
use judges::solids::dice::Dice;
use judges::solids::figure::{Figure, V, heading, least, narrow, pose, rounded, wide};
use judges::solids::mover::{Kind, Mover};

in_both_precisions!(
    points_and_rays_see_the_union,
    movers_touch_only_the_union,
    compounds_that_overlap_have_a_sunk_point,
    the_way_out_is_the_shortest_and_obeys_the_manifolds,
);

/// Well above rounding, and the gap at which parts count as flush.
const TOLERANCE: f64 = 1e-4;
const KINDS: &[Kind] = &[
    Kind::Circle,
    Kind::Capsule,
    Kind::RoundedBox,
    Kind::Box,
    Kind::Polygon,
    Kind::Rod,
    Kind::UserDisc,
];

struct Blob<T: Real> {
    shape: Compound<T>,
    pose: Pose<T>,
    parts: Vec<Figure>,
}

impl<T: Real> Blob<T> {
    fn any(dice: &mut Dice) -> Self {
        let home = any_pose::<T>(dice, 1.0);
        let mut part =
            |_| (Mover::<T>::new(dice.pick(KINDS), 1.0, dice), pose(dice.spot(1.0), dice.angle()));
        let parts: Vec<_> = (0..4).map(&mut part).collect();
        let shape =
            Compound::new(parts.iter().map(|(part, at)| (part.shape.clone(), *at))).unwrap();
        let parts = parts.iter().map(|(part, at)| part.figure.at(*at).at(home)).collect();
        Self { shape, pose: home, parts }
    }

    fn placed(&self) -> Placed<'_, T> {
        self.shape.at(self.pose)
    }

    /// The distance from outside. From inside it is negative, and no more than the depth.
    fn level(&self, point: V) -> f64 {
        least(self.parts.iter().map(|part| part.distance(point)))
    }

    fn separation(&self, figure: &Figure) -> f64 {
        least(self.parts.iter().map(|part| part.separation(figure)))
    }
}

/// The widest step between the end of one part's side and another part that is narrow enough to be flush.
fn seam(parts: &[Figure]) -> f64 {
    let ends = parts.iter().flat_map(|part| {
        let sides = part.edges.iter().filter(|edge| edge.start != edge.end);
        sides.flat_map(|edge| [edge.start, edge.end].map(|end| end + edge.normal() * part.radius))
    });
    let steps = ends.flat_map(|end| parts.iter().map(move |part| part.distance(end).abs()));
    steps.filter(|&step| step < TOLERANCE / 2.0).fold(0.0, f64::max)
}

fn points_and_rays_see_the_union<T: Real>() {
    for seed in seeds(2000) {
        let dice = &mut Dice::new(&[], seed);
        let (blob, point) = (Blob::<T>::any(dice), rounded::<T>(dice.spot(2.0)));
        let found = query::project_point(blob.placed(), narrow::<T>(point)).unwrap();
        let (level, distance) = (blob.level(point), found.distance.to_double());
        assert!(blob.level(wide(found.point)).abs() <= TOLERANCE, "seed {seed}: {found:?}");
        assert!(
            ((wide(found.point) - point).length() - distance.abs()).abs() <= TOLERANCE,
            "seed {seed}"
        );
        if level > 0.0 {
            assert!((distance - level).abs() <= TOLERANCE, "seed {seed}: {found:?}, not {level}");
        } else {
            let nearer = (0..360)
                .map(|step| point - heading(f64::from(step).to_radians()) * distance * 0.99);
            let is_nearest = nearer.into_iter().all(|point| blob.level(point) <= TOLERANCE);
            assert!(distance <= TOLERANCE && is_nearest, "seed {seed}: {found:?}");
        }

        let (direction, far) = (rounded::<T>(heading(dice.angle()) * 8.0), T::one());
        let ray = Ray::new(narrow::<T>(point - direction / 2.0), narrow::<T>(direction)).unwrap();
        let end = query::cast_ray(ray, blob.placed(), far).map(|hit| wide(hit.point));
        let path = [wide(ray.origin()), end.unwrap_or(point + direction / 2.0)];
        assert!(end.is_none_or(|end| blob.level(end) <= TOLERANCE), "seed {seed}");
        let is_clear = blob.separation(&Figure::convex(&path, 0.0)) >= -TOLERANCE;
        assert!(is_clear || path[0] == path[1], "seed {seed}");

        let crossings = Vec::from_iter(query::ray_crossings(ray, blob.placed(), far));
        for time in (0..100).map(|step| T::from_double(f64::from(step) / 100.0)) {
            let level = blob.level(wide(ray.point_at(time)));
            let next = crossings.iter().find(|crossing| crossing.time > time);
            let is_right = next.is_none_or(|next| next.is_entry == (level > 0.0));
            assert!(is_right || level.abs() <= TOLERANCE, "seed {seed}: {crossings:?}");
        }
        let is_on_boundary = |point| blob.level(wide(point)).abs() <= TOLERANCE;
        assert!(crossings.iter().all(|it| is_on_boundary(it.point)), "seed {seed}: {crossings:?}");
    }
}

fn movers_touch_only_the_union<T: Real>() {
    // In this case another part hides the deeper end of a round part's tilted side.
    for seed in seeds(2000).chain([5_600_022_716]) {
        let dice = &mut Dice::new(&[], seed);
        let (blob, mover) = (Blob::<T>::any(dice), Mover::<T>::new(dice.pick(KINDS), 0.5, dice));
        let (direction, angle) = (heading(dice.angle()), dice.angle());
        let start = pose(dice.spot(0.5) - direction * 7.0, angle);
        let cast = Cast::new(narrow::<T>(direction)).unwrap();
        let hit =
            query::cast_shape(mover.shape.at(start), cast, blob.placed(), T::from_double(14.0));
        let time = hit.map_or(14.0, |hit| hit.time.to_double());
        let pose_at = |time: f64| pose::<T>(wide(start.translation()) + direction * time, angle);
        let separation_at = |time| blob.separation(&mover.figure.at(pose_at(time)));
        assert!(
            (0..=40).all(|step| separation_at(time * f64::from(step) / 40.0) >= -TOLERANCE),
            "seed {seed}"
        );
        assert!(hit.is_none() || separation_at(time) <= TOLERANCE, "seed {seed}");

        let time = time + dice.pick(&[-0.01, 0.01, 0.1, 1.0]);
        let (body, separation) = (mover.shape.at(pose_at(time)), separation_at(time));
        let manifolds = query::manifolds(blob.placed(), body, T::from_double(0.02));
        let deepest = least(manifolds.iter().map(|it| it.separation().to_double()));
        let case = format!("seed {seed}: {separation}, {manifolds:?}");
        if separation < 0.019 {
            assert!(deepest <= separation.max(0.0) + 1e-3, "{case}");
        }
        assert!(separation < 0.0 || deepest >= separation - 1e-3, "{case}");
        for point in manifolds.iter().flat_map(Manifold::points) {
            let on_blob = wide(blob.pose.translation()) + wide(point.offset_a);
            let is_deepest = point.separation.to_double() == deepest;
            assert!(!is_deepest || blob.level(on_blob).abs() <= 1e-3, "{case}");
        }
    }
}

fn compounds_that_overlap_have_a_sunk_point<T: Real>() {
    for seed in seeds(2000) {
        let dice = &mut Dice::new(&[], seed);
        let (a, b) = (Blob::<T>::any(dice), Blob::<T>::any(dice));
        let separation = least(b.parts.iter().map(|part| a.separation(part)));
        let manifolds = query::manifolds(a.placed(), b.placed(), T::from_double(0.25));
        let deepest = least(manifolds.iter().map(|it| it.separation().to_double()));
        assert!(separation > -TOLERANCE || deepest <= TOLERANCE, "seed {seed}: {manifolds:?}");
    }
}

fn the_way_out_is_the_shortest_and_obeys_the_manifolds<T: Real>() {
    let mut overlaps = 0;
    for seed in seeds(600) {
        let dice = &mut Dice::new(&[], seed);
        let (blob, other) = (Blob::<T>::any(dice), Blob::<T>::any(dice));
        let (mover, place) = (Mover::<T>::new(dice.pick(KINDS), 1.0, dice), any_pose(dice, 2.0));
        let (b, parts) = match dice.one_in(2) {
            true => (other.placed(), other.parts.clone()),
            false => (mover.shape.at(place), mover.pieces_at(place)),
        };
        let Some(contact) = query::contact(blob.placed(), b, T::zero()) else { continue };
        let way_out = wide(contact.normal) * -contact.distance.to_double();
        // The shapes and the distance between them come to 8 at most.
        let rounding = 32.0 * epsilon::<T>() * 8.0;
        let tolerance =
            rounding + seam(&blob.parts) + if parts.len() > 1 { seam(&parts) } else { 0.0 };
        if let Err(fault) = check_depth(&blob.parts, &parts, way_out, tolerance, false) {
            panic!("seed {seed}: {fault:?}, {contact:?} of {:?} and {parts:?}", blob.parts);
        }
        let manifolds = query::manifolds(blob.placed(), b, T::zero());
        let rise = |it: &Manifold<T>| it.separation().to_double() + wide(it.normal()).dot(way_out);
        let deepest = least(manifolds.iter().map(|it| it.separation().to_double()));
        let is_wedged = -deepest < way_out.length() / 2.0;
        assert!(deepest <= tolerance, "seed {seed}: {manifolds:?}");
        assert!(
            is_wedged || least(manifolds.iter().map(rise)).abs() <= TOLERANCE,
            "seed {seed}: {contact:?}, {manifolds:?}"
        );
        overlaps += 1;
    }
    assert!(overlaps > 200, "{overlaps} overlaps");
}
