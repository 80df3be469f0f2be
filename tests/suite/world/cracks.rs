//! Rays and points that run along the seam between two flush colliders.

use fastrand::Rng;
use narrowphase::prelude::*;
use narrowphase::world::ColliderHit;

use super::Outcome;

/// Squares of each kind with the given side, and where their centres are in their own frames.
fn squares<T: Real>(size: f64) -> Result<[(Shape<T>, f64); 4], Error> {
    let corners =
        [[0.0, 0.0], [size, 0.0], [size, size], [0.0, size]].map(|it| it.map(T::from_double));
    let half = T::from_double(size / 2.0);
    Ok([
        (Rectangle::new([half; 2])?.into(), 0.0),
        (ConvexPolygon::new(corners)?.into(), size / 2.0),
        (Polygon::new(corners)?.into(), size / 2.0),
        (TileMap::new([true; 4], 2, [half; 2])?.into(), size / 2.0),
    ])
}

/// Shoots down each seam of a floor whose top is at a height of 0. With a `gap`, there is a way through.
fn shoot_down_seams<T: Real>(seed: u64, gap: f64) -> Outcome {
    let mut random = Rng::with_seed(seed);
    let point = |x: f64, y: f64| Vector2::new(x, y).map(T::from_double);
    let size = random.choice([0.1, 0.3, 1.0, 7.7]).unwrap();
    let far = random.choice([0.0, 30.0, 1000.0]).unwrap() * size;
    let angles = [0.0, 0.0, std::f64::consts::FRAC_PI_2, 7.0 * random.f64()];
    let angle = T::from_double(random.choice(angles).unwrap());
    let floor = Pose::new(point(far * random.f64(), -far * random.f64()), angle)?;
    let (kinds, kind, pitch) = (squares::<T>(size)?, random.usize(..5), size * (1.0 + gap));
    // The stretch that is shot at may be far along the floor.
    let skipped = if far > 0.0 { 0.0 } else { random.choice([0.0, 900.0]).unwrap() };
    let along = |columns: f64| (skipped + columns) * pitch;
    let mut world = CollisionWorld::new();
    for (column, row) in (-6..6).flat_map(|column| [(column, 0.5), (column, 1.5)]) {
        let (shape, center) = kinds.get(kind).unwrap_or_else(|| &kinds[random.usize(..4)]);
        let place = point(along(f64::from(column) + 0.5) - center, -row * size - center);
        world.insert(Collider::new(shape.clone(), floor.compose(Pose::from_translation(place)?)?));
    }

    let (view, up, limit) =
        (world.query(), floor.transform_vector(point(0.0, 1.0)), T::from_double(99.0));
    let epsilon = if size_of::<T>() == 4 { f32::EPSILON.into() } else { f64::EPSILON };
    for seam in -5..6 {
        let height = random.choice([0.5, 3.0, 20.0]).unwrap();
        let start = floor.transform_point(point(along(seam.into()), height * size));
        let velocity = -up * T::from_double(size);
        let (ray, dot) = (Ray::new(start, velocity)?, Point::new());
        let (dot, cast) = (dot.at(Pose::from_translation(start)?), Cast::new(velocity)?);
        let of_ray = |it: ColliderHit<RayHit<T>>| (it.hit.time, it.hit.normal);
        let of_dot = |it: ColliderHit<Hit<T>>| (it.hit.time, -it.hit.contact.normal);
        let answers = [
            view.cast_ray(ray, limit).map(of_ray),
            view.cast_ray(ray.ignoring_start(), limit).map(of_ray),
            view.cast_ray_all(ray, limit).next().map(of_ray),
            view.ray_crossings(ray, limit).next().map(|it| (it.hit.time, it.hit.normal)),
            view.cast_shape(dot, cast, limit).map(of_dot),
            view.cast_shape_all(dot, cast, limit).next().map(of_dot),
            view.time_of_impact(dot, Motion::new(velocity, T::zero())?, limit).map(of_dot),
        ];
        assert_eq!(view.intersects_ray(ray, limit), gap == 0.0, "seed {seed}, seam {seam}");
        let is_right = |answer: &Option<(T, Vector2<T>)>| match answer {
            Some((time, normal)) => {
                gap == 0.0
                    && (time.to_double() - height).abs()
                        <= 64.0 * epsilon * (far / size + skipped + height + 8.0)
                    && (normal - up).norm().to_double() < 0.01
            }
            None => gap > 0.0,
        };
        assert!(
            answers.iter().all(is_right),
            "seed {seed}, seam {seam}, {height}, {up:?}: {answers:?}"
        );

        let back = Ray::new(floor.transform_point(point(along(seam.into()), 0.0)), up)?;
        assert!(!view.intersects_ray(back.ignoring_start(), limit), "seed {seed}, seam {seam}");
    }
    Ok(())
}

#[test]
fn nothing_slips_between_flush_colliders() -> Outcome {
    (0..2000).try_for_each(|seed| shoot_down_seams::<f32>(seed, 0.0))?;
    (0..2000).try_for_each(|seed| shoot_down_seams::<f64>(seed, 0.0))
}

#[test]
fn a_ray_passes_a_gap_that_is_wider_than_rounding() -> Outcome {
    (0..200).try_for_each(|seed| shoot_down_seams::<f32>(seed, 0.02))?;
    (0..200).try_for_each(|seed| shoot_down_seams::<f64>(seed, 1e-10))
}
