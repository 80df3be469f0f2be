//! The polygon that can be seen from a point.
//!
//! Each piece of the surroundings gives the walls that face the eye, and a [`Horizon`] keeps the
//! nearest. All of it is computed in `f64`.

use alloc::vec::Vec;
use core::ops::ControlFlow;

use super::curve::Curve;
use super::horizon::{Horizon, TURN, Wall};
use super::search::Search;
use super::surroundings::{Owner, Piece, Rings, Sense, sector_at, sectors_of};
use super::view::{View, ring_of};
use crate::Error;
use crate::cache::PairCache;
use crate::convex::{Convex, FINEST_CURVE, Kind, Rim, pseudo_angle};
use crate::geometry::MAX_VERTICES;
use crate::math::tolerance::{CERTAIN, resolution, roundings};
use crate::math::{Aabb, Lanes, Real, Transform, Vec2, check};
use crate::shape::{Backing, Concave, Placed, ShapeRef, is_flat};
use crate::{pair, query, sort};

/// The circle is cut into this many sectors, each of which knows how far can be seen in it.
const SECTORS: usize = 128;

type Point = Vec2<f64>;

pub(super) fn visibility<T: Real>(
    world: &Search<T>,
    eye: Vec2<T>,
    max_distance: T,
    tolerance: T,
) -> Result<Vec<Vec2<T>>, Error> {
    let view = View {
        eye: eye.cast(),
        range: max_distance.widen(),
        tolerance: tolerance.widen(),
        slit: 0.0,
    };
    let (horizon, depths) = (Horizon::default(), [view.range; SECTORS]);
    let mut sight = Sight { eye, view, horizon, depths, spokes: Vec::new(), is_buried: false };
    let mut rings = Rings::new(world, eye, max_distance * T::of(1e-12));
    let mut farthest = max_distance;
    while rings.radius < farthest.vmin(rings.whole_world) {
        let _ = rings.widen(
            world,
            farthest,
            Aabb::around(Vec2::ZERO).grown(farthest * T::of(2.0)),
            &mut sight,
        );
        check::count("edges in sight", sight.horizon.walls.len(), 0, MAX_VERTICES)?;
        if sight.is_buried {
            return Ok(Vec::new());
        }
        sight.close_wedges();
        if sight.horizon.settle() {
            farthest = T::of(sight.measure_depths()).vmin(max_distance);
        }
    }
    Ok(ring_of(&sight.horizon, &sight.view))
}

struct Sight<T> {
    eye: Vec2<T>,
    view: View,
    horizon: Horizon,
    /// By sector, a distance beyond which all is hidden.
    depths: [f64; SECTORS],
    spokes: Vec<Spoke>,
    /// Whether the eye is inside a solid.
    is_buried: bool,
}

/// A direction in which a collider's surface leaves the eye, if the eye is on it.
#[derive(Clone, Copy)]
struct Spoke {
    slot: u32,
    angle: f64,
    /// Whether the solid is on its counter-clockwise side.
    opens_solid: bool,
}

impl<T: Real> Sight<T> {
    /// The gap within which the eye is on a surface of this scale, and below which two such surfaces are flush.
    fn rounding(&self, scale: T) -> T {
        roundings(0.5 * CERTAIN, scale) + roundings(2.0, self.eye.taxicab_length()) + resolution()
    }

    /// Adds an edge of the world that blocks from its right, unless the eye is on its left.
    fn add_wall(&mut self, start: Point, end: Point) {
        let View { eye, range, .. } = self.view;
        let (ends, mut offsets) = ([end, start], [end - eye, start - eye]);
        let normal = (end - start).polar(Vec2::ZERO).direction.left();
        let nearer =
            offsets[usize::from(offsets[1].length_squared() < offsets[0].length_squared())];
        let depth = normal.dot(nearer);
        if depth <= 0.0 || depth >= range {
            return;
        }
        let angles = [pseudo_angle(offsets[0]), pseudo_angle(offsets[1])];
        let half_chord = ((range - depth) * (range + depth)).vsqrt();
        for offset in &mut offsets {
            let along = normal.cross(*offset);
            if along.vabs() > half_chord {
                *offset = normal * depth + normal.left() * half_chord.vcopysign(along);
            }
        }
        let [from, to] = [pseudo_angle(offsets[0]), pseudo_angle(offsets[1])];
        // Rounding may turn round a wall that is seen end-on, and it must not then fill the circle.
        if to - from + if to < from { TURN } else { 0.0 } <= 0.75 * TURN {
            self.horizon.add(Wall { ends, angles, normal, depth }, [from, to]);
        }
    }

