//! Integrates flight through empty air, and finds how long a substep of it can be flown as a chord.

use glam::DVec3;

use super::settings::BulletSettings;
use crate::base::error::Result;
use crate::base::{check, math};

/// A substep loses at most this share of its airspeed. That keeps the integration accurate, and a substep's
/// speed so nearly steady that the time of an impact is right to a quarter of a percent of it.
const SPEED_CHANGE: f64 = 0.02;

/// Relative to the wind. An airspeed stops falling about here, where its change is lost in rounding.
const LEAST_AIRSPEED: f64 = 1e-12;

/// Seconds. In this long the slowest shot that `f32` can give flies past any range, and the fastest
/// goes a distance whose square is still finite.
pub(crate) const ENDLESS: f64 = 1e60;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Ballistics<'a> {
    pub gravity: DVec3,
    wind: DVec3,
    /// The lengths of those two.
    pull: f64,
    wind_speed: f64,
    curve: &'a [(f32, f32)],
    /// Times the curve, this is deceleration over airspeed squared.
    scale: f64,
    speed_of_sound: f64,
    /// The greatest that the deceleration over airspeed squared can be.
    most_drag: f64,
    pub tolerance: f64,
    /// The longest substep at any speed.
    longest_substep: f64,
}

impl<'a> Ballistics<'a> {
    pub fn new(settings: &'a BulletSettings, gravity_scale: f32) -> Self {
        let (curve, scale) = settings.drag.curve(settings.air_density);
        let peak = curve.iter().map(|&(_, drag)| drag).fold(0.0, f32::max);
        // Dividing by a negative zero would give substeps of no length, without end.
        let most_drag = (scale * f64::from(peak)).abs();
        let (gravity, tolerance) = (
            settings.gravity.as_dvec3() * f64::from(gravity_scale),
            f64::from(settings.path_tolerance),
        );
        // A falling bullet settles at its terminal speed at this rate.
        let settling = math::sqrt(gravity.length() * most_drag);
        let longest_substep =
            math::sqrt(8.0 * tolerance / gravity.length()).min(SPEED_CHANGE / settling);
        let (wind, speed_of_sound) = (settings.wind.as_dvec3(), settings.speed_of_sound.into());
        let (pull, wind_speed) = (gravity.length(), wind.length());
        Self {
            gravity,
            wind,
            pull,
            wind_speed,
            curve,
            scale,
            speed_of_sound,
            most_drag,
            tolerance,
            longest_substep,
        }
    }

    /// A straight line at a steady speed, as a hitscan shot flies.
    pub fn straight() -> Self {
        let zero = DVec3::ZERO;
        Self {
            gravity: zero,
            wind: zero,
            pull: 0.0,
            wind_speed: 0.0,
            curve: &[],
            scale: 0.0,
            speed_of_sound: 1.0,
            most_drag: 0.0,
            tolerance: 0.0,
            longest_substep: ENDLESS,
        }
    }

    /// Refuses a step that would take too many substeps.
    pub fn check_step(&self, seconds: f64) -> Result<()> {
        let substeps = if self.most_drag > 0.0 {
            let terminal_speed =
                math::sqrt(self.pull / self.most_drag).max(self.wind_speed * LEAST_AIRSPEED);
            // A fast bullet's drag falls as one over the time, and wind bends it while that lasts.
            let slowing = math::sqrt(self.wind_speed * seconds / (2.0 * self.tolerance));
            let airflow = self.airflow(self.wind + DVec3::X * terminal_speed);
            seconds / self.seconds_in(&Airflow { most_drag: self.most_drag, ..airflow }) + slowing
        } else {
            seconds / self.longest_substep
        };
        check::divisions(
            "the number of substeps that path_tolerance and drag need in this step",
            math::divisions(substeps),
        )
    }

    /// A bound on the acceleration that bends the path. Drag along the path does not.
    #[inline]
    pub fn bend(&self, velocity: DVec3) -> f64 {
        if self.wind_speed == 0.0 {
            return self.pull;
        }
        self.pull + self.most_drag * (velocity - self.wind).length() * self.wind_speed
    }

    /// The longest substep from this velocity.
    #[inline(always)]
    pub fn substep_seconds(&self, velocity: DVec3) -> f64 {
        if self.most_drag == 0.0 {
            self.longest_substep
        } else {
            self.seconds_in(&self.airflow(velocity))
        }
    }

    /// The next substep, of at most `longest` seconds: its length, and what [`advance`](Self::advance) gives.
    #[inline(always)]
    pub fn next_substep(
        &self,
        velocity: DVec3,
        airflow: Option<&Airflow>,
        longest: f64,
    ) -> (f64, (DVec3, DVec3)) {
        let Some(airflow) = airflow else {
            let seconds =
                if self.longest_substep < longest { self.longest_substep } else { longest };
            return (seconds, self.fall(velocity, seconds));
        };
        let seconds = self.seconds_in(airflow).min(longest);
        (seconds, self.integrate(velocity, airflow, seconds))
    }

    /// Without it, there is no [`airflow`](Self::airflow) to ask for.
    #[inline(always)]
    pub fn has_drag(&self) -> bool {
        self.most_drag != 0.0
    }

