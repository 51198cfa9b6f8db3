//! rapier's world and obvhs's tree, each used as well as its documentation allows.

use hitsense::parry3d::shape::TriMesh;
use hitsense::{Ray, Vec3};
use obvhs::cwbvh::{CwBvh, builder::build_cwbvh_from_tris};
use obvhs::ray::RayHit;
use obvhs::triangle::Triangle;
use rapier3d::prelude::{ColliderBuilder, PhysicsWorld};

use crate::common::levels::Shapes;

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
