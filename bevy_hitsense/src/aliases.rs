//! Other keys for some colliders, by which a pool goes on knowing them.

use std::collections::HashMap;

use hitsense::Key;

/// A permutation of all keys, so that no two colliders ever share one. It is usually empty.
#[derive(Default)]
pub(crate) struct Aliases {
    by_key: HashMap<Key, Key>,
    by_alias: HashMap<Key, Key>,
}

impl Aliases {
    pub fn clear(&mut self) {
        self.by_key.clear();
        self.by_alias.clear();
    }

    /// Gives a key an alias, unless it has one or that one is taken.
    pub fn add(&mut self, key: Key, alias: Key) {
        if key != alias && !self.by_key.contains_key(&key) && !self.by_alias.contains_key(&alias) {
            self.by_key.insert(key, alias);
            self.by_alias.insert(alias, key);
        }
    }

    #[inline]
    pub fn alias_of(&self, key: Key) -> Key {
        if self.by_key.is_empty() { key } else { permute(key, &self.by_key, &self.by_alias) }
    }

    pub fn key_of(&self, alias: Key) -> Key {
        permute(alias, &self.by_alias, &self.by_key)
    }
}

/// A key that another has taken gets the one that is left free at the start of that chain of takings.
fn permute(key: Key, forward: &HashMap<Key, Key>, back: &HashMap<Key, Key>) -> Key {
    let chain = std::iter::successors(Some(key), |key| back.get(key).copied());
    forward.get(&key).copied().or_else(|| chain.last()).unwrap_or(key)
}
