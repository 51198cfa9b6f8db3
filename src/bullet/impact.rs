//! An impact: the game is asked, and its answer takes the bullet to its next state.

use glam::DVec3;

use super::casting::Landing;
use super::event::Happening;
use super::response::{Impact, Response};
use super::round::Kinematics;
use super::shot::BulletState;
use super::simulation::{Fate, GOES_ON, Projectile, Simulation};
use super::substep::Substep;
use super::surface::SurfaceFrame;
use crate::base::tolerance::{SAME_SURFACE, accuracy_at, skin_at};
use crate::geometry::hit::{Face, Hit};
use crate::geometry::ray::Ray;
use crate::geometry::ray::leaving::surfaces_at;
use crate::world::{Hitbox, ShapeWorld};

/// The most contacts in one step that are settled without asking the game. Any more are impacts, and
/// so are bounded.
const MAX_CORRECTIONS: u32 = 256;

type Answer<Id> = (Response, Option<Happening<Id>>);

/// How a bullet came to a hit, which it is now at.
#[derive(Clone, Copy)]
pub(super) struct Arrival<'a, Id> {
    pub hit: Hit<Id>,
    pub frame: &'a SurfaceFrame<'a>,
    /// The start of the bullet's ray, which is known to be clear, and the time there.
    pub from: (DVec3, f64),
    /// If the bullet was on a parabola, the start and the substep of that curve. The ray is its chord.
    pub curve: Option<(&'a Kinematics, &'a Substep)>,
}

/// Why a bullet has stopped at a marked collider.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cause {
    /// The game has just let it in. The first time, the parts that it is in already are entered too.
    Touch { is_first: bool },
    /// Its centre has come to a surface.
    Crossing,
}

/// Whether the centre of a bullet at `position` is in the solid that it has hit.
pub(super) fn is_buried<Id>(hit: &Hit<Id>, position: DVec3) -> bool {
    hit.face == Face::Inside && hit.height_of(position) <= 0.0
}

