//! The calls of the features `serde` and `union`. They are timed with `--features optional`.

use fastrand::Rng;
use narrowphase::minkowski::union;
use narrowphase::prelude::*;

use super::specimens::{self, arrays};
use super::worlds::Field;
use super::{OURS, VALID, each, race};
use crate::report::Report;

pub fn run(report: &mut Report) {
    for count in [100, 1000] {
        let world = &[Field::new(count).world];
        let save = |world: &CollisionWorld<f32>| serde_json::to_string(world).expect(VALID);
        let text = &[save(&world[0])];
        report.row(&format!("save as JSON, world of {count}"), || {
            race(1, each(OURS, world, save, |_| 0.0))
        });
        report.row(&format!("load from JSON, world of {count}"), || {
            race(
                1,
                each(
                    OURS,
                    text,
                    |it| serde_json::from_str::<CollisionWorld<f32>>(it).expect(VALID),
                    |_| 0.0,
                ),
            )
        });
        report.row(&format!("union, {count} shapes"), || {
            race(
                1,
                each(
                    OURS,
                    world,
                    |it| union(it.iter().map(|it| it.1.placed()), 0.01).expect(VALID),
                    |_| 0.0,
                ),
            )
        });

        let outline = specimens::island(count, &mut Rng::with_seed(1));
        let land = || MultiPolygon::from_rings([arrays(&outline)], FillRule::NonZero).expect(VALID);
        report.row(&format!("MultiPolygon::from_rings, {count}"), || {
            race(1, each(OURS, &[()], |()| land(), |_| 0.0))
        });
        report.row(&format!("MultiPolygon::subtract, {count}"), || {
            let (land, tool) = (land(), Circle::new(2.0).expect(VALID));
            let dig = move |at: &parry2d::math::Vector| {
                let (mut land, pose) =
                    (land.clone(), Pose::from_translation(at.to_array()).expect(VALID));
                land.subtract(tool.at(pose), 0.05).expect(VALID);
                land
            };
            race(20, each(OURS, &outline[..20], dig, |_| 0.0))
        });
    }
}
