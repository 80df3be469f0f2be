//! From untidy rings to the boundary of the solid, or to the reason that there is none.
//!
//! This is Shamos and Hoey's sweep: two edges are neighbours on the line before they cross.

use alloc::vec::Vec;

use smallvec::SmallVec;

use super::containment::{Containment, WindingDelta, Windings, hole_of};
use super::sweep::SweepLine;
use crate::geometry::predicates::{left_to_right, turn};
use crate::geometry::span::Span;
use crate::math::Vec2;
use crate::sort;
use crate::{Error, RingEdge};

/// A list of points in which equal points have equal numbers.
pub(super) struct IndexedPoints {
    /// The distinct points, left to right: the order in which a sweep meets them.
    pub(super) points: Vec<Vec2<f64>>,
    /// For each item of the list, its place in `points`.
    pub(super) numbers: Vec<u32>,
}

impl IndexedPoints {
    pub(super) fn new(list: &[Vec2<f64>]) -> Self {
        let mut sorted: Vec<_> = list.iter().copied().zip(0..).collect();
        sort::stable_by(&mut sorted, |a, b| left_to_right(a.0, b.0));
        let (mut points, mut numbers) = (Vec::new(), alloc::vec![0; list.len()]);
        for (point, index) in sorted {
            if points.last() != Some(&point) {
                points.push(point);
            }
            numbers[index] = points.len() as u32 - 1;
        }
        Self { points, numbers }
    }
}

/// Segments that part solid from empty space, and meet only at their ends.
pub(super) struct Boundary {
    /// Left to right. Not all of them are on a side.
    pub(super) points: Vec<Vec2<f64>>,
    /// In order of their left ends.
    pub(super) sides: Vec<Side>,
}

/// A straight piece of the boundary, between two numbered points.
#[derive(Clone, Copy, Debug)]
pub(super) struct Side {
    pub(super) left: u32,
    pub(super) right: u32,
    /// Whether the solid is above.
    pub(super) is_solid_above: bool,
    /// The next side down from the left end, unless another edge was in between.
    pub(super) beneath: Option<u32>,
}

/// A closed run of vertices, and the ring that it belongs to.
pub(super) struct Loop {
    pub(super) ring: u32,
    pub(super) length: usize,
}

impl Boundary {
    /// `vertices` lists the loops one after another, in order of their rings.
    pub(super) fn new(vertices: IndexedPoints, loops: &[Loop]) -> Result<Self, Error> {
        let IndexedPoints { points, numbers } = vertices;
        let (mut edges, mut rest) = (Vec::new(), &numbers[..]);
        for &Loop { ring, length } in loops {
            edges.extend(Edge::all_of(ring, &rest[..length]));
            rest = &rest[length..];
        }
        let sides = BoundarySweep::new(&points, loops.len()).run(edges)?;
        Ok(Self { points, sides })
    }
}

/// An edge of a ring, between two numbered points.
#[derive(Clone, Copy, Debug)]
struct Edge {
    left: u32,
    right: u32,
    delta: WindingDelta,
    /// The place in its ring of the vertex that it starts from.
    index: u32,
}

impl Edge {
    fn all_of(ring: u32, vertices: &[u32]) -> impl Iterator<Item = Self> {
        let ends = vertices.iter().zip(vertices.iter().cycle().skip(1));
        ends.zip(0..).filter(|((from, to), _)| from != to).map(move |((&from, &to), index)| {
            let delta = WindingDelta { ring, net: if from < to { 1 } else { -1 } };
            Self { left: from.min(to), right: from.max(to), delta, index }
        })
    }

    fn name(self) -> RingEdge {
        RingEdge { hole: hole_of(self.delta.ring), index: self.index as usize }
    }
}

/// Edges that lie on top of each other where the line cuts them.
struct CoincidentEdges {
    /// The edge that reaches farthest right.
    longest: Edge,
    /// The rings whose edges here do not cancel out.
    deltas: SmallVec<[WindingDelta; 2]>,
    above: Containment,
    /// The side that the group is on, if it bounds the solid.
    side: Option<u32>,
}

/// One ring's winding delta, on its way out of the current point along an edge.
#[derive(Clone, Copy)]
struct Outgoing {
    along: Edge,
    delta: WindingDelta,
}

/// An edge on the line, as far as the test for crossings needs it.
#[derive(Clone, Copy)]
struct Neighbour {
    span: Span,
    edge: Edge,
}

/// The state of the sweep.
struct BoundarySweep<'a> {
    points: &'a [Vec2<f64>],
    line: SweepLine<'a, CoincidentEdges>,
    windings: Windings,
    sides: Vec<Side>,
    /// What leaves the current point.
    outgoing: Vec<Outgoing>,
    /// The sides that end at the current point.
    ended: Vec<u32>,
    /// The groups that start at the current point, bottom to top.
    started: Vec<CoincidentEdges>,
}

impl<'a> BoundarySweep<'a> {
    fn new(points: &'a [Vec2<f64>], ring_count: usize) -> Self {
        Self {
            points,
            line: SweepLine::new(points),
            windings: Windings::unknown(ring_count),
            sides: Vec::new(),
            outgoing: Vec::new(),
            ended: Vec::new(),
            started: Vec::new(),
        }
    }

