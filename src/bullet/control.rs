//! The calls that change live bullets.

use glam::{DVec3, Vec3};

use super::cache::ContactCache;
use super::contact::CONTACT_RANGE;
use super::notes::{Chain, Notes};
use super::pool::BulletPool;
use super::round::{Kinematics, Round, Rounds};
use super::shot::{BulletId, BulletState, Homing};
use crate::base::error::{Error, Result};
use crate::base::limits::MAX_COORDINATE;
use crate::base::tolerance::{GLANCING, clearance_at};
use crate::base::{check, origin};
use crate::geometry::distance::half_spaces::{HalfSpace, HalfSpaces};

impl<T> BulletPool<T> {
    /// Gives a bullet a new velocity from the coming step on, as for a kick or a blast. One that is at
    /// rest or stuck moves again, with no event.
    ///
    /// ```
    /// use hitsense::Vec3;
    /// use hitsense::bullet::{BulletPool, BulletSettings, Shot};
    ///
    /// let mut pool = BulletPool::new(BulletSettings::default())?;
    /// let rocket = pool.fire(Shot::new(Vec3::ZERO, Vec3::X * 30.0, ()))?.id;
    /// pool.set_velocity(rocket, Vec3::X * -45.0)?; // deflected
    /// assert_eq!(pool.get(rocket).unwrap().velocity.x, -45.0);
    /// # Ok::<(), hitsense::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the id is stale or the velocity is not valid.
    pub fn set_velocity(&mut self, id: BulletId, velocity: Vec3) -> Result<()> {
        check::point("velocity", velocity)?;
        self.edit(id, |round, cache| {
            (round.kinematics.velocity, round.fresh) = (velocity.as_dvec3(), true);
            round.state = match round.state {
                BulletState::Resting => BulletState::Sliding,
                BulletState::Stuck => BulletState::Flying,
                state => state,
            };
            (cache.single.anchor, cache.single.shifted) = (None, None);
            cache.turn();
        })
    }

    /// Makes a bullet home on a point whenever it is in flight, or with `None` stop doing so. For a
    /// target that moves, call this before each step.
    ///
    /// ```
    /// use hitsense::bullet::{BulletPool, BulletSettings, Homing, Response, Shot};
    /// use hitsense::{Angle, Scene, Vec3};
    ///
    /// let mut pool = BulletPool::new(BulletSettings::default())?;
    /// let missile = pool.fire(Shot::new(Vec3::ZERO, Vec3::X * 50.0, ()))?.id;
    /// pool.set_homing(missile, Some(Homing::new(Vec3::Z * 900.0, Angle::degrees(45.0))))?;
    /// pool.step(&Scene::<()>::new(), 1.0, |_, _| true, |_| Response::Stop, &mut Vec::new())?;
    ///
    /// let turned = pool.get(missile).unwrap().velocity.angle_between(Vec3::X);
    /// assert!((turned.to_degrees() - 45.0).abs() < 0.01);
    /// # Ok::<(), hitsense::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the id is stale or the homing is not valid.
    #[doc(alias("bIsHomingProjectile", "HomingTargetComponent"))]
    pub fn set_homing(&mut self, id: BulletId, homing: Option<Homing>) -> Result<()> {
        homing.as_ref().map_or(Ok(()), Homing::validate)?;
        self.edit(id, |_, cache| cache.single.homing = homing)
    }

    /// Makes the point `origin` the [new origin](crate::Scene::shift_origin) of the bullets, their
    /// targets and the listeners. What rests or slides goes on doing so, with no event.
    ///
    /// # Errors
    /// If that would put any of them out of range.
    pub fn shift_origin(&mut self, origin: Vec3) -> Result<()> {
        let Self { rounds: Rounds { by_slot, notes, .. }, listeners, cache, .. } = self;
        origin::shift(origin, |point| {
            listeners.all.iter_mut().for_each(|listener| point(&mut listener.position));
            notes.each_target(point);
            // Positions in `f64` are only checked here.
            by_slot
                .iter()
                .flatten()
                .for_each(|round| point(&mut round.kinematics.position.as_vec3()));
        })?;
        listeners.rebuild();
        for Round { kinematics: Kinematics { position, age, .. }, notes: chain, state, .. } in
            by_slot.iter_mut().flatten()
        {
            if !matches!(state, BulletState::Piercing | BulletState::Stuck) && *age > 0.0 {
                cache.unpack(notes.iter(*chain));
                // Under the half clearance that is kept from every surface but one that it is coming to.
                cache.single.shifted.get_or_insert((0.45 * clearance_at(*position)) as f32);
                notes.release(*chain);
                *chain = notes.store(cache.pack());
            }
            let shifted = *position - origin.as_dvec3();
            *position = shifted
                + stay_on_supports(notes, *chain, clearance_at(shifted) - clearance_at(*position));
        }
        Ok(())
    }

    fn edit(
        &mut self,
        id: BulletId,
        change: impl FnOnce(&mut Round<T>, &mut ContactCache),
    ) -> Result<()> {
        let slot = self.rounds.slots.find(id.0).ok_or(Error::StaleId)?;
        let (round, notes) =
            (self.rounds.by_slot[slot].as_mut().ok_or(Error::StaleId)?, &mut self.rounds.notes);
        self.cache.unpack(notes.iter(round.notes));
        change(round, &mut self.cache);
        notes.release(round.notes);
        round.notes = notes.store(self.cache.pack());
        Ok(())
    }
}

/// Keeps a bullet on its supports when its clearance, which grows with its distance from the origin,
/// changes by `growth`. Gives the displacement for that.
fn stay_on_supports(notes: &mut Notes, chain: Chain, growth: f64) -> DVec3 {
    // It was only placed as well as the old clearance allowed, so it is not moved any nearer.
    let mut lifts = HalfSpaces::new();
    notes.each_support(chain, |support| {
        let slack = f64::from(support.slack) - CONTACT_RANGE * growth.min(0.0);
        support.slack = (slack as f32).min(MAX_COORDINATE);
        lifts.push(HalfSpace { normal: support.normal.as_dvec3().normalize(), offset: growth });
    });
    let lift = lifts.project(DVec3::ZERO).map(|projection| projection.point);
    lift.filter(|lift| lift.length() <= growth / GLANCING).unwrap_or_default()
}
