//! Noises fade, are muffled, and feed the meter that sight does.

use super::kit::*;
use hitsense::vision::{
    Alertness, Awareness, AwarenessSettings, Crowd, CrowdSettings, Noise, Observer, Occluder, Sense,
};
use hitsense::{Eye, Pose, SharedShape, Vec3};
use support::near::assert_near;
use support::{any, for_all};

#[test]
fn a_noise_fades_with_distance_and_each_wall_muffles_it() {
    let (walls, vision) =
        ([2.0, 5.0].map(|x| block([x, -200.0, -200.0], [x + 0.5, 200.0, 200.0])), plain_vision());
    let guard = Observer::new(0, EYE, &vision);
    let level = |x: f32, muffle| {
        guard.listen(&walls, &Noise::new(1, Vec3::X * x, 8.0), |_| muffle).map(|it| it.amount)
    };
    let levels = [-0.5, -4.0, -80.0, -81.0, 4.0, 8.0].map(|x| level(x, Occluder::Passes(0.5)));
    assert_eq!(levels, [Some(8.0), Some(2.0), Some(0.1), None, Some(1.0), Some(0.25)]);
    assert_near(level(8.0, Occluder::Absorbs(2.0)).unwrap(), (-2.0f32).exp(), 1e-5);
    assert_eq!((level(4.0, Occluder::Opaque), level(4.0, Occluder::Body(7))), (None, Some(2.0)));
}

#[test]
fn a_footstep_on_the_floor_is_not_muffled_by_it() {
    let (floor, vision) = (block([-9.0, -2.7, -9.0], [9.0, -1.7, 9.0]), plain_vision());
    for world in [[floor.clone()], [as_mesh(floor)]] {
        let step = Noise::new(1, Vec3::new(3.0, -1.7, 0.0), 1.0);
        assert!(
            Observer::new(0, EYE, &vision).listen(&world, &step, |_| Occluder::Opaque).is_some()
        );
    }
}

#[test]
fn a_sleeper_hears_and_noises_alone_can_be_kept_from_alerting() {
    let (mut crowd, vision, mut events) =
        (Crowd::new(CrowdSettings::default()).unwrap(), plain_vision(), Vec::new());
    let guard = Observer::new(1, EYE, &vision);
    let guards = [
        guard.asleep(true),
        Observer::new(2, EYE, &vision).hearing_threshold(f32::INFINITY),
        Observer::new(3, EYE, &vision).watches(2),
        Observer::new(9, EYE, &vision),
    ];
    let noises = [(3.0, 9.0), (2.0, 0.5)]
        .map(|(z, loudness)| Noise::new(9, Vec3::Z * z, loudness).factions(1).up_to(0.9));
    crowd.hear(NOTHING, &guards, &noises, |_| Occluder::Opaque, &mut events).unwrap();
    crowd.step(NOTHING, &guards, &[], 1.0, |_| Occluder::Opaque, &mut events).unwrap();

    let [(1, _, awareness)] = Vec::from_iter(crowd.observers_of(9))[..] else {
        panic!("{crowd:?}")
    };
    let known = awareness.last_known().unwrap();
    assert_eq!(
        (awareness.alertness(), known.sense, known.position),
        (Alertness::Suspicious, Sense::Hearing, Vec3::Z * 3.0)
    );
}

#[test]
fn a_crowd_hears_what_single_listeners_do_in_straight_lines() {
    let (vision, mut heard) = (plain_vision(), 0);
    for_all!(
        60,
        [
            walls = any::many(0..=12, any::pose(10.0)),
            ears = any::many(1..=20, (any::point(15.0), any::scale(0.02, 0.5))),
            sounds = any::many(1..=8, (any::below(5), any::point(15.0), any::scale(0.1, 5.0)))
        ],
        {
            let world = Vec::from_iter(
                walls.iter().map(|&pose: &Pose| (pose, SharedShape::cuboid(4.0, 3.0, 0.2))),
            );
            let muffle = |id: usize| {
                [Occluder::Passes(0.4), Occluder::Absorbs(1.0), Occluder::Body(id)][id % 3]
            };
            let listeners =
                Vec::from_iter(ears.iter().enumerate().rev().map(|(who, &(ear, threshold))| {
                    Observer::new(who, Eye::new(ear, Vec3::X, Vec3::Y), &vision)
                        .hearing_threshold(threshold)
                }));
            let noises =
                Vec::from_iter(sounds.iter().map(|&(who, place, loudness)| {
                    Noise::new(who, place, loudness).corner_share(0.0)
                }));
            let (mut crowd, mut events) =
                (Crowd::new(CrowdSettings::default()).unwrap(), Vec::new());
            crowd.hear(&world[..], &listeners, &noises, muffle, &mut events).unwrap();

            for (listener, maker) in
                listeners.iter().flat_map(|it| (0..5).map(move |maker| (it, maker)))
            {
                let own = noises.iter().filter(|noise| noise.who == maker);
                let mut stimuli = Vec::from_iter(
                    own.filter_map(|noise| listener.listen(&world[..], noise, muffle)),
                );
                stimuli.sort_by(|a, b| a.amount.total_cmp(&b.amount));
                let mut alone = Awareness::new(AwarenessSettings::default()).unwrap();
                stimuli
                    .iter()
                    .for_each(|stimulus| alone.notice(stimulus, &mut Vec::new()).unwrap());
                assert_eq!(
                    crowd.awareness(listener.who, maker),
                    (!stimuli.is_empty()).then_some(&alone)
                );
                heard += stimuli.len();
            }
        }
    );
    assert!(heard > 300, "{heard}");
}
