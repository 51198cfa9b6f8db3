//! Two worlds joined answer as one world that holds everything in both.

use super::slice::{Bodies, any_bodies, build, plain, queries};
use hitsense::JoinedId::{First, Second};
use hitsense::{
    FnWorld, Hit, Joined, Key, Pose, Ray, RayWorld, Scene, ShapeWorld, SharedShape, Vec3,
};
use proptest::strategy::Just;
use support::any::{ShapeDesc, Travel};
use support::{any, for_all};

/// Bodies of which the last third repeat the first, so that many hits tie across the join.
fn with_twins(bodies: &[(ShapeDesc, Travel)]) -> Bodies {
    let mut all = build(bodies);
    all.extend_from_within(..all.len().div_ceil(2));
    all
}

#[test]
fn a_slice_joined_to_a_scene_agrees_with_a_plain_loop_over_both() {
    let mut hits = 0;
    // In twelfths, the share of the bodies that are in the slice.
    let splits = any::in_turn((0..=12).map(Just));
    // More rays than a 64-bit mask or two can hold.
    for_all!(26, [queries = queries(140), bodies = any_bodies(16..=16), split = splits], {
        let all = with_twins(&bodies);
        let split = all.len() * split / 12;
        let mut scene = Scene::new();
        let ids = all[split..].iter().map(|(motion, shape)| {
            let id = scene.insert(shape.clone(), motion.end(), ()).unwrap();
            scene.set_motion(id, *motion).map(|()| id).unwrap()
        });
        let ids: Vec<_> = ids.collect();
        let merged =
            plain(
                &all,
                |index| if index < split { First(index) } else { Second(ids[index - split]) },
            );
        hits += merged.check_all(&Joined(&all[..split], &scene), &queries);
    });
    assert!(hits > 500, "only {hits} rays hit");
}

#[test]
fn nested_joins_agree_with_a_plain_loop_over_all() {
    let mut hits = [0; 2];
    for_all!(2, [queries = queries(200), bodies = any_bodies(16..=16)], {
        let all = with_twins(&bodies);
        let [one, two, three] =
            [0, 8, 16].map(|start| &all[all.len().min(start)..all.len().min(start + 8)]);
        let leaning_left = plain(&all, |index| match index {
            0..8 => First(First(index)),
            8..16 => First(Second(index - 8)),
            _ => Second(index - 16),
        });
        hits[0] += leaning_left.check_all(&Joined(Joined(one, two), three), &queries);
        let leaning_right = plain(&all, |index| match index {
            0..8 => First(index),
            8..16 => Second(First(index - 8)),
            _ => Second(Second(index - 16)),
        });
        hits[1] += leaning_right.check_all(&Joined(one, Joined(two, three)), &queries);
    });
    assert!(hits.iter().all(|&hits| hits > 0));
}

/// A world in which everything is hit halfway along.
fn always(id: u64) -> impl RayWorld<Id = u64> + Copy {
    FnWorld::new(move |ray, keep| keep(id).then(|| Hit::on(ray, id, 0.5, Vec3::X)))
}

#[test]
fn a_tie_goes_to_the_first_world_whatever_the_ids() {
    let hit = Joined(always(u64::MAX), always(0)).cast(&Ray::new(Vec3::ZERO, Vec3::X), &|_| true);
    assert_eq!(hit.map(|hit| hit.id), Some(First(u64::MAX)));
}

const WIDE_IDS: [u64; 6] = [0, 1, 1 << 32, u64::MAX >> 1, 1 << 63, u64::MAX];

/// A world, and some of its ids in the order of their keys.
type Named<W> = (W, Vec<<W as RayWorld>::Id>);

/// Joins a world to itself.
fn doubled<W: RayWorld + Copy>((world, ids): Named<W>) -> Named<Joined<W, W>> {
    let both = ids.iter().map(|&id| First(id)).chain(ids.iter().map(|&id| Second(id)));
    (Joined(world, world), both.collect())
}

