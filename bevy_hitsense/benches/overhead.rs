//! The time of the plugin's fixed step, over that of the same calls on a plain `Scene`.
//!
//! 128 characters of 16 hitboxes run in circles among 400 walls. The direct calls are given every bone's
//! transform in the world for nothing, and the plugin composes them from the hierarchy.

use std::hint::black_box;
use std::time::{Duration, Instant};

use bevy::math::Affine3A;
use bevy::prelude::*;
use bevy_hitsense::prelude::*;
use hitsense::bullet::{BulletPool, BulletSettings, Response, Shot};
use hitsense::character::{BoneHitbox, Character, Rig};
use hitsense::gun::{Gun, GunAction, GunSettings};
use hitsense::melee::{self, Role, Swing};
use hitsense::vision::{self, BodyPoint, Crowd, Occluder, Target, Vision};
use hitsense::{Eye, OwnerId, Pose, Scene};

const CHARACTERS: usize = 128;
const BONES: usize = 16;
/// The bone that holds the weapons.
const HAND: usize = 7;
/// Of the characters, one in so many swings, one shoots, and one watches.
const SHARE: usize = 4;
const STEPS: usize = 2000;
const STEP: f32 = 1.0 / 64.0;
const BODY: [f32; 3] = [0.4, 1.0, 1.6];

/// Four limbs of four bones, each limb on the root.
fn parent(bone: usize) -> Option<usize> {
    bone.checked_sub(1).filter(|_| !bone.is_multiple_of(4))
}

fn root(character: usize, time: f32) -> Transform {
    let middle = Vec3::new((character % 12) as f32, 0.0, (character / 12) as f32) * 5.0;
    let turn = Quat::from_rotation_y(time * 2.0 + character as f32);
    Transform::from_translation(middle + turn * Vec3::X * 2.0).with_rotation(turn)
}

fn local(bone: usize, time: f32) -> Transform {
    let (limb, sway) = ((bone / 4) as f32, (time * 8.0 + bone as f32).sin() * 0.3);
    match parent(bone) {
        Some(_) => Transform::from_xyz(0.0, 0.2, 0.0).with_rotation(Quat::from_rotation_x(sway)),
        None => Transform::from_xyz(0.0, 1.0, 0.0)
            .with_rotation(Quat::from_rotation_z(limb * 1.5 + sway)),
    }
}

fn rig() -> Rig {
    let limb = SharedShape::capsule(Vec3::ZERO, Vec3::Y * 0.2, 0.08);
    Rig::new(BONES, (0..BONES).map(|bone| BoneHitbox::new(bone, limb.clone()))).unwrap()
}

fn walls() -> impl Iterator<Item = (SharedShape, Vec3)> {
    let place = |wall: usize| {
        Vec3::new((wall % 20) as f32 * 5.0 - 17.5, 1.0, (wall / 20) as f32 * 5.0 - 17.5)
    };
    (0..400).map(move |wall| (SharedShape::cuboid(0.5, 1.0, 0.5), place(wall)))
}

fn blade() -> Weapon {
    Weapon::blade(Vec3::ZERO, Vec3::Y, 0.02).unwrap()
}

fn rifle() -> GunSettings {
    GunSettings::default().magazine(100_000)
}

fn round() -> BulletSettings {
    BulletSettings::default().life(0.5)
}

/// Plays one step, and gives the time of the part that is measured.
type Work = Box<dyn FnMut(f32) -> Duration>;

fn plugin(fights: bool) -> Work {
    let mut app = App::new();
    app.add_plugins(HitsensePlugin::default()).init_resource::<Time>();
    let mut world = std::mem::take(app.world_mut());
    for (shape, place) in walls() {
        world.spawn((Obstacle::new(shape).unwrap(), Transform::from_translation(place)));
    }
    let (rig, pool) = (rig(), world.spawn(Projectiles::new(round()).unwrap()).id());
    let characters = Vec::from_iter((0..CHARACTERS).map(|character| {
        let (root, mut bones) = (world.spawn(Transform::IDENTITY).id(), Vec::new());
        for bone in 0..BONES {
            bones.push(
                world
                    .spawn((
                        Transform::IDENTITY,
                        ChildOf(parent(bone).map_or(root, |bone| bones[bone])),
                    ))
                    .id(),
            );
        }
        world.entity_mut(root).insert(HitboxRig::new(rig.clone(), bones.clone()));
        let mut gun = Firearm::new(rifle(), pool, 300.0).unwrap();
        gun.set_trigger(true);
        match fights.then_some(character % SHARE) {
            Some(0) => {
                _ = world
                    .entity_mut(bones[HAND])
                    .insert(MeleeWeapon::new(blade(), default()).unwrap())
            }
            Some(1) => _ = world.entity_mut(bones[HAND]).insert(gun),
            Some(2) => {
                _ = world
                    .entity_mut(bones[HAND])
                    .insert(Senses::new(Vision::new(default()).unwrap()))
            }
            Some(_) => {
                _ = world
                    .entity_mut(root)
                    .insert(Perceivable::new(BODY.map(|height| Vec3::Y * height)))
            }
            None => {}
        }
        (root, bones)
    }));
    Box::new(move |time| {
        for (character, (entity, bones)) in characters.iter().enumerate() {
            *world.get_mut(*entity).unwrap() = root(character, time);
            bones
                .iter()
                .enumerate()
                .for_each(|(bone, &entity)| *world.get_mut(entity).unwrap() = local(bone, time));
            if let Some(mut sword) =
                world.get_mut::<MeleeWeapon>(bones[HAND]).filter(|sword| !sword.is_swinging())
            {
                sword.begin();
            }
        }
        world.resource_mut::<Time>().advance_by(Duration::from_secs_f32(STEP));
        world.resource_mut::<Messages<BulletMessage>>().clear();
        let start = Instant::now();
        world.run_schedule(FixedPostUpdate);
        start.elapsed()
    })
}

