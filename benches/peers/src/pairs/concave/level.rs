//! Four levels like a game's, for bodies about one unit across, in each library's shapes.

use fastrand::Rng;
use narrowphase::prelude::*;
use parry2d::math::{IVector, Pose as ParryPose, Vector};
use parry2d::shape::{
    Compound as ParryCompound, CompoundFlags, HeightField, Polyline, PolylineFlags, SharedShape,
    TriMesh, Voxels,
};

use super::VALID;
use crate::pairs::figure::{Figure, Kind, spread};
use crate::pairs::scene::Placement;

/// The points of the hills, which are this far apart.
const HILL_POINTS: u16 = 2001;
const HILL_SPACING: f32 = 0.75;

pub struct Level {
    pub ours: Shape<f32>,
    /// Every shape of parry's that might be its best for this level.
    pub theirs: Vec<Route>,
}

#[derive(Clone)]
pub struct Route {
    pub name: &'static str,
    pub shape: SharedShape,
    pub pose: ParryPose,
    /// Whether it differs from another route only in how it treats joints.
    pub fixes_joints: bool,
}

impl Route {
    fn new(name: &'static str, shape: impl parry2d::shape::Shape) -> Self {
        let (shape, pose) = (SharedShape::new(shape), ParryPose::IDENTITY);
        Self { name, shape, pose, fixes_joints: false }
    }

    fn fixing_joints(self) -> Self {
        Self { fixes_joints: true, ..self }
    }

    pub fn compounds(parts: Vec<(ParryPose, SharedShape)>) -> [Self; 2] {
        let fixed =
            ParryCompound::with_flags(parts.clone(), CompoundFlags::FIX_INTERNAL_EDGES, None);
        [
            Self::new("compound", ParryCompound::new(parts)),
            Self::new("compound, edges fixed", fixed).fixing_joints(),
        ]
    }
}

/// Rolling, slightly rough ground, from left to right.
fn hills() -> Vec<Vector> {
    let rng = &mut Rng::with_seed(1);
    let point = |index| {
        let x = f32::from(index) * HILL_SPACING;
        Vector::new(x, 6.0 * (0.05 * x).sin() + 1.5 * (0.31 * x).sin() + spread(0.1, rng))
    };
    (0..HILL_POINTS).map(point).collect()
}

/// The hills as solid ground. parry gets its own triangles, and our pieces both whole and cut up.
pub fn polygon() -> Level {
    let mut outline = hills();
    outline.extend([outline[outline.len() - 1].x, 0.0].map(|x| Vector::new(x, -20.0)));
    outline.reverse();
    let ours = Polygon::new(outline.iter().map(Vector::to_array)).expect(VALID);

    let (mut vertices, mut triangles, mut parts) = (Vec::new(), Vec::new(), Vec::new());
    for part in ours.parts() {
        let piece: Vec<_> = part.vertices().iter().map(|p| Vector::new(p.x, p.y)).collect();
        let first = vertices.len() as u32;
        triangles.extend((2..piece.len() as u32).map(|i| [first, first + i - 1, first + i]));
        vertices.extend(&piece);
        let piece = SharedShape::convex_polyline_unmodified(piece).expect(VALID);
        parts.push((ParryPose::IDENTITY, piece));
    }
    let mut theirs = vec![
        Route::new("mesh", TriMesh::from_polygon(outline).expect(VALID)),
        Route::new("mesh of our pieces", TriMesh::new(vertices, triangles).expect(VALID)),
    ];
    theirs.extend(Route::compounds(parts));
    Level { ours: ours.into(), theirs }
}

/// The surface of the hills, which collides from above.
pub fn chain() -> Level {
    let mut points = hills();
    let ours = Chain::open(points.iter().map(Vector::to_array), Sides::Left).expect(VALID);

    let width = points[points.len() - 1].x;
    let heights = HeightField::new(points.iter().map(|p| p.y).collect(), Vector::new(width, 1.0));
    let middle = ParryPose::from_translation(Vector::new(0.5 * width, 0.0));
    points.reverse();
    let oriented = Polyline::with_flags(points.clone(), None, PolylineFlags::ORIENTED);
    let theirs = vec![
        Route::new("polyline", Polyline::new(points, None)),
        Route::new("polyline, oriented", oriented).fixing_joints(),
        Route { pose: middle, ..Route::new("height field", heights) },
    ];
    Level { ours: ours.into(), theirs }
}

/// Smooth hills, 300 units long, with this many edges to a unit. They collide from above.
pub fn fine_chain(edges: u16) -> Level {
    let point = |index| {
        let x = f32::from(index) / f32::from(edges) - 150.0;
        Vector::new(x, 6.0 * (0.05 * x).sin() + 1.5 * (0.31 * x).sin())
    };
    let mut points: Vec<_> = (0..=300 * edges).map(point).collect();
    let ours = Chain::open(points.iter().map(Vector::to_array), Sides::Left).expect(VALID);
    points.reverse();
    let oriented = Polyline::with_flags(points.clone(), None, PolylineFlags::ORIENTED);
    let theirs = vec![
        Route::new("polyline", Polyline::new(points, None)),
        Route::new("polyline, oriented", oriented).fixing_joints(),
    ];
    Level { ours: ours.into(), theirs }
}

/// Caves in 256 by 128 cells, about half of them solid.
pub fn tile_map() -> Level {
    const COLUMNS: u16 = 256;
    let is_solid = |[x, y]: [u16; 2]| {
        let (x, y) = (f32::from(x), f32::from(y));
        (0.45 * y + 1.5 * (0.11 * x).sin()).sin() + 0.7 * (0.23 * x + 0.1 * y).sin() > 0.0
    };
    let cells = (0..128).flat_map(|y| (0..COLUMNS).map(move |x| [x, y]));
    let ours = TileMap::new(cells.clone().map(is_solid), COLUMNS.into(), [1.0, 1.0]).expect(VALID);
    let solid = cells.filter(|&cell| is_solid(cell));
    let solid: Vec<_> = solid.map(|[x, y]| IVector::new(x.into(), y.into())).collect();
    let theirs = vec![Route::new("voxels", Voxels::new(Vector::ONE, &solid))];
    Level { ours: ours.into(), theirs }
}

/// Twelve floors of flush slabs with gaps, and props of mixed shapes sunk into them.
pub fn compound() -> Level {
    let rng = &mut Rng::with_seed(1);
    let mut parts = Vec::new();
    for (floor, bay) in (0..12u8).flat_map(|floor| (0..80u8).map(move |bay| (floor, bay))) {
        if rng.u8(..8) == 0 {
            continue;
        }
        let position = Vector::new(2.0 * f32::from(bay), 6.0 * f32::from(floor));
        let corners = [[1.0, 0.25], [-1.0, 0.25], [-1.0, -0.25], [1.0, -0.25]];
        let slab = Figure { vertices: corners.map(Vector::from).to_vec(), radius: 0.0 };
        parts.push((slab, Placement::still(position, 0.0)));
        if rng.u8(..4) == 0 {
            let [prop, _] = Kind::Mix.figures(rng.usize(..), rng);
            parts
                .push((prop, Placement::still(position + Vector::new(0.0, 0.5), spread(3.0, rng))));
        }
    }
    let ours = parts.iter().map(|(figure, at)| (Shape::from(figure), at.into()));
    let theirs = parts.iter().map(|(figure, at)| (at.into(), figure.into())).collect();
    Level {
        ours: Compound::new(ours).expect(VALID).into(),
        theirs: Route::compounds(theirs).into(),
    }
}
