//! How long each system takes, with the game's own code around it.

use std::fmt;
use std::time::{Duration, Instant};

#[derive(Default)]
pub struct Timings {
    rows: Vec<Row>,
    steps: u32,
}

#[derive(Default)]
struct Row {
    name: &'static str,
    this_step: Duration,
    total: Duration,
    worst: Duration,
}

impl Timings {
    pub fn time<T>(&mut self, name: &'static str, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        let this_step = start.elapsed();
        match self.rows.iter_mut().find(|row| row.name == name) {
            Some(row) => row.this_step += this_step,
            None => self.rows.push(Row { name, this_step, ..Row::default() }),
        }
        result
    }

    /// Gives the number of steps so far.
    pub fn end_step(&mut self) -> u32 {
        for row in &mut self.rows {
            let spent = std::mem::take(&mut row.this_step);
            (row.total, row.worst) = (row.total + spent, row.worst.max(spent));
        }
        self.steps += 1;
        self.steps
    }
}

impl fmt::Display for Timings {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let build = if cfg!(debug_assertions) { " (a debug build: try --release)" } else { "" };
        writeln!(formatter, "microseconds a step, over {} steps{build}", self.steps)?;
        writeln!(formatter, "  {:8}{:>9}{:>9}", "", "mean", "worst")?;
        for Row { name, total, worst, .. } in &self.rows {
            let [total, worst] = [total, worst].map(|time| time.as_secs_f64() * 1e6);
            writeln!(formatter, "  {name:8}{:9.2}{worst:9.1}", total / f64::from(self.steps))?;
        }
        Ok(())
    }
}
