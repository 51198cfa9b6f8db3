//! How a target moves on while a shot is in the air.

use glam::{DVec3, Vec3};

use crate::base::limits::MAX_COORDINATE;
use crate::base::{check, math};

/// A target's predicted motion while a shot is in the air. Every function that
/// [leads](super::lead()) a target takes a `Course`, or just a velocity.
///
/// ```
/// use hitsense::Vec3;
/// use hitsense::aim::{self, Course};
///
/// let jump = Course::new(Vec3::Y * 5.0).accelerating(Vec3::Y * -10.0).above_ground(0.0);
/// let meeting = |speed| aim::lead(Vec3::ZERO, speed, Vec3::X * 30.0, jump).unwrap().point;
/// assert!((meeting(60.0).y - 1.25).abs() < 1e-3); // at the top of the jump
/// assert!(meeting(10.0).y.abs() < 1e-3); // long after landing
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Course {
    velocity: Vec3,
    acceleration: Vec3,
    height: Option<f32>,
}

/// A part of a course with one acceleration. Its terms count time from the shot, not from `start`.
#[derive(Clone, Copy)]
pub(super) struct Leg {
    pub start: f64,
    pub end: f64,
    pub offset: DVec3,
    pub velocity: DVec3,
    pub acceleration: DVec3,
}

impl Course {
    /// A target that moves at a constant velocity, in m/s.
    pub const fn new(velocity: Vec3) -> Self {
        Self { velocity, acceleration: Vec3::ZERO, height: None }
    }

    /// Adds a constant acceleration, in m/s². For a target that is jumping, give the game's
    /// gravity.
    #[must_use]
    pub const fn accelerating(self, acceleration: Vec3) -> Self {
        Self { acceleration, ..self }
    }

    /// Sets the height of the target's feet above level ground, in metres. Down is the direction of
    /// the target's acceleration. The target is then predicted to land and keep running, so a slow
    /// shot is not aimed under the floor.
    #[must_use]
    pub const fn above_ground(self, height: f32) -> Self {
        Self { height: Some(height), ..self }
    }

    /// The course until it lands, and after that. The second leg has no length if it never does.
    /// `None` if a value is not valid.
    pub(super) fn legs(&self) -> Option<[Leg; 2]> {
        check::points("a course", &[self.velocity, self.acceleration]).ok()?;
        check::amount("height", self.height.unwrap_or_default()).ok()?;
        let (velocity, acceleration) = (self.velocity.as_dvec3(), self.acceleration.as_dvec3());
        let (down, pull) = acceleration.normalize_and_length();
        let (longest, sinking) = (f64::from(MAX_COORDINATE), velocity.dot(down));
        let height = self.height.filter(|_| pull > 0.0).map(f64::from);
        let landing = height.map_or(longest, |height| {
            let landing_speed = math::sqrt(sinking * sinking + 2.0 * pull * height);
            // Each form of the quadratic's root is used where it does not cancel.
            if sinking > 0.0 {
                2.0 * height / (landing_speed + sinking)
            } else {
                (landing_speed - sinking) / pull
            }
        });
        // Adding zero clears the sign of a zero, since times are ordered by their bits.
        let landing = landing.min(longest) + 0.0;
        let in_the_air =
            Leg { start: 0.0, end: landing, offset: DVec3::ZERO, velocity, acceleration };
        let on_the_ground = Leg {
            start: landing,
            end: longest,
            offset: down * height.unwrap_or_default(),
            velocity: math::flattened(velocity, down),
            acceleration: DVec3::ZERO,
        };
        Some([in_the_air, on_the_ground])
    }
}

impl From<Vec3> for Course {
    fn from(velocity: Vec3) -> Self {
        Self::new(velocity)
    }
}

/// How far a target has moved after `seconds`.
pub(super) fn travel([first, second]: &[Leg; 2], seconds: f64) -> DVec3 {
    let leg = if seconds <= first.end { first } else { second };
    leg.offset + (leg.velocity + leg.acceleration * (0.5 * seconds)) * seconds
}
