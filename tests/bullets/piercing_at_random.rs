//! Piercing and passing random shapes, against the oracle's crossings.

use super::kit::{Level, Meeting, Route, Thing, Trial, near_or_far, quads, radius, slab};
use hitsense::bullet::{Expiry, Material, Response};
use hitsense::{Face, Pose, Quat, SharedShape, Vec3};
use oracle::{Crossing, DVec3, Kind, Model, Passage};
use proptest::prop_oneof;
use proptest::strategy::{BoxedStrategy, Just, Strategy};
use support::any::ShapeDesc;
use support::near::MILLIMETRE;
use support::scale::scaled;
use support::{any, for_all};

const LENGTH: f32 = 12.0;
const SPEED: f32 = 600.0;
const LOSS_PER_METRE: f32 = 20.0;
/// Metres, square to the surface: the documented thinnest wall that rays alone tell from a sheet.
const THINNEST_BY_RAYS: f64 = 4e-4;

/// The crossings of a line, unless moving it by the tolerance would change them.
fn firm_crossings(model: &Model, from: Vec3, heading: Vec3) -> Option<Vec<Crossing>> {
    let (from, along) = (from.as_dvec3(), heading.as_dvec3() * f64::from(LENGTH));
    let cross = |shift: DVec3| model.crossings(from + shift, from + shift + along);
    let crossings = cross(DVec3::ZERO);
    let (side, up) = along.normalize().any_orthonormal_pair();
    let firm = [side, -side, up, -up]
        .iter()
        .all(|&way| cross(way * f64::from(MILLIMETRE)).len() == crossings.len());
    // Rounding may close a gap of under a third of a millimetre, which is measured square to its surfaces.
    let apart = crossings.windows(2).all(|pair| {
        pair.iter().all(|side| (pair[1].point - pair[0].point).dot(side.normal).abs() > 3e-4)
    });
    (firm && apart && !crossings.is_empty()).then_some(crossings)
}

fn agree(meetings: &[Meeting], crossings: &[&Crossing], heading: Vec3) -> bool {
    let agrees = |(meeting, crossing): (&Meeting, &&Crossing)| {
        // A millimetre off a slanted surface is more than that along the path.
        let slant = crossing.normal.as_vec3().dot(heading).abs();
        meeting.hit.point.distance(crossing.point.as_vec3()) * slant <= MILLIMETRE
    };
    meetings.len() == crossings.len() && meetings.iter().zip(crossings).all(agrees)
}

fn shot(from: Vec3, heading: Vec3, radius: f32) -> Trial {
    Trial::new(from, heading * SPEED).with(|all| all.range(LENGTH).radius(radius))
}

fn assert_pierces(thing: Thing, trial: &Trial, crossings: &[Crossing]) {
    let (entries, exits): (Vec<_>, Vec<_>) = crossings
        .iter()
        .partition(|crossing| matches!(crossing.passage, Passage::Entry | Passage::Front));

    let material = Material::default().max_thickness(6.0).loss_per_metre(LOSS_PER_METRE);
    let (heading, thick) = (trial.velocity.normalize(), trial.settings.radius > 0.0);
    let log = trial.fly(&Level::new([thing]), |_| Response::Pierce(material));
    let entered =
        if thick { log.impacts.len() == 1 } else { agree(&log.impacts, &entries, heading) };
    let paid = log.exits.iter().map(|exit| exit.thickness).sum::<f32>() * LOSS_PER_METRE;
    let slowed =
        log.exits.last().is_some_and(|exit| (exit.velocity.length() + paid - SPEED).abs() < 0.01);
    let holds = entered
        && agree(&log.exits, &exits, heading)
        && slowed
        && log.reason() == Some(Expiry::Range);
    let expected = crossings.iter().map(|crossing| crossing.point.as_vec3());
    assert!(holds, "expected {:?}: {}", Vec::from_iter(expected), trial.story(&log));
}

fn pierces_as_the_oracle_says(shape: BoxedStrategy<ShapeDesc>, routes: &[Route], thick: bool) {
    let mut flown = 0;
    // Metres in a step, or none for a hitscan shot.
    let stride = any::sometimes(0.2, None, any::scale(0.05, 20.0).prop_map(Some));
    for_all!(
        1500,
        [
            route = any::one_of(routes),
            stride = stride,
            radius = radius(thick, 0.05),
            pose = near_or_far(0.0, 2.0),
            places = [(); 12].map(|()| any::point(0.7)),
            heading = any::direction(),
            shape = shape
        ],
        {
            let shape = shape.build();
            let bounds = shape.compute_local_aabb();
            // A sparse shape is missed by most lines, so the first of several that goes through it is taken.
            let model = Model::new(&*shape).placed(pose);
            let through = places.iter().find_map(|&place| {
                let from = pose * (bounds.center() + bounds.half_extents() * place)
                    - heading * LENGTH / 2.0;
                Some((from, firm_crossings(&model, from, heading)?))
            });
            let Some((from, crossings)) = through else {
                return;
            };
            let is_sheet_to_rays = |pair: &[Crossing]| {
                (pair[1].point - pair[0].point).dot(pair[0].normal).abs() < THINNEST_BY_RAYS
            };
            if routes == Route::TRACED && crossings.windows(2).any(is_sheet_to_rays) {
                return;
            }
            let mut trial = shot(from, heading, radius).by(route);
            trial.step = stride.map(|stride| stride / SPEED);
            assert_pierces((pose, shape), &trial, &crossings);
            flown += 1;
        }
    );
    assert!(flown * 10 > scaled(1500) * 7, "only {flown} were judged");
}

