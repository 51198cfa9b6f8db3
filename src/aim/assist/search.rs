//! The visible spot of one owner that is nearest to the aim.
//!
//! Each hitbox proposes its nearest spot that no known cover hides, and one ray checks the best proposal. If an
//! obstacle stops that ray, its shadow becomes known cover and the hitboxes propose again. So an owner in the open
//! takes one ray, and one behind cover takes about one more for each obstacle. Other people's hitboxes are known from
//! the start.

use alloc::vec::Vec;

use glam::{DVec2, Vec3};
use smallvec::SmallVec;

use super::bounds::Capsule;
use super::candidates::{Candidates, Owner};
use super::cone::Cone;
use super::lookout::{Lookout, Sighting, Sought};
use super::outline::{Outline, Overlap};
use super::part::each_part;
use super::probe::{Progress, order};
use super::scan::{Intervals, Visible, scan};
use super::shadow::Shadow;
use crate::geometry::hit::{Face, Hit};
use crate::world::ShapeWorld;

/// After this many shadows the cover is probably a fine mesh, for which probing is quicker.
const MOST_SHADOWS: usize = u16::BITS as usize;

/// A probed hitbox gets 17 rays and not 5 if its owner has no more than this many, or if it looks `LARGE`.
const FEW_HITBOXES: usize = 4;

/// Radians from a hitbox's middle to its edge: about 2 degrees.
const LARGE: f64 = 0.035;

/// A hitbox that may still hold the best spot.
#[derive(Clone, Copy, Debug)]
struct Open {
    /// Its index among the candidates.
    index: usize,
    /// None of its visible spots is shorter than this.
    least: f32,
    /// Its proposed spot, and how many shadows were known when it was proposed.
    proposal: Option<(DVec2, usize)>,
    /// A bit for each shadow that a ray has shown to be in front of it.
    behind: u16,
}

impl Open {
    /// The lowest goes first. Hitboxes behind one edge propose spots so alike that only `f64` tells them apart.
    fn rank(&self) -> (f32, f64) {
        (self.least, self.proposal.map_or(0.0, |(spot, _)| spot.length_squared()))
    }
}

/// What to do next with a hitbox.
enum Next<Id> {
    /// Forget it, because it is hidden.
    Drop,
    /// Cast a ray at this spot, once no other hitbox can have a nearer one.
    Check(DVec2),
    /// Search it by rays alone.
    Probe,
    /// Stop, because a ray has reached the owner.
    Seen(Sighting<Id>),
    /// Stop, because the eye is inside a solid, which hides everything.
    Blind,
}

/// The memory that a search reuses.
#[derive(Clone, Debug)]
pub(super) struct Search<Id> {
    /// The nearest to the aim is last.
    open: Vec<Open>,
    shadows: Vec<Shadow<Id>>,
    covers: Vec<Outline>,
    intervals: Intervals,
}

impl<Id> Search<Id> {
    pub const fn new() -> Self {
        Self { open: Vec::new(), shadows: Vec::new(), covers: Vec::new(), intervals: Vec::new() }
    }
}

impl<Id: Copy + Eq> Search<Id> {
    /// The owner's nearest visible spot in the cone.
    pub fn run<W: ShapeWorld<Id = Id> + ?Sized>(
        &mut self,
        lookout: &mut Lookout<W>,
        candidates: &Candidates<Id>,
        owner: &Owner,
    ) -> Option<Sighting<Id>> {
        let nearest = candidates.nearest(lookout.world, owner)?;
        let Some(spot) = obvious_spot(lookout.cone, candidates, nearest) else {
            return self.behind_cover(lookout, candidates, owner, None);
        };
        match lookout.cast_at(spot, &candidates.bounds.capsule(nearest)) {
            Some(hit) if lookout.is_on(&hit, owner.id) => Some(Sighting { spot, hit }),
            blocked => self.behind_cover(lookout, candidates, owner, blocked),
        }
    }

