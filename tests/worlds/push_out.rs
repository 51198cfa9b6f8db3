//! The least push that frees a capsule, against known answers and a search by the oracle.

use hitsense::{Capsule, Pose, Scene, ShapeWorld, SharedShape, SolidMesh, Vec3};
use oracle::{Kind, Mesh, Model, Random};
use support::near::{MILLIMETRE, assert_at, assert_near};
use support::route::routed;
use support::scale::scaled;
use support::{any, for_all};

type Shapes = Vec<(Pose, SharedShape)>;

fn block(low: [f32; 3], high: [f32; 3]) -> (Pose, SharedShape) {
    let (low, high) = (Vec3::from(low), Vec3::from(high));
    let half = (high - low) / 2.0;
    (Pose::from_translation(low + half), SharedShape::cuboid(half.x, half.y, half.z))
}

fn floor() -> (Pose, SharedShape) {
    block([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0])
}

/// 1.8 m tall and 0.6 m wide.
fn person(feet: [f32; 3]) -> Capsule {
    Capsule::new(Vec3::from(feet) + Vec3::Y * 0.3, Vec3::from(feet) + Vec3::Y * 1.5, 0.3)
}

/// By shapes, and by rays to within `by_rays` metres.
#[track_caller]
fn assert_push(shapes: &Shapes, body: Capsule, expected: Option<[f32; 3]>, by_rays: f32) {
    for (is_traced, within) in [(false, MILLIMETRE), (true, by_rays)] {
        let push = routed(shapes, is_traced).push_out(&body, 1.0, &|_| true);
        assert_eq!(push.is_some(), expected.is_some(), "{push:?}, by rays: {is_traced}");
        push.into_iter()
            .zip(expected)
            .for_each(|(push, expected)| assert_at(push, expected.into(), within));
    }
}

#[test]
fn a_body_that_only_touches_stays_where_it_is_even_in_a_gap_of_just_its_size() {
    let room = vec![floor(), block([-9.0, 1.8, -9.0], [9.0, 3.0, 9.0])];
    assert_eq!(room.push_out(&person([0.0; 3]), 0.0, &|_| true), Some(Vec3::ZERO));
    assert_push(&room, person([0.0, -0.1, 0.0]), Some([0.0, 0.1, 0.0]), MILLIMETRE);
    assert_eq!(room.push_out(&person([0.0, -0.1, 0.0]), 0.0, &|id| id != 0), Some(Vec3::ZERO));
}

#[test]
fn a_corner_pushes_along_all_its_faces_and_an_edge_straight_away() {
    let corner = vec![
        floor(),
        block([0.2, 0.0, -9.0], [2.0, 3.0, 9.0]),
        block([-9.0, 0.0, 0.1], [9.0, 3.0, 2.0]),
    ];
    assert_push(&corner, person([0.0, -0.05, 0.0]), Some([-0.1, 0.05, -0.2]), MILLIMETRE);
    let pillar = vec![block([0.12, -9.0, 0.16], [2.0, 9.0, 2.0])];
    assert_push(&pillar, person([0.0; 3]), Some([-0.06, 0.0, -0.08]), 0.01);
}

#[test]
fn a_body_that_is_sunk_in_a_floor_comes_straight_up_whatever_that_is_made_of() {
    let cells = || (-8..8).flat_map(|x| (-8..8).map(move |z| (x as f32 * 0.2, z as f32 * 0.2)));
    let tiles = Vec::from_iter(cells().map(|(x, z)| block([x, -2.0, z], [x + 0.2, 0.0, z + 0.2])));
    let field =
        SharedShape::heightfield(hitsense::parry3d::utils::Array2::zeros(33, 33), Vec3::splat(3.2));
    let voxels = Vec::from_iter(cells().flat_map(|(x, z)| {
        (0..8).map(move |y| Vec3::new(x + 0.1, -0.1 - 0.2 * y as f32, z + 0.1))
    }));
    let voxels = SharedShape::voxels_from_points(Vec3::splat(0.2), &voxels);
    let shapes = [field, voxels, SharedShape::halfspace(Vec3::Y)];
    for floor in shapes.map(|shape| vec![(Pose::IDENTITY, shape)]).into_iter().chain([tiles]) {
        for depth in [0.1, 0.7] {
            assert_push(&floor, person([0.02, -depth, 0.07]), Some([0.0, depth, 0.0]), MILLIMETRE);
        }
    }
}

#[test]
fn a_body_that_is_buried_leaves_by_the_nearest_face_that_is_open() {
    let solid =
        SolidMesh::new(Mesh::cuboid(Vec3::splat(3.0)).shape().as_trimesh().unwrap().clone())
            .unwrap();
    let hull = SharedShape::convex_hull(
        &hitsense::Aabb::new(Vec3::splat(-3.0), Vec3::splat(3.0))
            .vertices()
            .map(|at| at.rotate_y(0.4)),
    );
    let ball = Capsule::new(Vec3::new(2.5, 0.0, 2.4), Vec3::new(2.5, 0.0, 2.4), 0.3);
    let cube = block([-3.0; 3], [3.0; 3]);
    for shape in [
        cube.clone(),
        (Pose::IDENTITY, solid.into()),
        (Pose::rotation(Vec3::Y * -0.4), hull.unwrap()),
    ] {
        assert_push(&vec![shape], ball, Some([0.8, 0.0, 0.0]), MILLIMETRE);
    }
    assert_push(
        &vec![cube.clone(), block([3.0, -3.0, -3.0], [6.0, 3.0, 3.0])],
        ball,
        Some([0.0, 0.0, 0.9]),
        MILLIMETRE,
    );
    assert_push(&vec![cube], person([0.0; 3]), None, 0.0);
}

