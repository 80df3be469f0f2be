//! parry2d, by its specialised functions on concrete types.

use std::cell::RefCell;

use parry2d::math::{Pose, Vector};
use parry2d::query::epa::EPA;
use parry2d::query::gjk::{self, CsoPoint, GJKResult, VoronoiSimplex};
use parry2d::query::sweep_toi::proxy_distance;
use parry2d::query::{
    Contact, ContactManifold, DefaultQueryDispatcher, PersistentQueryDispatcher, QueryDispatcher,
    Ray, RayCast, RayIntersection, ShapeCastHit, ShapeCastOptions, SimplexCache, Sweep,
    SweepToiOutput, SweepToiStatus, ToiProxy, details, sweep_time_of_impact,
};
use parry2d::shape::{
    Ball, Capsule, ConvexPolygon, Cuboid, RoundConvexPolygon, SharedShape, SupportMap,
};

use super::bodies::{Bodies, Body, Built};
use super::figure::{Figure, Kind};
use super::scene::{Placement, Scene};
use super::{Answer, Entrant, MARGIN, Query};

const NAME: &str = "parry";
const GJK: &str = "parry, GJK";
const PROXIES: &str = "parry, proxies";
const CONVEX: &str = "parry has every query for convex shapes";
/// The gap at which a sweep stops: Rapier's default, and Box2D's.
pub const SLOP: f32 = 0.005;

type Manifold = ContactManifold<(), ()>;
type Entrants = Vec<Entrant<'static>>;

pub fn entrants(scene: &Scene, query: Query) -> Entrants {
    match (query, scene.kind) {
        (Query::Intersection, _) => intersections(scene),
        (Query::Distance, _) => distances(scene),
        (Query::Contact, _) => contacts(scene),
        (Query::Manifold, _) => vec![manifolds(scene, NAME)],
        (Query::Ray, Kind::Boxes) => vec![rays::<Cuboid>(scene)],
        (Query::Ray, Kind::Circles) => vec![rays::<Ball>(scene)],
        (Query::Ray, Kind::Capsules) => vec![rays::<Capsule>(scene)],
        (Query::Ray, Kind::RoundedOctagons) => vec![rays::<RoundConvexPolygon>(scene)],
        (Query::Ray, _) => vec![rays::<ConvexPolygon>(scene)],
        (Query::Cast, Kind::Circles) => {
            vec![casts_by(scene, NAME, details::cast_shapes_ball_ball), sweeps(scene)]
        }
        (Query::Cast, Kind::Capsules) => vec![casts::<Capsule>(scene), sweeps(scene)],
        (Query::Cast, Kind::Boxes) => vec![casts::<Cuboid>(scene), sweeps(scene)],
        (Query::Cast, Kind::RoundedOctagons) => {
            vec![casts::<RoundConvexPolygon>(scene), sweeps(scene)]
        }
        (Query::Cast, _) => vec![casts::<ConvexPolygon>(scene), sweeps(scene)],
        (Query::Impact, _) => vec![sweeps(scene)],
    }
}

fn bodies<A: Built, B: Built>(scene: &Scene) -> Bodies<A, B, Pose> {
    Bodies::new(scene)
}

#[inline(always)]
fn relative<A, B>(a: &Body<A, Pose>, b: &Body<B, Pose>) -> Pose {
    a.pose.inv_mul(b.pose)
}

fn intersections(scene: &Scene) -> Entrants {
    let proxies = || bodies(scene).plain(PROXIES, |a, b| cold_proxy_gap(a, b) <= 0.0);
    match scene.kind {
        Kind::Circles => vec![bodies(scene).plain(NAME, |a, b| {
            let between = b.pose.translation - a.pose.translation;
            details::intersection_test_ball_ball(between, a.shape, b.shape)
        })],
        Kind::BoxAndCircle => vec![
            bodies::<Cuboid, Ball>(scene).plain(NAME, |a, b| {
                details::intersection_test_point_query_ball(&relative(&a, &b), a.shape, b.shape)
                    .intersecting
            }),
            bodies(scene).plain("parry, distance", |a, b| box_circle_gap(a, b) <= 0.0),
        ],
        Kind::Capsules => {
            vec![bodies(scene).plain("parry, segments", |a, b| capsule_gap(a, b) <= 0.0), proxies()]
        }
        Kind::Boxes => vec![
            bodies(scene).plain(NAME, |a, b| {
                details::intersection_test_cuboid_cuboid(&relative(&a, &b), a.shape, b.shape)
            }),
            proxies(),
        ],
        Kind::Mix => vec![
            bodies::<SharedShape, SharedShape>(scene).plain(NAME, |a, b| {
                let test = DefaultQueryDispatcher.intersection_test(
                    &relative(&a, &b),
                    &**a.shape,
                    &**b.shape,
                );
                test.expect(CONVEX).intersecting
            }),
            proxies(),
        ],
        _ => vec![gjk_intersections::<ConvexPolygon>(scene), proxies()],
    }
}

