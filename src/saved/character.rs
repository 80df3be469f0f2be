//! A character: its settings, and what it remembers.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::list::List;
use crate::Error;
use crate::math::{Pose, Real, Vec2, check};
use crate::world::storage::{Footing, MAX_NEIGHBOURS, Memory, Neighbour};
use crate::world::{Character, ColliderHandle};

/// A character with new fields gets a new variant.
#[derive(Serialize, Deserialize)]
enum Versioned<T: Real> {
    #[serde(rename = "character_1")]
    First(SavedCharacter<T>),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedCharacter<T: Real> {
    up: Option<[T; 2]>,
    skin: Option<T>,
    max_slope: T,
    step_height: T,
    snap_distance: T,
    nudge_distance: T,
    position: Option<[T; 2]>,
    floor: Option<SavedFooting<T>>,
    dropped: Option<SavedFooting<T>>,
    crusher: Option<SavedFooting<T>>,
    wants_to_drop: bool,
    neighbours: List<(ColliderHandle, Pose<T>), MAX_NEIGHBOURS>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedFooting<T> {
    collider: ColliderHandle,
    point: [T; 2],
    normal: [T; 2],
}

impl<T: Real> SavedFooting<T> {
    fn of(Footing { collider, point, normal }: Footing<T>) -> Self {
        Self { collider, point: [point.x, point.y], normal: [normal.x, normal.y] }
    }

    /// The normal is a unit vector only to rounding, and keeps its bits.
    fn build(self) -> Result<Footing<T>, Error> {
        let within = |name, [x, y]: [T; 2], most: T| {
            let part = |value| check::between(name, value, -most, most);
            Ok::<_, Error>(Vec2::new(part(x)?, part(y)?))
        };
        let point = within("point", self.point, check::greatest_reach())?;
        let normal = within("normal", self.normal, T::of(1.001))?;
        Ok(Footing { collider: self.collider, point, normal })
    }
}

impl<T: Real> SavedCharacter<T> {
    fn of(character: &Character<T>) -> Self {
        let memory = &character.memory;
        Self {
            up: character.up().map(Into::into),
            skin: character.skin(),
            max_slope: character.max_slope(),
            step_height: character.step_height(),
            snap_distance: character.snap_distance(),
            nudge_distance: character.nudge_distance(),
            position: memory.position.map(|position| [position.x, position.y]),
            floor: memory.floor.map(SavedFooting::of),
            dropped: memory.dropped.map(SavedFooting::of),
            crusher: memory.crusher.map(SavedFooting::of),
            wants_to_drop: memory.wants_to_drop,
            neighbours: List(
                character.neighbours.iter().map(|it| (it.collider, Pose(it.pose))).collect(),
            ),
        }
    }

    fn build(self) -> Result<Character<T>, Error> {
        let mut character = self
            .up
            .map_or(Ok(Character::top_down()), Character::new)?
            .with_max_slope(self.max_slope)?
            .with_step_height(self.step_height)?
            .with_snap_distance(self.snap_distance)?
            .with_nudge_distance(self.nudge_distance)?;
        if let Some(skin) = self.skin {
            character = character.with_skin(skin)?;
        }
        let neighbour = |(collider, pose): (_, Pose<T>)| Neighbour { collider, pose: pose.0 };
        character.memory = Memory {
            position: self.position.map(|it| check::point("position", it)).transpose()?,
            floor: self.floor.map(SavedFooting::build).transpose()?,
            dropped: self.dropped.map(SavedFooting::build).transpose()?,
            crusher: self.crusher.map(SavedFooting::build).transpose()?,
            wants_to_drop: self.wants_to_drop,
        };
        character.neighbours = self.neighbours.0.into_iter().map(neighbour).collect();
        Ok(character)
    }
}

impl<T: Real + Serialize> Serialize for Character<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Versioned::First(SavedCharacter::of(self)).serialize(serializer)
    }
}

impl<'de, T: Real + Deserialize<'de>> Deserialize<'de> for Character<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Versioned::First(saved) = Versioned::deserialize(deserializer)?;
        saved.build().map_err(de::Error::custom)
    }
}
