//! The recorded scenes, and large ones made of many drums.

use narrowphase::prelude::*;
use serde_json::Value;

/// The frames in a scene of many drums.
const DRUM_FRAMES: usize = 10;
/// How far apart the drums are. Each is under 29 across.
const DRUM_SPACING: f32 = 30.0;

/// A normal and a tangent impulse: the data that every contender carries for a contact point.
pub type Impulses = [f32; 2];
pub type World = CollisionWorld<f32, (), Impulses>;

#[derive(Clone)]
pub enum Core {
    Point,
    Segment([[f32; 2]; 2]),
    Rectangle([f32; 2]),
    Polygon(Vec<[f32; 2]>),
}

/// The numbers are those of its twin in C.
#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub enum Role {
    Solid,
    /// It is only tested for overlap.
    Sensor,
    /// A circle that also reports what it meets on its way from frame to frame.
    Bullet,
}

/// One of several shapes that move as one and never collide with each other.
#[derive(Clone, Copy)]
pub struct Part {
    /// The first of them. The frames give each the placement of the whole.
    pub first: u32,
    pub local: Placement,
}

#[derive(Clone)]
pub struct Body {
    pub core: Core,
    pub radius: f32,
    pub is_fixed: bool,
    /// An earlier body that this one never collides with.
    pub jointed_to: Option<u32>,
    pub role: Role,
    pub part: Option<Part>,
}

/// `[x, y, cos, sin]`, as an engine would hold it.
pub type Placement = [f32; 4];

pub struct Scene {
    pub margin: f32,
    pub bodies: Vec<Body>,
    pub frames: Vec<Vec<Placement>>,
    /// The bodies that get a pose in each frame. The others sleep where the first frame has them.
    pub awake: Vec<u32>,
    /// Evenly spaced points of a fixed chain, from left to right, if there is one.
    pub ground: Vec<[f32; 2]>,
}

impl Scene {
    pub fn new(margin: f32, bodies: Vec<Body>, frames: Vec<Vec<Placement>>) -> Self {
        Self {
            margin,
            awake: (0..bodies.len() as u32).collect(),
            bodies,
            frames,
            ground: Vec::new(),
        }
    }

    /// A file of `benches/scenes`.
    pub fn recorded(name: &str) -> Self {
        let path = format!("{}/../scenes/{name}.json", env!("CARGO_MANIFEST_DIR"));
        let text = std::fs::read_to_string(path).expect("the scene is in the repository");
        let scene: Value = serde_json::from_str(&text).expect("the scene is JSON");
        let placement = |pose: &Value| {
            let (sin, cos) = number(&pose[2]).sin_cos();
            [number(&pose[0]), number(&pose[1]), cos, sin]
        };
        let frames = list(&scene["frames"], |frame| list(frame, placement));
        Self::new(number(&scene["margin"]), list(&scene["bodies"], Body::read), frames)
    }

    /// Drums side by side, each at its own point of the recording, with their bodies shuffled so
    /// that neighbours in space are not neighbours in memory.
    pub fn drums(bodies: usize) -> Self {
        let (drum, mut random) = (Self::recorded("drum"), fastrand::Rng::with_seed(1));
        let (size, starts) = (drum.bodies.len(), drum.frames.len() - DRUM_FRAMES);
        let columns = (bodies / size).isqrt().max(1);
        let mut order: Vec<_> = (0..bodies).map(|index| (index / size, index % size)).collect();
        random.shuffle(&mut order);
        let placement = |frame: usize, (copy, body): (usize, usize)| {
            let [x, y, cos, sin] = drum.frames[copy % starts + frame][body];
            let [column, row] = [copy % columns, copy / columns].map(|i| i as f32 * DRUM_SPACING);
            [x + column, y + row, cos, sin]
        };
        let frame = |frame| order.iter().map(|&body| placement(frame, body)).collect();
        let bodies = order.iter().map(|&(_, body)| drum.bodies[body].clone()).collect();
        Self::new(drum.margin, bodies, (0..DRUM_FRAMES).map(frame).collect())
    }

