//! The targets in a cone, best first.

use alloc::vec::Vec;
use core::ops::{ControlFlow, Range};

use glam::{DVec2, Vec3};

use super::candidates::{Bounds, boxes};
use super::cone::{AimCone, angle_of};
use super::lookout::{Lookout, Sighting, Sought};
use super::nearest::cosine_to_ball;
use super::search::Candidate;
use crate::base::angle::Angle;
use crate::base::error::Result;
use crate::world::{Hitbox, OwnerId, ShapeWorld};

/// Radians. Points that each turn by this from the last never line up: Vogel's sunflower spiral.
const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;

/// Radians, 1.5 degrees. When only the best are wanted a cone this narrow is searched first, since a player who
/// needs help is seldom farther off. Each next cone is `WIDENING` times as wide.
const FIRST_CONE: f64 = 0.026;
const WIDENING: f64 = 3.0;

/// Someone in the cone and in plain sight, by the point of them that shows nearest to the aim.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AimTarget<Id> {
    /// The collider that a shot at the point [counts as](crate::RayWorld::cast_ranked).
    pub id: Id,
    /// Whose that is, and which of theirs.
    pub hitbox: Hitbox,
    /// Where such a shot lands.
    pub point: Vec3,
    /// The unit direction from the eye to the point.
    pub direction: Vec3,
    /// From the aim to that direction. It is zero if the aim is on the target already.
    pub angle: Angle,
}

/// Finds who is nearest to a player's aim, for bullet magnetism, sticky aim, lock-on and a melee lunge.
///
/// It holds only memory to reuse, so one serves any number of players and there is nothing in it to save.
///
/// ```
/// use hitsense::aim::{AimAssist, AimCone};
/// use hitsense::{Angle, Eye, Hitbox, OwnerId, Pose, Scene, SharedShape, Vec3};
///
/// let (mut scene, mut assist) = (Scene::new(), AimAssist::new());
/// let orc = scene.insert(SharedShape::ball(0.5), Pose::translation(10.0, 0.0, 1.0), ())?;
/// scene.set_hitbox(orc, Some(Hitbox::new(OwnerId(7), 0)))?;
///
/// let cone = AimCone::new(OwnerId(0), Eye::new(Vec3::ZERO, Vec3::X, Vec3::Y), Angle::degrees(5.0), 50.0);
/// let targets = assist.find(&scene, &cone, |_| true, |_| true)?;
/// assert_eq!((targets[0].hitbox.owner, targets[0].angle.to_degrees().round()), (OwnerId(7), 3.0));
/// # Ok::<(), hitsense::Error>(())
/// ```
#[doc(alias("magnetism", "lock_on", "auto_aim", "sticky_aim", "soft_lock"))]
#[derive(Clone, Debug)]
pub struct AimAssist<Id> {
    candidates: Vec<Candidate<Id>>,
    owners: Vec<Owner>,
    targets: Vec<AimTarget<Id>>,
}

/// Someone who may be in the cone.
#[derive(Clone, Debug)]
struct Owner {
    candidates: Range<usize>,
    /// The greatest cosine of those.
    cosine: f64,
}

impl<Id> Default for AimAssist<Id> {
    fn default() -> Self {
        Self::new()
    }
}

impl<Id> AimAssist<Id> {
    /// One with no memory yet.
    pub const fn new() -> Self {
        Self { candidates: Vec::new(), owners: Vec::new(), targets: Vec::new() }
    }
}

