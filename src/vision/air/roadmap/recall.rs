//! Gives each ear the way that the roadmap suggests, once it is taut and has been proved by rays.

use glam::Vec3;
use smallvec::SmallVec;

use super::Roadmap;
use crate::vision::air::join::is_wide;
use crate::vision::air::medium::{Medium, Path, Way};
use crate::vision::air::node::ancestry;
use crate::vision::air::rays::Rays;
use crate::vision::air::search::{MAX_EARS, Search};
use crate::vision::air::taut::{cut_corners, drift, pull};

/// A way's last leg and bend add to its cost, so a noise is spread to only this share of the most that an ear hears.
const FARTHEST: f32 = 0.85;

/// A way tries to start as this many earlier ones did.
const TRUNKS: usize = 2;

/// A quick pull and a careful one leave about this many radians of slack in a leg.
const ROUGH_SLACK: f32 = 0.06;
const FINE_SLACK: f32 = 0.011;

/// A way that costs this many times too much is not worth a quick pull, and then not worth a careful one.
const HOPELESS: f32 = 2.5;
const NEARLY: f32 = 1.22;

/// A way that is loud enough is pulled with care if it is this many times as long as the straight line, and if there
/// are this many rays for each ear that is waiting.
const DETOUR: f32 = 1.3;
const AMPLE_RAYS: usize = 40;

/// A way is pulled with care up to this often, while that brings its cost under this share of what it was.
const MAX_PULLS: usize = 3;
const STILL_GAINING: f32 = 0.95;

/// The share of its rays that a roadmap gives back falls from this to nothing, as it gains this many points.
const REFUND: f32 = 0.4;
const GROWN_POINTS: f32 = 300.0;

/// This many rays are kept to prove a way.
const PROOF: usize = 12;

impl Roadmap {
    /// Gives `found` each way that is loud enough for its ear.
    pub(in crate::vision::air) fn recall(
        &mut self,
        search: &mut Search,
        rays: &mut Rays,
        found: &mut dyn FnMut(usize, Way),
    ) {
        let (noise, medium) = (search.forward.nodes[0].place, search.medium);
        let most = search.ears.iter().map(|ear| ear.cost).fold(0.0, f32::max);
        self.graph.age();
        self.survey(rays);
        self.spread(noise, &medium, most * FARTHEST, rays);

        let mut links = SmallVec::<[_; MAX_EARS]>::new();
        for (ear, state) in search.ears.iter().enumerate() {
            rays.ear = Some(ear);
            let link = self.reached.link(search.backward[ear].place, &medium, state.cost, rays);
            links.extend(link.map(|(cost, last)| (cost.to_bits(), ear, last)));
        }
        // The loudest come first, in case the rays run out.
        links.sort_unstable();
        for (done, &(_, ear, last)) in links.iter().enumerate() {
            let is_ample = rays.left >= (links.len() - done) * AMPLE_RAYS;
            if let Some(way) = self.follow((ear, last), is_ample, search, rays) {
                search.accept(ear, &way);
                found(ear, way);
            }
        }
        self.reached.clear();
    }

    /// How many of the rays that recall has `spent` may be cast again in the same time. A young roadmap suggests many
    /// poor ways, which would starve the search. But it is small, so its rays take less time than the search's do.
    pub(in crate::vision::air) fn refund(&self, spent: usize) -> usize {
        let youth = 1.0 - self.graph.points.len() as f32 / GROWN_POINTS;
        (spent as f32 * REFUND * youth.max(0.0)) as usize
    }

