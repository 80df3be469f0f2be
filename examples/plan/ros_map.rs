//! The maps that ROS saves: a YAML file that names an image and says how to read it.
//!
//! The cells are those that nav2's map server gives since Jazzy.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use image::{DynamicImage, ImageReader};
use narrowphase::planning::{Grid, OccupancyGrid};
use narrowphase::prelude::*;
use serde::Deserialize;

/// The grey in which ROS saves an unknown cell.
const UNKNOWN_GREY: u8 = 205;
/// A channel of 16 bits is this many times the same one of 8.
const WIDENING: u16 = 257;

pub struct RosMap {
    /// The blocked cells, with the image's lower left corner at (0, 0).
    pub cells: OccupancyGrid<f64>,
    /// The pose of that corner in the world.
    pub origin: Pose<f64>,
    /// Whether `free_thresh` has freed cells that were most likely saved as unknown.
    pub frees_unknown: bool,
}

/// The values are read as text, since nav2 takes them with or without quotes.
#[derive(Deserialize)]
#[serde(expecting = "a YAML mapping with `image`, `resolution`, `origin` and the thresholds")]
struct Description {
    image: PathBuf,
    resolution: String,
    origin: [String; 3],
    negate: String,
    occupied_thresh: String,
    free_thresh: String,
    mode: Option<String>,
}

/// What the pixels mean. The thresholds are compared in `f32`, as nav2 compares them.
struct Legend {
    mode: Mode,
    is_negated: bool,
    free: f32,
    occupied: f32,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// A pixel's darkness is the chance that it is occupied. Between the thresholds it is unknown.
    Trinary,
    /// The same, but between the thresholds it is partly occupied.
    Scale,
    /// Its value is that chance in percent. Over 100 it is unknown.
    Raw,
}

#[derive(Clone, Copy, PartialEq)]
struct Pixel {
    grey: u8,
    is_opaque: bool,
}

impl RosMap {
    /// A cell is blocked unless it is free, or is unknown and that is allowed.
    pub fn open(path: &Path, allow_unknown: bool) -> anyhow::Result<Self> {
        let text = fs::read_to_string(path).context("cannot read it as a YAML text file")?;
        // The YAML library would take a byte order mark for indentation.
        let description: Description = serde_norway::from_str(text.trim_start_matches('\u{feff}'))?;
        let legend = Legend::new(&description)?;
        let resolution = number("resolution", &description.resolution)?;
        let [x, y, yaw] = description.origin.map(|text| number("origin", &text));
        let origin = Pose::new([x?, y?], yaw?).context("bad `origin`")?;

        let file = path.with_file_name("").join(description.image);
        let image =
            decode(&file).with_context(|| format!("cannot read its image {}", file.display()))?;
        let size = [image.width(), image.height()].map(|count| count as usize);
        let grid = Grid::new([0.0, 0.0], resolution, size).with_context(|| {
            format!("bad `resolution` or size, of {} by {} pixels", size[0], size[1])
        })?;

        let pixels = pixels(image);
        let is_blocked =
            |&pixel: &Pixel| legend.occupancy(pixel).map_or(!allow_unknown, |it| it > 0);
        // An image starts with its top row, and a grid with its bottom one.
        let cells = OccupancyGrid::new(grid, pixels.rchunks(size[0]).flatten().map(is_blocked))?;
        let unknown = Pixel { grey: UNKNOWN_GREY, is_opaque: true };
        let frees_unknown = legend.mode == Mode::Trinary
            && legend.occupancy(unknown) == Some(0)
            && pixels.contains(&unknown);
        Ok(Self { cells, origin, frees_unknown })
    }
}

impl Legend {
    fn new(description: &Description) -> anyhow::Result<Self> {
        let mode = match description.mode.as_deref().map(str::to_lowercase).as_deref() {
            None | Some("trinary") => Mode::Trinary,
            Some("scale") => Mode::Scale,
            Some("raw") => Mode::Raw,
            Some(other) => bail!("`mode` must be trinary, scale or raw, but is {other:?}"),
        };
        let is_negated = match description.negate.to_lowercase().as_str() {
            "true" | "yes" | "y" | "on" => true,
            "false" | "no" | "n" | "off" => false,
            other => number("negate", other)? != 0.0,
        };
        let threshold = |name, text| {
            let value = number(name, text)?;
            ensure!((0.0..=1.0).contains(&value), "`{name}` must be from 0 to 1, but is {value}");
            Ok(value as f32)
        };
        let free = threshold("free_thresh", &description.free_thresh)?;
        let occupied = threshold("occupied_thresh", &description.occupied_thresh)?;
        Ok(Self { mode, is_negated, free, occupied })
    }

