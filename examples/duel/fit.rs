//! Hitboxes for a skin: on each bone, a capsule around the vertices that it moves most.

use crate::animation::Bone;
use hitsense::character::BoneHitbox;
use hitsense::{Aabb, SharedShape, Vec3};

/// A bone with fewer vertices than a tetrahedron has no body of its own.
const FEWEST_VERTICES: usize = 4;

/// `vertices` has each bone's own, in its space.
pub fn hitboxes(skeleton: &[Bone], vertices: &[Vec<Vec3>]) -> Vec<BoneHitbox> {
    let fleshed = vertices.iter().enumerate().filter(|(_, own)| own.len() >= FEWEST_VERTICES);
    let hitbox = |(bone, own): (usize, &Vec<Vec3>)| {
        let is_head = skeleton[bone].name.to_lowercase().contains("head");
        BoneHitbox::new(bone, capsule(&Aabb::from_points(own.iter().copied()))).rank(is_head.into())
    };
    fleshed.map(hitbox).collect()
}

/// It runs along the box's longest side, and is as thick as the other two are on average.
fn capsule(bounds: &Aabb) -> SharedShape {
    let half = bounds.half_extents();
    let radius = (half.element_sum() - half.max_element()) / 2.0;
    let axis = Vec3::AXES[half.max_position()] * (half.max_element() - radius);
    SharedShape::capsule(bounds.center() - axis, bounds.center() + axis, radius)
}
