//! Noises, and how loud each is at an observer's ear.

use glam::Vec3;

use super::look::Observer;
use super::occlusion::{Line, Occluder, trace};
use super::stimulus::{Sense, Stimulus};
use crate::base::check;
use crate::base::error::Result;
use crate::geometry::ray::Ray;
use crate::world::RayWorld;

/// A sound that someone makes. Its level is its loudness over the distance in metres, times what each
/// thing in the way passes. A level that reaches an observer's
/// [threshold](Observer#structfield.hearing_threshold) fills that share of their meter.
///
/// ```
/// use hitsense::vision::{Noise, Observer, Occluder, Vision, VisionSettings};
/// use hitsense::{Eye, Pose, SharedShape, Vec3};
///
/// let door = [(Pose::translation(2.0, 0.0, 0.0), SharedShape::cuboid(0.05, 1.0, 0.5))];
/// let vision = Vision::new(VisionSettings::default())?;
/// let guard = Observer::new("guard", Eye::new(Vec3::ZERO, -Vec3::X, Vec3::Y), &vision);
///
/// let heard = |loudness| guard.listen(&door, &Noise::new("thief", Vec3::X * 4.0, loudness), |_| Occluder::Passes(0.5));
/// assert_eq!((heard(0.5), heard(2.0).unwrap().amount), (None, 0.25));
/// # Ok::<(), hitsense::Error>(())
/// ```
#[doc(alias("ReportNoiseEvent", "UAISense_Hearing", "sound"))]
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Noise<Who> {
    /// Whom it is put down to. Nobody hears their own.
    pub who: Who,
    /// Where it is. On a floor that is a sheet, use [`Hit::off_surface`](crate::Hit::off_surface).
    pub position: Vec3,
    /// Its level within a metre: about 0.5 for a footstep, and 10 for a gunshot.
    pub loudness: f32,
    /// As a [target's](super::Target#structfield.factions).
    pub factions: u64,
    /// It raises a meter no higher than this. Below 1, it can make a guard search but not alert him.
    pub up_to: f32,
}

impl<Who> Noise<Who> {
    /// A noise that anyone may hear, and that may fill a meter.
    pub const fn new(who: Who, position: Vec3, loudness: f32) -> Self {
        Self { who, position, loudness, factions: u64::MAX, up_to: 1.0 }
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

    pub(super) fn validate(&self) -> Result<()> {
        check::point("a noise's position", self.position)?;
        check::amount("loudness", self.loudness)?;
        check::fraction("up_to", self.up_to)
    }
}

impl<Who: Copy + Eq> Observer<'_, Who> {
    /// What they make of a noise, if they hear it and both are valid. Sound goes in a straight line, and
    /// through any [`Occluder::Body`].
    pub fn listen<W: RayWorld + ?Sized>(
        &self,
        world: &W,
        noise: &Noise<Who>,
        occluder: impl Fn(W::Id) -> Occluder<Who>,
    ) -> Option<Stimulus> {
        self.validate_hearing().and(noise.validate()).ok()?;
        let (line, mut heard) = (self.line_to_noise(noise)?, None);
        trace(
            world,
            [(line, ())].into_iter(),
            &|id| occluder(id).without_bodies(),
            |(), passed| heard = self.hears(noise, passed),
        );
        heard
    }

    /// The line to a noise that would be heard with nothing in the way.
    pub(super) fn line_to_noise(&self, noise: &Noise<Who>) -> Option<Line<Who>> {
        self.hears(noise, 1.0)
            .filter(|_| noise.who != self.who && self.watches & noise.factions != 0)?;
        Some(Line {
            ray: Ray::new(self.eye.position, noise.position),
            parties: [self.who, noise.who],
        })
    }

    /// Sound pressure falls as one over the distance.
    pub(super) fn hears(&self, noise: &Noise<Who>, passed: f32) -> Option<Stimulus> {
        let distance = self.eye.position.as_dvec3().distance(noise.position.as_dvec3());
        let level = (f64::from(noise.loudness) * f64::from(passed) / distance.max(1.0)) as f32;
        (level >= self.hearing_threshold)
            .then(|| Stimulus::new(Sense::Hearing, noise.position, level).up_to(noise.up_to))
    }
}
