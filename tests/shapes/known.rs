//! Small inputs with answers from closed forms, of kinds that general libraries get wrong.

use super::trial::{MILLIMETRE, UNIT_ROUNDING, assert_hit_at, at_origin, ray};
use hitsense::parry3d::{shape::Capsule, utils::Array2};
use hitsense::{Collider, Face, Hit, Motion, Pose, Quat, SharedShape, Sweep, Vec3};
use oracle::Mesh;

/// 11 by 11 points, 10 m wide, with a height for each x.
fn field(height: fn(f32) -> f32) -> SharedShape {
    let heights = (0..121).map(|point| height((point / 11 - 5) as f32)).collect();
    SharedShape::heightfield(Array2::new(11, 11, heights), Vec3::new(10.0, 1.0, 10.0))
}

#[track_caller]
fn assert_cast(shape: &SharedShape, from: [f32; 3], to: [f32; 3], fraction: f32) -> Hit {
    let ray = ray(from, to);
    assert_hit_at(at_origin(shape).cast(&ray), fraction, ray.from.distance(ray.to))
}

#[track_caller]
fn assert_ball(shape: &SharedShape, radius: f32, from: [f32; 3], to: [f32; 3], fraction: f32) {
    let [from, to] = [from, to].map(Vec3::from);
    let hit = at_origin(shape).sweep(&Sweep::ball(from, to, radius));
    assert_hit_at(hit, fraction, from.distance(to));
}

#[test]
fn a_long_ray_beside_a_small_ball_misses() {
    let beside = ray([0.15, 0.0, -500.0], [0.15, 0.0, 500.0]);
    assert_eq!(at_origin(&SharedShape::ball(0.1)).cast(&beside), None);
}

#[test]
fn a_long_ray_meets_a_small_ball_on_its_surface() {
    let hit = assert_cast(&SharedShape::ball(0.1), [0.0, 0.0, -1000.0], [0.0; 3], 0.9999);
    assert!(hit.point.distance(Vec3::Z * -0.1) <= MILLIMETRE, "{hit:?}");
    assert!(hit.normal.distance(Vec3::NEG_Z) <= UNIT_ROUNDING, "{hit:?}");
}

#[test]
fn a_ray_from_inside_a_mesh_hits_its_seam() {
    let mesh = Mesh::cuboid(Vec3::ONE).shape();
    assert_eq!(assert_cast(&mesh, [-0.3, -0.4, -0.2], [-1.7, 1.4, -0.8], 0.5).face, Face::Back);
}

#[test]
fn a_very_long_ray_meets_both_sides_of_a_turning_plate_at_one_fraction() {
    let plate = Mesh::cuboid(Vec3::new(0.005, 2.0, 2.0)).shape();
    let turning =
        Motion::about(Pose::rotation(Vec3::Y * -0.3), Pose::rotation(Vec3::Y * 0.3), Vec3::ZERO);
    for x in [-5e5, 5e5] {
        let mut count = 0;
        Collider::new(&*plate, turning).each_hit(&ray([x, 0.3, 0.1], [-x, 0.3, 0.1]), |_| {
            count += 1;
            std::ops::ControlFlow::Continue(())
        });
        assert_eq!(count, 2, "from {x}");
    }
}

#[test]
fn distance_and_overlap_agree_at_the_very_limit_of_touching() {
    // They are 1.25 micrometres apart.
    let (disc, rod) = (SharedShape::cylinder(0.5, 1e7), SharedShape::cuboid(0.0, 0.5, 0.0));
    let disc = Collider::new(&*disc, Pose::translation(5.0, 0.0, 0.0));
    let rod = Collider::new(&*rod, Pose::new(Vec3::Z * -1e7, Vec3::Y * 0.2));
    assert_eq!(disc.overlaps(&rod), disc.distance(&rod).map(|gap| gap == 0.0));
}

#[test]
fn a_ray_on_a_cell_border_hits_a_height_field() {
    assert_cast(&field(|_| 0.0), [-1.0, 2.0, 0.7], [-1.0, -2.0, 0.7], 0.5);
}

#[test]
fn a_ray_hits_the_rounding_of_a_box() {
    let rounded = SharedShape::round_cuboid(0.3, 0.5, 0.2, 0.05);
    assert_cast(&rounded, [1.0, -1.0, 3.0], [0.2, -0.4, -0.2], 0.85984);
}

#[test]
fn a_ball_swept_at_the_axis_of_a_capsule_hits() {
    assert_ball(&SharedShape::capsule_y(0.3, 0.1), 0.05, [-3.0, 0.0, -1.0], [0.0; 3], 0.95257);
}

#[test]
fn a_thin_capsule_swept_through_a_parallel_one_hits() {
    let start = Vec3::new(-1.8, 0.8, -0.2);
    let [from, to] = [start, -start].map(Pose::from_translation);
    let sweep = Sweep::capsule(Capsule::new_y(0.6, 0.01), Motion::about(from, to, Vec3::ZERO));
    let hit = at_origin(&SharedShape::capsule_y(0.3, 0.1)).sweep(&sweep);
    assert_hit_at(hit, 0.46963, 2.0 * start.length());
}

