//! A solid in the world, and the places at which it is likeliest to answer wrongly.

use std::f64::consts::FRAC_PI_2;

use narrowphase::prelude::*;

use super::dice::Dice;
use super::figure::{Edge, Figure, V, heading, pose, rotation, wide};
use super::mover::Mover;
use super::region::{Form, Region};

/// The crate's bound for distances, in units of rounding.
const UNITS: f64 = 8.0;

pub struct Solid<T: Real> {
    pub form: Form,
    pub shape: Shape<T>,
    pub pose: Pose<T>,
    pub region: Region,
    /// The set that the shape should be, in the world.
    pub figure: Figure,
    /// The same, with the inside of a closed chain.
    pub filled: Figure,
    /// Convex, and in the world.
    pub pieces: Vec<Figure>,
}

impl<T: Real> std::fmt::Display for Solid<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:?} at {:?} of ", self.form, self.pose)?;
        match &self.region.grid {
            Some(grid) => write!(f, "{grid}"),
            None => write!(f, "{:?}", self.region.rings()),
        }
    }
}

impl<T: Real> Solid<T> {
    pub fn new(region: &Region, form: Form, pose: Pose<T>) -> Option<Self> {
        let (shape, figure) = region.build(form)?;
        let edges = if form == Form::Strand { &figure.edges } else { &region.boundary };
        let filled = Figure { edges: edges.clone(), radius: 0.0 }.at(pose);
        let pieces = region.convex_pieces(form, &figure).iter().map(|it| it.at(pose)).collect();
        Some(Self {
            form,
            shape,
            pose,
            region: region.clone(),
            figure: figure.at(pose),
            filled,
            pieces,
        })
    }

    /// A region at some pose, in every form that applies to it.
    pub fn in_all_forms(dice: &mut Dice) -> Vec<Self> {
        let region = Region::any::<T>(dice);
        let pose = any_pose(dice, region.size);
        Form::ALL.iter().filter_map(|&form| Self::new(&region, form, pose)).collect()
    }

    pub fn placed(&self) -> Placed<'_, T> {
        self.shape.at(self.pose)
    }

    pub fn to_world(&self, point: V) -> V {
        point.rotate(rotation(self.pose)) + wide(self.pose.translation())
    }

    /// The error that is allowed in a length, against a shape at `origin` that reaches this far.
    pub fn tolerance(&self, origin: V, reach: f64) -> f64 {
        let home = wide(self.pose.translation());
        let own = self.figure.mapped(|point| point - home).reach();
        let unit = epsilon::<T>() * (own + reach + (origin - home).length() + home.length());
        // In `f64` the judge rounds as much as the crate does.
        UNITS * unit * if size_of::<T>() == 8 { 2.0 } else { 1.0 }
    }

    /// A point at a vertex, on the boundary, on a seam, on a possible cut, or anywhere.
    pub fn aim(&self, dice: &mut Dice) -> V {
        let Region { boundary, pieces, overlapping, size, .. } = &self.region;
        let seams = Figure::of_rings(pieces.iter().chain(overlapping)).edges;
        let (edge, other) = (dice.pick(boundary), dice.pick(boundary));
        let cut = Edge { start: edge.start, end: other.start };
        let (seam, any) = (dice.pick(&seams), dice.between(0.0, 1.0));
        let point = dice.pick(&[edge, seam, seam, cut]).at(dice.pick(&[0.0, 0.5, 0.25, any]));
        let offset = dice.spot(*size) * dice.pick(&[0.0, 0.0, 0.0, 1e-6, 0.01, 1.0, 2.0]);
        self.to_world(point + offset)
    }

    /// A unit vector along an edge, across one, along a diagonal, or any way.
    pub fn direction(&self, dice: &mut Dice) -> V {
        let (along, any) = (dice.pick(&self.figure.edges).direction(), heading(dice.angle()));
        let diagonal = V::splat(0.5_f64.sqrt());
        along.rotate(dice.pick(&[V::X, -V::X, V::Y, -V::Y, V::Y, diagonal, any, any]))
    }

    /// A pose that rests the mover on an edge or beside a corner, a little off or sunk; or that
    /// puts its origin at an [`aim`](Self::aim).
    pub fn pose_for(&self, mover: &Mover<T>, dice: &mut Dice) -> Pose<T> {
        let edge = dice.pick(&self.filled.edges);
        let level = edge.direction().y.atan2(edge.direction().x) + FRAC_PI_2 * dice.below(4) as f64;
        let (tilt, any) = (dice.between(-0.02, 0.02), dice.angle());
        let angle = level + dice.pick(&[0.0, 0.0, 0.0, tilt / 1e3, tilt, any, any]);
        if dice.one_in(4) {
            return pose(self.aim(dice), angle);
        }
        let figure = mover.figure.at(pose::<T>(V::ZERO, angle));
        let height = figure.radius - figure.support(-edge.normal()).dot(edge.normal());
        let width = figure.support(edge.direction()).dot(edge.direction()) + figure.radius;
        let mut play =
            || dice.pick(&[0.0, 1e-6, 1e-3, 0.01, 0.01, 0.1, 0.5]) * dice.between(-1.0, 1.0);
        let (lift, shift) = (play() * self.region.size, play() * self.region.size);
        let any = dice.between(0.0, 1.0);
        let foot = edge.at(dice.pick(&[0.0, 1.0, 0.5, any]));
        let shift = shift + dice.pick(&[0.0, width, -width]);
        pose(foot + edge.normal() * (height + lift) + edge.direction() * shift, angle)
    }

    /// Whether a part's id is right for a point on it. Only a tile map's can be known.
    pub fn names_part(&self, part: u32, point: V, tolerance: f64) -> bool {
        let Some(grid) = self.region.grid.as_ref().filter(|_| self.form == Form::TileMap) else {
            return true;
        };
        let (column, row) = (part as usize % grid.columns, part as usize / grid.columns);
        let middle = V::new(column as f64 + 0.5, row as f64 + 0.5) * grid.cell_size;
        let back = rotation(self.pose) * V::new(1.0, -1.0);
        let offset =
            (point - self.to_world(middle)).rotate(back).abs() - grid.cell_size.abs() / 2.0;
        grid.cells.get(part as usize) == Some(&true) && offset.max_element() <= 2.0 * tolerance
    }
}

pub fn epsilon<T: Real>() -> f64 {
    if size_of::<T>() == 8 { f64::EPSILON } else { f32::EPSILON.into() }
}

/// At the origin, moved, or moved and turned.
pub fn any_pose<T: Real>(dice: &mut Dice, size: f64) -> Pose<T> {
    let (origin, angle) = (dice.spot(size), dice.angle());
    dice.pick(&[Pose::IDENTITY, pose(origin, 0.0), pose(origin, angle), pose(origin, angle)])
}