fn distances(scene: &Scene) -> Entrants {
    let proxies = || proxy_distances(scene);
    match scene.kind {
        Kind::Circles => vec![bodies(scene).plain(NAME, |a, b| {
            details::distance_ball_ball(a.shape, b.pose.translation - a.pose.translation, b.shape)
        })],
        Kind::BoxAndCircle => vec![bodies(scene).plain(NAME, box_circle_gap)],
        Kind::Capsules => vec![bodies(scene).plain("parry, segments", capsule_gap), proxies()],
        Kind::Boxes => vec![
            bodies(scene).plain(NAME, |a, b| {
                details::distance_cuboid_cuboid(&relative(&a, &b), a.shape, b.shape)
            }),
            proxies(),
        ],
        Kind::Mix => vec![
            bodies::<SharedShape, SharedShape>(scene).plain(NAME, |a, b| {
                let found =
                    DefaultQueryDispatcher.distance(&relative(&a, &b), &**a.shape, &**b.shape);
                found.expect(CONVEX).distance
            }),
            proxies(),
        ],
        _ => vec![gjk_distances::<ConvexPolygon>(scene), proxies()],
    }
}

/// parry's port of Box2D's GJK, which takes only lists of points.
pub fn proxy_distances(scene: &Scene) -> Entrant<'static> {
    if !scene.regime.is_warm() {
        return bodies(scene).plain(PROXIES, cold_proxy_gap);
    }
    let query = |a: Body<_, _>, b: Body<_, _>, (cache, out): &mut (SimplexCache, f32)| {
        *out = proxy_gap(a, b, cache);
    };
    bodies(scene).each(PROXIES, query, |&(_, distance)| Some(distance))
}

#[inline(always)]
fn box_circle_gap(a: Body<Cuboid, Pose>, b: Body<Ball, Pose>) -> f32 {
    details::distance_convex_polyhedron_ball(&relative(&a, &b), a.shape, b.shape)
}

#[inline(always)]
fn capsule_gap(a: Body<Capsule, Pose>, b: Body<Capsule, Pose>) -> f32 {
    let gap =
        details::distance_segment_segment(&relative(&a, &b), &a.shape.segment, &b.shape.segment);
    (gap - a.shape.radius - b.shape.radius).max(0.0)
}

#[inline(always)]
fn proxy_gap(a: Body<Proxy, Pose>, b: Body<Proxy, Pose>, cache: &mut SimplexCache) -> f32 {
    proxy_distance(&relative(&a, &b), &a.shape.get(), &b.shape.get(), true, cache).distance
}

#[inline(always)]
fn cold_proxy_gap(a: Body<Proxy, Pose>, b: Body<Proxy, Pose>) -> f32 {
    proxy_gap(a, b, &mut SimplexCache::default())
}

pub fn gjk_intersections<S: Built + SupportMap>(scene: &Scene) -> Entrant<'static> {
    bodies::<S, S>(scene).plain(GJK, |a, b| {
        details::intersection_test_support_map_support_map(&relative(&a, &b), a.shape, b.shape)
    })
}

pub fn gjk_distances<S: Built + SupportMap>(scene: &Scene) -> Entrant<'static> {
    bodies::<S, S>(scene).plain(GJK, |a, b| {
        details::distance_support_map_support_map(&relative(&a, &b), a.shape, b.shape)
    })
}

/// GJK, starting along the normal that it found for the pair in the last frame.
pub fn gjk_distances_from_last_normal<S: Built + SupportMap>(scene: &Scene) -> Entrant<'static> {
    let query = |a: Body<S, _>, b: Body<S, _>, (normal, out): &mut (Option<Vector>, f32)| {
        let (pose, simplex) = (relative(&a, &b), &mut VoronoiSimplex::new());
        let start = normal.unwrap_or_else(|| pose.translation.normalize_or(Vector::X));
        simplex.reset(CsoPoint::from_shapes(&pose, a.shape, b.shape, start));
        (*normal, *out) =
            match gjk::closest_points(&pose, a.shape, b.shape, f32::MAX, true, simplex) {
                GJKResult::ClosestPoints(on_a, on_b, normal) => (Some(normal), on_a.distance(on_b)),
                _ => (None, 0.0),
            };
    };
    bodies(scene).each("parry, GJK from the last normal", query, |&(_, distance)| Some(distance))
}

