//! The rule of touching, and normals at seams, on every kind of world.

use hitsense::glam::IVec3;
use hitsense::parry3d::utils::Array2;
use hitsense::{
    Collider, Face, Hit, Joined, Pose, Ray, RayWorld, Scene, ShapeWorld, SharedShape, Sweep, Vec3,
};
use oracle::{Kind, Mesh, Model};
use support::near::{MILLIMETRE, assert_at};
use support::scale::scaled;
use support::{any, for_all};

type Things = Vec<(Pose, SharedShape)>;

/// The things as a slice, a scene and a join, which must all agree.
struct Worlds(Things, Scene);

impl Worlds {
    fn new(things: Things) -> Self {
        let mut scene = Scene::new();
        things.iter().for_each(|(pose, shape)| _ = scene.insert(shape.clone(), *pose, ()).unwrap());
        Self(things, scene)
    }

    #[track_caller]
    fn cast(&self, ray: Ray) -> Option<Hit> {
        let (slice, mut batch) = (&self.0[..], [None]);
        let hit = bare(slice.cast(&ray, &|_| true));
        self.1.cast_batch(&[ray], &|_, _| true, &mut batch);
        let joined = bare(Joined(slice, Scene::<()>::new()).cast(&ray, &|_| true));
        assert_eq!([bare(self.1.cast(&ray, &|_| true)), bare(batch[0]), joined], [hit; 3]);
        assert_eq!(self.1.any_hit(&ray, &|_| true), hit.is_some());
        hit
    }

    #[track_caller]
    fn sweep(&self, sweep: Sweep) -> Option<Hit> {
        let hit = bare(self.0[..].sweep(&sweep, &|_| true));
        assert_eq!(bare(self.1.sweep(&sweep, &|_| true)), hit);
        hit
    }
}

fn bare<Id: Copy>(hit: Option<Hit<Id>>) -> Option<Hit> {
    hit.map(|hit| hit.with_id(()))
}

/// Solid floors with a seam along the Z axis: two colliders, a compound and voxels.
fn tiled_floors() -> [Worlds; 3] {
    let tiles =
        [-0.5, 0.5].map(|x| (Pose::translation(x, -0.5, 0.0), SharedShape::cuboid(0.5, 0.5, 0.5)));
    let voxels = SharedShape::voxels(Vec3::ONE, &[IVec3::new(-1, -1, 0), IVec3::new(0, -1, 0)]);
    let one = |pose, shape| vec![(pose, shape)];
    let compound = one(Pose::IDENTITY, SharedShape::compound(tiles.to_vec()));
    [tiles.to_vec(), compound, one(Pose::translation(0.0, 0.0, -0.5), voxels)].map(Worlds::new)
}

fn solid_floors() -> impl Iterator<Item = Worlds> {
    let (slab, below) = (Mesh::cuboid(Vec3::new(4.0, 0.5, 4.0)), Pose::translation(0.0, -0.5, 0.0));
    let solid = hitsense::SolidMesh::new(slab.shape().as_trimesh().unwrap().clone()).unwrap();
    let whole = [
        (below, SharedShape::cuboid(4.0, 0.5, 4.0)),
        (below, SharedShape::convex_hull(&slab.vertices).unwrap()),
        (below, SharedShape::cylinder(0.5, 4.0)),
        (below, solid.into()),
        (Pose::IDENTITY, SharedShape::halfspace(Vec3::Y)),
    ];
    whole.map(|floor| Worlds::new(vec![floor])).into_iter().chain(tiled_floors())
}

/// Flat sheets of small triangles.
fn sheet_floors() -> [Worlds; 2] {
    let field = SharedShape::heightfield(Array2::new(33, 33, vec![0.0; 33 * 33]), Vec3::splat(8.0));
    let (vertices, indices) = field.as_heightfield().unwrap().to_trimesh();
    [Mesh { vertices, indices }.shape(), field]
        .map(|sheet| Worlds::new(vec![(Pose::IDENTITY, sheet)]))
}

