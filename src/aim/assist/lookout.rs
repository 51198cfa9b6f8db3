//! Rays from the eye, which remember what has been in their way.

use glam::{DVec2, DVec3};

use super::cone::Cone;
use crate::geometry::collider::Collider;
use crate::geometry::hit::Hit;
use crate::geometry::ray::{Ray, ray_convex};
use crate::geometry::shape::convex::{Convex, Core};
use crate::geometry::shape::solid_mesh::SolidMesh;
use crate::geometry::transform::DTransform;
use crate::world::{OwnerId, ShapeWorld};

/// More occluders than this take as long to try as the world does.
const REMEMBERED: usize = 4;

/// A convex thing that has stopped a ray, with the eye in its space.
#[derive(Clone, Copy)]
struct Occluder<'a> {
    convex: Convex<'a>,
    transform: DTransform,
    eye: DVec3,
}

/// Neighbouring rays are mostly stopped by the same thing, so that is tried before the world: Haines and
/// Greenberg's shadow cache.
pub(super) struct Lookout<'a, W: ShapeWorld + ?Sized> {
    pub world: &'a W,
    pub cone: &'a Cone,
    pub keep: &'a dyn Fn(W::Id) -> bool,
    /// The one that last stopped a ray comes first.
    occluders: [Option<Occluder<'a>>; REMEMBERED],
}

/// Whom a ray looks for, and a distance that none of their hitboxes is nearer than.
#[derive(Clone, Copy)]
pub(super) struct Sought {
    pub owner: OwnerId,
    pub near: f64,
}

/// A spot where an owner shows.
#[derive(Clone, Copy)]
pub(super) struct Sighting<Id> {
    pub spot: DVec2,
    pub hit: Hit<Id>,
}

impl<'a, W: ShapeWorld + ?Sized> Lookout<'a, W> {
    pub fn new(world: &'a W, cone: &'a Cone, keep: &'a dyn Fn(W::Id) -> bool) -> Self {
        Self { world, cone, keep, occluders: [None; REMEMBERED] }
    }

    pub fn ray(&self, spot: DVec2) -> Ray {
        let to = self.cone.apex + self.cone.direction(spot) * self.cone.range;
        Ray::new(self.cone.apex.as_vec3(), to.as_vec3())
    }

    /// `None` unless the first thing at `spot` is one of the owner's hitboxes.
    pub fn look(&mut self, sought: &Sought, spot: DVec2) -> Option<Sighting<W::Id>> {
        let way = self.cone.direction(spot) * sought.near;
        if let Some(place) = self.occluders.iter().flatten().position(|it| it.blocks(way)) {
            self.occluders[..=place].rotate_right(1);
            return None;
        }
        let hit = self.world.cast(&self.ray(spot), self.keep)?;
        if self.world.hitbox(hit.id).is_some_and(|hitbox| hitbox.owner == sought.owner) {
            return Some(Sighting { spot, hit });
        }
        let is_before = f64::from(hit.fraction) * self.cone.range < sought.near;
        let collider = self.world.collider(hit.id).filter(|_| is_before).map(|it| it.with_id(()));
        if let Some(occluder) = collider.and_then(|it| Occluder::of(&it, hit.part, self.cone.apex))
        {
            self.occluders.rotate_right(1);
            self.occluders[0] = Some(occluder);
        }
        None
    }

    /// Whether the last occluder alone hides all that is behind the polygon with these corners.
    pub fn is_in_shadow(&self, corners: &[DVec3]) -> bool {
        self.occluders[0].is_some_and(|occluder| corners.iter().all(|&way| occluder.blocks(way)))
    }
}

impl<'a> Occluder<'a> {
    /// A convex collider, or one triangle of a mesh.
    fn of(collider: &Collider<'a>, part: Option<u32>, eye: DVec3) -> Option<Self> {
        let convex = match SolidMesh::surface_of(collider.shape).as_trimesh() {
            Some(mesh) => {
                let index = part.filter(|&index| (index as usize) < mesh.num_triangles())?;
                Convex::triangle(&mesh.triangle(index))
            }
            None => collider.shape_ref().convex(),
        }?;
        let transform = collider.end_transform()?;
        Some(Self { convex, transform, eye: transform.local_point(eye) })
    }

    #[inline]
    fn blocks(&self, way: DVec3) -> bool {
        let way = self.transform.local_vector(way);
        let Core::Segment(a, b) = self.convex.core else {
            return ray_convex::cast(&self.convex, self.eye, way).is_some();
        };
        // In a crowd most occluders are limbs, and most rays pass them. The gap between two lines shows that soonest.
        let (normal, radius) = (way.cross(b - a), self.convex.radius);
        let gap = (a - self.eye).dot(normal);
        gap * gap <= radius * radius * normal.length_squared()
            && ray_convex::cast(&self.convex, self.eye, way).is_some()
    }
}
