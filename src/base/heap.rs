//! A binary heap in a slice that belongs to the caller.

/// How the items of a heap are ordered and exchanged.
pub(crate) struct Heap<'a, T> {
    /// Whether one item comes out before another.
    pub before: &'a dyn Fn(&T, &T) -> bool,
    pub swap: fn(&mut [T], usize, usize),
}

/// A slice's own `swap` calls `memcpy` three times for a value as large as an event.
#[inline]
pub(crate) fn swap<T>(items: &mut [T], one: usize, other: usize) {
    if let Ok([one, other]) = items.get_disjoint_mut([one, other]) {
        core::mem::swap(one, other);
    }
}

impl<T> Heap<'_, T> {
    pub fn build(&self, items: &mut [T]) {
        (0..items.len() / 2).rev().for_each(|parent| self.sift_down(items, parent));
    }

    /// Moves the first item to the end, and leaves the rest a heap. There is at least one.
    pub fn pop(&self, items: &mut [T]) {
        let last = items.len() - 1;
        (self.swap)(items, 0, last);
        self.sift_down(&mut items[..last], 0);
    }

    /// Takes the last item into the heap that the rest are.
    pub fn push(&self, items: &mut [T]) {
        let mut child = items.len() - 1;
        while child > 0 && (self.before)(&items[child], &items[(child - 1) / 2]) {
            (self.swap)(items, child, (child - 1) / 2);
            child = (child - 1) / 2;
        }
    }

    fn sift_down(&self, items: &mut [T], mut parent: usize) {
        let before =
            |items: &[T], one: usize, other: usize| (self.before)(&items[one], &items[other]);
        while let Some(child) = (2 * parent + 1..items.len())
            .take(2)
            .reduce(|a, b| if before(items, b, a) { b } else { a })
            && before(items, child, parent)
        {
            (self.swap)(items, parent, child);
            parent = child;
        }
    }
}
