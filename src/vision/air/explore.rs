//! Chooses the most promising node for an ear, sweeps from it, and makes a node of each edge that is found.

use glam::Vec3;
use smallvec::SmallVec;

use super::medium::MAX_CORNERS;
use super::node::{Leg, Node};
use super::rays::Rays;
use super::search::Search;
use super::sweep::Sweep;
use super::tree::{MAX_NODES, Scan};

/// How the nodes of one side are explored. The node that goes next has the least cost times handicap.
struct Side {
    /// The shares that each corner adds to a handicap, and each sweep that the end has made so far.
    per_corner: f32,
    per_sweep: f32,
    /// The sine of the slope to the goal under which the first sweep is level.
    slope: f32,
    /// About the radians that a sweep turns each way.
    widest: f32,
    /// A node is kept if its way to this ear costs at most this many times the ear's bound, where there are others.
    spare: f32,
}

/// What is found from the noise serves every ear, so it is looked for more widely.
const FORWARD: Side =
    Side { per_corner: 0.26, per_sweep: 0.36, slope: 0.42, widest: 1.65, spare: 2.5 };
const BACKWARD: Side =
    Side { per_corner: 0.2, per_sweep: 1.0, slope: 0.05, widest: 1.35, spare: 1.0 };

/// What each sweep adds to a corner's handicap. There are many corners and only two ends.
const CORNER_PER_SWEEP: f32 = 0.85;

/// From 0 to 1: how much the nodes that are nearest to the far end are favoured.
const GREED: f32 = 0.36;

/// An ear gives up when the best cost times handicap is this many times its bound, with no way and with one.
const PATIENCE: f32 = 20.0;
const PATIENCE_ONCE_HEARD: f32 = 2.8;

/// Metres. A way that must be shorter than this has little room for a detour. Its strides, and the metres between its
/// nodes and their edges, shrink in proportion, down to this share.
const FULL_SCALE: f32 = 25.0;
const LEAST_SCALE: f32 = 0.27;

/// Metres that a sweep's rays go beyond the distance of the far end.
const OVERSHOOT: f32 = 3.0;

/// Two nodes are one if they are within this share of a leg of each other, and within so many metres.
const SAME_SHARE: f32 = 0.47;
const SAME_METRES: f32 = 0.9;

/// The most edges that are taken from one sweep.
const MAX_EDGES: usize = 32;

/// The links that are tried for each new node.
const LINKS_A_NODE: usize = 3;

/// The rays that a sweep leaves, to link and join what it has found.
const AFTER_SWEEP: usize = 14;

impl Side {
    #[inline]
    fn handicap(&self, node: &Node, goal: Vec3, distance: f32) -> f32 {
        let sweeps = node.sweeps[node.face_toward(goal)];
        if sweeps == u8::MAX || node.leg == Leg::Crack || usize::from(node.depth) >= MAX_CORNERS / 2
        {
            return f32::INFINITY;
        }
        let per_sweep = if node.depth == 0 { self.per_sweep } else { CORNER_PER_SWEEP };
        let covered = node.length / (node.length + distance).max(f32::MIN_POSITIVE);
        (1.0 + self.per_corner * f32::from(node.depth))
            * (1.0 + per_sweep * f32::from(sweeps))
            * (1.0 - GREED * covered)
    }
}

impl Search {
    /// Gives how many links the new nodes deserve.
    pub fn explore(&mut self, ear: usize, rays: &mut Rays) -> usize {
        let Some((is_forward, index)) = self.choose_node(ear).filter(|_| rays.left > AFTER_SWEEP)
        else {
            self.ears[ear].spent = f32::INFINITY;
            return 0;
        };
        let (medium, bound) = (self.medium, self.ears[ear].bound);
        let (side, goal, node) = if is_forward {
            (&FORWARD, self.backward[ear].place, &mut self.forward.nodes[usize::from(index)])
        } else {
            (&BACKWARD, self.forward.nodes[0].place, &mut self.backward[usize::from(index)])
        };
        let face = node.face_toward(goal);
        let scale = (bound / FULL_SCALE).clamp(LEAST_SCALE, 1.0);
        let round = (node.sweeps[face], side.slope);
        node.sweeps[face] += 1;

        let (node, mut edges) = (*node, SmallVec::<[(f32, Vec3); MAX_EDGES]>::new());
        let distance = goal.distance(node.place);
        let reach = (bound / node.penalty - node.length).min(distance + OVERSHOOT);
        let worst = if self.ears.len() > 1 { bound * side.spare } else { bound };
        let least = (node.length + distance) * node.penalty;
        rays.keeping(AFTER_SWEEP, |rays| {
            for mut sweep in Sweep::start([node.place, goal], [reach, scale], round, &medium, rays)
            {
                while sweep.angle < side.widest && rays.left > 0 && edges.len() + 2 <= MAX_EDGES {
                    for place in sweep.step(goal, rays).into_iter().flatten() {
                        let cost = node.child(index, place, &medium).cost_to(goal, &medium);
                        edges.extend((cost <= worst).then_some((cost, place)));
                    }
                    if least * medium.penalty(node.heading, sweep.ahead) > bound {
                        break;
                    }
                }
            }
        });

        edges.sort_unstable_by_key(|(cost, at)| [*cost, at.x, at.y, at.z].map(f32::to_bits));
        let mut links = 0;
        for &(cost, place) in &edges {
            let child = node.child(index, place, &medium);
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

    /// Gives whether the node is the noise's, and its index.
    fn choose_node(&self, ear: usize) -> Option<(bool, u16)> {
        let (noise, toward) = (self.forward.nodes[0].place, &self.backward[ear]);
        let (medium, bound) = (&self.medium, self.ears[ear].bound);
        let patience = if self.ears[ear].is_heard { PATIENCE_ONCE_HEARD } else { PATIENCE };
        let (mut least, mut best) = (bound * patience, None);
        for (index, node) in self.nodes_of(ear) {
            let cost = node.cost_to(noise, medium);
            let score = cost * BACKWARD.handicap(node, noise, node.place.distance(noise));
            if cost <= bound && score < least {
                (least, best) = (score, Some((false, index)));
            }
        }
        // A node's handicap is seldom under 1, so the scan can pass over most nodes.
        let scan = Scan { toward, medium, first: 0, bound, weights: [1.0, 0.0] };
        self.forward.scan(
            &scan,
            least,
            #[inline(always)]
            |index, node, [cost, distance]| {
                let score = cost * FORWARD.handicap(node, toward.place, distance);
                if score < least {
                    (least, best) = (score, Some((true, index)));
                }
                least
            },
        );
        best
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
