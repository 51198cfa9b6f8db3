//! How a system tells that a call was left out between two of its steps.

use alloc::sync::Arc;

use glam::{DVec3, Vec3};
use smallvec::SmallVec;

use super::ray_world::RayWorld;
use crate::base::error::{Error, Result};
use crate::base::tolerance::accuracy_at;

/// Identifies the step that a [`Scene`](crate::Scene) or a [`Past`](crate::Past) is in. Systems get
/// stamps from [`RayWorld::stamps`], and compare them to detect a forgotten `begin_step` or
/// `shift_origin`. Only a wrapper of a world needs to name this type.
#[derive(Clone, Debug)]
pub struct Stamp(pub(crate) Shown);

#[derive(Clone, Debug)]
pub(crate) enum Shown {
    Live(SceneStep),
    Past(PastSpan),
}

/// One step of one scene.
#[derive(Clone, Debug)]
pub(crate) struct SceneStep {
    /// Held, so that no other scene can come to have the same address.
    pub scene: Arc<()>,
    /// How many steps the scene has begun.
    pub count: u64,
    /// The sum of all its shifts of origin.
    pub origin: DVec3,
    /// Whether any collider moves in it.
    pub moves: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct PastSpan {
    pub seconds: f64,
    /// The length of the frame in which it starts.
    pub tick: f64,
    /// The step in which its last frame was recorded, if that is known, and the fraction of it at which it ends.
    pub end: Option<(SceneStep, f32)>,
}

impl SceneStep {
    fn is_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.scene, &other.scene)
    }

    pub fn is(&self, other: &Self) -> bool {
        self.is_of(other) && self.count == other.count
    }
}

/// The scenes of a system's last step, and how far the system's own origin has been shifted since.
///
/// It is no part of the system's state: one that has been loaded, or given a copy of its scene, checks nothing in
/// its first step.
#[derive(Clone, Debug, Default)]
pub(crate) struct LastStep {
    scenes: SmallVec<[SceneStep; 2]>,
    shifted: DVec3,
}

impl PartialEq for LastStep {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl LastStep {
    pub fn shift(&mut self, origin: Vec3) {
        self.shifted += origin.as_dvec3();
    }

    pub fn forget(&mut self) {
        self.scenes.clear();
    }

    pub fn is_known(&self) -> bool {
        !self.scenes.is_empty()
    }

    pub fn was(&self, step: &SceneStep) -> bool {
        self.scenes.iter().any(|last| last.is(step))
    }

    /// Refuses a step that would meet the same motions again.
    pub fn check_begun<W: RayWorld + ?Sized>(&self, world: &W) -> Result<()> {
        let mut is_stale = false;
        each_scene(world, |now| is_stale |= now.moves && self.was(&now));
        if is_stale { Err(Error::StepNotBegun) } else { Ok(()) }
    }

    /// How far a scene's origin is from the system's. A scene that has not been shifted is no evidence, since a game
    /// may have teleported its colliders instead.
    pub fn missed_shift<W: RayWorld + ?Sized>(&self, world: &W) -> Option<Vec3> {
        let mut missed = None;
        each_scene(world, |now| {
            let last =
                self.scenes.iter().find(|last| last.is_of(&now) && last.origin != now.origin);
            let rest = last.map(|last| now.origin - last.origin - self.shifted);
            missed = missed.or(rest.filter(|rest| rest.length() > accuracy_at(DVec3::ZERO)));
        });
        missed.map(|rest| rest.as_vec3())
    }

    /// Refuses a step whose world has another origin than the system that is called `of`.
    pub fn check_origin<W: RayWorld + ?Sized>(&self, world: &W, of: &'static str) -> Result<()> {
        self.missed_shift(world)
            .map_or(Ok(()), |origin| Err(Error::OriginNotShifted { of, origin }))
    }

    pub fn check<W: RayWorld + ?Sized>(&self, world: &W, of: &'static str) -> Result<()> {
        if !self.is_known() {
            return Ok(());
        }
        self.check_begun(world).and_then(|()| self.check_origin(world, of))
    }

    pub fn note<W: RayWorld + ?Sized>(&mut self, world: &W) {
        self.scenes.clear();
        self.shifted = DVec3::ZERO;
        each_scene(world, |now| {
            if !self.was(&now) {
                self.scenes.push(now);
            }
        });
    }
}

fn each_scene<W: RayWorld + ?Sized>(world: &W, mut found: impl FnMut(SceneStep)) {
    world.stamps(&mut |Stamp(shown)| {
        if let Shown::Live(step) = shown {
            found(step);
        }
    });
}
