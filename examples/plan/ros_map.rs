//! The maps that ROS saves: a YAML file that names an image and says how to read it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use image::Rgba;
use narrowphase::planning::{Grid, OccupancyGrid};
use narrowphase::prelude::*;
use serde::Deserialize;
use serde_norway::Value;

pub struct RosMap {
    /// The blocked cells, with the image's lower left corner at (0, 0).
    pub cells: OccupancyGrid<f64>,
    /// The pose of that corner in the world.
    pub origin: Pose<f64>,
}

#[derive(Deserialize)]
#[serde(expecting = "a YAML mapping with `image`, `resolution`, `origin` and the thresholds")]
struct Description {
    image: PathBuf,
    resolution: f64,
    origin: [f64; 3],
    /// Some tools write 0 or 1, and others `false` or `true`.
    negate: Value,
    occupied_thresh: f64,
    free_thresh: f64,
    #[serde(default)]
    mode: Mode,
}

/// What a pixel means.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Mode {
    /// Its darkness is the chance that it is occupied. Between the thresholds it is unknown.
    #[default]
    #[serde(alias = "Trinary", alias = "TRINARY")]
    Trinary,
    /// The same, but between the thresholds it is partly occupied.
    #[serde(alias = "Scale", alias = "SCALE")]
    Scale,
    /// Its value is that chance in percent. Over 100 it is unknown.
    #[serde(alias = "Raw", alias = "RAW")]
    Raw,
}

impl RosMap {
    /// A cell is blocked unless it is free, or is unknown and that is allowed.
    pub fn open(path: &Path, allow_unknown: bool) -> anyhow::Result<Self> {
        let text = fs::read_to_string(path).context("cannot read it as a YAML text file")?;
        let Description { image, resolution, origin, negate, occupied_thresh, free_thresh, mode } =
            // The YAML library would take a byte order mark for indentation.
            serde_norway::from_str(text.trim_start_matches('\u{feff}'))?;
        let is_negated = match (negate.as_bool(), negate.as_f64()) {
            (Some(false), _) | (_, Some(0.0)) => false,
            (Some(true), _) | (_, Some(1.0)) => true,
            _ => bail!("`negate` must be 0, 1, false or true, without quotes"),
        };
        ensure!(
            0.0 <= free_thresh && free_thresh <= occupied_thresh && occupied_thresh <= 1.0,
            "`free_thresh` and `occupied_thresh` must be from 0 to 1 and in that order, \
             but are {free_thresh} and {occupied_thresh}"
        );
        let origin = Pose::new([origin[0], origin[1]], origin[2]).context("bad `origin`")?;

        let image = path.with_file_name("").join(image);
        let pixels = image::open(&image)
            .with_context(|| format!("cannot read its image {}", image.display()))?
            .into_rgba8();
        let size = [pixels.width(), pixels.height()].map(|count| count as usize);
        let grid = Grid::new([0.0, 0.0], resolution, size).with_context(|| {
            format!("bad `resolution` or size, of {} by {} pixels", size[0], size[1])
        })?;

        let is_blocked = |&Rgba([red, green, blue, alpha]): &Rgba<u8>| {
            let value = [red, green, blue].map(f64::from).iter().sum::<f64>() / 3.0;
            let chance = match mode {
                Mode::Raw => value / 100.0,
                _ if is_negated => value / 255.0,
                _ => (255.0 - value) / 255.0,
            };
            let is_between = (free_thresh..=occupied_thresh).contains(&chance);
            let is_unknown =
                alpha < u8::MAX || chance > 1.0 || (mode == Mode::Trinary && is_between);
            if is_unknown { !allow_unknown } else { chance >= free_thresh }
        };
        // An image starts with its top row, and a grid with its bottom one.
        let cells = OccupancyGrid::new(grid, pixels.rows().rev().flatten().map(is_blocked))?;
        Ok(Self { cells, origin })
    }
}
