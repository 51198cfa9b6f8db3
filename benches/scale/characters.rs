//! 128 characters of 16 hitboxes: posing them, recording them, and asking about their past.

use std::hint::black_box;

use hitsense::character::{BoneHitbox, BoneTransform, Character, Rig};
use hitsense::{History, Mat4, OwnerId, Pose, Ray, RayWorld, Scene, SharedShape, Vec3};

use crate::common::levels::{Random, STEP};
use crate::common::timing::time;
use crate::common::work::Work;
use crate::{Row, ratio};

pub const ROWS: [Row; 6] = [
    ("posing_poses", || ratio(posing(|pose| pose), bare_moves()), "at most 1.2"),
    ("posing_matrices", || ratio(posing(matrix), bare_matrix_moves()), "at most 1.2"),
    ("recording", || ratio(recording(), posing(|pose| pose)), "at most 1"),
    ("rollback", || ratio(rollback(), posing(|pose| pose)), "no target"),
    ("past_rays", || ratio(rays(true, 1.0), rays(false, 1.0)), "at most 2"),
    ("past_moving_rays", || ratio(rays(true, 0.0), rays(false, 0.0)), "at most 2"),
];

const CHARACTERS: usize = 128;
const BONES: usize = 16;
/// Frames in the animation, and in the history.
const FRAMES: usize = 32;
/// Metres across the field.
const FIELD: f32 = 60.0;

struct Crowd {
    scene: Scene,
    characters: Vec<Character>,
    /// For each frame, every character's bones in the world.
    frames: Vec<Vec<Pose>>,
}

fn offset() -> Pose {
    Pose::translation(0.0, 0.1, 0.0)
}

fn matrix(pose: Pose) -> Mat4 {
    Mat4::from_rotation_translation(pose.rotation, pose.translation)
}

impl Crowd {
    /// Each runs round a circle and swings its limbs.
    fn new() -> Self {
        let mut random = Random::new(5);
        let rests = Vec::from_iter((0..CHARACTERS).flat_map(|_| {
            let (home, phase) = (random.place(FIELD).with_y(0.0), random.0.f32() * 7.0);
            let limb = |bone| {
                Pose::from_parts(
                    random.heading() * 0.25 + Vec3::Y * 0.11 * bone as f32,
                    random.rotation(),
                )
            };
            Vec::from_iter((0..BONES).map(limb).map(|limb| (home, phase, limb)))
        }));
        let frame = |frame: usize| {
            let pose = |&(home, phase, limb): &(Vec3, f32, Pose)| {
                let angle = phase + std::f32::consts::TAU * frame as f32 / FRAMES as f32;
                Pose::new(home, Vec3::Y * angle)
                    * Pose::translation(0.4, 0.0, 0.0)
                    * limb
                    * Pose::rotation(Vec3::X * angle.sin())
            };
            Vec::from_iter(rests.iter().map(pose))
        };
        let (frames, mut scene) = (Vec::from_iter((0..FRAMES).map(frame)), Scene::new());
        let rig = Rig::new(
            BONES,
            (0..BONES).map(|bone| {
                BoneHitbox::new(bone, SharedShape::capsule_y(0.12, 0.07)).offset(offset())
            }),
        )
        .unwrap();
        let spawn = |(bones, owner)| {
            Character::spawn(&mut scene, &rig, OwnerId(owner), Pose::IDENTITY, bones, ()).unwrap()
        };
        let characters = frames[0].chunks(BONES).zip(0..).map(spawn).collect();
        Self { scene, characters, frames }
    }

    fn pose<B: Copy + Into<BoneTransform>>(
        scene: &mut Scene,
        characters: &mut [Character],
        bones: &[B],
    ) {
        scene.begin_step();
        for (character, bones) in characters.iter_mut().zip(bones.chunks(BONES)) {
            character.pose(scene, Pose::IDENTITY, bones).unwrap();
        }
    }

