//! Past a limit, even a list without end is refused, by its name and the limit's.

use super::kit::scene;
use hitsense::aim::{AimAssist, AimCone};
use hitsense::bullet::{BulletPool, BulletSettings, Listener};
use hitsense::character::{BoneHitbox, Rig};
use hitsense::gun::{Gun, GunSettings, TriggerInput};
use hitsense::limits::{MAX_CAPACITY, MAX_DIVISIONS, MAX_PAIRS};
use hitsense::melee::{Swing, SwingSettings, Weapon};
use hitsense::vision::{
    self, BodyPoint, Crowd, CrowdSettings, Floor, FloorCone, FloorConeSettings, Noise, Observer,
    Occluder, Target, Threat, Vision,
};
use hitsense::{Angle, Error, Eye, History, OwnerId, Pose, Result, SharedShape, Vec3};
use std::iter::repeat;

#[track_caller]
fn assert_beyond<T>(result: Result<T>, what: &str, limit: &str) {
    let error = result.err().expect("it is refused");
    let message = error.to_string();
    assert!(matches!(error, Error::BeyondLimit { .. }), "{message}");
    assert!(message.contains(what) && message.contains(limit), "{message}");
}

#[test]
fn rigs_and_histories() {
    let hitbox = BoneHitbox::new(0, SharedShape::ball(0.1));
    assert_beyond(Rig::new(1, repeat(hitbox.clone())), "hitboxes", "MAX_DIVISIONS");
    assert_beyond(Rig::new(MAX_DIVISIONS + 1, [hitbox.clone()]), "bones", "MAX_DIVISIONS");
    assert!(Rig::new(MAX_DIVISIONS, [hitbox]).is_ok());
    assert_beyond(History::new(MAX_CAPACITY + 1), "frames", "MAX_CAPACITY");
}

#[test]
fn weapons_and_their_inputs() {
    let part = (Pose::IDENTITY, SharedShape::ball(0.1));
    assert_beyond(Weapon::of_shapes(repeat(part.clone())), "the number of", "MAX_DIVISIONS");

    let weapon = Weapon::of_shapes([part]).unwrap();
    let mut swing = Swing::<()>::new(weapon, SwingSettings::default()).unwrap();
    swing.begin(Pose::IDENTITY).unwrap();
    let poses = (1..u32::MAX).map(|index| (index as f32 * 1e-6, Pose::IDENTITY));
    assert_beyond(swing.move_through(poses), "poses", "MAX_DIVISIONS");

    let taps = vec![TriggerInput::press(0.5); MAX_DIVISIONS + 1];
    let mut gun = Gun::new(GunSettings::default()).unwrap();
    assert_beyond(gun.step_timed(&taps, 0.1, &mut Vec::new()), "trigger inputs", "MAX_DIVISIONS");
    assert!(gun.step_timed(&taps[1..], 0.1, &mut Vec::new()).is_ok());
}

#[test]
fn listeners_aim_cones_and_skins() {
    let listeners = vec![Listener::new(Vec3::ZERO, 1.0); MAX_DIVISIONS + 1];
    let mut pool = BulletPool::<()>::new(BulletSettings::default()).unwrap();
    assert_beyond(pool.set_listeners(&listeners), "listeners", "MAX_DIVISIONS");
    assert!(pool.set_listeners(&listeners[1..]).is_ok());

    let eye = Eye::new(Vec3::ZERO, Vec3::X, Vec3::Y);
    let cone =
        AimCone::new(OwnerId(0), eye, Angle::degrees(5.0), 9.0).search_rays(MAX_DIVISIONS + 1);
    let found = AimAssist::new().find(&scene(), &cone, |_| true, |_| true).map(Iterator::count);
    assert_beyond(found, "search_rays", "MAX_DIVISIONS");

    let (bones, weights) = (vec![Pose::IDENTITY; 4097], [[1.0, 0.0, 0.0, 0.0]; 2]);
    let fit =
        |bones: &[Pose]| Rig::from_skin(&[Vec3::ZERO, Vec3::ONE], &[[0; 4]; 2], &weights, bones);
    assert!(fit(&bones).unwrap_err().to_string().contains("4,096") && fit(&bones[1..]).is_ok());
}

#[test]
fn perception() {
    let (scene, vision) = (scene(), Vision::new(Default::default()).unwrap());
    let (eye, opaque) = (Eye::new(Vec3::ZERO, Vec3::X, Vec3::Y), |_| Occluder::Opaque);
    let (side, body) = (MAX_PAIRS.isqrt() + 1, [BodyPoint::new(Vec3::Y, 1.0)]);

    let (places, threats) = (vec![Vec3::X; side], vec![Threat::new(0, Vec3::ZERO, 1.0); side]);
    let hider = Target::new(1, &body);
    let ranked = vision::rank_cover(&scene, &hider, &places, &threats, opaque, &mut Vec::new());
    assert_beyond(ranked, "places times threats", "MAX_PAIRS");

    let guards = Vec::from_iter((0..side).map(|who| Observer::new(who, eye, &vision)));
    let (mut crowd, din) =
        (Crowd::new(CrowdSettings::default()).unwrap(), vec![Noise::new(side, Vec3::X, 9.0); side]);
    assert_beyond(crowd.hear(&scene, &guards, &din, opaque, &mut Vec::new()), "pairs", "MAX_PAIRS");

    let mut cone = FloorCone::new(FloorConeSettings::default().spacing(1e-6)).unwrap();
    let floor = Floor::new(-Vec3::Y, Vec3::Y, &body, &body);
    assert_beyond(cone.compute(&scene, &guards[0], &floor, opaque), "rings", "MAX_DIVISIONS");
}
