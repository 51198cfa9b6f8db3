//! The targets in a cone, best first, found as the caller reads them.

use alloc::vec::Vec;

use glam::{DVec2, Vec3};

use super::candidates::{Candidates, Owner};
use super::cone::{AimCone, Cone, angle_of, view_direction};
use super::lookout::{Lookout, Sighting, Sought};
use super::search::Search;
use crate::base::angle::Angle;
use crate::base::error::Result;
use crate::world::{Hitbox, OwnerId, ShapeWorld};

/// Radians. Points that each turn by this from the last never line up, as in Vogel's sunflower spiral.
const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;

/// Radians, 3 degrees. A player who needs help is seldom farther off than this, so a wide cone is searched this far
/// first. Until the first target is found, each next cone is `WIDENING` times as wide.
const FIRST_CONE: f64 = 0.052;
const WIDENING: f64 = 3.0;

/// Someone who is in the cone and in plain sight, and their visible point that is nearest to the aim.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AimTarget<Id> {
    /// The collider that a shot at the point [counts as](crate::RayWorld::cast_ranked).
    pub id: Id,
    /// That collider's owner, and which of the owner's hitboxes it is.
    pub hitbox: Hitbox,
    /// Where such a shot lands.
    pub point: Vec3,
    /// The unit direction from the eye to the point.
    pub direction: Vec3,
    /// The angle from the aim to that direction. It is zero if the aim is on the target already.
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
/// let best = assist.find(&scene, &cone, |_| true, |_| true)?.next().unwrap();
/// assert_eq!((best.hitbox.owner, best.angle.to_degrees().round()), (OwnerId(7), 3.0));
/// # Ok::<(), hitsense::Error>(())
/// ```
#[doc(alias("magnetism", "lock_on", "auto_aim", "sticky_aim", "soft_lock"))]
#[derive(Clone, Debug)]
pub struct AimAssist<Id> {
    candidates: Candidates<Id>,
    search: Search<Id>,
    /// The targets that have been given to the caller, and then the others that are known, by rising angle.
    found: Vec<AimTarget<Id>>,
}

impl<Id> Default for AimAssist<Id> {
    fn default() -> Self {
        Self::new()
    }
}

impl<Id> AimAssist<Id> {
    /// Creates one that has allocated nothing yet.
    pub const fn new() -> Self {
        Self { candidates: Candidates::new(), search: Search::new(), found: Vec::new() }
    }
}

impl<Id: Copy + Eq> AimAssist<Id> {
    /// Gives each owner that `is_target` accepts and that has a hitbox in the cone and in plain sight, by rising angle.
    /// Everything is at its end pose.
    ///
    /// The iterator is lazy, so you pay only for the targets that you read. Call `next` for the best one, or `take` for
    /// the best few.
    ///
    /// A collider that `keep` accepts blocks the view, even if it is a friend's. One that `keep` refuses, such as glass
    /// or a trigger, is ignored.
    ///
    /// # Errors
    /// If the cone is not valid.
    pub fn find<'a, W, T, K>(
        &'a mut self,
        world: &'a W,
        cone: &AimCone,
        is_target: T,
        keep: K,
    ) -> Result<impl Iterator<Item = AimTarget<Id>> + use<'a, Id, W, T, K>>
    where
        W: ShapeWorld<Id = Id> + ?Sized,
        T: Fn(OwnerId) -> bool,
        K: Fn(Id) -> bool,
    {
        let (whole, shooter) = (cone.checked()?, cone.shooter);
        self.found.clear();
        self.candidates.owners.clear();
        Ok(Targets {
            memory: self,
            world,
            is_target: move |owner| owner != shooter && is_target(owner),
            keep,
            settings: *cone,
            whole,
            cone: whole,
            reach: f64::NEG_INFINITY,
            given: 0,
            least_angle: Angle::ZERO,
        })
    }
}

