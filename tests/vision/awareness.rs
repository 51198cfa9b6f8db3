//! The meter, its levels and its memory.

use super::kit::*;
use hitsense::vision::Alertness::{Alerted, Suspicious, Unaware};
use hitsense::vision::AwarenessChange::{self, Fell, Forgot, Rose};
use hitsense::vision::{
    Awareness, AwarenessSettings, BodyPoint, Observer, Occluder, Sight, Target,
};
use hitsense::{Scene, Vec3};

const RATES: [u16; 6] = [1, 10, 30, 60, 144, 240];

/// Suspicious from 0.3 to 0.1, alerted down to 0.5, and draining 0.2 a second after 2 s.
fn meter() -> Awareness {
    Awareness::new(AwarenessSettings::default()).unwrap()
}

/// The changes and their times, when `sight_at` gives the sight as each step ends.
fn watch(
    awareness: &mut Awareness,
    rate: u16,
    seconds: u16,
    sight_at: impl Fn(f32) -> Sight,
) -> Vec<(AwarenessChange, f32)> {
    let (mut log, mut events, steps) = (Vec::new(), Vec::new(), f32::from(rate));
    for step in (0..rate * seconds).map(f32::from) {
        awareness.step(&sight_at((step + 1.0) / steps), steps.recip(), &mut events).unwrap();
        log.extend(events.iter().map(|event| (event.kind, (step + event.fraction) / steps)));
    }
    log
}

/// In view, filling at `rate`, during each of these spans of seconds.
fn glimpses(rate: f32, spans: &[(f32, f32)]) -> impl Fn(f32) -> Sight {
    move |time| match spans.iter().any(|&(start, end)| start < time && time <= end) {
        true => Sight::of(Vec3::X * time, rate),
        false => Sight::UNSEEN,
    }
}

#[track_caller]
fn assert_story(
    settings: AwarenessSettings,
    sight_at: impl Fn(f32) -> Sight,
    story: &[(AwarenessChange, f32)],
) {
    for rate in RATES {
        let log = watch(&mut Awareness::new(settings.clone()).unwrap(), rate, 40, &sight_at);
        assert!(log.iter().map(|it| it.0).eq(story.iter().map(|it| it.0)), "at {rate}: {log:?}");
        log.iter().zip(story).for_each(|(got, expected)| assert_close(got.1, expected.1));
    }
}

#[test]
fn every_change_comes_at_the_same_time_at_any_rate() {
    let story = [
        (Rose(Suspicious), 0.75),
        (Rose(Alerted), 2.5),
        (Fell(Suspicious), 7.5),
        (Fell(Unaware), 9.5),
        (Forgot, 23.0),
    ];
    assert_story(AwarenessSettings::default(), glimpses(0.4, &[(0.0, 3.0)]), &story);
}

#[test]
fn a_meter_that_wavers_between_two_thresholds_changes_nothing() {
    // It reaches 0.4, drains to 0.2, and fills to 0.6.
    let story = [(Rose(Suspicious), 0.75), (Fell(Unaware), 9.5)];
    let never = AwarenessSettings::default().forget_after(None);
    assert_story(never.clone(), glimpses(0.4, &[(0.0, 1.0), (4.0, 5.0)]), &story);
    // It is full, drains to 0.6, and fills again.
    let story = [
        (Rose(Suspicious), 0.15),
        (Rose(Alerted), 0.5),
        (Fell(Suspicious), 10.5),
        (Fell(Unaware), 12.5),
    ];
    assert_story(never, glimpses(2.0, &[(0.0, 1.0), (5.0, 6.0)]), &story);
}

#[test]
fn glimpses_add_up_while_the_drain_is_delayed() {
    let settings = AwarenessSettings::default().drain_rate(0.0).forget_after(None);
    let story = [(Rose(Suspicious), 0.75), (Rose(Alerted), 4.5)];
    assert_story(settings, glimpses(0.4, &[(0.0, 1.0), (2.0, 3.0), (4.0, 5.0)]), &story);
    let mut awareness = meter();
    watch(&mut awareness, 10, 4, glimpses(0.4, &[(0.0, 1.0), (2.0, 3.0)]));
    assert_close(awareness.meter(), 0.8);
}

#[test]
fn forgetting_calms_an_observer_whose_meter_has_not_drained() {
    let settings = AwarenessSettings::default().forget_after(Some(2.5));
    let story = [
        (Rose(Suspicious), 0.15),
        (Rose(Alerted), 0.5),
        (Fell(Suspicious), 3.5),
        (Fell(Unaware), 3.5),
        (Forgot, 3.5),
    ];
    assert_story(settings, glimpses(2.0, &[(0.0, 1.0)]), &story);
}

