#[test]
fn pair_0() -> Result<(), Box<dyn std::error::Error>> {
    use narrowphase::prelude::*;
    use narrowphase::testing::Pair;

    let pair = Pair::<f32>::new(
        Point::new(),
        Pose::new([1.0, -2.5], 0.3)?,
        Circle::new(0.1)?,
        Pose::from_cos_sin([0.0, 0.0], 1.0000001, 0.0)?,
    );
    super::is_an_original(&pair)?;
    Ok(())
}

#[test]
fn pair_1() -> Result<(), Box<dyn std::error::Error>> {
    use narrowphase::prelude::*;
    use narrowphase::testing::Pair;

    let pair = Pair::<f32>::new(
        Segment::new([-1.0, 0.5], [2.0, 3.0])?,
        Pose::new([1.0, -2.5], 0.3)?,
        Capsule::new([0.0, -1e-7], [0.0, 100000000.0], 0.1)?,
        Pose::from_cos_sin([0.0, 0.0], 1.0000001, 0.0)?,
    );
    super::is_an_original(&pair)?;
    Ok(())
}

#[test]
fn pair_2() -> Result<(), Box<dyn std::error::Error>> {
    use narrowphase::prelude::*;
    use narrowphase::testing::Pair;

    let pair = Pair::<f32>::new(
        Rectangle::new([2.0, 1.0])?.rounded(0.125)?,
        Pose::new([1.0, -2.5], 0.3)?,
        ConvexPolygon::hull([[0.0, 0.0], [1.0, 0.0], [1.0, 0.33333334]])?,
        Pose::from_cos_sin([0.0, 0.0], 1.0000001, 0.0)?,
    );
    super::is_an_original(&pair)?;
    Ok(())
}

#[test]
fn pair_3() -> Result<(), Box<dyn std::error::Error>> {
    use narrowphase::prelude::*;
    use narrowphase::testing::Pair;

    let pair = Pair::<f32>::new(
        Ellipse::new([3.0, 1.5])?,
        Pose::new([1.0, -2.5], 0.3)?,
        narrowphase::testing::stretched(Capsule::new([0.0, -1e-7], [0.0, 100000000.0], 0.1)?, [2.0, 0.5], [0.0, -0.5])?,
        Pose::from_cos_sin([0.0, 0.0], 1.0000001, 0.0)?,
    );
    super::is_an_original(&pair)?;
    Ok(())
}

#[test]
fn pair_4() -> Result<(), Box<dyn std::error::Error>> {
    use narrowphase::prelude::*;
    use narrowphase::testing::Pair;

    let pair = Pair::<f32>::new(
        HalfPlane::new([0.4472136, 0.8944272])?,
        Pose::new([1.0, -2.5], 0.3)?,
        Compound::new([(Shape::from(Circle::new(1.0)?), Pose::new([1.0, -2.5], 0.3)?), (Shape::from(Capsule::new([0.0, -1e-7], [0.0, 100000000.0], 0.1)?), Pose::IDENTITY)])?,
        Pose::from_cos_sin([0.0, 0.0], 1.0000001, 0.0)?,
    );
    super::is_an_original(&pair)?;
    Ok(())
}

#[test]
fn pair_5() -> Result<(), Box<dyn std::error::Error>> {
    use narrowphase::prelude::*;
    use narrowphase::testing::Pair;

    let pair = Pair::<f32>::new(
        Polygon::new([[0.0, 0.0], [1.0, 0.0], [1.0, 0.33333334]])?,
        Pose::new([1.0, -2.5], 0.3)?,
        Polygon::with_holes([[0.0, 0.0], [5.0, 0.0], [5.0, 5.0], [0.0, 5.0]], [vec![[1.0, 1.0], [2.0, 1.0], [2.0, 2.0], [1.0, 2.0]], vec![[3.0, 3.0], [4.0, 3.0], [3.0, 4.0]]])?,
        Pose::from_cos_sin([0.0, 0.0], 1.0000001, 0.0)?,
    );
    super::is_an_original(&pair)?;
    Ok(())
}

#[test]
fn pair_6() -> Result<(), Box<dyn std::error::Error>> {
    use narrowphase::prelude::*;
    use narrowphase::testing::Pair;

    let pair = Pair::<f32>::new(
        Chain::open([[0.0, 0.0], [1.0, 0.0], [1.0, 0.33333334]], Sides::Both)?,
        Pose::new([1.0, -2.5], 0.3)?,
        Chain::closed([[0.0, 0.0], [1.0, 0.0], [1.0, 0.33333334]], Sides::Right)?,
        Pose::from_cos_sin([0.0, 0.0], 1.0000001, 0.0)?,
    );
    super::is_an_original(&pair)?;
    Ok(())
}

#[test]
fn pair_7() -> Result<(), Box<dyn std::error::Error>> {
    use narrowphase::prelude::*;
    use narrowphase::testing::Pair;

    let pair = Pair::<f32>::new(
        TileMap::new([1, 0, 1, 1].map(|cell| cell == 1), 2, [1.0, -2.0])?,
        Pose::new([1.0, -2.5], 0.3)?,
        TileMap::with_palette([2, 1, 0, 3], 2, [1.0, 2.0], [Tile::convex([[0.0, 0.0], [1.0, 0.0], [1.0, 0.33333334]])?, Tile::one_way([1.0, 1.0], [0.0, 1.0], [0.0, 1.0])?])?,
        Pose::from_cos_sin([0.0, 0.0], 1.0000001, 0.0)?,
    );
    super::is_an_original(&pair)?;
    Ok(())
}

#[test]
fn pair_8() -> Result<(), Box<dyn std::error::Error>> {
    use narrowphase::prelude::*;
    use narrowphase::testing::Pair;

    let pair = Pair::<f32>::new(
        MultiPolygon::from_rings([vec![[0.0, 0.0], [5.0, 0.0], [5.0, 5.0], [0.0, 5.0]], vec![[1.0, 1.0], [1.0, 2.0], [2.0, 2.0], [2.0, 1.0]]], FillRule::NonZero)?,
        Pose::new([1.0, -2.5], 0.3)?,
        MultiPolygon::default(),
        Pose::from_cos_sin([0.0, 0.0], 1.0000001, 0.0)?,
    );
    super::is_an_original(&pair)?;
    Ok(())
}

#[test]
fn pair_in_f64() -> Result<(), Box<dyn std::error::Error>> {
    use narrowphase::prelude::*;
    use narrowphase::testing::Pair;

    let pair = Pair::<f64>::new(
        Rectangle::new([2.0, 1.0])?.rounded(0.125)?,
        Pose::new([1.0, -2.5], 0.3)?,
        ConvexPolygon::hull([[0.0, 0.0], [1.0, 0.0], [1.0, 0.3333333333333333]])?,
        Pose::from_cos_sin([0.0, 0.0], 1.0000000000000002, 0.0)?,
    );
    super::is_an_original(&pair)?;
    Ok(())
}
