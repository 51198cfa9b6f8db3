//! How much gets along a line: of sight, of a sound or of a blast.

use core::cell::Cell;

use smallvec::SmallVec;

use crate::base::limits::MAX_DIVISIONS;
use crate::base::tolerance::{LEAST_CLARITY, accuracy_at};
use crate::geometry::clip::traced::TracedCollider;
use crate::geometry::clip::{Clipper, Segment};
use crate::geometry::hit::{Face, Hit};
use crate::geometry::ray::Ray;
use crate::world::{BATCH, RayWorld};

/// How a collider affects a line of sight, a sound or a blast. The function that returns it must be
/// pure.
///
/// To give a different answer for each triangle of a mesh or child of a compound, wrap the world in
/// [`ByPart`](crate::ByPart).
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Occluder<Who> {
    /// The collider blocks the line.
    Opaque,
    /// The collider lets this fraction through, from 0 to 1, each time a line enters it or crosses
    /// one of its triangles. Use it for foliage, for glass, or for a wall that muffles sound. With
    /// 1, the collider is ignored.
    Passes(f32),
    /// The collider is part of someone's body. It blocks the line, unless the line runs from or to
    /// that person.
    Body(Who),
    /// The collider is a volume such as smoke or fog, and this is its density per metre. A line
    /// that runs `d` metres inside keeps `exp(-density * d)` of its strength (the Beer-Lambert
    /// law).
    #[doc(alias("smoke", "fog", "extinction"))]
    Absorbs(f32),
    /// The collider is part of an object such as a crate, which a [`Blast`](super::Blast) catches
    /// as it does a body. It blocks sight, sound and blasts like a wall, except on a line to the
    /// object itself.
    Prop(Who),
}

/// A ray, and the two whose bodies do not block it.
#[derive(Clone, Copy)]
pub(super) struct Line<Who> {
    pub ray: Ray,
    pub parties: [Who; 2],
}

impl<Who: Eq> Occluder<Who> {
    /// The same, for what goes through people.
    pub(super) fn without_bodies(self) -> Self {
        if matches!(self, Self::Body(_)) { Self::Passes(1.0) } else { self }
    }

    /// The same, with its owner under another name.
    pub(super) fn map<Other>(self, rename: impl FnOnce(Who) -> Other) -> Occluder<Other> {
        match self {
            Self::Opaque => Occluder::Opaque,
            Self::Passes(share) => Occluder::Passes(share),
            Self::Body(who) => Occluder::Body(rename(who)),
            Self::Absorbs(density) => Occluder::Absorbs(density),
            Self::Prop(who) => Occluder::Prop(rename(who)),
        }
    }

    pub(super) fn owner(self) -> Option<Who> {
        match self {
            Self::Body(who) | Self::Prop(who) => Some(who),
            _ => None,
        }
    }

    /// Whether it does anything to a line between strangers.
    #[inline]
    pub(super) fn is_obstacle(&self) -> bool {
        !self.is_ignored(&[])
    }

    #[inline]
    pub(super) fn is_ignored(&self, parties: &[Who]) -> bool {
        match self {
            Self::Opaque => false,
            Self::Passes(share) => *share >= 1.0,
            Self::Body(who) | Self::Prop(who) => parties.contains(who),
            Self::Absorbs(density) => *density == 0.0,
        }
    }
}

/// Casts lines in batches, and gives the share that gets along each with its tag, in order.
#[inline]
pub(super) fn trace<W: RayWorld + ?Sized, Who: Copy + Eq, Tag: Copy>(
    world: &W,
    lines: impl Iterator<Item = (Line<Who>, Tag)>,
    occluder: &impl Fn(W::Id) -> Occluder<Who>,
    mut clarity: impl FnMut(Tag, f32),
) {
    Tracer::new(world, occluder).trace(lines, |tag, share| clarity(tag, share.unwrap_or_default()));
}

/// Gives `items` to `work` in order, at most a batch at a time.
#[inline]
pub(super) fn in_batches<T>(items: impl Iterator<Item = T>, mut work: impl FnMut(&[T])) {
    let mut batch = SmallVec::<[T; BATCH]>::new();
    // Nested iterators are much quicker by `for_each` than by `next`.
    items.for_each(|item| {
        batch.push(item);
        if batch.len() == BATCH {
            work(&batch);
            batch.clear();
        }
    });
    if !batch.is_empty() {
        work(&batch);
    }
}

pub(super) struct Tracer<'a, W: ?Sized, F> {
    pub world: &'a W,
    pub occluder: &'a F,
    /// The rays that may still be cast besides each line's first.
    pub spare: usize,
    /// Whether the lines end at a place that is [on its own side](super::sides) of every surface.
    pub is_end_exact: bool,
    /// Less than this share is none, and is not followed farther.
    pub least: f32,
}

impl<'a, W: RayWorld + ?Sized, Who: Copy + Eq, F: Fn(W::Id) -> Occluder<Who>> Tracer<'a, W, F> {
    /// For lines that are not hidden by a surface that they end on.
    pub fn new(world: &'a W, occluder: &'a F) -> Self {
        Self { world, occluder, spare: usize::MAX, is_end_exact: false, least: LEAST_CLARITY }
    }

