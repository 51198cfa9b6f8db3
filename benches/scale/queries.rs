//! Aim assist, pushes and fitted rigs, each as a number of rays in the same scene.

use hitsense::aim::{AimAssist, AimCone};
use hitsense::character::{BoneHitbox, Character, Rig};
use hitsense::{
    Angle, Capsule, Eye, Mat4, OwnerId, Pose, Ray, RayWorld, Scene, ShapeWorld, SharedShape, Vec3,
};

use crate::common::levels::{self, Random, SIDE};
use crate::common::timing::time;
use crate::common::work::Work;
use crate::{Row, ratio};

pub const ROWS: [Row; 6] = [
    ("assist_best", || ratio(assist(5.0, 1), shots()), "at most 30"),
    ("assist_best_wide", || ratio(assist(20.0, 1), shots()), "at most 30"),
    ("assist_all", || ratio(assist(5.0, usize::MAX), shots()), "at most 30"),
    ("assist_all_wide", || ratio(assist(20.0, usize::MAX), shots()), "at most 30"),
    ("push_out", pushes, "no target"),
    ("tenfold_skin", || ratio(fitting(100_000), fitting(10_000)), "at most 16"),
];

const CHARACTERS: usize = 50;
/// Metres across the field, and as far as anyone aims.
const FIELD: f32 = 60.0;
const QUERIES: usize = 1000;

/// Each limb's top, length and radius. All but the first four have a mirror image.
const LIMBS: [([f32; 2], f32, f32); 10] = [
    ([0.0, 1.68], 0.02, 0.12),
    ([0.0, 1.4], 0.1, 0.18),
    ([0.0, 1.2], 0.1, 0.15),
    ([0.0, 1.0], 0.05, 0.16),
    ([0.24, 1.45], 0.28, 0.06),
    ([0.26, 1.15], 0.24, 0.05),
    ([0.26, 0.87], 0.0, 0.05),
    ([0.1, 0.9], 0.4, 0.08),
    ([0.1, 0.48], 0.38, 0.06),
    ([0.1, 0.06], 0.0, 0.06),
];

/// People of 16 hitboxes on open ground, and eyes of theirs that each aim within a few degrees of another.
fn field() -> (Scene, Vec<(OwnerId, Eye)>) {
    let (mut scene, mut random) = (Scene::new(), Random::new(21));
    scene
        .insert(SharedShape::cuboid(FIELD, 0.5, FIELD), Pose::translation(0.0, -0.5, 0.0), ())
        .unwrap();
    let mirrored = LIMBS[4..].iter().map(|&([x, y], length, radius)| ([-x, y], length, radius));
    let limbs = Vec::from_iter(LIMBS.into_iter().chain(mirrored));
    let hitbox = |(bone, &(_, length, radius)): (usize, &(_, f32, f32))| {
        BoneHitbox::new(bone, SharedShape::capsule(Vec3::ZERO, Vec3::Y * -length, radius))
            .rank((bone == 0).into())
    };
    let rig = Rig::new(limbs.len(), limbs.iter().enumerate().map(hitbox)).unwrap();
    let places = [(); CHARACTERS].map(|()| random.place(FIELD).with_y(0.0));
    for (place, owner) in places.into_iter().zip(0..) {
        let bones = limbs
            .iter()
            .map(|&([x, y], ..)| Pose::new(Vec3::new(x, y, 0.0), random.vector(-0.2, 0.2)));
        let bones = Vec::from_iter(bones);
        let root = Pose::new(place, Vec3::Y * random.range(0.0, 6.3));
        Character::spawn(&mut scene, &rig, OwnerId(owner), root, &bones, ()).unwrap();
    }
    let eye = |query: usize| {
        let (own, other) =
            (query % CHARACTERS, (query + random.0.usize(1..CHARACTERS)) % CHARACTERS);
        let toward = (places[other] - places[own] - Vec3::Y * 0.4).normalize();
        let aim = (toward + random.vector(-0.05, 0.05)).normalize();
        (OwnerId(own as u64), Eye::new(places[own] + Vec3::Y * 1.6, aim, Vec3::Y))
    };
    (scene, (0..QUERIES).map(eye).collect())
}

fn assist(degrees: f32, most: usize) -> Work {
    let ((scene, eyes), mut assist) = (field(), AimAssist::new());
    Box::new(move || {
        let find = |&(shooter, eye): &(OwnerId, Eye)| {
            let cone = AimCone::new(shooter, eye, Angle::degrees(degrees), FIELD);
            assist.find(&scene, &cone, |_| true, |_| true).unwrap().take(most).count()
        };
        time(|| eyes.iter().map(find).sum::<usize>())
    })
}

/// One ray along each aim.
fn shots() -> Work {
    let (scene, eyes) = field();
    Box::new(move || {
        let cast = |&(shooter, eye): &(OwnerId, Eye)| {
            let is_other = |id| scene.hitbox(id).is_none_or(|hitbox| hitbox.owner != shooter);
            scene.cast(&Ray::new(eye.position, eye.position + eye.forward * FIELD), &is_other)
        };
        time(|| eyes.iter().filter_map(cast).count())
    })
}

/// People who are each put at the point where a ray has met a prop, over those rays.
fn pushes() -> f64 {
    let scene = levels::scene_of(&levels::props(SIDE));
    let rays = levels::bullet_segments(20 * QUERIES, SIDE);
    let (rays, points): (Vec<_>, Vec<_>) =
        rays.into_iter().filter_map(|ray| Some((ray, scene.cast(&ray, &|_| true)?.point))).unzip();
    let other = scene.clone();
    let push = move |&point: &Vec3| {
        other.push_out(
            &Capsule::new(point - Vec3::Y * 0.6, point + Vec3::Y * 0.6, 0.3),
            1.0,
            &|_| true,
        )
    };
    ratio(
        Box::new(move || time(|| points.iter().filter_map(&push).count())),
        Box::new(move || time(|| rays.iter().filter_map(|ray| scene.cast(ray, &|_| true)).count())),
    )
}

/// A column of flesh on 20 bones.
fn fitting(count: usize) -> Work {
    let mut random = Random::new(22);
    let vertices = Vec::from_iter(
        (0..count).map(|_| random.direction() * 0.2 + Vec3::Y * random.range(0.2, 3.7)),
    );
    let joints = Vec::from_iter(vertices.iter().map(|vertex| [(vertex.y * 5.0) as u16; 4]));
    let weights = vec![[1.0, 0.0, 0.0, 0.0]; count];
    Box::new(move || {
        time(|| Rig::from_skin(&vertices, &joints, &weights, &[Mat4::IDENTITY; 20]).unwrap())
    })
}
