//! Magazines and spare rounds, at 600 rounds a minute and two seconds a reload.

use super::kit::{Bench, MILLISECOND};
use hitsense::gun::GunAction::{BeganReload, Clicked, Fired, Reloaded};
use hitsense::gun::{Gun, GunSettings};
use support::near::assert_near;

fn holding(magazine: u32, spare: Option<u32>) -> GunSettings {
    GunSettings::default().magazine(magazine).spare(spare)
}

#[test]
fn a_held_trigger_fires_through_reloads_and_then_clicks_once() {
    for mut bench in Bench::each(holding(2, Some(1))) {
        let first = [(Fired, 0.0), (Fired, 0.1), (BeganReload, 0.1)];
        bench.hold(9.0).did(&[first, [(Reloaded, 2.1), (Fired, 2.1), (Clicked, 2.2)]].concat());
        assert_eq!((bench.gun.rounds(), bench.gun.spare()), (0, Some(0)));
    }
}

#[test]
fn a_gun_that_does_not_reload_itself_clicks_once_a_pull() {
    for mut bench in Bench::each(holding(1, None).reload_when_empty(false)) {
        bench.hold(1.0).rest(1.0).hold(1.0).did(&[(Fired, 0.0), (Clicked, 0.1), (Clicked, 2.0)]);
    }
}

#[test]
fn a_reload_holds_fire_and_moves_rounds_only_as_it_finishes() {
    for mut bench in Bench::each(holding(30, Some(10))) {
        assert!(bench.hold(0.15).gun.reload());
        assert_near(bench.hold(1.5).gun.reload_remaining().unwrap(), 0.5, MILLISECOND);
        assert_eq!((bench.gun.rounds(), bench.gun.spare()), (28, Some(10)));
        bench.hold(0.55).did(&[(Fired, 0.0), (Fired, 0.1), (Reloaded, 2.15), (Fired, 2.15)]);
        assert_eq!((bench.gun.rounds(), bench.gun.spare()), (29, Some(8)));
        assert_eq!(bench.gun.reload_remaining(), None);
    }
}

#[test]
fn a_cancelled_reload_loses_nothing_and_the_gun_fires_at_once() {
    for mut bench in Bench::each(holding(30, Some(10))) {
        assert!(bench.hold(0.05).gun.reload());
        assert!(bench.rest(1.95).gun.cancel_reload());
        assert!(!bench.gun.cancel_reload());
        bench.hold(0.05).rest(5.0).fired_at([0.0, 2.0]);
        assert_eq!((bench.gun.rounds(), bench.gun.spare()), (28, Some(10)));
    }
}

#[test]
fn an_empty_gun_whose_reload_was_cancelled_starts_again_on_the_next_pull() {
    for mut bench in Bench::each(holding(1, None)) {
        assert!(bench.hold(1.0).gun.cancel_reload());
        bench.rest(4.0).hold(0.1).rest(3.0);
        bench.did(&[(Fired, 0.0), (BeganReload, 0.0), (BeganReload, 5.0), (Reloaded, 7.0)]);
    }
}

#[test]
fn a_reload_starts_only_if_it_would_add_rounds() {
    let mut gun = Gun::new(holding(6, Some(0))).unwrap();
    gun.set_rounds(2).unwrap();
    assert!(!gun.reload(), "with no spare rounds");
    gun.set_spare(None);
    assert!(gun.reload());
    assert!(!gun.reload(), "while reloading");
    gun.step(false, 3.0, &mut Vec::new()).unwrap();
    assert_eq!((gun.rounds(), gun.spare()), (6, None));
    assert!(!gun.reload(), "when full");
}

#[test]
fn an_instant_reload_does_not_beat_the_rate_of_fire() {
    for mut bench in Bench::each(holding(1, None).reload_seconds(0.0)) {
        let cycle = |time| [(Fired, time), (BeganReload, time), (Reloaded, time)];
        bench.hold(0.25).did([0.0, 0.1, 0.2].map(cycle).as_flattened());
    }
}
