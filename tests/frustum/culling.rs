//! Many boxes at once, and whole scenes.

use super::camera::{Camera, bad_boxes};
use hitsense::frustum::BoxSet;
use hitsense::frustum::Containment::{Inside, Outside};
use hitsense::{Aabb, Scene, Vec3};
use oracle::{Kind, Random};
use support::scale::scaled;

#[test]
fn culling_keeps_exactly_what_the_plane_test_does() {
    let (mut set, mut visible, mut kept) = (BoxSet::new(), vec![7], 0);
    for seed in 0..scaled(300) {
        let random = &mut Random::new(seed as u64);
        let camera = Camera::random(random, [3.0, 1e3, 1e4][seed % 3]);
        let far = if random.chance(0.2) { f32::INFINITY } else { camera.far };
        let next = |random: &mut Random| match random.below(10) {
            0 => bad_boxes()[random.below(4)],
            // Within rounding of the boundary, where any difference in arithmetic would show.
            1..4 => {
                let point =
                    camera.point(1.0 + f64::from(random.scale(1e-7, 1e-2)), 0.3, camera.far / 2.0);
                Aabb::new(point.as_vec3(), point.as_vec3())
            }
            _ => {
                let (center, half) = camera.box_nearby(random);
                Aabb::from_half_extents(center, half / 2.0)
            }
        };
        let mut boxes: Vec<_> = (0..seed % 150).map(|_| next(random)).collect();
        set.clear();
        set.extend(boxes.iter().copied());
        for index in (0..boxes.len()).step_by(7) {
            boxes[index] = next(random);
            set.set(index, boxes[index]).unwrap();
        }
        assert!(set.set(boxes.len(), next(random)).is_err() && set.len() == boxes.len());

        let frustum = Camera { far, ..camera }.frustum();
        frustum.cull(&set, &mut visible);
        let passing = (0u32..).zip(&boxes).filter(|(_, bounds)| frustum.test(**bounds) != Outside);
        assert_eq!(visible, passing.map(|(index, _)| index).collect::<Vec<_>>(), "seed {seed}");
        kept += visible.len();
        assert_eq!(allocation_counter::measure(|| frustum.cull(&set, &mut visible)).count_total, 0);
    }
    assert!(kept > scaled(3000), "only {kept} boxes were in view");
}

#[test]
fn a_scene_culls_by_the_boxes_at_the_end_of_the_step() {
    let random = &mut Random::new(3);
    let (mut scene, mut visible, mut kept) = (Scene::new(), Vec::new(), 0);
    for kind in Kind::ALL.into_iter().cycle().take(600) {
        let shape = random.shape(kind);
        let id = scene.insert(shape.clone(), random.pose(15.0), shape).unwrap();
        scene.set_layers(id, 1 << random.below(2)).unwrap();
    }
    for _ in 0..scaled(40) {
        scene.begin_step();
        let ids: Vec<_> = scene.iter().map(|(id, _)| id).collect();
        for _ in 0..50 {
            scene.move_to(ids[random.below(ids.len())], random.pose(15.0)).unwrap();
        }
        let gone = ids[random.below(ids.len())];
        let shape = scene.remove(gone).unwrap();
        scene.insert(shape.clone(), random.pose(15.0), shape).unwrap();

        let frustum = Camera::random(random, 5.0).frustum();
        scene.cull(&frustum, &mut visible);
        assert!(visible.is_sorted_by(|one, other| one < other) && !visible.contains(&gone));
        for (id, shape) in scene.iter() {
            // Any box between the tightest and the turned local box is a fair one.
            let (pose, shown) = (scene.pose(id).unwrap(), visible.contains(&id));
            if shape.as_halfspace().is_some() {
                assert!(shown);
                continue;
            }
            let loose =
                shape.compute_local_aabb().transform_by(&pose).add_half_extents(Vec3::splat(1e-3));
            assert!(!shown || frustum.test(loose) != Outside, "{shape:?} is out of view");
            assert!(
                shown || frustum.test(shape.compute_aabb(&pose).center()) == Outside,
                "{shape:?}"
            );
            let support = shape.as_support_map();
            let mut tips = support
                .iter()
                .flat_map(|map| frustum.planes().map(|side| map.support_point(&pose, side.normal)));
            assert!(shown || tips.all(|tip| frustum.test(tip) != Inside), "{shape:?} is in view");
        }
        kept += visible.len();
        let on_layer: Vec<_> =
            visible.iter().copied().filter(|&id| scene.layers(id) == Some(2)).collect();
        scene.view(2).cull(&frustum, &mut visible);
        assert_eq!(visible, on_layer);
    }
    assert!(kept > scaled(1500), "only {kept} colliders were in view");
}
