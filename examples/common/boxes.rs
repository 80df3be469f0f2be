//! Seeded scenes of moving boxes, for timing a broadphase.

use fastrand::Rng;

/// The number of recorded frames. They are played forward and back, so the motion has no end.
const FRAMES: usize = 17;
/// The area of a scattered scene for each box of size 1. It gives about one pair for two boxes.
const ROOM: f32 = 4.0;

/// The least x and y of a box, then the greatest.
pub type Corners = [f32; 4];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Boxes of size 0.5 to 1.5 that fly up to a quarter of a unit a frame along each axis.
    AllMoving,
    /// Staggered rows of touching boxes that shake by up to a fiftieth of their size.
    JitteringPile,
    /// As `AllMoving`, but only every twentieth box moves.
    FewMoving,
    /// Half of the boxes in one column and half in one row, moving along them.
    ColumnAndRow,
    /// Sizes from 1 to 1,000, each doubling a quarter as common as the last.
    MixedSizes,
    /// Eight crowds, up to 100,000 units apart.
    FarClusters,
    /// Every box is somewhere new in every frame.
    Teleporting,
}

pub const KINDS: [(&str, Kind); 7] = [
    ("all moving", Kind::AllMoving),
    ("jittering pile", Kind::JitteringPile),
    ("5% moving", Kind::FewMoving),
    ("column and row", Kind::ColumnAndRow),
    ("sizes to 1000:1", Kind::MixedSizes),
    ("far clusters", Kind::FarClusters),
    ("teleporting", Kind::Teleporting),
];

pub struct Scene {
    /// Every box, before the first step.
    pub start: Vec<Corners>,
    /// The indices of the boxes that move.
    pub movers: Vec<u32>,
    /// Where the movers are in each frame.
    pub frames: Vec<Vec<Corners>>,
}

struct Body {
    centre: [f32; 2],
    size: [f32; 2],
    velocity: [f32; 2],
}

impl Scene {
    pub fn new(kind: Kind, count: usize) -> Self {
        let mut rng = Rng::with_seed(count as u64);
        let mut bodies: Vec<_> = (0..count).map(|i| Body::new(kind, i, count, &mut rng)).collect();
        let stride = if kind == Kind::FewMoving { 20 } else { 1 };
        let movers: Vec<_> = (0..count as u32).step_by(stride).collect();
        let start = bodies.iter().map(|body| body.corners([0.0; 2])).collect();
        let frames = (0..FRAMES).map(|frame| {
            let place = |&index: &u32| {
                let body = &mut bodies[index as usize];
                let offset = match kind {
                    Kind::JitteringPile => [(); 2].map(|()| 0.04 * (rng.f32() - 0.5)),
                    Kind::Teleporting => {
                        body.centre = Body::new(kind, 0, count, &mut rng).centre;
                        [0.0; 2]
                    }
                    _ => body.velocity.map(|speed| speed * frame as f32),
                };
                body.corners(offset)
            };
            movers.iter().map(place).collect()
        });
        Self { start, frames: frames.collect(), movers }
    }

    /// The frame to show at each step, without end.
    pub fn playback() -> impl Iterator<Item = usize> {
        (1..FRAMES).chain((0..FRAMES - 1).rev()).cycle()
    }
}

impl Body {
    fn new(kind: Kind, index: usize, count: usize, rng: &mut Rng) -> Self {
        let mut pair = |low: f32, high: f32| [(); 2].map(|()| low + (high - low) * rng.f32());
        let side = (ROOM * count as f32).sqrt();
        let body =
            Self { centre: pair(0.0, side), size: pair(0.5, 1.5), velocity: pair(-0.25, 0.25) };
        let Self { centre: [x, y], velocity: [speed, _], .. } = body;
        match kind {
            Kind::AllMoving | Kind::FewMoving | Kind::Teleporting => body,
            Kind::JitteringPile => {
                let (row, column) = (index / count.isqrt(), index % count.isqrt());
                let centre = [column as f32 + 0.5 * (row % 2) as f32, row as f32];
                Self { centre, size: [1.0; 2], ..body }
            }
            Kind::ColumnAndRow => {
                let along = (index / 2) as f32;
                match index % 2 {
                    0 => Self { centre: [0.0, along], velocity: [0.0, speed], ..body },
                    _ => Self { centre: [along, 0.0], velocity: [speed, 0.0], ..body },
                }
            }
            Kind::MixedSizes => {
                let scale = if index == 0 { 1e3 } else { pair(1e-6, 1.0)[0].sqrt().recip() };
                Self { centre: [4.0 * x, 4.0 * y], size: body.size.map(|s| s * scale), ..body }
            }
            Kind::FarClusters => {
                let mut cluster = Rng::with_seed(index as u64 % 8);
                let centre = [x, y].map(|at| 1e5 * (cluster.f32() - 0.5) + at / 8f32.sqrt());
                Self { centre, ..body }
            }
        }
    }

    fn corners(&self, offset: [f32; 2]) -> Corners {
        let [x, y] = [self.centre[0] + offset[0], self.centre[1] + offset[1]];
        let [width, height] = self.size;
        [x - width / 2.0, y - height / 2.0, x + width / 2.0, y + height / 2.0]
    }
}
