//! When, within a step, a ball or a capsule and another collider first and last touch.

use parry3d::shape::{Capsule, TypedShape};

use crate::geometry::collider::Collider;
use crate::geometry::mover::Mover;
use crate::geometry::path::Path;
use crate::geometry::ray::Span;
use crate::geometry::sweep::validate_capsule;
use crate::ground::error::Result;

/// The fractions of a step between which two things touch.
#[derive(Clone, Copy, Debug)]
pub(super) struct Touch {
    pub began: f32,
    /// `None` if they still touch at the end.
    pub ended: Option<f32>,
}

impl Touch {
    /// `None` if they never touch in this step, and had not `overlapped` at the end of the last.
    pub fn between(one: Collider, other: Collider, overlapped: bool) -> Result<Option<Self>> {
        let overlaps = one.overlaps(&other)?;
        if overlapped && overlaps {
            return Ok(Some(Self { began: 0.0, ended: None }));
        }
        let passage = Passage::of(one, other);
        let began =
            if overlapped { Some(0.0) } else { passage.as_ref().and_then(Passage::first_touch) };
        if overlaps {
            return Ok(Some(Self { began: began.unwrap_or(1.0), ended: None }));
        }
        Ok(began.map(|began| {
            // With no last touch, a teleport parted them or a graze was found only going forward.
            let last = passage.as_ref().and_then(Passage::last_touch);
            let otherwise = if overlapped { 1.0 } else { began };
            Self { began, ended: Some(last.unwrap_or(otherwise).max(began)) }
        }))
    }
}

/// Two colliders, one of them a ball or a capsule, at least one of which moves.
struct Passage<'a> {
    mover: Mover,
    other: Collider<'a>,
    path: Path,
}

impl<'a> Passage<'a> {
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
                mover: Mover::new(&capsule, round.path(Span::WHOLE)?),
                other,
                path: other.path(Span::WHOLE)?,
            })
        })
    }

    fn first_touch(&self) -> Option<f32> {
        Some(self.mover.first_contact(self.other.shape, &self.path, 1.0)?.hit.fraction)
    }

    /// The first touch with time run backward.
    fn last_touch(&self) -> Option<f32> {
        let mover = Mover { path: self.mover.path.reversed(), ..self.mover };
        Some(1.0 - mover.first_contact(self.other.shape, &self.path.reversed(), 1.0)?.hit.fraction)
    }
}
