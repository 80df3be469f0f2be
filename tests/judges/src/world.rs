//! A world and a plain list of what it should hold, taken through the same operations. Each update is
//! compared with testing every pair. The fuzzer runs this too.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use narrowphase::prelude::*;
use narrowphase::world::Touch;

/// A collider's value is its team, and a contact point's data the bits of its pair's handles.
pub type World<T> = CollisionWorld<T, u8, [u64; 2]>;
type Pair = [ColliderHandle; 2];

/// Where the operations and their arguments come from.
pub trait Choices<T: Real> {
    fn below(&mut self, count: usize) -> usize;
    fn shape(&mut self) -> Result<Shape<T>, Error>;
    /// Somewhere in the world.
    fn pose(&mut self) -> Result<Pose<T>, Error>;
    /// A step no longer than a few shapes.
    fn offset(&mut self) -> Result<Pose<T>, Error>;
    fn margin(&mut self) -> T;
}

/// The user's predicate: members of a team do not meet, but 0 is no team.
fn may_meet(one: u8, other: u8) -> bool {
    one == 0 || one != other
}

#[derive(Clone, Debug)]
struct Entry<T: Real> {
    shape: Shape<T>,
    pose: Pose<T>,
    /// Where its sweep starts.
    start: Pose<T>,
    /// Whether it has been off since the last update, so that its sweep starts where it ends.
    appears: bool,
    /// Its body, and its pose there.
    body: Option<(BodyHandle, Pose<T>)>,
    groups: Groups,
    margin: T,
    one_way: Option<Vector2<T>>,
    team: u8,
    is_fixed: bool,
    is_sensor: bool,
    is_swept: bool,
    is_enabled: bool,
}

/// How often the checks had something to check.
#[derive(Debug, Default)]
pub struct Counts {
    pub contacts: usize,
    pub events: usize,
    pub filtered: usize,
    pub crossings: usize,
    pub carried: usize,
    pub let_through: usize,
}

pub struct Model<T: Real> {
    pub world: World<T>,
    /// A copy made at some time, which gets every operation too and must not drift apart.
    twin: World<T>,
    /// Makes such a copy by way of a file.
    reload: fn(&World<T>) -> World<T>,
    entries: BTreeMap<ColliderHandle, Entry<T>>,
    bodies: BTreeMap<BodyHandle, Pose<T>>,
    stale: Vec<ColliderHandle>,
    colliders_apart: BTreeSet<Pair>,
    bodies_apart: BTreeSet<[BodyHandle; 2]>,
    /// What the events have said.
    touches: BTreeSet<Pair>,
    pub counts: Counts,
}

fn sorted<H: Ord>(mut pair: [H; 2]) -> [H; 2] {
    pair.sort();
    pair
}

fn pick<K: Copy, V>(map: &BTreeMap<K, V>, index: usize) -> Option<K> {
    map.keys().nth(index % map.len().max(1)).copied()
}

fn least<T: Real, D>(manifolds: &[Manifold<T, D>]) -> f64 {
    manifolds.iter().map(|manifold| manifold.separation().to_double()).fold(f64::INFINITY, f64::min)
}

/// Operations. One that is refused changes nothing.
impl<T: Real> Model<T> {
    pub fn new(reload: fn(&World<T>) -> World<T>) -> Self {
        let (world, twin, entries, bodies, stale) = Default::default();
        let (colliders_apart, bodies_apart, touches, counts) = Default::default();
        Self {
            world,
            twin,
            reload,
            entries,
            bodies,
            stale,
            colliders_apart,
            bodies_apart,
            touches,
            counts,
        }
    }

    fn both<R: PartialEq + Debug>(&mut self, operation: impl Fn(&mut World<T>) -> R) -> R {
        let outcome = operation(&mut self.world);
        assert_eq!(outcome, operation(&mut self.twin));
        outcome
    }

