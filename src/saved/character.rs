//! A character: its settings, and what it remembers.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::contacts::Many;
use super::list::List;
use crate::Error;
use crate::math::{Pose, Real, Vec2, check};
use crate::movement::{Footing, Memory, Neighbour, Rider};
use crate::world::{Character, ColliderHandle};

/// A character with new fields gets a new variant.
#[derive(Serialize, Deserialize)]
enum Versioned<T: Real> {
    #[serde(rename = "character_1")]
    First(FirstCharacter<T>),
    #[serde(rename = "character_2")]
    Second(SavedCharacter<T>),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedCharacter<T: Real> {
    up: Option<[T; 2]>,
    skin: Option<T>,
    max_slope: T,
    step_height: T,
    step_width: T,
    snap_distance: Option<T>,
    nudge_distance: T,
    drop_groups: u32,
    position: Option<[T; 2]>,
    floor: Option<(SavedFooting<T>, u32)>,
    carry: [T; 2],
    dropped: Option<(SavedFooting<T>, u32)>,
    wants_to_drop: bool,
    is_inside: bool,
    crushers: Many<(SavedFooting<T>, u32)>,
    riders: Many<(ColliderHandle, u8, bool)>,
    neighbours: Many<(ColliderHandle, Pose<T>)>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct FirstCharacter<T: Real> {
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
    neighbours: Many<(ColliderHandle, Pose<T>)>,
}

impl<T: Real> From<FirstCharacter<T>> for SavedCharacter<T> {
    /// A snap distance of zero was the default, and stays the default.
    fn from(first: FirstCharacter<T>) -> Self {
        let with_part = |footing| (footing, 0);
        Self {
            up: first.up,
            skin: first.skin,
            max_slope: first.max_slope,
            step_height: first.step_height,
            step_width: T::ZERO,
            snap_distance: Some(first.snap_distance).filter(|&it| it != T::ZERO),
            nudge_distance: first.nudge_distance,
            drop_groups: u32::MAX,
            position: first.position,
            floor: first.floor.map(with_part),
            carry: [T::ZERO; 2],
            dropped: first.dropped.map(with_part),
            wants_to_drop: first.wants_to_drop,
            is_inside: false,
            crushers: List(first.crusher.map(with_part).into_iter().collect()),
            riders: List::default(),
            neighbours: first.neighbours,
        }
    }
}

/// It is saved with the number of its part after it.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedFooting<T> {
    collider: ColliderHandle,
    point: [T; 2],
    normal: [T; 2],
}

impl<T: Real> SavedFooting<T> {
    fn of(Footing { collider, part, point, normal }: Footing<T>) -> (Self, u32) {
        (Self { collider, point: [point.x, point.y], normal: [normal.x, normal.y] }, part)
    }

    /// The normal is a unit vector only to rounding, and keeps its bits.
    fn build((saved, part): (Self, u32)) -> Result<Footing<T>, Error> {
        let point = within("point", saved.point, check::greatest_reach())?;
        let normal = within("normal", saved.normal, T::of(1.001))?;
        Ok(Footing { collider: saved.collider, part, point, normal })
    }
}

fn within<T: Real>(name: &'static str, [x, y]: [T; 2], most: T) -> Result<Vec2<T>, Error> {
    let part = |value| check::between(name, value, -most, most);
    Ok(Vec2::new(part(x)?, part(y)?))
}

impl<T: Real> SavedCharacter<T> {
    fn of(character: &Character<T>) -> Self {
        let memory = &character.memory;
        Self {
            up: character.up().map(Into::into),
            skin: character.skin(),
            max_slope: character.max_slope(),
            step_height: character.step_height(),
            step_width: character.step_width(),
            snap_distance: character.snap_distance,
            nudge_distance: character.nudge_distance(),
            drop_groups: character.drop_groups(),
            position: memory.position.map(|position| [position.x, position.y]),
            floor: memory.floor.map(SavedFooting::of),
            carry: [memory.carry.x, memory.carry.y],
            dropped: memory.dropped.map(SavedFooting::of),
            wants_to_drop: memory.wants_to_drop,
            is_inside: memory.is_inside,
            crushers: List(memory.crushers.iter().copied().map(SavedFooting::of).collect()),
            riders: List(
                memory.riders.iter().map(|it| (it.collider, it.steps, it.is_late)).collect(),
            ),
            neighbours: List(
                memory.neighbours.iter().map(|it| (it.collider, Pose(it.pose))).collect(),
            ),
        }
    }

    fn build(self) -> Result<Character<T>, Error> {
        let mut character = self
            .up
            .map_or(Ok(Character::top_down()), Character::new)?
            .with_max_slope(self.max_slope)?
            .with_step_height(self.step_height)?
            .with_step_width(self.step_width)?
            .with_nudge_distance(self.nudge_distance)?
            .with_drop_groups(self.drop_groups);
        if let Some(skin) = self.skin {
            character = character.with_skin(skin)?;
        }
        if let Some(distance) = self.snap_distance {
            character = character.with_snap_distance(distance)?;
        }
        let neighbour = |(collider, pose): (_, Pose<T>)| Neighbour { collider, pose: pose.0 };
        character.memory = Memory {
            position: self.position.map(|it| check::point("position", it)).transpose()?,
            floor: self.floor.map(SavedFooting::build).transpose()?,
            carry: within("carry", self.carry, check::greatest_reach())?,
            dropped: self.dropped.map(SavedFooting::build).transpose()?,
            wants_to_drop: self.wants_to_drop,
            is_inside: self.is_inside,
            crushers: self
                .crushers
                .0
                .into_iter()
                .map(SavedFooting::build)
                .collect::<Result<_, _>>()?,
            riders: self
                .riders
                .0
                .into_iter()
                .map(|(collider, steps, is_late)| Rider { collider, steps, is_late })
                .collect(),
            neighbours: self.neighbours.0.into_iter().map(neighbour).collect(),
        };
        Ok(character)
    }
}

impl<T: Real + Serialize> Serialize for Character<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Versioned::Second(SavedCharacter::of(self)).serialize(serializer)
    }
}

impl<'de, T: Real + Deserialize<'de>> Deserialize<'de> for Character<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let saved = match Versioned::deserialize(deserializer)? {
            Versioned::First(first) => first.into(),
            Versioned::Second(saved) => saved,
        };
        saved.build().map_err(de::Error::custom)
    }
}
