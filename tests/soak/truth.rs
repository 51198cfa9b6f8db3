//! Where everything is and was, kept apart from the crate, in the hall's own coordinates.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use hitsense::ColliderId;
use oracle::{Blade, DVec3, Motion, Rigid, Sweep, TOLERANCE, Verdict};

use crate::assets::Asset;

#[derive(Clone)]
pub struct Body {
    pub asset: Rc<Asset>,
    pub motion: Motion,
    /// Part of the level, which never moves or goes.
    pub is_fixed: bool,
    /// It was put where it is in this step, and passed nothing on the way.
    pub is_new: bool,
}

impl Body {
    pub fn at_rest(&self, fraction: f64) -> Self {
        Self { motion: Motion::still(self.motion.at(fraction)), is_new: false, ..self.clone() }
    }

    /// The signed distance from a segment at `fraction`, or `most` if that is less.
    pub fn distance(&self, fraction: f64, ends: [DVec3; 2], most: f64) -> f64 {
        let pose = self.motion.at(fraction);
        let [from, to] = ends.map(|end| pose.to_local(end));
        if from.distance(self.asset.middle) > self.asset.reach + from.distance(to) + most {
            return most;
        }
        self.asset.model.segment_distance_up_to(from, to, most)
    }

    /// Whether a line surely goes through it as the step ends: it does, and so does each line that is the accuracy away.
    pub fn blocks(&self, ends: [DVec3; 2]) -> bool {
        let pose = self.motion.at(1.0);
        let crosses = |shift: DVec3| {
            let [from, to] = ends.map(|end| pose.to_local(end + shift * TOLERANCE));
            !self.asset.model.crossings(from, to).is_empty()
        };
        self.distance(1.0, ends, TOLERANCE) < TOLERANCE
            && DVec3::AXES.into_iter().all(|axis| crosses(axis) && crosses(-axis))
    }

    /// Whether a point is in it as the step ends, if it is convex. A closed mesh counts too, by its crossings.
    pub fn encloses(&self, point: DVec3) -> bool {
        let point = self.motion.at(1.0).to_local(point);
        self.asset.model.crossings(self.asset.middle, point).is_empty()
    }

    pub fn met_by(&self, blade: Blade, blade_motion: Motion) -> Sweep<'_> {
        Sweep { blade, blade_motion, model: &self.asset.model, model_motion: self.motion }
    }
}

pub type Bodies = BTreeMap<ColliderId, Body>;

/// The bodies over a stretch of time in which none changes course.
#[derive(Clone)]
pub struct Frame {
    pub times: Range<f64>,
    pub bodies: Vec<(ColliderId, Body)>,
}

impl Frame {
    pub fn new(times: Range<f64>, bodies: &Bodies) -> Self {
        Self { times, bodies: bodies.clone().into_iter().collect() }
    }

    /// A step as a history shows it: what was removed or teleported stays at its old place, and what
    /// was inserted is not there yet.
    pub fn in_history(times: Range<f64>, before: &Bodies, after: &Bodies) -> Self {
        let then = |(&id, old): (_, &Body)| {
            (id, after.get(&id).filter(|new| !new.is_new).map_or(old.at_rest(1.0), Body::clone))
        };
        Self { times, bodies: before.iter().map(then).collect() }
    }

    pub fn frozen(&self, fraction: f64) -> Self {
        let bodies = self.bodies.iter().map(|(id, body)| (*id, body.at_rest(fraction)));
        Self { times: 0.0..1.0, bodies: bodies.collect() }
    }

    pub fn body(&self, id: ColliderId) -> Option<&Body> {
        let index = self.bodies.binary_search_by_key(&id, |(id, _)| *id).ok()?;
        Some(&self.bodies[index].1)
    }

    pub fn fraction(&self, time: f64) -> f64 {
        (time - self.times.start) / (self.times.end - self.times.start)
    }

    /// Checks that a blade meets no body before `claim`.
    pub fn assert_none_lost(&self, blade: Blade, motion: Motion, claim: Option<f64>) {
        for (id, body) in &self.bodies {
            let verdict = body.met_by(blade, motion).judge_before(claim, TOLERANCE);
            assert_eq!(verdict, Verdict::Sound, "{id:?} before {claim:?}: {blade:?} on {motion:?}");
        }
    }
}

/// The frames that a query's step runs through.
pub struct Timeline<'a> {
    pub times: Range<f64>,
    pub frames: Vec<&'a Frame>,
}

impl<'a> Timeline<'a> {
    pub fn of(frame: &'a Frame) -> Self {
        Self { times: frame.times.clone(), frames: vec![frame] }
    }

    pub fn time(&self, fraction: f64) -> f64 {
        self.times.start + (self.times.end - self.times.start) * fraction
    }

    /// The frame at a fraction of the step, and the fraction of that. On a boundary it gives both.
    pub fn at(&self, fraction: f64) -> impl Iterator<Item = (&'a Frame, f64)> {
        /// Of a frame: several roundings of an `f32` fraction of a step that is many frames long.
        const BOUNDARY: f64 = 1e-4;
        let time = self.time(fraction);
        let each = self.frames.iter().map(move |frame| (*frame, frame.fraction(time)));
        each.filter(|(_, fraction)| (-BOUNDARY..=1.0 + BOUNDARY).contains(fraction))
    }
}

pub fn straight(from: DVec3, to: DVec3) -> Motion {
    let [start, end] = [from, to].map(|at| Rigid::new(at, oracle::DQuat::IDENTITY));
    Motion::about_local_pivot(start, end, DVec3::ZERO)
}
