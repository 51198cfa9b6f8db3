//! Long lists, of which a failing case keeps only the items that matter.

use super::below;
use super::drawn::Candidates;
use proptest::strategy::{BoxedStrategy, NewTree, Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use std::fmt::Debug;
use std::ops::RangeInclusive;
use std::rc::Rc;

/// A list with one of these lengths. Unlike proptest's `vec`, it shrinks by halves, and below the
/// least length: to one item, or to none if the lengths include 0.
pub fn many<T: Debug + 'static>(
    lengths: RangeInclusive<usize>,
    item: impl Strategy<Value = T> + 'static,
) -> BoxedStrategy<Vec<T>> {
    Many { lengths, item: item.boxed() }.boxed()
}

#[derive(Debug)]
struct Many<T> {
    lengths: RangeInclusive<usize>,
    item: BoxedStrategy<T>,
}

impl<T: Debug> Strategy for Many<T> {
    type Tree = List<T>;
    type Value = Vec<T>;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let (least, most) = self.lengths.clone().into_inner();
        let length = least + below(most - least + 1).new_tree(runner)?.current();
        let mut items = Vec::with_capacity(length);
        for _ in 0..length {
            items.push(self.item.new_tree(runner)?);
        }
        Ok(List { items, kept: subsets(length, least.min(1)), shrinking: None })
    }
}

/// The indices below `length`, which lose a half, or else a quarter, and so on down to one index.
fn subsets(length: usize, least: usize) -> Candidates<Vec<usize>> {
    /// In a list that cannot lose this small a share, the search stops.
    const MOST_PARTS: usize = 64;
    let shorter = move |kept: &Vec<usize>| {
        let (mut lists, mut parts) = (Vec::new(), 2);
        while kept.len() > least && parts <= MOST_PARTS.min(2 * kept.len()) {
            let size = kept.len().div_ceil(parts);
            let without = |start: usize| [&kept[..start], &kept[kept.len().min(start + size)..]];
            lists.extend((0..kept.len()).step_by(size).map(|start| without(start).concat()));
            parts *= 2;
        }
        lists
    };
    Candidates::new((0..length).collect(), Rc::new(shorter))
}

struct List<T> {
    items: Vec<Box<dyn ValueTree<Value = T>>>,
    kept: Candidates<Vec<usize>>,
    /// Once the list is as short as it gets, the index of the item that is being shrunk.
    shrinking: Option<usize>,
}

impl<T: Debug> ValueTree for List<T> {
    type Value = Vec<T>;

    fn current(&self) -> Vec<T> {
        self.kept.current().into_iter().map(|index| self.items[index].current()).collect()
    }

    fn simplify(&mut self) -> bool {
        if self.kept.simplify() {
            return true;
        }
        let from = self.shrinking.unwrap_or(0);
        let mut rest = self.kept.current().into_iter().filter(|&index| index >= from);
        let simplified = rest.find(|&index| self.items[index].simplify());
        self.shrinking = simplified.or(self.shrinking);
        simplified.is_some()
    }

    fn complicate(&mut self) -> bool {
        match self.shrinking {
            Some(index) => self.items[index].complicate(),
            None => self.kept.complicate(),
        }
    }
}
