//! One observer looks at one target.

use smallvec::SmallVec;

use super::sight::{ScoreSum, Sight};
use super::target::{MAX_POINTS, Target};
use super::zones::{Vision, ZoneCoverage};
use crate::base::limits::MAX_DIVISIONS;
use crate::base::tolerance::{LEAST_CLARITY, accuracy_at};
use crate::geometry::eye::Eye;
use crate::geometry::hit::{Face, Hit};
use crate::geometry::ray::Ray;
use crate::geometry::transform::DTransform;
use crate::world::{BATCH, RayWorld};

/// What a collider does to a line of sight. The function that gives it must be pure.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Occluder<Who> {
    /// It blocks sight.
    Opaque,
    /// It passes this share of sight, from 0 to 1, each time a line enters it or crosses one of its
    /// triangles: smoke, foliage, glass. With 1 it is ignored.
    Passes(f32),
    /// It is part of someone. It blocks sight, unless they are the observer or the target.
    Body(Who),
}

/// Someone who looks. The [module](super) has an example.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Observer<'a, Who> {
    /// Who it is.
    pub who: Who,
    /// Where they look from.
    pub eye: Eye,
    /// How they see.
    pub vision: &'a Vision,
}

impl<'a, Who: Copy + Eq> Observer<'a, Who> {
    /// An observer.
    pub const fn new(who: Who, eye: Eye, vision: &'a Vision) -> Self {
        Self { who, eye, vision }
    }

    /// Looks at `target`, with one ray for each of its points that is in a zone. An eye or a target
    /// that is not valid gives [`Sight::UNSEEN`].
    #[doc(alias("line_of_sight", "LineOfSightTo", "CanSee"))]
    pub fn look<W: RayWorld + ?Sized>(
        &self,
        world: &W,
        target: &Target<Who>,
        occluder: impl Fn(W::Id) -> Occluder<Who>,
    ) -> Sight {
        self.look_again(world, target, &Sight::UNSEEN, occluder)
    }

    /// As [`look`](Self::look), but if the target was seen in `last`, the longer
    /// [`keep_range_factor`](super::VisionSettings#structfield.keep_range_factor) applies.
    pub fn look_again<W: RayWorld + ?Sized>(
        &self,
        world: &W,
        target: &Target<Who>,
        last: &Sight,
        occluder: impl Fn(W::Id) -> Occluder<Who>,
    ) -> Sight {
        let Ok(transform) = target.validate().and(self.eye.transform()) else {
            return Sight::UNSEEN;
        };
        let lines: SmallVec<[SightLine; MAX_POINTS]> =
            self.lines(&transform, target, last.seen).collect();
        let rays = lines.iter().map(|line| (self.ray_to(target, line), [self.who, target.who]));
        let mut sum = ScoreSum::default();
        trace(world, rays, &occluder, |index, clarity| {
            lines[index].add_to(&mut sum, target, clarity)
        });
        sum.finish(target.points, target.visibility, self.vision.settings())
    }

    /// The targets, other than the observer, that have a point near enough to be worth a look.
    /// A [`Crowd`](super::Crowd) finds these for many observers at once.
    pub fn candidates<'b, 'c>(
        &self,
        targets: &'b [Target<'c, Who>],
    ) -> impl Iterator<Item = &'b Target<'c, Who>> + use<'a, 'b, 'c, Who> {
        let observer = *self;
        targets.iter().filter(move |target| observer.distance_in_reach(target).is_some())
    }

    /// The distance to the nearest point of someone else, if that is within reach.
    pub(super) fn distance_in_reach(&self, target: &Target<Who>) -> Option<f64> {
        let eye = self.eye.position.as_dvec3();
        let squared =
            target.points.iter().map(|point| eye.distance_squared(point.position.as_dvec3()));
        let distance = crate::base::math::sqrt(squared.fold(f64::INFINITY, f64::min));
        (target.who != self.who && distance <= self.vision.reach).then_some(distance)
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

    pub(super) fn ray_to(&self, target: &Target<Who>, line: &SightLine) -> Ray {
        Ray::new(self.eye.position, target.points[line.point as usize].position)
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

/// Casts rays in batches, each with the two whose bodies do not block it, and gives the share of
/// sight that gets along each, in order.
pub(super) fn trace<W: RayWorld + ?Sized, Who: Copy + Eq>(
    world: &W,
    mut lines: impl Iterator<Item = (Ray, [Who; 2])>,
    occluder: &impl Fn(W::Id) -> Occluder<Who>,
    mut clarity: impl FnMut(usize, f32),
) {
    let passes = |parties: &[Who; 2], id| match occluder(id) {
        Occluder::Passes(share) if share > 0.0 => share.min(1.0),
        Occluder::Body(who) if parties.contains(&who) => 1.0,
        _ => 0.0,
    };
    let mut done = 0;
    loop {
        let (rays, parties): (SmallVec<[Ray; BATCH]>, SmallVec<[[Who; 2]; BATCH]>) =
            lines.by_ref().take(BATCH).unzip();
        if rays.is_empty() {
            return;
        }
        // The nearest hit, not any hit, so that one ray settles a line unless it meets smoke.
        let mut hits: [Option<Hit<W::Id>>; BATCH] = [None; BATCH];
        world.cast_batch(&rays, &|index, id| passes(&parties[index], id) < 1.0, &mut hits);
        for ((ray, parties), mut next) in rays.iter().zip(&parties).zip(hits) {
            let (mut share, mut layers) = (1.0, 0);
            while let Some(hit) = next {
                // A point that lies on a surface is not hidden by it.
                let end = ray.to.as_dvec3();
                if hit.face == Face::Inside || hit.height_of(end) < -accuracy_at(end) {
                    share *= passes(parties, hit.id);
                }
                layers += 1;
                if share < LEAST_CLARITY || layers == MAX_DIVISIONS {
                    share = 0.0;
                    break;
                }
                next = world.cast_after(ray, &hit, &|id| passes(parties, id) < 1.0);
            }
            clarity(done, share);
            done += 1;
        }
    }
}
