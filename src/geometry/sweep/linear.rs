//! The commonest sweep: neither the capsule nor the shape turns.

use glam::DVec3;

use super::contact::{Contact, PartCollector};
use super::segment_path::SegmentState;
use super::toi::{self, MotionBounds};
use super::{ball_toi, leaving};
use crate::base::tolerance::SWEEP_PADDING;
use crate::geometry::shape::prepared::ShapeRef;
use crate::geometry::shape::region::SweptVolume;
use crate::geometry::shape::sub_shape::{self, SubShape};
use crate::geometry::transform::DTransform;

/// A capsule that moves straight in the space of a body.
pub(super) struct LinearSweep {
    pub ends: [DVec3; 2],
    pub delta: DVec3,
    pub radius: f64,
    /// For a leaving sweep, the depth that is only a touch.
    pub leaving: Option<f64>,
    /// Where the body starts, and how far it moves.
    pub body: DTransform,
    pub travel: DVec3,
}

impl LinearSweep {
    pub fn first_contact(&self, shape: ShapeRef, limit: f32) -> Option<Contact> {
        let (mut parts, radius) = (PartCollector::new(limit), self.radius + SWEEP_PADDING);
        sub_shape::traverse(
            shape,
            &SweptVolume::capsule(self.ends, radius, self.delta),
            &mut |part| parts.offer(self.contact_with(part, parts.limit())),
        );
        parts.finish()
    }

    #[inline]
    pub fn contact_with(&self, part: &SubShape, limit: f64) -> Option<Contact> {
        let (mut ends, mut delta) = (self.ends, self.delta);
        if let Some(placement) = part.placement {
            ends = [placement.local_point(ends[0]), placement.local_point(ends[1])];
            delta = placement.local_vector(delta);
        }
        let volume = SweptVolume::capsule(ends, self.radius + SWEEP_PADDING, delta);
        part.convex.may_meet(&volume, limit).then_some(())?;
        let touch = if ends[0] == ends[1] {
            ball_toi::first_touch(&part.convex, self.radius, (ends[0], delta), limit)
        } else {
            toi::linear(&part.convex, self.radius, ends, delta, limit)
        }?;
        if let Some(accuracy) = self.leaving {
            let (bounds, axis_at) =
                (MotionBounds::default(), |time| SegmentState::linear(ends, delta, time));
            if leaving::only_touches(&part.convex, self.radius, &bounds, &axis_at, &touch, accuracy)
            {
                return None;
            }
        }
        let body = DTransform { origin: self.body.origin + self.travel * touch.time, ..self.body };
        let transform = part.placement.map_or(body, |placement| body.then(placement));
        Some(Contact::on(part, &transform, touch, self.radius, || ends))
    }
}