#[test]
fn one_long_step_gives_every_change_in_order() {
    let (mut awareness, mut events) = (meter(), Vec::new());
    awareness.step(&Sight::of(Vec3::X, 1.0), 50.0, &mut events).unwrap();
    assert_eq!((events.len(), awareness.meter(), awareness.alertness()), (2, 1.0, Alerted));
    awareness.step(&Sight::UNSEEN, 50.0, &mut events).unwrap();
    let expected = [(Fell(Suspicious), 0.09), (Fell(Unaware), 0.13), (Forgot, 0.4)];
    assert!(events.iter().map(|event| event.kind).eq(expected.map(|it| it.0)), "{events:?}");
    events.iter().zip(expected).for_each(|(event, (_, at))| assert_close(event.fraction, at));
    assert_eq!((awareness.meter(), awareness.alertness()), (0.0, Unaware));
}

#[test]
fn the_last_sight_is_kept_until_it_is_forgotten() {
    let mut awareness = meter();
    assert_eq!(awareness.last_known(), None);
    watch(&mut awareness, 30, 21, glimpses(0.01, &[(0.0, 2.0)]));
    let last = awareness.last_known().unwrap();
    assert_eq!(last.position, Vec3::X * 2.0);
    assert_close(last.seconds_ago, 19.0);
    assert_eq!(watch(&mut awareness, 30, 2, |_| Sight::UNSEEN).len(), 1);
    assert_eq!(awareness.last_known(), None);
}

fn sight_of(point: Vec3) -> Sight {
    let (body, vision) = ([BodyPoint::new(point, 1.0)], guard_vision());
    Observer::new(0, EYE, &vision)
        .look(&Scene::<()>::new(), &Target::new(1, &body), |_| Occluder::Opaque)
}

#[test]
fn an_instant_zone_alerts_at_the_start_of_the_step() {
    let log = watch(&mut meter(), 10, 1, |_| sight_of(Vec3::X * -0.3));
    assert_eq!(log, [(Rose(Suspicious), 0.0), (Rose(Alerted), 0.0)]);
}

#[test]
fn a_runner_is_detected_within_a_step_of_the_same_time_at_any_rate() {
    // No step ends exactly on the edge of a zone, where rounding would decide.
    for start in (0..40u8).map(|start| 21.001 + f32::from(start) * 0.07) {
        // At 8 m/s, he gains 0.625 in the slow zone and needs 0.1875 s of the fast one.
        let expected = (start - 10.0) / 8.0 + 0.1875;
        for rate in &RATES[1..] {
            let log =
                watch(&mut meter(), *rate, 2, |time| sight_of(Vec3::X * (start - 8.0 * time)));
            assert_eq!(log[1].0, Rose(Alerted));
            assert!((log[1].1 - expected).abs() * f32::from(*rate) <= 1.0, "{log:?} at {rate}");
        }
    }
}

#[test]
fn a_bad_step_is_refused_and_an_empty_one_is_harmless() {
    let (mut awareness, mut events) = (meter(), Vec::new());
    let good = Sight::of(Vec3::X, 0.5);
    awareness.step(&good, 1.0, &mut events).unwrap();
    let before = (awareness.clone(), events.clone());
    let sights =
        [Sight::of(Vec3::NAN, 1.0), Sight::of(Vec3::X, -1.0), Sight::of(Vec3::X, f32::NAN)];
    let steps = [-1.0, f32::NAN, 61.0].map(|seconds| (good, seconds));
    for (sight, seconds) in sights.map(|sight| (sight, 0.1)).into_iter().chain(steps) {
        assert!(awareness.step(&sight, seconds, &mut events).is_err(), "{sight:?} {seconds}");
        assert_eq!((&awareness, &events), (&before.0, &before.1));
    }
    awareness.step(&good, 0.0, &mut events).unwrap();
    assert_eq!((&awareness, events.len()), (&before.0, 0));
    awareness.step(&sight_of(Vec3::ZERO), 0.0, &mut events).unwrap();
    assert_eq!((events[0].kind, events[0].fraction), (Rose(Alerted), 0.0));
}

#[test]
fn bad_settings_are_refused_by_name() {
    let good = AwarenessSettings::default;
    for (field, settings) in [
        ("suspicious_at", good().suspicious_at(1.5)),
        ("calm_at", good().calm_at(0.3)),
        ("stand_down_at", good().stand_down_at(1.0)),
        ("drain_delay", good().drain_delay(-1.0)),
        ("drain_rate", good().drain_rate(f32::NAN)),
        ("forget_after", good().forget_after(Some(-1.0))),
    ] {
        assert!(Awareness::new(settings).unwrap_err().to_string().contains(field), "{field}");
    }
}