/// The steps of [`gjk_contacts`] on one `EPA` for all the pairs, so that nothing is allocated.
pub fn reused_epa_contacts<A: Built + SupportMap, B: Built + SupportMap>(
    scene: &Scene,
) -> Entrant<'static> {
    let epa = RefCell::new(EPA::new());
    contacts_by(scene, "parry, EPA reused", move |pose, a: &A, b: &B, margin| {
        let simplex = &mut VoronoiSimplex::new();
        simplex.reset(CsoPoint::from_shapes(pose, a, b, pose.translation.normalize_or(Vector::X)));
        let (on_a, on_b, normal) = match gjk::closest_points(pose, a, b, margin, true, simplex) {
            GJKResult::ClosestPoints(on_a, on_b, normal) => (on_a, on_b, normal),
            GJKResult::Intersection => epa.borrow_mut().closest_points(pose, a, b, simplex)?,
            _ => return None,
        };
        let (local_b, normal_b) =
            (pose.inverse_transform_point(on_b), pose.rotation.inverse() * -normal);
        Some(Contact::new(on_a, local_b, normal, normal_b, (on_b - on_a).dot(normal)))
    })
}

pub fn gjk_contacts<A: Built + SupportMap, B: Built + SupportMap>(
    scene: &Scene,
) -> Entrant<'static> {
    contacts_by(scene, GJK, details::contact_support_map_support_map::<A, B>)
}

/// A manifold also gives depth and normal, and is often the quicker way to them.
fn contacts(scene: &Scene) -> Entrants {
    let direct = match scene.kind {
        Kind::Circles => contacts_by(scene, NAME, details::contact_ball_ball),
        Kind::BoxAndCircle => {
            contacts_by::<Cuboid, Ball>(scene, NAME, details::contact_convex_polyhedron_ball)
        }
        Kind::Capsules => gjk_contacts::<Capsule, Capsule>(scene),
        Kind::Boxes => gjk_contacts::<Cuboid, Cuboid>(scene),
        Kind::Mix => contacts_by(scene, NAME, |pose, a: &SharedShape, b: &SharedShape, margin| {
            DefaultQueryDispatcher.contact(pose, &**a, &**b, margin).expect(CONVEX)
        }),
        _ => gjk_contacts::<ConvexPolygon, ConvexPolygon>(scene),
    };
    vec![direct, manifolds(scene, "parry, manifold")]
}

fn contacts_by<A: Built, B: Built>(
    scene: &Scene,
    name: &str,
    contact: impl Fn(&Pose, &A, &B, f32) -> Option<Contact> + 'static,
) -> Entrant<'static> {
    let query = move |a: Body<A, _>, b: Body<B, _>, out: &mut Option<Contact>| {
        *out = contact(&relative(&a, &b), a.shape, b.shape, MARGIN).map(|mut contact| {
            contact.transform_by_mut(a.pose, b.pose);
            contact
        });
    };
    bodies(scene).each(name, query, |contact| contact.map(|contact| contact.dist))
}

fn manifolds(scene: &Scene, name: &str) -> Entrant<'static> {
    match scene.kind {
        Kind::Circles => manifolds_by(scene, name, details::contact_manifold_ball_ball),
        Kind::BoxAndCircle => manifolds_by(scene, name, |pose, a: &Cuboid, b, margin, out| {
            details::contact_manifold_convex_ball(pose, a, b, None, None, margin, out, false);
        }),
        Kind::Capsules => manifolds_by(scene, name, |pose, a, b, margin, out| {
            details::contact_manifold_capsule_capsule(pose, a, b, margin, out);
        }),
        Kind::Boxes => manifolds_by(scene, name, |pose, a, b, margin, out| {
            details::contact_manifold_cuboid_cuboid(pose, a, b, margin, out);
        }),
        Kind::RoundedOctagons => unreachable!("these are only shot at"),
        Kind::Octagons | Kind::ManySided => {
            manifolds_by(scene, name, |pose, a: &ConvexPolygon, b: &ConvexPolygon, margin, out| {
                details::contact_manifold_pfm_pfm(pose, a, 0.0, None, b, 0.0, None, margin, out);
            })
        }
        Kind::Mix => {
            manifolds_by(scene, name, |pose, a: &SharedShape, b: &SharedShape, margin, out| {
                DefaultQueryDispatcher
                    .contact_manifold_convex_convex(pose, &**a, &**b, None, None, margin, out)
                    .expect(CONVEX);
            })
        }
    }
}

fn manifolds_by<A: Built, B: Built>(
    scene: &Scene,
    name: &str,
    update: impl Fn(&Pose, &A, &B, f32, &mut Manifold) + 'static,
) -> Entrant<'static> {
    let is_warm = scene.regime.is_warm();
    let query = move |a: Body<A, _>, b: Body<B, _>, out: &mut Manifold| {
        if !is_warm {
            out.clear();
            out.local_n1 = Vector::ZERO;
        }
        update(&relative(&a, &b), a.shape, b.shape, MARGIN, out);
    };
    bodies(scene).each(name, query, separation)
}

