//! Raw bits into every constructor, and whatever they let in into every query.

use std::marker::PhantomData;

use arbitrary::{Error::IncorrectFormat, Result, Unstructured};
use narrowphase::prelude::*;
use narrowphase::testing::Pair;
use narrowphase::{Core, geometry};

use crate::checks::{self, assert_finite, assert_sane, assert_unit};
use judges::calls::{self, Scalar, scalar, wide};

pub fn run<T: Scalar>(input: &mut Unstructured) -> Result<()> {
    let mut bits = Bits::<T> { input, last: 0.0, scalar: PhantomData };
    run_on(&mut bits).map_err(|refusal| {
        assert!(!refusal.to_string().is_empty());
        IncorrectFormat
    })
}

fn run_on<T: Scalar>(bits: &mut Bits<T>) -> Result<(), Error> {
    let pair = Pair::new(bits.shape(2)?, bits.pose()?, bits.shape(2)?, bits.pose()?);
    checks::show(&pair);
    check_pair(&pair);
    let (a, b) = (pair.a(), pair.b());

    let limit: f64 = bits.number().into();
    checks::show(&limit);
    calls::contact(a, b, limit).inspect(assert_sane);
    let mut batch = [Manifolds::default()];
    calls::update_all(&mut batch, std::slice::from_ref(&pair), limit);
    assert_eq!(batch[0], calls::manifolds(a, b, limit));

    let point = bits.point();
    checks::show(&point);
    let projection = calls::project(a, point)?;
    assert_unit(projection.normal);
    assert_finite(wide(projection.point) * projection.distance.into());

    let is_in_time = |time: T| (0.0..=limit.max(0.0)).contains(&time.into()) && time.is_finite();
    let check_hit = |hit: &Hit<T>| {
        assert!(is_in_time(hit.time), "{hit:?}");
        assert_sane(&hit.contact);
    };
    let ray = Ray::new(point, bits.point())?;
    checks::show(&ray);
    if let Some(hit) = calls::ray(ray, a, limit) {
        assert!(is_in_time(hit.time), "{hit:?}");
        assert_unit(hit.normal);
        assert_finite(wide(hit.point));
    }
    let cast = Cast::new(bits.point())?.with_skin(bits.number())?;
    checks::show(&cast);
    calls::cast(a, cast, b, limit).inspect(check_hit);
    let motions = [bits.motion()?, bits.motion()?];
    checks::show(&motions);
    query::time_of_impact(a, motions[0], b, motions[1], scalar(limit)).inspect(check_hit);
    Ok(())
}

/// Checks the bounds, the mass and the pair queries of any two shapes.
pub fn check_pair<T: Scalar>(pair: &Pair<T>) {
    let apart = wide(pair.pose_a.translation()) - wide(pair.pose_b.translation());
    let size = reach(&pair.shape_a) + reach(&pair.shape_b) + apart.norm();
    let slack = 64.0 * (T::EPSILON * size + T::RESOLUTION);
    checks::pair_queries(pair, slack, &mut PairCache::default());
}

/// How far a shape reaches from its origin, or more. Its bounds and its mass are checked too.
fn reach<T: Scalar>(shape: &Shape<T>) -> f64 {
    if let Some(mass) = shape.mass_properties() {
        assert!(mass.area.into() >= 0.0 && mass.inertia.into() >= 0.0, "{mass:?}");
        assert_finite(wide(mass.centroid) * mass.area.into() * mass.inertia.into());
    }
    let placed = calls::at(shape, Pose::IDENTITY);
    let (bounds, circle) = (placed.aabb(), placed.bounding_circle());
    assert!(bounds.min() <= bounds.max(), "{bounds:?}");
    assert_finite(wide(circle.center) * circle.radius.into());
    match shape {
        Shape::HalfPlane(_) => 0.0,
        _ => wide(bounds.min()).abs().sup(&wide(bounds.max()).abs()).norm(),
    }
}

struct Bits<'a, 'b, T> {
    input: &'a mut Unstructured<'b>,
    last: f64,
    scalar: PhantomData<T>,
}

impl<T: Scalar> Bits<'_, '_, T> {
    fn byte(&mut self) -> u8 {
        self.input.arbitrary().unwrap_or(0)
    }

