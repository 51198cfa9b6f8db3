//! Piercing walls whose parts overlap, nest, are mirrored or have one side.

use super::kit::{Route, Thing, bounce, hollow_slab, quads, slab};
use super::yard::{Body, Kind, ROUTES, Yard, thrown};
use hitsense::bullet::{BulletPool, BulletSettings, Expiry, Happening, Material, Response, Shot};
use hitsense::{Face, FnWorld, Hit, Pose, RayWorld, SharedShape, SolidMesh, Vec3};
use oracle::Mesh;
use support::near::{MILLIMETRE, assert_near};

const LODGED: Kind = Kind::Expired(Expiry::Lodged);

/// One mesh of boxes across the X axis, with twelve triangles each.
fn blocks(spans: &[(f32, f32)]) -> Mesh {
    let mut all = Mesh { vertices: Vec::new(), indices: Vec::new() };
    for (index, &(from, to)) in spans.iter().enumerate() {
        let side = 3.0 - index as f32;
        let block = Mesh::cuboid(Vec3::new((to - from) / 2.0, side, side));
        let first = all.vertices.len() as u32;
        all.vertices.extend(block.vertices.iter().map(|at| at + Vec3::X * (from + to) / 2.0));
        all.indices.extend(block.indices.iter().map(|corners| corners.map(|at| first + at)));
    }
    all
}

fn solid(mesh: &Mesh) -> Thing {
    let solid = SolidMesh::new(mesh.shape().as_trimesh().unwrap().clone());
    (Pose::IDENTITY, solid.unwrap().into())
}

/// A shot along X by each of `routes`, in long steps and in ones that end within the walls.
fn shots(things: &[Thing], speed: f32, routes: &[Route]) -> Vec<Yard> {
    let yard = |route, rate| {
        let shot = Shot::new(Vec3::new(0.0, 0.1, 0.2), Vec3::X * speed, ());
        let walls = things.iter().cloned().map(Body::still);
        Yard::new(walls, thrown(0.0).gravity(Vec3::ZERO), shot).by(route).at_rate(rate)
    };
    routes.iter().flat_map(|&route| [20, 9000].map(|rate| yard(route, rate))).collect()
}

#[track_caller]
fn assert_story(yard: &Yard, expected: &[(Kind, f32)]) {
    let agree = yard.log.iter().zip(expected).all(|(record, &(kind, x))| {
        record.kind == kind && (record.point.x - x).abs() <= MILLIMETRE
    });
    assert!(agree && yard.log.len() == expected.len(), "not {expected:?}: {yard:?}");
}

#[test]
fn a_bullet_that_ricochets_inside_armour_pays_for_the_way_back() {
    for wall in [slab(5.0, 5.25), hollow_slab(5.0, 5.25)] {
        let things = [wall, slab(5.2, 6.0)];
        let answer =
            |hit: Hit<usize>| [Response::Pierce(Material::default()), bounce(1.0, 0.0)][hit.id];
        let way_in = [(Kind::Impact(0), 5.0), (Kind::Impact(1), 5.2)];
        for mut yard in shots(&things, 300.0, &ROUTES) {
            assert_story(yard.run_with(0.05, answer), &[way_in[0], way_in[1], (LODGED, 5.1)]);
        }
        for mut yard in shots(&things, 700.0, &ROUTES) {
            assert_story(
                yard.run_with(0.05, answer),
                &[way_in[0], way_in[1], (Kind::Exit(0), 5.0)],
            );
            assert_near(yard.bullet().velocity.x, -300.0, 1.0);
        }
    }
}

#[test]
fn a_thick_mesh_that_is_declared_solid_lodges_a_bullet_as_a_box_does() {
    let plaster = Response::Pierce(Material::default().sheet_loss(Some(10.0)));
    for wall in [slab(5.0, 10.0), solid(&blocks(&[(5.0, 10.0)]))] {
        for mut yard in shots(&[wall], 800.0, &ROUTES) {
            assert_story(yard.run(0.05, plaster), &[(Kind::Impact(0), 5.0), (LODGED, 5.0)]);
        }
    }
    for mut yard in shots(&[solid(&blocks(&[(5.0, 5.3)]))], 800.0, &ROUTES) {
        assert_story(yard.run(0.05, plaster), &[(Kind::Impact(0), 5.0), (Kind::Exit(0), 5.3)]);
    }
}

#[test]
fn the_game_is_asked_about_a_plate_inside_a_block_of_the_same_mesh() {
    let mesh = blocks(&[(5.0, 5.4), (5.1, 5.15)]);
    let [soft, hard] =
        [100.0, 4000.0].map(|loss| Response::Pierce(Material::default().loss_per_metre(loss)));
    let with_plate = |plate| move |hit: Hit<usize>| if hit.part < Some(12) { soft } else { plate };
    let (enter, leave) = (Kind::Impact(0), Kind::Exit(0));
    for thing in [(Pose::IDENTITY, mesh.shape()), solid(&mesh)] {
        for mut yard in shots(std::slice::from_ref(&thing), 800.0, &Route::EXACT) {
            assert_story(
                yard.run_with(0.05, with_plate(Response::Stop)),
                &[(enter, 5.0), (enter, 5.1)],
            );
        }
        for mut yard in shots(&[thing], 800.0, &Route::EXACT) {
            yard.run_with(0.05, with_plate(hard));
            assert_story(&yard, &[(enter, 5.0), (enter, 5.1), (leave, 5.15), (leave, 5.4)]);
            assert_near(yard.bullet().velocity.x, 800.0 - 0.35 * 100.0 - 0.05 * 4000.0, 1.0);
        }
    }
}

