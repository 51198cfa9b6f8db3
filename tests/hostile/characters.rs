//! Rigs, and spans of the past.

use super::kit::{THERE, drawn, scene};
use super::table::{Input, answer, change_as_seen, feed};
use hitsense::bullet::{BulletPool, BulletSettings, Response, Shot};
use hitsense::character::{BoneHitbox, BoneTransform, Character, Rig};
use hitsense::{
    History, Mat4, OwnerId, Pose, RayWorld, Scene, ShapeWorld, SharedShape, Sweep, Vec3,
};

const BONES: [fn(&Input) -> BoneTransform; 2] = [
    |input| BoneTransform::new(input.pose(THERE / 2.0), Vec3::splat(input.coordinate(1.5))),
    |input| Mat4::IDENTITY.to_cols_array().map(|each| input.coordinate(each)).into(),
];

#[test]
fn characters() {
    for bone in BONES {
        feed(|input| {
            let shapes =
                [SharedShape::capsule_y(0.4, input.amount(0.2)), SharedShape::cylinder(0.2, 0.3)];
            let rig = Rig::new(
                1,
                shapes.map(|shape| BoneHitbox::new(0, shape).offset(input.pose(Vec3::Y))),
            )
            .ok()?;
            let mut scene = Scene::new();
            let mut orc = Character::spawn(
                &mut scene,
                &rig,
                OwnerId(0),
                Pose::IDENTITY,
                &[Pose::IDENTITY],
                (),
            )
            .ok()?;
            let seen = |scene: &Scene| {
                format!("{:?}", drawn(|to| scene.draw(to)).iter().flatten().sum::<Vec3>())
            };
            change_as_seen(&mut scene, seen, |scene| orc.pose(scene, bone(input), &[bone(input)]))?;
            let crouch =
                [0.1, 0.2].map(|size| BoneHitbox::new(0, SharedShape::ball(input.amount(size))));
            orc.set_rig(&Rig::new(1, crouch).ok()?).unwrap();
            change_as_seen(&mut scene, seen, |scene| {
                orc.teleport(scene, bone(input), &[Pose::IDENTITY])
            })?;
            answer(Some(seen(&scene)))
        });
    }
}

#[test]
fn skins() {
    feed(|input| {
        let vertices = [input.point(Vec3::X), Vec3::Y, Vec3::Z * input.coordinate(0.5)];
        let weights = [[input.amount(0.7), input.amount(0.3), 0.0, 0.0]; 3];
        let bind = Mat4::from_scale_rotation_translation(
            Vec3::new(input.coordinate(2.0), 1.0, 1.0),
            hitsense::Quat::IDENTITY,
            Vec3::X * input.coordinate(1.0),
        );
        let rig = Rig::from_skin(&vertices, &[[0, 1, 0, 0]; 3], &weights, &[bind; 2]).ok()?;
        answer(Some(Vec::from_iter(
            rig.hitboxes().iter().map(|it| it.shape.compute_aabb(&it.offset)),
        )))
    });
}

#[test]
fn convex_sweeps() {
    let scene = scene();
    feed(|input| {
        let shape = SharedShape::round_cuboid(input.coordinate(0.2), 0.1, 0.3, input.amount(0.01));
        answer(
            scene
                .sweep_convex(&Sweep::convex(&*shape, input.motion(2)).during(0.0..1.0), &|_| true),
        )
    });
}

#[test]
fn spans_of_the_past() {
    let (scene, mut history) = (scene(), History::new(4).unwrap());
    [-1.0, 0.3, 0.6, 1.0].into_iter().for_each(|time| history.record(time, &scene).unwrap());
    feed(|input| {
        let [from, to] = [0.1, 0.9].map(|time| input.within(time, -1.0..=1.0));
        let (past, mut events) = (history.during(from.into()..to.into()).ok()?, Vec::new());
        let mut pool = BulletPool::new(BulletSettings::default()).unwrap();
        let late = pool
            .fire(Shot::new(Vec3::ZERO, input.point(THERE * 2.0), ()).at(input.fraction(0.3)))
            .ok()?
            .id;
        pool.catch_up(
            late,
            &past,
            input.seconds(0.8),
            |_, _| true,
            |_| Response::Pass,
            &mut events,
        )
        .ok()?;
        answer(Some((events, past.cast_ranked(&input.ray(), &|_| true)?)))
    });
}