pub fn separation(manifold: &Manifold) -> Answer {
    let separations = manifold.points.iter().map(|point| point.dist);
    separations.reduce(f32::min).filter(|&least| least <= MARGIN)
}

fn rays<S: Built + RayCast>(scene: &Scene) -> Entrant<'static> {
    Bodies::<S, S, Sliding>::new(scene).each(
        NAME,
        |a, b, out| {
            let ray = Ray::new(a.pose.start.translation, a.pose.velocity);
            *out = b.shape.cast_ray_and_get_normal(&b.pose.start, &ray, 1.0, true);
        },
        |hit: &Option<RayIntersection>| hit.map(|hit| hit.time_of_impact),
    )
}

fn casts<S: Built + SupportMap>(scene: &Scene) -> Entrant<'static> {
    casts_by(scene, GJK, details::cast_shapes_support_map_support_map::<S, S>)
}

fn casts_by<S: Built>(
    scene: &Scene,
    name: &str,
    cast: impl Fn(&Pose, Vector, &S, &S, ShapeCastOptions) -> Option<ShapeCastHit> + 'static,
) -> Entrant<'static> {
    Bodies::<S, S, Sliding>::new(scene).each(
        name,
        move |a, b, out| {
            let (start, options) = (&a.pose.start, ShapeCastOptions::with_max_time_of_impact(1.0));
            let pose = start.inv_mul(&b.pose.start);
            let velocity = start.rotation.inverse() * -a.pose.velocity;
            *out = cast(&pose, velocity, a.shape, b.shape, options)
                .map(|hit| hit.transform1_by(start));
        },
        |hit: &Option<ShapeCastHit>| hit.map(|hit| hit.time_of_impact),
    )
}

fn sweeps(scene: &Scene) -> Entrant<'static> {
    Bodies::<Proxy, Proxy, Sweep>::new(scene).each(
        "parry, sweep",
        |a, b, out| {
            let (proxy_a, proxy_b) = (a.shape.get(), b.shape.get());
            *out = Some(sweep_time_of_impact(&proxy_a, a.pose, &proxy_b, b.pose, 1.0, SLOP));
        },
        |output: &Option<SweepToiOutput>| {
            let hit = output.filter(|output| output.status != SweepToiStatus::Separated);
            hit.map(|hit| hit.fraction)
        },
    )
}

/// The points that a [`ToiProxy`] borrows.
struct Proxy {
    points: Vec<Vector>,
    radius: f32,
}

impl Proxy {
    #[inline(always)]
    fn get(&self) -> ToiProxy<'_> {
        ToiProxy::from_points(&self.points, self.radius)
    }
}

impl From<&Figure> for Proxy {
    fn from(figure: &Figure) -> Self {
        Self { points: figure.vertices.clone(), radius: figure.radius }
    }
}

pub struct Sliding {
    pub start: Pose,
    pub velocity: Vector,
}

impl From<&Placement> for Sliding {
    fn from(placement: &Placement) -> Self {
        Self { start: placement.into(), velocity: placement.velocity }
    }
}

impl From<&Placement> for Pose {
    fn from(placement: &Placement) -> Self {
        Self::new(placement.position, placement.angle)
    }
}

impl From<&Placement> for Sweep {
    fn from(placement: &Placement) -> Self {
        Self::from_poses(&placement.into(), &(&placement.after(1.0)).into(), Vector::ZERO)
    }
}

impl From<&Figure> for Ball {
    fn from(figure: &Figure) -> Self {
        Self::new(figure.radius)
    }
}

impl From<&Figure> for Capsule {
    fn from(figure: &Figure) -> Self {
        Self::new(figure.vertices[0], figure.vertices[1], figure.radius)
    }
}

impl From<&Figure> for Cuboid {
    fn from(figure: &Figure) -> Self {
        Self::new(figure.vertices[0])
    }
}

impl From<&Figure> for ConvexPolygon {
    fn from(figure: &Figure) -> Self {
        Self::from_convex_polyline_unmodified(figure.vertices.clone()).expect("it is convex")
    }
}

impl From<&Figure> for RoundConvexPolygon {
    fn from(figure: &Figure) -> Self {
        Self { inner_shape: figure.into(), border_radius: figure.radius }
    }
}

impl From<&Figure> for SharedShape {
    fn from(figure: &Figure) -> Self {
        match figure.vertices.len() {
            1 => Self::new(Ball::from(figure)),
            2 => Self::new(Capsule::from(figure)),
            4 => Self::new(Cuboid::from(figure)),
            _ => Self::new(ConvexPolygon::from(figure)),
        }
    }
}
