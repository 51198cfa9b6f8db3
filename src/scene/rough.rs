//! Quick tests on a body in `f32`. Each allows for its own rounding, and leaves a close call to the exact test.
//!
//! Let `u` be 2^-24. A point is taken into a body's space by one subtraction and one rotation, which together are off
//! by less than `16 u` times the sum of the magnitudes of the offset's coordinates. Each test adds fewer roundings
//! than that, of lengths no greater than the offset, the body's size and the query's own. So twice `ROUNDING`, which
//! is over `32 u`, times the sum of those three bounds the whole error.

use glam::{Quat, Vec3, Vec3A};
use parry3d::math::Pose;

use super::body::{Body, ShapeKind};
use crate::base::tolerance::{ROUNDING, SEAM, SWEEP_PADDING};
use crate::bvh::simd_ray::SimdRay;
use crate::geometry::ray::Ray;
use crate::geometry::shape::region::SweptVolume;
use crate::geometry::shape::simd_volume::SimdVolume;

/// At most one of these is true.
#[derive(Clone, Copy)]
pub(super) struct Verdict {
    pub is_hit: bool,
    pub is_miss: bool,
}

/// A capsule that moves straight, and holds a ray or a sweep whatever the rounding.
#[derive(Clone, Copy, Default)]
pub(super) struct RoughSweep {
    from: Vec3A,
    delta: Vec3A,
    /// From its centre to one end.
    axis: Vec3A,
    radius: f32,
}

/// A ball that moves by `delta`. A ray has no radius, and an overlap's probe does not move.
pub(super) struct MovingBall {
    pub from: Vec3A,
    pub delta: Vec3A,
    pub radius: f32,
}

impl RoughSweep {
    #[inline(always)]
    pub fn of_ray(ray: &Ray) -> Self {
        Self {
            from: ray.from.into(),
            delta: (ray.to - ray.from).into(),
            axis: Vec3A::ZERO,
            radius: 0.0,
        }
    }

    #[inline(always)]
    pub fn of(volume: &SweptVolume) -> Self {
        let (from, delta, axis) =
            (volume.from.as_vec3a(), volume.delta.as_vec3a(), volume.axis.as_vec3a());
        let radius = (volume.radius + volume.half_extents.element_sum()) as f32;
        Self { from, delta, axis, radius: radius + from.abs().element_sum() * ROUNDING }
    }

    /// A ball that holds it up to the fraction `limit`.
    #[inline(always)]
    pub fn ball(&self, limit: f32) -> MovingBall {
        let radius = self.radius + self.axis.abs().element_sum();
        MovingBall { from: self.from, delta: self.delta * limit, radius }
    }

    /// The same in the space of `body`.
    #[inline(always)]
    pub fn seen_by(&self, body: &Body) -> Self {
        let (from, error) = body.rounded_point(self.from);
        let size = (self.delta.abs() + self.axis.abs()).element_sum() + self.radius;
        let axis =
            if self.axis == Vec3A::ZERO { self.axis } else { unturned(body.rotation, self.axis) };
        Self {
            from,
            delta: unturned(body.rotation, self.delta),
            axis,
            radius: self.radius + error + body.rounding(size),
        }
    }

    /// False only if it surely misses the box around a `body` that is at rest and bounded, up to the fraction `limit`.
    #[inline(always)]
    pub fn may_meet_box(&self, body: &Body, limit: f32) -> bool {
        let local = self.seen_by(body);
        Self { radius: local.radius + body.radius, ..local }.for_boxes(limit).meets(body.corners)
    }

    #[inline(always)]
    pub fn for_boxes(&self, limit: f32) -> SimdRay {
        let mut ray = SimdRay::new(
            self.from.into(),
            self.delta.into(),
            (self.axis.abs() + self.radius).into(),
        );
        ray.limit = limit;
        ray
    }

    #[inline(always)]
    pub fn for_planes(&self, size: f32) -> SimdVolume {
        SimdVolume::capsule(
            [self.from.into(), self.delta.into(), self.axis.into()],
            self.radius,
            size,
        )
    }
}

