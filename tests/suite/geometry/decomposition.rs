//! Convex decomposition, judged by winding numbers and areas in exact integers.

use fastrand::Rng;
use narrowphase::geometry::{MAX_VERTICES, decompose, merge_triangles, triangulate};
use narrowphase::nalgebra::Point2;
use narrowphase::{Error, Real};
use serde_json::Value;

type Point = [i64; 2];
type Ring = Vec<Point>;

fn turn(a: Point, b: Point, c: Point) -> i64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

fn edges(ring: &[Point]) -> impl Iterator<Item = [Point; 2]> {
    (0..ring.len()).map(|i| [ring[i], ring[(i + 1) % ring.len()]])
}

fn twice_area(ring: &[Point]) -> i64 {
    edges(ring).map(|[a, b]| turn([0, 0], a, b)).sum()
}

/// Points on no edge, at least one in every face that edges between points of `0..=size` can bound.
///
/// Each is next to the centroid of a lattice triangle, and in units of 1/30,000.
fn samples(size: i64) -> impl Iterator<Item = Point> {
    (0..3 * size).flat_map(move |i| (0..3 * size).map(move |j| [10_000 * i + 1, 10_000 * j + 37]))
}

fn winding(ring: &[Point], sample: Point) -> i64 {
    let crossing = |edge: [Point; 2]| {
        let [a, b] = edge.map(|end| end.map(|v| 30_000 * v));
        let rise = i64::from(b[1] > sample[1]) - i64::from(a[1] > sample[1]);
        if rise * turn(a, b, sample).signum() > 0 { rise } else { 0 }
    };
    edges(ring).map(crossing).sum()
}

/// Whether the outline, `rings[0]`, and its holes describe a solid.
fn is_valid(rings: &[Ring], size: i64) -> bool {
    let parts = |[a, b]: [Point; 2], [c, d]: [Point; 2]| turn(a, b, c) * turn(a, b, d) < 0;
    let all_edges = || rings.iter().flat_map(|ring| edges(ring));
    let crosses = all_edges().any(|e| all_edges().any(|f| parts(e, f) && parts(f, e)));
    let is_sound = |sample| {
        let is_simple =
            |ring: &Ring| [0, twice_area(ring).signum()].contains(&winding(ring, sample));
        rings.iter().all(is_simple) && solidity(rings, sample) >= 0
    };
    !crosses && samples(size).all(is_sound) && twice_solid_area(rings) > 0
}

fn solidity(rings: &[Ring], sample: Point) -> i64 {
    let holes: i64 = rings[1..].iter().map(|hole| winding(hole, sample).abs()).sum();
    winding(&rings[0], sample).abs() - holes
}

fn twice_solid_area(rings: &[Ring]) -> i64 {
    twice_area(&rings[0]).abs() - rings[1..].iter().map(|hole| twice_area(hole).abs()).sum::<i64>()
}

fn assert_tiles(pieces: &[Ring], rings: &[Ring], size: i64) {
    for piece in pieces {
        let is_left = |[a, b]: [Point; 2]| piece.iter().filter(|&&c| turn(a, b, c) > 0).count();
        assert!(piece.len() >= 3, "{rings:?}");
        assert!(edges(piece).all(|edge| is_left(edge) == piece.len() - 2), "{rings:?}");
        assert!(piece.iter().all(|corner| rings.iter().any(|ring| ring.contains(corner))));
    }
    assert_eq!(pieces.iter().map(|piece| twice_area(piece)).sum::<i64>(), twice_solid_area(rings));
    for sample in samples(size) {
        let cover: i64 = pieces.iter().map(|piece| winding(piece, sample)).sum();
        assert_eq!(cover, solidity(rings, sample), "{rings:?}");
    }
}

fn floats<T: Real>(ring: &Ring) -> Vec<[T; 2]> {
    ring.iter().map(|point| point.map(|v| T::from_i64(v).unwrap())).collect()
}

fn integers<T: Real>(piece: impl AsRef<[Point2<T>]>) -> Ring {
    let integer = |v: T| v.to_subset().unwrap_or(f64::NAN) as i64;
    piece.as_ref().iter().map(|point| [integer(point.x), integer(point.y)]).collect()
}

fn pieces_of<T: Real>(rings: &[Ring]) -> Result<Vec<Ring>, Error> {
    let pieces = decompose(floats::<T>(&rings[0]), rings[1..].iter().map(floats))?;
    Ok(pieces.into_iter().map(integers).collect())
}

fn triangles_of(rings: &[Ring]) -> Vec<Ring> {
    let triangles = triangulate(floats::<f64>(&rings[0]), rings[1..].iter().map(floats));
    triangles.unwrap().into_iter().map(integers).collect()
}

fn square(low: i64, high: i64) -> Ring {
    vec![[low, low], [high, low], [high, high], [low, high]]
}

