//! Flush parts merge.

use fastrand::Rng;
use narrowphase::minkowski::union;
use narrowphase::prelude::*;

use super::judge::{narrow, pose};

#[test]
fn a_frame_of_flush_boxes_has_one_outline_and_one_hole() {
    fn check<T: Real>() {
        let mut rng = Rng::with_seed(1);
        for round in 0..30 {
            let unit = rng.choice([0.1, 0.3, 7.7]).unwrap();
            let frame = pose::<T>([rng.f64() * 40.0, 3.0], f64::from(round % 3) * rng.f64());
            let cells = (0..64).map(|index| ![27, 28].contains(&index));
            let map = TileMap::new(cells.clone(), 8, narrow::<T>([unit; 2])).unwrap();
            let tile = Rectangle::from_size(narrow::<T>([unit; 2])).unwrap();
            let center = |index: i32| {
                pose([index % 8, index / 8].map(|at| (f64::from(at) + 0.5) * unit), 0.0)
            };
            let poses: Vec<Pose<T>> =
                cells.zip(0..).filter(|it| it.0).map(|it| center(it.1)).collect();
            let compound = Compound::new(poses.iter().map(|&at| (tile, at))).unwrap();
            let separate = poses.iter().map(|&at| tile.at(frame.compose(at).unwrap())).collect();
            for shapes in [vec![map.at(frame)], vec![compound.at(frame)], separate] {
                let regions = union(shapes, T::zero()).unwrap();
                let [region] = &regions[..] else { panic!("{regions:?}") };
                assert_eq!(
                    region.holes.iter().map(Vec::len).collect::<Vec<_>>(),
                    [4],
                    "{region:?}"
                );
                assert_eq!(region.outline.len(), 4, "{region:?}");
                let area = Polygon::with_holes(&region.outline, &region.holes)
                    .unwrap()
                    .mass_properties()
                    .area;
                assert!((area.to_double() / (62.0 * unit * unit) - 1.0).abs() < 1e-3);
            }
        }
    }
    check::<f32>();
    check::<f64>();
}

#[test]
fn a_real_gap_stays_open() -> Result<(), Error> {
    let block = Rectangle::new([0.5_f32, 0.5])?;
    let shapes = [0.0, 1.0001].map(|x| block.at(pose([x, 0.0], 0.0)));
    assert_eq!(union(shapes, 0.0)?.len(), 2);
    Ok(())
}
