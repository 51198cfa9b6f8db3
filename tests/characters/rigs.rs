//! Posing a character from its bones.

use super::kit::ORC;
use hitsense::character::{BoneHitbox, BoneTransform, Character, Rig};
use hitsense::glam::Affine3A;
use hitsense::{Error, Mat4, Pose, Quat, Ray, RayWorld, Scene, ShapeWorld, SharedShape, Vec3};
use oracle::Model;
use proptest::strategy::Strategy;
use support::near::{MILLIMETRE, assert_at, assert_near};
use support::{any, for_all};

fn rig(height: f32) -> Rig {
    let body = BoneHitbox::new(0, SharedShape::capsule(Vec3::ZERO, Vec3::Y * height, 0.3));
    let head =
        BoneHitbox::new(2, SharedShape::ball(0.1)).offset(Pose::translation(0.0, 0.2, 0.0)).rank(1);
    Rig::new(3, [body, head]).unwrap()
}

fn bones() -> [Mat4; 3] {
    [0.0, 1.0, 2.0].map(|height| Mat4::from_translation(Vec3::Y * height))
}

fn spawned() -> (Scene<&'static str>, Character) {
    let mut scene = Scene::new();
    let orc =
        Character::spawn(&mut scene, &rig(1.0), ORC, Pose::IDENTITY, &bones(), "orc").unwrap();
    (scene, orc)
}

fn top(scene: &Scene<&str>, x: f32) -> f32 {
    scene
        .cast(&Ray::new(Vec3::new(x, 50.0, 0.0), Vec3::new(x, -50.0, 0.0)), &|_| true)
        .unwrap()
        .point
        .y
}

#[test]
fn each_form_of_a_bone_puts_a_box_where_the_matrices_do_at_any_scale() {
    let scale = || {
        (any::vector(any::scale(0.2, 3.0)), any::below(8)).prop_map(|(size, mirrors)| {
            size * Vec3::from_array(
                [0, 1, 2].map(|axis| if mirrors >> axis & 1 == 0 { 1.0 } else { -1.0 }),
            )
        })
    };
    for_all!(
        300,
        [
            root = any::pose(5.0),
            size = any::one_of([1.0, 0.75, -2.0]),
            bone = any::pose(1.0),
            scale = scale(),
            offset = any::point(0.5),
            form = any::below(4)
        ],
        {
            let half = Vec3::new(0.1, 0.2, 0.3);
            let offset =
                Pose::from_parts(offset, Quat::from_rotation_z(std::f32::consts::FRAC_PI_2));
            let rig = Rig::new(
                1,
                [BoneHitbox::new(0, SharedShape::cuboid(half.x, half.y, half.z)).offset(offset)],
            )
            .unwrap();
            let matrix = |pose: Pose, scale| {
                Mat4::from_scale_rotation_translation(scale, pose.rotation, pose.translation)
            };
            let given = matrix(bone, scale);
            let given = [
                BoneTransform::new(bone, scale),
                given.into(),
                Affine3A::from_mat4(given).into(),
                given.to_cols_array().into(),
            ][form];
            let mut scene = Scene::new();
            let mut orc =
                Character::spawn(&mut scene, &rig, ORC, Pose::IDENTITY, &[Pose::IDENTITY], ())
                    .unwrap();
            orc.pose(&mut scene, BoneTransform::new(root, Vec3::splat(size)), &[given]).unwrap();

            let whole =
                matrix(root, Vec3::splat(size)) * matrix(bone, scale) * matrix(offset, Vec3::ONE);
            for way in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
                let [outside, face] = [3.0, 1.0].map(|out| {
                    whole.transform_point3(half * (way * out + (1.0 - way.abs()) * 0.5))
                });
                let hit =
                    scene.cast(&Ray::new(outside, face.lerp(outside, -0.1)), &|_| true).unwrap();
                // Scales are kept to a four-thousandth, and these reach 6 m.
                assert_at(hit.point, face, 2.0 * MILLIMETRE);
            }
        }
    );
}

#[test]
fn a_mirrored_root_mirrors_the_whole_character() {
    let arm = BoneHitbox::new(0, SharedShape::capsule(Vec3::ZERO, Vec3::X, 0.1))
        .offset(Pose::new(Vec3::X, Vec3::Z * 0.5));
    let (mut scene, bone) = (Scene::new(), Pose::new(Vec3::ONE, Vec3::Y * 0.7));
    let mirror = BoneTransform::new(Pose::IDENTITY, Vec3::new(1.0, 1.0, -1.0));
    let orc = Character::spawn(
        &mut scene,
        &Rig::new(1, [arm.clone()]).unwrap(),
        ORC,
        mirror,
        &[bone],
        (),
    )
    .unwrap();
    let collider = scene.collider(orc.colliders().next().unwrap()).unwrap();
    for end in
        [Vec3::ZERO, Vec3::X].map(|end| bone * (arm.offset * end) * Vec3::new(1.0, 1.0, -1.0))
    {
        assert_near(
            Model::new(collider.shape).placed(collider.motion.end()).distance(end.as_dvec3()),
            -0.1,
            MILLIMETRE,
        );
    }
}

