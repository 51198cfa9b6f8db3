//! The crossings of a path with a shape, in `f64` and in the shape's own space.

use core::ops::ControlFlow;

use glam::DVec3;
use smallvec::SmallVec;

use super::OnCrossing;
use super::crossing::{Boundary, Crossing};
use super::segment::Segment;
use crate::base::math;
use crate::base::tolerance::perturbation_at;
use crate::geometry::collider::Collider;
use crate::geometry::hit::Face;
use crate::geometry::ray::convex_hit::ConvexHit;
use crate::geometry::ray::local_ray::{self, LocalRay};
use crate::geometry::ray::ray_convex;
use crate::geometry::ray::ray_mesh::MeshHit;
use crate::geometry::shape::convex::Convex;
use crate::geometry::shape::prepared::{Prepared, ShapeRef};
use crate::geometry::shape::solid_mesh::SolidMesh;
use crate::geometry::shape::sub_shape::{self, SubShape};
use crate::geometry::transform::DTransform;

/// How many crossings one search of a shape keeps. Most callers want only the first few, so the first
/// search keeps fewer, and prunes sooner.
const FIRST_BATCH: usize = 4;
const BATCH: usize = 16;

type Batch = SmallVec<[Crossing; BATCH + 1]>;

/// The order of a chord's crossings. A part of no thickness is entered before it is left.
type Order = (f64, bool, Option<u32>);

fn order(crossing: &Crossing) -> Order {
    (crossing.at, crossing.face == Face::Back, crossing.part)
}

pub(super) fn each_crossing(
    collider: &Collider,
    whole: &Segment,
    found: &mut OnCrossing,
) -> ControlFlow<()> {
    if collider.track().is_none()
        && let Some(convex) = collider.shape_ref().convex()
        && let Some(transform) =
            collider.motion.rest(whole.span).filter(|_| collider.motion.is_valid())
    {
        return of_convex(convex, &transform, whole, found);
    }
    let mut walk = Walk { whole, within: SmallVec::new(), found };
    collider.pieces(whole.span).try_for_each(|piece| {
        let (segment, shape) = (whole.during(piece.span), piece.collider.shape_ref());
        let (from, delta) =
            (segment.point(segment.start), segment.delta * (segment.end - segment.start));
        if let Some(transform) = piece.collider.motion.rest(piece.local) {
            let chord =
                LocalRay::straight(transform.local_point(from), transform.local_vector(delta));
            return walk.along(shape, &chord, (&segment, &|_| transform));
        }
        let path = piece.collider.motion.path(piece.local);
        let stop = local_ray::each((from, delta), shape, &path, |chord| {
            walk.along(shape, chord, (&segment, &|share| path.transform(share)))
        });
        stop.map_or(ControlFlow::Continue(()), ControlFlow::Break)
    })
}

/// The same for one convex shape at rest, which most walls are. Its two crossings need no sorting.
fn of_convex(
    convex: Convex,
    transform: &DTransform,
    whole: &Segment,
    found: &mut OnCrossing,
) -> ControlFlow<()> {
    let from = transform.local_point(whole.point(whole.start));
    let chord = (
        from + perturbation_at(from),
        transform.local_vector(whole.delta * (whole.end - whole.start)),
    );
    let mut flow = ControlFlow::Continue(());
    each_of_part(&SubShape { index: None, placement: None, convex }, chord, |crossing| {
        if flow.is_continue() && crossing.at <= 1.0 {
            flow = found(&if crossing.face == Face::Inside {
                Crossing::inside(whole, None, Boundary::Convex)
            } else {
                let normal = math::unit_or_any(transform.basis * crossing.normal);
                Crossing { at: whole.at(crossing.at), normal, ..crossing }
            });
        }
    });
    flow
}

/// A walk along the chords that a moving collider sees a segment as.
struct Walk<'a, 'f> {
    whole: &'a Segment,
    /// The convex parts that the walk is in.
    within: SmallVec<[Option<u32>; 32]>,
    found: &'a mut OnCrossing<'f>,
}

