//! Every query on every pair of kinds. The judge measures between the corners and sides of all the
//! shapes' convex parts, and shares no code with the dispatcher.

use fastrand::Rng;
use narrowphase_rapier::Dispatcher;

use super::rapier::parry::query::{
    ClosestPoints, NonlinearRigidMotion, PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit,
    ShapeCastOptions, ShapeCastStatus,
};
use super::rapier::parry::shape::TypedShape;
use super::scenes::*;

const OURS: Dispatcher = Dispatcher::new();
const TOLERANCE: Real = 2e-4;

/// Corners in order, and a radius around them.
struct Piece(Vec<Vector>, Real);

fn pieces(shape: &dyn Shape, pose: &Pose) -> Vec<Piece> {
    let piece =
        |corners: &[Vector], radius| Piece(corners.iter().map(|&at| pose * at).collect(), radius);
    let one = |corners: &[Vector], radius| vec![piece(corners, radius)];
    match shape.as_typed_shape() {
        TypedShape::Ball(it) => one(&[Vector::ZERO], it.radius),
        TypedShape::Segment(it) => one(&[it.a, it.b], 0.0),
        TypedShape::Capsule(it) => one(&[it.segment.a, it.segment.b], it.radius),
        TypedShape::Cuboid(it) => one(&it.to_polyline(), 0.0),
        TypedShape::RoundCuboid(it) => one(&it.inner_shape.to_polyline(), it.border_radius),
        TypedShape::Triangle(it) => one(it.vertices(), 0.0),
        TypedShape::RoundTriangle(it) => one(it.inner_shape.vertices(), it.border_radius),
        TypedShape::ConvexPolygon(it) => one(it.points(), 0.0),
        TypedShape::RoundConvexPolygon(it) => one(it.inner_shape.points(), it.border_radius),
        TypedShape::HalfSpace(_) => {
            one(&[xy(-30.0, -30.0), xy(30.0, -30.0), xy(30.0, 0.0), xy(-30.0, 0.0)], 0.0)
        }
        TypedShape::Compound(it) => {
            it.shapes().iter().flat_map(|(at, part)| pieces(&**part, &(pose * *at))).collect()
        }
        TypedShape::Polyline(it) => it.segments().map(|it| piece(&[it.a, it.b], 0.0)).collect(),
        TypedShape::HeightField(it) => it.segments().map(|it| piece(&[it.a, it.b], 0.0)).collect(),
        TypedShape::TriMesh(it) => it.triangles().map(|it| piece(it.vertices(), 0.0)).collect(),
        TypedShape::Voxels(it) => {
            let filled = it.voxels().filter(|voxel| !voxel.state.is_empty());
            let cell = Cuboid::new(it.voxel_size() / 2.0);
            filled
                .flat_map(|voxel| pieces(&cell, &(pose * Pose::from_translation(voxel.center))))
                .collect()
        }
        TypedShape::Custom(_) => unreachable!(),
    }
}

impl Piece {
    fn sides(&self) -> impl Iterator<Item = (Vector, Vector)> {
        self.0.iter().copied().zip(self.0.iter().copied().cycle().skip(1))
    }

    fn distance_to(&self, point: Vector) -> Real {
        let turns = || self.sides().map(|(a, b)| (b - a).perp_dot(point - a));
        if turns().all(|turn| turn > 0.0) || turns().all(|turn| turn < 0.0) {
            return 0.0;
        }
        let to_side = |(a, b): (Vector, Vector)| {
            let along = if a == b { 0.0 } else { (point - a).dot(b - a) / a.distance_squared(b) };
            point.distance(a.lerp(b, along.clamp(0.0, 1.0)))
        };
        self.sides().map(to_side).fold(Real::MAX, Real::min)
    }

    fn gap(&self, other: &Self) -> Real {
        let splits = |(a, b): (Vector, Vector), (c, d): (Vector, Vector)| {
            (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) < 0.0
        };
        let crosses = self
            .sides()
            .any(|own| other.sides().any(|side| splits(own, side) && splits(side, own)));
        let corners = (self.0.iter().map(|&at| other.distance_to(at)))
            .chain(other.0.iter().map(|&at| self.distance_to(at)));
        corners.fold(if crosses { 0.0 } else { Real::MAX }, Real::min) - self.1 - other.1
    }
}

/// The distance between two shapes, or zero if they overlap.
pub fn gap([a, b]: [&dyn Shape; 2], pos12: &Pose) -> Real {
    let (first, second) = (pieces(a, &Pose::IDENTITY), pieces(b, pos12));
    first.iter().flat_map(|a| second.iter().map(|b| a.gap(b))).fold(Real::MAX, Real::min).max(0.0)
}

fn assert_on(shape: &dyn Shape, point: Vector) {
    let off = gap([shape, &Ball::new(0.0)], &Pose::from_translation(point));
    assert!(off < TOLERANCE, "{point} is {off} off the {:?}", shape.shape_type());
}