#[test]
fn a_resting_ball_leaves_a_floor_upward_and_along_it_but_not_downward() {
    for floor in solid_floors().chain(sheet_floors()) {
        for sunk in [0.0, 0.0005] {
            let start = Vec3::new(-0.5, 0.5 - sunk, 0.0);
            let sweep = |way| Sweep::ball(start, start + way, 0.5);
            let fraction = |sweep| floor.sweep(sweep).map(|hit| hit.fraction);
            let ways = [Vec3::Y, Vec3::X, -Vec3::Y];
            assert_eq!(ways.map(|way| fraction(sweep(way).leaving())), [None, None, Some(0.0)]);
            assert_eq!(ways.map(|way| fraction(sweep(way))), [Some(0.0); 3]);
        }
    }
}

#[test]
fn a_ray_leaves_the_point_that_another_hit_unless_it_goes_into_the_solid() {
    for floor in solid_floors() {
        let point = floor
            .cast(Ray::new(Vec3::new(-0.7, 1.3, 0.1), Vec3::new(0.1, -1.0, 0.3)))
            .unwrap()
            .point;
        let leave = |way| floor.cast(Ray::new(point, point + way).leaving());
        assert_eq!([Vec3::ONE, Vec3::X, Vec3::new(9.0, 0.01, 0.0)].map(leave), [None; 3]);
        assert_at(leave(Vec3::new(0.3, -1.0, 0.0)).unwrap().point, point, MILLIMETRE);
    }
}

#[test]
fn a_leaving_query_still_meets_the_wall_of_the_mesh_whose_floor_it_starts_on() {
    let room = Worlds::new(vec![(
        Pose::translation(0.0, 2.0, 0.0),
        Mesh::cuboid(Vec3::splat(2.0)).shape(),
    )]);
    let up = Vec3::Y * 0.5;
    let by_ray = room.cast(Ray::new(Vec3::ZERO, Vec3::new(4.0, 1.0, 0.0)).leaving());
    let by_ball = room.sweep(Sweep::ball(up, up + Vec3::X * 4.0, 0.5).leaving());
    for hit in [by_ray, by_ball] {
        assert_at(hit.unwrap().point, Vec3::new(2.0, 0.5, 0.0), MILLIMETRE);
    }
}

#[test]
fn a_blast_on_a_sheet_stays_on_its_own_side() {
    for floor in sheet_floors() {
        for side in [Vec3::Y, -Vec3::Y] {
            let blast = floor.cast(Ray::new(side + Vec3::X * 0.3, -side)).unwrap().off_surface();
            for ray in [Ray::new, |from, to| Ray::new(from, to).leaving()] {
                assert!(floor.cast(ray(blast, Vec3::X - side)).is_some());
                assert!(floor.cast(ray(blast, Vec3::X + side)).is_none());
            }
        }
    }
}

#[test]
fn any_convex_solid_is_left_outward_and_hit_inward() {
    let mut hits = 0;
    for_all!(
        1500,
        [
            site = any::one_of([Vec3::ZERO, Vec3::new(600.0, -520.0, 600.0)]),
            radius = any::one_of([0.0, 0.0005, 0.2]),
            pose = any::pose(0.2),
            whence = any::direction(),
            way = any::direction(),
            shape = any::shape_among(Kind::CONVEX_SOLIDS)
        ],
        {
            let (pose, shape) = (Pose::from_translation(site) * pose, shape.build());
            let (collider, model) =
                (Collider::new(&*shape, pose), Model::new(&*shape).placed(pose));
            let query = |from, to, leaving| match (radius == 0.0, leaving) {
                (true, false) => collider.cast(&Ray::new(from, to)),
                (true, true) => collider.cast(&Ray::new(from, to).leaving()),
                (false, false) => collider.sweep(&Sweep::ball(from, to, radius)),
                (false, true) => collider.sweep(&Sweep::ball(from, to, radius).leaving()),
            };
            let from = site + whence * 5.0;
            let Some(hit) = query(from, site, false).filter(|hit| hit.face == Face::Front) else {
                return;
            };
            let start = from.lerp(site, hit.fraction);
            let next = query(start, start + way, true);
            // Whether a point on the way is in the solid, and so is all within 3 mm of it.
            let is_deep = |along: u8| {
                let point = start + way * (f32::from(along) / 50.0) - hit.normal * radius;
                let around = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
                around.map(|axis| point + axis * 0.003).all(|at| model.contains(at.as_dvec3()))
            };
            if way.dot(hit.normal) >= 0.02 {
                assert_eq!(next, None);
            } else if (0..=50).any(is_deep) {
                assert!(next.is_some());
            }
            hits += 1;
        }
    );
    assert!(hits > scaled(700), "{hits}");
}

