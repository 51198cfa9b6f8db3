//! A blade that goes on over rough ground, over one that the same ground stops.

use hitsense::melee::{self, Reaction, Role, Swing, SwingSettings, Weapon};
use hitsense::parry3d::utils::Array2;
use hitsense::{Pose, Scene, SharedShape, Vec3};

use crate::common::levels::{Random, STEP};
use crate::common::timing::time;
use crate::common::work::Work;
use crate::{Row, ratio};

pub const ROWS: [Row; 6] = [
    ("scraping_drag_4cm", || over_stopped(0.04, drag), "at most 10"),
    ("scraping_drag_1cm", || over_stopped(0.01, drag), "at most 10"),
    ("scraping_cut_4cm", || over_stopped(0.04, cut), "at most 10"),
    ("scraping_cut_1cm", || over_stopped(0.01, cut), "at most 10"),
    ("scraping_flat_4cm", || over_stopped(0.04, flat), "at most 10"),
    ("scraping_flat_1cm", || over_stopped(0.01, flat), "at most 10"),
];

/// Metres across the ground, and from the hilt to the tip.
const SIDE: f32 = 4.0;
const LENGTH: f32 = 1.2;

/// The blade's pose once it has come down, and at the end of the step. It lies along X.
type Stroke = fn() -> [Pose; 2];

/// The tip hangs 5 cm into the ground and goes a metre straight.
fn drag() -> [Pose; 2] {
    [0.0, 1.0].map(|z| Pose::new(Vec3::new(0.0, LENGTH * 0.8_f32.sin() - 0.05, z), Vec3::Z * -0.8))
}

/// The tip goes through a quarter circle at that depth.
fn cut() -> [Pose; 2] {
    [0.0, 1.5].map(|turn| Pose::rotation(Vec3::Y * turn) * drag()[0])
}

/// The whole blade lies among the bumps, and sweeps a square metre of them.
fn flat() -> [Pose; 2] {
    [0.0, 1.5].map(|turn| Pose::rotation(Vec3::Y * turn))
}

fn over_stopped(cell: f32, stroke: Stroke) -> f64 {
    ratio(swinging(cell, stroke, Reaction::GoOn), swinging(cell, stroke, Reaction::Stop))
}

/// The heights are random within a centimetre. Each swing is in another place, and starts clear of the
/// ground, which is when a stopped one costs least.
fn swinging(cell: f32, stroke: Stroke, reaction: Reaction) -> Work {
    let (mut scene, mut random, points) =
        (Scene::new(), Random::new(1), (SIDE / cell) as usize + 1);
    let heights = Vec::from_iter((0..points * points).map(|_| random.range(-0.01, 0.01)));
    let ground =
        SharedShape::heightfield(Array2::new(points, points, heights), Vec3::new(SIDE, 1.0, SIDE));
    scene.insert(ground, Pose::IDENTITY, ()).unwrap();
    let blade = Weapon::blade(Vec3::ZERO, Vec3::X * LENGTH, 0.01).unwrap();
    let (mut swings, mut events) =
        ([Swing::<()>::new(blade, SwingSettings::default()).unwrap()], Vec::new());
    let places = [(); 20].map(|()| Pose::from_translation(random.vector(-0.3, 0.3).with_y(0.0)));
    Box::new(move || {
        let swing = |place: &Pose| {
            let [start, end] = stroke().map(|pose| *place * pose);
            let raised = Pose::translation(0.0, 0.1, 0.0) * start;
            swings[0]
                .begin(raised)
                .and(swings[0].move_through([(0.1, start), (1.0, end)]))
                .unwrap();
            melee::step_all_with(
                &mut swings,
                &scene,
                STEP,
                |_, _| Role::Blocker,
                |_| reaction,
                &mut events,
            )
            .unwrap();
            assert!(!events.is_empty() && swings[0].is_active() == (reaction == Reaction::GoOn));
        };
        time(|| places.iter().for_each(swing))
    })
}
