//! The first hit of shapes that move in a straight line, and do not begin overlapping.

use smallvec::SmallVec;

use super::impact::{Course, Impact, SINKING};
use super::side::{MAX_SIDES, Side, V, has_sides};
use super::smooth::Smooth;
use super::solid_pair::{Piece, Role};
use super::sweep::{FirstHit, Sweeper};
use crate::contact::{ContactPoint, Witness};
use crate::convex::Convex;
use crate::math::{Lanes, Real, Vec2, tolerance};
use crate::pair::{self, Cast, Context, HitKind, RawHit};
use crate::shape::{Backing, ShapeRef};

/// The sine of the angle by which GJK's normal on a smooth shape may miss a corner's fan.
const SMOOTH_NORMAL: f64 = 1e-3;

/// A piece, as a cast sees it.
#[derive(Default)]
struct Surface<'a, T: Real> {
    sides: SmallVec<[Side; MAX_SIDES]>,
    smooth: Option<Smooth<'a, T>>,
    scale: f64,
}

/// An impact in the solid's frame, with the normal from the solid.
#[derive(Clone, Copy)]
struct Landing {
    impact: Impact,
    kind: HitKind,
    converged: bool,
}

impl<'a, T: Real> Sweeper<'_, 'a, T> {
    /// Offers the hits of the shapes' pieces. `first_rounding` is that of their contacts at the start.
    pub(super) fn cast(&self, first_rounding: f64, first: &mut FirstHit<T>) {
        let (pair, plane) = (self.pair, self.pair.half_plane());
        // Along a half-plane, a move makes no difference.
        let velocity = self.other.velocity.cast::<f64>();
        let velocity = plane.map_or(velocity, |it| it.edge.normal * it.edge.normal.dot(velocity));
        let course = Course {
            velocity,
            skin: self.skin.widen(),
            wanted_depth: self.own.allowed_depth.widen(),
            max_depth: &|normal| self.max_depth(normal.cast()).widen(),
            rounding: 0.0,
            first_rounding,
            greatest_rounding: pair
                .rounding_at(2.0 * pair.bounds.scale().widen())
                .vmax(first_rounding),
        };
        let (mut own, mut other) = (Surface::default(), Surface::default());
        let prober = |role, bounds, limit| self.probe(role, bounds, limit);
        pair.search_other(&prober, first.limit(), &mut |piece, limit| {
            match plane {
                Some(plane) => (other.sides, other.scale) = ([plane][..].into(), plane.scale()),
                None => self.lay_out(piece, Role::Other, -velocity, &mut other),
            }
            pair.search_solid(&prober, piece, limit, &mut |own_piece, limit| {
                self.lay_out(own_piece, Role::Solid, velocity, &mut own);
                let course =
                    Course { rounding: pair.rounding_at(own.scale.vmax(other.scale)), ..course };
                // The limit has been rounded, and must not hide a tie.
                let max_time = limit.widen() * (1.0 + T::PRECISION);
                each_landing(&course, [&own, &other], max_time, &mut |landing| {
                    let hit = landing.hit::<T>();
                    if !self.is_under_ledge([own_piece, piece], hit.time) {
                        first.offer(self, hit, [own_piece.part, piece.part]);
                    }
                });
                first.limit()
            })
        });
    }

    /// Fills `surface` with what the other shape can hit of a piece, if it comes at this velocity.
    #[inline(always)]
    fn lay_out(&self, piece: &Piece<'a, T>, role: Role, velocity: V, surface: &mut Surface<'a, T>) {
        let sides = &mut surface.sides;
        sides.clear();
        surface.smooth = None;
        let Some(edge) = &piece.edge else {
            surface.scale = piece.scale().widen();
            match has_sides(&piece.convex.kind) {
                true => Side::each_of(&piece.convex, |side| sides.push(side)),
                false => surface.smooth = Some(Smooth { convex: piece.convex, role, part: None }),
            }
            return;
        };
        let side = Side::of(edge);
        surface.scale = side.scale();
        match edge.backing {
            Backing::OneWay => {
                let along = tolerance::roundings::<T>(tolerance::TOUCHING, T::ONE).widen();
                if side.edge.normal.dot(velocity) < -along * velocity.taxicab_length()
                    && !self.lets_through(piece, role.opposite(), T::ZERO)
                {
                    sides.push(side);
                    sides.extend(side.is_convex[0].then(|| side.stub(0)));
                }
            }
            Backing::TwoSided => sides.extend([side, Side::of(&edge.reversed())]),
            Backing::Solid | Backing::Curved => sides.push(side),
        }
    }

    /// The most that the shapes may sink along a normal without being halfway through each other.
    pub(super) fn max_depth(&self, normal: Vec2<T>) -> T {
        match &self.pair.other {
            ShapeRef::Convex(other) => Context::Shapes.allowed_depth(
                T::GREATEST,
                [&Convex::point(Vec2::ZERO), other],
                normal,
            ),
            ShapeRef::Concave(_) => T::GREATEST,
        }
    }
}

