//! Piercing and passing random shapes, against the oracle's crossings.

use super::kit::{FAR, Level, Meeting, Route, Tally, Trial};
use hitsense::bullet::{Expiry, Material, Response};
use hitsense::{Pose, SharedShape, Vec3};
use oracle::{Crossing, DVec3, Kind, Mesh, Model, Passage, Random};
use support::near::MILLIMETRE;
use support::scale::scaled;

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
    let apart = crossings.windows(2).all(|pair| pair[0].point.distance(pair[1].point) > 3e-4);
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

fn pierces_as_the_oracle_says(
    shape: impl Fn(&mut Random) -> SharedShape,
    routes: &[Route],
    thick: bool,
) {
    let (mut random, mut tally) = (Random::new(4), Tally::default());
    let material = Material::default().max_thickness(6.0).loss_per_metre(LOSS_PER_METRE);
    for index in 0..scaled(1500) {
        let (shape, mut pose) = (shape(&mut random), random.pose(2.0));
        pose.translation += FAR * random.below(2) as f32;
        let bounds = shape.compute_local_aabb();
        let through: Vec3 = pose * (bounds.center() + bounds.half_extents() * random.point(0.7));
        let heading = random.unit_vector();
        let from = through - heading * LENGTH / 2.0;
        let Some(crossings) = firm_crossings(&Model::new(&*shape).placed(pose), from, heading)
        else {
            continue;
        };
        let is_sheet_to_rays = |pair: &[Crossing]| {
            (pair[1].point - pair[0].point).dot(pair[0].normal).abs() < THINNEST_BY_RAYS
        };
        if routes == Route::TRACED && crossings.windows(2).any(is_sheet_to_rays) {
            continue;
        }
        let (entries, exits): (Vec<_>, Vec<_>) = crossings
            .iter()
            .partition(|crossing| matches!(crossing.passage, Passage::Entry | Passage::Front));

        let radius = if thick { random.scale(0.002, 0.05) } else { 0.0 };
        let mut trial =
            Trial::new(from, heading * SPEED).with(|all| all.range(LENGTH).radius(radius));
        trial.route = routes[random.below(routes.len())];
        trial.step = random.chance(0.8).then(|| random.scale(0.05, 20.0) / SPEED);
        let log = trial.fly(&Level::new([(pose, shape.clone())]), |_| Response::Pierce(material));
        let entered =
            if thick { log.impacts.len() == 1 } else { agree(&log.impacts, &entries, heading) };
        let paid = log.exits.iter().map(|exit| exit.thickness).sum::<f32>() * LOSS_PER_METRE;
        let slowed = log
            .exits
            .last()
            .is_some_and(|exit| (exit.velocity.length() + paid - SPEED).abs() < 0.01);
        let holds = entered
            && agree(&log.exits, &exits, heading)
            && slowed
            && log.reason() == Some(Expiry::Range);
        let expected = crossings.iter().map(|crossing| crossing.point.as_vec3());
        tally.check(holds, (index, shape.shape_type(), Vec::from_iter(expected)), &trial, &log);
    }
    tally.finish();
}

fn primitive(random: &mut Random) -> SharedShape {
    let kind = Kind::CONVEX_SOLIDS[random.below(Kind::CONVEX_SOLIDS.len())];
    random.shape(kind)
}

fn mesh_box(random: &mut Random) -> SharedShape {
    Mesh::cuboid(random.point(1.0).abs() + 0.001).shape()
}

#[test]
fn primitives_are_pierced_exactly() {
    pierces_as_the_oracle_says(primitive, &Route::EXACT, false);
}

#[test]
fn compounds_are_pierced_exactly() {
    let parts = |random: &mut Random| -> Vec<(Pose, SharedShape)> {
        (0..5).map(|_| (random.pose(0.6), primitive(random))).collect()
    };
    pierces_as_the_oracle_says(|random| SharedShape::compound(parts(random)), &Route::EXACT, false);
}

#[test]
fn voxels_are_pierced_exactly() {
    pierces_as_the_oracle_says(|random| random.shape(Kind::Voxels), &Route::EXACT, false);
}

#[test]
fn closed_meshes_are_pierced_exactly() {
    pierces_as_the_oracle_says(
        |random| Mesh::bumpy_sphere(random, 1.0, 6).shape(),
        &Route::EXACT,
        false,
    );
    pierces_as_the_oracle_says(mesh_box, &Route::EXACT, false);
}

#[test]
fn a_thick_bullet_leaves_a_primitive_where_its_centre_does() {
    pierces_as_the_oracle_says(primitive, &Route::EXACT, true);
}

#[test]
fn a_thick_bullet_leaves_a_closed_mesh_where_its_centre_does() {
    pierces_as_the_oracle_says(mesh_box, &Route::EXACT, true);
}

#[test]
fn primitives_are_pierced_by_rays_alone() {
    pierces_as_the_oracle_says(primitive, &Route::TRACED, false);
}

#[test]
fn closed_meshes_are_pierced_by_rays_alone() {
    pierces_as_the_oracle_says(
        |random| Mesh::bumpy_sphere(random, 1.0, 6).shape(),
        &Route::TRACED,
        false,
    );
}
