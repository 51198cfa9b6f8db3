//! Shots that land near the player, and are sure to miss.

use glam::{DVec3, Vec3};
use smallvec::SmallVec;

use super::visible::{self, cone_around};
use crate::base::error::Result;
use crate::base::settings::settings;
use crate::base::tolerance::{joint_at, standoff};
use crate::base::{check, math};
use crate::geometry::aabb::DAabb;
use crate::geometry::collider::Collider;
use crate::geometry::eye::Eye;
use crate::geometry::hit::{Face, Hit};
use crate::geometry::ray::Ray;
use crate::geometry::shape::validate;
use crate::geometry::sweep::Sweep;
use crate::world::{Exclusions, Key, RayWorld, ShapeWorld, visit_kept};

/// The most colliders that are tried one by one, before falling back on rays in any direction.
const MAX_COLLIDERS: usize = 16;

/// The most draws for one point on a small collider. A try that finds none is just a try lost.
const DRAWS: usize = 64;

settings! {
    /// How near a [`near_miss`] comes.
    pub struct NearMissSettings {
        /// The shot lands within this many metres of the player, or passes as near to their head.
        radius: f32 = 3.0,
        /// The line of fire stays this many metres from every spared body. Allow here for spread,
        /// drop, the bullet's radius and how far a body moves while it flies.
        clearance: f32 = 0.3,
        /// The line must also be clear for this many metres past the cover, for rounds that pierce.
        beyond: f32 = 0.0,
        /// With no cover to hit, the shot may pass the player's head instead, and must then be clear
        /// for this many metres past it. With `None` it may not.
        fly_by_range: Option<f32> = Some(1000.0),
        /// The tries for each collider, and again for the whole world and for a fly-by.
        attempts: usize = 32,
    }
}

impl NearMissSettings {
    pub(super) fn validate(&self) -> Result<()> {
        check::positive("radius", self.radius).and(check::amount("clearance", self.clearance))?;
        check::amount("beyond", self.beyond)
            .and(check::amount("fly_by_range", self.fly_by_range.unwrap_or_default()))?;
        check::at_least_one("attempts", self.attempts)
            .and(check::divisions("attempts", self.attempts))
    }
}

/// Who is shooting near whom.
///
/// ```
/// use hitsense::aim::{self, NearMissSettings, Standoff};
/// use hitsense::{Collider, Eye, Pose, Scene, Vec3, parry3d::shape::Ball};
///
/// let (body, player) = (Ball::new(0.4), Vec3::X * 10.0);
/// let spared = [Collider::new(&body, Pose::from_translation(player))];
/// let standoff = Standoff::new(Vec3::ZERO, player, &spared).seen_from(Eye::new(player, -Vec3::X, Vec3::Y));
///
/// let (desert, settings) = (Scene::<()>::new(), NearMissSettings::default());
/// let miss = aim::near_miss(&desert, &standoff, &settings, |_| Some(1.0), fastrand::f32)?.unwrap();
/// assert!(miss.cover.is_none() && miss.point.distance(player) > 0.7); // a fly-by
/// # Ok::<(), hitsense::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Standoff<'a, Id = ()> {
    muzzle: Vec3,
    player: Vec3,
    spared: &'a [Collider<'a, Id>],
    eye: Option<Eye>,
}

impl<'a, Id: Copy> Standoff<'a, Id> {
    /// A shot from `muzzle` near the point `player`, which must not touch any of `spared` at their
    /// end poses: the player's own body, and anyone else's, such as a world's `collider` gives.
    pub const fn new(muzzle: Vec3, player: Vec3, spared: &'a [Collider<'a, Id>]) -> Self {
        Self { muzzle, player, spared, eye: None }
    }

    /// Prefers points in front of the player's `eye` and in plain sight of it, and takes it as the
    /// head that a fly-by passes.
    #[must_use]
    pub const fn seen_from(self, eye: Eye) -> Self {
        Self { eye: Some(eye), ..self }
    }

    fn validate(&self) -> Result<()> {
        check::point("muzzle", self.muzzle).and(check::point("player", self.player))?;
        self.eye.as_ref().map(Eye::transform).transpose()?;
        // A body that is not valid is touched by nothing, so it would seem to be safe.
        self.spared
            .iter()
            .try_for_each(|body| body.motion.validate().and_then(|()| validate::shape(body.shape)))
    }
}

