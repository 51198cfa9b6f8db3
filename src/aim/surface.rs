//! Random points on a shape, uniform by area.

use alloc::vec::Vec;

use glam::{DVec3, Vec3};
use parry3d::math::Pose;
use parry3d::shape::SharedShape;

use super::patch::{self, Patch};
use crate::geometry::frame::{Bounds, Frame};
use crate::geometry::parts::{self, Part};
use crate::geometry::piece::Core;
use crate::geometry::region::Near;
use crate::geometry::separation::{self, Accuracy};
use crate::geometry::simplex::Simplex;
use crate::geometry::{entry, validate};
use crate::ground::error::Result;
use crate::ground::{check, math};

/// The most draws for one point. Even a hull of a thousand corners keeps more than one in a thousand.
pub(super) const MAX_DRAWS: usize = 1 << 14;

/// Metres. A point is on the outside if this far along its normal is as far from every solid.
const LIFT: f64 = 1e-4;

/// Metres. The error allowed in that: the rounding of an `f32` hull or child pose.
const LIFT_ERROR: f64 = 1e-6;

/// Metres. The lift against a point's own part, which is convex, so any would do. The error hides a
/// normal that is off by less than `sqrt(2 error / lift)`, and such points would count twice.
const OWN_LIFT: f64 = 10.0;

/// A point on a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SurfacePoint {
    /// Where it is.
    pub point: Vec3,
    /// The unit outward normal; on a triangle, toward the side from which it winds counter-clockwise.
    pub normal: Vec3,
    /// The part that it is on, as in [`Hit::part`](crate::Hit::part).
    pub part: Option<u32>,
}

/// Draws points on a shape's real surface, uniformly by area. Make one for a shape and keep it.
///
/// The surface of a compound or a block of voxels is that of the union, without the faces inside.
/// Segments are drawn by length. A concave custom shape is drawn less often in its hollows.
///
/// ```
/// use hitsense::{Pose, SharedShape, aim::Surface};
///
/// let barrel = Surface::new(&SharedShape::cylinder(0.6, 0.4))?;
/// let mut random = fastrand::Rng::with_seed(1);
/// let spark = barrel.sample(Pose::IDENTITY, || random.f32()).unwrap().point;
/// assert!((spark.y.abs() - 0.6).abs() < 1e-6 || (spark.with_y(0.0).length() - 0.4).abs() < 1e-6);
/// # Ok::<(), hitsense::Error>(())
/// ```
#[derive(Clone)]
pub struct Surface {
    shape: SharedShape,
    /// Each patch, with the weight of all up to and including it, and its owner's index.
    patches: Vec<(f64, Patch, u32)>,
    /// Each part's number, and the index of its frame if it has one.
    owners: Vec<(Option<u32>, Option<u32>)>,
    frames: Vec<Frame>,
    /// Whether any part has an inside, which could hide a patch.
    has_solids: bool,
}

impl core::fmt::Debug for Surface {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        formatter
            .debug_struct("Surface")
            .field("shape", &self.shape.shape_type())
            .finish_non_exhaustive()
    }
}

impl Surface {
    /// Measures a shape's surface.
    ///
    /// # Errors
    /// If the shape is not valid, has no surface, or is endless, as a half-space is.
    pub fn new(shape: &SharedShape) -> Result<Self> {
        validate::shape(&**shape)?;
        let mut surface = Self {
            shape: shape.clone(),
            patches: Vec::new(),
            owners: Vec::new(),
            frames: Vec::new(),
            has_solids: false,
        };
        let mut total = 0.0;
        parts::search(&**shape, &Near::EVERYTHING, &mut |part| {
            let owner = surface.owners.len() as u32;
            surface.owners.push((part.index, part.placement.map(|_| surface.frames.len() as u32)));
            surface.frames.extend(part.placement);
            surface.has_solids |= !part.piece.is_sheet();
            if matches!(part.piece.core, Core::HalfSpace(_)) {
                total = f64::INFINITY;
            }
            patch::cover(&part.piece, &mut |patch| {
                if patch.weight() > 0.0 && !surface.is_between_voxels(&patch, part) {
                    total += patch.weight();
                    surface.patches.push((total, patch, owner));
                }
            });
            parts::GO_ON
        });
        check::that(
            total > 0.0 && total.is_finite(),
            "the shape's area",
            total,
            "finite, and more than zero",
        )?;
        Ok(surface)
    }

