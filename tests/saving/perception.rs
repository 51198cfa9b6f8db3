//! Guards who have heard, been told, slept and waited, and a gun between bursts.

use super::formats::Format;
use super::forms::{FIXTURES, Guards, Patrol, world};
use hitsense::aim::{Pacing, PacingSettings};
use hitsense::gun::{FireMode, Gun, GunSettings};
use hitsense::vision::{
    Awareness, BodyPoint, Crowd, CrowdSettings, FloorConeSettings, Noise, Observer, Occluder,
    Sense, Sight, Stimulus, Target, Vision,
};
use hitsense::{Eye, Vec3};

fn watch(crowd: &mut Crowd<u32>, is_asleep: bool) {
    let (vision, chest) =
        (Vision::new(Default::default()).unwrap(), [BodyPoint::new(Vec3::X * 2.0, 1.0)]);
    let guard = |who| Observer::new(who, Eye::new(Vec3::ZERO, Vec3::X, Vec3::Y), &vision);
    let (guards, thief) = (
        [guard(1).interval(0.25), guard(4).asleep(is_asleep)],
        Target::new(2, &chest).velocity(Vec3::Z),
    );
    crowd.step(&world(), &guards, &[thief], 0.125, |_| Occluder::Opaque, &mut Vec::new()).unwrap();
}

fn patrol() -> Patrol {
    let mut crowd = Crowd::new(CrowdSettings::default().max_rays(Some(3))).unwrap();
    [false, false, true].into_iter().for_each(|is_asleep| watch(&mut crowd, is_asleep));
    crowd
        .notice(4, 2, &Stimulus::new(Sense::Hearing, Vec3::Y * 3.0, 0.25), &mut Vec::new())
        .unwrap();
    let mut gun =
        Gun::new(GunSettings::default().mode(FireMode::RepeatingBurst(3)).burst_pause(0.75))
            .unwrap();
    gun.step(true, 0.125, &mut Vec::new()).unwrap();
    let mut pacing = Pacing::new(PacingSettings::default().last_radius(1.25)).unwrap();
    pacing.step(1.0, 0.5).and(pacing.step(0.5, 0.5)).unwrap();
    let guards = Guards {
        sight: crowd.sight(1, 2),
        awareness: crowd.awareness(4, 2).unwrap().clone(),
        crowd,
    };
    Patrol { guards, gun, pacing, cone: FloorConeSettings::default().spokes(90) }
}

#[test]
fn the_pinned_file_goes_on_as_the_original_does() {
    let fixture = FIXTURES.iter().find(|fixture| fixture.name == "perception").unwrap();
    for format in Format::ALL {
        let (mut original, mut loaded) =
            (patrol(), format.load::<Patrol>(fixture.file(format)).unwrap());
        assert_eq!(
            (&loaded.gun, &loaded.pacing, &loaded.cone),
            (&original.gun, &original.pacing, &original.cone)
        );
        assert_eq!(
            (loaded.guards.sight.velocity, &loaded.guards.awareness),
            (Vec3::Z, &original.guards.awareness)
        );
        for is_asleep in [true, true, false, false] {
            assert_eq!(loaded.guards.crowd, original.guards.crowd);
            [&mut loaded, &mut original]
                .into_iter()
                .for_each(|it| watch(&mut it.guards.crowd, is_asleep));
        }
    }
}

#[test]
fn the_direction_of_a_noise_is_saved() {
    let (mut crowd, vision) = (patrol().guards.crowd, Vision::new(Default::default()).unwrap());
    let guard = Observer::new(4, Eye::new(Vec3::Y * 50.0, Vec3::X, Vec3::Y), &vision);
    let noise = Noise::new(2, Vec3::new(0.0, 50.0, 2.0), 1.0);
    crowd.hear(&world(), &[guard], &[noise], |_| Occluder::Opaque, &mut Vec::new()).unwrap();
    let awareness = crowd.awareness(4, 2).unwrap().clone();
    assert_eq!(awareness.last_known().unwrap().direction, Vec3::Z);
    let original = (crowd, awareness);
    for format in Format::ALL {
        assert_eq!(format.load(&format.save(&original)), Ok(original.clone()));
    }
}

#[test]
fn a_meter_that_was_saved_still_in_sleep_counts_that_time() {
    let text = "(version: 2, settings: (),
        state: (meter: 1.0, alertness: Alerted, last_seen_at: Some((1.0, 0.0, 0.0)), seconds_unseen: 600.0),
        memory: (last_seen_velocity: (0.0, 0.0, 0.0), clue: None, seconds_slept: 600.0, stirred: false))";
    let mut meter: Awareness = Format::Ron.load(text.as_bytes()).unwrap();
    assert_eq!((meter.meter(), meter.last_known().unwrap().seconds_ago), (1.0, 600.0));
    meter.step(&Sight::UNSEEN, 0.125, &mut Vec::new()).unwrap();
    assert_eq!((meter.meter(), meter.last_known()), (0.0, None));
}