fn between(rng: &mut Rng, limit: Real) -> Real {
    Real::from(rng.i16(..)) / 32_768.0 * limit
}

/// Checks each pair of kinds at a few poses. The check says which of two outcomes it met, and both
/// must be common.
fn for_each_case(seed: u64, check: impl Fn([&dyn Shape; 2], Pose, &mut Rng) -> bool) {
    let hills = SharedShape::heightfield(vec![0.3, -0.2, 0.0, 0.5, 0.1], xy(2.0, 1.0));
    let others = [
        SharedShape::segment(xy(-0.5, 0.1), xy(0.6, 0.2)),
        SharedShape::halfspace(Vector::Y),
        cross(),
        hills,
    ];
    let floors = floors(2, 0.4).into_iter().filter(|(name, _)| *name != "oriented polyline");
    let shapes: Vec<_> =
        convex_shapes().into_iter().chain(others).chain(floors.map(|it| it.1)).collect();
    let (mut rng, mut outcomes) = (Rng::with_seed(seed), [0; 2]);
    for (a, b) in shapes.iter().flat_map(|a| shapes.iter().map(move |b| (a, b))) {
        for _ in 0..if a.as_halfspace().is_some() && b.as_halfspace().is_some() { 0 } else { 4 } {
            let pos12 = Pose::new(
                xy(between(&mut rng, 1.6), between(&mut rng, 1.6)),
                between(&mut rng, 3.2),
            );
            println!("{:?} and {:?} at {pos12:?}", a.shape_type(), b.shape_type());
            outcomes[usize::from(check([&**a, &**b], pos12, &mut rng))] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 150), "{outcomes:?}");
}

#[test]
fn distances_contacts_and_closest_points_match_the_judge() {
    for_each_case(1, |shapes @ [a, b], pos12, _| {
        let gap = gap(shapes, &pos12);
        assert_eq!(OURS.intersection_test(&pos12, a, b).unwrap().intersecting, gap == 0.0);
        assert!((OURS.distance(&pos12, a, b).unwrap().distance - gap).abs() < TOLERANCE);
        assert_eq!(OURS.contact(&pos12, a, b, 0.3).unwrap().is_some(), gap <= 0.3);

        let contact = OURS.contact(&pos12, a, b, Real::MAX).unwrap().unwrap();
        assert!((contact.dist.max(0.0) - gap).abs() < TOLERANCE);
        assert!(
            (pos12 * contact.point2).distance(contact.point1 + contact.normal1 * contact.dist)
                < TOLERANCE
        );
        assert!((pos12.rotation * contact.normal2).distance(-contact.normal1) < TOLERANCE);
        assert_on(a, contact.point1);
        assert_on(b, contact.point2);

        match OURS.closest_points(&pos12, a, b, 0.8).unwrap() {
            ClosestPoints::Intersecting => assert_eq!(gap, 0.0),
            ClosestPoints::Disjoint => assert!(gap > 0.8),
            ClosestPoints::WithinMargin(on1, on2) => {
                assert!(gap <= 0.8 && (on1.distance(pos12 * on2) - gap).abs() < TOLERANCE);
            }
        }
        gap == 0.0
    });
}

#[test]
fn manifolds_lie_on_both_shapes_and_show_every_overlap() {
    for_each_case(2, |shapes @ [a, b], pos12, _| {
        let mut manifolds: Vec<ContactManifold> = Vec::new();
        OURS.contact_manifolds(&pos12, a, b, 0.3, &mut manifolds, &mut None).unwrap();
        let mut least = Real::MAX;
        for manifold in &manifolds {
            for point in &manifold.points {
                assert_on(a, point.local_p1);
                assert_on(b, point.local_p2);
                let apart = pos12 * point.local_p2 - point.local_p1;
                assert!(apart.distance(manifold.local_n1 * point.dist) < TOLERANCE);
                assert!(
                    (pos12.rotation * manifold.local_n2).distance(-manifold.local_n1) < TOLERANCE
                );
                least = least.min(point.dist);
            }
        }
        // As with the stock dispatcher, voxels that have no free side give no manifold.
        let (gap, has_voxels) = (gap(shapes, &pos12), a.as_voxels().or(b.as_voxels()).is_some());
        if !(has_voxels && gap == 0.0) {
            assert!((least.clamp(0.0, 0.3) - gap.min(0.3)).abs() < 2e-3, "{least} against {gap}");
        }
        gap == 0.0
    });
}

/// The shapes stay `skin` apart until the hit or the end, and at a hit the witnesses are that far apart.
fn assert_first_touch(
    shapes @ [a, b]: [&dyn Shape; 2],
    pose_at: impl Fn(Real) -> Pose,
    skin: Real,
    hit: Option<ShapeCastHit>,
) {
    let end = hit.map_or(1.0, |hit| hit.time_of_impact);
    if end == 0.0 {
        return assert!(gap(shapes, &pose_at(0.0)) <= skin + TOLERANCE);
    }
    for step in 0..12 {
        let gap = gap(shapes, &pose_at(end * step as Real / 12.0));
        assert!(gap > (skin - TOLERANCE).max(0.0), "they touch in step {step} of {hit:?}");
    }
    if let Some(hit) = hit {
        assert_eq!(hit.status, ShapeCastStatus::Converged);
        assert_on(a, hit.witness1);
        assert_on(b, hit.witness2);
        let apart = pose_at(end) * hit.witness2 - hit.witness1;
        assert!(apart.distance(hit.normal1 * skin) < 5.0 * TOLERANCE, "{hit:?}");
    }
}

