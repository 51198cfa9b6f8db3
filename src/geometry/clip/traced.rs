//! The crossings of a path with a collider that only answers rays.
//!
//! A ray that starts in a solid tells nothing more, and some engines see triangles only from the front.
//! So exits are found by casting back, from ever farther on until that is outside.

use core::ops::ControlFlow;

use glam::DVec3;
use smallvec::SmallVec;

use super::OnCrossing;
use super::crossing::{Boundary, Crossing};
use super::segment::Segment;
use crate::base::limits::MAX_DIVISIONS;
use crate::base::tolerance::standoff;
use crate::geometry::hit::{Face, Hit};
use crate::geometry::motion::Motion;
use crate::geometry::ray::Ray;
use crate::geometry::span::Span;

/// Metres into a solid from which its exit is first looked for. The depth then doubles, so a gap between
/// two parts is found if it is at least this wide, and as wide as the solid before it is deep.
const FIRST_DEPTH: f64 = 0.05;

/// A collider that is known by the rays that hit it.
#[derive(Clone, Copy)]
pub(crate) struct TracedCollider<'a> {
    /// Casts a plain ray at it alone.
    pub cast: &'a dyn Fn(&Ray) -> Option<Hit>,
    pub motion: Option<Motion>,
}

/// The casts along one segment.
pub(crate) struct Trace<'a> {
    collider: TracedCollider<'a>,
    segment: &'a Segment,
    /// The segment's `delta`, as the collider sees it.
    relative: DVec3,
}

impl<'a> TracedCollider<'a> {
    pub fn along(self, segment: &'a Segment) -> Trace<'a> {
        let motion = self.motion.filter(|motion| motion.is_valid());
        let mut trace =
            Trace { collider: Self { motion, ..self }, segment, relative: segment.delta };
        if motion.is_some() && segment.start < segment.end {
            let way = segment.point(segment.end) - trace.carried(segment.start, segment.end);
            trace.relative = way / (segment.end - segment.start);
        }
        trace
    }

    pub(super) fn each_crossing(
        self,
        segment: &Segment,
        found: &mut OnCrossing,
    ) -> ControlFlow<()> {
        let trace = self.along(segment);
        let (mut clear, mut next) = (segment.start, trace.forward(segment.start));
        for _ in 0..MAX_DIVISIONS {
            if next.is_none_or(|next| next.face != Face::Inside) {
                let far = next.map_or(segment.end, |next| next.at - trace.standoff(&next));
                trace.unseen_exits(clear, far).iter().rev().try_for_each(&mut *found)?;
            }
            let Some(crossing) = next else { break };
            clear = crossing.at + trace.standoff(&crossing);
            let behind = trace.forward(clear);
            if crossing.face != Face::Inside && behind.is_none_or(|it| it.face != Face::Inside) {
                found(&crossing)?;
                next = behind;
                continue;
            }
            let face = if crossing.face == Face::Inside { Face::Inside } else { Face::Front };
            found(&Crossing { face, boundary: Boundary::Solid, ..crossing })?;
            let Some(exit) = trace.exit(crossing.at) else { break };
            found(&exit)?;
            clear = exit.at + trace.standoff(&exit);
            next = trace.forward(clear).map(|next| match next.face {
                Face::Inside => Crossing { face: Face::Front, ..next },
                _ => next,
            });
        }
        ControlFlow::Continue(())
    }
}

impl Trace<'_> {
    /// Where the collider's point that the segment passes at `from` is, when the segment is at `to`.
    fn carried(&self, from: f64, to: f64) -> DVec3 {
        let (segment, point) = (self.segment, self.segment.point(from));
        self.collider.motion.map_or(point, |motion| {
            motion.path(segment.span).carry(point, segment.share(from), segment.share(to))
        })
    }

    /// How far along the segment a ray must start to be clear of a crossing's surface.
    pub fn standoff(&self, crossing: &Crossing) -> f64 {
        let (point, normal) =
            (self.segment.point(crossing.at).as_vec3(), crossing.normal.as_vec3());
        standoff(point, normal, self.relative.normalize_or_zero()) / self.relative.length()
    }

    /// The first hit from a place on.
    pub fn forward(&self, from: f64) -> Option<Crossing> {
        let Segment { end, span, .. } = *self.segment;
        (from <= end).then_some(())?;
        let span = if from == self.segment.start {
            span
        } else {
            Span { start: self.segment.instant(from), ..span }
        };
        let ray = Segment::ray(self.segment.point(from), self.segment.point(end), span);
        let Hit { fraction, normal, face, part, .. } = (self.collider.cast)(&ray)?;
        let at = from + self.way(&ray, fraction, self.segment.delta, end - from);
        Some(Crossing { at, normal: normal.as_dvec3(), face, part, boundary: Boundary::Surface })
    }

    /// The first hit on the way back from `far` to `near`, as an exit. It is inside if `far` is.
    fn backward(&self, near: f64, far: f64) -> Option<Crossing> {
        let instant = Span::instant(self.segment.instant(far));
        let ray = Segment::ray(self.segment.point(far), self.carried(near, far), instant);
        let Hit { fraction, normal, face, part, .. } = (self.collider.cast)(&ray)?;
        let at = far - self.way(&ray, fraction, self.relative, far - near);
        let face = if face == Face::Inside { face } else { Face::Back };
        Some(Crossing { at, normal: -normal.as_dvec3(), face, part, boundary: Boundary::Solid })
    }

    /// How far a `fraction` of `ray` is along the segment, up to `most`. The ray may have been cut short.
    fn way(&self, ray: &Ray, fraction: f32, delta: DVec3, most: f64) -> f64 {
        (f64::from(fraction) * ray.delta().length() / delta.length().max(f64::MIN_POSITIVE))
            .min(most)
    }

    /// The way out of the solid that the segment is in from `entry` on, unless it ends in there.
    pub fn exit(&self, entry: f64) -> Option<Crossing> {
        let mut depth = FIRST_DEPTH / self.relative.length();
        loop {
            let far = (entry + depth).min(self.segment.end);
            match self.backward(entry, far) {
                Some(exit) if exit.face != Face::Inside => return Some(exit),
                Some(_) if far >= self.segment.end => return None,
                Some(_) => depth *= 2.0,
                None => {
                    let inside = Crossing::inside(self.segment, None, Boundary::Solid);
                    return Some(Crossing { at: entry, face: Face::Back, ..inside });
                }
            }
        }
    }

    /// The triangles between two places that can only be seen from beyond, the farthest first.
    fn unseen_exits(&self, near: f64, mut far: f64) -> SmallVec<[Crossing; 8]> {
        let mut exits = SmallVec::new();
        while near < far
            && exits.len() < MAX_DIVISIONS
            && let Some(exit) = self.backward(near, far)
        {
            // One at either end is a surface that a ray along the segment meets or has met.
            let margin = self.standoff(&exit);
            if exit.face == Face::Inside || exit.at > self.segment.end - 0.5 * margin {
                break;
            }
            far = exit.at - margin;
            exits.push(exit);
        }
        exits
    }
}
