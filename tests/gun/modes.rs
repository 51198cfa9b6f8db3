//! What a pull of the trigger does in each mode, at 600 rounds a minute.

use super::kit::Bench;
use hitsense::gun::GunAction::{BeganReload, Fired, Reloaded};
use hitsense::gun::{FireMode, GunSettings};

fn in_mode(mode: FireMode) -> GunSettings {
    GunSettings::default().mode(mode)
}

#[test]
fn automatic_fire_stops_on_release() {
    for mut bench in Bench::each(in_mode(FireMode::Automatic)) {
        bench.hold(0.25).rest(1.0).fired_at([0.0, 0.1, 0.2]);
    }
}

#[test]
fn single_fire_needs_a_new_pull_for_each_shot() {
    for mut bench in Bench::each(in_mode(FireMode::Single)) {
        bench.hold(1.0).rest(0.03).hold(1.0).fired_at([0.0, 1.03]);
    }
}

#[test]
fn an_early_pull_fires_when_the_gun_is_ready_only_if_it_is_still_held() {
    for mode in [FireMode::Automatic, FireMode::Single, FireMode::Burst(1)] {
        for mut bench in Bench::each(in_mode(mode)) {
            bench.hold(0.02).rest(0.02).hold(0.02).rest(0.94).fired_at([0.0]);
            bench.hold(0.02).rest(0.02).hold(0.1).fired_at([0.0, 1.0, 1.1]);
        }
    }
}

#[test]
fn a_burst_is_whole_however_short_or_long_the_pull() {
    for mut bench in Bench::each(in_mode(FireMode::Burst(3))) {
        bench.hold(0.01).rest(0.99).hold(5.0).fired_at([0.0, 0.1, 0.2, 1.0, 1.1, 1.2]);
    }
}

#[test]
fn a_pull_that_is_made_and_held_during_a_burst_starts_the_next() {
    for mut bench in Bench::each(in_mode(FireMode::Burst(2))) {
        bench.hold(0.02).rest(0.02).hold(2.0).fired_at([0.0, 0.1, 0.2, 0.3]);
    }
}

#[test]
fn a_burst_does_not_go_on_after_a_reload() {
    for mut bench in Bench::each(in_mode(FireMode::Burst(3)).magazine(2)) {
        bench.hold(5.0).did(&[(Fired, 0.0), (Fired, 0.1), (BeganReload, 0.1), (Reloaded, 2.1)]);
    }
    for mut bench in Bench::each(in_mode(FireMode::Burst(3))) {
        assert!(bench.hold(0.05).gun.reload());
        bench.hold(5.0).did(&[(Fired, 0.0), (Reloaded, 2.05)]);
    }
}

#[test]
fn a_change_of_mode_ends_a_burst_and_keeps_the_rounds_and_the_wait() {
    for mut bench in Bench::each(in_mode(FireMode::Burst(5))) {
        bench.hold(0.05).gun.set_settings(in_mode(FireMode::Burst(5)).pellets(2)).unwrap();
        bench.rest(0.1).gun.set_settings(in_mode(FireMode::Single)).unwrap();
        bench.hold(2.0).fired_at([0.0, 0.1, 0.2]);
        assert_eq!(bench.gun.rounds(), 27);
    }
}

#[test]
fn the_next_burst_waits_for_the_pause() {
    for mut bench in Bench::each(in_mode(FireMode::Burst(2)).burst_pause(0.5)) {
        bench.hold(0.15).rest(0.1).hold(2.0).fired_at([0.0, 0.1, 0.6, 0.7]);
    }
    for mut bench in Bench::each(in_mode(FireMode::RepeatingBurst(2)).burst_pause(0.5)) {
        bench.hold(1.25).rest(2.0).fired_at([0.0, 0.1, 0.6, 0.7, 1.2, 1.3]);
    }
    for mut bench in Bench::each(in_mode(FireMode::Automatic).burst_pause(0.5)) {
        bench.hold(0.25).fired_at([0.0, 0.1, 0.2]);
    }
}
