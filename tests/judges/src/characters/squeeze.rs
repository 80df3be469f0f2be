//! A plank that is driven at a shape which stands between a thin wall and a roof. The wall's face is x = 0.

use narrowphase::prelude::*;

use super::level::{HEROES, SKIN, Stage, V};
use super::rules::{WEDGE, ensure};
use super::{Dice, Fault};

/// The wall in each form.
fn wall<T: Real>(stage: &Stage, form: u8) -> (Shape<T>, V) {
    let line = [-20.0, -0.3, 0.45, 20.0].map(|y| stage.scaled::<T>(V::new(0.0, y)));
    let cell = stage.scaled::<T>(V::new(0.2, 0.2));
    match form {
        0 => (Segment::new(line[0], line[3]).unwrap().into(), V::zeros()),
        1 => (Chain::open(line, Sides::Both).unwrap().into(), V::zeros()),
        2 => (Chain::open(line, Sides::Right).unwrap().into(), V::zeros()),
        3 => (TileMap::new([true; 200], 1, cell).unwrap().into(), V::new(-0.2, -20.0)),
        _ => (
            Rectangle::new(stage.scaled::<T>(V::new(0.05, 20.0))).unwrap().into(),
            V::new(-0.05, 0.0),
        ),
    }
}

/// Returns how many steps were checked.
pub fn squeeze<T: Real>(dice: &mut Dice) -> Result<usize, Fault> {
    let (stage, form) = (&Stage { hero: dice.pick(HEROES), ..Stage::new(dice) }, dice.byte() % 5);
    let [half_width, half_height] = [0, 1].map(|axis| stage.hero[axis] + stage.hero[2]);
    let (length, scaled) =
        (|cells: f64| T::from_double(cells * stage.cell), |x, y| stage.scaled::<T>(V::new(x, y)));
    let mut world = CollisionWorld::<T>::new();
    let (shape, place) = wall(stage, form);
    world.insert(Collider::new(shape, stage.pose(place, 0.0)).fixed());
    let roof = dice.pick(&[
        Shape::from(Rectangle::new(scaled(1.0, 0.5)).unwrap()),
        Circle::new(length(0.5)).unwrap().into(),
    ]);
    let place = V::new(dice.between(0.3, 1.0), half_height + 0.5 + dice.pick(&[SKIN, 0.1, 0.3]));
    world.insert(Collider::new(roof.clone(), stage.pose(place, 0.0)).fixed());
    let roof = roof.at(stage.pose(place, 0.0));

    let (slant, heading, turn) =
        (dice.between(-1.5, 1.5), dice.between(-0.3, 1.3), dice.pick(&[0.0, 0.0, 0.2, -0.2]));
    let (speed, start) =
        (dice.pick(&[0.01, 0.03, 0.1, 0.25]), V::new(half_width + dice.pick(&[SKIN, 0.15]), 0.0));
    let away = |distance: f64| {
        stage
            .pose(start + V::new(heading.cos(), -heading.sin()) * distance, turn * distance - slant)
    };
    let plank = world.insert(Collider::new(
        Rectangle::new(scaled(dice.pick(&[0.02, 0.2]), 1.5)).unwrap(),
        away(3.5),
    ));
    let upright =
        Character::new(stage.frame.transform_vector([0.0, 1.0]).map(T::from_double)).unwrap();
    let character = dice.pick(&[None, Some(upright), Some(Character::top_down())]);
    let mut character = character.map(|it| it.with_skin(length(SKIN)).unwrap());
    let velocity =
        V::new(dice.between(-1.0, 1.0), dice.between(-1.0, 1.0)) * dice.pick(&[0.0, 0.0, 0.02]);

    let (hero, mut pose, frames) =
        (stage.hero::<T>(), stage.pose(start, 0.0), (5.0 / speed) as usize);
    let mut was_crushed = false;
    for frame in 0..frames {
        world.set_pose(plank, away(3.5 - speed * frame as f64)).unwrap();
        let (query, shape, from) = (world.query(), hero.at(pose), stage.place(pose));
        let wanted = stage.scaled::<T>(stage.frame.transform_vector(velocity));
        let (is_crushed, is_capped);
        (pose, is_crushed, is_capped) = match &mut character {
            Some(character) => character
                .step(&query, shape, wanted, T::one())
                .map(|it| (it.pose, it.is_crushed, it.is_capped)),
            None => {
                let cast = Cast::new(wanted).unwrap().with_skin(length(SKIN)).unwrap();
                query
                    .move_and_slide(shape, cast, T::one())
                    .map(|it| (it.pose, it.is_crushed, it.is_capped))
            }
        }
        .unwrap();

        let (to, rounding) = (stage.place(pose), 2.0 * stage.rounding::<T>());
        let note = (
            frame,
            form,
            character.as_ref().map(|it| it.up()),
            [from, to, velocity],
            [slant, heading, turn, speed],
            stage,
        );
        let gap_to = |other| {
            query::contact(hero.at(pose), other, length(1.0))
                .map_or(1.0, |it| it.distance.to_double() / stage.cell)
        };
        let gaps = [to.x - half_width, gap_to(roof), gap_to(world[plank].placed())];
        // A slide gives by an eighth of its width, and a character not at all.
        let give = if character.is_some() { 0.0 } else { 0.25 };
        ensure(!is_capped, "capped", &note)?;
        ensure(gaps[0] >= -give * half_width - rounding, "pushed into the wall", &(gaps, note))?;
        ensure(
            gaps[1] >= -give * half_width.hypot(half_height) - rounding,
            "pushed into the roof",
            &(gaps, note),
        )?;
        let least = gaps.into_iter().fold(1.0, f64::min);
        ensure(
            if is_crushed { least < 0.0 } else { least >= -rounding },
            "`is_crushed` is wrong",
            &(gaps, note),
        )?;
        let release = if was_crushed { 2.0 * (half_width + half_height) } else { 0.0 };
        let explained = velocity.norm()
            + WEDGE * speed * (1.0 + 2.5 * turn.abs())
            + release
            + 0.25 * half_width * 2.0
            + 4.0 * SKIN;
        ensure((to - from).norm() <= explained, "thrown", &note)?;
        was_crushed = is_crushed;
    }
    Ok(frames)
}
