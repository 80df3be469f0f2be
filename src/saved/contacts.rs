//! What is saved of a world's pairs and of the results of its last update.

use alloc::boxed::Box;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::list::List;
use crate::Error;
use crate::cache::{CachedEdge, CachedSimplex, EdgeId, PairCache};
use crate::math::rows::Row;
use crate::math::{Real, Vec2, check};
use crate::query::reuse::{Anchors, Baseline};
use crate::query::{self, ContactId, ManifoldPoint, ManifoldSet};
use crate::world::{self, ColliderHandle};

/// As many items as 32-bit indices can name.
pub(super) type Many<I> = List<I, { u32::MAX as usize }>;

/// A result of a query, which may be beyond the range of its arguments.
fn vector<T: Real>(name: &'static str, [x, y]: [T; 2]) -> Result<Vec2<T>, Error> {
    let reach = check::greatest_reach::<T>();
    let [x, y] = [x, y].map(|part| check::between(name, part, -reach, reach));
    Ok(Vec2::new(x?, y?))
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Touch {
    pub(super) a: ColliderHandle,
    pub(super) b: ColliderHandle,
    pub(super) sensor: bool,
}

impl Touch {
    pub(super) fn of(&world::Touch { a, b, is_sensor }: &world::Touch) -> Self {
        Self { a, b, sensor: is_sensor }
    }

    pub(super) fn build(&self) -> world::Touch {
        world::Touch { a: self.a, b: self.b, is_sensor: self.sensor }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Event {
    Began(Touch),
    Ended(Touch),
}

impl Event {
    pub(super) fn of(event: &world::Event) -> Self {
        match event {
            world::Event::Began(touch) => Self::Began(Touch::of(touch)),
            world::Event::Ended(touch) => Self::Ended(Touch::of(touch)),
        }
    }

    pub(super) fn build(&self) -> world::Event {
        match self {
            Self::Began(touch) => world::Event::Began(touch.build()),
            Self::Ended(touch) => world::Event::Ended(touch.build()),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "query::HitKind", rename_all = "snake_case")]
enum HitKind {
    Impact,
    Overlap,
    Capped,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SweptHit<T> {
    touch: Touch,
    time: T,
    #[serde(with = "HitKind")]
    kind: query::HitKind,
    distance: T,
    normal: [T; 2],
    points: [[T; 2]; 2],
    parts: [u32; 2],
    converged: bool,
}

impl<T: Real> SweptHit<T> {
    pub(super) fn of(world::SweptHit { touch, hit }: &world::SweptHit<T>) -> Self {
        let contact = &hit.contact;
        Self {
            touch: Touch::of(touch),
            time: hit.time,
            kind: hit.kind,
            distance: contact.distance,
            normal: contact.normal.into(),
            points: [contact.point_a.into(), contact.point_b.into()],
            parts: [contact.part_a, contact.part_b],
            converged: contact.converged,
        }
    }

    pub(super) fn build(&self) -> Result<world::SweptHit<T>, Error> {
        let contact = query::Contact {
            distance: check::finite("distance", self.distance)?,
            normal: vector("normal", self.normal)?.vector(),
            point_a: vector("points", self.points[0])?.point(),
            point_b: vector("points", self.points[1])?.point(),
            part_a: self.parts[0],
            part_b: self.parts[1],
            converged: self.converged,
        };
        let hit = query::Hit { time: check::finite("time", self.time)?, kind: self.kind, contact };
        Ok(world::SweptHit { touch: self.touch.build(), hit })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Point<T, D> {
    offsets: [[T; 2]; 2],
    separation: T,
    id: u32,
    data: D,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifold<T, D> {
    normal: [T; 2],
    points: List<Point<T, D>, 2>,
    parts: [u32; 2],
    converged: bool,
}

impl<'w, T: Real, D> Manifold<T, &'w D> {
    fn of(manifold: &'w query::Manifold<T, D>) -> Self {
        let points = manifold.points().iter().map(|point| Point {
            offsets: [point.offset_a.into(), point.offset_b.into()],
            separation: point.separation,
            id: point.id.into(),
            data: &point.data,
        });
        let (normal, points) = (manifold.normal().into(), List(points.collect()));
        Self { normal, points, parts: manifold.parts, converged: manifold.converged }
    }
}

impl<T: Real, D: Copy + Default> Manifold<T, D> {
    fn build(&self) -> Result<query::Manifold<T, D>, Error> {
        let mut manifold = query::Manifold::empty();
        manifold.len = check::count("points", self.points.0.len(), 1, 2)? as u8;
        manifold.normal = vector("normal", self.normal)?;
        (manifold.parts, manifold.converged) = (self.parts, self.converged);
        for (out, point) in manifold.points.iter_mut().zip(&self.points.0) {
            let id = check::between("id", point.id as f32, 0.0, ((1 << 24) - 1) as f32)?;
            *out = ManifoldPoint {
                offset_a: vector("offsets", point.offsets[0])?.vector(),
                offset_b: vector("offsets", point.offsets[1])?.vector(),
                separation: check::finite("separation", point.separation)?,
                id: ContactId { bits: id.to_bits() },
                data: point.data,
            };
        }
        Ok(manifold)
    }
}

/// Where GJK starts from in the next update.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Simplex<T> {
    Directions(List<[T; 2], 3>),
    Vertices(List<[u32; 2], 3>),
}

/// A cache changes the last bits of the next result, so a world that is to go on exactly needs it.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Cache<T> {
    simplex: Simplex<T>,
    edge: u32,
    edge_on_b: bool,
    try_edge: bool,
}

impl<T: Real> Cache<T> {
    fn of(cache: &PairCache<T>) -> Self {
        let len = cache.simplex_len as usize;
        let simplex = match &cache.simplex {
            CachedSimplex::None => Simplex::Directions(List(Vec::new())),
            CachedSimplex::Directions(all) => {
                Simplex::Directions(List(all[..len].iter().map(|it| [it.x, it.y]).collect()))
            }
            CachedSimplex::Indices(all) => Simplex::Vertices(List(all[..len].to_vec())),
        };
        let CachedEdge { id, is_worth_trying } = cache.reference;
        Self { simplex, edge: id.index, edge_on_b: id.is_on_b, try_edge: is_worth_trying }
    }

    fn build(&self) -> Result<PairCache<T>, Error> {
        let id = EdgeId { index: self.edge, is_on_b: self.edge_on_b };
        let reference = CachedEdge { id, is_worth_trying: self.try_edge };
        let (simplex, len) = match &self.simplex {
            Simplex::Directions(List(saved)) => {
                let mut directions = [Vec2::ZERO; 3];
                for (out, &direction) in directions.iter_mut().zip(saved) {
                    *out = vector("directions", direction)?;
                }
                (CachedSimplex::Directions(directions), saved.len())
            }
            Simplex::Vertices(List(saved)) => {
                let indices = core::array::from_fn(|at| saved.get(at).copied().unwrap_or_default());
                (CachedSimplex::Indices(indices), saved.len())
            }
        };
        let simplex = if len == 0 { CachedSimplex::None } else { simplex };
        Ok(PairCache { simplex, simplex_len: len as u32, reference })
    }
}

/// The manifolds of a pair.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Contacts<T, D> {
    concave: bool,
    manifolds: Many<Manifold<T, D>>,
    cache: Cache<T>,
}

impl<'w, T: Real, D> Contacts<T, &'w D> {
    pub(super) fn of(manifolds: &'w ManifoldSet<T, D>, cache: &PairCache<T>) -> Self {
        let list = manifolds.as_slice();
        Self {
            concave: manifolds.parts.is_some(),
            manifolds: List(list.iter().map(Manifold::of).collect()),
            cache: Cache::of(cache),
        }
    }
}

impl<T: Real, D: Copy + Default> Contacts<T, D> {
    pub(super) fn cache(&self) -> Result<PairCache<T>, Error> {
        self.cache.build()
    }

    pub(super) fn build(&self) -> Result<ManifoldSet<T, D>, Error> {
        let mut manifolds = ManifoldSet::empty();
        let saved = self.manifolds.0.iter().map(Manifold::build);
        if self.concave {
            manifolds.parts.insert(Box::default()).current = saved.collect::<Result<_, _>>()?;
        } else {
            check::count("manifolds", saved.len(), 0, 1)?;
            for manifold in saved {
                manifolds.single = manifold?;
            }
        }
        Ok(manifolds)
    }
}

/// What contact reuse needs to carry the points of a pair on.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Carried<T> {
    /// An index into the world's pairs.
    pub(super) pair: u32,
    baseline: [Row<T>; 2],
    /// One for each manifold.
    anchors: Many<[Row<T>; 2]>,
}

impl<T: Real> Carried<T> {
    pub(super) fn of(pair: u32, baseline: Baseline<T>, anchors: &[Anchors<T>]) -> Self {
        let anchors = List(anchors.iter().map(|anchors| anchors.to_rows()).collect());
        Self { pair, baseline: baseline.to_rows(), anchors }
    }

    pub(super) fn baseline(&self) -> Result<Baseline<T>, Error> {
        checked("baseline", self.baseline).map(Baseline::from_rows)
    }

    /// `count` is the number of the pair's manifolds.
    pub(super) fn anchors(&self, count: usize) -> Result<Vec<Anchors<T>>, Error> {
        check::count("anchors", self.anchors.0.len(), count.max(1), count)?;
        self.anchors
            .0
            .iter()
            .map(|&rows| checked("anchors", rows).map(Anchors::from_rows))
            .collect()
    }
}

fn checked<T: Real>(name: &'static str, rows: [Row<T>; 2]) -> Result<[Row<T>; 2], Error> {
    let (pairs, _) = rows.as_flattened().as_chunks();
    pairs.iter().try_for_each(|&pair| vector(name, pair).map(drop)).map(|()| rows)
}
