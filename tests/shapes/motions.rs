//! The poses and bounds along motions of every kind, against the oracle.

use super::trial::{Outcome, Trial, at_every_site, ensure};
use hitsense::parry3d::shape::{Capsule, HalfSpace};
use hitsense::{Aabb, Collider, Sweep, Vec3};
use oracle::{DQuat, DVec3, Model, Rigid};
use support::any::{Course, Travel};
use support::{any, arbitrary};

at_every_site!(poses_along_a_motion_are_those_declared, poses, 30);
at_every_site!(bounds_hold_the_whole_motion, bounds, 30);

arbitrary! {
    struct Sampling {
        course: Course = any::of::<Course>(),
        fraction: f32 = any::unit(),
        points: [Vec3; 3] = [(); 3].map(|()| any::point(1.0)),
    }
}

fn poses(trial: &Trial, Sampling { course, fraction, points }: Sampling) -> Outcome {
    let travel = course.around(trial.pose);
    let motion = travel.motion();
    ensure!((motion.start(), motion.end()) == (travel.start, travel.end), "{motion:?}");
    for (fraction, point) in [0.0, fraction, 1.0].into_iter().zip(points) {
        let pose = motion.pose_at(fraction).ok_or("no pose")?;
        let [got, expected] = [pose.into(), travel.exact().at(fraction.into())]
            .map(|pose: Rigid| pose.to_world(point.as_dvec3()));
        ensure!(got.distance(expected) <= trial.tolerance, "{pose:?} at {fraction} of {travel:?}");
    }
    Ok(true)
}

/// How far a model reaches along `direction` from `from`, measured from a distant wall.
fn reach(placed: &Model, from: DVec3, direction: Vec3) -> f64 {
    const WALL: f64 = 100.0;
    let pose = Rigid::new(from + direction.as_dvec3() * WALL, DQuat::IDENTITY);
    WALL - Model::new(&HalfSpace::new(-direction)).placed(pose).distance_to(placed).lower
}

/// Checks that `bounds` hold the model throughout, and are at most `slack` metres too large.
fn check_bounds(bounds: Option<Aabb>, model: &Model, travel: &Travel, slack: f64) -> Outcome {
    /// Metres. Only the oracle's own rounding is excused.
    const ROUNDING: f64 = 1e-9;
    let bounds = bounds.ok_or("no bounds")?;
    let moments = (0..=24).map(|step| model.placed(travel.exact().at(f64::from(step) / 24.0)));
    let moments: Vec<Model> = moments.collect();
    for axis in Vec3::AXES {
        for (corner, outward) in [(bounds.mins, -axis), (bounds.maxs, axis)] {
            let reaches = moments.iter().map(|placed| reach(placed, corner.as_dvec3(), outward));
            let most = reaches.fold(f64::MIN, f64::max);
            let fits = (-slack..=ROUNDING).contains(&most);
            ensure!(fits, "reaches {most} past {bounds:?} along {outward} on {travel:?}");
        }
    }
    Ok(true)
}

arbitrary! {
    /// A motion, and a capsule that makes it too.
    pub struct Carried {
        course: Course = any::of::<Course>(),
        ends: [Vec3; 2] = [any::point(0.5), any::point(0.5)],
        radius: f32 = any::unit(),
    }
}

pub fn bounds(trial: &Trial, Carried { course, ends, radius }: Carried) -> Outcome {
    let travel = course.around(trial.pose);
    let bounds = Collider::new(&*trial.subject.tested, travel.motion()).bounds();
    let size = trial.subject.plain.compute_local_aabb().extents().length();
    if size > hitsense::limits::MAX_COORDINATE {
        let range =
            Aabb::from_half_extents(Vec3::ZERO, Vec3::splat(hitsense::limits::MAX_COORDINATE));
        let holds = |point| bounds.is_some_and(|bounds| bounds.contains_local_point(point));
        ensure!(range.vertices().into_iter().all(holds), "a half-space in {bounds:?}");
        return Ok(true);
    }
    // No tightness is promised, but a box many times the size of the motion would be a fault.
    let path = travel.start.translation.distance(travel.end.translation);
    let slack = f64::from(2.0 * (size + path) + 4.0);
    check_bounds(bounds, &trial.model, &travel, slack)?;

    let capsule = Capsule::new(ends[0], ends[1], radius);
    let swept = Sweep::capsule(capsule, travel.motion()).bounds();
    check_bounds(swept, &Model::new(&capsule), &travel, slack)
}
