//! The stretches of a ray that are inside colliders.

use alloc::vec::Vec;

use glam::DVec3;

use super::ray_world::{RayWorld, hit_order};
use crate::base::limits::MAX_DIVISIONS;
use crate::geometry::clip::traced::TracedCollider;
use crate::geometry::clip::{Clipper, Coverage, Segment, Stretch};
use crate::geometry::hit::{Face, Hit};
use crate::geometry::ray::Ray;

/// A section of a ray that is inside one part of a collider. See [`RayWorld::intervals`].
#[doc(alias("thickness", "penetration_depth", "RaycastAll"))]
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Interval<Id> {
    /// Where the ray enters the part. The face is [`Inside`](Face::Inside) if the ray starts
    /// inside.
    pub entry: Hit<Id>,
    /// Where the ray exits the part, with a normal that points out of it. The face is `Inside` if
    /// the ray ends inside.
    pub exit: Hit<Id>,
}

impl<Id: Copy> Interval<Id> {
    fn of(id: Id, stretch: &Stretch, segment: &Segment) -> Self {
        let entry = stretch.entry.hit(id, segment);
        let exit = match stretch.exit {
            Some(exit) => {
                Hit { normal: -exit.normal.as_vec3(), face: Face::Back, ..exit.hit(id, segment) }
            }
            None => {
                let (point, normal) =
                    (segment.point(segment.end), segment.delta.normalize_or(DVec3::X));
                Hit::new(id, 1.0, (point.as_vec3(), normal.as_vec3()), Face::Inside, entry.part)
            }
        };
        Self { entry, exit }
    }

    /// Metres from the entry to the exit, which is zero for a sheet.
    pub fn length(&self) -> f32 {
        self.entry.point.distance(self.exit.point)
    }

    /// The total length, in metres, that the `intervals` of one ray cover. Where intervals overlap,
    /// that length counts once.
    pub fn total_length(intervals: &[Self]) -> f32 {
        let first = intervals
            .iter()
            .min_by(|one, other| one.entry.fraction.total_cmp(&other.entry.fraction));
        let (start, mut coverage) = (first.map(|first| first.entry.point), Coverage::default());
        let metres =
            |hit: &Hit<Id>| hit.point.as_dvec3().distance(start.unwrap_or_default().into());
        intervals.iter().for_each(|it| coverage.add(metres(&it.entry)..metres(&it.exit)));
        coverage.total() as f32
    }
}

/// Has `work` clip paths against one collider, by its shape if the world shows that.
#[inline]
pub(crate) fn with_clipper<W: RayWorld + ?Sized, T>(
    world: &W,
    id: W::Id,
    work: impl FnOnce(&Clipper) -> T,
) -> T {
    match world.shape_of(id) {
        Some(collider) => work(&Clipper::Exact(&collider.with_id(()))),
        None => {
            let cast = &|ray: &Ray| Some(world.cast(ray, &|other| other == id)?.with_id(()));
            work(&Clipper::Traced(TracedCollider { cast, motion: world.motion_of(id) }))
        }
    }
}

pub(super) fn fill<W: RayWorld + ?Sized>(
    world: &W,
    ray: &Ray,
    keep: &dyn Fn(W::Id) -> bool,
    intervals: &mut Vec<Interval<W::Id>>,
) {
    intervals.clear();
    let ray = &world.plain_ray(ray, keep);
    let segment = &Segment::of(ray);
    for _ in 0..MAX_DIVISIONS {
        let is_new = |id| intervals.iter().all(|interval| interval.entry.id != id);
        let Some(hit) = world.cast(ray, &|id| is_new(id) && keep(id)).filter(|hit| is_new(hit.id))
        else {
            break;
        };
        let before = intervals.len();
        with_clipper(world, hit.id, |clipper| {
            clipper.each_stretch(segment, &mut |stretch| {
                intervals.push(Interval::of(hit.id, &stretch, segment))
            });
        });
        // A ray that only grazes an edge is in it for no length.
        if intervals.len() == before {
            intervals.push(Interval {
                entry: hit,
                exit: Hit { normal: -hit.normal, face: Face::Back, ..hit },
            });
        }
    }
    intervals.sort_unstable_by(|one, other| {
        hit_order(world, &one.entry, &other.entry)
            .then_with(|| hit_order(world, &one.exit, &other.exit))
    });
}
