//! Recorded scenes: some bodies, and a pose for each in each frame. See `docs/examples.md`.

use std::path::Path;

use anyhow::{Context, ensure};
use narrowphase::prelude::*;
use serde::Deserialize;

use super::format::{PoseRecord, ShapeRecord, scalar};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SceneRecord {
    margin: f64,
    bodies: Vec<BodyRecord>,
    frames: Vec<Vec<PoseRecord>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BodyRecord {
    shape: ShapeRecord,
    #[serde(default)]
    fixed: bool,
}

/// A checked scene: it has a frame, and each frame has a pose for each body.
pub struct Scene<T: Real> {
    pub margin: T,
    /// At their poses of the first frame.
    pub bodies: Vec<Collider<T>>,
    pub frames: Vec<Vec<Pose<T>>>,
}

impl<T: Real> Scene<T> {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let file = path.display();
        let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {file}"))?;
        let record = serde_json::from_str(text.trim_start_matches('\u{feff}'));
        let record = record.with_context(|| format!("{file} is not a scene"))?;
        Self::build(record).with_context(|| format!("{file} is not a valid scene"))
    }

    fn build(SceneRecord { margin, bodies, frames }: SceneRecord) -> anyhow::Result<Self> {
        let margin = CollisionWorld::<T>::new().with_margin(scalar(margin))?.margin();
        let frames = frames.iter().enumerate().map(|(frame, poses)| {
            let (found, wanted) = (poses.len(), bodies.len());
            ensure!(found == wanted, "frames[{frame}] has {found} poses for {wanted} bodies");
            let poses = poses.iter().enumerate();
            poses
                .map(|(body, pose)| {
                    pose.build().with_context(|| format!("frames[{frame}][{body}]"))
                })
                .collect()
        });
        let frames: Vec<Vec<_>> = frames.collect::<anyhow::Result<_>>()?;
        let start = frames.first().context("it has no frames")?;
        let bodies = bodies.iter().zip(start).enumerate().map(|(index, (body, &pose))| {
            let shape = body.shape.build().with_context(|| format!("bodies[{index}]"))?;
            let collider = Collider::new(shape, pose);
            Ok(if body.fixed { collider.fixed() } else { collider })
        });
        Ok(Self { margin, bodies: bodies.collect::<anyhow::Result<_>>()?, frames })
    }
}
