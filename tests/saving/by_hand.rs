//! Settings as a designer types them.

use super::fixtures;
use super::forms::Settings;
use hitsense::bullet::{BulletSettings, Drag};
use hitsense::gun::{FireMode, GunSettings};
use hitsense::vision::{AwarenessSettings, CrowdSettings};
use hitsense::{Angle, Vec3};

#[test]
fn what_is_left_out_takes_the_default_that_version_1_had() {
    let empty = "(guns: [()], bullets: [()], materials: [()], swings: [()], visions: [()], \
        crowds: [()], fans: [()], near_misses: [()], \
        weapons: [(capsules: [(from: (0, 0, 0), to: (1, 0, 0))])])";
    let [empty, defaults] = [empty, fixtures::text("defaults")].map(ron::from_str::<Settings>);
    assert_eq!(empty.unwrap(), defaults.unwrap());
}

#[test]
fn numbers_may_be_whole_and_fields_in_any_order() {
    let ron = "#![enable(implicit_some)]
        (
            // A shotgun.
            guns: [(spread_half_angle: Degrees(4), mode: Burst(2), spare: 24, reload_seconds: 3)],
            bullets: [(drag: G1(coefficient: 0.1), gravity: (0, -10, 0))],
            crowds: [(awareness: (forget_after: None))],
        )";
    let json = r#"{
        "guns": [{
            "spread_half_angle": {"Degrees": 4}, "mode": {"Burst": 2}, "spare": 24,
            "reload_seconds": 3
        }],
        "bullets": [{"drag": {"G1": {"coefficient": 0.1}}, "gravity": [0, -10, 0]}],
        "crowds": [{"awareness": {"forget_after": null}}]
    }"#;
    let gun = GunSettings::default().mode(FireMode::Burst(2)).spare(Some(24)).reload_seconds(3.0);
    let bullet = BulletSettings::default().drag(Drag::G1 { coefficient: 0.1 });
    let awareness = AwarenessSettings::default().forget_after(None);
    let expected = Settings {
        guns: vec![gun.spread_half_angle(Angle::degrees(4.0))],
        bullets: vec![bullet.gravity(Vec3::new(0.0, -10.0, 0.0))],
        crowds: vec![CrowdSettings::default().awareness(awareness)],
        ..Settings::default()
    };
    assert_eq!(ron::from_str::<Settings>(ron).unwrap(), expected);
    assert_eq!(serde_json::from_str::<Settings>(json).unwrap(), expected);
}

#[test]
fn a_mistake_is_named() {
    for (text, message) in [
        (r#"{"guns": [{"magasine": 5}]}"#, "unknown field `magasine`"),
        (r#"{"guns": [{"magazine": 0}]}"#, "magazine is 0, but must be 1 or more at line 1"),
        (r#"{"guns": [{"magazine": 5, "magazine": 6}]}"#, "duplicate field `magazine`"),
        (r#"{"fans": [{"half_angle": {"Degrees": 200}}]}"#, "half_angle is 200, but must be from"),
        (r#"{"bullets": [{"drag": {"G7": {"coefficient": -0.2}}}]}"#, "coefficient is -0.2, but"),
        (r#"{"bullets": [{"capacity": 99999999}]}"#, "beyond the limit MAX_CAPACITY"),
        (r#"{"crowds": [{"awareness": {"calm_at": 0.5}}]}"#, "calm_at is 0.5, but must be zero"),
        (r#"{"visions": [{"zones": []}]}"#, "the number of zones is 0"),
        (r#"{"weapons": [{"capsules": []}]}"#, "the number of capsules is 0"),
    ] {
        let error = serde_json::from_str::<Settings>(text).unwrap_err().to_string();
        assert!(error.contains(message), "{text} gives {error}");
    }
}

#[test]
fn an_angle_needs_its_unit() {
    assert!(ron::from_str::<Angle>("60").is_err() && serde_json::from_str::<Angle>("60").is_err());
}

#[test]
fn an_angle_is_saved_in_round_degrees_where_that_loses_nothing() {
    for hundredths in 0..=18_000 {
        let degrees = hundredths as f32 / 100.0;
        let saved = ron::to_string(&Angle::degrees(degrees)).unwrap();
        assert_eq!(saved, format!("Degrees({degrees:?})"));

        let odd = Angle::radians(Angle::degrees(degrees).to_radians().next_up());
        assert_eq!(ron::from_str(&ron::to_string(&odd).unwrap()), Ok(odd));
    }
}
