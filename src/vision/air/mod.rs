//! The ways that a sound takes through the air, found by rays alone.
//!
//! Every leg of a way is a ray that was cast in this call and met nothing. So a way never goes through a
//! wall, and a door closes it as soon as it is shut.

mod explore;
mod join;
mod link;
mod medium;
mod node;
mod rays;
mod search;
mod sweep;
mod taut;
mod tree;

use glam::Vec3;
use smallvec::SmallVec;

use self::medium::Medium;
pub(super) use self::medium::{Path, Way};
use self::rays::Rays;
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

    let mut search = Search::new(Medium::new(up, quest.corner_share, is_flat), *rays_left);
    search.start(quest.places, indices.iter().map(|&index| quest.ears[index]));
    while let Some(turn) = search.next_turn(*rays_left) {
        let (index, around_ear) = (indices[turn.ear], &around_ears[turn.ear][..]);
        let holds = |id| around_noise.contains(&id) || around_ear.contains(&id);
        let keep = &|id| (quest.keep)(Some(index), id) && !holds(id);
        let mut rays = Rays {
            cast: &|ray| Some(world.cast(ray, keep)?.with_id(())),
            any_hit: &|ray| world.any_hit(ray, keep),
            any_shared_hit: &|ray| world.any_hit(ray, keep_shared),
            is_watertight: world.is_watertight(),
            left: *rays_left,
        };
        let way = search.take(turn, &mut rays);
        *rays_left = rays.left;
        if let Some(way) = way {
            found(index, way, !(around_noise.is_empty() && around_ear.is_empty()));
        }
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
