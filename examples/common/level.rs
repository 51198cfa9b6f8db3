//! A level's triangles, in metres with Y up, near the origin.

#![allow(dead_code, reason = "each example uses a part of it")]

use crate::Fallible;
use crate::options::Up;
use hitsense::glam::DVec3;
use hitsense::parry3d::shape::Cuboid;
use hitsense::{Pose, SharedShape, Vec3};
use std::fmt;

pub type Triangle = [Vec3; 3];

#[derive(Debug)]
pub struct Level {
    pub name: String,
    /// Each of these becomes one collider.
    pub meshes: Vec<Vec<Triangle>>,
    /// The axis that was up in its file.
    pub up: Up,
    /// The point of its file that is now the origin.
    pub origin: DVec3,
}

impl Level {
    /// A walled yard, with pillars and crates.
    pub fn courtyard() -> Self {
        // A box that stands on the floor, by its place, its turn and its whole size.
        let block = |x: f32, z: f32, turn: f32, size: [f32; 3]| {
            let pose = Pose::new(Vec3::new(x, size[1] / 2.0, z), Vec3::Y * turn);
            box_triangles(pose, Vec3::from(size) / 2.0)
        };
        let mut meshes = vec![
            box_triangles(Pose::translation(0.0, -0.1, 0.0), Vec3::new(12.0, 0.1, 7.0)),
            block(0.0, -7.0, 0.0, [24.3, 3.0, 0.3]),
            block(0.0, 7.0, 0.0, [24.3, 3.0, 0.3]),
            block(-12.0, 0.0, 0.0, [0.3, 3.0, 13.7]),
            block(12.0, 0.0, 0.0, [0.3, 3.0, 13.7]),
            block(-8.5, -4.1, 0.0, [0.3, 3.0, 5.5]),
            block(-8.5, 4.6, 0.0, [0.3, 3.0, 4.5]),
        ];
        for x in [-3.0, 2.0, 7.0] {
            meshes.extend([-4.5, 4.5].map(|z| block(x, z, 0.0, [0.8, 3.0, 0.8])));
        }
        let crates = [
            (-6.6, -2.0, 0.3),
            (-5.6, 2.3, 0.9),
            (-6.9, 3.1, 0.1),
            (-1.8, -2.1, 0.6),
            (0.6, 2.4, 0.2),
            (10.5, -5.5, 0.0),
            (10.4, 5.3, 0.5),
        ];
        meshes.extend(crates.map(|(x, z, turn)| block(x, z, turn, [1.0, 1.1, 1.0])));
        Self { name: "courtyard".into(), meshes, up: Up::Y, origin: DVec3::ZERO }
    }

    pub fn triangles(&self) -> impl Iterator<Item = &Triangle> {
        self.meshes.iter().flatten()
    }

    pub fn shapes(&self) -> impl Iterator<Item = Fallible<SharedShape>> {
        self.meshes.iter().map(|mesh| {
            let indices = (0..mesh.len() as u32).map(|face| [0, 1, 2].map(|at| face * 3 + at));
            Ok(SharedShape::trimesh(mesh.concat(), indices.collect())?)
        })
    }
}

impl fmt::Display for Level {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (name, count, up) = (&self.name, self.triangles().count(), self.up);
        write!(formatter, "{name}: {count} triangles, {up:?} up")?;
        if self.origin != DVec3::ZERO {
            write!(formatter, ", recentred on {:.1}", self.origin)?;
        }
        Ok(())
    }
}

pub fn box_triangles(pose: Pose, half_extents: Vec3) -> Vec<Triangle> {
    let (corners, faces) = Cuboid::new(half_extents).to_trimesh();
    faces.iter().map(|face| face.map(|corner| pose * corners[corner as usize])).collect()
}

/// The unit normal, or zero for a triangle with no area.
pub fn normal([a, b, c]: &Triangle) -> Vec3 {
    (b - a).cross(c - a).normalize_or_zero()
}
