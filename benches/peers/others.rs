//! The rows for culling, pairs, moves, building and the visibility polygon.

use std::hint::black_box;

use geo::Area;
use geo_visibility::Visibility;
use hitsense::frustum::{BoxSet, Fov, Frustum};
use hitsense::glam::Vec3A;

use hitsense::overlap::{self, PairCache};
use hitsense::parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};

use hitsense::parry3d::shape::TriMesh;
use hitsense::vision::{Sector, VisibilityPolygon};
use hitsense::{Aabb, Angle, Eye, Pose, Quat, Ray, RayWorld, Scene, SharedShape, Vec2, Vec3};

use crate::common::levels::{self, Random, SIDE, STEP};
use crate::common::timing::{Wanted, race, time};

use crate::common::agreement::assert_agree;
use crate::common::parry::{Parry, parry_ray};

pub fn run(wanted: &Wanted) {
    let rows = [
        ("cull", cull as fn()),
        ("pairs", pairs),
        ("move", moves),
        ("build", build),
        ("polygon", polygon),
    ];
    rows.iter().filter(|(name, _)| wanted.has(name)).for_each(|(_, row)| row());
}

fn cull() {
    let boxes = levels::boxes(100_000);
    let eye = Eye::new(Vec3::new(600.0, 2.0, 600.0), Vec3::new(1.0, 0.0, 0.3), Vec3::Y);
    let frustum =
        Frustum::perspective(&eye, Fov::Vertical(Angle::degrees(60.0)), 16.0 / 9.0, 0.1..500.0)
            .unwrap();
    let set: BoxSet = boxes.iter().copied().collect();
    let plain: Vec<(Vec3A, Vec3A)> =
        boxes.iter().map(|bounds| (bounds.center().into(), bounds.half_extents().into())).collect();
    let planes = frustum
        .planes()
        .map(|plane| (Vec3A::from(plane.normal), Vec3A::from(plane.normal.abs()), plane.offset));
    let theirs = |visible: &mut Vec<u32>| {
        visible.clear();
        for (index, &(center, half)) in plain.iter().enumerate() {
            if planes.iter().all(|&(normal, reach, offset)| {
                normal.dot(center) + reach.dot(half) + offset >= 0.0
            }) {
                visible.push(index as u32);
            }
        }
    };
    let (mut by_us, mut by_loop) = (Vec::new(), Vec::new());
    frustum.cull(&set, &mut by_us);
    theirs(&mut by_loop);
    // We keep the odd box that is outside by less than the rounding.
    assert!(
        by_loop.iter().all(|index| by_us.binary_search(index).is_ok())
            && by_us.len() - by_loop.len() < 5
    );
    race(
        "cull",
        boxes.len(),
        &mut || time(|| frustum.cull(&set, &mut by_us)),
        &mut [("scalar", &mut || time(|| theirs(&mut by_loop)))],
    );
}

/// Steps in a run of a row whose things move. They go out and back, so every run does the same work,
/// and a run is long enough to include each side's rebuilding.
const STEPS: usize = 240;

/// Seconds along its way that a thing is in this step.
fn out_and_back(step: usize) -> f32 {
    (step + 1).min(STEPS - step - 1) as f32 * STEP
}

fn pairs() {
    let (start, mut random) = (levels::boxes(10_000), Random::new(7));
    let velocities: Vec<Vec3> =
        start.iter().map(|_| random.heading() * random.range(0.0, 5.0)).collect();
    let at = |step| {
        start
            .iter()
            .zip(&velocities)
            .map(|(bounds, &velocity)| bounds.translated(velocity * out_and_back(step)))
            .collect::<Vec<_>>()
    };

    let mut memory = PairCache::new();
    let (mut tree, mut workspace, mut found) =
        (Bvh::from_leaves(BvhBuildStrategy::Binned, &start), BvhWorkspace::default(), Vec::new());
    let mut theirs = |boxes: &[Aabb], found: &mut Vec<(usize, usize)>| {
        boxes
            .iter()
            .zip(0..)
            .for_each(|(&bounds, index)| _ = tree.insert_or_update_partially(bounds, index, 0.0));
        tree.refit(&mut workspace);
        found.clear();
        tree.traverse_bvtt_single_tree::<false>(&mut workspace, &mut |a, b| {
            found.push((a.min(b) as usize, a.max(b) as usize))
        });
    };
    theirs(&at(0), &mut found);
    found.sort();
    assert_eq!(overlap::pairs(&at(0), &mut memory).unwrap(), found);

    let run =
        |find: &mut dyn FnMut(&[Aabb])| (0..STEPS).map(at).map(|boxes| time(|| find(&boxes))).sum();
    let mut ours = |boxes: &[Aabb]| _ = black_box(overlap::pairs(boxes, &mut memory));
    race(
        "pairs",
        STEPS,
        &mut || run(&mut ours),
        &mut [("parry", &mut || run(&mut |boxes| theirs(boxes, &mut found)))],
    );
}

