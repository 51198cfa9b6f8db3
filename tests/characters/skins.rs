//! Rigs that are fitted to skinned meshes.

use hitsense::character::{Character, Rig};
use hitsense::{Aabb, Mat4, OwnerId, Pose, Quat, Ray, RayWorld, Scene, SharedShape, Vec3};
use oracle::{Model, Random};
use support::near::{assert_at, assert_near};
use support::{any, for_all};

#[derive(Clone, Default)]
struct Skin {
    vertices: Vec<Vec3>,
    joints: Vec<[u16; 4]>,
    weights: Vec<[f32; 4]>,
}

impl Skin {
    /// Adds vertices of which `bone` has this share, and `other` the rest.
    fn with(
        mut self,
        vertices: impl IntoIterator<Item = Vec3>,
        [bone, other]: [u16; 2],
        share: f32,
    ) -> Self {
        self.vertices.extend(vertices);
        self.joints.resize(self.vertices.len(), [bone, other, 0, 0]);
        self.weights.resize(self.vertices.len(), [share, 1.0 - share, 0.0, 0.0]);
        self
    }

    fn rig(&self, inverse_binds: &[Mat4]) -> hitsense::Result<Rig> {
        Rig::from_skin(&self.vertices, &self.joints, &self.weights, inverse_binds)
    }

    fn bones(&self, count: usize) -> Vec<usize> {
        self.rig(&vec![Mat4::IDENTITY; count])
            .unwrap()
            .hitboxes()
            .iter()
            .map(|it| it.bone)
            .collect()
    }
}

fn block(center: Vec3, half: Vec3) -> [Vec3; 8] {
    Aabb::from_half_extents(center, half).vertices()
}

#[test]
fn a_box_of_flesh_gets_that_box_however_it_lies_and_wherever_its_detail_is() {
    for_all!(
        20,
        [half = any::vector(any::range(0.1, 0.5)), place = any::pose(2.0), bind = any::pose(2.0)],
        {
            let corners = block(Vec3::ZERO, half).map(|corner| place * corner);
            let buckle = (0..50).map(|step| corners[0].lerp(corners[6], step as f32 / 500.0));
            let skin = Skin::default().with(corners.into_iter().chain(buckle), [0, 0], 1.0);
            let rig = skin.rig(&[bind.inverse().to_mat4()]).unwrap();
            let [hitbox] = rig.hitboxes() else { panic!() };
            let model = Model::new(&*hitbox.shape).placed(bind * hitbox.offset);
            for corner in corners {
                assert!(model.distance(corner.as_dvec3()).abs() < 5e-3);
            }
            let volume = hitbox.shape.as_cuboid().unwrap().half_extents.element_product();
            assert_near(volume / half.element_product(), 1.0, 0.03);
        }
    );
}

#[test]
fn a_round_limb_gets_a_capsule_along_it_at_its_bones_scale() {
    let (mut random, axis) = (Random::new(1), Vec3::new(0.6, 0.0, 0.8));
    let mut point = |end: f32| random.unit_vector() * 0.1 + axis * end;
    let skin =
        Skin::default().with([0.0, 0.8].repeat(300).into_iter().map(&mut point), [0, 0], 1.0);
    let rig = skin.rig(&[Mat4::from_scale(Vec3::splat(100.0))]).unwrap();
    let (capsule, offset) =
        (rig.hitboxes()[0].shape.as_capsule().unwrap(), rig.hitboxes()[0].offset);
    assert_near(capsule.radius, 10.0, 0.2);
    assert_near(capsule.height(), 80.0, 0.5);
    assert_at(offset.translation, axis * 40.0, 0.2);
    assert_near((offset.rotation * Vec3::Y).dot(axis).abs(), 1.0, 1e-4);
}

#[test]
fn a_finger_joins_the_hand_that_shares_its_weight_or_else_what_is_nearest() {
    let (hand, thigh) =
        (block(Vec3::X * 0.3, Vec3::splat(0.08)), block(Vec3::ZERO, Vec3::new(0.1, 0.9, 0.1)));
    let body = Skin::default().with(thigh, [0, 0], 1.0).with(hand, [1, 1], 1.0);
    for (share, host) in [(0.9, 1), (1.0, 0)] {
        let skin = body.clone().with(block(Vec3::X * 0.14, Vec3::splat(0.02)), [2, 1], share);
        assert_eq!(skin.bones(4), [0, 1]);
        let [with, without] = [&skin, &body].map(|skin| skin.rig(&[Mat4::IDENTITY; 4]).unwrap());
        let volume =
            |rig: &Rig, bone: usize| rig.hitboxes()[bone].shape.mass_properties(1.0).mass();
        assert!(volume(&with, host) > 1.05 * volume(&without, host));
        assert_eq!(volume(&with, 1 - host), volume(&without, 1 - host));
    }
}

#[test]
fn a_snake_of_many_small_bones_keeps_enough_hitboxes_to_bend() {
    let link = |skin: Skin, bone: u16| {
        skin.with(block(Vec3::X * 0.02 * f32::from(bone), Vec3::splat(0.01)), [bone; 2], 1.0)
    };
    let count = (0..100).fold(Skin::default(), link).bones(100).len();
    assert!((6..=16).contains(&count), "{count}");
}

