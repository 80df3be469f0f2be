//! Swept colliders that start on the floor of a concave shape, and run into its wall.

use fastrand::Rng;
use narrowphase::prelude::*;

use super::Outcome;

/// A floor at a height of 1 from 0 to 12, with a wall from 10 to 11, as each kind of shape.
fn levels<T: Real>() -> Result<[Shape<T>; 6], Error> {
    let point = |[x, y]: [u8; 2]| [x, y].map(|it| T::from_double(it.into()));
    let floor = (0..=10).map(|x| [x, 1]);
    let surface = Vec::from_iter(floor.chain([[10, 4], [11, 4], [11, 1], [12, 1]]).map(point));
    let outline = Vec::from_iter(surface.iter().copied().chain([[12, 0], [0, 0]].map(point)));
    let is_solid = |cell: &u8| *cell < 12 || cell % 12 == 10;
    let tile = Rectangle::new([T::from_double(0.5); 2])?;
    let place = |cell: u8| [cell % 12, cell / 12].map(|it| T::from_double(f64::from(it) + 0.5));
    let tiles =
        (0..48).filter(is_solid).map(|it| (tile, Pose::from_translation(place(it)).unwrap()));
    Ok([
        TileMap::new((0..48).map(|cell| is_solid(&cell)), 12, [T::one(); 2])?.into(),
        Compound::new(tiles)?.into(),
        Polygon::new(outline.clone())?.into(),
        MultiPolygon::from_rings([outline], FillRule::NonZero)?.into(),
        Chain::open(surface.clone(), Sides::Left)?.into(),
        Chain::open(surface, Sides::Both)?.into(),
    ])
}

fn bullets_are_reported_at_the_wall<T: Real>() -> Outcome {
    let (number, levels) = (T::from_double, levels::<T>()?);
    let square = Rectangle::new([number(0.25); 2])?;
    // Each has its half size, and whether it may turn.
    let bullets: [(Shape<T>, f64, bool); 5] = [
        (Circle::new(number(0.25))?.into(), 0.25, true),
        (Circle::new(number(0.002))?.into(), 0.002, true),
        (Point::new().into(), 0.0, false),
        (square.into(), 0.25, false),
        (Compound::new([(square, Pose::IDENTITY)])?.into(), 0.25, false),
    ];
    for seed in 0..6000 {
        let mut random = Rng::with_seed(seed);
        let (level, (shape, half, turns)) =
            (&levels[seed as usize % 6], &bullets[seed as usize % 5]);
        if *half == 0.0 && matches!(level, Shape::Chain(_)) {
            continue;
        }
        let angle = if random.bool() { 0.0 } else { 6.0 * random.f64() };
        let home = Pose::new([number(3.3), number(-8.1)], number(angle))?;
        let place = |x: f64, random: &mut Rng| {
            let sunk = random.choice([0.0, 0.0, -0.002, 0.001, 0.004]).unwrap();
            // A bullet whose centre is under a chain has gone through it.
            let sunk = if matches!(level, Shape::Chain(_)) { (half / 2.0).min(sunk) } else { sunk };
            let angle = if *turns { random.f64() } else { 0.0 };
            home.compose(Pose::new([number(x), number(1.0 + half - sunk)], number(angle))?)
        };
        let mut world = CollisionWorld::new().with_margin(number(0.01))?;
        let ground = || Collider::new(level.clone(), home);
        let first = random.bool().then(|| world.insert(ground()));
        let bullet = world.insert(Collider::new(shape.clone(), place(1.0, &mut random)?).swept());
        first.unwrap_or_else(|| world.insert(ground()));
        world.update()?;
        assert!(matches!(world.events(), [Event::Began(_)]), "seed {seed}");

        let mut x = 1.0;
        for step in [1.0, 0.5, 2.0 * random.f64(), 3.0] {
            x += step;
            world.set_pose(bullet, place(x, &mut random)?)?;
            world.update()?;
            assert_eq!((world.events(), world.swept_hits()), (&[][..], &[][..]), "seed {seed}");
        }

        world.set_pose(bullet, place(20.0, &mut random)?)?;
        world.update()?;
        let [SweptHit { touch, hit, .. }] = *world.swept_hits() else { panic!("seed {seed}") };
        let reached = x + (20.0 - x) * hit.time.to_double() + half;
        let normal = if touch.a == bullet { hit.contact.normal } else { -hit.contact.normal };
        let is_head_on = home.inverse_transform_vector(normal).x.to_double() > 0.999;
        assert!((reached - 10.0).abs() < 0.006 && is_head_on, "seed {seed}: {reached}, {hit:?}");
        assert!(world.events().is_empty(), "seed {seed}");
        world.update()?;
        assert!(matches!(world.events(), [Event::Ended(_)]), "seed {seed}");
    }
    Ok(())
}

#[test]
fn a_bullet_that_rolls_on_a_level_is_reported_at_its_wall_and_not_at_its_floor() -> Outcome {
    bullets_are_reported_at_the_wall::<f32>()?;
    bullets_are_reported_at_the_wall::<f64>()
}