struct Targets<'a, W: ShapeWorld + ?Sized, T, K> {
    memory: &'a mut AimAssist<W::Id>,
    world: &'a W,
    is_target: T,
    keep: K,
    settings: AimCone,
    whole: Cone,
    /// The part of the whole cone that the candidates are from.
    cone: Cone,
    /// That part's half angle in radians. It is infinite for the whole cone, and negative before the first search.
    reach: f64,
    /// How many targets the caller has read.
    given: usize,
    /// The last angle that was given from a narrower cone. If a wider search finds a point that the narrower one
    /// overlooked, it is reported at this angle, so that the targets stay in order.
    least_angle: Angle,
}

impl<W, T, K> Iterator for Targets<'_, W, T, K>
where
    W: ShapeWorld + ?Sized,
    T: Fn(OwnerId) -> bool,
    K: Fn(W::Id) -> bool,
{
    type Item = AimTarget<W::Id>;

    fn next(&mut self) -> Option<Self::Item> {
        let angle = |this: &Self| this.memory.found.get(this.given).map(|it| it.angle.wide());
        while self.advance(angle(self).unwrap_or(f64::INFINITY)) {}
        if let (0, Some(lock)) = (self.given, self.settings.lock) {
            self.hold(lock, angle(self)? + self.settings.stickiness.wide());
        }
        let target = *self.memory.found.get(self.given)?;
        self.given += 1;
        Some(target)
    }
}

impl<W, T, K> Targets<'_, W, T, K>
where
    W: ShapeWorld + ?Sized,
    T: Fn(OwnerId) -> bool,
    K: Fn(W::Id) -> bool,
{
    /// Moves the present target to the front, if it is visible within `angle` radians of the aim.
    fn hold(&mut self, lock: OwnerId, angle: f64) {
        let place = |this: &Self| this.memory.found.iter().position(|it| it.hitbox.owner == lock);
        while place(self).is_none() && self.advance(angle) {}
        if let Some(place) = place(self).filter(|&it| self.memory.found[it].angle.wide() <= angle) {
            self.memory.found[..=place].rotate_right(1);
        }
    }

    /// Does one more piece of the search. It returns false if every target that is nearer to the aim than `angle`
    /// radians has been found already.
    fn advance(&mut self, angle: f64) -> bool {
        // A spot of length `s` is at an angle of `2 atan(s)`. The start of that series is a little less.
        let may_be_nearer = |owner: &mut Owner| {
            let least = f64::from(owner.least);
            2.0 * least * (1.0 - least * least / 3.0) < angle
        };
        if let Some(owner) = self.memory.candidates.owners.pop_if(may_be_nearer) {
            self.search(&owner);
            return true;
        }
        if angle <= self.reach {
            return false;
        }
        let next = (self.reach * WIDENING).max(FIRST_CONE);
        // A narrower cone is wasted work if the caller reads on, so it is used only on the way to the first target.
        let is_narrower = self.given == 0
            && 2.0 * next < self.settings.half_angle.wide()
            && !self.world_needs_rays();
        (self.reach, self.cone) = if is_narrower {
            (next, self.whole.narrowed(next))
        } else {
            (f64::INFINITY, self.whole)
        };
        self.gather();
        true
    }

    fn world_needs_rays(&self) -> bool {
        !self.world.shows_every_shape() && self.settings.search_rays > 0
    }

    fn gather(&mut self) {
        let AimAssist { candidates, found, .. } = &mut *self.memory;
        self.least_angle = found[..self.given].last().map_or(Angle::ZERO, |last| last.angle);
        let is_new =
            |owner| found.iter().all(|it| it.hitbox.owner != owner) && (self.is_target)(owner);
        candidates.gather(self.world, (&self.cone, self.settings.shooter), is_new, &self.keep);
        if candidates.needs_rays() || self.world_needs_rays() {
            // Rays find their targets in no order, so none can be given until all are known.
            while let Some(owner) = self.memory.candidates.owners.pop() {
                self.search(&owner);
            }
            self.search_by_rays();
        }
    }

    fn search(&mut self, owner: &Owner) {
        let keep = without(self.settings.shooter, self.world, &self.keep);
        let (AimAssist { candidates, search, found }, lookout) =
            (&mut *self.memory, &mut Lookout::new(self.world, &self.cone, &keep));
        let Some(sighting) = search.run(lookout, candidates, owner) else { return };
        // Ranking takes more rays, so it is skipped if no hitbox of a higher rank can be in line.
        let rank = self.world.hitbox(sighting.hit.id).map(|it| it.rank);
        let way = view_direction(sighting.spot).as_vec3();
        let is_ranked = candidates.of(owner).any(|index| {
            Some(candidates.hitboxes[index].rank) > rank && {
                let (center, radius) = candidates.bounds.capsule(index).ball();
                center.cross(way).length_squared() <= radius * radius
            }
        });
        insert(found, self.given, lookout.target(sighting, is_ranked, self.least_angle));
    }

    /// Finds hitboxes that show no shape. The rays spiral outward, and are densest near the aim.
    fn search_by_rays(&mut self) {
        let keep = without(self.settings.shooter, self.world, &self.keep);
        let (found, rays) = (&mut self.memory.found, self.settings.search_rays);
        let lookout = &mut Lookout::new(self.world, &self.cone, &keep);
        for ray in 0..rays {
            let length = self.cone.rim() * ray as f64 / rays as f64;
            let (sine, cosine) = match self.cone.is_flat {
                true => (0.0, [1.0, -1.0][ray % 2]),
                false => libm::sincos(GOLDEN_ANGLE * ray as f64),
            };
            let spot = DVec2::new(cosine, sine) * length;
            let Some(hit) = lookout.cast(spot) else { continue };
            let hitbox = self.world.hitbox(hit.id).filter(|it| (self.is_target)(it.owner));
            let Some(Hitbox { owner, .. }) = hitbox else { continue };
            match found.iter().position(|it| it.hitbox.owner == owner) {
                Some(place) if place < self.given || found[place].angle <= angle_of(spot) => {
                    continue;
                }
                Some(place) => _ = found.remove(place),
                None => {}
            }
            let sought = Sought { owner, near: 0.0 };
            let sighting = lookout.refine(&sought, Sighting { spot, hit }, 0.0, 0.25 * length);
            insert(found, self.given, lookout.target(sighting, true, self.least_angle));
        }
    }
}