/// An arm that tapers, with smooth weights at its elbow. The oracle casts at the bent skin's triangles.
#[test]
fn the_rig_of_a_bent_arm_is_hit_where_its_skin_is() {
    const AROUND: u32 = 8;
    let (mut skin, mut triangles) = (Skin::default(), Vec::new());
    for ring in 0..=8 {
        let (x, first) = (ring as f32 / 8.0 - 0.5, ring * AROUND);
        let spoke = |step| Vec3::Y.rotate_x(step as f32 * std::f32::consts::TAU / AROUND as f32);
        let points = (0..AROUND).map(|step| Vec3::X * x + spoke(step) * (0.1 - 0.04 * x));
        skin = skin.with(points, [0, 1], (0.5 - 2.5 * x).clamp(0.0, 1.0));
        for (one, next) in (0..AROUND).map(|step| (first + step, first + (step + 1) % AROUND)) {
            triangles.extend(
                (ring < 8)
                    .then_some([[one, next, next + AROUND], [one, next + AROUND, one + AROUND]])
                    .into_iter()
                    .flatten(),
            );
            triangles.extend(
                (ring % 8 == 0 && one != first && next != first).then_some([first, one, next]),
            );
        }
    }
    let (rig, mut random) = (skin.rig(&[Mat4::IDENTITY; 2]).unwrap(), Random::new(2));
    for degrees in [0f32, 45.0, 90.0] {
        let (bend, mut scene) = (Quat::from_rotation_z(degrees.to_radians()), Scene::new());
        Character::spawn(
            &mut scene,
            &rig,
            OwnerId(1),
            Pose::IDENTITY,
            &[Pose::IDENTITY, Pose::from_rotation(bend)],
            (),
        )
        .unwrap();
        let bent = skin
            .vertices
            .iter()
            .zip(&skin.weights)
            .map(|(&at, weights)| at.lerp(bend * at, weights[1]));
        let model = Model::new(&*SharedShape::trimesh(bent.collect(), triangles.clone()).unwrap());
        let (mut on_skin, mut on_rig, mut on_both) = (0, 0, 0);
        for _ in 0..3000 {
            let (middle, way) = (random.point(0.5), random.unit_vector() * 2.0);
            let is_on_skin =
                !model.crossings((middle - way).into(), (middle + way).into()).is_empty();
            let is_on_rig = scene.any_hit(&Ray::new(middle - way, middle + way), &|_| true);
            on_skin += usize::from(is_on_skin);
            on_rig += usize::from(is_on_rig);
            on_both += usize::from(is_on_skin && is_on_rig);
        }
        let counts = (degrees, on_skin, on_rig, on_both);
        assert!(
            on_skin > 300 && on_both * 100 >= on_skin * 95 && on_both * 100 >= on_rig * 80,
            "{counts:?}"
        );
    }
}

#[test]
fn a_mesh_that_cannot_be_fitted_gets_its_cause() {
    let good = Skin::default().with(block(Vec3::ZERO, Vec3::ONE), [0, 9], 1.0);
    assert_eq!(good.bones(2), [0], "a joint of no weight may be anything");
    for (skin, cause) in [
        (
            Skin { weights: Vec::new(), ..good.clone() },
            "the length of weights is 0, but must be the number of vertices",
        ),
        (
            Skin { weights: vec![[0.0; 4]; 8], ..good.clone() },
            "the number of vertices that have a weight is 0",
        ),
        (Skin::default(), "the number of vertices that have a weight is 0"),
        (Skin { joints: vec![[0; 4]; 7], ..good.clone() }, "the length of joints is 7"),
        (
            good.clone().with([Vec3::X], [0, 2], 0.5),
            "a vertex's joint is 2, but must be less than the number of bind poses",
        ),
        (good.clone().with([Vec3::X], [0, 1], 1.5), "a vertex's weight is -0.5"),
    ] {
        let error = skin.rig(&[Mat4::IDENTITY; 2]).unwrap_err().to_string();
        assert!(error.starts_with(cause), "{error}");
    }
    let error = good
        .rig(&[Mat4::IDENTITY, Mat4::from_translation(Vec3::X).transpose()])
        .unwrap_err()
        .to_string();
    assert!(error.contains("bone 1") && error.contains("column-major"), "{error}");
}

#[test]
fn a_shot_up_through_a_fitted_chest_is_no_headshot() {
    let skin = Skin::default()
        .with(block(Vec3::Y * 0.5, Vec3::new(0.3, 0.5, 0.2)), [0, 0], 1.0)
        .with(block(Vec3::Y * 1.15, Vec3::splat(0.2)), [1, 1], 1.0);
    let (bones, mut scene) = ([Mat4::IDENTITY; 2], Scene::new());
    let fitted = skin.rig(&bones).unwrap();
    let rig =
        Rig::new(2, fitted.hitboxes().iter().map(|it| it.clone().rank(it.bone as i32))).unwrap();
    Character::spawn(&mut scene, &rig, OwnerId(1), Pose::IDENTITY, &bones, ()).unwrap();
    let struck = |from: Vec3| {
        let hit = scene.cast_ranked(&Ray::new(from, Vec3::Y * 1.15), &|_| true).unwrap();
        scene.hitbox(hit.id).unwrap().index
    };
    assert_eq!([struck(Vec3::new(0.0, -1.0, 1.0)), struck(Vec3::new(0.0, 1.15, 1.0))], [0, 1]);
}
