//! A rigid motion in `f64`: transforms, velocities, and bounds on speed and acceleration.

use glam::{DMat3, DQuat, DVec3};
use parry3d::math::Pose;

use super::aabb::DAabb;
use super::transform::{DTransform, basis_of};
use crate::base::math;
use crate::base::tolerance::SCREW_ANGLE;

/// Every kind of motion in one form. At time `t` in 0..=1 the body's point `x` is at
///
/// `pivot + travel t + turn(t) (basis x + offset + slide t)`
///
/// where `turn(t)` rotates by `angle t` about `axis`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RigidPath {
    basis: DMat3,
    pub(super) axis: DVec3,
    /// At most a half turn.
    pub angle: f64,
    pub(super) pivot: DVec3,
    pub(super) travel: DVec3,
    offset: DVec3,
    pub(super) slide: DVec3,
}

/// A rotation of at most a half turn, as a unit quaternion.
#[derive(Clone, Copy)]
pub(crate) struct Rotor {
    vector: DVec3,
    scalar: f64,
}

impl Rotor {
    #[inline(always)]
    pub fn new(axis: DVec3, angle: f64) -> Self {
        let (sine, scalar) = math::sin_cos_of_acute(angle * 0.5);
        Self { vector: axis * sine, scalar }
    }

    #[inline(always)]
    pub fn apply(&self, vector: DVec3) -> DVec3 {
        let twice = self.vector.cross(vector) * 2.0;
        vector + (twice * self.scalar + self.vector.cross(twice))
    }
}

/// Where a body is at one instant, and how it is moving.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RigidState {
    pub transform: DTransform,
    /// Angular velocity, in radians per unit of the path's time.
    pub spin: DVec3,
    /// The velocity of the transform's origin.
    pub velocity: DVec3,
}

impl RigidState {
    /// The same instant for a part that is fixed to the body at `placement`.
    #[inline]
    pub fn of_part(&self, placement: Option<&DTransform>) -> Self {
        placement.map_or(*self, |placement| {
            let transform = self.transform.then(placement);
            Self { transform, spin: self.spin, velocity: self.velocity_at(transform.origin) }
        })
    }

    /// The same instant in the space of another body.
    pub fn seen_by(&self, body: &Self) -> Self {
        let local = |vector| body.transform.local_vector(vector);
        Self {
            transform: body.transform.inverse().then(&self.transform),
            spin: local(self.spin - body.spin),
            velocity: local(self.velocity - body.velocity_at(self.transform.origin)),
        }
    }

    /// The velocity of the body's point that is now at `point`.
    #[inline]
    pub fn velocity_at(&self, point: DVec3) -> DVec3 {
        self.velocity + self.spin.cross(point - self.transform.origin)
    }
}

impl RigidPath {
    #[inline]
    pub fn still(transform: DTransform) -> Self {
        Self::straight(transform, DVec3::ZERO)
    }

    #[inline]
    pub fn straight(transform: DTransform, travel: DVec3) -> Self {
        let zero = DVec3::ZERO;
        let DTransform { basis, origin: pivot } = transform;
        Self { basis, axis: zero, angle: 0.0, pivot, travel, offset: zero, slide: zero }
    }

