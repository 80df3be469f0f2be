//! The state of a shape during a move.

use smallvec::SmallVec;

use super::body::Body;
use super::hit::{SlideHit, Spot, SurfaceHit};
use super::obstacles::Obstacles;
use super::one_way::OneWayState;
use crate::math::{Real, Vec2};

/// The most straight moves in one call. A few are usual, and ground of many short edges takes one for each.
const MAX_MOVES: usize = 256;

/// Says whether the shape passes through a surface.
pub(super) type Passes<'a, T> = dyn Fn(&SlideHit<T>) -> bool + 'a;

pub(super) struct Mover<'w, T: Real> {
    pub(super) body: &'w mut Body<'w, T>,
    pub(super) obstacles: &'w mut Obstacles<'w, T>,
    pub(super) one_way: OneWayState<'w, T>,
    pub(super) passes: Option<&'w Passes<'w, T>>,
    /// The colliders that have run into the shape, each with the side that did. A collider that has got
    /// past the shape's middle goes on facing that way, so the shape never comes out on its other side.
    pub(super) crushers: SmallVec<[Spot<T>; 4]>,
    /// The least gap after the last push, up to the skin.
    pub(super) clearance: T,
    position: Vec2<T>,
    /// The corners of its path, after the origin.
    trail: SmallVec<[Vec2<T>; MAX_MOVES / 2]>,
    moves_left: usize,
    is_capped: bool,
}

impl<'w, T: Real> Mover<'w, T> {
    #[inline(always)]
    pub(super) fn new(body: &'w mut Body<'w, T>, obstacles: &'w mut Obstacles<'w, T>) -> Self {
        Self {
            clearance: body.skin,
            body,
            obstacles,
            one_way: OneWayState::default(),
            passes: None,
            crushers: SmallVec::new(),
            position: Vec2::ZERO,
            trail: SmallVec::new(),
            moves_left: MAX_MOVES,
            is_capped: false,
        }
    }

    #[inline]
    pub(super) fn position(&self) -> Vec2<T> {
        self.position
    }

    /// The way there must have been cast.
    #[inline]
    pub(super) fn move_to(&mut self, position: Vec2<T>) {
        if position != self.position {
            self.position = position;
            self.trail.push(position);
        }
    }

    /// The corners of its path, from the origin to its position.
    pub(super) fn path(&self) -> impl Iterator<Item = Vec2<T>> + Clone {
        [Vec2::ZERO].into_iter().chain(self.trail.iter().copied())
    }

    /// Uses up one move. If there is none, the call is cut short.
    #[inline]
    pub(super) fn may_move(&mut self) -> bool {
        self.is_capped = self.moves_left == 0;
        self.moves_left = self.moves_left.saturating_sub(1);
        !self.is_capped
    }

    pub(super) fn is_capped(&self) -> bool {
        self.is_capped
    }

    /// Whether the last push left the shape in a solid.
    pub(super) fn is_crushed(&self) -> bool {
        self.clearance + self.body.girth < -T::of(2.0) * self.body.tolerance
    }

    #[inline]
    pub(super) fn passes(&self, hit: &SurfaceHit<T>) -> bool {
        self.passes.is_some_and(|passes| passes(&self.body.in_world(hit)))
    }

    /// Notes the side by which a collider has come, unless one is known.
    pub(super) fn note_side(&mut self, side: Spot<T>) {
        let is_new = self.crushers.iter().all(|it| it.collider != side.collider);
        if is_new && self.crushers.len() < self.crushers.inline_size() {
            self.crushers.push(side);
        }
    }

    /// The side by which a collider came, if this contact with it faces the other way.
    pub(super) fn side_against(&self, hit: &SurfaceHit<T>) -> Option<&Spot<T>> {
        self.crushers.iter().find(|side| side.faces_against(hit))
    }
}
