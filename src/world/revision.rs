//! How a system tells what has changed in a world since it last looked.

use alloc::sync::Arc;

/// Marks a point in a world's history of edits, for
/// [`ShapeWorld::changes`](crate::ShapeWorld::changes). Use the default value for the first call.
#[derive(Clone, Debug, Default)]
pub struct Revision {
    /// Held, so that no other scene can come to have the same address.
    pub(crate) scene: Option<Arc<()>>,
    /// The layers that were looked at.
    pub(crate) mask: Option<u32>,
    pub(crate) edits: u64,
}
