//! Nearest points, distances and overlaps, against the oracle.

use super::trial::{Outcome, Trial, at_every_site, at_origin, ensure, nearby};
use hitsense::{Collider, Motion, Pose, Quat, Vec3};
use oracle::{Kind, Model};
use support::any::ShapeDesc;
use support::{any, arbitrary};

/// Metres. The oracle stops narrowing a distance here, so this is how it says that shapes meet.
const MEETING: f64 = 1e-6;

at_every_site!(the_nearest_point_is_on_the_shape_and_nearest, nearest_point, 200);
at_every_site!(distance_and_overlap_hold_for_every_pair_of_kinds, pair, 3 * Kind::ALL.len());

arbitrary! {
    pub struct Whence {
        /// Without one, the shape's origin: no direction is nearest from a centre or an axis.
        place: Option<Vec3> = any::sometimes(0.125, None, nearby().prop_map(Some)),
        off_by: Vec3 = any::sometimes(3.0 / 7.0, Vec3::ZERO, any::offset(0.001, 100.0)),
    }
}

pub fn nearest_point(trial: &Trial, Whence { place, off_by }: Whence) -> Outcome {
    let point = place.map_or(trial.pose.translation, |place| trial.point_at(place) + off_by);
    let nearest = trial.collider().nearest_point(point).ok_or("no nearest point")?;
    let placed = trial.model.placed(trial.pose);
    let expected = placed.distance(point.as_dvec3());
    let error = nearest.as_dvec3().distance(point.as_dvec3()) - expected.max(0.0);
    ensure!(error.abs() <= trial.tolerance, "{nearest} is {error} too far from {point}");
    let gap = placed.distance(nearest.as_dvec3());
    ensure!(gap <= trial.tolerance, "{nearest}, from {point}, is {gap} off the shape");
    ensure!(expected > -trial.tolerance || nearest == point, "{point} is inside, got {nearest}");
    Ok(true)
}

arbitrary! {
    pub struct Neighbour {
        /// Without one it shares the shape's. That makes faces parallel, which is hard on a search.
        rotation: Option<Quat> = any::sometimes(0.2, None, any::rotation().prop_map(Some)),
        place: Vec3 = nearby(),
        off_by: Vec3 = any::offset(0.05, 3.0),
        shape: ShapeDesc = any::every_shape(),
    }
}

pub fn pair(trial: &Trial, other: Neighbour) -> Outcome {
    let (shape, place) = (other.shape.build(), trial.point_at(other.place) + other.off_by);
    let pose = Pose::from_parts(place, other.rotation.unwrap_or(trial.pose.rotation));
    let bracket = trial.model.placed(trial.pose).distance_to(&Model::new(&*shape).placed(pose));
    let context = format!("{bracket:?} at {pose:?}");

    // Only the end pose counts.
    let arrived = Collider::new(&*shape, Motion::screw(trial.pose, pose));
    for (one, other) in [(trial.collider(), arrived), (arrived, trial.collider())] {
        let distance = one.distance(&other).map_err(|error| format!("{error}: {context}"))?;
        let allowed = (bracket.lower - trial.tolerance).max(0.0)..=bracket.upper + trial.tolerance;
        ensure!(allowed.contains(&distance.into()), "distance {distance}, expected {context}");
        let overlaps = one.overlaps(&other);
        ensure!(overlaps == Ok(distance == 0.0), "{overlaps:?} at {distance}: {context}");
        ensure!(bracket.upper > MEETING || distance == 0.0, "apart by {distance}: {context}");
    }
    Ok(bracket.upper <= MEETING)
}

#[test]
fn shapes_that_share_only_a_point_or_a_face_overlap() {
    let upside_down =
        Pose::from_parts(Vec3::Y * 2.0, hitsense::Quat::from_xyzw(1.0, 0.0, 0.0, 0.0));
    for below in Kind::ALL {
        for above in Kind::ALL {
            let [(lower, lower_pose), (upper, upper_pose)] =
                [below, above].map(super::awkward::specimen);
            let lower = Collider::new(&*lower, lower_pose);
            for (lift, touches) in [(0.0, true), (5e-7, true), (0.002, false)] {
                let pose = Pose::translation(0.0, lift, 0.0) * upside_down * upper_pose;
                let overlaps = lower.overlaps(&Collider::new(&*upper, pose));
                assert_eq!(overlaps, Ok(touches), "{above:?} {lift} above {below:?}");
            }
        }
    }
}

#[test]
fn a_closed_mesh_has_no_inside() {
    let (mesh, ball) = (oracle::Mesh::cuboid(Vec3::ONE).shape(), hitsense::SharedShape::ball(0.25));
    assert_eq!(at_origin(&mesh).distance(&at_origin(&ball)), Ok(0.75));
    assert_eq!(at_origin(&mesh).nearest_point(Vec3::X * 0.5), Some(Vec3::X));
}
