//! A convex thing that has stopped a ray from the eye, and what else it hides.

use glam::{DVec2, DVec3};
use smallvec::SmallVec;

use super::candidates::Bounds;
use crate::geometry::aabb::DAabb;
use crate::geometry::collider::Collider;
use crate::geometry::hit::Hit;
use crate::geometry::ray::ray_convex;
use crate::geometry::shape::convex::{Convex, Core};
use crate::geometry::shape::solid_mesh::SolidMesh;
use crate::geometry::transform::DTransform;

/// A hull with more corners than this, or more sides to its outline, is tried a ray at a time.
const MOST_CORNERS: usize = 16;
const MOST_SIDES: usize = 8;

/// Unit normals, facing inward, of planes through the eye.
type Sides = SmallVec<[DVec3; MOST_SIDES]>;

pub(super) struct Occluder<'a> {
    convex: Convex<'a>,
    transform: DTransform,
    /// In the occluder's space.
    eye: DVec3,
    /// The sides of its shadow, if it is a polyhedron.
    sides: Option<Sides>,
}

impl<'a> Occluder<'a> {
    /// The convex collider, or the triangle of a mesh, that a ray from `eye` has hit.
    pub fn of(collider: &Collider<'a>, hit: &Hit, eye: DVec3) -> Option<Self> {
        let convex = match SolidMesh::surface_of(collider.shape).as_trimesh() {
            Some(mesh) => {
                let index = hit.part.filter(|&index| (index as usize) < mesh.num_triangles())?;
                Convex::triangle(&mesh.triangle(index))
            }
            None => collider.shape_ref().convex(),
        }?;
        let transform = collider.end_transform()?;
        let mut corners = SmallVec::<[DVec3; MOST_CORNERS + 1]>::new();
        let mut add = |corner: DVec3| {
            if corners.len() <= MOST_CORNERS {
                corners.push(transform.point(corner) - eye);
            }
        };
        match convex.core {
            Core::Triangle(all) => all.into_iter().for_each(add),
            Core::Cuboid(half) => DAabb::between(-half, half).corners().into_iter().for_each(add),
            Core::Hull(hull) => hull.each_point(|corner| add(corner.into())),
            _ => {}
        }
        let is_simple = (3..=MOST_CORNERS).contains(&corners.len());
        let sides = is_simple.then(|| outline(&corners, -hit.normal.as_dvec3())).flatten();
        Some(Self { convex, transform, eye: transform.local_point(eye), sides })
    }

    /// Whether it stops the ray from the eye that goes as far as `way`.
    #[inline]
    pub fn blocks(&self, way: DVec3) -> bool {
        if self.sides.iter().flatten().any(|side| side.dot(way) < 0.0) && self.convex.radius == 0.0
        {
            return false;
        }
        let way = self.transform.local_vector(way);
        if let Core::Segment(a, b) = self.convex.core {
            // In a crowd most occluders are limbs, and most rays pass them. The gap between two lines shows that soonest.
            let (normal, radius) = (way.cross(b - a), self.convex.radius);
            let gap = (a - self.eye).dot(normal);
            if gap * gap > radius * radius * normal.length_squared() {
                return false;
            }
        }
        ray_convex::cast(&self.convex, self.eye, way).is_some()
    }

    /// Whether a ball is within its outline, and behind it.
    #[inline]
    pub fn hides(&self, Bounds { center, radius }: &Bounds) -> bool {
        let is_within = |sides: &Sides| sides.iter().all(|side| side.dot(*center) >= *radius);
        self.sides.as_ref().is_some_and(is_within)
            && self.blocks(center * (1.0 - radius / center.length()))
    }
}

/// The outline of some corners that all lie `ahead` of the eye, by Jarvis's march in perspective.
fn outline(corners: &[DVec3], ahead: DVec3) -> Option<Sides> {
    let (right, up) = ahead.any_orthonormal_pair();
    let mut flat = SmallVec::<[DVec2; MOST_CORNERS]>::new();
    for corner in corners {
        let depth = Some(corner.dot(ahead)).filter(|&depth| depth > 0.0)?;
        flat.push(DVec2::new(corner.dot(right), corner.dot(up)) * (1.0 / depth));
    }
    let first = (0..flat.len()).min_by(|&a, &b| flat[a].x.total_cmp(&flat[b].x))?;
    let (mut from, mut sides) = (first, Sides::new());
    while sides.len() < MOST_SIDES {
        let turns_right = |to: usize, other: usize| {
            flat[to] == flat[from]
                || (flat[to] - flat[from]).perp_dot(flat[other] - flat[from]) < 0.0
        };
        let to =
            (0..flat.len()).fold(from, |to, other| if turns_right(to, other) { other } else { to });
        sides.push(corners[from].cross(corners[to]).try_normalize()?);
        if flat[to] == flat[first] {
            return (sides.len() >= 3).then_some(sides);
        }
        from = to;
    }
    None
}
