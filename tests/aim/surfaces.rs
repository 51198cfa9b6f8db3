//! Points that are uniform by area.

use super::gallery::{ALIKE, Exhibit, gallery};
use hitsense::aim::Surface;
use hitsense::{Pose, SharedShape, Vec3, glam::IVec3};
use oracle::{DVec3, Kind, Model, Random};
use std::f64::consts::PI;
use support::near::assert_near;
use support::property::Cases;
use support::scale::scaled;
use support::{any, for_all};

/// Uniformly random lines cross any surface uniformly by area (Cauchy and Crofton). Each crossing
/// has the same chance of being taken, and a line gives at most one, so the points are independent.
fn by_random_lines(exhibit: &Exhibit, random: &mut Random) -> DVec3 {
    let (centre, radius) = exhibit.ball();
    loop {
        // The chord between two uniform points on a sphere is a uniform line.
        let [from, to] = [(); 2].map(|()| centre + random.unit_vector().as_dvec3() * radius);
        let crossings = exhibit.model.crossings(from, to);
        assert!(crossings.len() <= exhibit.most_crossings, "{}", exhibit.name);
        if let Some(crossing) = crossings.get(random.below(exhibit.most_crossings)) {
            return crossing.point;
        }
    }
}

fn misfit(exhibit: &Exhibit, mut source: impl FnMut(&mut Random) -> DVec3) -> f64 {
    let [mut own, mut other] = [1, 2].map(Random::new);
    exhibit.misfit([&mut || source(&mut own), &mut || by_random_lines(exhibit, &mut other)])
}

#[test]
fn points_are_uniform_by_area_on_every_kind() {
    for exhibit in gallery() {
        let (surface, pose) = (Surface::new(&exhibit.shape).unwrap(), Random::new(3).pose(5.0));
        let misfit = misfit(&exhibit, |random| {
            (pose.inverse() * surface.sample(pose, || random.unit()).unwrap().point).as_dvec3()
        });
        assert!(misfit < ALIKE, "{}: {misfit}", exhibit.name);
    }
}

#[test]
fn the_test_of_uniformity_catches_points_that_are_cast_from_the_centre() {
    let exhibit = Exhibit::new(SharedShape::cuboid(0.9, 0.3, 0.5), 2);
    let outward = |random: &mut Random| {
        exhibit.model.crossings(DVec3::ZERO, random.unit_vector().as_dvec3() * 2.0)[0].point
    };
    assert!(misfit(&exhibit, outward) > 2.0 * ALIKE);
}

/// Checks the share of points that are `chosen`, to four standard deviations.
#[track_caller]
fn assert_share(shape: SharedShape, expected: f64, chosen: impl Fn(Vec3) -> bool) {
    let (surface, mut random) = (Surface::new(&shape).unwrap(), Random::new(4));
    let count = scaled(100_000);
    let points = (0..count).map(|_| surface.sample(Pose::IDENTITY, || random.unit()).unwrap());
    let share = points.filter(|found| chosen(found.point)).count() as f64 / count as f64;
    assert_near(share, expected, 4.0 * (expected * (1.0 - expected) / count as f64).sqrt());
}

#[test]
fn caps_bases_and_rounded_edges_get_their_share_even_on_a_tiny_shape() {
    for size in [1.0, 0.001] {
        assert_share(SharedShape::capsule_y(size, size), 0.5, |point| point.y.abs() > size);
        let base = |point: Vec3| point.y == -2.0 * size;
        assert_share(SharedShape::cone(2.0 * size, 3.0 * size), 3.0 / 8.0, base);
        let face = |point: Vec3| point.abs().cmpgt(Vec3::splat(size)).bitmask().count_ones() == 1;
        assert_share(
            SharedShape::round_cuboid(size, size, size, size),
            24.0 / (24.0 + 16.0 * PI),
            face,
        );
        let rim = |point: Vec3| point.y.abs() > size && point.with_y(0.0).length() > size;
        let rims = 2.0 * PI + 4.0;
        assert_share(SharedShape::round_cylinder(size, size, size), rims / (rims + 10.0), rim);
    }
}