/// A safe shot.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NearMiss<Id> {
    /// The point to aim at.
    pub point: Vec3,
    /// What the shot reaches first, which is at that point, or `None` for a fly-by.
    pub cover: Option<Hit<Id>>,
}

/// Chooses a collider near the player, and a point on it that a shot from the muzzle reaches first
/// without coming near a spared body or pointing away from the player. With no such point it offers
/// a fly-by, and with no safe fly-by `None`. The [module](super) has an example.
///
/// `weight` gives each collider's chance of being chosen, relative to the others. With `Some(0.0)` it
/// is never chosen but still stops a shot; with `None` shots pass through it, as they do the shooter.
///
/// # Errors
/// If a setting, a point or a spared body is not valid.
pub fn near_miss<W: ShapeWorld + ?Sized>(
    world: &W,
    standoff: &Standoff<impl Copy>,
    settings: &NearMissSettings,
    weight: impl Fn(W::Id) -> Option<f32>,
    mut random: impl FnMut() -> f32,
) -> Result<Option<NearMiss<W::Id>>> {
    let mut search = NearMissSearch::new(world, standoff, settings, &weight, &mut random)?;
    Ok(search.by_collider().or_else(|| search.by_rays()))
}

/// As [`near_miss`], by rays alone. A collider's chance then grows with its size as well as its
/// weight, so small things are seldom chosen.
///
/// # Errors
/// As [`near_miss`].
pub fn near_miss_traced<W: RayWorld + ?Sized>(
    world: &W,
    standoff: &Standoff<impl Copy>,
    settings: &NearMissSettings,
    weight: impl Fn(W::Id) -> Option<f32>,
    mut random: impl FnMut() -> f32,
) -> Result<Option<NearMiss<W::Id>>> {
    Ok(NearMissSearch::new(world, standoff, settings, &weight, &mut random)?.by_rays())
}

struct NearMissSearch<'a, W: RayWorld + ?Sized, Body> {
    world: &'a W,
    standoff: &'a Standoff<'a, Body>,
    settings: &'a NearMissSettings,
    weight: &'a dyn Fn(W::Id) -> Option<f32>,
    random: &'a mut dyn FnMut() -> f32,
    muzzle: DVec3,
    player: DVec3,
    /// The first safe point that the player cannot see, in case there is none that they can.
    unseen: Option<Hit<W::Id>>,
}

impl<'a, W: RayWorld + ?Sized, Body: Copy> NearMissSearch<'a, W, Body> {
    fn new(
        world: &'a W,
        standoff: &'a Standoff<'a, Body>,
        settings: &'a NearMissSettings,
        weight: &'a dyn Fn(W::Id) -> Option<f32>,
        random: &'a mut dyn FnMut() -> f32,
    ) -> Result<Self> {
        settings.validate().and(standoff.validate())?;
        let (muzzle, player) = (standoff.muzzle.as_dvec3(), standoff.player.as_dvec3());
        Ok(Self { world, standoff, settings, weight, random, muzzle, player, unseen: None })
    }

    /// A collider's weight, if it may be chosen.
    fn chance(&self, id: W::Id) -> Option<f64> {
        (self.weight)(id).filter(|&weight| weight > 0.0).map(|weight| weight.min(f32::MAX).into())
    }

    fn cast(&self, direction: DVec3, distance: f64) -> Option<Hit<W::Id>> {
        let ray = Ray::new(self.standoff.muzzle, (self.muzzle + direction * distance).as_vec3());
        self.world.cast(&ray, &|id| (self.weight)(id).is_some())
    }

    /// Whether the line of fire through `point`, and on for `past` metres, is safe.
    fn is_safe(&self, point: Vec3, past: f32) -> bool {
        let line = point.as_dvec3() - self.muzzle;
        let end = point.as_dvec3() + line.normalize_or_zero() * f64::from(past);
        // The margin covers the rounding of the game's own aim from these two points.
        let radius =
            f64::from(self.settings.clearance) + joint_at(end.abs().max(self.muzzle.abs()));
        let sweep = Sweep::ball(self.standoff.muzzle, end.as_vec3(), radius as f32);
        line.dot(self.player - self.muzzle) > 0.0
            && sweep.bounds().is_some()
            && self.standoff.spared.iter().all(|body| body.sweep(&sweep).is_none())
    }

