//! The largest values that the crate accepts.
//!
//! If a value is beyond one of these limits, a call that changes state returns
//! [`Error::BeyondLimit`](crate::Error::BeyondLimit), and a query finds nothing. A later release
//! may raise a limit, but never lowers one.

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

/// The most pairs that one call handles. It limits the boxes that touch in an overlap search, the
/// pairs of an observer and a target or noise in range, and the number of cover places times the
/// number of threats. For scale, 3,000 things that all overlap exceed it.
pub const MAX_PAIRS: usize = 1 << 22;

/// The most pieces that one object or call may be divided into. It limits the bones or hitboxes of
/// a rig, the parts of a weapon, the poses or trigger inputs of a step, the rays of a traced swing
/// or a fan, the grid nodes of a floor cone, the substeps of a bullet's step or prediction, the
/// listeners of a pool, and the pellets of a shot.
pub const MAX_DIVISIONS: usize = 1 << 16;
