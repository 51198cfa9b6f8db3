//! A sweep's contacts, and the choice of the first among them.

use glam::Vec3;

use crate::base::tolerance::accuracy_at;
use crate::geometry::hit::Hit;

/// A swept capsule's first contact with a shape, in the world.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Contact {
    pub hit: Hit,
    /// How far along the capsule's axis.
    pub along: f32,
    /// The gap as the sweep starts, which is negative for an overlap. Zero for a later contact.
    pub gap: f64,
}

/// Keeps the first of a sweep's contacts with the parts of one shape: by time, then along the
/// capsule, then by depth and by part.
#[derive(Default)]
pub(super) struct PartCollector {
    first: Option<Contact>,
    deepest: Option<Contact>,
}

impl PartCollector {
    pub fn fraction(&self) -> Option<f32> {
        self.first.map(|first| first.hit.fraction)
    }

    pub fn offer(&mut self, found: Contact) {
        let depth = |contact: &Contact| (contact.gap, contact.hit.part);
        let order = |contact: &Contact| (contact.hit.fraction, contact.along, depth(contact));
        if self.first.is_none_or(|first| order(&found) < order(&first)) {
            self.first = Some(found);
        }
        if found.hit.fraction == 0.0
            && self.deepest.is_none_or(|deepest| depth(&found) < depth(&deepest))
        {
            self.deepest = Some(found);
        }
    }

    /// A capsule that starts sunk in a surface also overlaps the edges between its parts, whose
    /// normals lean. The deepest contact is on an exposed face, so the normal is taken from that.
    pub fn finish(self) -> Option<Contact> {
        let first = self.first?;
        let Contact { hit: Hit { normal, .. }, gap, .. } = self.deepest.unwrap_or(first);
        Some(Contact { hit: Hit { normal, ..first.hit }, gap, ..first })
    }
}

/// Keeps a sweep's first contact among colliders, whose ties go by a key of type `K`.
pub(crate) struct ContactCollector<Id, K> {
    first: Option<(Hit<Id>, K)>,
    /// The deepest of the colliders that the sweep starts in.
    deepest: Option<(f64, K, Hit)>,
}

impl<Id: Copy, K: Copy + PartialOrd> ContactCollector<Id, K> {
    pub fn new() -> Self {
        Self { first: None, deepest: None }
    }

    /// The greatest fraction still of interest.
    pub fn limit(&self) -> f32 {
        self.first.map_or(1.0, |(hit, _)| hit.fraction)
    }

    pub fn offer(&mut self, id: Id, key: K, contact: Option<Contact>) {
        let Some(Contact { hit, gap, .. }) = contact else { return };
        if self.first.is_none_or(|(first, own)| (hit.fraction, key) < (first.fraction, own)) {
            self.first = Some((hit.with_id(id), key));
        }
        if hit.fraction == 0.0
            && self.deepest.is_none_or(|(least, own, _)| (gap, key) < (least, own))
        {
            self.deepest = Some((gap, key, hit));
        }
    }

    /// A contact with an edge that lies in the plane of a deeper one is in a seam, and takes its normal.
    pub fn finish(self) -> Option<Hit<Id>> {
        let (hit, _) = self.first?;
        let point = hit.point.as_dvec3();
        let cover = self.deepest.filter(|&(gap, _, deepest)| {
            gap.is_finite() && deepest.height_of(point).abs() <= accuracy_at(point)
        });
        let normal: Vec3 = cover.map_or(hit.normal, |(.., deepest)| deepest.normal);
        Some(Hit { normal, ..hit })
    }
}
