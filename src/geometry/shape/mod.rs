//! parry's shapes as convex sub-shapes, and the traversal that finds those near a query.

pub(crate) mod bounds;
pub(crate) mod convex;
mod height_field;
pub(crate) mod hull;
pub(crate) mod hull_faces;
pub(crate) mod owned_convex;
pub(crate) mod prepared;
pub(crate) mod primitive;
pub(crate) mod region;
#[cfg(feature = "serde")]
pub(crate) mod saved;
#[cfg(feature = "serde")]
mod saved_grids;
pub(crate) mod simd_volume;
pub(crate) mod solid_mesh;
pub(crate) mod stretched;
pub(crate) mod sub_shape;
pub(crate) mod validate;
pub(crate) mod wireframe;
