//! Rays aimed at the edges and corners that triangles share neither leak nor count twice.

use super::trial::all_hits;
use hitsense::parry3d::shape::{HeightField, HeightFieldCellStatus, Triangle};
use hitsense::parry3d::utils::Array2;
use hitsense::{Collider, Pose, Ray, RayWorld, Scene, SharedShape, Vec3};
use proptest::prop_oneof;
use proptest::strategy::{Just, Strategy};
use support::any::ShapeDesc;
use support::{any, arbitrary, for_all};

/// Each of the two tests casts 100 batches of this size, so a million rays in all.
const BATCH: usize = 5000;

arbitrary! {
    /// A point on an edge of one of a shape's triangles, and which way a ray goes through it.
    struct Seam {
        /// Wraps around the triangles.
        triangle: usize = any::below(1 << 20),
        edge: usize = any::below(3),
        /// A corner, the exact middle of the edge, or any point of it.
        share: f32 = (any::below(4), any::unit()).prop_map(|(kind, any)| [0.0, 0.5, any, any][kind]),
        reversed: bool = any::chance(0.5),
    }
}

impl Seam {
    /// A start, the point on the seam and an end, where `ends` gives the two from that point.
    fn path(&self, triangles: &[Triangle], ends: impl Fn(Vec3) -> [Vec3; 2]) -> [Vec3; 3] {
        let corners = triangles[self.triangle % triangles.len()].vertices();
        let point = corners[self.edge].lerp(corners[(self.edge + 1) % 3], self.share);
        let [from, to] = ends(point);
        if self.reversed { [to, point, from] } else { [from, point, to] }
    }
}

/// No pose, a shift, any rotation, and any rotation a kilometre out.
fn pose() -> impl Strategy<Value = Pose> {
    prop_oneof![
        2 => Just(Pose::IDENTITY),
        1 => any::point(20.0).prop_map(Pose::from_translation),
        1 => any::pose(20.0),
        1 => any::pose(600.0),
    ]
}

/// Casts paths that cross the surface exactly once. Each is a start, a seam point and an end.
fn assert_crossed_once(shape: SharedShape, pose: Pose, paths: &[[Vec3; 3]]) {
    let collider = Collider::new(&*shape, pose);
    let mut scene = Scene::new();
    scene.insert(shape.clone(), pose, ()).unwrap();
    let paths: Vec<_> = paths.iter().map(|path| path.map(|point| pose * point)).collect();
    let rays: Vec<_> = paths.iter().map(|[from, _, to]| Ray::new(*from, *to)).collect();
    let (mut hits, mut blocked) = (vec![None; rays.len()], vec![false; rays.len()]);
    let mut all = Vec::new();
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
        // A list that is being shrunk must keep failing, wherever in it the ray comes.
        if rays.len() < BATCH || index % 8 == 0 {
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

#[test]
fn rays_at_the_edges_and_corners_of_closed_meshes_hit_exactly_once() {
    let meshes = any::in_turn([
        Just(ShapeDesc::BoxMesh { half: Vec3::ONE }).boxed(),
        any::vector(any::range(0.5, 10.5)).prop_map(|half| ShapeDesc::BoxMesh { half }).boxed(),
        any::sphere_mesh(any::scale(1.0, 30.0), 3..=12),
    ]);
    let inside = any::sometimes(0.2, Vec3::ZERO, any::point(1.0));
    let beyond = any::sometimes(0.5, 1.0, any::scale(0.1, 30.0));
    let rays = any::many(BATCH..=BATCH, (any::of::<Seam>(), inside, beyond));
    for_all!(100, [rays = rays, pose = pose(), mesh = meshes], {
        // A box is crossed once from anywhere inside, and a bumpy sphere from near its centre.
        let core = match mesh {
            ShapeDesc::SphereMesh { radius, .. } => radius / 50.0,
            ShapeDesc::BoxMesh { half: Vec3::ONE } => 0.9,
            _ => 0.4,
        };
        let shape = mesh.build();
        let triangles: Vec<_> = shape.as_trimesh().unwrap().triangles().collect();
        let paths = rays.into_iter().map(|(seam, inside, beyond)| {
            let inside = inside * core;
            seam.path(&triangles, |point| [inside, point + (point - inside) * beyond])
        });
        assert_crossed_once(shape, pose, &Vec::from_iter(paths));
    });
}

arbitrary! {
    /// Cells are at least a metre wide, so no slope is as steep as a ray.
    struct Field {
        /// The vertices take these in turn.
        heights: Vec<f32> =
            any::sometimes(1.0 / 3.0, vec![0.0], any::many(289..=289, any::range(-0.25, 0.25))),
        /// Cells that are split along their other diagonal, wrapped around the field.
        zigzags: Vec<usize> = any::many(144..=144, any::below(1 << 20)),
        rows: usize = 4..18_usize,
        columns: usize = 4..18_usize,
        stretch: f32 = any::sometimes(0.5, 1.0, any::range(1.0, 5.0)),
        mirror: Vec3 = any::sometimes(6.0 / 7.0, Vec3::ONE, any::point(1.0).prop_map(Vec3::signum)),
    }
}

impl Field {
    fn build(&self) -> HeightField {
        let Self { rows, columns, stretch, mirror, .. } = *self;
        let heights = self.heights.iter().copied().cycle().take(rows * columns).collect();
        let scale = Vec3::new((columns - 1) as f32, 1.0, (rows - 1) as f32) * stretch * mirror;
        let mut field = HeightField::new(Array2::new(rows, columns, heights), scale);
        for cell in self.zigzags.iter().take(rows * columns / 2) {
            let (row, column) = (cell % (rows - 1), cell / (rows - 1) % (columns - 1));
            field.set_cell_status(row, column, HeightFieldCellStatus::ZIGZAG_SUBDIVISION);
        }
        field
    }
}

#[test]
fn rays_at_the_seams_of_height_fields_hit_exactly_once() {
    let lean = [(); 2].map(|()| any::sometimes(0.4, 0.0, any::range(-0.5, 0.5)));
    let heights = [any::scale(0.1, 100.0), any::scale(0.1, 100.0)];
    let rays = any::many(BATCH..=BATCH, (any::of::<Seam>(), lean, heights));
    for_all!(100, [rays = rays, pose = pose(), field = any::of::<Field>()], {
        let (shape, mut triangles) = (field.build(), Vec::new());
        // The outermost cells are left out, because the rim is no seam.
        for row in 1..field.rows - 2 {
            for column in 1..field.columns - 2 {
                let (first, second) = shape.triangles_at(row, column);
                triangles.extend([first.unwrap(), second.unwrap()]);
            }
        }
        let paths = rays.into_iter().map(|(seam, [x, z], heights)| {
            let [up, down] = heights.map(|height| Vec3::new(x, 1.0, z) * height);
            seam.path(&triangles, |point| [point + up, point - down])
        });
        assert_crossed_once(SharedShape::new(shape), pose, &Vec::from_iter(paths));
    });
}
