//! How rapier's colliders moved in its last step. rapier itself keeps only where they are.

use alloc::vec::Vec;

use glam::{DQuat, Vec3};
use parry3d::math::Pose;
use rapier3d::dynamics::RigidBody;
use rapier3d::geometry::ColliderHandle;
use rapier3d::pipeline::QueryPipeline;

use crate::base::error::Result;
use crate::base::tolerance::ROUNDING;
use crate::base::{check, math};
use crate::geometry::motion::{Motion, same_pose};
use crate::geometry::shape::bounds::local_bounds;
use crate::geometry::span::Span;
use crate::geometry::transform::DTransform;

/// A body that has gone more than this many steps' worth of its speed was put there. The slack is for one
/// that is sped up and stopped within the step.
const TELEPORT_STEPS: f64 = 4.0;

/// Metres. Beyond its speed, the solver may push a body this far out of a contact.
const DEPENETRATION: f64 = 0.1;

/// Records how each of rapier's bodies moved in the last physics step, for
/// [`RapierWorld::with_motions`](crate::RapierWorld::with_motions). It needs the `rapier` feature.
///
/// With these motions, bullets and swings hit a body where it was at that moment, triggers are
/// swept, and a grenade rides a lift.
///
/// A body's motion starts from its pose at the previous [`update`](Self::update). If the body is
/// new, or has moved farther than its speed explains, the start is worked out from its velocity
/// instead. So a teleported body hits nothing on the way.
///
/// ```
/// use hitsense::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder};
/// use hitsense::{RapierMotions, RapierWorld, Ray, RayWorld, Vec3};
///
/// let (mut physics, mut motions) = (PhysicsWorld::new(), RapierMotions::new());
/// let thrown = RigidBodyBuilder::dynamic().translation(Vec3::new(5.0, 0.0, -0.5)).linvel(Vec3::Z * 60.0);
/// physics.insert(thrown, ColliderBuilder::ball(0.2));
///
/// physics.step();
/// motions.update(physics.query_pipeline(), physics.integration_parameters.dt)?;
///
/// let world = RapierWorld::new(physics.query_pipeline()).with_motions(&motions);
/// let shot = Ray::new(Vec3::ZERO, Vec3::X * 10.0);
/// assert!(world.any_hit(&shot.during(0.0..1.0), &|_| true) && !world.any_hit(&shot, &|_| true));
/// # Ok::<(), hitsense::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct RapierMotions {
    /// Both are by the index in a collider's handle.
    now: Vec<Option<Track>>,
    before: Vec<Option<Track>>,
    reach: f32,
}

#[derive(Clone, Copy, Debug)]
struct Track {
    handle: ColliderHandle,
    motion: Motion,
    speed: f64,
}

fn find(tracks: &[Option<Track>], handle: ColliderHandle) -> Option<&Track> {
    let track = tracks.get(handle.into_raw_parts().0 as usize)?.as_ref()?;
    (track.handle == handle).then_some(track)
}

impl RapierMotions {
    /// An empty record, in which nothing has moved.
    pub fn new() -> Self {
        Self::default()
    }

    /// Records the motions of a physics step that lasted `seconds`. Call it after each physics
    /// step, and once after loading a game. It looks at every dynamic and kinematic body, and
    /// ignores the filter in `queries`.
    ///
    /// # Errors
    /// If `seconds` is not a valid step.
    pub fn update(&mut self, queries: QueryPipeline, seconds: f32) -> Result<()> {
        check::step(seconds)?;
        core::mem::swap(&mut self.now, &mut self.before);
        self.now.clear();
        self.reach = 0.0;
        for (_, body) in queries.bodies.iter().filter(|(_, body)| body.is_dynamic_or_kinematic()) {
            for &handle in body.colliders() {
                let Some(collider) = queries.colliders.get(handle) else { continue };
                let (last, end) = (find(&self.before, handle), *collider.position());
                // A body that is not finite must not spoil the search for all the others.
                let Some(motion) = motion_of(body, last, end, seconds.into()) else { continue };
                if !motion.is_still()
                    && let Some(bounds) = local_bounds(collider.shape())
                {
                    let path = motion.path(Span::WHOLE);
                    let speeds =
                        bounds.corners().map(|corner| path.speed(corner, Default::default()));
                    let reach = speeds.into_iter().fold(0.0, f64::max) as f32;
                    self.reach =
                        self.reach.max(reach + end.translation.abs().max_element() * ROUNDING);
                }
                let (index, speed) =
                    (handle.into_raw_parts().0 as usize, body.linvel().as_dvec3().length());
                self.now.resize(self.now.len().max(index + 1), None);
                self.now[index] = Some(Track { handle, motion, speed });
            }
        }
        Ok(())
    }

    /// A collider's motion, unless it has been put elsewhere since.
    pub(super) fn ending_at(&self, handle: ColliderHandle, pose: &Pose) -> Option<Motion> {
        Some(find(&self.now, handle)?.motion).filter(|motion| same_pose(&motion.end(), pose))
    }

    /// The farthest that any point has been from where it ends the step.
    pub(super) fn reach(&self) -> f32 {
        self.reach
    }
}

/// The valid motion of a collider of `body` that ends at `end`. It turns about the centre of mass. It starts
/// where the `last` one ended if it can, so that what rests on it is not left behind by a bounce.
fn motion_of(body: &RigidBody, last: Option<&Track>, end: Pose, seconds: f64) -> Option<Motion> {
    check::pose(&end).ok()?;
    let (center, velocity) = (body.center_of_mass().as_dvec3(), body.linvel().as_dvec3());
    let pivot = DTransform::of(&end).local_point(center);
    let is_near = |last: &&Track| {
        let most = velocity.length().max(last.speed) * seconds * TELEPORT_STEPS + DEPENETRATION;
        DTransform::of(&last.motion.end()).point(pivot).distance(center) <= most
    };
    let start = match last.filter(is_near) {
        Some(last) => last.motion.end(),
        None if body.linvel() == Vec3::ZERO && body.angvel() == Vec3::ZERO => end,
        None => {
            let spin = body.angvel().as_dvec3();
            let (sine, cosine) = libm::sincos(-0.5 * spin.length() * seconds);
            let back = DQuat::from_vec4((math::unit_or_any(spin) * sine).extend(cosine));
            let translation =
                center - velocity * seconds + back * (end.translation.as_dvec3() - center);
            Pose::from_parts(translation.as_vec3(), (back * end.rotation.as_dquat()).as_quat())
        }
    };
    Some(Motion::about(start, end, pivot.as_vec3())).filter(|motion| motion.is_valid())
}
