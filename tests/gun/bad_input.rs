//! Bad values are refused by name, and change nothing.

use hitsense::gun::{FireMode, Gun, GunSettings, check_muzzle};
use hitsense::{Angle, Scene, Vec3};

#[test]
fn a_bad_setting_is_refused_by_name() {
    let good = GunSettings::default;
    let mut cases = vec![
        ("rounds_per_minute", good().rounds_per_minute(0.0)),
        ("rounds_per_minute", good().rounds_per_minute(60_001.0)),
        ("the shots in a burst", good().mode(FireMode::Burst(0))),
        ("magazine", good().magazine(0)),
        ("pellets", good().pellets(0)),
        ("pellets", good().pellets(u32::MAX)),
        ("spread_half_angle", good().spread_half_angle(Angle::degrees(181.0))),
    ];
    for bad in [-1.0, f32::NAN, f32::INFINITY] {
        cases.push(("rounds_per_minute", good().rounds_per_minute(bad)));
        cases.push(("reload_seconds", good().reload_seconds(bad)));
        cases.push(("spread_half_angle", good().spread_half_angle(Angle::degrees(bad))));
    }
    let mut gun = Gun::new(good()).unwrap();
    for (field, settings) in cases {
        for error in [Gun::new(settings.clone()).err(), gun.set_settings(settings).err()] {
            assert!(error.unwrap().to_string().starts_with(field), "{field}: {error:?}");
        }
    }
    assert_eq!(gun.settings(), &good());
}

#[test]
fn a_refused_call_leaves_the_gun_and_its_events_as_they_were() {
    let (mut gun, mut events) = (Gun::new(GunSettings::default()).unwrap(), Vec::new());
    gun.step(true, 0.15, &mut events).unwrap();
    let before = (gun.clone(), events.clone());
    for seconds in [-0.1, f32::NAN, f32::INFINITY, 61.0] {
        assert!(gun.step(false, seconds, &mut events).is_err());
    }
    assert!(gun.set_rounds(31).is_err());
    assert!(gun.set_settings(GunSettings::default().magazine(27)).is_err());
    assert_eq!((gun, events), before);
}

#[test]
fn the_most_extreme_gun_counts_without_overflow() {
    let settings = GunSettings::default().mode(FireMode::Burst(u32::MAX)).magazine(u32::MAX);
    let mut gun = Gun::new(settings.spare(Some(u32::MAX)).rounds_per_minute(1e-45)).unwrap();
    gun.step(true, 60.0, &mut Vec::new()).unwrap();
    assert!(gun.reload());
    gun.step(true, 60.0, &mut Vec::new()).unwrap();
    assert_eq!((gun.rounds(), gun.spare()), (u32::MAX, Some(u32::MAX - 1)));
}

#[test]
fn a_bad_eye_or_muzzle_is_refused() {
    let world = Scene::<()>::new();
    for bad in [Vec3::NAN, Vec3::INFINITY, Vec3::X * 1e8] {
        let name =
            |eye, muzzle| check_muzzle(&world, eye, muzzle, |_| true).unwrap_err().to_string();
        assert!(name(bad, Vec3::X).starts_with("eye") && name(Vec3::X, bad).starts_with("muzzle"));
    }
}
