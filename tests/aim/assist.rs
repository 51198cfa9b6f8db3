//! Aim assist and lock-on, against closed forms and the oracle's rays.

use std::cell::Cell;

use hitsense::aim::{AimAssist, AimCone, AimTarget};
use hitsense::{
    Angle, ColliderId, Eye, Hitbox, Joined, OwnerId, Pose, Quat, Ray, RayWorld, RaysOnly, Scene,
    ShapeWorld, SharedShape, Vec3,
};
use oracle::{DQuat, Kind, Model};
use support::near::assert_near;
use support::route::routed;
use support::scale::scaled;
use support::{any, for_all};

const ME: OwnerId = OwnerId(0);
const EYE: Eye = Eye::new(Vec3::ZERO, Vec3::X, Vec3::Y);
/// Degrees.
const PROMISED: f32 = 0.1;

fn cone(degrees: f32) -> AimCone {
    AimCone::new(ME, EYE, Angle::degrees(degrees), 50.0)
}

fn add(scene: &mut Scene, owner: u64, shape: SharedShape, pose: Pose) -> ColliderId {
    let id = scene.insert(shape, pose, ()).unwrap();
    scene.set_hitbox(id, Some(Hitbox::new(OwnerId(owner), 0))).unwrap();
    id
}

/// A ball so far away whose nearest edge is so many degrees to the right, or to the left if negative.
fn ball_at(scene: &mut Scene, owner: u64, distance: f32, degrees: f32) -> ColliderId {
    let bearing = degrees.to_radians() + (0.3 / distance).asin().copysign(degrees);
    let center = Vec3::new(bearing.cos(), 0.0, bearing.sin()) * distance;
    add(scene, owner, SharedShape::ball(0.3), Pose::from_translation(center))
}

fn wall(scene: &mut Scene, low: [f32; 3], high: [f32; 3]) -> ColliderId {
    let (low, high) = (Vec3::from(low), Vec3::from(high));
    let half = (high - low) / 2.0;
    scene
        .insert(SharedShape::cuboid(half.x, half.y, half.z), Pose::from_translation(low + half), ())
        .unwrap()
}

fn find<W: ShapeWorld + ?Sized>(world: &W, cone: &AimCone) -> Vec<AimTarget<W::Id>> {
    AimAssist::new().find(world, cone, |_| true, |_| true).unwrap().collect()
}

fn owners<Id>(targets: &[AimTarget<Id>]) -> Vec<u64> {
    targets.iter().map(|target| target.hitbox.owner.0).collect()
}

#[test]
fn targets_in_the_cone_come_by_their_nearest_edges_and_not_their_middles() {
    let mut scene = Scene::new();
    for (owner, distance, degrees) in
        [(1, 30.0, 2.0), (2, 4.0, -1.0), (3, 20.0, 7.5), (4, 20.0, 9.5), (5, 51.0, 0.5)]
    {
        ball_at(&mut scene, owner, distance, degrees);
    }
    ball_at(&mut scene, 6, 5.0, 170.0);
    for is_traced in [false, true] {
        let targets = find(&*routed(&scene, is_traced), &cone(9.0));
        assert_eq!(owners(&targets), [2, 1, 3]);
        for (target, degrees) in targets.iter().zip([1.0, 2.0, 7.5]) {
            assert_near(target.angle.to_degrees(), degrees, PROMISED);
        }
    }
}

#[test]
fn the_shooter_and_glass_hide_nobody_but_a_friend_does() {
    let mut scene = Scene::new();
    add(&mut scene, ME.0, SharedShape::ball(0.2), Pose::IDENTITY);
    add(&mut scene, 1, SharedShape::ball(0.3), Pose::translation(20.0, 0.0, 0.0));
    let glass = wall(&mut scene, [3.0, -2.0, -2.0], [3.1, 2.0, 2.0]);
    let seen = |scene: &Scene| {
        let mut assist = AimAssist::new();
        let targets = assist.find(scene, &cone(5.0), |owner| owner.0 != 2, |id| id != glass);
        owners(&Vec::from_iter(targets.unwrap()))
    };
    assert_eq!((seen(&scene), find(&scene, &cone(5.0))), (vec![1], vec![]));
    add(&mut scene, 2, SharedShape::ball(0.3), Pose::translation(10.0, 0.0, 0.0));
    assert!(seen(&scene).is_empty());
}

