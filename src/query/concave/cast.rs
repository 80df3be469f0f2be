//! The first hit of moving shapes that do not begin overlapping: the earliest of any side of one on any
//! side of the other.

use smallvec::SmallVec;

use super::impact::{Course, Impact};
use super::lookout::Lookout;
use super::orbit::Orbit;
use super::side::{MAX_SIDES, Side, Usage, V, has_sides};
use super::smooth::Smooth;
use super::solid_pair::{Piece, Role, stop};
use super::sweep::{FirstHit, Sweeper, TOUCHING};
use crate::contact::{ContactPoint, Witness};
use crate::math::{Aabb, Lanes, Real, Vec2, tolerance};
use crate::pair::{Motion, RawHit};
use crate::shape::{Backing, ShapeRef};

/// A piece, as a cast sees it.
#[derive(Default)]
struct Surface<'a, T: Real> {
    sides: SmallVec<[Side; MAX_SIDES]>,
    smooth: Option<Smooth<'a, T>>,
    scale: f64,
    stretch: f64,
}

/// How a corner of one shape moves toward the surface of the shape that has the orbit's role.
#[derive(Clone, Copy)]
pub(super) struct Approach<'c> {
    pub(super) course: Course<'c>,
    pub(super) orbit: &'c Orbit,
    pub(super) is_linear: bool,
    /// No later hit matters.
    pub(super) limit: f64,
}

impl Approach<'_> {
    #[inline(always)]
    fn hit_face(&self, side: &Side, corner: &Side) -> Option<Impact> {
        match self.is_linear {
            _ if !(side.has_face() & corner.is_convex[1]) => None,
            true => self.course.hit_face(side, corner, self.limit),
            false => self.orbit.hit_face(&self.course, side, corner, self.limit),
        }
    }

    #[inline(always)]
    fn hit_corner(&self, side: &Side, corner: &Side) -> Option<Impact> {
        let is_round = side.radius + corner.radius + self.course.skin > 0.0;
        match self.is_linear {
            _ if !(is_round & side.is_convex[1] & corner.is_convex[1]) => None,
            true => self.course.hit_corner(side, corner, self.limit),
            false => self.orbit.hit_corner(&self.course, side, corner, self.limit),
        }
    }

    /// The hit in the frame that the solid starts in. `sides` are those of the surface and of the corner.
    fn hit<T: Real>(
        &self,
        impact: Impact,
        sides: [Option<&Side>; 2],
        converged: bool,
    ) -> RawHit<T> {
        let Impact { time, kind, mut normal, mut point, separation } = impact;
        let frame = self.orbit.frame_at(time);
        let stands_in = |side: &&Side| matches!(side.usage, Usage::Joint | Usage::Notch);
        let front = |side: &Side, velocity: V| match side.usage {
            Usage::Notch => {
                side.neighbours
                    [usize::from((side.neighbours[1] - side.front()).dot(velocity) < 0.0)]
            }
            _ => side.front(),
        };
        if let Some(side) = sides[0].filter(stands_in) {
            normal = front(side, self.course.velocity);
        } else if let Some(side) = sides[1].filter(stands_in) {
            let front = -self.orbit.pose_at(time).rotation.apply(side.front());
            (normal, point) = (front, point + (normal - front) * separation);
        }
        let (normal, on_surface) = (frame.rotation.apply(normal), frame.apply(point));
        let role = self.orbit.role;
        let [offset_a, offset_b] =
            role.first(on_surface, on_surface + normal * separation).map(Vec2::cast);
        let point = ContactPoint { offset_a, offset_b, separation: T::of(separation), id: T::ZERO };
        let normal = if role == Role::Solid { normal } else { -normal };
        RawHit {
            time: T::of(time),
            kind,
            witness: Witness { normal: normal.cast(), point, converged },
        }
    }
}

