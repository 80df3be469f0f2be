//! Scenes whose motions come from formulas: a large stack, ragdolls, compounds, bullets, and bodies on hills.

use std::f32::consts::{PI, TAU};

use fastrand::Rng;
use narrowphase::prelude::*;

use peers::scenes::{Body, Core, Part, Placement, Role, Scene, pose};

const FRAMES: u8 = 20;
const MARGIN: f32 = 0.03125;
/// How far a solver leaves a body sunk into what it rests on.
const SUNK: f32 = 0.004;

fn placement(x: f32, y: f32, angle: f32) -> Placement {
    [x, y, angle.cos(), angle.sin()]
}

fn spread(limit: f32, random: &mut Rng) -> f32 {
    limit * (2.0 * random.f32() - 1.0)
}

/// A scene from each body's placements, frame by frame.
fn of_paths(bodies: Vec<Body>, paths: &[Vec<Placement>]) -> Scene {
    let frame = |frame| paths.iter().map(|path| path[usize::from(frame)]).collect();
    Scene::new(MARGIN, bodies, (0..FRAMES).map(frame).collect())
}

/// One pyramid of 5,050 boxes, each of which sways about as much as those of the recorded one.
pub fn stack() -> Scene {
    let random = &mut Rng::with_seed(1);
    let mut bodies = vec![Body { is_fixed: true, ..Body::new(Core::Rectangle([60.0, 0.5]), 0.0) }];
    let mut paths = vec![vec![placement(0.0, -0.5, 0.0); FRAMES.into()]];
    for (row, column) in (0..100u8).flat_map(|row| (row..100).map(move |column| (row, column))) {
        let x = 1.01 * (f32::from(column) - 0.5 * f32::from(row)) - 50.0;
        let (y, phase) = ((1.0 - SUNK) * (f32::from(row) + 0.5), spread(PI, random));
        let sway = |frame| (phase + 0.3 * f32::from(frame)).sin();
        let at = |sway: f32| placement(x + 0.004 * sway, y + 0.001 * sway, 0.001 * sway);
        paths.push((0..FRAMES).map(sway).map(at).collect());
        bodies.push(Body::new(Core::Rectangle([0.5, 0.5]), 0.0));
    }
    of_paths(bodies, &paths)
}

/// A capsule that hangs from the start or the end of an earlier one.
struct Limb {
    parent: usize,
    /// How far along the parent the joint is, from 0 to 1.
    along: f32,
    angle: f32,
    length: f32,
}

/// The torso, the head, two arms and two legs. The torso's parent means nothing.
#[rustfmt::skip]
const DOLL: [Limb; 10] = [
    Limb { parent: 0, along: 0.0, angle: 0.0, length: 1.2 },
    Limb { parent: 0, along: 1.0, angle: 0.0, length: 0.5 },
    Limb { parent: 0, along: 0.9, angle: 2.0, length: 0.7 },
    Limb { parent: 2, along: 1.0, angle: 0.4, length: 0.7 },
    Limb { parent: 0, along: 0.9, angle: -2.0, length: 0.7 },
    Limb { parent: 4, along: 1.0, angle: -0.4, length: 0.7 },
    Limb { parent: 0, along: 0.0, angle: 2.7, length: 0.9 },
    Limb { parent: 6, along: 1.0, angle: 0.3, length: 0.9 },
    Limb { parent: 0, along: 0.0, angle: -2.7, length: 0.9 },
    Limb { parent: 8, along: 1.0, angle: -0.3, length: 0.9 },
];

/// A crowd of 400 ragdolls that drift and swing their limbs. Limbs that share a joint never collide.
pub fn ragdolls() -> Scene {
    let (random, mut bodies, mut paths) = (&mut Rng::with_seed(1), Vec::new(), Vec::new());
    for doll in 0..400u16 {
        let (first, home) =
            (bodies.len(), [2.2 * f32::from(doll % 20), 2.6 * f32::from(doll / 20)]);
        let (lean, drift) = (spread(0.6, random), [spread(0.02, random), spread(0.02, random)]);
        for (index, limb) in DOLL.iter().enumerate() {
            let (phase, parent) = (spread(PI, random), first + limb.parent);
            let at = |frame: u8| {
                let (time, along) = (f32::from(frame), limb.along * DOLL[limb.parent].length);
                let [x, y, cos, sin] = match paths.get(parent) {
                    Some(path) => Vec::as_slice(path)[usize::from(frame)],
                    None => placement(
                        home[0] + drift[0] * time,
                        home[1] + drift[1] * time,
                        PI / 2.0 + lean,
                    ),
                };
                let angle = sin.atan2(cos) + limb.angle + 0.3 * (phase + 0.1 * time).sin();
                placement(x + along * cos, y + along * sin, angle)
            };
            paths.push((0..FRAMES).map(at).collect());
            let core = Core::Segment([[0.0, 0.0], [limb.length, 0.0]]);
            bodies.push(Body {
                jointed_to: (index > 0).then_some(parent as u32),
                ..Body::new(core, 0.15)
            });
        }
    }
    of_paths(bodies, &paths)
}

