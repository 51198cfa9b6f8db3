//! Flight that turns toward a target: pure pursuit in the target's own frame, which leads one that moves.

use glam::DVec3;

use super::round::Kinematics;
use super::shot::Homing;
use crate::ballistics::integration::Ballistics;
use crate::base::math;
use crate::geometry::path::Rotor;

/// Radians. A slow homing bullet looks at its target again after turning this far.
const MAX_HOMING_TURN: f64 = 0.05;

/// A bullet cannot turn onto a target inside its turning circle. It flies on until the target is this many radii
/// from the circle's centre, as on the shortest path of Dubins.
const ROOM_TO_TURN: f64 = 1.1;

impl Ballistics<'_> {
    /// The longest substep for a bullet that also turns toward a target, and a bound on its sideways acceleration.
    pub(super) fn homing_substep(&self, velocity: DVec3, homing: &Homing) -> (f64, f64) {
        let turn_rate = homing.turn_rate.wide();
        let bend = self.bend(velocity) + velocity.distance(homing.velocity.as_dvec3()) * turn_rate;
        let seconds =
            math::sqrt(8.0 * self.tolerance / bend).min(MAX_HOMING_TURN / turn_rate.abs());
        (seconds, bend)
    }

    /// As [`advance`](Self::advance), along the arc that turns toward the target. `left` is the number of seconds that
    /// remain of the step.
    pub(super) fn advance_homing(
        &self,
        start: &Kinematics,
        seconds: f64,
        (homing, left): (&Homing, f64),
    ) -> (DVec3, DVec3) {
        let (delta, velocity) = self.advance(start.velocity, seconds);
        let (drift, turn_rate) = (homing.velocity.as_dvec3(), homing.turn_rate.wide());
        let toward = homing.target.as_dvec3() - drift * left - start.position;
        let relative = velocity - drift;
        let (across, ahead) = (relative.cross(toward), relative.dot(toward));
        let angle = libm::atan2(across.length(), ahead).min(turn_rate * seconds);
        let radius = relative.length() / turn_rate;
        let center = across.cross(relative).normalize_or_zero() * radius;
        let needs_room = ahead <= 0.0 && toward.distance(center) < ROOM_TO_TURN * radius;
        if angle <= 0.0 || toward == DVec3::ZERO || needs_room {
            return (delta, velocity);
        }
        let axis = across
            .try_normalize()
            .unwrap_or_else(|| math::unit_or_any(relative).any_orthonormal_vector());
        // The chord of an arc turns half as far as its tangent, and is shorter than it.
        let half = angle * 0.5;
        let chord = Rotor::new(axis, half).apply(delta - drift * seconds)
            * (math::sin_cos_of_acute(half).0 / half);
        (chord + drift * seconds, Rotor::new(axis, angle).apply(relative) + drift)
    }
}
