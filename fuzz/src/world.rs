//! Sequences of operations on a world, against a plain list that tests every pair.

use std::collections::HashSet;

use arbitrary::{Error::IncorrectFormat, Result, Unstructured};
use narrowphase::prelude::*;
use narrowphase::world::Touch;

use crate::calls::{self, Scalar, narrow, wide};
use crate::casts::Grid;
use crate::checks;

pub fn run<T: Scalar>(input: &mut Unstructured) -> Result<()> {
    let mut grid = Grid(input);
    let mut model = Model::<T>::default();
    while !grid.0.is_empty() {
        // A refused operation changes nothing, so the sequence goes on.
        let outcome = model.operate(&mut grid);
        checks::show(&outcome);
    }
    model.update().map_err(|_| IncorrectFormat)
}

#[derive(Default)]
struct Model<T: Scalar> {
    world: CollisionWorld<T>,
    /// Every handle given out, with its collider until that is removed.
    entries: Vec<(ColliderHandle, Option<Entry<T>>)>,
    /// What the events have said.
    touches: HashSet<(ColliderHandle, ColliderHandle)>,
}

#[derive(Debug)]
struct Entry<T: Scalar> {
    shape: Shape<T>,
    pose: Pose<T>,
    groups: Groups,
    is_fixed: bool,
    is_sensor: bool,
}

impl<T: Scalar> Model<T> {
    fn operate(&mut self, grid: &mut Grid) -> Result<(), Error> {
        let operation = grid.below(14);
        match operation {
            0..=2 => return self.insert(grid),
            3 | 4 => return self.update(),
            5 => return self.world.set_margin(grid.length()),
            6 => {
                self.world = self.world.clone();
                return Ok(());
            }
            _ if self.entries.is_empty() => return Ok(()),
            _ => {}
        }
        let index = grid.below(self.entries.len());
        let (handle, slot) = &mut self.entries[index];
        let (handle, world) = (*handle, &mut self.world);
        let Some(entry) = slot else {
            assert_eq!(world.set_pose(handle, Pose::IDENTITY), Err(Error::StaleHandle));
            assert!(world.remove(handle).is_err() && !world.contains(handle));
            return Ok(());
        };
        let outcome = match operation {
            7 => {
                *slot = None;
                world.remove(handle).map(drop)
            }
            8 => {
                entry.shape = shape(grid)?;
                world.set_shape(handle, entry.shape.clone()).map(drop)
            }
            9 => {
                entry.groups = groups(grid);
                world.set_groups(handle, entry.groups)
            }
            10 => {
                entry.is_sensor ^= true;
                world.set_sensor(handle, entry.is_sensor)
            }
            11 => {
                entry.pose = pose(grid)?;
                world.set_pose(handle, entry.pose)
            }
            _ => {
                let step = wide([grid.number::<T>(), grid.number()]) / 16.0;
                entry.pose =
                    entry.pose.with_translation(narrow(wide(entry.pose.translation()) + step))?;
                world.set_poses(&[(handle, entry.pose)])
            }
        };
        assert_eq!(outcome, Ok(()));
        Ok(())
    }

    fn insert(&mut self, grid: &mut Grid) -> Result<(), Error> {
        let (shape, pose, groups) = (shape(grid)?, pose(grid)?, groups(grid));
        let (is_fixed, is_sensor) = (grid.below(4) == 3, grid.below(4) == 3);
        let collider = Collider::new(shape.clone(), pose).with_groups(groups);
        let collider = if is_fixed { collider.fixed() } else { collider };
        let handle = self.world.insert(if is_sensor { collider.sensor() } else { collider });
        assert!(self.entries.iter().all(|(old, _)| *old != handle), "a handle came twice");
        self.entries.push((handle, Some(Entry { shape, pose, groups, is_fixed, is_sensor })));
        Ok(())
    }

