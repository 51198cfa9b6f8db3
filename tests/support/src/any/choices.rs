//! Choices among values and among strategies. Each shrinks toward the first.

use super::drawn::{Drawn, before};
use proptest::strategy::{BoxedStrategy, NewTree, Strategy};
use proptest::test_runner::TestRunner;
use std::cell::Cell;
use std::fmt::Debug;

/// Uniform in `0..count`.
pub fn below(count: usize) -> Drawn<usize> {
    Drawn::new(move |random| random.below(count), move |index| before(index, 0..count.min(32)))
}

/// True with this probability.
pub fn chance(probability: f32) -> Drawn<bool> {
    Drawn::new(move |random| random.chance(probability), |value| before(value, [false, true]))
}

pub fn one_of<T: Clone + Debug + 'static>(values: impl Into<Vec<T>>) -> BoxedStrategy<T> {
    let values = values.into();
    below(values.len()).prop_map(move |index| values[index].clone()).boxed()
}

/// `plain` with this probability, and as the first thing that a failing case is shrunk to.
pub fn sometimes<T: Clone + Debug + 'static>(
    probability: f32,
    plain: T,
    otherwise: impl Strategy<Value = T> + 'static,
) -> BoxedStrategy<T> {
    (chance(1.0 - probability), otherwise.boxed())
        .prop_map(move |(other, value)| if other { value } else { plain.clone() })
        .boxed()
}

/// Draws from each strategy in turn, so that a short run leaves none out.
pub fn in_turn<S: Strategy>(strategies: impl IntoIterator<Item = S>) -> InTurn<S> {
    InTurn { strategies: Vec::from_iter(strategies), draws: Cell::new(0) }
}

#[derive(Debug)]
pub struct InTurn<S> {
    strategies: Vec<S>,
    draws: Cell<usize>,
}

impl<S: Strategy> Strategy for InTurn<S> {
    type Tree = S::Tree;
    type Value = S::Value;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let turn = self.draws.replace(self.draws.get() + 1);
        self.strategies[turn % self.strategies.len()].new_tree(runner)
    }
}
