//! A ball that is on its way through one surface of a collider, and may meet another.

use core::cell::Cell;

use glam::DVec3;

use super::Sweep;
use super::contact::Contact;
use crate::base::tolerance::{TOUCH, joint_at};
use crate::geometry::aabb::DAabb;
use crate::geometry::collider::Collider;
use crate::geometry::distance::closest_points::separate_point;
use crate::geometry::hit::Hit;
use crate::geometry::shape::region::Neighborhood;
use crate::geometry::shape::sub_shape::{self, SubShape};
use crate::geometry::span::Span;

impl<Id: Copy> Collider<'_, Id> {
    /// A ball's first contact with a part that it starts clear of, and whether it touches any other.
    ///
    /// The next triangle, tile or voxel of the surface that it is going through is no new contact.
    pub(crate) fn sweep_onward(&self, ball: &Sweep) -> (Option<Hit<Id>>, bool) {
        let Some((swept, piece)) = ball.swept_capsule().zip(self.pieces(ball.span).next()) else {
            return (None, false);
        };
        // A ball on its way out of a convex shape needs no sweep to show that it is still in it.
        let start = piece.collider.motion.path(piece.local).start();
        if let Some(convex) = piece.collider.shape_ref().convex()
            && separate_point(&convex, start.local_point(swept.ends_at(0.0)[0]))
                .is_none_or(|plane| plane.distance < convex.radius + swept.radius)
        {
            return (None, true);
        }
        let (collider, touches) = (self.with_id(()), Cell::new(false));
        let if_new = |part: &SubShape, test: &dyn Fn() -> Option<Contact>| {
            let contact = test()?;
            let (fraction, point) = (f64::from(contact.hit.fraction), contact.hit.point.into());
            let (center, instant) = (swept.ends_at(fraction)[0], ball.span.at(fraction));
            let is_new = fraction > 0.0 && !is_on_seam(&collider, part, [point, center], instant);
            touches.set(touches.get() | !is_new);
            is_new.then_some(contact)
        };
        let contact = collider.contact_in_pieces(&swept.into(), ball.span, 1.0, Some(&if_new));
        (contact.map(|contact| contact.hit.with_id(self.id)), touches.get())
    }
}

/// Whether the `point` at which a ball first touches a part is also on a neighbour that the ball is already in. Any part
/// that is nearer to the ball's `center` than the touched one is such a neighbour.
fn is_on_seam(
    collider: &Collider,
    touched: &SubShape,
    [point, center]: [DVec3; 2],
    instant: f32,
) -> bool {
    let Some(piece) = collider.pieces(Span::instant(instant)).next() else { return false };
    let (transform, reach) = (piece.collider.motion.path(piece.local).start(), joint_at(point));
    let [point, center] = [point, center].map(|it| transform.local_point(it));
    let (nearer, mut is_found) = (distance(touched, center) - TOUCH, false);
    let region = Neighborhood { bounds: DAabb::between(point, point), reach };
    sub_shape::traverse(piece.collider.shape_ref(), &region, &mut |part| {
        is_found = is_found || (distance(part, point) <= reach && distance(part, center) < nearer);
        reach
    });
    is_found
}

/// From a part to a point in its collider's space. It is zero or less for a point inside.
fn distance(part: &SubShape, point: DVec3) -> f64 {
    let plane = separate_point(&part.convex, part.transform().local_point(point));
    plane.map_or(0.0, |plane| plane.distance) - part.convex.radius
}