    pub fn insert(&mut self, choices: &mut impl Choices<T>) -> Result<(), Error> {
        let body = pick(&self.bodies, choices.below(64)).filter(|_| choices.below(3) == 1);
        let local = if body.is_some() { choices.offset()? } else { choices.pose()? };
        let pose = body.map_or(Ok(local), |body| self.bodies[&body].compose(local))?;
        let [is_fixed, is_sensor, is_swept] = [5, 6, 8].map(|odds| choices.below(odds) == 1);
        let entry = Entry {
            shape: choices.shape()?,
            pose,
            start: pose,
            appears: false,
            body: body.map(|body| (body, local)),
            groups: Groups::ALL,
            margin: T::zero(),
            one_way: None,
            team: 0,
            is_fixed,
            is_sensor,
            is_swept,
            is_enabled: true,
        };
        let mut collider = Collider::new(entry.shape.clone(), local).with_user(0);
        let settings = [Collider::fixed, Collider::sensor, Collider::swept];
        for (setting, is_on) in settings.into_iter().zip([is_fixed, is_sensor, is_swept]) {
            collider = if is_on { setting(collider) } else { collider };
        }
        let handle = self.both(|world| match body {
            Some(body) => world.attach(body, collider.clone()),
            None => Ok(world.insert(collider.clone())),
        })?;
        assert!(!self.stale.contains(&handle) && self.entries.insert(handle, entry).is_none());
        Ok(())
    }

    /// Does any one thing but an update.
    pub fn change(&mut self, choices: &mut impl Choices<T>) -> Result<(), Error> {
        match choices.below(40) {
            0..3 => self.insert(choices),
            3..11 => self.change_body(choices),
            11 => self.change_world(choices),
            _ => self.change_collider(choices),
        }
    }

    fn change_world(&mut self, choices: &mut impl Choices<T>) -> Result<(), Error> {
        match choices.below(6) {
            0 => {
                let margin = choices.margin();
                self.both(|world| world.set_margin(margin))?;
            }
            1 => self.twin.clone_from(&self.world),
            2 | 3 => self.twin = (self.reload)(&self.world),
            4 => self.twin.shrink_to_fit(),
            _ => {
                let Some(&stale) = self.stale.last() else { return Ok(()) };
                assert_eq!(self.world.set_enabled(stale, false), Err(Error::StaleHandle));
                assert_eq!(
                    self.world.contacts_of(stale).count() + self.world.touches_of(stale).count(),
                    0
                );
            }
        }
        Ok(())
    }

    fn change_body(&mut self, choices: &mut impl Choices<T>) -> Result<(), Error> {
        let (body, operation) = (pick(&self.bodies, choices.below(64)), choices.below(16));
        let Some(body) = body.filter(|_| operation > 1) else {
            let pose = choices.pose()?;
            let body = self.both(|world| world.insert_body(pose));
            assert!(self.bodies.insert(body, pose).is_none());
            return Ok(());
        };
        let is_member = |entry: &Entry<T>| entry.body.is_some_and(|(owner, _)| owner == body);
        match operation {
            2 => {
                let count = self.both(|world| world.remove_body(body).map(|all| all.len()))?;
                let members = self.entries.iter().filter(|(_, entry)| is_member(entry));
                let members: Vec<_> = members.map(|(&handle, _)| handle).collect();
                assert_eq!(count, members.len());
                members.into_iter().for_each(|handle| self.forget(handle));
                self.bodies.remove(&body);
            }
            3..7 => {
                let other = pick(&self.bodies, choices.below(64)).unwrap_or(body);
                let collide = !self.bodies_apart.insert(sorted([body, other]));
                if collide {
                    self.bodies_apart.remove(&sorted([body, other]));
                }
                self.both(|world| world.set_bodies_collide(body, other, collide))?;
            }
            _ => {
                let pose = self.bodies[&body].compose(choices.offset()?)?;
                self.both(|world| world.set_body_pose(body, pose))?;
                self.bodies.insert(body, pose);
                for entry in self.entries.values_mut().filter(|entry| is_member(entry)) {
                    entry.pose = pose.compose(entry.body.expect("it is a member").1)?;
                }
            }
        }
        Ok(())
    }

    fn forget(&mut self, handle: ColliderHandle) {
        self.entries.remove(&handle);
        self.stale.push(handle);
    }