    /// The path about a pivot that is given at both ends, or with none the screw.
    pub fn new(start: &Pose, end: &Pose, pivots: Option<[DVec3; 2]>) -> Self {
        let transform = DTransform::of(start);
        let shift = end.translation.as_dvec3() - transform.origin;
        if start.rotation == end.rotation {
            return Self::straight(transform, shift);
        }
        let turn = end.rotation.as_dquat() * start.rotation.as_dquat().conjugate();
        let turn = if turn.w < 0.0 { -turn } else { turn };
        let sine = turn.xyz().length();
        if sine == 0.0 {
            return Self::straight(transform, shift);
        }
        let (axis, angle) = (turn.xyz() / sine, 2.0 * libm::atan2(sine, turn.w));
        let [pivot, pivot_end] = pivots.unwrap_or_else(|| {
            if angle < SCREW_ANGLE {
                return [transform.origin, transform.origin + shift];
            }
            // Chasles: the axis stands on the chord's bisector, half the chord times the
            // cotangent of half the angle away.
            let along = axis * shift.dot(axis);
            let across = shift - along;
            let center = transform.origin + (across + axis.cross(across) * (turn.w / sine)) * 0.5;
            [center, center + along]
        });
        let offset = transform.origin - pivot;
        let slide = basis_of(turn).transpose() * (transform.origin + shift - pivot_end) - offset;
        Self {
            basis: transform.basis,
            axis,
            angle,
            pivot,
            travel: pivot_end - pivot,
            offset,
            slide,
        }
    }

    /// The screw on which a body that is in `state` goes on for one unit of time.
    pub fn onward(state: &RigidState) -> Self {
        let RigidState { transform, spin, velocity } = *state;
        let angle = spin.length();
        if angle < SCREW_ANGLE * SCREW_ANGLE {
            return Self::straight(transform, velocity);
        }
        let axis = spin / angle;
        let offset = velocity.cross(axis) / angle;
        let (pivot, travel) = (transform.origin - offset, axis * velocity.dot(axis));
        Self { basis: transform.basis, axis, angle, pivot, travel, offset, slide: DVec3::ZERO }
    }

    /// The path of a part that is fixed to the body at `placement`.
    pub fn of_part(&self, placement: &DTransform) -> Self {
        Self { basis: self.basis * placement.basis, offset: self.arm(placement.origin), ..*self }
    }

    /// The part from `start` to `end`, stretched to run from 0 to 1.
    pub fn window(&self, start: f64, end: f64) -> Self {
        let (turn, length) = (self.turn(start), end - start);
        Self {
            basis: turn * self.basis,
            axis: self.axis,
            angle: self.angle * length,
            pivot: self.pivot + self.travel * start,
            travel: self.travel * length,
            offset: turn * (self.offset + self.slide * start),
            slide: turn * self.slide * length,
        }
    }

    /// The same path, run backward.
    pub fn reversed(&self) -> Self {
        Self { axis: -self.axis, angle: self.angle, ..self.window(1.0, 0.0) }
    }

    #[inline]
    fn turn(&self, time: f64) -> DMat3 {
        let angle = self.angle * time;
        if angle == 0.0 {
            return DMat3::IDENTITY;
        }
        let Rotor { vector, scalar } = Rotor::new(self.axis, angle);
        basis_of(DQuat::from_xyzw(vector.x, vector.y, vector.z, scalar))
    }

    /// The transform at time 0.
    #[inline(always)]
    pub fn start(&self) -> DTransform {
        DTransform { basis: self.basis, origin: self.pivot + self.offset }
    }

    /// [`at`](Self::at) time 0.
    #[inline(always)]
    pub fn first_state(&self) -> RigidState {
        let spin = self.axis * self.angle;
        RigidState {
            transform: self.start(),
            spin,
            velocity: self.travel + spin.cross(self.offset) + self.slide,
        }
    }

    #[inline]
    pub fn transform(&self, time: f64) -> DTransform {
        self.at(time).transform
    }

    #[inline]
    pub fn at(&self, time: f64) -> RigidState {
        if self.angle == 0.0 {
            let transform = DTransform {
                basis: self.basis,
                origin: self.pivot + self.travel * time + self.offset,
            };
            return RigidState { transform, spin: DVec3::ZERO, velocity: self.travel };
        }
        let mut basis = self.basis;
        let (mut arm, mut slide) = (self.offset + self.slide * time, self.slide);
        if self.angle * time != 0.0 {
            let turn = self.turn(time);
            (basis, arm, slide) = (turn * basis, turn * arm, turn * slide);
        }
        let spin = self.axis * self.angle;
        RigidState {
            transform: DTransform { basis, origin: self.pivot + self.travel * time + arm },
            spin,
            velocity: self.travel + spin.cross(arm) + slide,
        }
    }

