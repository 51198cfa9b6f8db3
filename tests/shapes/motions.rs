//! Random motions of every kind with their oracle twins, and the poses and bounds along them.

use super::trial::{Outcome, Trial, at_every_site, ensure};
use hitsense::parry3d::shape::{Capsule, HalfSpace};
use hitsense::{Aabb, Collider, Motion, Pose, Sweep, Vec3};
use oracle::{DQuat, DVec3, Model, Random, Rigid};
use std::ops::Range;

/// Radians. At half a turn the short way round is not defined.
const GREATEST_TURN: f32 = 3.1;

#[derive(Clone, Copy, Debug)]
enum Style {
    Still,
    About(Vec3),
    AboutMoving(Vec3, Vec3),
    Screw,
}

#[derive(Clone, Copy, Debug)]
pub struct Travel {
    start: Pose,
    end: Pose,
    style: Style,
}

impl Travel {
    pub fn still(pose: Pose) -> Self {
        Self { start: pose, end: pose, style: Style::Still }
    }

    pub fn straight(from: Vec3, to: Vec3) -> Self {
        let [start, end] = [from, to].map(Pose::from_translation);
        Self { start, end, style: Style::About(Vec3::ZERO) }
    }

    /// A motion of any kind that passes near `middle`. Some barely turn, or barely move.
    pub fn around(random: &mut Random, middle: Pose) -> Self {
        let shift = random.unit_vector() * random.scale(0.01, 3.0) * f32::from(random.chance(0.9));
        let turn = match random.below(6) {
            0 => hitsense::Quat::IDENTITY,
            1 => {
                let slight = random.scale(1e-7, 1e-2);
                random.turn(slight)
            }
            _ => random.turn(GREATEST_TURN / 2.0),
        };
        let start = Pose::from_parts(middle.translation - shift, turn.inverse() * middle.rotation);
        let mut end = Pose::from_parts(middle.translation + shift, turn * middle.rotation);
        if random.chance(0.5) {
            // The same rotation, which must not send the body the long way round.
            end.rotation = -end.rotation;
        }
        let style = match random.below(7) {
            0 => return Self::still(middle),
            1 | 2 => Style::About(random.point(0.5)),
            3 | 4 => Style::AboutMoving(start * random.point(0.5), end * random.point(0.5)),
            _ => Style::Screw,
        };
        Self { start, end, style }
    }

    pub fn motion(&self) -> Motion {
        match self.style {
            Style::Still => Motion::still(self.end),
            Style::About(pivot) => Motion::about(self.start, self.end, pivot),
            Style::AboutMoving(first, last) => {
                Motion::about_moving(self.start, self.end, first, last)
            }
            Style::Screw => Motion::screw(self.start, self.end),
        }
    }

    pub fn exact(&self) -> oracle::Motion {
        self.twin(self.start.into(), self.end.into(), [0.0, 1.0])
    }

    /// The part of the motion within `span`, stretched over fractions 0 to 1.
    pub fn exact_during(&self, span: &Range<f32>) -> oracle::Motion {
        let times = [span.start, span.end].map(f64::from);
        let [start, end] = times.map(|time| self.exact().at(time));
        self.twin(start, end, times)
    }

    fn twin(&self, start: Rigid, end: Rigid, times: [f64; 2]) -> oracle::Motion {
        match self.style {
            Style::Still => oracle::Motion::still(end),
            Style::About(pivot) => oracle::Motion::about_local_pivot(start, end, pivot.as_dvec3()),
            Style::AboutMoving(first, last) => {
                let [first, last] = times.map(|time| first.as_dvec3().lerp(last.as_dvec3(), time));
                oracle::Motion::about_world_pivot(start, end, first, last)
            }
            Style::Screw => oracle::Motion::screw(start, end),
        }
    }
}

at_every_site!(poses_along_a_motion_are_those_declared, poses, 30);
at_every_site!(bounds_hold_the_whole_motion, bounds, 30);

fn poses(trial: &mut Trial) -> Outcome {
    let travel = Travel::around(&mut trial.random, trial.pose);
    let motion = travel.motion();
    ensure!((motion.start(), motion.end()) == (travel.start, travel.end), "{motion:?}");
    for fraction in [0.0, trial.random.unit(), 1.0] {
        let (pose, point) = (motion.pose_at(fraction).ok_or("no pose")?, trial.random.point(1.0));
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

pub fn bounds(trial: &mut Trial) -> Outcome {
    let travel = Travel::around(&mut trial.random, trial.pose);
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

    let capsule =
        Capsule::new(trial.random.point(0.5), trial.random.point(0.5), trial.random.unit());
    let swept = Sweep::capsule(capsule, travel.motion()).bounds();
    check_bounds(swept, &Model::new(&capsule), &travel, slack)
}
