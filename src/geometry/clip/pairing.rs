//! Joins each entry to its exit.
//!
//! A solid says which of its surfaces are which. A plain mesh does not: a face and the next that is turned the
//! other way are the two sides of a wall if they are close, or if the first is [no sheet](super::enclosure).

use core::ops::Range;

use glam::DVec3;
use smallvec::SmallVec;

use super::Clipper;
use super::crossing::{Boundary, Crossing, Entry, WayOut};
use super::enclosure::Stab;
use super::segment::Segment;
use crate::base::tolerance::standoff;
use crate::geometry::hit::Face;

/// Metres. Two faces this close that look away from each other are one wall, even if nothing joins them.
pub(super) const THIN_WALL: f64 = 0.5;

/// A stretch of a segment that is in one part of a collider. A sheet's exit is its entry.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stretch {
    pub entry: Crossing,
    /// `None` if the segment ends inside.
    pub exit: Option<Crossing>,
}

impl Stretch {
    pub fn range(&self, segment: &Segment) -> Range<f64> {
        self.entry.at..self.exit.map_or(segment.end, |exit| exit.at)
    }
}

/// Takes the crossings of one segment in order.
pub(crate) struct Pairing<'a> {
    clipper: &'a Clipper<'a>,
    segment: &'a Segment,
    thin_wall: f64,
    /// The entries that have had no exit. One on a [surface](Boundary::Surface) may yet prove a sheet.
    open: SmallVec<[Crossing; 8]>,
    /// Whether the segment may have started in a wall of a plain mesh that it has not been told of.
    may_start_inside: bool,
    /// Whether it matters that a sheet is not taken for a wall. Finding that out takes many rays.
    tells_sheets: bool,
    /// Whether it has been told of a wall of a mesh. Within that there is no air to make a sheet.
    is_in_wall: bool,
    /// Whether the segment starts where another wall ends, so that there is no air before its first face.
    pub follows_wall: bool,
}

impl<'a> Pairing<'a> {
    pub fn new(clipper: &'a Clipper<'a>, segment: &'a Segment, thin_wall: f64) -> Self {
        Self {
            clipper,
            segment,
            thin_wall,
            open: SmallVec::new(),
            may_start_inside: true,
            tells_sheets: true,
            is_in_wall: false,
            follows_wall: false,
        }
    }

    /// Tells it of a wall that was entered before the segment, and gives the entry that its stretch has.
    /// It must be told of all of them, from the outermost in.
    pub fn already_in(&mut self, Entry { part, way_out }: Entry) -> Crossing {
        let (boundary, face) = match way_out {
            WayOut::OwnPart => (Boundary::Convex, Face::Front),
            WayOut::Back => (Boundary::Solid, Face::Front),
            WayOut::Front => (Boundary::Solid, Face::Back),
            WayOut::AnyFace => (Boundary::DoubleSided, Face::Inside),
        };
        self.is_in_wall |= way_out != WayOut::OwnPart;
        let at = self.segment.start - 1.0 - self.open.len() as f64;
        self.open.push(Crossing { at, normal: DVec3::ZERO, face, part, boundary });
        self.open[self.open.len() - 1]
    }

    /// Tells it that the segment starts in no other wall. Unless it `tells_sheets`, it takes any face that has no
    /// exit close behind it for a wall.
    pub fn starts_outside(&mut self, tells_sheets: bool) {
        (self.may_start_inside, self.tells_sheets) = (false, tells_sheets);
    }

    /// Takes the next crossing, and gives the stretches that it settles.
    pub fn push(&mut self, crossing: &Crossing, found: &mut dyn FnMut(Stretch)) {
        while let Some(index) = self.entry_for(crossing) {
            if self.open[index].absorb(crossing, self.segment) {
                return;
            }
            let entry = self.open.remove(index);
            if self.is_thin_wall(&entry, crossing) || self.leads_into_wall(&entry) {
                return found(Stretch { entry, exit: Some(*crossing) });
            }
            found(Stretch { entry, exit: Some(entry) });
        }
        let may_leave = crossing.boundary == Boundary::Surface && crossing.face != Face::Front;
        // One face that leads out of no such wall shows that there is none.
        self.may_start_inside &=
            !may_leave || Stab::new(self.clipper, self.segment, crossing).leaves_wall();
        if may_leave && self.may_start_inside {
            let entry = Crossing::inside(self.segment, None, crossing.boundary);
            found(Stretch { entry, exit: Some(*crossing) });
        } else if !crossing.leaves_solid() {
            self.open.push(*crossing);
        }
    }

    /// Gives the stretches of the entries that are still open.
    pub fn finish(mut self, found: &mut dyn FnMut(Stretch)) {
        while let Some(entry) = self.open.pop() {
            found(Stretch { entry, exit: (!self.leads_into_wall(&entry)).then_some(entry) });
        }
    }

    /// Whether there is a wall behind `entry`, however thick.
    pub fn leads_into_wall(&self, entry: &Crossing) -> bool {
        entry.is_solid()
            || self.is_in_wall
            || (!self.tells_sheets && entry.boundary == Boundary::Surface)
            || {
                let stab = Stab::new(self.clipper, self.segment, entry);
                if self.follows_wall { stab.is_enclosed_behind() } else { !stab.is_sheet() }
            }
    }

    /// Whether the two are close enough to be one wall whatever joins them. Only an entry by a front is, since
    /// any other may be a fence with a wall close beyond it.
    fn is_thin_wall(&self, entry: &Crossing, exit: &Crossing) -> bool {
        let (metres, slack) = self.gap(entry, exit);
        entry.as_entry().way_out == WayOut::Back && metres <= self.thin_wall + slack
    }

    /// The metres between two crossings, and the least that rounding can tell from none.
    fn gap(&self, entry: &Crossing, exit: &Crossing) -> (f64, f64) {
        let (direction, speed) = self.segment.delta.normalize_and_length();
        let slack =
            standoff(self.segment.point(exit.at).as_vec3(), exit.normal.as_vec3(), direction);
        ((exit.at - entry.at) * speed, slack)
    }

    /// The open entry that `exit` goes with: the one on its own shell, or else the last.
    fn entry_for(&self, exit: &Crossing) -> Option<usize> {
        let fits = |entry: &Crossing| exit.ends(&entry.as_entry());
        let first = self.open.iter().position(fits)?;
        // Where two walls stand back to back, the one ends before the other begins.
        let is_before = |entry: &Crossing| {
            fits(entry) && matches!(self.gap(entry, exit), (metres, slack) if metres > slack)
        };
        let Some(last) = self.open.iter().rposition(is_before).filter(|&last| last != first) else {
            return Some(first);
        };
        let own =
            |part| self.open.iter().rposition(|entry| entry.part == Some(part) && is_before(entry));
        Some(self.clipper.find_on_shell(exit.part, &own).unwrap_or(last))
    }
}

/// A union of ranges.
#[derive(Default)]
pub(crate) struct Coverage(SmallVec<[Range<f64>; 16]>);

impl Coverage {
    pub fn add(&mut self, mut new: Range<f64>) {
        self.0.retain(|old| {
            let is_apart = old.end < new.start || new.end < old.start;
            if !is_apart {
                new = new.start.min(old.start)..new.end.max(old.end);
            }
            is_apart
        });
        self.0.push(new);
    }

    /// The ranges that do not touch, in no order.
    pub fn runs(&self) -> &[Range<f64>] {
        &self.0
    }

    pub fn total(&self) -> f64 {
        self.0.iter().fold(0.0, |total, run| total + (run.end - run.start))
    }
}
