//! Any gun, under any sequence of trigger and reload.

use super::kit::{Bench, MILLISECOND, RATES};
use hitsense::gun::{FireMode, GunAction, GunSettings};
use oracle::Random;
use support::scale::scaled;

fn any_gun(random: &mut Random) -> GunSettings {
    let burst = FireMode::Burst(1 + random.below(5) as u32);
    GunSettings::default()
        .mode([FireMode::Automatic, FireMode::Single, burst][random.below(3)])
        .rounds_per_minute(random.scale(60.0, 6000.0))
        .magazine(1 + random.below(12) as u32)
        .spare(Some(random.below(60) as u32))
        .reload_seconds(random.range(-0.1, 1.0).max(0.0))
        .reload_when_empty(random.chance(0.6))
}

/// Does one random thing, and then lets some time pass.
fn handle(bench: &mut Bench, random: &mut Random) {
    match random.below(8) {
        0 | 1 => _ = bench.gun.reload(),
        2 => _ = bench.gun.cancel_reload(),
        _ => {}
    }
    bench.run(random.chance(0.6), random.scale(0.002, 1.5).into());
}

#[test]
fn rounds_are_conserved_and_the_rate_of_fire_is_never_beaten() {
    let (mut random, mut all_shots) = (Random::new(1), 0);
    for _ in 0..scaled(2000) {
        let settings = any_gun(&mut random);
        let issued = settings.magazine + settings.spare.unwrap();
        let mut bench = Bench::new(settings.clone(), random.scale(0.5, 240.0).into());
        let mut shots = Vec::new();
        for _ in 0..60 {
            handle(&mut bench, &mut random);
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
    }
    assert!(all_shots > scaled(30_000), "only {all_shots} shots");
}

#[test]
fn the_same_handling_gives_the_same_events_at_any_step_rate() {
    for seed in 0..scaled(300) as u64 {
        let run = |rate| {
            let mut random = Random::new(seed);
            let mut bench = Bench::new(any_gun(&mut random), rate);
            (0..40).for_each(|_| handle(&mut bench, &mut random));
            bench
        };
        let in_single_steps = run(0.1);
        RATES.into_iter().for_each(|rate| run(rate).did(&in_single_steps.log));
    }
}
