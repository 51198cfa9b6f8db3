//! The strategy under the others: a random value, and a rule that lists simpler ones.
//!
//! proptest's own floats shrink by bisection, which ends on the last value that fails, such as
//! 0.30000004. A list of candidates ends on a round one.

use oracle::Random;
use proptest::prelude::Rng;
use proptest::strategy::{NewTree, Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use std::fmt::{self, Debug};
use std::rc::Rc;

/// Lists values simpler than the one given, simplest first. Applied again and again, it must end.
pub(super) type Simpler<T> = Rc<dyn Fn(&T) -> Vec<T>>;

#[derive(Clone)]
pub struct Drawn<T> {
    pub(super) draw: Rc<dyn Fn(&mut Random) -> T>,
    pub(super) simpler: Simpler<T>,
}

impl<T> Drawn<T> {
    pub(super) fn new(
        draw: impl Fn(&mut Random) -> T + 'static,
        simpler: impl Fn(&T) -> Vec<T> + 'static,
    ) -> Self {
        Self { draw: Rc::new(draw), simpler: Rc::new(simpler) }
    }
}

impl<T> Debug for Drawn<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Drawn")
    }
}

impl<T: Clone + Debug> Strategy for Drawn<T> {
    type Tree = Candidates<T>;
    type Value = T;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let value = (self.draw)(&mut Random::new(runner.rng().next_u64()));
        Ok(Candidates::new(value, self.simpler.clone()))
    }
}

/// The candidates that come before `value`, or all of them if it is not one.
pub(super) fn before<T: PartialEq>(value: &T, candidates: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut simpler: Vec<_> = candidates.into_iter().take_while(|each| each != value).collect();
    simpler.dedup();
    simpler
}

/// A greedy search: it moves to the first candidate that fails too, until none does.
pub struct Candidates<T> {
    failing: T,
    /// The last is on trial.
    untried: Vec<T>,
    exhausted: bool,
    simpler: Simpler<T>,
}

impl<T> Candidates<T> {
    pub(super) fn new(failing: T, simpler: Simpler<T>) -> Self {
        Self { failing, untried: Vec::new(), exhausted: false, simpler }
    }
}

impl<T: Clone + Debug> ValueTree for Candidates<T> {
    type Value = T;

    fn current(&self) -> T {
        self.untried.last().unwrap_or(&self.failing).clone()
    }

    fn simplify(&mut self) -> bool {
        if !self.exhausted {
            self.failing = self.current();
            self.untried = (self.simpler)(&self.failing);
            self.untried.reverse();
            self.exhausted = self.untried.is_empty();
        }
        !self.exhausted
    }

    fn complicate(&mut self) -> bool {
        let changed = self.untried.pop().is_some();
        self.exhausted = self.untried.is_empty();
        changed
    }
}
