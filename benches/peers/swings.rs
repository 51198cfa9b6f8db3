//! The rows for a sword's cut among a fighter's hitboxes.

use hitsense::melee::{Outcome, Role};
use hitsense::parry3d::partitioning::{Bvh, BvhBuildStrategy};
use hitsense::parry3d::query::sweep_toi::{self, SweepToiStatus, ToiProxy};
use hitsense::parry3d::shape::Shape;
use hitsense::{Aabb, Pose, ShapeWorld, Vec3};

use crate::common::levels::{self, Cut, NARROW, Random, STEP, SWORD, WIDE};
use crate::common::timing::{Wanted, race, time};
use crate::common::work::sword;

const CUTS: usize = 1000;

/// Metres. parry stops this far into a contact. It is our accuracy, and a fifth of parry's usual slop.
const SLOP: f32 = 1e-3;

pub fn run(wanted: &Wanted) {
    for (row, degrees, moves) in [
        ("swing_wide", WIDE, false),
        ("swing_narrow", NARROW, false),
        ("swing_wide_moving", WIDE, true),
        ("swing_narrow_moving", NARROW, true),
    ] {
        if wanted.has(row) {
            swing(row, degrees, moves);
        }
    }
}

/// When parry finds that a cut first touches a shape that goes between two poses.
pub fn parry_cut(cut: &Cut, end: &Pose, [from, to]: [&Pose; 2], shape: &dyn Shape) -> Option<f32> {
    let (blade, target) =
        (ToiProxy::from_array([SWORD.0, SWORD.1], SWORD.2), ToiProxy::from_shape(shape)?);
    let swung = sweep_toi::Sweep::from_poses(&cut.start, end, Vec3::ZERO);
    let own = if from == to {
        sweep_toi::Sweep::constant(to, Vec3::ZERO)
    } else {
        sweep_toi::Sweep::from_poses(from, to, Vec3::ZERO)
    };
    let found = sweep_toi::sweep_time_of_impact(&blade, &swung, &target, &own, 1.0, SLOP);
    (found.status != SweepToiStatus::Separated).then_some(found.fraction)
}

/// A box around a cut, from the blade at three poses and the sag of its tip between them.
pub fn cut_bounds(cut: &Cut, end: &Pose) -> Aabb {
    let middle = Pose::from_parts(end.translation, cut.start.rotation.lerp(end.rotation, 0.5));
    let points = [&cut.start, &middle, end].map(|pose| [pose * SWORD.0, pose * SWORD.1]);
    let (bounds, room) = (
        Aabb::from_points(points.into_iter().flatten()),
        SWORD.2 + SWORD.1.x * cut.turn.length_squared() / 32.0,
    );
    Aabb::new(bounds.mins - room, bounds.maxs + room)
}

/// If the fighter `moves`, they run at 5 m/s, and each hitbox has a small motion and turn of its own.
fn swing(row: &str, degrees: [f32; 2], moves: bool) {
    let mut random = Random::new(6);
    let shapes = levels::hitboxes(Vec3::ZERO, &mut random);
    let (mut scene, mut limbs) = (levels::scene_of(&shapes), Random::new(7));
    let end_of = |(pose, _): &(Pose, _)| {
        let own = Pose::new(limbs.vector(-0.02, 0.02), limbs.vector(-0.1, 0.1));
        if moves { (pose * own).append_translation(Vec3::X * 5.0 * STEP) } else { *pose }
    };
    let ends = Vec::from_iter(shapes.iter().map(end_of));
    let ids = Vec::from_iter(scene.iter().map(|(id, _)| id));
    ids.iter().zip(&ends).filter(|_| moves).for_each(|(&id, &end)| scene.move_to(id, end).unwrap());
    let boxes = Vec::from_iter(ids.iter().map(|&id| scene.collider(id).unwrap().bounds().unwrap()));
    let tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes);
    let cuts = (0..CUTS).map(|_| Cut::at(Vec3::ZERO, degrees, &mut random));
    let cuts = Vec::from_iter(cuts.map(|cut| (cut, cut.end())));

    // Each hitbox is its own owner, so that every contact is found and none is spared.
    let (mut swing, mut events) = (sword(), Vec::new());
    let mut ours = |found: &mut [bool]| {
        for ((cut, end), found) in cuts.iter().zip(found.chunks_mut(shapes.len())) {
            swing.begin(cut.start).and(swing.move_to(*end)).unwrap();
            let role = |id| Role::Target(*scene.data(id).unwrap());
            swing.step(&scene, STEP, role, &mut events).unwrap();
            for event in &events {
                if let Outcome::Struck { owner, .. } = event.kind {
                    found[owner as usize] = true;
                }
            }
        }
    };
    let theirs = |found: &mut [bool]| {
        for ((cut, end), found) in cuts.iter().zip(found.chunks_mut(shapes.len())) {
            for index in tree.intersect_aabb(&cut_bounds(cut, end)).map(|leaf| leaf as usize) {
                found[index] =
                    parry_cut(cut, end, [&shapes[index].0, &ends[index]], &*shapes[index].1)
                        .is_some();
            }
        }
    };
    let [mut by_us, mut by_parry] = [(); 2].map(|()| vec![false; CUTS * shapes.len()]);
    race(
        row,
        CUTS,
        &mut || time(|| ours(&mut by_us)),
        &mut [("parry", &mut || time(|| theirs(&mut by_parry)))],
    );

    let count = |pair| {
        by_us.iter().zip(&by_parry).filter(|(ours, theirs)| (**ours, **theirs) == pair).count()
    };
    let (both, lost, extra) = (count((true, true)), count((true, false)), count((false, true)));
    println!("# {row}: parry loses {lost} of {} hits, and reports {extra} more", both + lost);
    assert!(both > 2 * (lost + extra), "the swings differ too much");
}