impl<'a, T: Real> Sweeper<'_, 'a, T> {
    /// Offers the hits of the shapes' pieces. `first_rounding` is that of their contacts at the start.
    /// If there is a lookout, the search ends at a piece that the shape may start in touch with.
    pub(super) fn cast(
        &self,
        first_rounding: f64,
        first: &mut FirstHit<T>,
        mut lookout: Option<&mut Lookout<T>>,
    ) {
        let (pair, plane, is_linear) = (self.pair, self.pair.half_plane(), self.is_linear());
        // Along a half-plane, a move makes no difference.
        let velocity = self.other.velocity.cast::<f64>();
        let velocity = plane.map_or(velocity, |it| it.edge.normal * it.edge.normal.dot(velocity));
        let course = Course {
            velocity,
            skin: self.skin.widen(),
            wanted_depth: self.own.allowed_depth.widen(),
            max_depth: &|normal| self.max_depth(normal.cast()).widen(),
            across: &|normal| self.across(normal.cast()).cast(),
            rounding: 0.0,
            first_rounding,
            greatest_rounding: pair
                .rounding_at(2.0 * pair.solid.bounds().scale().widen())
                .vmax(first_rounding),
        };
        let orbit = Orbit { motions: [self.own, self.other].map(Motion::cast), role: Role::Solid };
        let orbits = [orbit, orbit.reversed()];
        // A turn about a distant centre rounds as that centre does.
        let centers = orbit
            .motions
            .map(|it| if it.angular_velocity == 0.0 { 0.0 } else { it.center.taxicab_length() });
        let (mut own, mut other) = (Surface::default(), Surface::default());
        // A shape that only touches may start a little behind an edge.
        let sunk = T::of(TOUCHING * first_rounding);
        let prober = |role, bounds: Aabb<T>, limit| self.probe(role, bounds.grown(sunk), limit);
        pair.search_other(&prober, first.limit(), &mut |piece, limit| {
            let mut is_laid_out = false;
            pair.search_solid(&prober, piece, limit, &mut |own_piece, limit| {
                if let Some(lookout) = &mut lookout {
                    let step = is_linear.then(|| self.other.velocity * limit);
                    if lookout.stays_clear(own_piece, step, self.clearance()) {
                        return limit;
                    } else if lookout.is_near_a_piece {
                        return stop();
                    }
                }
                match plane {
                    _ if is_laid_out => {}
                    Some(plane) => (other.sides, other.scale) = ([plane][..].into(), plane.scale()),
                    None => self.lay_out(piece, Role::Other, -velocity, &mut other),
                }
                is_laid_out = true;
                self.lay_out(own_piece, Role::Solid, velocity, &mut own);
                let scale = own.scale.vmax(other.scale) + centers[0] + centers[1];
                let rounding = pair.rounding_of(scale, own.stretch.vmax(other.stretch));
                let course = Course { rounding, ..course };
                // The limit has been rounded, and must not hide a tie.
                let limit = (limit.widen() * (1.0 + T::PRECISION)).vmin(f64::MAX);
                let approaches = [(course, &orbits[0]), (course.reversed(), &orbits[1])]
                    .map(|(course, orbit)| Approach { course, orbit, is_linear, limit });
                self.each_hit(&approaches, [&own, &other], &mut |hit| {
                    if hit.time <= first.limit() && !self.lets_through([own_piece, piece], &hit) {
                        first.offer(self, hit, [own_piece.part, piece.part]);
                    }
                });
                first.limit()
            })
        });
    }

    /// Visits the hits of a piece of each shape.
    #[inline(always)]
    fn each_hit(
        &self,
        approaches: &[Approach; 2],
        surfaces: [&Surface<'a, T>; 2],
        visit: &mut dyn FnMut(RawHit<T>),
    ) {
        let [forward, backward] = approaches;
        for a in &surfaces[0].sides {
            for b in &surfaces[1].sides {
                let mut offer = |approach: &Approach, impact: Option<Impact>, sides: [&Side; 2]| {
                    if let Some(impact) = impact {
                        visit(approach.hit(impact, sides.map(Some), true));
                    }
                };
                offer(forward, forward.hit_face(a, b), [a, b]);
                offer(backward, backward.hit_face(b, a), [b, a]);
                offer(forward, forward.hit_corner(a, b), [a, b]);
            }
        }
        for (index, approach) in approaches.iter().enumerate() {
            let Some(smooth) = &surfaces[1 - index].smooth else { continue };
            // A search of convex shapes varies with its limit, so it always gets the same.
            let approach = Approach { limit: self.max_time.widen(), ..*approach };
            for side in &surfaces[index].sides {
                approach.each_smooth_hit(side, smooth, &mut |impact, converged| {
                    visit(approach.hit(impact, [Some(side), None], converged))
                });
            }
            if let Some(still) = surfaces[0].smooth.as_ref().filter(|_| index == 0)
                && let Some(found) = approach.hit_convex(&still.convex, smooth, 0.0)
            {
                visit(approach.hit(found.impact, [None; 2], found.converged));
            }
        }
    }

    /// Fills `surface` with what the other shape can hit of a piece. If neither turns, that comes at this
    /// velocity.
    #[inline(always)]
    fn lay_out(&self, piece: &Piece<'a, T>, role: Role, velocity: V, surface: &mut Surface<'a, T>) {
        let sides = &mut surface.sides;
        sides.clear();
        (surface.smooth, surface.stretch) = (None, 0.0);
        let Some(edge) = &piece.edge else {
            surface.scale = piece.scale().widen();
            match has_sides(&piece.convex.kind) {
                true => Side::each_of(&piece.convex, |side| sides.push(side)),
                false => surface.smooth = Some(Smooth { convex: piece.convex, role, part: None }),
            }
            return;
        };
        let side = Side::of(edge);
        (surface.scale, surface.stretch) = (side.scale(), side.stretch());
        let along = tolerance::TOUCHING * T::PRECISION * velocity.taxicab_length();
        let may_be_entered = !self.is_linear() || side.edge.normal.dot(velocity) < -along;
        if edge.backing == Backing::OneWay && !may_be_entered {
            return;
        }
        sides.push(side);
        sides.extend(side.notch());
        match edge.backing {
            Backing::OneWay => sides.extend(side.is_convex[0].then(|| side.stub(0))),
            Backing::TwoSided => {
                let back = Side::of(&edge.reversed());
                sides.extend([Some(back), back.notch()].into_iter().flatten());
            }
            Backing::Solid | Backing::Curved => {}
        }
        if may_be_entered && (edge.backing == Backing::OneWay || edge.joins_ledge) {
            let is_straddled = |&end: &usize| {
                let (neighbour, vertex) = (side.neighbours[end], side.vertex(end));
                side.is_inner(end)
                    && neighbour.dot(self.lowest(role.opposite(), neighbour) - vertex) < 0.0
            };
            sides.extend((0..2).filter(is_straddled).map(|end| side.joint(end)));
        }
    }

    /// A point that is as low along a normal as any of a shape.
    fn lowest(&self, role: Role, normal: V) -> V {
        let bounds = match (role, &self.pair.other) {
            (Role::Other, ShapeRef::Convex(it)) => return it.farthest_point(-normal.cast()).cast(),
            (Role::Other, ShapeRef::Concave(it)) => it.aabb().cast::<f64>(),
            (Role::Solid, _) => self.pair.solid.bounds().cast(),
        };
        bounds.middle() - bounds.half_size().vcopysign(normal)
    }
}
