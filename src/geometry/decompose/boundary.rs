//! From untidy rings to the boundary of the solid, or to the reason that there is none.
//!
//! This is Shamos and Hoey's sweep: two edges are neighbours on the line before they cross.

use alloc::vec::Vec;

use smallvec::SmallVec;

use super::Numbered;
use super::cover::{Cover, Passes, Windings, hole_of};
use super::sweep::{Span, SweepLine};
use crate::geometry::turn;
use crate::math::Vec2;
use crate::{Error, RingEdge};

/// Sides that have solid on just one hand, and meet only at their ends.
pub(super) struct Boundary {
    /// Left to right. Not all of them are on a side.
    pub(super) points: Vec<Vec2<f64>>,
    /// In order of their left ends.
    pub(super) sides: Vec<Side>,
}

/// A straight stretch of the boundary, between two numbered points.
#[derive(Clone, Copy, Debug)]
pub(super) struct Side {
    pub(super) left: u32,
    pub(super) right: u32,
    /// Whether the solid is above.
    pub(super) is_floor: bool,
    /// The next side down from the left end, unless another edge was in between.
    pub(super) beneath: Option<u32>,
}

impl Boundary {
    /// `vertices` lists the outline and then each hole.
    pub(super) fn new(
        vertices: Numbered,
        ring_lengths: impl Iterator<Item = usize>,
    ) -> Result<Self, Error> {
        let Numbered { points, numbers } = vertices;
        let (mut edges, mut rest, mut ring) = (Vec::new(), &numbers[..], 0);
        for length in ring_lengths {
            edges.extend(Edge::all_of(ring, &rest[..length]));
            (rest, ring) = (&rest[length..], ring + 1);
        }
        let sides = Tracer::new(&points, ring as usize).run(edges)?;
        if sides.is_empty() {
            return Err(Error::NoArea);
        }
        Ok(Self { points, sides })
    }
}

/// An edge of a ring, between two numbered points.
#[derive(Clone, Copy, Debug)]
struct Edge {
    left: u32,
    right: u32,
    passes: Passes,
    /// The place in its ring of the vertex that it starts from.
    index: u32,
}

impl Edge {
    fn all_of(ring: u32, vertices: &[u32]) -> impl Iterator<Item = Self> {
        let ends = vertices.iter().zip(vertices.iter().cycle().skip(1));
        ends.zip(0..).filter(|((from, to), _)| from != to).map(move |((&from, &to), index)| {
            let passes = Passes { ring, net: if from < to { 1 } else { -1 } };
            Self { left: from.min(to), right: from.max(to), passes, index }
        })
    }

    fn name(self) -> RingEdge {
        RingEdge { hole: hole_of(self.passes.ring), index: self.index as usize }
    }
}

/// Edges that lie on top of each other where the line cuts them.
struct Bundle {
    /// The edge that reaches farthest right.
    longest: Edge,
    /// The rings whose edges here do not cancel out.
    passes: SmallVec<[Passes; 2]>,
    above: Cover,
    /// The side that the bundle is on, if it bounds the solid.
    side: Option<u32>,
}

/// A share in the bundle that leaves the current point along an edge.
#[derive(Clone, Copy)]
struct Strand {
    along: Edge,
    passes: Passes,
}

/// An edge on the line, as far as the test for crossings needs it.
#[derive(Clone, Copy)]
struct Neighbour {
    span: Span,
    edge: Edge,
}

/// The state of the sweep.
struct Tracer<'a> {
    points: &'a [Vec2<f64>],
    line: SweepLine<'a, Bundle>,
    windings: Windings,
    sides: Vec<Side>,
    /// What leaves the current point.
    strands: Vec<Strand>,
    /// The sides that end at the current point.
    ended: Vec<u32>,
    /// The bundles that start at the current point, bottom to top.
    started: Vec<Bundle>,
}

impl<'a> Tracer<'a> {
    fn new(points: &'a [Vec2<f64>], ring_count: usize) -> Self {
        Self {
            points,
            line: SweepLine::new(points),
            windings: Windings::unknown(ring_count),
            sides: Vec::new(),
            strands: Vec::new(),
            ended: Vec::new(),
            started: Vec::new(),
        }
    }

    fn run(mut self, mut by_left: Vec<Edge>) -> Result<Vec<Side>, Error> {
        let mut by_right = by_left.clone();
        by_left.sort_by_key(|edge| edge.left);
        by_right.sort_by_key(|edge| edge.right);
        let (mut by_left, mut by_right) = (&by_left[..], &by_right[..]);
        for here in 0..self.points.len() as u32 {
            let (leaving, arriving);
            (leaving, by_left) =
                by_left.split_at(by_left.iter().take_while(|edge| edge.left == here).count());
            (arriving, by_right) =
                by_right.split_at(by_right.iter().take_while(|edge| edge.right == here).count());
            self.strands.clear();
            self.strands
                .extend(leaving.iter().map(|&along| Strand { along, passes: along.passes }));
            self.line.advance_to(here);
            self.end_bundles(here, arriving)?;
            self.start_bundles(here)?;
            self.join_straight_sides(here);
            for bundle in self.started.drain(..) {
                self.line.insert(bundle.longest.right, bundle);
            }
        }
        Ok(self.sides)
    }

