//! Known answers between two regions.

use super::stages::{block, pane, quads, scene_of};
use hitsense::frustum::Volume;
use hitsense::glam::IVec3;
use hitsense::parry3d::shape::{Cuboid, TriMesh};
use hitsense::vision::{Occluder, is_hidden};
use hitsense::{
    Aabb, ByPart, Hitbox, Joined, JoinedId, OwnerId, Pose, RaysOnly, Recorded, ShapeWorld,
    SharedShape, SolidMesh, Vec3,
};

const WIDE: [f32; 2] = [-5.0, 5.0];

/// Between two boxes on the x axis, each a metre across.
fn hides<W: ShapeWorld>(world: &W, occluder: impl Fn(W::Id) -> Occluder<()>) -> bool {
    let [from, to] = [-6.0, 6.0].map(|x| Aabb::from_half_extents(Vec3::X * x, Vec3::splat(0.5)));
    is_hidden(world, from, to, occluder)
}

fn blocks(world: &impl ShapeWorld) -> bool {
    hides(world, |_| Occluder::Opaque)
}

fn slab(x: f32, [left, right]: [f32; 2]) -> (Pose, SharedShape) {
    block(Vec3::new(x, -5.0, left), Vec3::new(x + 0.01, 5.0, right))
}

#[test]
fn a_crack_under_a_millimetre_is_shut_and_one_over_two_is_open() {
    for (width, is_shut) in [(0.0, true), (0.0009, true), (0.0021, false)] {
        let sides = [[-5.0, 0.1], [0.1 + width, 5.0]];
        assert_eq!(blocks(&sides.map(|side| slab(0.0, side))), is_shut, "slabs, {width}");
        assert_eq!(
            blocks(&[quads(&sides.map(|side| pane(0.0, WIDE, side)))]),
            is_shut,
            "panes, {width}"
        );
    }
}

#[test]
fn a_wall_on_a_floor_is_shut_unless_it_stops_short() {
    let floor =
        [(-9.0, -9.0), (-9.0, 9.0), (9.0, 9.0), (9.0, -9.0)].map(|(x, z)| Vec3::new(x, 0.0, z));
    let (eye, body) = (Vec3::new(-4.0, 0.3, 0.0), Volume::sphere(Vec3::X * 4.0, 0.8));
    for (bottom, is_shut) in [(-0.1, true), (0.0, true), (0.0009, true), (0.01, false)] {
        let level = [quads(&[floor, pane(3.0, [bottom, 5.0], WIDE)])];
        assert_eq!(is_hidden(&level, eye, body, |_| Occluder::Opaque), is_shut, "{bottom}");
    }
}

#[test]
fn walls_that_stand_apart_fuse_if_no_line_gets_between_them() {
    assert!(blocks(&[slab(-1.0, [-5.0, 0.2]), slab(1.0, [-0.2, 5.0])]));
    assert!(!blocks(&[slab(-1.0, [-5.0, 0.05]), slab(1.0, [-0.05, 5.0])]));
}

#[test]
fn every_kind_of_solid_hides_and_only_within_its_outline() {
    let voxels = Vec::from_iter((0..36).map(|index| IVec3::new(0, index / 6 - 3, index % 6 - 3)));
    let cuboid = || Cuboid::new(Vec3::ONE);
    let shapes = [
        SharedShape::ball(1.0),
        SharedShape::capsule_y(1.0, 0.7),
        SharedShape::cylinder(1.0, 0.7),
        SharedShape::cone(2.0, 1.6),
        SharedShape::round_cuboid(0.2, 0.7, 0.7, 0.2),
        SharedShape::convex_hull(&cuboid().to_trimesh().0).unwrap(),
        SharedShape::compound(vec![
            slab(0.0, [-1.0, 0.0]),
            (Pose::translation(0.0, 0.0, 0.1), SharedShape::cylinder(2.0, 0.6)),
        ]),
        SharedShape::voxels(Vec3::splat(0.3), &voxels),
        SharedShape::new(TriMesh::from(cuboid())),
        SolidMesh::new(TriMesh::from(cuboid())).unwrap().into(),
        SharedShape::triangle(Vec3::Y * 2.0, Vec3::new(0.0, -1.0, 1.5), Vec3::new(0.0, -1.0, -1.5)),
    ];
    for shape in shapes {
        for (z, is_hidden) in [(0.0, true), (0.7, false)] {
            let world = [(Pose::translation(0.0, 0.0, z), shape.clone())];
            assert_eq!(
                [blocks(&world), blocks(&scene_of(&world))],
                [is_hidden; 2],
                "{:?} at {z}",
                shape.shape_type()
            );
        }
    }
    assert!(blocks(&[(Pose::IDENTITY, SharedShape::halfspace(Vec3::X))]));
    assert!(!blocks(&[(Pose::translation(0.0, 0.2, 0.0), SharedShape::halfspace(Vec3::Y))]));
}