fn primitive() -> BoxedStrategy<ShapeDesc> {
    any::shape_among(Kind::CONVEX_SOLIDS)
}

fn mesh_box() -> BoxedStrategy<ShapeDesc> {
    any::vector(any::range(0.001, 1.001)).prop_map(|half| ShapeDesc::BoxMesh { half }).boxed()
}

#[test]
fn primitives_are_pierced_exactly() {
    pierces_as_the_oracle_says(primitive(), &Route::EXACT, false);
}

#[test]
fn compounds_are_pierced_exactly() {
    let compound = any::many(5..=5, (any::pose(0.6), primitive())).prop_map(ShapeDesc::Compound);
    pierces_as_the_oracle_says(compound.boxed(), &Route::EXACT, false);
}

#[test]
fn voxels_are_pierced_exactly() {
    pierces_as_the_oracle_says(any::shape_of(Kind::Voxels), &Route::EXACT, false);
}

#[test]
fn neither_of_two_walls_is_lost_or_met_twice_however_narrow_the_gap() {
    // Parts that touch are one wall, which is up to 1.15 m along these paths.
    let material = Material::default().max_thickness(1.2).loss_per_metre(LOSS_PER_METRE);
    for_all!(
        1500,
        [
            layout = any::below(3),
            route = any::one_of(Route::EXACT),
            stride = any::sometimes(0.2, None, any::scale(0.01, 2.0).prop_map(Some)),
            pose = near_or_far(0.3, 2.0),
            gap = prop_oneof![any::scale(1e-5, 0.05), any::range(1e-4, 1e-3)],
            radius = any::sometimes(0.5, 0.0, radius(true, 0.1)),
            slant = any::point(4.0)
        ],
        {
            let faces = [1.0, 1.1, 1.1 + gap, 1.2];
            let walls = vec![slab(faces[0], faces[1]), slab(faces[2], faces[3])];
            let sheets = Vec::from_iter(faces.into_iter().zip([Face::Front, Face::Back].repeat(2)));
            let things = match layout {
                0 => walls,
                1 => vec![(Pose::IDENTITY, SharedShape::compound(walls))],
                _ => vec![quads(&sheets)],
            };
            let way = slant.with_x(1.0);
            let mut trial = Trial::new(pose.translation, pose.rotation * way.normalize() * SPEED)
                .by(route)
                .with(|all| all.range(LENGTH).radius(radius));
            trial.step = stride.map(|stride| stride / SPEED);
            let log = trial.fly(&Level::placed(pose, things), |_| Response::Pierce(material));

            // Rounding may close a gap of under a third of a millimetre.
            let counts = if gap < 3e-4 { 1..=2 } else { 2..=2 };
            let depth = log.exits.iter().map(|exit| exit.thickness).sum::<f32>() / way.length();
            let holds = counts.contains(&log.impacts.len())
                && log.exits.len() == log.impacts.len()
                && (depth - (0.2 - gap)).abs() <= MILLIMETRE
                && log.reason() == Some(Expiry::Range);
            assert!(holds, "{depth} m deep: {}", trial.story(&log));
        }
    );
}

#[test]
fn closed_meshes_are_pierced_exactly() {
    pierces_as_the_oracle_says(any::sphere_mesh(Just(1.0), 6..=6), &Route::EXACT, false);
    pierces_as_the_oracle_says(mesh_box(), &Route::EXACT, false);
}

#[test]
fn a_thick_bullet_leaves_a_primitive_where_its_centre_does() {
    pierces_as_the_oracle_says(primitive(), &Route::EXACT, true);
}

#[test]
fn a_thick_bullet_leaves_a_closed_mesh_where_its_centre_does() {
    pierces_as_the_oracle_says(mesh_box(), &Route::EXACT, true);
}

#[test]
fn a_thick_bullet_that_leaves_a_mesh_at_a_glancing_angle_does_not_hit_the_next_face() {
    let level = Level::new([(Pose::IDENTITY, oracle::Mesh::cuboid(Vec3::ONE).shape())]);
    for (before_edge, slope) in [(0.051, 0.15), (0.052, 0.15), (0.054, 0.15), (0.051, 0.0125)] {
        let (exit, way) = (Vec3::new(1.0 - before_edge, 1.0, 0.3), Vec3::new(1.0, slope, 0.0));
        let trial =
            Trial::new(exit - way * 3.0, way * SPEED).with(|all| all.range(LENGTH).radius(0.05));
        let material = Material::default().max_thickness(6.0).loss_per_metre(LOSS_PER_METRE);
        let log = trial.fly(&level, |_| Response::Pierce(material));
        assert_eq!((log.impacts.len(), log.exits.len()), (1, 1), "{}", trial.story(&log));
    }
}

