//! The boundaries of two solids near each other, as segments and arcs of ellipses.

use smallvec::SmallVec;

use crate::bvh::Probe;
use crate::convex::{Chord, Convex, Edge, Kind, Private, Rim};
use crate::math::{Aabb, Lanes, Linear, Real, Transform, Vec2, tolerance};
use crate::query;
use crate::shape::{Backing, Concave, Placed, ShapeRef};

type V = Vec2<f64>;

/// Two rounded polygons of eight vertices have fewer pieces than this, and so need no allocation.
pub(super) const FEW_PIECES: usize = 64;

/// How far an arc of a user's shape may be from its chord, as a fraction of the overlap's depth.
const BULGE: f64 = 1.0 / 4096.0;

/// An arc that is flatter than this fraction of the depth has too few chords to be worth a test of whether
/// it is near the other shape.
const WORTH_TESTING: f64 = 1.0 / 64.0;

/// A piece of boundary with the solid on its left. It runs one way along each axis.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub(super) start: V,
    pub(super) end: V,
    /// The ellipse that it is an arc of, unless it is straight.
    pub(super) ellipse: Option<Affine>,
    pub(super) ring: Ring,
}

/// Names a boundary that does not cross itself.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Ring {
    pub(super) is_of_b: bool,
    part: u32,
}

/// An affine map. As an ellipse, it is the image of the unit circle.
#[derive(Clone, Copy)]
pub(super) struct Affine {
    pub(super) linear: Linear<f64>,
    pub(super) origin: V,
}

impl Affine {
    #[inline]
    fn apply(&self, point: V) -> V {
        self.origin + self.linear.apply(point)
    }
}

/// Stands for the boundary that was left out of a ring: a point below and to the left of the window, which
/// is not near that ring.
#[derive(Clone, Copy)]
pub(super) struct Anchor {
    pub(super) ring: Ring,
    pub(super) point: V,
    pub(super) is_inside: bool,
}

/// All that decides which points of a window are inside each of two solids.
pub(super) struct Pieces {
    pub(super) list: SmallVec<[Piece; FEW_PIECES]>,
    pub(super) anchors: SmallVec<[Anchor; 2]>,
    /// The box that the solids' boxes share.
    pub(super) window: Aabb<f64>,
    /// The window, with room for anchors around it.
    region: Aabb<f64>,
}

impl Pieces {
    /// `scale` is that of the window's rounding errors, apart from its own size.
    #[inline]
    pub(super) fn around<T: Real>(window: Aabb<T>, scale: T) -> Self {
        let rounding = tolerance::roundings(tolerance::CERTAIN, window.scale() + scale).widen();
        let window = window.cast::<f64>().grown(rounding);
        let region =
            Aabb::centered(window.middle(), window.half_size() * 1.125).grown(16.0 * rounding);
        Self { list: SmallVec::new(), anchors: SmallVec::new(), window, region }
    }

    /// The size of the coordinates.
    #[inline]
    pub(super) fn scale(&self) -> f64 {
        self.list.iter().fold(0.0, |most, piece| piece.start.taxicab_length().vmax(most))
    }

