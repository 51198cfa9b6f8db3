//! Chooses the pairs of nodes, one from each end, that are worth a ray between them.

use super::medium::Way;
use super::node::Leg;
use super::rays::Rays;
use super::search::{MAX_WALLS, Search};
use super::tree::Scan;

/// At most this many links are chosen at once. The spare ones replace any that a newly found wall hides.
const MAX_LINKS: usize = 12;
const SPARE_LINKS: usize = 1;

/// A short link is likelier to be clear. So a link's score is its way's cost times the sum of its metres and these.
const LINK_METRES: f32 = 4.47;

/// Each corner on the ear's side adds this share to a score, since it takes rays to make taut.
const LINK_PER_CORNER: f32 = 0.415;

impl Search {
    /// Casts up to `tries` links, from `last` and the ear's nodes before it, and joins the first that is clear.
    /// Each pair is weighed only once.
    pub fn link(&mut self, ear: usize, last: u16, tries: usize, rays: &mut Rays) -> Option<Way> {
        if tries == 0 {
            return None;
        }
        let mut links = [(f32::INFINITY, [0; 2]); MAX_LINKS];
        let links = &mut links[..(tries + SPARE_LINKS).min(MAX_LINKS)];
        self.choose_links(ear, last, links);
        let mut tried = 0;
        for &(_, pair) in links.iter().take_while(|(score, _)| score.is_finite()) {
            let near_noise = &mut self.forward.nodes[usize::from(pair[0])];
            let near_ear = &mut self.backward[usize::from(pair[1])];
            let (from, to) = (near_ear.place, near_noise.place);
            if tried == tries || self.walls.iter().any(|wall| wall.hides(from, to)) {
                continue;
            }
            tried += 1;
            let Some(wall) = rays.first(from, to) else { return self.join(ear, pair, rays) };
            let is_nearer_ear =
                wall.point.distance_squared(from) <= wall.point.distance_squared(to);
            if is_nearer_ear { near_ear } else { near_noise }.wall = wall;
            if self.walls.len() < MAX_WALLS {
                self.walls.push(wall);
            }
        }
        None
    }

    /// Fills `links` with the pairs of least score, in order.
    fn choose_links(&mut self, ear: usize, mut index: u16, links: &mut [(f32, [u16; 2])]) {
        let (count, worst) = (self.forward.nodes.len() as u16, links.len() - 1);
        while let Some(own) = self.backward.get_mut(usize::from(index)) {
            if own.weighed < count && own.leg != Leg::Crack {
                let weight = 1.0 + LINK_PER_CORNER * f32::from(own.depth);
                let scan = Scan {
                    toward: own,
                    medium: &self.medium,
                    first: own.weighed.into(),
                    bound: self.ears[ear].bound,
                    weights: [weight * LINK_METRES, weight],
                };
                self.forward.scan(
                    &scan,
                    links[worst].0,
                    #[inline(always)]
                    |other, node, score| {
                        let ends = (node.place, own.place);
                        let is_hidden =
                            node.wall.hides(ends.0, ends.1) | own.wall.hides(ends.0, ends.1);
                        if !is_hidden && node.leg != Leg::Crack {
                            let mut slot = worst;
                            while slot > 0 && links[slot - 1].0 > score {
                                (links[slot], slot) = (links[slot - 1], slot - 1);
                            }
                            links[slot] = (score, [other, index]);
                        }
                        links[worst].0
                    },
                );
                own.weighed = count;
            }
            index = own.previous;
        }
    }
}
