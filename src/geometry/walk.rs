//! Every surface that a ray crosses in one shape, in order.
//!
//! Solid parts count as their union: a ray enters a block of voxels once and leaves it once.

use core::ops::ControlFlow;

use parry3d::shape::Shape;

use super::chord::{Chord, Crossing};
use super::entry::{self, Entry};
use super::hit::Face;
use super::parts;
use crate::ground::tolerance::SEAM;

/// A walk along the chords of one ray. It reports entries to solids as [`Face::Front`] or
/// [`Face::Inside`], exits from them as [`Face::Back`], and each crossing of a sheet once.
pub(crate) struct Walk<'a> {
    shape: &'a dyn Shape,
    /// The solid that the walk is in.
    inside: Option<Crossing>,
    /// The ray's fraction at the last front and the last back of a sheet.
    last_sheets: [f64; 2],
}

impl<'a> Walk<'a> {
    pub fn new(shape: &'a dyn Shape) -> Self {
        Self { shape, inside: None, last_sheets: [f64::NEG_INFINITY; 2] }
    }

    /// Walks the next chord.
    pub fn along<T>(
        &mut self,
        chord: &Chord,
        visit: &mut dyn FnMut(&Crossing) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        let seam = (SEAM / chord.delta.length()).min(1.0);
        let (mut start, mut after) = (0.0, None);
        let mut next = chord.first(self.shape, start, after);
        if next.is_none_or(|next| next.entry.face != Face::Inside)
            && let Some(solid) = self.inside.take()
        {
            // The last chord ended just as it left.
            let entry = Entry { fraction: 0.0, normal: -chord.delta, face: Face::Back };
            visit(&Crossing { entry, ..solid })?;
        }
        while let Some(crossing) = next {
            (start, after) = (crossing.entry.fraction, Some(chord.order(&crossing)));
            if crossing.is_sheet {
                // Triangles that share the edge or corner that the ray meets are one crossing.
                let last = &mut self.last_sheets[usize::from(crossing.entry.face == Face::Back)];
                if chord.ray_fraction(start - seam) > *last {
                    *last = chord.ray_fraction(start);
                    visit(&crossing)?;
                }
            } else {
                if self.inside.replace(crossing).is_none() {
                    visit(&crossing)?;
                }
                let Some(exit) = self.exit(chord, start, seam) else { break };
                self.inside = None;
                visit(&exit)?;
                start = exit.entry.fraction;
                after = Some((chord.order(&exit).0, Some(u32::MAX)));
            }
            next = chord.first(self.shape, start, after);
        }
        ControlFlow::Continue(())
    }

    /// Where the chord leaves the run of solid parts that it is in at `start`, if it does.
    fn exit(&self, chord: &Chord, start: f64, seam: f64) -> Option<Crossing> {
        let entry = Entry { fraction: start, normal: -chord.delta, face: Face::Back };
        let mut exit = Crossing { entry, part: None, is_sheet: false };
        // How far the parts reach, which rounding can put just before `start` in a flat one.
        let mut farthest = (start - seam, None);
        loop {
            let here = exit.entry.fraction;
            let mut stays_inside = false;
            parts::search(self.shape, &chord.corridor(here, here + seam), &mut |part| {
                let (from, delta) = chord.seen_by(part);
                // A convex piece's exit is its entry from the far end.
                if !part.piece.is_sheet()
                    && entry::piece(&part.piece, from, delta)
                        .is_some_and(|entry| entry.fraction <= here + seam)
                    && let Some(reverse) = entry::piece(&part.piece, from + delta, -delta)
                {
                    stays_inside |= reverse.face == Face::Inside;
                    let fraction = 1.0 - reverse.fraction;
                    if (fraction, part.index) > farthest {
                        farthest = (fraction, part.index);
                        let normal = -(part.frame().basis * reverse.normal);
                        exit.entry =
                            Entry { fraction: fraction.max(start), normal, face: Face::Back };
                        exit.part = part.index;
                    }
                }
                if stays_inside { parts::STOP } else { parts::GO_ON }
            });
            if stays_inside {
                return None;
            }
            if exit.entry.fraction == here {
                return Some(exit);
            }
        }
    }
}