    pub(super) fn add_both<'a, T: Real>(&mut self, a: ShapeRef<'a, T>, b: ShapeRef<'a, T>) {
        for (is_of_b, own, other) in [(false, a, b), (true, b, a)] {
            let ring = Ring { is_of_b, part: 0 };
            match own {
                ShapeRef::Convex(convex) => self.add_convex(&convex, ring, other),
                ShapeRef::Concave(it) if it.solid.has_closed_boundary() => self.add_edges(it, ring),
                ShapeRef::Concave(Concave { solid, pose }) => {
                    let region = self.region.cast().transformed(pose.inverse());
                    let mut add = |convex: &Convex<T>, part| {
                        let placed = convex.moved_to(pose.mul(convex.pose));
                        self.add_convex(&placed, Ring { part, ..ring }, other);
                    };
                    solid.each_straight_part(region, &mut add);
                    solid.search_curves(
                        &Probe::Near(region),
                        T::ZERO,
                        &mut |convex, part, limit| {
                            add(convex, part);
                            limit
                        },
                    );
                }
            }
        }
    }

    #[inline]
    fn add_segment(&mut self, start: V, end: V, ring: Ring) {
        self.list.push(Piece { start, end, ellipse: None, ring });
    }

    fn add_edges<T: Real>(&mut self, Concave { solid, pose }: Concave<T>, ring: Ring) {
        // The anchor is at one of these shares of the way from the region's corner to the window's.
        let shares =
            [V::new(0.31, 0.83), V::new(0.47, 0.29), V::new(0.71, 0.61), V::new(0.89, 0.37)];
        let (corner, margin) = (self.region.min, self.window.min - self.region.min);
        let points = shares.map(|share| (corner + margin.times(share)).cast::<T>());
        let (in_solid, mut clearances) = (points.map(|it| pose.inv_apply(it)), [T::INFINITY; 4]);
        let (region, frame) = (self.region.cast().transformed(pose.inverse()), pose.cast::<f64>());
        solid.search(&Probe::Near(region), T::ZERO, &mut |found, limit| {
            if found.backing == Backing::Solid {
                let Edge { start, end, .. } = found.edge;
                self.add_segment(frame.apply(start.cast()), frame.apply(end.cast()), ring);
                for (least, point) in clearances.iter_mut().zip(in_solid) {
                    *least = least.vmin((found.edge.nearest_point(point) - point).taxicab_length());
                }
            }
            limit
        });
        let best =
            (1..4).fold(0, |best, it| if clearances[it] > clearances[best] { it } else { best });
        let is_inside = solid.contains(in_solid[best]);
        self.anchors.push(Anchor { ring, point: points[best].cast(), is_inside });
    }

    fn add_convex<T: Real>(&mut self, convex: &Convex<T>, ring: Ring, other: ShapeRef<T>) {
        let Transform { translation: origin, rotation } = convex.pose.cast::<f64>();
        let mut linear = Linear { x: rotation.x_axis(), y: rotation.x_axis().left() };
        let mut base = *convex;
        if let Kind::General(shape) = convex.kind
            && let Some(image) = shape.as_image(Private)
        {
            base = Convex::of(image.base, image.base, convex.pose);
            let Linear { x, y } = image.map.cast();
            linear = Linear { x: linear.apply(x), y: linear.apply(y) };
        }
        let (map, radius, first) =
            (Affine { linear, origin }, base.radius.widen(), self.list.len());
        match base.kind {
            Kind::HalfPlane(normal) => {
                return self.add_half_plane(linear.apply(normal.cast()), origin, ring);
            }
            Kind::Point => self.add_ellipse(&map, V::new(radius, radius), ring),
            Kind::Ellipse(half) if radius == 0.0 => self.add_ellipse(&map, half.cast(), ring),
            Kind::Ellipse(_) | Kind::General(_) => return self.add_chords(convex, ring, other),
            kind => self.add_polygon(&map, &kind, radius, ring),
        }
        if linear.x.cross(linear.y) < 0.0 {
            for piece in &mut self.list[first..] {
                core::mem::swap(&mut piece.start, &mut piece.end);
            }
        }
    }

    /// Adds a rectangle that is the same as the half-plane within the region.
    #[inline]
    fn add_half_plane(&mut self, normal: V, origin: V, ring: Ring) {
        let (middle, reach) = (self.region.middle(), self.region.half_size().taxicab_length());
        let on_line = origin + normal.left() * normal.cross(middle - origin);
        let foot =
            if normal.dot(on_line - middle) > reach { middle + normal * reach } else { on_line };
        let (along, back) = (normal.left() * reach, normal * (2.0 * reach));
        let corners = [foot - along, foot + along, foot + along - back, foot - along - back];
        for index in 0..4 {
            self.add_segment(corners[index], corners[(index + 1) % 4], ring);
        }
    }

    fn add_polygon<T: Real>(&mut self, map: &Affine, kind: &Kind<T>, radius: f64, ring: Ring) {
        let mut before = kind.edge(kind.edge_count() - 1).normal.cast::<f64>();
        for Edge { start, end, normal } in kind.edges().map(Edge::cast::<f64>) {
            if radius > 0.0 {
                self.add_arc(map, start, V::new(radius, radius), [before, normal], ring);
            }
            self.add_segment(
                map.apply(start + normal * radius),
                map.apply(end + normal * radius),
                ring,
            );
            before = normal;
        }
    }

    #[inline]
    fn add_ellipse(&mut self, map: &Affine, half: V, ring: Ring) {
        // It starts where it would be cut anyway.
        let first = map.linear.transposed().x.times(half).unit().unwrap_or(V::X);
        for ends in [[first, -first], [-first, first]] {
            self.add_arc(map, V::ZERO, half, ends, ring);
        }
    }

    /// Adds an arc of at most a half turn of an ellipse before the map, cut where it turns back along an
    /// axis. Its ends are given as points of the unit circle.
    #[inline]
    fn add_arc(&mut self, map: &Affine, center: V, half: V, [from, to]: [V; 2], ring: Ring) {
        let linear = Linear { x: map.linear.x * half.x, y: map.linear.y * half.y };
        let ellipse = Some(Affine { linear, origin: map.apply(center) });
        let rows = linear.transposed();
        let [first, second] = [rows.x, rows.y].map(|row| {
            let extreme = row.unit()?;
            let extreme = extreme * 1.0.vcopysign(from.cross(extreme));
            let is_within = from.cross(extreme) > 0.0 && extreme.cross(to) > 0.0;
            (is_within && extreme.dot(from + to) > -1.0).then_some(extreme)
        });
        let is_ordered = first.zip(second).is_none_or(|(first, second)| first.cross(second) > 0.0);
        let stops = if is_ordered { [first, second, Some(to)] } else { [second, first, Some(to)] };
        let mut start = map.apply(center + from.times(half));
        for end in stops.into_iter().flatten().map(|it| map.apply(center + it.times(half))) {
            self.list.push(Piece { start, end, ellipse, ring });
            start = end;
        }
    }

    /// Adds a shape that is known by its support points, finely only where it touches the other.
    fn add_chords<T: Real>(&mut self, convex: &Convex<T>, ring: Ring, other: ShapeRef<T>) {
        let place = |convex| Placed(ShapeRef::Convex(convex));
        let Some(contact) = query::contact(place(*convex), Placed(other), T::ZERO) else { return };
        let (rim, frame) = (Rim { convex, frame: Transform::IDENTITY }, convex.pose.cast::<f64>());
        let quadrants = rim.quadrants();
        let bounds = Aabb::of_points(quadrants.iter().map(|chord| chord.from.point));
        let depth = -contact.distance.widen().vmax(-bounds.half_size().length());
        let scale = T::of(bounds.scale()) + convex.pose.translation.taxicab_length();
        let rounding = tolerance::roundings(tolerance::CONVERGED, scale).widen();
        let is_clear = |chord: &Chord| {
            let kind = Kind::Segment(Edge::new(chord.from.point.cast(), chord.to.point.cast()));
            let radius = T::of(2.0 * chord.bulge + rounding);
            !query::intersects(place(Convex { kind, radius, ..*convex }), Placed(other))
        };
        let is_close = |chord: &Chord| {
            chord.bulge <= rounding.vmax(BULGE * depth)
                || (chord.bulge > WORTH_TESTING * depth && is_clear(chord))
        };
        for quadrant in &quadrants {
            rim.flatten(quadrant, &is_close, &mut |chord| {
                let [start, apex, end] =
                    [chord.from.point, chord.apex(), chord.to.point].map(|it| frame.apply(it));
                self.add_segment(start, apex, ring);
                self.add_segment(apex, end, ring);
            });
        }
    }
}
