//! Rays, casts and turning sweeps against concave shapes, on a grid so that seams line up.

use arbitrary::{Error::IncorrectFormat, Result, Unstructured};
use narrowphase::prelude::*;
use narrowphase::testing::{Pair, check_ray};

use crate::checks::{self, Sweep};
use judges::calls::{self, Scalar, narrow, scalar, wide};

/// No level, mover or path is larger.
const SIZE: f64 = 32.0;

pub fn run<T: Scalar>(input: &mut Unstructured) -> Result<()> {
    run_on::<T>(&mut Grid(input)).map_err(|_| IncorrectFormat)
}

fn run_on<T: Scalar>(grid: &mut Grid) -> Result<(), Error> {
    let cast = Cast::<T>::new(grid.point())?.with_skin(scalar([0.0, 0.25][grid.below(2)]))?;
    let motion = Motion::new(cast.velocity(), grid.number())?.about(grid.point())?;
    let mover = if grid.below(8) == 7 { grid.level()? } else { grid.convex()? };
    let pair = Pair::<T>::new(mover, grid.pose()?, grid.level()?, grid.pose()?);
    checks::show(&(&pair, cast, motion));

    // A cast may skim a seam by 10⁻⁵ of a part's size.
    let slack = SIZE * (2e-5 + 16.0 * T::EPSILON);
    checks::pair_queries(&pair, 64.0 * SIZE * T::EPSILON, &mut PairCache::default());
    if checks::has_empty_shape(&pair) {
        return Ok(());
    }
    let manifolds = calls::manifolds(pair.a(), pair.b(), 1.0);
    assert!(
        calls::signed_distance(pair.a(), pair.b()) >= -slack
            || manifolds.iter().any(|manifold| manifold.separation().into() <= slack),
        "an overlap is missing from {manifolds:?}"
    );

    let sweep = |shape: &Shape<T>, motion: Motion<T>, skin: f64, hit| {
        let gap_at = |time: f64| {
            let pose = motion.pose_at(pair.pose_a, scalar(time)).expect("the grid is in range");
            calls::signed_distance(calls::at(shape, pose), pair.b())
        };
        Sweep { gap_at: &gap_at, max_time: 2.0, skin, slack }.check(hit);
    };
    let straight = Motion::new(cast.velocity(), scalar(0.0))?;
    let hit = checks::linear_cast(&pair, cast, 2.0, slack);
    sweep(&pair.shape_a, straight, cast.skin().into(), hit.map(|hit| (hit.time.into(), hit.kind)));

    let ray = Ray::new(pair.pose_a.translation(), cast.velocity())?;
    let hit = calls::ray(ray, pair.b(), 2.0).inspect(|hit| {
        checks::assert_unit(hit.normal);
        assert!(
            hit.time.into() == 0.0 || wide(hit.normal).dot(&wide(ray.direction())) <= slack,
            "{hit:?}"
        );
    });
    let verdict = check_ray(ray, pair.b(), scalar(2.0), hit.map(Into::into), scalar(slack));
    checks::assert_passes(verdict, &hit);
    let hit = hit.map(|hit| (hit.time.into(), HitKind::Impact));
    sweep(&Point::new().into(), straight, 0.0, hit);

    let hit = query::time_of_impact(pair.a(), motion, pair.b(), Motion::STILL, scalar(2.0));
    sweep(&pair.shape_a, motion, 0.0, hit.map(|hit| (hit.time.into(), hit.kind)));
    Ok(())
}

/// Shapes and poses in quarters, from -4 to 4.
pub struct Grid<'a, 'b>(pub &'a mut Unstructured<'b>);

impl Grid<'_, '_> {
    pub fn below(&mut self, count: usize) -> usize {
        usize::from(self.0.arbitrary::<u8>().unwrap_or(0)) % count
    }

    pub fn number<T: Scalar>(&mut self) -> T {
        scalar(f64::from(self.below(256) as i8 % 17) / 4.0)
    }

    pub fn length<T: Scalar>(&mut self) -> T {
        scalar(self.below(9) as f64 / 4.0)
    }

    fn point<T: Scalar>(&mut self) -> [T; 2] {
        [self.number(), self.number()]
    }

    fn points<T: Scalar>(&mut self) -> Vec<[T; 2]> {
        (0..3 + self.below(8)).map(|_| self.point()).collect()
    }

    pub fn pose<T: Scalar>(&mut self) -> Result<Pose<T>, Error> {
        let angle = [0.0, 0.0, 0.0, std::f64::consts::FRAC_PI_2, 0.5, 1e-6][self.below(6)];
        Pose::new(self.point(), scalar(angle))
    }

    pub fn convex<T: Scalar>(&mut self) -> Result<Shape<T>, Error> {
        Ok(match self.below(5) {
            0 => Rectangle::new([self.length(), self.length()])?.into(),
            1 => Circle::new(self.length())?.into(),
            2 => Capsule::new(self.point(), self.point(), self.length())?.into(),
            3 => ConvexPolygon::hull(self.points())?.into(),
            _ => Ellipse::new([self.length(), self.length()])?.into(),
        })
    }

    pub fn level<T: Scalar>(&mut self) -> Result<Shape<T>, Error> {
        Ok(match self.below(5) {
            0 => {
                let size = [[1.0, 1.0], [0.5, -1.0], [0.3, 0.7]][self.below(3)];
                TileMap::new((0..16).map(|_| self.below(2) == 0), 4, narrow(size))?.into()
            }
            1 => Polygon::new(self.points())?.into(),
            2 => Chain::open(self.points(), Sides::Both)?.into(),
            3 => Chain::closed(self.points(), Sides::Both)?.into(),
            _ => {
                let parts = (0..=self.below(5)).map(|_| Ok((self.convex()?, self.pose()?)));
                Compound::new(parts.collect::<Result<Vec<_>, Error>>()?)?.into()
            }
        })
    }
}