fn moves() {
    let (shapes, mut random) = (levels::props(SIDE), Random::new(8));
    let (mut scene, mut tree, mut workspace) =
        (levels::scene_of(&shapes), Parry::new(&shapes).tree, BvhWorkspace::default());
    let ids: Vec<_> = scene.iter().map(|(id, _)| id).collect();
    let movers: Vec<_> = (0..shapes.len())
        .step_by(10)
        .map(|index| (index, random.heading() * random.range(0.0, 5.0), random.direction()))
        .collect();
    let at = |step| {
        let pose = |&(index, velocity, spin): &(usize, Vec3, Vec3)| {
            let (start, seconds) = (shapes[index].0, out_and_back(step));
            (
                index,
                Pose::from_parts(
                    start.translation + velocity * seconds,
                    Quat::from_scaled_axis(spin * seconds) * start.rotation,
                ),
            )
        };
        movers.iter().map(pose).collect::<Vec<_>>()
    };
    let ours = |scene: &mut Scene<u32>, poses: &[(usize, Pose)]| {
        scene.begin_step();
        poses.iter().for_each(|&(index, pose)| scene.move_to(ids[index], pose).unwrap());
    };
    let mut theirs = |tree: &mut Bvh, poses: &[(usize, Pose)]| {
        for (index, pose) in poses {
            tree.insert_or_update_partially(
                shapes[*index].1.compute_aabb(pose),
                *index as u32,
                0.0,
            );
        }
        tree.refit(&mut workspace);
    };

    let poses = at(STEPS / 2);
    ours(&mut scene, &poses);
    theirs(&mut tree, &poses);
    for &(index, pose) in &poses {
        let point = pose.translation;
        assert!(scene.any_hit(&Ray::new(point, point), &|id| id == ids[index]));
        assert!(tree.intersect_aabb(&Aabb::new(point, point)).any(|leaf| leaf as usize == index));
    }
    type Poses = [(usize, Pose)];
    let run = |apply: &mut dyn FnMut(&Poses)| {
        (0..STEPS).map(at).map(|poses| time(|| apply(&poses))).sum()
    };
    race(
        "move",
        STEPS,
        &mut || run(&mut |poses| ours(&mut scene, poses)),
        &mut [("parry", &mut || run(&mut |poses| theirs(&mut tree, poses)))],
    );
}

fn build() {
    let (vertices, triangles) = levels::terrain_and_buildings(SIDE);
    let shapes =
        vec![(Pose::IDENTITY, SharedShape::trimesh(vertices.clone(), triangles.clone()).unwrap())];
    let (scene, parry, rays) =
        (levels::scene_of(&shapes), Parry::new(&shapes), levels::sight_lines(5000, SIDE));
    let answers = |query: &dyn Fn(&Ray) -> bool| rays.iter().map(query).collect::<Vec<_>>();
    assert_agree(
        "the built trees",
        &answers(&|ray| scene.any_hit(ray, &|_| true)),
        &answers(&|ray| parry.any_hit(&parry_ray(ray))),
        2e-4,
        bool::eq,
    );
    let mut theirs = || {
        let (vertices, triangles) = (vertices.clone(), triangles.clone());
        time(|| TriMesh::new(vertices, triangles))
    };
    // A game has made parry's mesh already, so only the tree that we add to it is ours.
    let mut ours = || time(|| levels::scene_of(&shapes));
    race("build", 1, &mut ours, &mut [("parry", &mut theirs)]);
}

fn polygon() {
    // geo-visibility needs walls that do not cross, and a room around them.
    let mut walls = levels::walls(996);
    let room =
        [Vec2::new(-1.0, -1.0), Vec2::new(1.0, -1.0), Vec2::new(1.0, 1.0), Vec2::new(-1.0, 1.0)]
            .map(|corner| corner * 110.0);
    walls.extend((0..4).map(|side| [room[side], room[(side + 1) % 4]]));
    let point = |point: Vec2| geo::Coord { x: f64::from(point.x), y: f64::from(point.y) };
    let lines: Vec<_> =
        walls.iter().map(|&[from, to]| geo::Line::new(point(from), point(to))).collect();
    let eyes: Vec<Vec2> = (-8..8)
        .map(|step| Vec2::new(step as f32 * 6.0 + 0.01, (step * 5 % 7) as f32 * 6.0 + 0.02))
        .collect();

    let mut view = VisibilityPolygon::new();
    let theirs = |eye: Vec2| geo::Point::from(point(eye)).visibility(&lines[..]);
    for &eye in &eyes {
        view.compute(&Sector::all_around(eye, 400.0), &walls).unwrap();
        let area = geo::Polygon::new(view.vertices().iter().copied().map(point).collect(), vec![])
            .unsigned_area();
        assert!(
            (area / theirs(eye).unsigned_area() - 1.0).abs() < 1e-3,
            "the polygons from {eye} differ"
        );
    }
    let mut ours = || {
        time(|| {
            eyes.iter()
                .for_each(|&eye| view.compute(&Sector::all_around(eye, 400.0), &walls).unwrap())
        })
    };
    race(
        "polygon",
        eyes.len(),
        &mut ours,
        &mut [("geo-visibility", &mut || {
            time(|| eyes.iter().for_each(|&eye| drop(black_box(theirs(eye)))))
        })],
    );
}