    /// Where a shot along the unit `direction` lands, if that is safely on cover near the player.
    fn landing(&self, direction: DVec3) -> Option<Hit<W::Id>> {
        let radius = f64::from(self.settings.radius);
        let reach = self.muzzle.distance(self.player) + radius;
        let hit = self.cast(direction, reach)?;
        let near = hit.point.as_dvec3().distance(self.player) <= radius;
        (near
            && hit.face != Face::Inside
            && self.chance(hit.id).is_some()
            && self.is_safe(hit.point, self.settings.beyond))
        .then_some(())?;
        // Aiming at the rounded point gives a slightly different line, which at an edge could go by.
        let again = self.cast(self.toward(hit.point.as_dvec3())?, reach)?;
        let slip = standoff(hit.point, hit.normal, direction);
        (again.id == hit.id && again.point.as_dvec3().distance(hit.point.as_dvec3()) <= slip)
            .then_some(hit)
    }

    /// Whether the player sees `hit`, or it does not matter. If not, it is kept to fall back on.
    fn is_seen(&mut self, hit: &Hit<W::Id>) -> bool {
        let seen = self.standoff.eye.is_none_or(|eye| {
            let (position, point) = (eye.position.as_dvec3(), hit.point.as_dvec3());
            let off_surface = point + hit.normal.as_dvec3() * (2.0 * joint_at(point));
            (point - position).dot(eye.forward.as_dvec3()) > 0.0
                && self.is_in_view(&Ray::new(eye.position, off_surface.as_vec3()))
        });
        self.unseen = self.unseen.or(Some(*hit).filter(|_| !seen));
        seen
    }

    /// The eye is usually within the player's own collider, which hides nothing from it.
    fn is_in_view(&self, ray: &Ray) -> bool {
        let blocks = |id| (self.weight)(id).is_some();
        let (mut next, mut exclusions) = (self.world.cast(ray, &blocks), Exclusions::new());
        while let Some(hit) = next.filter(|hit| hit.face == Face::Inside) {
            next = exclusions
                .cast_without(hit.id, |left| self.world.cast(ray, &|id| left(id) && blocks(id)));
        }
        next.is_none()
    }

    /// A uniformly random line across the ball around the player. Such lines meet surfaces by their
    /// area, so they find a floor that the muzzle sees almost edge on.
    fn chord(&mut self) -> Ray {
        let [from, to] = [(); 2].map(|()| {
            let outward = math::within_cone(DVec3::Y, -1.0, self.random);
            (self.player + outward * f64::from(self.settings.radius)).as_vec3()
        });
        Ray::new(from, to)
    }

    /// The unit direction from the muzzle to `point`.
    fn toward(&self, point: DVec3) -> Option<DVec3> {
        (point - self.muzzle).try_normalize()
    }

    /// The direction to a hit, if it is on a surface.
    fn toward_surface(&self, hit: Option<Hit<W::Id>>) -> Option<DVec3> {
        self.toward(hit.filter(|hit| hit.face != Face::Inside)?.point.as_dvec3())
    }

    fn by_rays(&mut self) -> Option<NearMiss<W::Id>> {
        let toward = self.player - self.muzzle;
        let cosine = cone_around(toward, self.settings.radius.into()).max(0.0);
        // Weighted reservoir sampling.
        let (mut chosen, mut total) = (None, 0.0);
        for _ in 0..self.settings.attempts {
            let direction = math::within_cone(math::unit_or_any(toward), cosine, self.random);
            let landing = self.landing(direction).or_else(|| {
                let chord = self.chord();
                let met = self.world.cast(&chord, &|id| self.chance(id).is_some());
                self.landing(self.toward_surface(met)?)
            });
            if let Some(hit) = landing.filter(|hit| self.is_seen(hit)) {
                let weight = self.chance(hit.id).unwrap_or_default();
                total += weight;
                if math::draw_unit(self.random) * total < weight {
                    chosen = Some(hit);
                }
            }
        }
        chosen.or(self.unseen).map(NearMiss::on).or_else(|| self.fly_by())
    }

