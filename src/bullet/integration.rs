//! Integrates flight through empty air, and finds how long a substep of it can be flown as a chord.

use glam::DVec3;

use super::round::Kinematics;
use super::settings::BulletSettings;
use super::shot::Homing;
use crate::base::error::Result;
use crate::base::{check, math};
use crate::geometry::path::Rotor;

/// A substep loses at most this share of its airspeed. That keeps the integration accurate, and a substep's
/// speed so nearly steady that the time of an impact is right to a quarter of a percent of it.
const SPEED_CHANGE: f64 = 0.02;

/// Radians. A slow homing bullet looks at its target again after turning this far.
const MAX_HOMING_TURN: f64 = 0.05;

/// Relative to the wind. An airspeed stops falling about here, where its change is lost in rounding.
const LEAST_AIRSPEED: f64 = 1e-12;

/// Seconds. In this long the slowest shot that `f32` can give flies past any range, and the fastest
/// goes a distance whose square is still finite.
pub(super) const ENDLESS: f64 = 1e60;

#[derive(Clone, Copy, Debug)]
pub(super) struct Ballistics<'a> {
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
    tolerance: f64,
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
        let legs = if self.most_drag > 0.0 {
            let terminal_speed =
                math::sqrt(self.pull / self.most_drag).max(self.wind_speed * LEAST_AIRSPEED);
            // A fast bullet's drag falls as one over the time, and wind bends it while that lasts.
            let slowing = math::sqrt(self.wind_speed * seconds / (2.0 * self.tolerance));
            seconds / self.substep_seconds(self.wind + DVec3::X * terminal_speed) + slowing
        } else {
            seconds / self.longest_substep
        };
        check::divisions(
            "the number of legs that path_tolerance and drag need in this step",
            math::divisions(legs),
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
            return self.longest_substep;
        }
        let slowing = SPEED_CHANGE / (self.most_drag * (velocity - self.wind).length());
        self.longest_substep
            .min(slowing)
            .min(math::sqrt(8.0 * self.tolerance / self.bend(velocity)))
    }

    /// The acceleration at this velocity.
    pub fn acceleration(&self, velocity: DVec3) -> DVec3 {
        if self.most_drag == 0.0 { self.gravity } else { self.with_drag(velocity, [(0.0, 0.0); 2]) }
    }

    /// The longest substep of a bullet that also turns toward a target, and the bound on its bend.
    pub fn homing_substep(&self, velocity: DVec3, homing: &Homing) -> (f64, f64) {
        let turn_rate = homing.turn_rate.wide();
        let bend = self.bend(velocity) + velocity.length() * turn_rate;
        let seconds =
            math::sqrt(8.0 * self.tolerance / bend).min(MAX_HOMING_TURN / turn_rate.abs());
        (seconds, bend)
    }

    /// As [`advance`](Self::advance), along the arc that turns toward the target.
    pub fn advance_homing(
        &self,
        start: &Kinematics,
        seconds: f64,
        homing: &Homing,
    ) -> (DVec3, DVec3) {
        let (delta, velocity) = self.advance(start.velocity, seconds);
        let toward = homing.target.as_dvec3() - start.position;
        let (across, ahead) = (velocity.cross(toward), velocity.dot(toward));
        let angle = libm::atan2(across.length(), ahead).min(homing.turn_rate.wide() * seconds);
        if angle <= 0.0 || toward == DVec3::ZERO {
            return (delta, velocity);
        }
        let axis = across
            .try_normalize()
            .unwrap_or_else(|| math::unit_or_any(velocity).any_orthonormal_vector());
        // The chord of an arc turns half as far as its tangent, and is shorter than it.
        let half = angle * 0.5;
        let chord = Rotor::new(axis, half).apply(delta) * (math::sin_cos_of_acute(half).0 / half);
        (chord, Rotor::new(axis, angle).apply(velocity))
    }

    /// The displacement and the velocity after `seconds`: exact without drag, and otherwise by the
    /// classical Runge-Kutta method.
    #[inline(always)]
    pub fn advance(&self, velocity: DVec3, seconds: f64) -> (DVec3, DVec3) {
        if self.most_drag == 0.0 {
            let gained = self.gravity * seconds;
            return ((velocity + gained * 0.5) * seconds, velocity + gained);
        }
        self.integrate(velocity, seconds)
    }

    fn integrate(&self, velocity: DVec3, seconds: f64) -> (DVec3, DVec3) {
        // All four stages are at nearly one speed, so the curve is searched once.
        let speed = (velocity - self.wind).length();
        let nearby = math::bracket(self.curve, speed / self.speed_of_sound);
        let gain = |velocity| self.with_drag(velocity, nearby) * seconds;
        let first = gain(velocity);
        let second = gain(velocity + first * 0.5);
        let third = gain(velocity + second * 0.5);
        let fourth = gain(velocity + third);
        (
            (velocity + (first + second + third) / 6.0) * seconds,
            velocity + (first + (second + third) * 2.0 + fourth) / 6.0,
        )
    }

    /// `nearby` is the stretch of the curve that the speed is likely to be on.
    #[inline(always)]
    fn with_drag(&self, velocity: DVec3, nearby: [(f32, f32); 2]) -> DVec3 {
        let through_air = velocity - self.wind;
        let speed = through_air.length();
        let mach = speed / self.speed_of_sound;
        let is_near = f64::from(nearby[0].0) < mach && mach <= f64::from(nearby[1].0);
        let knots = if is_near { nearby } else { math::bracket(self.curve, mach) };
        let drag = math::between(knots, mach, f64::from);
        self.gravity - through_air * (self.scale * drag * speed)
    }
}
