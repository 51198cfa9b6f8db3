//! How long the seeded tests run.

/// `count` times the environment variable `HITSENSE_SCALE`, which is 1 unless it is set.
pub fn scaled(count: usize) -> usize {
    let scale = std::env::var("HITSENSE_SCALE");
    count * scale.map_or(1, |text| text.parse().expect("HITSENSE_SCALE is a whole number"))
}
