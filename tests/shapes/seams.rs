//! Rays aimed at the edges and corners that triangles share neither leak nor count twice.

use super::trial::all_hits;
use hitsense::parry3d::shape::{HeightField, HeightFieldCellStatus, Triangle};
use hitsense::parry3d::utils::Array2;
use hitsense::{Collider, Pose, Ray, RayWorld, Scene, SharedShape, Vec3};
use oracle::{Mesh, Random};
use support::scale::scaled;

/// Each of the two tests casts 100 batches of this size, so a million rays in all.
const BATCH: usize = 5000;

/// A corner of the triangle, the exact middle of an edge, or any point of an edge.
fn seam_point(random: &mut Random, triangle: &Triangle) -> Vec3 {
    let (corners, first) = (triangle.vertices(), random.below(3));
    let share = [0.0, 0.5, random.unit(), random.unit()][random.below(4)];
    corners[first].lerp(corners[(first + 1) % 3], share)
}

/// No pose, a shift, any rotation, and any rotation a kilometre out.
fn pose(random: &mut Random, round: usize) -> Pose {
    match round % 5 {
        0 | 1 => Pose::IDENTITY,
        2 => Pose::from_translation(random.point(20.0)),
        3 => random.pose(20.0),
        _ => random.pose(600.0),
    }
}

/// Casts paths that cross the surface exactly once. Each is a start, a seam point and an end.
fn assert_crossed_once(shape: SharedShape, pose: Pose, paths: &[[Vec3; 3]]) {
    let collider = Collider::new(&*shape, pose);
    let mut scene = Scene::new();
    scene.insert(shape.clone(), pose, ()).unwrap();
    let paths: Vec<_> = paths.iter().map(|path| path.map(|point| pose * point)).collect();
    let rays: Vec<_> = paths.iter().map(|[from, _, to]| Ray::new(*from, *to)).collect();
    let (mut hits, mut blocked, mut all) = (vec![None; BATCH], vec![false; BATCH], Vec::new());
    scene.cast_batch(&rays, &|_, _| true, &mut hits);
    scene.any_hit_batch(&rays, &|_, _| true, &mut blocked);

    for (index, ray) in rays.iter().enumerate() {
        let hit = collider.cast(ray);
        assert!(hit.is_some(), "{ray:?} leaks through the collider at {pose:?}");
        let single = scene.cast(ray, &|_| true);
        assert_eq!(single.map(|hit| hit.with_id(())), hit, "the scene, on {ray:?} at {pose:?}");
        assert_eq!(
            (hits[index], blocked[index]),
            (single, true),
            "a batch, on {ray:?} at {pose:?}"
        );
        if index % 8 == 0 {
            assert_eq!(all_hits(&collider, ray), hit.as_slice(), "{ray:?} at {pose:?}");
            scene.cast_all(ray, &|_| true, &mut all);
            assert_eq!(all, single.as_slice(), "{ray:?} at {pose:?}");
            assert_eq!(scene.cast_after(ray, &all[0], &|_| true), None, "{ray:?} at {pose:?}");

            let [from, joint, to] = paths[index];
            let legs = [Ray::new(from, joint), Ray::new(joint, to)];
            assert!(legs.iter().any(|leg| collider.cast(leg).is_some()), "{legs:?} at {pose:?}");
            assert!(legs.iter().any(|leg| scene.any_hit(leg, &|_| true)), "{legs:?} at {pose:?}");
        }
    }
}

fn either_way(random: &mut Random, [from, seam, to]: [Vec3; 3]) -> [Vec3; 3] {
    if random.chance(0.5) { [from, seam, to] } else { [to, seam, from] }
}

#[test]
fn rays_at_the_edges_and_corners_of_closed_meshes_hit_exactly_once() {
    let mut random = Random::new(1);
    for round in 0..scaled(100) {
        // A box is crossed once from anywhere inside, and a bumpy sphere from near its centre.
        let (mesh, core) = match round % 3 {
            0 => (Mesh::cuboid(Vec3::ONE), 0.9),
            1 => (Mesh::cuboid(random.point(10.0).abs() + 0.5), 0.4),
            _ => {
                let (radius, rings) = (random.scale(1.0, 30.0), 3 + random.below(10));
                (Mesh::bumpy_sphere(&mut random, radius, rings), radius / 50.0)
            }
        };
        let shape = mesh.shape();
        let triangles: Vec<_> = shape.as_trimesh().unwrap().triangles().collect();
        let paths = (0..BATCH).map(|_| {
            let triangle = &triangles[random.below(triangles.len())];
            let seam = seam_point(&mut random, triangle);
            let inside = if random.chance(0.2) { Vec3::ZERO } else { random.point(core) };
            let beyond = if random.chance(0.5) { 1.0 } else { random.scale(0.1, 30.0) };
            either_way(&mut random, [inside, seam, seam + (seam - inside) * beyond])
        });
        let paths: Vec<_> = paths.collect();
        assert_crossed_once(shape, pose(&mut random, round), &paths);
    }
}

#[test]
fn rays_at_the_seams_of_height_fields_hit_exactly_once() {
    let mut random = Random::new(2);
    for round in 0..scaled(100) {
        let [rows, columns] = [(); 2].map(|()| 4 + random.below(14));
        let relief = if round % 3 == 0 { 0.0 } else { 0.25 };
        let heights = (0..rows * columns).map(|_| random.range(-relief, relief)).collect();
        // Cells are at least a metre wide, so no slope is as steep as a ray. Some are mirrored.
        let stretch = if round % 2 == 0 { 1.0 } else { random.range(1.0, 5.0) };
        let mirror = if round % 7 == 0 { random.point(1.0).signum() } else { Vec3::ONE };
        let scale = Vec3::new((columns - 1) as f32, 1.0, (rows - 1) as f32) * stretch * mirror;
        let mut field = HeightField::new(Array2::new(rows, columns, heights), scale);
        for _ in 0..rows * columns / 2 {
            let (row, column) = (random.below(rows - 1), random.below(columns - 1));
            field.set_cell_status(row, column, HeightFieldCellStatus::ZIGZAG_SUBDIVISION);
        }
        let paths = (0..BATCH).map(|_| {
            // The outermost cells are left out, because the rim is no seam.
            let cell =
                field.triangles_at(1 + random.below(rows - 3), 1 + random.below(columns - 3));
            let triangle = if random.chance(0.5) { cell.0 } else { cell.1 };
            let seam = seam_point(&mut random, &triangle.unwrap());
            let lean =
                random.point(0.5) * Vec3::from([(); 3].map(|()| f32::from(random.chance(0.6))));
            let [up, down] = [(); 2].map(|()| lean.with_y(1.0) * random.scale(0.1, 100.0));
            either_way(&mut random, [seam + up, seam, seam - down])
        });
        let paths: Vec<_> = paths.collect();
        assert_crossed_once(SharedShape::new(field), pose(&mut random, round), &paths);
    }
}
