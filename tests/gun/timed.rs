//! Presses and releases at their own fractions of a step.

use hitsense::gun::{FireMode, Gun, GunAction, GunSettings, TriggerInput};
use support::near::assert_near;

/// The fractions at which a gun of 600 rounds a minute fires in one step.
fn shots(mode: FireMode, inputs: &[TriggerInput], seconds: f32) -> Vec<f32> {
    let mut gun = Gun::new(GunSettings::default().mode(mode).rounds_per_minute(600.0)).unwrap();
    let mut events = Vec::new();
    gun.step_timed(inputs, seconds, &mut events).unwrap();
    assert!(events.iter().all(|event| event.kind == GunAction::Fired));
    events.iter().map(|event| event.fraction).collect()
}

#[test]
fn a_tap_within_a_step_fires_one_round_when_it_was_pressed() {
    let tap = [TriggerInput::press(0.2), TriggerInput::release(0.6)];
    for mode in [FireMode::Automatic, FireMode::Single] {
        assert_eq!(shots(mode, &tap, 0.05), [0.2]);
    }
}

#[test]
fn an_automatic_fires_from_each_press_to_its_release() {
    let pulls = [0.05, 0.3, 0.62, 0.75]
        .chunks(2)
        .flat_map(|pull| [TriggerInput::press(pull[0]), TriggerInput::release(pull[1])]);
    let fired = shots(FireMode::Automatic, &Vec::from_iter(pulls), 1.0);
    assert_eq!(fired.len(), 5, "{fired:?}");
    for (got, expected) in fired.into_iter().zip([0.05, 0.15, 0.25, 0.62, 0.72]) {
        assert_near(got, expected, 1e-6);
    }
}

#[test]
fn inputs_that_are_out_of_order_or_out_of_the_step_change_nothing() {
    let mut gun = Gun::new(GunSettings::default()).unwrap();
    let before = gun.clone();
    for second in [0.1, 1.5, f32::NAN] {
        let inputs = [TriggerInput::press(0.2), TriggerInput::release(second)];
        let error = gun.step_timed(&inputs, 0.1, &mut Vec::new()).unwrap_err();
        assert!(
            error.to_string().contains("a trigger input's fraction") && gun == before,
            "{error}"
        );
    }
}
