//! How an engine's colliders moved in the step. Its trees know only one pose of each.

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use hitsense::parry3d::shape::Shape;
use hitsense::{Aabb, Motion, Pose};

use crate::place::Teleported;

/// A dynamic body that has gone more than this many steps' worth of its speed was put there. The slack is
/// for an engine that steps once a frame.
const TELEPORT_STEPS: f32 = 4.0;

/// Metres. Beyond its speed, a solver may push a body this far out of a contact.
const DEPENETRATION: f32 = 0.1;

/// A collider of a dynamic or kinematic body, as the engine's step left it.
pub(crate) struct Mover<'a> {
    pub entity: Entity,
    pub body: Entity,
    pub shape: &'a dyn Shape,
    pub pose: Pose,
    /// The body's centre of mass, in the world.
    pub center: Vec3,
    pub linear_velocity: Vec3,
    pub angular_velocity: Vec3,
    /// The game may move such a body by its transform, with no velocity.
    pub is_kinematic: bool,
}

#[derive(Clone, Copy)]
struct Track {
    motion: Motion,
    speed: f32,
}

#[derive(Resource, Default)]
pub(crate) struct Motions {
    now: EntityHashMap<Track>,
    before: EntityHashMap<Track>,
    /// The farthest that any point of a mover is from where it ends the step.
    reach: f32,
}

impl Motions {
    /// A collider's motion. One that has been put elsewhere since the step is still, at its `pose`.
    pub fn of(&self, entity: Entity, pose: Pose) -> Motion {
        let motion = self.now.get(&entity).map(|track| track.motion);
        motion.filter(|motion| motion.end() == pose).unwrap_or(pose.into())
    }

    /// A box of an engine's tree, grown to hold the motions of what is in it.
    pub fn padded(&self, mins: Vec3, maxs: Vec3) -> Aabb {
        Aabb::new(mins - self.reach, maxs + self.reach)
    }
}

pub(crate) fn begin_step(mut motions: ResMut<Motions>) {
    let Motions { now, before, reach } = &mut *motions;
    std::mem::swap(now, before);
    now.clear();
    *reach = 0.0;
}

#[derive(SystemParam)]
pub(crate) struct Tracker<'w, 's> {
    motions: ResMut<'w, Motions>,
    teleported: Query<'w, 's, (), With<Teleported>>,
    time: Res<'w, Time>,
}

impl Tracker<'_, '_> {
    /// A mover starts where it ended the last step, so that what rests on it is never left behind by a
    /// bounce within the step. Its velocity tells a move from a teleport, and gives a new one's start.
    pub fn track(&mut self, mover: Mover) {
        let Mover { pose: end, center, linear_velocity, angular_velocity, .. } = mover;
        let (seconds, speed) = (self.time.delta_secs(), linear_velocity.length());
        let pivot = end.inverse() * center;
        let start = match self.motions.before.get(&mover.entity) {
            _ if self.teleported.contains(mover.body) => end,
            Some(last) => {
                let most = speed.max(last.speed) * seconds * TELEPORT_STEPS + DEPENETRATION;
                let start = last.motion.end();
                if mover.is_kinematic || (start * pivot).distance(center) <= most {
                    start
                } else {
                    end
                }
            }
            None if speed == 0.0 && angular_velocity == Vec3::ZERO => end,
            None => {
                let rotation = Quat::from_scaled_axis(angular_velocity * -seconds) * end.rotation;
                Pose::from_parts(center - linear_velocity * seconds - rotation * pivot, rotation)
            }
        };
        let mut motion = Motion::still(end);
        if start != end {
            let bounds = mover.shape.compute_local_aabb();
            let radius = (bounds.mins - pivot).abs().max((bounds.maxs - pivot).abs()).length();
            let turn =
                (start.rotation.inverse() * end.rotation).xyz().length().min(1.0).asin() * 2.0;
            let reach = (start * pivot).distance(center) + radius * turn;
            // A body that is not finite must not spoil the search for all the others.
            if reach.is_finite() {
                self.motions.reach = self.motions.reach.max(reach);
                motion = Motion::about(start, end, pivot);
            }
        }
        self.motions.now.insert(mover.entity, Track { motion, speed });
    }
}
