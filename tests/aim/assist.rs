//! Aim assist and lock-on, against closed forms and the oracle's rays.

use hitsense::aim::{AimAssist, AimCone, AimTarget};
use hitsense::{
    Angle, ColliderId, Eye, Hitbox, Joined, OwnerId, Pose, Quat, Ray, RaysOnly, Scene, ShapeWorld,
    SharedShape, Vec3,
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
    AimAssist::new().find(world, cone, |_| true, |_| true).unwrap().to_vec()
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
        owners(
            AimAssist::new()
                .find(scene, &cone(5.0), |owner| owner.0 != 2, |id| id != glass)
                .unwrap(),
        )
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
    for_all!(30, [limbs = any::many(30..=40, (any::pose(1.5), any::below(4)))], {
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
    });
    assert!(found > scaled(60), "{found}");
}

#[test]
fn asking_for_the_best_few_gives_the_start_of_the_whole_list() {
    let mut held = 0;
    for_all!(
        100,
        [
            places = any::many(2..=6, any::point(2.5)),
            most = any::one_of([1, 2]),
            lock = any::below(3)
        ],
        {
            let mut scene = Scene::new();
            for (&place, owner) in places.iter().zip(1..) {
                add(
                    &mut scene,
                    owner,
                    SharedShape::ball(0.2),
                    Pose::from_translation(place + Vec3::X * 20.0),
                );
            }
            let cone =
                cone(20.0).locked_on(Some(OwnerId(lock as u64))).stickiness(Angle::degrees(3.0));
            let all = find(&scene, &cone);
            assert_eq!(
                owners(&find(&scene, &cone.max_targets(most))),
                owners(&all[..most.min(all.len())])
            );
            held += usize::from(!all.is_sorted_by_key(|it| it.angle));
        }
    );
    assert!(held > scaled(10), "{held}");
}
