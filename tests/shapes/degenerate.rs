//! Shapes with no thickness, area or content, and rotations that have drifted.

use super::trial::{
    ORIGIN, Outcome, Subject, Trial, assert_hit_at, at_origin, ray, run, run_every_kind,
};
use super::{distances, motions, rays, sweeps};
use hitsense::parry3d::shape::{HeightField, HeightFieldCellStatus};
use hitsense::parry3d::utils::Array2;
use hitsense::{Pose, RayWorld, Scene, SharedShape, Sweep, Vec3, glam::IVec3};
use oracle::{Kind, Mesh, Random};

#[derive(Clone, Copy, Debug)]
enum Odd {
    Point,
    CapsuleWithoutRadius,
    CapsuleWithoutLength,
    SegmentWithoutLength,
    FlatBox,
    BoxWithoutSize,
    RoundedPoint,
    Disc,
    CylinderWithoutRadius,
    FlatCone,
    ConeWithoutRadius,
    BoxWithoutRounding,
    TriangleOnALine,
    TriangleAtAPoint,
    RoundedTriangleOnALine,
    FlatHull,
    MeshWithSlivers,
    MirroredField,
    FieldWithHoles,
    CompoundWithHalfSpace,
}
use Odd::*;

const ALL: [Odd; 20] = [
    Point,
    CapsuleWithoutRadius,
    CapsuleWithoutLength,
    SegmentWithoutLength,
    FlatBox,
    BoxWithoutSize,
    RoundedPoint,
    Disc,
    CylinderWithoutRadius,
    FlatCone,
    ConeWithoutRadius,
    BoxWithoutRounding,
    TriangleOnALine,
    TriangleAtAPoint,
    RoundedTriangleOnALine,
    FlatHull,
    MeshWithSlivers,
    MirroredField,
    FieldWithHoles,
    CompoundWithHalfSpace,
];

fn field(random: &mut Random, scale: Vec3) -> HeightField {
    HeightField::new(Array2::new(5, 4, (0..20).map(|_| random.range(-0.2, 0.3)).collect()), scale)
}

/// Where the oracle would have to read a collapsed shape, it gets the same points in a plain form.
fn make(odd: &Odd, random: &mut Random) -> Subject {
    let (size, end) = (random.range(0.1, 1.0), random.point(1.0));
    let same_as = |tested, plain| Subject { tested, plain };
    let (wire, pole) = (SharedShape::segment(-end, end), SharedShape::capsule_y(size, 0.0));
    match odd {
        Point => SharedShape::ball(0.0).into(),
        CapsuleWithoutRadius => SharedShape::capsule(-end, end, 0.0).into(),
        CapsuleWithoutLength => SharedShape::capsule(end, end, size).into(),
        SegmentWithoutLength => SharedShape::segment(end, end).into(),
        FlatBox => SharedShape::cuboid(size, 0.0, 0.5).into(),
        BoxWithoutSize => same_as(SharedShape::cuboid(0.0, 0.0, 0.0), SharedShape::ball(0.0)),
        RoundedPoint => {
            same_as(SharedShape::round_cuboid(0.0, 0.0, 0.0, size), SharedShape::ball(size))
        }
        Disc => SharedShape::cylinder(0.0, size).into(),
        CylinderWithoutRadius => same_as(SharedShape::cylinder(size, 0.0), pole),
        FlatCone => same_as(SharedShape::cone(0.0, size), SharedShape::cylinder(0.0, size)),
        ConeWithoutRadius => same_as(SharedShape::cone(size, 0.0), pole),
        BoxWithoutRounding => SharedShape::round_cuboid(size, 0.3, 0.5, 0.0).into(),
        TriangleOnALine => same_as(SharedShape::triangle(-end, end, end / 2.0), wire),
        TriangleAtAPoint => {
            same_as(SharedShape::triangle(end, end, end), SharedShape::segment(end, end))
        }
        RoundedTriangleOnALine => same_as(
            SharedShape::round_triangle(-end, end, end / 2.0, size),
            SharedShape::capsule(-end, end, size),
        ),
        FlatHull => {
            let corners = Mesh::cuboid(Vec3::new(size, 0.0, 0.5)).vertices;
            same_as(
                SharedShape::convex_hull(&corners).unwrap(),
                SharedShape::cuboid(size, 0.0, 0.5),
            )
        }
        MeshWithSlivers => {
            let mut mesh = Mesh::cuboid(Vec3::splat(size));
            mesh.indices.extend([[0, 1, 1], [2, 2, 2], [4, 5, 4]]);
            mesh.shape().into()
        }
        MirroredField => {
            let mut scale = random.point(1.0).signum() * 2.0;
            scale[random.below(3)] = -1.5;
            SharedShape::new(field(random, scale)).into()
        }
        FieldWithHoles => {
            let mut field = field(random, Vec3::splat(2.0));
            for _ in 0..8 {
                let status = HeightFieldCellStatus::from_bits_truncate(random.below(8) as u8);
                field.set_cell_status(random.below(4), random.below(3), status);
            }
            SharedShape::new(field).into()
        }
        CompoundWithHalfSpace => {
            let children = [Kind::Cuboid, Kind::HalfSpace, Kind::Ball];
            let children = children.map(|kind| (random.pose(1.0), random.shape(kind)));
            SharedShape::compound(children.into()).into()
        }
    }
}