#[test]
fn a_ray_into_the_seam_of_a_floor_has_the_normal_of_its_top() {
    for floor in tiled_floors() {
        for end in [Vec3::new(1.0, 1.0, 0.0), Vec3::new(-1.0, 1.0, 0.0)] {
            assert_eq!(floor.cast(Ray::new(end, -end)).unwrap().normal, Vec3::Y);
        }
    }
}

#[test]
fn a_seam_under_water_or_glass_has_the_normal_of_the_floor() {
    let water = (Pose::IDENTITY, SharedShape::cuboid(5.0, 0.5, 5.0));
    let glass = (Pose::translation(0.0, 0.02, 0.0), SharedShape::cuboid(5.0, 0.005, 5.0));
    for cover in [water, glass] {
        for Worlds(mut things, _) in tiled_floors() {
            things.insert(0, cover.clone());
            let Worlds(things, scene) = Worlds::new(things);
            for end in [Vec3::new(1.0, 1.0, 0.0), Vec3::new(-1.0, 1.0, 0.0)] {
                let (ray, mut all) = (Ray::new(end, -end), Vec::new());
                scene.cast_all(&ray, &|_| true, &mut all);
                assert_eq!(all[1].normal, Vec3::Y, "{all:?}");
                let first = things[..].cast(&ray, &|_| true).unwrap();
                assert_eq!(things[..].cast_after(&ray, &first, &|_| true).unwrap().normal, Vec3::Y);
            }
        }
    }
}

#[test]
fn a_seam_within_one_collider_has_the_normal_of_its_top_under_any_number_of_others() {
    let tile = |x| (Pose::translation(x, -0.5, 0.0), SharedShape::cuboid(0.5, 0.5, 0.5));
    let mut things = vec![(Pose::IDENTITY, SharedShape::ball(0.5)); 40];
    things.push((Pose::IDENTITY, SharedShape::compound(vec![tile(-0.5), tile(0.5)])));
    for end in [Vec3::new(1.0, 1.0, 0.0), Vec3::new(-1.0, 1.0, 0.0)] {
        let mut all = Vec::new();
        Worlds::new(things.clone()).1.cast_all(&Ray::new(end, -end), &|_| true, &mut all);
        assert_eq!(all[40].normal, Vec3::Y, "{:?}", all[40]);
    }
}

#[test]
fn a_ball_that_starts_sunk_in_a_floor_has_the_normal_of_its_top() {
    for floor in tiled_floors().into_iter().chain(sheet_floors()) {
        for x in [-0.2, -0.03, 0.0, 0.11] {
            let start = Vec3::new(x, 0.3, 0.07);
            let hit = floor.sweep(Sweep::ball(start, start + Vec3::X, 0.45)).unwrap();
            assert_at(hit.normal, Vec3::Y, 1e-5);
        }
    }
}

#[test]
fn a_ball_that_is_sunk_in_both_halves_of_a_join_has_the_normal_of_their_top() {
    let tile = |x| [(Pose::translation(x, -1.0, 0.0), SharedShape::cuboid(1.0, 1.0, 1.0))];
    let floor = Joined(tile(-1.0), tile(1.0));
    for x in [-0.2, 0.11] {
        let start = Vec3::new(x, 0.3, 0.07);
        let (sweep, mut batch) = (Sweep::ball(start, start + Vec3::X, 0.45), [None]);
        floor.sweep_batch(&[sweep], &|_, _| true, &mut batch);
        for hit in [floor.sweep(&sweep, &|_| true), batch[0]] {
            assert_at(hit.unwrap().normal, Vec3::Y, 1e-5);
        }
    }
}

#[test]
fn no_voxel_is_lost_to_rounding() {
    for size in [0.1, 0.3, 0.07] {
        for index in -400..400 {
            let voxel = SharedShape::voxels(Vec3::splat(size), &[IVec3::new(0, index, 0)]);
            let (world, middle) = ([(Pose::IDENTITY, voxel)], Vec3::new(0.5, 0.0, 0.5) * size);
            let hit = world.cast(&Ray::new(middle.with_y(200.0), middle.with_y(-200.0)), &|_| true);
            let top = middle.with_y((index + 1) as f32 * size);
            assert_at(
                hit.unwrap_or_else(|| panic!("{index} of size {size}")).point,
                top,
                MILLIMETRE,
            );
        }
    }
}