/// Random edits on a small lattice, kept while valid, reach every way in which rings can touch.
#[test]
fn lattice_rings_are_tiled_exactly_or_refused() {
    let mut rng = Rng::with_seed(1);
    let (mut accepted, mut refused) = (0, 0);
    for _ in 0..150 {
        let size = rng.i64(2..=7);
        let mut rings = vec![square(0, size), vec![], vec![], vec![]];
        for _ in 0..120 {
            let mut edited = rings.clone();
            let ring = &mut edited[rng.usize(..4)];
            let (place, point) = (rng.usize(..=ring.len()), [rng.i64(0..=size), rng.i64(0..=size)]);
            match rng.u8(..8) {
                0 => ring.reverse(),
                1 | 2 if place < ring.len() => ring[place] = point,
                3 if place < ring.len() => drop(ring.splice(place..place, [ring[place], point])),
                _ => ring.insert(place, point),
            }
            let pieces = pieces_of::<f32>(&edited);
            assert_eq!(pieces, pieces_of::<f64>(&edited));
            assert_eq!(pieces.is_ok(), is_valid(&edited, size), "{edited:?}: {pieces:?}");
            if let Ok(pieces) = pieces {
                assert_tiles(&pieces, &edited, size);
                assert_tiles(&triangles_of(&edited), &edited, size);
                rings = edited;
                accepted += 1;
            } else {
                refused += 1;
            }
        }
    }
    assert!(accepted > 3_000 && refused > 3_000, "{accepted} accepted, {refused} refused");
}

fn star(rng: &mut Rng, count: usize) -> Ring {
    let spoke = |i: usize| {
        let (sin, cos) = (std::f64::consts::TAU * i as f64 / count as f64).sin_cos();
        let radius = f64::from(rng.u32(5_000..10_000));
        [(radius * cos) as i64, (radius * sin) as i64]
    };
    (0..count).map(spoke).collect()
}

#[test]
fn pieces_are_at_most_two_a_dent_and_equal_those_of_the_two_steps() {
    let mut rng = Rng::with_seed(2);
    for count in [5, 20, 100, 2_000] {
        let rings = [star(&mut rng, count)];
        let pieces = pieces_of::<f32>(&rings).unwrap();
        assert_tiles(&pieces, &rings, 1);

        let ring = &rings[0];
        let is_dent = |&i: &usize| turn(ring[i], ring[(i + 1) % count], ring[(i + 2) % count]) < 0;
        assert!(pieces.len() <= 2 * (0..count).filter(is_dent).count() + 1);

        let triangles = triangulate(floats::<f32>(ring), []).unwrap();
        let merged: Vec<_> =
            merge_triangles(triangles).unwrap().into_iter().map(integers).collect();
        assert_eq!(merged, pieces);
    }
}

#[test]
fn triangles_of_an_ordinary_outline_are_delaunay() {
    let triangles = triangles_of(&[star(&mut Rng::with_seed(3), 200)]);
    for (near, far) in triangles.iter().flat_map(|a| triangles.iter().map(move |b| (a, b))) {
        if edges(near).any(|[a, b]| edges(far).any(|edge| edge == [b, a])) {
            let apex = *far.iter().find(|corner| !near.contains(corner)).unwrap();
            let lift = |p: Point| (p[0] - apex[0]).pow(2) + (p[1] - apex[1]).pow(2);
            let term = |i: usize| lift(near[i]) * turn(apex, near[(i + 1) % 3], near[(i + 2) % 3]);
            assert!((0..3).map(term).sum::<i64>() <= 0, "{apex:?} is in the circle of {near:?}");
        }
    }
}

#[test]
fn untidy_rings_give_the_pieces_of_tidy_ones() {
    let tidy = pieces_of::<f32>(&[square(0, 8), square(2, 4)]).unwrap();
    let closed_and_clockwise = vec![[0, 0], [0, 8], [0, 8], [4, 8], [8, 8], [8, 0], [0, 0]];
    let spiked = vec![[0, 0], [8, 0], [8, 4], [12, 5], [8, 4], [8, 8], [6, 6], [8, 8], [0, 8]];
    let keyhole =
        vec![[0, 0], [8, 0], [8, 8], [0, 8], [0, 0], [2, 2], [2, 4], [4, 4], [4, 2], [2, 2]];
    for rings in [
        vec![closed_and_clockwise, square(2, 4)],
        vec![spiked, vec![], square(2, 4), vec![[5, 1], [6, 1], [7, 1]]],
        vec![keyhole],
        vec![square(0, 8), vec![[2, 2], [4, 2], [4, 4]], vec![[2, 2], [2, 4], [4, 4]]],
    ] {
        assert_eq!(pieces_of::<f32>(&rings).unwrap(), tidy, "{rings:?}");
    }
}