#[test]
fn parts_of_one_mesh_that_overlap_cost_their_union() {
    let mesh = blocks(&[(5.0, 5.2), (5.1, 5.3)]);
    for thing in [(Pose::IDENTITY, mesh.shape()), solid(&mesh)] {
        for mut yard in shots(&[thing], 800.0, &ROUTES) {
            let last = *yard.run(0.05, Response::Pierce(Material::default())).log.last().unwrap();
            assert!(
                last.kind == Kind::Exit(0) && (last.point.x - 5.3).abs() <= MILLIMETRE,
                "{yard:?}"
            );
            assert_near(yard.bullet().velocity.x, 500.0, 1.0);
        }
    }
}

#[test]
fn a_mirrored_mesh_is_pierced_as_its_mirror_image_is() {
    let mesh = blocks(&[(-5.2, -5.0), (-6.3, -6.0)]).shape();
    let mirrored = mesh.as_trimesh().unwrap().clone().scaled(Vec3::new(-1.0, 1.0, 1.0));
    let shapes = [SharedShape::new(mirrored.clone()), SolidMesh::new(mirrored).unwrap().into()];
    let (enter, leave) = (Kind::Impact(0), Kind::Exit(0));
    for shape in shapes {
        for mut yard in shots(&[(Pose::IDENTITY, shape)], 800.0, &ROUTES) {
            yard.run(0.05, Response::Pierce(Material::default()));
            assert_story(&yard, &[(enter, 5.0), (leave, 5.2), (enter, 6.0), (leave, 6.3)]);
        }
    }
}

#[test]
fn walls_are_pierced_in_an_engine_that_only_hits_the_fronts_of_triangles() {
    let level = [(Pose::IDENTITY, blocks(&[(5.0, 5.2), (5.4, 5.45)]).shape())];
    let engine = FnWorld::new(|ray, keep| {
        let mut hits = Vec::new();
        level.cast_all(ray, keep, &mut hits);
        let front = hits.into_iter().find(|hit| hit.face == Face::Front)?;
        Some(Hit::on(ray, front.id, front.fraction, front.normal))
    });
    for step in [0.05, 1e-4] {
        let (mut pool, mut events) =
            (BulletPool::new(BulletSettings::default()).unwrap(), Vec::new());
        let id = pool.fire(Shot::new(Vec3::new(0.0, 0.1, 0.2), Vec3::X * 800.0, ())).unwrap().id;
        let mut exits = Vec::new();
        while pool.get(id).unwrap().position.x < 6.0 {
            let wood = Response::Pierce(Material::default());
            pool.step(&engine, step, |_, _| true, |_| wood, &mut events).unwrap();
            exits.extend(events.iter().filter_map(|event| match event.kind {
                Happening::Exit { hit, .. } => Some((hit.point.x * 1e3).round()),
                _ => None,
            }));
        }
        assert_eq!(exits, [5200.0, 5450.0]);
        assert_near(pool.get(id).unwrap().velocity.x, 550.0, 1.0);
    }
}

/// The meshes as one.
fn together(things: &[Thing]) -> Mesh {
    let mut all = Mesh { vertices: Vec::new(), indices: Vec::new() };
    for (pose, shape) in things {
        let (mesh, first) = (shape.as_trimesh().unwrap(), all.vertices.len() as u32);
        all.vertices.extend(mesh.vertices().iter().map(|&vertex| pose * vertex));
        all.indices.extend(mesh.indices().iter().map(|corners| corners.map(|at| first + at)));
    }
    all
}

fn turned_over(mesh: &Mesh) -> Mesh {
    Mesh {
        vertices: mesh.vertices.clone(),
        indices: mesh.indices.iter().map(|&[a, b, c]| [a, c, b]).collect(),
    }
}

#[test]
fn in_a_level_of_one_mesh_fences_are_sheets_and_walls_are_not() {
    let room = (
        Pose::translation(0.0, 3.0, 1.0),
        turned_over(&Mesh::cuboid(Vec3::new(12.0, 30.0, 31.0))).shape(),
    );
    let fence = |x, face| quads(&[(x, face)]);
    let mut bottomless = blocks(&[(8.0, 10.0)]);
    let is_low = |corner: &u32| bottomless.vertices[*corner as usize].y < 0.0;
    bottomless.indices =
        bottomless.indices.iter().copied().filter(|corners| !corners.iter().all(is_low)).collect();
    let (enter, leave) = (Kind::Impact(0), Kind::Exit(0));
    let through = |fences: &[f32], wall| {
        let sheets = fences.iter().flat_map(|&x| [(enter, x), (leave, x)]);
        Vec::from_iter(sheets.chain([(enter, wall), (LODGED, wall)]))
    };
    let levels = [
        (vec![], through(&[], 12.0)),
        (vec![fence(3.0, Face::Front), fence(8.0, Face::Back)], through(&[3.0, 8.0], 12.0)),
        (vec![fence(3.0, Face::Front), fence(3.0, Face::Back)], through(&[3.0], 12.0)),
        (
            vec![fence(7.8, Face::Back), (Pose::IDENTITY, blocks(&[(8.0, 10.0)]).shape())],
            through(&[7.8], 8.0),
        ),
        (vec![(Pose::IDENTITY, bottomless.shape())], through(&[], 8.0)),
    ];
    let plaster = Response::Pierce(Material::default().sheet_loss(Some(10.0)));
    for (mut things, story) in levels {
        things.push(room.clone());
        // A front with a back close behind it is a thin wall, so that fence has no twin that is inside out.
        let twin = (story[0].1 != 7.8).then(|| turned_over(&together(&things)));
        for mesh in twin.into_iter().chain([together(&things)]) {
            for mut yard in shots(&[(Pose::IDENTITY, mesh.shape())], 800.0, &Route::EXACT) {
                assert_story(yard.run(0.05, plaster), &story);
            }
        }
    }
}
