//! The manifolds of a solid and a shape that stands still.

use narrowphase::prelude::*;

use super::Fault;
use super::contacts::{Meeting, Touch};
use super::depth::solve;
use super::figure::{Edge, V, least, narrow, wide};
use super::mover::Kind;
use super::region::Form;

/// A solver that takes the whole move each time needs only a few.
const SOLVER_STEPS: usize = 16;

impl<T: Real> Meeting<'_, T> {
    /// The points of each manifold.
    fn manifolds(&self, margin: f64) -> Vec<Vec<Touch>> {
        let (a, b) = self.pair();
        let touches = |manifold: &Manifold<T>| {
            let touch = |point: &ManifoldPoint<T>| {
                let on_a = (wide(a.pose().translation()) + wide(point.offset_a), manifold.part_a());
                let on_b = (wide(b.pose().translation()) + wide(point.offset_b), manifold.part_b());
                let (separation, normal) = (point.separation.to_double(), wide(manifold.normal()));
                let is_second = point.separation > manifold.separation()
                    || manifold
                        .points()
                        .iter()
                        .filter(|it| it.separation == point.separation)
                        .count()
                        > 1;
                Touch {
                    is_second,
                    ..Touch::new(separation, normal, [on_a, on_b], self.is_solid_first)
                }
            };
            manifold.points().iter().map(touch).collect()
        };
        query::manifolds(a, b, T::from_double(margin)).iter().map(touches).collect()
    }

    pub fn check_manifolds(&self, margin: f64) -> Result<(), Fault> {
        let (manifolds, way_out) = (self.manifolds(margin), self.way_out());
        let (all, tolerance) = (manifolds.concat(), self.tolerance);
        let is_whole = self.solid.form != Form::Fence || self.is_mostly_outside();
        let slide = if self.mover.kind == Kind::Concave { way_out.length() } else { 0.0 };
        for touches in &manifolds {
            for &touch in touches {
                self.check_point(touch)?;
                require!(touch.separation <= margin, "point is within the margin", touch);
            }
            let names = |it: &Touch| self.solid.names_part(it.part, it.on_solid, tolerance + slide);
            require!(touches.iter().any(names), "manifold's part", touches);
            // A point is picked where the shapes are parted, so it may have slid by that move.
            self.check_normal(touches, if is_whole { 2.0 * way_out.length() } else { f64::MAX })?;
        }
        if !is_whole {
            return Ok(());
        }
        let deepest = least(all.iter().map(|touch| touch.separation));
        if self.separation < -tolerance {
            require!(deepest <= 0.0, "shapes that overlap have a sunk point", all);
        } else if self.separation > tolerance {
            let error = deepest.min(margin) - self.separation.min(margin);
            require!(error.abs() <= tolerance, "least separation is the gap", all);
        }
        let is_obeyed = |it: &Touch| it.separation + it.normal.dot(way_out) >= -2.0 * tolerance;
        if !self.may_be_wedged() {
            require!(all.iter().all(is_obeyed), "the way out obeys every manifold", way_out, all);
            self.check_none_is_missing(&all, margin, way_out)?;
        }
        self.check_margin_only_filters(&all, margin, way_out)?;
        self.check_flat_stretches(&manifolds)?;
        self.check_solver(margin)
    }

    /// Whether a one-sided chain must answer as the solid behind it would.
    fn is_mostly_outside(&self) -> bool {
        let height = self.solid.filled.distance(wide(self.pose.translation()));
        self.mover.kind != Kind::Concave && height > self.tolerance + 10.0 * self.way_out().length()
    }

    /// Whether a mover that is thinner by a quarter of the way out may be free, so that the manifolds are its.
    /// A sharp corner goes back by up to twice that.
    fn may_be_wedged(&self) -> bool {
        let quarter = self.way_out().length() / 4.0;
        let is_thin = self.mover.width() == 0.0 || !self.solid.form.is_solid();
        -self.separation - self.tolerance < quarter * if is_thin { 3.0 } else { 2.0 }
    }

    /// Each corner of the mover that comes to rest over an edge has a contact with it.
    fn check_none_is_missing(&self, all: &[Touch], margin: f64, way_out: V) -> Result<(), Fault> {
        let (tolerance, mover) = (4.0 * self.tolerance, &self.figure);
        let is_shallow = way_out.length() < 0.01 * self.solid.region.size.min(self.mover.width());
        let edges =
            if self.solid.form == Form::Fence { &self.solid.filled } else { &self.solid.figure };
        for &edge in &edges.edges {
            let is_seen = self.solid.form != Form::Fence
                || (wide(self.pose.translation()) - edge.start).dot(edge.normal()) > tolerance;
            for vertex in mover.vertices().filter(|_| is_seen && self.mover.slack == 0.0) {
                let height = (vertex - edge.start).dot(edge.normal()) - mover.radius;
                let gap = height + edge.normal().dot(way_out);
                let along = (vertex + way_out - edge.start).dot(edge.direction());
                let is_over = tolerance < along && along < edge.length() - tolerance;
                let rises =
                    |it: &Edge| (it.start + it.end - 2.0 * vertex).dot(edge.normal()) >= 0.0;
                let mut sides =
                    mover.edges.iter().filter(|it| it.start == vertex || it.end == vertex);
                let is_thin = sides.clone().any(|it| mover.edges.contains(&it.reversed()));
                let is_in_front =
                    gap > if is_thin && mover.radius == 0.0 { tolerance } else { 0.0 };
                if is_over
                    && is_in_front
                    && (is_shallow || gap <= tolerance)
                    && height < margin - tolerance
                    && sides.all(rises)
                    && mover.has_normal(vertex, -edge.normal(), 0.0, self.tolerance)
                {
                    let stands_in = |touch: &Touch| {
                        touch.normal.dot(edge.normal()) > 1.0 - 1e-6
                            && touch.separation <= height + tolerance
                    };
                    require!(
                        all.iter().any(stands_in),
                        "each edge touched has a contact",
                        edge,
                        all
                    );
                }
            }
        }
        Ok(())
    }

    /// The points that bound the way out are the same within any margin.
    fn check_margin_only_filters(
        &self,
        all: &[Touch],
        margin: f64,
        way_out: V,
    ) -> Result<(), Fault> {
        let others =
            self.manifolds(if margin == 0.0 { self.solid.region.size } else { 0.0 }).concat();
        let tolerance = 4.0 * self.tolerance;
        let has_all_of = |one: &[Touch], other: &[Touch]| {
            let is_alike = |a: &Touch, b: &Touch| {
                let rise = a.separation - b.separation + (a.normal - b.normal).dot(way_out);
                a.normal.dot(b.normal) > 1.0 - 1e-5 && rise.abs() <= tolerance
            };
            let mut sunk = other.iter().filter(|it| {
                it.separation < -tolerance && it.separation + it.normal.dot(way_out) <= tolerance
            });
            sunk.all(|it| one.iter().any(|own| is_alike(it, own)))
        };
        let is_same = has_all_of(all, &others) && has_all_of(&others, all);
        require!(is_same, "the margin only filters points", all, others);
        Ok(())
    }

    /// No two manifolds meet at a cut.
    fn check_flat_stretches(&self, manifolds: &[Vec<Touch>]) -> Result<(), Fault> {
        let meet = |a: &Vec<Touch>, b: &Vec<Touch>| {
            let is_same = |p: &Touch, q: &Touch| {
                p.normal == q.normal && p.on_solid == q.on_solid && p.separation == q.separation
            };
            let is_straight = |on: fn(&Touch) -> V| {
                let [a, b] = [a, b].map(|it| (on(&it[1]) - on(&it[0])).normalize());
                a.perp_dot(b).abs() < 1e-9
            };
            a.len() == 2
                && b.len() == 2
                && (is_same(&a[0], &b[1]) || is_same(&a[1], &b[0]))
                && is_straight(|it| it.on_solid)
                && is_straight(|it| it.on_mover)
        };
        let is_cut =
            (0..manifolds.len()).any(|i| manifolds[..i].iter().any(|b| meet(&manifolds[i], b)));
        require!(!is_cut, "a flat stretch has one manifold", manifolds);
        Ok(())
    }

    /// A solver that only translates parts the shapes, unless they are wedged and must turn.
    fn check_solver(&self, margin: f64) -> Result<(), Fault> {
        let mut now = Meeting::new(self.solid, self.mover.clone(), self.pose, self.is_solid_first);
        for _ in 0..SOLVER_STEPS {
            let all = now.manifolds(margin.max(0.02 * self.solid.region.size)).concat();
            let planes: Vec<_> = all.iter().map(|it| (it.normal, it.separation)).collect();
            let step = solve(&planes, now.tolerance);
            let is_parted = now.separation >= -4.0 * now.tolerance;
            let is_short =
                |step: &V| step.length() <= now.way_out().length() + 64.0 * now.tolerance;
            let Some(step) = step.filter(|it| !is_parted && is_short(it)) else {
                require!(
                    is_parted || now.may_be_wedged(),
                    "a solver can obey the manifolds",
                    now,
                    all
                );
                return Ok(());
            };
            let origin = narrow::<T>(wide(now.pose.translation()) + step);
            let pose = now.pose.with_translation(origin).unwrap();
            now = Meeting::new(self.solid, now.mover, pose, self.is_solid_first);
        }
        require!(now.may_be_wedged(), "a solver parts the shapes", now, now.manifolds(margin));
        Ok(())
    }
}
