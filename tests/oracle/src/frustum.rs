//! Whether a frustum overlaps a box, by clipping the box's faces.

use crate::hull::{Hull, Triangle};
use crate::motion::Rigid;
use glam::DVec3;

/// Positive if the hull of `corners` (in any order) overlaps the box, negative if not.
///
/// Moving either by less than the margin's size, in metres, does not change the answer.
pub fn frustum_box_margin(
    corners: &[DVec3; 8],
    pose: impl Into<Rigid>,
    half_extents: DVec3,
) -> f64 {
    let pose = pose.into();
    let corners = corners.map(|corner| pose.to_local(corner));
    let hull = Hull::new(corners.to_vec());

    // Find how far the frustum's planes can move inward and still keep some of the box's surface.
    let reach =
        corners.iter().map(|corner| corner.length()).fold(0.0, f64::max) + half_extents.length();
    let (mut kept, mut gone) = (-reach, reach);
    for _ in 0..50 {
        let inset = kept.midpoint(gone);
        let survives = |face: [DVec3; 4]| {
            !hull
                .faces
                .iter()
                .fold(face.to_vec(), |polygon, plane| clip(&polygon, plane, inset))
                .is_empty()
        };
        if box_faces(half_extents).any(survives) {
            kept = inset;
        } else {
            gone = inset;
        }
    }

    // A frustum wholly inside the box meets none of its faces.
    let middle = corners.iter().sum::<DVec3>() / 8.0;
    let depth = (half_extents - middle.abs()).min_element();
    if depth >= 0.0 { kept.max(depth) } else { kept }
}

fn box_faces(half_extents: DVec3) -> impl Iterator<Item = [DVec3; 4]> {
    (0..6).map(move |face| {
        let [out, across, up] = [0, 1, 2].map(|step| DVec3::AXES[(face + step) % 3] * half_extents);
        let out = if face < 3 { out } else { -out };
        [out + across + up, out - across + up, out - across - up, out + across - up]
    })
}

/// Sutherland-Hodgman: keeps what is at least `inset` behind the plane.
fn clip(polygon: &[DVec3], plane: &Triangle, inset: f64) -> Vec<DVec3> {
    let mut kept = Vec::new();
    for (index, &start) in polygon.iter().enumerate() {
        let end = polygon[(index + 1) % polygon.len()];
        let [before, after] = [start, end].map(|corner| plane.height(corner) + inset);
        if before <= 0.0 {
            kept.push(start);
        }
        if (before <= 0.0) != (after <= 0.0) {
            kept.push(start.lerp(end, before / (before - after)));
        }
    }
    kept
}