/// The bodies of the drum on a chain of 8,000 edges. Half slide along it, and half have come to rest.
pub fn terrain() -> Scene {
    let (random, drum) = (&mut Rng::with_seed(1), Scene::recorded("drum"));
    let height = |x: f32| 6.0 * (0.05 * x).sin() + 1.5 * (0.31 * x).sin();
    let ground: Vec<_> =
        (0..=8000u16).map(|i| 0.75 * f32::from(i)).map(|x| [x, height(x)]).collect();
    let chain = Chain::open(&ground, Sides::Left).expect("the hills are valid");
    let is_small = |body: &&Body| {
        let collider = body.collider(placement(0.0, 0.0, 0.0));
        collider.placed().bounding_circle().radius < 1.0
    };
    let bodies: Vec<_> = drum.bodies.iter().filter(is_small).cycle().take(2000).cloned().collect();
    let path = |(body, number): (&Body, u16)| {
        let (shape, angle) = (body.collider(placement(0.0, 0.0, 0.0)), spread(TAU, random));
        let speed = if random.bool() { spread(0.08, random) } else { 0.001 };
        let landed = |frame: u8| {
            let x = 5.0 + 2.9 * f32::from(number) + speed * f32::from(frame);
            let (above, fall) = (placement(x, height(x) + 3.0, angle), Cast::new([0.0, -1.0]));
            let (body, fall) = (shape.shape().at(pose(above)), fall.expect("the fall is valid"));
            let hit = query::cast_shape(body, fall, chain.at(Pose::IDENTITY), 6.0);
            placement(x, above[1] - hit.expect("the body lands").time - SUNK, angle)
        };
        (0..FRAMES).map(landed).collect()
    };
    let paths: Vec<_> = bodies.iter().zip(0..).map(path).collect();
    Scene { ground, ..of_paths(bodies, &paths) }
}

/// A crowd of 1,000 hammers that drift and turn. Each is a handle, a head and a knob on one body.
pub fn compounds() -> Scene {
    let (random, mut bodies, mut paths) = (&mut Rng::with_seed(1), Vec::new(), Vec::new());
    let parts = [
        (Core::Segment([[-0.6, 0.0], [0.6, 0.0]]), 0.1, 0.0),
        (Core::Rectangle([0.2, 0.4]), 0.0, 0.7),
        (Core::Point, 0.2, -0.7),
    ];
    for index in 0..1000u16 {
        let [x, y] = [index % 40, index / 40].map(|it| 1.4 * f32::from(it));
        let (first, angle) = (bodies.len() as u32, spread(PI, random));
        let [right, up, turn] = [0.01, 0.01, 0.02].map(|limit| spread(limit, random));
        let at = |time: f32| placement(x + right * time, y + up * time, angle + turn * time);
        for (core, radius, along) in parts.clone() {
            let part = Some(Part { first, local: placement(along, 0.0, 0.0) });
            bodies.push(Body { part, ..Body::new(core, radius) });
            paths.push((0..FRAMES).map(f32::from).map(at).collect());
        }
    }
    of_paths(bodies, &paths)
}

/// Four drums, with 100 round sensors over them, and 100 bullets that fly two units a frame.
pub fn bullets() -> Scene {
    let (random, mut scene) = (&mut Rng::with_seed(1), Scene::drums(2000));
    for index in 0..100u8 {
        let [x, y] = [index % 10, index / 10].map(|it| 6.0 * f32::from(it) - 12.0);
        let (sin, cos) = spread(PI, random).sin_cos();
        scene.bodies.push(Body {
            role: Role::Sensor,
            is_fixed: true,
            ..Body::new(Core::Point, 1.5)
        });
        scene.bodies.push(Body { role: Role::Bullet, ..Body::new(Core::Point, 0.05) });
        for (frame, time) in scene.frames.iter_mut().zip(0..=u8::MAX) {
            let way = 2.0 * f32::from(time) - 9.0;
            frame.extend([placement(x, y, 0.0), placement(x + way * cos, y + way * sin, 0.0)]);
        }
    }
    Scene::new(scene.margin, scene.bodies, scene.frames)
}