#[test]
fn a_hull_as_thin_as_paper_keeps_its_shape() {
    let turn = Random::new(6).rotation();
    for thickness in [0.1, 0.0002, 0.00002] {
        // Two low pyramids on one square, whose tips a flat outline would lose.
        let corners = [Vec3::X, Vec3::Z, Vec3::Y * thickness].map(|arm| [turn * arm, turn * -arm]);
        let upper = [[0, 4, 2], [2, 4, 1], [1, 4, 3], [3, 4, 0]];
        let faces = [upper, upper.map(|[from, _, to]| [to, 5, from])].concat();
        let hull = SharedShape::convex_mesh(corners.concat(), &faces).unwrap();
        assert_share(hull, 0.125, |point| point.dot(turn * Vec3::Y) > thickness / 2.0);
    }
}

#[test]
fn segments_and_polylines_are_uniform_by_length() {
    assert_share(SharedShape::segment(Vec3::ZERO, Vec3::ONE), 0.3, |point| point.x < 0.3);
    let bent = SharedShape::polyline(vec![Vec3::X * 3.0, Vec3::ZERO, Vec3::Y], None);
    assert_share(bent, 0.5, |point| point.x > 1.0);
}

#[test]
fn a_block_of_voxels_has_no_points_inside_it() {
    let cells: Vec<_> =
        (0..1000).map(|cell| IVec3::new(cell % 10, cell / 10 % 10, cell / 100)).collect();
    let inside = |point: Vec3| (point - 5.0).abs().max_element() < 5.0;
    assert_share(SharedShape::voxels(Vec3::ONE, &cells), 0.0, inside);
}

#[test]
fn points_lie_on_the_real_surface_of_random_shapes_with_outward_normals() {
    /// Metres: the rounding of `f32` a few metres from the origin, with room to spare.
    const ON: f64 = 1e-5;
    for kind in Kind::ALL.into_iter().filter(|&kind| kind != Kind::HalfSpace) {
        let cases = Cases { count: 40, seed: kind as u64 };
        for_all!(
            cases,
            [pose = any::pose(2.0), shape = any::shape_of(kind), seed = any::seed()],
            {
                let (shape, mut random) = (shape.build(), Random::new(seed));
                let (surface, model) =
                    (Surface::new(&shape).unwrap(), Model::new(&*shape).placed(pose));
                for _ in 0..50 {
                    let found = surface.sample(pose, || random.unit()).unwrap();
                    let point = found.point.as_dvec3();
                    assert!(
                        found.normal.is_normalized() && model.distance(point).abs() <= ON,
                        "{found:?}"
                    );
                    let off = model.distance(point + found.normal.as_dvec3() * 5.0 * ON);
                    let may_fold =
                        matches!(kind, Kind::TriangleMesh | Kind::Polyline | Kind::HeightField);
                    assert!(may_fold || off >= 4.0 * ON, "{found:?} is {off} off");
                    // The oracle numbers voxels in its own way.
                    if let Some(part) = found.part.filter(|_| kind != Kind::Voxels) {
                        assert!(model.part_distance(part, point).abs() <= ON, "{found:?}");
                    }
                }
            }
        );
    }
}

#[test]
fn a_shape_with_no_finite_area_and_a_bad_pose_are_refused() {
    let flat = SharedShape::triangle(Vec3::ZERO, Vec3::X, Vec3::X * 2.0);
    for shape in [SharedShape::halfspace(Vec3::Y), SharedShape::ball(f32::NAN), flat] {
        assert!(Surface::new(&shape).is_err());
    }
    let surface = Surface::new(&SharedShape::ball(1.0)).unwrap();
    assert_eq!(surface.sample(Pose::from_translation(Vec3::NAN), || 0.5), None);
}

#[test]
fn a_stuck_generator_gives_a_point_on_the_surface_or_none() {
    for exhibit in gallery() {
        let surface = Surface::new(&exhibit.shape).unwrap();
        for number in [0.0, 0.5, 1.0, -1.0, f32::NAN] {
            let found = surface.sample(Pose::IDENTITY, || number);
            let is_on = |point: Vec3| exhibit.model.distance(point.as_dvec3()).abs() < 1e-4;
            let is_sound =
                found.is_none_or(|found| is_on(found.point) && found.normal.is_normalized());
            assert!(is_sound, "{} with {number}: {found:?}", exhibit.name);
        }
    }
}