    /// Whether each body is awake.
    pub fn awake_by_body(&self) -> Vec<bool> {
        let mut is_awake = vec![false; self.bodies.len()];
        self.awake.iter().for_each(|&body| is_awake[body as usize] = true);
        is_awake
    }

    /// The frames after the first, then back again, without end.
    pub fn playback(&self) -> impl Iterator<Item = &[Placement]> {
        let (forward, backward) = (self.frames.iter().skip(1), self.frames.iter().rev().skip(1));
        forward.chain(backward).map(Vec::as_slice).cycle()
    }

    /// Our world of the bodies, placed as in the first frame.
    pub fn world(&self) -> (World, Vec<ColliderHandle>) {
        let mut world = World::default().with_margin(self.margin).expect("the margin is valid");
        let mut handles: Vec<ColliderHandle> = Vec::new();
        for (body, &start) in self.bodies.iter().zip(&self.frames[0]) {
            handles.push(match body.part {
                None => world.insert(body.collider(start)),
                Some(Part { first, local }) => {
                    let whole = handles.get(first as usize).and_then(|&it| world.body_of(it));
                    let whole = whole.unwrap_or_else(|| world.insert_body(pose(start)));
                    world.attach(whole, body.collider(local)).expect("the body is live")
                }
            });
        }
        for (body, &handle) in self.bodies.iter().zip(&handles) {
            if let Some(other) = body.jointed_to {
                let other = handles[other as usize];
                world.set_colliders_collide(handle, other, false).expect("the handles are live");
            }
        }
        if !self.ground.is_empty() {
            let ground = Chain::open(&self.ground, Sides::Left).expect("the ground is valid");
            world.insert(Collider::new(ground, Pose::IDENTITY).fixed());
        }
        (world, handles)
    }
}

impl Body {
    pub fn new(core: Core, radius: f32) -> Self {
        Self { core, radius, is_fixed: false, jointed_to: None, role: Role::Solid, part: None }
    }

    pub fn collider(&self, placement: Placement) -> Collider<f32> {
        let collider = Collider::new(self.shape().expect("the shape is valid"), pose(placement));
        let collider = match self.role {
            Role::Solid => collider,
            Role::Sensor => collider.sensor(),
            Role::Bullet => collider.swept(),
        };
        if self.is_fixed { collider.fixed() } else { collider }
    }

    fn shape(&self) -> Result<Shape<f32>, Error> {
        Ok(match &self.core {
            Core::Point => Circle::new(self.radius)?.into(),
            Core::Segment([a, b]) => Capsule::new(a, b, self.radius)?.into(),
            Core::Rectangle(half) => Rectangle::new(half)?.rounded(self.radius)?.into(),
            Core::Polygon(vertices) => ConvexPolygon::new(vertices)?.rounded(self.radius)?.into(),
        })
    }

    fn read(body: &Value) -> Self {
        let shape = &body["shape"];
        let core = match shape["type"].as_str() {
            Some("circle") => Core::Point,
            Some("capsule") => Core::Segment([point(&shape["a"]), point(&shape["b"])]),
            Some("rectangle") => Core::Rectangle(point(&shape["half_extents"])),
            _ => Core::Polygon(list(&shape["vertices"], point)),
        };
        let radius = shape.get("radius").map_or(0.0, number);
        Self { is_fixed: body["fixed"] == true, ..Self::new(core, radius) }
    }
}

#[inline]
pub fn pose([x, y, cos, sin]: Placement) -> Pose<f32> {
    Pose::from_cos_sin([x, y], cos, sin).expect("the pose is valid")
}

fn number(value: &Value) -> f32 {
    value.as_f64().expect("the scene has a number here") as f32
}

fn point(value: &Value) -> [f32; 2] {
    [number(&value[0]), number(&value[1])]
}

fn list<I>(value: &Value, item: impl Fn(&Value) -> I) -> Vec<I> {
    value.as_array().expect("the scene has a list here").iter().map(item).collect()
}
