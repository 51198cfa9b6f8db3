//! Shapes that a character has made, to be written over once nothing else holds them.
//!
//! A limb that turns under an uneven scale has a new shape in every step, and a history keeps each for a while.

use alloc::collections::VecDeque;
use alloc::sync::Arc;

use parry3d::shape::{Shape, SharedShape};

/// The most that are kept: enough for 32 hitboxes in a history of 128 frames.
const MAX_SPARES: usize = 4096;

/// Oldest first.
#[derive(Debug, Default)]
pub(super) struct Spares(VecDeque<SharedShape>);

/// A clone that shared them would keep both from using any.
impl Clone for Spares {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Spares {
    /// Shares `shape`, in the memory of an old one of its type if one is free.
    pub fn share<S: Shape + Clone>(&mut self, shape: S) -> SharedShape {
        let free = self.0.iter_mut().position(|old| {
            let old = Arc::get_mut(&mut old.0).and_then(|old| old.as_shape_mut::<S>());
            old.map(|old| old.clone_from(&shape)).is_some()
        });
        let shared = free.and_then(|index| self.0.remove(index));
        let shared = shared.unwrap_or_else(|| SharedShape::new(shape));
        if self.0.len() == MAX_SPARES {
            self.0.pop_front();
        }
        self.0.push_back(shared.clone());
        shared
    }
}