/// Each holds a ball of 0.75 m, and the boxes' corners are 0.71 m from the line between them.
#[test]
fn a_round_prop_hides_however_it_is_tilted() {
    let shapes = [
        SharedShape::cylinder(2.0, 0.8),
        SharedShape::round_cylinder(2.0, 0.7, 0.1),
        SharedShape::round_cone(1.5, 2.0, 0.1),
        SharedShape::round_cuboid(0.7, 2.0, 0.7, 0.1),
    ];
    for shape in shapes {
        for degrees in (0..180u8).step_by(10) {
            let axis = Vec3::new(0.3, 0.2, 1.0).normalize();
            let pose = Pose::new(Vec3::ZERO, axis * f32::from(degrees).to_radians());
            assert!(blocks(&[(pose, shape.clone())]), "{:?} at {degrees}", shape.shape_type());
        }
    }
}

#[test]
fn a_region_that_pokes_through_a_wall_is_seen() {
    let wall = [quads(&[pane(0.0, WIDE, WIDE)])];
    for (x, is_shut) in [(0.51, true), (0.49, false)] {
        let body = Aabb::from_half_extents(Vec3::X * x, Vec3::splat(0.5));
        assert_eq!(is_hidden(&wall, -Vec3::X, body, |_| Occluder::Opaque), is_shut);
        assert_eq!(is_hidden(&wall, body, -Vec3::X, |_| Occluder::Opaque), is_shut);
    }
}

#[test]
fn only_what_passes_nothing_hides() {
    let mut scene = scene_of(&[slab(0.0, WIDE)]);
    for occluder in [Occluder::Opaque, Occluder::Passes(0.0), Occluder::Prop(())] {
        assert!(hides(&scene, |_| occluder), "{occluder:?}");
    }
    for occluder in [
        Occluder::Passes(0.01),
        Occluder::Passes(f32::NAN),
        Occluder::Absorbs(1e6),
        Occluder::Body(()),
    ] {
        assert!(!hides(&scene, |_| occluder), "{occluder:?}");
    }
    assert!(!blocks(&RaysOnly(&scene)));
    let (id, _) = scene.iter().next().unwrap();
    scene.set_hitbox(id, Some(Hitbox::new(OwnerId(1), 0))).unwrap();
    assert!(!blocks(&scene));
}

#[test]
fn a_window_in_a_mesh_hides_nothing_through_any_wrapper() {
    let level = [quads(&[[-5.0, 0.3], [0.3, 0.4], [0.4, 5.0]].map(|side| pane(0.0, WIDE, side)))];
    let glass =
        |part| if matches!(part, Some(2 | 3)) { Occluder::Passes(0.9) } else { Occluder::Opaque };
    assert!(blocks(&ByPart(&level)));
    assert!(!hides(&ByPart(&level), |(_, part)| glass(part)));

    let (parts, props) = (Recorded::new(ByPart(&level)), [slab(-2.0, [-0.1, 0.1])]);
    assert!(!hides(&Joined(&props, &parts), |id| match id {
        JoinedId::Second((_, part)) => glass(part),
        JoinedId::First(_) => Occluder::Opaque,
    }));
}

#[test]
fn too_many_pieces_are_no_proof() {
    let slats = |count: u16, overlap: f32| {
        let slat = |index| {
            slab(
                0.0,
                [0.0, 1.0 + overlap]
                    .map(|side| (f32::from(index) + side) * 1.2 / f32::from(count) - 0.6),
            )
        };
        Vec::from_iter((0..count).map(slat))
    };
    assert!(blocks(&slats(40, 0.1)));
    assert!(!blocks(&slats(1000, 0.1)));
}
