//! Constructors, edits, and geometry on lists of points. Ours check their input, and parry's mostly do not.

use fastrand::Rng;
use narrowphase::prelude::*;
use narrowphase::{geometry, minkowski};
use parry2d::math::{IVector, Pose as ParryPose, Vector};
use parry2d::shape::{self as parry, Shape as _};

use super::specimens::{self, COUNT, arrays, within};
use super::{Entrant, OURS, VALID, each, race};
use crate::report::Report;

/// About as many points in all, whatever the size of one input.
fn many<I>(size: usize, mut input: impl FnMut(&mut Rng) -> I) -> Vec<I> {
    let rng = &mut Rng::with_seed(1);
    (0..(COUNT / size).max(1)).map(|_| input(rng)).collect()
}

pub fn run(report: &mut Report) {
    poses(report);
    convex(report);
    concave(report);
    tile_maps(report);
    lists_of_points(report);
}

fn poses(report: &mut Report) {
    let inputs = &many(1, |rng| (within(50.0, rng), 7.0 * rng.f32()));
    report.row("Pose::new", || {
        race(
            COUNT,
            each(OURS, inputs, |it| Pose::new(it.0.to_array(), it.1).expect(VALID), |it| it.cos()),
        )
        .against(each(
            "parry",
            inputs,
            |it| ParryPose::new(it.0, it.1),
            |it| it.rotation.cos(),
        ))
    });
    report.row("Capsule::new", || {
        race(
            COUNT,
            each(
                OURS,
                inputs,
                |it| Capsule::new([0.0, 0.0], it.0.to_array(), it.1).expect(VALID),
                |_| 0.0,
            ),
        )
    });
}

fn convex(report: &mut Report) {
    for count in [4, 8, 64] {
        let inputs = &many(count, |rng| specimens::oval(count, rng));
        report.row(&format!("ConvexPolygon::new, {count}"), || {
            race(
                inputs.len(),
                each(
                    OURS,
                    inputs,
                    |it| ConvexPolygon::new(arrays(it)).expect(VALID),
                    |it| it.mass_properties().area,
                ),
            )
            .against(each(
                "parry",
                inputs,
                |it| parry::ConvexPolygon::from_convex_polyline(it.clone()).expect(VALID),
                |it| it.mass_properties(1.0).mass(),
            ))
        });
    }
    for count in [10, 300, 10_000] {
        let inputs = &many(count, |rng| (0..count).map(|_| within(1.0, rng)).collect::<Vec<_>>());
        report.row(&format!("ConvexPolygon::hull, {count}"), || {
            race(
                inputs.len(),
                each(
                    OURS,
                    inputs,
                    |it| ConvexPolygon::hull(arrays(it)).expect(VALID),
                    |it| it.mass_properties().area,
                ),
            )
            .against(each(
                "parry",
                inputs,
                |it| parry::ConvexPolygon::from_convex_hull(it).expect(VALID),
                |it| it.mass_properties(1.0).mass(),
            ))
        });
    }
}

fn concave(report: &mut Report) {
    for count in [16, 2000] {
        let inputs = &many(8 * count, |rng| specimens::island(count, rng));
        report.row(&format!("Polygon::new, {count}"), || {
            race(
                inputs.len(),
                each(
                    OURS,
                    inputs,
                    |it| Polygon::new(arrays(it)).expect(VALID),
                    |it| it.mass_properties().area,
                ),
            )
            .against(each(
                "parry",
                inputs,
                |it| parry::TriMesh::from_polygon(it.clone()).expect(VALID),
                |it| it.mass_properties(1.0).mass(),
            ))
        });
        report.row(&format!("Chain::open, {count}"), || {
            race(
                inputs.len(),
                each(
                    OURS,
                    inputs,
                    |it| Chain::open(arrays(it), Sides::Both).expect(VALID),
                    |_| 0.0,
                ),
            )
            .against(each(
                "parry",
                inputs,
                |it| parry::Polyline::new(it.clone(), None),
                |_| 0.0,
            ))
        });
    }
    for count in [4, 400] {
        let inputs = &many(8 * count, |rng| specimens::heap(count, rng));
        report.row(&format!("Compound::new, {count}"), || {
            race(inputs.len(), each(OURS, inputs, |it| specimens::our_compound(it), |_| 0.0))
                .against(each("parry", inputs, |it| specimens::their_compound(it), |_| 0.0))
        });
        // A compound finds its boundary for its first contact. parry's nearest to that is to fix its edges.
        let (ball, away) = (
            specimens::circle(&mut Rng::with_seed(1)),
            Pose::from_translation([-3.0, 0.0]).expect(VALID),
        );
        report.row(&format!("Compound::new and its boundary, {count}"), || {
            let fixed = |parts: &Vec<(specimens::Twin, specimens::Site)>| {
                let parts = parts.iter().map(|(part, site)| (site.theirs, part.theirs.clone()));
                parry::Compound::with_flags(
                    parts.collect(),
                    parry::CompoundFlags::FIX_INTERNAL_EDGES,
                    None,
                )
            };
            race(
                inputs.len(),
                each(
                    OURS,
                    inputs,
                    move |it| {
                        query::contact(
                            specimens::our_compound(it).at(Pose::IDENTITY),
                            ball.ours.at(away),
                            0.0,
                        )
                    },
                    |_| 0.0,
                ),
            )
            .against(each("parry", inputs, fixed, |_| 0.0))
        });
    }
}

