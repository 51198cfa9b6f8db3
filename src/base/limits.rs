//! The largest values that the crate accepts.
//!
//! Beyond one of these, a call with state returns
//! [`Error::BeyondLimit`](crate::Error::BeyondLimit) and a pure query finds nothing. A later release may raise a limit, and never lowers one.

/// The largest coordinate, length or speed, in metres or metres a second.
///
/// Contacts are within 1 mm of the surface up to 1 km from the origin and within 1 cm up to
/// 10 km. Farther out the answers are as good as `f32` positions allow.
pub const MAX_COORDINATE: f32 = 1e7;

/// The longest step, in seconds.
pub const MAX_STEP: f32 = 60.0;

/// The most things in one container: colliders in a scene, triangles in a mesh, slots in a pool.
pub const MAX_CAPACITY: usize = 1 << 24;

/// The most pairs of boxes that may touch in one search for overlaps. Three thousand things in one
/// place make more.
pub const MAX_PAIRS: usize = 1 << 22;

/// The most pieces that one call divides its work into: the rays of a traced swing or a fan, the
/// substeps of a bullet's step, the pellets of a shot.
pub const MAX_DIVISIONS: usize = 1 << 16;