#[test]
fn someone_who_stands_in_the_eye_is_the_only_target() {
    let mut scene = Scene::new();
    add(&mut scene, 1, SharedShape::ball(0.3), Pose::translation(9.0, 0.0, 0.0));
    add(&mut scene, 2, SharedShape::cuboid(0.3, 0.9, 0.3), Pose::translation(0.1, 0.0, 0.0));
    assert_eq!(owners(&find(&scene, &cone(5.0))), [2]);
}

#[test]
fn the_present_target_is_kept_until_another_is_clearly_better_or_it_is_hidden() {
    let first = |rival: f32, is_hidden: bool| {
        let mut scene = Scene::new();
        ball_at(&mut scene, 1, 20.0, 3.0);
        ball_at(&mut scene, 2, 20.0, -rival);
        if is_hidden {
            wall(&mut scene, [9.0, -2.0, 0.0], [10.0, 2.0, 3.0]);
        }
        owners(&find(&scene, &cone(9.0).locked_on(Some(OwnerId(1)))))
    };
    assert_eq!(
        [first(2.1, false), first(1.9, false), first(4.0, true)],
        [vec![1, 2], vec![2, 1], vec![2]]
    );
}

#[test]
fn a_target_behind_cover_counts_by_what_shows() {
    // The aim is on the chest. Each cover leaves something else to be seen, so many metres from there.
    let (left, right) =
        (([10.0, -2.0, -2.0], [10.0, 2.0, 0.06]), ([10.0, -2.0, 0.14], [10.0, 2.0, 2.0]));
    let (sill, lintel) =
        (([10.0, -2.0, -2.0], [10.0, 0.15, 2.0]), ([10.0, 0.25, -2.0], [10.0, 2.0, 2.0]));
    let to_the_brow = ([10.0, -2.0, -2.0], [10.0, 0.42, 2.0]);
    for (cover, shown) in [
        (vec![sill], Some(0.3f32)),
        (vec![to_the_brow], Some(0.84)),
        (vec![left], Some(0.12)),
        (vec![left, right], Some(0.12)),
        (vec![sill, lintel], Some(0.3)),
        (vec![sill, left], Some(0.3f32.hypot(0.12))),
        (vec![to_the_brow, lintel], None),
    ] {
        let (mut walls, mut people) = (Scene::new(), Scene::new());
        add(&mut people, 1, SharedShape::capsule_y(0.6, 0.3), Pose::translation(20.0, 0.0, 0.0));
        cover.iter().for_each(|&(low, high)| _ = wall(&mut walls, low, high));
        for is_traced in [false, true] {
            let walls = routed(&walls, is_traced);
            let targets = find(&Joined(&*walls, &people), &cone(5.0).search_rays(0));
            assert_eq!(targets.len(), usize::from(shown.is_some()), "{cover:?}");
            for (target, shown) in targets.iter().zip(shown) {
                assert_near(
                    target.angle.to_degrees(),
                    (shown / 20.0).atan().to_degrees(),
                    PROMISED,
                );
                assert!(!walls.any_hit(&Ray::new(Vec3::ZERO, target.point), &|_| true));
            }
        }
    }
}

#[test]
fn the_nearest_point_past_a_slanted_edge_is_square_to_it() {
    for_all!(
        60,
        [turn = any::range(0.0, 6.3), shown = any::range(0.05, 0.8), aside = any::range(-0.4, 0.4)],
        {
            let (mut scene, roll) =
                (Scene::new(), Pose::from_rotation(Quat::from_rotation_x(turn)));
            add(&mut scene, 1, SharedShape::ball(1.0), roll * Pose::translation(20.0, 0.0, aside));
            let board = roll * Pose::translation(10.0, shown / 2.0 - 2.0, 0.0);
            scene.insert(SharedShape::cuboid(0.0, 2.0, 2.0), board, ()).unwrap();
            let angle = find(&scene, &cone(5.0))[0].angle.to_degrees();
            assert_near(angle, (shown / 20.0).atan().to_degrees(), PROMISED);
        }
    );
}