    /// Adds an edge that has its front on the right, or notes that the eye is on it.
    fn add_edge(&mut self, slot: u32, [start, end]: [Point; 2], backing: Backing, rounding: f64) {
        let [from, to] = [start, end].map(|it| it - self.view.eye);
        let along = (end - start).polar(Vec2::ZERO).direction;
        let [behind, ahead] = [-along.dot(from), along.dot(to)];
        if along.cross(from).vabs() > rounding || behind.vmin(ahead) < -rounding {
            return self.add_wall(start, end);
        }
        match backing {
            Backing::TwoSided => {}
            Backing::OneWay if behind.vmin(ahead) <= rounding => {}
            _ => self.add_spokes(slot, along, [behind > rounding, ahead > rounding]),
        }
    }

    /// Notes a surface through the eye, with the solid on its left. It may go on backward and forward.
    fn add_spokes(&mut self, slot: u32, along: Point, [goes_back, goes_on]: [bool; 2]) {
        let spoke = |direction, opens_solid| Spoke {
            slot,
            angle: pseudo_angle(direction) % TURN,
            opens_solid,
        };
        self.spokes.extend(goes_back.then(|| spoke(-along, false)));
        self.spokes.extend(goes_on.then(|| spoke(along, true)));
    }

    /// Blocks the directions that lead from the eye straight into a solid.
    fn close_wedges(&mut self) {
        let key = |it: &Spoke| (it.slot, it.angle.to_bits(), it.opens_solid);
        sort::stable_by(&mut self.spokes, |a, b| key(a).cmp(&key(b)));
        for spokes in self.spokes.chunk_by(|a, b| a.slot == b.slot).filter(|it| it.len() > 1) {
            for (from, to) in spokes.iter().zip(spokes.iter().cycle().skip(1)) {
                if from.opens_solid || !to.opens_solid {
                    let (ends, angles) = ([self.view.eye; 2], [from.angle, to.angle]);
                    self.horizon.add(Wall { ends, angles, normal: Vec2::ZERO, depth: 0.0 }, angles);
                }
            }
        }
        self.spokes.clear();
    }

    /// Adds a convex shape that is in the world. `frame` is its pose, without the rounding of the scalar.
    fn add_convex(
        &mut self,
        owner: Owner<T>,
        convex: &Convex<T>,
        frame: Transform<f64>,
        rounding: f64,
    ) {
        let eye = Convex::point(self.eye);
        let nearest = pair::nearest(convex, &eye, &mut PairCache::default());
        let (gap, normal) = (nearest.point.separation.widen(), nearest.normal.cast::<f64>());
        let is_solid = |normal: Point| owner.data.is_solid_toward(normal.cast::<T>());
        if gap < -rounding {
            self.is_buried |= !owner.data.is_one_way();
        } else if convex.radius == T::ZERO && convex.kind.is_polygonal() {
            let backing = match () {
                () if owner.data.is_one_way() => Backing::OneWay,
                () if is_flat(convex) => Backing::TwoSided,
                () => Backing::Solid,
            };
            for edge in convex.kind.edges().map(|edge| edge.cast().transformed(frame)) {
                if edge.start != edge.end && is_solid(edge.normal) {
                    self.add_edge(owner.slot, [edge.start, edge.end], backing, rounding);
                }
            }
        } else if gap <= rounding {
            self.add_spokes(owner.slot, normal.left(), [is_solid(normal); 2]);
        } else if let Kind::HalfPlane(normal) = convex.kind {
            let normal = frame.rotation.apply(normal.cast());
            let foot = self.view.eye - normal * normal.dot(self.view.eye - frame.translation);
            let along = normal.left() * (2.0 * self.view.range);
            if is_solid(normal) {
                self.add_wall(foot - along, foot + along);
            }
        } else {
            let tolerance = self.view.tolerance.vmax(FINEST_CURVE * convex.scale().widen());
            let curve = Curve { rim: Rim { convex, frame }, tolerance, is_solid: &is_solid };
            curve.chords_facing(self.view.eye, normal, &mut |start, end| self.add_wall(start, end));
        }
    }

