//! A bidirectional search of a visibility graph that is found as it goes.
//!
//! One tree of corners grows from the noise, and serves every ear. A small one grows from each ear. The ears take
//! turns, in which one [explores](super::explore) from a node of either tree, tries a few [links](super::link)
//! between the two, and [joins](super::join) them by the first that is clear.
//!
//! The constants of the search say only what is tried first. They were chosen by the ways found for a given
//! number of rays, in a dungeon, a shooter's arena and a floor of rooms.

use glam::Vec3;
use smallvec::SmallVec;

use super::medium::{Medium, Way};
use super::node::Node;
use super::rays::{Rays, Wall};
use super::tree::{MAX_NODES, Tree};

/// The most ears in one search.
pub(in crate::vision) const MAX_EARS: usize = 128;

/// The most walls that are remembered in one turn.
pub(super) const MAX_WALLS: usize = 8;

/// Nodes stand off their edges, so a way seems up to this many times as costly as it is once taut.
const SLACK: f32 = 1.4;

/// Once an ear has a way, another must promise to cost at most this share of it.
const WORTH_FINDING: f32 = 0.88;

/// The next turn goes to the ear that has spent least, counting from this many rays. Each of its rays weighs this
/// much and its share of earshot, so the near come first, and so many times more once it has a way.
const FIRST_RAYS: f32 = 45.0;
const LEAST_WEIGHT: f32 = 0.33;
const ONCE_HEARD: f32 = 3.2;

/// After each such share of the budget, and at the end, every ear tries the nodes that the others have found.
const ROUND_SHARE: f32 = 0.28;

/// The rays that are kept for that last round, for each ear that has no way.
const LAST_RAYS: usize = 5;

/// The links that an ear tries as its turn starts. Once it has a way, they are only from the ear itself.
const LINKS: usize = 6;
const LINKS_ONCE_HEARD: usize = 2;

pub(super) struct Ear {
    /// A way must cost less than this.
    pub cost: f32,
    /// Only what is estimated to cost at most this is looked at.
    pub bound: f32,
    pub is_heard: bool,
    /// The last node of its tree. The first has the ear's own index.
    pub last: u16,
    /// The rays that it has spent, times their weight. It is infinite once there is nothing left to try.
    pub spent: f32,
    weight: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Turn {
    pub ear: usize,
    explores: bool,
}

pub(super) struct Search {
    pub medium: Medium,
    /// The tree from the noise, and the nodes of those from the ears.
    pub forward: Tree,
    pub backward: SmallVec<[Node; MAX_NODES]>,
    pub ears: SmallVec<[Ear; MAX_EARS]>,
    /// What has blocked the links of this turn.
    pub walls: SmallVec<[Wall; MAX_WALLS]>,
    unheard: usize,
    round_rays: usize,
    /// The next round starts when this many rays are left. There is none after the last.
    next_round: Option<usize>,
    /// The ears that are yet to have their turn in this round.
    round: core::ops::Range<usize>,
}

impl Search {
    #[inline]
    pub fn new(medium: Medium, budget: usize) -> Self {
        let round_rays = (budget as f32 * ROUND_SHARE) as usize;
        Self {
            medium,
            forward: Tree::default(),
            backward: SmallVec::new(),
            ears: SmallVec::new(),
            walls: SmallVec::new(),
            unheard: 0,
            round_rays,
            next_round: Some(budget - round_rays),
            round: 0..0,
        }
    }

    /// Takes the places of the noise, and each ear with the cost that its way must be under.
    pub fn start(&mut self, places: &[Vec3], ears: impl Iterator<Item = (Vec3, f32)>) {
        for &place in places {
            self.forward.push(Node::end(place));
        }
        for ((place, cost), last) in ears.zip(0..) {
            let weight = place.distance(places[0]) / cost + LEAST_WEIGHT;
            let (bound, spent) = (cost * SLACK, FIRST_RAYS * weight);
            self.ears.push(Ear { cost, bound, is_heard: false, last, spent, weight });
            self.backward.push(Node::end(place));
        }
        self.unheard = self.ears.len();
    }

    pub fn next_turn(&mut self, rays_left: usize) -> Option<Turn> {
        if self.round.is_empty() {
            let (next_round, kept) = (self.next_round?, self.unheard * LAST_RAYS);
            let spent = self.ears.iter().map(|ear| ear.spent).enumerate();
            let (ear, spent) = spent.min_by_key(|(_, spent)| spent.to_bits())?;
            if spent.is_infinite() || rays_left <= kept {
                self.next_round = None;
            } else if rays_left <= next_round && rays_left > kept * 2 {
                self.next_round = Some(rays_left.saturating_sub(self.round_rays.max(1)));
            } else {
                return Some(Turn { ear, explores: true });
            }
            self.round = 0..self.ears.len();
        }
        self.round.next().filter(|_| rays_left > 0).map(|ear| Turn { ear, explores: false })
    }

    /// Gives a way to the turn's ear, if it finds a louder one.
    pub fn take(&mut self, Turn { ear, explores }: Turn, rays: &mut Rays) -> Option<Way> {
        let (before, is_heard) = (rays.left, self.ears[ear].is_heard);
        self.walls.clear();
        let (last, links) =
            if is_heard { (ear as u16, LINKS_ONCE_HEARD) } else { (self.ears[ear].last, LINKS) };
        let mut way = self.link(ear, last, links, rays);
        if explores && way.is_none() {
            let links = self.explore(ear, rays);
            way = self.link(ear, self.ears[ear].last, links, rays);
        }
        let ear = &mut self.ears[ear];
        if explores {
            ear.spent += (before - rays.left + 1) as f32 * ear.weight;
        }
        let way = way?;
        if !is_heard {
            (ear.spent, ear.weight) = (ear.spent * ONCE_HEARD, ear.weight * ONCE_HEARD);
            self.unheard -= 1;
        }
        (ear.cost, ear.bound, ear.is_heard) = (way.cost(), way.cost() * WORTH_FINDING, true);
        Some(way)
    }

    /// The nodes of an ear's tree, with their indices.
    pub fn nodes_of(&self, ear: usize) -> impl Iterator<Item = (u16, &Node)> {
        let nodes = &self.backward[..];
        let at = |index: u16| Some((index, nodes.get(usize::from(index))?));
        core::iter::successors(at(self.ears[ear].last), move |(_, node)| at(node.previous))
    }
}