#[test]
fn a_level_sweep_hits_the_slope_of_a_height_field() {
    let slope = field(|x| 2.0 * (x - 2.0).clamp(0.0, 1.0));
    assert_ball(&slope, 0.1, [-4.0, 1.0, 0.5], [4.0, 1.0, 0.5], 0.79852);
}

#[test]
fn a_tiny_ball_hits_a_huge_box() {
    let floor = SharedShape::cuboid(500.0, 500.0, 0.5);
    assert_ball(&floor, 0.005, [150.6, -214.9, 0.9], [148.0, -212.5, -0.9], 0.21944);
}

#[test]
fn a_ray_from_the_axis_of_a_cylinder_exits_at_its_radius() {
    let exit = at_origin(&SharedShape::cylinder(1.0, 0.5)).exit(&ray([0.0; 3], [2.0, 0.0, 0.0]));
    assert!(assert_hit_at(exit, 0.25, 2.0).point.distance(Vec3::X * 0.5) <= MILLIMETRE);
}

#[test]
fn a_ray_exits_a_compound_where_it_leaves_the_union() {
    let child = |x| (Pose::translation(x, 0.0, 0.0), SharedShape::cuboid(0.5, 0.5, 0.5));
    let both = SharedShape::compound(vec![child(0.0), child(0.8)]);
    let exit = assert_hit_at(at_origin(&both).exit(&ray([0.0; 3], [2.0, 0.0, 0.0])), 0.65, 2.0);
    assert!(exit.point.distance(Vec3::X * 1.3) <= MILLIMETRE);
    assert_eq!((exit.face, exit.part), (Face::Back, Some(1)));
}

#[test]
fn a_still_ball_that_overlaps_touches_at_once() {
    let still = Sweep::ball(Vec3::ZERO, Vec3::ZERO, 2.0);
    let hit = at_origin(&SharedShape::cuboid(1.0, 1.0, 1.0)).sweep(&still).unwrap();
    assert_eq!((hit.fraction, hit.face), (0.0, Face::Inside));
}

#[test]
fn a_blade_at_a_nan_position_touches_nothing() {
    let lost = Sweep::capsule(Capsule::new_x(0.6, 0.01), Pose::from_translation(Vec3::NAN));
    assert_eq!(at_origin(&SharedShape::cuboid(1.0, 1.0, 1.0)).sweep(&lost), None);
}

#[test]
fn a_blade_that_starts_through_a_box_touches_it_on_the_box() {
    let blade = Capsule::new(Vec3::new(0.7, -0.4, 0.0), Vec3::new(-0.6, -0.3, -0.8), 0.25);
    let cube = SharedShape::cuboid(0.5, 0.5, 0.5);
    let hit = at_origin(&cube).sweep(&Sweep::capsule(blade, Pose::IDENTITY)).unwrap();
    assert_eq!((hit.fraction, hit.face), (0.0, Face::Inside));
    assert!(hit.point.abs().max_element() <= 0.5 + MILLIMETRE, "{hit:?}");
}

#[test]
fn the_normal_on_a_needle_cone_faces_the_ray() {
    let needle = SharedShape::cone(0.8689721, 0.0007308686);
    let rotation = Quat::from_xyzw(0.35905048, 0.7099895, -0.59779114, 0.098201305);
    let pose = Pose::from_parts(Vec3::new(-1.456197, 1.5833714, -1.6131713), rotation);
    let ray = ray([-1.6967212, 1.5662199, -1.2557497], [-1.8159819, 1.5711883, -1.2071877]);
    let hit = Collider::new(&*needle, pose).cast(&ray).unwrap();
    assert!(hit.normal.dot((ray.to - ray.from).normalize()) <= UNIT_ROUNDING, "{hit:?}");
}

#[test]
fn a_ray_on_a_turning_body_gets_the_normal_of_its_surface() {
    let plank = SharedShape::round_cuboid(0.17139167, 0.15532744, 0.9195573, 0.0047034947);
    let pose =
        |place, rotation| Pose::from_parts(Vec3::from_array(place), Quat::from_array(rotation));
    let start = pose(
        [-0.5882542, 0.48921242, -1.7877201],
        [0.8174815, 0.39140075, -0.21936232, -0.36112273],
    );
    let end = pose(
        [-0.6198113, 0.4767953, -1.8088413],
        [-0.19146696, 0.7982066, -0.5113993, -0.25431758],
    );
    let ray = ray([-0.24060541, 0.6933048, -1.9863124], [-0.06997003, 0.88679886, -1.6666994]);
    let turning = Collider::new(&*plank, Motion::screw(start, end));
    let hit = turning.cast(&ray.during(0.1587759..0.50600445)).unwrap();
    // The gradient of the oracle's distance, which is given to three places.
    assert!(hit.normal.distance(Vec3::new(-0.013, 0.797, -0.604)) <= 0.02, "{hit:?}");
}