    /// Ends every bundle through a point. What is left of one that goes on becomes strands.
    fn end_bundles(&mut self, here: u32, arriving: &[Edge]) -> Result<(), Error> {
        let mut passing = None;
        self.ended.clear();
        while let Some((span, bundle)) = self.line.take_through() {
            if let Some(side) = bundle.side {
                self.sides[side as usize].right = here;
                self.ended.push(side);
            }
            let along = bundle.longest;
            if along.right == here {
                continue;
            }
            let this = Neighbour { span, edge: along };
            check_apart(passing.replace(this), Some(this))?;
            let finished = arriving
                .iter()
                .filter(|edge| span.side_of(self.points[edge.left as usize]).is_eq())
                .map(|edge| Passes { net: -edge.passes.net, ..edge.passes });
            // Edges that cancel out must stay on the line, since nothing may cross them either.
            let placeholder = Passes { net: 0, ..along.passes };
            let shares = bundle.passes.into_iter().chain(finished).chain([placeholder]);
            self.strands.extend(shares.map(|passes| Strand { along, passes }));
        }
        Ok(())
    }

    /// Gathers the strands that leave a point into one bundle for each direction.
    fn start_bundles(&mut self, here: u32) -> Result<(), Error> {
        let point = self.points[here as usize];
        let span = |edge: Edge| Span { left: point, right: self.points[edge.right as usize] };
        let neighbour =
            |(span, bundle): (Span, &mut Bundle)| Neighbour { span, edge: bundle.longest };
        let below = self.line.below();
        let mut cover = below.as_ref().map_or(Cover::default(), |(_, bundle)| bundle.above);
        let beneath = below.as_ref().and_then(|(_, bundle)| bundle.side);
        let mut lower = below.map(neighbour);

        let upward = |a: &Strand, b: &Strand| span(b.along).side_of(span(a.along).right);
        self.strands.sort_by(|a, b| upward(a, b).then(a.passes.ring.cmp(&b.passes.ring)));
        for strands in self.strands.chunk_by(|a, b| upward(a, b).is_eq()) {
            let edges = strands.iter().map(|strand| strand.along);
            let longest = edges.max_by_key(|edge| edge.right).unwrap_or(strands[0].along);
            let this = Neighbour { span: span(longest), edge: longest };
            check_apart(lower.replace(this), Some(this))?;

            let passes = net_passes(strands);
            let above = self.windings.step_over(cover, &passes, point)?;
            let side = (above.is_solid() != cover.is_solid()).then(|| {
                self.sides.push(Side {
                    left: here,
                    right: longest.right,
                    is_floor: above.is_solid(),
                    beneath,
                });
                self.sides.len() as u32 - 1
            });
            self.started.push(Bundle { longest, passes, above, side });
            cover = above;
        }
        check_apart(lower, self.line.above().map(neighbour))
    }

    /// Where the boundary runs straight through a point and nothing else touches it, one side
    /// serves for two.
    fn join_straight_sides(&mut self, here: u32) {
        let mut started = self.started.iter_mut().filter(|bundle| bundle.side.is_some());
        if let (&[ended], Some(bundle), None) = (&self.ended[..], started.next(), started.next()) {
            let path = [self.sides[ended as usize].left, here, bundle.longest.right];
            let [start, middle, end] = path.map(|number| self.points[number as usize]);
            if turn(start, middle, end) == 0.0 {
                self.sides.pop();
                bundle.side = Some(ended);
            }
        }
    }
}

/// Adds up strands that are in order of their rings.
fn net_passes(strands: &[Strand]) -> SmallVec<[Passes; 2]> {
    let totals = strands.chunk_by(|a, b| a.passes.ring == b.passes.ring).map(|of_ring| Passes {
        ring: of_ring[0].passes.ring,
        net: of_ring.iter().map(|strand| strand.passes.net).sum(),
    });
    totals.filter(|passes| passes.net != 0).collect()
}

fn check_apart(a: Option<Neighbour>, b: Option<Neighbour>) -> Result<(), Error> {
    match (a, b) {
        (Some(a), Some(b)) if a.span.crosses(&b.span) => {
            let mut edges = [a.edge, b.edge];
            edges.sort_by_key(|edge| (edge.passes.ring, edge.index));
            let [first, second] = edges.map(Edge::name);
            Err(Error::EdgesCross { first, second, point: a.span.crossing(&b.span).widen() })
        }
        _ => Ok(()),
    }
}
