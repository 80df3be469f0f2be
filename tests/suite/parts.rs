//! Parts in a list of the user's own, against what the same floor gives when it is one rectangle.

use fastrand::Rng;
use narrowphase::prelude::*;
use narrowphase::query::parts::{Meeting, Neighbours, Outcome, Part};

const MARGIN: f64 = 0.05;
const TOLERANCE: f64 = 1e-3;

struct List<T: Real>(Vec<(Shape<T>, Pose<T>)>);

impl<T: Real> Neighbours<T> for List<T> {
    fn any_in(&self, _: Aabb<T>, test: &mut dyn FnMut(Placed<T>) -> bool) -> bool {
        self.0.iter().any(|(shape, pose)| test(shape.at(*pose)))
    }
}

fn xy<T: Real>(x: f64, y: f64) -> [T; 2] {
    [x, y].map(T::from_double)
}

fn pose<T: Real>(x: f64, y: f64, angle: f64) -> Pose<T> {
    Pose::new(xy(x, y), T::from_double(angle)).unwrap()
}

/// A floor from -4 to 4 with its top at height 0, cut up in one of four ways.
fn floor<T: Real>(kind: u8, cells: u8) -> Result<List<T>, Error> {
    let (width, mut parts) = (8.0 / f64::from(cells), Vec::new());
    for left in (0..cells).map(|cell| f64::from(cell) * width - 4.0) {
        let [a, b] = [xy(left + width, 0.0), xy(left, 0.0)];
        let [c, d] = [xy(left, -1.0), xy(left + width, -1.0)];
        let block = |half| Rectangle::new(xy(half * width, 0.5));
        match kind {
            0 => parts.push((Segment::new(a, b)?.into(), Pose::IDENTITY)),
            1 => parts.push((block(0.5)?.into(), pose(left + 0.5 * width, -0.5, 0.0))),
            2 => parts.push((block(0.7)?.into(), pose(left + 0.5 * width, -0.5, 0.0))),
            _ => {
                for triangle in [[a, b, c], [a, c, d]] {
                    parts.push((ConvexPolygon::new(triangle)?.into(), Pose::IDENTITY));
                }
            }
        }
    }
    Ok(List(parts))
}

/// The manifolds that a solver would get, with the floor as `a` or as `b`.
fn manifolds<T: Real>(floor: &List<T>, at: Pose<T>, body: Part<T>, is_a: bool) -> Vec<Manifold<T>> {
    let (mut meeting, mut found) = (Meeting::new(T::from_double(MARGIN)), Vec::new());
    for (id, (shape, pose)) in (0..).zip(&floor.0) {
        let part = Part::new(id, shape.at(*pose), at).unwrap().among(floor);
        let [a, b] = if is_a { [&part, &body] } else { [&body, &part] };
        if let Outcome::Touching(manifold) = meeting.meet(a, b) {
            found.push(manifold);
        }
    }
    if found.iter().all(|it| it.separation().to_double() >= 0.0) {
        found.extend(meeting.ways_out());
    }
    found
}

