//! Pairs of bodies of three boxes each, one of which slides on the other.

use fastrand::Rng;
use narrowphase::prelude::*;
use parry2d::math::{Pose as ParryPose, Vector};
use parry2d::shape::SharedShape;

use super::crowd::{FRAMES, SUNK};
use super::level::Route;
use super::{Kept, MOVING, VALID, separation};
use crate::harness::Race;
use crate::pairs::bodies::{self, Posed};
use crate::pairs::figure::{direction, spread};
use crate::pairs::scene::{PAIRS, PALETTE, Placement, forth_and_back};
use crate::pairs::{Answer, Entrant, MARGIN, Query, ours, race};

/// The centres and half extents of a body's boxes.
type Boxes = [(Vector, Vector); 3];

/// A bar with two flush legs, on the same side of it or on opposite sides, about one unit across.
fn boxes(rng: &mut Rng) -> Boxes {
    let bar = Vector::new(0.5 + spread(0.15, rng), 0.15 + spread(0.05, rng));
    let mut leg = |end: f32| {
        let half = Vector::new(0.12 + spread(0.04, rng), 0.2 + spread(0.08, rng));
        let side = if rng.bool() { 1.0 } else { -1.0 };
        (Vector::new(end * (bar.x - half.x), side * (bar.y + half.y)), half)
    };
    [(Vector::ZERO, bar), leg(-1.0), leg(1.0)]
}

fn our_body(boxes: &Boxes) -> Compound<f32> {
    let part = |(center, half): (Vector, Vector)| {
        let pose = Pose::from_translation(center.to_array()).expect(VALID);
        (Rectangle::new(half.to_array()).expect(VALID), pose)
    };
    Compound::new(boxes.map(part)).expect(VALID)
}

fn parry_bodies(boxes: &Boxes) -> [Route; 2] {
    let part = |(center, half): (Vector, Vector)| {
        (ParryPose::from_translation(center), SharedShape::cuboid(half.x, half.y))
    };
    Route::compounds(boxes.map(part).into())
}

/// Which two bodies of the palette a pair has.
fn members(pair: usize) -> [usize; 2] {
    [pair % PALETTE, (pair + 1 + pair / PALETTE) % PALETTE]
}

/// Where two bodies are in each frame. The second is lowered onto the first, a stride farther along each
/// time, and half of them land side to side. It is `None` if it falls off an edge on the way.
fn path([a, b]: [&Compound<f32>; 2], rng: &mut Rng) -> Option<Vec<[Placement; 2]>> {
    let first = Placement::random(Vector::ZERO, 50.0, rng);
    let is_square = rng.bool();
    let mut turn = || match is_square {
        true => first.angle + f32::from(rng.u8(..4)) * std::f32::consts::FRAC_PI_2,
        false => direction(rng).to_angle(),
    };
    let (up, angle) = (Vector::from_angle(turn()), turn());
    let start = first.position + up * 3.0 + up.perp() * spread(0.8, rng);
    let fall = Cast::new((-up).to_array()).expect(VALID);
    let landed = |frame: usize| {
        let above = Placement::still(start + up.perp() * MOVING * frame as f32, angle);
        let hit = query::cast_shape(b.at((&above).into()), fall, a.at((&first).into()), 6.0)?;
        let inward = Vector::new(hit.contact.normal.x, hit.contact.normal.y);
        Some([first, Placement::still(above.position - up * hit.time + inward * SUNK, angle)])
    };
    let path: Vec<_> = (0..FRAMES).map(landed).collect::<Option<_>>()?;
    let is_step =
        |two: &[[Placement; 2]]| two[0][1].position.distance(two[1][1].position) < 2.0 * MOVING;
    path.windows(2).all(is_step).then_some(path)
}

/// Times `query` on each pair of the next frame. It writes to that pair's own `O`.
fn each<S: 'static, P: Posed, O: Default + 'static>(
    name: &str,
    shapes: Vec<S>,
    paths: &[Vec<[Placement; 2]>],
    query: impl Fn([&S; 2], &[P; 2], &mut O) + 'static,
    read: impl Fn(&O) -> Answer + 'static,
) -> Entrant<'static> {
    let poses =
        |frame: usize| paths.iter().map(|path| path[frame].each_ref().map(P::from)).collect();
    let frames: Vec<Vec<_>> = (0..FRAMES).map(poses).collect();
    let pairs: Vec<_> = (0..PAIRS).map(members).collect();
    let playback: Box<dyn FnMut() -> usize> = Box::new(forth_and_back(FRAMES));
    let run = move |playback: &mut Box<dyn FnMut() -> usize>, outputs: &mut [O]| {
        for ((pair, poses), output) in pairs.iter().zip(&frames[playback()]).zip(outputs) {
            query(pair.map(|index| &shapes[index]), poses, output);
        }
    };
    bodies::entrant(name, playback, run, read)
}

pub fn manifolds() -> Race<'static, Vec<Answer>> {
    let rng = &mut Rng::with_seed(1);
    let palette: Vec<_> = (0..PALETTE).map(|_| boxes(rng)).collect();
    let shapes: Vec<_> = palette.iter().map(our_body).collect();
    let find_path = |pair| {
        let mut tries = std::iter::repeat_with(|| path(members(pair).map(|it| &shapes[it]), rng));
        tries.find_map(|path| path).expect("the tries are endless")
    };
    let paths: Vec<_> = (0..PAIRS).map(find_path).collect();

    let ours = each(
        ours::NAME,
        shapes,
        &paths,
        |[a, b], &[at_a, at_b]: &[Pose<f32>; 2], out: &mut Option<Manifolds<f32>>| {
            out.get_or_insert_with(Manifolds::new).update(a.at(at_a), b.at(at_b), MARGIN);
        },
        separation,
    );
    let routes: (Vec<_>, Vec<_>) = palette.iter().map(parry_bodies).map(|[a, b]| (a, b)).unzip();
    let peer = |routes: Vec<Route>| {
        each(
            &format!("parry, {}", routes[0].name),
            routes.into_iter().map(|route| route.shape).collect(),
            &paths,
            |[a, b]: [&SharedShape; 2], [at_a, at_b]: &[ParryPose; 2], kept: &mut Kept| {
                kept.update(&at_a.inv_mul(at_b), &**a, &**b);
            },
            Kept::separation,
        )
    };
    race(ours, Query::Manifold).against(peer(routes.0)).against(peer(routes.1))
}
