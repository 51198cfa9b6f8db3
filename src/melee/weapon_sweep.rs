//! A weapon's motion through one step.

use glam::DVec3;
use parry3d::shape::Capsule;

use super::event::{MeleeEvent, WeaponPoint};
use super::weapon::{Weapon, WeaponPose};
use crate::base::tolerance::{accuracy_at, clearance_at};
use crate::geometry::aabb::DAabb;
use crate::geometry::motion::Motion;
use crate::geometry::path::RigidPath;
use crate::geometry::span::Span;
use crate::geometry::sweep::swept_capsule::SweptCapsule;

pub(super) struct WeaponSweep<'a> {
    weapon: &'a Weapon,
    length: Option<f32>,
    /// Through the whole step.
    pub path: RigidPath,
}

/// The motion from one pose to the next.
pub(super) fn motion([start, end]: &[WeaponPose; 2]) -> Motion {
    match start.pivot.zip(end.pivot) {
        Some((from, to)) => Motion::about_moving(start.pose, end.pose, from, to),
        None => Motion::screw(start.pose, end.pose),
    }
}

impl<'a> WeaponSweep<'a> {
    pub fn new(weapon: &'a Weapon, weapon_poses: &[WeaponPose; 2]) -> Self {
        let length =
            weapon_poses.iter().filter_map(|weapon_pose| weapon_pose.length).reduce(f32::max);
        Self { weapon, length, path: motion(weapon_poses).path(Span::WHOLE) }
    }

    /// The fraction at which to stop for the block or parry `event`, which cut a step of `seconds` at
    /// `cut`. A weapon with no thickness stops a little sooner, or rounding could put it through a sheet.
    pub fn clear_of<Id, Owner>(
        &self,
        event: &MeleeEvent<Id, Owner>,
        cut: f32,
        seconds: f32,
    ) -> f32 {
        let (point, velocity) = (event.point.as_dvec3(), (event.velocity * seconds).as_dvec3());
        let is_thin = |capsule: &Capsule| f64::from(capsule.radius) <= 2.0 * accuracy_at(point);
        if !self.weapon.capsules().iter().any(is_thin) {
            return cut;
        }
        // At a glance it goes back no farther than four clearances.
        let closing = velocity.dot(event.normal.as_dvec3()).abs().max(0.25 * velocity.length());
        (f64::from(cut) - clearance_at(point) / closing).max(0.0) as f32
    }

    /// Each capsule on its way through `span`.
    pub fn swept_capsules(
        &self,
        span: Span,
    ) -> impl ExactSizeIterator<Item = SweptCapsule> + Clone + '_ {
        let path = if span == Span::WHOLE {
            self.path
        } else {
            self.path.window(span.start.into(), span.end.into())
        };
        self.weapon.capsules().iter().enumerate().map(move |(part, capsule)| {
            let mut swept = SweptCapsule::new(capsule, path);
            if let Some(length) = self.length.filter(|_| part == 0) {
                swept.ends[1] = swept.ends[0] + self.weapon.axis() * f64::from(length);
            }
            swept
        })
    }

    pub fn bounds(&self, span: Span) -> DAabb {
        let each = self.swept_capsules(span).map(|swept| swept.bounds());
        each.reduce(|all, one| all.merged(&one)).unwrap_or(DAabb::EVERYWHERE)
    }

    /// The place `along` a capsule that touches `point` at `fraction` of the step, with its
    /// velocity relative to a body on `other`.
    pub fn weapon_point(
        &self,
        (part, swept): (usize, &SweptCapsule),
        along: f32,
        point: DVec3,
        fraction: f32,
        other: Option<&RigidPath>,
    ) -> WeaponPoint {
        let on_axis = swept.ends[0] + (swept.ends[1] - swept.ends[0]) * f64::from(along);
        let velocity = |path: &RigidPath| path.at(fraction.into()).velocity_at(point);
        WeaponPoint {
            part,
            along,
            reach: on_axis.distance(self.weapon.hilt().as_dvec3()) as f32,
            velocity: velocity(&self.path) - other.map_or(DVec3::ZERO, velocity),
        }
    }
}