    fn change_collider(&mut self, choices: &mut impl Choices<T>) -> Result<(), Error> {
        let Some(handle) = pick(&self.entries, choices.below(1024)) else { return Ok(()) };
        let mut entry = self.entries[&handle].clone();
        let [is_on, is_off] = [3, 3].map(|odds| choices.below(odds) == 1);
        match choices.below(28) {
            0 | 1 => {
                self.both(|world| world.remove(handle).map(drop))?;
                self.forget(handle);
                return Ok(());
            }
            2 => {
                entry.shape = choices.shape()?;
                self.both(|world| world.set_shape(handle, entry.shape.clone()))
            }
            3 => {
                entry.groups =
                    Groups::new(!(choices.below(4) as u32), [u32::MAX, 1, 2][choices.below(3)]);
                self.both(|world| world.set_groups(handle, entry.groups))
            }
            4 => {
                entry.is_sensor = is_on;
                self.both(|world| world.set_sensor(handle, is_on))
            }
            5 => {
                entry.is_fixed = is_on;
                self.both(|world| world.set_fixed(handle, is_on))
            }
            6 => {
                entry.is_swept = is_on;
                self.both(|world| world.set_swept(handle, is_on))
            }
            7 => {
                entry.appears |= !entry.is_enabled;
                entry.is_enabled = !is_off;
                self.both(|world| world.set_enabled(handle, !is_off))
            }
            8 => {
                entry.margin = choices.margin();
                self.both(|world| world.set_collider_margin(handle, entry.margin))
            }
            9 => {
                entry.one_way = is_on.then(Vector2::y);
                self.both(|world| match entry.one_way {
                    Some(direction) => world.set_one_way(handle, direction),
                    None => world.clear_one_way(handle),
                })
            }
            10 => {
                entry.team = choices.below(3) as u8;
                self.both(|world| world.user_mut(handle).map(|team| *team = entry.team));
                self.both(|world| world.refilter(handle))
            }
            11 | 12 => {
                let near = self.world.query().overlapping(entry.shape.at(entry.pose));
                let other = near.last().unwrap_or(handle);
                let collide = !self.colliders_apart.insert(sorted([handle, other]));
                if collide {
                    self.colliders_apart.remove(&sorted([handle, other]));
                }
                self.both(|world| world.set_colliders_collide(other, handle, collide))
            }
            13 => {
                (entry.start, entry.appears) = (entry.pose, false);
                self.both(|world| world.skip_sweep(handle))
            }
            operation => self.move_collider(handle, &mut entry, operation, choices),
        }?;
        self.entries.insert(handle, entry);
        Ok(())
    }

    fn move_collider(
        &mut self,
        handle: ColliderHandle,
        entry: &mut Entry<T>,
        operation: usize,
        choices: &mut impl Choices<T>,
    ) -> Result<(), Error> {
        if let Some((body, local)) = &mut entry.body {
            assert_eq!(self.world.set_pose(handle, entry.pose), Err(Error::Attached));
            *local = choices.offset()?;
            entry.pose = self.bodies[body].compose(*local)?;
            return self.both(|world| world.set_local_pose(handle, *local));
        }
        let is_jump = operation < 18;
        entry.pose =
            if is_jump { choices.pose()? } else { entry.pose.compose(choices.offset()?)? };
        self.both(|world| match operation % 2 {
            0 => world.set_pose(handle, entry.pose),
            _ => world.set_poses(&[(handle, entry.pose)]),
        })
    }
}

/// The checks.
impl<T: Real> Model<T> {
    pub fn update(&mut self) -> Result<(), Error> {
        self.both(|world| world.update_with(|(_, a), (_, b)| may_meet(*a.user(), *b.user())))?;
        let (world, twin) = (&self.world, &self.twin);
        assert!(world.contacts().eq(twin.contacts()) && world.touches().eq(twin.touches()));
        assert_eq!((world.events(), world.swept_hits()), (twin.events(), twin.swept_hits()));

        let before = self.touches.clone();
        self.check_events();
        self.check_lists();
        let mut entries = std::mem::take(&mut self.entries);
        for entry in entries.values_mut().filter(|entry| entry.appears) {
            (entry.start, entry.appears) = (entry.pose, false);
        }
        let reaches: Vec<_> =
            entries.iter().map(|(&handle, it)| (handle, it, it.reach())).collect();
        let mut unexplained: BTreeSet<Pair> =
            self.world.contacts().map(|it| [it.a, it.b]).collect();
        unexplained.extend(&self.touches);
        for (index, &(a, one, (center, radius))) in reaches.iter().enumerate() {
            for &(b, other, (other_center, other_radius)) in &reaches[index + 1..] {
                let gap = (center - other_center).norm() - radius - other_radius;
                if unexplained.remove(&[a, b]) || gap <= self.world.margin().to_double() + 0.5 {
                    self.check_pair([a, b], [one, other], before.contains(&[a, b]));
                }
            }
        }
        assert!(unexplained.is_empty(), "{unexplained:?}");
        self.entries = entries;
        self.entries.values_mut().for_each(|entry| entry.start = entry.pose);
        self.check_and_write_data();
        Ok(())
    }

