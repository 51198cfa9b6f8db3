//! Exposure, blasts and cover.

use std::f32::consts::PI;

use super::kit::*;
use hitsense::character::{BoneHitbox, Character, Rig};
use hitsense::vision::{self, Blast, BodyPoint, Occluder, Target, Threat};
use hitsense::{OwnerId, Pose, RayWorld, Scene, SharedShape, Vec3};
use oracle::{Kind, Model};
use support::near::assert_near;
use support::{any, for_all};

fn floor() -> (Pose, SharedShape) {
    block([-20.0, -1.0, -20.0], [20.0, 0.0, 20.0])
}

#[test]
fn a_blast_on_a_floor_reaches_a_third_of_a_body_behind_a_low_wall() {
    let solids = [floor(), block([1.95, 0.0, -2.0], [2.05, 0.6, 2.0])];
    let body = [0.3, 0.9, 1.6].map(|y| BodyPoint::new(Vec3::new(4.0, y, 0.0), 1.0));
    let feet = [BodyPoint::new(Vec3::X * -3.0, 1.0)];
    let far = [BodyPoint::new(Vec3::new(-5.1, 0.1, 0.0), 1.0)];
    let (targets, mut caught) =
        ([Target::new(1, &body), Target::new(2, &far), Target::new(3, &feet)], Vec::new());
    for world in [solids.clone(), solids.map(as_mesh)] {
        let exposure = targets[0].exposure(&world, Vec3::ZERO, |_| Occluder::Opaque);
        assert_eq!((exposure.share, exposure.best_point), (1.0 / 3.0, Some(body[2].position)));

        Blast::new(5.0)
            .unwrap()
            .catch_targets(&world, Vec3::ZERO, &targets, |_| Occluder::Opaque, &mut caught)
            .unwrap();
        let got = Vec::from_iter(caught.iter().map(|it| (it.who, it.distance, it.exposure.share)));
        assert_eq!(got, [(3, 3.0, 1.0), (1, 16.09f32.sqrt(), 1.0 / 3.0)]);
    }
}

#[test]
fn a_blast_finds_each_character_once_and_one_shields_another_unless_told() {
    let limb = |y| {
        BoneHitbox::new(0, SharedShape::capsule_y(0.15, 0.25))
            .offset(Pose::translation(0.0, y, 0.0))
    };
    let (rig, mut scene, mut caught) =
        (Rig::new(1, [0.4, 0.9, 1.4].map(limb)).unwrap(), Scene::new(), Vec::new());
    for (pose, shape) in [floor(), block([-2.0, 0.0, -2.0], [-1.9, 3.0, 2.0])] {
        scene.insert(shape, pose, ()).unwrap();
    }
    for (owner, x) in [(7, 4.0), (8, 2.0), (9, -3.0), (10, 6.0)] {
        Character::spawn(
            &mut scene,
            &rig,
            OwnerId(owner),
            Pose::translation(x, 0.0, 0.0),
            &[Pose::IDENTITY],
            (),
        )
        .unwrap();
    }
    let occluder =
        |id| scene.hitbox(id).map_or(Occluder::Opaque, |hitbox| Occluder::Body(hitbox.owner.0));
    for (mut blast, behind) in
        [(Blast::new(5.0).unwrap(), 0.0), (Blast::new(5.0).unwrap().through_bodies(), 1.0)]
    {
        blast.catch(&scene, Vec3::ZERO, occluder, &mut caught).unwrap();
        assert!(
            caught.iter().map(|it| (it.who, it.exposure.share)).eq([
                (8, 1.0),
                (9, 0.0),
                (7, behind)
            ]),
            "{caught:?}"
        );
        assert_near(caught[0].distance, 2.0f32.hypot(0.25) - 0.25, 1e-5);
    }
}

#[test]
fn an_arm_at_the_rim_is_not_taken_for_the_whole_body() {
    let body = (Pose::translation(5.0, 0.0, 0.0), SharedShape::capsule_y(0.6, 0.3));
    let arm = (Pose::translation(4.3, 0.0, 0.0), SharedShape::ball(0.1));
    let world = [block([4.5, -3.0, -3.0], [4.6, 3.0, 3.0]), body, arm];
    let share = |radius| {
        let (mut blast, mut caught) = (Blast::new(radius).unwrap(), Vec::new());
        let whose = |id| if id == 0 { Occluder::Opaque } else { Occluder::Body(()) };
        blast.catch(&world, Vec3::ZERO, whose, &mut caught).unwrap();
        caught.first().map(|one| one.exposure.share)
    };
    assert_eq!((share(4.1), share(4.25)), (None, share(6.0)));
    // The arm's disc, at the body's distance, over the body's outline.
    let (arm, body) = (PI * (0.1f32 * 5.0 / 4.3).powi(2), 1.2 * 0.6 + PI * 0.3 * 0.3);
    assert_near(share(4.25).unwrap(), arm / body, 0.03);
}

