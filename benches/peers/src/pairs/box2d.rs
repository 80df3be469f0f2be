//! Box2D's collision functions, called from the loops in `c/pairs.c`.

use std::ffi::c_void;

use parry2d::math::Vector;

use super::bodies::{self, Plain, Posed};
use super::figure::{Figure, Kind};
use super::scene::{Pair, Placement, Scene};
use super::{Answer, Entrant, Query};

const NAME: &str = "Box2D";
const GJK: &str = "Box2D, GJK";
const SEGMENTS: &str = "Box2D, segments";
const MANIFOLD: &str = "Box2D, manifold";

/// A loop over the pairs, from a frame of `P`s to an `O` for each pair.
type Loop<P, O> = unsafe extern "C" fn(&Job, *const P, *mut O);

macro_rules! loops {
    ($($pose:ty => $output:ty: $($name:ident),+;)+) => {
        unsafe extern "C" {
            $($(fn $name(job: &Job, frame: *const $pose, outputs: *mut $output);)+)+
        }
    };
}

loops! {
    Transform => bool: gjk_overlaps, segment_overlaps;
    Transform => bool: circle_overlaps, polygon_circle_overlaps, capsule_overlaps, polygon_overlaps;
    Transform => f32: gjk_distances, segment_distances;
    Transform => WarmDistance: warm_distances;
    Transform => Manifold: circle_manifolds, polygon_circle_manifolds, capsule_manifolds;
    Transform => Manifold: polygon_manifolds, mixed_manifolds;
    Sliding => Hit: circle_rays, capsule_rays, polygon_rays, shape_casts;
    Sweep => Hit: impacts;
}

unsafe extern "C" {
    safe fn palette_create(count: usize) -> *mut c_void;
    fn palette_set(all: *mut c_void, index: usize, points: *const Vector, count: i32, radius: f32);
    fn palette_destroy(all: *mut c_void);
}

pub fn entrants(scene: &Scene, query: Query) -> Vec<Entrant<'static>> {
    let (overlaps, manifolds): (Loop<_, _>, Loop<_, _>) = match scene.kind {
        Kind::Circles => (circle_overlaps, circle_manifolds),
        Kind::BoxAndCircle => (polygon_circle_overlaps, polygon_circle_manifolds),
        Kind::Capsules => (capsule_overlaps, capsule_manifolds),
        Kind::Boxes | Kind::Octagons | Kind::RoundedOctagons => {
            (polygon_overlaps, polygon_manifolds)
        }
        Kind::Mix => (gjk_overlaps, mixed_manifolds),
        // Box2D's polygons have at most eight vertices.
        Kind::ManySided => return Vec::new(),
    };
    let mut routes = match query {
        Query::Intersection => vec![
            entrant(scene, GJK, gjk_overlaps, bool::answer),
            entrant(scene, MANIFOLD, overlaps, bool::answer),
        ],
        Query::Distance if scene.regime.is_warm() => {
            vec![entrant(scene, GJK, warm_distances, |warm| Some(warm.distance))]
        }
        Query::Distance => vec![entrant(scene, GJK, gjk_distances, f32::answer)],
        Query::Contact => vec![entrant(scene, MANIFOLD, manifolds, Manifold::separation)],
        Query::Manifold => vec![entrant(scene, NAME, manifolds, Manifold::separation)],
        Query::Ray => {
            let rays = match scene.kind {
                Kind::Circles => circle_rays,
                Kind::Capsules => capsule_rays,
                _ => polygon_rays,
            };
            vec![entrant(scene, NAME, rays, Hit::time)]
        }
        Query::Cast => vec![entrant(scene, NAME, shape_casts, Hit::time)],
        Query::Impact => vec![entrant(scene, NAME, impacts, Hit::time)],
    };
    routes.extend(match (scene.kind, query) {
        (Kind::Capsules, Query::Intersection) => {
            Some(entrant(scene, SEGMENTS, segment_overlaps, bool::answer))
        }
        (Kind::Capsules, Query::Distance) => {
            Some(entrant(scene, SEGMENTS, segment_distances, f32::answer))
        }
        _ => None,
    });
    routes
}

