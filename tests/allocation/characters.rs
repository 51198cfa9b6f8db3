//! Rigs, their past, and the swings that meet them.

use super::{SECONDS, assert_frugal};
use hitsense::aim::{self, AimAssist, AimCone, Course};
use hitsense::bullet::{BulletPool, BulletSettings, Material, Response, Shot};
use hitsense::character::{BoneHitbox, BoneTransform, Character, Rig};
use hitsense::melee::{self, Grip, Reaction, Role, Swing, SwingSettings, Weapon};
use hitsense::{
    Angle, Capsule, History, Joined, JoinedId, Mat4, OwnerId, Pose, Ray, RayWorld, RaysOnly, Scene,
    ShapeWorld, SharedShape, Vec3,
};

#[test]
fn posing_recording_and_fighting_in_the_past() {
    assert_frugal(|shape| {
        let hitboxes =
            [BoneHitbox::new(0, shape.clone()), BoneHitbox::new(1, SharedShape::ball(0.3)).rank(1)];
        let (rig, root) =
            (Rig::new(2, hitboxes).unwrap(), BoneTransform::new(Pose::IDENTITY, Vec3::splat(0.75)));
        let (mut scene, mut history, mut now) = (Scene::new(), History::new(4).unwrap(), 0.0);
        let mut orc =
            Character::spawn(&mut scene, &rig, OwnerId(1), root, &[Pose::IDENTITY; 2], ()).unwrap();
        let parts = [SharedShape::capsule_x(0.5, 0.02), SharedShape::cuboid(0.1, 0.1, 0.2)];
        let flail = Weapon::of_shapes(parts.map(|shape| (Pose::IDENTITY, shape))).unwrap();
        let mut swings = [Swing::new(flail, SwingSettings::default()).unwrap()];
        let (mut pool, mut blows, mut impacts) =
            (BulletPool::new(BulletSettings::default()).unwrap(), Vec::new(), Vec::new());
        move |step| {
            let mut pose = || step.random.pose(0.5);
            let bones = [pose(), pose()]
                .map(|pose| Mat4::from_rotation_translation(pose.rotation, pose.translation));
            now += 0.025;
            scene.begin_step();
            orc.pose(&mut scene, root, &bones).and(history.record(now, &scene)).unwrap();
            history.truncate(now - 0.01);
            history.record(now, &scene).unwrap();
            let then = *history.window().unwrap().start();
            let past = history.during(then..now).unwrap();

            let keys = [0.3, 0.6, 1.0].map(|at| (at, Grip::from(pose()).wielder(Vec3::X * 9.0)));
            swings[0]
                .begin(pose())
                .and(swings[0].move_through(keys))
                .and(swings[0].move_part(1, [(1.0, pose())]))
                .and(swings[0].strike_during(0.1..0.9))
                .unwrap();
            let role = |_, id| {
                if matches!(id, JoinedId::First(_)) { Role::Blocker } else { Role::Target(()) }
            };
            melee::step_all_with(
                &mut swings,
                &Joined(step.scene, past),
                SECONDS,
                role,
                |_| Reaction::GoOn,
                &mut blows,
            )
            .unwrap();

            let from = step.outside();
            let (late, flesh) = (
                pool.fire(Shot::new(from, from * -40.0, ())).unwrap().id,
                Material::default().loss_per_metre(1.0),
            );
            pool.catch_up(
                late,
                &past,
                (now - then) as f32,
                |_, _| true,
                |_| Response::Pierce(flesh),
                &mut impacts,
            )
            .unwrap();
            pool.clear();
            blows.len() + impacts.len()
        }
    });
}

#[test]
fn limbs_that_turn_under_an_uneven_scale_or_vanish() {
    assert_frugal(|_| {
        let shapes = [
            SharedShape::ball(0.2),
            SharedShape::capsule_y(0.3, 0.1),
            SharedShape::cuboid(0.1, 0.2, 0.3),
            SharedShape::cylinder(0.3, 0.1),
            SharedShape::convex_hull(&[Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z]).unwrap(),
        ];
        let rig = Rig::new(1, shapes.map(|shape| BoneHitbox::new(0, shape))).unwrap();
        let root = BoneTransform::new(Pose::IDENTITY, Vec3::new(1.2, 1.0, 1.2));
        let (mut scene, mut history, mut tick) = (Scene::new(), History::new(3).unwrap(), 0);
        let mut orc =
            Character::spawn(&mut scene, &rig, OwnerId(1), root, &[Pose::IDENTITY], ()).unwrap();
        move |step| {
            tick += 1;
            let scale = if tick % 6 == 0 { Vec3::ZERO } else { Vec3::ONE };
            scene.begin_step();
            orc.pose(&mut scene, root, &[BoneTransform::new(step.random.pose(0.1), scale)])
                .unwrap();
            history.record(tick.into(), &scene).unwrap();
            usize::from(scene.any_hit(&Ray::new(step.outside(), Vec3::ZERO), &|_| true))
        }
    });
}

#[test]
fn aim_assist_and_room_to_stand() {
    assert_frugal(|shape| {
        let (rig, mut people) =
            (Rig::new(1, [BoneHitbox::new(0, shape.clone())]).unwrap(), Scene::new());
        for (owner, way) in (1..).zip(Vec3::AXES) {
            let root = Pose::from_translation(way * 2.0);
            Character::spawn(&mut people, &rig, OwnerId(owner), root, &[Pose::IDENTITY], ())
                .unwrap();
        }
        let (mut by_shapes, mut by_rays) = (AimAssist::new(), AimAssist::new());
        move |step| {
            let cone =
                AimCone::new(OwnerId(0), step.eye(), Angle::degrees(40.0), 20.0).search_rays(16);
            let seen = by_shapes
                .find(&Joined(step.scene, &people), &cone, |_| true, |_| true)
                .unwrap()
                .count()
                + by_rays.find(&RaysOnly(&people), &cone, |_| true, |_| true).unwrap().count();
            let (feet, jump) =
                (step.point(), Course::new(Vec3::Y).accelerating(-Vec3::Y).above_ground(0.0));
            std::hint::black_box(aim::lead(step.outside(), 2.0, feet, jump));
            let body = Capsule::new(feet, feet + Vec3::Y * 0.3, 0.2);
            let pushes = [
                step.scene.push_out(&body, 0.5, &|_| true),
                RaysOnly(step.scene).push_out(&body, 0.1, &|_| true),
            ];
            seen + pushes.into_iter().flatten().count()
        }
    });
}