#[test]
fn a_body_of_one_collider_is_partly_exposed_over_a_wall() {
    for shape in [SharedShape::capsule_y(0.6, 0.3), SharedShape::cuboid(0.3, 0.9, 0.2)] {
        let world = [
            floor(),
            block([3.4, 0.0, -2.0], [3.5, 0.8, 2.0]),
            (Pose::translation(4.0, 0.9, 0.0), shape),
        ];
        let (occluder, mut caught) =
            (|id| if id == 2 { Occluder::Body(()) } else { Occluder::Opaque }, Vec::new());
        Blast::new(5.0).unwrap().catch(&world, Vec3::ZERO, occluder, &mut caught).unwrap();
        assert_near(caught[0].exposure.share, 0.5, 0.05);
    }
}

#[test]
fn a_blast_catches_whoever_the_oracle_puts_in_range() {
    let mut found = 0;
    for_all!(
        60,
        [bodies = any::many(1..=8, (any::pose(3.0), any::shape())), radius = any::range(0.5, 3.0)],
        {
            let world = Vec::from_iter(bodies.iter().map(|(pose, shape)| (*pose, shape.build())));
            let mut caught = Vec::new();
            Blast::new(radius)
                .unwrap()
                .through_bodies()
                .catch(&world[..], Vec3::ZERO, |id| Occluder::Body(id % 3), &mut caught)
                .unwrap();
            assert!(
                caught.is_sorted_by_key(|it| it.distance)
                    && caught.iter().all(|it| it.exposure.share == 1.0),
                "{caught:?}"
            );
            for who in 0..3 {
                let own = world
                    .iter()
                    .skip(who)
                    .step_by(3)
                    .map(|(pose, shape)| Model::new(&**shape).placed(*pose));
                let nearest = own
                    .map(|model| model.distance(oracle::DVec3::ZERO).max(0.0))
                    .fold(f64::INFINITY, f64::min);
                match Vec::from_iter(caught.iter().filter(|it| it.who == who))[..] {
                    [] => assert!(nearest > f64::from(radius) - 1e-3),
                    [one] => assert_near(one.distance, nearest, 1e-3),
                    _ => panic!("{who} is caught twice"),
                }
            }
            found += caught.len();
        }
    );
    assert!(found > 30, "{found}");
}

#[test]
fn cover_is_ranked_by_what_the_oracle_says_each_threat_reaches() {
    let mut hidden = 0;
    for_all!(
        100,
        [
            props = any::many(3..=8, (any::pose(1.2), any::shape_among(Kind::CONVEX_SOLIDS))),
            places = any::many(1..=9, any::point(1.8)),
            guns = any::many(1..=3, (any::offset(6.0, 9.0), any::range(0.1, 3.0)))
        ],
        {
            let world = Vec::from_iter(props.iter().map(|(pose, shape)| (*pose, shape.build())));
            let models = Vec::from_iter(
                world.iter().map(|(pose, shape)| Model::new(&**shape).placed(*pose)),
            );
            let body =
                [(0.2, 1.0), (0.7, 3.0)].map(|(y, weight)| BodyPoint::new(Vec3::Y * y, weight));
            let threats = Vec::from_iter(
                guns.iter().map(|&(position, weight)| Threat::new(1, position, weight)),
            );
            let mut ranked = Vec::new();
            vision::rank_cover(
                &world[..],
                &Target::new(0, &body),
                &places,
                &threats,
                |_| Occluder::Opaque,
                &mut ranked,
            )
            .unwrap();
            assert!(
                ranked.len() == places.len()
                    && ranked.is_sorted_by_key(|it| (it.exposure, it.index))
            );

            for cover in &ranked {
                // A line that grazes may count either way.
                let share = |threat: &Threat<u8>, margin: f64| -> f32 {
                    let gap = |point: &BodyPoint, model: &Model| {
                        model.segment_distance(
                            (places[cover.index] + point.position).as_dvec3(),
                            threat.position.as_dvec3(),
                        )
                    };
                    body.iter()
                        .filter(|point| models.iter().all(|model| gap(point, model) > margin))
                        .map(|it| it.weight / 4.0)
                        .sum()
                };
                // A point within a millimetre of a surface is on it, which has its own test.
                let is_on_surface = |point: &BodyPoint| {
                    let position = (places[cover.index] + point.position).as_dvec3();
                    models.iter().any(|model| model.distance(position).abs() <= 1e-3)
                };
                let is_buried = |point: &BodyPoint| {
                    let position = (places[cover.index] + point.position).as_dvec3();
                    models.iter().any(|model| model.distance(position) <= 0.0)
                };
                if !body.iter().any(is_on_surface) && body.iter().all(is_buried) {
                    assert_eq!((cover.exposure, cover.worst), (1.0, 1.0));
                } else if !body.iter().any(is_on_surface)
                    && threats.iter().all(|threat| share(threat, 2e-3) == share(threat, 1e-7))
                {
                    let total: f32 = threats.iter().map(|it| it.weight).sum();
                    assert_near(
                        cover.exposure,
                        threats.iter().map(|it| share(it, 2e-3) * it.weight / total).sum::<f32>(),
                        1e-5,
                    );
                    assert_eq!(
                        cover.worst,
                        threats.iter().map(|it| share(it, 2e-3)).fold(0.0, f32::max)
                    );
                    hidden += usize::from(cover.exposure < 0.9);
                }
            }
        }
    );
    assert!(hidden > 20, "{hidden}");
}

