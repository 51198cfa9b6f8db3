//! parry's shapes as convex sub-shapes, and the traversal that finds those near a query.

pub(crate) mod convex;
pub(crate) mod region;
pub(crate) mod shell;
pub(crate) mod solid_mesh;
pub(crate) mod sub_shape;
pub(crate) mod validate;
pub(crate) mod wireframe;
