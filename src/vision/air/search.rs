//! A best-first search of the edges that can be seen from each end, then from those edges, and so on.
//!
//! It is A* on a visibility graph that is found as it goes. A node that cannot see the far end turns
//! rays away from it, in a few planes, and each edge that they pass is a new node.

use glam::DVec3;
use smallvec::SmallVec;

use super::node::{Node, Relays};
use super::sweep::{FINE_ROUND, LAST_ROUND, Plane, Sweep, planes};
use super::taut::{is_wide, pull_taut};
use super::{Corners, MAX_CORNERS, Quest, Rays, Way};
use crate::base::heap::Heap;
use crate::base::math;

/// The most nodes and sweeps in one search. They are on the stack, so that listening allocates nothing.
const MAX_NODES: usize = 384;
const MAX_SWEEPS: usize = 384;

/// Nodes stand off their edges, so a way seems up to this many times as costly as it is once taut.
const SLACK: f64 = 1.3;

/// Once there is a way, another must promise to cost at most this share of it.
const WORTH_FINDING: f64 = 0.9;

/// How many nodes from the other end a new node tries to see.
const PARTNERS: usize = 3;

/// Metres that a sweep's rays go beyond the distance of the far end.
const OVERSHOOT: f64 = 2.0;

/// Radians. A sweep that has turned this far is going the wrong way.
const WIDEST_SWEEP: f64 = 2.0;

/// A sweep expects its next edge within this share of the distance to the far end.
const NEXT_EDGE: f64 = 0.3;

/// Two nodes are one if they are within this share of a leg of each other, and within so many metres.
const SAME_NODE: (f64, f64) = (0.2, 1.0);

// The handicaps say only what is tried first. They were chosen by the ways found for a given number of rays,
// in a dungeon, a shooter's arena and a floor of rooms.

/// Opening a node takes a ray or a few, and a sweep takes dozens.
const OPENING: f64 = 0.3;
/// Added for each corner on the way to a node, and for each round of its sweeps.
const PER_CORNER: f64 = 0.3;
const PER_ROUND: f64 = 0.8;

/// How a search spends its rays.
struct Effort {
    /// From 0 to 1: how much it favours the nodes that are nearest to the far end.
    greed: f64,
    /// The tangent of a sweep's least step, until the last rounds.
    least_step: f64,
    /// The share of its rays that it may go on to spend on bettering its first way.
    polish: f64,
}

const HASTY: Effort = Effort { greed: 0.9, least_step: 0.1, polish: 0.0 };
const THOROUGH: Effort = Effort { greed: 0.6, least_step: 0.06, polish: 0.3 };

/// The rays from which a search is thorough.
const THOROUGH_FROM: usize = 600;

/// The least step in the last rounds, which meets a gap of a metre at 60 m.
const FINEST_STEP: f64 = 0.015;

#[derive(Clone, Copy)]
enum Task {
    /// Looks for the far end, and for nodes that were reached from it.
    Open,
    /// Starts the sweeps of this round.
    Widen(u8),
    /// Goes on with this sweep.
    Turn(u16),
}

#[derive(Clone, Copy)]
struct Entry {
    /// The least is done first. It is the estimated cost times the handicap.
    priority: f32,
    handicap: f32,
    node: u16,
    task: Task,
}

const QUEUE: Heap<Entry> =
    Heap { before: &|one, other| one.priority < other.priority, swap: <[_]>::swap };

struct Search<'a, 'b> {
    quest: &'a Quest,
    rays: &'a mut Rays<'b>,
    effort: &'static Effort,
    /// The noise and the ear come first.
    nodes: SmallVec<[Node; MAX_NODES]>,
    sweeps: SmallVec<[Sweep; MAX_SWEEPS]>,
    queue: SmallVec<[Entry; MAX_NODES + MAX_SWEEPS]>,
    /// Only what may cost less than this is looked at.
    bound: f64,
    best: Option<Way>,
}

