//! Each input that has a size, at ten times its usual size and at that size.

use hitsense::character::{BoneHitbox, Character, Rig};
use hitsense::gun::{Gun, GunSettings, TriggerInput};
use hitsense::melee::{Role, Swing, SwingSettings, Weapon};
use hitsense::vision::{
    self, Blast, Crowd, CrowdSettings, Floor, FloorCone, FloorConeSettings, Noise, Observer,
    Occluder, Target, Threat, Vision,
};
use hitsense::{Eye, History, OwnerId, Pose, Ray, RayWorld, Scene, SharedShape, Vec3};

use crate::common::levels::{self, Random, STEP};
use crate::common::timing::time;
use crate::common::work::Work;
use crate::perception::{FIELD, body, level, on_the_ground};
use crate::{Row, bytes_each, tenfold};

pub const ROWS: [Row; 11] = [
    ("tenfold_characters", || tenfold(|count| posing(count, 16), 128), "at most 16"),
    ("tenfold_bones", || tenfold(|bones| posing(128, bones), 16), "at most 16"),
    ("tenfold_frames", || tenfold(rewinds, 32), "at most 2"),
    ("tenfold_frames_bytes", || bytes_each(1, || past(320)) / bytes_each(1, || past(32)), "10"),
    ("tenfold_keyframes", || tenfold(|poses| swing(poses, 1), 8), "at most 16"),
    ("tenfold_weapon_parts", || tenfold(|parts| swing(1, parts), 8), "at most 16"),
    ("tenfold_trigger_inputs", || tenfold(taps, 10), "at most 16"),
    ("tenfold_noises", || tenfold(noises, 20), "at most 16"),
    ("tenfold_cover", || tenfold(cover, 64), "at most 16"),
    ("tenfold_blast_targets", || tenfold(blast, 30), "at most 16"),
    ("tenfold_spokes", || tenfold(floor_cone, 144), "at most 16"),
];

/// People who stand in rows, 3 m apart, and sway.
struct Parade {
    scene: Scene,
    characters: Vec<Character>,
    bones: Vec<Pose>,
}

impl Parade {
    fn new(count: usize, bones: usize) -> Self {
        let limb = |bone| BoneHitbox::new(bone, SharedShape::capsule_y(0.12, 0.07));
        let (rig, mut scene) = (Rig::new(bones, (0..bones).map(limb)).unwrap(), Scene::new());
        let mut random = Random::new(1);
        let bones = Vec::from_iter((0..bones).map(|_| {
            Pose::from_parts(random.heading() * 0.3 + Vec3::Y * random.0.f32(), random.rotation())
        }));
        let spawn = |who| {
            let root = Self::root(who, 0);
            Character::spawn(&mut scene, &rig, OwnerId(who as u64), root, &bones, ()).unwrap()
        };
        let characters = (0..count).map(spawn).collect();
        Self { scene, characters, bones }
    }

    fn root(who: usize, frame: usize) -> Pose {
        let place = Vec3::new((who % 32) as f32, 0.0, (who / 32) as f32) * 3.0;
        Pose::new(place, Vec3::Y * (frame as f32 * 0.2).sin())
    }

    fn play(&mut self, frame: usize) {
        self.scene.begin_step();
        for (who, character) in self.characters.iter_mut().enumerate() {
            character.pose(&mut self.scene, Self::root(who, frame), &self.bones).unwrap();
        }
    }
}

fn posing(count: usize, bones: usize) -> Work {
    let (mut parade, mut frames) = (Parade::new(count, bones), 0..);
    Box::new(move || time(|| frames.by_ref().take(8).for_each(|frame| parade.play(frame))))
}

/// One frame a second.
fn past(frames: usize) -> History {
    let (mut parade, mut history) = (Parade::new(128, 16), History::new(frames).unwrap());
    for frame in 0..frames {
        parade.play(frame);
        history.record(frame as f64, &parade.scene).unwrap();
    }
    history
}

/// Shots along the rows, each at a time of its own.
fn rewinds(frames: usize) -> Work {
    let (history, mut random) = (past(frames), Random::new(2));
    let shots = [(); 1000].map(|()| {
        let from = random.place(12.0).with_y(0.5);
        (random.0.f64() * (frames - 1) as f64, Ray::new(from, from + Vec3::X * 50.0))
    });
    Box::new(move || {
        let cast = |(then, ray): &(f64, Ray)| history.at(*then).unwrap().cast(ray, &|_| true);
        time(|| shots.iter().filter_map(cast).count())
    })
}

