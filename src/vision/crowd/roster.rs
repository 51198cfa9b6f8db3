//! A step's observers in order, and which of them look in it.

use alloc::vec::Vec;
use core::ops::Range;

use super::table::{PairTable, Turn};
use crate::base::check;
use crate::base::error::Result;
use crate::geometry::transform::DTransform;
use crate::vision::look::Observer;

/// The golden ratio's fraction, whose multiples spread any number of phases evenly.
const GOLDEN: f64 = 0.618_033_988_749_894_9;

/// People in order, each with their place in the game's list.
#[derive(Clone, Debug)]
pub(super) struct Order<Who>(pub Vec<(Who, u32)>);

impl<Who: Copy + Ord> Order<Who> {
    /// The list seldom changes between steps, so the last order is tried first.
    pub fn sort<T>(&mut self, list: &[T], who: impl Fn(&T) -> Who) -> Result<()> {
        check::capacity("the number of observers or targets", list.len())?;
        let order = &mut self.0;
        if order.len() == list.len()
            && order.iter().all(|&(name, place)| who(&list[place as usize]) == name)
        {
            return Ok(());
        }
        order.clear();
        order.extend(list.iter().map(who).zip(0..));
        order.sort_unstable();
        let repeats = order.windows(2).filter(|pair| pair[0].0 == pair[1].0).count();
        check::that(
            repeats == 0,
            "the number of repeated observers or targets",
            repeats as f64,
            "zero",
        )
        .inspect_err(|_| order.clear())
    }
}

#[derive(Clone, Debug)]
pub(super) struct Looker {
    /// The place in the game's list.
    pub place: usize,
    pub transform: DTransform,
}

#[derive(Clone, Debug)]
pub(super) struct Roster<Who> {
    pub order: Order<Who>,
    /// One for each of `order`.
    pub turns: Vec<Turn>,
    /// Those whose turn it is to look, in order.
    pub lookers: Vec<Looker>,
}

impl<Who: Copy + Ord> Roster<Who> {
    pub fn new() -> Self {
        Self { order: Order(Vec::new()), turns: Vec::new(), lookers: Vec::new() }
    }

    pub fn call(&mut self, observers: &[Observer<Who>]) -> Result<()> {
        self.order.sort(observers, |observer| observer.who)
    }

    /// Gives each observer a turn for this `span` of the clock, and says whether any has an interval.
    pub fn choose_lookers(
        &mut self,
        observers: &[Observer<Who>],
        table: &PairTable<Who>,
        span: &Range<f64>,
    ) -> Result<bool> {
        self.turns.clear();
        self.turns.resize(observers.len(), Turn::Asleep);
        self.lookers.clear();
        let mut has_intervals = false;
        for (rank, &(who, place)) in self.order.0.iter().enumerate() {
            let (place, observer) = (place as usize, &observers[place as usize]);
            if observer.asleep {
                continue;
            }
            check::amount("interval", observer.interval)?;
            let (transform, interval) = (observer.eye.transform()?, f64::from(observer.interval));
            let round = |time: f64| libm::floor(time / interval + rank as f64 * GOLDEN);
            let is_due = interval <= span.end - span.start
                || round(span.start) != round(span.end)
                || table.entries_of(who).any(|entry| entry.waited > 0);
            has_intervals |= interval > 0.0;
            self.turns[rank] = if is_due { Turn::Looking } else { Turn::Waiting };
            self.lookers.extend(is_due.then_some(Looker { place, transform }));
        }
        Ok(has_intervals)
    }
}
