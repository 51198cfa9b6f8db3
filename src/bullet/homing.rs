//! Flight that turns toward a target.

use glam::DVec3;

use super::round::Kinematics;
use super::shot::Homing;
use crate::ballistics::integration::Ballistics;
use crate::base::math;
use crate::geometry::path::Rotor;

/// Radians. A slow homing bullet looks at its target again after turning this far.
const MAX_HOMING_TURN: f64 = 0.05;

impl Ballistics<'_> {
    /// The longest substep of a bullet that also turns toward a target, and the bound on its bend.
    pub(super) fn homing_substep(&self, velocity: DVec3, homing: &Homing) -> (f64, f64) {
        let turn_rate = homing.turn_rate.wide();
        let bend = self.bend(velocity) + velocity.length() * turn_rate;
        let seconds =
            math::sqrt(8.0 * self.tolerance / bend).min(MAX_HOMING_TURN / turn_rate.abs());
        (seconds, bend)
    }

    /// As [`advance`](Self::advance), along the arc that turns toward the target.
    pub(super) fn advance_homing(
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
}
