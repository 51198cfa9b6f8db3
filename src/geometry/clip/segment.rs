//! A straight path in `f64`.

use core::ops::Range;

use glam::DVec3;

use crate::base::limits::MAX_COORDINATE;
use crate::geometry::ray::Ray;
use crate::geometry::span::Span;

/// The points `origin + delta * at`, as `at` runs from `start` to `end` during `span`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment {
    pub origin: DVec3,
    pub delta: DVec3,
    pub start: f64,
    pub end: f64,
    pub span: Span,
}

impl Segment {
    /// A plain ray, whose places are its fractions.
    pub fn of(ray: &Ray) -> Self {
        let (origin, delta) = (ray.from.as_dvec3(), ray.delta());
        Self { origin, delta, start: 0.0, end: 1.0, span: ray.span }
    }

    /// A line at one `instant` of the step, whose places are metres along the unit `direction`.
    pub fn frozen(origin: DVec3, direction: DVec3, metres: Range<f64>, instant: f32) -> Self {
        let Range { start, end } = metres;
        Self { origin, delta: direction, start, end, span: Span::instant(instant) }
    }

    #[inline]
    pub fn point(&self, at: f64) -> DVec3 {
        self.origin + self.delta * at
    }

    /// The place that is `share` of the way from its start to its end.
    #[inline]
    pub fn at(&self, share: f64) -> f64 {
        self.start + (self.end - self.start) * share
    }

    /// The inverse of [`at`](Self::at), held to 0..=1.
    pub fn share(&self, at: f64) -> f64 {
        ((at - self.start) / (self.end - self.start).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
    }

    /// The fraction of the step at which it passes a place.
    pub fn instant(&self, at: f64) -> f32 {
        self.span.at(self.share(at))
    }

    /// The part of it that travels during `span`, which is within its own.
    pub fn during(&self, span: Span) -> Self {
        if span == self.span {
            return *self;
        }
        let [start, end] = [span.start, span.end].map(|time| self.at(self.span.share(time)));
        Self { start, end, span, ..*self }
    }

    /// The ray between two points during `span`, cut short where it leaves the working range.
    pub fn ray(from: DVec3, to: DVec3, span: Span) -> Ray {
        let room = f64::from(MAX_COORDINATE) - from.abs().max_element();
        let to = from + (to - from).clamp_length_max(room.max(0.0));
        Ray { span, ..Ray::new(from.as_vec3(), to.as_vec3()) }
    }
}