/// Looks for a way until `allowance` rays are spent. Making the last that it finds taut may take more.
pub(super) fn search(
    quest: &Quest,
    relays: &Relays,
    rays: &mut Rays,
    allowance: usize,
) -> Option<Way> {
    let allowance = allowance.min(rays.left);
    let mut floor = rays.left.saturating_sub(allowance);
    let mut search = Search {
        quest,
        rays,
        effort: if allowance < THOROUGH_FROM { &HASTY } else { &THOROUGH },
        nodes: SmallVec::new(),
        sweeps: SmallVec::new(),
        queue: SmallVec::new(),
        bound: quest.longest * SLACK,
        best: None,
    };
    for side in [0, 1] {
        search.nodes.push(Node::end(quest.ends[usize::from(side)].into(), side));
        search.push(0.0, 1.0, side.into(), Task::Open);
    }
    search.take_in(relays);
    while search.rays.left > floor && !search.queue.is_empty() {
        QUEUE.pop(&mut search.queue);
        let Some(entry) = search.queue.pop() else { break };
        if search.best.is_some() && f64::from(entry.priority) > search.bound * SLACK {
            break;
        }
        if f64::from(entry.priority / entry.handicap) > search.bound {
            continue;
        }
        let had_none = search.best.is_none();
        match entry.task {
            Task::Open => search.open(entry.node),
            Task::Widen(round) => search.widen(entry.node, round),
            Task::Turn(sweep) => search.turn(entry, sweep),
        }
        if had_none && search.best.is_some() {
            floor = floor.max(
                search.rays.left.saturating_sub((allowance as f64 * search.effort.polish) as usize),
            );
        }
    }
    search.best
}

impl Search<'_, '_> {
    fn node(&self, index: u16) -> &Node {
        &self.nodes[usize::from(index)]
    }

    fn goal(&self, node: &Node) -> DVec3 {
        self.nodes[usize::from(1 - node.side)].place
    }

    /// The cost of a way that goes straight on from a node to the far end.
    fn estimate(&self, node: &Node) -> f64 {
        node.cost_to(&self.nodes[usize::from(1 - node.side)], self.quest)
    }

    fn push(&mut self, cost: f64, handicap: f64, node: u16, task: Task) {
        if cost <= self.bound {
            let priority = (cost * handicap) as f32;
            self.queue.push(Entry { priority, handicap: handicap as f32, node, task });
            QUEUE.push(&mut self.queue);
        }
    }

    /// Starts from the corners of the ways to other ears too.
    fn take_in(&mut self, relays: &Relays) {
        for relay in relays.nodes() {
            self.nodes.push(*relay);
            self.push(self.estimate(relay), OPENING, self.nodes.len() as u16 - 1, Task::Open);
        }
    }

    fn open(&mut self, index: u16) {
        let node = *self.node(index);
        let Some(wall) = self.rays.first(node.place, self.goal(&node)) else {
            return self.join(index, u16::from(1 - node.side));
        };
        self.nodes[usize::from(index)].wall = Some(wall);
        if let Some(other) = self.partner(&node) {
            return self.join(index, other);
        }
        if usize::from(node.depth) < MAX_CORNERS / 2 {
            self.push(self.estimate(&node), self.handicap(&node, 0), index, Task::Widen(0));
        }
    }

    /// A node from the other end that this one sees, among the most promising. Meeting in the middle
    /// takes half the depth.
    fn partner(&mut self, node: &Node) -> Option<u16> {
        let (mut best, mut bound) = (SmallVec::<[(f64, u16); PARTNERS + 1]>::new(), self.bound);
        for (other, index) in self.nodes.iter().zip(0..).skip(2).filter(|_| node.depth > 0) {
            if other.side != node.side && other.may_see(node.place) && node.may_see(other.place) {
                let cost = node.cost_to(other, self.quest);
                if cost < bound {
                    best.insert(best.partition_point(|it| it.0 <= cost), (cost, index));
                    best.truncate(PARTNERS);
                    bound = best.get(PARTNERS - 1).map_or(bound, |it| it.0);
                }
            }
        }
        let mut best = best.into_iter().map(|(_, index)| index);
        best.find(|&index| self.rays.is_clear(node.place, self.nodes[usize::from(index)].place))
    }

    fn handicap(&self, node: &Node, round: u8) -> f64 {
        let rest = node.place.distance(self.goal(node));
        let covered = node.length / (rest + node.length).max(f64::MIN_POSITIVE);
        (1.0 + PER_CORNER * f64::from(node.depth))
            * (1.0 + PER_ROUND * f64::from(round))
            * (1.0 - self.effort.greed * covered)
    }

