//! Calls that take a short way where they can, against plain arithmetic or the long way.

use fastrand::Rng;
use narrowphase::geometry::convex_hull;
use narrowphase::prelude::*;

fn turn([ax, ay]: [i32; 2], [bx, by]: [i32; 2], [cx, cy]: [i32; 2]) -> i32 {
    (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
}

fn float(point: [i32; 2]) -> [f32; 2] {
    point.map(|it| it as f32)
}

#[test]
fn a_hull_of_lattice_points_is_exact_and_is_its_own_hull_from_any_start() -> Result<(), Error> {
    let rng = &mut Rng::with_seed(1);
    for round in 0..600 {
        let ([width, height], slant) =
            ([(); 2].map(|()| [0, 2, 9, 300][rng.usize(..4)]), rng.i32(-1..=1));
        let point = |_| [rng.i32(0..=width), rng.i32(0..=height)];
        let points: Vec<_> =
            (0..round / 3 + 1).map(point).map(|[x, y]| [x + 5000, y + slant * x]).collect();
        let hull = convex_hull(points.iter().map(|&it| float(it)))?;
        let corners: Vec<_> = hull.iter().map(|it| [it.x as i32, it.y as i32]).collect();
        assert_eq!(corners.first(), points.iter().min());
        assert!(corners.contains(points.iter().max().unwrap()));
        for (index, &start) in corners.iter().enumerate() {
            let [end, next] = [1, 2].map(|step| corners[(index + step) % corners.len()]);
            assert!(points.contains(&start) && points.iter().all(|&it| turn(start, end, it) >= 0));
            assert!(corners.len() < 3 || turn(start, end, next) > 0);
        }

        let mut outline = hull.clone();
        outline.rotate_left(rng.usize(..hull.len()));
        if rng.bool() {
            outline.reverse();
        }
        assert_eq!(convex_hull(&outline)?, hull);
    }
    // A pentagram turns left at every corner, but goes round twice.
    let star = [0, 2, 4, 1, 3].map(|it| (1.2566 * it as f32).sin_cos()).map(|(y, x)| [x, y]);
    assert!(ConvexPolygon::new(star).is_err());
    Ok(())
}

#[test]
fn a_concave_shape_holds_exactly_the_points_of_its_surface() -> Result<(), Error> {
    let outline = [[0, 0], [4, 0], [4, 4], [2, 2], [0, 2]];
    let ramp = Tile::convex([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0]])?;
    let map = TileMap::with_palette([1, 1, 0, 2], 2, [2.0, 2.0], [ramp])?;
    let polygon = Polygon::new(outline.map(float))?;
    let compound = Compound::new([(polygon.clone(), Pose::IDENTITY)])?;
    let chain = Chain::closed(outline.map(float), Sides::Left)?;
    let solids: [Shape<f32>; 3] = [map.into(), polygon.into(), compound.into()];
    for [x, y] in (0..400).map(|index| [index % 20 - 2, index / 20 - 2]) {
        let point = float([x, y]).map(|it| it / 4.0);
        let is_in = (0..=16).contains(&x) && (0..=x.max(8)).contains(&y);
        let is_on = is_in && (x == 0 || x == 16 || y == 0 || y == x.max(8));
        for solid in &solids {
            assert_eq!(
                query::contains_point(solid.at(Pose::IDENTITY), point)?,
                is_in,
                "{point:?} in {solid:?}"
            );
        }
        assert_eq!(query::contains_point(chain.at(Pose::IDENTITY), point)?, is_on, "{point:?}");
    }
    Ok(())
}

#[test]
fn a_scaled_chain_answers_as_one_built_at_that_size() -> Result<(), Error> {
    let rng = &mut Rng::with_seed(1);
    let points: Vec<_> = (0..200_u8).map(|x| [f32::from(x), 5.0 * rng.f32()]).collect();
    let chain = Shape::from(Chain::open(&points, Sides::Left)?);
    let mut hits = 0;
    for ([x, y], sides) in
        [([0.3, 1.7], Sides::Left), ([-2.1, 0.9], Sides::Right), ([-0.7, -3.0], Sides::Left)]
    {
        let scaled = chain.scaled([x, y])?;
        let built =
            Shape::from(Chain::open(points.iter().map(|it| [it[0] * x, it[1] * y]), sides)?);
        let [scaled, built] = [&scaled, &built].map(|it| it.at(Pose::IDENTITY));
        assert_eq!(scaled.aabb(), built.aabb());
        for _ in 0..200 {
            let ray = Ray::new([200.0 * x * rng.f32(), 9.0 * y], [rng.f32() - 0.5, -y])?;
            assert_eq!(query::cast_ray(ray, scaled, 20.0), query::cast_ray(ray, built, 20.0));
            hits += usize::from(query::cast_ray(ray, scaled, 20.0).is_some());
        }
    }
    assert!(hits > 400);
    Ok(())
}

#[test]
fn the_closed_forms_of_mass_agree_with_a_sum_over_strips_and_sectors() -> Result<(), Error> {
    for ([x, y], radius) in [([2.0, 0.5], 0.0), ([2.0, 0.5], 0.75), ([0.1, 3.0], 5.0_f64)] {
        let rectangle = Rectangle::new([x, y])?.rounded(radius)?;
        let polygon = ConvexPolygon::new(rectangle.vertices())?.rounded(radius)?;
        let (closed, summed) = (rectangle.mass_properties(), polygon.mass_properties());
        assert!((closed.area / summed.area - 1.0).abs() < 1e-14);
        assert!((closed.inertia / summed.inertia - 1.0).abs() < 1e-14);
    }
    Ok(())
}
