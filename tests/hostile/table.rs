//! The table, and the loop that feeds it to an entry point.
//!
//! An entry point is a closure that takes each number from an [`Input`], naming a good value and the
//! range that is allowed. With the good values it must answer, and with any number out of range it
//! must refuse. It may never panic or answer NaN.

use hitsense::limits::{MAX_COORDINATE, MAX_STEP};
use hitsense::{Angle, Pose, Quat, Vec2, Vec3};
use std::cell::Cell;
use std::fmt::Debug;
use std::ops::RangeInclusive;
use std::panic::{AssertUnwindSafe, catch_unwind};
use support::scale::scaled;

const HOSTILE: [f32; 15] = [
    f32::NAN,
    f32::INFINITY,
    f32::NEG_INFINITY,
    0.0,
    -0.0,
    -1.0,
    1e-42,
    -1e-42,
    1e-20,
    1e30,
    -1e30,
    f32::MAX,
    MAX_COORDINATE,
    -MAX_COORDINATE,
    MAX_COORDINATE.next_up(),
];

/// What an entry point gave, as printed, or `None` for an error, a miss or nothing seen.
pub type Answer = Option<String>;

pub fn answer(given: Option<impl Debug>) -> Answer {
    given.map(|given| format!("{given:?}"))
}

pub fn unless_empty<T: Debug>(list: Vec<T>) -> Answer {
    answer(Some(list).filter(|list| !list.is_empty()))
}

/// Makes a call on something with state, and checks that an error leaves what `observe` sees.
#[track_caller]
pub fn change_as_seen<S, T>(
    state: &mut S,
    observe: impl Fn(&S) -> String,
    call: impl FnOnce(&mut S) -> hitsense::Result<T>,
) -> Option<T> {
    let before = observe(state);
    call(state).inspect_err(|error| assert_eq!(observe(state), before, "after: {error}")).ok()
}

#[track_caller]
pub fn change<S: Debug, T>(
    state: &mut S,
    call: impl FnOnce(&mut S) -> hitsense::Result<T>,
) -> Option<T> {
    change_as_seen(state, |state| format!("{state:?}"), call)
}

/// Hands out numbers, of which those at some places are replaced.
pub struct Input {
    replaced: Vec<(usize, f32)>,
    taken: Cell<usize>,
    is_bad: Cell<bool>,
}

impl Input {
    /// A number for which any value has a meaning.
    pub fn any(&self, good: f32) -> f32 {
        let place = self.taken.replace(self.taken.get() + 1);
        self.replaced.iter().find(|each| each.0 == place).map_or(good, |each| each.1)
    }

    pub fn must(&self, holds: bool) {
        self.is_bad.set(self.is_bad.get() || !holds);
    }

    pub fn within(&self, good: f32, allowed: RangeInclusive<f32>) -> f32 {
        let value = self.any(good);
        self.must(allowed.contains(&value));
        value
    }

    pub fn coordinate(&self, good: f32) -> f32 {
        self.within(good, -MAX_COORDINATE..=MAX_COORDINATE)
    }

    pub fn amount(&self, good: f32) -> f32 {
        self.within(good, 0.0..=MAX_COORDINATE)
    }

    pub fn positive(&self, good: f32) -> f32 {
        self.within(good, 0f32.next_up()..=MAX_COORDINATE)
    }

    pub fn fraction(&self, good: f32) -> f32 {
        self.within(good, 0.0..=1.0)
    }

    pub fn seconds(&self, good: f32) -> f32 {
        self.within(good, 0.0..=MAX_STEP)
    }

    /// A count that may not be zero. A hostile value saturates.
    pub fn count(&self, good: u16, most: usize) -> usize {
        let count = self.any(good.into()) as usize;
        self.must((1..=most).contains(&count));
        count
    }

    pub fn half_angle(&self, degrees: f32) -> Angle {
        Angle::radians(self.within(degrees.to_radians(), 0.0..=std::f32::consts::PI))
    }

    pub fn point(&self, good: Vec3) -> Vec3 {
        good.to_array().map(|each| self.coordinate(each)).into()
    }

    pub fn flat_point(&self, good: Vec2) -> Vec2 {
        good.to_array().map(|each| self.coordinate(each)).into()
    }

    pub fn direction(&self, good: Vec3) -> Vec3 {
        let direction = self.point(good);
        self.must(direction != Vec3::ZERO);
        direction
    }

    /// A pose at `good`, turned a little.
    pub fn pose(&self, good: Vec3) -> Pose {
        let rotation = Quat::from_array([0.0, 0.1, 0.0, 0.995].map(|each| self.any(each)));
        self.must((0.5..=2.0).contains(&rotation.length_squared()));
        Pose::from_parts(self.point(good), rotation)
    }
}

/// Tries each hostile value in each place, in each three places running, and in random mixtures.
#[track_caller]
pub fn feed(entry: impl Fn(&Input) -> Answer) {
    let run = |replaced: Vec<(usize, f32)>| {
        let input = Input { replaced, taken: Cell::new(0), is_bad: Cell::new(false) };
        let outcome = catch_unwind(AssertUnwindSafe(|| entry(&input)));
        (input, outcome)
    };
    let (good, outcome) = run(Vec::new());
    assert!(!good.is_bad.get() && outcome.unwrap().is_some(), "the good values get no answer");

    let places = good.taken.get();
    let mut trials = Vec::new();
    for (first, value) in (0..places).flat_map(|place| HOSTILE.map(|value| (place, value))) {
        trials.extend([1, 3].map(|run| (first..first + run).map(|place| (place, value)).collect()));
    }
    // One bad value hides the rest, so mixtures are of those that are often allowed.
    let tame = Vec::from_iter(HOSTILE.into_iter().filter(|value| value.abs() <= MAX_COORDINATE));
    let mut random = fastrand::Rng::with_seed(1);
    for count in (2..6).cycle().take(scaled(20 * places)) {
        let pick = |_| (random.usize(..places), tame[random.usize(..tame.len())]);
        trials.push((0..count).map(pick).collect());
    }

    let fault = |(input, outcome): (Input, std::thread::Result<Answer>)| {
        let fault = match outcome {
            Err(_) => "panics".into(),
            Ok(Some(given)) if input.is_bad.get() => format!("is not refused: {given}"),
            Ok(Some(given)) if given.contains("NaN") || given.contains("inf") => given,
            Ok(_) => return None,
        };
        Some(format!("{:?}: {fault:.600}", input.replaced))
    };
    let faults = Vec::from_iter(trials.into_iter().map(run).filter_map(fault));
    let first = faults[..faults.len().min(5)].join("\n");
    assert!(faults.is_empty(), "{} faults, by place and value:\n{first}", faults.len());
}
