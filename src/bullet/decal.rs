//! A mark that stays on the collider that it was made on.

use glam::{DVec3, Vec3};
use parry3d::math::Pose;

use super::event::{BulletEvent, Happening};
use crate::base::check;
use crate::geometry::hit::Hit;
use crate::geometry::transform::DTransform;
use crate::world::ShapeWorld;

/// A bullet hole that is anchored to a collider. It moves with the collider, and disappears when that is removed.
///
/// ```
/// use hitsense::bullet::{BulletPool, BulletSettings, Decal, Response, Ring, Shot};
/// use hitsense::{Pose, Scene, SharedShape, Vec3};
///
/// let mut scene = Scene::new();
/// let panel = scene.insert(SharedShape::cuboid(0.1, 1.0, 1.0), Pose::IDENTITY, ())?;
/// let (mut pistol, mut events) = (BulletPool::new(BulletSettings::default())?, Vec::new());
/// let shot = Shot::new(Vec3::X, Vec3::X * -350.0, ());
/// pistol.hitscan(&scene, shot, |_, _| true, |_| Response::Stop, &mut events)?;
///
/// let mut holes = Ring::new(256)?;
/// holes.push(Decal::new(&scene, &events[0]).unwrap());
///
/// scene.teleport(panel, Pose::translation(0.0, 5.0, 0.0))?;
/// assert!(holes.iter().all(|hole| hole.placement(&scene).unwrap().point.y == 5.0));
///
/// scene.remove(panel);
/// holes.retain(|hole| hole.placement(&scene).is_some());
/// assert!(holes.is_empty());
/// # Ok::<(), hitsense::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decal<Id> {
    pub(super) collider: Id,
    /// In the collider's own space.
    pub(super) point: Vec3,
    pub(super) normal: Vec3,
}

/// Where a [`Decal`] is in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Placement {
    /// Its middle.
    pub point: Vec3,
    /// The unit normal of the surface.
    pub normal: Vec3,
    /// A unit vector along the surface, which turns with the collider.
    pub tangent: Vec3,
}

impl<Id: Copy + Eq> Decal<Id> {
    /// Makes a decal for an impact or an exit of this step, allowing for where the collider was at that moment. Gives
    /// `None` for any other event, or if the collider is gone.
    pub fn new<W: ShapeWorld<Id = Id> + ?Sized, T>(
        world: &W,
        event: &BulletEvent<Id, T>,
    ) -> Option<Self> {
        let (Happening::Impact { hit, .. } | Happening::Exit { hit, .. }) = &event.kind else {
            return None;
        };
        Self::on_pose(hit, world.collider(hit.id)?.motion.pose_at(event.fraction)?)
    }

    /// Makes a decal for any hit on a collider that was at `pose`. Use it for a plain ray's hit, or in a world that has
    /// only rays. Gives `None` if a value is not valid.
    pub fn on_pose(hit: &Hit<Id>, pose: Pose) -> Option<Self> {
        let transform = check::pose(&pose).ok().map(|()| DTransform::of(&pose))?;
        let (point, normal) = (
            transform.local_point(hit.point.as_dvec3()),
            transform.local_vector(hit.normal.as_dvec3()),
        );
        let decal = Self {
            collider: hit.id,
            point: point.as_vec3(),
            normal: normal.try_normalize()?.as_vec3(),
        };
        check::is_point(decal.point).then_some(decal)
    }

    /// The collider that it is on.
    pub fn collider(&self) -> Id {
        self.collider
    }

    /// Where it is at the end of this step, or `None` if its collider is gone.
    pub fn placement<W: ShapeWorld<Id = Id> + ?Sized>(&self, world: &W) -> Option<Placement> {
        self.placement_on(world.collider(self.collider)?.motion.end())
    }

    /// Where it is when its collider is at `pose`, or `None` if that is not valid.
    pub fn placement_on(self, pose: Pose) -> Option<Placement> {
        let transform = check::pose(&pose).ok().map(|()| DTransform::of(&pose))?;
        let normal = self.normal.as_dvec3().try_normalize()?;
        let turned = |vector: DVec3| (transform.basis * vector).as_vec3();
        Some(Placement {
            point: transform.point(self.point.as_dvec3()).as_vec3(),
            normal: turned(normal),
            tangent: turned(normal.any_orthonormal_vector()),
        })
    }
}
