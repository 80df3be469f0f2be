//! A cheap outline around a convex piece, against which eight rays from one point run at once.

use fearless_simd::Simd;

use crate::convex::{Convex, Kind, Perimeter, SmallPolygon};
use crate::math::simd::Wide;
use crate::math::tolerance::roundings;
use crate::math::{Aabb, Lanes, Real, Rotation, Vec2};

/// Roundings of the distance travelled by which a ray gets thicker. The point of a hit is off by up
/// to 8 of the taxicab distance, and the test against an outline by a few.
pub(super) const SPREAD: f64 = 24.0;

/// A convex region that holds a piece and all within some thickness of it.
pub(super) struct Outline<'a, T: Real> {
    /// The form is in a frame that is turned so, and has the eye as its origin.
    rotation: Rotation<T>,
    form: Form<'a, T>,
    /// By how much the form is grown.
    radius: T,
    /// Whether it is hardly larger than it has to be.
    pub(super) fits: bool,
}

enum Form<'a, T: Real> {
    Point(Vec2<T>),
    /// Its corners stay sharp as it grows.
    Box(Aabb<T>),
    /// A level segment, given as a box.
    Segment(Aabb<T>),
    /// Its corners stay sharp as it grows.
    Polygon {
        polygon: &'a SmallPolygon<T>,
        eye: Vec2<T>,
    },
    /// It faces along the x axis, and its side is at this x.
    HalfPlane(T),
}

impl<'a, T: Real> Outline<'a, T> {
    #[inline(always)]
    pub(super) fn around(piece: &Convex<'a, T>, eye: Vec2<T>, thickness: T) -> Self {
        let (own, is_sharp) = (piece.pose.rotation, piece.radius == T::ZERO);
        let eye = piece.pose.inv_apply(eye);
        let radius = piece.radius + thickness + roundings(SPREAD, eye.taxicab_length());
        let turned = |axis| Rotation::from_x_axis(own.apply(axis));
        let (rotation, form, fits) = match piece.kind {
            Kind::Point => (own, Form::Point(-eye), true),
            Kind::Rectangle(half) => (own, Form::Box(Aabb::centered(-eye, half)), is_sharp),
            Kind::Segment(edge) => {
                // The x axis goes along the edge, so the y axis is against its normal.
                let from_start = edge.coordinates(eye);
                let min = Vec2::new(-from_start.x, from_start.y);
                let core = Aabb { min, max: min + Vec2::new(edge.length(), T::ZERO) };
                (
                    turned(edge.normal.left()),
                    if is_sharp { Form::Box(core) } else { Form::Segment(core) },
                    true,
                )
            }
            Kind::Polygon(it) if it.small.len() > 2 => {
                (own, Form::Polygon { polygon: &it.small, eye }, is_sharp)
            }
            Kind::HalfPlane(normal) => (turned(normal), Form::HalfPlane(-normal.dot(eye)), true),
            kind => (own, Form::Box(kind.local_box().shifted(-eye)), false),
        };
        Self { rotation, form, radius, fits }
    }

    /// How far rays go along these unit directions before they are in the outline; infinitely far if
    /// they never are.
    #[inline(always)]
    pub(super) fn entry<S: Simd>(&self, simd: S, directions: Vec2<T::Wide<S>>) -> T::Wide<S> {
        let rays =
            Rotation::from_x_axis(Vec2::splat(simd, self.rotation.x_axis())).inv_apply(directions);
        match self.form {
            Form::Point(center) => disc(simd, rays, center, self.radius),
            Form::Box(core) => slabs(simd, rays, core.grown(self.radius)),
            Form::Segment(core) => {
                let across = Vec2::new(T::ZERO, self.radius);
                let middle =
                    slabs(simd, rays, Aabb { min: core.min - across, max: core.max + across });
                middle.vmin(disc(simd, rays, core.min, self.radius)).vmin(disc(
                    simd,
                    rays,
                    core.max,
                    self.radius,
                ))
            }
            Form::Polygon { polygon, eye } => {
                let mut stay = Stay::always(rays.x);
                for index in 0..polygon.len() {
                    let normal = polygon.normal(index);
                    let height = normal.dot(eye - polygon.vertex(index)) - self.radius;
                    stay.clip(height, rays.x.constant(0.0) - rays.dot(Vec2::splat(simd, normal)));
                }
                stay.entry()
            }
            Form::HalfPlane(side) => {
                let mut stay = Stay::always(rays.x);
                stay.clip(-side - self.radius, rays.x.constant(SPREAD * T::PRECISION) - rays.x);
                stay.entry()
            }
        }
    }
}

/// The distances between which rays are in a region.
struct Stay<W> {
    enter: W,
    leave: W,
}

impl<W: Wide> Stay<W> {
    #[inline(always)]
    fn always(like: W) -> Self {
        Self { enter: like.constant(0.0), leave: like.constant(f64::INFINITY) }
    }

    /// Keeps what is behind a line that the eye is `height` in front of. No speed is -0.
    #[inline(always)]
    fn clip(&mut self, height: W::Scalar, closing_speed: W) {
        let distance = closing_speed.splat_like(height) / closing_speed;
        let is_leaving = closing_speed.below(distance.constant(0.0));
        self.enter = W::blend(is_leaving, self.enter, distance.vmax(self.enter));
        self.leave = W::blend(is_leaving, distance.vmin(self.leave), self.leave);
    }

    #[inline(always)]
    fn entry(self) -> W {
        W::blend(self.enter.at_most(self.leave), self.enter, self.enter.constant(f64::INFINITY))
    }
}

#[inline(always)]
fn disc<W: Wide>(simd: W::Simd, rays: Vec2<W>, center: Vec2<W::Scalar>, radius: W::Scalar) -> W {
    let (center, radius) = (Vec2::splat(simd, center), W::splat(simd, radius));
    let (ahead, aside) = (rays.dot(center), rays.cross(center));
    // A miss makes this NaN, which fails the last comparison.
    let half_chord = ((radius - aside) * (radius + aside)).vsqrt();
    Stay { enter: (ahead - half_chord).vmax(ahead.constant(0.0)), leave: ahead + half_chord }
        .entry()
}

/// A ray that runs exactly along a side may miss. It is a whole thickness from the piece.
#[inline(always)]
fn slabs<T: Real, W: Wide<Scalar = T>>(simd: W::Simd, rays: Vec2<W>, bounds: Aabb<T>) -> W {
    let one = rays.x.constant(1.0);
    let slowness = Vec2::new(one / rays.x, one / rays.y);
    let (low, high) = (
        Vec2::splat(simd, bounds.min).times(slowness),
        Vec2::splat(simd, bounds.max).times(slowness),
    );
    let (enter, leave) = (low.vmin(high), low.vmax(high));
    Stay { enter: enter.x.vmax(enter.y).vmax(one.constant(0.0)), leave: leave.x.vmin(leave.y) }
        .entry()
}
