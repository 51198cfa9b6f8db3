//! A ball that is on its way through one surface of a collider, and may meet another.

use core::cell::Cell;

use super::Sweep;
use super::contact::Contact;
use super::swept_capsule::SweptCapsule;
use crate::geometry::collider::Collider;
use crate::geometry::distance::closest_points::separate_point;
use crate::geometry::hit::Hit;
use crate::geometry::shape::convex::Core;
use crate::geometry::shape::sub_shape::SubShape;
use crate::geometry::span::Span;

/// Radians. A contact whose normal is this near a triangle's own is with its face. It is a hundred times the rounding
/// of a normal. Any more would take in the edge of a thin wall that the ball's centre has only just left.
const FACE_ON: f64 = 1e-5;

impl<Id: Copy> Collider<'_, Id> {
    /// A ball's first contact with a part that it starts clear of, and whether it touches any other.
    ///
    /// The next triangles of the surface that it is going through are no new contact. Those are the ones whose
    /// plane is within `reach` of its centre as it starts, or that it meets by an edge, unless it has got clear first.
    pub(crate) fn sweep_onward(&self, ball: &Sweep, reach: f64) -> (Option<Hit<Id>>, bool) {
        let Some((swept, piece)) = ball.swept_capsule().zip(self.pieces(ball.span).next()) else {
            return (None, false);
        };
        let (path, touches) = (piece.collider.motion.path(piece.local), Cell::new(false));
        let center = path.start().local_point(swept.ends_at(0.0)[0]);
        // A ball on its way out of a convex shape needs no sweep to show that it is still in it.
        if let Some(convex) = piece.collider.shape_ref().convex()
            && separate_point(&convex, center)
                .is_none_or(|plane| plane.distance < convex.radius + swept.radius)
        {
            return (None, true);
        }
        let [from, to] = [0.0, 1.0].map(|fraction| swept.ends_at(fraction)[0]);
        let is_clear_before = |fraction: f32| {
            let travel = (to - from).distance(path.first_state().velocity_at(from));
            let share = f64::from(fraction) - reach / travel;
            share >= 0.0 && {
                let place = from.lerp(to, share);
                let (still, instant) =
                    (SweptCapsule::ball(place, place, swept.radius), ball.span.at(share));
                self.with_id(())
                    .contact_in_pieces(&still.into(), Span::instant(instant), 1.0, None)
                    .is_none()
            }
        };
        let if_new = |part: &SubShape, test: &dyn Fn() -> Option<Contact>| {
            let (contact, placement) = (test()?, part.transform());
            let is_new = contact.hit.fraction > 0.0
                && match part.convex.core {
                    Core::Triangle([a, b, c]) if part.convex.is_sheet() => {
                        let normal = (b - a).cross(c - a).normalize_or_zero();
                        let turned = path.transform(contact.hit.fraction.into()).basis
                            * (placement.basis * normal);
                        let is_other_face = normal.dot(placement.local_point(center) - a).abs()
                            > reach
                            && turned.cross(contact.hit.normal.as_dvec3()).length() <= FACE_ON;
                        is_other_face || is_clear_before(contact.hit.fraction)
                    }
                    _ => true,
                };
            touches.set(touches.get() | !is_new);
            is_new.then_some(contact)
        };
        let contact =
            self.with_id(()).contact_in_pieces(&swept.into(), ball.span, 1.0, Some(&if_new));
        (contact.map(|contact| contact.hit.with_id(self.id)), touches.get())
    }
}
