//! Keeps a muzzle that pokes through a wall from firing on the far side of it.

use glam::Vec3;

use crate::base::check;
use crate::base::error::Result;
use crate::base::tolerance::standoff;
use crate::geometry::hit::Hit;
use crate::geometry::ray::Ray;
use crate::world::RayWorld;

/// Where a shot should start.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MuzzleCheck<Id> {
    /// The point to fire from. It is the muzzle if nothing is in the way, and otherwise a point
    /// just in front of the blocker.
    pub origin: Vec3,
    /// What lies between the eye and the muzzle.
    pub blocker: Option<Hit<Id>>,
}

/// Stops a gun that pokes through a wall from firing on the far side, by casting a ray from the
/// shooter's `eye` to the `muzzle`.
///
/// Fire from the result's `origin`, and the bullet hits that wall as usual. Or refuse the shot if
/// there is a `blocker`.
///
/// ```
/// use hitsense::{Pose, SharedShape, Vec3, gun};
///
/// let wall = [(Pose::translation(0.45, 0.0, 0.0), SharedShape::cuboid(0.05, 2.0, 2.0))];
/// let muzzle = gun::check_muzzle(&wall, Vec3::ZERO, Vec3::X * 0.7, |_| true)?;
/// assert!(muzzle.blocker.is_some() && muzzle.origin.x < 0.4);
/// # Ok::<(), hitsense::Error>(())
/// ```
///
/// # Errors
/// If a point is not valid.
pub fn check_muzzle<W: RayWorld + ?Sized>(
    world: &W,
    eye: Vec3,
    muzzle: Vec3,
    keep: impl Fn(W::Id) -> bool,
) -> Result<MuzzleCheck<W::Id>> {
    check::point("eye", eye).and(check::point("muzzle", muzzle))?;
    let ray = Ray::new(eye, muzzle);
    let blocker = world.cast(&ray, &keep);
    let origin = blocker.map_or(muzzle, |hit| {
        let back = standoff(hit.point, hit.normal, ray.delta().normalize_or_zero());
        hit.point.as_dvec3().move_towards(eye.as_dvec3(), back).as_vec3()
    });
    Ok(MuzzleCheck { origin, blocker })
}