    /// The whole search. `blocked` is the hit of a ray that has been cast at the owner already.
    #[inline(never)]
    fn behind_cover<W: ShapeWorld<Id = Id> + ?Sized>(
        &mut self,
        lookout: &mut Lookout<W>,
        candidates: &Candidates<Id>,
        owner: &Owner,
        blocked: Option<Hit<Id>>,
    ) -> Option<Sighting<Id>> {
        // Shadows are not kept from one owner to the next, so that a result does not depend on who was searched before.
        self.shadows.clear();
        if let Some(hit) = blocked {
            // If the eye is inside a solid, that hides everything.
            (hit.face != Face::Inside).then_some(())?;
            self.shadows
                .extend(lookout.obstacle(&hit).and_then(|it| it.shadow(&hit, lookout.cone)));
        }
        self.open_hitboxes(lookout.world, candidates, owner);

        let cone = lookout.cone;
        let (mut progress, mut sought) = (Progress::NONE, None);
        let mut limit = cone.rim();
        while let Some(mut open) = self.open.pop().filter(|open| open.least <= limit as f32) {
            let next = match open.proposal {
                Some((spot, known)) if known == self.shadows.len() => {
                    self.check(lookout, candidates, &mut open, spot)
                }
                _ => self.propose(lookout, candidates, &open),
            };
            match next {
                Next::Check(spot) if spot.length() <= limit => {
                    (open.least, open.proposal) =
                        (spot.length() as f32, Some((spot, self.shadows.len())));
                    let place = self.open.partition_point(|it| it.rank() >= open.rank());
                    self.open.insert(place, open);
                }
                Next::Check(_) | Next::Drop => {}
                Next::Seen(sighting) => {
                    progress.offer(sighting);
                    break;
                }
                Next::Blind => return None,
                Next::Probe => {
                    let sought = sought.get_or_insert_with(|| describe(candidates, owner));
                    probe(lookout, candidates, open.index, sought, &mut progress);
                    limit = progress.limit(cone).min(cone.rim());
                }
            }
        }
        // Probing finds a visible spot but not the edge of the cover, so its result is refined.
        let Some((sought, _)) = sought else { return progress.best };
        let (best, floor) = (progress.best?, progress.floor);
        let best = lookout.refine(&sought, best, floor, 0.5 * (best.spot.length() - floor));
        (best.spot.length() <= cone.rim()).then_some(best)
    }

    /// Lists each of the owner's hitboxes once, if it is in the cone and not wholly in a known shadow.
    fn open_hitboxes<W: ShapeWorld<Id = Id> + ?Sized>(
        &mut self,
        world: &W,
        candidates: &Candidates<Id>,
        owner: &Owner,
    ) {
        self.open.clear();
        candidates.of(owner).for_each(|index| {
            let least = candidates.bounds.least()[index];
            let hides = |shadow: &Shadow<Id>| {
                let capsule = candidates.bounds.capsule(index);
                shadow.is_in_front_of(&capsule) && shadow.outline.overlap(&capsule) == Overlap::All
            };
            if least.is_finite() && !self.shadows.iter().any(hides) {
                self.open.push(Open { index, least, proposal: None, behind: 0 });
            }
        });
        // A world may give its colliders in any order, so their keys break a tie.
        let id = |open: &Open| candidates.hitboxes[open.index].id;
        self.open.sort_unstable_by(|one, other| {
            let by_key = || world.key(id(other)).cmp(&world.key(id(one)));
            other.least.to_bits().cmp(&one.least.to_bits()).then_with(by_key)
        });
        self.open.dedup_by_key(|open| id(open));
    }

    /// Finds a hitbox's nearest spot that no known cover hides.
    fn propose<W: ShapeWorld<Id = Id> + ?Sized>(
        &mut self,
        lookout: &Lookout<W>,
        Candidates { hitboxes, bounds, .. }: &Candidates<Id>,
        &Open { index, behind, .. }: &Open,
    ) -> Next<Id> {
        let (cone, hitbox, capsule) = (lookout.cone, hitboxes[index], bounds.capsule(index));
        self.covers.clear();
        for (bit, shadow) in self.shadows.iter().enumerate() {
            if behind >> bit & 1 == 1 || shadow.is_in_front_of(&capsule) {
                match shadow.outline.overlap(&capsule) {
                    Overlap::Nothing => {}
                    Overlap::All => return Next::Drop,
                    Overlap::Unknown => self.covers.push(shadow.outline.clone()),
                }
            }
        }
        bounds.each_in_front(index, |other| {
            if hitboxes[other].owner != hitbox.owner {
                self.covers.push(Outline::Capsule(bounds.capsule(other)));
            }
        });

        // A scan leaves the plane of a flat cone, so there it can only tell that a hitbox is hidden.
        let is_capsule = bounds.is_exact(index) && !cone.is_flat;
        let collider = if is_capsule { None } else { lookout.world.collider(hitbox.id) };
        if !self.covers.is_empty() {
            let polygon = collider.filter(|_| !cone.is_flat).and_then(|collider| {
                let (convex, ahead) =
                    (collider.shape_ref().convex()?, capsule.ball().0.try_normalize()?);
                Outline::of(&convex, &collider.end_transform()?, cone, ahead.as_dvec3())
            });
            let is_exact = is_capsule || polygon.is_some();
            let outline = polygon.unwrap_or(Outline::Capsule(capsule));
            match scan(cone, (&outline, &capsule), &self.covers, &mut self.intervals) {
                Visible::Nothing => return Next::Drop,
                Visible::From(spot) if is_exact => return Next::Check(spot),
                Visible::From(_) => return Next::Probe,
                Visible::All => {}
            }
        }
        if is_capsule {
            return Next::Check(bounds.nearest(index, cone));
        }
        let mut nearest = None;
        if let Some(collider) = collider {
            each_part(cone, &collider, &mut |part| {
                nearest = nearest.into_iter().chain([part.nearest()]).min_by(order);
            });
        }
        nearest.map_or(Next::Drop, Next::Check)
    }

