//! When, within a step, a ball or a capsule and another collider first and last touch.

use parry3d::shape::{Capsule, TypedShape};

use crate::base::error::Result;
use crate::geometry::collider::Collider;
use crate::geometry::path::RigidPath;
use crate::geometry::shape::convex::validate_capsule;
use crate::geometry::span::Span;
use crate::geometry::sweep::swept_capsule::SweptCapsule;

/// The fractions of a step between which two things touch.
#[derive(Clone, Copy, Debug)]
pub(super) struct ContactInterval {
    pub began: f32,
    /// `None` if they still touch at the end.
    pub ended: Option<f32>,
}

impl ContactInterval {
    /// `None` if they never touch in this step, and had not `overlapped` at the end of the last.
    pub fn between(one: Collider, other: Collider, overlapped: bool) -> Result<Option<Self>> {
        let overlaps = one.overlaps(&other)?;
        if overlapped && overlaps {
            return Ok(Some(Self { began: 0.0, ended: None }));
        }
        let swept_pair = SweptPair::of(one, other);
        let began = if overlapped {
            Some(0.0)
        } else {
            swept_pair.as_ref().and_then(SweptPair::first_touch)
        };
        if overlaps {
            return Ok(Some(Self { began: began.unwrap_or(1.0), ended: None }));
        }
        Ok(began.map(|began| {
            // With no last touch, a teleport parted them or a graze was found only going forward.
            let last = swept_pair.as_ref().and_then(SweptPair::last_touch);
            let otherwise = if overlapped { 1.0 } else { began };
            Self { began, ended: Some(last.unwrap_or(otherwise).max(began)) }
        }))
    }
}

/// Two colliders, one of them a ball or a capsule, at least one of which moves.
struct SweptPair<'a> {
    swept: SweptCapsule,
    other: Collider<'a>,
    path: RigidPath,
}

impl<'a> SweptPair<'a> {
    fn of(one: Collider<'a>, other: Collider<'a>) -> Option<Self> {
        if one.motion.is_still() && other.motion.is_still() {
            return None;
        }
        [(one, other), (other, one)].into_iter().find_map(|(round, other)| {
            let capsule = match round.shape.as_typed_shape() {
                TypedShape::Ball(ball) => Capsule::new_x(0.0, ball.radius),
                TypedShape::Capsule(capsule) => *capsule,
                _ => return None,
            };
            validate_capsule(&capsule).ok()?;
            Some(Self {
                swept: SweptCapsule::new(&capsule, round.path(Span::WHOLE)?),
                other,
                path: other.path(Span::WHOLE)?,
            })
        })
    }

    fn first_touch(&self) -> Option<f32> {
        Some(self.swept.first_contact(self.other.shape_ref(), &self.path, 1.0)?.hit.fraction)
    }

    /// The first touch with time run backward.
    fn last_touch(&self) -> Option<f32> {
        let swept = SweptCapsule { path: self.swept.path.reversed(), ..self.swept };
        Some(
            1.0 - swept
                .first_contact(self.other.shape_ref(), &self.path.reversed(), 1.0)?
                .hit
                .fraction,
        )
    }
}