#[test]
fn a_limb_that_stretches_gets_longer_and_no_thicker() {
    let ((mut scene, mut orc), mut bones) = (spawned(), bones());
    bones[0] = Mat4::from_scale(Vec3::new(1.0, 4.0, 1.0));
    orc.pose(&mut scene, Pose::IDENTITY, &bones).unwrap();
    // Its cap is four times as long too.
    assert_near(top(&scene, 0.0), 5.2, MILLIMETRE);
    let side = scene.cast(&Ray::new(Vec3::new(9.0, 3.0, 0.0), Vec3::Y * 3.0), &|_| true).unwrap();
    assert_near(side.point.x, 0.3, MILLIMETRE);
}

#[test]
fn a_posed_character_is_met_on_its_way_and_a_teleported_one_is_not() {
    let (mut scene, mut orc) = spawned();
    let across = Ray::new(Vec3::new(5.0, 0.5, -1.0), Vec3::new(5.0, 0.5, 1.0)).during(0.0..1.0);
    orc.pose(&mut scene, Pose::translation(10.0, 0.0, 0.0), &bones()).unwrap();
    let hit = scene.cast(&across, &|_| true).unwrap();
    assert_eq!(
        (scene.data(hit.id), scene.hitbox(hit.id).map(|hitbox| hitbox.life)),
        (Some(&"orc"), Some(0))
    );
    scene.begin_step();
    orc.teleport(&mut scene, Pose::IDENTITY, &bones()).unwrap();
    assert!(!scene.any_hit(&across, &|_| true));
    assert!(orc.colliders().all(|id| scene.hitbox(id).unwrap().life == 1));
}

#[test]
fn a_crouch_keeps_ids_and_layers_and_a_despawn_leaves_nothing() {
    let (mut scene, mut orc) = spawned();
    orc.set_layers(&mut scene, 4).and(orc.set_rig(&rig(0.25))).unwrap();
    orc.pose(&mut scene, Pose::IDENTITY, &bones()).unwrap();
    assert_near(top(&scene, 0.18), 0.25 + 0.24, MILLIMETRE);
    assert!(orc.colliders().all(|id| scene.layers(id) == Some(4)));
    orc.clone().despawn(&mut scene);
    assert!(scene.is_empty());
    assert_eq!(orc.pose(&mut scene, Pose::IDENTITY, &bones()), Err(Error::StaleId));
}

#[test]
fn a_hitbox_that_is_cut_off_is_left_out() {
    let (mut scene, mut orc) = spawned();
    scene.remove(orc.colliders().last().unwrap());
    orc.pose(&mut scene, BoneTransform::new(Pose::IDENTITY, Vec3::splat(2.0)), &bones()).unwrap();
    assert_near(top(&scene, 0.0), 2.6, MILLIMETRE);
}

#[test]
fn a_restored_character_gets_its_shapes_back_and_is_still_its_owners() {
    let (scene, orc) = spawned();
    let colliders =
        orc.colliders().map(|id| (id, SharedShape::ball(0.0), scene.pose(id).unwrap(), "orc"));
    let mut loaded = Scene::restore(&scene.save_ids(), colliders).unwrap();
    let mut again = Character::restore(orc.rig(), orc.owner(), orc.colliders()).unwrap();
    again.pose(&mut loaded, Pose::IDENTITY, &bones()).unwrap();
    assert_eq!(top(&loaded, 0.0), top(&scene, 0.0));
    assert!(
        orc.colliders()
            .all(|id| loaded.hitbox(id).is_some() && loaded.hitbox(id) == scene.hitbox(id))
    );
}

#[test]
fn bad_bones_are_named_and_leave_the_whole_character_as_it_was() {
    let (mut scene, mut orc) = spawned();
    let last = |bad: Mat4| vec![Mat4::from_scale(Vec3::splat(3.0)), Mat4::IDENTITY, bad];
    for (bones, message) in [
        (
            vec![Mat4::IDENTITY; 2],
            "the number of bones is 2, but must be the number that the rig has",
        ),
        (last(Mat4::from_translation(Vec3::NAN)), "the transform of bone 2 is not finite"),
        (
            last(Mat4::from_scale(Vec3::new(0.0, f32::NAN, 1.0))),
            "the transform of bone 2 is not finite",
        ),
        (last(Mat4::from_scale(Vec3::splat(1e30))), "the transform of bone 2 is not finite"),
        (last(Mat4::from_translation(Vec3::ONE).transpose()), "column-major"),
    ] {
        let root = Pose::translation(9.0, 0.0, 0.0);
        let errors = [
            orc.pose(&mut scene, root, &bones),
            orc.teleport(&mut scene, root, &bones),
            Character::spawn(&mut scene, &rig(1.0), ORC, root, &bones, "").map(drop),
        ];
        assert!(
            errors.iter().all(|error| error.unwrap_err().to_string().contains(message)),
            "{errors:?}"
        );
        assert_eq!(
            (scene.len(), top(&scene, 0.0), top(&scene, 0.18)),
            (2, 2.3, top(&spawned().0, 0.18))
        );
    }
    let error =
        orc.pose(&mut scene, BoneTransform::new(Pose::IDENTITY, Vec3::NAN), &bones()).unwrap_err();
    assert!(error.to_string().starts_with("the transform of the root is not finite"));
    // A bone that has no hitbox may be anything.
    orc.pose(&mut scene, Pose::IDENTITY, &[Mat4::IDENTITY, Mat4::NAN, Mat4::IDENTITY]).unwrap();
    assert!(Rig::new(1, [BoneHitbox::new(1, SharedShape::ball(1.0))]).is_err());
}
