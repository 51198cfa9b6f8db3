//! Short ways to set up eyes and eyesight.

use hitsense::vision::{FieldOfView, Vision, VisionSettings, Zone};
use hitsense::{Angle, Eye, Pose, SharedShape, Vec3};

/// Some roundings of a score, a meter or a time of about 1.
const ROUNDING: f32 = 1e-5;

/// At the origin, facing +X, with +Z on its right.
pub const EYE: Eye = Eye::new(Vec3::ZERO, Vec3::X, Vec3::Y);

/// The point `distance` from [`EYE`], and `degrees` to its right.
pub fn bearing(degrees: f32, distance: f32) -> Vec3 {
    let (sine, cosine) = degrees.to_radians().sin_cos();
    Vec3::new(cosine, 0.0, sine) * distance
}

pub fn cone(degrees: f32, range: f32) -> FieldOfView {
    FieldOfView::Cone { half_angle: Angle::degrees(degrees), range }
}

/// A slow wide zone to 20 m, a fast narrow one to 10 m, and an instant ring of 1 m.
pub fn guard_settings() -> VisionSettings {
    VisionSettings::default().zones(vec![
        Zone::Gradual { field: cone(80.0, 20.0), rate: 0.5 },
        Zone::Gradual { field: cone(30.0, 10.0), rate: 2.0 },
        Zone::Instant(FieldOfView::ring(1.0)),
    ])
}

pub fn guard_vision() -> Vision {
    Vision::new(guard_settings()).unwrap()
}

#[track_caller]
pub fn assert_close(got: f32, expected: f32) {
    assert!(
        (got - expected).abs() <= ROUNDING * expected.abs().max(1.0),
        "{got} is not {expected}"
    );
}

/// A box between two corners.
pub fn block(low: [f32; 3], high: [f32; 3]) -> (Pose, SharedShape) {
    let (low, high) = (Vec3::from(low), Vec3::from(high));
    let half = (high - low) * 0.5;
    (Pose::from_translation(low + half), SharedShape::cuboid(half.x, half.y, half.z))
}

/// The same as a closed mesh.
pub fn as_mesh((pose, shape): (Pose, SharedShape)) -> (Pose, SharedShape) {
    (pose, oracle::Mesh::cuboid(shape.as_cuboid().unwrap().half_extents).shape())
}

pub const NOTHING: &[(Pose, SharedShape)] = &[];

pub fn plain_vision() -> Vision {
    Vision::new(VisionSettings::default()).unwrap()
}

pub type Thing = (Pose, SharedShape);

/// A sheet of two triangles, by a corner and its two edges.
pub fn quad(corner: Vec3, one: Vec3, other: Vec3) -> Thing {
    let corners = vec![corner, corner + one, corner + one + other, corner + other];
    (Pose::IDENTITY, SharedShape::trimesh(corners, vec![[0, 1, 2], [0, 2, 3]]).unwrap())
}