    /// Starts a node's sweeps in more planes.
    fn widen(&mut self, index: u16, round: u8) {
        let (node, up) = (*self.node(index), self.quest.up);
        let (axes, cost) =
            (math::view_axes(self.goal(&node) - node.place, up), self.estimate(&node));
        let least_step = if round < FINE_ROUND { self.effort.least_step } else { FINEST_STEP };
        for Plane { ahead, aside, handicap } in planes(round, axes, self.quest) {
            if self.sweeps.len() < MAX_SWEEPS {
                let end = node.place + ahead * self.reach(&node);
                let wall =
                    if ahead == axes[0] { node.wall } else { self.rays.first(node.place, end) };
                self.sweeps.push(Sweep { ahead, aside, angle: 0.0, wall, least_step });
                let task = Task::Turn(self.sweeps.len() as u16 - 1);
                self.push(cost, self.handicap(&node, round) * handicap, index, task);
            }
        }
        // There are many corners and only two ends, so a corner gets only the first two rounds.
        if round < if node.depth == 0 { LAST_ROUND } else { 1 } {
            self.push(cost, self.handicap(&node, round + 1), index, Task::Widen(round + 1));
        }
    }

    /// How far a node's rays go.
    fn reach(&self, node: &Node) -> f64 {
        (self.bound - node.length).min(self.goal(node).distance(node.place) + OVERSHOOT)
    }

    fn turn(&mut self, entry: Entry, index: u16) {
        let node = *self.node(entry.node);
        let (reach, mut sweep) = (self.reach(&node), self.sweeps[usize::from(index)]);
        if let Some(place) = sweep.step([node.place, self.goal(&node)], reach, self.rays) {
            self.add(node.child(entry.node, place));
        }
        self.sweeps[usize::from(index)] = sweep;
        if sweep.angle < WIDEST_SWEEP {
            let most = self.goal(&node).distance(node.place) * NEXT_EDGE;
            let depth = sweep.wall.map_or(most, |wall| wall.point.distance(node.place).min(most));
            let cost = self.estimate(&node.child(entry.node, node.place + sweep.ahead * depth));
            self.push(cost, entry.handicap.into(), entry.node, entry.task);
        }
    }

    fn add(&mut self, node: Node) {
        let cost = self.estimate(&node);
        if cost > self.bound || self.nodes.len() == MAX_NODES {
            return;
        }
        let near =
            (self.node(node.parent).place.distance(node.place) * SAME_NODE.0).min(SAME_NODE.1);
        let is_known = |known: &Node| {
            known.place.distance_squared(node.place) < near * near
                && known.side == node.side
                && known.length < node.length + near
        };
        if !self.nodes.iter().any(is_known) {
            self.nodes.push(node);
            self.push(cost, OPENING, self.nodes.len() as u16 - 1, Task::Open);
        }
    }

    /// Takes the way through two nodes that see each other, one from each end.
    fn join(&mut self, one: u16, other: u16) {
        let [first, second] = if self.node(one).side == 0 { [one, other] } else { [other, one] };
        if usize::from(self.node(first).depth + self.node(second).depth) > MAX_CORNERS {
            return;
        }
        let back_from = |last| {
            let nodes =
                core::iter::successors(Some(self.node(last)), |it| Some(self.node(it.parent)));
            nodes.take_while(|node| node.depth > 0).map(|node| node.place.as_vec3())
        };
        let mut corners = Corners::from_iter(back_from(first));
        corners.reverse();
        corners.extend(back_from(second));
        // The legs up to a relay were tried and made taut on the way to another ear.
        let mut relay = self.node(first);
        while relay.depth > 0 && !relay.is_relay {
            relay = self.node(relay.parent);
        }
        let settled = usize::from(relay.depth);
        if !is_wide(self.quest, &corners, settled, self.rays) {
            return;
        }
        pull_taut(self.quest, &mut corners, settled.saturating_sub(1), self.rays);
        let way = self.quest.measure(corners);
        let cost = way.length / way.share;
        if cost < self.best.as_ref().map_or(self.quest.longest, |best| best.length / best.share) {
            (self.bound, self.best) = (self.bound.min(cost * WORTH_FINDING), Some(way));
        }
    }
}