    /// The way to an ear through the reach `last`, if it is open and loud enough.
    fn follow(
        &mut self,
        (ear, last): (usize, u16),
        is_ample: bool,
        search: &mut Search,
        rays: &mut Rays,
    ) -> Option<Way> {
        let (noise, medium) = (search.forward.nodes[0].place, search.medium);
        let (place, most) = (search.backward[ear].place, search.ears[ear].cost);
        rays.ear = None;
        let mut path = self.path_to(Some(last), noise, &medium, rays)?;
        let link = [path[path.len() - 1], place];
        path.push(place);

        rays.ear = Some(ear);
        let trunk = self.graft(&mut path, last, search, rays).unwrap_or(0);
        let settled = usize::from(search.forward.nodes[usize::from(trunk)].depth);
        let way =
            rays.keeping(PROOF, |rays| tighten(path, settled, (most, is_ample), &medium, rays));
        let is_way = way.cost() < most
            && is_wide(link, &medium, rays)
            && search.prove(&way.path, trunk, link, rays);
        if is_way {
            let end = search.forward.nodes.last().filter(|node| node.place == place);
            self.reached.reaches[usize::from(last)].corner = end.map(|node| node.parent);
        }
        is_way.then_some(way)
    }

    /// The noise and each point up to a reach, if every leg is still clear and has room. A link that fails is broken.
    fn path_to(
        &mut self,
        last: Option<u16>,
        noise: Vec3,
        medium: &Medium,
        rays: &mut Rays,
    ) -> Option<Path> {
        let Some(last) = last.map(usize::from) else { return Some(Path::from_slice(&[noise])) };
        let reach = self.reached.reaches[last];
        let mut path = self.path_to(reach.parent, noise, medium, rays)?;
        let leg = [path[path.len() - 1], reach.place];
        let is_open = reach.is_wide.unwrap_or_else(|| is_wide(leg, medium, rays));
        self.reached.reaches[last].is_wide = Some(is_open);
        if is_open {
            self.graph.points[usize::from(reach.point)].since_use = 0;
        } else if let Some(parent) = reach.parent.filter(|_| rays.left > 0) {
            self.graph.link(self.reached.reaches[usize::from(parent)].point, reach.point, false);
        }
        path.push(reach.place);
        is_open.then_some(path)
    }

    /// Replaces the start of a path with the taut corners of an earlier ear's way through the same points, which
    /// saves pulling and proving them again. It gives the last of those corners.
    fn graft(&self, path: &mut Path, last: u16, search: &Search, rays: &mut Rays) -> Option<u16> {
        let (reaches, nodes) = (&self.reached.reaches, &search.forward.nodes[..]);
        let reach = |index: u16| &reaches[usize::from(index)];
        let place = |index: u16| nodes[usize::from(index)].place;
        let (corner, next) = core::iter::successors(Some(reach(last)), |it| it.parent.map(reach))
            .filter_map(|it| Some((it.corner?, usize::from(it.depth) + 1)))
            .take(TRUNKS)
            .find(|&(corner, next)| rays.is_clear(place(corner), path[next]))?;
        let mut grafted = Path::from_iter(ancestry(nodes, corner).map(place));
        (grafted.len() + path.len() - next <= grafted.inline_size()).then_some(())?;
        grafted.reverse();
        grafted.extend_from_slice(&path[next..]);
        *path = grafted;
        Some(corner)
    }
}

/// Pulls a path taut after its first `settled` corners. It takes more care if that may bring the cost under `most`.
fn tighten(
    mut path: Path,
    settled: usize,
    (most, is_ample): (f32, bool),
    medium: &Medium,
    rays: &mut Rays,
) -> Way {
    let (straight, last_settled) = (path[0].distance(path[path.len() - 1]), path[settled]);
    cut_corners(&mut path, settled, rays);
    let settled = settled - usize::from(path[settled] != last_settled);
    let mut way = medium.measure(path);
    if way.cost() < most * HOPELESS {
        pull(&mut way.path, settled, ROUGH_SLACK, rays);
        way = medium.measure(way.path);
    }
    let is_slack = is_ample && way.length as f32 > straight * DETOUR;
    for pulls in 0..MAX_PULLS {
        let cost = way.cost();
        if cost > most * NEARLY || cost < most && !(is_slack && pulls == 0) {
            break;
        }
        drift(&mut way.path, rays);
        cut_corners(&mut way.path, 0, rays);
        pull(&mut way.path, 0, FINE_SLACK, rays);
        way = medium.measure(way.path);
        if way.cost() > cost * STILL_GAINING {
            break;
        }
    }
    way
}