    /// Tries lines ever farther from the head, each on a random side.
    fn fly_by(&mut self) -> Option<NearMiss<W::Id>> {
        let range = self.settings.fly_by_range?;
        let head = self.standoff.eye.map_or(self.player, |eye| eye.position.as_dvec3());
        let axis = self.toward(head)?;
        let (nearest, farthest) = (
            f64::from(self.settings.clearance.min(self.settings.radius)),
            f64::from(self.settings.radius),
        );
        (1..=self.settings.attempts).find_map(|attempt| {
            let offset =
                nearest + (farthest - nearest) * attempt as f64 / self.settings.attempts as f64;
            let point =
                (head + math::around(axis, 0.0, math::draw_unit(self.random)) * offset).as_vec3();
            let line = point.as_dvec3() - self.muzzle;
            // It must get as far as the head, and end on nothing that may not be shot.
            let lands_well = |hit: Hit<W::Id>| {
                hit.point.as_dvec3().distance(self.muzzle) > line.length()
                    && self.chance(hit.id).is_some()
            };
            let clear = self.is_safe(point, range)
                && self
                    .cast(line.normalize_or_zero(), line.length() + f64::from(range))
                    .is_none_or(lands_well);
            clear.then_some(NearMiss { point, cover: None })
        })
    }
}

impl<W: ShapeWorld + ?Sized, Body: Copy> NearMissSearch<'_, W, Body> {
    fn by_collider(&mut self) -> Option<NearMiss<W::Id>> {
        let near = DAabb::between(self.player, self.player).padded(self.settings.radius.into());
        for (_, _, id) in self.shuffled(&near) {
            let Some(collider) = self.world.collider(id) else { continue };
            let Some(bounds) = Collider::new(collider.shape, collider.motion.end())
                .bounds()
                .as_ref()
                .map(DAabb::of)
            else {
                continue;
            };
            let is_small = bounds.half_extents().length() <= f64::from(self.settings.radius);
            let shared = DAabb { min: bounds.min.max(near.min), max: bounds.max.min(near.max) };
            for _ in 0..self.settings.attempts {
                let directions = if is_small {
                    let drawn = visible::draw(&collider, self.standoff.muzzle, DRAWS, self.random);
                    [self.toward_surface(drawn), None]
                } else {
                    // Only the near part is sampled. Points in its box find a thin pole, and random
                    // chords find a flat floor.
                    let (point, met) = (shared.sample(self.random), collider.cast(&self.chord()));
                    [self.toward_surface(met), self.toward(point)]
                };
                let landing = directions.into_iter().flatten().find_map(|direction| {
                    self.landing(direction).filter(|hit| hit.id == id && self.is_seen(hit))
                });
                if let Some(hit) = landing {
                    return Some(NearMiss::on(hit));
                }
            }
        }
        None
    }

    /// The colliders within the radius, in a random order by weight (Efraimidis and Spirakis). Each
    /// one's number comes from where it is, so neither a world's ids nor its order changes anything.
    fn shuffled(&mut self, near: &DAabb) -> SmallVec<[(f64, Key, W::Id); MAX_COLLIDERS + 1]> {
        let seed = math::draw_unit(self.random).to_bits();
        let mut chosen = SmallVec::<[(f64, Key, W::Id); MAX_COLLIDERS + 1]>::new();
        visit_kept(self.world, near.to_aabb(), &|_| true, |collider| {
            let player = self.standoff.player;
            let Some(weight) = self.chance(collider.id) else { return };
            let within = |nearest: &Vec3| nearest.distance(player) <= self.settings.radius;
            let Some(nearest) = collider.nearest_point(player).filter(within) else { return };
            let key = self.world.key(collider.id);
            let wait =
                -libm::log(unit_hash(seed, [nearest, collider.motion.end().translation])) / weight;
            chosen.insert(
                chosen.partition_point(|&(other, other_key, _)| (other, other_key) < (wait, key)),
                (wait, key, collider.id),
            );
            chosen.truncate(MAX_COLLIDERS);
        });
        chosen
    }
}

impl<Id> NearMiss<Id> {
    fn on(hit: Hit<Id>) -> Self {
        Self { point: hit.point, cover: Some(hit) }
    }
}

/// A number between 0 and 1 that looks random, by the SplitMix64 mixer.
fn unit_hash(seed: u64, points: [Vec3; 2]) -> f64 {
    let mix = |state: u64, word: u64| {
        let bits = (state ^ word).wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ bits >> 31
    };
    let words = points.iter().flat_map(Vec3::to_array).map(|value| value.to_bits().into());
    let bits = words.fold(mix(0, seed), mix);
    ((bits >> 12) as f64 + 0.5) / (1u64 << 52) as f64
}
