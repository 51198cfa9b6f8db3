//! Puts a step's events in time order.

use alloc::vec::Vec;

use super::prefetch::prefetch_at;

/// An event is asked for from memory this many moves before its turn.
const LEAD: usize = 8;

/// A stable sort that allocates nothing once warm. Events are large, so their numbers are sorted
/// here and each is then moved once.
#[derive(Clone, Debug, Default)]
pub(crate) struct EventSorter(Vec<u64>);

impl EventSorter {
    /// Grows with the game's list of events, so that one with room to spare means no allocation.
    pub fn make_room(&mut self, events: usize) {
        self.0.reserve(events.saturating_sub(self.0.len()));
    }

    /// Events at one fraction keep their order.
    pub fn sort<T>(&mut self, events: &mut [T], fraction: impl Fn(&T) -> f32) {
        // A fraction is never below zero, so its bits sort as it does.
        let key = |(event, index)| u64::from(fraction(event).abs().to_bits()) << 32 | index;
        let order = &mut self.0;
        order.clear();
        order.extend(events.iter().zip(0u64..).map(key));
        order.sort_unstable();
        // Each cycle of the permutation is followed once, and its places are marked as done.
        let source_of = |entry: u64| entry as u32 as usize;
        for first in 0..order.len() {
            let (mut place, mut ahead, mut lead) = (first, source_of(order[first]), 0);
            loop {
                while lead < LEAD && ahead != first {
                    prefetch_at(events, ahead);
                    (ahead, lead) = (source_of(order[ahead]), lead + 1);
                }
                let source = source_of(core::mem::replace(&mut order[place], place as u64));
                if source == first {
                    break;
                }
                super::heap::swap(events, place, source);
                (place, lead) = (source, lead - 1);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_a_stable_sort() {
        let (mut random, mut sorter) = (fastrand::Rng::with_seed(1), EventSorter::default());
        for length in 0..200 {
            let mut events: Vec<_> =
                (0..length).map(|number| (f32::from(random.u8(..9)) / 8.0, number)).collect();
            let mut expected = events.clone();
            expected.sort_by(|a, b| a.0.total_cmp(&b.0));
            sorter.sort(&mut events, |event| event.0);
            assert_eq!(events, expected);
        }
    }
}
