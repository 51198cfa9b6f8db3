//! When, within a step, a ball or a capsule and another collider first and last touch.

use parry3d::shape::{Capsule, TypedShape};

use crate::geometry::collider::Collider;
use crate::geometry::path::Path;
use crate::geometry::ray::Span;
use crate::geometry::sweep::{Mover, validate_capsule};

/// Two colliders, one of them a ball or a capsule, at least one of which moves.
pub(super) struct Passage<'a> {
    mover: Mover,
    other: Collider<'a>,
    path: Path,
}

impl<'a> Passage<'a> {
    pub fn of(one: Collider<'a>, other: Collider<'a>) -> Option<Self> {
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

    pub fn first_touch(&self) -> Option<f32> {
        Some(self.mover.first_contact(self.other.shape, &self.path, 1.0)?.hit.fraction)
    }

    /// The first touch with time run backward.
    pub fn last_touch(&self) -> Option<f32> {
        let mover = Mover { path: self.mover.path.reversed(), ..self.mover };
        Some(1.0 - mover.first_contact(self.other.shape, &self.path.reversed(), 1.0)?.hit.fraction)
    }
}
