//! Hints that start memory on its way to the cache before it is needed. They never change a result.

/// Bytes. This is a cache line on x86, and on ARM it is a whole line or half of one.
const LINE: usize = 64;

/// Asks for all of `value`.
#[inline(always)]
pub(crate) fn prefetch<T>(value: &T) {
    prefetch_at(core::slice::from_ref(value), 0);
}

/// Asks for all of one item. An index past the end does no harm.
#[inline(always)]
pub(crate) fn prefetch_at<T>(items: &[T], index: usize) {
    let start = items.as_ptr().wrapping_add(index).cast::<u8>();
    // An item that is not aligned to a line may end in one line more.
    let lines = (size_of::<T>() + LINE.saturating_sub(align_of::<T>())).div_ceil(LINE);
    for line in 0..lines {
        let offset = (line * LINE).min(size_of::<T>().saturating_sub(1));
        branches::prefetch_read_data::<u8, 0>(start.wrapping_add(offset));
    }
}