fn a_cut_floor_pushes_as_a_whole_one_does<T: Real>() {
    let rng = &mut Rng::with_seed(1);
    let bodies: [Shape<T>; 4] = [
        Circle::new(T::from_double(0.4)).unwrap().into(),
        Rectangle::new(xy(0.5, 0.3)).unwrap().into(),
        Capsule::new(xy(-0.3, 0.0), xy(0.3, 0.0), T::from_double(0.2)).unwrap().into(),
        Ellipse::new(xy(0.5, 0.3)).unwrap().into(),
    ];
    for round in 0..1500 {
        let floor = floor::<T>(rng.u8(..4), rng.u8(2..30)).unwrap();
        let body = &bodies[rng.usize(..4)];
        let angle = [0.0, 0.02, 6.0][rng.usize(..3)] * rng.f64();
        let bottom = body.at(pose(0.0, 0.0, angle)).aabb().min().y.to_double();
        let (gap, is_a) = (0.14 * rng.f64() - 0.1, rng.bool());
        let at = pose::<T>(20.0 * rng.f64(), -7.0, 6.0 * rng.f64());
        let body_at = at.compose(pose(5.0 * rng.f64() - 2.5, gap - bottom, angle)).unwrap();

        let part = Part::new(0, body.at(Pose::IDENTITY), body_at).unwrap();
        let found = manifolds(&floor, at, part, is_a);
        let least = found.iter().map(|it| it.separation().to_double()).fold(f64::MAX, f64::min);
        assert!((least - gap).abs() < TOLERANCE, "round {round}: {least} for {gap}");
        for manifold in &found {
            let normal = at.inverse_transform_vector(manifold.normal()).map(T::to_double);
            let up = if is_a { normal } else { -normal };
            assert!((up - Vector2::y()).norm() < 10.0 * TOLERANCE, "round {round}: {up}");
            let id = if is_a { manifold.part_a() } else { manifold.part_b() };
            let (shape, pose) = &floor.0[id as usize];
            let shapes = [shape.at(at.compose(*pose).unwrap()), body.at(body_at)];
            for point in manifold.points() {
                let mut offsets = [point.offset_a, point.offset_b];
                offsets.rotate_left(usize::from(!is_a));
                for ((shape, whole), offset) in shapes.into_iter().zip([at, body_at]).zip(offsets) {
                    let point = Pose::from_translation(whole.translation() + offset).unwrap();
                    let off = query::distance(shape, Point::new().at(point)).to_double();
                    assert!(off < TOLERANCE, "round {round}: a point is {off} off its shape");
                }
            }
        }
    }
}

in_both_precisions!(a_cut_floor_pushes_as_a_whole_one_does);

#[test]
fn the_end_of_a_floor_is_a_wall_and_a_buried_body_has_a_way_out() -> Result<(), Error> {
    let (floor, parcel) = (floor::<f64>(1, 8)?, Rectangle::new([0.1, 0.3])?);
    let pushes = |x, y| {
        let part = Part::new(0, parcel.at(Pose::IDENTITY), pose(x, y, 0.0)).unwrap();
        let found = manifolds(&floor, Pose::IDENTITY, part, true);
        let push =
            |it: &Manifold<f64>| (it.normal() * it.separation() * -1e6).map(f64::round) / 1e6;
        found.iter().map(push).collect::<Vec<_>>()
    };
    assert_eq!(pushes(4.09, 0.0), [Vector2::new(0.01, 0.0)]);
    assert_eq!(pushes(0.0, -0.4), [Vector2::new(0.0, 0.7); 2]);
    Ok(())
}

#[test]
fn a_one_sided_segment_pushes_only_to_its_right() -> Result<(), Error> {
    let (ledge, ball) = (Segment::new([1.0, 0.0], [-1.0, 0.0])?, Circle::new(0.5)?);
    let ledge = Part::new(0, ledge.at(Pose::IDENTITY), Pose::IDENTITY)?.one_sided();
    for (height, touches) in [(0.4, true), (-0.4, false)] {
        let ball = Part::new(0, ball.at(Pose::IDENTITY), pose::<f64>(0.0, height, 0.0))?;
        for [a, b] in [[&ledge, &ball], [&ball, &ledge]] {
            assert_eq!(matches!(Meeting::new(0.0).meet(a, b), Outcome::Touching(_)), touches);
        }
    }
    Ok(())
}

#[test]
fn a_concave_part_is_refused() -> Result<(), Error> {
    let chain = Chain::open([[0.0_f32, 0.0], [1.0, 0.0], [1.0, 1.0]], Sides::Both)?;
    let error = Part::new(0, chain.at(Pose::IDENTITY), Pose::IDENTITY).unwrap_err();
    assert_eq!(error.to_string(), "`part` is concave");
    Ok(())
}
