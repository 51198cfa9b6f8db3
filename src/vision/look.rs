//! One observer looks at one target.

use super::occlusion::{Line, Occluder, trace};
use super::sight::{ScoreSum, Sight};
use super::target::Target;
use super::zones::{Vision, ZoneCoverage};
use crate::base::check;
use crate::base::error::Result;
use crate::geometry::eye::Eye;
use crate::geometry::ray::Ray;
use crate::geometry::transform::DTransform;
use crate::world::RayWorld;

/// Someone who looks and listens. The [module](super) has an example.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Observer<'a, Who> {
    /// Who it is.
    pub who: Who,
    /// Where they look from.
    pub eye: Eye,
    /// How they see.
    pub vision: &'a Vision,
    /// A bit mask of the factions that this observer looks and listens for. The default is all of
    /// them.
    pub watches: u64,
    /// The faintest [`Noise`](super::Noise) that this observer hears. The default is 0.1. Use
    /// infinity for a deaf observer.
    pub hearing_threshold: f32,
    /// In a [`Crowd`](super::Crowd), the seconds between this observer's looks. With 0, they look
    /// in every step.
    pub interval: f32,
    /// In a [`Crowd`](super::Crowd), an observer who is asleep does not look, and so costs almost
    /// nothing. They calm down and forget as if they saw nothing, and they still hear.
    pub asleep: bool,
}

impl<'a, Who: Copy + Eq> Observer<'a, Who> {
    /// An observer.
    pub const fn new(who: Who, eye: Eye, vision: &'a Vision) -> Self {
        Self {
            who,
            eye,
            vision,
            watches: u64::MAX,
            hearing_threshold: 0.1,
            interval: 0.0,
            asleep: false,
        }
    }

    /// Sets [`watches`](Self#structfield.watches).
    #[doc(alias("DetectionByAffiliation", "team"))]
    #[must_use]
    pub const fn watches(self, watches: u64) -> Self {
        Self { watches, ..self }
    }

    /// Sets [`hearing_threshold`](Self#structfield.hearing_threshold).
    #[must_use]
    pub const fn hearing_threshold(self, hearing_threshold: f32) -> Self {
        Self { hearing_threshold, ..self }
    }

    /// Sets [`interval`](Self#structfield.interval).
    #[must_use]
    pub const fn interval(self, interval: f32) -> Self {
        Self { interval, ..self }
    }

    /// Sets [`asleep`](Self#structfield.asleep).
    #[must_use]
    pub const fn asleep(self, asleep: bool) -> Self {
        Self { asleep, ..self }
    }

    pub(super) fn validate_hearing(&self) -> Result<()> {
        let threshold = self.hearing_threshold;
        check::point("the eye's position", self.eye.position)?;
        check::that(threshold > 0.0, "hearing_threshold", threshold, "more than zero")
    }

    /// Looks at `target`, by casting one ray to each of its points that is in a vision zone. The
    /// result is [`Sight::UNSEEN`] if the eye or the target is not valid, or if the observer
    /// watches none of the target's factions.
    #[doc(alias("line_of_sight", "LineOfSightTo", "CanSee"))]
    pub fn look<W: RayWorld + ?Sized>(
        &self,
        world: &W,
        target: &Target<Who>,
        occluder: impl Fn(W::Id) -> Occluder<Who>,
    ) -> Sight {
        self.look_again(world, target, &Sight::UNSEEN, occluder)
    }

    /// Like [`look`](Self::look), given `last`, the result of the previous look. If the target was
    /// seen then, the zones reach farther, by
    /// [`keep_range_factor`](super::VisionSettings#structfield.keep_range_factor).
    pub fn look_again<W: RayWorld + ?Sized>(
        &self,
        world: &W,
        target: &Target<Who>,
        last: &Sight,
        occluder: impl Fn(W::Id) -> Occluder<Who>,
    ) -> Sight {
        let (Ok(transform), true) =
            (target.validate().and(self.eye.transform()), self.watches & target.factions != 0)
        else {
            return Sight::UNSEEN;
        };
        let lines = self.lines(&transform, target, last.seen);
        let mut sum = ScoreSum::default();
        trace(
            world,
            lines.map(|line| (self.line_to(target, &line), line)),
            &occluder,
            |line, clarity| line.add_to(&mut sum, target, clarity),
        );
        sum.finish(target, self.vision.settings())
    }

    /// Filters `targets` down to those that are worth a look: they are in a watched faction, have a
    /// point within range, and are not the observer. A [`Crowd`](super::Crowd) does this for many
    /// observers at once.
    pub fn candidates<'b, 'c>(
        &self,
        targets: &'b [Target<'c, Who>],
    ) -> impl Iterator<Item = &'b Target<'c, Who>> + use<'a, 'b, 'c, Who> {
        let observer = *self;
        targets.iter().filter(move |target| observer.distance_in_reach(target).is_some())
    }

    /// The distance to the nearest point of someone else who is watched, if that is within reach.
    #[inline]
    pub(super) fn distance_in_reach(&self, target: &Target<Who>) -> Option<f64> {
        (target.who != self.who && self.watches & target.factions != 0).then_some(())?;
        let eye = self.eye.position.as_dvec3();
        let squared =
            target.points.iter().map(|point| eye.distance_squared(point.position.as_dvec3()));
        let distance = crate::base::math::sqrt(squared.fold(f64::INFINITY, f64::min));
        (distance <= self.vision.reach).then_some(distance)
    }

    /// The points of a valid target that are in a zone.
    pub(super) fn lines(
        &self,
        transform: &DTransform,
        target: &Target<Who>,
        was_seen: bool,
    ) -> impl Iterator<Item = SightLine> {
        target.points.iter().enumerate().filter_map(move |(index, point)| {
            let coverage =
                self.vision.coverage(transform.local_point(point.position.as_dvec3()), was_seen)?;
            Some(SightLine { point: index as u32, coverage })
        })
    }

    pub(super) fn line_to(&self, target: &Target<Who>, line: &SightLine) -> Line<Who> {
        let ray = Ray::new(self.eye.position, target.points[line.point as usize].position);
        Line { ray, parties: [self.who, target.who] }
    }
}

/// A line of sight that needs a ray.
#[derive(Clone, Copy, Debug)]
pub(super) struct SightLine {
    point: u32,
    coverage: ZoneCoverage,
}

impl SightLine {
    pub fn add_to<Who>(&self, sum: &mut ScoreSum, target: &Target<Who>, clarity: f32) {
        let index = self.point as usize;
        sum.add(index, &target.points[index], &self.coverage, clarity);
    }
}
