//! Any gun, under any sequence of trigger and reload.

use super::kit::{Bench, MILLISECOND, RATES};
use hitsense::gun::{FireMode, GunAction, GunSettings};
use proptest::prop_oneof;
use proptest::strategy::{Just, Strategy};
use support::scale::scaled;
use support::{any, arbitrary, for_all};

fn any_gun() -> impl Strategy<Value = GunSettings> {
    let mode = prop_oneof![
        Just(FireMode::Automatic),
        Just(FireMode::Single),
        (1..=5_u32).prop_map(FireMode::Burst)
    ];
    (mode, any::scale(60.0, 6000.0), 1..=12_u32, 0..60_u32, any::range(-0.1, 1.0), any::chance(0.6))
        .prop_map(|(mode, rate, magazine, spare, reload, when_empty)| {
            GunSettings::default()
                .mode(mode)
                .rounds_per_minute(rate)
                .magazine(magazine)
                .spare(Some(spare))
                .reload_seconds(reload.max(0.0))
                .reload_when_empty(when_empty)
        })
}

#[derive(Clone, Copy, Debug)]
enum Reload {
    Start,
    Cancel,
}

arbitrary! {
    /// One thing that is done, and the time that then passes.
    struct Handling {
        reload: Option<Reload> = any::sometimes(
            0.625,
            None,
            any::one_of([Reload::Start, Reload::Start, Reload::Cancel].map(Some)),
        ),
        is_held: bool = any::chance(0.6),
        seconds: f32 = any::scale(0.002, 1.5),
    }
}

fn handle(bench: &mut Bench, handling: &Handling) {
    match handling.reload {
        Some(Reload::Start) => _ = bench.gun.reload(),
        Some(Reload::Cancel) => _ = bench.gun.cancel_reload(),
        None => {}
    }
    bench.run(handling.is_held, handling.seconds.into());
}

#[test]
fn rounds_are_conserved_and_the_rate_of_fire_is_never_beaten() {
    let mut all_shots = 0;
    let script = any::many(60..=60, any::of::<Handling>());
    for_all!(2000, [script = script, settings = any_gun(), rate = any::scale(0.5, 240.0)], {
        let issued = settings.magazine + settings.spare.unwrap();
        let mut bench = Bench::new(settings.clone(), rate.into());
        let mut shots = Vec::new();
        for handling in &script {
            handle(&mut bench, handling);
            assert!(bench.log.is_sorted_by(|one, next| one.1 <= next.1), "{:?}", bench.log);
            let fired = bench.log.drain(..).filter(|event| event.0 == GunAction::Fired);
            shots.extend(fired.map(|event| event.1));
            let gun = &bench.gun;
            assert_eq!(shots.len() as u32 + gun.rounds() + gun.spare().unwrap(), issued, "{gun:?}");
            assert!(gun.rounds() <= settings.magazine, "{gun:?}");
            assert!(gun.reload_remaining().is_none_or(|left| left >= 0.0), "{gun:?}");
        }
        let interval = 60.0 / f64::from(settings.rounds_per_minute) - MILLISECOND / 100.0;
        assert!(shots.windows(2).all(|pair| pair[1] - pair[0] >= interval), "{settings:?}");
        all_shots += shots.len();
    });
    assert!(all_shots > scaled(30_000), "only {all_shots} shots");
}

#[test]
fn the_same_handling_gives_the_same_events_at_any_step_rate() {
    for_all!(300, [script = any::many(40..=40, any::of::<Handling>()), settings = any_gun()], {
        let run = |rate| {
            let mut bench = Bench::new(settings.clone(), rate);
            script.iter().for_each(|handling| handle(&mut bench, handling));
            bench
        };
        let in_single_steps = run(0.1);
        RATES.into_iter().for_each(|rate| run(rate).did(&in_single_steps.log));
    });
}
