//! Every hit of a ray on one shape, in order.
//!
//! Solid parts count as their union: a ray enters a block of voxels once and leaves it once.

use core::ops::ControlFlow;

use parry3d::shape::ShapeType;

use super::convex_hit::ConvexHit;
use super::local_ray::{LocalRay, SubShapeHit};
use super::ray_convex;
use crate::base::tolerance::SEAM;
use crate::geometry::hit::Face;
use crate::geometry::shape::prepared::ShapeRef;
use crate::geometry::shape::solid_mesh::SolidMesh;
use crate::geometry::shape::sub_shape;

/// How many seams before its place a walk is resumed.
const SEAMS_TO_RESUME: f64 = 16.0;

/// A walk along the chords of one ray. It reports entries to solids as [`Face::Front`] or
/// [`Face::Inside`], exits from them as [`Face::Back`], and each crossing of a sheet once.
pub(crate) struct SurfaceWalk<'a> {
    shape: ShapeRef<'a>,
    /// The solid that the walk is in.
    inside: Option<SubShapeHit>,
    /// The ray's fraction at the last front and the last back of a sheet.
    last_sheets: [f64; 2],
    /// The ray's fraction before which nothing need be reported.
    resume: f64,
}

impl<'a> SurfaceWalk<'a> {
    pub fn new(shape: ShapeRef<'a>) -> Self {
        Self { shape, inside: None, last_sheets: [f64::NEG_INFINITY; 2], resume: 0.0 }
    }

    /// The same walk, which may leave out what comes before this fraction of the ray. It does on a mesh
    /// or a height field, where nothing depends on what was crossed long before.
    pub fn resumed_at(self, fraction: f64) -> Self {
        let has_only_sheets =
            matches!(self.shape.shape.shape_type(), ShapeType::TriMesh | ShapeType::HeightField);
        Self { resume: if has_only_sheets { fraction } else { 0.0 }, ..self }
    }

    /// Walks the next chord.
    pub fn along<T>(
        &mut self,
        local_ray: &LocalRay,
        visit: &mut dyn FnMut(&SubShapeHit) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        let seam = (SEAM / local_ray.delta.length()).min(1.0);
        if let Some(solid) = SolidMesh::of(self.shape.shape) {
            return self.through_solid_mesh(solid, local_ray, seam, visit);
        }
        let (mut start, mut after) = (0.0, None);
        if self.resume > 0.0 {
            // Early enough to meet all the triangles that are one crossing with the one there.
            start = (local_ray.chord_fraction(self.resume) - SEAMS_TO_RESUME * seam).max(0.0);
            after = Some((local_ray.ray_fraction(start) as f32, None));
            if start > 1.0 {
                return ControlFlow::Continue(());
            }
        }
        let mut next = local_ray.first(self.shape, start, after);
        if next.is_none_or(|next| next.entry.face != Face::Inside)
            && let Some(solid) = self.inside.take()
        {
            // The previous chord ended exactly on the exit, so that is reported here.
            let entry = ConvexHit::new(0.0, -local_ray.delta, Face::Back);
            visit(&SubShapeHit { entry, ..solid })?;
        }
        while let Some(crossing) = next {
            (start, after) = (crossing.entry.fraction, Some(local_ray.order(&crossing)));
            if crossing.is_sheet {
                // Triangles that share the edge or corner that the ray meets are one crossing.
                let last = &mut self.last_sheets[usize::from(crossing.entry.face == Face::Back)];
                if local_ray.ray_fraction(start - seam) > *last {
                    *last = local_ray.ray_fraction(start);
                    visit(&crossing)?;
                }
            } else {
                if self.inside.replace(crossing).is_none() {
                    visit(&crossing)?;
                }
                let Some(exit) = self.exit(local_ray, start, seam) else { break };
                self.inside = None;
                visit(&exit)?;
                start = exit.entry.fraction;
                after = Some((local_ray.order(&exit).0, Some(u32::MAX)));
            }
            next = local_ray.first(self.shape, start, after);
        }
        ControlFlow::Continue(())
    }

    /// Reports the triangles at which the chord goes between outside and inside. Those within the
    /// solid, where its shells overlap or abut, are no crossing.
    fn through_solid_mesh<T>(
        &mut self,
        solid: &SolidMesh,
        local_ray: &LocalRay,
        seam: f64,
        visit: &mut dyn FnMut(&SubShapeHit) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        if let Some(start) = local_ray.start_in(solid, self.shape.prepared) {
            self.inside = Some(start);
            visit(&start)?;
        }
        let mut next = local_ray.first(self.shape, 0.0, None);
        while let Some(crossing) = next {
            let fraction = crossing.entry.fraction;
            let facing = |face| SubShapeHit {
                entry: ConvexHit { face, ..crossing.entry },
                is_sheet: false,
                ..crossing
            };
            if local_ray.ray_fraction(fraction - seam) > self.last_sheets[0] {
                self.last_sheets[0] = local_ray.ray_fraction(fraction);
                if self.inside.replace(crossing).is_none() {
                    visit(&facing(Face::Front))?;
                }
                if !solid.contains(
                    self.shape.prepared,
                    local_ray.from + local_ray.delta * (fraction + seam),
                ) {
                    self.inside = None;
                    visit(&facing(Face::Back))?;
                }
            }
            next = local_ray.first(self.shape, fraction, Some(local_ray.order(&crossing)));
        }
        ControlFlow::Continue(())
    }

    /// Where the chord leaves the run of solid parts that it is in at `start`, if it does.
    fn exit(&self, local_ray: &LocalRay, start: f64, seam: f64) -> Option<SubShapeHit> {
        let entry = ConvexHit::new(start, -local_ray.delta, Face::Back);
        let mut exit = SubShapeHit { entry, part: None, is_sheet: false };
        // How far the parts reach, which rounding can put just before `start` in a flat one.
        let mut farthest = (start - seam, None);
        loop {
            let here = exit.entry.fraction;
            let mut stays_inside = false;
            sub_shape::traverse(self.shape, &local_ray.volume(here, here + seam), &mut |part| {
                let (from, delta) = local_ray.seen_by(part);
                // A convex shape's exit is its entry from the far end.
                if !part.convex.is_sheet()
                    && ray_convex::cast(&part.convex, from, delta)
                        .is_some_and(|entry| entry.fraction <= here + seam)
                    && let Some(reverse) = ray_convex::cast(&part.convex, from + delta, -delta)
                {
                    stays_inside |= reverse.face == Face::Inside;
                    let fraction = 1.0 - reverse.fraction;
                    if (fraction, part.index) > farthest {
                        farthest = (fraction, part.index);
                        let normal = -(part.transform().basis * reverse.normal);
                        exit.entry = ConvexHit::new(fraction.max(start), normal, Face::Back);
                        exit.part = part.index;
                    }
                }
                if stays_inside { sub_shape::STOP } else { sub_shape::GO_ON }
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
