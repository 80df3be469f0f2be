//! What every step must obey.

use narrowphase::prelude::*;

use super::level::*;
use super::{Fault, Level};

/// How many times faster than it closes a wedge may drive a shape out.
pub const WEDGE: f64 = 8.0;

pub fn ensure(holds: bool, rule: &'static str, note: &dyn std::fmt::Debug) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(Fault { rule, details: format!("{note:?}") }) }
}

/// One step of one character. Places and velocities are in cells.
pub struct Turn<'a, T: Real> {
    pub stage: &'a Stage,
    pub time: f64,
    pub from: V,
    pub velocity: V,
    /// Whether it jumps, or asks to drop.
    pub leaves: bool,
    pub last: Option<&'a CharacterStep<T>>,
    pub step: &'a CharacterStep<T>,
}

pub struct Referee<'a> {
    pub level: Level,
    pub blocks: Vec<Shape<f64>>,
    pub props: &'a [Prop],
    pub handles: &'a [ColliderHandle],
}

/// The signed distance in cells, up to 2.
fn gap(stage: &Stage, shape: &Shape<f64>, place: V, other: Placed<f64>) -> f64 {
    let contact = query::contact(shape.at(stage.pose(place, 0.0)), other, 2.0 * stage.cell);
    contact.map_or(2.0, |it| it.distance / stage.cell)
}

fn gap_to_prop(stage: &Stage, place: V, prop: &Prop, time: f64) -> f64 {
    gap(stage, &stage.hero(), place, prop.shape(stage).at(prop.pose(stage, time)))
}

