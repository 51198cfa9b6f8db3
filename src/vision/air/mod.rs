//! The ways that a sound takes through the air, found by rays alone.
//!
//! Every leg of a way is a ray that was cast in this call and met nothing. So a way never goes through a
//! wall, and a door closes it as soon as it is shut. A crowd's [`Roadmap`] only suggests which rays to cast.

mod explore;
mod join;
mod lanes;
mod link;
mod medium;
mod node;
mod rays;
mod roadmap;
mod search;
mod sweep;
mod taut;
mod tree;

use glam::Vec3;
use smallvec::SmallVec;

use self::medium::Medium;
pub(super) use self::medium::{Path, Way};
use self::rays::Rays;
pub(super) use self::roadmap::Roadmap;
#[cfg(feature = "serde")]
pub(super) use self::roadmap::{Graph, Point};
pub(super) use self::search::MAX_EARS;
use self::search::Search;
use crate::base::math;
use crate::base::tolerance::accuracy_at;
use crate::geometry::hit::Face;
use crate::geometry::ray::Ray;
use crate::world::RayWorld;

/// The most bushes or clouds that one end is taken to be in.
const MAX_HOLDERS: usize = 4;

/// Any game in three dimensions has a floor within this distance above or below an ear, in any usual unit.
const PLUMB_LINE: f32 = 1000.0;

/// One noise, and the ears that ways are wanted to.
pub(super) struct Quest<'a, Id> {
    /// Where the noise is: two places if it is on a sheet.
    pub places: &'a [Vec3],
    /// At most [`MAX_EARS`], nearest first. Each has the length of the straight way that a way must be louder than.
    pub ears: &'a [(Vec3, f32)],
    pub up: Vec3,
    /// The share of the sound that gets round a right angle. It is more than zero.
    pub corner_share: f32,
    /// Whether the budget stands for a time, and so may stretch when the rays are quick. One that the game sets never does.
    pub is_budget_loose: bool,
    /// Accepts the obstacles to one ear, or with `None` those to any.
    pub keep: &'a dyn Fn(Option<usize>, Id) -> bool,
    /// Accepts the obstacles that a sound can start or end in.
    pub is_soft: &'a dyn Fn(Id) -> bool,
}

/// Gives each way that is louder than the last to its ear, with the ear's index and whether the way goes
/// through something that an end is in.
#[inline(never)]
pub(super) fn find_ways<W: RayWorld + ?Sized>(
    world: &W,
    quest: &Quest<W::Id>,
    roadmap: Option<&mut Roadmap>,
    rays_left: &mut usize,
    found: &mut dyn FnMut(usize, Way, bool),
) {
    let noise = quest.places[0];
    let Some(around_noise) = holders(world, quest, None, rays_left) else { return };
    let (mut around_ears, mut indices) = (SmallVec::<[_; MAX_EARS]>::new(), [0; MAX_EARS]);
    for index in 0..quest.ears.len() {
        indices[around_ears.len()] = index;
        around_ears.extend(holders(world, quest, Some(index), rays_left));
    }
    let indices = &indices[..around_ears.len()];
    let Some(&nearest) = indices.first().filter(|_| *rays_left > 0) else { return };

    // The walls of a game in a plane have no height to speak of. Such a game is known by having no floor.
    let (ear, up) = (quest.ears[nearest].0, math::unit_or_any(quest.up.into()).as_vec3());
    let keep_shared = &|id| (quest.keep)(None, id) && !around_noise.contains(&id);
    let is_flat = f64::from((ear - noise).dot(up).abs()) <= accuracy_at(ear.into()) && {
        *rays_left -= 1;
        !world.any_hit(&Ray::new(ear + up * PLUMB_LINE, ear - up * PLUMB_LINE), keep_shared)
    };

    let keep = |ear: Option<usize>, id| match ear {
        Some(ear) => {
            let holds = around_noise.contains(&id) || around_ears[ear].contains(&id);
            (quest.keep)(Some(indices[ear]), id) && !holds
        }
        None => keep_shared(id),
    };
    let rays = &mut Rays {
        cast: &|ear, ray| Some(world.cast(ray, &|id| keep(ear, id))?.with_id(())),
        any_hit: &|ear, ray| world.any_hit(ray, &|id| keep(ear, id)),
        any_hit_batch: &|rays, hits| world.any_hit_batch(rays, &|_, id| keep_shared(id), hits),
        ear: None,
        is_watertight: world.is_watertight(),
        left: *rays_left,
    };
    let mut search = Search::new(Medium::new(up, quest.corner_share, is_flat));
    search.start(quest.places, indices.iter().map(|&index| quest.ears[index]));
    // A roadmap's points could lead a sound out of its plane.
    run(&mut search, roadmap.filter(|_| !is_flat), quest.is_budget_loose, rays, &mut |ear, way| {
        found(indices[ear], way, !(around_noise.is_empty() && around_ears[ear].is_empty()));
    });
    *rays_left = rays.left;
}

/// Takes the ways that the roadmap knows, and then spends the rays that are left on a search, from which it learns.
fn run(
    search: &mut Search,
    mut roadmap: Option<&mut Roadmap>,
    is_budget_loose: bool,
    rays: &mut Rays,
    found: &mut dyn FnMut(usize, Way),
) {
    if let Some(roadmap) = &mut roadmap {
        let before = rays.left;
        roadmap.recall(search, rays, found);
        if is_budget_loose {
            rays.left += roadmap.refund(before - rays.left);
        }
    }
    search.plan(rays.left);
    while let Some(turn) = search.next_turn(rays.left) {
        let Some(way) = search.take(turn, rays) else { continue };
        if let Some(roadmap) = &mut roadmap {
            roadmap.learn(&way, rays);
        }
        found(turn.ear, way);
    }
}

/// The bushes and clouds that an ear is in, or with `None` the noise. There is no way out of anything else.
fn holders<W: RayWorld + ?Sized>(
    world: &W,
    quest: &Quest<W::Id>,
    ear: Option<usize>,
    rays_left: &mut usize,
) -> Option<SmallVec<[W::Id; MAX_HOLDERS]>> {
    let (end, mut holders) = (ear.map_or(quest.places[0], |it| quest.ears[it].0), SmallVec::new());
    loop {
        *rays_left = rays_left.checked_sub(1)?;
        let keep = &|id| (quest.keep)(ear, id) && !holders.contains(&id);
        let hit = world.cast(&Ray::new(end, end), keep).filter(|hit| hit.face == Face::Inside);
        let Some(hit) = hit else { return Some(holders) };
        ((quest.is_soft)(hit.id) && holders.len() < MAX_HOLDERS).then(|| holders.push(hit.id))?;
    }
}