impl<Id: Copy + Eq> AimAssist<Id> {
    /// Each owner that `is_target` accepts and that has a hitbox in the cone and in plain sight, by rising angle.
    /// Everything is at its end pose.
    ///
    /// Whatever `keep` accepts is in the way, such as a friend. What it refuses, such as glass or a trigger, is
    /// not there at all.
    ///
    /// # Errors
    /// If the cone is not valid.
    pub fn find<W: ShapeWorld<Id = Id> + ?Sized>(
        &mut self,
        world: &W,
        cone: &AimCone,
        is_target: impl Fn(OwnerId) -> bool,
        keep: impl Fn(Id) -> bool,
    ) -> Result<&[AimTarget<Id>]> {
        let whole = cone.checked()?;
        let is_target = &|owner| owner != cone.shooter && is_target(owner);
        let keep = &|id| world.hitbox(id).is_none_or(|it| it.owner != cone.shooter) && keep(id);
        let searches_by_rays = !world.shows_every_shape() && cone.search_rays > 0;
        let mut half_angle = if cone.max_targets < usize::MAX && !searches_by_rays {
            FIRST_CONE
        } else {
            f64::INFINITY
        };
        loop {
            let is_last = 2.0 * half_angle >= cone.half_angle.wide();
            let narrow = (!is_last).then(|| whole.narrowed(half_angle));
            let lookout = &mut Lookout::new(world, narrow.as_ref().unwrap_or(&whole), keep);
            self.gather(lookout, is_target);
            if self.search_by_shapes(lookout, cone) || searches_by_rays {
                self.search_by_rays(lookout, is_target, cone.search_rays);
            }
            let lock = self.targets.iter().position(|it| Some(it.hitbox.owner) == cone.lock);
            let longest_hold = self.longest_hold(cone);
            let is_lock_settled =
                lock.is_some() || cone.lock.is_none() || longest_hold <= half_angle;
            if is_last || (self.targets.len() >= cone.max_targets && is_lock_settled) {
                if let Some(place) =
                    lock.filter(|&place| self.targets[place].angle.wide() <= longest_hold)
                {
                    self.targets[..=place].rotate_right(1);
                }
                self.targets.truncate(cone.max_targets);
                return Ok(&self.targets);
            }
            half_angle *= WIDENING;
        }
    }

    /// The greatest angle at which the present target stays first.
    fn longest_hold(&self, cone: &AimCone) -> f64 {
        self.targets
            .first()
            .map_or(f64::INFINITY, |best| best.angle.wide() + cone.stickiness.wide())
    }

    /// Lists the hitboxes that may be in the cone by their owners, and those from the likeliest on.
    fn gather<W: ShapeWorld<Id = Id> + ?Sized>(
        &mut self,
        lookout: &Lookout<W>,
        is_target: &impl Fn(OwnerId) -> bool,
    ) {
        let (world, cone) = (lookout.world, lookout.cone);
        self.candidates.clear();
        // An owner's hitboxes mostly come together, so the game is asked once for each run.
        let mut last = None;
        for bounds in boxes(cone) {
            world.visit(bounds, &mut |collider| {
                let id = collider.id;
                if let Some(Hitbox { owner, rank, .. }) = world.hitbox(id) {
                    if last.is_none_or(|(last, _)| last != owner) {
                        last = Some((owner, is_target(owner)));
                    }
                    if last == Some((owner, true))
                        && let Some(bounds) = Bounds::in_cone(cone, &collider)
                        && (lookout.keep)(id)
                    {
                        self.candidates.push(Candidate { id, owner, rank, bounds, cosine: 0.0 });
                    }
                }
                ControlFlow::Continue(())
            });
        }
        for Candidate { bounds, cosine, .. } in &mut self.candidates {
            *cosine = cosine_to_ball(cone.aim(), bounds.center, bounds.radius);
        }
        self.candidates.sort_unstable_by_key(|candidate| candidate.owner);
        self.owners.clear();
        for hitboxes in self.candidates.chunk_by(|one, next| one.owner == next.owner) {
            let start = self.owners.last().map_or(0, |last| last.candidates.end);
            let cosine = hitboxes.iter().map(|it| it.cosine).fold(-1.0, f64::max);
            self.owners.push(Owner { candidates: start..start + hitboxes.len(), cosine });
        }
        self.owners.sort_unstable_by(|one, other| {
            other
                .cosine
                .total_cmp(&one.cosine)
                .then(one.candidates.start.cmp(&other.candidates.start))
        });
    }