    fn check_events(&mut self) {
        for event in self.world.events() {
            let alternates = match *event {
                Event::Began(Touch { a, b, .. }) => {
                    let is_stale =
                        |pair: &Pair| pair.iter().any(|it| !self.entries.contains_key(it));
                    assert!(!self.touches.iter().any(is_stale), "{event:?} came too early");
                    self.touches.insert([a, b])
                }
                Event::Ended(Touch { a, b, .. }) => self.touches.remove(&[a, b]),
            };
            assert!(alternates, "{event:?}");
        }
        assert_eq!(self.touches, self.world.touches().map(|touch| [touch.a, touch.b]).collect());
        self.counts.events += self.world.events().len();
    }

    /// The world has the model's colliders, and the lists of one collider are parts of the whole.
    fn check_lists(&self) {
        let world = &self.world;
        assert!(world.iter().map(|(handle, _)| handle).eq(self.entries.keys().copied()));
        assert!(world.bodies().eq(self.bodies.keys().copied()));
        assert!(world.contacts().is_sorted_by_key(|pair| [pair.a.index(), pair.b.index()]));
        assert!(world.swept_hits().is_sorted_by(|a, b| a.hit.time <= b.hit.time));
        let (mut contacts, mut touches) =
            (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
        for pair in world.contacts() {
            [pair.a, pair.b].into_iter().for_each(|it| contacts.entry(it).or_default().push(pair));
        }
        for touch in world.touches() {
            [touch.a, touch.b]
                .into_iter()
                .for_each(|it| touches.entry(it).or_default().push(touch));
        }
        for (&handle, entry) in &self.entries {
            let body = entry.body.map(|(body, _)| body);
            assert_eq!((world[handle].pose(), world.body_of(handle)), (entry.pose, body));
            assert_eq!(world.local_pose(handle), Some(entry.body.map_or(entry.pose, |it| it.1)));
            assert!(body.is_none_or(|body| world.colliders_of(body).any(|it| it == handle)));
            assert!(world.contacts_of(handle).eq(contacts.remove(&handle).unwrap_or_default()));
            assert!(world.touches_of(handle).eq(touches.remove(&handle).unwrap_or_default()));
        }
    }

    fn passes_filters(&self, handles: Pair, [a, b]: [&Entry<T>; 2]) -> bool {
        let bodies = a.body.zip(b.body).map(|((one, _), (other, _))| sorted([one, other]));
        (a.is_enabled && b.is_enabled && !(a.is_fixed && b.is_fixed))
            && (a.groups.allows(b.groups) && may_meet(a.team, b.team))
            && bodies.is_none_or(|it| it[0] != it[1] && !self.bodies_apart.contains(&it))
            && !self.colliders_apart.contains(&handles)
    }

    fn check_pair(&mut self, handles: Pair, entries @ [a, b]: [&Entry<T>; 2], was_touching: bool) {
        let contact = self.world.contact_between(handles[1], handles[0]);
        let touches = self.touches.contains(&handles);
        if !self.passes_filters(handles, entries) {
            assert!(contact.is_none() && !touches, "{entries:?}");
            self.counts.filtered += 1;
            return;
        }
        let epsilon = T::default_epsilon().to_double();
        let [place_a, place_b] = entries.map(|entry| entry.pose.translation().map(T::to_double));
        let slack = 32.0 * epsilon * (32.0 + (place_a - place_b).norm());
        // Touches and sweeps also see the rounding of world coordinates.
        let far = entries.map(|entry| entry.start.translation().map(T::to_double).norm());
        let rounding = 8.0 * slack + 64.0 * epsilon * (place_a.norm() + far[0] + far[1]);
        let (margin, placed) = (self.world.margin(), entries.map(|it| it.shape.at(it.pose)));
        let is_sensor = a.is_sensor || b.is_sensor;
        let is_one_way = !is_sensor && (a.one_way.is_some() || b.one_way.is_some());

        let hit = self.world.swept_hits().iter().find(|it| [it.touch.a, it.touch.b] == handles);
        if let Some(SweptHit { hit, .. }) = hit {
            let gap = signed_distance(entries, hit.time.to_double());
            assert!((a.is_swept || b.is_swept) && touches, "{entries:?}");
            assert!(hit.kind == HitKind::Capped || gap <= rounding, "{hit:?}: {entries:?}");
            self.counts.crossings += usize::from(!query::intersects(placed[0], placed[1]));
        } else {
            let distance = query::distance(placed[0], placed[1]).to_double();
            assert!(
                !touches || distance <= margin.to_double() + rounding,
                "{distance}: {entries:?}"
            );
            let is_convex = entries.iter().all(|entry| entry.shape.as_support_map().is_some());
            if (a.is_swept || b.is_swept) && is_convex && !(touches || was_touching || is_one_way) {
                for time in (0..=16).map(|step| f64::from(step) / 16.0) {
                    assert!(signed_distance(entries, time) >= -rounding, "at {time}: {entries:?}");
                }
            }
        }
        if is_sensor {
            assert!(
                contact.is_none() && (touches || signed_distance(entries, 1.0) >= -slack),
                "{entries:?}"
            );
            return;
        }

        let reach = margin + a.margin + b.margin;
        let expected = query::manifolds(placed[0], placed[1], reach);
        let manifolds = contact.map_or(&[][..], |pair| pair.manifolds);
        let (found, wanted, reach) = (least(manifolds), least(&expected), reach.to_double());
        self.counts.contacts += manifolds.len();
        assert!(touches || found > 0.5 * margin.to_double(), "{found}: {entries:?}");
        if is_one_way {
            let facing = |normal: Vector2<T>| a.facing(normal).min(b.facing(-normal));
            assert!(manifolds.iter().all(|it| facing(it.normal()) >= 0.499), "{entries:?}");
            // A shape with a corner on a corner can have either of two normals.
            let is_clear = |it: &Manifold<T>| {
                facing(it.normal()) > 0.501 && it.separation().to_double() > slack
            };
            if !expected.iter().all(is_clear) {
                self.counts.let_through += usize::from(manifolds.is_empty());
                return;
            }
        }
        let agrees = (found - wanted).abs() <= slack || found.min(wanted) >= reach - slack;
        assert!(agrees, "{found}, not {wanted}: {entries:?}");
    }

    /// A point has either no data or that of its own pair. Then all get that of their pair.
    fn check_and_write_data(&mut self) {
        let tag = |key: ContactKey| [key.a().to_bits(), key.b().to_bits()];
        let keys: Vec<_> = self.world.contacts().map(|pair| pair.key()).collect();
        for key in keys {
            let pair = self.world.contact_mut(key).expect("the key is fresh");
            for point in pair.manifolds.iter_mut().flat_map(Manifold::points_mut) {
                assert!(point.data == [0; 2] || point.data == tag(key));
                self.counts.carried += usize::from(point.data == tag(key));
                point.data = tag(key);
            }
        }
        for pair in self.twin.contacts_mut() {
            let points = pair.manifolds.iter_mut().flat_map(Manifold::points_mut);
            points.for_each(|point| point.data = tag(ContactKey::new(pair.b, pair.a)));
        }
    }
}

impl<T: Real> Entry<T> {
    /// The point that it turns about, in its own frame.
    fn pivot(&self) -> Point2<T> {
        self.body
            .map_or(Point2::origin(), |(_, local)| local.inverse_transform_point(Point2::origin()))
    }

