//! A sortable stand-in for any world's ids.

/// A sort key for a collider. A world's ids need not be ordered, so keys are used to break ties the
/// same way every time. No two colliders of one world have the same key, even in a
/// [`Joined`](crate::Joined) world.
///
/// ```
/// use hitsense::Key;
///
/// let (index, generation) = (7u32, 2u32);
/// assert!(Key::from((index, generation)) < Key::from((8, 0)));
/// assert_eq!(Key::from(5u64), Key::from(5usize));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    /// Which side of each join, with the outermost in the top bit. It holds 64 nested joins.
    pub(crate) branch: u64,
    pub(crate) value: u64,
}

impl Key {
    /// The key as a join sees it, which keeps its order and puts the first world first.
    #[inline]
    pub(crate) fn in_join(self, second: bool) -> Self {
        Self { branch: self.branch >> 1 | u64::from(second) << 63, ..self }
    }

    /// The key of one part of the collider, in the bits that fewer than 32 nested joins leave free.
    pub(crate) fn of_part(self, part: Option<u32>) -> Self {
        Self { branch: self.branch ^ part.map_or(0, |part| u64::from(part) + 1), ..self }
    }

    /// The key that [`in_join`](Self::in_join) made this from, and whether that was the second world's.
    pub(crate) fn out_of_join(self) -> (Self, bool) {
        (Self { branch: self.branch << 1, ..self }, self.branch >> 63 == 1)
    }
}

impl From<u64> for Key {
    #[inline]
    fn from(value: u64) -> Self {
        Self { branch: 0, value }
    }
}

impl From<u32> for Key {
    fn from(value: u32) -> Self {
        u64::from(value).into()
    }
}

impl From<usize> for Key {
    fn from(value: usize) -> Self {
        (value as u64).into()
    }
}

/// From an index and a generation.
impl From<(u32, u32)> for Key {
    fn from((index, generation): (u32, u32)) -> Self {
        (u64::from(index) << 32 | u64::from(generation)).into()
    }
}

/// For a world of one collider.
impl From<()> for Key {
    fn from((): ()) -> Self {
        0u64.into()
    }
}

#[cfg(feature = "serde")]
crate::base::saved::saved_as!(Key => SavedKey);

/// The branch, then the value.
#[cfg(feature = "serde")]
#[derive(serde::Serialize, serde::Deserialize)]
#[serde(rename = "Key")]
struct SavedKey(u64, u64);

#[cfg(feature = "serde")]
impl SavedKey {
    fn save(key: &Key) -> Self {
        Self(key.branch, key.value)
    }

    fn load(self) -> crate::base::error::Result<Key> {
        Ok(Key { branch: self.0, value: self.1 })
    }
}