    /// For lines that are hidden by any surface before their end, however near to it.
    pub fn exact(world: &'a W, occluder: &'a F) -> Self {
        Self { is_end_exact: true, ..Self::new(world, occluder) }
    }

    /// The share that gets along one line.
    pub fn one(&mut self, line: &Line<Who>) -> f32 {
        let keep = |id| !(self.occluder)(id).is_ignored(&line.parties);
        let first = self.world.cast(&Ray { leaving: false, ..line.ray }, &keep);
        first.map_or(1.0, |hit| self.follow(line, &hit).unwrap_or_default())
    }

    /// As [`trace`], with `None` for a line that there were too few spare rays to finish.
    pub fn trace<Tag: Copy>(
        &mut self,
        lines: impl Iterator<Item = (Line<Who>, Tag)>,
        mut clarity: impl FnMut(Tag, Option<f32>),
    ) {
        in_batches(lines, |batch| self.trace_batch(batch, &mut clarity));
    }

    #[inline(never)]
    fn trace_batch<Tag: Copy>(
        &mut self,
        batch: &[(Line<Who>, Tag)],
        clarity: &mut impl FnMut(Tag, Option<f32>),
    ) {
        let Some((first, _)) = batch.first() else { return };
        let (mut rays, mut hits, occluder) = ([first.ray; BATCH], [None; BATCH], self.occluder);
        for (ray, (line, _)) in rays.iter_mut().zip(batch) {
            // Few rays start on a surface, so the rule of touching is applied only to those that do.
            *ray = Ray { leaving: false, ..line.ray };
        }
        // The nearest hit, not any hit, so that one ray settles a line unless it meets smoke.
        let keep = |index: usize, id| !occluder(id).is_ignored(&batch[index].0.parties);
        self.world.cast_batch(&rays[..batch.len()], &keep, &mut hits);
        for ((line, tag), hit) in batch.iter().zip(&hits) {
            clarity(*tag, hit.as_ref().map_or(Some(1.0), |hit| self.follow(line, hit)));
        }
    }

    /// Takes one spare ray.
    fn spend(&mut self) -> Option<()> {
        self.spare.checked_sub(1).map(|left| self.spare = left)
    }

    /// The share that gets along a line, from its first hit on.
    fn follow(&mut self, line: &Line<Who>, first: &Hit<W::Id>) -> Option<f32> {
        let (occluder, mut ray, mut next) = (self.occluder, line.ray, Some(*first));
        let keep = |id| !occluder(id).is_ignored(&line.parties);
        let [start, end] = [ray.from, ray.to].map(|end| end.as_dvec3());
        let starts_on =
            || first.face == Face::Inside || first.height_of(start).abs() <= accuracy_at(start);
        if core::mem::take(&mut ray.leaving) && starts_on() {
            ray = self.world.plain_ray(&line.ray, &keep);
            next = self.world.cast(&ray, &keep);
        }
        let (mut share, mut measured) = (1.0, SmallVec::<[W::Id; 32]>::new());
        for _ in 0..MAX_DIVISIONS {
            let Some(hit) = next else { return Some(share) };
            let accuracy = accuracy_at(end);
            // A point that lies on a surface is not hidden by it.
            let hides =
                self.is_end_exact || hit.face == Face::Inside || hit.height_of(end) < -accuracy;
            if !hides && hit.point.as_dvec3().distance_squared(end) <= accuracy * accuracy {
                return Some(share);
            }
            share *= match occluder(hit.id) {
                Occluder::Absorbs(density) if density > 0.0 && density.is_finite() => {
                    measured.push(hit.id);
                    libm::exp(-f64::from(density) * self.depth(&ray, hit.id)?) as f32
                }
                _ if !hides => 1.0,
                Occluder::Passes(passed) if passed > 0.0 => passed.min(1.0),
                _ => 0.0,
            };
            if share < self.least {
                break;
            }
            self.spend()?;
            next = self.world.cast_after(&ray, &hit, &|id| keep(id) && !measured.contains(&id));
        }
        Some(0.0)
    }

    /// The metres that `ray` goes in a collider. Asking for its shape counts as one ray.
    fn depth(&mut self, ray: &Ray, id: W::Id) -> Option<f64> {
        let (world, segment) = (self.world, &Segment::of(ray));
        self.spend()?;
        let share = if let Some(collider) = world.shape_of(id) {
            Clipper::Exact(&collider.with_id(())).depth(segment)
        } else {
            let spare = Cell::new(Some(self.spare));
            let cast = &|ray: &Ray| {
                spare.set(spare.get().and_then(|spare| spare.checked_sub(1)));
                Some(spare.get().and_then(|_| world.cast(ray, &|other| other == id))?.with_id(()))
            };
            let share = Clipper::Traced(TracedCollider { cast, motion: None }).depth(segment);
            self.spare = spare.get().unwrap_or_default();
            spare.get().map(|_| share)?
        };
        Some(share * ray.delta().length())
    }
}