impl Referee<'_> {
    /// From a shape to the ground, and to the solid props that `count`.
    fn gap(
        &self,
        stage: &Stage,
        shape: &Shape<f64>,
        place: V,
        time: f64,
        counts: fn(&Prop) -> bool,
    ) -> f64 {
        let near = self
            .blocks
            .iter()
            .enumerate()
            .filter(|(column, _)| (*column as f64 - place.x).abs() < 4.0);
        let ground = near.map(|(_, block)| gap(stage, shape, place, block.at(stage.frame)));
        let props = self.props.iter().filter(|it| !it.is_one_way && counts(it));
        let props =
            props.map(|it| gap(stage, shape, place, it.shape(stage).at(it.pose(stage, time))));
        ground.chain(props).fold(2.0, f64::min)
    }

    fn gap_to_all(&self, stage: &Stage, place: V, time: f64) -> f64 {
        self.gap(stage, &stage.hero(), place, time, |_| true)
    }

    /// Whether the middle of the shape can get from one place to another by at most one bend, within
    /// `length`, without meeting what stands still.
    fn has_path(&self, stage: &Stage, from: V, to: V, length: f64) -> bool {
        let is_clear = |from: V, to: V| {
            let line = Segment::new([0.0, 0.0], (to - from) * stage.cell).unwrap().into();
            self.gap(stage, &line, from, 0.0, |it| it.speed() == 0.0) > 0.0
        };
        let bends = (-8..=8)
            .flat_map(|x| (-8..=8).map(move |y| V::new(x.into(), y.into()) * length / 16.0));
        let mut bends = bends.map(|it| it + (from + to) / 2.0);
        is_clear(from, to)
            || bends.any(|it| {
                (it - from).norm() + (to - it).norm() <= length
                    && is_clear(from, it)
                    && is_clear(it, to)
            })
    }

    pub fn check<T: Real>(&self, turn: &Turn<T>) -> Result<(), Fault> {
        let &Turn { stage, time, from, velocity, step, .. } = turn;
        let (to, rounding, duration) =
            (stage.place(step.pose), stage.rounding::<T>(), stage.duration);
        let (gap, is_alone) = (self.gap_to_all(stage, to, time), self.level != Level::Crowded);
        ensure(!step.is_capped, "capped", &())?;
        ensure(step.is_crushed || gap >= -2.0 * rounding, "inside a solid, but not crushed", &gap)?;
        let still = self.gap(stage, &stage.hero(), to, time, |it| it.speed() == 0.0);
        ensure(still >= -2.0 * rounding, "pushed into what stands still", &still)?;
        let is_listed =
            [step.wall, step.ceiling].iter().flatten().all(|it| step.hits().contains(it));
        ensure(is_listed, "a wall or a ceiling is not among the hits", &())?;

        // A machine counts if it was within one of its own steps of the shape, before or after.
        let has_reached = |prop: &&Prop| {
            let gaps = [from, to].map(|place| {
                [time - duration, time].map(|time| gap_to_prop(stage, place, prop, time))
            });
            gaps.as_flattened().iter().any(|&gap| gap <= prop.speed() * duration + 2.0 * SKIN)
        };
        let machine_speed: f64 = self
            .props
            .iter()
            .filter(|it| it.speed() > 0.0)
            .filter(has_reached)
            .map(Prop::speed)
            .sum();
        let deepest =
            self.props.iter().map(|prop| gap_to_prop(stage, to, prop, time)).fold(gap, f64::min);
        ensure(
            !step.is_crushed || !is_alone || deepest < 0.0,
            "crushed, but inside nothing",
            &deepest,
        )?;
        let was_crushed = turn.last.is_some_and(|it| it.is_crushed);
        ensure(
            !step.is_crushed || !is_alone || machine_speed > 0.0,
            "crushed by nothing that moves",
            &gap,
        )?;

        // A wedge that closes drives the character out faster than it closes. One that was crushed comes out
        // when there is room.
        let (moved, travel) = (to - from, velocity.norm() * duration);
        let pushes = machine_speed * duration * if step.hits().len() > 1 { WEDGE } else { 2.0 };
        let [half_width, half_height, radius] = stage.hero;
        let release =
            if was_crushed { 2.0 * (half_width + half_height + 2.0 * radius) } else { 0.0 };
        let explained = travel + pushes + release + stage.nudge + 4.0 * SKIN + rounding;
        let stairs = STEP_HEIGHT.max(SNAP) * (1.0 + (velocity.x.abs() * duration / 0.2).ceil());
        let is_explained = moved.x.abs() <= explained && moved.y.abs() <= explained + stairs;
        ensure(is_explained || !is_alone, "moved too far", &moved)?;
        let longest = (2.0 * (explained + stairs)).max(2.0 * moved.norm());
        ensure(self.has_path(stage, from, to, longest), "its path crosses a solid", &moved)?;
        self.check_one_way_floor(turn)?;
        if machine_speed == 0.0 && is_alone && !was_crushed {
            self.check_among_still(turn)?;
        }
        Ok(())
    }

    /// A one-way prop that bore the character goes on doing so while the character is over its top.
    fn check_one_way_floor<T: Real>(&self, turn: &Turn<T>) -> Result<(), Fault> {
        let &Turn { stage, time, from, step, .. } = turn;
        let floor = turn.last.and_then(|it| it.floor).filter(|_| !turn.leaves && !step.is_crushed);
        let index =
            floor.and_then(|floor| self.handles.iter().position(|&it| it == floor.collider));
        let Some(prop) = index.map(|it| &self.props[it]).filter(|it| it.is_one_way) else {
            return Ok(());
        };
        let (to, pose) = (stage.place(step.pose), prop.pose::<f64>(stage, time));
        let up = pose.transform_vector([0.0, 1.0]);
        let bounds_at = |place: V| {
            stage.hero::<f64>().at(stage.pose(place, 0.0).relative_to(pose).unwrap()).aabb()
        };
        // A floor that has crushed the character and risen past its head is a floor no longer.
        let is_overhead = bounds_at(from).max().y / stage.cell < prop.half_size.y + SKIN;
        if is_overhead && turn.last.is_some_and(|it| it.is_crushed) {
            return Ok(());
        }
        let is_over = |place: V| {
            let lowest = bounds_at(place);
            let along = |x: f64| x.abs() / stage.cell < prop.half_size.x;
            along(lowest.min().x) && along(lowest.max().x)
        };
        let gap = gap_to_prop(stage, to, prop, time);
        let is_walkable = stage.frame.inverse_transform_vector(up).y > 0.7;
        let is_held =
            gap >= -2.0 * stage.rounding::<T>() || !(is_walkable && is_over(from) && is_over(to));
        ensure(is_held, "sank through its one-way floor", &gap)
    }

    fn check_among_still<T: Real>(&self, turn: &Turn<T>) -> Result<(), Fault> {
        let &Turn { stage, time, from, velocity, step, .. } = turn;
        let (to, rounding) = (stage.place(step.pose), stage.rounding::<T>());
        let (moved, free, run) = (to - from, velocity * stage.duration, velocity.x);
        let was_on_floor = turn.last.is_some_and(|it| it.floor.is_some());
        let is_clear = |share: u8| {
            self.gap_to_all(stage, from + free * f64::from(share) / 8.0, time)
                > free.norm() / 8.0 + 2.0 * SKIN
        };
        let is_near = |prop: &Prop| {
            gap_to_prop(stage, from, prop, time) < free.norm() + prop.speed() * stage.duration + 0.1
        };
        let is_near_prop =
            self.props.iter().any(|it| (it.is_one_way || it.speed() > 0.0) && is_near(it));
        let is_free = !was_on_floor && !is_near_prop && (0..=8).all(is_clear);
        ensure(!is_free || (moved - free).norm() <= rounding, "held back in open air", &free)?;
        // A wall that is met in the air takes the speed away too, and may be left behind.
        let is_stopped = run != 0.0 && moved.y.abs() < SKIN && step.velocity == Vector2::zeros();
        if is_stopped && was_on_floor && !turn.leaves && step.floor.is_some() {
            let ahead = self.gap_to_all(stage, to + V::x() * (5.0 * SKIN).copysign(run), time);
            let is_blocked = step.wall.is_some() && (ahead < 0.0 || is_near_prop);
            ensure(is_blocked || step.ceiling.is_some(), "stopped by nothing", &ahead)?;
        }
        if self.level == Level::Walkable && was_on_floor {
            ensure(step.floor.is_some(), "left walkable ground", &())?;
            let is_at_wall = (to.x - COLUMNS as f64 / 2.0).abs() > COLUMNS as f64 / 2.0 - 1.52;
            let least = 0.65 * run.abs() * stage.duration - SKIN / 10.0 - rounding;
            ensure(
                is_at_wall || run == 0.0 || moved.x * run.signum() >= least,
                "stuck on walkable ground",
                &least,
            )?;
            ensure(run != 0.0 || moved.norm() <= SKIN + rounding, "slid while standing", &moved)?;
        }
        Ok(())
    }

    /// Whether the first solid that a shape meets, on a short way down, is too steep to stand on.
    fn sinks_onto_steep(&self, stage: &Stage, place: V, time: f64) -> bool {
        let blocks = self.blocks.iter().map(|it| (it.clone(), stage.frame));
        let props = self.props.iter().map(|it| (it.shape(stage), it.pose(stage, time)));
        let (solids, hero) = (Vec::from_iter(blocks.chain(props)), stage.hero::<f64>());
        let met = |fall: f64| {
            let hero = hero.at(stage.pose(place - V::y() * fall, 0.0));
            let contacts = solids.iter().filter_map(|(it, pose)| {
                query::contact(it.at(*pose), hero, 0.9 * SKIN * stage.cell)
            });
            contacts.min_by(|a, b| a.distance.total_cmp(&b.distance))
        };
        let first = (0..300).find_map(|step| met(SNAP * f64::from(step) / 300.0));
        first.is_some_and(|it| stage.frame.inverse_transform_vector(it.normal).y < MAX_SLOPE.cos())
    }

    /// A change to the shape of `changed` after a step, which gave this pose and left the character on this floor.
    pub fn check_change<T: Real>(
        &self,
        turn: &Turn<T>,
        changed: &Stage,
        pose: Option<Pose<T>>,
        floor: Option<ColliderHandle>,
    ) -> Result<(), Fault> {
        let &Turn { stage, time, step, .. } = turn;
        let (old, height) = (stage.place(step.pose), |stage: &Stage| stage.hero[1] + stage.hero[2]);
        let kept = old + V::y() * (height(changed) - height(stage));
        let Some(new) = pose.map(|pose| stage.place(pose)) else {
            let is_near_one_way = self
                .props
                .iter()
                .any(|it| it.is_one_way && gap_to_prop(changed, kept, it, time) < SKIN);
            let gap = self.gap_to_all(changed, kept, time);
            return ensure(
                gap < SKIN || is_near_one_way,
                "no room, where there is",
                &(gap, changed.hero),
            );
        };
        let gap = self.gap_to_all(changed, new, time);
        ensure(
            gap >= -2.0 * stage.rounding::<T>(),
            "changed its shape into a solid",
            &(gap, changed.hero),
        )?;
        ensure(
            self.has_path(stage, old, new, 2.0),
            "changed its shape through a solid",
            &(new, changed.hero),
        )?;
        let was_over = step.floor.is_some_and(|it| {
            let foot = stage.place(Pose::from_translation(it.point).unwrap());
            (foot.x - old.x).abs() < 0.2 && (new.x - old.x).abs() < SKIN
        });
        // A round shape may lean on the corner of a one-way box that stands on its end. A flat one has no front under it.
        let is_on_end = |(&handle, prop): (_, &Prop)| {
            let front = prop.pose::<f64>(stage, time).transform_vector([0.0, 1.0]);
            step.floor.is_some_and(|it| it.collider == handle)
                && prop.is_one_way
                && stage.frame.inverse_transform_vector(front).y < 0.02
        };
        let was_over = was_over && !self.handles.iter().zip(self.props).any(is_on_end);
        ensure(
            !was_over || floor.is_some() || self.sinks_onto_steep(changed, new, time),
            "lost its floor as it changed its shape",
            &(new, changed.hero),
        )
    }
}