    fn update(&mut self) -> Result<(), Error> {
        self.world.update()?;
        for event in self.world.events() {
            let alternates = match *event {
                Event::Began(Touch { a, b, .. }) => self.touches.insert((a, b)),
                Event::Ended(Touch { a, b, .. }) => self.touches.remove(&(a, b)),
            };
            assert!(alternates, "{event:?}");
        }
        assert_eq!(self.touches, self.world.touches().map(|touch| (touch.a, touch.b)).collect());

        let mut live: Vec<_> = (self.entries.iter())
            .filter_map(|(handle, entry)| Some((*handle, entry.as_ref()?)))
            .collect();
        live.sort_by_key(|(handle, _)| handle.index());
        assert_eq!(live.len(), self.world.len());
        let mut contacts = self.world.contacts().peekable();
        for (index, &(handle_a, a)) in live.iter().enumerate() {
            for &(handle_b, b) in &live[index + 1..] {
                let found = contacts.next_if(|pair| (pair.a, pair.b) == (handle_a, handle_b));
                let separation = found.map(|pair| least(pair.manifolds));
                self.check_pair([a, b], separation, self.touches.contains(&(handle_a, handle_b)));
            }
        }
        assert!(contacts.next().is_none(), "a contact is stale or out of order");
        Ok(())
    }

    fn check_pair(&self, entries @ [a, b]: [&Entry<T>; 2], separation: Option<f64>, touches: bool) {
        let may_meet = a.groups.allows(b.groups) && !(a.is_fixed && b.is_fixed);
        let is_solid = !(a.is_sensor || b.is_sensor);
        assert!(may_meet || !touches, "{entries:?}");
        assert!((may_meet && is_solid) || separation.is_none(), "{entries:?}");
        if !may_meet {
            return;
        }
        let apart = (wide(a.pose.translation()) - wide(b.pose.translation())).norm();
        let (margin, slack) = (self.world.margin().into(), 32.0 * T::EPSILON * (32.0 + apart));
        let [a, b] = entries.map(|entry| calls::at(&entry.shape, entry.pose));
        let distance = calls::signed_distance(a, b);
        // A touch ends beyond the margin plus the rounding of world coordinates.
        let rounding = 64.0 * T::EPSILON * wide(a.pose().translation()).norm();
        assert!(!touches || distance <= margin + 8.0 * slack + rounding, "{distance}: {entries:?}");
        if !is_solid {
            assert!(touches || distance >= -slack, "{distance}: {entries:?}");
            return;
        }
        let expected = least(&calls::manifolds(a, b, margin));
        match separation {
            Some(found) if expected.is_finite() => {
                assert!((found - expected).abs() <= slack, "{found}, not {expected}: {entries:?}");
            }
            Some(found) => assert!(found >= margin - slack, "{found}: {entries:?}"),
            None => assert!(expected >= margin - slack, "{expected}: {entries:?}"),
        }
        assert!(touches || expected >= 0.5 * margin - slack, "{expected}: {entries:?}");
    }
}

fn least<T: Scalar, D>(manifolds: &[Manifold<T, D>]) -> f64 {
    manifolds.iter().map(|manifold| manifold.separation().into()).fold(f64::INFINITY, f64::min)
}

fn shape<T: Scalar>(grid: &mut Grid) -> Result<Shape<T>, Error> {
    match grid.below(16) {
        14 => Ok(HalfPlane::new([grid.number::<T>(), grid.number()])?.into()),
        15 => grid.level(),
        _ => grid.convex(),
    }
}

/// In one of a few clusters, some of them far away.
fn pose<T: Scalar>(grid: &mut Grid) -> Result<Pose<T>, Error> {
    let cluster = [[0.0, 0.0], [0.0, 0.0], [8.0, 0.0], [0.0, 12.0], [-1e6, 1e4]][grid.below(5)];
    Pose::from_translation(narrow(cluster))?.compose(grid.pose()?)
}

fn groups(grid: &mut Grid) -> Groups {
    Groups::new(!(grid.below(4) as u32), [u32::MAX, 1, 2][grid.below(3)])
}