    /// A point on the shape when it is at `pose`. `None` if the pose is not valid, or `random` gives
    /// the same hidden point again and again.
    pub fn sample(&self, pose: Pose, mut random: impl FnMut() -> f32) -> Option<SurfacePoint> {
        let frame = check::pose(&pose).ok().map(|()| Frame::of(&pose))?;
        let (point, normal, part) = (0..MAX_DRAWS).find_map(|_| self.draw(&mut random))?;
        Some(SurfacePoint {
            point: frame.point(point).as_vec3(),
            normal: (frame.basis * normal).as_vec3(),
            part,
        })
    }

    fn draw(&self, random: &mut dyn FnMut() -> f32) -> Option<(DVec3, DVec3, Option<u32>)> {
        // Two numbers, since one `f32` cannot tell a large mesh's triangles apart evenly.
        let share =
            math::draw_unit(random) + math::draw_unit(random) * f64::from(f32::EPSILON * 0.5);
        let chosen = share * self.patches.last()?.0;
        let (_, patch, owner) =
            self.patches.get(self.patches.partition_point(|patch| patch.0 <= chosen))?;
        let (part, frame) = self.owners[*owner as usize];
        let frame = frame.map_or(Frame::IDENTITY, |index| self.frames[index as usize]);
        let (point, normal) = patch.sample(random)?;
        let (mut point, mut normal) = (frame.point(point), frame.basis * normal);
        if matches!(patch, Patch::Lines { .. }) {
            (point, normal) = self.meet(part, point, normal)?;
        }
        (!self.has_solids || self.is_exposed(patch, (part, frame), point, normal))
            .then_some((point, normal, part))
    }

    /// A voxel's face is hidden wholly or not at all, so a block need keep only its outside.
    fn is_between_voxels(&self, patch: &Patch, part: &Part) -> bool {
        let (Patch::Triangle([a, b, c]), Some(_)) = (*patch, self.shape.as_voxels()) else {
            return false;
        };
        let frame = part.frame();
        let normal = frame.basis * math::unit_or_any((b - a).cross(c - a));
        !self.is_exposed(patch, (part.index, frame), frame.point((a + b + c) / 3.0), normal)
    }

    /// Gives the parts that come near the line between two points, and perhaps others.
    fn parts_near(&self, from: DVec3, to: DVec3, mut visit: impl FnMut(&Part)) {
        parts::search(
            &*self.shape,
            &Near { bounds: Bounds::between(from, to), reach: 2.0 * LIFT },
            &mut |part| {
                visit(part);
                parts::GO_ON
            },
        );
    }

    /// Where a line enters the part numbered `index`, and the normal there.
    fn meet(&self, index: Option<u32>, from: DVec3, delta: DVec3) -> Option<(DVec3, DVec3)> {
        let mut met = None;
        self.parts_near(from, from + delta, |part| {
            let frame = part.frame();
            if part.index == index
                && let Some(entry) =
                    entry::piece(&part.piece, frame.local_point(from), frame.local_vector(delta))
            {
                met = Some((
                    from + delta * entry.fraction,
                    math::unit_or_any(frame.basis * entry.normal),
                ));
            }
        });
        met
    }

    /// Whether a point on `patch`, lifted off it, is no nearer to any solid. Where two parts' faces
    /// lie flush, the point counts for the lower-numbered one.
    fn is_exposed(
        &self,
        patch: &Patch,
        (own, own_frame): (Option<u32>, Frame),
        point: DVec3,
        normal: DVec3,
    ) -> bool {
        let mut exposed = true;
        self.parts_near(point, point, |part| {
            // The voxels in one child of a compound share its number.
            let is_own = part.index == own && part.frame().origin == own_frame.origin;
            if part.piece.is_sheet() || (is_own && !patch.dips_inside()) {
                return;
            }
            let lift = if is_own { OWN_LIFT } else { LIFT };
            let ends = [part.frame().local_point(point + normal * lift); 2];
            let found = separation::from_segment(
                &part.piece.core,
                ends,
                Accuracy::FULL,
                &mut Simplex::default(),
            );
            let gap = found.map_or(0.0, |found| found.distance) - part.piece.radius;
            exposed &= gap >= lift + if part.index < own { LIFT_ERROR } else { -LIFT_ERROR };
        });
        exposed
    }
}
