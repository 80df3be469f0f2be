//! The queue for small polygons. Each pair picks its sides with those in the lanes, and then eight
//! pairs are measured and clipped at once.

use fearless_simd::Simd;

use super::queue::{Queue, Row, gather, row};
use crate::fast::Lead;
use crate::fast::sat::{self, Source};
use crate::math::simd::{WIDTH, Wide, with_simd};
use crate::math::{Lanes, Mask, Real, Vec2};
use crate::query::Manifolds;
use crate::query::convex::Ordered;
use crate::shape::Kind;

/// Up to eight pairs of small cores.
pub(super) struct Polygons<'a, 'm, T: Real, D> {
    queue: Queue<'m, T, D>,
    cores: [[Kind<'a, T>; 2]; WIDTH],
    leads: LeadRows<T>,
}

impl<'a, 'm, T: Real, D: Copy + Default> Polygons<'a, 'm, T, D> {
    pub(super) fn new(margin: T) -> Self {
        Self {
            queue: Queue::new(margin),
            cores: [[Kind::Point; 2]; WIDTH],
            leads: LeadRows([[[T::ONE; 4]; WIDTH]; 4]),
        }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, pair: &Ordered<'_, 'a, T>, target: &'m mut Manifolds<T, D>) {
        self.cores[self.queue.push(pair, target)] = [pair.a.kind, pair.b.kind];
        if self.queue.len == WIDTH {
            self.flush();
        }
    }

    #[inline(never)]
    pub(super) fn flush(&mut self) {
        if self.queue.len > 0 {
            with_simd!(simd => self.run(simd));
            self.queue.len = 0;
        }
    }

    /// The steps of [`sat::patch`]. A pair that needs more than one try goes through that itself.
    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S) {
        let from_cache = self.pick_sides(simd);
        let Self { queue, cores, leads } = self;
        let (frame, limit) = (queue.frames(simd), queue.margin);
        let (found, margin) = (leads.gather(simd).measure(&frame), T::Wide::repeat(simd, limit));

        let apart = from_cache & found.gap.above(frame.radii() + margin).bits();
        let unproven = (!found.stretch.is_exact).bits() | (from_cache & (!found.is_widest).bits());
        queue.finish_alone(apart, |_, _, _| None);
        queue.finish_alone(unproven & !apart, |lane, frame, manifolds| {
            let [a, b] = &cores[lane];
            manifolds.cache.owner = None;
            sat::patch(
                a.as_small(&mut None),
                b.as_small(&mut None),
                frame,
                limit,
                &mut manifolds.cache,
            )
        });
        queue.store_two(Some(found.stretch.patch(&frame, margin)));
    }

    /// Fills in the leads, and returns a bit for each lane whose side is from its cache.
    #[inline(always)]
    fn pick_sides<S: Simd>(&mut self, simd: S) -> u32 {
        let (mut from_cache, mut rooms) = (0, (None, None));
        for (lane, [a, b]) in self.cores.iter().enumerate() {
            let frame = self.queue.frame(lane);
            let Some(manifolds) = &mut self.queue.targets[lane] else { break };
            let (a, b) = (a.as_small(&mut rooms.0), b.as_small(&mut rooms.1));
            match sat::pick(
                simd,
                a,
                b,
                &frame,
                frame.radii() + self.queue.margin,
                &mut manifolds.cache,
            ) {
                Some((side, source)) => {
                    self.leads.set(lane, sat::lead(simd, a, b, side, &frame, &mut manifolds.cache));
                    from_cache |= u32::from(source == Source::Cache) << lane;
                }
                None => {
                    manifolds.clear();
                    self.queue.targets[lane] = None;
                }
            }
        }
        from_cache
    }
}

/// The [`Lead`] of each lane, as four rows.
struct LeadRows<T>([[Row<T>; WIDTH]; 4]);

impl<T: Real> LeadRows<T> {
    #[inline(always)]
    fn set(&mut self, lane: usize, lead: Lead<T>) {
        let [own, incident, centers, rest] = &mut self.0;
        own[lane] = row(lead.own[0], lead.own[1]);
        incident[lane] = row(lead.incident[0], lead.incident[1]);
        centers[lane] = row(lead.centers[0], lead.centers[1]);
        rest[lane] = row(lead.normal, Vec2::new(lead.outward, lead.first_id));
    }

    #[inline(always)]
    fn gather<S: Simd>(&self, simd: S) -> Lead<T::Wide<S>> {
        let [own, incident, centers, rest] = &self.0;
        let [normal, Vec2 { x: outward, y: first_id }] = gather(simd, rest);
        Lead {
            own: gather(simd, own),
            incident: gather(simd, incident),
            centers: gather(simd, centers),
            normal,
            outward,
            first_id,
        }
    }
}
