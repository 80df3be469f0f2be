//! Concave shapes, under the judge of `tests/solids`.

use arbitrary::{Result, Unstructured};

use crate::checks;
use judges::calls::Scalar;
use judges::solids::case::{Solid, any_pose};
use judges::solids::dice::Dice;
use judges::solids::region::{Form, Region};
use judges::solids::{contacts, motions, points, rays, worlds};

pub fn run<T: Scalar>(input: &mut Unstructured) -> Result<()> {
    let dice = &mut Dice::new(input.bytes(input.len())?, 0);
    let check = dice.pick(&[
        points::point::<T>,
        points::union,
        contacts::convex,
        contacts::concave,
        rays::first_hit,
        rays::ricochet,
        rays::crossings,
        motions::cast,
        motions::turning,
        motions::with_allowed_depth,
        worlds::world,
        worlds::scene,
    ]);
    let (form, region) = (dice.pick(Form::ALL), Region::any::<T>(dice));
    let Some(solid) = Solid::new(&region, form, any_pose(dice, region.size)) else { return Ok(()) };
    checks::show(&format_args!("{solid}"));
    if let Err(fault) = check(&solid, dice) {
        panic!("{}: {}", fault.rule, fault.details);
    }
    Ok(())
}
