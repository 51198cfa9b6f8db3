//! Hearing, stimuli, smoke, exposure, floor cones, sure visibility, and the enemy's fire.

use super::kit::{THERE, scene};
use super::table::{Input, answer, change, change_as_seen, feed, unless_empty};
use hitsense::aim::{self, NearMissSettings, Pacing, PacingSettings, Standoff, Trajectory};
use hitsense::bullet::{BulletSettings, Drag};
use hitsense::frustum::{Fov, Frustum, Volume};
use hitsense::vision::{
    self, Blast, BodyPoint, Crowd, CrowdSettings, Floor, FloorCone, FloorConeSettings, Noise,
    Observer, Occluder, Player, Relevance, Sense, Stimulus, Target, Threat, Vision,
};
use hitsense::{Aabb, Angle, Collider, Eye, Hit, SharedShape, Vec3};

fn body(input: &Input) -> [BodyPoint; 2] {
    [3.0, 7.0].map(|x| BodyPoint::new(input.point(Vec3::X * x), input.amount(1.0)))
}

#[test]
fn a_crowds_other_senses() {
    let (scene, vision) = (scene(), Vision::new(Default::default()).unwrap());
    feed(|input| {
        let mut crowd =
            Crowd::new(CrowdSettings::default().max_rays(Some(input.count(4, usize::MAX)))).ok()?;
        let observe = |crowd: &Crowd<u32>| format!("{:?}", Vec::from_iter(crowd.targets_of(0)));
        let (density, mut events) = (input.any(0.2), Vec::new());
        let (smoke, threshold) = (|_| Occluder::Absorbs(density), input.any(0.1));
        input.must(threshold > 0.0);
        let guards = [Observer::new(0, input.eye(), &vision)
            .hearing_threshold(threshold)
            .interval(input.amount(0.1))];

        let noises = [Noise::new(1, input.point(THERE * 2.0), input.amount(9.0))
            .up_to(input.fraction(0.9))
            .corner_share(input.fraction(0.5))];
        change_as_seen(&mut crowd, observe, |crowd| {
            crowd.hear(&scene, &guards, &noises, smoke, &mut events)
        })?;
        let mut shout =
            Stimulus::new(Sense::Report, input.point(THERE), input.within(0.5, 0.0..=f32::MAX));
        (shout.clue.velocity, shout.clue.seconds_ago) =
            (input.point(Vec3::X), input.within(1.0, 0.0..=f32::MAX));
        change_as_seen(&mut crowd, observe, |crowd| crowd.notice(0, 2, &shout, &mut events))?;
        let (body, seconds) = (body(input), input.seconds(0.5));
        let targets = [Target::new(1, &body).velocity(input.point(Vec3::Z))];
        change_as_seen(&mut crowd, observe, |crowd| {
            crowd.step(&scene, &guards, &targets, seconds, smoke, &mut events)
        })?;
        answer(Some((events, observe(&crowd))))
    });
}

/// A small region of one of three kinds.
fn volume(input: &Input, kind: usize, center: Vec3) -> Volume {
    match kind {
        0 => Volume::sphere(input.point(center), input.amount(0.1)),
        1 => {
            Volume::oriented_box(input.pose(center), [0.1; 3].map(|half| input.amount(half)).into())
        }
        _ => {
            let bounds = Aabb::new(input.point(center - 0.1), input.point(center + 0.1));
            input.must(bounds.mins.cmple(bounds.maxs).all());
            bounds.into()
        }
    }
}

#[test]
fn sure_visibility() {
    let scene = scene();
    // The first is behind the box, and the second behind the mesh too.
    for (kind, from) in [(0, Vec3::ZERO), (1, THERE * 1.5), (2, THERE * 1.5)] {
        feed(|input| {
            let (from, to, passes) = (
                volume(input, kind, from),
                volume(input, (kind + 1) % 3, THERE * 3.0),
                input.any(0.0),
            );
            answer(vision::is_hidden(&scene, from, to, |_| Occluder::Passes(passes)).then_some(()))
        });
    }
    let still = |who, place| Player::new(who, place, place, 1.0, 0.1);
    let mut settled = Relevance::new().rays_per_pair(1);
    settled
        .step(&scene, &[still(0, THERE * 1.5), still(1, THERE * 3.0)], |_| Occluder::Opaque)
        .unwrap();
    feed(|input| {
        let players = [(0, THERE * 1.5), (1, THERE * 3.0)].map(|(who, place)| {
            Player::new(
                who,
                input.point(place),
                volume(input, who, place),
                input.amount(1.0),
                input.seconds(0.1),
            )
        });
        let observe = |relevance: &Relevance<_, _>| {
            format!("{:?}", [0, 1].map(|who| relevance.told(who).count()))
        };
        let mut relevance = settled.clone();
        change_as_seen(&mut relevance, observe, |relevance| {
            relevance.step(&scene, &players, |_| Occluder::Opaque)
        })?;
        Some(observe(&relevance))
    });
}