#[test]
fn a_head_within_a_body_is_named_as_a_shot_would_name_it() {
    let mut scene = Scene::new();
    add(&mut scene, 1, SharedShape::capsule_y(0.6, 0.3), Pose::translation(9.0, -0.6, 0.0));
    let head = scene.insert(SharedShape::ball(0.12), Pose::translation(9.0, 0.0, 0.0), ()).unwrap();
    scene.set_hitbox(head, Some(Hitbox::new(OwnerId(1), 1).rank(1))).unwrap();
    for target in [find(&scene, &cone(5.0))[0], find(&RaysOnly(&scene), &cone(5.0))[0]] {
        assert_eq!((target.id, target.hitbox.index, target.angle), (head, 1, Angle::ZERO));
    }
}

#[test]
fn in_a_plane_nobody_is_seen_over_a_wall_that_has_no_height() {
    let mut scene = Scene::new();
    add(&mut scene, 1, SharedShape::ball(1.0), Pose::translation(20.0, 0.0, 0.0));
    let line = SharedShape::segment(Vec3::new(10.0, 0.0, -2.0), Vec3::new(10.0, 0.0, 0.25));
    scene.insert(line, Pose::IDENTITY, ()).unwrap();
    for is_traced in [false, true] {
        let target = find(&*routed(&scene, is_traced), &cone(5.0).in_plane())[0];
        assert_near(target.angle.to_degrees(), 0.025f32.atan().to_degrees(), PROMISED);
        assert_eq!(target.point.y, 0.0);
    }
}

/// The point is on the hitbox, and a ring of rays that is nearer to the aim by what is promised meets nothing.
#[test]
fn in_the_open_no_ray_that_is_nearer_to_the_aim_hits() {
    let (kinds, mut aside) =
        ([Kind::CONVEX_SOLIDS, &[Kind::Capsule, Kind::Capsule, Kind::Compound]].concat(), 0);
    for_all!(
        150,
        [
            shape = any::shape_among(&kinds),
            rotation = any::rotation(),
            place = any::offset(2.5, 30.0),
            error = any::offset(0.05, 0.9),
            eye = any::point(100.0)
        ],
        {
            let (mut scene, pose) = (Scene::new(), Pose::from_parts(eye + place, rotation));
            add(&mut scene, 1, shape.build(), pose);
            let aim = (place.normalize() + error).normalize();
            let cone = AimCone::new(ME, Eye::new(eye, aim, Vec3::Y), Angle::degrees(70.0), 50.0);
            let (target, model) =
                (find(&scene, &cone)[0], Model::new(&*shape.build()).placed(pose));
            let (eye, aim, point) =
                (eye.as_dvec3(), aim.as_dvec3().normalize(), target.point.as_dvec3());
            assert!(model.distance(point) < 1e-3);
            assert_near(
                aim.angle_between(point - eye).to_degrees() as f32,
                target.angle.to_degrees(),
                0.01,
            );

            let nearer = f64::from(target.angle.to_degrees() - PROMISED).to_radians();
            if nearer > 0.0 {
                let start =
                    DQuat::from_axis_angle(aim.cross(point - eye).normalize(), nearer) * aim;
                // The rays are closest together at the point, where a better one is most likely.
                for step in -20..=20 {
                    let way =
                        DQuat::from_axis_angle(aim, (f64::from(step) / 20.0).powi(3) * 3.0) * start;
                    assert!(model.segment_distance(eye, eye + way * 40.0) > 0.0, "{step}");
                }
                aside += 1;
            }
        }
    );
    assert!(aside > scaled(80), "{aside}");
}

