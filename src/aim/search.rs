//! The random search for a near miss: collider by collider, then across the screen, then in any direction.

use glam::{DVec2, DVec3, Vec3};
use smallvec::SmallVec;

use super::line_of_fire::LineOfFire;
use super::settings::NearMissSettings;
use super::standoff::Standoff;
use super::visible::{self, cone_around};
use crate::ballistics::chords::ChordBudget;
use crate::base::error::Result;
use crate::base::math;
use crate::base::tolerance::{ARC_SLIP, accuracy_at, joint_at, standoff};
use crate::geometry::aabb::DAabb;
use crate::geometry::collider::Collider;
use crate::geometry::frustum::Frustum;
use crate::geometry::hit::{Face, Hit};
use crate::geometry::ray::Ray;
use crate::geometry::ray::exclusions::Exclusions;
use crate::world::{Key, RayWorld, ShapeWorld, visit_kept};

/// The most colliders that are tried one by one, before falling back on rays in any direction.
const MAX_COLLIDERS: usize = 16;

/// The most draws for one point on a small collider. A try that finds none is just a try lost.
const DRAWS: usize = 64;

/// The most lines across the screen for each attempt. Little of a screen may show what the muzzle reaches too.
const SCREEN_TRIES: usize = 32;

/// A warning shot that is sure to miss. See [`near_miss`](super::near_miss()).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NearMiss<Id> {
    /// The point to aim at. It allows for the drop and drift of a [real shot](Standoff::fired_with).
    pub point: Vec3,
    /// The first thing that the shot hits, or `None` for a fly-by. A straight shot hits it at
    /// `point`.
    pub cover: Option<Hit<Id>>,
    /// Whether the player sees the shot land, judged from the [`Standoff`]'s camera or eye. If the
    /// standoff has neither, any landing counts as seen. It is always false for a fly-by.
    pub seen: bool,
}

pub(super) struct NearMissSearch<'a, W: RayWorld + ?Sized, Body> {
    world: &'a W,
    standoff: &'a Standoff<'a, Body>,
    settings: &'a NearMissSettings,
    weight: &'a dyn Fn(W::Id) -> Option<f32>,
    random: &'a mut dyn FnMut() -> f32,
    muzzle: DVec3,
    player: DVec3,
    /// The unit normal of the plane that the shot keeps to.
    plane: Option<DVec3>,
    line: LineOfFire<'a, Body>,
    /// The best safe shot so far that is unseen or not preferred, with its score, in case there is no better.
    fallback: Option<(NearMiss<W::Id>, f32)>,
}

impl<'a, W: RayWorld + ?Sized, Body: Copy> NearMissSearch<'a, W, Body> {
    pub fn new(
        world: &'a W,
        standoff: &'a Standoff<'a, Body>,
        settings: &'a NearMissSettings,
        weight: &'a dyn Fn(W::Id) -> Option<f32>,
        random: &'a mut dyn FnMut() -> f32,
    ) -> Result<Self> {
        settings.validate().and(standoff.validate())?;
        let (muzzle, player) = (standoff.muzzle.as_dvec3(), standoff.player.as_dvec3());
        let line = LineOfFire::new(standoff, settings.clearance);
        let plane = standoff.plane.map(|normal| math::unit_or_any(normal.as_dvec3()));
        Ok(Self {
            world,
            standoff,
            settings,
            weight,
            random,
            muzzle,
            player,
            plane,
            line,
            fallback: None,
        })
    }

    /// A collider's weight, if it may be chosen.
    fn chance(&self, id: W::Id) -> Option<f64> {
        (self.weight)(id).filter(|&weight| weight > 0.0).map(|weight| weight.min(f32::MAX).into())
    }

    fn cast(&self, direction: DVec3, distance: f64) -> Option<Hit<W::Id>> {
        let ray = Ray::new(self.standoff.muzzle, (self.muzzle + direction * distance).as_vec3());
        self.world.cast(&ray, &|id| (self.weight)(id).is_some())
    }

