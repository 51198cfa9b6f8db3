//! Many boxes at once, and whole scenes.

use super::camera::{Camera, Nearby, bad_boxes, camera};
use hitsense::frustum::BoxSet;
use hitsense::frustum::Containment::{Inside, Outside};
use hitsense::{Aabb, Scene, Vec3};
use oracle::{Kind, Random};
use proptest::prop_oneof;
use proptest::strategy::Strategy;
use support::scale::scaled;
use support::{any, for_all};

#[derive(Clone, Debug)]
enum Candidate {
    Nearby(Nearby),
    /// A point this share beyond a side. That is within rounding of it, where any difference in
    /// arithmetic would show.
    Borderline(f32),
    Bad(Aabb),
}

fn candidate() -> impl Strategy<Value = Candidate> {
    prop_oneof![
        6 => any::of::<Nearby>().prop_map(Candidate::Nearby),
        3 => any::scale(1e-7, 1e-2).prop_map(Candidate::Borderline),
        1 => any::one_of(bad_boxes()).prop_map(Candidate::Bad),
    ]
}

impl Candidate {
    fn bounds(&self, camera: &Camera) -> Aabb {
        match self {
            Self::Nearby(nearby) => {
                let (center, half) = camera.box_nearby(nearby);
                Aabb::from_half_extents(center, half / 2.0)
            }
            Self::Borderline(share) => {
                let point = camera.point(1.0 + f64::from(*share), 0.3, camera.far / 2.0);
                Aabb::new(point.as_vec3(), point.as_vec3())
            }
            Self::Bad(bounds) => *bounds,
        }
    }
}

#[test]
fn culling_keeps_exactly_what_the_plane_test_does() {
    let (mut set, mut visible, mut kept) = (BoxSet::new(), vec![7], 0);
    for_all!(
        300,
        [
            first = any::many(0..=149, candidate()),
            later = any::many(22..=22, candidate()),
            endless = any::chance(0.2),
            camera = any::in_turn([3.0, 1e3, 1e4].map(camera))
        ],
        {
            let far = if endless { f32::INFINITY } else { camera.far };
            let mut boxes: Vec<_> = first.iter().map(|each| each.bounds(&camera)).collect();
            set.clear();
            set.extend(boxes.iter().copied());
            for (index, each) in (0..boxes.len()).step_by(7).zip(&later) {
                boxes[index] = each.bounds(&camera);
                set.set(index, boxes[index]).unwrap();
            }
            let extra = later[0].bounds(&camera);
            assert!(set.set(boxes.len(), extra).is_err() && set.len() == boxes.len());

            let frustum = Camera { far, ..camera }.frustum();
            frustum.cull(&set, &mut visible);
            let passing =
                (0u32..).zip(&boxes).filter(|(_, bounds)| frustum.test(**bounds) != Outside);
            assert_eq!(visible, passing.map(|(index, _)| index).collect::<Vec<_>>());
            kept += visible.len();
            assert_eq!(
                allocation_counter::measure(|| frustum.cull(&set, &mut visible)).count_total,
                0
            );
        }
    );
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
    // The scene lives on from case to case, so only the camera shrinks.
    for_all!(40, [camera = camera(5.0)], {
        scene.begin_step();
        let ids: Vec<_> = scene.iter().map(|(id, _)| id).collect();
        for _ in 0..50 {
            scene.move_to(ids[random.below(ids.len())], random.pose(15.0)).unwrap();
        }
        let gone = ids[random.below(ids.len())];
        let shape = scene.remove(gone).unwrap();
        scene.insert(shape.clone(), random.pose(15.0), shape).unwrap();

        let frustum = camera.frustum();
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
    });
    assert!(kept > scaled(1500), "only {kept} colliders were in view");
}
