//! The surfaces that pass through a point, to rounding, and the inner corners that they make there.
//!
//! A ray that ignores its start passes all of those surfaces, unless it is in an inner corner: there it
//! has left one wall, and the other must stop it. The walls may belong to one shape or to several.

use smallvec::SmallVec;

use super::results::RayHit;
use crate::bvh::Probe;
use crate::cache::PairCache;
use crate::compiled::compile_for_games;
use crate::convex::{Convex, Edge, Kind};
use crate::math::{Aabb, Ray, Real, Transform, Vec2, tolerance};
use crate::pair::{self, RayEntry};
use crate::shape::{Backing, ShapeRef};

compile_for_games!(Walls::<T>::add, Walls::<T>::departure, Walls::<T>::settle);

/// The sine of the least angle between two walls at which their crossing is well defined.
const CLEAR_ANGLE: f64 = 0.1;
/// The sine of the angle within which a ray runs along a wall.
const GRAZING: f64 = 0.01;

/// The fraction of its [`grain`] by which a point that was put on a wall is usually off it.
const NOISE: f64 = 1.0 / 16.0;
/// The fraction by which it may be off at most, having gone to the world's frame and back.
const FLUSH: f64 = 0.25;
/// The fraction that leaves no doubt which side it is on.
const CLEAR: f64 = 0.5;

/// How near a surface must be to a point of the world to pass through it. `scale` is that of the
/// surface, in its shape's frame.
#[inline]
pub(super) fn reach<T: Real>(point: Vec2<T>, scale: T) -> T {
    tolerance::roundings(tolerance::CERTAIN, point.taxicab_length().vmax(scale))
        + tolerance::resolution()
}

/// As [`reach`], but finer far from the origin: a position is rounded once, and a shape's own numbers
/// several times. Points are moved by fractions of it.
#[inline]
fn grain<T: Real>(point: Vec2<T>, scale: T) -> T {
    reach(point * T::of(0.25), scale)
}

/// How far from a point a shape of this scale may have a wall that is seen from there.
#[inline]
pub(crate) fn sight<T: Real>(point: Vec2<T>, scale: T) -> T {
    T::of(3.0) * reach(point, T::of(2.0) * scale)
}

/// Whether an edge is within `reach` of a point of its frame.
#[inline]
pub(super) fn passes_through<T: Real>(edge: Edge<T>, point: Vec2<T>, reach: T) -> bool {
    let Vec2 { x: along, y: height } = edge.coordinates(point);
    height.vabs() <= reach && -reach <= along && along <= edge.length() + reach
}

/// One side of an edge, or a curved shape.
#[derive(Clone, Copy)]
struct Wall<'a, T: Real> {
    /// It is in world orientation, with the point as the origin.
    shape: Convex<'a, T>,
    normal: Vec2<T>,
    /// How far the point is in front of it.
    height: T,
    /// The unit of what counts as on it, flush with it or clear of it.
    grain: T,
    /// Whether its back is a wall too.
    is_thin: bool,
    owner: u32,
    part: u32,
}

type PairTest<'t, T> = dyn Fn(&Wall<T>, &Wall<T>) -> bool + 't;

impl<T: Real> Wall<'_, T> {
    /// Orders the walls, whatever the order in which they were found.
    fn key(&self) -> (u32, u32, T, T, T) {
        (self.owner, self.part, self.normal.x, self.normal.y, self.height)
    }

    /// How far it goes from the point along a unit direction.
    fn extent(&self, direction: Vec2<T>) -> T {
        self.shape.pose.translation.dot(direction) + self.shape.extent(direction)
    }

    /// Whether it rises in front of another wall, by more than the step between flush ones.
    fn rises_from(&self, other: &Self) -> bool {
        self.extent(other.normal) + other.height > (self.grain + other.grain) * T::of(FLUSH)
    }

    /// Whether it lies against another shape's wall, and so hides that from the point.
    fn covers(&self, other: &Self) -> bool {
        let spans = |side| self.extent(side) > self.grain || other.extent(side) <= other.grain;
        self.owner != other.owner
            && !self.is_thin
            && self.normal.dot(other.normal) < T::ZERO
            && self.normal.cross(other.normal).vabs() <= T::of(tolerance::SKIMMING)
            && spans(other.normal.left())
            && spans(other.normal.right())
    }
}