    /// Plays one frame, and gives its time.
    fn play(&mut self, frame: usize) -> f64 {
        Self::pose(&mut self.scene, &mut self.characters, &self.frames[frame % FRAMES]);
        frame as f64 * f64::from(STEP)
    }

    fn recorded() -> (Self, History) {
        let (mut crowd, mut history) = (Self::new(), History::new(FRAMES).unwrap());
        (0..FRAMES).for_each(|frame| history.record(crowd.play(frame), &crowd.scene).unwrap());
        (crowd, history)
    }

    fn frames_as<B>(&self, form: fn(Pose) -> B) -> Vec<Vec<B>> {
        self.frames.iter().map(|bones| bones.iter().copied().map(form).collect()).collect()
    }
}

fn posing<B: Copy + Into<BoneTransform> + 'static>(form: fn(Pose) -> B) -> Work {
    let mut crowd = Crowd::new();
    let frames = crowd.frames_as(form);
    Box::new(move || {
        time(|| {
            frames
                .iter()
                .for_each(|bones| Crowd::pose(&mut crowd.scene, &mut crowd.characters, bones))
        })
    })
}

/// What a game does by hand: `move_to` for each hitbox, at the pose that `place` gives for its bone.
fn by_hand<B: Copy + 'static>(form: fn(Pose) -> B, place: impl Fn(B) -> Pose + 'static) -> Work {
    let mut crowd = Crowd::new();
    let (frames, ids) = (
        crowd.frames_as(form),
        Vec::from_iter(crowd.characters.iter().flat_map(Character::colliders)),
    );
    Box::new(move || {
        time(|| {
            for bones in &frames {
                crowd.scene.begin_step();
                ids.iter()
                    .zip(bones)
                    .for_each(|(&id, &bone)| crowd.scene.move_to(id, place(bone)).unwrap());
            }
        })
    })
}

/// The hitboxes' poses are worked out ahead of time.
fn bare_moves() -> Work {
    by_hand(|bone| bone * offset(), |pose| pose)
}

/// A matrix must be taken apart either way.
fn bare_matrix_moves() -> Work {
    by_hand(
        |bone| matrix(bone * offset()),
        |matrix| {
            let (_, rotation, translation) = matrix.to_scale_rotation_translation();
            Pose::from_parts(translation, rotation)
        },
    )
}

fn recording() -> Work {
    let ((mut crowd, mut history), mut frames) = (Crowd::recorded(), FRAMES..);
    Box::new(move || {
        let record = |frame| {
            let now = crowd.play(frame);
            time(|| history.record(now, &crowd.scene).unwrap())
        };
        frames.by_ref().take(FRAMES).map(record).sum()
    })
}

/// A snapshot of a full history, which is then cut back by eight frames.
fn rollback() -> Work {
    let (_, history) = Crowd::recorded();
    Box::new(move || {
        time(|| {
            (0..FRAMES).for_each(|_| {
                black_box(history.clone()).truncate((FRAMES - 9) as f64 * f64::from(STEP))
            })
        })
    })
}

/// Shots from across the field at the characters, which take the step from `start` on.
fn rays(is_past: bool, start: f32) -> Work {
    let ((crowd, history), mut random) = (Crowd::recorded(), Random::new(6));
    let shot = |bone: &Pose| {
        let from = random.place(FIELD).with_y(1.6);
        Ray::new(from, from.lerp(bone.translation + random.heading() * 0.3, 1.2)).during(start..1.0)
    };
    let rays = Vec::from_iter(crowd.frames[FRAMES - 1].iter().map(shot));
    Box::new(move || {
        // Between two frames, as a client's time always is.
        let end = (FRAMES as f64 - 1.4) * f64::from(STEP);
        let past = history.during(end - f64::from((1.0 - start) * STEP)..end).unwrap();
        let cast = |ray| {
            if is_past { past.cast(ray, &|_| true) } else { crowd.scene.cast(ray, &|_| true) }
        };
        time(|| rays.iter().filter_map(cast).count())
    })
}
