//! Random points on a shape, uniform by area.

use alloc::vec::Vec;

use glam::{DVec3, Vec3};
use parry3d::math::Pose;
use parry3d::shape::SharedShape;

use super::patch::{self, Patch};
use crate::base::error::Result;
use crate::base::tolerance::{OWN_SAMPLE_LIFT, SAMPLE_LIFT, SAMPLE_LIFT_ERROR};
use crate::base::{check, math};
use crate::geometry::aabb::DAabb;
use crate::geometry::distance::closest_points;
use crate::geometry::distance::gjk::DistanceAccuracy;
use crate::geometry::distance::simplex::Simplex;
use crate::geometry::ray::ray_convex;
use crate::geometry::shape::convex::Core;
use crate::geometry::shape::prepared::ShapeRef;
use crate::geometry::shape::region::Neighborhood;
use crate::geometry::shape::sub_shape::{self, SubShape};
use crate::geometry::shape::validate;
use crate::geometry::transform::DTransform;

/// The most draws for one point. Even a hull of a thousand corners keeps more than one in a thousand.
pub(super) const MAX_DRAWS: usize = 1 << 14;

/// A point on a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SurfacePoint {
    /// The point, in world space.
    pub point: Vec3,
    /// The unit outward normal. On a triangle, it points to the side from which the winding is
    /// counter-clockwise.
    pub normal: Vec3,
    /// The part that it is on, as in [`Hit::part`](crate::Hit::part).
    pub part: Option<u32>,
}

/// Samples random points on a shape's exact surface, uniformly by area. Make one for each shape,
/// and reuse it.
///
/// For a compound or a voxel shape, only the surface of the union is sampled, and not the faces
/// that are buried inside. Segments are sampled by length. A concave custom shape gets fewer
/// samples in its hollows.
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
    /// Each part's number, and the index of its transform if it has one.
    owners: Vec<(Option<u32>, Option<u32>)>,
    transforms: Vec<DTransform>,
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
    /// If the shape is not valid, has no surface, or is unbounded, like a half-space.
    pub fn new(shape: &SharedShape) -> Result<Self> {
        validate::shape(&**shape)?;
        let mut surface = Self {
            shape: shape.clone(),
            patches: Vec::new(),
            owners: Vec::new(),
            transforms: Vec::new(),
            has_solids: false,
        };
        let mut total = 0.0;
        sub_shape::traverse(
            ShapeRef::unprepared(&**shape),
            &Neighborhood::EVERYTHING,
            &mut |part| {
                let owner = surface.owners.len() as u32;
                surface
                    .owners
                    .push((part.index, part.placement.map(|_| surface.transforms.len() as u32)));
                surface.transforms.extend(part.placement);
                surface.has_solids |= !part.convex.is_sheet();
                if matches!(part.convex.core, Core::HalfSpace(_)) {
                    total = f64::INFINITY;
                }
                patch::cover(&part.convex, &mut |patch| {
                    if patch.weight() > 0.0 && !surface.is_between_voxels(&patch, part) {
                        total += patch.weight();
                        surface.patches.push((total, patch, owner));
                    }
                });
                sub_shape::GO_ON
            },
        );
        check::that(
            total > 0.0 && total.is_finite(),
            "the shape's area",
            total,
            "finite, and more than zero",
        )?;
        Ok(surface)
    }

    /// A random point on the shape when it is at `pose`. Returns `None` if the pose is not valid,
    /// or if `random` keeps choosing a point that is buried inside the shape.
    pub fn sample(&self, pose: Pose, mut random: impl FnMut() -> f32) -> Option<SurfacePoint> {
        let transform = check::pose(&pose).ok().map(|()| DTransform::of(&pose))?;
        let (point, normal, part) = (0..MAX_DRAWS).find_map(|_| self.draw(&mut random))?;
        Some(SurfacePoint {
            point: transform.point(point).as_vec3(),
            normal: (transform.basis * normal).as_vec3(),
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
        let (part, transform) = self.owners[*owner as usize];
        let transform =
            transform.map_or(DTransform::IDENTITY, |index| self.transforms[index as usize]);
        let (point, normal) = patch.sample(random)?;
        let (mut point, mut normal) = (transform.point(point), transform.basis * normal);
        if matches!(patch, Patch::Lines { .. }) {
            (point, normal) = self.meet(part, point, normal)?;
        }
        (!self.has_solids || self.is_exposed(patch, (part, transform), point, normal))
            .then_some((point, normal, part))
    }

    /// A voxel's face is hidden wholly or not at all, so a block need keep only its outside.
    fn is_between_voxels(&self, patch: &Patch, part: &SubShape) -> bool {
        let (Patch::Triangle([a, b, c]), Some(_)) = (*patch, self.shape.as_voxels()) else {
            return false;
        };
        let transform = part.transform();
        let normal = transform.basis * math::unit_or_any((b - a).cross(c - a));
        !self.is_exposed(patch, (part.index, transform), transform.point((a + b + c) / 3.0), normal)
    }

    /// Gives the parts that come near the line between two points, and perhaps others.
    fn parts_near(&self, from: DVec3, to: DVec3, mut visit: impl FnMut(&SubShape)) {
        sub_shape::traverse(
            ShapeRef::unprepared(&*self.shape),
            &Neighborhood { bounds: DAabb::between(from, to), reach: 2.0 * SAMPLE_LIFT },
            &mut |part| {
                visit(part);
                sub_shape::GO_ON
            },
        );
    }

    /// Where a line enters the part numbered `index`, and the normal there.
    fn meet(&self, index: Option<u32>, from: DVec3, delta: DVec3) -> Option<(DVec3, DVec3)> {
        let mut met = None;
        self.parts_near(from, from + delta, |part| {
            let transform = part.transform();
            if part.index == index
                && let Some(entry) = ray_convex::cast(
                    &part.convex,
                    transform.local_point(from),
                    transform.local_vector(delta),
                )
            {
                met = Some((
                    from + delta * entry.fraction,
                    math::unit_or_any(transform.basis * entry.normal),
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
        (own, own_transform): (Option<u32>, DTransform),
        point: DVec3,
        normal: DVec3,
    ) -> bool {
        let mut exposed = true;
        self.parts_near(point, point, |part| {
            // The voxels in one child of a compound share its number.
            let is_own = part.index == own && part.transform().origin == own_transform.origin;
            if part.convex.is_sheet() || (is_own && !patch.dips_inside()) {
                return;
            }
            let lift = if is_own { OWN_SAMPLE_LIFT } else { SAMPLE_LIFT };
            let ends = [part.transform().local_point(point + normal * lift); 2];
            let found = closest_points::segment_core(
                &part.convex.core,
                ends,
                DistanceAccuracy::FULL,
                &mut Simplex::default(),
            );
            let gap = found.map_or(0.0, |found| found.distance) - part.convex.radius;
            exposed &=
                gap >= lift + if part.index < own { SAMPLE_LIFT_ERROR } else { -SAMPLE_LIFT_ERROR };
        });
        exposed
    }
}