#[test]
fn casts_stop_at_the_target_distance() {
    for_each_case(3, |shapes @ [a, b], mut pos12, rng| {
        pos12.translation *= 2.0;
        let velocity = xy(between(rng, 2.0), between(rng, 2.0)) - pos12.translation;
        let skin = if rng.bool() { 0.0 } else { 0.1 };
        let options = ShapeCastOptions {
            target_distance: skin,
            ..ShapeCastOptions::with_max_time_of_impact(1.0)
        };
        let hit = OURS.cast_shapes(&pos12, velocity, a, b, options).unwrap();
        assert_first_touch(
            shapes,
            |time| Pose::from_translation(velocity * time) * pos12,
            skin,
            hit,
        );
        hit.is_some()
    });
}

#[test]
fn turning_casts_stop_at_the_first_touch() {
    for_each_case(4, |shapes @ [a, b], mut pos12, rng| {
        // A half-space that turns sweeps farther than the judge's stand-in reaches.
        let mut motion = |start: Pose, shape: &dyn Shape| {
            let turn = if shape.as_halfspace().is_some() { 0.0 } else { between(rng, 1.5) };
            let velocity = xy(between(rng, 1.0), between(rng, 1.0)) - 0.5 * start.translation;
            NonlinearRigidMotion::new(start, xy(0.1, -0.2), velocity, turn)
        };
        pos12.translation *= 2.0;
        let (first, second) = (motion(Pose::new(xy(0.2, 0.1), 0.3), a), motion(pos12, b));
        let hit = OURS.cast_shapes_nonlinear(&first, a, &second, b, 0.25, 1.25, true).unwrap();
        let pose_at = |time: Real| {
            first.position_at_time(time + 0.25).inv_mul(&second.position_at_time(time + 0.25))
        };
        let since_start =
            hit.map(|hit| ShapeCastHit { time_of_impact: hit.time_of_impact - 0.25, ..hit });
        assert_first_touch(shapes, pose_at, 0.0, since_start);
        hit.is_some()
    });
}

#[test]
fn a_cast_that_begins_sunk_may_leave_if_it_is_allowed_to() {
    let (floor, ball, sunk) =
        (Cuboid::new(xy(5.0, 0.5)), Ball::new(0.5), Pose::from_translation(xy(0.0, 0.9)));
    let status = |velocity, stop_at_penetration| {
        let options = ShapeCastOptions { stop_at_penetration, ..ShapeCastOptions::default() };
        OURS.cast_shapes(&sunk, velocity, &floor, &ball, options).unwrap().map(|hit| hit.status)
    };
    let stopped = Some(ShapeCastStatus::PenetratingOrWithinTargetDist);
    assert_eq!(
        [status(Vector::Y, true), status(-Vector::Y, false), status(Vector::Y, false)],
        [stopped, stopped, None]
    );

    let hits = |floor: &dyn Shape, velocity| {
        let (still, moving) = (
            NonlinearRigidMotion::identity(),
            NonlinearRigidMotion::new(
                Pose::from_translation(xy(0.0, 0.45)),
                Vector::ZERO,
                velocity,
                1.0,
            ),
        );
        OURS.cast_shapes_nonlinear(&still, floor, &moving, &ball, 0.0, 1.0, false)
            .unwrap()
            .is_some()
    };
    for floor in
        [SharedShape::segment(xy(-9.0, 0.0), xy(9.0, 0.0)), SharedShape::halfspace(Vector::Y)]
    {
        assert_eq!([hits(&*floor, xy(0.0, -9.0)), hits(&*floor, xy(1.0, 0.0))], [true, false]);
    }
}

#[test]
fn empty_voxels_are_met_by_nothing() {
    let (empty, ball, at) = (Voxels::new(Vector::ONE, &[]), Ball::new(1.0), Pose::IDENTITY);
    assert!(!OURS.intersection_test(&at, &empty, &ball).unwrap().intersecting);
    assert_eq!(OURS.contact(&at, &ball, &empty, Real::MAX), Ok(None));
    assert_eq!(OURS.distance(&at, &ball, &empty).unwrap().distance, Real::MAX);
    assert!(OURS.cast_shapes(&at, Vector::X, &empty, &ball, Default::default()).unwrap().is_none());
    let mut manifolds: Vec<ContactManifold> = Vec::new();
    OURS.contact_manifolds(&at, &empty, &*halves(), 0.1, &mut manifolds, &mut None).unwrap();
    assert!(manifolds.is_empty());
}
