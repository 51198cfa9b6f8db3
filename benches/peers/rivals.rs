//! The peers' worlds, each used as well as its documentation allows.

use hitsense::parry3d::partitioning::{Bvh, BvhBuildStrategy};
use hitsense::parry3d::query::{Ray as ParryRay, RayCast, RayIntersection};
use hitsense::parry3d::shape::TriMesh;
use hitsense::{Ray, Vec3};
use obvhs::cwbvh::{CwBvh, builder::build_cwbvh_from_tris};
use obvhs::ray::RayHit;
use obvhs::triangle::Triangle;
use rapier3d::prelude::{ColliderBuilder, PhysicsWorld};

use crate::common::levels::Shapes;

pub fn parry_ray(ray: &Ray) -> ParryRay {
    ParryRay::new(ray.from, ray.to - ray.from)
}

/// parry's tree with a binned build, over `dyn Shape`s. A lone mesh is asked directly.
pub struct Parry<'a> {
    pub tree: Bvh,
    shapes: &'a Shapes,
    mesh: Option<&'a TriMesh>,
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
}

/// A rapier world of fixed colliders, stepped until its tree has settled.
pub fn rapier(shapes: &Shapes) -> PhysicsWorld {
    let mut world = PhysicsWorld::new();
    for (pose, shape) in shapes {
        world.colliders.insert(ColliderBuilder::new(shape.clone()).position(*pose));
    }
    for _ in 0..100 {
        world.step();
    }
    world
}

/// obvhs's compressed eight-wide tree, with its triangles in the tree's own order.
pub struct Obvhs {
    tree: CwBvh,
    triangles: Vec<Triangle>,
}

impl Obvhs {
    pub fn new(mesh: &TriMesh) -> Self {
        let all: Vec<_> = mesh
            .triangles()
            .map(|face| Triangle { v0: face.a.into(), v1: face.b.into(), v2: face.c.into() })
            .collect();
        let tree = build_cwbvh_from_tris(
            &all,
            obvhs::BvhBuildParams::medium_build(),
            &mut Default::default(),
        );
        Self {
            triangles: tree.primitive_indices.iter().map(|&index| all[index as usize]).collect(),
            tree,
        }
    }

    fn ray(ray: &Ray) -> obvhs::ray::Ray {
        obvhs::ray::Ray::new(ray.from.into(), (ray.to - ray.from).into(), 0.0, 1.0)
    }

    pub fn cast(&self, ray: &Ray) -> Option<(f32, Vec3)> {
        let mut hit = RayHit::none();
        let found = self.tree.ray_traverse(Self::ray(ray), &mut hit, |ray, index| {
            self.triangles[index].intersect(ray)
        });
        found.then(|| (hit.t, self.triangles[hit.primitive_id as usize].compute_normal().into()))
    }

    pub fn any_hit(&self, ray: &Ray) -> bool {
        !self
            .tree
            .ray_traverse_miss(Self::ray(ray), |ray, index| self.triangles[index].intersect(ray))
    }
}

/// Panics unless two lists of answers are the same but for `allowed`, a share of them. The peers
/// lose a few grazing hits to `f32` rounding.
pub fn assert_agree<T>(
    what: &str,
    ours: &[T],
    theirs: &[T],
    allowed: f64,
    same: impl Fn(&T, &T) -> bool,
) {
    assert_eq!(ours.len(), theirs.len(), "{what}");
    let different = ours.iter().zip(theirs).filter(|(ours, theirs)| !same(ours, theirs)).count();
    assert!(
        different as f64 <= allowed * ours.len() as f64,
        "{what}: {different} of {} answers differ",
        ours.len()
    );
}

/// Whether two fractions are both misses, or within a thousandth.
pub fn same_fraction(ours: &Option<f32>, theirs: &Option<f32>) -> bool {
    ours.zip(*theirs).map_or(ours == theirs, |(ours, theirs)| (ours - theirs).abs() < 1e-3)
}
