//! A corner that a way from one end reaches.

use glam::{DVec3, Vec3};
use smallvec::SmallVec;

use super::{Quest, Wall, turn};

/// Metres. A wall is taken to go on at least this far from where a ray met it.
const WALL_SIZE: f64 = 1.4;

/// The most corners that one noise remembers.
const MAX_RELAYS: usize = 96;

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub place: DVec3,
    /// The unit direction of the leg that arrives here, which is zero at an end.
    heading: DVec3,
    /// The metres and the radians of bends from its end to here.
    pub length: f64,
    bend: f64,
    /// What is first on the line to the far end, once that has been looked for.
    pub wall: Option<Wall>,
    pub parent: u16,
    pub depth: u8,
    /// It was reached from the noise if this is 0, and from the ear if it is 1.
    pub side: u8,
    pub is_relay: bool,
}

impl Node {
    pub fn end(place: DVec3, side: u8) -> Self {
        let (heading, parent) = (DVec3::ZERO, side.into());
        Self {
            place,
            heading,
            length: 0.0,
            bend: 0.0,
            wall: None,
            parent,
            depth: 0,
            side,
            is_relay: false,
        }
    }

    /// The node that a leg leads to from this one, whose index is `parent`.
    pub fn child(&self, parent: u16, place: DVec3) -> Self {
        let heading = (place - self.place).normalize_or(self.heading);
        let length = self.length + self.place.distance(place);
        let bend = self.bend + turn(self.heading, heading);
        Self { heading, length, bend, parent, depth: self.depth + 1, ..Self::end(place, self.side) }
    }

    /// The cost of the whole way, if it went straight from here to a node of the other end.
    pub fn cost_to(&self, other: &Self, quest: &Quest) -> f64 {
        let (leg, length) = (other.place - self.place).normalize_and_length();
        let bend = self.bend + turn(self.heading, leg) + turn(other.heading, -leg) + other.bend;
        quest.estimate(self.length + length + other.length, bend)
    }

    /// Whether a line to `place` is worth a ray: it does not go through the wall where that was met.
    pub fn may_see(&self, place: DVec3) -> bool {
        self.wall.is_some_and(|wall| {
            let (near, far) = (wall.height_of(self.place), wall.height_of(place));
            let miss = (self.place - wall.point) * (near - far) + (place - self.place) * near;
            far > 0.0 || miss.length_squared() > (near - far) * (near - far) * WALL_SIZE * WALL_SIZE
        })
    }
}

/// The ways from one noise that have been found so far, as a tree. Guards are seldom far from one
/// another, so most are reached from a comrade's place, or from a corner of the way there.
#[derive(Default)]
pub(in crate::vision) struct Relays(SmallVec<[Node; MAX_RELAYS]>);

impl Relays {
    /// Their indices count from 2, after a search's two ends.
    pub(super) fn nodes(&self) -> &[Node] {
        &self.0
    }

    /// Adds a way from `noise` through `points`, whose legs are all clear.
    pub fn add(&mut self, noise: Vec3, points: impl Iterator<Item = Vec3>) {
        let (mut last, mut index) = (Node::end(noise.into(), 0), 0);
        for place in points.map(DVec3::from) {
            let known = self.0.iter().position(|it| it.parent == index && it.place == place);
            let slot = known.unwrap_or(self.0.len());
            if slot == MAX_RELAYS {
                return;
            }
            self.0.extend(
                known.is_none().then(|| Node { is_relay: true, ..last.child(index, place) }),
            );
            (last, index) = (self.0[slot], slot as u16 + 2);
        }
    }
}
