//! How a system tells what has changed in a world since it last looked.

use alloc::boxed::Box;
use alloc::sync::Arc;

/// Marks a point in a world's history of edits, for
/// [`ShapeWorld::changes`](crate::ShapeWorld::changes). Use the default value for the first call.
/// Only a wrapper of a world needs to name this type.
#[derive(Clone, Debug, Default)]
pub struct Revision {
    /// Held, so that no other scene can come to have the same address.
    pub(crate) scene: Option<Arc<()>>,
    /// The layers that were looked at.
    pub(crate) mask: Option<u32>,
    pub(crate) edits: u64,
    /// Those of the two worlds in a [`Joined`](crate::Joined).
    pub(crate) halves: Option<Box<[Self; 2]>>,
}
