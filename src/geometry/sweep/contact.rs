//! A sweep's contacts, and the choice of the first among them.

use glam::DVec3;

use super::ball_toi;
use super::toi::TimeOfImpact;
use crate::geometry::hit::{Face, Hit};
use crate::geometry::shape::convex::Core;
use crate::geometry::shape::sub_shape::SubShape;
use crate::geometry::transform::DTransform;

/// A swept capsule's first contact with a shape, in the world.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Contact {
    pub hit: Hit,
    /// How far along the capsule's axis.
    pub along: f32,
    /// The gap as the sweep starts, which is negative for an overlap. Zero for a later contact.
    pub gap: f64,
}

impl Contact {
    /// The contact for a `touch` on `part`, which is then at `transform`. `start` gives the capsule's
    /// axis as the sweep starts, in the part's space.
    #[inline]
    pub(super) fn on(
        part: &SubShape,
        transform: &DTransform,
        mut touch: TimeOfImpact,
        radius: f64,
        start: impl FnOnce() -> [DVec3; 2],
    ) -> Self {
        let face = match part.convex.core {
            _ if touch.time == 0.0 => Face::Inside,
            Core::Triangle([a, b, c])
                if part.convex.is_sheet() && (b - a).cross(c - a).dot(touch.normal) < 0.0 =>
            {
                Face::Back
            }
            _ => Face::Front,
        };
        if face == Face::Inside {
            // A capsule that starts overlapping touches in many places: take the first along it.
            let [start, end] = start();
            if start != end
                && let Some(first) =
                    ball_toi::first_touch(&part.convex, radius, (start, end - start), 1.0)
            {
                // Sunk in, the normal there leans back along the axis. The closest points' does not.
                let normal = if touch.gap.is_finite() { touch.normal } else { first.normal };
                touch = TimeOfImpact { along: first.time, point: first.point, normal, ..touch };
            }
        }
        let (point, normal) =
            (transform.point(touch.point).as_vec3(), (transform.basis * touch.normal).as_vec3());
        let hit = Hit::new((), touch.time as f32, (point, normal), face, part.index);
        Self { hit, along: touch.along as f32, gap: touch.gap }
    }
}

/// The latest time that may round to the fraction `limit`.
#[inline(always)]
pub(super) fn latest_for(limit: f32) -> f64 {
    f64::from(limit.next_up()).min(1.0)
}

/// Keeps the first of a sweep's contacts with the parts of one shape: by time, then along the
/// capsule, then by depth and by part.
#[derive(Clone, Copy)]
pub(crate) struct PartCollector {
    limit: f32,
    first: Option<Contact>,
    /// How many parts the sweep starts in. With several, it may be on a seam.
    overlaps: usize,
}

impl PartCollector {
    /// Contacts after the fraction `limit` are of no interest.
    pub fn new(limit: f32) -> Self {
        Self { limit, first: None, overlaps: 0 }
    }

    /// The latest time that is still of interest.
    #[inline]
    pub fn limit(&self) -> f64 {
        latest_for(self.limit)
    }

    /// Takes a part's contact, and gives the new [`limit`](Self::limit).
    #[inline]
    pub fn offer(&mut self, found: Option<Contact>) -> f64 {
        if let Some(found) = found.filter(|found| found.hit.fraction <= self.limit) {
            self.limit = found.hit.fraction;
            self.keep(found);
        }
        self.limit()
    }

    fn keep(&mut self, found: Contact) {
        let order = |it: &Contact| (it.hit.fraction, it.along, it.gap, it.hit.part);
        if self.first.is_none_or(|first| order(&found) < order(&first)) {
            self.first = Some(found);
        }
        self.overlaps += usize::from(found.hit.fraction == 0.0);
    }

    pub fn finish(self) -> Option<Contact> {
        let first = self.first?;
        Some(Contact { hit: Hit { is_at_edge: self.overlaps > 1, ..first.hit }, ..first })
    }
}

/// Keeps a sweep's first contact among colliders, whose ties go by a key of type `K`.
pub(crate) struct ContactCollector<Id, K> {
    first: Option<(Hit<Id>, K)>,
    /// How many colliders the sweep starts in. With several, it may be on a seam.
    overlaps: usize,
}

impl<Id: Copy, K: Copy + PartialOrd> ContactCollector<Id, K> {
    pub fn new() -> Self {
        Self { first: None, overlaps: 0 }
    }

    /// The greatest fraction still of interest.
    pub fn limit(&self) -> f32 {
        self.first.map_or(1.0, |(hit, _)| hit.fraction)
    }

    pub fn offer(&mut self, id: Id, key: K, contact: Option<Contact>) {
        let Some(Contact { hit, .. }) = contact else { return };
        if self.first.is_none_or(|(first, own)| (hit.fraction, key) < (first.fraction, own)) {
            self.first = Some((hit.with_id(id), key));
        }
        self.overlaps += usize::from(hit.fraction == 0.0);
    }

    /// The first contact, which is yet to be [settled](crate::geometry::seams::settle_sweep).
    pub fn finish(&self) -> Option<Hit<Id>> {
        let (hit, _) = self.first?;
        Some(Hit { is_at_edge: hit.is_at_edge || self.overlaps > 1, ..hit })
    }
}
