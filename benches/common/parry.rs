//! A world on parry alone, asked in parry's fastest way.

use hitsense::parry3d::bounding_volume::BoundingVolume;
use hitsense::parry3d::partitioning::{Bvh, BvhBuildStrategy};
use hitsense::parry3d::query::{self, Ray as ParryRay, RayCast, RayIntersection, ShapeCastHit};
use hitsense::parry3d::shape::{Shape, TriMesh};
use hitsense::{Aabb, Pose, Ray, Vec3};

use super::levels::Shapes;

pub fn parry_ray(ray: &Ray) -> ParryRay {
    ParryRay::new(ray.from, ray.to - ray.from)
}

/// parry's tree with a binned build, over `dyn Shape`s. A lone mesh is asked directly.
pub struct Parry<'a> {
    pub tree: Bvh,
    shapes: &'a Shapes,
    pub mesh: Option<&'a TriMesh>,
}

impl<'a> Parry<'a> {
    pub fn new(shapes: &'a Shapes) -> Self {
        let bounds: Vec<_> = shapes.iter().map(|(pose, shape)| shape.compute_aabb(pose)).collect();
        let mesh = if let [(_, only)] = &shapes[..] { only.as_trimesh() } else { None };
        Self { tree: Bvh::from_leaves(BvhBuildStrategy::Binned, &bounds), shapes, mesh }
    }

    pub fn cast(&self, ray: &ParryRay) -> Option<RayIntersection> {
        if let Some(mesh) = self.mesh {
            return mesh.cast_local_ray_and_get_normal(ray, 1.0, true);
        }
        let found = self.tree.find_best(
            1.0,
            |node, limit| node.cast_ray(ray, limit),
            |leaf, limit| {
                let (pose, shape) = &self.shapes[leaf as usize];
                shape.cast_ray_and_get_normal(pose, ray, limit, true)
            },
        );
        found.map(|(_, hit)| hit)
    }

    /// Goes nearest first and stops at the first hit, since nothing beats a cost of zero. That is
    /// quicker than `Bvh::leaves` with `any`.
    pub fn any_hit(&self, ray: &ParryRay) -> bool {
        let hits = |leaf: u32| match self.mesh {
            Some(mesh) => mesh.triangle(leaf).intersects_local_ray(ray, 1.0),
            None => {
                let (pose, shape) = &self.shapes[leaf as usize];
                shape.intersects_ray(pose, ray, 1.0)
            }
        };
        let tree = self.mesh.map_or(&self.tree, TriMesh::bvh);
        tree.find_best(
            1.0,
            |node, limit| node.cast_ray(ray, limit),
            |leaf, _| hits(leaf).then_some(0.0),
        )
        .is_some()
    }

    /// The first contact of `shape` as its origin goes along `path`.
    pub fn sweep(&self, shape: &dyn Shape, path: &ParryRay) -> Option<ShapeCastHit> {
        let (start, reach) = (Pose::from_translation(path.origin), shape.compute_local_aabb());
        let found = self.tree.find_best(
            1.0,
            |node, limit| {
                let grown = Aabb::new(node.mins() - reach.maxs, node.maxs() - reach.mins);
                grown.cast_local_ray(path, limit, true).unwrap_or(f32::MAX)
            },
            |leaf, limit| {
                let (pose, other) = &self.shapes[leaf as usize];
                let options = query::ShapeCastOptions::with_max_time_of_impact(limit);
                query::cast_shapes(pose, Vec3::ZERO, &**other, &start, path.dir, shape, options)
                    .ok()?
            },
        );
        found.map(|(_, hit)| hit)
    }

    pub fn overlaps(&self, shape: &dyn Shape, pose: &Pose, found: &mut Vec<u32>) {
        let bounds = shape.compute_aabb(pose);
        let touches = |&leaf: &u32| {
            let (place, other) = &self.shapes[leaf as usize];
            query::intersection_test(place, &**other, pose, shape)
                .is_ok_and(|test| test.intersecting)
        };
        found.clear();
        found.extend(self.tree.leaves(|node| node.aabb().intersects(&bounds)).filter(touches));
    }
}
