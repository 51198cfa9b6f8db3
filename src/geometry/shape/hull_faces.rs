//! The faces of a convex hull.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use glam::{DMat3, DVec3, Vec3};

use crate::base::tolerance::TOUCH;

/// The triangles around some points, as indices into them. `None` if the points lie on one line.
///
/// parry's quickhull takes a thin plate for a flat one, and can lose a corner of a long, thin hull. So it is given the
/// points stretched to be as thick and as wide as they are long, which leaves the triangles the same.
pub(crate) fn triangles_around(points: &[Vec3]) -> Option<Vec<[u32; 3]>> {
    let origin = points.first()?.as_dvec3();
    let arms = || points.iter().map(|point| point.as_dvec3() - origin);
    let farthest = |by: &dyn Fn(DVec3) -> f64| arms().max_by(|&a, &b| by(a).total_cmp(&by(b)));
    let length = farthest(&DVec3::length_squared)?;
    let width = farthest(&|arm| arm.cross(length).length_squared())?.reject_from(length);
    let normal = length.cross(width).try_normalize()?;
    let thickness = farthest(&|arm| arm.dot(normal).abs())?.dot(normal).abs().max(TOUCH);
    let stretch = DMat3::from_cols(length, width, normal * thickness).inverse();
    let stretched = Vec::from_iter(arms().map(|arm| (stretch * arm).as_vec3()));

    let (corners, triangles) = parry3d::transformation::try_convex_hull(&stretched).ok()?;
    let bits = |point: &Vec3| point.to_array().map(f32::to_bits);
    let indices = BTreeMap::from_iter(stretched.iter().map(bits).zip(0..));
    let index = |corner: u32| indices.get(&bits(corners.get(corner as usize)?)).copied();
    triangles.into_iter().map(|[a, b, c]| Some([index(a)?, index(b)?, index(c)?])).collect()
}
