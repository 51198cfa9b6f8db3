//! Whether a face of a plain mesh is a sheet, with open air on both sides, or the side of a wall.
//!
//! A level is seldom closed: it has hidden faces, missing faces and doubled ones, and may be wound either
//! way. So a few rays go out on each side, parallel to the face, and vote by which way the first faces that they
//! meet are turned, as in the ray stabbing of Nooruddin and Turk. Both sides of a sheet see alike,
//! and either there is a way round its edge or nothing beyond it looks like the far side of a wall.

use core::ops::ControlFlow;

use glam::DVec3;

use super::Clipper;
use super::crossing::{Boundary, Crossing};
use super::segment::Segment;
use crate::base::math;
use crate::geometry::hit::Face;

/// How many rays go out on each side.
const RAYS: u32 = 6;

/// So many of them meet the inside of a wall, even if it was modelled with no bottom.
const ENCLOSED: u32 = RAYS / 2;

/// Metres from the face at which they go out, unless another face is nearer. A sheet that is curved or
/// corrugated no longer wraps around them there.
const OFFSET: f64 = 0.5;

/// Metres to which a collider that shows no shape is searched.
const FARTHEST: f64 = 1000.0;

/// A face of a plain mesh, and the line of a path through it.
pub(super) struct Stab<'a> {
    clipper: &'a Clipper<'a>,
    /// Onward from just past the face, and long enough to leave the collider.
    line: Segment,
    crossing: &'a Crossing,
}

/// How many of one side's rays first met each kind of face.
#[derive(Clone, Copy, Default)]
struct View {
    fronts: u32,
    backs: u32,
    /// Those of which the world does not say, or that have two sides.
    others: u32,
    origin: DVec3,
    /// Metres that each ray went.
    reaches: [f64; RAYS as usize],
}

impl View {
    fn total(self) -> u32 {
        self.fronts + self.backs + self.others
    }
}

impl<'a> Stab<'a> {
    pub fn new(clipper: &'a Clipper<'a>, segment: &Segment, crossing: &'a Crossing) -> Self {
        let bounds = match clipper {
            Clipper::Exact(collider) => collider.shape_ref().local_bounds(),
            Clipper::Traced(_) => None,
        };
        let size = bounds.map_or(FARTHEST, |bounds| 2.0 * bounds.half_extents().length());
        let (origin, instant) = (segment.point(crossing.at), segment.instant(crossing.at));
        let line = Segment::frozen(origin, math::unit_or_any(segment.delta), 0.0..size, instant);
        let start = 2.0 * Crossing { at: 0.0, ..*crossing }.standoff(&line);
        Self { clipper, line: Segment { start, ..line }, crossing }
    }

    /// Whether there is open air on both sides of the face.
    pub fn is_sheet(&self) -> bool {
        let [near, far] = [-1.0, 1.0].map(|side| self.view(side));
        // The faces that look toward the air are those that the near side mostly sees.
        let is_mirrored = if near.fronts == near.backs {
            self.crossing.face == Face::Back
        } else {
            near.backs > near.fronts
        };
        let [(near_outer, near_inner), (far_outer, far_inner)] = [near, far]
            .map(|it| if is_mirrored { (it.backs, it.fronts) } else { (it.fronts, it.backs) });
        let is_in_wall =
            far_inner >= near_inner + 2 || (near.total() == 0 && far.total() >= ENCLOSED);
        let is_beyond_level = near.total() >= ENCLOSED
            && if near_outer > 0 { far_outer == 0 } else { far.total() == 0 };
        let has_far_side = || {
            self.first(&self.line).is_some_and(|next| match next.boundary {
                Boundary::DoubleSided => self.crossing.boundary != Boundary::DoubleSided,
                _ if near.fronts == near.backs => true,
                _ => next.face == if is_mirrored { Face::Front } else { Face::Back },
            })
        };
        let is_doubtful = far.others >= near.others + 2 || has_far_side();
        !is_in_wall && !is_beyond_level && (!is_doubtful || self.has_free_edge(&near, &far))
    }

    /// Whether the ends of some two rays, one on each side, can see each other.
    fn has_free_edge(&self, near: &View, far: &View) -> bool {
        (0..RAYS).any(|ray| {
            let reach = near.reaches[ray as usize].min(far.reaches[ray as usize]) * 0.9;
            let (delta, end) = (far.origin - near.origin).normalize_and_length();
            let origin = near.origin + self.sideways(ray) * reach;
            self.first(&Segment { origin, delta, start: 0.0, end, ..self.line }).is_none()
        })
    }

    fn sideways(&self, ray: u32) -> DVec3 {
        // The odd phase keeps the rays off the diagonals and edges of a grid.
        math::around(
            math::unit_or_any(self.crossing.normal),
            0.0,
            (f64::from(ray) + 0.382) / f64::from(RAYS),
        )
    }

    /// Whether the face leads out of a wall that the path started in.
    pub fn leaves_wall(&self) -> bool {
        let near = self.view(-1.0);
        near.backs >= ENCLOSED || (near.others >= ENCLOSED && self.view(1.0).total() == 0)
    }

    /// Whether the far side sees the insides of a wall that has this face.
    pub fn is_enclosed_behind(&self) -> bool {
        let far = self.view(1.0);
        far.others + if self.crossing.face == Face::Back { far.fronts } else { far.backs }
            >= ENCLOSED
    }

    /// What is seen from before the face or from behind it.
    fn view(&self, side: f64) -> View {
        let line = Segment { delta: self.line.delta * side, ..self.line };
        let normal = math::unit_or_any(self.crossing.normal);
        let farthest = OFFSET / normal.dot(line.delta).abs().max(0.25);
        let next = self.first(&Segment { end: 2.0 * farthest, ..line }).map(|next| next.at);
        let origin = line.point(next.map_or(farthest, |next| 0.5 * next));
        let mut view = View { origin, ..View::default() };
        for ray in 0..RAYS {
            let first =
                self.first(&Segment { origin, delta: self.sideways(ray), start: 0.0, ..line });
            view.reaches[ray as usize] = first.map_or(line.end, |first| first.at);
            match first {
                None => {}
                Some(
                    Crossing { boundary: Boundary::DoubleSided, .. }
                    | Crossing { face: Face::Unknown, .. },
                ) => view.others += 1,
                Some(Crossing { face: Face::Front, .. }) => view.fronts += 1,
                Some(_) => view.backs += 1,
            }
        }
        view
    }

    /// The first face along `line`, joined with any that is back to back with it.
    fn first(&self, line: &Segment) -> Option<Crossing> {
        let mut first = None::<Crossing>;
        self.clipper.each_crossing(line, &mut |crossing| match &mut first {
            None => {
                first = Some(*crossing);
                if matches!(self.clipper, Clipper::Exact(_)) {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            }
            Some(first) => {
                first.absorb(crossing, line);
                ControlFlow::Break(())
            }
        });
        first
    }
}