#[test]
fn a_crowd_gives_the_same_targets_whatever_order_it_was_built_in() {
    let mut found = 0;
    let mut check = |limbs: &[(Pose, usize)]| {
        let targets = |limbs: &mut dyn Iterator<Item = &(Pose, usize)>| {
            let mut scene = Scene::new();
            for &(pose, owner) in limbs {
                let place = Pose::translation(8.0 + 3.0 * owner as f32, 0.0, 0.0) * pose;
                add(&mut scene, 1 + owner as u64, SharedShape::capsule_y(0.4, 0.3), place);
            }
            Vec::from_iter(
                find(&scene, &cone(6.0)).iter().map(|it| (it.hitbox.owner, it.angle, it.point)),
            )
        };
        let forward = targets(&mut limbs.iter());
        assert_eq!(forward, targets(&mut limbs.iter().rev()));
        found += forward.len();
    };
    // The first and the last of these show past the same edge, at angles that are equal in `f32`.
    let limbs = [
        ([1.328, -0.0985, 0.27198148], [0.669283, -0.3429216, 0.47633788, 0.45559567], 2),
        ([-0.8414, -0.10387421, -0.36879826], [0.22519259, 0.6950145, 0.6811574, -0.04762097], 1),
        (
            [0.14565873, 0.111460805, 0.20976841],
            [-0.009422095, 0.75148535, 0.22670099, 0.619506],
            2,
        ),
    ];
    check(&limbs.map(|(place, turn, owner)| {
        (Pose::from_parts(place.into(), hitsense::Quat::from_array(turn)), owner)
    }));
    for_all!(30, [limbs = any::many(30..=40, (any::pose(1.5), any::below(4)))], {
        check(&limbs);
    });
    assert!(found > scaled(60), "{found}");
}

#[test]
fn a_lock_moves_one_target_to_the_front_and_changes_nothing_else() {
    let mut held = 0;
    for_all!(100, [places = any::many(2..=6, any::point(2.5)), lock = any::below(3)], {
        let mut scene = Scene::new();
        for (&place, owner) in places.iter().zip(1..) {
            add(
                &mut scene,
                owner,
                SharedShape::ball(0.2),
                Pose::from_translation(place + Vec3::X * 20.0),
            );
        }
        let (lock, stickiness) = (OwnerId(lock as u64), Angle::degrees(3.0));
        let mut expected = find(&scene, &cone(20.0));
        assert!(expected.is_sorted_by_key(|it| it.angle));
        let is_held = |it: &AimTarget<_>| {
            it.hitbox.owner == lock && it.angle.to_degrees() <= expected[0].angle.to_degrees() + 3.0
        };
        if let Some(place) = expected.iter().position(is_held) {
            expected[..=place].rotate_right(1);
        }
        let all = find(&scene, &cone(20.0).locked_on(Some(lock)).stickiness(stickiness));
        assert_eq!(owners(&all), owners(&expected));
        held += usize::from(!all.is_sorted_by_key(|it| it.angle));
    });
    assert!(held > scaled(10), "{held}");
}

#[test]
fn targets_that_are_not_read_are_not_looked_for() {
    let mut scene = Scene::new();
    for (owner, degrees) in [(1, 1.0), (2, -6.0), (3, 15.0), (4, -40.0)] {
        ball_at(&mut scene, owner, 20.0, degrees);
    }
    let (mut assist, asked) = (AimAssist::new(), Cell::new(0));
    let is_target = |owner: OwnerId| {
        asked.set(asked.get().max(owner.0));
        true
    };
    let mut targets = assist.find(&scene, &cone(60.0), is_target, |_| true).unwrap();
    assert_eq!((targets.next().unwrap().hitbox.owner.0, asked.get()), (1, 1));
    assert_eq!(owners(&Vec::from_iter(targets)), [2, 3, 4]);
}

