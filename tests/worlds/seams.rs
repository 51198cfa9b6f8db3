//! Normals where colliders meet, against the faces that the oracle finds exposed.

use super::slice::plain;
use hitsense::{Collider, Motion, Pose, Quat, Ray, RayWorld, ShapeWorld, SharedShape, Sweep, Vec3};
use oracle::Kind;
use proptest::strategy::Strategy;
use support::any::ShapeDesc;
use support::exposed::Surroundings;
use support::scale::scaled;
use support::{any, arbitrary, for_all};

/// Two cubes side by side. Their tops are at y = 0, and they meet at x = 0.
fn tiles() -> [(Motion, SharedShape); 2] {
    [-0.5, 0.5]
        .map(|x| (Pose::translation(x, -0.5, 0.0).into(), SharedShape::cuboid(0.5, 0.5, 0.5)))
}

#[test]
fn the_oracle_tells_exposed_faces_and_edges_from_buried_ones() {
    let tiles = tiles();
    let around = |point| {
        let colliders = tiles.iter().map(|(motion, shape)| Collider::new(&**shape, *motion));
        Surroundings::new(colliders, point, 1.0)
    };
    let (middle, ledge) = (around(Vec3::ZERO), around(Vec3::Z * 0.5));
    let [across, outward] = [Vec3::X, Vec3::Z].map(|side| (side + Vec3::Y).normalize());
    assert!(!middle.is_empty() && around(Vec3::Y * 0.01).is_empty());
    assert!(middle.has_face(Vec3::Y) && ledge.has_face(Vec3::Y) && ledge.has_face(Vec3::Z));
    assert!(ledge.has_edge(outward) && !ledge.has_face(outward));
    for buried in [Vec3::X, -Vec3::X, Vec3::Z, across, outward] {
        assert!(!middle.has_face(buried) && !middle.has_edge(buried), "{buried}");
    }
    assert!(!ledge.has_edge(across) && !around(Vec3::Z * 0.49).has_face(Vec3::Z));
}

#[test]
fn a_ray_into_a_seam_has_the_normal_of_an_exposed_face() {
    let (tiles, mut changed) = (tiles(), 0);
    for_all!(
        400,
        [
            along = any::sometimes(0.3, 0.5, any::range(-0.5, 0.5)),
            from = any::point(2.0).prop_map(|from| (from * 4.0).round() / 4.0),
        ],
        {
            let point = Vec3::Z * along;
            let ray = Ray::new(point + from, point - from);
            plain(&tiles, |index| index).check_rays(&tiles.as_slice(), &[ray]);
            if let Some(hit) = tiles.cast(&ray, &|_| true) {
                let alone = tiles.cast(&ray, &|index| index == hit.id).unwrap();
                changed += usize::from(alone.normal != hit.normal);
            }
        }
    );
    assert!(changed > scaled(20), "the neighbour changed only {changed} normals");
}

#[test]
fn a_sunk_sweep_does_not_take_the_normal_of_a_collider_that_is_elsewhere() {
    // The ball is sunk 1 cm in a post on its right, and 10 cm in a shelf that ends on its left. The
    // plane of the shelf's face passes through the contact with the post, but the shelf does not.
    let ball = Sweep::ball(Vec3::ZERO, Vec3::Z, 0.5);
    let toward_post = Vec3::new(0.3, -0.4, 0.0) / 0.5;
    let post = (Pose::from_translation(toward_post * 0.59), SharedShape::ball(0.1));
    let shelf = (Pose::translation(-0.45, -0.892, 0.0), SharedShape::cuboid(0.5, 0.5, 0.5));
    let hit = [post, shelf].sweep(&ball, &|_| true).unwrap();
    let expected = [-toward_post, Vec3::Y][hit.id];
    assert!(hit.normal.abs_diff_eq(expected, 1e-3), "{hit:?}");
}

#[test]
fn a_thin_round_shape_with_no_neighbour_keeps_its_own_normal() {
    let needle = [(Pose::IDENTITY, SharedShape::cone(1.0, 0.0015))];
    for (height, aside) in (-9..0).flat_map(|y| (-9..=9).map(move |z| (y as f32, z as f32))) {
        let at = Vec3::new(0.0, height * 0.1, aside * 8e-5);
        let ray = Ray::new(at - Vec3::X, at + Vec3::X);
        let hit = needle.cast(&ray, &|_| true).unwrap();
        assert!(hit.normal.distance(hit.point.with_y(0.0).normalize()) < 0.01, "{hit:?}");
    }
}

