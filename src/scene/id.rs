//! The name of a collider in a scene.

use crate::base::slots::Handle;
use crate::world::Key;

/// Identifies one collider in a [`Scene`](crate::Scene). The id is generational: once the collider
/// is removed, the id finds nothing, even if its slot is reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub struct ColliderId(pub(crate) Handle);

impl ColliderId {
    /// The id as a number, to store in an engine's user data or to send over the network.
    pub fn to_bits(self) -> u64 {
        self.0.to_bits()
    }

    /// The inverse of [`to_bits`](Self::to_bits).
    pub fn from_bits(bits: u64) -> Self {
        Self(Handle::from_bits(bits))
    }
}

impl From<ColliderId> for Key {
    #[inline]
    fn from(id: ColliderId) -> Self {
        id.0.to_bits().into()
    }
}