/// Turns `vector` by the inverse of a quaternion, which may have drifted from unit length.
#[inline(always)]
fn unturned(rotation: Quat, vector: Vec3A) -> Vec3A {
    let axis = Vec3A::from_vec4(rotation.into());
    let across = vector.cross(axis);
    vector + (across * rotation.w + across.cross(axis)) * (2.0 / rotation.length_squared())
}

impl Body {
    /// A point in the body's space, and the most metres by which rounding has moved it.
    #[inline(always)]
    pub fn rounded_point(&self, point: Vec3A) -> (Vec3A, f32) {
        let offset = point - Vec3A::from(self.translation);
        (unturned(self.rotation, offset), offset.abs().element_sum() * (2.0 * ROUNDING))
    }

    /// The most metres by which a test is off, for the body's own size and a query's `length`.
    #[inline(always)]
    pub fn rounding(&self, length: f32) -> f32 {
        let size = Vec3A::from(self.corners[0]).abs() + Vec3A::from(self.corners[1]).abs();
        (size.element_sum() + self.radius + length) * (2.0 * ROUNDING) + SEAM as f32
    }

    /// Whether a ball touches the body. Of a shape that is no primitive it can only tell that the ball misses its box.
    #[inline(always)]
    pub fn touches_ball(&self, center: Vec3A, radius: f32) -> Verdict {
        let (local, error) = self.rounded_point(center);
        let [low, high] = [Vec3A::from(self.corners[0]), Vec3A::from(self.corners[1])];
        let squared = match self.kind {
            ShapeKind::Capsule => {
                let (axis, offset) = (high - low, local - low);
                let along = offset.dot(axis) / axis.length_squared().max(f32::MIN_POSITIVE);
                (offset - axis * along.clamp(0.0, 1.0)).length_squared()
            }
            ShapeKind::Cylinder => {
                let (out, up) = (
                    (local.with_y(0.0).length() - high.x).max(0.0),
                    (local.y.abs() - high.y).max(0.0),
                );
                out * out + up * up
            }
            ShapeKind::Unbounded => 0.0,
            _ => (local - local.max(low).min(high)).length_squared(),
        };
        // The centre of a probe that is no ball has been rounded too.
        let error = error + self.rounding(radius + center.abs().element_sum());
        let (least, most) = ((radius + self.radius - error).max(0.0), radius + self.radius + error);
        let is_exact = matches!(
            self.kind,
            ShapeKind::Capsule | ShapeKind::Cuboid | ShapeKind::Cylinder | ShapeKind::Brush
        );
        Verdict { is_hit: is_exact & (squared < least * least), is_miss: squared > most * most }
    }

    /// Whether `ray` surely misses the body as it comes from `start`, turning about its own point `pivot`. That point
    /// moves straight, so this is a ray against a ball around it.
    #[inline(always)]
    pub fn is_missed_on_the_way(&self, ray: &Ray, start: &Pose, pivot: Vec3) -> bool {
        let pivot = Vec3A::from(pivot);
        let place = |pose: &Pose| {
            Vec3A::from(pose.translation) + unturned(pose.rotation.conjugate(), pivot)
        };
        let (first, last) = (place(start), place(&self.pose()));
        let [from, to] = [(ray.from, ray.span.start), (ray.to, ray.span.end)]
            .map(|(point, time)| Vec3A::from(point) - first.lerp(last, time));
        let delta = to - from;
        let along = -from.dot(delta) / delta.length_squared().max(f32::MIN_POSITIVE);
        let farthest = (Vec3A::from(self.corners[0]) - pivot)
            .abs()
            .max((Vec3A::from(self.corners[1]) - pivot).abs());
        let lengths = first.abs() + last.abs() + from.abs() + to.abs() + pivot.abs();
        let reach = farthest.length()
            + self.radius
            + self.rounding(lengths.element_sum())
            + SWEEP_PADDING as f32;
        self.kind != ShapeKind::Unbounded
            && (from + delta * along.clamp(0.0, 1.0)).length_squared() > reach * reach
    }
}