    /// Finds how far can be seen in each sector, and returns the farthest.
    fn measure_depths(&mut self) -> f64 {
        let View { eye, range, .. } = self.view;
        self.depths.fill(0.0);
        let mut deepen = |from: f64, to: f64, depth: f64| {
            let first = sector_at(from, SECTORS);
            let count = match (sector_at(to, SECTORS) + SECTORS - first) % SECTORS {
                0 if to - from > 1.0 => SECTORS,
                further => further + 1,
            };
            for sector in (first..first + count).map(|it| it % SECTORS) {
                self.depths[sector] = self.depths[sector].vmax(depth);
            }
        };
        let mut at = 0.0;
        for span in &self.horizon.spans {
            if at < span.from {
                deepen(at, span.from, range);
            }
            let wall = &self.horizon.walls[span.wall];
            let [first, last] =
                [span.from, span.to].map(|angle| (wall.point_at(eye, angle) - eye).length());
            deepen(span.from, span.to, first.vmax(last) * (1.0 + CERTAIN * T::PRECISION));
            at = span.to;
        }
        if at < TURN {
            deepen(at, TURN, range);
        }
        self.depths.iter().copied().fold(0.0, Lanes::vmax)
    }
}

impl<T: Real> Sense<T> for Sight<T> {
    #[inline]
    fn may_see(&self, bounds: &Aabb<T>) -> bool {
        let bounds = bounds.cast::<f64>().shifted(-self.view.eye);
        let gap = bounds.min.vmax(-bounds.max).vmax(Vec2::ZERO).length();
        sectors_of(&bounds, SECTORS).any(|sector| gap <= self.depths[sector % SECTORS])
    }

    fn meet_collider(&mut self, owner: Owner<T>, _: &Aabb<T>) -> ControlFlow<()> {
        if let shape @ ShapeRef::Concave(Concave { solid, pose }) = *owner.shape
            && !owner.data.is_one_way()
            && solid.contains(pose.inv_apply(self.eye))
        {
            let depth =
                query::project_point(Placed(shape), self.eye).map_or(T::ZERO, |it| -it.distance);
            self.is_buried |= depth > self.rounding(solid.bounds().scale()) * T::HALF;
        }
        ControlFlow::Continue(())
    }

    fn takes_apart(&self, _: Owner<T>, _: &Concave<T>) -> bool {
        true
    }

    fn meet_piece(&mut self, owner: Owner<T>, piece: Piece<T>, _: &Aabb<T>) -> ControlFlow<()> {
        if self.is_buried || self.horizon.walls.len() > MAX_VERTICES {
            return ControlFlow::Break(());
        }
        let (convex, pose) = (piece.in_world(), owner.shape.pose());
        let scale = match piece {
            Piece::Whole(it) if it.kind.is_bounded() => it.scale(),
            Piece::Whole(_) => (pose.translation - self.eye).taxicab_length(),
            Piece::Edge(shape, _) | Piece::Curve(shape, ..) => shape.solid.bounds().scale(),
        };
        let (rounding, frame) = (self.rounding(scale).widen(), pose.cast::<f64>());
        self.view.slit = self.view.slit.vmax(2.0 * rounding);
        match piece {
            Piece::Whole(_) => self.add_convex(owner, &convex, frame, rounding),
            Piece::Curve(_, curve, _) => {
                self.add_convex(owner, &convex, frame.mul(curve.pose.cast()), rounding)
            }
            Piece::Edge(_, edge) => {
                let backing = if owner.data.is_one_way() { Backing::OneWay } else { edge.backing };
                for side in edge.sides().map(|side| side.edge.cast().transformed(frame)) {
                    if owner.data.is_solid_toward(side.normal.cast::<T>()) {
                        self.add_edge(owner.slot, [side.start, side.end], backing, rounding);
                    }
                }
            }
        }
        ControlFlow::Continue(())
    }
}