    /// Finds the targets among the owners. It is true if some hitbox can be found only by rays.
    fn search_by_shapes<W: ShapeWorld<Id = Id> + ?Sized>(
        &mut self,
        lookout: &mut Lookout<W>,
        cone: &AimCone,
    ) -> bool {
        self.targets.clear();
        let mut needs_rays = false;
        for place in 0..self.owners.len() {
            let Owner { candidates, cosine } = self.owners[place].clone();
            if let Some(worst) = self.targets.get(cone.max_targets - 1) {
                let is_locked = Some(self.candidates[candidates.start].owner) == cone.lock;
                let to_beat =
                    worst.angle.wide().max(if is_locked { self.longest_hold(cone) } else { 0.0 });
                if (to_beat == 0.0 && !is_locked) || libm::acos(cosine.min(1.0)) > to_beat {
                    continue;
                }
            }
            let hitboxes = &mut self.candidates[candidates];
            let Some(sighting) = lookout.search(hitboxes, &mut needs_rays) else { continue };
            // Ranking takes more rays, so it is left out where no hitbox of a higher rank can be in line.
            let rank = lookout.world.hitbox(sighting.hit.id).map(|it| it.rank);
            let way = lookout.cone.direction(sighting.spot);
            let may_outrank = |it: &Candidate<Id>| {
                Some(it.rank) > rank
                    && cosine_to_ball(way, it.bounds.center, it.bounds.radius) >= 1.0
            };
            let is_ranked = hitboxes.iter().any(may_outrank);
            self.add(lookout.target(sighting, is_ranked));
        }
        needs_rays
    }

    /// Keeps the targets in the order of their angles.
    fn add(&mut self, target: Option<AimTarget<Id>>) {
        let Some(target) = target else { return };
        let order = |it: &AimTarget<Id>| (it.angle, it.hitbox.owner);
        self.targets.insert(self.targets.partition_point(|it| order(it) < order(&target)), target);
    }

    /// Finds hitboxes that show no shape. The rays spiral outward, and lie closest where the aim is.
    fn search_by_rays<W: ShapeWorld<Id = Id> + ?Sized>(
        &mut self,
        lookout: &mut Lookout<W>,
        is_target: &dyn Fn(OwnerId) -> bool,
        rays: usize,
    ) {
        let (world, cone) = (lookout.world, lookout.cone);
        for ray in 0..rays {
            let length = cone.rim() * ray as f64 / rays as f64;
            let (sine, cosine) = match cone.is_flat {
                true => (0.0, [1.0, -1.0][ray % 2]),
                false => libm::sincos(GOLDEN_ANGLE * ray as f64),
            };
            let spot = DVec2::new(cosine, sine) * length;
            let Some(hit) = world.cast(&lookout.ray(spot), lookout.keep) else { continue };
            let Some(Hitbox { owner, .. }) = world.hitbox(hit.id).filter(|it| is_target(it.owner))
            else {
                continue;
            };
            let known = self.targets.iter().position(|it| it.hitbox.owner == owner);
            if known.is_none_or(|place| angle_of(spot) < self.targets[place].angle) {
                self.targets.retain(|it| it.hitbox.owner != owner);
                let sought = Sought { owner, near: 0.0 };
                let sighting = lookout.refine(&sought, Sighting { spot, hit }, 0.0, 0.25 * length);
                self.add(lookout.target(sighting, true));
            }
        }
    }
}

impl<W: ShapeWorld + ?Sized> Lookout<'_, W> {
    fn target(
        &self,
        Sighting { spot, hit }: Sighting<W::Id>,
        is_ranked: bool,
    ) -> Option<AimTarget<W::Id>> {
        let ranked = is_ranked.then(|| self.world.cast_ranked(&self.ray(spot), self.keep));
        let id = ranked.flatten().unwrap_or(hit).id;
        let direction = self.cone.direction(spot).as_vec3();
        Some(AimTarget {
            id,
            hitbox: self.world.hitbox(id)?,
            point: hit.point,
            direction,
            angle: angle_of(spot),
        })
    }
}