    /// Its pose a fraction of the way through its sweep.
    fn pose_at(&self, time: f64) -> Pose<T> {
        let turned = self.start.interpolate(self.pose, T::from_double(time)).unwrap();
        let [from, to] = [self.start, self.pose].map(|pose| pose.transform_point(self.pivot()));
        let origin =
            from + (to - from) * T::from_double(time) - turned.transform_vector(self.pivot());
        if time == 1.0 { self.pose } else { turned.with_translation(origin).unwrap() }
    }

    /// The centre and the radius of a disc that holds it and its margin all through its sweep.
    fn reach(&self) -> (Vector2<f64>, f64) {
        let [from, to] =
            [self.start, self.pose].map(|it| it.transform_point(self.pivot()).map(T::to_double));
        let circle = self.shape.at(Pose::IDENTITY).bounding_circle();
        let arm = ((circle.center - self.pivot()).norm() + circle.radius + self.margin).to_double();
        ((from.coords + to.coords) / 2.0, (to - from).norm() / 2.0 + arm)
    }

    /// The cosine between an outward normal and the one-way direction; 1 if there is none.
    fn facing(&self, normal: Vector2<T>) -> f64 {
        self.one_way.map_or(1.0, |it| self.pose.transform_vector(it).dot(&normal).to_double())
    }
}

fn signed_distance<T: Real>(entries: [&Entry<T>; 2], time: f64) -> f64 {
    let [a, b] = entries.map(|entry| entry.shape.at(entry.pose_at(time)));
    query::contact(a, b, T::from_double(f64::INFINITY))
        .map_or(f64::INFINITY, |it| it.distance.to_double())
}