#[test]
fn a_body_that_is_sunk_in_the_ground_shows_from_the_ground_up() {
    let mut scene = Scene::new();
    wall(&mut scene, [-60.0, -9.0, -60.0], [60.0, -1.0, 60.0]);
    add(&mut scene, 1, SharedShape::capsule_y(1.0, 0.3), Pose::translation(10.3, -1.0, 0.0));
    let eye = Eye::new(Vec3::ZERO, Vec3::new(10.0, -2.0, 0.0), Vec3::Y);
    let target = find(&scene, &AimCone::new(ME, eye, Angle::degrees(9.0), 50.0))[0];
    assert_near(target.angle.to_degrees(), (0.2f32.atan() - 0.1f32.atan()).to_degrees(), PROMISED);
}

/// Four owners hide each other, with loose bricks between them. A grid of rays finds each visible patch of an owner
/// that is 0.1 degree across.
#[test]
fn behind_cover_no_visible_patch_is_nearer_than_the_target() {
    const STEPS: i32 = 50;
    const STEP: f32 = 0.05;

    let mut checked = 0;
    for_all!(40, [things = any::many(30..=40, (any::pose(0.6), any::below(4), any::below(4)))], {
        let mut scene = Scene::new();
        for &(pose, layer, kind) in &things {
            let pose = Pose::translation(8.0 + 4.0 * layer as f32, 0.0, 0.0) * pose;
            let (owner, brick) = (1 + layer as u64, SharedShape::cuboid(0.1, 0.25, 0.15));
            match kind {
                0 => scene.insert(brick, Pose::translation(-2.0, 0.0, 0.0) * pose, ()).unwrap(),
                1 => add(&mut scene, owner, brick, pose),
                _ => add(&mut scene, owner, SharedShape::capsule_y(0.25, 0.1), pose),
            };
        }
        let owner_at = |way: Vec3| {
            let hit = scene.cast(&Ray::new(Vec3::ZERO, way * 50.0), &|_| true)?;
            Some(scene.hitbox(hit.id)?.owner)
        };
        let targets = find(&scene, &cone(3.0));
        assert!(targets.iter().all(|it| owner_at(it.direction) == Some(it.hitbox.owner)));

        let way = |y: i32, z: i32| {
            Vec3::new(1.0, (y as f32 * STEP).to_radians(), (z as f32 * STEP).to_radians())
        };
        for (y, z) in (-STEPS..=STEPS).flat_map(|y| (-STEPS..=STEPS).map(move |z| (y, z))) {
            let degrees = way(y, z).with_x(0.0).length().atan().to_degrees();
            let Some(owner) = owner_at(way(y, z)).filter(|_| degrees < 3.0 - PROMISED) else {
                continue;
            };
            let found = targets.iter().find(|it| it.hitbox.owner == owner);
            if found.is_none_or(|it| it.angle.to_degrees() > degrees + PROMISED) {
                let around = [(y - 1, z), (y + 1, z), (y, z - 1), (y, z + 1)];
                let is_patch = around.iter().all(|&(y, z)| owner_at(way(y, z)) == Some(owner));
                assert!(
                    !is_patch,
                    "{owner:?} shows at {degrees} degrees, but the target is {found:?}"
                );
            }
        }
        checked += targets.len();
    });
    assert!(checked > scaled(100), "{checked}");
}

#[test]
fn a_target_that_looks_large_is_found_between_two_people_wherever_the_gap_is() {
    for (distance, place) in
        [3.0, 6.0, 12.0].into_iter().flat_map(|it| (-9..=9).map(move |z| (it, z)))
    {
        // The gap is a tenth of a degree wide, and runs along the body.
        let (middle, aside) =
            (place as f32 * 0.031 / distance, 0.5 * PROMISED.to_radians() + 0.2f32.asin());
        let mut scene = Scene::new();
        for bearing in [middle - aside, middle + aside] {
            let pose = Pose::from_translation(Vec3::X.rotate_y(bearing) * 1.5);
            add(&mut scene, 2, SharedShape::capsule_y(0.6, 0.3), pose);
        }
        add(&mut scene, 1, SharedShape::capsule_y(0.6, 0.3), Pose::translation(distance, 0.0, 0.0));
        assert!(owners(&find(&scene, &cone(10.0))).contains(&1), "at {distance} m, place {place}");
    }
}
