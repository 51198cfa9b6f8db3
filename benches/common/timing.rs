//! Times several contestants in turn, so that drift in the machine's speed falls on all alike.

use std::hint::black_box;
use std::time::{Duration, Instant};

const LEAST_ROUNDS: usize = 5;
const LEAST_TIME: Duration = Duration::from_millis(500);

/// Does some work, and gives how long the part that counts took.
pub type Contestant<'a> = &'a mut dyn FnMut() -> Duration;

pub fn time<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    let result = black_box(work());
    let elapsed = start.elapsed();
    drop(result);
    elapsed
}

/// Each contestant's median time, in nanoseconds. Each runs twice in a row and the second run counts,
/// so that it is timed with its own data in the caches and not its rival's.
pub fn medians(contestants: &mut [Contestant]) -> Vec<f64> {
    let (mut times, start) = (vec![Vec::new(); contestants.len()], Instant::now());
    while times[0].len() < LEAST_ROUNDS || start.elapsed() < LEAST_TIME {
        for (contestant, times) in contestants.iter_mut().zip(&mut times) {
            contestant();
            times.push(contestant());
        }
    }
    let median = |mut times: Vec<Duration>| {
        times.sort();
        times[times.len() / 2].as_secs_f64() * 1e9
    };
    times.into_iter().map(median).collect()
}

/// Prints a line for each peer, with the times divided by the `count` of things done in a run.
pub fn race(row: &str, count: usize, ours: Contestant, peers: &mut [(&str, Contestant)]) {
    let names: Vec<&str> = peers.iter().map(|(name, _)| *name).collect();
    let mut contestants: Vec<Contestant> = vec![ours];
    contestants.extend(peers.iter_mut().map(|(_, peer)| &mut **peer as Contestant));
    let times = medians(&mut contestants);
    for (name, peer) in names.iter().zip(&times[1..]) {
        println!(
            "{row}\t{:.1}\t{name}\t{:.1}\t{:.2}",
            times[0] / count as f64,
            peer / count as f64,
            peer / times[0]
        );
    }
}

/// The rows that were asked for.
pub struct Wanted(Vec<String>);

impl Wanted {
    pub fn from_arguments() -> Self {
        Self(std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect())
    }

    pub fn has(&self, row: &str) -> bool {
        self.0.is_empty() || self.0.iter().any(|start| row.starts_with(start))
    }
}
