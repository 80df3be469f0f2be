//! The same questions put to parry2d. On ordinary shapes the answers must agree. On degenerate
//! pairs parry2d is often wrong, so where the answers differ the checkers decide.

/// Counts agreements: without many, the comparison would be of something else.
#[derive(Debug, Default)]
struct Score {
    agreed: u32,
    differed: u32,
}

impl Score {
    fn settle(&mut self, agree: bool, ask_the_checker: impl FnOnce()) {
        *if agree { &mut self.agreed } else { &mut self.differed } += 1;
        if !agree {
            ask_the_checker();
        }
    }

    #[track_caller]
    fn assert_mostly_agreed(&self) {
        assert!(self.agreed > self.differed, "{self:?}");
    }
}

macro_rules! against {
    ($parry:ident, $scalar:ident) => {
        mod $parry {
            use ::$parry::math::{Pose as TheirPose, Rotation, Vector};
            use ::$parry::query::{self as their, PersistentQueryDispatcher};
            use ::$parry::shape::SharedShape;
            use narrowphase::prelude::*;
            use narrowphase::testing::{HitClaim, Pair};

            use super::Score;
            use crate::queries::calls::{self, narrow};
            use crate::queries::casts::{CAST, aim, step_back};
            use crate::queries::judge::{FAST, Judge, assert_within};
            use crate::queries::random::{self, Tally, for_pairs};

            type T = $scalar;

            fn vector(point: impl Into<[T; 2]>) -> Vector {
                Vector::from_array(point.into())
            }

            fn body(shape: &Shape<T>, pose: Pose<T>) -> Option<(SharedShape, TheirPose)> {
                let ring = |polygon: &ConvexPolygon<T>| {
                    polygon.vertices().iter().map(|&v| vector(v)).collect()
                };
                let radius = shape.as_support_map()?.radius();
                let shape = match shape {
                    Shape::Segment(it) => SharedShape::segment(vector(it.a()), vector(it.b())),
                    Shape::Capsule(it) => {
                        SharedShape::capsule(vector(it.a()), vector(it.b()), radius)
                    }
                    Shape::Rectangle(it) if radius == 0.0 => {
                        SharedShape::cuboid(it.half_extents().x, it.half_extents().y)
                    }
                    Shape::Rectangle(it) => {
                        SharedShape::round_cuboid(it.half_extents().x, it.half_extents().y, radius)
                    }
                    Shape::ConvexPolygon(it) if radius == 0.0 => {
                        SharedShape::convex_polyline(ring(it))?
                    }
                    Shape::ConvexPolygon(it) => {
                        SharedShape::round_convex_polyline(ring(it), radius)?
                    }
                    _ => SharedShape::ball(radius),
                };
                let rotation = Rotation::from_cos_sin_unchecked(pose.cos(), pose.sin());
                Some((shape, TheirPose::from_parts(vector(pose.translation()), rotation)))
            }

            /// What parry2d says; `None` if it refuses a shape or panics.
            fn ask<R>(
                pair: &Pair<T>,
                question: impl Fn(&TheirPose, &SharedShape, &TheirPose, &SharedShape) -> Option<R>,
            ) -> Option<R> {
                let answer = || {
                    let ((a, pose_a), (b, pose_b)) =
                        (body(&pair.shape_a, pair.pose_a)?, body(&pair.shape_b, pair.pose_b)?);
                    question(&pose_a, &a, &pose_b, &b)
                };
                std::panic::catch_unwind(std::panic::AssertUnwindSafe(answer)).ok()?
            }

            fn is_near(theirs: Option<T>, ours: f64, pair: &Pair<T>) -> bool {
                theirs.is_some_and(|theirs| {
                    (f64::from(theirs) - ours).abs() <= FAST * f64::from(pair.unit())
                })
            }

            #[test]
            fn pair_queries() {
                let mut scores: [Score; 4] = Default::default();
                for_pairs::<T>(150, &mut |pair, _| {
                    let (a, b, judge) = (pair.a(), pair.b(), || Judge::new(pair, FAST));

                    let ours = calls::intersects(a, b);
                    let theirs =
                        ask(pair, |p, a, q, b| their::intersection_test(p, &**a, q, &**b).ok());
                    scores[0].settle(theirs.is_some_and(|it| it.intersecting == ours), || {
                        judge().check_intersects(ours)
                    });

                    let ours = calls::distance(a, b);
                    let theirs = ask(pair, |p, a, q, b| {
                        Some(their::distance(p, &**a, q, &**b).ok()?.distance)
                    });
                    scores[1].settle(is_near(theirs, ours, pair), || judge().check_distance(ours));

                    let ours = calls::nearest(a, b);
                    let theirs =
                        ask(pair, |p, a, q, b| their::contact(p, &**a, q, &**b, 1e9).ok()?);
                    let theirs = theirs
                        .filter(|it| it.normal1.distance(vector(ours.normal)) < 1e-3)
                        .map(|it| it.dist);
                    scores[2].settle(is_near(theirs, ours.distance.into(), pair), || {
                        judge().check_contact(&ours)
                    });

                    let ours = calls::manifolds(a, b, 1e9);
                    let theirs = ask(pair, |p, a, q, b| {
                        let mut manifold = their::ContactManifold::<(), ()>::new();
                        their::DefaultQueryDispatcher
                            .contact_manifold_convex_convex(
                                &p.inv_mul(q),
                                &**a,
                                &**b,
                                None,
                                None,
                                1e9,
                                &mut manifold,
                            )
                            .ok()?;
                        manifold.points.iter().map(|point| point.dist).reduce(T::min)
                    });
                    let agree = is_near(theirs, ours[0].separation().into(), pair);
                    scores[3].settle(agree, || judge().check_manifolds(&ours, 1e9));
                });
                scores.iter().for_each(Score::assert_mostly_agreed);
            }

            #[test]
            fn points_and_rays() {
                let mut scores: [Score; 2] = Default::default();
                for_pairs::<T>(150, &mut |pair, rng| {
                    let mut pair = step_back(pair, rng);
                    pair.shape_a = Point::new().into();
                    let (origin, direction) = (pair.pose_a.translation(), aim(&pair, rng));

                    let ours = f64::from(calls::project(pair.b(), origin.into()).unwrap().distance);
                    let theirs = ask(&pair, |_, _, q, b| {
                        Some(b.distance_to_point(q, vector(origin), false))
                    });
                    scores[0].settle(is_near(theirs, ours, &pair), || {
                        Judge::new(&pair, FAST).check_signed_distance(ours as T);
                    });

                    let ours = calls::ray(Ray::new(origin, direction).unwrap(), pair.b(), 2.0)
                        .map(|hit| hit.time);
                    let ray = their::Ray::new(vector(origin), vector(direction));
                    let theirs = ask(&pair, |_, _, q, b| Some(b.cast_ray(q, &ray, 2.0, true)));
                    settle_time(&mut scores[1], &pair, direction, ours, theirs);
                });
                scores.iter().for_each(Score::assert_mostly_agreed);
            }

            #[test]
            fn casts() {
                let mut score = Score::default();
                for_pairs::<T>(100, &mut |pair, rng| {
                    let pair = step_back(pair, rng);
                    let velocity = aim(&pair, rng);
                    let ours = calls::cast(pair.a(), Cast::new(velocity).unwrap(), pair.b(), 2.0)
                        .map(|hit| hit.time);
                    let theirs = ask(&pair, |p, a, q, b| {
                        let options = their::ShapeCastOptions::with_max_time_of_impact(2.0);
                        let hit = their::cast_shapes(
                            p,
                            vector(velocity),
                            &**a,
                            q,
                            Vector::ZERO,
                            &**b,
                            options,
                        )
                        .ok()?;
                        Some(hit.map(|hit| hit.time_of_impact))
                    });
                    settle_time(&mut score, &pair, velocity, ours, theirs);
                });
                score.assert_mostly_agreed();
            }

            /// Boxes and balls of ordinary sizes, on which parry2d is reliable, so it must agree.
            fn cluster(rng: &mut fastrand::Rng) -> (Compound<T>, SharedShape) {
                let parts: Vec<(Shape<T>, _)> = (0..5)
                    .map(|_| {
                        let half = narrow::<T>([0.2 + rng.f64(), 0.2 + rng.f64()]);
                        let shape = match rng.bool() {
                            true => Rectangle::new(half).unwrap().into(),
                            false => Circle::new(half[0]).unwrap().into(),
                        };
                        (shape, random::any_pose(rng, 2.0))
                    })
                    .collect();
                let theirs = parts.iter().map(|(shape, pose)| body(shape, *pose).unwrap());
                let theirs =
                    SharedShape::compound(theirs.map(|(shape, pose)| (pose, shape)).collect());
                (Compound::new(parts).unwrap(), theirs)
            }

            #[test]
            fn compounds_and_turning_impacts() {
                let (mut rng, mut tally) = (random::rng(), Tally::default());
                let plank = Shape::from(Rectangle::new([1.0, 0.2]).unwrap());
                for _ in 0..300 {
                    let (ours, theirs) = cluster(&mut rng);
                    let (a, still) = (ours.at(Pose::IDENTITY), TheirPose::IDENTITY);
                    let away = random::heading(random::within(&mut rng, 4.0)) * 7.0;
                    let pose = random::pose::<T>(away, rng.f64());
                    let (b, (other, start)) = (plank.at(pose), body(&plank, pose).unwrap());

                    let gap = their::distance(&still, &*theirs, &start, &*other).unwrap().distance;
                    assert_within("the distance", calls::distance(a, b) - f64::from(gap), 1e-2);

                    let velocity = narrow::<T>(random::spot(&mut rng, 6.0) - away);
                    let motion = Motion::new(velocity, 1.5).unwrap();
                    let hit = query::time_of_impact(a, Motion::STILL, b, motion, 1.0);
                    let their_hit = their::cast_shapes_nonlinear(
                        &their::NonlinearRigidMotion::constant_position(still),
                        &*theirs,
                        &their::NonlinearRigidMotion::new(
                            start,
                            Vector::ZERO,
                            vector(velocity),
                            1.5,
                        ),
                        &*other,
                        0.0,
                        1.0,
                        true,
                    );
                    // parry2d may step over a graze, so it only bounds our time from above.
                    if let Some(their_hit) = their_hit.unwrap() {
                        let time = hit.expect("parry2d found a hit").time;
                        assert!(time <= their_hit.time_of_impact + 1e-2, "{hit:?}, {their_hit:?}");
                    }
                    tally.add(hit.is_some());
                }
                tally.assert_mixed();
            }

            fn settle_time(
                score: &mut Score,
                pair: &Pair<T>,
                velocity: [T; 2],
                ours: Option<T>,
                theirs: Option<Option<T>>,
            ) {
                let gap = |theirs: Option<T>| (theirs.unwrap_or(-1.0) - ours.unwrap_or(-1.0)).abs();
                score.settle(theirs.is_some_and(|theirs| gap(theirs) <= 16.0 * T::EPSILON), || {
                    let cast = Cast::new(velocity).unwrap();
                    Judge::new(pair, CAST).check_cast(cast, 2.0, ours.map(HitClaim::new));
                });
            }
        }
    };
}

against!(parry2d, f32);
against!(parry2d_f64, f64);