fn direct(fights: bool) -> Work {
    let (mut scene, rig, vision) = (Scene::new(), rig(), Vision::new(default()).unwrap());
    for (shape, place) in walls() {
        scene.insert(shape, Pose::from_translation(place), None).unwrap();
    }
    let mut bones = vec![[Affine3A::IDENTITY; BONES]; CHARACTERS];
    let mut characters = Vec::from_iter((0..CHARACTERS).map(|index| {
        Character::spawn(
            &mut scene,
            &rig,
            OwnerId(index as u64),
            Pose::IDENTITY,
            &bones[0],
            Some(index),
        )
        .unwrap()
    }));
    let each = move |job: usize| (job..CHARACTERS).step_by(SHARE).filter(move |_| fights);
    let mut swings = Vec::from_iter(each(0).map(|_| Swing::new(blade(), default()).unwrap()));
    let mut guns = Vec::from_iter(each(1).map(|_| Gun::new(rifle()).unwrap()));
    let (mut pool, mut crowd) = (BulletPool::new(round()).unwrap(), Crowd::new(default()).unwrap());
    let (mut blows, mut shots, mut impacts, mut changes) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut hands = [Pose::IDENTITY; CHARACTERS];
    Box::new(move |time| {
        let last = hands;
        for (character, bones) in bones.iter_mut().enumerate() {
            for bone in 0..BONES {
                let above =
                    parent(bone).map_or(root(character, time).compute_affine(), |bone| bones[bone]);
                bones[bone] = above * local(bone, time).compute_affine();
            }
            let (_, rotation, translation) = bones[HAND].to_scale_rotation_translation();
            hands[character] = Pose::from_parts(translation, rotation);
        }
        let points = Vec::from_iter(each(3).map(|who| {
            BODY.map(|height| BodyPoint::new(root(who, time) * (Vec3::Y * height), 1.0))
        }));

        let start = Instant::now();
        scene.begin_step();
        for (character, bones) in characters.iter_mut().zip(&bones) {
            character.pose(&mut scene, Pose::IDENTITY, bones).unwrap();
        }
        let owner = |id| scene.data(id).copied().flatten();
        for (swing, who) in swings.iter_mut().zip(each(0)) {
            if !swing.is_active() {
                swing.begin(last[who]).unwrap();
            }
            swing.move_to(hands[who]).unwrap();
        }
        let role = |swing: usize, id| match owner(id) {
            Some(who) if who == swing * SHARE => Role::Ignored,
            owner => owner.map_or(Role::Blocker, Role::Target),
        };
        melee::step_all(&mut swings, &scene, STEP, role, |_, _| true, &mut blows).unwrap();
        for (gun, who) in guns.iter_mut().zip(each(1)) {
            gun.step(true, STEP, &mut shots).unwrap();
            for shot in shots.iter().filter(|shot| shot.kind == GunAction::Fired) {
                let muzzle = last[who].lerp(&hands[who], shot.fraction);
                pool.fire(
                    Shot::new(muzzle.translation, muzzle.rotation * Vec3::Z * -300.0, who)
                        .at(shot.fraction),
                )
                .unwrap();
            }
        }
        pool.step(
            &scene,
            STEP,
            |&who, id| owner(id) != Some(who),
            |_| Response::Stop,
            &mut impacts,
        )
        .unwrap();
        let eye = |Pose { translation, rotation, .. }| {
            Eye::new(translation, rotation * Vec3::NEG_Z, rotation * Vec3::Y)
        };
        let observers =
            Vec::from_iter(each(2).map(|who| vision::Observer::new(who, eye(hands[who]), &vision)));
        let targets =
            Vec::from_iter(each(3).zip(&points).map(|(who, points)| Target::new(who, points)));
        let occluder = |id| owner(id).map_or(Occluder::Opaque, Occluder::Body);
        crowd.step(&scene, &observers, &targets, STEP, occluder, &mut changes).unwrap();
        black_box((&blows, &impacts, &changes));
        start.elapsed()
    })
}

fn main() {
    for (name, fights) in [("a fight", true), ("posing alone", false)] {
        let (mut sides, mut times) = ([plugin(fights), direct(fights)], [Vec::new(), Vec::new()]);
        for step in 0..STEPS {
            for (side, times) in sides.iter_mut().zip(&mut times) {
                times.push(side(step as f32 * STEP));
            }
        }
        let [plugin, direct] = times.map(|mut times| *times.select_nth_unstable(STEPS / 2).1);
        println!(
            "{name}: {plugin:.0?} over {direct:.0?} is {:.2}",
            plugin.div_duration_f64(direct)
        );
    }
}
