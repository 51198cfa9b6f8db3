//! The files that releases wrote. They never change: every release must read them, and mean the
//! same by them.

use super::formats::Format;
use super::forms::{self, Bullets, FIXTURES, Guards, Level, Melee, Settings, world};
use hitsense::bullet::{Expiry, Happening, Response, Shot};
use hitsense::gun::{Gun, GunAction};
use hitsense::melee::{Role, Weapon};
use hitsense::parry3d::shape::Capsule;
use hitsense::vision::{Alertness, AwarenessChange, Sight, Vision};
use hitsense::{Angle, ColliderId, JoinedId, Pose, Quat, SharedShape, Vec3};
use serde_json::Value;
use support::near::{MILLIMETRE, assert_at, assert_near};

/// A fraction of a step in which things move a few metres.
const FRACTION: f32 = 1e-4;

pub fn text(name: &str) -> &'static str {
    let fixture = FIXTURES.iter().find(|fixture| fixture.name == name).unwrap();
    str::from_utf8(fixture.file(Format::Ron)).unwrap()
}

fn load<T: forms::Form>(name: &str) -> T {
    ron::from_str(text(name)).unwrap()
}

#[test]
fn each_is_the_same_in_every_format_and_after_a_new_save_and_plays_on_alike() {
    for fixture in &FIXTURES {
        let (name, expected) =
            (fixture.name, (fixture.states)(Format::Ron, fixture.file(Format::Ron)));
        for from in Format::ALL {
            assert_eq!((fixture.states)(from, fixture.file(from)), expected, "{name} in {from:?}");
            for to in Format::ALL {
                let saved = (fixture.convert)(from, fixture.file(from), to).unwrap();
                assert_eq!(
                    (fixture.states)(to, &saved),
                    expected,
                    "{name} from {from:?} to {to:?}"
                );
            }
        }
    }
}

/// Fields that a new save holds in another way. Each has a test of what it loads as.
const MIGRATED: [&str; 5] = ["version", "ray_budget", "marks", "seconds_slept", "stirred"];

/// The bullet that format 1 saved as waiting at a wall's exit, and which loads on its way there.
const WAITING: &str = "bullets.pool.bullets[0]";

/// Checks that all that `old` says is still in `new`, which may say more.
fn assert_kept(old: &Value, new: &Value, path: &str) {
    match (old, new) {
        _ if path == WAITING => {}
        (Value::Object(old), Value::Object(new)) => {
            for (field, old) in old.iter().filter(|(field, _)| !MIGRATED.contains(&field.as_str()))
            {
                assert_kept(
                    old,
                    new.get(field).unwrap_or(&Value::Null),
                    &format!("{path}.{field}"),
                );
            }
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            for (index, (old, new)) in old.iter().zip(new).enumerate() {
                assert_kept(old, new, &format!("{path}[{index}]"));
            }
        }
        _ => assert_eq!(old, new, "{path}"),
    }
}

/// A field that loading drops would be missing from both sides of a round trip.
#[test]
fn a_new_save_has_every_value_that_the_file_had() {
    for fixture in &FIXTURES {
        let old = fixture.file(Format::Json);
        let new = (fixture.convert)(Format::Json, old, Format::Json).unwrap();
        let [old, new] = [old, &new].map(|file| Format::Json.load(file).unwrap());
        assert_kept(&old, &new, fixture.name);
    }
}

#[test]
fn settings_come_with_their_units() {
    let settings: Settings = load("settings");
    assert_eq!(settings.guns[0].spread_half_angle, Angle::degrees(2.5));
    assert_eq!(settings.crowds[0].max_rays, Some(100));
    assert_eq!(settings.bullets[0].wind, Vec3::new(1.0, 0.0, 2.0));
    let haft = Capsule::new(Vec3::ZERO, Vec3::Y * 0.9, 0.02);
    let edge = Capsule::new(Vec3::new(0.15, 0.7, 0.0), Vec3::new(0.15, 0.95, 0.0), 0.01);
    assert_eq!(settings.weapons[0], Weapon::new([haft, edge]).unwrap());
}

#[test]
fn a_swing_goes_on_and_remembers_whom_it_struck() {
    let (Melee { mut swings, mut claws }, mut events) = (load("melee"), Vec::new());
    // The blade is in the box from 3/8 to 5/8 of the step, and may strike it again in 0.375 s.
    swings[0].step(&world(), 0.75, Role::Target, &mut events).unwrap();
    assert_eq!(events.len(), 1);
    assert_near(events[0].fraction, 0.5, FRACTION);

    let recoil = Pose::from_parts(Vec3::new(1.0, 2.0, 3.0), Quat::from_xyzw(0.0, 0.6, 0.0, 0.81));
    assert_eq!(swings[1].stopped_at(), Some(recoil));
    assert!(!swings[2].is_active() && swings[2].stopped_at().is_none());

    claws.step(&world(), 1.0, Role::Target, &mut events).unwrap();
    assert_eq!(events.len(), 1);
    assert_near(events[0].fraction, 0.5, FRACTION);
}

