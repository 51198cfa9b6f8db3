//! Chooses the most promising node for an ear, sweeps from it, and makes a node of each edge that is found.

use smallvec::SmallVec;

use super::node::Node;
use super::rays::Rays;
use super::search::{Ear, Search};
use super::sweep::{Pace, Sweep};
use super::tree::MAX_NODES;

/// How the corners are looked for from one end.
struct Side {
    pace: Pace,
    /// A sweep turns about this many radians each way at most.
    widest: f32,
    /// A node's first sweep stops turning one way once it has found this many edges there. Each later sweep looks
    /// for one more.
    enough: usize,
    /// In a crowd, a node is kept if its way to this ear costs at most this many times the ear's bound.
    spare: f32,
}

/// What is found from the noise serves every ear, so it is looked for more widely.
const FORWARD: Side = Side {
    pace: Pace { stride: 1.65, least_step: 0.0536, slope: 0.497 },
    widest: 1.88,
    enough: 9,
    spare: 2.5,
};
const BACKWARD: Side = Side {
    pace: Pace { stride: 0.898, least_step: 0.122, slope: 0.0756 },
    widest: 1.43,
    enough: 1,
    spare: 1.41,
};

/// The scores of an ear's own nodes are multiplied by this, since what they find serves nobody else.
const UNSHARED: f32 = 1.23;

/// An ear gives up when the best cost times handicap is this many times its bound. It gives up sooner once it has a
/// way, and sooner still if others are waiting for the rays.
const PATIENCE: f32 = 17.0;
const PATIENCE_ONCE_HEARD_ALONE: f32 = 4.5;
const PATIENCE_ONCE_HEARD: f32 = 1.8;

/// An ear whose bound is under this many metres has little room for a detour. Its strides, and the gaps between its
/// nodes and their edges, shrink in proportion, down to `LEAST_SCALE`.
const FULL_SCALE: f32 = 56.0;
const LEAST_SCALE: f32 = 0.17;

/// A sweep's rays go this many metres beyond the distance of the far end.
const OVERSHOOT: f32 = 3.0;

/// Two nodes count as one if the gap between them is under both this many times the new one's leg and so many metres.
const SAME_SHARE: f32 = 1.09;
const SAME_METRES: f32 = 1.46;

/// The most edges that are taken from one sweep.
const MAX_EDGES: usize = 32;

/// This many links are tried for each new node.
const LINKS_A_NODE: usize = 6;

/// A sweep leaves this many rays, to link and join what it has found.
const AFTER_SWEEP: usize = 14;

impl Search {
    /// Makes one sweep for an ear, and gives how many links the new nodes deserve.
    pub fn explore(&mut self, ear: usize, rays: &mut Rays) -> usize {
        let Some((is_forward, index)) = self.choose_node(ear).filter(|_| rays.left > AFTER_SWEEP)
        else {
            self.ears[ear].spent = f32::INFINITY;
            return 0;
        };
        let (medium, Ear { bound, cost: most_cost, .. }) = (self.medium, self.ears[ear]);
        let (side, goal, node) = if is_forward {
            (&FORWARD, self.backward[ear].place, &mut self.forward.nodes[usize::from(index)])
        } else {
            (&BACKWARD, self.forward.nodes[0].place, &mut self.backward[usize::from(index)])
        };
        let round = node.count_sweep_toward(goal);
        let (node, mut edges) = (*node, SmallVec::<[(f32, Node); MAX_EDGES]>::new());
        if is_forward {
            self.forward.refresh(index);
        }

        let scale = (bound / FULL_SCALE).clamp(LEAST_SCALE, 1.0);
        let (to_goal, distance) = (goal - node.place).normalize_and_length();
        let reach = (bound / node.penalty - node.length).min(distance + OVERSHOOT);
        let worst = if self.is_alone() { bound } else { bound * side.spare };
        let least = (node.length + distance) * node.penalty;
        let enough = side.enough + usize::from(round);
        rays.keeping(AFTER_SWEEP, |rays| {
            let (line, pace) = ([node.place, goal], (&side.pace, round));
            for mut sweep in Sweep::start(line, [reach, scale], pace, &medium, rays) {
                let most = (edges.len() + enough).min(MAX_EDGES - 1);
                while sweep.angle < side.widest && rays.left > 0 && edges.len() < most {
                    for place in sweep.step(goal, rays).into_iter().flatten() {
                        let child = node.child(index, place, &medium);
                        let cost = child.cost_to(goal, &medium);
                        if cost <= worst {
                            edges.push((cost, child));
                        }
                    }
                    // A way that starts along this ray must bend back to the goal. Turning on only makes that worse.
                    let cost = least * medium.penalty(node.heading, sweep.ahead);
                    if cost * medium.penalty(to_goal, sweep.ahead) > most_cost {
                        break;
                    }
                }
            }
        });

        edges.sort_unstable_by_key(|&(cost, Node { place, .. })| {
            [cost, place.x, place.y, place.z].map(f32::to_bits)
        });
        let mut links = 0;
        for &(cost, child) in &edges {
            let near = ((child.length - node.length) * SAME_SHARE).min(SAME_METRES * scale);
            let is_new = if is_forward {
                !self.forward.has_one_like(&child, near) && self.forward.push(child).is_some()
            } else {
                self.add_backward(ear, child, near)
            };
            if is_new && cost <= bound {
                links += LINKS_A_NODE;
            }
        }
        links
    }

    /// Chooses the node to sweep from. It gives whether the node is in the noise's tree, and its index there.
    fn choose_node(&self, ear: usize) -> Option<(bool, u16)> {
        let (noise, toward) = (self.forward.nodes[0].place, &self.backward[ear]);
        let (medium, bound) = (&self.medium, self.ears[ear].bound);
        let patience = match (self.ears[ear].is_heard, self.is_alone()) {
            (false, _) => PATIENCE,
            (true, true) => PATIENCE_ONCE_HEARD_ALONE,
            (true, false) => PATIENCE_ONCE_HEARD,
        };
        let (mut least, mut best) = (bound * patience, None);
        for (index, node) in self.nodes_of(ear) {
            let cost = node.cost_to(noise, medium);
            let score = cost * node.handicap_toward(noise) * UNSHARED;
            if cost <= bound && score < least {
                (least, best) = (score, Some((false, index)));
            }
        }
        let shared = self.forward.best_to_sweep(toward, medium, bound, least);
        shared.map(|index| (true, index)).or(best)
    }

    fn add_backward(&mut self, ear: usize, node: Node, near: f32) -> bool {
        let is_like = |(_, known): (_, &Node)| {
            known.place.distance_squared(node.place) < near * near && known.serves_for(&node)
        };
        let is_new = self.backward.len() < MAX_NODES && !self.nodes_of(ear).any(is_like);
        if is_new {
            let index = self.backward.len() as u16;
            let previous = core::mem::replace(&mut self.ears[ear].last, index);
            self.backward.push(Node { previous, ..node });
        }
        is_new
    }
}