/// How a ray that ignores its start sets out.
pub(crate) enum Departure<T: Real> {
    /// It leaves one wall of an inner corner, and points into the other.
    Stopped { owner: u32, hit: RayHit<T> },
    /// It goes on as this ray, which is the same to rounding.
    Free(Ray<T>),
}

/// The walls that pass through a point of the world.
pub(crate) struct Walls<'a, T: Real> {
    point: Vec2<T>,
    /// How far the point may be off, beyond its own rounding.
    doubt: T,
    walls: SmallVec<[Wall<'a, T>; 16]>,
}

impl<'a, T: Real> Walls<'a, T> {
    pub(crate) fn at(point: Vec2<T>, doubt: T) -> Self {
        Self { point, doubt, walls: SmallVec::new() }
    }

    /// The walls of one shape.
    pub(super) fn of(shape: &ShapeRef<'a, T>, point: Vec2<T>) -> Self {
        let mut walls = Self::at(point, T::ZERO);
        walls.add(shape, 0, &|_| true);
        walls
    }

    /// A box that the padded box of every shape with a wall here overlaps.
    pub(crate) fn region(&self) -> Aabb<T> {
        Aabb::around(self.point).grown(sight(self.point, T::ZERO) + self.doubt)
    }

    /// Adds those walls of a shape for whose normals `is_solid` is true.
    #[inline(never)]
    pub(crate) fn add(
        &mut self,
        shape: &ShapeRef<'a, T>,
        owner: u32,
        is_solid: &dyn Fn(Vec2<T>) -> bool,
    ) {
        let (point, doubt, pose) = (self.point, self.doubt, shape.pose());
        let local = pose.inv_apply(point);
        let frame = Transform { translation: -pose.rotation.apply(local), ..pose };
        let of_edge = |edge: Edge<T>, scale, is_thin, part| {
            let reach = reach(point, scale);
            // An edge is seen from farther in front than from behind. So where two solids meet tip to
            // tip, a point that finds the corner beyond them always finds its own too.
            let nearer = local - edge.normal * edge.coordinates(local).y.vclamp(T::ZERO, reach);
            passes_through(edge, nearer, reach + doubt).then(|| Wall {
                shape: Convex { kind: Kind::Segment(edge), radius: T::ZERO, pose: frame },
                normal: pose.rotation.apply(edge.normal),
                height: edge.coordinates(local).y,
                grain: grain(point, scale),
                is_thin,
                owner,
                part,
            })
        };
        let of_curve = |curve: &Convex<'a, T>, part| {
            let found = pair::nearest(curve, &Convex::point(local), &mut PairCache::default());
            let scale =
                (curve.scale() + curve.pose.translation.taxicab_length()).vmax(local.length());
            let (height, reach) = (found.point.separation, reach(point, scale));
            (height.vabs() <= reach + doubt).then(|| Wall {
                shape: curve.moved_to(frame.mul(curve.pose)),
                normal: pose.rotation.apply(found.normal),
                height,
                grain: grain(point, scale),
                is_thin: false,
                owner,
                part,
            })
        };
        let mut add = |wall: Option<Wall<'a, T>>| {
            self.walls.extend(wall.filter(|wall| is_solid(wall.normal)));
        };
        match shape {
            ShapeRef::Convex(convex) if convex.radius == T::ZERO && convex.kind.is_polygonal() => {
                let is_thin = matches!(convex.kind, Kind::Segment(_));
                convex.kind.edges().for_each(|it| add(of_edge(it, convex.scale(), is_thin, 0)));
            }
            ShapeRef::Convex(convex) => add(of_curve(&convex.moved_to(Transform::IDENTITY), 0)),
            ShapeRef::Concave(concave) => {
                let solid = concave.solid;
                let sight = sight(point, solid.bounds().scale());
                let probe = Probe::Near(Aabb::around(local).grown(sight + T::of(2.0) * doubt));
                solid.search(&probe, T::ZERO, &mut |edge, limit| {
                    let is_thin = edge.backing == Backing::TwoSided;
                    for side in edge.sides().filter(|side| side.backing != Backing::Curved) {
                        add(of_edge(side.edge, side.scale(), is_thin, side.part));
                    }
                    limit
                });
                solid.search_curves(&probe, T::ZERO, &mut |curve, part, limit| {
                    add(of_curve(curve, part));
                    limit
                });
            }
        }
    }

    /// The walls that no other shape hides.
    fn open(&self) -> impl Iterator<Item = &Wall<'a, T>> {
        self.walls.iter().filter(|wall| !self.walls.iter().any(|it| it.covers(wall)))
    }

    /// Of the inner corners that `counts`, the one that the point is in, or least behind. In a tie the
    /// longer walls win, as a room's do over their ends, and then a corner that `is_preferred`.
    /// Each is offered with its walls in both orders.
    fn corner(
        &self,
        counts: &PairTest<T>,
        is_preferred: &PairTest<T>,
    ) -> Option<[&Wall<'a, T>; 2]> {
        let length = |it: &Wall<T>| it.extent(it.normal.left()) + it.extent(it.normal.right());
        let rank = |[a, b]: [&Wall<T>; 2]| {
            let depth = -a.height.vmin(b.height) - a.grain.vmin(b.grain) * T::of(NOISE);
            (depth.vmax(T::ZERO), -(length(a) + length(b)), !is_preferred(a, b), a.key(), b.key())
        };
        let pairs = self.open().flat_map(|a| self.open().map(move |b| [a, b]));
        pairs
            .filter(|[a, b]| counts(a, b) && a.rises_from(b) && b.rises_from(a))
            .reduce(|best, next| if rank(next) < rank(best) { next } else { best })
    }

    /// What becomes of a ray from the point that ignores its start.
    #[inline(never)]
    pub(crate) fn departure(&self, ray: Ray<T>) -> Departure<T> {
        let Some(ahead) = ray.direction.unit() else { return Departure::Free(ray) };
        let enters =
            |it: &Wall<T>| it.normal.dot(ahead) < -tolerance::roundings(tolerance::CERTAIN, T::ONE);
        let is_on_front = |it: &Wall<T>| !it.is_thin || it.height >= -it.grain * T::of(FLUSH);
        let is_stopped = |a: &Wall<T>, b: &Wall<T>| enters(a) && !enters(b);
        let corner = self.corner(&|a, b| is_on_front(a) && is_on_front(b), &is_stopped);
        if let Some([wall, _]) = corner.filter(|[a, b]| is_stopped(a, b)) {
            let entry = RayEntry { time: T::ZERO, normal: wall.normal, converged: true };
            return Departure::Stopped {
                owner: wall.owner,
                hit: RayHit::new(&ray, entry, wall.part),
            };
        }

        // A ray that runs along a wall starts clear of it, or it could pass under the foot of the next.
        let is_followed = |it: &&Wall<T>| {
            let is_own =
                corner.map_or(!it.is_thin, |walls| walls.iter().any(|own| own.key() == it.key()));
            is_own
                && !enters(it)
                && it.normal.dot(ahead) <= T::of(GRAZING)
                && it.extent(ahead) > it.grain
        };
        let followed =
            self.open().filter(is_followed).reduce(|a, b| if b.key() < a.key() { b } else { a });
        let Some(followed) = followed else { return Departure::Free(ray) };
        let shortfall = |it: &Wall<T>| it.grain * T::of(CLEAR) - it.height;
        let mut lift = followed.normal * shortfall(followed).vmax(T::ZERO);
        // In a sharp corner there is room for that only farther out.
        for other in corner.into_iter().flatten().filter(|it| it.key() != followed.key()) {
            let (depth, rise) =
                (shortfall(other) - other.normal.dot(lift), other.normal.dot(ahead));
            if other.normal.dot(lift) < T::ZERO && depth > T::ZERO {
                lift = if rise > T::of(CLEAR_ANGLE) {
                    lift + ahead * (depth / rise)
                } else {
                    Vec2::ZERO
                };
            }
        }
        Departure::Free(Ray { origin: ray.origin + lift, ..ray })
    }

    /// Gives a hit at the point the normal of a wall that the ray can see, and a point from which
    /// another ray knows which corner it is in.
    ///
    /// That ray's direction cannot tell: one that has bounced off the outside of a thin corner looks like
    /// one that has bounced inside, and so it is where two solids meet tip to tip.
    #[inline(never)]
    pub(crate) fn settle(&self, ray: &Ray<T>, hit: &mut RayHit<T>) {
        let (normal, mut shift) = (Vec2::from(hit.normal), Vec2::ZERO);
        let start_height = |it: &Wall<T>| it.height + it.normal.dot(ray.origin - self.point);
        let is_seen = |it: &Wall<T>| start_height(it) >= -it.grain * T::of(FLUSH);

        // A point that is behind a wall's line got there by rounding only if the ray crossed the wall itself.
        let travel =
            tolerance::roundings(tolerance::CERTAIN, (ray.origin - self.point).taxicab_length());
        let is_in_way = |it: &Wall<T>| {
            let along =
                it.normal.cross(ray.direction) * (it.height / -it.normal.dot(ray.direction));
            let past_end =
                (along - it.extent(it.normal.left())).vmax(-along - it.extent(it.normal.right()));
            is_seen(it) && (it.height >= -it.grain * T::of(FLUSH) || past_end <= it.grain + travel)
        };
        let is_named = |it: &Wall<T>| it.normal.dot(normal) >= T::ONE - T::of(tolerance::SKIMMING);
        let is_met = |it: &Wall<T>| {
            it.normal.dot(ray.direction) < T::ZERO
                && (is_named(it) || it.height <= it.grain * T::of(FLUSH))
        };

        // Rounding must not leave the point beyond the corner that the ray came into.
        let own = self.corner(
            &|met, other| is_met(met) && is_in_way(met) && is_in_way(other),
            &|met, other| {
                (met.normal - normal).length_squared() <= (other.normal - normal).length_squared()
            },
        );
        if let Some([met, other]) = own {
            if !is_named(met) {
                hit.normal = met.normal.vector();
            }
            if met.height.vabs() > met.grain * T::of(NOISE) {
                shift = met.normal * -met.height;
            }
            let (depth, sine) =
                (-(other.height + other.normal.dot(shift)), met.normal.cross(other.normal));
            if depth > other.grain * T::of(NOISE) && sine.vabs() > T::of(CLEAR_ANGLE) {
                shift = shift + met.normal.left() * (depth / sine);
            }
        }

        // The point goes behind a wall of any corner that the ray started behind.
        let is_rival =
            |back: &Wall<T>, _: &Wall<T>| !is_seen(back) && (back.is_thin || own.is_some());
        if let Some([back, other]) =
            self.corner(&is_rival, &|back, other| back.height <= other.height)
        {
            let grain = if back.is_thin { back.grain } else { back.grain.vmin(other.grain) };
            let height = back.height + back.normal.dot(shift);
            shift = shift - back.normal * (height + grain * T::of(CLEAR)).vmax(T::ZERO);
        }
        hit.point = (self.point + shift).point();
    }
}