    /// Where a straight shot along the unit `direction` lands, if that is safely on cover near the player.
    fn landing(&self, direction: DVec3) -> Option<Hit<W::Id>> {
        let radius = f64::from(self.settings.radius);
        let reach = self.muzzle.distance(self.player) + radius;
        let direction = self
            .plane
            .map_or(Some(direction), |normal| math::flattened(direction, normal).try_normalize())?;
        let mut hit = self.cast(direction, reach)?;
        hit.point = self.in_plane(hit.point.as_dvec3()).as_vec3();
        let near = hit.point.as_dvec3().distance(self.player) <= radius;
        // A surface that the muzzle touches gives no direction to aim in.
        let is_apart = hit.point.as_dvec3().distance(self.muzzle) > accuracy_at(self.muzzle);
        (near
            && is_apart
            && hit.face != Face::Inside
            && self.chance(hit.id).is_some()
            && self.line.may_aim_at(hit.point, self.settings.beyond))
        .then_some(())?;
        // Aiming at the rounded point gives a slightly different line, which at an edge could go by.
        let again = self.cast(self.toward(hit.point.as_dvec3())?, reach)?;
        let slip = standoff(hit.point, hit.normal, direction);
        (again.id == hit.id && again.point.as_dvec3().distance(hit.point.as_dvec3()) <= slip)
            .then_some(hit)
    }

    /// The shot that lands at `hit`, if it is safe, seen and of the best score. A lesser one may be kept
    /// to fall back on.
    fn accept(&mut self, hit: Hit<W::Id>) -> Option<NearMiss<W::Id>> {
        let score = self.standoff.preference.map_or(1.0, |score| score.0(&hit.with_id(())));
        let (seen, score) = (score > 0.0).then(|| (self.is_seen(&hit), score.min(1.0)))?;
        if self.fallback.is_some_and(|(miss, best)| (miss.seen, best) >= (seen, score)) {
            return None;
        }
        let (point, reach) = (
            self.line.aim(hit.point)?,
            self.muzzle.distance(self.player) + 2.0 * f64::from(self.settings.radius),
        );
        let cover = if self.standoff.load.is_none() {
            hit
        } else {
            // The real flight is an arc, and may meet something on the way that the straight line does not.
            let near =
                |real: &Hit<W::Id>| real.id == hit.id && real.point.distance(hit.point) <= ARC_SLIP;
            self.line
                .first_hit(point, 2.0 * reach, &|ray| {
                    self.world.cast(ray, &|id| (self.weight)(id).is_some())
                })
                .filter(near)?
        };
        let miss = NearMiss { point, cover: Some(cover), seen };
        if seen && score == 1.0 {
            return Some(miss);
        }
        self.fallback = Some((miss, score));
        None
    }

    /// Whether the player sees `hit`, or it does not matter.
    fn is_seen(&self, hit: &Hit<W::Id>) -> bool {
        let point = hit.point.as_dvec3();
        let off_surface = point + hit.normal.as_dvec3() * (2.0 * joint_at(point));
        // Just off a surface that faces away, a point can be in view while the surface is not.
        let is_clear_from = |start: Vec3| {
            (start.as_dvec3() - point).dot(hit.normal.as_dvec3()) > 0.0
                && self.is_in_view(&Ray::new(start, off_surface.as_vec3()))
        };
        match (self.standoff.screen, self.standoff.eye) {
            (Some(screen), _) => {
                let line = screen.on_screen(point).and_then(|place| screen.line_of_sight(place));
                line.is_some_and(|(start, _)| is_clear_from(start.as_vec3()))
            }
            (None, Some(eye)) => {
                (point - eye.position.as_dvec3()).dot(eye.forward.as_dvec3()) > 0.0
                    && is_clear_from(eye.position)
            }
            (None, None) => true,
        }
    }