#[test]
fn primitives_are_pierced_by_rays_alone() {
    pierces_as_the_oracle_says(primitive(), &Route::TRACED, false);
}

#[test]
fn closed_meshes_are_pierced_by_rays_alone() {
    pierces_as_the_oracle_says(any::sphere_mesh(Just(1.0), 6..=6), &Route::TRACED, false);
}

#[test]
fn a_thick_bullet_pays_for_a_plate_that_it_meets_at_a_glance_far_from_the_origin() {
    let points = [
        [0.067_998_32, 0.225_866_68, 5.925_845_5e-5],
        [-0.036_169_89, 0.851_550_94, -7.181_776e-5],
        [0.0, 0.707_106_77, -0.000_572_477_5],
        [-0.015_038_719, 0.364_134_07, -0.000_733_687_83],
        [0.07, 0.0, 0.0],
        [-0.049_497_474, 0.707_106_77, 0.0],
        [-0.040_414_52, -0.577_350_26, 0.000_467_425_94],
    ];
    let plate = ShapeDesc::ConvexHull { points: points.map(Vec3::from).into() }.build();
    let rotation = Quat::from_xyzw(-0.018_447_997, -0.524_853_2, 0.766_973_5, -0.368_701_3);
    let pose = Pose::from_parts(Vec3::new(600.0, -520.0, 600.0), rotation);
    let from = Vec3::new(604.4259, -519.941_96, 595.844_36);
    let heading = Vec3::new(-0.727_414_55, -0.008_757_889, 0.686_142_3);
    let crossings = firm_crossings(&Model::new(&*plate).placed(pose), from, heading).unwrap();
    assert_pierces((pose, plate), &shot(from, heading, 0.002_938_654).instant(), &crossings);
}

#[test]
fn a_thick_bullet_that_skims_a_plate_for_a_metre_before_it_goes_in_has_one_impact() {
    let plate = SharedShape::cuboid(1.0, 1.0, 0.0003);
    let (from, heading) = (Vec3::new(-5.5, 0.0, 0.018), Vec3::new(1.0, 0.0, -0.003).normalize());
    let crossings = firm_crossings(&Model::new(&*plate), from, heading).unwrap();
    assert_pierces((Pose::IDENTITY, plate), &shot(from, heading, 0.007).instant(), &crossings);
}

#[test]
fn a_bullet_that_grazes_a_buried_part_just_before_its_exit_leaves_by_the_outer_face() {
    // The path is in the ball for 5 mm, and is out of it 5 mm before the end of the wall.
    let ball = (Pose::translation(1.9925, 0.13 - 2.4e-5, 0.0), SharedShape::ball(0.13));
    let thing = (Pose::IDENTITY, SharedShape::compound(vec![slab(1.0, 2.0), ball]));
    let crossings = Model::new(&*thing.1).crossings(DVec3::ZERO, DVec3::X * 9.0);
    assert_eq!(crossings.len(), 2);
    assert_pierces(thing, &shot(Vec3::ZERO, Vec3::X, 0.0).instant(), &crossings);
}

#[test]
fn a_thick_bullet_that_leaves_a_tiled_wall_at_a_slant_does_not_hit_the_next_tile() {
    let centers = [-0.5, 0.5].map(|y| Vec3::new(0.5, y, 0.5));
    let tile = |at| (Pose::from_translation(at), SharedShape::cuboid(0.5, 0.5, 0.5));
    let walls = [
        SharedShape::compound(centers.map(tile).into()),
        SharedShape::voxels_from_points(Vec3::ONE, &centers),
    ];
    // The centre comes out of the back of one tile, and the rim is still in that face when it gets to the seam.
    let heading = Vec3::new(1.0, 3.0, 0.0).normalize();
    for (wall, radius) in walls.iter().flat_map(|wall| [(wall, 0.05), (wall, 0.001)]) {
        for before_seam in [1.1, 1.5, 2.5] {
            let from = Vec3::new(1.0, -before_seam * radius, 0.5) - heading * 3.0;
            let crossings =
                Model::new(&**wall).crossings(from.into(), (from + heading * 9.0).into());
            let trial = shot(from, heading, radius);
            for trial in [trial.clone().instant(), trial.at_rate(20_000.0)] {
                assert_pierces((Pose::IDENTITY, wall.clone()), &trial, &crossings);
            }
        }
    }
}

#[test]
fn exits_that_are_microns_apart_come_in_their_order() {
    let material = Material::default().max_thickness(6.0).loss_per_metre(LOSS_PER_METRE);
    for (end, order) in [(2.000_02, [1, 0]), (1.999_98, [0, 1])] {
        let level = Level::new([slab(1.0, end), slab(1.5, 2.0)]);
        let trial = shot(Vec3::ZERO, Vec3::X, 0.0).instant();
        let log = trial.fly(&level, |_| Response::Pierce(material));
        assert_eq!(Vec::from_iter(log.exits.iter().map(|exit| exit.hit.id)), order);
    }
}