    /// The chance that a cell is occupied, in percent, unless it is unknown.
    fn occupancy(&self, Pixel { grey, is_opaque }: Pixel) -> Option<u8> {
        let lightness = f32::from(grey) / 255.0;
        let chance = if self.is_negated { lightness } else { 1.0 - lightness };
        match self.mode {
            Mode::Raw => (grey <= 100).then_some(grey),
            _ if !is_opaque => None,
            _ if chance <= self.free => Some(0),
            _ if chance >= self.occupied => Some(100),
            Mode::Trinary => None,
            Mode::Scale => {
                Some(((chance - self.free) / (self.occupied - self.free) * 100.0).round() as u8)
            }
        }
    }
}

impl Pixel {
    /// Its grey is the luma of Rec. 601, rounded as GraphicsMagick rounds it for nav2.
    fn new(channels: [u16; 4]) -> Self {
        let [red, green, blue, alpha] = channels.map(u32::from);
        let luma = (299 * red + 587 * green + 114 * blue + 500) / 1000;
        Self { grey: (luma / u32::from(WIDENING)) as u8, is_opaque: alpha == u32::from(u16::MAX) }
    }
}

fn number(name: &str, text: &str) -> anyhow::Result<f64> {
    let value = text.trim().parse().ok().filter(|value: &f64| value.is_finite());
    value.with_context(|| format!("bad `{name}`: {text:?} is not a number"))
}

/// The format is told by the content, whatever the file is called.
fn decode(file: &Path) -> anyhow::Result<DynamicImage> {
    Ok(ImageReader::open(file)?.with_guessed_format()?.decode()?)
}

/// An image of 8 bits is widened pixel by pixel, which takes half the memory.
fn pixels(image: DynamicImage) -> Vec<Pixel> {
    let widened = |channels: [u8; 4]| channels.map(|value| WIDENING * u16::from(value));
    match image.color().bytes_per_pixel() == image.color().channel_count() {
        true => image.into_rgba8().pixels().map(|it| Pixel::new(widened(it.0))).collect(),
        false => image.into_rgba16().pixels().map(|it| Pixel::new(it.0)).collect(),
    }
}

#[cfg(test)]
mod tests {
    use image::{ImageBuffer, ImageFormat, Luma, RgbaImage};

    use super::*;

    const USUAL: [(&str, &str); 6] = [
        ("image", "map.pgm"),
        ("resolution", "0.5"),
        ("origin", "[0, 0, 0]"),
        ("negate", "0"),
        ("occupied_thresh", "0.65"),
        ("free_thresh", "0.196"),
    ];

    /// Opens an image with the usual description, in which some lines are replaced or added.
    fn open(image: &DynamicImage, format: ImageFormat, lines: &str) -> anyhow::Result<[RosMap; 2]> {
        let folder = tempfile::tempdir()?;
        let kept = USUAL.iter().filter(|(key, _)| !lines.contains(key));
        let text: String = kept.map(|(key, value)| format!("{key}: {value}\n")).collect();
        let path = folder.path().join("map.yaml");
        fs::write(&path, text + lines)?;
        image.save_with_format(folder.path().join("map.pgm"), format)?;
        Ok([RosMap::open(&path, false)?, RosMap::open(&path, true)?])
    }

    /// A letter for each cell: `.` if it is free, `#` if it is occupied, and `?` if it is unknown.
    fn letters([strict, lenient]: &[RosMap; 2]) -> String {
        let letter = |blocked| match blocked {
            (false, _) => '.',
            (true, true) => '#',
            (true, false) => '?',
        };
        let [strict, lenient] = [strict, lenient].map(|map| map.cells.values().iter().copied());
        strict.zip(lenient).map(letter).collect()
    }

    fn cells(image: &DynamicImage, lines: &str) -> String {
        letters(&open(image, ImageFormat::Png, lines).unwrap())
    }

    fn colours(row: &[[u8; 4]]) -> DynamicImage {
        RgbaImage::from_raw(row.len() as u32, 1, row.concat()).unwrap().into()
    }

