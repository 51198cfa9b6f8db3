//! Makes a way of two nodes that see each other, proves it by rays, and keeps its corners for the other ears.

use glam::Vec3;

use super::medium::{MAX_CORNERS, Medium, Path, Way};
use super::node::{Leg, Node, ancestry};
use super::rays::Rays;
use super::search::Search;
use super::taut::{cut_corners, drift, pull};
use crate::base::math;

/// A leg must have this many metres of room to one side, so the crack under a shut door is no way.
const ROOM: f32 = 0.05;

/// This many rays are kept to prove each leg: its own, two for its room, and some for a side that has none.
const RAYS_A_LEG: usize = 5;

/// A quick pull and a careful one leave about this many radians of slack in a leg.
const ROUGH_SLACK: f32 = 0.0371;
const FINE_SLACK: f32 = 0.0109;

/// A way that costs up to this many times too much may yet be made loud enough.
const NEARLY: f32 = 1.27;

/// A way is pulled with care up to this often, while that brings its cost under this share of what it was.
const MAX_PULLS: usize = 3;
const STILL_GAINING: f32 = 0.947;

/// An ear is at no edge, so a way through it takes many rays to make taut. Its cost counts this many times.
const AT_AN_EAR: f32 = 1.26;

impl Search {
    /// The way through a node of the noise's and one of the ear's, if it is louder than the ear's last.
    pub fn join(&mut self, ear: usize, pair: [u16; 2], rays: &mut Rays) -> Option<Way> {
        let (forward, backward) = (&self.forward.nodes[..], &self.backward[..]);
        let [first, second] = [(forward, pair[0]), (backward, pair[1])].map(|(nodes, last)| {
            move || ancestry(nodes, last).map(move |index| &nodes[usize::from(index)])
        });
        let is_sound = first().chain(second()).all(|node| node.leg != Leg::Crack);
        (is_sound && first().chain(second()).count() <= MAX_CORNERS + 2).then_some(())?;
        let mut path = Path::from_iter(first().map(|node| node.place));
        path.reverse();
        path.extend(second().map(|node| node.place));
        let settled = usize::from(first().find(|node| node.leg == Leg::Settled)?.depth);
        let link = [first, second].map(|side| side().next().map_or(Vec3::ZERO, |node| node.place));

        let proof = (path.len() - 1 - settled) * RAYS_A_LEG;
        let way = rays.keeping(proof, |rays| self.tighten(ear, path, settled, rays));
        // Room is asked of the legs as they were found, since taut ones touch their edges.
        let is_way = way.cost() < self.ears[ear].cost
            && self
                .forward
                .check_way(pair[0], |nodes| are_wide(nodes, pair[0], &self.medium, rays))
            && are_wide(&mut self.backward, pair[1], &self.medium, rays)
            && is_wide(link, &self.medium, rays)
            && self.prove(&way.path, pair[0], link, rays);
        is_way.then_some(way)
    }

    fn tighten(&self, ear: usize, mut path: Path, settled: usize, rays: &mut Rays) -> Way {
        let (is_alone, most) = (self.is_alone(), self.ears[ear].cost);
        let last_settled = path[settled];
        cut_corners(&mut path, settled, rays);
        let settled = settled - usize::from(path[settled] != last_settled);
        pull(&mut path, settled, if is_alone { FINE_SLACK } else { ROUGH_SLACK }, rays);
        let mut way = self.medium.measure(path);
        // In a crowd the rays are better spent on others, unless they decide whether this ear hears at all.
        for _ in 0..MAX_PULLS {
            let cost = way.cost();
            if cost > most * NEARLY || !is_alone && (cost < most || self.ears[ear].is_heard) {
                break;
            }
            if !self.medium.is_flat {
                drift(&mut way.path, rays);
            }
            cut_corners(&mut way.path, 0, rays);
            pull(&mut way.path, 0, FINE_SLACK, rays);
            way = self.medium.measure(way.path);
            if way.cost() > cost * STILL_GAINING {
                break;
            }
        }
        way
    }

    /// Casts each leg of a path that is not one of the settled legs up to `last`. Those that are clear for every
    /// ear go into the noise's tree. So does the ear itself, since guards are seldom far from one another.
    /// The `link` has just been cast for this ear, so it is not cast again if it is the last leg.
    pub fn prove(&mut self, path: &[Vec3], last: u16, link: [Vec3; 2], rays: &mut Rays) -> bool {
        let nodes = &self.forward.nodes;
        let is_kept = |index: u16| {
            let node = &nodes[usize::from(index)];
            node.leg == Leg::Settled && path.get(usize::from(node.depth)) == Some(&node.place)
        };
        let kept = ancestry(nodes, last).find(|&index| ancestry(nodes, index).all(is_kept));
        let Some(depth) = kept.map(|index| nodes[usize::from(index)].depth) else { return false };
        let mut parent = kept;
        for index in usize::from(depth) + 1..path.len() {
            let (from, to, is_ear) = (path[index - 1], path[index], index + 1 == path.len());
            if is_ear && [from, to] != link && !rays.is_clear(from, to) {
                return false;
            }
            if !is_ear {
                parent = parent.filter(|_| rays.reaches(from, to, true));
                if parent.is_none() && !rays.reaches(from, to, false) {
                    return false;
                }
            }
            parent = parent.and_then(|parent| {
                let node = self.forward.nodes[usize::from(parent)].child(parent, to, &self.medium);
                self.forward.push(if is_ear {
                    Node { leg: Leg::Wide, penalty: node.penalty * AT_AN_EAR, ..node }
                } else {
                    Node { leg: Leg::Settled, ..node }
                })
            });
        }
        true
    }
}

/// Whether every leg up to a node has room. Each node remembers the answer for its own leg.
fn are_wide(nodes: &mut [Node], last: u16, medium: &Medium, rays: &mut Rays) -> bool {
    let mut index = usize::from(last);
    while nodes[index].leg != Leg::Settled {
        let parent = usize::from(nodes[index].parent);
        if nodes[index].leg == Leg::Seen {
            if !is_wide([nodes[parent].place, nodes[index].place], medium, rays) {
                (nodes[index].leg, nodes[usize::from(last)].leg) = (Leg::Crack, Leg::Crack);
                return false;
            }
            nodes[index].leg = Leg::Wide;
        }
        index = parent;
    }
    true
}

/// Whether a leg has room beside it, and so does not go through a crack.
pub(super) fn is_wide([from, to]: [Vec3; 2], medium: &Medium, rays: &mut Rays) -> bool {
    let [_, side, above] = math::view_axes((to - from).into(), medium.up.into());
    let (side, above) = (side.as_vec3(), if medium.is_flat { Vec3::ZERO } else { above.as_vec3() });
    // One end stays in its place, since a line that was moved whole could get behind a sheet.
    [side + above, -side - above, above - side, side - above].into_iter().any(|aside| {
        rays.is_clear(from, to + aside * ROOM) && rays.is_clear(from + aside * ROOM, to)
    })
}