#[test]
fn errors_say_where() {
    let message = |rings: &[Ring]| pieces_of::<f64>(rings).unwrap_err().to_string();
    assert_eq!(
        message(&[vec![[0, 0], [4, 4], [4, 0], [0, 4]]]),
        "the edge from `outline[0]` crosses the edge from `outline[2]` at [2.0, 2.0]"
    );
    assert_eq!(
        message(&[square(0, 8), vec![[6, 2], [10, 2], [6, 4]]]),
        "the edge from `outline[1]` crosses the edge from `holes[0][0]` at [8.0, 2.0]"
    );
    assert_eq!(
        message(&[vec![[0, 0], [2, 2], [4, 4], [4, 0], [2, 2], [0, 4]]]),
        "`outline` crosses itself or winds twice, in the loop at [2.0, 2.0]"
    );
    assert_eq!(
        message(&[square(0, 8), square(1, 2), square(9, 10)]),
        "`holes[1]` is outside the outline at [9.0, 9.0]"
    );
    assert_eq!(
        message(&[square(0, 8), square(3, 4), square(1, 7)]),
        "`holes[0]` and `holes[1]` overlap at [3.0, 3.0]"
    );
    assert_eq!(pieces_of::<f64>(&[vec![[0, 0], [1, 1], [3, 3]]]), Err(Error::NoArea));
    assert_eq!(pieces_of::<f64>(&[square(0, 8), square(0, 8)]), Err(Error::NoArea));
    assert_eq!(message(&[vec![[0, 0], [1, 1]]]), "`outline` needs at least 3, but has 2");

    let triangle = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]];
    let error = decompose(triangle, [[[0.0, f32::NAN]; 3]]).unwrap_err();
    assert_eq!(error.to_string(), "`holes[0]` must be finite, but is NaN");
    let error = merge_triangles([triangle, [[f32::INFINITY, 0.0]; 3]]).unwrap_err();
    assert_eq!(error.to_string(), "`triangles[1]` must be finite, but is inf");
}

#[test]
fn endless_holes_are_refused() {
    let triangle = [[0.0f32, 0.0], [1.0, 0.0], [0.0, 1.0]];
    let of_holes = decompose(&triangle[..], std::iter::repeat(&[][..]));
    let of_points = decompose(triangle.iter().cycle().take(3), [triangle.iter().cycle().take(!0)]);
    for result in [of_holes, of_points] {
        assert!(matches!(result, Err(Error::TooMany { limit: MAX_VERTICES, .. })));
    }
}

#[test]
fn scale_changes_nothing() {
    let rings = [star(&mut Rng::with_seed(4), 50)];
    let area = twice_area(&rings[0]);
    for scale in [2f64.powi(-480), 2f64.powi(-150), 2f64.powi(45)] {
        let outline = floats::<f64>(&rings[0]).into_iter().map(|point| point.map(|v| v * scale));
        let unscaled =
            |piece: &Vec<Point2<f64>>| piece.iter().map(|p| p / scale).collect::<Vec<_>>();
        let pieces = decompose(outline, []).unwrap();
        let pieces: Vec<_> = pieces.iter().map(unscaled).map(integers).collect();
        assert_tiles(&pieces, &rings, 1);
        assert_eq!(pieces.iter().map(|piece| twice_area(piece)).sum::<i64>(), area);
    }
    let nearly_zero = [[1e-300, -1e-310], [1.0, 5e-324], [1.0, 1.0], [-0.0, 1.0]];
    assert_eq!(decompose(nearly_zero, []), decompose(floats::<f64>(&square(0, 1)), []));
}

#[test]
fn any_mesh_merges_into_convex_pieces() {
    let mut rng = Rng::with_seed(5);
    for _ in 0..50 {
        let mut triangles = vec![[[0, 0], [1, 1], [2, 2]]];
        for (x, y) in (0..4).flat_map(|x| (0..4).map(move |y| (x, y))) {
            let mut cell = [[x, y], [x + 1, y], [x + 1, y + 1], [x, y + 1]];
            cell.rotate_left(rng.usize(..2));
            triangles.extend([[cell[0], cell[1], cell[2]], [cell[0], cell[3], cell[2]]]);
        }
        rng.shuffle(&mut triangles);
        let corners = triangles.iter().map(|corners| corners.map(|p| p.map(|v| v as f32)));
        let pieces: Vec<_> = merge_triangles(corners).unwrap().into_iter().map(integers).collect();
        assert!(pieces.len() < 16);
        let lattice_points = triangles.as_flattened().iter().map(|&point| vec![point]);
        let rings: Vec<_> = [square(0, 4)].into_iter().chain(lattice_points).collect();
        assert_tiles(&pieces, &rings, 4);
    }
}

#[test]
fn reported_cases() {
    for line in include_str!("../../cases/decompose.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let outline: Vec<[f32; 2]> = serde_json::from_value(case["outline"].clone()).unwrap();
        let holes: Vec<Vec<[f32; 2]>> = serde_json::from_value(case["holes"].clone()).unwrap();
        let pieces = decompose(&outline, &holes);
        let Some(expected) = case["expect"]["area"].as_f64() else {
            assert!(pieces.is_err(), "{}", case["name"]);
            continue;
        };
        let mut area = 0.0;
        for piece in pieces.unwrap() {
            let corner = |i: usize| piece[i % piece.len()].coords.cast::<f64>();
            for i in 0..piece.len() {
                assert!((corner(i + 1) - corner(i)).perp(&(corner(i + 2) - corner(i))) > 0.0);
                area += corner(i).perp(&corner(i + 1)) / 2.0;
            }
        }
        assert!((area - expected).abs() <= 1e-12 * expected, "{}: {area}", case["name"]);
    }
}