    /// Casts a ray at a hitbox's proposed spot.
    fn check<W: ShapeWorld<Id = Id> + ?Sized>(
        &mut self,
        lookout: &Lookout<W>,
        candidates: &Candidates<Id>,
        open: &mut Open,
        spot: DVec2,
    ) -> Next<Id> {
        let (owner, capsule) =
            (candidates.hitboxes[open.index].owner, candidates.bounds.capsule(open.index));
        match lookout.cast_at(spot, &capsule) {
            Some(hit) if lookout.is_on(&hit, owner) => Next::Seen(Sighting { spot, hit }),
            Some(hit) if hit.face == Face::Inside => Next::Blind,
            Some(hit) if self.learn(lookout, open, &capsule, &hit) => {
                self.propose(lookout, candidates, open)
            }
            _ => Next::Probe,
        }
    }

    /// Makes cover of the obstacle that has stopped a ray at an open hitbox. It returns false if that tells
    /// nothing new about the hitbox, which must then be probed.
    fn learn<W: ShapeWorld<Id = Id> + ?Sized>(
        &mut self,
        lookout: &Lookout<W>,
        open: &mut Open,
        capsule: &Capsule,
        hit: &Hit<Id>,
    ) -> bool {
        let Some(obstacle) = lookout.obstacle(hit) else { return false };
        let known = self.shadows.iter().position(|shadow| shadow.source == (hit.id, hit.part));
        let bit = known.unwrap_or(self.shadows.len());
        if known.is_none() {
            let shadow = (bit < MOST_SHADOWS).then(|| obstacle.shadow(hit, lookout.cone));
            let Some(shadow) = shadow.flatten() else { return false };
            self.shadows.push(shadow);
        }
        if open.behind >> bit & 1 == 1 || self.shadows[bit].is_in_front_of(capsule) {
            return known.is_none();
        }
        // An obstacle that the hitbox reaches into, as a foot does into the ground, hides only part of their overlap.
        let is_in_front = obstacle.is_clear_of(capsule, lookout.cone);
        open.behind |= u16::from(is_in_front) << bit;
        is_in_front
    }
}

/// The nearest spot of the hitbox at `index`, if it is worth a ray before any scan: it has a closed form, and nobody
/// else is known to be in front of it. The aim itself is always worth a ray.
#[inline]
fn obvious_spot<Id>(cone: &Cone, candidates: &Candidates<Id>, index: usize) -> Option<DVec2> {
    let (Candidates { hitboxes, bounds, .. }, mut is_clear) = (candidates, true);
    if bounds.least()[index] == 0.0 {
        return Some(DVec2::ZERO);
    }
    (bounds.is_exact(index) && !cone.is_flat).then_some(())?;
    bounds.each_in_front(index, |other| is_clear &= hitboxes[other].owner == hitboxes[index].owner);
    is_clear.then(|| bounds.nearest(index, cone)).filter(|spot| spot.length() <= cone.rim())
}

/// Searches each part of the hitbox at `index` by rays alone.
fn probe<W: ShapeWorld + ?Sized>(
    lookout: &mut Lookout<W>,
    candidates: &Candidates<W::Id>,
    index: usize,
    (sought, are_few): &(Sought, bool),
    progress: &mut Progress<W::Id>,
) {
    let (_, radius) = candidates.bounds.capsule(index).ball();
    let is_large = *are_few || f64::from(radius) > LARGE * sought.near;
    if let Some(collider) = lookout.world.collider(candidates.hitboxes[index].id) {
        each_part(lookout.cone, &collider, &mut |part| {
            lookout.probe(sought, part, is_large, progress)
        });
    }
}

/// What probing needs to know of an owner: how near they are, and whether they have few hitboxes.
fn describe<Id: Copy + Eq>(candidates: &Candidates<Id>, owner: &Owner) -> (Sought, bool) {
    let (mut near, mut distinct) = (f32::INFINITY, SmallVec::<[Id; FEW_HITBOXES + 1]>::new());
    for index in candidates.of(owner).filter(|&index| candidates.bounds.least()[index].is_finite())
    {
        near = near.min(candidates.bounds.capsule(index).extent(Vec3::X)[0]);
        let id = candidates.hitboxes[index].id;
        if distinct.len() <= FEW_HITBOXES && !distinct.contains(&id) {
            distinct.push(id);
        }
    }
    (Sought { owner: owner.id, near: near.max(0.0).into() }, distinct.len() <= FEW_HITBOXES)
}
