//! A ray as a moving body sees it: one straight chord, or several if the body turns.

use core::ops::ControlFlow;

use glam::DVec3;
use parry3d::shape::Shape;

use super::entry::{self, Entry};
use super::frame::{Bounds, Frame};
use super::hit::{Face, Hit};
use super::parts::{self, Part, local_bounds};
use super::path::{Path, chords_needed};

use super::ray::Ray;
use super::region::Corridor;
use crate::ground::math;
use crate::ground::tolerance::{CHORD, SEAM};

/// Enough for a body 5 km across to turn half a circle in one step, within [`CHORD`].
const MAX_CHORDS: usize = 1 << 14;

/// A straight stretch of a ray, in a body's space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Chord {
    pub from: DVec3,
    pub delta: DVec3,
    /// The fraction of the ray at which the chord starts, and the share of the ray that it covers.
    start: f64,
    share: f64,
}

/// An [`Entry`] to a part of a shape, in the shape's space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Crossing {
    pub entry: Entry,
    pub part: Option<u32>,
    pub is_sheet: bool,
}

/// The order of hits on one collider: the fraction as the user sees it, then the part.
pub(crate) type Order = (f32, Option<u32>);

impl Chord {
    /// All of `ray`, for a body at rest in `frame`.
    #[inline(always)]
    pub fn whole(ray: &Ray, frame: &Frame) -> Self {
        let (from, delta) =
            (frame.local_point(ray.from.as_dvec3()), frame.local_vector(ray.delta()));
        Self::straight(from, delta)
    }

    /// A whole ray that is given in the body's space.
    #[inline(always)]
    pub fn straight(from: DVec3, delta: DVec3) -> Self {
        Self { from, delta, start: 0.0, share: 1.0 }
    }

    /// The fraction of the ray that lies `fraction` along the chord.
    #[inline(always)]
    pub fn ray_fraction(&self, fraction: f64) -> f64 {
        self.start + self.share * fraction
    }

    #[inline(always)]
    pub fn order(&self, crossing: &Crossing) -> Order {
        (self.ray_fraction(crossing.entry.fraction) as f32, crossing.part)
    }

    /// The chord in the space of a part's piece.
    pub fn seen_by(&self, part: &Part) -> (DVec3, DVec3) {
        match part.placement {
            Some(frame) => (frame.local_point(self.from), frame.local_vector(self.delta)),
            None => (self.from, self.delta),
        }
    }

    /// The stretch from `start` to `end` of the chord, with the chord's fractions as its costs.
    pub fn corridor(&self, start: f64, end: f64) -> Corridor {
        let padding = SEAM + self.delta.abs().max_element() * f64::from(f32::EPSILON);
        Corridor {
            from: self.from + self.delta * start,
            delta: self.delta * (end - start),
            half_extents: DVec3::splat(padding),
            start,
            duration: end - start,
        }
    }

    /// The first crossing of `shape` that comes after `after`, which lies `start` along the chord.
    pub fn first(&self, shape: &dyn Shape, start: f64, after: Option<Order>) -> Option<Crossing> {
        let mut best: Option<Crossing> = None;
        parts::search(shape, &self.corridor(start, 1.0), &mut |part| {
            let (from, delta) = self.seen_by(part);
            if let Some(mut entry) = entry::piece(&part.piece, from, delta) {
                entry.normal =
                    part.placement.map_or(entry.normal, |frame| frame.basis * entry.normal);
                let found = Crossing { entry, part: part.index, is_sheet: part.piece.is_sheet() };
                let order = self.order(&found);
                if Some(order) > after && best.is_none_or(|best| order < self.order(&best)) {
                    best = Some(found);
                }
            }
            // Whatever rounds to the same `f32` may still win on its part.
            best.map_or(parts::GO_ON, |best| {
                (f64::from(self.order(&best).0.next_up()) - self.start) / self.share
            })
        });
        best
    }
}

/// The hit that the user sees, for an entry at `fraction` of the ray with the body in `frame`.
#[inline(always)]
pub(crate) fn hit<Id>(
    id: Id,
    ray: &Ray,
    fraction: f64,
    frame: &Frame,
    entry: &Entry,
    part: Option<u32>,
) -> Hit<Id> {
    // A later chord can start a hair inside, but then the ray did not.
    let (normal, face) = match entry.face {
        Face::Inside if fraction == 0.0 => (-ray.delta(), Face::Inside),
        Face::Inside => (frame.basis * entry.normal, Face::Front),
        face => (frame.basis * entry.normal, face),
    };
    let (point, normal) = (ray.point(fraction).as_vec3(), math::unit_or_any(normal).as_vec3());
    Hit { id, fraction: (fraction as f32).min(1.0), point, normal, face, part }
}

/// Gives the chords of `ray`, in order, for a shape that follows `path` while the ray travels.
/// They join end to end, so nothing leaks between them.
pub(crate) fn each<T>(
    ray: &Ray,
    shape: &dyn Shape,
    path: &Path,
    mut visit: impl FnMut(&Chord) -> ControlFlow<T>,
) -> Option<T> {
    let (mut start, mut end, mut count) = (0.0, 1.0, 1);
    if path.angle != 0.0 {
        (start, end) = time_near(ray, &local_bounds(shape)?, path)?;
        let frame = Frame { origin: ray.point(start), ..Frame::IDENTITY };
        let tip = Path::straight(frame, ray.delta() * (end - start));
        let acceleration = tip.acceleration_seen_from(&path.window(start, end), DVec3::ZERO);
        count = chords_needed(acceleration, 1.0, CHORD).min(MAX_CHORDS);
    }
    let share = (end - start) / count as f64;
    let seen = |fraction: f64| path.frame(fraction).local_point(ray.point(fraction));
    let mut from = seen(start);
    let chords = (0..count).try_for_each(|index| {
        let start = start + share * index as f64;
        let to = seen(start + share);
        let chord = Chord { from, delta: to - from, start, share };
        from = to;
        visit(&chord)
    });
    chords.break_value()
}

/// The fractions between which the ray is within a ball around the moving `bounds`.
fn time_near(ray: &Ray, bounds: &Bounds, path: &Path) -> Option<(f64, f64)> {
    let center = bounds.center();
    let [first, last] = [0.0, 1.0].map(|time| ray.point(time) - path.frame(time).point(center));
    let stray = super::path::sag(path.acceleration(center), 1.0);
    let radius = bounds.half_extents().length() + stray + SEAM + CHORD;
    let (closest, half) = entry::time_in_ball(radius, first, last - first)?;
    let (start, end) = ((closest - half).max(0.0), (closest + half).min(1.0));
    (start < end).then_some((start, end))
}