    /// Any bits at all, but often ones that a constructor lets in or that almost repeat.
    fn number(&mut self) -> T {
        self.last = match self.byte() % 8 {
            0 | 1 => f64::from(self.byte() as i8 % 8),
            2 => self.input.arbitrary::<f32>().unwrap_or(0.0).into(),
            3 => self.input.arbitrary().unwrap_or(0.0),
            4 => self.last * (1.0 + f64::from(self.byte() as i8) * T::EPSILON),
            5 => T::RANGE.into() * f64::from(self.byte() as i8 % 3) / 2.0,
            6 => 2f64.powi(i32::from(self.byte()) - 196),
            _ => -self.last,
        };
        scalar(self.last)
    }

    fn point(&mut self) -> [T; 2] {
        [self.number(), self.number()]
    }

    fn list<I>(&mut self, limit: u8, mut item: impl FnMut(&mut Self) -> I) -> Vec<I> {
        (0..self.byte() % limit).map(|_| item(self)).collect()
    }

    fn points(&mut self) -> Vec<[T; 2]> {
        self.list(14, Self::point)
    }

    fn sides(&mut self) -> Sides {
        [Sides::Both, Sides::Left, Sides::Right][usize::from(self.byte() % 3)]
    }

    fn pose(&mut self) -> Result<Pose<T>, Error> {
        match self.byte() % 3 {
            0 => Pose::from_translation(self.point()),
            1 => Pose::new(self.point(), self.number()),
            _ => Pose::from_cos_sin(self.point(), self.number(), self.number()),
        }
    }

    fn motion(&mut self) -> Result<Motion<T>, Error> {
        Motion::new(self.point(), self.number())?.about(self.point())
    }

    fn shape(&mut self, depth: u8) -> Result<Shape<T>, Error> {
        Ok(match self.byte() % if depth == 0 { 15 } else { 17 } {
            0 => Point::new().into(),
            1 => Circle::new(self.number())?.into(),
            2 => Segment::new(self.point(), self.point())?.into(),
            3 => Capsule::new(self.point(), self.point(), self.number())?.into(),
            4 => Rectangle::new(self.point())?.rounded(self.number())?.into(),
            5 => ConvexPolygon::new(self.points())?.into(),
            6 => ConvexPolygon::hull(self.points())?.rounded(self.number())?.into(),
            7 => Ellipse::new(self.point())?.into(),
            8 => HalfPlane::new(self.point())?.into(),
            9 => Shape::custom(Borrowed::new(self.points())?)?,
            10 => Polygon::with_holes(self.points(), self.list(3, Self::points))?.into(),
            11 => Chain::open(self.points(), self.sides())?.into(),
            12 => Chain::closed(self.points(), self.sides())?.into(),
            13 => {
                Chain::from_heights(self.list(9, Self::number), self.number(), self.sides())?.into()
            }
            14 => {
                let cells = self.list(17, |bits| bits.byte() % 2 == 0);
                TileMap::new(cells, usize::from(self.byte() % 5), self.point())?.into()
            }
            15 => self.shape(depth - 1)?.scaled(self.point())?,
            _ => {
                let parts = self.list(4, |bits| Ok((bits.shape(depth - 1)?, bits.pose()?)));
                Compound::new(parts.into_iter().collect::<Result<Vec<_>, Error>>()?)?.into()
            }
        })
    }
}

/// Another engine's polygon, which lends its vertices.
struct Borrowed<T: Real> {
    vertices: Vec<[T; 2]>,
    hull: ConvexPolygon<T>,
}

impl<T: Scalar> Borrowed<T> {
    fn new(points: Vec<[T; 2]>) -> Result<Self, Error> {
        let vertices: Vec<_> = geometry::convex_hull(points)?.into_iter().map(Into::into).collect();
        checks::show(&vertices);
        Ok(Self { hull: ConvexPolygon::hull(&vertices)?, vertices })
    }
}

impl<T: Real> SupportMap for Borrowed<T> {
    type Scalar = T;

    fn support(&self, direction: Vector2<T>) -> Point2<T> {
        self.hull.support(direction)
    }

    fn core(&self) -> Option<Core<'_, T>> {
        Core::polygon(&self.vertices).ok()
    }
}