/// The filter `keep`, except that it also refuses the shooter's hitboxes.
fn without<W: ShapeWorld + ?Sized>(
    shooter: OwnerId,
    world: &W,
    keep: impl Fn(W::Id) -> bool,
) -> impl Fn(W::Id) -> bool {
    move |id| world.hitbox(id).is_none_or(|it| it.owner != shooter) && keep(id)
}

/// Adds a target in the order of the angles, after the first `given` ones.
fn insert<Id>(found: &mut Vec<AimTarget<Id>>, given: usize, target: Option<AimTarget<Id>>) {
    let Some(target) = target else { return };
    let order = |it: &AimTarget<Id>| (it.angle, it.hitbox.owner);
    found.insert(given + found[given..].partition_point(|it| order(it) < order(&target)), target);
}

impl<W: ShapeWorld + ?Sized> Lookout<'_, W> {
    fn target(
        &self,
        Sighting { spot, hit }: Sighting<W::Id>,
        is_ranked: bool,
        least_angle: Angle,
    ) -> Option<AimTarget<W::Id>> {
        let ranked = is_ranked.then(|| self.world.cast_ranked(&self.ray(spot), self.keep));
        let (id, angle) = (ranked.flatten().unwrap_or(hit).id, angle_of(spot));
        Some(AimTarget {
            id,
            hitbox: self.world.hitbox(id)?,
            point: hit.point,
            direction: self.cone.direction(spot).as_vec3(),
            angle: if angle < least_angle { least_angle } else { angle },
        })
    }
}