    /// A line of sight through a random point of `bounds` that is on screen, or else through a random
    /// place on the screen.
    fn across(&mut self, screen: &Frustum, bounds: &DAabb) -> Option<Ray> {
        let place = (0..DRAWS / 4).find_map(|_| screen.on_screen(bounds.sample(self.random)));
        let place = place
            .unwrap_or_else(|| DVec2::from_array([(); 2].map(|()| math::draw_unit(self.random))));
        let (start, way) = screen.line_of_sight(place)?;
        let end = start + way * (start.distance(self.player) + f64::from(self.settings.radius));
        Some(Ray::new(start.as_vec3(), end.as_vec3()))
    }

    /// A box around everything within the radius.
    fn near(&self) -> DAabb {
        DAabb::between(self.player, self.player).padded(self.settings.radius.into())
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
            self.in_plane(self.player + outward * f64::from(self.settings.radius)).as_vec3()
        });
        Ray::new(from, to)
    }

    /// The nearest point to `point` that the shot may go to.
    fn in_plane(&self, point: DVec3) -> DVec3 {
        self.plane
            .map_or(point, |normal| self.muzzle + math::flattened(point - self.muzzle, normal))
    }

    /// The unit direction from the muzzle to `point`, or as near as the plane allows.
    fn toward(&self, point: DVec3) -> Option<DVec3> {
        (self.in_plane(point) - self.muzzle).try_normalize()
    }

    /// The direction to a hit, if it is on a surface.
    fn toward_surface(&self, hit: Option<Hit<W::Id>>) -> Option<DVec3> {
        self.toward(hit.filter(|hit| hit.face != Face::Inside)?.point.as_dvec3())
    }

    pub fn by_rays(&mut self) -> Option<NearMiss<W::Id>> {
        let toward = self.player - self.muzzle;
        let cosine = cone_around(toward, self.settings.radius.into()).max(0.0);
        let (attempts, mut chosen, mut total) = (self.settings.attempts, None, 0.0);
        // Weighted reservoir sampling.
        let mut offer = |search: &mut Self, landing: Option<Hit<W::Id>>| {
            if let Some((hit, miss)) = landing.and_then(|hit| Some((hit, search.accept(hit)?))) {
                let weight = search.chance(hit.id).unwrap_or_default();
                total += weight;
                if math::draw_unit(search.random) * total < weight {
                    chosen = Some(miss);
                }
            }
            chosen.is_some()
        };
        let mut is_found = false;
        for _ in 0..attempts {
            let direction = match self.plane.zip(self.toward(self.player)) {
                Some((normal, axis)) => {
                    math::within_arc(axis, normal, libm::acos(cosine), self.random)
                }
                None => math::within_cone(math::unit_or_any(toward), cosine, self.random),
            };
            let landing = self.landing(direction).or_else(|| {
                let chord = self.chord();
                self.landing_on(&chord)
            });
            is_found = offer(self, landing);
        }
        if let Some(screen) = self.standoff.screen.filter(|_| !is_found) {
            _ = (0..attempts * SCREEN_TRIES).any(|_| {
                let landing =
                    self.across(screen, &self.near()).and_then(|line| self.landing_on(&line));
                offer(self, landing)
            });
        }
        chosen.or(self.fallback.map(|(miss, _)| miss)).or_else(|| self.fly_by())
    }

    /// Where a shot lands that is aimed at what `probe` first meets.
    fn landing_on(&self, probe: &Ray) -> Option<Hit<W::Id>> {
        let met = self.world.cast(probe, &|id| self.chance(id).is_some());
        self.landing(self.toward_surface(met)?)
    }

    /// Tries lines ever farther from the head, each on a random side.
    fn fly_by(&mut self) -> Option<NearMiss<W::Id>> {
        let range = self.settings.fly_by_range?;
        self.line.budget = ChordBudget::full();
        let head = self.standoff.eye.map_or(self.player, |eye| eye.position.as_dvec3());
        let axis = self.toward(head)?;
        let (nearest, farthest) = (
            f64::from(self.settings.clearance.min(self.settings.radius)),
            f64::from(self.settings.radius),
        );
        (1..=self.settings.attempts).find_map(|attempt| {
            let offset =
                nearest + (farthest - nearest) * attempt as f64 / self.settings.attempts as f64;
            let turns = math::draw_unit(self.random);
            let side = match self.plane {
                Some(normal) => normal.cross(axis) * if turns < 0.5 { 1.0 } else { -1.0 },
                None => math::around(axis, 0.0, turns),
            };
            let point = self.in_plane(head + side * offset).as_vec3();
            let line = point.as_dvec3() - self.muzzle;
            // It must get as far as the head, and end on nothing that may not be shot.
            let lands_well = |hit: Hit<W::Id>| {
                hit.point.as_dvec3().distance(self.muzzle) > line.length()
                    && self.chance(hit.id).is_some()
            };
            let point = self.line.may_aim_at(point, range).then(|| self.line.aim(point))??;
            let cast = |ray: &Ray| self.world.cast(ray, &|id| (self.weight)(id).is_some());
            let end = self.line.first_hit(point, line.length() + f64::from(range), &cast);
            end.is_none_or(lands_well).then_some(NearMiss { point, cover: None, seen: false })
        })
    }
}