    fn greys(row: &[u8]) -> DynamicImage {
        colours(&row.iter().map(|&grey| [grey, grey, grey, 255]).collect::<Vec<_>>())
    }

    #[test]
    fn thresholds_include_their_values() {
        let (image, extremes) =
            (greys(&[0, 1, 254, 255]), "free_thresh: 0.0\noccupied_thresh: 1.0");
        assert_eq!(cells(&image, extremes), "#??.");
        assert_eq!(cells(&image, &format!("{extremes}\nnegate: 1")), ".??#");
        // A chance of 1 in 255 rounds to 0 percent, and one of 2 does not.
        assert_eq!(cells(&greys(&[0, 253, 254]), &format!("{extremes}\nmode: scale")), "##.");
        // Where the thresholds meet or cross, a cell that passes both is free.
        assert_eq!(cells(&greys(&[0, 128]), "free_thresh: 0.6\noccupied_thresh: 0.3"), "#.");
    }

    /// The greys are those of `gm convert -type Grayscale -depth 8`.
    #[test]
    fn colours_and_wide_greys_turn_grey_as_in_graphics_magick() {
        let row = [[255, 150, 255, 255], [0, 255, 0, 255], [255, 0, 0, 255], [255, 255, 0, 255]];
        let grey = |image| pixels(image).iter().map(|pixel| pixel.grey).collect::<Vec<_>>();
        assert_eq!(grey(colours(&row)), [193, 149, 76, 225]);
        assert_eq!(cells(&colours(&row), ""), "??#.");
        let wide = ImageBuffer::<Luma<u16>, _>::from_raw(3, 1, vec![256, 257, 65_534]).unwrap();
        assert_eq!(grey(wide.into()), [0, 1, 254]);
    }

    #[test]
    fn a_raw_value_is_taken_as_it_is() {
        let image = colours(&[[0, 0, 0, 255], [1, 1, 1, 255], [100, 100, 100, 254], [101; 4]]);
        for lines in ["mode: raw", "mode: raw\nfree_thresh: 0.0\nnegate: 1"] {
            assert_eq!(cells(&image, lines), ".##?");
        }
        assert_eq!(cells(&image, "mode: scale"), "##??");
    }

    #[test]
    fn a_threshold_that_frees_the_grey_of_unknown_cells_is_noticed() {
        let frees =
            |row, lines| open(&greys(row), ImageFormat::Png, lines).unwrap()[0].frees_unknown;
        assert!(frees(&[0, 205, 254], "free_thresh: 0.25"));
        assert!(!frees(&[0, 254], "free_thresh: 0.25"));
        assert!(!frees(&[0, 205, 254], ""));
    }

    #[test]
    fn the_format_is_told_by_the_content() {
        let image = greys(&[0, 150, 255]).into_luma8().into();
        for format in [ImageFormat::Bmp, ImageFormat::Jpeg, ImageFormat::Png, ImageFormat::Pnm] {
            assert_eq!(letters(&open(&image, format, "").unwrap()), "#?.", "{format:?}");
        }
    }

    #[test]
    fn values_are_read_as_nav2_reads_them() {
        let image = greys(&[0, 150, 255]);
        for lines in ["negate: no", "negate: 'Off'", "mode: triNary", "free_thresh: \"0.196\""] {
            assert_eq!(cells(&image, lines), "#?.", "{lines}");
        }
        for lines in ["negate: 2", "negate: TRUE", "negate: y"] {
            assert_eq!(cells(&image, lines), ".?#", "{lines}");
        }
        let quoted = "resolution: '0.25'\norigin: ['1', \"-2.5\", 0]";
        let [map, _] = open(&image, ImageFormat::Png, quoted).unwrap();
        assert_eq!(map.cells.grid().cell_size(), 0.25);
        assert_eq!(map.origin, Pose::new([1.0, -2.5], 0.0).unwrap());
    }

    #[test]
    fn a_bad_value_is_named() {
        for line in ["negate: maybe", "mode: binary", "resolution: nan", "free_thresh: 19.6"] {
            let error = open(&greys(&[0]), ImageFormat::Png, line).err().unwrap().to_string();
            assert!(line.split(": ").all(|word| error.contains(word)), "{error}");
        }
    }
}