    #[inline(always)]
    fn seconds_in(&self, airflow: &Airflow) -> f64 {
        let longest = self.longest_substep.min(SPEED_CHANGE / (airflow.most_drag * airflow.speed));
        if self.wind_speed == 0.0 {
            return longest;
        }
        let bend = self.pull + self.most_drag * airflow.speed * self.wind_speed;
        longest.min(math::sqrt(8.0 * self.tolerance / bend))
    }

    /// The acceleration at this velocity.
    pub fn acceleration(&self, velocity: DVec3) -> DVec3 {
        if self.most_drag == 0.0 {
            self.gravity
        } else {
            self.with_drag(velocity, &self.airflow(velocity))
        }
    }

    /// The share of its airspeed that a bullet loses a second.
    pub fn slowing(&self, velocity: DVec3) -> f64 {
        let airflow = self.has_drag().then(|| self.airflow(velocity));
        airflow.map_or(0.0, |airflow| airflow.drag_at(airflow.speed))
    }

    /// The displacement and the velocity after `seconds`: exact without drag, and otherwise by the
    /// classical Runge-Kutta method.
    #[inline(always)]
    pub fn advance(&self, velocity: DVec3, seconds: f64) -> (DVec3, DVec3) {
        if self.most_drag == 0.0 {
            return self.fall(velocity, seconds);
        }
        self.integrate(velocity, &self.airflow(velocity), seconds)
    }

    /// The same with no drag, which has a closed form.
    #[inline(always)]
    fn fall(&self, velocity: DVec3, seconds: f64) -> (DVec3, DVec3) {
        let gained = self.gravity * seconds;
        ((velocity + gained * 0.5) * seconds, velocity + gained)
    }

    /// All four stages are at nearly one speed, so the curve is searched once, for `airflow`.
    #[inline(always)]
    fn integrate(&self, velocity: DVec3, airflow: &Airflow, seconds: f64) -> (DVec3, DVec3) {
        const SIXTH: f64 = 1.0 / 6.0;
        let gain = |velocity| self.with_drag(velocity, airflow) * seconds;
        let first =
            (self.gravity - (velocity - self.wind) * airflow.drag_at(airflow.speed)) * seconds;
        let second = gain(velocity + first * 0.5);
        let third = gain(velocity + second * 0.5);
        let fourth = gain(velocity + third);
        (
            (velocity + (first + second + third) * SIXTH) * seconds,
            velocity + (first + (second + third) * 2.0 + fourth) * SIXTH,
        )
    }

    /// `nearby` is for a speed that is likely to be on the same stretch of the curve.
    #[inline(always)]
    fn with_drag(&self, velocity: DVec3, nearby: &Airflow) -> DVec3 {
        let through_air = velocity - self.wind;
        let speed = through_air.length();
        let is_near = nearby.speeds[0] <= speed && speed <= nearby.speeds[1];
        let drag =
            if is_near { nearby.drag_at(speed) } else { self.airflow(velocity).drag_at(speed) };
        self.gravity - through_air * drag
    }

    #[inline]
    pub fn airflow(&self, velocity: DVec3) -> Airflow {
        let (speed, last) = ((velocity - self.wind).length(), self.curve.len() - 1);
        let mach = (speed / self.speed_of_sound) as f32;
        let next = self.curve.partition_point(|&(knot, _)| knot < mach);
        let knot = |back: usize| {
            let (mach, drag) = self.curve[next.saturating_sub(back).min(last)];
            (f64::from(mach) * self.speed_of_sound, f64::from(drag) * self.scale)
        };
        let [low, middle, high] = [knot(2), knot(1), knot(0)];
        // Beyond its ends the curve is level.
        let slope = |from: (f64, f64), to: (f64, f64)| {
            if to.0 > from.0 { (to.1 - from.1) / (to.0 - from.0) } else { 0.0 }
        };
        let speeds =
            [if next < 2 { 0.0 } else { low.0 }, if next > last { f64::INFINITY } else { high.0 }];
        // A substep that may slow past both stretches allows for the whole curve.
        let is_within = speeds[0] <= speed * (1.0 - SPEED_CHANGE);
        let most_drag =
            if is_within { low.1.max(middle.1).max(high.1).abs() } else { self.most_drag };
        Airflow {
            speed,
            speeds,
            knot: middle,
            slopes: [slope(low, middle), slope(middle, high)],
            most_drag,
        }
    }
}

/// An airspeed, the straight stretch of the drag curve that it is on, and the one below that.
#[derive(Clone, Copy, Default)]
pub(crate) struct Airflow {
    speed: f64,
    /// The least and the greatest that the two stretches hold for.
    speeds: [f64; 2],
    /// Where they meet: a speed, and the deceleration over its square.
    knot: (f64, f64),
    slopes: [f64; 2],
    /// The greatest that that is within a substep.
    most_drag: f64,
}

impl Airflow {
    /// Deceleration over airspeed.
    #[inline(always)]
    fn drag_at(&self, speed: f64) -> f64 {
        let above = speed - self.knot.0;
        (self.knot.1 + self.slopes[0] * above.min(0.0) + self.slopes[1] * above.max(0.0)) * speed
    }
}
