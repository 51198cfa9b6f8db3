//! A stroke's contacts with a world's shapes.

use glam::DVec3;

use super::candidates::Candidates;
use super::event::MeleeEvent;
use super::weapon_sweep::{Stroke, state_within};
use crate::geometry::hit::Hit;
use crate::geometry::shape::convex::Core;
use crate::geometry::shape::sub_shape::SubShape;
use crate::geometry::span::Span;
use crate::geometry::sweep::contact::Contact;
use crate::geometry::sweep::swept_shape::SweepTarget;
use crate::geometry::transform::DTransform;
use crate::world::{RayWorld, ShapeWorld, Window, visit_kept};

pub(super) fn gather<W: ShapeWorld + ?Sized, Owner: Copy>(
    world: &Window<W>,
    stroke: &Stroke,
    _gap: f32,
    found: &mut Candidates<W::Id, Owner>,
) {
    let (swept, local, is_first) = (&stroke.swept, world.span.local(stroke.span), found.is_empty());
    visit_kept(world, swept.capsule.bounds().to_aabb(), &|_| true, |collider| {
        let Some(outcome) = found.outcome(collider.id, stroke.span.start) else { return };
        let Some(path) = collider.path(local) else { return };
        let shape = collider.shape_ref();
        let contact = match (outcome.owner(), found.scrapes_for(&outcome)) {
            (Some(_), _) => swept.first_contact(SweepTarget::Shape(shape), &path, 1.0),
            // A blade that only rests on a blocker can draw back from it, or slide along it.
            (None, None) => swept.first_contact_or_leave(SweepTarget::Shape(shape), &path),
            (None, Some(scrapes)) => {
                let unscraped = |part: &SubShape, test: &dyn Fn() -> Option<Contact>| {
                    let is_new = !scrapes.has_part(world.key(collider.id), part.index);
                    let contact = is_new.then(test)??;
                    let time = contact.hit.fraction.into();
                    if scrapes.cover_part(world, part, &path.start(), &contact.hit, local.at(time))
                    {
                        return None;
                    }
                    let hilt = swept.capsule.path.transform(time).point(stroke.hilt);
                    Some(with_face_normal(contact, part, &path.transform(time), hilt))
                };
                swept.first_contact_or_leave(SweepTarget::Parts(shape, &unscraped), &path)
            }
        };
        let Some(Contact { hit, along, .. }) = contact else { return };
        let hit = Hit { fraction: stroke.span.at(hit.fraction.into()), ..hit };
        let whole = if local == Span::WHOLE { &path } else { &collider.motion.path(Span::WHOLE) };
        let other = state_within(whole, world.span, hit.fraction);
        let weapon_point =
            stroke.weapon_point(along, hit.point.as_dvec3(), hit.fraction, Some(&other));
        let event = MeleeEvent::new(outcome, &hit, weapon_point);
        if is_first { found.push(event) } else { found.offer(event) }
    });
}

/// A blade that is sunk in uneven ground meets each triangle by an edge, whose normal is not the
/// ground's. This gives the face's, on the side of the hilt.
fn with_face_normal(
    mut contact: Contact,
    part: &SubShape,
    body: &DTransform,
    hilt: DVec3,
) -> Contact {
    if let Core::Triangle([a, b, c]) = part.convex.core
        && let Some(normal) =
            (body.then(&part.transform()).basis * (b - a).cross(c - a)).try_normalize()
    {
        contact.hit.normal =
            (normal * normal.dot(hilt - contact.hit.point.as_dvec3()).signum()).as_vec3();
    }
    contact
}
