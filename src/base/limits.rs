//! The largest values that the crate accepts.
//!
//! Beyond one of these, a call with state returns
//! [`Error::BeyondLimit`](crate::Error::BeyondLimit) and a pure query finds nothing. A later release
//! may raise a limit, and never lowers one.

/// The largest coordinate, length or speed, in metres or metres a second.
///
/// Contacts are within 1 mm of the surface up to 1 km from the origin and within 1 cm up to
/// 10 km. Farther out the answers are as good as `f32` positions allow.
pub const MAX_COORDINATE: f32 = 1e7;

/// The longest step, in seconds.
pub const MAX_STEP: f32 = 60.0;

/// The most things in one container or list: colliders in a scene, triangles in a mesh, slots in a
/// pool, frames in a history, and the observers, targets or noises of one call.
pub const MAX_CAPACITY: usize = 1 << 24;

/// The most pairs in one call: boxes that touch in a search for overlaps, observers and the targets or
/// noises in their range, places of cover times threats. Three thousand things in one place make more.
pub const MAX_PAIRS: usize = 1 << 22;

/// The most pieces that one thing or call is divided into: the bones or hitboxes of a rig, the parts of
/// a weapon, the poses or trigger inputs of a step, the rays of a traced swing or a fan, the nodes of a
/// floor cone, the substeps of a bullet's step or prediction, a pool's listeners, the pellets of a shot.
pub const MAX_DIVISIONS: usize = 1 << 16;
