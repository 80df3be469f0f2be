//! The queue for small polygons. Each pair picks its sides with those in the lanes, and then eight
//! pairs are measured and clipped at once.

use fearless_simd::Simd;

use super::queue::Queue;
use crate::fast::{Lead, sat};
use crate::gjk::{Owner, PairCache, PairPose, Side};
use crate::math::Transform;
use crate::math::rows::{Row, each_lane, gather, row};
use crate::math::simd::{WIDTH, Wide, with_simd};
use crate::math::{Lanes, Mask, Real, Vec2};
use crate::query::Manifolds;
use crate::query::convex::Ordered;
use crate::shape::{Kind, SmallPolygon};

/// Up to eight pairs of small cores.
pub(super) struct Polygons<'a, 'm, T: Real, D> {
    queue: Queue<'m, T, D>,
    cores: [[Seat<'a, T>; 2]; WIDTH],
    leads: LeadRows<T>,
}

/// A core in lanes: a polygon's own, or laid out here.
#[derive(Clone, Copy)]
struct Seat<'a, T> {
    borrowed: Option<&'a SmallPolygon<T>>,
    room: SmallPolygon<T>,
}

impl<'a, T: Real> Seat<'a, T> {
    #[inline(always)]
    fn set(&mut self, kind: &Kind<'a, T>) {
        match *kind {
            Kind::Polygon(polygon) => self.borrowed = Some(&polygon.small),
            _ => *self = Self { borrowed: None, room: *kind.as_small(&mut None) },
        }
    }

    #[inline(always)]
    fn get(&self) -> &SmallPolygon<T> {
        self.borrowed.unwrap_or(&self.room)
    }
}

/// One bit for each lane.
#[derive(Clone, Copy)]
struct Picked {
    /// Those that have a side to try.
    near: u32,
    /// Those whose side is from the cache, and must prove itself.
    cached: u32,
    /// Those whose side is one of `b`.
    b_leads: u32,
}

impl Picked {
    /// The side of a lane, whose index is in its cache either way.
    #[inline(always)]
    fn side<T: Real>(self, lane: usize, cache: &PairCache<T>) -> Side {
        cache.side_of(if self.b_leads >> lane & 1 == 0 { Owner::A } else { Owner::B })
    }
}

impl<'a, 'm, T: Real, D: Copy + Default> Polygons<'a, 'm, T, D> {
    pub(super) fn new(margin: T) -> Self {
        Self {
            queue: Queue::new(margin),
            cores: [[Seat { borrowed: None, room: SmallPolygon::of_box(Vec2::ZERO) }; 2]; WIDTH],
            leads: LeadRows([[[T::ONE; 4]; WIDTH]; 4]),
        }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, pair: &Ordered<'_, 'a, T>, target: &'m mut Manifolds<T, D>) {
        let [a, b] = &mut self.cores[self.queue.push(pair, target)];
        a.set(&pair.a.kind);
        b.set(&pair.b.kind);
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

    /// The steps of [`sat::patch`], each for all pairs, so that no branch waits for one of them.
    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S) {
        let frame = self.queue.frames(simd);
        let picked @ Picked { near, cached, .. } = self.pick_sides(simd, &frame);
        let Self { queue, cores, leads } = self;
        for lane in each_lane(near) {
            let (frame, [a, b]) = (queue.frame(lane), &cores[lane]);
            if let Some(Manifolds { cache, .. }) = &mut queue.targets[lane] {
                leads.set(
                    lane,
                    sat::lead(simd, a.get(), b.get(), picked.side(lane, cache), &frame, cache),
                );
            }
        }

        let (limit, margin) = (queue.margin, T::Wide::splat(simd, queue.margin));
        let found = leads.gather(simd).measure(&frame);
        let close = near & !(cached & found.gap.above(frame.radii() + margin).bits());
        let unproven = (!found.stretch.is_exact).bits() | (cached & (!found.is_widest).bits());
        queue.finish_alone(!close & ((1 << WIDTH) - 1), |_, _, _| None);
        queue.finish_alone(unproven, |lane, frame, manifolds| {
            let [a, b] = cores[lane].each_ref().map(Seat::get);
            match manifolds.cache.owner.take_if(|_| cached >> lane & 1 == 1) {
                Some(_) => sat::patch(a, b, frame, limit, &mut manifolds.cache),
                None => Some(sat::patch_by_walk(
                    a,
                    b,
                    picked.side(lane, &manifolds.cache),
                    frame,
                    limit,
                )),
            }
        });
        queue.store_two(found.stretch.patch(&frame, margin));
    }

    /// Takes each pair's side from its cache, or else from SAT.
    #[inline(always)]
    fn pick_sides<S: Simd>(&mut self, simd: S, frame: &PairPose<T::Wide<S>>) -> Picked {
        let Self { queue, cores, .. } = self;
        let (mut cached, mut b_leads) = (0, 0);
        for (lane, target) in queue.targets.iter().enumerate() {
            if let Some(Manifolds { cache, .. }) = target {
                b_leads |= u32::from(cache.owner == Some(Owner::B)) << lane;
                cached |= u32::from(cache.owner.is_some()) << lane;
            }
        }

        let b_in_a = frame.b_in_a();
        let (forth, back) =
            (T::Wide::rows(b_in_a.to_row()), T::Wide::rows(b_in_a.inverse().to_row()));
        let far = (frame.radii() + Wide::splat(simd, queue.margin)).unload();
        let mut near = cached;
        for lane in each_lane(!cached & ((1 << queue.len) - 1)) {
            if let Some(Manifolds { cache, .. }) = &mut queue.targets[lane] {
                let ([a, b], poses) = (
                    &cores[lane],
                    [Transform::from_row(forth[lane]), Transform::from_row(back[lane])],
                );
                let widest = sat::widest(simd, [a.get(), b.get()], poses, far[lane], cache);
                b_leads |= u32::from(widest.side.owner == Owner::B) << lane;
                near |= u32::from(widest.is_near) << lane;
            }
        }
        Picked { near, cached, b_leads }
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