#[test]
fn exposure_blasts_and_cover() {
    let scene = scene();
    feed(|input| {
        let exposure =
            Target::new(1, &body(input))
                .exposure(&scene, input.point(Vec3::ZERO), |_| Occluder::Absorbs(0.1));
        answer(exposure.best_point.map(|_| exposure))
    });
    feed(|input| {
        let (mut blast, center, body) = (
            Blast::new(input.amount(9.0)).ok()?.size(input.amount(0.5)).ok()?,
            input.point(Vec3::ZERO),
            body(input),
        );
        let (mut colliders, mut targets) = (Vec::new(), Vec::new());
        blast.catch(&scene, center, Occluder::Body, &mut colliders).ok()?;
        let who = scene.iter().next()?.0;
        blast
            .catch_targets(
                &scene,
                center,
                &[Target::new(who, &body)],
                |_| Occluder::Opaque,
                &mut targets,
            )
            .ok()?;
        answer(Some((colliders, targets)))
    });
    feed(|input| {
        let (threats, mut ranked) =
            ([Threat::new(0, input.point(Vec3::ZERO), input.amount(1.0))], Vec::new());
        let (body, places) = (body(input), [input.point(Vec3::Y * 0.1)]);
        change(&mut ranked, |ranked| {
            vision::rank_cover(
                &scene,
                &Target::new(1, &body),
                &places,
                &threats,
                |_| Occluder::Opaque,
                ranked,
            )
        })?;
        unless_empty(ranked)
    });
}

#[test]
fn floor_cones() {
    let (scene, vision) = (scene(), Vision::new(Default::default()).unwrap());
    feed(|input| {
        let settings = FloorConeSettings::default()
            .spacing(input.positive(6.0))
            .spokes(input.count(5, usize::MAX).min(9));
        let mut cone = FloorCone::new(settings.refinements(1)).ok()?;
        let body = [BodyPoint::new(input.point(Vec3::Y), input.amount(1.0))];
        let floor = Floor::new(input.point(-Vec3::Y), input.direction(Vec3::Y), &body, &[])
            .visibility(input.amount(1.0));
        cone.compute(&scene, &Observer::new(0, input.eye(), &vision), &floor, |_| Occluder::Opaque)
            .ok()?;
        answer(Some(cone.standing_only()))
    });
}

fn rounds(input: &Input) -> BulletSettings {
    let drag = Drag::Quadratic(input.amount(0.01));
    BulletSettings::default()
        .gravity(input.point(-Vec3::Y))
        .wind(input.point(Vec3::Z))
        .drag(drag)
        .life(input.positive(0.2))
}

#[test]
fn leading_under_drag() {
    feed(|input| {
        let (muzzle, target, velocity) =
            (input.point(Vec3::ZERO), input.point(THERE), input.point(Vec3::Z));
        answer(aim::lead_with_drag(
            muzzle,
            input.positive(90.0),
            target,
            velocity,
            &rounds(input),
            Trajectory::Low,
        ))
    });
}

#[test]
fn warning_shots() {
    let (scene, body, settings) =
        (scene(), SharedShape::ball(0.2), NearMissSettings::default().attempts(2));
    let player = THERE + Vec3::Z * 2.0;
    let camera = Frustum::perspective(
        &Eye::new(player - Vec3::X * 2.0, Vec3::X, Vec3::Y),
        Fov::Vertical(Angle::degrees(90.0)),
        2.0,
        0.1..99.0,
    )
    .unwrap();
    feed(|input| {
        let (spared, rounds, score) =
            ([Collider::new(&*body, input.pose(player))], rounds(input), input.any(1.0));
        let score = move |_: &Hit| score;
        let standoff = Standoff::new(input.point(Vec3::ZERO), input.point(player), &spared)
            .on_screen(&camera)
            .preferring(&score)
            .fired_with(&rounds, input.positive(90.0), input.half_angle(1.0))
            .moving(input.point(Vec3::Z));
        answer(aim::near_miss(&scene, &standoff, &settings, |_| Some(1.0), input.random()).ok())
    });
}

#[test]
fn pacing() {
    feed(|input| {
        let settings = PacingSettings::default()
            .closing_seconds(input.positive(2.0))
            .recovery_seconds(input.positive(2.0));
        let mut pacing = Pacing::new(
            settings.first_radius(input.positive(3.0)).last_radius(input.positive(1.0)),
        )
        .ok()?;
        for exposure in [input.fraction(0.5), 0.0] {
            let seconds = input.seconds(0.5);
            change(&mut pacing, |pacing| pacing.step(exposure, seconds))?;
        }
        answer(Some(pacing.miss_radius(input.any(0.5))))
    });
}
