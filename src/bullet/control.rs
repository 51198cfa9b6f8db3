//! The calls that change live bullets.

use glam::Vec3;

use super::cache::ContactCache;
use super::pool::BulletPool;
use super::round::Round;
use super::shot::{BulletId, BulletState, Homing};
use crate::base::check;
use crate::base::error::{Error, Result};

impl<T> BulletPool<T> {
    /// Gives a bullet a new velocity from the coming step on, as for a kick or a blast. A bullet that is at rest or
    /// stuck starts to move again, with no event.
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
            cache.single.anchor = None;
            cache.turn();
        })
    }

    /// Makes a bullet steer toward a point whenever it is in flight. `None` turns that off. For a target that moves,
    /// give its [velocity](Homing::velocity), and call this again whenever the velocity changes.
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

    /// Moves the place from which a bullet starts, before it has flown. `to` is given that place and the shot's
    /// [fraction](super::Shot::at), and returns the new place. The bullet passes nothing on the way.
    ///
    /// ```
    /// use hitsense::Vec3;
    /// use hitsense::bullet::{BulletPool, BulletSettings, Shot};
    ///
    /// let mut pool = BulletPool::new(BulletSettings::default())?;
    /// let id = pool.fire(Shot::new(Vec3::Y, Vec3::Z, ()).at(0.25))?.id;
    /// let trucks_way = Vec3::X * 2.0; // in the coming step
    /// pool.move_start(id, |origin, fraction| origin + trucks_way * fraction)?;
    /// assert_eq!(pool.get(id).unwrap().position, Vec3::new(0.5, 1.0, 0.0));
    /// # Ok::<(), hitsense::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the id is stale, the bullet has flown, or the new place is not valid.
    pub fn move_start(&mut self, id: BulletId, to: impl FnOnce(Vec3, f32) -> Vec3) -> Result<()> {
        let slot = self.rounds.slots.find(id.0).ok_or(Error::StaleId)?;
        let round = self.rounds.by_slot[slot].as_mut().ok_or(Error::StaleId)?;
        let age = round.kinematics.age as f32;
        check::that(age == 0.0, "the age of a bullet whose start is moved", age, "0")?;
        let origin = to(round.kinematics.position.as_vec3(), round.start);
        check::point("origin", origin).map(|()| round.kinematics.position = origin.as_dvec3())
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
