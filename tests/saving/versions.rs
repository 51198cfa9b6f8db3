//! Values that format 1 saved with no version still tell a later one.

use super::formats::Format;
use hitsense::aim::NearMissSettings;
use hitsense::bullet::{BulletSettings, Material};
use hitsense::gun::{FireMode, GunSettings};
use hitsense::melee::{SwingSettings, Weapon};
use hitsense::vision::{
    AwarenessSettings, CrowdSettings, FanSettings, Sight, Vision, VisionSettings,
};
use serde::{Serialize, de::DeserializeOwned};

const LATER: u8 = 99;

fn names_a_later_version<T: DeserializeOwned + std::fmt::Debug>() {
    let json = format!(r#"{{"version": {LATER}, "news": 1}}"#);
    let ron = format!("(version: {LATER}, news: 1)");
    for (format, file) in [(Format::Json, json), (Format::Ron, ron)] {
        let error = format.load::<T>(file.as_bytes()).unwrap_err();
        assert!(error.contains("version is 99, but this release reads version"), "{error}");
    }
}

#[test]
fn a_text_file_from_a_later_release_is_refused_by_its_version() {
    names_a_later_version::<GunSettings>();
    names_a_later_version::<BulletSettings>();
    names_a_later_version::<Material>();
    names_a_later_version::<SwingSettings>();
    names_a_later_version::<Weapon>();
    names_a_later_version::<VisionSettings>();
    names_a_later_version::<Vision>();
    names_a_later_version::<AwarenessSettings>();
    names_a_later_version::<CrowdSettings>();
    names_a_later_version::<FanSettings>();
    names_a_later_version::<Sight>();
    names_a_later_version::<NearMissSettings>();
}

/// `escape` has its escape value, so it is written as: the fields, the version, that value again in
/// `length` bytes, and `later`. With `good`'s value there it must load as `good`, in that version and
/// in version 1, and with a version to come it must not.
fn reads_the_escape<T>(escape: T, length: usize, later: &[u8], good: T, good_field: impl Serialize)
where
    T: Serialize + DeserializeOwned + PartialEq + std::fmt::Debug,
{
    let (file, field) = (Format::Postcard.save(&escape), Format::Postcard.save(&good_field));
    assert!(Format::Postcard.load::<T>(&file).is_err(), "format 1 refuses {escape:?}");
    let (fields, rest) = file.split_at(file.len() - later.len() - length - 1);
    let load =
        |version, later| Format::Postcard.load::<T>(&[fields, &[version], &field, later].concat());
    assert_eq!(load(rest[0], later).as_ref(), Ok(&good));
    assert_eq!(load(1, &[]), Ok(good));
    assert!(load(LATER, later).is_err());
}

#[test]
fn a_binary_file_has_its_version_after_the_escape() {
    macro_rules! check {
        ($($type:ident . $field:ident = $escape:expr $(, then $later:ident)*;)*) => {$({
            let (escape, good) = ($type::default().$field($escape), $type::default());
            let length = Format::Postcard.save(&escape.$field).len();
            let later = Format::Postcard.save(&($(good.$later,)*));
            reads_the_escape(escape, length, &later, $type::default(), good.$field);
        })*};
    }
    check! {
        GunSettings.mode = FireMode::Burst(0), then burst_pause;
        BulletSettings.capacity = 0, then hitbox_radius;
        Material.max_thickness = -1.0;
        SwingSettings.repeat_after = Some(-1.0);
        VisionSettings.zones = Vec::new();
        AwarenessSettings.suspicious_at = -1.0;
        FanSettings.range = -1.0;
        NearMissSettings.radius = -1.0;
    }
}

#[test]
fn a_saved_ray_budget_loads_as_max_rays_and_the_smaller_of_the_two_holds() {
    let (meter, none) = (AwarenessSettings::default(), None::<usize>);
    let (escape, most) = (Some(0_usize), |rays| Ok(CrowdSettings::default().max_rays(rays)));
    let load = |file: Vec<u8>| Format::Postcard.load::<CrowdSettings>(&file);
    assert_eq!(load(Format::Postcard.save(&(Some(4_usize), &meter))), most(Some(4)));
    assert_eq!(load(Format::Postcard.save(&(escape, &meter, 1_u8, none))), most(None));

    for (ray_budget, max_rays, expected) in [
        (None, None, None),
        (Some(4), None, Some(4)),
        (None, Some(9), Some(9)),
        (Some(4), Some(9), Some(4)),
        (Some(9_usize), Some(4_usize), Some(4)),
    ] {
        let binary = |version: u8| (escape, &meter, version, ray_budget, max_rays);
        assert_eq!(load(Format::Postcard.save(&binary(2))), most(expected));
        assert!(load(Format::Postcard.save(&binary(LATER))).is_err());
        let text = format!("(version: 2, ray_budget: {ray_budget:?}, max_rays: {max_rays:?})");
        assert_eq!(Format::Ron.load(text.as_bytes()), most(expected));
    }

    for field in ["ray_budget", "max_rays"] {
        let error = ron::from_str::<CrowdSettings>(&format!("({field}: Some(0))")).unwrap_err();
        assert!(error.to_string().contains(&format!("{field} is 0")), "{error}");
    }
}
