//! Hearing, sleep, exposure, floor cones, sure visibility and real warning shots.

use super::{SECONDS, assert_frugal};
use hitsense::aim::{self, NearMissSettings, Pacing, Standoff, Trajectory};
use hitsense::bullet::{BulletSettings, Drag};
use hitsense::frustum::{Fov, Frustum, Volume};
use hitsense::vision::{
    self, Blast, BodyPoint, Crowd, CrowdSettings, Floor, FloorCone, FloorConeSettings, Noise,
    Observer, Occluder, Player, Relevance, Sense, Stimulus, Target, Threat, Vision,
};
use hitsense::{Angle, Collider, Pose, SharedShape, Vec3};
use std::hint::black_box;

#[test]
fn an_open_crowd() {
    assert_frugal(|_| {
        let (vision, mut events) = (Vision::new(Default::default()).unwrap(), Vec::new());
        let mut crowd = Crowd::new(CrowdSettings::default().max_rays(Some(60))).unwrap();
        move |step| {
            let guards = [0, 1, 2, 3]
                .map(|who| Observer::new(who, step.eye(), &vision).asleep(step.random.chance(0.3)));
            let bodies = [(); 2].map(|()| [(); 2].map(|()| BodyPoint::new(step.point(), 1.0)));
            let (targets, smoke) =
                ([Target::new(8, &bodies[0]), Target::new(9, &bodies[1])], |_| {
                    Occluder::Absorbs(0.1)
                });
            crowd.forget(7);
            crowd
                .notice(1, 7, &Stimulus::new(Sense::Damage, step.point(), 1.0), &mut events)
                .unwrap();
            crowd
                .hear(step.scene, &guards, &[Noise::new(7, step.point(), 3.0)], smoke, &mut events)
                .unwrap();
            let heard = events.len();
            crowd
                .step(
                    step.scene,
                    &guards[step.random.below(2)..],
                    &targets,
                    SECONDS,
                    smoke,
                    &mut events,
                )
                .unwrap();
            heard
        }
    });
}

#[test]
fn sound_round_corners() {
    assert_frugal(|_| {
        let (vision, mut path) = (Vision::new(Default::default()).unwrap(), Vec::new());
        move |step| {
            let guard = Observer::new(0, step.eye(), &vision);
            let shot = Noise::new(1, -guard.eye.position, 10.0).max_rays(Some(300));
            guard.listen_with_path(step.scene, &shot, |_| Occluder::Opaque, &mut path);
            path.len()
        }
    });
}

#[test]
fn blasts_cover_and_floor_cones() {
    assert_frugal(|_| {
        let (vision, mut blast) =
            (Vision::new(Default::default()).unwrap(), Blast::new(3.0).unwrap());
        let mut cone =
            FloorCone::new(FloorConeSettings::default().spacing(3.0).spokes(12)).unwrap();
        let (body, mut caught, mut ranked) =
            ([BodyPoint::new(Vec3::Y, 1.0)], Vec::new(), Vec::new());
        let mut near = Vec::new();
        move |step| {
            let (who, opaque) = (step.ids[0], |_| Occluder::Opaque);
            blast.catch(step.scene, step.point(), Occluder::Body, &mut caught).unwrap();
            let (places, threats) =
                ([step.point(), step.point()], [Threat::new(who, step.outside(), 1.0)]);
            vision::rank_cover(
                step.scene,
                &Target::new(who, &body),
                &places,
                &threats,
                opaque,
                &mut ranked,
            )
            .unwrap();
            let (hider, mut pacing) =
                (Target::new(who, &body), Pacing::new(Default::default()).unwrap());
            pacing.step(hider.exposure(step.scene, step.outside(), opaque).share, SECONDS).unwrap();
            blast.catch_targets(step.scene, step.point(), &[hider], opaque, &mut near).unwrap();
            let guard = Observer::new(who, step.eye(), &vision);
            cone.compute(step.scene, &guard, &Floor::new(-Vec3::Y, Vec3::Y, &body, &[]), opaque)
                .unwrap();
            caught.len() + cone.standing_only().len()
        }
    });
}

#[test]
fn sure_visibility() {
    assert_frugal(|_| {
        let mut relevance = Relevance::new();
        move |step| {
            let players = [0, 1, 2, 3, 4, 5].map(|who| {
                let place = step.point() * 2.0;
                Player::new(who, place, Volume::sphere(place, 0.05), 2.0, step.random.unit() * 0.1)
            });
            relevance
                .step(step.scene, &players[step.random.below(2)..], |_| Occluder::Opaque)
                .unwrap();
            let is_hidden = |player: &&Player<_>| {
                vision::is_hidden(step.scene, -player.eye, player.body, |_| Occluder::Opaque)
            };
            players.iter().filter(is_hidden).count()
                + (1..6).filter(|&who| !relevance.may_see(5, who)).count()
        }
    });
}

#[test]
fn real_warning_shots() {
    assert_frugal(|_| {
        let (body, settings) = (SharedShape::ball(0.1), NearMissSettings::default().attempts(3));
        let rounds =
            BulletSettings::default().gravity(-Vec3::Y).drag(Drag::Quadratic(0.001)).life(0.5);
        move |step| {
            let (player, eye) = (step.point(), step.eye());
            let low = Trajectory::Low;
            black_box(aim::lead_with_drag(eye.position, 100.0, player, Vec3::X, &rounds, low));
            let camera =
                Frustum::perspective(&eye, Fov::Vertical(Angle::degrees(60.0)), 1.5, 0.1..50.0)
                    .unwrap();
            let spared = [Collider::new(&*body, Pose::from_translation(player))];
            let standoff = Standoff::new(step.outside(), player, &spared).on_screen(&camera);
            let standoff = standoff.fired_with(&rounds, 100.0, Angle::degrees(1.0)).moving(Vec3::X);
            aim::near_miss(step.scene, &standoff, &settings, |_| Some(1.0), || step.random.unit())
                .unwrap()
                .iter()
                .count()
        }
    });
}
