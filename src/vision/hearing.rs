//! Noises, and how loud each is at an observer's ear.

use alloc::vec::Vec;

use glam::Vec3;

use super::air::Path;
use super::look::Observer;
use super::occlusion::Occluder;
use super::sounding::Sounding;
use super::stimulus::Stimulus;
use crate::base::check;
use crate::base::error::Result;
use crate::world::RayWorld;

/// A sound that someone makes. It is heard by the louder of two ways:
///
/// - Straight, at its loudness over the distance in metres, times what each thing in the way passes.
/// - Round corners through the air, at its loudness over that way's length, and less for each bend.
///
/// A level that reaches an observer's [threshold](Observer#structfield.hearing_threshold) fills that share
/// of their meter.
///
/// ```
/// use hitsense::vision::{Noise, Observer, Occluder, Vision, VisionSettings};
/// use hitsense::{Eye, Pose, SharedShape, Vec3};
///
/// let wall = [(Pose::translation(2.0, 0.0, 0.0), SharedShape::cuboid(0.05, 9.0, 9.0))];
/// let vision = Vision::new(VisionSettings::default())?;
/// let guard = Observer::new("guard", Eye::new(Vec3::ZERO, -Vec3::X, Vec3::Y), &vision);
///
/// let heard = |loudness| guard.listen(&wall, &Noise::new("thief", Vec3::X * 4.0, loudness), |_| Occluder::Passes(0.5));
/// assert_eq!((heard(0.5), heard(2.0).unwrap().amount), (None, 0.25));
/// # Ok::<(), hitsense::Error>(())
/// ```
#[doc(alias("ReportNoiseEvent", "UAISense_Hearing", "sound"))]
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Noise<Who> {
    /// Whom it is put down to. Nobody hears their own.
    pub who: Who,
    /// Where it is as the step ends. A noise that is under a mesh's surface, however slightly, is on the far side of
    /// it, so put a footstep a few centimetres above the floor.
    pub position: Vec3,
    /// Its level within a metre: about 0.5 for a footstep, and 10 for a gunshot.
    pub loudness: f32,
    /// As a [target's](super::Target#structfield.factions).
    pub factions: u64,
    /// It raises a meter no higher than this. Below 1, it can make a guard search but not alert him.
    pub up_to: f32,
    /// The share of it that goes round a right angle: 0.5 by default. With 0 it goes only straight.
    pub corner_share: f32,
    /// The most rays that are cast in search of ways round corners, for all who listen in one call.
    /// With `None`, the default, it grows with earshot, from 100 for a footstep to between 2,100 and 3,400
    /// for a gunshot in a crowd, and to 10,000 for someone who [listens](Observer::listen) alone. A crowd that knows
    /// few of the level's corners may cast up to two fifths more. Until it has learned an intricate level, it misses
    /// some faint ways with the default, and finds more of them with more rays.
    pub max_rays: Option<usize>,
}

impl<Who> Noise<Who> {
    /// A noise that anyone may hear, and that may fill a meter.
    pub const fn new(who: Who, position: Vec3, loudness: f32) -> Self {
        Self {
            who,
            position,
            loudness,
            factions: u64::MAX,
            up_to: 1.0,
            corner_share: 0.5,
            max_rays: None,
        }
    }

    /// Sets [`factions`](Self#structfield.factions).
    #[must_use]
    pub fn factions(self, factions: u64) -> Self {
        Self { factions, ..self }
    }

    /// Sets [`up_to`](Self#structfield.up_to).
    #[must_use]
    pub fn up_to(self, up_to: f32) -> Self {
        Self { up_to, ..self }
    }

    /// Sets [`corner_share`](Self#structfield.corner_share).
    #[doc(alias("diffraction", "propagation"))]
    #[must_use]
    pub fn corner_share(self, corner_share: f32) -> Self {
        Self { corner_share, ..self }
    }

    /// Sets [`max_rays`](Self#structfield.max_rays).
    #[must_use]
    pub fn max_rays(self, max_rays: Option<usize>) -> Self {
        Self { max_rays, ..self }
    }

    /// Sound pressure falls as one over the distance.
    pub(super) fn level(&self, distance: f64, passed: f64) -> f32 {
        (f64::from(self.loudness) * passed / distance.max(1.0)) as f32
    }

    pub(super) fn validate(&self) -> Result<()> {
        check::point("a noise's position", self.position)?;
        check::amount("loudness", self.loudness)?;
        check::fraction("corner_share", self.corner_share)?;
        check::fraction("up_to", self.up_to)
    }
}

impl<Who: Copy + Eq> Observer<'_, Who> {
    /// What they make of a noise, if they hear it and both are valid. Sound goes through any [`Occluder::Body`].
    pub fn listen<W: RayWorld + ?Sized>(
        &self,
        world: &W,
        noise: &Noise<Who>,
        occluder: impl Fn(W::Id) -> Occluder<Who>,
    ) -> Option<Stimulus> {
        self.hear_alone(world, noise, occluder).map(|(stimulus, _)| stimulus)
    }

    /// As [`listen`](Self::listen), and replaces the contents of `path` with the way that the noise is heard
    /// by: its position, each corner that it goes round, and the ear. That is empty if it is not heard.
    ///
    /// ```
    /// use hitsense::vision::{Noise, Observer, Occluder, Vision, VisionSettings};
    /// use hitsense::{Eye, Pose, SharedShape, Vec3};
    ///
    /// // A high wall that ends 1 m to one side.
    /// let wall = [(Pose::translation(2.0, 0.0, -8.0), SharedShape::cuboid(0.1, 9.0, 9.0))];
    /// let vision = Vision::new(VisionSettings::default())?;
    /// let guard = Observer::new("guard", Eye::new(Vec3::ZERO, Vec3::X, Vec3::Y), &vision);
    ///
    /// let (cough, mut path) = (Noise::new("thief", Vec3::X * 4.0, 1.0), Vec::new());
    /// let heard = guard.listen_with_path(&wall, &cough, |_| Occluder::Opaque, &mut path).unwrap();
    /// assert!(heard.clue.direction.z > 0.4 && path[1].z > 1.0);
    /// # Ok::<(), hitsense::Error>(())
    /// ```
    pub fn listen_with_path<W: RayWorld + ?Sized>(
        &self,
        world: &W,
        noise: &Noise<Who>,
        occluder: impl Fn(W::Id) -> Occluder<Who>,
        path: &mut Vec<Vec3>,
    ) -> Option<Stimulus> {
        path.clear();
        let (stimulus, found) = self.hear_alone(world, noise, occluder)?;
        path.extend(found);
        Some(stimulus)
    }

    fn hear_alone<W: RayWorld + ?Sized>(
        &self,
        world: &W,
        noise: &Noise<Who>,
        occluder: impl Fn(W::Id) -> Occluder<Who>,
    ) -> Option<(Stimulus, Path)> {
        self.validate_hearing()
            .and(noise.validate())
            .ok()
            .filter(|()| self.is_in_earshot(noise))?;
        let occluder = &|id| occluder(id).without_bodies();
        let sounding = Sounding::new(world, noise, occluder);
        let mut arrival = sounding.straight_to(self);
        let path = sounding.go_round_to(self, &mut arrival);
        Some((arrival.stimulus(self, noise)?, path))
    }

    /// Whether they would hear a noise with nothing in the way.
    pub(super) fn is_in_earshot(&self, noise: &Noise<Who>) -> bool {
        let distance = self.eye.position.as_dvec3().distance(noise.position.as_dvec3());
        noise.level(distance, 1.0) >= self.hearing_threshold
            && noise.who != self.who
            && self.watches & noise.factions != 0
    }
}
