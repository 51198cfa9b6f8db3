//! A corner that a way from one end reaches.

use glam::Vec3;

use super::medium::{MAX_CORNERS, Medium};
use super::rays::Wall;

/// A new node is dropped if one near it costs at most this many times as much.
const NO_BETTER: f32 = 1.21;

/// The node that sweeps next is the one with the least cost times handicap. Each corner on the way to a node adds
/// this share to its handicap.
const PER_CORNER: f32 = 0.264;

/// Each sweep that a node has already made adds this share. It is less for an end, since there are only two.
const END_PER_SWEEP: f32 = 0.463;
const CORNER_PER_SWEEP: f32 = 1.32;

/// A node that has covered the whole way has its handicap cut by this share, so the search presses on.
pub(super) const GREED: f32 = 0.43;

/// What is known of the leg that arrives at a node.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Leg {
    /// A sweep's ray went along it.
    Seen,
    /// It goes through a mere crack, or a leg before it does.
    Crack,
    /// It has room around it.
    Wide,
    /// It and every leg before it are taut, and were cast and are clear for every ear.
    Settled,
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub place: Vec3,
    /// The unit direction of the leg that arrives here, which is zero at an end.
    pub heading: Vec3,
    /// The metres from its end to here, and what the bends on the way multiply those by.
    pub length: f32,
    pub penalty: f32,
    /// What last blocked a link near here.
    pub wall: Wall,
    pub parent: u16,
    pub depth: u8,
    pub leg: Leg,
    /// How many sweeps it has made toward each face of a cube around it.
    pub sweeps: [u8; 6],
    /// An ear's nodes form a list, in which this is the one before.
    pub previous: u16,
    /// How many of the noise's nodes have been considered for a link to this one.
    pub weighed: u16,
}

impl Node {
    pub fn end(place: Vec3) -> Self {
        Self {
            place,
            heading: Vec3::ZERO,
            length: 0.0,
            penalty: 1.0,
            wall: Wall::default(),
            parent: u16::MAX,
            depth: 0,
            leg: Leg::Settled,
            sweeps: [0; 6],
            previous: u16::MAX,
            weighed: 0,
        }
    }

    /// The node that a leg leads to from this one, whose index is `parent`.
    #[inline]
    pub fn child(&self, parent: u16, place: Vec3, medium: &Medium) -> Self {
        let (heading, metres) = (place - self.place).normalize_and_length();
        let (length, penalty) =
            (self.length + metres, self.penalty * medium.penalty(self.heading, heading));
        let depth = self.depth + 1;
        Self { heading, length, penalty, parent, depth, leg: Leg::Seen, ..Self::end(place) }
    }

    /// About the cost of the whole way, if it went straight from here to the far end.
    #[inline]
    pub fn cost_to(&self, end: Vec3, medium: &Medium) -> f32 {
        let last = self.child(0, end, medium);
        last.length * last.penalty
    }

    /// Whether another node that is near it would add nothing.
    #[inline]
    pub fn serves_for(&self, other: &Self) -> bool {
        self.leg != Leg::Crack
            && self.length * self.penalty < other.length * other.penalty * NO_BETTER
    }

    /// Notes a sweep toward `goal`, and gives how many there were before it.
    pub fn count_sweep_toward(&mut self, goal: Vec3) -> u8 {
        let sweeps = &mut self.sweeps[self.face_toward(goal)];
        core::mem::replace(sweeps, sweeps.saturating_add(1))
    }

    /// The handicap for a sweep toward each face, before [`GREED`]. It is infinite if there is to be no such sweep.
    #[inline]
    pub fn handicaps(&self) -> [f32; 6] {
        self.sweeps.map(|sweeps| self.handicap_after(sweeps))
    }

    /// The whole handicap for a sweep toward `goal`.
    #[inline]
    pub fn handicap_toward(&self, goal: Vec3) -> f32 {
        let whole = (self.length + self.place.distance(goal)).max(f32::MIN_POSITIVE);
        self.handicap_after(self.sweeps[self.face_toward(goal)])
            * (1.0 - GREED * self.length / whole)
    }

    #[inline]
    fn handicap_after(&self, sweeps: u8) -> f32 {
        if sweeps == u8::MAX || self.leg == Leg::Crack || usize::from(self.depth) >= MAX_CORNERS / 2
        {
            return f32::INFINITY;
        }
        let per_sweep = if self.depth == 0 { END_PER_SWEEP } else { CORNER_PER_SWEEP };
        (1.0 + PER_CORNER * f32::from(self.depth)) * (1.0 + per_sweep * f32::from(sweeps))
    }

    /// The index in `sweeps` of the face that `goal` is beyond. A tie goes to the first axis.
    #[inline]
    fn face_toward(&self, goal: Vec3) -> usize {
        let offset = goal - self.place;
        let axis = offset.abs().max_position();
        axis * 2 + usize::from(offset[axis] < 0.0)
    }
}

/// The indices from a node back to its end.
pub(super) fn ancestry(nodes: &[Node], last: u16) -> impl Iterator<Item = u16> {
    let parent = |&index: &u16| Some(nodes[usize::from(index)].parent).filter(|it| *it != u16::MAX);
    core::iter::successors(Some(last), parent)
}