#[test]
fn awareness_drains_on_time_and_a_crowd_looks_at_whoever_has_waited() {
    let (Guards { sight, mut awareness, mut crowd }, mut events) = (load("vision"), Vec::new());
    assert!(sight.saw(0) && !sight.saw(1) && sight.saw(63));
    // Half a second more of delay, then a quarter of a second to drain an eighth.
    awareness.step(&Sight::UNSEEN, 1.0, &mut events).unwrap();
    let fell = AwarenessChange::Fell(Alertness::Suspicious);
    assert_eq!((events[0].kind, events[0].fraction), (fell, 0.75));
    assert_eq!(awareness.last_known().unwrap().position, Vec3::new(4.0, 5.0, 6.0));

    assert_eq!(crowd.settings().max_rays, Some(1));
    forms::watch(&mut crowd, &Vision::new(Default::default()).unwrap(), 0.5);
    // The near one is put off, so its meter waits for the next look.
    assert_eq!([2, 3].map(|target| crowd.awareness(1, target).unwrap().meter()), [0.5, 0.5]);
}

#[test]
fn guns_finish_their_bursts_and_reloads() {
    use GunAction::{Fired, Reloaded};
    let expected: [(&[_], _); 3] = [
        (&[(Fired, 0.125), (Fired, 0.375)], (3, Some(4))),
        (&[(Reloaded, 0.75), (Fired, 0.75)], (3, Some(0))),
        (&[(Fired, 0.0)], (5, None)),
    ];
    for (mut gun, (actions, left)) in load::<Vec<Gun>>("guns").into_iter().zip(expected) {
        let mut events = Vec::new();
        gun.step(true, 1.0, &mut events).unwrap();
        assert_eq!(Vec::from_iter(events.iter().map(|each| (each.kind, each.fraction))), actions);
        assert_eq!((gun.rounds(), gun.spare()), left);
    }
}

#[test]
fn a_pool_keeps_its_handles_its_free_list_and_its_order_of_firing() {
    let Bullets { mut pool, oldest, gone, .. } = load("bullets");
    assert_eq!((pool.get(oldest).unwrap().payload, pool.get(gone)), (&70, None));
    let fired = [(); 3].map(|()| pool.fire(Shot::new(Vec3::ZERO, Vec3::X, 0)).unwrap());
    assert_eq!(ron::to_string(&fired.map(|fired| fired.id)).unwrap(), "((1,3),(3,5),(2,3))");
    assert_eq!(fired.map(|fired| fired.recycled), [None, None, Some((oldest, 70))]);
}

#[test]
fn a_bullet_that_waited_at_an_exit_is_there_when_its_wait_is_over() {
    let (Bullets { mut pool, oldest, .. }, mut events) = (load("bullets"), Vec::new());
    assert_eq!(pool.get(oldest).map(|bullet| (bullet.age, *bullet.payload)), Some((1.25, 70)));
    pool.step(&world(), 0.125, |_, _| true, |_| Response::Stop, &mut events).unwrap();
    let bullet = pool.get(oldest).unwrap();
    assert_eq!(
        (bullet.position, bullet.velocity, bullet.distance),
        (Vec3::X * 5.0, Vec3::X * 2.0, 2.5)
    );
    assert_eq!(events, []);
}

#[test]
fn bullets_fly_on_and_repeat_no_impact_or_fly_by() {
    let (Bullets { mut pool, .. }, mut events) = (load("bullets"), Vec::new());
    pool.step(&world(), 1.0, |_, _| true, |_| Response::Stop, &mut events).unwrap();
    // The old one is within the box and has been heard. The new one leaves halfway through.
    let [expiry, fly_by, impact] = &events[..] else { panic!("{events:?}") };
    assert!(matches!(expiry.kind, Happening::Expired { reason: Expiry::Life, .. }));
    assert!(matches!(fly_by.kind, Happening::FlewBy { listener: 0, .. }));
    assert!(matches!(impact.kind, Happening::Impact { .. }));
    assert_eq!([expiry.payload, fly_by.payload, impact.payload], [70, 71, 71]);
    assert_near(expiry.fraction, 0.75, FRACTION);
    assert_near(impact.fraction, 0.5 + 4.2 / 16.0, FRACTION);
}

#[test]
fn a_ring_gives_up_its_oldest_decal_which_is_still_on_its_collider() {
    let Bullets { mut holes, .. } = load("bullets");
    let newest = *holes.iter().last().unwrap();
    let place = holes.push(newest).unwrap().placement(&world()).unwrap();
    assert_at(place.point, Vec3::X * 4.5, MILLIMETRE);
    assert_eq!(place.normal, -Vec3::X);
}

#[test]
fn a_scene_keeps_its_ids_and_a_tracker_its_overlaps() {
    let (mut level, mut events): (Level, _) = (load("scene"), Vec::new());
    let mut scene = level.scene().unwrap();
    assert_eq!((scene.len(), scene.data(level.gone)), (2, None));
    assert_eq!(level.joined, [JoinedId::First(level.colliders[1]), JoinedId::Second(7)]);
    level.contacts.step(&scene, |_, _| true, &mut events).unwrap();
    assert_eq!((events.len(), level.contacts.pairs().len()), (0, 1));

    let ids = [(); 3].map(|()| scene.insert(SharedShape::ball(1.0), Pose::IDENTITY, ()).unwrap());
    assert_eq!(ids.map(ColliderId::to_bits), [3 << 32 | 5, 1 << 32 | 3, 4 << 32 | 1]);
}