    fn run(mut self, mut by_left: Vec<Edge>) -> Result<Vec<Side>, Error> {
        let mut by_right = by_left.clone();
        sort::stable_by(&mut by_left, |a, b| a.left.cmp(&b.left));
        sort::stable_by(&mut by_right, |a, b| a.right.cmp(&b.right));
        let (mut by_left, mut by_right) = (&by_left[..], &by_right[..]);
        for here in 0..self.points.len() as u32 {
            let (leaving, arriving);
            (leaving, by_left) =
                by_left.split_at(by_left.iter().take_while(|edge| edge.left == here).count());
            (arriving, by_right) =
                by_right.split_at(by_right.iter().take_while(|edge| edge.right == here).count());
            self.outgoing.clear();
            self.outgoing
                .extend(leaving.iter().map(|&along| Outgoing { along, delta: along.delta }));
            self.line.advance_to(here);
            self.end_groups(here, arriving)?;
            self.start_groups(here)?;
            self.join_straight_sides(here);
            for group in self.started.drain(..) {
                self.line.insert(group.longest.right, group);
            }
        }
        Ok(self.sides)
    }

    /// Ends every group through a point. What is left of one that goes on becomes outgoing.
    fn end_groups(&mut self, here: u32, arriving: &[Edge]) -> Result<(), Error> {
        let mut passing = None;
        self.ended.clear();
        while let Some((span, group)) = self.line.take_through() {
            if let Some(side) = group.side {
                self.sides[side as usize].right = here;
                self.ended.push(side);
            }
            let along = group.longest;
            if along.right == here {
                continue;
            }
            let this = Neighbour { span, edge: along };
            check_apart(passing.replace(this), Some(this))?;
            let finished = arriving
                .iter()
                .filter(|edge| span.side_of(self.points[edge.left as usize]).is_eq())
                .map(|edge| WindingDelta { net: -edge.delta.net, ..edge.delta });
            // Edges that cancel out must stay on the line, since nothing may cross them either.
            let placeholder = WindingDelta { net: 0, ..along.delta };
            let deltas = group.deltas.into_iter().chain(finished).chain([placeholder]);
            self.outgoing.extend(deltas.map(|delta| Outgoing { along, delta }));
        }
        Ok(())
    }

    /// Gathers what leaves a point into one group for each direction.
    fn start_groups(&mut self, here: u32) -> Result<(), Error> {
        let point = self.points[here as usize];
        let span = |edge: Edge| Span { left: point, right: self.points[edge.right as usize] };
        let neighbour =
            |(span, group): (Span, &mut CoincidentEdges)| Neighbour { span, edge: group.longest };
        let below = self.line.below();
        let mut containment =
            below.as_ref().map_or(Containment::default(), |(_, group)| group.above);
        let beneath = below.as_ref().and_then(|(_, group)| group.side);
        let mut lower = below.map(neighbour);

        let upward = |a: &Outgoing, b: &Outgoing| span(b.along).side_of(span(a.along).right);
        sort::stable_by(&mut self.outgoing, |a, b| {
            upward(a, b).then(a.delta.ring.cmp(&b.delta.ring))
        });
        for outgoing in self.outgoing.chunk_by(|a, b| upward(a, b).is_eq()) {
            let edges = outgoing.iter().map(|entry| entry.along);
            let longest = edges.max_by_key(|edge| edge.right).unwrap_or(outgoing[0].along);
            let this = Neighbour { span: span(longest), edge: longest };
            check_apart(lower.replace(this), Some(this))?;

            let deltas = net_deltas(outgoing);
            let above = self.windings.step_over(containment, &deltas, point)?;
            let side = (above.is_solid() != containment.is_solid()).then(|| {
                self.sides.push(Side {
                    left: here,
                    right: longest.right,
                    is_solid_above: above.is_solid(),
                    beneath,
                });
                self.sides.len() as u32 - 1
            });
            self.started.push(CoincidentEdges { longest, deltas, above, side });
            containment = above;
        }
        check_apart(lower, self.line.above().map(neighbour))
    }

    /// Where the boundary runs straight through a point and nothing else touches it, one side
    /// serves for two.
    fn join_straight_sides(&mut self, here: u32) {
        let mut started = self.started.iter_mut().filter(|group| group.side.is_some());
        if let (&[ended], Some(group), None) = (&self.ended[..], started.next(), started.next()) {
            let path = [self.sides[ended as usize].left, here, group.longest.right];
            let [start, middle, end] = path.map(|number| self.points[number as usize]);
            if turn(start, middle, end) == 0.0 {
                self.sides.pop();
                group.side = Some(ended);
            }
        }
    }
}

/// Adds up the deltas of each ring. They are in order of their rings.
fn net_deltas(outgoing: &[Outgoing]) -> SmallVec<[WindingDelta; 2]> {
    let totals =
        outgoing.chunk_by(|a, b| a.delta.ring == b.delta.ring).map(|of_ring| WindingDelta {
            ring: of_ring[0].delta.ring,
            net: of_ring.iter().map(|entry| entry.delta.net).sum(),
        });
    totals.filter(|delta| delta.net != 0).collect()
}

fn check_apart(a: Option<Neighbour>, b: Option<Neighbour>) -> Result<(), Error> {
    match (a, b) {
        (Some(a), Some(b)) if a.span.crosses(&b.span) => {
            let place = |edge: Edge| (edge.delta.ring, edge.index);
            let edges =
                if place(a.edge) <= place(b.edge) { [a.edge, b.edge] } else { [b.edge, a.edge] };
            let [first, second] = edges.map(Edge::name);
            Err(Error::EdgesCross {
                first,
                second,
                point: a.span.crossing(&b.span).widen(),
                is_from_polygon: false,
            })
        }
        _ => Ok(()),
    }
}