#[test]
fn a_point_within_a_millimetre_of_a_surface_is_hidden_by_it_only_from_behind() {
    let world = [floor()];
    for (depth, source, expected) in [(4e-4, 5.0, 1.0), (4e-4, -5.0, 0.0), (3e-3, 5.0, 0.0)] {
        let body = [BodyPoint::new(Vec3::Y * -depth, 1.0)];
        let exposure = Target::new(0, &body)
            .exposure(&world, Vec3::new(4.0, source, 0.0), |_| Occluder::Opaque);
        assert_eq!(exposure.share, expected, "{depth} m deep, from {source} m up");
    }
}

#[test]
fn neither_the_seekers_body_nor_the_threats_is_cover() {
    let bodies = [0.0, 2.0, 4.0].map(|x| (Pose::translation(x, 0.0, 0.0), SharedShape::ball(0.5)));
    let (chest, mut ranked) = ([BodyPoint::new(Vec3::ZERO, 1.0)], Vec::new());
    let (places, threats) = ([Vec3::X * 3.0, Vec3::X * 5.0], [Threat::new(0, Vec3::ZERO, 1.0)]);
    vision::rank_cover(
        &bodies,
        &Target::new(1, &chest),
        &places,
        &threats,
        Occluder::Body,
        &mut ranked,
    )
    .unwrap();
    assert!(ranked.iter().map(|it| (it.index, it.exposure)).eq([(1, 0.0), (0, 1.0)]));
}

#[test]
fn places_with_no_room_for_the_body_are_left_out() {
    let world = [
        floor(),
        block([4.0, 0.0, -2.0], [5.0, 2.0, 2.0]),
        block([7.0, 0.7, -2.0], [9.0, 0.8, 2.0]),
    ];
    let (chest, threats) = ([BodyPoint::new(Vec3::Y * 0.5, 1.0)], [Threat::new(0, Vec3::Y, 1.0)]);
    // In the open, in the wall, half in it, against it, a little under the floor, and under a low shelf.
    let places = [(2.0, 0.0), (4.5, 0.0), (5.1, 0.0), (5.3, 0.0), (6.0, -0.05), (8.0, 0.0)];
    let places = places.map(|(x, y)| Vec3::new(x, y, 0.0));
    let crouching = hitsense::Capsule::new(Vec3::Y * 0.3, Vec3::Y * 0.7, 0.3);
    let (mut hider, mut ranked) = ((Target::new(1, &chest), crouching), Vec::new());
    for is_traced in [false, true] {
        let world = support::route::routed(&world, is_traced);
        vision::rank_cover(&*world, &hider, &places, &threats, |_| Occluder::Opaque, &mut ranked)
            .unwrap();
        assert!(
            ranked.iter().map(|it| (it.index, it.exposure)).eq([(3, 0.0), (4, 0.0), (0, 1.0)]),
            "{ranked:?}"
        );
    }
    hider.1.radius = f32::NAN;
    let error =
        vision::rank_cover(&world, &hider, &places, &threats, |_| Occluder::Opaque, &mut ranked);
    assert!(error.unwrap_err().to_string().starts_with("radius is NaN") && ranked.len() == 3);
}

#[test]
fn a_place_inside_a_wall_is_no_cover() {
    let (wall, chest) =
        ([block([4.0, -2.0, -2.0], [5.0, 2.0, 2.0])], [BodyPoint::new(Vec3::ZERO, 1.0)]);
    let (places, threats) = ([Vec3::X * 4.5, Vec3::X * 6.0], [Threat::new(0, Vec3::ZERO, 1.0)]);
    let (hider, mut ranked) = (Target::new(1, &chest), Vec::new());
    vision::rank_cover(&wall, &hider, &places, &threats, |_| Occluder::Opaque, &mut ranked)
        .unwrap();
    assert!(ranked.iter().map(|it| (it.index, it.exposure)).eq([(1, 0.0), (0, 1.0)]));
}