impl Walk<'_, '_> {
    /// `transform` places the shape at each share of `segment`.
    fn along(
        &mut self,
        shape: ShapeRef,
        chord: &LocalRay,
        (segment, transform): (&Segment, &dyn Fn(f64) -> DTransform),
    ) -> ControlFlow<()> {
        // Moved aside by a hair, a line meets no edge exactly. It then crosses each shell once, and two
        // triangles in one place are two crossings (simulation of simplicity).
        let mut chord = *chord;
        chord.from += perturbation_at(chord.from);
        let (solid, is_first) =
            (SolidMesh::of(shape.shape), segment.at(chord.ray_fraction(0.0)) == self.whole.start);
        for _ in
            0..solid.filter(|_| is_first).map_or(0, |it| it.winding(shape.prepared, chord.from))
        {
            (self.found)(&Crossing::inside(self.whole, None, Boundary::Solid))?;
        }
        let in_world = |crossing: &Crossing| {
            let share = chord.ray_fraction(crossing.at);
            let normal = math::unit_or_any(transform(share).basis * crossing.normal);
            let boundary = if solid.is_some() { Boundary::Solid } else { crossing.boundary };
            Crossing { at: segment.at(share), normal, boundary, ..*crossing }
        };
        // The parts that the last chord ended in. One that this chord does not start in was left between.
        let (mut carried, mut after) = (SmallVec::new(), None);
        carried.append(&mut self.within);
        let mut batch = Batch::new();
        for size in [FIRST_BATCH].into_iter().chain(core::iter::repeat(BATCH)) {
            nearest(shape, &chord, (after, size), &mut batch);
            for crossing in &batch {
                if crossing.at > 0.0 {
                    self.leave(&mut carried, &chord, &in_world)?;
                }
                let is_known = crossing.face == Face::Inside && remove(&mut carried, crossing.part);
                match (crossing.boundary, crossing.face) {
                    (Boundary::Convex, Face::Back) => _ = remove(&mut self.within, crossing.part),
                    (Boundary::Convex, _) => self.within.push(crossing.part),
                    _ => {}
                }
                match crossing.face {
                    _ if is_known => ControlFlow::Continue(()),
                    Face::Inside if is_first => {
                        (self.found)(&Crossing::inside(self.whole, crossing.part, Boundary::Convex))
                    }
                    Face::Inside => {
                        (self.found)(&Crossing { face: Face::Front, ..in_world(crossing) })
                    }
                    _ => (self.found)(&in_world(crossing)),
                }?;
            }
            match batch.get(size - 1) {
                Some(last) => after = Some(order(last)),
                None => break,
            }
        }
        self.leave(&mut carried, &chord, &in_world)
    }

    /// Gives an exit from each of `parts`, at the start of `chord`.
    fn leave(
        &mut self,
        parts: &mut SmallVec<[Option<u32>; 32]>,
        chord: &LocalRay,
        in_world: &dyn Fn(&Crossing) -> Crossing,
    ) -> ControlFlow<()> {
        while let Some(part) = parts.pop() {
            let (normal, boundary) = (-chord.delta, Boundary::Convex);
            (self.found)(&in_world(&Crossing {
                at: 0.0,
                normal,
                face: Face::Back,
                part,
                boundary,
            }))?;
        }
        ControlFlow::Continue(())
    }
}

fn remove(parts: &mut SmallVec<[Option<u32>; 32]>, part: Option<u32>) -> bool {
    parts.iter().position(|&other| other == part).map(|index| parts.swap_remove(index)).is_some()
}

/// Fills `batch` with the first `size` crossings that come `after` one, in the shape's space. Every search
/// of one chord computes the same numbers, so none is repeated or lost between two batches.
fn nearest(
    shape: ShapeRef,
    chord: &LocalRay,
    (after, size): (Option<Order>, usize),
    batch: &mut Batch,
) {
    batch.clear();
    let start = after.map_or(0.0, |after| after.0);
    let mut keep = |crossing: Crossing| {
        // A cast allows for rounding past its end, which is the next chord's.
        if crossing.at <= 1.0 && Some(order(&crossing)) > after {
            batch.insert(batch.partition_point(|other| order(other) < order(&crossing)), crossing);
            batch.truncate(size);
        }
        batch.get(size - 1).map_or(sub_shape::GO_ON, |last| last.at)
    };
    if let Some(mesh) = shape.prepared.and_then(Prepared::mesh) {
        return chord.each_triangle(
            mesh,
            start,
            |MeshHit { entry: ConvexHit { fraction: at, normal, face, .. }, part }| {
                keep(Crossing { at, normal, face, part: Some(part), boundary: Boundary::Surface })
            },
        );
    }
    let mut limit = sub_shape::GO_ON;
    sub_shape::traverse(shape, &chord.volume(start, 1.0), &mut |part| {
        each_of_part(part, chord.seen_by(part), |crossing| limit = keep(crossing));
        limit
    });
}

#[inline]
fn each_of_part(part: &SubShape, (from, delta): (DVec3, DVec3), mut found: impl FnMut(Crossing)) {
    let crossing = |at, normal, face, boundary| {
        let normal = part.placement.map_or(normal, |placement| placement.basis * normal);
        Crossing { at, normal, face, part: part.index, boundary }
    };
    let Some(entry) = ray_convex::cast(&part.convex, from, delta) else { return };
    if part.convex.is_sheet() {
        return found(crossing(entry.fraction, entry.normal, entry.face, Boundary::Surface));
    }
    found(crossing(entry.fraction, entry.normal, entry.face, Boundary::Convex));
    // A convex shape's exit is its entry from the far end.
    let (at, normal) = match ray_convex::cast(&part.convex, from + delta, -delta) {
        Some(reverse) if reverse.face == Face::Inside => return,
        Some(reverse) => (1.0 - reverse.fraction, -reverse.normal),
        None => (entry.fraction, -delta),
    };
    found(crossing(at.max(entry.fraction), normal, Face::Back, Boundary::Convex));
}
