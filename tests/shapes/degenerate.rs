//! Shapes with no thickness, area or content, and rotations that have drifted.

use super::trial::{
    Describe, ORIGIN, Outcome, Property, Subject, Trial, assert_hit_at, at_origin, ray, run,
    run_every_kind,
};
use super::{distances, motions, rays, sweeps};
use hitsense::parry3d::shape::{HeightField, HeightFieldCellStatus};
use hitsense::parry3d::utils::Array2;
use hitsense::{Pose, RayWorld, Scene, SharedShape, Sweep, Vec3, glam::IVec3};
use oracle::{Kind, Mesh};
use proptest::arbitrary::Arbitrary;
use proptest::strategy::{BoxedStrategy, Strategy};
use support::any::ShapeDesc;
use support::{any, arbitrary};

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

/// An odd shape. Each kind reads the numbers that it needs.
#[derive(Debug)]
struct OddShape {
    odd: Odd,
    size: f32,
    end: Vec3,
    /// A field's vertices take these in turn.
    heights: Vec<f32>,
    /// The axis on which a field is surely mirrored. `end` has the signs of the others.
    mirrored: usize,
    /// A row, a column and a cell's status.
    holes: Vec<[usize; 3]>,
    children: Vec<(Pose, ShapeDesc)>,
}

fn odd_shape(odd: Odd) -> BoxedStrategy<OddShape> {
    let count = |wanted: bool, count: usize| if wanted { count..=count } else { 0..=0 };
    let heights = count(matches!(odd, MirroredField | FieldWithHoles), 20);
    let heights = any::many(heights, any::range(-0.2, 0.3));
    let holes = any::many(count(matches!(odd, FieldWithHoles), 8), [4, 3, 8].map(any::below));
    let children = match odd {
        CompoundWithHalfSpace => vec![Kind::Cuboid, Kind::HalfSpace, Kind::Ball],
        _ => Vec::new(),
    };
    let children = children.into_iter().map(|kind| (any::pose(1.0), any::shape_of(kind)));
    (any::range(0.1, 1.0), any::point(1.0), heights, any::below(3), holes, Vec::from_iter(children))
        .prop_map(move |(size, end, heights, mirrored, holes, children)| OddShape {
            odd,
            size,
            end,
            heights,
            mirrored,
            holes,
            children,
        })
        .boxed()
}

impl Describe for OddShape {
    /// In place of a collapsed shape, the oracle gets the same points in a plain form.
    fn subject(&self) -> Subject {
        let Self { odd, size, end, .. } = *self;
        let field = |scale| {
            let heights = self.heights.iter().copied().cycle().take(20).collect();
            HeightField::new(Array2::new(5, 4, heights), scale)
        };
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
                let mut scale = end.signum() * 2.0;
                scale[self.mirrored] = -1.5;
                SharedShape::new(field(scale)).into()
            }
            FieldWithHoles => {
                let mut field = field(Vec3::splat(2.0));
                for &[row, column, status] in &self.holes {
                    let status = HeightFieldCellStatus::from_bits_truncate(status as u8);
                    field.set_cell_status(row, column, status);
                }
                SharedShape::new(field).into()
            }
            CompoundWithHalfSpace => {
                let children = self.children.iter().map(|(pose, child)| (*pose, child.build()));
                SharedShape::compound(children.collect()).into()
            }
        }
    }
}

fn run_odd<I: Arbitrary + 'static>(count: usize, property: Property<I>) {
    run(ORIGIN, count, ALL.map(odd_shape), property);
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

arbitrary! {
    /// The share by which a rotation's length is off.
    struct Drift {
        is_short: bool = any::chance(0.5),
        share: f32 = any::scale(1e-6, 0.05),
    }
}

/// Runs a property with a drifted rotation. The oracle normalises it.
fn drifted<I>(trial: &Trial, (drift, input): (Drift, I), property: Property<I>) -> Outcome {
    let mut trial = trial.clone();
    trial.pose.rotation *= if drift.is_short { 1.0 - drift.share } else { 1.0 + drift.share };
    property(&trial, input)
}

#[test]
fn a_drifted_rotation_stands_for_its_normalised_self() {
    run_every_kind(ORIGIN, 50, |trial, input| drifted(trial, input, rays::cast));
    run_every_kind(ORIGIN, 50, |trial, input| drifted(trial, input, rays::scene_agrees));
    run_every_kind(ORIGIN, 20, |trial, input| drifted(trial, input, distances::nearest_point));
    run_every_kind(ORIGIN, 19, |trial, input| drifted(trial, input, distances::pair));
    run_every_kind(ORIGIN, 10, |trial, input| drifted(trial, input, sweeps::capsule_on_moving));
    run_every_kind(ORIGIN, 10, |trial, input| drifted(trial, input, motions::bounds));
}