fn tile_maps(report: &mut Report) {
    for side in [16, 256] {
        let inputs = &[specimens::caves(side)];
        let map = |cells: &Vec<bool>| {
            TileMap::new(cells.iter().copied(), side, [1.0_f32, 1.0]).expect(VALID)
        };
        report.row(&format!("TileMap::new, {side}²"), || {
            race(1, each(OURS, inputs, map, |_| 0.0)).against(each(
                "parry",
                inputs,
                |it| specimens::voxels(it, side),
                |_| 0.0,
            ))
        });
        let edits = &many(1, |rng| ([rng.usize(..side), rng.usize(..side)], rng.bool()));
        report.row(&format!("TileMap::set, {side}²"), || {
            // Each run does the opposite of the last, so that most edits change a cell.
            let ours = |(map, flip): &mut (TileMap<f32>, bool)| {
                *flip = !*flip;
                edits
                    .iter()
                    .for_each(|&(cell, is_solid)| map.set(cell, is_solid != *flip).expect(VALID));
            };
            let theirs = |(map, flip): &mut (parry::Voxels, bool)| {
                *flip = !*flip;
                for &([x, y], is_solid) in edits {
                    let _ = map.set_voxel(IVector::new(x as i32, y as i32), is_solid != *flip);
                }
            };
            race(
                COUNT,
                Entrant::new(OURS, (map(&inputs[0]), false), ours, |it| {
                    vec![it.0.mass_properties().area]
                }),
            )
            .against(Entrant::new(
                "parry",
                (specimens::voxels(&inputs[0], side), false),
                theirs,
                |it| vec![it.0.mass_properties(1.0).mass()],
            ))
        });
        report.row(&format!("trace_mask, {side}²"), || {
            race(
                1,
                each(
                    OURS,
                    inputs,
                    |it| {
                        geometry::trace_mask(it.iter().copied(), side, [1.0_f32, 1.0]).expect(VALID)
                    },
                    |_| 0.0,
                ),
            )
        });
    }
}

fn lists_of_points(report: &mut Report) {
    for count in [16, 2000] {
        let inputs = &many(8 * count, |rng| specimens::island(count, rng));
        let own = |outline: &[Vector]| arrays(outline).collect::<Vec<_>>();
        report.row(&format!("decompose, {count}"), || {
            let theirs = |outline: &Vec<Vector>| {
                let mesh = parry::TriMesh::from_polygon(outline.clone()).expect(VALID);
                parry2d::transformation::hertel_mehlhorn(mesh.vertices(), mesh.indices())
            };
            race(
                inputs.len(),
                each(
                    OURS,
                    inputs,
                    move |it| geometry::decompose(own(it), []).expect(VALID),
                    |_| 0.0,
                ),
            )
            .against(each("parry", inputs, theirs, |_| 0.0))
        });
        report.row(&format!("simplify_ring, {count}"), || {
            race(
                inputs.len(),
                each(
                    OURS,
                    inputs,
                    |it| geometry::simplify_ring(arrays(it), 0.5).expect(VALID),
                    |_| 0.0,
                ),
            )
        });
    }
    for count in [6, 64] {
        let inputs = &many(count, |rng| [(); 2].map(|()| specimens::polygon(count, rng).ours));
        report.row(&format!("minkowski::sum, {count}"), || {
            race(
                inputs.len(),
                each(
                    OURS,
                    inputs,
                    |[a, b]| {
                        minkowski::sum(a.at(Pose::IDENTITY), b.at(Pose::IDENTITY)).expect(VALID)
                    },
                    |_| 0.0,
                ),
            )
        });
    }
}