#[test]
fn keys_stay_distinct_and_ordered_though_ids_fill_64_bits() {
    let (deep, deep_ids) = doubled(doubled(doubled(doubled((always(0), WIDE_IDS.to_vec())))));
    let lopsided = Joined(always(0), Joined(deep, always(0)));
    let ids = (WIDE_IDS.map(First).into_iter())
        .chain(deep_ids.into_iter().map(|id| Second(First(id))))
        .chain(WIDE_IDS.map(|id| Second(Second(id))));
    let keys: Vec<Key> = ids.map(|id| lopsided.key(id)).collect();
    assert!(keys.is_sorted_by(|one, other| one < other), "{keys:?}");
}

#[test]
fn a_join_knows_motion_if_either_world_does() {
    let scene: Scene = Scene::new();
    assert!(Joined(always(0), &scene).knows_motion() && Joined(&scene, always(0)).knows_motion());
    assert!(!Joined(always(0), always(1)).knows_motion());
}

#[test]
fn a_join_finds_a_collider_in_the_world_that_its_id_names() {
    let at = |x| [(Pose::translation(x, 0.0, 0.0), SharedShape::ball(1.0))];
    let world = Joined(at(1.0), at(2.0));
    let place = |id| world.collider(id).map(|found| (found.id, found.motion.end().translation.x));
    assert_eq!(
        [First(0), Second(0), Second(1)].map(place),
        [Some((First(0), 1.0)), Some((Second(0), 2.0)), None]
    );
}

#[test]
fn worlds_of_different_types_join_behind_dyn() {
    let ball = [(Pose::translation(3.0, 0.0, 0.0), SharedShape::ball(1.0))];
    let sheet = FnWorld::new(|ray, keep| keep(9usize).then(|| Hit::on(ray, 9, 0.5, Vec3::X)));
    let shapes: &dyn ShapeWorld<Id = usize> = &ball;
    let (first, second): (Box<dyn RayWorld<Id = usize>>, &dyn RayWorld<Id = usize>) =
        (Box::new(sheet), shapes);
    let (world, ray) = (Joined(first, second), Ray::new(Vec3::ZERO, Vec3::X * 8.0));
    let found = |keep: &dyn Fn(_) -> bool| world.cast(&ray, keep).map(|hit| (hit.id, hit.fraction));
    assert_eq!(found(&|_| true), Some((Second(0), 0.25)));
    assert_eq!(found(&|id| id != Second(0)), Some((First(9), 0.5)));
}

#[test]
fn a_joined_batch_goes_as_far_as_the_shorter_slice() {
    let world = Joined(always(0), always(1));
    for (rays, answers) in [(70, 200), (200, 70)] {
        let rays = vec![Ray::new(Vec3::ZERO, Vec3::X); rays];
        let (mut hits, mut blocked) = (vec![None; answers], vec![false; answers]);
        world.cast_batch(&rays, &|_, id| id == Second(1), &mut hits);
        world.any_hit_batch(&rays, &|_, id| id == Second(1), &mut blocked);
        let answered = hits.iter().zip(blocked).map(|(hit, blocked)| [hit.is_some(), blocked]);
        assert!(answered.eq((0..answers).map(|index| [index < 70; 2])));
    }
}

#[test]
fn a_ray_that_dips_through_a_turning_mesh_for_an_instant_has_both_hits_in_order() {
    let turn = hitsense::Quat::from_xyzw(0.081_358_68, -0.075_715_69, -0.041_285_485, 0.992_946_8);
    let [start, end] =
        [turn, turn.conjugate()].map(|it| Pose::from_parts(Vec3::new(-2.0, 0.0, -1.0), it));
    let cube =
        [(hitsense::Motion::screw(start, end), oracle::Mesh::cuboid(Vec3::splat(0.5)).shape())];
    let ray = Ray::new(Vec3::new(-1.0, 0.5, -1.0), Vec3::new(-3.0, 0.5, -1.0)).during(0.0..1.0);
    let (world, mut hits) = (Joined(&cube[..], &cube[..0]), Vec::new());
    world.cast_all(&ray, &|_| true, &mut hits);
    let faces = Vec::from_iter(hits.iter().map(|hit| hit.face));
    assert_eq!(faces, [hitsense::Face::Front, hitsense::Face::Back]);
}