impl<W: ShapeWorld + ?Sized, T: Clone> Simulation<'_, W, T> {
    /// Flies a substep as far as its hit, and deals with that.
    #[inline(always)]
    pub fn reach(
        &mut self,
        bullet: &mut Projectile<W::Id, T>,
        Landing { substep, ray, hit, is_crossing }: Landing<W::Id>,
        frame: &SurfaceFrame,
    ) -> Fate {
        let (start, start_time) = (bullet.kinematics, bullet.time);
        let (mut there, time) = substep.partway(&start, start_time, substep.share(hit).min(1.0));
        // The bullet is put on the ray that was cast, which rounding has moved a little from the substep. A ray that is
        // longer than its substep passes each place at another time, so the place is carried along with the surface.
        let when =
            |fraction: f32| start_time + (substep.end_time - start_time) * f64::from(fraction);
        let fraction = hit.fraction.max(substep.ray_fraction(0.0));
        there.position = frame.carry(ray.point(fraction.into()), when(fraction), time);
        let hit = &Hit {
            point: frame.carry(hit.point.into(), when(hit.fraction), time).as_vec3(),
            ..*hit
        };
        self.travel(bullet, there, time);
        let mut from = (ray.from.as_dvec3(), start_time);
        // A shot from exactly on a sheet is on neither side of it, and is given the one that it hit.
        if start.age == 0.0 && hit.fraction == 0.0 && hit.face != Face::Inside {
            from.0 += hit.normal.as_dvec3() * (0.5 * skin_at(from.0));
        }
        self.arrive(
            bullet,
            Arrival { hit: *hit, frame, from, curve: Some((&start, substep)) },
            is_crossing,
        )
    }

    /// Deals with the hit of a cast. It is a crossing of a marked collider if `is_crossing`, and else an impact.
    #[inline(always)]
    pub fn arrive(
        &mut self,
        bullet: &mut Projectile<W::Id, T>,
        arrival: Arrival<W::Id>,
        is_crossing: bool,
    ) -> Fate {
        if is_crossing {
            self.cross(bullet, &arrival, Cause::Crossing)
        } else {
            self.impact(bullet, arrival)
        }
    }

    #[inline(always)]
    pub fn impact(
        &mut self,
        bullet: &mut Projectile<W::Id, T>,
        mut arrival: Arrival<W::Id>,
    ) -> Fate {
        let may_only_touch =
            arrival.hit.face == Face::Inside || bullet.state == BulletState::Sliding;
        if may_only_touch && let Some(fate) = self.settle_touch(bullet, &mut arrival) {
            return fate;
        }
        if self.hitbox(arrival.hit.id, bullet.time).is_some() {
            let answer = self.ask(bullet, &arrival);
            return self.obey(bullet, &arrival, answer);
        }
        // Most bullets end here, at a wall, so their event is made where it is reported.
        match self.consult(bullet, (arrival.hit, arrival.frame), None) {
            (Response::Stop, impact) => self.end(bullet, impact),
            (response, impact) => self.obey(bullet, &arrival, (response, Some(impact))),
        }
    }

    /// Asks the game about an arrival, and gives its answer and the impact to report. There is no impact if the game
    /// has answered for this owner already.
    pub fn ask(
        &mut self,
        bullet: &Projectile<W::Id, T>,
        arrival: &Arrival<W::Id>,
    ) -> Answer<W::Id> {
        let mut hit = arrival.hit;
        if let Some(Hitbox { owner, .. }) = self.hitbox(hit.id, bullet.time) {
            if let Some(response) = self.answer_for(bullet, &hit, owner) {
                return (response, None);
            }
            let position = bullet.kinematics.position;
            hit = self.ranked(bullet, &hit, (position, self.way_through(bullet, hit.id, position)));
        }
        let (response, impact) = self.consult(bullet, (hit, arrival.frame), None);
        (response, Some(impact))
    }

    /// Asks the game about one hit, and gives its answer and the impact to report.
    #[inline(always)]
    pub fn consult(
        &mut self,
        bullet: &Projectile<W::Id, T>,
        (hit, frame): (Hit<W::Id>, &SurfaceFrame),
        pinned_against: Option<W::Id>,
    ) -> (Response, Happening<W::Id>) {
        let hit = Hit { fraction: self.clock.reported(bullet.time), ..hit };
        let (hitbox, velocity) =
            (self.hitbox(hit.id, bullet.time), bullet.kinematics.velocity.as_vec3());
        let surface_velocity = frame.velocity(hit.point.as_dvec3(), bullet.time).as_vec3();
        let (age, distance) =
            ((bullet.kinematics.age as f32).min(f32::MAX), bullet.kinematics.flown as f32);
        let impact = Impact {
            hit,
            hitbox,
            velocity,
            surface_velocity,
            pinned_against,
            bullet: bullet.id,
            age,
            distance,
            payload: bullet.payload,
        };
        let response = match (self.respond)(&impact).or_stop() {
            Response::Stick if self.clock.seconds.is_infinite() => Response::Stop,
            response => response,
        };
        (
            response,
            Happening::Impact { hit, hitbox, velocity, surface_velocity, age, distance, response },
        )
    }

    /// Reports an impact that the bullet outlives.
    pub fn report(&mut self, bullet: &mut Projectile<W::Id, T>, impact: Happening<W::Id>) {
        self.emit(bullet, bullet.time, impact);
        bullet.impacts += 1;
        if let Happening::Impact { hitbox: Some(Hitbox { owner, .. }), response, .. } = impact {
            self.remember(bullet, owner, response);
        }
    }

    /// Reports an impact, and does as the game has answered.
    pub fn obey(
        &mut self,
        bullet: &mut Projectile<W::Id, T>,
        arrival: &Arrival<W::Id>,
        (response, impact): Answer<W::Id>,
    ) -> Fate {
        match impact {
            Some(impact) if matches!(response, Response::Stop) => return self.end(bullet, impact),
            Some(impact) => self.report(bullet, impact),
            None => {}
        }
        bullet.carrier = Some(arrival.hit.id);
        match response {
            Response::Bounce { restitution, friction } => {
                self.ricochet(bullet, arrival, restitution, friction)?
            }
            Response::Stick => self.stick(bullet, arrival)?,
            Response::Pierce(material) => {
                return self.let_in(bullet, arrival, Some(material), impact.is_some());
            }
            Response::Pass | Response::Stop => {
                return self.let_in(bullet, arrival, None, impact.is_some());
            }
        }
        self.cache.turn();
        GOES_ON
    }

    /// Applies the rule of touching: it is no impact if the bullet is leaving the surface that it is on, or if the
    /// surface already supports it. Gives `None` if `arrival` is neither.
    #[cold]
    fn settle_touch(
        &mut self,
        bullet: &mut Projectile<W::Id, T>,
        arrival: &mut Arrival<W::Id>,
    ) -> Option<Fate> {
        let (Kinematics { position, velocity, age, .. }, time) = (bullet.kinematics, bullet.time);
        if bullet.corrections >= MAX_CORRECTIONS || bullet.state == BulletState::Piercing {
            return None;
        }
        let mut starts_on = arrival.hit.face == Face::Inside && bullet.radius > 0.0;
        // A ray from inside a solid tells nothing of its surface, which a thin shot may be fired from.
        if arrival.hit.face == Face::Inside && bullet.radius == 0.0 && age == 0.0 {
            let collider = self.world.collider(arrival.hit.id);
            let (instant, depth) = (self.clock.fraction(time), 2.0 * accuracy_at(position));
            let is_deep =
                collider.is_some_and(|it| it.with_id(()).surely_holds(position, depth, instant));
            let cast = |ray: &Ray| match &collider {
                Some(collider) => collider.cast(ray),
                None => self.world.cast(ray, &|id| id == arrival.hit.id),
            };
            if !is_deep && let Some(surface) = surfaces_at(position, instant, &cast).first() {
                let point = position - surface.normal.as_dvec3() * surface.height_of(position);
                (arrival.hit, starts_on) = (Hit { point: point.as_vec3(), ..*surface }, true);
                (arrival.from.0, arrival.curve) = (surface.off_surface().as_dvec3(), None);
            }
        }
        let (hit, key) = (&arrival.hit, self.world.key(arrival.hit.id));
        let normal = hit.normal.as_dvec3();
        let leaves = starts_on
            && !is_buried(hit, position)
            && hit.height_of(position) >= f64::from(bullet.radius) - accuracy_at(position)
            && {
                let separation = normal.dot(velocity - arrival.frame.velocity(position, time));
                separation > 0.0
                    || (separation == 0.0 && normal.dot(self.ballistics.gravity) >= 0.0)
            };
        let support = self.cache.supports.iter().copied().find(|support| {
            support.key == key && f64::from(support.normal.dot(hit.normal)) >= SAME_SURFACE
        });
        let fate = match support {
            Some(support) => self.ricochet(bullet, arrival, 0.0, support.friction),
            None if leaves => self.stand_clear(bullet, arrival),
            None => return None,
        };
        bullet.corrections += 1;
        Some(fate)
    }
}