/// One turn of 170 degrees among a person's hitboxes, with a weapon that is a row of balls.
fn swing(poses: usize, parts: usize) -> Work {
    let scene = levels::scene_of(&levels::hitboxes(Vec3::X * 0.8, &mut Random::new(3)));
    let along = |index: usize, count: usize| (index + 1) as f32 / count as f32;
    let part = |part| (Pose::translation(0.0, 0.0, along(part, parts)), SharedShape::ball(0.05));
    let weapon = Weapon::of_shapes((0..parts).map(part)).unwrap();
    let (mut swing, mut events) = (Swing::new(weapon, SwingSettings::default()).unwrap(), vec![]);
    let grip = |fraction: f32| Pose::new(Vec3::Y * 1.2, Vec3::Y * 3.0 * fraction);
    Box::new(move || {
        time(|| {
            swing.begin(grip(0.0)).unwrap();
            let grips = (0..poses).map(|pose| along(pose, poses)).map(|at| (at, grip(at)));
            swing.move_through(grips).unwrap();
            swing.step(&scene, STEP, Role::Target, &mut events).unwrap();
        })
    })
}

fn taps(count: usize) -> Work {
    let edges = [TriggerInput::press, TriggerInput::release];
    let inputs = Vec::from_iter((0..count).map(|tap| edges[tap % 2](tap as f32 / count as f32)));
    let (mut gun, mut events) = (Gun::new(GunSettings::default()).unwrap(), Vec::new());
    Box::new(move || time(|| (0..100).try_for_each(|_| gun.step_timed(&inputs, STEP, &mut events))))
}

fn places(count: usize, height: f32) -> Vec<Vec3> {
    let mut random = Random::new(height.to_bits().into());
    (0..count).map(|_| on_the_ground(&mut random, FIELD) + Vec3::Y * height).collect()
}

/// Each from a person of its own, among 100 guards.
fn noises(count: usize) -> Work {
    let (scene, vision, eyes) =
        (level(), Vision::new(Default::default()).unwrap(), places(100, 1.6));
    let noise = |(place, who)| Noise::new(who, place, 15.0);
    let (noises, mut events) =
        (Vec::from_iter(places(count, 0.5).into_iter().zip(100..).map(noise)), vec![]);
    Box::new(move || {
        let guard = |(&eye, who)| Observer::new(who, Eye::new(eye, Vec3::X, Vec3::Y), &vision);
        let guards = Vec::from_iter(eyes.iter().zip(0..).map(guard));
        let mut crowd = Crowd::new(CrowdSettings::default()).unwrap();
        time(|| crowd.hear(&scene, &guards, &noises, |_| Occluder::Opaque, &mut events).unwrap())
    })
}

fn cover(count: usize) -> Work {
    let threats = Vec::from_iter(places(4, 1.6).into_iter().map(|eye| Threat::new(1, eye, 1.0)));
    let (scene, places, body, mut ranked) = (level(), places(count, 0.0), body(Vec3::ZERO), vec![]);
    Box::new(move || {
        let (hider, opaque) = (Target::new(0, &body), |_| Occluder::Opaque);
        time(|| vision::rank_cover(&scene, &hider, &places, &threats, opaque, &mut ranked).unwrap())
    })
}

/// It reaches every one of them.
fn blast(count: usize) -> Work {
    let (scene, center, blast) = (level(), places(1, 0.5)[0], Blast::new(2.0 * FIELD).unwrap());
    let (bodies, mut caught) = (Vec::from_iter(places(count, 0.0).into_iter().map(body)), vec![]);
    Box::new(move || {
        let targets = Vec::from_iter(bodies.iter().zip(0..).map(|(it, who)| Target::new(who, it)));
        let opaque = |_| Occluder::Opaque;
        time(|| blast.catch_targets(&scene, center, &targets, opaque, &mut caught).unwrap())
    })
}

fn floor_cone(spokes: usize) -> Work {
    let (scene, vision, feet) =
        (level(), Vision::new(Default::default()).unwrap(), places(1, 0.0)[0]);
    let mut cone = FloorCone::new(FloorConeSettings::default().spokes(spokes)).unwrap();
    let body = body(Vec3::ZERO);
    Box::new(move || {
        let guard = Observer::new(0, Eye::new(feet + Vec3::Y * 1.6, Vec3::X, Vec3::Y), &vision);
        let floor = Floor::new(feet, Vec3::Y, &body, &body[..2]);
        time(|| cone.compute(&scene, &guard, &floor, |_| Occluder::Opaque).unwrap())
    })
}