fn entrant<P: Posed, O: Default + 'static>(
    scene: &Scene,
    name: &str,
    each_pair: Loop<P, O>,
    read: fn(&O) -> Answer,
) -> Entrant<'static> {
    let palettes = scene.palettes.each_ref().map(|figures| Palette::new(figures));
    let pairs = scene.pairs.clone();
    let frames: Vec<Vec<P>> =
        scene.frames.iter().map(|frame| frame.iter().map(P::from).collect()).collect();
    bodies::entrant(
        name,
        scene.playback(),
        move |playback, outputs| {
            let [a, b] = palettes.each_ref().map(|palette| palette.0);
            let job = Job { a, b, pairs: pairs.as_ptr(), count: pairs.len().min(outputs.len()) };
            // SAFETY: the pairs index the palettes and the frame, and each has an output.
            unsafe { each_pair(&job, frames[playback()].as_ptr(), outputs.as_mut_ptr()) }
        },
        read,
    )
}

pub struct Palette(pub *mut c_void);

impl Palette {
    pub fn new(figures: &[Figure]) -> Self {
        let all = palette_create(figures.len());
        for (index, Figure { vertices, radius }) in figures.iter().enumerate() {
            assert!(vertices.len() <= 8, "Box2D has room for eight vertices");
            // SAFETY: the index and the count are in range, and `Vector` is laid out as `b2Vec2`.
            unsafe { palette_set(all, index, vertices.as_ptr(), vertices.len() as i32, *radius) }
        }
        Self(all)
    }
}

impl Drop for Palette {
    fn drop(&mut self) {
        // SAFETY: it came from `palette_create`, and is not used again.
        unsafe { palette_destroy(self.0) }
    }
}

#[repr(C)]
struct Job {
    a: *mut c_void,
    b: *mut c_void,
    pairs: *const Pair,
    count: usize,
}

#[repr(C)]
pub struct Transform {
    position: Vector,
    rotation: Vector,
}

impl From<&Placement> for Transform {
    fn from(placement: &Placement) -> Self {
        Self { position: placement.position, rotation: Vector::from_angle(placement.angle) }
    }
}

#[repr(C)]
pub struct Sliding {
    start: Transform,
    velocity: Vector,
}

impl From<&Placement> for Sliding {
    fn from(placement: &Placement) -> Self {
        Self { start: placement.into(), velocity: placement.velocity }
    }
}

#[repr(C)]
struct Sweep {
    local_center: Vector,
    positions: [Vector; 2],
    rotations: [Vector; 2],
}

impl From<&Placement> for Sweep {
    fn from(placement: &Placement) -> Self {
        let ends = [*placement, placement.after(1.0)];
        Self {
            local_center: Vector::ZERO,
            positions: ends.map(|end| end.position),
            rotations: ends.map(|end| Vector::from_angle(end.angle)),
        }
    }
}

#[derive(Default)]
#[repr(C)]
struct WarmDistance {
    cache: [u16; 4],
    distance: f32,
}

#[derive(Default)]
#[repr(C)]
struct Manifold {
    normal: Vector,
    count: u32,
    points: [ManifoldPoint; 2],
}

#[derive(Default)]
#[repr(C)]
struct ManifoldPoint {
    anchors: [Vector; 2],
    separation: f32,
    id: u16,
}

impl Manifold {
    fn separation(&self) -> Answer {
        let points = self.points[..self.count as usize].iter();
        points.map(|point| point.separation).reduce(f32::min).filter(|&it| it <= super::MARGIN)
    }
}

#[derive(Default)]
#[repr(C)]
pub struct Hit {
    point: Vector,
    normal: Vector,
    time: f32,
    is_hit: bool,
}

impl Hit {
    pub fn time(&self) -> Answer {
        self.is_hit.then_some(self.time)
    }
}
