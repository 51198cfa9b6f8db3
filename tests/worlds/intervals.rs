//! The stretches of a ray that are inside colliders, against the oracle's crossings.

use hitsense::{
    Face, Interval, Joined, Pose, Ray, RayWorld, RaysOnly, SharedShape, SolidMesh, Vec3,
};
use oracle::{DVec3, Kind, Mesh, Model};
use support::near::{MILLIMETRE, assert_near};
use support::scale::scaled;
use support::{any, for_all};

fn intervals<W: RayWorld>(world: &W, ray: &Ray) -> Vec<Interval<W::Id>> {
    let mut found = Vec::new();
    world.intervals(ray, &|_| true, &mut found);
    found
}

/// The places along X at which each begins and ends.
fn spans<Id>(intervals: &[Interval<Id>]) -> Vec<[f32; 2]> {
    let rounded = |x: f32| (x * 1e3).round() / 1e3;
    intervals.iter().map(|it| [it.entry.point.x, it.exit.point.x].map(rounded)).collect()
}

fn slab(from: f32, to: f32) -> (Pose, SharedShape) {
    (
        Pose::translation(from.midpoint(to), 0.0, 0.0),
        SharedShape::cuboid((to - from) / 2.0, 9.0, 9.0),
    )
}

fn along_x(from: f32, to: f32) -> Ray {
    Ray::new(Vec3::X * from, Vec3::X * to)
}

#[test]
fn each_part_has_its_own_and_their_total_is_their_union() {
    let parts = vec![slab(2.0, 3.0), slab(1.0, 2.5), slab(5.0, 6.0)];
    let found = intervals(&[(Pose::IDENTITY, SharedShape::compound(parts))], &along_x(0.0, 5.5));
    assert_eq!(spans(&found), [[1.0, 2.5], [2.0, 3.0], [5.0, 5.5]]);
    assert_eq!(Vec::from_iter(found.iter().map(|it| it.entry.part.unwrap())), [1, 0, 2]);
    assert_eq!(
        (found[0].entry.normal, found[0].exit.normal, found[2].exit.face),
        (-Vec3::X, Vec3::X, Face::Inside)
    );
    assert_near(Interval::total_length(&found), 2.5, 1e-6);
}

#[test]
fn a_wall_is_as_thick_in_every_form_and_on_every_world() {
    let mesh = Mesh::cuboid(Vec3::new(2.0, 9.0, 9.0)).shape();
    let solid = SolidMesh::new(mesh.as_trimesh().unwrap().clone()).unwrap().into();
    for shape in [slab(-2.0, 2.0).1, mesh, solid] {
        let wall = [(Pose::translation(5.0, 0.0, 0.0), shape)];
        for (from, to, span) in [
            (0.0, 9.0, [3.0, 7.0]),
            (0.0, 4.0, [3.0, 4.0]),
            (4.0, 9.0, [4.0, 7.0]),
            (9.0, 0.0, [7.0, 3.0]),
        ] {
            let ray = along_x(from, to);
            assert_eq!(spans(&intervals(&wall, &ray)), [span], "{wall:?}");
            assert_eq!(spans(&intervals(&RaysOnly(&wall), &ray)), [span], "{wall:?}");
            let both = intervals(&Joined(RaysOnly(&wall), &wall), &ray);
            assert_eq!(spans(&both), [span; 2]);
        }
    }
}

#[test]
fn a_sheet_has_no_length() {
    let sheet = SharedShape::triangle(Vec3::Y, Vec3::Z - Vec3::Y, -Vec3::Z - Vec3::Y);
    for ray in [along_x(-1.0, 1.0), along_x(1.0, -1.0)] {
        assert_eq!(spans(&intervals(&[(Pose::IDENTITY, sheet.clone())], &ray)), [[0.0; 2]]);
    }
}

#[test]
fn a_ray_through_many_parts_loses_none() {
    let parts = Vec::from_iter((0..200_u8).map(|x| slab(x.into(), f32::from(x) + 30.5)));
    let found = intervals(&[(Pose::IDENTITY, SharedShape::compound(parts))], &along_x(-1.0, 300.0));
    assert_eq!(spans(&found), Vec::from_iter((0..200_u8).map(|x| [x.into(), f32::from(x) + 30.5])));
}

#[test]
fn the_depth_in_any_solid_is_the_oracles() {
    let mut judged = 0;
    for_all!(
        600,
        [
            parts = any::many(1..=4, (any::pose(0.5), any::shape_among(Kind::CONVEX_SOLIDS))),
            pose = any::pose(3.0),
            way = any::direction(),
            aim = any::point(0.1)
        ],
        {
            let through = pose * (parts[0].0.translation + aim);
            let shape = any::ShapeDesc::Compound(parts).build();
            let (model, ray) = (
                Model::new(&*shape).placed(pose),
                Ray::new(through - way * 9.0, through + way * 9.0),
            );
            let depth = |shift: DVec3| {
                let crossings =
                    model.crossings(ray.from.as_dvec3() + shift, ray.to.as_dvec3() + shift);
                crossings
                    .chunks_exact(2)
                    .map(|pair| pair[0].point.distance(pair[1].point))
                    .sum::<f64>()
            };
            // A line that grazes a face has no firm depth.
            let (expected, (side, up)) =
                (depth(DVec3::ZERO), way.as_dvec3().normalize().any_orthonormal_pair());
            if [side, -side, up, -up]
                .iter()
                .all(|&shift| (depth(shift * 1e-5) - expected).abs() < 5e-4)
            {
                let found = intervals(&[(pose, shape)], &ray);
                assert_near(Interval::total_length(&found), expected as f32, MILLIMETRE);
                judged += usize::from(expected > 0.0);
            }
        }
    );
    assert!(judged * 2 > scaled(600), "only {judged} were judged");
}
