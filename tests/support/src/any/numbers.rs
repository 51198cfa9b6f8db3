//! Numbers that shrink to 0 or 1, or else to few decimal places.

use super::drawn::{Drawn, before};

/// Uniform from `low` to `high`. Shrinks toward 0.
pub fn range(low: f32, high: f32) -> Drawn<f32> {
    Drawn::new(move |random| random.range(low, high), move |&value| rounder(value, 0.0, low, high))
}

/// Uniform in 0..1.
pub fn unit() -> Drawn<f32> {
    range(0.0, 1.0)
}

/// From `low` to `high`, with every order of magnitude equally likely. Shrinks toward 1.
pub fn scale(low: f32, high: f32) -> Drawn<f32> {
    Drawn::new(move |random| random.scale(low, high), move |&value| rounder(value, 1.0, low, high))
}

/// A seed for the closure that a sampler under test takes its randomness from.
pub fn seed() -> Drawn<u64> {
    Drawn::new(|random| random.below(u32::MAX as usize) as u64, |seed| before(seed, 0..8))
}

/// `simplest`, and then `value` rounded ever more finely, as far as they are from `low` to `high`.
pub(super) fn rounder(value: f32, simplest: f32, low: f32, high: f32) -> Vec<f32> {
    let steps = [100.0, 10.0, 1.0, 0.5, 0.1, 0.01, 0.001, 0.0001];
    // Adding 0 turns -0 into 0.
    let rounded = steps.map(|step| ((f64::from(value) / step).round() * step + 0.0) as f32);
    let within = rounded.into_iter().filter(|each| (low..=high).contains(each));
    before(&value, [simplest.clamp(low, high)].into_iter().chain(within))
}
