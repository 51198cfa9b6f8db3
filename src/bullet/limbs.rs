//! A hitbox gives a projectile only its owner's speed, so that a swinging limb does not bat a grenade away.

use core::ops::ControlFlow;

use glam::DVec3;

use super::contacts::Contact;
use super::simulation::{Projectile, Simulation};
use super::surface::SurfaceFrame;
use crate::geometry::aabb::DAabb;
use crate::world::{OwnerId, ShapeWorld};

/// Metres. No hitbox is taken to be farther than this from its owner's trunk, or from the ground under them.
const LONGEST_LIMB: f64 = 4.0;

/// Metres a second. A limb that outruns its owner by less than this only nudges what it touches.
pub(super) const NUDGE: f64 = 0.25;

impl<W: ShapeWorld + ?Sized, T: Clone> Simulation<'_, W, T> {
    /// Whether a contact is a limb that would bat the bullet away.
    pub fn is_swung(&self, bullet: &Projectile<W::Id, T>, contact: &Contact<W::Id>) -> bool {
        self.swing_of(bullet, contact.hit.id, &contact.frame).is_some()
    }

    /// How fast a hitbox moves at the bullet, as its owner sees it. `None` if that is only a nudge, or the collider
    /// is no hitbox.
    pub fn swing_of(
        &self,
        bullet: &Projectile<W::Id, T>,
        id: W::Id,
        frame: &SurfaceFrame,
    ) -> Option<DVec3> {
        let (position, time) = bullet.here();
        let owner = self.hitbox(id, time).filter(|_| frame.moves())?.owner;
        let surface = frame.velocity(position, time);
        let swing = match self.trunk_velocity(bullet, owner) {
            Some(trunk) => surface - trunk,
            // Rays do not show which hitbox is the trunk. But a limb swings only by turning at its joints, so its
            // speed over the ground counts as swing as far as its turn can account for that.
            None => {
                let most = frame.spin(time).length() * LONGEST_LIMB;
                (surface - self.ground_velocity(bullet)).clamp_length_max(most)
            }
        };
        (swing.length() > NUDGE).then_some(swing)
    }

    /// The velocity of the middle of an owner's largest hitbox, which neither a limb nor a turn on the spot moves.
    /// `None` if their hitboxes show no shapes.
    fn trunk_velocity(&self, bullet: &Projectile<W::Id, T>, owner: OwnerId) -> Option<DVec3> {
        let ((position, time), mut trunk) = (bullet.here(), None);
        let nearby = DAabb::between(position, position).padded(LONGEST_LIMB).to_aabb();
        self.world.visit(nearby, &mut |collider| {
            if self.hitbox(collider.id, time).is_some_and(|hitbox| hitbox.owner == owner)
                && let Some(bounds) = collider.shape_ref().local_bounds()
                && let Some(transform) = collider.end_transform()
            {
                let size = (bounds.half_extents().element_product(), self.world.key(collider.id));
                if trunk.is_none_or(|(largest, _, _)| size > largest) {
                    trunk = Some((size, collider.id, transform.point(bounds.center())));
                }
            }
            ControlFlow::Continue(())
        });
        let (_, id, middle) = trunk?;
        let frame = self.frame_of(id);
        Some(frame.velocity(frame.carry(middle, self.clock.seconds, time), time))
    }

    /// The velocity of the ground under the bullet. With none, the bullet's own is the only frame of reference.
    fn ground_velocity(&self, bullet: &Projectile<W::Id, T>) -> DVec3 {
        let (position, time) = bullet.here();
        let down = self.settings.gravity.as_dvec3().normalize_or_zero() * LONGEST_LIMB;
        let is_ground = |id| self.hitbox(id, time).is_none() && self.can_meet(bullet, id);
        let ray = self.clock.ray((position, time), (position + down, time));
        self.world.cast(&ray, &is_ground).map_or(bullet.kinematics.velocity, |ground| {
            self.frame_of(ground.id).velocity(ground.point.into(), time)
        })
    }
}
