//! Fire that closes in.

use hitsense::aim::{Pacing, PacingSettings};
use support::near::assert_near;

/// The radius at each of some times, for a player who is in the open, hides, and then peeks.
fn radii(rate: u16) -> Vec<Option<f32>> {
    let (mut pacing, mut radii) = (Pacing::new(PacingSettings::default()).unwrap(), Vec::new());
    for (second, exposure) in [1.0, 1.0, 1.0, 0.0, 0.0, 0.5, 0.5, 0.5].into_iter().enumerate() {
        for step in 0..rate {
            pacing.step(exposure, 1.0 / f32::from(rate)).unwrap();
            let fraction = 0.4 * f32::from(rate) - f32::from(step);
            if (0.0..1.0).contains(&fraction) && radii.len() == second {
                radii.push(pacing.miss_radius(fraction));
            }
        }
    }
    radii
}

#[test]
fn it_closes_in_while_exposed_and_opens_out_in_cover_at_any_step_rate() {
    let expected =
        [Some(2.7), Some(1.95), None, Some(1.65), Some(2.025), Some(2.1), Some(1.725), None];
    for radii in [1, 7, 144].map(radii) {
        assert_eq!(radii.len(), expected.len());
        for (got, expected) in radii.into_iter().zip(expected) {
            assert_near(got.unwrap_or(-1.0), expected.unwrap_or(-1.0), 1e-5);
        }
    }
}