/// Whether a collider is off the screen, its random wait, and its key: the least is tried first.
type Turn = (bool, f64, Key);

impl<W: ShapeWorld + ?Sized, Body: Copy> NearMissSearch<'_, W, Body> {
    pub fn by_collider(&mut self) -> Option<NearMiss<W::Id>> {
        let near = self.near();
        for ((is_off_screen, ..), id) in self.shuffled(&near) {
            if is_off_screen && self.fallback.is_some() {
                break;
            }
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
                let line = self
                    .standoff
                    .screen
                    .filter(|_| !is_off_screen)
                    .and_then(|screen| self.across(screen, &shared));
                let in_view = self.toward_surface(line.and_then(|line| collider.cast(&line)));
                let miss =
                    directions.into_iter().chain([in_view]).flatten().find_map(|direction| {
                        self.accept(self.landing(direction).filter(|hit| hit.id == id)?)
                    });
                if miss.is_some() {
                    return miss;
                }
            }
        }
        None
    }

    /// The colliders within the radius, in a random order by weight (Efraimidis and Spirakis). Each
    /// one's number comes from where it is, so neither a world's ids nor its order changes anything.
    fn shuffled(&mut self, near: &DAabb) -> SmallVec<[(Turn, W::Id); MAX_COLLIDERS + 1]> {
        let seed = math::draw_unit(self.random).to_bits();
        let mut chosen = SmallVec::new();
        visit_kept(self.world, near.to_aabb(), &|_| true, |collider| {
            let player = self.standoff.player;
            let Some(weight) = self.chance(collider.id) else { return };
            let within = |nearest: &Vec3| nearest.distance(player) <= self.settings.radius;
            let Some(nearest) = collider.nearest_point(player).filter(within) else { return };
            let key = self.world.key(collider.id);
            let wait =
                -libm::log(unit_hash(seed, [nearest, collider.motion.end().translation])) / weight;
            let is_off_screen =
                self.standoff.screen.zip(collider.bounds()).is_some_and(|(screen, bounds)| {
                    !screen.passes_box(
                        bounds.mins.max(near.min.as_vec3()),
                        bounds.maxs.min(near.max.as_vec3()),
                    )
                });
            let turn = (is_off_screen, wait, key);
            chosen.insert(chosen.partition_point(|(other, _)| *other < turn), (turn, collider.id));
            chosen.truncate(MAX_COLLIDERS);
        });
        chosen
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
