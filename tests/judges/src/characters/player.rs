//! A character in a level.

use narrowphase::prelude::*;
use narrowphase::world::WorldQuery;

use super::level::*;

#[derive(Clone)]
pub struct Player<T: Real> {
    pub character: Character<T>,
    pub pose: Pose<T>,
    pub rise: f64,
    /// Its own collider, if there are other characters.
    pub collider: Option<ColliderHandle>,
}

impl<T: Real> Player<T> {
    pub fn new(stage: &Stage, place: V) -> Result<Self, Error> {
        let length = |cells: f64| T::from_double(cells * stage.cell);
        let character =
            Character::new(stage.frame.transform_vector([0.0, 1.0]).map(T::from_double))?
                .with_skin(length(SKIN))?
                .with_max_slope(T::from_double(MAX_SLOPE))?
                .with_step_height(length(STEP_HEIGHT))?
                .with_snap_distance(length(SNAP))?
                .with_nudge_distance(length(stage.nudge))?
                .with_drop_groups(PROPS);
        Ok(Self { character, pose: stage.pose(place, 0.0), rise: 0.0, collider: None })
    }

    pub fn query<'w>(&self, world: &'w CollisionWorld<T>) -> WorldQuery<'w, T> {
        self.collider.into_iter().fold(world.query(), WorldQuery::excluding)
    }

    pub fn step(
        &mut self,
        stage: &Stage,
        world: &CollisionWorld<T>,
        velocity: V,
    ) -> CharacterStep<T> {
        let (hero, velocity) =
            (stage.hero(), stage.scaled::<T>(stage.frame.transform_vector(velocity)));
        let duration = T::from_double(stage.duration);
        let step = self
            .character
            .step(&self.query(world), hero.at(self.pose), velocity, duration)
            .unwrap();
        self.pose = step.pose;
        self.rise =
            stage.frame.inverse_transform_vector(step.velocity.map(T::to_double)).y / stage.cell;
        step
    }
}