#[test]
fn a_body_that_cannot_go_the_shortest_way_slides_out() {
    let table = vec![floor(), block([-0.2, 1.6, -9.0], [9.0, 1.7, 9.0])];
    let beside = 0.2 + (0.3f32.powi(2) - 0.1f32.powi(2)).sqrt();
    let pillar = |x| (Pose::translation(x, 0.0, -0.01), SharedShape::cylinder(9.0, 0.2));
    for (shapes, least) in
        [(table, Vec3::X * -beside), (vec![pillar(-0.4), pillar(0.4)], Vec3::Z * 0.29)]
    {
        let push = |is_traced| {
            routed(&shapes, is_traced).push_out(&person([0.0; 3]), 1.0, &|_| true).unwrap()
        };
        assert_at(push(false), least, MILLIMETRE);
        // Along an edge many pushes are about as short, so the one that rays find is judged by its length.
        assert_near(push(true).length(), least.length(), 0.02);
        let Capsule { segment, radius } = person(push(true).into());
        for (pose, shape) in &shapes {
            let gap = Model::new(&**shape)
                .placed(*pose)
                .segment_distance(segment.a.into(), segment.b.into());
            assert!(gap > f64::from(radius) - 0.02, "{gap}");
        }
    }
}

#[test]
fn a_gap_that_is_too_narrow_has_no_room_though_there_is_some_behind_its_walls() {
    let gap = vec![
        block([-0.26, -9.0, -9.0], [-0.25, 9.0, 9.0]),
        block([0.25, -9.0, -9.0], [0.26, 9.0, 9.0]),
    ];
    assert_push(&gap, person([0.0; 3]), None, 0.0);
}

#[test]
fn a_body_deep_among_thin_bars_finds_the_way_out_that_only_looks_longer_at_first() {
    let corners = vec![Vec3::X * 0.3, Vec3::Y, Vec3::X * -0.3];
    let pose = Pose::new(Vec3::new(0.3, -0.1, 0.05), Vec3::X * std::f32::consts::FRAC_PI_4);
    let (bars, half) =
        ([(pose, SharedShape::polyline(corners, None))], Vec3::new(0.47, -0.06, 0.36));
    for max_push in [1.0, 0.615] {
        let push = bars.push_out(&Capsule::new(-half, half, 0.5), max_push, &|_| true).unwrap();
        assert!(push.y < 0.0 && push.length() < 0.614, "{push}");
    }
}

#[test]
fn a_body_whose_shortest_way_is_through_a_corner_goes_just_past_it() {
    let slab = |at: [f32; 3], rotation: [f32; 4], [x, y, z, border]: [f32; 4]| {
        let pose = Pose::from_parts(at.into(), hitsense::Quat::from_array(rotation));
        (pose, SharedShape::round_cuboid(x, y, z, border))
    };
    let slabs = [
        slab(
            [0.0, 0.579, -0.129],
            [-0.37712267, 0.50201637, -0.21253605, 0.7487233],
            [1.0, 0.4, 0.5, 0.05],
        ),
        slab(
            [0.69, 0.2, 0.44],
            [-0.24981345, 0.5626523, 0.082888335, 0.78367424],
            [1.0, 0.06, 0.8, 0.17],
        ),
    ];
    let half = Vec3::new(0.0, 0.01, -0.01);
    let push = slabs.push_out(&Capsule::new(-half, half, 0.4), 1.0, &|_| true).unwrap();
    assert!(push.length() < 0.7, "{push}");
}

/// The oracle confirms that the body is free, and tries shorter pushes at random.
#[test]
fn among_any_shapes_the_push_frees_the_body_and_none_that_is_much_shorter_does() {
    let mut pushed = 0;
    for_all!(
        120,
        [
            props = any::many(1..=3, (any::pose(0.7), any::shape_among(&Kind::ALL))),
            half = any::offset(0.01, 0.6),
            radius = any::range(0.1, 0.5),
            seed = any::seed()
        ],
        {
            let (mut scene, body) = (Scene::new(), Capsule::new(-half, half, radius));
            let shapes =
                Shapes::from_iter(props.iter().map(|(pose, shape)| (*pose, shape.build())));
            shapes
                .iter()
                .for_each(|(pose, shape)| _ = scene.insert(shape.clone(), *pose, ()).unwrap());
            let models = Vec::from_iter(
                shapes.iter().map(|(pose, shape)| Model::new(&**shape).placed(*pose)),
            );
            let is_clear = |from: Vec3, to: Vec3, by: f32| {
                models
                    .iter()
                    .all(|it| it.segment_distance_up_to(from.into(), to.into(), 1.0) > by.into())
            };
            let push = scene.push_out(&body, 1.0, &|_| true);
            assert_eq!(push, shapes.push_out(&body, 1.0, &|_| true));
            assert!(push.is_none_or(|push| is_clear(
                push - half,
                push + half,
                radius - MILLIMETRE
            )));

            let (length, mut random) = (push.map_or(1.0, Vec3::length), Random::new(seed));
            let is_buried = models.iter().any(|model| model.contains(Vec3::ZERO.into()));
            for _ in 0..if length > 0.0 { 40 } else { 0 } {
                let shorter =
                    random.unit_vector() * (length * random.range(0.6, 0.95) - MILLIMETRE).max(0.0);
                let is_free = is_clear(shorter - half, shorter + half, radius);
                assert!(
                    !(is_free && (is_buried || is_clear(Vec3::ZERO, shorter, 1e-6))),
                    "{shorter}, not {push:?}"
                );
            }
            pushed += usize::from(push.is_some() && length > 0.0);
        }
    );
    assert!(pushed > scaled(40), "{pushed}");
}