    /// Where the body's point that is at `point` at time `start` is at time `end`.
    pub fn carry(&self, point: DVec3, start: f64, end: f64) -> DVec3 {
        if self.angle == 0.0 {
            return point + self.travel * (end - start);
        }
        self.transform(end).point(self.transform(start).local_point(point))
    }

    /// The body's direction that is `vector` at some time, `duration` later.
    pub fn rotate(&self, vector: DVec3, duration: f64) -> DVec3 {
        self.turn(duration) * vector
    }

    /// The acceleration of the body's point that is at `point` at `time`.
    pub fn acceleration_at(&self, point: DVec3, time: f64) -> DVec3 {
        let (spin, arm) = (self.axis * self.angle, point - self.pivot - self.travel * time);
        spin.cross(spin.cross(arm) + self.turn(time) * self.slide * 2.0)
    }

    /// From the pivot to the body's point `local`, at the start.
    #[inline]
    pub(super) fn arm(&self, local: DVec3) -> DVec3 {
        self.basis * local + self.offset
    }

    /// The farthest that the body's point `local` gets from the axis of the turn.
    #[inline]
    pub(super) fn lever(&self, local: DVec3) -> f64 {
        let arm = self.arm(local);
        let squared = |arm: DVec3| arm.cross(self.axis).length_squared();
        math::sqrt(squared(arm).max(squared(arm + self.slide)))
    }

    /// A bound on the speed of the body's point `local`, relative to something moving at `drift`.
    #[inline]
    pub fn speed(&self, local: DVec3, drift: DVec3) -> f64 {
        (self.travel - drift).length() + self.angle * self.lever(local) + self.slide.length()
    }

    /// A bound on the acceleration of the body's point `local`: centripetal plus Coriolis.
    #[inline(always)]
    pub fn acceleration(&self, local: DVec3) -> f64 {
        if self.angle == 0.0 {
            return 0.0;
        }
        self.angle * (self.angle * self.lever(local) + 2.0 * self.slide.length())
    }

    /// A bound on the acceleration of the body's point `local` as `viewer` sees it, which adds
    /// the Coriolis and centrifugal terms of the viewer's own turn.
    #[inline]
    pub fn acceleration_seen_from(&self, viewer: &Self, local: DVec3) -> f64 {
        let own = self.acceleration(local);
        if viewer.angle == 0.0 {
            return own;
        }
        let speed = self.speed(local, viewer.travel);
        let start = self.pivot + self.offset + self.basis * local - viewer.pivot;
        let lever = start.cross(viewer.axis).length() + speed;
        own + viewer.angle * (2.0 * speed + viewer.angle * lever)
    }

    /// How far any point in the box `local` strays from its chord.
    #[inline]
    pub fn stray(&self, local: &DAabb) -> f64 {
        let lever = self.lever(local.center()) + local.half_extents().length();
        sag(self.angle * (self.angle * lever + 2.0 * self.slide.length()), 1.0)
    }

    /// A box around everywhere that `local` goes.
    pub fn bounds(&self, local: &DAabb) -> DAabb {
        let ends = local.placed(&self.transform(0.0)).merged(&local.placed(&self.transform(1.0)));
        ends.padded(self.stray(local))
    }
}

/// How far a point with at most `acceleration` strays from its chord over `duration`.
#[inline]
pub(crate) fn sag(acceleration: f64, duration: f64) -> f64 {
    acceleration * duration * duration / 8.0
}

/// How many equal chords keep a point with at most `acceleration` within `tolerance` of them.
#[inline]
pub(crate) fn chords_needed(acceleration: f64, duration: f64, tolerance: f64) -> usize {
    math::divisions(math::sqrt(sag(acceleration, duration) / tolerance))
}