#[test]
fn a_face_that_a_round_neighbour_covers_takes_the_normal_which_that_has_there() {
    // The ray grazes the ball, and just inside it meets the corner of a box that is sunk in it.
    let ball = (Pose::translation(0.0, -0.125 + 2e-5, 0.0), SharedShape::ball(0.125));
    let sunk = (Pose::translation(0.01, -0.01 + 1e-5, 0.0), SharedShape::cuboid(0.01, 0.01, 1e-4));
    let (mut hits, mut covered) = (Vec::new(), 0);
    for roll in (0..24_u8).map(|turn| Pose::rotation(Vec3::X * 0.26 * f32::from(turn))) {
        let world = [&ball, &sunk].map(|(pose, shape)| (roll * *pose, shape.clone()));
        let from = roll * Vec3::new(-1.0, 0.001, 0.0);
        world.cast_all(&Ray::new(from, -from), &|_| true, &mut hits);
        // The box's own face is within a hair of the air, so it may keep its normal.
        if hits[1].normal.distance(-Vec3::X) > 0.01 {
            assert!(hits[1].normal.distance(roll.rotation * Vec3::Y) < 0.01, "{hits:?}");
            covered += 1;
        }
    }
    assert!(covered > 0);
}

#[test]
fn a_copy_of_a_shape_in_the_same_place_changes_no_normal() {
    let corners = [Vec3::Y, Vec3::X, Vec3::Z, -Vec3::X - Vec3::Z];
    let shapes = [SharedShape::cone(1.0, 0.1), SharedShape::convex_hull(&corners).unwrap()];
    let mut hits = Vec::new();
    for shape in shapes {
        // The ray meets the tip head on.
        let twins = [(Pose::IDENTITY, shape.clone()), (Pose::IDENTITY, shape)];
        let ray = Ray::new(Vec3::Y * 2.0, Vec3::ZERO);
        let alone = twins.cast(&ray, &|index| index == 0).unwrap();
        twins.cast_all(&ray, &|_| true, &mut hits);
        assert_eq!(hits, [alone, alone.with_id(1)]);
    }
}

arbitrary! {
    /// A shape that has a corner, or its farthest point some way, at about the origin.
    struct Touching {
        shape: ShapeDesc = any::shape_among(Kind::CONVEX_SOLIDS),
        rotation: Quat = any::sometimes(0.5, Quat::IDENTITY, any::rotation()),
        way: Vec3 = any::direction(),
        /// Zero on an axis moves the origin from the corner to the middle of an edge or a face.
        axes: Vec3 = any::vector(any::unit()).prop_map(|each| (each + 0.3).round()),
        off_by: Vec3 = any::sometimes(0.5, Vec3::ZERO, any::offset(1e-4, 2e-3)),
    }
}

#[test]
fn where_shapes_meet_at_a_point_every_changed_normal_is_of_an_exposed_face() {
    let mut changed = 0;
    for_all!(
        300,
        [
            shapes = any::many(2..=5, any::of::<Touching>()),
            site = any::one_of([Vec3::ZERO, Vec3::new(600.0, 0.0, -800.0)]),
            ways = any::many(8..=8, any::direction()),
        ],
        {
            let place = |it: &Touching| {
                let shape = it.shape.build();
                let point = shape.as_support_map().unwrap().local_support_point(it.way) * it.axes;
                let pose = Pose::from_parts(site + it.off_by - it.rotation * point, it.rotation);
                (Motion::from(pose), shape)
            };
            let world = Vec::from_iter(shapes.iter().map(place));
            let rays = Vec::from_iter(ways.iter().map(|&way| Ray::new(site - way, site + way)));
            plain(&world, |index| index).check_rays(&world.as_slice(), &rays);
            for (ray, hit) in rays.iter().filter_map(|ray| Some((ray, world.cast(ray, &|_| true)?)))
            {
                let alone = world.cast(ray, &|index| index == hit.id).unwrap();
                changed += usize::from(alone.normal != hit.normal);
            }
        }
    );
    assert!(changed > scaled(3), "neighbours changed only {changed} normals");
}
