//! What an optimiser asks: how far the obstacles are, and how that changes with the pose.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use nalgebra::{Point2, Vector2, Vector3};

use super::part::placed;
use super::robot::Mover;
use super::scene::PartId;
use super::{Robot, Scene};
use crate::math::{Pose, Real, Transform, Vec2, check};
use crate::query::{self, Contact};
use crate::sort;

/// Where a robot and an obstacle are nearest. `on_obstacle - on_robot = distance * normal`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Clearance<T: Real> {
    /// The number of the obstacle.
    pub obstacle: usize,
    /// The gap, less the robot's margin. In a collision it is minus the depth, as
    /// [`query::contact`] gives it for the whole shapes. In a slice it is that in one convex part.
    pub distance: T,
    /// The unit vector from the robot toward the obstacle, in the world.
    pub normal: Vector2<T>,
    /// The point on the surface of the robot with its margin, in the world.
    pub on_robot: Point2<T>,
    /// The point on the obstacle's surface, in the world.
    pub on_obstacle: Point2<T>,
    /// The derivatives of `distance` by the robot's x, y and heading, in radians.
    ///
    /// Where two pairs of points are equally near, the distance has a kink, and these are the
    /// derivatives for this pair. They hold for the depth of two convex shapes too. The depth in a
    /// concave shape is not smooth, and they then only lead the point `on_robot` out along the normal.
    pub gradient: Vector3<T>,
}

impl<T: Real> Clearance<T> {
    fn new(obstacle: usize, contact: Contact<T>, frame: Transform<T>) -> Self {
        let Contact { distance, normal, point_a: on_robot, point_b: on_obstacle, .. } = contact;
        let (away, arm) = (-Vec2::from(normal), Vec2::from(on_robot) - frame.translation);
        let gradient = Vector3::new(away.x, away.y, arm.cross(away));
        Self { obstacle, distance, normal, on_robot, on_obstacle, gradient }
    }
}

impl<T: Real> Scene<T> {
    /// The obstacle nearest to the robot at `pose`; `None` in an empty scene.
    ///
    /// A slice keeps only convex parts, so a depth in it is that in one part.
    pub fn clearance(&self, robot: &Robot<T>, pose: Pose<T>) -> Option<Clearance<T>> {
        let mut nearest = None::<Clearance<T>>;
        self.visit_clearances(robot, pose.0, T::INFINITY, &mut |found| {
            let kept = nearest.filter(|nearest| nearest.distance <= found.distance);
            nearest.insert(kept.unwrap_or(found)).distance.vmax(T::ZERO)
        });
        nearest
    }

    /// The clearance of every obstacle that is at most `within` away, nearest first.
    ///
    /// `within` may be infinite. NaN and negative values count as zero.
    pub fn clearances(&self, robot: &Robot<T>, pose: Pose<T>, within: T) -> Vec<Clearance<T>> {
        let (within, mut all) = (check::allowance(within), Vec::new());
        self.visit_clearances(robot, pose.0, within, &mut |found| {
            all.push(found);
            within
        });
        let mut seen = BTreeSet::new();
        nearest_first(&mut all);
        all.retain(|found| seen.insert(found.obstacle));
        all
    }

    /// As [`clearances`](Self::clearances), for every pair of convex parts instead of every obstacle.
    ///
    /// A map is one obstacle, and this gives both walls of its corridor. Each distance is that of two
    /// convex shapes, so it does not jump from one wall to the other, and a depth is that in one part.
    pub fn part_clearances(&self, robot: &Robot<T>, pose: Pose<T>, within: T) -> Vec<Clearance<T>> {
        let (within, mut all) = (check::allowance(within), Vec::new());
        for mover in robot.movers(pose.0) {
            self.search(mover.convex.aabb(), within, |id, _| {
                let contact = query::contact(placed(mover.convex), placed(self.convex(id)), within);
                all.extend(contact.map(|it| Clearance::new(self.obstacle_of(id), it, pose.0)));
                within
            });
        }
        nearest_first(&mut all);
        all
    }

    /// Visits clearances within the limit, among which is each obstacle's least. Each visit returns
    /// the new limit.
    ///
    /// Shapes that are apart are nearest where their parts are. Once parts meet, the solids that they
    /// were cut from are asked instead, each pair once.
    fn visit_clearances(
        &self,
        robot: &Robot<T>,
        frame: Transform<T>,
        mut limit: T,
        visit: &mut dyn FnMut(Clearance<T>) -> T,
    ) {
        let mut asked = BTreeSet::new();
        for (index, mover) in robot.movers(frame).enumerate() {
            limit = self.search(mover.convex.aabb().grown(mover.seam()), limit, |id, limit| {
                let (obstacle, seam) = (self.obstacle_of(id), self.shape(id).seam);
                let (seams, part) = (seam + mover.seam(), placed(self.convex(id)));
                let mut contact = query::contact(placed(mover.convex), part, limit.vmax(seams));
                if contact.is_some_and(|contact| contact.distance + robot.margin() <= seams) {
                    let alone = [mover.whole().is_none(), self.whole_of(id).is_none()];
                    if alone != [true; 2] {
                        let pair = (obstacle, alone[0].then_some(index), alone[1].then_some(id));
                        let solids = || self.contact_of_solids(&mover, id).or(contact);
                        contact = asked.insert(pair).then(solids).flatten();
                    }
                }
                let contact = contact.filter(|contact| contact.distance <= limit);
                contact.map_or(limit, |contact| visit(Clearance::new(obstacle, contact, frame)))
            });
        }
    }

    /// The contact of the solids that a mover and a part were cut from.
    pub(super) fn contact_of_solids(&self, mover: &Mover<T>, id: PartId) -> Option<Contact<T>> {
        let margin = mover.robot.margin();
        let robot = mover.whole().unwrap_or(placed(mover.convex.grown(-margin)));
        let obstacle = self.whole_of(id).unwrap_or(placed(self.convex(id)));
        let mut contact = query::contact(robot, obstacle, T::INFINITY)?;
        contact.distance -= margin;
        contact.point_a += contact.normal * margin;
        Some(contact)
    }
}

fn nearest_first<T: Real>(clearances: &mut [Clearance<T>]) {
    sort::stable_by(clearances, |a, b| a.distance.widen().total_cmp(&b.distance.widen()));
}
