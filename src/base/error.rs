//! The crate's one error type.

/// Why a call was refused. A call that returns an error has changed nothing.
///
/// ```
/// use hitsense::{Pose, Scene, SharedShape};
///
/// let error = Scene::new().insert(SharedShape::ball(-1.0), Pose::IDENTITY, ()).unwrap_err();
/// assert_eq!(error.to_string(), "radius is -1, but must be zero or more");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting or an argument has a value that makes no sense.
    #[error("{field} is {}, but must be {allowed}", Short(*value))]
    #[non_exhaustive]
    Invalid {
        /// The name of the setting or argument.
        field: &'static str,
        /// The value that it had.
        value: f64,
        /// A description of the values that are allowed.
        allowed: &'static str,
    },
    /// A value is beyond one of the [`limits`](crate::limits).
    #[error("{field} is {}, beyond the limit {limit} of {}", Short(*value), Short(*most))]
    #[non_exhaustive]
    BeyondLimit {
        /// The name of the setting or argument.
        field: &'static str,
        /// The value that it had.
        value: f64,
        /// The name of the limit.
        limit: &'static str,
        /// The value of the limit.
        most: f64,
    },
    /// The id names something that has been removed.
    #[error("the id is stale: what it named has been removed")]
    StaleId,
    /// The pool has no free slot, and its settings say to refuse new shots when it is full.
    #[error("the pool is full: all {capacity} slots are in use")]
    #[non_exhaustive]
    PoolFull {
        /// The size of the pool.
        capacity: usize,
    },
    /// The history holds no frame yet.
    #[error("the history is empty: record a frame first")]
    EmptyHistory,
    /// The time is outside the window that the history holds.
    #[error("time is {time} s, but the history holds {oldest} s to {newest} s")]
    #[non_exhaustive]
    OutsideHistory {
        /// The time that was asked for.
        time: f64,
        /// The earliest time that can be asked for.
        oldest: f64,
        /// The latest time that can be asked for.
        newest: f64,
    },
    /// A system was stepped twice with no [`Scene::begin_step`](crate::Scene::begin_step) in
    /// between, while something in the scene was moving.
    #[error(
        "colliders are still making the last step's motions: call `Scene::begin_step` once in \
         each step, before moving them"
    )]
    StepNotBegun,
    /// `shift_origin` was called on the scene, but not on a system that also stores positions, such
    /// as a bullet pool or a swing.
    #[error("the scene's origin has moved by {origin}: call `shift_origin` on the {of} too")]
    #[non_exhaustive]
    OriginNotShifted {
        /// The kind of system that was not shifted.
        of: &'static str,
        /// The value to pass to that system's `shift_origin`.
        origin: glam::Vec3,
    },
    /// A custom shape that is neither convex nor composite was tested against something other than
    /// a ball, a capsule or a segment.
    #[error(
        "these shapes cannot be tested: a custom shape with no support map and no parts \
         can only meet balls, capsules and segments"
    )]
    UnsupportedPair,
    /// A mesh that was declared solid has a hole, or has triangles whose winding is opposite to
    /// their neighbours'.
    #[error(
        "the mesh is open, so it cannot be solid: the edge from {from} to {to} has no triangle \
         that runs back along it"
    )]
    #[non_exhaustive]
    OpenMesh {
        /// One end of an edge on the rim of a hole.
        from: glam::Vec3,
        /// The other end.
        to: glam::Vec3,
    },
    /// There is not enough memory for a pool or a ring of this capacity.
    #[error("there is not enough memory for a capacity of {capacity}")]
    #[non_exhaustive]
    OutOfMemory {
        /// The capacity that was asked for.
        capacity: usize,
    },
    /// A weapon's part is not a bounded convex shape: it is a mesh, a compound, a half-space or a
    /// custom shape.
    #[error("the shape must be one of parry's bounded convex shapes: give each part by itself")]
    NotConvex,
    /// A bone's transform is not valid, so its hitbox cannot be placed.
    #[error("the transform of {} {fault}", BoneName(*bone))]
    #[non_exhaustive]
    Bone {
        /// The bone's index, or `None` for the root.
        bone: Option<usize>,
        /// What is wrong with the transform.
        fault: &'static str,
    },
}

/// The result of a call that can be refused.
pub type Result<T, E = Error> = core::result::Result<T, E>;

struct BoneName(Option<usize>);

impl core::fmt::Display for BoneName {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        match self.0 {
            Some(bone) => write!(formatter, "bone {bone}"),
            None => formatter.write_str("the root"),
        }
    }
}

/// Prints a number as the user typed it: an `f32` without the digits that widening adds.
struct Short(f64);

impl core::fmt::Display for Short {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        let narrow = self.0 as f32;
        if f64::from(narrow) != self.0 {
            write!(formatter, "{}", self.0)
        } else if narrow == 0.0 || (1e-6..1e12).contains(&narrow.abs()) {
            write!(formatter, "{narrow}")
        } else {
            write!(formatter, "{narrow:e}")
        }
    }
}
