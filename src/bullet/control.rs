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
