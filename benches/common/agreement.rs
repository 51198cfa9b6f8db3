//! Checks that a race is between two ways of getting the same answers.

/// Panics unless two lists of answers are the same but for `allowed`, a share of them. The peers
/// lose a few grazing hits to `f32` rounding.
pub fn assert_agree<T>(
    what: &str,
    ours: &[T],
    theirs: &[T],
    allowed: f64,
    same: impl Fn(&T, &T) -> bool,
) {
    assert_eq!(ours.len(), theirs.len(), "{what}");
    let different = ours.iter().zip(theirs).filter(|(ours, theirs)| !same(ours, theirs)).count();
    assert!(
        different as f64 <= allowed * ours.len() as f64,
        "{what}: {different} of {} answers differ",
        ours.len()
    );
}

/// Whether two fractions are both misses, or within a thousandth.
pub fn same_fraction(ours: &Option<f32>, theirs: &Option<f32>) -> bool {
    ours.zip(*theirs).map_or(ours == theirs, |(ours, theirs)| (ours - theirs).abs() < 1e-3)
}
