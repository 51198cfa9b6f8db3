//! Where a path enters and leaves one collider.
//!
//! A [`Clipper`] gives the crossings in order, exactly from a shape or as well as rays allow. A
//! [`Pairing`] joins them into intervals, as in the ray casting of constructive solid geometry.

mod crossing;
mod enclosure;
mod exact;
mod pairing;
mod segment;
mod shell;
pub(crate) mod traced;

use core::ops::ControlFlow;

pub(crate) use crossing::{Boundary, Crossing, Entry, WayOut};
pub(crate) use pairing::{Coverage, Pairing, Stretch};
pub(crate) use segment::Segment;

use super::collider::Collider;
use traced::TracedCollider;

/// Takes crossings in order, until it breaks.
pub(crate) type OnCrossing<'a> = dyn FnMut(&Crossing) -> ControlFlow<()> + 'a;

/// One collider, by its shape if it shows one and by rays if not.
#[derive(Clone, Copy)]
pub(crate) enum Clipper<'a> {
    Exact(&'a Collider<'a>),
    Traced(TracedCollider<'a>),
}

impl Clipper<'_> {
    /// Gives the crossings of `segment` in order. Each part of the collider has its own, even where it
    /// lies within another.
    pub fn each_crossing(&self, segment: &Segment, found: &mut OnCrossing) {
        let _ = match self {
            Self::Exact(collider) => exact::each_crossing(collider, segment, found),
            Self::Traced(collider) => collider.each_crossing(segment, found),
        };
    }

    /// Gives the stretches of `segment` that are in the collider's parts, in no order.
    pub fn each_stretch(&self, segment: &Segment, found: &mut dyn FnMut(Stretch)) {
        let mut pairing = Pairing::new(self, segment, pairing::THIN_WALL);
        self.each_crossing(segment, &mut |crossing| {
            pairing.push(crossing, found);
            ControlFlow::Continue(())
        });
        pairing.finish(found);
    }

    /// The first thing that `wanted` gives for a triangle on the same shell as `part`, if the collider is a mesh.
    pub fn find_on_shell<T>(
        &self,
        part: Option<u32>,
        wanted: &dyn Fn(u32) -> Option<T>,
    ) -> Option<T> {
        let Self::Exact(collider) = self else { return None };
        shell::find(collider.shape, part?, wanted)
    }

    /// How much of the range of `segment` is within the collider. Parts that overlap count once.
    pub fn depth(&self, segment: &Segment) -> f64 {
        let mut coverage = Coverage::default();
        self.each_stretch(segment, &mut |stretch| coverage.add(stretch.range(segment)));
        coverage.total()
    }
}