impl Landing {
    /// The impact of a corner on the shape with this role.
    #[inline]
    fn on(role: Role, impact: Impact, velocity: V) -> Self {
        let Impact { time, normal, point, separation } = impact;
        let impact = match role {
            Role::Solid => impact,
            Role::Other => Impact {
                normal: -normal,
                point: point + normal * separation + velocity * time,
                ..impact
            },
        };
        Self { impact, kind: HitKind::Impact, converged: true }
    }

    fn hit<T: Real>(&self) -> RawHit<T> {
        let Impact { time, normal, point, separation } = self.impact;
        let [offset_a, offset_b] = [point, point + normal * separation].map(Vec2::cast);
        let point = ContactPoint { offset_a, offset_b, separation: T::of(separation), id: T::ZERO };
        let witness = Witness { normal: normal.cast(), point, converged: self.converged };
        RawHit { time: T::of(time), kind: self.kind, witness }
    }
}

/// Visits the hits of a piece of each shape.
#[inline(always)]
fn each_landing<'a, T: Real>(
    course: &Course,
    [own, other]: [&Surface<'a, T>; 2],
    max_time: f64,
    visit: &mut dyn FnMut(Landing),
) {
    let (velocity, reversed) = (course.velocity, course.reversed());
    for a in &own.sides {
        for b in &other.sides {
            let mut offer = |role, impact: Option<Impact>| {
                impact.into_iter().for_each(|impact| visit(Landing::on(role, impact, velocity)));
            };
            offer(Role::Solid, course.hit_side(a, b, max_time));
            offer(Role::Other, reversed.hit_side(b, a, max_time));
            offer(Role::Solid, course.hit_corner(a, b, max_time));
        }
    }
    for (role, surface, smooth) in
        [(Role::Solid, own, &other.smooth), (Role::Other, other, &own.smooth)]
    {
        let Some(smooth) = smooth else { continue };
        let course = if role == Role::Solid { course } else { &reversed };
        let mut offer = |found: Landing| {
            visit(Landing { impact: Landing::on(role, found.impact, velocity).impact, ..found })
        };
        for side in &surface.sides {
            land_on_side(course, side, smooth, max_time, &mut offer);
        }
        if let Some(still) = surface.smooth.as_ref().filter(|_| role == Role::Solid) {
            land_on_convex(course, &still.convex, smooth, max_time).into_iter().for_each(offer);
        }
    }
}

/// A smooth shape meets a face with its support point, and a corner as any two convex shapes meet.
#[inline(never)]
fn land_on_side<T: Real>(
    course: &Course,
    side: &Side,
    smooth: &Smooth<T>,
    max_time: f64,
    visit: &mut dyn FnMut(Landing),
) {
    let lowest = |normal: V| smooth.support(-normal);
    if side.has_face() && side.edge.normal.dot(course.velocity) < 0.0 {
        let corner = Side::circle(lowest(side.edge.normal), smooth.radius());
        if let Some(impact) = course.hit_face(side, &corner, &lowest, max_time) {
            visit(Landing { impact, kind: HitKind::Impact, converged: true });
        }
    }
    let corner = Convex::point(side.edge.end.cast()).grown(T::of(side.radius));
    if side.is_convex[1]
        && let Some(mut found) = land_on_convex(course, &corner, smooth, max_time)
    {
        // Outside the fan, a face is hit as soon, unless the shape only passes over it within the skin.
        let is_in_fan = side.nearly_holds(found.impact.normal, SMOOTH_NORMAL);
        found.impact.normal = side.nearest_in_fan(found.impact.normal);
        if is_in_fan || course.skin == 0.0 && found.impact.normal.dot(course.velocity) < 0.0 {
            visit(found);
        }
    }
}

fn land_on_convex<T: Real>(
    course: &Course,
    still: &Convex<T>,
    smooth: &Smooth<T>,
    max_time: f64,
) -> Option<Landing> {
    let allowed_depth = T::of(course.wanted_depth + SINKING * course.rounding);
    let cast = Cast { velocity: -course.velocity.cast(), skin: T::of(course.skin), allowed_depth };
    let max_time = T::of(max_time).vmin(T::GREATEST);
    let hit = pair::cast(still, &smooth.convex, cast, max_time, Context::Shapes)?;
    let Witness { normal, point, converged } = hit.witness;
    let (normal, separation) = (normal.cast::<f64>(), point.separation.widen());
    let point = (still.pose.translation + point.offset_a).cast();
    let impact = Impact { time: hit.time.widen(), normal, point, separation };
    let kind = if hit.kind == HitKind::Overlap { HitKind::Impact } else { hit.kind };
    let is_stopped = hit.kind != HitKind::Overlap
        || normal.dot(course.velocity) < 0.0 && separation >= course.floor(normal);
    is_stopped.then_some(Landing { impact, kind, converged })
}