fn run_odd(count: usize, property: fn(&mut Trial) -> Outcome) {
    run(ORIGIN, count, &ALL, make, property);
}

#[test]
fn rays_hit_degenerate_shapes() {
    run_odd(100, rays::cast);
}

#[test]
fn rays_cross_and_exit_degenerate_shapes() {
    run_odd(50, rays::crossings);
}

#[test]
fn balls_touch_degenerate_shapes() {
    run_odd(40, sweeps::ball);
}

#[test]
fn capsules_touch_moving_degenerate_shapes() {
    run_odd(30, sweeps::capsule_on_moving);
}

#[test]
fn degenerate_shapes_have_nearest_points() {
    run_odd(50, distances::nearest_point);
}

#[test]
fn degenerate_shapes_have_a_distance_to_every_kind() {
    run_odd(2 * Kind::ALL.len(), distances::pair);
}

#[test]
fn bounds_hold_degenerate_shapes() {
    run_odd(10, motions::bounds);
}

#[test]
fn a_scene_takes_degenerate_shapes() {
    run_odd(50, rays::scene_agrees);
}

#[test]
fn a_ray_through_a_ball_of_no_radius_hits_it() {
    let through = ray([-1.0, 0.0, 0.0], [3.0, 0.0, 0.0]);
    let hit = assert_hit_at(at_origin(&SharedShape::ball(0.0)).cast(&through), 0.25, 4.0);
    assert_eq!(hit.normal, Vec3::NEG_X);
}

#[test]
fn empty_shapes_are_never_met() {
    let mut emptied = SharedShape::voxels(Vec3::ONE, &[IVec3::ZERO]).as_voxels().unwrap().clone();
    emptied.set_voxel(IVec3::ZERO, false);
    let mut hole = HeightField::new(Array2::new(2, 2, vec![0.0; 4]), Vec3::splat(4.0));
    hole.set_cell_status(0, 0, HeightFieldCellStatus::CELL_REMOVED);
    let (ball, path) = (SharedShape::ball(5.0), ray([0.5, 3.0, 0.5], [0.5, -3.0, 0.5]));
    let sweep = Sweep::ball(path.from, path.to, 1.0);

    for shape in
        [SharedShape::voxels(Vec3::ONE, &[]), SharedShape::new(emptied), SharedShape::new(hole)]
    {
        let empty = at_origin(&shape);
        assert_eq!([empty.cast(&path), empty.exit(&path), empty.sweep(&sweep)], [None; 3]);
        assert_eq!(empty.nearest_point(Vec3::ZERO), None);
        assert_eq!(empty.distance(&at_origin(&ball)), Ok(f32::INFINITY));
        assert_eq!(at_origin(&ball).overlaps(&empty), Ok(false));
        assert!(empty.bounds().is_none_or(|bounds| !bounds.mins.is_nan() && !bounds.maxs.is_nan()));

        let mut scene = Scene::new();
        scene.insert(shape.clone(), Pose::IDENTITY, ()).unwrap();
        let beyond = scene.insert(SharedShape::ball(1.0), Pose::translation(0.0, -3.0, 0.0), ());
        assert_eq!(scene.cast(&path, &|_| true).map(|hit| hit.id), beyond.ok());
    }
}

/// Runs a property with a rotation whose length is up to 5% off. The oracle normalises it.
fn drifted(trial: &mut Trial, property: fn(&mut Trial) -> Outcome) -> Outcome {
    let drift = trial.random.scale(1e-6, 0.05) * trial.random.range(-1.0, 1.0).signum();
    trial.pose.rotation *= 1.0 + drift;
    property(trial)
}

#[test]
fn a_drifted_rotation_stands_for_its_normalised_self() {
    run_every_kind(ORIGIN, 50, |trial| drifted(trial, rays::cast));
    run_every_kind(ORIGIN, 50, |trial| drifted(trial, rays::scene_agrees));
    run_every_kind(ORIGIN, 20, |trial| drifted(trial, distances::nearest_point));
    run_every_kind(ORIGIN, 19, |trial| drifted(trial, distances::pair));
    run_every_kind(ORIGIN, 10, |trial| drifted(trial, sweeps::capsule_on_moving));
    run_every_kind(ORIGIN, 10, |trial| drifted(trial, motions::bounds));
}
