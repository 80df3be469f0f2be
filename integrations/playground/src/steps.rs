//! The steps of the crate's own GJK and EPA, seen from outside.
//!
//! Each step runs the search again with a cap that is one higher, on shapes that write down what
//! they are asked.

use std::cell::RefCell;

use narrowphase::epa::Epa;
use narrowphase::geometry::convex_hull;
use narrowphase::gjk::{Gjk, Proximity, Status};
use narrowphase::minkowski::{Posed, Reflected, Sum};
use narrowphase::prelude::*;
use serde::Serialize;

use crate::picture::{Picture, Points, points};

/// The searches stop at this fraction of the shapes' size, since finer steps could not be seen.
const PRECISION: f64 = 1e-4;
/// The most steps of either search that are shown.
const MAX_STEPS: u32 = 64;

type Convex<'a> = &'a (dyn SupportMap<Scalar = f64> + Send + Sync);

/// One picture of a search on the difference of the cores.
#[derive(Serialize)]
pub struct Step {
    phase: Phase,
    /// GJK's simplex or EPA's polytope, before the step.
    corners: Points<f64>,
    /// The point of its boundary that is nearest the origin.
    nearest: Option<[f64; 2]>,
    /// What the step asks the shapes.
    probes: Vec<Probe>,
    /// What is known of the shapes' signed distance, after the step.
    lower: Option<f64>,
    upper: f64,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
enum Phase {
    Start,
    Gjk,
    Enclosed,
    Epa,
    Done,
}

/// A unit direction, and the point of the difference that is farthest along it.
#[derive(Clone, Copy, Serialize)]
struct Probe {
    direction: [f64; 2],
    point: [f64; 2],
}

/// The core of a shape, which notes in the world's frame each question and its answer.
struct Witness<'a> {
    shape: Convex<'a>,
    pose: Pose<f64>,
    notes: RefCell<Vec<(Vector2<f64>, Point2<f64>)>>,
}

impl SupportMap for Witness<'_> {
    type Scalar = f64;

    fn support(&self, direction: Vector2<f64>) -> Point2<f64> {
        let point = self.shape.support(direction);
        let note = (self.pose.transform_vector(direction), self.pose.transform_point(point));
        self.notes.borrow_mut().push(note);
        point
    }
}

pub struct Search<'a> {
    a: Witness<'a>,
    b: Witness<'a>,
    tolerance: f64,
}

impl<'a> Search<'a> {
    /// It is `None` unless both shapes are convex.
    pub fn new(shapes: [(&'a Shape<f64>, Pose<f64>); 2]) -> Option<Self> {
        let size: f64 = shapes.iter().map(|(it, at)| it.at(*at).bounding_circle().radius).sum();
        let [a, b] = shapes.map(|(shape, pose)| {
            Some(Witness { shape: shape.as_support_map()?, pose, notes: RefCell::default() })
        });
        Some(Self { a: a?, b: b?, tolerance: PRECISION * size })
    }

    pub fn difference(&self, tolerance: f64) -> Result<Picture<f64>, Error> {
        self.picture_of_difference(self.a.shape, self.b.shape, tolerance)
    }

    pub fn core_difference(&self, tolerance: f64) -> Result<Picture<f64>, Error> {
        self.picture_of_difference(&self.a, &self.b, tolerance)
    }

    fn picture_of_difference<S: SupportMap<Scalar = f64>>(
        &self,
        a: S,
        b: S,
        tolerance: f64,
    ) -> Result<Picture<f64>, Error> {
        let difference =
            Sum::new(Posed::new(b, self.b.pose), Reflected::new(Posed::new(a, self.a.pose)));
        Picture::of(difference.at(Pose::IDENTITY), tolerance)
    }

    pub fn steps(&self) -> Result<Vec<Step>, Error> {
        let (mut steps, mut corners, mut nearest) = (Vec::new(), Vec::new(), None);
        let (mut probe_count, radii) = (0, self.radii());
        for cap in 1..=MAX_STEPS {
            let mut cache = PairCache::default();
            let (found, probes) = self.run_gjk(cap, &mut cache);
            steps.push(Step {
                phase: if cap == 1 { Phase::Start } else { Phase::Gjk },
                corners,
                nearest,
                probes: probes[probe_count.min(probes.len())..].to_vec(),
                lower: (found.lower > 0.0).then_some(found.lower - radii),
                upper: found.upper - radii,
            });
            probe_count = probes.len();
            corners = self.simplex_in(cache);
            nearest = found.closest.map(|it| (it.point_b - it.point_a).into());
            if found.status != Status::Capped {
                break;
            }
        }

        let gjk = Gjk::new().with_tolerance(self.tolerance).with_max_iterations(MAX_STEPS);
        let run_epa = |cap| {
            let epa = Epa::new().with_gjk(gjk).with_tolerance(self.tolerance);
            let (Self { a, b, .. }, cache) = (self, &mut PairCache::default());
            self.watch(|| epa.with_max_iterations(cap).penetration(a, a.pose, b, b.pose, cache))
        };
        let (answer, probes) = run_epa(MAX_STEPS);
        if answer.iterations > 0 {
            let (phase, probes) = (Phase::Enclosed, Vec::new());
            let corners = corners.clone();
            steps.push(Step { phase, corners, nearest: None, probes, lower: None, upper: -radii });
        }
        for (cap, &probe) in (1..=answer.iterations).zip(probes.iter().skip(probe_count)) {
            let (before, after) = (run_epa(cap - 1).0, run_epa(cap).0);
            steps.push(Step {
                phase: Phase::Epa,
                corners: corners.clone(),
                nearest: Some(probe.direction.map(|it| it * -before.upper)),
                probes: vec![probe],
                lower: Some(after.lower - radii),
                upper: after.upper - radii,
            });
            corners = points(&convex_hull(corners.into_iter().chain([probe.point]))?);
        }
        steps.push(Step {
            phase: Phase::Done,
            corners,
            nearest: Some((answer.normal * answer.lower).into()),
            probes: Vec::new(),
            lower: Some(answer.lower - radii),
            upper: answer.upper - radii,
        });
        Ok(steps)
    }

    fn radii(&self) -> f64 {
        self.a.shape.radius() + self.b.shape.radius()
    }

    fn run_gjk(&self, cap: u32, cache: &mut PairCache<f64>) -> (Proximity<f64>, Vec<Probe>) {
        let Self { a, b, tolerance } = self;
        let gjk = Gjk::new().with_tolerance(*tolerance).with_max_iterations(cap);
        self.watch(|| gjk.distance(a, a.pose, b, b.pose, cache))
    }

    /// A search that starts from a cache first asks for the corners of its simplex again.
    fn simplex_in(&self, mut cache: PairCache<f64>) -> Points<f64> {
        let (found, probes) = self.run_gjk(1, &mut cache);
        let count = probes.len() - found.iterations as usize;
        probes[..count.min(3)].iter().map(|probe| probe.point).collect()
    }

    /// The result of a search, and all that it asked.
    fn watch<R>(&self, search: impl FnOnce() -> R) -> (R, Vec<Probe>) {
        self.a.notes.take();
        self.b.notes.take();
        let result = search();
        let notes = self.a.notes.take().into_iter().zip(self.b.notes.take());
        let probes = notes.map(|((_, on_a), (direction, on_b))| Probe {
            direction: direction.into(),
            point: (on_b - on_a).into(),
        });
        (result, probes.collect())
    }
}
